// Atomic changes to global and shared memory. Those that hosts lack retry a compare-and-swap.
#include "translator/maxwell/memory.h"
#include "translator/maxwell/rounding.h"
#include "translator/maxwell/warp.h"

static ir_ref changed_halves(ir_builder *ir, maxwell_atomic action, ir_ref old, ir_ref value) {
    ir_ref a = slf_maxwell_flush_below(ir, ir_unpack_halves(ir, old), LEAST_NORMAL_HALF);
    ir_ref b = slf_maxwell_flush_below(ir, ir_unpack_halves(ir, value), LEAST_NORMAL_HALF);
    ir_ref result = action == MAXWELL_ATOMIC_MIN   ? ir_fmin(ir, a, b)
                    : action == MAXWELL_ATOMIC_MAX ? ir_fmax(ir, a, b)
                                                   : ir_fadd(ir, a, b);
    result = slf_maxwell_flush_below(ir, result, LEAST_NORMAL_HALF);
    return slf_ir_pack_halves(ir, ir_lane(ir, result, 0), ir_lane(ir, result, 1));
}

static ir_ref changed_word(ir_builder *ir, atomic_change change, ir_ref old) {
    ir_ref value = change.value.low;
    ir->float_detail = change.type == MAXWELL_ATOMIC_TYPE_F32 ? IR_FLUSH_DENORMALS : 0;
    if (change.type == MAXWELL_ATOMIC_TYPE_F32)
        return ir_fadd(ir, old, value);
    if (change.type == MAXWELL_ATOMIC_TYPE_F16X2)
        return changed_halves(ir, change.action, old, value);
    // INC and DEC count round from 0 to `value`. Zero less one is above any limit.
    if (change.action == MAXWELL_ATOMIC_DEC)
        return ir_umin(ir, plus(ir, old, UINT32_MAX), value);
    ir_ref next = plus(ir, old, 1);
    return ir_select(ir, ir_ult(ir, old, value), next, IR_ZERO);
}

// A helper's atomics, and those outside a buffer, may give anything and so never succeed.
static ir_ref retry_until_swapped(ir_builder *ir, ir_ref memory, ir_ref where,
                                  atomic_change change) {
    ir_variable guess = add_temporary(ir, IR_ZERO);
    slf_ir_loop(ir);
    slf_ir_guard_loop(ir);
    ir_ref expected = ir_read(ir, guess), wanted = changed_word(ir, change, expected);
    ir_ref old = slf_ir_atomic(ir, IR_ATOMIC_COMPARE_EXCHANGE, memory, where, wanted, expected);
    ir_write(ir, guess, old);
    ir_ref again = ir_ine(ir, old, expected);
    if (ir->module.stage == SLF_STAGE_FRAGMENT)
        again = ir_both(ir, again, ir_negate(ir, ir_builtin(ir, SLF_BUILTIN_HELPER_INVOCATION)));
    slf_ir_end_loop(ir, again);
    return take_temporary(ir, guess);
}

static ir_atomic host_atomic(atomic_change change) {
    bool is_signed =
        change.type == MAXWELL_ATOMIC_TYPE_S32 || change.type == MAXWELL_ATOMIC_TYPE_S64;
    switch (change.action) {
    case MAXWELL_ATOMIC_MIN: return is_signed ? IR_ATOMIC_SMIN : IR_ATOMIC_UMIN;
    case MAXWELL_ATOMIC_MAX: return is_signed ? IR_ATOMIC_SMAX : IR_ATOMIC_UMAX;
    case MAXWELL_ATOMIC_AND: return IR_ATOMIC_AND;
    case MAXWELL_ATOMIC_OR: return IR_ATOMIC_OR;
    case MAXWELL_ATOMIC_XOR: return IR_ATOMIC_XOR;
    case MAXWELL_ATOMIC_EXCH:
        return change.compares ? IR_ATOMIC_COMPARE_EXCHANGE : IR_ATOMIC_EXCHANGE;
    default: return IR_ATOMIC_ADD;
    }
}

static bool counts_round(atomic_change change) {
    return change.action == MAXWELL_ATOMIC_INC || change.action == MAXWELL_ATOMIC_DEC;
}

static bool is_float(atomic_change change) {
    return change.type == MAXWELL_ATOMIC_TYPE_F32 || change.type == MAXWELL_ATOMIC_TYPE_F16X2;
}

// On the hardware the others leave memory as it is.
static bool exists(atomic_change change) {
    if (change.type == MAXWELL_ATOMIC_TYPE_S64)
        return change.action == MAXWELL_ATOMIC_MIN || change.action == MAXWELL_ATOMIC_MAX ||
               change.action == MAXWELL_ATOMIC_EXCH;
    if (!is_float(change))
        return !counts_round(change) || change.type == MAXWELL_ATOMIC_TYPE_U32;
    return change.action <=
           (change.type == MAXWELL_ATOMIC_TYPE_F32 ? MAXWELL_ATOMIC_ADD : MAXWELL_ATOMIC_MAX);
}

ir_ref slf_maxwell_change_atomically(lowering *l, ir_ref memory, ir_ref where,
                                     atomic_change change) {
    ir_builder *ir = l->ir;
    if (!exists(change))
        slf_refuse(l->context, SLF_ERROR_MALFORMED,
                   "the atomic operation does not exist for its type");
    if (change.action == MAXWELL_ATOMIC_SAFEADD)
        slf_maxwell_unsupported(l, ".SAFEADD, whose meaning is not public");
    if (is_float(change) || counts_round(change))
        return retry_until_swapped(ir, memory, where, change);
    ir_ref value = change.value.low, expected = change.expected.low;
    if (is_64_bits(change.type)) {
        slf_require(l->context, SLF_FEATURE_INT64_ATOMICS);
        value = ir_pair(ir, value, change.value.high);
        expected = expected ? ir_pair(ir, expected, change.expected.high) : IR_NONE;
    }
    return slf_ir_atomic(ir, host_atomic(change), memory, where, value, expected);
}

static bool swaps_shared_pair(maxwell_instruction instruction) {
    if (instruction.op == MAXWELL_OP_ATOMS)
        return maxwell_read_atoms(instruction).type >= MAXWELL_SHARED_ATOMIC_TYPE_U64;
    return instruction.op == MAXWELL_OP_ATOMS_CAS && maxwell_read_atoms_cas(instruction).is_64;
}

void slf_maxwell_prepare_atomics(lowering *l) {
    if (!slf_maxwell_contains(l->code, swaps_shared_pair))
        return;
    l->shared_lock = slf_ir_array(l->ir, IR_ARRAY_SHARED, 1);
    slf_ir_store(l->ir, l->shared_lock, IR_ZERO, IR_ZERO);
    slf_maxwell_meet(l);
}

static ir_ref exchange(ir_builder *ir, ir_ref memory, ir_ref where, ir_ref value) {
    return slf_ir_atomic(ir, IR_ATOMIC_EXCHANGE, memory, where, value, IR_NONE);
}

// Atomics keep their order with the lock's, where plain accesses would need fences.
static void swap_pair(lowering *l, const memory_access *access, memory_place place) {
    ir_builder *ir = l->ir;
    atomic_change change = access->change;
    ir_ref low = slf_maxwell_word_at(ir, place, 8, 0), high = slf_maxwell_word_at(ir, place, 8, 1);
    wide old = {slf_ir_atomic(ir, IR_ATOMIC_OR, place.memory, low, IR_ZERO, IR_NONE), IR_NONE};
    old.high = slf_ir_atomic(ir, IR_ATOMIC_OR, place.memory, high, IR_ZERO, IR_NONE);
    if (change.compares)
        change.value =
            slf_maxwell_wide_select(ir, wide_equals(ir, old, change.expected), change.value, old);
    exchange(ir, place.memory, low, change.value.low);
    exchange(ir, place.memory, high, change.value.high);
    write_pair(l, access->data, old);
}

// Hosts have no 64-bit atomics on shared words, so one lock covers them all. It is given back in
// the turn that takes it, as lanes that run in step would otherwise wait for each other; and the
// loop ends on what giving it back returns, so that no compiler can move that out of the loop.
static void swap_pair_under_lock(lowering *l, const memory_access *access, memory_place place) {
    ir_builder *ir = l->ir;
    if (access->change.action != MAXWELL_ATOMIC_EXCH)
        slf_refuse(l->context, SLF_ERROR_MALFORMED,
                   "in shared memory, 64 bits can only be exchanged");
    slf_ir_loop(ir);
    slf_ir_guard_loop(ir);
    ir_variable released = add_temporary(ir, IR_ZERO);
    slf_ir_if(ir, equals(ir, exchange(ir, l->shared_lock, IR_ZERO, ir_word(ir, 1)), 0));
    swap_pair(l, access, place);
    ir_write(ir, released, exchange(ir, l->shared_lock, IR_ZERO, IR_ZERO));
    slf_ir_end_if(ir);
    slf_ir_end_loop(ir, equals(ir, take_temporary(ir, released), 0));
}

static void change_at(lowering *l, const memory_access *access, memory_place place) {
    if (place.memory == l->shared_memory && is_64_bits(access->change.type)) {
        swap_pair_under_lock(l, access, place);
        return;
    }
    ir_ref where = slf_maxwell_word_at(l->ir, place, bytes_in(access->size), 0);
    ir_ref old = slf_maxwell_change_atomically(l, place.memory, where, access->change);
    for (uint32_t i = 0; i < access->result_words; i++)
        write_register(l, access->data + i, ir_lane(l->ir, old, i));
}

static memory_access changing(lowering *l, uint32_t d, maxwell_atomic action,
                              maxwell_atomic_type type, uint32_t operand) {
    maxwell_size size = is_64_bits(type) ? MAXWELL_SIZE_64 : MAXWELL_SIZE_32;
    return (memory_access){change_at, d, words_in(size), size,
                           .change = {action, type, .value = read_pair(l, operand)}};
}

static memory_access swapping(lowering *l, uint32_t d, bool is_64, maxwell_swap_operands operands,
                              uint32_t b) {
    uint32_t stored = operands == MAXWELL_SWAP_OPERANDS_PAIR         ? b + 1 + is_64
                      : operands == MAXWELL_SWAP_OPERANDS_STORE_ZERO ? MAXWELL_REGISTER_ZERO
                                                                     : b;
    memory_access access =
        changing(l, d, MAXWELL_ATOMIC_EXCH,
                 is_64 ? MAXWELL_ATOMIC_TYPE_U64 : MAXWELL_ATOMIC_TYPE_U32, stored);
    access.change.compares = true;
    access.change.expected =
        read_pair(l, operands == MAXWELL_SWAP_OPERANDS_COMPARE_ZERO ? MAXWELL_REGISTER_ZERO : b);
    return access;
}

LOWER(atom) {
    memory_access access = changing(l, op.d, op.atomic, op.type, op.b.index);
    slf_maxwell_access_global(l, op.address, &access);
    write_predicate(l, op.sparse, IR_FALSE);
}

LOWER(red) {
    memory_access access = changing(l, MAXWELL_REGISTER_ZERO, op.atomic, op.type, op.data);
    slf_maxwell_access_global(l, op.address, &access);
}

LOWER(atom_cas) {
    memory_access access = swapping(l, op.d, op.is_64, op.operands, op.b.index);
    slf_maxwell_access_global(l, op.address, &access);
    write_predicate(l, op.sparse, IR_FALSE);
}

LOWER(atoms) {
    maxwell_atomic_type type = op.type == MAXWELL_SHARED_ATOMIC_TYPE_S64
                                   ? MAXWELL_ATOMIC_TYPE_S64
                                   : (maxwell_atomic_type)op.type;
    memory_access access = changing(l, op.d, op.atomic, type, op.b.index);
    slf_maxwell_access_shared(l, op.address, &access);
}

LOWER(atoms_cas) {
    memory_access access = swapping(l, op.d, op.is_64, op.operands, op.b.index);
    wide before = read_pair(l, op.d), expected = access.change.expected;
    slf_maxwell_access_shared(l, op.address, &access);
    if (op.mode == MAXWELL_SWAP_MODE_CAS)
        return;
    wide old = read_pair(l, op.d);
    ir_ref stored =
        op.is_64 ? wide_equals(l->ir, old, expected) : ir_ieq(l->ir, old.low, expected.low);
    write_pair(l, op.d, (wide){word_if(l->ir, stored, 1), before.high});
}
