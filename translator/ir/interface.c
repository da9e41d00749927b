#include "translator/ir/interface.h"

#include "translator/ir/append.h"

enum { MOST_PORTS = 512 };

slf_port slf_ir_builtin_port(slf_builtin builtin) {
    // What is not listed is one unsigned word.
    static const struct {
        uint8_t float_lanes, integer_lanes, elements;
    } shapes[SLF_BUILTIN_COUNT] = {
        [SLF_BUILTIN_POSITION] = {.float_lanes = 4},
        [SLF_BUILTIN_POINT_SIZE] = {.float_lanes = 1},
        [SLF_BUILTIN_CLIP_DISTANCE] = {.float_lanes = 1, .elements = 8},
        [SLF_BUILTIN_CULL_DISTANCE] = {.float_lanes = 1, .elements = 8},
        [SLF_BUILTIN_TESS_LEVEL_OUTER] = {.float_lanes = 1, .elements = 4},
        [SLF_BUILTIN_TESS_LEVEL_INNER] = {.float_lanes = 1, .elements = 2},
        [SLF_BUILTIN_TESS_COORD] = {.float_lanes = 3},
        [SLF_BUILTIN_FRAG_COORD] = {.float_lanes = 4},
        [SLF_BUILTIN_POINT_COORD] = {.float_lanes = 2},
        [SLF_BUILTIN_SAMPLE_POSITION] = {.float_lanes = 2},
        [SLF_BUILTIN_SAMPLE_MASK] = {.elements = 1},
        [SLF_BUILTIN_FRAG_DEPTH] = {.float_lanes = 1},
        [SLF_BUILTIN_LOCAL_INVOCATION_ID] = {.integer_lanes = 3},
        [SLF_BUILTIN_WORKGROUP_ID] = {.integer_lanes = 3},
        [SLF_BUILTIN_WORKGROUP_COUNT] = {.integer_lanes = 3},
    };
    bool is_level =
        builtin == SLF_BUILTIN_TESS_LEVEL_OUTER || builtin == SLF_BUILTIN_TESS_LEVEL_INNER;
    uint8_t lanes = shapes[builtin].float_lanes | shapes[builtin].integer_lanes;
    return (slf_port){
        .builtin = (uint8_t)builtin,
        .number = shapes[builtin].float_lanes ? SLF_NUMBER_FLOAT : SLF_NUMBER_UNSIGNED,
        .component_count = lanes ? lanes : 1,
        .elements = shapes[builtin].elements,
        .flags = is_level ? SLF_PORT_PER_PATCH : 0,
    };
}

static uint32_t declare_port(slf_context *context, ir_ports *ports, const slf_port *port) {
    uint64_t place = UINT64_C(1) << (port->builtin ? 32 + port->builtin : port->location) % 64;
    for (uint32_t i = 0; ports->places & place && i < ports->count; i++)
        if (!memcmp(&ports->items[i], port, sizeof *port))
            return i;
    ports->places |= place;
    if (ports->count == MOST_PORTS)
        slf_refuse(context, SLF_ERROR_LIMIT, "the program has more than %d inputs or outputs",
                   MOST_PORTS);
    *PUSH(context, ports->items, ports->count, ports->capacity) = *port;
    return ports->count - 1;
}

uint32_t slf_ir_declare_input(ir_builder *ir, slf_port port) {
    return declare_port(ir->context, &ir->module.inputs, &port);
}

uint32_t slf_ir_declare_output(ir_builder *ir, slf_port port) {
    return declare_port(ir->context, &ir->module.outputs, &port);
}

ir_ref slf_ir_input(ir_builder *ir, uint32_t port, ir_ref vertex, ir_ref element) {
    const slf_port *input = &ir->module.inputs.items[port];
    uint32_t head = ir_head(IR_INPUT, ir_port_type(input), port);
    if (input->builtin == SLF_BUILTIN_HELPER_INVOCATION) // DEMOTE changes it.
        return slf_ir_emit(ir, head, vertex, element, IR_NONE, IR_NONE);
    return find_or_append_node(ir, head, (ir_ref[4]){vertex, element}, 2, ir->parent,
                               ir_port_type(input) | IR_REF_VARIES);
}

ir_ref slf_ir_output(ir_builder *ir, uint32_t port, ir_ref vertex, ir_ref element) {
    ir_type type = ir_port_type(&ir->module.outputs.items[port]);
    return slf_ir_emit(ir, ir_head(IR_OUTPUT, type, port), vertex, element, IR_NONE, IR_NONE);
}

ir_ref slf_ir_to_callers_clip_space(ir_builder *ir, ir_ref position) {
    if (!option_is_set(ir->context, SLF_OPTION_FLIP_Y | SLF_OPTION_SYMMETRIC_DEPTH))
        return position;
    ir_ref lanes[4];
    for (uint32_t lane = 0; lane < 4; lane++)
        lanes[lane] = ir_lane(ir, position, lane);
    if (option_is_set(ir->context, SLF_OPTION_FLIP_Y))
        lanes[1] = ir_fneg(ir, lanes[1]);
    if (option_is_set(ir->context, SLF_OPTION_SYMMETRIC_DEPTH))
        lanes[2] = ir_fsub(ir, ir_fadd(ir, lanes[2], lanes[2]), lanes[3]);
    return slf_ir_compose(ir, lanes, 4);
}

ir_ref slf_ir_passes_comparison(ir_builder *ir, ir_ref function, ir_ref value, ir_ref reference) {
    ir_ref less = ir_word(ir, 1), equal = ir_word(ir, 2), greater = ir_word(ir, 4);
    ir_ref not_less = ir_select(ir, ir_feq(ir, value, reference), equal, greater);
    ir_ref outcome = ir_select(ir, ir_flt(ir, value, reference), less, not_less);
    return ir_ine(ir, ir_and(ir, function, outcome), IR_ZERO);
}

uint32_t slf_ir_declare_resource(ir_builder *ir, slf_resource resource) {
    static const struct {
        uint32_t most;
        const char *name;
    } kinds[SLF_RESOURCE_KIND_COUNT] = {
        {IR_UNIFORM_BINDINGS, "uniform buffers"}, {IR_STORAGE_BINDINGS, "storage buffers"},
        {IR_TEXTURE_BINDINGS, "textures"},        {IR_IMAGE_BINDINGS, "images"},
        {IR_SAMPLER_BINDINGS, "sampler pools"},
    };
    ir_module *module = &ir->module;
    bool wants_next = resource.binding == IR_NEXT_BINDING;
    uint32_t next = 0;
    for (uint32_t i = 0; i < module->resource_count; i++) {
        const slf_resource *old = &module->resources[i];
        if (old->kind != resource.kind)
            continue;
        next = MAX(next, old->binding + 1);
        resource.binding = wants_next ? old->binding : resource.binding;
        if (!memcmp(old, &resource, sizeof resource))
            return i;
    }
    resource.binding = wants_next ? next : resource.binding;
    if (resource.binding >= kinds[resource.kind].most || module->resource_count == UINT16_MAX)
        slf_refuse(ir->context, SLF_ERROR_LIMIT, "the program uses more than %u %s",
                   kinds[resource.kind].most, kinds[resource.kind].name);
    *PUSH(ir->context, module->resources, module->resource_count, ir->resource_capacity) = resource;
    return module->resource_count - 1;
}

ir_ref slf_ir_uniform_vector(ir_builder *ir, uint32_t resource, uint32_t number) {
    return find_or_append_node(ir, ir_head(IR_UNIFORM, IR_WORD4, resource), (ir_ref[4]){number}, 1,
                               ir->parent, IR_WORD4 | IR_REF_VARIES);
}

ir_ref slf_ir_indexed_uniform(ir_builder *ir, uint32_t resource, ir_ref index) {
    return find_or_append_node(ir, ir_head(IR_INDEXED_UNIFORM, IR_WORD4, resource),
                               (ir_ref[4]){index}, 1, ir->parent, IR_WORD4 | IR_REF_VARIES);
}

static ir_ref emit_outside_all_constructs(ir_builder *ir, uint32_t head, ir_ref operand) {
    ir_ref ref = slf_ir_emit(ir, head, operand, IR_NONE, IR_NONE, IR_NONE);
    ir_node_of(ir, ref)->parent = 0;
    return ref;
}

ir_ref slf_ir_array(ir_builder *ir, ir_array_space space, uint32_t words) {
    return emit_outside_all_constructs(ir, ir_head(IR_ARRAY, IR_VOID, space),
                                       ir_word(ir, MAX(words, 1)));
}

ir_ref slf_ir_device_memory(ir_builder *ir) {
    slf_require(ir->context, SLF_FEATURE_DEVICE_ADDRESSES);
    return emit_outside_all_constructs(ir, ir_head(IR_DEVICE_MEMORY, IR_VOID, 0), IR_NONE);
}

// Robust access covers descriptors, but no array.
static ir_ref kept_inside(ir_builder *ir, ir_ref memory, ir_ref place) {
    const ir_node *array = ir_match(ir, memory, IR_ARRAY);
    return array ? ir_umin(ir, place, ir_word(ir, ir_bits(ir, array->operands[0]) - 1)) : place;
}

static const slf_resource *resource_of(const ir_builder *ir, ir_ref resource) {
    return &ir->module.resources[ir_node_of(ir, resource)->detail];
}

ir_ref slf_ir_load(ir_builder *ir, ir_ref memory, ir_ref place) {
    bool is_image =
        ir_match(ir, memory, IR_RESOURCE) && resource_of(ir, memory)->kind == SLF_RESOURCE_IMAGE;
    return slf_ir_emit(ir, ir_head(IR_LOAD, is_image ? IR_WORD4 : IR_WORD, 0), memory,
                       kept_inside(ir, memory, place), IR_NONE, IR_NONE);
}

void slf_ir_store(ir_builder *ir, ir_ref memory, ir_ref place, ir_ref value) {
    slf_ir_emit(ir, ir_head(IR_STORE, IR_VOID, 0), memory, kept_inside(ir, memory, place), value,
                IR_NONE);
}

ir_ref slf_ir_atomic(ir_builder *ir, ir_atomic atomic, ir_ref memory, ir_ref place, ir_ref value,
                     ir_ref expected) {
    return slf_ir_emit(ir, ir_head(IR_ATOMIC, ir_type_of(value), atomic), memory,
                       kept_inside(ir, memory, place), value, expected);
}

ir_ref slf_ir_texture(ir_builder *ir, const ir_texture_access *access) {
    ir_op op = access->op;
    ir_ref level = access->level, least_lod = access->least_lod, options = IR_NONE;
    if (op == IR_SAMPLE && ir->module.stage != SLF_STAGE_FRAGMENT) {
        op = IR_SAMPLE_LOD;
        level = IR_ZERO;
    }
    if (op == IR_SAMPLE_LOD && least_lod) {
        level = ir_fmax(ir, level, least_lod);
        least_lod = IR_NONE;
    }
    if (access->reference | access->offset | access->ddy | least_lod)
        options = slf_ir_emit(ir, ir_head(IR_OPTIONS, IR_VOID, 0), access->reference,
                              access->offset, access->ddy, least_lod);
    ir_type type = access->reference && op != IR_GATHER ? IR_WORD : IR_WORD4;
    return slf_ir_emit(ir, ir_head(op, type, access->gathered_lane), access->resource,
                       access->coordinates, level, options);
}

ir_ref slf_ir_query(ir_builder *ir, ir_op op, ir_ref resource, ir_ref operand) {
    const slf_resource *texture = resource_of(ir, resource);
    uint32_t lanes = op == IR_QUERY_LOD ? 2 : 1;
    if (op == IR_QUERY_SIZE) {
        lanes = texture->dimension == SLF_DIMENSION_CUBE ? 2 : ir_axis_count(texture->dimension);
        lanes += (texture->flags & SLF_RESOURCE_LAYERED) != 0;
    }
    return slf_ir_emit(ir, ir_head(op, ir_vector_type(IR_WORD, lanes), 0), resource, operand,
                       IR_NONE, IR_NONE);
}
