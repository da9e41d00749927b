// Clears of the colour and depth targets.
#include "runtime/rsx/state.h"

// A clear value is a pixel of the target, in the low bits.
static slf_texel unpack_clear_value(uint32_t value, slf_format format) {
    slf_texel texel;
    slf_unpack_pixels(&texel, &value, (slf_format)(format & ~SLF_SWAP_MASK), 1);
    return texel;
}

// The hardware cannot clear a target of floats.
static bool add_color(slf_rsx *rsx, slf_clear *clear, uint32_t mask) {
    const color_format *color = rsx->surface.color;
    if (!mask || !clear->targets->color_count || has_float_target(rsx))
        return false;
    clear->color = unpack_clear_value(reg(rsx, RSX_CLEAR_COLOR_VALUE), color->format);
    if (color->alpha != ALPHA_AS_DRAWN) {
        clear->color.f[SLF_SWIZZLE_ALPHA] = color->alpha == ALPHA_ONE ? 1.0f : 0.0f;
        mask |= SLF_WRITE_ALPHA;
    }
    for (uint32_t i = 0; i < clear->targets->color_count; i++)
        if (clear->targets->colors[i].image.format)
            clear->color_masks[i] = slf_rsx_host_mask(color, mask);
    return true;
}

static bool add_depth(slf_rsx *rsx, slf_clear *clear, rsx_clear_fields asked) {
    slf_format format = clear->targets->depth.image.format;
    if (!format)
        return false;
    slf_texel value = unpack_clear_value(reg(rsx, RSX_CLEAR_DEPTH_VALUE), format);
    clear->clears_depth = asked.clears_depth;
    clear->depth = value.f[0];
    if (asked.clears_stencil && slf_describe_format(format).aspects & SLF_ASPECT_STENCIL) {
        clear->stencil = (uint8_t)value.u[1];
        clear->stencil_mask = (uint8_t)reg(rsx, RSX_STENCIL_WRITE_MASK);
    }
    return clear->clears_depth || clear->stencil_mask;
}

slf_status slf_rsx_clear(slf_rsx *rsx, uint32_t value) {
    rsx_clear_fields asked = rsx_read_clear(value);
    if (!rsx->renders)
        return SLF_OK;
    slf_rsx_begin_snapshot(rsx);
    TRY(slf_rsx_bind_targets(rsx, asked.rgba, asked.clears_depth || asked.clears_stencil));
    if (!rsx->draw.targets)
        return SLF_OK;
    slf_clear clear = {rsx->draw.targets, slf_rsx_clear_area(rsx), .layer_count = 1};
    bool has_color = add_color(rsx, &clear, asked.rgba), has_depth = add_depth(rsx, &clear, asked);
    if (!clear.area.width || !(has_color || has_depth))
        return SLF_OK;
    return slf_gpu_emit(rsx->gpu, (slf_event){SLF_EVENT_CLEAR, .clear = &clear}, rsx->error);
}
