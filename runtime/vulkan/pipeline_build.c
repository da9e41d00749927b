// Turns a pipeline's key into the driver's pipeline or library.
#include "runtime/vulkan/renderer.h"

enum { MAX_DYNAMIC_STATES = 32 };

// A create info, with all that it points to.
typedef struct graphics_info {
    const slf_vulkan *vk;
    const pipeline_key *key;
    VkGraphicsPipelineCreateInfo whole;
    VkGraphicsPipelineLibraryCreateInfoEXT library;
    VkDynamicState dynamic_states[MAX_DYNAMIC_STATES];
    VkPipelineDynamicStateCreateInfo dynamic;

    VkVertexInputBindingDescription bindings[SLF_MAX_VERTEX_STREAMS];
    VkVertexInputAttributeDescription attributes[SLF_MAX_VERTEX_ATTRIBUTES];
    VkVertexInputBindingDivisorDescriptionEXT divisors[SLF_MAX_VERTEX_STREAMS];
    VkPipelineVertexInputDivisorStateCreateInfoEXT divisor;
    VkPipelineVertexInputStateCreateInfo vertices;
    VkPipelineInputAssemblyStateCreateInfo assembly;

    VkPipelineTessellationStateCreateInfo tessellation;
    VkPipelineViewportStateCreateInfo viewports;
    VkPipelineRasterizationStateCreateInfo raster;
    VkPipelineRasterizationProvokingVertexStateCreateInfoEXT provoking;
    VkPipelineRasterizationLineStateCreateInfoEXT lines;

    VkSampleMask sample_mask[2];
    VkPipelineMultisampleStateCreateInfo samples;
    VkPipelineDepthStencilStateCreateInfo depth_stencil;

    VkFormat color_formats[SLF_MAX_COLOR_TARGETS];
    VkPipelineRenderingCreateInfo rendering;
    VkPipelineColorBlendAttachmentState blends[SLF_MAX_COLOR_TARGETS];
    VkPipelineColorBlendStateCreateInfo blend;
} graphics_info;

static void add_dynamic(graphics_info *info, const VkDynamicState *states, size_t count) {
    memcpy(info->dynamic_states + info->dynamic.dynamicStateCount, states, count * sizeof *states);
    info->dynamic.dynamicStateCount += (uint32_t)count;
}

#define DYNAMIC(info, ...)                                   \
    add_dynamic(info, (const VkDynamicState[]){__VA_ARGS__}, \
                COUNT_OF(((const VkDynamicState[]){__VA_ARGS__})))

static void describe_input(graphics_info *info) {
    DYNAMIC(info, VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY, VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE);
    info->assembly = (VkPipelineInputAssemblyStateCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = (VkPrimitiveTopology)info->key->fixed.input.topology};
    info->whole.pInputAssemblyState = &info->assembly;
    const vertex_plan *plan = info->key->vertices;
    if (!plan) {
        DYNAMIC(info, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT);
        return;
    }
    info->divisor.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT;
    info->divisor.pVertexBindingDivisors = info->divisors;
    for (uint32_t i = 0; i < plan->guest.stream_count; i++) {
        const VkVertexInputBindingDescription2EXT *from = &plan->bindings[i];
        info->bindings[i] = (VkVertexInputBindingDescription){i, from->stride, from->inputRate};
        if (from->divisor != 1)
            info->divisors[info->divisor.vertexBindingDivisorCount++] =
                (VkVertexInputBindingDivisorDescriptionEXT){i, from->divisor};
    }
    for (uint32_t i = 0; i < plan->guest.attribute_count; i++) {
        const VkVertexInputAttributeDescription2EXT *from = &plan->attributes[i];
        info->attributes[i] = (VkVertexInputAttributeDescription){from->location, from->binding,
                                                                  from->format, from->offset};
    }
    info->vertices = (VkPipelineVertexInputStateCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        .pNext = info->divisor.vertexBindingDivisorCount ? &info->divisor : NULL,
        .vertexBindingDescriptionCount = plan->guest.stream_count,
        .pVertexBindingDescriptions = info->bindings,
        .vertexAttributeDescriptionCount = plan->guest.attribute_count,
        .pVertexAttributeDescriptions = info->attributes};
    info->whole.pVertexInputState = &info->vertices;
}

static void describe_raster(graphics_info *info) {
    const raster_key *key = &info->key->fixed.raster;
    DYNAMIC(info, VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT, VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT,
            VK_DYNAMIC_STATE_LINE_WIDTH, VK_DYNAMIC_STATE_DEPTH_BIAS,
            VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE, VK_DYNAMIC_STATE_CULL_MODE,
            VK_DYNAMIC_STATE_FRONT_FACE, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE);
    if (info->vk->pipelines.has_dynamic_raster)
        DYNAMIC(info, VK_DYNAMIC_STATE_POLYGON_MODE_EXT, VK_DYNAMIC_STATE_DEPTH_CLAMP_ENABLE_EXT);
    info->tessellation = (VkPipelineTessellationStateCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
        .patchControlPoints = key->patch_vertices};
    info->viewports.sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO;
    info->raster = (VkPipelineRasterizationStateCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .depthClampEnable = key->clamps_depth, .polygonMode = (VkPolygonMode)key->polygon_mode,
        .lineWidth = 1};
    info->provoking = (VkPipelineRasterizationProvokingVertexStateCreateInfoEXT){
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT,
        .provokingVertexMode = VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT};
    if (key->provokes_last)
        chain_onto(&info->raster, &info->provoking);
    info->lines = (VkPipelineRasterizationLineStateCreateInfoEXT){
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT,
        .lineRasterizationMode = (VkLineRasterizationModeEXT)key->line_mode,
        .stippledLineEnable = key->stipple_factor != 0, .lineStippleFactor = key->stipple_factor,
        .lineStipplePattern = key->stipple_pattern};
    if (key->line_mode)
        chain_onto(&info->raster, &info->lines);
    info->whole.pTessellationState = key->patch_vertices ? &info->tessellation : NULL;
    info->whole.pViewportState = &info->viewports;
    info->whole.pRasterizationState = &info->raster;
}

static void describe_samples(graphics_info *info) {
    const samples_key *key = &info->key->fixed.samples;
    uint32_t guest_count = 1u << key->count_log2;
    VkSampleCountFlagBits count =
        slf_vk_host_samples(info->vk->device, key->count_log2, !key->has_no_targets);
    for (uint32_t sample = 0; sample < MIN((uint32_t)count, 32); sample++)
        if (!bit_is_set(key->masked_out, sample * guest_count / count))
            info->sample_mask[0] |= 1u << sample;
    info->samples = (VkPipelineMultisampleStateCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = count,
        .sampleShadingEnable = key->shaded_sixteenths != 0,
        .minSampleShading = (float)key->shaded_sixteenths / SIXTEENTHS,
        .pSampleMask = key->masked_out ? info->sample_mask : NULL,
        .alphaToCoverageEnable = key->alpha_to_coverage,
        .alphaToOneEnable = key->alpha_to_one};
    info->whole.pMultisampleState = &info->samples;
}

static void describe_tests(graphics_info *info) {
    DYNAMIC(info, VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE, VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE,
            VK_DYNAMIC_STATE_DEPTH_COMPARE_OP, VK_DYNAMIC_STATE_DEPTH_BOUNDS_TEST_ENABLE,
            VK_DYNAMIC_STATE_DEPTH_BOUNDS, VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE,
            VK_DYNAMIC_STATE_STENCIL_OP, VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK,
            VK_DYNAMIC_STATE_STENCIL_WRITE_MASK, VK_DYNAMIC_STATE_STENCIL_REFERENCE);
    info->depth_stencil.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO;
    info->whole.pDepthStencilState = &info->depth_stencil;
    if (info->key->fixed.samples.shaded_sixteenths)
        describe_samples(info);
}

VkPipelineColorBlendAttachmentState slf_vk_blend_state(const slf_target_blend *blend) {
    return (VkPipelineColorBlendAttachmentState){
        .blendEnable = blend->blends,
        .srcColorBlendFactor = (VkBlendFactor)blend->color_source,
        .dstColorBlendFactor = (VkBlendFactor)blend->color_target,
        .colorBlendOp = (VkBlendOp)blend->color_operation,
        .srcAlphaBlendFactor = (VkBlendFactor)blend->alpha_source,
        .dstAlphaBlendFactor = (VkBlendFactor)blend->alpha_target,
        .alphaBlendOp = (VkBlendOp)blend->alpha_operation,
        .colorWriteMask = blend->write_mask};
}

static VkFormat attachment_format(const slf_vulkan_device *device, slf_format format) {
    if (!format)
        return VK_FORMAT_UNDEFINED;
    const host_format host = slf_vk_image_format(device, slf_vk_surface_format(format), true);
    return slf_vk_view_format(&host, format);
}

static void describe_output(graphics_info *info) {
    const output_key *key = &info->key->fixed.output;
    DYNAMIC(info, VK_DYNAMIC_STATE_BLEND_CONSTANTS);
    if (info->vk->pipelines.has_dynamic_blend)
        DYNAMIC(info, VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT,
                VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT, VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT);
    for (unsigned i = 0; i < key->color_count; i++) {
        info->color_formats[i] = attachment_format(info->vk->device, key->colors[i]);
        info->blends[i] = slf_vk_blend_state(&key->blends[i]);
    }
    unsigned aspects = key->depth ? slf_describe_format(key->depth).aspects : 0;
    VkFormat depth = attachment_format(info->vk->device, key->depth);
    info->rendering.colorAttachmentCount = key->color_count;
    info->rendering.pColorAttachmentFormats = info->color_formats;
    info->rendering.depthAttachmentFormat =
        aspects & SLF_ASPECT_DEPTH ? depth : VK_FORMAT_UNDEFINED;
    info->rendering.stencilAttachmentFormat =
        aspects & SLF_ASPECT_STENCIL ? depth : VK_FORMAT_UNDEFINED;
    info->blend = (VkPipelineColorBlendStateCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .logicOpEnable = key->uses_logic,
        .logicOp = (VkLogicOp)key->logic_operation, .attachmentCount = key->color_count,
        .pAttachments = info->blends};
    info->whole.pColorBlendState = &info->blend;
    describe_samples(info);
}

static VkResult create_graphics(const pipeline *wanted,
                                const VkPipelineShaderStageCreateInfo *stages, uint32_t stage_count,
                                VkPipeline *handle) {
    const slf_vulkan *vk = wanted->vk;
    size_t parts = wanted->key.parts;
    graphics_info info = {
        .vk = vk,
        .key = &wanted->key,
        .whole = {VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, .pNext = &info.rendering,
                  .stageCount = stage_count, .pStages = stages, .pDynamicState = &info.dynamic,
                  .layout = wanted->layout ? wanted->layout->handle : VK_NULL_HANDLE},
        .library = {VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
                    .flags = (VkGraphicsPipelineLibraryFlagsEXT)parts},
        .dynamic = {VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                    .pDynamicStates = info.dynamic_states},
        .rendering.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO};
    if (parts != PARTS_ALL) {
        info.whole.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
        chain_onto(&info.whole, &info.library);
    }
    if (parts & PART_INPUT)
        describe_input(&info);
    if (parts & PART_GEOMETRY)
        describe_raster(&info);
    if (parts & PART_FRAGMENT)
        describe_tests(&info);
    if (parts & PART_OUTPUT)
        describe_output(&info);
    return vk->api.vkCreateGraphicsPipelines(vk->handle, vk->pipelines.driver_cache, 1, &info.whole,
                                             NULL, handle);
}

static VkResult link_libraries(const pipeline *wanted, VkPipeline *handle) {
    VkPipeline libraries[PART_COUNT];
    for (unsigned i = 0; i < PART_COUNT; i++)
        libraries[i] = wanted->libraries[i]->handle;
    const VkPipelineLibraryCreateInfoKHR parts = {
        VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, .libraryCount = PART_COUNT,
        .pLibraries = libraries};
    const VkGraphicsPipelineCreateInfo info = {VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                               .pNext = &parts, .layout = wanted->layout->handle};
    return wanted->vk->api.vkCreateGraphicsPipelines(wanted->vk->handle, VK_NULL_HANDLE, 1, &info,
                                                     NULL, handle);
}

VkResult slf_vk_build_pipeline(const pipeline *wanted, VkPipeline *handle) {
    if (wanted->libraries[0])
        return link_libraries(wanted, handle);
    const slf_vulkan *vk = wanted->vk;
    VkPipelineShaderStageCreateInfo stages[SLF_STAGE_COUNT] = {0};
    uint32_t count = 0;
    VkResult result = VK_SUCCESS;
    for (unsigned stage = 0; stage < SLF_STAGE_COUNT && result == VK_SUCCESS; stage++) {
        const slf_shader *shader = shader_in(&wanted->key, stage);
        if (!shader)
            continue;
        stages[count] =
            (VkPipelineShaderStageCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                              .stage = stage_bit(stage), .pName = "main"};
        result = slf_vk_create_module(vk, shader, &stages[count].module);
        count += result == VK_SUCCESS;
    }
    if (result == VK_SUCCESS && wanted->key.parts == PART_COMPUTE) {
        const VkComputePipelineCreateInfo info = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                                  .stage = stages[0],
                                                  .layout = wanted->layout->handle};
        result = vk->api.vkCreateComputePipelines(vk->handle, vk->pipelines.driver_cache, 1, &info,
                                                  NULL, handle);
    } else if (result == VK_SUCCESS) {
        result = create_graphics(wanted, stages, count, handle);
    }
    while (count--)
        vk->api.vkDestroyShaderModule(vk->handle, stages[count].module, NULL);
    return result;
}
