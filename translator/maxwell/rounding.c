// Directed rounding: take the nearest value, find on which side of it the true one lies, and step
// to the neighbour if the mode wants the other side.
#include "translator/maxwell/rounding.h"

#include <math.h>

// Knuth's TwoSum.
ir_ref slf_maxwell_error_of_sum(ir_builder *ir, ir_ref a, ir_ref b, ir_ref sum) {
    ir_ref b_kept = ir_fsub(ir, sum, a);
    ir_ref a_lost = ir_fsub(ir, a, ir_fsub(ir, sum, b_kept));
    return ir_fadd(ir, a_lost, ir_fsub(ir, b, b_kept));
}

ir_ref slf_maxwell_flush_below(ir_builder *ir, ir_ref value, double least) {
    ir_ref limit = ir_float_like(ir, value, least), zero = ir_times(ir, value, 0);
    return ir_select(ir, ir_flt(ir, ir_fabs(ir, value), limit), zero, value);
}

ir_ref slf_maxwell_either_is_zero(ir_builder *ir, ir_ref a, ir_ref b) {
    ir_ref zero = ir_float_like(ir, a, 0), a_is_zero = ir_feq(ir, a, zero);
    return ir_either(ir, a_is_zero, ir_feq(ir, b, zero));
}

ir_ref slf_maxwell_zero_for_zero(ir_builder *ir, ir_ref a, ir_ref b, ir_ref product) {
    ir_ref is_zero = slf_maxwell_either_is_zero(ir, a, b);
    return ir_select(ir, is_zero, ir_float_like(ir, a, 0), product);
}

// The upper half of the digits. Products of such halves are exact.
static ir_ref upper_digits(ir_builder *ir, ir_ref value) {
    ir_ref scaled = ir_times(ir, value, ir_width(value) == IR_DOUBLE ? 0x1p27 + 1 : 0x1p12 + 1);
    return ir_fsub(ir, scaled, ir_fsub(ir, scaled, value));
}

static ir_ref error_of_product(ir_builder *ir, ir_ref a, ir_ref b, ir_ref product) {
    if (host_has(ir->context, SLF_FEATURE_FUSED_MULTIPLY_ADD))
        return ir_host_ffma(ir, a, b, ir_fneg(ir, product));
    // Dekker's product.
    ir_ref a_upper = upper_digits(ir, a), a_lower = ir_fsub(ir, a, a_upper);
    ir_ref b_upper = upper_digits(ir, b), b_lower = ir_fsub(ir, b, b_upper);
    ir_ref error = ir_fsub(ir, ir_fmul(ir, a_upper, b_upper), product);
    error = ir_fadd(ir, error, ir_fmul(ir, a_upper, b_lower));
    error = ir_fadd(ir, error, ir_fmul(ir, a_lower, b_upper));
    return ir_fadd(ir, error, ir_fmul(ir, a_lower, b_lower));
}

// What to add to the bits of the nearest value, given the true value less that one.
static ir_ref step_for(ir_builder *ir, maxwell_rounding mode, ir_ref negative, ir_ref error) {
    ir_ref zero = ir_float_like(ir, error, 0);
    ir_ref is_above = ir_flt(ir, zero, error), is_under = ir_flt(ir, error, zero);
    ir_ref moves = mode == MAXWELL_ROUNDING_UP     ? is_above
                   : mode == MAXWELL_ROUNDING_DOWN ? is_under
                                                   : ir_select(ir, negative, is_above, is_under);
    ir_ref one = ir_word(ir, 1), shrinks = ir_differ(ir, negative, is_under);
    return ir_select(ir, moves, replaced_if(ir, shrinks, UINT32_MAX, one), IR_ZERO);
}

static ir_ref sign_word(ir_builder *ir, ir_ref value) {
    return ir_width(value) == IR_DOUBLE ? bits_of_double(ir, value).high : value;
}

static ir_ref stepped(ir_builder *ir, maxwell_rounding mode, ir_ref nearest, ir_ref error) {
    ir_ref step = step_for(ir, mode, is_negative(ir, sign_word(ir, nearest)), error);
    if (ir_width(nearest) != IR_DOUBLE)
        return ir_iadd(ir, nearest, step);
    wide bits = bits_of_double(ir, nearest);
    bits = slf_maxwell_wide_sum(ir, bits, extended(ir, step, true));
    return ir_pack_double(ir, bits.low, bits.high);
}

// Products of floats are exact as doubles, and nothing overflows or underflows.
static ir_ref through_doubles(ir_builder *ir, maxwell_rounding mode, ir_ref a, ir_ref b, ir_ref c) {
    ir_ref product = ir_widen(ir, a), addend = c ? ir_widen(ir, c) : IR_NONE;
    if (b)
        product = ir_fmul(ir, product, ir_widen(ir, b));
    ir_ref sum = c ? ir_fadd(ir, product, addend) : product, nearest = ir_narrow(ir, sum);
    ir_ref error = ir_fsub(ir, sum, ir_widen(ir, nearest));
    if (c)
        error = ir_fadd(ir, error, slf_maxwell_error_of_sum(ir, product, addend, sum));
    return stepped(ir, mode, nearest, error);
}

static ir_ref is_finite(ir_builder *ir, ir_ref value) {
    ir_ref infinity = ir_float_like(ir, value, INFINITY);
    return ir_flt(ir, ir_fabs(ir, value), infinity);
}

// An inexact sum gets an odd last bit, so that rounding it again is the same as rounding once.
static ir_ref add_to_odd(ir_builder *ir, ir_ref a, ir_ref b) {
    ir_ref sum = ir_fadd(ir, a, b), error = slf_maxwell_error_of_sum(ir, a, b, sum);
    ir_ref truncated = stepped(ir, MAXWELL_ROUNDING_ZERO, sum, error);
    ir_ref odd = word_if(ir, ir_fne(ir, error, ir_float_like(ir, error, 0)), 1);
    if (ir_width(sum) != IR_DOUBLE)
        return ir_or(ir, truncated, odd);
    wide bits = bits_of_double(ir, truncated);
    return ir_pack_double(ir, ir_or(ir, bits.low, odd), bits.high);
}

// Boldo and Melquiond's emulation. Where its terms overflow, or cancel, the plain sum stands.
ir_ref slf_maxwell_fuse(ir_builder *ir, ir_ref a, ir_ref b, ir_ref c) {
    if (host_has(ir->context, SLF_FEATURE_FUSED_MULTIPLY_ADD))
        return ir_host_ffma(ir, a, b, c);
    ir_ref product = ir_fmul(ir, a, b), error = error_of_product(ir, a, b, product);
    ir_ref sum = ir_fadd(ir, product, c);
    ir_ref rest = add_to_odd(ir, slf_maxwell_error_of_sum(ir, product, c, sum), error);
    ir_ref counts = ir_fne(ir, rest, ir_float_like(ir, rest, 0));
    return ir_select(ir, counts, ir_fadd(ir, sum, rest), sum);
}

static ir_ref in_own_width(ir_builder *ir, maxwell_rounding mode, ir_ref a, ir_ref b, ir_ref c) {
    ir_ref product = b ? ir_fmul(ir, a, b) : a, nearest = product;
    ir_ref error = b ? error_of_product(ir, a, b, product) : IR_NONE;
    if (c && !b) {
        nearest = ir_fadd(ir, a, c);
        error = slf_maxwell_error_of_sum(ir, a, c, nearest);
    } else if (c) {
        // Boldo and Muller's error of a fused multiply-add.
        ir_ref small = ir_fadd(ir, c, error), rest = slf_maxwell_error_of_sum(ir, c, error, small);
        ir_ref large = ir_fadd(ir, product, small);
        ir_ref lost = slf_maxwell_error_of_sum(ir, product, small, large);
        nearest = slf_maxwell_fuse(ir, a, b, c);
        error = ir_fadd(ir, ir_fadd(ir, ir_fsub(ir, large, nearest), lost), rest);
    }
    ir_ref overflows = ir_negate(ir, is_finite(ir, nearest));
    const ir_ref operands[] = {a, b, c};
    for (size_t i = 0; i < COUNT_OF(operands); i++)
        if (operands[i])
            overflows = ir_both(ir, overflows, is_finite(ir, operands[i]));
    return stepped(ir, mode, nearest, ir_select(ir, overflows, ir_fneg(ir, nearest), error));
}

ir_ref slf_maxwell_round_directed(lowering *l, maxwell_rounding mode, ir_ref a, ir_ref b,
                                  ir_ref c) {
    ir_builder *ir = l->ir;
    // Rounding down is rounding the negation up. That also gives x - x its sign: -0.
    if (mode == MAXWELL_ROUNDING_DOWN) {
        ir_ref negated_c = c ? ir_fneg(ir, c) : IR_NONE;
        return ir_fneg(
            ir, slf_maxwell_round_directed(l, MAXWELL_ROUNDING_UP, ir_fneg(ir, a), b, negated_c));
    }
    bool is_single = ir_width(a) == IR_WORD, flushes = is_single && ir->float_detail;
    ir->float_detail = 0;
    ir_ref operands[] = {a, b, c};
    for (size_t i = 0; i < COUNT_OF(operands) && flushes; i++)
        if (operands[i])
            operands[i] = slf_maxwell_flush_below(ir, operands[i], 0x1p-126);
    ir_ref result = is_single && b && host_has(l->context, SLF_FEATURE_FP64)
                        ? through_doubles(ir, mode, operands[0], operands[1], operands[2])
                        : in_own_width(ir, mode, operands[0], operands[1], operands[2]);
    return flushes ? slf_maxwell_flush_below(ir, result, 0x1p-126) : result;
}

ir_ref slf_maxwell_narrow(lowering *l, maxwell_rounding mode, ir_ref value) {
    ir_builder *ir = l->ir;
    ir_ref nearest = ir_narrow(ir, value);
    if (!is_directed(l, mode))
        return nearest;
    return stepped(ir, mode, nearest, ir_fsub(ir, value, ir_widen(ir, nearest)));
}

ir_ref slf_maxwell_to_half(lowering *l, maxwell_rounding mode, ir_ref value) {
    ir_builder *ir = l->ir;
    ir_ref nearest = slf_ir_pack_halves(ir, value, IR_ZERO);
    if (!is_directed(l, mode))
        return nearest;
    ir_ref error = ir_fsub(ir, value, ir_lane(ir, ir_unpack_halves(ir, nearest), 0));
    return ir_iadd(ir, nearest, step_for(ir, mode, is_negative(ir, value), error));
}
