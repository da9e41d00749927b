// Colour and depth targets.
#include "runtime/rsx/state.h"

enum { RED, GREEN, BLUE };
enum { PAST_LARGEST_SIDE_LOG2 = 13, UNSET_PITCH = 64 };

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
    else if (surface->has_depth)
        slf_gpu_approximate(rsx->gpu, "depth is left out where its format is none");
    // No host can draw colour and depth to the same bytes.
    for (uint32_t i = 0; i < targets.color_count && targets.depth.image.format; i++) {
        if (targets.colors[i].image.address == targets.depth.image.address) {
            memset(&targets.depth, 0, sizeof targets.depth);
            slf_gpu_approximate(rsx->gpu, "depth is left out where colour has the same address");
        }
    }
    return set_block(rsx->gpu, &rsx->draw.targets, &targets, sizeof targets, rsx->error);
}

static slf_status read_surface(slf_rsx *rsx) {
    uint32_t word = reg(rsx, RSX_SURFACE_FORMAT);
    rsx_surface_format_fields format = rsx_read_surface_format(word);
    if (!rsx_color_is_valid(format.color) || !rsx_samples_is_valid(format.samples))
        return REFUSE(rsx, SLF_ERROR_MALFORMED, "0x%x is not a surface format", word);
    slf_rectangle clip =
        slf_rsx_rectangle(rsx, RSX_SURFACE_CLIP_HORIZONTAL, RSX_SURFACE_CLIP_VERTICAL);
    uint32_t width = clip.x + clip.width, height = clip.y + clip.height;
    if (format.layout == RSX_LAYOUT_SWIZZLED) {
        width = 1u << MIN(format.width_log2, PAST_LARGEST_SIDE_LOG2);
        height = 1u << MIN(format.height_log2, PAST_LARGEST_SIDE_LOG2);
    }
    if (width > LARGEST_SIDE || height > LARGEST_SIDE)
        return REFUSE(rsx, SLF_ERROR_LIMIT, "a surface of %ux%u pixels is past %d a side", width,
                      height, LARGEST_SIDE);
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
