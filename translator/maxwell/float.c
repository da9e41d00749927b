// Arithmetic in single and double precision.
#include "translator/maxwell/attributes.h"
#include "translator/maxwell/rounding.h"
#include "translator/maxwell/warp.h"

static inline ir_ref add(lowering *l, maxwell_rounding mode, ir_ref a, ir_ref b) {
    return is_directed(l, mode) ? slf_maxwell_round_directed(l, mode, a, IR_NONE, b)
                                : ir_fadd(l->ir, a, b);
}

static inline ir_ref multiply(lowering *l, maxwell_rounding mode, ir_ref a, ir_ref b) {
    return is_directed(l, mode) ? slf_maxwell_round_directed(l, mode, a, b, IR_NONE)
                                : ir_fmul(l->ir, a, b);
}

static inline ir_ref multiply_add(lowering *l, maxwell_rounding mode, ir_ref a, ir_ref b,
                                  ir_ref c) {
    if (is_directed(l, mode))
        return slf_maxwell_round_directed(l, mode, a, b, c);
    return ir_width(a) == IR_DOUBLE && !is_relaxed(l) ? slf_maxwell_fuse(l->ir, a, b, c)
                                                      : slf_ir_ffma(l->ir, a, b, c);
}

static inline void write_result(lowering *l, uint32_t d, bool set_cc, bool saturate, ir_ref value) {
    write_float(l, d, set_cc, saturate ? ir_saturate(l->ir, value) : value);
}

LOWER(fadd) {
    set_flushing(l, op.flush);
    ir_ref a = read_float(l, op.a), b = read_float(l, op.b);
    write_result(l, op.d, op.set_cc, op.saturate, add(l, op.rounding, a, b));
}

LOWER(fmul) {
    static const double scales[] = {
        [MAXWELL_SCALE_D2] = 0.5, [MAXWELL_SCALE_D4] = 0.25, [MAXWELL_SCALE_D8] = 0.125,
        [MAXWELL_SCALE_M2] = 2,   [MAXWELL_SCALE_M4] = 4,    [MAXWELL_SCALE_M8] = 8,
    };
    ir_builder *ir = l->ir;
    set_flushing(l, op.flush_mode != MAXWELL_FLUSH_MODE_NONE);
    ir_ref a = read_float(l, op.a), b = read_float(l, op.b), product = IR_NONE;
    if (op.scale != MAXWELL_SCALE_NONE)
        a = ir_times(ir, a, scales[op.scale]);
    if (UNLIKELY(a == l->perspective_w || b == l->perspective_w))
        product = slf_maxwell_cancel_perspective(l, a == l->perspective_w ? b : a);
    if (!product)
        product = multiply(l, op.rounding, a, b);
    if (zero_wins(l, op.flush_mode))
        product = slf_maxwell_zero_for_zero(ir, a, b, product);
    write_result(l, op.d, op.set_cc, op.saturate, product);
}

LOWER(ffma) {
    ir_builder *ir = l->ir;
    set_flushing(l, op.flush_mode != MAXWELL_FLUSH_MODE_NONE);
    ir_ref a = read_float(l, op.a), b = read_float(l, op.b), c = read_float(l, op.c);
    if (zero_wins(l, op.flush_mode)) {
        ir_ref is_zero = slf_maxwell_either_is_zero(ir, a, b);
        a = ir_select(ir, is_zero, IR_ZERO, a);
        b = ir_select(ir, is_zero, IR_ZERO, b);
    }
    write_result(l, op.d, op.set_cc, op.saturate, multiply_add(l, op.rounding, a, b, c));
}

static ir_ref extreme(lowering *l, maxwell_condition wants_minimum, ir_ref a, ir_ref b) {
    ir_builder *ir = l->ir;
    if (wants_minimum.index == MAXWELL_PREDICATE_TRUE)
        return wants_minimum.negate ? ir_fmax(ir, a, b) : ir_fmin(ir, a, b);
    ir_ref minimum = ir_fmin(ir, a, b), maximum = ir_fmax(ir, a, b);
    return ir_select(ir, read_condition(l, wants_minimum), minimum, maximum);
}

LOWER(fmnmx) {
    set_flushing(l, op.flush);
    ir_ref a = read_float(l, op.a), b = read_float(l, op.b);
    write_float(l, op.d, op.set_cc, extreme(l, op.pc, a, b));
}

// The slow path is right for any operands, so this may ask for it more often than the hardware.
static ir_ref is_far_from_one(ir_builder *ir, ir_ref value) {
    enum { LEAST_EXPONENT = 127 - 48, EXPONENT_COUNT = 2 * 48 };
    ir_ref exponent = slf_maxwell_field(ir, value, 23, 8, false);
    return ir_negate(ir, is_below(ir, plus(ir, exponent, 0U - LEAST_EXPONENT), EXPONENT_COUNT));
}

LOWER(fchk) {
    ir_ref a_is_far = is_far_from_one(l->ir, read_source(l, op.a));
    write_predicate(l, op.pd,
                    ir_either(l->ir, a_is_far, is_far_from_one(l->ir, read_source(l, op.b))));
}

// Only MUFU reads the reduced form, and the host's functions reduce their own operands.
LOWER(rro) {
    write_register(l, op.d, read_float(l, op.b));
}

// These two take and give the upper word of a double.
static ir_ref approximate_double(ir_builder *ir, maxwell_function function, ir_ref upper) {
    ir_ref value = ir_pack_double(ir, IR_ZERO, upper);
    value = function == MAXWELL_FUNCTION_RCP64H ? ir_fdiv(ir, ir_double(ir, 1), value)
                                                : ir_rsqrt(ir, value);
    return bits_of_double(ir, value).high;
}

static ir_ref approximate(ir_builder *ir, maxwell_function function, ir_ref a) {
    switch (function) {
    case MAXWELL_FUNCTION_COS: return ir_cos(ir, a);
    case MAXWELL_FUNCTION_SIN: return ir_sin(ir, a);
    case MAXWELL_FUNCTION_EX2: return ir_exp2(ir, a);
    case MAXWELL_FUNCTION_LG2: return ir_log2(ir, a);
    case MAXWELL_FUNCTION_RCP: return ir_fdiv(ir, IR_ONE_FLOAT, a);
    case MAXWELL_FUNCTION_RSQ: return ir_rsqrt(ir, a);
    case MAXWELL_FUNCTION_SQRT: return ir_sqrt(ir, a);
    default: return approximate_double(ir, function, a);
    }
}

// The upper word of a double is no float, so only its sign bit is touched.
static ir_ref read_upper_word(lowering *l, maxwell_source source) {
    ir_ref word = masked(l->ir, read_source(l, source), source.absolute ? ~SIGN_BIT : UINT32_MAX);
    return source.negate ? ir_xor(l->ir, word, ir_word(l->ir, SIGN_BIT)) : word;
}

LOWER(mufu) {
    l->ir->float_detail = IR_FLUSH_DENORMALS;
    bool is_double =
        op.function == MAXWELL_FUNCTION_RCP64H || op.function == MAXWELL_FUNCTION_RSQ64H;
    ir_ref a = is_double ? read_upper_word(l, op.a) : read_float(l, op.a);
    ir_ref result = approximate(l->ir, op.function, a);
    if (op.function == MAXWELL_FUNCTION_RCP && slf_maxwell_is_inverse_w(l, a))
        l->perspective_w = result;
    write_result(l, op.d, false, op.saturate, result);
}

// A derivative is a shuffle with the neighbour across `axis_bit` of the lane, and then this.
static ir_ref as_derivative(lowering *l, const maxwell_lane_sum *sums, ir_ref a, ir_ref b) {
    ir_builder *ir = l->ir;
    const ir_node *shuffle = ir_match(ir, a, IR_SHUFFLE);
    if (!ir->optimise || l->stage != SLF_STAGE_FRAGMENT || !shuffle || shuffle->operands[0] != b)
        return IR_NONE;
    const ir_node *partner = ir_match(ir, shuffle->operands[1], IR_XOR);
    if (!partner || !ir_is_constant(partner->operands[1]))
        return IR_NONE;
    uint32_t axis_bit = ir_bits(ir, partner->operands[1]);
    bool rises = sums[0] == MAXWELL_LANE_SUM_A_MINUS_B;
    for (uint32_t lane = 0; lane < QUAD_LANES; lane++)
        if (sums[lane] !=
            (!(lane & axis_bit) == rises ? MAXWELL_LANE_SUM_A_MINUS_B : MAXWELL_LANE_SUM_B_MINUS_A))
            return IR_NONE;
    if (axis_bit != 1 && axis_bit != 2)
        return IR_NONE;
    uint32_t head = ir_head(axis_bit == 1 ? IR_DDX : IR_DDY, IR_WORD, IR_FINE);
    ir_ref derivative = slf_ir_emit(ir, head, b, IR_NONE, IR_NONE, IR_NONE);
    return rises ? derivative : ir_fneg(ir, derivative);
}

LOWER(fswzadd) {
    ir_builder *ir = l->ir;
    ir->float_detail = op.flush ? IR_FLUSH_DENORMALS : 0;
    const maxwell_lane_sum sums[QUAD_LANES] = {op.lane0, op.lane1, op.lane2, op.lane3};
    ir_ref a = read_source(l, op.a), b = read_source(l, op.b);
    ir_ref result = is_directed(l, op.rounding) ? IR_NONE : as_derivative(l, sums, a, b);
    if (!result) {
        ir_ref minus_a = ir_fneg(ir, a), minus_b = ir_fneg(ir, b), lefts[QUAD_LANES],
               rights[QUAD_LANES];
        for (uint32_t i = 0; i < QUAD_LANES; i++) {
            lefts[i] = sums[i] == MAXWELL_LANE_SUM_B           ? IR_ZERO
                       : sums[i] == MAXWELL_LANE_SUM_B_MINUS_A ? minus_a
                                                               : a;
            rights[i] = sums[i] == MAXWELL_LANE_SUM_A_MINUS_B ? minus_b : b;
        }
        ir_ref lane = slf_maxwell_lane(l), left = slf_maxwell_pick(ir, lefts, QUAD_LANES, lane);
        result = add(l, op.rounding, left, slf_maxwell_pick(ir, rights, QUAD_LANES, lane));
    }
    write_float(l, op.d, op.set_cc, result);
}

ir_ref slf_maxwell_read_double(lowering *l, maxwell_source source) {
    l->ir->float_detail = 0;
    wide bits = slf_maxwell_read_wide(l, source);
    return with_float_modifiers(l->ir, ir_pack_double(l->ir, bits.low, bits.high), source);
}

LOWER(dadd) {
    ir_ref a = slf_maxwell_read_double(l, op.a), b = slf_maxwell_read_double(l, op.b);
    write_double(l, op.d, op.set_cc, add(l, op.rounding, a, b));
}

LOWER(dmul) {
    ir_ref a = slf_maxwell_read_double(l, op.a), b = slf_maxwell_read_double(l, op.b);
    write_double(l, op.d, op.set_cc, multiply(l, op.rounding, a, b));
}

LOWER(dfma) {
    ir_ref a = slf_maxwell_read_double(l, op.a), b = slf_maxwell_read_double(l, op.b);
    ir_ref c = slf_maxwell_read_double(l, op.c);
    write_double(l, op.d, op.set_cc, multiply_add(l, op.rounding, a, b, c));
}

LOWER(dmnmx) {
    ir_ref a = slf_maxwell_read_double(l, op.a), b = slf_maxwell_read_double(l, op.b);
    write_double(l, op.d, op.set_cc, extreme(l, op.pc, a, b));
}
