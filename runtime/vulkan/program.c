// Programs, with their descriptor set layouts and pipeline layouts.
#include "runtime/vulkan/renderer.h"

enum { VECTOR_BYTES = 16 };

// A layout's key is its bindings, with the unused ones left off.
typedef struct layout_binding {
    uint32_t binding, type, count, stages;
} layout_binding;

static VkDescriptorType descriptor_type(const slf_resource *declared) {
    bool is_buffer = declared->dimension == SLF_DIMENSION_BUFFER;
    switch (declared->kind) {
    case SLF_RESOURCE_UNIFORM_BUFFER: return VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    case SLF_RESOURCE_STORAGE_BUFFER: return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    case SLF_RESOURCE_IMAGE:
        return is_buffer ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER
                         : VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    case SLF_RESOURCE_TEXTURE:
        return is_buffer                         ? VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER
               : declared->role == SLF_ROLE_POOL ? VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE
                                                 : VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    default: return VK_DESCRIPTOR_TYPE_SAMPLER;
    }
}

static slot_kind kind_of_slot(const slf_resource *declared) {
    if (declared->role == SLF_ROLE_POOL || declared->role == SLF_ROLE_RANGES)
        return SLOT_OF_ELEMENTS;
    return declared->kind <= SLF_RESOURCE_STORAGE_BUFFER ? SLOT_OF_DATA : SLOT_OF_TEXTURE;
}

static void note_interface(program *made, const slf_reflection *reflection) {
    bool is_fragment = reflection->stage == SLF_STAGE_FRAGMENT;
    made->writes_memory |= (reflection->flags & SLF_SHADER_WRITES_MEMORY) != 0;
    for (uint32_t i = 0; i < reflection->resource_count; i++)
        made->writes_memory |= is_written(&reflection->resources[i]);
    for (uint32_t i = 0; is_fragment && i < reflection->input_count; i++) {
        const slf_port *input = &reflection->inputs[i];
        made->has_flat_inputs |= !input->builtin && input->flags & SLF_PORT_FLAT;
        made->runs_for_each_sample |= input->flags & SLF_PORT_PER_SAMPLE ||
                                      input->builtin == SLF_BUILTIN_SAMPLE_ID ||
                                      input->builtin == SLF_BUILTIN_SAMPLE_POSITION;
    }
    made->captured_buffers = 0; // These two go by the last stage.
    made->sizes_points = false;
    for (uint32_t i = 0; i < reflection->output_count; i++) {
        const slf_port *port = &reflection->outputs[i];
        made->sizes_points |= port->builtin == SLF_BUILTIN_POINT_SIZE;
        if (port->flags & SLF_PORT_CAPTURED)
            made->captured_buffers |= (uint8_t)(1u << port->capture_buffer);
        if (is_fragment && !port->builtin && port->location < SLF_MAX_COLOR_TARGETS)
            made->color_outputs |= (uint8_t)(1u << port->location);
    }
}

// A uniform buffer with a dynamic offset can move without a new set, but a device has few of them.
static void make_some_dynamic(const slf_vulkan *vk, program *made) {
    uint32_t most =
        MIN(limits_of(vk)->maxDescriptorSetUniformBuffersDynamic / SET_COUNT, MAX_DYNAMIC_BUFFERS);
    // Offsets are given in the order of the bindings.
    for (made->dynamic_count = 0; made->dynamic_count < most; made->dynamic_count++) {
        descriptor_slot *lowest = NULL;
        for (descriptor_slot *slot = made->slots; slot < made->slots + made->slot_count; slot++)
            if (slot->type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER && slot->size &&
                (!lowest || slot->declared->binding < lowest->declared->binding))
                lowest = slot;
        if (!lowest)
            return;
        lowest->type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
        lowest->dynamic_index = made->dynamic_count;
    }
}

static slf_status create_set_layout(slf_vulkan *vk, const layout_binding *key, uint32_t count,
                                    VkDescriptorSetLayout *result) {
    VkDescriptorSetLayoutBinding bindings[MAX_PROGRAM_RESOURCES];
    for (uint32_t i = 0; i < count; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){key[i].binding, (VkDescriptorType)key[i].type,
                                                     key[i].count, key[i].stages, NULL};
    const VkDescriptorSetLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = count,
        .pBindings = bindings};
    VkDescriptorSetLayoutSupport support = {.sType =
                                                VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_SUPPORT};
    vk->api.vkGetDescriptorSetLayoutSupport(vk->handle, &info, &support);
    if (!support.supported)
        return host_lacks(vk, "descriptor sets of this size");
    VkDescriptorSetLayout layout;
    VK_TRY(vk, vk->api.vkCreateDescriptorSetLayout(vk->handle, &info, NULL, &layout),
           "making a descriptor set layout");
    *result = layout;
    return SLF_OK;
}

static slf_status find_set_layout(slf_vulkan *vk, program *made) {
    layout_binding key[MAX_PROGRAM_RESOURCES];
    key[0] = (layout_binding){0};
    for (uint32_t i = 0, stage = 0; i < made->slot_count; i++) {
        while (i >= made->first_slots[stage + 1])
            stage++;
        const slf_resource *declared = made->slots[i].declared;
        key[i] = (layout_binding){declared->binding, made->slots[i].type,
                                  declared->role == SLF_ROLE_POOL ? SLF_POOL_ELEMENTS : 1,
                                  stage_bit(stage)};
    }
    size_t key_size = made->slot_count * sizeof *key;
    void *entry = slf_vk_intern(vk, &vk->pipelines.tables[SET_LAYOUTS], key, key_size,
                                key_size + sizeof(VkDescriptorSetLayout));
    if (!entry)
        return out_of_memory(vk);
    VkDescriptorSetLayout *handle = after_key(entry);
    if (!*handle)
        TRY(create_set_layout(vk, key, made->slot_count, handle));
    made->interned_layout = entry;
    made->set_layout = *handle;
    return SLF_OK;
}

// A table's key is their addresses, which the cache would otherwise use again.
static void hold_shaders(slf_vulkan *vk, program *made) {
    for (unsigned stage = 0; stage < SLF_STAGE_COUNT; stage++) {
        slf_shader_hold(made->shaders[stage]);
        if (made->shaders[stage])
            add_interned_cost(&vk->pipelines.tables[PROGRAMS], made,
                              made->shaders[stage]->translation.spirv_size);
    }
    made->holds_shaders = true;
}

static slf_status complete_program(slf_vulkan *vk, program *made) {
    if (!made->holds_shaders)
        hold_shaders(vk, made);
    made->slot_count = made->pool_count = 0;
    for (unsigned stage = 0; stage < SLF_STAGE_COUNT; stage++) {
        made->first_slots[stage] = made->slot_count;
        if (!made->shaders[stage])
            continue;
        const slf_reflection *reflection = &made->shaders[stage]->translation.reflection;
        TRY(slf_vk_check_shader(vk, reflection));
        if (!portable_features(vk)->shaderSampleRateInterpolationFunctions &&
            slf_vk_interpolates_by_hand(made->shaders[stage]))
            return host_lacks(vk, "shaderSampleRateInterpolationFunctions");
        note_interface(made, reflection);
        made->slot_count += reflection->resource_count;
    }
    made->first_slots[SLF_STAGE_COUNT] = made->slot_count;
    if (made->slot_count > MAX_PROGRAM_RESOURCES)
        return FAIL(vk, SLF_ERROR_UNSUPPORTED, "a draw's shaders have over %d resources",
                    MAX_PROGRAM_RESOURCES);
    if (!made->slots)
        made->slots =
            slf_allocate_zeroed(&vk->allocator, made->slot_count + 1, sizeof *made->slots);
    if (!made->slots)
        return out_of_memory(vk);
    for (unsigned stage = 0; stage < SLF_STAGE_COUNT; stage++) {
        const slf_shader *shader = made->shaders[stage];
        for (uint32_t i = 0; shader && i < shader->translation.reflection.resource_count; i++) {
            const slf_resource *declared = &shader->translation.reflection.resources[i];
            made->slots[made->first_slots[stage] + i] =
                (descriptor_slot){declared, kind_of_slot(declared), descriptor_type(declared),
                                  (uint32_t)align_up(declared->size, VECTOR_BYTES), 0};
            made->pool_count += declared->role == SLF_ROLE_POOL;
        }
    }
    make_some_dynamic(vk, made);
    return find_set_layout(vk, made);
}

slf_status slf_vk_get_program(slf_vulkan *vk, const slf_shader *const *shaders,
                              const program **result) {
    program *found = slf_vk_intern(vk, &vk->pipelines.tables[PROGRAMS], shaders,
                                   sizeof found->shaders, sizeof *found);
    if (!found)
        return out_of_memory(vk);
    if (!found->set_layout)
        TRY(complete_program(vk, found));
    *result = found;
    return SLF_OK;
}

static slf_status create_pipeline_layout(slf_vulkan *vk, const program *const programs[SET_COUNT],
                                         pipeline_layout *made) {
    TRY(slf_vk_check_descriptor_totals(vk, programs));
    VkDescriptorSetLayout sets[SET_COUNT];
    for (unsigned set = 0; set < SET_COUNT; set++)
        sets[set] = programs[set] ? programs[set]->set_layout : VK_NULL_HANDLE;
    bool uses_libraries = vk->pipelines.uses_libraries;
    const VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .flags = uses_libraries ? VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT : 0,
        .setLayoutCount = uses_libraries || sets[SET_OF_FRAGMENT] ? SET_COUNT : 1,
        .pSetLayouts = sets};
    VkPipelineLayout layout;
    VK_TRY(vk, vk->api.vkCreatePipelineLayout(vk->handle, &info, NULL, &layout),
           "making a pipeline layout");
    made->handle = layout;
    return SLF_OK;
}

slf_status slf_vk_get_pipeline_layout(slf_vulkan *vk, const program *const programs[SET_COUNT],
                                      const pipeline_layout **result) {
    void *sets[SET_COUNT];
    for (unsigned set = 0; set < SET_COUNT; set++)
        sets[set] = programs[set] ? programs[set]->interned_layout : NULL;
    pipeline_layout *found = slf_vk_intern(vk, &vk->pipelines.tables[PIPELINE_LAYOUTS], sets,
                                           sizeof sets, sizeof *found);
    if (!found)
        return out_of_memory(vk);
    if (!found->handle)
        TRY(create_pipeline_layout(vk, programs, found));
    *result = found;
    return SLF_OK;
}

static void destroy_program(slf_vulkan *vk, void *object) {
    program *old = object;
    for (unsigned stage = 0; stage < SLF_STAGE_COUNT; stage++)
        slf_shader_release(old->shaders[stage]);
    slf_release(&vk->allocator, old->slots);
}

static void destroy_set_layout(slf_vulkan *vk, void *object) {
    vk->api.vkDestroyDescriptorSetLayout(vk->handle, *(VkDescriptorSetLayout *)after_key(object),
                                         NULL);
}

static void destroy_pipeline_layout(slf_vulkan *vk, void *object) {
    vk->api.vkDestroyPipelineLayout(vk->handle, ((pipeline_layout *)object)->handle, NULL);
}

void slf_vk_start_programs(slf_vulkan *vk) {
    vk->pipelines.tables[PROGRAMS].destroy = destroy_program;
    vk->pipelines.tables[SET_LAYOUTS].destroy = destroy_set_layout;
    vk->pipelines.tables[PIPELINE_LAYOUTS].destroy = destroy_pipeline_layout;
}
