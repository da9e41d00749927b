#include "translator/context.h"

#include "base/bits.h"
#include "base/error.h"

#include <string.h>

enum { MOST_ANSWERS = 4096 };

slf_status slf_context_run(slf_context *context, void (*work)(void *user), void *user) {
    context->at = NO_INSTRUCTION;
    context->answers = NULL;
    context->asked = 0;
    context->answer_count = context->answer_capacity = context->consulted_features = 0;
    if (setjmp(context->way_out))
        return context->error.status;
    work(user);
    return SLF_OK;
}

void slf_give_up(slf_context *context) {
    longjmp(context->way_out, 1);
}

void slf_refuse(slf_context *context, slf_status status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    slf_fail_with(&context->error, status, format, values);
    va_end(values);
    slf_give_up(context);
}

void *slf_context_take_zeroed(slf_context *context, size_t size) {
    return memset(context_take(context, size), 0, size);
}

void *slf_context_grow(slf_context *context, const void *items, uint32_t *capacity,
                       size_t item_size) {
    size_t size = *capacity * item_size;
    if (size > INT32_MAX / 4)
        slf_refuse(context, SLF_ERROR_LIMIT, "the program is too large");
    *capacity = *capacity ? *capacity * 2 : 32;
    void *grown = context_take(context, *capacity * item_size);
    return size ? memcpy(grown, items, size) : grown;
}

static const slf_answer *find_answer(const slf_answer *answers, uint32_t count,
                                     slf_question question, uint32_t index) {
    for (uint32_t i = 0; i < count; i++)
        if (answers[i].index == index && answers[i].question == question)
            return &answers[i];
    return NULL;
}

bool slf_request_answer(const slf_request *request, slf_question question, uint32_t index,
                        uint32_t *value) {
    const slf_program *program = &request->program;
    if (request->state.answer && request->state.answer(request->state.user, question, index, value))
        return true;
    const slf_answer *known = find_answer(program->answers, program->answer_count, question, index);
    if (known && !known->assumed) {
        *value = known->value;
        return true;
    }
    if (question != SLF_ASK_CONSTANT_WORD || !range_fits(index, 4, program->constants.size))
        return false;
    *value = load_le32(program->constants.data + index);
    return true;
}

static const slf_answer *ask(slf_context *context, slf_question question, uint32_t index,
                             uint32_t assumption) {
    uint64_t hashed = UINT64_C(1) << (question * 11 + index) % 64;
    const slf_answer *known =
        context->asked & hashed
            ? find_answer(context->answers, context->answer_count, question, index)
            : NULL;
    if (known)
        return known;
    context->asked |= hashed;
    if (context->answer_count == MOST_ANSWERS)
        slf_refuse(context, SLF_ERROR_LIMIT, "the program depends on more than %d words of state",
                   MOST_ANSWERS);

    slf_answer *answer =
        PUSH(context, context->answers, context->answer_count, context->answer_capacity);
    *answer = (slf_answer){.question = question, .index = index};
    answer->assumed = !slf_request_answer(context->request, question, index, &answer->value);
    if (answer->assumed)
        answer->value = assumption;
    return answer;
}

uint32_t slf_ask(slf_context *context, slf_question question, uint32_t index, uint32_t assumption) {
    return ask(context, question, index, assumption)->value;
}

uint32_t slf_ask_without_assuming(slf_context *context, slf_question question, uint32_t index,
                                  const char *what) {
    const slf_answer *answer = ask(context, question, index, 0);
    if (answer->assumed)
        slf_refuse(context, SLF_ERROR_STATE, "%s is needed, but not known", what);
    return answer->value;
}

void slf_require(slf_context *context, uint32_t feature) {
    if (!host_has(context, feature))
        slf_refuse(context, SLF_ERROR_HOST, "the host lacks the feature \"%s\"",
                   slf_feature_name(feature));
}
