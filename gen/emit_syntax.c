// Writes the isa_table that the printer and the parser run.
#include "gen/model.h"

#include <ctype.h>
#include <inttypes.h>

// Each list holds the initialisers of one array.
typedef struct arrays {
    string_list steps, tests, fields, types, names, texts;
    LIST(const type *) listed_types;
} arrays;

static size_t text_offset(arrays *a, const char *text) {
    size_t offset = 0;
    for (size_t i = 0, index = intern(&a->texts, text); i < index; i++)
        offset += strlen(a->texts.items[i]) + 1;
    if (offset > UINT16_MAX)
        refuse(NULL, "the table has more than 64 KiB of text");
    return offset;
}

static const char *c_word(isa_word word) {
    return text_of("{0x%" PRIx64 "u, 0x%" PRIx64 "u}", word.low, word.high);
}

static const char *c_test(isa_test test) {
    return text_of("{%s, %s}", c_word(test.mask), c_word(test.value));
}

static size_t type_index(arrays *a, const type *of) {
    for (size_t i = 0; i < a->listed_types.count; i++)
        if (a->listed_types.items[i] == of)
            return i;
    APPEND(&a->listed_types, of);
    APPEND(&a->types,
           text_of("{%u, %u, %u, %zu, %zu, %zu}", (unsigned)of->format, of->unit, of->bias,
                   text_offset(a, of->prefix), a->names.count, of->values.count));
    FOR_EACH(const named_value, each, of->values) {
        APPEND(&a->names, text_of("{%uu, %zu}", each->value, text_offset(a, each->text)));
    }
    return a->listed_types.count - 1;
}

static size_t field_index(arrays *a, const field *of) {
    slf_buffer *pieces = new_buffer();
    for (unsigned i = 0; i < of->place.piece_count; i++)
        EMIT(pieces, "{%u, %u},", of->place.pieces[i].first, of->place.pieces[i].count);
    return intern(&a->fields,
                  text_of("{%s, {%u, %u, %d, {%s}}, %u, %zu}", c_word(place_mask(&of->place)),
                          of->place.width, of->place.piece_count, of->place.inverted,
                          buffer_text(pieces), of->shift, type_index(a, of->type)));
}

static size_t operand_of(arrays *a, const step *of) {
    switch (of->action) {
    case ISA_STEP_TEXT: return text_offset(a, of->text);
    case ISA_STEP_FIELD: return field_index(a, &of->field);
    case ISA_STEP_JUMP_IF:
    case ISA_STEP_OPTIONAL: return intern(&a->tests, c_test(of->test));
    default: return 0;
    }
}

// The letters that start the first text which no jump avoids.
static const char *mnemonic_of(const step_list *steps) {
    size_t reached = 0;
    for (size_t i = 0; i < steps->count; i++) {
        const step *each = &steps->items[i];
        if (each->action == ISA_STEP_FIELD && i >= reached)
            break;
        if (each->action == ISA_STEP_TEXT && i >= reached) {
            const char *end = each->text;
            while (isalnum((unsigned char)*end))
                end++;
            return slice(each->text, end);
        }
        if (each->target > reached)
            reached = each->target;
    }
    return "";
}

static bool has_target(const step_list *steps) {
    FOR_EACH(const step, each, *steps) {
        if (each->action == ISA_STEP_FIELD && format_is_target(each->field.type->format))
            return true;
    }
    return false;
}

static void emit_form(slf_buffer *out, arrays *a, const form *of, step_list steps) {
    EMIT(out, "    {%s, %s, %zu, %zu, %d},\n", c_test((isa_test){of->mask, of->match}),
         c_word(of->defaults), a->steps.count, text_offset(a, mnemonic_of(&steps)),
         has_target(&steps));
    for (size_t i = 0; i < steps.count; i++) {
        const step *each = &steps.items[i];
        size_t distance = each->target ? each->target - i - 1 : 0;
        if (distance > UINT8_MAX || a->steps.count > UINT16_MAX)
            refuse(of->line, "the syntax is too long");
        APPEND(&a->steps,
               text_of("{%u, %zu, %zu}", (unsigned)each->action, distance, operand_of(a, each)));
    }
}

static size_t idle_form(const unit *of) {
    if (!of->idle)
        return 0;
    FOR_EACH(const op, each, of->ops) {
        if (equal(each->name, of->idle))
            return each->first_form + ISA_FIRST_FORM;
    }
    refuse(NULL, "%s has no operation %s to be its idle one", of->name, of->idle);
}

static void emit_meaningful_bits(slf_buffer *out, const table *isa, const unit *of) {
    EMIT(out, "const %s slf_%s_meaningful_bits[] = {\n    [ISA_FIRST_FORM] =\n", c_word_type(isa),
         of->name);
    FOR_EACH(const form, each, of->forms) {
        isa_word bits = each->mask;
        step_list steps = compile_syntax(isa, of, each);
        FOR_EACH(const step, used, steps) {
            bits = word_or(bits, word_or(used->test.mask, place_mask(&used->field.place)));
        }
        EMIT(out, "    %s,\n",
             isa->bits == 128 ? c_word(bits) : text_of("0x%" PRIx64 "u", bits.low));
    }
    EMIT(out, "};\n\n");
}

static void emit_unit(slf_buffer *out, arrays *a, const table *isa, const unit *of) {
    EMIT(out, "static const isa_form %s_forms[] = {\n    [ISA_FIRST_FORM] =\n", of->name);
    FOR_EACH(const form, each, of->forms) {
        emit_form(out, a, each, compile_syntax(isa, of, each));
    }
    EMIT(out, "};\n\nstatic unsigned find_%s_form(isa_word word) {\n", of->name);
    EMIT(out, "    return %s_decode(%s).form;\n}\n\n", of->name,
         isa->bits == 128 ? "word" : text_of("(%s)word.low", c_word_type(isa)));
}

static void emit_array(slf_buffer *out, const char *kind, const string_list *items) {
    EMIT(out, "static const isa_%s %ss[%zu] = {\n", kind, kind, items->count + 1);
    FOR_EACH(const char *const, item, *items) {
        EMIT(out, "    %s,\n", *item);
    }
    EMIT(out, "%s};\n\n", items->count ? "" : "0");
}

// As characters, because C promises only short string literals.
static void emit_texts(slf_buffer *out, const string_list *texts) {
    EMIT(out, "static const char texts[] = {\n");
    FOR_EACH(const char *const, text, *texts) {
        for (const char *letter = *text; *letter; letter++)
            EMIT(out, "'\\%o',", (unsigned char)*letter);
        EMIT(out, "0,\n");
    }
    EMIT(out, "};\n\n");
}

void emit_syntax(slf_buffer *out, const table *isa) {
    arrays a = {0};
    FOR_EACH(const unit, each, isa->units) {
        emit_unit(out, &a, isa, each);
        emit_meaningful_bits(out, isa, each);
    }
    emit_array(out, "step", &a.steps);
    emit_array(out, "test", &a.tests);
    emit_array(out, "field", &a.fields);
    emit_array(out, "type", &a.types);
    emit_array(out, "name", &a.names);
    emit_texts(out, &a.texts);
    EMIT(out, "const isa_table slf_%s_table = {\n    %u, %zu, {\n", isa->name, isa->bits,
         isa->units.count);
    FOR_EACH(const unit, each, isa->units) {
        EMIT(out, "        {find_%s_form, %s_forms, %zu, %zu},\n", each->name, each->name,
             each->forms.count + ISA_FIRST_FORM, idle_form(each));
    }
    EMIT(out, "    },\n    steps, tests, fields, types, names, texts,\n};\n");
}
