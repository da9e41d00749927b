// Draws and dispatches. Each first gathers all that it needs, which may upload, copy or even
// submit, and only then records. Both steps redo only what has changed since the last draw.
#ifndef RUNTIME_VULKAN_DRAW_H
#define RUNTIME_VULKAN_DRAW_H

#include "runtime/vulkan/pipeline.h"
#include "runtime/vulkan/query.h"

// What the command buffer has been told.
typedef struct recorded_state {
    bool is_known;
    VkPipeline pipeline;
    VkPipelineLayout layout;
    const vertex_plan *vertices;
    slf_raster raster;
    slf_depth_stencil tests;
    output_key output;
    float blend_constant[4];
    slf_topology topology;
    bool restarts;
    VkBuffer index_buffer;
    uint32_t index_size;
} recorded_state;

typedef struct draw_state {
    bool has_any_depth_range;
    // A draw that differs from the last only in its data needs nothing but that data bound.
    bool is_repeatable;
    uint8_t guest_topology, patch_vertices; // Of the last draw.
    // The draw in hand depends on something that no SLF_CHANGED_* follows.
    bool is_volatile;
    pipeline_key key;
    const pipeline *pipeline; // NULL when the key has changed.
    feedback_buffers feedback;
    recorded_state recorded;
} draw_state;

slf_status slf_vk_draw(slf_vulkan *vk, const slf_draw *draw);
slf_status slf_vk_dispatch(slf_vulkan *vk, const slf_dispatch *dispatch);

// ---- draw_key.c

// The list that stands for a topology in a pipeline's key.
static inline uint8_t topology_class(slf_topology topology) {
    static const uint8_t lists[SLF_TOPOLOGY_PATCHES + 1] = {SLF_TOPOLOGY_POINTS,
                                                            SLF_TOPOLOGY_LINES,
                                                            SLF_TOPOLOGY_LINES,
                                                            SLF_TOPOLOGY_TRIANGLES,
                                                            SLF_TOPOLOGY_TRIANGLES,
                                                            SLF_TOPOLOGY_TRIANGLES,
                                                            SLF_TOPOLOGY_LINES_ADJACENCY,
                                                            SLF_TOPOLOGY_LINES_ADJACENCY,
                                                            SLF_TOPOLOGY_TRIANGLES_ADJACENCY,
                                                            SLF_TOPOLOGY_TRIANGLES_ADJACENCY,
                                                            SLF_TOPOLOGY_PATCHES};
    return lists[topology];
}

// Brings the pipeline's key up to date, once the programs and targets are found. Another class of
// topology counts as SLF_CHANGED_RASTER.
slf_status slf_vk_update_key(slf_vulkan *vk, const slf_draw *draw, slf_topology topology,
                             uint32_t changed);

// Whether any result depends on which vertex provokes, and the guest says the last.
static inline bool needs_last_vertex(const pipeline_key *key, const slf_draw *draw) {
    return draw->raster->provokes_last && (key->programs[SET_OF_FRAGMENT]->has_flat_inputs ||
                                           key->programs[SET_OF_GEOMETRY]->captured_buffers ||
                                           draw->stages[SLF_STAGE_GEOMETRY].shader);
}

// Whether those reach the rasteriser, or polygons that it draws as them.
bool slf_vk_draws_points(const pipeline_key *key);
bool slf_vk_draws_lines(const pipeline_key *key);

// Checks that the device can run the state. Warm-up calls it on keys from a file.
slf_status slf_vk_check_key(slf_vulkan *vk, const pipeline_key *key);

// ---- stand_ins.c

// Tells the embedder where the device will not rasterise as the draw asks. Its key is up to date.
void slf_vk_report_stand_ins(const slf_vulkan *vk, const slf_draw *draw);

// ---- dynamic_state.c

typedef struct draw_settings {
    const pipeline_key *key;
    const pipeline *pipeline;
    const slf_viewports *viewports;
    const slf_raster *raster;
    const slf_depth_stencil *tests;
    const float *blend_constant;
    slf_topology topology;
    bool restarts;
} draw_settings;

// Fails if the device cannot take the dynamic state that has changed.
slf_status slf_vk_check_settings(slf_vulkan *vk, const slf_draw *draw, uint32_t changed);

float slf_vk_host_line_width(const slf_vulkan *vk, float width);

// Binds the pipeline and sets its dynamic state, where they differ from what is recorded.
void slf_vk_record_settings(slf_vulkan *vk, const draw_settings *settings, uint32_t changed);

static inline VkRect2D rectangle_of(slf_rectangle area) {
    return (VkRect2D){{(int32_t)area.x, (int32_t)area.y}, {area.width, area.height}};
}

// Where the two faces differ and both are seen, a draw is made once for each.
static inline uint8_t polygon_mode_of(const slf_raster *raster) {
    return raster->cull & SLF_CULL_FRONT ? raster->back_mode : raster->front_mode;
}

#endif
