// A bump allocator. Reset keeps its memory, so repeated work soon allocates nothing.
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include "base/compiler.h"

#include <shadelift/base.h>

// All zero but for the allocator is an empty arena.
typedef struct slf_arena {
    slf_allocator allocator;
    uint8_t *next;
    size_t left; // A multiple of the alignment.
    struct slf_arena_chunk *first, *current;
} slf_arena;

enum { ARENA_ALIGNMENT = 16 };

void *slf_arena_take_from_next_chunk(slf_arena *arena, size_t size);

// Uninitialised memory that lasts until the next reset. NULL when memory runs out.
static inline void *arena_take(slf_arena *arena, size_t size) {
    if (UNLIKELY(size >= arena->left))
        return slf_arena_take_from_next_chunk(arena, size);
    size = (size + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
    void *memory = arena->next;
    arena->next += size;
    arena->left -= size;
    return memory;
}

void *slf_arena_copy(slf_arena *arena, const void *data, size_t size);
void slf_arena_reset(slf_arena *arena);
// Lets go of the memory that is not in use, past about `kept` bytes in all.
void slf_arena_trim(slf_arena *arena, size_t kept);
void slf_arena_release(slf_arena *arena);

#endif
