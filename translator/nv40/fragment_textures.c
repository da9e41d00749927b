// Texture reads. What kind of texture a unit holds is state, and no part of the instruction.
#include "translator/nv40/fragment.h"

static texture_unit unit_in_hand(fragment_lowering *f) {
    ir_builder *ir = f->ir;
    uint32_t number = in_hand(f).unit;
    if (f->units[number].resource)
        return f->units[number];
    uint32_t state = slf_ask(ir->context, SLF_ASK_NV40_TEXTURE, number, 0);
    slf_dimension dimension = state & SLF_NV40_TEXTURE_DIMENSION;
    bool compares = state & SLF_NV40_TEXTURE_COMPARES;
    if (compares && dimension == SLF_DIMENSION_3D)
        slf_refuse(ir->context, SLF_ERROR_STATE, "texture %u is 3D, and cannot compare depth",
                   number);
    texture_unit unit = {slf_nv40_texture_unit(ir, number, dimension, compares), IR_NONE, state};
    // The guest's coordinates may count texels.
    uint32_t offset = STATE_OFFSET(texture_scales) + number * 2 * (uint32_t)sizeof(float);
    if (dimension == SLF_DIMENSION_1D)
        unit.scale = state_word(f, offset);
    else if (dimension == SLF_DIMENSION_2D)
        unit.scale = ir_uniform_words(f->ir, f->state, offset, 2);
    if (!ir->parent)
        f->units[number] = unit;
    return unit;
}

// Of coordinates or gradients.
static ir_ref normalised(ir_builder *ir, texture_unit unit, ir_ref value) {
    return unit.scale ? ir_fmul(ir, value, unit.scale) : value;
}

static ir_ref projected(fragment_lowering *f, uint32_t mask) {
    nv40_fragment_op op = f->step->instruction.op;
    ir_ref value = slf_nv40_read_a(f, mask);
    if (op != NV40_FRAGMENT_OP_TXP && op != NV40_FRAGMENT_OP_TXPBEM)
        return value;
    ir_ref w = slf_nv40_read_a(f, MASK_W);
    return ir_fdiv(f->ir, value, ir_splat(w, ir_lane_count(value)));
}

static ir_ref coordinates(fragment_lowering *f, uint32_t mask) {
    nv40_fragment_op op = f->step->instruction.op;
    if (op != NV40_FRAGMENT_OP_TEXBEM && op != NV40_FRAGMENT_OP_TXPBEM)
        return projected(f, mask);
    return slf_ir_gather_vector(f->ir, slf_nv40_bump(f, projected(f, MASK_XY)), SWIZZLE_XYXY, mask);
}

static ir_ref read_texel(fragment_lowering *f, texture_unit unit) {
    slf_dimension dimension = unit.state & SLF_NV40_TEXTURE_DIMENSION;
    uint32_t mask = coordinate_mask(dimension);
    ir_texture_access access = {.op = IR_SAMPLE, .resource = unit.resource};
    access.coordinates = normalised(f->ir, unit, coordinates(f, mask));
    if (unit.state & SLF_NV40_TEXTURE_COMPARES)
        access.reference =
            dimension == SLF_DIMENSION_CUBE ? slf_nv40_read_a(f, MASK_W) : projected(f, MASK_Z);
    nv40_fragment_op op = f->step->instruction.op;
    if (op == NV40_FRAGMENT_OP_TXB || op == NV40_FRAGMENT_OP_TXL) {
        access.op = op == NV40_FRAGMENT_OP_TXL ? IR_SAMPLE_LOD : IR_SAMPLE;
        access.level = slf_nv40_read_b(f, MASK_X);
    } else if (op == NV40_FRAGMENT_OP_TXD) {
        access.op = IR_SAMPLE_GRADIENT;
        access.level = normalised(f->ir, unit, slf_nv40_read_b(f, mask));
        access.ddy = normalised(f->ir, unit, slf_nv40_read_c(f, mask));
    }
    return slf_ir_texture(f->ir, &access);
}

// The host has read the channel as an unsigned fraction.
static ir_ref convert_channel(ir_builder *ir, ir_ref value, uint32_t channel, uint32_t state,
                              uint32_t expanded) {
    float middle = state & SLF_NV40_TEXTURE_IS_16_BIT ? 32768 : 128, most = 2 * middle - 1;
    if (bit_is_set(state, SLF_NV40_TEXTURE_SIGNED_SHIFT + channel)) {
        ir_ref number = ir_round_even(ir, ir_times(ir, value, most));
        ir_ref is_positive = ir_flt(ir, number, ir_float(ir, middle));
        return over(ir, ir_select(ir, is_positive, number, ir_plus(ir, number, -2 * middle)),
                    middle - 1);
    }
    if (bit_is_set(expanded, channel))
        return ir_plus(ir, ir_times(ir, value, 2), -1);
    if (bit_is_set(state, SLF_NV40_TEXTURE_SRGB_SHIFT + channel))
        return slf_nv40_decode_srgb(ir, value);
    if (bit_is_set(state, SLF_NV40_TEXTURE_BIASED_SHIFT + channel))
        return over(ir, ir_plus(ir, ir_times(ir, value, most), -middle), middle - 1);
    return value;
}

ir_ref slf_nv40_sample(fragment_lowering *f) {
    ir_builder *ir = f->ir;
    texture_unit unit = unit_in_hand(f);
    ir_ref texel = read_texel(f, unit);
    if (unit.state & SLF_NV40_TEXTURE_COMPARES)
        return texel;
    if (unit.state & SLF_NV40_TEXTURE_KILLS)
        slf_nv40_discard(f, ir_feq(ir, ir_lane(ir, texel, 3), IR_ZERO));
    uint32_t expanded = in_hand(f).expands ? ~slf_ask(ir->context, SLF_ASK_NV40_UNEXPANDED_CHANNELS,
                                                      in_hand(f).unit, 0)
                                           : 0;
    if (expanded || unit.state >> SLF_NV40_TEXTURE_SIGNED_SHIFT) {
        ir_ref lanes[4];
        for (uint32_t lane = 0; lane < 4; lane++)
            lanes[lane] = convert_channel(ir, ir_lane(ir, texel, lane), lane, unit.state, expanded);
        texel = slf_ir_compose(ir, lanes, 4);
    }
    return ir_lanes(ir, texel, in_hand(f).to.mask);
}
