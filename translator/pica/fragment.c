// The fragment stage from end to end: textures, lighting, combiners, tests, fog and depth.
#include "translator/pica/fragment.h"

#include "base/hash.h"
#include "translator/pica/frontend.h"

ir_ref slf_pica_varying_input(pica_fragment *f, slf_pica_varying varying) {
    uint32_t port = slf_ir_declare_input(f->ir, slf_pica_varying_port(varying));
    return slf_ir_input(f->ir, port, IR_NONE, IR_NONE);
}

ir_ref slf_pica_pixel(ir_builder *ir) {
    return ir_to_signed(ir, ir_lanes(ir, ir_builtin(ir, SLF_BUILTIN_FRAG_COORD), MASK_XY));
}

uint32_t slf_pica_declare_state(ir_builder *ir, slf_pica_state_slot slot) {
    static const uint32_t sizes[] = {
        [SLF_PICA_FRAGMENT_STATE] = sizeof(slf_pica_fragment_state),
        [SLF_PICA_LIGHTS] = sizeof(slf_pica_lights),
        [SLF_PICA_LIGHT_TABLES] = sizeof(slf_pica_light_tables),
        [SLF_PICA_FOG_TABLE] = sizeof(slf_pica_fog_table),
        [SLF_PICA_PROCEDURAL_TABLES] = sizeof(slf_pica_procedural_tables),
    };
    bool is_table = slot >= SLF_PICA_LIGHT_TABLES;
    return slf_ir_declare_resource(
        ir, (slf_resource){
                .kind = is_table ? SLF_RESOURCE_STORAGE_BUFFER : SLF_RESOURCE_UNIFORM_BUFFER,
                .role = SLF_ROLE_STATE,
                .slot = (uint16_t)slot,
                .binding = is_table ? slot - SLF_PICA_LIGHT_TABLES : slot,
                .size = sizes[slot],
            });
}

void slf_pica_refuse_setting(const pica_fragment *f, const char *what, uint32_t value) {
    slf_refuse(f->ir->context, SLF_ERROR_MALFORMED, "there is no %s %u", what, value);
}

table_place slf_pica_table_place(ir_builder *ir, ir_ref place, float lowest, float highest) {
    ir_ref index = ir_clamped(ir, ir_floor(ir, place), lowest, highest);
    return (table_place){index, ir_fsub(ir, place, index)};
}

ir_ref slf_pica_entry_field(ir_builder *ir, ir_op op, ir_ref entry, uint32_t first,
                            uint32_t count) {
    ir_ref start = ir_word(ir, first), width = ir_word(ir, count);
    return ir_from_signed(ir, op == IR_SEXTRACT ? ir_sextract(ir, entry, start, width)
                                                : ir_uextract(ir, entry, start, width));
}

static ir_ref guest_depth(pica_fragment *f) {
    ir_builder *ir = f->ir;
    ir_ref position = ir_builtin(ir, SLF_BUILTIN_FRAG_COORD);
    ir_ref depth = ir_fmul(ir, ir_lane(ir, position, 2), STATE(f, depth_scale, 1));
    depth = ir_fadd(ir, depth, STATE(f, depth_offset, 1));
    return ir_saturate(ir,
                       f->form.buffers_w ? ir_fdiv(ir, depth, ir_lane(ir, position, 3)) : depth);
}

// An entry has a signed step in 13 bits, below a value in 11. The value is how much colour is left.
static ir_ref add_fog(pica_fragment *f, ir_ref color) {
    enum { ENTRY_COUNT = 128, STEP_BITS = 13, VALUE_BITS = 11 };
    ir_builder *ir = f->ir;
    ir_ref depth = guest_depth(f);
    ir_ref along = ir_times(ir, f->form.flips_fog ? taken_from(ir, 1, depth) : depth, ENTRY_COUNT);
    table_place place = slf_pica_table_place(ir, along, 0, ENTRY_COUNT - 1);
    ir_ref table = ir_resource(ir, slf_pica_declare_state(ir, SLF_PICA_FOG_TABLE));
    ir_ref entry = slf_ir_load(ir, table, ir_to_signed(ir, place.index));
    ir_ref value = slf_pica_entry_field(ir, IR_UEXTRACT, entry, STEP_BITS, VALUE_BITS);
    ir_ref step = slf_pica_entry_field(ir, IR_SEXTRACT, entry, 0, STEP_BITS);
    ir_ref sum = ir_fadd(ir, value, ir_fmul(ir, step, place.rest));
    ir_ref clarity = ir_saturate(ir, ir_times(ir, sum, 1.0F / ((1 << VALUE_BITS) - 1)));
    ir_ref clear = ir_lanes(ir, color, MASK_XYZ);
    ir_ref fogged = ir_round_even(ir, mixed(ir, STATE(f, fog_color, 3), clear, clarity));
    return ir_with_w(ir, fogged, ir_lane(ir, color, 3));
}

static ir_ref is_cut_out(pica_fragment *f) {
    ir_builder *ir = f->ir;
    ir_ref pixel = ir_lanes(ir, ir_builtin(ir, SLF_BUILTIN_FRAG_COORD), MASK_XY);
    ir_ref is_past_first = ir_fle(ir, STATE(f, cut_out[0], 2), pixel);
    ir_ref is_inside = ir_both(ir, is_past_first, ir_flt(ir, pixel, STATE(f, cut_out[2], 2)));
    return ir_both(ir, ir_lane(ir, is_inside, 0), ir_lane(ir, is_inside, 1));
}

static ir_ref fails_alpha_test(pica_fragment *f, ir_ref alpha) {
    ir_ref function = STATE(f, alpha_function, 1), reference = STATE(f, alpha_reference, 1);
    return ir_negate(f->ir, slf_ir_passes_comparison(f->ir, function, alpha, reference));
}

// What a nearer fragment makes of a texel. One with no light is a hard shadow, and sets the depth.
// Any other is a penumbra, which can only dim the light.
static ir_ref shadowed_texel(pica_fragment *f, ir_ref texel, ir_ref depth, ir_ref light) {
    ir_builder *ir = f->ir;
    ir_ref eight = ir_word(ir, 8), old_depth = ir_shr(ir, texel, eight);
    ir_ref old_light = ir_and(ir, texel, ir_word(ir, UINT8_MAX));
    ir_ref hard = ir_or(ir, ir_shl(ir, depth, eight), old_light);

    ir_ref distance = ir_from_unsigned(ir, depth);
    ir_ref ratio = ir_fdiv(ir, distance, ir_from_unsigned(ir, old_depth));
    ir_ref divisor = ir_fmul(ir, ratio, STATE(f, penumbra_linear, 1));
    divisor = ir_fadd(ir, divisor, STATE(f, penumbra_constant, 1));
    ir_ref dimmed = ir_to_unsigned(ir, ir_clamped(ir, ir_fdiv(ir, light, divisor), 0, FULL_BYTE));
    ir_ref new_light = ir_umin(ir, dimmed, old_light);
    ir_ref soft = ir_or(ir, ir_xor(ir, texel, old_light), new_light);

    ir_ref changed = ir_select(ir, ir_feq(ir, light, IR_ZERO), hard, soft);
    return ir_select(ir, ir_ult(ir, depth, old_depth), changed, texel);
}

// No blending does this, so it is a compare-and-swap. A helper's would never succeed.
static void draw_shadow(pica_fragment *f, ir_ref light) {
    ir_builder *ir = f->ir;
    uint32_t target =
        slf_ir_declare_resource(ir, (slf_resource){.kind = SLF_RESOURCE_IMAGE,
                                                   .role = SLF_ROLE_UNIT,
                                                   .number = SLF_NUMBER_UNSIGNED,
                                                   .slot = SLF_PICA_COLOR_BUFFER_SLOT});
    ir_ref depth = ir_to_unsigned(ir, ir_times(ir, guest_depth(f), FULL_DEPTH));
    ir_ref pixel = slf_pica_pixel(ir);
    ir_variable guess = slf_ir_add_variables(ir, 1, ir_word(ir, UINT32_MAX));
    slf_ir_if(ir, ir_negate(ir, ir_builtin(ir, SLF_BUILTIN_HELPER_INVOCATION)));
    slf_ir_loop(ir);
    slf_ir_guard_loop(ir);
    ir_ref expected = ir_read(ir, guess), wanted = shadowed_texel(f, expected, depth, light);
    ir_ref found = slf_ir_atomic(ir, IR_ATOMIC_COMPARE_EXCHANGE, ir_resource(ir, target), pixel,
                                 wanted, expected);
    ir_write(ir, guess, found);
    slf_ir_end_loop(ir, ir_ine(ir, found, expected));
    slf_ir_end_if(ir);
}

static void draw_color(pica_fragment *f, ir_ref color) {
    ir_builder *ir = f->ir;
    if (f->form.fog)
        color = add_fog(f, color);
    uint32_t port = slf_ir_declare_output(ir, (slf_port){.component_count = 4});
    color = ir_times(ir, color, 1 / FULL_BYTE);
    ir_store_output(ir, port, f->form.blends ? slf_pica_blend(f, color) : color);
    if (f->form.writes_depth)
        ir_store_builtin(ir, SLF_BUILTIN_FRAG_DEPTH, guest_depth(f));
}

static const uint8_t *form_bytes(slf_context *context) {
    const slf_program *program = &context->request->program;
    if (program->stage != SLF_STAGE_FRAGMENT || program->entry ||
        program->code.size < sizeof(fragment_form))
        slf_refuse(
            context, SLF_ERROR_MALFORMED,
            "a PICA fragment program is %zu bytes, with its entry at 0, in the fragment stage",
            sizeof(fragment_form));
    return program->code.data;
}

// What is switched off reads as zero.
static void gather_colors(pica_fragment *f) {
    ir_builder *ir = f->ir;
    for (size_t i = 0; i < COUNT_OF(f->colors); i++)
        f->colors[i] = ir_splat(IR_ZERO, 4);
    f->colors[PICA_INPUT_VERTEX_COLOR] = to_bytes(ir, slf_pica_varying_input(f, SLF_PICA_COLOR));
    for (uint32_t unit = 0; unit < SLF_PICA_TEXTURE_COUNT; unit++)
        if (f->form.textures[unit].is_on)
            f->colors[PICA_INPUT_TEXTURE0 + unit] = slf_pica_sample_texture(f, unit);
    if (f->form.procedural.is_on)
        f->colors[PICA_INPUT_PROCEDURAL] = slf_pica_sample_procedural(f);
    if (f->form.lighting.light_count)
        slf_pica_light_fragment(f);
}

void slf_pica_lower_fragment(ir_builder *ir) {
    pica_fragment f = {.ir = ir, .state = slf_pica_declare_state(ir, SLF_PICA_FRAGMENT_STATE)};
    memcpy(&f.form, form_bytes(ir->context), sizeof f.form);
    if (f.form.output == PICA_OUTPUT_KIND_GAS || f.form.fog == PICA_FOG_MODE_GAS)
        slf_refuse(ir->context, SLF_ERROR_UNSUPPORTED, "gas rendering is not implemented");
    if (!pica_output_kind_is_valid(f.form.output))
        slf_pica_refuse_setting(&f, "fragment operation", f.form.output);

    gather_colors(&f);
    ir_ref color = slf_pica_combine(&f);
    ir_ref is_lost = f.form.cuts_out_scissor ? is_cut_out(&f) : IR_FALSE;
    if (f.form.tests_alpha)
        is_lost = ir_either(ir, is_lost, fails_alpha_test(&f, ir_lane(ir, color, 3)));
    ir_effect(ir, IR_DISCARD, 0, is_lost);
    if (f.form.output == PICA_OUTPUT_KIND_SHADOW)
        draw_shadow(&f, ir_lane(ir, color, 1));
    else
        draw_color(&f, color);
}

void slf_pica_identify_fragment(slf_context *context, slf_identity *identity) {
    identity->id = slf_hash128(form_bytes(context), sizeof(fragment_form), 0);
    identity->code_size = sizeof(fragment_form);
    identity->instruction_count = SLF_PICA_COMBINER_COUNT;
}
