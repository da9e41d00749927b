// Reads case and scene files: one directive a line, in words, with "#" before a comment.
//
//     while (script_next_line(&script)) {
//         TRY(script_choice(&script, "directive", "map|load", &directive));
//         TRY(script_integer(&script, "address", UINT32_MAX, &address));
//         TRY(script_end_of_line(&script));
//     }
//
// A call that fails fills in `error`, naming the `what` that it wanted. script_report prints it.
#ifndef TOOLS_COMMON_SCRIPT_H
#define TOOLS_COMMON_SCRIPT_H

#include "base/buffer.h"

enum { LARGEST_SCRIPT_MIB = 64 };

typedef struct script {
    const char *path;
    size_t line; // From 1; 0 before the first.
    slf_error error;
    slf_buffer text;
    char *rest, *next_line; // What is unread of this line, and of the file.
    slf_buffer named_path, bytes;
} script;

// Close the script even if opening fails. The second form reads `text` as if it lay at `path`.
slf_status script_open(script *reader, const char *path);
slf_status script_open_text(script *reader, const char *path, slf_bytes text);
void script_close(script *reader);

// Moves to the next line that has a word. False at the end of the file.
bool script_next_line(script *reader);

bool script_has_word(const script *reader);
slf_status script_end_of_line(script *reader);

// The word lasts as long as the script.
slf_status script_word(script *reader, const char *what, const char **word);

// `choices` is a list such as "local|main|label", and `position` counts from 0.
slf_status script_choice(script *reader, const char *what, const char *choices, int *position);
slf_status script_integer(script *reader, const char *what, uint64_t most, uint64_t *value);
slf_status script_integer32(script *reader, const char *what, uint32_t *value);

// A finite decimal that is not negative.
slf_status script_real(script *reader, const char *what, double *value);

// The rest of the line, as pairs of hexadecimal digits. They last until the next such call.
slf_status script_hex_bytes(script *reader, slf_bytes *bytes);

// A file that exists, named from the script's folder. A name with spaces may be in double quotes;
// without them it is the longest run of words that names a file. It lasts until the next such call.
slf_status script_path(script *reader, const char **path);

// Fills in `error` and returns SLF_ERROR_MALFORMED.
slf_status script_fail(script *reader, const char *format, ...) PRINTF_LIKE(2);

// Prints `error` on stderr as "path:line: message". Library calls may fill it in too.
void script_report(const script *reader);

#endif
