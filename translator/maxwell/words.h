// Shorthand for IR on words with constants, and on 64-bit integers held as two words.
#ifndef TRANSLATOR_MAXWELL_WORDS_H
#define TRANSLATOR_MAXWELL_WORDS_H

#include "translator/ir/formulas.h"

#define SIGN_BIT 0x80000000U

static inline ir_ref plus(ir_builder *ir, ir_ref value, uint32_t amount) {
    return amount ? ir_iadd(ir, value, ir_word(ir, amount)) : value;
}

static inline ir_ref masked(ir_builder *ir, ir_ref value, uint32_t mask) {
    return ir_and(ir, value, ir_word(ir, mask));
}

static inline ir_ref at_most(ir_builder *ir, ir_ref value, uint32_t limit) {
    return ir_umin(ir, value, ir_word(ir, limit));
}

static inline ir_ref shifted_left(ir_builder *ir, ir_ref value, uint32_t count) {
    return count ? ir_shl(ir, value, ir_word(ir, count)) : value;
}

static inline ir_ref shifted_right(ir_builder *ir, ir_ref value, uint32_t count) {
    return count ? ir_shr(ir, value, ir_word(ir, count)) : value;
}

// All ones for a negative number, and otherwise zero.
static inline ir_ref sign_fill(ir_builder *ir, ir_ref value) {
    return ir_sar(ir, value, ir_word(ir, 31));
}

static inline ir_ref equals(ir_builder *ir, ir_ref value, uint32_t bits) {
    return ir_ieq(ir, value, ir_word(ir, bits));
}

static inline ir_ref is_below(ir_builder *ir, ir_ref value, uint32_t limit) {
    return ir_ult(ir, value, ir_word(ir, limit));
}

static inline ir_ref is_negative(ir_builder *ir, ir_ref value) {
    return ir_slt(ir, value, IR_ZERO);
}

static inline ir_ref has_bits(ir_builder *ir, ir_ref value, uint32_t mask) {
    return ir_ine(ir, masked(ir, value, mask), IR_ZERO);
}

// Whether `sum`, of `addend`, another word and the carry in, carried out.
ir_ref slf_maxwell_carries(ir_builder *ir, ir_ref addend, ir_ref carry_in, ir_ref sum);

// Whether the sum's sign is not that of two addends that agree.
ir_ref slf_maxwell_overflows(ir_builder *ir, ir_ref a, ir_ref b, ir_ref sum);

// The number of the lowest bit that is set, or -1.
static inline ir_ref first_bit(ir_builder *ir, ir_ref value) {
    return ir_ufind_msb(ir, ir_and(ir, value, ir_ineg(ir, value)));
}

// `bits` if the condition holds, and otherwise zero.
static inline ir_ref word_if(ir_builder *ir, ir_ref condition, uint32_t bits) {
    return ir_select(ir, condition, ir_word(ir, bits), IR_ZERO);
}

static inline ir_ref replaced_if(ir_builder *ir, ir_ref condition, uint32_t bits, ir_ref value) {
    return ir_select(ir, condition, ir_word(ir, bits), value);
}

static inline ir_ref less(ir_builder *ir, ir_ref a, ir_ref b, bool is_signed) {
    return is_signed ? ir_slt(ir, a, b) : ir_ult(ir, a, b);
}

static inline ir_ref smaller(ir_builder *ir, ir_ref a, ir_ref b, bool is_signed) {
    return is_signed ? ir_smin(ir, a, b) : ir_umin(ir, a, b);
}

static inline ir_ref larger(ir_builder *ir, ir_ref a, ir_ref b, bool is_signed) {
    return is_signed ? ir_smax(ir, a, b) : ir_umax(ir, a, b);
}

// The field is inside the word, and not empty.
ir_ref slf_maxwell_field(ir_builder *ir, ir_ref value, uint32_t first, uint32_t count,
                         bool is_signed);
ir_ref slf_maxwell_with_field(ir_builder *ir, ir_ref base, ir_ref value, uint32_t first,
                              uint32_t count);

// One of `count` values, a power of two up to four, by the low bits of `index`.
ir_ref slf_maxwell_pick(ir_builder *ir, const ir_ref *values, uint32_t count, ir_ref index);

// The address modulo 16, if it is the same on every run; else UNKNOWN_ALIGNMENT.
enum { UNKNOWN_ALIGNMENT = 16 };
uint32_t slf_maxwell_misalignment(const ir_builder *ir, ir_ref address);

typedef struct wide {
    ir_ref low, high;
} wide;

static inline wide extended(ir_builder *ir, ir_ref value, bool is_signed) {
    return (wide){value, is_signed ? sign_fill(ir, value) : IR_ZERO};
}

static inline wide bits_of_double(ir_builder *ir, ir_ref value) {
    ir_ref words = ir_unpack_double(ir, value);
    return (wide){ir_lane(ir, words, 0), ir_lane(ir, words, 1)};
}

wide slf_maxwell_wide_constant(ir_builder *ir, uint64_t bits);
wide slf_maxwell_wide_select(ir_builder *ir, ir_ref condition, wide yes, wide no);
wide slf_maxwell_wide_sum(ir_builder *ir, wide a, wide b);
wide slf_maxwell_wide_difference(ir_builder *ir, wide a, wide b);
wide slf_maxwell_wide_magnitude(ir_builder *ir, wide value);
ir_ref slf_maxwell_wide_less(ir_builder *ir, wide a, wide b, bool is_signed);

static inline wide wide_negation(ir_builder *ir, wide value) {
    return slf_maxwell_wide_difference(ir, (wide){IR_ZERO, IR_ZERO}, value);
}

static inline ir_ref wide_equals(ir_builder *ir, wide a, wide b) {
    ir_ref low = ir_ieq(ir, a.low, b.low);
    return ir_both(ir, low, ir_ieq(ir, a.high, b.high));
}

// `count` is 0 to 64.
wide slf_maxwell_wide_left(ir_builder *ir, wide value, ir_ref count);
wide slf_maxwell_wide_right(ir_builder *ir, wide value, ir_ref count, bool is_signed);

// Clamps a signed number to the range of an integer of 8 to 32 bits.
ir_ref slf_maxwell_wide_clamp(ir_builder *ir, wide value, uint32_t bits, bool to_signed);

#endif
