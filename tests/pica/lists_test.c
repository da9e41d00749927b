// Command lists and the snapshots that they make, with no GPU.
#include "tests/pica/console.h"
#include "tests/support/allocation.h"
#include "tests/support/digest.h"

enum { VERTICES = FCRAM + 0x100000 };

static uint32_t read_register(uint32_t offset) {
    return slf_pica_read_register(c->pica, offset);
}

TEST(masks_runs_and_the_end) {
    WRITE(0x103, 0x11223344);
    write_masked(0x103, 5, false, WORDS(0, 0xaabbccdd));
    WRITE(0x2fe, 1, 2, 3, 4);
    WRITE(0x00f, 9, 0x12345678, 9);
    WRITE(0x103, 0);
    submit();
    assert_int_equal(read_register(0x103), 0x11bb33dd);
    assert_true(read_register(0x2ff) == 2 && read_register(0x300) == 0 && read_register(0x11) == 0);
    assert_string_equal(c->interrupts, "5");
    assert_int_equal(slf_gpu_get_stats(c->gpu).unknown_methods, 5);
}

TEST(jumps_budgets_and_faults) {
    // The second list lies across two mappings.
    const uint32_t second[] = {7, 0x802f0101, 8, 9, 1, 0x000f023d};
    put_bytes(VRAM + SEAM - 8, second, sizeof second);
    WRITE(0x238, 3, 2, (VRAM + SEAM - 8) >> 3, (FCRAM + 32) >> 3, 1);
    WRITE(0x130, 1);
    WRITE(0x0e1, 2);
    slf_run run;
    slf_gpu_set_budget(c->gpu, 7);
    assert_int_equal(try_submit(&run), SLF_RUN_OUT_OF_BUDGET);
    assert_int_equal(run.position, slf_address_in(SLF_SPACE_PICA_PHYSICAL, VRAM + SEAM + 8));
    assert_int_equal(slf_gpu_resume(c->gpu, &run), SLF_RUN_DONE);
    assert_true(read_register(0x103) == 9 && !read_register(0x130) && read_register(0x0e1) == 2);

    WRITE(0x0e1, 3);
    WRITE(0x101, 1, 2, 3);
    assert_int_equal(slf_pica_submit(c->pica, FCRAM + c->list_start, 16, &run), SLF_RUN_FAULT);
    assert_int_equal(run.fault.offset, FCRAM + c->list_start + 8);
    assert_int_equal(read_register(0x0e1), 3);
    assert_int_equal(slf_pica_submit(c->pica, UNMAPPED, 8, &run), SLF_RUN_FAULT);
    assert_int_equal(run.fault.status, SLF_ERROR_GUEST_MEMORY);
}

// One array with three shorts, padding, and four bytes.
static void write_arrays(void) {
    WRITE(0x200, VERTICES >> 3, 0xda, 1U << 28, 16, 0x1c0, 3U << 28 | 16 << 16);
    WRITE(0x228, 3);
}

static void check_first_draw(const slf_draw *draw) {
    const slf_vertex_layout *layout = draw->vertex_layout;
    assert_true(layout->stream_count == 1 && layout->streams[0].stride == 16);
    assert_int_equal(layout->attributes[0].format, SLF_R16G16B16 | SLF_SSCALED);
    assert_int_equal(layout->attributes[1].format, SLF_R8G8B8A8 | SLF_USCALED);
    assert_int_equal(layout->attributes[1].offset, 12);
    assert_int_equal(slf_address_offset(draw->vertex_streams[0].address), VERTICES + 16);
    assert_true(draw->index_format == SLF_R16 && draw->indices.size == 6);
    assert_true(draw->viewports->each[0].y == 64 && draw->viewports->each[0].height == -64);
    const float *floats = (const float *)draw->stages[SLF_STAGE_VERTEX].bindings[0].data.bytes;
    assert_memory_equal(floats + 4, ((float[]){1, -2, 0.5F, 4, 5, 6, 7, 8}), 32);
    assert_memory_equal(floats + 12, ((float[]){9, 10, 11, 12, 13, 14, 15, 16}), 32);
}

TEST(a_draw_has_its_arrays_and_uniforms) {
    write_plain_state();
    write_arrays();
    write_program(".isa pica\n add o0, c1, v0\n add o1, c4, v1\n end");
    WRITE(0x2c0, 1);
    write_vector(0x2c1, 1, -2, 0.5F, 4);
    WRITE(0x2c0, 0x80000002);
    write_masked(0x2c1, 15, false, WORDS(float_bits(8), float_bits(7)));
    write_masked(0x2c1, 15, false, WORDS(float_bits(6), float_bits(5)));
    WRITE(0x2c0, 0x80000003);
    write_masked(0x2c1, 15, false,
                 WORDS(float_bits(12), float_bits(11), float_bits(10), float_bits(9),
                       float_bits(16), float_bits(15), float_bits(14), float_bits(13)));
    WRITE(0x227, 0x80000100);
    WRITE(0x22f, 1);
    c->on_draw = check_first_draw;
    submit();
    assert_int_equal(c->draw_count, 1);
}

TEST(the_same_program_again_costs_nothing) {
    write_plain_state();
    write_arrays();
    for (int i = 0; i < 6; i++) {
        write_program(i % 2 ? ".isa pica\n mov o0, v0\n end" : ".isa pica\n mov o0, -v1\n end");
        WRITE(0x0c3, (uint32_t)i);
        WRITE(0x22e, 1);
    }
    submit();
    slf_gpu_stats stats = slf_gpu_get_stats(c->gpu);
    assert_true(stats.draws == 6 && stats.translations == 3 && stats.shader_lookups <= 4);
}

TEST(a_bad_draw_is_skipped_and_the_list_goes_on) {
    static const struct {
        uint32_t offset, bad, good;
        const char *cause;
    } rows[] = {{0x117, 7 << 16, 0, "format"},
                {0x11e, 63 << 12 | 60, 63 << 12 | 64, "tiles"},
                {0x100, 1, 0, "gas"},
                {0x2ba, 100, 0, "entry"}};
    write_plain_state();
    write_arrays();
    for (uint32_t i = 0; i < COUNT_OF(rows); i++) {
        WRITE(rows[i].offset, rows[i].bad);
        WRITE(0x22e, 1);
        WRITE(rows[i].offset, rows[i].good);
        WRITE(0x22e, 1);
        submit();
        assert_contains(c->skipped.message, rows[i].cause);
        assert_int_equal(c->draw_count, i + 1);
    }
}

// The first write is harmless until the second joins it.
TEST(what_cannot_be_honoured_is_told_once_it_matters) {
    static const struct {
        uint32_t harmless[2], last[2];
        const char *reason;
    } rows[] = {{{0x061, 1}, {0x062, 1}, "early depth"},
                {{0x107, 0xf41}, {0x114, 0}, "depth and stencil are read"},
                {{0x116, 1}, {0x107, 0xf41}, "no format"},
                {{0x101, 0x76760000}, {0x112, 0}, "reads the colour buffer"},
                {{0x101, 0x011a0003}, {0x101, 0x01aa0003}, "MIN and MAX"},
                {{0x25e, 1 << 8}, {0x2b0, 1}, "starts afresh"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_true(try_power_on((slf_gpu_parameters){0}));
        write_plain_state();
        write_arrays();
        WRITE(0x100, 1 << 8, 0x01010000);
        WRITE(0x112, 15, 15, 3, 3, 3);
        WRITE(0x11c, (VRAM + SEAM) >> 3);
        WRITE(rows[i].harmless[0], rows[i].harmless[1]);
        WRITE(0x22e, 1, 1);
        submit();
        assert_null(c->approximated);
        WRITE(rows[i].last[0], rows[i].last[1]);
        WRITE(0x22e, 1);
        submit();
        assert_int_equal(slf_gpu_get_stats(c->gpu).approximations, 1);
        assert_contains(c->approximated, rows[i].reason);
        power_off();
    }
}

static slf_status accept_anything(void *self, slf_event event, slf_error *error) {
    (void)self, (void)event, (void)error;
    return SLF_OK;
}

TEST(so_is_lighting_on_a_host_without_geometry_shaders) {
    const slf_backend poor = {.missing_features = SLF_FEATURE_GEOMETRY, .execute = accept_anything};
    assert_true(try_power_on((slf_gpu_parameters){.backend = &poor}));
    write_plain_state();
    write_arrays();
    WRITE(0x051, 0x07060504);
    WRITE(0x0f8, 0x10001);
    WRITE(0x1c6, 0);
    WRITE(0x22e, 1);
    submit();
    assert_int_equal(slf_gpu_get_stats(c->gpu).approximations, 1);
    assert_contains(c->approximated, "quaternions");
    power_off();
}

static uint64_t digest;

static void digest_draw(const slf_draw *draw) {
    digest = digest_of_draw(draw, digest);
}

// State that makes every register count: depth, stencil, fog, lights, and all four textures.
static void write_rich_state(void) {
    write_plain_state();
    write_arrays();
    write_program(".isa pica\n loop i0, last\n last: add r0, c0[aL], r0\n ifu b0, skip, 0\n"
                  "add o0, v0, r0\n skip: mov o1, v1\n end");
    WRITE(0x047, 1);
    WRITE(0x080, 0x407, 0, 0x00200020, 0x1100, 0, FCRAM >> 3);
    WRITE(0x091, 0, 0x00200020, 0x1100, 0x10000, FCRAM >> 3);
    WRITE(0x099, 0, 0x00200020, 0x1100, 0x10000, FCRAM >> 3);
    WRITE(0x0c0, 0x01ed0543, 0, 0x40004);
    WRITE(0x0c8, 0x000f006f, 0, 0x20002);
    WRITE(0x0e0, 5);
    WRITE(0x100, 0x100, 0x76760000, 0, 0, 0x41, 0x41, 0, 0x1f41);
    WRITE(0x115, 3, 3);
    WRITE(0x11c, (VRAM + SEAM) >> 3);
    WRITE(0x1c2, 1, 0x8c);
    WRITE(0x1c6, 0);
}

static uint64_t digest_of_flips(uint32_t flags) {
    uint64_t seed = 1;
    assert_true(try_power_on((slf_gpu_parameters){.flags = flags}));
    write_rich_state();
    submit();
    c->on_draw = digest_draw;
    digest = 0;
    for (uint32_t offset = 0x40; offset < 0x2e0; offset++) {
        if ((offset >= 0x228 && offset <= 0x23f) || (offset >= 0x2cb && offset <= 0x2dd))
            continue;
        uint32_t value = read_register(offset);
        for (int i = 0; i < 4; i++) {
            WRITE(offset, value ^ 1U << random_below(&seed, i < 2 ? 4 : 32));
            WRITE(0x22e, 1);
        }
        WRITE(offset, value);
        submit();
    }
    assert_true(c->draw_count > 2000);
    power_off();
    return digest;
}

TEST(every_register_marks_all_that_it_affects) {
    assert_int_equal(digest_of_flips(0), digest_of_flips(SLF_GPU_FORCE_DIRTY));
}

TEST(methods_can_be_observed) {
    assert_true(try_power_on((slf_gpu_parameters){.flags = SLF_GPU_OBSERVE_METHODS}));
    write_masked(0x2c1, 15, false, WORDS(1, 2, 3));
    submit();
    assert_int_equal(c->method_count, 4);
    power_off();
}

static void expect_geometry_stage(const slf_draw *draw) {
    assert_non_null(draw->stages[SLF_STAGE_GEOMETRY].shader);
}

// The second draw fails before its route is found again, and its mode has no count of vertices.
TEST(immediate_vertices_survive_a_route_that_is_out_of_date) {
    c->on_draw = expect_geometry_stage;
    write_plain_state();
    WRITE(0x229, 2);
    WRITE(0x244, 1);
    WRITE(0x24a, 1);
    WRITE(0x289, 1, 0, 0x10, 0, 3);
    write_program(".isa pica\n.stage geometry\n setemit 0\n mov o0, v0\n emit\n"
                  "setemit 1\n mov o0, v0\n emit\n setemit 2, prim\n mov o0, v0\n emit\n end");
    for (int draw = 0; draw < 2; draw++) {
        WRITE(0x232, 15);
        write_masked(0x233, 15, false, WORDS(0, 0, 0, 0, 0, 0));
        WRITE(0x252, 1);
        WRITE(0x11e, 0);
    }
    submit();
    assert_int_equal(c->draw_count, 1);
    assert_contains(c->skipped.message, "not whole tiles");
}

static void draw_both_ways(const slf_allocator *allocator, void *user) {
    (void)user;
    if (!try_power_on((slf_gpu_parameters){.allocator = allocator}))
        return;
    for (int attempt = 0; attempt < 2; attempt++) {
        write_rich_state();
        WRITE(0x22e, 1);
        WRITE(0x229, 2);
        WRITE(0x28d, 3);
        write_program(".isa pica\n.stage geometry\n setemit 0, prim\n mov o0, v0\n emit\n end");
        WRITE(0x232, 15);
        write_masked(0x233, 15, false, WORDS(0, 0, 0, 0, 0, 0));
        WRITE(0x229, 0);
        slf_run run;
        if (try_submit(&run) != SLF_RUN_DONE)
            assert_int_equal(run.fault.status, SLF_ERROR_MEMORY);
    }
    assert_true(c->draw_count >= 2);
    power_off();
}

TEST(any_allocation_may_fail) {
    survive_each_allocation(draw_both_ways, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_A_CONSOLE(masks_runs_and_the_end),
        ON_A_CONSOLE(jumps_budgets_and_faults),
        ON_A_CONSOLE(a_draw_has_its_arrays_and_uniforms),
        ON_A_CONSOLE(the_same_program_again_costs_nothing),
        ON_A_CONSOLE(a_bad_draw_is_skipped_and_the_list_goes_on),
        ON_A_CONSOLE(immediate_vertices_survive_a_route_that_is_out_of_date),
        cmocka_unit_test(what_cannot_be_honoured_is_told_once_it_matters),
        cmocka_unit_test(so_is_lighting_on_a_host_without_geometry_shaders),
        cmocka_unit_test(every_register_marks_all_that_it_affects),
        cmocka_unit_test(methods_can_be_observed),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
