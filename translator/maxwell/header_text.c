// Lists and assembles a program's header.
#include "translator/maxwell/header_text.h"

#include "base/error.h"
#include "translator/maxwell/header.h"

static const char *const field_names[] = {
#define X(NAME, name, first, count) name,
    HEADER_FIELDS(X)
#undef X
};

static bool has_field(slf_stage stage, header_field field) {
    return field < HEADER_COLORS || stage == SLF_STAGE_FRAGMENT;
}

// Attributes from `address` up to `end` have `width` bits each in a map, from bit `first` on.
typedef struct map_part {
    unsigned address, end, first, width;
} map_part;

enum {
    ATTRIBUTE_END = 4 * 8 * MAP_SIZE,
    HEADER_WORDS = SLF_MAXWELL_HEADER_SIZE / 4,
    INTERPOLATION_BITS = 2
};

static const map_part vertex_inputs = {0, ATTRIBUTE_END, 8 * INPUT_MAP_AT, 1};
static const map_part vertex_outputs = {0, ATTRIBUTE_END, 8 * OUTPUT_MAP_AT, 1};
static const map_part fragment_inputs[] = {
    {0, ATTRIBUTE_GENERICS, 8 * INPUT_MAP_AT, 1},
    {ATTRIBUTE_GENERICS, ATTRIBUTE_BACK_COLORS, 8 * GENERIC_MODES_AT, INTERPOLATION_BITS},
    {ATTRIBUTE_CLIP_DISTANCES, ATTRIBUTE_TEXTURE_COORDS, 8 * LATER_BUILTINS_AT, 1},
    {ATTRIBUTE_TEXTURE_COORDS, ATTRIBUTE_VIEWPORT_MASK, 8 * TEXTURE_COORD_MODES_AT,
     INTERPOLATION_BITS},
};

// By varying_mode.
static const char *const interpolations[] = {"", "constant", "perspective", "linear"};

// A run of no bits is nowhere.
static uint32_t read_bits(const uint8_t *header, bit_run bits) {
    return bits.count ? read_bit_run(header, bits) : 0;
}

static void write_bits(uint8_t *header, bit_run bits, uint32_t value) {
    uint8_t *word = header + bits.first / 32 * 4;
    store_le32(word, load_le32(word) ^ (read_bits(header, bits) ^ value) << bits.first % 32);
}

static bit_run bits_in_part(map_part part, uint32_t address) {
    if (address < part.address || address >= part.end)
        return (bit_run){0, 0};
    return (bit_run){(uint16_t)(part.first + (address - part.address) / 4 * part.width),
                     (uint16_t)part.width};
}

static bit_run attribute_bits(slf_stage stage, bool is_output, uint32_t address) {
    if (stage != SLF_STAGE_FRAGMENT)
        return bits_in_part(is_output ? vertex_outputs : vertex_inputs, address);
    bit_run bits = {0, 0};
    for (size_t i = 0; i < COUNT_OF(fragment_inputs) && !is_output && !bits.count; i++)
        bits = bits_in_part(fragment_inputs[i], address);
    return bits;
}

void slf_maxwell_blank_header(slf_stage stage, uint8_t header[SLF_MAXWELL_HEADER_SIZE]) {
    memset(header, 0, SLF_MAXWELL_HEADER_SIZE);
    write_bits(header, header_bits(HEADER_KIND),
               stage == SLF_STAGE_FRAGMENT ? KIND_OF_FRAGMENTS : KIND_OF_VERTICES);
    write_bits(header, header_bits(HEADER_VERSION), MAXWELL_HEADER_VERSION);
    write_bits(header, header_bits(HEADER_TYPE), TYPE_VERTEX_B + (uint32_t)stage);
}

// One line for each run of attributes that are declared alike. `listed` follows what is said.
static void list_attributes(slf_lister *lister, slf_stage stage, bool is_output,
                            const uint8_t *header, uint8_t *listed) {
    for (uint32_t address = 0; address < ATTRIBUTE_END;) {
        bit_run first = attribute_bits(stage, is_output, address), next = first;
        uint32_t start = address, value = read_bits(header, first);
        do {
            write_bits(listed, next, value);
            address += 4;
            next = attribute_bits(stage, is_output, address);
        } while (value && next.count == first.count && read_bits(header, next) == value);
        bool is_interpolated = first.count == INTERPOLATION_BITS;
        if (value)
            slf_list_line(lister, 0, ".%s 0x%x %u%s%s", is_output ? "output" : "input", start,
                          (address - start) / 4, is_interpolated ? " " : "",
                          is_interpolated ? interpolations[value] : "");
    }
}

void slf_maxwell_list_header(slf_lister *lister, slf_stage stage, const uint8_t *header) {
    uint8_t listed[SLF_MAXWELL_HEADER_SIZE];
    slf_maxwell_blank_header(stage, listed);
    slf_list_line(lister, SLF_MAXWELL_HEADER_SIZE, ".header");
    for (header_field field = HEADER_KIND; field < COUNT_OF(field_names); field++) {
        uint32_t value = header_value(header, field);
        if (value == header_value(listed, field) || !has_field(stage, field))
            continue;
        slf_list_line(lister, 0, ".header %s %s%x", field_names[field], value > 9 ? "0x" : "",
                      value);
        write_bits(listed, header_bits(field), value);
    }
    list_attributes(lister, stage, false, header, listed);
    list_attributes(lister, stage, true, header, listed);
    for (unsigned word = 0; word < HEADER_WORDS; word++)
        if (load_le32(header + word * 4) != load_le32(listed + word * 4))
            slf_list_line(lister, 0, ".header word %u 0x%08x", word, load_le32(header + word * 4));
}

static slf_status read_field_name(slf_assembler *assembler, bit_run *bits) {
    for (header_field field = HEADER_KIND; field < COUNT_OF(field_names); field++) {
        if (!slf_assembler_accept(assembler, field_names[field]))
            continue;
        *bits = header_bits(field);
        if (!has_field(slf_assembler_program(assembler)->stage, field))
            return slf_assembler_fail(assembler, "only a fragment header has %s",
                                      field_names[field]);
        return SLF_OK;
    }
    if (!slf_assembler_accept(assembler, "word"))
        return slf_assembler_fail(assembler, "the header has no field of that name");
    uint32_t word;
    TRY(slf_assembler_value(assembler, &word));
    *bits = (bit_run){(uint16_t)(word * 32), 32};
    return word < HEADER_WORDS
               ? SLF_OK
               : slf_assembler_fail(assembler, "a header has %d words", HEADER_WORDS);
}

slf_status slf_maxwell_parse_header_fields(slf_assembler *assembler, uint8_t *header) {
    while (slf_assembler_has_operand(assembler)) {
        bit_run bits = {0, 0};
        uint32_t value;
        TRY(read_field_name(assembler, &bits));
        TRY(slf_assembler_value(assembler, &value));
        if ((uint64_t)value >> bits.count)
            return slf_assembler_fail(assembler, "the field cannot hold 0x%x", value);
        write_bits(header, bits, value);
    }
    return SLF_OK;
}

slf_status slf_maxwell_parse_attributes(slf_assembler *assembler, slf_stage stage, bool is_output,
                                        uint8_t *header) {
    uint32_t address, count, interpolation = VARYING_PERSPECTIVE;
    TRY(slf_assembler_value(assembler, &address));
    TRY(slf_assembler_value(assembler, &count));
    for (uint32_t i = 1; i < COUNT_OF(interpolations) && stage == SLF_STAGE_FRAGMENT; i++)
        if (slf_assembler_accept(assembler, interpolations[i]))
            interpolation = i;
    for (; count > 0; count--, address += 4) {
        bit_run bits = attribute_bits(stage, is_output, address);
        if (!bits.count || address % 4)
            return slf_assembler_fail(assembler, "a %s header has no %s at 0x%x",
                                      slf_stage_name(stage), is_output ? "output" : "input",
                                      address);
        write_bits(header, bits, bits.count == INTERPOLATION_BITS ? interpolation : 1);
    }
    return SLF_OK;
}
