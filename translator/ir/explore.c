// Finds a guest program's blocks.
#include "translator/ir/flow.h"

// Inlining can multiply a program, so these count what is reached and not what is stored.
enum { MOST_BLOCKS = 1 << 17, MOST_INSTRUCTIONS = 1 << 20, DEEPEST_STACK = 256 };

// Stacks, and all blocks but the first at an address, are found again by a stack and a number.
typedef struct flow_known {
    const flow_stack *stack;
    uint64_t number;
    const flow_stack *pushed; // The stack with that entry on top, or NULL.
    uint32_t block;           // The block at that address, plus one; or 0.
} known;

static known *probe(known *table, uint32_t capacity, const flow_stack *stack, uint64_t number) {
    uint32_t at = (uint32_t)((((uintptr_t)stack << 16) + number) * 0x9e3779b97f4a7c15 >> 40);
    for (;; at++) {
        known *slot = &table[at & (capacity - 1)];
        if ((!slot->block && !slot->pushed) || (slot->stack == stack && slot->number == number))
            return slot;
    }
}

static known *find_or_add(flow_graph *graph, const flow_stack *stack, uint64_t number) {
    if (graph->known_count * 2 >= graph->known_capacity) {
        uint32_t capacity = graph->known_capacity ? graph->known_capacity * 2 : 32;
        known *table = TAKE_ZEROED(graph->context, known, capacity);
        for (uint32_t i = 0; i < graph->known_capacity; i++) {
            const known *old = &graph->known[i];
            if (old->block || old->pushed)
                *probe(table, capacity, old->stack, old->number) = *old;
        }
        graph->known = table;
        graph->known_capacity = capacity;
    }
    known *slot = probe(graph->known, graph->known_capacity, stack, number);
    graph->known_count += !slot->block && !slot->pushed;
    slot->stack = stack;
    slot->number = number;
    return slot;
}

void slf_flow_begin(flow_graph *graph, slf_context *context, uint32_t address_count) {
    *graph = (flow_graph){
        .context = context,
        .address_count = address_count,
        .starts = TAKE_ZEROED(context, uint64_t, address_count / 64 + 1),
        .first_at = TAKE(context, uint32_t, (size_t)address_count + 1),
    };
}

const flow_stack *slf_flow_push(flow_graph *graph, const flow_stack *stack, uint64_t entry) {
    known *slot = find_or_add(graph, stack, entry);
    if (!slot->pushed) {
        flow_stack *pushed = TAKE(graph->context, flow_stack, 1);
        *pushed = (flow_stack){stack, entry, stack ? stack->depth + 1 : 1};
        if (pushed->depth > DEEPEST_STACK)
            slf_refuse(graph->context, SLF_ERROR_LIMIT, "the control stack grows past %d entries",
                       DEEPEST_STACK);
        slot->pushed = pushed;
    }
    return slot->pushed;
}

static uint32_t add_block(flow_graph *graph, flow_block block) {
    if (graph->block_count == MOST_BLOCKS)
        slf_refuse(graph->context, SLF_ERROR_LIMIT, "the control flow has more than %d blocks",
                   MOST_BLOCKS);
    *PUSH(graph->context, graph->blocks, graph->block_count, graph->block_capacity) = block;
    return graph->block_count - 1;
}

uint32_t slf_flow_add(flow_graph *graph, flow_ending ending, const flow_stack *stack) {
    return add_block(graph, (flow_block){ending.end, stack, ending});
}

uint32_t slf_flow_reach(flow_graph *graph, uint32_t address, const flow_stack *stack) {
    if (address > graph->address_count)
        slf_refuse(graph->context, SLF_ERROR_MALFORMED, "a jump leaves the program");
    flow_block fresh = {address, stack, {.next = FLOW_NOWHERE}};
    if (!flow_starts_block(graph, address)) {
        graph->starts[address / 64] |= UINT64_C(1) << address % 64;
        return graph->first_at[address] = add_block(graph, fresh);
    }
    if (graph->blocks[graph->first_at[address]].stack == stack)
        return graph->first_at[address];
    known *slot = find_or_add(graph, stack, address);
    if (!slot->block)
        slot->block = add_block(graph, fresh) + 1;
    return slot->block - 1;
}

uint32_t slf_flow_next_start(const flow_graph *graph, uint32_t from, uint32_t end) {
    for (; from < end; from = (from | 63) + 1) {
        uint64_t later = graph->starts[from / 64] >> from % 64;
        if (later)
            return MIN(from + lowest_bit(later), end);
    }
    return end;
}

static void split_at_starts(flow_graph *graph) {
    for (uint32_t i = 0; i < graph->block_count; i++) {
        flow_block whole = graph->blocks[i];
        uint32_t cut = slf_flow_next_start(graph, whole.start + 1, whole.ending.end);
        if (cut == whole.ending.end)
            continue;
        flow_ending ending = flow_fall_through(graph, cut, whole.stack);
        graph->blocks[i].ending = ending;
        if (graph->blocks[ending.next].ending.next == FLOW_NOWHERE)
            graph->blocks[ending.next].ending = whole.ending;
    }
}

void slf_flow_explore(flow_graph *graph, flow_scanner *scan, void *user) {
    uint64_t scanned = 0;
    for (uint32_t i = 0; i < graph->block_count; i++) {
        flow_block block = graph->blocks[i];
        if (block.ending.next != FLOW_NOWHERE)
            continue;
        flow_ending ending = scan(user, block.start, block.stack);
        graph->blocks[i].ending = ending;
        scanned += ending.end - block.start;
        if (scanned > MOST_INSTRUCTIONS)
            slf_refuse(graph->context, SLF_ERROR_LIMIT,
                       "the control flow reaches more than %d instructions", MOST_INSTRUCTIONS);
    }
    split_at_starts(graph);
}
