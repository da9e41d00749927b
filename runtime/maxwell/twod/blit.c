// The 2D engine's blits.
#include "runtime/maxwell/channel.h"
#include "runtime/maxwell/layout.h"

#include <math.h>

// A slice of a 3D image is a 2D one that starts inside the first of its blocks.
static void choose_slice(slf_image *image, uint32_t slice) {
    if (image->tiling != SLF_TILING_BLOCK_LINEAR)
        return;
    uint64_t within = slice & ((1U << image->block_depth_log2) - 1);
    image->address += (slice >> image->block_depth_log2) * slf_image_size(image) +
                      (within * GOB_WIDTH * GOB_HEIGHT << image->block_height_log2);
}

// Mesa keeps depth or stencil this way: a solid pattern that has all or none of each byte.
static slf_status describe_rop(channel *ch, const engine *twod, slf_format to,
                               slf_blit_effect *effect) {
    uint32_t rop = REG(twod, TWOD_SET_ROP), pattern = REG(twod, TWOD_SET_MONOCHROME_PATTERN_COLOR1);
    if (rop == ROP_SOURCE)
        return SLF_OK;
    bool is_solid = !REG(twod, TWOD_SET_PATTERN_SELECT) &&
                    (REG(twod, TWOD_SET_MONOCHROME_PATTERN0) &
                     REG(twod, TWOD_SET_MONOCHROME_PATTERN1)) == UINT32_MAX;
    bool has_whole_bytes = (pattern & 0x01010101) * 0xff == pattern;
    if (rop != ROP_SOURCE_IN_PATTERN || !is_solid || !has_whole_bytes ||
        slf_describe_format(to).bits[0] != 8)
        return REFUSE(ch, SLF_ERROR_UNSUPPORTED, "a blit with raster operation 0x%02x", rop);
    effect->write_mask = (uint8_t)(bit_is_set(pattern, 16) * SLF_WRITE_RED |
                                   bit_is_set(pattern, 8) * SLF_WRITE_GREEN |
                                   bit_is_set(pattern, 0) * SLF_WRITE_BLUE |
                                   bit_is_set(pattern, 24) * SLF_WRITE_ALPHA);
    return SLF_OK;
}

static void set_factor(slf_blit_effect *effect, twod_set_beta4_fields beta) {
    const uint32_t bytes[] = {beta.r, beta.g, beta.b, beta.a};
    for (size_t i = 0; i < 4; i++)
        effect->factor[i] = (float)bytes[i] / UINT8_MAX;
}

// A source of one channel is luminance or intensity to any other format.
static void spread_channel(const slf_blit *blit, slf_blit_effect *effect) {
    slf_format_info from = slf_describe_format(blit->from.format);
    if (blit->from.format != blit->to.format && !from.bits[1])
        memset(effect->swizzle, from.bits[0] ? SLF_SWIZZLE_RED : SLF_SWIZZLE_ALPHA, 3);
}

static slf_status describe_effect(channel *ch, const engine *twod, const slf_blit *blit,
                                  slf_blit_effect *effect) {
    uint32_t beta = twod_read_set_beta1(REG(twod, TWOD_SET_BETA1)).factor;
    twod_operation operation = twod_read_set_operation(REG(twod, TWOD_SET_OPERATION)).v;
    spread_channel(blit, effect);
    switch (operation) {
    case TWOD_OPERATION_SRCCOPY: return SLF_OK;
    case TWOD_OPERATION_ROP: return describe_rop(ch, twod, blit->to.format, effect);
    case TWOD_OPERATION_SRCCOPY_AND: effect->mix = SLF_MIX_WHERE_ALPHA; return SLF_OK;
    case TWOD_OPERATION_ROP_AND:
        effect->mix = SLF_MIX_WHERE_ALPHA;
        return describe_rop(ch, twod, blit->to.format, effect);
    case TWOD_OPERATION_BLEND_AND:
        effect->mix = SLF_MIX_BY_ALPHA;
        effect->factor[3] = (float)beta / UINT8_MAX;
        return SLF_OK;
    case TWOD_OPERATION_SRCCOPY_PREMULT:
    case TWOD_OPERATION_BLEND_PREMULT:
        effect->mix = operation == TWOD_OPERATION_BLEND_PREMULT ? SLF_MIX_OVER : SLF_MIX_REPLACE;
        set_factor(effect, twod_read_set_beta4(REG(twod, TWOD_SET_BETA4)));
        return SLF_OK;
    default:
        return REFUSE(ch, SLF_ERROR_MALFORMED, "%u is not a 2D operation", (unsigned)operation);
    }
}

// The registers give where the first pixel samples, from the first texel's corner or centre.
// `axis` is 0 for x and 1 for y, and `first` is the first pixel that is not clipped.
static void place_source(const engine *twod, uint32_t axis, uint32_t first, double *source,
                         double *step) {
    double clipped =
        (double)first - (int32_t)REG(twod, TWOD_SET_PIXELS_FROM_MEMORY_DST_X0 + 4 * axis);
    bool from_corner = twod_read_set_pixels_from_memory_sample_mode(
                           REG(twod, TWOD_SET_PIXELS_FROM_MEMORY_SAMPLE_MODE))
                           .from_corner;
    *step = fixed_point_at(twod, TWOD_SET_PIXELS_FROM_MEMORY_DU_DX_FRAC + 8 * axis);
    *source = fixed_point_at(twod, TWOD_SET_PIXELS_FROM_MEMORY_SRC_X0_FRAC + 8 * axis) +
              (from_corner ? 0 : 0.5) + (clipped - 0.5) * *step;
}

static bool takes_whole_pixels(double source, double step, uint32_t count, uint32_t size) {
    return step == 1 && source == floor(source) && source >= 0 && source + count <= size;
}

// Depth and integers travel as colours, so what can keep every bit does.
static bool is_plain_copy(const slf_blit *blit) {
    return !blit->effect && blit->from.format == blit->to.format &&
           takes_whole_pixels(blit->x, blit->x_step, blit->area.width, blit->from.width) &&
           takes_whole_pixels(blit->y, blit->y_step, blit->area.height, blit->from.height);
}

slf_status slf_gm_blit(channel *ch, method_call *call) {
    static const slf_blit_effect no_effect = {
        {SLF_SWIZZLE_RED, SLF_SWIZZLE_GREEN, SLF_SWIZZLE_BLUE, SLF_SWIZZLE_ALPHA},
        {1, 1, 1, 1},
        SLF_MIX_REPLACE,
        SLF_WRITE_ALL};
    const engine *twod = call->engine;
    if (!renders(ch, ENGINE_TWOD, REG(twod, TWOD_SET_RENDER_ENABLE_OVERRIDE)))
        return SLF_OK;
    if (IS_ON(twod, TWOD_SET_COLOR_KEY_ENABLE))
        return REFUSE(ch, SLF_ERROR_UNSUPPORTED, "a blit with a colour key");
    slf_blit blit = {.filter = twod_read_set_pixels_from_memory_sample_mode(
                                   REG(twod, TWOD_SET_PIXELS_FROM_MEMORY_SAMPLE_MODE))
                                   .is_bilinear};
    TRY(slf_gm_describe_surface(ch, twod, SOURCE_SURFACE, &blit.from));
    TRY(slf_gm_describe_surface(ch, twod, TARGET_SURFACE, &blit.to));
    blit.area = slf_gm_clip_to_target(twod, &blit.to,
                                      (int32_t)REG(twod, TWOD_SET_PIXELS_FROM_MEMORY_DST_X0),
                                      (int32_t)REG(twod, TWOD_SET_PIXELS_FROM_MEMORY_DST_Y0),
                                      REG(twod, TWOD_SET_PIXELS_FROM_MEMORY_DST_WIDTH),
                                      REG(twod, TWOD_SET_PIXELS_FROM_MEMORY_DST_HEIGHT));
    if (!blit.area.width)
        return SLF_OK;
    place_source(twod, 0, blit.area.x, &blit.x, &blit.x_step);
    place_source(twod, 1, blit.area.y, &blit.y, &blit.y_step);

    slf_blit_effect effect = no_effect;
    TRY(describe_effect(ch, twod, &blit, &effect));
    bool has_factor = false;
    for (size_t i = 0; i < 4; i++)
        has_factor |= effect.factor[i] != 1;
    if (has_factor || effect.mix || effect.write_mask != SLF_WRITE_ALL ||
        memcmp(effect.swizzle, no_effect.swizzle, sizeof effect.swizzle) != 0)
        blit.effect = &effect;

    if (is_plain_copy(&blit))
        return slf_gm_copy_to_target(ch, twod, blit.area,
                                     &(slf_image_copy){blit.from, blit.to,
                                                       .from_x = (uint32_t)blit.x,
                                                       .from_y = (uint32_t)blit.y});
    choose_slice(&blit.to, target_slice(twod));
    return emit(ch, (slf_event){SLF_EVENT_BLIT, .blit = &blit});
}
