// Iterated blending: a short program of the blending unit, which here ends the fragment shader.
//
// Each pass works on three channels apart. Its result is the next one's "previous", and the last
// one's is the colour.
#include "isa/maxwell_blend.h"
#include "translator/maxwell/attributes.h"
#include "translator/maxwell/rounding.h"

enum { CHANNELS = 3, ALPHA = 3, PREVIOUS = BLEND_OUTPUT_NONE };

typedef struct blender {
    lowering *l;
    ir_ref source, target;
    ir_ref results[PREVIOUS + 1][CHANNELS]; // By blend_output.
    ir_ref tested[CHANNELS];                // What last set the condition codes.
    ir_ref alpha;
} blender;

static ir_ref read_target(lowering *l, bool is_multisampled) {
    ir_builder *ir = l->ir;
    slf_resource texture = {.kind = SLF_RESOURCE_TEXTURE,
                            .role = SLF_ROLE_UNIT,
                            .flags = is_multisampled ? SLF_RESOURCE_MULTISAMPLED : 0,
                            .binding = IR_NEXT_BINDING};
    ir_texture_access access = {IR_FETCH,
                                .resource = ir_resource(ir, slf_ir_declare_resource(ir, texture))};
    ir_ref position = ir_builtin(ir, SLF_BUILTIN_FRAG_COORD);
    access.coordinates =
        ir_to_signed(ir, ir_pair(ir, ir_lane(ir, position, 0), ir_lane(ir, position, 1)));
    access.level = is_multisampled ? ir_builtin(ir, SLF_BUILTIN_SAMPLE_ID) : IR_ZERO;
    return slf_ir_texture(ir, &access);
}

static ir_ref read_operand(const blender *b, blend_operand operand, uint32_t constant,
                           uint32_t channel) {
    ir_builder *ir = b->l->ir;
    switch (operand) {
    case BLEND_OPERAND_ONE: return IR_ONE_FLOAT;
    case BLEND_OPERAND_SRC_RGB: return ir_lane(ir, b->source, channel);
    case BLEND_OPERAND_SRC_AAA: return ir_lane(ir, b->source, ALPHA);
    case BLEND_OPERAND_ONE_MINUS_SRC_AAA:
        return ir_fsub(ir, IR_ONE_FLOAT, ir_lane(ir, b->source, ALPHA));
    case BLEND_OPERAND_DEST_RGB: return ir_lane(ir, b->target, channel);
    case BLEND_OPERAND_DEST_AAA: return ir_lane(ir, b->target, ALPHA);
    case BLEND_OPERAND_ONE_MINUS_DEST_AAA:
        return ir_fsub(ir, IR_ONE_FLOAT, ir_lane(ir, b->target, ALPHA));
    case BLEND_OPERAND_TEMP0_RGB:
    case BLEND_OPERAND_TEMP1_RGB:
    case BLEND_OPERAND_TEMP2_RGB:
    case BLEND_OPERAND_PBR_RGB: return b->results[operand - BLEND_OPERAND_TEMP0_RGB][channel];
    case BLEND_OPERAND_CONSTANT_RGB: {
        uint32_t half =
            slf_ask(b->l->context, SLF_ASK_MAXWELL_BLEND_CONSTANT, 4 * constant + channel, 0);
        return ir_lane(ir, ir_unpack_halves(ir, ir_word(ir, half)), 0);
    }
    default: return IR_ZERO;
    }
}

// Programs divide by an alpha of zero, and multiply the infinity away.
static ir_ref multiply(ir_builder *ir, ir_ref a, ir_ref b) {
    return b == IR_ZERO ? b : slf_maxwell_zero_for_zero(ir, a, b, ir_fmul(ir, a, b));
}

static ir_ref compute(const blender *b, blend_pass_fields pass, uint32_t channel) {
    // The first factor of each product has fewer choices.
    static const blend_operand factors[] = {BLEND_OPERAND_SRC_RGB,   BLEND_OPERAND_DEST_RGB,
                                            BLEND_OPERAND_SRC_AAA,   BLEND_OPERAND_DEST_AAA,
                                            BLEND_OPERAND_TEMP0_RGB, BLEND_OPERAND_TEMP1_RGB,
                                            BLEND_OPERAND_TEMP2_RGB, BLEND_OPERAND_PBR_RGB};
    ir_builder *ir = b->l->ir;
    ir_ref x = read_operand(b, factors[pass.a], pass.constant, channel);
    ir_ref y = read_operand(b, pass.b, pass.constant, channel);
    ir_ref z = read_operand(b, factors[pass.c], pass.constant, channel);
    ir_ref w = read_operand(b, pass.d, pass.constant, channel);
    if (pass.operation <= BLEND_OPERATION_SUB_PRODUCTS) {
        y = multiply(ir, x, y);
        w = multiply(ir, z, w);
    }
    switch (pass.operation) {
    case BLEND_OPERATION_MIN: return ir_fmin(ir, x, y);
    case BLEND_OPERATION_MAX: return ir_fmax(ir, x, y);
    case BLEND_OPERATION_RCP: return ir_fdiv(ir, IR_ONE_FLOAT, x);
    case BLEND_OPERATION_ADD_PRODUCTS:
    case BLEND_OPERATION_ADD: return ir_fadd(ir, y, w);
    default: return ir_fsub(ir, y, w);
    }
}

static ir_ref passes_test(const blender *b, blend_test test, uint32_t channel) {
    static const maxwell_float_compare comparisons[] = {
        MAXWELL_FLOAT_COMPARE_F,  MAXWELL_FLOAT_COMPARE_T,  MAXWELL_FLOAT_COMPARE_EQ,
        MAXWELL_FLOAT_COMPARE_NE, MAXWELL_FLOAT_COMPARE_LT, MAXWELL_FLOAT_COMPARE_LE,
        MAXWELL_FLOAT_COMPARE_GT, MAXWELL_FLOAT_COMPARE_GE};
    return slf_maxwell_compare_floats(b->l->ir, comparisons[test], b->tested[channel], IR_ZERO);
}

static uint32_t swizzled_channel(blend_order swizzle, uint32_t channel) {
    switch (swizzle) {
    case BLEND_ORDER_GBR: return (channel + 1) % CHANNELS;
    case BLEND_ORDER_RRR:
    case BLEND_ORDER_GGG:
    case BLEND_ORDER_BBB: return swizzle - BLEND_ORDER_RRR;
    default: return channel;
    }
}

static void run_pass(blender *b, uint32_t word) {
    ir_builder *ir = b->l->ir;
    blend_pass_fields pass = blend_read_pass(word);
    if (!blend_operation_is_valid(pass.operation) || !blend_order_is_valid(pass.swizzle) ||
        !blend_operand_is_valid(pass.b) || !blend_operand_is_valid(pass.d))
        slf_refuse(b->l->context, SLF_ERROR_MALFORMED, "0x%08x is not a pass of iterated blending",
                   word);
    ir_ref values[CHANNELS];
    for (uint32_t channel = 0; channel < CHANNELS; channel++)
        values[channel] = compute(b, pass, channel);
    if (pass.swizzle == BLEND_ORDER_R_TO_A)
        b->alpha = ir_select(ir, passes_test(b, pass.test, 0), values[0], b->alpha);
    for (uint32_t channel = 0; channel < CHANNELS; channel++) {
        if (pass.only_channel && pass.only_channel != channel + 1)
            continue;
        ir_ref holds = passes_test(b, pass.test, channel),
               value = values[swizzled_channel(pass.swizzle, channel)];
        ir_ref *written[] = {&b->results[PREVIOUS][channel],
                             pass.output == BLEND_OUTPUT_NONE ? NULL
                                                              : &b->results[pass.output][channel],
                             pass.set_cc ? &b->tested[channel] : NULL};
        for (size_t i = 0; i < COUNT_OF(written); i++)
            if (written[i])
                *written[i] = ir_select(ir, holds, value, *written[i]);
    }
}

ir_ref slf_maxwell_blend(lowering *l, ir_ref color) {
    ir_builder *ir = l->ir;
    uint32_t how = slf_ask(l->context, SLF_ASK_MAXWELL_BLENDING, 0, 0);
    blender b = {l, .source = how & SLF_MAXWELL_BLENDING_CLAMPED ? ir_saturate(ir, color) : color};
    b.target = read_target(l, how & SLF_MAXWELL_BLENDING_MULTISAMPLED);
    b.alpha = ir_lane(ir, b.source, ALPHA);
    for (uint32_t channel = 0; channel < CHANNELS; channel++) {
        b.tested[channel] = IR_ZERO;
        for (uint32_t output = 0; output <= PREVIOUS; output++)
            b.results[output][channel] = IR_ZERO;
    }
    for (uint32_t pass = 0; pass < (how & SLF_MAXWELL_MOST_BLEND_PASSES); pass++)
        run_pass(&b, slf_ask(l->context, SLF_ASK_MAXWELL_BLEND_PASS, pass, 0));
    const ir_ref *last = b.results[PREVIOUS];
    return slf_ir_vector4(ir, last[0], last[1], last[2],
                          how & SLF_MAXWELL_BLENDING_ALPHA ? b.alpha : ir_lane(ir, color, ALPHA));
}
