// Turns a batch and the array registers into a snapshot's vertex streams and indices.
#include "runtime/rsx/state.h"

// The hardware's adders for indices and for offsets are this wide, and games count on their wrap.
enum { INDEX_MASK = (1 << 20) - 1, OFFSET_MASK = (1 << 28) - 1 };

enum { VECTOR = SLF_R32G32B32A32 | SLF_FLOAT, VECTOR_SIZE = 16 };

// An attribute's array. With no format, the attribute has one value for the whole draw.
typedef struct array {
    slf_format format;
    uint32_t size, stride, frequency;
} array;

static slf_status read_array(slf_rsx *rsx, uint32_t attribute, array *found) {
    static const struct {
        slf_format encoding;
        uint8_t size_log2;
    } elements[] = {[RSX_ELEMENT_SNORM16] = {SLF_SNORM_CENTRED | SLF_SWAP_16, 1},
                    [RSX_ELEMENT_FLOAT] = {SLF_FLOAT | SLF_SWAP_32, 2},
                    [RSX_ELEMENT_HALF] = {SLF_FLOAT | SLF_SWAP_16, 1},
                    [RSX_ELEMENT_UNORM8] = {SLF_UNORM, 0},
                    [RSX_ELEMENT_SINT16] = {SLF_SSCALED | SLF_SWAP_16, 1},
                    [RSX_ELEMENT_UINT8] = {SLF_USCALED, 0}};
    uint32_t word = reg(rsx, RSX_ARRAY_FORMAT + attribute * RSX_ARRAY_FORMAT_STRIDE);
    rsx_array_format_fields fields = rsx_read_array_format(word);
    *found = (array){.stride = fields.stride, .frequency = fields.frequency};
    if (!fields.components)
        return SLF_OK;
    if (fields.components > 4 || !rsx_element_is_valid(fields.element))
        return REFUSE(rsx, SLF_ERROR_MALFORMED, "array %u has the format 0x%x, which is none",
                      attribute, word);
    if (fields.element == RSX_ELEMENT_PACKED) {
        found->format = SLF_R11G11B10 | SLF_SNORM | SLF_SWAP_32;
        found->size = 4;
    } else {
        unsigned size_log2 = elements[fields.element].size_log2;
        found->format =
            vector_channels(size_log2, fields.components) | elements[fields.element].encoding;
        found->size = fields.components << size_log2;
    }
    return SLF_OK;
}

static slf_address array_address(const slf_rsx *rsx, uint32_t attribute) {
    rsx_array_offset_fields place =
        rsx_read_array_offset(reg(rsx, RSX_ARRAY_OFFSET + attribute * RSX_ARRAY_OFFSET_STRIDE));
    return address_in(place.in_main, (place.offset + reg(rsx, RSX_BASE_OFFSET)) & OFFSET_MASK);
}

// ---- Building a layout

enum { MOST_STREAMS = SLF_NV40_ATTRIBUTE_COUNT, NO_STREAM = MOST_STREAMS };

typedef struct layout_builder {
    slf_vertex_layout layout;
    slf_data streams[MOST_STREAMS];
    uint32_t reaches[MOST_STREAMS]; // The bytes of each stream's element that are in use.
    uint32_t constant_stream;
} layout_builder;

static void begin_layout(layout_builder *builder) {
    memset(&builder->layout, 0, offsetof(slf_vertex_layout, attributes));
    builder->constant_stream = NO_STREAM;
}

static uint32_t add_stream(layout_builder *builder, slf_data data, uint32_t stride) {
    uint32_t stream = builder->layout.stream_count++;
    builder->streams[stream] = data;
    builder->reaches[stream] = 0;
    builder->layout.streams[stream].stride = stride;
    return stream;
}

static void add_attribute(layout_builder *builder, uint32_t location, uint32_t stream,
                          uint32_t offset, slf_format format) {
    builder->layout.attributes[builder->layout.attribute_count++] =
        (slf_vertex_attribute){offset, format, (uint8_t)location, (uint8_t)stream};
}

static slf_status add_constant(slf_rsx *rsx, layout_builder *builder, uint32_t location) {
    if (!rsx->constant_attributes.bytes) {
        TRY(hold_by_value(rsx->gpu, &rsx->constant_attributes, rsx->attributes,
                          sizeof rsx->attributes, rsx->error));
    }
    if (builder->constant_stream == NO_STREAM)
        builder->constant_stream = add_stream(builder, rsx->constant_attributes, 0);
    add_attribute(builder, location, builder->constant_stream, location * VECTOR_SIZE, VECTOR);
    return SLF_OK;
}

// Arrays that are interleaved in memory share a stream, so that the host holds them once.
static void add_array(layout_builder *builder, uint32_t location, slf_address address, array of) {
    slf_vertex_layout *layout = &builder->layout;
    uint32_t stream = 0;
    for (; stream < layout->stream_count; stream++) {
        const slf_data *data = &builder->streams[stream];
        uint64_t end = MAX(data->address + builder->reaches[stream], address + of.size);
        if (!data->bytes && layout->streams[stream].stride == of.stride &&
            end - MIN(data->address, address) <= of.stride)
            break;
    }
    if (stream == layout->stream_count)
        add_stream(builder, (slf_data){NULL, SLF_SIZE_UNBOUNDED, .address = address}, of.stride);
    slf_data *data = &builder->streams[stream];
    if (address < data->address) {
        uint32_t earlier = (uint32_t)(data->address - address);
        for (uint32_t i = 0; i < layout->attribute_count; i++)
            layout->attributes[i].offset += layout->attributes[i].stream == stream ? earlier : 0;
        builder->reaches[stream] += earlier;
        data->address = address;
    }
    uint32_t offset = (uint32_t)(address - data->address);
    builder->reaches[stream] = MAX(builder->reaches[stream], offset + of.size);
    add_attribute(builder, location, stream, offset, of.format);
}

static slf_status finish_layout(slf_rsx *rsx, const layout_builder *builder) {
    const slf_vertex_layout *layout = &builder->layout, *last = rsx->draw.vertex_layout;
    size_t size = layout_size(layout);
    if (!last || last->attribute_count != layout->attribute_count ||
        memcmp(last, layout, size) != 0)
        TRY(set_block(rsx->gpu, &rsx->draw.vertex_layout, layout, size, rsx->error));
    slf_data *streams = slf_gpu_take(rsx->gpu, layout->stream_count * sizeof *streams);
    if (!streams)
        return fail_for_memory(rsx->error);
    for (uint32_t i = 0; i < layout->stream_count; i++)
        streams[i] = builder->streams[i];
    rsx->draw.vertex_streams = streams;
    return SLF_OK;
}

// ---- Vertices in the command stream

// Each attribute that has a format takes whole words, whether or not the program reads it.
static slf_status bind_inline(slf_rsx *rsx, layout_builder *builder, uint32_t *stride) {
    for (uint32_t location = 0; location < SLF_NV40_ATTRIBUTE_COUNT; location++) {
        array of;
        TRY(read_array(rsx, location, &of));
        if (bit_is_set(rsx->attributes_read, location) && of.format)
            add_attribute(builder, location, 0, *stride, of.format);
        else if (bit_is_set(rsx->attributes_read, location))
            TRY(add_constant(rsx, builder, location));
        *stride += (uint32_t)align_up(of.size, 4);
    }
    return SLF_OK;
}

static slf_status bind_from_stream(slf_rsx *rsx) {
    const rsx_batch *batch = &rsx->batch;
    layout_builder builder;
    slf_data vertices;
    uint32_t stride = 0;
    begin_layout(&builder);
    TRY(hold_by_value(rsx->gpu, &vertices, batch->bytes.items, batch->bytes.count, rsx->error));
    add_stream(&builder, vertices, 0);
    if (batch->form == BATCH_INLINE) {
        TRY(bind_inline(rsx, &builder, &stride));
    } else {
        stride = sizeof rsx->attributes;
        for (uint32_t read = rsx->attributes_read; read; read &= read - 1)
            add_attribute(&builder, lowest_bit(read), 0, lowest_bit(read) * VECTOR_SIZE, VECTOR);
    }
    builder.layout.streams[0].stride = stride;
    rsx->draw.count = stride ? (uint32_t)(batch->bytes.count / stride) : 0;
    rsx->arrays_are_plain = false;
    return finish_layout(rsx, &builder);
}

// ---- Arrays

// Adds the base to listed indices, and makes each restart all ones.
static slf_status bind_listed_indices(slf_rsx *rsx) {
    const rsx_batch *batch = &rsx->batch;
    slf_draw *draw = &rsx->draw;
    uint32_t *indices = slf_gpu_new_data(rsx->gpu, &draw->indices, batch->indices.count * 4);
    if (!indices)
        return fail_for_memory(rsx->error);
    uint32_t base = batch->is_indexed ? reg(rsx, RSX_BASE_INDEX) : 0;
    draw->restarts = batch->is_indexed && is_on(rsx, RSX_RESTART_ENABLE);
    for (size_t i = 0; i < batch->indices.count; i++) {
        uint32_t index = batch->indices.items[i];
        bool restarts = draw->restarts && index == reg(rsx, RSX_RESTART_INDEX);
        indices[i] = restarts ? UINT32_MAX : (index + base) & INDEX_MASK;
    }
    draw->index_format = SLF_R32 | SLF_UINT;
    draw->restart_index = UINT32_MAX;
    draw->count = (uint32_t)batch->indices.count;
    return SLF_OK;
}

static slf_status bind_indices(slf_rsx *rsx, bool must_list) {
    const rsx_batch *batch = &rsx->batch;
    slf_draw *draw = &rsx->draw;
    draw->count = batch->count;
    if (batch->form == BATCH_OF_ARRAYS) {
        draw->base_vertex = batch->first;
        return SLF_OK;
    }
    if (batch->form == BATCH_OF_INDICES) {
        uint32_t base = reg(rsx, RSX_BASE_INDEX) & INDEX_MASK;
        draw->indices = index_range(rsx, batch->first, batch->count, &draw->index_format);
        bool may_wrap = base > (draw->index_format & SLF_SWAP_16 ? INDEX_MASK - UINT16_MAX : 0u);
        if (!may_wrap && !must_list) {
            draw->base_vertex = base;
            draw->restarts = is_on(rsx, RSX_RESTART_ENABLE);
            draw->restart_index = reg(rsx, RSX_RESTART_INDEX);
            return SLF_OK;
        }
    }
    TRY(slf_rsx_list_batch(rsx));
    return bind_listed_indices(rsx);
}

// The vertices that a draw of arrays or of listed indices reads.
static slf_index_range vertices_read(const slf_draw *draw) {
    if (!draw->index_format)
        return (slf_index_range){draw->base_vertex, draw->base_vertex + draw->count - 1};
    slf_indices indices = {draw->indices.bytes, draw->index_format, true, UINT32_MAX, draw->count};
    return slf_convert_indices(NULL, 4, &indices);
}

// No host divides a vertex's index, or takes its remainder, so such an array is written out.
static slf_status add_divided_array(slf_rsx *rsx, layout_builder *builder, uint32_t location,
                                    array of, slf_index_range read) {
    bool is_modulo = bit_is_set(reg(rsx, RSX_FREQUENCY_IS_MODULO), location);
    uint32_t last = is_modulo ? MIN(read.highest, of.frequency - 1) : read.highest / of.frequency;
    slf_range range = {array_address(rsx, location), (uint64_t)last * of.stride + of.size};
    const uint8_t *from;
    TRY(slf_guest_view(rsx->gpu, range, &from, rsx->error));
    slf_data data;
    size_t stride = (size_t)align_up(of.size, 4), count = (size_t)read.highest - read.lowest + 1;
    TRY(slf_gpu_spend(rsx->gpu, count * VECTOR_SIZE, rsx->error));
    uint8_t *to = slf_gpu_new_data(rsx->gpu, &data, count * stride);
    if (!to)
        return fail_for_memory(rsx->error);
    memset(to, 0, count * stride);
    for (uint32_t vertex = read.lowest; vertex <= read.highest; vertex++, to += stride) {
        size_t element = is_modulo ? vertex % of.frequency : vertex / of.frequency;
        memcpy(to, from + element * of.stride, of.size);
    }
    add_attribute(builder, location, add_stream(builder, data, (uint32_t)stride), 0, of.format);
    return SLF_OK;
}

static slf_status bind_arrays(slf_rsx *rsx) {
    array arrays[SLF_NV40_ATTRIBUTE_COUNT];
    uint64_t divided_size = 0; // Of a vertex.
    for (uint32_t left = rsx->attributes_read; left; left &= left - 1) {
        array *of = &arrays[lowest_bit(left)];
        TRY(read_array(rsx, lowest_bit(left), of));
        divided_size += of->frequency > 1 ? align_up(of->size, 4) : 0;
    }
    bool divides = divided_size;
    TRY(bind_indices(rsx, divides));
    // With a divider, every stream starts at the lowest vertex read.
    slf_index_range read = divides ? vertices_read(&rsx->draw) : (slf_index_range){0, 0};
    if (read.lowest > read.highest) {
        rsx->draw.count = 0;
        return SLF_OK;
    }
    if (divided_size * (read.highest - read.lowest + 1) > MOST_VERTEX_BYTES)
        return REFUSE(rsx, SLF_ERROR_LIMIT, "a draw's divided arrays come to over %d MiB",
                      MOST_VERTEX_BYTES >> 20);
    rsx->draw.base_vertex -= read.lowest;

    layout_builder builder;
    begin_layout(&builder);
    for (uint32_t left = rsx->attributes_read; left; left &= left - 1) {
        uint32_t location = lowest_bit(left);
        array of = arrays[location];
        if (!of.format)
            TRY(add_constant(rsx, &builder, location));
        else if (of.frequency > 1)
            TRY(add_divided_array(rsx, &builder, location, of, read));
        else
            add_array(&builder, location,
                      array_address(rsx, location) + (uint64_t)read.lowest * of.stride, of);
    }
    TRY(finish_layout(rsx, &builder));
    rsx->arrays_are_plain = !divides;
    return SLF_OK;
}

slf_status slf_rsx_bind_vertices(slf_rsx *rsx) {
    slf_draw *draw = &rsx->draw;
    draw->index_format = 0;
    draw->base_vertex = 0;
    draw->restarts = false;
    if (rsx->dirty & DIRTY(ATTRIBUTES) && rsx->constant_attributes.bytes) {
        rsx->constant_attributes.bytes = NULL;
        rsx->arrays_are_plain = false;
    }
    if (rsx->dirty & DIRTY(ARRAYS))
        rsx->arrays_are_plain = false;
    if (rsx->batch.form > BATCH_LISTED)
        return bind_from_stream(rsx);
    return rsx->arrays_are_plain ? bind_indices(rsx, false) : bind_arrays(rsx);
}
