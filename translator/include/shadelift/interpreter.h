// Runs a guest program on the CPU, behind the interface that its SPIR-V would have.
//
// One interpreter serves one thread at a time, and calls back on that thread. A run allocates
// nothing. docs/interpreter.md gives the rules and the limits.
#ifndef SHADELIFT_INTERPRETER_H
#define SHADELIFT_INTERPRETER_H

#include <shadelift/translator.h>

SLF_BEGIN_DECLARATIONS

typedef struct slf_interpreter slf_interpreter;

// `translator` lends its working memory. The interpreter keeps nothing of it or of the request.
SLF_API slf_status slf_interpreter_create(const slf_allocator *allocator,
                                          slf_translator *translator, const slf_request *request,
                                          slf_interpreter **interpreter, slf_error *error);

// Accepts NULL.
SLF_API void slf_interpreter_destroy(slf_interpreter *interpreter);

// What slf_translate gives for the same request, without the SPIR-V and the features that it needs.
SLF_API const slf_translation *slf_interpreter_describe(const slf_interpreter *interpreter);

// Where a port's value is: components within elements within vertices, with no gaps. A boolean is
// 0 or 1. Invocation N's starts at words[N * stride], so all share one when the stride is 0.
typedef struct slf_port_data {
    uint32_t *words; // NULL: it reads as zero, and what is written is dropped.
    uint32_t stride;
} slf_port_data;

// Reading past the end gives zero, and writing there does nothing. No alignment is needed.
typedef struct slf_buffer_data {
    void *data;
    size_t size;
} slf_buffer_data;

typedef enum slf_texture_operation {
    SLF_TEXTURE_SAMPLE,
    SLF_TEXTURE_GATHER,
    SLF_TEXTURE_FETCH, // Also a load from an image.
    SLF_TEXTURE_STORE,
    SLF_TEXTURE_QUERY_SIZE,
    SLF_TEXTURE_QUERY_LEVELS,
    SLF_TEXTURE_QUERY_SAMPLES,
    SLF_TEXTURE_QUERY_LOD
} slf_texture_operation;

// One invocation's use of a texture or image, with Vulkan's meaning. What does not apply is zero.
typedef struct slf_texture_use {
    slf_texture_operation operation;
    uint32_t resource;                  // Its index in the reflection.
    uint32_t pool_index, sampler_index; // When the resource is a pool.
    float coordinates[4];               // The layer comes last.
    int32_t texel[4];                   // The same for FETCH and STORE.
    int32_t level;                      // Of FETCH and QUERY_SIZE; or the sample, if multisampled.
    bool has_gradients;                 // Then `lod` is a bias to the level that they select.
    float ddx[3], ddy[3];
    float lod, least_lod;
    float reference; // When the resource has SLF_RESOURCE_DEPTH_COMPARE.
    int32_t offset[3];
    uint32_t gathered_component;
} slf_texture_use;

typedef struct slf_invocations {
    // One for each port and resource of the reflection, in its order. The interpreter itself
    // supplies the built-ins of compute and of subgroups, INVOCATION_ID and HELPER_INVOCATION.
    const slf_port_data *inputs, *outputs;
    const slf_buffer_data *buffers; // Those of textures and images are not read.

    // Each 32 invocations are a subgroup. In a fragment shader each 4 are a quad, row by row.
    // Tessellation control ignores the count and runs one patch: give its ports a stride of 0.
    uint32_t invocation_count;
    uint32_t workgroup_count[3]; // Compute has this instead.

    // Of each fragment. Either may be NULL, which means true and 1.
    bool *covered;          // False for a helper. Discarding clears it.
    const float *inverse_w; // For interpolation at an offset.

    // A run fails when it needs one of these that is NULL.
    // `value` is the texel of a STORE, and otherwise starts as zero and takes the result.
    slf_status (*use_texture)(void *user, const slf_texture_use *use, uint32_t value[4],
                              slf_error *error);
    // The `size` bytes at a device address, or NULL if there are none.
    void *(*find_memory)(void *user, uint64_t address, uint32_t size);
    // The vertex is in the invocation's outputs. There may be more than `output_vertices`.
    void (*emit_vertex)(void *user, uint32_t invocation, uint32_t stream);
    void (*end_primitive)(void *user, uint32_t invocation, uint32_t stream); // Always optional.
    void *user;

    // A run's steps are the program's IR operations, once for each subgroup and again for each turn
    // of a loop. Past the limit it fails with SLF_ERROR_LIMIT; 0 means 2^30.
    uint64_t step_limit;
    uint64_t *steps; // Optional: the run adds its steps here, even if it fails.
} slf_invocations;

// Outputs that the program does not write keep what they held.
SLF_API slf_status slf_interpreter_run(slf_interpreter *interpreter, const slf_invocations *run,
                                       slf_error *error);

SLF_END_DECLARATIONS

#endif
