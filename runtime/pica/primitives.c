// Which vertices a draw has, and those that it leaves for the next.
//
// A strip, a fan or an unfinished triangle goes on from one draw to the next until the primitive is
// restarted. The console keeps shaded vertices for that. We draw the same vertices again.
#include "runtime/pica/pica.h"

static uint32_t immediate_count(const slf_pica *pica) {
    const immediate_vertices *immediate = &pica->immediate;
    return (uint32_t)(immediate->attributes.count - immediate->started) / pica_immediate_size(pica);
}

void slf_pica_find_vertices(const slf_pica *pica, vertex_source source, slf_draw *draw) {
    const uint32_t *registers = pica->registers;
    draw->count = source == FROM_IMMEDIATE ? immediate_count(pica) : registers[PICA_VERTEX_COUNT];
    draw->base_vertex = source == FROM_ARRAYS ? registers[PICA_FIRST_VERTEX] : 0;
    draw->index_format = 0;
    draw->indices = (slf_data){0};
    if (source != FROM_ELEMENTS)
        return;
    pica_index_buffer_fields buffer = pica_read_index_buffer(registers[PICA_INDEX_BUFFER]);
    draw->index_format = buffer.wide ? SLF_R16 : SLF_R8;
    draw->indices.size = (uint64_t)draw->count << buffer.wide;
    draw->indices.address = physical(attribute_base(pica) + buffer.offset);
}

// Lists the places, among `count` vertices that were drawn, of those that the next primitive starts
// with.
static uint32_t vertices_to_keep(const slf_pica *pica, uint32_t count, uint32_t *kept) {
    pica_assembly assembly = pica_read_primitive(pica->registers[PICA_PRIMITIVE]).assembly;
    uint32_t left = count % 3;
    if (pica->used_geometry) {
        // After a draw that was skipped, the route may be older than the registers.
        uint32_t vertices = slf_pica_geometry_vertices(pica->registers);
        left = pica->route == ROUTE_HOST_GEOMETRY && vertices ? count % vertices : 0;
    } else if (count >= 3 && (assembly == PICA_ASSEMBLY_FAN || assembly == PICA_ASSEMBLY_STRIP)) {
        // A strip's winding alternates. An empty triangle first keeps it in step.
        bool repeats = assembly == PICA_ASSEMBLY_STRIP && count % 2;
        kept[0] = kept[1] = assembly == PICA_ASSEMBLY_FAN ? 0 : count - 2;
        kept[1 + repeats] = count - 1;
        return 2U + repeats;
    }
    for (uint32_t i = 0; i < left; i++)
        kept[i] = count - left + i;
    return left;
}

// ---- From arrays

slf_status slf_pica_list_vertices(slf_pica *pica, const kept_vertices *first, slf_error *error) {
    const slf_draw *draw = &pica->draw;
    slf_indices indices = {.format = draw->index_format, .count = draw->count};
    if (draw->count > MOST_VERTICES)
        return slf_fail(error, SLF_ERROR_LIMIT, "a draw lists over %d vertices", MOST_VERTICES);
    TRY(slf_gpu_spend(pica->gpu, draw->count * sizeof(uint32_t), error));
    if (!LIST_RESERVE(pica->allocator, &pica->listed, (size_t)MOST_KEPT + draw->count))
        return fail_for_memory(error);
    uint32_t *to = pica->listed.items + first->count;
    if (draw->index_format) {
        const uint8_t *bytes;
        TRY(slf_guest_view(pica->gpu, (slf_range){draw->indices.address, draw->indices.size},
                           &bytes, error));
        indices.data = bytes;
        slf_convert_indices(to, sizeof *to, &indices);
    } else {
        for (uint32_t i = 0; i < draw->count; i++)
            to[i] = draw->base_vertex + i;
    }
    memcpy(pica->listed.items, first->numbers, first->count * sizeof *to);
    return SLF_OK;
}

slf_status slf_pica_go_on_from(slf_pica *pica, const kept_vertices *kept, slf_error *error) {
    slf_draw *draw = &pica->draw;
    TRY(slf_pica_list_vertices(pica, kept, error));
    uint32_t count = draw->count + kept->count;
    TRY(hold_by_value(pica->gpu, &draw->indices, pica->listed.items, count * sizeof(uint32_t),
                      error));
    draw->count = count;
    draw->index_format = SLF_R32;
    draw->base_vertex = 0;
    return SLF_OK;
}

// Of the last draw, which is still in the snapshot.
static slf_status number_of_vertex(slf_pica *pica, uint32_t place, uint32_t *number,
                                   slf_error *error) {
    const slf_draw *draw = &pica->draw;
    size_t size = draw->index_format == SLF_R16 ? 2 : 1;
    *number = draw->index_format == SLF_R32 ? pica->listed.items[place]
              : draw->index_format          ? 0
                                            : draw->base_vertex + place;
    if (draw->index_format != SLF_R8 && draw->index_format != SLF_R16)
        return SLF_OK;
    return slf_guest_read(pica->gpu, draw->indices.address + place * size, number, size, error);
}

slf_status slf_pica_find_kept_vertices(slf_pica *pica, vertex_source source, kept_vertices *kept,
                                       slf_error *error) {
    enum {
        SHADES_OTHERWISE =
            DIRTY_LAYOUT | DIRTY_ROUTE | DIRTY_EITHER_PROGRAM | DIRTY_UNIFORMS << VERTEX_UNIT
    };
    bool was_immediate = pica->last_source == FROM_IMMEDIATE;
    if (pica->last_source == FROM_NOWHERE || (was_immediate && source == FROM_IMMEDIATE))
        return SLF_OK;
    uint32_t count = was_immediate ? immediate_count(pica)
                                   : vertices_to_keep(pica, pica->draw.count, kept->numbers);
    if (was_immediate)
        pica->immediate.attributes.count = pica->immediate.started = 0;
    if (!count)
        return SLF_OK;
    if (was_immediate || source == FROM_IMMEDIATE || pica->dirty & SHADES_OTHERWISE ||
        pica->used_geometry != pica_uses_geometry(pica->registers)) {
        slf_gpu_approximate(pica->gpu, "a strip, fan or triangle starts afresh where its vertices' "
                                       "arrays, program or uniforms change");
        return SLF_OK;
    }
    for (uint32_t i = 0; i < count; i++)
        TRY(number_of_vertex(pica, kept->numbers[i], &kept->numbers[i], error));
    kept->count = count;
    return SLF_OK;
}

// ---- From the list

slf_status slf_pica_flush_immediate(slf_pica *pica, slf_error *error) {
    immediate_vertices *immediate = &pica->immediate;
    if (!immediate->are_due)
        return SLF_OK;
    immediate->are_due = false;
    slf_status status = slf_pica_draw(pica, FROM_IMMEDIATE, error);

    vector *items = immediate->attributes.items;
    size_t size = pica_immediate_size(pica), end = immediate->attributes.count;
    uint32_t kept[MOST_KEPT], count = vertices_to_keep(pica, immediate_count(pica), kept);
    for (size_t i = 0; i < count; i++)
        memmove(items + i * size, items + kept[i] * size, size * sizeof *items);
    memmove(items + count * size, items + end - immediate->started,
            immediate->started * sizeof *items);
    immediate->attributes.count = count * size + immediate->started;
    return status;
}
