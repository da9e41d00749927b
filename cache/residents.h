// The programs and variants that are in memory, and which of them go when there are too many. The
// caller holds the cache's mutex.
#ifndef CACHE_RESIDENTS_H
#define CACHE_RESIDENTS_H

#include "cache/sightings.h"
#include "cache/variant.h"

// It lasts while it has a variant or a visitor.
typedef struct known_program {
    slf_hash id;
    shader_variant *newest;
    known_override *overrides; // They never change, and need no lock.
    uint32_t visitors;
    // Held while a variant is sought in the packs or translated, so that it is done only once.
    slf_mutex mutex;
    struct known_program *same_map_key;
} known_program;

typedef struct resident_set {
    slf_allocator allocator;
    sighting_tree sightings;
    slf_map programs; // By the low half of the id.
    LIST(shader_variant *) variants;
    uint64_t size; // Of the programs and variants.
    uint64_t limit, sweep_at;
} resident_set;

void slf_residents_init(resident_set *set, const slf_allocator *allocator, uint64_t limit);
void slf_residents_release(resident_set *set);

// Finds or adds the program, and counts a visitor until slf_residents_leave.
slf_status slf_residents_visit(resident_set *set, record_store *store, slf_hash id,
                               known_program **program, slf_error *error);

// Past the limit, this gives up the variants that have gone unused for longest and are not held.
void slf_residents_leave(resident_set *set, known_program *program);

// On success the set owns the variant.
slf_status slf_residents_add(resident_set *set, known_program *program, shader_variant *variant,
                             slf_error *error);

#endif
