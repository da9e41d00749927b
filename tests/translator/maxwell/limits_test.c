// Programs past the limits that a listing is too short for, under a cap on memory and time.
// tests/cases/maxwell/refusals.case has the others.
#include "tests/support/caps.h"
#include "tests/translator/maxwell/programs.h"

// The listing is `start`, `count` copies of `middle`, and an EXIT.
static void expect_refusal(const char *start, const char *middle, size_t count, const char *part) {
    slf_buffer text = {0};
    slf_buffer_format(&text, ".isa maxwell\n%s", start);
    for (size_t i = 0; i < count; i++)
        slf_buffer_format(&text, "%s\n", middle);
    slf_buffer_append_text(&text, "EXIT\n");
    slf_assembly *assembly = assemble(buffer_text(&text));
    static const uint8_t zeros[8192];
    slf_request request = {assembly->programs[0],
                           .options.missing_features = SLF_FEATURE_SUBGROUPS_OF_32};
    request.program.constants = (slf_bytes){zeros, sizeof zeros};

    capped_allocator scale = {.cap = 256 * MIB};
    slf_allocator allocator = capped_allocator_interface(&scale);
    slf_translator *translator = slf_translator_create(&allocator);
    slf_translation translation;
    slf_error error;
    cap_cpu_seconds(60);
    assert_int_not_equal(slf_translate(translator, &request, &translation, &error), SLF_OK);
    assert_contains(error.message, part);
    slf_translator_destroy(translator);
    slf_assembly_release(assembly);
    slf_buffer_release(&text);
}

TEST(no_more_than_a_mebibyte_is_read) {
    expect_refusal("", "NOP", (size_t)SLF_MAXWELL_MOST_CODE / 32 * 3, "past the end");
}

// Each table's entries all lead to the next instruction.
TEST(jump_tables_have_so_many_entries_together) {
    expect_refusal("", "IMNMX.U32 R0, R0, 0x7ff, PT\nSHL R0, R0, 0x2\nLDC R0, c[0x1][R0]\nBRX R0",
                   9, "all together");
}

TEST(turns_have_so_many_stops) {
    expect_refusal(".answer maxwell-workgroup-size 0 64\n", "BAR.ARV 0x1, 0x20", 1024,
                   "1024 places");
}

// Each chooses among all the attributes.
TEST(indexed_attributes_cannot_swell_a_program_without_end) {
    expect_refusal(".stage vertex\n.input 0x80 128\n.output 0x80 128\nALD R0, a[0x80]\n",
                   "ALD.PHYS.128 R0, a[R0]\nAST.PHYS.128 a[R0], R0", 4000, "IR nodes");
}

// The rig has no texture there, and names the one that it was asked for.
TEST(a_number_past_a_pool_s_array_is_its_last) {
    slf_assembly *assembly =
        assemble(".isa maxwell\n.stage vertex\n.output 0x80 1\nALD R1, a[0x80]\n"
                 "TEX.B.LZ R0, RZ, R1, 0x0, 2D, 0x1\nAST a[0x80], R0\nEXIT\n");
    rig *r = interpreter_rig((slf_options){0});
    slf_error error;
    assert_ok(rig_start(r, &(slf_container_entry){.program = assembly->programs[0]}, &error),
              error);
    assert_ok(rig_set(r, "a[0x80]", (uint32_t[]){0x12345}, 1, &error), error);
    assert_int_not_equal(rig_run(r, NULL, &error), SLF_OK);
    assert_contains(error.message, "texture 4095");
    rig_destroy(r);
    slf_assembly_release(assembly);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_more_than_a_mebibyte_is_read),
        cmocka_unit_test(jump_tables_have_so_many_entries_together),
        cmocka_unit_test(turns_have_so_many_stops),
        cmocka_unit_test(indexed_attributes_cannot_swell_a_program_without_end),
        cmocka_unit_test(a_number_past_a_pool_s_array_is_its_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
