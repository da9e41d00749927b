// Clears, inside the pass that the next draws are likely to share.
#include "runtime/vulkan/helper.h"
#include "runtime/vulkan/renderer.h"

// What a clear does to one attachment.
typedef struct attachment_clear {
    VkImageAspectFlags aspects; // Those that it replaces whole.
    uint8_t partial_mask;       // Of colour channels or stencil bits, if it replaces only some.
} attachment_clear;

static attachment_clear plan_clear(const slf_vulkan *vk, const slf_clear *clear,
                                   unsigned attachment) {
    if (attachment == DEPTH_ATTACHMENT) {
        unsigned aspects = slf_describe_format(clear->targets->depth.image.format).aspects;
        uint8_t stencil = aspects & SLF_ASPECT_STENCIL ? clear->stencil_mask : 0;
        return (attachment_clear){
            (clear->clears_depth && aspects & SLF_ASPECT_DEPTH ? VK_IMAGE_ASPECT_DEPTH_BIT : 0u) |
                (stencil == UINT8_MAX ? VK_IMAGE_ASPECT_STENCIL_BIT : 0u),
            stencil == UINT8_MAX ? 0 : stencil};
    }
    slf_format_info info = slf_describe_format(vk->pass.surfaces[attachment]->guest.format);
    unsigned channels = 0;
    for (unsigned c = 0; c < 4; c++)
        channels |= info.bits[c] ? 1u << c : 0;
    uint8_t mask = (uint8_t)(clear->color_masks[attachment] & channels);
    return mask == channels ? (attachment_clear){VK_IMAGE_ASPECT_COLOR_BIT, 0}
                            : (attachment_clear){0, mask};
}

static slf_status ready_target(slf_vulkan *vk, const slf_clear *clear, unsigned attachment) {
    surface *target = vk->pass.surfaces[attachment];
    const slf_image *guest = &target->guest;
    attachment_clear plan = plan_clear(vk, clear, attachment);
    bool covers_all = plan.aspects == target->image->shape.format.aspects &&
                      clear->area.width == guest->width && clear->area.height == guest->height &&
                      clear->layer_count == guest->layers * guest->depth;
    return covers_all ? slf_vk_overwrite_surface(vk, target) : slf_vk_use_surface(vk, target);
}

static slf_status clear_partly(slf_vulkan *vk, const slf_clear *clear, unsigned attachment,
                               uint8_t mask) {
    const attachments *all = &vk->pass.wanted;
    host_image *image = vk->pass.surfaces[attachment]->image;
    bool is_color = attachment != DEPTH_ATTACHMENT;
    attachments one = {.width = all->width,
                       .height = all->height,
                       .layers = 1,
                       .color_count = is_color,
                       .samples_log2 = all->samples_log2};
    unsigned index = is_color ? 0 : DEPTH_ATTACHMENT;
    one.formats[index] = all->formats[attachment];
    uint32_t first = target_at(clear->targets, attachment)->first_layer + clear->first_layer;
    for (uint32_t layer = first; layer < first + clear->layer_count; layer++) {
        TRY(slf_vk_view_attachment(vk, image,
                                   slf_vk_view_format(&image->shape.format, one.formats[index]),
                                   layer, 1, &one.views[index]));
        TRY(slf_vk_clear_masked(vk, &one, clear, mask));
    }
    slf_vk_charge_surface(vk, vk->pass.surfaces[attachment]);
    return SLF_OK;
}

static slf_status clear_target(slf_vulkan *vk, const slf_clear *clear, unsigned attachment) {
    attachment_clear plan = plan_clear(vk, clear, attachment);
    if (!plan.aspects && !plan.partial_mask)
        return SLF_OK;
    TRY(slf_vk_write_surface(vk, vk->pass.surfaces[attachment], &clear->area));
    if (plan.aspects) {
        VkClearAttachment value = {.aspectMask = plan.aspects, .colorAttachment = attachment};
        if (attachment == DEPTH_ATTACHMENT)
            value.clearValue.depthStencil =
                (VkClearDepthStencilValue){clamped(clear->depth, 0, 1), clear->stencil};
        else
            memcpy(&value.clearValue.color, &clear->color, sizeof clear->color);
        const VkClearRect area = {rectangle_of(clear->area), clear->first_layer,
                                  clear->layer_count};
        slf_vk_begin_pass(vk, &vk->pass.wanted);
        slf_vk_stop_queries(vk, ALL_QUERIES);
        count_command(vk);
        vk->api.vkCmdClearAttachments(current_commands(vk), 1, &value, 1, &area);
    }
    return plan.partial_mask ? clear_partly(vk, clear, attachment, plan.partial_mask) : SLF_OK;
}

slf_status slf_vk_clear(slf_vulkan *vk, const slf_clear *clear) {
    TRY(slf_vk_find_targets(vk, clear->targets));
    for (uint32_t left = vk->pass.present; left; left &= left - 1)
        TRY(ready_target(vk, clear, lowest_bit(left)));
    // Filling one may have started a new batch.
    for (uint32_t left = vk->pass.present; left; left &= left - 1)
        mark_used(vk, &vk->pass.surfaces[lowest_bit(left)]->resource);
    for (uint32_t left = vk->pass.present; left; left &= left - 1)
        TRY(clear_target(vk, clear, lowest_bit(left)));
    return SLF_OK;
}
