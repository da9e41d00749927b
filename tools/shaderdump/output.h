// Files that commands write into a folder.
#ifndef TOOLS_SHADERDUMP_OUTPUT_H
#define TOOLS_SHADERDUMP_OUTPUT_H

#include "tools/shaderdump/catalog.h"

// Whether -o ends in the suffix, and is not a folder. A lone program then goes to that very file.
bool output_may_be_a_file(const char *output, const char *suffix);

// A path in the folder for each entry: its file's own, its number unless it is alone, and the
// suffix. No two are equal, even to a file system that ignores letter case, and none is an input's.
char **output_paths_choose(const catalog *programs, const char *folder, const char *suffix);
void output_paths_release(const catalog *programs, char **paths);

// Creates the folders above it too.
slf_status output_write(const char *path, slf_bytes contents, slf_error *error);

// Adds the program as the bare microcode that --isa reads, and returns its --entry.
uint32_t append_raw_form(const slf_program *program, slf_buffer *out);

// Adds text from a stranger's file, with each control character as "?".
void append_printable(slf_buffer *out, const char *text);

#endif
