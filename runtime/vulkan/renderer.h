// The back end's state. Each part has its own header, which says how it works.
#ifndef RUNTIME_VULKAN_RENDERER_H
#define RUNTIME_VULKAN_RENDERER_H

#include "base/bits.h"
#include "base/buffer.h"
#include "runtime/vulkan/batch.h"
#include "runtime/vulkan/descriptors.h"
#include "runtime/vulkan/device.h"
#include "runtime/vulkan/draw.h"
#include "runtime/vulkan/frame.h"
#include "runtime/vulkan/geometry.h"
#include "runtime/vulkan/pass.h"
#include "runtime/vulkan/pipeline.h"
#include "runtime/vulkan/query.h"
#include "runtime/vulkan/texture.h"

#include <math.h>

struct slf_vulkan {
    vulkan_functions api;
    VkDevice handle;
    slf_vulkan_device *device;
    slf_allocator allocator;
    slf_vulkan_options options;
    slf_backend backend;

    // The rest starts as zero for each GPU that attaches.
    slf_attachment host;
    // The SLF_CHANGED_* that the next draw must redo even if the guest changed nothing: a new
    // command buffer knows no state, and neither does one that we drew in for ourselves.
    uint32_t forgotten;
    // Something has grown that no eviction has considered, the batch is full, or the device has
    // failed.
    bool needs_tidying;
    uint64_t intern_clock;
    memory_state memory;
    batch_state batches;
    resource_state resources;
    texture_state textures;
    pass_state pass;
    pipeline_state pipelines;
    descriptor_state descriptors;
    geometry_state geometry;
    draw_state draw;
    query_state queries;
    frame_state frames;
    slf_buffer scratch[2];
    slf_error error; // Of the last failure inside the back end.
};

#define FAIL(vk, status, ...) (slf_fail(&(vk)->error, status, __VA_ARGS__), (slf_status)(status))
#define VK_TRY(vk, call, doing) TRY(slf_vk_check(call, doing, &(vk)->error))

static inline slf_status out_of_memory(slf_vulkan *vk) {
    return fail_for_memory(&vk->error);
}

static inline slf_status host_lacks(slf_vulkan *vk, const char *feature) {
    return FAIL(vk, SLF_ERROR_HOST, "the Vulkan device lacks %s", feature);
}

// Whether the host has failed, and not just the thing in hand.
static inline bool is_fatal(slf_status status) {
    return status == SLF_ERROR_MEMORY || status == SLF_ERROR_DEVICE;
}

static inline const VkPhysicalDeviceLimits *limits_of(const slf_vulkan *vk) {
    return &vk->device->properties.limits;
}

static inline const VkPhysicalDeviceFeatures *core_features(const slf_vulkan *vk) {
    return &vk->device->enabled.core.features;
}

static inline const VkPhysicalDevicePortabilitySubsetFeaturesKHR *
portable_features(const slf_vulkan *vk) {
    return &vk->device->enabled.portability;
}

// Tells the embedder what is done in place of what the guest asked. `why` is a literal.
static inline void approximate_if(const slf_vulkan *vk, bool differs, const char *why) {
    if (UNLIKELY(differs))
        slf_gpu_approximate(vk->host.gpu, why);
}

// NaN becomes zero, or the bound nearest to it.
static inline float clamped(float value, float lowest, float highest) {
    value = isnan(value) ? 0 : value;
    return value < lowest ? lowest : value > highest ? highest : value;
}

// Working memory, which the next use of the same `which` takes over. NULL when memory runs out.
static inline void *scratch_memory(slf_vulkan *vk, unsigned which, uint64_t size) {
    slf_buffer_clear(&vk->scratch[which]);
    return size <= SIZE_MAX / 2 ? slf_buffer_extend(&vk->scratch[which], (size_t)size) : NULL;
}

// For commands inside the current pass, and those that only set state.
static inline VkCommandBuffer current_commands(const slf_vulkan *vk) {
    return vk->batches.open->commands;
}

static inline void mark_used(slf_vulkan *vk, resource *item) {
    item->used = vk->batches.open->ticket;
}

// Counts a draw, clear, barrier or the like towards a full batch.
static inline void count_command(slf_vulkan *vk) {
    if (UNLIKELY(++vk->batches.open->command_count >= MOST_COMMANDS))
        vk->needs_tidying = true;
}

// `alignment` is a power of two, up to BUFFER_ALIGNMENT.
static inline slf_status take_staging(slf_vulkan *vk, uint64_t size, uint64_t alignment,
                                      staging *result) {
    batch *open = vk->batches.open;
    uint64_t offset = align_up(open->page_used, alignment);
    if (UNLIKELY(!open->pages || !range_fits(offset, size, open->pages->size)))
        return slf_vk_stage_in_new_page(vk, size, result);
    open->page_used = offset + size;
    *result = (staging){open->pages->mapped + offset, open->pages->buffer, offset};
    return SLF_OK;
}

#endif
