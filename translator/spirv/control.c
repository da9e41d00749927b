// Writes ifs and loops, with their phis.
#include "translator/spirv/writer.h"

// How many phis take no more room than one node may. Each takes up to 40 words at once.
enum { PHIS_IN_A_NODE = 8 };

typedef struct phi {
    uint32_t index;
    spirv_scalar scalar;
    spirv_id incoming[2];
    spirv_id id;
    size_t back_edge_at; // Of a loop's phi: the word to fill in when the loop ends.
    // A loop's booleans go round it as bits of one word, whose phi is that of the first of them.
    // NVIDIA's compiler (driver 580) crashes on separate ones that feed each other, or mixes them
    // up.
    struct phi *carrier;
    uint32_t bit;
} phi;

typedef struct spirv_construct {
    phi *phis;
    uint32_t phi_count;
    uint32_t outer_arm;
    spirv_id first, second, merge; // An IF's two arms; a LOOP's header and its way back.
    spirv_id sources[2];           // The blocks that the phis' values come from.
} construct;

static void pack_booleans(const spirv_writer *w, const construct *loop) {
    phi *carrier = NULL;
    uint32_t bit = 0;
    for (phi *each = loop->phis; each < loop->phis + loop->phi_count; each++) {
        if (w->nodes[each->index].type != IR_BOOLEAN)
            continue;
        each->carrier = carrier = bit ? carrier : each;
        each->bit = bit ? bit : 1;
        bit = each->bit << 1;
    }
}

static bool has_own_phi(const phi *each) {
    return !each->carrier || each->carrier == each;
}

static construct *open_construct(spirv_writer *w, uint32_t index) {
    construct *opened = PUSH(w->context, w->constructs, w->construct_count, w->construct_capacity);
    *opened = (construct){.outer_arm = w->arm,
                          .first = w->next_id,
                          .second = w->next_id + 1,
                          .merge = w->next_id + 2};
    w->next_id += 3;
    // Most phis are dead. Unlinking them while counting spares a second walk past them.
    ir_node *nodes = w->nodes;
    const uint8_t *live = w->live;
    uint32_t count = 0;
    for (uint32_t *link = &nodes[index].operands[IR_LINK_FIRST_PHI];
         (*link = ir_live_phi(nodes, live, *link)); count++)
        link = &nodes[*link].operands[IR_LINK_NEXT_PHI];
    opened->phi_count = count;
    phi *next = opened->phis = TAKE(w->context, phi, count);
    for (uint32_t at = nodes[index].operands[IR_LINK_FIRST_PHI]; at;
         at = nodes[at].operands[IR_LINK_NEXT_PHI])
        *next++ = (phi){.index = at};
    return opened;
}

static void add_incoming_bit(spirv_writer *w, const phi *each, uint32_t operand, spirv_id boolean) {
    spirv_id bit = spirv_unsigned(w, each->bit), zero = spirv_unsigned(w, 0);
    spirv_id type = spirv_type(w, SCALAR_UNSIGNED, IR_WORD),
             *word = &each->carrier->incoming[operand];
    spirv_id added = RESULT(w, SpvOpSelect, type, boolean, bit, zero);
    *word = has_own_phi(each) ? added : RESULT(w, SpvOpBitwiseOr, type, *word, added);
}

static void define_from_bit(spirv_writer *w, const phi *each) {
    spirv_id bit = spirv_unsigned(w, each->bit), zero = spirv_unsigned(w, 0);
    spirv_id kept =
        RESULT(w, SpvOpBitwiseAnd, spirv_type(w, SCALAR_UNSIGNED, IR_WORD), each->carrier->id, bit);
    spirv_define(w, each->index, SCALAR_BOOLEAN,
                 RESULT(w, SpvOpINotEqual, spirv_type(w, SCALAR_BOOLEAN, IR_BOOLEAN), kept, zero));
}

// A phi's value must be written, casts and all, before control leaves the block that it is from.
static void write_incoming(spirv_writer *w, construct *open, uint32_t operand) {
    if (open->phi_count > PHIS_IN_A_NODE)
        slf_spirv_make_room(w, BATCH_NODES + open->phi_count / PHIS_IN_A_NODE);
    for (phi *each = open->phis; each < open->phis + open->phi_count; each++) {
        const ir_ref *operands = w->nodes[each->index].operands;
        if (!each->scalar)
            each->scalar = slf_spirv_common_scalar(w, operands[0], operands[1]);
        spirv_id id = spirv_operand(w, operands[operand], each->scalar);
        if (each->carrier)
            add_incoming_bit(w, each, operand, id);
        else
            each->incoming[operand] = id;
    }
    open->sources[operand] = w->label;
}

static void write_phis(spirv_writer *w, const construct *open) {
    for (phi *each = open->phis; each < open->phis + open->phi_count; each++) {
        if (!has_own_phi(each))
            continue;
        spirv_id type = each->carrier ? spirv_type(w, SCALAR_UNSIGNED, IR_WORD)
                                      : spirv_type(w, each->scalar, w->nodes[each->index].type);
        each->id = RESULT(w, SpvOpPhi, type, each->incoming[0], open->sources[0], each->incoming[1],
                          open->sources[1]);
        spirv_define(w, each->index, each->scalar, each->id);
        each->back_edge_at = (size_t)(w->body.next - w->body.start) - 2;
    }
}

static void leave_arm(spirv_writer *w, uint32_t next_arm) {
    w->nodes[w->arm].written = 1;
    w->arm = next_arm;
}

static void write_if(spirv_writer *w, uint32_t index) {
    const ir_node *node = &w->nodes[index];
    construct *branch = open_construct(w, index);
    bool has_else = w->live[node->operands[IR_LINK_ELSE]];
    if (!has_else)
        write_incoming(w, branch, 1);
    spirv_id condition = spirv_operand(w, node->operands[0], SCALAR_BOOLEAN);
    STATEMENT(w, SpvOpSelectionMerge, branch->merge, SpvSelectionControlMaskNone);
    STATEMENT(w, SpvOpBranchConditional, condition, branch->first,
              has_else ? branch->second : branch->merge);
    spirv_label(w, branch->first);
    w->arm = index;
}

static void write_else(spirv_writer *w, construct *branch, uint32_t index) {
    write_incoming(w, branch, 0);
    STATEMENT(w, SpvOpBranch, branch->merge);
    spirv_label(w, branch->second);
    leave_arm(w, index);
}

static void write_end_if(spirv_writer *w, construct *branch) {
    write_incoming(w, branch, w->nodes[w->arm].op == IR_ELSE);
    STATEMENT(w, SpvOpBranch, branch->merge);
    spirv_label(w, branch->merge);
    write_phis(w, branch);
    leave_arm(w, branch->outer_arm);
}

static void write_loop(spirv_writer *w, uint32_t index) {
    construct *loop = open_construct(w, index);
    pack_booleans(w, loop);
    write_incoming(w, loop, 0);
    loop->sources[1] = loop->second;
    STATEMENT(w, SpvOpBranch, loop->first);
    spirv_label(w, loop->first);
    write_phis(w, loop);
    STATEMENT(w, SpvOpLoopMerge, loop->merge, loop->second, SpvLoopControlMaskNone);
    STATEMENT(w, SpvOpBranch, w->next_id);
    spirv_label(w, w->next_id++);
    w->arm = index;
    for (const phi *each = loop->phis; each < loop->phis + loop->phi_count; each++)
        if (each->carrier)
            define_from_bit(w, each);
}

static void write_end_loop(spirv_writer *w, construct *loop, ir_ref again) {
    write_incoming(w, loop, 1);
    for (const phi *each = loop->phis; each < loop->phis + loop->phi_count; each++)
        if (has_own_phi(each))
            w->body.start[each->back_edge_at] = each->incoming[1];
    STATEMENT(w, SpvOpBranchConditional, spirv_operand(w, again, SCALAR_BOOLEAN), loop->second,
              loop->merge);
    spirv_label(w, loop->second);
    STATEMENT(w, SpvOpBranch, loop->first);
    spirv_label(w, loop->merge);
    leave_arm(w, loop->outer_arm);
}

static void write_conditional_end(spirv_writer *w, const ir_node *node) {
    spirv_id condition = spirv_operand(w, node->operands[0], SCALAR_BOOLEAN);
    spirv_id taken = w->next_id++, merge = w->next_id++;
    STATEMENT(w, SpvOpSelectionMerge, merge, SpvSelectionControlMaskNone);
    STATEMENT(w, SpvOpBranchConditional, condition, taken, merge);
    spirv_label(w, taken);
    if (node->op == IR_DEMOTE) {
        spirv_needs(w, NEED_DEMOTE);
        spirv_begin(&w->body, SpvOpDemoteToHelperInvocationEXT, 0);
        STATEMENT(w, SpvOpBranch, merge);
    } else {
        spirv_begin(&w->body, node->op == IR_DISCARD ? SpvOpKill : SpvOpReturn, 0);
    }
    spirv_label(w, merge);
}

void slf_spirv_write_control(spirv_writer *w, uint32_t index) {
    const ir_node *node = &w->nodes[index];
    switch ((ir_op)node->op) {
    case IR_IF: write_if(w, index); break;
    case IR_ELSE: write_else(w, &w->constructs[w->construct_count - 1], index); break;
    case IR_END_IF: write_end_if(w, &w->constructs[--w->construct_count]); break;
    case IR_LOOP: write_loop(w, index); break;
    case IR_END_LOOP:
        write_end_loop(w, &w->constructs[--w->construct_count], node->operands[0]);
        break;
    default: write_conditional_end(w, node);
    }
}
