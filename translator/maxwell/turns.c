// Runs a work group in turns, where the host's barriers cannot stand in for the guest's: when only
// some warps wait at one, or when a narrow host must vote or shuffle inside a loop.
//
// The program is cut at stops: before each vote and shuffle, after each barrier, and where a token
// rejoins a warp. One loop then holds all of it. In each round the whole group meets, each warp
// picks one stop, and the lanes that wait there run on to their next. A warp picks the stop with
// the most tokens on its stack, so its lanes rejoin where the hardware's would.
#include "translator/maxwell/warp.h"

enum { MOST_STOPS = 1024, BARRIER_COUNT = 16, STALLED = MOST_STOPS + 1 };

// A stop is named by its rank, from 1 on. The highest goes first, and 0 is the program's end.
enum {
    BEGINS_ROUND = ENDS_IN_TURNS,
    WAITS_AT,                      // Plus a rank.
    TESTS_FOR = WAITS_AT + STALLED // Plus a rank.
};

// --- The graph

typedef struct stop_set {
    uint32_t blocks[MOST_STOPS], count; // In order of rank.
} stop_set;

static bool goes_before(const flow_block *a, const flow_block *b) {
    uint32_t a_depth = a->stack ? a->stack->depth : 0, b_depth = b->stack ? b->stack->depth : 0;
    return a_depth != b_depth ? a_depth > b_depth : a->start < b->start;
}

// 0 if the block is no stop.
static uint32_t rank_of(const stop_set *stops, uint32_t block) {
    uint32_t rank = stops->count;
    while (rank && stops->blocks[rank - 1] != block)
        rank--;
    return rank;
}

static void add_stop(const flow_graph *graph, stop_set *stops, uint32_t block) {
    if (block == FLOW_END || rank_of(stops, block))
        return;
    if (stops->count == MOST_STOPS)
        slf_refuse(graph->context, SLF_ERROR_LIMIT,
                   "the program's warps meet at more than %d places", MOST_STOPS);
    uint32_t at = stops->count++;
    for (; at && goes_before(&graph->blocks[stops->blocks[at - 1]], &graph->blocks[block]); at--)
        stops->blocks[at] = stops->blocks[at - 1];
    stops->blocks[at] = block;
}

static bool rejoins(uint32_t op) {
    return op == MAXWELL_OP_SYNC || op == MAXWELL_OP_BRK || op == MAXWELL_OP_CONT ||
           op == MAXWELL_OP_RET || op == MAXWELL_OP_LONGJMP || op == MAXWELL_OP_EXIT;
}

static void find_stops(maxwell_code *code, stop_set *stops) {
    flow_graph *graph = &code->graph;
    add_stop(graph, stops, 0);
    for (uint32_t i = 0, count = graph->block_count; i < count; i++) {
        const flow_block block = graph->blocks[i];
        for (uint32_t address = block.start, next; address < block.ending.end; address = next) {
            uint32_t op = code->instructions[address].op;
            next = instruction_from(address + 1);
            if (op == MAXWELL_OP_VOTE || op == MAXWELL_OP_SHFL)
                add_stop(graph, stops, slf_flow_reach(graph, address, block.stack));
            else if (op == MAXWELL_OP_BAR)
                add_stop(graph, stops, slf_flow_reach(graph, next, block.stack));
            else if (rejoins(op))
                add_stop(graph, stops,
                         block.ending.taken != FLOW_NOWHERE ? block.ending.taken
                                                            : block.ending.next);
        }
    }
    slf_maxwell_explore_further(code);
}

static uint32_t add_step(flow_graph *graph, uint32_t note, uint32_t next, uint32_t taken) {
    return slf_flow_add(graph, (flow_ending){0, next, taken, note, false}, NULL);
}

// An edge that led to a stop, or to the end, now notes that and waits for the next round.
static uint32_t diverted(flow_graph *graph, const stop_set *stops, uint32_t round,
                         uint32_t target) {
    uint32_t rank = rank_of(stops, target);
    return rank || target == FLOW_END ? add_step(graph, WAITS_AT + rank, round, FLOW_NOWHERE)
                                      : target;
}

void slf_maxwell_take_turns(maxwell_code *code) {
    flow_graph *graph = &code->graph;
    stop_set *stops = TAKE_ZEROED(code->context, stop_set, 1);
    find_stops(code, stops);

    uint32_t own_blocks = graph->block_count;
    uint32_t round = add_step(graph, BEGINS_ROUND, FLOW_END, FLOW_NOWHERE);
    for (uint32_t i = 0; i < own_blocks; i++) {
        flow_ending ending = graph->blocks[i].ending;
        ending.next = diverted(graph, stops, round, ending.next);
        ending.taken = diverted(graph, stops, round, ending.taken);
        graph->blocks[i].ending = ending;
    }
    // The graph is entered at its first block, so the program's own moves away.
    uint32_t first_rank = rank_of(stops, 0),
             moved = add_step(graph, ENDS_PLAINLY, FLOW_END, FLOW_NOWHERE);
    graph->blocks[moved] = graph->blocks[0];
    graph->blocks[0] =
        (flow_block){.ending = {0, round, FLOW_NOWHERE, WAITS_AT + first_rank, false}};
    stops->blocks[first_rank - 1] = moved;

    uint32_t tests = round;
    for (uint32_t rank = 1; rank <= stops->count; rank++)
        tests = add_step(graph, TESTS_FOR + rank, tests, stops->blocks[rank - 1]);
    graph->blocks[round].ending.taken = tests;
    code->takes_turns = true;
}

// --- The rounds

typedef struct turn_state {
    ir_variable stop;    // Where the invocation waits.
    ir_variable running; // The same in a round that is its turn, and otherwise 0.
    ir_variable barrier; // The one that it waits at, or BARRIER_COUNT.
    ir_variable threads; // That it waits for.
    // For each barrier, a bit for each warp that has come, and the sum of their votes. One more
    // word stands for no barrier.
    ir_ref arrivals, tallies;
} turn_state;

void slf_maxwell_begin_turns(lowering *l) {
    ir_builder *ir = l->ir;
    turn_state *turns = l->turns = TAKE(l->context, turn_state, 1);
    turns->stop = add_temporary(ir, IR_ZERO);
    turns->running = add_temporary(ir, IR_ZERO);
    turns->barrier = add_temporary(ir, ir_word(ir, BARRIER_COUNT));
    turns->threads = add_temporary(ir, IR_ZERO);
    turns->arrivals = slf_ir_array(ir, IR_ARRAY_SHARED, BARRIER_COUNT + 1);
    turns->tallies = slf_ir_array(ir, IR_ARRAY_SHARED, BARRIER_COUNT + 1);
    for (uint32_t barrier = 0; barrier <= BARRIER_COUNT; barrier++) {
        slf_ir_store(ir, turns->arrivals, ir_word(ir, barrier), IR_ZERO);
        slf_ir_store(ir, turns->tallies, ir_word(ir, barrier), IR_ZERO);
    }
}

static ir_ref warp_bit(ir_builder *ir) {
    ir_ref one = ir_word(ir, 1);
    return ir_shl(ir, one, warp_number(ir));
}

void slf_maxwell_arrive(lowering *l, ir_ref barrier, ir_ref threads, ir_ref vote) {
    ir_builder *ir = l->ir;
    barrier = masked(ir, barrier, BARRIER_COUNT - 1);
    slf_ir_atomic(ir, IR_ATOMIC_OR, l->turns->arrivals, barrier, warp_bit(ir), IR_NONE);
    if (vote)
        slf_ir_atomic(ir, IR_ATOMIC_ADD, l->turns->tallies, barrier, vote, IR_NONE);
    if (!threads)
        return;
    ir_write(ir, l->turns->barrier, barrier);
    ir_write(ir, l->turns->threads, threads);
}

// A warp counts as 32 threads, however many of its lanes are left. None waits for one that has
// ended.
static ir_ref is_complete(ir_builder *ir, ir_ref arrived, ir_ref alive, ir_ref threads) {
    ir_ref has_all = equals(ir, ir_and(ir, alive, ir_not(ir, arrived)), 0);
    ir_ref count = shifted_left(ir, ir_bit_count(ir, arrived), LANE_BITS);
    return ir_either(ir, has_all, ir_ult(ir, plus(ir, threads, UINT32_MAX), count));
}

// The header of the loop, so no IF is open and values last across its barriers. Says whether any
// invocation can run: warps that wait for each other for ever end the program.
static ir_ref begin_round(lowering *l) {
    ir_builder *ir = l->ir;
    const turn_state *turns = l->turns;
    ir_ref stop = ir_read(ir, turns->stop), barrier = ir_read(ir, turns->barrier);
    ir_ref has_ended = equals(ir, stop, 0), waits = is_below(ir, barrier, BARRIER_COUNT);
    ir_ref alive =
        slf_maxwell_gather(l, IR_ATOMIC_OR, IR_ZERO, replaced_if(ir, has_ended, 0, warp_bit(ir)));
    ir_ref arrived = slf_ir_load(ir, turns->arrivals, barrier),
           tally = slf_ir_load(ir, turns->tallies, barrier);
    ir_ref is_freed =
        ir_both(ir, waits, is_complete(ir, arrived, alive, ir_read(ir, turns->threads)));

    ir_ref bid = replaced_if(ir, ir_differ(ir, waits, is_freed), STALLED, stop);
    ir_ref picked = slf_maxwell_gather(l, IR_ATOMIC_UMAX, warp_number(ir), bid);
    slf_ir_if(ir, is_freed);
    slf_ir_store(ir, turns->arrivals, barrier, IR_ZERO);
    slf_ir_store(ir, turns->tallies, barrier, IR_ZERO);
    ir_write(ir, VARIABLE_BARRIER_TALLY, tally);
    ir_write(ir, turns->barrier, ir_word(ir, BARRIER_COUNT));
    slf_ir_end_if(ir);

    ir_ref running = ir_select(ir, ir_ieq(ir, stop, picked), stop, IR_ZERO);
    ir_write(ir, turns->running, running);
    return ir_ine(ir, slf_maxwell_gather(l, IR_ATOMIC_OR, IR_ZERO, running), IR_ZERO);
}

ir_ref slf_maxwell_lower_turn(lowering *l, uint32_t note) {
    ir_builder *ir = l->ir;
    if (note == BEGINS_ROUND)
        return begin_round(l);
    if (note >= TESTS_FOR)
        return equals(ir, ir_read(ir, l->turns->running), note - TESTS_FOR);
    ir_write(ir, l->turns->stop, ir_word(ir, note - WAITS_AT));
    return IR_NONE;
}
