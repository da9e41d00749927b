// The GPU and its channels, for the files of this folder. "gm" is for GM20B, the Switch's chip.
#ifndef RUNTIME_MAXWELL_CHANNEL_H
#define RUNTIME_MAXWELL_CHANNEL_H

#include "runtime/maxwell/graphics/graphics.h"
#include "runtime/maxwell/macro.h"
#include "runtime/maxwell/twod/twod.h"
#include "runtime/maxwell/upload.h"
#include "runtime/resident.h"
#include "runtime/work.h"

#include <shadelift/maxwell_gpu.h>

// After the host, in the order of the subchannels that they start on.
typedef enum engine_kind {
    ENGINE_HOST,
    ENGINE_GRAPHICS,
    ENGINE_COMPUTE,
    ENGINE_UPLOAD,
    ENGINE_TWOD,
    ENGINE_COPY,
    ENGINE_KIND_COUNT
} engine_kind;

enum { SUBCHANNEL_COUNT = 8 };

typedef struct fifo_entry {
    slf_address address; // With no space, it counts bytes of `own_words`.
    uint32_t words;
} fifo_entry;

// What is left of a header's data.
typedef struct packet {
    engine *engine;
    uint32_t index, count;
    uint8_t step, later_step;
} packet;

typedef struct fifo {
    LIST(fifo_entry) entries;
    size_t next;
    LIST(uint32_t) own_words;
    LIST(uint8_t) gathered;
    packet packet;
} fifo;

struct channel {
    slf_maxwell *device;
    slf_gpu *gpu;
    const slf_allocator *allocator;
    uint32_t number;

    // Of the run in progress.
    slf_error *error;
    uint64_t *budget;
    slf_address position;
    bool is_paused; // By a wait, or by the budget.

    bool is_waiting;
    slf_acquire awaited;

    fifo fifo;
    engine *bound[SUBCHANNEL_COUNT]; // NULL for a class that the GPU lacks.
    uint32_t bound_classes[SUBCHANNEL_COUNT];
    uint32_t subchannel;             // That the host's methods came on.
    bool renders[ENGINE_KIND_COUNT]; // The outcome of each engine's last render condition.
    pending_upload uploads[ENGINE_KIND_COUNT];

    graphics graphics;
    compute compute;
    solid_primitive solid;
    macro_processor macros;
    engine engines[ENGINE_KIND_COUNT];
};

struct slf_maxwell {
    slf_gpu *gpu;
    const slf_allocator *allocator;
    slf_maxwell_parameters parameters;
    bool observes_methods;

    channel *channels[SLF_MAXWELL_CHANNEL_COUNT];
    uint32_t channel_end;   // No channel from this one on has been made.
    channel *faulted;       // In the last run.
    uint64_t progress;      // Rises with each entry or wait that a channel gets past.
    LIST(slf_frame) frames; // To present.
    uint32_t syncpoints[SLF_MAXWELL_SYNCPOINT_COUNT]; // As parsed, which may be ahead of landing.

    ages ages;
    slf_snapshot_age snapshot_age;
    const uint64_t *watch_changes;
    resident_set programs; // By address.
    descriptor_cache descriptors;

    method_table tables[ENGINE_KIND_COUNT];
    method_effect careful_effects[METHOD_COUNT];
};

// Fills in the run's fault, and gives the status in a way that the analyser can follow.
#define REFUSE(ch, status, ...) (slf_fail((ch)->error, status, __VA_ARGS__), status)

static inline engine_kind kind_of(const channel *ch, const engine *which) {
    return (engine_kind)(which - ch->engines);
}

// Anything may have been written, or may be about to be.
static inline void memory_changed(slf_maxwell *device) {
    device->ages.memory++;
}

// For every event but draws and constant updates.
static inline slf_status emit(channel *ch, slf_event event) {
    memory_changed(ch->device);
    return slf_gpu_emit(ch->gpu, event, ch->error);
}

// What is large and seldom needed is not kept for the next time.
#define EMPTY_LIST(ch, list)                                                \
    do {                                                                    \
        (list)->count = 0;                                                  \
        if (UNLIKELY((list)->capacity * sizeof *(list)->items > 1 << 20)) { \
            slf_release((ch)->allocator, (list)->items);                    \
            memset(list, 0, sizeof *(list));                                \
        }                                                                   \
    } while (0)

// ---- Writes

slf_status slf_gm_perform_with_care(channel *ch, method_call *call);

ALWAYS_INLINE void limit_words(const method_rule *rule, method_call *call) {
    if (!(rule->flags & TAKES_MANY) || (call->steps && rule->stride != 4))
        call->count = 1;
    else if (call->steps)
        call->count = MIN(call->count, rule->count - (call->method - rule->first) / 4);
}

ALWAYS_INLINE slf_status act_on(channel *ch, const method_rule *rule, method_call *call) {
    if (!(rule->flags & KEEPS_DRAW) && ch->graphics.holds_draw)
        TRY(slf_gm_send_held_draw(ch));
    return rule->act(ch, call);
}

// For a write that is not plain. `call->count` comes back as the words that were taken.
ALWAYS_INLINE slf_status perform(channel *ch, method_call *call) {
    engine *to = call->engine;
    uint32_t action = to->effects[call->method / 4].action;
    if (UNLIKELY(action == CAREFUL_ACTION))
        return slf_gm_perform_with_care(ch, call);
    const method_rule *rule = &to->table->actions[action];
    limit_words(rule, call);
    preset(to, call->method, call->value);
    return act_on(ch, rule, call);
}

ALWAYS_INLINE slf_status write_method(channel *ch, engine *to, uint32_t index, uint32_t value) {
    if (store_if_plain(to, index, value))
        return SLF_OK;
    return perform(ch, &(method_call){to, 4 * index, value, (const uint8_t *)&value, 1, false});
}

// ---- fifo.c

// Runs until the queue is empty or the channel pauses.
slf_status slf_gm_run_channel(channel *ch);

// Makes room for so many more entries and words of its own.
slf_status slf_gm_extend_queue(channel *ch, size_t entries, size_t words, slf_error *error);

// Drops the queue, and all that was half done.
void slf_gm_abandon_channel(channel *ch);

// ---- signals.c

typedef struct release {
    slf_address address;
    uint32_t payload;
    bool is_one_word; // If not, a zero and a timestamp follow.
    bool reduces, is_signed;
    uint32_t reduction; // A b197_reduction.
} release;

// The channel and the copy engine number reductions in another order than the rest.
uint32_t slf_gm_reduction_of_host(uint32_t number);

slf_signal slf_gm_signal_of(channel *ch, const release *what);
slf_status slf_gm_release(channel *ch, const release *what);

// Pauses the channel if it is not met.
slf_status slf_gm_acquire(channel *ch, slf_acquire awaited);

slf_status slf_gm_raise_syncpoint(channel *ch, uint32_t syncpoint);
slf_status slf_gm_wake_cpu(channel *ch, const engine *source);
method_action slf_gm_notify;

// For an engine's SET_RENDER_ENABLE_C.
method_action slf_gm_test_render_condition;

// `override` is the value of the engine's SET_RENDER_ENABLE_OVERRIDE.
static inline bool renders(const channel *ch, engine_kind kind, uint32_t override) {
    b197_override mode = b197_read_set_render_enable_override(override).mode;
    return mode == B197_OVERRIDE_USE_RENDER_ENABLE ? ch->renders[kind]
                                                   : mode == B197_OVERRIDE_ALWAYS_RENDER;
}

#endif
