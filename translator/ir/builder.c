// Making nodes, and finding equal ones again.
#include "translator/ir/append.h"

enum { FIRST_CAPACITY = 8192, MOST_NODES = 1 << 21 };

NEVER_INLINE ir_ref slf_ir_grow_nodes(ir_builder *ir, ir_ref made) {
    if (ir->node_capacity >= MOST_NODES)
        slf_refuse(ir->context, SLF_ERROR_LIMIT, "the program needs more than %d IR nodes",
                   MOST_NODES);
    ir->module.nodes =
        slf_context_grow(ir->context, ir->module.nodes, &ir->node_capacity, sizeof(ir_node));
    return made;
}

void slf_ir_begin(ir_builder *ir, slf_context *context, uint32_t *recent) {
    static const ir_node first_nodes[] = {
        {.op = IR_NOTHING},
        {.op = IR_CONSTANT, .type = IR_BOOLEAN, .operands = {false}},
        {.op = IR_CONSTANT, .type = IR_BOOLEAN, .operands = {true}},
        {.op = IR_CONSTANT, .type = IR_WORD, .operands = {0}},
        {.op = IR_CONSTANT, .type = IR_WORD, .operands = {ONE_FLOAT_BITS}},
    };
    *ir = (ir_builder){
        .module = {.nodes = memcpy(TAKE(context, ir_node, FIRST_CAPACITY), first_nodes,
                                   sizeof first_nodes),
                   .node_count = COUNT_OF(first_nodes),
                   .stage = context->request->program.stage},
        .context = context,
        .optimise = !option_is_set(context, SLF_OPTION_NO_OPTIMISATION),
        .node_capacity = FIRST_CAPACITY,
        .recent = recent,
    };
}

static inline uint32_t varying_result(uint32_t head) {
    return (head >> 8 & 0xff) | IR_REF_VARIES;
}

ir_ref slf_ir_emit(ir_builder *ir, uint32_t head, ir_ref a, ir_ref b, ir_ref c, ir_ref d) {
    return append_node(ir, head, (ir_ref[]){a, b, c, d}, ir->parent, varying_result(head));
}

ir_ref slf_ir_reuse(ir_builder *ir, uint32_t head, ir_ref a, ir_ref b, ir_ref c, ir_ref d) {
    return find_or_append_node(ir, head, (ir_ref[]){a, b, c, d}, 4, ir->parent,
                               varying_result(head));
}

ir_ref slf_ir_word(ir_builder *ir, uint32_t bits) {
    return find_or_append_node(ir, ir_head(IR_CONSTANT, IR_WORD, 0), (ir_ref[4]){bits}, 1, 0,
                               IR_WORD);
}

ir_ref slf_ir_constant(ir_builder *ir, ir_type width, uint64_t bits) {
    if (width != IR_DOUBLE)
        return width == IR_WORD ? ir_word(ir, (uint32_t)bits) : ir_boolean(bits);
    return find_or_append_node(ir, ir_head(IR_CONSTANT, IR_DOUBLE, 0),
                               (ir_ref[4]){(uint32_t)bits, (uint32_t)(bits >> 32)}, 2, 0,
                               IR_DOUBLE);
}
