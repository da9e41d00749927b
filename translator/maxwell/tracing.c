// Traces values through the IR that is built so far.
//
// Inside a loop, what the rest of the loop does to a register is not known yet. Nearly always it
// leaves a handle alone, and keeps a pointer in its buffer. So we wager on that, check when the
// program is complete, and lower it again without the wagers that were lost.
#include "translator/maxwell/tracing.h"

enum { MOST_STEPS = 256, MOST_PHIS = 32, SEARCHED_LOADS = 64 };

// An origin is a bank index plus ORIGIN_BANK, or one of the others.
enum {
    ORIGIN_OFFSET,  // A number that is no pointer.
    ORIGIN_CIRCLE,  // Whatever the phi that is being traced has.
    ORIGIN_UNKNOWN, // It may be any pointer, or one of several.
    ORIGIN_BANK
};

static bool may_wager(const lowering *l) {
    return l->may_wager &&
           !(l->lost_wagers && bit_is_set(l->lost_wagers[l->address / 64], l->address % 64));
}

static void wager(lowering *l, ir_ref value, ir_ref expected, uint32_t origin) {
    *PUSH(l->context, l->wagers, l->wager_count, l->wager_capacity) =
        (loop_wager){l->address, value, expected, origin};
}

static bool is_open_phi(const ir_node *node) {
    return node->op == IR_LOOP_PHI && !node->operands[1];
}

static ir_ref past_copies(const ir_builder *ir, ir_ref value) {
    while (ir_node_of(ir, value)->op == IR_COPY)
        value = ir_node_of(ir, value)->operands[0];
    return value;
}

ir_ref slf_maxwell_before_loops(lowering *l, ir_ref value) {
    ir_ref now = past_copies(l->ir, value), before = now;
    while (is_open_phi(ir_node_of(l->ir, before)) && may_wager(l))
        before = past_copies(l->ir, ir_node_of(l->ir, before)->operands[0]);
    if (before != now)
        wager(l, now, before, ORIGIN_OFFSET);
    return before;
}

slf_bank_word slf_maxwell_as_bank_word(const lowering *l, ir_ref value) {
    const ir_node *node = ir_node_of(l->ir, value);
    if (node->op != IR_UNIFORM)
        return (slf_bank_word){0};
    const slf_resource *bank = &l->ir->module.resources[node->detail];
    uint32_t offset = node->operands[0] * VECTOR_SIZE + (value & IR_REF_LANE) * 4;
    return (slf_bank_word){bank->role == SLF_ROLE_CONSTANTS, (uint8_t)bank->slot, (uint16_t)offset};
}

const indexed_load *slf_maxwell_as_indexed_load(const lowering *l, ir_ref value) {
    for (uint32_t age = 1; age <= MIN(l->indexed_load_count, SEARCHED_LOADS); age++)
        if (l->indexed_loads[l->indexed_load_count - age].value == value)
            return &l->indexed_loads[l->indexed_load_count - age];
    return NULL;
}

static uint32_t origin_at(slf_bank_word word) {
    return ORIGIN_BANK + slf_maxwell_bank_index(word.bank, word.offset);
}

typedef struct pointer_trace {
    const lowering *l;
    uint32_t wanted; // For the lower word: other bank words are offsets. For the upper one, 0.
    uint32_t steps;
    uint32_t phis[MOST_PHIS], phi_count; // Those on the way here.
    bool met_open_loop;
} pointer_trace;

static uint32_t origin_of_sum(uint32_t a, uint32_t b) {
    return a == ORIGIN_OFFSET ? b : b == ORIGIN_OFFSET ? a : ORIGIN_UNKNOWN;
}

static uint32_t origin_of_choice(uint32_t a, uint32_t b) {
    return a == ORIGIN_CIRCLE || a == b ? b : b == ORIGIN_CIRCLE ? a : ORIGIN_UNKNOWN;
}

static uint32_t trace(pointer_trace *t, ir_ref value);

static uint32_t trace_loop_phi(pointer_trace *t, ir_ref phi) {
    const ir_node *node = ir_node_of(t->l->ir, phi);
    for (uint32_t i = 0; i < t->phi_count; i++)
        if (t->phis[i] == phi)
            return ORIGIN_CIRCLE;
    uint32_t first = trace(t, node->operands[0]);
    t->met_open_loop |= is_open_phi(node);
    if (is_open_phi(node) || first == ORIGIN_OFFSET)
        return first;
    if (t->phi_count == MOST_PHIS)
        return ORIGIN_UNKNOWN;
    t->phis[t->phi_count++] = phi;
    uint32_t later = trace(t, node->operands[1]);
    t->phi_count--;
    return origin_of_choice(first, later);
}

static uint32_t trace(pointer_trace *t, ir_ref value) {
    const ir_node *node = ir_node_of(t->l->ir, value);
    if (++t->steps > MOST_STEPS)
        return ORIGIN_UNKNOWN;
    switch ((ir_op)node->op) {
    case IR_COPY:
    case IR_ISUB: return trace(t, node->operands[0]);
    case IR_LOOP_PHI: return trace_loop_phi(t, value);
    case IR_IADD: {
        uint32_t a = trace(t, node->operands[0]);
        return origin_of_sum(a, trace(t, node->operands[1]));
    }
    case IR_PHI:
    case IR_SELECT: {
        const ir_ref *arms = node->operands + (node->op == IR_SELECT);
        uint32_t a = trace(t, arms[0]);
        return origin_of_choice(a, trace(t, arms[1]));
    }
    case IR_UNIFORM:
    case IR_INDEXED_UNIFORM: {
        slf_bank_word word = slf_maxwell_as_bank_word(t->l, value);
        if (t->wanted)
            return word.present && origin_at(word) == t->wanted ? t->wanted : ORIGIN_OFFSET;
        return word.present ? origin_at(word) : ORIGIN_UNKNOWN;
    }
    case IR_ATOMIC:
    case IR_INPUT:
    case IR_LOAD:
    case IR_SHUFFLE: return t->wanted ? ORIGIN_OFFSET : ORIGIN_UNKNOWN;
    default: return ORIGIN_OFFSET;
    }
}

// The upper word tells which pointer it is, as little else is added to that.
static uint32_t origin_of(const lowering *l, wide address, bool *met_open_loop) {
    pointer_trace t;
    t.l = l;
    t.wanted = t.steps = t.phi_count = 0;
    t.met_open_loop = false;
    uint32_t upper = trace(&t, address.high);
    if (upper < ORIGIN_BANK || (upper - ORIGIN_BANK) % 8 != 4)
        return ORIGIN_UNKNOWN;
    t.wanted = upper - 4;
    t.steps = 0;
    uint32_t lower = trace(&t, address.low);
    *met_open_loop = t.met_open_loop;
    // An offset that is too tangled to follow does not make it another pointer.
    return lower == ORIGIN_OFFSET ? ORIGIN_UNKNOWN : t.wanted;
}

slf_bank_word slf_maxwell_trace_pointer(lowering *l, wide address) {
    bool met_open_loop = false;
    uint32_t origin = origin_of(l, address, &met_open_loop);
    if (origin == ORIGIN_UNKNOWN || (met_open_loop && !may_wager(l)))
        return (slf_bank_word){0};
    if (met_open_loop)
        wager(l, address.low, address.high, origin);
    uint32_t index = origin - ORIGIN_BANK;
    return (slf_bank_word){true, (uint8_t)(index >> 16), (uint16_t)index};
}

// The upper word of an address is the pointer's, plus an offset's and a carry.
static const indexed_load *indexed_addend(const lowering *l, ir_ref value, uint32_t sums) {
    const ir_node *sum = ir_match(l->ir, value, IR_IADD);
    if (!sum || !sums)
        return slf_maxwell_as_indexed_load(l, value);
    const indexed_load *first = indexed_addend(l, sum->operands[0], sums - 1);
    return first ? first : indexed_addend(l, sum->operands[1], sums - 1);
}

slf_bank_word slf_maxwell_trace_pointer_array(const lowering *l, wide address) {
    const indexed_load *upper = indexed_addend(l, address.high, 2);
    return upper ? (slf_bank_word){true, (uint8_t)upper->bank, (uint16_t)(upper->offset - 4)}
                 : (slf_bank_word){0};
}

static bool is_won(const lowering *l, loop_wager made) {
    bool met_open_loop;
    if (made.origin == ORIGIN_OFFSET)
        return past_copies(l->ir, made.value) == made.expected;
    return origin_of(l, (wide){made.value, made.expected}, &met_open_loop) == made.origin;
}

bool slf_maxwell_settle_wagers(lowering *l, uint32_t address_count) {
    bool all_won = true;
    for (uint32_t i = 0; i < l->wager_count; i++) {
        if (is_won(l, l->wagers[i]))
            continue;
        if (!l->lost_wagers)
            l->lost_wagers = TAKE_ZEROED(l->context, uint64_t, address_count / 64 + 1);
        l->lost_wagers[l->wagers[i].address / 64] |= UINT64_C(1) << l->wagers[i].address % 64;
        all_won = false;
    }
    return all_won;
}
