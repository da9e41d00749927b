// Fits a guest texture to the type that a shader declares.
#include "runtime/formats/image.h"
#include "runtime/formats/table.h"
#include "runtime/vulkan/renderer.h"

enum { BLANK_TEXEL_BYTES = 16 };

// A texture block's memo is its surface. The first stamp says for what that was found.
enum { STAMP_OF_USE, STAMP_OF_VIEW };

// All that matters of a declaration, as one number that is never zero.
static uint32_t type_of(const slf_resource *declared) {
    return (uint32_t)declared->flags << 16 | declared->size << 11 | (uint32_t)declared->kind << 8 |
           (uint32_t)declared->number << 4 | declared->dimension;
}

static VkImageType image_type(const slf_resource *declared) {
    return declared->dimension == SLF_DIMENSION_1D   ? VK_IMAGE_TYPE_1D
           : declared->dimension == SLF_DIMENSION_3D ? VK_IMAGE_TYPE_3D
                                                     : VK_IMAGE_TYPE_2D;
}

static view_key view_for(const slf_resource *declared) {
    bool layered = declared->flags & SLF_RESOURCE_LAYERED;
    view_key key = {.usage = declared->kind == SLF_RESOURCE_IMAGE ? VK_IMAGE_USAGE_STORAGE_BIT
                                                                  : VK_IMAGE_USAGE_SAMPLED_BIT};
    switch (declared->dimension) {
    case SLF_DIMENSION_1D:
        key.type = layered ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D;
        break;
    case SLF_DIMENSION_CUBE:
        key.type = layered ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE;
        break;
    case SLF_DIMENSION_3D: key.type = VK_IMAGE_VIEW_TYPE_3D; break;
    default: key.type = layered ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D; break;
    }
    return key;
}

static slf_format encoding_of(const slf_resource *declared) {
    return declared->number == SLF_NUMBER_SIGNED     ? SLF_SINT
           : declared->number == SLF_NUMBER_UNSIGNED ? SLF_UINT
                                                     : SLF_FLOAT;
}

// The format that an image is declared with, or zero if any will do.
static slf_format declared_format(const slf_resource *declared) {
    static const slf_format by_size[] = {SLF_R8, SLF_R16, SLF_R32, SLF_R32G32, SLF_R32G32B32A32};
    if (declared->flags & SLF_RESOURCE_ATOMIC)
        return SLF_R32 | encoding_of(declared);
    return declared->size
               ? by_size[MIN(lowest_bit(declared->size), COUNT_OF(by_size) - 1)] | SLF_UINT
               : 0;
}

static slf_format blank_format(const slf_resource *declared) {
    return declared_format(declared) ? declared_format(declared)
           : declared->flags & SLF_RESOURCE_DEPTH_COMPARE
               ? SLF_D16
               : SLF_R32G32B32A32 | encoding_of(declared);
}

// The format that the shader sees the guest's bytes in, or zero if it cannot see them.
static slf_format seen_format(const slf_resource *declared, const slf_texture *texture) {
    slf_format format = texture->image.format, swap = format & SLF_SWAP_MASK;
    slf_format_info info = slf_describe_format(format);
    if (declared->kind == SLF_RESOURCE_IMAGE && info.block_width > 1)
        return 0;
    slf_format raw = declared_format(declared);
    if (raw)
        return info.block_bytes == slf_describe_format(raw).block_bytes ? raw | swap : 0;
    if (declared->flags & SLF_RESOURCE_DEPTH_COMPARE && info.aspects == SLF_ASPECT_COLOR) {
        if (format_unswapped(format) == (SLF_R16 | SLF_UNORM))
            return SLF_D16 | swap;
        return format_unswapped(format) == (SLF_R32 | SLF_FLOAT) ? SLF_D32 | SLF_FLOAT | swap : 0;
    }
    if (info.aspects != SLF_ASPECT_COLOR &&
        (declared->kind == SLF_RESOURCE_IMAGE || declared->dimension == SLF_DIMENSION_3D))
        return 0;
    bool is_stencil = texture->reads_stencil && info.aspects & SLF_ASPECT_STENCIL;
    return declared->number == (is_stencil ? SLF_NUMBER_UNSIGNED : info.number) ? format : 0;
}

// The guest image as the declared type, with no format if it has no such view.
static slf_image seen_image(const slf_resource *declared, const slf_texture *texture) {
    slf_image image = texture->image;
    bool wants_samples = declared->flags & SLF_RESOURCE_MULTISAMPLED;
    bool is_flat = declared->dimension != SLF_DIMENSION_3D;
    bool is_line = declared->dimension == SLF_DIMENSION_1D;
    if (texture->dimension == SLF_DIMENSION_BUFFER || wants_samples > (image.samples_log2 > 0))
        return (slf_image){0};
    if ((image.samples_log2 && !wants_samples) || (is_flat && image.depth > 1) ||
        (!is_flat && image.layers > 1) || (is_line && image.height > 1)) {
        // Another shape would move the other levels and layers, so only the first plane is seen.
        image = slf_image_plane(&image, MIN(texture->first_level, image.levels - 1u),
                                MIN(texture->first_layer, image.layers - 1));
        image.depth = is_flat ? 1 : image.depth;
        image.height = is_line ? 1 : image.height;
    }
    image.format = seen_format(declared, texture);
    if (declared->dimension == SLF_DIMENSION_CUBE &&
        (image.width != image.height || image.layers < CUBE_FACES))
        image.format = 0;
    return image;
}

VkComponentMapping slf_vk_swizzle(const slf_texture *texture, const host_format *format) {
    static const VkComponentSwizzle sources[] = {
        VK_COMPONENT_SWIZZLE_R, VK_COMPONENT_SWIZZLE_G,    VK_COMPONENT_SWIZZLE_B,
        VK_COMPONENT_SWIZZLE_A, VK_COMPONENT_SWIZZLE_ZERO, VK_COMPONENT_SWIZZLE_ONE};
    const format_row *guest = slf_format_row(texture->image.format);
    const format_row *host = slf_format_row(format->stored);
    VkComponentSwizzle result[CHANNELS];
    for (unsigned c = 0; c < CHANNELS; c++) {
        unsigned source = MIN(texture->swizzle[c], SLF_SWIZZLE_ONE);
        // A draw may have left anything in a channel that only the host's format has.
        if (source <= SLF_SWIZZLE_ALPHA && !guest->decoded && !guest->fields[source].bits &&
            host->fields[source].bits)
            source = source == SLF_SWIZZLE_ALPHA ? SLF_SWIZZLE_ONE : SLF_SWIZZLE_ZERO;
        result[c] = source == c ? VK_COMPONENT_SWIZZLE_IDENTITY : sources[source];
    }
    return (VkComponentMapping){result[RED], result[GREEN], result[BLUE], result[ALPHA]};
}

static slf_status check_unformatted_access(slf_vulkan *vk, const slf_resource *declared,
                                           const host_format *format) {
    VkFormatFeatureFlags2 needed =
        (declared->flags & SLF_RESOURCE_READ ? VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT
                                             : 0) |
        (declared->flags & SLF_RESOURCE_WRITTEN
             ? VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT
             : 0);
    if (declared_format(declared) || (format->features & needed) == needed)
        return SLF_OK;
    char name[SLF_FORMAT_NAME_SIZE];
    return FAIL(vk, SLF_ERROR_HOST, "the Vulkan device lets no shader load or store %s images",
                slf_format_name(format->stored, name));
}

static slf_status view_surface(slf_vulkan *vk, const slf_resource *declared,
                               const slf_texture *texture, host_image *image, VkImageView *view) {
    const image_shape *shape = &image->shape;
    view_key key = view_for(declared);
    uint32_t step = declared->dimension == SLF_DIMENSION_CUBE ? CUBE_FACES : 1;
    VkImageSubresourceRange *range = &key.range;
    range->aspectMask = shape->format.aspects;
    if (range->aspectMask & VK_IMAGE_ASPECT_STENCIL_BIT)
        range->aspectMask = declared->number == SLF_NUMBER_UNSIGNED ? VK_IMAGE_ASPECT_STENCIL_BIT
                                                                    : VK_IMAGE_ASPECT_DEPTH_BIT;
    range->baseMipLevel = MIN(texture->first_level, shape->levels - 1);
    range->levelCount = MIN(MAX(texture->level_count, 1u), shape->levels - range->baseMipLevel);
    range->baseArrayLayer = MIN(texture->first_layer, shape->layers - step);
    range->layerCount = step;
    if (declared->flags & SLF_RESOURCE_LAYERED)
        range->layerCount =
            MIN(MAX(texture->layer_count, step), shape->layers - range->baseArrayLayer) / step *
            step;
    if (declared->kind == SLF_RESOURCE_IMAGE) {
        TRY(check_unformatted_access(vk, declared, &shape->format));
        key.format = shape->format.format;
        range->levelCount = 1;
    } else {
        key.format = slf_vk_view_format(&shape->format, texture->image.format);
        key.swizzle = slf_vk_swizzle(texture, &shape->format);
    }
    return slf_vk_view_image(vk, image, &key, view);
}

typedef struct blank {
    uint64_t type;
    host_image *image;
} blank;

static slf_status view_blank(slf_vulkan *vk, const slf_resource *declared, texture_view *result) {
    const uint64_t type = type_of(declared);
    blank *found = slf_vk_intern(vk, &vk->textures.blanks, &type, sizeof type, sizeof *found);
    if (!found)
        return out_of_memory(vk);
    if (!found->image) {
        const image_shape shape = {
            .format = slf_vk_image_format(vk->device, blank_format(declared), false),
            .type = image_type(declared),
            .extent = {1, 1, 1},
            .levels = 1,
            .layers = declared->dimension == SLF_DIMENSION_CUBE ? CUBE_FACES : 1,
            .samples = slf_vk_host_samples(
                vk->device, declared->flags & SLF_RESOURCE_MULTISAMPLED ? 2 : 0, true)};
        TRY(slf_vk_create_image(vk, &shape, &found->image));
        slf_vk_fill_image(vk, slf_vk_prologue(vk), found->image, (slf_texel){.u = {0}});
    }
    view_key key = view_for(declared);
    key.format = found->image->shape.format.format;
    key.range = whole_image(found->image);
    *result = (texture_view){.format = &found->image->shape.format};
    return slf_vk_view_image(vk, found->image, &key, &result->view);
}

// For a texture that cannot be seen as the type that the shader declares.
static slf_status put_up_with_type(slf_vulkan *vk, const slf_resource *declared,
                                   const slf_texture *texture) {
    char name[SLF_FORMAT_NAME_SIZE];
    if (declared->kind == SLF_RESOURCE_IMAGE)
        return FAIL(vk, SLF_ERROR_UNSUPPORTED, "a shader uses this %s image as one of another type",
                    slf_format_name(texture->image.format, name));
    // A pool holds every type, and the shader is meant to pick its own.
    approximate_if(vk, declared->role != SLF_ROLE_POOL,
                   "a texture of another type than its shader expects reads as zero");
    return SLF_OK;
}

static NEVER_INLINE slf_status remember_view(slf_vulkan *vk, const slf_resource *declared,
                                             const slf_texture *texture, uint64_t use) {
    const slf_image image = seen_image(declared, texture);
    surface *found = NULL;
    VkImageView view = VK_NULL_HANDLE;
    if (image.format) {
        TRY(slf_vk_find_surface(vk, &image, image_type(declared), &found));
        TRY(view_surface(vk, declared, texture, found->image, &view));
        slf_vk_charge_surface(vk, found);
        approximate_if(vk, image.levels < texture->image.levels && declared->role != SLF_ROLE_POOL,
                       "a texture of another shape than its shader expects shows one level");
    }
    slf_block_header *header = slf_header_of(texture);
    header->memo = found;
    header->memo_stamps[STAMP_OF_USE] = use;
    memcpy(&header->memo_stamps[STAMP_OF_VIEW], &view, sizeof view);
    return SLF_OK;
}

slf_status slf_vk_view_texture(slf_vulkan *vk, const slf_resource *declared,
                               const slf_texture *texture, texture_view *result) {
    if (!texture)
        return view_blank(vk, declared, result);
    slf_block_header *header = slf_header_of(texture);
    uint64_t use = (uint64_t)vk->resources.generation << 32 | type_of(declared);
    if (header->memo_stamps[STAMP_OF_USE] != use)
        TRY(remember_view(vk, declared, texture, use));
    surface *source = header->memo;
    if (!source) {
        TRY(put_up_with_type(vk, declared, texture));
        return view_blank(vk, declared, result);
    }
    TRY(slf_vk_use_surface(vk, source));
    *result = (texture_view){.surface = source, .format = &source->image->shape.format};
    memcpy(&result->view, &header->memo_stamps[STAMP_OF_VIEW], sizeof result->view);
    if (source->target_of != vk->pass.serial || declared->kind == SLF_RESOURCE_IMAGE)
        return SLF_OK;
    // Vulkan leaves undefined what a draw samples from its own target.
    host_image *snapshot;
    TRY(slf_vk_snapshot(vk, source, &snapshot));
    return view_surface(vk, declared, texture, snapshot, &result->view);
}

slf_status slf_vk_view_texel_buffer(slf_vulkan *vk, const slf_resource *declared,
                                    const slf_texture *texture, VkBufferView *view,
                                    guest_buffer **buffer) {
    slf_format format = texture && texture->image.width ? seen_format(declared, texture) : 0;
    *buffer = NULL;
    if (!format && texture && texture->image.width)
        TRY(put_up_with_type(vk, declared, texture));
    if (!format) {
        buffer_storage **zeros = &vk->textures.blank_texels[is_written(declared)];
        if (!*zeros)
            TRY(slf_vk_create_zeroed_storage(vk, BLANK_TEXEL_BYTES, zeros));
        return slf_vk_view_texels(vk, *zeros, slf_vk_same_format(blank_format(declared)), view);
    }
    VkFormat same = slf_vk_same_format(format);
    VkFormatFeatureFlags needed = declared->kind == SLF_RESOURCE_IMAGE
                                      ? VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT
                                      : VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT;
    if (format & SLF_SWAP_MASK ||
        !(slf_vk_format_properties(vk->device, same).bufferFeatures & needed)) {
        char name[SLF_FORMAT_NAME_SIZE];
        return FAIL(vk, SLF_ERROR_HOST, "the Vulkan device has no %s texel buffers",
                    slf_format_name(format, name));
    }
    if (texture->image.width > limits_of(vk)->maxTexelBufferElements)
        return host_lacks(vk, "texel buffers of this size");
    uint64_t size = (uint64_t)texture->image.width * slf_describe_format(format).block_bytes;
    TRY(slf_vk_get_bytes(vk, (slf_range){texture->image.address, size}, size, buffer));
    return slf_vk_view_texels(vk, (*buffer)->storage, same, view);
}

static void discard_blank(slf_vulkan *vk, void *interned) {
    slf_vk_discard(vk, (garbage *)((blank *)interned)->image);
}

void slf_vk_start_textures(slf_vulkan *vk) {
    vk->textures.blanks.destroy = discard_blank;
    vk->textures.samplers.destroy = slf_vk_destroy_sampler;
}

void slf_vk_destroy_textures(slf_vulkan *vk) {
    for (size_t i = 0; i < COUNT_OF(vk->textures.blank_texels); i++)
        slf_vk_discard(vk, (garbage *)vk->textures.blank_texels[i]);
    slf_vk_release_interned(vk, &vk->textures.blanks);
    slf_vk_release_interned(vk, &vk->textures.samplers);
}
