// Finds render targets, and begins and ends passes.
#include "runtime/formats/table.h"
#include "runtime/vulkan/renderer.h"

static slf_status find_target(slf_vulkan *vk, const slf_targets *targets, unsigned attachment) {
    pass_state *pass = &vk->pass;
    const slf_target *target = target_at(targets, attachment);
    slf_format format = target->image.format;
    slf_format_info info = slf_describe_format(format);
    if ((info.aspects == SLF_ASPECT_COLOR) == (attachment == DEPTH_ATTACHMENT) ||
        info.block_width > 1 || target->image.samples_log2 != targets->samples_log2 ||
        (target->image.depth > 1 && (attachment == DEPTH_ATTACHMENT || targets->samples_log2))) {
        char name[SLF_FORMAT_NAME_SIZE];
        return FAIL(vk, SLF_ERROR_UNSUPPORTED, "this %s image cannot be target %u",
                    slf_format_name(format, name), attachment);
    }
    surface *found;
    TRY(slf_vk_find_surface(vk, &target->image,
                            target->image.depth > 1 ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D, &found));
    const host_format *host = &found->image->shape.format;
    TRY(slf_vk_view_attachment(vk, found->image, slf_vk_view_format(host, format),
                               target->first_layer, target->layer_count,
                               &pass->wanted.views[attachment]));
    slf_vk_charge_surface(vk, found);
    found->target_of = pass->serial;
    pass->surfaces[attachment] = found;
    pass->wanted.formats[attachment] = format;
    uint32_t bit = 1u << attachment;
    pass->present |= bit;
    pass->blendable |= host->features & VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT ? bit : 0;
    bool is_float = format_encoding(format) == SLF_FLOAT;
    pass->other_encoding |= is_float != (format_encoding(host->stored) == SLF_FLOAT) ? bit : 0;
    pass->without_alpha |= info.bits[ALPHA] ? 0 : bit;
    return SLF_OK;
}

slf_status slf_vk_find_targets(slf_vulkan *vk, const slf_targets *targets) {
    const VkPhysicalDeviceLimits *limits = limits_of(vk);
    if (targets->color_count > limits->maxColorAttachments ||
        targets->width > limits->maxFramebufferWidth ||
        targets->height > limits->maxFramebufferHeight ||
        targets->layers > limits->maxFramebufferLayers)
        return host_lacks(vk, "so many targets, or such large ones");
    pass_state *pass = &vk->pass;
    pass->serial++;
    pass->present = pass->blendable = pass->without_alpha = pass->other_encoding = 0;
    pass->wanted = (attachments){.width = targets->width,
                                 .height = targets->height,
                                 .layers = targets->layers,
                                 .color_count = (uint8_t)targets->color_count,
                                 .samples_log2 = (uint8_t)targets->samples_log2};
    for (unsigned i = 0; i < ATTACHMENT_COUNT; i++)
        if (target_at(targets, i)->image.format)
            TRY(find_target(vk, targets, i));
    pass->host_samples = slf_vk_host_samples(vk->device, targets->samples_log2, pass->present);
    return SLF_OK;
}

void slf_vk_describe_attachments(const attachments *targets, fixed_state *fixed) {
    memcpy(fixed->output.colors, targets->formats, sizeof fixed->output.colors);
    fixed->output.depth = targets->formats[DEPTH_ATTACHMENT];
    fixed->output.color_count = targets->color_count;
    fixed->samples.count_log2 = targets->samples_log2;
    fixed->samples.has_no_targets = targets->samples_log2 > 0;
    for (unsigned i = 0; i < ATTACHMENT_COUNT; i++)
        fixed->samples.has_no_targets &= !targets->formats[i];
}

void slf_vk_begin_pass(slf_vulkan *vk, const attachments *targets) {
    pass_state *pass = &vk->pass;
    if (pass->is_open && !memcmp(&pass->open, targets, sizeof *targets))
        return;
    VkRenderingAttachmentInfo each[ATTACHMENT_COUNT];
    for (unsigned i = 0; i < ATTACHMENT_COUNT; i++)
        each[i] = (VkRenderingAttachmentInfo){
            VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, .imageView = targets->views[i],
            .imageLayout = VK_IMAGE_LAYOUT_GENERAL, .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
            .storeOp = VK_ATTACHMENT_STORE_OP_STORE};
    unsigned aspects = slf_describe_format(targets->formats[DEPTH_ATTACHMENT]).aspects;
    const VkRenderingInfo info = {
        VK_STRUCTURE_TYPE_RENDERING_INFO,
        .renderArea.extent = {targets->width, targets->height},
        .layerCount = targets->layers,
        .colorAttachmentCount = targets->color_count,
        .pColorAttachments = each,
        .pDepthAttachment = aspects & SLF_ASPECT_DEPTH ? &each[DEPTH_ATTACHMENT] : NULL,
        .pStencilAttachment = aspects & SLF_ASPECT_STENCIL ? &each[DEPTH_ATTACHMENT] : NULL};
    vk->api.vkCmdBeginRendering(slf_vk_after_barrier(vk), &info);
    pass->open = *targets;
    pass->is_open = true;
    vk->host.stats->render_passes++;
}

void slf_vk_end_pass(slf_vulkan *vk) {
    if (!vk->pass.is_open)
        return;
    slf_vk_stop_queries(vk, ALL_QUERIES);
    vk->api.vkCmdEndRendering(current_commands(vk));
    vk->pass.is_open = vk->draw.is_repeatable = false;
}
