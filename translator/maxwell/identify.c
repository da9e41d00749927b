// The program id. Its canonical form is frozen: docs/switch-shaders.md spells it out.
#include "base/hash.h"
#include "translator/maxwell/code.h"

typedef struct canonical_form {
    uint8_t *bytes;
    size_t size;
    uint32_t instruction_count;
} canonical_form;

enum { PREAMBLE_SIZE = 16, TARGET_BIT = 20, TARGET_BITS = 32 };

static size_t most_bytes(const maxwell_code *code) {
    return PREAMBLE_SIZE + SLF_MAXWELL_HEADER_SIZE + (size_t)code->end * WORD_SIZE;
}

// An absolute target inside the program becomes its distance from address 0, plus one: no real
// target is odd.
static uint64_t rebased(const maxwell_code *code, maxwell_instruction instruction) {
    uint32_t distance = (uint32_t)maxwell_read_flow(instruction).target.offset - code->guest_zero;
    if (code->is_companion || distance % WORD_SIZE || distance / WORD_SIZE < code->first ||
        distance / WORD_SIZE >= code->end)
        return instruction.word;
    uint64_t field = ((UINT64_C(1) << TARGET_BITS) - 1) << TARGET_BIT;
    return (instruction.word & ~field) | (uint64_t)(distance + 1) << TARGET_BIT;
}

// Decoding every word again would be most of an id's cost. LEPC and the jumps start with these
// bits.
static bool may_know_addresses(uint64_t word) {
    enum { JUMP_BYTE = 0xe2, LEPC_BITS = 0x50d };
    return word >> 56 == JUMP_BYTE || word >> 52 == LEPC_BITS;
}

static void append(canonical_form *form, const maxwell_code *code) {
    uint8_t *preamble = form->bytes + form->size, *next = preamble + PREAMBLE_SIZE;
    if (code->header) {
        memcpy(next, code->header, SLF_MAXWELL_HEADER_SIZE);
        next += SLF_MAXWELL_HEADER_SIZE;
    }
    uint32_t count = 0;
    bool knows_its_address = false;
    for (uint32_t address = instruction_from(code->first); address < code->end;
         address = instruction_from(address + 1), count++, next += WORD_SIZE) {
        maxwell_instruction instruction = {.word = code_word(code, address),
                                           .op = MAXWELL_OP_INVALID};
        if (UNLIKELY(may_know_addresses(instruction.word)))
            instruction = maxwell_decode(instruction.word);
        bool is_absolute = jumps_absolutely(instruction);
        if (is_absolute && !is_computed(maxwell_read_flow(instruction).target))
            instruction.word = rebased(code, instruction);
        else
            knows_its_address |= is_absolute || instruction.op == MAXWELL_OP_LEPC;
        store_le64(next, instruction.word);
    }
    store_le32(preamble, code->stage);
    store_le32(preamble + 4, instruction_from(code->first));
    store_le32(preamble + 8, count);
    store_le32(preamble + 12, knows_its_address ? code->guest_zero : 0);
    form->size = (size_t)(next - form->bytes);
    form->instruction_count += count;
}

static uint32_t size_of(const maxwell_code *code) {
    return code->offset_of_zero + code->end * WORD_SIZE;
}

void slf_maxwell_identify_program(slf_context *context, slf_identity *identity) {
    maxwell_code code = slf_maxwell_find_code(context), companion = {0};
    slf_maxwell_measure(&code);
    identity->code_size = size_of(&code);
    if (context->request->program.companion.size) {
        companion = slf_maxwell_find_companion(context);
        slf_maxwell_measure(&companion);
        identity->companion_size = size_of(&companion);
    }
    canonical_form form = {.bytes =
                               TAKE(context, uint8_t, most_bytes(&code) + most_bytes(&companion))};
    append(&form, &code);
    if (companion.is_companion)
        append(&form, &companion);
    identity->id = slf_hash128(form.bytes, form.size, 0);
    identity->instruction_count = form.instruction_count;
}
