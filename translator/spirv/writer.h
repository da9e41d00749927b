// The state of one module being written, and the means to add words to it.
#ifndef TRANSLATOR_SPIRV_WRITER_H
#define TRANSLATOR_SPIRV_WRITER_H

#include "base/bits.h"
#include "translator/ir/ir.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

typedef uint32_t spirv_id;

// The scalar type that a SPIR-V value has. The IR's words have none, so each is written as what
// its operation gives, and cast where another operation wants something else.
typedef enum spirv_scalar {
    SCALAR_UNWRITTEN,
    SCALAR_FLOAT,
    SCALAR_SIGNED,
    SCALAR_UNSIGNED,
    SCALAR_BOOLEAN,
    SCALAR_COUNT
} spirv_scalar;

typedef enum spirv_routine {
    ROUTINE_MULTIPLY,
    ROUTINE_DOT_PRODUCT,
    ROUTINE_CUT_TO_HALF,
    ROUTINE_COUNT
} spirv_routine;

// Value types, small unsigned constants and routines have fixed ids, and are declared last if used.
enum {
    TYPES_OF_SCALAR = 16,
    VALUE_TYPES = (SCALAR_COUNT - 1) * TYPES_OF_SCALAR,
    SMALL_NUMBERS = 256
};

enum {
    ID_GLSL = 1,
    ID_VOID,
    ID_MAIN_TYPE,
    ID_MAIN,
    ID_FIRST_LABEL,
    ID_FIRST_TYPE,
    ID_FIRST_ROUTINE = ID_FIRST_TYPE + VALUE_TYPES,
    ID_FIRST_NUMBER = ID_FIRST_ROUTINE + 4 * ROUTINE_COUNT,
    ID_FIRST_FREE = ID_FIRST_NUMBER + SMALL_NUMBERS
};

static inline spirv_scalar scalar_of_number(uint32_t number_class) {
    return (spirv_scalar)(SCALAR_FLOAT + number_class);
}

// X(name, capability, host feature, extension). The output asks only for those that it uses.
// clang-format off
#define SPIRV_NEEDS(X) \
    X(SHADER,           Shader,                   0, "") \
    X(GEOMETRY,         Geometry,                 SLF_FEATURE_GEOMETRY, "") \
    X(GEOMETRY_SIZE,    GeometryPointSize,        SLF_FEATURE_GEOMETRY, "") \
    X(STREAMS,          GeometryStreams,          SLF_FEATURE_TRANSFORM_FEEDBACK, "") \
    X(TESSELLATION,     Tessellation,             SLF_FEATURE_TESSELLATION, "") \
    X(TESSELLATION_SIZE, TessellationPointSize,   SLF_FEATURE_TESSELLATION, "") \
    X(FLOAT64,          Float64,                  SLF_FEATURE_FP64, "") \
    X(INT64,            Int64,                    SLF_FEATURE_INT64_ATOMICS, "") \
    X(INT64_ATOMICS,    Int64Atomics,             SLF_FEATURE_INT64_ATOMICS, "") \
    X(CLIP_DISTANCE,    ClipDistance,             SLF_FEATURE_CLIP_DISTANCE, "") \
    X(CULL_DISTANCE,    CullDistance,             SLF_FEATURE_CULL_DISTANCE, "") \
    X(VIEWPORTS,        MultiViewport,            SLF_FEATURE_MULTIPLE_VIEWPORTS, "") \
    X(VERTEX_LAYER,     ShaderViewportIndexLayerEXT, SLF_FEATURE_VERTEX_LAYER, "SPV_EXT_shader_viewport_index_layer") \
    X(DRAW_PARAMETERS,  DrawParameters,           SLF_FEATURE_DRAW_PARAMETERS, "") \
    X(FEEDBACK,         TransformFeedback,        SLF_FEATURE_TRANSFORM_FEEDBACK, "") \
    X(SAMPLE_SHADING,   SampleRateShading,        SLF_FEATURE_SAMPLE_SHADING, "") \
    X(INTERPOLATION,    InterpolationFunction,    SLF_FEATURE_SAMPLE_SHADING, "") \
    X(DERIVATIVES,      DerivativeControl,        0, "") \
    X(SUBGROUPS,        GroupNonUniform,          0, "") \
    X(BALLOT,           GroupNonUniformBallot,    0, "") \
    X(SHUFFLE,          GroupNonUniformShuffle,   0, "") \
    X(TEXTURE_1D,       Sampled1D,                0, "") \
    X(IMAGE_1D,         Image1D,                  0, "") \
    X(TEXTURE_BUFFER,   SampledBuffer,            0, "") \
    X(IMAGE_BUFFER,     ImageBuffer,              0, "") \
    X(TEXTURE_CUBES,    SampledCubeArray,         SLF_FEATURE_CUBE_ARRAYS, "") \
    X(IMAGE_CUBES,      ImageCubeArray,           SLF_FEATURE_CUBE_ARRAYS, "") \
    X(MORE_FORMATS,     StorageImageExtendedFormats, 0, "") \
    X(QUERY,            ImageQuery,               0, "") \
    X(GATHER_OFFSET,    ImageGatherExtended,      SLF_FEATURE_GATHER_OFFSETS, "") \
    X(LEAST_LOD,        MinLod,                   SLF_FEATURE_MINIMUM_LOD, "") \
    X(IMAGE_READ,       StorageImageReadWithoutFormat, SLF_FEATURE_UNFORMATTED_IMAGE_READS, "") \
    X(IMAGE_WRITE,      StorageImageWriteWithoutFormat, SLF_FEATURE_UNFORMATTED_IMAGE_WRITES, "") \
    X(POOLS,            RuntimeDescriptorArray,   SLF_FEATURE_DESCRIPTOR_INDEXING, "SPV_EXT_descriptor_indexing") \
    X(NON_UNIFORM,      ShaderNonUniform,         0, "") \
    X(TEXTURE_POOL,     SampledImageArrayNonUniformIndexing, 0, "") \
    X(IMAGE_POOL,       StorageImageArrayNonUniformIndexing, 0, "") \
    X(TEXTURE_BUFFER_POOL, UniformTexelBufferArrayNonUniformIndexing, 0, "") \
    X(IMAGE_BUFFER_POOL, StorageTexelBufferArrayNonUniformIndexing, 0, "") \
    X(ADDRESSES,        PhysicalStorageBufferAddresses, SLF_FEATURE_DEVICE_ADDRESSES, "SPV_KHR_physical_storage_buffer") \
    X(DEMOTE,           DemoteToHelperInvocationEXT, SLF_FEATURE_DEMOTE, "SPV_EXT_demote_to_helper_invocation") \
    X(INTERLOCK,        FragmentShaderPixelInterlockEXT, SLF_FEATURE_INTERLOCK, "SPV_EXT_fragment_shader_interlock") \
    X(KEEP_INF_NAN,     SignedZeroInfNanPreserve, SLF_FEATURE_INF_NAN_PRESERVE, "") \
    X(KEEP_DENORMALS,   DenormPreserve,           SLF_FEATURE_DENORMAL_PRESERVE, "") \
    X(FLUSH_DENORMALS,  DenormFlushToZero,        SLF_FEATURE_DENORMAL_FLUSH, "")
// clang-format on

typedef enum spirv_need {
#define X(NAME, ...) NEED_##NAME,
    SPIRV_NEEDS(X)
#undef X
} spirv_need;

typedef struct spirv_section {
    uint32_t *start, *next, *end;
} spirv_section;

// A node's `written` is its id above its scalar type, or zero. For an IF, ELSE or LOOP it says only
// that the construct has closed.
enum { SCALAR_BITS = 8 };

static inline spirv_id written_id(const ir_node *node) {
    return node->written >> SCALAR_BITS;
}

static inline spirv_scalar written_scalar(const ir_node *node) {
    return (spirv_scalar)bit_field(node->written, 0, SCALAR_BITS);
}

// A part, a cast or a vector that was made where it was needed.
typedef struct spirv_view {
    uint32_t next; // The node's next view, or 0.
    uint32_t key;  // The scalar type, above the reference's low bits.
    spirv_id id;
    uint32_t arm; // It exists while this construct is open.
} spirv_view;

// A port's or resource's variable, declared at its first use.
typedef struct spirv_variable {
    spirv_id id;
    spirv_id type;        // Of a texture or image: what one descriptor is.
    spirv_id image_type;  // The same, without a sampler.
    spirv_id pointers[2]; // The types of pointers to a word, and to a vector.
    spirv_id wide_alias;  // Of a storage buffer: the same memory as 64-bit integers.
} spirv_variable;

typedef struct spirv_writer {
    spirv_section body;
    spirv_id next_id;
    ir_node *nodes;
    const uint8_t *live;
    bool uses_type[VALUE_TYPES];
    uint64_t uses_number[SMALL_NUMBERS / 64];
    spirv_section exact; // The ids that may not be fused or reordered.
    spirv_section decorations, globals, interface;

    slf_context *context;
    const ir_module *module;
    const slf_reflection *reflection;
    ir_places places;
    spirv_variable *inputs, *outputs, *resources;
    uint64_t needs;
    bool relaxed;

    spirv_id label; // Of the block being written.
    uint32_t arm;   // The innermost open IF, ELSE or LOOP.
    struct spirv_construct *constructs;
    uint32_t construct_count, construct_capacity;

    spirv_view *views;
    uint32_t view_count, view_capacity;

    struct spirv_type *types;
    uint32_t type_count, type_capacity;
    struct spirv_pointer_type *pointer_types;
    uint32_t pointer_type_count, pointer_type_capacity;
    bool calls[ROUTINE_COUNT][4]; // By lanes.
} spirv_writer;

static inline void spirv_needs(spirv_writer *w, spirv_need need) {
    w->needs |= UINT64_C(1) << need;
}

// Words

// Nothing that adds a word or a view checks for room. Instead this is called ahead of each batch of
// nodes, and allows for the most that any node can take.
enum { BATCH_NODES = 32 };
void slf_spirv_make_room(spirv_writer *w, size_t nodes);

ALWAYS_INLINE uint32_t *spirv_extend(spirv_section *section, size_t count) {
    uint32_t *words = section->next;
    section->next += count;
    return words;
}

// Starts an instruction, and returns where its operands go.
ALWAYS_INLINE uint32_t *spirv_begin(spirv_section *section, SpvOp op, size_t operand_count) {
    uint32_t *words = spirv_extend(section, operand_count + 1);
    words[0] = (uint32_t)(operand_count + 1) << SpvWordCountShift | (uint32_t)op;
    return words + 1;
}

// Word by word, since a wide load of operands that were just stored would stall.
ALWAYS_INLINE void spirv_copy(uint32_t *words, const uint32_t *operands, size_t count) {
    for (size_t i = 0; i < count; i++)
        words[i] = operands[i];
}

ALWAYS_INLINE void spirv_put(spirv_section *section, SpvOp op, const uint32_t *operands,
                             size_t count) {
    spirv_copy(spirv_begin(section, op, count), operands, count);
}

ALWAYS_INLINE spirv_id spirv_put_result(spirv_writer *w, spirv_section *section, SpvOp op,
                                        spirv_id type, const uint32_t *operands, size_t count) {
    spirv_id id = w->next_id++;
    uint32_t *words = spirv_begin(section, op, count + 2);
    words[0] = type;
    words[1] = id;
    spirv_copy(words + 2, operands, count);
    return id;
}

// As with the builder, at most one argument of these may itself write something.
#define WORDS(...) \
    (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)
#define PUT(section, op, ...) spirv_put(section, op, WORDS(__VA_ARGS__))
#define STATEMENT(w, op, ...) PUT(&(w)->body, op, __VA_ARGS__)
#define DECORATE(w, ...) PUT(&(w)->decorations, SpvOpDecorate, __VA_ARGS__)
#define RESULT(w, op, type, ...) spirv_put_result(w, &(w)->body, op, type, WORDS(__VA_ARGS__))
#define GLOBAL(w, op, type, ...) spirv_put_result(w, &(w)->globals, op, type, WORDS(__VA_ARGS__))

static inline void spirv_label(spirv_writer *w, spirv_id label) {
    STATEMENT(w, SpvOpLabel, label);
    w->label = label;
}

static inline spirv_id spirv_exact(spirv_writer *w, spirv_id id) {
    return *w->exact.next++ = id; // It has room for every node and routine.
}

// Types and constants (types.c)

ALWAYS_INLINE spirv_id spirv_type(spirv_writer *w, spirv_scalar scalar, ir_type type) {
    uint32_t number = (scalar - 1U) * TYPES_OF_SCALAR + type / IR_LANE_STEP;
    w->uses_type[number] = true;
    return ID_FIRST_TYPE + number;
}

ALWAYS_INLINE spirv_id spirv_unsigned(spirv_writer *w, uint32_t value) {
    spirv_id type = spirv_type(w, SCALAR_UNSIGNED, IR_WORD);
    if (value >= SMALL_NUMBERS)
        return GLOBAL(w, SpvOpConstant, type, value);
    w->uses_number[value / 64] |= UINT64_C(1) << value % 64;
    return ID_FIRST_NUMBER + value;
}

// Declares those with fixed ids, in at most FIXED_DECLARATION_WORDS.
enum { FIXED_DECLARATION_WORDS = 4 * (VALUE_TYPES + SMALL_NUMBERS) };
void slf_spirv_declare_fixed(spirv_writer *w, spirv_section *out);

spirv_id slf_spirv_pointer_type(spirv_writer *w, SpvStorageClass storage, spirv_id pointee);

// Declares a type, or finds it again.
spirv_id slf_spirv_shared_type(spirv_writer *w, SpvOp op, const uint32_t *operands, size_t count);
#define SHARED_TYPE(w, op, ...) slf_spirv_shared_type(w, op, WORDS(__VA_ARGS__))

// Declares a type that is equal to no other, as one with decorations must be.
spirv_id slf_spirv_own_type(spirv_writer *w, SpvOp op, const uint32_t *operands, size_t count);
#define OWN_TYPE(w, op, ...) slf_spirv_own_type(w, op, WORDS(__VA_ARGS__))

spirv_id slf_spirv_splat_constant(spirv_writer *w, spirv_scalar scalar, uint32_t lanes,
                                  uint32_t bits);
spirv_id slf_spirv_null(spirv_writer *w, spirv_id type);

// `initial` may be 0.
spirv_id slf_spirv_variable(spirv_writer *w, SpvStorageClass storage, spirv_id type,
                            spirv_id initial);

// Values (values.c)

spirv_id slf_spirv_convert(spirv_writer *w, ir_ref ref, spirv_scalar scalar, ir_node *node);

// The value as that scalar type, here and now.
ALWAYS_INLINE spirv_id spirv_operand(spirv_writer *w, ir_ref ref, spirv_scalar scalar) {
    ir_node *node = &w->nodes[ir_index(ref)];
    if (ref & IR_REF_PART || written_scalar(node) != scalar)
        return slf_spirv_convert(w, ref, scalar, node);
    return written_id(node);
}

static inline void spirv_define(spirv_writer *w, uint32_t index, spirv_scalar scalar, spirv_id id) {
    w->nodes[index].written = id << SCALAR_BITS | scalar;
}

static inline uint32_t spirv_view_key(ir_ref ref, spirv_scalar scalar) {
    return (ref & 0xff) | (uint32_t)scalar << 8;
}

// Keeps the value for later users, for as long as `arm` is open.
ALWAYS_INLINE spirv_id spirv_add_view(spirv_writer *w, ir_node *node, ir_ref ref,
                                      spirv_scalar scalar, uint32_t arm, spirv_id id) {
    w->views[w->view_count] = (spirv_view){node->first_view, spirv_view_key(ref, scalar), id, arm};
    node->first_view = w->view_count++;
    return id;
}

// The scalar type in which a choice between the two needs the fewest casts.
spirv_scalar slf_spirv_common_scalar(const spirv_writer *w, ir_ref a, ir_ref b);

static inline spirv_id spirv_routine_id(spirv_writer *w, spirv_routine routine, uint32_t lanes) {
    w->calls[routine][lanes - 1] = true;
    return ID_FIRST_ROUTINE + 4 * routine + lanes - 1;
}

// Nodes, by family

void slf_spirv_write_body(spirv_writer *w);
void slf_spirv_write_routines(spirv_writer *w);
void slf_spirv_write_control(spirv_writer *w, uint32_t index);
void slf_spirv_write_port_access(spirv_writer *w, uint32_t index);
void slf_spirv_write_uniform(spirv_writer *w, ir_node *node, uint32_t live);
void slf_spirv_write_memory_access(spirv_writer *w, uint32_t index);
void slf_spirv_write_image_access(spirv_writer *w, uint32_t index);
void slf_spirv_write_cooperation(spirv_writer *w, uint32_t index);

// Resources

static inline const slf_resource *spirv_resource(const spirv_writer *w, uint32_t resource) {
    return &w->reflection->resources[w->places.resources[resource]];
}

// Of a load, store or atomic operation.
static inline bool spirv_is_on_image(const spirv_writer *w, const ir_node *access) {
    const ir_node *memory = &w->nodes[ir_index(access->operands[0])];
    return memory->op == IR_RESOURCE &&
           spirv_resource(w, memory->detail)->kind == SLF_RESOURCE_IMAGE;
}

spirv_id slf_spirv_bound_variable(spirv_writer *w, const slf_resource *resource,
                                  SpvStorageClass storage, spirv_id type);

// Points to the texel that an atomic operation's first two operands name.
spirv_id slf_spirv_texel_pointer(spirv_writer *w, const ir_node *atomic, spirv_scalar *scalar);

#endif
