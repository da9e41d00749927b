// Moves, and the special registers.
#include "translator/maxwell/memory.h"
#include "translator/maxwell/warp.h"

enum { WHOLE_QUAD = 0xf, CLOCK_STEP = 1024, SHARED_BANKS = 32 };

LOWER(mov) {
    ir_builder *ir = l->ir;
    ir_ref value = read_source(l, op.b);
    if (UNLIKELY(op.quad_mask != WHOLE_QUAD)) {
        ir_ref lane = masked(ir, slf_maxwell_lane(l), QUAD_LANES - 1), old = read_register(l, op.d);
        value =
            ir_select(ir, has_bits(ir, ir_shr(ir, ir_word(ir, op.quad_mask), lane), 1), value, old);
    }
    write_register(l, op.d, value);
}

LOWER(lepc) {
    write_register(l, op.d, ir_word(l->ir, guest_address_of(l->code, l->address)));
}

LOWER_TO_NOTHING(nop)

static ir_ref lane_mask(lowering *l, uint32_t special) {
    ir_builder *ir = l->ir;
    ir_ref lane = slf_maxwell_lane(l);
    bool counts_own = special == MAXWELL_SPECIAL_LEMASK || special == MAXWELL_SPECIAL_GTMASK;
    uint32_t of_first_lane = special == MAXWELL_SPECIAL_EQMASK ? 1 : UINT32_MAX << counts_own;
    ir_ref mask = ir_shl(ir, ir_word(ir, of_first_lane), lane);
    return special == MAXWELL_SPECIAL_LTMASK || special == MAXWELL_SPECIAL_LEMASK ? ir_not(ir, mask)
                                                                                  : mask;
}

// The vertices of the primitive or patch that comes in.
static ir_ref vertex_count(lowering *l) {
    if (l->stage == SLF_STAGE_TESSELLATION_CONTROL || l->stage == SLF_STAGE_TESSELLATION_EVALUATION)
        return ir_builtin(l->ir, SLF_BUILTIN_PATCH_VERTICES);
    return ir_word(l->ir, l->input_vertices);
}

static ir_ref packed_thread_id(lowering *l) {
    ir_builder *ir = l->ir;
    ir_ref id = ir_builtin(ir, SLF_BUILTIN_LOCAL_INVOCATION_ID);
    ir_ref y = shifted_left(ir, ir_lane(ir, id, 1), 16),
           z = shifted_left(ir, ir_lane(ir, id, 2), 26);
    return ir_or(ir, ir_or(ir, ir_lane(ir, id, 0), y), z);
}

// IR_NONE for a register that is not of the work group.
static ir_ref read_compute_register(lowering *l, uint32_t special) {
    ir_builder *ir = l->ir;

    switch (special) {
    case MAXWELL_SPECIAL_TID: return packed_thread_id(l);
    case MAXWELL_SPECIAL_TID_X:
    case MAXWELL_SPECIAL_TID_Y:
    case MAXWELL_SPECIAL_TID_Z:
        return ir_lane(ir, ir_builtin(ir, SLF_BUILTIN_LOCAL_INVOCATION_ID),
                       special - MAXWELL_SPECIAL_TID_X);
    case MAXWELL_SPECIAL_CTAID_X:
    case MAXWELL_SPECIAL_CTAID_Y:
    case MAXWELL_SPECIAL_CTAID_Z:
        return ir_lane(ir, ir_builtin(ir, SLF_BUILTIN_WORKGROUP_ID),
                       special - MAXWELL_SPECIAL_CTAID_X);
    case MAXWELL_SPECIAL_NTID: return ir_word(ir, invocation_count(l));
    case MAXWELL_SPECIAL_SMEMSZ: return ir_word(ir, slf_maxwell_shared_bytes(l));
    case MAXWELL_SPECIAL_VIRTID: { // The lane, and the warp from bit 8 on, on processor 0.
        ir_ref warp = warp_number(ir);
        return slf_maxwell_with_field(ir, slf_maxwell_lane(l), warp, 8, 6);
    }
    default: return IR_NONE;
    }
}

// The shader has no clock, so time passes as it is read. A wait for it then ends.
static ir_ref tick(lowering *l) {
    ir_ref now = plus(l->ir, ir_read(l->ir, VARIABLE_CLOCK), CLOCK_STEP);
    write_variable(l, VARIABLE_CLOCK, now);
    return now;
}

// Where the thread runs, what has gone wrong, and counters that are switched off.
static bool reads_as_zero(uint32_t special) {
    return (special >= MAXWELL_SPECIAL_VIRTID && special <= MAXWELL_SPECIAL_PM7) ||
           (special >= MAXWELL_SPECIAL_MACHINE_ID_0 && special <= MAXWELL_SPECIAL_AFFINITY) ||
           (special >= MAXWELL_SPECIAL_GLOBALERRORSTATUS &&
            special <= MAXWELL_SPECIAL_GLOBALTIMERHI) ||
           special == MAXWELL_SPECIAL_ORDERING_TICKET || special == MAXWELL_SPECIAL_INVOCATION_ID ||
           special == MAXWELL_SPECIAL_THREAD_KILL;
}

static ir_ref read_special(lowering *l, uint32_t special) {
    ir_builder *ir = l->ir;
    ir_ref value = l->stage == SLF_STAGE_COMPUTE ? read_compute_register(l, special) : IR_NONE;
    if (value)
        return value;
    if (special == MAXWELL_SPECIAL_THREAD_KILL && l->stage == SLF_STAGE_FRAGMENT)
        return word_if(ir, ir_builtin(ir, SLF_BUILTIN_HELPER_INVOCATION), UINT32_MAX);
    if (special == MAXWELL_SPECIAL_INVOCATION_ID && !l->multicasts &&
        (l->stage == SLF_STAGE_GEOMETRY || l->stage == SLF_STAGE_TESSELLATION_CONTROL))
        return ir_builtin(ir, SLF_BUILTIN_INVOCATION_ID);
    if (special >= MAXWELL_SPECIAL_EQMASK && special <= MAXWELL_SPECIAL_GEMASK)
        return lane_mask(l, special);
    switch (special) {
    case MAXWELL_SPECIAL_LANEID: return slf_maxwell_lane(l);
    case MAXWELL_SPECIAL_PRIM_TYPE: return shifted_left(ir, vertex_count(l), 8);
    // The lowest byte numbers the primitive in its batch. As 0, it makes a vertex's handle its
    // index.
    case MAXWELL_SPECIAL_INVOCATION_INFO: return shifted_left(ir, vertex_count(l), 16);
    case MAXWELL_SPECIAL_Y_DIRECTION:
        return ir_or(ir, shifted_left(ir, READ_STATE(l, y_is_negated), 31), IR_ONE_FLOAT);
    case MAXWELL_SPECIAL_WSCALEFACTOR_XY:
    case MAXWELL_SPECIAL_WSCALEFACTOR_Z: return IR_ONE_FLOAT;
    case MAXWELL_SPECIAL_SWINLO: return READ_STATE(l, shared_window);
    case MAXWELL_SPECIAL_LWINLO: return READ_STATE(l, local_window);
    case MAXWELL_SPECIAL_SWINSZ:
    case MAXWELL_SPECIAL_LWINSZ: return ir_word(ir, 1U << WINDOW_BITS);
    case MAXWELL_SPECIAL_SMEMBANKS: return ir_word(ir, SHARED_BANKS);
    case MAXWELL_SPECIAL_LMEMLOSZ: return ir_word(ir, slf_maxwell_local_bytes(l));
    case MAXWELL_SPECIAL_CLOCK:
    case MAXWELL_SPECIAL_CLOCKLO:
    case MAXWELL_SPECIAL_GLOBALTIMERLO: return tick(l);
    default:
        if (!reads_as_zero(special))
            slf_maxwell_unsupported(l, "this special register, in this stage");
        return IR_ZERO;
    }
}

LOWER(s2r) {
    write_register(l, op.d, read_special(l, op.special));
}

LOWER(cs2r) {
    write_register(l, op.d, read_special(l, op.special));
}
