// Render targets, and the pass that stays open for as long as draws share them.
#ifndef RUNTIME_VULKAN_PASS_H
#define RUNTIME_VULKAN_PASS_H

#include "runtime/vulkan/pipeline.h"
#include "runtime/vulkan/surface.h"

enum { DEPTH_ATTACHMENT = SLF_MAX_COLOR_TARGETS, ATTACHMENT_COUNT };

// It has no padding.
typedef struct attachments {
    VkImageView views[ATTACHMENT_COUNT];
    uint32_t width, height, layers;
    slf_format formats[ATTACHMENT_COUNT]; // The guest's.
    uint8_t color_count, samples_log2;
} attachments;

typedef struct pass_state {
    // The targets of the draw or clear in hand.
    attachments wanted;
    surface *surfaces[ATTACHMENT_COUNT];
    uint64_t serial; // Rises when they change.
    uint32_t host_samples;
    // Sets of attachments, one bit for each.
    uint32_t present, blendable, without_alpha;
    uint32_t other_encoding; // Held as floats for a guest's fixed point, or the reverse.

    attachments open;
    bool is_open;
} pass_state;

// Finds the surfaces and their views, but does not fill them.
slf_status slf_vk_find_targets(slf_vulkan *vk, const slf_targets *targets);
void slf_vk_describe_attachments(const attachments *targets, fixed_state *fixed);

// Goes on with the open pass if it has the same attachments.
void slf_vk_begin_pass(slf_vulkan *vk, const attachments *targets);
void slf_vk_end_pass(slf_vulkan *vk);

static inline const slf_target *target_at(const slf_targets *targets, unsigned attachment) {
    return attachment == DEPTH_ATTACHMENT ? &targets->depth : &targets->colors[attachment];
}

// ---- clear.c

slf_status slf_vk_clear(slf_vulkan *vk, const slf_clear *clear);

#endif
