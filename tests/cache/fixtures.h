// Programs, records and caches for the cache's tests.
#ifndef TESTS_CACHE_FIXTURES_H
#define TESTS_CACHE_FIXTURES_H

#include "base/hash.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

#include <shadelift/assembly.h>
#include <shadelift/nv40.h>
#include <shadelift/pack.h>

// The program lasts until the test program ends.
slf_request request_from(const char *format, ...) PRINTF_LIKE(1);

// A different vertex program for each number.
slf_request numbered_program(uint32_t number);

// The same, but it lasts only until the caller destroys the assembly.
slf_request short_lived_program(uint32_t number, slf_assembly **assembly);

// It samples texture 0, and multiplies by an embedded constant at byte 32.
slf_request textured_program(void);

// With background work off.
slf_cache *open_cache(const char *folder);
const slf_shader *translate(slf_cache *cache, slf_request request);

// Translates it in a run of its own, and gives its recipe.
slf_hash save_one(const char *folder, slf_request request);

// Fails unless the shader is what slf_translate gives with no cache.
void assert_as_translated(const slf_shader *shader, slf_request request);

// Record N holds text that depends on N, and has the key (N, 0).
slf_status put_numbered(slf_cache *cache, slf_record_kind kind, uint32_t number);

// Fails if the record is there with anything else in it.
bool has_numbered(slf_cache *cache, slf_record_kind kind, uint32_t number);

// An embedder's job system that runs nothing until it is told to.
typedef struct deferred_jobs {
    void (*run)(void *argument);
    void *argument; // A cache gives the same one each time.
    size_t count;
} deferred_jobs;

void defer_job(void *jobs, void (*run)(void *argument), void *argument);
void run_deferred_jobs(deferred_jobs *jobs);

typedef struct pack_census {
    size_t of_kind[SLF_RECORD_DRIVER + 1], records, damaged;
} pack_census;

pack_census count_records(slf_bytes pack);
pack_census count_folder(const char *folder);

slf_status collect_pack(void *buffer, slf_bytes piece, slf_error *error);

// A table of those programs, with their own answers and options.
slf_buffer make_table(const slf_request *requests, size_t count);

#endif
