// Guest bytecode and state in, SPIR-V and reflection out.
//
// Nothing here is global. One translator serves one thread at a time; make one for each thread.
#ifndef SHADELIFT_TRANSLATOR_H
#define SHADELIFT_TRANSLATOR_H

#include <shadelift/reflection.h>

SLF_BEGIN_DECLARATIONS

// Rises whenever some input would give other SPIR-V or reflection than before.
#define SLF_TRANSLATOR_VERSION 2

// What a host may lack. The output is SPIR-V 1.3, for Vulkan 1.1 with robustBufferAccess.
// A shader works around a missing feature, or fails with SLF_ERROR_HOST and its name.
enum {
    SLF_FEATURE_FP64 = 1 << 0,
    SLF_FEATURE_INT64_ATOMICS = 1 << 1,
    SLF_FEATURE_FUSED_MULTIPLY_ADD = 1 << 2, // A precise fma() rounds once.
    SLF_FEATURE_EXACT_HALF_PACKING = 1 << 3, // packHalf2x16 rounds to nearest even, subnormals too.
    SLF_FEATURE_DENORMAL_PRESERVE = 1 << 4,  // shaderDenormPreserveFloat32
    SLF_FEATURE_DENORMAL_FLUSH = 1 << 5,     // shaderDenormFlushToZeroFloat32
    SLF_FEATURE_INF_NAN_PRESERVE = 1 << 6,   // shaderSignedZeroInfNanPreserveFloat32
    SLF_FEATURE_SUBGROUPS_OF_32 = 1 << 7,    // Subgroups have 32 or 64 lanes.
    SLF_FEATURE_SUBGROUPS = 1 << 8,          // Ballot, shuffle and quads in fragment and compute.
    SLF_FEATURE_VERTEX_SUBGROUPS = 1 << 9,   // Ballot and shuffle in the other stages.
    SLF_FEATURE_GEOMETRY = 1 << 10,
    SLF_FEATURE_TESSELLATION = 1 << 11,
    SLF_FEATURE_DEMOTE = 1 << 12,           // shaderDemoteToHelperInvocation
    SLF_FEATURE_DEVICE_ADDRESSES = 1 << 13, // bufferDeviceAddress
    SLF_FEATURE_DESCRIPTOR_INDEXING = 1 << 14,
    SLF_FEATURE_MANY_UNIFORM_BUFFERS = 1
                                       << 15, // 20 a stage; without, those past 12 become storage.
    SLF_FEATURE_VERTEX_LAYER = 1 << 16,       // Layer and viewport index without a geometry shader.
    SLF_FEATURE_MULTIPLE_VIEWPORTS = 1 << 17,
    SLF_FEATURE_CLIP_DISTANCE = 1 << 18,
    SLF_FEATURE_TRANSFORM_FEEDBACK = 1 << 19,
    SLF_FEATURE_DRAW_PARAMETERS = 1 << 20,
    SLF_FEATURE_SAMPLE_SHADING = 1 << 21,
    SLF_FEATURE_CUBE_ARRAYS = 1 << 22,
    SLF_FEATURE_GATHER_OFFSETS = 1 << 23, // shaderImageGatherExtended, from -32 to 31
    SLF_FEATURE_MINIMUM_LOD = 1 << 24,    // shaderResourceMinLod
    SLF_FEATURE_UNFORMATTED_IMAGE_READS = 1 << 25,
    SLF_FEATURE_UNFORMATTED_IMAGE_WRITES = 1 << 26,
    SLF_FEATURE_INTERLOCK = 1 << 27, // fragmentShaderPixelInterlock
    SLF_FEATURE_CULL_DISTANCE = 1 << 28,
    SLF_FEATURE_ALL = (1 << 29) - 1
};

// The name of one feature bit, such as "fp64". NULL for anything else.
SLF_API const char *slf_feature_name(uint32_t feature);

// Where a stage's descriptors go: each kind counts up from its first binding.
typedef struct slf_binding_layout {
    uint32_t set;
    uint32_t first_binding[SLF_RESOURCE_KIND_COUNT];
} slf_binding_layout;

// All in set 0, with no binding shared between stages.
SLF_API slf_binding_layout slf_default_binding_layout(slf_stage stage);

enum {
    // The host's own multiply and NaN rules in place of the console's. Faster on the GPU, and
    // wrong in some games.
    SLF_OPTION_RELAXED_ARITHMETIC = 1 << 0,
    SLF_OPTION_NO_OPTIMISATION = 1 << 1, // No folding, reuse of values or recognition of idioms.
    SLF_OPTION_FLIP_Y = 1 << 2,          // Negate the position's y.
    SLF_OPTION_SYMMETRIC_DEPTH = 1 << 3  // Clip space has z from -w to w, not from 0 to w.
};

// All zero is exact arithmetic, for a host that has everything, in the default layout.
typedef struct slf_options {
    uint32_t flags;            // SLF_OPTION_*
    uint32_t missing_features; // SLF_FEATURE_*
    uint32_t loop_limit; // Turns that an invocation's unbounded loops share; 0 means 1,048,576.
    const slf_binding_layout *layout;
} slf_options;

typedef struct slf_request {
    slf_program program;
    slf_state state;
    slf_options options;
} slf_request;

// The answer that a translation would get: from the state, else from the program. False if it
// would have to be assumed.
SLF_API bool slf_request_answer(const slf_request *request, slf_question question, uint32_t index,
                                uint32_t *value);

typedef struct slf_translation {
    const uint32_t *spirv; // The entry point is "main".
    size_t spirv_size;     // In bytes.
    slf_reflection reflection;
    // Everything beside the code and the options that shaped the result: each question once, in
    // the order asked, and the features whose presence or absence was looked at.
    const slf_answer *answers;
    uint32_t answer_count;
    uint32_t consulted_features;
} slf_translation;

typedef struct slf_identity {
    slf_hash id;             // The same from any container, at run time and in every release.
    uint32_t code_size;      // The program reads no byte of `code` from this one on,
    uint32_t companion_size; // nor of `companion` from this one.
    uint32_t instruction_count;
} slf_identity;

// Holds working memory, so that a warm translation allocates nothing. What a call returns lives
// in there, until the next call with the same translator.
typedef struct slf_translator slf_translator;

// NULL when memory runs out.
SLF_API slf_translator *slf_translator_create(const slf_allocator *allocator);
SLF_API void slf_translator_destroy(slf_translator *translator);

SLF_API slf_status slf_translate(slf_translator *translator, const slf_request *request,
                                 slf_translation *translation, slf_error *error);

// Works out the program id, which needs no guest state.
SLF_API slf_status slf_identify(slf_translator *translator, const slf_program *program,
                                slf_identity *identity, slf_error *error);

// The verified IR as text, for people to read.
SLF_API slf_status slf_translate_to_ir(slf_translator *translator, const slf_request *request,
                                       const char **text, slf_error *error);

SLF_END_DECLARATIONS

#endif
