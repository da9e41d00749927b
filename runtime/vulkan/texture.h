// The views and samplers that a shader's textures and images are bound to.
#ifndef RUNTIME_VULKAN_TEXTURE_H
#define RUNTIME_VULKAN_TEXTURE_H

#include "runtime/vulkan/buffer.h"
#include "runtime/vulkan/intern.h"
#include "runtime/vulkan/surface.h"

typedef struct texture_state {
    intern_table samplers, blanks;
    uint32_t custom_borders;
    buffer_storage *blank_texels[2]; // For shaders that only read, and for those that write.
} texture_state;

typedef struct texture_view {
    VkImageView view;
    surface *surface; // NULL for a blank.
    const host_format *format;
} texture_view;

// A current view of the type that the shader declares. It is of a blank image where `texture` is
// NULL, or cannot be sampled as that type.
slf_status slf_vk_view_texture(slf_vulkan *vk, const slf_resource *declared,
                               const slf_texture *texture, texture_view *result);

// `buffer` is NULL for a blank.
slf_status slf_vk_view_texel_buffer(slf_vulkan *vk, const slf_resource *declared,
                                    const slf_texture *texture, VkBufferView *view,
                                    guest_buffer **buffer);

VkComponentMapping slf_vk_swizzle(const slf_texture *texture, const host_format *format);
void slf_vk_start_textures(slf_vulkan *vk);
void slf_vk_destroy_textures(slf_vulkan *vk);

// ---- sampler.c

// `sampler` may be NULL. `texture` and `format` are NULL for a sampler that is tied to none.
slf_status slf_vk_get_sampler(slf_vulkan *vk, const slf_resource *declared,
                              const slf_sampler *sampler, const slf_texture *texture,
                              const host_format *format, VkSampler *result);

// Drivers allow only some thousands. Only between events, when none is held.
slf_status slf_vk_tidy_samplers(slf_vulkan *vk);
void slf_vk_destroy_sampler(slf_vulkan *vk, void *interned);

#endif
