// Line ends of any system, and comments. A /* */ comment ends the statement that it follows.
#include "translator/assembly/lines.h"

#include <string.h>

static bool starts_with(scanner text, const char pair[2]) {
    return length_of(text) >= 2 && text.at[0] == pair[0] && text.at[1] == pair[1];
}

static bool is_line_end(char letter) {
    return letter == '\n' || letter == '\r';
}

static bool is_at_line_comment(scanner text) {
    return peek(text) == '#' || peek(text) == ';' || starts_with(text, "//");
}

// Files that were joined may have one on any line.
static bool is_at_byte_order_mark(scanner text) {
    return length_of(text) >= 3 && memcmp(text.at, "\xef\xbb\xbf", 3) == 0;
}

static void advance(line_reader *lines) {
    lines->number += is_line_end(*lines->rest.at) && !starts_with(lines->rest, "\r\n");
    lines->rest.at++;
}

static void skip_block_comment(line_reader *lines) {
    size_t first_line = lines->number;
    lines->rest.at += 2;
    while (length_of(lines->rest) && !starts_with(lines->rest, "*/"))
        advance(lines);
    if (length_of(lines->rest))
        lines->rest.at += 2;
    else
        lines->unclosed_since = first_line;
}

void slf_skip_to_statement(line_reader *lines) {
    scanner *rest = &lines->rest;
    while (length_of(*rest)) {
        if (is_space(*rest->at) || is_line_end(*rest->at))
            advance(lines);
        else if (is_at_byte_order_mark(*rest))
            rest->at += 3;
        else if (starts_with(*rest, "/*"))
            skip_block_comment(lines);
        else if (!is_at_line_comment(*rest))
            return;
        else
            while (length_of(*rest) && !is_line_end(*rest->at))
                rest->at++;
    }
}

line_reader slf_read_lines(slf_bytes text) {
    const char *start = text.size ? (const char *)text.data : "";
    return (line_reader){{start, start + text.size}, 1, 0};
}

static bool ends_statement(scanner text) {
    switch (*text.at) {
    case '\n':
    case '\r':
    case '#':
    case ';': return true;
    case '/': return starts_with(text, "//") || starts_with(text, "/*");
    default: return false;
    }
}

bool slf_next_statement(line_reader *lines, scanner *statement) {
    slf_skip_to_statement(lines);
    scanner rest = lines->rest;
    while (length_of(rest) && !ends_statement(rest))
        rest.at++;
    *statement = (scanner){lines->rest.at, rest.at};
    while (length_of(*statement) && is_space(statement->end[-1]))
        statement->end--;
    lines->rest = rest;
    return length_of(*statement) > 0;
}
