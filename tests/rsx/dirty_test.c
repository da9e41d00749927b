// Each register marks all that it affects: changing it gives the snapshot that is built from
// nothing.
#include "runtime/rsx/state.h"
#include "tests/rsx/ps3.h"
#include "tests/support/digest.h"

enum { LINEAR_ARGB = 0xa5, FLIPS = 4 };

static uint64_t digest;

static void digest_draws(void *user, slf_event event) {
    (void)user;
    if (event.kind == SLF_EVENT_DRAW)
        digest = digest_of_draw(event.draw, digest);
}

// State that makes every register count.
static void open_richly(ps3 *console, uint32_t flags) {
    ps3_open(console, (ps3_options){.flags = flags,
                                    .rsx_flags = SLF_RSX_SKIP_BAD_PROGRAMS,
                                    .observe = digest_draws});
    ps3_set_up_drawing(console);
    ps3_vertex_program(console, "ADD o0, v0, c0\nMOV o1, v3\nMOV o5, v4\nMOV o7, v8 END");
    ps3_fragment_program(console, "TEX R0, f4, t0\nMUL R0, R0, f1\nADD R0, R0, f3\n"
                                  "ADD R0, R0, f0 END");
    ps3_texture(console, LINEAR_ARGB, 4, 4, 64);
    SET(console, RSX_ARRAY_FORMAT, 16 << 8 | 0x42);
    SET(console, RSX_ALPHA_TEST_ENABLE, 1, RSX_COMPARE_LESS, 9, 1, 0x80018001, 0x10001);
    SET(console, RSX_STENCIL_ENABLE, 1);
    SET(console, RSX_DEPTH_TEST_ENABLE, 1);
    SET(console, RSX_POLYGON_OFFSET_FILL_ENABLE, 1);
    SET(console, RSX_CULL_ENABLE, 1);
    SET(console, RSX_CLIP_PLANES, 1);
    ps3_finish(console);
}

// A fault dirties everything, so a draw follows each change and its undoing.
static void set_and_draw(ps3 *console, uint32_t method, uint32_t value) {
    console->get = console->put = COMMANDS_AT;
    SET(console, method, value);
    SET(console, RSX_BEGIN_END, RSX_PRIMITIVE_TRIANGLES);
    SET(console, RSX_DRAW_INDICES, 2 << 24);
    SET(console, RSX_BEGIN_END, 0);
    digest += ps3_run(console);
}

TEST(every_register_marks_all_that_it_affects) {
    static ps3 consoles[2];
    uint64_t seed = 1;
    open_richly(&consoles[0], 0);
    open_richly(&consoles[1], SLF_GPU_FORCE_DIRTY);
    for (uint32_t method = RSX_NOTIFY_CONTEXT, index; method < RSX_COPY_OBJECT; method += 4) {
        bool uploads_code = method - RSX_VERTEX_PROGRAM_WORDS < 4 * RSX_VERTEX_PROGRAM_WORDS_COUNT;
        if (!slf_rsx_register_name(method, &index) || uploads_code)
            continue;
        uint32_t value = reg(consoles[0].rsx, method);
        for (uint32_t turn = 0; turn < 2 * FLIPS; turn++) {
            uint32_t flip = turn % 2 ? 0 : 1U << (turn ? random_below(&seed, turn * 5 + 2) : 0);
            uint64_t digests[2];
            for (int i = 0; i < 2; i++) {
                digest = 0;
                set_and_draw(&consoles[i], method, value ^ flip);
                digests[i] = digest;
            }
            if (digests[0] != digests[1])
                fail_msg("%s is 0x%x", slf_rsx_register_name(method, &index), value ^ flip);
        }
    }
    assert_true(slf_gpu_get_stats(consoles[0].gpu).draws > 6000);
    ps3_close(&consoles[0]);
    ps3_close(&consoles[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_register_marks_all_that_it_affects)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
