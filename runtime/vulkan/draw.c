// Performs draws and dispatches.
#include "runtime/vulkan/renderer.h"

enum {
    ALL_BINDINGS = SLF_CHANGED_ALL & ~(SLF_CHANGED_BINDINGS - 1),
    IN_THE_KEY = SLF_CHANGED_SHADERS | SLF_CHANGED_TARGETS | SLF_CHANGED_RASTER |
                 SLF_CHANGED_BLEND | SLF_CHANGED_VERTEX_LAYOUT,
    // These have no bearing on the targets, nor on any dynamic state.
    ONLY_DATA = ALL_BINDINGS | SLF_CHANGED_VERTEX_STREAMS,
    // A second attempt finds everything on the device. This only guards against a fault of ours.
    MOST_ATTEMPTS = 16
};

// Takes what was forgotten as changed.
static uint32_t recall_forgotten(slf_vulkan *vk) {
    uint32_t forgotten = vk->forgotten;
    if (forgotten) {
        vk->forgotten = 0;
        vk->draw.recorded.is_known = vk->draw.is_volatile = false;
        vk->draw.recorded.layout = VK_NULL_HANDLE;
        vk->draw.recorded.index_buffer = VK_NULL_HANDLE;
        vk->geometry.needs_binding = true;
        vk->descriptors.writes.count = vk->descriptors.pool_elements.count = 0;
        for (unsigned set = 0; set < SET_COUNT; set++)
            vk->descriptors.bound[set].set = VK_NULL_HANDLE;
    }
    return forgotten;
}

static slf_status find_programs(slf_vulkan *vk, const slf_draw *draw, bool all) {
    const slf_shader *shaders[SET_COUNT][SLF_STAGE_COUNT] = {{0}};
    for (unsigned stage = 0; stage < SLF_DRAW_STAGE_COUNT; stage++)
        shaders[set_of_stage(stage)][stage] = draw->stages[stage].shader;
    for (unsigned set = 0; set < SET_COUNT; set++) {
        const program **used = &vk->draw.key.programs[set];
        if (!all && !memcmp((*used)->shaders, shaders[set], sizeof shaders[set]))
            continue;
        TRY(slf_vk_get_program(vk, shaders[set], used));
        slf_vk_set_program(&vk->descriptors.bound[set], *used);
    }
    return SLF_OK;
}

static slf_status find_vertex_plan(slf_vulkan *vk, const slf_vertex_layout *layout) {
    slf_block_header *header = slf_header_of(layout);
    const vertex_plan *plan = header->memo;
    if (!plan || header->memo_stamps[0] != vk->pipelines.evictions)
        TRY(slf_vk_plan_vertices(vk, layout, &plan));
    header->memo = (void *)plan;
    header->memo_stamps[0] = vk->pipelines.evictions;
    vk->geometry.needs_binding |=
        !vk->geometry.plan || plan->guest.stream_count > vk->geometry.plan->guest.stream_count;
    vk->geometry.plan = plan;
    return SLF_OK;
}

static slf_status gave_up(slf_vulkan *vk) {
    return FAIL(vk, SLF_ERROR_INTERNAL, "a draw's resources keep displacing each other");
}

// Lines are never culled, so a polygon that may be keeps its diagonals.
static uint32_t index_style_of(const slf_vulkan *vk, const slf_draw *draw) {
    bool outlines = draw->raster->front_mode == SLF_POLYGON_LINES && !draw->raster->cull;
    return (needs_last_vertex(&vk->draw.key, draw) ? STYLE_PROVOKES_LAST : 0u) |
           (outlines ? STYLE_OUTLINES : 0u);
}

// Adds to `*changed` what follows from it.
static NEVER_INLINE slf_status gather_state(slf_vulkan *vk, const slf_draw *draw,
                                            uint32_t *changed) {
    *changed |= recall_forgotten(vk);
    if (*changed & SLF_CHANGED_SHADERS) {
        // A stage that comes or goes moves the descriptors of those after it.
        const program *before = vk->draw.key.programs[SET_OF_GEOMETRY];
        TRY(find_programs(vk, draw, *changed == SLF_CHANGED_ALL));
        if (before != vk->draw.key.programs[SET_OF_GEOMETRY])
            *changed |= ALL_BINDINGS & ~(SLF_CHANGED_BINDINGS << SLF_STAGE_FRAGMENT);
    }
    TRY(slf_vk_check_settings(vk, draw, *changed));
    if (*changed & SLF_CHANGED_TARGETS)
        TRY(slf_vk_find_targets(vk, draw->targets));
    if (*changed & (SLF_CHANGED_TARGETS | SLF_CHANGED_MIRRORS)) {
        *changed |= ALL_BINDINGS;
        for (unsigned set = 0; set < SET_COUNT; set++)
            slf_vk_forget_sources(&vk->descriptors.bound[set]);
        for (uint32_t left = vk->pass.present; left; left &= left - 1)
            TRY(slf_vk_use_surface(vk, vk->pass.surfaces[lowest_bit(left)]));
    }
    if (*changed & SLF_CHANGED_VERTEX_LAYOUT)
        TRY(find_vertex_plan(vk, draw->vertex_layout));
    vk->geometry.index_style = index_style_of(vk, draw);
    vk->draw.feedback.count = 0;
    uint32_t captured = vk->draw.key.programs[SET_OF_GEOMETRY]->captured_buffers;
    return draw->feedback && captured
               ? slf_vk_gather_feedback(vk, draw->feedback, captured, &vk->draw.feedback)
               : SLF_OK;
}

ALWAYS_INLINE slf_status gather_data(slf_vulkan *vk, const slf_draw *draw, uint32_t changed,
                                     const draw_indices **indices) {
    TRY(slf_vk_gather_indices(vk, draw, indices));
    slf_index_range range = (*indices)->range;
    uint64_t last_vertex = range.lowest > range.highest ? 0 : range.highest + draw->base_vertex;
    if (changed & (SLF_CHANGED_VERTEX_LAYOUT | SLF_CHANGED_VERTEX_STREAMS | SLF_CHANGED_MIRRORS) ||
        last_vertex >= vk->geometry.vertices)
        TRY(slf_vk_gather_vertices(vk, draw, last_vertex + 1));
    for (uint32_t left = changed / SLF_CHANGED_BINDINGS; left; left &= left - 1) {
        unsigned stage = lowest_bit(left);
        if (draw->stages[stage].shader)
            TRY(slf_vk_gather_bindings(vk, &vk->descriptors.bound[set_of_stage(stage)], stage,
                                       draw->stages[stage].bindings));
    }
    return SLF_OK;
}

ALWAYS_INLINE slf_status resolve_sets(slf_vulkan *vk) {
    bound_set *sets = vk->descriptors.bound;
    if (!sets[SET_OF_GEOMETRY].set)
        TRY(slf_vk_resolve_set(vk, &sets[SET_OF_GEOMETRY]));
    return sets[SET_OF_FRAGMENT].set ? SLF_OK : slf_vk_resolve_set(vk, &sets[SET_OF_FRAGMENT]);
}

static bool writes_stencil(const slf_stencil_face *face) {
    return face->write_mask && (face->fail || face->depth_fail || face->pass);
}

static slf_status announce_targets(slf_vulkan *vk, const slf_draw *draw) {
    const slf_depth_stencil *tests = draw->depth_stencil;
    if (draw->raster->discards_all)
        return SLF_OK;
    bool writes_depth =
        (tests->tests_depth && tests->writes_depth) ||
        (tests->tests_stencil && (writes_stencil(&tests->front) || writes_stencil(&tests->back)));
    for (uint32_t left = vk->pass.present; left; left &= left - 1) {
        unsigned i = lowest_bit(left);
        if (i == DEPTH_ATTACHMENT ? !writes_depth : !vk->draw.key.fixed.output.blends[i].write_mask)
            continue;
        for (uint32_t v = 0; v < draw->viewports->count; v++) {
            const slf_rectangle *scissor = &draw->viewports->each[v].scissor;
            if (scissor->width && scissor->height)
                TRY(slf_vk_write_surface(vk, vk->pass.surfaces[i], scissor));
        }
    }
    return SLF_OK;
}

ALWAYS_INLINE void record_data(slf_vulkan *vk, const draw_indices *indices) {
    recorded_state *recorded = &vk->draw.recorded;
    bound_set *sets = vk->descriptors.bound;
    uint32_t first = !sets[SET_OF_GEOMETRY].needs_binding;
    uint32_t count = 1u + sets[SET_OF_FRAGMENT].needs_binding - first;
    if (count)
        slf_vk_bind_sets(vk, &sets[first], first, count, VK_PIPELINE_BIND_POINT_GRAPHICS,
                         recorded->layout);
    geometry_state *geometry = &vk->geometry;
    if (geometry->needs_binding && geometry->plan->guest.stream_count) {
        geometry->needs_binding = false;
        vk->api.vkCmdBindVertexBuffers2(current_commands(vk), 0, geometry->plan->guest.stream_count,
                                        geometry->buffers, geometry->offsets, geometry->sizes,
                                        NULL);
    }
    if ((recorded->index_buffer != indices->buffer || recorded->index_size != indices->size) &&
        indices->size) {
        recorded->index_buffer = indices->buffer;
        recorded->index_size = indices->size;
        vk->api.vkCmdBindIndexBuffer(current_commands(vk), indices->buffer, 0,
                                     indices->size == 2 ? VK_INDEX_TYPE_UINT16
                                                        : VK_INDEX_TYPE_UINT32);
    }
}

ALWAYS_INLINE void record_draw(slf_vulkan *vk, const slf_draw *draw, const draw_indices *indices) {
    count_command(vk);
    if (indices->size)
        vk->api.vkCmdDrawIndexed(current_commands(vk), indices->count, draw->instance_count,
                                 indices->first, (int32_t)draw->base_vertex, draw->first_instance);
    else
        vk->api.vkCmdDraw(current_commands(vk), draw->count, draw->instance_count,
                          draw->base_vertex, draw->first_instance);
}

static slf_status find_pipeline(slf_vulkan *vk, const slf_draw *draw, slf_topology topology,
                                uint32_t changed) {
    draw_state *state = &vk->draw;
    // Quads and the like have stand-ins of their own, so they count as a class.
    if (state->key.fixed.input.topology != topology_class(topology) ||
        state->patch_vertices != draw->patch_vertices ||
        (state->guest_topology < SLF_TOPOLOGY_QUADS && draw->topology >= SLF_TOPOLOGY_QUADS))
        changed |= SLF_CHANGED_RASTER;
    state->guest_topology = draw->topology;
    state->patch_vertices = draw->patch_vertices;
    if (changed & IN_THE_KEY)
        TRY(slf_vk_update_key(vk, draw, topology, changed));
    if (!state->pipeline)
        TRY(slf_vk_get_pipeline(vk, &state->key, vk->options.skip_draws_while_compiling,
                                &state->pipeline));
    return state->pipeline ? SLF_OK
                           : FAIL(vk, SLF_ERROR_HOST, "the draw's pipeline is still compiling");
}

static slf_status record_state(slf_vulkan *vk, const slf_draw *draw, const draw_indices *indices,
                               uint32_t changed) {
    if (!vk->pass.is_open || changed & SLF_CHANGED_TARGETS)
        slf_vk_begin_pass(vk, &vk->pass.wanted);
    uint32_t queries = vk->queries.wanted;
    if (!draw->raster->counts_samples)
        queries &= ~query_bit(QUERY_SAMPLES, 0);
    if (queries != vk->queries.running)
        TRY(slf_vk_run_queries(vk, queries));
    const draw_settings settings = {&vk->draw.key,     vk->draw.pipeline,   draw->viewports,
                                    draw->raster,      draw->depth_stencil, draw->blend->constant,
                                    indices->topology, indices->restarts};
    slf_vk_record_settings(vk, &settings, changed);
    VkPipelineLayout layout = vk->draw.pipeline->layout->handle;
    for (unsigned set = 0; set < SET_COUNT && vk->draw.recorded.layout != layout; set++)
        vk->descriptors.bound[set].needs_binding = vk->draw.key.programs[set]->slot_count;
    vk->draw.recorded.layout = layout;
    return SLF_OK;
}

static NEVER_INLINE slf_status draw_in_new_state(slf_vulkan *vk, const slf_draw *draw,
                                                 const draw_indices *indices, uint32_t changed) {
    draw_state *state = &vk->draw;
    TRY(find_pipeline(vk, draw, indices->topology, changed));
    if (changed & ~(uint32_t)ONLY_DATA)
        TRY(announce_targets(vk, draw));
    if (vk->descriptors.writes.count)
        TRY(slf_vk_announce_writes(vk));
    // Only a barrier between passes can order a shader's writes against other draws.
    bool stands_alone = vk->descriptors.writes.count || state->feedback.count ||
                        state->key.programs[SET_OF_GEOMETRY]->writes_memory ||
                        state->key.programs[SET_OF_FRAGMENT]->writes_memory;
    if (stands_alone)
        slf_vk_end_pass(vk);
    TRY(record_state(vk, draw, indices, changed));
    record_data(vk, indices);
    if (state->feedback.count)
        slf_vk_begin_feedback(vk, &state->feedback);
    record_draw(vk, draw, indices);
    if (state->feedback.count)
        slf_vk_end_feedback(vk, &state->feedback);
    if (stands_alone)
        slf_vk_end_pass(vk);
    state->is_repeatable = !stands_alone && !state->is_volatile;
    if (!state->is_repeatable)
        vk->forgotten = SLF_CHANGED_ALL;
    return SLF_OK;
}

static slf_status draw_once(slf_vulkan *vk, const slf_draw *draw) {
    uint32_t changed = draw->changed;
    const draw_indices *indices;
    unsigned attempts = 0;
    do {
        if ((changed & ~(uint32_t)ONLY_DATA) | vk->forgotten) {
            uint32_t with_consequences = changed;
            TRY(attempts++ < MOST_ATTEMPTS ? gather_state(vk, draw, &with_consequences)
                                           : gave_up(vk));
            changed = with_consequences;
            vk->draw.is_repeatable = false;
        }
        TRY(gather_data(vk, draw, changed, &indices));
    } while (UNLIKELY(vk->forgotten));
    TRY(resolve_sets(vk));
    const draw_state *last = &vk->draw;
    if (!last->is_repeatable || last->guest_topology != draw->topology ||
        last->patch_vertices != draw->patch_vertices ||
        last->recorded.topology != indices->topology ||
        last->recorded.restarts != indices->restarts)
        return draw_in_new_state(vk, draw, indices, changed);
    record_data(vk, indices);
    record_draw(vk, draw, indices);
    return SLF_OK;
}

// Vulkan has one polygon mode for both faces.
static NEVER_INLINE slf_status draw_each_face(slf_vulkan *vk, const slf_draw *draw) {
    approximate_if(vk, true,
                   "faces in two polygon modes are drawn back faces first, and counted twice");
    slf_raster one_face = *draw->raster;
    slf_draw half = *draw;
    half.raster = &one_face;
    for (one_face.cull = SLF_CULL_FRONT; one_face.cull <= SLF_CULL_BACK; one_face.cull++) {
        vk->forgotten = SLF_CHANGED_ALL;
        TRY(draw_once(vk, &half));
        half.feedback = NULL; // It is captured before culling.
    }
    vk->forgotten = SLF_CHANGED_ALL;
    return SLF_OK;
}

slf_status slf_vk_draw(slf_vulkan *vk, const slf_draw *draw) {
    const slf_raster *raster = draw->raster;
    if (raster->front_mode == raster->back_mode || raster->cull ||
        draw->topology < SLF_TOPOLOGY_TRIANGLES || draw->topology == SLF_TOPOLOGY_LINE_LOOP)
        return draw_once(vk, draw);
    return draw_each_face(vk, draw);
}

slf_status slf_vk_dispatch(slf_vulkan *vk, const slf_dispatch *dispatch) {
    for (unsigned axis = 0; axis < 3; axis++)
        if (dispatch->groups[axis] > limits_of(vk)->maxComputeWorkGroupCount[axis])
            return host_lacks(vk, "dispatches of this size");
    const slf_shader *shaders[SLF_STAGE_COUNT] = {[SLF_STAGE_COMPUTE] = dispatch->compute.shader};
    pipeline_key key = {.parts = PART_COMPUTE};
    const pipeline *used;
    TRY(slf_vk_get_program(vk, shaders, &key.programs[0]));
    TRY(slf_vk_get_pipeline(vk, &key, false, &used));

    bound_set *set = &vk->descriptors.bound[0];
    vk->pass.serial++;
    vk->forgotten = SLF_CHANGED_ALL;
    for (unsigned attempts = 0; recall_forgotten(vk); attempts++) {
        if (attempts == MOST_ATTEMPTS)
            return gave_up(vk);
        slf_vk_set_program(set, key.programs[0]);
        TRY(slf_vk_gather_bindings(vk, set, SLF_STAGE_COMPUTE, dispatch->compute.bindings));
    }
    TRY(slf_vk_resolve_set(vk, set));
    TRY(slf_vk_announce_writes(vk));

    VkCommandBuffer commands = slf_vk_after_barrier(vk);
    TRY(slf_vk_run_queries(vk, vk->queries.wanted & query_bit(QUERY_STATISTICS, 0)));
    vk->api.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, used->handle);
    if (set->needs_binding)
        slf_vk_bind_sets(vk, set, 0, 1, VK_PIPELINE_BIND_POINT_COMPUTE, used->layout->handle);
    vk->api.vkCmdDispatch(commands, dispatch->groups[0], dispatch->groups[1], dispatch->groups[2]);
    slf_vk_stop_queries(vk, ALL_QUERIES);
    return SLF_OK;
}
