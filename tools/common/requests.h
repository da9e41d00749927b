// The parts of a translation request that people name: host features and guest state.
#ifndef TOOLS_COMMON_REQUESTS_H
#define TOOLS_COMMON_REQUESTS_H

#include "tools/common/options.h"

#include <shadelift/translator.h>

// The SLF_FEATURE_* of that name, all of them for "all", or 0.
uint32_t feature_named(const char *name);

// The value of --without: names with commas between them.
uint32_t parse_features(const tool_command *command, const char *list);

// False if there is none.
bool find_question(const char *name, slf_question *question);

// Whether translating `request` would get these answers again, and assume only what they did.
bool answers_hold(const slf_request *request, const slf_answer *answers, uint32_t count);

#endif
