#include "tools/shaderdump/settings.h"

#include "base/bits.h"
#include "base/jobs.h"
#include "base/thread.h"
#include "tools/common/requests.h"

#include <stdio.h>
#include <stdlib.h>

enum { NOT_CHOSEN = -1, MOST_OPTIONS = 24 };

static raw_form choose_raw_form(const tool_command *command, int isa, int stage, uint32_t entry) {
    static const slf_stage usual_stages[] = {SLF_STAGE_VERTEX, SLF_STAGE_FRAGMENT,
                                             SLF_STAGE_COMPUTE, SLF_STAGE_VERTEX,
                                             SLF_STAGE_FRAGMENT};
    if (isa != NOT_CHOSEN)
        return (raw_form){(slf_isa)(SLF_ISA_NV40_VERTEX + isa),
                          stage == NOT_CHOSEN ? usual_stages[isa] : (slf_stage)stage, entry};
    if (stage != NOT_CHOSEN || entry)
        tool_wrong_call(command, "--stage and --entry describe bare microcode, and need --isa");
    return (raw_form){0};
}

// Cuts the text at the separator, and returns what follows it, or NULL.
static char *split_at(char *text, char separator) {
    char *at = strchr(text, separator);
    if (at)
        *at++ = '\0';
    return at;
}

static slf_answer parse_answer(const tool_command *command, const char *text) {
    char name[100];
    snprintf(name, sizeof name, "%s", text);
    const char *value_text = split_at(name, '='), *index_text = split_at(name, ':');
    uint64_t index = 0, value = 0;
    if (!value_text || !parse_integer(value_text, UINT32_MAX, &value) ||
        (index_text && !parse_integer(index_text, UINT32_MAX, &index)))
        tool_wrong_call(command, "--state takes NAME=NUMBER or NAME:INDEX=NUMBER, not '%s'", text);
    slf_question question;
    if (!find_question(name, &question))
        tool_wrong_call(command, "unknown state '%s'; 'shaderdump info' shows what a program asks",
                        name);
    return (slf_answer){question, 0, (uint32_t)index, (uint32_t)value};
}

static size_t add_options(tool_option *to, size_t count, const tool_option *from) {
    for (; from && from->name; from++)
        to[count++] = *from;
    return count;
}

dump_settings settings_parse(const tool_command *command, shared_options shared, int argc,
                             char **argv) {
    dump_settings settings = {0};
    int isa = NOT_CHOSEN, stage = NOT_CHOSEN;
    uint32_t entry = 0;
    text_list without = {0}, state = {0};
    bool relaxed = false, flip_y = false, symmetric_depth = false;
    const tool_option reading[] = {
        {"jobs", 'j', "N", "Use so many threads, not one for each core.", .number = &settings.jobs},
        {"isa", 0, "nv40-vertex|nv40-fragment|maxwell|pica|pica-fragment",
         "Read files that are no container as bare microcode.", .choice = &isa},
        {"stage", 0,
         "vertex|tessellation-control|tessellation-evaluation|geometry|fragment|compute",
         "The bare microcode's stage.", .choice = &stage},
        {"entry", 0, "BYTE", "Where in its file the bare microcode starts.", .number = &entry},
        {0}};
    const tool_option translating[] = {
        {"state", 0, "NAME[:INDEX]=N", "Give a piece of guest state. May be repeated.",
         .texts = &state},
        {"without", 0, "FEATURE,...", "Translate for a host that lacks these.", .texts = &without},
        {"relaxed", 0, NULL, "Use the host's multiply and NaN rules.", .flag = &relaxed},
        {"flip-y", 0, NULL, "Negate the position's y.", .flag = &flip_y},
        {"symmetric-depth", 0, NULL, "Clip space has z from -w to w.", .flag = &symmetric_depth},
        {0}};
    tool_option all[MOST_OPTIONS] = {0};
    size_t count = add_options(all, 0, command->options);
    count = add_options(all, count, shared >= READING_OPTIONS ? reading : NULL);
    add_options(all, count, shared >= TRANSLATING_OPTIONS ? translating : NULL);
    tool_command whole = *command;
    whole.options = all;

    settings.paths = tool_parse(&whole, argc, argv);
    settings.jobs = MIN(settings.jobs ? settings.jobs : slf_core_count(), MOST_JOB_THREADS);
    settings.raw = choose_raw_form(command, isa, stage, entry);
    settings.options.flags = (relaxed ? SLF_OPTION_RELAXED_ARITHMETIC : 0U) |
                             (flip_y ? SLF_OPTION_FLIP_Y : 0U) |
                             (symmetric_depth ? SLF_OPTION_SYMMETRIC_DEPTH : 0U);
    for (size_t i = 0; i < without.count; i++)
        settings.options.missing_features |= parse_features(command, without.items[i]);
    for (size_t i = state.count; i-- > 0;)
        TOOL_APPEND(&settings.state, parse_answer(command, state.items[i]));
    free(without.items);
    free(state.items);
    return settings;
}

void settings_release(dump_settings *settings) {
    free(settings->state.items);
}

static bool answer_from_settings(void *user, slf_question question, uint32_t index,
                                 uint32_t *value) {
    const dump_settings *settings = user;
    slf_request given = {.program = {.answers = settings->state.items,
                                     .answer_count = (uint32_t)settings->state.count}};
    return slf_request_answer(&given, question, index, value);
}

slf_request settings_request(const dump_settings *settings, const slf_program *program) {
    return (slf_request){*program, {answer_from_settings, (void *)settings}, settings->options};
}
