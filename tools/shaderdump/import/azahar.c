// The transferable shader cache of Citra's and Azahar's OpenGL renderer: a version, then records
// that each hold all of the GPU's registers and, for a vertex shader, its program memory.
#include "tools/shaderdump/import/importer.h"

#include <shadelift/pica.h>

enum {
    KNOWN_VERSION = 1,
    FIRST_KIND_AT = 4,
    FIRST_TYPE_AT = 16,
    FIRST_REGISTER_COUNT_AT = 20,
    RAW_RECORD = 0,
    VERTEX_SHADER = 0,
    FRAGMENT_SHADER = 1,
    GEOMETRY_SHADER = 2,
    WORD_SIZE = 4,
    VERTEX_ENTRY_REGISTER = 0x2ba
};

// The file has no signature, but its first record is unmistakable.
static bool recognises(const file_search *search) {
    slf_bytes file = search->file;
    return u32_at(file, 0) - 1 < UINT8_MAX && u32_at(file, FIRST_KIND_AT) == RAW_RECORD &&
           u32_at(file, FIRST_TYPE_AT) <= GEOMETRY_SHADER &&
           field_at(file, FIRST_REGISTER_COUNT_AT, sizeof(uint64_t)) == SLF_PICA_REGISTER_COUNT;
}

static void report_vertex_program(const file_search *search, found_program found,
                                  const uint32_t *registers, slf_bytes memory) {
    size_t code_size = (size_t)SLF_PICA_CODE_WORDS * WORD_SIZE;
    size_t descriptors_size = (size_t)SLF_PICA_DESCRIPTOR_COUNT * WORD_SIZE;
    found.program =
        (slf_program){.isa = SLF_ISA_PICA,
                      .stage = SLF_STAGE_VERTEX,
                      .code = {memory.data, code_size},
                      .entry = bit_field(registers[VERTEX_ENTRY_REGISTER], 0, 16) * WORD_SIZE,
                      .companion = {memory.data + code_size, descriptors_size}};
    answer_list answers = {0};
    static const slf_question questions[] = {SLF_ASK_PICA_RAW_OUTPUTS, SLF_ASK_PICA_VARYING,
                                             SLF_ASK_PICA_CLIPS};
    for (size_t i = 0; i < COUNT_OF(questions); i++) {
        uint32_t count = questions[i] == SLF_ASK_PICA_VARYING ? SLF_PICA_VARYING_COUNT : 1, value;
        for (uint32_t index = 0; index < count; index++)
            if (slf_pica_answer(registers, SLF_STAGE_VERTEX, questions[i], index, &value))
                add_answer(&answers, questions[i], index, value);
    }
    report_program(search, found, &answers);
}

static slf_status read_record(const file_search *search, cursor *reader, slf_error *error) {
    found_program found = {.format = "azahar", .offset = reader->at, .role = FOUND_IN_RECORD};
    uint32_t kind = cursor_u32(reader);
    cursor_u64(reader); // Azahar's hash.
    uint32_t type = cursor_u32(reader);
    slf_bytes stored = cursor_take(reader, cursor_u64(reader), WORD_SIZE), memory = {0};
    if (type == VERTEX_SHADER)
        memory = cursor_take(reader, cursor_u64(reader), WORD_SIZE);

    uint32_t registers[SLF_PICA_REGISTER_COUNT];
    if (reader->overran || kind != RAW_RECORD || type > FRAGMENT_SHADER ||
        stored.size != sizeof registers ||
        (type == VERTEX_SHADER &&
         memory.size < (size_t)(SLF_PICA_CODE_WORDS + SLF_PICA_DESCRIPTOR_COUNT) * WORD_SIZE))
        return slf_fail(error, SLF_ERROR_MALFORMED,
                        "the Citra or Azahar cache is damaged or cut short from byte 0x%llx on",
                        (unsigned long long)found.offset);
    memcpy(registers, stored.data, sizeof registers);
    if (type == VERTEX_SHADER) {
        report_vertex_program(search, found, registers, memory);
    } else {
        slf_pica_fragment_program fragment;
        found.program = slf_pica_make_fragment_program(registers, &fragment);
        report_found(search, &found);
    }
    return SLF_OK;
}

static slf_status read_cache(const file_search *search, slf_error *error) {
    cursor reader = {.bytes = search->file};
    uint32_t version = cursor_u32(&reader);
    if (version != KNOWN_VERSION)
        return slf_fail(error, SLF_ERROR_UNSUPPORTED,
                        "the Citra or Azahar cache has version %u; only version %d is known",
                        (unsigned)version, KNOWN_VERSION);
    while (reader.at < search->file.size)
        TRY(read_record(search, &reader, error));
    return SLF_OK;
}

const importer azahar_importer = {recognises, read_cache};
