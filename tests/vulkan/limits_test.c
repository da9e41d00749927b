// Poorer devices than the one at hand, made by lowering what the back end believes of it.
#include "runtime/vulkan/renderer.h"
#include "tests/vulkan/rig.h"

static VkPhysicalDeviceLimits *limits(void) {
    return &rig_device()->properties.limits;
}

static void check_needs(const slf_reflection *shader, uint32_t *limit, uint32_t needed,
                        const char *name) {
    uint32_t before = *limit;
    *limit = needed;
    assert_ok(slf_vk_check_shader(rigged.vulkan, shader), rigged.vulkan->error);
    *limit = needed - 1;
    assert_int_equal(slf_vk_check_shader(rigged.vulkan, shader), SLF_ERROR_HOST);
    assert_contains(rigged.vulkan->error.message, name);
    *limit = before;
}

#define assert_needs(name, needed) check_needs(&shader, &limits()->name, needed, #name)
#define assert_captures(name, needed) \
    check_needs(&shader, &rig_device()->feedback_properties.name, needed, #name)

TEST(each_stage_is_held_to_its_inputs_and_outputs) {
    const slf_port in = {.location = 7, .component_count = 1};
    const slf_port out[] = {
        {.location = 2, .component_count = 3},
        {.builtin = SLF_BUILTIN_CLIP_DISTANCE, .component_count = 1, .elements = 2},
        {.location = 30, .component_count = 2, .flags = SLF_PORT_PER_PATCH}};
    slf_reflection shader = {.execution = {.invocations = 3, .output_vertices = 10},
                             .input_count = 1,
                             .inputs = &in,
                             .output_count = 2,
                             .outputs = out};
    assert_needs(maxVertexOutputComponents, 12);
    assert_needs(maxClipDistances, 2);
    shader.stage = SLF_STAGE_FRAGMENT;
    assert_needs(maxFragmentInputComponents, 32);
    assert_needs(maxFragmentOutputAttachments, 3);
    shader.stage = SLF_STAGE_GEOMETRY;
    assert_needs(maxGeometryInputComponents, 32);
    assert_needs(maxGeometryOutputComponents, 12);
    assert_needs(maxGeometryShaderInvocations, 3);
    assert_needs(maxGeometryOutputVertices, 10);
    assert_needs(maxGeometryTotalOutputComponents, 50);
    shader.stage = SLF_STAGE_TESSELLATION_EVALUATION;
    assert_needs(maxTessellationEvaluationInputComponents, 32);
    assert_needs(maxTessellationEvaluationOutputComponents, 12);
    shader.stage = SLF_STAGE_TESSELLATION_CONTROL;
    shader.output_count = 3;
    assert_needs(maxTessellationControlPerVertexInputComponents, 32);
    assert_needs(maxTessellationControlPerVertexOutputComponents, 12);
    assert_needs(maxTessellationControlPerPatchOutputComponents, 2);
    assert_needs(maxTessellationControlTotalOutputComponents, 52);
    assert_needs(maxTessellationPatchSize, 10);
}

TEST(a_work_group_is_held_to_its_size_and_memory) {
    const slf_reflection shader = {
        .stage = SLF_STAGE_COMPUTE,
        .execution = {.workgroup_size = {8, 4, 2}, .shared_words = 4096}};
    assert_needs(maxComputeWorkGroupSize[0], 8);
    assert_needs(maxComputeWorkGroupSize[1], 4);
    assert_needs(maxComputeWorkGroupSize[2], 2);
    assert_needs(maxComputeWorkGroupInvocations, 64);
    assert_needs(maxComputeSharedMemorySize, 16384);
}

TEST(a_stage_is_held_to_its_descriptors) {
    const slf_resource resources[] = {
        {.kind = SLF_RESOURCE_UNIFORM_BUFFER, .size = 20000},
        {.kind = SLF_RESOURCE_STORAGE_BUFFER},
        {.kind = SLF_RESOURCE_TEXTURE},
        {.kind = SLF_RESOURCE_TEXTURE, .dimension = SLF_DIMENSION_BUFFER},
        {.kind = SLF_RESOURCE_IMAGE}};
    const slf_reflection shader = {.stage = SLF_STAGE_FRAGMENT,
                                   .output_count = 1,
                                   .outputs = &(slf_port){.component_count = 4},
                                   .resource_count = COUNT_OF(resources),
                                   .resources = resources};
    assert_needs(maxUniformBufferRange, 20000);
    assert_needs(maxPerStageDescriptorUniformBuffers, 1);
    assert_needs(maxPerStageDescriptorStorageBuffers, 1);
    assert_needs(maxPerStageDescriptorSampledImages, 2);
    assert_needs(maxPerStageDescriptorSamplers, 1);
    assert_needs(maxPerStageDescriptorStorageImages, 1);
    assert_needs(maxFragmentCombinedOutputResources, 3);
    assert_needs(maxPerStageResources, 6);
}

TEST(captured_outputs_are_held_to_their_streams_and_buffers) {
    const slf_port out = {.component_count = 2,
                          .flags = SLF_PORT_CAPTURED,
                          .stream = 1,
                          .capture_buffer = 2,
                          .capture_offset = 100};
    const slf_reflection shader = {.stage = SLF_STAGE_GEOMETRY,
                                   .execution.capture_strides[2] = 200,
                                   .output_count = 1,
                                   .outputs = &out};
    memset(&rig_device()->feedback_properties, 0x7f, sizeof rig_device()->feedback_properties);
    check_needs(&shader, &rig_device()->enabled.feedback.geometryStreams, VK_TRUE,
                "geometryStreams");
    rig_device()->enabled.feedback.geometryStreams = VK_TRUE;
    assert_captures(maxTransformFeedbackStreams, 2);
    assert_captures(maxTransformFeedbackBuffers, 3);
    assert_captures(maxTransformFeedbackBufferDataSize, 108);
    assert_captures(maxTransformFeedbackStreamDataSize, 108);
    assert_captures(maxTransformFeedbackBufferDataStride, 200);
}

TEST(a_draw_past_a_limit_is_skipped_and_the_next_one_works) {
    limits()->maxDescriptorSetUniformBuffers = 0;
    assert_skipped(rig_try_cover(&rigged, 0, 1, 0, 0, 0), "maxDescriptorSetUniformBuffers is 0");
    limits()->maxDescriptorSetUniformBuffers = 1;

    limits()->maxFragmentDualSrcAttachments = 0;
    rigged.blend.targets[0] = (slf_target_blend){true, .color_source = SLF_FACTOR_SECOND_COLOR,
                                                 .write_mask = SLF_WRITE_ALL};
    assert_skipped(rig_try_cover(&rigged, 0, 1, 0, 0, 0), "dual-source");
    rigged.blend.targets[0] = (slf_target_blend){.write_mask = SLF_WRITE_ALL};

    limits()->maxDrawIndexedIndexValue = 2;
    memcpy(words_at(&rigged, INDICES), (uint32_t[]){0, 1, 3, 0, 1, 2}, 24);
    rigged.draw.index_format = SLF_R32;
    rigged.draw.indices = (slf_data){.size = 12, .address = at(INDICES)};
    assert_skipped(rig_try_cover(&rigged, 0, 1, 0, 0, 0), "indices this high");
    rigged.draw.indices.address += 12;
    rig_cover(&rigged, 0, 0, 1, 0, 0);
    rig_sync(&rigged);
    assert_int_equal(pixel(&rigged, 0, 0), 0xff00);
}

static uint64_t allocated_pages(void) {
    return rigged.vulkan->memory.page_count;
}

TEST(what_is_too_large_is_refused_before_the_device_allocates) {
    rig_draw(&rigged);
    const uint64_t pages = allocated_pages();
    rigged.draw.topology = SLF_TOPOLOGY_QUAD_STRIP;
    rigged.draw.count = 1 << 24;
    assert_int_equal(rig_try_draw(&rigged), SLF_ERROR_LIMIT);
    assert_contains(rigged.error.message, "indices");
    rigged.draw.topology = SLF_TOPOLOGY_TRIANGLES;

    // Each byte of 3 MiB would become four vectors.
    const slf_format widened = SLF_R32G32B32 | SLF_SNORM_CENTRED;
    rigged.layout = (slf_vertex_layout){
        1,
        4,
        {{1, 0}},
        {{0, widened, 0, 0}, {0, widened, 1, 0}, {0, widened, 2, 0}, {0, widened, 3, 0}}};
    rigged.draw.count = 3 << 20;
    assert_int_equal(rig_try_draw(&rigged), SLF_ERROR_LIMIT);
    assert_contains(rigged.error.message, "vertices");
    rigged.draw.count = 3;

    rigged.draw.stages[SLF_STAGE_FRAGMENT].shader = &sample_shader;
    rigged.texture.image.width = rigged.texture.image.height = 8192;
    assert_int_equal(rig_try_draw(&rigged), SLF_ERROR_GUEST_MEMORY);
    assert_int_equal(allocated_pages(), pages);
    assert_true(stats(&rigged).host_bytes < 1 << 20);

    const uint64_t too_much = UINT64_C(5) << 30;
    rigged.vulkan->resources.cost += too_much;
    assert_int_equal(slf_vk_check_range(rigged.vulkan, (slf_range){at(0), 4}), SLF_ERROR_LIMIT);
    rigged.vulkan->resources.cost -= too_much;
}

TEST(clears_alone_fill_a_batch) {
    for (unsigned i = 0; i <= MOST_COMMANDS; i++)
        rig_clear(&rigged, (slf_clear){.color_masks = {SLF_WRITE_ALL}});
    assert_int_equal(rigged.vulkan->batches.open->ticket, 2);
}

TEST(samplers_keep_to_their_count) {
    limits()->maxSamplerAllocationCount = 8;
    rigged.draw.stages[SLF_STAGE_FRAGMENT].shader = &sample_shader;
    for (unsigned i = 0; i < 40; i++) {
        rigged.sampler.lod_bias = (float)i / 64;
        rig_cover(&rigged, 0, 0, 0, 0, 0);
        assert_in_range(rigged.vulkan->textures.samplers.count, 1, 8);
    }
}

// Each of these textures takes an allocation of its own.
TEST(a_full_device_fails_one_draw_and_is_then_emptied) {
    rigged.draw.stages[SLF_STAGE_FRAGMENT].shader = &sample_shader;
    rigged.texture.image.width = 1024;
    for (rigged.texture.image.height = 700; rigged.texture.image.height < 703;
         rigged.texture.image.height++)
        rig_cover(&rigged, 0, 0, 0, 0, 0);
    rig_sync(&rigged);
    limits()->maxMemoryAllocationCount = (uint32_t)allocated_pages();
    words_at(&rigged, TEXTURE)[0] = 0x11223344;
    assert_int_equal(rig_try_cover(&rigged, 0, 0, 0, 0, 0), SLF_ERROR_MEMORY);
    rig_cover(&rigged, 0, 0, 0, 0, 0);
    rig_sync(&rigged);
    assert_int_equal(pixel(&rigged, 0, 0), 0x11223344);
    limits()->maxMemoryAllocationCount = 4096;
    assert_int_equal(slf_vk_memory_budget(rig_device(), UINT64_MAX), UINT64_C(4) << 30);
}

TEST(shaders_assume_no_more_than_the_device_says) {
    const uint32_t denormals = SLF_FEATURE_DENORMAL_PRESERVE | SLF_FEATURE_DENORMAL_FLUSH;
    VkPhysicalDeviceVulkan12Properties *floats = &rig_device()->properties12;
    floats->shaderDenormPreserveFloat32 = floats->shaderDenormFlushToZeroFloat32 = VK_TRUE;
    floats->denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY;
    assert_int_equal(slf_vk_host_features(rig_device()) & denormals, denormals);
    floats->denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;
    assert_int_equal(slf_vk_host_features(rig_device()) & denormals, 0);

    for (unsigned narrowed = 0; narrowed < 4; narrowed++) {
        limits()->minTexelGatherOffset = narrowed & 1 ? -31 : -32;
        limits()->maxTexelGatherOffset = narrowed & 2 ? 30 : 31;
        assert_int_equal(!(slf_vk_host_features(rig_device()) & SLF_FEATURE_GATHER_OFFSETS),
                         !!narrowed);
    }
}

TEST(a_pass_with_no_target_has_sample_counts_of_its_own) {
    limits()->framebufferNoAttachmentsSampleCounts = VK_SAMPLE_COUNT_1_BIT;
    rigged.targets = (slf_targets){.width = SIDE, .height = SIDE, .layers = 1, .samples_log2 = 2};
    rigged.draw.stages[SLF_STAGE_FRAGMENT].shader = NULL;
    rigged.raster.counts_samples = true;
    assert_ok(slf_gpu_reset_counter(rigged.gpu, SLF_COUNTER_SAMPLES, 0, &rigged.error),
              rigged.error);
    rig_cover(&rigged, 0, 0, 0, 0, 0);
    const slf_signal count = {at(OTHER), .size = 4, .count_size = 4,
                              .counter = SLF_COUNTER_SAMPLES};
    rig_emit(&rigged, (slf_event){SLF_EVENT_REPORT, .signal = &count});
    rig_sync(&rigged);
    assert_int_equal(words_at(&rigged, OTHER)[0], 4 * SIDE * SIDE);
    assert_contains(buffer_text(&rigged.approximations), "drawn with fewer");
}

TEST(an_image_that_shaders_cannot_store_to_is_refused) {
    rig_take_from_format(VK_FORMAT_R8G8B8A8_UNORM,
                         VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT);
    const slf_binding image = {
        .texture = slf_gpu_block(rigged.gpu, &rigged.texture, sizeof rigged.texture)};
    rig_emit(&rigged, (slf_event){SLF_EVENT_DISPATCH,
                                  .dispatch = &(slf_dispatch){{&paint_shader, &image}, {1, 1, 1}}});
    assert_contains(rigged.skipped.message, "load or store R8G8B8A8");
}

TEST(blending_that_the_format_lacks_is_refused) {
    rig_take_from_format(VK_FORMAT_R32G32B32A32_SFLOAT,
                         VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BLEND_BIT);
    rigged.targets.colors[0].image.format = SLF_R32G32B32A32 | SLF_FLOAT;
    rig_cover(&rigged, 0, 1, 0, 0, 0);
    rigged.blend.targets[0].blends = true;
    assert_skipped(rig_try_cover(&rigged, 0, 2, 0, 0, 0), "blending");
    rig_sync(&rigged);
    assert_int_equal(pixel(&rigged, 0, 0), float_bits(1));
}

TEST(float_depth_stands_in_for_24_bits_and_loses_none) {
    rig_take_from_format(VK_FORMAT_D24_UNORM_S8_UINT, UINT64_MAX);
    uint32_t before[SIDE * SIDE], *after = words_at(&rigged, DEPTH);
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(before); i++)
        before[i] = after[i] = (uint32_t)random_next(&seed);
    rigged.targets.depth = target_of(image_at(DEPTH, SLF_D24S8));
    rigged.tests = (slf_depth_stencil){
        .tests_depth = true, .writes_depth = true, .depth_compare = SLF_COMPARE_LESS};
    rig_cover(&rigged, 0.75F, 1, 0, 0, 0);
    rig_sync(&rigged);
    assert_int_equal(rigged.vulkan->pass.surfaces[DEPTH_ATTACHMENT]->image->shape.format.format,
                     VK_FORMAT_D32_SFLOAT_S8_UINT);
    for (size_t i = 0; i < COUNT_OF(before); i++)
        assert_int_equal(after[i], (before[i] & 0xff000000) | MIN(before[i] & 0xffffff, 0xbfffff));
    assert_contains(buffer_text(&rigged.approximations), "precision of another format");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_A_RIG(each_stage_is_held_to_its_inputs_and_outputs),
        ON_A_RIG(a_work_group_is_held_to_its_size_and_memory),
        ON_A_RIG(a_stage_is_held_to_its_descriptors),
        ON_A_RIG(captured_outputs_are_held_to_their_streams_and_buffers),
        ON_A_RIG(a_draw_past_a_limit_is_skipped_and_the_next_one_works),
        ON_A_RIG(what_is_too_large_is_refused_before_the_device_allocates),
        ON_A_RIG(clears_alone_fill_a_batch),
        ON_A_RIG(samplers_keep_to_their_count),
        ON_A_RIG(a_full_device_fails_one_draw_and_is_then_emptied),
        ON_A_RIG(shaders_assume_no_more_than_the_device_says),
        ON_A_RIG(a_pass_with_no_target_has_sample_counts_of_its_own),
        ON_A_RIG(an_image_that_shaders_cannot_store_to_is_refused),
        ON_A_RIG(blending_that_the_format_lacks_is_refused),
        ON_A_RIG(float_depth_stands_in_for_24_bits_and_loses_none),
    };
    return rig_run(tests, COUNT_OF(tests));
}
