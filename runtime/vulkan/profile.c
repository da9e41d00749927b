// What translated shaders may assume of a device.
#include "runtime/vulkan/device.h"

enum { DRIVER_ID_MESA_NVK = 24, FIRST_LAVAPIPE_THAT_FUSES = 26, MANY_UNIFORM_BUFFERS = 20 };
enum { LOWEST_GATHER_OFFSET = -32, HIGHEST_GATHER_OFFSET = 31 };

// Vulkan lets a driver round twice in fma() and truncate to half, and has no query for either.
// A driver that is not listed gets the slower code that is right everywhere.
static bool is_nvidia(const slf_vulkan_device *device) {
    return device->properties12.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY ||
           device->properties12.driverID == (VkDriverId)DRIVER_ID_MESA_NVK;
}

static bool fuses_multiply_add(const slf_vulkan_device *device) {
    return is_nvidia(device) ||
           (device->properties12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE &&
            VK_API_VERSION_MAJOR(device->properties.driverVersion) >= FIRST_LAVAPIPE_THAT_FUSES);
}

static bool has_subgroups(const slf_vulkan_device *device, VkShaderStageFlags stages,
                          VkSubgroupFeatureFlags operations) {
    operations |= VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT |
                  VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
    return (device->properties11.subgroupSupportedStages & stages) == stages &&
           (device->properties11.subgroupSupportedOperations & operations) == operations;
}

uint32_t slf_vk_host_features(const slf_vulkan_device *device) {
    const slf_vulkan_features *on = &device->enabled;
    const VkPhysicalDeviceFeatures *core = &on->core.features;
    const VkPhysicalDeviceVulkan12Properties *floats = &device->properties12;
    const VkPhysicalDeviceLimits *limits = &device->properties.limits;
    // Shaders set a mode for 32-bit floats alone. They set no rounding mode.
    bool has_own_denormals =
        floats->denormBehaviorIndependence != VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;
    const struct {
        uint32_t feature;
        bool present;
    } rows[] = {
        {SLF_FEATURE_FP64, core->shaderFloat64},
        {SLF_FEATURE_INT64_ATOMICS, core->shaderInt64 && on->core12.shaderBufferInt64Atomics},
        {SLF_FEATURE_FUSED_MULTIPLY_ADD, fuses_multiply_add(device)},
        {SLF_FEATURE_EXACT_HALF_PACKING, is_nvidia(device)},
        {SLF_FEATURE_DENORMAL_PRESERVE, has_own_denormals && floats->shaderDenormPreserveFloat32},
        {SLF_FEATURE_DENORMAL_FLUSH, has_own_denormals && floats->shaderDenormFlushToZeroFloat32},
        {SLF_FEATURE_INF_NAN_PRESERVE, floats->shaderSignedZeroInfNanPreserveFloat32},
        {SLF_FEATURE_SUBGROUPS_OF_32,
         device->properties13.minSubgroupSize >= 32 && device->properties11.subgroupSize <= 64},
        {SLF_FEATURE_SUBGROUPS,
         has_subgroups(device, VK_SHADER_STAGE_FRAGMENT_BIT | VK_SHADER_STAGE_COMPUTE_BIT,
                       VK_SUBGROUP_FEATURE_QUAD_BIT)},
        {SLF_FEATURE_VERTEX_SUBGROUPS, has_subgroups(device, VK_SHADER_STAGE_ALL_GRAPHICS, 0)},
        {SLF_FEATURE_GEOMETRY,
         core->geometryShader && core->shaderTessellationAndGeometryPointSize},
        {SLF_FEATURE_TESSELLATION,
         core->tessellationShader && core->shaderTessellationAndGeometryPointSize},
        {SLF_FEATURE_DEMOTE, on->core13.shaderDemoteToHelperInvocation},
        {SLF_FEATURE_DEVICE_ADDRESSES, on->core12.bufferDeviceAddress},
        {SLF_FEATURE_DESCRIPTOR_INDEXING,
         on->core12.runtimeDescriptorArray && core->shaderSampledImageArrayDynamicIndexing &&
             core->shaderStorageImageArrayDynamicIndexing &&
             on->core12.shaderUniformTexelBufferArrayNonUniformIndexing &&
             on->core12.shaderStorageTexelBufferArrayNonUniformIndexing &&
             on->core12.shaderSampledImageArrayNonUniformIndexing &&
             on->core12.shaderStorageImageArrayNonUniformIndexing},
        {SLF_FEATURE_MANY_UNIFORM_BUFFERS,
         limits->maxPerStageDescriptorUniformBuffers >= MANY_UNIFORM_BUFFERS},
        {SLF_FEATURE_VERTEX_LAYER, slf_vk_has_extension(on, "VK_EXT_shader_viewport_index_layer")},
        {SLF_FEATURE_MULTIPLE_VIEWPORTS, core->multiViewport},
        {SLF_FEATURE_CLIP_DISTANCE, core->shaderClipDistance},
        {SLF_FEATURE_CULL_DISTANCE, core->shaderCullDistance},
        {SLF_FEATURE_TRANSFORM_FEEDBACK, on->feedback.transformFeedback},
        {SLF_FEATURE_DRAW_PARAMETERS, on->core11.shaderDrawParameters},
        {SLF_FEATURE_SAMPLE_SHADING, core->sampleRateShading},
        {SLF_FEATURE_CUBE_ARRAYS, core->imageCubeArray},
        {SLF_FEATURE_GATHER_OFFSETS, core->shaderImageGatherExtended &&
                                         limits->minTexelGatherOffset <= LOWEST_GATHER_OFFSET &&
                                         limits->maxTexelGatherOffset >= HIGHEST_GATHER_OFFSET},
        {SLF_FEATURE_MINIMUM_LOD, core->shaderResourceMinLod},
        {SLF_FEATURE_UNFORMATTED_IMAGE_READS, core->shaderStorageImageReadWithoutFormat},
        {SLF_FEATURE_UNFORMATTED_IMAGE_WRITES, core->shaderStorageImageWriteWithoutFormat},
        {SLF_FEATURE_INTERLOCK, on->interlock.fragmentShaderPixelInterlock},
    };
    uint32_t features = 0;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        features |= rows[i].present ? rows[i].feature : 0;
    return features;
}
