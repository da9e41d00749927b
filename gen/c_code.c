// The C for types and for reading fields.
#include "base/bits.h"
#include "gen/model.h"

#include <inttypes.h>

static bool has_constants(const type *of) {
    FOR_EACH(const named_value, each, of->values) {
        if (each->name)
            return true;
    }
    return false;
}

static bool is_enum(const type *of) {
    return of->format == ISA_FORMAT_NONE && !of->is_flag && has_constants(of);
}

const char *c_type(const table *isa, const type *of) {
    if (is_enum(of))
        return text_of("%s_%s", isa->name, of->name);
    return of->is_flag ? "bool" : format_is_signed(of->format) ? "int32_t" : "uint32_t";
}

const char *c_word_type(const table *isa) {
    return isa->bits == 128 ? "isa_word" : text_of("uint%u_t", isa->bits);
}

// For a place of at most a byte whose pieces fill one run of bits: that run, in the word's order.
static bool find_run(const isa_place *place, isa_place *run) {
    unsigned first = place->pieces[0].first;
    for (unsigned i = 1; i < place->piece_count; i++)
        first = MIN(first, place->pieces[i].first);
    unsigned low = first < 64 ? MIN(place->width, 64 - first) : place->width;
    *run = (isa_place){place->width, 1, .pieces = {{(uint8_t)first, (uint8_t)low}}};
    if (low < place->width)
        *run = (isa_place){
            place->width, 2,
            .pieces = {{64, (uint8_t)(place->width - low)}, {(uint8_t)first, (uint8_t)low}}};
    return place->width <= 8 && word_is_zero(word_xor(place_mask(place), place_mask(run)));
}

// One look-up is quicker than putting many pieces in order.
static const char *c_reordered(const table *isa, const isa_place *place, const isa_place *run,
                               const char *word) {
    slf_buffer *out = new_buffer();
    for (uint32_t value = 0; value >> run->width == 0; value++)
        EMIT(out, "\\x%02x", place_read(place, place_write(run, value)));
    return text_of("(uint32_t)(uint8_t)\"%s\"[%s]", buffer_text(out), c_bits(isa, run, word));
}

const char *c_bits(const table *isa, const isa_place *place, const char *word) {
    isa_place run;
    if (place->piece_count > 2 && find_run(place, &run))
        return c_reordered(isa, place, &run, word);
    slf_buffer *out = new_buffer();
    unsigned below = place->width;
    if (place->inverted)
        word = text_of("~%s", word);
    for (unsigned i = 0; i < place->piece_count; i++) {
        unsigned first = place->pieces[i].first, count = place->pieces[i].count;
        const char *half = isa->bits < 128 ? "" : first < 64 ? ".low" : ".high";
        below -= count;
        EMIT(out, "%s(uint32_t)(%s%s >> %u & 0x%" PRIx64 ")%s", i ? " | " : "", word, half,
             first & 63, (UINT64_C(1) << count) - 1, below ? text_of(" << %u", below) : "");
    }
    return place->piece_count > 1 ? text_of("(%s)", buffer_text(out)) : buffer_text(out);
}

const char *c_value(const table *isa, const field *of, const type *as, const char *word) {
    if (!of->place.width)
        return text_of("(%s)%uu", c_type(isa, as), of->value);
    const char *value = c_bits(isa, &of->place, word);
    if (of->shift)
        value = text_of("(%s << %u)", value, of->shift);
    if (format_is_signed(of->type->format))
        value = text_of("sign_extend(%s, %u)", value, of->place.width + of->shift);
    return text_of("(%s)%s", c_type(isa, as), value);
}

static void emit_type(slf_buffer *out, const table *isa, const type *of) {
    const char *name = text_of("%s_%s", isa->name, of->name);
    if (has_constants(of)) {
        EMIT(out, "%senum %s {\n", is_enum(of) ? "typedef " : "", is_enum(of) ? name : "");
        FOR_EACH(const named_value, each, of->values) {
            if (each->name)
                EMIT(out, "    %s_%s = %d,\n", upper(name), upper(each->name),
                     (int32_t)each->value);
        }
        EMIT(out, "} %s;\n\n", is_enum(of) ? name : "");
    }
    if (of->format != ISA_FORMAT_NONE)
        return;
    EMIT(out, "static inline bool %s_is_valid(uint32_t value) {\n    switch (value) {\n", name);
    FOR_EACH(const named_value, each, of->values) {
        EMIT(out, "    case %uu:\n", each->value);
    }
    EMIT(out, "        return true;\n    default: return false;\n    }\n}\n\n");
}

void emit_header_start(slf_buffer *out, const table *isa) {
    const char *guard = upper(isa->file_name);
    EMIT(out, "#ifndef ISA_%s_H\n#define ISA_%s_H\n\n", guard, guard);
    EMIT(out, "#include \"base/bits.h\"\n#include \"base/compiler.h\"\n");
    EMIT(out, "#include \"gen/table.h\"\n\n");
    FOR_EACH(const type *const, each, isa->types) {
        emit_type(out, isa, *each);
    }
}
