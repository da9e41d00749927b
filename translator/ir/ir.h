// The IR: typed SSA in one flat array of nodes, in program order.
//
// Control flow is IF ... [ELSE ...] END_IF and LOOP ... END_LOOP, properly nested, with no way
// out of the middle but ending the invocation. So every phi has two operands, and what a loop's
// body computes is still there after the loop.
#ifndef TRANSLATOR_IR_IR_H
#define TRANSLATOR_IR_IR_H

#include "translator/context.h"
#include "translator/ir/operations.h"

typedef enum ir_op {
#define X(NAME, ...) IR_##NAME,
    IR_LANEWISE_OPERATIONS(X) IR_OTHER_PURE_OPERATIONS(X) IR_OTHER_OPERATIONS(X)
#undef X
        IR_OP_COUNT
} ir_op;

static inline bool ir_op_is_lanewise(ir_op op) {
    return op <= IR_SELECT;
}

static inline bool ir_op_is_pure(ir_op op) {
    return op < IR_NOTHING;
}

static inline bool ir_op_has_effect(ir_op op) {
    return op >= IR_STORE_OUTPUT;
}

// What an operation reads or gives. FLOAT keeps its operands' width; SINGLE and DOUBLE set it.
typedef enum ir_kind {
    IR_KIND_NONE,
    IR_KIND_ANY,
    IR_KIND_BOOLEAN,
    IR_KIND_INTEGER,
    IR_KIND_FLOAT,
    IR_KIND_SINGLE,
    IR_KIND_DOUBLE
} ir_kind;

typedef struct ir_op_info {
    uint8_t operand_count;
    uint8_t reads, gives; // ir_kind
    bool exact;
} ir_op_info;

extern const ir_op_info slf_ir_ops[IR_OP_COUNT];

// A width, plus IR_LANE_STEP for each lane after the first. A double has one lane.
typedef uint32_t ir_type;

enum {
    IR_VOID = 0,
    IR_BOOLEAN = 0x40,
    IR_WORD = 0x80,
    IR_DOUBLE = 0xc0,
    IR_LANE_STEP = 0x10,
    IR_WORD2 = IR_WORD + IR_LANE_STEP,
    IR_WORD4 = IR_WORD + 3 * IR_LANE_STEP
};

// A node's value, or a part of it. A reference carries its own type and says whether it is
// constant, so the commonest swizzles make no node, and most questions need no look at the node.
typedef uint32_t ir_ref;

enum {
    IR_REF_PART = 0x07,     // Zero for the whole value, or else one of:
    IR_REF_FRONT = 0x01,    // its first lanes;
    IR_REF_REPEATED = 0x02, // a scalar, in every lane of the type;
    IR_REF_IS_LANE = 0x04,  // the lane that IR_REF_LANE names, in every lane of the type.
    IR_REF_LANE = 0x03,
    IR_REF_VARIES = 0x08,
    IR_REF_LANES = 0x30,
    IR_REF_WIDTH = 0xc0,
    IR_REF_INDEX_SHIFT = 8
};

// Every module starts with these.
enum {
    IR_NONE = 0,
    IR_FALSE = 1 << IR_REF_INDEX_SHIFT | IR_BOOLEAN,
    IR_TRUE = 2 << IR_REF_INDEX_SHIFT | IR_BOOLEAN,
    IR_ZERO = 3 << IR_REF_INDEX_SHIFT | IR_WORD,
    IR_ONE_FLOAT = 4 << IR_REF_INDEX_SHIFT | IR_WORD
};

static inline uint32_t ir_index(ir_ref ref) {
    return ref >> IR_REF_INDEX_SHIFT;
}

static inline ir_type ir_type_of(ir_ref ref) {
    return ref & (IR_REF_WIDTH | IR_REF_LANES);
}

// These two take a reference or a type.
static inline ir_type ir_width(ir_ref ref) {
    return ref & IR_REF_WIDTH;
}

static inline uint32_t ir_lane_count(ir_ref ref) {
    return (ref & IR_REF_LANES) / IR_LANE_STEP + 1;
}

static inline ir_type ir_vector_type(ir_type width, uint32_t lanes) {
    return width + (lanes - 1) * IR_LANE_STEP;
}

static inline bool ir_is_lane(ir_ref ref) {
    return ref & IR_REF_IS_LANE;
}

// Whether all of its lanes are one scalar.
static inline bool ir_is_splat(ir_ref ref) {
    return ref & (IR_REF_IS_LANE | IR_REF_REPEATED) || !(ref & IR_REF_LANES);
}

// That scalar.
static inline ir_ref ir_splatted(ir_ref splat) {
    return splat & ~(uint32_t)(IR_REF_LANES | (ir_is_lane(splat) ? 0 : IR_REF_REPEATED));
}

static inline ir_ref ir_splat(ir_ref scalar, uint32_t count) {
    uint32_t part = count == 1 || ir_is_lane(scalar) ? 0 : IR_REF_REPEATED;
    return ir_vector_type(scalar | part, count);
}

// Of a vector that is no splat and no COMPOSE.
static inline ir_ref ir_own_lane(ir_ref vector, uint32_t lane) {
    return (vector & ~(uint32_t)(IR_REF_LANES | IR_REF_PART)) | IR_REF_IS_LANE | lane;
}

// A CONSTANT, or a vector of them. IR_NONE counts too.
static inline bool ir_is_constant(ir_ref ref) {
    return !(ref & IR_REF_VARIES);
}

// The `detail` of float operations, and of derivatives.
enum { IR_FLUSH_DENORMALS = 1, IR_FINE = 1 };

// The bits of a float that a half of ordinary size keeps.
#define HALF_PRECISION_BITS 0xffffe000U

typedef enum ir_array_space { IR_ARRAY_LOCAL, IR_ARRAY_SHARED } ir_array_space;

typedef enum ir_fence_scope { IR_FENCE_WORKGROUP, IR_FENCE_DEVICE } ir_fence_scope;

// Each gives the old value. The value is a word, or in a buffer or device memory two words that
// are one 64-bit integer.
typedef enum ir_atomic {
    IR_ATOMIC_ADD,
    IR_ATOMIC_UMIN,
    IR_ATOMIC_UMAX,
    IR_ATOMIC_SMIN,
    IR_ATOMIC_SMAX,
    IR_ATOMIC_AND,
    IR_ATOMIC_OR,
    IR_ATOMIC_XOR,
    IR_ATOMIC_EXCHANGE,
    IR_ATOMIC_COMPARE_EXCHANGE
} ir_atomic;

// Control nodes keep node indices in the operands that they have spare.
enum {
    IR_LINK_ELSE = 1,      // IF: its ELSE, or 0.
    IR_LINK_END = 2,       // IF, LOOP: its END_IF or END_LOOP.
    IR_LINK_FIRST_PHI = 3, // IF, LOOP: a LOOP_PHI may stand anywhere in its loop, so follow these.
    IR_LINK_NEXT_PHI = 2,  // PHI, LOOP_PHI: the next of the same construct, or 0.
    IR_LINK_VARIABLE = 3   // LOOP_PHI: the builder's variable.
};

typedef struct ir_node {
    uint8_t op;   // ir_op
    uint8_t type; // ir_type
    uint16_t detail;
    ir_ref operands[4];
    // The IF, ELSE or LOOP that it is directly inside, or 0. An ELSE, an end and a phi name the
    // IF or LOOP that they belong to.
    uint32_t parent;
    // The SPIR-V writer's notes, which start as zero. A table of their own would cost more to
    // clear and to reach.
    uint32_t written, first_view;
} ir_node;

typedef enum ir_denormals {
    IR_DENORMALS_ANY,
    IR_DENORMALS_FLUSH, // These two are asked of a host that can promise them.
    IR_DENORMALS_PRESERVE
} ir_denormals;

typedef struct ir_ports {
    slf_port *items;
    uint32_t count, capacity;
    uint64_t places; // A hashed bit for each location and built-in, which spares most searches.
} ir_ports;

typedef struct ir_module {
    ir_node *nodes;
    uint32_t node_count;
    uint32_t first_copy; // No COPY stands before this node; 0 if there is none.
    // After slf_ir_find_live: for each node, a bit for each lane that is needed. Zero is dead.
    uint8_t *live;
    uint32_t *reaching_out; // The live nodes from UNIFORM on, in no order.
    uint32_t reaching_out_count;

    ir_ports inputs, outputs;
    // Here `binding` is the number within the resource's kind.
    slf_resource *resources;
    uint32_t resource_count;

    // The front end sets these.
    slf_stage stage;
    slf_execution execution;
    uint32_t flags; // The SLF_SHADER_* that the nodes do not show.
    ir_denormals denormals;
    const uint32_t *embedded_constants;
    uint32_t embedded_constant_count;
} ir_module;

static inline ir_type ir_port_type(const slf_port *port) {
    bool is_boolean =
        port->builtin == SLF_BUILTIN_FRONT_FACING || port->builtin == SLF_BUILTIN_HELPER_INVOCATION;
    return is_boolean ? IR_BOOLEAN : ir_vector_type(IR_WORD, port->component_count);
}

// How many coordinates name a texel, without the layer.
static inline uint32_t ir_axis_count(slf_dimension dimension) {
    return dimension == SLF_DIMENSION_2D                                      ? 2
           : dimension == SLF_DIMENSION_3D || dimension == SLF_DIMENSION_CUBE ? 3
                                                                              : 1;
}

void slf_ir_find_live(slf_context *context, ir_module *module);

// The first live phi of a construct's chain from `at` on, or 0.
static inline uint32_t ir_live_phi(const ir_node *nodes, const uint8_t *live, uint32_t at) {
    while (at && !live[at])
        at = nodes[at].operands[IR_LINK_NEXT_PHI];
    return at;
}

#define FOR_EACH_PHI(nodes, live, phi, construct)                                                 \
    for (uint32_t phi = ir_live_phi(nodes, live, (nodes)[construct].operands[IR_LINK_FIRST_PHI]); \
         phi; (phi) = ir_live_phi(nodes, live, (nodes)[phi].operands[IR_LINK_NEXT_PHI]))

// What the live nodes use of the module's interface. `places` gets, for each port and resource,
// its index in the reflection, or IR_UNUSED.
enum { IR_UNUSED = UINT16_MAX };

typedef struct ir_places {
    uint16_t *inputs, *outputs, *resources;
} ir_places;

void slf_ir_reflect(slf_context *context, const ir_module *module, slf_reflection *reflection,
                    ir_places *places);

// These two look at the live nodes. The verifier refuses with SLF_ERROR_INTERNAL.
void slf_ir_verify(slf_context *context, const ir_module *module);
const char *slf_ir_print(slf_context *context, const ir_module *module);

const char *slf_ir_op_name(ir_op op);

#endif
