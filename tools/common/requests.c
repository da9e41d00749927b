#include "tools/common/requests.h"

#include <stdlib.h>
#include <string.h>

enum { QUESTION_END = SLF_QUESTIONS_OF_PICA + 0x100 };

uint32_t feature_named(const char *name) {
    for (uint32_t feature = 1; feature & SLF_FEATURE_ALL; feature <<= 1)
        if (strcmp(slf_feature_name(feature), name) == 0)
            return feature;
    return strcmp(name, "all") == 0 ? SLF_FEATURE_ALL : 0;
}

uint32_t parse_features(const tool_command *command, const char *list) {
    uint32_t features = 0;
    for (size_t length; *list; list += length + (list[length] != '\0')) {
        length = strcspn(list, ",");
        char *name = tool_format("%.*s", (int)length, list);
        if (!feature_named(name))
            tool_wrong_call(command, "unknown feature '%s'; bindings.md in the manual lists them",
                            name);
        features |= feature_named(name);
        free(name);
    }
    return features;
}

bool find_question(const char *name, slf_question *question) {
    for (*question = 0; *question < QUESTION_END; ++*question)
        if (slf_question_name(*question) && strcmp(slf_question_name(*question), name) == 0)
            return true;
    return false;
}

bool answers_hold(const slf_request *request, const slf_answer *answers, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        uint32_t value;
        bool known = slf_request_answer(request, answers[i].question, answers[i].index, &value);
        if (known ? value != answers[i].value : !answers[i].assumed)
            return false;
    }
    return true;
}
