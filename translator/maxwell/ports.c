// Which of the host's variables stands for an attribute address.
#include "translator/maxwell/attributes.h"

enum { FIRST_LEGACY_LOCATION = 15, LAST_PATCH_LOCATION = 29, ASSUMED_PATCH_WORDS = 24 };

static uint32_t location_of(lowering *l, uint32_t address) {
    if (is_generic(address))
        return (address - ATTRIBUTE_GENERICS) / VECTOR_SIZE;
    uint32_t assumed =
        address >= SLF_MAXWELL_PATCH_ADDRESS
            ? LAST_PATCH_LOCATION -
                  (address - SLF_MAXWELL_PATCH_ADDRESS - ATTRIBUTE_PATCH_VECTORS) / VECTOR_SIZE
            : FIRST_LEGACY_LOCATION + slf_maxwell_legacy_number(address);
    uint32_t location =
        slf_ask(l->context, SLF_ASK_MAXWELL_LOCATION, address / VECTOR_SIZE * VECTOR_SIZE, assumed);
    if (location >= GENERIC_COUNT)
        slf_refuse(l->context, SLF_ERROR_LIMIT, "no location is free for attribute 0x%x", address);
    return location;
}

slf_port slf_maxwell_varying_port(lowering *l, uint32_t address) {
    return (slf_port){.location = (uint8_t)location_of(l, address), .component_count = 4};
}

port_word slf_maxwell_vertex_word(lowering *l, uint32_t address) {
    if (is_varying(address))
        return (port_word){true, slf_maxwell_varying_port(l, address), lane_at(address)};
    if (is_clip_distance(address))
        return (port_word){true, slf_ir_builtin_port(SLF_BUILTIN_CLIP_DISTANCE),
                           (address - ATTRIBUTE_CLIP_DISTANCES) / 4};
    if (address == ATTRIBUTE_POINT_SIZE)
        return (port_word){true, slf_ir_builtin_port(SLF_BUILTIN_POINT_SIZE), 0};
    return (port_word){address_is_in(address, ATTRIBUTE_POSITION, ATTRIBUTE_GENERICS),
                       slf_ir_builtin_port(SLF_BUILTIN_POSITION), lane_at(address)};
}

port_word slf_maxwell_patch_word(lowering *l, uint32_t address) {
    port_word word = {.part = lane_at(address)};
    if (address < ATTRIBUTE_PATCH_VECTORS) {
        word.port =
            slf_ir_builtin_port(address < ATTRIBUTE_INNER_LEVELS ? SLF_BUILTIN_TESS_LEVEL_OUTER
                                                                 : SLF_BUILTIN_TESS_LEVEL_INNER);
        word.exists = word.part < word.port.elements;
    } else if (address < ATTRIBUTE_PATCH_VECTORS + PATCH_VECTOR_COUNT * VECTOR_SIZE) {
        word.port = slf_maxwell_varying_port(l, SLF_MAXWELL_PATCH_ADDRESS + address);
        word.port.flags = SLF_PORT_PER_PATCH;
        word.exists = true;
    }
    return word;
}

port_word slf_maxwell_rasterised_distance(lowering *l, uint32_t plane, uint32_t used) {
    uint32_t culling = slf_ask(l->context, SLF_ASK_MAXWELL_CULLING, 0, 0);
    bool culls = bit_is_set(culling, plane);
    uint32_t kin = culls ? culling : ~culling;
    port_word word = {
        (used & kin) >> plane != 0,
        slf_ir_builtin_port(culls ? SLF_BUILTIN_CULL_DISTANCE : SLF_BUILTIN_CLIP_DISTANCE),
        count_bits(kin & ((1U << plane) - 1))};
    if (!word.exists)
        return word;
    slf_require(l->context, culls ? SLF_FEATURE_CULL_DISTANCE : SLF_FEATURE_CLIP_DISTANCE);
    word.port.elements = (uint8_t)count_bits(kin & ((2U << highest_bit(used & kin)) - 1));
    return word;
}

// A stage that writes any lane of a vector writes the others too, with their defaults.
bool slf_maxwell_is_missing(lowering *l, uint32_t address) {
    uint32_t vector = address / VECTOR_SIZE * VECTOR_SIZE;
    uint32_t missing = slf_ask(l->context, SLF_ASK_MAXWELL_MISSING_INPUTS, vector / 128, 0);
    uint32_t wanted = mapped_varyings(l->header.maps.inputs, vector);
    return wanted && (bit_field(missing, vector / 4 % 32, 4) & wanted) == wanted;
}

slf_number_class slf_maxwell_number_class(const lowering *l, uint32_t answer) {
    enum { NUMBER_CLASS_MASK = 0xff };
    if ((answer & NUMBER_CLASS_MASK) > SLF_NUMBER_UNSIGNED)
        slf_refuse(l->context, SLF_ERROR_ARGUMENT, "the answer 0x%x holds no slf_number_class",
                   answer);
    return (slf_number_class)(answer & NUMBER_CLASS_MASK);
}

address_choices slf_maxwell_address_choices(lowering *l, ir_ref address, const uint32_t *map) {
    uint32_t misalignment = slf_maxwell_misalignment(l->ir, address);
    bool knows_lane = misalignment != UNKNOWN_ALIGNMENT;
    address_choices choices = {map, knows_lane ? misalignment / 4 * 4 : 0, ATTRIBUTE_VIEWPORT_MASK,
                               knows_lane ? VECTOR_SIZE : 4};
    if (!map)
        choices.end =
            4 * (l->stage == SLF_STAGE_TESSELLATION_CONTROL
                     ? l->header.patch_words
                     : MIN(slf_ask(l->context, SLF_ASK_MAXWELL_PATCH_WORDS, 0, ASSUMED_PATCH_WORDS),
                           UINT8_MAX));
    return choices;
}

bool slf_maxwell_next_choice(address_choices *choices, uint32_t *address) {
    do {
        *address = choices->next;
        choices->next += choices->step;
    } while (*address < choices->end && choices->map && !mapped(choices->map, *address, 1));
    return *address < choices->end;
}
