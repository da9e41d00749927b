// What NVN uses and the scenes do not, drawn on a Vulkan device. Pixels are 0xAABBGGRR.
#include "isa/maxwell_descriptors.h"
#include "tests/maxwell/console.h"
#include "tests/support/device.h"

enum { HEADERS_AT = 0x5000, SAMPLERS_AT = 0x6000, TEXELS_AT = 0x7000, LAYER_SIZE = 0x400 };

#define RED 0xff0000ffU
#define FLOATS(a, b, c, d) float_bits(a), float_bits(b), float_bits(c), float_bits(d)

static slf_backend backend;
static console nx;

// The vertices are the first vectors of bank 1, and the colour is its fifth.
static int set_up(void **state) {
    (void)state;
    console_open(&nx, (console_options){.backend = &backend});
    set_up_drawing(&nx);
    use_program(&nx, SLF_STAGE_VERTEX,
                ".output 0x70 4\nALD R4, a[0x2fc]\nSHL R4, R4, 0x4\nLDC.64 R0, c[0x1][R4]\n"
                "LDC.64 R2, c[0x1][R4+0x8]\nAST.128 a[0x70], R0\nEXIT\n");
    use_program(&nx, SLF_STAGE_FRAGMENT,
                ".header colors 0xf\nLDC.64 R0, c[0x1][0x40]\nLDC.64 R2, c[0x1][0x48]\nEXIT\n");
    SET(&nx, B197_BIND_GROUP_CONSTANT_BUFFER + 4 * B197_BIND_GROUP_CONSTANT_BUFFER_STRIDE,
        1 << 4 | 1);
    SET(&nx, B197_SET_BINDLESS_TEXTURE, 1);
    SET(&nx, B197_SET_TEX_HEADER_POOL_A, 0, HEADERS_AT, 7);
    SET(&nx, B197_SET_TEX_SAMPLER_POOL_A, 0, SAMPLERS_AT, 7);
    SET(&nx, B197_LOAD_CONSTANT_BUFFER_OFFSET, 0x40, FLOATS(1, 0, 0, 1));
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    console_close(&nx);
    return 0;
}

// In clip space.
static void put_rectangle(float left, float top, float right, float bottom) {
    SET(&nx, B197_LOAD_CONSTANT_BUFFER_OFFSET, 0, FLOATS(left, top, 0, 1), FLOATS(right, top, 0, 1),
        FLOATS(left, bottom, 0, 1), FLOATS(right, bottom, 0, 1));
    SET(&nx, B197_DRAW_VERTEX_ARRAY_BEGIN_END_INSTANCE_FIRST,
        B197_TOPOLOGY_TRIANGLE_STRIP << 28 | 4 << 16);
}

static void put_clear(float red, float green, float blue, float alpha) {
    SET(&nx, B197_SET_COLOR_CLEAR_VALUE, FLOATS(red, green, blue, alpha));
    SET(&nx, B197_CLEAR_SURFACE, 0xf << 2);
}

static uint32_t pixel_at(uint32_t x, uint32_t y) {
    return guest_word(&nx, COLOR_AT + y * PITCH + 4 * x);
}

static void expect_only(slf_rectangle area, uint32_t inside, uint32_t outside) {
    expect_success(&nx);
    for (uint32_t y = 0; y < PIXELS; y++)
        for (uint32_t x = 0; x < PIXELS; x++)
            assert_int_equal(pixel_at(x, y), x - area.x < area.width && y - area.y < area.height
                                                 ? inside
                                                 : outside);
}

// Block-linear, with one GOB to a block and 64 bytes to a row.
static void use_tiled_target(uint32_t layers) {
    SET(&nx, B197_SET_COLOR_TARGET_WIDTH, PIXELS, PIXELS, B197_COLOR_FORMAT_A8B8G8R8, 0, layers,
        LAYER_SIZE / 4);
}

static uint32_t tiled_word_at(uint32_t layer, uint32_t x, uint32_t y) {
    return guest_word(&nx, COLOR_AT + layer * LAYER_SIZE + y / 8 * 512 + x / 8 * 256 +
                               y % 8 / 2 * 64 + x % 8 / 4 * 32 + y % 2 * 16 + x % 4 * 4);
}

// Of normalised RGBA8. `sources` has a gm_source in each three bits.
static void set_header(uint32_t number, uint32_t sources, uint32_t address, gm_header kind,
                       uint32_t width, uint32_t height) {
    const uint32_t words[8] = {GM_SIZES_A8B8G8R8 | GM_NUMBER_UNORM << 7 | sources << 19,
                               address,
                               (uint32_t)kind << 21,
                               kind == GM_HEADER_PITCH,
                               GM_TEXTURE_TYPE_TWO_D << 23 | (width - 1),
                               1U << 31 | (height - 1)};
    memcpy(nx.memory + HEADERS_AT + number * sizeof words, words, sizeof words);
}

enum { RGBA = 05432 };

TEST(a_viewport_swizzles_and_mirrors) {
    SET(&nx, B197_SET_VIEWPORT_COORDINATE_SWIZZLE, 0x6412); // (y, -x, z, w)
    put_rectangle(-1, -0.5F, -0.5F, 1);
    expect_only((slf_rectangle){4, 12, 12, 4}, RED, 0);
    put_clear(0, 0, 0, 0);
    SET(&nx, B197_SET_VIEWPORT_COORDINATE_SWIZZLE, 0x6430); // (x, -y, z, w)
    SET(&nx, B197_SET_VIEWPORT_SCALE_X, float_bits(-8));
    put_rectangle(-1, -0.5F, -0.5F, 1);
    expect_only((slf_rectangle){12, 0, 4, 12}, RED, 0);
}

// How NVN draws the faces of a cube at once. Viewport 2 is the right half.
TEST(a_mask_sends_a_primitive_to_each_viewport_s_layer) {
    use_tiled_target(3);
    use_program(&nx, SLF_STAGE_GEOMETRY,
                ".header passthrough 1\n.output 0x3a0 1\nMOV R0, 0x5\nAST a[0x3a0], R0\nEXIT\n");
    SET(&nx, B197_SET_VIEWPORT_SCALE_X + 2 * B197_SET_VIEWPORT_SCALE_X_STRIDE,
        FLOATS(4, 8, 0.5F, 12), float_bits(8), float_bits(0.5F));
    SET(&nx, B197_SET_OFFSET_RENDER_TARGET_INDEX, 1);
    put_rectangle(-1, -1, 1, 1);
    expect_success(&nx);
    for (uint32_t x = 0; x < PIXELS; x++) {
        assert_int_equal(tiled_word_at(0, x, 9), RED);
        assert_int_equal(tiled_word_at(1, x, 9), 0);
        assert_int_equal(tiled_word_at(2, x, 9), x < 8 ? 0 : RED);
    }
    assert_string_equal(buffer_text(&nx.approximations), "");

    use_program(&nx, SLF_STAGE_GEOMETRY,
                ".header topology 1 max-vertices 1\n.output 0x3a0 1\nOUT.EMIT RZ, RZ, RZ\nEXIT\n");
    put_rectangle(-1, -1, 1, 1);
    expect_success(&nx);
    assert_contains(buffer_text(&nx.approximations), "first viewport");
}

// Texels (1, 0) and (1, 1) of four, each four pixels a side.
static void put_texture(uint32_t y) {
    enum { WHOLE = 1 << 12, QUARTER = 1 << 30 };
    SET(&nx, B197_DRAW_TEXTURE_X, 2 * WHOLE, y * WHOLE, 4 * WHOLE, 8 * WHOLE, QUARTER, 0, QUARTER,
        0, 1, 3, WHOLE, 0);
}

TEST(a_texture_is_drawn_with_no_programs) {
    const uint32_t texels[] = {1, 0x10203040, [8] = 2, 0x50607080};
    memcpy(nx.memory + TEXELS_AT, texels, sizeof texels);
    set_header(3, RGBA, TEXELS_AT, GM_HEADER_PITCH, 2, 2);
    SET(&nx, B197_OGL_SET_CULL, 1, B197_WINDING_CW, B197_FACE_FRONT_AND_BACK);
    put_texture(1);
    put_rectangle(-1, -1, 1, 1);
    // From the lower left, 15 is the same row. These pixels are added.
    SET(&nx, B197_SET_WINDOW_ORIGIN, 1);
    SET(&nx, B197_SET_BLEND, 1);
    SET(&nx, B197_SET_BLEND_COLOR_DEST_COEFF, B197_FACTOR_OGL_ONE);
    put_texture(15);
    expect_success(&nx);
    for (uint32_t y = 0; y < PIXELS; y++)
        for (uint32_t x = 0; x < PIXELS; x++)
            assert_int_equal(pixel_at(x, y), x - 2 >= 4 || y - 1 >= 8 ? 0
                                             : y < 5                  ? 0x10406080
                                                                      : 0x50c0e0ff);

    SET(&nx, B197_SET_BLEND, 0);
    SET(&nx, B197_OGL_SET_CULL, 0);
    put_rectangle(-1, -1, 1, 1);
    expect_only((slf_rectangle){0}, 0, RED);
}

TEST(a_buffer_texture_is_swizzled) {
    use_program(&nx, SLF_STAGE_FRAGMENT,
                ".header colors 0xf\nTLD.LZ R0, RZ, 0x20, 1D, 0xf\nEXIT\n");
    store_le32(nx.memory + TEXELS_AT, 0x44332211);
    set_header(1, 02705, TEXELS_AT, GM_HEADER_ONE_D_BUFFER, 1, 1); // (a, 0, 1, r)
    set_header(2, 03333, TEXELS_AT, GM_HEADER_ONE_D_BUFFER, 1, 1);
    SET(&nx, B197_LOAD_CONSTANT_BUFFER_OFFSET, 0x80, 1);
    put_rectangle(-1, -1, 1, 1);
    SET(&nx, B197_LOAD_CONSTANT_BUFFER_OFFSET, 0x80, 2);
    put_rectangle(-1, -1, 0, 0);
    expect_only((slf_rectangle){0, 0, 8, 8}, 0x22222222, 0x11ff0044);
}

TEST(a_stale_handle_reads_as_zero) {
    use_program(&nx, SLF_STAGE_FRAGMENT,
                ".header colors 0xf\nTEX.LZ R0, RZ, 0x20, 2D, 0x7\nMOV32I R3, 0x3f800000\nEXIT\n");
    set_header(1, RGBA, MEMORY_SIZE, GM_HEADER_PITCH, 2, 2);
    set_header(2, RGBA, TEXELS_AT, GM_HEADER_BLOCKLINEAR, 1 << 16, 1);
    put_clear(1, 0, 0, 1);
    SET(&nx, B197_LOAD_CONSTANT_BUFFER_OFFSET, 0x80, 1);
    put_rectangle(-1, -1, 1, -0.5F);
    SET(&nx, B197_LOAD_CONSTANT_BUFFER_OFFSET, 0x80, 2);
    put_rectangle(-1, -0.5F, 1, 0);
    expect_only((slf_rectangle){0, 0, PIXELS, 8}, 0xff000000, RED);
    assert_contains(buffer_text(&nx.approximations), "not all mapped");
    assert_contains(buffer_text(&nx.approximations), "not valid");
}

// One pass: source x target + source alpha x constant 1, which is (0, 0, 1). Alpha is added.
static void use_iterated_blending(void) {
    SET(&nx, B197_LOAD_ITERATED_BLEND_INSTRUCTION_POINTER, 0,
        0xd << 19 | 2 << 16 | 5 << 12 | 1 << 6 | 1);
    SET(&nx, B197_SET_ITERATED_BLEND_CONSTANT_RED + B197_SET_ITERATED_BLEND_CONSTANT_RED_STRIDE, 0,
        0, 0x3c00);
    SET(&nx, B197_SET_ITERATED_BLEND, 1, 1);
    SET(&nx, B197_SET_BLEND_ALPHA_DEST_COEFF, B197_FACTOR_OGL_ONE);
    SET(&nx, B197_LOAD_CONSTANT_BUFFER_OFFSET, 0x40, FLOATS(0.2F, 0.6F, 1, 0.2F));
}

// (250, 125, 0, 51) becomes (50, 75, 51, 102), and then (10, 45, 102, 153).
TEST(iterated_blending_sees_the_draw_before) {
    put_clear(250 / 255.0F, 125 / 255.0F, 0, 0.2F);
    use_iterated_blending();
    put_rectangle(-1, -1, 1, 1);
    put_rectangle(-1, -1, 0, 0);
    expect_only((slf_rectangle){0, 0, 8, 8}, 0x99662d0a, 0x66334b32);
    assert_contains(buffer_text(&nx.approximations), "iterated blending");
    SET(&nx, B197_SET_ITERATED_BLEND, 0);
    put_rectangle(-1, -1, 1, 1);
    expect_only((slf_rectangle){0}, 0, 0x33ff9933);
}

// Each pixel's four samples lie two by two.
static void use_four_samples(void) {
    use_tiled_target(1);
    SET(&nx, B197_SET_ANTI_ALIAS, B197_SAMPLES_MODE_2X2);
    SET(&nx, B197_SET_ANTI_ALIAS_ENABLE, 1);
}

TEST(iterated_blending_reads_each_sample) {
    use_four_samples();
    put_clear(250 / 255.0F, 125 / 255.0F, 0, 0.2F);
    SET(&nx, B197_SET_SAMPLE_MASK_X0_Y0, 1, 1, 1, 1);
    use_iterated_blending();
    put_rectangle(-1, -1, 1, 1);
    SET(&nx, B197_SET_SAMPLE_MASK_X0_Y0, 15, 15, 15, 15);
    put_rectangle(-1, -1, 1, 1);
    expect_success(&nx);
    assert_int_equal(tiled_word_at(0, 2, 2), 0x99662d0a);
    assert_int_equal(tiled_word_at(0, 3, 3), 0x66334b32);
}

// Paints random rectangles, and counts the samples that are then wrong.
static uint32_t paint_with_scissors(bool draws) {
    uint64_t seed = 1;
    uint32_t wanted[8][8] = {{0}}, wrong = 0;
    use_four_samples();
    SET(&nx, B197_SET_CLEAR_SURFACE_CONTROL, 1 << 8);
    for (uint32_t shade = 1; shade < 100; shade++) {
        uint32_t left = random_below(&seed, 8), right = left + 1 + random_below(&seed, 8 - left);
        uint32_t top = random_below(&seed, 8), bottom = top + 1 + random_below(&seed, 8 - top);
        SET(&nx, B197_SET_SCISSOR_ENABLE, 1, right << 16 | left, bottom << 16 | top);
        if (!draws || shade % 3) {
            put_clear((float)shade / 255, 0, 0, 0);
        } else {
            SET(&nx, B197_LOAD_CONSTANT_BUFFER_OFFSET, 0x40, FLOATS((float)shade / 255, 0, 0, 0));
            put_rectangle(-1, -1, 1, 1);
        }
        for (uint32_t y = top; y < bottom; y++)
            for (uint32_t x = left; x < right; x++)
                wanted[y][x] = shade;
        if (shade % 4)
            continue;
        expect_success(&nx);
        for (uint32_t i = 0; i < PIXELS * PIXELS; i++)
            wrong +=
                tiled_word_at(0, i % PIXELS, i / PIXELS) != wanted[i / PIXELS / 2][i % PIXELS / 2];
    }
    return wrong;
}

TEST(a_multisampled_clear_keeps_to_its_scissor) {
    assert_int_equal(paint_with_scissors(false), 0);
}

// Lavapipe 22 is the driver without descriptor indexing.
TEST(a_multisampled_draw_keeps_to_its_scissor) {
    uint32_t wrong = paint_with_scissors(true);
    if (wrong && backend.missing_features & SLF_FEATURE_DESCRIPTOR_INDEXING)
        print_message("known failure: lavapipe 22 moves the scissor by half a pixel\n");
    else
        assert_int_equal(wrong, 0);
}

int main(void) {
#define ON_THE_DEVICE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        ON_THE_DEVICE(a_viewport_swizzles_and_mirrors),
        ON_THE_DEVICE(a_mask_sends_a_primitive_to_each_viewport_s_layer),
        ON_THE_DEVICE(a_texture_is_drawn_with_no_programs),
        ON_THE_DEVICE(a_buffer_texture_is_swizzled),
        ON_THE_DEVICE(a_stale_handle_reads_as_zero),
        ON_THE_DEVICE(iterated_blending_sees_the_draw_before),
        ON_THE_DEVICE(iterated_blending_reads_each_sample),
        ON_THE_DEVICE(a_multisampled_clear_keeps_to_its_scissor),
        ON_THE_DEVICE(a_multisampled_draw_keeps_to_its_scissor),
    };
    return run_on_device(tests, COUNT_OF(tests), &backend);
}
