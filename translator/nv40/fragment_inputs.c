// A fragment program's inputs, with the fixed stages in front of them: window, fog and sprites.
#include "translator/nv40/fragment.h"

enum { FOG_CURVE = 3 };

static ir_ref unwritten(ir_builder *ir) {
    return vector_of(ir, IR_ZERO, IR_ZERO, IR_ZERO, IR_ONE_FLOAT);
}

static ir_ref inverse_w(ir_builder *ir) {
    return ir_lane(ir, ir_builtin(ir, SLF_BUILTIN_FRAG_COORD), 3);
}

static ir_ref with_zw(ir_builder *ir, ir_ref xy, ir_ref z, ir_ref w) {
    return vector_of(ir, ir_lane(ir, xy, 0), ir_lane(ir, xy, 1), z, w);
}

static ir_ref varying(ir_builder *ir, uint32_t output, uint32_t state) {
    if (state & SLF_NV40_INPUT_IS_OFF)
        return unwritten(ir);
    slf_port port = float_port(slf_nv40_output_location(output));
    port.flags = state & SLF_NV40_INPUT_IS_FLAT       ? SLF_PORT_FLAT
                 : state & SLF_NV40_INPUT_IS_CENTROID ? SLF_PORT_CENTROID
                                                      : 0;
    return slf_ir_input(ir, slf_ir_declare_input(ir, port), IR_NONE, IR_NONE);
}

static ir_ref window_position(fragment_lowering *f) {
    ir_builder *ir = f->ir;
    ir_ref host = ir_builtin(ir, SLF_BUILTIN_FRAG_COORD), xy = ir_lanes(ir, host, MASK_XY);
    xy = ir_fmul(ir, xy, ir_uniform_words(f->ir, f->state, STATE_OFFSET(window_scale), 2));
    xy = ir_fadd(ir, xy, ir_uniform_words(f->ir, f->state, STATE_OFFSET(window_offset), 2));
    return with_zw(ir, xy, ir_lane(ir, host, 2), ir_lane(ir, host, 3));
}

static ir_ref facing(ir_builder *ir) {
    ir_ref is_front = ir_builtin(ir, SLF_BUILTIN_FRONT_FACING);
    return ir_splat(ir_select(ir, is_front, IR_ONE_FLOAT, ir_float(ir, -1)), 4);
}

static ir_ref color(ir_builder *ir, uint32_t output, uint32_t state) {
    ir_ref value = varying(ir, output, state);
    if (state & SLF_NV40_INPUT_IS_TWO_SIDED) {
        ir_ref back =
            varying(ir, output - SLF_NV40_OUTPUT_COLOR + SLF_NV40_OUTPUT_BACK_COLOR, state);
        value = ir_select(ir, ir_splat(ir_builtin(ir, SLF_BUILTIN_FRONT_FACING), 4), value, back);
    }
    return ir_saturate(ir, value);
}

// x is the coordinate, and y the factor. The parameters map the coordinate to a table's index.
static ir_ref fog(fragment_lowering *f, ir_ref coordinate) {
    ir_builder *ir = f->ir;
    ir_ref mode = state_word(f, STATE_OFFSET(fog_mode));
    ir_ref parameters = ir_uniform_words(f->ir, f->state, STATE_OFFSET(fog_parameters), 2);
    ir_ref drops_sign = ir_and(ir, mode, ir_word(ir, SLF_NV40_FOG_ABSOLUTE));
    ir_ref distance = slf_nv40_choose(ir, drops_sign, 0, coordinate, ir_fabs(ir, coordinate));
    ir_ref index =
        multiply_add(ir, distance, ir_lane(ir, parameters, 1), ir_lane(ir, parameters, 0));
    ir_ref curve = ir_and(ir, mode, ir_word(ir, FOG_CURVE)), depth = ir_plus(ir, index, -1.5F);
    ir_ref squared = ir_times(ir, ir_fmul(ir, depth, depth), -32);
    ir_ref factor =
        ir_exp2(ir, slf_nv40_choose(ir, curve, SLF_NV40_FOG_EXP, ir_times(ir, depth, 16), squared));
    factor = slf_nv40_choose(ir, curve, SLF_NV40_FOG_LINEAR, ir_plus(ir, index, -1), factor);
    return vector_of(ir, coordinate, ir_saturate(ir, factor), IR_ZERO, IR_ZERO);
}

static ir_ref coordinate(ir_builder *ir, uint32_t output, uint32_t state) {
    ir_ref value = state & SLF_NV40_INPUT_IS_SPRITE
                       ? with_zw(ir, ir_builtin(ir, SLF_BUILTIN_POINT_COORD), IR_ONE_FLOAT, IR_ZERO)
                       : varying(ir, output, state);
    if (state & SLF_NV40_INPUT_IS_2D)
        return with_zw(ir, value, IR_ZERO, reciprocal(ir, inverse_w(ir)));
    return value;
}

static ir_ref build_input(fragment_lowering *f, uint32_t input) {
    ir_builder *ir = f->ir;
    if (input == SLF_NV40_INPUT_POSITION)
        return window_position(f);
    if (input == SLF_NV40_INPUT_FACING)
        return facing(ir);
    uint32_t output = slf_nv40_output_for(input);
    uint32_t state = slf_ask(ir->context, SLF_ASK_NV40_INPUT, input, 0);
    if (input < SLF_NV40_INPUT_FOG)
        return color(ir, output, state);
    if (input == SLF_NV40_INPUT_FOG)
        return fog(f, ir_lane(ir, varying(ir, output, state), 0));
    return coordinate(ir, output, state);
}

static ir_ref numbered_input(fragment_lowering *f, uint32_t input) {
    if (input >= SLF_NV40_INPUT_COUNT)
        slf_refuse(f->ir->context, SLF_ERROR_MALFORMED, "there is no input %u", input);
    if (f->inputs[input])
        return f->inputs[input];
    ir_ref value = build_input(f, input);
    if (!f->ir->parent)
        f->inputs[input] = value;
    return value;
}

// aL is the index of the innermost LOOP, and 0 outside any.
static ir_ref indexed_coordinate(fragment_lowering *f) {
    ir_builder *ir = f->ir;
    const flow_stack *loop = f->stack;
    while (loop && top_construct(loop).kind != CONSTRUCT_LOOP)
        loop = loop->below;
    ir_ref index = loop ? ir_read(ir, loop_index(f, loop->depth)) : IR_ZERO;
    index = ir_iadd(ir, index, ir_word(ir, (uint32_t)in_hand(f).select.offset));
    ir_ref chosen = unwritten(ir);
    for (uint32_t i = 0; i < SLF_NV40_COORDINATE_COUNT; i++)
        chosen =
            slf_nv40_choose(ir, index, i, numbered_input(f, SLF_NV40_INPUT_COORDINATE + i), chosen);
    return chosen;
}

ir_ref slf_nv40_fragment_input(fragment_lowering *f) {
    nv40_fragment_selection select = in_hand(f).select;
    ir_ref value = select.indexed ? indexed_coordinate(f) : numbered_input(f, select.input);
    if (select.divides_by_w &&
        (select.indexed || select.input - SLF_NV40_INPUT_COORDINATE < SLF_NV40_COORDINATE_COUNT))
        return ir_scaled(f->ir, value, inverse_w(f->ir));
    return value;
}
