// The directives that every instruction set has, and what a console's own are built from.
#include "base/bits.h"
#include "base/error.h"
#include "translator/assembly/assembler.h"
#include "translator/assembly/floats.h"

void *slf_assembler_state(slf_assembler *assembler) {
    return assembler->state.data;
}

slf_program *slf_assembler_program(slf_assembler *assembler) {
    return &assembler->program;
}

slf_buffer *slf_assembler_section(slf_assembler *assembler, section which) {
    return &assembler->sections[which];
}

section slf_assembler_current_section(const slf_assembler *assembler) {
    return assembler->section;
}

void slf_assembler_put_word(slf_assembler *assembler, uint32_t word) {
    if (assembler->section == SECTION_CODE && assembler->dialect->reorder_word)
        word = assembler->dialect->reorder_word(word);
    slf_buffer_append(&assembler->sections[assembler->section], &word, sizeof word);
}

static slf_status put_answer(slf_assembler *a, slf_answer answer) {
    const slf_allocator *allocator = &a->arena->allocator;
    uint64_t key = (uint64_t)answer.question << 32 | answer.index;
    uintptr_t place = (uintptr_t)map_get(&a->answered, key);
    if (place)
        a->answers.items[place - 1] = answer;
    else if (a->answers.count == MOST_LISTED_ANSWERS)
        return slf_assembler_exceed(a, MOST_LISTED_ANSWERS, "answers");
    else if (!LIST_APPEND(allocator, &a->answers, answer) ||
             !slf_map_put(&a->answered, allocator, key, (void *)(uintptr_t)a->answers.count))
        return fail_for_memory(a->error);
    return SLF_OK;
}

bool slf_assembler_has_operand(slf_assembler *assembler) {
    slf_scan_text(&assembler->operands, ",");
    skip_spaces(&assembler->operands);
    return length_of(assembler->operands) > 0;
}

bool slf_assembler_accept(slf_assembler *assembler, const char *keyword) {
    return slf_assembler_has_operand(assembler) && slf_scan_keyword(&assembler->operands, keyword);
}

static slf_status refuse_operands(slf_assembler *a) {
    if (!slf_assembler_has_operand(a))
        return slf_assembler_fail(a, "\"%.*s\" is not complete", QUOTED(a->statement));
    return slf_assembler_fail(a, "cannot read \"%.*s\" in \"%.*s\"", QUOTED(a->operands),
                              QUOTED(a->statement));
}

// Integers and labels, joined by + and - with no spaces.
static slf_status read_sum(slf_assembler *a, uint32_t *sum) {
    *sum = 0;
    do {
        int64_t integer;
        scanner name;
        uint32_t address;
        if (slf_scan_integer(&a->operands, &integer)) {
            if (integer < INT32_MIN || integer > UINT32_MAX)
                return slf_assembler_fail(a, "a number has more than 32 bits");
            *sum += (uint32_t)integer;
            continue;
        }
        bool negative = !scan_character(&a->operands, '+') && scan_character(&a->operands, '-');
        if (!slf_scan_name(&a->operands, &name))
            return refuse_operands(a);
        if (!slf_assembler_find_label(a, name, &address) && a->is_second_pass)
            return slf_assembler_fail(a, "there is no label \"%.*s\"", QUOTED(name));
        *sum += negative ? 0 - address : address;
    } while (peek(a->operands) == '+' || peek(a->operands) == '-');
    return SLF_OK;
}

slf_status slf_assembler_value(slf_assembler *assembler, uint32_t *value) {
    *value = 0;
    slf_assembler_has_operand(assembler);
    if (!slf_is_at_float(assembler->operands))
        TRY(read_sum(assembler, value));
    else if (slf_scan_float(&assembler->operands, ISA_FORMAT_FLOAT, value) != FLOAT_READ)
        return slf_assembler_fail(assembler, "a number is too large for a float");
    char next = peek(assembler->operands);
    return !next || next == ',' || is_space(next) ? SLF_OK : refuse_operands(assembler);
}

static slf_status read_stage(slf_assembler *a) {
    for (slf_stage stage = 0; stage < SLF_STAGE_COUNT; stage++) {
        if (slf_assembler_accept(a, slf_stage_name(stage))) {
            a->program.stage = stage;
            return SLF_OK;
        }
    }
    return refuse_operands(a);
}

static slf_status read_section(slf_assembler *a) {
    for (section which = 0; which < SECTION_COUNT; which++) {
        if (slf_assembler_accept(a, section_name(which))) {
            a->section = which;
            return SLF_OK;
        }
    }
    return refuse_operands(a);
}

static slf_status read_origin(slf_assembler *a) {
    if (a->sections[SECTION_CODE].size || (a->labels.count && !a->is_second_pass))
        return slf_assembler_fail(a, ".origin comes before the code and its labels");
    return slf_assembler_value(a, &a->program.origin);
}

static slf_status read_entry(slf_assembler *a) {
    a->has_entry = true;
    return slf_assembler_value(a, &a->program.entry);
}

static slf_status read_question(slf_assembler *a, slf_question *question) {
    uint32_t number = 0;
    if (slf_assembler_has_operand(a) && is_digit(peek(a->operands))) {
        TRY(slf_assembler_value(a, &number));
        *question = (slf_question)number;
        return number == *question ? SLF_OK : slf_assembler_fail(a, "a question has 16 bits");
    }
    for (*question = 0; *question < SLF_QUESTIONS_OF_PICA + 0x100; ++*question) {
        const char *name = slf_question_name(*question);
        if (name && slf_assembler_accept(a, name))
            return SLF_OK;
    }
    return refuse_operands(a);
}

static slf_status read_answer(slf_assembler *a) {
    slf_answer answer;
    TRY(read_question(a, &answer.question));
    TRY(slf_assembler_value(a, &answer.index));
    TRY(slf_assembler_value(a, &answer.value));
    answer.assumed = slf_assembler_accept(a, "assumed");
    return put_answer(a, answer);
}

static slf_status read_words(slf_assembler *a) {
    do {
        uint32_t word;
        TRY(slf_assembler_value(a, &word));
        slf_assembler_put_word(a, word);
    } while (slf_assembler_has_operand(a));
    return SLF_OK;
}

static slf_status read_bytes(slf_assembler *a) {
    do {
        uint32_t value;
        TRY(slf_assembler_value(a, &value));
        if (value > UINT8_MAX)
            return slf_assembler_fail(a, "a byte cannot hold 0x%x", value);
        slf_buffer_append(&a->sections[a->section], &(uint8_t){(uint8_t)value}, 1);
    } while (slf_assembler_has_operand(a));
    return SLF_OK;
}

static const slf_directive common_directives[] = {
    {"word", read_words},      {"byte", read_bytes},
    {"stage", read_stage},     {"entry", read_entry},
    {"section", read_section}, {"origin", read_origin},
    {"answer", read_answer},   {NULL, NULL},
};

static const slf_directive *scan_directive(scanner *text, const slf_directive *known) {
    for (; known && known->name; known++)
        if (slf_scan_keyword(text, known->name))
            return known;
    return NULL;
}

slf_status slf_assembler_directive(slf_assembler *assembler) {
    const slf_directive *found = scan_directive(&assembler->operands, common_directives);
    if (!found)
        found = scan_directive(&assembler->operands, assembler->dialect->directives);
    if (!found)
        return slf_assembler_fail(assembler, "unknown directive \"%.*s\"",
                                  QUOTED(assembler->statement));
    TRY(found->read(assembler));
    return slf_assembler_has_operand(assembler) ? refuse_operands(assembler) : SLF_OK;
}
