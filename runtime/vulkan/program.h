// A program is the shaders that share a descriptor set and a pipeline library: those before the
// rasteriser, the fragment shader, or the compute shader.
#ifndef RUNTIME_VULKAN_PROGRAM_H
#define RUNTIME_VULKAN_PROGRAM_H

#include <shadelift/cache.h>
#include <shadelift/vulkan.h>

// A compute shader has the first.
enum { SET_OF_GEOMETRY, SET_OF_FRAGMENT, SET_COUNT };

enum { MAX_PROGRAM_RESOURCES = 256, MAX_DYNAMIC_BUFFERS = 8 };

// Which part of a binding a slot reads.
typedef enum slot_kind { SLOT_OF_DATA, SLOT_OF_TEXTURE, SLOT_OF_ELEMENTS } slot_kind;

// One resource of a shader, and its place in the set.
typedef struct descriptor_slot {
    const slf_resource *declared;
    slot_kind kind;
    VkDescriptorType type;
    uint32_t size;          // Of a buffer whose size is declared, in whole vectors.
    uint32_t dynamic_index; // Its place among the dynamic offsets, if its type has one.
} descriptor_slot;

typedef struct program {
    const slf_shader *shaders[SLF_STAGE_COUNT]; // The key. It holds each of them.
    VkDescriptorSetLayout set_layout;           // NULL until the program is complete.
    void *interned_layout;                      // The object that owns `set_layout`.
    descriptor_slot *slots;                     // Stage by stage, in each reflection's order.
    uint32_t first_slots[SLF_STAGE_COUNT + 1];
    uint32_t slot_count, dynamic_count, pool_count;
    uint8_t color_outputs; // One bit for each location.
    bool has_flat_inputs, runs_for_each_sample, sizes_points;
    bool writes_memory, holds_shaders;
    uint8_t captured_buffers; // One bit for each.
} program;

typedef struct pipeline_layout {
    void *sets[SET_COUNT]; // The key: each program's `interned_layout`.
    VkPipelineLayout handle;
} pipeline_layout;

// `shaders` has one for each stage, NULL for those outside the program.
slf_status slf_vk_get_program(slf_vulkan *vk, const slf_shader *const *shaders,
                              const program **result);

// Either may be NULL, for a library or a compute shader.
slf_status slf_vk_get_pipeline_layout(slf_vulkan *vk, const program *const programs[SET_COUNT],
                                      const pipeline_layout **result);

// Tells the tables of these three how to destroy them.
void slf_vk_start_programs(slf_vulkan *vk);

// ---- module.c

// Any thread may call this one.
VkResult slf_vk_create_module(const slf_vulkan *vk, const slf_shader *shader,
                              VkShaderModule *module);

// Whether it interpolates an input at a place of its own choosing.
bool slf_vk_interpolates_by_hand(const slf_shader *shader);

// ---- limits.c. These fail with SLF_ERROR_HOST, and the name of what the device lacks.

slf_status slf_vk_check_shader(slf_vulkan *vk, const slf_reflection *reflection);
slf_status slf_vk_check_descriptor_totals(slf_vulkan *vk, const program *const programs[SET_COUNT]);

static inline bool is_written(const slf_resource *declared) {
    return declared->flags & (SLF_RESOURCE_WRITTEN | SLF_RESOURCE_ATOMIC);
}

static inline unsigned set_of_stage(unsigned stage) {
    return stage == SLF_STAGE_FRAGMENT ? SET_OF_FRAGMENT : SET_OF_GEOMETRY;
}

static inline VkShaderStageFlagBits stage_bit(unsigned stage) {
    return (VkShaderStageFlagBits)(1u << stage);
}

#endif
