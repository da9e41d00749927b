// Declares buffers and arrays, and writes their loads, stores and atomic operations.
#include "translator/spirv/writer.h"

static spirv_id declare_block(spirv_writer *w, spirv_id array, uint32_t stride) {
    spirv_id block = OWN_TYPE(w, SpvOpTypeStruct, array);
    DECORATE(w, array, SpvDecorationArrayStride, stride);
    DECORATE(w, block, SpvDecorationBlock);
    PUT(&w->decorations, SpvOpMemberDecorate, block, 0, SpvDecorationOffset, 0);
    return block;
}

static void declare_uniforms(spirv_writer *w, uint32_t number, bool whole_vector) {
    const slf_resource *resource = spirv_resource(w, number);
    spirv_variable *buffer = &w->resources[number];
    SpvStorageClass storage = resource->kind == SLF_RESOURCE_UNIFORM_BUFFER
                                  ? SpvStorageClassUniform
                                  : SpvStorageClassStorageBuffer;
    spirv_id vector = spirv_type(w, SCALAR_FLOAT, IR_WORD4);
    if (!buffer->id) {
        spirv_id array =
            OWN_TYPE(w, SpvOpTypeArray, vector, spirv_unsigned(w, divide_up(resource->size, 16)));
        buffer->id = slf_spirv_bound_variable(w, resource, storage, declare_block(w, array, 16));
    }
    buffer->pointers[whole_vector] = slf_spirv_pointer_type(
        w, storage, whole_vector ? vector : spirv_type(w, SCALAR_FLOAT, IR_WORD));
}

// Loads one float if no more are live, and otherwise the vector.
ALWAYS_INLINE void load_uniform(spirv_writer *w, ir_node *node, uint32_t live, spirv_id element) {
    const spirv_variable *buffer = &w->resources[node->detail];
    if (live & (live - 1)) {
        spirv_id pointer =
            RESULT(w, SpvOpAccessChain, buffer->pointers[1], buffer->id, ID_FIRST_NUMBER, element);
        spirv_id vector = RESULT(w, SpvOpLoad, spirv_type(w, SCALAR_FLOAT, IR_WORD4), pointer);
        node->written = vector << SCALAR_BITS | SCALAR_FLOAT;
        return;
    }
    uint32_t lane = lowest_bit(live) % 4;
    spirv_id pointer = RESULT(w, SpvOpAccessChain, buffer->pointers[0], buffer->id, ID_FIRST_NUMBER,
                              element, spirv_unsigned(w, lane));
    spirv_id word = RESULT(w, SpvOpLoad, spirv_type(w, SCALAR_FLOAT, IR_WORD), pointer);
    // It is the node itself, and so exists wherever it is used.
    spirv_add_view(w, node, ir_own_lane(IR_WORD4 | IR_REF_VARIES, lane), SCALAR_FLOAT, 0, word);
}

static NEVER_INLINE void write_any_uniform(spirv_writer *w, ir_node *node, uint32_t live) {
    bool whole_vector = live & (live - 1);
    if (!w->resources[node->detail].pointers[whole_vector])
        declare_uniforms(w, node->detail, whole_vector);
    spirv_unsigned(w, 0);
    load_uniform(w, node, live,
                 node->op == IR_UNIFORM ? spirv_unsigned(w, node->operands[0])
                                        : spirv_operand(w, node->operands[0], SCALAR_UNSIGNED));
}

void slf_spirv_write_uniform(spirv_writer *w, ir_node *node, uint32_t live) {
    if (node->op == IR_UNIFORM && w->resources[node->detail].pointers[(live & (live - 1)) != 0])
        load_uniform(w, node, live, spirv_unsigned(w, node->operands[0]));
    else
        write_any_uniform(w, node, live);
}

// `width` is IR_WORD, or IR_DOUBLE for the buffer as 64-bit integers.
static spirv_id storage_buffer(spirv_writer *w, uint32_t number, ir_type width) {
    spirv_id *variable =
        width == IR_WORD ? &w->resources[number].id : &w->resources[number].wide_alias;
    if (!*variable) {
        spirv_id array = OWN_TYPE(w, SpvOpTypeRuntimeArray, spirv_type(w, SCALAR_UNSIGNED, width));
        *variable =
            slf_spirv_bound_variable(w, spirv_resource(w, number), SpvStorageClassStorageBuffer,
                                     declare_block(w, array, width == IR_WORD ? 4 : 8));
    }
    return *variable;
}

static spirv_id point_into_array(spirv_writer *w, uint32_t array, spirv_id place) {
    const ir_node *node = &w->nodes[array];
    bool is_shared = node->detail == IR_ARRAY_SHARED;
    SpvStorageClass storage = is_shared ? SpvStorageClassWorkgroup : SpvStorageClassPrivate;
    spirv_id word = spirv_type(w, SCALAR_UNSIGNED, IR_WORD);
    if (!node->written) {
        spirv_id type = SHARED_TYPE(w, SpvOpTypeArray, word,
                                    spirv_operand(w, node->operands[0], SCALAR_UNSIGNED));
        spirv_define(w, array, SCALAR_UNSIGNED,
                     slf_spirv_variable(w, storage, type, is_shared ? 0 : slf_spirv_null(w, type)));
    }
    return RESULT(w, SpvOpAccessChain, slf_spirv_pointer_type(w, storage, word), written_id(node),
                  place);
}

static spirv_id point_to(spirv_writer *w, const ir_node *access, ir_type width) {
    const ir_node *memory = &w->nodes[ir_index(access->operands[0])];
    spirv_id place = spirv_operand(w, access->operands[1], SCALAR_UNSIGNED);
    if (memory->op == IR_ARRAY)
        return point_into_array(w, ir_index(access->operands[0]), place);
    spirv_id element = spirv_type(w, SCALAR_UNSIGNED, width);
    if (memory->op == IR_DEVICE_MEMORY) {
        spirv_needs(w, NEED_ADDRESSES);
        return RESULT(w, SpvOpBitcast,
                      slf_spirv_pointer_type(w, SpvStorageClassPhysicalStorageBuffer, element),
                      place);
    }
    if (width != IR_WORD) {
        spirv_id one = spirv_unsigned(w, 1);
        place =
            RESULT(w, SpvOpShiftRightLogical, spirv_type(w, SCALAR_UNSIGNED, IR_WORD), place, one);
    }
    spirv_id buffer = storage_buffer(w, memory->detail, width), member = spirv_unsigned(w, 0);
    return RESULT(w, SpvOpAccessChain,
                  slf_spirv_pointer_type(w, SpvStorageClassStorageBuffer, element), buffer, member,
                  place);
}

static spirv_id atomic_operand(spirv_writer *w, ir_ref value, spirv_scalar scalar) {
    spirv_id id = spirv_operand(w, value, scalar);
    return ir_type_of(value) == IR_WORD
               ? id
               : RESULT(w, SpvOpBitcast, spirv_type(w, scalar, IR_DOUBLE), id);
}

static void write_atomic(spirv_writer *w, uint32_t index) {
    static const SpvOp ops[] = {SpvOpAtomicIAdd, SpvOpAtomicUMin, SpvOpAtomicUMax,
                                SpvOpAtomicSMin, SpvOpAtomicSMax, SpvOpAtomicAnd,
                                SpvOpAtomicOr,   SpvOpAtomicXor,  SpvOpAtomicExchange};
    const ir_node *node = &w->nodes[index], *memory = &w->nodes[ir_index(node->operands[0])];
    ir_type width = node->type == IR_WORD ? IR_WORD : IR_DOUBLE;
    spirv_scalar scalar = SCALAR_UNSIGNED;
    spirv_id pointer = spirv_is_on_image(w, node) ? slf_spirv_texel_pointer(w, node, &scalar)
                                                  : point_to(w, node, width);
    spirv_id type = spirv_type(w, scalar, width), relaxed = spirv_unsigned(w, 0);
    spirv_id scope = spirv_unsigned(w, memory->op == IR_ARRAY ? SpvScopeWorkgroup : SpvScopeDevice);
    spirv_id value = atomic_operand(w, node->operands[2], scalar);
    spirv_id old = node->detail == IR_ATOMIC_COMPARE_EXCHANGE
                       ? RESULT(w, SpvOpAtomicCompareExchange, type, pointer, scope, relaxed,
                                relaxed, value, atomic_operand(w, node->operands[3], scalar))
                       : RESULT(w, ops[node->detail], type, pointer, scope, relaxed, value);
    if (width != IR_WORD) {
        spirv_needs(w, NEED_INT64_ATOMICS);
        old = RESULT(w, SpvOpBitcast, spirv_type(w, scalar, IR_WORD2), old);
    }
    spirv_define(w, index, scalar, old);
}

void slf_spirv_write_memory_access(spirv_writer *w, uint32_t index) {
    const ir_node *node = &w->nodes[index], *memory = &w->nodes[ir_index(node->operands[0])];
    spirv_id word = spirv_type(w, SCALAR_UNSIGNED, IR_WORD);
    size_t alignment_words = memory->op == IR_DEVICE_MEMORY ? 2 : 0;
    if (node->op == IR_ATOMIC) {
        write_atomic(w, index);
    } else if (node->op == IR_BUFFER_WORDS) {
        spirv_define(
            w, index, SCALAR_UNSIGNED,
            RESULT(w, SpvOpArrayLength, word, storage_buffer(w, memory->detail, IR_WORD), 0));
    } else if (node->op == IR_LOAD) {
        uint32_t operands[] = {point_to(w, node, IR_WORD), SpvMemoryAccessAlignedMask, 4};
        spirv_define(w, index, SCALAR_UNSIGNED,
                     spirv_put_result(w, &w->body, SpvOpLoad, word, operands, 1 + alignment_words));
    } else {
        spirv_id value = spirv_operand(w, node->operands[2], SCALAR_UNSIGNED);
        uint32_t operands[] = {point_to(w, node, IR_WORD), value, SpvMemoryAccessAlignedMask, 4};
        spirv_put(&w->body, SpvOpStore, operands, 2 + alignment_words);
    }
}
