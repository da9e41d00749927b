// Reads a case's directives, and does each to a rig.
#include "tools/shadertest/rig/case.h"

#include "base/bits.h"
#include "base/error.h"
#include "base/file.h"
#include "tools/common/options.h"
#include "tools/common/requests.h"

#include <ctype.h>
#include <math.h>
#include <shadelift/assembly.h>
#include <stdlib.h>

enum { MOST_WORKGROUPS = 1 << 16, MOST_STATE_LINES = 4096, LARGEST_SHADER_MIB = 64 };

typedef enum value_kind { VALUE_UNCHECKED, VALUE_BITS, VALUE_FLOAT } value_kind;

typedef struct case_state {
    rig *r;
    script *reader;
    slf_buffer file;
    slf_container *container;
    slf_assembly *assembly;
    double absolute, relative;
    LIST(uint32_t) words, got;
    LIST(value_kind) kinds;
    size_t state_lines;
    bool has_shader, has_checked;
} case_state;

static void forget_shader(case_state *c) {
    rig_start(c->r, NULL, NULL);
    slf_container_close(c->container);
    slf_assembly_release(c->assembly);
    c->container = NULL, c->assembly = NULL;
    c->state_lines = 0;
    slf_buffer_clear(&c->file);
}

static slf_status read_shader(case_state *c) {
    script *reader = c->reader;
    const char *path;
    uint32_t entry = 0;
    TRY(script_path(reader, &path));
    if (script_has_word(reader))
        TRY(script_integer32(reader, "entry", &entry));
    forget_shader(c);
    TRY(slf_path_read_at_most(path, LARGEST_SHADER_MIB, &c->file, &reader->error));
    TRY(slf_container_open(NULL, buffer_bytes(&c->file), &c->container, &reader->error));
    if (entry >= c->container->entry_count)
        return script_fail(reader, "there is no entry %u: the file has %u", entry,
                           c->container->entry_count);
    return rig_start(c->r, &c->container->entries[entry], &reader->error);
}

// The assembler counts lines from the `listing` line, and its reader counts them from the top.
static slf_status fail_in_listing(case_state *c, size_t first_line) {
    slf_error *error = &c->reader->error;
    char *rest;
    if (starts_with(text_bytes(error->message), "line ")) {
        c->reader->line = first_line - 1 + strtoul(error->message + strlen("line "), &rest, 10);
        rest += strspn(rest, ": ");
        memmove(error->message, rest, strlen(rest) + 1);
    }
    return error->status;
}

static slf_status read_listing(case_state *c) {
    script *reader = c->reader;
    TRY(script_end_of_line(reader));
    forget_shader(c);
    size_t first_line = reader->line;
    for (size_t line = first_line;;) {
        if (!script_next_line(reader))
            return script_fail(reader, "the listing lacks its 'end-listing'");
        if (!strncmp(reader->rest, "end-listing", strlen("end-listing")))
            break;
        for (; line < reader->line; line++)
            slf_buffer_append_text(&c->file, "\n");
        slf_buffer_append_text(&c->file, reader->rest);
    }
    TRY(script_choice(reader, "directive", "end-listing", &(int){0}));
    if (c->file.failed)
        return fail_for_memory(&reader->error);
    if (slf_assemble(NULL, buffer_bytes(&c->file), &c->assembly, &reader->error) != SLF_OK)
        return fail_in_listing(c, first_line);
    if (c->assembly->program_count != 1)
        return script_fail(reader, "a listing in a case holds one program");
    return rig_start(c->r, &(slf_container_entry){.program = *c->assembly->programs},
                     &reader->error);
}

static slf_status read_tolerance(case_state *c) {
    TRY(script_real(c->reader, "absolute tolerance", &c->absolute));
    return script_real(c->reader, "relative tolerance", &c->relative);
}

static slf_status read_value(case_state *c, bool is_integer, bool is_output) {
    const char *text;
    TRY(script_word(c->reader, "value", &text));
    const char *digits = text + (*text == '-' || *text == '+');
    bool is_hexadecimal = digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X');
    value_kind kind = is_output && !strcmp(text, "_") ? VALUE_UNCHECKED
                      : is_integer || is_hexadecimal  ? VALUE_BITS
                                                      : VALUE_FLOAT;
    uint64_t bits = 0;
    char *end = "";
    if (kind == VALUE_FLOAT)
        bits = float_bits(strtof(text, &end));
    if (*end || (kind == VALUE_BITS && !parse_integer(text, UINT32_MAX, &bits)))
        return script_fail(c->reader, "'%.80s' is not %s", text,
                           is_integer ? "a whole number" : "a value such as -0.5 or 0x3f800000");
    if (kind == VALUE_FLOAT && isinf(float_from_bits((uint32_t)bits)) &&
        !isalpha((unsigned char)*digits))
        return script_fail(c->reader, "'%.80s' is too large for a float; write inf", text);
    TOOL_APPEND(&c->words, (uint32_t)bits);
    TOOL_APPEND(&c->kinds, kind);
    return SLF_OK;
}

static slf_status read_values(case_state *c, bool is_output, const char **name) {
    TRY(script_word(c->reader, "name", name));
    bool is_integer = rig_is_integer(c->r, *name, is_output);
    c->words.count = c->kinds.count = 0;
    do
        TRY(read_value(c, is_integer, is_output));
    while (script_has_word(c->reader));
    return SLF_OK;
}

static slf_status read_set(case_state *c) {
    const char *name;
    TRY(read_values(c, false, &name));
    return rig_set(c->r, name, c->words.items, c->words.count, &c->reader->error);
}

static bool is_close(const case_state *c, double got, double want) {
    if (!isfinite(want) || !isfinite(got))
        return isnan(want) ? isnan(got) : got == want;
    return fabs(got - want) <= c->absolute + c->relative * fabs(want);
}

static slf_status read_expect(case_state *c) {
    const char *name;
    TRY(read_values(c, true, &name));
    if (!LIST_RESERVE(NULL, &c->got, c->words.count))
        tool_out_of_memory();
    TRY(rig_get(c->r, name, c->got.items, c->words.count, &c->reader->error));
    for (size_t i = 0; i < c->words.count; i++) {
        uint32_t got = c->got.items[i], want = c->words.items[i];
        value_kind kind = c->kinds.items[i];
        c->has_checked |= kind != VALUE_UNCHECKED;
        if (kind == VALUE_BITS && got != want)
            return script_fail(c->reader, "value %zu of %s is 0x%x, and not 0x%x", i + 1, name, got,
                               want);
        if (kind == VALUE_FLOAT && !is_close(c, float_from_bits(got), float_from_bits(want)))
            return script_fail(c->reader, "value %zu of %s is %.9g (0x%08x), and not %.9g", i + 1,
                               name, float_from_bits(got), got, float_from_bits(want));
    }
    return SLF_OK;
}

static slf_status read_run(case_state *c) {
    uint32_t groups[3] = {1, 1, 1};
    for (size_t axis = 0; axis < 3 && (axis || script_has_word(c->reader)); axis++) {
        uint64_t count;
        TRY(script_integer(c->reader, "number of work groups", UINT16_MAX, &count));
        groups[axis] = (uint32_t)count;
    }
    TRY(script_end_of_line(c->reader));
    if ((uint64_t)groups[0] * groups[1] * groups[2] > MOST_WORKGROUPS)
        return script_fail(c->reader, "a run has at most %d work groups", MOST_WORKGROUPS);
    return rig_run(c->r, groups, &c->reader->error);
}

static slf_status read_refuse(case_state *c) {
    slf_error refusal;
    if (rig_translate(c->r, NULL, &refusal) == SLF_OK)
        return script_fail(c->reader, "the program was translated, and not refused");
    do {
        const char *word;
        TRY(script_word(c->reader, "word that the message has", &word));
        if (!strstr(refusal.message, word))
            return script_fail(c->reader, "the refusal lacks '%.40s': %s", word, refusal.message);
    } while (script_has_word(c->reader));
    c->has_checked = true;
    return SLF_OK;
}

static slf_status read_state(case_state *c) {
    const char *name;
    uint32_t index = 0, value;
    TRY(script_word(c->reader, "question", &name));
    TRY(script_integer32(c->reader, "answer", &value));
    if (script_has_word(c->reader)) {
        index = value;
        TRY(script_integer32(c->reader, "answer", &value));
    }
    slf_question question;
    if (!find_question(name, &question))
        return script_fail(c->reader, "there is no question '%.80s'", name);
    if (++c->state_lines > MOST_STATE_LINES)
        return script_fail(c->reader, "a shader has at most %d 'state' lines", MOST_STATE_LINES);
    rig_answer(c->r, question, index, value);
    return SLF_OK;
}

static slf_status read_without(case_state *c) {
    do {
        const char *name;
        TRY(script_word(c->reader, "feature", &name));
        if (!feature_named(name))
            return script_fail(c->reader, "there is no feature '%.80s'", name);
        rig_add_options(c->r, (slf_options){.missing_features = feature_named(name)});
    } while (script_has_word(c->reader));
    return SLF_OK;
}

static slf_status read_option(case_state *c) {
    static const uint32_t flags[] = {SLF_OPTION_RELAXED_ARITHMETIC, SLF_OPTION_NO_OPTIMISATION,
                                     SLF_OPTION_FLIP_Y, SLF_OPTION_SYMMETRIC_DEPTH, 0};
    int option;
    TRY(script_choice(c->reader, "option",
                      "relaxed-arithmetic|no-optimisation|flip-y|symmetric-depth|loop-limit",
                      &option));
    slf_options options = {.flags = flags[option]};
    if (!options.flags)
        TRY(script_integer32(c->reader, "limit", &options.loop_limit));
    rig_add_options(c->r, options);
    return SLF_OK;
}

static slf_status read_texture(case_state *c) {
    uint32_t unit;
    TRY(script_integer32(c->reader, "unit", &unit));
    return case_read_texture(c->r, c->reader, unit);
}

static slf_status read_surface(case_state *c) {
    uint32_t unit;
    TRY(script_integer32(c->reader, "unit", &unit));
    return case_read_surface(c->r, c->reader, unit);
}

static slf_status read_directives(case_state *c) {
    static slf_status (*const readers[])(case_state *) = {
        read_tolerance, read_shader,  read_listing, read_set,    read_run,     read_expect,
        read_texture,   read_surface, read_state,   read_option, read_without, read_refuse};
    while (script_next_line(c->reader)) {
        int directive;
        TRY(script_choice(c->reader, "directive",
                          "tolerance|shader|listing|set|run|expect|"
                          "texture|surface|state|option|without|refuse",
                          &directive));
        c->has_shader |= readers[directive] == read_shader || readers[directive] == read_listing;
        if (!c->has_shader && readers[directive] != read_tolerance)
            return script_fail(c->reader, "a 'shader' or 'listing' line must come first");
        TRY(readers[directive](c));
        TRY(script_end_of_line(c->reader));
    }
    return c->has_checked ? SLF_OK : script_fail(c->reader, "the case expects nothing");
}

slf_status case_run(rig *r, script *reader) {
    case_state c = {.r = r, .reader = reader};
    slf_status status = read_directives(&c);
    forget_shader(&c);
    slf_buffer_release(&c.file);
    free(c.words.items);
    free(c.got.items);
    free(c.kinds.items);
    return status;
}
