// Finds a program's header and instructions in the caller's bytes.
#include "translator/maxwell/code.h"

#include "translator/maxwell/header.h"

static maxwell_code find(slf_context *context, slf_bytes bytes, uint32_t entry, uint32_t origin) {
    maxwell_code code = {.context = context, .stage = context->request->program.stage};
    size_t start = entry;
    if (code.stage != SLF_STAGE_COMPUTE) {
        if (!range_fits(entry, SLF_MAXWELL_HEADER_SIZE, bytes.size))
            slf_refuse(context, SLF_ERROR_MALFORMED, "the program ends inside its header");
        code.header = bytes.data + entry;
        start += SLF_MAXWELL_HEADER_SIZE;
        if (header_stage(code.header) != code.stage)
            slf_refuse(context, SLF_ERROR_MALFORMED,
                       "the program starts with 0x%08x, which is not the header of a %s program",
                       load_le32(code.header), slf_stage_name(code.stage));
    }
    uint32_t guest_start = origin + (uint32_t)start;
    code.words = bytes.data + start;
    code.first = origin ? guest_start / WORD_SIZE % GROUP_WORDS : 0;
    code.end = code.first + (uint32_t)MIN(bytes.size - start, SLF_MAXWELL_MOST_CODE) / WORD_SIZE;
    code.quotable_end = code.end;
    code.offset_of_zero = (uint32_t)start - code.first * WORD_SIZE;
    code.guest_zero = guest_start - code.first * WORD_SIZE;
    return code;
}

maxwell_code slf_maxwell_find_code(slf_context *context) {
    const slf_program *program = &context->request->program;
    return find(context, program->code, program->entry, program->origin);
}

maxwell_code slf_maxwell_find_companion(slf_context *context) {
    const slf_program *program = &context->request->program;
    if (program->stage != SLF_STAGE_VERTEX || !program->companion.data)
        slf_refuse(context, SLF_ERROR_ARGUMENT, "only a vertex program can have a VertexA");
    maxwell_code code = find(context, program->companion, 0, 0);
    code.is_companion = true;
    code.quotable_end = 0;
    return code;
}

uint64_t slf_maxwell_outside_word(const maxwell_code *code, uint32_t address) {
    if (!code->outside || address - first_outside(code) >= OUTSIDE_WORDS)
        slf_refuse(code->context, SLF_ERROR_MALFORMED, "the program runs past the end of its code");
    static const char what[] = "the code that an absolute jump reaches outside the program";
    uint64_t *word = &code->outside[address - first_outside(code)];
    if (!*word) {
        uint32_t at = guest_address_of(code, address);
        *word = slf_ask_without_assuming(code->context, SLF_ASK_MAXWELL_CODE_WORD, at, what);
        *word |= (uint64_t)slf_ask_without_assuming(code->context, SLF_ASK_MAXWELL_CODE_WORD,
                                                    at + 4, what)
                 << 32;
    }
    return *word;
}

bool slf_maxwell_is_closing_branch(maxwell_instruction instruction, uint32_t address) {
    if (instruction.op != MAXWELL_OP_BRA)
        return false;
    maxwell_bra op = maxwell_read_bra(instruction);
    uint32_t target = address + 1 + (uint32_t)(op.target.offset / WORD_SIZE);
    return is_always(op.guard) && op.cc_test == MAXWELL_CC_TEST_T && !op.target.in_bank &&
           instruction_from(target) == address;
}

uint32_t slf_maxwell_find_closing_branch(const maxwell_code *code, uint32_t address) {
    for (; address + 1 < code->end; address++)
        if (!is_scheduling_word(address) &&
            slf_maxwell_is_closing_branch(maxwell_decode(code_word(code, address)), address))
            break;
    return address;
}
