// Walks the live nodes, writes the arithmetic, and hands the rest to each family's file.
#include "translator/spirv/writer.h"

typedef struct spelling {
    uint16_t op;      // 0 where one instruction does not do it.
    uint8_t extended; // With SpvOpExtInst.
    bool exact;       // A driver could fuse or reorder it.
} spelling;

#define CORE(name) \
    { SpvOp##name, 0, false }
#define EXACT(name) \
    { SpvOp##name, 0, true }
#define GLSL(name) \
    { SpvOpExtInst, GLSLstd450##name, false }

#define EXACT_GLSL(name) \
    { SpvOpExtInst, GLSLstd450##name, true }

// clang-format off
static const spelling spellings[IR_COMPOSE] = {
    [IR_FADD] = EXACT(FAdd), [IR_FSUB] = EXACT(FSub), [IR_FMUL] = EXACT(FMul),
    [IR_FFMA] = EXACT_GLSL(Fma), [IR_FDIV] = EXACT(FDiv),
    [IR_DOT] = EXACT(Dot), [IR_FNEG] = CORE(FNegate), [IR_FABS] = GLSL(FAbs),
    [IR_FMIN] = GLSL(NMin), [IR_FMAX] = GLSL(NMax), [IR_FCLAMP] = GLSL(NClamp),
    [IR_FLOOR] = GLSL(Floor), [IR_CEIL] = GLSL(Ceil), [IR_TRUNC] = GLSL(Trunc),
    [IR_ROUND_EVEN] = GLSL(RoundEven), [IR_SQRT] = GLSL(Sqrt), [IR_RSQRT] = GLSL(InverseSqrt),
    [IR_EXP2] = GLSL(Exp2), [IR_LOG2] = GLSL(Log2), [IR_SIN] = GLSL(Sin), [IR_COS] = GLSL(Cos),

    [IR_FLT] = CORE(FOrdLessThan), [IR_FLE] = CORE(FOrdLessThanEqual),
    [IR_FEQ] = CORE(FOrdEqual), [IR_FNE] = CORE(FOrdNotEqual), [IR_IS_NAN] = CORE(IsNan),
    [IR_FLT_OR_NAN] = CORE(FUnordLessThan), [IR_FLE_OR_NAN] = CORE(FUnordLessThanEqual),
    [IR_FEQ_OR_NAN] = CORE(FUnordEqual), [IR_FNE_OR_NAN] = CORE(FUnordNotEqual),

    [IR_TO_SIGNED] = CORE(ConvertFToS), [IR_TO_UNSIGNED] = CORE(ConvertFToU),
    [IR_WIDEN] = EXACT(FConvert), [IR_NARROW] = EXACT(FConvert),
    [IR_FROM_SIGNED] = CORE(ConvertSToF), [IR_FROM_UNSIGNED] = CORE(ConvertUToF),
    [IR_DOUBLE_FROM_SIGNED] = CORE(ConvertSToF), [IR_DOUBLE_FROM_UNSIGNED] = CORE(ConvertUToF),
    [IR_PACK_HALVES] = GLSL(PackHalf2x16), [IR_UNPACK_HALVES] = GLSL(UnpackHalf2x16),
    [IR_PACK_DOUBLE] = GLSL(PackDouble2x32), [IR_UNPACK_DOUBLE] = GLSL(UnpackDouble2x32),

    [IR_IADD] = CORE(IAdd), [IR_ISUB] = CORE(ISub), [IR_IMUL] = CORE(IMul),
    [IR_INEG] = CORE(SNegate), [IR_IABS] = GLSL(SAbs),
    [IR_UMIN] = GLSL(UMin), [IR_UMAX] = GLSL(UMax), [IR_SMIN] = GLSL(SMin), [IR_SMAX] = GLSL(SMax),
    [IR_AND] = CORE(BitwiseAnd), [IR_OR] = CORE(BitwiseOr), [IR_XOR] = CORE(BitwiseXor),
    [IR_NOT] = CORE(Not), [IR_SHL] = CORE(ShiftLeftLogical), [IR_SHR] = CORE(ShiftRightLogical),
    [IR_SAR] = CORE(ShiftRightArithmetic), [IR_INSERT] = CORE(BitFieldInsert),
    [IR_UEXTRACT] = CORE(BitFieldUExtract), [IR_SEXTRACT] = CORE(BitFieldSExtract),
    [IR_BIT_COUNT] = CORE(BitCount), [IR_BIT_REVERSE] = CORE(BitReverse),
    [IR_UFIND_MSB] = GLSL(FindUMsb), [IR_SFIND_MSB] = GLSL(FindSMsb),

    [IR_IEQ] = CORE(IEqual), [IR_INE] = CORE(INotEqual),
    [IR_ULT] = CORE(ULessThan), [IR_ULE] = CORE(ULessThanEqual),
    [IR_SLT] = CORE(SLessThan), [IR_SLE] = CORE(SLessThanEqual),
    [IR_BOTH] = CORE(LogicalAnd), [IR_EITHER] = CORE(LogicalOr),
    [IR_DIFFER] = CORE(LogicalNotEqual), [IR_NEGATE] = CORE(LogicalNot),
};
// clang-format on

static const uint8_t scalar_of_kind[] = {
    [IR_KIND_BOOLEAN] = SCALAR_BOOLEAN, [IR_KIND_INTEGER] = SCALAR_UNSIGNED,
    [IR_KIND_FLOAT] = SCALAR_FLOAT,     [IR_KIND_SINGLE] = SCALAR_FLOAT,
    [IR_KIND_DOUBLE] = SCALAR_FLOAT,
};

// Most of the output comes from here. Each operation gets a copy, with its spelling folded in.
ALWAYS_INLINE void write_spelled(spirv_writer *w, ir_node *node, ir_op op, uint32_t count,
                                 ir_kind reads, ir_kind gives) {
    spelling spelled = spellings[op];
    spirv_id a = spirv_operand(w, node->operands[0], scalar_of_kind[reads]);
    spirv_id b = count > 1 ? spirv_operand(w, node->operands[1], scalar_of_kind[reads]) : 0;
    spirv_id c = count > 2 ? spirv_operand(w, node->operands[2], scalar_of_kind[reads]) : 0;
    spirv_id d = count > 3 ? spirv_operand(w, node->operands[3], scalar_of_kind[reads]) : 0;
    spirv_id type = spirv_type(w, scalar_of_kind[gives], node->type), id = w->next_id++;
    uint32_t *words = spirv_begin(&w->body, spelled.op, (spelled.extended ? 4 : 2) + count);
    *words++ = type;
    *words++ = id;
    if (spelled.extended) {
        *words++ = ID_GLSL;
        *words++ = spelled.extended;
    }
    spirv_copy(words, (const spirv_id[]){a, b, c, d}, count);
    node->written =
        (spelled.exact ? spirv_exact(w, id) : id) << SCALAR_BITS | scalar_of_kind[gives];
}

static NEVER_INLINE void write_select(spirv_writer *w, uint32_t index) {
    const ir_node *node = &w->nodes[index];
    spirv_scalar scalar = slf_spirv_common_scalar(w, node->operands[1], node->operands[2]);
    spirv_id condition = spirv_operand(w, node->operands[0], SCALAR_BOOLEAN);
    spirv_id yes = spirv_operand(w, node->operands[1], scalar);
    spirv_id no = spirv_operand(w, node->operands[2], scalar);
    spirv_define(w, index, scalar,
                 RESULT(w, SpvOpSelect, spirv_type(w, scalar, node->type), condition, yes, no));
}

static NEVER_INLINE void write_high_product(spirv_writer *w, uint32_t index) {
    const ir_node *node = &w->nodes[index];
    spirv_scalar scalar = node->op == IR_SMUL_HIGH ? SCALAR_SIGNED : SCALAR_UNSIGNED;
    spirv_id a = spirv_operand(w, node->operands[0], scalar),
             b = spirv_operand(w, node->operands[1], scalar);
    spirv_id type = spirv_type(w, scalar, node->type);
    spirv_id both = RESULT(w, node->op == IR_SMUL_HIGH ? SpvOpSMulExtended : SpvOpUMulExtended,
                           SHARED_TYPE(w, SpvOpTypeStruct, type, type), a, b);
    spirv_define(w, index, scalar, RESULT(w, SpvOpCompositeExtract, type, both, 1));
}

// Whether a lane may be a zero that was chosen, looking `depth` nodes back.
static bool may_be_chosen_zero(const ir_node *nodes, ir_ref ref, uint32_t depth) {
    const ir_node *node = &nodes[ir_index(ref)];
    bool chooses = node->op == IR_SELECT || node->op == IR_PHI || node->op == IR_LOOP_PHI;
    if (ir_is_constant(ref) || !(chooses || node->op == IR_COMPOSE))
        return false;
    uint32_t end = slf_ir_ops[node->op].operand_count;
    for (uint32_t i = node->op == IR_SELECT; i < end; i++) {
        ir_ref from = node->operands[i];
        if ((chooses && ir_index(from) == ir_index(IR_ZERO)) ||
            (depth && may_be_chosen_zero(nodes, from, depth - 1)))
            return true;
    }
    return false;
}

// NVIDIA's compiler (driver 580) can turn -(c ? 1.0 : 0.0) into +0. It leaves a flipped bit alone.
static NEVER_INLINE void write_negation(spirv_writer *w, ir_node *node) {
    if (w->relaxed || node->type == IR_DOUBLE ||
        !may_be_chosen_zero(w->nodes, node->operands[0], 3)) {
        write_spelled(w, node, IR_FNEG, 1, IR_KIND_FLOAT, IR_KIND_FLOAT);
        return;
    }
    spirv_id bits = spirv_operand(w, node->operands[0], SCALAR_UNSIGNED);
    spirv_id sign =
        slf_spirv_splat_constant(w, SCALAR_UNSIGNED, ir_lane_count(node->type), float_bits(-0.0F));
    spirv_define(
        w, (uint32_t)(node - w->nodes), SCALAR_UNSIGNED,
        RESULT(w, SpvOpBitwiseXor, spirv_type(w, SCALAR_UNSIGNED, node->type), bits, sign));
}

// One call is a third the size of the routine's instructions; drivers inline it.
ALWAYS_INLINE void write_routine_call(spirv_writer *w, ir_node *node, spirv_routine routine,
                                      uint32_t count) {
    spirv_id a = spirv_operand(w, node->operands[0], SCALAR_FLOAT);
    spirv_id b = count > 1 ? spirv_operand(w, node->operands[1], SCALAR_FLOAT) : 0;
    spirv_id function = spirv_routine_id(w, routine, ir_lane_count(node->operands[0]));
    spirv_id id =
        spirv_put_result(w, &w->body, SpvOpFunctionCall, spirv_type(w, SCALAR_FLOAT, node->type),
                         (spirv_id[]){function, a, b}, 1 + count);
    node->written = id << SCALAR_BITS | SCALAR_FLOAT;
}

static NEVER_INLINE void write_other(spirv_writer *w, uint32_t index) {
    const ir_node *node = &w->nodes[index];
    // clang-format off
    switch ((ir_op)node->op) {
    case IR_IF: case IR_ELSE: case IR_END_IF: case IR_LOOP: case IR_END_LOOP:
    case IR_DEMOTE: case IR_DISCARD: case IR_STOP:
        slf_spirv_write_control(w, index); break;
    case IR_INPUT: case IR_OUTPUT: case IR_INTERPOLATE: case IR_STORE_OUTPUT:
        slf_spirv_write_port_access(w, index); break;
    case IR_LOAD: case IR_STORE:
        (spirv_is_on_image(w, node) ? slf_spirv_write_image_access : slf_spirv_write_memory_access)(w, index); break;
    case IR_ATOMIC: case IR_BUFFER_WORDS:
        slf_spirv_write_memory_access(w, index); break;
    case IR_SAMPLE: case IR_SAMPLE_LOD: case IR_SAMPLE_GRADIENT: case IR_GATHER: case IR_FETCH:
    case IR_QUERY_SIZE: case IR_QUERY_LEVELS: case IR_QUERY_SAMPLES: case IR_QUERY_LOD:
        slf_spirv_write_image_access(w, index); break;
    case IR_DDX: case IR_DDY: case IR_BALLOT: case IR_SHUFFLE: case IR_BARRIER: case IR_FENCE:
    case IR_EMIT_VERTEX: case IR_END_PRIMITIVE: case IR_LOCK_PIXEL: case IR_UNLOCK_PIXEL:
        slf_spirv_write_cooperation(w, index); break;
    default: // Phis are written with their construct, and the rest where they are used.
        break;
    }
    // clang-format on
}

ALWAYS_INLINE void write_pure(spirv_writer *w, ir_node *node, ir_op op, uint32_t count,
                              ir_kind reads, ir_kind gives) {
    switch (op) {
    case IR_FNEG: write_negation(w, node); break;
    case IR_FMUL_ZERO: write_routine_call(w, node, ROUTINE_MULTIPLY, count); break;
    case IR_DOT_ZERO: write_routine_call(w, node, ROUTINE_DOT_PRODUCT, count); break;
    case IR_CUT_TO_HALF: write_routine_call(w, node, ROUTINE_CUT_TO_HALF, count); break;
    case IR_SELECT: write_select(w, (uint32_t)(node - w->nodes)); break;
    case IR_UMUL_HIGH:
    case IR_SMUL_HIGH: write_high_product(w, (uint32_t)(node - w->nodes)); break;
    default: write_spelled(w, node, op, count, reads, gives);
    }
}

static void write_batch(spirv_writer *w, ir_node *node, const ir_node *end) {
    for (const uint8_t *live = w->live + (node - w->nodes); node < end; node++, live++) {
        if (!*live)
            continue;
        switch ((ir_op)node->op) {
#define X(NAME, name, count, READS, GIVES, PRECISION) \
    case IR_##NAME: write_pure(w, node, IR_##NAME, count, IR_KIND_##READS, IR_KIND_##GIVES); break;
            IR_LANEWISE_OPERATIONS(X)
            IR_OTHER_PURE_OPERATIONS(X)
#undef X
        case IR_COMPOSE:
        case IR_CONSTANT:
        case IR_PHI: break;
        case IR_UNIFORM:
        case IR_INDEXED_UNIFORM: slf_spirv_write_uniform(w, node, *live); break;
        default: write_other(w, (uint32_t)(node - w->nodes));
        }
    }
}

void slf_spirv_write_body(spirv_writer *w) {
    for (uint32_t first = 0, count = w->module->node_count; first < count; first += BATCH_NODES) {
        slf_spirv_make_room(w, BATCH_NODES);
        write_batch(w, w->nodes + first, w->nodes + MIN(first + BATCH_NODES, count));
    }
}
