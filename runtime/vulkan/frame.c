// Copies each presented frame into an image of its own, which the guest cannot draw over.
#include "runtime/vulkan/renderer.h"

static slf_status next_image(slf_vulkan *vk, uint32_t screen, VkExtent3D extent,
                             host_image **result) {
    frame_state *frames = &vk->frames;
    host_image **image =
        &frames->images[screen][frames->presented[screen] % COUNT_OF(frames->images[0])];
    if (*image && memcmp(&(*image)->shape.extent, &extent, sizeof extent) != 0) {
        slf_vk_discard(vk, &(*image)->garbage);
        *image = NULL;
    }
    const image_shape shape = {slf_vk_image_format(vk->device, SLF_R8G8B8A8, true),
                               VK_IMAGE_TYPE_2D,
                               extent,
                               1,
                               1,
                               VK_SAMPLE_COUNT_1_BIT};
    if (!*image)
        TRY(slf_vk_create_image(vk, &shape, image));
    *result = *image;
    return SLF_OK;
}

slf_status slf_vk_present(slf_vulkan *vk, const slf_frame *frame) {
    if (!vk->options.frame)
        return SLF_OK;
    slf_format_info info = slf_describe_format(frame->image.format);
    if (frame->screen >= SLF_MAX_SCREENS || info.aspects != SLF_ASPECT_COLOR ||
        info.number != SLF_NUMBER_FLOAT || frame->image.depth > 1)
        return FAIL(vk, SLF_ERROR_MALFORMED, "this image cannot be shown as a frame");
    surface *source;
    host_image *from, *to;
    TRY(slf_vk_find_surface(vk, &frame->image, VK_IMAGE_TYPE_2D, &source));
    TRY(slf_vk_use_surface(vk, source));
    TRY(slf_vk_read_planes(vk, source, &from));
    if (!(from->shape.format.features & VK_FORMAT_FEATURE_BLIT_SRC_BIT))
        return host_lacks(vk, "blits from this frame's format");
    TRY(next_image(vk, frame->screen, source->image->shape.extent, &to));
    const VkExtent3D in = from->shape.extent, out = to->shape.extent;
    const VkImageSubresourceLayers first = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
    const VkImageBlit region = {first,
                                {{0}, {(int32_t)in.width, (int32_t)in.height, 1}},
                                first,
                                {{0}, {(int32_t)out.width, (int32_t)out.height, 1}}};
    bool averages = frame->image.samples_log2 &&
                    from->shape.format.features & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
    slf_vk_blit_image(vk, from, to, &region, averages);

    slf_vulkan_frame shown = {.image = to->image,
                              .format = to->shape.format.format,
                              .width = out.width,
                              .height = out.height,
                              .screen = frame->screen,
                              .semaphore = vk->batches.timeline};
    bool can_swizzle = portable_features(vk)->imageViewFormatSwizzle;
    approximate_if(vk, !can_swizzle, "a frame's view shows the guest's alpha");
    const view_key opaque = {
        VK_IMAGE_VIEW_TYPE_2D,
        shown.format,
        VK_IMAGE_USAGE_SAMPLED_BIT,
        {.a = can_swizzle ? VK_COMPONENT_SWIZZLE_ONE : VK_COMPONENT_SWIZZLE_IDENTITY},
        whole_image(to)};
    TRY(slf_vk_view_image(vk, to, &opaque, &shown.view));
    TRY(slf_vk_submit(vk, &shown.value));
    vk->frames.presented[frame->screen]++;
    vk->options.frame(vk->options.user, &shown);
    return SLF_OK;
}

void slf_vk_destroy_frames(slf_vulkan *vk) {
    for (size_t screen = 0; screen < SLF_MAX_SCREENS; screen++)
        for (size_t i = 0; i < COUNT_OF(vk->frames.images[screen]); i++)
            slf_vk_discard(vk, (garbage *)vk->frames.images[screen][i]);
}
