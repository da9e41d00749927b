#include "tools/shaderdump/import/importer.h"

#include <shadelift/assembly.h>

static const importer *const importers[] = {
    &pack_importer,      &scene_importer,   &rpcs3_code_importer, &rpcs3_pipeline_importer,
    &yuzu_dump_importer, &ryujinx_importer, &yuzu_cache_importer, &azahar_importer,
};

// A file with such a name that holds no program is damaged, and not merely something else.
static bool is_named_like_a_shader(const char *path) {
    static const char *const suffixes[] = {".vpo", ".fpo", ".shbin", ".dksh", ".bnsh", ".bfsha"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (path_has_suffix(path, suffixes[i]))
            return true;
    return false;
}

// Once the allowance is spent, that is the cause of whatever else goes wrong.
static void report_failure(const file_search *search, const slf_error *error) {
    if (!allowance_is_spent(search->allowance))
        search->failed(search->user, error);
}

// Returns the container's size.
static size_t report_container(const file_search *search, slf_container *container, size_t offset) {
    for (uint32_t i = 0; i < container->entry_count; i++) {
        const slf_container_entry *entry = &container->entries[i];
        report_found(search, &(found_program){.program = entry->program,
                                              .format = container->format,
                                              .offset = offset,
                                              .symbols = entry->symbols,
                                              .symbol_count = entry->symbol_count});
    }
    size_t size = container->size;
    slf_container_close(container);
    return size;
}

// Returns the size of the container at `offset`, or 0 if there is none.
static size_t read_container(const file_search *search, size_t offset, slf_error *error) {
    slf_bytes rest = {search->file.data + offset, search->file.size - offset};
    slf_container *container;
    const slf_allocator allocator = allowance_allocator(search->allowance);
    if (slf_container_open(&allocator, rest, &container, error) != SLF_OK)
        return 0;
    return report_container(search, container, offset);
}

// Returns whether it met anything. A signature that leads nowhere is taken for chance, unless it
// is as long as that of a BNSH archive.
static bool scan(const file_search *search, size_t start) {
    slf_bytes file = search->file;
    size_t container = slf_container_find(file, start), archive = bnsh_find(file, start);
    bool met = false;
    for (size_t at;
         (at = MIN(container, archive)) < file.size && !allowance_is_spent(search->allowance);) {
        slf_error error;
        size_t size = 0;
        if (at != archive)
            size = read_container(search, at, &error);
        else if (bnsh_read(search, at, &size, &error) != SLF_OK)
            report_failure(search, &error);
        met |= size > 0 || at == archive;
        at += MAX(size, 1);
        container = container < at ? slf_container_find(file, at) : container;
        archive = archive < at ? bnsh_find(file, at) : archive;
    }
    return met;
}

// Puts a likelier cause in the error, if the file starts as one of these does.
static void blame_compression(slf_bytes file, slf_error *error) {
    static const char *const formats[][2] = {
        {"\x1f\x8b", "gzip"}, {"\x28\xb5\x2f\xfd", "Zstandard"}, {"Yaz0", "Yaz0"},
        {"PK\3\4", "ZIP"},    {"7z\xbc\xaf", "7-Zip"},           {"Rar!", "RAR"}};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (starts_with(file, formats[i][0]))
            slf_fail(error, SLF_ERROR_UNSUPPORTED, "this is compressed with %s; unpack it first",
                     formats[i][1]);
}

static void search_containers(const file_search *search) {
    slf_error error;
    size_t size = read_container(search, 0, &error);
    if (size >= search->file.size && size)
        return;
    if (scan(search, size) || size)
        return;
    blame_compression(search->file, &error);
    if (search->must_hold_a_program || is_named_like_a_shader(search->path) ||
        slf_is_listing(search->file) ||
        (search->file.size && slf_container_find(search->file, 0) == 0))
        report_failure(search, &error);
}

static void read_raw(const file_search *search) {
    slf_container *container;
    slf_error error;
    if (slf_container_open_raw(NULL, search->file, search->raw.isa, search->raw.stage,
                               search->raw.entry, &container, &error) == SLF_OK)
        report_container(search, container, 0);
    else
        report_failure(search, &error);
}

static void search_by_kind(const file_search *search) {
    slf_error error;
    if (search->raw.isa) {
        // A container says more about its programs than the command line can.
        if (search->raw.entry || !read_container(search, 0, &error))
            read_raw(search);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(importers); i++) {
        if (importers[i]->recognises(search)) {
            if (importers[i]->read(search, &error) != SLF_OK)
                report_failure(search, &error);
            return;
        }
    }
    search_containers(search);
}

void search_file(const file_search *search) {
    search_allowance allowance = {.input = search->file.size};
    file_search limited = *search;
    limited.allowance = &allowance;
    search_by_kind(&limited);
    slf_error error;
    if (allowance_close(&allowance, &error) != SLF_OK)
        search->failed(search->user, &error);
}
