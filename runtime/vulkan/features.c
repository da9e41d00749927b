// The extensions and features that we use, and the few that we cannot do without.
#include "base/memory.h"
#include "runtime/vulkan/device.h"

#include <string.h>

// A structure of features, an extension, or both.
typedef struct feature_group {
    size_t offset, size;
    VkStructureType type;
    const char *extension, *needs;
} feature_group;

#define GROUP(member, type, ...)                                                         \
    {                                                                                    \
        offsetof(slf_vulkan_features, member), sizeof((slf_vulkan_features *)0)->member, \
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type, __VA_ARGS__                        \
    }
#define CORE(member, type) GROUP(member, type, NULL, NULL)
#define EXTENSION(member, type, name) GROUP(member, type##_FEATURES_EXT, "VK_EXT_" name, NULL)

static const char portability_subset[] = "VK_KHR_portability_subset";

static const feature_group groups[] = {
    CORE(core, FEATURES_2),
    CORE(core11, VULKAN_1_1_FEATURES),
    CORE(core12, VULKAN_1_2_FEATURES),
    CORE(core13, VULKAN_1_3_FEATURES),
    {offsetof(slf_vulkan_features, portability),
     sizeof(VkPhysicalDevicePortabilitySubsetFeaturesKHR), PORTABILITY_FEATURES_TYPE,
     portability_subset, NULL},
    {.extension = "VK_EXT_depth_range_unrestricted"},
    {.extension = "VK_EXT_shader_viewport_index_layer"},
    {.extension = "VK_KHR_pipeline_library"},
    GROUP(libraries, GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT, "VK_EXT_graphics_pipeline_library",
          "VK_KHR_pipeline_library"),
    EXTENSION(dynamic3, EXTENDED_DYNAMIC_STATE_3, "extended_dynamic_state3"),
    EXTENSION(dynamic_input, VERTEX_INPUT_DYNAMIC_STATE, "vertex_input_dynamic_state"),
    EXTENSION(divisor, VERTEX_ATTRIBUTE_DIVISOR, "vertex_attribute_divisor"),
    EXTENSION(feedback, TRANSFORM_FEEDBACK, "transform_feedback"),
    GROUP(primitives_query, PRIMITIVES_GENERATED_QUERY_FEATURES_EXT,
          "VK_EXT_primitives_generated_query", "VK_EXT_transform_feedback"),
    EXTENSION(provoking, PROVOKING_VERTEX, "provoking_vertex"),
    EXTENSION(lines, LINE_RASTERIZATION, "line_rasterization"),
    EXTENSION(border, CUSTOM_BORDER_COLOR, "custom_border_color"),
    GROUP(border_swizzle, BORDER_COLOR_SWIZZLE_FEATURES_EXT, "VK_EXT_border_color_swizzle",
          "VK_EXT_custom_border_color"),
    EXTENSION(cube_seams, NON_SEAMLESS_CUBE_MAP, "non_seamless_cube_map"),
    EXTENSION(interlock, FRAGMENT_SHADER_INTERLOCK, "fragment_shader_interlock"),
};

typedef struct feature {
    size_t offset;
    const char *required_name; // NULL for an optional feature.
} feature;

#define REQUIRED(path) \
    { offsetof(slf_vulkan_features, path), #path }
#define WANTED(path) \
    { offsetof(slf_vulkan_features, path), NULL }
#define WANTED_CORE(name) WANTED(core.features.name)

static const feature features_used[] = {
    REQUIRED(core.features.robustBufferAccess),
    REQUIRED(core12.timelineSemaphore),
    REQUIRED(core13.dynamicRendering),
    REQUIRED(core13.synchronization2),
    REQUIRED(core13.maintenance4),
    REQUIRED(core13.robustImageAccess),
    WANTED_CORE(fullDrawIndexUint32),
    WANTED_CORE(imageCubeArray),
    WANTED_CORE(independentBlend),
    WANTED_CORE(geometryShader),
    WANTED_CORE(tessellationShader),
    WANTED_CORE(sampleRateShading),
    WANTED_CORE(dualSrcBlend),
    WANTED_CORE(logicOp),
    WANTED_CORE(depthClamp),
    WANTED_CORE(depthBiasClamp),
    WANTED_CORE(fillModeNonSolid),
    WANTED_CORE(depthBounds),
    WANTED_CORE(wideLines),
    WANTED_CORE(largePoints),
    WANTED_CORE(alphaToOne),
    WANTED_CORE(multiViewport),
    WANTED_CORE(samplerAnisotropy),
    WANTED_CORE(textureCompressionETC2),
    WANTED_CORE(textureCompressionASTC_LDR),
    WANTED_CORE(textureCompressionBC),
    WANTED_CORE(occlusionQueryPrecise),
    WANTED_CORE(pipelineStatisticsQuery),
    WANTED_CORE(vertexPipelineStoresAndAtomics),
    WANTED_CORE(fragmentStoresAndAtomics),
    WANTED_CORE(shaderTessellationAndGeometryPointSize),
    WANTED_CORE(shaderImageGatherExtended),
    WANTED_CORE(shaderStorageImageExtendedFormats),
    WANTED_CORE(shaderStorageImageReadWithoutFormat),
    WANTED_CORE(shaderStorageImageWriteWithoutFormat),
    WANTED_CORE(shaderSampledImageArrayDynamicIndexing),
    WANTED_CORE(shaderStorageImageArrayDynamicIndexing),
    WANTED_CORE(shaderClipDistance),
    WANTED_CORE(shaderCullDistance),
    WANTED_CORE(shaderFloat64),
    WANTED_CORE(shaderInt64),
    WANTED_CORE(shaderResourceMinLod),
    WANTED(core11.shaderDrawParameters),
    WANTED(core12.samplerMirrorClampToEdge),
    WANTED(core12.samplerFilterMinmax),
    WANTED(core12.shaderBufferInt64Atomics),
    WANTED(core12.shaderSharedInt64Atomics),
    WANTED(core12.shaderSampledImageArrayNonUniformIndexing),
    WANTED(core12.shaderStorageImageArrayNonUniformIndexing),
    WANTED(core12.shaderUniformTexelBufferArrayNonUniformIndexing),
    WANTED(core12.shaderStorageTexelBufferArrayNonUniformIndexing),
    WANTED(core12.runtimeDescriptorArray),
    WANTED(core12.descriptorBindingPartiallyBound), // For shadertest, whose pools have gaps.
    WANTED(core12.bufferDeviceAddress),
    WANTED(core12.shaderOutputViewportIndex),
    WANTED(core12.shaderOutputLayer),
    WANTED(core13.shaderDemoteToHelperInvocation),
    WANTED(libraries.graphicsPipelineLibrary),
    WANTED(dynamic3.extendedDynamicState3PolygonMode),
    WANTED(dynamic3.extendedDynamicState3DepthClampEnable),
    WANTED(dynamic3.extendedDynamicState3ColorBlendEnable),
    WANTED(dynamic3.extendedDynamicState3ColorBlendEquation),
    WANTED(dynamic3.extendedDynamicState3ColorWriteMask),
    WANTED(dynamic_input.vertexInputDynamicState),
    WANTED(divisor.vertexAttributeInstanceRateDivisor),
    WANTED(feedback.transformFeedback),
    WANTED(feedback.geometryStreams),
    WANTED(primitives_query.primitivesGeneratedQuery),
    WANTED(primitives_query.primitivesGeneratedQueryWithRasterizerDiscard),
    WANTED(primitives_query.primitivesGeneratedQueryWithNonZeroStreams),
    WANTED(provoking.provokingVertexLast),
    WANTED(provoking.transformFeedbackPreservesProvokingVertex),
    WANTED(lines.rectangularLines),
    WANTED(lines.bresenhamLines),
    WANTED(lines.smoothLines),
    WANTED(lines.stippledRectangularLines),
    WANTED(lines.stippledBresenhamLines),
    WANTED(lines.stippledSmoothLines),
    WANTED(border.customBorderColors),
    WANTED(border.customBorderColorWithoutFormat),
    WANTED(border_swizzle.borderColorSwizzle),
    WANTED(border_swizzle.borderColorSwizzleFromImage),
    WANTED(cube_seams.nonSeamlessCubeMap),
    WANTED(interlock.fragmentShaderPixelInterlock),
};

// Every level has all of these that it can: a whole device has them without asking.
#define PORTABLE(name) offsetof(slf_vulkan_features, portability.name)

static const size_t portable_features[] = {
    PORTABLE(constantAlphaColorBlendFactors),
    PORTABLE(imageViewFormatSwizzle),
    PORTABLE(imageView2DOn3DImage),
    PORTABLE(multisampleArrayImage),
    PORTABLE(mutableComparisonSamplers),
    PORTABLE(pointPolygons),
    PORTABLE(samplerMipLodBias),
    PORTABLE(separateStencilMaskRef),
    PORTABLE(shaderSampleRateInterpolationFunctions),
    PORTABLE(tessellationIsolines),
    PORTABLE(tessellationPointMode),
    PORTABLE(triangleFans),
    PORTABLE(vertexAttributeAccessBeyondStride),
};

static void *member_at(slf_vulkan_features *features, size_t offset) {
    return (uint8_t *)features + offset;
}

static bool is_among(const char *name, const char *const *names, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (!strcmp(names[i], name))
            return true;
    return false;
}

bool slf_vk_has_extension(const slf_vulkan_features *features, const char *name) {
    return is_among(name, features->extensions, features->extension_count);
}

static void add_group(slf_vulkan_features *features, const feature_group *group) {
    if (group->extension)
        features->extensions[features->extension_count++] = group->extension;
    if (!group->size)
        return;
    VkBaseOutStructure *structure = member_at(features, group->offset);
    structure->sType = group->type;
    if (group->offset)
        chain_onto(&features->core, structure);
}

// Copies the features that we use, and fails if one that we require is off.
static slf_status keep_used(slf_vulkan_features *to, slf_vulkan_features *from, bool optional_too,
                            slf_error *error) {
    for (const feature *used = features_used; used < features_used + COUNT_OF(features_used);
         used++) {
        VkBool32 present = *(VkBool32 *)member_at(from, used->offset);
        if (used->required_name && !present)
            return slf_fail(error, SLF_ERROR_HOST, "the Vulkan device lacks %s",
                            strrchr(used->required_name, '.') + 1);
        *(VkBool32 *)member_at(to, used->offset) = present && (used->required_name || optional_too);
    }
    for (size_t i = 0; i < COUNT_OF(portable_features); i++)
        *(VkBool32 *)member_at(to, portable_features[i]) =
            !to->portability.sType || *(VkBool32 *)member_at(from, portable_features[i]);
    return SLF_OK;
}

static bool is_offered(const char *name, const VkExtensionProperties *offered, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (!strcmp(offered[i].extensionName, name))
            return true;
    return false;
}

#define LOAD(name) \
    PFN_##name name = (PFN_##name)handles->get_instance_proc_addr(handles->instance, #name)

slf_status slf_vulkan_choose_features(const slf_allocator *allocator,
                                      const slf_vulkan_handles *handles, slf_vulkan_level level,
                                      slf_vulkan_features *features, slf_error *error) {
    LOAD(vkGetPhysicalDeviceProperties);
    LOAD(vkGetPhysicalDeviceFeatures2);
    LOAD(vkEnumerateDeviceExtensionProperties);
    VkPhysicalDevice physical = handles->physical_device;
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(physical, &properties);
    if (properties.apiVersion < VK_API_VERSION_1_3 || !vkGetPhysicalDeviceFeatures2)
        return slf_fail(error, SLF_ERROR_HOST, "%s lacks Vulkan 1.3", properties.deviceName);

    uint32_t count = 0;
    TRY(slf_vk_check(vkEnumerateDeviceExtensionProperties(physical, NULL, &count, NULL),
                     "listing extensions", error));
    VkExtensionProperties *offered = slf_allocate_zeroed(allocator, count + 1, sizeof *offered);
    if (!offered)
        return fail_for_memory(error);
    VkResult listed = vkEnumerateDeviceExtensionProperties(physical, NULL, &count, offered);
    slf_vulkan_features supported = {0};
    *features = supported;
    for (const feature_group *group = groups; group < groups + COUNT_OF(groups); group++) {
        // A device that offers the portability subset cannot be made without it.
        bool allowed = level == SLF_VULKAN_EVERYTHING || group->extension == portability_subset;
        if (group->extension && (!allowed || !is_offered(group->extension, offered, count) ||
                                 (group->needs && !slf_vk_has_extension(features, group->needs))))
            continue;
        add_group(&supported, group);
        add_group(features, group);
    }
    slf_release(allocator, offered);
    TRY(slf_vk_check(listed, "listing extensions", error));
    vkGetPhysicalDeviceFeatures2(physical, &supported.core);
    return keep_used(features, &supported, level != SLF_VULKAN_REQUIRED_ONLY, error);
}

slf_status slf_vk_read_enabled_features(slf_vulkan_features *features,
                                        const VkDeviceCreateInfo *made_with, slf_error *error) {
    slf_vulkan_features enabled = {0};
    *features = enabled;
    if (made_with->pEnabledFeatures)
        enabled.core.features = *made_with->pEnabledFeatures;
    for (const feature_group *group = groups; group < groups + COUNT_OF(groups); group++) {
        if (group->extension && !is_among(group->extension, made_with->ppEnabledExtensionNames,
                                          made_with->enabledExtensionCount))
            continue;
        add_group(features, group);
        for (const VkBaseInStructure *link = made_with->pNext; link; link = link->pNext)
            if (group->size && link->sType == group->type)
                memcpy(member_at(&enabled, group->offset), link, group->size);
    }
    return keep_used(features, &enabled, true, error);
}
