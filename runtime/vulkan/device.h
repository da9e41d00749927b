// The device, and what it can do.
#ifndef RUNTIME_VULKAN_DEVICE_H
#define RUNTIME_VULKAN_DEVICE_H

#include "base/error.h"
#include "base/thread.h"
#include "runtime/vulkan/functions.h"

#include <shadelift/vulkan_device.h>

// Vulkan's header names these two only for those who ask for its provisional extensions.
#define PORTABILITY_FEATURES_TYPE ((VkStructureType)1000163000)
#define PORTABILITY_PROPERTIES_TYPE ((VkStructureType)1000163001)

struct slf_vulkan_device {
    slf_allocator allocator;
    slf_vulkan_handles handles;
    vulkan_functions api;
    slf_vulkan_features enabled;
    uint32_t missing_features;

    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceVulkan11Properties properties11;
    VkPhysicalDeviceVulkan12Properties properties12;
    VkPhysicalDeviceVulkan13Properties properties13;
    VkPhysicalDeviceGraphicsPipelineLibraryPropertiesEXT library_properties;
    VkPhysicalDeviceTransformFeedbackPropertiesEXT feedback_properties;
    VkPhysicalDeviceProvokingVertexPropertiesEXT provoking_properties;
    VkPhysicalDeviceCustomBorderColorPropertiesEXT border_properties;
    VkPhysicalDeviceVertexAttributeDivisorPropertiesEXT divisor_properties;
    VkPhysicalDevicePortabilitySubsetPropertiesKHR portability_properties;
    VkPhysicalDeviceMemoryProperties memory;

    // The rest is for a device of our own.
    void (*destroy_handles)(slf_vulkan_device *device);
    VkDebugUtilsMessengerEXT messenger;
    void (*validation_message)(void *user, const char *text);
    void *validation_user;
    slf_mutex queue_mutex;
    slf_atomic validation_messages;
};

// NULL when memory runs out.
slf_vulkan_device *slf_vk_allocate_device(const slf_allocator *allocator);

// Loads the functions and reads the properties, once `handles` is filled in.
slf_status slf_vk_adopt_device(slf_vulkan_device *device, const VkDeviceCreateInfo *made_with,
                               slf_error *error);

// Keeps what we use of what a device was made with, and checks that it is enough.
slf_status slf_vk_read_enabled_features(slf_vulkan_features *features,
                                        const VkDeviceCreateInfo *made_with, slf_error *error);
bool slf_vk_has_extension(const slf_vulkan_features *features, const char *name);

// The SLF_FEATURE_* that shaders can use on the device.
uint32_t slf_vk_host_features(const slf_vulkan_device *device);

// Turns a failure into an error that says what we were `doing`.
slf_status slf_vk_check(VkResult result, const char *doing, slf_error *error);

// Puts `item` at the head of a structure's pNext chain.
static inline void chain_onto(void *structure, void *item) {
    VkBaseOutStructure *head = structure, *link = item;
    link->pNext = head->pNext;
    head->pNext = link;
}

#endif
