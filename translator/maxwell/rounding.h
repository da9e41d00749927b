// Rounding that hosts lack: up, down and towards zero. Values are floats or doubles.
#ifndef TRANSLATOR_MAXWELL_ROUNDING_H
#define TRANSLATOR_MAXWELL_ROUNDING_H

#include "translator/maxwell/lowering.h"

#define LEAST_NORMAL_HALF 0x1p-14

static inline bool is_directed(const lowering *l, maxwell_rounding mode) {
    return mode != MAXWELL_ROUNDING_NEAREST && !is_relaxed(l);
}

// With .FMZ, a factor of zero gives +0 whatever the other is.
static inline bool zero_wins(const lowering *l, maxwell_flush_mode mode) {
    return mode == MAXWELL_FLUSH_MODE_FMZ && !is_relaxed(l);
}

// These two take vectors too.
ir_ref slf_maxwell_either_is_zero(ir_builder *ir, ir_ref a, ir_ref b);
ir_ref slf_maxwell_zero_for_zero(ir_builder *ir, ir_ref a, ir_ref b, ir_ref product);

// a x b + c, where `b` or `c` may be IR_NONE. The mode is not NEAREST.
ir_ref slf_maxwell_round_directed(lowering *l, maxwell_rounding mode, ir_ref a, ir_ref b, ir_ref c);

// a x b + c, rounded once to the nearest, without a wider type.
ir_ref slf_maxwell_fuse(ir_builder *ir, ir_ref a, ir_ref b, ir_ref c);

// What `sum`, the nearest value to a + b, lacks of it. This one takes vectors too.
ir_ref slf_maxwell_error_of_sum(ir_builder *ir, ir_ref a, ir_ref b, ir_ref sum);

// These two take any mode. The half is in the lower bits of a word.
ir_ref slf_maxwell_narrow(lowering *l, maxwell_rounding mode, ir_ref value);
ir_ref slf_maxwell_to_half(lowering *l, maxwell_rounding mode, ir_ref value);

// Zero, with the value's sign, if its magnitude is under `least`. It takes vectors too.
ir_ref slf_maxwell_flush_below(ir_builder *ir, ir_ref value, double least);

#endif
