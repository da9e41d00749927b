#include "tests/support/mingw/cmocka.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>

enum { TEST_FAILED = 1, TEST_SKIPPED };

static jmp_buf end_of_test;

void skip(void) {
    longjmp(end_of_test, TEST_SKIPPED);
}

void fail_test(const char *file, int line, const char *format, ...) {
    va_list values;
    va_start(values, format);
    printf("%s:%d: ", file, line);
    vprintf(format, values);
    putchar('\n');
    va_end(values);
    longjmp(end_of_test, TEST_FAILED);
}

void check_range(uint64_t value, uint64_t least, uint64_t most, const char *file, int line) {
    if (value < least || value > most)
        fail_test(file, line, "%llu is not from %llu to %llu", (unsigned long long)value,
                  (unsigned long long)least, (unsigned long long)most);
}

static bool passes(const struct CMUnitTest *test, void **state) {
    switch (setjmp(end_of_test)) {
    case TEST_FAILED: printf("FAILED %s\n", test->name); return false;
    case TEST_SKIPPED: printf("SKIPPED %s\n", test->name); return true;
    default: break;
    }
    assert_true(!test->set_up || test->set_up(state) == 0);
    test->run(state);
    assert_true(!test->tear_down || test->tear_down(state) == 0);
    return true;
}

int run_test_group(const struct CMUnitTest *tests, size_t count, test_fixture *set_up,
                   test_fixture *tear_down) {
    void *shared = NULL;
    if (set_up && set_up(&shared) != 0)
        return 1;
    int failures = 0;
    for (size_t i = 0; i < count; i++)
        failures += !passes(&tests[i], &(void *){shared ? shared : tests[i].state});
    return failures + (tear_down && tear_down(&shared) != 0);
}
