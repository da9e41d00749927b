// One record of a pack: a record_header, the head as it is, and the body, which may be compressed.
// The head is what a look-up reads to decide whether it wants the body.
#ifndef CACHE_RECORD_H
#define CACHE_RECORD_H

#include "base/buffer.h"

#include <shadelift/cache.h>
#include <string.h>

// How a body that is stored in fewer bytes than its own was compressed.
enum { CODING_LZ4, CODING_SPIRV_HALVES };

enum { RECORD_MARKER = 0x524c5389 }; // "\x89SLR"

typedef struct record_header {
    uint32_t marker;
    uint16_t kind, coding;
    slf_hash key;
    uint64_t variant; // Tells apart the translations, or the overrides, of one program.
    uint64_t payload_checksum;
    uint32_t head_size, stored_body_size, body_size;
    uint32_t checksum;
} record_header;

// The first byte of a record whose header is known to be good. It need not be aligned.
typedef const uint8_t *record_pointer;

static inline record_header header_of(record_pointer record) {
    record_header header;
    memcpy(&header, record, sizeof header);
    return header;
}

static inline size_t record_size(record_pointer record) {
    record_header header = header_of(record);
    return sizeof header + header.head_size + header.stored_body_size;
}

static inline slf_bytes head_of(record_pointer record) {
    return (slf_bytes){record + sizeof(record_header), header_of(record).head_size};
}

static inline bool is_disposable(uint32_t kind) {
    return kind == SLF_RECORD_TRANSLATION || kind == SLF_RECORD_DRIVER;
}

// A record to be made. Its head and its body are each these parts, end to end.
typedef struct record_draft {
    slf_record_kind kind;
    slf_hash key;
    uint64_t variant;
    slf_bytes head[6], body[3];
} record_draft;

// Each of these three adds one record to `out`, or fails and leaves `out` as it was. Composing
// does not compress, and only placing gives the header its checksum.
slf_status slf_record_compose(const record_draft *draft, slf_buffer *out, slf_error *error);
slf_status slf_record_compress(record_pointer record, slf_buffer *out, slf_error *error);
slf_status slf_record_copy(record_pointer record, slf_buffer *out, slf_error *error);

// Readies a run of records to be written at `offset`. A header's checksum is seeded with its place,
// so the search for the next record after damage cannot take a copy inside a payload for a real
// one.
void slf_records_place(uint8_t *records, size_t size, uint64_t offset);

// Whether a record starts at that offset, with sizes that are within the limits and the pack.
bool slf_has_record_header(slf_bytes pack, size_t offset);
bool slf_record_is_intact(record_pointer record);

// Writes the head and then the body of an intact record. False if the body does not decompress.
bool slf_record_unpack(record_pointer record, void *payload);

static inline size_t payload_size(record_pointer record) {
    return (size_t)header_of(record).head_size + header_of(record).body_size;
}

#endif
