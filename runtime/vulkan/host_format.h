// Which Vulkan format holds a guest format.
#ifndef RUNTIME_VULKAN_HOST_FORMAT_H
#define RUNTIME_VULKAN_HOST_FORMAT_H

#include <shadelift/formats.h>
#include <shadelift/vulkan_device.h>

typedef struct host_format {
    VkFormat format;
    VkFormat srgb; // The same texels read as sRGB, where there is such a format.
    // The texels as a buffer copy has them; for depth and stencil, those of the depth.
    slf_format stored;
    VkImageAspectFlags aspects;
    VkFormatFeatureFlags2 features;
} host_format;

// The format that has exactly those bits, whether or not the device supports it.
VkFormat slf_vk_same_format(slf_format format);

// The format of a surface, which does not tell apart sRGB from unorm, nor unused bits from alpha
// or stencil, so that one surface serves all such views.
slf_format slf_vk_surface_format(slf_format format);

// `format` is a surface's. Only flat images keep compression. Any thread may call these.
host_format slf_vk_image_format(const slf_vulkan_device *device, slf_format format, bool is_flat);

// What a target or texture of a guest format is viewed as.
VkFormat slf_vk_view_format(const host_format *host, slf_format format);

// The format that a vertex attribute must be converted to, which is its own where it can be.
slf_format slf_vk_attribute_format(const slf_vulkan_device *device, slf_format format);

VkFormatProperties3 slf_vk_format_properties(const slf_vulkan_device *device, VkFormat format);

#endif
