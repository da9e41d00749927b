// Shorthand for formulas that mix vectors of any width with constants and scalars.
#ifndef TRANSLATOR_IR_FORMULAS_H
#define TRANSLATOR_IR_FORMULAS_H

#include "translator/ir/builder.h"

// A constant with the lanes of `shape`. It is a double only if `shape` is.
static inline ir_ref ir_float_like(ir_builder *ir, ir_ref shape, double value) {
    return ir_width(shape) == IR_DOUBLE
               ? ir_double(ir, value)
               : ir_splat(ir_float(ir, (float)value), ir_lane_count(shape));
}

// A scalar, or a vector that is already as wide, at the width of `shape`.
static inline ir_ref ir_spread(ir_ref value, ir_ref shape) {
    return ir_lane_count(value) > 1 ? value : ir_splat(value, ir_lane_count(shape));
}

static inline ir_ref ir_times(ir_builder *ir, ir_ref value, double factor) {
    return ir_fmul(ir, value, ir_float_like(ir, value, factor));
}

static inline ir_ref ir_plus(ir_builder *ir, ir_ref value, double addend) {
    return ir_fadd(ir, value, ir_float_like(ir, value, addend));
}

static inline ir_ref ir_clamped(ir_builder *ir, ir_ref value, double least, double most) {
    ir_ref lower = ir_float_like(ir, value, least);
    return ir_fclamp(ir, value, lower, ir_float_like(ir, value, most));
}

// The product with a scalar, or with a vector as wide.
static inline ir_ref ir_scaled(ir_builder *ir, ir_ref value, ir_ref factor) {
    return ir_fmul(ir, value, ir_spread(factor, value));
}

// 1.0 in the lanes where the condition holds, and 0.0 in the others.
static inline ir_ref ir_one_if(ir_builder *ir, ir_ref condition) {
    ir_ref one = ir_float_like(ir, condition, 1);
    return ir_select(ir, condition, one, ir_float_like(ir, condition, 0));
}

// The first three lanes of `xyz`, and then `w`.
static inline ir_ref ir_with_w(ir_builder *ir, ir_ref xyz, ir_ref w) {
    ir_ref lanes[4] = {ir_lane(ir, xyz, 0), ir_lane(ir, xyz, 1), ir_lane(ir, xyz, 2), w};
    return slf_ir_compose(ir, lanes, 4);
}

#endif
