// Short streams that ask for much work or memory, each under a cap on both.
#include "tests/rsx/ps3.h"
#include "tests/support/caps.h"

enum { SUBROUTINE_AT = MIB, CALL = 2, RETURN = 0x20000, LINEAR_ARGB = 0xa5, LINEAR_FLOAT4 = 0xbb };

static ps3 console;
static capped_allocator scale;

static void ignore_event(void *user, slf_event event) {
    (void)user, (void)event;
}

static slf_status do_nothing(void *self, slf_event event, slf_error *error) {
    (void)self, (void)event, (void)error;
    return SLF_OK;
}

static slf_status take_at_no_cost(void *self, slf_event event, bool *taken, slf_error *error) {
    (void)self, (void)event, (void)error;
    *taken = true;
    return SLF_OK;
}

static const slf_backend instant_backend = {.execute = do_nothing, .offer = take_at_no_cost};

static void open_console(ps3_options options) {
    scale = (capped_allocator){.cap = 128 * MIB};
    const slf_allocator allocator = capped_allocator_interface(&scale);
    options.allocator = &allocator;
    options.observe = ignore_event;
    cap_cpu_seconds(60);
    ps3_open(&console, options);
    ps3_set_up_drawing(&console);
}

static void check_that_it_still_works(void) {
    uint64_t draws = slf_gpu_get_stats(console.gpu).draws;
    slf_buffer_clear(&console.skips);
    SET(&console, RSX_ARRAY_FORMAT, 2, 2, 2, 2, 2);
    ps3_set_up_drawing(&console);
    ps3_cover(&console);
    ps3_release_label(&console, 64, 7);
    ps3_finish(&console);
    assert_int_equal(ps3_label(&console, 64), 7);
    assert_int_equal(slf_gpu_get_stats(console.gpu).draws, draws + 1);
    ps3_close(&console);
    assert_true(scale.refusals == 0 && scale.bytes == 0);
}

static void check_refusal(const char *part) {
    assert_int_equal(ps3_run(&console), SLF_RUN_FAULT);
    assert_contains(console.run.fault.message, part);
    assert_int_equal(console.run.fault.status, SLF_ERROR_LIMIT);
    check_that_it_still_works();
}

// Moves the commands since `start` into a subroutine, `copies` times over, and calls it.
static void repeat_since(uint32_t start, uint32_t copies, uint32_t calls) {
    uint32_t size = console.put - start;
    uint8_t *to = console.main + SUBROUTINE_AT;
    for (uint32_t i = 0; i < copies; i++, to += size)
        memcpy(to, console.main + start, size);
    store_be32(to, RETURN);
    console.put = start;
    for (uint32_t i = 0; i < calls; i++)
        WORDS(&console, SUBROUTINE_AT | CALL);
}

// Ranges of 256 vertices, each `step` after the last.
static void draw_ranges(uint32_t primitive, uint32_t count, uint32_t step) {
    SET(&console, RSX_BEGIN_END, primitive);
    for (uint32_t i = 0; i < count; i++)
        SET(&console, RSX_DRAW_ARRAYS, 255U << 24 | i * step);
    SET(&console, RSX_BEGIN_END, 0);
}

TEST(a_stream_ends_after_so_many_words) {
    open_console((ps3_options){0});
    uint32_t start = console.put;
    SET(&console, RSX_NO_OPERATION, 0);
    repeat_since(start, 4096, 4097);
    check_refusal("not ended after 33554432 words");
}

// Each is 64 MiB and a little, so the 64th is one too many.
TEST(a_submit_clears_4_gib_and_no_more) {
    open_console((ps3_options){.backend = &instant_backend});
    SET(&console, RSX_SURFACE_CLIP_HORIZONTAL, 4096 << 16, 4096 << 16, 0x148, 4 * 4096, 0);
    for (int i = 0; i < 100; i++)
        SET(&console, RSX_CLEAR, 0xf0);
    assert_int_equal(ps3_run(&console), SLF_RUN_FAULT);
    assert_int_equal(slf_gpu_get_stats(console.gpu).clears, 63);
    for (int i = 0; i < 64; i++)
        SET(&console, RSX_CLEAR, 0xf0);
    check_refusal("4 GiB of work");
}

// The rows overlap, so that little memory makes pictures of 4,096 pixels a side.
TEST(a_filtered_blit_on_the_cpu_counts_its_pixels) {
    enum { SIZE = 4096 << 16 | 4096, STEP = 1 << 19, BILINEAR = 1 << 24 };
    open_console((ps3_options){0});
    SET(&console, RSX_SCALE_CLIP_POINT, 0, SIZE, 0, SIZE, STEP, STEP);
    SET(&console, RSX_SCALE_SOURCE_SIZE, SIZE, BILINEAR | 4, 0, 0);
    SET(&console, RSX_SCALE_X_STEP, 2 * STEP + 1);
    SET(&console, RSX_SCALE_START, 0);
    check_refusal("4 GiB of work");
}

TEST(a_billion_lines_of_one_byte_are_refused) {
    open_console((ps3_options){0});
    SET(&console, RSX_COPY_LINE_SIZE, 1, 1 << 30, 0x101, 0);
    check_refusal("4 GiB of work");
}

TEST(a_copy_is_at_most_1_gib) {
    open_console((ps3_options){0});
    SET(&console, RSX_COPY_LINE_SIZE, MIB, 1025, 0x101, 0);
    check_refusal("1025 lines");
}

TEST(a_range_is_at_most_1_gib) {
    open_console((ps3_options){0});
    SET(&console, RSX_COPY_TO_PITCH, 1 << 30, 1, 2, 0x101, 0);
    check_refusal("a range of 1073741825 bytes");
}

TEST(a_draw_has_at_most_four_million_vertices) {
    open_console((ps3_options){0});
    draw_ranges(RSX_PRIMITIVE_QUADS, 1 << 14, 256);
    ps3_finish(&console);
    draw_ranges(RSX_PRIMITIVE_QUADS, (1 << 14) + 1, 256);
    check_refusal("4194560 vertices");
}

TEST(nor_may_it_list_more) {
    open_console((ps3_options){0});
    draw_ranges(RSX_PRIMITIVE_TRIANGLE_STRIP, (1 << 14) + 1, 0);
    check_refusal("lists over 4194304 vertices");
}

TEST(vertices_add_up_over_a_submit) {
    open_console((ps3_options){0});
    uint32_t start = console.put;
    draw_ranges(RSX_PRIMITIVE_QUADS, 1 << 12, 256);
    repeat_since(start, 1, 129);
    check_refusal("4 GiB of work");
}

TEST(so_do_draws_that_show_nothing) {
    open_console((ps3_options){0});
    SET(&console, RSX_SCISSOR_HORIZONTAL, 0);
    uint32_t start = console.put;
    draw_ranges(RSX_PRIMITIVE_POINTS, 1, 0);
    repeat_since(start, 1024, 1100);
    assert_int_equal(ps3_run(&console), SLF_RUN_FAULT);
    assert_contains(console.run.fault.message, "4 GiB of work");
    SET(&console, RSX_SCISSOR_HORIZONTAL, PIXELS << 16);
    check_that_it_still_works();
}

// Each write of attribute 0 keeps all 16 attributes, which is 256 bytes.
TEST(a_draw_has_at_most_32_mib_of_inline_vertices) {
    open_console((ps3_options){0});
    SET(&console, RSX_BEGIN_END, RSX_PRIMITIVE_POINTS);
    uint32_t start = console.put;
    SET(&console, RSX_ATTRIBUTE_FLOAT1, 0);
    repeat_since(start, 1024, 129);
    check_refusal("32 MiB of inline");
}

// Three arrays of four floats, each with a divider of 2, for 2^20 vertices.
TEST(and_as_much_from_divided_arrays) {
    enum { DIVIDED = 2 << 16 | 0x42 };
    open_console((ps3_options){0});
    SET(&console, RSX_ARRAY_FORMAT, DIVIDED, 2, 2, DIVIDED, DIVIDED);
    draw_ranges(RSX_PRIMITIVE_POINTS, 1 << 12, 256);
    check_refusal("divided arrays");
}

TEST(a_surface_is_at_most_4096_a_side) {
    open_console((ps3_options){0});
    SET(&console, RSX_SURFACE_CLIP_HORIZONTAL, 4097 << 16);
    ps3_clear(&console, 0);
    check_refusal("4097x16");
}

static void draw_with_texture(uint32_t format, uint32_t width, uint32_t height, uint32_t pitch) {
    ps3_fragment_program(&console, "TEX R0, f4, t0 END");
    ps3_texture(&console, format, width, height, pitch);
    ps3_cover(&console);
    assert_int_equal(ps3_run(&console), SLF_RUN_FAULT);
    assert_int_equal(console.run.fault.status, SLF_ERROR_LIMIT);
}

TEST(and_so_is_a_texture) {
    open_console((ps3_options){0});
    draw_with_texture(LINEAR_ARGB, 1, 4097, 4);
    assert_contains(console.run.fault.message, "larger than the hardware allows");
    check_that_it_still_works();
}

TEST(overlapping_rows_cannot_stand_for_a_huge_image) {
    slf_image rows = {0, 4096, 4096, 1, 1, .pitch = 4, .format = SLF_R8G8B8A8, .levels = 1};
    assert_int_equal(slf_check_image(&rows, NULL), SLF_OK);
    rows.height++;
    assert_int_equal(slf_check_image(&rows, NULL), SLF_ERROR_LIMIT);
    rows.pitch = 4 * 4096;
    assert_int_equal(slf_check_image(&rows, NULL), SLF_OK);
    slf_image layers = {0, 512, 512, 1, 65, .layer_stride = 4, .format = SLF_R8G8B8A8, .levels = 1};
    assert_int_equal(slf_check_image(&layers, NULL), SLF_ERROR_LIMIT);

    open_console((ps3_options){0});
    draw_with_texture(LINEAR_FLOAT4, 4096, 4096, 16);
    assert_contains(console.run.fault.message, "rows that overlap");
    check_that_it_still_works();
}

// Every wait looks through the releases that have not landed.
TEST(waits_on_a_long_queue_of_signals_count) {
    open_console((ps3_options){0});
    for (int i = 0; i < 10000; i++)
        ps3_release_label(&console, 64, 1);
    uint32_t start = console.put;
    ps3_await_label(&console, 64, 1);
    repeat_since(start, 1024, 1024);
    check_refusal("4 GiB of work");
}

// The 16,385th makes those before it land, and the last must still be seen.
TEST(signals_do_not_pile_up) {
    open_console((ps3_options){0});
    uint32_t start = console.put;
    ps3_release_label(&console, 65, 1);
    repeat_since(start, 1024, 1024);
    ps3_release_label(&console, 65, 2);
    ps3_finish(&console);
    assert_int_equal(ps3_label(&console, 65), 2);
    assert_in_range(scale.most_bytes, 0, 8 * MIB);
    check_that_it_still_works();
}

// Zeros have no end, so 256 KiB are read at each place.
TEST(programs_without_end_neither_pile_up_nor_go_on_for_ever) {
    open_console((ps3_options){.rsx_flags = SLF_RSX_SKIP_BAD_PROGRAMS});
    for (uint32_t i = 0; i < 20000; i++) {
        SET(&console, RSX_FRAGMENT_PROGRAM, (MIB + 64 * i) | 1);
        draw_ranges(RSX_PRIMITIVE_POINTS, 1, 0);
    }
    check_refusal("4 GiB of work");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stream_ends_after_so_many_words),
        cmocka_unit_test(a_submit_clears_4_gib_and_no_more),
        cmocka_unit_test(a_filtered_blit_on_the_cpu_counts_its_pixels),
        cmocka_unit_test(a_billion_lines_of_one_byte_are_refused),
        cmocka_unit_test(a_copy_is_at_most_1_gib),
        cmocka_unit_test(a_range_is_at_most_1_gib),
        cmocka_unit_test(a_draw_has_at_most_four_million_vertices),
        cmocka_unit_test(nor_may_it_list_more),
        cmocka_unit_test(vertices_add_up_over_a_submit),
        cmocka_unit_test(so_do_draws_that_show_nothing),
        cmocka_unit_test(a_draw_has_at_most_32_mib_of_inline_vertices),
        cmocka_unit_test(and_as_much_from_divided_arrays),
        cmocka_unit_test(a_surface_is_at_most_4096_a_side),
        cmocka_unit_test(and_so_is_a_texture),
        cmocka_unit_test(overlapping_rows_cannot_stand_for_a_huge_image),
        cmocka_unit_test(waits_on_a_long_queue_of_signals_count),
        cmocka_unit_test(signals_do_not_pile_up),
        cmocka_unit_test(programs_without_end_neither_pile_up_nor_go_on_for_ever),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
