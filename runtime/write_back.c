// Brings what the host's GPU wrote in mirrors back to guest memory: in order, and only those bytes.
#include "runtime/merge.h"
#include "runtime/mirror.h"

static slf_status keep_base(mirror *subject, slf_error *error) {
    slf_gpu *gpu = subject->gpu;
    slf_range range = subject->shown.range;
    TRY(slf_gpu_spend(gpu, range.size, error));
    // A landing cannot fail, so its memory is set aside now.
    if (!subject->base)
        subject->base = slf_allocate(&gpu->allocator, (size_t)range.size + 1);
    if (!subject->base || !scratch_reserve(gpu, &gpu->mirrors.landing, range.size))
        return fail_for_memory(error);
    uint8_t *base = subject->base;
    for (size_t i = 0; i < subject->spans.count; base += subject->spans.items[i++].size)
        memcpy(base, subject->spans.items[i].bytes, (size_t)subject->spans.items[i].size);
    subject->knows = KNOWS_BASE;
    return SLF_OK;
}

static void miss_write(mirror *subject, extent bytes) {
    const mirror_set *mirrors = &subject->gpu->mirrors;
    uint64_t first = subject->first_missed_write;
    if (subject->shown.state == SLF_MIRROR_CURRENT) {
        first = mirrors->last_write + 1;
        subject->landings_before = mirrors->landings;
    }
    slf_spoil_mirror(subject, bytes);
    subject->first_missed_write = first;
}

slf_status slf_mirror_write(slf_mirror *shown, slf_error *error) {
    mirror *subject = mirror_of(shown);
    slf_gpu *gpu = subject->gpu;
    if (!shown->written) {
        TRY(slf_guest_check(gpu, shown->range, SLF_ACCESS_WRITE, error));
        if (subject->knows != KNOWS_BASE)
            TRY(keep_base(subject, error));
        gpu->mirrors.unlanded += !mirror_is_unlanded(subject);
        shown->written = true;
        const slf_guest_memory *memory = &gpu->parameters.memory;
        if (gpu_tracks(gpu) && memory->holds)
            memory->holds(memory->user, shown->range);
    }
    for (size_t i = 0; i < subject->spans.count; i++)
        for (overlap_walk walk = walk_overlaps(gpu, subject->spans.items[i]); next_overlap(&walk);)
            if (walk.found != subject)
                miss_write(walk.found, walk.shared);
    shown->exclusive = true;
    subject->last_write = ++gpu->mirrors.last_write;
    ring_move_to_end(&gpu->mirrors.written, &subject->among_written);
    return SLF_OK;
}

// ---- Asking the back end

bool slf_has_unlanded_mirror(slf_gpu *gpu, host_span span) {
    for (overlap_walk walk = walk_overlaps(gpu, span); next_overlap(&walk);)
        if (mirror_is_unlanded(walk.found))
            return true;
    return false;
}

static bool pick_written_before(slf_gpu *gpu, host_span span, uint64_t write) {
    bool any = false;
    for (overlap_walk walk = walk_overlaps(gpu, span); next_overlap(&walk);) {
        any |= mirror_is_unlanded(walk.found);
        walk.found->picked |= walk.found->shown.written && walk.found->last_write < write;
    }
    return any;
}

bool slf_pick_unlanded_mirrors(slf_gpu *gpu, host_span span) {
    return gpu->mirrors.unlanded && pick_written_before(gpu, span, UINT64_MAX);
}

static slf_status write_back(slf_gpu *gpu, bool everything, slf_error *error) {
    ring_node *written = &gpu->mirrors.written;
    for (ring_node *node = written->next, *next; node != written; node = next) {
        mirror *subject = MIRROR_AT(node, among_written);
        next = node->next;
        if (!everything && !subject->picked)
            continue;
        gpu->queue.has_unsubmitted_work = true;
        TRY(gpu->backend.write_back(gpu->backend.self, &subject->shown, error));
        subject->shown.landings++;
        subject->shown.written = subject->shown.exclusive = subject->picked = false;
        ring_remove(node);
    }
    // The back end may be relying on `exclusive` for the resources of its last draw.
    gpu->snapshots.changed |= SLF_CHANGED_MIRRORS;
    return SLF_OK;
}

slf_status slf_write_back_all(slf_gpu *gpu, slf_error *error) {
    return write_back(gpu, true, error);
}

slf_status slf_write_back_picked(slf_gpu *gpu, slf_error *error) {
    // An earlier write to the same bytes must not land after a later one.
    ring_node *written = &gpu->mirrors.written;
    for (ring_node *node = written->previous; node != written; node = node->previous) {
        mirror *subject = MIRROR_AT(node, among_written);
        for (size_t i = 0; subject->picked && i < subject->spans.count; i++)
            pick_written_before(gpu, subject->spans.items[i], subject->last_write);
    }
    return write_back(gpu, false, error);
}

slf_status slf_mirror_flush(slf_mirror *shown, slf_error *error) {
    mirror *subject = mirror_of(shown);
    if (!mirror_is_unlanded(subject))
        return SLF_OK;
    subject->picked = shown->written;
    TRY(slf_write_back_picked(subject->gpu, error));
    return slf_gpu_land(subject->gpu, error);
}

size_t slf_find_written_mirrors(slf_gpu *gpu, slf_range range, slf_mirror **mirrors,
                                size_t capacity) {
    size_t count = 0;
    uint64_t search = ++gpu->mirrors.last_search;
    for (host_span span;
         gpu->mirrors.unlanded && slf_next_span(gpu, &range, SLF_ACCESS_READ, &span);) {
        for (overlap_walk walk = walk_overlaps(gpu, span); next_overlap(&walk);) {
            mirror *found = walk.found;
            if (!mirror_is_unlanded(found) || found->last_search == search)
                continue;
            found->last_search = search;
            size_t at = count++;
            if (at >= capacity)
                continue;
            for (; at > 0 && mirror_of(mirrors[at - 1])->last_write > found->last_write; at--)
                mirrors[at] = mirrors[at - 1];
            mirrors[at] = &found->shown;
        }
    }
    return count;
}

size_t slf_find_missed_writes(slf_mirror *shown, slf_mirror **mirrors, size_t capacity) {
    const mirror *subject = mirror_of(shown);
    const mirror_set *all = &subject->gpu->mirrors;
    if (shown->state != SLF_MIRROR_STALE || !subject->first_missed_write ||
        subject->epoch != all->epoch || subject->landings_before != all->landings)
        return 0;
    size_t count = slf_find_written_mirrors(subject->gpu, shown->range, mirrors, capacity),
           kept = 0;
    for (size_t i = 0; i < count && count <= capacity; i++)
        if (mirrors[i] != shown && mirror_of(mirrors[i])->last_write >= subject->first_missed_write)
            mirrors[kept++] = mirrors[i];
    return kept;
}

// ---- Landing

enum { LANDED_AT_ONCE = 1 << STRETCH_BITS };

uint8_t *slf_mirror_begin_landing(slf_mirror *shown, uint64_t offset, uint64_t size) {
    mirror *subject = mirror_of(shown);
    uint8_t *after = subject->gpu->mirrors.landing.items;
    subject->gpu->mirrors.landing_began = slf_clock_nanoseconds();
    subject->landing = (extent){offset, offset + size};
    memcpy(after + offset, subject->base + offset, (size_t)size);
    return after;
}

static void undo_where_cpu_wrote(mirror *subject, uint8_t *after) {
    slf_read_mailbox(subject->gpu);
    for (size_t i = 0; i < subject->kept.count; i++) {
        extent kept = subject->kept.items[i];
        memcpy(after + kept.begin, subject->base + kept.begin, (size_t)(kept.end - kept.begin));
    }
}

// Mirrors that land later must measure their changes against guest memory as it is by then.
static void land_span(mirror *subject, host_span span, const uint8_t *after, uint8_t *before) {
    if (!slf_merge(span.bytes, after, before, (size_t)span.size))
        return;
    for (overlap_walk walk = walk_overlaps(subject->gpu, span); next_overlap(&walk);)
        if (walk.found != subject && mirror_is_unlanded(walk.found))
            slf_merge(walk.found->base + walk.shared.begin, after + walk.span_offset,
                      before + walk.span_offset, (size_t)(walk.shared.end - walk.shared.begin));
    memcpy(before, after, (size_t)span.size);
}

void slf_mirror_end_landing(slf_mirror *shown) {
    mirror *subject = mirror_of(shown);
    slf_gpu *gpu = subject->gpu;
    uint8_t *after = gpu->mirrors.landing.items;
    undo_where_cpu_wrote(subject, after);

    uint64_t first = subject->landing.begin, at = first;
    slf_range part = {shown->range.address + first, subject->landing.end - first}, rest = part;
    // A piece at a time, so that each is still in the processor's cache for its later passes.
    for (host_span span; rest.size; at += span.size) {
        slf_range piece = {rest.address, MIN(rest.size, LANDED_AT_ONCE)};
        if (!slf_next_span(gpu, &piece, SLF_ACCESS_WRITE, &span))
            break;
        land_span(subject, span, after + at, subject->base + at);
        rest = (slf_range){piece.address, rest.size - span.size};
    }

    slf_tell_of_write(gpu, (slf_range){part.address, at - first});
    gpu_owe(gpu, part.size);
    gpu->stats.written_back_bytes += part.size;
    gpu->stats.write_back_nanoseconds += slf_clock_nanoseconds() - gpu->mirrors.landing_began;

    shown->landings--;
    gpu->mirrors.landings++;
    if (!mirror_is_unlanded(subject)) {
        gpu->mirrors.unlanded--;
        subject->kept.count = 0;
    }
}
