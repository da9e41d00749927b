// Brings the snapshot up to date with the registers, and draws the batch.
#include "runtime/rsx/state.h"

static NEVER_INLINE void note_loss(slf_rsx *rsx, slf_loss loss) {
    rsx->data_era++;
    rsx->vertex = rsx->fragment = (stage_inputs){.changed = true};
    rsx->draw.stages[SLF_STAGE_VERTEX].shader = rsx->draw.stages[SLF_STAGE_FRAGMENT].shader = NULL;
    rsx->constant_attributes.bytes = NULL;
    rsx->dirty |= DIRTY(ARRAYS) | DIRTY(VERTEX_STATE) | DIRTY(FRAGMENT_STATE) |
                  DIRTY(VERTEX_PROGRAM) | DIRTY(FRAGMENT_PROGRAM);
    if (loss == LOST_DATA)
        return;
    rsx->era++;
    rsx->programs.code_version++;
    rsx->programs.answers_version++;
    slf_map_clear(&rsx->programs.self_contained);
    rsx->draw.targets = NULL;
    rsx->draw.vertex_layout = NULL;
    rsx->dirty |= ~DIRTY(SURFACE);
}

void slf_rsx_begin_snapshot(slf_rsx *rsx) {
    slf_loss loss = slf_gpu_begin_snapshot(rsx->gpu, &rsx->age);
    if (UNLIKELY(loss != LOST_NOTHING))
        note_loss(rsx, loss);
}

static void set_primitive(slf_rsx *rsx) {
    static const struct {
        uint8_t topology, class;
    } primitives[] = {
        [RSX_PRIMITIVE_POINTS] = {SLF_TOPOLOGY_POINTS, CLASS_POINTS},
        [RSX_PRIMITIVE_LINES] = {SLF_TOPOLOGY_LINES, CLASS_LINES},
        [RSX_PRIMITIVE_LINE_LOOP] = {SLF_TOPOLOGY_LINE_LOOP, CLASS_LINES},
        [RSX_PRIMITIVE_LINE_STRIP] = {SLF_TOPOLOGY_LINE_STRIP, CLASS_LINES},
        [RSX_PRIMITIVE_TRIANGLES] = {SLF_TOPOLOGY_TRIANGLES, CLASS_POLYGONS},
        [RSX_PRIMITIVE_TRIANGLE_STRIP] = {SLF_TOPOLOGY_TRIANGLE_STRIP, CLASS_POLYGONS},
        [RSX_PRIMITIVE_TRIANGLE_FAN] = {SLF_TOPOLOGY_TRIANGLE_FAN, CLASS_POLYGONS},
        [RSX_PRIMITIVE_QUADS] = {SLF_TOPOLOGY_QUADS, CLASS_POLYGONS},
        [RSX_PRIMITIVE_QUAD_STRIP] = {SLF_TOPOLOGY_QUAD_STRIP, CLASS_POLYGONS},
        [RSX_PRIMITIVE_POLYGON] = {SLF_TOPOLOGY_POLYGON, CLASS_POLYGONS}};
    rsx->draw.topology = primitives[rsx->batch.primitive].topology;
    rsx->draw.instance_count = 1;
    if (rsx->primitive_class != primitives[rsx->batch.primitive].class) {
        rsx->primitive_class = primitives[rsx->batch.primitive].class;
        rsx->dirty |= DIRTY(INTERPOLATION) | DIRTY(OUTPUT_STAGE);
    }
}

static bool is_dirty(const slf_rsx *rsx, uint64_t groups) {
    return rsx->dirty & groups;
}

static slf_status update_fixed_function(slf_rsx *rsx) {
    if (is_dirty(rsx, DIRTY(TARGETS) | DIRTY(VIEWPORT)))
        TRY(slf_rsx_build_viewport(rsx));
    if (is_dirty(rsx, DIRTY(TARGETS) | DIRTY(WINDOW_CLIPS)))
        TRY(slf_rsx_build_window_pieces(rsx));
    if (is_dirty(rsx, DIRTY(TARGETS) | DIRTY(RASTER))) {
        bool covered_by_alpha = rsx->draw.raster && !is_dirty(rsx, DIRTY(TARGETS)) &&
                                rsx->draw.raster->alpha_to_coverage;
        TRY(slf_rsx_build_raster(rsx));
        if (rsx->draw.raster->alpha_to_coverage != covered_by_alpha)
            rsx->dirty |= DIRTY(BLEND) | DIRTY(OUTPUT_STAGE);
    }
    if (is_dirty(rsx, DIRTY(TARGETS) | DIRTY(DEPTH_STENCIL)))
        TRY(slf_rsx_build_depth_stencil(rsx));
    return is_dirty(rsx, DIRTY(TARGETS) | DIRTY(BLEND)) ? slf_rsx_build_blend(rsx) : SLF_OK;
}

static slf_status update_textures(slf_rsx *rsx) {
    uint32_t units = bit_field(rsx->dirty, GROUP_TEXTURE, TEXTURE_UNITS);
    rsx->vertex.changed |= (units & rsx->vertex.units) != 0;
    rsx->fragment.changed |= (units & rsx->fragment.units) != 0;
    for (; units; units &= units - 1) {
        texture_view *view = &rsx->views[lowest_bit(units)];
        const texture_view *now;
        TRY(slf_rsx_view_texture(rsx, lowest_bit(units), &now));
        rsx->programs.answers_version +=
            view->answer != now->answer || view->unexpanded != now->unexpanded;
        if (view->scale[0] != now->scale[0] || view->scale[1] != now->scale[1])
            rsx->dirty |= DIRTY(FRAGMENT_STATE);
        *view = *now;
    }
    return SLF_OK;
}

static void set_vertex_shader(slf_rsx *rsx, const slf_shader *shader) {
    const slf_reflection *reflection = &shader->translation.reflection;
    uint32_t read = 0;
    for (uint32_t i = 0; i < reflection->input_count; i++)
        if (!reflection->inputs[i].builtin &&
            reflection->inputs[i].location < SLF_NV40_ATTRIBUTE_COUNT)
            read |= 1u << reflection->inputs[i].location;
    if (read != rsx->attributes_read)
        rsx->dirty |= DIRTY(ARRAYS);
    rsx->attributes_read = read;
    rsx->vertex.changed = true;
}

// Either shader is left NULL if it cannot be translated.
static slf_status update_shaders(slf_rsx *rsx) {
    rsx_programs *programs = &rsx->programs;
    slf_stage_state *vertex = &rsx->draw.stages[SLF_STAGE_VERTEX];
    slf_stage_state *fragment = &rsx->draw.stages[SLF_STAGE_FRAGMENT];
    bool answers_changed = programs->answers_version != programs->chosen_version;
    const slf_shader *shader;
    if (answers_changed || is_dirty(rsx, DIRTY(VERTEX_PROGRAM))) {
        TRY(slf_rsx_choose_vertex_shader(rsx, &shader));
        if (shader && shader != vertex->shader)
            set_vertex_shader(rsx, shader);
        vertex->shader = shader;
    }
    if (answers_changed || is_dirty(rsx, DIRTY(FRAGMENT_PROGRAM)) ||
        programs->seen_watch_changes != *programs->watch_changes) {
        TRY(slf_rsx_choose_fragment_shader(rsx, &shader));
        rsx->fragment.changed |= shader != fragment->shader;
        fragment->shader = shader;
        programs->seen_watch_changes = *programs->watch_changes;
    }
    programs->chosen_version = programs->answers_version;
    return SLF_OK;
}

static slf_status bind_texture(slf_rsx *rsx, stage_inputs *inputs, uint32_t unit,
                               slf_binding *binding) {
    const texture_view *view = &rsx->views[unit];
    inputs->units |= 1u << unit;
    if (view->problem)
        return slf_fail(rsx->error, view->status, "the texture of %s unit %u %s",
                        unit < SLF_NV40_TEXTURE_COUNT ? "fragment" : "vertex",
                        unit % SLF_NV40_TEXTURE_COUNT, view->problem);
    if (UNLIKELY(view->approximation))
        slf_gpu_approximate(rsx->gpu, view->approximation);
    binding->texture = view->texture;
    binding->sampler = view->sampler;
    return SLF_OK;
}

// Only as many as the shader reads are copied.
static slf_status copy_vertex_constants(slf_rsx *rsx, uint32_t wanted) {
    size_t size = MIN(wanted, sizeof rsx->constants);
    if (rsx->vertex.constants.bytes && rsx->vertex.constants.size >= size)
        return SLF_OK;
    void *copy = slf_gpu_new_data(rsx->gpu, &rsx->vertex.constants, size);
    if (!copy)
        return fail_for_memory(rsx->error);
    slf_swap_bytes(copy, rsx->constants, size, SLF_SWAP_32);
    return SLF_OK;
}

static slf_status bind_stage(slf_rsx *rsx, slf_stage stage, stage_inputs *inputs) {
    const slf_reflection *reflection = &rsx->draw.stages[stage].shader->translation.reflection;
    slf_binding *bindings = slf_gpu_take(rsx->gpu, reflection->resource_count * sizeof *bindings);
    if (!bindings)
        return fail_for_memory(rsx->error);
    uint32_t first_unit = stage == SLF_STAGE_VERTEX ? SLF_NV40_TEXTURE_COUNT : 0;
    inputs->units = 0;
    inputs->constants_place = UINT32_MAX;
    for (uint32_t i = 0; i < reflection->resource_count; i++) {
        const slf_resource *resource = &reflection->resources[i];
        bindings[i] = (slf_binding){0};
        if (resource->role == SLF_ROLE_UNIT) {
            TRY(bind_texture(rsx, inputs, (first_unit + resource->slot) % TEXTURE_UNITS,
                             &bindings[i]));
        } else if (resource->role == SLF_ROLE_STATE) {
            bindings[i].data = inputs->state;
        } else {
            inputs->constants_place = i;
            if (stage == SLF_STAGE_VERTEX)
                TRY(copy_vertex_constants(rsx, resource->size));
            bindings[i].data = inputs->constants;
        }
    }
    rsx->draw.stages[stage].bindings = bindings;
    inputs->changed = false;
    return SLF_OK;
}

// The rest of the stage is as it was.
static slf_status rebind_vertex_constants(slf_rsx *rsx) {
    slf_stage_state *stage = &rsx->draw.stages[SLF_STAGE_VERTEX];
    uint32_t count = stage->shader->translation.reflection.resource_count;
    uint32_t place = rsx->vertex.constants_place;
    rsx->vertex.constants.bytes = NULL;
    if (place >= count)
        return SLF_OK;
    slf_binding *bindings = slf_gpu_take(rsx->gpu, count * sizeof *bindings);
    if (!bindings)
        return fail_for_memory(rsx->error);
    TRY(copy_vertex_constants(rsx, stage->shader->translation.reflection.resources[place].size));
    memcpy(bindings, stage->bindings, count * sizeof *bindings);
    bindings[place].data = rsx->vertex.constants;
    stage->bindings = bindings;
    return SLF_OK;
}

static slf_status update_bindings(slf_rsx *rsx) {
    if (is_dirty(rsx,
                 DIRTY(VERTEX_STATE) | DIRTY(TARGETS) | DIRTY(VIEWPORT) | DIRTY(INTERPOLATION)))
        TRY(slf_rsx_build_vertex_state(rsx));
    if (is_dirty(rsx,
                 DIRTY(FRAGMENT_STATE) | DIRTY(TARGETS) | DIRTY(VIEWPORT) | DIRTY(OUTPUT_STAGE)))
        TRY(slf_rsx_build_fragment_state(rsx));
    if (is_dirty(rsx, DIRTY(CONSTANTS))) {
        rsx->vertex.constants.bytes = NULL;
        rsx->vertex.changed = true;
    }
    if (rsx->vertex.changed)
        TRY(bind_stage(rsx, SLF_STAGE_VERTEX, &rsx->vertex));
    return rsx->fragment.changed ? bind_stage(rsx, SLF_STAGE_FRAGMENT, &rsx->fragment) : SLF_OK;
}

static NEVER_INLINE slf_status draw_in_pieces(slf_rsx *rsx) {
    slf_draw draw = rsx->draw;
    for (size_t i = 0; i < rsx->window_pieces.count; i++) {
        TRY(slf_cut_viewports(rsx->gpu, rsx->draw.viewports, rsx->window_pieces.items[i],
                              &draw.viewports, rsx->error));
        if (draw.viewports->each[0].scissor.width)
            TRY(slf_gpu_draw(rsx->gpu, &draw, rsx->error));
    }
    return SLF_OK;
}

// All but the vertices. `*shows` stays false if there is nothing to draw with, or on.
static NEVER_INLINE slf_status update_state(slf_rsx *rsx, bool *shows) {
    slf_draw *draw = &rsx->draw;
    if (is_dirty(rsx, DIRTY(SURFACE) | DIRTY(TARGETS) | DIRTY(BLEND) | DIRTY(DEPTH_STENCIL)))
        TRY(slf_rsx_bind_targets(rsx, slf_rsx_writes_color(rsx), slf_rsx_uses_depth(rsx)));
    if (!draw->targets)
        return SLF_OK;
    TRY(update_fixed_function(rsx));
    if (!draw->viewports->each[0].scissor.width)
        return SLF_OK;
    if (is_dirty(rsx, DIRTY(TARGETS) | DIRTY(RASTER) | DIRTY(INTERPOLATION) | DIRTY(RARE_STATE)))
        slf_rsx_tell_of_approximations(rsx);
    TRY(update_textures(rsx));
    slf_rsx_update_answers(rsx);
    TRY(update_shaders(rsx));
    *shows = draw->stages[SLF_STAGE_VERTEX].shader && draw->stages[SLF_STAGE_FRAGMENT].shader;
    if (*shows)
        return update_bindings(rsx);
    slf_gpu_skip(rsx->gpu, NULL);
    return SLF_OK;
}

// Most draws bring only new constants and vertices.
static bool has_the_last_state(const slf_rsx *rsx) {
    const uint64_t of_each_draw =
        DIRTY(NONE) | DIRTY(ARRAYS) | DIRTY(INDICES) | DIRTY(ATTRIBUTES) | DIRTY(CONSTANTS);
    return !is_dirty(rsx, ~of_each_draw) &&
           rsx->programs.seen_watch_changes == *rsx->programs.watch_changes;
}

// The dirty bits are cleared only at the very end, so whatever stops a draw early loses nothing.
static slf_status update_and_draw(slf_rsx *rsx) {
    slf_draw *draw = &rsx->draw;
    slf_rsx_begin_snapshot(rsx);
    set_primitive(rsx);
    if (!has_the_last_state(rsx)) {
        bool shows = false;
        rsx->dirty |= DIRTY(UNFINISHED);
        TRY(update_state(rsx, &shows));
        if (!shows)
            return SLF_OK;
    } else if (is_dirty(rsx, DIRTY(CONSTANTS))) {
        TRY(rebind_vertex_constants(rsx));
    }
    TRY(slf_rsx_bind_vertices(rsx));
    rsx->dirty = 0;
    if (!draw->count)
        return SLF_OK;
    return rsx->window_pieces.count ? draw_in_pieces(rsx)
                                    : slf_gpu_draw(rsx->gpu, draw, rsx->error);
}

slf_status slf_rsx_draw(slf_rsx *rsx) {
    return skip_if_unsupported(rsx, update_and_draw(rsx));
}
