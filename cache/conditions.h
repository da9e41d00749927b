// What a translation depends on beside its program, whether a request meets that, and the keys
// that follow from it.
#ifndef CACHE_CONDITIONS_H
#define CACHE_CONDITIONS_H

#include <shadelift/translator.h>

typedef struct answer_span {
    const slf_answer *items;
    uint32_t count;
} answer_span;

// Everything beside the program and the guest state that a translation depends on.
typedef struct host_conditions {
    uint32_t translator_version;
    uint32_t flags;
    uint32_t loop_limit; // 0 where no loop is guarded.
    uint32_t consulted_features, missing_features;
    slf_binding_layout layout;
} host_conditions;

// `translation` is NULL for one that failed, which may have depended on anything.
host_conditions slf_conditions_of(const slf_request *request, const slf_translation *translation);
bool slf_conditions_hold(const host_conditions *conditions, const slf_request *request);

// Asks the request the recorded questions, which need not be aligned. Returns how many were
// answered as recorded before one was not; that one's real answer, assumed if there is none, is in
// `given`. `failed` says that they come from a translation that failed.
uint32_t slf_count_answers_met(const void *answers, uint32_t count, bool failed,
                               const slf_request *request, slf_answer *given);

// An assumption is met by the same real answer too, unless the translator failed and never said
// what it assumed.
static inline bool answer_is_met(slf_answer recorded, slf_answer given, bool failed) {
    return given.assumed ? recorded.assumed
                         : given.value == recorded.value && !(failed && recorded.assumed);
}

slf_hash slf_recipe_key(slf_hash id, answer_span answers);
slf_hash slf_shader_key(slf_hash recipe, const host_conditions *conditions);

#endif
