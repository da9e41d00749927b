// Takes records on any thread, and has one background job compress them and write them to the
// folder.
#ifndef CACHE_SAVER_H
#define CACHE_SAVER_H

#include "base/file.h"
#include "cache/record.h"

typedef struct record_saver record_saver;

// NULL when memory runs out. About `memory_limit` bytes of records may wait for the disk.
record_saver *slf_saver_open(const slf_cache_options *options, uint64_t memory_limit,
                             const slf_write_gate *gate);

// Saves what it can first. Accepts NULL.
void slf_saver_close(record_saver *saver);

const char *slf_saver_pack_path(const record_saver *saver);

// Copies the record, to be saved after the next wake or flush.
slf_status slf_saver_queue(record_saver *saver, record_pointer record, slf_error *error);

// Waits for the job only if it has fallen far behind.
void slf_saver_wake(record_saver *saver);
slf_status slf_saver_flush(record_saver *saver, slf_error *error);

// Fills in the counters of writing.
void slf_saver_count(record_saver *saver, slf_cache_counters *counters);

#endif
