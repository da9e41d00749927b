// A write-back changes the bytes that the host changed, and keeps the CPU's beside them.
#include "runtime/merge.h"
#include "tests/support/test.h"

enum { SIZE = 200 };

TEST(every_byte_comes_from_whoever_changed_it) {
    uint64_t seed = 1;
    for (size_t turn = 0; turn < 2 * SIZE; turn++) {
        uint8_t before[SIZE], after[SIZE], guest[SIZE], wanted[SIZE];
        size_t size = turn / 2;
        uint32_t rarity = 1 + random_below(&seed, 8);
        for (size_t i = 0; i < SIZE; i++) {
            bool changes = !random_below(&seed, rarity);
            before[i] = (uint8_t)random_next(&seed);
            after[i] = (uint8_t)(before[i] ^ (unsigned)changes << random_below(&seed, 8));
            guest[i] = (uint8_t)random_next(&seed);
            wanted[i] = changes && i < size ? after[i] : guest[i];
        }
        if (turn % 2)
            slf_merge_portably(guest, after, before, size);
        else
            assert_int_equal(slf_merge(guest, after, before, size),
                             memcmp(after, before, size) != 0);
        assert_memory_equal(guest, wanted, SIZE);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_byte_comes_from_whoever_changed_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
