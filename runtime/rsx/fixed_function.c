// The viewport, rasteriser, depth, stencil and blend blocks, from their registers.
#include "runtime/opengl_values.h"
#include "runtime/rsx/state.h"

enum { BACK = RSX_STENCIL_PASS_STRIDE };

// ---- Viewport

// The window's depth, from near to far, that the host clips or clamps to.
static void find_depth_range(const slf_rsx *rsx, float range[2]) {
    float one_end = float_reg(rsx, RSX_CLIP_MIN), other_end = float_reg(rsx, RSX_CLIP_MAX);
    range[0] = MAX(MIN(one_end, other_end), 0);
    range[1] = MIN(MAX(one_end, other_end), 1);
    if (!(range[0] < range[1])) {
        range[0] = 0;
        range[1] = 1;
    }
}

// The RSX does not clip to its viewport's scale, which only the vertex shader applies.
slf_status slf_rsx_build_viewport(slf_rsx *rsx) {
    const slf_targets *targets = rsx->draw.targets;
    slf_viewports viewports;
    float depth[2];
    find_depth_range(rsx, depth);
    viewports.count = 1;
    viewports.each[0] =
        (slf_viewport){0,        0,        (float)targets->width, (float)targets->height,
                       depth[0], depth[1], slf_rsx_scissor(rsx)};
    return set_block(rsx->gpu, &rsx->draw.viewports, &viewports, viewports_size(&viewports),
                     rsx->error);
}

// ---- Rasteriser

slf_status slf_rsx_build_raster(slf_rsx *rsx) {
    rsx_multisample_control_fields multisample =
        rsx_read_multisample_control(reg(rsx, RSX_MULTISAMPLE_CONTROL));
    rsx_depth_clip_control_fields depth =
        rsx_read_depth_clip_control(reg(rsx, RSX_DEPTH_CLIP_CONTROL));
    bool has_samples = rsx->draw.targets->samples_log2;
    slf_raster raster = {
        .line_width = (float)rsx_read_line_width(reg(rsx, RSX_LINE_WIDTH)).eighths / 8,
        .sample_mask = has_samples ? (uint16_t)multisample.sample_mask : UINT16_MAX,
        .cull = is_on(rsx, RSX_CULL_ENABLE) ? cull_from_opengl(reg(rsx, RSX_CULL_FACE)) : 0,
        .front_mode = polygon_mode_from_opengl(reg(rsx, RSX_FRONT_POLYGON_MODE)),
        .back_mode = polygon_mode_from_opengl(reg(rsx, RSX_BACK_POLYGON_MODE)),
        .front_is_clockwise = reg(rsx, RSX_FRONT_FACE) == RSX_WINDING_CLOCKWISE,
        .provokes_last = !is_on(rsx, RSX_FLAT_SHADE_FIRST),
        .clamps_depth = depth.clamps || !depth.clips,
        .ignores_samples = has_samples && !multisample.enable,
        .alpha_to_coverage = multisample.alpha_to_coverage,
        .alpha_to_one = multisample.alpha_to_one,
        .smooth_lines = is_on(rsx, RSX_LINE_SMOOTH_ENABLE),
        .counts_samples = is_on(rsx, RSX_COUNT_SAMPLES_ENABLE)};

    uint32_t shown_mode = raster.cull == SLF_CULL_FRONT ? raster.back_mode : raster.front_mode;
    if (offsets_polygons(rsx, shown_mode)) {
        raster.bias_constant = float_reg(rsx, RSX_POLYGON_OFFSET_BIAS);
        raster.bias_slope = float_reg(rsx, RSX_POLYGON_OFFSET_SLOPE);
    }
    if (is_on(rsx, RSX_LINE_STIPPLE_ENABLE)) {
        rsx_line_stipple_pattern_fields stipple =
            rsx_read_line_stipple_pattern(reg(rsx, RSX_LINE_STIPPLE_PATTERN));
        raster.stipple_pattern = (uint16_t)stipple.pattern;
        raster.stipple_factor = (uint16_t)(stipple.repeats + 1);
    }
    return set_block(rsx->gpu, &rsx->draw.raster, &raster, sizeof raster, rsx->error);
}

// ---- Depth and stencil

// Only the low bits count, and they are in Vulkan's order.
static uint8_t comparison(const slf_rsx *rsx, uint32_t method) {
    return reg(rsx, method) & SLF_COMPARE_ALWAYS;
}

static uint8_t stencil_operation(const slf_rsx *rsx, uint32_t method) {
    return stencil_operation_from_opengl(reg(rsx, method));
}

static slf_stencil_face stencil_face(const slf_rsx *rsx, uint32_t side) {
    return (slf_stencil_face){.compare = comparison(rsx, RSX_STENCIL_FUNCTION + side),
                              .fail = stencil_operation(rsx, RSX_STENCIL_FAIL + side),
                              .depth_fail = stencil_operation(rsx, RSX_STENCIL_DEPTH_FAIL + side),
                              .pass = stencil_operation(rsx, RSX_STENCIL_PASS + side),
                              .reference = (uint8_t)reg(rsx, RSX_STENCIL_REFERENCE + side),
                              .compare_mask = (uint8_t)reg(rsx, RSX_STENCIL_COMPARE_MASK + side),
                              .write_mask = (uint8_t)reg(rsx, RSX_STENCIL_WRITE_MASK + side)};
}

bool slf_rsx_uses_depth(const slf_rsx *rsx) {
    bool tests = is_on(rsx, RSX_DEPTH_TEST_ENABLE) &&
                 (is_on(rsx, RSX_DEPTH_WRITE_ENABLE) ||
                  comparison(rsx, RSX_DEPTH_FUNCTION) != SLF_COMPARE_ALWAYS);
    return tests || is_on(rsx, RSX_STENCIL_ENABLE) || is_on(rsx, RSX_DEPTH_BOUNDS_ENABLE);
}

slf_status slf_rsx_build_depth_stencil(slf_rsx *rsx) {
    slf_format channels = rsx->draw.targets->depth.image.format & SLF_CHANNELS_MASK;
    slf_depth_stencil state = {0};
    if (channels && is_on(rsx, RSX_DEPTH_TEST_ENABLE)) {
        state.tests_depth = true;
        state.writes_depth = is_on(rsx, RSX_DEPTH_WRITE_ENABLE);
        state.depth_compare = comparison(rsx, RSX_DEPTH_FUNCTION);
    }
    if (channels && is_on(rsx, RSX_DEPTH_BOUNDS_ENABLE)) {
        state.min_bound = float_reg(rsx, RSX_DEPTH_BOUNDS_MIN);
        state.max_bound = float_reg(rsx, RSX_DEPTH_BOUNDS_MAX);
        state.tests_bounds = state.min_bound > 0 || state.max_bound < 1;
    }
    if (channels == SLF_S8D24 && is_on(rsx, RSX_STENCIL_ENABLE)) {
        state.tests_stencil = true;
        state.front = stencil_face(rsx, 0);
        state.back = stencil_face(rsx, is_on(rsx, RSX_STENCIL_ENABLE + BACK) ? BACK : 0);
    }
    return set_block(rsx->gpu, &rsx->draw.depth_stencil, &state, sizeof state, rsx->error);
}

// ---- Blending

static uint32_t write_mask(const slf_rsx *rsx, uint32_t target) {
    if (target == 0) {
        rsx_color_mask_fields on = rsx_read_color_mask(reg(rsx, RSX_COLOR_MASK));
        return (uint32_t)(on.red | on.green << 1 | on.blue << 2 | on.alpha << 3);
    }
    rsx_color_mask_others_fields on =
        rsx_read_color_mask_others(reg(rsx, RSX_COLOR_MASK_OTHERS) >> 4 * target);
    return (uint32_t)(on.red | on.green << 1 | on.blue << 2 | on.alpha << 3);
}

bool slf_rsx_writes_color(const slf_rsx *rsx) {
    return reg(rsx, RSX_COLOR_MASK) ||
           (reg(rsx, RSX_COLOR_MASK_OTHERS) &&
            rsx_read_color_targets(reg(rsx, RSX_COLOR_TARGETS)).several);
}

// A target without alpha reads as opaque, whatever is written to its unused bits.
static uint8_t blend_factor(rsx_factor factor, bool has_alpha) {
    if (!has_alpha && factor == RSX_FACTOR_TARGET_ALPHA)
        return SLF_FACTOR_ONE;
    if (!has_alpha &&
        (factor == RSX_FACTOR_ONE_MINUS_TARGET_ALPHA || factor == RSX_FACTOR_SOURCE_ALPHA_SATURATE))
        return SLF_FACTOR_ZERO;
    return blend_factor_from_opengl(factor);
}

// The signed equations are the plain ones, but for a source below zero, which every host clamps on
// its way to a target of fractions.
static uint8_t blend_operation(const slf_rsx *rsx, rsx_equation equation) {
    if (equation < RSX_EQUATION_REVERSE_SUBTRACT_SIGNED)
        return blend_operation_from_opengl(equation);
    if (!has_float_target(rsx))
        slf_gpu_approximate(rsx->gpu, "signed blend equations take a negative source as zero");
    return equation == RSX_EQUATION_REVERSE_SUBTRACT_SIGNED ? SLF_BLEND_REVERSE_SUBTRACT
                                                            : SLF_BLEND_ADD;
}

static slf_target_blend blend_equations(const slf_rsx *rsx) {
    rsx_blend_source_fields source = rsx_read_blend_source(reg(rsx, RSX_BLEND_SOURCE));
    rsx_blend_target_fields target = rsx_read_blend_target(reg(rsx, RSX_BLEND_TARGET));
    rsx_blend_equation_fields equation = rsx_read_blend_equation(reg(rsx, RSX_BLEND_EQUATION));
    const color_format *color = rsx->surface.color;
    bool has_alpha = color->alpha == ALPHA_AS_DRAWN;
    slf_target_blend blend = {.blends = true,
                              .color_operation = blend_operation(rsx, equation.color),
                              .color_source = blend_factor(source.color, has_alpha),
                              .color_target = blend_factor(target.color, has_alpha)};
    // The shader's alpha is needed here, so it cannot fill unused bits: zeros are blended in, and
    // ones are kept from the clear or the draw before.
    if (has_alpha) {
        blend.alpha_operation = blend_operation(rsx, equation.alpha);
        blend.alpha_source = blend_factor(source.alpha, true);
        blend.alpha_target = blend_factor(target.alpha, true);
    } else if (color->alpha == ALPHA_ONE) {
        blend.alpha_target = SLF_FACTOR_ONE;
    }
    return blend;
}

static void read_blend_color(const slf_rsx *rsx, float color[4]) {
    uint32_t words[] = {reg(rsx, RSX_BLEND_COLOR), reg(rsx, RSX_BLEND_COLOR2)};
    slf_texel texel;
    slf_unpack_pixels(&texel, words,
                      has_float_target(rsx) ? SLF_R16G16B16A16 | SLF_FLOAT : SLF_B8G8R8A8, 1);
    memcpy(color, texel.f, sizeof texel.f);
    color[0] = color[rsx->surface.color->red];
}

static bool uses_constant(const slf_target_blend *blend) {
    const uint32_t constants = 15u << SLF_FACTOR_CONSTANT_COLOR;
    return constants & (1u << blend->color_source | 1u << blend->color_target |
                        1u << blend->alpha_source | 1u << blend->alpha_target);
}

slf_status slf_rsx_build_blend(slf_rsx *rsx) {
    const color_format *color = rsx->surface.color;
    const slf_targets *targets = rsx->draw.targets;
    slf_format channels = color->format & SLF_CHANNELS_MASK;
    slf_blend blend = {0};
    uint32_t enables = is_on(rsx, RSX_BLEND_ENABLE) | (reg(rsx, RSX_BLEND_ENABLE_OTHERS) & 0xe);
    enables &= (1u << targets->color_count) - 1;
    if (is_on(rsx, RSX_LOGIC_ENABLE) && !has_float_target(rsx)) {
        blend.uses_logic = true;
        blend.logic_operation =
            (uint8_t)rsx_read_logic_operation(reg(rsx, RSX_LOGIC_OPERATION)).operation;
    }
    // The hardware cannot blend 32-bit floats.
    if (blend.uses_logic || channels == SLF_R32 || channels == SLF_R32G32B32A32)
        enables = 0;
    slf_target_blend equations = enables ? blend_equations(rsx) : (slf_target_blend){0};
    if (uses_constant(&equations))
        read_blend_color(rsx, blend.constant);
    for (uint32_t i = 0; i < targets->color_count; i++) {
        uint32_t mask = targets->colors[i].image.format ? write_mask(rsx, i) : 0;
        if (bit_is_set(enables, i))
            blend.targets[i] = equations;
        if (mask && color->alpha != ALPHA_AS_DRAWN)
            mask |= SLF_WRITE_ALPHA;
        blend.targets[i].write_mask = slf_rsx_host_mask(color, mask);
    }

    uint32_t alpha = SLF_SWIZZLE_ALPHA;
    if (color->alpha != ALPHA_AS_DRAWN && !enables && !rsx->draw.raster->alpha_to_coverage)
        alpha = color->alpha == ALPHA_ONE ? SLF_SWIZZLE_ONE : SLF_SWIZZLE_ZERO;
    set_answer(rsx, &rsx->programs.channels,
               alpha << 12 | SLF_SWIZZLE_BLUE << 8 | SLF_SWIZZLE_GREEN << 4 | color->red);
    return set_block(rsx->gpu, &rsx->draw.blend, &blend, sizeof blend, rsx->error);
}
