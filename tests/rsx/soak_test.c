// 100,000 submits, none with the shader, its address or the texture of an earlier one.
#include "tests/rsx/ps3.h"
#include "tests/support/caps.h"

#include <stdio.h>

enum { SUBMITS = 100000, LINEAR_ARGB = 0xa5 };

static void ignore_event(void *user, slf_event event) {
    (void)user, (void)event;
}

static void draw_something_new(ps3 *console, uint32_t number) {
    char swizzles[3][5] = {{0}}, listing[128];
    for (uint32_t lane = 0; lane < 12; lane++)
        swizzles[lane / 4][lane % 4] = "xyzw"[bit_field(number, 2 * lane, 2)];
    snprintf(listing, sizeof listing, "TEX R0, f4, t0\nMAD R0, R0.%s, f1.%s, R0.%s END",
             swizzles[0], swizzles[1], swizzles[2]);
    console->get = console->put = COMMANDS_AT;
    ps3_fragment_program(console, listing);
    uint32_t moved = MIB + 64 * number;
    memcpy(console->local + moved, console->local + PROGRAM_AT, 64);
    SET(console, RSX_FRAGMENT_PROGRAM, moved | 1);
    ps3_texture(console, LINEAR_ARGB, 1 + number % 256, 1 + number / 256, 1024);
    SET(console, RSX_TEXTURE_BORDER, number);
    ps3_cover(console);
    ps3_release_label(console, 64, number);
    ps3_finish(console);
}

TEST(memory_stays_steady) {
    capped_allocator scale = {.cap = 256 * MIB};
    const slf_allocator allocator = capped_allocator_interface(&scale);
    ps3 console;
    ps3_open(&console, (ps3_options){.allocator = &allocator, .observe = ignore_event});
    ps3_set_up_drawing(&console);
    ps3_finish(&console);
    size_t peaks[4];
    for (uint32_t quarter = 0; quarter < 4; quarter++) {
        scale.most_bytes = 0;
        for (uint32_t i = 0; i < SUBMITS / 4; i++)
            draw_something_new(&console, quarter * (SUBMITS / 4) + i);
        peaks[quarter] = scale.most_bytes;
        print_message("quarter %u: at most %zu KiB\n", quarter + 1, peaks[quarter] >> 10);
    }
    slf_gpu_stats stats = slf_gpu_get_stats(console.gpu);
    assert_true(stats.draws == SUBMITS && stats.translations > SUBMITS);
    size_t early = MAX(peaks[0], peaks[1]), late = MAX(peaks[2], peaks[3]);
    assert_in_range(late, 0, early + early / 10);
    ps3_close(&console);
    assert_int_equal(scale.bytes, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(memory_stays_steady)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
