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

// AddressSanitizer is told which bytes are handed out, and gets a gap after each block to guard.
#if HAS_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
enum { ARENA_GAP = ARENA_ALIGNMENT };
#else
#define ASAN_POISON_MEMORY_REGION(memory, size) ((void)(memory), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(memory, size) ((void)(memory), (void)(size))
enum { ARENA_GAP = 0 };
#endif

// The current chunk has room for it.
static inline void *arena_take_here(slf_arena *arena, size_t size) {
    size_t taken = (size + ARENA_GAP + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
    void *memory = arena->next;
    arena->next += taken;
    arena->left -= taken;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *slf_arena_take_from_next_chunk(slf_arena *arena, size_t size);

// Uninitialised memory that lasts until the next reset. NULL when memory runs out.
static inline void *arena_take(slf_arena *arena, size_t size) {
    return UNLIKELY(size >= arena->left || size + ARENA_GAP >= arena->left)
               ? slf_arena_take_from_next_chunk(arena, size)
               : arena_take_here(arena, size);
}

void *slf_arena_copy(slf_arena *arena, const void *data, size_t size);
void slf_arena_reset(slf_arena *arena);
// Lets go of the memory that is not in use, past about `kept` bytes in all.
void slf_arena_trim(slf_arena *arena, size_t kept);
void slf_arena_release(slf_arena *arena);

#endif
