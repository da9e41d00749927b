// Colour and depth targets, and clears.
#include "runtime/rsx/state.h"

enum { RED, GREEN, BLUE, ALPHA };
enum { LARGEST_SURFACE_LOG2 = 12, LARGEST_SURFACE = 1 << LARGEST_SURFACE_LOG2, UNSET_PITCH = 64 };

// Unused bits are drawn as alpha, so that the host's image is also that of the matching texture.
static const color_format color_formats[] = {
    [RSX_COLOR_Z1R5G5B5] = {SLF_B5G5R5A1 | SLF_SWAP_16, RED, ALPHA_ZERO},
    [RSX_COLOR_O1R5G5B5] = {SLF_B5G5R5A1 | SLF_SWAP_16, RED, ALPHA_ONE},
    [RSX_COLOR_R5G6B5] = {SLF_B5G6R5 | SLF_SWAP_16, RED, ALPHA_AS_DRAWN},
    [RSX_COLOR_Z8R8G8B8] = {SLF_B8G8R8A8 | SLF_SWAP_32, RED, ALPHA_ZERO},
    [RSX_COLOR_O8R8G8B8] = {SLF_B8G8R8A8 | SLF_SWAP_32, RED, ALPHA_ONE},
    [RSX_COLOR_A8R8G8B8] = {SLF_B8G8R8A8 | SLF_SWAP_32, RED, ALPHA_AS_DRAWN},
    [RSX_COLOR_B8] = {SLF_R8, BLUE, ALPHA_AS_DRAWN},
    [RSX_COLOR_G8B8] = {SLF_R8G8 | SLF_SWAP_16, BLUE, ALPHA_AS_DRAWN},
    [RSX_COLOR_HALF4] = {SLF_R16G16B16A16 | SLF_FLOAT | SLF_SWAP_16, RED, ALPHA_AS_DRAWN},
    [RSX_COLOR_FLOAT4] = {SLF_R32G32B32A32 | SLF_FLOAT | SLF_SWAP_32, RED, ALPHA_AS_DRAWN},
    [RSX_COLOR_FLOAT1] = {SLF_R32 | SLF_FLOAT | SLF_SWAP_32, RED, ALPHA_AS_DRAWN},
    [RSX_COLOR_Z8B8G8R8] = {SLF_R8G8B8A8 | SLF_SWAP_32, RED, ALPHA_ZERO},
    [RSX_COLOR_O8B8G8R8] = {SLF_R8G8B8A8 | SLF_SWAP_32, RED, ALPHA_ONE},
    [RSX_COLOR_A8B8G8R8] = {SLF_R8G8B8A8 | SLF_SWAP_32, RED, ALPHA_AS_DRAWN}};

const color_format *slf_rsx_color_format(rsx_color color) {
    return rsx_color_is_valid(color) ? &color_formats[color] : NULL;
}

uint8_t slf_rsx_host_mask(const color_format *color, uint32_t guest_mask) {
    return (uint8_t)((guest_mask & SLF_WRITE_ALL & ~(uint32_t)SLF_WRITE_RED) |
                     bit_is_set(guest_mask, color->red));
}

static slf_format depth_format(const slf_rsx *rsx, rsx_depth depth) {
    return (slf_format)((depth == RSX_DEPTH_Z16 ? SLF_D16 | SLF_SWAP_16 : SLF_S8D24 | SLF_SWAP_32) |
                        (rsx_read_control0(reg(rsx, RSX_CONTROL0)).float_depth ? SLF_FLOAT
                                                                               : SLF_UNORM));
}

typedef struct target_registers {
    uint32_t context, offset, pitch;
} target_registers;

static const target_registers color_registers[COLOR_TARGETS] = {
    {RSX_COLOR_A_CONTEXT, RSX_COLOR_A_OFFSET, RSX_COLOR_A_PITCH},
    {RSX_COLOR_B_CONTEXT, RSX_COLOR_B_OFFSET, RSX_COLOR_B_PITCH},
    {RSX_COLOR_C_CONTEXT, RSX_COLOR_C_OFFSET, RSX_COLOR_C_PITCH},
    {RSX_COLOR_D_CONTEXT, RSX_COLOR_D_OFFSET, RSX_COLOR_D_PITCH}};
static const target_registers depth_registers = {RSX_DEPTH_CONTEXT, RSX_DEPTH_OFFSET,
                                                 RSX_DEPTH_PITCH};

// Games give widths that their pitch cannot hold, and stay inside it by the scissor. So a short
// pitch narrows the targets, and the smallest of all, which stands for "unused", leaves one out.
static slf_status add_target(slf_rsx *rsx, slf_targets *targets, slf_target *target,
                             target_registers at, slf_format format) {
    const rsx_surface *surface = &rsx->surface;
    slf_image image = pitch_image(0, format, surface->width, surface->height, 0);
    TRY(slf_rsx_locate(rsx, reg(rsx, at.context), reg(rsx, at.offset), &image.address));
    image.samples_log2 = (uint8_t)targets->samples_log2;
    if (rsx_read_surface_format(reg(rsx, RSX_SURFACE_FORMAT)).layout == RSX_LAYOUT_SWIZZLED) {
        image.tiling = SLF_TILING_MORTON;
    } else {
        image.pitch = reg(rsx, at.pitch);
        uint32_t pixel_size = (uint32_t)slf_describe_format(format).block_bytes
                              << !!image.samples_log2;
        if (image.pitch / pixel_size < image.width && image.pitch <= UNSET_PITCH)
            return SLF_OK;
        image.width = MIN(image.width, image.pitch / pixel_size);
    }
    TRY(slf_check_image(&image, rsx->error));
    *target = (slf_target){image, 0, 1};
    targets->width = MIN(targets->width, image.width);
    return SLF_OK;
}

static slf_status build_targets(slf_rsx *rsx) {
    const rsx_surface *surface = &rsx->surface;
    rsx_surface_format_fields format = rsx_read_surface_format(reg(rsx, RSX_SURFACE_FORMAT));
    slf_targets targets = {.width = surface->width, .height = surface->height, .layers = 1};
    targets.samples_log2 = format.samples == RSX_SAMPLES_ONE   ? 0
                           : format.samples == RSX_SAMPLES_TWO ? 1
                                                               : 2;

    uint32_t mask = rsx_read_color_targets(reg(rsx, RSX_COLOR_TARGETS)).mask;
    for (uint16_t output = 0; surface->has_color && mask; mask &= mask - 1, output++) {
        slf_target *target = &targets.colors[output];
        TRY(add_target(rsx, &targets, target, color_registers[lowest_bit(mask)],
                       surface->color->format));
        if (target->image.format)
            targets.color_count = output + 1;
    }
    if (surface->has_depth && rsx_depth_is_valid(format.depth))
        TRY(add_target(rsx, &targets, &targets.depth, depth_registers,
                       depth_format(rsx, format.depth)));
    // No host can draw colour and depth to the same bytes.
    for (uint32_t i = 0; i < targets.color_count && targets.depth.image.format; i++) {
        if (targets.colors[i].image.address == targets.depth.image.address) {
            memset(&targets.depth, 0, sizeof targets.depth);
            slf_gpu_approximate(rsx->gpu, "depth is left out where colour has the same address");
        }
    }
    return set_block(rsx->gpu, &rsx->draw.targets, &targets, sizeof targets, rsx->error);
}

static slf_rectangle rectangle_of(const slf_rsx *rsx, uint32_t horizontal, uint32_t vertical) {
    rsx_surface_clip_horizontal_fields across =
        rsx_read_surface_clip_horizontal(reg(rsx, horizontal));
    rsx_surface_clip_horizontal_fields down = rsx_read_surface_clip_horizontal(reg(rsx, vertical));
    return (slf_rectangle){across.start, down.start, across.length, down.length};
}

static slf_status read_surface(slf_rsx *rsx) {
    uint32_t word = reg(rsx, RSX_SURFACE_FORMAT);
    rsx_surface_format_fields format = rsx_read_surface_format(word);
    if (!rsx_color_is_valid(format.color) || !rsx_samples_is_valid(format.samples))
        return slf_fail(rsx->error, SLF_ERROR_MALFORMED, "0x%x is not a surface format", word);
    slf_rectangle clip = rectangle_of(rsx, RSX_SURFACE_CLIP_HORIZONTAL, RSX_SURFACE_CLIP_VERTICAL);
    uint32_t width = clip.x + clip.width, height = clip.y + clip.height;
    if (format.layout == RSX_LAYOUT_SWIZZLED) {
        width = 1u << MIN(format.width_log2, LARGEST_SURFACE_LOG2 + 1);
        height = 1u << MIN(format.height_log2, LARGEST_SURFACE_LOG2 + 1);
    }
    if (width > LARGEST_SURFACE || height > LARGEST_SURFACE)
        return slf_fail(rsx->error, SLF_ERROR_LIMIT, "a surface of %ux%u pixels is past %d a side",
                        width, height, LARGEST_SURFACE);
    uint32_t count = count_bits(rsx_read_color_targets(reg(rsx, RSX_COLOR_TARGETS)).mask);
    rsx->surface =
        (rsx_surface){&color_formats[format.color], count, width, height, clip, false, false};
    return SLF_OK;
}

static bool color_is_over_depth(const slf_rsx *rsx) {
    return reg(rsx, RSX_COLOR_A_OFFSET) == reg(rsx, RSX_DEPTH_OFFSET);
}

slf_status slf_rsx_bind_targets(slf_rsx *rsx, bool needs_color, bool needs_depth) {
    rsx_surface *surface = &rsx->surface;
    if (rsx->dirty & DIRTY(SURFACE))
        TRY(read_surface(rsx));
    else if (rsx->draw.targets && surface->has_color >= needs_color &&
             surface->has_depth >= needs_depth)
        return SLF_OK;
    bool keeps = !color_is_over_depth(rsx);
    surface->has_color = needs_color || (keeps && surface->has_color);
    surface->has_depth = needs_depth || (keeps && surface->has_depth);
    rsx->draw.targets = NULL;
    rsx->dirty |= DIRTY(SURFACE);
    if (surface->width && surface->height)
        TRY(build_targets(rsx));
    rsx->dirty = (rsx->dirty & ~DIRTY(SURFACE)) | DIRTY(TARGETS);
    return SLF_OK;
}

// From the window's coordinates to the target's.
static slf_rectangle window_rectangle(const slf_rsx *rsx, uint32_t horizontal, uint32_t vertical) {
    rsx_window_offset_fields offset = rsx_read_window_offset(reg(rsx, RSX_WINDOW_OFFSET));
    slf_rectangle area = rectangle_of(rsx, horizontal, vertical);
    int32_t left = (int32_t)area.x + offset.x, top = (int32_t)area.y + offset.y;
    return (slf_rectangle){(uint32_t)MAX(left, 0), (uint32_t)MAX(top, 0),
                           (uint32_t)MAX((int32_t)area.width + MIN(left, 0), 0),
                           (uint32_t)MAX((int32_t)area.height + MIN(top, 0), 0)};
}

static slf_rectangle within_scissor(const slf_rsx *rsx, slf_rectangle area) {
    const slf_targets *targets = rsx->draw.targets;
    area = intersection(area, (slf_rectangle){0, 0, targets->width, targets->height});
    area = intersection(area, rsx->surface.clip);
    return intersection(area, window_rectangle(rsx, RSX_SCISSOR_HORIZONTAL, RSX_SCISSOR_VERTICAL));
}

slf_rectangle slf_rsx_scissor(const slf_rsx *rsx) {
    return within_scissor(rsx,
                          window_rectangle(rsx, RSX_VIEWPORT_HORIZONTAL, RSX_VIEWPORT_VERTICAL));
}

// From a horizontal register and the vertical one after it, each with a first and a last pixel.
static slf_rectangle inclusive_rectangle(const slf_rsx *rsx, uint32_t method) {
    rsx_window_clip_horizontal_fields across = rsx_read_window_clip_horizontal(reg(rsx, method));
    rsx_window_clip_horizontal_fields down = rsx_read_window_clip_horizontal(reg(rsx, method + 4));
    if (across.last < across.first || down.last < down.first)
        return (slf_rectangle){0};
    return (slf_rectangle){across.first, down.first, across.last + 1 - across.first,
                           down.last + 1 - down.first};
}

slf_status slf_rsx_build_window_pieces(slf_rsx *rsx) {
    window_clips clips = {
        .are_inclusive = !rsx_read_window_clip_type(reg(rsx, RSX_WINDOW_CLIP_TYPE)).is_exclusive};
    for (uint32_t i = 0; i < WINDOW_CLIP_COUNT; i++)
        clips.each[i] = inclusive_rectangle(rsx, RSX_WINDOW_CLIP_HORIZONTAL +
                                                     i * RSX_WINDOW_CLIP_HORIZONTAL_STRIDE);
    return slf_cut_window_pieces(rsx->gpu, &clips, rsx->draw.targets, &rsx->window_pieces,
                                 rsx->error);
}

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
        clear->color.f[ALPHA] = color->alpha == ALPHA_ONE ? 1.0f : 0.0f;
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
    slf_clear clear = {rsx->draw.targets,
                       within_scissor(rsx, inclusive_rectangle(rsx, RSX_CLEAR_HORIZONTAL)),
                       .layer_count = 1};
    bool has_color = add_color(rsx, &clear, asked.rgba), has_depth = add_depth(rsx, &clear, asked);
    if (!clear.area.width || !(has_color || has_depth))
        return SLF_OK;
    return slf_gpu_emit(rsx->gpu, (slf_event){SLF_EVENT_CLEAR, .clear = &clear}, rsx->error);
}
