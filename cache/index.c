#include "cache/index.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/thread.h"

void slf_index_init(record_index *index, const slf_allocator *allocator) {
    *index = (record_index){.entries.allocator = allocator_or_default(allocator),
                            .seed = slf_clock_nanoseconds() ^ (uintptr_t)index};
}

void slf_index_release(record_index *index) {
    for (const index_entry *entry = index->first; entry; entry = entry->next)
        if (entry->owned)
            slf_release(&index->entries.allocator, (void *)entry->record);
    slf_map_release(&index->newest, &index->entries.allocator);
    slf_arena_release(&index->entries);
}

static bool has_name(const index_entry *entry, uint32_t kind, slf_hash key) {
    record_header header = header_of(entry->record);
    return header.kind == kind && hashes_equal(header.key, key);
}

static uint64_t hash_name(const record_index *index, uint32_t kind, slf_hash key) {
    return slf_hash64(&key, sizeof key, index->seed + kind);
}

// Where two names hash alike, the later one takes the next map key that is free.
static uint64_t map_key_of(const record_index *index, uint32_t kind, slf_hash key) {
    uint64_t map_key = hash_name(index, kind, key);
    for (const index_entry *entry;
         (entry = map_get(&index->newest, map_key)) != NULL && !has_name(entry, kind, key);)
        map_key++;
    return map_key;
}

index_entry *slf_index_find(const record_index *index, uint32_t kind, slf_hash key) {
    if (!index->first)
        return NULL;
    index_entry *entry = map_get(&index->newest, map_key_of(index, kind, key));
    return entry && !entry->is_outdated ? entry : NULL;
}

// The map has room. The record is read again only if its name may be there already.
static void enter(record_index *index, index_entry *entry) {
    uint64_t map_key = entry->name_hash;
    if (map_get(&index->newest, map_key))
        map_key = map_key_of(index, header_of(entry->record).kind, header_of(entry->record).key);
    entry->older = map_get(&index->newest, map_key);
    if (entry->older)
        entry->older->superseded = true;
    slf_map_put(&index->newest, &index->entries.allocator, map_key, entry);
    *(index->last ? &index->last->next : &index->first) = entry;
    index->last = entry;
}

static index_entry *make_entry(record_index *index, record_pointer record) {
    index_entry *entry = arena_take(&index->entries, sizeof *entry);
    record_header header = header_of(record);
    if (entry)
        *entry =
            (index_entry){.record = record, .name_hash = hash_name(index, header.kind, header.key)};
    return entry;
}

slf_status slf_index_add_pack(record_index *index, slf_bytes pack, size_t *damaged,
                              slf_error *error) {
    enum { LOOKAHEAD = 16 };
    pack_walk walk;
    TRY(slf_pack_walk_start(&walk, pack, false, error));
    index_entry *found = NULL, **link = &found;
    size_t count = 0;
    for (record_pointer record; (record = slf_pack_walk_next(&walk)) != NULL; count++) {
        *link = make_entry(index, record);
        if (!*link)
            return fail_for_memory(error);
        link = &(*link)->next;
    }
    if (!slf_map_reserve(&index->newest, &index->entries.allocator, index->newest.count + count))
        return fail_for_memory(error);
    // A large map is in no processor cache, so each slot is asked for well before it is needed.
    const index_entry *ahead = found;
    for (size_t i = 0; found; i++) {
        if (ahead) {
            PREFETCH(&index->newest.slots[map_home(&index->newest, ahead->name_hash)]);
            ahead = ahead->next;
        }
        if (i >= LOOKAHEAD) {
            enter(index, found);
            found = found->next;
        }
    }
    *damaged = walk.damaged;
    return SLF_OK;
}

slf_status slf_index_adopt(record_index *index, slf_buffer *record, slf_error *error) {
    const slf_allocator *allocator = &index->entries.allocator;
    record_pointer adopted = buffer_bytes(record).data;
    record_header header = header_of(adopted);
    index_entry *entry = slf_index_find(index, header.kind, header.key);
    if (entry && entry->owned && header_of(entry->record).variant == header.variant) {
        index->owned_size -= record_size(entry->record);
        slf_release(allocator, (void *)entry->record);
        entry->record = adopted;
    } else {
        entry = make_entry(index, adopted);
        if (!entry || !slf_map_reserve(&index->newest, allocator, index->newest.count + 1))
            return fail_for_memory(error);
        entry->owned = true;
        enter(index, entry);
        index->owned_size += sizeof *entry + 4 * sizeof(slf_map_slot);
    }
    index->owned_size += record->size;
    *record = (slf_buffer){.allocator = record->allocator};
    return SLF_OK;
}
