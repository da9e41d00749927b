// Reads a channel's GPFIFO entries, and the packets in them.
#include "isa/b06f.h"
#include "runtime/maxwell/channel.h"

// Words of one entry.
typedef struct stretch {
    const uint8_t *start, *next, *end;
    slf_address address; // Of the start.
    bool ends_entry;     // A header said to drop the rest.
} stretch;

enum { SETS_SUBDEVICE_MASK = 1, OUR_SUBDEVICE_BIT = 4 };
enum { MOST_ENTRIES = 1 << 20, MOST_OWN_WORDS = 1 << 22 };

static slf_status refuse_subchannel(channel *ch, uint32_t subchannel) {
    if (!ch->bound_classes[subchannel])
        return REFUSE(ch, SLF_ERROR_MALFORMED, "subchannel %u has no engine", subchannel);
    return REFUSE(ch, SLF_ERROR_UNSUPPORTED, "subchannel %u has class 0x%04x, which the GPU lacks",
                  subchannel, ch->bound_classes[subchannel]);
}

ALWAYS_INLINE void note_position(channel *ch, const stretch *words, const uint8_t *at) {
    ch->position = words->address + (uint64_t)(at - words->start);
}

// Any header at all. It leaves the packet's data to read_data().
static slf_status read_header(channel *ch, stretch *words) {
    uint32_t word = load_le32(words->next);
    b06f_dma_header_fields header = b06f_read_dma_header(word);
    packet opened = {NULL, header.address, header.count, 1, 1};
    note_position(ch, words, words->next);
    words->next += 4;
    switch (header.sec_op) {
    case B06F_PACKET_INC_METHOD:
    case B06F_PACKET_IMMD_DATA_METHOD: break;
    case B06F_PACKET_NON_INC_METHOD: opened.step = opened.later_step = 0; break;
    case B06F_PACKET_ONE_INC: opened.later_step = 0; break;
    case B06F_PACKET_END_PB_SEGMENT: words->ends_entry = true; return SLF_OK;
    default: {
        // The old forms, of which the first is also the NOP.
        b06f_dma_old_header_fields old = b06f_read_dma_old_header(word);
        bool steps = header.sec_op == B06F_PACKET_GRP0_USE_TERT;
        if (steps && old.tert_op == SETS_SUBDEVICE_MASK && bit_is_set(word, OUR_SUBDEVICE_BIT))
            return SLF_OK;
        if (steps && old.tert_op)
            return REFUSE(ch, SLF_ERROR_UNSUPPORTED, "commands for other sub-devices");
        if (header.sec_op == B06F_PACKET_RESERVED6 || old.tert_op)
            return REFUSE(ch, SLF_ERROR_MALFORMED, "0x%08x is not a packet's header", word);
        opened = (packet){NULL, old.address, old.count, steps, steps};
    }
    }
    ch->subchannel = header.subchannel;
    opened.engine = opened.index < FIRST_ENGINE_METHOD / 4 ? &ch->engines[ENGINE_HOST]
                                                           : ch->bound[header.subchannel];
    if (!opened.engine)
        return refuse_subchannel(ch, header.subchannel);
    if (header.sec_op == B06F_PACKET_IMMD_DATA_METHOD)
        return write_method(ch, opened.engine, opened.index, header.count);
    ch->fifo.packet = opened;
    return SLF_OK;
}

// Any packet's next word, or as many as its method's action takes at once.
static slf_status read_data(channel *ch, stretch *words) {
    packet *rest = &ch->fifo.packet;
    uint32_t value = load_le32(words->next), taken = 1;
    if (!store_if_plain(rest->engine, rest->index, value)) {
        uint32_t at_hand = MIN(rest->count, (uint32_t)((words->end - words->next) / 4));
        method_call call = {rest->engine,
                            4 * rest->index,
                            value,
                            words->next,
                            rest->step == rest->later_step ? at_hand : 1,
                            rest->step};
        note_position(ch, words, words->next);
        TRY(perform(ch, &call));
        taken = call.count;
    }
    words->next += 4 * (size_t)taken;
    rest->count -= taken;
    rest->index = (rest->index + rest->step * taken) % METHOD_COUNT;
    rest->step = rest->later_step;
    return SLF_OK;
}

// Most of a stream is whole incrementing packets that only set registers. This takes them, and
// stops at any other header, or inside a packet at the first method that has an action.
ALWAYS_INLINE void read_plain_packets(channel *ch, stretch *words) {
    const uint8_t *next = words->next, *end = words->end;
    while (next < end) {
        b06f_dma_header_fields header = b06f_read_dma_header(load_le32(next));
        engine *to = ch->bound[header.subchannel];
        if (UNLIKELY(header.address < FIRST_ENGINE_METHOD / 4 || !to))
            break;
        if (header.sec_op == B06F_PACKET_IMMD_DATA_METHOD &&
            store_if_plain(to, header.address, header.count)) {
            next += 4;
            continue;
        }
        const uint8_t *last = next + 4 * (size_t)MIN(header.count, (size_t)(end - next) / 4);
        if (header.sec_op != B06F_PACKET_INC_METHOD || last == end)
            break;
        // It cannot run off the registers, because the last method has an action.
        const method_effect *effects = to->effects;
        size_t index = header.address;
        for (next += 4; next <= last && store_with(to, effects[index], index, load_le32(next));
             next += 4)
            index++;
        if (next <= last) {
            ch->fifo.packet = (packet){to, (uint32_t)index, (uint32_t)(last - next) / 4 + 1, 1, 1};
            break;
        }
    }
    words->next = next;
}

static slf_status read_stretch(channel *ch, stretch *words) {
    while (!ch->is_paused && !words->ends_entry) {
        if (!ch->fifo.packet.count)
            read_plain_packets(ch, words);
        const uint8_t *at = words->next;
        if (at == words->end)
            break;
        slf_status status = ch->fifo.packet.count ? read_data(ch, words) : read_header(ch, words);
        if (UNLIKELY(status != SLF_OK)) {
            uint32_t word = load_le32(at);
            if (ch->position == words->address + (uint64_t)(at - words->start))
                slf_error_locate(ch->error, slf_address_offset(ch->position), &word, 1);
            return status;
        }
    }
    note_position(ch, words, words->next);
    return SLF_OK;
}

// Words that lie across the host's mappings are copied, so that the events do not depend on those.
static NEVER_INLINE slf_status gather(channel *ch, slf_range range, slf_bytes *bytes) {
    size_t size = (size_t)MAX(slf_guest_extent(ch->gpu, range) / 4 * 4, 4);
    TRY(slf_gpu_spend(ch->gpu, size, ch->error));
    if (!LIST_RESERVE(ch->allocator, &ch->fifo.gathered, size))
        return fail_for_memory(ch->error);
    *bytes = (slf_bytes){ch->fifo.gathered.items, size};
    return slf_guest_read(ch->gpu, range.address, ch->fifo.gathered.items, size, ch->error);
}

// An entry may point at what the GPU has just written, so it is fetched only when it is reached.
static slf_status fetch(channel *ch, const fifo_entry *entry, slf_bytes *bytes) {
    slf_range range = {entry->address, 4 * MIN(entry->words, *ch->budget)};
    if (!entry->words)
        return REFUSE(ch, SLF_ERROR_MALFORMED, "a GPFIFO entry has the opcode ILLEGAL");
    if (!slf_address_space(range.address)) {
        const uint8_t *own = (const uint8_t *)ch->fifo.own_words.items;
        *bytes = (slf_bytes){own + range.address, (size_t)range.size};
        return SLF_OK;
    }
    if (ch->graphics.holds_draw)
        TRY(slf_gm_send_held_draw(ch));
    TRY(slf_guest_span(ch->gpu, range, bytes, ch->error));
    return bytes->size == range.size ? SLF_OK : gather(ch, range, bytes);
}

static slf_status read_from_entry(channel *ch, fifo_entry *entry) {
    slf_bytes bytes;
    ch->position = entry->address;
    TRY(fetch(ch, entry, &bytes));
    stretch words = {bytes.data, bytes.data, bytes.data + bytes.size, entry->address, false};
    slf_status status = read_stretch(ch, &words);
    uint32_t taken = (uint32_t)((words.next - words.start) / 4);
    *ch->budget -= MIN(*ch->budget, taken);
    entry->address += 4 * (uint64_t)taken;
    entry->words -= taken;
    ch->fifo.next += !entry->words || words.ends_entry;
    ch->device->progress++;
    return status;
}

static slf_status read_entries(channel *ch) {
    fifo *queue = &ch->fifo;
    ch->is_paused = false;
    memory_changed(ch->device);
    if (ch->is_waiting)
        TRY(slf_gm_acquire(ch, ch->awaited));
    if (!ch->is_paused && ch->macros.state == MACRO_RUNNING)
        TRY(slf_gm_run_macro(ch, &(method_call){0}));
    while (!ch->is_paused && queue->next < queue->entries.count) {
        ch->is_paused = !*ch->budget;
        if (!ch->is_paused)
            TRY(read_from_entry(ch, &queue->entries.items[queue->next]));
    }
    if (queue->next == queue->entries.count)
        queue->next = queue->entries.count = queue->own_words.count = 0;
    return SLF_OK;
}

slf_status slf_gm_run_channel(channel *ch) {
    slf_status status = read_entries(ch);
    // The held draw came first, so its fault is the one to tell.
    if (ch->graphics.holds_draw)
        TRY(slf_gm_send_held_draw(ch));
    return status;
}

// A channel that is always a wait behind never empties its queue.
static void drop_finished_entries(fifo *queue) {
    fifo_entry *entries = queue->entries.items;
    queue->entries.count -= queue->next;
    memmove(entries, entries + queue->next, queue->entries.count * sizeof *entries);
    queue->next = queue->own_words.count = 0;
    for (fifo_entry *entry = entries; entry < entries + queue->entries.count; entry++) {
        if (slf_address_space(entry->address))
            continue;
        uint32_t *own = queue->own_words.items;
        memmove(own + queue->own_words.count, own + entry->address / 4, entry->words * sizeof *own);
        entry->address = queue->own_words.count * sizeof *own;
        queue->own_words.count += entry->words;
    }
}

slf_status slf_gm_extend_queue(channel *ch, size_t entries, size_t words, slf_error *error) {
    fifo *queue = &ch->fifo;
    if (queue->next > queue->entries.count / 2)
        drop_finished_entries(queue);
    if (!range_fits(queue->entries.count, entries, MOST_ENTRIES) ||
        !range_fits(queue->own_words.count, words, MOST_OWN_WORDS))
        return slf_fail(error, SLF_ERROR_LIMIT,
                        "channel %u would queue over %d entries, or %d words of its own",
                        ch->number, MOST_ENTRIES, MOST_OWN_WORDS);
    bool has_room = LIST_RESERVE(ch->allocator, &queue->entries, entries) &&
                    LIST_RESERVE(ch->allocator, &queue->own_words, words);
    return has_room ? SLF_OK : fail_for_memory(error);
}

void slf_gm_abandon_channel(channel *ch) {
    fifo *queue = &ch->fifo;
    queue->next = queue->entries.count = queue->own_words.count = queue->packet.count = 0;
    ch->is_waiting = ch->is_paused = false;
    ch->macros.state = MACRO_IDLE;
    slf_gm_choose_effects(ch, &ch->engines[ENGINE_GRAPHICS]);
    slf_gm_drop_primitives(ch);
    ch->solid.has_corner = false;
    for (size_t kind = 0; kind < ENGINE_KIND_COUNT; kind++)
        ch->uploads[kind].expected = 0;
}
