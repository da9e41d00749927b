// Turns a module's live nodes into steps, and gives each value its place in a frame.
#include "base/error.h"
#include "base/memory.h"
#include "translator/interpreter/machine.h"
#include "translator/translator.h"

// A frame starts with zeros, for absent operands. Operands are read four words at a time.
enum { VECTOR_WORDS = 4, MOST_WORDS = 1 << 26 };

typedef struct step_list {
    step *items;
    uint32_t count, capacity;
} step_list;

typedef struct preparation {
    slf_context *context;
    const ir_module *module;
    slf_interpreter *program;
    ir_places interface;
    // For each node: its place in the frame, or its description's index. An IF keeps its open
    // jump here, and a LOOP its first step.
    uint32_t *places;
    uint32_t next_spread;
    step_list steps, descriptions;
    uint64_t local_words, shared_words;
    bool has_barrier;
} preparation;

static void *keep(preparation *p, const void *data, size_t size) {
    void *copy = arena_take(&p->program->arena, size);
    if (!copy)
        slf_refuse(p->context, SLF_ERROR_MEMORY, "out of memory");
    return data ? memcpy(copy, data, size) : memset(copy, 0, size);
}

#define KEEP(p, items, count) ((items) = keep(p, items, (count) * sizeof *(items)))

static bool is_description(const ir_node *node) {
    return node->op == IR_RESOURCE || node->op == IR_ARRAY || node->op == IR_DEVICE_MEMORY ||
           node->op == IR_OPTIONS;
}

// A vector of constants may be used outside the construct that made it, so no step computes it.
static bool is_constant(const ir_node *node) {
    const ir_ref *lanes = node->operands;
    return node->op == IR_CONSTANT ||
           (node->op == IR_COMPOSE && ir_is_constant(lanes[0] | lanes[1] | lanes[2] | lanes[3]));
}

static uint32_t place_of(const preparation *p, ir_ref ref) {
    return p->places[ir_index(ref)] + (ir_is_lane(ref) ? ref & IR_REF_LANE : 0);
}

static bool needs_spreading(ir_ref ref) {
    return ir_lane_count(ref) > 1 && ir_is_splat(ref);
}

static void place_values(preparation *p) {
    uint32_t words = VECTOR_WORDS, spread_words = 0;
    for (uint32_t i = 0; i < p->module->node_count; i++) {
        const ir_node *node = &p->module->nodes[i];
        if (!p->module->live[i])
            continue;
        if (node->type != IR_VOID) {
            p->places[i] = words;
            // A loop's phi is followed by room for its next value.
            words += words_in(node->type) * (node->op == IR_LOOP_PHI ? 2 : 1);
        }
        for (uint32_t operand = slf_ir_ops[node->op].operand_count; operand--;)
            if (needs_spreading(node->operands[operand]))
                spread_words += ir_lane_count(node->operands[operand]);
    }
    p->next_spread = words;
    p->program->local_start = words + spread_words + VECTOR_WORDS;
}

static uint32_t append(preparation *p, step_list *list, step added) {
    *PUSH(p->context, list->items, list->count, list->capacity) = added;
    return list->count - 1;
}

// Steps read lanes that lie in a row, so a splat is first spread out over a new place.
static uint32_t source_place(preparation *p, ir_ref ref) {
    uint32_t from = place_of(p, ref), to = p->next_spread;
    if (!needs_spreading(ref))
        return from;
    p->next_spread += ir_lane_count(ref);
    append(
        p, &p->steps,
        (step){{.op = IR_COMPOSE, .type = (uint8_t)ir_type_of(ref)}, to, {from, from, from, from}});
    return to;
}

static step step_for(preparation *p, uint32_t index) {
    step made = {p->module->nodes[index], p->places[index], {0}};
    for (uint32_t i = 0; i < slf_ir_ops[made.node.op].operand_count; i++)
        made.sources[i] = source_place(p, made.node.operands[i]);
    uint16_t *detail = &made.node.detail;
    switch ((ir_op)made.node.op) {
    case IR_INPUT:
    case IR_INTERPOLATE: *detail = p->interface.inputs[*detail]; break;
    case IR_OUTPUT:
    case IR_STORE_OUTPUT: *detail = p->interface.outputs[*detail]; break;
    case IR_UNIFORM:
    case IR_INDEXED_UNIFORM:
    case IR_RESOURCE: *detail = p->interface.resources[*detail]; break;
    default: break;
    }
    return made;
}

static void describe(preparation *p, uint32_t index) {
    step made = step_for(p, index);
    if (made.node.op == IR_ARRAY) {
        bool is_shared = made.node.detail == IR_ARRAY_SHARED;
        uint64_t *words = is_shared ? &p->shared_words : &p->local_words;
        made.result = (uint32_t)*words + (is_shared ? 0 : p->program->local_start);
        *words += p->module->nodes[ir_index(made.node.operands[0])].operands[0];
    }
    p->places[index] = append(p, &p->descriptions, made);
}

static void add_move(preparation *p, uint8_t type, uint32_t to, uint32_t from) {
    append(p, &p->steps, (step){{.op = STEP_MOVE, .type = type}, to, {from}});
}

// With IR_NONE as the condition it always jumps.
static uint32_t add_jump_unless(preparation *p, ir_ref condition, uint32_t target) {
    return append(p, &p->steps, (step){{.op = STEP_JUMP_UNLESS}, target, {place_of(p, condition)}});
}

static void land_here(preparation *p, uint32_t jump) {
    p->steps.items[jump].result = p->steps.count;
}

static void set_phis(preparation *p, uint32_t construct, uint32_t operand) {
    const ir_node *nodes = p->module->nodes;
    FOR_EACH_PHI (nodes, p->module->live, phi, construct)
        add_move(p, nodes[phi].type, p->places[phi], place_of(p, nodes[phi].operands[operand]));
}

static void begin_second_arm(preparation *p, uint32_t branch) {
    set_phis(p, branch, 0);
    uint32_t skip = add_jump_unless(p, IR_NONE, 0);
    land_here(p, p->places[branch]);
    p->places[branch] = skip;
}

static void end_if(preparation *p, uint32_t branch) {
    const ir_ref *links = p->module->nodes[branch].operands;
    if (!links[IR_LINK_ELSE] &&
        ir_live_phi(p->module->nodes, p->module->live, links[IR_LINK_FIRST_PHI]))
        begin_second_arm(p, branch);
    set_phis(p, branch, 1);
    land_here(p, p->places[branch]);
}

// Phis change all at once, and only for invocations that go round again: the others may still
// read this turn's values.
static void end_loop(preparation *p, uint32_t loop, ir_ref again) {
    const ir_node *nodes = p->module->nodes;
    uint32_t leave = add_jump_unless(p, again, 0);
    FOR_EACH_PHI (nodes, p->module->live, phi, loop) {
        ir_ref next = nodes[phi].operands[1];
        if (nodes[ir_index(next)].op == IR_LOOP_PHI)
            add_move(p, nodes[phi].type, p->places[phi] + words_in(next), place_of(p, next));
    }
    FOR_EACH_PHI (nodes, p->module->live, phi, loop) {
        ir_ref next = nodes[phi].operands[1];
        bool is_set_aside = nodes[ir_index(next)].op == IR_LOOP_PHI;
        add_move(p, nodes[phi].type, p->places[phi],
                 is_set_aside ? p->places[phi] + words_in(next) : place_of(p, next));
    }
    add_jump_unless(p, IR_NONE, p->places[loop]);
    land_here(p, leave);
}

static void add_steps(preparation *p, uint32_t index) {
    const ir_node *node = &p->module->nodes[index];
    switch ((ir_op)node->op) {
    case IR_IF: p->places[index] = add_jump_unless(p, node->operands[0], 0); break;
    case IR_ELSE: begin_second_arm(p, node->parent); break;
    case IR_END_IF: end_if(p, node->parent); break;
    case IR_LOOP:
        set_phis(p, index, 0);
        p->places[index] = p->steps.count;
        break;
    case IR_END_LOOP: end_loop(p, node->parent, node->operands[0]); break;
    case IR_PHI:
    case IR_LOOP_PHI:
    case IR_FENCE: // One invocation runs at a time, so memory is always in order.
    case IR_LOCK_PIXEL:
    case IR_UNLOCK_PIXEL: break;
    default:
        p->has_barrier |= node->op == IR_BARRIER;
        if (is_description(node))
            describe(p, index);
        else if (!is_constant(node))
            append(p, &p->steps, step_for(p, index));
    }
}

static void fill_constants(const preparation *p, uint32_t *frame) {
    for (uint32_t i = 0; i < p->module->node_count; i++) {
        const ir_node *node = &p->module->nodes[i];
        if (!p->module->live[i] || !is_constant(node))
            continue;
        for (uint32_t word = 0; word < words_in(node->type); word++)
            frame[p->places[i] + word] = node->op == IR_CONSTANT
                                             ? node->operands[word]
                                             : frame[place_of(p, node->operands[word])];
    }
}

static uint64_t group_size(const ir_module *module) {
    const uint16_t *size = module->execution.workgroup_size;
    if (module->stage == SLF_STAGE_COMPUTE)
        return (uint64_t)size[0] * size[1] * size[2];
    return module->stage == SLF_STAGE_TESSELLATION_CONTROL ? module->execution.output_vertices : 0;
}

static void make_memory(preparation *p) {
    slf_interpreter *program = p->program;
    if (group_size(p->module) > LARGEST_GROUP)
        slf_refuse(p->context, SLF_ERROR_LIMIT, "a group has more than %d invocations",
                   LARGEST_GROUP);
    program->group_size = (uint32_t)group_size(p->module);
    program->subgroup_count =
        p->has_barrier ? MAX(divide_up(program->group_size, SUBGROUP_SIZE), 1) : 1;
    uint32_t lanes = MIN(program->group_size - 1, SUBGROUP_SIZE - 1) + 1;
    uint64_t frame_words = program->local_start + p->local_words;
    if (frame_words * lanes * program->subgroup_count + p->shared_words > MOST_WORDS)
        slf_refuse(p->context, SLF_ERROR_LIMIT, "interpreting the program takes more than %d MiB",
                   MOST_WORDS >> 18);
    program->frame_words = (uint32_t)frame_words;
    program->shared_words = (uint32_t)p->shared_words;
    KEEP(p, program->shared, program->shared_words);
    KEEP(p, program->subgroups, program->subgroup_count);

    uint32_t *model = TAKE_ZEROED(p->context, uint32_t, program->local_start);
    fill_constants(p, model);
    for (uint32_t i = 0; i < program->subgroup_count; i++) {
        uint32_t *frames = KEEP(p, program->subgroups[i].frames, (size_t)frame_words * lanes);
        for (uint32_t lane = 0; lane < lanes; lane++)
            memcpy(frames + lane * frame_words, model, program->local_start * sizeof *model);
    }
}

static void keep_translation(preparation *p) {
    slf_translation *translation = &p->program->translation;
    slf_reflection *reflection = &translation->reflection;
    slf_ir_reflect(p->context, p->module, reflection, &p->interface);
    KEEP(p, reflection->inputs, reflection->input_count);
    KEEP(p, reflection->outputs, reflection->output_count);
    KEEP(p, reflection->resources, reflection->resource_count);
    KEEP(p, reflection->embedded_constants, reflection->embedded_constant_count);
    translation->answers = p->context->answers;
    translation->answer_count = p->context->answer_count;
    translation->consulted_features = p->context->consulted_features;
    KEEP(p, translation->answers, translation->answer_count);
}

void slf_interpreter_prepare(slf_context *context, const ir_module *module, void *interpreter) {
    preparation p = {.context = context,
                     .module = module,
                     .program = interpreter,
                     .places = TAKE_ZEROED(context, uint32_t, module->node_count)};
    keep_translation(&p);
    place_values(&p);
    append(&p, &p.descriptions, (step){0}); // For one that is absent.
    for (uint32_t i = 1; i < module->node_count; i++) {
        const ir_node *node = &module->nodes[i];
        if (module->live[node->op == IR_ELSE ? node->parent : i])
            add_steps(&p, i);
    }
    p.program->steps = KEEP(&p, p.steps.items, p.steps.count);
    p.program->step_count = p.steps.count;
    p.program->descriptions = KEEP(&p, p.descriptions.items, p.descriptions.count);
    make_memory(&p);
}

slf_interpreter *slf_interpreter_allocate(const slf_allocator *allocator) {
    slf_interpreter *interpreter = slf_allocate_zeroed(allocator, 1, sizeof *interpreter);
    if (interpreter)
        interpreter->arena.allocator = allocator_or_default(allocator);
    return interpreter;
}

slf_status slf_interpreter_create(const slf_allocator *allocator, slf_translator *translator,
                                  const slf_request *request, slf_interpreter **interpreter,
                                  slf_error *error) {
    *interpreter = NULL;
    slf_interpreter *made = slf_interpreter_allocate(allocator);
    if (!made)
        return fail_for_memory(error);
    slf_status status =
        slf_translator_lower(translator, request, slf_interpreter_prepare, made, error);
    if (status == SLF_OK)
        *interpreter = made;
    else
        slf_interpreter_destroy(made);
    return status;
}

void slf_interpreter_destroy(slf_interpreter *interpreter) {
    if (!interpreter)
        return;
    slf_allocator allocator = interpreter->arena.allocator;
    slf_arena_release(&interpreter->arena);
    slf_release(&allocator, interpreter);
}

const slf_translation *slf_interpreter_describe(const slf_interpreter *interpreter) {
    return &interpreter->translation;
}
