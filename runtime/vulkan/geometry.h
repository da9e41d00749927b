// A draw's vertices and indices, in forms that the device can fetch.
#ifndef RUNTIME_VULKAN_GEOMETRY_H
#define RUNTIME_VULKAN_GEOMETRY_H

#include "runtime/building.h"
#include "runtime/vulkan/buffer.h"

// The most that one draw's indices, or one stream of its vertices, may be converted into.
enum { MOST_CONVERTED_BYTES = 128 << 20 };

typedef struct stream_plan {
    uint32_t extent; // The bytes of an element that its attributes reach. 0 if it has none.
    uint32_t host_extent;
    bool converts;          // Into tight elements of formats that the device has.
    bool repeats;           // Each element is repeated, because the device has no divisors.
    uint64_t conversion[2]; // A hash of all that shapes the converted bytes.
} stream_plan;

// How one vertex layout is fed to the device.
typedef struct vertex_plan {
    slf_vertex_layout guest; // The key, as far as its attributes go.
    bool is_complete, has_instances;
    stream_plan streams[SLF_MAX_VERTEX_STREAMS];
    slf_format stored[SLF_MAX_VERTEX_ATTRIBUTES];
    VkVertexInputBindingDescription2EXT bindings[SLF_MAX_VERTEX_STREAMS];
    VkVertexInputAttributeDescription2EXT attributes[SLF_MAX_VERTEX_ATTRIBUTES];
} vertex_plan;

// What a draw's shaders and state ask of its indices.
enum { STYLE_PROVOKES_LAST = 1 << 0, STYLE_OUTLINES = 1 << 1 };

typedef struct geometry_state {
    uint32_t index_style;
    draw_indices unkept_indices; // Of a draw that has none in guest memory.
    const vertex_plan *plan;
    uint64_t vertices; // The streams in hand have so many.
    bool needs_binding;
    VkBuffer buffers[SLF_MAX_VERTEX_STREAMS];
    VkDeviceSize offsets[SLF_MAX_VERTEX_STREAMS], sizes[SLF_MAX_VERTEX_STREAMS];
} geometry_state;

slf_status slf_vk_plan_vertices(slf_vulkan *vk, const slf_vertex_layout *layout,
                                const vertex_plan **result);

// Brings the streams up to date, for at least the first `vertices`.
slf_status slf_vk_gather_vertices(slf_vulkan *vk, const slf_draw *draw, uint64_t vertices);

// ---- indices.c

// In the style in hand. The result is good until the next call.
slf_status slf_vk_gather_indices(slf_vulkan *vk, const slf_draw *draw, const draw_indices **result);

#endif
