// Bit fields, and 64-bit integers, from operations on words.
#include "translator/maxwell/words.h"

enum { DEEPEST_ALIGNMENT_SEARCH = 4 };

ir_ref slf_maxwell_field(ir_builder *ir, ir_ref value, uint32_t first, uint32_t count,
                         bool is_signed) {
    if (count == 32)
        return value;
    if (first == 0 && !is_signed)
        return masked(ir, value, (1U << count) - 1);
    ir_ref position = ir_word(ir, first);
    if (first + count == 32)
        return is_signed ? ir_sar(ir, value, position) : ir_shr(ir, value, position);
    ir_ref length = ir_word(ir, count);
    return is_signed ? ir_sextract(ir, value, position, length)
                     : ir_uextract(ir, value, position, length);
}

ir_ref slf_maxwell_with_field(ir_builder *ir, ir_ref base, ir_ref value, uint32_t first,
                              uint32_t count) {
    if (count == 32)
        return value;
    ir_ref position = ir_word(ir, first);
    return ir_insert(ir, base, value, position, ir_word(ir, count));
}

ir_ref slf_maxwell_carries(ir_builder *ir, ir_ref addend, ir_ref carry_in, ir_ref sum) {
    if (carry_in == IR_FALSE)
        return ir_ult(ir, sum, addend);
    ir_ref reaches = ir_ule(ir, sum, addend);
    return carry_in == IR_TRUE ? reaches
                               : ir_select(ir, carry_in, reaches, ir_ult(ir, sum, addend));
}

ir_ref slf_maxwell_overflows(ir_builder *ir, ir_ref a, ir_ref b, ir_ref sum) {
    ir_ref a_differs = ir_xor(ir, a, sum);
    return is_negative(ir, ir_and(ir, a_differs, ir_xor(ir, b, sum)));
}

ir_ref slf_maxwell_pick(ir_builder *ir, const ir_ref *values, uint32_t count, ir_ref index) {
    if (count == 1)
        return values[0];
    ir_ref is_odd = has_bits(ir, index, 1), low = ir_select(ir, is_odd, values[1], values[0]);
    if (count == 2)
        return low;
    ir_ref high = ir_select(ir, is_odd, values[3], values[2]);
    return ir_select(ir, has_bits(ir, index, 2), high, low);
}

static uint32_t misalignment(const ir_builder *ir, ir_ref address, uint32_t depth) {
    const ir_node *node = ir_node_of(ir, address);
    if (node->op == IR_CONSTANT)
        return node->operands[0] % 16;
    if (node->op == IR_SHL)
        return ir_is_constant(node->operands[1]) && ir_bits(ir, node->operands[1]) >= 4
                   ? 0
                   : UNKNOWN_ALIGNMENT;
    bool is_sum = node->op == IR_IADD || node->op == IR_ISUB;
    if (depth == DEEPEST_ALIGNMENT_SEARCH || !(is_sum || node->op == IR_IMUL || node->op == IR_AND))
        return UNKNOWN_ALIGNMENT;
    uint32_t a = misalignment(ir, node->operands[0], depth + 1);
    uint32_t b = misalignment(ir, node->operands[1], depth + 1);
    if (!is_sum)
        return a && b ? UNKNOWN_ALIGNMENT : 0;
    if (a == UNKNOWN_ALIGNMENT || b == UNKNOWN_ALIGNMENT)
        return UNKNOWN_ALIGNMENT;
    return (node->op == IR_IADD ? a + b : a - b) % 16;
}

uint32_t slf_maxwell_misalignment(const ir_builder *ir, ir_ref address) {
    return misalignment(ir, address, 0);
}

wide slf_maxwell_wide_constant(ir_builder *ir, uint64_t bits) {
    ir_ref low = ir_word(ir, (uint32_t)bits);
    return (wide){low, ir_word(ir, (uint32_t)(bits >> 32))};
}

wide slf_maxwell_wide_select(ir_builder *ir, ir_ref condition, wide yes, wide no) {
    ir_ref low = ir_select(ir, condition, yes.low, no.low);
    return (wide){low, ir_select(ir, condition, yes.high, no.high)};
}

wide slf_maxwell_wide_sum(ir_builder *ir, wide a, wide b) {
    ir_ref low = ir_iadd(ir, a.low, b.low), carry = word_if(ir, ir_ult(ir, low, a.low), 1);
    return (wide){low, ir_iadd(ir, ir_iadd(ir, a.high, b.high), carry)};
}

wide slf_maxwell_wide_difference(ir_builder *ir, wide a, wide b) {
    ir_ref low = ir_isub(ir, a.low, b.low), borrow = word_if(ir, ir_ult(ir, a.low, b.low), 1);
    return (wide){low, ir_isub(ir, ir_isub(ir, a.high, b.high), borrow)};
}

wide slf_maxwell_wide_magnitude(ir_builder *ir, wide value) {
    wide negation = wide_negation(ir, value);
    return slf_maxwell_wide_select(ir, is_negative(ir, value.high), negation, value);
}

ir_ref slf_maxwell_wide_less(ir_builder *ir, wide a, wide b, bool is_signed) {
    ir_ref by_low = ir_ult(ir, a.low, b.low), by_high = less(ir, a.high, b.high, is_signed);
    return ir_select(ir, ir_ieq(ir, a.high, b.high), by_low, by_high);
}

// Of a shift by `count` modulo 32, which gave `near` and `far`: the word that moved away from the
// other is `far`. Chooses what each word holds after the whole count.
static wide after_whole_words(ir_builder *ir, ir_ref count, ir_ref near, ir_ref far, ir_ref fill) {
    ir_ref is_short = is_below(ir, count, 32);
    ir_ref if_long = ir_select(ir, is_below(ir, count, 64), far, fill);
    return slf_maxwell_wide_select(ir, is_short, (wide){near, far}, (wide){if_long, fill});
}

// Bits cross between the words in two steps, as no single shift may be by 32.
wide slf_maxwell_wide_left(ir_builder *ir, wide value, ir_ref count) {
    ir_ref part = masked(ir, count, 31), rest = ir_xor(ir, part, ir_word(ir, 31));
    ir_ref crossing = ir_shr(ir, shifted_right(ir, value.low, 1), rest);
    ir_ref near = ir_or(ir, ir_shl(ir, value.high, part), crossing);
    wide swapped = after_whole_words(ir, count, near, ir_shl(ir, value.low, part), IR_ZERO);
    return (wide){swapped.high, swapped.low};
}

wide slf_maxwell_wide_right(ir_builder *ir, wide value, ir_ref count, bool is_signed) {
    ir_ref part = masked(ir, count, 31), rest = ir_xor(ir, part, ir_word(ir, 31));
    ir_ref crossing = ir_shl(ir, shifted_left(ir, value.high, 1), rest);
    ir_ref near = ir_or(ir, ir_shr(ir, value.low, part), crossing);
    ir_ref far = is_signed ? ir_sar(ir, value.high, part) : ir_shr(ir, value.high, part);
    return after_whole_words(ir, count, near, far, extended(ir, value.high, is_signed).high);
}

ir_ref slf_maxwell_wide_clamp(ir_builder *ir, wide value, uint32_t bits, bool to_signed) {
    uint64_t most = (UINT64_C(1) << (bits - to_signed)) - 1;
    wide top = slf_maxwell_wide_constant(ir, most);
    wide bottom = slf_maxwell_wide_constant(ir, to_signed ? ~most : 0);
    ir_ref capped = ir_select(ir, slf_maxwell_wide_less(ir, top, value, true), top.low, value.low);
    return ir_select(ir, slf_maxwell_wide_less(ir, value, bottom, true), bottom.low, capped);
}
