#include "cache/pack_walk.h"

#include "base/bits.h"
#include "base/error.h"
#include "base/hash.h"

#include <shadelift/pack.h>

static const char pack_magic[8] = "SLFPACK";

enum { FORMAT_AT = 8, FILE_CHECKSUM_AT = 12, MOST_WASTED_PASSES = 4 };

void slf_pack_write_header(uint8_t header[PACK_HEADER_SIZE]) {
    memcpy(header, pack_magic, sizeof pack_magic);
    store_le32(header + FORMAT_AT, PACK_FORMAT);
    store_le32(header + FILE_CHECKSUM_AT, (uint32_t)slf_hash64(header, FILE_CHECKSUM_AT, 0));
}

static bool has_magic(slf_bytes pack) {
    return pack.size >= sizeof pack_magic && memcmp(pack.data, pack_magic, sizeof pack_magic) == 0;
}

slf_status slf_pack_walk_start(pack_walk *walk, slf_bytes pack, bool checks_payloads,
                               slf_error *error) {
    *walk = (pack_walk){pack, MIN(pack.size, PACK_HEADER_SIZE), checks_payloads, 0, 0};
    if (pack.size < PACK_HEADER_SIZE || !has_magic(pack) ||
        load_le32(pack.data + FILE_CHECKSUM_AT) !=
            (uint32_t)slf_hash64(pack.data, FILE_CHECKSUM_AT, 0))
        walk->damaged = pack.size > 0;
    else if (load_le32(pack.data + FORMAT_AT) != PACK_FORMAT)
        return slf_fail(error, SLF_ERROR_UNSUPPORTED,
                        "the pack has format %u, and this version of Shadelift reads format %d",
                        (unsigned)load_le32(pack.data + FORMAT_AT), PACK_FORMAT);
    return SLF_OK;
}

static bool has_marker(slf_bytes pack, size_t at) {
    return range_fits(at, sizeof(uint32_t), pack.size) &&
           load_le32(pack.data + at) == RECORD_MARKER;
}

static size_t find_good_header(slf_bytes pack, size_t at) {
    for (const uint8_t *found; at < pack.size; at++) {
        found = memchr(pack.data + at, (uint8_t)RECORD_MARKER, pack.size - at);
        at = found ? (size_t)(found - pack.data) : pack.size;
        if (slf_has_record_header(pack, at))
            return at;
    }
    return pack.size;
}

record_pointer slf_pack_walk_next(pack_walk *walk) {
    slf_bytes pack = walk->pack;
    while (walk->at < pack.size) {
        size_t resume = walk->at + 1;
        if (slf_has_record_header(pack, walk->at)) {
            record_pointer record = pack.data + walk->at;
            size_t end = walk->at + record_size(record);
            // The next header may straddle two cache lines. Waiting for both at once halves the
            // wait.
            PREFETCH(pack.data + MIN(end + sizeof(record_header), pack.size) - 1);
            bool ends_well = end == pack.size || has_marker(pack, end);
            if ((ends_well && !walk->checks_payloads) || slf_record_is_intact(record)) {
                walk->at = end;
                return record;
            }
            // A write that was cut short may have later records within the length that it claims.
            walk->wasted += record_size(record);
            if (walk->wasted / MOST_WASTED_PASSES > pack.size)
                resume = end;
        }
        walk->damaged++;
        walk->at = find_good_header(pack, resume);
    }
    return NULL;
}

bool slf_is_pack(slf_bytes file) {
    return has_magic(file) || slf_has_record_header(file, PACK_HEADER_SIZE);
}

slf_status slf_pack_check_is_one(slf_bytes pack, slf_error *error) {
    if (has_magic(pack) || find_good_header(pack, 0) < pack.size)
        return SLF_OK;
    return slf_fail(error, SLF_ERROR_MALFORMED, "not a Shadelift pack");
}
