// A fragment's inputs.
//
// The guest interpolates attribute / w and multiplies by w itself. The host has already done both,
// so where the multiplier is w the two cancel, and elsewhere the host's multiplication is undone.
#include "translator/maxwell/attributes.h"
#include "translator/maxwell/tracing.h"

enum { OFFSET_BITS = 16, OFFSET_FRACTION_BITS = 12 };

typedef struct sampling_point {
    maxwell_sampling sampling;
    ir_ref offset; // Two floats, for MAXWELL_SAMPLING_OFFSET.
} sampling_point;

static ir_ref inverse_w(ir_builder *ir) {
    return ir_lane(ir, ir_builtin(ir, SLF_BUILTIN_FRAG_COORD), 3);
}

bool slf_maxwell_is_inverse_w(const lowering *l, ir_ref value) {
    const ir_node *node = ir_node_of(l->ir, value);
    return node->op == IR_INPUT && (value & IR_REF_LANE) == 3 && l->ir->optimise &&
           l->ir->module.inputs.items[node->detail].builtin == SLF_BUILTIN_FRAG_COORD;
}

ir_ref slf_maxwell_cancel_perspective(const lowering *l, ir_ref value) {
    const ir_node *product = ir_match(l->ir, value, IR_FMUL);
    return product && slf_maxwell_is_inverse_w(l, product->operands[1]) ? product->operands[0]
                                                                        : IR_NONE;
}

static bool is_w(lowering *l, ir_ref value) {
    if (value == l->perspective_w)
        return true;
    uint32_t wagers = l->wager_count;
    const ir_node *quotient = ir_match(l->ir, slf_maxwell_before_loops(l, value), IR_FDIV);
    if (quotient && quotient->operands[0] == IR_ONE_FLOAT &&
        slf_maxwell_is_inverse_w(l, quotient->operands[1]))
        return true;
    l->wager_count = wagers;
    return false;
}

static uint32_t color_rules(lowering *l, uint32_t address) {
    return is_color(address) ? slf_ask(l->context, SLF_ASK_MAXWELL_COLOR_VARYINGS, 0, 0) : 0;
}

static bool has_one_mode(const lowering *l, uint32_t address, varying_mode mode) {
    for (uint32_t lane = 0; lane < 4 && address != ATTRIBUTE_FOG; lane++) {
        varying_mode other = slf_maxwell_varying_mode(
            l->header.bytes, address / VECTOR_SIZE * VECTOR_SIZE + 4 * lane);
        if (other != VARYING_UNUSED && other != mode)
            return false;
    }
    return true;
}

// The port is sampled as its first use is. A vector with mixed modes has a port for each lane.
static uint32_t port_of(lowering *l, uint32_t address, uint32_t front_address, varying_mode mode,
                        maxwell_sampling sampling) {
    uint16_t *kept = &l->input_ports[address / VECTOR_SIZE];
    if (*kept)
        return *kept;
    if (slf_maxwell_is_missing(l, front_address))
        return *kept = MISSING_PORT;
    slf_port port = slf_maxwell_varying_port(l, address);
    port.flags = mode == VARYING_FLAT     ? SLF_PORT_FLAT
                 : mode == VARYING_LINEAR ? SLF_PORT_NO_PERSPECTIVE
                                          : 0;
    if (!has_one_mode(l, front_address, slf_maxwell_varying_mode(l->header.bytes, front_address))) {
        port.first_component = (uint8_t)lane_at(address);
        port.component_count = 1;
        return slf_ir_declare_input(l->ir, port) + 1;
    }
    port.flags |=
        mode != VARYING_FLAT && sampling == MAXWELL_SAMPLING_CENTROID ? SLF_PORT_CENTROID : 0;
    return *kept = (uint16_t)(slf_ir_declare_input(l->ir, port) + 1);
}

static ir_ref sample_port(ir_builder *ir, uint32_t kept, uint32_t address, sampling_point at) {
    if (kept == MISSING_PORT)
        return default_attribute(address);
    const slf_port *port = &ir->module.inputs.items[kept - 1];
    maxwell_sampling own =
        port->flags & SLF_PORT_CENTROID ? MAXWELL_SAMPLING_CENTROID : MAXWELL_SAMPLING_CENTER;
    if (at.sampling == own || port->flags & SLF_PORT_FLAT)
        return ir_lane(ir, slf_ir_input(ir, kept - 1, IR_NONE, IR_NONE), lane_at(address));
    uint32_t head = ir_head(IR_INTERPOLATE, ir_port_type(port), kept - 1);
    ir_ref offset = at.sampling == MAXWELL_SAMPLING_CENTER ? ir_splat(IR_ZERO, 2) : at.offset;
    return ir_lane(ir, slf_ir_reuse(ir, head, offset, IR_NONE, IR_NONE, IR_NONE), lane_at(address));
}

static ir_ref point_coordinate(lowering *l, uint32_t lane) {
    ir_ref value = ir_lane(l->ir, ir_builtin(l->ir, SLF_BUILTIN_POINT_COORD), lane);
    bool is_flipped = lane == 1 && slf_ask(l->context, SLF_ASK_MAXWELL_POINT_SPRITE, 0, 0) &
                                       SLF_MAXWELL_SPRITE_FLIPPED;
    return is_flipped ? ir_fsub(l->ir, IR_ONE_FLOAT, value) : value;
}

// `mode` gets how the value varies.
static ir_ref read_varying(lowering *l, uint32_t address, sampling_point at, varying_mode *mode) {
    ir_builder *ir = l->ir;
    *mode = slf_maxwell_varying_mode(l->header.bytes, address);
    if (*mode == VARYING_UNUSED)
        return default_attribute(address);
    if (is_texture_coord(address) &&
        bit_is_set(slf_ask(l->context, SLF_ASK_MAXWELL_POINT_SPRITE, 0, 0),
                   (address - ATTRIBUTE_TEXTURE_COORDS) / VECTOR_SIZE))
        return lane_at(address) < 2 ? point_coordinate(l, lane_at(address))
                                    : default_attribute(address);
    uint32_t rules = color_rules(l, address);
    varying_mode shading = rules & SLF_MAXWELL_COLORS_FLAT ? VARYING_FLAT : *mode;
    ir_ref front = sample_port(ir, port_of(l, address, address, shading, at.sampling), address, at);
    if (!(rules & SLF_MAXWELL_COLORS_TWO_SIDED))
        return front;
    uint32_t back_address = address - ATTRIBUTE_COLORS + ATTRIBUTE_BACK_COLORS;
    ir_ref back =
        sample_port(ir, port_of(l, back_address, address, shading, at.sampling), address, at);
    return ir_select(ir, ir_builtin(ir, SLF_BUILTIN_FRONT_FACING), front, back);
}

static ir_ref read_position(lowering *l, uint32_t lane) {
    ir_ref value = ir_lane(l->ir, ir_builtin(l->ir, SLF_BUILTIN_FRAG_COORD), lane);
    if (lane == 1 &&
        slf_ask(l->context, SLF_ASK_MAXWELL_FRAGMENT_MODE, 0, 0) & SLF_MAXWELL_FRAGMENT_FLIPPED)
        return ir_fsub(l->ir, READ_STATE(l, window_height), value);
    return value;
}

static ir_ref read_clip_distance(lowering *l, uint32_t address) {
    uint32_t listed = mapped(l->header.maps.inputs, ATTRIBUTE_CLIP_DISTANCES, CLIP_DISTANCE_COUNT);
    uint32_t plane = (address - ATTRIBUTE_CLIP_DISTANCES) / 4;
    if (!bit_is_set(listed, plane))
        return IR_ZERO;
    port_word word = slf_maxwell_rasterised_distance(l, plane, listed);
    return slf_ir_input(l->ir, slf_ir_declare_input(l->ir, word.port), IR_NONE,
                        ir_word(l->ir, word.part));
}

static ir_ref read_attribute(lowering *l, uint32_t address, sampling_point at, varying_mode *mode) {
    ir_builder *ir = l->ir;
    if (is_varying(address))
        return read_varying(l, address, at, mode);
    bool is_point_coord = address_is_in(address, ATTRIBUTE_POINT_COORD, ATTRIBUTE_FOG);
    *mode = is_clip_distance(address) ? VARYING_PERSPECTIVE
            : is_point_coord          ? VARYING_UNUSED
                                      : VARYING_LINEAR;
    if (address_is_in(address, ATTRIBUTE_POSITION, ATTRIBUTE_GENERICS))
        return read_position(l, lane_at(address));
    if (is_clip_distance(address))
        return read_clip_distance(l, address);
    if (is_point_coord)
        return point_coordinate(l, lane_at(address));
    switch (address) {
    case ATTRIBUTE_PRIMITIVE_ID: return ir_builtin(ir, SLF_BUILTIN_PRIMITIVE_ID);
    case ATTRIBUTE_LAYER: return ir_builtin(ir, SLF_BUILTIN_LAYER);
    case ATTRIBUTE_VIEWPORT: return ir_builtin(ir, SLF_BUILTIN_VIEWPORT_INDEX);
    case ATTRIBUTE_FRONT_FACING:
        return word_if(ir, ir_builtin(ir, SLF_BUILTIN_FRONT_FACING), UINT32_MAX);
    default: return default_attribute(address);
    }
}

// `multiplier` is IR_NONE when there is none. A default is the same with and without perspective.
static ir_ref interpolate(lowering *l, uint32_t address, sampling_point at,
                          maxwell_interpolation how, ir_ref multiplier) {
    ir_builder *ir = l->ir;
    varying_mode mode;
    ir_ref value = read_attribute(l, address, at, &mode);
    if (how == MAXWELL_INTERPOLATION_CONSTANT || mode == VARYING_UNUSED ||
        (how == MAXWELL_INTERPOLATION_SC && color_rules(l, address) & SLF_MAXWELL_COLORS_FLAT))
        return value;
    if (mode == VARYING_PERSPECTIVE) {
        if (multiplier && is_w(l, multiplier))
            return value;
        value = ir_fmul(ir, value, inverse_w(ir));
    }
    return multiplier ? ir_fmul(ir, value, multiplier) : value;
}

// Every host takes offsets from -8 to 7 sixteenths, and compilers keep to those.
static ir_ref read_offset(lowering *l, maxwell_source source) {
    ir_builder *ir = l->ir;
    ir_ref packed = read_source(l, source), x = slf_maxwell_field(ir, packed, 0, OFFSET_BITS, true);
    ir_ref both = ir_pair(ir, x, slf_maxwell_field(ir, packed, OFFSET_BITS, OFFSET_BITS, true));
    ir_ref pixels = ir_times(ir, ir_from_signed(ir, both), 1.0 / (1 << OFFSET_FRACTION_BITS));
    return ir_clamped(ir, pixels, -8.0 / 16, 7.0 / 16);
}

static ir_ref interpolate_indexed(lowering *l, ir_ref address, sampling_point at,
                                  maxwell_interpolation how, ir_ref multiplier) {
    address_choices choices = slf_maxwell_address_choices(l, address, l->header.maps.inputs);
    ir_ref value = IR_ZERO;
    for (uint32_t choice; slf_maxwell_next_choice(&choices, &choice);) {
        ir_ref candidate = interpolate(l, choice, at, how, multiplier);
        value = ir_select(l->ir, equals(l->ir, address, choice), candidate, value);
    }
    return value;
}

// pc says whether to multiply.
LOWER(ipa) {
    ir_builder *ir = l->ir;
    slf_maxwell_require_stage(l, 1 << SLF_STAGE_FRAGMENT);
    ir->float_detail = 0;
    sampling_point at = {op.sampling,
                         op.sampling == MAXWELL_SAMPLING_OFFSET ? read_offset(l, op.c) : IR_NONE};
    bool multiplies = op.interpolation == MAXWELL_INTERPOLATION_MULTIPLY ||
                      op.interpolation == MAXWELL_INTERPOLATION_SC;
    ir_ref multiplier = multiplies ? read_source(l, op.b) : IR_NONE;
    if (multiplies && !is_always(op.pc))
        multiplier = ir_select(ir, read_condition(l, op.pc), multiplier, IR_ONE_FLOAT);
    ir_ref value =
        op.address.base == MAXWELL_REGISTER_ZERO
            ? interpolate(l, (uint32_t)op.address.offset / 4 * 4, at, op.interpolation, multiplier)
            : interpolate_indexed(l, read_register(l, op.address.base), at, op.interpolation,
                                  multiplier);
    write_register(l, op.d, op.saturate ? ir_saturate(ir, value) : value);
}
