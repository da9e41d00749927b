// Keeps surfaces and buffers in a queue, and evicts those that have gone unused while they were in
// it.
#include "runtime/vulkan/renderer.h"

enum {
    BOOKKEEPING_BYTES = 512,
    MOST_GIB_FOR_AN_EVENT = 4,
    // A game that streams vertices leaves a buffer behind at every address that it used.
    MOST_OF_A_KIND = 1 << 15
};

static void append(resource_state *all, resource *item) {
    item->queued = item->used;
    item->older = all->newest[item->kind];
    item->newer = NULL;
    *(item->older ? &item->older->newer : &all->oldest[item->kind]) = item;
    all->newest[item->kind] = item;
}

static void unlink_age(resource_state *all, const resource *item) {
    *(item->older ? &item->older->newer : &all->oldest[item->kind]) = item->newer;
    *(item->newer ? &item->newer->older : &all->newest[item->kind]) = item->older;
}

void slf_vk_charge(slf_vulkan *vk, resource *item, uint64_t bytes) {
    if (item->cost == bytes + BOOKKEEPING_BYTES)
        return;
    vk->resources.cost += bytes + BOOKKEEPING_BYTES - item->cost;
    item->cost = bytes + BOOKKEEPING_BYTES;
    vk->needs_tidying = true;
    vk->host.stats->host_bytes = vk->resources.cost;
}

slf_status slf_vk_check_range(slf_vulkan *vk, slf_range range) {
    if (range.size > SLF_MAX_MIRROR_SIZE)
        return FAIL(vk, SLF_ERROR_LIMIT, "an image or buffer of %llu bytes is too large",
                    (unsigned long long)range.size);
    // Nothing is evicted during an event, and one range can stand behind any number of images.
    if (vk->resources.cost >
        vk->resources.cost_before_event + ((uint64_t)MOST_GIB_FOR_AN_EVENT << 30))
        return FAIL(vk, SLF_ERROR_LIMIT, "a draw needs over %d GiB of new images and buffers",
                    MOST_GIB_FOR_AN_EVENT);
    uint64_t mapped = slf_guest_extent(vk->host.gpu, range);
    const uint8_t *hole;
    return mapped == range.size
               ? SLF_OK
               : slf_guest_view(vk->host.gpu, (slf_range){range.address + mapped, 1}, &hole,
                                &vk->error);
}

slf_status slf_vk_add_resource(slf_vulkan *vk, resource_kind kind, uint64_t key, slf_range range,
                               size_t size, resource **result) {
    resource_state *all = &vk->resources;
    resource *item = slf_allocate_zeroed(&vk->allocator, 1, size);
    if (!item)
        return out_of_memory(vk);
    *item = (resource){.mirror = slf_mirror_create(vk->host.gpu, range, item),
                       .hollow = true,
                       .kind = kind,
                       .key = key,
                       .same_key = map_get(&all->tables[kind], key)};
    if (!item->mirror || !slf_map_put(&all->tables[kind], &vk->allocator, key, item)) {
        if (item->mirror)
            slf_mirror_destroy(item->mirror);
        slf_release(&vk->allocator, item);
        return out_of_memory(vk);
    }
    append(all, item);
    item->queued = vk->batches.open->ticket; // Its first use earns it nothing.
    all->counts[kind]++;
    slf_vk_charge(vk, item, 0);
    *result = item;
    return SLF_OK;
}

static void drop(slf_vulkan *vk, resource *item) {
    resource_state *all = &vk->resources;
    slf_map_slot *slot = map_probe(&all->tables[item->kind], item->key);
    resource *before = slot->value;
    while (before != item && before->same_key != item)
        before = before->same_key;
    if (before != item)
        before->same_key = item->same_key;
    else if (item->same_key)
        slot->value = item->same_key;
    else
        slf_map_remove(&all->tables[item->kind], item->key);
    unlink_age(all, item);
    all->counts[item->kind]--;
    vk->host.stats->host_bytes = all->cost -= item->cost;

    if (item->kind == RESOURCE_SURFACE) {
        slf_vk_discard_surface(vk, (surface *)item);
        all->generation++;
    } else {
        slf_vk_discard_buffer(vk, (guest_buffer *)item);
    }
    slf_mirror_destroy(item->mirror);
    slf_release(&vk->allocator, item);
}

slf_status slf_vk_evict(slf_vulkan *vk, resource *item) {
    if (item->mirror->written || item->mirror->landings)
        TRY(slf_mirror_flush(item->mirror, &vk->error));
    drop(vk, item);
    return SLF_OK;
}

// Use does not move a resource, because that would touch its neighbours on every draw.
static resource *longest_unused(resource_state *all, resource_kind kind) {
    resource *item;
    while ((item = all->oldest[kind]) && item->used > item->queued) {
        unlink_age(all, item);
        append(all, item);
    }
    return item;
}

static resource *next_to_evict(resource_state *all, uint64_t budget) {
    for (unsigned kind = 0; kind < RESOURCE_KINDS; kind++)
        if (all->counts[kind] > MOST_OF_A_KIND)
            return longest_unused(all, (resource_kind)kind);
    if (all->cost <= budget)
        return NULL;
    resource *image = longest_unused(all, RESOURCE_SURFACE);
    resource *buffer = longest_unused(all, RESOURCE_BUFFER);
    return image && (!buffer || image->used < buffer->used) ? image : buffer;
}

slf_status slf_vk_tidy_resources(slf_vulkan *vk) {
    resource_state *all = &vk->resources;
    // Others use the device too, so it may be full short of the budget.
    uint64_t budget =
        MIN(vk->options.memory_budget, all->device_is_full ? all->cost / 2 : UINT64_MAX);
    uint64_t ticket;
    for (resource *item; (item = next_to_evict(all, budget));) {
        // The last draw may still rely on it, but a new batch relies on nothing.
        if (item->used == vk->batches.open->ticket)
            TRY(slf_vk_submit(vk, &ticket));
        TRY(slf_vk_evict(vk, item));
        vk->host.stats->evictions++;
    }
    if (all->device_is_full)
        TRY(slf_vk_drain(vk));
    all->device_is_full = false;
    all->cost_before_event = all->cost;
    return SLF_OK;
}

void slf_vk_drop_resources(slf_vulkan *vk) {
    for (unsigned kind = 0; kind < RESOURCE_KINDS; kind++) {
        for (resource *item = vk->resources.oldest[kind], *newer; item; item = newer) {
            newer = item->newer;
            drop(vk, item);
        }
        slf_map_release(&vk->resources.tables[kind], &vk->allocator);
    }
}

VkCommandBuffer slf_vk_upload_commands(slf_vulkan *vk, resource *item) {
    bool is_first_use = item->used != vk->batches.open->ticket;
    mark_used(vk, item);
    return is_first_use ? slf_vk_prologue(vk) : slf_vk_after_barrier(vk);
}

slf_status slf_vk_read_guest(slf_vulkan *vk, resource *item, slf_mirror_contents *contents) {
    TRY(slf_mirror_read(item->mirror, contents, &vk->error));
    if (item->hollow) {
        contents->changed_offset = 0;
        contents->changed_size = item->mirror->range.size;
    }
    item->hollow = true;
    return SLF_OK;
}

size_t slf_vk_find_writers(slf_vulkan *vk, slf_range range, resource *writers[MOST_OVERLAPS]) {
    slf_mirror *written[MOST_OVERLAPS];
    size_t count = slf_find_written_mirrors(vk->host.gpu, range, written, MOST_OVERLAPS);
    for (size_t i = 0; i < MIN(count, MOST_OVERLAPS); i++)
        writers[i] = written[i]->owner;
    return MIN(count, MOST_OVERLAPS);
}

size_t slf_vk_find_missed_writers(const resource *item, resource *writers[MOST_OVERLAPS]) {
    slf_mirror *missed[MOST_OVERLAPS];
    size_t count = item->hollow ? 0 : slf_find_missed_writes(item->mirror, missed, MOST_OVERLAPS);
    for (size_t i = 0; i < count; i++) {
        writers[i] = missed[i]->owner;
        if (writers[i]->kind != item->kind || writers[i]->hollow)
            return 0;
    }
    return count;
}

slf_status slf_vk_write_back(slf_vulkan *vk, resource *item) {
    batch *open = vk->batches.open;
    landing copy = {.resource = item};
    if (!LIST_RESERVE(&vk->allocator, &open->landings, 1))
        return out_of_memory(vk);
    mark_used(vk, item);
    TRY(item->kind == RESOURCE_SURFACE ? slf_vk_download_surface(vk, (surface *)item, &copy)
                                       : slf_vk_download_buffer(vk, (guest_buffer *)item, &copy));
    open->landings.items[open->landings.count++] = copy;
    vk->forgotten = SLF_CHANGED_ALL;
    return SLF_OK;
}

void slf_vk_land(const landing *copy) {
    slf_mirror *mirror = copy->resource->mirror;
    if (copy->resource->kind == RESOURCE_SURFACE)
        slf_vk_land_surface((const surface *)copy->resource, copy);
    else
        memcpy(slf_mirror_begin_landing(mirror, 0, mirror->range.size), copy->bytes,
               (size_t)mirror->range.size);
    slf_mirror_end_landing(mirror);
}
