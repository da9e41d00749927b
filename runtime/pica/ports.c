// The registers through which a list uploads programs, uniforms, tables and attributes. Each has an
// index register beside it, which counts up.
#include "runtime/pica/pica.h"

enum { IMMEDIATE_INDEX = 15, MOST_IMMEDIATE_ATTRIBUTES = 1 << 16 };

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

static vector unpack_float32(const void *words) {
    uint64_t halves[2] = {load_le64((const uint8_t *)words + 8), load_le64(words)};
    vector value;
    halves[0] = halves[0] << 32 | halves[0] >> 32;
    halves[1] = halves[1] << 32 | halves[1] >> 32;
    memcpy(&value, halves, sizeof value);
    return value;
}

// The float uniforms that an upload goes to: those of one unit, and of both if they share them.
typedef struct float_receivers {
    float (*own)[4], (*shared)[4];
} float_receivers;

static void store_floats(float_receivers to, uint32_t index, vector value) {
    memcpy(to.own[index], &value, sizeof value);
    memcpy(to.shared[index], &value, sizeof value);
}

// Takes words in any number and either format. Returns how many vectors they finished.
static NEVER_INLINE uint32_t gather_floats(vector_port *port, float_receivers to, uint32_t setting,
                                           const uint8_t *command, uint32_t count) {
    pica_unit_float_index_fields first = pica_read_unit_float_index(setting);
    uint32_t index = first.index, step = first.single_precision ? 4 : 3;
    for (size_t i = 0; i < count && index < SLF_PICA_FLOAT_COUNT; i++) {
        port->words[port->count++] = load_le32(command + (i ? i + 1 : 0) * sizeof *port->words);
        if (port->count < step)
            continue;
        port->count = 0;
        store_floats(to, index++,
                     first.single_precision ? unpack_float32(port->words)
                                            : unpack_float24(port->words));
    }
    return index - first.index;
}

void slf_pica_upload_floats(slf_pica *pica, uint32_t offset, const uint8_t *command,
                            uint32_t count) {
    uint32_t unit = unit_at(offset), sharer = first_receiver(pica, unit);
    uint32_t *setting = unit_register(pica, unit, PICA_UNIT_FLOAT_INDEX);
    pica_unit_float_index_fields first = pica_read_unit_float_index(*setting);
    float_receivers to = {pica->units[unit].uniforms.floats, pica->units[sharer].uniforms.floats};
    vector_port *port = &pica->units[unit].port;
    pica->dirty |= (uint32_t)DIRTY_UNIFORMS << sharer | (uint32_t)DIRTY_UNIFORMS << unit;
    if (port->count || !first.single_precision || count % 4 ||
        first.index + count / 4 > SLF_PICA_FLOAT_COUNT) {
        *setting += gather_floats(port, to, *setting, command, count);
        return;
    }
    // Whole vectors are read where they lie, with the header standing in for the first word.
    *setting += count / 4;
    for (size_t i = 0; i < count / 4; i++)
        store_floats(to, first.index + (uint32_t)i,
                     unpack_float32(command + sizeof count + i * sizeof(vector)));
    to.own[first.index][3] = to.shared[first.index][3] = float_from_bits(load_le32(command));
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
    case ACTION_FLOAT: slf_pica_upload_floats(pica, offset, (const uint8_t *)&word, 1); break;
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
