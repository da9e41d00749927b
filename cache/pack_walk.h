// A pack as a whole: its header, and the way from one record to the next, past any damage.
#ifndef CACHE_PACK_WALK_H
#define CACHE_PACK_WALK_H

#include "cache/record.h"

enum { PACK_FORMAT = 1, PACK_HEADER_SIZE = 16 };

void slf_pack_write_header(uint8_t header[PACK_HEADER_SIZE]);

typedef struct pack_walk {
    slf_bytes pack;
    size_t at;
    bool checks_payloads; // Otherwise a record that comes back may still not be intact.
    size_t damaged;       // Records, or runs of bytes, that were passed over.
    uint64_t wasted;      // Bytes hashed in vain, which a crafted file could make quadratic.
} pack_walk;

// Fails for a later format. A file header that is merely damaged is counted and passed over.
slf_status slf_pack_walk_start(pack_walk *walk, slf_bytes pack, bool checks_payloads,
                               slf_error *error);

// NULL at the end.
record_pointer slf_pack_walk_next(pack_walk *walk);

// Fails for bytes with neither a pack's header nor any record.
slf_status slf_pack_check_is_one(slf_bytes pack, slf_error *error);

#endif
