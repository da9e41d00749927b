// A fragment's samples, discarding it, and its results.
#include "translator/maxwell/attributes.h"

// A discarded pixel goes on as a helper, so that its neighbours keep their derivatives.
static void discard(lowering *l, ir_ref condition) {
    ir_effect(l->ir, host_has(l->context, SLF_FEATURE_DEMOTE) ? IR_DEMOTE : IR_DISCARD, 0,
              condition);
}

LOWER(kil) {
    slf_maxwell_require_stage(l, 1 << SLF_STAGE_FRAGMENT);
    discard(l,
            ir_both(l->ir, l->guard ? l->guard : IR_TRUE, slf_maxwell_test_codes(l, op.cc_test)));
}

void slf_maxwell_stipple(lowering *l) {
    ir_builder *ir = l->ir;
    if (!(slf_ask(l->context, SLF_ASK_MAXWELL_FRAGMENT_MODE, 0, 0) & SLF_MAXWELL_FRAGMENT_STIPPLED))
        return;
    ir_ref position = ir_builtin(ir, SLF_BUILTIN_FRAG_COORD), pixel[2];
    for (uint32_t axis = 0; axis < 2; axis++)
        pixel[axis] =
            masked(ir, ir_to_signed(ir, ir_lane(ir, position, axis)), SLF_MAXWELL_STIPPLE_SIZE - 1);
    ir_ref row = slf_maxwell_state_element(l, offsetof(slf_maxwell_state, stipple), pixel[1]);
    discard(l, is_below(ir, ir_shl(ir, row, pixel[0]), 1U << 31));
}

// In sixteenths of a pixel.
static ir_ref standard_position(ir_builder *ir, uint32_t axis, ir_ref sample_count, ir_ref sample) {
    ir_ref all = ir_word(ir, slf_maxwell_sample_positions(1, axis));
    for (uint32_t count = 2; count <= 8; count *= 2)
        all = replaced_if(ir, equals(ir, sample_count, count),
                          slf_maxwell_sample_positions(count, axis), all);
    return masked(ir, ir_shr(ir, all, shifted_left(ir, masked(ir, sample, 7), 2)), 0xf);
}

ir_ref slf_maxwell_sample_offset(lowering *l, ir_ref sample_count, ir_ref sample) {
    ir_builder *ir = l->ir;
    ir_ref axes[2];
    for (uint32_t axis = 0; axis < 2; axis++)
        axes[axis] = shifted_left(
            ir, plus(ir, standard_position(ir, axis, sample_count, sample), 0U - 8), 8);
    return slf_maxwell_with_field(ir, axes[0], axes[1], 16, 16);
}

static ir_ref coverage(ir_builder *ir) {
    return slf_ir_input(ir, slf_ir_declare_input(ir, slf_ir_builtin_port(SLF_BUILTIN_SAMPLE_MASK)),
                        IR_NONE, IR_ZERO);
}

// The centre if all samples are covered, and otherwise the first that is.
static ir_ref centroid_offset(lowering *l, ir_ref sample_count) {
    ir_builder *ir = l->ir;
    ir_ref mask = coverage(ir), first = first_bit(ir, mask);
    ir_ref offset = slf_maxwell_sample_offset(l, sample_count, first);
    return ir_select(ir, ir_ieq(ir, ir_bit_count(ir, mask), sample_count), IR_ZERO, offset);
}

// pd says whether the sample is covered, or whether there are several.
LOWER(pixld) {
    ir_builder *ir = l->ir;
    slf_maxwell_require_stage(l, 1 << SLF_STAGE_FRAGMENT);
    ir_ref sample = plus(ir, read_register(l, op.address.base), (uint32_t)op.address.offset);
    ir_ref one = ir_word(ir, 1), count = ir_umax(ir, READ_STATE(l, sample_count), one), value;
    ir_ref holds = ir_ult(ir, one, count);
    switch (op.query) {
    case MAXWELL_PIXEL_QUERY_COVMASK: value = coverage(ir); break;
    case MAXWELL_PIXEL_QUERY_OFFSET: value = slf_maxwell_sample_offset(l, count, sample); break;
    case MAXWELL_PIXEL_QUERY_CENTROID_OFFSET: value = centroid_offset(l, count); break;
    case MAXWELL_PIXEL_QUERY_MY_INDEX: value = ir_builtin(ir, SLF_BUILTIN_SAMPLE_ID); break;
    case MAXWELL_PIXEL_QUERY_COVERED:
        sample = masked(ir, sample, 31);
        holds = has_bits(ir, ir_shr(ir, coverage(ir), sample), 1);
        value = word_if(ir, holds, UINT32_MAX);
        break;
    default: value = count;
    }
    write_register(l, op.d, value);
    write_predicate(l, op.pd, holds);
}

static uint32_t components_of(const lowering *l, uint32_t target) {
    return bit_field(l->header.color_components, 4 * target, 4);
}

static ir_ref read_color(lowering *l, uint32_t target, uint32_t first_register) {
    ir_ref lanes[4];
    for (uint32_t lane = 0; lane < 4; lane++)
        lanes[lane] = bit_is_set(components_of(l, target), lane)
                          ? read_register(l, first_register + lane)
                          : default_attribute(4 * lane);
    return slf_ir_compose(l->ir, lanes, 4);
}

static void test_alpha(lowering *l, ir_ref color) {
    ir_builder *ir = l->ir;
    ir_ref function = READ_STATE(l, alpha_function), reference = READ_STATE(l, alpha_reference);
    discard(
        l, ir_negate(ir, slf_ir_passes_comparison(ir, function, ir_lane(ir, color, 3), reference)));
}

// `mode` has the SLF_MAXWELL_FRAGMENT_* that concern this colour.
static void store_color(lowering *l, uint32_t target, uint32_t mode, uint32_t assumed,
                        ir_ref color) {
    uint32_t answer = slf_ask(l->context, SLF_ASK_MAXWELL_COLOR_TARGET, target, assumed);
    slf_port port = {.number = (uint8_t)slf_maxwell_number_class(l, answer),
                     .location = (uint8_t)target,
                     .component_count = 4,
                     .flags = mode & SLF_MAXWELL_FRAGMENT_DUAL_SOURCE ? SLF_PORT_SECOND_SOURCE : 0};
    if (answer & SLF_MAXWELL_TARGET_SATURATED && port.number == SLF_NUMBER_FLOAT)
        color = ir_saturate(l->ir, color);
    if (!(answer & SLF_MAXWELL_TARGET_ABSENT)) {
        ir_ref result = mode & SLF_MAXWELL_FRAGMENT_BLENDS ? slf_maxwell_blend(l, color) : color;
        ir_store_output(l->ir, slf_ir_declare_output(l->ir, port), result);
    }
    if (mode & SLF_MAXWELL_FRAGMENT_ALPHA_TEST)
        test_alpha(l, color);
}

// Four registers for each target that is written, then the sample mask, then the depth.
void slf_maxwell_store_fragment(lowering *l) {
    ir_builder *ir = l->ir;
    uint32_t mode = slf_ask(l->context, SLF_ASK_MAXWELL_FRAGMENT_MODE, 0, 0), next_register = 0;
    uint32_t has_two_sources = mode & SLF_MAXWELL_FRAGMENT_DUAL_SOURCE;
    ir->module.execution.early_fragment_tests = (mode & SLF_MAXWELL_FRAGMENT_EARLY_TESTS) != 0;
    ir_ref first = IR_NONE;
    for (uint32_t target = 0; target < COLOR_TARGET_COUNT; target++) {
        if (!components_of(l, target)) {
            if (first && !l->header.has_many_targets && !has_two_sources)
                store_color(l, target, 0, SLF_MAXWELL_TARGET_ABSENT, first);
            continue;
        }
        ir_ref color = read_color(l, target, next_register);
        next_register += 4;
        if (target == 0) {
            first = color;
            store_color(l, 0, mode & ~has_two_sources, SLF_NUMBER_FLOAT, color);
        } else if (!has_two_sources || target == 1) {
            store_color(l, has_two_sources ? 0 : target, has_two_sources, SLF_NUMBER_FLOAT, color);
        }
    }
    if (l->header.writes_sample_mask && !(mode & SLF_MAXWELL_FRAGMENT_IGNORES_SAMPLE_MASK))
        ir_store_part(ir, slf_ir_declare_output(ir, slf_ir_builtin_port(SLF_BUILTIN_SAMPLE_MASK)),
                      IR_NONE, IR_ZERO, IR_NONE, read_register(l, next_register));
    if (l->header.writes_depth) // Vulkan leaves one outside [0, 1] undefined.
        ir_store_builtin(ir, SLF_BUILTIN_FRAG_DEPTH,
                         ir_saturate(ir, read_register(l, next_register + 1)));
}
