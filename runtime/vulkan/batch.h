// A batch is the work of one queue submission, with all that must live until it has run.
//
// Every image stays in the general layout, and one full barrier comes before each pass, transfer
// and dispatch. An upload to something that the batch has not used yet goes into its prologue, a
// command buffer that runs first, and so does not end the pass.
#ifndef RUNTIME_VULKAN_BATCH_H
#define RUNTIME_VULKAN_BATCH_H

#include "base/memory.h"
#include "runtime/vulkan/descriptors.h"
#include "runtime/vulkan/memory.h"
#include "runtime/vulkan/query.h"

// The first member of whatever can be destroyed only after the device has finished with it.
typedef struct garbage {
    struct garbage *next;
    void (*destroy)(slf_vulkan *vk, struct garbage *self);
} garbage;

// Host memory that the device can reach, until the open batch has finished.
typedef struct staging {
    uint8_t *bytes;
    VkBuffer buffer;
    uint64_t offset;
} staging;

// A copy on its way back to guest memory.
typedef struct landing {
    struct resource *resource;
    const uint8_t *bytes;
    slf_rectangle area; // Of a surface. With no width, all of every level.
} landing;

typedef struct batch {
    struct batch *next;
    uint64_t ticket;
    VkCommandPool pool;
    VkCommandBuffer prologue, commands;
    bool has_prologue, has_commands;
    uint32_t command_count;
    memory_page *pages; // The first is being filled.
    uint64_t page_used;
    uint64_t held_bytes; // In its pages and descriptor pools.
    garbage *garbage;
    LIST(landing) landings;
    descriptor_pools descriptor_pools;
    batch_queries queries;
} batch;

typedef struct batch_state {
    VkSemaphore timeline;
    batch *open;
    batch *in_flight; // Oldest first.
    batch *spare;
    memory_page *spare_pages;
    slf_error failure; // A batch that did not run leaves every copy in doubt, so this sticks.
} batch_state;

slf_status slf_vk_start_batches(slf_vulkan *vk);
// Waits for the device, and drops what has not landed.
void slf_vk_stop_batches(slf_vulkan *vk);
void slf_vk_destroy_batches(slf_vulkan *vk);

// Fails again if a batch ever did.
slf_status slf_vk_check_alive(slf_vulkan *vk);

// Ends the pass, and makes all earlier work visible to the next command.
VkCommandBuffer slf_vk_after_barrier(slf_vulkan *vk);
VkCommandBuffer slf_vk_prologue(slf_vulkan *vk);

slf_status slf_vk_stage_in_new_page(slf_vulkan *vk, uint64_t size, staging *result);
void slf_vk_discard(slf_vulkan *vk, garbage *item);

// Submits the open batch, unless it is empty, and gives the last ticket that was submitted.
slf_status slf_vk_submit(slf_vulkan *vk, uint64_t *ticket);
slf_status slf_vk_wait(slf_vulkan *vk, uint64_t ticket, uint64_t nanoseconds, bool *finished);
// Runs all work so far to its end, but lands nothing. No recorded state or set outlasts it.
slf_status slf_vk_drain(slf_vulkan *vk);

enum { MOST_COMMANDS = 2048, MOST_HELD_BYTES = 32 << 20 };

// Whether the open batch is large enough to be worth starting.
static inline bool batch_is_full(const batch *open) {
    return open->command_count >= MOST_COMMANDS || open->held_bytes >= MOST_HELD_BYTES;
}

#endif
