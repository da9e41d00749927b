// Checks that the live nodes are well typed, and that each value exists wherever it is used.
#include "translator/ir/ir.h"

typedef struct verifier {
    slf_context *context;
    const ir_module *module;
    uint32_t index;
    bool *open; // For each IF, ELSE and LOOP, and for the top level at 0.
} verifier;

static void expect(const verifier *v, bool holds, const char *rule) {
    if (!holds)
        slf_refuse(v->context, SLF_ERROR_INTERNAL, "bad IR: node %u (%s) %s", v->index,
                   slf_ir_op_name(v->module->nodes[v->index].op), rule);
}

// What a loop's body computes outlives the loop, so only arms limit where a value exists.
static bool exists_here(const verifier *v, ir_ref ref) {
    const ir_node *nodes = v->module->nodes;
    uint32_t scope = nodes[ir_index(ref)].parent;
    if (nodes[ir_index(ref)].op == IR_PHI)
        scope = nodes[scope].parent;
    while (nodes[scope].op == IR_LOOP)
        scope = nodes[scope].parent;
    return v->open[scope];
}

static void check_reference(const verifier *v, ir_ref ref) {
    expect(v, ir_index(ref) < v->module->node_count, "has an operand that is no node");
    ir_type type = v->module->nodes[ir_index(ref)].type;
    uint32_t count = ir_lane_count(ref), has = ir_lane_count(type);
    bool fits = ir_width(ref) == ir_width(type);
    switch (ref & IR_REF_PART) {
    case 0: fits &= count == has; break;
    case IR_REF_FRONT: fits &= count > 1 && count < has; break;
    case IR_REF_REPEATED: fits &= count > 1 && has == 1; break;
    default: fits &= ir_is_lane(ref) && has > 1 && (ref & IR_REF_LANE) < has;
    }
    expect(v, fits, "has an operand that misstates its type");
}

static void check_phis(const verifier *v, const ir_node *construct, uint32_t operand) {
    const ir_node *nodes = v->module->nodes;
    for (uint32_t at = construct->operands[IR_LINK_FIRST_PHI]; at;
         at = nodes[at].operands[IR_LINK_NEXT_PHI]) {
        if (!v->module->live[at])
            continue;
        expect(v, exists_here(v, nodes[at].operands[operand]),
               "has a phi whose value does not exist there");
        expect(v,
               ir_type_of(nodes[at].operands[operand]) == nodes[at].type &&
                   ir_lane_count(nodes[at].type) == 1,
               "has a phi of mixed types, or of vectors");
    }
}

static void check_control(const verifier *v, const ir_node *node) {
    const ir_node *construct = &v->module->nodes[node->parent];
    switch ((ir_op)node->op) {
    case IR_LOOP: check_phis(v, node, 0); // fall through
    case IR_IF:
        expect(v, node->operands[IR_LINK_END], "is never closed");
        v->open[v->index] = true;
        break;
    case IR_ELSE:
        check_phis(v, construct, 0);
        v->open[node->parent] = false;
        v->open[v->index] = true;
        break;
    case IR_END_IF:
        if (v->open[node->parent])
            check_phis(v, construct, 0);
        v->open[node->parent] = false;
        check_phis(v, construct, 1);
        if (construct->operands[IR_LINK_ELSE])
            v->open[construct->operands[IR_LINK_ELSE]] = false;
        break;
    case IR_END_LOOP: check_phis(v, construct, 1); break;
    default: break;
    }
}

static void check_lanewise(const verifier *v, const ir_node *node) {
    const ir_op_info *info = &slf_ir_ops[node->op];
    ir_type type = ir_type_of(node->operands[node->op == IR_SELECT]);
    for (uint32_t i = node->op == IR_SELECT; i < info->operand_count; i++)
        expect(v, ir_type_of(node->operands[i]) == type && type != IR_VOID, "mixes types");
    expect(v,
           ir_lane_count(node->operands[0]) == ir_lane_count(node->type) &&
               ir_lane_count(type) == ir_lane_count(node->type),
           "mixes lane counts");
    bool is_boolean = info->reads == IR_KIND_BOOLEAN || node->op == IR_SELECT;
    expect(v, (ir_width(node->operands[0]) == IR_BOOLEAN) == is_boolean,
           "mixes booleans and numbers");
    bool words_only = info->reads == IR_KIND_INTEGER || node->op == IR_WIDEN ||
                      node->op == IR_FMUL_ZERO || node->op == IR_CUT_TO_HALF ||
                      (node->op >= IR_EXP2 && node->op <= IR_COS);
    expect(v, !words_only || ir_width(type) == IR_WORD, "takes only words");
    expect(v, node->op != IR_NARROW || type == IR_DOUBLE, "takes a double");
    expect(v, node->op < IR_UEXTRACT || node->op > IR_INSERT || type == IR_WORD, "takes scalars");
}

static void check_port(const verifier *v, const ir_node *node, const ir_ports *ports) {
    expect(v, node->detail < ports->count, "names no port");
    const slf_port *port = &ports->items[node->detail];
    expect(v, !port->vertices == !node->operands[0] && !port->elements == !node->operands[1],
           "does not index its port's arrays");
    if (node->op == IR_STORE_OUTPUT)
        expect(v,
               ir_type_of(node->operands[2]) == (node->operands[3] ? IR_WORD : ir_port_type(port)),
               "stores the wrong type");
}

static void check_texture(const verifier *v, const ir_node *node) {
    const ir_node *nodes = v->module->nodes, *handle = &nodes[ir_index(node->operands[0])];
    expect(v, handle->op == IR_RESOURCE, "has no resource");
    const slf_resource *texture = &v->module->resources[handle->detail];
    uint32_t lanes =
        ir_axis_count(texture->dimension) + ((texture->flags & SLF_RESOURCE_LAYERED) != 0);
    expect(v, ir_type_of(node->operands[1]) == ir_vector_type(IR_WORD, lanes),
           "has the wrong number of coordinates");
    bool compares = nodes[ir_index(node->operands[3])].operands[0] != IR_NONE;
    expect(v,
           node->op == IR_FETCH || compares == ((texture->flags & SLF_RESOURCE_DEPTH_COMPARE) != 0),
           "disagrees with its resource on depth comparison");
}

static void check_types(const verifier *v, const ir_node *node) {
    ir_type first = ir_type_of(node->operands[0]);
    switch ((ir_op)node->op) {
    case IR_COMPOSE:
        for (uint32_t lane = 0; lane < ir_lane_count(node->type); lane++)
            expect(v, ir_type_of(node->operands[lane]) == ir_width(node->type),
                   "takes scalars of one width");
        break;
    case IR_DOT:
    case IR_DOT_ZERO:
        expect(v, first == ir_type_of(node->operands[1]) && first > IR_WORD && first <= IR_WORD4,
               "takes two equal vectors");
        break;
    case IR_PACK_HALVES:
    case IR_PACK_DOUBLE: expect(v, first == IR_WORD2, "takes two words"); break;
    case IR_UNPACK_DOUBLE: expect(v, first == IR_DOUBLE, "takes a double"); break;
    case IR_UNPACK_HALVES:
    case IR_SHUFFLE:
    case IR_INDEXED_UNIFORM: expect(v, first == IR_WORD, "takes a word"); break;
    case IR_IF:
    case IR_END_LOOP:
    case IR_BALLOT:
    case IR_DEMOTE:
    case IR_DISCARD:
    case IR_STOP: expect(v, first == IR_BOOLEAN, "takes a boolean"); break;
    case IR_INPUT: check_port(v, node, &v->module->inputs); break;
    case IR_OUTPUT:
    case IR_STORE_OUTPUT: check_port(v, node, &v->module->outputs); break;
    default:
        if (ir_op_is_lanewise(node->op))
            check_lanewise(v, node);
        else if (node->op >= IR_SAMPLE && node->op <= IR_FETCH)
            check_texture(v, node);
    }
}

void slf_ir_verify(slf_context *context, const ir_module *module) {
    verifier v = {context, module, 0, TAKE_ZEROED(context, bool, module->node_count)};
    v.open[0] = true;
    for (; v.index < module->node_count; v.index++) {
        const ir_node *node = &module->nodes[v.index];
        if (!module->live[v.index])
            continue;
        for (uint32_t i = 0; i < slf_ir_ops[node->op].operand_count; i++) {
            ir_ref operand = node->operands[i];
            check_reference(&v, operand);
            if (node->op != IR_PHI && node->op != IR_LOOP_PHI)
                expect(&v, ir_index(operand) < v.index && exists_here(&v, operand),
                       "uses a value that does not exist there");
        }
        check_types(&v, node);
        check_control(&v, node);
    }
}
