// Maxwell listings: a header, and then groups of a scheduling word and three instructions.
#include "base/error.h"
#include "translator/maxwell/code.h"
#include "translator/maxwell/header_text.h"

enum { SCHEDULE_BITS = 21, INSTRUCTIONS_IN_A_GROUP = GROUP_WORDS - 1 };

// Waits the longest time, and uses no scoreboard.
enum { CAUTIOUS_SCHEDULE = 0x7ef };

// The companion is a VertexA program.
static slf_stage stage_of(const slf_program *program, section which) {
    return which == SECTION_CODE ? program->stage : SLF_STAGE_VERTEX;
}

// Without an origin, groups count from where the code starts.
static size_t place_in_group(const slf_program *program, section which, size_t code_start,
                             size_t offset) {
    uint32_t origin = section_origin(program, which);
    return (origin ? origin + offset : offset - code_start) % GROUP_SIZE;
}

// --- Listing

// Where a branch by a fixed distance leads, or 0.
static int64_t target_of(maxwell_instruction instruction, size_t offset) {
    maxwell_branch_target target = maxwell_read_flow(instruction).target;
    if (is_computed(target) || !target.offset || jumps_absolutely(instruction))
        return 0;
    return (int64_t)offset + WORD_SIZE + target.offset;
}

static size_t size_without_padding(slf_bytes bytes) {
    while (bytes.size && !bytes.data[bytes.size - 1])
        bytes.size--;
    return bytes.size;
}

static void list_schedule(slf_lister *lister, uint64_t word) {
    slf_list_line(lister, WORD_SIZE, ".schedule 0x%x, 0x%x, 0x%x",
                  bit_field(word, 0, SCHEDULE_BITS), bit_field(word, SCHEDULE_BITS, SCHEDULE_BITS),
                  bit_field(word, 2 * SCHEDULE_BITS, SCHEDULE_BITS + 1));
}

static void list_groups(slf_lister *lister, const slf_program *program, slf_bytes bytes) {
    size_t start = slf_list_offset(lister), end = size_without_padding(bytes);
    int64_t furthest_target = 0;
    bool is_closed = false;
    for (size_t at = start; at < end && bytes.size - at >= WORD_SIZE; at += WORD_SIZE) {
        uint64_t word = load_le64(bytes.data + at);
        size_t place = place_in_group(program, slf_list_section(lister), start, at);
        maxwell_instruction instruction = maxwell_decode(word);
        if (place % WORD_SIZE || (is_closed && (!place || instruction.op != MAXWELL_OP_NOP)))
            return;
        if (place == 0) {
            list_schedule(lister, word);
            continue;
        }
        slf_list_instruction(lister, (isa_word){word, 0}, WORD_SIZE);
        furthest_target = MAX(furthest_target, target_of(instruction, at));
        is_closed |= slf_maxwell_is_closing_branch(instruction, (uint32_t)place / WORD_SIZE) &&
                     furthest_target <= (int64_t)at;
    }
}

static void list_code(slf_lister *lister, const slf_program *program, slf_bytes bytes) {
    slf_stage stage = stage_of(program, slf_list_section(lister));
    size_t entry = slf_list_section(lister) == SECTION_CODE ? program->entry : 0;
    size_t header_size = stage == SLF_STAGE_COMPUTE ? 0 : SLF_MAXWELL_HEADER_SIZE;
    if (entry % 4 || !range_fits(entry, header_size, bytes.size))
        return;
    slf_list_words(lister, entry / 4);
    if (header_size)
        slf_maxwell_list_header(lister, stage, bytes.data + entry);
    list_groups(lister, program, bytes);
}

// --- Assembling

typedef struct code_layout {
    bool has_started;
    slf_stage stage;
    size_t code_start; // After the header.
} code_layout;

static code_layout *layout_of(slf_assembler *assembler, section which) {
    return (code_layout *)slf_assembler_state(assembler) + which;
}

// The first instruction or Maxwell directive of a section puts its header in place. A label before
// an instruction stays with the instruction.
static slf_status start_code(slf_assembler *assembler, bool for_instruction, code_layout **layout) {
    section which = slf_assembler_current_section(assembler);
    *layout = layout_of(assembler, which);
    if (which == SECTION_CONSTANTS)
        return slf_assembler_fail(assembler, "the section constants holds only data");
    if ((*layout)->has_started)
        return SLF_OK;
    slf_stage stage = stage_of(slf_assembler_program(assembler), which);
    if (stage != SLF_STAGE_COMPUTE) {
        uint8_t header[SLF_MAXWELL_HEADER_SIZE];
        slf_maxwell_blank_header(stage, header);
        if (for_instruction)
            slf_assembler_move_labels(assembler, sizeof header);
        slf_buffer_append(current_bytes(assembler), header, sizeof header);
    }
    **layout = (code_layout){true, stage, current_bytes(assembler)->size};
    return SLF_OK;
}

static slf_status find_place(slf_assembler *assembler, size_t *place) {
    code_layout *layout;
    TRY(start_code(assembler, true, &layout));
    *place =
        place_in_group(slf_assembler_program(assembler), slf_assembler_current_section(assembler),
                       layout->code_start, current_bytes(assembler)->size);
    if (*place % WORD_SIZE)
        return slf_assembler_fail(assembler, "this does not start at a multiple of 8 bytes");
    return SLF_OK;
}

static slf_status put_instruction(slf_assembler *assembler, isa_word word) {
    slf_buffer_append(current_bytes(assembler), &word.low, WORD_SIZE);
    return SLF_OK;
}

static slf_status put_schedule(slf_assembler *assembler, const uint32_t *controls) {
    isa_word word = {0, 0};
    for (unsigned i = 0; i < INSTRUCTIONS_IN_A_GROUP; i++)
        word.low |= (uint64_t)controls[i] << i * SCHEDULE_BITS;
    return put_instruction(assembler, word);
}

static slf_status before_instruction(slf_assembler *assembler) {
    static const uint32_t cautious[] = {CAUTIOUS_SCHEDULE, CAUTIOUS_SCHEDULE, CAUTIOUS_SCHEDULE};
    size_t place;
    TRY(find_place(assembler, &place));
    return place ? SLF_OK : put_schedule(assembler, cautious);
}

static slf_status read_schedule(slf_assembler *assembler) {
    uint32_t controls[INSTRUCTIONS_IN_A_GROUP];
    for (unsigned i = 0; i < INSTRUCTIONS_IN_A_GROUP; i++) {
        TRY(slf_assembler_value(assembler, &controls[i]));
        bool has_the_spare_bit = i + 1 == INSTRUCTIONS_IN_A_GROUP;
        if (controls[i] >> (SCHEDULE_BITS + has_the_spare_bit))
            return slf_assembler_fail(assembler, "an instruction has %d bits of a scheduling word",
                                      SCHEDULE_BITS);
    }
    size_t place;
    TRY(find_place(assembler, &place));
    if (place)
        return slf_assembler_fail(assembler, "a scheduling word belongs after three instructions; "
                                             "add .align before it, or remove it");
    return put_schedule(assembler, controls);
}

static slf_status read_align(slf_assembler *assembler) {
    uint32_t nop[2];
    size_t place;
    TRY(slf_assemble_instruction(SLF_ISA_MAXWELL, "NOP", 0, nop, NULL));
    TRY(find_place(assembler, &place));
    for (; place % GROUP_SIZE; place += WORD_SIZE)
        slf_buffer_append(current_bytes(assembler), nop, sizeof nop);
    return SLF_OK;
}

static slf_status find_header(slf_assembler *assembler, slf_stage *stage, uint8_t **header) {
    code_layout *layout;
    TRY(start_code(assembler, false, &layout));
    if (current_bytes(assembler)->failed)
        return SLF_ERROR_MEMORY;
    if (layout->stage == SLF_STAGE_COMPUTE)
        return slf_assembler_fail(assembler, "a compute program has no header; set .stage first");
    *stage = layout->stage;
    *header =
        (uint8_t *)current_bytes(assembler)->data + layout->code_start - SLF_MAXWELL_HEADER_SIZE;
    return SLF_OK;
}

static slf_status read_header(slf_assembler *assembler) {
    slf_stage stage;
    uint8_t *header = NULL;
    TRY(find_header(assembler, &stage, &header));
    return slf_maxwell_parse_header_fields(assembler, header);
}

static slf_status read_attributes(slf_assembler *assembler, bool is_output) {
    slf_stage stage = SLF_STAGE_VERTEX;
    uint8_t *header = NULL;
    TRY(find_header(assembler, &stage, &header));
    return slf_maxwell_parse_attributes(assembler, stage, is_output, header);
}

static slf_status read_input(slf_assembler *assembler) {
    return read_attributes(assembler, false);
}

static slf_status read_output(slf_assembler *assembler) {
    return read_attributes(assembler, true);
}

// The translator finds the header and the scheduling words from the entry, so it must fit them.
static slf_status finish(slf_assembler *assembler) {
    slf_program *program = slf_assembler_program(assembler);
    const code_layout *layout = layout_of(assembler, SECTION_CODE);
    if (!layout->has_started)
        return SLF_OK;
    if (layout->stage != program->stage)
        return slf_assembler_fail(assembler, ".stage must come before the code");
    if (layout->stage != SLF_STAGE_COMPUTE) {
        if (program->entry == layout->code_start)
            program->entry -= SLF_MAXWELL_HEADER_SIZE;
        if ((size_t)program->entry + SLF_MAXWELL_HEADER_SIZE != layout->code_start)
            return slf_assembler_fail(assembler, "the entry must be at the header");
    } else if (!program->origin &&
               place_in_group(program, SECTION_CODE, layout->code_start, program->entry)) {
        return slf_assembler_fail(assembler, "the entry must start a group; put .align before it");
    }
    return SLF_OK;
}

static const slf_directive directives[] = {
    {"schedule", read_schedule}, {"align", read_align},   {"header", read_header},
    {"input", read_input},       {"output", read_output}, {NULL, NULL},
};

const slf_dialect slf_maxwell_dialect = {
    .table = &slf_maxwell_table,
    .default_stage = SLF_STAGE_COMPUTE,
    .list_code = list_code,
    .companion_is_code = true,
    .put_instruction = put_instruction,
    .before_instruction = before_instruction,
    .finish = finish,
    .directives = directives,
    .state_size = SECTION_COUNT * sizeof(code_layout),
};
