// Reading inputs, temporaries and uniforms.
#include "translator/pica/processor.h"

enum { FIRST_UNIFORM = 2 * PICA_BANK_SIZE, INDEX_RANGE = 128, FIRST_RUN_BOOLEAN = 15 };

static ir_ref read_location(pica_processor *p, uint32_t location, ir_ref vertex) {
    if (!p->input_ports[location]) {
        slf_port port = {.location = (uint8_t)location,
                         .component_count = 4,
                         .vertices = (uint8_t)(p->geometry ? p->geometry->vertex_count : 0)};
        p->input_ports[location] = slf_ir_declare_input(p->ir, port) + 1;
    }
    return slf_ir_input(p->ir, p->input_ports[location] - 1, vertex, IR_NONE);
}

static ir_ref read_geometry_input(pica_processor *p, uint32_t number) {
    uint32_t source = slf_ask(p->ir->context, SLF_ASK_PICA_INPUT, number, number);
    uint32_t vertex = source / PICA_BANK_SIZE;
    if (source == SLF_PICA_NO_SOURCE)
        return ir_splat(IR_ZERO, 4);
    if (vertex >= p->geometry->vertex_count)
        slf_refuse(p->ir->context, SLF_ERROR_STATE, "v%u comes from vertex %u, but there are %u",
                   number, vertex, p->geometry->vertex_count);
    return read_location(p, source % PICA_BANK_SIZE, ir_word(p->ir, vertex));
}

// How many uniforms the vertices take the place of, and the one that stands `nth` among them.
static uint32_t arriving_count(const pica_processor *p) {
    return p->geometry ? p->geometry->vertex_size * p->geometry->vertex_count : 0;
}

static ir_ref read_arriving(pica_processor *p, uint32_t nth) {
    uint32_t size = p->geometry->vertex_size;
    return read_location(p, nth % size, ir_word(p->ir, nth / size));
}

static ir_ref read_uniform(pica_processor *p, uint32_t number) {
    if (p->geometry && number - p->geometry->first_uniform < arriving_count(p))
        return read_arriving(p, number - p->geometry->first_uniform);
    return slf_ir_uniform_vector(p->ir, p->uniforms, number);
}

static ir_ref read_offset(ir_builder *ir, pica_index index) {
    if (index != PICA_INDEX_LOOP)
        return ir_read(ir, ADDRESSES + (index == PICA_INDEX_Y));
    ir_ref offset = ir_read(ir, LOOP_INDEX);
    return ir_select(ir, ir_ult(ir, offset, ir_word(ir, INDEX_RANGE)), offset, IR_ZERO);
}

static ir_ref choose_vector(ir_builder *ir, ir_ref condition, ir_ref yes, ir_ref no) {
    return ir_select(ir, ir_splat(condition, 4), yes, no);
}

// The sum wraps at 128, and what lies past the last uniform reads as ones.
static NEVER_INLINE ir_ref read_indexed_uniform(pica_processor *p, uint32_t base,
                                                pica_index index) {
    ir_builder *ir = p->ir;
    ir_ref offset = read_offset(ir, index);
    ir_ref sum = ir_iadd(ir, offset, ir_word(ir, base));
    ir_ref number = ir_and(ir, sum, ir_word(ir, INDEX_RANGE - 1));
    ir_ref last = ir_word(ir, SLF_PICA_FLOAT_COUNT - 1), ones = ir_splat(IR_ONE_FLOAT, 4);
    ir_ref value = ir_uniform(ir, p->uniforms, ir_umin(ir, number, last));
    for (uint32_t nth = 0; nth < arriving_count(p); nth++) {
        ir_ref is_it = ir_ieq(ir, number, ir_word(ir, p->geometry->first_uniform + nth));
        value = choose_vector(ir, is_it, read_arriving(p, nth), value);
    }
    return choose_vector(ir, ir_ule(ir, number, last), value, ones);
}

// An index on an input does nothing.
static NEVER_INLINE ir_ref read_vector(pica_processor *p, uint32_t number, pica_index index) {
    if (number < FIRST_UNIFORM)
        return p->geometry ? read_geometry_input(p, number) : read_location(p, number, IR_NONE);
    return index ? read_indexed_uniform(p, number - FIRST_UNIFORM, index)
                 : read_uniform(p, number - FIRST_UNIFORM);
}

ir_ref slf_pica_read_other(pica_processor *p, uint32_t number, pica_index index, uint32_t swizzle,
                           uint32_t mask) {
    bool is_plain_uniform = number >= FIRST_UNIFORM && !index && !p->geometry;
    ir_ref vector = is_plain_uniform
                        ? slf_ir_uniform_vector(p->ir, p->uniforms, number - FIRST_UNIFORM)
                        : read_vector(p, number, index);
    return ir_gather_vector4(p->ir, vector, swizzle, mask);
}

ir_ref slf_pica_read_boolean(pica_processor *p, uint32_t number) {
    ir_builder *ir = p->ir;
    ir_ref booleans = ir_uniform_word(ir, p->uniforms, offsetof(slf_pica_uniforms, booleans));
    ir_ref is_set = ir_ine(ir, ir_and(ir, booleans, ir_word(ir, 1U << number)), IR_ZERO);
    if (!p->geometry || number != FIRST_RUN_BOOLEAN)
        return is_set;
    return ir_either(ir, is_set, ir_ine(ir, ir_builtin(ir, SLF_BUILTIN_PRIMITIVE_ID), IR_ZERO));
}

ir_ref slf_pica_read_integer(pica_processor *p, uint32_t number, uint32_t lane) {
    ir_builder *ir = p->ir;
    ir_ref bytes = ir_lane(ir, pica_uniform_at(p, offsetof(slf_pica_uniforms, integers)), number);
    ir_ref width = ir_word(ir, 8);
    return ir_uextract(ir, bytes, ir_word(ir, 8 * lane), width);
}
