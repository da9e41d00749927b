// A Vulkan 1.3 device for Shadelift: its own, or one that the embedder lends.
#ifndef SHADELIFT_VULKAN_DEVICE_H
#define SHADELIFT_VULKAN_DEVICE_H

#include <shadelift/translator.h>
#include <vulkan/vulkan_core.h>
// This one needs the one above.
#include <vulkan/vulkan_beta.h>

SLF_BEGIN_DECLARATIONS

// Several back ends may share one, from any threads. Destroy it after them.
typedef struct slf_vulkan_device slf_vulkan_device;

// How much of what a physical device offers is turned on.
typedef enum slf_vulkan_level {
    SLF_VULKAN_EVERYTHING,
    SLF_VULKAN_NO_EXTENSIONS, // Optional features of the core only, such as geometry shaders.
    SLF_VULKAN_REQUIRED_ONLY  // What every Vulkan 1.3 device has.
} slf_vulkan_level;

// ---- Our own device

typedef struct slf_vulkan_device_options {
    const slf_allocator *allocator;
    const char *name; // Part of the device's name. NULL takes the fastest kind of device.
    slf_vulkan_level level;
    // Runs Khronos's validation layer with its synchronisation checks, and fails without it.
    bool validate;
    // Gets each of the layer's warnings and errors, on whichever thread called Vulkan.
    void (*validation_message)(void *user, const char *text);
    void *user;
} slf_vulkan_device_options;

// `options` may be NULL. The only call that needs the Vulkan loader at link time.
SLF_API slf_status slf_vulkan_device_create(const slf_vulkan_device_options *options,
                                            slf_vulkan_device **device, slf_error *error);

// ---- The embedder's device

enum { SLF_VULKAN_MAX_EXTENSIONS = 24 };

// What to enable: `core` heads a chain for VkDeviceCreateInfo::pNext. The chain points into this
// struct, so do not move it. Turn on more features in place, and add extensions to a copy.
typedef struct slf_vulkan_features {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDeviceVulkan11Features core11;
    VkPhysicalDeviceVulkan12Features core12;
    VkPhysicalDeviceVulkan13Features core13;
    VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT libraries;
    VkPhysicalDeviceExtendedDynamicState3FeaturesEXT dynamic3;
    VkPhysicalDeviceVertexInputDynamicStateFeaturesEXT dynamic_input;
    VkPhysicalDeviceVertexAttributeDivisorFeaturesEXT divisor;
    VkPhysicalDeviceTransformFeedbackFeaturesEXT feedback;
    VkPhysicalDevicePrimitivesGeneratedQueryFeaturesEXT primitives_query;
    VkPhysicalDeviceProvokingVertexFeaturesEXT provoking;
    VkPhysicalDeviceLineRasterizationFeaturesEXT lines;
    VkPhysicalDeviceCustomBorderColorFeaturesEXT border;
    VkPhysicalDeviceBorderColorSwizzleFeaturesEXT border_swizzle;
    VkPhysicalDeviceNonSeamlessCubeMapFeaturesEXT cube_seams;
    VkPhysicalDeviceFragmentShaderInterlockFeaturesEXT interlock;
    // All true, and outside the chain, for a device that is no mere subset of Vulkan.
    VkPhysicalDevicePortabilitySubsetFeaturesKHR portability;
    const char *extensions[SLF_VULKAN_MAX_EXTENSIONS];
    uint32_t extension_count;
} slf_vulkan_features;

typedef struct slf_vulkan_handles {
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
    VkInstance instance; // Made for API version 1.3 or later.
    VkPhysicalDevice physical_device;
    VkDevice device;
    VkQueue queue; // With graphics and compute.
    uint32_t queue_family;
    // The queue is used only between these two. NULL if nothing else uses it.
    void (*lock_queue)(void *user);
    void (*unlock_queue)(void *user);
    void *user;
} slf_vulkan_handles;

// Call it before making the device: it reads only the first three handles.
SLF_API slf_status slf_vulkan_choose_features(const slf_allocator *allocator,
                                              const slf_vulkan_handles *handles,
                                              slf_vulkan_level level, slf_vulkan_features *features,
                                              slf_error *error);

// `made_with` is what vkCreateDevice was given; only what it enables is used. Features of the core
// are read from the VkPhysicalDeviceVulkan1xFeatures structs. The handles stay the embedder's.
SLF_API slf_status slf_vulkan_device_import(const slf_allocator *allocator,
                                            const slf_vulkan_handles *handles,
                                            const VkDeviceCreateInfo *made_with,
                                            slf_vulkan_device **device, slf_error *error);

// ---- Either kind

typedef struct slf_vulkan_device_info {
    slf_vulkan_handles handles;
    const VkPhysicalDeviceProperties *properties;
    const slf_vulkan_features *enabled;
    uint32_t missing_features;    // The host profile, for slf_options.
    uint64_t validation_messages; // So far.
} slf_vulkan_device_info;

SLF_API slf_vulkan_device_info slf_vulkan_device_describe(slf_vulkan_device *device);

// Accepts NULL.
SLF_API void slf_vulkan_device_destroy(slf_vulkan_device *device);

SLF_END_DECLARATIONS

#endif
