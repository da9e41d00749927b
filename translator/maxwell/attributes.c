// Loads and stores of attributes, in the stages before the rasteriser.
//
// A vertex's handle is its index, and a physical address is the plain one, so ISBERD and AL2P have
// little to do. An indexed access chooses among the attributes that the header lists.
#include "translator/maxwell/attributes.h"
#include "translator/maxwell/warp.h"

// Of `unordered_accesses`.
enum { OUTPUT_READ = 1 << 0, OUTPUT_WRITTEN = 1 << 1 };

typedef struct attribute_access {
    bool is_output, is_patch;
    ir_ref vertex; // The register that names it.
} attribute_access;

static ir_ref element_of(ir_builder *ir, port_word word) {
    return word.port.elements ? ir_word(ir, word.part) : IR_NONE;
}

static ir_ref load_word(ir_builder *ir, port_word word, bool is_output, ir_ref vertex) {
    ir_ref element = element_of(ir, word);
    ir_ref value = is_output
                       ? slf_ir_output(ir, slf_ir_declare_output(ir, word.port), vertex, element)
                       : slf_ir_input(ir, slf_ir_declare_input(ir, word.port), vertex, element);
    return ir_lane(ir, value, word.part);
}

static uint32_t declare_varying(lowering *l, uint32_t address) {
    bool is_fetched = l->stage == SLF_STAGE_VERTEX;
    if (is_fetched ? !is_generic(address) : slf_maxwell_is_missing(l, address))
        return MISSING_PORT;
    slf_port port = slf_maxwell_varying_port(l, address);
    port.vertices = (uint8_t)l->input_vertices;
    if (is_fetched)
        port.number = (uint8_t)slf_maxwell_number_class(
            l,
            slf_ask(l->context, SLF_ASK_MAXWELL_ATTRIBUTE_CLASS, port.location, SLF_NUMBER_FLOAT));
    return slf_ir_declare_input(l->ir, port) + 1;
}

static ir_ref read_fetched_builtin(lowering *l, uint32_t address) {
    ir_builder *ir = l->ir;
    if (address == ATTRIBUTE_VERTEX_ID) {
        ir_ref index = ir_builtin(ir, SLF_BUILTIN_VERTEX_INDEX);
        return ir_iadd(ir, index, READ_STATE(l, vertex_id_bias));
    }
    if (address == ATTRIBUTE_INSTANCE_ID) {
        ir_ref index = ir_builtin(ir, SLF_BUILTIN_INSTANCE_INDEX);
        return ir_isub(ir, index, READ_STATE(l, base_instance));
    }
    return default_attribute(address);
}

ir_ref slf_maxwell_read_input(lowering *l, uint32_t address, ir_ref vertex) {
    ir_builder *ir = l->ir;
    if (l->handed_over && l->handed_over[address / 4])
        return l->handed_over[address / 4];
    if (is_varying(address)) {
        uint16_t *port = &l->input_ports[address / VECTOR_SIZE];
        if (!*port)
            *port = (uint16_t)declare_varying(l, address);
        if (*port == MISSING_PORT)
            return default_attribute(address);
        return ir_lane(ir, slf_ir_input(ir, *port - 1U, vertex, IR_NONE), lane_at(address));
    }
    if (l->stage == SLF_STAGE_VERTEX)
        return read_fetched_builtin(l, address);
    if (address == ATTRIBUTE_PRIMITIVE_ID)
        return ir_builtin(ir, SLF_BUILTIN_PRIMITIVE_ID);
    port_word word = slf_maxwell_vertex_word(l, address);
    word.port.vertices = (uint8_t)l->input_vertices;
    return word.exists ? load_word(ir, word, false, vertex) : default_attribute(address);
}

// A patch runs in one warp, so compilers leave out its barriers. The host needs them.
static void order_access(lowering *l, uint8_t access) {
    if (!l->reads_patch_outputs)
        return;
    if (l->unordered_accesses & ~access && !l->ir->loop)
        slf_maxwell_meet(l);
    l->unordered_accesses |= access;
}

// No barrier can stand in a loop, so none may be owed when one begins.
void slf_maxwell_order_patch_outputs(lowering *l) {
    if (!l->ir->loop)
        slf_maxwell_meet(l);
}

static port_word control_output(lowering *l, uint32_t address, bool is_patch) {
    if (is_patch)
        return slf_maxwell_patch_word(l, address);
    if (!mapped(l->outputs, address, 1))
        return (port_word){.exists = false};
    port_word word = slf_maxwell_vertex_word(l, address);
    word.port.vertices = (uint8_t)l->ir->module.execution.output_vertices;
    return word;
}

static ir_ref load(lowering *l, uint32_t address, attribute_access access) {
    ir_builder *ir = l->ir;
    bool is_control = l->stage == SLF_STAGE_TESSELLATION_CONTROL;
    if (address >= ATTRIBUTE_SPACE)
        return IR_ZERO;
    if (l->stage == SLF_STAGE_TESSELLATION_EVALUATION && !access.is_patch &&
        address_is_in(address, ATTRIBUTE_TESS_COORD, ATTRIBUTE_INSTANCE_ID))
        return ir_lane(ir, ir_builtin(ir, SLF_BUILTIN_TESS_COORD), lane_at(address));
    if (access.is_patch || (access.is_output && is_control)) {
        port_word word = control_output(l, address, access.is_patch);
        ir_ref vertex =
            word.port.vertices ? at_most(ir, access.vertex, word.port.vertices - 1U) : IR_NONE;
        return word.exists ? load_word(ir, word, is_control, vertex) : default_attribute(address);
    }
    if (access.is_output)
        return slf_maxwell_output_value(l, address);
    return slf_maxwell_read_input(
        l, address,
        l->input_vertices ? at_most(ir, access.vertex, l->input_vertices - 1) : IR_NONE);
}

static void store(lowering *l, uint32_t address, bool is_patch, ir_ref condition, ir_ref value) {
    ir_builder *ir = l->ir;
    if (address >= ATTRIBUTE_SPACE)
        return;
    if (l->stage != SLF_STAGE_TESSELLATION_CONTROL) {
        if (!mapped(l->outputs, address, 1))
            return;
        ir_variable variable = l->output_variables[address / VECTOR_SIZE] + lane_at(address);
        ir_write(ir, variable,
                 condition ? ir_select(ir, condition, value, ir_read(ir, variable)) : value);
        return;
    }
    port_word word = control_output(l, address, is_patch);
    if (!word.exists)
        return;
    ir_ref vertex = is_patch ? IR_NONE : ir_builtin(ir, SLF_BUILTIN_INVOCATION_ID),
           element = element_of(ir, word);
    ir_ref lane = word.port.component_count > 1 ? ir_word(ir, word.part) : IR_NONE;
    if (condition)
        slf_ir_if(ir, condition);
    ir_store_part(ir, slf_ir_declare_output(ir, word.port), vertex, element, lane, value);
    if (condition)
        slf_ir_end_if(ir);
}

static ir_ref address_of(lowering *l, uint32_t base, int32_t offset, uint32_t direct) {
    return base == MAXWELL_REGISTER_ZERO ? ir_word(l->ir, direct)
                                         : plus(l->ir, read_register(l, base), (uint32_t)offset);
}

static ir_ref load_indexed(lowering *l, ir_ref address, attribute_access access) {
    ir_builder *ir = l->ir;
    const uint32_t *map = access.is_patch    ? NULL
                          : access.is_output ? l->outputs
                                             : l->header.maps.inputs;
    address_choices choices = slf_maxwell_address_choices(l, address, map);
    ir_ref value = IR_ZERO;
    for (uint32_t choice; slf_maxwell_next_choice(&choices, &choice);) {
        ir_ref candidate = load(l, choice, access);
        value = ir_select(ir, equals(ir, address, choice), candidate, value);
    }
    return value;
}

LOWER(ald) {
    ir_builder *ir = l->ir;
    slf_maxwell_require_stage(l, op.patch ? 1 << SLF_STAGE_TESSELLATION_CONTROL |
                                                1 << SLF_STAGE_TESSELLATION_EVALUATION
                                          : VERTEX_STAGES);
    if (op.output || op.patch)
        order_access(l, OUTPUT_READ);
    attribute_access access = {op.output, op.patch, read_register(l, op.vertex)};
    ir_ref address = address_of(l, op.address.base, op.address.offset, op.direct);
    for (uint32_t i = 0; i <= op.size; i++)
        write_register(l, op.d + i,
                       ir_is_constant(address)
                           ? load(l, ir_bits(ir, address) / 4 * 4 + 4 * i, access)
                           : load_indexed(l, plus(ir, address, 4 * i), access));
}

LOWER(ast) {
    ir_builder *ir = l->ir;
    slf_maxwell_require_stage(l, op.patch ? 1 << SLF_STAGE_TESSELLATION_CONTROL : VERTEX_STAGES);
    order_access(l, OUTPUT_WRITTEN);
    ir_ref first = address_of(l, op.address.base, op.address.offset, op.direct);
    for (uint32_t i = 0; i <= op.size; i++) {
        ir_ref value = read_register(l, op.data + i);
        if (ir_is_constant(first)) {
            store(l, ir_bits(ir, first) / 4 * 4 + 4 * i, op.patch, IR_NONE, value);
            continue;
        }
        ir_ref address = plus(ir, first, 4 * i);
        address_choices choices =
            slf_maxwell_address_choices(l, address, op.patch ? NULL : l->outputs);
        for (uint32_t choice; slf_maxwell_next_choice(&choices, &choice);)
            store(l, choice, op.patch, equals(ir, address, choice), value);
    }
}

// pd says whether the address is one of an attribute.
LOWER(al2p) {
    ir_ref address = address_of(l, op.a.index, op.offset, op.direct);
    write_register(l, op.d, address);
    if (op.pd != MAXWELL_PREDICATE_TRUE)
        write_predicate(l, op.pd, is_below(l->ir, address, ATTRIBUTE_SPACE));
}

LOWER(isberd) {
    if (op.part != MAXWELL_BUFFER_PART_MAP)
        slf_maxwell_unsupported(l, "reads of the raw buffer between stages");
    write_register(l, op.d, read_source(l, op.a));
}
