// What the tests use of cmocka's interface. Debian has no build of cmocka for MinGW.
#ifndef TESTS_SUPPORT_MINGW_CMOCKA_H
#define TESTS_SUPPORT_MINGW_CMOCKA_H

#include "base/compiler.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef int test_fixture(void **state);

struct CMUnitTest {
    const char *name;
    void (*run)(void **state);
    test_fixture *set_up, *tear_down;
    void *state;
};

// Returns the number of tests that failed.
int run_test_group(const struct CMUnitTest *tests, size_t count, test_fixture *set_up,
                   test_fixture *tear_down);
_Noreturn void skip(void);
_Noreturn void fail_test(const char *file, int line, const char *format, ...) PRINTF_LIKE(3);
void check_range(uint64_t value, uint64_t least, uint64_t most, const char *file, int line);

#define cmocka_unit_test_setup_teardown(test, set_up, tear_down) \
    { #test, test, set_up, tear_down, NULL }
#define cmocka_unit_test_teardown(test, tear_down) \
    cmocka_unit_test_setup_teardown(test, NULL, tear_down)
#define cmocka_unit_test(test) cmocka_unit_test_teardown(test, NULL)
#define cmocka_run_group_tests(tests, set_up, tear_down) \
    run_test_group(tests, COUNT_OF(tests), set_up, tear_down)

#define print_message printf
#define print_error printf
#define fail_msg(...) fail_test(__FILE__, __LINE__, __VA_ARGS__)
#define assert_true(condition) ((condition) ? (void)0 : fail_msg("%s", #condition))
#define assert_false(condition) assert_true(!(condition))
#define assert_null(pointer) assert_true(!(pointer))
#define assert_non_null(pointer) assert_true((const void *){pointer})
#define assert_ptr_equal(a, b) assert_true((const void *)(a) == (const void *)(b))
#define assert_ptr_not_equal(a, b) assert_true((const void *)(a) != (const void *)(b))
#define assert_int_not_equal(a, b) assert_true((uint64_t)(a) != (uint64_t)(b))
#define assert_string_equal(a, b) assert_true(strcmp(a, b) == 0)
#define assert_memory_equal(a, b, size) assert_true(memcmp(a, b, size) == 0)
#define assert_memory_not_equal(a, b, size) assert_true(memcmp(a, b, size) != 0)
#define assert_in_range(value, least, most) \
    check_range((uint64_t)(value), (uint64_t)(least), (uint64_t)(most), __FILE__, __LINE__)
#define assert_int_equal(a, b) check_equal((uint64_t)(a), (uint64_t)(b), __FILE__, __LINE__)

static inline void check_equal(uint64_t a, uint64_t b, const char *file, int line) {
    check_range(a, b, b, file, line);
}

#endif
