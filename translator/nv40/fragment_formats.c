// The fragment unit's number formats: halves, sRGB, and fractions packed into a word.
#include "translator/nv40/fragment.h"

// The console rounds towards zero.
ir_ref slf_nv40_round_to_half(ir_builder *ir, ir_ref value) {
    if (!option_is_set(ir->context, SLF_OPTION_RELAXED_ARITHMETIC))
        return ir_cut_to_half(ir, value);
    return ir_and(ir, value, ir_splat(ir_word(ir, HALF_PRECISION_BITS), ir_lane_count(value)));
}

static ir_ref raised(ir_builder *ir, ir_ref base, float exponent) {
    return ir_exp2(ir, ir_times(ir, ir_log2(ir, base), exponent));
}

static ir_ref where_at_most(ir_builder *ir, ir_ref value, float bound, ir_ref yes, ir_ref no) {
    return ir_select(ir, ir_fle(ir, value, ir_float_like(ir, value, bound)), yes, no);
}

ir_ref slf_nv40_encode_srgb(ir_builder *ir, ir_ref linear) {
    linear = ir_saturate(ir, linear);
    ir_ref curve = ir_plus(ir, ir_times(ir, raised(ir, linear, 1 / 2.4F), 1.055F), -0.055F);
    return where_at_most(ir, linear, 0.0031308F, ir_times(ir, linear, 12.92F), curve);
}

ir_ref slf_nv40_decode_srgb(ir_builder *ir, ir_ref encoded) {
    ir_ref curve = raised(ir, over(ir, ir_plus(ir, encoded, 0.055F), 1.055F), 2.4F);
    return where_at_most(ir, encoded, 0.04045F, over(ir, encoded, 12.92F), curve);
}

// A field holds value * scale + zero. The fields fill the word, x's lowest.
typedef struct fraction_format {
    uint32_t bits;
    float scale, zero;
} fraction_format;

static const fraction_format unsigned_shorts = {16, 65535, 0}, unsigned_bytes = {8, 255, 0},
                             biased_bytes = {8, 127, 128};

static ir_ref pack_fractions(ir_builder *ir, ir_ref operand, const fraction_format *format) {
    uint32_t count = 32 / format->bits;
    ir_ref fields = ir_times(ir, ir_lanes(ir, operand, (1U << count) - 1), format->scale);
    if (format->zero > 0)
        fields = ir_plus(ir, fields, format->zero);
    fields = ir_clamped(ir, fields, 0, (float)((1U << format->bits) - 1));
    fields = ir_to_unsigned(ir, ir_round_even(ir, fields));
    ir_ref word = ir_lane(ir, fields, 0);
    for (uint32_t lane = 1; lane < count; lane++)
        word = ir_or(ir, word,
                     ir_shl(ir, ir_lane(ir, fields, lane), ir_word(ir, lane * format->bits)));
    return word;
}

// Two fields give xyxy.
static ir_ref unpack_fractions(ir_builder *ir, ir_ref word, const fraction_format *format) {
    ir_ref lanes[4], bits = ir_word(ir, format->bits);
    for (uint32_t lane = 0; lane < 4; lane++)
        lanes[lane] = ir_uextract(ir, word, ir_word(ir, lane * format->bits % 32), bits);
    ir_ref fields = ir_from_unsigned(ir, slf_ir_compose(ir, lanes, 4));
    return over(ir, format->zero > 0 ? ir_plus(ir, fields, -format->zero) : fields, format->scale);
}

ir_ref slf_nv40_pack(ir_builder *ir, nv40_fragment_op op, ir_ref operand) {
    switch (op) {
    case NV40_FRAGMENT_OP_PK2H:
        operand = slf_nv40_round_to_half(ir, ir_lanes(ir, operand, MASK_XY));
        return slf_ir_pack_halves(ir, ir_lane(ir, operand, 0), ir_lane(ir, operand, 1));
    case NV40_FRAGMENT_OP_PK2US: return pack_fractions(ir, operand, &unsigned_shorts);
    case NV40_FRAGMENT_OP_PK4B: return pack_fractions(ir, operand, &biased_bytes);
    case NV40_FRAGMENT_OP_PK4UB: return pack_fractions(ir, operand, &unsigned_bytes);
    default: return pack_fractions(ir, slf_nv40_encode_srgb(ir, operand), &unsigned_bytes);
    }
}

ir_ref slf_nv40_unpack(ir_builder *ir, nv40_fragment_op op, ir_ref word) {
    switch (op) {
    case NV40_FRAGMENT_OP_UP2H:
        return slf_ir_gather_vector(ir, ir_unpack_halves(ir, word), SWIZZLE_XYXY, MASK_XYZW);
    case NV40_FRAGMENT_OP_UP2US: return unpack_fractions(ir, word, &unsigned_shorts);
    case NV40_FRAGMENT_OP_UP4B: return unpack_fractions(ir, word, &biased_bytes);
    case NV40_FRAGMENT_OP_UP4UB: return unpack_fractions(ir, word, &unsigned_bytes);
    default: return slf_nv40_decode_srgb(ir, unpack_fractions(ir, word, &unsigned_bytes));
    }
}
