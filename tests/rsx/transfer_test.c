// Transfers, clears, reports and notifies, with no GPU.
#include "tests/rsx/ps3.h"

enum { ONE = 1 << 20, CORNER = 2 << 16, BILINEAR = 1 << 24 };

static ps3 console;

static int open_console(void **state) {
    (void)state;
    ps3_open(&console, (ps3_options){.piece = 64});
    for (uint32_t i = 0; i < 16; i++) // A 4x4 image.
        store_be32(console.local + TEXTURE_AT + 4 * i, 0x04040404 * i);
    SET(&console, RSX_CANVAS_FORMAT, 10, PITCH << 16 | PITCH, 0, COLOR_AT);
    return 0;
}

static int close_console(void **state) {
    (void)state;
    ps3_close(&console);
    return 0;
}

static void scale(uint32_t clip_point, uint32_t size, int32_t x_step, int32_t y_step,
                  uint32_t flags, uint32_t offset, uint32_t source_point) {
    SET(&console, RSX_SCALE_CLIP_POINT, clip_point, 0x1000100, 0, size, (uint32_t)x_step,
        (uint32_t)y_step);
    SET(&console, RSX_SCALE_SOURCE_SIZE, 0x40004, 16 | CORNER | flags, TEXTURE_AT + offset,
        source_point);
    ps3_finish(&console);
}

// The source pixel, counted in quarters, that a pixel came from.
static uint32_t quarters_at(uint32_t x, uint32_t y) {
    return ps3_pixel(&console, x, y) & 0xff;
}

TEST(a_negative_step_turns_an_image_over) {
    scale(0, 0x40004, -ONE, -ONE, 0, 0, 0x300030);
    for (uint32_t i = 0; i < 16; i++)
        assert_int_equal(quarters_at(i % 4, i / 4), 4 * (15 - i));
    // The offset may name the last row instead.
    scale(0, 0x40004, ONE, -ONE, 0, 48, 0);
    for (uint32_t i = 0; i < 16; i++)
        assert_int_equal(quarters_at(i % 4, 3 - i / 4), 4 * i);
}

TEST(the_clip_rectangle_cuts_an_image_without_moving_it) {
    scale(0x10002, 0x40004, ONE, ONE, 0, 0, 0);
    for (uint32_t i = 0; i < 16; i++)
        assert_int_equal(quarters_at(i % 4, i / 4), i % 4 >= 2 && i / 4 >= 1 ? 4 * i : 0);
}

TEST(a_bilinear_half_is_the_mean_of_four) {
    scale(0, 0x20002, 2 * ONE, 2 * ONE, BILINEAR, 0, 0);
    assert_int_equal(quarters_at(0, 0), 0 + 1 + 4 + 5);
    assert_int_equal(quarters_at(1, 1), 10 + 11 + 14 + 15);
}

TEST(an_image_is_converted_to_the_canvas) {
    store_be32(console.local + TEXTURE_AT, 0x00ff00ff);
    SET(&console, RSX_CANVAS_FORMAT, 4);
    scale(0, 0x10001, ONE, ONE, 0, 0, 0);
    assert_int_equal(ps3_pixel(&console, 0, 0), 0xf81f0000);
    assert_contains(buffer_text(&console.approximations), "fewer bits");
}

// The first source pixel has no alpha, and the second a fifth: 0.2 x 50 + 0.8 x 200 is 170, and
// 50 + 0.8 x 200 is 210.
TEST(a_scaled_image_mixes_with_the_canvas_by_its_alpha) {
    static const uint32_t rows[][4] = {// Operation, source format, and the two blues.
                                       {0, 3, 200, 50},
                                       {2, 3, 200, 170},
                                       {4, 3, 10, 50},
                                       {5, 3, 210, 210},
                                       {2, 4, 10, 50}};
    store_be64(console.local + TEXTURE_AT, 0x0000000a33000032);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        store_be64(console.local + COLOR_AT, 0x000000c8000000c8);
        SET(&console, RSX_SCALE_FORMAT, rows[i][1], rows[i][0]);
        scale(0, 0x10002, ONE, ONE, 0, 0, 0);
        assert_int_equal(ps3_pixel(&console, 0, 0) & 0xff, rows[i][2]);
        assert_int_equal(ps3_pixel(&console, 1, 0) & 0xff, rows[i][3]);
    }
    assert_contains(buffer_text(&console.approximations), "a factor of one");
}

TEST(a_clear_stays_inside_the_clear_rectangle_and_its_mask) {
    ps3_set_up_drawing(&console);
    ps3_clear(&console, 0x11223344);
    SET(&console, RSX_CLEAR_HORIZONTAL, 3 << 16 | 2, 1 << 16 | 1);
    SET(&console, RSX_STENCIL_WRITE_MASK, 0x0f);
    SET(&console, RSX_CLEAR_DEPTH_VALUE, 0x000000a5, 0xaabbccdd, 0x52); // Red, blue and stencil.
    ps3_finish(&console);
    for (uint32_t y = 0; y < 3; y++) {
        for (uint32_t x = 0; x < 5; x++) {
            bool is_inside = y == 1 && (x == 2 || x == 3);
            assert_int_equal(ps3_pixel(&console, x, y), is_inside ? 0x11bb33dd : 0x11223344);
            assert_int_equal(load_be32(console.local + DEPTH_AT + y * PITCH + 4 * x),
                             is_inside ? 0xffffff05 : 0xffffff00);
        }
    }
}

TEST(what_the_2d_classes_cannot_do_is_reported) {
    SET(&console, RSX_SCALE_OPERATION, 1);
    SET(&console, RSX_SCALE_START, 0);
    assert_int_equal(ps3_run(&console), SLF_RUN_DONE);
    assert_contains(buffer_text(&console.skips), "2D operation 1 is not implemented");
}

TEST(inline_pixels_fill_rows_and_come_two_to_a_word_when_short) {
    SET(&console, RSX_INLINE_POINT, 0x10001, 0x20002, 0x20003);
    SET(&console, RSX_INLINE_PIXELS, 1, 2, 3, 4, 5, 6);
    SET(&console, RSX_CANVAS_FORMAT, 4);
    SET(&console, RSX_INLINE_FORMAT, 1, 0x50000, 0x10002, 0x10002);
    SET(&console, RSX_INLINE_PIXELS, 0x2222abcd);
    ps3_finish(&console);
    const uint32_t wanted[2][4] = {{0, 1, 2, 0}, {0, 4, 5, 0}};
    for (uint32_t i = 0; i < 8; i++)
        assert_int_equal(ps3_pixel(&console, i % 4, 1 + i / 4), wanted[i / 4][i % 4]);
    assert_int_equal(ps3_pixel(&console, 0, 5), 0xabcd2222);
}

TEST(a_copy_may_overlap_itself_and_run_backwards) {
    SET(&console, RSX_COPY_FROM_CONTEXT, IN_LOCAL);
    SET(&console, RSX_COPY_FROM_OFFSET, TEXTURE_AT + 48, TEXTURE_AT, (uint32_t)-16, 16, 16, 4,
        0x101, 0);
    ps3_finish(&console);
    for (uint32_t i = 0; i < 16; i++)
        assert_int_equal(console.local[TEXTURE_AT + 4 * i], 4 * (i % 4 + 4 * (3 - i / 4)));
}

TEST(a_clear_value_is_a_pixel_of_the_target) {
    static const uint32_t formats_and_words[][2] = {
        {1, 0x0cde0cde}, {2, 0x8cde8cde},  {3, 0x8cde8cde},  {4, 0x00348cde}, {5, 0xff348cde},
        {9, 0xdededede}, {10, 0x8cde8cde}, {14, 0x00348cde}, {16, 0x12348cde}};
    ps3_set_up_drawing(&console);
    for (size_t i = 0; i < COUNT_OF(formats_and_words); i++) {
        SET(&console, RSX_SURFACE_FORMAT, 0x140 | formats_and_words[i][0]);
        ps3_clear(&console, 0x12348cde);
        ps3_finish(&console);
        assert_int_equal(ps3_pixel(&console, 1, 1), formats_and_words[i][1]);
    }
}

TEST(reports_and_notifies_carry_the_embedders_time) {
    console.time = 0x0102030405060708;
    memset(console.labels + 0x1400, 0xff, 32);
    SET(&console, RSX_GET_REPORT, 5 << 24 | 0x10);
    SET(&console, RSX_NOTIFY_CONTEXT, 0x66604206);
    SET(&console, RSX_NOTIFY, 0);
    ps3_finish(&console);
    assert_int_equal(load_be64(console.labels + 0x1410), console.time);
    assert_int_equal(load_be64(console.labels + 0x1418), 0);
    assert_int_equal(load_be64(console.labels + 0x1408), UINT64_MAX);
    assert_int_equal(load_be64(console.labels + 0x1040), console.time);
}

TEST(the_consoles_own_flip_commands_present_a_frame) {
    slf_rsx_display_buffer buffer = {TEXTURE_AT, 16, 4, 4, SLF_RSX_DISPLAY_X8B8G8R8};
    uint8_t pixels[4][16];
    store_be32(console.local + TEXTURE_AT, 0xff030201);
    assert_int_equal(slf_rsx_set_display_buffer(console.rsx, 3, &buffer, NULL), SLF_OK);
    SET(&console, RSX_CHANNEL_SEMAPHORE_CONTEXT, 0x56616661, 0x30, 1);
    SET(&console, RSX_DRIVER_QUEUE + 4, 3);
    SET(&console, RSX_DRIVER_FLIP + 4, 0x8000010f);
    ps3_finish(&console);
    assert_int_equal(console.frames, 1);
    assert_int_equal(console.interrupt.kind, SLF_RSX_INTERRUPT_FLIP);
    assert_int_equal(console.interrupt.values[0], 3);
    assert_int_equal(slf_gpu_read_pixels(console.gpu, &console.frame.image, pixels, 16, NULL),
                     SLF_OK);
    assert_memory_equal(pixels, "\x01\x02\x03\xff", 4);
}

int main(void) {
#define CASE(name) cmocka_unit_test_setup_teardown(name, open_console, close_console)
    const struct CMUnitTest tests[] = {
        CASE(a_negative_step_turns_an_image_over),
        CASE(the_clip_rectangle_cuts_an_image_without_moving_it),
        CASE(a_bilinear_half_is_the_mean_of_four),
        CASE(an_image_is_converted_to_the_canvas),
        CASE(a_scaled_image_mixes_with_the_canvas_by_its_alpha),
        CASE(a_clear_stays_inside_the_clear_rectangle_and_its_mask),
        CASE(what_the_2d_classes_cannot_do_is_reported),
        CASE(inline_pixels_fill_rows_and_come_two_to_a_word_when_short),
        CASE(a_copy_may_overlap_itself_and_run_backwards),
        CASE(a_clear_value_is_a_pixel_of_the_target),
        CASE(reports_and_notifies_carry_the_embedders_time),
        CASE(the_consoles_own_flip_commands_present_a_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
