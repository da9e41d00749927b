// Builds IR by hand, and runs it on a walker that shares no control flow with the library.
#ifndef TESTS_TRANSLATOR_IR_HARNESS_H
#define TESTS_TRANSLATOR_IR_HARNESS_H

#include "tests/support/spirv.h"
#include "tests/support/test.h"
#include "translator/ir/interface.h"
#include "translator/translator.h"

enum { HARNESS_PORTS = 8 };

typedef struct harness {
    slf_request request;
    slf_translator *translator;
    slf_translation translation;
} harness;

// Verifies the module and writes it as SPIR-V.
slf_status harness_try(harness *h, void (*build)(ir_builder *ir, void *user), void *user);

// The same, but it must succeed and be valid.
void harness_build(harness *h, void (*build)(ir_builder *ir, void *user), void *user);
void harness_release(harness *h);

// One unsigned word at each location.
ir_ref input_word(ir_builder *ir, uint8_t location);
void output_word(ir_builder *ir, uint8_t location, ir_ref word);

// Calls the builder's function for that operation.
ir_ref lanewise(ir_builder *ir, ir_op op, const ir_ref in[4]);

// False if the invocation was stopped.
bool harness_run(const harness *h, const uint32_t inputs[HARNESS_PORTS],
                 uint32_t outputs[HARNESS_PORTS]);

#endif
