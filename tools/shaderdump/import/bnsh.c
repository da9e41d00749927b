// BNSH, the shader archive of Switch games, alone or inside a .bfsha. Each variation has up to six
// stages; a stage has NVN code, a control block that describes it, and the names of its interface.
// Offsets count from the archive's first byte.
#include "tools/shaderdump/import/switch_pipeline.h"

#include <stdlib.h>

static const char signature[8] = "BNSH";

enum {
    ARCHIVE_SIZE_AT = 0x1c,
    CONTAINER_AT = 0x60,
    VARIATION_COUNT_AT = CONTAINER_AT + 0x1c,
    VARIATIONS_AT = CONTAINER_AT + 0x20,

    VARIATION_SIZE = 0x40,
    BINARY_PROGRAM_AT = 0x10,

    STAGES_AT = 8, // In a program. They are in our order.
    REFLECTIONS_AT = 0x78,

    CONTROL_AT = 8, // In a stage.
    CONTROL_SIZE_AT = 0x1c,
    CODE_AT = 0x10,
    CODE_SIZE_AT = 0x18
};

// The control block.
#define CONTROL_SIGNATURE 0x98761234U
enum {
    KNOWN_CONTROL_VERSION = 1,
    CONTROL_VERSION_AT = 4,
    CONSTANTS_SIZE_AT = 0x6fc,
    CONSTANTS_AT = 0x700,
    PROGRAM_START_AT = 0x708,
    COMPUTE_SIZES_AT = 0x748
};

// A stage's reflection: dictionaries of names, and one array of their slots.
enum { SLOTS_AT = 0x38, FIRST_NAME_AT = 0x20, DICTIONARY_ROW_SIZE = 16, NAME_AT = 2 };
enum { MOST_NAMES = 256, LONGEST_NAME = 1024 };

static const struct name_kind {
    slf_symbol_kind kind;
    uint8_t dictionary_at, first_slot_at; // The inputs' slots come first, and have no such field.
    uint8_t first_number;                 // NVN gives the game's first block bank 3.
} name_kinds[] = {{SLF_SYMBOL_INPUT, 0x00, 0, 0},
                  {SLF_SYMBOL_OUTPUT, 0x08, 0x28, 0},
                  {SLF_SYMBOL_TEXTURE, 0x10, 0x2c, 0},
                  {SLF_SYMBOL_BLOCK, 0x18, 0x30, 3}};

typedef LIST(slf_symbol) symbol_list;

// The archive from the offset that lies at `at` in `structure`. Empty for offset 0, or one outside.
static slf_bytes follow(slf_bytes archive, slf_bytes structure, uint64_t at) {
    uint64_t offset = field_at(structure, at, sizeof offset);
    if (!offset || offset >= archive.size)
        return (slf_bytes){0};
    return (slf_bytes){archive.data + offset, archive.size - (size_t)offset};
}

static symbol_list read_names(const file_search *search, slf_bytes archive, slf_bytes reflection) {
    symbol_list symbols = {0};
    for (const struct name_kind *of = name_kinds; of < name_kinds + COUNT_OF(name_kinds); of++) {
        slf_bytes dictionary = follow(archive, reflection, of->dictionary_at);
        uint64_t first_slot = of->first_slot_at ? u32_at(reflection, of->first_slot_at) : 0;
        for (uint32_t i = 0; i < MIN(u32_at(dictionary, 4), MOST_NAMES); i++) {
            // A name comes after its length, which some writers count in characters.
            slf_bytes name = follow(archive, dictionary, FIRST_NAME_AT + i * DICTIONARY_ROW_SIZE);
            bool is_whole = name.size > NAME_AT && memchr(name.data + NAME_AT, '\0',
                                                          MIN(name.size - NAME_AT, LONGEST_NAME));
            uint32_t slot = u32_at(archive, u32_at(reflection, SLOTS_AT) + (first_slot + i) * 4);
            if (is_whole && slot < MOST_NAMES)
                TOOL_APPEND(&symbols, (slf_symbol){.name = (const char *)name.data + NAME_AT,
                                                   .kind = of->kind,
                                                   .index = of->first_number + slot,
                                                   .count = 1});
            else
                allowance_pay(search->allowance, LONGEST_NAME);
        }
    }
    return symbols;
}

static slf_status read_code(slf_bytes archive, slf_bytes stage, slf_program *program,
                            answer_list *answers, slf_error *error) {
    cursor control_reader = {.bytes = follow(archive, stage, CONTROL_AT)};
    cursor code_reader = {.bytes = follow(archive, stage, CODE_AT)};
    slf_bytes control = cursor_take(&control_reader, u32_at(stage, CONTROL_SIZE_AT), 1);
    slf_bytes code = cursor_take(&code_reader, u32_at(stage, CODE_SIZE_AT), 1);
    if (u32_at(control, 0) != CONTROL_SIGNATURE)
        return slf_fail(error, SLF_ERROR_MALFORMED, "a BNSH stage lacks its NVN control block");
    if (u32_at(control, CONTROL_VERSION_AT) != KNOWN_CONTROL_VERSION)
        return slf_fail(error, SLF_ERROR_UNSUPPORTED,
                        "a BNSH stage has NVN version %u; only version %d, the Switch's, is known",
                        (unsigned)u32_at(control, CONTROL_VERSION_AT), KNOWN_CONTROL_VERSION);

    cursor constants = {code, u32_at(control, CONSTANTS_AT), false};
    uint32_t start = u32_at(control, PROGRAM_START_AT);
    if (u32_at(control, CONSTANTS_SIZE_AT))
        program->constants = cursor_take(&constants, u32_at(control, CONSTANTS_SIZE_AT), 1);
    size_t end = program->constants.size ? u32_at(control, CONSTANTS_AT) : code.size;
    if (control.size < COMPUTE_SIZES_AT || constants.overran || start >= end)
        return slf_fail(error, SLF_ERROR_MALFORMED, "a BNSH stage's code is cut short");
    program->code = (slf_bytes){code.data + start, end - start};

    if (program->stage == SLF_STAGE_COMPUTE) {
        cursor sizes = {control, COMPUTE_SIZES_AT, false};
        uint32_t fields[6]; // The work group, shared memory, and the two halves of local memory.
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            fields[i] = cursor_u32(&sizes);
        add_compute_answers(answers, fields, fields[3], fields[4] + fields[5]);
    }
    return SLF_OK;
}

static slf_status read_variation(const file_search *search, slf_bytes archive, slf_bytes variation,
                                 slf_error *error) {
    slf_bytes program = follow(archive, variation, BINARY_PROGRAM_AT);
    slf_bytes reflections = follow(archive, program, REFLECTIONS_AT);
    if (!program.size)
        return slf_fail(error, SLF_ERROR_UNSUPPORTED, "a BNSH variation has no compiled code");
    for (slf_stage stage = 0; stage < SLF_STAGE_COUNT; stage++) {
        uint64_t at = stage * sizeof(uint64_t);
        if (!field_at(program, STAGES_AT + at, sizeof at))
            continue;
        found_program found = {.program = {.isa = SLF_ISA_MAXWELL, .stage = stage},
                               .format = "bnsh",
                               .offset = (uint64_t)(variation.data - search->file.data),
                               .role = FOUND_IN_RECORD};
        answer_list answers = {0};
        TRY(read_code(archive, follow(archive, program, STAGES_AT + at), &found.program, &answers,
                      error));
        symbol_list symbols = read_names(search, archive, follow(archive, reflections, at));
        found.symbols = symbols.items;
        found.symbol_count = (uint32_t)symbols.count;
        report_program(search, found, &answers);
        free(symbols.items);
    }
    return SLF_OK;
}

size_t bnsh_find(slf_bytes file, size_t start) {
    for (const uint8_t *found; start < file.size; start++) {
        found = memchr(file.data + start, signature[0], file.size - start);
        start = found ? (size_t)(found - file.data) : file.size;
        if (found && range_fits(start, CONTAINER_AT + strlen("grsc"), file.size) &&
            memcmp(found, signature, sizeof signature) == 0 &&
            memcmp(found + CONTAINER_AT, "grsc", strlen("grsc")) == 0)
            return start;
    }
    return file.size;
}

slf_status bnsh_read(const file_search *search, size_t offset, size_t *size, slf_error *error) {
    slf_bytes archive = {search->file.data + offset, search->file.size - offset};
    *size = archive.size = MIN(archive.size, u32_at(archive, ARCHIVE_SIZE_AT));
    cursor variations = {.bytes = follow(archive, archive, VARIATIONS_AT)};
    slf_status status = SLF_OK;
    for (uint32_t left = u32_at(archive, VARIATION_COUNT_AT);
         left && allowance_pay(search->allowance, VARIATION_SIZE); left--) {
        slf_bytes variation = cursor_take(&variations, VARIATION_SIZE, 1);
        if (variations.overran)
            return slf_fail(error, SLF_ERROR_MALFORMED, "the BNSH archive is cut short");
        slf_status outcome = read_variation(search, archive, variation, error);
        status = outcome != SLF_OK ? outcome : status;
    }
    return status;
}
