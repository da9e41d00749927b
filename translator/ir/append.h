// How nodes get into the array. Only the builder's own files use this.
#ifndef TRANSLATOR_IR_APPEND_H
#define TRANSLATOR_IR_APPEND_H

#include "translator/ir/builder.h"

// Returns `made`, so that the rare call can be its caller's last act.
ir_ref slf_ir_grow_nodes(ir_builder *ir, ir_ref made);

// `flags` are the reference's type and IR_REF_VARIES. There is always room for one more node.
ALWAYS_INLINE ir_ref append_node(ir_builder *ir, uint32_t head, const ir_ref operands[4],
                                 uint32_t parent, uint32_t flags) {
    uint32_t index = ir->module.node_count++;
    ir_node *node = &ir->module.nodes[index];
    bool full = index + 1 == ir->node_capacity;
    store_le32(node, head);
    for (size_t i = 0; i < 4; i++)
        node->operands[i] = operands[i];
    node->parent = parent;
    node->written = node->first_view = 0;
    ir_ref made = index << IR_REF_INDEX_SHIFT | flags;
    return UNLIKELY(full) ? slf_ir_grow_nodes(ir, made) : made;
}

// `recent` keeps only the latest node of each hash, so now and then a value is made twice. It is
// never cleared: a stale entry cannot match, since a matching node would have replaced it.
// The operands from `count` on are IR_NONE in every node with this head.
ALWAYS_INLINE ir_ref find_or_append_node(ir_builder *ir, uint32_t head, const ir_ref operands[4],
                                         uint32_t count, uint32_t parent, uint32_t flags) {
    uint32_t hash = (operands[0] + head) * 0x9e3779b1;
    if (count > 1)
        hash = (hash + operands[1] + 2 * operands[2] + 4 * operands[3]) * 0x85ebca6b;
    uint32_t *slot = &ir->recent[hash / (UINT32_MAX / IR_RECENT_VALUES + 1)];
    if (*slot < ir->module.node_count) {
        const ir_node *node = &ir->module.nodes[*slot];
        bool is_equal = node->operands[0] == operands[0] && load_le32(node) == head;
        for (uint32_t i = 1; i < count; i++)
            is_equal = is_equal && node->operands[i] == operands[i];
        // A construct's detail is set when it closes, and then its values are out of reach.
        if (is_equal &&
            (ir_is_constant(flags) || (ir->optimise && !ir->module.nodes[node->parent].detail)))
            return *slot << IR_REF_INDEX_SHIFT | flags;
    }
    *slot = ir->module.node_count;
    return append_node(ir, head, operands, parent, flags);
}

#endif
