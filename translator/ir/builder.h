// Building IR. Calls read like the formula: ir_fadd(ir, ir_fmul(ir, a, b), c).
//
// The builder folds constants, applies a few exact identities and reuses equal values as it goes.
// What nothing reads is dropped later, but every node costs time, so make few.
//
// C leaves the order of a call's arguments open, and node order is output order. So that every
// compiler gives the same bytes, at most one argument of any call may make a node.
#ifndef TRANSLATOR_IR_BUILDER_H
#define TRANSLATOR_IR_BUILDER_H

#include "base/bits.h"
#include "translator/ir/ir.h"

enum { IR_RECENT_VALUES = 4096, ONE_FLOAT_BITS = 0x3f800000 };

// A guest register's lane, a predicate or a flag: a name for whichever scalar it holds now.
// Reading and writing one makes no node; phis appear where control flow joins.
typedef uint32_t ir_variable;

typedef struct ir_variable_marks {
    uint32_t saved_in; // The construct that has saved its earlier value.
    uint32_t seen_in;  // The last loop that used it.
} ir_variable_marks;

typedef struct ir_builder {
    ir_module module;
    slf_context *context;
    bool optimise;
    // The `detail` that float operations get: 0 or IR_FLUSH_DENORMALS. The front end sets it.
    uint16_t float_detail;

    uint32_t node_capacity, resource_capacity;
    uint32_t *recent;                 // IR_RECENT_VALUES node indices, by hash.
    uint32_t parent, construct, loop; // The innermost open IF, ELSE or LOOP; IF or LOOP; LOOP.

    ir_ref *values; // By variable, and so are the marks.
    ir_variable_marks *marks;
    uint32_t variable_count, variable_capacity;
    struct ir_saved_value *saved;
    uint32_t saved_count, saved_capacity;
    struct ir_open_construct *open;
    uint32_t open_count, open_capacity;
    ir_variable turns_left; // Of the loop guard, once a loop needs it.
} ir_builder;

// `recent` may hold what an earlier module left there.
void slf_ir_begin(ir_builder *ir, slf_context *context, uint32_t *recent);

// The pointer is good until the next node is made.
static inline ir_node *ir_node_of(const ir_builder *ir, ir_ref ref) {
    return &ir->module.nodes[ir_index(ref)];
}

// The node, if `ref` is the whole result of that operation; else NULL.
static inline const ir_node *ir_match(const ir_builder *ir, ir_ref ref, ir_op op) {
    const ir_node *node = ir_node_of(ir, ref);
    return node->op == op && !(ref & IR_REF_PART) ? node : NULL;
}

// Nodes

// A node's operation, type and detail in one word.
static inline uint32_t ir_head(ir_op op, ir_type type, uint32_t detail) {
    return (uint32_t)op | type << 8 | detail << 16;
}

// Makes a node as it stands.
ir_ref slf_ir_emit(ir_builder *ir, uint32_t head, ir_ref a, ir_ref b, ir_ref c, ir_ref d);

// The same, unless an equal node is at hand.
ir_ref slf_ir_reuse(ir_builder *ir, uint32_t head, ir_ref a, ir_ref b, ir_ref c, ir_ref d);

// Constants

ir_ref slf_ir_constant(ir_builder *ir, ir_type width, uint64_t bits);
ir_ref slf_ir_word(ir_builder *ir, uint32_t bits); // Neither zero nor 1.0; see ir_word.

static inline ir_ref ir_word(ir_builder *ir, uint32_t bits) {
    return !bits ? IR_ZERO : bits == ONE_FLOAT_BITS ? IR_ONE_FLOAT : slf_ir_word(ir, bits);
}

static inline ir_ref ir_float(ir_builder *ir, float value) {
    return ir_word(ir, float_bits(value));
}

static inline ir_ref ir_double(ir_builder *ir, double value) {
    return slf_ir_constant(ir, IR_DOUBLE, double_bits(value));
}

static inline ir_ref ir_boolean(bool value) {
    return value ? IR_TRUE : IR_FALSE;
}

// Of a scalar constant word or boolean.
static inline uint32_t ir_bits(const ir_builder *ir, ir_ref constant) {
    return ir_node_of(ir, constant)->operands[0];
}

static inline bool ir_equals(const ir_builder *ir, ir_ref ref, uint32_t bits) {
    return (ref & 0xff) == IR_WORD && ir_bits(ir, ref) == bits;
}

// Vectors

// Makes no node. Every lane of a scalar is the scalar.
static inline ir_ref ir_lane(const ir_builder *ir, ir_ref vector, uint32_t lane) {
    if (ir_is_splat(vector))
        return ir_splatted(vector);
    const ir_node *node = ir_node_of(ir, vector);
    return node->op == IR_COMPOSE ? node->operands[lane] : ir_own_lane(vector, lane);
}

// Any swizzle or merge is one of these. They take scalars.
ir_ref slf_ir_vector2(ir_builder *ir, ir_ref x, ir_ref y);
ir_ref slf_ir_vector3(ir_builder *ir, ir_ref x, ir_ref y, ir_ref z);
ir_ref slf_ir_vector4(ir_builder *ir, ir_ref x, ir_ref y, ir_ref z, ir_ref w);
ir_ref slf_ir_compose(ir_builder *ir, const ir_ref *lanes, uint32_t count);

static inline ir_ref ir_pair(ir_builder *ir, ir_ref x, ir_ref y) {
    return slf_ir_vector2(ir, x, y);
}

// Arithmetic: one function for each row of the two tables of pure operations, from ir_fadd to
// ir_unpack_double. The condition of ir_select has as many lanes as its values. A dot product has 2
// to 4.

#define IR_PARAMETERS_1 ir_ref a
#define IR_PARAMETERS_2 ir_ref a, ir_ref b
#define IR_PARAMETERS_3 ir_ref a, ir_ref b, ir_ref c
#define IR_PARAMETERS_4 ir_ref a, ir_ref b, ir_ref c, ir_ref d
#define IR_OPERANDS_1 a
#define IR_OPERANDS_2 a, b
#define IR_OPERANDS_3 a, b, c
#define IR_OPERANDS_4 a, b, c, d
#define X(NAME, name, count, ...)                                           \
    ir_ref slf_ir_make_##name(ir_builder *ir, IR_PARAMETERS_##count);       \
    static inline ir_ref ir_##name(ir_builder *ir, IR_PARAMETERS_##count) { \
        return slf_ir_make_##name(ir, IR_OPERANDS_##count);                 \
    }
IR_LANEWISE_OPERATIONS(X)
IR_OTHER_PURE_OPERATIONS(X)
#undef X

static inline ir_ref ir_pack_double(ir_builder *ir, ir_ref low, ir_ref high) {
    return ir_double_of_words(ir, ir_pair(ir, low, high));
}

// Clamps words to [0, 1]; a NaN becomes 0.
static inline ir_ref ir_saturate(ir_builder *ir, ir_ref value) {
    ir_ref zero = ir_splat(IR_ZERO, ir_lane_count(value));
    return ir_fclamp(ir, value, zero, ir_splat(IR_ONE_FLOAT, ir_lane_count(value)));
}

// These two round once, to nearest even, whatever the host does. They take scalars.
ir_ref slf_ir_ffma(ir_builder *ir, ir_ref a, ir_ref b, ir_ref c);
ir_ref slf_ir_pack_halves(ir_builder *ir, ir_ref low, ir_ref high);

// Variables

// Returns the first of `count` variables. IR_NONE as a value means "will be written before it is
// read", and costs no phi.
ir_variable slf_ir_add_variables(ir_builder *ir, uint32_t count, ir_ref value);

void slf_ir_carry_into_loop(ir_builder *ir, ir_variable variable);
void slf_ir_save_variable(ir_builder *ir, ir_variable variable);

// Inside a loop, the first use of a variable gives a LOOP_PHI, since a later write is not known
// yet. If none comes, END_LOOP turns the phi into a COPY of its first operand.
static inline ir_ref ir_read(ir_builder *ir, ir_variable variable) {
    if (UNLIKELY(ir->marks[variable].seen_in < ir->loop))
        slf_ir_carry_into_loop(ir, variable);
    return ir->values[variable];
}

static inline void ir_write(ir_builder *ir, ir_variable variable, ir_ref scalar) {
    if (ir->marks[variable].saved_in != ir->construct)
        slf_ir_save_variable(ir, variable);
    ir->values[variable] = scalar;
}

// Control flow. For a guest's jumps, see flow.h.

void slf_ir_if(ir_builder *ir, ir_ref condition);
void slf_ir_else(ir_builder *ir);
void slf_ir_end_if(ir_builder *ir);
void slf_ir_loop(ir_builder *ir);
void slf_ir_end_loop(ir_builder *ir, ir_ref again);

// Call once in each turn of a loop that nothing else bounds.
void slf_ir_guard_loop(ir_builder *ir);

// An operation that gives nothing and has at most one operand: BARRIER to STOP.
static inline void ir_effect(ir_builder *ir, ir_op op, uint32_t detail, ir_ref operand) {
    if (operand != IR_FALSE)
        slf_ir_emit(ir, ir_head(op, IR_VOID, detail), operand, IR_NONE, IR_NONE, IR_NONE);
}

#endif
