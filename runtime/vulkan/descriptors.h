// Turns a draw's bindings into descriptor sets. A batch makes one set for each combination that it
// meets, and constants move by dynamic offsets, so most draws write no descriptor.
#ifndef RUNTIME_VULKAN_DESCRIPTORS_H
#define RUNTIME_VULKAN_DESCRIPTORS_H

#include "runtime/vulkan/intern.h"
#include "runtime/vulkan/program.h"
#include "runtime/vulkan/resource.h"

typedef struct descriptor_pool {
    VkDescriptorPool handle;
    uint32_t capacity; // Of each type.
    uint32_t sets_used, descriptors_used;
} descriptor_pool;

typedef struct descriptor_pools {
    LIST(descriptor_pool) all;
    size_t current;
} descriptor_pools;

typedef union descriptor {
    VkDescriptorBufferInfo buffer;
    VkDescriptorImageInfo image;
    VkBufferView texels;
    uint64_t words[3]; // Sets are told apart by these, so padding must be zero.
} descriptor;

// Ends after the program's slots.
typedef struct set_contents {
    VkDescriptorSetLayout layout;
    descriptor descriptors[MAX_PROGRAM_RESOURCES];
} set_contents;

// What a descriptor was found from: a texture and a sampler, a guest range, or the serial of bytes
// by value. All ones is nothing.
typedef struct binding_source {
    uint64_t first, second;
} binding_source;

// One set on its way to being bound.
typedef struct bound_set {
    const program *program;
    VkDescriptorSet set; // NULL when the contents have changed.
    bool needs_binding;  // Never, if the program has no resources.
    uint32_t offsets[MAX_DYNAMIC_BUFFERS];
    binding_source sources[MAX_PROGRAM_RESOURCES];
    set_contents contents;
} bound_set;

// Bytes held by value that the open batch has a copy of.
typedef struct staged_data {
    uint64_t serial, size, ticket, offset;
    VkBuffer buffer;
} staged_data;

enum { STAGED_DATA_SLOTS = 256 };

typedef struct descriptor_state {
    intern_table sets;  // Of the open batch.
    uint64_t alignment; // Of uniform and storage buffers.
    bound_set bound[SET_COUNT];
    staged_data staged[STAGED_DATA_SLOTS];
    LIST(descriptor) pool_elements; // Of the pools in hand. Their descriptors say which part.
    LIST(resource *) writes;        // What the shaders in hand may write.
} descriptor_state;

struct buffer_slice;

// `size` bytes of data held by value, or of none, padded with zeros.
slf_status slf_vk_stage_data(slf_vulkan *vk, const slf_data *data, uint64_t size,
                             struct buffer_slice *slice);

void slf_vk_set_program(bound_set *set, const program *used);
// Each binding is looked at again, even if it is the same.
void slf_vk_forget_sources(bound_set *set);

// Brings one stage's resources up to date, and notes their descriptors.
slf_status slf_vk_gather_bindings(slf_vulkan *vk, bound_set *set, unsigned stage,
                                  const slf_binding *bindings);

// Tells the runtime about `writes`.
slf_status slf_vk_announce_writes(slf_vulkan *vk);

// ---- descriptor_sets.c

// Finds or writes a set with the contents.
slf_status slf_vk_resolve_set(slf_vulkan *vk, bound_set *set);
// Binds `count` sets that lie in a row, from number `first` of the layout.
void slf_vk_bind_sets(slf_vulkan *vk, bound_set *sets, uint32_t first, uint32_t count,
                      VkPipelineBindPoint point, VkPipelineLayout layout);

void slf_vk_reset_descriptor_pools(slf_vulkan *vk, descriptor_pools *pools);
void slf_vk_destroy_descriptor_pools(slf_vulkan *vk, descriptor_pools *pools);

#endif
