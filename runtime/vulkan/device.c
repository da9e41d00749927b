// Takes on a Vulkan device, whoever made it.
#include "runtime/vulkan/device.h"

#include "base/memory.h"

slf_status slf_vk_check(VkResult result, const char *doing, slf_error *error) {
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_OUT_OF_POOL_MEMORY:
    case VK_ERROR_FRAGMENTED_POOL:
    case VK_ERROR_TOO_MANY_OBJECTS:
        return slf_fail(error, SLF_ERROR_MEMORY, "the Vulkan driver ran out of memory while %s",
                        doing);
    case VK_ERROR_DEVICE_LOST:
        return slf_fail(error, SLF_ERROR_DEVICE, "the Vulkan device was lost while %s", doing);
    case VK_ERROR_INCOMPATIBLE_DRIVER:
        return slf_fail(error, SLF_ERROR_DEVICE, "no Vulkan driver is installed");
    case VK_ERROR_LAYER_NOT_PRESENT:
        return slf_fail(error, SLF_ERROR_DEVICE, "the Vulkan validation layer is not installed");
    default:
        return result >= VK_SUCCESS
                   ? SLF_OK
                   : slf_fail(error, SLF_ERROR_DEVICE,
                              "the Vulkan driver failed while %s (error %d)", doing, result);
    }
}

slf_vulkan_device *slf_vk_allocate_device(const slf_allocator *allocator) {
    slf_vulkan_device *device = slf_allocate_zeroed(allocator, 1, sizeof *device);
    if (device)
        device->allocator = allocator_or_default(allocator);
    return device;
}

static slf_status load_functions(slf_vulkan_device *device, slf_error *error) {
    const slf_vulkan_handles *handles = &device->handles;
    vulkan_functions *api = &device->api;
    const char *missing = NULL;
#define FROM_INSTANCE(name) \
    api->name = (PFN_##name)handles->get_instance_proc_addr(handles->instance, #name);
#define FROM_DEVICE(name) api->name = (PFN_##name)api->vkGetDeviceProcAddr(handles->device, #name);
#define REQUIRE(name) missing = api->name ? missing : #name;
    INSTANCE_FUNCTIONS(FROM_INSTANCE)
    INSTANCE_FUNCTIONS(REQUIRE)
    if (!missing) {
        DEVICE_FUNCTIONS(FROM_DEVICE)
        DEVICE_FUNCTIONS(REQUIRE)
        EXTENSION_FUNCTIONS(FROM_DEVICE)
    }
    if (missing)
        return slf_fail(error, SLF_ERROR_HOST,
                        "the instance or device is not Vulkan 1.3: it lacks %s", missing);
    return SLF_OK;
}

static void read_properties(slf_vulkan_device *device) {
    const slf_vulkan_features *on = &device->enabled;
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
#define ASK(member, type, present)                                   \
    device->member.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type; \
    if (present)                                                     \
    chain_onto(&all, &device->member)
    ASK(properties11, VULKAN_1_1_PROPERTIES, true);
    ASK(properties12, VULKAN_1_2_PROPERTIES, true);
    ASK(properties13, VULKAN_1_3_PROPERTIES, true);
    ASK(library_properties, GRAPHICS_PIPELINE_LIBRARY_PROPERTIES_EXT, on->libraries.sType);
    ASK(feedback_properties, TRANSFORM_FEEDBACK_PROPERTIES_EXT, on->feedback.sType);
    ASK(provoking_properties, PROVOKING_VERTEX_PROPERTIES_EXT, on->provoking.sType);
    ASK(border_properties, CUSTOM_BORDER_COLOR_PROPERTIES_EXT, on->border.sType);
    ASK(divisor_properties, VERTEX_ATTRIBUTE_DIVISOR_PROPERTIES_EXT, on->divisor.sType);
    device->portability_properties.sType = PORTABILITY_PROPERTIES_TYPE;
    if (on->portability.sType)
        chain_onto(&all, &device->portability_properties);
    device->api.vkGetPhysicalDeviceProperties2(device->handles.physical_device, &all);
    device->properties = all.properties;
    device->api.vkGetPhysicalDeviceMemoryProperties(device->handles.physical_device,
                                                    &device->memory);
}

slf_status slf_vk_adopt_device(slf_vulkan_device *device, const VkDeviceCreateInfo *made_with,
                               slf_error *error) {
    TRY(slf_vk_read_enabled_features(&device->enabled, made_with, error));
    TRY(load_functions(device, error));
    read_properties(device);
    device->missing_features = SLF_FEATURE_ALL & ~slf_vk_host_features(device);
    return SLF_OK;
}

slf_status slf_vulkan_device_import(const slf_allocator *allocator,
                                    const slf_vulkan_handles *handles,
                                    const VkDeviceCreateInfo *made_with, slf_vulkan_device **device,
                                    slf_error *error) {
    *device = NULL;
    if (!handles->get_instance_proc_addr || !handles->instance || !handles->physical_device ||
        !handles->device || !handles->queue || !handles->lock_queue != !handles->unlock_queue)
        return slf_fail(error, SLF_ERROR_ARGUMENT, "a lent Vulkan device needs all of its handles");
    slf_vulkan_device *lent = slf_vk_allocate_device(allocator);
    if (!lent)
        return fail_for_memory(error);
    lent->handles = *handles;
    slf_status status = slf_vk_adopt_device(lent, made_with, error);
    if (status == SLF_OK)
        *device = lent;
    else
        slf_vulkan_device_destroy(lent);
    return status;
}

slf_vulkan_device_info slf_vulkan_device_describe(slf_vulkan_device *device) {
    return (slf_vulkan_device_info){device->handles, &device->properties, &device->enabled,
                                    device->missing_features,
                                    shared_load(&device->validation_messages)};
}

void slf_vulkan_device_destroy(slf_vulkan_device *device) {
    if (!device)
        return;
    if (device->destroy_handles)
        device->destroy_handles(device);
    slf_allocator allocator = device->allocator;
    slf_release(&allocator, device);
}
