// Lowers a fragment program's instructions: sources, operation, scale, clamp, write, condition.
#include "translator/nv40/fragment.h"

#include <float.h>

// 64 KiB, which is what desktop GPUs allow a uniform buffer.
enum { MOST_CONSTANTS = 4096 };

// --- Operands

// Games patch constants between draws, so each comes from a buffer and none from the code.
static ir_ref constant(fragment_lowering *f) {
    ir_module *module = &f->ir->module;
    if (!f->step->constant) {
        if (module->embedded_constant_count == MOST_CONSTANTS)
            slf_refuse(f->ir->context, SLF_ERROR_LIMIT, "the program reads more than %d constants",
                       MOST_CONSTANTS);
        f->constant_offsets[module->embedded_constant_count++] =
            byte_of(&f->program, f->step) + SLOT_SIZE;
        f->step->constant = module->embedded_constant_count;
    }
    // No other instruction reads it, so a search for an equal node would hardly pay.
    return slf_ir_emit(f->ir, ir_head(IR_UNIFORM, IR_WORD4, f->constants), f->step->constant - 1,
                       IR_NONE, IR_NONE, IR_NONE);
}

// Fixed-point numbers keep the range of their format and the precision of floats. A NaN becomes 0.
static ir_ref fixed_point(ir_builder *ir, ir_ref value, float limit) {
    ir_ref in_range = ir_clamped(ir, value, -limit, limit), zero = ir_float_like(ir, value, 0);
    return ir_select(ir, ir_is_nan(ir, value), zero, in_range);
}

static inline bool is_half_register(nv40_fragment_source source) {
    return source.kind == NV40_FRAGMENT_KIND_TEMPORARY && source.half;
}

static ir_ref clamp_source(ir_builder *ir, ir_ref value, nv40_fragment_clamp clamp) {
    switch (clamp) {
    case NV40_FRAGMENT_CLAMP_HALF: return slf_nv40_round_to_half(ir, value);
    case NV40_FRAGMENT_CLAMP_FIXED12: return fixed_point(ir, value, 2);
    case NV40_FRAGMENT_CLAMP_FIXED9: return fixed_point(ir, value, 1);
    case NV40_FRAGMENT_CLAMP_SATURATE: return ir_saturate(ir, value);
    default: return value;
    }
}

static NEVER_INLINE ir_ref read_outside(fragment_lowering *f, nv40_fragment_kind kind,
                                        uint32_t swizzle, uint32_t mask) {
    ir_ref whole = kind == NV40_FRAGMENT_KIND_INPUT ? slf_nv40_fragment_input(f) : constant(f);
    return ir_gather_vector4(f->ir, whole, swizzle, mask);
}

ALWAYS_INLINE ir_ref read_plain(fragment_lowering *f, nv40_fragment_source from, uint32_t mask) {
    return from.kind == NV40_FRAGMENT_KIND_TEMPORARY
               ? read_register(f, from.half, from.index, from.swizzle, mask)
               : read_outside(f, from.kind, from.swizzle, mask);
}

static NEVER_INLINE ir_ref read_modified(fragment_lowering *f, uint32_t operand, uint32_t mask) {
    ir_builder *ir = f->ir;
    nv40_fragment_source from = operand == 0   ? in_hand(f).a
                                : operand == 1 ? in_hand(f).b
                                               : in_hand(f).c;
    ir_ref value = read_plain(f, from, mask);
    if (from.absolute)
        value = ir_fabs(ir, value);
    if (from.clamp && (from.clamp != NV40_FRAGMENT_CLAMP_HALF || !is_half_register(from)))
        value = clamp_source(ir, value, from.clamp);
    return from.negate ? ir_fneg(ir, value) : value;
}

ALWAYS_INLINE ir_ref source(fragment_lowering *f, uint32_t operand, nv40_fragment_source from,
                            uint32_t mask) {
    return from.absolute || from.negate || from.clamp ? read_modified(f, operand, mask)
                                                      : read_plain(f, from, mask);
}

ir_ref slf_nv40_read_a(fragment_lowering *f, uint32_t mask) {
    return source(f, 0, in_hand(f).a, mask);
}

ir_ref slf_nv40_read_b(fragment_lowering *f, uint32_t mask) {
    return source(f, 1, in_hand(f).b, mask);
}

ir_ref slf_nv40_read_c(fragment_lowering *f, uint32_t mask) {
    return source(f, 2, in_hand(f).c, mask);
}

static inline nv40_condition condition_of(const fragment_lowering *f) {
    return (nv40_condition){f->conditions + 4U * in_hand(f).when.second,
                            (nv40_test)in_hand(f).when.test, in_hand(f).when.swizzle};
}

// --- Operations

ALWAYS_INLINE ir_ref binary(fragment_lowering *f, ir_ref operation(ir_builder *, ir_ref, ir_ref),
                            uint32_t mask) {
    ir_ref a = slf_nv40_read_a(f, mask);
    return operation(f->ir, a, slf_nv40_read_b(f, mask));
}

static ir_ref set_on(fragment_lowering *f, nv40_test test, uint32_t mask) {
    ir_ref a = slf_nv40_read_a(f, mask);
    return slf_nv40_set_on(f->ir, test, a, slf_nv40_read_b(f, mask));
}

static ir_ref dot_and_add(fragment_lowering *f) {
    ir_ref product = binary(f, ir_dot, MASK_XY);
    return ir_fadd(f->ir, product, slf_nv40_read_c(f, MASK_X));
}

static ir_ref multiply_and_add(fragment_lowering *f, uint32_t mask) {
    ir_ref a = slf_nv40_read_a(f, mask), b = slf_nv40_read_b(f, mask);
    return multiply_add(f->ir, a, b, slf_nv40_read_c(f, mask));
}

static ir_ref interpolate(fragment_lowering *f, uint32_t mask) {
    ir_builder *ir = f->ir;
    ir_ref a = slf_nv40_read_a(f, mask), rest = ir_fsub(ir, ir_float_like(ir, a, 1), a);
    rest = ir_fmul(ir, rest, slf_nv40_read_c(f, mask));
    return multiply_add(ir, a, slf_nv40_read_b(f, mask), rest);
}

static ir_ref distance_vector(fragment_lowering *f) {
    ir_ref a = slf_nv40_read_a(f, MASK_XYZW);
    return slf_nv40_distance_vector(f->ir, a, slf_nv40_read_b(f, MASK_XYZW));
}

static ir_ref power(fragment_lowering *f) {
    ir_ref base = slf_nv40_read_a(f, MASK_X);
    return slf_nv40_power(f->ir, base, slf_nv40_read_b(f, MASK_X));
}

static ir_ref divide(fragment_lowering *f, uint32_t mask) {
    ir_ref a = slf_nv40_read_a(f, mask);
    return ir_fdiv(f->ir, a, ir_splat(slf_nv40_read_b(f, MASK_X), ir_lane_count(a)));
}

// Sony's compiler takes square roots as x / sqrt(x), and relies on 0 from a zero numerator.
static ir_ref divide_by_root(fragment_lowering *f, uint32_t mask) {
    ir_builder *ir = f->ir;
    ir_ref a = slf_nv40_read_a(f, mask),
           quotient = ir_scaled(ir, a, reciprocal_root(ir, slf_nv40_read_b(f, MASK_X)));
    return ir_select(ir, ir_feq(ir, a, ir_float_like(ir, a, 0)), a, quotient);
}

// NRM and RFL have three lanes, and repeat the last.
static ir_ref masked_xyzz(ir_builder *ir, ir_ref vector, uint32_t mask) {
    return slf_ir_gather_vector(ir, vector, SWIZZLE_XYZZ, mask);
}

// A zero vector stays zero.
static ir_ref normalise(fragment_lowering *f, uint32_t mask) {
    ir_builder *ir = f->ir;
    ir_ref a = slf_nv40_read_a(f, MASK_XYZ), square = ir_dot(ir, a, a);
    ir_ref factor = ir_rsqrt(ir, ir_fmax(ir, square, ir_float(ir, FLT_MIN)));
    return ir_scaled(ir, masked_xyzz(ir, a, mask), factor);
}

static ir_ref reflect(fragment_lowering *f, uint32_t mask) {
    ir_builder *ir = f->ir;
    ir_ref axis = slf_nv40_read_a(f, MASK_XYZ), direction = slf_nv40_read_b(f, MASK_XYZ);
    ir_ref along = ir_times(ir, ir_dot(ir, axis, direction), 2);
    along = ir_fdiv(ir, along, ir_dot(ir, axis, axis));
    return masked_xyzz(ir, ir_fsub(ir, ir_scaled(ir, axis, along), direction), mask);
}

ir_ref slf_nv40_bump(fragment_lowering *f, ir_ref place) {
    ir_builder *ir = f->ir;
    ir_ref step = slf_nv40_read_b(f, MASK_XY);
    place = ir_fadd(ir, place,
                    ir_scaled(ir, slf_nv40_read_c(f, MASK_X | MASK_Z), ir_lane(ir, step, 0)));
    return ir_fadd(ir, place,
                   ir_scaled(ir, slf_nv40_read_c(f, MASK_Y | MASK_W), ir_lane(ir, step, 1)));
}

static ir_ref finish_lighting(fragment_lowering *f) {
    ir_builder *ir = f->ir;
    ir_ref diffuse = slf_nv40_read_a(f, MASK_Y), specular = ir_exp2(ir, slf_nv40_read_a(f, MASK_W));
    specular = ir_select(ir, ir_flt(ir, IR_ZERO, diffuse), specular, IR_ZERO);
    return vector_of(ir, IR_ONE_FLOAT, diffuse, specular, IR_ONE_FLOAT);
}

static ir_ref derivative(fragment_lowering *f, ir_op op, uint32_t mask) {
    ir_ref a = slf_nv40_read_a(f, mask);
    return slf_ir_emit(f->ir, ir_head(op, ir_type_of(a), 0), a, IR_NONE, IR_NONE, IR_NONE);
}

static ir_ref compute(fragment_lowering *f, nv40_fragment_op op, uint32_t mask) {
    ir_builder *ir = f->ir;
    switch (op) {
    case NV40_FRAGMENT_OP_MOV: return slf_nv40_read_a(f, mask);
    case NV40_FRAGMENT_OP_MUL: return binary(f, ir_fmul, mask);
    case NV40_FRAGMENT_OP_ADD: return binary(f, ir_fadd, mask);
    case NV40_FRAGMENT_OP_MIN: return binary(f, ir_fmin, mask);
    case NV40_FRAGMENT_OP_MAX: return binary(f, ir_fmax, mask);
    case NV40_FRAGMENT_OP_MAD: return multiply_and_add(f, mask);
    case NV40_FRAGMENT_OP_DP2: return binary(f, ir_dot, MASK_XY);
    case NV40_FRAGMENT_OP_DP3: return binary(f, ir_dot, MASK_XYZ);
    case NV40_FRAGMENT_OP_DP4: return binary(f, ir_dot, MASK_XYZW);
    case NV40_FRAGMENT_OP_DP2A: return dot_and_add(f);
    case NV40_FRAGMENT_OP_DST: return ir_lanes(ir, distance_vector(f), mask);
    case NV40_FRAGMENT_OP_FRC: return fraction(ir, slf_nv40_read_a(f, mask));
    case NV40_FRAGMENT_OP_FLR: return ir_floor(ir, slf_nv40_read_a(f, mask));
    case NV40_FRAGMENT_OP_LRP: return interpolate(f, mask);
    case NV40_FRAGMENT_OP_DIV: return divide(f, mask);
    case NV40_FRAGMENT_OP_DIVSQ: return divide_by_root(f, mask);
    case NV40_FRAGMENT_OP_NRM: return normalise(f, mask);
    case NV40_FRAGMENT_OP_RFL: return reflect(f, mask);
    case NV40_FRAGMENT_OP_BEM:
        return slf_ir_gather_vector(ir, slf_nv40_bump(f, slf_nv40_read_a(f, MASK_XY)), SWIZZLE_XYXY,
                                    mask);
    case NV40_FRAGMENT_OP_LIT:
        return ir_lanes(ir, slf_nv40_lighting(ir, slf_nv40_read_a(f, MASK_XYZW)), mask);
    case NV40_FRAGMENT_OP_LIF: return ir_lanes(ir, finish_lighting(f), mask);
    case NV40_FRAGMENT_OP_DDX: return derivative(f, IR_DDX, mask);
    case NV40_FRAGMENT_OP_DDY: return derivative(f, IR_DDY, mask);
    case NV40_FRAGMENT_OP_RCP: return reciprocal(ir, slf_nv40_read_a(f, MASK_X));
    case NV40_FRAGMENT_OP_RSQ: return reciprocal_root(ir, slf_nv40_read_a(f, MASK_X));
    case NV40_FRAGMENT_OP_EX2: return ir_exp2(ir, slf_nv40_read_a(f, MASK_X));
    case NV40_FRAGMENT_OP_LG2: return ir_log2(ir, slf_nv40_read_a(f, MASK_X));
    case NV40_FRAGMENT_OP_POW: return power(f);
    case NV40_FRAGMENT_OP_SIN: return ir_sin(ir, slf_nv40_read_a(f, MASK_X));
    case NV40_FRAGMENT_OP_COS: return ir_cos(ir, slf_nv40_read_a(f, MASK_X));
    case NV40_FRAGMENT_OP_SLT: return set_on(f, TEST_LT, mask);
    case NV40_FRAGMENT_OP_SLE: return set_on(f, TEST_LE, mask);
    case NV40_FRAGMENT_OP_SGT: return set_on(f, TEST_GT, mask);
    case NV40_FRAGMENT_OP_SGE: return set_on(f, TEST_GE, mask);
    case NV40_FRAGMENT_OP_SEQ: return set_on(f, TEST_EQ, mask);
    case NV40_FRAGMENT_OP_SNE: return set_on(f, TEST_NE, mask);
    case NV40_FRAGMENT_OP_STR: return IR_ONE_FLOAT;
    case NV40_FRAGMENT_OP_SFL: return IR_ZERO;
    case NV40_FRAGMENT_OP_PK2H:
    case NV40_FRAGMENT_OP_PK2US:
    case NV40_FRAGMENT_OP_PK4B:
    case NV40_FRAGMENT_OP_PK4UB:
    case NV40_FRAGMENT_OP_PKG: return slf_nv40_pack(ir, op, slf_nv40_read_a(f, MASK_XYZW));
    case NV40_FRAGMENT_OP_UP2H:
    case NV40_FRAGMENT_OP_UP2US:
    case NV40_FRAGMENT_OP_UP4B:
    case NV40_FRAGMENT_OP_UP4UB:
    case NV40_FRAGMENT_OP_UPG:
        return ir_lanes(ir, slf_nv40_unpack(ir, op, slf_nv40_read_a(f, MASK_X)), mask);
    case NV40_FRAGMENT_OP_TEX:
    case NV40_FRAGMENT_OP_TXP:
    case NV40_FRAGMENT_OP_TXD:
    case NV40_FRAGMENT_OP_TXL:
    case NV40_FRAGMENT_OP_TXB:
    case NV40_FRAGMENT_OP_TEXBEM:
    case NV40_FRAGMENT_OP_TXPBEM: return slf_nv40_sample(f);
    default: break;
    }
    const char *reason = slf_nv40_fragment_op_refusal(op);
    slf_refuse(ir->context, SLF_ERROR_UNSUPPORTED, "%s is not translated: %s",
               slf_nv40_fragment_op_name(op), reason ? reason : "it has no lowering");
}

// --- Results

static bool gives_zero_or_one(nv40_fragment_op op) {
    return op >= NV40_FRAGMENT_OP_SLT && op <= NV40_FRAGMENT_OP_SFL;
}

static bool ignores_fixed_precision(nv40_fragment_op op) {
    switch (op) {
    case NV40_FRAGMENT_OP_MIN:
    case NV40_FRAGMENT_OP_MAX:
    case NV40_FRAGMENT_OP_FRC:
    case NV40_FRAGMENT_OP_NRM:
    case NV40_FRAGMENT_OP_RFL:
    case NV40_FRAGMENT_OP_LIT:
    case NV40_FRAGMENT_OP_LIF:
    case NV40_FRAGMENT_OP_LG2:
    case NV40_FRAGMENT_OP_SIN:
    case NV40_FRAGMENT_OP_COS: return true;
    default: return false;
    }
}

static bool only_passes_halves_on(const fragment_lowering *f, nv40_fragment_op op) {
    bool picks = op == NV40_FRAGMENT_OP_MIN || op == NV40_FRAGMENT_OP_MAX;
    return op == NV40_FRAGMENT_OP_UP2H ||
           (is_half_register(in_hand(f).a) &&
            (op == NV40_FRAGMENT_OP_MOV || (picks && is_half_register(in_hand(f).b))));
}

static ir_ref with_modifiers(fragment_lowering *f, nv40_fragment_op op, ir_ref value) {
    static const float scales[] = {1, 2, 4, 8, 1, 0.5F, 0.25F, 0.125F};
    ir_builder *ir = f->ir;
    nv40_fragment_destination to = in_hand(f).to;
    bool is_scaled = to.scale != NV40_FRAGMENT_SCALE_NONE;
    if (is_scaled)
        value = ir_times(ir, value, scales[to.scale]);
    else if (gives_zero_or_one(op))
        return value;
    if (to.saturate)
        value = ir_saturate(ir, value);
    else if (to.precision >= NV40_FRAGMENT_PRECISION_FIXED12 && !ignores_fixed_precision(op))
        value = fixed_point(ir, value, to.precision == NV40_FRAGMENT_PRECISION_FIXED12 ? 2 : 1);
    if (to.half && (is_scaled || !only_passes_halves_on(f, op)))
        value = slf_nv40_round_to_half(ir, value);
    return value;
}

static void lower_operation(fragment_lowering *f, nv40_fragment_op op) {
    ir_builder *ir = f->ir;
    nv40_fragment_destination to = in_hand(f).to;
    nv40_condition condition = condition_of(f);
    if (!to.mask || condition.test == TEST_NEVER)
        return;
    ir_ref value = with_modifiers(f, op, compute(f, op, to.mask));
    ir_ref passing =
        condition.test == TEST_ALWAYS ? IR_NONE : slf_nv40_lanes_passing(ir, condition, to.mask);
    if (to.updates_condition)
        write_passing(ir, f->conditions + 4U * to.second, to.mask, passing, value);
    if (to.absent)
        return;
    if (passing) {
        value =
            merged(ir, passing, value, read_register(f, to.half, to.index, SWIZZLE_XYZW, to.mask));
        if (to.half)
            note_conditional_half_write(&f->registers, to.index, to.mask);
    }
    write_register(f, to.half, to.index, to.mask, value);
}

// --- Flow

static void begin_loop(fragment_lowering *f) {
    ir_builder *ir = f->ir;
    nv40_fragment_jump loop = nv40_fragment_read_jump(f->step->instruction);
    uint32_t depth = (f->stack ? f->stack->depth : 0) + 1;
    ir_write(ir, loop_turns_left(f, depth), ir_word(ir, loop.count));
    ir_write(ir, loop_index(f, depth), ir_word(ir, loop.start));
}

// Returns whether the loop goes round again.
static ir_ref end_turn(fragment_lowering *f, const flow_stack *loop) {
    ir_builder *ir = f->ir;
    nv40_fragment_instruction opener = f->program.steps[top_construct(loop).opener].instruction;
    ir_ref index = ir_read(ir, loop_index(f, loop->depth));
    ir_ref left = ir_read(ir, loop_turns_left(f, loop->depth));
    index = ir_iadd(ir, index, ir_word(ir, (uint32_t)nv40_fragment_read_jump(opener).step));
    left = ir_isub(ir, left, ir_word(ir, 1));
    ir_write(ir, loop_index(f, loop->depth), index);
    ir_write(ir, loop_turns_left(f, loop->depth), left);
    return ir_ine(ir, left, IR_ZERO);
}

static void lower_steps(fragment_lowering *f, uint32_t start, uint32_t end) {
    slf_context *context = f->ir->context;
    for (uint32_t address = start; address < end; address++) {
        f->step = &f->program.steps[address];
        context->at = byte_of(&f->program, f->step);
        nv40_fragment_op op = f->step->instruction.op;
        if (op == NV40_FRAGMENT_OP_INVALID)
            slf_refuse(context, SLF_ERROR_MALFORMED, "%s",
                       isa_problem_text(f->step->instruction.form));

        if (has_result(op))
            lower_operation(f, op);
        else if (op == NV40_FRAGMENT_OP_KIL)
            slf_nv40_discard(f, slf_nv40_any_lane_passes(f->ir, condition_of(f)));
        else if (op == NV40_FRAGMENT_OP_LOOP || op == NV40_FRAGMENT_OP_REP)
            begin_loop(f);
    }
}

static ir_ref lower_block(void *user, const flow_block *block) {
    fragment_lowering *f = user;
    if (block->ending.note == NOTE_END_OF_TURN)
        return end_turn(f, block->stack);
    f->stack = block->stack;
    lower_steps(f, block->start, block->ending.end);
    slf_nv40_settle_registers(f);
    return block->ending.taken == FLOW_NOWHERE ? IR_NONE
                                               : slf_nv40_any_lane_passes(f->ir, condition_of(f));
}

static void note_source(register_file *registers, nv40_fragment_source source) {
    if (source.kind == NV40_FRAGMENT_KIND_TEMPORARY)
        slf_nv40_note_read(registers, source.half, source.index);
}

static void lower_with_flow(fragment_lowering *f, uint32_t exports) {
    slf_nv40_note_exports(&f->registers, exports);
    for (uint32_t address = 0; address < f->program.step_count; address++) {
        nv40_fragment_fields word =
            nv40_fragment_read_fields(f->program.steps[address].instruction);
        note_source(&f->registers, word.a);
        note_source(&f->registers, word.b);
        note_source(&f->registers, word.c);
        if (word.when.test != NV40_FRAGMENT_TEST_TR)
            slf_nv40_note_read(&f->registers, word.to.half, word.to.index);
    }
    f->loops = slf_ir_add_variables(f->ir, 2 * (DEEPEST_CONSTRUCT + 1), IR_NONE);
    flow_graph graph;
    slf_nv40_explore_fragment(&f->program, &graph);
    slf_flow_lower(&graph, f->ir, lower_block, f);
}

void slf_nv40_lower_fragment(ir_builder *ir) {
    fragment_lowering f = {.ir = ir};
    slf_nv40_read_fragment(ir->context, &f.program);
    slf_nv40_begin_registers(&f);
    f.conditions = slf_ir_add_variables(ir, 4 * 2, IR_ZERO);
    f.discarded = slf_ir_add_variables(ir, 1, IR_FALSE);
    f.constants =
        slf_nv40_declare_buffer(ir, SLF_NV40_CONSTANTS_BINDING, (size_t)MOST_CONSTANTS * SLOT_SIZE);
    f.state = slf_nv40_declare_buffer(ir, SLF_NV40_STATE_BINDING, sizeof(slf_nv40_fragment_state));
    ir->module.embedded_constants = f.constant_offsets =
        TAKE(ir->context, uint32_t, f.program.step_count);

    uint32_t exports = slf_nv40_ask_for_exports(&f.program);
    if (f.program.has_flow)
        lower_with_flow(&f, exports);
    else
        lower_steps(&f, 0, f.program.step_count);
    ir->context->at = NO_INSTRUCTION;
    slf_nv40_store_outputs(&f, exports);
}
