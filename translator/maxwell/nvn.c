// Programs that start with their header: bare, and in the wrappings of NVIDIA's compiler.
#include "translator/maxwell/code.h"
#include "translator/maxwell/containers.h"
#include "translator/maxwell/header.h"

#define CODE_MAGIC 0x12345678U
#define CONTROL_MAGIC 0x98761234U

enum { PREFIX_SIZE = 0x30, PAIR_SIZE = 2 };

// Byte offsets in a control section.
enum { CONTROL_CONSTANTS_SIZE = 0x6fc, CONTROL_CONSTANTS = 0x700, CONTROL_END = 0x704 };

static bool has_header(slf_bytes bytes) {
    return bytes.size >= SLF_MAXWELL_HEADER_SIZE && header_stage(bytes.data) != SLF_STAGE_COUNT &&
           header_value(bytes.data, HEADER_VERSION) == MAXWELL_HEADER_VERSION;
}

static bool starts_with(slf_bytes bytes, uint32_t magic) {
    return bytes.size >= 4 && load_le32(bytes.data) == magic;
}

// With no signature to go by, the first instruction must be one too.
bool slf_maxwell_is_headed(slf_bytes file) {
    return has_header(file) && range_fits(SLF_MAXWELL_HEADER_SIZE, 2 * WORD_SIZE, file.size) &&
           maxwell_decode(load_le64(file.data + SLF_MAXWELL_HEADER_SIZE + WORD_SIZE)).op !=
               MAXWELL_OP_INVALID;
}

bool slf_maxwell_is_nvn(slf_bytes file) {
    return starts_with(file, CODE_MAGIC) && slf_maxwell_is_headed(bytes_from(file, PREFIX_SIZE));
}

static slf_program headed_program(slf_bytes bytes) {
    return (slf_program){.isa = SLF_ISA_MAXWELL, .stage = header_stage(bytes.data), .code = bytes};
}

static void hold_one(slf_context *context, slf_container *container, slf_bytes code, size_t size) {
    slf_container_entry *entry = TAKE_ZEROED(context, slf_container_entry, 1);
    entry->program = headed_program(code);
    container->size = size;
    container->entries = entry;
    container->entry_count = 1;
}

void slf_maxwell_read_headed(slf_context *context, slf_bytes file, slf_container *container) {
    hold_one(context, container, file, file.size);
}

// Its length is not stored, and other things may follow it.
static size_t size_to_closing_branch(slf_bytes bytes) {
    size_t size = MIN(bytes.size - SLF_MAXWELL_HEADER_SIZE, SLF_MAXWELL_MOST_CODE);
    maxwell_code code = {.words = bytes.data + SLF_MAXWELL_HEADER_SIZE,
                         .end = (uint32_t)size / WORD_SIZE};
    return SLF_MAXWELL_HEADER_SIZE +
           ((size_t)slf_maxwell_find_closing_branch(&code, 1) + 1) * WORD_SIZE;
}

void slf_maxwell_read_nvn(slf_context *context, slf_bytes file, slf_container *container) {
    slf_bytes code = slf_file_part(context, file, PREFIX_SIZE, file.size - PREFIX_SIZE, "code");
    code.size = size_to_closing_branch(code);
    hold_one(context, container, code, PREFIX_SIZE + code.size);
}

// The file starts with the offsets of the control sections, and then of the code sections.
static slf_bytes section_of_pair(slf_bytes file, size_t number) {
    return range_fits(4 * number, 4, file.size)
               ? bytes_from(file, load_le32(file.data + 4 * number))
               : (slf_bytes){0};
}

bool slf_maxwell_is_nvn_pair(slf_bytes file) {
    for (size_t i = 0; i < PAIR_SIZE; i++)
        if (!starts_with(section_of_pair(file, i), CONTROL_MAGIC) ||
            !slf_maxwell_is_nvn(section_of_pair(file, PAIR_SIZE + i)))
            return false;
    return true;
}

void slf_maxwell_read_nvn_pair(slf_context *context, slf_bytes file, slf_container *container) {
    slf_container_entry *entries = TAKE_ZEROED(context, slf_container_entry, PAIR_SIZE);
    for (size_t i = 0; i < PAIR_SIZE; i++) {
        const uint8_t *control =
            slf_file_part(context, section_of_pair(file, i), 0, CONTROL_END, "control section")
                .data;
        slf_bytes section = section_of_pair(file, PAIR_SIZE + i),
                  code = bytes_from(section, PREFIX_SIZE);
        code.size = size_to_closing_branch(code);
        entries[i].program = headed_program(code);
        if (load_le32(control + CONTROL_CONSTANTS_SIZE))
            entries[i].program.constants =
                slf_file_part(context, section, load_le32(control + CONTROL_CONSTANTS),
                              load_le32(control + CONTROL_CONSTANTS_SIZE), "constants");
    }
    container->size = file.size;
    container->entries = entries;
    container->entry_count = PAIR_SIZE;
}

void slf_maxwell_adopt_raw(slf_context *context, slf_program *program) {
    (void)context;
    slf_bytes start = bytes_from(program->code, program->entry);
    program->stage = program->stage != SLF_STAGE_COMPUTE && has_header(start)
                         ? header_stage(start.data)
                         : SLF_STAGE_COMPUTE;
}
