// What every instruction's lowering works with: registers, predicates, sources and banks.
#ifndef TRANSLATOR_MAXWELL_LOWERING_H
#define TRANSLATOR_MAXWELL_LOWERING_H

#include "translator/ir/interface.h"
#include "translator/maxwell/code.h"
#include "translator/maxwell/header.h"
#include "translator/maxwell/words.h"

// The builder's first variables. Register N is variable N.
enum {
    VARIABLE_PREDICATES = MAXWELL_REGISTER_ZERO,
    // The condition codes are kept as what they follow from, so an unread one makes no node.
    VARIABLE_CARRY_IN = VARIABLE_PREDICATES + MAXWELL_PREDICATE_TRUE,
    VARIABLE_ADDEND,
    VARIABLE_OTHER_ADDEND,
    VARIABLE_SUM,
    VARIABLE_ZERO_TESTED,
    VARIABLE_SIGN_TESTED,
    VARIABLE_BARRIER_TALLY,
    VARIABLE_BARRIER_REDUCTION,
    VARIABLE_CLOCK,
    VARIABLE_COUNT
};

// A guess about a loop that is still open; see tracing.c.
typedef struct loop_wager {
    uint32_t address;
    ir_ref value, expected;
    uint32_t origin;
} loop_wager;

// A word that LDC read at `base` + `offset` of a bank.
typedef struct indexed_load {
    ir_ref value, base;
    uint32_t bank, offset;
} indexed_load;

typedef struct lowering {
    ir_builder *ir;
    slf_context *context;
    slf_stage stage;
    const maxwell_code *code;
    uint32_t address; // Of the instruction in hand.
    ir_ref guard;     // When it is set, each write keeps the old value unless this holds.
    program_header header;
    int32_t flush_votes; // Instructions that flush denormals, less those that keep them.

    // Made at first use. Ports and resources are kept as their number plus one.
    uint16_t banks[SLF_MAXWELL_STATE_BINDING + 1];
    uint16_t input_ports[ATTRIBUTE_VECTORS];
    ir_ref local_memory, shared_memory, exchange_memory, shared_lock;
    struct partial_product *partial_products;
    ir_ref perspective_w; // The latest reciprocal of the fragment's 1/w.

    uint32_t input_vertices;                      // The length of the inputs' outer array, or 0.
    uint32_t outputs[SLF_MAXWELL_MAP_WORDS];      // Of VertexA and VertexB together.
    uint16_t output_variables[ATTRIBUTE_VECTORS]; // The first of four, or 0.
    const ir_ref *handed_over; // What VertexA left in each attribute, or IR_NONE.
    ir_variable emitted;       // How many vertices a geometry program has sent.
    bool multicasts;           // It runs once for each viewport.
    bool reads_patch_outputs;
    uint8_t unordered_accesses; // Of a patch's outputs, since the last barrier.

    bool needs_turns; // The lowering is of no use: it must be made again, with turns.
    struct turn_state *turns;

    indexed_load *indexed_loads;
    uint32_t indexed_load_count, indexed_load_capacity;
    loop_wager *wagers;
    uint32_t wager_count, wager_capacity;
    uint64_t *lost_wagers; // A bit for each address, from earlier attempts. May be NULL.
    bool may_wager;
} lowering;

typedef void instruction_lowering(lowering *l, maxwell_instruction instruction);

// Defines the lowering of an operation, whose fields are `op`.
#define LOWER(name)                                                               \
    ALWAYS_INLINE void lower_##name(lowering *l, maxwell_##name op);              \
    void slf_maxwell_lower_##name(lowering *l, maxwell_instruction instruction) { \
        lower_##name(l, maxwell_read_##name(instruction));                        \
    }                                                                             \
    ALWAYS_INLINE void lower_##name(lowering *l, maxwell_##name op)

// For an operation that has no effect that a shader could see.
#define LOWER_TO_NOTHING(name)                                                    \
    void slf_maxwell_lower_##name(lowering *l, maxwell_instruction instruction) { \
        (void)l, (void)instruction;                                               \
    }

#define X(NAME, name) void slf_maxwell_lower_##name(lowering *l, maxwell_instruction instruction);
MAXWELL_TRANSLATED_OPS(X)
#undef X

void slf_maxwell_lower_program(ir_builder *ir);

// `what` completes "Shadelift does not translate".
_Noreturn void slf_maxwell_unsupported(const lowering *l, const char *what);

// Refuses the instruction in hand unless the stage is among `stages`, which has a bit for each.
void slf_maxwell_require_stage(const lowering *l, uint32_t stages);

static inline bool is_relaxed(const lowering *l) {
    return option_is_set(l->context, SLF_OPTION_RELAXED_ARITHMETIC);
}

// --- Registers and predicates

void slf_maxwell_write_guarded(lowering *l, ir_variable variable, ir_ref value);

static inline void write_variable(lowering *l, ir_variable variable, ir_ref value) {
    if (UNLIKELY(l->guard))
        slf_maxwell_write_guarded(l, variable, value);
    else
        ir_write(l->ir, variable, value);
}

// A run of registers that starts at RZ, or reaches it, stays there.
static inline ir_ref read_register(lowering *l, uint32_t index) {
    return index >= MAXWELL_REGISTER_ZERO ? IR_ZERO : ir_read(l->ir, index);
}

static inline void write_register(lowering *l, uint32_t index, ir_ref value) {
    if (index < MAXWELL_REGISTER_ZERO)
        write_variable(l, index, value);
}

static inline wide read_pair(lowering *l, uint32_t index) {
    ir_ref low = read_register(l, index);
    return (wide){low, read_register(l, index + 1)};
}

static inline void write_pair(lowering *l, uint32_t index, wide value) {
    write_register(l, index, value.low);
    write_register(l, index + 1, value.high);
}

static inline ir_ref read_predicate(lowering *l, uint32_t index) {
    return index == MAXWELL_PREDICATE_TRUE ? IR_TRUE : ir_read(l->ir, VARIABLE_PREDICATES + index);
}

static inline ir_ref read_condition(lowering *l, maxwell_condition condition) {
    if (condition.index == MAXWELL_PREDICATE_TRUE)
        return ir_boolean(!condition.negate);
    ir_ref value = read_predicate(l, condition.index);
    return condition.negate ? ir_negate(l->ir, value) : value;
}

static inline void write_predicate(lowering *l, uint32_t index, ir_ref value) {
    if (index != MAXWELL_PREDICATE_TRUE)
        write_variable(l, VARIABLE_PREDICATES + index, value);
}

// A variable for the lowering's own use. Taking its last value frees it of later phis.
static inline ir_variable add_temporary(ir_builder *ir, ir_ref value) {
    ir_variable variable = slf_ir_add_variables(ir, 1, IR_NONE);
    ir_write(ir, variable, value);
    return variable;
}

static inline ir_ref take_temporary(ir_builder *ir, ir_variable variable) {
    ir_ref value = ir_read(ir, variable);
    ir_write(ir, variable, IR_NONE);
    return value;
}

// --- Constant banks and the state block: banks.c

ir_ref slf_maxwell_bank_word(lowering *l, uint32_t bank, uint32_t offset);

// `count` words from `base` + `offset`, which is rounded down to their size. Past the bank's end
// they are zero.
void slf_maxwell_read_bank(lowering *l, uint32_t bank, ir_ref base, uint32_t offset, uint32_t count,
                           ir_ref *words);

ir_ref slf_maxwell_state_word(lowering *l, size_t offset);
ir_ref slf_maxwell_state_element(lowering *l, size_t offset, ir_ref index);
#define READ_STATE(l, member) slf_maxwell_state_word(l, offsetof(slf_maxwell_state, member))

// --- Sources

// The bits, without modifiers.
ALWAYS_INLINE ir_ref read_source(lowering *l, maxwell_source source) {
    if (source.kind == MAXWELL_SOURCE_KIND_REGISTER)
        return read_register(l, source.index);
    if (source.kind == MAXWELL_SOURCE_KIND_BANK)
        return slf_maxwell_bank_word(l, source.bank, source.offset);
    return ir_word(l->ir, source.value);
}

// An immediate is the upper word.
wide slf_maxwell_read_wide(lowering *l, maxwell_source source);

ALWAYS_INLINE ir_ref with_float_modifiers(ir_builder *ir, ir_ref value, maxwell_source source) {
    if (source.absolute)
        value = ir_fabs(ir, value);
    return source.negate ? ir_fneg(ir, value) : value;
}

ALWAYS_INLINE ir_ref read_float(lowering *l, maxwell_source source) {
    return with_float_modifiers(l->ir, read_source(l, source), source);
}

ir_ref slf_maxwell_read_double(lowering *l, maxwell_source source);

ALWAYS_INLINE ir_ref read_bits(lowering *l, maxwell_source source) {
    ir_ref value = read_source(l, source);
    return source.invert ? ir_not(l->ir, value) : value;
}

// Holds for the rest of the instruction.
static inline void set_flushing(lowering *l, bool flushes) {
    l->ir->float_detail = flushes ? IR_FLUSH_DENORMALS : 0;
    l->flush_votes += flushes ? 1 : -1;
}

// --- Condition codes: codes.c

// In the order of P2R's bits.
typedef enum condition_code {
    CODE_ZERO,
    CODE_SIGN,
    CODE_CARRY,
    CODE_OVERFLOW,
    CODE_COUNT
} condition_code;

ir_ref slf_maxwell_read_code(lowering *l, condition_code code);
ir_ref slf_maxwell_test_codes(lowering *l, maxwell_cc_test test);
void slf_maxwell_set_codes(lowering *l, const ir_ref codes[CODE_COUNT]);

// `continues` is for the upper words of a longer number, which is zero only if all of them are.
void slf_maxwell_set_codes_of_sum(lowering *l, ir_ref a, ir_ref b, ir_ref carry_in, ir_ref sum,
                                  bool continues);
void slf_maxwell_set_codes_of_word(lowering *l, ir_ref value, bool continues);
void slf_maxwell_set_codes_of_float(lowering *l, ir_ref value);

static inline void write_integer(lowering *l, uint32_t index, bool set_cc, ir_ref value) {
    if (set_cc)
        slf_maxwell_set_codes_of_word(l, value, false);
    write_register(l, index, value);
}

static inline void write_float(lowering *l, uint32_t index, bool set_cc, ir_ref value) {
    if (set_cc)
        slf_maxwell_set_codes_of_float(l, value);
    write_register(l, index, value);
}

static inline void write_double(lowering *l, uint32_t index, bool set_cc, ir_ref value) {
    if (set_cc)
        slf_maxwell_set_codes_of_float(l, value);
    write_pair(l, index, bits_of_double(l->ir, value));
}

// --- Comparisons: compare.c

ir_ref slf_maxwell_compare_floats(ir_builder *ir, maxwell_float_compare compare, ir_ref a,
                                  ir_ref b);

// From whether a is less than b, and whether they are equal.
ir_ref slf_maxwell_compare_by_order(ir_builder *ir, maxwell_integer_compare compare, ir_ref is_less,
                                    ir_ref is_equal);
ir_ref slf_maxwell_combine(lowering *l, maxwell_boolean how, ir_ref value, maxwell_condition other);

// The result goes to `pd` and its opposite to `pd2`, each combined with `other`.
void slf_maxwell_set_predicates(lowering *l, uint32_t pd, uint32_t pd2, maxwell_boolean how,
                                ir_ref value, maxwell_condition other);

// --- Sums and products: integer.c, multiply.c

typedef struct addition {
    ir_ref a, b;
    bool negate_a, negate_b; // Both together negate nothing, and add one.
    bool extended, saturate, set_cc;
} addition;

ir_ref slf_maxwell_add(lowering *l, addition sum);
ir_ref slf_maxwell_upper_product(ir_builder *ir, ir_ref a, bool a_signed, ir_ref b, bool b_signed);

#endif
