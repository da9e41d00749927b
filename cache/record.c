#include "cache/record.h"

#include "base/bits.h"
#include "base/error.h"
#include "base/hash.h"
#include "cache/spirv_words.h"

#include <lz4.h>

// No body is stored in less than this fraction of its size, so a small pack unpacks to little.
enum { BEST_RATIO = 32 };

_Static_assert(sizeof(record_header) == 56, "the header has no padding");

static uint32_t header_checksum(const uint8_t *record, uint64_t offset) {
    return (uint32_t)slf_hash64(record, offsetof(record_header, checksum), offset);
}

static uint64_t payload_checksum(const uint8_t *record) {
    return slf_hash64(record + sizeof(record_header), record_size(record) - sizeof(record_header),
                      0);
}

static size_t largest_payload(uint32_t kind) {
    switch (kind) {
    case SLF_RECORD_RECIPE:
    case SLF_RECORD_PIPELINE: return 1 << 20;
    case SLF_RECORD_DRIVER: return 512 << 20;
    default: return 32 << 20;
    }
}

static void seal(uint8_t *record, record_header header) {
    memcpy(record, &header, sizeof header);
    store_le64(record + offsetof(record_header, payload_checksum), payload_checksum(record));
}

// One refused record must not spoil the buffer for those before and after it.
static uint8_t *make_room(slf_buffer *out, size_t size) {
    uint8_t *room = slf_buffer_extend(out, size);
    out->failed = false;
    return room;
}

static uint64_t size_of_parts(const slf_bytes *parts, size_t count) {
    uint64_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += MIN(parts[i].size, UINT32_MAX);
    return size;
}

static uint8_t *join_parts(uint8_t *to, const slf_bytes *parts, size_t count) {
    for (size_t i = 0; i < count; to += parts[i++].size)
        if (parts[i].size)
            memcpy(to, parts[i].data, parts[i].size);
    return to;
}

slf_status slf_record_compose(const record_draft *draft, slf_buffer *out, slf_error *error) {
    uint64_t head_size = size_of_parts(draft->head, COUNT_OF(draft->head));
    uint64_t body_size = size_of_parts(draft->body, COUNT_OF(draft->body));
    if (head_size + body_size > largest_payload(draft->kind))
        return slf_fail(error, SLF_ERROR_LIMIT, "a record of this kind holds at most %zu MiB",
                        largest_payload(draft->kind) >> 20);
    uint8_t *record = make_room(out, sizeof(record_header) + (size_t)(head_size + body_size));
    if (!record)
        return fail_for_memory(error);
    uint8_t *body = join_parts(record + sizeof(record_header), draft->head, COUNT_OF(draft->head));
    join_parts(body, draft->body, COUNT_OF(draft->body));
    seal(record, (record_header){.marker = RECORD_MARKER,
                                 .kind = (uint16_t)draft->kind,
                                 .key = draft->key,
                                 .variant = draft->variant,
                                 .head_size = (uint32_t)head_size,
                                 .stored_body_size = (uint32_t)body_size,
                                 .body_size = (uint32_t)body_size});
    return SLF_OK;
}

slf_status slf_record_copy(record_pointer record, slf_buffer *out, slf_error *error) {
    uint8_t *copy = make_room(out, record_size(record));
    if (!copy)
        return fail_for_memory(error);
    memcpy(copy, record, record_size(record));
    return SLF_OK;
}

// Returns 0 if the body is to stay as it is.
static uint32_t shrink(record_header *header, const uint8_t *body, uint8_t *to) {
    uint32_t size = header->body_size;
    if (size <= 1 || size != header->stored_body_size)
        return 0;
    bool is_spirv = header->kind == SLF_RECORD_TRANSLATION || header->kind == SLF_RECORD_OVERRIDE;
    uint32_t shrunk = is_spirv ? (uint32_t)slf_spirv_halve((slf_bytes){body, size}, to) : 0;
    header->coding = shrunk ? CODING_SPIRV_HALVES : CODING_LZ4;
    if (!shrunk)
        shrunk = (uint32_t)LZ4_compress_default((const char *)body, (char *)to, (int)size,
                                                (int)size - 1);
    return size <= (uint64_t)shrunk * BEST_RATIO ? shrunk : 0;
}

slf_status slf_record_compress(record_pointer record, slf_buffer *out, slf_error *error) {
    record_header header = header_of(record);
    size_t start = out->size, body_at = sizeof header + header.head_size;
    uint8_t *copy = make_room(out, record_size(record));
    if (!copy)
        return fail_for_memory(error);
    uint32_t shrunk = shrink(&header, record + body_at, copy + body_at);
    memcpy(copy, record, shrunk ? body_at : record_size(record));
    if (shrunk) {
        header.stored_body_size = shrunk;
        out->size = start + body_at + shrunk;
        seal(copy, header);
    }
    return SLF_OK;
}

void slf_records_place(uint8_t *records, size_t size, uint64_t offset) {
    for (size_t at = 0; at < size; at += record_size(records + at))
        store_le32(records + at + offsetof(record_header, checksum),
                   header_checksum(records + at, offset + at));
}

bool slf_has_record_header(slf_bytes pack, size_t offset) {
    if (!range_fits(offset, sizeof(record_header), pack.size))
        return false;
    record_pointer record = pack.data + offset;
    record_header header = header_of(record);
    return header.marker == RECORD_MARKER && header.checksum == header_checksum(record, offset) &&
           range_fits(header.head_size, header.body_size, largest_payload(header.kind)) &&
           header.stored_body_size <= header.body_size &&
           header.body_size <= (uint64_t)header.stored_body_size * BEST_RATIO &&
           range_fits(offset, record_size(record), pack.size);
}

bool slf_record_is_intact(record_pointer record) {
    return payload_checksum(record) == header_of(record).payload_checksum;
}

bool slf_record_unpack(record_pointer record, void *payload) {
    record_header header = header_of(record);
    bool compressed = header.stored_body_size != header.body_size;
    memcpy(payload, head_of(record).data, compressed ? header.head_size : payload_size(record));
    slf_bytes stored = {head_of(record).data + header.head_size, header.stored_body_size};
    uint8_t *body = (uint8_t *)payload + header.head_size;
    switch (header.coding) {
    case CODING_SPIRV_HALVES: return compressed && slf_spirv_widen(stored, body, header.body_size);
    case CODING_LZ4:
        return !compressed ||
               LZ4_decompress_safe((const char *)stored.data, (char *)body, (int)stored.size,
                                   (int)header.body_size) == (int)header.body_size;
    default: return false;
    }
}
