// Packets, entries, waits between channels, and streams that are wrong.
#include "tests/maxwell/console.h"

TEST(each_kind_of_header_steps_its_own_way) {
    console nx;
    console_open(&nx, (console_options){.flags = SLF_GPU_OBSERVE_METHODS});
    PACKET(&nx, INCREMENTING, GRAPHICS, B197_SET_ALPHA_REF, 1, 2);
    PACKET(&nx, REPEATING, GRAPHICS, B197_SET_ALPHA_REF, 3, 4);
    PACKET(&nx, INCREMENTING_ONCE, GRAPHICS, B197_SET_ALPHA_REF, 5, 6, 7);
    WORDS(&nx, HEADER(IMMEDIATE, GRAPHICS, B197_SET_ALPHA_REF, 0x1fff), 0);
    WORDS(&nx, 1 << 18 | B197_SET_ALPHA_FUNC, 8); // The old form.
    WORDS(&nx, 7U << 29, 0xdeadbeef);             // The rest of the entry is dropped.
    expect_events(&nx, "method b197:1310 SET_ALPHA_REF 0x00000001\n"
                       "method b197:1314 SET_ALPHA_FUNC 0x00000002\n"
                       "method b197:1310 SET_ALPHA_REF 0x00000003\n"
                       "method b197:1310 SET_ALPHA_REF 0x00000004\n"
                       "method b197:1310 SET_ALPHA_REF 0x00000005\n"
                       "method b197:1314 SET_ALPHA_FUNC 0x00000006\n"
                       "method b197:1314 SET_ALPHA_FUNC 0x00000007\n"
                       "method b197:1310 SET_ALPHA_REF 0x00001fff\n"
                       "method b197:1314 SET_ALPHA_FUNC 0x00000008\n");
    console_close(&nx);
}

TEST(a_packet_goes_on_in_later_submits) {
    console nx;
    console_open(&nx, (console_options){0});
    WORDS(&nx, HEADER(INCREMENTING, GRAPHICS, B197_SET_REPORT_SEMAPHORE_A, 4), 0);
    expect_events(&nx, "");
    assert_int_equal(slf_maxwell_submit_words(nx.maxwell, 0, WORD_LIST(DATA_AT, 7), &nx.run),
                     SLF_RUN_DONE);
    WORDS(&nx, B197_OPERATION_RELEASE);
    expect_events(&nx, "release gpu:0x1000 07000000000000008001000000000000\n");
    console_close(&nx);
}

TEST(a_release_on_one_channel_frees_another) {
    console nx;
    slf_acquire awaited;
    console_open(&nx, (console_options){0});
    put_acquire(&nx, DATA_AT, 5);
    put_release(&nx, OTHER_AT, 6);
    assert_int_equal(submit_on(&nx, 3), SLF_RUN_WAITING);
    assert_true(slf_maxwell_channel_waits(nx.maxwell, 3, &awaited));
    assert_int_equal(slf_address_offset(awaited.address), DATA_AT);
    assert_int_equal(awaited.value, 5);

    put_release(&nx, DATA_AT, 4);
    assert_int_equal(submit_on(&nx, 0), SLF_RUN_WAITING);
    assert_false(slf_maxwell_channel_waits(nx.maxwell, 0, NULL));
    put_release(&nx, DATA_AT, 5);
    expect_events(&nx, "release gpu:0x1000 04000000\n"
                       "release gpu:0x1000 05000000\n"
                       "acquire gpu:0x1000 == 0x5\n"
                       "release gpu:0x2000 06000000\n");
    console_close(&nx);
}

TEST(syncpoints_count_for_streams_and_the_cpu) {
    console nx;
    console_open(&nx, (console_options){0});
    SET(&nx, B06F_SYNCPOINTA, 2, 9 << 8);
    SET(&nx, B06F_SET_REFERENCE, 0x77);
    assert_int_equal(submit_on(&nx, 1), SLF_RUN_WAITING);
    assert_int_equal(nx.run.awaited.until, SLF_UNTIL_EXTERNAL);
    assert_int_equal(nx.run.awaited.address, 9);
    assert_int_equal(slf_maxwell_increment_syncpoint(nx.maxwell, 9, NULL), SLF_OK);
    assert_int_equal(slf_gpu_resume(nx.gpu, &nx.run), SLF_RUN_WAITING);
    SET(&nx, B197_INCREMENT_SYNC_POINT, 9);
    expect_events(&nx, "interrupt 1 0x9 0x2\ninterrupt 2 0x1 0x77\n");
    assert_int_equal(slf_maxwell_increment_syncpoint(nx.maxwell, 192, NULL), SLF_ERROR_ARGUMENT);
    console_close(&nx);
}

TEST(a_fault_or_a_close_drops_only_its_own_channel) {
    console nx;
    console_open(&nx, (console_options){0});
    for (uint32_t channel = 1; channel <= 2; channel++) {
        put_acquire(&nx, DATA_AT, 1);
        put_release(&nx, OTHER_AT + 4 * channel, channel);
        assert_int_equal(submit_on(&nx, channel), SLF_RUN_WAITING);
    }
    SET(&nx, B06F_ILLEGAL, 0);
    put_release(&nx, OTHER_AT, 9);
    expect_fault(&nx, SLF_ERROR_MALFORMED, "ILLEGAL");
    slf_maxwell_close_channel(nx.maxwell, 2);
    put_release(&nx, DATA_AT, 1);
    expect_events(&nx, "release gpu:0x1000 01000000\n"
                       "acquire gpu:0x1000 == 0x1\n"
                       "release gpu:0x2004 01000000\n");
    console_close(&nx);
}

TEST(reductions_combine_with_the_old_word) {
    static const uint32_t cases[][5] = {
        // Reduction, signed, old, payload, new.
        {B197_REDUCTION_RED_ADD, 0, 5, 3, 8},     {B197_REDUCTION_RED_MIN, 0, ~0U, 3, 3},
        {B197_REDUCTION_RED_MIN, 1, ~0U, 3, ~0U}, {B197_REDUCTION_RED_MAX, 1, ~0U, 3, 3},
        {B197_REDUCTION_RED_INC, 0, 2, 3, 3},     {B197_REDUCTION_RED_INC, 0, 3, 3, 0},
        {B197_REDUCTION_RED_DEC, 0, 0, 3, 3},     {B197_REDUCTION_RED_DEC, 0, 2, 3, 1},
        {B197_REDUCTION_RED_AND, 0, 6, 3, 2},     {B197_REDUCTION_RED_OR, 0, 6, 3, 7},
        {B197_REDUCTION_RED_XOR, 0, 6, 3, 5}};
    console nx;
    console_open(&nx, (console_options){0});
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put_release(&nx, DATA_AT, cases[i][2]);
        SET(&nx, B197_SET_REPORT_SEMAPHORE_A, 0, DATA_AT, cases[i][3],
            1 << 28 | cases[i][1] << 17 | cases[i][0] << 9 | 1 << 3);
        assert_int_equal(submit_on(&nx, 0), SLF_RUN_DONE);
        assert_int_equal(guest_word(&nx, DATA_AT), cases[i][4]);
    }
    console_close(&nx);
}

#define NOW(method, value) HEADER(IMMEDIATE, GRAPHICS, method, value)

TEST(bad_streams_are_named_and_the_channel_goes_on) {
    static const struct {
        uint32_t words[5];
        slf_status status;
        const char *message;
    } cases[] = {
        {{6U << 29}, SLF_ERROR_MALFORMED, "not a packet's header"},
        {{HEADER(IMMEDIATE, 6, 0x200, 0)}, SLF_ERROR_MALFORMED, "subchannel 6 has no engine"},
        {{HEADER(IMMEDIATE, 7, 0, 0x123), HEADER(IMMEDIATE, 7, 0x200, 0)},
         SLF_ERROR_UNSUPPORTED,
         "class 0x0123"},
        {{NOW(B06F_SEMAPHORED, 3)}, SLF_ERROR_MALFORMED, "not a semaphore's operation"},
        {{NOW(B197_INCREMENT_SYNC_POINT, 192)}, SLF_ERROR_MALFORMED, "no syncpoint 192"},
        {{NOW(B197_BEGIN, 15)}, SLF_ERROR_MALFORMED, "topology 15"},
        {{NOW(B197_BEGIN, 4), NOW(B197_BEGIN, 4)}, SLF_ERROR_MALFORMED, "inside another"},
        {{NOW(B197_LOAD_INLINE_DATA, 0)}, SLF_ERROR_MALFORMED, "no upload"},
        {{NOW(B197_CALL_MME_DATA, 0)}, SLF_ERROR_MALFORMED, "macro that has ended"},
        {{NOW(B197_BIND_GROUP_CONSTANT_BUFFER, 0x1f1)}, SLF_ERROR_MALFORMED, "no constant bank 31"},
        {{HEADER(INCREMENTING, GRAPHICS, B197_LOAD_CONSTANT_BUFFER_OFFSET, 2), 0x10000},
         SLF_ERROR_MALFORMED,
         "leave their bank"},
        {{HEADER(INCREMENTING, GRAPHICS, B06F_SEMAPHOREA, 4), 1, 0, 0, B06F_OPERATION_RELEASE},
         SLF_ERROR_GUEST_MEMORY,
         "0x100000000"},
    };
    console nx;
    console_open(&nx, (console_options){0});
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put_words(&nx, cases[i].words, COUNT_OF(cases[i].words));
        put_release(&nx, OTHER_AT, 1);
        expect_fault(&nx, cases[i].status, cases[i].message);
        assert_in_range(slf_address_offset(nx.run.position), nx.put - 40, nx.put - 24);
        put_release(&nx, DATA_AT, 2);
        expect_events(&nx, "release gpu:0x1000 02000000\n");
    }
    assert_int_equal(guest_word(&nx, OTHER_AT), 0);
    nx.get = MEMORY_SIZE - 8;
    nx.put = MEMORY_SIZE + 8;
    expect_fault(&nx, SLF_ERROR_GUEST_MEMORY, "0x400000");
    assert_int_equal(submit_on(&nx, SLF_MAXWELL_CHANNEL_COUNT), SLF_RUN_FAULT);
    assert_int_equal(nx.run.fault.status, SLF_ERROR_ARGUMENT);
    console_close(&nx);
}

// The 2D engine's last method is one that has a name and does nothing.
TEST(a_packet_wraps_round_at_the_last_method) {
    console nx;
    console_open(&nx, (console_options){0});
    for (uint32_t subchannel = COMPUTE; subchannel <= COPY; subchannel++) {
        WORDS(&nx, HEADER(INCREMENTING, subchannel, 0x3ffc, 16));
        for (uint32_t i = 0; i < 16; i++)
            WORDS(&nx, UINT32_MAX);
    }
    put_release(&nx, DATA_AT, 1);
    expect_events(&nx, "release gpu:0x1000 01000000\n");
    console_close(&nx);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_packet_wraps_round_at_the_last_method),
        cmocka_unit_test(each_kind_of_header_steps_its_own_way),
        cmocka_unit_test(a_packet_goes_on_in_later_submits),
        cmocka_unit_test(a_release_on_one_channel_frees_another),
        cmocka_unit_test(syncpoints_count_for_streams_and_the_cpu),
        cmocka_unit_test(a_fault_or_a_close_drops_only_its_own_channel),
        cmocka_unit_test(reductions_combine_with_the_old_word),
        cmocka_unit_test(bad_streams_are_named_and_the_channel_goes_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
