// Macros, written as listings. Each sends its results to the constant buffer at BANK_AT.
#include "tests/maxwell/console.h"

#define AIM "ADDI.MOVE_ADDRESS r0, r0, 0x8e4\n"
#define END "exit ADDI r0, r0, 0x0\nADDI r0, r0, 0x0\n"

static void open_with_macro(console *nx, const char *listing) {
    console_open(nx, (console_options){0});
    SET(nx, B197_SET_CONSTANT_BUFFER_SELECTOR_A, 256, 0, BANK_AT, 0);
    load_macro(nx, listing);
}

static void expect_sent(console *nx, const uint32_t *words, size_t count) {
    expect_success(nx);
    assert_memory_equal(nx->memory + BANK_AT, words, 4 * count);
    assert_int_equal(guest_word(nx, BANK_AT + 4 * (uint32_t)count), 0);
    console_close(nx);
}

TEST(arithmetic_carries_and_fields_move) {
    console nx;
    open_with_macro(&nx, AIM "ADDI.FETCH r2, r0, 0x0\n"
                             "ALU.ADD.MOVE_SEND r3, r1, r2\n"
                             "ALU.ADD_CARRY.MOVE_SEND r3, r2, r2\n"
                             "ALU.SUBTRACT.MOVE_SEND r3, r2, r1\n"
                             "ALU.SUBTRACT_BORROW.MOVE_SEND r3, r2, r0\n"
                             "ALU.AND_NOT.MOVE_SEND r3, r1, r2\n"
                             "ALU.NAND.MOVE_SEND r3, r1, r2\n"
                             "MERGE.MOVE_SEND r3, r1, r2, 0, 8, 16\n"
                             "EXTRACT.MOVE_SEND r3, r1, r2, 4, 8\n"
                             "DEPOSIT.MOVE_SEND r3, r1, 1, 3, r2\n" END);
    CALL(&nx, 0xfffffffe, 4);
    expect_sent(&nx, WORD_LIST(2, 9, 6, 3, 0xfffffffa, 0xfffffffb, 0xff04fffe, 0xf00, 0x70));
}

TEST(branches_and_exits_have_delay_slots) {
    console nx;
    open_with_macro(&nx, AIM "ADDI r1, r1, -0x1\n"
                             "exit BRANCH.NOT_ZERO r1, 0x1\n"
                             "ADDI.MOVE_SEND r0, r1, 0x10\n"
                             "ADDI.MOVE_SEND r0, r0, 0xbad\n");
    CALL(&nx, 3);
    expect_sent(&nx, WORD_LIST(0x12, 0x11, 0x10));

    open_with_macro(&nx, AIM "BRANCH.ZERO.ANNUL r0, 0x3\n"
                             "ADDI.MOVE_SEND r0, r0, 0xbad\n"
                             "ADDI.MOVE_SEND r0, r0, 0x1\n" END);
    CALL(&nx, 0);
    expect_sent(&nx, WORD_LIST(1));
}

TEST(a_macro_waits_for_parameters_in_later_submits) {
    console nx;
    open_with_macro(&nx, AIM "ADDI.FETCH_SEND r1, r1, 0x0\nADDI.MOVE_SEND r1, r1, 0x0\n" END);
    CALL(&nx, 5);
    expect_events(&nx, "");
    SET(&nx, B197_CALL_MME_DATA, 6);
    expect_sent(&nx, WORD_LIST(5, 6));
}

TEST(macros_read_the_shadow_and_replay_restores_it) {
    console nx;
    open_with_macro(&nx, AIM "STATE.MOVE_SEND r0, r1, 0x0\n" END);
    SET(&nx, B197_SET_REPORT_SEMAPHORE_A, 0, DATA_AT, 1);
    SET(&nx, B197_SET_MME_SHADOW_RAM_CONTROL, B197_SHADOW_MODE_METHOD_PASSTHROUGH);
    SET(&nx, B197_SET_REPORT_SEMAPHORE_C, 2, 1 << 28);
    CALL(&nx, B197_SET_REPORT_SEMAPHORE_C / 4);
    SET(&nx, B197_SET_MME_SHADOW_RAM_CONTROL, B197_SHADOW_MODE_METHOD_REPLAY);
    SET(&nx, B197_SET_REPORT_SEMAPHORE_C, 3);
    SET(&nx, B197_SET_MME_SHADOW_RAM_CONTROL, B197_SHADOW_MODE_METHOD_TRACK);
    SET(&nx, B197_SET_REPORT_SEMAPHORE_D, 1 << 28);
    expect_events(&nx, "release gpu:0x1000 02000000\n"
                       "constants gpu:0x3000 01000000\n"
                       "release gpu:0x1000 01000000\n");
    console_close(&nx);
}

// The vendor's driver spins until the firmware answers in the first scratch register.
TEST(the_firmware_answers_a_macro) {
    console nx;
    open_with_macro(&nx, "ADDI.MOVE_ADDRESS r0, r0, 0x8c4\nADDI.MOVE_SEND r0, r1, 0x0\n" AIM
                         "STATE.MOVE_SEND r0, r0, 0xd00\n" END);
    CALL(&nx, 0x418800);
    expect_sent(&nx, WORD_LIST(1));
}

TEST(bad_macros_are_faults) {
    static const struct {
        const char *listing, *message;
        slf_status status;
    } cases[] = {
        {"BRANCH.ZERO.ANNUL r0, 0x0\n", "has not ended", SLF_ERROR_LIMIT},
        {"BRANCH.ZERO r0, 0x0\nBRANCH.ZERO r0, 0x0\n", "delay slot", SLF_ERROR_MALFORMED},
        {"BRANCH.ZERO.ANNUL r0, 0x10000\n", "runs out of its memory", SLF_ERROR_MALFORMED},
        {"ADDI.MOVE_ADDRESS_SEND_STEP r0, r0, 0xe00\n", "calls a macro", SLF_ERROR_MALFORMED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        console nx;
        open_with_macro(&nx, cases[i].listing);
        CALL(&nx, 0);
        expect_fault(&nx, cases[i].status, cases[i].message);
        put_release(&nx, DATA_AT, 1);
        expect_events(&nx, "release gpu:0x1000 01000000\n");
        console_close(&nx);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic_carries_and_fields_move),
        cmocka_unit_test(branches_and_exits_have_delay_slots),
        cmocka_unit_test(a_macro_waits_for_parameters_in_later_submits),
        cmocka_unit_test(macros_read_the_shadow_and_replay_restores_it),
        cmocka_unit_test(the_firmware_answers_a_macro),
        cmocka_unit_test(bad_macros_are_faults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
