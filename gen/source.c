// Cuts a table's text into blocks, lines, words and numbers.
#include "gen/model.h"

#include <ctype.h>
#include <stdlib.h>

static const char *without_comment(const char *text) {
    if (text[strspn(text, " \t")] == '#')
        return "";
    const char *end = strstr(text, " # ");
    if (!end)
        end = text + strlen(text);
    while (end > text && isspace((unsigned char)end[-1]))
        end--;
    return slice(text, end);
}

// Takes one line, and those that a closing backslash joins to it.
static const char *take_line(const char **text, unsigned *number) {
    const char *end = *text + strcspn(*text, "\n");
    const char *result = without_comment(slice(*text, end));
    *text = *end ? end + 1 : end;
    ++*number;
    size_t length = strlen(result);
    if (length == 0 || result[length - 1] != '\\')
        return result;
    *text += strspn(*text, " \t");
    return text_of("%s%s", slice(result, result + length - 1), take_line(text, number));
}

static void read_included(const line *where, const char *name, block_list *blocks) {
    const char *folder_end = strrchr(where->file, '/');
    const char *folder = folder_end ? slice(where->file, folder_end + 1) : "";
    const char *path = text_of("%s%s", folder, unquote(where, name));
    if (strpbrk(name, "/\\"))
        refuse(where, "%s is not in this folder", name);
    FOR_EACH(const block, earlier, *blocks) {
        if (equal(earlier->head.file, path))
            refuse(where, "%s is included twice", name);
    }
    const char *text = read_file(path);
    if (!text)
        refuse(where, "cannot read %s", path);
    read_blocks(path, text, blocks);
}

void read_blocks(const char *path, const char *text, block_list *blocks) {
    skip(&text, "\xef\xbb\xbf");
    LIST(line) body = {0};
    bool in_block = false;
    for (unsigned number = 0; *text;) {
        line next = {.file = path, .number = number + 1};
        next.text = take_line(&text, &number);
        size_t indent = strspn(next.text, " \t");
        next.text += indent;
        if (!*next.text)
            continue;
        if (indent && !in_block)
            refuse(&next, "this indented line belongs to nothing");
        if (indent) {
            APPEND(&body, next);
            blocks->items[blocks->count - 1].body = body.items;
            blocks->items[blocks->count - 1].body_count = body.count;
            continue;
        }
        APPEND(blocks, (block){.head = next});
        memset(&body, 0, sizeof body);
        in_block = !skip(&next.text, "include ");
        if (!in_block)
            read_included(&next, next.text, blocks);
    }
}

// Spaces between quotes or parentheses do not end a word.
string_list split_words(const line *where) {
    string_list words = {0};
    for (const char *at = where->text; *(at += strspn(at, " \t"));) {
        const char *start = at;
        for (; *at && !isspace((unsigned char)*at); at++) {
            if (*at == '"' || *at == '(')
                at = strchr(at + 1, *at == '"' ? '"' : ')');
            if (!at)
                refuse(where, "a quote or a parenthesis is not closed");
        }
        if (at == start)
            refuse(where, "a control character is in the line");
        APPEND(&words, slice(start, at));
    }
    return words;
}

string_list words_of_block(const block *source) {
    string_list words = split_words(&source->head);
    for (size_t i = 0; i < source->body_count; i++) {
        string_list more = split_words(&source->body[i]);
        FOR_EACH(const char *, word, more) {
            APPEND(&words, *word);
        }
    }
    if (words.count < 2)
        refuse(&source->head, "a name must follow");
    return words;
}

const char *take_name(const char **text) {
    const char *start = *text;
    while (isalnum((unsigned char)**text) || **text == '_' || **text == '.')
        ++*text;
    return slice(start, *text);
}

uint32_t take_number(const line *where, const char **text) {
    const char *start = *text;
    int base = skip(text, "0x") ? 16 : skip(text, "0b") ? 2 : 10;
    char *end;
    long long value = strtoll(*text, &end, base);
    if (end == *text || value > UINT32_MAX || value < INT32_MIN)
        refuse(where, "expected a 32-bit number at \"%s\"", start);
    *text = end;
    return (uint32_t)value;
}

uint32_t parse_number(const line *where, const char *text) {
    uint32_t value = take_number(where, &text);
    if (*text)
        refuse(where, "unexpected \"%s\" after a number", text);
    return value;
}

const char *unquote(const line *where, const char *text) {
    size_t length = strlen(text);
    if (length < 2 || text[0] != '"' || text[length - 1] != '"')
        refuse(where, "expected text in quotes, not %s", text);
    return slice(text + 1, text + length - 1);
}
