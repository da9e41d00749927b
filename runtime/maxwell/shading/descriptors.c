// Decodes texture headers (TIC) and samplers (TSC).
#include "runtime/maxwell/layout.h"
#include "runtime/maxwell/shading/shading.h"

enum { CUBE_FACES = 6, LOD_UNIT = 256, SOURCE_BITS = 3, PITCH_UNIT = 32 };

static void read_swizzle(uint32_t sources, uint8_t swizzle[4]) {
    for (unsigned c = 0; c < 4; c++) {
        uint32_t source = bit_field(sources, SOURCE_BITS * c, SOURCE_BITS);
        swizzle[c] = (uint8_t)(source < GM_SOURCE_R   ? SLF_SWIZZLE_ZERO
                               : source > GM_SOURCE_A ? SLF_SWIZZLE_ONE
                                                      : source - GM_SOURCE_R);
    }
}

// A header has no formats that start with blue: it swizzles. Naming such a format lets the back
// end see that this is the image which was drawn to.
static void absorb_swizzle(slf_texture *texture) {
    slf_format reversed = slf_gm_reversed_format(texture->image.format);
    uint8_t *swizzle = texture->swizzle;
    if (!reversed || swizzle[0] != SLF_SWIZZLE_BLUE || swizzle[2] != SLF_SWIZZLE_RED)
        return;
    texture->image.format = reversed;
    for (unsigned c = 0; c < 4; c++)
        if (swizzle[c] == SLF_SWIZZLE_RED || swizzle[c] == SLF_SWIZZLE_BLUE)
            swizzle[c] ^= SLF_SWIZZLE_BLUE;
}

// Red is the lowest field of the word, and green the next. A view has one of the two.
static void choose_aspect(slf_texture *texture, bool has_stencil) {
    uint8_t stencil = texture->image.format == SLF_S8D24 ? SLF_SWIZZLE_RED : SLF_SWIZZLE_GREEN;
    for (int c = 3; c >= 0; c--) {
        if (texture->swizzle[c] > SLF_SWIZZLE_ALPHA)
            continue;
        texture->reads_stencil = has_stencil && texture->swizzle[c] == stencil;
        texture->swizzle[c] = SLF_SWIZZLE_RED;
    }
}

static slf_status read_format(const uint32_t *words, uint32_t view, slf_texture *texture,
                              slf_error *error) {
    gm_texhead0_fields first = gm_read_texhead0(words[0]);
    bool is_srgb = gm_read_texhead4(words[4]).srgb_conversion && !(view & VIEW_WITHOUT_SRGB);
    texture->image.format = slf_gm_texture_format(first.components, first.r_data_type, is_srgb);
    slf_format_info info = slf_describe_format(texture->image.format);
    if (!info.block_bytes || (view & VIEW_RAW && info.block_width > 1))
        return slf_fail(error, SLF_ERROR_UNSUPPORTED, "a texture has components 0x%02x of type %u",
                        (unsigned)first.components, (unsigned)first.r_data_type);
    read_swizzle(first.sources, texture->swizzle);
    if (view & VIEW_RAW)
        texture->image.format = slf_gm_format_of_size(info.block_bytes);
    else if (info.aspects == SLF_ASPECT_COLOR)
        absorb_swizzle(texture);
    else
        choose_aspect(texture, info.aspects & SLF_ASPECT_STENCIL);
    return SLF_OK;
}

static void read_buffer(const uint32_t *words, slf_texture *texture) {
    texture->dimension = SLF_DIMENSION_BUFFER;
    texture->image.width =
        (gm_read_texhead3(words[3]).low_half << 16 | gm_read_texhead4(words[4]).width_minus_one) +
        1;
}

static slf_status read_shape(const uint32_t *words, slf_texture *texture, slf_error *error) {
    slf_image *image = &texture->image;
    gm_texture_type type = gm_read_texhead4(words[4]).texture_type;
    uint32_t depth = gm_read_texhead5(words[5]).depth_minus_one + 1;
    texture->layered = type == GM_TEXTURE_TYPE_ONE_D_ARRAY || type == GM_TEXTURE_TYPE_TWO_D_ARRAY ||
                       type == GM_TEXTURE_TYPE_CUBEMAP_ARRAY;
    image->layers = texture->layered ? depth : 1;
    switch (type) {
    case GM_TEXTURE_TYPE_ONE_D:
    case GM_TEXTURE_TYPE_ONE_D_ARRAY:
        texture->dimension = SLF_DIMENSION_1D;
        image->height = 1;
        return SLF_OK;
    case GM_TEXTURE_TYPE_CUBEMAP:
    case GM_TEXTURE_TYPE_CUBEMAP_ARRAY:
        texture->dimension = SLF_DIMENSION_CUBE;
        image->layers *= CUBE_FACES;
        return SLF_OK;
    case GM_TEXTURE_TYPE_THREE_D:
        texture->dimension = SLF_DIMENSION_3D;
        image->depth = depth;
        return SLF_OK;
    case GM_TEXTURE_TYPE_TWO_D_NO_MIPMAP: image->levels = 1; return SLF_OK;
    case GM_TEXTURE_TYPE_TWO_D:
    case GM_TEXTURE_TYPE_TWO_D_ARRAY: return SLF_OK;
    default:
        return slf_fail(error, SLF_ERROR_UNSUPPORTED, "an image has texture type %u",
                        (unsigned)type);
    }
}

static slf_status read_image(const uint32_t *words, uint32_t view, decoded_texture *decoded,
                             slf_error *error) {
    slf_texture *texture = &decoded->texture;
    slf_image *image = &texture->image;
    gm_texhead3_fields layout = gm_read_texhead3(words[3]);
    gm_texhead7_fields levels = gm_read_texhead7(words[7]);
    uint32_t width = gm_read_texhead4(words[4]).width_minus_one + 1;
    uint32_t height = gm_read_texhead5(words[5]).height_minus_one + 1;
    if (gm_read_texhead2(words[2]).header_version <= GM_HEADER_PITCH) {
        *image = pitch_image(image->address / PITCH_UNIT * PITCH_UNIT, image->format, width, height,
                             layout.low_half * PITCH_UNIT);
    } else {
        gm_texhead_blocks_fields blocks = gm_read_texhead_blocks(layout.low_half);
        gm_texhead1_fields place = gm_read_texhead1(words[1]);
        uint64_t gob = (uint64_t)GOB_WIDTH * GOB_HEIGHT;
        *image = block_linear_image(image->address / gob * gob +
                                        (place.gob_depth_offset * gob << blocks.height),
                                    image->format, width, height, blocks.height, blocks.depth);
        image->row_alignment_log2 = (uint8_t)blocks.tile_width_in_gobs;
        image->levels = (uint8_t)(layout.max_mip_level + 1);
    }
    TRY(read_shape(words, texture, error));

    // To an instruction that names no sample, the header's size is that of the grid of samples.
    image->samples_log2 =
        view & VIEW_SINGLE_SAMPLES ? 0 : slf_gm_samples_log2(levels.multi_sample_count);
    uint32_t most_levels = highest_bit(image->width | image->height | image->depth) + 1;
    image->levels = (uint8_t)(image->samples_log2 ? 1 : MIN(image->levels, most_levels));
    uint32_t last = MIN(levels.res_view_max_mip_level, image->levels - 1U);
    texture->first_level = (uint8_t)MIN(levels.res_view_min_mip_level, last);
    texture->level_count = (uint8_t)(last - texture->first_level + 1);
    texture->layer_count = (uint16_t)image->layers;
    decoded->use.lod_bias = (int16_t)gm_read_texhead6(words[6]).mip_lod_bias;
    decoded->use.min_lod =
        (uint16_t)(levels.min_lod_clamp -
                   MIN(levels.min_lod_clamp, texture->first_level * (uint32_t)LOD_UNIT));
    if (!gm_read_texhead5(words[5]).normalized_coords)
        decoded->format_answer |= SLF_MAXWELL_TEXTURE_UNNORMALISED;
    return slf_check_image(image, error);
}

slf_status slf_gm_decode_texture(const uint32_t words[DESCRIPTOR_WORDS], uint32_t view,
                                 decoded_texture *decoded, slf_error *error) {
    memset(decoded, 0, sizeof *decoded);
    if (!gm_read_texhead0(words[0]).components)
        return SLF_OK;
    slf_texture *texture = &decoded->texture;
    gm_texhead2_fields place = gm_read_texhead2(words[2]);
    texture->image.address = gpu_address(place.address_upper, words[1]);
    TRY(read_format(words, view, texture, error));
    if (place.header_version == GM_HEADER_ONE_D_BUFFER)
        read_buffer(words, texture);
    else
        TRY(read_image(words, view, decoded, error));
    memcpy(decoded->use.swizzle, texture->swizzle, sizeof texture->swizzle);
    // A host's comparison gives only red and its buffers have no swizzle, so the shader does it.
    if (view & VIEW_COMPARED)
        texture->swizzle[0] = SLF_SWIZZLE_RED;
    for (uint8_t c = 0; c < 4 && texture->dimension == SLF_DIMENSION_BUFFER; c++)
        texture->swizzle[c] = c;

    // The answers are the header's own, whatever the view.
    slf_format own = slf_gm_texture_format(gm_read_texhead0(words[0]).components,
                                           gm_read_texhead0(words[0]).r_data_type, false);
    bool has_samples =
        texture->dimension != SLF_DIMENSION_BUFFER && gm_read_texhead7(words[7]).multi_sample_count;
    decoded->format_answer |=
        texture->reads_stencil ? SLF_NUMBER_UNSIGNED : slf_describe_format(own).number;
    decoded->shape_answer =
        (uint16_t)(texture->dimension | texture->layered * SLF_MAXWELL_TEXTURE_LAYERED |
                   has_samples * SLF_MAXWELL_TEXTURE_MULTISAMPLED);
    return SLF_OK;
}

static bool shows_border(slf_wrap wrap) {
    return wrap == SLF_WRAP_BORDER || wrap >= SLF_WRAP_MIRROR_ONCE_BORDER;
}

slf_sampler slf_gm_decode_sampler(const uint32_t words[DESCRIPTOR_WORDS], sampler_use use) {
    static const uint8_t wraps[] = {SLF_WRAP_REPEAT,
                                    SLF_WRAP_MIRROR,
                                    SLF_WRAP_EDGE,
                                    SLF_WRAP_BORDER,
                                    SLF_WRAP_HALF_BORDER,
                                    SLF_WRAP_MIRROR_ONCE_EDGE,
                                    SLF_WRAP_MIRROR_ONCE_BORDER,
                                    SLF_WRAP_MIRROR_ONCE_HALF_BORDER};
    static const uint8_t anisotropies[] = {0, 2, 4, 6, 8, 10, 12, 16};
    gm_texsamp0_fields modes = gm_read_texsamp0(words[0]);
    gm_texsamp1_fields filters = gm_read_texsamp1(words[1]);
    gm_texsamp2_fields lods = gm_read_texsamp2(words[2]);
    uint32_t min_lod = MAX(lods.min_lod_clamp, use.min_lod);
    slf_sampler sampler = {.lod_bias = (float)(filters.mip_lod_bias + use.lod_bias) / LOD_UNIT,
                           .min_lod = (float)min_lod / LOD_UNIT,
                           .max_lod = (float)MAX(lods.max_lod_clamp, min_lod) / LOD_UNIT,
                           .magnify = filters.mag_filter > GM_FILTER_POINT,
                           .minify = filters.min_filter > GM_FILTER_POINT,
                           .between_levels = filters.mip_filter == GM_MIP_FILTER_LINEAR,
                           .uses_levels = filters.mip_filter != GM_MIP_FILTER_NONE,
                           .anisotropy = anisotropies[modes.max_anisotropy],
                           .compares = modes.depth_compare,
                           .compare = (uint8_t)(modes.depth_compare ? modes.depth_compare_func : 0),
                           .reduction = (uint8_t)MIN(filters.reduction_filter, SLF_REDUCTION_MAX),
                           .separate_faces =
                               filters.cubemap_interface_filtering < GM_SEAMS_AUTO_SPAN_SEAM};
    bool has_border = false;
    for (unsigned axis = 0; axis < 3; axis++) {
        sampler.wrap[axis] = wraps[bit_field(modes.addresses, 3 * axis, 3)];
        has_border |= shows_border((slf_wrap)sampler.wrap[axis]);
    }
    // The hardware's border takes the place of the result, so it goes back through the swizzle.
    const uint32_t *border = words + (GM_TEXSAMP_BORDER_COLOR - GM_TEXSAMP0);
    for (int c = 3; c >= 0 && has_border; c--)
        if (use.swizzle[c] <= SLF_SWIZZLE_ALPHA)
            sampler.border.u[use.swizzle[c]] = border[c];
    return sampler;
}
