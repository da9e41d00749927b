// What the files that lower a fragment program share.
#ifndef TRANSLATOR_NV40_FRAGMENT_H
#define TRANSLATOR_NV40_FRAGMENT_H

#include "translator/nv40/arithmetic.h"
#include "translator/nv40/fragment_program.h"

#include <stddef.h>

enum { REGISTER_COUNT = 64 };
enum { VIEW_FULL, VIEW_HALF, VIEW_COUNT };

// H(2n) is the same bits as Rn.xy, and H(2n + 1) as Rn.zw. Compilers mostly just reuse the space,
// so each view has its own variables, and one is converted only when it is read out of date.
typedef struct register_file {
    ir_variable first[VIEW_COUNT];
    // For each R register, a bit for each of its eight halves that the other view has yet to get.
    uint8_t newer[VIEW_COUNT][REGISTER_COUNT];
    uint64_t written;                    // A bit for each R register that has any of those set.
    uint8_t conditional[REGISTER_COUNT]; // The newer halves whose write may not have happened.
    // In a program with flow, a bit for each R register that is ever read through the view.
    uint64_t read[VIEW_COUNT];
} register_file;

typedef struct texture_unit {
    ir_ref resource; // Kept only if it was made outside all control flow.
    ir_ref scale;    // Of its coordinates, or IR_NONE.
    uint32_t state;  // The answer to SLF_ASK_NV40_TEXTURE.
} texture_unit;

typedef struct fragment_lowering {
    ir_builder *ir;
    fragment_program program;
    register_file registers;
    ir_variable conditions;
    ir_variable loops;     // For each depth of the stack: the turns left, and aL.
    ir_variable discarded; // On a host that cannot demote.
    uint32_t constants, state;
    uint32_t *constant_offsets;
    ir_ref inputs[SLF_NV40_INPUT_COUNT]; // Kept as `resource` is.
    texture_unit units[SLF_NV40_TEXTURE_COUNT];

    // The instruction in hand.
    fragment_step *step;
    const flow_stack *stack;
} fragment_lowering;

// Every operation has the fields that it has where TXD has them. Only those that are used get read.
ALWAYS_INLINE nv40_fragment_txd in_hand(const fragment_lowering *f) {
    return nv40_fragment_read_txd(f->step->instruction);
}

static inline ir_variable loop_turns_left(const fragment_lowering *f, uint32_t depth) {
    return f->loops + 2 * (depth - 1);
}

static inline ir_variable loop_index(const fragment_lowering *f, uint32_t depth) {
    return loop_turns_left(f, depth) + 1;
}

// Members of slf_nv40_fragment_state.
#define STATE_OFFSET(member) ((uint32_t)offsetof(slf_nv40_fragment_state, member))

static inline ir_ref state_word(fragment_lowering *f, uint32_t offset) {
    return ir_uniform_word(f->ir, f->state, offset);
}

// fragment_registers.c

void slf_nv40_begin_registers(fragment_lowering *f);

// First brings the lanes that it wants up to date.
ir_ref slf_nv40_read_stale_view(fragment_lowering *f, bool half, uint32_t index, uint32_t swizzle,
                                uint32_t mask);

static inline uint32_t full_register_of(bool half, uint32_t index) {
    return index >> half;
}

// Bit N of the mask becomes bits 2N and 2N + 1.
static inline uint32_t halves_of_lanes(uint32_t mask) {
    uint32_t spread = (mask | mask << 2) & 0x33;
    return ((spread | spread << 1) & 0x55) * 3;
}

ALWAYS_INLINE ir_ref read_register(fragment_lowering *f, bool half, uint32_t index,
                                   uint32_t swizzle, uint32_t mask) {
    const register_file *registers = &f->registers;
    if (UNLIKELY(registers->newer[!half][full_register_of(half, index)]))
        return slf_nv40_read_stale_view(f, half, index, swizzle, mask);
    return ir_gather_register(f->ir, registers->first[half] + 4 * index, swizzle, mask);
}

ALWAYS_INLINE void write_register(fragment_lowering *f, bool half, uint32_t index, uint32_t mask,
                                  ir_ref value) {
    register_file *registers = &f->registers;
    uint32_t whole = full_register_of(half, index);
    uint8_t halves = (uint8_t)(half ? mask << index % 2 * 4 : halves_of_lanes(mask));
    registers->newer[half][whole] |= halves;
    registers->newer[!half][whole] &= (uint8_t)~halves;
    registers->written |= UINT64_C(1) << whole;
    slf_ir_scatter(f->ir, registers->first[half] + 4 * index, mask, value);
}

static inline void note_conditional_half_write(register_file *registers, uint32_t index,
                                               uint32_t mask) {
    registers->conditional[index / 2] |= (uint8_t)(mask << index % 2 * 4);
}

// With flow: note every register that is read, and then settle the views after each block.
void slf_nv40_note_read(register_file *registers, bool half, uint32_t index);
void slf_nv40_settle_registers(fragment_lowering *f);

// fragment_formats.c: each works on any number of lanes.

ir_ref slf_nv40_round_to_half(ir_builder *ir, ir_ref value);
ir_ref slf_nv40_encode_srgb(ir_builder *ir, ir_ref linear);
ir_ref slf_nv40_decode_srgb(ir_builder *ir, ir_ref encoded);

// The PK operations take four lanes and give one, and the UP operations do the opposite.
ir_ref slf_nv40_pack(ir_builder *ir, nv40_fragment_op op, ir_ref operand);
ir_ref slf_nv40_unpack(ir_builder *ir, nv40_fragment_op op, ir_ref word);

// fragment_inputs.c: the four lanes that the instruction in hand selects.

ir_ref slf_nv40_fragment_input(fragment_lowering *f);

// fragment_textures.c: the lanes of the instruction's mask.

ir_ref slf_nv40_sample(fragment_lowering *f);

// fragment_outputs.c

uint32_t slf_nv40_ask_for_exports(const fragment_program *program);
void slf_nv40_note_exports(register_file *registers, uint32_t exports);
void slf_nv40_discard(fragment_lowering *f, ir_ref condition);
void slf_nv40_store_outputs(fragment_lowering *f, uint32_t exports);

// fragment.c

ir_ref slf_nv40_read_a(fragment_lowering *f, uint32_t mask);
ir_ref slf_nv40_read_b(fragment_lowering *f, uint32_t mask);
ir_ref slf_nv40_read_c(fragment_lowering *f, uint32_t mask);

// `place`, of two lanes, moved by the vector b.xy through the matrix c.
ir_ref slf_nv40_bump(fragment_lowering *f, ir_ref place);

#endif
