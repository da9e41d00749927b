// What an embedder submits can be recorded, and played again to the same end.
#include "tests/rsx/ps3.h"
#include "tests/support/scratch.h"
#include "tools/scene/scene.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>

// Appends a check to the recording, so that the replay must reach the same bytes.
static void expect_word(FILE *scene, const char *space, uint32_t offset, uint32_t word) {
    fprintf(scene, "expect bytes %s 0x%x %08x\n", space, offset, word);
}

static void run_a_busy_game(ps3 *console) {
    uint32_t context = slf_gcm_get_configuration(console->gcm).context;
    ps3_set_up_drawing(console);
    ps3_clear(console, 0x01020304);
    slf_gcm_set_display_buffer(console->gcm, 0, COLOR_AT, PITCH, PIXELS, PIXELS);
    slf_gcm_set_flip(console->gcm, context, 0);
    slf_gcm_set_wait_flip(console->gcm, context);
    SET(console, RSX_COPY_FROM_CONTEXT, IN_LOCAL, IN_MAIN);
    SET(console, RSX_COPY_FROM_OFFSET, COLOR_AT, SPARE_AT, 0, 0, 8, 1, 0x101, 0);
    assert_int_equal(ps3_run(console), SLF_RUN_WAITING);

    store_be32(console->local + COLOR_AT + 4, 0xaabbccdd);
    slf_gcm_vblank(console->gcm);
    slf_gpu_set_budget(console->gpu, 5);
    while (slf_gpu_resume(console->gpu, &console->run) != SLF_RUN_DONE)
        assert_int_equal(console->run.state, SLF_RUN_OUT_OF_BUDGET);
    slf_gpu_set_budget(console->gpu, 0);
    WORDS(console, 0xc0000003);
    assert_int_equal(ps3_run(console), SLF_RUN_FAULT);
    assert_int_equal(slf_gcm_set_flip_immediate(console->gcm, 0, NULL), SLF_CELL_OK);
}

TEST(waits_budgets_faults_flips_and_cpu_writes_all_replay) {
    const char *path = path_in(scratch_folder("busy"), "bug report é.scene");
    ps3 console;
    ps3_open(&console, (ps3_options){.with_gcm = true, .record_path = path});
    run_a_busy_game(&console);
    ps3_close(&console);

    FILE *scene = fopen(path, "a");
    assert_non_null(scene);
    expect_word(scene, "main", SPARE_AT, 0x01020304);
    expect_word(scene, "main", SPARE_AT + 4, 0xaabbccdd);
    fclose(scene);
    scene_result result;
    assert_true(scene_play(path, &(scene_options){0}, &result));
    assert_int_equal(result.stats.frames, 2);
}

// Returns how many of two submits fault, when no file may grow past `room` bytes.
static int faults_with_room(const char *path, rlim_t room) {
    struct rlimit usual;
    ps3 console;
    ps3_open(&console, (ps3_options){.record_path = path});
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){room, usual.rlim_max});
    int faults = 0;
    slf_error fault = {0};
    for (uint32_t label = 1; label <= 2; label++) {
        ps3_release_label(&console, label, 7);
        if (ps3_run(&console) == SLF_RUN_FAULT) {
            fault = console.run.fault;
            faults++;
        }
    }
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_int_equal(fault.status, faults ? SLF_ERROR_FILE : SLF_OK);
    assert_true(ps3_label(&console, 1) == 7 && ps3_label(&console, 2) == 7);
    ps3_close(&console);
    return faults;
}

TEST(a_disk_that_fills_at_any_byte_ends_the_recording_and_not_the_game) {
    const char *path = path_in(scratch_folder("full"), "a.scene");
    signal(SIGXFSZ, SIG_IGN);
    rlim_t room = 0;
    for (int faults; (faults = faults_with_room(path, room)); room++)
        assert_int_equal(faults, 1);
    assert_true(room > 100);
    assert_true(scene_play(path, &(scene_options){0}, NULL));
}

TEST(a_file_that_cannot_be_made_is_an_error_that_names_it) {
    ps3 console;
    assert_int_equal(
        ps3_try_open(&console, (ps3_options){.record_path = "/no/such/folder/a.scene"}),
        SLF_ERROR_FILE);
    assert_contains(console.run.fault.message, "/no/such/folder/a.scene");
    ps3_close(&console);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(waits_budgets_faults_flips_and_cpu_writes_all_replay),
        cmocka_unit_test(a_disk_that_fills_at_any_byte_ends_the_recording_and_not_the_game),
        cmocka_unit_test(a_file_that_cannot_be_made_is_an_error_that_names_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
