// A guest's control flow: found as a graph of blocks, and lowered to nested ifs and loops.
//
// Guests keep calls, loops and reconvergence points on hardware stacks. Those are run here, ahead
// of time: a block is an address together with what is on the stack there, so a subroutine is
// inlined for each caller, and every jump has a known target.
#ifndef TRANSLATOR_IR_FLOW_H
#define TRANSLATOR_IR_FLOW_H

#include "translator/ir/builder.h"

// In place of a block's number: the program ends, or there is no such edge.
#define FLOW_END (UINT32_MAX - 1)
#define FLOW_NOWHERE UINT32_MAX

// Equal stacks are the same pointer. NULL is the empty one.
typedef struct flow_stack {
    const struct flow_stack *below;
    uint64_t entry; // The front end's own.
    uint32_t depth;
} flow_stack;

// How a block ends.
typedef struct flow_ending {
    uint32_t end;   // The address after its last instruction.
    uint32_t next;  // Where it goes on: a block, or FLOW_END.
    uint32_t taken; // Where it goes when its condition holds; FLOW_NOWHERE if it has none.
    uint32_t note;  // The front end's own, such as what to test. 0 when it only falls through.
    bool bounded;   // The guest's own counter limits how often it jumps backwards.
} flow_ending;

// Addresses count instructions.
typedef struct flow_block {
    uint32_t start;
    const flow_stack *stack;
    flow_ending ending;
} flow_block;

typedef struct flow_graph {
    slf_context *context;
    flow_block *blocks; // The first is the entry. They move when one is added.
    uint32_t block_count, block_capacity;
    uint32_t address_count;
    uint64_t *starts;   // A bit for each address where some block starts.
    uint32_t *first_at; // For each of those, the first block that was found there.
    struct flow_known *known;
    uint32_t known_count, known_capacity;
} flow_graph;

// Addresses run up to and including `address_count`. The first block reached is the entry.
void slf_flow_begin(flow_graph *graph, slf_context *context, uint32_t address_count);

const flow_stack *slf_flow_push(flow_graph *graph, const flow_stack *stack, uint64_t entry);

// The block that starts there with that stack; a new one is explored in its turn.
uint32_t slf_flow_reach(flow_graph *graph, uint32_t address, const flow_stack *stack);

// A block with no instructions, for one test of a many-way jump or for work on an edge.
// Its start is `ending.end`.
uint32_t slf_flow_add(flow_graph *graph, flow_ending ending, const flow_stack *stack);

static inline bool flow_starts_block(const flow_graph *graph, uint32_t address) {
    return bit_is_set(graph->starts[address / 64], address % 64);
}

// The first address from `from` on that starts a block, or else `end`.
uint32_t slf_flow_next_start(const flow_graph *graph, uint32_t from, uint32_t end);

static inline flow_ending flow_fall_through(flow_graph *graph, uint32_t address,
                                            const flow_stack *stack) {
    return (flow_ending){
        .end = address, .next = slf_flow_reach(graph, address, stack), .taken = FLOW_NOWHERE};
}

// Reads from `start` to the first instruction that jumps or changes the stack. It should fall
// through when it comes to an address that flow_starts_block; starts that are found later split
// the block afterwards, and the last part keeps the ending.
typedef flow_ending flow_scanner(void *user, uint32_t start, const flow_stack *stack);

void slf_flow_explore(flow_graph *graph, flow_scanner *scan, void *user);

// Builds the block's instructions, and returns its condition if it has a `taken` edge. Values
// pass between blocks only in variables. Each block is lowered once.
typedef ir_ref flow_lowerer(void *user, const flow_block *block);

// Lowers the whole graph. What is built afterwards runs when the program has ended.
void slf_flow_lower(const flow_graph *graph, ir_builder *ir, flow_lowerer *lower, void *user);

#endif
