// The shape of a part of a flow graph: its loops, and which piece leads to which.
#ifndef TRANSLATOR_IR_REGIONS_H
#define TRANSLATOR_IR_REGIONS_H

#include "translator/ir/flow.h"

// One block that is on no cycle, or a largest set of blocks that all reach each other.
typedef struct flow_piece {
    const uint32_t *blocks; // The first is where it is entered.
    uint32_t block_count;
    uint32_t incoming; // Edges from other pieces.
    uint32_t outgoing; // Edges to anything outside it.
    bool is_loop, has_many_entries;
    // The pieces that it immediately dominates, ordered so that every edge leads forwards.
    struct flow_piece *first_child, *next;
    struct flow_piece *dominator, *far_dominator;
    uint32_t depth;
} flow_piece;

typedef struct flow_analysis {
    const flow_graph *graph;
    struct flow_visit *visits;
    uint32_t *path, *pending;
    uint32_t region;
} flow_analysis;

void slf_flow_begin_analysis(flow_analysis *analysis, const flow_graph *graph);

// Cuts a loop's body, without the edges back to its entry, into pieces; or for NULL the whole
// graph. Returns the entry's piece, which dominates the others.
flow_piece *slf_flow_find_pieces(flow_analysis *analysis, const flow_piece *loop);

#endif
