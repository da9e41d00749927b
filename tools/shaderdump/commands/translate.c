// shaderdump translate: one file for each program.
#include "base/file.h"
#include "tools/shaderdump/commands/commands.h"
#include "tools/shaderdump/output.h"
#include "tools/shaderdump/spirv/spirv.h"

#include <stdio.h>

typedef enum output_form {
    FORM_SPV,
    FORM_SPVASM,
    FORM_IR,
    FORM_GLSL,
    FORM_HLSL,
    FORM_MSL
} output_form;

typedef struct translating {
    catalog programs;
    output_form form;
    char **paths;
} translating;

static bool write_ir(const translating *work, const catalog_entry *entry, task *current,
                     slf_buffer *out) {
    slf_request request = settings_request(&work->programs.settings, &entry->found.program);
    const char *text;
    slf_error error;
    bool done = slf_translate_to_ir(current->translator, &request, &text, &error) == SLF_OK;
    slf_buffer_append_text(out, done ? text : error.message);
    return done;
}

static void translate_one(void *user, task *current) {
    const translating *work = user;
    const catalog_entry *entry = &work->programs.entries.items[current->index];
    slf_translation translation;
    if (!translate_entry(&work->programs, entry, current, &translation))
        return;
    slf_buffer text = {0};
    slf_error error;
    bool done = true;
    if (work->form == FORM_SPVASM)
        done = spirv_disassemble(spirv_of(&translation), &text);
    else if (work->form == FORM_IR)
        done = write_ir(work, entry, current, &text);
    else if (work->form != FORM_SPV)
        done = spirv_to_source(&translation, (shader_language)(work->form - FORM_GLSL), &text);
    if (text.failed)
        tool_out_of_memory();

    slf_bytes contents = work->form == FORM_SPV ? spirv_of(&translation) : buffer_bytes(&text);
    if (!done)
        task_fail(current, entry->name, buffer_text(&text));
    else if (output_write(work->paths[current->index], contents, &error) != SLF_OK)
        task_fail(current, entry->name, error.message);
    slf_buffer_release(&text);
}

int run_translate(int argc, char **argv) {
    static const char *const suffixes[] = {".spv", ".spvasm", ".ir", ".glsl", ".hlsl", ".msl"};
    const char *folder = NULL;
    int form = FORM_SPV;
    const tool_option options[] = {{"output", 'o', "DIR",
                                    "A folder, or for one program a file such as a.spv.",
                                    .text = &folder},
                                   {"emit", 0, "spv|spvasm|ir|glsl|hlsl|msl",
                                    "What to write; spv by default.", .choice = &form},
                                   {0}};
    const tool_command command = {"shaderdump translate", "PATH... -o DIR",
                                  "Translates each program, and writes one file for it.", options,
                                  1};
    dump_settings settings = settings_parse(&command, TRANSLATING_OPTIONS, argc, argv);
    if (!folder)
        tool_wrong_call(&command, "expected -o DIR");

    translating work = {.form = (output_form)form};
    catalog *programs = &work.programs;
    catalog_open(programs, settings);
    slf_error error;
    if (!output_may_be_a_file(folder, suffixes[form]) &&
        slf_folder_create(folder, &error) != SLF_OK) {
        tool_complain("%s", error.message);
        catalog_close(programs);
        return EXIT_INPUT_FAILED;
    }
    catalog_read(programs);
    work.paths = output_paths_choose(programs, folder, suffixes[form]);
    workshop_run(&programs->shop, &(work_plan){"translating", programs->entries.count,
                                               translate_one, .user = &work});
    output_paths_release(programs, work.paths);
    workshop_summarise(&programs->shop);
    printf("%zu translated, %zu failed\n", programs->entries.count - programs->shop.failed_tasks,
           programs->shop.failed_tasks + programs->failed_files);
    return catalog_close(programs);
}
