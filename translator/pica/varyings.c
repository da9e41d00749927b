// How output registers leave a program: as they are, or as the rasteriser takes them.
#include "translator/pica/frontend.h"
#include "translator/pica/processor.h"

static const uint8_t component_counts[SLF_PICA_VARYING_COUNT] = {
    [SLF_PICA_COLOR] = 4,      [SLF_PICA_TEXCOORD0] = 3, [SLF_PICA_TEXCOORD1] = 2,
    [SLF_PICA_TEXCOORD2] = 2,  [SLF_PICA_VIEW] = 3,      [SLF_PICA_POSITION] = 4,
    [SLF_PICA_QUATERNION] = 4,
};

slf_port slf_pica_varying_port(slf_pica_varying varying) {
    if (varying != SLF_PICA_POSITION)
        return (slf_port){.location = (uint8_t)varying,
                          .component_count = component_counts[varying]};
    // Games draw a model again over its own depth, with another program.
    slf_port position = slf_ir_builtin_port(SLF_BUILTIN_POSITION);
    position.flags |= SLF_PORT_INVARIANT;
    return position;
}

static uint32_t assumed_sources(slf_pica_varying varying) {
    uint32_t number = varying == SLF_PICA_POSITION ? 0 : varying + 1;
    uint32_t lanes = 0x03020100 + 0x04040404 * number;
    return lanes | (uint32_t)(UINT64_MAX << 8 * component_counts[varying]);
}

static void declare_raw(ir_builder *ir, pica_outputs *outputs, uint32_t wanted) {
    uint8_t location = 0;
    for (uint32_t left = outputs->raw; left; left &= left - 1, location++) {
        if (bit_is_set(wanted, lowest_bit(left)))
            outputs->ports[lowest_bit(left)] =
                slf_ir_declare_output(ir, (slf_port){.location = location, .component_count = 4});
    }
    outputs->raw &= wanted;
    outputs->component_count = 4 * count_bits(outputs->raw);
}

void slf_pica_declare_outputs(pica_processor *p, uint32_t wanted) {
    ir_builder *ir = p->ir;
    pica_outputs *outputs = &p->outputs;
    outputs->raw = slf_ask(ir->context, SLF_ASK_PICA_RAW_OUTPUTS, 0, 0) & UINT16_MAX;
    outputs->are_raw = outputs->raw != 0;
    if (outputs->are_raw) {
        declare_raw(ir, outputs, wanted);
        return;
    }
    for (slf_pica_varying varying = 0; varying < SLF_PICA_VARYING_COUNT; varying++) {
        outputs->sources[varying] =
            slf_ask(ir->context, SLF_ASK_PICA_VARYING, varying, assumed_sources(varying));
        outputs->ports[varying] = slf_ir_declare_output(ir, slf_pica_varying_port(varying));
        outputs->component_count += component_counts[varying];
    }
    outputs->clips = slf_ask(ir->context, SLF_ASK_PICA_CLIPS, 0, false);
    if (outputs->clips) {
        slf_port distance = slf_ir_builtin_port(SLF_BUILTIN_CLIP_DISTANCE);
        distance.elements = 1;
        slf_require(ir->context, SLF_FEATURE_CLIP_DISTANCE);
        outputs->clip_port = slf_ir_declare_output(ir, distance);
        outputs->component_count++;
    }
}

static ir_ref gather(pica_processor *p, const ir_ref *lanes, slf_pica_varying varying) {
    ir_ref components[4];
    for (uint32_t i = 0; i < 4; i++) {
        uint32_t source = bit_field(p->outputs.sources[varying], 8 * i, 8);
        components[i] = source < PICA_BANK_LANES ? lanes[source] : IR_ONE_FLOAT;
    }
    return slf_ir_compose(p->ir, components, component_counts[varying]);
}

// Games put sprites right on the near or far plane, where the console's 16 bits of fraction keep
// them. Single precision can land just outside, so such a depth goes back onto the plane.
static ir_ref host_position(ir_builder *ir, ir_ref position) {
    ir_ref w = ir_lane(ir, position, 3), z = ir_fsub(ir, IR_ZERO, ir_lane(ir, position, 2));
    ir_ref inside = ir_fmin(ir, ir_fmax(ir, z, IR_ZERO), w);
    ir_ref slack = ir_fmul(ir, w, ir_float(ir, 0x1p-16F));
    ir_ref is_close = ir_fle(ir, ir_fabs(ir, ir_fsub(ir, z, inside)), slack);
    ir_ref lanes[4] = {ir_lane(ir, position, 0), ir_lane(ir, position, 1),
                       ir_select(ir, is_close, inside, z), w};
    return slf_ir_to_callers_clip_space(ir, slf_ir_compose(ir, lanes, 4));
}

// A quaternion and its negation are one rotation, but only the nearer of them interpolates well.
static ir_ref on_same_side(ir_builder *ir, ir_ref quaternion, ir_ref leader) {
    ir_ref is_opposite = ir_flt(ir, ir_dot(ir, quaternion, leader), IR_ZERO);
    ir_ref negated = ir_fneg(ir, quaternion);
    return ir_select(ir, ir_splat(is_opposite, 4), negated, quaternion);
}

void slf_pica_store_vertex(pica_processor *p, const ir_ref *lanes, const ir_ref *leader) {
    ir_builder *ir = p->ir;
    const pica_outputs *outputs = &p->outputs;
    for (uint32_t left = outputs->raw; left; left &= left - 1) {
        uint32_t number = lowest_bit(left);
        ir_store_output(ir, outputs->ports[number], slf_ir_compose(ir, lanes + 4 * number, 4));
    }
    if (outputs->are_raw)
        return;

    ir_ref values[SLF_PICA_VARYING_COUNT];
    for (slf_pica_varying varying = 0; varying < SLF_PICA_VARYING_COUNT; varying++)
        values[varying] = gather(p, lanes, varying);
    if (outputs->clips) {
        ir_ref plane = pica_uniform_at(p, offsetof(slf_pica_uniforms, clip_plane));
        ir_ref distance = ir_dot(ir, plane, values[SLF_PICA_POSITION]);
        ir_store_part(ir, outputs->clip_port, IR_NONE, IR_ZERO, IR_NONE, distance);
    }
    ir_ref brightness = ir_fabs(ir, values[SLF_PICA_COLOR]);
    values[SLF_PICA_COLOR] = ir_fmin(ir, brightness, ir_splat(IR_ONE_FLOAT, 4));
    values[SLF_PICA_POSITION] = host_position(ir, values[SLF_PICA_POSITION]);
    if (leader && !ir_is_constant(values[SLF_PICA_QUATERNION]))
        values[SLF_PICA_QUATERNION] =
            on_same_side(ir, values[SLF_PICA_QUATERNION], gather(p, leader, SLF_PICA_QUATERNION));
    for (slf_pica_varying varying = 0; varying < SLF_PICA_VARYING_COUNT; varying++)
        ir_store_output(ir, outputs->ports[varying], values[varying]);
}
