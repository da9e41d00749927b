// A guest's GPU: the part that all consoles share. Each console's own header (rsx.h and so on)
// puts a command processor on it.
//
// A GPU, with everything made from it, has one caller at a time. Its callbacks run on the caller's
// thread, inside its calls, except in pipelined mode with jobs on, where they may run on a worker
// at any time. No callback may call the GPU.
#ifndef SHADELIFT_GPU_H
#define SHADELIFT_GPU_H

#include <shadelift/event.h>

SLF_BEGIN_DECLARATIONS

typedef struct slf_gpu slf_gpu;

enum {
    // A submit returns at once, and its results land later: see slf_gpu_poll(). Each signal is
    // written only after everything before it has landed.
    SLF_GPU_PIPELINED = 1 << 0,
    // The embedder makes the three tracking calls below. In return nothing is hashed, and what is
    // drawn stays on the host's GPU until somebody reads it.
    SLF_GPU_TRACKING = 1 << 1,
    // Every draw builds its whole snapshot again. It is slow, and shows faults of dirty tracking.
    SLF_GPU_FORCE_DIRTY = 1 << 2,
    // The observer sees SLF_EVENT_METHOD too.
    SLF_GPU_OBSERVE_METHODS = 1 << 3
};

// Any of them may be NULL.
typedef struct slf_gpu_callbacks {
    // Nanoseconds, for the guest's timestamps. Without it they come from the host's own clock.
    uint64_t (*clock)(void *user);
    // These two come in stream order, each after all that came before it has landed.
    void (*interrupt)(void *user, const slf_interrupt *interrupt);
    void (*present)(void *user, const slf_frame *frame);
    // A draw or dispatch was left out, and the stream went on. A shader that cannot be translated
    // is reported once, however many draws it costs.
    void (*skipped)(void *user, const slf_error *why);
    // Something was drawn, but not quite as the console would. Each reason is told once, and its
    // text lasts as long as the GPU.
    void (*approximated)(void *user, const char *why);
    // Each event, just before it runs. What it points to lasts as it does for a back end.
    void (*observe)(void *user, slf_event event);
    void *user;
} slf_gpu_callbacks;

// Only `memory.map` is required. What is pointed to must outlive the GPU.
typedef struct slf_gpu_parameters {
    const slf_allocator *allocator;
    slf_guest_memory memory;
    slf_gpu_callbacks callbacks;
    const struct slf_backend *backend; // NULL: the null back end, which needs no GPU.
    slf_cache *cache;                  // NULL: one of its own, in memory.
    slf_jobs jobs;
    uint32_t flags;          // SLF_GPU_*
    uint32_t shader_options; // SLF_OPTION_RELAXED_ARITHMETIC, or 0.
    // Records all that is submitted, with the memory that it touches, as this scene file and a
    // ".bin" beside it. It turns pipelining and tracking off.
    const char *record_path;
} slf_gpu_parameters;

SLF_API slf_status slf_gpu_create(const slf_gpu_parameters *parameters, slf_gpu **gpu,
                                  slf_error *error);

// Destroy its command processors first. Results that have not landed are dropped.
SLF_API void slf_gpu_destroy(slf_gpu *gpu);

// ---- Running

typedef enum slf_run_state {
    SLF_RUN_DONE,
    SLF_RUN_WAITING,       // On `awaited`. Resume when it may have changed.
    SLF_RUN_OUT_OF_BUDGET, // Resume for more.
    SLF_RUN_FAULT,         // What ran before `position` stands; the rest is dropped.
    SLF_RUN_IN_FLIGHT      // Pipelined mode: poll or wait for the outcome.
} slf_run_state;

// What each console's submit gives. In every state but the last, all results have landed.
typedef struct slf_run {
    slf_run_state state;
    slf_address position; // The next command word, or the one at fault.
    slf_acquire awaited;
    slf_error fault;
} slf_run;

// The command words that one submit or resume may read. With 0, the default, there is no budget,
// and a stream that does not end faults at its console's limit. With or without one, so does a
// submit or resume that asks for too much work. docs/runtime.md has the limits.
SLF_API void slf_gpu_set_budget(slf_gpu *gpu, uint64_t words);

// Goes on with the last submit, if it paused. Like the next two, it returns `run->state`.
SLF_API slf_run_state slf_gpu_resume(slf_gpu *gpu, slf_run *run);

// Lands what has finished, and gives SLF_RUN_IN_FLIGHT if there is more. With jobs off, nothing
// lands between calls. A fault is kept, through later submits, until one of these two gives it.
SLF_API slf_run_state slf_gpu_poll(slf_gpu *gpu, slf_run *run);
SLF_API slf_run_state slf_gpu_wait(slf_gpu *gpu, slf_run *run);

// ---- Tracking. A range may have holes of whole 4 KiB pages, each of which costs a call to `map`.

// Exactly these bytes are now the CPU's. Call it after the write and before the submit, resume or
// label that lets the GPU read them. An embedder that knows only the page must first, before the
// write, call slf_gpu_cpu_will_read() for it. This call never waits for a worker.
SLF_API void slf_gpu_cpu_wrote(slf_gpu *gpu, slf_range range);

// Brings what the GPU wrote inside the range into guest memory.
SLF_API slf_status slf_gpu_cpu_will_read(slf_gpu *gpu, slf_range range, slf_error *error);

// The same, and then forgets the host's pointers to the range.
SLF_API slf_status slf_gpu_will_unmap(slf_gpu *gpu, slf_range range, slf_error *error);

// Whether the newest bytes of any part of the range are on the host's GPU.
SLF_API bool slf_gpu_holds(slf_gpu *gpu, slf_range range);

// ---- Frames and figures

// Reads a 2D guest image, such as a frame's, as rows of red, green, blue and alpha bytes.
SLF_API slf_status slf_gpu_read_pixels(slf_gpu *gpu, const slf_image *image, void *pixels,
                                       size_t pitch, slf_error *error);

// Totals since the GPU was made.
typedef struct slf_gpu_stats {
    uint64_t command_words;
    uint64_t draws, dispatches, clears, transfers, signals, frames;
    uint64_t skipped_draws, unknown_methods;
    uint64_t approximations; // The reasons that `approximated` has been told, not the draws.
    uint64_t shader_lookups, translations; // Look-ups that reached the cache, and its misses.
    uint64_t hashed_bytes;                 // Of guest memory, to find what the CPU changed.
    uint64_t refreshed_bytes, written_back_bytes;
    uint64_t stalls;          // Waits for the host's GPU in the middle of a submit.
    uint64_t run_nanoseconds; // In command processors and the back end, but not waiting or landing.
    uint64_t land_nanoseconds;       // Waiting for the host's GPU, and writing its results back.
    uint64_t write_back_nanoseconds; // The second of those alone.
    // The back end keeps these.
    uint64_t pipelines_compiled, render_passes, host_bytes, evictions;
} slf_gpu_stats;

SLF_API slf_gpu_stats slf_gpu_get_stats(slf_gpu *gpu);

typedef struct slf_unknown_method {
    uint32_t engine, method;
    uint64_t writes;
} slf_unknown_method;

// Fills in up to `capacity`, in the order first met, and returns how many there are.
SLF_API size_t slf_gpu_list_unknown_methods(slf_gpu *gpu, slf_unknown_method *methods,
                                            size_t capacity);

SLF_END_DECLARATIONS

#endif
