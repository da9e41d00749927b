#include "tests/translator/ir/harness.h"

#include "translator/ir/evaluate.h"
#include "translator/spirv/spirv.h"

#include <stdlib.h>

typedef struct building {
    harness *h;
    void (*build)(ir_builder *ir, void *user);
    void *user;
} building;

static void build_and_write(void *user) {
    const building *job = user;
    slf_translator *translator = job->h->translator;
    slf_ir_begin(&translator->ir, &translator->context, translator->recent);
    job->build(&translator->ir, job->user);
    slf_ir_find_live(&translator->context, &translator->ir.module);
    slf_ir_verify(&translator->context, &translator->ir.module);
    slf_spirv_write(&translator->context, &translator->ir.module, &job->h->translation);
}

slf_status harness_try(harness *h, void (*build)(ir_builder *ir, void *user), void *user) {
    if (!h->translator)
        h->translator = slf_translator_create(NULL);
    slf_context *context = &h->translator->context;
    slf_arena_reset(&context->arena);
    context->request = &h->request;
    return slf_context_run(context, build_and_write, &(building){h, build, user});
}

void harness_build(harness *h, void (*build)(ir_builder *ir, void *user), void *user) {
    assert_ok(harness_try(h, build, user), h->translator->context.error);
    assert_valid_spirv(&h->translation, "the module");
}

void harness_release(harness *h) {
    slf_translator_destroy(h->translator);
    h->translator = NULL;
}

static slf_port word_port(uint8_t location) {
    return (slf_port){.location = location, .number = SLF_NUMBER_UNSIGNED, .component_count = 1};
}

ir_ref input_word(ir_builder *ir, uint8_t location) {
    return slf_ir_input(ir, slf_ir_declare_input(ir, word_port(location)), IR_NONE, IR_NONE);
}

void output_word(ir_builder *ir, uint8_t location, ir_ref word) {
    ir_store_output(ir, slf_ir_declare_output(ir, word_port(location)), word);
}

ir_ref lanewise(ir_builder *ir, ir_op op, const ir_ref in[4]) {
    ir_ref a = in[0], b = in[1], c = in[2], d = in[3];
    switch (op) {
#define X(NAME, name, count, ...) \
    case IR_##NAME: return ir_##name(ir, IR_OPERANDS_##count);
        IR_LANEWISE_OPERATIONS(X)
#undef X
    default: return IR_NONE;
    }
}

typedef struct walker {
    const ir_module *module;
    ir_value *values, *incoming;
} walker;

static ir_value value_of(const walker *w, ir_ref ref) {
    ir_value value = w->values[ir_index(ref)];
    uint32_t one = value.lanes[ir_is_lane(ref) ? ref & IR_REF_LANE : 0];
    return ref & IR_REF_PART && ir_is_splat(ref) ? (ir_value){{one, one, one, one}} : value;
}

// All phis of a construct take their values at once.
static void take_phis(const walker *w, uint32_t construct, uint32_t operand) {
    const ir_node *nodes = w->module->nodes;
    uint32_t first = nodes[construct].operands[IR_LINK_FIRST_PHI];
    for (uint32_t at = first; at; at = nodes[at].operands[IR_LINK_NEXT_PHI])
        w->incoming[at] = value_of(w, nodes[at].operands[operand]);
    for (uint32_t at = first; at; at = nodes[at].operands[IR_LINK_NEXT_PHI])
        w->values[at] = w->incoming[at];
}

// Returns the node after which to go on.
static uint32_t follow_control(const walker *w, uint32_t at) {
    const ir_node *node = &w->module->nodes[at];
    const ir_ref *links = w->module->nodes[node->op == IR_IF ? at : node->parent].operands;
    bool holds = value_of(w, node->operands[0]).lanes[0];
    bool has_else = w->module->live[links[IR_LINK_ELSE]];
    if (node->op == IR_IF && !holds) {
        if (!has_else)
            take_phis(w, at, 1);
        return links[has_else ? IR_LINK_ELSE : IR_LINK_END];
    }
    if (node->op == IR_ELSE || node->op == IR_END_IF) {
        take_phis(w, node->parent, node->op == IR_END_IF && has_else);
        return links[IR_LINK_END];
    }
    if (node->op == IR_LOOP)
        take_phis(w, at, 0);
    if (node->op != IR_END_LOOP || !holds)
        return at;
    take_phis(w, node->parent, 1);
    return node->parent;
}

static void evaluate_node(const walker *w, uint32_t at) {
    const ir_node *node = &w->module->nodes[at];
    ir_value operands[4];
    for (size_t i = 0; i < 4; i++)
        operands[i] = value_of(w, node->operands[i]);
    w->values[at] = slf_ir_evaluate(node, operands);
}

bool harness_run(const harness *h, const uint32_t inputs[HARNESS_PORTS],
                 uint32_t outputs[HARNESS_PORTS]) {
    const ir_module *module = &h->translator->ir.module;
    walker w = {module, calloc(module->node_count, sizeof(ir_value)),
                calloc(module->node_count, sizeof(ir_value))};
    for (uint32_t at = 0; at < module->node_count; at++) {
        const ir_node *node = &module->nodes[at];
        if (node->op == IR_CONSTANT)
            w.values[at] = (ir_value){{node->operands[0], node->operands[1]}};
        else if (node->op == IR_COMPOSE && !node->parent)
            evaluate_node(&w, at);
    }
    bool stopped = false;
    for (uint32_t at = 0; at < module->node_count && !stopped; at++) {
        const ir_node *node = &module->nodes[at];
        if (!module->live[at] || node->op == IR_CONSTANT)
            continue;
        if (ir_op_is_pure(node->op))
            evaluate_node(&w, at);
        else if (node->op == IR_INPUT)
            w.values[at].lanes[0] = inputs[module->inputs.items[node->detail].location];
        else if (node->op == IR_STORE_OUTPUT)
            outputs[module->outputs.items[node->detail].location] =
                value_of(&w, node->operands[2]).lanes[0];
        else if (node->op == IR_STOP)
            stopped = value_of(&w, node->operands[0]).lanes[0];
        else
            at = follow_control(&w, at);
    }
    free(w.values);
    free(w.incoming);
    return !stopped;
}
