// A scene's guest memory. Each `map` is an allocation of its own, so ranges really do span them.
#ifndef TOOLS_SCENE_MEMORY_H
#define TOOLS_SCENE_MEMORY_H

#include "tools/common/tool.h"

#include <shadelift/guest.h>

typedef struct memory_region {
    slf_range range;
    uint8_t *bytes;
} memory_region;

// All zero but for the limit is empty.
typedef struct scene_memory {
    LIST(memory_region) regions; // In order of address, with no overlap.
    LIST(uint8_t *) allocations;
    uint64_t allocated, most_allocated;
} scene_memory;

// These two replace whatever was mapped there. They are false when there is too much memory, and
// when the original is not within one mapping.
bool memory_map(scene_memory *memory, slf_range range);
bool memory_alias(scene_memory *memory, slf_range range, slf_address original);

// NULL if the address is not mapped. `*size` is what is contiguous there.
uint8_t *memory_find(const scene_memory *memory, slf_address address, uint64_t *size);

// These are false if any part is not mapped, and may then have copied the rest.
bool memory_read(const scene_memory *memory, slf_range range, uint8_t *to);
bool memory_write(scene_memory *memory, slf_address address, slf_bytes bytes);

bool memory_holds(const scene_memory *memory, slf_address address, slf_bytes bytes);
uint64_t memory_digest(const scene_memory *memory, slf_range range, uint64_t seed);
void memory_release(scene_memory *memory);

#endif
