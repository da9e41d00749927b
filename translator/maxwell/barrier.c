// Barriers.
//
// The guest's barrier does not wait for threads that have exited, and may stand in a branch. The
// host's must be reached by all. So the IFs around it are closed, and opened again after it.
#include "translator/maxwell/warp.h"

typedef struct left_arm {
    ir_variable condition;
    bool is_second;
} left_arm;

static bool is_in_if(const ir_builder *ir) {
    return ir->module.nodes[ir->construct].op == IR_IF;
}

void slf_maxwell_meet(lowering *l) {
    ir_builder *ir = l->ir;
    left_arm *arms = is_in_if(ir) ? TAKE(l->context, left_arm, ir->open_count) : NULL;
    uint32_t count = 0;
    for (; arms && is_in_if(ir); count++) {
        ir_ref condition = ir->module.nodes[ir->construct].operands[0];
        arms[count].is_second = ir->parent != ir->construct;
        slf_ir_end_if(ir);
        arms[count].condition = add_temporary(ir, condition);
    }
    ir_effect(ir, IR_BARRIER, 0, IR_NONE);
    while (count--) {
        slf_ir_if(ir, take_temporary(ir, arms[count].condition));
        if (arms[count].is_second)
            slf_ir_else(ir);
    }
    l->unordered_accesses = 0;
}

ir_ref slf_maxwell_exchange_memory(lowering *l) {
    if (!l->exchange_memory)
        l->exchange_memory = slf_ir_array(l->ir, IR_ARRAY_SHARED, invocation_count(l));
    return l->exchange_memory;
}

ir_ref slf_maxwell_gather(lowering *l, ir_atomic how, ir_ref place, ir_ref value) {
    ir_builder *ir = l->ir;
    ir_ref memory = slf_maxwell_exchange_memory(l);
    ir_variable kept_place = add_temporary(ir, place), kept = add_temporary(ir, value);
    slf_ir_store(ir, memory, place, IR_ZERO);
    slf_maxwell_meet(l);
    value = ir_read(ir, kept);
    slf_ir_atomic(ir, how, memory, ir_read(ir, kept_place), value, IR_NONE);
    slf_maxwell_meet(l);
    ir_write(ir, kept, slf_ir_load(ir, memory, take_temporary(ir, kept_place)));
    slf_maxwell_meet(l);
    return take_temporary(ir, kept);
}

// Every reduction follows from a count. AND counts those that disagree.
static ir_ref cast_vote(lowering *l, maxwell_barrier_reduction reduction,
                        maxwell_condition condition) {
    slf_maxwell_require_stage(l, 1 << SLF_STAGE_COMPUTE);
    if (reduction > MAXWELL_BARRIER_REDUCTION_OR)
        slf_refuse(l->context, SLF_ERROR_MALFORMED, "the barrier's reduction is undefined");
    condition.negate ^= reduction == MAXWELL_BARRIER_REDUCTION_AND;
    ir_write(l->ir, VARIABLE_BARRIER_REDUCTION, ir_word(l->ir, reduction));
    return word_if(l->ir, read_condition(l, condition), 1);
}

// Zero stands for all. Where the barrier's number is in a register too, ptxas packs the two.
static ir_ref count_of_threads(lowering *l, maxwell_bar op) {
    enum { COUNT_BITS = 12, PACKED_COUNT_BIT = 16 };
    ir_builder *ir = l->ir;
    ir_ref threads = read_source(l, op.b);
    if (!is_immediate(op.b) && threads != IR_ZERO)
        threads = slf_maxwell_field(ir, threads, is_immediate(op.a) ? 0 : PACKED_COUNT_BIT,
                                    COUNT_BITS, false);
    return ir_is_constant(threads) && ir_bits(ir, threads) >= invocation_count(l) ? IR_ZERO
                                                                                  : threads;
}

LOWER(bar) {
    slf_maxwell_require_stage(l, 1 << SLF_STAGE_COMPUTE | 1 << SLF_STAGE_TESSELLATION_CONTROL);
    if (op.mode == MAXWELL_BARRIER_MODE_SCAN)
        slf_maxwell_unsupported(l, ".SCAN, whose meaning is not public");
    ir_ref threads = op.mode == MAXWELL_BARRIER_MODE_ARRIVE ? IR_NONE : count_of_threads(l, op);
    ir_ref vote =
        op.mode == MAXWELL_BARRIER_MODE_REDUCE ? cast_vote(l, op.reduction, op.pc) : IR_NONE;
    if (l->code->takes_turns) {
        slf_maxwell_arrive(l, read_source(l, op.a), threads, vote);
    } else if (threads != IR_ZERO) {
        if (l->stage != SLF_STAGE_COMPUTE)
            slf_maxwell_unsupported(l, "barriers at which only part of a patch waits");
        l->needs_turns = true;
    } else if (vote) {
        ir_write(l->ir, VARIABLE_BARRIER_TALLY,
                 slf_maxwell_gather(l, IR_ATOMIC_ADD, IR_ZERO, vote));
    } else {
        slf_maxwell_meet(l);
    }
}

LOWER(b2r) {
    ir_builder *ir = l->ir;
    if (op.state != MAXWELL_BARRIER_STATE_RESULT)
        slf_maxwell_unsupported(l, "reading a barrier's state, which only the trap handler does");
    ir_ref tally = ir_read(ir, VARIABLE_BARRIER_TALLY),
           reduction = ir_read(ir, VARIABLE_BARRIER_REDUCTION);
    ir_ref is_any = ir_ine(ir, tally, IR_ZERO);
    ir_ref holds = ir_differ(ir, is_any, equals(ir, reduction, MAXWELL_BARRIER_REDUCTION_AND));
    ir_ref counts = equals(ir, reduction, MAXWELL_BARRIER_REDUCTION_POPC);
    write_register(l, op.d, ir_select(ir, counts, tally, word_if(ir, holds, UINT32_MAX)));
    write_predicate(l, op.pd, holds);
}

// The host's compiler orders its own instructions.
LOWER_TO_NOTHING(depbar)
