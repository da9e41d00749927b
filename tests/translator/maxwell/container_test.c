// One program in each container, and containers that are cut short.
#include "base/hash.h"
#include "tests/translator/maxwell/programs.h"

#include <stdlib.h>

enum { FILE_SIZE = 0x1000, NVN_PREFIX = 0x30 };

static const char fragment[] =
    ".isa maxwell\n.stage fragment\n.header colors 0xf\nMOV R0, c[0x1][0x0]\nEXIT\nend: BRA end\n";
static const char vertex[] = ".isa maxwell\n.stage vertex\n.output 0x70 4\nEXIT\nend: BRA end\n";

typedef struct made_file {
    uint8_t bytes[FILE_SIZE];
    size_t size;
} made_file;

static void put_words(made_file *file, size_t at, const uint32_t *words, size_t count) {
    memcpy(file->bytes + at, words, 4 * count);
    file->size = MAX(file->size, at + 4 * count);
}

#define PUT(file, at, ...) \
    put_words(file, at, (uint32_t[]){__VA_ARGS__}, COUNT_OF(((uint32_t[]){__VA_ARGS__})))

static void put_program(made_file *file, size_t at, const char *listing) {
    slf_assembly *assembly = assemble(listing);
    memcpy(file->bytes + at, assembly->programs->code.data, assembly->programs->code.size);
    file->size = MAX(file->size, at + assembly->programs->code.size);
    slf_assembly_release(assembly);
}

static slf_hash id_of(const slf_program *program) {
    slf_translator *translator = slf_translator_create(NULL);
    slf_identity identity;
    slf_error error;
    assert_ok(slf_identify(translator, program, &identity, &error), error);
    slf_translator_destroy(translator);
    return identity.id;
}

static void assert_is(const slf_program *program, const char *listing) {
    slf_assembly *assembly = assemble(listing);
    assert_int_equal(program->stage, assembly->programs->stage);
    assert_true(hashes_equal(id_of(program), id_of(assembly->programs)));
    slf_assembly_release(assembly);
}

static slf_container *open_as(const made_file *file, const char *format, uint32_t count) {
    slf_container *container;
    slf_error error;
    assert_ok(slf_container_open(NULL, (slf_bytes){file->bytes, file->size}, &container, &error),
              error);
    assert_string_equal(container->format, format);
    assert_int_equal(container->entry_count, count);
    return container;
}

// A fragment program with constants, a vertex program with a VertexA, and a compute program.
static made_file make_dksh(void) {
    made_file file = {0};
    PUT(&file, 0, 0x48534b44, 24, 0x100, 0x500, 24, 3);
    PUT(&file, 24, 1, 0x30, 4, 0x100, 8, 0, 0x100);
    PUT(&file, 24 + 64, 0, 0x230, 4, 0, 0, 0, 0x330, 4);
    PUT(&file, 24 + 128, 5, 0x400, 4, 0, 0, 0, 8, 4, 2, 0x300, 0x20, 0x10);
    put_program(&file, 0x130, fragment);
    PUT(&file, 0x200, 7, 8);
    put_program(&file, 0x330, vertex);
    put_program(&file, 0x430, vertex);
    put_program(&file, 0x500, ".isa maxwell\nEXIT\n");
    file.size = 0x600;
    return file;
}

static made_file make_nvn_pair(void) {
    made_file file = {0};
    PUT(&file, 0, 0x10, 0x720, 0xe40, 0xf40);
    PUT(&file, 0x10, 0x98761234);
    PUT(&file, 0x10 + 0x6fc, 4, 0xc0);
    PUT(&file, 0x720, 0x98761234);
    PUT(&file, 0xe40, 0x12345678);
    put_program(&file, 0xe40 + NVN_PREFIX, fragment);
    PUT(&file, 0xf00, 9);
    PUT(&file, 0xf40, 0x12345678);
    put_program(&file, 0xf40 + NVN_PREFIX, vertex);
    return file;
}

TEST(a_dksh_gives_its_programs_and_state) {
    made_file file = make_dksh();
    slf_container *container = open_as(&file, "dksh", 3);
    const slf_program *first = &container->entries[0].program,
                      *compute = &container->entries[2].program;
    assert_is(first, fragment);
    assert_int_equal(answer_of(first, SLF_ASK_CONSTANT_WORD, 4), 8);
    assert_int_equal(answer_of(first, SLF_ASK_MAXWELL_TEXTURE_BANK, 0), 0);
    assert_int_equal(answer_of(first, SLF_ASK_MAXWELL_FRAGMENT_MODE, 0),
                     SLF_MAXWELL_FRAGMENT_EARLY_TESTS);
    assert_ptr_equal(container->entries[1].program.companion.data, file.bytes + 0x430);
    assert_int_equal(container->entries[1].program.code.size, 0x500 - 0x330);
    assert_is(compute, ".isa maxwell\nEXIT\n");
    assert_int_equal(answer_of(compute, SLF_ASK_MAXWELL_WORKGROUP_SIZE, 1), 4);
    assert_int_equal(answer_of(compute, SLF_ASK_MAXWELL_SHARED_MEMORY, 0), 0x300);
    assert_int_equal(answer_of(compute, SLF_ASK_MAXWELL_LOCAL_MEMORY, 0), 0x30);
    slf_container_close(container);
}

TEST(a_header_and_code_need_nothing_else) {
    made_file file = {0};
    put_program(&file, 0, fragment);
    slf_container *container = open_as(&file, "maxwell-header", 1);
    assert_is(&container->entries->program, fragment);
    slf_container_close(container);
}

TEST(nvn_code_ends_at_its_closing_branch) {
    made_file file = {0};
    PUT(&file, 0, 0x12345678);
    put_program(&file, NVN_PREFIX, fragment);
    size_t own_size = file.size;
    PUT(&file, 0x200, 1);
    slf_container *container = open_as(&file, "nvn", 1);
    assert_is(&container->entries->program, fragment);
    assert_int_equal(container->size, own_size);
    slf_container_close(container);
}

TEST(an_nvn_pair_has_constants) {
    made_file file = make_nvn_pair();
    slf_container *container = open_as(&file, "nvn-pair", 2);
    assert_is(&container->entries[0].program, fragment);
    assert_is(&container->entries[1].program, vertex);
    assert_int_equal(answer_of(&container->entries[0].program, SLF_ASK_CONSTANT_WORD, 0), 9);
    slf_container_close(container);
}

TEST(raw_code_takes_its_header_s_stage_or_is_only_listed) {
    made_file file = {0};
    put_program(&file, 0, ".isa maxwell\n.stage fragment\nKIL\nEXIT\n");
    slf_container *container;
    slf_error error;
    assert_ok(slf_container_open_raw(NULL, (slf_bytes){file.bytes, file.size}, SLF_ISA_MAXWELL,
                                     SLF_STAGE_VERTEX, 0, &container, &error),
              error);
    assert_int_equal(container->entries->program.stage, SLF_STAGE_FRAGMENT);
    slf_container_close(container);

    slf_bytes code = {file.bytes + SLF_MAXWELL_HEADER_SIZE, file.size - SLF_MAXWELL_HEADER_SIZE};
    assert_ok(slf_container_open_raw(NULL, code, SLF_ISA_MAXWELL, SLF_STAGE_FRAGMENT, 0, &container,
                                     &error),
              error);
    slf_listing *listing;
    assert_ok(slf_disassemble(NULL, &container->entries->program, 0, &listing, &error), error);
    assert_contains(listing->text, "KIL");
    slf_listing_release(listing);
    slf_translator *translator = slf_translator_create(NULL);
    slf_translation translation;
    assert_int_equal(slf_translate(translator,
                                   &(slf_request){.program = container->entries->program},
                                   &translation, &error),
                     SLF_ERROR_MALFORMED);
    assert_contains(error.message, "without its header");
    assert_int_equal(error.offset, 8);
    slf_translator_destroy(translator);
    slf_container_close(container);
}

// Each length gets its own allocation, so that a sanitizer sees a read past it.
TEST(a_file_that_is_cut_short_is_refused) {
    const made_file files[] = {make_dksh(), make_nvn_pair()};
    const size_t needed[] = {files[0].size, 0xf40 + NVN_PREFIX + SLF_MAXWELL_HEADER_SIZE + 16};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        for (size_t size = 1; size < needed[i]; size++) {
            uint8_t *copy = memcpy(malloc(size), files[i].bytes, size);
            slf_container *container;
            assert_int_equal(slf_container_open(NULL, (slf_bytes){copy, size}, &container, NULL),
                             SLF_ERROR_MALFORMED);
            free(copy);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dksh_gives_its_programs_and_state),
        cmocka_unit_test(a_header_and_code_need_nothing_else),
        cmocka_unit_test(nvn_code_ends_at_its_closing_branch),
        cmocka_unit_test(an_nvn_pair_has_constants),
        cmocka_unit_test(raw_code_takes_its_header_s_stage_or_is_only_listed),
        cmocka_unit_test(a_file_that_is_cut_short_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
