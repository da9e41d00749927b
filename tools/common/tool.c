#include "tools/common/tool.h"

#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

VPRINTF_LIKE(1) static char *format_values(const char *format, va_list values) {
    va_list again;
    va_copy(again, values);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    size_t size = length < 0 ? 1 : (size_t)length + 1;
    char *text = tool_allocate(size, 1);
    vsnprintf(text, size, format, values);
    return text;
}

char *tool_format(const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *text = format_values(format, values);
    va_end(values);
    return text;
}

void tool_complain(const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *text = format_values(format, values);
    va_end(values);
    for (char *at = text; *at; at++)
        if ((unsigned char)*at < ' ' && *at != '\n' && *at != '\t')
            *at = '?';
    fflush(stdout);
    fprintf(stderr, "%s\n", text);
    free(text);
}

void tool_out_of_memory(void) {
    fputs("out of memory\n", stderr);
    exit(EXIT_INPUT_FAILED);
}

void *tool_allocate(size_t count, size_t item_size) {
    void *memory = calloc(count ? count : 1, item_size ? item_size : 1);
    if (!memory)
        tool_out_of_memory();
    return memory;
}

void *tool_copy(const void *data, size_t size) {
    void *copy = tool_allocate(size, 1);
    return size ? memcpy(copy, data, size) : copy;
}

void tool_map_put(slf_map *map, uint64_t key, void *value) {
    if (!slf_map_put(map, NULL, key, value))
        tool_out_of_memory();
}

bool set_add(slf_map *set, uint64_t key) {
    size_t count = set->count;
    tool_map_put(set, key, set);
    return set->count > count;
}

slf_status append_to_buffer(void *buffer, slf_bytes piece, slf_error *error) {
    slf_buffer_append(buffer, piece.data, piece.size);
    return ((slf_buffer *)buffer)->failed ? fail_for_memory(error) : SLF_OK;
}

int tool_finish(int status) {
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    tool_complain("cannot write the standard output");
    return EXIT_INPUT_FAILED;
}

void tally_add(tally *files, const char *path, bool passed) {
    files->passed += passed;
    files->failed += !passed;
    if (!passed)
        printf("FAILED %s\n", path);
}

int tally_finish(const tally *files) {
    printf("%zu passed, %zu failed\n", files->passed, files->failed);
    return tool_finish(files->failed ? EXIT_INPUT_FAILED : EXIT_FINE);
}
