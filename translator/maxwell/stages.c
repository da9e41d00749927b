// What each graphics stage does before its first instruction and after its last.
#include "translator/maxwell/attributes.h"

// The fields of SET_TESSELLATION_PARAMETERS.
enum { DOMAIN_ISOLINES, DOMAIN_TRIANGLES, DOMAIN_QUADS };
enum { MAKES_POINTS, MAKES_LINES, MAKES_CLOCKWISE, MAKES_COUNTERCLOCKWISE };
enum { SPACING_BIT = 4, MAKES_BIT = 8 };

static void begin_evaluation(lowering *l, slf_execution *execution) {
    static const slf_primitive domains[] = {SLF_PRIMITIVE_LINES, SLF_PRIMITIVE_TRIANGLES,
                                            SLF_PRIMITIVE_QUADS};
    uint32_t word = slf_ask(l->context, SLF_ASK_MAXWELL_TESSELLATION, 0,
                            DOMAIN_TRIANGLES | MAKES_CLOCKWISE << MAKES_BIT);
    uint32_t domain = bit_field(word, 0, 2), spacing = bit_field(word, SPACING_BIT, 2),
             makes = bit_field(word, MAKES_BIT, 2);
    if (domain > DOMAIN_QUADS || spacing > SLF_SPACING_FRACTIONAL_EVEN)
        slf_refuse(l->context, SLF_ERROR_MALFORMED, "0x%x is not a valid mode of tessellation",
                   word);
    bool makes_points =
        makes == MAKES_POINTS || (makes == MAKES_LINES && domain != DOMAIN_ISOLINES);
    execution->input_primitive = (uint8_t)domains[domain];
    execution->output_primitive = makes_points ? SLF_PRIMITIVE_POINTS : SLF_PRIMITIVE_NONE;
    execution->spacing = (uint8_t)spacing;
    execution->clockwise = makes == MAKES_CLOCKWISE;
}

static bool reads_output(maxwell_instruction instruction) {
    return instruction.op == MAXWELL_OP_ALD &&
           (maxwell_read_ald(instruction).output || maxwell_read_ald(instruction).patch);
}

static void begin_control(lowering *l, slf_execution *execution) {
    if (l->header.threads == 0 || l->header.threads > MOST_PATCH_VERTICES)
        slf_refuse(l->context, SLF_ERROR_MALFORMED,
                   "the header gives a patch %u vertices, not 1 to %d", l->header.threads,
                   MOST_PATCH_VERTICES);
    execution->output_vertices = (uint16_t)l->header.threads;
    l->reads_patch_outputs = slf_maxwell_contains(l->code, reads_output);
}

static void add_output_variables(lowering *l) {
    for (uint32_t word = 0; word < SLF_MAXWELL_MAP_WORDS; word++) {
        for (uint32_t left = l->outputs[word]; left;) {
            uint32_t first_bit = lowest_bit(left) / 4 * 4, address = (32 * word + first_bit) * 4;
            ir_variable first = slf_ir_add_variables(l->ir, 4, IR_ZERO);
            l->output_variables[address / VECTOR_SIZE] = (uint16_t)first;
            ir_write(l->ir, first + 3, IR_ONE_FLOAT);
            left &= ~(0xfU << first_bit);
        }
    }
}

void slf_maxwell_begin_stage(lowering *l, const maxwell_code *vertex_a) {
    slf_execution *execution = &l->ir->module.execution;
    memcpy(l->outputs, l->header.maps.outputs, sizeof l->outputs);
    if (vertex_a) {
        program_header first = slf_maxwell_read_header(vertex_a->header);
        l->header.local_memory = MAX(l->header.local_memory, first.local_memory);
        for (uint32_t word = 0; word < SLF_MAXWELL_MAP_WORDS; word++) {
            l->outputs[word] |= first.maps.outputs[word];
            l->header.maps.inputs[word] |= first.maps.inputs[word];
        }
    }
    if (l->stage == SLF_STAGE_GEOMETRY)
        slf_maxwell_begin_geometry(l);
    else if (l->stage == SLF_STAGE_TESSELLATION_CONTROL)
        begin_control(l, execution);
    else if (l->stage == SLF_STAGE_TESSELLATION_EVALUATION)
        begin_evaluation(l, execution);
    else if (l->stage == SLF_STAGE_FRAGMENT)
        slf_maxwell_stipple(l);
    if (l->stage == SLF_STAGE_TESSELLATION_CONTROL || l->stage == SLF_STAGE_TESSELLATION_EVALUATION)
        l->input_vertices = MOST_PATCH_VERTICES;
    if (l->stage != SLF_STAGE_TESSELLATION_CONTROL)
        add_output_variables(l);
}

// VertexB reads what VertexA wrote, and fetches the rest.
void slf_maxwell_hand_over(lowering *l, const maxwell_code *vertex_a) {
    slf_maxwell_maps maps = slf_maxwell_read_maps(vertex_a->header);
    ir_ref *values = TAKE(l->context, ir_ref, ATTRIBUTE_SPACE / 4);
    for (uint32_t address = 0; address < ATTRIBUTE_SPACE; address += 4)
        values[address / 4] =
            mapped(maps.outputs, address, 1) ? slf_maxwell_output_value(l, address) : IR_NONE;
    l->handed_over = values;
}

void slf_maxwell_end_stage(lowering *l) {
    if (l->stage == SLF_STAGE_FRAGMENT)
        slf_maxwell_store_fragment(l);
    else if (l->stage == SLF_STAGE_VERTEX || l->stage == SLF_STAGE_TESSELLATION_EVALUATION)
        slf_maxwell_store_vertex(l, 0);
    else if (l->stage == SLF_STAGE_GEOMETRY && l->header.passes_through)
        slf_maxwell_pass_through(l);
}
