// What the translator reads from a program's header, and the kinds of attribute.
#ifndef TRANSLATOR_MAXWELL_HEADER_H
#define TRANSLATOR_MAXWELL_HEADER_H

#include "isa/maxwell_header.h"

enum {
    ATTRIBUTE_VECTORS = ATTRIBUTE_SPACE / VECTOR_SIZE,
    GENERIC_COUNT = 32,
    PATCH_VECTOR_COUNT = 30,
    COLOR_TARGET_COUNT = 8
};

// The bytes where the maps start. A fragment program has two bits for each varying.
enum {
    INPUT_MAP_AT = 20,
    OUTPUT_MAP_AT = 50,
    MAP_SIZE = OUTPUT_MAP_AT - INPUT_MAP_AT,
    GENERIC_MODES_AT = 24,
    COLOR_MODES_AT = 56,
    LATER_BUILTINS_AT = 58,
    TEXTURE_COORD_MODES_AT = 60
};

typedef enum varying_mode {
    VARYING_UNUSED,
    VARYING_FLAT,
    VARYING_PERSPECTIVE,
    VARYING_LINEAR
} varying_mode;

// What does not concern the stage is meaningless.
typedef struct program_header {
    const uint8_t *bytes;
    slf_maxwell_maps maps;
    uint32_t local_memory; // In bytes.
    uint32_t patch_words;
    uint32_t threads; // For each patch or primitive.
    uint32_t most_vertices;
    slf_primitive output_primitive;
    bool passes_through;
    uint32_t color_components; // Four bits for each target.
    bool has_many_targets, writes_sample_mask, writes_depth;
} program_header;

program_header slf_maxwell_read_header(const uint8_t *bytes);

// Of a varying, in a fragment program's header.
varying_mode slf_maxwell_varying_mode(const uint8_t *header, uint32_t address);

// Colours, fog and texture coordinates, counted from 0 in order of address.
uint32_t slf_maxwell_legacy_number(uint32_t address);

static inline bool address_is_in(uint32_t address, uint32_t first, uint32_t end) {
    return address >= first && address < end;
}

static inline bool is_generic(uint32_t address) {
    return address_is_in(address, ATTRIBUTE_GENERICS, ATTRIBUTE_COLORS);
}

static inline bool is_color(uint32_t address) {
    return address_is_in(address, ATTRIBUTE_COLORS, ATTRIBUTE_CLIP_DISTANCES);
}

static inline bool is_clip_distance(uint32_t address) {
    return address_is_in(address, ATTRIBUTE_CLIP_DISTANCES, ATTRIBUTE_POINT_COORD);
}

static inline bool is_texture_coord(uint32_t address) {
    return address_is_in(address, ATTRIBUTE_TEXTURE_COORDS, ATTRIBUTE_VIEWPORT_MASK);
}

// An attribute that has a location on the host, and is no built-in.
static inline bool is_varying(uint32_t address) {
    return is_generic(address) || is_color(address) || is_texture_coord(address) ||
           address == ATTRIBUTE_FOG;
}

static inline uint32_t lane_at(uint32_t address) {
    return address / 4 % 4;
}

// The lanes of the vector at `address` that are varyings and in the map.
static inline uint32_t mapped_varyings(const uint32_t *map, uint32_t address) {
    return is_varying(address + ATTRIBUTE_FOG % VECTOR_SIZE)
               ? mapped(map, address, 4) &
                     (is_varying(address) ? 0xf : 1U << lane_at(ATTRIBUTE_FOG))
               : 0;
}

#endif
