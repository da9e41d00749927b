// What the vertex and fragment units compute alike.
//
// A result is packed as vector.h describes, or is one scalar that stands for every lane.
#ifndef TRANSLATOR_NV40_ARITHMETIC_H
#define TRANSLATOR_NV40_ARITHMETIC_H

#include "translator/ir/formulas.h"
#include "translator/ir/interface.h"

#include <shadelift/nv40.h>

enum { SWIZZLE_XYXY = 0x44, SWIZZLE_ZWZW = 0xee, SWIZZLE_XYZZ = 0xa4 };

// As both instruction sets encode them: a bit each for less, equal and greater.
typedef enum nv40_test {
    TEST_NEVER,
    TEST_LT,
    TEST_EQ,
    TEST_LE,
    TEST_GT,
    TEST_NE,
    TEST_GE,
    TEST_ALWAYS
} nv40_test;

static inline ir_ref over(ir_builder *ir, ir_ref value, float divisor) {
    return ir_fdiv(ir, value, ir_float_like(ir, value, divisor));
}

static inline ir_ref vector_of(ir_builder *ir, ir_ref x, ir_ref y, ir_ref z, ir_ref w) {
    return slf_ir_compose(ir, (ir_ref[]){x, y, z, w}, 4);
}

static inline ir_ref fraction(ir_builder *ir, ir_ref value) {
    return ir_fsub(ir, value, ir_floor(ir, value));
}

static inline ir_ref reciprocal(ir_builder *ir, ir_ref scalar) {
    return ir_fdiv(ir, IR_ONE_FLOAT, scalar);
}

// The hardware ignores the sign.
static inline ir_ref reciprocal_root(ir_builder *ir, ir_ref scalar) {
    return ir_rsqrt(ir, ir_fabs(ir, scalar));
}

// The product is rounded before the sum is.
static inline ir_ref multiply_add(ir_builder *ir, ir_ref a, ir_ref b, ir_ref c) {
    if (option_is_set(ir->context, SLF_OPTION_RELAXED_ARITHMETIC))
        return ir_host_ffma(ir, a, b, c);
    return ir_fadd(ir, ir_fmul(ir, a, b), c);
}

// 1 where `test`, from TEST_LT to TEST_GE, holds between `a` and `b`, and 0 elsewhere.
ir_ref slf_nv40_set_on(ir_builder *ir, nv40_test test, ir_ref a, ir_ref b);

// These two take and give four lanes.
ir_ref slf_nv40_distance_vector(ir_builder *ir, ir_ref a, ir_ref b);
ir_ref slf_nv40_lighting(ir_builder *ir, ir_ref operand);

// Of scalars. Anything to the power 0 is 1.
ir_ref slf_nv40_power(ir_builder *ir, ir_ref base, ir_ref exponent);

// A condition register holds the last result itself, which a test compares with zero.
typedef struct nv40_condition {
    ir_variable x;
    nv40_test test;
    uint32_t swizzle;
} nv40_condition;

// A boolean for each lane of the mask. The test is neither TEST_NEVER nor TEST_ALWAYS.
ir_ref slf_nv40_lanes_passing(ir_builder *ir, nv40_condition condition, uint32_t mask);

// For jumps and KIL.
ir_ref slf_nv40_any_lane_passes(ir_builder *ir, nv40_condition condition);

// `value` in the lanes that pass, and `old` in the others.
static inline ir_ref merged(ir_builder *ir, ir_ref passing, ir_ref value, ir_ref old) {
    return ir_select(ir, passing, ir_spread(value, old), old);
}

// Writes the lanes that pass, or all of the mask if `passing` is IR_NONE.
static inline void write_passing(ir_builder *ir, ir_variable x, uint32_t mask, ir_ref passing,
                                 ir_ref value) {
    if (passing)
        value = merged(ir, passing, value, ir_gather_register(ir, x, SWIZZLE_XYZW, mask));
    slf_ir_scatter(ir, x, mask, value);
}

// `chosen` if `index` is `wanted`, and otherwise `otherwise`.
ir_ref slf_nv40_choose(ir_builder *ir, ir_ref index, uint32_t wanted, ir_ref chosen,
                       ir_ref otherwise);

// The interface

static inline slf_port float_port(uint32_t location) {
    return (slf_port){.location = (uint8_t)location, .component_count = 4};
}

// `binding` is SLF_NV40_CONSTANTS_BINDING or SLF_NV40_STATE_BINDING.
uint32_t slf_nv40_declare_buffer(ir_builder *ir, uint32_t binding, size_t size);
ir_ref slf_nv40_texture_unit(ir_builder *ir, uint32_t unit, slf_dimension dimension, bool compares);

// The lanes of a texture's coordinates.
static inline uint32_t coordinate_mask(slf_dimension dimension) {
    return (1U << ir_axis_count(dimension)) - 1;
}

#endif
