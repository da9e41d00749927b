// Cuts a listing into statements: what is left of each line without its comments.
#ifndef TRANSLATOR_ASSEMBLY_LINES_H
#define TRANSLATOR_ASSEMBLY_LINES_H

#include "translator/assembly/scanner.h"

#include <shadelift/base.h>

typedef struct line_reader {
    scanner rest;
    size_t number;         // Of the line that the last statement is on, from 1.
    size_t unclosed_since; // The line of a /* that has no end, or 0.
} line_reader;

line_reader slf_read_lines(slf_bytes text);

// Steps over spaces, line ends and comments.
void slf_skip_to_statement(line_reader *lines);

// False at the end of the text. A statement is never empty, and has no space at either end.
bool slf_next_statement(line_reader *lines, scanner *statement);

#endif
