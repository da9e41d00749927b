// Knows which host copies of guest memory are up to date: by hash, or from the embedder's word.
#include "runtime/mirror.h"

#include "base/hash.h"

#include <stdlib.h>

enum { CHEAP_TO_HASH = 8 << 10 };

static extent whole(const mirror *subject) {
    return (extent){0, subject->shown.range.size};
}

void slf_mirrors_init(mirror_set *mirrors) {
    ring_init(&mirrors->current);
    ring_init(&mirrors->written);
}

slf_mirror *slf_mirror_create(slf_gpu *gpu, slf_range range, void *owner) {
    mirror *made = slf_allocate(&gpu->allocator, sizeof *made);
    if (!made)
        return NULL;
    *made =
        (mirror){.shown = {.range = range, .owner = owner}, .gpu = gpu, .stale = {0, range.size}};
    ring_init(&made->among_current);
    ring_init(&made->among_written);
    return &made->shown;
}

slf_mirror *slf_watch_create(slf_gpu *gpu, slf_range range) {
    slf_mirror *watch = slf_mirror_create(gpu, range, NULL);
    if (watch)
        mirror_of(watch)->is_watch = true;
    return watch;
}

const uint64_t *slf_watch_changes(const slf_gpu *gpu) {
    return &gpu->mirrors.watch_changes;
}

void slf_mirror_destroy(slf_mirror *shown) {
    if (!shown)
        return;
    mirror *subject = mirror_of(shown);
    const slf_allocator *allocator = &subject->gpu->allocator;
    subject->gpu->mirrors.unlanded -= mirror_is_unlanded(subject);
    slf_unlink_mirror(subject);
    ring_remove(&subject->among_current);
    ring_remove(&subject->among_written);
    slf_release(allocator, subject->spans.items);
    slf_release(allocator, subject->links.items);
    slf_release(allocator, subject->kept.items);
    slf_release(allocator, subject->base);
    slf_release(allocator, subject);
}

static void leave_current(mirror *subject, slf_mirror_state state) {
    if (subject->shown.state == SLF_MIRROR_CURRENT) {
        ring_remove(&subject->among_current);
        if (subject->is_watch)
            subject->gpu->mirrors.watch_changes++;
        else
            subject->gpu->snapshots.changed |= SLF_CHANGED_MIRRORS;
    }
    subject->shown.state = (uint8_t)state;
}

void slf_spoil_mirror(mirror *subject, extent bytes) {
    if (subject->shown.state == SLF_MIRROR_STALE)
        bytes =
            (extent){MIN(bytes.begin, subject->stale.begin), MAX(bytes.end, subject->stale.end)};
    subject->stale = bytes;
    subject->first_missed_write = 0;
    leave_current(subject, SLF_MIRROR_STALE);
}

bool slf_is_mirrored(slf_gpu *gpu, host_span span) {
    overlap_walk walk = walk_overlaps(gpu, span);
    return next_overlap(&walk);
}

void slf_spoil_mirrors(slf_gpu *gpu, host_span span) {
    for (overlap_walk walk = walk_overlaps(gpu, span); next_overlap(&walk);)
        slf_spoil_mirror(walk.found, walk.shared);
}

void slf_spoil_all_mirrors(slf_gpu *gpu) {
    const slf_map *index = &gpu->mirrors.index;
    for (size_t i = 0; i < index->capacity; i++)
        for (mirror_link *link = index->slots[i].value; link; link = link->next)
            slf_spoil_mirror(link->mirror, whole(link->mirror));
}

void slf_begin_epoch(slf_gpu *gpu) {
    slf_forget_mappings(gpu);
    slf_read_mailbox(gpu);
    if (gpu_tracks(gpu))
        return;
    gpu->mirrors.epoch++;
    ring_node *current = &gpu->mirrors.current;
    while (current->next != current)
        leave_current(MIRROR_AT(current->next, among_current), SLF_MIRROR_UNCHECKED);
}

static int compare_beginnings(const void *a, const void *b) {
    uint64_t first = ((const extent *)a)->begin, second = ((const extent *)b)->begin;
    return (first > second) - (first < second);
}

// There is room for one more.
static void append_or_join(extent *extents, size_t *count, extent bytes) {
    extent *last = extents + MAX(*count, 1) - 1;
    if (*count && bytes.begin <= last->end && last->begin <= bytes.end)
        *last = (extent){MIN(last->begin, bytes.begin), MAX(last->end, bytes.end)};
    else
        extents[(*count)++] = bytes;
}

// A target may never land, while the CPU writes the same places there for ever. So a full list is
// sorted and joined, and grows only if that leaves it half full.
static bool keep_from_landing(mirror *subject, extent bytes) {
    size_t count = subject->kept.count, room = 1;
    if (count && count == subject->kept.capacity) {
        qsort(subject->kept.items, count, sizeof bytes, compare_beginnings);
        subject->kept.count = 0;
        for (size_t i = 0; i < count; i++)
            append_or_join(subject->kept.items, &subject->kept.count, subject->kept.items[i]);
        room = subject->kept.count;
    }
    if (!LIST_RESERVE(&subject->gpu->allocator, &subject->kept, room))
        return false;
    append_or_join(subject->kept.items, &subject->kept.count, bytes);
    return true;
}

bool slf_note_cpu_write(slf_gpu *gpu, slf_range range) {
    bool noted = true;
    for (host_span span; slf_next_span(gpu, &range, SLF_ACCESS_READ, &span);) {
        for (overlap_walk walk = walk_overlaps(gpu, span); next_overlap(&walk);) {
            slf_spoil_mirror(walk.found, walk.shared);
            walk.found->cpu_changed = true;
            if (mirror_is_unlanded(walk.found))
                noted &= keep_from_landing(walk.found, walk.shared);
        }
    }
    return noted;
}

static void count_as_hashed(const mirror *subject) {
    subject->gpu->stats.hashed_bytes += subject->shown.range.size;
    gpu_owe(subject->gpu, subject->shown.range.size / HASHED_BYTES_IN_A_UNIT);
}

static uint64_t hash_spans(mirror *subject) {
    uint64_t hash = 0;
    for (size_t i = 0; i < subject->spans.count; i++)
        hash =
            slf_hash64(subject->spans.items[i].bytes, (size_t)subject->spans.items[i].size, hash);
    count_as_hashed(subject);
    return hash;
}

static bool matches_base(mirror *subject) {
    count_as_hashed(subject);
    const uint8_t *base = subject->base;
    for (size_t i = 0; i < subject->spans.count; base += subject->spans.items[i++].size)
        if (memcmp(base, subject->spans.items[i].bytes, (size_t)subject->spans.items[i].size) != 0)
            return false;
    return true;
}

static void make_current(mirror *subject) {
    subject->shown.state = SLF_MIRROR_CURRENT;
    subject->first_missed_write = 0;
    subject->cpu_changed = false;
    subject->epoch = subject->gpu->mirrors.epoch;
    ring_move_to_end(&subject->gpu->mirrors.current, &subject->among_current);
}

bool slf_mirror_is_stale(slf_mirror *shown) {
    mirror *subject = mirror_of(shown);
    if (shown->state != SLF_MIRROR_UNCHECKED)
        return shown->state == SLF_MIRROR_STALE;
    bool moved;
    bool same = slf_locate_mirror(subject, &moved, NULL) == SLF_OK && !moved &&
                (subject->knows == KNOWS_BASE
                     ? matches_base(subject)
                     : subject->knows == KNOWS_HASH && hash_spans(subject) == subject->hash);
    if (same)
        make_current(subject);
    else
        slf_spoil_mirror(subject, whole(subject));
    return !same;
}

// Finds the range again, and widens what is stale to all that can no longer be vouched for.
static slf_status take_stock(mirror *subject, slf_error *error) {
    bool moved;
    slf_status status = slf_locate_mirror(subject, &moved, error);
    if (moved || subject->epoch != subject->gpu->mirrors.epoch) {
        slf_spoil_mirror(subject, whole(subject));
        subject->cpu_changed = true;
    }
    return status;
}

// A mirror that overlaps this one must tell it of its next write.
static void end_exclusivity(mirror *subject) {
    if (!subject->gpu->mirrors.unlanded)
        return;
    for (size_t i = 0; i < subject->spans.count; i++)
        for (overlap_walk walk = walk_overlaps(subject->gpu, subject->spans.items[i]);
             next_overlap(&walk);)
            walk.found->shown.exclusive = false;
}

slf_status slf_mirror_read(slf_mirror *shown, slf_mirror_contents *contents, slf_error *error) {
    mirror *subject = mirror_of(shown);
    slf_gpu *gpu = subject->gpu;
    TRY(take_stock(subject, error));
    TRY(slf_land_range(gpu, shown->range, error));
    extent changed = shown->state == SLF_MIRROR_STALE ? subject->stale : whole(subject);
    TRY(slf_gpu_spend(gpu, changed.end - changed.begin, error));
    // The hash comes first, so that a write which races with the upload is seen next time.
    if (subject->knows != KNOWS_BASE && !gpu_tracks(gpu)) {
        // A large buffer that the stream patches again and again is not hashed each time. The next
        // epoch reads it whole instead.
        bool is_patch = changed.end - changed.begin + CHEAP_TO_HASH < shown->range.size / 2;
        subject->hash = is_patch ? 0 : hash_spans(subject);
        subject->knows = is_patch ? KNOWS_NOTHING : KNOWS_HASH;
    }
    TRY(slf_gather(gpu, shown->range, &contents->bytes, error));
    contents->changed_offset = changed.begin;
    contents->changed_size = changed.end - changed.begin;
    if (subject->knows == KNOWS_BASE) {
        memcpy(subject->base + changed.begin, contents->bytes + changed.begin,
               (size_t)contents->changed_size);
        contents->bytes = subject->base;
    }
    if (!subject->is_watch)
        gpu->stats.refreshed_bytes += contents->changed_size;
    make_current(subject);
    return SLF_OK;
}

slf_status slf_mirror_assume_current(slf_mirror *shown, slf_error *error) {
    mirror *subject = mirror_of(shown);
    slf_gpu *gpu = subject->gpu;
    if (slf_mirror_is_stale(shown)) {
        TRY(take_stock(subject, error));
        // A base that the CPU has outdated cannot serve both an earlier write and the coming one.
        bool must_land = subject->cpu_changed && mirror_is_unlanded(subject);
        for (size_t i = 0; i < subject->spans.count; i++)
            must_land |= slf_has_queued_signal(gpu, subject->spans.items[i]);
        if (must_land)
            TRY(slf_land_range(gpu, shown->range, error));
        if (!mirror_is_unlanded(subject))
            subject->knows = KNOWS_NOTHING;
        end_exclusivity(subject);
        make_current(subject);
    }
    return SLF_OK;
}
