// Makes the snapshot of a draw, and joins the instances that the stream sends one by one.
#include "runtime/maxwell/channel.h"

static const uint8_t topologies[] = {
    [B197_TOPOLOGY_POINTS] = SLF_TOPOLOGY_POINTS,
    [B197_TOPOLOGY_LINES] = SLF_TOPOLOGY_LINES,
    [B197_TOPOLOGY_LINE_LOOP] = SLF_TOPOLOGY_LINE_LOOP,
    [B197_TOPOLOGY_LINE_STRIP] = SLF_TOPOLOGY_LINE_STRIP,
    [B197_TOPOLOGY_TRIANGLES] = SLF_TOPOLOGY_TRIANGLES,
    [B197_TOPOLOGY_TRIANGLE_STRIP] = SLF_TOPOLOGY_TRIANGLE_STRIP,
    [B197_TOPOLOGY_TRIANGLE_FAN] = SLF_TOPOLOGY_TRIANGLE_FAN,
    [B197_TOPOLOGY_QUADS] = SLF_TOPOLOGY_QUADS,
    [B197_TOPOLOGY_QUAD_STRIP] = SLF_TOPOLOGY_QUAD_STRIP,
    [B197_TOPOLOGY_POLYGON] = SLF_TOPOLOGY_POLYGON,
    [B197_TOPOLOGY_LINELIST_ADJCY] = SLF_TOPOLOGY_LINES_ADJACENCY,
    [B197_TOPOLOGY_LINESTRIP_ADJCY] = SLF_TOPOLOGY_LINE_STRIP_ADJACENCY,
    [B197_TOPOLOGY_TRIANGLELIST_ADJCY] = SLF_TOPOLOGY_TRIANGLES_ADJACENCY,
    [B197_TOPOLOGY_TRIANGLESTRIP_ADJCY] = SLF_TOPOLOGY_TRIANGLE_STRIP_ADJACENCY,
    [B197_TOPOLOGY_PATCH] = SLF_TOPOLOGY_PATCHES,
};

// SET_PRIMITIVE_TOPOLOGY has BEGIN's numbers, but for these.
static slf_status read_separate_topology(channel *ch, uint32_t *topology) {
    uint32_t value = REG(REGISTERS_OF(ch), B197_SET_PRIMITIVE_TOPOLOGY);
    switch (value) {
    case B197_SEPARATE_TOPOLOGY_POINTLIST:
    case B197_SEPARATE_TOPOLOGY_LEGACY_POINTS: *topology = B197_TOPOLOGY_POINTS; break;
    case B197_SEPARATE_TOPOLOGY_LINELIST:
    case B197_SEPARATE_TOPOLOGY_LEGACY_LINELIST:
    case B197_SEPARATE_TOPOLOGY_LEGACY_INDEXEDLINELIST: *topology = B197_TOPOLOGY_LINES; break;
    case B197_SEPARATE_TOPOLOGY_LEGACY_LINESTRIP:
    case B197_SEPARATE_TOPOLOGY_LEGACY_INDEXEDLINESTRIP:
        *topology = B197_TOPOLOGY_LINE_STRIP;
        break;
    case B197_SEPARATE_TOPOLOGY_LEGACY_TRIANGLELIST:
    case B197_SEPARATE_TOPOLOGY_LEGACY_INDEXEDTRIANGLELIST:
        *topology = B197_TOPOLOGY_TRIANGLES;
        break;
    case B197_SEPARATE_TOPOLOGY_LEGACY_TRIANGLESTRIP:
    case B197_SEPARATE_TOPOLOGY_LEGACY_INDEXEDTRIANGLESTRIP:
        *topology = B197_TOPOLOGY_TRIANGLE_STRIP;
        break;
    case B197_SEPARATE_TOPOLOGY_LEGACY_TRIANGLEFAN:
    case B197_SEPARATE_TOPOLOGY_LEGACY_INDEXEDTRIANGLEFAN:
        *topology = B197_TOPOLOGY_TRIANGLE_FAN;
        break;
    default: *topology = value;
    }
    if (!b197_topology_is_valid(*topology))
        return REFUSE(ch, SLF_ERROR_UNSUPPORTED, "SET_PRIMITIVE_TOPOLOGY is 0x%x", value);
    return SLF_OK;
}

static slf_status place_indices(channel *ch, const vertex_run *run) {
    const engine *registers = REGISTERS_OF(ch);
    slf_draw *draw = &ch->graphics.draw;
    draw->count = run->count;
    draw->restarts = run->source != FROM_ARRAY && IS_ON(registers, B197_SET_DA_PRIMITIVE_RESTART);
    draw->restart_index = draw->restarts ? REG(registers, B197_SET_DA_PRIMITIVE_RESTART_INDEX) : 0;
    if (run->source == FROM_ARRAY) {
        draw->index_format = 0;
        draw->indices = (slf_data){0};
    } else if (run->source == FROM_INDEX_BUFFER) {
        slf_range range = index_range(registers, run);
        draw->index_format = index_format_of(run);
        draw->indices = (slf_data){NULL, range.size, .address = range.address};
        draw->count = (uint32_t)(range.size >> run->index_size_log2);
    } else {
        size_t size = run->count * sizeof(uint32_t);
        TRY(hold_by_value(ch->gpu, &draw->indices, ch->graphics.primitives.list.items, size,
                          ch->error));
        draw->index_format = SLF_R32;
    }
    return SLF_OK;
}

// The host's instances count from the first of a draw. So one that starts at a later instance draws
// from zero instead, with its instanced streams moved on.
static void place_vertices(channel *ch, const vertex_run *run, uint32_t instance) {
    engine *registers = REGISTERS_OF(ch);
    graphics *state = &ch->graphics;
    uint32_t base_instance = REG(registers, B197_SET_GLOBAL_BASE_INSTANCE_INDEX);
    uint32_t base_vertex = REG(registers, B197_SET_GLOBAL_BASE_VERTEX_INDEX);
    uint32_t start = run->source == FROM_ARRAY ? run->first : 0;
    uint32_t skipped_base = instance ? base_instance : 0;
    if (state->skipped_instances != instance || state->skipped_base != skipped_base)
        registers->dirty |= DIRTY_VERTEX_STREAMS;
    state->skipped_instances = instance;
    state->skipped_base = skipped_base;
    state->draw.base_vertex = base_vertex + start;
    state->draw.first_instance = base_instance - skipped_base;
    state->draw.instance_count = 1;

    bool ids_have_start =
        b197_read_set_da_output(REG(registers, B197_SET_DA_OUTPUT)).vertex_id_uses_array_start;
    uint32_t bias =
        REG(registers, B197_SET_VERTEX_ID_BASE) - base_vertex - (ids_have_start ? 0 : start);
    slf_maxwell_state *seen = &state->shader_state;
    if (seen->vertex_id_bias != bias ||
        seen->base_instance != state->draw.first_instance - instance)
        state->written_pages |= page_of_object(seen);
    seen->vertex_id_bias = bias;
    seen->base_instance = state->draw.first_instance - instance;
}

static void note_losses(channel *ch) {
    const slf_maxwell *device = ch->device;
    engine *registers = REGISTERS_OF(ch);
    graphics *state = &ch->graphics;
    uint64_t programs = *device->watch_changes + device->programs.drops;
    if (UNLIKELY(state->seen_programs != programs)) {
        registers->dirty |= DIRTY_PROGRAMS;
        state->seen_programs = programs;
    }
    if (UNLIKELY(state->seen.data != device->ages.data)) {
        registers->dirty |=
            state->seen.blocks != device->ages.blocks ? DIRTY_ALL : DIRTY_VERTEX_STREAMS;
        state->seen = device->ages;
    }
}

// What shaders are chosen for. Here and below, each step may dirty those after it.
static NEVER_INLINE slf_status update_before_shaders(channel *ch, slf_topology topology) {
    const uint32_t *dirty = &REGISTERS_OF(ch)->dirty;
    const graphics *state = &ch->graphics;
    if (*dirty & DIRTY_PROGRAMS)
        TRY(slf_gm_update_programs(ch));
    if (*dirty & DIRTY_TARGETS || (*dirty & DIRTY_DEPTH_USE && state->has_small_depth))
        TRY(slf_gm_update_targets(ch));
    if (*dirty & DIRTY_VERTEX_LAYOUT)
        slf_gm_update_attribute_classes(ch);
    if (*dirty & (DIRTY_VARIANTS | DIRTY_RASTER | DIRTY_BLEND) || topology != state->draw.topology)
        slf_gm_update_modes(ch, topology);
    if (*dirty & DIRTY_VIEWPORTS)
        TRY(slf_gm_update_viewports(ch));
    if (*dirty & (DIRTY_SHADER_STATE | DIRTY_POOLS))
        slf_gm_update_shader_state(ch);
    return SLF_OK;
}

static NEVER_INLINE slf_status update_after_shaders(channel *ch) {
    const uint32_t *dirty = &REGISTERS_OF(ch)->dirty;
    if (*dirty & DIRTY_VERTEX_LAYOUT)
        TRY(slf_gm_update_vertex_layout(ch));
    if (*dirty & DIRTY_RASTER)
        TRY(slf_gm_update_raster(ch));
    if (*dirty & DIRTY_DEPTH_STENCIL)
        TRY(slf_gm_update_depth_stencil(ch));
    if (*dirty & DIRTY_BLEND)
        TRY(slf_gm_update_blend(ch));
    if (*dirty & DIRTY_FEEDBACK)
        TRY(slf_gm_update_feedback(ch));
    return *dirty & DIRTY_SUPPORT ? slf_gm_check_support(ch) : SLF_OK;
}

// After a failure all stays dirty.
static slf_status update_snapshot(channel *ch, slf_topology topology) {
    const uint32_t seldom = DIRTY_ALL & ~(DIRTY_RANGE | DIRTY_VERTEX_STREAMS);
    uint32_t *dirty = &REGISTERS_OF(ch)->dirty;
    if (*dirty & seldom || topology != ch->graphics.draw.topology)
        TRY(update_before_shaders(ch, topology));
    TRY(slf_gm_update_shaders(ch));
    if (*dirty & seldom)
        TRY(update_after_shaders(ch));
    if (*dirty & DIRTY_VERTEX_STREAMS)
        TRY(slf_gm_update_vertex_streams(ch));
    *dirty = 0;
    return SLF_OK;
}

static slf_status prepare(channel *ch, const vertex_run *run, uint32_t instance) {

    const engine *registers = REGISTERS_OF(ch);
    graphics *state = &ch->graphics;
    uint32_t topology = run->topology;
    if (UNLIKELY(IS_ON(registers, B197_SET_PRIMITIVE_TOPOLOGY_CONTROL)))
        TRY(read_separate_topology(ch, &topology));
    slf_gm_begin_snapshot(ch->device);
    note_losses(ch);
    place_vertices(ch, run, instance);
    TRY(update_snapshot(ch, (slf_topology)topologies[topology]));

    bool has_patches = topology == B197_TOPOLOGY_PATCH;
    uint32_t patch_size =
        has_patches ? b197_read_set_patch(REG(registers, B197_SET_PATCH)).size : 0;
    if (has_patches != bit_is_set(state->active_stages, SLF_STAGE_TESSELLATION_EVALUATION) ||
        (has_patches && patch_size - 1 >= MOST_PATCH_VERTICES))
        return REFUSE(
            ch, SLF_ERROR_UNSUPPORTED,
            "patches need tessellation, and tessellation needs patches of 1 to %d vertices",
            MOST_PATCH_VERTICES);
    state->draw.patch_vertices = (uint8_t)patch_size;
    return place_indices(ch, run);
}

static bool is_next_instance(const channel *ch, const vertex_run *run, uint32_t instance) {
    const graphics *state = &ch->graphics;
    return instance == state->draw.instance_count && !state->held_instance &&
           !REGISTERS_OF(ch)->dirty && run->source != FROM_LIST &&
           memcmp(run, &state->held_run, sizeof *run) == 0;
}

slf_status slf_gm_draw(channel *ch, const vertex_run *run, uint32_t instance) {
    graphics *state = &ch->graphics;
    if (state->holds_draw && is_next_instance(ch, run, instance)) {
        state->draw.instance_count++;
        return SLF_OK;
    }
    if (state->holds_draw)
        TRY(slf_gm_send_held_draw(ch));
    if (!renders(ch, ENGINE_GRAPHICS, REG(REGISTERS_OF(ch), B197_SET_RENDER_ENABLE_OVERRIDE)))
        return SLF_OK;
    slf_status status = prepare(ch, run, instance);
    if (status != SLF_OK)
        return slf_gm_skip_or_fault(ch, status);
    state->holds_draw = state->draw.count;
    state->held_run = *run;
    state->held_instance = instance;
    state->held_position = ch->position;
    return SLF_OK;
}

static NEVER_INLINE slf_status draw_around_holes(channel *ch, slf_draw draw) {
    bool has_holes;
    TRY(slf_gm_fill_holes(ch, &draw, &has_holes));
    for (size_t kind = 0; kind < SLF_DRAW_STAGE_COUNT; kind++)
        TRY(slf_gm_blank_unmapped_textures(ch, &draw.stages[kind], &has_holes));
    return has_holes ? slf_gpu_draw(ch->gpu, &draw, ch->error) : SLF_ERROR_GUEST_MEMORY;
}

static slf_status send(channel *ch, slf_draw *draw) {
    slf_status status = slf_gpu_draw(ch->gpu, draw, ch->error);
    return UNLIKELY(status == SLF_ERROR_GUEST_MEMORY) ? draw_around_holes(ch, *draw) : status;
}

// The host has one scissor for each viewport, so window rectangles take a draw for each piece.
static NEVER_INLINE slf_status draw_in_pieces(channel *ch) {
    graphics *state = &ch->graphics;
    slf_draw draw = state->draw;
    for (size_t piece = 0; piece < state->window_pieces.count; piece++) {
        TRY(slf_cut_viewports(ch->gpu, state->draw.viewports, state->window_pieces.items[piece],
                              &draw.viewports, ch->error));
        TRY(send(ch, &draw));
        draw.feedback = NULL;
    }
    return SLF_OK;
}

slf_status slf_gm_send_held_draw(channel *ch) {
    graphics *state = &ch->graphics;
    state->holds_draw = false;
    if (state->writes_memory || state->draw.feedback)
        memory_changed(ch->device);
    slf_status status = state->window_pieces.count ? draw_in_pieces(ch) : send(ch, &state->draw);
    if (status != SLF_OK) {
        ch->position = state->held_position;
        ch->error->offset = slf_address_offset(ch->position);
    }
    return status;
}
