// Brings the snapshot up to date, and draws.
#include "runtime/pica/pica.h"

enum {
    HELD_BY_VALUE = DIRTY_LAYOUT | DIRTY_EITHER_UNIFORMS | DIRTY_FRAGMENT_BINDINGS |
                    DIRTY_STATE_BLOCK << SLF_PICA_FRAGMENT_STATE |
                    DIRTY_STATE_BLOCK << SLF_PICA_LIGHTS,
    FIRST_RUN_DONE = 1 << 15
};

static slf_status update_layout(slf_pica *pica, slf_error *error) {
    const slf_shader *shader = pica->draw.stages[SLF_STAGE_VERTEX].shader;
    if (!shader || pica->route == ROUTE_INTERPRETED)
        return SLF_OK;
    vertex_feed feed;
    slf_pica_plan_feed(pica, &shader->translation.reflection, pica->is_immediate, &feed);
    return slf_pica_adopt_feed(pica, &feed, error);
}

// Each part may dirty those after it. One that fails stays dirty.
static NEVER_INLINE slf_status update_parts(slf_pica *pica, slf_error *error) {
    static const struct {
        uint32_t dirty;
        slf_status (*update)(slf_pica *pica, slf_error *error);
    } parts[] = {
        {DIRTY_TARGETS, slf_pica_update_targets},
        {DIRTY_VIEWPORT, slf_pica_update_viewport},
        {DIRTY_RASTER, slf_pica_update_raster},
        {DIRTY_DEPTH_STENCIL, slf_pica_update_depth_stencil},
        {DIRTY_BLEND, slf_pica_update_blend},
        {DIRTY_FRAGMENT_PROGRAM, slf_pica_update_fragment_shader},
        {DIRTY_FRAGMENT_BINDINGS, slf_pica_update_fragment_bindings},
        {DIRTY_ROUTE | DIRTY_EITHER_PROGRAM, slf_pica_update_route},
        {DIRTY_LAYOUT, update_layout},
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (pica->dirty & parts[i].dirty) {
            TRY(parts[i].update(pica, error));
            pica->dirty &= ~parts[i].dirty;
        }
    }
    return SLF_OK;
}

// Lists set and clear other bits of the geometry register round every draw, so it is compared here.
static slf_status update(slf_pica *pica, vertex_source source, slf_error *error) {
    slf_loss loss = slf_gpu_begin_snapshot(pica->gpu, &pica->age);
    if (UNLIKELY(loss != LOST_NOTHING))
        pica->dirty |= loss == LOST_EVERYTHING ? DIRTY_ALL : HELD_BY_VALUE;
    if (UNLIKELY(loss == LOST_EVERYTHING))
        pica->draw.stages[SLF_STAGE_FRAGMENT].shader = NULL;
    if (UNLIKELY(pica_uses_geometry(pica->registers) != pica->used_geometry)) {
        pica->used_geometry = !pica->used_geometry;
        pica->dirty |= DIRTY_ROUTE;
    }
    if (UNLIKELY(source == FROM_IMMEDIATE || pica->is_immediate)) {
        pica->is_immediate = source == FROM_IMMEDIATE;
        pica->dirty |= DIRTY_LAYOUT;
    }
    if (pica->dirty & (DIRTY_UNIFORMS - 1))
        TRY(update_parts(pica, error));
    TRY(slf_pica_update_uniforms(pica, error));
    pica->dirty &= ~(uint32_t)DIRTY_EITHER_UNIFORMS;
    return SLF_OK;
}

static slf_topology topology_of(const slf_pica *pica) {
    static const uint8_t of_assembly[] = {[PICA_ASSEMBLY_TRIANGLES] = SLF_TOPOLOGY_TRIANGLES,
                                          [PICA_ASSEMBLY_STRIP] = SLF_TOPOLOGY_TRIANGLE_STRIP,
                                          [PICA_ASSEMBLY_FAN] = SLF_TOPOLOGY_TRIANGLE_FAN,
                                          [PICA_ASSEMBLY_GEOMETRY] = SLF_TOPOLOGY_TRIANGLES};
    static const uint8_t of_vertex_count[] = {[1] = SLF_TOPOLOGY_POINTS,
                                              [2] = SLF_TOPOLOGY_LINES,
                                              [3] = SLF_TOPOLOGY_TRIANGLES,
                                              [4] = SLF_TOPOLOGY_LINES_ADJACENCY,
                                              [6] = SLF_TOPOLOGY_TRIANGLES_ADJACENCY};
    if (pica->route == ROUTE_VERTEX_ONLY)
        return of_assembly[pica_read_primitive(pica->registers[PICA_PRIMITIVE]).assembly];
    return of_vertex_count[pica->route == ROUTE_INTERPRETED
                               ? 3
                               : slf_pica_geometry_vertices(pica->registers)];
}

static bool has_all_shaders(const slf_pica *pica) {
    const slf_stage_state *stages = pica->draw.stages;
    return stages[SLF_STAGE_VERTEX].shader && stages[SLF_STAGE_FRAGMENT].shader &&
           (stages[SLF_STAGE_GEOMETRY].shader || !pica->has_geometry_stage);
}

static slf_status draw_or_fail(slf_pica *pica, vertex_source source, slf_error *error) {
    slf_draw *draw = &pica->draw;
    kept_vertices kept;
    kept.count = 0;
    if (source != FROM_IMMEDIATE && !pica->registers[PICA_VERTEX_COUNT])
        return SLF_OK;
    if (pica->dirty & DIRTY_PRIMITIVE)
        restart_primitive(pica);
    slf_status status =
        pica->last_source ? slf_pica_find_kept_vertices(pica, source, &kept, error) : SLF_OK;
    pica->last_source = source;
    slf_pica_find_vertices(pica, source, draw);
    if (status != SLF_OK || !draw->count)
        return status;
    TRY(update(pica, source, error));
    if (UNLIKELY(kept.count))
        TRY(slf_pica_go_on_from(pica, &kept, error));
    if (UNLIKELY(!has_all_shaders(pica))) {
        slf_gpu_skip(pica->gpu, NULL);
        return SLF_OK;
    }
    draw->topology = (uint8_t)topology_of(pica);
    if (UNLIKELY(pica->route == ROUTE_INTERPRETED))
        TRY(slf_pica_interpret(pica, error));
    else if (UNLIKELY(pica->route == ROUTE_HOST_GEOMETRY) &&
             draw->count >= slf_pica_geometry_vertices(pica->registers))
        slf_pica_note_geometry_run(pica);
    return draw->count ? slf_gpu_draw(pica->gpu, draw, error) : SLF_OK;
}

void slf_pica_note_geometry_run(slf_pica *pica) {
    if (!(pica->registers[PICA_UNIT_BOOLEANS] & FIRST_RUN_DONE))
        pica->dirty |= DIRTY_UNIFORMS << GEOMETRY_UNIT;
    pica->registers[PICA_UNIT_BOOLEANS] |= FIRST_RUN_DONE;
}

slf_status slf_pica_draw(slf_pica *pica, vertex_source source, slf_error *error) {
    slf_status status = draw_or_fail(pica, source, error);
    if (status == SLF_OK || status == SLF_ERROR_MEMORY || status >= SLF_ERROR_FILE)
        return status;
    TRY(slf_gpu_spend(pica->gpu, 0, error));
    slf_gpu_skip(pica->gpu, error);
    return SLF_OK;
}
