// Listings that ask for too much are refused, under caps on memory and time.
#include "tests/support/caps.h"

#include <shadelift/assembly.h>
#include <stdio.h>

// Assembles `count` lines, each of which is the two texts around its number.
static slf_status assemble_lines(const char *before, const char *after, unsigned count,
                                 slf_error *error) {
    slf_buffer text = {0};
    slf_buffer_append_text(&text, ".isa pica\n");
    for (unsigned i = 0; i < count; i++)
        slf_buffer_format(&text, "%s%u%s\n", before, i, after);
    capped_allocator scale = {.cap = 256 * MIB};
    slf_allocator allocator = capped_allocator_interface(&scale);
    slf_assembly *assembly;
    slf_status status = slf_assemble(&allocator, buffer_bytes(&text), &assembly, error);
    slf_assembly_release(assembly);
    slf_buffer_release(&text);
    assert_int_equal(scale.bytes, 0);
    return status;
}

static void assert_limit(const char *before, const char *after, unsigned most, const char *what) {
    slf_error error;
    assert_ok(assemble_lines(before, after, most, &error), error);
    assert_int_equal(assemble_lines(before, after, most + 1, &error), SLF_ERROR_LIMIT);
    assert_contains(error.message, what);
}

TEST(each_count_has_its_limit) {
    assert_limit(".answer 1 ", " 0", 65536, "line 65538: there are more than 65536 answers");
    assert_limit(".isa pica # ", "", 65535, "more than 65536 programs");
    assert_limit("l", ":", 1 << 20, "more than 1048576 labels");
}

TEST(a_section_has_its_limit) {
    slf_buffer words = {0};
    for (unsigned i = 1; i < 1024; i++)
        slf_buffer_append_text(&words, " 0");
    slf_error error;
    assert_int_equal(assemble_lines(".word ", words.data, 9000, &error), SLF_ERROR_LIMIT);
    assert_contains(error.message, "line 8194: there are more than 33554432 bytes");
    slf_buffer_release(&words);
}

TEST(an_instruction_has_its_limit) {
    char text[1100];
    uint32_t words[SLF_MOST_INSTRUCTION_WORDS];
    snprintf(text, sizeof text, "MOV o0,%*s", 1017, "v0");
    assert_int_equal(slf_assemble_instruction(SLF_ISA_PICA, text, 0, words, NULL), SLF_OK);
    snprintf(text, sizeof text, "MOV o0,%*s", 1018, "v0");
    assert_int_equal(slf_assemble_instruction(SLF_ISA_PICA, text, 0, words, NULL), SLF_ERROR_LIMIT);
}

int main(void) {
    cap_cpu_seconds(120);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_count_has_its_limit),
        cmocka_unit_test(a_section_has_its_limit),
        cmocka_unit_test(an_instruction_has_its_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
