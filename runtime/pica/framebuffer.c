// The state that the host's fixed pipeline takes: targets, viewport, culling and depth.
#include "runtime/pica/pica.h"

slf_image slf_pica_tiled_image(uint32_t address, uint32_t width, uint32_t height,
                               slf_format format) {
    slf_image image = pitch_image(physical(address), format, width, height, 0);
    image.tiling = SLF_TILING_TILES_8X8;
    return image;
}

static pica_framebuffer_size_fields size_of(const slf_pica *pica) {
    return pica_read_framebuffer_size(pica->registers[PICA_FRAMEBUFFER_SIZE]);
}

static slf_image buffer_at(const slf_pica *pica, uint32_t address, slf_format format) {
    return slf_pica_tiled_image(address, size_of(pica).width, size_of(pica).last_row + 1, format);
}

slf_status slf_pica_color_buffer(const slf_pica *pica, slf_image *image, slf_error *error) {
    const uint32_t *registers = pica->registers;
    pica_texel_format format =
        pica_read_color_buffer_format(registers[PICA_COLOR_BUFFER_FORMAT]).format;
    if (format > PICA_TEXEL_FORMAT_RGBA4)
        return slf_fail(error, SLF_ERROR_MALFORMED, "there is no colour buffer format %u", format);
    *image = buffer_at(pica,
                       pica_read_color_buffer_address(registers[PICA_COLOR_BUFFER_ADDRESS]).address,
                       slf_pica_texel_format(format));
    return slf_check_image(image, error);
}

// Its format is zero if there is none.
static slf_image depth_buffer(const slf_pica *pica) {
    static const slf_format formats[4] = {[PICA_DEPTH_FORMAT_D16] = SLF_D16,
                                          [PICA_DEPTH_FORMAT_D24] = SLF_D24,
                                          [PICA_DEPTH_FORMAT_D24S8] = SLF_D24S8};
    const uint32_t *registers = pica->registers;
    uint32_t address = pica_read_depth_buffer_address(registers[PICA_DEPTH_BUFFER_ADDRESS]).address;
    slf_format format =
        formats[pica_read_depth_buffer_format(registers[PICA_DEPTH_BUFFER_FORMAT]).format];
    return address && format && !draws_shadow(pica) ? buffer_at(pica, address, format)
                                                    : (slf_image){0};
}

static slf_stencil_face stencil_face(const uint32_t *registers, bool may_write) {
    pica_stencil_test_fields test = pica_read_stencil_test(registers[PICA_STENCIL_TEST]);
    pica_stencil_operations_fields on =
        pica_read_stencil_operations(registers[PICA_STENCIL_OPERATIONS]);
    // The operations have Vulkan's numbers.
    return (slf_stencil_face){.compare = pica_host_comparison(test.function),
                              .fail = (uint8_t)on.fail,
                              .depth_fail = (uint8_t)on.depth_fail,
                              .pass = (uint8_t)on.pass,
                              .reference = (uint8_t)test.reference,
                              .compare_mask = (uint8_t)test.compare_mask,
                              .write_mask = (uint8_t)(may_write ? test.write_mask : 0)};
}

// The console writes depth even with the test off.
static slf_depth_stencil depth_stencil_of(const slf_pica *pica) {
    const uint32_t *registers = pica->registers;
    pica_depth_color_mask_fields depth =
        pica_read_depth_color_mask(registers[PICA_DEPTH_COLOR_MASK]);
    pica_depth_writes_fields allowed = pica_read_depth_writes(registers[PICA_DEPTH_WRITES]);
    slf_format format = depth_buffer(pica).format;
    slf_depth_stencil state = {.writes_depth = format && depth.writes_depth && allowed.depth};
    state.tests_depth = format && (depth.tests_depth || state.writes_depth);
    if (state.tests_depth)
        state.depth_compare =
            pica_host_comparison(depth.tests_depth ? depth.function : PICA_TEST_ALWAYS);
    state.tests_stencil =
        format == SLF_D24S8 && pica_read_stencil_test(registers[PICA_STENCIL_TEST]).enable;
    if (state.tests_stencil)
        state.front = state.back = stencil_face(registers, allowed.stencil);
    return state;
}

static bool compares(uint8_t comparison) {
    return comparison != SLF_COMPARE_NEVER && comparison != SLF_COMPARE_ALWAYS;
}

slf_status slf_pica_update_depth_stencil(slf_pica *pica, slf_error *error) {
    slf_depth_stencil state = depth_stencil_of(pica);
    pica_depth_reads_fields reads = pica_read_depth_reads(pica->registers[PICA_DEPTH_READS]);
    if (pica_read_depth_color_mask(pica->registers[PICA_DEPTH_COLOR_MASK]).tests_depth &&
        !state.tests_depth && !draws_shadow(pica))
        slf_gpu_approximate(pica->gpu, "depth is left out where it has no address or no format");
    if (pica_read_early_depth_test(pica->registers[PICA_EARLY_DEPTH_TEST]).enable)
        slf_gpu_approximate(pica->gpu, "the early depth test is left out");
    if ((compares(state.depth_compare) && !reads.depth) ||
        (compares(state.front.compare) && !reads.stencil))
        slf_gpu_approximate(pica->gpu, "depth and stencil are read, though that is not allowed");
    return set_block(pica->gpu, &pica->draw.depth_stencil, &state, sizeof state, error);
}

slf_status slf_pica_update_targets(slf_pica *pica, slf_error *error) {
    slf_targets targets = {
        .width = size_of(pica).width, .height = size_of(pica).last_row + 1, .layers = 1};
    if (!targets.width || targets.width % TILE_SIDE || targets.height % TILE_SIDE)
        return slf_fail(error, SLF_ERROR_MALFORMED, "a %ux%u framebuffer is not whole tiles",
                        targets.width, targets.height);
    if (pica_read_block_mode(pica->registers[PICA_BLOCK_MODE]).blocks_of_32)
        tell_of_large_blocks(pica);
    if (may_write_color(pica)) {
        TRY(slf_pica_color_buffer(pica, &targets.colors[0].image, error));
        targets.colors[0].layer_count = targets.color_count = 1;
    }
    // A depth buffer that is not used may be anywhere. But one that was used stays attached, so
    // that switching the test off and on does not end the host's render pass.
    slf_depth_stencil tests = depth_stencil_of(pica);
    slf_image depth = depth_buffer(pica);
    if (!tests.tests_depth && !tests.tests_stencil &&
        memcmp(&depth, &pica->attached_depth, sizeof depth) != 0)
        depth = (slf_image){0};
    pica->attached_depth = targets.depth.image = depth;
    targets.depth.layer_count = depth.format != 0;
    return set_block(pica->gpu, &pica->draw.targets, &targets, sizeof targets, error);
}

slf_status slf_pica_update_viewport(slf_pica *pica, slf_error *error) {
    const uint32_t *registers = pica->registers;
    pica_viewport_corner_fields corner = pica_read_viewport_corner(registers[PICA_VIEWPORT_CORNER]);
    slf_pica_raster raster = slf_pica_make_raster(registers);
    uint32_t width = size_of(pica).width, rows = size_of(pica).last_row + 1;
    uint32_t left = MIN(raster.scissor[0], width), top = MIN(raster.scissor[1], rows);
    float height = 2 * slf_pica_float24(registers[PICA_VIEWPORT_HALF_HEIGHT]);
    bool is_flipped = size_of(pica).top_row_first;
    struct {
        uint32_t count;
        slf_viewport only;
    } viewports = {
        1,
        {(float)corner.x,
         (float)(is_flipped ? (int32_t)rows - corner.y : corner.y),
         2 * slf_pica_float24(registers[PICA_VIEWPORT_HALF_WIDTH]),
         is_flipped ? -height : height,
         raster.near_depth,
         raster.far_depth,
         {left, top, MIN(raster.scissor[2], width) - left, MIN(raster.scissor[3], rows) - top}}};
    return set_block(pica->gpu, &pica->draw.viewports, &viewports, sizeof viewports, error);
}

// The front is what the guest sees as counterclockwise.
slf_status slf_pica_update_raster(slf_pica *pica, slf_error *error) {
    pica_culling dropped = pica_read_face_culling(pica->registers[PICA_FACE_CULLING]).dropped;
    slf_raster raster = {.line_width = 1,
                         .sample_mask = UINT16_MAX,
                         .cull = dropped == PICA_CULLING_COUNTERCLOCKWISE ? SLF_CULL_FRONT
                                 : dropped == PICA_CULLING_CLOCKWISE      ? SLF_CULL_BACK
                                                                          : 0,
                         .front_is_clockwise = !size_of(pica).top_row_first};
    return set_block(pica->gpu, &pica->draw.raster, &raster, sizeof raster, error);
}
