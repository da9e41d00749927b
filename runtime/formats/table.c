// The table of formats.
#include "runtime/formats/table.h"

#include <stdio.h>

// A pixel's bytes, then the first bit and the width of red, green, blue and alpha.
#define PIXEL(name, bytes, ...) [SLF_##name] = {#name, bytes, 1, 1, {__VA_ARGS__}, 0}
#define BLOCK(name, bytes, width, height, decoded) \
    [SLF_##name] = {#name, bytes, width, height, {{0}}, SLF_##decoded}
#define ASTC(width, height) BLOCK(ASTC_##width##X##height, 16, width, height, R8G8B8A8)

static const format_row rows[SLF_CHANNELS_COUNT] = {
    BLOCK(R4, 1, 2, 1, R8),
    PIXEL(R4G4, 1, {0, 4}, {4, 4}),
    PIXEL(R8, 1, {0, 8}),
    PIXEL(A8, 1, [ALPHA] = {0, 8}),
    PIXEL(R8G8, 2, {0, 8}, {8, 8}),
    PIXEL(R8G8B8, 3, {0, 8}, {8, 8}, {16, 8}),
    PIXEL(B8G8R8, 3, {16, 8}, {8, 8}, {0, 8}),
    PIXEL(R8G8B8A8, 4, {0, 8}, {8, 8}, {16, 8}, {24, 8}),
    PIXEL(R8G8B8X8, 4, {0, 8}, {8, 8}, {16, 8}),
    PIXEL(B8G8R8A8, 4, {16, 8}, {8, 8}, {0, 8}, {24, 8}),
    PIXEL(B8G8R8X8, 4, {16, 8}, {8, 8}, {0, 8}),
    PIXEL(R16, 2, {0, 16}),
    PIXEL(R16G16, 4, {0, 16}, {16, 16}),
    PIXEL(R16G16B16, 6, {0, 16}, {16, 16}, {32, 16}),
    PIXEL(R16G16B16A16, 8, {0, 16}, {16, 16}, {32, 16}, {48, 16}),
    PIXEL(R16G16B16X16, 8, {0, 16}, {16, 16}, {32, 16}),
    PIXEL(R32, 4, {0, 32}),
    PIXEL(R32G32, 8, {0, 32}, {32, 32}),
    PIXEL(R32G32B32, 12, {0, 32}, {32, 32}, {64, 32}),
    PIXEL(R32G32B32A32, 16, {0, 32}, {32, 32}, {64, 32}, {96, 32}),
    PIXEL(R32G32B32X32, 16, {0, 32}, {32, 32}, {64, 32}),
    PIXEL(R5G6B5, 2, {0, 5}, {5, 6}, {11, 5}),
    PIXEL(B5G6R5, 2, {11, 5}, {5, 6}, {0, 5}),
    PIXEL(R5G5B6, 2, {0, 5}, {5, 5}, {10, 6}),
    PIXEL(B5G5R6, 2, {10, 6}, {5, 5}, {0, 5}),
    PIXEL(R5G5B5A1, 2, {0, 5}, {5, 5}, {10, 5}, {15, 1}),
    PIXEL(B5G5R5A1, 2, {10, 5}, {5, 5}, {0, 5}, {15, 1}),
    PIXEL(B5G5R5X1, 2, {10, 5}, {5, 5}, {0, 5}),
    PIXEL(A1B5G5R5, 2, {11, 5}, {6, 5}, {1, 5}, {0, 1}),
    PIXEL(R1G5B5A5, 2, {0, 1}, {1, 5}, {6, 5}, {11, 5}),
    PIXEL(R4G4B4A4, 2, {0, 4}, {4, 4}, {8, 4}, {12, 4}),
    PIXEL(B4G4R4A4, 2, {8, 4}, {4, 4}, {0, 4}, {12, 4}),
    PIXEL(A4B4G4R4, 2, {12, 4}, {8, 4}, {4, 4}, {0, 4}),
    PIXEL(R10G10B10A2, 4, {0, 10}, {10, 10}, {20, 10}, {30, 2}),
    PIXEL(B10G10R10A2, 4, {20, 10}, {10, 10}, {0, 10}, {30, 2}),
    PIXEL(R11G11B10, 4, {0, 11}, {11, 11}, {22, 10}),
    PIXEL(R9G9B9E5, 4, {0, 9}, {9, 9}, {18, 9}),

    PIXEL(D16, 2, {0, 16}),
    PIXEL(D24, 3, {0, 24}),
    PIXEL(D24X8, 4, {0, 24}),
    PIXEL(X8D24, 4, {8, 24}),
    PIXEL(D24S8, 4, {0, 24}, {24, 8}),
    PIXEL(S8D24, 4, {8, 24}, {0, 8}),
    PIXEL(D32, 4, {0, 32}),
    PIXEL(D32S8X24, 8, {0, 32}, {32, 8}),
    PIXEL(S8, 1, [GREEN] = {0, 8}),

    BLOCK(G8B8_G8R8, 4, 2, 1, R8G8B8A8),
    BLOCK(B8G8_R8G8, 4, 2, 1, R8G8B8A8),
    BLOCK(G8R8_G8B8, 4, 2, 1, R8G8B8A8),
    BLOCK(R8G8_B8G8, 4, 2, 1, R8G8B8A8),
    BLOCK(BC1, 8, 4, 4, R8G8B8A8),
    BLOCK(BC2, 16, 4, 4, R8G8B8A8),
    BLOCK(BC3, 16, 4, 4, R8G8B8A8),
    BLOCK(BC4, 8, 4, 4, R16),
    BLOCK(BC5, 16, 4, 4, R16G16),
    BLOCK(BC6H, 16, 4, 4, R16G16B16A16),
    BLOCK(BC7, 16, 4, 4, R8G8B8A8),
    BLOCK(ETC2_RGB, 8, 4, 4, R8G8B8A8),
    BLOCK(ETC2_RGB_A1, 8, 4, 4, R8G8B8A8),
    BLOCK(ETC2_RGBA, 16, 4, 4, R8G8B8A8),
    BLOCK(EAC_R, 8, 4, 4, R16),
    BLOCK(EAC_RG, 16, 4, 4, R16G16),
    BLOCK(ETC1_LE, 8, 4, 4, R8G8B8A8),
    BLOCK(A4_ETC1_LE, 16, 4, 4, R8G8B8A8),
    EACH_ASTC_SIZE(ASTC),
};

static const char *const encoding_names[] = {"unorm", "snorm",   "uint",    "sint",         "float",
                                             "srgb",  "uscaled", "sscaled", "snorm-centred"};

static bool is_depth_or_stencil(slf_format format) {
    return format_channels(format) >= SLF_D16 && format_channels(format) <= SLF_S8;
}

static bool can_be_float(slf_format format, const format_row *row) {
    unsigned channels = format_channels(format);
    return row->fields[RED].bits >= 16 || channels == SLF_R11G11B10 || channels == SLF_R9G9B9E5 ||
           channels == SLF_BC6H;
}

const format_row *slf_format_row(slf_format format) {
    const format_row *none = &rows[0];
    if (format_channels(format) >= SLF_CHANNELS_COUNT ||
        format_encoding(format) > SLF_SNORM_CENTRED || format >= SLF_SWAP_MASK)
        return none;
    const format_row *row = &rows[format_channels(format)];
    bool is_float = format_encoding(format) == SLF_FLOAT;
    bool has_depth = is_depth_or_stencil(format) && row->fields[RED].bits;
    if (row->block_bytes % format_swap_unit(format) || (is_float && !can_be_float(format, row)) ||
        (has_depth && !is_float && format_encoding(format) != SLF_UNORM))
        return none;
    return row;
}

slf_format_info slf_describe_format(slf_format format) {
    const format_row *row = slf_format_row(format);
    slf_format_info info = {row->block_bytes,
                            row->block_width,
                            row->block_height,
                            SLF_ASPECT_COLOR,
                            SLF_NUMBER_FLOAT,
                            {row->fields[RED].bits, row->fields[GREEN].bits, row->fields[BLUE].bits,
                             row->fields[ALPHA].bits}};
    if (is_depth_or_stencil(format))
        info.aspects = (uint8_t)((info.bits[RED] ? SLF_ASPECT_DEPTH : 0) |
                                 (info.bits[GREEN] ? SLF_ASPECT_STENCIL : 0));
    if (format_encoding(format) == SLF_UINT || info.aspects == SLF_ASPECT_STENCIL)
        info.number = SLF_NUMBER_UNSIGNED;
    else if (format_encoding(format) == SLF_SINT)
        info.number = SLF_NUMBER_SIGNED;
    return info;
}

const char *slf_format_name(slf_format format, char name[SLF_FORMAT_NAME_SIZE]) {
    static const char *const swap_names[] = {[1] = "", [2] = " swap16", [4] = " swap32"};
    const format_row *row = slf_format_row(format);
    if (row->name)
        snprintf(name, SLF_FORMAT_NAME_SIZE, "%s %s%s", row->name,
                 encoding_names[format_encoding(format) / SLF_SNORM],
                 swap_names[format_swap_unit(format)]);
    else
        snprintf(name, SLF_FORMAT_NAME_SIZE, "0x%04x", format);
    return name;
}

slf_format slf_decoded_format(slf_format format) {
    slf_format decoded = slf_format_row(format)->decoded;
    if (!decoded)
        return format;
    return (slf_format)(decoded | (format_channels(format) == SLF_BC6H ? SLF_FLOAT
                                                                       : format_encoding(format)));
}
