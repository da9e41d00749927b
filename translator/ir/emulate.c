// Exact results on hosts whose own instruction rounds differently.
#include "translator/ir/builder.h"

// A product of floats is exact as a double. The sum is rounded to odd, with the error that
// Knuth's TwoSum gives, so that rounding it again to a float is the same as rounding once.
static ir_ref ffma_through_doubles(ir_builder *ir, ir_ref a, ir_ref b, ir_ref c) {
    ir_ref wide_a = ir_widen(ir, a), addend = ir_widen(ir, c);
    ir_ref product = ir_fmul(ir, wide_a, ir_widen(ir, b));
    ir_ref sum = ir_fadd(ir, product, addend);
    ir_ref addend_kept = ir_fsub(ir, sum, product);
    ir_ref product_lost = ir_fsub(ir, product, ir_fsub(ir, sum, addend_kept));
    ir_ref error = ir_fadd(ir, product_lost, ir_fsub(ir, addend, addend_kept));

    // Only a sum that lies just halfway between two floats rounds wrongly, and 2^-50 of itself
    // towards the true value moves it off that point without reaching another.
    ir_ref step = ir_fmul(ir, sum, ir_double(ir, 0x1p-50));
    ir_ref direction = ir_fmul(ir, error, sum), zero = ir_double(ir, 0);
    ir_ref bits = ir_unpack_double(ir, sum);
    ir_ref is_short =
        ir_ieq(ir, ir_and(ir, ir_lane(ir, bits, 0), ir_word(ir, 0x0fffffff)), IR_ZERO);
    ir_ref grows = ir_flt(ir, zero, direction),
           moves = ir_both(ir, is_short, ir_fne(ir, direction, zero));
    ir_ref moved = ir_fadd(ir, sum, ir_select(ir, grows, step, ir_fneg(ir, step)));
    return ir_narrow(ir, ir_select(ir, moves, moved, sum));
}

ir_ref slf_ir_ffma(ir_builder *ir, ir_ref a, ir_ref b, ir_ref c) {
    slf_context *context = ir->context;
    if (host_has(context, SLF_FEATURE_FUSED_MULTIPLY_ADD) || ir_width(a) == IR_DOUBLE ||
        option_is_set(context, SLF_OPTION_RELAXED_ARITHMETIC) ||
        !host_has(context, SLF_FEATURE_FP64))
        return ir_host_ffma(ir, a, b, c);
    return ffma_through_doubles(ir, a, b, c);
}

// Integer rounding for normal halves; for subnormal ones, adding 0.5 leaves the rounded
// significand in the sum's low bits.
static ir_ref half_from_float(ir_builder *ir, ir_ref value) {
    ir_ref magnitude = ir_and(ir, value, ir_word(ir, 0x7fffffff));
    ir_ref thirteen = ir_word(ir, 13), one_half = ir_float(ir, 0.5F),
           infinity = ir_word(ir, 0x7c00);
    ir_ref odd = ir_uextract(ir, value, thirteen, ir_word(ir, 1));
    ir_ref rebiased = ir_iadd(ir, magnitude, ir_word(ir, 0xfff - (112U << 23)));
    ir_ref normal = ir_umin(ir, ir_shr(ir, ir_iadd(ir, rebiased, odd), thirteen), infinity);
    ir_ref subnormal = ir_isub(ir, ir_fadd(ir, magnitude, one_half), one_half);
    ir_ref is_subnormal = ir_ult(ir, magnitude, ir_float(ir, 0x1p-14F));
    ir_ref sign_bit = ir_word(ir, 0x8000);
    ir_ref sign = ir_and(ir, ir_shr(ir, value, ir_word(ir, 16)), sign_bit);
    ir_ref number = ir_or(ir, sign, ir_select(ir, is_subnormal, subnormal, normal));
    ir_ref is_nan = ir_ult(ir, ir_word(ir, 0x7f800000), magnitude);
    return ir_select(ir, is_nan, ir_word(ir, 0x7fff), number);
}

// NVIDIA's compiler drops a rounding to half that is unpacked again, however precise it is marked.
// It cannot see through this, which only turns one NaN into another.
static ir_ref hidden_from_drivers(ir_builder *ir, ir_ref halves) {
    ir_ref is_that_nan = ir_ieq(ir, halves, ir_word(ir, 0x7ffd));
    return ir_iadd(ir, halves, ir_select(ir, is_that_nan, ir_word(ir, 1), IR_ZERO));
}

ir_ref slf_ir_pack_halves(ir_builder *ir, ir_ref low, ir_ref high) {
    bool is_relaxed = option_is_set(ir->context, SLF_OPTION_RELAXED_ARITHMETIC);
    if (is_relaxed || host_has(ir->context, SLF_FEATURE_EXACT_HALF_PACKING)) {
        ir_ref halves = ir_host_pack_halves(ir, ir_pair(ir, low, high));
        return is_relaxed ? halves : hidden_from_drivers(ir, halves);
    }
    ir_ref low_half = half_from_float(ir, low), sixteen = ir_word(ir, 16);
    return ir_or(ir, low_half, ir_shl(ir, half_from_float(ir, high), sixteen));
}
