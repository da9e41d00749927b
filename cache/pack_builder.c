// slf_pack_builder: records are compressed on the thread that adds them, and sorted at the end.
#include "base/arena.h"
#include "base/error.h"
#include "base/thread.h"
#include "cache/cache.h"
#include "cache/selection.h"

struct slf_pack_builder {
    slf_mutex mutex;
    slf_arena records;
    record_selection selection;
    uint64_t written;
};

slf_pack_builder *slf_pack_builder_create(const slf_allocator *allocator) {
    slf_pack_builder *builder = slf_allocate_zeroed(allocator, 1, sizeof *builder);
    if (builder) {
        builder->records.allocator = builder->selection.allocator = allocator_or_default(allocator);
        slf_mutex_init(&builder->mutex);
    }
    return builder;
}

void slf_pack_builder_destroy(slf_pack_builder *builder) {
    if (!builder)
        return;
    slf_allocator allocator = builder->records.allocator;
    slf_mutex_destroy(&builder->mutex);
    slf_arena_release(&builder->records);
    slf_selection_release(&builder->selection);
    slf_release(&allocator, builder);
}

static slf_status keep(slf_pack_builder *builder, slf_bytes record, slf_error *error) {
    slf_mutex_lock(&builder->mutex);
    record_pointer kept = slf_arena_copy(&builder->records, record.data, record.size);
    slf_status status =
        kept ? slf_selection_add(&builder->selection, kept, error) : fail_for_memory(error);
    slf_mutex_unlock(&builder->mutex);
    return status;
}

static slf_status add(slf_pack_builder *builder, record_draft draft, slf_error *error) {
    slf_buffer plain = {.allocator = builder->records.allocator}, compressed = plain;
    slf_status status = slf_record_compose(&draft, &plain, error);
    if (status == SLF_OK)
        status = slf_record_compress(buffer_bytes(&plain).data, &compressed, error);
    if (status == SLF_OK)
        status = keep(builder, buffer_bytes(&compressed), error);
    slf_buffer_release(&plain);
    slf_buffer_release(&compressed);
    return status;
}

slf_status slf_pack_add_program(slf_pack_builder *builder, const slf_program *program,
                                const slf_identity *identity, slf_error *error) {
    program_head head;
    return add(builder, slf_draft_program(&head, program, identity), error);
}

slf_status slf_pack_add_translation(slf_pack_builder *builder, const slf_request *request,
                                    const slf_identity *identity,
                                    const slf_translation *translation, slf_error *error) {
    translation_head head;
    answer_span answers = {translation->answers, translation->answer_count};
    slf_hash recipe = slf_recipe_key(identity->id, answers);
    TRY(add(builder, slf_draft_recipe(recipe, &identity->id, answers), error));
    return add(builder, slf_draft_translation(&head, request, identity, translation), error);
}

slf_status slf_pack_add_override(slf_pack_builder *builder, const slf_override *replacement,
                                 slf_error *error) {
    record_draft draft;
    TRY(slf_draft_override(replacement, &draft, error));
    return add(builder, draft, error);
}

slf_status slf_pack_add_pack(slf_pack_builder *builder, slf_bytes pack, uint32_t kinds_left_out,
                             size_t *damaged, slf_error *error) {
    *damaged = 0;
    TRY(slf_pack_check_is_one(pack, error));
    slf_mutex_lock(&builder->mutex);
    slf_status status =
        slf_selection_add_pack(&builder->selection, pack, kinds_left_out, damaged, error);
    slf_mutex_unlock(&builder->mutex);
    return status;
}

// The store's mutex is held.
static slf_status add_store(slf_pack_builder *builder, record_store *store, slf_error *error) {
    if (store->has_forgotten)
        return slf_fail(error, SLF_ERROR_LIMIT,
                        "the cache has forgotten records to stay within its memory_limit");
    for (size_t layer = LAYER_TABLES; layer--;) {
        for (const index_entry *entry = store->layers[layer].first; entry; entry = entry->next) {
            record_pointer record = entry->record;
            if (!is_disposable(header_of(record).kind) && slf_store_check(store, record))
                TRY(keep(builder, (slf_bytes){record, record_size(record)}, error));
        }
    }
    return SLF_OK;
}

slf_status slf_pack_add_cache(slf_pack_builder *builder, slf_cache *cache, slf_error *error) {
    slf_mutex_lock(&cache->store.mutex);
    slf_status status = add_store(builder, &cache->store, error);
    slf_mutex_unlock(&cache->store.mutex);
    return status;
}

slf_status slf_pack_write(slf_pack_builder *builder, slf_pack_sink *sink, void *user,
                          slf_error *error) {
    uint64_t offset = builder->written;
    slf_selection_settle(&builder->selection, ORDER_OF_CONTENT);
    TRY(slf_selection_write(&builder->selection, &offset, sink, user, error));
    builder->written = offset;
    slf_selection_release(&builder->selection);
    slf_arena_reset(&builder->records);
    return SLF_OK;
}
