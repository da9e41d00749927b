// Finds records by kind and key. It reads only their headers, and takes no lock.
#ifndef CACHE_INDEX_H
#define CACHE_INDEX_H

#include "base/arena.h"
#include "base/map.h"
#include "cache/pack_walk.h"

typedef struct index_entry {
    record_pointer record;
    uint64_t name_hash;
    struct index_entry *older; // With the same kind and key.
    struct index_entry *next;  // In the order of arrival.
    bool owned;                // The record was made in this run, and is the index's to release.
    bool superseded;           // By a later entry.
    bool is_outdated;          // By a record that is in no index any more.
} index_entry;

typedef struct record_index {
    slf_arena entries;
    slf_map newest;
    index_entry *first, *last;
    uint64_t owned_size; // About the bytes that adopted records take.
    uint64_t seed;       // Unforeseeable, so that no pack can be made to collide.
} record_index;

void slf_index_init(record_index *index, const slf_allocator *allocator);
void slf_index_release(record_index *index);

// The pack must outlive the index. On failure none of it is added.
slf_status slf_index_add_pack(record_index *index, slf_bytes pack, size_t *damaged,
                              slf_error *error);

// On success the index takes the buffer's memory, which is one record. It releases any record of
// this run that the new one replaces.
slf_status slf_index_adopt(record_index *index, slf_buffer *record, slf_error *error);

// The newest entry of that kind and key. NULL if there is none, or it is outdated.
index_entry *slf_index_find(const record_index *index, uint32_t kind, slf_hash key);

#endif
