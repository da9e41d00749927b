// State that we cannot honour is told to the embedder when it would change the picture, and only
// then.
#include "tests/rsx/ps3.h"

enum { ARGB = 0x148, RGB565 = 0x143, LINES = 0x1b01, LINEAR_ARGB = 0x85 };

typedef struct setting {
    uint32_t method, value;
} setting;

// The first setting, if there is one, is harmless until the second joins it.
static const struct row {
    setting harmless, last;
    const char *reason;
} rows[] = {
    {{RSX_BLEND_EQUATION, 0x8006f006}, {RSX_BLEND_ENABLE, 1}, "signed blend"},
    {{RSX_DITHER_ENABLE, 1}, {RSX_SURFACE_FORMAT, RGB565}, "not dithered"},
    {{0}, {RSX_POLYGON_SMOOTH_ENABLE, 1}, "not smoothed"},
    {{0}, {RSX_CYLINDRICAL_WRAP + 4, 1}, "cylindrical"},
    {{RSX_ATTRIBUTE_ROUTING + 8, 0x6f}, {RSX_ATTRIBUTE_ROUTING + 8, 0xf6}, "routing"},
    {{RSX_EDGE_FLAG, 0}, {RSX_FRONT_POLYGON_MODE, LINES}, "flagged as hidden"},
    {{RSX_POLYGON_OFFSET_FILL_ENABLE, 1}, {RSX_BACK_POLYGON_MODE, LINES}, "depth offset"},
    {{0}, {RSX_TRANSFORM_MODE, 0}, "transform mode"},
    {{0}, {RSX_SPECULAR_ENABLE, 0}, "second colour"},
    {{0}, {RSX_CLIP_ID_TEST_ENABLE, 1}, "clip ID"},
    {{0}, {RSX_DEPTH_CLIP_CONTROL, 0x101}, "behind the eye"},
    {{0}, {RSX_SURFACE_FORMAT, 0x4000 | ARGB}, "samples lie"},
    {{RSX_DEPTH_OFFSET, COLOR_AT}, {RSX_DEPTH_TEST_ENABLE, 1}, "same address"},
    {{RSX_SURFACE_FORMAT, 0x108}, {RSX_DEPTH_TEST_ENABLE, 1}, "format is none"},
    {{RSX_TEXTURE_CONTROL + 0x20, 0x80060001}, {RSX_TEXTURE_CONTROL, 0x80060001}, "colour keys"},
    {{0}, {RSX_TEXTURE_FILTER, 0x01070000}, "convolution"},
    {{0}, {RSX_TEXTURE_FILTER, 0x04010000}, "convolution"},
    {{RSX_TEXTURE_FORMAT, 0x1a521}, {RSX_TEXTURE_ADDRESSING, 0x30304}, "border texels"},
    {{RSX_TEXTURE_FILTER, 0x21010000}, {RSX_TEXTURE_FILTER, 0x22010000}, "after filtering"},
};

static void open_textured(ps3 *console) {
    ps3_open(console, (ps3_options){0});
    ps3_set_up_drawing(console);
    ps3_fragment_program(console, "TEX R0, f4, t0 END");
    ps3_texture(console, LINEAR_ARGB, 4, 4, 64);
}

static const char *told_after(ps3 *console, setting change) {
    if (change.method)
        SET(console, change.method, change.value);
    ps3_cover(console);
    ps3_finish(console);
    return buffer_text(&console->approximations);
}

TEST(each_is_told_once_it_matters) {
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
        ps3 console;
        open_textured(&console);
        assert_string_equal(told_after(&console, row->harmless), "");
        const char *told = told_after(&console, row->last);
        assert_contains(told, row->reason);
        slf_gpu_stats stats = slf_gpu_get_stats(console.gpu);
        assert_true(stats.approximations == 1 && stats.draws == 2);
        ps3_close(&console);
    }
}

TEST(a_sprites_r_mode_matters_only_to_points) {
    ps3 console;
    open_textured(&console);
    assert_string_equal(told_after(&console, (setting){RSX_POINT_SPRITE, 0x103}), "");
    SET(&console, RSX_BEGIN_END, RSX_PRIMITIVE_POINTS);
    ps3_vertex(&console, 1, 1, 0);
    SET(&console, RSX_BEGIN_END, 0);
    ps3_finish(&console);
    assert_contains(buffer_text(&console.approximations), "R mode");
    ps3_close(&console);
}

TEST(an_edge_flag_between_vertices_leaves_the_polygon_whole) {
    ps3 console;
    open_textured(&console);
    assert_string_equal(told_after(&console, (setting){RSX_FRONT_POLYGON_MODE, LINES}), "");
    SET(&console, RSX_BEGIN_END, RSX_PRIMITIVE_TRIANGLES);
    for (uint32_t i = 0; i < 3; i++) {
        SET(&console, RSX_EDGE_FLAG, i != 1);
        ps3_vertex(&console, 1, 1, 0);
    }
    SET(&console, RSX_BEGIN_END, 0);
    ps3_finish(&console);
    assert_contains(buffer_text(&console.events), "triangles 3 vertices");
    assert_contains(buffer_text(&console.approximations), "flagged as hidden");
    ps3_close(&console);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_is_told_once_it_matters),
        cmocka_unit_test(a_sprites_r_mode_matters_only_to_points),
        cmocka_unit_test(an_edge_flag_between_vertices_leaves_the_polygon_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
