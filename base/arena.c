#include "base/arena.h"

#include "base/bits.h"
#include "base/memory.h"

enum { SMALLEST_CHUNK = 64 << 10, LARGEST_SPARE = 16 << 20 };

typedef struct slf_arena_chunk {
    struct slf_arena_chunk *next;
    size_t size;
    _Alignas(ARENA_ALIGNMENT) uint8_t bytes[];
} chunk;

static void release_chunk(slf_arena *arena, chunk *released) {
    if (released)
        ASAN_UNPOISON_MEMORY_REGION(released->bytes, released->size);
    slf_release(&arena->allocator, released);
}

// Returns the chunk after the current one, first replacing it if it is too small.
static chunk *next_chunk(slf_arena *arena, size_t size) {
    chunk **link = arena->current ? &arena->current->next : &arena->first;
    chunk *old = *link;
    if (old && old->size > size)
        return old;
    size_t spare = arena->current ? MIN(arena->current->size * 2, LARGEST_SPARE) : SMALLEST_CHUNK;
    size_t capacity = (size_t)align_up(size + spare, ARENA_ALIGNMENT);
    chunk *fresh = slf_allocate(&arena->allocator, sizeof(chunk) + capacity);
    if (!fresh)
        return NULL;
    fresh->next = old ? old->next : NULL;
    fresh->size = capacity;
    ASAN_POISON_MEMORY_REGION(fresh->bytes, capacity);
    release_chunk(arena, old);
    return *link = fresh;
}

void *slf_arena_take_from_next_chunk(slf_arena *arena, size_t size) {
    chunk *next = size < SIZE_MAX / 2 ? next_chunk(arena, size + ARENA_GAP) : NULL;
    if (!next)
        return NULL;
    arena->current = next;
    arena->next = next->bytes;
    arena->left = next->size;
    return arena_take_here(arena, size);
}

void *slf_arena_copy(slf_arena *arena, const void *data, size_t size) {
    void *copy = arena_take(arena, size);
    return copy && size ? memcpy(copy, data, size) : copy;
}

void slf_arena_reset(slf_arena *arena) {
#if HAS_ADDRESS_SANITIZER
    for (chunk *each = arena->first; each; each = each->next)
        ASAN_POISON_MEMORY_REGION(each->bytes, each->size);
#endif
    arena->current = arena->first;
    arena->next = arena->first ? arena->first->bytes : NULL;
    arena->left = arena->first ? arena->first->size : 0;
}

static void release_from(slf_arena *arena, chunk **link) {
    while (*link) {
        chunk *next = (*link)->next;
        release_chunk(arena, *link);
        *link = next;
    }
}

void slf_arena_trim(slf_arena *arena, size_t kept) {
    chunk **link = &arena->first;
    bool is_in_use = arena->current;
    for (size_t total = 0; *link && ((total += (*link)->size) <= kept || is_in_use);
         link = &(*link)->next)
        is_in_use &= *link != arena->current;
    release_from(arena, link);
}

void slf_arena_release(slf_arena *arena) {
    release_from(arena, &arena->first);
    slf_arena_reset(arena);
}
