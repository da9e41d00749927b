// The pipeline around a tested shader, and a fragment shader's targets.
#include "tools/shadertest/vulkan/spirv.h"

#include <stdlib.h>

typedef struct stage_list {
    VkPipelineShaderStageCreateInfo items[3];
    uint32_t count;
} stage_list;

static slf_status create_module(vulkan_engine *e, spirv_words code, VkShaderModule *module) {
    const VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = 4 * code.count, .pCode = code.items};
    TRY_CREATE(e, &e->for_pipeline, ShaderModule, SHADER_MODULE, &info, module);
    return SLF_OK;
}

// Frees the code.
static slf_status add_stage(vulkan_engine *e, stage_list *stages, slf_stage stage,
                            spirv_words code) {
    VkPipelineShaderStageCreateInfo *added = &stages->items[stages->count++];
    *added = (VkPipelineShaderStageCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                               .stage = stage_bit(stage), .pName = "main"};
    slf_status status = create_module(e, code, &added->module);
    free(code.items);
    return status;
}

static slf_status add_companions(vulkan_engine *e, stage_list *stages, attribute_list *attributes) {
    const slf_reflection *tested = e->reflection;
    for (uint32_t i = 0; i < tested->input_count && tested->stage == SLF_STAGE_VERTEX; i++) {
        const slf_port *port = &tested->inputs[i];
        if (!port->builtin)
            add_attribute(attributes, port->location, port->number, 4, 4U * port->location);
    }
    if (tested->stage != SLF_STAGE_VERTEX)
        TRY(add_stage(e, stages, SLF_STAGE_VERTEX, vertex_companion(tested, attributes)));
    if (attributes->count >
        MIN(e->info.properties->limits.maxVertexInputAttributes, MOST_ATTRIBUTES))
        return slf_fail(e->error, SLF_ERROR_LIMIT, "the program has too many inputs to feed");
    if (e->key.patch_size)
        TRY(add_stage(e, stages, tessellation_partner(tested->stage),
                      tessellation_companion(tested, &e->key)));
    return SLF_OK;
}

static slf_status create_target(vulkan_engine *e, uint32_t index, VkFormat format) {
    const VkImageCreateInfo info = {.imageType = VK_IMAGE_TYPE_2D,
                                    .format = e->target_formats[index] = format,
                                    .extent = {2, 2, 1},
                                    .mipLevels = 1,
                                    .arrayLayers = 1,
                                    .usage = index == DEPTH_TARGET
                                                 ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                                 : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
    TRY(create_image(e, &e->for_pipeline, info, &e->targets[index]));
    return create_view(e, &e->for_pipeline, e->targets[index], VK_IMAGE_VIEW_TYPE_2D, format, 1,
                       &e->target_views[index]);
}

static slf_status create_targets(vulkan_engine *e) {
    e->color_count = 0;
    for (uint32_t i = 0; i <= DEPTH_TARGET; i++)
        e->targets[i] = VK_NULL_HANDLE, e->target_views[i] = VK_NULL_HANDLE,
        e->target_formats[i] = VK_FORMAT_UNDEFINED;
    if (e->reflection->stage != SLF_STAGE_FRAGMENT)
        return SLF_OK;
    for (uint32_t i = 0; i < e->reflection->output_count; i++) {
        const slf_port *port = &e->reflection->outputs[i];
        uint32_t index = port_offset(port) / 4;
        if (index < COLOR_TARGETS && !e->targets[index]) {
            TRY(create_target(e, index, format_of_words(port->number, 4)));
            e->color_count = MAX(e->color_count, index + 1);
        }
    }
    return create_target(e, DEPTH_TARGET, VK_FORMAT_D32_SFLOAT_S8_UINT);
}

static VkPrimitiveTopology topology(const vulkan_engine *e) {
    if (e->key.patch_size)
        return VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
    if (e->reflection->stage == SLF_STAGE_FRAGMENT)
        return VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
    switch (e->reflection->execution.input_primitive) {
    case SLF_PRIMITIVE_LINES: return VK_PRIMITIVE_TOPOLOGY_LINE_LIST;
    case SLF_PRIMITIVE_LINES_ADJACENCY: return VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY;
    case SLF_PRIMITIVE_TRIANGLES: return VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
    case SLF_PRIMITIVE_TRIANGLES_ADJACENCY:
        return VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY;
    default: return VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
    }
}

#define STATE(Name, NAME, ...)                                             \
    &(const VkPipeline##Name##StateCreateInfo) {                           \
        VK_STRUCTURE_TYPE_PIPELINE_##NAME##_STATE_CREATE_INFO, __VA_ARGS__ \
    }

static slf_status create_graphics_pipeline(vulkan_engine *e, stage_list *stages) {
    attribute_list attributes = {0};
    TRY(add_companions(e, stages, &attributes));
    TRY(create_targets(e));
    bool rasterises = e->reflection->stage == SLF_STAGE_FRAGMENT;
    // The stencil says which pixels were not discarded.
    const VkStencilOpState mark = {.passOp = VK_STENCIL_OP_REPLACE,
                                   .compareOp = VK_COMPARE_OP_ALWAYS,
                                   .writeMask = 1,
                                   .reference = 1};
    VkPipelineColorBlendAttachmentState writes[COLOR_TARGETS];
    for (size_t i = 0; i < COLOR_TARGETS; i++)
        writes[i] =
            (VkPipelineColorBlendAttachmentState){.colorWriteMask = e->targets[i] ? 0xf : 0};
    const VkPipelineRenderingCreateInfo formats = {
        VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, .colorAttachmentCount = e->color_count,
        e->target_formats, e->target_formats[DEPTH_TARGET], e->target_formats[DEPTH_TARGET]};
    const VkGraphicsPipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        &formats,
        .stageCount = stages->count,
        stages->items,
        STATE(VertexInput, VERTEX_INPUT, .vertexBindingDescriptionCount = 1,
              &(VkVertexInputBindingDescription){.stride = sizeof(record)}, attributes.count,
              attributes.items),
        STATE(InputAssembly, INPUT_ASSEMBLY, .topology = topology(e)),
        STATE(Tessellation, TESSELLATION, .patchControlPoints = MAX(e->key.patch_size, 1)),
        STATE(Viewport, VIEWPORT, .viewportCount = 1, &(VkViewport){0, 0, 2, 2, 0, 1}, 1,
              &(VkRect2D){.extent = {2, 2}}),
        STATE(Rasterization, RASTERIZATION,
              .depthClampEnable = e->info.enabled->core.features.depthClamp, !rasterises,
              .lineWidth = 1),
        STATE(Multisample, MULTISAMPLE, .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT),
        STATE(DepthStencil, DEPTH_STENCIL, .depthTestEnable = true, .depthWriteEnable = true,
              VK_COMPARE_OP_ALWAYS, .stencilTestEnable = true, mark, mark),
        STATE(ColorBlend, COLOR_BLEND, .attachmentCount = e->color_count, writes),
        STATE(Dynamic, DYNAMIC, .dynamicStateCount = 1,
              &(VkDynamicState){VK_DYNAMIC_STATE_FRONT_FACE}),
        e->layout};
    TRY_VULKAN(e, vkCreateGraphicsPipelines, e->device, VK_NULL_HANDLE, 1, &info, NULL,
               &e->pipeline);
    return SLF_OK;
}

static bool fits_a_work_group(const slf_execution *execution,
                              const VkPhysicalDeviceLimits *limits) {
    uint64_t invocations = 1;
    for (size_t axis = 0; axis < 3; axis++) {
        if (execution->workgroup_size[axis] > limits->maxComputeWorkGroupSize[axis])
            return false;
        invocations *= execution->workgroup_size[axis];
    }
    return invocations <= limits->maxComputeWorkGroupInvocations &&
           execution->shared_words * sizeof(uint32_t) <= limits->maxComputeSharedMemorySize;
}

slf_status create_pipeline(vulkan_engine *e) {
    if (!fits_a_work_group(&e->reflection->execution, &e->info.properties->limits))
        return slf_fail(e->error, SLF_ERROR_HOST,
                        "the host lacks work groups of that size, or with that much shared memory");
    uint32_t captured = captured_words(e->reflection, e->key.stream);
    if (captured && !e->begin_capture)
        return slf_fail(e->error, SLF_ERROR_HOST, "the host lacks transform-feedback");
    if (captured > MOST_CAPTURED_WORDS)
        return slf_fail(e->error, SLF_ERROR_LIMIT, "a vertex has more than %d words to read back",
                        MOST_CAPTURED_WORDS);
    stage_list stages = {0};
    TRY(create_layout(e));
    TRY(add_stage(e, &stages, e->reflection->stage, rewrite_for_engine(&e->translation, &e->key)));
    const VkComputePipelineCreateInfo compute = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                                 .stage = stages.items[0], e->layout};
    if (e->reflection->stage == SLF_STAGE_COMPUTE)
        TRY_VULKAN(e, vkCreateComputePipelines, e->device, VK_NULL_HANDLE, 1, &compute, NULL,
                   &e->pipeline);
    else
        TRY(create_graphics_pipeline(e, &stages));
    TOOL_APPEND(&e->for_pipeline, (owned_object){VK_OBJECT_TYPE_PIPELINE, (uint64_t)e->pipeline});
    return SLF_OK;
}
