// The state that shaders depend on: the translator's questions, and the two uniform blocks.
#include "base/half.h"
#include "runtime/rsx/state.h"

// 1 keeps what is positive, -1 what is negative, and 0 everything.
static float clip_sign(const slf_rsx *rsx, uint32_t plane) {
    rsx_plane mode = rsx_read_clip_planes(reg(rsx, RSX_CLIP_PLANES) >> 4 * plane).plane;
    if (!bit_is_set(rsx_read_output_mask(reg(rsx, RSX_OUTPUT_MASK)).planes, plane))
        return 0;
    return mode == RSX_PLANE_KEEP_POSITIVE ? 1.0f : mode == RSX_PLANE_KEEP_NEGATIVE ? -1.0f : 0.0f;
}

// ---- Questions

static void answer_for_inputs(slf_rsx *rsx) {
    uint32_t *inputs = rsx->programs.inputs;
    rsx_output_mask_fields mask = rsx_read_output_mask(reg(rsx, RSX_OUTPUT_MASK));
    for (uint32_t i = 0; i < 2; i++) {
        bool has_back = bit_is_set(mask.back_colors, i);
        uint32_t answer = reg(rsx, RSX_SHADE_MODE) == RSX_SHADING_FLAT ? SLF_NV40_INPUT_IS_FLAT : 0;
        if (has_back && is_on(rsx, RSX_TWO_SIDED_COLOR_ENABLE))
            answer |= SLF_NV40_INPUT_IS_TWO_SIDED;
        set_answer(rsx, &inputs[SLF_NV40_INPUT_COLOR + i],
                   has_back || bit_is_set(mask.colors, i) ? answer : SLF_NV40_INPUT_IS_OFF);
    }
    set_answer(rsx, &inputs[SLF_NV40_INPUT_FOG], mask.has_fog ? 0 : SLF_NV40_INPUT_IS_OFF);

    rsx_point_sprite_fields sprite = rsx_read_point_sprite(reg(rsx, RSX_POINT_SPRITE));
    uint32_t sprites =
        sprite.enable && rsx->primitive_class == CLASS_POINTS ? sprite.coordinates : 0;
    for (uint32_t i = 0; i < SLF_NV40_COORDINATE_COUNT; i++) {
        rsx_coordinate_control_fields control = rsx_read_coordinate_control(
            reg(rsx, RSX_COORDINATE_CONTROL + i * RSX_COORDINATE_CONTROL_STRIDE));
        uint32_t answer = (control.is_2d ? SLF_NV40_INPUT_IS_2D : 0) |
                          (control.centroid ? SLF_NV40_INPUT_IS_CENTROID : 0);
        if (bit_is_set(sprites, i))
            answer |= SLF_NV40_INPUT_IS_SPRITE;
        else if (!bit_is_set(mask.coordinates, i))
            answer = SLF_NV40_INPUT_IS_OFF;
        set_answer(rsx, &inputs[SLF_NV40_INPUT_COORDINATE + i], answer);
    }
    set_answer(rsx, &rsx->programs.clips, reg(rsx, RSX_CLIP_PLANES) && mask.planes);
}

static void answer_for_outputs(slf_rsx *rsx) {
    uint32_t exports = slf_nv40_exports(reg(rsx, RSX_SHADER_CONTROL)), stage = 0;
    if (is_on(rsx, RSX_ALPHA_TEST_ENABLE) &&
        (reg(rsx, RSX_ALPHA_FUNCTION) & SLF_COMPARE_ALWAYS) != SLF_COMPARE_ALWAYS)
        stage |= has_float_target(rsx) ? SLF_NV40_TEST_FLOAT_ALPHA : SLF_NV40_TEST_BYTE_ALPHA;
    if (is_on(rsx, RSX_SRGB_OUTPUT_ENABLE) && !(exports & SLF_NV40_EXPORTS_FULL_COLORS) &&
        !has_float_target(rsx))
        stage |= SLF_NV40_ENCODE_SRGB;
    if (is_on(rsx, RSX_POLYGON_STIPPLE_ENABLE) && rsx->primitive_class == CLASS_POLYGONS)
        stage |= SLF_NV40_STIPPLE;
    set_answer(rsx, &rsx->programs.exports, exports);
    set_answer(rsx, &rsx->programs.output_stage, stage);
    // Alpha to coverage reads the first colour even when no target takes it.
    uint32_t count = rsx->draw.targets->color_count;
    set_answer(rsx, &rsx->programs.color_count, MAX(count, rsx->draw.raster->alpha_to_coverage));
}

void slf_rsx_update_answers(slf_rsx *rsx) {
    if (rsx->dirty & DIRTY(INTERPOLATION))
        answer_for_inputs(rsx);
    if (rsx->dirty & (DIRTY(OUTPUT_STAGE) | DIRTY(TARGETS)))
        answer_for_outputs(rsx);
}

bool slf_rsx_answer(void *user, slf_question question, uint32_t index, uint32_t *value) {
    const slf_rsx *rsx = user;
    const rsx_programs *known = &rsx->programs;
    switch (question) {
    case SLF_ASK_NV40_CLIPS: *value = known->clips; return true;
    case SLF_ASK_NV40_EXPORTS: *value = known->exports; return true;
    case SLF_ASK_NV40_COLOR_COUNT: *value = known->color_count; return true;
    case SLF_ASK_NV40_OUTPUT_STAGE: *value = known->output_stage; return true;
    case SLF_ASK_NV40_CHANNELS: *value = known->channels; return true;
    case SLF_ASK_NV40_INPUT:
        *value = known->inputs[index % SLF_NV40_INPUT_COUNT];
        return index < SLF_NV40_INPUT_COUNT;
    case SLF_ASK_NV40_TEXTURE:
        *value = rsx->views[index % TEXTURE_UNITS].answer;
        return index < SLF_NV40_TEXTURE_COUNT;
    case SLF_ASK_NV40_UNEXPANDED_CHANNELS:
        *value = rsx->views[index % TEXTURE_UNITS].unexpanded;
        return index < SLF_NV40_TEXTURE_COUNT;
    case SLF_ASK_NV40_VERTEX_TEXTURE:
        *value = rsx->views[(SLF_NV40_TEXTURE_COUNT + index) % TEXTURE_UNITS].answer &
                 SLF_NV40_TEXTURE_DIMENSION;
        return index < SLF_NV40_VERTEX_TEXTURE_COUNT;
    default: return false;
    }
}

// ---- Uniform blocks

// Keeps the stage's block if the new one is the same, which it mostly is.
static slf_status set_state(slf_rsx *rsx, stage_inputs *stage, const void *state, size_t size) {
    if (stage->state.bytes && memcmp(stage->state.bytes, state, size) == 0)
        return SLF_OK;
    TRY(hold_by_value(rsx->gpu, &stage->state, state, size, rsx->error));
    stage->changed = true;
    return SLF_OK;
}

// The host's viewport is the whole target, so the shader maps the guest's into it.
slf_status slf_rsx_build_vertex_state(slf_rsx *rsx) {
    const slf_viewport *host = &rsx->draw.viewports->each[0];
    rsx_window_offset_fields window = rsx_read_window_offset(reg(rsx, RSX_WINDOW_OFFSET));
    const float unit[] = {host->width / 2, host->height / 2, host->far_depth - host->near_depth};
    const float origin[] = {unit[0] - (float)window.x, unit[1] - (float)window.y, host->near_depth};
    slf_nv40_vertex_state state = {.point_size = float_reg(rsx, RSX_POINT_SIZE),
                                   .program_sets_point_size =
                                       rsx_read_output_mask(reg(rsx, RSX_OUTPUT_MASK)).point_size,
                                   .branch_bits = reg(rsx, RSX_BRANCH_BITS)};
    for (uint32_t i = 0; i < 3; i++) {
        state.position_scale[i] = float_reg(rsx, RSX_VIEWPORT_SCALE + 4 * i) / unit[i];
        state.position_offset[i] =
            (float_reg(rsx, RSX_VIEWPORT_OFFSET + 4 * i) - origin[i]) / unit[i];
    }
    for (uint32_t i = 0; reg(rsx, RSX_CLIP_PLANES) && i < SLF_NV40_CLIP_PLANE_COUNT; i++)
        state.clip_signs[i] = clip_sign(rsx, i);
    return set_state(rsx, &rsx->vertex, &state, sizeof state);
}

static uint32_t fog_mode(uint32_t mode) {
    switch (mode) {
    case RSX_FOG_EXP: return SLF_NV40_FOG_EXP;
    case RSX_FOG_EXP2: return SLF_NV40_FOG_EXP2;
    case RSX_FOG_EXP_ABSOLUTE: return SLF_NV40_FOG_EXP | SLF_NV40_FOG_ABSOLUTE;
    case RSX_FOG_EXP2_ABSOLUTE: return SLF_NV40_FOG_EXP2 | SLF_NV40_FOG_ABSOLUTE;
    case RSX_FOG_LINEAR_ABSOLUTE: return SLF_NV40_FOG_LINEAR | SLF_NV40_FOG_ABSOLUTE;
    default: return SLF_NV40_FOG_LINEAR;
    }
}

// The reference has the type of the target's channels.
static float alpha_reference(const slf_rsx *rsx) {
    uint32_t word = reg(rsx, RSX_ALPHA_REFERENCE);
    if (!has_float_target(rsx))
        return (float)(uint8_t)word / UINT8_MAX;
    bool has_halves = rsx->surface.color->format & SLF_SWAP_16;
    return has_halves ? slf_float_from_half((uint16_t)word) : float_from_bits(word);
}

slf_status slf_rsx_build_fragment_state(slf_rsx *rsx) {
    rsx_shader_window_fields window = rsx_read_shader_window(reg(rsx, RSX_SHADER_WINDOW));
    rsx_window_offset_fields offset = rsx_read_window_offset(reg(rsx, RSX_WINDOW_OFFSET));
    float centre = window.whole_centres ? -0.5f : 0.0f;
    int32_t first_row = window.from_bottom ? (int32_t)window.height + offset.y : -offset.y;
    slf_nv40_fragment_state state = {
        .window_scale = {1, window.from_bottom ? -1.0f : 1.0f},
        .window_offset = {centre - (float)offset.x, centre + (float)first_row},
        .fog_parameters = {float_reg(rsx, RSX_FOG_PARAMETERS),
                           float_reg(rsx, RSX_FOG_PARAMETERS + 4)},
        .fog_mode = fog_mode(reg(rsx, RSX_FOG_MODE)),
        .alpha_reference = alpha_reference(rsx),
        .alpha_function = reg(rsx, RSX_ALPHA_FUNCTION) & SLF_COMPARE_ALWAYS};
    for (uint32_t unit = 0; unit < SLF_NV40_TEXTURE_COUNT; unit++)
        memcpy(state.texture_scales[unit], rsx->views[unit].scale, sizeof rsx->views[unit].scale);
    memcpy(state.stipple, &rsx->registers[RSX_POLYGON_STIPPLE_PATTERN / 4], sizeof state.stipple);
    return set_state(rsx, &rsx->fragment, &state, sizeof state);
}
