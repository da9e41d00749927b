// Building the IR that reaches outside the shader: ports, buffers, memory and textures.
//
// Declaring is cheap, since what stays unused reaches neither the SPIR-V nor the reflection, but
// each declaration searches the earlier ones: keep the number that it returns.
#ifndef TRANSLATOR_IR_INTERFACE_H
#define TRANSLATOR_IR_INTERFACE_H

#include "translator/ir/vector.h"

// Ports

// A built-in's port, with the shape that Vulkan gives it. The distances have 8 elements; lower
// that.
slf_port slf_ir_builtin_port(slf_builtin builtin);

// Each returns the port's number; an equal port that was declared before keeps its own.
uint32_t slf_ir_declare_input(ir_builder *ir, slf_port port);
uint32_t slf_ir_declare_output(ir_builder *ir, slf_port port);

// `vertex` and `element` are IR_NONE for a port that has no such array, and inside it otherwise.
// FRONT_FACING and HELPER_INVOCATION are booleans.
ir_ref slf_ir_input(ir_builder *ir, uint32_t port, ir_ref vertex, ir_ref element);
ir_ref slf_ir_output(ir_builder *ir, uint32_t port, ir_ref vertex, ir_ref element);

static inline ir_ref ir_builtin(ir_builder *ir, slf_builtin builtin) {
    uint32_t port = slf_ir_declare_input(ir, slf_ir_builtin_port(builtin));
    return slf_ir_input(ir, port, IR_NONE, IR_NONE);
}

// `lane` is IR_NONE to store the whole port, or a constant to store one scalar.
static inline void ir_store_part(ir_builder *ir, uint32_t port, ir_ref vertex, ir_ref element,
                                 ir_ref lane, ir_ref value) {
    slf_ir_emit(ir, ir_head(IR_STORE_OUTPUT, IR_VOID, port), vertex, element, value, lane);
}

static inline void ir_store_output(ir_builder *ir, uint32_t port, ir_ref value) {
    ir_store_part(ir, port, IR_NONE, IR_NONE, IR_NONE, value);
}

static inline void ir_store_builtin(ir_builder *ir, slf_builtin builtin, ir_ref value) {
    ir_store_output(ir, slf_ir_declare_output(ir, slf_ir_builtin_port(builtin)), value);
}

// Takes a position in Vulkan's clip space, and gives it in the one that the caller chose.
ir_ref slf_ir_to_callers_clip_space(ir_builder *ir, ir_ref position);

// For alpha tests and the like. `function` is a word that holds a VkCompareOp: bit 0 passes
// less, bit 1 equal and bit 2 greater.
ir_ref slf_ir_passes_comparison(ir_builder *ir, ir_ref function, ir_ref value, ir_ref reference);

// Resources

// How many of each kind the default layout has room for.
enum {
    IR_UNIFORM_BINDINGS = 24,
    IR_STORAGE_BINDINGS = 40,
    IR_TEXTURE_BINDINGS = 96,
    IR_IMAGE_BINDINGS = 31,
    IR_SAMPLER_BINDINGS = 1,
    IR_STAGE_BINDINGS = 192
};

// `resource.binding` is its number within its kind: fixed by the console's layout, or
// IR_NEXT_BINDING for the lowest one after all that are taken. READ, WRITTEN and ATOMIC are worked
// out later, as is the size of a uniform buffer: give the most that it can be, in bytes.
#define IR_NEXT_BINDING UINT32_MAX
uint32_t slf_ir_declare_resource(ir_builder *ir, slf_resource resource);

// Four words of a uniform buffer. An index that varies must already be inside the declared size.
ir_ref slf_ir_uniform_vector(ir_builder *ir, uint32_t resource, uint32_t number);
ir_ref slf_ir_indexed_uniform(ir_builder *ir, uint32_t resource, ir_ref index);

static inline ir_ref ir_uniform(ir_builder *ir, uint32_t resource, ir_ref vector_index) {
    return ir_is_constant(vector_index)
               ? slf_ir_uniform_vector(ir, resource, ir_bits(ir, vector_index))
               : slf_ir_indexed_uniform(ir, resource, vector_index);
}

// The word at a constant byte offset.
static inline ir_ref ir_uniform_word(ir_builder *ir, uint32_t resource, uint32_t offset) {
    return ir_own_lane(slf_ir_uniform_vector(ir, resource, offset / 16), offset / 4 % 4);
}

// `count` words from there on, which do not cross a multiple of 16 bytes.
static inline ir_ref ir_uniform_words(ir_builder *ir, uint32_t resource, size_t offset,
                                      uint32_t count) {
    ir_ref vector = slf_ir_uniform_vector(ir, resource, (uint32_t)offset / 16);
    return ir_lanes(ir, vector, ((1U << count) - 1) << offset / 4 % 4);
}

// The first operand of a load, store, atomic or texture operation. A pool also takes an index,
// and a pool of textures the RESOURCE node of its sampler.
static inline ir_ref ir_pooled(ir_builder *ir, uint32_t resource, ir_ref index, ir_ref sampler) {
    // Robust access does not cover an index past the array, which can lose the device.
    if (index)
        index = ir_umin(ir, index, ir_word(ir, SLF_POOL_ELEMENTS - 1));
    return slf_ir_emit(ir, ir_head(IR_RESOURCE, IR_VOID, resource), index, sampler, IR_NONE,
                       IR_NONE);
}

static inline ir_ref ir_resource(ir_builder *ir, uint32_t resource) {
    return ir_pooled(ir, resource, IR_NONE, IR_NONE);
}

// Memory

// These two may be made anywhere, and used anywhere. A local array starts as zero.
ir_ref slf_ir_array(ir_builder *ir, ir_array_space space, uint32_t words);
ir_ref slf_ir_device_memory(ir_builder *ir);

// `place` is a word index in a storage buffer or an array, two words of address in device memory,
// or a texel's coordinates in an image. Images load and store four words; the others one.
// An index past an array's end becomes its last. Past a buffer's end or outside an image, Vulkan's
// robust access applies; the interpreter reads zero and writes nothing.
ir_ref slf_ir_load(ir_builder *ir, ir_ref memory, ir_ref place);
void slf_ir_store(ir_builder *ir, ir_ref memory, ir_ref place, ir_ref value);
ir_ref slf_ir_atomic(ir_builder *ir, ir_atomic atomic, ir_ref memory, ir_ref place, ir_ref value,
                     ir_ref expected);

// Textures

// What is not wanted stays IR_NONE.
typedef struct ir_texture_access {
    ir_op op; // IR_SAMPLE to IR_FETCH. Outside a fragment shader, SAMPLE reads level 0.
    ir_ref resource;
    ir_ref coordinates; // The layer is the last lane. FETCH takes integers.
    ir_ref level;       // The bias, the lod, ddx, or for FETCH the level or sample.
    ir_ref ddy;
    ir_ref reference; // Given exactly when the resource has SLF_RESOURCE_DEPTH_COMPARE.
    ir_ref offset;    // Integers from -8 to 7. Only GATHER's may vary, or reach -32 to 31.
    ir_ref least_lod;
    uint32_t gathered_lane;
} ir_texture_access;

// Gives four words, but one for a depth comparison that is not a GATHER.
ir_ref slf_ir_texture(ir_builder *ir, const ir_texture_access *access);

// QUERY_SIZE to QUERY_LOD. `operand` is the level or the coordinates, where the query has one.
ir_ref slf_ir_query(ir_builder *ir, ir_op op, ir_ref resource, ir_ref operand);

#endif
