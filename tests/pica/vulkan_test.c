// What the scenes do not cover, drawn on a Vulkan device.
#include "tests/pica/libctru.h"
#include "tests/support/device.h"

static slf_backend backend;

static int set_up_device(void **state) {
    (void)state;
    return !try_power_on((slf_gpu_parameters){.backend = &backend});
}

static int tear_down_device(void **state) {
    assert_string_equal(c->skipped.message, "");
    return tear_down_console(state);
}

// From -1 to 1, with y up. The colour is 0xRRGGBBAA.
static uint32_t color_at(float x, float y) {
    uint8_t pixels[64][64][4];
    slf_image image = {slf_address_in(SLF_SPACE_PICA_PHYSICAL, VRAM),
                       64,
                       64,
                       1,
                       1,
                       .format = SLF_R8G8B8A8 | SLF_SWAP_32,
                       SLF_TILING_TILES_8X8,
                       1};
    assert_ok(slf_gpu_read_pixels(c->gpu, &image, pixels, sizeof pixels[0], &c->error), c->error);
    return load_be32(pixels[(int)(32 - 32 * y)][(int)(32 + 32 * x)]);
}

static void write_vertex(float x, float y, float red, float green) {
    write_vector(0x233, x, y, -0.5F, 1);
    write_vector(0x233, red, green, 0, 1);
}

TEST(two_frames_in_libctrus_order) {
    play_two_frames(true);
}

// A write to another register between two vertices splits the strip, whose winding must go on.
TEST(an_immediate_strip_survives_state_changes) {
    write_plain_state();
    WRITE(0x040, 2);
    WRITE(0x25e, 1 << 8, 1);
    WRITE(0x232, 15);
    for (int i = 0; i < 6; i++) {
        write_vertex((float)(i - i % 2) / 2 - 1, i % 2 ? -1.0F : 1.0F, 1, 0);
        WRITE(0x0fd, (uint32_t)i);
    }
    submit();
    for (int i = 0; i < 4; i++)
        assert_int_equal(color_at(0.5F * (float)i - 0.75F, 0), 0xff0000ff);
}

enum { VERTICES = FCRAM + 0x100000, INDICES = 0x400 };

// Red vertices of four floats, with the numbers 0, 1, 2 and so on as their indices.
static void write_arrays(const float (*points)[2], uint32_t count) {
    write_plain_state();
    for (uint32_t i = 0; i < count; i++) {
        const float vertex[] = {points[i][0], points[i][1], -0.5F, 1, 1, 0, 0, 1};
        put_bytes(VERTICES + i * (uint32_t)sizeof vertex, vertex, sizeof vertex);
        *byte_at(VERTICES + INDICES + i) = (uint8_t)i;
    }
    WRITE(0x200, VERTICES >> 3, 0xff, 1U << 28, 0, 0x10, 2U << 28 | 32 << 16);
}

static void draw_vertices(uint32_t first, uint32_t count, bool by_index) {
    WRITE(0x227, INDICES + first, count, 0, first);
    WRITE(by_index ? 0x22f : 0x22e, 1);
}

// Four triangles in a row, which culling would drop if their winding slipped.
static const float strip[][2] = {{-1, 1}, {-1, -1}, {0, 1}, {0, -1}, {1, 1}, {1, -1}};

static void check_strip(const char *drawn) {
    submit();
    for (int i = 0; i < 4; i++)
        assert_int_equal(color_at(0.5F * (float)i - 0.75F, 0), drawn[i] == 'x' ? 0xff0000ff : 0);
}

TEST(a_strip_goes_on_across_draws) {
    write_arrays(strip, 6);
    WRITE(0x040, 2);
    WRITE(0x25e, 1 << 8, 1);
    draw_vertices(0, 1, false);
    draw_vertices(1, 2, true);
    draw_vertices(3, 1, false);
    check_strip("xx..");
    draw_vertices(4, 2, true);
    check_strip("xxxx");
    assert_null(c->approximated);
}

TEST(until_it_is_restarted) {
    write_arrays(strip, 6);
    for (uint32_t first = 0; first < 6; first += 3) {
        WRITE(0x25e, 1 << 8, 1);
        draw_vertices(first, 3, false);
    }
    check_strip("x..x");
}

// Round the middle, by way of the top left, bottom left, bottom right and top right corners.
TEST(a_fan_keeps_its_centre_and_a_triangle_its_corners) {
    static const float fan[][2] = {{0, 0}, {-1, 1}, {-1, -1}, {1, -1}, {1, 1}, {-1, 1}, {0, 0.5F}};
    write_arrays(fan, 7);
    WRITE(0x25e, 2 << 8, 1);
    draw_vertices(0, 3, true);
    draw_vertices(3, 1, false);
    draw_vertices(4, 1, true);
    submit();
    assert_true(color_at(-0.9F, 0) && color_at(0, -0.9F) && color_at(0.9F, 0));
    assert_int_equal(color_at(0, 0.9F), 0);

    WRITE(0x25e, 0, 1);
    draw_vertices(4, 2, false);
    draw_vertices(6, 1, false);
    submit();
    assert_true(color_at(0, 0.9F) && !color_at(0, 0.3F));
}

// The top left corner is red, and must come out there.
TEST(blocks_of_32_reach_the_screen) {
    write_arrays(strip, 3);
    WRITE(0x11b, 1);
    draw_vertices(0, 3, false);
    submit();
    slf_run run;
    const uint32_t transfer[SLF_GX_COMMAND_WORDS] = {3,        VRAM_VIRTUAL, HEAP,
                                                     0x400040, 0x400040,     1 << 16};
    assert_int_equal(slf_pica_run_gx(c->pica, transfer, &run), SLF_RUN_DONE);
    assert_int_equal(load_le32(byte_at(HEAP + 4 * 20)), 0xff0000ff);
    assert_int_equal(load_le32(byte_at(HEAP + 4 * 40)), 0);
    assert_int_equal(load_le32(byte_at(HEAP + 4 * (40 * 64 + 20))), 0);
    assert_contains(c->approximated, "32x32");
}

// All three quaternions are the same turn, which faces the light. One has the other sign.
TEST(opposite_quaternions_light_evenly) {
    write_plain_state();
    WRITE(0x051, 0x07060504);
    WRITE(0x0c0, 0x10001);
    for (uint32_t offset = 0xc8; offset <= 0xf8; offset += offset == 0xd8 ? 0x18 : 8)
        WRITE(offset, 0xf000f);
    WRITE(0x142, 255 << 20, 0, 0, 0x3c00, 0, 0, 0, 1);
    WRITE(0x1c4, UINT32_MAX, 0, 0);
    WRITE(0x232, 15);
    for (int corner = 0; corner < 3; corner++) {
        float sign = corner == 1 ? -1.0F : 1.0F;
        write_vector(0x233, corner == 1 ? 3.0F : -1.0F, corner == 2 ? 3.0F : -1.0F, -0.5F, 1);
        write_vector(0x233, sign * (corner == 1 ? 0.25F : 0), 0, 0, sign);
    }
    submit();
    // Halfway there the quaternion is (1/8, 0, 0, 1), and the normal's z is 63/65.
    assert_in_range(color_at(0.99F, -0.99F) >> 24, 246, 248);
}

static void cover_target(float red, float green) {
    write_vertex(-1, -1, red, green);
    write_vertex(3, -1, red, green);
    write_vertex(-1, 3, red, green);
}

// The constant is a fifth. Two triangles of one draw overlap, and the host blends the last draw.
TEST(min_and_max_weigh_their_operands) {
    write_plain_state();
    WRITE(0x100, 1 << 8, 0x01010000, 0, 0x33333333);
    WRITE(0x232, 15);
    cover_target(1, 0);
    WRITE(0x101, 0x01a10004);
    cover_target(0, 1);
    submit();
    assert_int_equal(color_at(0, 0), 0x33ff00ff);

    WRITE(0x101, 0x011a0003, 0, 0x66666666);
    cover_target(0, 1);
    cover_target(1, 1);
    submit();
    assert_int_equal(color_at(0, 0), 0x006600ff);

    WRITE(0x101, 0x01110000);
    cover_target(1, 0);
    submit();
    assert_int_equal(color_at(0, 0), 0xff6600ff);
}

static void write_geometry_state(const char *listing) {
    write_plain_state();
    WRITE(0x229, 2);
    WRITE(0x244, 1);
    WRITE(0x24a, 1);
    WRITE(0x289, 1, 0, 0x10, 0, 3);
    write_program(listing);
    WRITE(0x25e, 3 << 8, 1);
    WRITE(0x232, 15);
}

#define CORNER(slot, offset) "setemit " slot "\n add o0, " offset ", r0\n mov o1, v1\n emit\n"
#define TRIANGLE CORNER("0", "c0") CORNER("1", "c1") CORNER("2, prim", "c2")

static void write_corners(void) {
    WRITE(0x290, 0);
    write_vector(0x291, -0.25F, -0.25F, 0, 0);
    write_vector(0x291, 0.25F, -0.25F, 0, 0);
    write_vector(0x291, 0, 0.25F, 0, 0);
    write_vector(0x291, 0.5F, 0, 0, 0);
}

// Only the first run, when b15 is false, takes its place from the vertex. The others step on.
TEST(a_geometry_program_keeps_its_registers) {
    write_geometry_state(".isa pica\n.stage geometry\n ifu b15, first, 1\n add r0, c3, r0\n"
                         "first: mov r0, v0\n" TRIANGLE "end");
    write_corners();
    write_vertex(-0.5F, 0, 1, 0);
    write_vertex(9, 9, 0, 1);
    submit();
    write_vertex(9, 9, 1, 1);
    submit();
    assert_int_equal(color_at(-0.5F, 0), 0xff0000ff);
    assert_int_equal(color_at(0, 0), 0x00ff00ff);
    assert_int_equal(color_at(0.5F, 0), 0xffff00ff);
}

// 200 triangles are more than a host's geometry shader may emit.
TEST(a_geometry_program_may_emit_without_bound) {
    write_geometry_state(".isa pica\n.stage geometry\n mov r0, v0\n loop i0, last\n" TRIANGLE
                         "last: add r0, c3, r0\n end");
    write_corners();
    WRITE(0x281, 199);
    write_vertex(-99, 0, 0, 1);
    submit();
    assert_true(color_at(0.5F, 0) == 0x00ff00ff && color_at(0.99F, -0.2F) == 0);
}

static void check_a_plain_geometry_program(void) {
    write_geometry_state(".isa pica\n.stage geometry\n mov r0, v0\n" TRIANGLE "end");
    write_corners();
    write_vertex(0.5F, 0.5F, 1, 0);
    submit();
    assert_true(color_at(0.5F, 0.5F) == 0xff0000ff && color_at(0.5F, -0.5F) == 0);
}

static void assert_has_geometry_shader(const slf_draw *draw) {
    assert_non_null(draw->stages[SLF_STAGE_GEOMETRY].shader);
}

TEST(a_plain_geometry_program_is_a_geometry_shader) {
    c->on_draw = assert_has_geometry_shader;
    check_a_plain_geometry_program();
}

TEST(a_host_without_geometry_shaders_interprets_it) {
    slf_backend lesser = backend;
    lesser.missing_features |= SLF_FEATURE_GEOMETRY;
    assert_true(try_power_on((slf_gpu_parameters){.backend = &lesser}));
    check_a_plain_geometry_program();
    power_off();
}

TEST(pipelined_frames_are_the_same) {
    assert_true(
        try_power_on((slf_gpu_parameters){.backend = &backend, .flags = SLF_GPU_PIPELINED}));
    play_two_frames(true);
    power_off();
}

int main(void) {
#define ON_THE_DEVICE(test) cmocka_unit_test_setup_teardown(test, set_up_device, tear_down_device)
    const struct CMUnitTest tests[] = {
        ON_THE_DEVICE(two_frames_in_libctrus_order),
        ON_THE_DEVICE(an_immediate_strip_survives_state_changes),
        ON_THE_DEVICE(a_strip_goes_on_across_draws),
        ON_THE_DEVICE(until_it_is_restarted),
        ON_THE_DEVICE(a_fan_keeps_its_centre_and_a_triangle_its_corners),
        ON_THE_DEVICE(blocks_of_32_reach_the_screen),
        ON_THE_DEVICE(opposite_quaternions_light_evenly),
        ON_THE_DEVICE(min_and_max_weigh_their_operands),
        ON_THE_DEVICE(a_geometry_program_keeps_its_registers),
        ON_THE_DEVICE(a_geometry_program_may_emit_without_bound),
        ON_THE_DEVICE(a_plain_geometry_program_is_a_geometry_shader),
        cmocka_unit_test(a_host_without_geometry_shaders_interprets_it),
        cmocka_unit_test(pipelined_frames_are_the_same),
    };
    return run_on_device(tests, COUNT_OF(tests), &backend);
}
