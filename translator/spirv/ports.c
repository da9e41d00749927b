// Declares inputs and outputs, and writes their loads and stores.
#include "translator/spirv/writer.h"

#define BUILTIN(NAME, Name, NEED) [SLF_BUILTIN_##NAME] = {SpvBuiltIn##Name, NEED_##NEED}

static const struct {
    uint16_t builtin;
    uint8_t need;
} builtins[SLF_BUILTIN_COUNT] = {
    BUILTIN(POSITION, Position, SHADER),
    BUILTIN(POINT_SIZE, PointSize, SHADER),
    BUILTIN(CLIP_DISTANCE, ClipDistance, CLIP_DISTANCE),
    BUILTIN(CULL_DISTANCE, CullDistance, CULL_DISTANCE),
    BUILTIN(LAYER, Layer, SHADER),
    BUILTIN(VIEWPORT_INDEX, ViewportIndex, VIEWPORTS),
    BUILTIN(VERTEX_INDEX, VertexIndex, SHADER),
    BUILTIN(INSTANCE_INDEX, InstanceIndex, SHADER),
    BUILTIN(BASE_VERTEX, BaseVertex, DRAW_PARAMETERS),
    BUILTIN(BASE_INSTANCE, BaseInstance, DRAW_PARAMETERS),
    BUILTIN(DRAW_INDEX, DrawIndex, DRAW_PARAMETERS),
    BUILTIN(PRIMITIVE_ID, PrimitiveId, SHADER),
    BUILTIN(INVOCATION_ID, InvocationId, SHADER),
    BUILTIN(PATCH_VERTICES, PatchVertices, SHADER),
    BUILTIN(TESS_LEVEL_OUTER, TessLevelOuter, SHADER),
    BUILTIN(TESS_LEVEL_INNER, TessLevelInner, SHADER),
    BUILTIN(TESS_COORD, TessCoord, SHADER),
    BUILTIN(FRAG_COORD, FragCoord, SHADER),
    BUILTIN(POINT_COORD, PointCoord, SHADER),
    BUILTIN(FRONT_FACING, FrontFacing, SHADER),
    BUILTIN(HELPER_INVOCATION, HelperInvocation, SHADER),
    BUILTIN(SAMPLE_ID, SampleId, SAMPLE_SHADING),
    BUILTIN(SAMPLE_POSITION, SamplePosition, SAMPLE_SHADING),
    BUILTIN(SAMPLE_MASK, SampleMask, SHADER),
    BUILTIN(FRAG_DEPTH, FragDepth, SHADER),
    BUILTIN(LOCAL_INVOCATION_ID, LocalInvocationId, SHADER),
    BUILTIN(LOCAL_INVOCATION_INDEX, LocalInvocationIndex, SHADER),
    BUILTIN(WORKGROUP_ID, WorkgroupId, SHADER),
    BUILTIN(WORKGROUP_COUNT, NumWorkgroups, SHADER),
    BUILTIN(SUBGROUP_INVOCATION, SubgroupLocalInvocationId, SUBGROUPS),
};

// Some built-ins need more outside the stage where they are at home.
static spirv_need need_in_stage(slf_builtin builtin, slf_stage stage) {
    bool picks_target = builtin == SLF_BUILTIN_LAYER || builtin == SLF_BUILTIN_VIEWPORT_INDEX;
    if (stage == SLF_STAGE_FRAGMENT)
        return builtin == SLF_BUILTIN_LAYER || builtin == SLF_BUILTIN_PRIMITIVE_ID ? NEED_GEOMETRY
                                                                                   : NEED_SHADER;
    if (builtin == SLF_BUILTIN_POINT_SIZE && stage != SLF_STAGE_VERTEX)
        return stage == SLF_STAGE_GEOMETRY ? NEED_GEOMETRY_SIZE : NEED_TESSELLATION_SIZE;
    return picks_target && stage != SLF_STAGE_GEOMETRY ? NEED_VERTEX_LAYER : NEED_SHADER;
}

static spirv_scalar scalar_of_port(const slf_port *port) {
    return ir_port_type(port) == IR_BOOLEAN ? SCALAR_BOOLEAN : scalar_of_number(port->number);
}

static void decorate_place(spirv_writer *w, const slf_port *port, spirv_id variable) {
    if (port->builtin) {
        DECORATE(w, variable, SpvDecorationBuiltIn, builtins[port->builtin].builtin);
        spirv_needs(w, builtins[port->builtin].need);
        spirv_needs(w, need_in_stage(port->builtin, w->module->stage));
    } else {
        DECORATE(w, variable, SpvDecorationLocation, port->location);
    }
    if (port->first_component)
        DECORATE(w, variable, SpvDecorationComponent, port->first_component);
    if (port->stream) {
        spirv_needs(w, NEED_STREAMS);
        DECORATE(w, variable, SpvDecorationStream, port->stream);
    }
}

static void decorate_flags(spirv_writer *w, const slf_port *port, uint32_t flags,
                           spirv_id variable) {
    static const SpvDecoration plain[] = {SpvDecorationFlat,     SpvDecorationNoPerspective,
                                          SpvDecorationCentroid, SpvDecorationSample,
                                          SpvDecorationPatch,    SpvDecorationInvariant};
    for (uint32_t left = flags & (SLF_PORT_SECOND_SOURCE - 1); left; left &= left - 1)
        DECORATE(w, variable, plain[lowest_bit(left)]);
    if (flags & SLF_PORT_PER_SAMPLE)
        spirv_needs(w, NEED_SAMPLE_SHADING);
    if (flags & SLF_PORT_SECOND_SOURCE)
        DECORATE(w, variable, SpvDecorationIndex, 1);
    if (flags & SLF_PORT_CAPTURED) {
        spirv_needs(w, NEED_FEEDBACK);
        DECORATE(w, variable, SpvDecorationXfbBuffer, port->capture_buffer);
        DECORATE(w, variable, SpvDecorationXfbStride,
                 w->module->execution.capture_strides[port->capture_buffer]);
        DECORATE(w, variable, SpvDecorationOffset, port->capture_offset);
    }
}

static spirv_id declare_port(spirv_writer *w, const slf_port *port, SpvStorageClass storage) {
    slf_stage stage = w->module->stage;
    spirv_scalar scalar = scalar_of_port(port);
    spirv_id type = spirv_type(w, scalar, ir_port_type(port));
    if (port->elements)
        type = SHARED_TYPE(w, SpvOpTypeArray, type, spirv_unsigned(w, port->elements));
    if (port->vertices)
        type = SHARED_TYPE(w, SpvOpTypeArray, type, spirv_unsigned(w, port->vertices));

    // An invocation that the loop guard stops still gives defined outputs.
    bool starts_as_zero = storage == SpvStorageClassOutput &&
                          w->module->flags & SLF_SHADER_GUARDS_LOOPS &&
                          stage != SLF_STAGE_TESSELLATION_CONTROL && stage != SLF_STAGE_GEOMETRY;
    spirv_id variable =
        slf_spirv_variable(w, storage, type, starts_as_zero ? slf_spirv_null(w, type) : 0);
    *spirv_extend(&w->interface, 1) = variable;

    bool must_be_flat = storage == SpvStorageClassInput && stage == SLF_STAGE_FRAGMENT &&
                        (scalar == SCALAR_SIGNED || scalar == SCALAR_UNSIGNED);
    decorate_place(w, port, variable);
    if (port->flags || must_be_flat)
        decorate_flags(w, port, port->flags | (must_be_flat ? SLF_PORT_FLAT : 0U), variable);
    return variable;
}

static inline bool reads_input(const ir_node *access) {
    return access->op == IR_INPUT || access->op == IR_INTERPOLATE;
}

static inline SpvStorageClass storage_of(const ir_node *access) {
    return reads_input(access) ? SpvStorageClassInput : SpvStorageClassOutput;
}

static inline spirv_variable *variable_of(spirv_writer *w, const ir_node *access,
                                          const slf_port *port) {
    spirv_variable *variable = &(reads_input(access) ? w->inputs : w->outputs)[access->detail];
    if (!variable->id)
        variable->id = declare_port(w, port, storage_of(access));
    return variable;
}

// `indices` are a vertex, an element and a lane, any of which may be IR_NONE.
static NEVER_INLINE spirv_id point_into(spirv_writer *w, const ir_node *access,
                                        const slf_port *port, spirv_variable *variable,
                                        const ir_ref indices[3]) {
    uint32_t chain[4] = {variable->id}, length = 1;
    for (size_t i = 0; i < 3; i++)
        if (indices[i])
            chain[length++] = spirv_operand(w, indices[i], SCALAR_UNSIGNED);
    spirv_id *pointer = &variable->pointers[!indices[2]];
    if (!*pointer)
        *pointer = slf_spirv_pointer_type(
            w, storage_of(access),
            spirv_type(w, scalar_of_port(port), indices[2] ? IR_WORD : ir_port_type(port)));
    return spirv_put_result(w, &w->body, SpvOpAccessChain, *pointer, chain, length);
}

static spirv_id write_interpolation(spirv_writer *w, const ir_node *node, const slf_port *port,
                                    spirv_id type) {
    spirv_id input = variable_of(w, node, port)->id;
    spirv_needs(w, NEED_INTERPOLATION);
    if (node->operands[0])
        return RESULT(w, SpvOpExtInst, type, ID_GLSL, GLSLstd450InterpolateAtOffset, input,
                      spirv_operand(w, node->operands[0], SCALAR_FLOAT));
    if (node->operands[1])
        return RESULT(w, SpvOpExtInst, type, ID_GLSL, GLSLstd450InterpolateAtSample, input,
                      spirv_operand(w, node->operands[1], SCALAR_SIGNED));
    return RESULT(w, SpvOpExtInst, type, ID_GLSL, GLSLstd450InterpolateAtCentroid, input);
}

void slf_spirv_write_port_access(spirv_writer *w, uint32_t index) {
    const ir_node *node = &w->nodes[index];
    const slf_port *port =
        &(reads_input(node) ? &w->module->inputs : &w->module->outputs)->items[node->detail];
    spirv_scalar scalar = scalar_of_port(port);
    if (node->op == IR_INTERPOLATE) {
        spirv_define(w, index, scalar,
                     write_interpolation(w, node, port, spirv_type(w, scalar, node->type)));
        return;
    }
    if (port->builtin == SLF_BUILTIN_HELPER_INVOCATION && bit_is_set(w->needs, NEED_DEMOTE)) {
        // The built-in does not follow a demotion.
        STATEMENT(w, SpvOpIsHelperInvocationEXT, spirv_type(w, scalar, node->type), w->next_id);
        spirv_define(w, index, scalar, w->next_id++);
        return;
    }
    spirv_variable *variable = variable_of(w, node, port);
    ir_ref vertex = node->operands[0], element = node->operands[1];
    ir_ref lane = port->component_count > 1 ? node->operands[3] : IR_NONE;
    spirv_id pointer = vertex | element | lane
                           ? point_into(w, node, port, variable, (ir_ref[]){vertex, element, lane})
                           : variable->id;
    if (node->op == IR_STORE_OUTPUT)
        STATEMENT(w, SpvOpStore, pointer, spirv_operand(w, node->operands[2], scalar));
    else
        spirv_define(w, index, scalar,
                     RESULT(w, SpvOpLoad, spirv_type(w, scalar, node->type), pointer));
}
