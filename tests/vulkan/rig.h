// Drives the Vulkan back end with events, as a console would, but with shaders written in GLSL.
#ifndef TESTS_VULKAN_RIG_H
#define TESTS_VULKAN_RIG_H

#include "runtime/processor.h"
#include "tests/support/test.h"

#include <shadelift/vulkan.h>

enum {
    SIDE = 16, // Of the default target, whose pixels are 32 bits.
    MEMORY_SIZE = 4 << 20,
    TARGET = 0x1000,
    DEPTH = 0x4000,
    TEXTURE = 0x8000,
    VERTICES = 0x10000,
    INDICES = 0x20000,
    OTHER = 0x30000
};

// tests/vulkan/shaders has their sources.
extern const slf_shader pass_shader, capture_shader, tint_shader, sample_shader, filter_shader,
    double_shader, paint_shader, indirect_shader;

typedef struct vertex {
    float position[4], value[4];
} vertex;

typedef struct rig_options {
    slf_vulkan_options vulkan;
    slf_vulkan_device *device; // NULL for the one that the tests share.
    slf_cache *cache;
    slf_jobs jobs;
    uint32_t flags;
} rig_options;

// Change the state freely: each draw makes its blocks from it.
typedef struct rig {
    slf_vulkan *vulkan;
    slf_gpu *gpu;
    uint8_t *memory;
    slf_error error, skipped;
    slf_buffer approximations; // A line for each.

    slf_targets targets;
    slf_viewports viewports;
    slf_raster raster;
    slf_depth_stencil tests;
    slf_blend blend;
    slf_vertex_layout layout;
    slf_data streams[2];
    slf_feedback feedback;
    slf_texture texture;
    slf_sampler sampler;
    float tint[4];
    slf_draw draw;
} rig;

// Runs the tests with everything that the device has, and again without extensions. Each fails if
// the validation layer speaks.
int rig_run(const struct CMUnitTest *tests, size_t count);
slf_vulkan_device *rig_device(void);

// Runs a test on `rigged`, and afterwards puts back whatever it changed in what the back end
// believes of the shared device. That is how the tests get poorer devices than the one at hand.
#define ON_A_RIG(name) cmocka_unit_test_setup_teardown(name, rig_set_up, rig_tear_down)
extern rig rigged;
int rig_set_up(void **state);
int rig_tear_down(void **state);

// Makes the shared device believe that a format lacks those features.
void rig_take_from_format(VkFormat format, VkFormatFeatureFlags2 features);

slf_status rig_try_open(rig *test, const rig_options *options);
void rig_open(rig *test, const rig_options *options); // `options` may be NULL.
void rig_close(rig *test);

// Ends a submit, so that results land and the next event sees what the CPU has written.
slf_status rig_try_sync(rig *test);
void rig_sync(rig *test);

slf_status rig_try_draw(rig *test);
void rig_draw(rig *test);
// Draws over the whole target, at that depth and with that value at each vertex.
slf_status rig_try_cover(rig *test, float depth, float x, float y, float z, float w);
void rig_cover(rig *test, float depth, float x, float y, float z, float w);

void rig_emit(rig *test, slf_event event);
slf_status rig_try_clear(rig *test, slf_clear clear);
// An empty area stands for the whole of the targets.
void rig_clear(rig *test, slf_clear clear);
void rig_dispatch(rig *test, const slf_shader *shader, slf_binding binding, uint32_t x, uint32_t y);

// The back end left out what gave this status, and said `part`.
#define assert_skipped(status, part)                 \
    do {                                             \
        assert_int_equal(status, SLF_ERROR_HOST);    \
        assert_contains(rigged.error.message, part); \
    } while (0)

static inline slf_address at(uint32_t offset) {
    return slf_address_in(SLF_SPACE_MAXWELL_GPU, offset);
}

static inline slf_image image_at(uint32_t offset, slf_format format) {
    return (slf_image){at(offset), SIDE, SIDE, 1, 1, .format = format, .levels = 1};
}

static inline slf_target target_of(slf_image image) {
    return (slf_target){image, 0, 1};
}

static inline uint32_t *words_at(const rig *test, uint32_t offset) {
    return (uint32_t *)(test->memory + offset);
}

static inline uint32_t pixel(const rig *test, uint32_t x, uint32_t y) {
    return words_at(test, TARGET)[y * SIDE + x];
}

static inline slf_gpu_stats stats(const rig *test) {
    return slf_gpu_get_stats(test->gpu);
}

#endif
