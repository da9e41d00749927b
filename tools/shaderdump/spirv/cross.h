// A module as SPIRV-Cross sees it.
#ifndef TOOLS_SHADERDUMP_SPIRV_CROSS_H
#define TOOLS_SHADERDUMP_SPIRV_CROSS_H

#include "tools/shaderdump/spirv/spirv.h"

#include <spirv_cross_c.h>

typedef struct cross_module {
    spvc_context context;
    spvc_compiler compiler;
    spvc_resources resources; // Those that the entry point uses.
} cross_module;

typedef struct cross_variables {
    const spvc_reflected_resource *items;
    size_t count;
} cross_variables;

// Those that take a descriptor.
static const spvc_resource_type cross_bound_types[] = {
    SPVC_RESOURCE_TYPE_UNIFORM_BUFFER, SPVC_RESOURCE_TYPE_STORAGE_BUFFER,
    SPVC_RESOURCE_TYPE_SAMPLED_IMAGE,  SPVC_RESOURCE_TYPE_STORAGE_IMAGE,
    SPVC_RESOURCE_TYPE_SEPARATE_IMAGE, SPVC_RESOURCE_TYPE_SEPARATE_SAMPLERS};

// Close the module even if opening fails.
bool cross_open(cross_module *module, slf_bytes spirv, spvc_backend backend, slf_buffer *reason);
void cross_close(cross_module *module);

cross_variables cross_list(const cross_module *module, spvc_resource_type type);

// The resource that is bound where the variable is, or NULL.
const slf_resource *cross_find_resource(const cross_module *module, spvc_variable_id variable,
                                        const slf_reflection *reflection);

#endif
