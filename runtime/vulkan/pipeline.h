// Pipelines. What the device can set dynamically is left out of the key. Where it has pipeline
// libraries, each program is compiled once, and a new combination is only linked.
#ifndef RUNTIME_VULKAN_PIPELINE_H
#define RUNTIME_VULKAN_PIPELINE_H

#include "base/bits.h"
#include "base/jobs.h"
#include "base/thread.h"
#include "runtime/vulkan/geometry.h"
#include "runtime/vulkan/intern.h"
#include "runtime/vulkan/program.h"

// The four libraries, with the numbers of VkGraphicsPipelineLibraryFlagBitsEXT.
enum {
    PART_INPUT = 1 << 0,
    PART_GEOMETRY = 1 << 1,
    PART_FRAGMENT = 1 << 2,
    PART_OUTPUT = 1 << 3,
    PART_COUNT = 4,
    PARTS_ALL = (1 << PART_COUNT) - 1,
    PART_COMPUTE = 1 << PART_COUNT
};

// Caches store these four structs, so they hold nothing of the host, and have no padding.
typedef struct input_key {
    uint8_t topology; // The list of its class: the rest is dynamic.
    uint8_t reserved[3];
} input_key;

// With the numbers of VkLineRasterizationModeEXT.
typedef enum line_mode { LINES_ANY, LINES_RECTANGULAR, LINES_STEPPED, LINES_SMOOTH } line_mode;

typedef struct raster_key {
    uint16_t stipple_pattern, stipple_factor;
    uint8_t patch_vertices, polygon_mode;
    uint8_t clamps_depth, provokes_last;
    uint8_t line_mode; // line_mode
    uint8_t reserved[3];
} raster_key;

enum { SIXTEENTHS = 16, MOST_STIPPLE_FACTOR = 256 };

typedef struct samples_key {
    uint16_t masked_out;
    uint8_t count_log2;
    uint8_t shaded_sixteenths;
    uint8_t alpha_to_coverage, alpha_to_one;
    uint8_t has_no_targets; // A device may then offer other counts.
    uint8_t reserved;
} samples_key;

typedef struct output_key {
    slf_format colors[SLF_MAX_COLOR_TARGETS], depth;
    uint8_t color_count;
    uint8_t uses_logic, logic_operation;
    uint8_t reserved[3];
    slf_target_blend blends[SLF_MAX_COLOR_TARGETS];
} output_key;

static inline uint8_t highest_factor(const slf_target_blend *blend) {
    uint8_t of_color = MAX(blend->color_source, blend->color_target);
    uint8_t of_alpha = MAX(blend->alpha_source, blend->alpha_target);
    return MAX(of_color, of_alpha);
}

typedef struct fixed_state {
    input_key input;
    raster_key raster;
    samples_key samples;
    output_key output;
} fixed_state;

typedef struct pipeline_key {
    const program *programs[SET_COUNT];
    const vertex_plan *vertices;
    size_t parts;
    fixed_state fixed;
} pipeline_key;

// NULL for a stage that is off.
static inline const slf_shader *shader_in(const pipeline_key *key, unsigned stage) {
    const program *owner = key->programs[set_of_stage(stage)];
    return owner ? owner->shaders[stage] : NULL;
}

typedef enum pipeline_stage { PIPELINE_NEW, PIPELINE_STARTED, PIPELINE_FINISHED } pipeline_stage;

typedef struct pipeline {
    pipeline_key key;
    slf_vulkan *vk;
    struct pipeline *libraries[PART_COUNT];
    const pipeline_layout *layout; // NULL in a library without shaders.
    pipeline_stage stage;
    bool is_described; // The cache has been told of it.
    uint8_t crashes;   // Earlier runs that ended while it compiled, or IS_PROVEN.
    slf_job job;
    // The job's, until it has finished.
    VkPipeline handle;
    VkResult result;
} pipeline;

// What counts towards the budget. An object may use those of later kinds, and a pipeline its
// libraries.
enum { PIPELINES, PIPELINE_LAYOUTS, PROGRAMS, SET_LAYOUTS, VERTEX_PLANS, PIPELINE_TABLES };

typedef struct pipeline_state {
    intern_table tables[PIPELINE_TABLES];
    uint64_t cost_after_eviction;
    uint64_t evictions; // A memo of a vertex plan is good until this changes.
    slf_job_queue *jobs;
    VkPipelineCache driver_cache;
    slf_job saving;
    uint64_t compiled, compiled_when_saved;
    bool has_dynamic_vertices, has_dynamic_blend, has_dynamic_raster;
    bool uses_libraries, can_provoke_last;
} pipeline_state;

slf_status slf_vk_start_pipelines(slf_vulkan *vk);
void slf_vk_destroy_pipelines(slf_vulkan *vk);
void slf_vk_save_driver_cache_soon(slf_vulkan *vk);

// Finds the pipeline, and starts to build it if it is new. One that has crashed the driver more
// than `forgiven` times is refused.
slf_status slf_vk_request_pipeline(slf_vulkan *vk, const pipeline_key *key, unsigned forgiven,
                                   pipeline **result);
slf_status slf_vk_finish_pipeline(slf_vulkan *vk, pipeline *wanted);

// Both of those for a draw, which also records it in the cache. With `may_skip`, the result is NULL
// if it is not ready.
slf_status slf_vk_get_pipeline(slf_vulkan *vk, const pipeline_key *key, bool may_skip,
                               const pipeline **result);

// Starts the library that a shader is most likely to need.
void slf_vk_prepare_shader(slf_vulkan *vk, const slf_shader *shader);

// The line state that the device has in place of what was asked.
raster_key slf_vk_with_host_lines(const slf_vulkan_device *device, raster_key wanted);

// ---- pipeline_budget.c

bool slf_vk_pipelines_fit_budget(const slf_vulkan *vk);

// Evicts to meet the budget. Only between events, when nothing is held.
slf_status slf_vk_tidy_pipelines(slf_vulkan *vk);

// ---- pipeline_build.c

// On any thread. Its libraries, if it has any, are finished.
VkResult slf_vk_build_pipeline(const pipeline *wanted, VkPipeline *handle);

VkPipelineColorBlendAttachmentState slf_vk_blend_state(const slf_target_blend *blend);

// ---- pipeline_description.c

// Caches store it. It ends after its last vertex attribute.
typedef struct pipeline_description {
    uint32_t version, parts;
    slf_hash recipes[SLF_STAGE_COUNT]; // Zero for a stage that is off.
    fixed_state fixed;
    slf_vertex_layout vertices;
} pipeline_description;

// With `by_spirv`, shaders are named by what the driver is given. Returns the bytes in use.
slf_bytes slf_vk_describe_pipeline(const pipeline_key *key, bool by_spirv,
                                   pipeline_description *record);
void slf_vk_save_description(slf_vulkan *vk, const pipeline_key *key);

// Makes a key that the device can run from a record of the cache. SLF_ERROR_MALFORMED if no draw
// could have left it.
slf_status slf_vk_read_description(slf_vulkan *vk, slf_bytes bytes, pipeline_key *key);

// ---- driver_records.c

enum { IS_PROVEN = UINT8_MAX };

slf_status slf_vk_load_driver_cache(slf_vulkan *vk);
void slf_vk_save_driver_cache(void *self);
// Starts an empty one if it has more bytes than that. No job may be running.
slf_status slf_vk_limit_driver_cache(slf_vulkan *vk, uint64_t most);

// What this driver has done with the pipeline: a count of crashes, or IS_PROVEN. Any thread may
// call these. A count is on the disk when the call returns.
uint8_t slf_vk_read_crashes(const slf_vulkan *vk, const pipeline_key *key);
void slf_vk_write_crashes(const slf_vulkan *vk, const pipeline_key *key, uint8_t crashes);

#endif
