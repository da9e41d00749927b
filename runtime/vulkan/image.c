// Makes images and their views.
#include "runtime/formats/image.h"
#include "runtime/formats/table.h"
#include "runtime/vulkan/renderer.h"

static const VkImageUsageFlags attachment_usage =
    VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;

VkSampleCountFlagBits slf_vk_host_samples(const slf_vulkan_device *device, unsigned samples_log2,
                                          bool has_targets) {
    const VkPhysicalDeviceLimits *limits = &device->properties.limits;
    VkSampleCountFlags offered =
        limits->framebufferColorSampleCounts & limits->framebufferDepthSampleCounts &
        limits->framebufferStencilSampleCounts & limits->sampledImageColorSampleCounts &
        limits->sampledImageDepthSampleCounts;
    offered = has_targets ? offered : limits->framebufferNoAttachmentsSampleCounts;
    VkSampleCountFlags enough = offered >> samples_log2 << samples_log2;
    return (VkSampleCountFlagBits)(1u << (enough ? lowest_bit(enough) : highest_bit(offered | 1)));
}

static void destroy_image(slf_vulkan *vk, garbage *self) {
    host_image *image = (host_image *)self;
    for (size_t i = 0; i < image->views.count; i++)
        vk->api.vkDestroyImageView(vk->handle, image->views.items[i].view, NULL);
    vk->api.vkDestroyImage(vk->handle, image->image, NULL);
    slf_vk_give_back_memory(vk, &image->memory);
    slf_release(&vk->allocator, image->views.items);
    slf_release(&vk->allocator, image);
}

// An image can do all that its format can, since the guest may put it to any use later.
static VkImageCreateInfo describe_image(const slf_vulkan *vk, const image_shape *shape) {
    VkFormatFeatureFlags2 features = shape->format.features;
    VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .imageType = shape->type,
                              .format = shape->format.format,
                              .extent = shape->extent,
                              .mipLevels = shape->levels,
                              .arrayLayers = shape->layers,
                              .samples = shape->samples,
                              .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                       VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                       VK_IMAGE_USAGE_SAMPLED_BIT};
    const VkPhysicalDeviceLimits *limits = limits_of(vk);
    bool has_flat_views =
        shape->type == VK_IMAGE_TYPE_2D ||
        (shape->type == VK_IMAGE_TYPE_3D && portable_features(vk)->imageView2DOn3DImage);
    if (has_flat_views && shape->extent.width <= limits->maxFramebufferWidth &&
        shape->extent.height <= limits->maxFramebufferHeight) {
        if (features & VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT)
            info.usage |= VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
        if (features & VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT)
            info.usage |= VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    }
    if (features & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT && shape->samples == VK_SAMPLE_COUNT_1_BIT &&
        shape->format.aspects == VK_IMAGE_ASPECT_COLOR_BIT)
        info.usage |= VK_IMAGE_USAGE_STORAGE_BIT;
    if (shape->format.srgb)
        info.flags |= VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT;
    if (shape->type == VK_IMAGE_TYPE_3D && info.usage & attachment_usage)
        info.flags |= VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT;
    if (shape->type == VK_IMAGE_TYPE_2D && shape->samples == VK_SAMPLE_COUNT_1_BIT &&
        shape->extent.width == shape->extent.height && shape->layers >= CUBE_FACES)
        info.flags |= VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
    return info;
}

slf_status slf_vk_check_image_shape(slf_vulkan *vk, const image_shape *shape) {
    if (shape->samples > 1 && shape->layers > 1 && !portable_features(vk)->multisampleArrayImage)
        return host_lacks(vk, "multisampleArrayImage");
    const VkImageCreateInfo info = describe_image(vk, shape);
    VkImageFormatProperties most;
    VkResult result = vk->api.vkGetPhysicalDeviceImageFormatProperties(
        vk->device->handles.physical_device, info.format, info.imageType, info.tiling, info.usage,
        info.flags, &most);
    if (result != VK_ERROR_FORMAT_NOT_SUPPORTED)
        VK_TRY(vk, result, "asking about an image");
    if (result == VK_SUCCESS && info.extent.width <= most.maxExtent.width &&
        info.extent.height <= most.maxExtent.height && info.extent.depth <= most.maxExtent.depth &&
        info.mipLevels <= most.maxMipLevels && info.arrayLayers <= most.maxArrayLayers &&
        info.samples & most.sampleCounts)
        return SLF_OK;
    char name[SLF_FORMAT_NAME_SIZE];
    return FAIL(vk, SLF_ERROR_HOST,
                "the Vulkan device has no %s image of %ux%ux%u with %u layers and %u samples",
                slf_format_name(shape->format.stored, name), info.extent.width, info.extent.height,
                info.extent.depth, info.arrayLayers, (unsigned)info.samples);
}

static slf_status back_image(slf_vulkan *vk, host_image *image) {
    const VkFormat view_formats[] = {image->shape.format.format, image->shape.format.srgb};
    const VkImageFormatListCreateInfo list = {.sType =
                                                  VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO,
                                              .viewFormatCount = image->shape.format.srgb ? 2 : 1,
                                              .pViewFormats = view_formats};
    VkImageCreateInfo info = describe_image(vk, &image->shape);
    info.pNext = &list;
    VkImage made;
    VK_TRY(vk, vk->api.vkCreateImage(vk->handle, &info, NULL, &made), "making an image");
    image->image = made;
    image->usage = info.usage;
    VkMemoryRequirements needs;
    vk->api.vkGetImageMemoryRequirements(vk->handle, made, &needs);
    TRY(slf_vk_take_image_memory(vk, &needs, &image->memory));
    VK_TRY(vk,
           vk->api.vkBindImageMemory(vk->handle, made, image->memory.page->memory,
                                     image->memory.offset),
           "making an image");

    const VkImageMemoryBarrier2 to_general = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
                                              .srcStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                              .dstStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                              .dstAccessMask = VK_ACCESS_2_MEMORY_READ_BIT |
                                                               VK_ACCESS_2_MEMORY_WRITE_BIT,
                                              .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                              .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                              .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                              .image = made,
                                              .subresourceRange = whole_image(image)};
    const VkDependencyInfo dependency = {.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                         .imageMemoryBarrierCount = 1,
                                         .pImageMemoryBarriers = &to_general};
    vk->api.vkCmdPipelineBarrier2(slf_vk_prologue(vk), &dependency);
    return SLF_OK;
}

slf_status slf_vk_create_image(slf_vulkan *vk, const image_shape *shape, host_image **result) {
    TRY(slf_vk_check_image_shape(vk, shape));
    host_image *image = slf_allocate(&vk->allocator, sizeof *image);
    if (!image)
        return out_of_memory(vk);
    *image = (host_image){.garbage.destroy = destroy_image, .shape = *shape};
    slf_status status = back_image(vk, image);
    if (status == SLF_OK)
        *result = image;
    else
        destroy_image(vk, &image->garbage);
    return status;
}

slf_status slf_vk_view_image(slf_vulkan *vk, host_image *image, const view_key *key,
                             VkImageView *view) {
    for (size_t i = 0; i < image->views.count; i++)
        if (!memcmp(&image->views.items[i].key, key, sizeof *key)) {
            *view = image->views.items[i].view;
            return SLF_OK;
        }
    if (!(image->usage & key->usage)) {
        char name[SLF_FORMAT_NAME_SIZE];
        return FAIL(vk, SLF_ERROR_HOST, "the Vulkan device cannot write this %s image",
                    slf_format_name(image->shape.format.stored, name));
    }
    if (!is_identity(key->swizzle) && !portable_features(vk)->imageViewFormatSwizzle)
        return host_lacks(vk, "imageViewFormatSwizzle");
    if (!LIST_RESERVE(&vk->allocator, &image->views, 1))
        return out_of_memory(vk);
    const VkImageViewUsageCreateInfo usage = {.sType =
                                                  VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO,
                                              .usage = key->usage & image->usage};
    const VkImageViewCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                        .pNext = &usage,
                                        .image = image->image,
                                        .viewType = key->type,
                                        .format = key->format,
                                        .components = key->swizzle,
                                        .subresourceRange = key->range};
    VK_TRY(vk, vk->api.vkCreateImageView(vk->handle, &info, NULL, view), "viewing an image");
    image->views.items[image->views.count++] = (image_view){*key, *view};
    return SLF_OK;
}

slf_status slf_vk_view_attachment(slf_vulkan *vk, host_image *image, VkFormat format,
                                  uint32_t first_layer, uint32_t layer_count, VkImageView *view) {
    const view_key key = {.type = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                          .format = format,
                          .usage = attachment_usage,
                          .range = {image->shape.format.aspects, 0, 1, first_layer, layer_count}};
    return slf_vk_view_image(vk, image, &key, view);
}

void slf_vk_copy_image(slf_vulkan *vk, const host_image *from, const host_image *to,
                       const VkImageCopy *region) {
    vk->api.vkCmdCopyImage(slf_vk_after_barrier(vk), from->image, VK_IMAGE_LAYOUT_GENERAL,
                           to->image, VK_IMAGE_LAYOUT_GENERAL, 1, region);
}

void slf_vk_blit_image(slf_vulkan *vk, const host_image *from, const host_image *to,
                       const VkImageBlit *region, bool is_linear) {
    vk->api.vkCmdBlitImage(slf_vk_after_barrier(vk), from->image, VK_IMAGE_LAYOUT_GENERAL,
                           to->image, VK_IMAGE_LAYOUT_GENERAL, 1, region,
                           is_linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST);
}

void slf_vk_fill_image(const slf_vulkan *vk, VkCommandBuffer commands, const host_image *image,
                       slf_texel value) {
    const VkImageSubresourceRange all = whole_image(image);
    const VkClearDepthStencilValue depth = {value.f[RED], value.u[GREEN]};
    VkClearColorValue color;
    memcpy(&color, &value, sizeof color);
    if (all.aspectMask == VK_IMAGE_ASPECT_COLOR_BIT)
        vk->api.vkCmdClearColorImage(commands, image->image, VK_IMAGE_LAYOUT_GENERAL, &color, 1,
                                     &all);
    else
        vk->api.vkCmdClearDepthStencilImage(commands, image->image, VK_IMAGE_LAYOUT_GENERAL, &depth,
                                            1, &all);
}
