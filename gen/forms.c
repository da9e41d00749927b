// Expands an operation's classes into its forms, and checks that each bit has one owner.
#include "gen/model.h"

enum { MAX_CLASS_DEPTH = 16 };

// The form being built, and the arguments of the class whose lines are being added to it.
typedef struct expansion {
    const table *isa;
    op *op;
    form *form;
    const char *argument;
    unsigned offset, depth;
} expansion;

static bool has_bit(isa_word word, unsigned bit) {
    return !word_is_zero(word_and(word, word_at(1, bit)));
}

// Such as "8-15,20".
static const char *describe_bits(isa_word bits) {
    slf_buffer *text = new_buffer();
    for (unsigned bit = 0; bit < 128; bit++) {
        if (!has_bit(bits, bit))
            continue;
        unsigned first = bit;
        while (bit < 127 && has_bit(bits, bit + 1))
            bit++;
        EMIT(text, "%s%u", text->size ? "," : "", first);
        if (bit > first)
            EMIT(text, "-%u", bit);
    }
    return buffer_text(text);
}

static isa_word bit_range(unsigned first, unsigned last) {
    isa_word bits = {0, 0};
    for (unsigned bit = first; bit <= last; bit++)
        bits = word_or(bits, word_at(1, bit));
    return bits;
}

void claim_bits(const line *where, isa_word *claimed, isa_word bits) {
    isa_word twice = word_and(*claimed, bits);
    if (!word_is_zero(twice))
        refuse(where, "bits claimed twice: %s", describe_bits(twice));
    *claimed = word_or(*claimed, bits);
}

// Claims RANGE[=VALUE],... for no field, and returns the bits.
static isa_word add_spare_bits(const expansion *x, const line *where, const char *text) {
    isa_word all = {0, 0};
    do {
        bit_span span = take_span(x->isa, where, &text, x->offset);
        uint64_t value = skip(&text, "=") ? take_number(where, &text) : 0;
        for (unsigned bit = span.first; bit <= span.last; bit++, value >>= 1)
            x->form->defaults = word_or(x->form->defaults, word_at(value & 1, bit));
        claim_bits(x->form->line, &x->form->claimed, bit_range(span.first, span.last));
        all = word_or(all, bit_range(span.first, span.last));
    } while (skip(&text, ","));
    if (*text)
        refuse(where, "unexpected \"%s\" after a list of bits", text);
    return all;
}

static void append_field(form *to, field made) {
    if (find_field(&to->fields, made.name))
        refuse(to->line, "there are two fields named %s", made.name);
    APPEND(&to->fields, made);
}

// A field with no name is part of the pattern.
static void add_field(const expansion *x, const line *where, const char *text) {
    form *to = x->form;
    field made = parse_field(x->isa, where, text, x->offset);
    isa_word mask = place_mask(&made.place);
    isa_word value = made.place.width ? encode_value(where, &made, made.value) : mask;
    claim_bits(to->line, &to->claimed, mask);
    to->defaults = word_or(to->defaults, value);
    if (!*made.name) {
        to->mask = word_or(to->mask, mask);
        to->match = word_or(to->match, value);
    } else {
        append_field(to, made);
    }
}

static field *earlier_field(form *of, const line *where, const char *name) {
    const field *found = find_field(&of->fields, name);
    if (!found || !found->place.width)
        refuse(where, "no field %s with bits comes before this", name);
    return &of->fields.items[found - of->fields.items];
}

// A field that reads bits which other fields claim.
static void add_second_reading(const expansion *x, const line *where, const char *text) {
    field made = parse_field(x->isa, where, text, x->offset);
    if (!word_is_zero(word_without(place_mask(&made.place), x->form->claimed)))
        refuse(where, "%s has bits that no earlier field claims", made.name);
    append_field(x->form, made);
}

// FIELD!=VALUE,...
static void exclude_values(form *to, const line *where, const char *text) {
    field *narrowed = earlier_field(to, where, take_name(&text));
    while (skip(&text, "!=") || skip(&text, ",")) {
        uint32_t value = parse_value(where, narrowed->type, take_name(&text));
        if (value >= 64 || narrowed->place.width > 6 || narrowed->shift ||
            narrowed->type->format != ISA_FORMAT_NONE)
            refuse(where, "only an enum field of up to 6 bits can exclude values");
        narrowed->excluded |= UINT64_C(1) << value;
    }
}

// FIELD==VALUE makes a field part of the pattern, and so a constant.
static void pin_field(form *to, const line *where, const char *text) {
    field *pinned = earlier_field(to, where, take_name(&text));
    skip(&text, "==");
    pinned->value = parse_value(where, pinned->type, text);
    isa_word mask = place_mask(&pinned->place), value = encode_value(where, pinned, pinned->value);
    to->mask = word_or(to->mask, mask);
    to->match = word_or(to->match, value);
    to->defaults = word_or(word_without(to->defaults, mask), value);
    pinned->place = (isa_place){0};
}

static void add_line(const expansion *x, const line *source);

// CLASS, or CLASS(NAME), CLASS(OFFSET) or CLASS(NAME, OFFSET).
static void add_class(const expansion *x, const line *where, const char *text) {
    const char *name = take_name(&text);
    expansion inner = *x;
    if (++inner.depth > MAX_CLASS_DEPTH)
        refuse(where, "the class %s includes itself", name);
    while (skip(&text, "(") || skip(&text, ",")) {
        text += strspn(text, " ");
        if (strchr("-0123456789", *text))
            inner.offset += take_number(where, &text);
        else
            inner.argument = take_name(&text);
    }
    if (*text && !equal(text, ")"))
        refuse(where, "unexpected \"%s\" after the class %s", text, name);
    FOR_EACH(const class_row, known, x->isa->classes) {
        if (!equal(known->name, name))
            continue;
        for (size_t i = 0; i < known->block.body_count; i++)
            add_line(&inner, &known->block.body[i]);
        return;
    }
    refuse(where, "there is no class \"%s\"", name);
}

static void add_items(const expansion *x, const line *where, string_list words, size_t first) {
    for (size_t i = first; i < words.count; i++) {
        const char *word = words.items[i];
        if (skip(&word, "ignore@"))
            add_spare_bits(x, where, word);
        else if (skip(&word, "reserved@"))
            x->form->reserved = word_or(x->form->reserved, add_spare_bits(x, where, word));
        else if (skip(&word, "&"))
            add_second_reading(x, where, word);
        else if (strstr(word, "!="))
            exclude_values(x->form, where, word);
        else if (strstr(word, "=="))
            pin_field(x->form, where, word);
        else if (strpbrk(word, "@="))
            add_field(x, where, word);
        else
            add_class(x, where, word);
    }
}

// `syntax TEMPLATE` or `text NAME = TEMPLATE`.
named_text parse_text(const line *where) {
    named_text made = {.name = "syntax", .body = *where};
    const char **text = &made.body.text;
    if (!skip(text, "syntax ")) {
        skip(text, "text ");
        made.name = take_name(text);
        *text += strspn(*text, " ");
        if (!skip(text, "="))
            refuse(where, "expected text NAME = TEMPLATE");
    }
    *text += strspn(*text, " ");
    return made;
}

static bool starts_with(const line *source, const char *keyword) {
    const char *text = source->text;
    return skip(&text, keyword);
}

static void add_line(const expansion *x, const line *source) {
    line own = *source;
    if (x->argument)
        own.text = replace(own.text, '$', x->argument);
    if (starts_with(&own, "syntax ") || starts_with(&own, "text "))
        APPEND(&x->form->texts, parse_text(&own));
    else if (skip(&own.text, "untranslated "))
        x->op->refusal = unquote(&own, own.text);
    else
        add_items(x, &own, split_words(&own), 0);
}

// The bits of the opcode that nothing else claims must match.
static void finish_form(const table *isa, const unit *owner, form *made) {
    field opcode = {
        .name = "the opcode", .type = require_type(isa, made->line, "hex"), .place = owner->opcode};
    isa_word value = encode_value(made->line, &opcode, made->opcode);
    isa_word mask = word_without(place_mask(&owner->opcode), made->claimed);
    claim_bits(made->line, &made->claimed, word_or(mask, value));
    made->mask = word_or(made->mask, mask);
    made->match = word_or(made->match, value);
    made->defaults = word_or(made->defaults, value);
    isa_word unclaimed = word_without(bit_range(0, isa->bits - 1), made->claimed);
    if (!word_is_zero(unclaimed))
        refuse(made->line, "bits left unclaimed: %s", describe_bits(unclaimed));
}

static size_t next_form_line(const block *source, size_t from) {
    while (from < source->body_count && !starts_with(&source->body[from], "form "))
        from++;
    return from;
}

// Lines before the first `form` are shared, and the others belong to the form above them.
void parse_op(table *isa, const block *source, const char *section) {
    string_list head = split_words(&source->head);
    if (head.count < 3 || !isa->units.count)
        refuse(&source->head, "expected op NAME \"summary\", after an `opcode` or `unit` line");
    unit *owner = &isa->units.items[isa->units.count - 1];
    op made = {
        head.items[1], unquote(&source->head, head.items[2]), section, NULL, owner->forms.count, 0};
    FOR_EACH(const op, earlier, owner->ops) {
        if (equal(earlier->name, made.name))
            refuse(&source->head, "there is already an operation %s", made.name);
    }
    size_t shared_count = next_form_line(source, 0);
    if (shared_count == source->body_count)
        refuse(&source->head, "%s has no form", made.name);
    for (size_t at = shared_count; at < source->body_count; made.form_count++) {
        form encoding = {.line = &source->body[at], .op = owner->ops.count};
        expansion x = {.isa = isa, .op = &made, .form = &encoding};
        add_items(&x, &source->head, head, 3);
        for (size_t i = 0; i < shared_count; i++)
            add_line(&x, &source->body[i]);
        string_list words = split_words(encoding.line);
        if (words.count < 2)
            refuse(encoding.line, "expected form OPCODE");
        encoding.opcode = parse_number(encoding.line, words.items[1]);
        add_items(&x, encoding.line, words, 2);
        for (size_t end = next_form_line(source, ++at); at < end; at++)
            add_line(&x, &source->body[at]);
        finish_form(isa, owner, &encoding);
        APPEND(&owner->forms, encoding);
    }
    APPEND(&owner->ops, made);
}

// Whether the pattern of `other` leaves some field of `own` with none of its defined values.
static bool is_ruled_out(const form *own, const form *other) {
    FOR_EACH(const field, candidate, own->fields) {
        if (!candidate->place.width || (!has_undefined_values(candidate) && !candidate->excluded))
            continue;
        isa_word shared = word_and(place_mask(&candidate->place), other->mask);
        bool possible = false;
        FOR_EACH(const named_value, named, candidate->type->values) {
            uint64_t value = named->value >> candidate->shift;
            possible |= value >> candidate->place.width == 0 &&
                        !(candidate->excluded >> value % 64 & 1) &&
                        words_agree(place_write(&candidate->place, value), other->match, shared);
        }
        if (!possible)
            return true;
    }
    return false;
}

void check_overlaps(const unit *of) {
    FOR_EACH(const form, a, of->forms) {
        for (const form *b = of->forms.items; b != a; b++)
            if (words_agree(a->match, b->match, word_and(a->mask, b->mask)) &&
                !is_ruled_out(a, b) && !is_ruled_out(b, a))
                refuse(a->line, "the pattern of %s overlaps that of %s (%s:%u)",
                       of->ops.items[a->op].name, of->ops.items[b->op].name, b->line->file,
                       b->line->number);
    }
}
