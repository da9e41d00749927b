// The rasteriser, the depth and stencil tests, and transform feedback. Many of their registers
// take either OpenGL's numbers or Direct3D's.
#include "runtime/maxwell/channel.h"
#include "runtime/opengl_values.h"

slf_status slf_gm_refuse_value(channel *ch, uint32_t method) {
    uint32_t element;
    return REFUSE(ch, SLF_ERROR_MALFORMED, "0x%x is not a value of %s",
                  REG(REGISTERS_OF(ch), method), slf_b197_register_name(method, &element));
}

// ---- The rasteriser

static slf_status read_polygon_mode(channel *ch, uint32_t method, uint8_t *mode) {
    uint32_t value = REG(REGISTERS_OF(ch), method);
    *mode = polygon_mode_from_opengl(value);
    return b197_polygon_mode_is_valid(value) ? SLF_OK : slf_gm_refuse_value(ch, method);
}

static slf_status read_polygons(channel *ch, slf_raster *raster) {
    const engine *registers = REGISTERS_OF(ch);
    TRY(read_polygon_mode(ch, B197_SET_FRONT_POLYGON_MODE, &raster->front_mode));
    TRY(read_polygon_mode(ch, B197_SET_BACK_POLYGON_MODE, &raster->back_mode));
    uint32_t face = REG(registers, B197_OGL_SET_CULL_FACE);
    if (IS_ON(registers, B197_OGL_SET_CULL)) {
        if (!b197_face_is_valid(face))
            return slf_gm_refuse_value(ch, B197_OGL_SET_CULL_FACE);
        raster->cull = cull_from_opengl(face);
    }
    raster->front_is_clockwise =
        (REG(registers, B197_OGL_SET_FRONT_FACE) == B197_WINDING_CW) !=
        b197_read_set_window_origin(REG(registers, B197_SET_WINDOW_ORIGIN)).flip_y;

    // The enables go from points to filled, and the constant counts half units.
    uint32_t mode = raster->cull & SLF_CULL_FRONT ? raster->back_mode : raster->front_mode;
    if (IS_ON(registers, B197_SET_POLY_OFFSET_FILL - 4 * mode)) {
        raster->bias_constant = FLOAT_REG(registers, B197_SET_DEPTH_BIAS) / 2;
        raster->bias_slope = FLOAT_REG(registers, B197_SET_SLOPE_SCALE_DEPTH_BIAS);
        raster->bias_clamp = FLOAT_REG(registers, B197_SET_DEPTH_BIAS_CLAMP);
    }
    return SLF_OK;
}

static void read_lines(const engine *registers, slf_raster *raster) {
    raster->smooth_lines = IS_ON(registers, B197_SET_ANTI_ALIASED_LINE);
    bool is_aliased = IS_ON(registers, B197_SET_ALIASED_LINE_WIDTH_ENABLE) &&
                      !raster->smooth_lines && !IS_ON(registers, B197_SET_ANTI_ALIAS_ENABLE);
    raster->line_width = FLOAT_REG(registers, is_aliased ? B197_SET_ALIASED_LINE_WIDTH_FLOAT
                                                         : B197_SET_LINE_WIDTH_FLOAT);
    if (IS_ON(registers, B197_SET_LINE_STIPPLE)) {
        b197_set_line_stipple_parameters_fields stipple =
            b197_read_set_line_stipple_parameters(REG(registers, B197_SET_LINE_STIPPLE_PARAMETERS));
        raster->stipple_pattern = (uint16_t)stipple.pattern;
        raster->stipple_factor = (uint16_t)(stipple.factor + 1);
    }
}

static void read_samples(const engine *registers, uint32_t samples, slf_raster *raster) {
    b197_set_anti_alias_alpha_control_fields alpha =
        b197_read_set_anti_alias_alpha_control(REG(registers, B197_SET_ANTI_ALIAS_ALPHA_CONTROL));
    b197_set_hybrid_anti_alias_control_fields hybrid =
        b197_read_set_hybrid_anti_alias_control(REG(registers, B197_SET_HYBRID_ANTI_ALIAS_CONTROL));
    raster->alpha_to_coverage = alpha.alpha_to_coverage;
    raster->alpha_to_one = alpha.alpha_to_one;
    raster->sample_mask = UINT16_MAX;
    if (samples == 1)
        return;
    uint32_t passes = hybrid.passes_extended ? samples : MIN(hybrid.passes, samples);
    raster->sample_mask = (uint16_t)REG(registers, B197_SET_SAMPLE_MASK_X0_Y0);
    raster->sample_shading = passes > 1 ? (float)passes / (float)samples : 0;
    raster->ignores_samples = !IS_ON(registers, B197_SET_ANTI_ALIAS_ENABLE);
}

slf_status slf_gm_update_raster(channel *ch) {
    const engine *registers = REGISTERS_OF(ch);
    slf_draw *draw = &ch->graphics.draw;
    b197_set_viewport_clip_control_fields clip =
        b197_read_set_viewport_clip_control(REG(registers, B197_SET_VIEWPORT_CLIP_CONTROL));
    bool clips_z = clip.geometry_clip == B197_GEOMETRY_CLIP_FRUSTUM_XYZ_CLIP ||
                   clip.geometry_clip == B197_GEOMETRY_CLIP_FRUSTUM_Z_CLIP;
    slf_raster raster = {.provokes_last = IS_ON(registers, B197_SET_PROVOKING_VERTEX),
                         .discards_all = !IS_ON(registers, B197_SET_RASTER_ENABLE),
                         .clamps_depth = (clip.clamps_min_z || clip.clamps_max_z) && !clips_z,
                         .conservative = IS_ON(registers, B197_SET_CONSERVATIVE_RASTER),
                         .counts_samples = IS_ON(registers, B197_SET_ZPASS_PIXEL_COUNT)};
    TRY(read_polygons(ch, &raster));
    read_lines(registers, &raster);
    read_samples(registers, 1U << draw->targets->samples_log2, &raster);
    return set_block(ch->gpu, &draw->raster, &raster, sizeof raster, ch->error);
}

// ---- Depth and stencil

slf_compare slf_gm_comparison(uint32_t value) {
    return (slf_compare)((value >= B197_COMPARE_OGL_NEVER ? value : value - 1) % 8);
}

static slf_status read_comparison(channel *ch, uint32_t method, uint8_t *compare) {
    uint32_t value = REG(REGISTERS_OF(ch), method);
    *compare = (uint8_t)slf_gm_comparison(value);
    return b197_compare_is_valid(value) ? SLF_OK : slf_gm_refuse_value(ch, method);
}

static slf_status read_stencil_operation(channel *ch, uint32_t method, uint8_t *operation) {
    uint32_t value = REG(REGISTERS_OF(ch), method);
    bool is_of_direct3d = value >= B197_STENCIL_D3D_KEEP && value <= B197_STENCIL_D3D_DECR;
    *operation = is_of_direct3d ? (uint8_t)(value - B197_STENCIL_D3D_KEEP)
                                : stencil_operation_from_opengl(value);
    return b197_stencil_is_valid(value) ? SLF_OK : slf_gm_refuse_value(ch, method);
}

// Where a face's registers are. Its three operations and its comparison lie in a row.
typedef struct face_methods {
    uint32_t operations, reference, compare_mask, write_mask;
} face_methods;

static slf_status read_face(channel *ch, face_methods methods, slf_stencil_face *face) {
    const engine *registers = REGISTERS_OF(ch);
    face->reference = (uint8_t)REG(registers, methods.reference);
    face->compare_mask = (uint8_t)REG(registers, methods.compare_mask);
    face->write_mask = (uint8_t)REG(registers, methods.write_mask);
    TRY(read_stencil_operation(ch, methods.operations, &face->fail));
    TRY(read_stencil_operation(ch, methods.operations + 4, &face->depth_fail));
    TRY(read_stencil_operation(ch, methods.operations + 8, &face->pass));
    return read_comparison(ch, methods.operations + 12, &face->compare);
}

slf_status slf_gm_update_depth_stencil(channel *ch) {
    static const face_methods front = {B197_SET_STENCIL_OP_FAIL, B197_SET_STENCIL_FUNC_REF,
                                       B197_SET_STENCIL_FUNC_MASK, B197_SET_STENCIL_MASK};
    static const face_methods back = {B197_SET_BACK_STENCIL_OP_FAIL, B197_SET_BACK_STENCIL_FUNC_REF,
                                      B197_SET_BACK_STENCIL_FUNC_MASK, B197_SET_BACK_STENCIL_MASK};
    const engine *registers = REGISTERS_OF(ch);
    slf_draw *draw = &ch->graphics.draw;
    uint32_t aspects = slf_describe_format(draw->targets->depth.image.format).aspects;
    slf_depth_stencil tests = {
        .tests_depth = aspects & SLF_ASPECT_DEPTH && IS_ON(registers, B197_SET_DEPTH_TEST),
        .tests_stencil = aspects & SLF_ASPECT_STENCIL && IS_ON(registers, B197_SET_STENCIL_TEST),
        .tests_bounds = aspects & SLF_ASPECT_DEPTH && IS_ON(registers, B197_SET_DEPTH_BOUNDS_TEST)};
    if (tests.tests_depth) {
        tests.writes_depth = IS_ON(registers, B197_SET_DEPTH_WRITE);
        TRY(read_comparison(ch, B197_SET_DEPTH_FUNC, &tests.depth_compare));
    }
    if (tests.tests_stencil) {
        TRY(read_face(ch, front, &tests.front));
        TRY(read_face(ch, IS_ON(registers, B197_SET_TWO_SIDED_STENCIL_TEST) ? back : front,
                      &tests.back));
    }
    if (tests.tests_bounds) {
        tests.min_bound = FLOAT_REG(registers, B197_SET_DEPTH_BOUNDS_MIN);
        tests.max_bound = FLOAT_REG(registers, B197_SET_DEPTH_BOUNDS_MAX);
    }
    return set_block(ch->gpu, &draw->depth_stencil, &tests, sizeof tests, ch->error);
}

// ---- Transform feedback

slf_status slf_gm_update_feedback(channel *ch) {
    const engine *registers = REGISTERS_OF(ch);
    slf_feedback feedback = {0};
    ch->graphics.draw.feedback = NULL;
    if (!IS_ON(registers, B197_SET_STREAM_OUTPUT))
        return SLF_OK;
    for (uint32_t i = 0; i < SLF_MAX_FEEDBACK_BUFFERS; i++)
        if (REG_AT(registers, B197_SET_STREAM_OUT_BUFFER_ENABLE, i) & 1)
            feedback.buffers[i] =
                (slf_range){gpu_address(REG_AT(registers, B197_SET_STREAM_OUT_BUFFER_ADDRESS_A, i),
                                        REG_AT(registers, B197_SET_STREAM_OUT_BUFFER_ADDRESS_B, i)),
                            REG_AT(registers, B197_SET_STREAM_OUT_BUFFER_SIZE, i)};
    return set_block(ch->gpu, &ch->graphics.draw.feedback, &feedback, sizeof feedback, ch->error);
}
