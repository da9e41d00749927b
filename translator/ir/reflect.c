// Works out the reflection from the live nodes.
#include "translator/ir/interface.h"

// What Vulkan promises each stage.
enum { FEW_UNIFORM_BUFFERS = 12 };

typedef struct interface_usage {
    const ir_module *module;
    slf_reflection *reflection;
    slf_resource *resources; // A copy of the module's, which gains flags and true sizes.
    ir_places places;        // 0 for used, until the places are known.
} interface_usage;

slf_binding_layout slf_default_binding_layout(slf_stage stage) {
    static const uint32_t room[SLF_RESOURCE_KIND_COUNT] = {IR_UNIFORM_BINDINGS, IR_STORAGE_BINDINGS,
                                                           IR_TEXTURE_BINDINGS, IR_IMAGE_BINDINGS,
                                                           IR_SAMPLER_BINDINGS};
    // The stages that every console has come first. Compute shares a pipeline with no other.
    static const uint8_t order[SLF_STAGE_COUNT] = {0, 3, 4, 2, 1, 0};
    slf_binding_layout layout = {0};
    uint32_t next = (uint32_t)stage < SLF_STAGE_COUNT ? order[stage] * IR_STAGE_BINDINGS : 0;
    for (size_t kind = 0; kind < SLF_RESOURCE_KIND_COUNT; kind++) {
        layout.first_binding[kind] = next;
        next += room[kind];
    }
    return layout;
}

static inline void use_uniforms(interface_usage *usage, uint32_t resource, uint32_t size) {
    slf_resource *buffer = &usage->resources[resource];
    if (usage->places.resources[resource]) {
        usage->places.resources[resource] = 0;
        buffer->flags |= SLF_RESOURCE_READ;
        buffer->size = size;
    }
    buffer->size = MAX(buffer->size, size);
}

static void use_memory(interface_usage *usage, const ir_node *node, uint16_t access) {
    const ir_node *memory = &usage->module->nodes[ir_index(node->operands[0])];
    if (memory->op == IR_RESOURCE)
        usage->resources[memory->detail].flags |= access;
    if (memory->op != IR_ARRAY && access & SLF_RESOURCE_WRITTEN)
        usage->reflection->flags |= SLF_SHADER_WRITES_MEMORY;
}

static void note_use(interface_usage *usage, const ir_node *node) {
    switch ((ir_op)node->op) {
    case IR_INDEXED_UNIFORM:
        use_uniforms(usage, node->detail, usage->module->resources[node->detail].size);
        break;
    case IR_INPUT:
    case IR_INTERPOLATE: usage->places.inputs[node->detail] = 0; break;
    case IR_OUTPUT:
    case IR_STORE_OUTPUT:
        usage->places.outputs[node->detail] = 0;
        if (usage->module->outputs.items[node->detail].builtin == SLF_BUILTIN_FRAG_DEPTH)
            usage->reflection->flags |= SLF_SHADER_WRITES_DEPTH;
        break;
    case IR_RESOURCE: usage->places.resources[node->detail] = 0; break;
    case IR_LOAD:
    case IR_SAMPLE:
    case IR_SAMPLE_LOD:
    case IR_SAMPLE_GRADIENT:
    case IR_GATHER:
    case IR_FETCH: use_memory(usage, node, SLF_RESOURCE_READ); break;
    case IR_STORE: use_memory(usage, node, SLF_RESOURCE_WRITTEN); break;
    case IR_ATOMIC:
        use_memory(usage, node, SLF_RESOURCE_READ | SLF_RESOURCE_WRITTEN | SLF_RESOURCE_ATOMIC);
        break;
    case IR_DEMOTE:
    case IR_DISCARD: usage->reflection->flags |= SLF_SHADER_DISCARDS; break;
    default: break;
    }
}

static const slf_port *used_ports(slf_context *context, const ir_ports *ports, uint16_t *places,
                                  uint32_t *count) {
    slf_port *used = TAKE(context, slf_port, ports->count);
    for (uint32_t i = 0; i < ports->count; i++) {
        if (places[i] != IR_UNUSED) {
            places[i] = (uint16_t)*count;
            used[(*count)++] = ports->items[i];
        }
    }
    return used;
}

static void bind_used_resources(slf_context *context, interface_usage *usage) {
    const slf_binding_layout *chosen = context->request->options.layout;
    slf_binding_layout layout = chosen ? *chosen : slf_default_binding_layout(usage->module->stage);
    uint32_t count = 0, uniform_buffers = 0;
    for (uint32_t i = 0; i < usage->module->resource_count; i++) {
        if (usage->places.resources[i] == IR_UNUSED)
            continue;
        slf_resource resource = usage->resources[i];
        resource.set = layout.set;
        resource.binding += layout.first_binding[resource.kind];
        // It keeps its binding, so that it cannot collide with a real storage buffer.
        if (resource.kind == SLF_RESOURCE_UNIFORM_BUFFER &&
            ++uniform_buffers > FEW_UNIFORM_BUFFERS &&
            !host_has(context, SLF_FEATURE_MANY_UNIFORM_BUFFERS))
            resource.kind = SLF_RESOURCE_STORAGE_BUFFER;
        usage->places.resources[i] = (uint16_t)count;
        usage->resources[count++] = resource;
    }
    usage->reflection->resources = usage->resources;
    usage->reflection->resource_count = count;
}

static uint16_t count_shared_words(const ir_module *module) {
    uint64_t words = 0;
    for (uint32_t i = 0; module->stage == SLF_STAGE_COMPUTE && i < module->node_count; i++) {
        const ir_node *node = &module->nodes[i];
        if (node->op == IR_ARRAY && node->detail == IR_ARRAY_SHARED && module->live[i])
            words += module->nodes[ir_index(node->operands[0])].operands[0];
    }
    return (uint16_t)MIN(words, UINT16_MAX);
}

void slf_ir_reflect(slf_context *context, const ir_module *module, slf_reflection *reflection,
                    ir_places *places) {
    *reflection = (slf_reflection){
        .stage = module->stage,
        .flags = module->flags,
        .execution = module->execution,
        .embedded_constants = module->embedded_constants,
        .embedded_constant_count = module->embedded_constant_count,
    };
    reflection->execution.shared_words = count_shared_words(module);
    size_t place_count = module->inputs.count + module->outputs.count + module->resource_count;
    places->inputs =
        memset(TAKE(context, uint16_t, place_count), 0xff, place_count * sizeof(uint16_t));
    places->outputs = places->inputs + module->inputs.count;
    places->resources = places->outputs + module->outputs.count;

    interface_usage usage = {module, reflection,
                             TAKE(context, slf_resource, module->resource_count), *places};
    for (uint32_t i = 0; i < module->resource_count; i++)
        usage.resources[i] = module->resources[i];
    const ir_node *nodes = module->nodes;
    for (const uint32_t *at = module->reaching_out, *end = at + module->reaching_out_count;
         at < end; at++) {
        if (nodes[*at].op == IR_UNIFORM)
            use_uniforms(&usage, nodes[*at].detail, (nodes[*at].operands[0] + 1) * 16);
        else
            note_use(&usage, &nodes[*at]);
    }

    reflection->inputs =
        used_ports(context, &module->inputs, places->inputs, &reflection->input_count);
    reflection->outputs =
        used_ports(context, &module->outputs, places->outputs, &reflection->output_count);
    bind_used_resources(context, &usage);
}
