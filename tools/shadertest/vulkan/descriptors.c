// The descriptor set that a reflection asks for.
#include "tools/shadertest/vulkan/engine.h"

#include <stdlib.h>

static VkDescriptorType descriptor_type(const slf_resource *resource) {
    bool is_buffer = resource->dimension == SLF_DIMENSION_BUFFER;
    switch (resource->kind) {
    case SLF_RESOURCE_UNIFORM_BUFFER: return VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    case SLF_RESOURCE_STORAGE_BUFFER: return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    case SLF_RESOURCE_SAMPLER: return VK_DESCRIPTOR_TYPE_SAMPLER;
    case SLF_RESOURCE_IMAGE:
        return is_buffer ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER
                         : VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    default:
        return is_buffer                         ? VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER
               : resource->role == SLF_ROLE_POOL ? VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE
                                                 : VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    }
}

typedef struct layout_lists {
    VkDescriptorSetLayoutBinding *bindings;
    VkDescriptorBindingFlags *flags;
    VkDescriptorPoolSize *sizes;
    uint32_t count;
} layout_lists;

static void add_binding(layout_lists *lists, VkDescriptorSetLayoutBinding added, bool is_pool) {
    lists->bindings[lists->count] = added;
    lists->flags[lists->count] = is_pool ? VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT : 0;
    lists->sizes[lists->count++] =
        (VkDescriptorPoolSize){added.descriptorType, added.descriptorCount};
}

static slf_status create_set(vulkan_engine *e, const layout_lists *lists) {
    const VkDescriptorSetLayoutBindingFlagsCreateInfo flags = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, NULL, lists->count,
        lists->flags};
    const VkDescriptorSetLayoutCreateInfo set_info = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, &flags, 0, lists->count,
        lists->bindings};
    VkDescriptorSetLayout set_layout;
    TRY_CREATE(e, &e->for_pipeline, DescriptorSetLayout, DESCRIPTOR_SET_LAYOUT, &set_info,
               &set_layout);
    const VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                               .setLayoutCount = 1, .pSetLayouts = &set_layout};
    TRY_CREATE(e, &e->for_pipeline, PipelineLayout, PIPELINE_LAYOUT, &layout, &e->layout);
    const VkDescriptorPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                                  .maxSets = 1, lists->count, lists->sizes};
    VkDescriptorPool pool;
    TRY_CREATE(e, &e->for_pipeline, DescriptorPool, DESCRIPTOR_POOL, &pool_info, &pool);
    const VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                             pool, 1, &set_layout};
    TRY_VULKAN(e, vkAllocateDescriptorSets, e->device, &set, &e->set);
    return SLF_OK;
}

slf_status create_layout(vulkan_engine *e) {
    const slf_reflection *reflection = e->reflection;
    size_t most = reflection->resource_count + 1;
    layout_lists lists = {tool_allocate(most, sizeof *lists.bindings),
                          tool_allocate(most, sizeof *lists.flags),
                          tool_allocate(most, sizeof *lists.sizes), 0};
    for (uint32_t i = 0; i < reflection->resource_count; i++) {
        const slf_resource *resource = &reflection->resources[i];
        bool is_pool = resource->role == SLF_ROLE_POOL;
        add_binding(&lists,
                    (VkDescriptorSetLayoutBinding){resource->binding, descriptor_type(resource),
                                                   is_pool ? e->key.pool_size : 1,
                                                   stage_bit(reflection->stage), NULL},
                    is_pool);
    }
    slf_stage companion = tessellation_partner(reflection->stage);
    add_binding(&lists,
                (VkDescriptorSetLayoutBinding){EXCHANGE_BINDING, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                               1, stage_bit(companion), NULL},
                false);
    slf_status status = create_set(e, &lists);
    free(lists.bindings);
    free(lists.flags);
    free(lists.sizes);
    return status;
}

static slf_status create_sampler(vulkan_engine *e, sampler filter, VkSampler *made) {
    VkSamplerAddressMode wrap = filter.wrap == WRAP_CLAMP ? VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE
                                : filter.wrap == WRAP_REPEAT
                                    ? VK_SAMPLER_ADDRESS_MODE_REPEAT
                                    : VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT;
    const VkSamplerCreateInfo info = {
        VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
        .magFilter = filter.linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST,
        .minFilter = filter.linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST,
        .mipmapMode =
            filter.linear ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST,
        .addressModeU = wrap,
        .addressModeV = wrap,
        .addressModeW = wrap,
        .compareEnable = filter.compares,
        .compareOp = (VkCompareOp)filter.comparison,
        .maxLod = VK_LOD_CLAMP_NONE};
    TRY_CREATE(e, &e->for_run, Sampler, SAMPLER, &info, made);
    return SLF_OK;
}

static VkImageViewType view_type(const slf_resource *resource) {
    static const VkImageViewType types[][2] = {
        [SLF_DIMENSION_1D] = {VK_IMAGE_VIEW_TYPE_1D, VK_IMAGE_VIEW_TYPE_1D_ARRAY},
        [SLF_DIMENSION_2D] = {VK_IMAGE_VIEW_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D_ARRAY},
        [SLF_DIMENSION_3D] = {VK_IMAGE_VIEW_TYPE_3D, VK_IMAGE_VIEW_TYPE_3D},
        [SLF_DIMENSION_CUBE] = {VK_IMAGE_VIEW_TYPE_CUBE, VK_IMAGE_VIEW_TYPE_CUBE_ARRAY},
    };
    return types[resource->dimension][(resource->flags & SLF_RESOURCE_LAYERED) != 0];
}

// `write` has one of the three kinds of contents.
static void update(const vulkan_engine *e, const slf_resource *resource,
                   VkWriteDescriptorSet write) {
    write.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET;
    write.dstSet = e->set;
    write.dstBinding = resource->binding;
    write.descriptorCount = 1;
    write.descriptorType = descriptor_type(resource);
    vkUpdateDescriptorSets(e->device, 1, &write, 0, NULL);
}

static slf_status check_filter(const vulkan_engine *e, VkFormat format, sampler filter) {
    VkFormatProperties offered;
    vkGetPhysicalDeviceFormatProperties(e->info.handles.physical_device, format, &offered);
    if (!filter.linear || filter.compares ||
        offered.optimalTilingFeatures & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT)
        return SLF_OK;
    return slf_fail(e->error, SLF_ERROR_HOST, "the host lacks linear filtering of 32-bit floats");
}

static slf_status write_texture(vulkan_engine *e, const slf_resource *resource, uint32_t element,
                                texture *source) {
    uploaded_texture *uploaded;
    TRY(find_or_upload(e, source, resource, &uploaded));
    uploaded->is_written |= (resource->flags & SLF_RESOURCE_WRITTEN) != 0;
    VkDescriptorImageInfo image = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkBufferView texels = VK_NULL_HANDLE;
    if (uploaded->image) {
        sampler filter = source->sampler;
        filter.compares = resource->flags & SLF_RESOURCE_DEPTH_COMPARE;
        TRY(check_filter(e, uploaded->format, filter));
        TRY(create_sampler(e, filter, &image.sampler));
        TRY(create_view(e, &e->for_run, uploaded->image, view_type(resource), uploaded->format,
                        resource->kind == SLF_RESOURCE_IMAGE ? 1 : source->levels,
                        &image.imageView));
    } else {
        const VkBufferViewCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                             .buffer = uploaded->staging.buffer,
                                             .format = uploaded->format, .range = VK_WHOLE_SIZE};
        TRY_CREATE(e, &e->for_run, BufferView, BUFFER_VIEW, &info, &texels);
    }
    update(e, resource,
           (VkWriteDescriptorSet){
               .dstArrayElement = element, .pImageInfo = &image, .pTexelBufferView = &texels});
    return SLF_OK;
}

// A pool of textures gets those that fit it.
static slf_status write_pool(vulkan_engine *e, const slf_resource *pool,
                             const texture_list *textures) {
    for (uint32_t unit = 0; unit < e->key.pool_size; unit++) {
        texture *source = texture_at(textures, unit);
        if (pool->kind == SLF_RESOURCE_SAMPLER) {
            VkDescriptorImageInfo info = {0};
            TRY(create_sampler(e, source ? source->sampler : (sampler){0}, &info.sampler));
            update(e, pool, (VkWriteDescriptorSet){.dstArrayElement = unit, .pImageInfo = &info});
        } else if (source && texture_check(source, pool, NULL) == SLF_OK) {
            TRY(write_texture(e, pool, unit, source));
        }
    }
    return SLF_OK;
}

slf_status write_descriptors(vulkan_engine *e, const engine_inputs *inputs) {
    e->textures.count = 0;
    for (uint32_t i = 0; i < e->reflection->resource_count; i++) {
        const slf_resource *resource = &e->reflection->resources[i];
        const binding *bound = &inputs->bindings[i];
        const VkDescriptorBufferInfo range = {e->memory.buffer, bound->offset, bound->size};
        if (resource->role == SLF_ROLE_POOL)
            TRY(write_pool(e, resource, &inputs->textures));
        else if (bound->image)
            TRY(write_texture(e, resource, 0, bound->image));
        else
            update(e, resource, (VkWriteDescriptorSet){.pBufferInfo = &range});
    }
    const VkDescriptorBufferInfo records = {e->exchange_buffer.buffer, 0,
                                            offsetof(exchange, captured_bytes)};
    update(e, &(slf_resource){.kind = SLF_RESOURCE_STORAGE_BUFFER, .binding = EXCHANGE_BINDING},
           (VkWriteDescriptorSet){.pBufferInfo = &records});
    return SLF_OK;
}
