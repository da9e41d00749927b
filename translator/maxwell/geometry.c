// Geometry programs: the primitives that come in, and emitting.
#include "translator/maxwell/attributes.h"

enum { MOST_INSTANCES = 32, MOST_EMITTED = 1024, STREAM_COUNT = 4 };

// The vertices that come in, and of them the ones that are the primitive itself.
static const struct {
    uint8_t count, first, step;
    slf_primitive plain;
} primitives[] = {
    [SLF_PRIMITIVE_POINTS] = {1, 0, 1, SLF_PRIMITIVE_POINTS},
    [SLF_PRIMITIVE_LINES] = {2, 0, 1, SLF_PRIMITIVE_LINES},
    [SLF_PRIMITIVE_LINES_ADJACENCY] = {4, 1, 1, SLF_PRIMITIVE_LINES},
    [SLF_PRIMITIVE_TRIANGLES] = {3, 0, 1, SLF_PRIMITIVE_TRIANGLES},
    [SLF_PRIMITIVE_TRIANGLES_ADJACENCY] = {6, 0, 2, SLF_PRIMITIVE_TRIANGLES},
};

static uint32_t passed_attributes(lowering *l, uint32_t word) {
    uint32_t position = word == 0 ? 0xfU << ATTRIBUTE_POSITION / 4 : 0;
    uint32_t passed = slf_ask(l->context, SLF_ASK_MAXWELL_PASSED_ATTRIBUTES, word,
                              l->header.maps.inputs[word] | position);
    return passed & ~l->header.maps.outputs[word];
}

static bool is_atomic(maxwell_instruction instruction) {
    switch (instruction.op) {
    case MAXWELL_OP_ATOM:
    case MAXWELL_OP_ATOM_CAS:
    case MAXWELL_OP_RED:
    case MAXWELL_OP_SUATOM:
    case MAXWELL_OP_SUATOM_CAS:
    case MAXWELL_OP_SURED: return true;
    default: return false;
    }
}

// Running the program for each viewport must not show in any other way.
static bool can_multicast(lowering *l) {
    return l->header.threads <= 1 && mapped(l->header.maps.outputs, ATTRIBUTE_VIEWPORT_MASK, 1) &&
           !(slf_ask(l->context, SLF_ASK_MAXWELL_VERTEX_MODE, 0, 0) &
             SLF_MAXWELL_VERTEX_CAPTURED) &&
           !slf_maxwell_contains(l->code, is_atomic);
}

void slf_maxwell_begin_geometry(lowering *l) {
    slf_execution *execution = &l->ir->module.execution;
    uint32_t input =
        slf_ask(l->context, SLF_ASK_MAXWELL_INPUT_PRIMITIVE, 0, SLF_PRIMITIVE_TRIANGLES);
    if (input == SLF_PRIMITIVE_NONE || input >= COUNT_OF(primitives))
        slf_refuse(l->context, SLF_ERROR_MALFORMED,
                   "a geometry program cannot take primitives of kind %u", input);
    bool passes = l->header.passes_through;
    l->input_vertices = primitives[input].count;
    execution->input_primitive = (uint8_t)input;
    execution->output_primitive =
        (uint8_t)(passes ? primitives[input].plain : l->header.output_primitive);
    execution->output_vertices = passes ? primitives[primitives[input].plain].count
                                        : (uint16_t)MAX(l->header.most_vertices, 1);
    execution->invocations = (uint8_t)MAX(l->header.threads, 1);
    if (!execution->output_primitive || execution->output_vertices > MOST_EMITTED ||
        execution->invocations > MOST_INSTANCES)
        slf_refuse(l->context, SLF_ERROR_MALFORMED,
                   "the header's topology, vertex count or thread count is not valid");
    for (uint32_t word = 0; word < SLF_MAXWELL_MAP_WORDS && passes; word++)
        l->outputs[word] |= passed_attributes(l, word);
    l->multicasts = passes && can_multicast(l);
    if (l->multicasts)
        execution->invocations = SLF_MAXWELL_VIEWPORT_COUNT;
    l->emitted = slf_ir_add_variables(l->ir, 1, IR_ZERO);
}

// The program ran once for the primitive, and each of its vertices now goes on with what it set.
void slf_maxwell_pass_through(lowering *l) {
    ir_builder *ir = l->ir;
    uint32_t input = ir->module.execution.input_primitive;
    if (l->multicasts) {
        ir_ref mask = slf_maxwell_output_value(l, ATTRIBUTE_VIEWPORT_MASK);
        slf_ir_if(ir, has_bits(ir, ir_shr(ir, mask, ir_builtin(ir, SLF_BUILTIN_INVOCATION_ID)), 1));
    }
    for (uint32_t i = 0; i < ir->module.execution.output_vertices; i++) {
        ir_ref vertex = ir_word(ir, primitives[input].first + i * primitives[input].step);
        for (uint32_t address = 0; address < ATTRIBUTE_SPACE; address += 4)
            if (mapped(l->outputs, address, 1) && !mapped(l->header.maps.outputs, address, 1))
                ir_write(ir, l->output_variables[address / VECTOR_SIZE] + lane_at(address),
                         slf_maxwell_read_input(l, address, vertex));
        slf_maxwell_store_vertex(l, 0);
        ir_effect(ir, IR_EMIT_VERTEX, 0, IR_NONE);
    }
    if (l->multicasts)
        slf_ir_end_if(ir);
}

// The hardware drops what is past the header's count. On a host, that would be undefined.
static void emit_vertex(lowering *l, uint32_t stream) {
    ir_builder *ir = l->ir;
    ir_ref count = ir_read(ir, l->emitted);
    ir_ref has_room = is_below(ir, count, ir->module.execution.output_vertices);
    if (has_room != IR_TRUE)
        slf_ir_if(ir, has_room);
    if (slf_maxwell_store_vertex(l, stream))
        ir_effect(ir, IR_EMIT_VERTEX, stream, IR_NONE);
    ir_write(ir, l->emitted, plus(ir, count, 1));
    if (has_room != IR_TRUE)
        slf_ir_end_if(ir);
}

static void emit(lowering *l, maxwell_emission emission, uint32_t stream) {
    // Only points may go to the other streams, and points need no cut.
    if (stream && l->ir->module.execution.output_primitive != SLF_PRIMITIVE_POINTS)
        return;
    if (emission != MAXWELL_EMISSION_CUT)
        emit_vertex(l, stream);
    if (emission != MAXWELL_EMISSION_EMIT && stream == 0)
        ir_effect(l->ir, IR_END_PRIMITIVE, 0, IR_NONE);
}

// d is a handle on the next vertex, which only AST and OUT take.
LOWER(out) {
    ir_builder *ir = l->ir;
    slf_maxwell_require_stage(l, 1 << SLF_STAGE_GEOMETRY);
    ir_ref stream = read_source(l, op.b);
    write_register(l, op.d, IR_ZERO);
    if (l->header.passes_through)
        slf_refuse(l->context, SLF_ERROR_MALFORMED,
                   "a passthrough program emits no vertices of its own");
    if (ir_is_constant(stream)) {
        emit(l, op.emission, ir_bits(ir, stream) % STREAM_COUNT);
        return;
    }
    for (uint32_t number = 0; number < STREAM_COUNT; number++) {
        slf_ir_if(ir, equals(ir, masked(ir, stream, STREAM_COUNT - 1), number));
        emit(l, op.emission, number);
        slf_ir_end_if(ir);
    }
}
