// The cache object. Locks are taken in this order: a program's, the cache's, the store's, the
// saver's. The guest's state is never asked under any but the first.
#ifndef CACHE_CACHE_H
#define CACHE_CACHE_H

#include "cache/residents.h"

struct slf_cache {
    record_store store;
    slf_atomic pack_hits, translations, failures, identifications;

    slf_mutex mutex; // Guards the rest.
    resident_set residents;
    workbench *benches; // Those that no thread is using.
    uint64_t requests, unanswered;
};

// As slf_cache_open, with a gate before the disk.
slf_status slf_cache_open_gated(const slf_cache_options *options, const slf_write_gate *gate,
                                slf_cache **cache, slf_error *error);

#endif
