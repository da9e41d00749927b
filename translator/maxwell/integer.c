// Integer sums, with their carry chains, and minimums and maximums.
#include "translator/maxwell/memory.h"

// On overflow both addends have the sign that the true sum has.
static ir_ref saturated(ir_builder *ir, ir_ref a, ir_ref b, ir_ref sum) {
    ir_ref overflows = slf_maxwell_overflows(ir, a, b, sum);
    ir_ref limit = plus(ir, shifted_right(ir, a, 31), INT32_MAX);
    return ir_select(ir, overflows, limit, sum);
}

static ir_ref add_with_carry(ir_builder *ir, ir_ref a, ir_ref b, ir_ref carry) {
    ir_ref sum = ir_iadd(ir, a, b);
    return carry == IR_FALSE ? sum : ir_iadd(ir, sum, word_if(ir, carry, 1));
}

// The adder negates by inverting, and carries in the one. With .X the codes give that carry.
ir_ref slf_maxwell_add(lowering *l, addition sum) {
    ir_builder *ir = l->ir;
    bool subtracts = sum.negate_a != sum.negate_b;
    ir_ref a = subtracts && sum.negate_a ? sum.b : sum.a,
           b = subtracts && sum.negate_a ? sum.a : sum.b;
    ir_ref carry = sum.extended ? slf_maxwell_read_code(l, CODE_CARRY)
                                : ir_boolean(sum.negate_a || sum.negate_b);
    ir_ref result = subtracts && !sum.extended ? ir_isub(ir, a, b) : IR_NONE;
    if (subtracts && (sum.extended || sum.set_cc || sum.saturate))
        b = ir_not(ir, b);
    if (!result)
        result = add_with_carry(ir, a, b, carry);
    if (sum.set_cc)
        slf_maxwell_set_codes_of_sum(l, a, b, carry, result, sum.extended);
    return sum.saturate ? saturated(ir, a, b, result) : result;
}

LOWER(iadd) {
    ir_ref a = read_source(l, op.a), b = read_source(l, op.b);
    addition sum = {a, b, op.a.negate, op.b.negate, op.extended, op.saturate, op.set_cc};
    write_register(l, op.d, slf_maxwell_add(l, sum));
}

LOWER(iscadd) {
    ir_ref a = shifted_left(l->ir, read_source(l, op.a), op.shift), b = read_source(l, op.b);
    addition sum = {a, b, op.a.negate, op.b.negate, .set_cc = op.set_cc};
    write_register(l, op.d, slf_maxwell_add(l, sum));
}

// pd says whether the address is outside the window on shared memory, for LD and ST.
LOWER(lea) {
    ir_builder *ir = l->ir;
    addition sum = {.negate_a = op.a.negate, .extended = op.extended, .set_cc = op.set_cc};
    ir_ref a = read_source(l, op.a), lower_half = ir_read(ir, VARIABLE_SUM);
    sum.b = read_source(l, op.b);
    if (op.upper_word) {
        wide offset = {a, read_source(l, op.c)};
        if (op.a.negate && !op.extended) {
            offset = wide_negation(ir, offset);
            sum.negate_a = false;
        }
        sum.a = shifted_left(ir, offset.high, op.shift);
        if (op.shift)
            sum.a = ir_or(ir, sum.a, shifted_right(ir, offset.low, 32 - op.shift));
    } else {
        sum.a = shifted_left(ir, a, op.shift);
    }
    ir_ref result = slf_maxwell_add(l, sum);
    write_register(l, op.d, result);
    if (op.pd != MAXWELL_PREDICATE_TRUE) {
        wide address = op.extended ? (wide){lower_half, result} : (wide){result, IR_ZERO};
        ir_ref is_shared = slf_maxwell_is_in_window(ir, address, READ_STATE(l, shared_window));
        write_predicate(l, op.pd, ir_negate(ir, is_shared));
    }
}

static ir_ref read_half_word(lowering *l, maxwell_source source, maxwell_half_word half) {
    ir_ref value = read_source(l, source);
    return half == MAXWELL_HALF_WORD_WHOLE
               ? value
               : slf_maxwell_field(l->ir, value, half == MAXWELL_HALF_WORD_H1 ? 16 : 0, 16, false);
}

// Two adders in a row. The first one's carry is kept in the overflow code, and .X takes both back.
static ir_ref add_three_with_carries(lowering *l, maxwell_iadd3 op, ir_ref a, ir_ref b, ir_ref c) {
    ir_builder *ir = l->ir;
    bool both_negated = op.a.negate && op.b.negate;
    ir_ref first_in = op.extended ? slf_maxwell_read_code(l, CODE_OVERFLOW)
                                  : ir_boolean(op.a.negate || op.b.negate);
    ir_ref second_in = op.extended ? slf_maxwell_read_code(l, CODE_CARRY) : ir_boolean(op.c.negate);
    a = op.a.negate ? ir_not(ir, a) : a;
    b = !op.b.negate ? b : both_negated && !op.extended ? ir_ineg(ir, b) : ir_not(ir, b);
    c = op.c.negate ? ir_not(ir, c) : c;
    ir_ref first = add_with_carry(ir, a, b, first_in),
           first_out = slf_maxwell_carries(ir, a, first_in, first);
    if (op.sum_shift == MAXWELL_SUM_SHIFT_RIGHT) {
        ir_ref bit_32 = ir_differ(ir, first_out, ir_boolean(op.a.negate != op.b.negate));
        first = shifted_right(ir, first, 16);
        first = ir_or(ir, first, word_if(ir, bit_32, 1 << 16));
    } else if (op.sum_shift == MAXWELL_SUM_SHIFT_LEFT) {
        first = shifted_left(ir, first, 16);
    }
    ir_ref sum = add_with_carry(ir, first, c, second_in);
    if (op.set_cc) {
        ir_ref codes[CODE_COUNT] = {
            [CODE_OVERFLOW] = op.sum_shift == MAXWELL_SUM_SHIFT_NONE ? first_out : IR_FALSE};
        codes[CODE_ZERO] = equals(ir, sum, 0);
        if (op.extended)
            codes[CODE_ZERO] = ir_both(ir, codes[CODE_ZERO], slf_maxwell_read_code(l, CODE_ZERO));
        codes[CODE_SIGN] = is_negative(ir, sum);
        codes[CODE_CARRY] = slf_maxwell_carries(ir, first, second_in, sum);
        slf_maxwell_set_codes(l, codes);
    }
    return sum;
}

LOWER(iadd3) {
    ir_builder *ir = l->ir;
    ir_ref a = read_half_word(l, op.a, op.a_half), b = read_half_word(l, op.b, op.b_half);
    ir_ref c = read_half_word(l, op.c, op.c_half);
    if (op.set_cc || op.extended || op.sum_shift == MAXWELL_SUM_SHIFT_RIGHT) {
        write_register(l, op.d, add_three_with_carries(l, op, a, b, c));
        return;
    }
    a = op.a.negate ? ir_ineg(ir, a) : a;
    ir_ref first = op.b.negate ? ir_isub(ir, a, b) : ir_iadd(ir, a, b);
    first = shifted_left(ir, first, op.sum_shift == MAXWELL_SUM_SHIFT_LEFT ? 16 : 0);
    write_register(l, op.d, op.c.negate ? ir_isub(ir, first, c) : ir_iadd(ir, first, c));
}

// Longer numbers go from the top word down. The codes say whether the words so far were equal, and
// if not, whether a was less.
static ir_ref extreme_of_longer(lowering *l, maxwell_imnmx op, ir_ref a, ir_ref b) {
    ir_builder *ir = l->ir;
    ir_ref is_less = less(ir, a, b, op.is_signed), is_equal = ir_ieq(ir, a, b);
    if (op.word_part != MAXWELL_WORD_PART_HIGH) {
        ir_ref was_equal = slf_maxwell_read_code(l, CODE_ZERO);
        is_less = ir_select(ir, was_equal, is_less, slf_maxwell_read_code(l, CODE_SIGN));
        is_equal = ir_both(ir, was_equal, is_equal);
    }
    if (op.set_cc)
        slf_maxwell_set_codes(l, (ir_ref[]){is_equal, is_less, IR_FALSE, IR_FALSE});
    return ir_select(ir, ir_differ(ir, is_less, read_condition(l, op.pc)), b, a);
}

LOWER(imnmx) {
    ir_builder *ir = l->ir;
    ir_ref a = read_source(l, op.a), b = read_source(l, op.b);
    if (op.word_part != MAXWELL_WORD_PART_WHOLE) {
        write_register(l, op.d, extreme_of_longer(l, op, a, b));
        return;
    }
    ir_ref wants_minimum = read_condition(l, op.pc);
    ir_ref minimum = wants_minimum == IR_FALSE ? IR_NONE : smaller(ir, a, b, op.is_signed);
    ir_ref maximum = wants_minimum == IR_TRUE ? IR_NONE : larger(ir, a, b, op.is_signed);
    write_integer(l, op.d, op.set_cc,
                  minimum && maximum ? ir_select(ir, wants_minimum, minimum, maximum)
                                     : minimum | maximum);
}
