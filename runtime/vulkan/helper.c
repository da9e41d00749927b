// Records our own draws.
#include "runtime/vulkan/helper.h"

#include "runtime/formats/image.h"
#include "runtime/vulkan/renderer.h"

typedef struct helper_draw {
    const attachments *targets;
    slf_rectangle area;
    const slf_shader *shader;
    VkImageView source;
    helper_constants constants;
    uint8_t color_mask;
    slf_depth_stencil tests;
} helper_draw;

static slf_status find_pipeline(slf_vulkan *vk, const helper_draw *draw, pipeline_key *key,
                                const pipeline **result) {
    static const slf_vertex_layout no_vertices = {0};
    const slf_shader *geometry[SLF_STAGE_COUNT] = {[SLF_STAGE_VERTEX] = slf_vk_cover_shader()};
    const slf_shader *fragment[SLF_STAGE_COUNT] = {[SLF_STAGE_FRAGMENT] = draw->shader};
    *key = (pipeline_key){.parts = PARTS_ALL, .fixed.input.topology = SLF_TOPOLOGY_TRIANGLES};
    slf_vk_describe_attachments(draw->targets, &key->fixed);
    key->fixed.output.blends[0].write_mask = draw->color_mask;
    TRY(slf_vk_get_program(vk, geometry, &key->programs[SET_OF_GEOMETRY]));
    TRY(slf_vk_get_program(vk, fragment, &key->programs[SET_OF_FRAGMENT]));
    TRY(slf_vk_plan_vertices(vk, &no_vertices, &key->vertices));
    return slf_vk_get_pipeline(vk, key, false, result);
}

static slf_status find_set(slf_vulkan *vk, const helper_draw *draw, const program *used,
                           bound_set *set) {
    staging constants;
    TRY(take_staging(vk, sizeof draw->constants, BUFFER_ALIGNMENT, &constants));
    memcpy(constants.bytes, &draw->constants, sizeof draw->constants);
    slf_vk_set_program(set, used);
    set->offsets[0] = (uint32_t)constants.offset;
    set->contents.descriptors[0].buffer =
        (VkDescriptorBufferInfo){constants.buffer, 0, sizeof draw->constants};
    VkDescriptorImageInfo *source = &set->contents.descriptors[1].image;
    source->imageView = draw->source;
    source->imageLayout = VK_IMAGE_LAYOUT_GENERAL;
    TRY(slf_vk_get_sampler(vk, NULL, NULL, NULL, NULL, &source->sampler));
    return slf_vk_resolve_set(vk, set);
}

static slf_status draw_helper(slf_vulkan *vk, const helper_draw *draw) {
    static const slf_raster raster = {.line_width = 1};
    static const float no_constant[4] = {0};
    pipeline_key key;
    const pipeline *used;
    bound_set set = {0};
    TRY(find_pipeline(vk, draw, &key, &used));
    TRY(find_set(vk, draw, key.programs[SET_OF_FRAGMENT], &set));
    const slf_viewports viewports = {
        1, {{0, 0, (float)draw->targets->width, (float)draw->targets->height, 0, 1, draw->area}}};
    const draw_settings settings = {
        &key, used, &viewports, &raster, &draw->tests, no_constant, SLF_TOPOLOGY_TRIANGLES, false};
    slf_vk_begin_pass(vk, draw->targets);
    slf_vk_stop_queries(vk, ALL_QUERIES);
    vk->draw.recorded.is_known = false;
    vk->forgotten = SLF_CHANGED_ALL;
    slf_vk_record_settings(vk, &settings, SLF_CHANGED_ALL);
    slf_vk_bind_sets(vk, &set, SET_OF_FRAGMENT, 1, VK_PIPELINE_BIND_POINT_GRAPHICS,
                     used->layout->handle);
    count_command(vk);
    vk->api.vkCmdDraw(current_commands(vk), 3, 1, 0, 0);
    return SLF_OK;
}

static slf_depth_stencil replacing_stencil(uint8_t value, uint8_t mask) {
    const slf_stencil_face face = {.compare = SLF_COMPARE_ALWAYS,
                                   .pass = SLF_STENCIL_REPLACE,
                                   .reference = value,
                                   .write_mask = mask};
    return (slf_depth_stencil){.front = face, .back = face, .tests_stencil = true};
}

slf_status slf_vk_clear_masked(slf_vulkan *vk, const attachments *targets, const slf_clear *clear,
                               uint8_t mask) {
    helper_draw draw = {.targets = targets, .area = clear->area, .constants.color = clear->color};
    if (targets->color_count) {
        draw.shader =
            slf_vk_helper_shader(JOB_CLEAR, slf_describe_format(targets->formats[0]).number);
        draw.color_mask = mask;
    } else {
        draw.tests = replacing_stencil(clear->stencil, mask);
    }
    return draw_helper(vk, &draw);
}

static slf_status draw_aspect(slf_vulkan *vk, helper_draw *draw, host_image *from, uint32_t layer,
                              unsigned pixel_kind) {
    const view_key key = {.type = VK_IMAGE_VIEW_TYPE_2D,
                          .format = from->shape.format.format,
                          .usage = VK_IMAGE_USAGE_SAMPLED_BIT,
                          .range = {pixel_kind == PIXELS_OF_DEPTH     ? VK_IMAGE_ASPECT_DEPTH_BIT
                                    : pixel_kind == PIXELS_OF_STENCIL ? VK_IMAGE_ASPECT_STENCIL_BIT
                                                                      : VK_IMAGE_ASPECT_COLOR_BIT,
                                    0, 1, layer, 1}};
    TRY(slf_vk_view_image(vk, from, &key, &draw->source));
    draw->shader = slf_vk_helper_shader(
        from->shape.samples == VK_SAMPLE_COUNT_1_BIT ? JOB_TO_SAMPLES : JOB_TO_GRID, pixel_kind);
    return draw_helper(vk, draw);
}

static slf_status move_layer(slf_vulkan *vk, host_image *to, host_image *from,
                             const slf_image *guest, uint32_t layer) {
    const image_shape *shape = &to->shape;
    bool is_color = shape->format.aspects == VK_IMAGE_ASPECT_COLOR_BIT;
    attachments targets = {.width = shape->extent.width,
                           .height = shape->extent.height,
                           .layers = 1,
                           .color_count = is_color,
                           .samples_log2 = shape->samples > 1 ? guest->samples_log2 : 0};
    unsigned index = is_color ? 0 : DEPTH_ATTACHMENT;
    targets.formats[index] = guest->format;
    TRY(slf_vk_view_attachment(vk, to, shape->format.format, layer, 1, &targets.views[index]));
    helper_draw draw = {
        .targets = &targets,
        .area = {0, 0, targets.width, targets.height},
        .constants = {.grid = {1u << samples_across_log2(guest), 1u << samples_down_log2(guest)},
                      .host_samples = MAX(shape->samples, from->shape.samples)},
        .color_mask = is_color ? SLF_WRITE_ALL : 0};
    slf_format_info info = slf_describe_format(guest->format);
    if (is_color)
        return draw_aspect(vk, &draw, from, layer, info.number);
    draw.tests = (slf_depth_stencil){
        .tests_depth = true, .writes_depth = true, .depth_compare = SLF_COMPARE_ALWAYS};
    if (info.aspects & SLF_ASPECT_DEPTH)
        TRY(draw_aspect(vk, &draw, from, layer, PIXELS_OF_DEPTH));
    // The first draw, with no bit, zeroes them all.
    for (unsigned bit = 0; info.aspects & SLF_ASPECT_STENCIL && bit <= UINT8_MAX;
         bit = MAX(2 * bit, 1)) {
        draw.constants.stencil_bits = bit;
        draw.tests = replacing_stencil((uint8_t)bit, bit ? (uint8_t)bit : UINT8_MAX);
        TRY(draw_aspect(vk, &draw, from, layer, PIXELS_OF_STENCIL));
    }
    return SLF_OK;
}

slf_status slf_vk_move_samples(slf_vulkan *vk, host_image *to, host_image *from,
                               const slf_image *guest) {
    slf_vk_end_pass(vk);
    for (uint32_t layer = 0; layer < to->shape.layers; layer++)
        TRY(move_layer(vk, to, from, guest, layer));
    return SLF_OK;
}
