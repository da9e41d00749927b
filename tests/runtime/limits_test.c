// Limits that only a guest with much memory can reach.
#include "tests/support/caps.h"

#include <shadelift/gpu.h>

static uint8_t memory[MIB];

// The same bytes show at every MiB.
static void *map(void *user, slf_address address, slf_access access, uint64_t *size) {
    (void)user, (void)access;
    *size = MIB - address % MIB;
    return memory + address % MIB;
}

TEST(the_cpu_stages_at_most_256_mib_of_an_image) {
    capped_allocator scale = {.cap = 4 * MIB};
    const slf_allocator allocator = capped_allocator_interface(&scale);
    slf_image image = {slf_address_in(SLF_SPACE_MAXWELL_GPU, 0),
                       8192,
                       8193,
                       1,
                       1,
                       .format = SLF_R8G8B8A8,
                       .levels = 1};
    slf_gpu *gpu;
    slf_error error;
    uint32_t pixel = 0;
    cap_cpu_seconds(60);
    assert_ok(slf_gpu_create(&(slf_gpu_parameters){&allocator, .memory.map = map}, &gpu, &error),
              error);
    assert_int_equal(slf_gpu_read_pixels(gpu, &image, &pixel, 0, &error), SLF_ERROR_LIMIT);
    assert_contains(error.message, "256 MiB");

    memory[1] = 7;
    image.width = image.height = 1;
    assert_ok(slf_gpu_read_pixels(gpu, &image, &pixel, 0, &error), error);
    assert_int_equal(pixel, 7 << 8);
    slf_gpu_destroy(gpu);
    assert_true(scale.refusals == 0 && scale.bytes == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cpu_stages_at_most_256_mib_of_an_image)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
