// Checks shaders against the device's features and limits. No driver has to survive one that is
// past them.
#include "runtime/vulkan/renderer.h"

enum { LOCATION_COMPONENTS = 4 };

static slf_status check_limit(slf_vulkan *vk, uint64_t needed, uint64_t limit, const char *name) {
    if (needed <= limit)
        return SLF_OK;
    return FAIL(vk, SLF_ERROR_HOST, "the Vulkan device's %s is %llu, and a shader needs %llu", name,
                (unsigned long long)limit, (unsigned long long)needed);
}

#define WITHIN(needed, name) check_limit(vk, needed, limits_of(vk)->name, #name)
#define WITHIN_FEEDBACK(needed, name) \
    check_limit(vk, needed, vk->device->feedback_properties.name, #name)

// ---- Descriptors

// By slf_resource_kind. A combined image and sampler counts as both.
static void add_descriptors(uint32_t *counts, const slf_reflection *reflection) {
    for (uint32_t i = 0; i < reflection->resource_count; i++) {
        const slf_resource *declared = &reflection->resources[i];
        bool is_pool = declared->role == SLF_ROLE_POOL;
        counts[declared->kind] += is_pool ? SLF_POOL_ELEMENTS : 1;
        counts[SLF_RESOURCE_SAMPLER] += declared->kind == SLF_RESOURCE_TEXTURE && !is_pool &&
                                        declared->dimension != SLF_DIMENSION_BUFFER;
    }
}

// The fragment stage's limit is on what an invocation uses, so a pool counts as the one member that
// it picks.
static uint32_t count_writable(const slf_reflection *reflection) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < reflection->resource_count; i++)
        count += reflection->resources[i].kind == SLF_RESOURCE_STORAGE_BUFFER ||
                 reflection->resources[i].kind == SLF_RESOURCE_IMAGE;
    return count;
}

static slf_status check_descriptors(slf_vulkan *vk, const slf_reflection *reflection) {
    for (uint32_t i = 0; i < reflection->resource_count; i++)
        if (reflection->resources[i].kind == SLF_RESOURCE_UNIFORM_BUFFER)
            TRY(WITHIN(reflection->resources[i].size, maxUniformBufferRange));
    uint32_t counts[SLF_RESOURCE_KIND_COUNT] = {0};
    add_descriptors(counts, reflection);
    TRY(WITHIN(counts[SLF_RESOURCE_UNIFORM_BUFFER], maxPerStageDescriptorUniformBuffers));
    TRY(WITHIN(counts[SLF_RESOURCE_STORAGE_BUFFER], maxPerStageDescriptorStorageBuffers));
    TRY(WITHIN(counts[SLF_RESOURCE_TEXTURE], maxPerStageDescriptorSampledImages));
    TRY(WITHIN(counts[SLF_RESOURCE_IMAGE], maxPerStageDescriptorStorageImages));
    TRY(WITHIN(counts[SLF_RESOURCE_SAMPLER], maxPerStageDescriptorSamplers));
    uint32_t written = counts[SLF_RESOURCE_STORAGE_BUFFER] + counts[SLF_RESOURCE_IMAGE];
    uint32_t targets = 0;
    for (uint32_t i = 0; reflection->stage == SLF_STAGE_FRAGMENT && i < reflection->output_count;
         i++)
        targets += !reflection->outputs[i].builtin;
    if (reflection->stage == SLF_STAGE_FRAGMENT)
        TRY(WITHIN(count_writable(reflection) + targets, maxFragmentCombinedOutputResources));
    return WITHIN(counts[SLF_RESOURCE_UNIFORM_BUFFER] + counts[SLF_RESOURCE_TEXTURE] + written +
                      targets,
                  maxPerStageResources);
}

slf_status slf_vk_check_descriptor_totals(slf_vulkan *vk,
                                          const program *const programs[SET_COUNT]) {
    uint32_t counts[SLF_RESOURCE_KIND_COUNT] = {0};
    for (unsigned stage = 0; stage < SLF_STAGE_COUNT; stage++) {
        const program *owner = programs[set_of_stage(stage)];
        if (owner && owner->shaders[stage])
            add_descriptors(counts, &owner->shaders[stage]->translation.reflection);
    }
    TRY(WITHIN(counts[SLF_RESOURCE_UNIFORM_BUFFER], maxDescriptorSetUniformBuffers));
    TRY(WITHIN(counts[SLF_RESOURCE_STORAGE_BUFFER], maxDescriptorSetStorageBuffers));
    TRY(WITHIN(counts[SLF_RESOURCE_TEXTURE], maxDescriptorSetSampledImages));
    TRY(WITHIN(counts[SLF_RESOURCE_IMAGE], maxDescriptorSetStorageImages));
    return WITHIN(counts[SLF_RESOURCE_SAMPLER], maxDescriptorSetSamplers);
}

// ---- Inputs and outputs

// In components.
typedef struct interface_size {
    uint64_t reach; // To the end of the last location that each vertex has.
    uint64_t of_vertex, of_patch;
} interface_size;

static interface_size measure(const slf_port *ports, uint32_t count) {
    interface_size size = {0};
    for (uint32_t i = 0; i < count; i++) {
        const slf_port *port = &ports[i];
        bool is_of_patch = port->flags & SLF_PORT_PER_PATCH;
        uint64_t components = (uint64_t)port->component_count * MAX(port->elements, 1U);
        if (!is_of_patch)
            size.of_vertex += components;
        else if (!port->builtin)
            size.of_patch += components;
        if (!is_of_patch && !port->builtin)
            size.reach = MAX(size.reach, (uint64_t)(port->location + 1) * LOCATION_COMPONENTS);
    }
    return size;
}

static slf_status check_work_group(slf_vulkan *vk, const slf_execution *how) {
    const uint16_t *group = how->workgroup_size;
    TRY(WITHIN(group[0], maxComputeWorkGroupSize[0]));
    TRY(WITHIN(group[1], maxComputeWorkGroupSize[1]));
    TRY(WITHIN(group[2], maxComputeWorkGroupSize[2]));
    TRY(WITHIN((uint64_t)group[0] * group[1] * group[2], maxComputeWorkGroupInvocations));
    return WITHIN(how->shared_words * sizeof(uint32_t), maxComputeSharedMemorySize);
}

static slf_status check_interface(slf_vulkan *vk, const slf_reflection *reflection) {
    const slf_execution *how = &reflection->execution;
    const interface_size in = measure(reflection->inputs, reflection->input_count);
    const interface_size out = measure(reflection->outputs, reflection->output_count);
    uint64_t all_out = out.of_vertex * how->output_vertices + out.of_patch;
    switch (reflection->stage) {
    case SLF_STAGE_VERTEX: return WITHIN(out.reach, maxVertexOutputComponents);
    case SLF_STAGE_TESSELLATION_CONTROL:
        TRY(WITHIN(in.reach, maxTessellationControlPerVertexInputComponents));
        TRY(WITHIN(out.reach, maxTessellationControlPerVertexOutputComponents));
        TRY(WITHIN(out.of_patch, maxTessellationControlPerPatchOutputComponents));
        TRY(WITHIN(how->output_vertices, maxTessellationPatchSize));
        return WITHIN(all_out, maxTessellationControlTotalOutputComponents);
    case SLF_STAGE_TESSELLATION_EVALUATION:
        TRY(WITHIN(in.reach, maxTessellationEvaluationInputComponents));
        return WITHIN(out.reach, maxTessellationEvaluationOutputComponents);
    case SLF_STAGE_GEOMETRY:
        TRY(WITHIN(in.reach, maxGeometryInputComponents));
        TRY(WITHIN(out.reach, maxGeometryOutputComponents));
        TRY(WITHIN(how->invocations, maxGeometryShaderInvocations));
        TRY(WITHIN(how->output_vertices, maxGeometryOutputVertices));
        return WITHIN(all_out, maxGeometryTotalOutputComponents);
    case SLF_STAGE_FRAGMENT:
        TRY(WITHIN(in.reach, maxFragmentInputComponents));
        return WITHIN(out.reach / LOCATION_COMPONENTS, maxFragmentOutputAttachments);
    default: return check_work_group(vk, how);
    }
}

static slf_status check_distances(slf_vulkan *vk, const slf_port *ports, uint32_t count) {
    uint32_t clips = 0, culls = 0;
    for (uint32_t i = 0; i < count; i++) {
        clips += ports[i].builtin == SLF_BUILTIN_CLIP_DISTANCE ? ports[i].elements : 0;
        culls += ports[i].builtin == SLF_BUILTIN_CULL_DISTANCE ? ports[i].elements : 0;
    }
    TRY(WITHIN(clips, maxClipDistances));
    TRY(WITHIN(culls, maxCullDistances));
    return WITHIN(clips && culls ? clips + culls : 0, maxCombinedClipAndCullDistances);
}

static slf_status check_tessellation(slf_vulkan *vk, const slf_reflection *reflection) {
    const slf_execution *how = &reflection->execution;
    if (reflection->stage != SLF_STAGE_TESSELLATION_EVALUATION)
        return SLF_OK;
    if (how->input_primitive == SLF_PRIMITIVE_LINES && !portable_features(vk)->tessellationIsolines)
        return host_lacks(vk, "tessellationIsolines");
    if (how->output_primitive == SLF_PRIMITIVE_POINTS &&
        !portable_features(vk)->tessellationPointMode)
        return host_lacks(vk, "tessellationPointMode");
    return SLF_OK;
}

static slf_status check_feedback(slf_vulkan *vk, const slf_reflection *reflection) {
    uint32_t streams = 0;
    uint64_t buffer_bytes[SLF_MAX_FEEDBACK_BUFFERS] = {0};
    uint8_t buffer_streams[SLF_MAX_FEEDBACK_BUFFERS] = {0};
    for (uint32_t i = 0; i < reflection->output_count; i++) {
        const slf_port *port = &reflection->outputs[i];
        if (port->stream && !vk->device->enabled.feedback.geometryStreams)
            return host_lacks(vk, "geometryStreams");
        if (port->stream)
            TRY(WITHIN_FEEDBACK(port->stream + 1U, maxTransformFeedbackStreams));
        streams |= 1U << port->stream % QUERY_STREAMS;
        if (!(port->flags & SLF_PORT_CAPTURED))
            continue;
        unsigned buffer = port->capture_buffer % SLF_MAX_FEEDBACK_BUFFERS;
        uint64_t end = port->capture_offset + port->component_count * sizeof(uint32_t);
        buffer_bytes[buffer] = MAX(buffer_bytes[buffer], end);
        buffer_streams[buffer] = port->stream % QUERY_STREAMS;
        TRY(WITHIN_FEEDBACK(port->capture_buffer + 1U, maxTransformFeedbackBuffers));
        TRY(WITHIN_FEEDBACK(end, maxTransformFeedbackBufferDataSize));
        TRY(WITHIN_FEEDBACK(reflection->execution.capture_strides[buffer],
                            maxTransformFeedbackBufferDataStride));
    }
    uint64_t stream_bytes[QUERY_STREAMS] = {0};
    for (unsigned buffer = 0; buffer < SLF_MAX_FEEDBACK_BUFFERS; buffer++) {
        stream_bytes[buffer_streams[buffer]] += buffer_bytes[buffer];
        TRY(WITHIN_FEEDBACK(stream_bytes[buffer_streams[buffer]],
                            maxTransformFeedbackStreamDataSize));
    }
    if (count_bits(streams) > 1 && reflection->execution.output_primitive != SLF_PRIMITIVE_POINTS &&
        !vk->device->feedback_properties.transformFeedbackStreamsLinesTriangles)
        return host_lacks(vk, "transformFeedbackStreamsLinesTriangles");
    return SLF_OK;
}

slf_status slf_vk_check_shader(slf_vulkan *vk, const slf_reflection *reflection) {
    uint32_t missing = reflection->features & vk->device->missing_features;
    if (missing)
        return host_lacks(vk, slf_feature_name(1U << lowest_bit(missing)));
    if (reflection->flags & SLF_SHADER_WRITES_MEMORY && reflection->stage != SLF_STAGE_COMPUTE &&
        !(reflection->stage == SLF_STAGE_FRAGMENT
              ? core_features(vk)->fragmentStoresAndAtomics
              : core_features(vk)->vertexPipelineStoresAndAtomics))
        return host_lacks(vk, "stores and atomics in this stage");
    TRY(check_descriptors(vk, reflection));
    TRY(check_interface(vk, reflection));
    TRY(check_distances(vk, reflection->inputs, reflection->input_count));
    TRY(check_distances(vk, reflection->outputs, reflection->output_count));
    TRY(check_tessellation(vk, reflection));
    return check_feedback(vk, reflection);
}
