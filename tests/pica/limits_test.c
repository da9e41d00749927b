// Short lists that ask for much work or memory, each under a cap on both.
#include "tests/pica/console.h"
#include "tests/support/caps.h"

static capped_allocator scale;

static int set_up(void **state) {
    (void)state;
    scale = (capped_allocator){.cap = 128 * MIB};
    const slf_allocator allocator = capped_allocator_interface(&scale);
    cap_cpu_seconds(60);
    if (!try_power_on((slf_gpu_parameters){.allocator = &allocator}))
        return 1;
    write_plain_state();
    WRITE(0x228, 3);
    return 0;
}

static int check_that_it_still_works(void **state) {
    uint32_t draws = c->draw_count;
    write_plain_state();
    WRITE(0x228, 3, 0);
    WRITE(0x22e, 1);
    submit();
    assert_int_equal(c->draw_count, draws + 1);
    tear_down_console(state);
    return scale.refusals || scale.bytes;
}

// Jumps back to `start`, which is an offset in FCRAM.
static void loop_from(uint32_t start) {
    WRITE(0x238, 0x10000, 0, (FCRAM + start) >> 3, 0, 1);
}

static void check_fault(const slf_run *run, const char *part) {
    assert_int_equal(run->state, SLF_RUN_FAULT);
    assert_contains(run->fault.message, part);
    assert_int_equal(run->fault.status, SLF_ERROR_LIMIT);
}

static void check_refusal(const char *part) {
    slf_run run;
    try_submit(&run);
    check_fault(&run, part);
}

static void check_skip(const char *part) {
    submit();
    assert_contains(c->skipped.message, part);
    assert_int_equal(c->skipped.status, SLF_ERROR_LIMIT);
}

static void check_gx_refusal(const uint32_t *words, size_t count, const char *part) {
    uint32_t command[SLF_GX_COMMAND_WORDS] = {0};
    slf_run run;
    slf_pica_run_gx(c->pica, memcpy(command, words, count * sizeof *words), &run);
    check_fault(&run, part);
}

TEST(a_list_ends_after_so_many_words) {
    uint32_t start = c->list_end;
    loop_from(start);
    check_refusal("not ended after 8388608 words");
    check_gx_refusal(WORDS(1, LINEAR + start, 64), "not ended after 8388608 words");
}

// Each counts for a little over 4 KiB.
TEST(draws_add_up_over_a_list) {
    uint32_t start = c->list_end;
    WRITE(0x22e, 1);
    loop_from(start);
    check_refusal("1 GiB of work");
    assert_in_range(c->draw_count, 200000, 262144);
}

TEST(so_do_those_that_are_skipped) {
    WRITE(0x11e, 0);
    uint32_t start = c->list_end;
    WRITE(0x22e, 1);
    loop_from(start);
    check_refusal("1 GiB of work");
    assert_in_range(slf_gpu_get_stats(c->gpu).skipped_draws, 200000, 262144);
}

TEST(a_draw_has_at_most_a_million_vertices) {
    WRITE(0x228, 1 << 20);
    WRITE(0x22e, 1);
    WRITE(0x228, (1 << 20) + 1);
    WRITE(0x22e, 1);
    check_skip("lists over 1048576 vertices"); // The first left a vertex for it.
    WRITE(0x25f, 1);
    WRITE(0x22e, 1);
    check_skip("1048577 vertices");
    assert_int_equal(c->draw_count, 1);
}

TEST(immediate_vertices_do_not_pile_up) {
    static const uint32_t zeros[240];
    WRITE(0x232, 15);
    uint32_t start = c->list_end;
    write_masked(0x233, 15, false, zeros, COUNT_OF(zeros));
    loop_from(start);
    check_refusal("8388608 words");
    assert_in_range(scale.most_bytes, 0, 8 * MIB);
}

// The first line reads a register that the run before left, so the program is interpreted.
#define KEEPS_REGISTERS ".isa pica\n.stage geometry\n add r0, v0, r0\n"
#define EMIT "setemit 0, prim\n mov o0, r0\n emit\n"

static void draw_geometry(const char *listing, uint32_t vertices) {
    WRITE(0x228, vertices, 2);
    WRITE(0x244, 1);
    WRITE(0x24a, 1);
    WRITE(0x281, 255);
    WRITE(0x289, 1, 0, 0x10, 0, 3);
    write_program(listing);
    WRITE(0x22e, 1);
}

TEST(a_draw_interprets_only_so_many_vertices) {
    draw_geometry(KEEPS_REGISTERS EMIT "end", (1 << 18) + 1);
    check_skip("more than 262144 vertices to interpret");
}

TEST(and_emits_only_so_many) {
    draw_geometry(KEEPS_REGISTERS "loop i0, last\n" EMIT "last: nop\n end", 1000);
    check_skip("emits more than 262144 vertices");
}

// Three loops of 256 turns, one inside another, for each of 1,000 vertices.
TEST(what_its_loops_do_counts_too) {
    draw_geometry(KEEPS_REGISTERS "loop i0, outer\n loop i0, middle\n loop i0, inner\n"
                                  "inner: add r0, v0, r0\n middle: nop\n outer: nop\n" EMIT "end",
                  1000);
    check_refusal("1 GiB of work");
}

TEST(gx_commands_move_at_most_4_mib) {
    enum { TOO_MUCH = 4 * MIB + 16 };
    check_gx_refusal(WORDS(0, VRAM_VIRTUAL, VRAM_VIRTUAL, TOO_MUCH), "over 4 MiB");
    check_gx_refusal(WORDS(2, VRAM_VIRTUAL, 0, VRAM_VIRTUAL + TOO_MUCH, 0, 0, 0, 1), "over 4 MiB");
    check_gx_refusal(WORDS(4, VRAM_VIRTUAL, VRAM_VIRTUAL, TOO_MUCH, 0, 0, 8), "over 4 MiB");
}

int main(void) {
#define CAPPED(test) cmocka_unit_test_setup_teardown(test, set_up, check_that_it_still_works)
    const struct CMUnitTest tests[] = {
        CAPPED(a_list_ends_after_so_many_words),
        CAPPED(draws_add_up_over_a_list),
        CAPPED(so_do_those_that_are_skipped),
        CAPPED(a_draw_has_at_most_a_million_vertices),
        CAPPED(immediate_vertices_do_not_pile_up),
        CAPPED(a_draw_interprets_only_so_many_vertices),
        CAPPED(and_emits_only_so_many),
        CAPPED(what_its_loops_do_counts_too),
        CAPPED(gx_commands_move_at_most_4_mib),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
