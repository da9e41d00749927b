// Tells the embedder of state that changes the console's picture, and cannot change ours. Those of
// textures and blending are told where these are built.
#include "runtime/rsx/state.h"

static bool any_differs_from_power_on(const slf_rsx *rsx, uint32_t first, uint32_t count) {
    bool differs = false;
    for (uint32_t method = first; method < first + 4 * count; method += 4)
        differs |= reg(rsx, method) != slf_rsx_first_value(method);
    return differs;
}

static void tell_if(slf_rsx *rsx, bool holds, const char *why) {
    if (holds)
        slf_gpu_approximate(rsx->gpu, why);
}

static void tell_of_rare_state(slf_rsx *rsx) {
    tell_if(rsx, any_differs_from_power_on(rsx, RSX_CYLINDRICAL_WRAP, RSX_CYLINDRICAL_WRAP_COUNT),
            "cylindrical wrap is left out");
    tell_if(rsx, any_differs_from_power_on(rsx, RSX_ATTRIBUTE_ROUTING, RSX_ATTRIBUTE_ROUTING_COUNT),
            "attributes keep their first routing");
    tell_if(rsx, any_differs_from_power_on(rsx, RSX_TRANSFORM_MODE, 1),
            "vertices go through the vertex program, whatever the transform mode");
    tell_if(rsx, !is_on(rsx, RSX_SPECULAR_ENABLE),
            "the second colour is passed on, though it is switched off");
    tell_if(rsx, is_on(rsx, RSX_CLIP_ID_TEST_ENABLE), "the clip ID test is left out");
}

static void tell_of_polygons(slf_rsx *rsx) {
    const slf_raster *raster = rsx->draw.raster;
    bool has_outlines = (raster->front_mode && !(raster->cull & SLF_CULL_FRONT)) ||
                        (raster->back_mode && !(raster->cull & SLF_CULL_BACK));
    tell_if(rsx, is_on(rsx, RSX_POLYGON_SMOOTH_ENABLE), "polygons are not smoothed");
    tell_if(rsx, has_outlines && (rsx->has_hidden_edge || !is_on(rsx, RSX_EDGE_FLAG)),
            "edges that are flagged as hidden are drawn");
    tell_if(rsx,
            !raster->cull && offsets_polygons(rsx, raster->front_mode) !=
                                 offsets_polygons(rsx, raster->back_mode),
            "back faces take the depth offset of the front's polygon mode");
    rsx->has_hidden_edge = false;
}

void slf_rsx_tell_of_approximations(slf_rsx *rsx) {
    const slf_targets *targets = rsx->draw.targets;
    slf_format channels = rsx->surface.color->format & SLF_CHANNELS_MASK;
    rsx_point_sprite_fields sprite = rsx_read_point_sprite(reg(rsx, RSX_POINT_SPRITE));
    if (rsx->dirty & DIRTY(RARE_STATE))
        tell_of_rare_state(rsx);
    if (rsx->primitive_class == CLASS_POLYGONS)
        tell_of_polygons(rsx);
    tell_if(rsx,
            rsx->primitive_class == CLASS_POINTS && sprite.enable && sprite.coordinates &&
                sprite.r_mode,
            "a point sprite's third coordinate is zero, whatever its R mode");
    tell_if(rsx,
            is_on(rsx, RSX_DITHER_ENABLE) && targets->color_count &&
                (channels == SLF_B5G6R5 || channels == SLF_B5G5R5A1),
            "16-bit targets are not dithered");
    tell_if(rsx, targets->samples_log2, "samples lie where the host has them");
    tell_if(rsx, rsx_read_depth_clip_control(reg(rsx, RSX_DEPTH_CLIP_CONTROL)).ignores_w,
            "what lies behind the eye is clipped, though w is to be ignored");
}
