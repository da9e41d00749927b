// SPIRV-Cross: GLSL, HLSL and MSL from a translation.
#include "tools/shaderdump/spirv/cross.h"

#include "tools/common/tool.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool cross_open(cross_module *module, slf_bytes spirv, spvc_backend backend, slf_buffer *reason) {
    spvc_parsed_ir parsed;
    spvc_set used;
    *module = (cross_module){0};
    if (spvc_context_create(&module->context) != SPVC_SUCCESS)
        tool_out_of_memory();
    if (spvc_context_parse_spirv(module->context, (const void *)spirv.data,
                                 spirv.size / sizeof(SpvId), &parsed) != SPVC_SUCCESS ||
        spvc_context_create_compiler(module->context, backend, parsed,
                                     SPVC_CAPTURE_MODE_TAKE_OWNERSHIP,
                                     &module->compiler) != SPVC_SUCCESS ||
        spvc_compiler_get_active_interface_variables(module->compiler, &used) != SPVC_SUCCESS ||
        spvc_compiler_create_shader_resources_for_active_variables(
            module->compiler, &module->resources, used) != SPVC_SUCCESS) {
        slf_buffer_append_text(reason, spvc_context_get_last_error_string(module->context));
        return false;
    }
    return true;
}

void cross_close(cross_module *module) {
    spvc_context_destroy(module->context);
}

cross_variables cross_list(const cross_module *module, spvc_resource_type type) {
    cross_variables variables = {0};
    spvc_resources_get_resource_list_for_type(module->resources, type, &variables.items,
                                              &variables.count);
    return variables;
}

const slf_resource *cross_find_resource(const cross_module *module, spvc_variable_id variable,
                                        const slf_reflection *reflection) {
    unsigned set =
        spvc_compiler_get_decoration(module->compiler, variable, SpvDecorationDescriptorSet);
    unsigned binding =
        spvc_compiler_get_decoration(module->compiler, variable, SpvDecorationBinding);
    for (uint32_t i = 0; i < reflection->resource_count; i++)
        if (reflection->resources[i].set == set && reflection->resources[i].binding == binding)
            return &reflection->resources[i];
    return NULL;
}

static void name_ports(const cross_module *module, spvc_resource_type type, const char *prefix) {
    cross_variables ports = cross_list(module, type);
    for (size_t i = 0; i < ports.count; i++) {
        char name[32];
        snprintf(name, sizeof name, "%s%u", prefix,
                 spvc_compiler_get_decoration(module->compiler, ports.items[i].id,
                                              SpvDecorationLocation));
        spvc_compiler_set_name(module->compiler, ports.items[i].id, name);
    }
}

static void name_resources(const cross_module *module, spvc_resource_type type,
                           const slf_reflection *reflection) {
    static const char *const roles[] = {"constants", "state", "unit",  "handle",
                                        "memory",    "pool",  "ranges"};
    cross_variables variables = cross_list(module, type);
    for (size_t i = 0; i < variables.count; i++) {
        const slf_resource *resource =
            cross_find_resource(module, variables.items[i].id, reflection);
        char name[48];
        if (!resource)
            continue;
        if (resource->source.present)
            snprintf(name, sizeof name, "%s_c%u_0x%x", roles[resource->role], resource->source.bank,
                     resource->source.offset);
        else
            snprintf(name, sizeof name, "%s%u", roles[resource->role], resource->slot);
        spvc_compiler_set_name(module->compiler, variables.items[i].id, name);
        if (resource->kind <= SLF_RESOURCE_STORAGE_BUFFER) {
            spvc_compiler_set_name(module->compiler, variables.items[i].base_type_id, "Block");
            spvc_compiler_set_member_name(module->compiler, variables.items[i].base_type_id, 0,
                                          "data");
        }
    }
}

// The SPIR-V has no names, to stay small. People read this text, and start their overrides from it.
static void name_variables(const cross_module *module, const slf_reflection *reflection) {
    name_ports(module, SPVC_RESOURCE_TYPE_STAGE_INPUT, "in");
    name_ports(module, SPVC_RESOURCE_TYPE_STAGE_OUTPUT, "out");
    for (size_t i = 0; i < COUNT_OF(cross_bound_types); i++)
        name_resources(module, cross_bound_types[i], reflection);
}

static bool set_options(const cross_module *module, shader_language language) {
    static const struct {
        shader_language language;
        spvc_compiler_option option;
        unsigned value;
    } settings[] = {
        {LANGUAGE_GLSL, SPVC_COMPILER_OPTION_GLSL_VERSION, 460},
        {LANGUAGE_GLSL, SPVC_COMPILER_OPTION_GLSL_VULKAN_SEMANTICS, 1},
        {LANGUAGE_HLSL, SPVC_COMPILER_OPTION_HLSL_SHADER_MODEL, 60},
        // Direct3D has only points of one pixel.
        {LANGUAGE_HLSL, SPVC_COMPILER_OPTION_HLSL_POINT_SIZE_COMPAT, 1},
        {LANGUAGE_MSL, SPVC_COMPILER_OPTION_MSL_VERSION, SPVC_MAKE_MSL_VERSION(2, 3, 0)}};
    spvc_compiler_options options;
    if (spvc_compiler_create_compiler_options(module->compiler, &options) != SPVC_SUCCESS)
        return false;
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (settings[i].language == language)
            spvc_compiler_options_set_uint(options, settings[i].option, settings[i].value);
    return spvc_compiler_install_compiler_options(module->compiler, options) == SPVC_SUCCESS;
}

// What SPIRV-Cross would leave out of its text, or get wrong, without a word.
static const char *inexpressible(const slf_reflection *reflection, shader_language language) {
    if (language == LANGUAGE_GLSL)
        return NULL;
    if (reflection->stage == SLF_STAGE_GEOMETRY)
        return "a geometry shader";
    if (language == LANGUAGE_HLSL && (reflection->features & SLF_FEATURE_TESSELLATION))
        return "a tessellation shader";
    if (reflection->features & SLF_FEATURE_TRANSFORM_FEEDBACK)
        return "transform feedback";
    if (language == LANGUAGE_MSL && (reflection->features & SLF_FEATURE_FP64))
        return "64-bit floats";
    return NULL;
}

static const char hlsl_wide_multiplies[] =
    "void umulExtended(uint a, uint b, out uint high, out uint low)\n"
    "{\n"
    "    uint first = (a >> 16) * (b & 0xffffu) + ((a & 0xffffu) * (b & 0xffffu) >> 16);\n"
    "    uint second = (a & 0xffffu) * (b >> 16) + (first & 0xffffu);\n"
    "    high = (a >> 16) * (b >> 16) + (first >> 16) + (second >> 16);\n"
    "    low = a * b;\n"
    "}\n\n"
    "void imulExtended(int a, int b, out int high, out int low)\n"
    "{\n"
    "    uint upper, lower;\n"
    "    umulExtended(uint(a), uint(b), upper, lower);\n"
    "    high = int(upper) - (a < 0 ? b : 0) - (b < 0 ? a : 0);\n"
    "    low = int(lower);\n"
    "}\n\n";

// Older releases of SPIRV-Cross call GLSL's functions in HLSL, and name a built-in that they do not
// know by its number. What cannot be mended is an error, since the text would not compile.
static bool append_mended(slf_buffer *out, const char *source, shader_language language) {
    static const char unknown[] = "gl_BuiltIn_", patch_vertices[] = "gl_BuiltIn_14";
    size_t start = out->size;
    if (language == LANGUAGE_HLSL && strstr(source, "mulExtended("))
        slf_buffer_append_text(out, hlsl_wide_multiplies);
    for (const char *at; (at = strstr(source, unknown)) != NULL;
         source = at + strlen(patch_vertices)) {
        if (language != LANGUAGE_GLSL ||
            strtoul(at + strlen(unknown), NULL, 10) != SpvBuiltInPatchVertices) {
            out->size = start;
            slf_buffer_format(out, "SPIRV-Cross cannot express SPIR-V's built-in number %lu",
                              strtoul(at + strlen(unknown), NULL, 10));
            return false;
        }
        slf_buffer_append(out, source, (size_t)(at - source));
        slf_buffer_append_text(out, "gl_PatchVerticesIn");
    }
    slf_buffer_append_text(out, source);
    return true;
}

bool spirv_to_source(const slf_translation *translation, shader_language language,
                     slf_buffer *out) {
    static const spvc_backend backends[] = {SPVC_BACKEND_GLSL, SPVC_BACKEND_HLSL, SPVC_BACKEND_MSL};
    static const char *const names[] = {"GLSL", "HLSL", "MSL"};
    const char *obstacle = inexpressible(&translation->reflection, language), *source = NULL;
    if (obstacle) {
        slf_buffer_format(out, "SPIRV-Cross cannot express %s in %s", obstacle, names[language]);
        return false;
    }
    cross_module module;
    bool done = cross_open(&module, spirv_of(translation), backends[language], out);
    if (done) {
        name_variables(&module, &translation->reflection);
        done = set_options(&module, language) &&
               spvc_compiler_compile(module.compiler, &source) == SPVC_SUCCESS;
        if (done)
            done = append_mended(out, source, language);
        else
            slf_buffer_format(out, "SPIRV-Cross cannot express it in %s: %s", names[language],
                              spvc_context_get_last_error_string(module.context));
    }
    cross_close(&module);
    return done;
}
