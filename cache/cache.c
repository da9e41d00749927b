// Opening and closing a cache, and the calls that only concern its records.
#include "cache/cache.h"

#include "base/error.h"

enum { DEFAULT_MEMORY_LIMIT = 64 << 20 };

slf_status slf_cache_open_gated(const slf_cache_options *options, const slf_write_gate *gate,
                                slf_cache **cache, slf_error *error) {
    slf_cache_options given = options ? *options : (slf_cache_options){0};
    slf_cache *opened = slf_allocate_zeroed(given.allocator, 1, sizeof *opened);
    *cache = NULL;
    if (!opened)
        return fail_for_memory(error);
    slf_mutex_init(&opened->mutex);
    uint64_t memory = given.memory_limit ? given.memory_limit : DEFAULT_MEMORY_LIMIT;
    slf_residents_init(&opened->residents, given.allocator, memory / 2);
    slf_status status = slf_store_open(&opened->store, &given, memory / 2, gate, error);
    if (status == SLF_OK)
        *cache = opened;
    else
        slf_cache_close(opened);
    return status;
}

slf_status slf_cache_open(const slf_cache_options *options, slf_cache **cache, slf_error *error) {
    return slf_cache_open_gated(options, NULL, cache, error);
}

void slf_cache_close(slf_cache *cache) {
    if (!cache)
        return;
    slf_allocator allocator = cache->store.allocator;
    for (workbench *bench = cache->benches, *next; bench; bench = next) {
        next = bench->next;
        slf_translator_destroy(bench->translator);
        slf_release(&allocator, bench->asked.items);
        slf_buffer_release(&bench->record);
        slf_release(&allocator, bench);
    }
    slf_residents_release(&cache->residents);
    slf_store_close(&cache->store);
    slf_mutex_destroy(&cache->mutex);
    slf_release(&allocator, cache);
}

slf_status slf_cache_flush(slf_cache *cache, slf_error *error) {
    return slf_store_flush(&cache->store, error);
}

slf_status slf_cache_add_table(slf_cache *cache, slf_bytes pack, slf_error *error) {
    return slf_store_add_table(&cache->store, pack, error);
}

slf_status slf_cache_add_table_file(slf_cache *cache, const char *path, slf_error *error) {
    return slf_store_add_table_file(&cache->store, path, error);
}

slf_status slf_cache_add_override(slf_cache *cache, const slf_override *replacement,
                                  slf_error *error) {
    record_draft draft;
    TRY(slf_draft_override(replacement, &draft, error));
    return slf_store_add_to_tables(&cache->store, &draft, error);
}

static slf_status check_is_callers(slf_record_kind kind, slf_error *error) {
    if (kind != SLF_RECORD_PIPELINE && kind != SLF_RECORD_DRIVER)
        return slf_fail(error, SLF_ERROR_ARGUMENT, "the record is neither PIPELINE nor DRIVER");
    return SLF_OK;
}

slf_status slf_cache_put(slf_cache *cache, slf_record_kind kind, slf_hash key, slf_bytes data,
                         slf_error *error) {
    TRY(check_is_callers(kind, error));
    record_draft draft = {.kind = kind, .key = key, .body = {data}};
    slf_status status = slf_store_replace(&cache->store, &draft, error);
    slf_store_wake(&cache->store);
    return status;
}

slf_status slf_cache_visit(slf_cache *cache, slf_record_kind kind, const slf_hash *key,
                           slf_record_visitor *visitor, void *user, slf_error *error) {
    TRY(check_is_callers(kind, error));
    return slf_store_visit(&cache->store, kind, key, visitor, user, error);
}

slf_cache_counters slf_cache_count(slf_cache *cache) {
    slf_mutex_lock(&cache->mutex);
    slf_cache_counters counters = {.memory_hits = cache->requests - cache->unanswered,
                                   .pack_hits = shared_load(&cache->pack_hits),
                                   .translations = shared_load(&cache->translations),
                                   .failures = shared_load(&cache->failures),
                                   .identifications = shared_load(&cache->identifications),
                                   .damaged_records = shared_load(&cache->store.damaged)};
    slf_mutex_unlock(&cache->mutex);
    if (cache->store.saver)
        slf_saver_count(cache->store.saver, &counters);
    return counters;
}
