// Memory, strings and errors for a program that runs for a moment: it frees nothing, and stops at
// the first fault.
#ifndef GEN_SUPPORT_H
#define GEN_SUPPORT_H

#include "base/buffer.h"
#include "base/memory.h"

#include <string.h>

typedef struct line {
    const char *file, *text;
    unsigned number;
} line;

typedef LIST(const char *) string_list;

extern const slf_allocator lasting_memory;

#define NEW(type) ((type *)allocate(sizeof(type)))
#define APPEND(list, ...) ((void)LIST_APPEND(&lasting_memory, list, __VA_ARGS__))
#define FOR_EACH(type, item, list)                                           \
    for (type *item = (list).items; /* NOLINT(bugprone-macro-parentheses) */ \
         (item) && (item) != (list).items + (list).count; (item)++)

// Zeroed.
void *allocate(size_t size);
slf_buffer *new_buffer(void);

// Ends the life of all that was allocated, for a program that reads many tables.
void forget_everything(void);

// The program defines this.
_Noreturn void refuse(const line *where, const char *format, ...) PRINTF_LIKE(2);

const char *text_of(const char *format, ...) PRINTF_LIKE(1);
const char *slice(const char *start, const char *end);
const char *upper(const char *text);
const char *lower(const char *text);
const char *replace(const char *text, char mark, const char *with);
const char *c_string(const char *text);

// The position of `text` in the list, to whose end it is added if it is new.
size_t intern(string_list *list, const char *text);

static inline bool equal(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

// Steps over `expected` if the text starts with it.
static inline bool skip(const char **text, const char *expected) {
    size_t length = strlen(expected);
    if (strncmp(*text, expected, length) != 0)
        return false;
    *text += length;
    return true;
}

// NULL if the file cannot be read.
const char *read_file(const char *path);

// Leaves a file that is already right alone, so that nothing is compiled again.
void write_file(const char *path, const slf_buffer *contents);

#define EMIT slf_buffer_format

#endif
