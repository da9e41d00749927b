// The six combiners, each with a half for colour and a half for alpha, and their buffer.
#include "translator/pica/fragment.h"

typedef struct combiner {
    pica_fragment *f;
    uint32_t number;
    ir_ref previous, buffer;
} combiner;

static ir_ref source_color(const combiner *c, pica_input source) {
    size_t constant = offsetof(slf_pica_fragment_state, combiner_colors) + 16 * (size_t)c->number;
    switch (source) {
    case PICA_INPUT_BUFFER: return c->buffer;
    case PICA_INPUT_CONSTANT: return ir_uniform_words(c->f->ir, c->f->state, constant, 4);
    case PICA_INPUT_PREVIOUS: return c->previous;
    default:
        if (source > PICA_INPUT_PROCEDURAL)
            slf_pica_refuse_setting(c->f, "combiner source", source);
        return c->f->colors[source];
    }
}

// The lowest bit of an operand inverts it, and the others choose its lanes.
static ir_ref operand_of(const combiner *c, uint32_t half, ir_ref color, uint32_t operand) {
    enum {
        UNDEFINED = -1,
        RED = 0x00,
        GREEN = 0x55,
        BLUE = 0xaa,
        ALPHA = 0xff,
        EACH = SWIZZLE_XYZW
    };
    static const int16_t swizzles[HALF_COUNT][8] = {
        [HALF_COLOR] = {EACH, ALPHA, RED, UNDEFINED, GREEN, UNDEFINED, BLUE, UNDEFINED},
        [HALF_ALPHA] = {ALPHA, RED, GREEN, BLUE, UNDEFINED, UNDEFINED, UNDEFINED, UNDEFINED},
    };
    if (operand / 2 >= COUNT_OF(swizzles[0]) || swizzles[half][operand / 2] == UNDEFINED)
        slf_pica_refuse_setting(c->f, "combiner operand", operand);
    ir_builder *ir = c->f->ir;
    ir_ref lanes = slf_ir_gather_vector(ir, color, (uint32_t)swizzles[half][operand / 2],
                                        half == HALF_COLOR ? MASK_XYZ : MASK_W);
    return operand % 2 ? taken_from(ir, FULL_BYTE, lanes) : lanes;
}

static ir_ref from_product(ir_builder *ir, ir_ref product) {
    return ir_round_even(ir, ir_times(ir, product, 1 / FULL_BYTE));
}

static ir_ref saturating_sum(ir_builder *ir, ir_ref a, ir_ref b) {
    return at_most(ir, ir_fadd(ir, a, b), FULL_BYTE);
}

// Each byte stands for a number from -1 to 1.
static ir_ref dot3(ir_builder *ir, ir_ref a, ir_ref b) {
    ir_ref first = ir_plus(ir, a, -FULL_BYTE / 2), second = ir_plus(ir, b, -FULL_BYTE / 2);
    ir_ref sum = ir_round_even(ir, ir_times(ir, ir_dot(ir, first, second), 4 / FULL_BYTE));
    return ir_splat(ir_clamped(ir, sum, 0, FULL_BYTE), 3);
}

static ir_ref apply_function(const combiner *c, pica_function function, const ir_ref in[3]) {
    ir_builder *ir = c->f->ir;
    switch (function) {
    case PICA_FUNCTION_REPLACE: return in[0];
    case PICA_FUNCTION_MODULATE: return from_product(ir, ir_fmul(ir, in[0], in[1]));
    case PICA_FUNCTION_ADD: return saturating_sum(ir, in[0], in[1]);
    case PICA_FUNCTION_ADD_SIGNED:
        return ir_clamped(ir, ir_plus(ir, ir_fadd(ir, in[0], in[1]), -128), 0, FULL_BYTE);
    case PICA_FUNCTION_INTERPOLATE:
        return ir_fadd(ir, in[1], from_product(ir, ir_fmul(ir, ir_fsub(ir, in[0], in[1]), in[2])));
    case PICA_FUNCTION_SUBTRACT: return ir_clamped(ir, ir_fsub(ir, in[0], in[1]), 0, FULL_BYTE);
    case PICA_FUNCTION_MULTIPLY_ADD:
        return saturating_sum(ir, from_product(ir, ir_fmul(ir, in[0], in[1])), in[2]);
    case PICA_FUNCTION_ADD_MULTIPLY:
        return from_product(ir, ir_fmul(ir, saturating_sum(ir, in[0], in[1]), in[2]));
    case PICA_FUNCTION_DOT3_RGB:
    case PICA_FUNCTION_DOT3_RGBA:
        // Alpha has no dot product of its own.
        return ir_lane_count(in[0]) == 3 ? dot3(ir, in[0], in[1]) : IR_ZERO;
    }
    slf_pica_refuse_setting(c->f, "combiner function", function);
}

static ir_ref combine_half(const combiner *c, uint32_t half) {
    const combiner_form *form = &c->f->form.combiners[c->number][half];
    ir_ref inputs[3] = {0};
    for (uint32_t i = 0; i < pica_input_count(form->function); i++)
        inputs[i] = operand_of(c, half, source_color(c, form->sources[i]), form->operands[i]);
    return apply_function(c, form->function, inputs);
}

static ir_ref scale_half(const combiner *c, uint32_t half, ir_ref value) {
    uint32_t scale_log2 = c->f->form.combiners[c->number][half].scale_log2;
    if (scale_log2 > 2)
        slf_pica_refuse_setting(c->f, "combiner scale", scale_log2);
    ir_builder *ir = c->f->ir;
    return scale_log2 ? at_most(ir, ir_times(ir, value, (float)(1 << scale_log2)), FULL_BYTE)
                      : value;
}

// The buffer lags by one combiner: the first sees zero, and the second its starting colour.
ir_ref slf_pica_combine(pica_fragment *f) {
    ir_builder *ir = f->ir;
    ir_ref zero = ir_splat(IR_ZERO, 4), saved = STATE(f, buffer_color, 4);
    combiner c = {f, 0, zero, zero};
    for (; c.number < SLF_PICA_COMBINER_COUNT; c.number++) {
        ir_ref color = combine_half(&c, HALF_COLOR);
        ir_ref alpha = f->form.combiners[c.number][HALF_COLOR].function == PICA_FUNCTION_DOT3_RGBA
                           ? ir_lane(ir, color, 0)
                           : combine_half(&c, HALF_ALPHA);
        color = scale_half(&c, HALF_COLOR, color);
        alpha = scale_half(&c, HALF_ALPHA, alpha);
        c.previous = ir_with_w(ir, color, alpha);
        c.buffer = saved;
        saved = ir_with_w(ir, bit_is_set(f->form.saves[HALF_COLOR], c.number) ? color : saved,
                          bit_is_set(f->form.saves[HALF_ALPHA], c.number) ? alpha
                                                                          : ir_lane(ir, saved, 3));
    }
    return c.previous;
}
