// What a back end implements, and what the runtime does for it. docs/runtime.md has the tour.
//
// A back end turns events into host commands, and keeps host copies of guest memory. Whether a copy
// is up to date, what must be written back before what, and when signals may be seen are all the
// runtime's business: the back end only says, through mirrors, what it holds and what it writes.
#ifndef SHADELIFT_BACKEND_H
#define SHADELIFT_BACKEND_H

#include <shadelift/gpu.h>
#include <shadelift/translator.h>

SLF_BEGIN_DECLARATIONS

typedef struct slf_mirror slf_mirror;

// What a GPU lends to its back end, until it detaches.
typedef struct slf_attachment {
    slf_gpu *gpu;
    slf_cache *cache;
    const slf_jobs *jobs;
    slf_gpu_stats *stats;
    slf_options shader_options; // What vertex shaders are translated with, for slf_cache_recall().
} slf_attachment;

// Called by one thread at a time, though not always the same one. A back end serves one GPU at a
// time, and may serve another after it.
typedef struct slf_backend {
    void *self;

    // The host profile that shaders are translated for.
    uint32_t missing_features;         // SLF_FEATURE_*
    uint32_t shader_options;           // SLF_OPTION_*
    const slf_binding_layout *layouts; // One for each stage, or NULL for the default.

    // Optional. To detach, wait for the host and destroy every mirror.
    slf_status (*attach)(void *self, const slf_attachment *attachment, slf_error *error);
    void (*detach)(void *self);

    // Performs a draw, dispatch, count, feedback seek or present, after all earlier work. Guest
    // ranges must be read now. SLF_ERROR_UNSUPPORTED and SLF_ERROR_HOST skip a draw or dispatch;
    // any other failure is the stream's fault.
    slf_status (*execute)(void *self, slf_event event, slf_error *error);

    // Optional. Offers a clear, upload, fill, copy or blit. Unless `*taken` is set, the runtime
    // does it on the CPU, which is right but waits for any written mirror that it touches.
    slf_status (*offer)(void *self, slf_event event, bool *taken, slf_error *error);

    // Optional. The stream has shown a shader that it had not lately, so its compilation may start.
    void (*prepare)(void *self, const slf_shader *shader);

    // Optional. An event's own struct lasts only for its call, but the blocks, bindings, shaders
    // and snapshot data that it points to last until this one. Finish with any that were kept, or
    // keep a shader with slf_shader_hold().
    void (*release)(void *self);

    // The last three are needed by a back end that writes mirrors or counts. They may be called
    // from inside its own calls to slf_mirror_read() and the like, so it must get all of a draw's
    // resources before it records any of the draw.

    // Queues a copy of the mirror's written part for the CPU. When that work has finished, `wait`
    // must land it, in the order asked.
    slf_status (*write_back)(void *self, slf_mirror *mirror, slf_error *error);
    // Starts all work so far. Tickets rise.
    slf_status (*submit)(void *self, uint64_t *ticket, slf_error *error);
    // Waits at most so long for a ticket and those before it, lands their copies and stores their
    // counts. UINT64_MAX waits for ever.
    slf_status (*wait)(void *self, uint64_t ticket, uint64_t nanoseconds, bool *finished,
                       slf_error *error);
} slf_backend;

// Says that the event at hand is performed, but not quite as the guest asked. `why` is a string
// literal, such as "wide lines are drawn one pixel wide". The embedder hears each reason once, so
// call it where the state is built, and not for each draw. Not from a job's thread.
SLF_API void slf_gpu_approximate(slf_gpu *gpu, const char *why);

// ---- Mirrors

typedef enum slf_mirror_state {
    SLF_MIRROR_STALE,     // Guest memory, or another mirror, has newer bytes. A new one starts so.
    SLF_MIRROR_UNCHECKED, // The CPU has had a chance to write. Never with tracking on.
    SLF_MIRROR_CURRENT
} slf_mirror_state;

// Stands for a host copy of a guest range: an image or a buffer. Mirrors may overlap in any way.
// Before each use of the copy:
//
//     if (mirror->state != SLF_MIRROR_CURRENT && slf_mirror_is_stale(mirror))
//         slf_mirror_read(mirror, ...), and upload what it gives;
//     if (the host will write it && !mirror->exclusive)
//         slf_mirror_write(mirror, ...);
//
// Both can be left out while a draw has the same resources as the last and no SLF_CHANGED_MIRRORS.
struct slf_mirror {
    slf_range range;
    void *owner;       // The back end's.
    uint8_t state;     // slf_mirror_state
    bool written;      // It has bytes that no write_back has been asked for.
    bool exclusive;    // It is written, and all that overlaps it knows.
    uint32_t landings; // Write-backs that have not landed.
};

enum { SLF_MAX_MIRROR_SIZE = 1 << 30 };

// NULL when memory runs out. It touches no guest memory.
SLF_API slf_mirror *slf_mirror_create(slf_gpu *gpu, slf_range range, void *owner);

// Drops whatever has not landed: call slf_mirror_flush() first to keep it.
SLF_API void slf_mirror_destroy(slf_mirror *mirror);

// Settles an unchecked mirror, by hashing its range.
SLF_API bool slf_mirror_is_stale(slf_mirror *mirror);

typedef struct slf_mirror_contents {
    const uint8_t *bytes; // The whole range, contiguous. Good until the next call to the runtime.
    uint64_t changed_offset, changed_size; // The part that the host copy lacks.
} slf_mirror_contents;

// Lands whatever overlaps, gives the guest's bytes, and makes the mirror current.
SLF_API slf_status slf_mirror_read(slf_mirror *mirror, slf_mirror_contents *contents,
                                   slf_error *error);

// Makes the mirror current without reading: the back end is about to overwrite all of the copy, or
// to fill it from the mirrors that slf_find_written_mirrors() gave.
SLF_API slf_status slf_mirror_assume_current(slf_mirror *mirror, slf_error *error);

// The host is about to write a current mirror. All that overlaps it turns stale.
SLF_API slf_status slf_mirror_write(slf_mirror *mirror, slf_error *error);

// Inside `wait`: gives the range's bytes as they were before the host wrote. Put the host's over
// them and end the landing. Only bytes that then differ reach guest memory, so the CPU keeps what
// it wrote beside them. `offset` and `size` bound the part that will be touched; the pointer is
// still that of the range's first byte.
SLF_API uint8_t *slf_mirror_begin_landing(slf_mirror *mirror, uint64_t offset, uint64_t size);
SLF_API void slf_mirror_end_landing(slf_mirror *mirror);

// Lands all that the host has written to it, as before an eviction.
SLF_API slf_status slf_mirror_flush(slf_mirror *mirror, slf_error *error);

// The mirrors that overlap a range and have bytes that have not landed, from the earliest written
// to the latest. Fills in up to `capacity` and returns how many there are. One may have been
// written through another address of the same memory.
SLF_API size_t slf_find_written_mirrors(slf_gpu *gpu, slf_range range, slf_mirror **mirrors,
                                        size_t capacity);

// Of a mirror that is stale only because others were written: those, from the earliest to the
// latest. Copying what it shares with each makes it current. 0 if there is another reason, or no
// room.
SLF_API size_t slf_find_missed_writes(slf_mirror *mirror, slf_mirror **mirrors, size_t capacity);

// ---- Guest memory, for what is not worth a mirror

// The newest bytes of a range, contiguous. Good until the next call to the runtime.
SLF_API slf_status slf_guest_view(slf_gpu *gpu, slf_range range, const uint8_t **bytes,
                                  slf_error *error);

// How many bytes of the range can be read, from its start to the first hole.
SLF_API uint64_t slf_guest_extent(slf_gpu *gpu, slf_range range);

SLF_END_DECLARATIONS

#endif
