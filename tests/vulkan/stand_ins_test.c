// What is drawn otherwise than the guest asks is told to the embedder, and nothing else is.
#include "runtime/vulkan/renderer.h"
#include "tests/vulkan/rig.h"

static slf_vulkan_features *enabled(void) {
    return &rig_device()->enabled;
}

// Draws at a place outside the texture. `part` is NULL if the draw must be exact.
static void draw_and_hear(const char *part) {
    slf_buffer_clear(&rigged.approximations);
    rig_cover(&rigged, 0, 1.5F, 0.5F, 0, 0);
    rig_sync(&rigged);
    if (part)
        assert_contains(buffer_text(&rigged.approximations), part);
    else
        assert_string_equal(buffer_text(&rigged.approximations), "");
}

static void sample_with(slf_sampler sampler) {
    rigged.draw.stages[SLF_STAGE_FRAGMENT].shader = &filter_shader;
    rigged.sampler = sampler;
}

static void sample_border(float red, float green, float blue, float alpha) {
    sample_with((slf_sampler){.border.f = {red, green, blue, alpha}, .wrap = {SLF_WRAP_BORDER}});
}

TEST(a_border_is_exact_where_a_fixed_one_has_the_channels_that_are_seen) {
    enabled()->border.customBorderColorWithoutFormat = VK_FALSE;
    sample_border(1, 1, 1, 1);
    draw_and_hear(NULL);
    assert_int_equal(pixel(&rigged, 0, 0), 0xffffffff);
    rigged.texture.image.format = SLF_R8;
    sample_border(1, 0, 0, 0);
    draw_and_hear(NULL);
    assert_int_equal(pixel(&rigged, 0, 0), 0xff0000ff);
    rigged.texture.image.format = SLF_R8G8B8A8;
    sample_border(0.2F, 0, 0, 1);
    draw_and_hear("border's colour");
    assert_int_equal(pixel(&rigged, 0, 0), 0xff000000);
}

TEST(custom_borders_are_made_again_rather_than_run_out) {
    if (!enabled()->border.customBorderColorWithoutFormat)
        skip();
    rig_device()->border_properties.maxCustomBorderColorSamplers = 4;
    for (uint32_t red = 1; red < 20; red++) {
        sample_border((float)red / 255, 0, 0, 0);
        draw_and_hear(NULL);
        assert_int_equal(pixel(&rigged, 0, 0), red);
    }
}

TEST(wrap_modes_that_vulkan_lacks) {
    sample_with((slf_sampler){.wrap = {SLF_WRAP_HALF_BORDER}});
    draw_and_hear(NULL);
    sample_with(
        (slf_sampler){.magnify = 1, .wrap = {SLF_WRAP_MIRROR_ONCE_EDGE, 0, SLF_WRAP_HALF_BORDER}});
    draw_and_hear(NULL);
    sample_with((slf_sampler){.magnify = 1, .wrap = {SLF_WRAP_HALF_BORDER}});
    draw_and_hear("half a border");
    sample_with((slf_sampler){.wrap = {SLF_WRAP_MIRROR_ONCE_BORDER}});
    draw_and_hear("ends in its edge");
    enabled()->core12.samplerMirrorClampToEdge = VK_FALSE;
    sample_with((slf_sampler){.wrap = {SLF_WRAP_MIRROR_ONCE_EDGE}});
    draw_and_hear("goes on mirroring");
}

TEST(filtering_that_the_device_lacks) {
    enabled()->core.features.samplerAnisotropy = VK_FALSE;
    sample_with((slf_sampler){.minify = 1, .anisotropy = 4});
    draw_and_hear("anisotropic");
    enabled()->portability.samplerMipLodBias = VK_FALSE;
    sample_with((slf_sampler){.lod_bias = 1});
    draw_and_hear("bias of the level");
    rig_take_from_format(VK_FORMAT_R32_SFLOAT, VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT);
    rigged.texture.image.format = SLF_R32 | SLF_FLOAT;
    sample_with((slf_sampler){0});
    draw_and_hear(NULL);
    sample_with((slf_sampler){.magnify = 1});
    draw_and_hear("nearest texel");
}

TEST(a_texture_of_the_wrong_type) {
    memset(rigged.memory + TEXTURE, 0x55, SIDE * SIDE * 4);
    sample_with((slf_sampler){0});
    rigged.texture.image.format = SLF_R8G8B8A8 | SLF_UINT;
    draw_and_hear("reads as zero");
    assert_int_equal(pixel(&rigged, 0, 0), 0);
    rigged.texture.image =
        (slf_image){at(TEXTURE), 4, 4, 4, 1, .format = SLF_R8G8B8A8, .levels = 2};
    draw_and_hear("one level");
}

TEST(a_channel_that_only_the_host_has_is_not_seen) {
    rigged.targets.colors[0].image = rigged.texture.image = image_at(TEXTURE, SLF_A8);
    rig_cover(&rigged, 0, 1, 1, 1, 1);
    rigged.targets.colors[0].image = image_at(TARGET, SLF_R8G8B8A8);
    sample_with((slf_sampler){0});
    draw_and_hear(NULL);
    assert_int_equal(pixel(&rigged, 0, 0), 0xff000000);
}

TEST(lines_that_the_device_lacks) {
    rigged.draw.topology = SLF_TOPOLOGY_LINE_STRIP;
    rigged.raster.smooth_lines = true;
    rigged.raster.stipple_factor = rigged.raster.stipple_pattern = 3;
    if (enabled()->lines.stippledSmoothLines)
        draw_and_hear(NULL);
    enabled()->lines = (VkPhysicalDeviceLineRasterizationFeaturesEXT){0};
    enabled()->core.features.wideLines = VK_FALSE;
    rigged.raster.line_width = 3;
    draw_and_hear("hard edges\nstippled lines are solid\nwide lines");
    rigged.raster.smooth_lines = false;
    draw_and_hear("device's own rule");
}

TEST(multisampled_lines_are_stippled) {
    if (!enabled()->lines.stippledRectangularLines)
        skip();
    const vertex ends[] = {{{-1, 0, 0, 1}, {1, 1, 1, 1}}, {{1, 0, 0, 1}, {1, 1, 1, 1}}};
    memcpy(rigged.memory + VERTICES, ends, sizeof ends);
    rigged.targets.samples_log2 = rigged.targets.colors[0].image.samples_log2 = 2;
    rigged.raster.line_width = 4;
    rigged.raster.stipple_factor = 1;
    rigged.raster.stipple_pattern = 0x00ff;
    rigged.draw.topology = SLF_TOPOLOGY_LINES;
    rigged.draw.count = 2;
    rig_draw(&rigged);
    rig_sync(&rigged);
    const uint32_t *middle_samples = words_at(&rigged, TARGET) + SIDE * 2 * SIDE;
    assert_int_equal(middle_samples[2 * 4], 0xffffffff);
    assert_int_equal(middle_samples[2 * 12], 0);
}

TEST(polygons_drawn_as_lines) {
    rigged.raster.front_mode = rigged.raster.back_mode = SLF_POLYGON_LINES;
    rigged.raster.cull = SLF_CULL_BACK;
    rig_cover(&rigged, 0, 0, 0, 0, 0);
    assert_null(strstr(buffer_text(&rigged.approximations), "diagonals"));
    rigged.draw.topology = SLF_TOPOLOGY_POLYGON;
    draw_and_hear("diagonals");
    rigged.raster.cull = 0;
    rigged.raster.back_mode = SLF_POLYGON_FILL;
    draw_and_hear("two polygon modes");
}

TEST(a_count_of_samples_that_the_device_lacks_still_counts_as_the_guests) {
    rig_device()->properties.limits.framebufferColorSampleCounts = 1 | 4;
    rigged.targets.samples_log2 = rigged.targets.colors[0].image.samples_log2 = 1;
    rigged.raster.counts_samples = true;
    assert_ok(slf_gpu_reset_counter(rigged.gpu, SLF_COUNTER_SAMPLES, 0, &rigged.error),
              rigged.error);
    draw_and_hear("drawn with more");
    const slf_signal count = {at(OTHER), .size = 4, .count_size = 4,
                              .counter = SLF_COUNTER_SAMPLES};
    rig_emit(&rigged, (slf_event){SLF_EVENT_REPORT, .signal = &count});
    enabled()->core.features.occlusionQueryPrecise = VK_FALSE;
    rigged.raster.ignores_samples = true;
    draw_and_hear("judged at each sample\na count of samples tells only");
    assert_int_equal(words_at(&rigged, OTHER)[0], 2 * SIDE * SIDE);
}

TEST(depths_that_the_device_clamps) {
    rigged.vulkan->draw.has_any_depth_range = false;
    rigged.viewports.each[0].far_depth = 2;
    draw_and_hear("viewport's depths");
    rigged.targets.depth = target_of(image_at(DEPTH, SLF_D32 | SLF_FLOAT));
    words_at(&rigged, DEPTH)[5] = float_bits(-1);
    draw_and_hear("depths in memory");
    enabled()->core.features.depthBiasClamp = VK_FALSE;
    rigged.raster.bias_constant = rigged.raster.bias_clamp = 1;
    draw_and_hear("bias is not clamped");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_A_RIG(a_border_is_exact_where_a_fixed_one_has_the_channels_that_are_seen),
        ON_A_RIG(custom_borders_are_made_again_rather_than_run_out),
        ON_A_RIG(wrap_modes_that_vulkan_lacks),
        ON_A_RIG(filtering_that_the_device_lacks),
        ON_A_RIG(a_texture_of_the_wrong_type),
        ON_A_RIG(a_channel_that_only_the_host_has_is_not_seen),
        ON_A_RIG(lines_that_the_device_lacks),
        ON_A_RIG(multisampled_lines_are_stippled),
        ON_A_RIG(polygons_drawn_as_lines),
        ON_A_RIG(a_count_of_samples_that_the_device_lacks_still_counts_as_the_guests),
        ON_A_RIG(depths_that_the_device_clamps),
    };
    return rig_run(tests, COUNT_OF(tests));
}
