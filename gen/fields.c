// Reads types, records and fields.
#include "base/bits.h"
#include "gen/model.h"

static const type built_in_types[] = {
    {.name = "decimal", .prefix = "", .format = ISA_FORMAT_DECIMAL},
    {.name = "hex", .prefix = "", .format = ISA_FORMAT_HEX},
    {.name = "signed", .prefix = "", .format = ISA_FORMAT_SIGNED},
    {.name = "signed_hex", .prefix = "", .format = ISA_FORMAT_SIGNED_HEX},
    {.name = "wrapped_hex", .prefix = "", .format = ISA_FORMAT_WRAPPED_HEX},
    {.name = "half", .prefix = "", .format = ISA_FORMAT_HALF},
    {.name = "float", .prefix = "", .format = ISA_FORMAT_FLOAT},
    {.name = "double", .prefix = "", .format = ISA_FORMAT_DOUBLE},
    {.name = "swizzle",
     .prefix = "",
     .format = ISA_FORMAT_SWIZZLE,
     .default_value = ISA_IDENTITY_SWIZZLE},
    {.name = "mask", .prefix = "", .format = ISA_FORMAT_MASK, .default_value = ISA_FULL_MASK},
    {.name = "bit_list", .prefix = "", .format = ISA_FORMAT_BIT_LIST},
    {.name = "absolute_target", .prefix = "", .format = ISA_FORMAT_TARGET, .unit = 1},
    {.name = "relative_target", .prefix = "", .format = ISA_FORMAT_RELATIVE_TARGET, .unit = 1},
    {.name = "flag", .prefix = "", .format = ISA_FORMAT_DECIMAL, .is_flag = true},
};

void add_built_in_types(table *isa) {
    for (size_t i = 0; i < COUNT_OF(built_in_types); i++)
        APPEND(&isa->types, &built_in_types[i]);
}

static const type *find_type(const table *isa, const char *name) {
    FOR_EACH(const type *const, known, isa->types) {
        if (equal((*known)->name, name))
            return *known;
    }
    return NULL;
}

const type *require_type(const table *isa, const line *where, const char *name) {
    const type *found = find_type(isa, name);
    if (!found)
        refuse(where, "there is no type \"%s\"", name);
    return found;
}

const named_value *find_value(const type *of, uint32_t value) {
    FOR_EACH(const named_value, known, of->values) {
        if (known->value == value)
            return known;
    }
    return NULL;
}

uint32_t parse_value(const line *where, const type *of, const char *text) {
    FOR_EACH(const named_value, known, of->values) {
        if (known->name && equal(known->name, text))
            return known->value;
    }
    if (!strchr("-0123456789", *text))
        refuse(where, "%s has no value \"%s\"", of->name, text);
    return parse_number(where, text);
}

static void add_value(const line *where, type *to, named_value value) {
    if (find_value(to, value.value))
        refuse(where, "%s names the value %u twice", to->name, value.value);
    if (*value.text)
        value.text = text_of("%s%s", to->prefix, value.text);
    APPEND(&to->values, value);
}

// Reads NAME, NAME:"text", "text" or _, which may follow VALUE=, or else FIRST..LAST="text".
// Returns the value that the next one has.
static uint32_t parse_named_value(const line *where, type *to, const char *word, uint32_t value) {
    if (word[strcspn(word, "=\"")] == '=') {
        value = take_number(where, &word);
        if (skip(&word, "..")) {
            uint32_t last = take_number(where, &word);
            if (!skip(&word, "=") || last - value > UINT8_MAX)
                refuse(where, "expected FIRST..LAST=\"text\", with at most 256 values");
            for (uint32_t i = 0; i <= last - value; i++)
                add_value(where, to,
                          (named_value){NULL, text_of("%s%u", unquote(where, word), i), value + i});
            return last + 1;
        }
        skip(&word, "=");
    }
    const char *name = take_name(&word);
    skip(&word, ":");
    const char *text = *word ? unquote(where, word) : name;
    if (!equal(name, "_"))
        add_value(where, to, (named_value){*name ? name : NULL, text, value});
    return value + 1;
}

void parse_type(table *isa, const block *source) {
    const line *where = &source->head;
    string_list words = words_of_block(source);
    if (find_type(isa, words.items[1]))
        refuse(where, "there is already a type \"%s\"", words.items[1]);
    type *made = NEW(type);
    made->prefix = "";
    size_t at = 2;
    if (equal(words.items[0], "number")) {
        *made = *require_type(isa, where, at < words.count ? words.items[at++] : "");
        made->values.capacity = made->values.count; // Added values go to a copy of the list.
    } else if (equal(words.items[0], "flag")) {
        made->is_flag = true;
        if (words.count == 3)
            add_value(where, made, (named_value){NULL, "", 0});
    }
    made->name = words.items[1];
    const char *default_name = NULL;
    for (uint32_t value = (uint32_t)made->values.count; at < words.count; at++) {
        const char *word = words.items[at];
        if (skip(&word, "prefix="))
            made->prefix = unquote(where, word);
        else if (skip(&word, "default="))
            default_name = word;
        else if (skip(&word, "unit="))
            made->unit = parse_number(where, word);
        else if (skip(&word, "bias="))
            made->bias = parse_number(where, word);
        else
            value = parse_named_value(where, made, word, value);
    }
    if (made->bias > UINT8_MAX || made->unit > UINT8_MAX ||
        (format_is_target(made->format) && !made->unit))
        refuse(where, "a bias is 0 to 255, and a unit 1 to 255");
    if (default_name)
        made->default_value = parse_value(where, made, default_name);
    APPEND(&isa->types, made);
}

void parse_record(table *isa, const block *source) {
    string_list words = words_of_block(source);
    size_t head_count = split_words(&source->head).count;
    record made = {.name = words.items[1]};
    for (size_t i = 2; i < words.count; i++) {
        if (i < head_count)
            APPEND(&made.holders, words.items[i]);
        else
            APPEND(&made.members, parse_field(isa, &source->head, words.items[i], 0));
    }
    if (!made.holders.count || !made.members.count)
        refuse(&source->head, "expected record NAME HOLDER..., with its members below");
    APPEND(&isa->records, made);
}

const record *find_record(const table *isa, const char *holder) {
    FOR_EACH(const record, known, isa->records) {
        FOR_EACH(const char *const, name, known->holders) {
            if (equal(*name, holder))
                return known;
        }
    }
    return NULL;
}

const field *find_field(const field_list *fields, const char *name) {
    FOR_EACH(const field, known, *fields) {
        if (equal(known->name, name))
            return known;
    }
    return NULL;
}

const field *find_member(const table *isa, const char *name) {
    const char *dot = strchr(name, '.');
    const record *holder = dot ? find_record(isa, slice(name, dot)) : NULL;
    return holder ? find_field(&holder->members, dot + 1) : NULL;
}

static void add_piece(const line *where, isa_place *place, unsigned first, unsigned last) {
    if (first < 64 && last >= 64) {
        add_piece(where, place, 64, last);
        last = 63;
    }
    unsigned count = last - first + 1;
    if (place->piece_count == ISA_MAX_PIECES || place->width + count > 32)
        refuse(where, "a field has at most 32 bits, in at most %d pieces", ISA_MAX_PIECES);
    place->pieces[place->piece_count].first = (uint8_t)first;
    place->pieces[place->piece_count++].count = (uint8_t)count;
    place->width = (uint8_t)(place->width + count);
}

bit_span take_span(const table *isa, const line *where, const char **text, unsigned offset) {
    uint32_t first = take_number(where, text) + offset;
    uint32_t last = skip(text, "-") ? take_number(where, text) + offset : first;
    if (last < first || last >= isa->bits)
        refuse(where, "bits %u-%u are not in a word of %u bits", first, last, isa->bits);
    return (bit_span){first, last};
}

isa_place take_place(const table *isa, const line *where, const char **text, unsigned offset) {
    isa_place place = {.inverted = skip(text, "~")};
    do {
        bit_span span = take_span(isa, where, text, offset);
        add_piece(where, &place, span.first, span.last);
    } while (skip(text, "+"));
    isa_word mask = place_mask(&place);
    if (count_bits(mask.low) + count_bits(mask.high) != place.width)
        refuse(where, "a bit is claimed twice by one field");
    return place;
}

// NAME[@BITS][<<SHIFT][:TYPE][=VALUE]
field parse_field(const table *isa, const line *where, const char *text, unsigned offset) {
    field made = {.name = take_name(&text)};
    if (skip(&text, "@"))
        made.place = take_place(isa, where, &text, offset);
    if (skip(&text, "<<"))
        made.shift = take_number(where, &text);
    if (made.shift > 32u - MAX(made.place.width, 1))
        refuse(where, "%s has more than 32 bits", made.name);
    const field *member = find_member(isa, made.name);
    if (!member && strchr(made.name, '.'))
        refuse(where, "%s is no member of a record", made.name);
    if (skip(&text, ":"))
        made.type = require_type(isa, where, take_name(&text));
    else
        made.type = member ? member->type : find_type(isa, made.name);
    if (!made.type)
        made.type = find_type(isa, made.place.width == 1 && !made.shift ? "flag" : "decimal");
    made.value = made.type->default_value;
    if (skip(&text, "="))
        made.value = parse_value(where, made.type, text);
    else if (*text)
        refuse(where, "unexpected \"%s\" after the field %s", text, made.name);
    return made;
}

isa_word encode_value(const line *where, const field *of, uint32_t value) {
    isa_word bits = place_write(&of->place, value >> of->shift);
    uint32_t kept = place_read(&of->place, bits);
    if (format_is_signed(of->type->format))
        kept = (uint32_t)sign_extend(kept, of->place.width);
    if (kept << of->shift != value)
        refuse(where, "%u does not fit in the %u bits of %s", value, of->place.width, of->name);
    return bits;
}

bool has_undefined_values(const field *of) {
    if (of->type->format != ISA_FORMAT_NONE || !of->place.width)
        return false;
    for (uint64_t value = 0; value >> of->place.width == 0; value++)
        if (!find_value(of->type, (uint32_t)value << of->shift))
            return true;
    return false;
}
