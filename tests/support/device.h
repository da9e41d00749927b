// Runs a suite that links scene_player on a Vulkan device, with the validation layer on.
#ifndef TESTS_SUPPORT_DEVICE_H
#define TESTS_SUPPORT_DEVICE_H

#include "tests/support/test.h"
#include "tools/scene/player.h"

// Sets `backend` for the tests. A word from the layer counts as a failure.
static inline int run_on_device(const struct CMUnitTest *tests, size_t count,
                                slf_backend *backend) {
    scene_renderer *renderer;
    slf_error error;
    if (renderer_create(&(renderer_options){.validate = true}, &renderer, &error) != SLF_OK) {
        print_error("%s\n", error.message);
        return 1;
    }
    *backend = *renderer_backend(renderer);
    int failures = _cmocka_run_group_tests("tests", tests, count, NULL, NULL);
    failures += renderer_complaints(renderer) != 0;
    renderer_destroy(renderer);
    return failures;
}

#endif
