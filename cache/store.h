// Every record that a cache can reach: this run's, under those its folder's, and then its tables'.
// Any thread may call these.
#ifndef CACHE_STORE_H
#define CACHE_STORE_H

#include "base/memory.h"
#include "base/thread.h"
#include "cache/index.h"
#include "cache/saver.h"

// This run's records are kept in two generations. When the newer is full, the older is forgotten.
typedef enum store_layer {
    LAYER_NEWER,
    LAYER_OLDER,
    LAYER_FOLDER,
    LAYER_TABLES,
    LAYER_COUNT
} store_layer;

typedef struct record_store {
    slf_allocator allocator;
    uint64_t generation_limit;
    record_saver *saver;    // NULL for a cache in memory only.
    slf_error read_failure; // Why the folder's pack was not loaded.
    slf_atomic damaged;

    slf_mutex mutex; // Guards the rest.
    record_index layers[LAYER_COUNT];
    LIST(slf_bytes) mappings;
    bool has_forgotten;
    bool in_use; // slf_store_list has been called, so the tables are final.
} record_store;

// Close the store even if opening fails.
slf_status slf_store_open(record_store *store, const slf_cache_options *options,
                          uint64_t memory_limit, const slf_write_gate *gate, slf_error *error);
void slf_store_close(record_store *store);

slf_status slf_store_add_table(record_store *store, slf_bytes pack, slf_error *error);
slf_status slf_store_add_table_file(record_store *store, const char *path, slf_error *error);
slf_status slf_store_add_to_tables(record_store *store, const record_draft *draft,
                                   slf_error *error);

// A program's translations or overrides in the folder or the tables, newest first. They never
// change, and need no lock.
const index_entry *slf_store_list(record_store *store, store_layer layer, slf_record_kind kind,
                                  slf_hash id);

// Counts the record as damaged if it is.
bool slf_store_check(record_store *store, record_pointer record);

// Gives the payload of the newest good record of that kind and key, if there is one.
slf_status slf_store_read(record_store *store, slf_record_kind kind, slf_hash key,
                          slf_buffer *payload, bool *found, slf_error *error);
slf_status slf_store_visit(record_store *store, slf_record_kind kind, const slf_hash *key,
                           slf_record_visitor *visitor, void *user, slf_error *error);

// These three queue a record for the disk, and slf_store_wake sets the queue going. The first two
// also keep it where reading finds it, and do nothing if it is there already.
slf_status slf_store_add_if_missing(record_store *store, const record_draft *draft,
                                    slf_error *error);
slf_status slf_store_replace(record_store *store, const record_draft *draft, slf_error *error);
slf_status slf_store_queue(record_store *store, record_pointer record, slf_error *error);
void slf_store_wake(record_store *store);
slf_status slf_store_flush(record_store *store, slf_error *error);

#endif
