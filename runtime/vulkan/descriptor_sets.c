// Allocates, writes and binds descriptor sets. They last as long as their batch.
#include "runtime/vulkan/renderer.h"

enum { SETS_IN_A_POOL = 512, DESCRIPTORS_OF_EACH_TYPE = 2048, MOST_KEPT_POOLS = 16 };
enum { BYTES_OF_EACH_TYPE = 256 }; // A guess at one descriptor of every type.

static slf_status add_pool(slf_vulkan *vk, descriptor_pools *pools, uint32_t needed) {
    static const VkDescriptorType types[] = {VK_DESCRIPTOR_TYPE_SAMPLER,
                                             VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                             VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
                                             VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                                             VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
                                             VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
                                             VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                                             VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                             VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC};
    if (!LIST_RESERVE(&vk->allocator, &pools->all, 1))
        return out_of_memory(vk);
    descriptor_pool pool = {.capacity = MAX(needed, DESCRIPTORS_OF_EACH_TYPE)};
    VkDescriptorPoolSize sizes[COUNT_OF(types)];
    for (size_t i = 0; i < COUNT_OF(types); i++)
        sizes[i] = (VkDescriptorPoolSize){types[i], pool.capacity};
    const VkDescriptorPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = SETS_IN_A_POOL,
                                             .poolSizeCount = COUNT_OF(sizes),
                                             .pPoolSizes = sizes};
    VK_TRY(vk, vk->api.vkCreateDescriptorPool(vk->handle, &info, NULL, &pool.handle),
           "making a descriptor pool");
    pools->all.items[pools->all.count++] = pool;
    return SLF_OK;
}

static slf_status allocate_set(slf_vulkan *vk, const program *used, VkDescriptorSet *set) {
    descriptor_pools *pools = &vk->batches.open->descriptor_pools;
    uint32_t needed = used->slot_count + used->pool_count * SLF_POOL_ELEMENTS;
    descriptor_pool *pool;
    for (;; pools->current++) {
        if (pools->current == pools->all.count)
            TRY(add_pool(vk, pools, needed));
        pool = &pools->all.items[pools->current];
        if (pool->sets_used < SETS_IN_A_POOL && pool->descriptors_used + needed <= pool->capacity)
            break;
    }
    const VkDescriptorSetAllocateInfo info = {.sType =
                                                  VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                              .descriptorPool = pool->handle,
                                              .descriptorSetCount = 1,
                                              .pSetLayouts = &used->set_layout};
    if (!pool->sets_used++) {
        vk->batches.open->held_bytes += (uint64_t)pool->capacity * BYTES_OF_EACH_TYPE;
        vk->needs_tidying = true;
    }
    pool->descriptors_used += needed;
    return slf_vk_check(vk->api.vkAllocateDescriptorSets(vk->handle, &info, set),
                        "allocating a descriptor set", &vk->error);
}

static VkWriteDescriptorSet describe_write(VkDescriptorSet set, const descriptor_slot *slot,
                                           const descriptor *value, uint32_t element) {
    return (VkWriteDescriptorSet){.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = set,
                                  .dstBinding = slot->declared->binding,
                                  .dstArrayElement = element,
                                  .descriptorCount = 1,
                                  .descriptorType = slot->type,
                                  .pImageInfo = &value->image,
                                  .pBufferInfo = &value->buffer,
                                  .pTexelBufferView = &value->texels};
}

static void write_set(slf_vulkan *vk, const bound_set *source, VkDescriptorSet set) {
    VkWriteDescriptorSet writes[MAX_PROGRAM_RESOURCES];
    uint32_t count = 0;
    for (uint32_t i = 0; i < source->program->slot_count; i++) {
        const descriptor_slot *slot = &source->program->slots[i];
        const descriptor *values = &source->contents.descriptors[i];
        bool is_pool = slot->declared->role == SLF_ROLE_POOL;
        if (is_pool)
            values = &vk->descriptors.pool_elements.items[values->words[0]];
        for (uint32_t element = 0; element < (is_pool ? SLF_POOL_ELEMENTS : 1); element++) {
            if (count == COUNT_OF(writes)) {
                vk->api.vkUpdateDescriptorSets(vk->handle, count, writes, 0, NULL);
                count = 0;
            }
            writes[count++] = describe_write(set, slot, &values[element], element);
        }
    }
    vk->api.vkUpdateDescriptorSets(vk->handle, count, writes, 0, NULL);
}

slf_status slf_vk_resolve_set(slf_vulkan *vk, bound_set *set) {
    size_t key_size =
        offsetof(set_contents, descriptors) + set->program->slot_count * sizeof(descriptor);
    void *entry = slf_vk_intern(vk, &vk->descriptors.sets, &set->contents, key_size,
                                key_size + sizeof(VkDescriptorSet));
    if (!entry)
        return out_of_memory(vk);
    VkDescriptorSet *known = after_key(entry);
    if (!*known) {
        TRY(allocate_set(vk, set->program, known));
        write_set(vk, set, *known);
    }
    set->set = *known;
    set->needs_binding = set->program->slot_count;
    return SLF_OK;
}

static NEVER_INLINE void bind_both(slf_vulkan *vk, bound_set *sets, VkPipelineBindPoint point,
                                   VkPipelineLayout layout) {
    const VkDescriptorSet both[SET_COUNT] = {sets[0].set, sets[1].set};
    const uint32_t first_count = sets[0].program->dynamic_count;
    uint32_t offsets[SET_COUNT * MAX_DYNAMIC_BUFFERS];
    memcpy(offsets, sets[0].offsets, sizeof sets->offsets);
    memcpy(offsets + first_count, sets[1].offsets, sizeof sets->offsets);
    sets[1].needs_binding = false;
    vk->api.vkCmdBindDescriptorSets(current_commands(vk), point, layout, 0, SET_COUNT, both,
                                    first_count + sets[1].program->dynamic_count, offsets);
}

void slf_vk_bind_sets(slf_vulkan *vk, bound_set *sets, uint32_t first, uint32_t count,
                      VkPipelineBindPoint point, VkPipelineLayout layout) {
    sets->needs_binding = false;
    if (count == SET_COUNT)
        bind_both(vk, sets, point, layout);
    else
        vk->api.vkCmdBindDescriptorSets(current_commands(vk), point, layout, first, 1, &sets->set,
                                        sets->program->dynamic_count, sets->offsets);
}

void slf_vk_reset_descriptor_pools(slf_vulkan *vk, descriptor_pools *pools) {
    while (pools->all.count > MOST_KEPT_POOLS)
        vk->api.vkDestroyDescriptorPool(vk->handle, pools->all.items[--pools->all.count].handle,
                                        NULL);
    for (size_t i = 0; i < pools->all.count; i++) {
        descriptor_pool *pool = &pools->all.items[i];
        if (pool->sets_used)
            vk->api.vkResetDescriptorPool(vk->handle, pool->handle, 0);
        pool->sets_used = pool->descriptors_used = 0;
    }
    pools->current = 0;
}

void slf_vk_destroy_descriptor_pools(slf_vulkan *vk, descriptor_pools *pools) {
    for (size_t i = 0; i < pools->all.count; i++)
        vk->api.vkDestroyDescriptorPool(vk->handle, pools->all.items[i].handle, NULL);
    slf_release(&vk->allocator, pools->all.items);
}
