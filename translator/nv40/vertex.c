// Lowers a vertex program. Both operations of a word read everything before either writes.
#include "translator/nv40/vertex.h"

enum { TEMPORARY_COUNT = 64, LEAST_ADDRESS = -512, MOST_ADDRESS = 511 };

// What one of the two units is about to write. With no value, it writes nothing.
typedef struct unit_result {
    ir_ref value, passing;
    bool is_address; // The value is whole floats, for the address register `temporary`.
    uint32_t temporary, mask;
} unit_result;

// --- Operands

// Every operation has the fields that it has where MAD has them. Only those that are used get read.
ALWAYS_INLINE nv40_vector_mad in_hand(const vertex_lowering *v) {
    return nv40_vector_read_mad(v->word);
}

static ir_variable address_register(const vertex_lowering *v) {
    return v->addresses + 4 * in_hand(v).select.address;
}

static ir_ref indexed(vertex_lowering *v, uint32_t base) {
    ir_ref index = ir_read(v->ir, address_register(v) + in_hand(v).select.address_lane);
    return ir_iadd(v->ir, index, ir_word(v->ir, base));
}

static ir_ref attribute(vertex_lowering *v, uint32_t number) {
    if (!v->attribute_ports[number])
        v->attribute_ports[number] = (uint8_t)(slf_ir_declare_input(v->ir, float_port(number)) + 1);
    return slf_ir_input(v->ir, v->attribute_ports[number] - 1U, IR_NONE, IR_NONE);
}

static ir_ref input(vertex_lowering *v) {
    if (!in_hand(v).select.indexes_input)
        return attribute(v, in_hand(v).select.input);
    ir_ref index = indexed(v, in_hand(v).select.input), chosen = ir_splat(IR_ZERO, 4);
    for (uint32_t number = 0; number < SLF_NV40_ATTRIBUTE_COUNT; number++)
        chosen = slf_nv40_choose(v->ir, index, number, attribute(v, number), chosen);
    return chosen;
}

// The buffer has a vector of zeros after the last constant.
static ir_ref constant(vertex_lowering *v) {
    ir_builder *ir = v->ir;
    uint32_t number = in_hand(v).select.constant;
    if (!in_hand(v).select.indexes_constant)
        return slf_ir_uniform_vector(ir, v->constants, MIN(number, SLF_NV40_CONSTANT_COUNT));
    ir_ref index = indexed(v, number);
    return ir_uniform(ir, v->constants, ir_umin(ir, index, ir_word(ir, SLF_NV40_CONSTANT_COUNT)));
}

ALWAYS_INLINE ir_ref source(vertex_lowering *v, nv40_vertex_source from, uint32_t mask) {
    ir_ref value;
    if (from.kind == NV40_VERTEX_KIND_TEMPORARY) {
        value = ir_gather_register(v->ir, v->temporaries + 4 * from.index, from.swizzle, mask);
    } else {
        ir_ref whole = from.kind == NV40_VERTEX_KIND_INPUT ? input(v) : constant(v);
        value = ir_gather_vector4(v->ir, whole, from.swizzle, mask);
    }
    if (from.absolute)
        value = ir_fabs(v->ir, value);
    return from.negate ? ir_fneg(v->ir, value) : value;
}

static ir_ref read_a(vertex_lowering *v, uint32_t mask) {
    return source(v, in_hand(v).a, mask);
}

static ir_ref read_b(vertex_lowering *v, uint32_t mask) {
    return source(v, in_hand(v).b, mask);
}

static ir_ref read_c(vertex_lowering *v, uint32_t mask) {
    return source(v, in_hand(v).c, mask);
}

static inline nv40_condition condition_of(const vertex_lowering *v) {
    return (nv40_condition){v->conditions + 4U * in_hand(v).when.second,
                            (nv40_test)in_hand(v).when.test, in_hand(v).when.swizzle};
}

// --- The vector unit

static ir_ref sign_of(ir_builder *ir, ir_ref value) {
    ir_ref zero = ir_float_like(ir, value, 0);
    ir_ref positive = slf_nv40_set_on(ir, TEST_GT, value, zero);
    return ir_fsub(ir, positive, slf_nv40_set_on(ir, TEST_LT, value, zero));
}

static ir_ref add_address_halves(vertex_lowering *v, uint32_t mask) {
    ir_builder *ir = v->ir;
    ir_ref front = ir_gather_register(ir, address_register(v), SWIZZLE_XYXY, mask);
    return ir_from_signed(
        ir, ir_iadd(ir, front, ir_gather_register(ir, address_register(v), SWIZZLE_ZWZW, mask)));
}

static ir_ref sample(vertex_lowering *v, uint32_t unit) {
    ir_builder *ir = v->ir;
    slf_dimension dimension =
        slf_ask(ir->context, SLF_ASK_NV40_VERTEX_TEXTURE, unit, 0) & SLF_NV40_TEXTURE_DIMENSION;
    ir_texture_access access = {.op = IR_SAMPLE_LOD};
    access.coordinates = read_a(v, coordinate_mask(dimension));
    access.level = read_a(v, MASK_W);
    access.resource = slf_nv40_texture_unit(ir, unit, dimension, false);
    return slf_ir_texture(ir, &access);
}

// The lanes of its sources that an operation reads.
static uint32_t lanes_read(nv40_vector_op op, uint32_t mask) {
    switch (op) {
    case NV40_VECTOR_OP_DP3:
    case NV40_VECTOR_OP_DPH: return MASK_XYZ;
    case NV40_VECTOR_OP_DP4:
    case NV40_VECTOR_OP_DST: return MASK_XYZW;
    default: return mask;
    }
}

static ir_ref homogeneous_dot(vertex_lowering *v, ir_ref a, ir_ref b) {
    ir_ref product = ir_dot(v->ir, a, b);
    return ir_fadd(v->ir, product, read_b(v, MASK_W));
}

static ir_ref compute_vector(vertex_lowering *v, uint32_t mask) {
    ir_builder *ir = v->ir;
    nv40_vector_op op = v->word.op;
    nv40_vector_sources has = nv40_vector_read_sources(v->word); // One that it lacks has no kind.
    ir_ref a = has.a.kind ? read_a(v, lanes_read(op, mask)) : IR_NONE;
    ir_ref b = has.b.kind ? read_b(v, lanes_read(op, mask)) : IR_NONE;
    switch (op) {
    case NV40_VECTOR_OP_MOV: return a;
    case NV40_VECTOR_OP_MUL: return ir_fmul(ir, a, b);
    case NV40_VECTOR_OP_ADD: return ir_fadd(ir, a, read_c(v, mask));
    case NV40_VECTOR_OP_MAD: return multiply_add(ir, a, b, read_c(v, mask));
    case NV40_VECTOR_OP_DP3:
    case NV40_VECTOR_OP_DP4: return ir_dot(ir, a, b);
    case NV40_VECTOR_OP_DPH: return homogeneous_dot(v, a, b);
    case NV40_VECTOR_OP_DST: return ir_lanes(ir, slf_nv40_distance_vector(ir, a, b), mask);
    case NV40_VECTOR_OP_MIN: return ir_fmin(ir, a, b);
    case NV40_VECTOR_OP_MAX: return ir_fmax(ir, a, b);
    case NV40_VECTOR_OP_FRC: return fraction(ir, a);
    case NV40_VECTOR_OP_FLR:
    case NV40_VECTOR_OP_ARL: return ir_floor(ir, a);
    case NV40_VECTOR_OP_ARR: return ir_round_even(ir, a);
    case NV40_VECTOR_OP_ARA: return add_address_halves(v, mask);
    case NV40_VECTOR_OP_SLT: return slf_nv40_set_on(ir, TEST_LT, a, b);
    case NV40_VECTOR_OP_SLE: return slf_nv40_set_on(ir, TEST_LE, a, b);
    case NV40_VECTOR_OP_SGT: return slf_nv40_set_on(ir, TEST_GT, a, b);
    case NV40_VECTOR_OP_SGE: return slf_nv40_set_on(ir, TEST_GE, a, b);
    case NV40_VECTOR_OP_SEQ: return slf_nv40_set_on(ir, TEST_EQ, a, b);
    case NV40_VECTOR_OP_SNE: return slf_nv40_set_on(ir, TEST_NE, a, b);
    case NV40_VECTOR_OP_SFL: return IR_ZERO;
    case NV40_VECTOR_OP_STR: return IR_ONE_FLOAT;
    case NV40_VECTOR_OP_SSG: return sign_of(ir, a);
    case NV40_VECTOR_OP_TXL:
        return ir_lanes(ir, sample(v, nv40_vector_read_txl(v->word).unit), mask);
    case NV40_VECTOR_OP_NOP:
    case NV40_VECTOR_OP_INVALID:
    case NV40_VECTOR_OP_COUNT: break;
    }
    return IR_NONE;
}

// --- The scalar unit

static ir_ref clamped_reciprocal(ir_builder *ir, ir_ref x) {
    ir_ref magnitude = ir_clamped(ir, reciprocal(ir, ir_fabs(ir, x)), 0x1p-64F, 0x1p64F);
    return ir_or(ir, magnitude, ir_and(ir, x, ir_float(ir, -0.0F)));
}

static ir_ref exponential_parts(ir_builder *ir, ir_ref x) {
    ir_ref power = ir_exp2(ir, ir_floor(ir, x)), rest = fraction(ir, x);
    return vector_of(ir, power, rest, ir_exp2(ir, x), IR_ONE_FLOAT);
}

// The exponent and the significand come from the bits, since the host's logarithm is not exact.
static ir_ref logarithm_parts(ir_builder *ir, ir_ref x) {
    enum { FRACTION_BITS = 23, EXPONENT_BIAS = 127, NOT_FINITE = 255 };
    ir_ref magnitude = ir_fabs(ir, x), logarithm = ir_log2(ir, magnitude);
    ir_ref biased = ir_shr(ir, magnitude, ir_word(ir, FRACTION_BITS));
    ir_ref exponent = ir_plus(ir, ir_from_unsigned(ir, biased), -EXPONENT_BIAS);
    exponent = slf_nv40_choose(ir, biased, 0, logarithm, exponent);
    exponent = slf_nv40_choose(ir, biased, NOT_FINITE, logarithm, exponent);
    ir_ref significand =
        ir_or(ir, ir_and(ir, x, ir_word(ir, (1 << FRACTION_BITS) - 1)), IR_ONE_FLOAT);
    return vector_of(ir, exponent, significand, logarithm, IR_ONE_FLOAT);
}

static ir_ref compute_scalar(vertex_lowering *v, nv40_scalar_op op, uint32_t mask) {
    ir_builder *ir = v->ir;
    ir_ref c = read_c(v, op == NV40_SCALAR_OP_MOV   ? mask
                         : op == NV40_SCALAR_OP_LIT ? MASK_XYZW
                                                    : MASK_X);
    switch (op) {
    case NV40_SCALAR_OP_MOV: return c;
    case NV40_SCALAR_OP_RCP: return reciprocal(ir, c);
    case NV40_SCALAR_OP_RCC: return clamped_reciprocal(ir, c);
    case NV40_SCALAR_OP_RSQ: return reciprocal_root(ir, c);
    case NV40_SCALAR_OP_EXP: return ir_lanes(ir, exponential_parts(ir, c), mask);
    case NV40_SCALAR_OP_LOG: return ir_lanes(ir, logarithm_parts(ir, c), mask);
    case NV40_SCALAR_OP_LIT: return ir_lanes(ir, slf_nv40_lighting(ir, c), mask);
    case NV40_SCALAR_OP_LG2: return ir_log2(ir, c);
    case NV40_SCALAR_OP_EX2: return ir_exp2(ir, c);
    case NV40_SCALAR_OP_SIN: return ir_sin(ir, c);
    case NV40_SCALAR_OP_COS: return ir_cos(ir, c);
    default:
        slf_refuse(ir->context, SLF_ERROR_INTERNAL, "%s has no lowering",
                   slf_nv40_scalar_op_name(op));
    }
}

static ir_ref branch_bit_matches(vertex_lowering *v, nv40_scalar_jump jump) {
    ir_builder *ir = v->ir;
    ir_ref bits = state_word(v, offsetof(slf_nv40_vertex_state, branch_bits));
    ir_ref bit = ir_and(ir, bits, ir_word(ir, 1U << jump.bit));
    return jump.when_set ? ir_ine(ir, bit, IR_ZERO) : ir_ieq(ir, bit, IR_ZERO);
}

// The flow graph has the jump itself. Returns whether it is taken.
static ir_ref lower_flow(vertex_lowering *v, nv40_scalar_instruction instruction,
                         const flow_stack *stack) {
    ir_builder *ir = v->ir;
    switch (instruction.op) {
    case NV40_SCALAR_OP_BRB:
    case NV40_SCALAR_OP_CLB: return branch_bit_matches(v, nv40_scalar_read_jump(instruction));
    case NV40_SCALAR_OP_BRX:
    case NV40_SCALAR_OP_CLX: ir_write(ir, v->computed_slot, indexed(v, 0)); break;
    case NV40_SCALAR_OP_PUSHA:
        for (uint32_t lane = 0; lane < 4 && stack_depth(stack) < CALL_STACK_DEPTH; lane++)
            ir_write(ir, v->pushed_addresses + 4 * stack_depth(stack) + lane,
                     ir_read(ir, address_register(v) + lane));
        return IR_NONE;
    default: break;
    }
    return slf_nv40_any_lane_passes(ir, condition_of(v));
}

// --- Results

static inline void apply_modifiers(vertex_lowering *v, unit_result *result) {
    if (result->is_address)
        result->value = ir_clamped(v->ir, result->value, LEAST_ADDRESS, MOST_ADDRESS);
    else if (in_hand(v).to.saturate)
        result->value = ir_saturate(v->ir, result->value);
    if (!in_hand(v).when.enabled)
        return;
    nv40_condition condition = condition_of(v);
    if (condition.test == TEST_NEVER)
        result->value = IR_NONE;
    else if (condition.test != TEST_ALWAYS)
        result->passing = slf_nv40_lanes_passing(v->ir, condition, result->mask);
}

static void run_vector_unit(vertex_lowering *v, unit_result *result) {
    nv40_vector_op op = v->word.op;
    result->mask = in_hand(v).to.mask;
    if (op == NV40_VECTOR_OP_NOP || !result->mask)
        return;
    result->value = compute_vector(v, result->mask);
    result->is_address =
        op == NV40_VECTOR_OP_ARL || op == NV40_VECTOR_OP_ARR || op == NV40_VECTOR_OP_ARA;
    result->temporary = in_hand(v).to.temporary;
    apply_modifiers(v, result);
}

static void run_scalar_unit(vertex_lowering *v, nv40_scalar_instruction instruction,
                            const flow_stack *stack, unit_result *result) {
    nv40_vertex_destination to = nv40_scalar_read_mov(instruction).to;
    bool pops = instruction.op == NV40_SCALAR_OP_POPA;
    if (!to.mask || (pops && !stack_can_pop_register(stack)))
        return;
    *result = (unit_result){.is_address = pops, .temporary = to.temporary, .mask = to.mask};
    if (pops) {
        ir_variable top = v->pushed_addresses + 4 * (stack->depth - 1);
        result->value =
            ir_from_signed(v->ir, ir_gather_register(v->ir, top, SWIZZLE_XYZW, to.mask));
    } else {
        result->value = compute_scalar(v, instruction.op, to.mask);
    }
    apply_modifiers(v, result);
}

static void write_output(vertex_lowering *v, const unit_result *result) {
    ir_builder *ir = v->ir;
    uint32_t output = in_hand(v).to.output;
    if (!result->value || result->is_address)
        return;
    if (!in_hand(v).to.indexes_output) {
        write_passing(ir, v->outputs + 4 * output, result->mask, result->passing, result->value);
        v->written[output] |= (uint8_t)result->mask;
        return;
    }
    ir_ref index = indexed(v, output);
    for (output = 0; output < SLF_NV40_OUTPUT_COUNT; output++) {
        ir_variable x = v->outputs + 4 * output;
        ir_ref old = ir_gather_register(ir, x, SWIZZLE_XYZW, result->mask);
        write_passing(ir, x, result->mask, result->passing,
                      slf_nv40_choose(ir, index, output, result->value, old));
        v->written[output] |= (uint8_t)result->mask;
    }
}

ALWAYS_INLINE void write_register(vertex_lowering *v, const unit_result *result) {
    if (!result->value || result->temporary == NV40_VERTEX_TEMPORARY_NONE)
        return;
    ir_variable first = result->is_address ? v->addresses : v->temporaries;
    write_passing(v->ir, first + 4 * result->temporary, result->mask, result->passing,
                  result->is_address ? ir_to_signed(v->ir, result->value) : result->value);
}

// Returns whether the word's jump is taken, if it has one.
static ir_ref lower_word(vertex_lowering *v, const vertex_slot *slot, const flow_stack *stack) {
    v->word = slot->vector;
    nv40_scalar_op scalar_op = slot->scalar.op;
    unit_result vector = {0}, scalar = {0};
    run_vector_unit(v, &vector);
    ir_ref taken = IR_NONE;
    if (scalar_op >= NV40_SCALAR_OP_BRX && scalar_op != NV40_SCALAR_OP_POPA)
        taken = lower_flow(v, slot->scalar, stack);
    else if (scalar_op != NV40_SCALAR_OP_NOP)
        run_scalar_unit(v, slot->scalar, stack, &scalar);

    nv40_vertex_destination to = in_hand(v).to;
    if (to.output != NV40_VERTEX_OUTPUT_NONE)
        write_output(v, to.vector_owns_output ? &vector : &scalar);
    write_register(v, &vector);
    write_register(v, &scalar);
    if (to.updates_condition) {
        // Mesa and cgcomp name the vector unit even when only the scalar one is at work.
        const unit_result *from =
            !scalar.value || (to.vector_owns_condition && vector.value) ? &vector : &scalar;
        if (from->value)
            write_passing(v->ir, condition_of(v).x, from->mask, from->passing, from->value);
    }
    return taken;
}

static ir_ref lower_block(void *user, const flow_block *block) {
    vertex_lowering *v = user;
    if (block->ending.note) {
        ir_ref slot = ir_read(v->ir, v->computed_slot);
        return ir_ieq(v->ir, slot, ir_word(v->ir, block->ending.note - 1));
    }
    ir_ref taken = IR_NONE;
    for (uint32_t address = block->start; address < block->ending.end; address++) {
        v->ir->context->at = address * SLOT_SIZE;
        taken = lower_word(v, &v->program.slots[address], block->stack);
    }
    return taken;
}

void slf_nv40_lower_vertex(ir_builder *ir) {
    vertex_lowering v = {.ir = ir};
    slf_nv40_explore_vertex(ir->context, &v.program);
    v.temporaries = slf_ir_add_variables(ir, 4 * TEMPORARY_COUNT, IR_ZERO);
    v.outputs = slf_ir_add_variables(ir, 4 * SLF_NV40_OUTPUT_COUNT, IR_ZERO);
    v.conditions = slf_ir_add_variables(ir, 4 * 2, IR_ZERO);
    v.addresses = slf_ir_add_variables(ir, 4 * 2, IR_ZERO);
    v.pushed_addresses = slf_ir_add_variables(ir, 4 * CALL_STACK_DEPTH, IR_ZERO);
    v.computed_slot = slf_ir_add_variables(ir, 1, IR_ZERO);
    for (uint32_t output = 0; output < SLF_NV40_OUTPUT_COUNT; output++)
        ir_write(ir, v.outputs + 4 * output + 3, IR_ONE_FLOAT);
    v.constants = slf_nv40_declare_buffer(ir, SLF_NV40_CONSTANTS_BINDING,
                                          (size_t)(SLF_NV40_CONSTANT_COUNT + 1) * SLOT_SIZE);
    v.state = slf_nv40_declare_buffer(ir, SLF_NV40_STATE_BINDING, sizeof(slf_nv40_vertex_state));

    slf_flow_lower(&v.program.graph, ir, lower_block, &v);
    ir->context->at = NO_INSTRUCTION;
    slf_nv40_store_vertex_outputs(&v);
}
