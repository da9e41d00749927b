#include "tools/common/script.h"

#include "base/error.h"
#include "base/file.h"
#include "tools/common/walk.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char blanks[] = " \t\f\v";

slf_status script_fail(script *reader, const char *format, ...) {
    va_list values;
    va_start(values, format);
    slf_fail_with(&reader->error, SLF_ERROR_MALFORMED, format, values);
    va_end(values);
    return SLF_ERROR_MALFORMED;
}

void script_report(const script *reader) {
    if (reader->line)
        tool_complain("%s:%zu: %s", reader->path, reader->line, reader->error.message);
    else
        tool_complain("%s: %s", reader->path, reader->error.message);
}

static slf_status start_reading(script *reader) {
    if (reader->text.failed)
        return fail_for_memory(&reader->error);
    if (memchr(reader->text.data, '\0', reader->text.size))
        return script_fail(reader, "this is UTF-16 or not text at all; save it as UTF-8");
    reader->next_line = reader->text.data;
    return SLF_OK;
}

slf_status script_open(script *reader, const char *path) {
    *reader = (script){.path = path};
    TRY(slf_path_read_at_most(path, LARGEST_SCRIPT_MIB, &reader->text, &reader->error));
    return start_reading(reader);
}

slf_status script_open_text(script *reader, const char *path, slf_bytes text) {
    *reader = (script){.path = path};
    slf_buffer_append(&reader->text, text.data, text.size);
    return start_reading(reader);
}

void script_close(script *reader) {
    slf_buffer_release(&reader->text);
    slf_buffer_release(&reader->named_path);
    slf_buffer_release(&reader->bytes);
}

static void skip_to(script *reader, char *at) {
    reader->rest = at + strspn(at, blanks);
}

static void cut_comment(char *line) {
    for (bool quoted = false; *line && (quoted || *line != '#'); line++)
        quoted ^= *line == '"';
    *line = '\0';
}

bool script_next_line(script *reader) {
    while (reader->next_line && *reader->next_line) {
        char *line = reader->next_line, *end = line + strcspn(line, "\r\n");
        reader->next_line = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        reader->line++;
        *end = '\0';
        if (strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
            line += strlen(BYTE_ORDER_MARK);
        cut_comment(line);
        skip_to(reader, line);
        if (script_has_word(reader))
            return true;
    }
    return false;
}

bool script_has_word(const script *reader) {
    return *reader->rest != '\0';
}

slf_status script_end_of_line(script *reader) {
    if (script_has_word(reader))
        return script_fail(reader, "unexpected '%.80s' at the end of the line", reader->rest);
    return SLF_OK;
}

slf_status script_word(script *reader, const char *what, const char **word) {
    *word = reader->rest;
    if (!script_has_word(reader))
        return script_fail(reader, "the %s is missing", what);
    char *end = reader->rest + strcspn(reader->rest, blanks);
    skip_to(reader, end);
    *end = '\0';
    // Such a character may look like a space or a minus sign, so the word alone would not show it.
    for (const char *at = *word; *at; at++)
        if (!isprint((unsigned char)*at))
            return script_fail(reader, "'%.80s' holds the byte 0x%02x, which is not plain ASCII",
                               *word, (unsigned char)*at);
    return SLF_OK;
}

slf_status script_choice(script *reader, const char *what, const char *choices, int *position) {
    const char *word;
    TRY(script_word(reader, what, &word));
    *position = choice_position(choices, word);
    if (*position < 0)
        return script_fail(reader, "unknown %s '%.80s'; expected %s", what, word, choices);
    return SLF_OK;
}

slf_status script_integer(script *reader, const char *what, uint64_t most, uint64_t *value) {
    const char *word;
    TRY(script_word(reader, what, &word));
    if (!parse_integer(word, most, value))
        return script_fail(reader, "the %s '%.80s' is not a whole number from 0 to 0x%" PRIx64,
                           what, word, most);
    return SLF_OK;
}

slf_status script_integer32(script *reader, const char *what, uint32_t *value) {
    uint64_t wide = 0;
    slf_status status = script_integer(reader, what, UINT32_MAX, &wide);
    *value = (uint32_t)wide;
    return status;
}

slf_status script_real(script *reader, const char *what, double *value) {
    const char *word;
    char *end;
    TRY(script_word(reader, what, &word));
    *value = strtod(word, &end);
    if (*end || !isfinite(*value) || *value < 0)
        return script_fail(reader, "the %s '%.80s' is not a number such as 0.5", what, word);
    return SLF_OK;
}

slf_status script_hex_bytes(script *reader, slf_bytes *bytes) {
    slf_buffer_clear(&reader->bytes);
    do {
        const char *word;
        TRY(script_word(reader, "list of bytes", &word));
        size_t length = strlen(word);
        if (length % 2 || strspn(word, "0123456789abcdefABCDEF") != length)
            return script_fail(reader, "'%.80s' is not pairs of hexadecimal digits", word);
        for (size_t i = 0; i < length; i += 2) {
            uint8_t byte = (uint8_t)strtoul((char[]){word[i], word[i + 1], '\0'}, NULL, 16);
            slf_buffer_append(&reader->bytes, &byte, 1);
        }
    } while (script_has_word(reader));
    *bytes = buffer_bytes(&reader->bytes);
    return reader->bytes.failed ? fail_for_memory(&reader->error) : SLF_OK;
}

// Leaves the whole path in `named_path`.
static bool names_a_file(script *reader, const char *name, size_t length) {
    slf_buffer *path = &reader->named_path;
    bool absolute = name[0] == '/' || (length > 1 && name[1] == ':');
    slf_buffer_clear(path);
    if (!absolute)
        slf_buffer_append(path, reader->path, (size_t)(path_name(reader->path) - reader->path));
    for (size_t i = 0; i < length; i++)
        slf_buffer_append(path, name[i] == '\\' ? "/" : &name[i], 1);
    return !path->failed && slf_path_examine(buffer_text(path)).kind == PATH_FILE;
}

slf_status script_path(script *reader, const char **path) {
    char *name = reader->rest, *found = NULL;
    if (!script_has_word(reader))
        return script_fail(reader, "the file name is missing");
    size_t shown = strlen(name);
    if (*name == '"') {
        char *quote = strchr(++name, '"');
        if (!quote)
            return script_fail(reader, "the file name lacks its closing quote");
        shown = (size_t)(quote - name);
        found = names_a_file(reader, name, shown) ? quote + 1 : NULL;
    } else {
        for (size_t end = shown < PATH_CAPACITY ? shown : 0; end > 0 && !found; end--)
            if (strchr(blanks, name[end]) && !strchr(blanks, name[end - 1]) &&
                names_a_file(reader, name, end))
                found = name + end;
    }
    if (!found)
        return script_fail(reader, "no such file: %.*s", (int)shown, name);
    skip_to(reader, found);
    *path = buffer_text(&reader->named_path);
    return SLF_OK;
}
