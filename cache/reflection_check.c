#include "cache/reflection_check.h"

#include "base/bits.h"

enum {
    MOST_SLOTS = 32, // No console has more banks or texture units.
    MOST_LOCATIONS = 64,
    MOST_PORTS = 256,
    MOST_STREAMS = 4,
    MOST_CAPTURE_BUFFERS = 4,
    LARGEST_TEXEL = 16,
    BINDINGS_OF_A_STAGE = 192,
    NO_BINDING = BINDINGS_OF_A_STAGE
};

static bool ports_are_sound(const slf_port *ports, uint32_t count) {
    for (const slf_port *port = ports; port < ports + count; port++)
        if (port->builtin >= SLF_BUILTIN_COUNT || port->number > SLF_NUMBER_UNSIGNED ||
            port->location >= MOST_LOCATIONS || port->first_component + port->component_count > 4 ||
            port->stream >= MOST_STREAMS || port->capture_buffer >= MOST_CAPTURE_BUFFERS)
            return false;
    return count <= MOST_PORTS;
}

static bool role_suits_kind(const slf_resource *resource) {
    bool is_buffer = resource->kind <= SLF_RESOURCE_STORAGE_BUFFER;
    bool has_texels = !is_buffer && resource->kind != SLF_RESOURCE_SAMPLER;
    switch (resource->role) {
    case SLF_ROLE_CONSTANTS:
    case SLF_ROLE_STATE: return is_buffer && resource->slot < MOST_SLOTS;
    case SLF_ROLE_UNIT: return has_texels && resource->slot < MOST_SLOTS;
    case SLF_ROLE_HANDLE: return has_texels;
    case SLF_ROLE_GLOBAL:
    case SLF_ROLE_RANGES: return is_buffer;
    case SLF_ROLE_POOL: return !is_buffer;
    default: return false;
    }
}

static bool resource_is_sound(const slf_resource *resource) {
    uint32_t largest = resource->kind == SLF_RESOURCE_IMAGE ? LARGEST_TEXEL : LARGEST_CONSTANT_BANK;
    return resource->kind < SLF_RESOURCE_KIND_COUNT && role_suits_kind(resource) &&
           resource->dimension <= SLF_DIMENSION_BUFFER && resource->number <= SLF_NUMBER_UNSIGNED &&
           resource->slot <= UINT8_MAX && resource->size <= largest &&
           resource->source.bank < MOST_SLOTS && resource->source2.bank < MOST_SLOTS;
}

// The binding that it would have in the default layout, or NO_BINDING if its own is not of that
// kind.
static uint32_t usual_binding(uint32_t binding, unsigned kind, const slf_binding_layout *layout,
                              const slf_binding_layout *usual) {
    uint32_t first = usual->first_binding[kind], number = binding - layout->first_binding[kind];
    uint32_t end =
        kind + 1 < SLF_RESOURCE_KIND_COUNT ? usual->first_binding[kind + 1] : BINDINGS_OF_A_STAGE;
    return number < end - first ? first + number : NO_BINDING;
}

static bool resources_are_sound(const slf_reflection *reflection,
                                const slf_binding_layout *layout) {
    const slf_binding_layout usual = slf_default_binding_layout(SLF_STAGE_VERTEX);
    bool taken[NO_BINDING + 1] = {[NO_BINDING] = true};
    for (uint32_t i = 0; i < reflection->resource_count; i++) {
        const slf_resource *resource = &reflection->resources[i];
        if (!resource_is_sound(resource) || resource->set != layout->set)
            return false;
        uint32_t binding = usual_binding(resource->binding, resource->kind, layout, &usual);
        // A uniform buffer keeps its binding where the host has too few, and it becomes storage.
        if (binding == NO_BINDING && resource->kind == SLF_RESOURCE_STORAGE_BUFFER)
            binding = usual_binding(resource->binding, SLF_RESOURCE_UNIFORM_BUFFER, layout, &usual);
        if (taken[binding])
            return false;
        taken[binding] = true;
    }
    return true;
}

static bool constants_are_in_the_code(const slf_reflection *reflection, uint32_t code_size) {
    for (uint32_t i = 0; i < reflection->embedded_constant_count; i++)
        if (!range_fits(reflection->embedded_constants[i], EMBEDDED_CONSTANT_SIZE, code_size))
            return false;
    return reflection->embedded_constant_count <= LARGEST_CONSTANT_BANK / EMBEDDED_CONSTANT_SIZE;
}

bool slf_reflection_is_sound(const slf_reflection *reflection, const host_conditions *conditions,
                             uint32_t code_size) {
    const slf_execution *execution = &reflection->execution;
    return !(reflection->features & (~(uint32_t)SLF_FEATURE_ALL | conditions->missing_features)) &&
           ports_are_sound(reflection->inputs, reflection->input_count) &&
           ports_are_sound(reflection->outputs, reflection->output_count) &&
           resources_are_sound(reflection, &conditions->layout) &&
           constants_are_in_the_code(reflection, code_size) &&
           execution->input_primitive <= SLF_PRIMITIVE_QUADS &&
           execution->output_primitive <= SLF_PRIMITIVE_QUADS &&
           execution->spacing <= SLF_SPACING_FRACTIONAL_EVEN;
}
