// What surfaces and buffers share: a mirror of guest memory, a place in a table, and an age.
#ifndef RUNTIME_VULKAN_RESOURCE_H
#define RUNTIME_VULKAN_RESOURCE_H

#include "base/map.h"
#include "base/memory.h"

#include <shadelift/vulkan.h>

typedef enum resource_kind { RESOURCE_SURFACE, RESOURCE_BUFFER, RESOURCE_KINDS } resource_kind;

// The first member of a surface or a buffer.
typedef struct resource {
    slf_mirror *mirror;
    uint64_t used;   // The ticket of the last batch that used it.
    uint64_t queued; // What `used` was when it last went to the end of the queue for eviction.
    bool hollow;     // It holds nothing, whatever the mirror says: it is new, or an upload failed.
    resource_kind kind;
    uint64_t key, cost;
    struct resource *same_key, *older, *newer;
} resource;

typedef struct resource_state {
    slf_map tables[RESOURCE_KINDS];
    resource *oldest[RESOURCE_KINDS], *newest[RESOURCE_KINDS];
    size_t counts[RESOURCE_KINDS];
    uint64_t cost, writes;
    uint64_t cost_before_event;
    bool device_is_full; // An allocation has failed since the last eviction.
    uint32_t generation; // Rises when a surface or sampler goes, so memos of it are void.
} resource_state;

// Comes before anything large is made for a range. It fails as reading the range would, or if the
// event in hand has had its share of memory.
slf_status slf_vk_check_range(slf_vulkan *vk, slf_range range);

// Makes a resource of `size` bytes, zero after its first member.
slf_status slf_vk_add_resource(slf_vulkan *vk, resource_kind kind, uint64_t key, slf_range range,
                               size_t size, resource **result);

// Lands what the device wrote to it, and destroys it.
slf_status slf_vk_evict(slf_vulkan *vk, resource *item);
// Evicts to meet the budget. Only between events, when nothing is held.
slf_status slf_vk_tidy_resources(slf_vulkan *vk);
void slf_vk_drop_resources(slf_vulkan *vk);

// Sets the bytes that it counts for in the budget.
void slf_vk_charge(slf_vulkan *vk, resource *item, uint64_t bytes);

// The command buffer for an upload to it: the prologue if it can be.
VkCommandBuffer slf_vk_upload_commands(slf_vulkan *vk, resource *item);

// The bytes that it lacks, after which it is hollow until the caller has uploaded them.
slf_status slf_vk_read_guest(slf_vulkan *vk, resource *item, slf_mirror_contents *contents);

enum { MOST_OVERLAPS = 64 };

// Some of the resources that overlap the range and have bytes that have not landed. 0 only if there
// is none. Any of them that is current has the newest bytes of all that it covers.
size_t slf_vk_find_writers(slf_vulkan *vk, slf_range range, resource *writers[MOST_OVERLAPS]);

// The resources whose writes are all that a stale one lacks, in order. 0 if it lacks more.
size_t slf_vk_find_missed_writers(const resource *item, resource *writers[MOST_OVERLAPS]);

struct landing;
slf_status slf_vk_write_back(slf_vulkan *vk, resource *item);
void slf_vk_land(const struct landing *copy);

// Known to be, with no need to look at guest memory.
static inline bool is_current(const resource *item) {
    return item->mirror->state == SLF_MIRROR_CURRENT && !item->hollow;
}

static inline bool is_stale(const resource *item) {
    return (item->mirror->state != SLF_MIRROR_CURRENT && slf_mirror_is_stale(item->mirror)) ||
           item->hollow;
}

#endif
