// Every scene passes with the validation layer silent, and gives the same bytes in every mode.
//
// SHADELIFT_SCENES keeps only the scenes that have its text in their path.
#include "tests/support/scratch.h"
#include "tests/support/test.h"
#include "tools/common/script.h"
#include "tools/common/walk.h"
#include "tools/scene/scene.h"

#include <stdlib.h>

static scene_renderer *renderer;

static bool check(bool holds, const char *path, const char *what) {
    if (!holds)
        print_error("%s: %s\n", path, what);
    return holds;
}

static bool gives_the_same(const char *path, scene_options options, const scene_result *plain,
                           const char *mode) {
    scene_result result;
    return check(scene_play(path, &options, &result) &&
                     result.memory_digest == plain->memory_digest,
                 path, mode) &&
           check(!result.stats.translations, path, "a warm cache translates") &&
           check(!options.warms_up || !result.stats.pipelines_compiled, path,
                 "it compiles after warm-up") &&
           check(!(options.flags & SLF_GPU_TRACKING) || !result.stats.hashed_bytes, path,
                 "tracking hashes");
}

static bool passes_in_every_mode(const char *path) {
    static const struct {
        uint32_t flags;
        const char *mismatch;
    } modes[] = {
        {SLF_GPU_PIPELINED, "it differs when pipelined"},
        {SLF_GPU_FORCE_DIRTY, "it differs with all state dirty"},
        {SLF_GPU_TRACKING, "it differs with tracking on"},
        {SLF_GPU_TRACKING | SLF_GPU_PIPELINED, "it differs when pipelined with tracking on"},
    };
    const char *folder = scratch_folder("modes");
    char *cache_folder = tool_format("%s/cache", folder),
         *recording = tool_format("%s/r.scene", folder);
    slf_cache_options on_disk = {.folder = cache_folder};
    scene_options options = {.renderer = renderer, .digests = true};
    scene_result plain, recorded, replayed;
    slf_error error;

    assert_ok(slf_cache_open(&on_disk, &options.cache, &error), error);
    bool passed = scene_play(path, &options, &plain);
    slf_cache_close(options.cache);

    // From here on, shaders come from the disk, and equal bytes stand in for the scene's checks.
    assert_ok(slf_cache_open(&on_disk, &options.cache, &error), error);
    options.ignores_checks = true;
    options.record_path = recording;
    passed =
        passed && check(scene_play(path, &options, &recorded) && !recorded.stats.translations &&
                            recorded.memory_digest == plain.memory_digest,
                        path, "it differs when recorded with a warm cache");
    options.record_path = NULL;
    passed = passed && check(scene_play(recording, &options, &replayed) &&
                                 replayed.write_digest == recorded.write_digest,
                             path, "its recording writes other bytes");
    for (size_t i = 0; passed && i < COUNT_OF(modes); i++) {
        options.flags = modes[i].flags;
        options.warms_up = options.flags == SLF_GPU_PIPELINED;
        passed = gives_the_same(path, options, &plain, modes[i].mismatch);
    }
    slf_cache_close(options.cache);
    free(cache_folder);
    free(recording);
    return passed;
}

static bool is_known_to_fail(const char *path) {
    script list;
    bool known = false;
    assert_ok(script_open(&list, SOURCE_DIR "/tests/scenes/known_failures.txt"), list.error);
    const char *device, *scene;
    while (script_next_line(&list) && script_word(&list, "device", &device) == SLF_OK &&
           script_word(&list, "scene", &scene) == SLF_OK)
        known |= strstr(renderer_device_name(renderer), device) && path_has_suffix(path, scene);
    script_close(&list);
    return known;
}

static void play_folder(const char *root, const char *below) {
    char *path = tool_format("%s/%s", root, below);
    const char *filter = getenv("SHADELIFT_SCENES");
    file_walk walk = walk_paths((tool_operands){&path, 1}, ".scene");
    size_t passed = 0, known = 0, failed = walk.failures;
    for (size_t i = 0; i < walk.files.count; i++) {
        const char *scene = walk.files.items[i].path;
        if (filter && !strstr(scene, filter))
            continue;
        ++*(passes_in_every_mode(scene) ? &passed : is_known_to_fail(scene) ? &known : &failed);
    }
    print_message("%s: %zu passed, %zu failed, %zu failed as listed\n", below, passed, failed,
                  known);
    walk_release(&walk);
    free(path);
    assert_int_equal(failed, 0);
}

static void play_corpus(const char *below) {
    const char *corpus = getenv("SHADELIFT_CORPUS");
    if (!corpus)
        skip();
    play_folder(corpus, below);
}

TEST(samples) {
    play_folder(SOURCE_DIR, "tools/samples/scenes");
}

TEST(ps3_corpus) {
    play_corpus("rsx/scenes");
}

TEST(switch_corpus) {
    play_corpus("maxwell/scenes");
}

TEST(corpus_of_the_3ds) {
    play_corpus("pica/scenes");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples),
        cmocka_unit_test(ps3_corpus),
        cmocka_unit_test(switch_corpus),
        cmocka_unit_test(corpus_of_the_3ds),
    };
    // On several threads, lavapipe runs a shader's atomic operations in another order each time.
    setenv("LP_NUM_THREADS", "1", true);
    slf_error error;
    if (renderer_create(&(renderer_options){.validate = true}, &renderer, &error) != SLF_OK) {
        print_error("%s\n", error.message);
        return 1;
    }
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    renderer_destroy(renderer);
    return failures;
}
