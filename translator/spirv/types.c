// Declares types, constants and variables.
#include "translator/spirv/writer.h"

typedef struct spirv_type {
    uint64_t digest;
    uint32_t at; // Of its declaration among the globals.
} shared_type;

typedef struct spirv_pointer_type {
    SpvStorageClass storage;
    spirv_id pointee, id;
} pointer_type;

spirv_id slf_spirv_own_type(spirv_writer *w, SpvOp op, const uint32_t *operands, size_t count) {
    uint32_t *words = spirv_begin(&w->globals, op, count + 1);
    spirv_copy(words + 1, operands, count);
    return words[0] = w->next_id++;
}

spirv_id slf_spirv_shared_type(spirv_writer *w, SpvOp op, const uint32_t *operands, size_t count) {
    uint64_t digest = (uint64_t)count << SpvWordCountShift | op;
    uint32_t head = (uint32_t)digest + (1U << (SpvWordCountShift + 1));
    for (size_t i = 0; i < count; i++)
        digest = digest * 0x1000193 + operands[i];
    for (uint32_t i = w->type_count; i--;) {
        const shared_type *type = &w->types[i];
        const uint32_t *declared = w->globals.start + type->at;
        if (type->digest == digest && declared[0] == head &&
            !memcmp(declared + 2, operands, count * sizeof *operands))
            return declared[1];
    }
    *PUSH(w->context, w->types, w->type_count, w->type_capacity) =
        (shared_type){digest, (uint32_t)(w->globals.next - w->globals.start)};
    return slf_spirv_own_type(w, op, operands, count);
}

spirv_id slf_spirv_pointer_type(spirv_writer *w, SpvStorageClass storage, spirv_id pointee) {
    for (uint32_t i = w->pointer_type_count; i--;)
        if (w->pointer_types[i].pointee == pointee && w->pointer_types[i].storage == storage)
            return w->pointer_types[i].id;
    PUT(&w->globals, SpvOpTypePointer, w->next_id, storage, pointee);
    *PUSH(w->context, w->pointer_types, w->pointer_type_count, w->pointer_type_capacity) =
        (pointer_type){storage, pointee, w->next_id};
    return w->next_id++;
}

static void declare_scalar_type(spirv_writer *w, spirv_section *out, spirv_scalar scalar,
                                ir_type width) {
    spirv_id id = spirv_type(w, scalar, width);
    uint32_t bits = width == IR_DOUBLE ? 64 : 32;
    if (scalar == SCALAR_BOOLEAN)
        PUT(out, SpvOpTypeBool, id);
    else if (scalar == SCALAR_FLOAT)
        PUT(out, SpvOpTypeFloat, id, bits);
    else
        PUT(out, SpvOpTypeInt, id, bits, scalar == SCALAR_SIGNED);
    if (width == IR_DOUBLE)
        spirv_needs(w, scalar == SCALAR_FLOAT ? NEED_FLOAT64 : NEED_INT64);
}

void slf_spirv_declare_fixed(spirv_writer *w, spirv_section *out) {
    for (uint32_t first = 0; first < VALUE_TYPES; first += 4) {
        if (!load_le32(&w->uses_type[first]))
            continue;
        declare_scalar_type(w, out, (spirv_scalar)(first / TYPES_OF_SCALAR + 1),
                            first % TYPES_OF_SCALAR * IR_LANE_STEP);
        for (uint32_t more = 1; more < 4; more++)
            if (w->uses_type[first + more])
                PUT(out, SpvOpTypeVector, ID_FIRST_TYPE + first + more, ID_FIRST_TYPE + first,
                    1 + more);
    }
    spirv_id type = spirv_type(w, SCALAR_UNSIGNED, IR_WORD);
    for (uint32_t first = 0; first < SMALL_NUMBERS; first += 64) {
        for (uint64_t left = w->uses_number[first / 64]; left; left &= left - 1) {
            uint32_t value = first + lowest_bit(left);
            PUT(out, SpvOpConstant, type, ID_FIRST_NUMBER + value, value);
        }
    }
}

spirv_id slf_spirv_splat_constant(spirv_writer *w, spirv_scalar scalar, uint32_t lanes,
                                  uint32_t bits) {
    spirv_id x = GLOBAL(w, SpvOpConstant, spirv_type(w, scalar, IR_WORD), bits);
    if (lanes == 1)
        return x;
    spirv_id type = spirv_type(w, scalar, ir_vector_type(IR_WORD, lanes));
    return spirv_put_result(w, &w->globals, SpvOpConstantComposite, type, (spirv_id[]){x, x, x, x},
                            lanes);
}

spirv_id slf_spirv_null(spirv_writer *w, spirv_id type) {
    PUT(&w->globals, SpvOpConstantNull, type, w->next_id);
    return w->next_id++;
}

spirv_id slf_spirv_variable(spirv_writer *w, SpvStorageClass storage, spirv_id type,
                            spirv_id initial) {
    spirv_id pointer = slf_spirv_pointer_type(w, storage, type);
    return initial ? GLOBAL(w, SpvOpVariable, pointer, storage, initial)
                   : GLOBAL(w, SpvOpVariable, pointer, storage);
}

spirv_id slf_spirv_bound_variable(spirv_writer *w, const slf_resource *resource,
                                  SpvStorageClass storage, spirv_id type) {
    spirv_id variable = slf_spirv_variable(w, storage, type, 0);
    DECORATE(w, variable, SpvDecorationDescriptorSet, resource->set);
    DECORATE(w, variable, SpvDecorationBinding, resource->binding);
    bool is_storage =
        resource->kind == SLF_RESOURCE_STORAGE_BUFFER || resource->kind == SLF_RESOURCE_IMAGE;
    if (is_storage && !(resource->flags & SLF_RESOURCE_WRITTEN))
        DECORATE(w, variable, SpvDecorationNonWritable);
    if (resource->kind == SLF_RESOURCE_IMAGE && !(resource->flags & SLF_RESOURCE_READ))
        DECORATE(w, variable, SpvDecorationNonReadable);
    // Two guest pointers or handles may lead to the same memory.
    if (is_storage && w->reflection->flags & SLF_SHADER_WRITES_MEMORY)
        DECORATE(w, variable, SpvDecorationAliased);
    if (is_storage && resource->flags & SLF_RESOURCE_COHERENT)
        DECORATE(w, variable, SpvDecorationCoherent);
    return variable;
}
