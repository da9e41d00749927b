// A program's hand-written replacements, and which of them a request gets.
#ifndef CACHE_OVERRIDE_H
#define CACHE_OVERRIDE_H

#include "cache/store.h"

typedef struct known_override {
    uint64_t constants_hash;
    slf_bytes spirv;
    struct known_override *next;
} known_override;

// Release the list even if loading fails.
slf_status slf_overrides_load(record_store *store, slf_hash id, known_override **list,
                              slf_error *error);
void slf_overrides_release(known_override *list, const slf_allocator *allocator);

// NULL if none applies.
const known_override *slf_override_choose(const known_override *list, const slf_request *request);

#endif
