// The cache of samplers.
#include "runtime/formats/table.h"
#include "runtime/vulkan/renderer.h"

// What the texture and the shader add to the guest's sampler.
enum {
    USE_ANY = 1 << 0, // So that a stamp is never zero.
    USE_UNFILTERED = 1 << 1,
    USE_INTEGER = 1 << 2,
    USE_COMPARING = 1 << 3,
    USE_AVERAGE_ONLY = 1 << 4,
    USE_CUBE = 1 << 5,
    USE_AXES_AT = 6, // How many the wrap modes apply to.
    USE_AXES_BITS = 2,
    // The rest is only for a sampler that shows its border.
    USE_B5G6R5 = 1 << 8, // The one format of ours whose border a sampler must be told of.
    USE_SRGB = 1 << 9,
    USE_CHANNELS_AT = 10, // Those of the border that reach the shader.
    USE_SWIZZLE_AT = 14,
    USE_SWIZZLE_BITS = 3
};

enum { STAMP_OF_USE, STAMP_OF_SAMPLER };
enum { MOST_SAMPLERS = 1 << 14, AXES = 3 };

typedef struct sampler_key {
    slf_sampler guest;
    uint32_t use;
} sampler_key;

typedef struct host_sampler {
    sampler_key key;
    VkSampler sampler;
} host_sampler;

static bool filters(const sampler_key *key) {
    return !(key->use & USE_UNFILTERED);
}

static bool is_linear(const sampler_key *key) {
    return filters(key) && (key->guest.magnify || key->guest.minify);
}

static bool shows_border(const slf_sampler *guest, uint32_t use) {
    for (unsigned axis = 0; axis < bit_field(use, USE_AXES_AT, USE_AXES_BITS); axis++)
        if (guest->wrap[axis] == SLF_WRAP_BORDER || guest->wrap[axis] == SLF_WRAP_HALF_BORDER)
            return true;
    return false;
}

static VkSamplerAddressMode address_mode(const slf_vulkan *vk, const sampler_key *key,
                                         unsigned axis) {
    if (axis >= bit_field(key->use, USE_AXES_AT, USE_AXES_BITS))
        return VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
    uint8_t wrap = key->guest.wrap[axis];
    switch (wrap) {
    case SLF_WRAP_REPEAT: return VK_SAMPLER_ADDRESS_MODE_REPEAT;
    case SLF_WRAP_MIRROR: return VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT;
    case SLF_WRAP_EDGE: return VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
    case SLF_WRAP_BORDER: return VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
    case SLF_WRAP_HALF_BORDER:
        approximate_if(vk, is_linear(key),
                       "clamping to half a border takes the whole border outside the texture");
        return is_linear(key) ? VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER
                              : VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
    default: break;
    }
    if (!vk->device->enabled.core12.samplerMirrorClampToEdge) {
        approximate_if(vk, true, "a texture that mirrors once goes on mirroring");
        return VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT;
    }
    approximate_if(vk,
                   wrap == SLF_WRAP_MIRROR_ONCE_BORDER ||
                       (wrap == SLF_WRAP_MIRROR_ONCE_HALF_BORDER && is_linear(key)),
                   "a texture that mirrors once ends in its edge, not its border");
    return VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE;
}

// ---- Borders

typedef struct fixed_border {
    VkBorderColor of_floats, of_integers;
    float color, alpha;
} fixed_border;

// Only the first two are the same under any swizzle.
static const fixed_border fixed_borders[] = {
    {VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK, VK_BORDER_COLOR_INT_TRANSPARENT_BLACK, 0, 0},
    {VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE, VK_BORDER_COLOR_INT_OPAQUE_WHITE, 1, 1},
    {VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK, VK_BORDER_COLOR_INT_OPAQUE_BLACK, 0, 1}};

static float distance_to(const fixed_border *fixed, const sampler_key *key) {
    const slf_texel *border = &key->guest.border;
    float distance = 0;
    for (unsigned c = 0; c < CHANNELS; c++)
        if (bit_is_set(key->use, USE_CHANNELS_AT + c))
            distance += fabsf((key->use & USE_INTEGER ? (float)border->u[c] : border->f[c]) -
                              (c == ALPHA ? fixed->alpha : fixed->color));
    return distance;
}

static VkBorderColor border_color(const slf_vulkan *vk, const sampler_key *key) {
    const slf_vulkan_features *on = &vk->device->enabled;
    const fixed_border *nearest = fixed_borders;
    for (size_t i = 1; i < COUNT_OF(fixed_borders); i++)
        if (distance_to(&fixed_borders[i], key) < distance_to(nearest, key))
            nearest = &fixed_borders[i];
    bool is_integer = key->use & USE_INTEGER, is_exact = distance_to(nearest, key) == 0;
    bool is_custom =
        !is_exact && on->border.customBorderColorWithoutFormat &&
        vk->textures.custom_borders < vk->device->border_properties.maxCustomBorderColorSamplers;
    approximate_if(vk, !is_exact && !is_custom,
                   "a border's colour is the nearest of transparent, black and white");
    approximate_if(vk,
                   (is_custom || nearest->color != nearest->alpha) && key->use >> USE_SWIZZLE_AT &&
                       !on->border_swizzle.borderColorSwizzle,
                   "the border of a swizzled texture has its channels in the driver's order");
    if (is_custom)
        return is_integer ? VK_BORDER_COLOR_INT_CUSTOM_EXT : VK_BORDER_COLOR_FLOAT_CUSTOM_EXT;
    return is_integer ? nearest->of_integers : nearest->of_floats;
}

static uint32_t use_of_border(const slf_texture *texture, const host_format *format) {
    const VkComponentMapping mapping = slf_vk_swizzle(texture, format);
    const VkComponentSwizzle sources[] = {mapping.r, mapping.g, mapping.b, mapping.a};
    const format_row *stored = slf_format_row(slf_decoded_format(format->stored));
    uint32_t use = format->format == VK_FORMAT_B5G6R5_UNORM_PACK16 ? USE_B5G6R5 : 0;
    use |= format_encoding(texture->image.format) == SLF_SRGB ? USE_SRGB : 0;
    for (unsigned c = 0; c < CHANNELS; c++) {
        unsigned source = sources[c] ? (unsigned)sources[c] - VK_COMPONENT_SWIZZLE_R : c;
        if (source < CHANNELS && stored->fields[source].bits)
            use |= 1u << (USE_CHANNELS_AT + source);
        use |= (uint32_t)sources[c] << (USE_SWIZZLE_AT + c * USE_SWIZZLE_BITS);
    }
    return use;
}

static VkComponentSwizzle swizzle_in(uint32_t use, unsigned channel) {
    return (VkComponentSwizzle)bit_field(use, USE_SWIZZLE_AT + channel * USE_SWIZZLE_BITS,
                                         USE_SWIZZLE_BITS);
}

// ---- Samplers

static void report_filtering(const slf_vulkan *vk, const sampler_key *key,
                             const VkSamplerCreateInfo *info) {
    const slf_sampler *guest = &key->guest;
    approximate_if(
        vk,
        !filters(key) && !(key->use & USE_INTEGER) &&
            (guest->magnify || guest->minify || (guest->uses_levels && guest->between_levels)),
        "a format that the device cannot filter gives its nearest texel");
    approximate_if(vk,
                   is_linear(key) && guest->anisotropy > 1 &&
                       (!info->anisotropyEnable || info->maxAnisotropy < (float)guest->anisotropy),
                   "anisotropic filtering takes fewer samples");
    approximate_if(vk, guest->lod_bias < info->mipLodBias || guest->lod_bias > info->mipLodBias,
                   "a sampler's bias of the level stops at the device's limit");
    approximate_if(vk,
                   key->use & USE_CUBE && guest->separate_faces && is_linear(key) && !info->flags,
                   "filtering crosses the edges of a cube's faces");
}

static VkSamplerCreateInfo describe_sampler(const slf_vulkan *vk, const sampler_key *key) {
    const slf_sampler *guest = &key->guest;
    float bias_limit =
        portable_features(vk)->samplerMipLodBias ? limits_of(vk)->maxSamplerLodBias : 0;
    // A quarter keeps to the first level, and still tells minifying from magnifying.
    float min_lod = guest->uses_levels ? clamped(guest->min_lod, 0, VK_LOD_CLAMP_NONE) : 0;
    float max_lod = guest->uses_levels ? clamped(guest->max_lod, min_lod, VK_LOD_CLAMP_NONE) : 0;
    bool blends_levels = filters(key) && guest->between_levels && max_lod > 0;
    return (VkSamplerCreateInfo){
        .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
        .flags = guest->separate_faces && vk->device->enabled.cube_seams.nonSeamlessCubeMap
                     ? VK_SAMPLER_CREATE_NON_SEAMLESS_CUBE_MAP_BIT_EXT
                     : 0,
        .magFilter = filters(key) && guest->magnify ? VK_FILTER_LINEAR : VK_FILTER_NEAREST,
        .minFilter = filters(key) && guest->minify ? VK_FILTER_LINEAR : VK_FILTER_NEAREST,
        .mipmapMode =
            blends_levels ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST,
        .addressModeU = address_mode(vk, key, 0),
        .addressModeV = address_mode(vk, key, 1),
        .addressModeW = address_mode(vk, key, 2),
        .mipLodBias = clamped(guest->lod_bias, -bias_limit, bias_limit),
        .anisotropyEnable =
            is_linear(key) && guest->anisotropy > 1 && core_features(vk)->samplerAnisotropy,
        .maxAnisotropy = clamped(guest->anisotropy, 1, limits_of(vk)->maxSamplerAnisotropy),
        .compareEnable = (key->use & USE_COMPARING) != 0,
        .compareOp = (VkCompareOp)guest->compare,
        .minLod = min_lod,
        .maxLod = max_lod > 0 ? max_lod : 0.25f,
        .borderColor = border_color(vk, key)};
}

static slf_status create_sampler(slf_vulkan *vk, host_sampler *made) {
    const sampler_key *key = &made->key;
    const slf_vulkan_features *on = &vk->device->enabled;
    if (vk->textures.samplers.count > limits_of(vk)->maxSamplerAllocationCount)
        return host_lacks(vk, "so many samplers");
    if (key->use & USE_COMPARING && !portable_features(vk)->mutableComparisonSamplers)
        return host_lacks(vk, "mutableComparisonSamplers");
    VkSamplerCreateInfo info = describe_sampler(vk, key);
    report_filtering(vk, key, &info);
    VkSamplerCustomBorderColorCreateInfoEXT border = {
        .sType = VK_STRUCTURE_TYPE_SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT};
    memcpy(&border.customBorderColor, &key->guest.border, sizeof border.customBorderColor);
    border.format = key->use & USE_B5G6R5 ? VK_FORMAT_B5G6R5_UNORM_PACK16 : VK_FORMAT_UNDEFINED;
    bool is_custom = info.borderColor >= VK_BORDER_COLOR_FLOAT_CUSTOM_EXT;
    if (is_custom)
        chain_onto(&info, &border);
    VkSamplerBorderColorComponentMappingCreateInfoEXT mapping = {
        .sType = VK_STRUCTURE_TYPE_SAMPLER_BORDER_COLOR_COMPONENT_MAPPING_CREATE_INFO_EXT,
        .components = {swizzle_in(key->use, RED), swizzle_in(key->use, GREEN),
                       swizzle_in(key->use, BLUE), swizzle_in(key->use, ALPHA)},
        .srgb = (key->use & USE_SRGB) != 0};
    if (key->use >> USE_SWIZZLE_AT && on->border_swizzle.borderColorSwizzle &&
        !on->border_swizzle.borderColorSwizzleFromImage)
        chain_onto(&info, &mapping);
    VkSamplerReductionModeCreateInfo reduction = {
        .sType = VK_STRUCTURE_TYPE_SAMPLER_REDUCTION_MODE_CREATE_INFO,
        .reductionMode = (VkSamplerReductionMode)key->guest.reduction};
    if (key->guest.reduction && !(key->use & (USE_COMPARING | USE_UNFILTERED))) {
        if (!on->core12.samplerFilterMinmax || key->use & USE_AVERAGE_ONLY)
            return host_lacks(vk, "samplerFilterMinmax for this format");
        chain_onto(&info, &reduction);
    }
    VkSampler sampler;
    VK_TRY(vk, vk->api.vkCreateSampler(vk->handle, &info, NULL, &sampler), "making a sampler");
    made->sampler = sampler;
    vk->textures.custom_borders += is_custom;
    return SLF_OK;
}

static uint32_t use_of(const slf_resource *declared, const slf_sampler *sampler,
                       const slf_texture *texture, const host_format *format) {
    static const uint8_t axes[SLF_DIMENSION_BUFFER + 1] = {[SLF_DIMENSION_1D] = 1,
                                                           [SLF_DIMENSION_2D] = 2,
                                                           [SLF_DIMENSION_3D] = AXES,
                                                           [SLF_DIMENSION_CUBE] = 2};
    const uint32_t every_channel = (uint32_t)SLF_WRITE_ALL << USE_CHANNELS_AT;
    if (!format) {
        uint32_t use = USE_ANY | AXES << USE_AXES_AT | (sampler->compares ? USE_COMPARING : 0);
        return use | (shows_border(sampler, use) ? every_channel : 0);
    }
    uint32_t use = USE_ANY | (declared->dimension == SLF_DIMENSION_CUBE ? USE_CUBE : 0);
    if (!(use & USE_CUBE) || sampler->separate_faces)
        use |= (uint32_t)axes[declared->dimension] << USE_AXES_AT;
    if (declared->number != SLF_NUMBER_FLOAT)
        use |= USE_INTEGER | USE_UNFILTERED;
    if (declared->flags & SLF_RESOURCE_DEPTH_COMPARE)
        use |= USE_COMPARING;
    else if (!(format->features & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT))
        use |= USE_UNFILTERED;
    if (sampler->reduction &&
        !(format->features & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_MINMAX_BIT))
        use |= USE_AVERAGE_ONLY;
    return use | (shows_border(sampler, use) ? use_of_border(texture, format) : 0);
}

static NEVER_INLINE slf_status find_sampler(slf_vulkan *vk, const slf_sampler *guest, uint32_t use,
                                            VkSampler *result) {
    const sampler_key key = {*guest, use};
    host_sampler *found =
        slf_vk_intern(vk, &vk->textures.samplers, &key, sizeof key, sizeof *found);
    if (!found)
        return out_of_memory(vk);
    if (!found->sampler)
        TRY(create_sampler(vk, found));
    *result = found->sampler;
    return SLF_OK;
}

slf_status slf_vk_get_sampler(slf_vulkan *vk, const slf_resource *declared,
                              const slf_sampler *sampler, const slf_texture *texture,
                              const host_format *format, VkSampler *result) {
    static const slf_sampler nearest = {0};
    uint32_t use = use_of(declared, sampler ? sampler : &nearest, texture, format);
    if (!sampler)
        return find_sampler(vk, &nearest, use, result);
    uint64_t *stamps = slf_header_of(sampler)->memo_stamps;
    uint64_t stamp = (uint64_t)vk->resources.generation << 32 | use;
    if (stamps[STAMP_OF_USE] != stamp) {
        TRY(find_sampler(vk, sampler, use, result));
        stamps[STAMP_OF_USE] = stamp;
        memcpy(&stamps[STAMP_OF_SAMPLER], result, sizeof *result);
    }
    memcpy(result, &stamps[STAMP_OF_SAMPLER], sizeof *result);
    return SLF_OK;
}

void slf_vk_destroy_sampler(slf_vulkan *vk, void *interned) {
    vk->api.vkDestroySampler(vk->handle, ((host_sampler *)interned)->sampler, NULL);
}

// A quarter of each limit is left for the embedder, and for the next draw. Samplers are quick to
// make again, so all go at once.
slf_status slf_vk_tidy_samplers(slf_vulkan *vk) {
    texture_state *state = &vk->textures;
    uint32_t most = MIN(limits_of(vk)->maxSamplerAllocationCount, MOST_SAMPLERS);
    uint32_t most_custom = vk->device->border_properties.maxCustomBorderColorSamplers;
    if (state->samplers.count <= most / 4 * 3 && state->custom_borders <= most_custom / 4 * 3)
        return SLF_OK;
    TRY(slf_vk_drain(vk));
    slf_vk_sweep_interned(vk, &state->samplers, UINT64_MAX);
    state->custom_borders = 0;
    vk->resources.generation++;
    return SLF_OK;
}
