#include "translator/nv40/arithmetic.h"

// A NaN passes only "not equal".
static ir_ref compare(ir_builder *ir, nv40_test test, ir_ref a, ir_ref b) {
    switch (test) {
    case TEST_LT: return ir_flt(ir, a, b);
    case TEST_LE: return ir_fle(ir, a, b);
    case TEST_GT: return ir_flt(ir, b, a);
    case TEST_GE: return ir_fle(ir, b, a);
    case TEST_EQ: return ir_feq(ir, a, b);
    default: return ir_fne_or_nan(ir, a, b);
    }
}

ir_ref slf_nv40_set_on(ir_builder *ir, nv40_test test, ir_ref a, ir_ref b) {
    return ir_one_if(ir, compare(ir, test, a, b));
}

ir_ref slf_nv40_distance_vector(ir_builder *ir, ir_ref a, ir_ref b) {
    return vector_of(ir, IR_ONE_FLOAT, ir_fmul(ir, ir_lane(ir, a, 1), ir_lane(ir, b, 1)),
                     ir_lane(ir, a, 2), ir_lane(ir, b, 3));
}

ir_ref slf_nv40_power(ir_builder *ir, ir_ref base, ir_ref exponent) {
    ir_ref power = ir_exp2(ir, ir_fmul(ir, exponent, ir_log2(ir, base)));
    return ir_select(ir, ir_feq(ir, exponent, IR_ZERO), IR_ONE_FLOAT, power);
}

ir_ref slf_nv40_lighting(ir_builder *ir, ir_ref operand) {
    const float most_shininess = 128 - 0x1p-8F;
    ir_ref diffuse = ir_fmax(ir, ir_lane(ir, operand, 0), IR_ZERO);
    ir_ref highlight = ir_fmax(ir, ir_lane(ir, operand, 1), IR_ZERO);
    ir_ref shininess = ir_clamped(ir, ir_lane(ir, operand, 3), -most_shininess, most_shininess);
    ir_ref specular = slf_nv40_power(ir, highlight, shininess);
    specular = ir_select(ir, ir_flt(ir, IR_ZERO, diffuse), specular, IR_ZERO);
    return vector_of(ir, IR_ONE_FLOAT, diffuse, specular, IR_ONE_FLOAT);
}

ir_ref slf_nv40_lanes_passing(ir_builder *ir, nv40_condition condition, uint32_t mask) {
    ir_ref results = ir_gather_register(ir, condition.x, condition.swizzle, mask);
    return compare(ir, condition.test, results, ir_float_like(ir, results, 0));
}

ir_ref slf_nv40_any_lane_passes(ir_builder *ir, nv40_condition condition) {
    if (condition.test == TEST_NEVER || condition.test == TEST_ALWAYS)
        return ir_boolean(condition.test == TEST_ALWAYS);
    uint32_t lanes = 0;
    for (uint32_t lane = 0; lane < 4; lane++)
        lanes |= 1U << swizzle_lane(condition.swizzle, lane);
    ir_ref any = IR_NONE;
    for (; lanes; lanes &= lanes - 1) {
        ir_ref passes =
            compare(ir, condition.test, ir_read(ir, condition.x + lowest_bit(lanes)), IR_ZERO);
        any = any ? ir_either(ir, any, passes) : passes;
    }
    return any;
}

ir_ref slf_nv40_choose(ir_builder *ir, ir_ref index, uint32_t wanted, ir_ref chosen,
                       ir_ref otherwise) {
    ir_ref is_wanted = ir_ieq(ir, index, ir_word(ir, wanted));
    return merged(ir, ir_splat(is_wanted, ir_lane_count(otherwise)), chosen, otherwise);
}

uint32_t slf_nv40_declare_buffer(ir_builder *ir, uint32_t binding, size_t size) {
    slf_resource buffer = {
        .kind = SLF_RESOURCE_UNIFORM_BUFFER,
        .role = binding == SLF_NV40_STATE_BINDING ? SLF_ROLE_STATE : SLF_ROLE_CONSTANTS,
        .binding = binding,
        .size = (uint32_t)size,
    };
    return slf_ir_declare_resource(ir, buffer);
}

ir_ref slf_nv40_texture_unit(ir_builder *ir, uint32_t unit, slf_dimension dimension,
                             bool compares) {
    slf_resource texture = {
        .kind = SLF_RESOURCE_TEXTURE,
        .role = SLF_ROLE_UNIT,
        .dimension = (uint8_t)dimension,
        .flags = compares ? SLF_RESOURCE_DEPTH_COMPARE : 0,
        .slot = (uint16_t)unit,
        .binding = unit,
    };
    return ir_resource(ir, slf_ir_declare_resource(ir, texture));
}
