// Holds back all that the guest can see until the work before it has landed.
#include "runtime/core.h"

typedef struct deferred {
    struct deferred *next;
    enum { DEFERRED_SIGNAL, DEFERRED_RESET, DEFERRED_INTERRUPT, DEFERRED_FRAME } kind;
    uint64_t ticket;
    uint64_t count; // The back end stores a counter's value here.
    union {
        struct {
            slf_signal signal;
            const uint8_t *host; // Of the signal's first byte.
        };
        uint64_t *counter_origin;
        slf_interrupt interrupt;
        slf_frame frame;
    };
} deferred;

enum { LONGEST_QUEUE = 1 << 14, PAGE_BITS = 12, SIGNAL_FILTER_BITS = SIGNAL_FILTER_WORDS * 64 };

static slf_status defer(slf_gpu *gpu, deferred what, slf_error *error) {
    landing_queue *queue = &gpu->queue;
    if (queue->length >= LONGEST_QUEUE)
        TRY(slf_gpu_land(gpu, error));
    deferred *node = queue->spare;
    if (node)
        queue->spare = node->next;
    else
        node = slf_allocate(&gpu->allocator, sizeof *node);
    if (!node)
        return fail_for_memory(error);
    *node = what;
    *(queue->first ? &queue->last->next : &queue->first) = node;
    queue->last = node;
    if (!queue->first_unsubmitted)
        queue->first_unsubmitted = node;
    queue->length++;
    return SLF_OK;
}

// Asks the back end to store a counter in the last node. One that the host lacks stays at zero,
// since the guest waits for its report.
static slf_status count_into_last(slf_gpu *gpu, slf_count count, slf_error *error) {
    count.value = &gpu->queue.last->count;
    return slf_read_counter(gpu, &count, error);
}

static slf_status check_counter(uint32_t counter, uint32_t index, slf_error *error) {
    if (counter >= SLF_COUNTER_KIND_COUNT || index >= COUNTER_INDICES)
        return slf_fail(error, SLF_ERROR_MALFORMED, "there is no counter %u.%u", counter, index);
    return SLF_OK;
}

slf_status slf_gpu_reset_counter(slf_gpu *gpu, slf_counter counter, uint32_t index,
                                 slf_error *error) {
    TRY(check_counter(counter, index, error));
    TRY(slf_gpu_spend(gpu, WORK_OF_EVENT, error));
    uint64_t *origin = &gpu->queue.counter_origins[counter][index];
    TRY(defer(gpu, (deferred){.kind = DEFERRED_RESET, .counter_origin = origin}, error));
    return count_into_last(gpu, (slf_count){(uint8_t)counter, (uint8_t)index, NULL}, error);
}

slf_status slf_queue_interrupt(slf_gpu *gpu, const slf_interrupt *interrupt, slf_error *error) {
    return defer(gpu, (deferred){.kind = DEFERRED_INTERRUPT, .interrupt = *interrupt}, error);
}

slf_status slf_queue_frame(slf_gpu *gpu, const slf_frame *frame, slf_error *error) {
    return defer(gpu, (deferred){.kind = DEFERRED_FRAME, .frame = *frame}, error);
}

// ---- Signals

static size_t filter_bit(uintptr_t page) {
    return page % SIGNAL_FILTER_BITS;
}

static void add_to_filter(landing_queue *queue, const uint8_t *host) {
    size_t bit = filter_bit((uintptr_t)host >> PAGE_BITS);
    queue->signal_pages[bit / 64] |= UINT64_C(1) << bit % 64;
}

slf_status slf_queue_signal(slf_gpu *gpu, const slf_signal *signal, slf_error *error) {
    slf_range range = {signal->address, signal->size};
    TRY(slf_guest_check(gpu, range, SLF_ACCESS_WRITE, error));
    TRY(check_counter(signal->counter, signal->counter_index, error));
    deferred what = {.kind = DEFERRED_SIGNAL, .signal = *signal};
    bool overlaps_writes = false;
    for (host_span span; slf_next_span(gpu, &range, SLF_ACCESS_WRITE, &span);) {
        what.host = what.host ? what.host : span.bytes;
        slf_spoil_mirrors(gpu, span);
        overlaps_writes |= slf_pick_unlanded_mirrors(gpu, span);
    }
    if (overlaps_writes)
        TRY(slf_write_back_picked(gpu, error));
    TRY(defer(gpu, what, error));
    gpu->queue.signals++;
    add_to_filter(&gpu->queue, what.host);
    add_to_filter(&gpu->queue, what.host + signal->size - 1);
    if (!signal->count_size)
        return SLF_OK;
    return count_into_last(gpu, (slf_count){signal->counter, signal->counter_index, NULL}, error);
}

static const deferred *latest_signal_in(slf_gpu *gpu, host_span span) {
    const landing_queue *queue = &gpu->queue;
    uintptr_t begin = (uintptr_t)span.bytes, end = begin + (uintptr_t)span.size;
    bool possible = false;
    for (uintptr_t page = begin >> PAGE_BITS; !possible && page <= (end - 1) >> PAGE_BITS; page++)
        possible = bit_is_set(queue->signal_pages[filter_bit(page) / 64], filter_bit(page) % 64);
    gpu_owe(gpu, possible ? queue->length * WORK_OF_LOOK : 0);
    const deferred *latest = NULL;
    for (const deferred *node = queue->first; possible && node; node = node->next)
        if (node->kind == DEFERRED_SIGNAL && (uintptr_t)node->host < end &&
            begin < (uintptr_t)node->host + node->signal.size)
            latest = node;
    return latest;
}

bool slf_has_queued_signal(slf_gpu *gpu, host_span span) {
    return gpu->queue.signals && latest_signal_in(gpu, span);
}

// Copies from the latest queued signal there, if that alone decides all of the bytes.
static bool peek_at_signal(slf_gpu *gpu, slf_range range, void *to) {
    host_span span;
    if (!gpu->queue.signals || !slf_next_span(gpu, &range, SLF_ACCESS_READ, &span) || range.size)
        return false;
    const deferred *node = latest_signal_in(gpu, span);
    if (!node)
        return false;
    const slf_signal *signal = &node->signal;
    uint64_t offset = (uintptr_t)span.bytes - (uintptr_t)node->host;
    bool needs_count = offset < signal->count_offset + signal->count_size &&
                       signal->count_offset < offset + span.size;
    if (needs_count || !range_fits(offset, span.size, signal->size))
        return false;
    memcpy(to, signal->bytes + offset, (size_t)span.size);
    return true;
}

slf_status slf_gpu_peek(slf_gpu *gpu, slf_address from, void *to, size_t size, slf_error *error) {
    if (peek_at_signal(gpu, (slf_range){from, size}, to))
        return SLF_OK;
    return slf_guest_read(gpu, from, to, size, error);
}

static bool satisfies(const slf_acquire *acquire, uint32_t word) {
    switch (acquire->until) {
    case SLF_UNTIL_EQUAL: return word == acquire->value;
    case SLF_UNTIL_AT_LEAST: return (int32_t)(word - acquire->value) >= 0;
    case SLF_UNTIL_ANY_BIT: return word & acquire->value;
    case SLF_UNTIL_DIFFERENT: return word != acquire->value;
    default: return false;
    }
}

slf_status slf_gpu_acquire(slf_gpu *gpu, const slf_acquire *acquire, bool *met, slf_error *error) {
    uint8_t bytes[4];
    bool is_our_own = peek_at_signal(gpu, (slf_range){acquire->address, sizeof bytes}, bytes);
    if (!is_our_own)
        TRY(slf_guest_read(gpu, acquire->address, bytes, sizeof bytes, error));
    *met = satisfies(acquire, acquire->big_endian ? load_be32(bytes) : load_le32(bytes));
    if (!*met)
        return SLF_OK;
    gpu_observe(gpu, (slf_event){SLF_EVENT_ACQUIRE, .acquire = acquire});
    // A CPU that runs beside us may have just written the word, and before it what we were to read.
    if (!is_our_own)
        slf_begin_epoch(gpu);
    return SLF_OK;
}

// ---- Landing

static void write_signal(slf_gpu *gpu, deferred *node) {
    landing_queue *queue = &gpu->queue;
    slf_signal *signal = &node->signal;
    uint64_t value = node->count - queue->counter_origins[signal->counter][signal->counter_index];
    for (size_t i = 0; i < signal->count_size; i++, value >>= 8) {
        size_t place = signal->big_endian ? signal->count_size - 1 - i : i;
        signal->bytes[signal->count_offset + place] = (uint8_t)value;
    }
    // A guest that polls this from another thread must see all that landed before it.
    shared_add(&queue->signals_written, 1);
    slf_guest_store(gpu, signal->address, signal->bytes, signal->size);
    if (--queue->signals == 0)
        memset(queue->signal_pages, 0, sizeof queue->signal_pages);
}

static void deliver(slf_gpu *gpu, deferred *node) {
    const slf_gpu_callbacks *callbacks = &gpu->parameters.callbacks;
    switch (node->kind) {
    case DEFERRED_SIGNAL: write_signal(gpu, node); break;
    case DEFERRED_RESET: *node->counter_origin = node->count; break;
    case DEFERRED_INTERRUPT:
        if (callbacks->interrupt)
            callbacks->interrupt(callbacks->user, &node->interrupt);
        break;
    case DEFERRED_FRAME:
        if (callbacks->present)
            callbacks->present(callbacks->user, &node->frame);
        break;
    }
}

slf_status slf_submit_work(slf_gpu *gpu, slf_error *error) {
    landing_queue *queue = &gpu->queue;
    if (!gpu_tracks(gpu))
        TRY(slf_write_back_all(gpu, error));
    if (queue->has_unsubmitted_work && gpu->backend.submit)
        TRY(gpu->backend.submit(gpu->backend.self, &queue->submitted, error));
    queue->has_unsubmitted_work = false;
    for (deferred *node = queue->first_unsubmitted; node; node = node->next)
        node->ticket = queue->submitted;
    queue->first_unsubmitted = NULL;
    return SLF_OK;
}

static deferred *first_submitted(const landing_queue *queue) {
    return queue->first == queue->first_unsubmitted ? NULL : queue->first;
}

bool slf_has_work_in_flight(const slf_gpu *gpu) {
    return gpu->queue.finished != gpu->queue.submitted || first_submitted(&gpu->queue);
}

static slf_status land_in_order(slf_gpu *gpu, uint64_t nanoseconds, slf_error *error) {
    landing_queue *queue = &gpu->queue;
    while (slf_has_work_in_flight(gpu)) {
        deferred *node = first_submitted(queue);
        uint64_t ticket = node ? node->ticket : queue->submitted;
        if (ticket > queue->finished) {
            bool finished = false;
            TRY(gpu->backend.wait(gpu->backend.self, ticket, nanoseconds, &finished, error));
            if (!finished)
                break;
            queue->finished = ticket;
        }
        if (node) {
            deliver(gpu, node);
            queue->first = node->next;
            queue->length--;
            node->next = queue->spare;
            queue->spare = node;
        }
    }
    return SLF_OK;
}

slf_status slf_land_submitted(slf_gpu *gpu, uint64_t nanoseconds, slf_error *error) {
    uint64_t start = slf_clock_nanoseconds();
    slf_status status = land_in_order(gpu, nanoseconds, error);
    gpu->stats.land_nanoseconds += slf_clock_nanoseconds() - start;
    return status;
}

slf_status slf_gpu_land(slf_gpu *gpu, slf_error *error) {
    TRY(slf_submit_work(gpu, error));
    if (gpu->run.parsing && gpu->queue.finished != gpu->queue.submitted) {
        gpu->stats.stalls++;
        gpu_owe(gpu, WORK_OF_STALL);
    }
    return slf_land_submitted(gpu, UINT64_MAX, error);
}

void slf_release_queue(slf_gpu *gpu) {
    deferred *lists[] = {gpu->queue.first, gpu->queue.spare};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (deferred *node = lists[i], *next; node; node = next) {
            next = node->next;
            slf_release(&gpu->allocator, node);
        }
    }
}
