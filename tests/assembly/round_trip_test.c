// Seeded random words of every table, and random programs, survive the way to text and back.
#include "base/bits.h"
#include "isa/mme.h"
#include "tests/assembly/helpers.h"
#include "translator/assembly/dialect.h"
#include "translator/assembly/instruction.h"

enum { WORDS_OF_A_FORM = RANDOM_ROUNDS(300), MOST_TRIES = RANDOM_ROUNDS(100000), ADDRESS = 0x1230 };

// Sparse and dense words reach the special cases, such as a register of all ones.
static uint64_t random_bits(uint64_t *seed) {
    uint64_t bits = random_next(seed);
    uint32_t density = random_below(seed, 4);
    for (unsigned i = 0; i < 2 && density < 2; i++)
        bits = density ? bits | random_next(seed) : bits & random_next(seed);
    return bits;
}

static isa_word random_word_of(const isa_table *table, const isa_form *form, uint64_t *seed) {
    isa_word word;
    word.low = random_bits(seed) >> (table->bits == 32 ? 32 : 0);
    word.high = table->bits == 128 ? random_bits(seed) : 0;
    return word_or(word_without(word, form->pattern.mask), form->pattern.value);
}

static bool print(const isa_table *table, isa_word word, bool strict, char *text) {
    print_request request = {table, word, ADDRESS, strict, .floats = FLOAT_EXACT};
    return !slf_print_instruction(&request, text);
}

// False if the word is no instruction.
static bool check_word(const isa_table *table, isa_word word) {
    char text[SLF_INSTRUCTION_TEXT_SIZE], again[SLF_INSTRUCTION_TEXT_SIZE];
    if (!print(table, word, false, text))
        return false;
    parse_request request = {table, {text, text + strlen(text)}, .address = ADDRESS};
    isa_word parsed;
    slf_error error;
    assert_ok(slf_parse_instruction(&request, &parsed, &error), error);
    assert_true(print(table, parsed, true, again));
    assert_string_equal(again, text);
    for (unsigned i = 0; i < table->unit_count; i++)
        if (table->units[i].find_form(parsed) != table->units[i].find_form(word))
            fail_msg("two forms are both written \"%s\"", text);
    return true;
}

static void check_table(const isa_table *table) {
    uint64_t seed = 1;
    for (const isa_unit *unit = table->units; unit < table->units + table->unit_count; unit++) {
        for (unsigned form = ISA_FIRST_FORM; form < unit->form_count; form++) {
            unsigned checked = 0;
            for (unsigned tries = 0; tries < MOST_TRIES && checked < WORDS_OF_A_FORM; tries++) {
                isa_word word = random_word_of(table, &unit->forms[form], &seed);
                checked += unit->find_form(word) == form && check_word(table, word);
            }
            if (!checked)
                fail_msg("no word has form %u, %s", form,
                         table->texts + unit->forms[form].mnemonic);
        }
    }
}

static const slf_dialect *dialect_or_skip(void **state, slf_isa *isa) {
    const slf_dialect *dialect;
    *isa = *(const slf_isa *)*state;
    if (slf_find_dialect(*isa, &dialect, NULL) != SLF_OK)
        skip();
    return dialect;
}

static void words(void **state) {
    slf_isa isa;
    check_table(dialect_or_skip(state, &isa)->table);
}

TEST(words_of_macros) {
    check_table(&slf_mme_table);
}

static slf_bytes random_bytes(uint64_t *seed, uint8_t *storage, uint32_t most) {
    slf_bytes bytes = {storage, random_below(seed, most / 8) * 8};
    for (size_t at = 0; at < bytes.size; at += 8)
        store_le64(storage + at, random_bits(seed));
    if (bytes.size && random_below(seed, 4) == 0)
        bytes.size -= random_below(seed, 8);
    return bytes;
}

// Noise loses its ignored bits on the first trip. From then on, nothing may change.
static void programs(void **state) {
    slf_program program = {0};
    dialect_or_skip(state, &program.isa);
    uint64_t seed = 2;
    for (unsigned i = 0; i < RANDOM_ROUNDS(500); i++) {
        uint8_t code[1024], companion[1024], constants[64];
        program.stage = (slf_stage)random_below(&seed, SLF_STAGE_COUNT);
        program.code = random_bytes(&seed, code, sizeof code);
        program.companion = random_bytes(&seed, companion, i % 4 ? sizeof companion : 8);
        program.companion.size -= program.companion.size % 4;
        program.constants = random_bytes(&seed, constants, sizeof constants);
        program.entry = random_below(&seed, 4) * (i % 8 ? 16 : 3);
        program.origin = random_below(&seed, 4) * (i % 7 ? 16 : 2);
        slf_listing *listing = disassemble(&program, 0);
        slf_assembly *assembly = assemble(listing->text);
        assert_int_equal(assembly->programs->code.size, program.code.size);
        assert_int_equal(assembly->programs->companion.size, program.companion.size);
        assert_int_equal(assembly->programs->entry, program.entry);
        check_listing_round_trip(assembly->programs, true);
        slf_assembly_release(assembly);
        slf_listing_release(listing);
    }
}

#define OF_ISA(test, isa)                              \
    {                                                  \
#test "_" #isa, test, NULL, NULL, &(slf_isa) { \
            SLF_ISA_##isa                              \
        }                                              \
    }

int main(void) {
    const struct CMUnitTest tests[] = {
        OF_ISA(words, NV40_VERTEX),      OF_ISA(words, NV40_FRAGMENT),
        OF_ISA(words, MAXWELL),          OF_ISA(words, PICA),
        OF_ISA(programs, NV40_VERTEX),   OF_ISA(programs, NV40_FRAGMENT),
        OF_ISA(programs, MAXWELL),       OF_ISA(programs, PICA),
        OF_ISA(programs, PICA_FRAGMENT), cmocka_unit_test(words_of_macros),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
