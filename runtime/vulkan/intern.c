// Tables of objects that are found by their leading bytes.
#include "base/hash.h"
#include "runtime/vulkan/renderer.h"

static bool enter(slf_vulkan *vk, intern_table *table, intern_link *link) {
    link->same_hash = map_get(&table->map, link->hash);
    return slf_map_put(&table->map, &vk->allocator, link->hash, link);
}

static NEVER_INLINE void *add(slf_vulkan *vk, intern_table *table, uint64_t hash, const void *key,
                              size_t key_size, size_t size) {
    intern_link *link = slf_allocate_zeroed(&vk->allocator, 1, sizeof *link + size);
    if (!link)
        return NULL;
    *link = (intern_link){NULL, table->newest, hash, key_size, .used = ++vk->intern_clock};
    if (!enter(vk, table, link)) {
        slf_release(&vk->allocator, link);
        return NULL;
    }
    table->newest = link;
    table->count++;
    add_interned_cost(table, link + 1, sizeof *link + size);
    vk->needs_tidying = true;
    return memcpy(link + 1, key, key_size);
}

void *slf_vk_intern(slf_vulkan *vk, intern_table *table, const void *key, size_t key_size,
                    size_t size) {
    uint64_t hash = slf_hash64(key, key_size, 0);
    for (intern_link *link = map_get(&table->map, hash); link; link = link->same_hash)
        if (link->key_size == key_size && !memcmp(link + 1, key, key_size)) {
            link->used = ++vk->intern_clock;
            return link + 1;
        }
    return add(vk, table, hash, key, key_size, size);
}

void slf_vk_sweep_interned(slf_vulkan *vk, intern_table *table, uint64_t time) {
    if (table->count)
        slf_map_clear(&table->map);
    for (intern_link **place = &table->newest, *link; (link = *place);) {
        if (link->used >= time) {
            enter(vk, table, link); // The map had room for it before.
            place = &link->older;
            continue;
        }
        *place = link->older;
        table->count--;
        table->cost -= link->cost;
        if (table->destroy)
            table->destroy(vk, link + 1);
        slf_release(&vk->allocator, link);
    }
}

void slf_vk_release_interned(slf_vulkan *vk, intern_table *table) {
    slf_vk_sweep_interned(vk, table, UINT64_MAX);
    slf_map_release(&table->map, &vk->allocator);
}
