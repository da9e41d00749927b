// Translations that are made once and found again, in this run and in later ones.
//
// Any thread may call anything here at any time, except where a comment says otherwise. Several
// caches, in one process or many, may share a folder.
#ifndef SHADELIFT_CACHE_H
#define SHADELIFT_CACHE_H

#include <shadelift/jobs.h>
#include <shadelift/translator.h>

SLF_BEGIN_DECLARATIONS

// All zero is a cache in memory only.
typedef struct slf_cache_options {
    const slf_allocator *allocator;
    const char *folder; // In UTF-8; created if missing. Use one for each game.
    // Bytes on disk; 0 means 1 GiB. Only what can be made again is given up to meet it.
    uint64_t size_limit;
    // About the most bytes kept in memory; 0 means 64 MiB. Held shaders, and the index of the packs
    // that were opened, may take more. Past it the cache frees the shaders that have gone unused
    // for longest, and forgets this run's oldest records, which the folder keeps for the next run.
    uint64_t memory_limit;
    slf_jobs jobs; // Where saving is done.
} slf_cache_options;

typedef struct slf_cache slf_cache;

// A folder that cannot be read or written is no failure here: the cache then works from memory,
// and slf_cache_flush says what is wrong. `options` may be NULL.
SLF_API slf_status slf_cache_open(const slf_cache_options *options, slf_cache **cache,
                                  slf_error *error);

// Saves what is still unsaved. No other call may be running. Accepts NULL.
SLF_API void slf_cache_close(slf_cache *cache);

// Returns when all that the cache has taken in is on the disk, or says why it is not.
SLF_API slf_status slf_cache_flush(slf_cache *cache, slf_error *error);

// Puts a read-only pack, such as `shaderdump table` writes, under the cache. The bytes are not
// copied and must outlive it. Add tables and overrides before the first translation.
SLF_API slf_status slf_cache_add_table(slf_cache *cache, slf_bytes pack, slf_error *error);
SLF_API slf_status slf_cache_add_table_file(slf_cache *cache, const char *path, slf_error *error);

// Hand-written SPIR-V that takes the place of a program's translation, and keeps to its reflection.
typedef struct slf_override {
    slf_hash id;
    uint64_t constants_hash; // Maxwell: only with this bank 1 (slf_constants_hash); 0 for any.
    slf_bytes spirv;
} slf_override;

// Names a Maxwell program's bank 1. A request has that bank if its first words are the same,
// whether they come from the program or from answers to SLF_ASK_CONSTANT_WORD.
SLF_API uint64_t slf_constants_hash(slf_bytes constants);

// The override is copied, and is not saved.
SLF_API slf_status slf_cache_add_override(slf_cache *cache, const slf_override *replacement,
                                          slf_error *error);

// One variant of one program. It never changes, and lasts for as long as it is held.
typedef struct slf_shader {
    slf_hash id; // The program's.
    // The program and the guest state that it consulted. It holds nothing of the host, so a
    // pipeline description names its shaders by this; see slf_cache_recall.
    slf_hash recipe;
    // The recipe, the options and features that mattered, the translator's version and any
    // override. Shaders with one key have the same SPIR-V.
    slf_hash key;
    slf_translation translation;
    bool overridden;
    void *holds; // The cache's own. NULL in a shader that no cache made.
} slf_shader;

// Each shader that a call gives comes with one hold. While it has any, it stays in place and an
// equal request gives the same pointer; after that the cache may free it and use the address again.
// Closing the cache frees every shader, held or not. These two take no lock, and accept NULL and
// shaders that no cache made. Add a hold only while another is sure to last.
SLF_API void slf_shader_hold(const slf_shader *shader);
SLF_API void slf_shader_release(const slf_shader *shader);

// As slf_translate, but it translates only what neither the cache nor its tables hold. A failed
// translation is remembered too. The request's state is asked on this thread, and must not call the
// cache. A stranger's pack may have it asked any question with any index.
SLF_API slf_status slf_cache_translate(slf_cache *cache, const slf_request *request,
                                       const slf_shader **shader, slf_error *error);

// The shader for a recipe of this run or an earlier one, with no game running: translated again
// from the saved guest code if need be. SLF_ERROR_STATE when the recipe is unknown.
SLF_API slf_status slf_cache_recall(slf_cache *cache, slf_hash recipe, const slf_options *options,
                                    const slf_shader **shader, slf_error *error);

// Packs store these numbers, so none ever changes.
typedef enum slf_record_kind {
    SLF_RECORD_PROGRAM = 1,     // Guest code, under its id.
    SLF_RECORD_RECIPE = 2,      // An id and guest state, under slf_shader's `recipe`.
    SLF_RECORD_TRANSLATION = 3, // SPIR-V and reflection, under the id. Can be made again.
    SLF_RECORD_OVERRIDE = 4,    // Hand-written SPIR-V, under the id.
    SLF_RECORD_PIPELINE = 5,    // The caller's own bytes, which are never given up.
    SLF_RECORD_DRIVER = 6       // The caller's own bytes, which can be made again.
} slf_record_kind;

// Saves a PIPELINE or DRIVER record, in place of any with the same kind and key. The data is
// copied. Putting what is already there writes nothing.
SLF_API slf_status slf_cache_put(slf_cache *cache, slf_record_kind kind, slf_hash key,
                                 slf_bytes data, slf_error *error);

// Is given a record, with no lock held, and returns whether to go on. The data is aligned as by
// malloc, and lasts until the visitor returns. It may come from a stranger's file: check it.
typedef bool slf_record_visitor(void *user, slf_hash key, slf_bytes data);

// Visits the record of that kind and key, if there is one. With `key` NULL it visits every record
// of the kind, those of tables too, oldest first.
SLF_API slf_status slf_cache_visit(slf_cache *cache, slf_record_kind kind, const slf_hash *key,
                                   slf_record_visitor *visitor, void *user, slf_error *error);

typedef struct slf_cache_counters {
    uint64_t memory_hits;     // Requests that an earlier request had already answered,
    uint64_t pack_hits;       // that the folder or a table answered,
    uint64_t translations;    // and that ran the translator.
    uint64_t failures;        // Requests that failed, whichever of those they were.
    uint64_t identifications; // Requests whose bytes were new, so that the id was worked out.
    uint64_t records_written;
    uint64_t damaged_records;
    uint64_t write_failures;
} slf_cache_counters;

SLF_API slf_cache_counters slf_cache_count(slf_cache *cache);

SLF_END_DECLARATIONS

#endif
