// Reads constant banks. A small one goes into the snapshot by value, and a large one by address.
#include "runtime/maxwell/channel.h"

enum { LARGEST_BY_VALUE = 4096, REACH_STEP = 256 };

static NEVER_INLINE void locate(channel *ch, bank *subject, uint32_t size) {
    slf_range range = {subject->range.address,
                       MIN(align_up(size, REACH_STEP), subject->range.size)};
    slf_bytes span;
    bool is_at_hand = !slf_guest_is_unlanded(ch->gpu, range) &&
                      slf_guest_span(ch->gpu, range, &span, NULL) == SLF_OK && span.size >= size;
    subject->age = ch->device->ages.memory;
    subject->reach = (uint32_t)(is_at_hand ? span.size : range.size);
    subject->host = is_at_hand ? span.data : NULL;
    subject->pages = pages_of(subject->host, subject->reach);
}

// NULL if the first `size` bytes are on the host's GPU, in pieces, or not mapped.
ALWAYS_INLINE const uint8_t *bytes_of(stage *user, bank *subject, uint32_t size) {
    channel *ch = user->channel;
    if (subject->age < ch->device->ages.memory || subject->reach < size)
        locate(ch, subject, size);
    user->read_pages |= subject->pages;
    return subject->host;
}

slf_status slf_gm_read_bank_word(stage *user, bank *from, uint32_t offset, uint32_t *word) {
    channel *ch = user->channel;
    *word = 0;
    user->read_pages |= page_of_object(from);
    if (!range_fits(offset, sizeof *word, from->range.size))
        return SLF_OK;
    const uint8_t *bytes = bytes_of(user, from, offset + (uint32_t)sizeof *word);
    if (!bytes)
        return slf_gpu_peek(ch->gpu, from->range.address + offset, word, sizeof *word, ch->error);
    *word = load_le32(bytes + offset);
    return SLF_OK;
}

slf_status slf_gm_bind_bank(stage *user, bank *from, uint32_t size, slf_data *data) {
    channel *ch = user->channel;
    user->read_pages |= page_of_object(from);
    size = (uint32_t)MIN(size, from->range.size);
    const uint8_t *bytes = size && size <= LARGEST_BY_VALUE ? bytes_of(user, from, size) : NULL;
    if (!bytes) {
        // Drivers round a bank's size up, perhaps past the end of its memory.
        uint64_t mapped = slf_guest_extent(ch->gpu, (slf_range){from->range.address, size});
        *data = (slf_data){NULL, mapped ? mapped : size, .address = size ? from->range.address : 0};
        return SLF_OK;
    }
    if (data->bytes && data->size == size && memcmp(data->bytes, bytes, size) == 0)
        return SLF_OK;
    return hold_by_value(ch->gpu, data, bytes, size, ch->error);
}
