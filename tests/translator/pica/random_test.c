// Random programs against the model, on the interpreter.
#include "tests/support/rigs.h"
#include "tests/support/test.h"
#include "tests/translator/pica/model.h"

enum { PROGRAM_COUNT = RANDOM_ROUNDS(1200), LARGEST = 1 << 18 };

static void check(uint32_t flags, uint64_t seed) {
    rig *r = interpreter_rig((slf_options){.flags = flags});
    assert_true(compare_with_model(r, seed, PROGRAM_COUNT, LARGEST) > 2 * PROGRAM_COUNT);
    rig_destroy(r);
}

TEST(random_programs_agree_with_the_model) {
    check(0, 1);
}

TEST(they_agree_without_optimisation_too) {
    check(SLF_OPTION_NO_OPTIMISATION, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_programs_agree_with_the_model),
        cmocka_unit_test(they_agree_without_optimisation_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
