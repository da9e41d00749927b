// Short streams that ask for much work or memory, each under a cap on both.
#include "isa/a140.h"
#include "isa/b0b5.h"
#include "isa/twod.h"
#include "tests/maxwell/console.h"
#include "tests/support/caps.h"

#include <shadelift/backend.h>
#include <stdio.h>
#include <stdlib.h>

static console nx;
static capped_allocator scale;

static slf_status do_nothing(void *self, slf_event event, slf_error *error) {
    (void)self, (void)event, (void)error;
    return SLF_OK;
}

static void open_console(size_t cap) {
    static const slf_backend instant_backend = {.execute = do_nothing};
    scale = (capped_allocator){.cap = cap};
    const slf_allocator allocator = capped_allocator_interface(&scale);
    cap_cpu_seconds(120);
    console_open(&nx, (console_options){&allocator, &instant_backend, .lists_nothing = true});
    set_up_drawing(&nx);
}

static void check_that_it_still_works(void) {
    uint64_t draws = slf_gpu_get_stats(nx.gpu).draws;
    slf_maxwell_close_channel(nx.maxwell, 0);
    set_up_drawing(&nx);
    put_triangles(&nx, 0, 3);
    expect_success(&nx);
    assert_int_equal(slf_gpu_get_stats(nx.gpu).draws, draws + 1);
    console_close(&nx);
    assert_true(scale.refusals == 0 && scale.bytes == 0);
}

static void check_refusal(const char *part) {
    expect_fault(&nx, SLF_ERROR_LIMIT, part);
    check_that_it_still_works();
}

// A macro that never ends. Each turn writes `changed`, with `flipped` bits in every other, and
// draws.
static void draw_for_ever(uint32_t changed, uint32_t value, uint32_t flipped) {
    char listing[400];
    snprintf(listing, sizeof listing,
             "ADDI.FETCH r2, r0, 0x0\nADDI.FETCH r3, r0, 0x0\n"
             "ADDI.MOVE_ADDRESS r0, r0, 0x%x\nALU.XOR.MOVE_SEND r1, r1, r2\n"
             "ADDI.MOVE_ADDRESS r0, r0, 0x%x\nADDI.MOVE_SEND r0, r3, 0x0\n"
             "BRANCH.ZERO.ANNUL r0, 0x2\n",
             changed / 4, B197_DRAW_VERTEX_ARRAY_BEGIN_END_INSTANCE_FIRST / 4);
    load_macro(&nx, listing);
    CALL(&nx, value, flipped, B197_TOPOLOGY_TRIANGLES << 28 | 3 << 16);
}

TEST(macros_have_so_many_words) {
    open_console(8 * MIB);
    SET(&nx, B197_LOAD_MME_INSTRUCTION_RAM_POINTER, 8191, 0);
    expect_success(&nx);
    SET(&nx, B197_LOAD_MME_INSTRUCTION_RAM, 0);
    check_refusal("8192 words");
}

// Each call takes 2^24 steps, half of what one may.
TEST(the_macros_of_a_submit_share_its_words) {
    open_console(8 * MIB);
    load_macro(&nx, "ADDI r1, r1, -0x1\nBRANCH.NOT_ZERO.ANNUL r1, 0x0\n"
                    "exit ADDI r0, r0, 0x0\nADDI r0, r0, 0x0\n");
    for (uint32_t i = 0; i < 10000; i++)
        CALL(&nx, 1 << 23);
    check_refusal("words");
}

TEST(a_macro_cannot_draw_or_skip_for_ever) {
    open_console(16 * MIB);
    draw_for_ever(B197_NO_OPERATION, 0, 0);
    check_refusal("GiB of work");
    open_console(16 * MIB);
    draw_for_ever(B197_SET_WINDOW_OFFSET_X, 1, 0);
    check_refusal("GiB of work");
}

TEST(window_rectangles_cost_their_pieces) {
    open_console(16 * MIB);
    for (uint32_t i = 0; i < B197_SET_WINDOW_CLIP_HORIZONTAL_COUNT; i++)
        SET(&nx, B197_SET_WINDOW_CLIP_HORIZONTAL + 8 * i, (2 * i + 1) << 16 | 2 * i,
            (2 * i + 1) << 16 | 2 * i);
    SET(&nx, B197_SET_WINDOW_CLIP_ENABLE, 1, B197_WINDOW_CLIP_EXCLUSIVE);
    draw_for_ever(B197_SET_VIEWPORT_PIXEL, 0, 1);
    check_refusal("GiB of work");
}

TEST(a_pool_costs_its_entries) {
    open_console(16 * MIB);
    use_program(&nx, SLF_STAGE_VERTEX,
                ".output 0x70 4\nALD R4, a[0x2fc]\nTEX.B.LZ R0, RZ, R4, 0x0, 2D, 0xf\n"
                "AST.128 a[0x70], R0\nEXIT\n");
    SET(&nx, B197_SET_TEX_SAMPLER_POOL_A, 0, 0x200000, 0xfffff);
    SET(&nx, B197_SET_TEX_HEADER_POOL_A, 0, 0x200000, 0xfffff);
    draw_for_ever(B197_SET_POINT_SIZE, 0, 1);
    expect_fault(&nx, SLF_ERROR_LIMIT, "GiB of work");
    assert_contains(buffer_text(&nx.approximations), "first 4096 entries");
    check_that_it_still_works();
}

TEST(the_stand_in_costs_its_assembly) {
    open_console(64 * MIB);
    use_program(&nx, SLF_STAGE_VERTEX, ".output 0x80 128\nEXIT\n");
    use_program(&nx, SLF_STAGE_TESSELLATION_EVALUATION, ".input 0x80 128\nEXIT\n");
    draw_for_ever(B197_SET_PATCH, 3, 1);
    check_refusal("GiB of work");
}

TEST(an_upload_is_refused_before_its_data) {
    open_console(8 * MIB);
    SET_ON(&nx, UPLOAD, A140_LINE_LENGTH_IN, 1 << 20, 257, 0, DATA_AT);
    SET_ON(&nx, UPLOAD, A140_LAUNCH_DMA, 1);
    expect_fault(&nx, SLF_ERROR_LIMIT, "256 MiB");
    SET_ON(&nx, TWOD, TWOD_SET_PIXELS_FROM_CPU_DATA_TYPE, 0, B197_COLOR_FORMAT_A8R8G8B8);
    SET_ON(&nx, TWOD, TWOD_SET_PIXELS_FROM_CPU_SRC_WIDTH, 1U << 30, 1, 0, 1, 0, 1);
    SET_ON(&nx, TWOD, TWOD_PIXELS_FROM_CPU_DATA, 0);
    expect_fault(&nx, SLF_ERROR_LIMIT, "256 MiB");
    // One that is allowed takes memory only as its data comes.
    SET_ON(&nx, UPLOAD, A140_LINE_COUNT, 256);
    SET_ON(&nx, UPLOAD, A140_LAUNCH_DMA, 1, 0);
    expect_success(&nx);
    check_that_it_still_works();
}

TEST(a_copy_is_refused_before_it_starts) {
    enum { PITCH_TO_BLOCKS = 0x282 };
    open_console(8 * MIB);
    SET_ON(&nx, COPY, B0B5_OFFSET_IN_UPPER, 0, DATA_AT, 0, OTHER_AT, 0, 0, 1 << 20, 1 << 20);
    SET_ON(&nx, COPY, B0B5_LAUNCH_DMA, PITCH_TO_BLOCKS);
    expect_fault(&nx, SLF_ERROR_LIMIT, "too large");
    SET_ON(&nx, COPY, B0B5_LINE_LENGTH_IN, 1, 1 << 20);
    SET_ON(&nx, COPY, B0B5_LAUNCH_DMA, PITCH_TO_BLOCKS);
    check_refusal("too large");
}

TEST(a_list_of_indices_is_refused_before_it_is_made) {
    open_console(8 * MIB);
    SET(&nx, B197_BEGIN, B197_TOPOLOGY_POINTS);
    SET(&nx, B197_DRAW_ZERO_INDEX, (1 << 24) + 1);
    expect_fault(&nx, SLF_ERROR_LIMIT, "16777216 indices");
    SET(&nx, B197_SET_INDEX_BUFFER_A, 0, 0, 1, 0, 0, 0);
    SET(&nx, B197_BEGIN, B197_TOPOLOGY_POINTS);
    SET(&nx, B197_DRAW_INLINE_INDEX, 0);
    SET(&nx, B197_DRAW_INDEX_BUFFER, 1 << 24);
    check_refusal("16777216 indices");
}

TEST(a_long_list_is_not_kept) {
    open_console(64 * MIB);
    SET(&nx, B197_SET_RENDER_ENABLE_C, B197_RENDER_FALSE);
    expect_success(&nx);
    size_t before = scale.bytes;
    SET(&nx, B197_BEGIN, B197_TOPOLOGY_POINTS);
    SET(&nx, B197_DRAW_ZERO_INDEX, 1 << 22);
    SET(&nx, B197_END, 0);
    expect_success(&nx);
    assert_true(scale.most_bytes > 16 * MIB && scale.bytes == before);
    check_that_it_still_works();
}

TEST(a_queue_has_an_end) {
    enum { COUNT = (1 << 20) + 1 };
    open_console(8 * MIB);
    uint64_t *entries = calloc(2 * COUNT, sizeof *entries);
    assert_int_equal(slf_maxwell_submit(nx.maxwell, 0, entries, COUNT, &nx.run), SLF_RUN_FAULT);
    assert_contains(nx.run.fault.message, "1048576 entries");
    assert_int_equal(
        slf_maxwell_submit_words(nx.maxwell, 0, (uint32_t *)entries, 4 * COUNT, &nx.run),
        SLF_RUN_FAULT);
    assert_int_equal(nx.run.fault.status, SLF_ERROR_LIMIT);
    free(entries);
    check_that_it_still_works();
}

// Each submit meets the wait of the one before it, so the queue is never empty.
TEST(a_channel_that_is_always_behind_holds_steady) {
    open_console(8 * MIB);
    size_t early = 0;
    for (uint32_t i = 1; i <= 10000; i++) {
        const uint32_t words[] = {HEADER(INCREMENTING, GRAPHICS, B06F_SEMAPHOREA, 4),
                                  0,
                                  DATA_AT,
                                  i,
                                  B06F_OPERATION_ACQ_GEQ,
                                  HEADER(INCREMENTING, GRAPHICS, B06F_SEMAPHOREB, 3),
                                  OTHER_AT,
                                  i,
                                  1 << 24 | B06F_OPERATION_RELEASE};
        store_le32(nx.memory + DATA_AT, i - 1);
        assert_int_equal(slf_maxwell_submit_words(nx.maxwell, 1, words, COUNT_OF(words), &nx.run),
                         SLF_RUN_WAITING);
        assert_int_equal(guest_word(&nx, OTHER_AT), i - 1);
        early = i == 100 ? scale.bytes : early;
    }
    assert_int_equal(scale.bytes, early);
    slf_maxwell_close_channel(nx.maxwell, 1);
    check_that_it_still_works();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(macros_have_so_many_words),
        cmocka_unit_test(the_macros_of_a_submit_share_its_words),
        cmocka_unit_test(a_macro_cannot_draw_or_skip_for_ever),
        cmocka_unit_test(window_rectangles_cost_their_pieces),
        cmocka_unit_test(a_pool_costs_its_entries),
        cmocka_unit_test(the_stand_in_costs_its_assembly),
        cmocka_unit_test(an_upload_is_refused_before_its_data),
        cmocka_unit_test(a_copy_is_refused_before_it_starts),
        cmocka_unit_test(a_list_of_indices_is_refused_before_it_is_made),
        cmocka_unit_test(a_long_list_is_not_kept),
        cmocka_unit_test(a_queue_has_an_end),
        cmocka_unit_test(a_channel_that_is_always_behind_holds_steady),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
