// Sets a draw's dynamic state, skipping each command whose value the command buffer already has.
#include "runtime/vulkan/renderer.h"

#include <float.h>

// In these functions `wanted` is the new state, `known` the recorded one, and `all` means that
// nothing is recorded.
#define DIFFERS(member) \
    (all || bytes_differ(&wanted->member, &known->member, sizeof wanted->member))

// A NaN equals itself here.
static inline bool bytes_differ(const void *a, const void *b, size_t size) {
    return memcmp(a, b, size) != 0;
}

static VkViewport fitted_viewport(const slf_vulkan *vk, const slf_viewport *guest) {
    const VkPhysicalDeviceLimits *limits = limits_of(vk);
    float lowest = limits->viewportBoundsRange[0], highest = limits->viewportBoundsRange[1];
    float widest = (float)limits->maxViewportDimensions[0],
          tallest = (float)limits->maxViewportDimensions[1];
    float x = clamped(guest->x, lowest, highest - 1), y = clamped(guest->y, lowest, highest);
    float far_limit = vk->draw.has_any_depth_range ? FLT_MAX : 1;
    float near_limit = vk->draw.has_any_depth_range ? -FLT_MAX : 0;
    return (VkViewport){
        x,
        y,
        clamped(isnan(guest->x + guest->y) ? 0 : guest->width, FLT_MIN, MIN(widest, highest - x)),
        clamped(guest->height, MAX(-tallest, lowest - y), MIN(tallest, highest - y)),
        clamped(guest->near_depth, near_limit, far_limit),
        clamped(guest->far_depth, near_limit, far_limit)};
}

// What is empty or NaN covers no pixel, and neither does what it is fitted to.
static bool covers_the_same(const VkViewport *fitted, const slf_viewport *guest) {
    return !(fabsf(guest->width) > FLT_MIN && fabsf(guest->height) > 0) || isnan(guest->x) ||
           isnan(guest->y) ||
           (fitted->x == guest->x && fitted->y == guest->y && fitted->width == guest->width &&
            fitted->height == guest->height);
}

static slf_status check_viewports(slf_vulkan *vk, const slf_viewports *viewports) {
    for (uint32_t i = 0; i < viewports->count; i++) {
        const slf_viewport *guest = &viewports->each[i];
        const VkViewport fitted = fitted_viewport(vk, guest);
        bool fits = covers_the_same(&fitted, guest);
        if (!fits && i == 0)
            return host_lacks(vk, guest->width < 0 ? "viewports of negative width"
                                                   : "viewports of this size");
        // The shader may never choose the others.
        approximate_if(vk, !fits, "a viewport after the first is cut to the device's bounds");
        approximate_if(vk,
                       fabsf(fitted.minDepth - guest->near_depth) > 0 ||
                           fabsf(fitted.maxDepth - guest->far_depth) > 0,
                       "a viewport's depths are clamped to between 0 and 1");
    }
    return SLF_OK;
}

slf_status slf_vk_check_settings(slf_vulkan *vk, const slf_draw *draw, uint32_t changed) {
    const slf_depth_stencil *tests = draw->depth_stencil;
    if (tests->tests_bounds && !core_features(vk)->depthBounds)
        return host_lacks(vk, "depthBounds");
    if (tests->front.reference != tests->back.reference && !draw->raster->cull &&
        !portable_features(vk)->separateStencilMaskRef)
        return host_lacks(vk, "separateStencilMaskRef");
    // While everything is discarded they go unchecked.
    bool checks_viewports =
        changed & SLF_CHANGED_VIEWPORTS || vk->draw.recorded.raster.discards_all;
    return checks_viewports && !draw->raster->discards_all ? check_viewports(vk, draw->viewports)
                                                           : SLF_OK;
}

static void set_viewports(slf_vulkan *vk, const slf_viewports *guest) {
    VkViewport viewports[SLF_MAX_VIEWPORTS];
    VkRect2D scissors[SLF_MAX_VIEWPORTS];
    uint32_t count = core_features(vk)->multiViewport ? guest->count : 1;
    for (uint32_t i = 0; i < count; i++) {
        viewports[i] = fitted_viewport(vk, &guest->each[i]);
        scissors[i] = rectangle_of(guest->each[i].scissor);
    }
    vk->api.vkCmdSetViewportWithCount(current_commands(vk), count, viewports);
    vk->api.vkCmdSetScissorWithCount(current_commands(vk), count, scissors);
}

float slf_vk_host_line_width(const slf_vulkan *vk, float width) {
    const float *range = limits_of(vk)->lineWidthRange;
    return core_features(vk)->wideLines ? clamped(width, range[0], range[1]) : 1;
}

static void set_raster(slf_vulkan *vk, const slf_raster *wanted, bool all) {
    slf_raster *known = &vk->draw.recorded.raster;
    VkCommandBuffer commands = current_commands(vk);
    if (DIFFERS(cull))
        vk->api.vkCmdSetCullMode(commands, wanted->cull);
    if (DIFFERS(front_is_clockwise))
        vk->api.vkCmdSetFrontFace(commands, wanted->front_is_clockwise
                                                ? VK_FRONT_FACE_CLOCKWISE
                                                : VK_FRONT_FACE_COUNTER_CLOCKWISE);
    if (DIFFERS(discards_all))
        vk->api.vkCmdSetRasterizerDiscardEnable(commands, wanted->discards_all);
    if (DIFFERS(bias_constant) || DIFFERS(bias_slope) || DIFFERS(bias_clamp)) {
        vk->api.vkCmdSetDepthBiasEnable(commands,
                                        wanted->bias_constant != 0 || wanted->bias_slope != 0);
        vk->api.vkCmdSetDepthBias(commands, wanted->bias_constant,
                                  core_features(vk)->depthBiasClamp ? wanted->bias_clamp : 0,
                                  wanted->bias_slope);
    }
    if (DIFFERS(line_width))
        vk->api.vkCmdSetLineWidth(commands, slf_vk_host_line_width(vk, wanted->line_width));
    if (vk->pipelines.has_dynamic_raster) {
        if (all || polygon_mode_of(wanted) != polygon_mode_of(known))
            vk->api.vkCmdSetPolygonModeEXT(commands, (VkPolygonMode)polygon_mode_of(wanted));
        if (DIFFERS(clamps_depth))
            vk->api.vkCmdSetDepthClampEnableEXT(commands, wanted->clamps_depth);
    }
    *known = *wanted;
}

static void set_stencil_face(const slf_vulkan *vk, VkStencilFaceFlags face,
                             const slf_stencil_face *wanted, const slf_stencil_face *known,
                             bool all) {
    VkCommandBuffer commands = current_commands(vk);
    if (DIFFERS(compare) || DIFFERS(fail) || DIFFERS(depth_fail) || DIFFERS(pass))
        vk->api.vkCmdSetStencilOp(commands, face, (VkStencilOp)wanted->fail,
                                  (VkStencilOp)wanted->pass, (VkStencilOp)wanted->depth_fail,
                                  (VkCompareOp)wanted->compare);
    if (DIFFERS(reference))
        vk->api.vkCmdSetStencilReference(commands, face, wanted->reference);
    if (DIFFERS(compare_mask))
        vk->api.vkCmdSetStencilCompareMask(commands, face, wanted->compare_mask);
    if (DIFFERS(write_mask))
        vk->api.vkCmdSetStencilWriteMask(commands, face, wanted->write_mask);
}

static void set_tests(slf_vulkan *vk, const slf_depth_stencil *wanted, bool all) {
    slf_depth_stencil *known = &vk->draw.recorded.tests;
    VkCommandBuffer commands = current_commands(vk);
    if (DIFFERS(tests_depth))
        vk->api.vkCmdSetDepthTestEnable(commands, wanted->tests_depth);
    if (DIFFERS(writes_depth))
        vk->api.vkCmdSetDepthWriteEnable(commands, wanted->writes_depth);
    if (DIFFERS(depth_compare))
        vk->api.vkCmdSetDepthCompareOp(commands, (VkCompareOp)wanted->depth_compare);
    if (DIFFERS(tests_bounds))
        vk->api.vkCmdSetDepthBoundsTestEnable(commands, wanted->tests_bounds);
    if (DIFFERS(min_bound) || DIFFERS(max_bound))
        vk->api.vkCmdSetDepthBounds(commands, clamped(wanted->min_bound, 0, 1),
                                    clamped(wanted->max_bound, 0, 1));
    if (DIFFERS(tests_stencil))
        vk->api.vkCmdSetStencilTestEnable(commands, wanted->tests_stencil);
    if (DIFFERS(front))
        set_stencil_face(vk, VK_STENCIL_FACE_FRONT_BIT, &wanted->front, &known->front, all);
    if (DIFFERS(back))
        set_stencil_face(vk, VK_STENCIL_FACE_BACK_BIT, &wanted->back, &known->back, all);
    *known = *wanted;
}

static void set_blends(const slf_vulkan *vk, const output_key *wanted) {
    VkBool32 enables[SLF_MAX_COLOR_TARGETS];
    VkColorBlendEquationEXT equations[SLF_MAX_COLOR_TARGETS];
    VkColorComponentFlags masks[SLF_MAX_COLOR_TARGETS];
    uint32_t count = MAX(wanted->color_count, 1);
    for (uint32_t i = 0; i < count; i++) {
        const VkPipelineColorBlendAttachmentState blend = slf_vk_blend_state(&wanted->blends[i]);
        enables[i] = blend.blendEnable;
        masks[i] = blend.colorWriteMask;
        equations[i] = (VkColorBlendEquationEXT){
            blend.srcColorBlendFactor, blend.dstColorBlendFactor, blend.colorBlendOp,
            blend.srcAlphaBlendFactor, blend.dstAlphaBlendFactor, blend.alphaBlendOp};
    }
    vk->api.vkCmdSetColorBlendEnableEXT(current_commands(vk), 0, count, enables);
    vk->api.vkCmdSetColorBlendEquationEXT(current_commands(vk), 0, count, equations);
    vk->api.vkCmdSetColorWriteMaskEXT(current_commands(vk), 0, count, masks);
}

static void set_output(slf_vulkan *vk, const output_key *wanted, const float *constant, bool all) {
    recorded_state *recorded = &vk->draw.recorded;
    const output_key *known = &recorded->output;
    VkCommandBuffer commands = current_commands(vk);
    if (vk->pipelines.has_dynamic_blend && (DIFFERS(blends) || DIFFERS(color_count)))
        set_blends(vk, wanted);
    if (all || bytes_differ(constant, recorded->blend_constant, sizeof recorded->blend_constant))
        vk->api.vkCmdSetBlendConstants(commands, constant);
    memcpy(recorded->blend_constant, constant, sizeof recorded->blend_constant);
    recorded->output = *wanted;
}

void slf_vk_record_settings(slf_vulkan *vk, const draw_settings *settings, uint32_t changed) {
    recorded_state *recorded = &vk->draw.recorded;
    VkCommandBuffer commands = current_commands(vk);
    bool all = !recorded->is_known;
    if (all || recorded->pipeline != settings->pipeline->handle)
        vk->api.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                                  recorded->pipeline = settings->pipeline->handle);
    if (changed & SLF_CHANGED_VIEWPORTS)
        set_viewports(vk, settings->viewports);
    if (changed & SLF_CHANGED_RASTER)
        set_raster(vk, settings->raster, all);
    if (changed & SLF_CHANGED_DEPTH_STENCIL)
        set_tests(vk, settings->tests, all);
    if (changed & (SLF_CHANGED_BLEND | SLF_CHANGED_TARGETS | SLF_CHANGED_SHADERS))
        set_output(vk, &settings->key->fixed.output, settings->blend_constant, all);
    const vertex_plan *plan = settings->key->vertices;
    if (vk->pipelines.has_dynamic_vertices && (all || recorded->vertices != plan))
        vk->api.vkCmdSetVertexInputEXT(commands, plan->guest.stream_count, plan->bindings,
                                       plan->guest.attribute_count, plan->attributes);
    if (all || recorded->topology != settings->topology)
        vk->api.vkCmdSetPrimitiveTopology(commands, (VkPrimitiveTopology)settings->topology);
    if (all || recorded->restarts != settings->restarts)
        vk->api.vkCmdSetPrimitiveRestartEnable(commands, settings->restarts);
    recorded->vertices = plan;
    recorded->topology = settings->topology;
    recorded->restarts = settings->restarts;
    recorded->is_known = true;
}
