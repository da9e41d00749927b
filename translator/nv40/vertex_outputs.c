// What leaves a vertex shader, with the viewport, the point size and the clip planes applied.
#include "translator/nv40/vertex.h"

static ir_ref output_lanes(vertex_lowering *v, uint32_t output, uint32_t mask) {
    return ir_gather_register(v->ir, v->outputs + 4 * output, SWIZZLE_XYZW, mask);
}

// Games draw in several passes with an equal-depth test, so the position is invariant.
static void store_position(vertex_lowering *v) {
    ir_builder *ir = v->ir;
    ir_ref xyz = output_lanes(v, SLF_NV40_OUTPUT_POSITION, MASK_XYZ);
    ir_ref w = output_lanes(v, SLF_NV40_OUTPUT_POSITION, MASK_W);
    xyz =
        ir_fmul(ir, xyz,
                ir_uniform_words(ir, v->state, offsetof(slf_nv40_vertex_state, position_scale), 3));
    ir_ref offset =
        ir_uniform_words(ir, v->state, offsetof(slf_nv40_vertex_state, position_offset), 3);
    ir_ref position = ir_with_w(ir, ir_fadd(ir, xyz, ir_scaled(ir, offset, w)), w);
    slf_port port = slf_ir_builtin_port(SLF_BUILTIN_POSITION);
    port.flags |= SLF_PORT_INVARIANT;
    ir_store_output(ir, slf_ir_declare_output(ir, port),
                    slf_ir_to_callers_clip_space(ir, position));
}

static void store_point_size(vertex_lowering *v) {
    ir_builder *ir = v->ir;
    ir_ref size = state_word(v, offsetof(slf_nv40_vertex_state, point_size));
    if (v->written[SLF_NV40_OUTPUT_POINT_SIZE] & MASK_X) {
        ir_ref is_own = state_word(v, offsetof(slf_nv40_vertex_state, program_sets_point_size));
        size = slf_nv40_choose(ir, is_own, 0, size,
                               output_lanes(v, SLF_NV40_OUTPUT_POINT_SIZE, MASK_X));
    }
    ir_store_builtin(ir, SLF_BUILTIN_POINT_SIZE, size);
}

static void store_clip_distances(vertex_lowering *v) {
    ir_builder *ir = v->ir;
    uint32_t planes = (uint32_t)(v->written[SLF_NV40_OUTPUT_FOG] >> 1 |
                                 v->written[SLF_NV40_OUTPUT_POINT_SIZE] >> 1 << 3);
    if (!planes || (!host_has(ir->context, SLF_FEATURE_CLIP_DISTANCE) &&
                    !slf_ask(ir->context, SLF_ASK_NV40_CLIPS, 0, 0)))
        return;
    slf_require(ir->context, SLF_FEATURE_CLIP_DISTANCE);
    slf_port array = slf_ir_builtin_port(SLF_BUILTIN_CLIP_DISTANCE);
    array.elements = (uint8_t)(highest_bit(planes) + 1);
    uint32_t port = slf_ir_declare_output(ir, array);
    for (uint32_t plane = 0; plane < array.elements; plane++) {
        ir_ref distance = IR_ZERO;
        if (bit_is_set(planes, plane)) {
            ir_ref sign =
                state_word(v, offsetof(slf_nv40_vertex_state, clip_signs) + plane * sizeof(float));
            distance = ir_fmul(
                ir, sign, output_lanes(v, SLF_NV40_OUTPUT_FOG + plane / 3, MASK_Y << plane % 3));
            distance = ir_select(ir, ir_feq(ir, sign, IR_ZERO), IR_ZERO, distance);
        }
        ir_store_part(ir, port, IR_NONE, ir_word(ir, plane), IR_NONE, distance);
    }
}

void slf_nv40_store_vertex_outputs(vertex_lowering *v) {
    ir_builder *ir = v->ir;
    store_position(v);
    store_point_size(v);
    store_clip_distances(v);
    ir_ref unwritten = vector_of(ir, IR_ZERO, IR_ZERO, IR_ZERO, IR_ONE_FLOAT);
    for (uint32_t output = SLF_NV40_OUTPUT_COLOR; output < SLF_NV40_OUTPUT_COUNT; output++)
        ir_store_output(ir, slf_ir_declare_output(ir, float_port(slf_nv40_output_location(output))),
                        v->written[output] ? output_lanes(v, output, MASK_XYZW) : unwritten);
}
