// The builder's pure operations, with the identities that lowering leaves most often. Each holds
// for every input, bit for bit apart from a NaN's bits. The driver has thousands more; these only
// keep the output small.
//
// Every operation gets its own copy of compute(), so that all tests of `op` fold away.
#include "translator/ir/append.h"
#include "translator/ir/fold.h"

typedef struct formula {
    ir_op op;
    uint32_t count;
    ir_kind reads, gives;
    ir_ref a, b, c, d;
} formula;

ALWAYS_INLINE ir_type type_given(formula f) {
    switch (f.op) {
    case IR_SELECT: return ir_type_of(f.b);
    case IR_DOT:
    case IR_DOT_ZERO:
    case IR_PACK_HALVES: return IR_WORD;
    case IR_UNPACK_HALVES:
    case IR_UNPACK_DOUBLE: return IR_WORD2;
    case IR_PACK_DOUBLE: return IR_DOUBLE;
    default: break;
    }
    ir_type width = f.gives == IR_KIND_FLOAT     ? ir_width(f.a)
                    : f.gives == IR_KIND_BOOLEAN ? IR_BOOLEAN
                    : f.gives == IR_KIND_DOUBLE  ? IR_DOUBLE
                                                 : IR_WORD;
    return width | (f.a & IR_REF_LANES);
}

ALWAYS_INLINE uint32_t head_of(const ir_builder *ir, formula f) {
    bool may_flush = f.reads == IR_KIND_FLOAT && f.op <= IR_DOT_ZERO;
    return ir_head(f.op, type_given(f), may_flush ? ir->float_detail : 0);
}

// Sums and products are most of a shader, and the guest's own compiler has left none twice, so
// they skip the search for an equal node.
ALWAYS_INLINE ir_ref make(ir_builder *ir, formula f) {
    const ir_ref operands[4] = {f.a, f.b, f.c, f.d};
    uint32_t head = head_of(ir, f), flags = type_given(f) | IR_REF_VARIES;
    if (f.op <= IR_FFMA || f.op == IR_DOT || f.op == IR_DOT_ZERO)
        return append_node(ir, head, operands, ir->parent, flags);
    return find_or_append_node(ir, head, operands, f.count, ir->parent, flags);
}

static inline ir_ref first_operand(const ir_builder *ir, ir_ref ref) {
    return ir_node_of(ir, ref)->operands[0];
}

ALWAYS_INLINE ir_ref sum(ir_builder *ir, formula f, ir_op negation,
                         ir_ref subtract(ir_builder *, ir_ref, ir_ref)) {
    if (ir_match(ir, f.b, negation))
        return subtract(ir, f.a, first_operand(ir, f.b));
    return ir_match(ir, f.a, negation) ? subtract(ir, f.b, first_operand(ir, f.a)) : make(ir, f);
}

ALWAYS_INLINE ir_ref undoing(ir_builder *ir, formula f, ir_op inverse) {
    return ir_match(ir, f.a, inverse) ? first_operand(ir, f.a) : make(ir, f);
}

ALWAYS_INLINE ir_ref choice(ir_builder *ir, formula f) {
    ir_ref condition = f.a, yes = f.b, no = f.c;
    if (yes == no)
        return yes;
    if (ir_is_constant(condition) && ir_is_splat(condition))
        return ir_bits(ir, condition) ? yes : no;
    if (yes == IR_TRUE)
        return ir_either(ir, condition, no);
    if (no == IR_FALSE)
        return ir_both(ir, condition, yes);
    if (yes == IR_FALSE && no == IR_TRUE)
        return ir_negate(ir, condition);
    if (ir_match(ir, condition, IR_NEGATE))
        return ir_select(ir, first_operand(ir, condition), no, yes);
    return make(ir, f);
}

// Guests keep truth in registers, as all ones or zero, and then compare it with zero again.
ALWAYS_INLINE ir_ref equality(ir_builder *ir, formula f) {
    const ir_node *chosen = ir_match(ir, f.a, IR_SELECT);
    if (!chosen || ir_type_of(f.a) != IR_WORD ||
        !ir_is_constant(f.b | chosen->operands[1] | chosen->operands[2]))
        return make(ir, f);
    bool if_true = ir_equals(ir, chosen->operands[1], ir_bits(ir, f.b)) == (f.op == IR_IEQ);
    bool if_false = ir_equals(ir, chosen->operands[2], ir_bits(ir, f.b)) == (f.op == IR_IEQ);
    return ir_select(ir, chosen->operands[0], ir_boolean(if_true), ir_boolean(if_false));
}

// AND and OR. `neutral` is the operand that changes nothing.
ALWAYS_INLINE ir_ref bitwise(ir_builder *ir, formula f, uint32_t neutral) {
    if (f.a == f.b || ir_equals(ir, f.b, neutral))
        return f.a;
    return ir_equals(ir, f.b, ~neutral) ? f.b : make(ir, f);
}

ALWAYS_INLINE ir_ref logical(ir_builder *ir, formula f, bool neutral) {
    if (f.a == f.b || f.b == ir_boolean(neutral))
        return f.a;
    return f.b == ir_boolean(!neutral) ? f.b : make(ir, f);
}

// A constant operand of a commutative operation is the second.
ALWAYS_INLINE ir_ref simplify(ir_builder *ir, formula f) {
    ir_ref a = f.a, b = f.b;
    switch (f.op) {
    case IR_FADD: return sum(ir, f, IR_FNEG, ir_fsub);
    case IR_IADD: return b == IR_ZERO ? a : sum(ir, f, IR_INEG, ir_isub);
    case IR_FNEG:
    case IR_INEG:
    case IR_NOT:
    case IR_NEGATE: return undoing(ir, f, f.op);
    case IR_PACK_DOUBLE: return undoing(ir, f, IR_UNPACK_DOUBLE);
    case IR_UNPACK_DOUBLE: return undoing(ir, f, IR_PACK_DOUBLE);
    case IR_FABS: return ir_match(ir, a, IR_FABS) ? a : make(ir, f);
    case IR_ISUB:
    case IR_XOR:
    case IR_SHL:
    case IR_SHR:
    case IR_SAR: return b == IR_ZERO ? a : make(ir, f);
    case IR_IMUL: return b == IR_ZERO ? b : ir_equals(ir, b, 1) ? a : make(ir, f);
    case IR_AND: return bitwise(ir, f, UINT32_MAX);
    case IR_OR: return bitwise(ir, f, 0);
    case IR_IEQ:
    case IR_INE: return equality(ir, f);
    case IR_BOTH: return logical(ir, f, true);
    case IR_EITHER: return logical(ir, f, false);
    case IR_DIFFER: return b == IR_FALSE ? a : b == IR_TRUE ? ir_negate(ir, a) : make(ir, f);
    case IR_SELECT: return choice(ir, f);
    default: return make(ir, f);
    }
}

ALWAYS_INLINE bool commutes(ir_op op) {
    switch (op) {
    case IR_IADD:
    case IR_IMUL:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_IEQ:
    case IR_INE:
    case IR_BOTH:
    case IR_EITHER:
    case IR_DIFFER: return true;
    default: return false;
    }
}

ALWAYS_INLINE ir_ref compute(ir_builder *ir, formula f) {
    if (UNLIKELY(ir_is_constant(f.a | f.b | f.c | f.d)))
        return slf_ir_fold(ir, head_of(ir, f), f.a, f.b, f.c, f.d);
    if (commutes(f.op) && ir_is_constant(f.a)) {
        ir_ref constant = f.a;
        f.a = f.b;
        f.b = constant;
    }
    return UNLIKELY(!ir->optimise) ? make(ir, f) : simplify(ir, f);
}

#define OPERANDS_1 a, IR_NONE, IR_NONE, IR_NONE
#define OPERANDS_2 a, b, IR_NONE, IR_NONE
#define OPERANDS_3 a, b, c, IR_NONE
#define OPERANDS_4 a, b, c, d
#define X(NAME, name, count, READS, GIVES, PRECISION)                                             \
    ir_ref slf_ir_make_##name(ir_builder *ir, IR_PARAMETERS_##count) {                            \
        return compute(                                                                           \
            ir, (formula){IR_##NAME, count, IR_KIND_##READS, IR_KIND_##GIVES, OPERANDS_##count}); \
    }
IR_LANEWISE_OPERATIONS(X)
IR_OTHER_PURE_OPERATIONS(X)
#undef X
