// The GPU object, for the files of this folder. Consoles see only runtime/processor.h.
#ifndef RUNTIME_CORE_H
#define RUNTIME_CORE_H

#include "base/arena.h"
#include "base/bits.h"
#include "base/error.h"
#include "base/jobs.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/thread.h"
#include "runtime/work.h"

// Working memory that only grows.
typedef LIST(uint8_t) scratch;

enum { REMEMBERED_MAPPINGS = 16 };

typedef struct guest_access {
    struct remembered_mapping {
        slf_address address;
        host_span span;
    } mappings[2][REMEMBERED_MAPPINGS]; // By slf_access.
    scratch gathered, edited;
    slf_range edit;
    bool edits_in_place;
} guest_access;

typedef struct ring_node {
    struct ring_node *previous, *next;
} ring_node;

typedef struct mirror_set {
    slf_map index;     // From a stretch of host memory to the first mirror_link in it.
    ring_node current; // Those that the next epoch must turn unchecked.
    ring_node written; // From the earliest written to the latest.
    size_t unlanded;   // Those that are written or have landings.
    uint64_t last_write, landings, last_search;
    uint64_t watch_changes;
    uint64_t epoch; // Rises when the CPU may have written without saying so.
    scratch landing;
    uint64_t landing_began;
} mirror_set;

enum { COUNTER_INDICES = 4, SIGNAL_FILTER_WORDS = 16 };

// What waits for the host's GPU, in stream order.
typedef struct landing_queue {
    struct deferred *first, *last, *spare;
    struct deferred *first_unsubmitted;
    size_t length, signals;
    uint64_t signal_pages[SIGNAL_FILTER_WORDS]; // A bit for each page that may have a signal.
    uint64_t submitted, finished;               // Tickets.
    bool has_unsubmitted_work;
    slf_atomic signals_written;
    uint64_t counter_origins[SLF_COUNTER_KIND_COUNT][COUNTER_INDICES];
} landing_queue;

typedef struct snapshot_store {
    slf_arena data, blocks;
    size_t data_bytes, block_bytes; // The second counts held shaders too.
    struct variant *held_variants;
    slf_map blocks_by_hash, programs_by_hash;
    slf_snapshot_age age;
    uint64_t last_serial;
    slf_draw last_draw;
    uint32_t changed; // SLF_CHANGED_* that the next draw gets, whatever its pointers say.
} snapshot_store;

typedef struct runner {
    slf_processor processor;
    uint64_t budget;
    slf_limits limits;
    int64_t work_left; // Negative once some is owed. Between runs it is as good as endless.
    slf_run outcome;
    bool holds_fault; // `outcome` is a fault that no caller has seen.
    bool paused, parsing;
    uint32_t depth; // Of slf_gpu_enter().

    slf_job_queue *workers; // NULL unless the mode is pipelined and jobs are on.
    slf_job job;
    slf_atomic caller_waits;

    // What the caller leaves for the worker: submissions, and what slf_gpu_cpu_wrote() said.
    slf_mutex mailbox_lock;
    slf_atomic waiting_submissions;
    scratch submissions, taken_submissions;
    slf_atomic has_mail;
    LIST(slf_range) mailbox;
    slf_atomic lost_a_write; // Memory ran out while noting one.
} runner;

enum { MOST_APPROXIMATIONS = 256 };

struct slf_gpu {
    slf_allocator allocator;
    slf_gpu_parameters parameters;
    slf_backend backend;
    slf_cache *own_cache;
    slf_translator *translator;
    struct recorder *recorder;
    slf_gpu_stats stats;
    LIST(slf_unknown_method *) unknown_methods;
    slf_map unknown_methods_by_key;
    const char *approximations[MOST_APPROXIMATIONS]; // The figures say how many.
    bool attached, refuses_bad_programs;

    guest_access guest;
    mirror_set mirrors;
    landing_queue queue;
    snapshot_store snapshots;
    runner run;
    scratch transfer_rows[2], transfer_texels;
};

static inline bool gpu_tracks(const slf_gpu *gpu) {
    return gpu->parameters.flags & SLF_GPU_TRACKING;
}

slf_status slf_refuse_work(slf_gpu *gpu, slf_error *error);

// For work that is small, or that cannot be refused where it is done.
static inline void gpu_owe(slf_gpu *gpu, uint64_t work) {
    gpu->run.work_left -= (int64_t)work;
}

// slf_gpu_spend(), with no call unless it fails.
static inline slf_status gpu_spend(slf_gpu *gpu, uint64_t work, slf_error *error) {
    if (UNLIKELY(gpu->run.work_left < 0 || work > (uint64_t)gpu->run.work_left))
        return slf_refuse_work(gpu, error);
    gpu_owe(gpu, work);
    return SLF_OK;
}

static inline void gpu_observe(slf_gpu *gpu, slf_event event) {
    if (UNLIKELY(gpu->parameters.callbacks.observe))
        gpu->parameters.callbacks.observe(gpu->parameters.callbacks.user, event);
}

// NULL when memory runs out. What it held before is lost.
static inline uint8_t *scratch_reserve(slf_gpu *gpu, scratch *memory, uint64_t size) {
    bool fits = size <= SLF_MAX_MIRROR_SIZE;
    return fits && LIST_RESERVE(&gpu->allocator, memory, (size_t)size + 1) ? memory->items : NULL;
}

// ---- guest.c

void slf_forget_mappings(slf_gpu *gpu);

// Lands whatever earlier events wrote inside the range, as far as it is mapped.
slf_status slf_land_range(slf_gpu *gpu, slf_range range, slf_error *error);

// As slf_guest_view(), with no landing.
slf_status slf_gather(slf_gpu *gpu, slf_range range, const uint8_t **bytes, slf_error *error);
void slf_tell_of_write(slf_gpu *gpu, slf_range range);

// ---- mirror.c and write_back.c

void slf_mirrors_init(mirror_set *mirrors);

// The CPU may have written anything, or has said what.
void slf_begin_epoch(slf_gpu *gpu);
bool slf_is_mirrored(slf_gpu *gpu, host_span span);
void slf_spoil_mirrors(slf_gpu *gpu, host_span span);
void slf_spoil_all_mirrors(slf_gpu *gpu);

// False when memory runs out.
bool slf_note_cpu_write(slf_gpu *gpu, slf_range range);

// Whether any mirror there has bytes that have not landed. Those that are written get picked.
bool slf_pick_unlanded_mirrors(slf_gpu *gpu, host_span span);
bool slf_has_unlanded_mirror(slf_gpu *gpu, host_span span);
slf_status slf_write_back_picked(slf_gpu *gpu, slf_error *error);
slf_status slf_write_back_all(slf_gpu *gpu, slf_error *error);

// ---- landing.c

slf_status slf_queue_signal(slf_gpu *gpu, const slf_signal *signal, slf_error *error);
slf_status slf_queue_interrupt(slf_gpu *gpu, const slf_interrupt *interrupt, slf_error *error);
slf_status slf_queue_frame(slf_gpu *gpu, const slf_frame *frame, slf_error *error);
bool slf_has_queued_signal(slf_gpu *gpu, host_span span);

// Asks for the write-backs that the mode needs before a signal, and starts the host's GPU.
slf_status slf_submit_work(slf_gpu *gpu, slf_error *error);

// Lands submitted work in order, waiting at most so long for each part.
slf_status slf_land_submitted(slf_gpu *gpu, uint64_t nanoseconds, slf_error *error);
bool slf_has_work_in_flight(const slf_gpu *gpu);
void slf_release_queue(slf_gpu *gpu);

// ---- The rest

// Asks the back end for a counter. One that the host lacks is reported, and left as it is.
slf_status slf_read_counter(slf_gpu *gpu, const slf_count *count, slf_error *error);

slf_status slf_check_transfer(slf_event event, slf_error *error);
slf_status slf_transfer_on_cpu(slf_gpu *gpu, slf_event event, slf_error *error);

// Memory that lasts as long as the blocks. NULL when it runs out.
void *slf_take_lasting(slf_gpu *gpu, size_t size);

// Forgets every program, and gives its shaders back to the cache.
void slf_forget_programs(slf_gpu *gpu);

void slf_runner_work(void *user); // The worker's job, given the GPU.
void slf_read_mailbox(slf_gpu *gpu);

#endif
