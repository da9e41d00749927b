// Votes and shuffles, across 32 lanes whatever the host has.
//
// Only compute promises which invocations share a warp. In the other stages a warp may have any
// number of active lanes, so a narrow subgroup, or one invocation alone, is a true warp.
#include "translator/maxwell/warp.h"

typedef enum warp_kind {
    WARP_IN_SUBGROUP, // Each 32 lanes of it, or all if it has fewer.
    WARP_ALONE,
    WARP_IN_MEMORY // Lanes pass values through shared memory.
} warp_kind;

enum {
    LANE_MASK = WARP_LANES - 1,

    QUAD_SEGMENT = 0x1c,
    WHOLE_QUAD = QUAD_SEGMENT << 8 | 3
};

static warp_kind kind_of_warp(const lowering *l) {
    switch (l->stage) {
    case SLF_STAGE_FRAGMENT: return WARP_IN_SUBGROUP;
    case SLF_STAGE_TESSELLATION_CONTROL: return WARP_ALONE;
    case SLF_STAGE_COMPUTE:
        return host_has(l->context, SLF_FEATURE_SUBGROUPS_OF_32) &&
                       host_has(l->context, SLF_FEATURE_SUBGROUPS)
                   ? WARP_IN_SUBGROUP
                   : WARP_IN_MEMORY;
    default:
        return host_has(l->context, SLF_FEATURE_VERTEX_SUBGROUPS) ? WARP_IN_SUBGROUP : WARP_ALONE;
    }
}

static ir_ref host_lane(ir_builder *ir) {
    return ir_builtin(ir, SLF_BUILTIN_SUBGROUP_INVOCATION);
}

// Control programs find their patch's first vertex by taking the invocation from the lane.
ir_ref slf_maxwell_lane(lowering *l) {
    ir_builder *ir = l->ir;
    switch (kind_of_warp(l)) {
    case WARP_IN_SUBGROUP: return masked(ir, host_lane(ir), LANE_MASK);
    case WARP_IN_MEMORY: return masked(ir, thread_number(ir), LANE_MASK);
    default:
        return l->stage == SLF_STAGE_TESSELLATION_CONTROL
                   ? ir_builtin(ir, SLF_BUILTIN_INVOCATION_ID)
                   : IR_ZERO;
    }
}

// Passing values takes barriers, and invocations may leave a loop at different turns.
static void require_barriers(lowering *l) {
    l->needs_turns |= l->ir->loop && !l->code->takes_turns;
}

static ir_ref ballot(lowering *l, maxwell_condition condition) {
    ir_builder *ir = l->ir;
    warp_kind kind = kind_of_warp(l);
    ir_ref holds = read_condition(l, condition);
    if (kind == WARP_IN_SUBGROUP) {
        ir_ref all = slf_ir_emit(ir, ir_head(IR_BALLOT, IR_WORD4, 0), holds, IR_NONE, IR_NONE,
                                 IR_NONE),
               words[4];
        for (uint32_t i = 0; i < 4; i++)
            words[i] = ir_lane(ir, all, i);
        uint32_t count = host_has(l->context, SLF_FEATURE_SUBGROUPS_OF_32) ? 2 : 4;
        return slf_maxwell_pick(ir, words, count, shifted_right(ir, host_lane(ir), LANE_BITS));
    }
    ir_ref lane = slf_maxwell_lane(l), own = ir_shl(ir, word_if(ir, holds, 1), lane);
    if (kind == WARP_ALONE)
        return own;
    require_barriers(l);
    return slf_maxwell_gather(l, IR_ATOMIC_OR, warp_number(ir), own);
}

LOWER(vote) {
    ir_builder *ir = l->ir;
    ir_variable ayes = add_temporary(ir, ballot(l, op.pc));
    ir_ref noes = IR_ZERO;
    op.pc.negate = !op.pc.negate;
    if (op.pd != MAXWELL_PREDICATE_TRUE && op.mode != MAXWELL_VOTE_MODE_ANY)
        noes = ballot(l, op.pc);
    ir_ref votes = take_temporary(ir, ayes), all = equals(ir, noes, 0),
           any = ir_ine(ir, votes, IR_ZERO);
    write_register(l, op.d, votes);
    write_predicate(l, op.pd,
                    op.mode == MAXWELL_VOTE_MODE_ALL   ? all
                    : op.mode == MAXWELL_VOTE_MODE_ANY ? any
                                                       : ir_either(ir, all, ir_negate(ir, any)));
}

// It offers a primitive for early culling, which the hardware is free to decline.
LOWER_TO_NOTHING(vote_vtg)

// The lane to read, which is the invocation's own if the one that it names is out of bounds.
static ir_ref source_lane(lowering *l, maxwell_shfl op, ir_ref *is_valid) {
    ir_builder *ir = l->ir;
    ir_ref lane = slf_maxwell_lane(l), b = masked(ir, read_source(l, op.b), LANE_MASK),
           c = read_source(l, op.c);
    ir_ref segment = slf_maxwell_field(ir, c, 8, LANE_BITS, false), within = ir_not(ir, segment);
    ir_ref first = ir_and(ir, lane, segment);
    ir_ref bound = ir_or(ir, first, ir_and(ir, masked(ir, c, LANE_MASK), within));
    ir_ref named = op.shuffle == MAXWELL_SHUFFLE_IDX    ? ir_or(ir, first, ir_and(ir, b, within))
                   : op.shuffle == MAXWELL_SHUFFLE_UP   ? ir_isub(ir, lane, b)
                   : op.shuffle == MAXWELL_SHUFFLE_DOWN ? ir_iadd(ir, lane, b)
                                                        : ir_xor(ir, lane, b);
    *is_valid =
        op.shuffle == MAXWELL_SHUFFLE_UP ? ir_sle(ir, bound, named) : ir_sle(ir, named, bound);
    return ir_select(ir, *is_valid, named, lane);
}

static ir_ref shuffle(ir_builder *ir, ir_ref value, ir_ref lane) {
    return slf_ir_emit(ir, ir_head(IR_SHUFFLE, IR_WORD, 0), value, lane, IR_NONE, IR_NONE);
}

static bool stays_in_quad(maxwell_shfl op) {
    return is_immediate(op.c) && (op.c.value >> 8 & QUAD_SEGMENT) == QUAD_SEGMENT &&
           (op.shuffle != MAXWELL_SHUFFLE_BFLY || (is_immediate(op.b) && op.b.value < QUAD_LANES));
}

LOWER(shfl) {
    ir_builder *ir = l->ir;
    warp_kind kind = kind_of_warp(l);
    bool in_quad = kind != WARP_ALONE && stays_in_quad(op) &&
                   (kind == WARP_IN_SUBGROUP || host_has(l->context, SLF_FEATURE_SUBGROUPS));
    ir_ref value = read_source(l, op.a), is_valid = IR_TRUE;
    if (in_quad && op.shuffle == MAXWELL_SHUFFLE_BFLY && op.c.value == WHOLE_QUAD) {
        ir_ref distance = ir_word(ir, op.b.value);
        value = shuffle(ir, value, ir_xor(ir, host_lane(ir), distance));
    } else if (in_quad || kind == WARP_IN_SUBGROUP) {
        ir_ref lane = source_lane(l, op, &is_valid);
        value = shuffle(
            ir, value, slf_maxwell_with_field(ir, host_lane(ir), lane, 0, in_quad ? 2 : LANE_BITS));
    } else if (kind == WARP_IN_MEMORY) {
        require_barriers(l);
        ir_ref memory = slf_maxwell_exchange_memory(l);
        slf_ir_store(ir, memory, thread_number(ir), value);
        slf_maxwell_meet(l);
        ir_ref lane = source_lane(l, op, &is_valid);
        value = slf_ir_load(ir, memory,
                            slf_maxwell_with_field(ir, thread_number(ir), lane, 0, LANE_BITS));
    } else {
        // Any other lane is inactive, and the hardware leaves its value undefined.
        source_lane(l, op, &is_valid);
    }
    write_register(l, op.d, value);
    write_predicate(l, op.pd, is_valid);
    if (kind == WARP_IN_MEMORY && !in_quad)
        slf_maxwell_meet(l);
}

// A host keeps a quad's helper lanes running wherever it can give derivatives.
LOWER_TO_NOTHING(sam)
LOWER_TO_NOTHING(ram)
