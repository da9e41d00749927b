// Tables of objects that are found by their leading bytes, and know when each was last wanted.
#ifndef RUNTIME_VULKAN_INTERN_H
#define RUNTIME_VULKAN_INTERN_H

#include "base/map.h"

#include <shadelift/vulkan.h>

// Lies just before each object.
typedef struct intern_link {
    struct intern_link *same_hash, *older;
    uint64_t hash, key_size;
    uint64_t used; // By one clock for all tables.
    uint64_t cost; // In bytes, with whatever the object stands for.
} intern_link;

// All zero is empty.
typedef struct intern_table {
    slf_map map;
    intern_link *newest;
    uint64_t cost;
    size_t count;
    void (*destroy)(slf_vulkan *vk, void *object); // NULL if objects own nothing.
} intern_table;

// The object that starts with the key. A new one has `size` bytes, zero after the key. NULL when
// memory runs out.
void *slf_vk_intern(slf_vulkan *vk, intern_table *table, const void *key, size_t key_size,
                    size_t size);

// Destroys the objects that were last used before that time.
void slf_vk_sweep_interned(slf_vulkan *vk, intern_table *table, uint64_t time);
void slf_vk_release_interned(slf_vulkan *vk, intern_table *table);

static inline intern_link *link_of(const void *object) {
    return (intern_link *)object - 1;
}

// The rest of an object whose key may have any length.
static inline void *after_key(void *object) {
    return (uint8_t *)object + link_of(object)->key_size;
}

static inline void add_interned_cost(intern_table *table, const void *object, uint64_t bytes) {
    link_of(object)->cost += bytes;
    table->cost += bytes;
}

// To visit every object, newest first: for (T *x = newest_interned(t); x; x = older_interned(x))
static inline void *newest_interned(const intern_table *table) {
    return table->newest ? table->newest + 1 : NULL;
}

static inline void *older_interned(const void *object) {
    intern_link *older = link_of(object)->older;
    return older ? older + 1 : NULL;
}

#endif
