// The views and samplers of the three texture units, and of the colour buffer as a texture.
#include "runtime/pica/pica.h"

enum { CUBE_FACES = 6, SMALLEST_LEVEL = 8, SHADOW_FORMAT = SLF_R32 | SLF_UINT | SLF_SWAP_32 };

enum {
    R = SLF_SWIZZLE_RED,
    G = SLF_SWIZZLE_GREEN,
    B = SLF_SWIZZLE_BLUE,
    A = SLF_SWIZZLE_ALPHA,
    ZERO = SLF_SWIZZLE_ZERO,
    ONE = SLF_SWIZZLE_ONE
};

// The console names a texel's channels from its highest bit down.
static const struct texel_layout {
    slf_format format;
    uint8_t swizzle[4];
} layouts[16] = {
    [PICA_TEXEL_FORMAT_RGBA8] = {SLF_R8G8B8A8 | SLF_SWAP_32, {R, G, B, A}},
    [PICA_TEXEL_FORMAT_RGB8] = {SLF_B8G8R8, {R, G, B, A}},
    [PICA_TEXEL_FORMAT_RGBA5551] = {SLF_A1B5G5R5, {R, G, B, A}},
    [PICA_TEXEL_FORMAT_RGB565] = {SLF_B5G6R5, {R, G, B, A}},
    [PICA_TEXEL_FORMAT_RGBA4] = {SLF_A4B4G4R4, {R, G, B, A}},
    [PICA_TEXEL_FORMAT_LA8] = {SLF_R8G8, {G, G, G, R}},
    [PICA_TEXEL_FORMAT_HILO8] = {SLF_R8G8, {G, R, ZERO, ONE}},
    [PICA_TEXEL_FORMAT_L8] = {SLF_R8, {R, R, R, ONE}},
    [PICA_TEXEL_FORMAT_A8] = {SLF_R8, {ZERO, ZERO, ZERO, R}},
    [PICA_TEXEL_FORMAT_LA4] = {SLF_R4G4, {G, G, G, R}},
    [PICA_TEXEL_FORMAT_L4] = {SLF_R4, {R, R, R, ONE}},
    [PICA_TEXEL_FORMAT_A4] = {SLF_R4, {ZERO, ZERO, ZERO, R}},
    [PICA_TEXEL_FORMAT_ETC1] = {SLF_ETC1_LE, {R, G, B, ONE}},
    [PICA_TEXEL_FORMAT_ETC1_A4] = {SLF_A4_ETC1_LE, {R, G, B, A}},
};

slf_format slf_pica_texel_format(pica_texel_format format) {
    return layouts[format].format;
}

// The other faces share the top bits of the first one's address. The shader wants -Y before +Y.
static void place_faces(const uint32_t *registers, slf_image *image) {
    static const uint8_t face_of_layer[CUBE_FACES] = {0, 1, 3, 2, 4, 5};
    uint32_t first = (uint32_t)slf_address_offset(image->address), faces[CUBE_FACES] = {first};
    uint32_t lowest = first, shared = first & ~pica_read_cube_face_address(UINT32_MAX).low_bits;
    for (uint32_t face = 1; face < CUBE_FACES; face++) {
        uint32_t word = registers[PICA_CUBE_FACE_ADDRESS + face - 1];
        faces[face] = shared | pica_read_cube_face_address(word).low_bits;
        lowest = MIN(lowest, faces[face]);
    }
    image->address = physical(lowest);
    uint32_t any = 0;
    for (uint32_t layer = 0; layer < CUBE_FACES; layer++)
        any |= image->face_offsets[layer] = faces[face_of_layer[layer]] - lowest;
    image->layers = CUBE_FACES;
    // Offsets that are all zero would mean faces in a row, and not one face six times.
    if (!any) {
        image->address -= 8;
        for (uint32_t layer = 0; layer < CUBE_FACES; layer++)
            image->face_offsets[layer] = 8;
    }
}

static slf_texture view_of(slf_image image, const uint8_t swizzle[4]) {
    slf_texture texture = {image, .level_count = image.levels,
                           .layer_count = (uint16_t)image.layers};
    memcpy(texture.swizzle, swizzle, sizeof texture.swizzle);
    return texture;
}

static slf_texture shadow_view_of(slf_image image) {
    image.format = SHADOW_FORMAT;
    slf_texture texture = view_of(image, layouts[PICA_TEXEL_FORMAT_RGBA8].swizzle);
    texture.layered = image.layers > 1;
    return texture;
}

static uint8_t host_wrap(pica_wrap wrap) {
    return wrap <= PICA_WRAP_BORDER   ? SLF_WRAP_EDGE
           : wrap == PICA_WRAP_MIRROR ? SLF_WRAP_MIRROR
                                      : SLF_WRAP_REPEAT;
}

static slf_sampler sampler_of(pica_texture_mode_fields mode, pica_texture_levels_fields levels,
                              bool is_cube, bool is_shadow) {
    slf_sampler sampler = {.wrap = {SLF_WRAP_EDGE, SLF_WRAP_EDGE, SLF_WRAP_EDGE},
                           .separate_faces = is_cube && !is_shadow};
    if (!is_cube) {
        sampler.wrap[0] = host_wrap(mode.wrap_s);
        sampler.wrap[1] = host_wrap(mode.wrap_t);
    }
    if (is_shadow)
        return sampler;
    sampler.magnify = mode.magnifies_linearly;
    sampler.minify = mode.minifies_linearly;
    sampler.uses_levels = levels.most > 0;
    if (sampler.uses_levels) {
        sampler.between_levels = mode.blends_levels;
        sampler.lod_bias = (float)levels.bias / 256;
        sampler.min_lod = (float)MIN(levels.least, levels.most);
        sampler.max_lod = (float)levels.most;
    }
    return sampler;
}

// A unit with no address or no size reads as zero.
slf_status slf_pica_update_texture(slf_pica *pica, uint32_t unit, slf_error *error) {
    static const uint16_t format_registers[] = {PICA_TEXTURE_FORMAT, PICA_TEXTURE1_FORMAT,
                                                PICA_TEXTURE2_FORMAT};
    const uint32_t *own = pica_texture_registers(pica->registers, unit);
    pica_texture_mode_fields mode = pica_read_texture_mode(own[PICA_TEXTURE_MODE]);
    pica_texture_levels_fields levels = pica_read_texture_levels(own[PICA_TEXTURE_LEVELS]);
    pica_texture_size_fields size = pica_read_texture_size(own[PICA_TEXTURE_SIZE]);
    uint32_t address = pica_read_texture_address(own[PICA_TEXTURE_ADDRESS]).address;
    uint32_t format = pica_read_texture_format(pica->registers[format_registers[unit]]).format;
    pica_texture_kind kind = unit ? PICA_TEXTURE_KIND_PLAIN : mode.kind;
    bool is_cube = kind == PICA_TEXTURE_KIND_CUBE || kind == PICA_TEXTURE_KIND_SHADOW_CUBE;
    bool is_shadow = kind == PICA_TEXTURE_KIND_SHADOW || kind == PICA_TEXTURE_KIND_SHADOW_CUBE;

    slf_binding *binding = &pica->textures[unit];
    slf_sampler sampler = sampler_of(mode, levels, is_cube, is_shadow);
    *binding = (slf_binding){0};
    TRY(set_block(pica->gpu, &binding->sampler, &sampler, sizeof sampler, error));
    if (!address || !size.width || !size.height)
        return SLF_OK;
    if (!layouts[format].format)
        return slf_fail(error, SLF_ERROR_MALFORMED, "there is no texture format %u", format);

    slf_image image =
        slf_pica_tiled_image(address, size.width, size.height, layouts[format].format);
    while (!is_shadow && image.levels <= levels.most &&
           MIN(size.width, size.height) >> image.levels >= SMALLEST_LEVEL)
        image.levels++;
    if (is_cube)
        place_faces(pica->registers, &image);
    slf_texture texture =
        is_shadow ? shadow_view_of(image) : view_of(image, layouts[format].swizzle);
    texture.dimension = is_cube && !is_shadow ? SLF_DIMENSION_CUBE : SLF_DIMENSION_2D;
    TRY(slf_check_image(&texture.image, error));
    return set_block(pica->gpu, &binding->texture, &texture, sizeof texture, error);
}

slf_status slf_pica_bind_color_buffer(slf_pica *pica, bool is_shadow, slf_binding *binding,
                                      slf_error *error) {
    slf_image image;
    TRY(slf_pica_color_buffer(pica, &image, error));
    slf_texture texture =
        is_shadow ? shadow_view_of(image) : view_of(image, (uint8_t[]){R, G, B, A});
    TRY(set_block(pica->gpu, &binding->sampler, &(slf_sampler){0}, sizeof(slf_sampler), error));
    return set_block(pica->gpu, &binding->texture, &texture, sizeof texture, error);
}
