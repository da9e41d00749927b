#include "tools/scene/memory.h"

#include "base/bits.h"
#include "base/hash.h"

#include <stdlib.h>

static uint64_t end_of(slf_range range) {
    return range.address + range.size;
}

// The position of the first region that ends after the address.
static size_t position_of(const scene_memory *memory, slf_address address) {
    size_t low = 0, high = memory->regions.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (end_of(memory->regions.items[middle].range) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static memory_region part_of(memory_region region, slf_address begin, slf_address end) {
    return (memory_region){{begin, end - begin}, region.bytes + (begin - region.range.address)};
}

static void place(scene_memory *memory, memory_region added) {
    slf_address begin = added.range.address, end = end_of(added.range);
    if (!LIST_RESERVE(NULL, &memory->regions, 2))
        tool_out_of_memory();
    memory_region *regions = memory->regions.items, pieces[3];
    size_t first = position_of(memory, begin), last = first, count = 0;
    while (last < memory->regions.count && regions[last].range.address < end)
        last++;
    if (first < last && regions[first].range.address < begin)
        pieces[count++] = part_of(regions[first], regions[first].range.address, begin);
    pieces[count++] = added;
    if (first < last && end_of(regions[last - 1].range) > end)
        pieces[count++] = part_of(regions[last - 1], end, end_of(regions[last - 1].range));
    memmove(regions + first + count, regions + last,
            (memory->regions.count - last) * sizeof *regions);
    memcpy(regions + first, pieces, count * sizeof *pieces);
    memory->regions.count += count - (last - first);
}

bool memory_map(scene_memory *memory, slf_range range) {
    if (!range.size)
        return true;
    uint8_t *bytes =
        range.size <= memory->most_allocated - memory->allocated ? calloc(range.size, 1) : NULL;
    if (!bytes)
        return false;
    memory->allocated += range.size;
    TOOL_APPEND(&memory->allocations, bytes);
    place(memory, (memory_region){range, bytes});
    return true;
}

bool memory_alias(scene_memory *memory, slf_range range, slf_address original) {
    uint64_t size;
    uint8_t *bytes = memory_find(memory, original, &size);
    if (!bytes || size < range.size)
        return false;
    if (range.size)
        place(memory, (memory_region){range, bytes});
    return true;
}

uint8_t *memory_find(const scene_memory *memory, slf_address address, uint64_t *size) {
    size_t at = position_of(memory, address);
    if (at == memory->regions.count || memory->regions.items[at].range.address > address) {
        // Scenes give GX commands physical addresses, unless they map virtual ones.
        if (slf_address_space(address) != SLF_SPACE_PICA_VIRTUAL)
            return NULL;
        return memory_find(memory, slf_address_in(SLF_SPACE_PICA_PHYSICAL, address), size);
    }
    memory_region region = memory->regions.items[at];
    *size = end_of(region.range) - address;
    return region.bytes + (address - region.range.address);
}

// Takes the first contiguous piece off `rest`.
static uint8_t *next_piece(const scene_memory *memory, slf_range *rest, size_t *size) {
    uint64_t contiguous;
    uint8_t *bytes = rest->size ? memory_find(memory, rest->address, &contiguous) : NULL;
    if (bytes) {
        *size = (size_t)MIN(contiguous, rest->size);
        *rest = (slf_range){rest->address + *size, rest->size - *size};
    }
    return bytes;
}

bool memory_read(const scene_memory *memory, slf_range range, uint8_t *to) {
    size_t size;
    for (uint8_t *piece; (piece = next_piece(memory, &range, &size)); to += size)
        memcpy(to, piece, size);
    return !range.size;
}

bool memory_write(scene_memory *memory, slf_address address, slf_bytes bytes) {
    slf_range rest = {address, bytes.size};
    size_t size;
    for (uint8_t *piece; (piece = next_piece(memory, &rest, &size)); bytes.data += size)
        memcpy(piece, bytes.data, size);
    return !rest.size;
}

bool memory_holds(const scene_memory *memory, slf_address address, slf_bytes bytes) {
    slf_range rest = {address, bytes.size};
    size_t size;
    for (uint8_t *piece; (piece = next_piece(memory, &rest, &size)); bytes.data += size)
        if (memcmp(piece, bytes.data, size) != 0)
            return false;
    return !rest.size;
}

uint64_t memory_digest(const scene_memory *memory, slf_range range, uint64_t seed) {
    uint64_t contiguous;
    const uint8_t *in_place = memory_find(memory, range.address, &contiguous);
    if (in_place && contiguous >= range.size)
        return slf_hash64(in_place, (size_t)range.size, seed ^ range.address);
    uint8_t *bytes = tool_allocate((size_t)range.size + 1, 1);
    memory_read(memory, range, bytes);
    uint64_t digest = slf_hash64(bytes, (size_t)range.size, seed ^ range.address);
    free(bytes);
    return digest;
}

void memory_release(scene_memory *memory) {
    for (size_t i = 0; i < memory->allocations.count; i++)
        free(memory->allocations.items[i]);
    free(memory->allocations.items);
    free(memory->regions.items);
}
