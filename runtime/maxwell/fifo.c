// Reads a channel's GPFIFO entries, and the packets in them.
#include "isa/b06f.h"
#include "runtime/maxwell/channel.h"

// Words of one entry. The functions that take one are inlined, so that it stays in registers.
typedef struct stretch {
    const uint8_t *next, *end; // Whatever stops the reading moves the end.
    slf_address origin;        // Added to a word's pointer, it gives the word's address.
    bool ends_entry;           // A header said to drop the rest.
} stretch;

enum { SETS_SUBDEVICE_MASK = 1, OUR_SUBDEVICE_BIT = 4 };
enum { MOST_ENTRIES = 1 << 20, MOST_OWN_WORDS = 1 << 22 };

static slf_status refuse_subchannel(channel *ch, uint32_t subchannel) {
    if (!ch->bound_classes[subchannel])
        return REFUSE(ch, SLF_ERROR_MALFORMED, "subchannel %u has no engine", subchannel);
    return REFUSE(ch, SLF_ERROR_UNSUPPORTED, "subchannel %u has class 0x%04x, which the GPU lacks",
                  subchannel, ch->bound_classes[subchannel]);
}

ALWAYS_INLINE slf_address position_in(const stretch *words) {
    return words->origin + (uintptr_t)words->next;
}

// Has the next word's method do its action. `call->count` comes back as the words that it took.
ALWAYS_INLINE slf_status read_action(channel *ch, stretch *words, method_call *call) {
    ch->position = position_in(words);
    TRY(perform(ch, call));
    words->next += 4 * (size_t)call->count;
    if (UNLIKELY(ch->is_paused))
        words->end = words->next;
    return SLF_OK;
}

// What the stretch does not hold of the packet waits for the next one.
ALWAYS_INLINE slf_status read_data(channel *ch, stretch *words, packet rest) {
    for (; rest.count; rest.step = rest.later_step) {
        if (UNLIKELY(words->next == words->end)) {
            ch->fifo.packet = rest;
            break;
        }
        uint32_t value = load_le32(words->next);
        if (store_if_plain(rest.engine, rest.index, value)) {
            // It cannot run off the registers, because the last method has an action.
            words->next += 4;
            rest.count--;
            rest.index += rest.step;
            continue;
        }
        method_call call = {rest.engine, 4 * rest.index, value, words->next, 1, rest.step};
        if (rest.count > 1 && rest.step == rest.later_step)
            call.count = (uint32_t)MIN(rest.count, (size_t)(words->end - words->next) / 4);
        TRY(read_action(ch, words, &call));
        rest.count -= call.count;
        rest.index = (rest.index + rest.step * call.count) % METHOD_COUNT;
    }
    return SLF_OK;
}

// Any header but END_PB_SEGMENT. It leaves the packet's data in `ch->fifo.packet`.
static NEVER_INLINE slf_status open_packet(channel *ch, uint32_t word) {
    b06f_dma_header_fields header = b06f_read_dma_header(word);
    packet opened = {NULL, header.address, header.count, 1, 1};
    switch (header.sec_op) {
    case B06F_PACKET_INC_METHOD:
    case B06F_PACKET_IMMD_DATA_METHOD: break;
    case B06F_PACKET_NON_INC_METHOD: opened.step = opened.later_step = 0; break;
    case B06F_PACKET_ONE_INC: opened.later_step = 0; break;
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

ALWAYS_INLINE slf_status resume_packet(channel *ch, stretch *words) {
    packet rest = ch->fifo.packet;
    ch->fifo.packet.count = 0;
    return read_data(ch, words, rest);
}

ALWAYS_INLINE slf_status read_any_packet(channel *ch, stretch *words, uint32_t word) {
    ch->position = position_in(words);
    words->ends_entry = b06f_read_dma_header(word).sec_op == B06F_PACKET_END_PB_SEGMENT;
    if (!words->ends_entry)
        TRY(open_packet(ch, word));
    words->next += 4;
    if (words->ends_entry || ch->is_paused)
        words->end = words->next;
    return resume_packet(ch, words);
}

// Most words are in packets like this: it increments, and lies whole in the stretch.
ALWAYS_INLINE slf_status read_run(channel *ch, stretch *words, engine *to, size_t index,
                                  size_t count) {
    const uint8_t *end = words->next + 4 * count;
    const method_effect *effects = to->effects;
    for (; words->next != end; words->next += 4, index++)
        if (!store_with(to, effects, index, load_le32(words->next)))
            return read_data(
                ch, words, (packet){to, (uint32_t)index, (uint32_t)(end - words->next) / 4, 1, 1});
    return SLF_OK;
}

// Nearly all of a stream is three kinds of packet to an engine, and each gets its own loop.
ALWAYS_INLINE slf_status read_packet(channel *ch, stretch *words) {
    uint32_t word = load_le32(words->next);
    b06f_dma_header_fields header = b06f_read_dma_header(word);
    engine *to = ch->bound[header.subchannel];
    if (UNLIKELY(!to) || UNLIKELY(header.address < FIRST_ENGINE_METHOD / 4))
        return read_any_packet(ch, words, word);
    if (header.sec_op == B06F_PACKET_INC_METHOD &&
        4 * (size_t)header.count < (size_t)(words->end - words->next)) {
        words->next += 4;
        return read_run(ch, words, to, header.address, header.count);
    }
    if (header.sec_op == B06F_PACKET_IMMD_DATA_METHOD) {
        if (store_if_plain(to, header.address, header.count)) {
            words->next += 4;
            return SLF_OK;
        }
        method_call call = {to, 4U * header.address, header.count, .count = 1};
        call.words = (const uint8_t *)&call.value;
        return read_action(ch, words, &call);
    }
    if (header.sec_op != B06F_PACKET_ONE_INC)
        return read_any_packet(ch, words, word);
    words->next += 4;
    return read_data(ch, words, (packet){to, header.address, header.count, 1, 0});
}

// Gives how many words it took, and whether the entry ends with them.
static NEVER_INLINE slf_status read_stretch(channel *ch, slf_bytes bytes, uint32_t *taken,
                                            bool *ends_entry) {
    stretch words = {bytes.data, bytes.data + bytes.size, ch->position - (uintptr_t)bytes.data,
                     false};
    slf_status status = resume_packet(ch, &words);
    while (status == SLF_OK && words.next != words.end)
        status = read_packet(ch, &words);
    if (status == SLF_OK) {
        ch->position = position_in(&words);
    } else if (ch->position == position_in(&words)) {
        uint32_t word = load_le32(words.next);
        slf_error_locate(ch->error, slf_address_offset(ch->position), &word, 1);
    }
    *taken = (uint32_t)((words.next - bytes.data) / 4);
    *ends_entry = words.ends_entry;
    return status;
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
    uint32_t taken;
    bool ends_entry;
    ch->position = entry->address;
    slf_status status = read_stretch(ch, bytes, &taken, &ends_entry);
    *ch->budget -= MIN(*ch->budget, taken);
    entry->address += 4 * (uint64_t)taken;
    entry->words -= taken;
    ch->fifo.next += !entry->words || ends_entry;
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
