// The Vulkan back end. docs/vulkan.md has the tour.
//
//     slf_vulkan_device_create(NULL, &device, &error);
//     slf_vulkan_create(device, NULL, &vulkan, &error);
//     gpu_parameters.backend = slf_vulkan_backend(vulkan);
#ifndef SHADELIFT_VULKAN_H
#define SHADELIFT_VULKAN_H

#include <shadelift/backend.h>
#include <shadelift/vulkan_device.h>

SLF_BEGIN_DECLARATIONS

// A presented frame, on the device. Its work has been submitted: wait for `semaphore` to reach
// `value`, then sample it or copy from it in VK_IMAGE_LAYOUT_GENERAL. Submit that work to the same
// queue before SLF_VULKAN_FRAMES_KEPT more frames of the screen are presented.
typedef struct slf_vulkan_frame {
    VkImage image;
    VkImageView view;
    VkFormat format;
    uint32_t width, height, screen;
    VkSemaphore semaphore; // A timeline.
    uint64_t value;
} slf_vulkan_frame;

enum { SLF_VULKAN_FRAMES_KEPT = 3 };

typedef struct slf_vulkan_options {
    const slf_allocator *allocator;
    // Bytes of images and buffers to keep; the longest unused go first. 0 means half of the
    // device's memory, up to 4 GiB.
    uint64_t memory_budget;
    // The same for pipelines and their shaders, by an estimate. 0 means 2 GiB, which on a GPU is
    // about 30,000 shaders with 10 KiB of SPIR-V each.
    uint64_t pipeline_budget;
    // Leaves a draw out while its pipeline compiles, instead of waiting. What a game draws only
    // once may then be missing for good.
    bool skip_draws_while_compiling;
    // Optional. Called on the thread that runs commands. For pixels, see slf_gpu_read_pixels().
    void (*frame)(void *user, const slf_vulkan_frame *frame);
    void *user;
} slf_vulkan_options;

typedef struct slf_vulkan slf_vulkan;

// The device must outlive it. `options` may be NULL.
SLF_API slf_status slf_vulkan_create(slf_vulkan_device *device, const slf_vulkan_options *options,
                                     slf_vulkan **vulkan, slf_error *error);

// Destroy the GPU that it serves first. Accepts NULL.
SLF_API void slf_vulkan_destroy(slf_vulkan *vulkan);

// For slf_gpu_parameters. It lasts as long as `vulkan`.
SLF_API const slf_backend *slf_vulkan_backend(slf_vulkan *vulkan);

typedef struct slf_warm_up {
    uint32_t total; // Pipelines that the cache describes.
    uint32_t built;
    // Damaged, beyond this device or the budget, or suspected of crashing the driver.
    uint32_t left_out;
} slf_warm_up;

typedef struct slf_warm_up_options {
    uint64_t nanoseconds; // No pipeline is started after so long. 0 means no limit.
    // Optional. Called on the caller's thread after each pipeline; false cancels the rest.
    bool (*progress)(void *user, const slf_warm_up *so_far);
    void *user;
} slf_warm_up_options;

// Builds the pipelines that earlier runs used, through the GPU's jobs. Call it once the GPU is
// made, while no submit is in flight. Stopping early is no failure, and a later call does the
// rest. `options` and `result` may be NULL.
SLF_API slf_status slf_vulkan_warm_up(slf_vulkan *vulkan, const slf_warm_up_options *options,
                                      slf_warm_up *result, slf_error *error);

SLF_END_DECLARATIONS

#endif
