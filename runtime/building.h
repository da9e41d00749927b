// Small steps that every command processor takes in building its events.
#ifndef RUNTIME_BUILDING_H
#define RUNTIME_BUILDING_H

#include "base/bits.h"
#include "base/error.h"
#include "runtime/processor.h"

// Points a member of a snapshot, whose address is `member`, at the shared block with these bytes.
// After a failure it is as it was.
static inline slf_status set_block(slf_gpu *gpu, void *member, const void *state, size_t size,
                                   slf_error *error) {
    const void *block = slf_gpu_block(gpu, state, size);
    if (!block)
        return fail_for_memory(error);
    memcpy(member, &block, sizeof block);
    return SLF_OK;
}

// Makes `data` hold a copy of these bytes.
static inline slf_status hold_by_value(slf_gpu *gpu, slf_data *data, const void *bytes, size_t size,
                                       slf_error *error) {
    void *copy = slf_gpu_new_data(gpu, data, size);
    if (!copy)
        return fail_for_memory(error);
    memcpy(copy, bytes, size);
    return SLF_OK;
}

// These two blocks end after their last item.
static inline size_t layout_size(const slf_vertex_layout *layout) {
    return offsetof(slf_vertex_layout, attributes) +
           layout->attribute_count * sizeof *layout->attributes;
}

static inline size_t viewports_size(const slf_viewports *viewports) {
    return offsetof(slf_viewports, each) + viewports->count * sizeof *viewports->each;
}

// All zero if they share nothing.
static inline slf_rectangle intersection(slf_rectangle a, slf_rectangle b) {
    uint32_t x = MAX(a.x, b.x), right = MIN(a.x + a.width, b.x + b.width);
    uint32_t y = MAX(a.y, b.y), bottom = MIN(a.y + a.height, b.y + b.height);
    return x < right && y < bottom ? (slf_rectangle){x, y, right - x, bottom - y}
                                   : (slf_rectangle){0};
}

// Of a vertex attribute with 1 to 4 components, each of 1, 2 or 4 bytes.
static inline slf_format vector_channels(uint32_t size_log2, uint32_t components) {
    static const slf_format channels[3][4] = {
        {SLF_R8, SLF_R8G8, SLF_R8G8B8, SLF_R8G8B8A8},
        {SLF_R16, SLF_R16G16, SLF_R16G16B16, SLF_R16G16B16A16},
        {SLF_R32, SLF_R32G32, SLF_R32G32B32, SLF_R32G32B32A32}};
    return channels[size_log2][components - 1];
}

// One level of one layer, in rows.
static inline slf_image pitch_image(slf_address address, slf_format format, uint32_t width,
                                    uint32_t height, uint32_t pitch) {
    return (slf_image){.address = address,
                       .width = width,
                       .height = height,
                       .depth = 1,
                       .layers = 1,
                       .pitch = pitch,
                       .format = format,
                       .tiling = SLF_TILING_PITCH,
                       .levels = 1};
}

#endif
