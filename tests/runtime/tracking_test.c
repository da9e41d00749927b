// The tracking calls, on ranges of which parts are not mapped.
#include "tests/support/caps.h"

#include <shadelift/backend.h>

// Only every second page is mapped. A mirror stands for the last of them.
enum { PAGE = 4096, PAGES = 4, MIRRORED = 3, DRAWN = 0x5a };

static uint8_t memory[PAGES][PAGE];
static slf_gpu *gpu;
static slf_mirror *mirror;
static capped_allocator scale = {.cap = MIB};

static slf_range pages(uint64_t first, uint64_t count) {
    return (slf_range){slf_address_in(SLF_SPACE_MAXWELL_GPU, first * PAGE), count * PAGE};
}

static void *map(void *user, slf_address address, slf_access access, uint64_t *size) {
    (void)user, (void)access;
    uint64_t page = slf_address_offset(address) / PAGE;
    *size = PAGE - address % PAGE;
    return page < PAGES && page % 2 ? memory[page] + address % PAGE : NULL;
}

static slf_status execute(void *self, slf_event event, slf_error *error) {
    (void)self, (void)event, (void)error;
    return SLF_ERROR_UNSUPPORTED;
}

static slf_status write_back(void *self, slf_mirror *written, slf_error *error) {
    (void)self, (void)error;
    return written == mirror ? SLF_OK : SLF_ERROR_INTERNAL;
}

static slf_status submit(void *self, uint64_t *ticket, slf_error *error) {
    (void)self, (void)error;
    *ticket = 1;
    return SLF_OK;
}

static slf_status land(void *self, uint64_t ticket, uint64_t nanoseconds, bool *finished,
                       slf_error *error) {
    (void)self, (void)ticket, (void)nanoseconds, (void)error;
    memset(slf_mirror_begin_landing(mirror, 0, PAGE), DRAWN, PAGE);
    slf_mirror_end_landing(mirror);
    *finished = true;
    return SLF_OK;
}

static int draw_to_last_page(void **state) {
    (void)state;
    static const slf_backend backend = {
        .execute = execute, .write_back = write_back, .submit = submit, .wait = land};
    const slf_allocator allocator = capped_allocator_interface(&scale);
    const slf_gpu_parameters parameters = {&allocator, .memory.map = map, .backend = &backend,
                                           .flags = SLF_GPU_TRACKING};
    slf_error error;
    memset(memory, 0, sizeof memory);
    assert_ok(slf_gpu_create(&parameters, &gpu, &error), error);
    mirror = slf_mirror_create(gpu, pages(MIRRORED, 1), NULL);
    assert_ok(slf_mirror_assume_current(mirror, &error), error);
    assert_ok(slf_mirror_write(mirror, &error), error);
    return 0;
}

static int destroy(void **state) {
    (void)state;
    slf_mirror_destroy(mirror);
    slf_gpu_destroy(gpu);
    return 0;
}

TEST(a_read_lands_what_lies_past_a_hole) {
    assert_false(slf_gpu_holds(gpu, pages(0, MIRRORED)));
    assert_true(slf_gpu_holds(gpu, pages(0, PAGES + 2)));
    assert_int_equal(slf_gpu_cpu_will_read(gpu, pages(0, PAGES + 2), NULL), SLF_OK);
    assert_int_equal(memory[MIRRORED][PAGE - 1], DRAWN);
}

TEST(an_unmap_lands_it_and_forgets_its_pointer) {
    assert_int_equal(slf_gpu_will_unmap(gpu, pages(1, PAGES), NULL), SLF_OK);
    assert_int_equal(memory[MIRRORED][0], DRAWN);
    assert_true(slf_mirror_is_stale(mirror));
}

TEST(a_write_past_a_hole_survives_the_landing) {
    memory[MIRRORED][0] = 1;
    slf_gpu_cpu_wrote(gpu, (slf_range){pages(1, 0).address, 2 * PAGE + 1});
    assert_int_equal(slf_gpu_cpu_will_read(gpu, pages(MIRRORED, 1), NULL), SLF_OK);
    assert_int_equal(memory[MIRRORED][0], 1);
    assert_int_equal(memory[MIRRORED][1], DRAWN);
}

// Every fourth byte, in a scattered order, 1,000 times over.
TEST(writes_to_a_target_that_never_lands_do_not_pile_up) {
    for (uint32_t i = 0; i < 1000 * PAGE / 4; i++)
        slf_gpu_cpu_wrote(gpu, (slf_range){pages(MIRRORED, 1).address + i * 148 % PAGE, 1});
    assert_int_equal(scale.refusals, 0);
    assert_int_equal(slf_gpu_cpu_will_read(gpu, pages(MIRRORED, 1), NULL), SLF_OK);
    for (size_t i = 0; i < PAGE; i++)
        assert_int_equal(memory[MIRRORED][i], i % 4 ? DRAWN : 0);
}

#define DRAWN_TO(test) cmocka_unit_test_setup_teardown(test, draw_to_last_page, destroy)

int main(void) {
    const struct CMUnitTest tests[] = {
        DRAWN_TO(a_read_lands_what_lies_past_a_hole),
        DRAWN_TO(an_unmap_lands_it_and_forgets_its_pointer),
        DRAWN_TO(a_write_past_a_hole_survives_the_landing),
        DRAWN_TO(writes_to_a_target_that_never_lands_do_not_pile_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
