// Four-lane guest registers, with swizzles and write masks.
//
// A register is four variables in a row. An instruction gathers only the lanes that its mask
// wants into a packed vector, computes at that width, and scatters the result. Scattering makes no
// node, and gathering makes none for the front of a vector or for one scalar.
#ifndef TRANSLATOR_IR_VECTOR_H
#define TRANSLATOR_IR_VECTOR_H

#include "translator/ir/builder.h"

// A mask has x in bit 0, and is not empty. A swizzle has two bits for each lane, x's the lowest.
enum { MASK_X = 1, MASK_Y = 2, MASK_Z = 4, MASK_W = 8, MASK_XY = 3, MASK_XYZ = 7, MASK_XYZW = 15 };
enum { SWIZZLE_XYZW = 0xe4 };

static inline uint32_t swizzle_lane(uint32_t swizzle, uint32_t lane) {
    return swizzle >> 2 * lane & 3;
}

static inline uint32_t mask_lane_count(uint32_t mask) {
    return UINT64_C(0x4332322132212110) >> 4 * mask & 7;
}

// The packed lanes of four scalars, of a vector, or of a register.
ir_ref slf_ir_gather_scalars(ir_builder *ir, const ir_ref scalars[4], uint32_t swizzle,
                             uint32_t mask);
ir_ref slf_ir_gather_vector(ir_builder *ir, ir_ref vector, uint32_t swizzle, uint32_t mask);
ir_ref slf_ir_gather_in_loop(ir_builder *ir, ir_variable x, uint32_t swizzle, uint32_t mask);

ALWAYS_INLINE ir_ref ir_gather_register(ir_builder *ir, ir_variable x, uint32_t swizzle,
                                        uint32_t mask) {
    return UNLIKELY(ir->loop) ? slf_ir_gather_in_loop(ir, x, swizzle, mask)
                              : slf_ir_gather_scalars(ir, ir->values + x, swizzle, mask);
}

// The same for a vector of four lanes, of which most readers want all, or the first three.
ALWAYS_INLINE ir_ref ir_gather_vector4(ir_builder *ir, ir_ref vector, uint32_t swizzle,
                                       uint32_t mask) {
    if (mask == MASK_XYZW && swizzle == SWIZZLE_XYZW)
        return vector;
    if (mask == MASK_XYZ && (swizzle ^ SWIZZLE_XYZW) % 64 == 0 && !(vector & IR_REF_PART) &&
        ir_node_of(ir, vector)->op != IR_COMPOSE)
        return vector - IR_LANE_STEP + IR_REF_FRONT;
    return slf_ir_gather_vector(ir, vector, swizzle, mask);
}

static inline ir_ref ir_lanes(ir_builder *ir, ir_ref vector, uint32_t mask) {
    return slf_ir_gather_vector(ir, vector, SWIZZLE_XYZW, mask);
}

// Writes packed lanes to those of the mask. A scalar goes to all of them.
void slf_ir_scatter(ir_builder *ir, ir_variable x, uint32_t mask, ir_ref packed);

#endif
