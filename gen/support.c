// Memory, strings, errors and files.
#include "gen/support.h"

#include "base/arena.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

// Classes and texts that use each other can expand without end, and each step takes memory.
enum { MOST_MEMORY = 128 << 20 };

static slf_arena arena;
static size_t memory_used;

void forget_everything(void) {
    slf_arena_reset(&arena);
    memory_used = 0;
}

void *allocate(size_t size) {
    memory_used += size + ARENA_ALIGNMENT;
    if (memory_used > MOST_MEMORY)
        refuse(NULL, "the table takes more than %d MiB to expand", MOST_MEMORY >> 20);
    void *memory = arena_take(&arena, size);
    if (!memory)
        refuse(NULL, "out of memory");
    return memset(memory, 0, size);
}

static void *allocate_for(void *user, size_t size) {
    (void)user;
    return allocate(size);
}

static void keep(void *user, void *memory) {
    (void)user;
    (void)memory;
}

const slf_allocator lasting_memory = {allocate_for, keep, NULL};

slf_buffer *new_buffer(void) {
    slf_buffer *buffer = NEW(slf_buffer);
    buffer->allocator = lasting_memory;
    return buffer;
}

const char *text_of(const char *format, ...) {
    va_list values;
    va_start(values, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, values) + 1;
    va_end(values);
    char *text = allocate(size);
    va_start(values, format);
    vsnprintf(text, size, format, values);
    va_end(values);
    return text;
}

const char *slice(const char *start, const char *end) {
    size_t length = (size_t)(end - start);
    return memcpy(allocate(length + 1), start, length);
}

static const char *convert_letters(const char *text, int (*convert)(int)) {
    char *result = allocate(strlen(text) + 1);
    for (size_t i = 0; text[i]; i++)
        result[i] = (char)convert((unsigned char)text[i]);
    return result;
}

const char *upper(const char *text) {
    return convert_letters(text, toupper);
}

const char *lower(const char *text) {
    return convert_letters(text, tolower);
}

const char *replace(const char *text, char mark, const char *with) {
    const char *found = strchr(text, mark);
    return found ? text_of("%s%s%s", slice(text, found), with, replace(found + 1, mark, with))
                 : text;
}

const char *c_string(const char *text) {
    return text_of("\"%s\"", replace(replace(text, '\\', "\\\\"), '"', "\\\""));
}

size_t intern(string_list *list, const char *text) {
    for (size_t i = 0; i < list->count; i++)
        if (equal(list->items[i], text))
            return i;
    APPEND(list, text);
    return list->count - 1;
}

const char *read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    slf_buffer *contents = new_buffer();
    char chunk[4096];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, file)) > 0;)
        slf_buffer_append(contents, chunk, size);
    bool failed = ferror(file);
    fclose(file);
    return failed ? NULL : buffer_text(contents);
}

void write_file(const char *path, const slf_buffer *contents) {
    const char *old = read_file(path);
    if (old && equal(old, buffer_text(contents)))
        return;
    FILE *file = fopen(path, "wb");
    if (!file || fputs(buffer_text(contents), file) < 0 || fclose(file) != 0)
        refuse(NULL, "cannot write %s", path);
}
