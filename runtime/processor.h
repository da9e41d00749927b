// All that a console's command processor may call, beside what shadelift/backend.h offers a
// back end: mirrors, views of guest memory and slf_gpu_approximate().
//
// A processor keeps raw registers and, at each draw, rebuilds the parts of its slf_draw whose
// registers changed. Order, coherence, pipelining, recording and figures are done here.
#ifndef RUNTIME_PROCESSOR_H
#define RUNTIME_PROCESSOR_H

#include "base/compiler.h"

#include <shadelift/backend.h>

// ---- Running

// Every public call of a console but a submit lies between these, which take the GPU from its
// worker and give it back. They nest. On entry, every submit has been parsed, though perhaps not
// landed.
void slf_gpu_enter(slf_gpu *gpu);
void slf_gpu_leave(slf_gpu *gpu);

const slf_gpu_parameters *slf_gpu_parameters_of(const slf_gpu *gpu); // Its allocator is not NULL.
uint64_t slf_gpu_time(slf_gpu *gpu);

// What one submit or resume may ask for. Each is far above what the console could do in a frame.
typedef struct slf_limits {
    uint64_t work;     // In the units of runtime/work.h; whole GiB.
    uint32_t words;    // When the embedder sets no budget.
    uint32_t vertices; // Of each instance of one draw.
} slf_limits;

// A GPU starts with the Switch's.
void slf_gpu_set_limits(slf_gpu *gpu, slf_limits limits);

// Pays for work of the processor's own before it is done, or refuses it and all else in this run.
// Events, snapshots, shaders and guest memory pay for themselves. Spending 0 asks whether any is
// left, which a loop must do if it neither makes events nor fetches commands.
slf_status slf_gpu_spend(slf_gpu *gpu, uint64_t work, slf_error *error);

// Counts a call to the translator that began at this slf_clock_nanoseconds(). A few bytes can stand
// for a huge program, so only its time tells what it cost.
void slf_gpu_owe_time_since(slf_gpu *gpu, uint64_t start);

typedef struct slf_processor {
    void *self;
    // Reads commands from where it stopped, taking one from the budget for each word or macro step.
    // Fills in the position, and `awaited` or `fault` if it returns that state.
    slf_run_state (*run)(void *self, uint64_t *budget, slf_run *run);
    // After a fault: drops the rest of what was submitted, so that the next submit starts afresh.
    void (*abandon)(void *self);
} slf_processor;

// A submit. `begin` gives the processor its new work, and is the only place that may touch it or
// record: a failure there is a fault, and nothing runs.
typedef struct slf_submission {
    slf_processor processor;
    slf_status (*begin)(void *self, const void *details, slf_bytes list, slf_error *error);
    slf_bytes details, list; // They are copied if need be, and stay aligned.
} slf_submission;

#define BYTES_OF(object) ((slf_bytes){(const uint8_t *)&(object), sizeof(object)})

// Begins and runs it, and lands the results as the mode says. In pipelined mode it only joins the
// worker's queue, so do not enter the GPU first unless something must be known now. Its processor
// is what slf_gpu_resume() will run, until slf_gpu_forget_processor().
slf_run_state slf_gpu_submit(slf_gpu *gpu, const slf_submission *submission, slf_run *run);
void slf_gpu_forget_processor(slf_gpu *gpu, const void *self);

// Adds to the recording, if there is one. Say "gpu NAME" on creation and, in each `begin`, the
// directive that would do the same, such as "submit 0x0 0x40". A line ends with "\n".
void slf_gpu_record(slf_gpu *gpu, const char *format, ...) PRINTF_LIKE(2);

// ---- Guest memory. Each call first lands what earlier events wrote there, and makes no event.

slf_status slf_guest_check(slf_gpu *gpu, slf_range range, slf_access access, slf_error *error);
slf_status slf_guest_read(slf_gpu *gpu, slf_address from, void *to, size_t size, slf_error *error);

// Writes all or nothing.
slf_status slf_guest_write(slf_gpu *gpu, slf_address to, const void *from, size_t size,
                           slf_error *error);

// For fetching commands: the start of a range that is not empty, as far as it is contiguous. It
// points at guest memory itself, so it stays good for the whole run.
slf_status slf_guest_span(slf_gpu *gpu, slf_range range, slf_bytes *span, slf_error *error);

// For writing in place: gives the whole range, contiguous and up to date. Between the two calls,
// only slf_guest_view() may be called; its bytes last until the end, and may be these very ones.
slf_status slf_guest_begin_edit(slf_gpu *gpu, slf_range range, uint8_t **bytes, slf_error *error);
void slf_guest_end_edit(slf_gpu *gpu);

// A contiguous piece of a guest range, as the host sees it.
typedef struct host_span {
    uint8_t *bytes;
    uint64_t size;
} host_span;

// Takes the first contiguous piece off `rest`. False when that is empty or starts at a hole.
// It lands nothing, and is for telling whether two ranges are the same memory.
bool slf_next_span(slf_gpu *gpu, slf_range *rest, slf_access access, host_span *span);

// Whether reading the range would wait for the host's GPU. Bind such constants by address.
bool slf_guest_is_unlanded(slf_gpu *gpu, slf_range range);

// A mirror of the processor's own, which tells when a program, a constant bank or a descriptor pool
// must be read again. Use it as backend.h shows, but never write it. NULL when memory runs out.
slf_mirror *slf_watch_create(slf_gpu *gpu, slf_range range);

// Rises whenever any watch stops being current. While it stands still, none needs a look.
const uint64_t *slf_watch_changes(const slf_gpu *gpu);

// ---- Snapshots

typedef enum slf_loss {
    LOST_NOTHING,
    LOST_DATA,      // All from slf_gpu_take() and slf_gpu_new_data() is gone.
    LOST_EVERYTHING // So is every block and program.
} slf_loss;

// One for each slf_draw or slf_dispatch that a processor keeps. All zero has lost everything.
typedef struct slf_snapshot_age {
    uint64_t data, blocks;
} slf_snapshot_age;

// Call it before building each draw, dispatch or clear: memory is recycled only here. Says what has
// gone since the last call with this age.
slf_loss slf_gpu_begin_snapshot(slf_gpu *gpu, slf_snapshot_age *age);

// These three return NULL when memory runs out.

// The shared block with these bytes, for a hash and a compare. Leave no byte of `state` unset.
const void *slf_gpu_block(slf_gpu *gpu, const void *state, size_t size);

// Uninitialised memory for bindings and vertex streams. Once a draw has seen it, never change it.
void *slf_gpu_take(slf_gpu *gpu, size_t size);

// Makes `data` hold `size` new bytes by value, and returns them for filling in.
void *slf_gpu_new_data(slf_gpu *gpu, slf_data *data, size_t size);

// ---- Shaders

// A program's bytes, with the variants that have been made of it. Both last until LOST_EVERYTHING,
// after which their addresses may be used again.
typedef struct slf_guest_program slf_guest_program;

// Finds the program by a hash of its bytes, which it copies. So cut `code` and `companion` to what
// the program reads (see below), and keep the result until they change.
slf_status slf_gpu_find_program(slf_gpu *gpu, const slf_program *program, slf_guest_program **found,
                                slf_error *error);

// The variant for the guest's state. It asks again what each known variant was asked, the latest
// first, and goes to the cache only if none fits; so call it only when an answer may have changed.
// A program that cannot be translated is reported, once, and gives NULL: skip the draw.
slf_status slf_gpu_select_shader(slf_gpu *gpu, slf_guest_program *program, slf_state state,
                                 const slf_shader **shader, slf_error *error);

// From now on, bytes that are no program at all make slf_gpu_select_shader() fail instead.
void slf_gpu_refuse_bad_programs(slf_gpu *gpu);

// Cuts `program->code` to what the program reads. If it is no program the code stays as it is, and
// the cache will say what is wrong with it.
slf_status slf_gpu_measure_program(slf_gpu *gpu, slf_program *program, bool *measured,
                                   slf_error *error);

// For the interpreter, with the options that shaders are made with.
slf_translator *slf_gpu_translator(slf_gpu *gpu);
slf_options slf_gpu_shader_options(const slf_gpu *gpu, slf_stage stage);

// ---- Events. A failure is the stream's fault.

// Fills in `draw->changed`, by comparing pointers with the last draw's.
slf_status slf_gpu_draw(slf_gpu *gpu, slf_draw *draw, slf_error *error);

// Tells the `skipped` callback.
void slf_gpu_report(slf_gpu *gpu, const slf_error *why);

// Counts a draw or dispatch that is left out, and reports why unless that is NULL.
void slf_gpu_skip(slf_gpu *gpu, const slf_error *why);

// SLF_EVENT_CONSTANTS. `host` gets where the bytes went, or NULL if that is not one place.
slf_status slf_gpu_load_constants(slf_gpu *gpu, const slf_upload *upload, const uint8_t **host,
                                  slf_error *error);

// Any other event, such as (slf_event){SLF_EVENT_FILL, .fill = &fill}, but not constants, a count,
// an acquire or a method. Transfers are checked here, and one that is refused then has written
// nothing.
slf_status slf_gpu_emit(slf_gpu *gpu, slf_event event, slf_error *error);

// Later reports of the counter start again from zero.
slf_status slf_gpu_reset_counter(slf_gpu *gpu, slf_counter counter, uint32_t index,
                                 slf_error *error);

// If it is not met, return SLF_RUN_WAITING, and try again when resumed.
slf_status slf_gpu_acquire(slf_gpu *gpu, const slf_acquire *acquire, bool *met, slf_error *error);

// Like slf_guest_read(), but sees a release that is still queued without waiting for it.
slf_status slf_gpu_peek(slf_gpu *gpu, slf_address from, void *to, size_t size, slf_error *error);

// Writes at once, without landing anything first. False, with nothing written, if it is unmapped.
bool slf_guest_store(slf_gpu *gpu, slf_address to, const void *from, size_t size);

// Lands everything so far. It stalls the host, so it is only for what cannot go on without.
slf_status slf_gpu_land(slf_gpu *gpu, slf_error *error);

// Call the first for every method when the flags have SLF_GPU_OBSERVE_METHODS.
void slf_gpu_observe_method(slf_gpu *gpu, const slf_method *method);
void slf_gpu_count_unknown_method(slf_gpu *gpu, uint32_t engine, uint32_t method);

#endif
