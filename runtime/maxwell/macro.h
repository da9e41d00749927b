// The macro processor (MME). A macro stops wherever it must, and goes on from there: for want of
// a parameter, at an acquire, or when the budget runs out.
#ifndef RUNTIME_MAXWELL_MACRO_H
#define RUNTIME_MAXWELL_MACRO_H

#include "isa/b197.h"
#include "isa/mme.h"
#include "runtime/maxwell/engine.h"

enum { MACRO_CODE_WORDS = 1 << 13, MACRO_REGISTER_COUNT = 8, MOST_MACRO_STEPS = 1 << 25 };

typedef enum macro_state { MACRO_IDLE, MACRO_RUNNING, MACRO_STARVED } macro_state;

typedef struct macro_processor {
    macro_state state;
    uint32_t registers[MACRO_REGISTER_COUNT];
    bool carry;
    uint32_t at;
    uint32_t after_slot; // While `at` is a delay slot: where to go next, or that the macro ends.
    uint32_t method_index, method_step;
    uint32_t steps_left;

    uint32_t starts[B197_CALL_MME_MACRO_COUNT];
    // Decoded as it is loaded, and all invalid at first. The last two stay so: a macro comes to one
    // when it leaves its memory, and to the other when it ends.
    mme_instruction code[MACRO_CODE_WORDS + 2];
} macro_processor;

// Runs the macro on the call's words, and lowers its count to those that were fetched.
slf_status slf_gm_run_macro(channel *ch, method_call *parameters);

#endif
