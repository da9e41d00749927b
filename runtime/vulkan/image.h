// An image on the device, with its views. It is always in the general layout.
#ifndef RUNTIME_VULKAN_IMAGE_H
#define RUNTIME_VULKAN_IMAGE_H

#include "runtime/vulkan/batch.h"
#include "runtime/vulkan/host_format.h"

// It has no padding.
typedef struct view_key {
    VkImageViewType type;
    VkFormat format;
    VkImageUsageFlags usage;
    VkComponentMapping swizzle;
    VkImageSubresourceRange range;
} view_key;

typedef struct image_view {
    view_key key;
    VkImageView view;
} image_view;

typedef struct image_shape {
    host_format format;
    VkImageType type;
    VkExtent3D extent;
    uint32_t levels, layers;
    VkSampleCountFlagBits samples;
} image_shape;

typedef struct host_image {
    garbage garbage;
    image_shape shape;
    VkImageUsageFlags usage;
    VkImage image;
    memory_block memory;
    LIST(image_view) views;
} host_image;

// SLF_ERROR_HOST if the device has no such image.
slf_status slf_vk_check_image_shape(slf_vulkan *vk, const image_shape *shape);
slf_status slf_vk_create_image(slf_vulkan *vk, const image_shape *shape, host_image **result);
slf_status slf_vk_view_image(slf_vulkan *vk, host_image *image, const view_key *key,
                             VkImageView *view);

// Layers of one level, to draw to. Those of a 3D image are its slices.
slf_status slf_vk_view_attachment(slf_vulkan *vk, host_image *image, VkFormat format,
                                  uint32_t first_layer, uint32_t layer_count, VkImageView *view);

// The samples that stand for a guest's. Every format gets the same count, as a pass needs.
VkSampleCountFlagBits slf_vk_host_samples(const slf_vulkan_device *device, unsigned samples_log2,
                                          bool has_targets);

// These two come after a barrier.
void slf_vk_copy_image(slf_vulkan *vk, const host_image *from, const host_image *to,
                       const VkImageCopy *region);
void slf_vk_blit_image(slf_vulkan *vk, const host_image *from, const host_image *to,
                       const VkImageBlit *region, bool is_linear);

// Depth is the value's red, and stencil its green.
void slf_vk_fill_image(const slf_vulkan *vk, VkCommandBuffer commands, const host_image *image,
                       slf_texel value);

static inline bool is_identity(VkComponentMapping swizzle) {
    return !(swizzle.r | swizzle.g | swizzle.b | swizzle.a);
}

static inline VkImageSubresourceRange whole_image(const host_image *image) {
    return (VkImageSubresourceRange){image->shape.format.aspects, 0, image->shape.levels, 0,
                                     VK_REMAINING_ARRAY_LAYERS};
}

#endif
