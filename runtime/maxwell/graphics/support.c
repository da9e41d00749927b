// The state that no host has: it skips a draw, or the embedder is told what is drawn instead.
#include "runtime/maxwell/channel.h"

// The register that keeps the draw from being made, or 0.
static uint32_t find_obstacle(const channel *ch) {
    static const uint16_t must_be_zero[] = {B197_SET_FILL_VIA_TRIANGLE,
                                            B197_SET_TIR,
                                            B197_SET_RASTER_INPUT,
                                            B197_SET_CLIP_ID_TEST,
                                            B197_SET_WINDOW_OFFSET_X,
                                            B197_SET_WINDOW_OFFSET_Y,
                                            B197_SET_VERTEX_GLOBAL_BASE_OFFSET_A,
                                            B197_SET_VERTEX_GLOBAL_BASE_OFFSET_B};
    const engine *registers = REGISTERS_OF(ch);
    const graphics *state = &ch->graphics;
    const slf_targets *targets = state->draw.targets;
    for (size_t i = 0; i < COUNT_OF(must_be_zero); i++)
        if (REG(registers, must_be_zero[i]))
            return must_be_zero[i];
    if (IS_ON(registers, B197_SET_COVERAGE_TO_COLOR))
        return B197_SET_COVERAGE_TO_COLOR;
    if (state->modes.stipples && !bit_is_set(state->active_stages, SLF_STAGE_FRAGMENT))
        return B197_SET_POLYGON_STIPPLE;
    bool is_one_plane = targets->colors[0].image.layers * targets->colors[0].image.depth == 1;
    if (state->modes.iterates_blend && (!is_one_plane || state->colors > 1))
        return B197_SET_ITERATED_BLEND;
    return 0;
}

// Their order is the driver's own, and only sample masks and numbers show it.
static bool has_standard_positions(const engine *registers, uint32_t count) {
    const uint8_t *positions =
        (const uint8_t *)&REG(registers, B197_SET_ANTI_ALIAS_SAMPLE_POSITIONS);
    uint32_t across = slf_maxwell_sample_positions(count, 0),
             down = slf_maxwell_sample_positions(count, 1);
    for (uint32_t sample = 0; sample < count; sample++) {
        uint32_t position =
            bit_field(across, sample % 8 * 4, 4) | bit_field(down, sample % 8 * 4, 4) << 4;
        if (!memchr(positions, (int)position, count))
            return false;
    }
    return true;
}

static bool has_one_sample_mask(const engine *registers) {
    for (uint32_t method = B197_SET_SAMPLE_MASK_X1_Y0; method <= B197_SET_SAMPLE_MASK_X1_Y1;
         method += 4)
        if (REG(registers, method) != REG(registers, B197_SET_SAMPLE_MASK_X0_Y0))
            return false;
    return true;
}

static bool takes_first_viewport(const channel *ch) {
    const graphics *state = &ch->graphics;
    const stage *last = &state->stages[state->last_vertex_stage];
    bool multicasts = last->program.passes_through &&
                      last->bound.shader->translation.reflection.execution.invocations ==
                          SLF_MAXWELL_VIEWPORT_COUNT;
    return !multicasts && rasterised(ch, state, ATTRIBUTE_VIEWPORT_MASK, 1);
}

static void tell_of_approximations(channel *ch) {
    enum { D3D_SOLID = 3, D3D_CULLS_NONE = 1 };
    const engine *registers = REGISTERS_OF(ch);
    const graphics *state = &ch->graphics;
    const slf_raster *raster = state->draw.raster;
    uint32_t samples = 1U << state->draw.targets->samples_log2;
    bool has_outlines = state->draws_polygons && (raster->front_mode || raster->back_mode);
    const struct {
        bool holds;
        const char *instead;
    } rows[] = {
        {state->modes.draws_points && IS_ON(registers, B197_SET_ANTI_ALIASED_POINT),
         "smooth points are drawn as squares"},
        {state->draws_polygons && IS_ON(registers, B197_SET_POLY_SMOOTH),
         "smooth polygons are drawn with hard edges"},
        {has_outlines && !IS_ON(registers, B197_SET_EDGE_FLAG),
         "outlines are drawn whatever their edge flags"},
        {samples > 1 && !has_standard_positions(registers, samples),
         "samples lie at the standard positions"},
        {samples > 1 && !has_one_sample_mask(registers),
         "the first pixel's sample mask serves the whole quad"},
        {IS_ON(registers, B197_SET_POST_Z_PS_IMASK),
         "a shader sees its coverage as it was before the depth test"},
        {state->modes.iterates_blend,
         "in iterated blending, a draw's primitives do not see each other"},
        {takes_first_viewport(ch), "a primitive goes to the first viewport of its mask"},
        {IS_ON(registers, B197_SET_CONSTANT_COLOR_RENDERING),
         "the fragment program runs in place of a constant colour"},
        {IS_ON(registers, B197_SET_VERTEX_ID_COPY), "vertex ids are not copied to an attribute"},
        {REG(registers, B197_LOAD_PRIMITIVE_ID) || REG(registers, B197_ADD_TO_PRIMITIVE_ID),
         "primitive ids start at zero"},
        {IS_ON(registers, B197_SET_DA_PRIMITIVE_RESTART_TOPOLOGY_CHANGE),
         "no index changes the topology"},
        {REG(registers, B197_SET_FILL_MODE) % D3D_SOLID ||
             REG(registers, B197_D3D_SET_CULL_MODE) > D3D_CULLS_NONE,
         "Direct3D's fill and cull modes give way to OpenGL's"},
        {REG(registers, B197_SET_GLOBAL_RENDER_ENABLE_C) != B197_RENDER_TRUE,
         "the global render condition always passes"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].holds)
            slf_gpu_approximate(ch->gpu, rows[i].instead);
}

slf_status slf_gm_check_support(channel *ch) {
    uint32_t method = find_obstacle(ch), element;
    if (method)
        return REFUSE(ch, SLF_ERROR_UNSUPPORTED, "drawing with %s at 0x%x is not implemented",
                      slf_b197_register_name(method, &element), REG(REGISTERS_OF(ch), method));
    tell_of_approximations(ch);
    return SLF_OK;
}
