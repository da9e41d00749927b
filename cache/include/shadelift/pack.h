// Reading and building packs, the files behind caches and tables. docs/cache.md has the format.
// A game needs only cache.h; this is for tools, and for ports that build a table when installed.
#ifndef SHADELIFT_PACK_H
#define SHADELIFT_PACK_H

#include <shadelift/cache.h>

SLF_BEGIN_DECLARATIONS

// The pack in a cache's folder, and the file beside it that a writer locks first.
#define SLF_CACHE_PACK_NAME "cache.pack"
#define SLF_CACHE_LOCK_NAME "cache.lock"

// A quick look at how the file starts.
SLF_API bool slf_is_pack(slf_bytes file);

// A record, decoded. What its kind does not have is zero.
typedef struct slf_record {
    slf_record_kind kind; // It may be one that this version does not know.
    slf_hash key;
    uint64_t offset, stored_size;
    slf_hash id;         // Of the program that it concerns.
    slf_program program; // A PROGRAM. Of a RECIPE and a TRANSLATION, the answers alone.
    // A TRANSLATION. From another translator version, only that number is given.
    uint32_t translator_version;
    slf_options options;
    slf_translation translation;
    slf_bytes data; // Any other kind. An OVERRIDE's is its SPIR-V.
} slf_record;

// Visits each good record in order, until the visitor returns false. A record lasts until then.
// `damaged` gets the number of records, or runs of bytes, that were not good.
SLF_API slf_status slf_pack_read(const slf_allocator *allocator, slf_bytes pack,
                                 bool (*visit)(void *user, const slf_record *record), void *user,
                                 size_t *damaged, slf_error *error);

// Collects records from any number of threads. A record that is added twice is written once, and
// the pack's bytes do not depend on the order in which shaders were added.
typedef struct slf_pack_builder slf_pack_builder;

// NULL when memory runs out.
SLF_API slf_pack_builder *slf_pack_builder_create(const slf_allocator *allocator);
SLF_API void slf_pack_builder_destroy(slf_pack_builder *builder);

SLF_API slf_status slf_pack_add_program(slf_pack_builder *builder, const slf_program *program,
                                        const slf_identity *identity, slf_error *error);

// Adds what slf_translate made of the request, and its recipe.
SLF_API slf_status slf_pack_add_translation(slf_pack_builder *builder, const slf_request *request,
                                            const slf_identity *identity,
                                            const slf_translation *translation, slf_error *error);

SLF_API slf_status slf_pack_add_override(slf_pack_builder *builder, const slf_override *replacement,
                                         slf_error *error);

// Adds the good records of a pack, but for those whose kind has its bit set in `kinds_left_out`
// and the translations of other translator versions. The pack must last until they are written.
SLF_API slf_status slf_pack_add_pack(slf_pack_builder *builder, slf_bytes pack,
                                     uint32_t kinds_left_out, size_t *damaged, slf_error *error);

// Adds what a cache holds that cannot be made again. Its tables are left out. Fails with
// SLF_ERROR_LIMIT once the cache has forgotten any to stay within its `memory_limit`.
SLF_API slf_status slf_pack_add_cache(slf_pack_builder *builder, slf_cache *cache,
                                      slf_error *error);

// Is given the pack in order, a piece at a time. A failure ends the writing.
typedef slf_status slf_pack_sink(void *user, slf_bytes piece, slf_error *error);

// Writes out what has been added, and forgets it. Call it again to go on with the same pack, so
// that a large one is never all in memory. No other call on the builder may be running.
SLF_API slf_status slf_pack_write(slf_pack_builder *builder, slf_pack_sink *sink, void *user,
                                  slf_error *error);

SLF_END_DECLARATIONS

#endif
