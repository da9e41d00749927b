// What the embedder hears of work that is only approximate.
#include "tests/support/test.h"

#include <shadelift/backend.h>

static void *map_nothing(void *user, slf_address address, slf_access access, uint64_t *size) {
    (void)user, (void)address, (void)access;
    *size = 0;
    return NULL;
}

static void list_reason(void *user, const char *why) {
    slf_buffer_format(user, "%s;", why);
}

TEST(each_reason_is_told_and_counted_once) {
    slf_buffer told = {0};
    const slf_gpu_parameters parameters = {
        .memory.map = map_nothing, .callbacks = {.approximated = list_reason, .user = &told}};
    static const char same_words[] = "no dither";
    slf_gpu *gpu;
    slf_error error;
    assert_ok(slf_gpu_create(&parameters, &gpu, &error), error);
    slf_gpu_approximate(gpu, "no dither");
    slf_gpu_approximate(gpu, "thin lines");
    slf_gpu_approximate(gpu, same_words);
    slf_gpu_approximate(gpu, "thin lines");
    assert_string_equal(buffer_text(&told), "no dither;thin lines;");
    assert_int_equal(slf_gpu_get_stats(gpu).approximations, 2);
    assert_int_equal(slf_gpu_get_stats(gpu).skipped_draws, 0);
    slf_gpu_destroy(gpu);
    slf_buffer_release(&told);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_reason_is_told_and_counted_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
