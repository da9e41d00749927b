// Vertex attributes and streams. Each has 32, as two arrays of 16 that lie one after the other.
#include "runtime/maxwell/channel.h"
#include "runtime/maxwell/layout.h"

// The stream of all that the guest has turned off. It is empty, so it reads as zero.
enum { NO_STREAM = SLF_MAX_VERTEX_STREAMS };

enum { NUMBER_SINT = 3, NUMBER_UINT = 4, SMALLEST_PAGE = 4096, LARGEST_COPIED_STREAM = 1 << 24 };

static b197_set_vertex_attribute_a_fields attribute_at(const engine *registers, uint32_t location) {
    return b197_read_set_vertex_attribute_a(
        REG_AT(registers, B197_SET_VERTEX_ATTRIBUTE_A, location));
}

void slf_gm_update_attribute_classes(channel *ch) {
    engine *registers = REGISTERS_OF(ch);
    uint64_t classes = 0;
    for (uint32_t location = 0; location < SLF_MAX_VERTEX_ATTRIBUTES; location++) {
        uint32_t type = attribute_at(registers, location).numerical_type;
        if (type == NUMBER_SINT || type == NUMBER_UINT)
            classes |= (uint64_t)(type == NUMBER_SINT ? SLF_NUMBER_SIGNED : SLF_NUMBER_UNSIGNED)
                       << 2 * location;
    }
    if (classes != ch->graphics.attribute_classes)
        registers->dirty |= DIRTY_VARIANTS;
    ch->graphics.attribute_classes = classes;
}

static slf_vertex_stepping stepping_of(const engine *registers, uint32_t source) {
    if (source == NO_STREAM)
        return (slf_vertex_stepping){0};
    uint32_t stride = b197_read_set_vertex_stream_a_format(
                          REG_AT(registers, B197_SET_VERTEX_STREAM_A_FORMAT, source))
                          .stride;
    if (!(REG_AT(registers, B197_SET_VERTEX_STREAM_INSTANCE_A, source) & 1))
        return (slf_vertex_stepping){stride, 0};
    // A stream that steps every 0 instances never does.
    uint32_t divisor = REG_AT(registers, B197_SET_VERTEX_STREAM_A_FREQUENCY, source);
    return (slf_vertex_stepping){stride, divisor ? divisor : UINT32_MAX};
}

// The layout has only the streams that are read, in the order first met.
static uint8_t place_stream(channel *ch, slf_vertex_layout *layout, uint32_t source) {
    uint8_t *sources = ch->graphics.stream_sources, place = 0;
    while (place < layout->stream_count && sources[place] != source)
        place++;
    if (place == layout->stream_count) {
        sources[layout->stream_count++] = (uint8_t)source;
        layout->streams[place] = stepping_of(REGISTERS_OF(ch), source);
    }
    return place;
}

// An inactive attribute is (0, 0, 0, 1), which one channel of zero gives.
static slf_status add_attribute(channel *ch, slf_vertex_layout *layout, uint32_t location) {
    const engine *registers = REGISTERS_OF(ch);
    b197_set_vertex_attribute_a_fields fields = attribute_at(registers, location);
    bool is_inactive = fields.is_inactive || !fields.component_bit_widths;
    slf_format format = slf_gm_attribute_format(
        is_inactive ? B197_WIDTHS_R32 : fields.component_bit_widths, fields.numerical_type);
    if (fields.swap_r_and_b && !is_inactive)
        format = slf_gm_reversed_format(format);
    if (!format)
        return REFUSE(ch, SLF_ERROR_UNSUPPORTED, "vertex attribute %u has the format 0x%08x",
                      location, REG_AT(registers, B197_SET_VERTEX_ATTRIBUTE_A, location));
    bool is_fetched =
        !is_inactive && b197_read_set_vertex_stream_a_format(
                            REG_AT(registers, B197_SET_VERTEX_STREAM_A_FORMAT, fields.stream))
                            .enable;
    layout->attributes[layout->attribute_count++] =
        (slf_vertex_attribute){is_fetched ? fields.offset : 0, format, (uint8_t)location,
                               place_stream(ch, layout, is_fetched ? fields.stream : NO_STREAM)};
    return SLF_OK;
}

slf_status slf_gm_update_vertex_layout(channel *ch) {
    slf_vertex_layout layout;
    memset(&layout, 0, offsetof(slf_vertex_layout, attributes));
    for (uint32_t left = ch->graphics.attributes; left; left &= left - 1)
        TRY(add_attribute(ch, &layout, lowest_bit(left)));
    REGISTERS_OF(ch)->dirty |= DIRTY_VERTEX_STREAMS;
    return set_block(ch->gpu, &ch->graphics.draw.vertex_layout, &layout, layout_size(&layout),
                     ch->error);
}

static slf_data stream_of(const channel *ch, uint32_t source, slf_vertex_stepping step) {
    const engine *registers = REGISTERS_OF(ch);
    const graphics *state = &ch->graphics;
    if (source == NO_STREAM)
        return (slf_data){0};
    slf_address start =
        address_at(registers, B197_SET_VERTEX_STREAM_A_LOCATION_A +
                                  source * B197_SET_VERTEX_STREAM_A_LOCATION_A_STRIDE);
    slf_address last = address_at(registers, B197_SET_VERTEX_STREAM_LIMIT_A_A +
                                                 source * B197_SET_VERTEX_STREAM_LIMIT_A_A_STRIDE);
    if (step.divisor)
        start +=
            ((uint64_t)state->skipped_base + state->skipped_instances / step.divisor) * step.stride;
    return last < start ? (slf_data){0} : (slf_data){NULL, last - start + 1, .address = start};
}

slf_status slf_gm_update_vertex_streams(channel *ch) {
    graphics *state = &ch->graphics;
    const slf_vertex_layout *layout = state->draw.vertex_layout;
    slf_data *streams = slf_gpu_take(ch->gpu, layout->stream_count * sizeof *streams);
    if (!streams)
        return fail_for_memory(ch->error);
    for (uint32_t i = 0; i < layout->stream_count; i++)
        streams[i] = stream_of(ch, state->stream_sources[i], layout->streams[i]);
    state->draw.vertex_streams = streams;
    return SLF_OK;
}

// A driver that uploads only the vertices in use points the stream at where vertex 0 would be, and
// that may not be mapped. Its end always is.
static bool has_holes(channel *ch, const slf_data *stream) {
    slf_range whole = {stream->address, stream->size};
    return whole.size && whole.size <= LARGEST_COPIED_STREAM &&
           slf_guest_extent(ch->gpu, (slf_range){whole.address + whole.size - 1, 1}) &&
           slf_guest_extent(ch->gpu, whole) < whole.size;
}

static slf_status copy_around_holes(channel *ch, slf_data *stream) {
    slf_range rest = {stream->address, stream->size};
    TRY(slf_gpu_spend(ch->gpu, rest.size, ch->error));
    uint8_t *to = slf_gpu_new_data(ch->gpu, stream, (size_t)rest.size);
    if (!to)
        return fail_for_memory(ch->error);
    while (rest.size) {
        size_t size = (size_t)slf_guest_extent(ch->gpu, rest);
        if (size) {
            TRY(slf_guest_read(ch->gpu, rest.address, to, size, ch->error));
        } else {
            size = (size_t)MIN(SMALLEST_PAGE - rest.address % SMALLEST_PAGE, rest.size);
            memset(to, 0, size);
        }
        rest = (slf_range){rest.address + size, rest.size - size};
        to += size;
    }
    return SLF_OK;
}

slf_status slf_gm_fill_holes(channel *ch, slf_draw *draw, bool *found) {
    uint32_t count = draw->vertex_layout->stream_count;
    slf_data *streams = slf_gpu_take(ch->gpu, count * sizeof *streams);
    *found = false;
    if (!streams)
        return fail_for_memory(ch->error);
    for (uint32_t i = 0; i < count; i++) {
        streams[i] = draw->vertex_streams[i];
        if (has_holes(ch, &streams[i])) {
            *found = true;
            TRY(copy_around_holes(ch, &streams[i]));
        }
    }
    draw->vertex_streams = streams;
    return SLF_OK;
}
