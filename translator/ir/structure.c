// Turns a flow graph into nested ifs and loops.
//
// A jump only raises its target's flag, and control falls forwards until it comes to the target,
// which stands inside `if (flag)`. That is right for any graph. Three things make it good:
// - A piece stands right after its dominator, and inside its arm if only one edge leads there.
// - A piece needs no test when it is the only place that control can be falling towards.
// - Flags are variables like any other, so those that are not tested cost nothing.
// A loop with several entries has no such order: its blocks stand in a row, each behind its flag.
// So does whatever nests too deeply, which keeps time and recursion bounded.
#include "translator/ir/regions.h"

enum { DEEPEST_NESTING = 32 };

typedef struct structurer {
    ir_builder *ir;
    const flow_graph *graph;
    flow_analysis analysis;
    flow_lowerer *lower;
    void *user;
    ir_variable first_flag; // Two for each block: "go there", and "go round its loop again".
    bool *in_new_loop;
    bool *heads_open_loop;
    uint32_t falling; // Edges taken so far whose target is still to come.
    uint32_t depth;
} structurer;

static void build_sequence(structurer *s, flow_piece *first);

static ir_variable arrival_flag(const structurer *s, uint32_t block) {
    return s->first_flag + 2 * block;
}

static ir_variable again_flag(const structurer *s, uint32_t header) {
    return s->first_flag + 2 * header + 1;
}

static void set_flag_of_edge(structurer *s, uint32_t target, ir_ref value) {
    if (target < FLOW_END)
        ir_write(s->ir,
                 s->heads_open_loop[target] ? again_flag(s, target) : arrival_flag(s, target),
                 value);
}

static uint32_t entry_count(const flow_piece *piece) {
    return piece->has_many_entries ? piece->block_count : 1;
}

static void set_entry_flags(structurer *s, const flow_piece *piece, ir_ref value) {
    for (uint32_t i = 0; i < entry_count(piece); i++)
        ir_write(s->ir, arrival_flag(s, piece->blocks[i]), value);
}

static ir_ref arrives_at(structurer *s, const flow_piece *piece) {
    ir_ref arrives = ir_read(s->ir, arrival_flag(s, piece->blocks[0]));
    for (uint32_t i = 1; i < entry_count(piece); i++)
        arrives = ir_either(s->ir, arrives, ir_read(s->ir, arrival_flag(s, piece->blocks[i])));
    return arrives;
}

// Takes out of the piece's children the one that only this edge leads to, if there is one.
static flow_piece *take_sole_target(flow_piece *piece, uint32_t target) {
    for (flow_piece **link = &piece->first_child; *link; link = &(*link)->next) {
        flow_piece *child = *link;
        if (child->blocks[0] == target && child->incoming == 1) {
            *link = child->next;
            child->next = NULL;
            child->incoming = 0;
            return child;
        }
    }
    return NULL;
}

static void build_arm(structurer *s, flow_piece *nested, uint32_t target) {
    if (nested) {
        build_sequence(s, nested);
    } else {
        set_flag_of_edge(s, target, IR_TRUE);
        s->falling++;
    }
}

// `if_taken` and `if_not` are pieces to build inside the arms, or NULL.
static void build_block(structurer *s, uint32_t number, flow_piece *if_taken, flow_piece *if_not) {
    const flow_block *block = &s->graph->blocks[number];
    ir_ref condition = s->lower(s->user, block);
    if (block->ending.taken == FLOW_NOWHERE) {
        build_arm(s, NULL, block->ending.next);
        return;
    }
    // Code goes into the first arm where it can, so that no empty one is left.
    bool swap = if_not && !if_taken;
    slf_ir_if(s->ir, swap ? ir_negate(s->ir, condition) : condition);
    build_arm(s, swap ? if_not : if_taken, swap ? block->ending.next : block->ending.taken);
    slf_ir_else(s->ir);
    build_arm(s, swap ? NULL : if_not, swap ? block->ending.taken : block->ending.next);
    slf_ir_end_if(s->ir);
}

// Opens the loop, and returns whether the guest's counters bound all of its backward edges.
static bool begin_loop(structurer *s, const flow_piece *loop) {
    bool bounded = true;
    slf_ir_loop(s->ir);
    for (uint32_t i = 0; i < loop->block_count; i++)
        s->in_new_loop[loop->blocks[i]] = true;
    for (uint32_t i = 0; i < loop->block_count * 2; i++) {
        const flow_ending *ending = &s->graph->blocks[loop->blocks[i / 2]].ending;
        uint32_t target = i % 2 ? ending->taken : ending->next;
        // No exit has been taken while the loop runs; saying so spares its flag a phi.
        if (target < FLOW_END && !s->in_new_loop[target])
            set_flag_of_edge(s, target, IR_FALSE);
        bounded &= target != loop->blocks[0] || ending->bounded;
    }
    for (uint32_t i = 0; i < loop->block_count; i++)
        s->in_new_loop[loop->blocks[i]] = false;
    return bounded;
}

static void build_loop(structurer *s, const flow_piece *loop) {
    uint32_t header = loop->blocks[0];
    if (!begin_loop(s, loop))
        slf_ir_guard_loop(s->ir);
    ir_write(s->ir, again_flag(s, header), IR_FALSE);
    s->heads_open_loop[header] = true;
    build_sequence(s, slf_flow_find_pieces(&s->analysis, loop));
    s->heads_open_loop[header] = false;
    ir_ref again = ir_read(s->ir, again_flag(s, header));
    ir_write(s->ir, again_flag(s, header), IR_NONE);
    slf_ir_end_loop(s->ir, again);
}

static void build_loop_as_row(structurer *s, const flow_piece *loop) {
    ir_builder *ir = s->ir;
    for (uint32_t i = 0; i < loop->block_count && !loop->has_many_entries; i++)
        ir_write(ir, arrival_flag(s, loop->blocks[i]), ir_boolean(i == 0));
    begin_loop(s, loop);
    slf_ir_guard_loop(ir);
    for (uint32_t i = 0; i < loop->block_count; i++) {
        ir_variable flag = arrival_flag(s, loop->blocks[i]);
        ir_ref arrives = ir_read(ir, flag);
        ir_write(ir, flag, IR_FALSE);
        slf_ir_if(ir, arrives);
        build_block(s, loop->blocks[i], NULL, NULL);
        slf_ir_end_if(ir);
    }
    ir_ref again = IR_FALSE;
    for (uint32_t i = 0; i < loop->block_count; i++)
        again = ir_either(ir, again, ir_read(ir, arrival_flag(s, loop->blocks[i])));
    slf_ir_end_loop(ir, again);
    for (uint32_t i = 0; i < loop->block_count; i++)
        ir_write(ir, arrival_flag(s, loop->blocks[i]), IR_NONE);
}

// Builds the piece, behind a test if `arrives` is given. Its other children are left to come.
static void build_piece(structurer *s, flow_piece *piece, ir_ref arrives) {
    const flow_ending *ending = &s->graph->blocks[piece->blocks[0]].ending;
    bool may_nest = s->depth < DEEPEST_NESTING;
    flow_piece *if_taken = NULL, *if_not = NULL;
    if (may_nest && !piece->is_loop && ending->taken != FLOW_NOWHERE) {
        if_taken = take_sole_target(piece, ending->taken);
        if_not = take_sole_target(piece, ending->next);
    }
    for (const flow_piece *child = piece->first_child; child; child = child->next)
        set_entry_flags(s, child, IR_FALSE);

    if (arrives)
        slf_ir_if(s->ir, arrives);
    if (piece->is_loop) {
        uint32_t falling = s->falling;
        if (may_nest && !piece->has_many_entries)
            build_loop(s, piece);
        else
            build_loop_as_row(s, piece);
        s->falling = falling + piece->outgoing;
    } else {
        build_block(s, piece->blocks[0], if_taken, if_not);
    }
    if (arrives)
        slf_ir_end_if(s->ir);
}

// Puts the piece's remaining children in front of `rest`.
static flow_piece *children_then(flow_piece *piece, flow_piece *rest) {
    flow_piece **link = &piece->first_child;
    while (*link)
        link = &(*link)->next;
    *link = rest;
    return piece->first_child;
}

// Builds the list of pieces, and all that they dominate. Control is at the first.
static void build_sequence(structurer *s, flow_piece *first) {
    uint32_t falling_past = s->falling;
    s->depth++;
    for (flow_piece *piece = first; piece;) {
        flow_piece *rest = piece->next;
        s->falling -= piece->incoming;
        ir_ref arrives = s->falling == falling_past ? IR_NONE : arrives_at(s, piece);
        if (piece->incoming && !piece->has_many_entries)
            set_entry_flags(s, piece, IR_NONE);
        if (arrives && s->depth < DEEPEST_NESTING) {
            piece->incoming = 0;
            piece->next = NULL;
            slf_ir_if(s->ir, arrives);
            build_sequence(s, piece);
            slf_ir_end_if(s->ir);
            piece = rest;
        } else {
            build_piece(s, piece, arrives);
            piece = children_then(piece, rest);
        }
    }
    s->depth--;
}

void slf_flow_lower(const flow_graph *graph, ir_builder *ir, flow_lowerer *lower, void *user) {
    const flow_ending *first = &graph->blocks[0].ending;
    if (first->next == FLOW_END && first->taken == FLOW_NOWHERE) {
        lower(user, &graph->blocks[0]);
        return;
    }
    structurer s = {
        .ir = ir,
        .graph = graph,
        .lower = lower,
        .user = user,
        .first_flag = slf_ir_add_variables(ir, 2 * graph->block_count, IR_NONE),
        .in_new_loop = TAKE_ZEROED(ir->context, bool, graph->block_count),
        .heads_open_loop = TAKE_ZEROED(ir->context, bool, graph->block_count),
    };
    slf_flow_begin_analysis(&s.analysis, graph);
    build_sequence(&s, slf_flow_find_pieces(&s.analysis, NULL));
}
