// How invocations work together: warps, barriers and turns.
#ifndef TRANSLATOR_MAXWELL_WARP_H
#define TRANSLATOR_MAXWELL_WARP_H

#include "translator/maxwell/lowering.h"

enum { LANE_BITS = 5, WARP_LANES = 1 << LANE_BITS, QUAD_LANES = 4 };

// These three are of a work group.

static inline uint32_t invocation_count(const lowering *l) {
    const uint16_t *size = l->ir->module.execution.workgroup_size;
    return (uint32_t)size[0] * size[1] * size[2];
}

static inline ir_ref thread_number(ir_builder *ir) {
    return ir_builtin(ir, SLF_BUILTIN_LOCAL_INVOCATION_INDEX);
}

static inline ir_ref warp_number(ir_builder *ir) {
    return shifted_right(ir, thread_number(ir), LANE_BITS);
}

// --- warp.c

ir_ref slf_maxwell_lane(lowering *l);

// --- barrier.c

// A barrier that the whole work group or patch comes to. Only variables keep their values across
// it.
void slf_maxwell_meet(lowering *l);

// Shared words of our own, one for each invocation.
ir_ref slf_maxwell_exchange_memory(lowering *l);

// Joins a word from each invocation that comes here, in the exchange memory at `place`.
ir_ref slf_maxwell_gather(lowering *l, ir_atomic how, ir_ref place, ir_ref value);

// --- turns.c

// Rebuilds the graph of a compute program, and sets `takes_turns`.
void slf_maxwell_take_turns(maxwell_code *code);

void slf_maxwell_begin_turns(lowering *l);

// For a block whose note is ENDS_IN_TURNS or above.
ir_ref slf_maxwell_lower_turn(lowering *l, uint32_t note);

// The warp comes to a barrier, and adds `vote` to its tally. Unless `threads` is IR_NONE, it then
// waits for so many, or with zero for all.
void slf_maxwell_arrive(lowering *l, ir_ref barrier, ir_ref threads, ir_ref vote);

#endif
