// Decodes a texture unit's registers into a view, a sampler and what the shader must add to them.
#include "runtime/rsx/state.h"

// A unit's registers, in the order of a fragment unit's.
enum { OFFSET, FORMAT, ADDRESSING, CONTROL, REMAP, FILTER, SIZE, BORDER, PITCH };

// The RSX counts a texel's channels in this order.
enum { ALPHA, RED, GREEN, BLUE };

enum { IDENTITY_REMAP = 0xaae4, NO_BORDER_TEXELS = 1 << 3, FACE_ALIGNMENT = 128 };
enum { LARGEST_DEPTH = 512, LOD_FRACTION = 256 };

typedef enum texel_kind {
    PLAIN,     // Channels of up to 8 bits, which may be signed, biased or sRGB.
    DEPTH,     // May be biased.
    HALVES,    // Two numbers, which the remap picks as the halves of a word. May be biased.
    FLOATS,    // The remap cannot move these.
    FLOAT_PAIR // Nor these, but for the order.
} texel_kind;

typedef struct texel_format {
    slf_format format;
    uint8_t kind;
    // Where the host has alpha, red, green and blue or, of two numbers, the first and the second.
    uint8_t channels[4];
} texel_format;

#define R SLF_SWIZZLE_RED
#define G SLF_SWIZZLE_GREEN
#define ONE SLF_SWIZZLE_ONE
#define ARGB \
    { SLF_SWIZZLE_ALPHA, R, G, SLF_SWIZZLE_BLUE }
#define XRGB \
    { ONE, R, G, SLF_SWIZZLE_BLUE }
static const texel_format texel_formats[] = {
    [RSX_TEXEL_B8] = {SLF_R8, PLAIN, {ONE, R, R, R}},
    [RSX_TEXEL_G8B8] = {SLF_R8G8 | SLF_SWAP_16, PLAIN, {G, R, G, R}},
    [RSX_TEXEL_A1R5G5B5] = {SLF_B5G5R5A1 | SLF_SWAP_16, PLAIN, ARGB},
    [RSX_TEXEL_D1R5G5B5] = {SLF_B5G5R5A1 | SLF_SWAP_16, PLAIN, XRGB},
    [RSX_TEXEL_R5G5B5A1] = {SLF_A1B5G5R5 | SLF_SWAP_16, PLAIN, ARGB},
    [RSX_TEXEL_A4R4G4B4] = {SLF_B4G4R4A4 | SLF_SWAP_16, PLAIN, ARGB},
    [RSX_TEXEL_R5G6B5] = {SLF_B5G6R5 | SLF_SWAP_16, PLAIN, XRGB},
    [RSX_TEXEL_R6G5B5] = {SLF_B5G5R6 | SLF_SWAP_16, PLAIN, XRGB},
    [RSX_TEXEL_A8R8G8B8] = {SLF_B8G8R8A8 | SLF_SWAP_32, PLAIN, ARGB},
    [RSX_TEXEL_D8R8G8B8] = {SLF_B8G8R8A8 | SLF_SWAP_32, PLAIN, XRGB},
    [RSX_TEXEL_DXT1] = {SLF_BC1, PLAIN, ARGB},
    [RSX_TEXEL_DXT3] = {SLF_BC2, PLAIN, ARGB},
    [RSX_TEXEL_DXT5] = {SLF_BC3, PLAIN, ARGB},
    [RSX_TEXEL_B8R8_G8R8] = {SLF_B8G8_R8G8, PLAIN, {ONE, G, R, SLF_SWIZZLE_BLUE}},
    [RSX_TEXEL_R8B8_R8G8] = {SLF_G8B8_G8R8, PLAIN, {ONE, G, R, SLF_SWIZZLE_BLUE}},
    [RSX_TEXEL_DEPTH24] = {SLF_S8D24 | SLF_SWAP_32, DEPTH, {R, R, R, R}},
    [RSX_TEXEL_DEPTH24_FLOAT] = {SLF_S8D24 | SLF_FLOAT | SLF_SWAP_32, DEPTH, {R, R, R, R}},
    [RSX_TEXEL_DEPTH16] = {SLF_D16 | SLF_SWAP_16, DEPTH, {R, R, R, R}},
    [RSX_TEXEL_DEPTH16_FLOAT] = {SLF_D16 | SLF_FLOAT | SLF_SWAP_16, DEPTH, {R, R, R, R}},
    [RSX_TEXEL_X16] = {SLF_R16 | SLF_SWAP_16, HALVES, {ONE, R}},
    [RSX_TEXEL_Y16X16] = {SLF_R16G16 | SLF_SWAP_16, HALVES, {R, G}},
    [RSX_TEXEL_HILO8] = {SLF_R8G8, HALVES, {R, G}},
    [RSX_TEXEL_HILO8_SIGNED] = {SLF_R8G8 | SLF_SNORM, HALVES, {R, G}},
    [RSX_TEXEL_HALF2] = {SLF_R16G16 | SLF_FLOAT | SLF_SWAP_16, FLOAT_PAIR, {G, R}},
    [RSX_TEXEL_HALF4] = {SLF_R16G16B16A16 | SLF_FLOAT | SLF_SWAP_16, FLOATS, ARGB},
    [RSX_TEXEL_FLOAT4] = {SLF_R32G32B32A32 | SLF_FLOAT | SLF_SWAP_32, FLOATS, ARGB},
    [RSX_TEXEL_FLOAT1] = {SLF_R32 | SLF_FLOAT | SLF_SWAP_32, FLOATS, {R, R, R, R}}};
#undef R
#undef G
#undef ONE
#undef ARGB
#undef XRGB

// What is being decoded, and what has come of it so far.
typedef struct decoding {
    const uint32_t *words;
    rsx_texture_format_fields layout;
    rsx_texture_addressing_fields addressing;
    const texel_format *texel;
    slf_texture texture;
    slf_sampler sampler;
    texture_view view;
} decoding;

static bool refuse(decoding *unit, slf_status status, const char *problem) {
    unit->view.status = status;
    unit->view.problem = problem;
    return false;
}

// ---- The image

// Linear textures keep one texel of border on each side. The host gets the inside.
static bool skip_border_texels(decoding *unit, slf_format_info info) {
    slf_image *image = &unit->texture.image;
    if (!image->pitch || info.block_width > 1 || image->levels > 1 || image->layers > 1 ||
        image->depth > 1)
        return refuse(unit, SLF_ERROR_UNSUPPORTED,
                      "has border texels, and is not one linear plane");
    image->address += image->pitch + info.block_bytes;
    return true;
}

static bool decode_image(decoding *unit) {
    rsx_texture_format_fields layout = unit->layout;
    rsx_texture_size_fields size = rsx_read_texture_size(unit->words[SIZE]);
    rsx_texture_pitch_fields rows = rsx_read_texture_pitch(unit->words[PITCH]);
    slf_format_info info = slf_describe_format(unit->texel->format);
    slf_texture *texture = &unit->texture;
    slf_image *image = &texture->image;
    *image = pitch_image(
        address_in(layout.location == 2, rsx_read_texture_offset(unit->words[OFFSET]).offset),
        unit->texel->format, size.width, layout.dimensions == 1 ? 1 : size.height,
        layout.linear ? rows.pitch : 0);
    image->depth = layout.dimensions == 3 ? rows.slices : 1;
    image->layers = texture->dimension == SLF_DIMENSION_CUBE ? 6 : 1;
    if (!image->width || !image->height || !image->depth)
        return refuse(unit, SLF_OK, NULL);
    if (MAX(image->width, image->height) > LARGEST_SIDE || image->depth > LARGEST_DEPTH)
        return refuse(unit, SLF_ERROR_LIMIT, "is larger than the hardware allows");

    // Blocks lie in rows, whatever the flag says.
    if (!layout.linear && info.block_width == 1)
        image->tiling = SLF_TILING_MORTON;
    uint32_t all_levels = highest_bit(image->width | image->height | image->depth) + 1;
    image->levels = (uint8_t)MIN(MAX(layout.levels, 1), all_levels);
    if (image->layers > 1 && !layout.linear) {
        slf_image face = *image;
        face.layers = 1;
        image->layer_stride = (uint32_t)align_up(slf_image_size(&face), FACE_ALIGNMENT);
    }
    texture->level_count = image->levels;
    texture->layer_count = (uint16_t)image->layers;
    if (layout.counts_texels) {
        unit->view.scale[0] = 1 / (float)image->width;
        unit->view.scale[1] = 1 / (float)image->height;
    }
    if (slf_check_image(image, NULL) != SLF_OK)
        return refuse(unit, SLF_ERROR_LIMIT, "is too large for rows that overlap");
    return layout.no_border_texels || skip_border_texels(unit, info);
}

// ---- Channels

// The place in `channels` that the remap picks for an output.
static uint32_t remapped_source(const decoding *unit, uint32_t output) {
    rsx_texture_remap_fields remap = rsx_read_texture_remap(unit->words[REMAP]);
    bool is_first = remap.repeats_first ? output != ALPHA : output == RED || output == BLUE;
    switch (unit->texel->kind) {
    case FLOATS: return output;
    case FLOAT_PAIR: return !is_first;
    case HALVES: return bit_field(remap.sources, is_first ? 2 * ALPHA : 2 * GREEN, 2) >= GREEN;
    default: return bit_field(remap.sources, 2 * output, 2);
    }
}

// A bit for each of the shader's channels, red lowest.
typedef struct channel_work {
    uint32_t stored, is_signed;
} channel_work;

static channel_work decode_remap(decoding *unit) {
    enum { GIVES_ZERO, GIVES_ONE };
    uint32_t choices = rsx_read_texture_remap(unit->words[REMAP]).choices;
    uint32_t signed_sources = rsx_read_texture_filter(unit->words[FILTER]).signed_argb;
    channel_work work = {0, 0};
    for (uint32_t output = ALPHA; output <= BLUE; output++) {
        uint32_t channel = (output + 3) % 4, choice = bit_field(choices, 2 * output, 2);
        uint32_t source = remapped_source(unit, output);
        uint8_t swizzle = choice == GIVES_ZERO  ? SLF_SWIZZLE_ZERO
                          : choice == GIVES_ONE ? SLF_SWIZZLE_ONE
                                                : unit->texel->channels[source];
        unit->texture.swizzle[channel] = swizzle;
        if (swizzle > SLF_SWIZZLE_ALPHA)
            continue;
        work.stored |= 1u << channel;
        if (bit_is_set(signed_sources, unit->texel->kind == HALVES ? RED + source : source))
            work.is_signed |= 1u << channel;
    }
    return work;
}

static uint32_t channels_from_color(const slf_texture *texture) {
    uint32_t channels = 0;
    for (uint32_t channel = 0; channel < 4; channel++)
        channels |= (uint32_t)(texture->swizzle[channel] < SLF_SWIZZLE_ALPHA) << channel;
    return channels;
}

// The host decodes before it filters, as the RSX does, so a format of its own is used where one
// fits. The shader does the rest, after the filter.
static void decode_channels(decoding *unit) {
    channel_work work = decode_remap(unit);
    slf_format *format = &unit->texture.image.format, channels = *format & SLF_CHANNELS_MASK;
    bool is_plain = unit->texel->kind == PLAIN,
         is_unorm = (*format & SLF_ENCODING_MASK) == SLF_UNORM;
    bool is_float = unit->texel->kind >= FLOATS;
    uint32_t is_signed = is_plain || (channels == SLF_R16G16 && is_unorm) ? work.is_signed : 0;
    uint32_t srgb = is_plain ? unit->addressing.srgb_rgba & work.stored & ~is_signed : 0;
    bool may_be_biased = unit->addressing.biased && (is_unorm || unit->texel->kind == DEPTH);
    uint32_t biased = may_be_biased ? work.stored & ~(is_signed | srgb) : 0;

    bool has_bytes = channels == SLF_B8G8R8A8 || channels == SLF_R8G8 || channels == SLF_R8;
    if (is_signed && is_signed == work.stored && (has_bytes || channels == SLF_R16G16)) {
        *format |= SLF_SNORM;
        is_signed = 0;
    } else if (srgb && srgb == channels_from_color(&unit->texture) &&
               (channels == SLF_B8G8R8A8 || (channels >= SLF_BC1 && channels <= SLF_BC3))) {
        *format |= SLF_SRGB;
        srgb = 0;
    }
    bool has_16_bits = (channels == SLF_R16 || channels == SLF_R16G16) && (is_signed | biased);
    unit->view.answer |=
        is_signed << SLF_NV40_TEXTURE_SIGNED_SHIFT | srgb << SLF_NV40_TEXTURE_SRGB_SHIFT |
        biased << SLF_NV40_TEXTURE_BIASED_SHIFT | (has_16_bits ? SLF_NV40_TEXTURE_IS_16_BIT : 0);
    unit->view.unexpanded = is_float ? SLF_WRITE_ALL : SLF_WRITE_ALL & ~work.stored;
}

// ---- The sampler

static uint8_t wrap_mode(rsx_wrap wrap) {
    switch (wrap) {
    case RSX_WRAP_MIRROR: return SLF_WRAP_MIRROR;
    case RSX_WRAP_EDGE: return SLF_WRAP_EDGE;
    case RSX_WRAP_BORDER: return SLF_WRAP_BORDER;
    case RSX_WRAP_HALF_BORDER: return SLF_WRAP_HALF_BORDER;
    case RSX_WRAP_MIRROR_ONCE_EDGE: return SLF_WRAP_MIRROR_ONCE_EDGE;
    case RSX_WRAP_MIRROR_ONCE_BORDER: return SLF_WRAP_MIRROR_ONCE_BORDER;
    case RSX_WRAP_MIRROR_ONCE_HALF_BORDER: return SLF_WRAP_MIRROR_ONCE_HALF_BORDER;
    default: return SLF_WRAP_REPEAT;
    }
}

static void decode_border(decoding *unit) {
    bool has_pair = unit->texel->kind == HALVES || unit->texel->kind == FLOAT_PAIR;
    for (uint32_t source = ALPHA; source <= BLUE; source++) {
        uint8_t channel = unit->texel->channels[has_pair ? source >= GREEN : source];
        if (channel <= SLF_SWIZZLE_ALPHA)
            unit->sampler.border.f[channel] =
                (float)bit_field(unit->words[BORDER], 8 * (BLUE - source), 8) / UINT8_MAX;
    }
}

static void decode_sampler(decoding *unit) {
    static const uint8_t anisotropies[] = {0, 2, 4, 6, 8, 10, 12, 16};
    // The RSX has the texel on the left of its comparison.
    static const uint8_t reversed[] = {SLF_COMPARE_NEVER,         SLF_COMPARE_GREATER,
                                       SLF_COMPARE_EQUAL,         SLF_COMPARE_GREATER_OR_EQUAL,
                                       SLF_COMPARE_LESS,          SLF_COMPARE_NOT_EQUAL,
                                       SLF_COMPARE_LESS_OR_EQUAL, SLF_COMPARE_ALWAYS};
    rsx_texture_control_fields control = rsx_read_texture_control(unit->words[CONTROL]);
    rsx_texture_filter_fields filter = rsx_read_texture_filter(unit->words[FILTER]);
    rsx_texture_addressing_fields addressing = unit->addressing;
    rsx_filter minify = filter.minify;
    slf_sampler *sampler = &unit->sampler;
    *sampler = (slf_sampler){.lod_bias = (float)filter.lod_bias / LOD_FRACTION,
                             .min_lod = (float)MIN(control.min_lod, control.max_lod) / LOD_FRACTION,
                             .max_lod = (float)control.max_lod / LOD_FRACTION,
                             .magnify = filter.magnify > RSX_MAGNIFIER_NEAREST,
                             .minify = minify == RSX_FILTER_LINEAR ||
                                       minify == RSX_FILTER_LINEAR_OF_NEAREST_LEVEL ||
                                       minify >= RSX_FILTER_LINEAR_OF_TWO_LEVELS,
                             .between_levels = minify == RSX_FILTER_NEAREST_OF_TWO_LEVELS ||
                                               minify == RSX_FILTER_LINEAR_OF_TWO_LEVELS,
                             .uses_levels = minify >= RSX_FILTER_NEAREST_OF_NEAREST_LEVEL &&
                                            minify < RSX_FILTER_CONVOLUTION,
                             .wrap = {wrap_mode(addressing.wrap_s), wrap_mode(addressing.wrap_t),
                                      wrap_mode(addressing.wrap_r)},
                             .anisotropy = anisotropies[control.anisotropy],
                             .separate_faces = unit->texture.dimension == SLF_DIMENSION_CUBE};
    decode_border(unit);
    if (unit->texel->kind == DEPTH && addressing.depth_compare != SLF_COMPARE_NEVER &&
        unit->texture.dimension != SLF_DIMENSION_3D) {
        sampler->compares = true;
        sampler->compare = reversed[addressing.depth_compare];
        unit->view.answer |= SLF_NV40_TEXTURE_COMPARES;
    }
    if (control.alpha_kill)
        unit->view.answer |= SLF_NV40_TEXTURE_KILLS;
}

// ---- Units

static const char *find_approximation(const decoding *unit) {
    const uint32_t decoded_late = SLF_WRITE_ALL << SLF_NV40_TEXTURE_SIGNED_SHIFT |
                                  SLF_WRITE_ALL << SLF_NV40_TEXTURE_SRGB_SHIFT;
    rsx_texture_filter_fields filter = rsx_read_texture_filter(unit->words[FILTER]);
    const slf_sampler *sampler = &unit->sampler;
    if (rsx_read_texture_control(unit->words[CONTROL]).color_key)
        return "colour keys are left out";
    if (filter.minify == RSX_FILTER_CONVOLUTION || filter.magnify == RSX_MAGNIFIER_CONVOLUTION)
        return "convolution filters are bilinear";
    if (!unit->layout.no_border_texels &&
        MAX(sampler->wrap[0], sampler->wrap[1]) >= SLF_WRAP_BORDER)
        return "a texture's border colour stands in for its border texels";
    if (unit->view.answer & decoded_late &&
        (sampler->magnify || sampler->minify || sampler->between_levels))
        return "signed and sRGB channels that no host format fits are decoded after filtering";
    return NULL;
}

// False when there is nothing to sample.
static bool decode(decoding *unit) {
    rsx_texture_format_fields layout = unit->layout;
    if (!rsx_read_texture_control(unit->words[CONTROL]).enable)
        return false;
    if (!rsx_texel_is_valid(layout.texel) || layout.location - 1 > 1 || layout.dimensions - 1 > 2)
        return refuse(unit, SLF_ERROR_MALFORMED, "has a format that is none");
    unit->texel = &texel_formats[layout.texel];
    unit->texture.dimension = layout.dimensions == 1   ? SLF_DIMENSION_1D
                              : layout.dimensions == 3 ? SLF_DIMENSION_3D
                              : layout.cube            ? SLF_DIMENSION_CUBE
                                                       : SLF_DIMENSION_2D;
    unit->view.answer = unit->texture.dimension;
    if (!decode_image(unit))
        return false;
    decode_channels(unit);
    decode_sampler(unit);
    unit->view.approximation = find_approximation(unit);
    return true;
}

static NEVER_INLINE slf_status remember(slf_rsx *rsx, const uint32_t *words,
                                        remembered_view *slot) {
    decoding unit = {words, rsx_read_texture_format(words[FORMAT]),
                     rsx_read_texture_addressing(words[ADDRESSING]), .view.scale = {1, 1}};
    if (decode(&unit)) {
        unit.view.texture = slf_gpu_block(rsx->gpu, &unit.texture, sizeof unit.texture);
        unit.view.sampler = slf_gpu_block(rsx->gpu, &unit.sampler, sizeof unit.sampler);
        if (!unit.view.texture || !unit.view.sampler)
            return fail_for_memory(rsx->error);
    }
    memcpy(slot->words, words, sizeof slot->words);
    slot->era = rsx->era;
    slot->view = unit.view;
    return SLF_OK;
}

// A vertex unit has its pitch where a fragment unit has the remap. It has no filter, and no choice
// of channels or borders.
static void read_vertex_unit(const slf_rsx *rsx, uint32_t unit, uint32_t *words) {
    enum {
        LOD_BIAS_AND_MORE = 0xffff,
        NEAREST_FILTERS = RSX_FILTER_NEAREST_OF_NEAREST_LEVEL << 16
    };
    uint32_t first = RSX_VERTEX_TEXTURE_OFFSET + unit * RSX_VERTEX_TEXTURE_OFFSET_STRIDE;
    memcpy(words, &rsx->registers[first / 4], PITCH * sizeof *words);
    words[PITCH] = words[REMAP];
    words[REMAP] = IDENTITY_REMAP;
    words[FORMAT] |= NO_BORDER_TEXELS;
    words[FILTER] = (words[FILTER] & LOD_BIAS_AND_MORE) | NEAREST_FILTERS;
}

slf_status slf_rsx_view_texture(slf_rsx *rsx, uint32_t unit, const texture_view **view) {
    uint32_t words[TEXTURE_WORDS];
    if (unit < SLF_NV40_TEXTURE_COUNT) {
        uint32_t first = RSX_TEXTURE_OFFSET + unit * RSX_TEXTURE_OFFSET_STRIDE;
        memcpy(words, &rsx->registers[first / 4], PITCH * sizeof *words);
        words[PITCH] = reg(rsx, RSX_TEXTURE_PITCH + unit * RSX_TEXTURE_PITCH_STRIDE);
    } else {
        read_vertex_unit(rsx, unit - SLF_NV40_TEXTURE_COUNT, words);
    }
    uint32_t mixed =
        (words[OFFSET] + words[ADDRESSING] + words[FILTER] + words[CONTROL]) * 0x9e3779b1u;
    remembered_view *slot = &rsx->remembered_views[(mixed >> 24) % REMEMBERED_VIEWS];
    if (slot->era != rsx->era || memcmp(slot->words, words, sizeof words) != 0)
        TRY(remember(rsx, words, slot));
    *view = &slot->view;
    return SLF_OK;
}
