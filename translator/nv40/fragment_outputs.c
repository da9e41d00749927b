// What leaves a fragment shader, with the fixed stages behind it that a PC lacks.
#include "translator/nv40/fragment.h"

enum { DEPTH_REGISTER = 1, CHANNEL_BITS = 4, CHANNEL_ZERO = 4, STIPPLE_SIDE = 32 };

static bool exports_halves(uint32_t exports) {
    return !(exports & SLF_NV40_EXPORTS_FULL_COLORS);
}

// R0, R2, R3 and R4, or the half registers that they start with.
static uint32_t color_register(uint32_t exports, uint32_t color) {
    return (color ? color + 1 : 0) << exports_halves(exports);
}

static uint32_t likely_exports(const fragment_program *program) {
    for (uint32_t address = program->step_count; address-- > 0;) {
        nv40_fragment_instruction instruction = program->steps[address].instruction;
        nv40_fragment_fields fields = nv40_fragment_read_fields(instruction);
        if (has_result(instruction.op) && !fields.to.absent && fields.to.index == 0 &&
            (fields.to.half || fields.to.mask & MASK_XY))
            return fields.to.half ? 0 : SLF_NV40_EXPORTS_FULL_COLORS;
    }
    return SLF_NV40_EXPORTS_FULL_COLORS;
}

uint32_t slf_nv40_ask_for_exports(const fragment_program *program) {
    return slf_ask(program->context, SLF_ASK_NV40_EXPORTS, 0, likely_exports(program));
}

void slf_nv40_note_exports(register_file *registers, uint32_t exports) {
    for (uint32_t color = 0; color < SLF_NV40_COLOR_COUNT; color++)
        slf_nv40_note_read(registers, exports_halves(exports), color_register(exports, color));
    if (exports & SLF_NV40_EXPORTS_DEPTH)
        slf_nv40_note_read(registers, false, DEPTH_REGISTER);
}

// The fragment's neighbours still need it for their derivatives.
void slf_nv40_discard(fragment_lowering *f, ir_ref condition) {
    ir_builder *ir = f->ir;
    if (host_has(ir->context, SLF_FEATURE_DEMOTE))
        ir_effect(ir, IR_DEMOTE, 0, condition);
    else
        ir_write(ir, f->discarded, ir_either(ir, ir_read(ir, f->discarded), condition));
}

static ir_ref fails_stipple(fragment_lowering *f) {
    ir_builder *ir = f->ir;
    ir_ref pixel =
        ir_to_unsigned(ir, ir_lanes(ir, ir_builtin(ir, SLF_BUILTIN_FRAG_COORD), MASK_XY));
    pixel = ir_and(ir, pixel, ir_splat(ir_word(ir, STIPPLE_SIDE - 1), 2));
    ir_ref y = ir_lane(ir, pixel, 1), group = ir_shr(ir, y, ir_word(ir, 2));
    ir_ref rows =
        ir_uniform(ir, f->state, ir_iadd(ir, group, ir_word(ir, STATE_OFFSET(stipple) / 16)));
    ir_ref lane = ir_and(ir, y, ir_word(ir, 3)), row = ir_lane(ir, rows, 0);
    for (uint32_t i = 1; i < 4; i++)
        row = slf_nv40_choose(ir, lane, i, ir_lane(ir, rows, i), row);
    return ir_ieq(ir, ir_uextract(ir, row, ir_lane(ir, pixel, 0), ir_word(ir, 1)), IR_ZERO);
}

static ir_ref as_byte(ir_builder *ir, ir_ref value) {
    return ir_round_even(ir, ir_times(ir, ir_saturate(ir, value), 255));
}

static ir_ref fails_alpha_test(fragment_lowering *f, uint32_t exports, bool rounds) {
    ir_builder *ir = f->ir;
    ir_ref alpha = read_register(f, exports_halves(exports), 0, SWIZZLE_XYZW, MASK_W);
    ir_ref reference = state_word(f, STATE_OFFSET(alpha_reference));
    if (rounds) {
        alpha = as_byte(ir, alpha);
        reference = as_byte(ir, reference);
    }
    ir_ref function = state_word(f, STATE_OFFSET(alpha_function));
    return ir_negate(ir, slf_ir_passes_comparison(ir, function, alpha, reference));
}

static ir_ref with_srgb_encoded(ir_builder *ir, ir_ref color) {
    ir_ref rgb = slf_nv40_encode_srgb(ir, ir_lanes(ir, color, MASK_XYZ));
    return ir_with_w(ir, rgb, ir_lane(ir, color, 3));
}

static ir_ref in_hosts_order(ir_builder *ir, ir_ref color, uint32_t channels) {
    ir_ref lanes[4];
    for (uint32_t lane = 0; lane < 4; lane++) {
        uint32_t channel = bit_field(channels, lane * CHANNEL_BITS, CHANNEL_BITS);
        lanes[lane] = channel < CHANNEL_ZERO    ? ir_lane(ir, color, channel)
                      : channel == CHANNEL_ZERO ? IR_ZERO
                                                : IR_ONE_FLOAT;
    }
    return slf_ir_compose(ir, lanes, 4);
}

static void store_colors(fragment_lowering *f, uint32_t exports, bool encodes_srgb) {
    ir_builder *ir = f->ir;
    uint32_t count = slf_ask(ir->context, SLF_ASK_NV40_COLOR_COUNT, 0, 1);
    if (count > SLF_NV40_COLOR_COUNT)
        slf_refuse(ir->context, SLF_ERROR_STATE, "there are at most 4 colour targets, not %u",
                   count);
    for (uint32_t i = 0; i < count; i++) {
        ir_ref color = read_register(f, exports_halves(exports), color_register(exports, i),
                                     SWIZZLE_XYZW, MASK_XYZW);
        if (encodes_srgb)
            color = with_srgb_encoded(ir, color);
        uint32_t channels =
            slf_ask(ir->context, SLF_ASK_NV40_CHANNELS, 0, SLF_NV40_CHANNELS_IN_ORDER);
        ir_store_output(ir, slf_ir_declare_output(ir, float_port(i)),
                        in_hosts_order(ir, color, channels));
    }
}

void slf_nv40_store_outputs(fragment_lowering *f, uint32_t exports) {
    ir_builder *ir = f->ir;
    uint32_t stage = slf_ask(ir->context, SLF_ASK_NV40_OUTPUT_STAGE, 0, 0);
    ir_effect(ir, IR_DISCARD, 0, ir_read(ir, f->discarded));
    if (stage & SLF_NV40_STIPPLE)
        ir_effect(ir, IR_DISCARD, 0, fails_stipple(f));
    if (stage & (SLF_NV40_TEST_BYTE_ALPHA | SLF_NV40_TEST_FLOAT_ALPHA))
        ir_effect(ir, IR_DISCARD, 0,
                  fails_alpha_test(f, exports, stage & SLF_NV40_TEST_BYTE_ALPHA));
    store_colors(f, exports, stage & SLF_NV40_ENCODE_SRGB);
    if (exports & SLF_NV40_EXPORTS_DEPTH) {
        ir_ref depth = read_register(f, false, DEPTH_REGISTER, SWIZZLE_XYZW, MASK_Z);
        ir_store_builtin(ir, SLF_BUILTIN_FRAG_DEPTH, ir_saturate(ir, depth));
    }
}
