// A device that is a subset of Vulkan, as MoltenVK's is. It is lavapipe in disguise.
#include "runtime/vulkan/renderer.h"
#include "tests/vulkan/rig.h"

static VkPhysicalDevicePortabilitySubsetFeaturesKHR *subset(void) {
    return &rig_device()->enabled.portability;
}

static VkResult offer_the_subset(VkPhysicalDevice physical, const char *layer, uint32_t *count,
                                 VkExtensionProperties *offered) {
    (void)physical, (void)layer;
    *count = 1;
    if (offered)
        *offered = (VkExtensionProperties){VK_KHR_PORTABILITY_SUBSET_EXTENSION_NAME, 1};
    return VK_SUCCESS;
}

// It is the last that was put at the head of the chain.
static void offer_only_fans(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *features) {
    VkPhysicalDevicePortabilitySubsetFeaturesKHR *offered = features->pNext;
    assert_int_equal(offered->sType, 1000163000);
    features->pNext = offered->pNext;
    vkGetPhysicalDeviceFeatures2(physical, features);
    offered->triangleFans = VK_TRUE;
}

static PFN_vkVoidFunction find_function(VkInstance instance, const char *name) {
    if (!strcmp(name, "vkEnumerateDeviceExtensionProperties"))
        return (PFN_vkVoidFunction)offer_the_subset;
    return !strcmp(name, "vkGetPhysicalDeviceFeatures2") ? (PFN_vkVoidFunction)offer_only_fans
                                                         : vkGetInstanceProcAddr(instance, name);
}

TEST(every_level_enables_what_the_subset_offers) {
    assert_true(subset()->pointPolygons && !subset()->sType);
    slf_vulkan_handles handles = rig_device()->handles;
    handles.get_instance_proc_addr = find_function;
    slf_vulkan_features chosen, read_back;
    slf_error error;
    assert_ok(slf_vulkan_choose_features(NULL, &handles, SLF_VULKAN_REQUIRED_ONLY, &chosen, &error),
              error);
    assert_ptr_equal(chosen.core.pNext, &chosen.portability);
    assert_string_equal(chosen.extensions[0], "VK_KHR_portability_subset");
    const VkDeviceCreateInfo info = {.pNext = &chosen.core,
                                     .enabledExtensionCount = chosen.extension_count,
                                     .ppEnabledExtensionNames = chosen.extensions};
    assert_ok(slf_vk_read_enabled_features(&read_back, &info, &error), error);
    assert_true(read_back.portability.triangleFans && !read_back.portability.pointPolygons);
}

// The state in hand is refused by name without the feature, and drawn with it.
static void check_needs(VkBool32 *feature, const char *name) {
    *feature = VK_FALSE;
    assert_skipped(rig_try_cover(&rigged, 0, 0, 0, 0, 0), name);
    *feature = VK_TRUE;
    rig_cover(&rigged, 0, 0, 0, 0, 0);
}

#define assert_needs(feature) check_needs(&subset()->feature, #feature)

TEST(state_outside_the_subset_is_refused_by_name) {
    rigged.blend.targets[0] = (slf_target_blend){true, .color_target = SLF_FACTOR_CONSTANT_ALPHA,
                                                 .write_mask = SLF_WRITE_ALL};
    assert_needs(constantAlphaColorBlendFactors);
    rigged.tests = (slf_depth_stencil){.front.reference = 1, .tests_stencil = true};
    assert_needs(separateStencilMaskRef);
    rigged.raster.front_mode = rigged.raster.back_mode = SLF_POLYGON_POINTS;
    assert_needs(pointPolygons);
    rigged.draw.stages[SLF_STAGE_FRAGMENT].shader = &sample_shader;
    rigged.texture.swizzle[0] = SLF_SWIZZLE_BLUE;
    assert_needs(imageViewFormatSwizzle);
    rigged.targets.colors[0].image = image_at(OTHER, SLF_R8G8B8A8);
    rigged.targets.colors[0].image.layers = 2;
    rigged.targets.samples_log2 = rigged.targets.colors[0].image.samples_log2 = 2;
    assert_needs(multisampleArrayImage);
}

TEST(a_3d_target_and_a_comparing_sampler_are_refused) {
    subset()->imageView2DOn3DImage = subset()->mutableComparisonSamplers = VK_FALSE;
    rigged.targets.colors[0].image.depth = 2;
    assert_skipped(rig_try_cover(&rigged, 0, 0, 0, 0, 0), "cannot write");
    const slf_sampler *comparing =
        slf_gpu_block(rigged.gpu, &(slf_sampler){.compares = true}, sizeof *comparing);
    VkSampler made;
    assert_int_equal(slf_vk_get_sampler(rigged.vulkan, NULL, comparing, NULL, NULL, &made),
                     SLF_ERROR_HOST);
    assert_contains(rigged.vulkan->error.message, "mutableComparisonSamplers");
}

static void check_refused(const slf_shader *shader, const char *name) {
    const slf_shader *shaders[SLF_STAGE_COUNT] = {0};
    shaders[shader->translation.reflection.stage] = shader;
    const program *made;
    assert_int_equal(slf_vk_get_program(rigged.vulkan, shaders, &made), SLF_ERROR_HOST);
    assert_contains(rigged.vulkan->error.message, name);
}

TEST(shaders_outside_the_subset_are_refused_by_name) {
    // A header, and then the capabilities Shader and InterpolationFunction.
    static const uint32_t words[] = {0x07230203, 0x10300, 0, 1, 0, 0x20011, 1, 0x20011, 52};
    static const slf_shader interpolating = {
        .translation = {words, sizeof words, .reflection.stage = SLF_STAGE_FRAGMENT}};
    static const slf_shader isolines = {
        .translation.reflection = {.stage = SLF_STAGE_TESSELLATION_EVALUATION,
                                   .execution = {SLF_PRIMITIVE_LINES, SLF_PRIMITIVE_POINTS}}};
    subset()->shaderSampleRateInterpolationFunctions = subset()->tessellationPointMode = VK_FALSE;
    rig_cover(&rigged, 0, 0, 0, 0, 0);
    check_refused(&interpolating, "shaderSampleRateInterpolationFunctions");
    check_refused(&isolines, "tessellationPointMode");
    subset()->tessellationIsolines = VK_FALSE;
    check_refused(&isolines, "tessellationIsolines");
}

static void check_stream(uint32_t stride, slf_format format, uint32_t host_stride,
                         uint32_t wanted) {
    rigged.layout.streams[1].stride = stride;
    rigged.layout.attributes[1].format = format;
    rig_draw(&rigged);
    rig_sync(&rigged);
    assert_int_equal(rigged.vulkan->geometry.plan->bindings[1].stride, host_stride);
    assert_int_equal(rigged.vulkan->draw.recorded.topology, SLF_TOPOLOGY_TRIANGLES);
    assert_int_equal(pixel(&rigged, 3, 3), wanted);
}

TEST(fans_and_strides_outside_the_subset_are_converted) {
    subset()->triangleFans = subset()->vertexAttributeAccessBeyondStride = VK_FALSE;
    rig_device()->portability_properties.minVertexInputBindingStrideAlignment = 4;
    const float corners[3][4] = {{-1, -1, 0, 1}, {3, -1, 0, 1}, {-1, 3, 0, 1}};
    memcpy(rigged.memory + VERTICES, corners, sizeof corners);
    for (uint8_t i = 0; i < 32; i++)
        rigged.memory[OTHER + i] = i + 1;
    rigged.layout = (slf_vertex_layout){
        2, 2, {{16, 0}}, {{0, SLF_R32G32B32A32 | SLF_FLOAT, 0, 0}, {.location = 1, .stream = 1}}};
    rigged.streams[1] = (slf_data){.size = SLF_SIZE_UNBOUNDED, .address = at(OTHER)};
    rigged.draw.topology = SLF_TOPOLOGY_TRIANGLE_FAN; // Its second vertex provokes.
    rigged.draw.first_instance = rigged.draw.instance_count = 2;
    check_stream(2, SLF_R8G8, 4, 0xff000403);
    check_stream(0, SLF_R8G8, 4, 0xff000201);
    check_stream(4, SLF_R16G16B16A16, 8, 0x0c0a0806);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_A_RIG(every_level_enables_what_the_subset_offers),
        ON_A_RIG(state_outside_the_subset_is_refused_by_name),
        ON_A_RIG(a_3d_target_and_a_comparing_sampler_are_refused),
        ON_A_RIG(shaders_outside_the_subset_are_refused_by_name),
        ON_A_RIG(fans_and_strides_outside_the_subset_are_converted),
    };
    return rig_run(tests, COUNT_OF(tests));
}
