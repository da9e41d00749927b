// Caps on memory and time, for tests of input that asks for too much.
#ifndef TESTS_SUPPORT_CAPS_H
#define TESTS_SUPPORT_CAPS_H

#include "tests/support/test.h"

enum { MIB = 1 << 20 };

// Weighs what is allocated, and refuses whatever would take it past `cap`.
typedef struct capped_allocator {
    size_t cap;
    _Atomic size_t bytes, most_bytes, refusals;
} capped_allocator;

slf_allocator capped_allocator_interface(capped_allocator *scale);

// The system ends the program once it has used so much more CPU time. Leave room for sanitizers.
void cap_cpu_seconds(unsigned seconds);

#endif
