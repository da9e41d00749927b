#include "cache/store.h"

#include "base/error.h"

// Runs `call` with the store's mutex held, and returns its status.
#define RETURN_LOCKED(store, call)         \
    do {                                   \
        slf_mutex_lock(&(store)->mutex);   \
        slf_status locked_status = (call); \
        slf_mutex_unlock(&(store)->mutex); \
        return locked_status;              \
    } while (0)

static slf_status add_pack(record_store *store, store_layer layer, slf_bytes pack,
                           slf_error *error) {
    size_t damaged = 0;
    if (layer == LAYER_TABLES)
        TRY(slf_pack_check_is_one(pack, error));
    TRY(slf_index_add_pack(&store->layers[layer], pack, &damaged, error));
    shared_add(&store->damaged, damaged);
    return SLF_OK;
}

static slf_status add_pack_file(record_store *store, store_layer layer, const char *path,
                                slf_error *error) {
    slf_bytes pack;
    slf_error cause;
    if (!LIST_RESERVE(&store->allocator, &store->mappings, 1))
        return fail_for_memory(error);
    TRY(slf_path_map(path, &pack, error));
    if (add_pack(store, layer, pack, &cause) != SLF_OK) {
        slf_file_unmap(pack);
        return slf_fail(error, cause.status, "%.150s: %s", path, cause.message);
    }
    store->mappings.items[store->mappings.count++] = pack;
    return SLF_OK;
}

slf_status slf_store_open(record_store *store, const slf_cache_options *options,
                          uint64_t memory_limit, const slf_write_gate *gate, slf_error *error) {
    *store = (record_store){.allocator = allocator_or_default(options->allocator),
                            .generation_limit = memory_limit / 4};
    slf_mutex_init(&store->mutex);
    for (store_layer layer = 0; layer < LAYER_COUNT; layer++)
        slf_index_init(&store->layers[layer], options->allocator);
    if (!options->folder)
        return SLF_OK;
    if (!*options->folder)
        return slf_fail(error, SLF_ERROR_ARGUMENT, "the cache's folder has an empty name");
    store->saver = slf_saver_open(options, memory_limit / 2, gate);
    if (!store->saver)
        return fail_for_memory(error);
    const char *path = slf_saver_pack_path(store->saver);
    if (slf_path_examine(path).kind != PATH_MISSING &&
        add_pack_file(store, LAYER_FOLDER, path, &store->read_failure) == SLF_ERROR_MEMORY)
        return fail_for_memory(error);
    return SLF_OK;
}

void slf_store_close(record_store *store) {
    for (store_layer layer = 0; layer < LAYER_COUNT; layer++)
        slf_index_release(&store->layers[layer]);
    for (size_t i = 0; i < store->mappings.count; i++)
        slf_file_unmap(store->mappings.items[i]);
    slf_release(&store->allocator, store->mappings.items);
    slf_saver_close(store->saver);
    slf_mutex_destroy(&store->mutex);
}

static slf_status refuse_as_late(slf_error *error) {
    return slf_fail(error, SLF_ERROR_ARGUMENT,
                    "tables and overrides must be added before the first translation");
}

slf_status slf_store_add_table(record_store *store, slf_bytes pack, slf_error *error) {
    RETURN_LOCKED(store, store->in_use ? refuse_as_late(error)
                                       : add_pack(store, LAYER_TABLES, pack, error));
}

slf_status slf_store_add_table_file(record_store *store, const char *path, slf_error *error) {
    RETURN_LOCKED(store, store->in_use ? refuse_as_late(error)
                                       : add_pack_file(store, LAYER_TABLES, path, error));
}

slf_status slf_store_queue(record_store *store, record_pointer record, slf_error *error) {
    return store->saver ? slf_saver_queue(store->saver, record, error) : SLF_OK;
}

// What a forgotten record replaced must not come to light again.
static void forget_older_generation(record_store *store) {
    record_index *older = &store->layers[LAYER_OLDER];
    for (const index_entry *entry = older->first; entry; entry = entry->next) {
        record_header header = header_of(entry->record);
        for (store_layer layer = LAYER_FOLDER; layer < LAYER_COUNT; layer++) {
            index_entry *replaced = slf_index_find(&store->layers[layer], header.kind, header.key);
            if (replaced)
                replaced->is_outdated = true;
        }
        store->has_forgotten = true;
    }
    slf_index_release(older);
    *older = store->layers[LAYER_NEWER];
    slf_index_init(&store->layers[LAYER_NEWER], &store->allocator);
}

static slf_status add_draft(record_store *store, store_layer layer, const record_draft *draft,
                            bool saves, slf_error *error) {
    if (store->layers[LAYER_NEWER].owned_size > store->generation_limit)
        forget_older_generation(store);
    slf_buffer record = {.allocator = store->allocator};
    slf_status status = slf_record_compose(draft, &record, error);
    if (status == SLF_OK && saves)
        status = slf_store_queue(store, buffer_bytes(&record).data, error);
    if (status == SLF_OK)
        status = slf_index_adopt(&store->layers[layer], &record, error);
    slf_buffer_release(&record);
    return status;
}

slf_status slf_store_add_to_tables(record_store *store, const record_draft *draft,
                                   slf_error *error) {
    RETURN_LOCKED(store, store->in_use ? refuse_as_late(error)
                                       : add_draft(store, LAYER_TABLES, draft, false, error));
}

const index_entry *slf_store_list(record_store *store, store_layer layer, slf_record_kind kind,
                                  slf_hash id) {
    slf_mutex_lock(&store->mutex);
    store->in_use = true;
    const index_entry *newest = slf_index_find(&store->layers[layer], kind, id);
    slf_mutex_unlock(&store->mutex);
    return newest;
}

bool slf_store_check(record_store *store, record_pointer record) {
    if (slf_record_is_intact(record))
        return true;
    shared_add(&store->damaged, 1);
    return false;
}

typedef struct found_record {
    record_pointer record; // NULL if there is none.
    store_layer layer;
} found_record;

static found_record find_intact(record_store *store, slf_record_kind kind, slf_hash key) {
    for (store_layer layer = 0; layer < LAYER_COUNT; layer++)
        for (const index_entry *entry = slf_index_find(&store->layers[layer], kind, key); entry;
             entry = entry->older)
            if (entry->owned || slf_store_check(store, entry->record))
                return (found_record){entry->record, layer};
    return (found_record){NULL, LAYER_COUNT};
}

static slf_status read_payload(record_store *store, record_pointer record, slf_buffer *payload,
                               bool *found, slf_error *error) {
    slf_buffer_clear(payload);
    *found = false;
    if (!record)
        return SLF_OK;
    if (!slf_buffer_extend(payload, payload_size(record)))
        return fail_for_memory(error);
    *found = slf_record_unpack(record, payload->data);
    shared_add(&store->damaged, !*found);
    return SLF_OK;
}

slf_status slf_store_read(record_store *store, slf_record_kind kind, slf_hash key,
                          slf_buffer *payload, bool *found, slf_error *error) {
    RETURN_LOCKED(store,
                  read_payload(store, find_intact(store, kind, key).record, payload, found, error));
}

typedef LIST(slf_hash) key_list;

static bool is_in_a_layer_under(const record_store *store, size_t layer, record_header header) {
    while (++layer < LAYER_COUNT)
        if (slf_index_find(&store->layers[layer], header.kind, header.key))
            return true;
    return false;
}

// A table's keys come first: a game needs them from its first run on.
static slf_status collect_keys(record_store *store, slf_record_kind kind, key_list *keys,
                               slf_error *error) {
    for (size_t layer = LAYER_COUNT; layer--;) {
        for (const index_entry *entry = store->layers[layer].first; entry; entry = entry->next) {
            record_header header = header_of(entry->record);
            if (header.kind == kind && !entry->superseded && !entry->is_outdated &&
                !is_in_a_layer_under(store, layer, header) &&
                !LIST_APPEND(&store->allocator, keys, header.key))
                return fail_for_memory(error);
        }
    }
    return SLF_OK;
}

static slf_status list_keys(record_store *store, slf_record_kind kind, key_list *keys,
                            slf_error *error) {
    RETURN_LOCKED(store, collect_keys(store, kind, keys, error));
}

slf_status slf_store_visit(record_store *store, slf_record_kind kind, const slf_hash *key,
                           slf_record_visitor *visitor, void *user, slf_error *error) {
    key_list all = {0};
    slf_status status = key ? SLF_OK : list_keys(store, kind, &all, error);
    const slf_hash *keys = key ? key : all.items;
    slf_buffer payload = {.allocator = store->allocator};
    for (size_t i = 0; status == SLF_OK && i < (key ? 1 : all.count); i++) {
        bool found;
        status = slf_store_read(store, kind, keys[i], &payload, &found, error);
        if (found && !visitor(user, keys[i], buffer_bytes(&payload)))
            break;
    }
    slf_buffer_release(&payload);
    slf_release(&store->allocator, all.items);
    return status;
}

// A record that is wanted again moves up to the newer generation.
static slf_status keep_found(record_store *store, found_record found, const record_draft *draft,
                             slf_error *error) {
    if (found.record && found.layer != LAYER_OLDER)
        return SLF_OK;
    return add_draft(store, LAYER_NEWER, draft, !found.record, error);
}

slf_status slf_store_add_if_missing(record_store *store, const record_draft *draft,
                                    slf_error *error) {
    RETURN_LOCKED(store,
                  keep_found(store, find_intact(store, draft->kind, draft->key), draft, error));
}

static slf_status replace_if_different(record_store *store, const record_draft *draft,
                                       slf_error *error) {
    found_record old = find_intact(store, draft->kind, draft->key);
    slf_buffer payload = {.allocator = store->allocator};
    slf_bytes data = draft->body[0];
    slf_status status = SLF_OK;
    bool is_read = false;
    if (old.record && payload_size(old.record) == data.size)
        status = read_payload(store, old.record, &payload, &is_read, error);
    if (!is_read || (data.size && memcmp(payload.data, data.data, data.size) != 0))
        old.record = NULL;
    slf_buffer_release(&payload);
    return status == SLF_OK ? keep_found(store, old, draft, error) : status;
}

slf_status slf_store_replace(record_store *store, const record_draft *draft, slf_error *error) {
    RETURN_LOCKED(store, replace_if_different(store, draft, error));
}

void slf_store_wake(record_store *store) {
    if (store->saver)
        slf_saver_wake(store->saver);
}

slf_status slf_store_flush(record_store *store, slf_error *error) {
    if (store->saver)
        TRY(slf_saver_flush(store->saver, error));
    if (store->read_failure.status != SLF_OK && error)
        *error = store->read_failure;
    return store->read_failure.status;
}
