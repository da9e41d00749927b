// The programs of a draw, and what follows from them.
#include "runtime/maxwell/channel.h"

// The first of the six programs is VertexA.
static uint32_t slot_of(slf_stage kind) {
    return (uint32_t)kind + 1;
}

static bool is_enabled(const engine *registers, uint32_t slot) {
    return REG_AT(registers, B197_SET_PIPELINE_SHADER, slot) & 1;
}

// The vertex stage is always on, and the control stage is on when the evaluation stage is.
static uint32_t stages_in_use(const engine *registers) {
    uint32_t stages = 1 << SLF_STAGE_VERTEX;
    for (slf_stage kind = SLF_STAGE_TESSELLATION_EVALUATION; kind <= SLF_STAGE_FRAGMENT; kind++)
        stages |= (uint32_t)is_enabled(registers, slot_of(kind)) << kind;
    if (bit_is_set(stages, SLF_STAGE_TESSELLATION_EVALUATION))
        stages |= 1 << SLF_STAGE_TESSELLATION_CONTROL;
    return stages;
}

static slf_status load_stage(channel *ch, stage *loaded) {
    const engine *registers = loaded->engine;
    uint32_t slot = slot_of(loaded->kind);
    uint32_t group =
        b197_read_set_pipeline_binding(REG_AT(registers, B197_SET_PIPELINE_BINDING, slot)).group;
    if (group >= COUNT_OF(ch->graphics.banks))
        return REFUSE(ch, SLF_ERROR_MALFORMED, "there is no group %u of constant banks", group);
    loaded->banks = ch->graphics.banks[group];
    loaded->texture_bank = b197_read_set_bindless_texture(REG(registers, B197_SET_BINDLESS_TEXTURE))
                               .constant_buffer_slot_select;
    loaded->links_samplers = IS_ON(registers, B197_SET_SAMPLER_BINDING);
    bool has_vertex_a = loaded->kind == SLF_STAGE_VERTEX && is_enabled(registers, 0);
    return slf_gm_find_program(
        ch, registers, loaded->kind, REG_AT(registers, B197_SET_PIPELINE_PROGRAM, slot),
        has_vertex_a ? &REG(registers, B197_SET_PIPELINE_PROGRAM) : NULL, &loaded->program);
}

static slf_status load_stages(channel *ch) {
    const engine *registers = REGISTERS_OF(ch);
    graphics *state = &ch->graphics;
    state->active_stages = stages_in_use(registers);
    bool lacks_control = !is_enabled(registers, slot_of(SLF_STAGE_TESSELLATION_CONTROL));
    memset(state->all_outputs, 0, sizeof state->all_outputs);
    for (slf_stage kind = SLF_STAGE_VERTEX; kind <= SLF_STAGE_FRAGMENT; kind++) {
        stage *each = &state->stages[kind];
        if (!bit_is_set(state->active_stages, kind)) {
            state->draw.stages[kind] = (slf_stage_state){0};
        } else if (kind != SLF_STAGE_TESSELLATION_CONTROL || !lacks_control) {
            TRY(load_stage(ch, each));
            for (size_t word = 0; word < SLF_MAXWELL_MAP_WORDS; word++)
                state->all_outputs[word] |= each->program.maps.outputs[word];
            state->last_vertex_stage = kind == SLF_STAGE_FRAGMENT ? state->last_vertex_stage : kind;
        }
    }
    bool needs_stand_in =
        bit_is_set(state->active_stages, SLF_STAGE_TESSELLATION_CONTROL) && lacks_control;
    return needs_stand_in ? slf_gm_use_stand_in(ch) : SLF_OK;
}

slf_status slf_gm_update_programs(channel *ch) {
    engine *registers = REGISTERS_OF(ch);
    graphics *state = &ch->graphics;
    TRY(state->texture_drawer.is_drawing ? slf_gm_use_texture_drawer(ch) : load_stages(ch));
    bool has_mask = rasterised(ch, state, ATTRIBUTE_VIEWPORT_MASK, 1);
    bool selects_viewport = has_mask || rasterised(ch, state, ATTRIBUTE_VIEWPORT, 1);
    bool selects_layer =
        (b197_read_set_rt_layer(REG(registers, B197_SET_RT_LAYER)).shader_selects &&
         rasterised(ch, state, ATTRIBUTE_LAYER, 1)) ||
        (selects_viewport && IS_ON(registers, B197_SET_OFFSET_RENDER_TARGET_INDEX));
    registers->dirty |= DIRTY_VARIANTS | (has_mask ? DIRTY_SUPPORT : 0U) |
                        (selects_layer != state->selects_layer ? DIRTY_TARGETS : 0U) |
                        (selects_viewport != state->selects_viewport ? DIRTY_VIEWPORTS : 0U);
    state->selects_layer = selects_layer;
    state->selects_viewport = selects_viewport;
    return SLF_OK;
}

static slf_primitive primitive_of(slf_topology topology) {
    switch (topology) {
    case SLF_TOPOLOGY_POINTS: return SLF_PRIMITIVE_POINTS;
    case SLF_TOPOLOGY_LINES:
    case SLF_TOPOLOGY_LINE_STRIP:
    case SLF_TOPOLOGY_LINE_LOOP: return SLF_PRIMITIVE_LINES;
    case SLF_TOPOLOGY_LINES_ADJACENCY:
    case SLF_TOPOLOGY_LINE_STRIP_ADJACENCY: return SLF_PRIMITIVE_LINES_ADJACENCY;
    case SLF_TOPOLOGY_TRIANGLES_ADJACENCY:
    case SLF_TOPOLOGY_TRIANGLE_STRIP_ADJACENCY: return SLF_PRIMITIVE_TRIANGLES_ADJACENCY;
    default: return SLF_PRIMITIVE_TRIANGLES;
    }
}

// Isolines take the value of LINES to be joined, and other domains take it to wind their points.
static slf_primitive tessellated_primitive(const engine *registers) {
    b197_set_tessellation_parameters_fields fields =
        b197_read_set_tessellation_parameters(REG(registers, B197_SET_TESSELLATION_PARAMETERS));
    if (fields.domain_type == B197_DOMAIN_ISOLINE)
        return fields.output_primitives == B197_TESSELLATED_POINTS ? SLF_PRIMITIVE_POINTS
                                                                   : SLF_PRIMITIVE_LINES;
    return fields.output_primitives <= B197_TESSELLATED_LINES ? SLF_PRIMITIVE_POINTS
                                                              : SLF_PRIMITIVE_TRIANGLES;
}

void slf_gm_update_modes(channel *ch, slf_topology topology) {
    engine *registers = REGISTERS_OF(ch);
    graphics *state = &ch->graphics;
    pipeline_modes modes = {.iterates_blend = slf_gm_iterates_blend(ch)};
    modes.blends_two_sources = !modes.iterates_blend && slf_gm_blends_two_sources(registers);
    slf_primitive primitive = topology == SLF_TOPOLOGY_PATCHES ? tessellated_primitive(registers)
                                                               : primitive_of(topology);
    if (bit_is_set(state->active_stages, SLF_STAGE_GEOMETRY)) {
        modes.input_primitive = (uint8_t)primitive;
        const program *geometry = &state->stages[SLF_STAGE_GEOMETRY].program;
        primitive =
            geometry->passes_through ? primitive : (slf_primitive)geometry->output_primitive;
    }
    bool draws_polygons = primitive >= SLF_PRIMITIVE_TRIANGLES;
    modes.draws_points = primitive == SLF_PRIMITIVE_POINTS ||
                         (draws_polygons &&
                          (REG(registers, B197_SET_FRONT_POLYGON_MODE) == B197_POLYGON_MODE_POINT ||
                           REG(registers, B197_SET_BACK_POLYGON_MODE) == B197_POLYGON_MODE_POINT));
    modes.stipples = draws_polygons && IS_ON(registers, B197_SET_POLYGON_STIPPLE);
    if (memcmp(&modes, &state->modes, sizeof modes) != 0)
        registers->dirty |= DIRTY_VARIANTS | DIRTY_BLEND | DIRTY_SUPPORT;
    if (draws_polygons != state->draws_polygons || modes.stipples)
        registers->dirty |= DIRTY_SUPPORT;
    state->modes = modes;
    state->draws_polygons = draws_polygons;
    state->draw.topology = (uint8_t)topology;
}

// A row's first byte has its leftmost pixels, and rows count from the window's origin.
static void read_stipple(const engine *registers, slf_maxwell_state *state) {
    for (uint32_t y = 0; y < SLF_MAXWELL_STIPPLE_SIZE; y++) {
        uint32_t row = state->y_is_negated ? slf_gm_window_height(registers) - 1 - y : y;
        state->stipple[y] = swap32(
            REG_AT(registers, B197_SET_POLYGON_STIPPLE_PATTERN, row % SLF_MAXWELL_STIPPLE_SIZE));
    }
}

// With the viewport transform off, positions count pixels, and the host's viewport is the target.
void slf_gm_update_shader_state(channel *ch) {
    const engine *registers = REGISTERS_OF(ch);
    const slf_targets *targets = ch->graphics.draw.targets;
    slf_maxwell_state *state = &ch->graphics.shader_state;
    state->position_scale[0] = 2 / (float)targets->width;
    state->position_scale[1] = 2 / (float)targets->height;
    state->position_scale[2] = 1;
    state->position_offset[0] = state->position_offset[1] = -1;
    state->point_size = FLOAT_REG(registers, B197_SET_POINT_SIZE);
    state->window_height = (float)slf_gm_window_height(registers);
    state->alpha_function = slf_gm_comparison(REG(registers, B197_SET_ALPHA_FUNC));
    state->alpha_reference = FLOAT_REG(registers, B197_SET_ALPHA_REF);
    state->y_is_negated = is_lower_left(registers);
    state->sample_count = 1U << targets->samples_log2;
    state->local_window = REG(registers, B197_SET_SHADER_LOCAL_MEMORY_WINDOW);
    if (IS_ON(registers, B197_SET_POLYGON_STIPPLE))
        read_stipple(registers, state);
    ch->graphics.written_pages = EVERY_PAGE;
}

static uint32_t locations_of(const slf_port *ports, uint32_t count) {
    uint32_t locations = 0;
    for (const slf_port *port = ports; port < ports + count; port++)
        locations |= (uint32_t)(port->builtin == SLF_BUILTIN_NONE) << port->location % 32;
    return locations;
}

static void note_interfaces(channel *ch) {
    graphics *state = &ch->graphics;
    uint32_t attributes = 0, colors = 0;
    state->writes_memory = false;
    for (uint32_t left = state->active_stages; left; left &= left - 1) {
        const slf_reflection *seen =
            &state->stages[lowest_bit(left)].bound.shader->translation.reflection;
        state->writes_memory |= (seen->flags & SLF_SHADER_WRITES_MEMORY) != 0;
        if (seen->stage == SLF_STAGE_VERTEX && seen->input_count)
            attributes = locations_of(seen->inputs, seen->input_count);
        if (seen->stage == SLF_STAGE_FRAGMENT && seen->output_count)
            colors = locations_of(seen->outputs, seen->output_count);
    }
    REGISTERS_OF(ch)->dirty |= (attributes != state->attributes ? DIRTY_VERTEX_LAYOUT : 0U) |
                               (colors != state->colors ? DIRTY_BLEND | DIRTY_SUPPORT : 0U);
    state->attributes = attributes;
    state->colors = colors;
}

slf_status slf_gm_update_shaders(channel *ch) {
    graphics *state = &ch->graphics;
    uint32_t *dirty = &REGISTERS_OF(ch)->dirty;
    bool reselects = *dirty & DIRTY_VARIANTS;
    page_set written = reselects ? EVERY_PAGE : state->written_pages;
    uint64_t memory_age = ch->device->ages.memory;
    for (uint32_t left = state->active_stages; left; left &= left - 1) {
        stage *each = state->stages + lowest_bit(left);
        if (each->seen.memory == memory_age && !is_outdated(each->read_pages, written))
            continue;
        TRY(slf_gm_update_stage(each, reselects, written));
        slf_stage_state *drawn = state->draw.stages + each->kind;
        if (drawn->shader != each->bound.shader)
            *dirty |= DIRTY_VARIANTS;
        *drawn = each->bound;
    }
    state->written_pages = 0;
    if (*dirty & DIRTY_VARIANTS)
        note_interfaces(ch);
    return SLF_OK;
}
