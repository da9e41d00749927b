// What every test program needs.
#ifndef TESTS_SUPPORT_TEST_H
#define TESTS_SUPPORT_TEST_H

#include "base/buffer.h"

#include <setjmp.h>
#include <shadelift/base.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

// What main() returns to have ctest count the program as skipped.
enum { SKIPPED = 77 };

#define TEST(name) static void name(void **cmocka_state __attribute__((unused)))

// Fails with the error's message. `error` is the slf_error that `call` fills in.
#define assert_ok(call, error)               \
    do {                                     \
        if ((call) != SLF_OK)                \
            fail_msg("%s", (error).message); \
    } while (0)

#define assert_contains(text, part)                             \
    do {                                                        \
        if (!strstr(text, part))                                \
            fail_msg("\"%s\" is missing from: %s", part, text); \
    } while (0)

// Skips a test that takes fma() as its reference, where that rounds twice, as MinGW's does.
void skip_unless_fma_is_fused(void);

// The rounds of a long random test. A cross build runs under an emulator, and gets an eighth.
#define RANDOM_ROUNDS(count) (IS_CROSS_BUILD ? (count) / 8 : (count))

// A seeded generator that gives the same numbers on every host.
uint64_t random_next(uint64_t *seed);
uint32_t random_below(uint64_t *seed, uint32_t bound);

// Counts allocations, and refuses the one numbered `fail_at` (from 1; 0 refuses none).
typedef struct counting_allocator {
    _Atomic size_t allocations, live;
    size_t fail_at;
} counting_allocator;

slf_allocator counting_allocator_interface(counting_allocator *counter);

#endif
