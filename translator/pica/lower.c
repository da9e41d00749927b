// Vertex and geometry instructions, as IR. Arithmetic is in single precision.
#include "translator/ir/formulas.h"
#include "translator/pica/frontend.h"
#include "translator/pica/processor.h"

#include <math.h>

// ---- Arithmetic

static void write_result(pica_processor *p, pica_destination d, ir_ref value) {
    slf_ir_scatter(p->ir, 4 * d.number, d.mask, value);
}

static ir_ref multiply(pica_processor *p, ir_ref a, ir_ref b) {
    return p->is_exact ? ir_fmul_zero(p->ir, a, b) : ir_fmul(p->ir, a, b);
}

static ir_ref dot(pica_processor *p, ir_ref a, ir_ref b) {
    return p->is_exact ? ir_dot_zero(p->ir, a, b) : ir_dot(p->ir, a, b);
}

static ir_ref sum(pica_processor *p, ir_ref a, ir_ref b) {
    return ir_fadd(p->ir, a, b);
}

// The second operand wins when either is a NaN, and also when it is minus infinity.
static ir_ref maximum(pica_processor *p, ir_ref a, ir_ref b) {
    ir_builder *ir = p->ir;
    if (!p->is_exact)
        return ir_fmax(ir, a, b);
    ir_ref may_lose = ir_flt(ir, ir_float_like(ir, b, -INFINITY), b);
    return ir_select(ir, ir_both(ir, may_lose, ir_flt(ir, b, a)), a, b);
}

static ir_ref minimum(pica_processor *p, ir_ref a, ir_ref b) {
    return p->is_exact ? ir_select(p->ir, ir_flt(p->ir, a, b), a, b) : ir_fmin(p->ir, a, b);
}

static ir_ref one_if_not_less(pica_processor *p, ir_ref a, ir_ref b) {
    return ir_one_if(p->ir, ir_fle(p->ir, b, a));
}

static ir_ref one_if_less(pica_processor *p, ir_ref a, ir_ref b) {
    return ir_one_if(p->ir, ir_flt(p->ir, a, b));
}

typedef ir_ref binary_operation(pica_processor *p, ir_ref a, ir_ref b);

ALWAYS_INLINE void apply(pica_processor *p, binary_operation *operation, pica_destination d,
                         pica_source a, pica_source b, uint32_t mask) {
    if (!d.mask)
        return;
    ir_ref first = pica_read(p, a, mask);
    write_result(p, d, operation(p, first, pica_read(p, b, mask)));
}

static void lower_add(pica_processor *p, pica_add add) {
    apply(p, sum, add.d, add.a, add.b, add.d.mask);
}

static void lower_mul(pica_processor *p, pica_mul mul) {
    apply(p, multiply, mul.d, mul.a, mul.b, mul.d.mask);
}

static void lower_max(pica_processor *p, pica_max max) {
    apply(p, maximum, max.d, max.a, max.b, max.d.mask);
}

static void lower_min(pica_processor *p, pica_min min) {
    apply(p, minimum, min.d, min.a, min.b, min.d.mask);
}

static void lower_sge(pica_processor *p, pica_sge sge) {
    apply(p, one_if_not_less, sge.d, sge.a, sge.b, sge.d.mask);
}

static void lower_slt(pica_processor *p, pica_slt slt) {
    apply(p, one_if_less, slt.d, slt.a, slt.b, slt.d.mask);
}

static void lower_dp3(pica_processor *p, pica_dp3 dp3) {
    apply(p, dot, dp3.d, dp3.a, dp3.b, MASK_XYZ);
}

static void lower_dp4(pica_processor *p, pica_dp4 dp4) {
    apply(p, dot, dp4.d, dp4.a, dp4.b, MASK_XYZW);
}

static void lower_dph(pica_processor *p, pica_dph dph) {
    ir_ref a = pica_read(p, dph.a, MASK_XYZ), lanes[4] = {[3] = IR_ONE_FLOAT};
    for (uint32_t lane = 0; lane < 3; lane++)
        lanes[lane] = ir_lane(p->ir, a, lane);
    ir_ref point = slf_ir_compose(p->ir, lanes, 4);
    write_result(p, dph.d, dot(p, point, pica_read(p, dph.b, MASK_XYZW)));
}

static void lower_mad(pica_processor *p, pica_mad mad) {
    if (!mad.d.mask)
        return;
    ir_ref a = pica_read(p, mad.a, mad.d.mask);
    ir_ref product = multiply(p, a, pica_read(p, mad.b, mad.d.mask));
    write_result(p, mad.d, sum(p, product, pica_read(p, mad.c, mad.d.mask)));
}

static void write_lanes(pica_processor *p, pica_destination d, const ir_ref lanes[4]) {
    for (uint32_t lane = 0; lane < 4; lane++)
        if (bit_is_set(d.mask, lane))
            ir_write(p->ir, 4 * d.number + lane, lanes[lane]);
}

static void lower_dst(pica_processor *p, pica_dst dst) {
    ir_ref y = pica_read(p, dst.a, MASK_Y), z = pica_read(p, dst.a, MASK_Z);
    ir_ref product = multiply(p, y, pica_read(p, dst.b, MASK_Y));
    write_lanes(p, dst.d, (ir_ref[]){IR_ONE_FLOAT, product, z, pica_read(p, dst.b, MASK_W)});
}

static void lower_litp(pica_processor *p, pica_litp litp) {
    const float most_power = 128 - 1.0F / 256;
    ir_builder *ir = p->ir;
    ir_ref a = pica_read(p, litp.a, MASK_XYZW);
    ir_ref x = ir_lane(ir, a, 0), w = ir_lane(ir, a, 3), lanes[4] = {[2] = IR_ZERO};
    ir_ref lowest = ir_float(ir, -most_power);
    lanes[0] = ir_fmax(ir, x, IR_ZERO);
    lanes[1] = ir_fclamp(ir, ir_lane(ir, a, 1), lowest, ir_float(ir, most_power));
    lanes[3] = ir_fmax(ir, w, IR_ZERO);
    write_lanes(p, litp.d, lanes);
    ir_write(ir, FLAGS, ir_fle(ir, IR_ZERO, x));
    ir_write(ir, FLAGS + 1, ir_fle(ir, IR_ZERO, w));
}

static void lower_mov(pica_processor *p, pica_mov mov) {
    if (mov.d.mask)
        write_result(p, mov.d, pica_read(p, mov.a, mov.d.mask));
}

static void lower_flr(pica_processor *p, pica_flr flr) {
    if (flr.d.mask)
        write_result(p, flr.d, ir_floor(p->ir, pica_read(p, flr.a, flr.d.mask)));
}

// The console has no negative zero, so its reciprocals of zero are always positive.
static ir_ref infinite_at_zero(pica_processor *p, ir_ref x, ir_ref reciprocal) {
    if (!p->is_exact)
        return reciprocal;
    ir_ref is_zero = ir_feq(p->ir, x, IR_ZERO);
    return ir_select(p->ir, is_zero, ir_float(p->ir, INFINITY), reciprocal);
}

static void lower_rcp(pica_processor *p, pica_rcp rcp) {
    ir_ref x = pica_read(p, rcp.a, MASK_X);
    write_result(p, rcp.d, infinite_at_zero(p, x, ir_fdiv(p->ir, IR_ONE_FLOAT, x)));
}

static void lower_rsq(pica_processor *p, pica_rsq rsq) {
    ir_ref x = pica_read(p, rsq.a, MASK_X);
    write_result(p, rsq.d, infinite_at_zero(p, x, ir_rsqrt(p->ir, x)));
}

static void lower_ex2(pica_processor *p, pica_ex2 ex2) {
    write_result(p, ex2.d, ir_exp2(p->ir, pica_read(p, ex2.a, MASK_X)));
}

static void lower_lg2(pica_processor *p, pica_lg2 lg2) {
    write_result(p, lg2.d, ir_log2(p->ir, pica_read(p, lg2.a, MASK_X)));
}

// An offset that does not fit in a signed byte counts as zero.
static void lower_mova(pica_processor *p, pica_mova mova) {
    if (mova.written == PICA_ADDRESS_LANES_NONE)
        return;
    ir_builder *ir = p->ir;
    ir_ref value = pica_read(p, mova.a, mova.written);
    ir_ref is_above = ir_flt(ir, ir_float_like(ir, value, INT8_MIN - 1), value);
    ir_ref fits = ir_both(ir, is_above, ir_flt(ir, value, ir_float_like(ir, value, INT8_MAX + 1)));
    ir_ref offset = ir_to_signed(ir, ir_select(ir, fits, value, ir_float_like(ir, value, 0)));
    slf_ir_scatter(ir, ADDRESSES, mova.written, offset);
}

static ir_ref compare(ir_builder *ir, pica_comparison comparison, ir_ref a, ir_ref b) {
    switch (comparison) {
    case PICA_COMPARISON_EQ: return ir_feq(ir, a, b);
    case PICA_COMPARISON_NE: return ir_fne_or_nan(ir, a, b);
    case PICA_COMPARISON_LT: return ir_flt(ir, a, b);
    case PICA_COMPARISON_LE: return ir_fle(ir, a, b);
    case PICA_COMPARISON_GT: return ir_flt(ir, b, a);
    case PICA_COMPARISON_GE: return ir_fle(ir, b, a);
    default: return IR_TRUE;
    }
}

static void lower_cmp(pica_processor *p, pica_cmp cmp) {
    for (uint32_t lane = 0; lane < 2; lane++) {
        ir_ref a = pica_read(p, cmp.a, 1U << lane), b = pica_read(p, cmp.b, 1U << lane);
        ir_write(p->ir, FLAGS + lane, compare(p->ir, lane ? cmp.y : cmp.x, a, b));
    }
}

// ---- Control flow. The graph has the targets, so only conditions and counters are left.

static ir_ref flag_is(ir_builder *ir, uint32_t flag, bool wanted) {
    ir_ref value = ir_read(ir, FLAGS + flag);
    return wanted ? value : ir_negate(ir, value);
}

static ir_ref test_flags(ir_builder *ir, pica_condition test) {
    if (test.join == PICA_JOIN_ONLY_Y)
        return flag_is(ir, 1, test.y);
    ir_ref x = flag_is(ir, 0, test.x);
    if (test.join == PICA_JOIN_ONLY_X)
        return x;
    ir_ref y = flag_is(ir, 1, test.y);
    return test.join == PICA_JOIN_BOTH ? ir_both(ir, x, y) : ir_either(ir, x, y);
}

static void lower_jmpu(pica_processor *p, pica_jmpu jmpu) {
    ir_ref value = slf_pica_read_boolean(p, jmpu.boolean);
    p->condition = jmpu.inverted ? ir_negate(p->ir, value) : value;
}

enum { INTEGER_LAST_TURN, INTEGER_START, INTEGER_STEP };

static void lower_loop(pica_processor *p, pica_loop loop, uint32_t level) {
    ir_builder *ir = p->ir;
    ir_write(ir, TURNS_LEFT + level, slf_pica_read_integer(p, loop.integer, INTEGER_LAST_TURN));
    ir_write(ir, OUTER_INDICES + level, ir_read(ir, LOOP_INDEX));
    ir_write(ir, LOOP_INDEX, slf_pica_read_integer(p, loop.integer, INTEGER_START));
}

// Returns whether the loop goes round again. Its last step stays in aL, unless it is nested.
static ir_ref step_loop(pica_processor *p, pica_loop_step step) {
    ir_builder *ir = p->ir;
    ir_ref again = IR_FALSE, index = ir_read(ir, LOOP_INDEX);
    if (step.kind == PICA_LOOP_TURN) {
        ir_ref left = ir_read(ir, TURNS_LEFT + step.level);
        again = ir_ine(ir, left, IR_ZERO);
        ir_write(ir, TURNS_LEFT + step.level, ir_isub(ir, left, ir_word(ir, 1)));
    }
    index = ir_iadd(ir, index, slf_pica_read_integer(p, step.integer, INTEGER_STEP));
    if (step.is_nested)
        index = ir_select(ir, again, index, ir_read(ir, OUTER_INDICES + step.level));
    ir_write(ir, LOOP_INDEX, index);
    return again;
}

// ---- Geometry

static void require_geometry(const pica_processor *p) {
    if (!p->geometry)
        slf_refuse(p->ir->context, SLF_ERROR_MALFORMED, "only a geometry program can emit");
}

static void lower_setemit(pica_processor *p, pica_setemit setemit) {
    require_geometry(p);
    ir_write(p->ir, CHOSEN_SLOT, ir_word(p->ir, setemit.slot));
    ir_write(p->ir, FINISHES_TRIANGLE, ir_boolean(setemit.finishes));
    ir_write(p->ir, INVERTS_TRIANGLE, ir_boolean(setemit.inverts));
}

// ---- The program

ALWAYS_INLINE void lower_instruction(pica_processor *p, pica_instruction i,
                                     const flow_stack *stack) {
    switch ((pica_op)i.op) {
    case PICA_OP_ADD: lower_add(p, pica_read_add(i)); break;
    case PICA_OP_MUL: lower_mul(p, pica_read_mul(i)); break;
    case PICA_OP_MAD: lower_mad(p, pica_read_mad(i)); break;
    case PICA_OP_DP3: lower_dp3(p, pica_read_dp3(i)); break;
    case PICA_OP_DP4: lower_dp4(p, pica_read_dp4(i)); break;
    case PICA_OP_DPH: lower_dph(p, pica_read_dph(i)); break;
    case PICA_OP_DST: lower_dst(p, pica_read_dst(i)); break;
    case PICA_OP_MAX: lower_max(p, pica_read_max(i)); break;
    case PICA_OP_MIN: lower_min(p, pica_read_min(i)); break;
    case PICA_OP_SGE: lower_sge(p, pica_read_sge(i)); break;
    case PICA_OP_SLT: lower_slt(p, pica_read_slt(i)); break;
    case PICA_OP_MOV: lower_mov(p, pica_read_mov(i)); break;
    case PICA_OP_FLR: lower_flr(p, pica_read_flr(i)); break;
    case PICA_OP_RCP: lower_rcp(p, pica_read_rcp(i)); break;
    case PICA_OP_RSQ: lower_rsq(p, pica_read_rsq(i)); break;
    case PICA_OP_EX2: lower_ex2(p, pica_read_ex2(i)); break;
    case PICA_OP_LG2: lower_lg2(p, pica_read_lg2(i)); break;
    case PICA_OP_LITP: lower_litp(p, pica_read_litp(i)); break;
    case PICA_OP_MOVA: lower_mova(p, pica_read_mova(i)); break;
    case PICA_OP_CMP: lower_cmp(p, pica_read_cmp(i)); break;

    case PICA_OP_IFC: p->condition = test_flags(p->ir, pica_read_ifc(i).test); break;
    case PICA_OP_CALLC: p->condition = test_flags(p->ir, pica_read_callc(i).test); break;
    case PICA_OP_JMPC: p->condition = test_flags(p->ir, pica_read_jmpc(i).test); break;
    case PICA_OP_BREAKC: p->condition = test_flags(p->ir, pica_read_breakc(i).test); break;
    case PICA_OP_IFU: p->condition = slf_pica_read_boolean(p, pica_read_ifu(i).boolean); break;
    case PICA_OP_CALLU: p->condition = slf_pica_read_boolean(p, pica_read_callu(i).boolean); break;
    case PICA_OP_JMPU: lower_jmpu(p, pica_read_jmpu(i)); break;
    case PICA_OP_LOOP: lower_loop(p, pica_read_loop(i), slf_pica_next_loop_level(stack)); break;

    case PICA_OP_SETEMIT: lower_setemit(p, pica_read_setemit(i)); break;
    case PICA_OP_EMIT:
        require_geometry(p);
        slf_pica_emit(p);
        break;

    case PICA_OP_NOP:
    case PICA_OP_END:
    case PICA_OP_CALL:
    case PICA_OP_BREAK:   // These four are all in the graph,
    case PICA_OP_INVALID: // and these never are.
    case PICA_OP_COUNT: break;
    }
}

static ir_ref lower_block(void *user, const flow_block *block) {
    pica_processor *p = user;
    if (block->ending.note) {
        pica_loop_step step;
        store_le32(&step, block->ending.note);
        return step_loop(p, step);
    }
    slf_context *context = p->ir->context;
    const pica_instruction *next = p->code.instructions + block->start;
    uint32_t end = (block->ending.end - p->code.origin) * PICA_WORD_SIZE;
    for (uint32_t at = (block->start - p->code.origin) * PICA_WORD_SIZE; at < end;
         at += PICA_WORD_SIZE) {
        context->at = at;
        lower_instruction(p, *next++, block->stack);
    }
    return p->condition;
}

static void lower_vertex_program(pica_processor *p) {
    ir_builder *ir = p->ir;
    slf_ir_add_variables(ir, FLAGS, IR_ZERO);
    slf_ir_add_variables(ir, TURNS_LEFT - FLAGS, IR_FALSE);
    slf_ir_add_variables(ir, OTHER_OUTPUTS - TURNS_LEFT, IR_ZERO);
    slf_pica_declare_outputs(p, UINT16_MAX);
    slf_flow_lower(&p->code.graph, ir, lower_block, p);
    slf_pica_store_vertex(p, ir->values + OUTPUTS, NULL); // No loop is open, so none needs a phi.
}

void slf_pica_lower(ir_builder *ir) {
    pica_processor p = {.ir = ir,
                        .is_exact = !option_is_set(ir->context, SLF_OPTION_RELAXED_ARITHMETIC)};
    slf_pica_explore(ir->context, &p.code);
    p.uniforms = slf_ir_declare_resource(ir, (slf_resource){.kind = SLF_RESOURCE_UNIFORM_BUFFER,
                                                            .role = SLF_ROLE_CONSTANTS,
                                                            .size = sizeof(slf_pica_uniforms)});
    if (ir->module.stage == SLF_STAGE_VERTEX) {
        lower_vertex_program(&p);
        return;
    }
    slf_pica_begin_geometry(&p);
    slf_flow_lower(&p.code.graph, ir, lower_block, &p);
    slf_pica_end_geometry(&p);
}
