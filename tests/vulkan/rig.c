#include "tests/vulkan/rig.h"

#include "runtime/vulkan/device.h"

#include <stdlib.h>

static const uint32_t pass_words[] = {
#include "test_shaders/pass.inc"
};
static const uint32_t capture_words[] = {
#include "test_shaders/capture.inc"
};
static const uint32_t tint_words[] = {
#include "test_shaders/tint.inc"
};
static const uint32_t sample_words[] = {
#include "test_shaders/sample.inc"
};
static const uint32_t filter_words[] = {
#include "test_shaders/filter.inc"
};
static const uint32_t double_words[] = {
#include "test_shaders/double.inc"
};
static const uint32_t paint_words[] = {
#include "test_shaders/paint.inc"
};

static const uint32_t indirect_words[] = {
#include "test_shaders/indirect.inc"
};

static const slf_port flat_port = {.component_count = 4, .flags = SLF_PORT_FLAT};
static const slf_port captured_port = {.component_count = 4, .flags = SLF_PORT_CAPTURED};
static const slf_resource fragment_resources[] = {
    {.kind = SLF_RESOURCE_UNIFORM_BUFFER, .size = 16},
    {.kind = SLF_RESOURCE_TEXTURE, .role = SLF_ROLE_UNIT, .binding = 1}};
static const slf_resource written_buffer = {.kind = SLF_RESOURCE_STORAGE_BUFFER,
                                            .flags = SLF_RESOURCE_WRITTEN};
static const slf_resource written_image = {.kind = SLF_RESOURCE_IMAGE,
                                           .flags = SLF_RESOURCE_WRITTEN};

static const slf_resource indirect_resources[] = {
    {.kind = SLF_RESOURCE_STORAGE_BUFFER, .role = SLF_ROLE_RANGES, .flags = SLF_RESOURCE_WRITTEN},
    {.kind = SLF_RESOURCE_TEXTURE, .role = SLF_ROLE_POOL, .binding = 1}};

#define SHADER(name, number, ...)                                                        \
    const slf_shader name##_shader = {.recipe = {number, 0},                             \
                                      .key = {number, 0},                                \
                                      .translation = {.spirv = name##_words,             \
                                                      .spirv_size = sizeof name##_words, \
                                                      .reflection = {__VA_ARGS__}}}
#define FRAGMENT(count)                                                                     \
    .stage = SLF_STAGE_FRAGMENT, .input_count = 1, .inputs = &flat_port, .output_count = 1, \
    .outputs = &flat_port, .resource_count = (count), .resources = fragment_resources
#define COMPUTE(resource)                                                               \
    .stage = SLF_STAGE_COMPUTE, .flags = SLF_SHADER_WRITES_MEMORY, .resource_count = 1, \
    .resources = &(resource)

SHADER(pass, 1, .stage = SLF_STAGE_VERTEX);
SHADER(capture, 2, .features = SLF_FEATURE_TRANSFORM_FEEDBACK, .output_count = 1,
       .outputs = &captured_port);
SHADER(tint, 3, FRAGMENT(1));
SHADER(sample, 4, FRAGMENT(2));
SHADER(filter, 8, FRAGMENT(2));
SHADER(double, 5, COMPUTE(written_buffer));
SHADER(paint, 6, COMPUTE(written_image));
SHADER(indirect, 7, .stage = SLF_STAGE_COMPUTE,
       .features = SLF_FEATURE_DEVICE_ADDRESSES | SLF_FEATURE_DESCRIPTOR_INDEXING,
       .resource_count = 2, .resources = indirect_resources);

static slf_vulkan_device *shared_device;
static uint64_t messages_seen;

slf_vulkan_device *rig_device(void) {
    return shared_device;
}

static void print_complaint(void *user, const char *text) {
    (void)user;
    print_error("%.1000s\n", text);
}

int rig_run(const struct CMUnitTest *tests, size_t count) {
    int failures = 0;
    for (int level = SLF_VULKAN_EVERYTHING; level <= SLF_VULKAN_NO_EXTENSIONS; level++) {
        slf_vulkan_device_options options = {.level = (slf_vulkan_level)level,
                                             .validate = !getenv("SHADELIFT_NO_VALIDATION"),
                                             .validation_message = print_complaint};
        slf_error error;
        if (slf_vulkan_device_create(&options, &shared_device, &error) != SLF_OK) {
            print_error("%s\n", error.message);
            return 1;
        }
        messages_seen = 0;
        failures += _cmocka_run_group_tests(level ? "no extensions" : "everything", tests, count,
                                            NULL, NULL);
        slf_vulkan_device_destroy(shared_device);
    }
    return failures;
}

static void *map(void *user, slf_address address, slf_access access, uint64_t *size) {
    (void)access;
    uint64_t offset = slf_address_offset(address);
    *size = MEMORY_SIZE - offset;
    return offset < MEMORY_SIZE ? ((rig *)user)->memory + offset : NULL;
}

static void note_skip(void *user, const slf_error *why) {
    ((rig *)user)->skipped = *why;
}

static void note_approximation(void *user, const char *why) {
    slf_buffer_format(&((rig *)user)->approximations, "%s\n", why);
}

slf_status rig_try_open(rig *test, const rig_options *options) {
    *test = (rig){.memory = calloc(MEMORY_SIZE, 1),
                  .targets = {.colors = {target_of(image_at(TARGET, SLF_R8G8B8A8))},
                              .width = SIDE,
                              .height = SIDE,
                              .layers = 1,
                              .color_count = 1},
                  .viewports = {1, {{0, 0, SIDE, SIDE, 0, 1, {0, 0, SIDE, SIDE}}}},
                  .raster = {.line_width = 1, .sample_mask = UINT16_MAX},
                  .blend.targets = {{.write_mask = SLF_WRITE_ALL}},
                  .layout = {1,
                             2,
                             {{sizeof(vertex), 0}},
                             {{0, SLF_R32G32B32A32 | SLF_FLOAT, 0, 0},
                              {16, SLF_R32G32B32A32 | SLF_FLOAT, 1, 0}}},
                  .streams = {{.size = SLF_SIZE_UNBOUNDED, .address = at(VERTICES)}},
                  .texture = {image_at(TEXTURE, SLF_R8G8B8A8),
                              {0, 1, 2, 3},
                              .level_count = 1,
                              .layer_count = 1},
                  .draw = {.stages = {[SLF_STAGE_VERTEX] = {.shader = &pass_shader},
                                      [SLF_STAGE_FRAGMENT] = {.shader = &tint_shader}},
                           .topology = SLF_TOPOLOGY_TRIANGLES,
                           .count = 3,
                           .instance_count = 1}};
    slf_status status = slf_vulkan_create(options->device ? options->device : shared_device,
                                          &options->vulkan, &test->vulkan, &test->error);
    if (status != SLF_OK)
        return status;
    slf_gpu_parameters parameters = {
        .memory = {.map = map, .user = test},
        .callbacks = {.skipped = note_skip, .approximated = note_approximation, .user = test},
        .backend = slf_vulkan_backend(test->vulkan),
        .cache = options->cache,
        .jobs = options->jobs,
        .flags = options->flags};
    return slf_gpu_create(&parameters, &test->gpu, &test->error);
}

void rig_open(rig *test, const rig_options *options) {
    assert_ok(rig_try_open(test, options ? options : &(rig_options){0}), test->error);
}

void rig_close(rig *test) {
    slf_gpu_destroy(test->gpu);
    slf_vulkan_destroy(test->vulkan);
    free(test->memory);
    slf_buffer_release(&test->approximations);
    if (!shared_device)
        return;
    uint64_t before = messages_seen;
    messages_seen = slf_vulkan_device_describe(shared_device).validation_messages;
    assert_int_equal(messages_seen, before);
}

rig rigged;
static slf_vulkan_device truth;
static VkFormatFeatureFlags2 taken_from_formats[VK_FORMAT_ASTC_12x12_SRGB_BLOCK + 1];

int rig_set_up(void **state) {
    (void)state;
    truth = *shared_device;
    rig_open(&rigged, &(rig_options){.jobs.off = true});
    return 0;
}

int rig_tear_down(void **state) {
    (void)state;
    rig_close(&rigged);
    truth.validation_messages = shared_device->validation_messages;
    *shared_device = truth;
    memset(taken_from_formats, 0, sizeof taken_from_formats);
    return 0;
}

static void describe_poorer_format(VkPhysicalDevice physical, VkFormat format,
                                   VkFormatProperties2 *head) {
    truth.api.vkGetPhysicalDeviceFormatProperties2(physical, format, head);
    ((VkFormatProperties3 *)head->pNext)->optimalTilingFeatures &= ~taken_from_formats[format];
}

void rig_take_from_format(VkFormat format, VkFormatFeatureFlags2 features) {
    shared_device->api.vkGetPhysicalDeviceFormatProperties2 = describe_poorer_format;
    taken_from_formats[format] = features;
}

static slf_run_state run_nothing(void *self, uint64_t *budget, slf_run *run) {
    (void)self, (void)budget, (void)run;
    return SLF_RUN_DONE;
}

static void abandon(void *self) {
    (void)self;
}

slf_status rig_try_sync(rig *test) {
    slf_run run;
    if (slf_gpu_submit(test->gpu, &(slf_submission){.processor = {test, run_nothing, abandon}},
                       &run) == SLF_RUN_DONE)
        return SLF_OK;
    test->error = run.fault;
    return run.fault.status;
}

void rig_sync(rig *test) {
    assert_ok(rig_try_sync(test), test->error);
}

#define BLOCK(member) slf_gpu_block(test->gpu, &test->member, sizeof test->member)

static slf_status draw_with(rig *test, slf_draw draw, const vertex *corners) {
    slf_gpu_begin_snapshot(test->gpu, &(slf_snapshot_age){0});
    slf_binding *bindings = slf_gpu_take(test->gpu, 2 * sizeof *bindings);
    slf_data *streams =
        memcpy(slf_gpu_take(test->gpu, sizeof test->streams), test->streams, sizeof test->streams);
    if (corners)
        memcpy(slf_gpu_new_data(test->gpu, streams, 3 * sizeof *corners), corners,
               3 * sizeof *corners);
    bindings[0] = bindings[1] = (slf_binding){.texture = BLOCK(texture), .sampler = BLOCK(sampler)};
    memcpy(slf_gpu_new_data(test->gpu, &bindings->data, sizeof test->tint), test->tint,
           sizeof test->tint);
    draw.targets = BLOCK(targets);
    draw.viewports = BLOCK(viewports);
    draw.raster = BLOCK(raster);
    draw.depth_stencil = BLOCK(tests);
    draw.blend = BLOCK(blend);
    draw.vertex_layout = BLOCK(layout);
    draw.vertex_streams = streams;
    draw.feedback = test->feedback.buffers[0].size ? BLOCK(feedback) : NULL;
    draw.stages[SLF_STAGE_FRAGMENT].bindings = bindings;
    test->skipped.status = SLF_OK;
    slf_status status = slf_gpu_draw(test->gpu, &draw, &test->error);
    if (test->skipped.status != SLF_OK)
        test->error = test->skipped;
    return status != SLF_OK ? status : test->skipped.status;
}

slf_status rig_try_draw(rig *test) {
    return draw_with(test, test->draw, NULL);
}

void rig_draw(rig *test) {
    assert_ok(rig_try_draw(test), test->error);
}

slf_status rig_try_cover(rig *test, float depth, float x, float y, float z, float w) {
    const vertex corners[] = {{{-1, -1, depth, 1}, {x, y, z, w}},
                              {{3, -1, depth, 1}, {x, y, z, w}},
                              {{-1, 3, depth, 1}, {x, y, z, w}}};
    return draw_with(test, test->draw, corners);
}

void rig_cover(rig *test, float depth, float x, float y, float z, float w) {
    assert_ok(rig_try_cover(test, depth, x, y, z, w), test->error);
}

void rig_emit(rig *test, slf_event event) {
    assert_ok(slf_gpu_emit(test->gpu, event, &test->error), test->error);
}

slf_status rig_try_clear(rig *test, slf_clear clear) {
    clear.targets = BLOCK(targets);
    clear.layer_count = 1;
    if (!clear.area.width)
        clear.area = (slf_rectangle){0, 0, test->targets.width, test->targets.height};
    return slf_gpu_emit(test->gpu, (slf_event){SLF_EVENT_CLEAR, .clear = &clear}, &test->error);
}

void rig_clear(rig *test, slf_clear clear) {
    assert_ok(rig_try_clear(test, clear), test->error);
}

void rig_dispatch(rig *test, const slf_shader *shader, slf_binding binding, uint32_t x,
                  uint32_t y) {
    binding.texture = BLOCK(texture);
    test->skipped.status = SLF_OK;
    rig_emit(test, (slf_event){SLF_EVENT_DISPATCH,
                               .dispatch = &(slf_dispatch){{shader, &binding}, {x, y, 1}}});
    assert_ok(test->skipped.status, test->skipped);
}
