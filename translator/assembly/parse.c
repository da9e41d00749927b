// Runs a form's steps over text, and gathers the bits of a word. Where the steps branch, or several
// names fit, each way is tried in turn; the depth of that search is at most a form's step count.
#include "base/bits.h"
#include "base/error.h"
#include "translator/assembly/instruction.h"

enum { MAX_REFUSED_TESTS = 48, LONGEST_INSTRUCTION = 1024 };

// One way of reading the text so far.
typedef struct reading {
    scanner text;
    isa_word value, known, defaults;
    unsigned unit, refused_count;
    scanner missing_label;
} reading;

// Of two faults at one place in the text, the later here says more.
typedef enum fault {
    FAULT_SYNTAX,
    FAULT_CONFLICT,
    FAULT_RANGE,
    FAULT_COMBINATION,
    FAULT_LABEL
} fault;

typedef struct parser {
    const parse_request *request;
    const isa_table *table;
    const isa_test *refused[MAX_REFUSED_TESTS]; // Tests that the reading took to be false.
    unsigned forms[ISA_MAX_UNITS];
    isa_word word;
    // Of the reading that got furthest.
    const char *reached;
    scanner culprit;
    fault fault;
} parser;

static bool run(parser *p, const isa_step *step, reading r);
static bool read_unit(parser *p, reading r);

static bool give_up(parser *p, const char *reached, scanner culprit, fault why) {
    if (!p->reached || reached > p->reached || (reached == p->reached && why > p->fault)) {
        p->reached = reached;
        p->culprit = culprit;
        p->fault = why;
    }
    return false;
}

static bool cannot_read(parser *p, scanner text) {
    skip_spaces(&text);
    return give_up(p, text.at, text, FAULT_SYNTAX);
}

static bool learn(reading *r, isa_word mask, isa_word value) {
    if (!words_agree(r->value, value, word_and(r->known, mask)))
        return false;
    r->known = word_or(r->known, mask);
    r->value = word_or(r->value, value);
    return true;
}

// Makes each refused test false, by changing its lowest unknown bit if need be.
static bool settle_refused_tests(parser *p, reading *r) {
    p->word = word_or(r->value, word_without(r->defaults, r->known));
    for (unsigned pass = 0; pass < 2; pass++) {
        for (unsigned i = 0; i < r->refused_count; i++) {
            const isa_test *test = p->refused[i];
            if (!words_agree(p->word, test->value, test->mask))
                continue;
            isa_word open = word_without(test->mask, r->known);
            if (word_is_zero(open) || pass == 1)
                return false;
            isa_word bit = word_at(1, open.low ? lowest_bit(open.low) : 64 + lowest_bit(open.high));
            p->word = word_xor(p->word, bit);
            r->known = word_or(r->known, bit);
        }
    }
    return true;
}

static bool finish(parser *p, reading r) {
    if (!is_at_end(r.text))
        return cannot_read(p, r.text);
    if (r.missing_label.at)
        return give_up(p, r.text.end, r.missing_label, FAULT_LABEL);
    bool valid = settle_refused_tests(p, &r);
    for (unsigned i = 0; i < p->table->unit_count; i++)
        valid &= p->table->units[i].find_form(p->word) == p->forms[i];
    return valid || give_up(p, r.text.end, p->request->text, FAULT_COMBINATION);
}

static bool scan_lane(scanner *text, uint32_t *lane) {
    for (*lane = 0; *lane < 4; ++*lane)
        if (scan_character(text, "xyzw"[*lane]))
            return true;
    return false;
}

// Steps over a dot and the lanes after it, and returns how many there are.
static unsigned scan_lanes(scanner *text, uint32_t lanes[4]) {
    scanner rest = *text;
    unsigned count = 0;
    if (scan_character(&rest, '.'))
        while (count < 4 && scan_lane(&rest, &lanes[count]))
            count++;
    if (!count || is_alphanumeric(peek(rest)))
        return 0;
    *text = rest;
    return count;
}

// The last lane that is written fills the rest.
static uint32_t scan_swizzle(scanner *text) {
    uint32_t lanes[4], swizzle = 0;
    unsigned count = scan_lanes(text, lanes);
    for (unsigned i = 0; i < 4; i++)
        swizzle |= (count ? lanes[MIN(i, count - 1)] : i) << i * 2;
    return swizzle;
}

static bool scan_mask(scanner *text, int64_t *mask) {
    uint32_t lanes[4];
    *mask = 0;
    if (slf_scan_text(text, ".none"))
        return true;
    unsigned count = scan_lanes(text, lanes);
    for (unsigned i = 0; i < count; i++) {
        if (i && lanes[i] <= lanes[i - 1])
            return false;
        *mask |= INT64_C(1) << lanes[i];
    }
    if (!count)
        *mask = ISA_FULL_MASK;
    return true;
}

static int64_t scan_bit_list(scanner *text) {
    int64_t bits = 0, bit;
    for (scanner rest = *text; slf_scan_integer(&rest, &bit);) {
        bits |= INT64_C(1) << (bit >= 0 && bit < 32 ? bit : 32);
        *text = rest;
        if (!slf_scan_text(&rest, ","))
            break;
        skip_spaces(&rest);
    }
    return bits;
}

static const int64_t too_large = INT64_C(1) << 48;

static bool scan_target(const parser *p, const isa_type *type, reading *r, int64_t *value) {
    const parse_request *request = p->request;
    scanner name;
    uint32_t address;
    if (slf_scan_name(&r->text, &name)) {
        if (!request->find_label || !request->find_label(request->user, name, &address)) {
            if (!request->labels_are_incomplete)
                r->missing_label = name;
            *value = 0;
            return true;
        }
        *value = address % type->unit ? too_large : address / type->unit;
    } else if (!slf_scan_integer(&r->text, value)) {
        return false;
    }
    *value -= target_base(type, request->address);
    return true;
}

static bool scan_float_bits(scanner *text, unsigned format, int64_t *value) {
    uint32_t bits = 0;
    float_result result = slf_scan_float(text, format, &bits);
    *value = result == FLOAT_READ ? bits : too_large;
    return result != FLOAT_ABSENT;
}

static bool scan_value(const parser *p, const isa_field *field, reading *r, int64_t *value) {
    const isa_type *type = &p->table->types[field->type];
    const char *prefix = p->table->texts + type->prefix;
    if (type->format == ISA_FORMAT_NONE || (*prefix && !slf_scan_text(&r->text, prefix)))
        return false;
    if (type->format == ISA_FORMAT_MASK)
        return scan_mask(&r->text, value);
    if (type->format == ISA_FORMAT_SWIZZLE) {
        *value = scan_swizzle(&r->text);
        return true;
    }
    if (!*prefix)
        skip_spaces(&r->text);
    switch (type->format) {
    case ISA_FORMAT_HALF:
    case ISA_FORMAT_FLOAT:
    case ISA_FORMAT_DOUBLE: return scan_float_bits(&r->text, type->format, value);
    case ISA_FORMAT_BIT_LIST: *value = scan_bit_list(&r->text); return true;
    case ISA_FORMAT_TARGET:
    case ISA_FORMAT_RELATIVE_TARGET: return scan_target(p, type, r, value);
    default:
        if (field->place.width == 32 && type->format == ISA_FORMAT_HEX && slf_is_at_float(r->text))
            return scan_float_bits(&r->text, ISA_FORMAT_FLOAT, value);
        if (!slf_scan_integer(&r->text, value))
            return false;
        *value -= type->bias;
        return true;
    }
}

// Any 32-bit number may be written with or without a sign.
static bool fits(const isa_field *field, unsigned format, int64_t value) {
    unsigned width = (unsigned)field->place.width + field->shift;
    if (value < INT32_MIN || value > UINT32_MAX || (value & ((INT64_C(1) << field->shift) - 1)))
        return false;
    bool fits_signed = (uint32_t)sign_extend((uint32_t)value, width) == (uint32_t)value;
    bool fits_unsigned = (uint64_t)(uint32_t)value >> width == 0;
    if (format == ISA_FORMAT_WRAPPED_HEX)
        return fits_signed || fits_unsigned;
    return format_is_signed(format) ? fits_signed : fits_unsigned;
}

// The text from `start` up to the reading's has given the field this value.
static bool assign(parser *p, const isa_field *field, const char *start, reading *r,
                   int64_t value) {
    scanner written = {start, r->text.at};
    skip_spaces(&written);
    if (!fits(field, p->table->types[field->type].format, value))
        return give_up(p, written.end, written, is_at_end(written) ? FAULT_SYNTAX : FAULT_RANGE);
    isa_word bits = place_write(&field->place, (uint32_t)value >> field->shift);
    return learn(r, field->mask, bits) ||
           give_up(p, written.end, written, is_at_end(written) ? FAULT_SYNTAX : FAULT_CONFLICT);
}

// A quick look that rules out most names. `next` is the text's next letter, in lower case.
static bool may_start_with(const char *name, char next) {
    return !*name || *name == ' ' || *name == '+' || to_lower(*name) == next;
}

static bool run_field(parser *p, const isa_step *step, const reading *before) {
    const isa_field *field = &p->table->fields[step->operand];
    const isa_type *type = &p->table->types[field->type];
    const isa_name *names = &p->table->names[type->first_name];
    scanner ahead = before->text;
    skip_spaces(&ahead);
    char next = to_lower(peek(ahead));
    for (unsigned i = 0; i < type->name_count; i++) {
        const char *name = p->table->texts + names[i].text;
        scanner rest = before->text;
        if (!may_start_with(name, next) || !slf_scan_text(&rest, name))
            continue;
        reading r = *before;
        r.text = rest;
        if (assign(p, field, before->text.at, &r, names[i].value) && run(p, step + 1, r))
            return true;
    }
    reading r = *before;
    int64_t value;
    if (!scan_value(p, field, &r, &value))
        return cannot_read(p, before->text);
    return assign(p, field, before->text.at, &r, value) && run(p, step + 1, r);
}

static bool run(parser *p, const isa_step *step, reading r) {
    for (;; step++) {
        switch (step->action) {
        case ISA_STEP_END: r.unit++; return read_unit(p, r);
        case ISA_STEP_FIELD: return run_field(p, step, &r);
        case ISA_STEP_JUMP: step += step->distance; break;
        case ISA_STEP_TEXT:
            if (!slf_scan_text(&r.text, p->table->texts + step->operand))
                return cannot_read(p, r.text);
            break;
        default: {
            const isa_test *test = &p->table->tests[step->operand];
            reading taken = r;
            if (!learn(&taken, test->mask, test->value))
                break;
            if (run(p, step + 1 + step->distance, taken))
                return true;
            if (step->action == ISA_STEP_OPTIONAL)
                break;
            if (word_is_zero(word_without(test->mask, r.known)) ||
                r.refused_count == MAX_REFUSED_TESTS)
                return false;
            p->refused[r.refused_count++] = test;
        }
        }
    }
}

// The first words of the text. One of them starts with the mnemonic: a guard may come before it.
typedef struct first_words {
    scanner words[2];
    uint32_t initials; // A bit for each word's first letter, which rules out most mnemonics.
} first_words;

static uint32_t initial_of(char letter) {
    return UINT32_C(1) << (letter & 31);
}

static first_words find_first_words(scanner text) {
    first_words found = {.initials = initial_of('\0')};
    for (size_t i = 0; i < COUNT_OF(found.words); i++) {
        while (length_of(text) && !is_letter(*text.at))
            text.at++;
        found.words[i] = text;
        found.initials |= initial_of(peek(text));
        while (is_alphanumeric(peek(text)))
            text.at++;
    }
    return found;
}

static bool has_mnemonic(const first_words *first, const char *mnemonic) {
    if (!(first->initials & initial_of(*mnemonic)))
        return false;
    for (size_t i = 0; i < COUNT_OF(first->words); i++) {
        scanner word = first->words[i];
        const char *letter = mnemonic;
        while (*letter && scan_character(&word, to_lower(*letter)))
            letter++;
        if (!*letter)
            return true;
    }
    return false;
}

static bool adopt_form(parser *p, reading *r, unsigned index) {
    const isa_form *form = &p->table->units[r->unit].forms[index];
    p->forms[r->unit] = index;
    r->defaults = word_or(r->defaults, form->defaults);
    return learn(r, form->pattern.mask, form->pattern.value);
}

static bool read_written_unit(parser *p, reading r) {
    const isa_unit *unit = &p->table->units[r.unit];
    if (r.text.at != p->request->text.at) {
        skip_spaces(&r.text);
        if (!scan_character(&r.text, '+'))
            return cannot_read(p, r.text);
    }
    first_words first = find_first_words(r.text);
    uint16_t absent_mnemonic = UINT16_MAX;
    for (unsigned i = ISA_FIRST_FORM; i < unit->form_count; i++) {
        uint16_t mnemonic = unit->forms[i].mnemonic;
        if (mnemonic == absent_mnemonic || !has_mnemonic(&first, p->table->texts + mnemonic)) {
            absent_mnemonic = mnemonic;
            continue;
        }
        reading with_form = r;
        if (adopt_form(p, &with_form, i) &&
            run(p, &p->table->steps[unit->forms[i].first_step], with_form))
            return true;
    }
    return cannot_read(p, r.text);
}

static bool read_unit(parser *p, reading r) {
    if (r.unit == p->table->unit_count)
        return finish(p, r);
    if (read_written_unit(p, r))
        return true;
    unsigned idle_form = p->table->units[r.unit].idle_form;
    if (!idle_form || !adopt_form(p, &r, idle_form))
        return false;
    r.unit++;
    return read_unit(p, r);
}

static slf_status report(parser *p, slf_error *error) {
    scanner whole = p->request->text;
    const char *complaint = "cannot read";
    switch (p->fault) {
    case FAULT_LABEL:
        return slf_fail(error, SLF_ERROR_MALFORMED, "there is no label \"%.*s\"",
                        QUOTED(p->culprit));
    case FAULT_COMBINATION:
        return slf_fail(error, SLF_ERROR_MALFORMED, "no encoding has all that \"%.*s\" asks for",
                        QUOTED(whole));
    case FAULT_RANGE: complaint = "the field cannot hold"; break;
    case FAULT_CONFLICT: complaint = "the earlier operands and modifiers rule out"; break;
    case FAULT_SYNTAX:
        if (p->reached == whole.at)
            return slf_fail(error, SLF_ERROR_MALFORMED, "unknown instruction \"%.*s\"",
                            QUOTED(whole));
        if (p->reached == whole.end)
            return slf_fail(error, SLF_ERROR_MALFORMED, "\"%.*s\" is not complete", QUOTED(whole));
        p->culprit = (scanner){p->reached, whole.end};
    }
    return slf_fail(error, SLF_ERROR_MALFORMED, "%s \"%.*s\" in \"%.*s\"", complaint,
                    QUOTED(p->culprit), QUOTED(whole));
}

slf_status slf_parse_instruction(const parse_request *request, isa_word *word, slf_error *error) {
    if (length_of(request->text) > LONGEST_INSTRUCTION)
        return slf_fail(error, SLF_ERROR_LIMIT, "the instruction has more than %d characters",
                        LONGEST_INSTRUCTION);
    parser p = {.request = request, .table = request->table};
    if (!read_unit(&p, (reading){.text = request->text}))
        return report(&p, error);
    *word = p.word;
    return SLF_OK;
}
