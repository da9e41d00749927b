// Packed half precision. It is computed on pairs of floats, and rounded once.
#include "translator/maxwell/rounding.h"

#define LEAST_THAT_ROUNDS_TO_NORMAL (0x1p-14 - 0x1p-25)

enum { HALF_BITS = 16, HALF_ONE = 0x3c00, HALF_ALL_ONES = 0xffff };

static ir_ref read_halves(lowering *l, maxwell_source source, maxwell_halves halves,
                          uint32_t high_immediate, bool flush) {
    ir_builder *ir = l->ir;
    ir->float_detail = 0;
    source.value |= high_immediate << HALF_BITS;
    ir_ref word = read_source(l, source);
    ir_ref value = halves == MAXWELL_HALVES_F32 ? word : ir_unpack_halves(ir, word);
    if (halves != MAXWELL_HALVES_H1_H0)
        value = ir_splat(ir_lane(ir, value, halves == MAXWELL_HALVES_H1_H1), 2);
    if (flush && !is_relaxed(l))
        value = slf_maxwell_flush_below(ir, value, LEAST_NORMAL_HALF);
    return with_float_modifiers(ir, value, source);
}

static void write_halves(lowering *l, uint32_t d, maxwell_merge merge, bool saturate, bool flush,
                         ir_ref value) {
    ir_builder *ir = l->ir;
    if (saturate)
        value = ir_saturate(ir, value);
    if (flush && !is_relaxed(l))
        value = slf_maxwell_flush_below(ir, value, LEAST_THAT_ROUNDS_TO_NORMAL);
    ir_ref low = ir_lane(ir, value, 0), high = ir_lane(ir, value, 1), result = low;
    if (merge == MAXWELL_MERGE_H1_H0) {
        result = slf_ir_pack_halves(ir, low, high);
    } else if (merge != MAXWELL_MERGE_F32) {
        bool is_high = merge == MAXWELL_MERGE_H1;
        ir_ref half = slf_ir_pack_halves(ir, is_high ? high : low, IR_ZERO);
        result =
            slf_maxwell_with_field(ir, read_register(l, d), half, is_high * HALF_BITS, HALF_BITS);
    }
    write_register(l, d, result);
}

// A product of halves is exact as a float.
static ir_ref multiply(lowering *l, maxwell_flush_mode mode, ir_ref a, ir_ref b) {
    ir_ref product = ir_fmul(l->ir, a, b);
    return zero_wins(l, mode) ? slf_maxwell_zero_for_zero(l->ir, a, b, product) : product;
}

// Rounds both lanes to odd, so that rounding again to halves is the same as rounding once.
static ir_ref add_to_odd(ir_builder *ir, ir_ref a, ir_ref b) {
    ir_ref sum = ir_fadd(ir, a, b), error = slf_maxwell_error_of_sum(ir, a, b, sum);
    ir_ref sign_at = ir_splat(ir_word(ir, 31), 2), one = ir_splat(ir_word(ir, 1), 2);
    ir_ref truncated = ir_isub(ir, sum, ir_shr(ir, ir_xor(ir, sum, error), sign_at));
    ir_ref odd = ir_or(ir, truncated, one);
    return ir_select(ir, ir_fne(ir, error, ir_float_like(ir, sum, 0)), odd, sum);
}

LOWER(hadd2) {
    ir_ref a = read_halves(l, op.a, op.a_halves, 0, op.flush);
    ir_ref b = read_halves(l, op.b, op.b_halves, op.b_high_half, op.flush);
    write_halves(l, op.d, op.merge, op.saturate, op.flush, ir_fadd(l->ir, a, b));
}

LOWER(hmul2) {
    bool flush = op.flush_mode != MAXWELL_FLUSH_MODE_NONE;
    ir_ref a = read_halves(l, op.a, op.a_halves, 0, flush);
    ir_ref b = read_halves(l, op.b, op.b_halves, op.b_high_half, flush);
    write_halves(l, op.d, op.merge, op.saturate, flush, multiply(l, op.flush_mode, a, b));
}

LOWER(hfma2) {
    bool flush = op.flush_mode != MAXWELL_FLUSH_MODE_NONE;
    ir_ref a = read_halves(l, op.a, op.a_halves, 0, flush);
    ir_ref b = read_halves(l, op.b, op.b_halves, op.b_high_half, flush);
    ir_ref c = read_halves(l, op.c, op.c_halves, 0, flush),
           product = multiply(l, op.flush_mode, a, b);
    bool rounds_again = op.merge != MAXWELL_MERGE_F32 && !is_relaxed(l);
    ir_ref sum = rounds_again ? add_to_odd(l->ir, product, c) : ir_fadd(l->ir, product, c);
    write_halves(l, op.d, op.merge, op.saturate, flush, sum);
}

LOWER(hset2) {
    ir_builder *ir = l->ir;
    ir_ref a = read_halves(l, op.a, op.a_halves, 0, op.flush);
    ir_ref b = read_halves(l, op.b, op.b_halves, op.b_high_half, op.flush);
    ir_ref each = slf_maxwell_compare_floats(ir, op.compare, a, b), result = IR_ZERO;
    uint32_t truth = op.float_result ? HALF_ONE : HALF_ALL_ONES;
    for (uint32_t lane = 0; lane < 2; lane++) {
        ir_ref holds = slf_maxwell_combine(l, op.combine, ir_lane(ir, each, lane), op.pc);
        result = ir_or(ir, result, word_if(ir, holds, truth << lane * HALF_BITS));
    }
    write_register(l, op.d, result);
}

LOWER(hsetp2) {
    ir_builder *ir = l->ir;
    ir_ref a = read_halves(l, op.a, op.a_halves, 0, op.flush);
    ir_ref b = read_halves(l, op.b, op.b_halves, op.b_high_half, op.flush);
    ir_ref each = slf_maxwell_compare_floats(ir, op.compare, a, b);
    ir_ref low = ir_lane(ir, each, 0), high = ir_lane(ir, each, 1);
    if (op.both_halves) {
        slf_maxwell_set_predicates(l, op.pd, op.pd2, op.combine, ir_both(ir, low, high), op.pc);
        return;
    }
    low = slf_maxwell_combine(l, op.combine, low, op.pc);
    high = slf_maxwell_combine(l, op.combine, high, op.pc);
    write_predicate(l, op.pd, low);
    write_predicate(l, op.pd2, high);
}
