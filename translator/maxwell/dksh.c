// deko3d's .dksh: a control section that describes the programs, and then a code section.
#include "translator/maxwell/containers.h"

#include <shadelift/maxwell.h>

// Byte offsets in the file's header,
enum {
    FILE_HEADER_SIZE = 4,
    FILE_CONTROL_SIZE = 8,
    FILE_CODE_SIZE = 12,
    FILE_PROGRAMS = 16,
    FILE_PROGRAM_COUNT = 20,
    FILE_END = 24
};

// and in a program's. What follows the common part depends on the stage.
enum {
    PROGRAM_TYPE = 0,
    PROGRAM_ENTRY = 4,
    PROGRAM_CONSTANTS = 12,
    PROGRAM_CONSTANTS_SIZE = 16,
    VERTEX_A_ENTRY = 24,
    VERTEX_A_REGISTERS = 28,
    FRAGMENT_EARLY_TESTS = 25,
    EVALUATION_MODE = 24,
    COMPUTE_WORKGROUP = 24,
    COMPUTE_SHARED_MEMORY = 36,
    COMPUTE_LOW_MEMORY = 40,
    COMPUTE_HIGH_MEMORY = 44,
    PROGRAM_END = 64
};

enum { DEKO3D_TEXTURE_BANK = 0, MOST_ANSWERS = 6 };

bool slf_maxwell_is_dksh(slf_bytes file) {
    return file.size < FILE_HEADER_SIZE + 4 || load_le32(file.data + FILE_HEADER_SIZE) == FILE_END;
}

static void add_answers(slf_context *context, const uint8_t *header, slf_program *program) {
    slf_answer *answers = TAKE(context, slf_answer, MOST_ANSWERS), *next = answers;
    *next++ = (slf_answer){SLF_ASK_MAXWELL_TEXTURE_BANK, .value = DEKO3D_TEXTURE_BANK};
    if (program->stage == SLF_STAGE_COMPUTE) {
        for (uint32_t axis = 0; axis < 3; axis++)
            *next++ = (slf_answer){SLF_ASK_MAXWELL_WORKGROUP_SIZE, .index = axis,
                                   .value = load_le32(header + COMPUTE_WORKGROUP + 4 * axis)};
        uint32_t local =
            load_le32(header + COMPUTE_LOW_MEMORY) + load_le32(header + COMPUTE_HIGH_MEMORY);
        *next++ = (slf_answer){SLF_ASK_MAXWELL_SHARED_MEMORY,
                               .value = load_le32(header + COMPUTE_SHARED_MEMORY)};
        *next++ = (slf_answer){SLF_ASK_MAXWELL_LOCAL_MEMORY, .value = local};
    } else if (program->stage == SLF_STAGE_TESSELLATION_EVALUATION) {
        *next++ = (slf_answer){SLF_ASK_MAXWELL_TESSELLATION,
                               .value = load_le32(header + EVALUATION_MODE)};
    } else if (program->stage == SLF_STAGE_FRAGMENT && header[FRAGMENT_EARLY_TESTS]) {
        *next++ =
            (slf_answer){SLF_ASK_MAXWELL_FRAGMENT_MODE, .value = SLF_MAXWELL_FRAGMENT_EARLY_TESTS};
    }
    program->answers = answers;
    program->answer_count = (uint32_t)(next - answers);
}

// Code runs up to its constants or to the next program, whichever follows it first.
static slf_bytes code_at(slf_context *context, slf_bytes section, const uint8_t *header,
                         uint32_t entry, uint32_t next_entry) {
    uint32_t constants = load_le32(header + PROGRAM_CONSTANTS);
    if (entry >= section.size)
        slf_refuse(context, SLF_ERROR_MALFORMED,
                   "a program starts at byte 0x%x of a code section of 0x%zx bytes", entry,
                   section.size);
    size_t end =
        load_le32(header + PROGRAM_CONSTANTS_SIZE) && constants > entry ? constants : section.size;
    end = next_entry > entry ? MIN(end, next_entry) : end;
    return slf_file_part(context, section, entry, end - entry, "code");
}

static slf_program read_program(slf_context *context, slf_bytes section, const uint8_t *header,
                                uint32_t next_entry) {
    static const slf_stage stages[] = {SLF_STAGE_VERTEX,
                                       SLF_STAGE_FRAGMENT,
                                       SLF_STAGE_GEOMETRY,
                                       SLF_STAGE_TESSELLATION_CONTROL,
                                       SLF_STAGE_TESSELLATION_EVALUATION,
                                       SLF_STAGE_COMPUTE};
    uint32_t type = load_le32(header + PROGRAM_TYPE),
             constants_size = load_le32(header + PROGRAM_CONSTANTS_SIZE);
    if (type >= COUNT_OF(stages))
        slf_refuse(context, SLF_ERROR_MALFORMED, "a program has the unknown type %u", type);
    slf_program program = {
        .isa = SLF_ISA_MAXWELL, .stage = stages[type], .origin = load_le32(header + PROGRAM_ENTRY)};
    program.code = code_at(context, section, header, program.origin, next_entry);
    if (constants_size)
        program.constants = slf_file_part(context, section, load_le32(header + PROGRAM_CONSTANTS),
                                          constants_size, "constants");
    if (program.stage == SLF_STAGE_VERTEX && load_le32(header + VERTEX_A_REGISTERS))
        program.companion =
            code_at(context, section, header, load_le32(header + VERTEX_A_ENTRY), next_entry);
    add_answers(context, header, &program);
    return program;
}

void slf_maxwell_read_dksh(slf_context *context, slf_bytes file, slf_container *container) {
    const uint8_t *header = slf_file_part(context, file, 0, FILE_END, "header").data;
    uint32_t control_size = load_le32(header + FILE_CONTROL_SIZE),
             count = load_le32(header + FILE_PROGRAM_COUNT);
    slf_bytes control = slf_file_part(context, file, 0, control_size, "control section");
    slf_bytes code = slf_file_part(context, file, control_size, load_le32(header + FILE_CODE_SIZE),
                                   "code section");
    slf_bytes programs = slf_file_part(context, control, load_le32(header + FILE_PROGRAMS),
                                       (uint64_t)count * PROGRAM_END, "program headers");
    if (count == 0)
        slf_refuse(context, SLF_ERROR_MALFORMED, "the file holds no program");
    slf_container_entry *entries = TAKE_ZEROED(context, slf_container_entry, count);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *own = programs.data + i * PROGRAM_END;
        entries[i].program = read_program(
            context, code, own, i + 1 < count ? load_le32(own + PROGRAM_END + PROGRAM_ENTRY) : 0);
    }
    container->size = control.size + code.size;
    container->entries = entries;
    container->entry_count = count;
}
