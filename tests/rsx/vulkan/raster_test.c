// What the rasteriser and the targets do, with pixels worked out without our code.
#include "tests/rsx/vulkan/drawn.h"

#define WHITE 0xffffffffu
#define RED 0xffff0000u
#define BLUE 0xff0000ffu

static uint32_t color_at(uint32_t x, uint32_t y) {
    return ps3_pixel(&console, x, y);
}

static uint32_t count_drawn(uint32_t left, uint32_t top, uint32_t right, uint32_t bottom) {
    uint32_t count = 0;
    for (uint32_t y = top; y < bottom; y++)
        for (uint32_t x = left; x < right; x++)
            count += color_at(x, y) != 0;
    return count;
}

static void begin(uint32_t primitive) {
    SET(&console, RSX_BEGIN_END, primitive);
}

// An upright edge through the middle of pixel 4 covers half of its samples, whatever their pattern.
TEST(multisampled_targets_keep_their_samples_side_by_side) {
    static const uint32_t modes[][2] = {{3, 1}, {4, 2}, {5, 2}}; // With their rows of samples.
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        uint32_t rows = modes[i][1];
        SET(&console, RSX_SURFACE_FORMAT, 0x148 | modes[i][0] << 12);
        SET(&console, RSX_MULTISAMPLE_CONTROL, 0xffff0001);
        ps3_clear(&console, 0);
        ps3_rectangle(&console, 1, 2, 4.5f, 3, 0.5f);
        SET(&console, RSX_MULTISAMPLE_CONTROL, 0x00000001);
        ps3_cover(&console);
        ps3_finish(&console);
        assert_int_equal(count_drawn(2, 2 * rows, 8, 3 * rows), 6 * rows);
        assert_int_equal(count_drawn(8, 2 * rows, 10, 3 * rows), rows);
        assert_int_equal(count_drawn(0, 0, 2 * PIXELS, rows * PIXELS), 7 * rows);
    }
}

// Games resolve by reading the samples as a texture of twice the size, with a bilinear filter.
TEST(a_multisampled_target_resolves_as_a_larger_texture) {
    SET(&console, RSX_SURFACE_FORMAT, 0x4148, PITCH, TEXTURE_AT);
    SET(&console, RSX_MULTISAMPLE_CONTROL, 0xffff0001);
    ps3_clear(&console, 0);
    ps3_rectangle(&console, 0, 0, 4.5f, PIXELS, 0.5f);
    ps3_finish(&console);
    SET(&console, RSX_SURFACE_FORMAT, 0x148, PITCH, COLOR_AT);
    ps3_fragment_program(&console, "TEX R0, f4, t0 END");
    ps3_texture(&console, 0x85, 2 * PIXELS, 2 * PIXELS, PITCH);
    SET(&console, RSX_TEXTURE_FILTER, 0x02020000);
    ps3_cover(&console);
    ps3_finish(&console);
    assert_color(color_at(3, 7), WHITE);
    assert_color(color_at(4, 7), 0x80808080);
    assert_color(color_at(5, 7), 0);
}

TEST(a_point_sprite_gets_its_own_coordinates_and_size) {
    ps3_vertex_program(&console, "MOV o0, v0\nMOV o7, v8\nMOV o6.x, v3.x END");
    ps3_fragment_program(&console, "MOV R0.xy, f4\nMOV R0.zw, K END\n.word 0.0, 0.0, 0.0, 1.0");
    SET(&console, RSX_POINT_PARAMETERS_ENABLE, 1, 0x101);
    ps3_attribute(&console, 3, 4, 0, 0, 0);
    begin(RSX_PRIMITIVE_POINTS);
    ps3_vertex(&console, 8, 8, 0.5f);
    begin(0);
    ps3_rectangle(&console, 0, 0, 2, 2, 0.5f);
    ps3_finish(&console);
    assert_int_equal(count_drawn(2, 2, PIXELS, PIXELS), 16);
    assert_color(color_at(6, 6), 0xff202000);
    assert_color(color_at(9, 7), 0xffdf6000);
    assert_color(color_at(1, 0), 0xffbf4000);
}

TEST(lines_are_as_wide_as_the_register_says) {
    if (!drawn_features()->wideLines)
        skip();
    SET(&console, RSX_LINE_WIDTH, 4 * 8);
    begin(RSX_PRIMITIVE_LINES);
    ps3_vertex(&console, 0, 8, 0.5f);
    ps3_vertex(&console, PIXELS, 8, 0.5f);
    begin(0);
    ps3_finish(&console);
    assert_int_equal(count_drawn(7, 6, 8, 10), 4);
    assert_int_equal(count_drawn(7, 0, 8, PIXELS), 4);
}

TEST(polygon_modes_draw_edges_or_corners_for_each_face) {
    SET(&console, RSX_FRONT_POLYGON_MODE, RSX_POLYGON_LINES, RSX_POLYGON_LINES);
    ps3_rectangle(&console, 0.5f, 0.5f, 6.5f, 6.5f, 0.5f);
    SET(&console, RSX_FRONT_POLYGON_MODE, RSX_POLYGON_POINTS, RSX_POLYGON_POINTS);
    SET(&console, RSX_OUTPUT_MASK, 1);
    ps3_rectangle(&console, 8.5f, 0.5f, 14.5f, 6.5f, 0.5f);
    SET(&console, RSX_FRONT_POLYGON_MODE, RSX_POLYGON_FILL, RSX_POLYGON_LINES);
    ps3_rectangle(&console, 0, 8, 7, 15, 0.5f);
    ps3_rectangle(&console, 14.5f, 8.5f, 8.5f, 14.5f, 0.5f);
    ps3_finish(&console);
    // A quad's outline has no diagonal. Which line gets each corner is the rasteriser's choice.
    assert_int_equal(count_drawn(1, 0, 6, 7) + count_drawn(0, 1, 7, 6), 20);
    assert_int_equal(count_drawn(8, 0, PIXELS, 8), 4);
    assert_int_equal(color_at(14, 6), WHITE);
    assert_int_equal(count_drawn(0, 8, 8, PIXELS), 49);
    assert_int_equal(color_at(11, 8), WHITE);
    assert_int_equal(color_at(10, 11), 0);
}

TEST(back_faces_take_the_back_colour_when_that_is_on) {
    ps3_attribute(&console, 3, 1, 0, 0, 1);
    ps3_attribute(&console, 4, 0, 0, 1, 1);
    ps3_rectangle(&console, 4, 0, 0, 4, 0.5f);
    SET(&console, RSX_TWO_SIDED_COLOR_ENABLE, 1);
    ps3_rectangle(&console, 8, 0, 4, 4, 0.5f);
    ps3_rectangle(&console, 8, 0, 12, 4, 0.5f);
    ps3_finish(&console);
    assert_int_equal(color_at(2, 2), RED);
    assert_int_equal(color_at(6, 2), BLUE);
    assert_int_equal(color_at(10, 2), RED);
}

// The two depths are less than 2^-24 apart, so a fixed-point buffer could not order them.
TEST(float_depth_tells_tiny_depths_apart_and_is_stored_as_a_float) {
    SET(&console, RSX_CONTROL0, 0x101000);
    SET(&console, RSX_CLEAR_DEPTH_VALUE, 0x7f000000, 0, 0xf3);
    SET(&console, RSX_DEPTH_TEST_ENABLE, 1);
    ps3_rectangle(&console, 0, 0, 8, 8, 0x1p-27f);
    ps3_attribute(&console, 3, 1, 0, 0, 1);
    ps3_rectangle(&console, 0, 0, 4, 8, 0x1p-28f);
    ps3_rectangle(&console, 4, 0, 8, 8, 0x1p-26f);
    ps3_finish(&console);
    assert_int_equal(color_at(2, 2), RED);
    assert_int_equal(color_at(6, 2), WHITE);
    assert_int_equal(load_be32(console.local + DEPTH_AT), (127u - 28) << 24);
    assert_int_equal(load_be32(console.local + DEPTH_AT + 4 * 12), 0x7f000000);
}

TEST(depth_is_clamped_instead_of_clipped_when_asked) {
    SET(&console, RSX_CLIP_MIN, float_bits(0.25f), float_bits(0.5f));
    SET(&console, RSX_DEPTH_TEST_ENABLE, 1);
    ps3_rectangle(&console, 0, 0, 4, 4, 0.75f);
    SET(&console, RSX_DEPTH_CLIP_CONTROL, 0x10);
    ps3_rectangle(&console, 4, 0, 8, 4, 0.75f);
    ps3_finish(&console);
    assert_int_equal(color_at(2, 2), 0);
    assert_int_equal(color_at(6, 2), WHITE);
    assert_in_range(load_be32(console.local + DEPTH_AT + 4 * 6) >> 8, 0x7fffff, 0x800000);
}

TEST(narrow_and_padded_targets_take_the_right_channels) {
    static const uint32_t formats_and_words[][2] = {
        {9, 0x99999999},  {10, 0x66996699}, {4, 0x00336699}, {5, 0xff336699},
        {14, 0x00996633}, {16, 0xcc996633}, {13, 0x3e4ccccd}};
    ps3_attribute(&console, 3, 0.2f, 0.4f, 0.6f, 0.8f);
    for (size_t i = 0; i < COUNT_OF(formats_and_words); i++) {
        SET(&console, RSX_SURFACE_FORMAT, 0x140 | formats_and_words[i][0]);
        ps3_cover(&console);
        ps3_finish(&console);
        assert_color(color_at(1, 1), formats_and_words[i][1]);
    }
}

TEST(a_target_without_alpha_still_blends_by_the_sources) {
    SET(&console, RSX_SURFACE_FORMAT, 0x144);
    ps3_clear(&console, 0xff0000ff);
    SET(&console, RSX_BLEND_ENABLE, 1, 0x03020302, 0x03040304);
    SET(&console, RSX_BLEND_SOURCE, 0x12345678); // The hardware ignores this.
    ps3_attribute(&console, 3, 1, 0, 0, 0.2f);
    ps3_cover(&console);
    ps3_finish(&console);
    assert_color(color_at(1, 1), 0x003300ff);
}

TEST(a_stipple_pattern_drops_pixels_of_polygons) {
    SET(&console, RSX_POLYGON_STIPPLE_ENABLE, 1, UINT32_MAX, 0, UINT32_MAX);
    ps3_cover(&console);
    ps3_finish(&console);
    assert_int_equal(count_drawn(0, 0, PIXELS, 1) + count_drawn(0, 2, PIXELS, 3), 2 * PIXELS);
    assert_int_equal(count_drawn(0, 0, PIXELS, PIXELS), 2 * PIXELS);
}

TEST(the_window_offset_moves_the_picture_and_its_scissor) {
    SET(&console, RSX_WINDOW_OFFSET, 3 << 16 | 5);
    SET(&console, RSX_SCISSOR_HORIZONTAL, 2 << 16 | 1);
    ps3_rectangle(&console, 0, 0, 4, 4, 0.5f);
    ps3_finish(&console);
    assert_int_equal(count_drawn(6, 3, 8, 7), 8);
    assert_int_equal(count_drawn(0, 0, PIXELS, PIXELS), 8);
}

static void store_corners(uint32_t first, float x) {
    const float corners[] = {x, 0, x, 8};
    for (uint32_t i = 0; i < 4; i++)
        store_be32(console.local + ARRAY_AT + 8 * first + 4 * i, float_bits(corners[i]));
    SET(&console, RSX_ARRAY_OFFSET, ARRAY_AT);
    SET(&console, RSX_ARRAY_FORMAT, 0x822);
}

TEST(a_strip_goes_on_across_ranges_and_a_base_index_wraps) {
    store_corners(0, 0);
    store_corners(100, 4);
    store_corners(2, 8);
    store_corners(4, 12);
    begin(RSX_PRIMITIVE_TRIANGLE_STRIP);
    REPEAT(&console, RSX_DRAW_ARRAYS, 1 << 24, 1 << 24 | 100);
    begin(0);
    store_be64(console.local + TEXTURE_AT, 0x000c000d000e000f);
    SET(&console, RSX_INDEX_OFFSET, TEXTURE_AT, 0x10);
    SET(&console, RSX_BASE_INDEX, (uint32_t)-10);
    begin(RSX_PRIMITIVE_TRIANGLE_STRIP);
    SET(&console, RSX_DRAW_INDICES, 3 << 24);
    begin(0);
    ps3_finish(&console);
    assert_int_equal(count_drawn(0, 0, 4, 8) + count_drawn(8, 0, 12, 8), 64);
    assert_int_equal(count_drawn(0, 0, PIXELS, PIXELS), 64);
}

TEST(constants_may_change_between_the_ranges_of_one_begin) {
    store_corners(0, 0);
    store_corners(2, 4);
    ps3_vertex_program(&console, "ADD o0, v0, c0\nMOV o1, v3 END");
    begin(RSX_PRIMITIVE_QUAD_STRIP);
    SET(&console, RSX_DRAW_ARRAYS, 3 << 24);
    SET(&console, RSX_CONSTANT_LOAD, 0, float_bits(8));
    SET(&console, RSX_DRAW_ARRAYS, 3 << 24);
    begin(0);
    ps3_finish(&console);
    assert_int_equal(count_drawn(0, 0, 4, 8) + count_drawn(8, 0, 12, 8), 64);
    assert_int_equal(count_drawn(0, 0, PIXELS, PIXELS), 64);
}

// Columns 2 to 5 of rows 1 to 4, and 4 to 9 of rows 3 to 6: 16 and 24 pixels, which share 4.
TEST(window_clips_let_through_their_inside_or_their_outside_once) {
    SET(&console, RSX_BLEND_ENABLE, 1, 0x10001, 0x10001);
    SET(&console, RSX_WINDOW_CLIP_HORIZONTAL, 5 << 16 | 2, 4 << 16 | 1, 9 << 16 | 4, 6 << 16 | 3);
    ps3_attribute(&console, 3, 0, 0, 0.2f, 0);
    ps3_cover(&console);
    ps3_finish(&console);
    assert_int_equal(count_drawn(0, 0, PIXELS, PIXELS), 36);
    assert_int_equal(count_drawn(2, 1, 6, 5) + count_drawn(4, 3, 10, 7), 40);
    assert_color(color_at(4, 3), 0x33);

    SET(&console, RSX_WINDOW_CLIP_TYPE, 1);
    ps3_cover(&console);
    ps3_finish(&console);
    for (uint32_t i = 0; i < PIXELS * PIXELS; i++)
        assert_color(color_at(i % PIXELS, i / PIXELS), 0x33);
    assert_string_equal(buffer_text(&console.approximations), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DRAWN_TEST(multisampled_targets_keep_their_samples_side_by_side),
        DRAWN_TEST(a_multisampled_target_resolves_as_a_larger_texture),
        DRAWN_TEST(a_point_sprite_gets_its_own_coordinates_and_size),
        DRAWN_TEST(lines_are_as_wide_as_the_register_says),
        DRAWN_TEST(polygon_modes_draw_edges_or_corners_for_each_face),
        DRAWN_TEST(back_faces_take_the_back_colour_when_that_is_on),
        DRAWN_TEST(float_depth_tells_tiny_depths_apart_and_is_stored_as_a_float),
        DRAWN_TEST(depth_is_clamped_instead_of_clipped_when_asked),
        DRAWN_TEST(narrow_and_padded_targets_take_the_right_channels),
        DRAWN_TEST(a_target_without_alpha_still_blends_by_the_sources),
        DRAWN_TEST(a_stipple_pattern_drops_pixels_of_polygons),
        DRAWN_TEST(the_window_offset_moves_the_picture_and_its_scissor),
        DRAWN_TEST(a_strip_goes_on_across_ranges_and_a_base_index_wraps),
        DRAWN_TEST(constants_may_change_between_the_ranges_of_one_begin),
        DRAWN_TEST(window_clips_let_through_their_inside_or_their_outside_once),
    };
    return rig_run(tests, COUNT_OF(tests));
}
