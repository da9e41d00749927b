// The IR's text form: one live node a line, indented by nesting, with constants written in place.
#include "base/bits.h"
#include "base/buffer.h"
#include "translator/ir/ir.h"

static void print_reference(slf_buffer *text, const ir_module *module, ir_ref ref) {
    const ir_node *node = &module->nodes[ir_index(ref)];
    if (!ref)
        slf_buffer_append_text(text, "_");
    else if (node->op != IR_CONSTANT)
        slf_buffer_format(text, "%%%u", ir_index(ref));
    else if (node->type == IR_BOOLEAN)
        slf_buffer_append_text(text, node->operands[0] ? "true" : "false");
    else
        slf_buffer_format(text, "0x%llx", (unsigned long long)load_le64(node->operands));
    for (uint32_t lane = 0; ref & IR_REF_PART && lane < ir_lane_count(ref); lane++) {
        uint32_t from = ir_is_lane(ref) ? ref & IR_REF_LANE : ir_is_splat(ref) ? 0 : lane;
        slf_buffer_format(text, "%s%c", lane ? "" : ".", "xyzw"[from]);
    }
}

static void print_node(slf_buffer *text, const ir_module *module, uint32_t index, int depth) {
    static const char *const widths[] = {"", "bool", "word", "double"};
    const ir_node *node = &module->nodes[index];
    bool is_control = node->op >= IR_IF && node->op <= IR_LOOP_PHI;
    bool is_named = node->type || (node->op >= IR_RESOURCE && node->op <= IR_OPTIONS);
    slf_buffer_format(text, "%*s", 2 * depth, "");
    if (is_named)
        slf_buffer_format(text, "%%%u = ", index);
    slf_buffer_append_text(text, slf_ir_op_name(node->op));
    if (node->type)
        slf_buffer_format(text, ".%s", widths[ir_width(node->type) / IR_BOOLEAN]);
    if (ir_lane_count(node->type) > 1)
        slf_buffer_format(text, "%u", ir_lane_count(node->type));
    if (node->detail && !is_control)
        slf_buffer_format(text, " #%u", node->detail);
    if (node->op == IR_UNIFORM)
        slf_buffer_format(text, " [%u]", node->operands[0]);

    uint32_t count = slf_ir_ops[node->op].operand_count;
    while (count && !node->operands[count - 1])
        count--;
    for (uint32_t i = 0; i < count; i++) {
        bool is_dead = node->op == IR_COMPOSE && !bit_is_set(module->live[index], i);
        slf_buffer_append_text(text, i ? ", " : " ");
        print_reference(text, module, is_dead ? IR_NONE : node->operands[i]);
    }
    slf_buffer_append_text(text, "\n");
}

static void print_ports(slf_buffer *text, const char *direction, const ir_ports *ports) {
    for (uint32_t i = 0; i < ports->count; i++) {
        const slf_port *port = &ports->items[i];
        slf_buffer_format(text, "; %s #%u: %s %u, components %u+%u\n", direction, i,
                          port->builtin ? "built-in" : "location",
                          port->builtin ? port->builtin : port->location, port->first_component,
                          port->component_count);
    }
}

static void print_interface(slf_buffer *text, const ir_module *module) {
    static const char *const kinds[] = {"uniform buffer", "storage buffer", "texture", "image",
                                        "sampler"};
    slf_buffer_format(text, "; %s shader\n", slf_stage_name(module->stage));
    print_ports(text, "input", &module->inputs);
    print_ports(text, "output", &module->outputs);
    for (uint32_t i = 0; i < module->resource_count; i++)
        slf_buffer_format(text, "; resource #%u: %s %u\n", i, kinds[module->resources[i].kind],
                          module->resources[i].binding);
}

const char *slf_ir_print(slf_context *context, const ir_module *module) {
    slf_buffer text = {.allocator = context->arena.allocator};
    print_interface(&text, module);
    int depth = 0;
    for (uint32_t index = 0; index < module->node_count; index++) {
        const ir_node *node = &module->nodes[index];
        if (!module->live[index] || node->op == IR_CONSTANT || node->op == IR_LOOP_PHI)
            continue;
        depth -= node->op == IR_ELSE || node->op == IR_END_IF || node->op == IR_END_LOOP;
        print_node(&text, module, index, depth);
        depth += node->op == IR_IF || node->op == IR_ELSE || node->op == IR_LOOP;
        for (uint32_t phi = node->op == IR_LOOP ? node->operands[IR_LINK_FIRST_PHI] : 0; phi;
             phi = module->nodes[phi].operands[IR_LINK_NEXT_PHI])
            if (module->live[phi])
                print_node(&text, module, phi, depth);
    }
    const char *kept =
        text.failed ? NULL : slf_arena_copy(&context->arena, text.data, text.size + 1);
    slf_buffer_release(&text);
    if (!kept)
        slf_refuse(context, SLF_ERROR_MEMORY, "out of memory");
    return kept;
}
