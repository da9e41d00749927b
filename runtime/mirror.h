// The runtime's side of a mirror, and the index that finds mirrors by the host memory behind them.
//
// Going by host pointers, not guest addresses, makes two addresses of the same bytes overlap.
#ifndef RUNTIME_MIRROR_H
#define RUNTIME_MIRROR_H

#include "runtime/core.h"

// The part of a mirror that lies in one stretch of host memory.
typedef struct mirror_link {
    struct mirror_link *previous, *next; // In the same stretch.
    struct mirror *mirror;
    uintptr_t begin;
    uint32_t size, offset; // The offset is in the mirror's range.
} mirror_link;

typedef struct extent {
    uint64_t begin, end;
} extent;

typedef struct mirror {
    slf_mirror shown;
    slf_gpu *gpu;
    bool is_watch;
    bool picked;      // For the next slf_write_back_picked().
    bool cpu_changed; // Since `base` was last right.
    extent stale;
    uint64_t epoch; // In which it was last current.

    LIST(host_span) spans;   // Where the range was when last looked at,
    LIST(mirror_link) links; // and the same in the index.
    ring_node among_current, among_written;
    uint64_t last_write, last_search;
    // If only writes to other mirrors have made it stale: the first of them, and the landings so
    // far.
    uint64_t first_missed_write, landings_before;

    // What the guest's bytes were when the host copy matched them: a hash or, once the host has
    // written the copy, the bytes themselves, against which a landing finds what the host changed.
    enum { KNOWS_NOTHING, KNOWS_HASH, KNOWS_BASE } knows;
    uint64_t hash;
    uint8_t *base;
    LIST(extent) kept; // What the CPU wrote after the host did. No landing may touch it.
    extent landing;
} mirror;

static inline mirror *mirror_of(slf_mirror *shown) {
    return (mirror *)shown;
}

#define MIRROR_AT(node, member) ((mirror *)(void *)((char *)(node)-offsetof(mirror, member)))

static inline bool mirror_is_unlanded(const mirror *subject) {
    return subject->shown.written || subject->shown.landings;
}

static inline void ring_init(ring_node *node) {
    node->previous = node->next = node;
}

static inline void ring_remove(ring_node *node) {
    node->previous->next = node->next;
    node->next->previous = node->previous;
    ring_init(node);
}

static inline void ring_move_to_end(ring_node *ring, ring_node *node) {
    ring_remove(node);
    *node = (ring_node){ring->previous, ring};
    ring->previous->next = node;
    ring->previous = node;
}

// Marks bytes of the host copy as out of date.
void slf_spoil_mirror(mirror *subject, extent bytes);

// ---- The index

// Looks the range up again, and sets `*moved` if it is not where it was.
slf_status slf_locate_mirror(mirror *subject, bool *moved, slf_error *error);
void slf_unlink_mirror(mirror *subject);

enum { STRETCH_BITS = 14 };

// Visits every mirror that shares bytes with a span, once for each stretch that they share.
typedef struct overlap_walk {
    slf_gpu *gpu;
    uintptr_t begin, end, stretch;
    const mirror_link *next;

    mirror *found;
    extent shared;        // In the found mirror's range,
    uint64_t span_offset; // and where that starts in the span.
} overlap_walk;

// The span is not empty.
static inline overlap_walk walk_overlaps(slf_gpu *gpu, host_span span) {
    uintptr_t begin = (uintptr_t)span.bytes, stretch = begin >> STRETCH_BITS;
    return (overlap_walk){gpu, begin, begin + (uintptr_t)span.size, stretch,
                          .next = map_get(&gpu->mirrors.index, stretch)};
}

static inline bool next_overlap(overlap_walk *walk) {
    for (;;) {
        for (const mirror_link *link = walk->next; link; link = link->next) {
            gpu_owe(walk->gpu, WORK_OF_LOOK);
            if (link->begin >= walk->end || link->begin + link->size <= walk->begin)
                continue;
            uintptr_t begin = MAX(link->begin, walk->begin);
            uintptr_t end = MIN(link->begin + link->size, walk->end);
            walk->next = link->next;
            walk->found = link->mirror;
            walk->shared =
                (extent){link->offset + (begin - link->begin), link->offset + (end - link->begin)};
            walk->span_offset = begin - walk->begin;
            return true;
        }
        if (walk->stretch == (walk->end - 1) >> STRETCH_BITS)
            return false;
        gpu_owe(walk->gpu, WORK_OF_LOOK);
        walk->next = map_get(&walk->gpu->mirrors.index, ++walk->stretch);
    }
}

#endif
