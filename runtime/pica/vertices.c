// Where a draw's vertices are: in up to twelve arrays, in fixed attributes, or in the list itself.
#include "runtime/pica/pica.h"

enum { ARRAY_COUNT = PICA_ARRAY_OFFSET_COUNT, PADDING_UNIT = 4, FIXED = ARRAY_COUNT };

typedef struct attribute_place {
    uint32_t array, offset;
    slf_format format;
} attribute_place;

static uint64_t joined(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

// Four bits: the type, and above it one less than the number of components.
static slf_format attribute_format(uint32_t bits, uint32_t *component_size) {
    static const struct {
        slf_format encoding, channels[4];
        uint8_t size;
    } types[4] = {
        {SLF_SSCALED, {SLF_R8, SLF_R8G8, SLF_R8G8B8, SLF_R8G8B8A8}, 1},
        {SLF_USCALED, {SLF_R8, SLF_R8G8, SLF_R8G8B8, SLF_R8G8B8A8}, 1},
        {SLF_SSCALED, {SLF_R16, SLF_R16G16, SLF_R16G16B16, SLF_R16G16B16A16}, 2},
        {SLF_FLOAT, {SLF_R32, SLF_R32G32, SLF_R32G32B32, SLF_R32G32B32A32}, 4},
    };
    *component_size = types[bits % 4].size;
    return types[bits % 4].encoding | types[bits % 4].channels[bits / 4];
}

static const uint32_t *array_registers(const slf_pica *pica, uint32_t array) {
    return pica->registers + array * PICA_ARRAY_OFFSET_STRIDE;
}

// An array's element is a row of parts. Those from 12 to 15 are one to four words of padding.
static void place_in_arrays(const slf_pica *pica, attribute_place *places) {
    pica_attribute_formats_high_fields high =
        pica_read_attribute_formats_high(pica->registers[PICA_ATTRIBUTE_FORMATS_HIGH]);
    uint64_t formats = joined(high.formats, pica->registers[PICA_ATTRIBUTE_FORMATS_LOW]);
    for (uint32_t array = 0; array < ARRAY_COUNT; array++) {
        const uint32_t *own = array_registers(pica, array);
        pica_array_parts_high_fields shape = pica_read_array_parts_high(own[PICA_ARRAY_PARTS_HIGH]);
        uint64_t parts = joined(shape.parts, own[PICA_ARRAY_PARTS_LOW]);
        uint32_t offset = 0;
        for (uint32_t nth = 0; nth < MIN(shape.part_count, ARRAY_COUNT); nth++) {
            uint32_t part = bit_field(parts, 4 * nth, 4), size;
            if (part >= ARRAY_COUNT) {
                offset = (uint32_t)align_up(offset, PADDING_UNIT) + (part - 11) * PADDING_UNIT;
                continue;
            }
            uint32_t bits = bit_field(formats, 4 * part, 4);
            slf_format format = attribute_format(bits, &size);
            offset = (uint32_t)align_up(offset, size);
            if (!bit_is_set(high.fixed, part) && part <= high.last_attribute)
                places[part] = (attribute_place){array, offset, format};
            offset += size * (bits / 4 + 1);
        }
    }
}

static uint32_t attribute_base(const slf_pica *pica) {
    return pica_read_attribute_base(pica->registers[PICA_ATTRIBUTE_BASE]).address;
}

static void add_stream(const slf_pica *pica, uint32_t array, bool is_immediate, vertex_feed *feed) {
    uint32_t stream = feed->layout.stream_count++;
    if (array == FIXED) {
        feed->streams[stream] = (slf_data){(const uint8_t *)pica->fixed_attributes,
                                           .size = sizeof pica->fixed_attributes};
    } else if (is_immediate) {
        const vector_list *attributes = &pica->immediate.attributes;
        feed->streams[stream] = (slf_data){(const uint8_t *)attributes->items,
                                           .size = attributes->count * sizeof(vector)};
        feed->layout.streams[stream].stride = pica_immediate_size(pica) * (uint32_t)sizeof(vector);
    } else {
        const uint32_t *own = array_registers(pica, array);
        uint32_t address =
            attribute_base(pica) + pica_read_array_offset(own[PICA_ARRAY_OFFSET]).offset;
        feed->streams[stream] = (slf_data){NULL, SLF_SIZE_UNBOUNDED, .address = physical(address)};
        feed->layout.streams[stream].stride =
            pica_read_array_parts_high(own[PICA_ARRAY_PARTS_HIGH]).size;
    }
}

static attribute_place vector_in(uint32_t array, uint32_t nth) {
    return (attribute_place){array, nth * (uint32_t)sizeof(vector), VECTOR_FORMAT};
}

void slf_pica_plan_feed(const slf_pica *pica, const slf_reflection *program, bool is_immediate,
                        vertex_feed *feed) {
    attribute_place places[PICA_NO_ATTRIBUTE + 1];
    for (uint32_t i = 0; i < COUNT_OF(places); i++)
        places[i] = vector_in(is_immediate && i < pica_immediate_size(pica) ? 0 : FIXED, i);
    if (!is_immediate)
        place_in_arrays(pica, places);

    uint8_t streams[ARRAY_COUNT + 1] = {0}; // Of each array, plus one.
    feed->layout = (slf_vertex_layout){.attribute_count = program->input_count};
    for (uint32_t i = 0; i < program->input_count; i++) {
        uint8_t location = program->inputs[i].location;
        attribute_place place = places[pica_attribute_in(pica->registers, VERTEX_UNIT, location)];
        if (!streams[place.array]) {
            add_stream(pica, place.array, is_immediate, feed);
            streams[place.array] = (uint8_t)feed->layout.stream_count;
        }
        feed->layout.attributes[i] = (slf_vertex_attribute){place.offset, place.format, location,
                                                            (uint8_t)(streams[place.array] - 1)};
    }
}

slf_status slf_pica_adopt_feed(slf_pica *pica, const vertex_feed *feed, slf_error *error) {
    const slf_vertex_layout *layout = &feed->layout;
    size_t size = layout_size(layout);
    TRY(set_block(pica->gpu, &pica->draw.vertex_layout, layout, size, error));
    slf_data *streams = slf_gpu_take(pica->gpu, layout->stream_count * sizeof *streams);
    if (!streams)
        return fail_for_memory(error);
    for (uint32_t i = 0; i < layout->stream_count; i++) {
        slf_data given = streams[i] = feed->streams[i];
        if (!given.bytes)
            continue;
        TRY(hold_by_value(pica->gpu, &streams[i], given.bytes, (size_t)given.size, error));
    }
    pica->draw.vertex_streams = streams;
    return SLF_OK;
}

static uint32_t immediate_count(const slf_pica *pica) {
    const immediate_vertices *immediate = &pica->immediate;
    return (uint32_t)(immediate->attributes.count - immediate->started) / pica_immediate_size(pica);
}

void slf_pica_find_vertices(const slf_pica *pica, vertex_source source, slf_draw *draw) {
    const uint32_t *registers = pica->registers;
    draw->count = source == FROM_IMMEDIATE ? immediate_count(pica) : registers[PICA_VERTEX_COUNT];
    draw->base_vertex = source == FROM_ARRAYS ? registers[PICA_FIRST_VERTEX] : 0;
    draw->index_format = 0;
    draw->indices = (slf_data){0};
    if (source != FROM_ELEMENTS)
        return;
    pica_index_buffer_fields buffer = pica_read_index_buffer(registers[PICA_INDEX_BUFFER]);
    draw->index_format = buffer.wide ? SLF_R16 : SLF_R8;
    draw->indices.size = (uint64_t)draw->count << buffer.wide;
    draw->indices.address = physical(attribute_base(pica) + buffer.offset);
}

void slf_pica_restart_primitive(slf_pica *pica) {
    pica->immediate.attributes.count = pica->immediate.started = 0;
    pica->immediate.has_restarted = true;
}

// Lists the vertices, of `count` that were drawn, that the next primitive starts with.
static uint32_t vertices_to_keep(const slf_pica *pica, uint32_t count, uint32_t *kept) {
    pica_assembly assembly = pica_read_primitive(pica->registers[PICA_PRIMITIVE]).assembly;
    uint32_t left = count % 3;
    if (pica->used_geometry) {
        // After a draw that was skipped, the route may be older than the registers.
        uint32_t vertices = slf_pica_geometry_vertices(pica->registers);
        left = pica->route == ROUTE_HOST_GEOMETRY && vertices ? count % vertices : 0;
    } else if (count >= 3 && (assembly == PICA_ASSEMBLY_FAN || assembly == PICA_ASSEMBLY_STRIP)) {
        // A strip's winding alternates. An empty triangle first keeps it in step.
        bool repeats = assembly == PICA_ASSEMBLY_STRIP && count % 2;
        kept[0] = kept[1] = assembly == PICA_ASSEMBLY_FAN ? 0 : count - 2;
        kept[1 + repeats] = count - 1;
        return 2U + repeats;
    }
    for (uint32_t i = 0; i < left; i++)
        kept[i] = count - left + i;
    return left;
}

slf_status slf_pica_flush_immediate(slf_pica *pica, slf_error *error) {
    enum { MOST_KEPT = 5 };
    immediate_vertices *immediate = &pica->immediate;
    if (!immediate->are_due)
        return SLF_OK;
    immediate->are_due = false;
    slf_status status = slf_pica_draw(pica, FROM_IMMEDIATE, error);

    vector *items = immediate->attributes.items;
    size_t size = pica_immediate_size(pica), end = immediate->attributes.count;
    uint32_t kept[MOST_KEPT], count = vertices_to_keep(pica, immediate_count(pica), kept);
    for (size_t i = 0; i < count; i++)
        memmove(items + i * size, items + kept[i] * size, size * sizeof *items);
    memmove(items + count * size, items + end - immediate->started,
            immediate->started * sizeof *items);
    immediate->attributes.count = count * size + immediate->started;
    return status;
}
