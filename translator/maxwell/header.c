// Reads a program's header, and finds locations that its maps leave free.
#include "translator/maxwell/header.h"

varying_mode slf_maxwell_varying_mode(const uint8_t *header, uint32_t address) {
    if (address == ATTRIBUTE_FOG)
        return VARYING_PERSPECTIVE;
    if (address_is_in(address, ATTRIBUTE_BACK_COLORS, ATTRIBUTE_CLIP_DISTANCES))
        return VARYING_UNUSED;
    uint32_t at = is_texture_coord(address)
                      ? TEXTURE_COORD_MODES_AT + (address - ATTRIBUTE_TEXTURE_COORDS) / VECTOR_SIZE
                      : GENERIC_MODES_AT + (address - ATTRIBUTE_GENERICS) / VECTOR_SIZE;
    return (varying_mode)bit_field(header[at], 2 * lane_at(address), 2);
}

// Gives each of `count` vectors from `address` on a bit for each lane that has a mode.
static void map_modes(uint32_t *map, const uint8_t *modes, uint32_t address, uint32_t count) {
    for (uint32_t i = 0; i < count; i++, address += VECTOR_SIZE) {
        if (!modes[i])
            continue;
        for (uint32_t lane = 0; lane < 4; lane++)
            map[address / 128] |= (uint32_t)(bit_field(modes[i], 2 * lane, 2) != VARYING_UNUSED)
                                  << (address / 4 + lane) % 32;
    }
}

slf_maxwell_maps slf_maxwell_read_maps(const uint8_t header[SLF_MAXWELL_HEADER_SIZE]) {
    slf_maxwell_maps maps = {0};
    if (header_stage(header) != SLF_STAGE_FRAGMENT) {
        memcpy(maps.inputs, header + INPUT_MAP_AT, MAP_SIZE);
        memcpy(maps.outputs, header + OUTPUT_MAP_AT, MAP_SIZE);
        return maps;
    }
    maps.inputs[0] = load_le32(header + INPUT_MAP_AT);
    memcpy((uint8_t *)maps.inputs + ATTRIBUTE_CLIP_DISTANCES / 32, header + LATER_BUILTINS_AT, 2);
    map_modes(maps.inputs, header + GENERIC_MODES_AT, ATTRIBUTE_GENERICS, GENERIC_COUNT);
    map_modes(maps.inputs, header + COLOR_MODES_AT, ATTRIBUTE_COLORS, 2);
    map_modes(maps.inputs, header + TEXTURE_COORD_MODES_AT, ATTRIBUTE_TEXTURE_COORDS,
              (ATTRIBUTE_VIEWPORT_MASK - ATTRIBUTE_TEXTURE_COORDS) / VECTOR_SIZE);
    return maps;
}

program_header slf_maxwell_read_header(const uint8_t *bytes) {
    return (program_header){
        .bytes = bytes,
        .maps = slf_maxwell_read_maps(bytes),
        .has_many_targets = header_value(bytes, HEADER_MULTIPLE_TARGETS),
        .passes_through = header_value(bytes, HEADER_PASSTHROUGH),
        .local_memory =
            header_value(bytes, HEADER_LOW_MEMORY) + header_value(bytes, HEADER_HIGH_MEMORY),
        .patch_words = header_value(bytes, HEADER_PATCH_WORDS),
        .threads = header_value(bytes, HEADER_THREADS),
        .output_primitive = header_primitive(bytes),
        .most_vertices = header_value(bytes, HEADER_MOST_VERTICES),
        .color_components = header_value(bytes, HEADER_COLORS),
        .writes_sample_mask = header_value(bytes, HEADER_SAMPLE_MASK),
        .writes_depth = header_value(bytes, HEADER_DEPTH),
    };
}

uint32_t slf_maxwell_legacy_number(uint32_t address) {
    uint32_t colors = (ATTRIBUTE_CLIP_DISTANCES - ATTRIBUTE_COLORS) / VECTOR_SIZE;
    if (is_color(address))
        return (address - ATTRIBUTE_COLORS) / VECTOR_SIZE;
    return is_texture_coord(address)
               ? colors + 1 + (address - ATTRIBUTE_TEXTURE_COORDS) / VECTOR_SIZE
               : colors;
}

// A bit for the location of each generic attribute.
static uint32_t generic_locations(const uint32_t *map) {
    uint32_t locations = 0;
    for (uint32_t location = 0; location < GENERIC_COUNT; location++)
        if (mapped(map, ATTRIBUTE_GENERICS + location * VECTOR_SIZE, 4))
            locations |= 1U << location;
    return locations;
}

static uint32_t without_lowest(uint32_t bits) {
    return bits & (bits - 1);
}

static uint32_t first_location(uint32_t locations) {
    return locations ? lowest_bit(locations) : GENERIC_COUNT;
}

uint32_t slf_maxwell_free_location(const uint32_t outputs[SLF_MAXWELL_MAP_WORDS],
                                   const uint32_t control_outputs[SLF_MAXWELL_MAP_WORDS],
                                   uint32_t address) {
    // Hosts have as few as 30 locations for a patch, so it avoids only the control stage's own.
    uint32_t for_vertices = ~generic_locations(outputs),
             for_patch = ~generic_locations(control_outputs);
    for (uint32_t at = ATTRIBUTE_COLORS; at + VECTOR_SIZE <= MIN(address, ATTRIBUTE_SPACE);
         at += VECTOR_SIZE) {
        if (!mapped_varyings(outputs, at))
            continue;
        uint32_t given = for_vertices ^ without_lowest(for_vertices);
        for_vertices &= ~given;
        for_patch &= mapped_varyings(control_outputs, at) ? ~given : UINT32_MAX;
    }
    if (address < SLF_MAXWELL_PATCH_ADDRESS)
        return first_location(for_vertices);
    for (uint32_t at = SLF_MAXWELL_PATCH_ADDRESS + ATTRIBUTE_PATCH_VECTORS;
         for_patch && at + VECTOR_SIZE <= address; at += VECTOR_SIZE)
        for_patch = without_lowest(for_patch);
    return first_location(for_patch);
}
