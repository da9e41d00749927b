#include "translator/ir/regions.h"

typedef struct flow_visit {
    uint32_t region;        // The last region that the block was in.
    uint32_t order, lowest; // Tarjan's numbers; 0 before the search comes to it.
    flow_piece *piece;
} visit;

typedef struct piece_search {
    flow_analysis *analysis;
    uint32_t entry, cut_off; // Edges to `cut_off` are not followed.
    uint32_t visited, path_length, pending_count;
    uint32_t *free_blocks;
    flow_piece *pieces; // Each comes before all that lead to it.
    uint32_t piece_count;
} piece_search;

void slf_flow_begin_analysis(flow_analysis *analysis, const flow_graph *graph) {
    *analysis = (flow_analysis){
        .graph = graph,
        .visits = TAKE_ZEROED(graph->context, visit, graph->block_count),
        .path = TAKE(graph->context, uint32_t, graph->block_count),
        .pending = TAKE(graph->context, uint32_t, graph->block_count),
    };
}

// The target's record, if the edge stays inside the region.
static visit *inside(const piece_search *search, uint32_t target) {
    if (target >= FLOW_END || target == search->cut_off)
        return NULL;
    visit *record = &search->analysis->visits[target];
    return record->region == search->analysis->region ? record : NULL;
}

static void enter(piece_search *search, uint32_t block) {
    visit *record = &search->analysis->visits[block];
    record->order = record->lowest = ++search->visited;
    search->analysis->path[search->path_length++] = block;
    search->analysis->pending[search->pending_count++] = block;
}

static void close_piece(piece_search *search, uint32_t first_block) {
    flow_analysis *analysis = search->analysis;
    flow_piece *piece = &search->pieces[search->piece_count++];
    uint32_t count = 1;
    while (analysis->pending[search->pending_count - count] != first_block)
        count++;
    search->pending_count -= count;
    *piece = (flow_piece){.blocks = search->free_blocks, .block_count = count};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t block = analysis->pending[search->pending_count + i];
        *search->free_blocks++ = block;
        analysis->visits[block].piece = piece;
    }
}

// Returns false if the search must first go on to the edge's target. The edge is then looked at
// again on the way back.
static inline bool finish_edge(piece_search *search, visit *from, uint32_t target) {
    const visit *reached = inside(search, target);
    if (reached && !reached->order) {
        enter(search, target);
        return false;
    }
    if (reached && !reached->piece)
        from->lowest = MIN(from->lowest, reached->lowest);
    return true;
}

// Tarjan's strongly connected components, without recursion.
static void find_components(piece_search *search) {
    flow_analysis *analysis = search->analysis;
    enter(search, search->entry);
    while (search->path_length) {
        uint32_t block = analysis->path[search->path_length - 1];
        visit *record = &analysis->visits[block];
        const flow_ending *ending = &analysis->graph->blocks[block].ending;
        if (finish_edge(search, record, ending->next) &&
            finish_edge(search, record, ending->taken)) {
            search->path_length--;
            if (record->lowest == record->order)
                close_piece(search, block);
        }
    }
}

// Far pointers in Myers's skew-binary pattern make every climb logarithmic.
static void settle_under_dominator(flow_piece *piece) {
    flow_piece *above = piece->dominator, *far = above->far_dominator;
    bool even_steps = above->depth - far->depth == far->depth - far->far_dominator->depth;
    piece->depth = above->depth + 1;
    piece->far_dominator = even_steps ? far->far_dominator : above;
}

static flow_piece *climb_to(flow_piece *piece, uint32_t depth) {
    while (piece->depth > depth)
        piece = piece->far_dominator->depth >= depth ? piece->far_dominator : piece->dominator;
    return piece;
}

static flow_piece *common_dominator(flow_piece *a, flow_piece *b) {
    a = climb_to(a, b->depth);
    b = climb_to(b, a->depth);
    while (a != b) {
        bool far_apart = a->far_dominator != b->far_dominator;
        a = far_apart ? a->far_dominator : a->dominator;
        b = far_apart ? b->far_dominator : b->dominator;
    }
    return a;
}

static void follow_edge(const piece_search *search, flow_piece *from, uint32_t target) {
    const visit *reached = inside(search, target);
    flow_piece *to = reached ? reached->piece : NULL;
    if (to == from) {
        from->is_loop = true;
        return;
    }
    from->outgoing++;
    if (to) {
        to->incoming++;
        to->has_many_entries |= target != to->blocks[0];
        to->dominator = to->dominator ? common_dominator(to->dominator, from) : from;
    }
}

static flow_piece *find_dominators(const piece_search *search) {
    flow_piece *root = &search->pieces[search->piece_count - 1];
    root->dominator = root->far_dominator = root;
    for (uint32_t index = search->piece_count; index--;) {
        flow_piece *piece = &search->pieces[index];
        if (piece != root)
            settle_under_dominator(piece);
        for (uint32_t i = 0; i < piece->block_count; i++) {
            const flow_ending *ending = &search->analysis->graph->blocks[piece->blocks[i]].ending;
            follow_edge(search, piece, ending->next);
            if (ending->taken != FLOW_NOWHERE)
                follow_edge(search, piece, ending->taken);
        }
    }
    for (flow_piece *piece = search->pieces; piece < root; piece++) {
        piece->next = piece->dominator->first_child;
        piece->dominator->first_child = piece;
    }
    return root;
}

flow_piece *slf_flow_find_pieces(flow_analysis *analysis, const flow_piece *loop) {
    uint32_t count = loop ? loop->block_count : analysis->graph->block_count;
    piece_search search = {
        .analysis = analysis,
        .entry = loop ? loop->blocks[0] : 0,
        .cut_off = loop ? loop->blocks[0] : FLOW_NOWHERE,
        .free_blocks = TAKE(analysis->graph->context, uint32_t, count),
        .pieces = TAKE(analysis->graph->context, flow_piece, count),
    };
    if (loop) {
        analysis->region++;
        for (uint32_t i = 0; i < count; i++)
            analysis->visits[loop->blocks[i]] = (visit){.region = analysis->region};
    }
    find_components(&search);
    return find_dominators(&search);
}
