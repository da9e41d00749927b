// How every tool reports, and ends.
#ifndef TOOLS_COMMON_TOOL_H
#define TOOLS_COMMON_TOOL_H

#include "base/buffer.h"
#include "base/map.h"
#include "base/memory.h"

enum { EXIT_FINE = 0, EXIT_INPUT_FAILED = 1, EXIT_WRONG_CALL = 2 };

// One whole line on stderr, after what stdout holds so far. Control characters are shown as "?",
// because the line may quote a stranger's file.
void tool_complain(const char *format, ...) PRINTF_LIKE(1);

// A tool, unlike a library, ends when memory runs out.
_Noreturn void tool_out_of_memory(void);
void *tool_allocate(size_t count, size_t item_size); // Zeroed. Release it with free().
void *tool_copy(const void *data, size_t size);
char *tool_format(const char *format, ...) PRINTF_LIKE(1);

#define TOOL_APPEND(list, ...) \
    (LIST_APPEND(NULL, list, __VA_ARGS__) ? (void)0 : tool_out_of_memory())

void tool_map_put(slf_map *map, uint64_t key, void *value);

// Adds the key to a map that serves as a set. False if it was there.
bool set_add(slf_map *set, uint64_t key);

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static inline bool starts_with(slf_bytes bytes, const char *text) {
    return bytes.size >= strlen(text) && memcmp(bytes.data, text, strlen(text)) == 0;
}

// For qsort.
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static inline int compare_hashes(slf_hash a, slf_hash b) {
    return a.high != b.high ? COMPARE(a.high, b.high) : COMPARE(a.low, b.low);
}

// For slf_pack_write: collects the pack in an slf_buffer.
slf_status append_to_buffer(void *buffer, slf_bytes piece, slf_error *error);

// Returns `status` for main() to return, or a failure if stdout could not be written.
int tool_finish(int status);

typedef struct tally {
    size_t passed, failed;
} tally;

// Counts one file, and prints "FAILED path" if it failed.
void tally_add(tally *files, const char *path, bool passed);

// Prints "N passed, N failed", and returns the exit status.
int tally_finish(const tally *files);

#endif
