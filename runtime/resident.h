// Programs that lie in guest memory: finds where they end, keeps a copy, and watches for changes.
#ifndef RUNTIME_RESIDENT_H
#define RUNTIME_RESIDENT_H

#include "base/map.h"
#include "runtime/processor.h"

// The first member of a console's record of one program.
typedef struct resident_code {
    slf_mirror *watch;
    uint8_t *bytes; // As many as the watch has.
} resident_code;

// All zero is empty.
typedef struct resident_set {
    slf_map by_key;
    uint64_t bytes;
    uint64_t drops; // Rises when a record is dropped, and its watch with it.
} resident_set;

static inline slf_bytes code_of(const resident_code *resident) {
    return (slf_bytes){resident->bytes, (size_t)resident->watch->range.size};
}

static inline bool is_unchanged(const resident_code *resident) {
    return resident->watch->state == SLF_MIRROR_CURRENT || !slf_mirror_is_stale(resident->watch);
}

// A program's length is stored nowhere, so more and more is read until it ends. Sets
// `program->code` as slf_gpu_measure_program() does, to a view of guest memory.
slf_status slf_measure_resident(slf_gpu *gpu, slf_address address, uint32_t first_read,
                                uint32_t longest_read, slf_program *program, slf_error *error);

// Makes a record of `record_size` bytes, zero after its resident_code, in place of any with the
// key. After a failure the set is as it was.
slf_status slf_load_resident(slf_gpu *gpu, resident_set *set, uint64_t key, slf_range range,
                             size_t record_size, resident_code **loaded, slf_error *error);

// Drops every record if there are too many. Call it before a load, while none is in hand.
void slf_trim_residents(slf_gpu *gpu, resident_set *set);
void slf_release_residents(slf_gpu *gpu, resident_set *set);

#endif
