// Which texture or image an instruction means.
#ifndef TRANSLATOR_MAXWELL_HANDLES_H
#define TRANSLATOR_MAXWELL_HANDLES_H

#include "translator/maxwell/lowering.h"

// The handle is in banks, as slf_maxwell_handle() describes; or else it is only known as `value`.
typedef struct texture_handle {
    slf_bank_word source, source2;
    uint16_t joining; // SLF_MAXWELL_HANDLE_*
    ir_ref value;
} texture_handle;

texture_handle slf_maxwell_bound_handle(lowering *l, uint32_t slot);
texture_handle slf_maxwell_bindless_handle(lowering *l, ir_ref value);

// If the register holds one of a short array of handles in a bank, lowers the instruction once for
// each of them, and says so.
bool slf_maxwell_branch_on_handle(lowering *l, uint32_t index, instruction_lowering *lower,
                                  maxwell_instruction instruction);

// As LOWER, for an operation whose bindless form has its handle in the register `op.field`.
#define LOWER_WITH_HANDLE(name, field)                                                         \
    ALWAYS_INLINE void lower_##name(lowering *l, maxwell_##name op);                           \
    void slf_maxwell_lower_##name(lowering *l, maxwell_instruction instruction) {              \
        maxwell_##name op = maxwell_read_##name(instruction);                                  \
        if (!op.bindless ||                                                                    \
            !slf_maxwell_branch_on_handle(l, op.field, slf_maxwell_lower_##name, instruction)) \
            lower_##name(l, op);                                                               \
    }                                                                                          \
    ALWAYS_INLINE void lower_##name(lowering *l, maxwell_##name op)

// Nothing can be asked about a texture in a pool, so there the assumption stands.
uint32_t slf_maxwell_ask_about(lowering *l, texture_handle handle, slf_question question,
                               uint32_t assumption);

// Completes and declares the resource, and gives its node.
ir_ref slf_maxwell_open(lowering *l, texture_handle handle, slf_resource resource);

static inline bool has_levels(const slf_resource *texture) {
    return texture->dimension != SLF_DIMENSION_BUFFER &&
           !(texture->flags & SLF_RESOURCE_MULTISAMPLED);
}

// The nearest texel or layer inside `size`, for one scalar.
static inline ir_ref clamped_to_size(ir_builder *ir, ir_ref coordinate, ir_ref size) {
    return ir_smax(ir, ir_smin(ir, coordinate, plus(ir, size, UINT32_MAX)), IR_ZERO);
}

// Writes the lanes that the mask selects to consecutive registers.
static inline void write_selected(lowering *l, uint32_t d, uint32_t mask, ir_ref vector) {
    for (; mask; mask &= mask - 1)
        write_register(l, d++, ir_lane(l->ir, vector, lowest_bit(mask)));
}

#endif
