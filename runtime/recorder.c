// The recorder keeps each touched page as a replay will have it. When a run first touches a page,
// whatever differs must be the CPU's doing, and becomes a `load` before that run's directive.
#include "runtime/recorder.h"

#include "base/file.h"
#include "runtime/core.h"

#include <inttypes.h>
#include <stdio.h>

enum { PAGE_SIZE = 4096, HOLE_STEP = 16, LONGEST_DIRECTIVE = 256 };

// Guest addresses of the same host memory share one of these.
typedef struct page {
    slf_address home;         // Where the scene maps it.
    uint64_t last_run;        // That touched it,
    slf_address last_address; // and through which address.
    uint8_t bytes[PAGE_SIZE];
} page;

struct recorder {
    const slf_allocator *allocator;
    const slf_guest_memory *memory;
    slf_buffer scene_path, blob_path;
    const char *blob_name;
    slf_file scene_file, blob_file;
    int open_files;
    uint64_t blob_size, budget, run;
    bool running, out_of_memory;
    bool has_failed; // Later runs are left out, since they would replay wrongly.

    slf_arena pages;
    slf_map pages_by_address, pages_by_host;
    LIST(page *) touched;

    // What this run adds to the files. The last map and load may still grow.
    slf_buffer directives, maps, loads, blob;
    slf_range last_map, last_load;
};

slf_status slf_recorder_open(const slf_allocator *allocator, const slf_guest_memory *memory,
                             const char *path, recorder **opened, slf_error *error) {
    recorder *scene = *opened = slf_allocate(allocator, sizeof *scene);
    if (!scene)
        return fail_for_memory(error);
    slf_buffer empty = {.allocator = *allocator};
    *scene = (recorder){allocator,
                        memory,
                        empty,
                        empty,
                        .pages.allocator = *allocator,
                        .directives = empty,
                        .maps = empty,
                        .loads = empty,
                        .blob = empty};
    const char *suffix = strrchr(path, '.');
    size_t stem = suffix && strcmp(suffix, ".scene") == 0 ? (size_t)(suffix - path) : strlen(path);
    slf_buffer_append_text(&scene->scene_path, path);
    slf_buffer_append(&scene->blob_path, path, stem);
    slf_buffer_append_text(&scene->blob_path, ".bin");
    if (scene->scene_path.failed || scene->blob_path.failed)
        return fail_for_memory(error);
    scene->blob_name = scene->blob_path.data;
    for (const char *at = scene->blob_name; *at; at++)
        if (*at == '/' || *at == '\\')
            scene->blob_name = at + 1;
    if (strpbrk(scene->blob_name, "\"#\r\n"))
        return slf_fail(error, SLF_ERROR_ARGUMENT,
                        "a scene cannot name \"%s\": leave out quotes, # and line breaks",
                        scene->blob_name);
    TRY(slf_file_open(&scene->scene_file, scene->scene_path.data, FILE_CREATING, error));
    scene->open_files++;
    TRY(slf_file_open(&scene->blob_file, scene->blob_path.data, FILE_CREATING, error));
    scene->open_files++;
    return SLF_OK;
}

void slf_recorder_close(recorder *scene) {
    if (!scene)
        return;
    if (scene->open_files > 0)
        slf_file_close(&scene->scene_file);
    if (scene->open_files > 1)
        slf_file_close(&scene->blob_file);
    slf_buffer *buffers[] = {&scene->scene_path, &scene->blob_path, &scene->directives,
                             &scene->maps,       &scene->loads,     &scene->blob};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        slf_buffer_release(buffers[i]);
    slf_arena_release(&scene->pages);
    slf_map_release(&scene->pages_by_address, scene->allocator);
    slf_map_release(&scene->pages_by_host, scene->allocator);
    slf_release(scene->allocator, scene->touched.items);
    slf_release(scene->allocator, scene);
}

void slf_gpu_record(slf_gpu *gpu, const char *format, ...) {
    if (!gpu->recorder || gpu->recorder->has_failed)
        return;
    char text[LONGEST_DIRECTIVE];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    slf_buffer_append_text(&gpu->recorder->directives, text);
}

void slf_recorder_begin_run(recorder *scene, uint64_t budget) {
    if (scene->has_failed)
        return;
    if (budget != scene->budget)
        slf_buffer_format(&scene->maps, "budget %" PRIu64 "\n", budget);
    scene->budget = budget;
    scene->run++;
    scene->running = true;
}

static void write_address(slf_buffer *text, const char *before, slf_address address) {
    slf_buffer_format(text, "%s %s 0x%" PRIx64, before, slf_space_name(slf_address_space(address)),
                      slf_address_offset(address));
}

static void finish_map(recorder *scene) {
    if (!scene->last_map.size)
        return;
    write_address(&scene->maps, "map", scene->last_map.address);
    slf_buffer_format(&scene->maps, " 0x%" PRIx64 "\n", scene->last_map.size);
    scene->last_map.size = 0;
}

static void finish_load(recorder *scene) {
    uint64_t size = scene->last_load.size;
    if (!size)
        return;
    write_address(&scene->loads, "load", scene->last_load.address);
    const char *quote = strpbrk(scene->blob_name, " \t") ? "\"" : "";
    slf_buffer_format(&scene->loads, " %s%s%s 0x%" PRIx64 " 0x%" PRIx64 "\n", quote,
                      scene->blob_name, quote, scene->blob_size - size, size);
    scene->last_load.size = 0;
}

static void extend(recorder *scene, slf_range *last, void (*finish)(recorder *), slf_range more) {
    if (last->address + last->size != more.address)
        finish(scene);
    if (!last->size)
        last->address = more.address;
    last->size += more.size;
}

// Holes read as zero. Returns the host's pointer to the first byte that is mapped.
static const uint8_t *read_page(recorder *scene, slf_address address, uint8_t *to) {
    const uint8_t *first = NULL;
    for (uint64_t at = 0, size; at < PAGE_SIZE; at += size) {
        size = PAGE_SIZE - at;
        const uint8_t *bytes =
            scene->memory->map(scene->memory->user, address + at, SLF_ACCESS_READ, &size);
        bool mapped = bytes && size;
        size = MIN(mapped ? size : HOLE_STEP, PAGE_SIZE - at);
        if (mapped && to)
            memcpy(to + at, bytes, (size_t)size);
        else if (to)
            memset(to + at, 0, (size_t)size);
        if (mapped && !first)
            first = bytes;
    }
    return first;
}

// The page behind a guest address, with the `map` or `alias` that puts it there in the scene.
static page *place_page(recorder *scene, slf_address address) {
    uint64_t host = (uintptr_t)read_page(scene, address, NULL);
    page *found = map_get(&scene->pages_by_host, host);
    if (found && map_get(&scene->pages_by_address, address) == found)
        return found;
    if (found && map_get(&scene->pages_by_address, found->home) == found) {
        finish_map(scene);
        write_address(&scene->maps, "alias", address);
        write_address(&scene->maps, " 0x1000", found->home);
        slf_buffer_append_text(&scene->maps, "\n");
    } else {
        found = arena_take(&scene->pages, sizeof *found);
        if (!found || !slf_map_put(&scene->pages_by_host, scene->allocator, host, found))
            return NULL;
        *found = (page){.home = address};
        extend(scene, &scene->last_map, finish_map, (slf_range){address, PAGE_SIZE});
    }
    return slf_map_put(&scene->pages_by_address, scene->allocator, address, found) ? found : NULL;
}

static void load_changes(recorder *scene, slf_address address, page *known) {
    uint8_t now[PAGE_SIZE];
    read_page(scene, address, now);
    size_t begin = 0, end = PAGE_SIZE;
    while (begin < end && now[begin] == known->bytes[begin])
        begin++;
    while (begin < end && now[end - 1] == known->bytes[end - 1])
        end--;
    if (begin == end)
        return;
    extend(scene, &scene->last_load, finish_load, (slf_range){address + begin, end - begin});
    slf_buffer_append(&scene->blob, now + begin, end - begin);
    scene->blob_size += end - begin;
}

void slf_recorder_touch(recorder *scene, slf_range range) {
    slf_address address = range.address - range.address % PAGE_SIZE;
    for (; scene->running && address < range.address + range.size; address += PAGE_SIZE) {
        page *known = place_page(scene, address);
        if (known && known->last_run == scene->run)
            continue;
        if (!known || !LIST_APPEND(scene->allocator, &scene->touched, known)) {
            scene->out_of_memory = true;
            return;
        }
        known->last_run = scene->run;
        known->last_address = address;
        load_changes(scene, address, known);
    }
}

// The memory goes between the earlier directives and the last one, which starts the run.
static slf_status write_files(recorder *scene, const char *outcome, slf_error *error) {
    slf_bytes directives = buffer_bytes(&scene->directives);
    size_t last = directives.size ? directives.size - 1 : 0;
    while (last && directives.data[last - 1] != '\n')
        last--;
    const slf_bytes parts[] = {{directives.data, last},
                               buffer_bytes(&scene->maps),
                               buffer_bytes(&scene->loads),
                               {directives.data + last, directives.size - last},
                               {(const uint8_t *)outcome, strlen(outcome)}};
    TRY(slf_file_append(&scene->blob_file, buffer_bytes(&scene->blob), error));
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        TRY(slf_file_append(&scene->scene_file, parts[i], error));
    return SLF_OK;
}

slf_status slf_recorder_end_run(recorder *scene, slf_run_state state, slf_error *error) {
    if (!scene->running)
        return SLF_OK;
    scene->running = false;
    finish_map(scene);
    finish_load(scene);
    for (size_t i = 0; i < scene->touched.count; i++)
        read_page(scene, scene->touched.items[i]->last_address, scene->touched.items[i]->bytes);
    scene->touched.count = 0;

    slf_buffer *buffers[] = {&scene->directives, &scene->maps, &scene->loads, &scene->blob};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        scene->out_of_memory |= buffers[i]->failed;
    const char *outcome = state == SLF_RUN_WAITING         ? "expect waiting\n"
                          : state == SLF_RUN_OUT_OF_BUDGET ? "expect paused\n"
                          : state == SLF_RUN_FAULT         ? "expect fault\n"
                                                           : "";
    slf_status status =
        scene->out_of_memory ? fail_for_memory(error) : write_files(scene, outcome, error);
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        slf_buffer_clear(buffers[i]);
    scene->has_failed = status != SLF_OK;
    return status;
}
