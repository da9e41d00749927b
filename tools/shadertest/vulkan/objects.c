// Makes and destroys Vulkan objects.
#include "tools/shadertest/vulkan/engine.h"

slf_status vulkan_check(const vulkan_engine *e, VkResult result, const char *call) {
    return result == VK_SUCCESS
               ? SLF_OK
               : slf_fail(e->error, SLF_ERROR_DEVICE, "%s failed with error %d", call, result);
}

void end_lifetime(const vulkan_engine *e, lifetime *life) {
    while (life->count) {
        owned_object object = life->items[--life->count];
        switch (object.type) {
#define DESTROY(TYPE, Name) \
    case VK_OBJECT_TYPE_##TYPE: vkDestroy##Name(e->device, (Vk##Name)object.handle, NULL); break
            DESTROY(BUFFER, Buffer);
            DESTROY(BUFFER_VIEW, BufferView);
            DESTROY(IMAGE, Image);
            DESTROY(IMAGE_VIEW, ImageView);
            DESTROY(SAMPLER, Sampler);
            DESTROY(SHADER_MODULE, ShaderModule);
            DESTROY(DESCRIPTOR_SET_LAYOUT, DescriptorSetLayout);
            DESTROY(DESCRIPTOR_POOL, DescriptorPool);
            DESTROY(PIPELINE_LAYOUT, PipelineLayout);
            DESTROY(PIPELINE, Pipeline);
            DESTROY(COMMAND_POOL, CommandPool);
        default: vkFreeMemory(e->device, (VkDeviceMemory)object.handle, NULL);
        }
    }
}

static slf_status allocate(vulkan_engine *e, lifetime *life, const VkMemoryRequirements *needs,
                           VkMemoryPropertyFlags properties, bool has_address,
                           VkDeviceMemory *memory) {
    VkPhysicalDeviceMemoryProperties offered;
    vkGetPhysicalDeviceMemoryProperties(e->info.handles.physical_device, &offered);
    uint32_t type = 0;
    while (type + 1 < offered.memoryTypeCount &&
           (!bit_is_set(needs->memoryTypeBits, type) ||
            (offered.memoryTypes[type].propertyFlags & properties) != properties))
        type++;
    const VkMemoryAllocateFlagsInfo address = {.sType =
                                                   VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                               .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                       has_address ? &address : NULL, needs->size, type};
    TRY_VULKAN(e, vkAllocateMemory, e->device, &info, NULL, memory);
    TOOL_APPEND(life, (owned_object){VK_OBJECT_TYPE_DEVICE_MEMORY, (uint64_t)*memory});
    return SLF_OK;
}

slf_status create_buffer(vulkan_engine *e, lifetime *life, size_t size, VkBufferUsageFlags usage,
                         mapped_buffer *made) {
    const VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size,
                                     .usage = usage};
    TRY_CREATE(e, life, Buffer, BUFFER, &info, &made->buffer);
    VkMemoryRequirements needs;
    VkDeviceMemory memory;
    vkGetBufferMemoryRequirements(e->device, made->buffer, &needs);
    TRY(allocate(e, life, &needs,
                 VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                 usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT, &memory));
    TRY_VULKAN(e, vkBindBufferMemory, e->device, made->buffer, memory, 0);
    TRY_VULKAN(e, vkMapMemory, e->device, memory, 0, VK_WHOLE_SIZE, 0, &made->data);
    return SLF_OK;
}

slf_status create_image(vulkan_engine *e, lifetime *life, VkImageCreateInfo info, VkImage *image) {
    info.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO;
    info.samples = MAX(info.samples, VK_SAMPLE_COUNT_1_BIT);
    info.usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    VkImageFormatProperties offered;
    if (vkGetPhysicalDeviceImageFormatProperties(e->info.handles.physical_device, info.format,
                                                 info.imageType, info.tiling, info.usage,
                                                 info.flags, &offered) != VK_SUCCESS ||
        !(offered.sampleCounts & info.samples))
        return slf_fail(e->error, SLF_ERROR_HOST, "the host lacks such an image in VkFormat %d",
                        info.format);
    TRY_CREATE(e, life, Image, IMAGE, &info, image);
    VkMemoryRequirements needs;
    VkDeviceMemory memory;
    vkGetImageMemoryRequirements(e->device, *image, &needs);
    TRY(allocate(e, life, &needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, false, &memory));
    TRY_VULKAN(e, vkBindImageMemory, e->device, *image, memory, 0);
    return SLF_OK;
}

VkFormat format_of_words(slf_number_class number, uint32_t components) {
    static const VkFormat formats[][4] = {
        [SLF_NUMBER_FLOAT] = {VK_FORMAT_R32_SFLOAT, VK_FORMAT_R32G32_SFLOAT,
                              VK_FORMAT_R32G32B32_SFLOAT, VK_FORMAT_R32G32B32A32_SFLOAT},
        [SLF_NUMBER_SIGNED] = {VK_FORMAT_R32_SINT, VK_FORMAT_R32G32_SINT, VK_FORMAT_R32G32B32_SINT,
                               VK_FORMAT_R32G32B32A32_SINT},
        [SLF_NUMBER_UNSIGNED] = {VK_FORMAT_R32_UINT, VK_FORMAT_R32G32_UINT,
                                 VK_FORMAT_R32G32B32_UINT, VK_FORMAT_R32G32B32A32_UINT},
    };
    return formats[number][components - 1];
}

VkImageAspectFlags aspects_of(VkFormat format) {
    if (format == VK_FORMAT_D32_SFLOAT_S8_UINT)
        return VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT;
    return format == VK_FORMAT_D32_SFLOAT ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
}

slf_status create_view(vulkan_engine *e, lifetime *life, VkImage image, VkImageViewType type,
                       VkFormat format, uint32_t levels, VkImageView *view) {
    const VkImageViewCreateInfo info = {
        VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = image, .viewType = type,
        .format = format,
        .subresourceRange = {aspects_of(format), 0, levels, 0, VK_REMAINING_ARRAY_LAYERS}};
    TRY_CREATE(e, life, ImageView, IMAGE_VIEW, &info, view);
    return SLF_OK;
}

static const VkAccessFlags any_access = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;

void take_into_use(const vulkan_engine *e, VkImage image, VkFormat format) {
    const VkImageMemoryBarrier barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          .srcAccessMask = any_access,
                                          .dstAccessMask = any_access,
                                          .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                          .image = image,
                                          .subresourceRange = {aspects_of(format), 0,
                                                               VK_REMAINING_MIP_LEVELS, 0,
                                                               VK_REMAINING_ARRAY_LAYERS}};
    vkCmdPipelineBarrier(e->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}

void wait_for_everything(const vulkan_engine *e) {
    const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, any_access,
                                     any_access | VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(e->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
}
