// The registers through which a list uploads programs, uniforms, tables and attributes. Each has an
// index register beside it, which counts up.
#include "runtime/pica/pica.h"

enum { IMMEDIATE_INDEX = 15, MOST_IMMEDIATE_ATTRIBUTES = 1 << 16 };

static uint32_t unit_at(uint32_t offset) {
    return offset >= PICA_UNIT_BOOLEANS + PICA_UNIT_BOOLEANS_STRIDE ? VERTEX_UNIT : GEOMETRY_UNIT;
}

static uint32_t *unit_register(slf_pica *pica, uint32_t unit, uint32_t offset) {
    return &pica->registers[offset + unit * PICA_UNIT_BOOLEANS_STRIDE];
}

// The geometry unit shades vertices too until it is set apart, and so gets their uploads.
static uint32_t first_receiver(const slf_pica *pica, uint32_t unit) {
    bool is_apart = pica_read_geometry_unit(pica->registers[PICA_GEOMETRY_UNIT]).separate ||
                    pica_uses_geometry(pica->registers);
    return is_apart ? unit : GEOMETRY_UNIT;
}

// Returns the index in a register's low bits, and adds one to it.
static uint32_t next_index(uint32_t *word, uint32_t count) {
    uint32_t index = *word % count;
    *word += (index + 1) % count - index;
    return index;
}

// Games upload the same words again and again, which must cost nothing.
static void store(slf_pica *pica, uint32_t *to, uint32_t word, uint32_t dirty) {
    pica->dirty |= *to != word ? dirty : 0;
    *to = word;
}

// Vectors arrive with w first.
static vector unpack_float24(const uint32_t words[3]) {
    return (vector){{slf_pica_float24(words[2]), slf_pica_float24(words[1] << 8 | words[2] >> 24),
                     slf_pica_float24(words[0] << 16 | words[1] >> 16),
                     slf_pica_float24(words[0] >> 8)}};
}

static vector unpack_float32(const uint32_t words[4]) {
    return (vector){{float_from_bits(words[3]), float_from_bits(words[2]),
                     float_from_bits(words[1]), float_from_bits(words[0])}};
}

void slf_pica_upload_floats(slf_pica *pica, uint32_t offset, uint32_t word, slf_bytes more) {
    uint32_t unit = unit_at(offset), first = first_receiver(pica, unit);
    uint32_t *setting = unit_register(pica, unit, PICA_UNIT_FLOAT_INDEX);
    pica_unit_float_index_fields to = pica_read_unit_float_index(*setting);
    vector_port *port = &pica->units[unit].port;

    // What earlier commands left unfinished comes first.
    uint32_t words[2 * COUNT_OF(port->words) + MOST_COMMAND_VALUES], *next = words;
    memcpy(words, port->words, sizeof port->words);
    words[port->count] = word;
    memcpy(words + port->count + 1, more.data, more.size);
    size_t left = port->count + 1 + more.size / sizeof word, step = to.single_precision ? 4 : 3;

    uint32_t index = to.index;
    for (; left >= step && index < SLF_PICA_FLOAT_COUNT; left -= step, next += step, index++) {
        vector value = to.single_precision ? unpack_float32(next) : unpack_float24(next);
        memcpy(pica->units[first].uniforms.floats[index], &value, sizeof value);
        memcpy(pica->units[unit].uniforms.floats[index], &value, sizeof value);
    }
    memcpy(port->words, next, sizeof port->words);
    port->count = index < SLF_PICA_FLOAT_COUNT ? (uint32_t)left : 0;
    *setting += index - to.index;
    pica->dirty |= (uint32_t)DIRTY_UNIFORMS << first | (uint32_t)DIRTY_UNIFORMS << unit;
}

static void upload_code(slf_pica *pica, uint32_t unit, uint32_t word) {
    uint32_t at = next_index(unit_register(pica, unit, PICA_UNIT_CODE_INDEX), SLF_PICA_CODE_WORDS);
    for (uint32_t each = first_receiver(pica, unit); each <= unit; each++) {
        shader_unit *to = &pica->units[each];
        store(pica, &to->code[at], word, (uint32_t)DIRTY_PROGRAM << each);
        store(pica, &to->code_size, MAX(to->code_size, at + 1), (uint32_t)DIRTY_PROGRAM << each);
    }
}

static void upload_descriptor(slf_pica *pica, uint32_t unit, uint32_t word) {
    uint32_t at = next_index(unit_register(pica, unit, PICA_UNIT_DESCRIPTOR_INDEX),
                             SLF_PICA_DESCRIPTOR_COUNT);
    for (uint32_t each = first_receiver(pica, unit); each <= unit; each++)
        store(pica, &pica->units[each].descriptors[at], word, (uint32_t)DIRTY_PROGRAM << each);
}

static void share_setting(slf_pica *pica, uint32_t offset) {
    uint32_t twin = offset - PICA_UNIT_BOOLEANS_STRIDE;
    if (first_receiver(pica, VERTEX_UNIT) == GEOMETRY_UNIT)
        store(pica, &pica->registers[twin], pica->registers[offset], pica->effects[twin].dirty);
}

static void store_entry(slf_pica *pica, slf_pica_state_slot slot, uint32_t *to, uint32_t word) {
    store(pica, to, word, DIRTY_FRAGMENT_BINDINGS | (uint32_t)DIRTY_STATE_BLOCK << slot);
}

static void upload_light_entry(slf_pica *pica, uint32_t word) {
    uint32_t *setting = &pica->registers[PICA_LIGHT_TABLE_INDEX];
    uint32_t table = pica_read_light_table_index(*setting).table;
    uint32_t index = next_index(setting, COUNT_OF(pica->light_tables.tables[0]));
    if (table < COUNT_OF(pica->light_tables.tables))
        store_entry(pica, SLF_PICA_LIGHT_TABLES, &pica->light_tables.tables[table][index], word);
}

static void upload_procedural_entry(slf_pica *pica, uint32_t word) {
    slf_pica_procedural_tables *tables = &pica->procedural_tables;
    uint32_t *setting = &pica->registers[PICA_PROCEDURAL_INDEX], *to;
    pica_procedural_part part = pica_read_procedural_index(*setting).part;
    uint32_t index = next_index(setting, COUNT_OF(tables->colors));
    switch (part) {
    case PICA_PROCEDURAL_PART_NOISE: to = &tables->noise[index % COUNT_OF(tables->noise)]; break;
    case PICA_PROCEDURAL_PART_COLOR_MAP:
        to = &tables->color_map[index % COUNT_OF(tables->color_map)];
        break;
    case PICA_PROCEDURAL_PART_ALPHA_MAP:
        to = &tables->alpha_map[index % COUNT_OF(tables->alpha_map)];
        break;
    case PICA_PROCEDURAL_PART_COLORS: to = &tables->colors[index]; break;
    case PICA_PROCEDURAL_PART_COLOR_STEPS: to = &tables->color_steps[index]; break;
    default: return;
    }
    store_entry(pica, SLF_PICA_PROCEDURAL_TABLES, to, word);
}

void slf_pica_upload(slf_pica *pica, uint32_t offset, pica_action action, uint32_t word) {
    uint32_t *fog = pica->fog_table.entries;
    switch (action) {
    case ACTION_FLOAT_INDEX: pica->units[unit_at(offset)].port.count = 0; break;
    case ACTION_FLOAT:
        slf_pica_upload_floats(pica, offset, word, (slf_bytes){(const uint8_t *)&word, 0});
        break;
    case ACTION_CODE: upload_code(pica, unit_at(offset), word); break;
    case ACTION_DESCRIPTOR: upload_descriptor(pica, unit_at(offset), word); break;
    case ACTION_SHARED_SETTING: share_setting(pica, offset); break;
    case ACTION_LIGHT_TABLE: upload_light_entry(pica, word); break;
    case ACTION_PROCEDURAL_TABLE: upload_procedural_entry(pica, word); break;
    case ACTION_FOG_TABLE:
        fog += next_index(&pica->registers[PICA_FOG_INDEX], COUNT_OF(pica->fog_table.entries));
        store_entry(pica, SLF_PICA_FOG_TABLE, fog, word);
        break;
    case ACTION_ATTRIBUTE_INDEX:
        pica->immediate.attributes.count -= pica->immediate.started;
        pica->immediate.started = pica->attribute_port.count = 0;
        break;
    default: break;
    }
}

slf_status slf_pica_upload_attribute(slf_pica *pica, uint32_t word, slf_error *error) {
    vector_port *port = &pica->attribute_port;
    port->words[port->count++] = word;
    if (port->count < PICA_FIXED_ATTRIBUTE_DATA_COUNT)
        return SLF_OK;
    port->count = 0;
    uint32_t *setting = &pica->registers[PICA_FIXED_ATTRIBUTE_INDEX];
    uint32_t index = pica_read_fixed_attribute_index(*setting).index;
    if (index != IMMEDIATE_INDEX) {
        pica->fixed_attributes[index] = unpack_float24(port->words);
        pica->dirty |= DIRTY_LAYOUT;
        ++*setting;
        return SLF_OK;
    }

    immediate_vertices *immediate = &pica->immediate;
    if (pica->dirty & DIRTY_PRIMITIVE)
        restart_primitive(pica);
    if (!LIST_APPEND(pica->allocator, &immediate->attributes, unpack_float24(port->words)))
        return fail_for_memory(error);
    if (++immediate->started < pica_immediate_size(pica))
        return SLF_OK;
    immediate->started = 0;
    immediate->are_due = true;
    return immediate->attributes.count < MOST_IMMEDIATE_ATTRIBUTES
               ? SLF_OK
               : slf_pica_flush_immediate(pica, error);
}
