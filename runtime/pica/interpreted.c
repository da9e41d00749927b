// Runs a draw's vertex and geometry programs on the CPU, where the host cannot run the second.
#include "base/hash.h"
#include "base/thread.h"
#include "runtime/pica/pica.h"

#include <shadelift/interpreter.h>

enum {
    KEPT_INTERPRETERS = 16,
    BATCH_SIZE = 128,           // Vertices that are shaded at once.
    MOST_INTERPRETED = 1 << 18, // Vertices of a draw, both in and out.
    MOST_STEPS = 1 << 24,       // Of the interpreter, in one call to it.
    WORK_OF_VERTEX = 2048,
    WORK_OF_STEP = 64,
    VECTOR_WORDS = 4,
    MOST_PORTS = BANK_SIZE + 1 // With the primitive's number.
};

typedef struct pica_interpreters {
    struct kept_interpreter {
        slf_hash id;
        uint32_t raw_outputs;
        slf_interpreter *interpreter;
    } kept[SHADER_UNIT_COUNT][KEPT_INTERPRETERS];
    uint32_t made[SHADER_UNIT_COUNT];

    // The geometry unit, as one invocation or one draw leaves it to the next.
    slf_pica_kept_registers registers;
    vector inputs[BANK_SIZE], arrived[2 * BANK_SIZE];
    uint32_t arrived_count; // Of attributes in point mode, and otherwise of vertices.
    uint32_t next_uniform, variable_count;

    vector shader_inputs[BATCH_SIZE][BANK_SIZE], shaded[BATCH_SIZE][BANK_SIZE];
    vector outputs[BANK_SIZE];
    vector_list triangles;
    uint32_t output_size;
    slf_status emit_status;
} pica_interpreters;

void slf_pica_release_interpreters(slf_pica *pica) {
    pica_interpreters *state = pica->interpreters;
    if (!state)
        return;
    for (uint32_t unit = 0; unit < SHADER_UNIT_COUNT; unit++)
        for (uint32_t i = 0; i < KEPT_INTERPRETERS; i++)
            slf_interpreter_destroy(state->kept[unit][i].interpreter);
    slf_release(pica->allocator, state->triangles.items);
    slf_release(pica->allocator, state);
}

// ---- Programs

static bool answer(void *user, slf_question question, uint32_t index, uint32_t *value) {
    (void)index;
    *value = question == SLF_ASK_PICA_RAW_OUTPUTS ? *(const uint32_t *)user : true;
    return question == SLF_ASK_PICA_RAW_OUTPUTS || question == SLF_ASK_PICA_KEEP_REGISTERS;
}

static slf_status find_interpreter(slf_pica *pica, uint32_t unit, uint32_t raw_outputs,
                                   slf_interpreter **found, slf_error *error) {
    pica_interpreters *state = pica->interpreters;
    slf_translator *translator = slf_gpu_translator(pica->gpu);
    shader_unit *own = &pica->units[unit];
    slf_request request = {slf_pica_unit_program(pica, unit),
                           {answer, &raw_outputs},
                           {.flags = slf_gpu_parameters_of(pica->gpu)->shader_options}};
    if (!raw_outputs)
        return slf_fail(error, SLF_ERROR_MALFORMED, "a program has no outputs switched on");
    if (!own->identity.code_size) {
        uint64_t start = slf_clock_nanoseconds();
        slf_status status = slf_identify(translator, &request.program, &own->identity, error);
        slf_gpu_owe_time_since(pica->gpu, start);
        TRY(status);
    }

    struct kept_interpreter *kept = state->kept[unit];
    for (uint32_t i = 0; i < KEPT_INTERPRETERS; i++) {
        *found = kept[i].interpreter;
        if (kept[i].raw_outputs == raw_outputs && hashes_equal(kept[i].id, own->identity.id))
            return SLF_OK;
    }
    uint64_t start = slf_clock_nanoseconds();
    slf_status status = slf_interpreter_create(pica->allocator, translator, &request, found, error);
    slf_gpu_owe_time_since(pica->gpu, start);
    TRY(status);
    kept += state->made[unit]++ % KEPT_INTERPRETERS;
    slf_interpreter_destroy(kept->interpreter);
    *kept = (struct kept_interpreter){own->identity.id, raw_outputs, *found};
    return SLF_OK;
}

// An interpreter with its ports connected. A register's vector is at its location.
typedef struct connected {
    slf_interpreter *interpreter;
    const slf_reflection *reflection;
    slf_port_data inputs[MOST_PORTS], outputs[MOST_PORTS];
    slf_buffer_data buffers[2];
} connected;

static void connect_ports(slf_port_data *to, const slf_port *ports, uint32_t count, vector *bank) {
    for (uint32_t i = 0; i < count; i++)
        to[i] = (slf_port_data){ports[i].builtin ? NULL : (uint32_t *)&bank[ports[i].location],
                                BANK_SIZE * VECTOR_WORDS};
}

static slf_status connect(slf_pica *pica, uint32_t unit, uint32_t raw_outputs, vector *inputs,
                          vector *outputs, connected *program, slf_error *error) {
    TRY(find_interpreter(pica, unit, raw_outputs, &program->interpreter, error));
    const slf_reflection *reflection = program->reflection =
        &slf_interpreter_describe(program->interpreter)->reflection;
    connect_ports(program->inputs, reflection->inputs, reflection->input_count, inputs);
    connect_ports(program->outputs, reflection->outputs, reflection->output_count, outputs);
    for (uint32_t i = 0; i < reflection->resource_count; i++)
        program->buffers[i] =
            reflection->resources[i].role == SLF_ROLE_CONSTANTS
                ? (slf_buffer_data){&pica->units[unit].uniforms, sizeof(slf_pica_uniforms)}
                : (slf_buffer_data){&pica->interpreters->registers,
                                    sizeof(slf_pica_kept_registers)};
    return SLF_OK;
}

static slf_status run_and_pay(slf_pica *pica, const connected *program, slf_invocations run,
                              slf_error *error) {
    uint64_t steps = 0;
    run.inputs = program->inputs;
    run.outputs = program->outputs;
    run.buffers = program->buffers;
    run.step_limit = MOST_STEPS;
    run.steps = &steps;
    slf_status status = slf_interpreter_run(program->interpreter, &run, error);
    TRY(slf_gpu_spend(pica->gpu, steps * WORK_OF_STEP, error));
    return status;
}

// ---- The geometry unit

static void keep_vertex(void *user, uint32_t invocation, uint32_t stream) {
    (void)invocation, (void)stream;
    slf_pica *pica = user;
    pica_interpreters *state = pica->interpreters;
    vector_list *triangles = &state->triangles;
    if (triangles->count >= (size_t)MOST_INTERPRETED * state->output_size) {
        state->emit_status = SLF_ERROR_LIMIT;
    } else if (!LIST_RESERVE(pica->allocator, triangles, state->output_size)) {
        state->emit_status = SLF_ERROR_MEMORY;
    } else {
        memcpy(triangles->items + triangles->count, state->outputs,
               state->output_size * sizeof(vector));
        triangles->count += state->output_size;
    }
}

static slf_status invoke_geometry(slf_pica *pica, const connected *program, slf_error *error) {
    pica_interpreters *state = pica->interpreters;
    slf_invocations run = {.invocation_count = 1, .emit_vertex = keep_vertex, .user = pica};
    state->arrived_count = state->variable_count = 0;
    slf_pica_current_uniforms(pica, GEOMETRY_UNIT);
    TRY(run_and_pay(pica, program, run, error));
    slf_pica_note_geometry_run(pica);
    if (state->emit_status == SLF_ERROR_LIMIT)
        return slf_fail(error, SLF_ERROR_LIMIT, "a draw emits more than %d vertices",
                        MOST_INTERPRETED);
    return state->emit_status == SLF_OK ? SLF_OK : fail_for_memory(error);
}

static void put_in_uniforms(slf_pica *pica, const vector *attributes, uint32_t count) {
    uint32_t *next = &pica->interpreters->next_uniform;
    for (uint32_t i = 0; i < count && *next < SLF_PICA_FLOAT_COUNT; i++)
        memcpy(pica->units[GEOMETRY_UNIT].uniforms.floats[(*next)++], &attributes[i],
               sizeof(vector));
    pica->dirty |= DIRTY_UNIFORMS << GEOMETRY_UNIT;
}

// These three take in a vertex, and return whether the program has all that it runs on.

static bool take_point_mode(slf_pica *pica, const vector *attributes, uint32_t size) {
    pica_interpreters *state = pica->interpreters;
    uint32_t needed = pica_attribute_count(pica->registers, GEOMETRY_UNIT);
    state->arrived_count = state->arrived_count < needed ? state->arrived_count : 0;
    memcpy(state->arrived + state->arrived_count, attributes, size * sizeof(vector));
    state->arrived_count += size;
    if (state->arrived_count < needed)
        return false;
    for (uint32_t input = 0; input < BANK_SIZE; input++) {
        uint32_t attribute = pica_attribute_in(pica->registers, GEOMETRY_UNIT, input);
        state->inputs[input] = attribute < needed ? state->arrived[attribute] : (vector){{0}};
    }
    return true;
}

static bool take_fixed_mode(slf_pica *pica, const vector *attributes, uint32_t size) {
    pica_interpreters *state = pica->interpreters;
    pica_geometry_input_fields input =
        pica_read_geometry_input(pica->registers[PICA_GEOMETRY_INPUT]);
    if (!state->arrived_count)
        state->next_uniform = input.first_uniform;
    put_in_uniforms(pica, attributes, size);
    return ++state->arrived_count > input.last_vertex;
}

// Only a primitive's first vertices are whole. The others bring one attribute each.
static bool take_variable_mode(slf_pica *pica, const vector *attributes, uint32_t size) {
    pica_interpreters *state = pica->interpreters;
    uint32_t last_whole = pica_read_last_full_vertex(pica->registers[PICA_LAST_FULL_VERTEX]).vertex;
    put_in_uniforms(pica, attributes, state->arrived_count <= last_whole ? size : 1);
    return ++state->arrived_count >= state->variable_count;
}

// In variable mode, the index before each primitive is its number of vertices, which goes to c0.
static void begin_variable_primitive(slf_pica *pica, uint32_t count) {
    pica_interpreters *state = pica->interpreters;
    float number = (float)count;
    state->variable_count = count;
    state->arrived_count = state->next_uniform = 0;
    put_in_uniforms(pica, &(vector){{number, number, number, number}}, 1);
}

// ---- The vertex unit

static slf_status list_vertices(slf_pica *pica, slf_error *error) {
    if (pica->draw.count > MOST_INTERPRETED)
        return slf_fail(error, SLF_ERROR_LIMIT, "a draw has more than %d vertices to interpret",
                        MOST_INTERPRETED);
    TRY(slf_gpu_spend(pica->gpu, (uint64_t)pica->draw.count * WORK_OF_VERTEX, error));
    return slf_pica_list_vertices(pica, &(kept_vertices){0}, error);
}

static slf_status fetch_vertex(slf_pica *pica, const vertex_feed *feed, uint32_t index,
                               vector *inputs, slf_error *error) {
    for (uint32_t i = 0; i < feed->layout.attribute_count; i++) {
        const slf_vertex_attribute *attribute = &feed->layout.attributes[i];
        const slf_data *stream = &feed->streams[attribute->stream];
        uint64_t offset =
            (uint64_t)index * feed->layout.streams[attribute->stream].stride + attribute->offset;
        const uint8_t *bytes = stream->bytes ? stream->bytes + offset : NULL;
        slf_range range = {stream->address + offset,
                           slf_describe_format(attribute->format).block_bytes};
        if (!bytes)
            TRY(slf_guest_view(pica->gpu, range, &bytes, error));
        slf_texel value;
        slf_unpack_pixels(&value, bytes, attribute->format, 1);
        memcpy(&inputs[attribute->location], value.f, sizeof(vector));
    }
    return SLF_OK;
}

typedef struct pipeline {
    connected vertex, geometry;
    vertex_feed feed;
    pica_geometry_mode mode;
} pipeline;

static slf_status run_batch(slf_pica *pica, const pipeline *line, const uint32_t *indices,
                            uint32_t count, slf_error *error) {
    static bool (*const takers[])(slf_pica *, const vector *,
                                  uint32_t) = {[PICA_GEOMETRY_MODE_POINT] = take_point_mode,
                                               [PICA_GEOMETRY_MODE_VARIABLE] = take_variable_mode,
                                               [PICA_GEOMETRY_MODE_FIXED] = take_fixed_mode};
    pica_interpreters *state = pica->interpreters;
    for (uint32_t i = 0; i < count; i++)
        TRY(fetch_vertex(pica, &line->feed, indices[i], state->shader_inputs[i], error));
    TRY(run_and_pay(pica, &line->vertex, (slf_invocations){.invocation_count = count}, error));
    for (uint32_t i = 0; i < count; i++)
        if (takers[line->mode](pica, state->shaded[i], pica_vertex_size(pica->registers)))
            TRY(invoke_geometry(pica, &line->geometry, error));
    return SLF_OK;
}

static slf_status run_all(slf_pica *pica, const pipeline *line, slf_error *error) {
    pica_interpreters *state = pica->interpreters;
    bool is_variable = line->mode == PICA_GEOMETRY_MODE_VARIABLE;
    if (!pica_geometry_mode_is_valid(line->mode) || (is_variable && !pica->draw.index_format))
        return slf_fail(error, SLF_ERROR_MALFORMED, "geometry mode %u does not fit this draw",
                        line->mode);
    TRY(list_vertices(pica, error));
    const uint32_t *next = pica->listed.items, *end = next + pica->draw.count;
    while (next < end) {
        if (is_variable && state->arrived_count >= state->variable_count) {
            begin_variable_primitive(pica, *next++);
            continue;
        }
        uint32_t count = (uint32_t)MIN(end - next, BATCH_SIZE);
        if (is_variable)
            count = MIN(count, state->variable_count - state->arrived_count);
        TRY(run_batch(pica, line, next, count, error));
        next += count;
    }
    return SLF_OK;
}

// The relay reads attribute N from location N.
static slf_status relay_triangles(slf_pica *pica, slf_error *error) {
    const pica_interpreters *state = pica->interpreters;
    slf_draw *draw = &pica->draw;
    const slf_reflection *relay = &draw->stages[SLF_STAGE_VERTEX].shader->translation.reflection;
    draw->count = (uint32_t)(state->triangles.count / state->output_size);
    draw->base_vertex = draw->index_format = 0;
    draw->indices = (slf_data){0};
    vertex_feed feed = {
        .layout = {1, relay->input_count,
                   .streams[0].stride = state->output_size * (uint32_t)sizeof(vector)},
        .streams[0] = {(const uint8_t *)state->triangles.items,
                       .size = state->triangles.count * sizeof(vector)}};
    for (uint32_t i = 0; i < relay->input_count; i++) {
        uint8_t location = relay->inputs[i].location;
        feed.layout.attributes[i] = (slf_vertex_attribute){location * (uint32_t)sizeof(vector),
                                                           VECTOR_FORMAT, .location = location};
    }
    return draw->count ? slf_pica_adopt_feed(pica, &feed, error) : SLF_OK;
}

slf_status slf_pica_interpret(slf_pica *pica, slf_error *error) {
    if (!pica->interpreters)
        pica->interpreters = slf_allocate_zeroed(pica->allocator, 1, sizeof *pica->interpreters);
    pica_interpreters *state = pica->interpreters;
    if (!state)
        return fail_for_memory(error);
    const uint32_t *registers = pica->registers;
    uint32_t outputs = slf_pica_raster_outputs(registers);
    pipeline line = {.mode = pica_read_geometry_input(registers[PICA_GEOMETRY_INPUT]).mode};
    TRY(connect(pica, VERTEX_UNIT, pica_output_mask(registers, VERTEX_UNIT),
                state->shader_inputs[0], state->shaded[0], &line.vertex, error));
    TRY(connect(pica, GEOMETRY_UNIT, outputs, state->inputs, state->outputs, &line.geometry,
                error));
    slf_pica_plan_feed(pica, line.vertex.reflection, pica->is_immediate, &line.feed);
    slf_pica_current_uniforms(pica, VERTEX_UNIT);

    if (pica->has_restarted)
        state->arrived_count = state->variable_count = 0;
    pica->has_restarted = false;
    memset(state->outputs, 0, sizeof state->outputs);
    state->output_size = count_bits(outputs);
    state->triangles.count = 0;
    state->emit_status = SLF_OK;
    TRY(run_all(pica, &line, error));
    return relay_triangles(pica, error);
}
