// shadertest: runs case files on the interpreter or on Vulkan.
#include "tools/common/requests.h"
#include "tools/common/walk.h"
#include "tools/shadertest/rig/case.h"

#include <stdio.h>
#include <stdlib.h>

enum { ENGINE_INTERPRETER, ENGINE_VULKAN };

static bool run_file(rig *r, const char *path, size_t *refused) {
    script reader;
    slf_status status = script_open(&reader, path);
    if (status == SLF_OK)
        status = case_run(r, &reader);
    if (status != SLF_OK)
        script_report(&reader);
    if (status == SLF_ERROR_HOST) {
        printf("REFUSED %s: %s\n", path, reader.error.message);
        ++*refused;
    }
    script_close(&reader);
    return status == SLF_OK;
}

static int run_files(rig *r, tool_operands paths) {
    file_walk walk = walk_paths(paths, ".case");
    tally files = {.failed = walk.failures};
    size_t refused = 0;
    for (size_t i = 0; i < walk.files.count; i++) {
        const char *path = walk.files.items[i].path;
        tally_add(&files, path, run_file(r, path, &refused));
    }
    if (refused)
        printf("%zu of the failures are for a feature that the host lacks\n", refused);
    walk_release(&walk);
    return tally_finish(&files);
}

int main(int argc, char **argv) {
    int engine_kind = ENGINE_INTERPRETER;
    bool unoptimised = false, validate = false;
    const char *device = NULL;
    text_list missing = {0};
    const tool_option options[] = {
        {"engine", 'e', "interpreter|vulkan", "What runs the programs; the interpreter by default.",
         .choice = &engine_kind},
        {"no-optimisation", 0, NULL, "Translate with optimisation off.", .flag = &unoptimised},
        {"without", 0, "FEATURE,...", "Translate for a host that lacks these, or 'all'.",
         .texts = &missing},
        {"device", 0, "NAME", "Use the Vulkan device whose name holds this.", .text = &device},
        {"validate", 0, NULL, "Fail a case when Vulkan's validation layer speaks.",
         .flag = &validate},
        {0},
    };
    const tool_command command = {"shadertest", "PATH...",
                                  "Runs .case files: shaders with inputs and expected outputs.",
                                  options, 1};
    tool_operands paths = tool_parse(&command, argc, argv);
    if (engine_kind != ENGINE_VULKAN && (device || validate))
        tool_wrong_call(&command, "--device and --validate need --engine vulkan");
    slf_options translation = {.flags = unoptimised ? SLF_OPTION_NO_OPTIMISATION : 0};
    for (size_t i = 0; i < missing.count; i++)
        translation.missing_features |= parse_features(&command, missing.items[i]);
    free(missing.items);

    engine *runner = engine_kind == ENGINE_INTERPRETER ? interpreter_engine_create() : NULL;
    slf_error error;
    if (!runner && vulkan_engine_create(device, validate, &runner, &error) != SLF_OK) {
        tool_complain("shadertest: %s", error.message);
        return EXIT_INPUT_FAILED;
    }
    printf("running on %s\n", runner->name);
    rig *r = rig_create(runner, translation);
    int status = run_files(r, paths);
    rig_destroy(r);
    return status;
}
