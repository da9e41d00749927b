// The condition codes, and the instructions that move them and the predicates.
#include "translator/maxwell/lowering.h"

static ir_ref read_carry(ir_builder *ir) {
    ir_ref carry_in = ir_read(ir, VARIABLE_CARRY_IN), addend = ir_read(ir, VARIABLE_ADDEND);
    return slf_maxwell_carries(ir, addend, carry_in, ir_read(ir, VARIABLE_SUM));
}

static ir_ref read_overflow(ir_builder *ir) {
    ir_ref a = ir_read(ir, VARIABLE_ADDEND), b = ir_read(ir, VARIABLE_OTHER_ADDEND);
    return slf_maxwell_overflows(ir, a, b, ir_read(ir, VARIABLE_SUM));
}

ir_ref slf_maxwell_read_code(lowering *l, condition_code code) {
    ir_builder *ir = l->ir;
    switch (code) {
    case CODE_ZERO: return equals(ir, ir_read(ir, VARIABLE_ZERO_TESTED), 0);
    case CODE_SIGN: return is_negative(ir, ir_read(ir, VARIABLE_SIGN_TESTED));
    case CODE_CARRY: return read_carry(ir);
    default: return read_overflow(ir);
    }
}

static void set_adder(lowering *l, ir_ref a, ir_ref b, ir_ref carry_in, ir_ref sum) {
    write_variable(l, VARIABLE_ADDEND, a);
    write_variable(l, VARIABLE_OTHER_ADDEND, b);
    write_variable(l, VARIABLE_CARRY_IN, carry_in);
    write_variable(l, VARIABLE_SUM, sum);
}

static void set_tested(lowering *l, ir_ref value, bool continues) {
    write_variable(l, VARIABLE_SIGN_TESTED, value);
    if (continues)
        value = ir_or(l->ir, value, ir_read(l->ir, VARIABLE_ZERO_TESTED));
    write_variable(l, VARIABLE_ZERO_TESTED, value);
}

void slf_maxwell_set_codes_of_sum(lowering *l, ir_ref a, ir_ref b, ir_ref carry_in, ir_ref sum,
                                  bool continues) {
    set_adder(l, a, b, carry_in, sum);
    set_tested(l, sum, continues);
}

void slf_maxwell_set_codes_of_word(lowering *l, ir_ref value, bool continues) {
    set_adder(l, IR_ZERO, IR_ZERO, IR_FALSE, IR_ZERO);
    set_tested(l, value, continues);
}

// Makes up a sum that has the wanted carry and overflow.
void slf_maxwell_set_codes(lowering *l, const ir_ref codes[CODE_COUNT]) {
    ir_builder *ir = l->ir;
    ir_ref addend = word_if(ir, codes[CODE_CARRY], SIGN_BIT);
    ir_ref sum = word_if(ir, ir_differ(ir, codes[CODE_CARRY], codes[CODE_OVERFLOW]), SIGN_BIT);
    set_adder(l, addend, addend, codes[CODE_CARRY], sum);
    write_variable(l, VARIABLE_SIGN_TESTED, word_if(ir, codes[CODE_SIGN], SIGN_BIT));
    write_variable(l, VARIABLE_ZERO_TESTED, ir_select(ir, codes[CODE_ZERO], IR_ZERO, IR_ONE_FLOAT));
}

// A NaN sets both the zero and the sign.
void slf_maxwell_set_codes_of_float(lowering *l, ir_ref value) {
    ir_ref zero = ir_float_like(l->ir, value, 0), is_zero = ir_feq_or_nan(l->ir, value, zero);
    slf_maxwell_set_codes(
        l, (ir_ref[]){is_zero, ir_flt_or_nan(l->ir, value, zero), IR_FALSE, IR_FALSE});
}

// Half of the tests are the opposites of the others.
static maxwell_cc_test opposite_of(maxwell_cc_test test) {
    if (test >= MAXWELL_CC_TEST_NAN && test <= MAXWELL_CC_TEST_T)
        return (maxwell_cc_test)(MAXWELL_CC_TEST_T - test);
    if (test >= MAXWELL_CC_TEST_OFF && test <= MAXWELL_CC_TEST_LS)
        return (maxwell_cc_test)(MAXWELL_CC_TEST_OFF + MAXWELL_CC_TEST_OFT - test);
    return test == MAXWELL_CC_TEST_RGT ? MAXWELL_CC_TEST_RLE : test;
}

ir_ref slf_maxwell_test_codes(lowering *l, maxwell_cc_test test) {
    ir_builder *ir = l->ir;
    if (test == MAXWELL_CC_TEST_T)
        return IR_TRUE;
    if (opposite_of(test) != test)
        return ir_negate(ir, slf_maxwell_test_codes(l, opposite_of(test)));
    ir_ref zero = slf_maxwell_read_code(l, CODE_ZERO), not_zero = ir_negate(ir, zero);
    ir_ref sign = slf_maxwell_read_code(l, CODE_SIGN), overflow = read_overflow(ir);
    switch (test) {
    case MAXWELL_CC_TEST_LT: return ir_differ(ir, ir_both(ir, sign, not_zero), overflow);
    case MAXWELL_CC_TEST_EQ: return ir_both(ir, zero, ir_negate(ir, sign));
    case MAXWELL_CC_TEST_LE: return ir_differ(ir, sign, ir_either(ir, zero, overflow));
    case MAXWELL_CC_TEST_GT:
        return ir_both(ir, not_zero, ir_negate(ir, ir_differ(ir, sign, overflow)));
    case MAXWELL_CC_TEST_NE: return not_zero;
    case MAXWELL_CC_TEST_GE: return ir_negate(ir, ir_differ(ir, sign, overflow));
    case MAXWELL_CC_TEST_NUM: return ir_negate(ir, ir_both(ir, sign, zero));
    case MAXWELL_CC_TEST_HI: return ir_both(ir, not_zero, read_carry(ir));
    case MAXWELL_CC_TEST_SFT: return sign;
    case MAXWELL_CC_TEST_HS: return read_carry(ir);
    case MAXWELL_CC_TEST_OFT: return overflow;
    case MAXWELL_CC_TEST_RLE: return ir_either(ir, sign, zero);
    // Nothing is culled early here, so no primitive is trivially accepted or rejected.
    case MAXWELL_CC_TEST_CSM_MX:
    case MAXWELL_CC_TEST_FCSM_MX: return IR_TRUE;
    default: return IR_FALSE;
    }
}

static uint32_t flag_count(maxwell_flags flags) {
    return flags == MAXWELL_FLAGS_CC ? CODE_COUNT : MAXWELL_PREDICATE_TRUE;
}

static ir_ref read_flag(lowering *l, maxwell_flags flags, uint32_t bit) {
    return flags == MAXWELL_FLAGS_CC ? slf_maxwell_read_code(l, (condition_code)bit)
                                     : read_predicate(l, bit);
}

LOWER(p2r) {
    ir_builder *ir = l->ir;
    ir_ref a = read_source(l, op.a), selected = masked(ir, read_source(l, op.b), 0xff),
           flags = IR_ZERO;
    for (uint32_t bit = 0; bit < flag_count(op.flags); bit++)
        if (!ir_is_constant(selected) || bit_is_set(ir_bits(ir, selected), bit))
            flags = ir_or(ir, flags, word_if(ir, read_flag(l, op.flags, bit), 1U << bit));
    ir_ref kept = ir_and(ir, a, ir_not(ir, shifted_left(ir, selected, 8 * op.byte)));
    write_register(l, op.d,
                   ir_or(ir, kept, shifted_left(ir, ir_and(ir, flags, selected), 8 * op.byte)));
}

LOWER(r2p) {
    ir_builder *ir = l->ir;
    ir_ref a = read_source(l, op.a), selected = read_source(l, op.b),
           values[MAXWELL_PREDICATE_TRUE];
    for (uint32_t bit = 0; bit < flag_count(op.flags); bit++) {
        ir_ref old = read_flag(l, op.flags, bit),
               given = has_bits(ir, a, 1U << (8 * op.byte + bit));
        values[bit] = ir_select(ir, has_bits(ir, selected, 1U << bit), given, old);
        if (op.flags == MAXWELL_FLAGS_PREDICATES)
            write_predicate(l, bit, values[bit]);
    }
    if (op.flags == MAXWELL_FLAGS_CC)
        slf_maxwell_set_codes(l, values);
}
