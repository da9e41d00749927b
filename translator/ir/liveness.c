// Finds the nodes, and the lanes of them, that an effect depends on.
#include "translator/ir/ir.h"

enum { ALL_LANES = 0xf };

typedef struct live_search {
    ir_node *nodes;
    uint8_t *live;
    uint32_t position; // Nodes below it are still to be visited by the backward walk.
    uint32_t *late;    // Nodes from `position` on that gained lanes since their visit.
    uint32_t late_count, late_capacity;
    uint32_t *reaching_out; // The end of the module's list.
    slf_context *context;
} live_search;

static NEVER_INLINE void need_late(live_search *search, uint32_t index, uint32_t lanes) {
    if (lanes & ~(uint32_t)search->live[index]) {
        if (!search->live[index] && index >= search->position &&
            search->nodes[index].op >= IR_UNIFORM)
            *search->reaching_out++ = index;
        search->live[index] |= (uint8_t)lanes;
        if (index >= search->position)
            *PUSH(search->context, search->late, search->late_count, search->late_capacity) = index;
    }
}

// What an operand must have live, by the lanes wanted of it and then by its reference's low bits:
// its number of lanes, whether it varies, and its part.
#define PARTS(lanes) lanes, lanes, 1, 0, 1, 2, 4, 8
#define OF_COUNT(lanes, all) PARTS((lanes) & (all)), PARTS((lanes) & (all))
#define ROW(lanes) \
    { OF_COUNT(lanes, 1), OF_COUNT(lanes, 3), OF_COUNT(lanes, 7), OF_COUNT(lanes, 15) }
static const uint8_t lanes_read[16][64] = {ROW(0),  ROW(1),  ROW(2),  ROW(3), ROW(4),  ROW(5),
                                           ROW(6),  ROW(7),  ROW(8),  ROW(9), ROW(10), ROW(11),
                                           ROW(12), ROW(13), ROW(14), ROW(15)};

// Operands come earlier in the array, so one backward walk finds nearly everything. Only a loop's
// phis and its end reach forwards; from there on, the search goes by a list.
ALWAYS_INLINE void need(live_search *search, uint8_t *live, ir_ref ref, uint32_t lanes) {
    uint8_t read = lanes_read[lanes][ref % COUNT_OF(lanes_read[0])];
    if (search)
        need_late(search, ir_index(ref), read);
    else
        live[ir_index(ref)] |= read;
}

// `search` is NULL during the walk.
ALWAYS_INLINE void need_pure_operands(live_search *search, uint8_t *live, ir_op op,
                                      const ir_ref *operands, uint32_t lanes) {
    if (op == IR_COMPOSE) {
        if (lanes & 1)
            need(search, live, operands[0], 1);
        if (lanes & 2)
            need(search, live, operands[1], 1);
        if (lanes & 4)
            need(search, live, operands[2], 1);
        if (lanes & 8)
            need(search, live, operands[3], 1);
        return;
    }
    lanes = ir_op_is_lanewise(op) ? lanes : ALL_LANES;
    need(search, live, operands[0], lanes);
    need(search, live, operands[1], lanes);
    if (operands[2]) {
        need(search, live, operands[2], lanes);
        need(search, live, operands[3], lanes);
    }
}

ALWAYS_INLINE void need_all_operands(live_search *search, uint8_t *live, const ir_node *node) {
    for (uint32_t i = slf_ir_ops[node->op].operand_count; i--;)
        need(search, live, node->operands[i], ALL_LANES);
}

static void follow_late(live_search *search, uint32_t index) {
    for (;; index = search->late[--search->late_count]) {
        const ir_node *node = &search->nodes[index];
        if (node->op == IR_IF || node->op == IR_LOOP)
            need_late(search, node->operands[IR_LINK_END], ALL_LANES);
        if (ir_op_is_pure(node->op))
            need_pure_operands(search, NULL, node->op, node->operands, search->live[index]);
        else
            need_all_operands(search, NULL, node);
        need_late(search, node->parent, ALL_LANES);
        if (!search->late_count)
            return;
    }
}

// So that no later pass meets a COPY.
static void bypass_copies(ir_module *module) {
    ir_node *nodes = module->nodes;
    for (ir_node *node = nodes + module->first_copy; node < nodes + module->node_count; node++) {
        for (uint32_t i = slf_ir_ops[node->op].operand_count; i--;)
            for (ir_ref *ref = &node->operands[i]; nodes[ir_index(*ref)].op == IR_COPY;)
                *ref = ir_splat(nodes[ir_index(*ref)].operands[0], ir_lane_count(*ref));
    }
}

static NEVER_INLINE void visit_control(live_search *search, uint32_t index) {
    search->position = index;
    follow_late(search, index);
}

void slf_ir_find_live(slf_context *context, ir_module *module) {
    if (module->first_copy)
        bypass_copies(module);
    uint8_t *live = module->live = TAKE_ZEROED(context, uint8_t, module->node_count);
    module->reaching_out = TAKE(context, uint32_t, module->node_count);
    live_search search = {.nodes = module->nodes,
                          .live = live,
                          .reaching_out = module->reaching_out,
                          .context = context};
    const ir_node *node = module->nodes + module->node_count;
    for (size_t index = module->node_count; node--, --index;) {
        ir_op op = node->op;
        uint32_t lanes = live[index];
        if (!lanes) {
            if (!ir_op_has_effect(op))
                continue;
            live[index] = ALL_LANES;
        }
        if (ir_op_is_pure(op)) {
            need_pure_operands(NULL, live, op, node->operands, lanes);
            live[node->parent] = ALL_LANES;
        } else if (op >= IR_UNIFORM) {
            live[node->parent] = ALL_LANES;
            *search.reaching_out++ = (uint32_t)index;
            if (op != IR_UNIFORM)
                need_all_operands(NULL, live, node);
        } else if (op == IR_PHI) {
            need(NULL, live, node->operands[0], ALL_LANES);
            need(NULL, live, node->operands[1], ALL_LANES);
            live[node->parent] = ALL_LANES;
        } else if (op != IR_CONSTANT) {
            visit_control(&search, (uint32_t)index);
        }
    }
    live[IR_NONE] = 0;
    module->reaching_out_count = (uint32_t)(search.reaching_out - module->reaching_out);
}
