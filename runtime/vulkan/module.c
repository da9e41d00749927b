// Looks inside a shader's SPIR-V, and hands it to the driver.
#include "runtime/vulkan/renderer.h"

enum { HEADER_WORDS = 5, LENGTH_AT = 16 };
enum { CAPABILITY = 2 << LENGTH_AT | 17, INTERPOLATION_FUNCTION = 52 };
enum { DECORATE_WITH_ONE_LITERAL = 4 << LENGTH_AT | 71, DESCRIPTOR_SET = 34 };

bool slf_vk_interpolates_by_hand(const slf_shader *shader) {
    const uint32_t *words = shader->translation.spirv;
    size_t count = shader->translation.spirv_size / sizeof *words;
    for (size_t at = HEADER_WORDS; at + 1 < count && words[at] == CAPABILITY; at += 2)
        if (words[at + 1] == INTERPOLATION_FUNCTION)
            return true;
    return false;
}

// Shaders come in the default layout, which is what a game's table and its overrides hold. That has
// one set, and libraries need one each.
static void move_to_set(uint32_t *words, size_t count, uint32_t set) {
    for (size_t at = HEADER_WORDS; at + 3 < count; at += MAX(words[at] >> LENGTH_AT, 1))
        if (words[at] == DECORATE_WITH_ONE_LITERAL && words[at + 2] == DESCRIPTOR_SET)
            words[at + 3] = set;
}

VkResult slf_vk_create_module(const slf_vulkan *vk, const slf_shader *shader,
                              VkShaderModule *module) {
    size_t size = shader->translation.spirv_size;
    uint32_t *words = slf_allocate(&vk->allocator, size);
    if (!words)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    memcpy(words, shader->translation.spirv, size);
    if (shader->translation.reflection.stage == SLF_STAGE_FRAGMENT)
        move_to_set(words, size / sizeof *words, SET_OF_FRAGMENT);
    const VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = words};
    VkResult result = vk->api.vkCreateShaderModule(vk->handle, &info, NULL, module);
    slf_release(&vk->allocator, words);
    return result;
}
