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
        slf_format encoding;
        uint8_t size_log2;
    } types[4] = {{SLF_SSCALED, 0}, {SLF_USCALED, 0}, {SLF_SSCALED, 1}, {SLF_FLOAT, 2}};
    *component_size = 1U << types[bits % 4].size_log2;
    return types[bits % 4].encoding | vector_channels(types[bits % 4].size_log2, bits / 4 + 1);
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
