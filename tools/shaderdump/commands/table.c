// shaderdump table: a pack or C source, its JSON, and a report. They are written as the work goes,
// and take the place of older files only when they are whole.
#include "base/file.h"
#include "tools/shaderdump/commands/commands.h"
#include "tools/shaderdump/report.h"
#include "tools/shaderdump/tabulate.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum output_role { TABLE_FILE, JSON_FILE, REPORT_FILE, OUTPUT_COUNT } output_role;

typedef struct table_output {
    const char *path; // NULL if it is not wanted.
    slf_replacement replacement;
    slf_buffer unwritten;
    bool is_open;
} table_output;

typedef struct table_writing {
    tabulation table;
    table_output outputs[OUTPUT_COUNT];
    char *symbol; // NULL for a pack.
    uint64_t pack_size;
    slf_error error; // The first failure to write.
} table_writing;

static void write_bytes(table_writing *work, output_role role, slf_bytes bytes) {
    if (work->outputs[role].is_open && work->error.status == SLF_OK)
        slf_file_append(&work->outputs[role].replacement.file, bytes, &work->error);
}

static void write_buffers(table_writing *work) {
    for (output_role role = 0; role < OUTPUT_COUNT; role++) {
        if (work->outputs[role].unwritten.failed)
            tool_out_of_memory();
        write_bytes(work, role, buffer_bytes(&work->outputs[role].unwritten));
        slf_buffer_clear(&work->outputs[role].unwritten);
    }
}

static void append_as_numbers(slf_buffer *out, slf_bytes bytes, uint64_t position) {
    enum { BYTES_IN_A_LINE = 24 };
    for (size_t i = 0; i < bytes.size; i++) {
        uint8_t byte = bytes.data[i];
        char text[] = {(char)('0' + byte / 100), (char)('0' + byte / 10 % 10),
                       (char)('0' + byte % 10), ',', '\n'};
        size_t skipped = (size_t)(byte < 100) + (byte < 10);
        bool ends_line = (position + i + 1) % BYTES_IN_A_LINE == 0;
        slf_buffer_append(out, text + skipped, sizeof text - skipped - !ends_line);
    }
}

static slf_status write_pack_piece(void *user, slf_bytes piece, slf_error *error) {
    table_writing *work = user;
    (void)error;
    if (work->symbol) {
        append_as_numbers(&work->outputs[TABLE_FILE].unwritten, piece, work->pack_size);
        write_buffers(work);
    } else {
        write_bytes(work, TABLE_FILE, piece);
    }
    work->pack_size += piece.size;
    return SLF_OK;
}

static void write_batch(void *user) {
    table_writing *work = user;
    if (slf_pack_write(work->table.builder, write_pack_piece, work, NULL) != SLF_OK)
        tool_out_of_memory();
    write_buffers(work);
}

static void work_on_program(void *user, task *current) {
    table_writing *work = user;
    if (work->error.status == SLF_OK)
        tabulate_program(&work->table, current);
}

static void deliver_program(void *user, task *current) {
    table_writing *work = user;
    const slf_buffer *texts[] = {
        [JSON_FILE] = &current->output, [REPORT_FILE] = &current->second_output};
    for (output_role role = JSON_FILE; role < OUTPUT_COUNT; role++) {
        slf_buffer_append_text(&work->outputs[role].unwritten, current->index ? ",\n" : "");
        slf_buffer_append(&work->outputs[role].unwritten, texts[role]->data, texts[role]->size);
    }
}

static void write_openings(table_writing *work) {
    const char *symbol = work->symbol;
    if (symbol)
        slf_buffer_format(&work->outputs[TABLE_FILE].unwritten,
                          "// A shader table, made by shaderdump. To use it:\n"
                          "//     slf_cache_add_table(cache, (slf_bytes){%s, %s_size}, &error);\n"
                          "#include <stddef.h>\n\n"
                          "extern const unsigned char %s[];\nextern const size_t %s_size;\n\n"
                          "const unsigned char %s[] = {\n",
                          symbol, symbol, symbol, symbol, symbol);
    write_bytes(work, REPORT_FILE, report_opening());
    slf_buffer_append_text(&work->outputs[JSON_FILE].unwritten, JSON_OPENING);
    slf_buffer_append_text(&work->outputs[REPORT_FILE].unwritten, JSON_OPENING);
}

static void write_closings(table_writing *work) {
    if (work->symbol)
        slf_buffer_format(&work->outputs[TABLE_FILE].unwritten,
                          "\n};\nconst size_t %s_size = sizeof %s;\n", work->symbol, work->symbol);
    slf_buffer_append_text(&work->outputs[JSON_FILE].unwritten, JSON_CLOSING);
    slf_buffer_append_text(&work->outputs[REPORT_FILE].unwritten, JSON_CLOSING);
    write_buffers(work);
    write_bytes(work, REPORT_FILE, report_closing());
}

// Returns whether the files are in place.
static bool write_table(table_writing *work, size_t program_count) {
    catalog *programs = work->table.programs;
    for (table_output *out = work->outputs; out < work->outputs + OUTPUT_COUNT; out++)
        out->is_open = out->path && work->error.status == SLF_OK &&
                       create_folder_of(out->path, &work->error) == SLF_OK &&
                       slf_replacement_begin(&out->replacement, out->path, &work->error) == SLF_OK;
    write_openings(work);
    // These come first, so that a new override takes the place of an old table's.
    for (size_t i = 0, damaged; i < programs->packs.count; i++)
        if (slf_pack_add_pack(work->table.builder, programs->packs.items[i], 0, &damaged, NULL) !=
            SLF_OK)
            tool_out_of_memory();
    write_batch(work);
    workshop_run(&programs->shop, &(work_plan){"translating", program_count, work_on_program,
                                               deliver_program, write_batch, work});
    write_closings(work);
    for (table_output *out = work->outputs; out < work->outputs + OUTPUT_COUNT; out++) {
        if (out->is_open)
            slf_replacement_finish(&out->replacement, work->error.status, &work->error);
        slf_buffer_release(&out->unwritten);
    }
    if (work->error.status != SLF_OK)
        tool_complain("%s", work->error.message);
    return work->error.status == SLF_OK;
}

// A C identifier: "my game.c" gives my_game_pack.
static char *symbol_for(const char *path) {
    const char *name = path_name(path);
    char *symbol = tool_format("%s%.*s_pack", isalpha((unsigned char)*name) ? "" : "table_",
                               (int)(strlen(name) - strlen(".c")), name);
    for (char *at = symbol; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '_';
    return symbol;
}

static char *json_path_for(const char *path) {
    const char *dot = strrchr(path_name(path), '.');
    return tool_format("%.*s.json", (int)(dot ? (size_t)(dot - path) : strlen(path)), path);
}

// Nobody named this file, so it is replaced only if it is an earlier table's.
static void check_json_is_ours(const tool_command *command, const char *path) {
    slf_bytes old;
    if (slf_path_map(path, &old, NULL) != SLF_OK)
        return;
    bool is_ours = !old.size || starts_with(old, JSON_OPENING);
    slf_file_unmap(old);
    if (!is_ours)
        tool_wrong_call(command, "%s would be replaced, and is not a table's; choose another -o",
                        path);
}

// An earlier run's table inside a folder that is searched is not one of the game's files.
static void pass_over_old_table(const tool_command *command, file_walk *walk, const char *output) {
    size_t kept = 0;
    for (size_t i = 0; i < walk->files.count; i++) {
        walked_file file = walk->files.items[i];
        if (strcmp(path_name(file.path), path_name(output)) != 0 ||
            !is_same_file(file.path, output))
            walk->files.items[kept++] = file;
        else if (file.named || strcmp(path_name(output), SLF_CACHE_PACK_NAME) == 0)
            tool_wrong_call(command, "-o would replace the input %s", file.path);
        else
            free(file.path);
    }
    walk->files.count = kept;
}

static int make_table(table_writing *work) {
    tabulation *table = &work->table;
    catalog *programs = table->programs;
    catalog_read(programs);
    size_t count = tabulation_group(table);
    table->builder = slf_pack_builder_create(NULL);
    if (!table->builder)
        tool_out_of_memory();
    json_object_seed(1); // Before there are threads.
    bool written = count > 0 && write_table(work, count);
    size_t failures =
        overrides_close(&table->overrides) + programs->failed_files + programs->shop.failed_tasks;
    workshop_summarise(&programs->shop);
    if (written)
        printf("%s: %zu programs from %zu sources, %" PRIu64 " translations, %" PRIu64
               " bytes, %zu failed\n",
               work->outputs[TABLE_FILE].path, count, programs->entries.count,
               shared_load(&table->translations), work->pack_size, failures);
    else
        tool_complain("%s was not written", work->outputs[TABLE_FILE].path);
    slf_pack_builder_destroy(table->builder);
    free(table->entries.items);
    free(table->starts.items);
    catalog_close(programs);
    return written && !failures ? EXIT_FINE : EXIT_INPUT_FAILED;
}

int run_table(int argc, char **argv) {
    const char *output = NULL, *overrides = NULL, *report = NULL;
    bool one_host = false;
    const tool_option options[] = {
        {"output", 'o', "OUT", "A pack, or C source if it ends in .c. Required.", .text = &output},
        {"overrides", 0, "DIR", "Hand-written shaders, each named by a program's id.",
         .text = &overrides},
        {"report", 0, "FILE.html", "Write a page to browse the programs.", .text = &report},
        {"one-host", 0, NULL, "Serve only the host that --without describes.", .flag = &one_host},
        {0}};
    const tool_command command = {
        "shaderdump table", "PATH... -o OUT",
        "Makes a table of all the programs, and describes them in a .json file beside it.", options,
        1};
    dump_settings settings = settings_parse(&command, TRANSLATING_OPTIONS, argc, argv);
    if (!output)
        tool_wrong_call(&command, "expected -o OUT");
    if (path_has_suffix(output, ".json") ||
        (report && (strcmp(report, output) == 0 || path_has_suffix(report, ".json"))))
        tool_wrong_call(&command,
                        "the table, its .json file and the report each need their own name");

    if (overrides && slf_path_examine(overrides).kind == PATH_MISSING)
        tool_wrong_call(&command, "--overrides %s: no such folder", overrides);
    char *json_path = json_path_for(output);
    check_json_is_ours(&command, json_path);
    catalog programs;
    catalog_open(&programs, settings);
    pass_over_old_table(&command, &programs.walk, output);
    table_writing work = {.table = {.programs = &programs,
                                    .overrides = overrides_list(overrides),
                                    .for_one_host = one_host,
                                    .for_report = report != NULL},
                          .outputs = {{.path = output}, {.path = json_path}, {.path = report}},
                          .symbol = path_has_suffix(output, ".c") ? symbol_for(output) : NULL};
    int status = make_table(&work);
    free(work.symbol);
    free(json_path);
    return status;
}
