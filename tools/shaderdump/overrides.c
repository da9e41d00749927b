#include "tools/shaderdump/overrides.h"

#include "base/file.h"
#include "base/hash.h"
#include "tools/shaderdump/spirv/spirv.h"

#include <stdlib.h>
#include <string.h>

enum { DIGITS_IN_64_BITS = 16 };

static bool is_shader(const char *path) {
    static const char *const suffixes[] = {".spv",  ".hlsl", ".glsl", ".vert", ".tesc",
                                           ".tese", ".geom", ".frag", ".comp"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (path_has_suffix(path, suffixes[i]))
            return true;
    return false;
}

static size_t count_digits(const char *text) {
    return strspn(text, "0123456789abcdefABCDEF");
}

static uint64_t read_digits(const char *text) {
    char digits[DIGITS_IN_64_BITS + 1] = "";
    return strtoull(memcpy(digits, text, DIGITS_IN_64_BITS), NULL, 16);
}

static int by_id(const void *left, const void *right) {
    const override_file *a = left, *b = right;
    int order = compare_hashes(a->id, b->id);
    if (!order)
        order = COMPARE(a->constants_hash, b->constants_hash);
    return order ? order : strcmp(a->path, b->path);
}

static void add_file(override_set *set, const char *path) {
    const char *name = path_name(path), *rest = name + count_digits(name);
    bool has_id = rest - name == 2 * DIGITS_IN_64_BITS;
    if (has_id && is_shader(path)) {
        bool has_bank = *rest == '-' && count_digits(rest + 1) == DIGITS_IN_64_BITS;
        TOOL_APPEND(&set->files,
                    (override_file){.path = path,
                                    .id = {.high = read_digits(name),
                                           .low = read_digits(name + DIGITS_IN_64_BITS)},
                                    .constants_hash = has_bank ? read_digits(rest + 1) : 0});
    } else if (has_id && !path_has_suffix(path, "~")) {
        tool_complain("%s: an override is .glsl, .hlsl, .spv, or GLSL named for its stage", path);
        set->failures++;
    } else if (is_shader(path)) {
        tool_complain("%s: an override's name starts with the 32 digits of a program's id; a file "
                      "to include can end in .h",
                      path);
        set->failures++;
    }
}

override_set overrides_list(const char *folder) {
    override_set set = {0};
    if (!folder)
        return set;
    set.walk = walk_paths((tool_operands){(char **)&folder, 1}, NULL);
    set.failures = set.walk.failures;
    for (size_t i = 0; i < set.walk.files.count; i++)
        add_file(&set, set.walk.files.items[i].path);
    override_file *files = set.files.items;
    if (files)
        qsort(files, set.files.count, sizeof *files, by_id);
    for (size_t i = 1; files && i < set.files.count; i++)
        if (hashes_equal(files[i].id, files[i - 1].id) &&
            files[i].constants_hash == files[i - 1].constants_hash)
            slf_buffer_format(&files[i].reason, "%s replaces the same program", files[i - 1].path);
    return set;
}

size_t overrides_close(override_set *set) {
    for (size_t i = 0; i < set->files.count; i++) {
        override_file *file = &set->files.items[i];
        if (!file->has_original)
            tool_complain("%s: no program that translates has this id%s", file->path,
                          file->constants_hash ? " and bank" : "");
        else if (file->reason.size)
            tool_complain("%s: %s", file->path, file->reason.data);
        set->failures += !file->has_original || file->reason.size;
        slf_buffer_release(&file->spirv);
        slf_buffer_release(&file->reason);
    }
    free(set->files.items);
    walk_release(&set->walk);
    return set->failures;
}

override_span overrides_of(const override_set *set, slf_hash id) {
    size_t first = 0, end = set->files.count;
    while (first < end) {
        size_t middle = first + (end - first) / 2;
        if (compare_hashes(set->files.items[middle].id, id) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    while (end < set->files.count && hashes_equal(set->files.items[end].id, id))
        end++;
    return (override_span){end > first ? set->files.items + first : NULL, end - first};
}

static bool compile(override_file *file, slf_stage stage) {
    slf_buffer text = {0}, result = {0};
    slf_error error;
    bool done = slf_path_read(file->path, &text, &error) == SLF_OK;
    shader_language language = path_has_suffix(file->path, ".hlsl") ? LANGUAGE_HLSL : LANGUAGE_GLSL;
    if (!done)
        slf_buffer_append_text(&result, error.message);
    else if (path_has_suffix(file->path, ".spv"))
        slf_buffer_append(&result, text.data, text.size);
    else
        done = spirv_compile(file->path, buffer_bytes(&text), language, stage, &result);
    if (result.failed)
        tool_out_of_memory();
    *(done ? &file->spirv : &file->reason) = result;
    slf_buffer_release(&text);
    return done && spirv_validate(buffer_bytes(&file->spirv), &file->reason);
}

void override_check(override_file *file, const slf_translation *original) {
    bool is_first = !file->has_original;
    file->has_original = true;
    if (!file->reason.size && (!is_first || compile(file, original->reflection.stage)))
        spirv_fits_interface(buffer_bytes(&file->spirv), original, &file->reason);
}
