#include "tools/shaderdump/catalog.h"

#include "base/file.h"
#include "base/hash.h"

#include <inttypes.h>
#include <shadelift/pack.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_READ_WHOLE = 1 << 20 }; // Mapping costs more than reading a small file.
enum { LARGEST_PIPE_MIB = 256 };

typedef struct kept_bytes {
    size_t size;
    _Alignas(ARENA_ALIGNMENT) uint8_t data[];
} kept_bytes;

typedef struct file_reading {
    catalog *programs;
    const walked_file *file;
    task *current;
} file_reading;

// The mutex is held.
static void *take_memory(catalog *programs, size_t size) {
    void *memory = arena_take(&programs->memory, size);
    if (!memory)
        tool_out_of_memory();
    return memory;
}

// Caches give the same code again and again, and it is kept once.
static slf_bytes keep(catalog *programs, const void *data, size_t size) {
    if (!size)
        return (slf_bytes){0};
    uint64_t key = slf_hash64(data, size, 0);
    slf_mutex_lock(&programs->mutex);
    kept_bytes *kept;
    while ((kept = map_get(&programs->kept, key)) != NULL &&
           (kept->size != size || memcmp(kept->data, data, size) != 0))
        key++;
    if (!kept) {
        kept = take_memory(programs, sizeof *kept + size);
        kept->size = size;
        memcpy(kept->data, data, size);
        tool_map_put(&programs->kept, key, kept);
    }
    slf_mutex_unlock(&programs->mutex);
    return (slf_bytes){kept->data, size};
}

static const char *keep_text(catalog *programs, const char *text) {
    return (const char *)keep(programs, text, strlen(text) + 1).data;
}

static const slf_symbol *keep_symbols(catalog *programs, const slf_symbol *symbols,
                                      uint32_t count) {
    slf_symbol *copies = tool_allocate(count, sizeof *copies);
    for (uint32_t i = 0; i < count; i++) {
        // Member by member, so that the padding stays zero.
        copies[i].name = keep_text(programs, symbols[i].name);
        copies[i].kind = symbols[i].kind;
        copies[i].index = symbols[i].index;
        copies[i].count = symbols[i].count;
        copies[i].has_value = symbols[i].has_value;
        memcpy(copies[i].value, symbols[i].value, sizeof copies[i].value);
    }
    const void *kept = keep(programs, copies, count * sizeof *copies).data;
    free(copies);
    return kept;
}

static void note_program(void *user, const found_program *found) {
    const file_reading *reading = user;
    catalog *programs = reading->programs;
    catalog_entry entry = {.found = *found, .file = reading->file};
    slf_program *program = &entry.found.program;
    slf_bytes *parts[] = {&program->code, &program->companion, &program->constants};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        *parts[i] = keep(programs, parts[i]->data, parts[i]->size);
    program->answers =
        (const void *)keep(programs, program->answers, program->answer_count * sizeof(slf_answer))
            .data;
    entry.found.symbols = keep_symbols(programs, found->symbols, found->symbol_count);
    slf_buffer_append(&reading->current->output, &entry, sizeof entry);
}

static void note_failure(void *user, const slf_error *error) {
    const file_reading *reading = user;
    task_fail(reading->current, reading->file->path, error->message);
}

static void note_pack(void *user, slf_bytes pack) {
    const file_reading *reading = user;
    uint32_t wanted = 1U << SLF_RECORD_PIPELINE | 1U << SLF_RECORD_OVERRIDE;
    size_t damaged;
    slf_pack_builder *builder = slf_pack_builder_create(NULL);
    if (!builder || slf_pack_add_pack(builder, pack, ~wanted, &damaged, NULL) != SLF_OK ||
        slf_pack_write(builder, append_to_buffer, &reading->current->second_output, NULL) != SLF_OK)
        tool_out_of_memory();
    slf_pack_builder_destroy(builder);
}

// The task's output is an array of entries.
static void read_file(void *user, task *current) {
    catalog *programs = user;
    file_reading reading = {programs, &programs->walk.files.items[current->index], current};
    file_search search = {.path = reading.file->path,
                          .must_hold_a_program = reading.file->named,
                          .raw = programs->settings.raw,
                          .found = note_program,
                          .failed = note_failure,
                          .found_pack = note_pack,
                          .user = &reading};
    slf_buffer contents = {0};
    slf_bytes mapping = {0};
    slf_error error;
    slf_status status =
        slf_path_examine(search.path).size > LARGEST_READ_WHOLE
            ? slf_path_map(search.path, &mapping, &error)
            : slf_path_read_at_most(search.path, LARGEST_PIPE_MIB, &contents, &error);
    search.file = mapping.size ? mapping : buffer_bytes(&contents);
    if (status == SLF_OK)
        search_file(&search);
    else
        note_failure(&reading, &error);
    slf_file_unmap(mapping);
    slf_buffer_release(&contents);
}

static void add_entries(void *user, task *current) {
    catalog *programs = user;
    const catalog_entry *entries = (const void *)current->output.data;
    for (size_t i = 0; i < current->output.size / sizeof *entries; i++)
        TOOL_APPEND(&programs->entries, entries[i]);
    if (current->second_output.size)
        TOOL_APPEND(&programs->packs,
                    keep(programs, current->second_output.data, current->second_output.size));
}

static uint64_t record_key(const catalog_entry *entry) {
    const slf_program *program = &entry->found.program;
    const uintptr_t parts[] = {(uintptr_t)program->code.data,
                               (uintptr_t)program->companion.data,
                               (uintptr_t)program->constants.data,
                               (uintptr_t)program->answers,
                               program->stage,
                               program->entry,
                               entry->found.role == FOUND_IN_RECORD ? (uintptr_t)entry->file : 0};
    return slf_hash64(parts, sizeof parts, 0);
}

static void drop_repeats(catalog *programs) {
    slf_map with_state = {0}, records = {0};
    catalog_entry *entries = programs->entries.items;
    for (size_t i = 0; i < programs->entries.count; i++)
        if (entries[i].found.role == FOUND_IN_RECORD || entries[i].found.role == FOUND_BY_REFERENCE)
            set_add(&with_state, (uintptr_t)entries[i].found.program.code.data);
    size_t kept = 0;
    for (size_t i = 0; i < programs->entries.count; i++) {
        const found_program *found = &entries[i].found;
        if (found->role == FOUND_WITHOUT_STATE
                ? !map_get(&with_state, (uintptr_t)found->program.code.data)
                : found->role == FOUND_IN_CONTAINER || set_add(&records, record_key(&entries[i])))
            entries[kept++] = entries[i];
    }
    programs->entries.count = kept;
    slf_map_release(&with_state, NULL);
    slf_map_release(&records, NULL);
}

static void name_entries(catalog *programs) {
    catalog_entry *entries = programs->entries.items;
    for (size_t i = 0, count = programs->entries.count; i < count; i++) {
        catalog_entry *entry = &entries[i];
        entry->number = i > 0 && entries[i - 1].file == entry->file ? entries[i - 1].number + 1 : 0;
        entry->is_alone = !entry->number && (i + 1 == count || entries[i + 1].file != entry->file);
        entry->name = entry->file->path;
        if (!entry->is_alone) {
            char *name = tool_format("%s#%" PRIu32, entry->file->path, entry->number);
            entry->name = keep_text(programs, name);
            free(name);
        }
    }
}

void catalog_open(catalog *programs, dump_settings settings) {
    *programs = (catalog){.settings = settings, .walk = walk_paths(settings.paths, NULL)};
    slf_mutex_init(&programs->mutex);
    workshop_open(&programs->shop, settings.jobs);
}

void catalog_read(catalog *programs) {
    workshop *shop = &programs->shop;
    size_t failed_before = shop->failed_tasks;
    workshop_run(shop, &(work_plan){"reading", programs->walk.files.count, read_file, add_entries,
                                    .user = programs});
    programs->failed_files = programs->walk.failures + shop->failed_tasks - failed_before;
    shop->failed_tasks = failed_before;
    drop_repeats(programs);
    name_entries(programs);
    if (programs->walk.files.count && !programs->entries.count && !programs->failed_files) {
        tool_complain("found no program in %zu file%s; bare microcode needs --isa",
                      programs->walk.files.count, programs->walk.files.count == 1 ? "" : "s");
        programs->failed_files++;
    }
}

int catalog_close(catalog *programs) {
    bool failed = programs->failed_files || programs->shop.failed_tasks;
    workshop_close(&programs->shop);
    walk_release(&programs->walk);
    settings_release(&programs->settings);
    free(programs->entries.items);
    free(programs->packs.items);
    slf_map_release(&programs->kept, NULL);
    slf_arena_release(&programs->memory);
    slf_mutex_destroy(&programs->mutex);
    return failed ? EXIT_INPUT_FAILED : EXIT_FINE;
}

bool translate_entry(const catalog *programs, const catalog_entry *entry, task *current,
                     slf_translation *translation) {
    slf_request request = settings_request(&programs->settings, &entry->found.program);
    if (slf_translate(current->translator, &request, translation, &current->error) != SLF_OK) {
        task_fail(current, entry->name, current->error.message);
        return false;
    }
    if (entry->found.guess)
        task_assume(current, "%s", entry->found.guess);
    for (uint32_t i = 0; i < translation->answer_count; i++) {
        const slf_answer *answer = &translation->answers[i];
        if (answer->assumed)
            task_assume(current, "%s = 0x%" PRIx32, slf_question_name(answer->question),
                        answer->value);
    }
    return true;
}
