// Programs and files past each stated limit are refused by name, within caps on memory and time.
#include "base/bits.h"
#include "base/buffer.h"
#include "tests/support/caps.h"
#include "tests/support/programs.h"

#include <shadelift/container.h>
#include <shadelift/nv40.h>
#include <stdlib.h>

static void repeat(slf_buffer *text, const char *line, size_t times) {
    while (times--)
        slf_buffer_append_text(text, line);
}

// Afterwards the same translator must still work, and must have let go of what the program took.
static void assert_refused(const slf_program *program, const char *message) {
    capped_allocator scale = {.cap = (size_t)256 * MIB};
    slf_allocator allocator = capped_allocator_interface(&scale);
    slf_translator *translator = slf_translator_create(&allocator);
    slf_translation translation;
    slf_error error;
    cap_cpu_seconds(20);
    assert_int_equal(
        slf_translate(translator, &(slf_request){.program = *program}, &translation, &error),
        SLF_ERROR_LIMIT);
    assert_contains(error.message, message);

    slf_assembly *small = assemble(".isa nv40-vertex\nMOV o0, v0 END");
    assert_ok(slf_translate(translator, &(slf_request){.program = small->programs[0]}, &translation,
                            &error),
              error);
    assert_in_range(scale.bytes, 1, 33 * MIB);
    slf_assembly_release(small);
    slf_translator_destroy(translator);
}

static void assert_listing_refused(slf_buffer *text, const char *message) {
    slf_assembly *assembly = assemble(buffer_text(text));
    assert_refused(&assembly->programs[0], message);
    slf_assembly_release(assembly);
    slf_buffer_release(text);
}

// Each level calls the next six times, so the leaf is reached 6^levels times.
static slf_buffer tree_of_calls(int levels, const char *leaf, size_t leaf_length) {
    slf_buffer text = {0};
    slf_buffer_append_text(&text, ".isa nv40-vertex\nMOV R0, v0\nCAL level0\nMOV o0, R0 END\n");
    for (int level = 0; level < levels; level++) {
        slf_buffer_format(&text, "level%d:\n", level);
        for (int call = 0; call < 6; call++)
            slf_buffer_format(&text, "CAL level%d\n", level + 1);
        slf_buffer_append_text(&text, "RET\n");
    }
    slf_buffer_format(&text, "level%d:\n", levels);
    repeat(&text, leaf, leaf_length);
    slf_buffer_append_text(&text, "RET\n");
    return text;
}

TEST(calls_that_multiply_the_blocks) {
    slf_buffer text = tree_of_calls(7, "ADD R0, R0, v1\n", 1);
    assert_listing_refused(&text, "more than 131072 blocks");
}

TEST(calls_that_multiply_the_instructions) {
    slf_buffer text = tree_of_calls(5, "ADD R0, R0, v1\n", 400);
    assert_listing_refused(&text, "more than 1048576 instructions");
}

TEST(calls_that_multiply_the_nodes) {
    slf_buffer text = tree_of_calls(4, "LIT R0, R0.zyzz\n", 400);
    assert_listing_refused(&text, "more than 2097152 IR nodes");
}

TEST(a_fragment_program_with_too_many_constants) {
    slf_buffer text = {0};
    slf_buffer_append_text(&text, ".isa nv40-fragment\n");
    repeat(&text, "ADD R0, R0, K\n.word 0, 0, 0, 0\n", 4097);
    slf_buffer_append_text(&text, "NOP END\n");
    assert_listing_refused(&text, "more than 4096 constants");
}

TEST(a_fragment_program_that_nests_too_deeply) {
    slf_buffer text = {0};
    slf_buffer_append_text(&text, ".isa nv40-fragment\n");
    repeat(&text, "REP 2, last\n", 65);
    slf_buffer_append_text(&text, "ADD R0, R0, f4\nlast:\nNOP END\n");
    assert_listing_refused(&text, "more than 64 deep");
}

TEST(zeroed_memory_as_a_fragment_program) {
    size_t size = (size_t)64 * MIB;
    uint8_t *zeros = calloc(size, 1);
    assert_refused(&(slf_program){.isa = SLF_ISA_NV40_FRAGMENT,
                                  .stage = SLF_STAGE_FRAGMENT,
                                  .code = {zeros, size}},
                   "no end in its first 65536 slots");
    free(zeros);
}

static void assert_file_refused(const uint8_t *file, size_t size, const char *message) {
    capped_allocator scale = {.cap = (size_t)16 * MIB};
    slf_allocator allocator = capped_allocator_interface(&scale);
    slf_container *container;
    slf_error error;
    cap_cpu_seconds(20);
    assert_int_equal(slf_container_open(&allocator, (slf_bytes){file, size}, &container, &error),
                     SLF_ERROR_LIMIT);
    assert_contains(error.message, message);
    assert_int_equal(scale.bytes, 0);
}

// A Cg vertex program whose parameters all have one name.
static void assert_cg_binary_refused(uint32_t parameters, uint32_t name_length,
                                     const char *message) {
    enum { HEADER = 32, STAGE = 32, CODE = 16, PARAMETER = 48, CG_ATTR0 = 2113 };
    uint32_t first = HEADER + STAGE + CODE, name = first + parameters * PARAMETER;
    uint32_t size = name + name_length + 1;
    const uint32_t header[] = {7003, 6, size, parameters, first, HEADER, CODE, HEADER + STAGE};
    uint8_t *file = calloc(size, 1);
    for (size_t i = 0; i < COUNT_OF(header); i++)
        store_be32(file + 4 * i, header[i]);
    for (uint8_t *parameter = file + first; parameter < file + name; parameter += PARAMETER) {
        store_be32(parameter + 4, CG_ATTR0);
        store_be32(parameter + 16, name);
        store_be32(parameter + 40, true);
    }
    memset(file + name, 'a', name_length);
    assert_file_refused(file, size, message);
    free(file);
}

TEST(a_long_name_that_every_parameter_shares) {
    assert_cg_binary_refused(60000, 5 * MIB, "longer than 1024 bytes");
}

TEST(too_many_parameters) {
    assert_cg_binary_refused(65537, 1024, "more than 65536 symbols");
}

// Every entry is the same block, with its 1,000 outputs.
TEST(a_small_shbin_whose_entries_share_their_symbols) {
    enum { ENTRIES = 1024, DVLP = 2 + ENTRIES, DVLE = DVLP + 7, OUTPUTS = 1000 };
    static uint32_t words[DVLE + 16 + 2 * OUTPUTS] = {
        0x424c5644,       ENTRIES, [DVLP] = 0x504c5644, [DVLP + 2] = 24, 1, [DVLE] = 0x454c5644,
        [DVLE + 10] = 64, OUTPUTS};
    for (size_t i = 0; i < ENTRIES; i++)
        words[2 + i] = 4 * DVLE;
    assert_file_refused((const uint8_t *)words, sizeof words, "more than 65536 symbols");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_that_multiply_the_blocks),
        cmocka_unit_test(calls_that_multiply_the_instructions),
        cmocka_unit_test(calls_that_multiply_the_nodes),
        cmocka_unit_test(a_fragment_program_with_too_many_constants),
        cmocka_unit_test(a_fragment_program_that_nests_too_deeply),
        cmocka_unit_test(zeroed_memory_as_a_fragment_program),
        cmocka_unit_test(a_long_name_that_every_parameter_shares),
        cmocka_unit_test(too_many_parameters),
        cmocka_unit_test(a_small_shbin_whose_entries_share_their_symbols),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
