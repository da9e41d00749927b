// shaderc: SPIR-V from a hand-written shader.
#include "base/file.h"
#include "tools/common/walk.h"
#include "tools/shaderdump/spirv/spirv.h"

#include <shaderc/shaderc.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_INCLUDE = 32 };

typedef struct included_file {
    shaderc_include_result result;
    char *path;
    slf_buffer text;
} included_file;

static slf_bytes without_byte_order_mark(slf_bytes text) {
    size_t skipped = starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    return (slf_bytes){text.data + skipped, text.size - skipped};
}

// shaderc takes a result with no name for a failure, and its content for the reason.
static shaderc_include_result *open_include(void *user, const char *wanted, int type,
                                            const char *includer, size_t depth) {
    (void)user;
    (void)type;
    included_file *file = tool_allocate(1, sizeof *file);
    slf_error error = {.message = "files include each other without end"};
    file->path = path_beside(includer, wanted);
    bool found =
        depth <= DEEPEST_INCLUDE && slf_path_read(file->path, &file->text, &error) == SLF_OK;
    if (!found)
        slf_buffer_append_text(&file->text, error.message);
    slf_bytes text = without_byte_order_mark(buffer_bytes(&file->text));
    file->result = (shaderc_include_result){file->path, found ? strlen(file->path) : 0,
                                            (const char *)text.data, text.size, file};
    return &file->result;
}

static void close_include(void *user, shaderc_include_result *result) {
    included_file *file = result->user_data;
    (void)user;
    free(file->path);
    slf_buffer_release(&file->text);
    free(file);
}

bool spirv_compile(const char *path, slf_bytes text, shader_language language, slf_stage stage,
                   slf_buffer *out) {
    static const shaderc_shader_kind kinds[SLF_STAGE_COUNT] = {
        shaderc_vertex_shader,   shaderc_tess_control_shader, shaderc_tess_evaluation_shader,
        shaderc_geometry_shader, shaderc_fragment_shader,     shaderc_compute_shader};
    if (memchr(text.data, '\0', text.size)) {
        slf_buffer_append_text(out, "this is UTF-16 or not text at all; save it as UTF-8");
        return false;
    }
    shaderc_compiler_t compiler = shaderc_compiler_initialize();
    shaderc_compile_options_t options = shaderc_compile_options_initialize();
    if (!compiler || !options)
        tool_out_of_memory();
    shaderc_compile_options_set_target_env(options, shaderc_target_env_vulkan,
                                           shaderc_env_version_vulkan_1_1);
    shaderc_compile_options_set_include_callbacks(options, open_include, close_include, NULL);
    if (language == LANGUAGE_HLSL)
        shaderc_compile_options_set_source_language(options, shaderc_source_language_hlsl);

    text = without_byte_order_mark(text);
    shaderc_compilation_result_t result = shaderc_compile_into_spv(
        compiler, (const char *)text.data, text.size, kinds[stage], path, "main", options);
    if (!result)
        tool_out_of_memory();
    bool compiled =
        shaderc_result_get_compilation_status(result) == shaderc_compilation_status_success;
    if (compiled)
        slf_buffer_append(out, shaderc_result_get_bytes(result), shaderc_result_get_length(result));
    else
        slf_buffer_format(out, "it does not compile\n%s", shaderc_result_get_error_message(result));
    shaderc_result_release(result);
    shaderc_compile_options_release(options);
    shaderc_compiler_release(compiler);
    return compiled;
}
