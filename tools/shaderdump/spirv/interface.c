// Compares a hand-written shader's interface with that of the translation which it replaces.
#include "base/bits.h"
#include "tools/shaderdump/spirv/cross.h"

#include <stdarg.h>
#include <stdio.h>

typedef struct comparison {
    cross_module module;
    const slf_reflection *original;
    slf_buffer *reason;
} comparison;

PRINTF_LIKE(2) static bool mismatch(const comparison *work, const char *format, ...) {
    char text[256];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    slf_buffer_format(work->reason, "it does not fit the original's interface: %s", text);
    return false;
}

static bool is_of_class(spvc_type type, uint8_t number) {
    static const spvc_basetype types[] = {SPVC_BASETYPE_FP32, SPVC_BASETYPE_INT32,
                                          SPVC_BASETYPE_UINT32};
    return spvc_type_get_basetype(type) == types[number];
}

static const char *class_name(uint8_t number) {
    static const char *const names[] = {"floats", "signed integers", "unsigned integers"};
    return names[number];
}

static bool entry_point_fits(const comparison *work) {
    // SPIR-V numbers its execution models as we do the stages.
    const spvc_entry_point *entries;
    size_t count = 0;
    spvc_compiler_get_entry_points(work->module.compiler, &entries, &count);
    if (count != 1 || strcmp(entries[0].name, "main") != 0 ||
        entries[0].execution_model != (SpvExecutionModel)work->original->stage)
        return mismatch(work, "it must have one entry point, a %s shader called main",
                        slf_stage_name(work->original->stage));
    return true;
}

static const slf_port *port_at(const slf_port *ports, uint32_t count, uint32_t location) {
    for (uint32_t i = 0; i < count; i++)
        if (!ports[i].builtin && ports[i].location == location)
            return &ports[i];
    return NULL;
}

// A matrix or an array takes several locations. The array of a stage's vertices does not count.
static uint32_t location_count(spvc_type type, bool has_vertices) {
    uint32_t count = spvc_type_get_columns(type);
    for (unsigned i = 0; i + has_vertices < spvc_type_get_num_array_dimensions(type); i++)
        count *= MIN(spvc_type_get_array_dimension(type, i), UINT8_MAX);
    return count;
}

// Adds the locations that the replacement declares to `declared`.
static bool ports_fit(const comparison *work, bool of_outputs, uint64_t *declared) {
    const slf_reflection *original = work->original;
    const slf_port *ports = of_outputs ? original->outputs : original->inputs;
    uint32_t count = of_outputs ? original->output_count : original->input_count;
    const char *side = of_outputs ? "output" : "input";
    cross_variables variables =
        cross_list(&work->module,
                   of_outputs ? SPVC_RESOURCE_TYPE_STAGE_OUTPUT : SPVC_RESOURCE_TYPE_STAGE_INPUT);
    for (size_t i = 0; i < variables.count; i++) {
        spvc_compiler compiler = work->module.compiler;
        spvc_type type = spvc_compiler_get_type_handle(compiler, variables.items[i].type_id);
        uint32_t first =
            spvc_compiler_get_decoration(compiler, variables.items[i].id, SpvDecorationLocation);
        const slf_port *port = port_at(ports, count, first);
        uint32_t end = first + location_count(type, port && port->vertices);
        for (uint32_t location = first; location == first || location < end; location++) {
            port = port_at(ports, count, location);
            if (!port)
                return mismatch(work, "the original has no %s at location %u", side, location);
            if (!is_of_class(type, port->number))
                return mismatch(work, "the %s at location %u must be %s", side, location,
                                class_name(port->number));
            unsigned size = spvc_type_get_vector_size(type);
            bool is_attribute = !of_outputs && original->stage == SLF_STAGE_VERTEX;
            if (of_outputs ? size < port->component_count
                           : size > port->component_count && !is_attribute)
                return mismatch(work, "the %s at location %u must have %u components", side,
                                location, port->component_count);
            *declared |= UINT64_C(1) << location % 64;
        }
    }
    return true;
}

static bool all_ports_fit(const comparison *work) {
    uint64_t inputs = 0, outputs = 0;
    if (!ports_fit(work, false, &inputs) || !ports_fit(work, true, &outputs))
        return false;
    for (uint32_t i = 0; i < work->original->output_count; i++) {
        const slf_port *port = &work->original->outputs[i];
        if (!port->builtin && !bit_is_set(outputs, port->location % 64))
            return mismatch(work, "it lacks the output at location %u", port->location);
    }
    return true;
}

static bool image_fits(const comparison *work, spvc_type type, const slf_resource *resource) {
    static const SpvDim dimensions[] = {SpvDim2D, SpvDim1D, SpvDim3D, SpvDimCube, SpvDimBuffer};
    static const char *const names[] = {"2D", "1D", "3D", "cube", "buffer"};
    bool layered = resource->flags & SLF_RESOURCE_LAYERED;
    bool multisampled = resource->flags & SLF_RESOURCE_MULTISAMPLED;
    spvc_type texel = spvc_compiler_get_type_handle(work->module.compiler,
                                                    spvc_type_get_image_sampled_type(type));
    if (spvc_type_get_image_dimension(type) == dimensions[resource->dimension] &&
        !spvc_type_get_image_arrayed(type) == !layered &&
        !spvc_type_get_image_multisampled(type) == !multisampled &&
        is_of_class(texel, resource->number))
        return true;
    return mismatch(work, "binding %u must be a %s%s%s image of %s", resource->binding,
                    multisampled ? "multisampled " : "", names[resource->dimension],
                    layered ? " array" : "", class_name(resource->number));
}

static bool buffer_fits(const comparison *work, spvc_variable_id variable,
                        const slf_resource *resource) {
    const spvc_buffer_range *ranges;
    size_t count = 0;
    spvc_compiler_get_active_buffer_ranges(work->module.compiler, variable, &ranges, &count);
    for (size_t i = 0; i < count && resource->size; i++)
        if (ranges[i].offset + ranges[i].range > align_up(resource->size, 16))
            return mismatch(work, "it reads up to byte %zu of binding %u, which has only %u",
                            ranges[i].offset + ranges[i].range, resource->binding, resource->size);
    return true;
}

// HLSL has a texture and a sampler where GLSL has one variable, and both may use one descriptor.
static bool kind_fits(spvc_resource_type type, uint8_t kind) {
    switch (type) {
    case SPVC_RESOURCE_TYPE_UNIFORM_BUFFER: return kind == SLF_RESOURCE_UNIFORM_BUFFER;
    case SPVC_RESOURCE_TYPE_STORAGE_BUFFER: return kind == SLF_RESOURCE_STORAGE_BUFFER;
    case SPVC_RESOURCE_TYPE_STORAGE_IMAGE: return kind == SLF_RESOURCE_IMAGE;
    case SPVC_RESOURCE_TYPE_SEPARATE_SAMPLERS:
        return kind == SLF_RESOURCE_TEXTURE || kind == SLF_RESOURCE_SAMPLER;
    default: return kind == SLF_RESOURCE_TEXTURE;
    }
}

static bool resource_fits(const comparison *work, spvc_resource_type type,
                          const spvc_reflected_resource *variable) {
    static const char *const kinds[] = {"a uniform buffer", "a storage buffer", "a texture",
                                        "a storage image", "a sampler"};
    spvc_compiler compiler = work->module.compiler;
    const slf_resource *resource = cross_find_resource(&work->module, variable->id, work->original);
    if (!resource)
        return mismatch(
            work, "the original has nothing at set %u, binding %u",
            spvc_compiler_get_decoration(compiler, variable->id, SpvDecorationDescriptorSet),
            spvc_compiler_get_decoration(compiler, variable->id, SpvDecorationBinding));
    spvc_type declared = spvc_compiler_get_type_handle(compiler, variable->type_id);
    if (!kind_fits(type, resource->kind) ||
        (spvc_type_get_num_array_dimensions(declared) && resource->role != SLF_ROLE_POOL))
        return mismatch(work, "binding %u must be %s", resource->binding, kinds[resource->kind]);
    if (resource->kind <= SLF_RESOURCE_STORAGE_BUFFER)
        return buffer_fits(work, variable->id, resource);
    return type == SPVC_RESOURCE_TYPE_SEPARATE_SAMPLERS || image_fits(work, declared, resource);
}

static bool all_resources_fit(const comparison *work) {
    if (cross_list(&work->module, SPVC_RESOURCE_TYPE_PUSH_CONSTANT).count ||
        cross_list(&work->module, SPVC_RESOURCE_TYPE_SUBPASS_INPUT).count)
        return mismatch(work, "the original has no push constants or subpass inputs");
    for (size_t i = 0; i < COUNT_OF(cross_bound_types); i++) {
        cross_variables variables = cross_list(&work->module, cross_bound_types[i]);
        for (size_t j = 0; j < variables.count; j++)
            if (!resource_fits(work, cross_bound_types[i], &variables.items[j]))
                return false;
    }
    return true;
}

bool spirv_fits_interface(slf_bytes replacement, const slf_translation *original, slf_buffer *out) {
    comparison work = {.original = &original->reflection, .reason = out};
    bool fits = cross_open(&work.module, replacement, SPVC_BACKEND_NONE, out) &&
                entry_point_fits(&work) && all_ports_fit(&work) && all_resources_fit(&work);
    cross_close(&work.module);
    return fits;
}
