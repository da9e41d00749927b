// What every part of one translation shares: its memory, its way out, and its questions.
//
// A failure jumps straight back to the public call. Nothing leaks, because all memory is the
// arena's, and so the code in between checks for no errors.
#ifndef TRANSLATOR_CONTEXT_H
#define TRANSLATOR_CONTEXT_H

#include "base/arena.h"

#include <setjmp.h>
#include <shadelift/translator.h>

#define NO_INSTRUCTION UINT32_MAX

typedef struct slf_context {
    slf_arena arena;
    jmp_buf way_out;
    slf_error error;
    const slf_request *request;
    // The byte offset of the instruction in hand, or NO_INSTRUCTION. An error quotes it.
    uint32_t at;
    slf_answer *answers;
    uint32_t answer_count, answer_capacity;
    uint64_t asked; // A hashed bit for each question, which spares most searches of the answers.
    uint32_t consulted_features;
} slf_context;

// Runs `work` with a way out for slf_refuse. The arena keeps what it holds.
slf_status slf_context_run(slf_context *context, void (*work)(void *user), void *user);

_Noreturn void slf_refuse(slf_context *context, slf_status status, const char *format, ...)
    PRINTF_LIKE(3);

// The same, when `context->error` is already filled in.
_Noreturn void slf_give_up(slf_context *context);

// Uninitialised memory, which lasts as long as the result does.
static inline void *context_take(slf_context *context, size_t size) {
    void *memory = arena_take(&context->arena, size);
    if (UNLIKELY(!memory))
        slf_refuse(context, SLF_ERROR_MEMORY, "out of memory");
    return memory;
}

void *slf_context_take_zeroed(slf_context *context, size_t size);

// Returns a copy of `items` with room for more, and raises `*capacity`.
void *slf_context_grow(slf_context *context, const void *items, uint32_t *capacity,
                       size_t item_size);

#define TAKE(context, type, count) ((type *)context_take(context, sizeof(type) * (size_t)(count)))
#define TAKE_ZEROED(context, type, count) \
    ((type *)slf_context_take_zeroed(context, sizeof(type) * (size_t)(count)))

// Adds an uninitialised item to an array in the arena, and points to it.
#define PUSH(context, items, count, capacity)                                            \
    ((void)(UNLIKELY((count) == (capacity)) &&                                           \
            ((items) = slf_context_grow(context, items, &(capacity), sizeof *(items)))), \
     &(items)[(count)++])

// Guest state. Each question and its answer become part of the variant key, so ask only what
// changes the output, and only when it does.
uint32_t slf_ask(slf_context *context, slf_question question, uint32_t index, uint32_t assumption);

// For state that has no sensible default. Refuses when nobody knows, saying that `what` is needed.
uint32_t slf_ask_without_assuming(slf_context *context, slf_question question, uint32_t index,
                                  const char *what);

// The host's features join the key in the same way.
static inline bool host_has(slf_context *context, uint32_t feature) {
    context->consulted_features |= feature;
    return !(context->request->options.missing_features & feature);
}

// Refuses, by the feature's name, on a host that lacks it.
void slf_require(slf_context *context, uint32_t feature);

static inline bool option_is_set(const slf_context *context, uint32_t option) {
    return context->request->options.flags & option;
}

#endif
