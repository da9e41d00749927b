// Counts what a submit costs the host, so that a few words cannot ask for hours of it.
//
// The unit is a byte moved, about a quarter of a nanosecond. What is large is paid for before it is
// done, and may be refused. What is small or cannot fail is owed, and the next event or fetch of
// commands is refused in its place.
#ifndef RUNTIME_WORK_H
#define RUNTIME_WORK_H

#include "runtime/processor.h"

// What each thing counts for.
enum {
    WORK_OF_SNAPSHOT = 4 << 10, // Whether or not its draw, dispatch or clear is made.
    WORK_OF_EVENT = 1 << 10,    // Any other.
    WORK_OF_VERTEX = 32,
    WORK_OF_GROUP = 256,
    WORK_OF_LINE = 64, // The least, in a transfer.
    WORK_OF_BLITTED_PIXEL = 16,
    WORK_OF_TEXEL = 64, // That the CPU unpacks to floats, or packs from them.
    WORK_OF_LOOK = 32,  // At a mirror, a queued signal or a variant.
    WORK_OF_MAPPING = 128,
    WORK_OF_STALL = 128 << 10,
    HASHED_BYTES_IN_A_UNIT = 8
};

// The Switch's, which are the widest.
#define DEFAULT_LIMITS \
    ((slf_limits){.work = UINT64_C(8) << 30, .words = 1 << 26, .vertices = 1 << 24})

// Of an event that is no draw. A transfer has been checked.
uint64_t slf_work_of(slf_event event);

#endif
