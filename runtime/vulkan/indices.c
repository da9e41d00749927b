// Decides how a draw's primitives reach the device, and converts its indices for that.
#include "runtime/formats/table.h"
#include "runtime/vulkan/renderer.h"

static bool is_list(unsigned topology) {
    return slf_assembled_topology(&(slf_primitive_assembly){.topology = (uint8_t)topology}) ==
           topology;
}

static bool needs_assembly(const slf_vulkan *vk, const slf_draw *draw) {
    return draw->topology >= SLF_TOPOLOGY_LINE_LOOP ||
           (vk->geometry.index_style & STYLE_PROVOKES_LAST && !vk->pipelines.can_provoke_last) ||
           (draw->index_format && draw->restarts && is_list(draw->topology)) ||
           (draw->topology == SLF_TOPOLOGY_TRIANGLE_FAN && !portable_features(vk)->triangleFans);
}

static slf_primitive_assembly assembly_of(const slf_vulkan *vk, const slf_draw *draw) {
    bool provokes_last = vk->geometry.index_style & STYLE_PROVOKES_LAST;
    return (slf_primitive_assembly){draw->topology, draw->patch_vertices, provokes_last,
                                    provokes_last && vk->pipelines.can_provoke_last,
                                    vk->geometry.index_style & STYLE_OUTLINES};
}

// Before anything is read or allocated.
static slf_status check_count(slf_vulkan *vk, const slf_draw *draw) {
    const slf_primitive_assembly assembly = assembly_of(vk, draw);
    uint64_t most =
        needs_assembly(vk, draw) ? slf_assembled_count(&assembly, draw->count) : draw->count;
    if (most * sizeof(uint32_t) > MOST_CONVERTED_BYTES)
        return FAIL(vk, SLF_ERROR_LIMIT, "a draw needs %llu indices, and the limit is %u",
                    (unsigned long long)most, (unsigned)(MOST_CONVERTED_BYTES / sizeof(uint32_t)));
    return SLF_OK;
}

// Converted indices go into a buffer that keeps them, or else into staging memory.
static slf_status place_indices(slf_vulkan *vk, guest_buffer *buffer, uint64_t most,
                                uint8_t **bytes, draw_indices *result) {
    staging place;
    if (buffer) {
        TRY(slf_vk_refill_buffer(vk, buffer, most * result->size, &place.bytes));
        place.buffer = buffer->storage->slice.buffer;
        place.offset = buffer->storage->slice.offset;
    } else {
        TRY(take_staging(vk, most * result->size, sizeof(uint32_t), &place));
    }
    *bytes = place.bytes;
    result->buffer = place.buffer;
    result->first = (uint32_t)(place.offset / result->size);
    return SLF_OK;
}

static slf_status check_range(slf_vulkan *vk, guest_buffer *buffer, slf_index_range range) {
    if (range.highest <= limits_of(vk)->maxDrawIndexedIndexValue)
        return SLF_OK;
    if (buffer)
        buffer->resource.hollow = true; // So that the next draw of it comes here too.
    return host_lacks(vk, "indices this high");
}

// `data` is NULL for a draw without indices.
static slf_status convert(slf_vulkan *vk, const slf_draw *draw, const void *data,
                          guest_buffer *buffer, draw_indices *result) {
    const slf_indices source = {data, draw->index_format, data && draw->restarts,
                                draw->restart_index, draw->count};
    uint8_t *to;
    if (!needs_assembly(vk, draw)) {
        // In 16 bits, a true index of 65535 would pass for a restart.
        unsigned size = slf_format_row(source.format)->block_bytes;
        bool is_wide =
            size == 4 || (size == 2 && source.restarts && source.restart_index != UINT16_MAX);
        *result = (draw_indices){(slf_topology)draw->topology, source.restarts,
                                 .count = source.count, .size = is_wide ? 4 : 2};
        TRY(place_indices(vk, buffer, source.count, &to, result));
        result->range = slf_convert_indices(to, result->size, &source);
        return check_range(vk, buffer, result->range);
    }
    const slf_primitive_assembly assembly = assembly_of(vk, draw);
    uint32_t *wide = NULL;
    *result = (draw_indices){slf_assembled_topology(&assembly), .range = {0, source.count - 1},
                             .size = sizeof *wide};
    if (data) {
        wide = scratch_memory(vk, 0, (uint64_t)source.count * sizeof *wide);
        if (!wide)
            return out_of_memory(vk);
        result->range = slf_convert_indices(wide, sizeof *wide, &source);
    }
    TRY(place_indices(vk, buffer, slf_assembled_count(&assembly, source.count), &to, result));
    result->count =
        (uint32_t)slf_assemble_primitives((uint32_t *)to, wide, source.count, &assembly);
    return check_range(vk, buffer, result->range);
}

static NEVER_INLINE slf_status gather_unkept(slf_vulkan *vk, const slf_draw *draw,
                                             const draw_indices **result) {
    draw_indices *indices = &vk->geometry.unkept_indices;
    *result = indices;
    if (!draw->index_format && !needs_assembly(vk, draw)) {
        *indices = (draw_indices){(slf_topology)draw->topology, .range = {0, draw->count - 1},
                                  .count = draw->count};
        return SLF_OK;
    }
    TRY(check_count(vk, draw));
    return convert(vk, draw, draw->index_format ? draw->indices.bytes : NULL, NULL, indices);
}

// All that the conversion depends on.
ALWAYS_INLINE buffer_key key_of(const slf_vulkan *vk, const slf_draw *draw) {
    uint64_t restart = draw->restarts ? draw->restart_index : 0;
    uint32_t kind =
        (uint32_t)draw->index_format << 16 | (uint32_t)draw->patch_vertices << 8 | draw->topology;
    uint64_t style = 2 * vk->geometry.index_style + draw->restarts;
    return (buffer_key){draw->indices.address,
                        BUFFER_OF_INDICES,
                        {restart << 32 | draw->count, style << 32 | kind}};
}

// `buffer` is NULL if there is none yet.
static NEVER_INLINE slf_status refresh(slf_vulkan *vk, const slf_draw *draw, guest_buffer *buffer,
                                       const draw_indices **result) {
    if (!buffer) {
        const buffer_key key = key_of(vk, draw);
        uint64_t size = (uint64_t)draw->count * slf_format_row(draw->index_format)->block_bytes;
        TRY(check_count(vk, draw));
        TRY(slf_vk_add_buffer(vk, &key, size, &buffer));
    }
    if (is_stale(&buffer->resource)) {
        slf_mirror_contents guest;
        TRY(slf_vk_read_guest(vk, &buffer->resource, &guest));
        TRY(convert(vk, draw, guest.bytes, buffer, &buffer->indices));
    }
    mark_used(vk, &buffer->resource);
    *result = &buffer->indices;
    return SLF_OK;
}

slf_status slf_vk_gather_indices(slf_vulkan *vk, const slf_draw *draw,
                                 const draw_indices **result) {
    if (!draw->index_format || draw->indices.bytes)
        return gather_unkept(vk, draw, result);
    guest_buffer *buffer = find_buffer(&vk->resources, key_of(vk, draw));
    if (UNLIKELY(!buffer || !is_current(&buffer->resource)))
        return refresh(vk, draw, buffer, result);
    mark_used(vk, &buffer->resource);
    *result = &buffer->indices;
    return SLF_OK;
}
