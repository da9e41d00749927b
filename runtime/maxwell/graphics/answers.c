// Answers the translator's questions from the 3D engine's registers.
#include "runtime/maxwell/channel.h"

static slf_stage stage_before(const graphics *state, slf_stage kind) {
    return (slf_stage)highest_bit((state->active_stages & ((1U << kind) - 1)) | 1);
}

static uint32_t passed_attributes(const channel *ch, uint32_t word) {
    const graphics *state = &ch->graphics;
    const program *before = &state->stages[stage_before(state, SLF_STAGE_GEOMETRY)].program;
    return before->maps.outputs[word] &
           ~REG_AT(REGISTERS_OF(ch), B197_SET_POST_VTG_SHADER_ATTRIBUTE_SKIP_MASK, word);
}

uint32_t slf_gm_outputs_of(const channel *ch, slf_stage kind, uint32_t word) {
    const program *own = &ch->graphics.stages[kind].program;
    bool passes = kind == SLF_STAGE_GEOMETRY && own->passes_through;
    return own->maps.outputs[word] | (passes ? passed_attributes(ch, word) : 0);
}

static uint32_t vertex_mode(const channel *ch, slf_stage kind) {
    const engine *registers = REGISTERS_OF(ch);
    const graphics *state = &ch->graphics;
    if (kind != state->last_vertex_stage)
        return SLF_MAXWELL_VERTEX_NOT_LAST;
    uint32_t mode =
        !IS_ON(registers, B197_SET_VIEWPORT_SCALE_OFFSET) ? SLF_MAXWELL_VERTEX_TRANSFORMED
        : !IS_ON(registers, B197_SET_VIEWPORT_Z_CLIP)     ? SLF_MAXWELL_VERTEX_SYMMETRIC_DEPTH
                                                          : 0;
    if (state->modes.draws_points && !(IS_ON(registers, B197_SET_ATTRIBUTE_POINT_SIZE) &&
                                       rasterised(ch, state, ATTRIBUTE_POINT_SIZE, 1)))
        mode |= SLF_MAXWELL_VERTEX_FIXED_POINT_SIZE;
    if (!b197_read_set_rt_layer(REG(registers, B197_SET_RT_LAYER)).shader_selects &&
        rasterised(ch, state, ATTRIBUTE_LAYER, 1))
        mode |= SLF_MAXWELL_VERTEX_IGNORES_LAYER;
    if (state->selects_viewport && IS_ON(registers, B197_SET_OFFSET_RENDER_TARGET_INDEX))
        mode |= SLF_MAXWELL_VERTEX_LAYER_BY_VIEWPORT;
    if (state->swizzles_position)
        mode |= SLF_MAXWELL_VERTEX_SWIZZLED;
    return mode | (IS_ON(registers, B197_SET_STREAM_OUTPUT) ? SLF_MAXWELL_VERTEX_CAPTURED : 0);
}

static uint32_t capture_buffer(const engine *registers, uint32_t buffer) {
    if (!(REG_AT(registers, B197_SET_STREAM_OUT_BUFFER_ENABLE, buffer) & 1))
        return 0;
    return slf_maxwell_capture(
        MIN(REG_AT(registers, B197_SET_STREAM_OUT_CONTROL_STRIDE, buffer), UINT16_MAX),
        b197_read_set_stream_out_control_component_count(
            REG_AT(registers, B197_SET_STREAM_OUT_CONTROL_COMPONENT_COUNT, buffer))
            .max,
        b197_read_set_stream_out_control_stream(
            REG_AT(registers, B197_SET_STREAM_OUT_CONTROL_STREAM, buffer))
            .select);
}

static uint32_t color_varyings(const channel *ch, slf_stage kind) {
    const engine *registers = REGISTERS_OF(ch);
    if (kind != SLF_STAGE_FRAGMENT)
        return IS_ON(registers, B197_SET_COLOR_CLAMP) ? SLF_MAXWELL_COLORS_CLAMPED : 0;
    uint32_t shading = REG(registers, B197_SET_SHADE_MODE);
    bool is_flat = shading == B197_SHADE_MODE_FLAT || shading == B197_SHADE_MODE_OGL_FLAT;
    bool has_two_sides = IS_ON(registers, B197_SET_TWO_SIDED_LIGHT) &&
                         rasterised(ch, &ch->graphics, ATTRIBUTE_BACK_COLORS, 8);
    return (is_flat ? SLF_MAXWELL_COLORS_FLAT : 0U) |
           (has_two_sides ? SLF_MAXWELL_COLORS_TWO_SIDED : 0U);
}

static uint32_t point_sprite(const channel *ch) {
    const engine *registers = REGISTERS_OF(ch);
    b197_set_point_sprite_select_fields select =
        b197_read_set_point_sprite_select(REG(registers, B197_SET_POINT_SPRITE_SELECT));
    if (!ch->graphics.modes.draws_points)
        return 0;
    return (IS_ON(registers, B197_SET_POINT_SPRITE) ? select.textures : 0) |
           (select.starts_at_top ? 0U : SLF_MAXWELL_SPRITE_FLIPPED);
}

static uint32_t fragment_mode(const channel *ch) {
    const engine *registers = REGISTERS_OF(ch);
    b197_set_ps_output_sample_mask_usage_fields mask = b197_read_set_ps_output_sample_mask_usage(
        REG(registers, B197_SET_PS_OUTPUT_SAMPLE_MASK_USAGE));
    bool uses_mask = mask.enable && (!mask.qualify_by_anti_alias_enable ||
                                     IS_ON(registers, B197_SET_ANTI_ALIAS_ENABLE));
    return (IS_ON(registers, B197_SET_ALPHA_TEST) ? SLF_MAXWELL_FRAGMENT_ALPHA_TEST : 0U) |
           (ch->graphics.modes.blends_two_sources ? SLF_MAXWELL_FRAGMENT_DUAL_SOURCE : 0U) |
           (IS_ON(registers, B197_SET_API_MANDATED_EARLY_Z) ? SLF_MAXWELL_FRAGMENT_EARLY_TESTS
                                                            : 0U) |
           (is_lower_left(registers) ? SLF_MAXWELL_FRAGMENT_FLIPPED : 0U) |
           (ch->graphics.modes.stipples ? SLF_MAXWELL_FRAGMENT_STIPPLED : 0U) |
           (ch->graphics.modes.iterates_blend ? SLF_MAXWELL_FRAGMENT_BLENDS : 0U) |
           (uses_mask ? 0U : SLF_MAXWELL_FRAGMENT_IGNORES_SAMPLE_MASK);
}

// The first colour may feed alpha to coverage, and is then written even with no target.
static uint32_t color_target(const channel *ch, uint32_t index) {
    slf_format format = ch->graphics.draw.targets->colors[index].image.format;
    bool saturates = bit_is_set(REG(REGISTERS_OF(ch), B197_SET_PS_SATURATE), 4 * index);
    bool gives_coverage =
        index == 0 && b197_read_set_anti_alias_alpha_control(
                          REG(REGISTERS_OF(ch), B197_SET_ANTI_ALIAS_ALPHA_CONTROL))
                          .alpha_to_coverage;
    if (!format && !gives_coverage)
        return SLF_MAXWELL_TARGET_ABSENT |
               (index == 0 && saturates ? SLF_MAXWELL_TARGET_SATURATED : 0U);
    return slf_describe_format(format).number | (saturates ? SLF_MAXWELL_TARGET_SATURATED : 0U);
}

static uint32_t missing_inputs(const stage *asker, uint32_t word) {
    const channel *ch = asker->channel;
    return asker->program.maps.inputs[word] &
           ~slf_gm_outputs_of(ch, stage_before(&ch->graphics, asker->kind), word);
}

static bool is_unread(const stage *asker, uint32_t address) {
    const channel *ch = asker->channel;
    uint32_t later = ch->graphics.active_stages >> asker->kind >> 1;
    if (!later)
        return true;
    slf_stage next = (slf_stage)(asker->kind + 1 + lowest_bit(later));
    uint32_t word = address / 128 % SLF_MAXWELL_MAP_WORDS;
    uint32_t read = ch->graphics.stages[next].program.maps.inputs[word] |
                    (next == SLF_STAGE_GEOMETRY ? slf_gm_outputs_of(ch, next, word) : 0);
    return !bit_field(read, address / 16 % 8 * 4, 4);
}

static uint32_t culling(const channel *ch) {
    uint32_t operations = REG(REGISTERS_OF(ch), B197_SET_USER_CLIP_OP), planes = 0;
    for (uint32_t plane = 0; plane < CLIP_DISTANCE_COUNT; plane++)
        planes |= bit_field(operations, 4 * plane, 1) << plane;
    return planes & rasterised(ch, &ch->graphics, ATTRIBUTE_CLIP_DISTANCES, CLIP_DISTANCE_COUNT);
}

// An index may come from a pack, so each is brought into range.
static uint32_t answer_for(const stage *asker, slf_question question, uint32_t index, bool *knows) {
    const channel *ch = asker->channel;
    const engine *registers = asker->engine;
    const graphics *state = &ch->graphics;
    switch (question) {
    case SLF_ASK_MAXWELL_ATTRIBUTE_CLASS:
        return bit_field(state->attribute_classes, index % SLF_MAX_VERTEX_ATTRIBUTES * 2, 2);
    case SLF_ASK_MAXWELL_MISSING_INPUTS:
        return missing_inputs(asker, index % SLF_MAXWELL_MAP_WORDS);
    case SLF_ASK_MAXWELL_IS_UNREAD: return is_unread(asker, index);
    case SLF_ASK_MAXWELL_LOCATION:
        return slf_maxwell_free_location(
            state->all_outputs, state->stages[SLF_STAGE_TESSELLATION_CONTROL].program.maps.outputs,
            index);
    case SLF_ASK_MAXWELL_TESSELLATION: return REG(registers, B197_SET_TESSELLATION_PARAMETERS);
    case SLF_ASK_MAXWELL_PATCH_WORDS:
        return state->stages[SLF_STAGE_TESSELLATION_CONTROL].program.patch_words;
    case SLF_ASK_MAXWELL_INPUT_PRIMITIVE: return state->modes.input_primitive;
    case SLF_ASK_MAXWELL_PASSED_ATTRIBUTES:
        return passed_attributes(ch, index % SLF_MAXWELL_MAP_WORDS);
    case SLF_ASK_MAXWELL_VERTEX_MODE: return vertex_mode(ch, asker->kind);
    case SLF_ASK_MAXWELL_CLIPPING_OFF:
        return rasterised(ch, state, ATTRIBUTE_CLIP_DISTANCES, CLIP_DISTANCE_COUNT) &
               ~REG(registers, B197_SET_USER_CLIP_ENABLE);
    case SLF_ASK_MAXWELL_CULLING: return culling(ch);
    case SLF_ASK_MAXWELL_CAPTURE_BUFFER:
        return capture_buffer(registers, index % SLF_MAX_FEEDBACK_BUFFERS);
    case SLF_ASK_MAXWELL_CAPTURE_LAYOUT:
        return REG_AT(registers, B197_SET_STREAM_OUT_LAYOUT_SELECT,
                      index % B197_SET_STREAM_OUT_LAYOUT_SELECT_COUNT);
    case SLF_ASK_MAXWELL_COLOR_VARYINGS: return color_varyings(ch, asker->kind);
    case SLF_ASK_MAXWELL_POINT_SPRITE: return point_sprite(ch);
    case SLF_ASK_MAXWELL_FRAGMENT_MODE: return fragment_mode(ch);
    case SLF_ASK_MAXWELL_COLOR_TARGET: return color_target(ch, index % SLF_MAX_COLOR_TARGETS);
    case SLF_ASK_MAXWELL_BLENDING: return slf_gm_describe_blending(ch);
    case SLF_ASK_MAXWELL_BLEND_PASS:
        return state->blend_passes[index % COUNT_OF(state->blend_passes)];
    case SLF_ASK_MAXWELL_BLEND_CONSTANT:
        return (uint16_t)REG(registers,
                             B197_SET_ITERATED_BLEND_CONSTANT_RED +
                                 index % (4 * B197_SET_ITERATED_BLEND_CONSTANT_RED_COUNT) * 4);
    default: *knows = false; return 0;
    }
}

bool slf_gm_answer(const stage *asker, slf_question question, uint32_t index, uint32_t *value) {
    bool knows = true;
    *value = answer_for(asker, question, index, &knows);
    return knows;
}
