// Chooses the shaders that come before the rasteriser.
//
// Two programs of our own may follow the guest's. The relay is a vertex program that passes on
// what the interpreter made. The aligner is a geometry program that passes on a triangle, which
// turns its quaternions to one side as the console does. Both take the rasteriser's attributes.
#include "runtime/pica/pica.h"

#include <shadelift/assembly.h>

enum { OWN_RELAY, OWN_ALIGNER };

#define COPY(from0, from1, from2, from3, from4, from5, from6)                        \
    "mov o0, " #from0 "\n mov o1, " #from1 "\n mov o2, " #from2 "\n mov o3, " #from3 \
    "\n mov o4, " #from4 "\n mov o5, " #from5 "\n mov o6, " #from6 "\n"

// clang-format off
static const char own_programs[] =
    ".isa pica\n"
    COPY(v0, v1, v2, v3, v4, v5, v6)
    "end\n"
    ".isa pica\n.stage geometry\n"
    COPY(c0, c1, c2, c3, c4, c5, c6)        "setemit 0\n emit\n"
    COPY(c7, c8, c9, c10, c11, c12, c13)    "setemit 1\n emit\n"
    COPY(c14, c15, c16, c17, c18, c19, c20) "setemit 2, prim\n emit\n"
    "end\n";
// clang-format on

slf_status slf_pica_assemble_own_programs(slf_pica *pica, slf_error *error) {
    slf_bytes text = {(const uint8_t *)own_programs, sizeof own_programs - 1};
    return slf_assemble(pica->allocator, text, &pica->own_programs, error);
}

// Some games' geometry programs have no END, and run through the rest of program memory.
slf_program slf_pica_unit_program(const slf_pica *pica, uint32_t unit) {
    const shader_unit *own = &pica->units[unit];
    uint32_t entry =
        pica_read_unit_entry(pica_unit_registers(pica->registers, unit)[PICA_UNIT_ENTRY]).word;
    bool is_geometry = unit == GEOMETRY_UNIT;
    return (slf_program){
        .isa = SLF_ISA_PICA,
        .stage = is_geometry ? SLF_STAGE_GEOMETRY : SLF_STAGE_VERTEX,
        .code = {(const uint8_t *)own->code,
                 is_geometry ? sizeof own->code : own->code_size * sizeof *own->code},
        .entry = entry * (uint32_t)sizeof *own->code,
        .companion = {(const uint8_t *)own->descriptors, sizeof own->descriptors}};
}

static uint32_t last_unit(const uint32_t *registers) {
    return pica_uses_geometry(registers) ? GEOMETRY_UNIT : VERTEX_UNIT;
}

uint32_t slf_pica_raster_outputs(const uint32_t *registers) {
    uint32_t all = pica_output_mask(registers, last_unit(registers)), rest = all;
    for (uint32_t left = pica_read_output_count(registers[PICA_OUTPUT_COUNT]).count; left; left--)
        rest &= rest - 1;
    return all & ~rest;
}

// ---- Answers

typedef struct asked {
    const uint32_t *registers;
    slf_stage stage;
    uint32_t raw_outputs; // In place of the registers' own answer, unless it is zero.
} asked;

static bool answer_for_guest(void *user, slf_question question, uint32_t index, uint32_t *value) {
    const asked *of = user;
    *value = of->raw_outputs;
    return (question == SLF_ASK_PICA_RAW_OUTPUTS && of->raw_outputs) ||
           slf_pica_answer(of->registers, of->stage, question, index, value);
}

// Our own programs have attribute N in register N.
static uint32_t packed_sources(const uint32_t *registers, uint32_t varying) {
    slf_stage stage = pica_uses_geometry(registers) ? SLF_STAGE_GEOMETRY : SLF_STAGE_VERTEX;
    uint32_t outputs = slf_pica_raster_outputs(registers), sources = UINT32_MAX;
    slf_pica_answer(registers, stage, SLF_ASK_PICA_VARYING, varying, &sources);
    uint8_t bytes[4];
    store_le32(bytes, sources);
    for (uint8_t *source = bytes; source < bytes + sizeof bytes; source++)
        if (*source != SLF_PICA_NO_SOURCE)
            *source = (uint8_t)(4 * count_bits(outputs & ((1U << *source / 4) - 1)) + *source % 4);
    return load_le32(bytes);
}

static bool answer_for_own(void *user, slf_question question, uint32_t index, uint32_t *value) {
    const asked *of = user;
    switch (question) {
    case SLF_ASK_PICA_RAW_OUTPUTS: *value = of->raw_outputs; return true;
    case SLF_ASK_PICA_VARYING: *value = packed_sources(of->registers, index); return true;
    case SLF_ASK_PICA_CLIPS: return slf_pica_answer(of->registers, of->stage, question, 0, value);
    case SLF_ASK_PICA_INPUT_VERTICES: *value = 3; return true;
    case SLF_ASK_PICA_UNIFORM_VERTICES: *value = RASTER_ATTRIBUTES << 8; return true;
    default: return false;
    }
}

// ---- The route

static slf_status select_guest(slf_pica *pica, uint32_t unit, uint32_t raw_outputs,
                               slf_error *error) {
    shader_unit *own = &pica->units[unit];
    slf_stage stage = unit == GEOMETRY_UNIT ? SLF_STAGE_GEOMETRY : SLF_STAGE_VERTEX;
    if (!own->program) {
        slf_program program = slf_pica_unit_program(pica, unit);
        TRY(slf_gpu_find_program(pica->gpu, &program, &own->program, error));
    }
    slf_state state = {answer_for_guest, &(asked){pica->registers, stage, raw_outputs}};
    return slf_gpu_select_shader(pica->gpu, own->program, state, &pica->draw.stages[stage].shader,
                                 error);
}

static slf_status select_own(slf_pica *pica, uint32_t which, uint32_t raw_outputs,
                             slf_error *error) {
    const slf_program *program = &pica->own_programs->programs[which];
    slf_guest_program *found;
    TRY(slf_gpu_find_program(pica->gpu, program, &found, error));
    slf_state state = {answer_for_own, &(asked){pica->registers, program->stage, raw_outputs}};
    return slf_gpu_select_shader(pica->gpu, found, state, &pica->draw.stages[program->stage].shader,
                                 error);
}

// Leaves the geometry shader in the draw if the host can run it.
static slf_status find_route(slf_pica *pica, bool host_has_geometry, slf_error *error) {
    const slf_shader **geometry = &pica->draw.stages[SLF_STAGE_GEOMETRY].shader;
    pica->draw.stages[SLF_STAGE_GEOMETRY] = (slf_stage_state){0};
    pica->route = pica->used_geometry ? ROUTE_INTERPRETED : ROUTE_VERTEX_ONLY;
    if (!pica->used_geometry || !host_has_geometry || !slf_pica_geometry_vertices(pica->registers))
        return SLF_OK;
    TRY(select_guest(pica, GEOMETRY_UNIT, 0, error));
    if (*geometry && (*geometry)->translation.reflection.flags &
                         (SLF_SHADER_KEEPS_REGISTERS | SLF_SHADER_EMITS_WITHOUT_BOUND))
        *geometry = NULL;
    else
        pica->route = ROUTE_HOST_GEOMETRY;
    return SLF_OK;
}

slf_status slf_pica_update_route(slf_pica *pica, slf_error *error) {
    for (uint32_t unit = 0; unit < SHADER_UNIT_COUNT; unit++) {
        if (pica->dirty & (uint32_t)DIRTY_PROGRAM << unit) {
            pica->units[unit].program = NULL;
            pica->units[unit].identity.code_size = 0;
        }
    }
    pica->dirty = (pica->dirty & ~(uint32_t)DIRTY_EITHER_PROGRAM) | DIRTY_ROUTE | DIRTY_LAYOUT |
                  DIRTY_EITHER_UNIFORMS;
    slf_options host = slf_gpu_shader_options(pica->gpu, SLF_STAGE_GEOMETRY);
    bool host_has_geometry = !(host.missing_features & SLF_FEATURE_GEOMETRY);
    TRY(find_route(pica, host_has_geometry, error));

    uint32_t outputs = slf_pica_raster_outputs(pica->registers);
    bool would_align = pica->route != ROUTE_HOST_GEOMETRY && pica->is_lit &&
                       packed_sources(pica->registers, SLF_PICA_QUATERNION) != UINT32_MAX;
    bool aligns = would_align && host_has_geometry;
    if (would_align && !aligns)
        slf_gpu_approximate(pica->gpu, "without geometry shaders, opposite quaternions of a "
                                       "triangle are mixed as they are");
    pica->has_geometry_stage = aligns || pica->route == ROUTE_HOST_GEOMETRY;
    if (aligns)
        TRY(select_own(pica, OWN_ALIGNER, 0, error));
    if (pica->route == ROUTE_INTERPRETED)
        return select_own(pica, OWN_RELAY, aligns ? (1U << count_bits(outputs)) - 1 : 0, error);
    return select_guest(pica, VERTEX_UNIT, aligns ? outputs : 0, error);
}

// ---- Uniforms

const slf_pica_uniforms *slf_pica_current_uniforms(slf_pica *pica, uint32_t unit) {
    const uint32_t *own = pica_unit_registers(pica->registers, unit);
    slf_pica_uniforms *uniforms = &pica->units[unit].uniforms;
    uniforms->booleans = pica_read_unit_booleans(own[PICA_UNIT_BOOLEANS]).booleans;
    memcpy(uniforms->integers, own + PICA_UNIT_INTEGER0, sizeof uniforms->integers);
    if (pica_read_clip_enable(pica->registers[PICA_CLIP_ENABLE]).enable)
        for (uint32_t i = 0; i < PICA_CLIP_PLANE_COUNT; i++)
            uniforms->clip_plane[i] = slf_pica_float24(pica->registers[PICA_CLIP_PLANE + i]);
    return uniforms;
}

// The uniforms are all that either stage can have bound.
ALWAYS_INLINE slf_status bind_uniforms(slf_pica *pica, uint32_t unit, slf_stage_state *stage,
                                       slf_error *error) {
    if (!stage->shader || !stage->shader->translation.reflection.resource_count) {
        stage->bindings = NULL;
        return SLF_OK;
    }
    size_t size = stage->shader->translation.reflection.resources[0].size;
    slf_binding *binding = slf_gpu_take(pica->gpu, sizeof *binding);
    if (!binding)
        return fail_for_memory(error);
    *binding = (slf_binding){0};
    TRY(hold_by_value(pica->gpu, &binding->data, slf_pica_current_uniforms(pica, unit), size,
                      error));
    stage->bindings = binding;
    return SLF_OK;
}

slf_status slf_pica_update_uniforms(slf_pica *pica, slf_error *error) {
    slf_stage_state *stages = pica->draw.stages;
    if (pica->dirty & DIRTY_UNIFORMS << VERTEX_UNIT)
        TRY(bind_uniforms(pica, VERTEX_UNIT, &stages[SLF_STAGE_VERTEX], error));
    if (pica->has_geometry_stage && pica->dirty & DIRTY_UNIFORMS << GEOMETRY_UNIT)
        TRY(bind_uniforms(pica, GEOMETRY_UNIT, &stages[SLF_STAGE_GEOMETRY], error));
    return SLF_OK;
}
