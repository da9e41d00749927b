// The records that are to make up a new pack. They stay where they are until it is written.
#ifndef CACHE_SELECTION_H
#define CACHE_SELECTION_H

#include "base/memory.h"
#include "cache/pack_walk.h"

#include <shadelift/pack.h>

typedef struct selected_record {
    record_pointer record;
    size_t arrival;
} selected_record;

// All zero but for the allocator is empty.
typedef struct record_selection {
    slf_allocator allocator;
    LIST(selected_record) records;
    size_t arrivals;
} record_selection;

slf_status slf_selection_add(record_selection *selection, record_pointer record, slf_error *error);

// As slf_pack_add_pack.
slf_status slf_selection_add_pack(record_selection *selection, slf_bytes pack,
                                  uint32_t kinds_left_out, size_t *damaged, slf_error *error);

// Drops the records that others repeat or replace. The rest end up in the order of their arrival,
// or in one that does not depend on the order in which shaders arrived.
typedef enum record_order { ORDER_OF_ARRIVAL, ORDER_OF_CONTENT } record_order;
void slf_selection_settle(record_selection *selection, record_order order);

// The size of the pack.
uint64_t slf_selection_size(const record_selection *selection);

// Gives up disposable records, from the first on, until the pack fits or none is left.
void slf_selection_shrink(record_selection *selection, uint64_t size);

// `offset` is where in the pack they go, and moves on. At 0, the file header goes first.
slf_status slf_selection_write(const record_selection *selection, uint64_t *offset,
                               slf_pack_sink *sink, void *user, slf_error *error);
void slf_selection_release(record_selection *selection);

#endif
