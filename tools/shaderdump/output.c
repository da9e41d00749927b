#include "tools/shaderdump/output.h"

#include "base/bits.h"
#include "base/error.h"
#include "base/file.h"
#include "base/hash.h"

#include <ctype.h>
#include <inttypes.h>
#include <shadelift/pica.h>
#include <stdlib.h>
#include <string.h>

// False if the path was already taken.
static bool claim(slf_map *taken, const char *path) {
    char *folded = tool_format("%s", path);
    for (char *at = folded; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    uint64_t key = slf_hash64(folded, strlen(folded), 0);
    free(folded);
    return set_add(taken, key);
}

bool output_may_be_a_file(const char *output, const char *suffix) {
    return path_has_suffix(output, suffix) && slf_path_examine(output).kind != PATH_FOLDER;
}

char **output_paths_choose(const catalog *programs, const char *folder, const char *suffix) {
    char **paths = tool_allocate(programs->entries.count, sizeof *paths);
    if (programs->entries.count == 1 && output_may_be_a_file(folder, suffix) &&
        !is_same_file(folder, programs->entries.items->file->path)) {
        *paths = tool_format("%s", folder);
        return paths;
    }
    const char *slash = *path_name(folder) ? "/" : "";
    slf_map taken = {0};
    for (size_t i = 0; i < programs->entries.count; i++)
        claim(&taken, programs->entries.items[i].file->path);
    for (size_t i = 0, repeats = 0; i < programs->entries.count; i++) {
        const catalog_entry *entry = &programs->entries.items[i];
        char *stem = entry->is_alone ? tool_format("%s%s%s", folder, slash, entry->file->relative)
                                     : tool_format("%s%s%s.%" PRIu32, folder, slash,
                                                   entry->file->relative, entry->number);
        paths[i] = tool_format("%s%s", stem, suffix);
        while (!claim(&taken, paths[i])) {
            free(paths[i]);
            paths[i] = tool_format("%s~%zu%s", stem, ++repeats, suffix);
        }
        free(stem);
    }
    slf_map_release(&taken, NULL);
    return paths;
}

void output_paths_release(const catalog *programs, char **paths) {
    for (size_t i = 0; i < programs->entries.count; i++)
        free(paths[i]);
    free(paths);
}

slf_status output_write(const char *path, slf_bytes contents, slf_error *error) {
    TRY(create_folder_of(path, error));
    return slf_path_write(path, contents, error);
}

static void append_zeros(slf_buffer *out, size_t size) {
    void *zeros = slf_buffer_extend(out, size);
    if (zeros)
        memset(zeros, 0, size);
}

uint32_t append_raw_form(const slf_program *program, slf_buffer *out) {
    // Their branches are absolute, so these two are written at their place in program memory.
    enum { PICA_MEMORY_SIZE = SLF_PICA_CODE_WORDS * sizeof(uint32_t) };
    bool is_placed = program->isa == SLF_ISA_PICA || program->isa == SLF_ISA_NV40_VERTEX;
    uint32_t origin = is_placed ? MIN(program->origin, PICA_MEMORY_SIZE) : 0;
    size_t start = out->size;
    append_zeros(out, origin);
    slf_buffer_append(out, program->code.data, program->code.size);
    if (program->isa == SLF_ISA_PICA && !out->failed) {
        out->size = MIN(out->size, start + PICA_MEMORY_SIZE);
        append_zeros(out, start + PICA_MEMORY_SIZE - out->size);
        slf_buffer_append(out, program->companion.data, program->companion.size);
        append_zeros(out, program->companion.size ? 0 : sizeof(uint32_t));
    }
    if (out->failed)
        tool_out_of_memory();
    return origin + program->entry;
}

void append_printable(slf_buffer *out, const char *text) {
    for (; *text; text++)
        slf_buffer_append(out, iscntrl((unsigned char)*text) ? "?" : text, 1);
}
