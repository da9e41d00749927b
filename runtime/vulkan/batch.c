// Records, submits and retires batches.
#include "runtime/vulkan/renderer.h"

enum { STAGING_PAGE_SIZE = 4 << 20, MOST_SPARE_PAGES = 16, MOST_IN_FLIGHT = 8 };

static void barrier(const slf_vulkan *vk, VkCommandBuffer commands, VkPipelineStageFlags2 before) {
    const VkMemoryBarrier2 everything = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
                                         .srcStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                         .srcAccessMask = VK_ACCESS_2_MEMORY_WRITE_BIT,
                                         .dstStageMask = before,
                                         .dstAccessMask = VK_ACCESS_2_MEMORY_READ_BIT |
                                                          VK_ACCESS_2_MEMORY_WRITE_BIT};
    const VkDependencyInfo info = {.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                   .memoryBarrierCount = 1,
                                   .pMemoryBarriers = &everything};
    vk->api.vkCmdPipelineBarrier2(commands, &info);
}

VkCommandBuffer slf_vk_after_barrier(slf_vulkan *vk) {
    batch *open = vk->batches.open;
    slf_vk_end_pass(vk);
    barrier(vk, open->commands, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT);
    open->has_commands = true;
    count_command(vk);
    return open->commands;
}

VkCommandBuffer slf_vk_prologue(slf_vulkan *vk) {
    batch *open = vk->batches.open;
    if (!open->has_prologue)
        barrier(vk, open->prologue, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT);
    open->has_prologue = true;
    return open->prologue;
}

slf_status slf_vk_stage_in_new_page(slf_vulkan *vk, uint64_t size, staging *result) {
    batch *open = vk->batches.open;
    memory_page **spare = &vk->batches.spare_pages;
    while (*spare && (*spare)->size < size)
        spare = &(*spare)->next;
    memory_page *page = *spare;
    if (page)
        *spare = page->next;
    else
        TRY(slf_vk_create_host_page(vk, align_up(MAX(size, 1), STAGING_PAGE_SIZE), &page));
    page->next = open->pages;
    open->pages = page;
    open->page_used = size;
    open->held_bytes += page->size;
    vk->needs_tidying = true;
    *result = (staging){page->mapped, page->buffer, 0};
    return SLF_OK;
}

void slf_vk_discard(slf_vulkan *vk, garbage *item) {
    if (!item)
        return;
    item->next = vk->batches.open->garbage;
    vk->batches.open->garbage = item;
}

static void keep_spare_pages(slf_vulkan *vk, memory_page *pages) {
    uint64_t kept = 0;
    for (memory_page *page = vk->batches.spare_pages; page; page = page->next)
        kept += page->size;
    for (memory_page *next; pages; pages = next) {
        next = pages->next;
        pages->next = NULL;
        if (kept + pages->size > (uint64_t)MOST_SPARE_PAGES * STAGING_PAGE_SIZE) {
            slf_vk_destroy_pages(vk, pages);
            continue;
        }
        kept += pages->size;
        pages->next = vk->batches.spare_pages;
        vk->batches.spare_pages = pages;
    }
}

static void recycle(slf_vulkan *vk, batch *finished) {
    for (garbage *item; (item = finished->garbage);) {
        finished->garbage = item->next;
        item->destroy(vk, item);
    }
    keep_spare_pages(vk, finished->pages);
    slf_vk_reset_descriptor_pools(vk, &finished->descriptor_pools);
    finished->pages = NULL;
    finished->page_used = finished->held_bytes = finished->landings.count = 0;
    finished->command_count = 0;
    finished->has_prologue = finished->has_commands = false;
    finished->next = vk->batches.spare;
    vk->batches.spare = finished;
}

// Readies the first spare batch for recording.
static slf_status begin_spare(slf_vulkan *vk) {
    if (!vk->batches.spare)
        vk->batches.spare = slf_allocate_zeroed(&vk->allocator, 1, sizeof(batch));
    batch *next = vk->batches.spare;
    if (!next)
        return out_of_memory(vk);
    const char *doing = "starting a command buffer";
    if (!next->pool) {
        const VkCommandPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                              .queueFamilyIndex = vk->device->handles.queue_family};
        VkCommandPool pool;
        VK_TRY(vk, vk->api.vkCreateCommandPool(vk->handle, &info, NULL, &pool), doing);
        next->pool = pool;
    }
    if (!next->commands) {
        const VkCommandBufferAllocateInfo info = {
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
            .commandPool = next->pool,
            .commandBufferCount = 2};
        VkCommandBuffer both[2];
        VK_TRY(vk, vk->api.vkAllocateCommandBuffers(vk->handle, &info, both), doing);
        next->prologue = both[0];
        next->commands = both[1];
    }
    const VkCommandBufferBeginInfo once = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    VK_TRY(vk, vk->api.vkResetCommandPool(vk->handle, next->pool, 0), doing);
    VK_TRY(vk, vk->api.vkBeginCommandBuffer(next->prologue, &once), doing);
    return slf_vk_check(vk->api.vkBeginCommandBuffer(next->commands, &once), doing, &vk->error);
}

static void forget_recording(slf_vulkan *vk) {
    slf_vk_sweep_interned(vk, &vk->descriptors.sets, UINT64_MAX);
    vk->forgotten = SLF_CHANGED_ALL;
}

static void open_spare(slf_vulkan *vk, uint64_t ticket) {
    batch_state *batches = &vk->batches;
    batches->open = batches->spare;
    batches->spare = batches->open->next;
    batches->open->next = NULL;
    batches->open->ticket = ticket;
    forget_recording(vk);
}

slf_status slf_vk_start_batches(slf_vulkan *vk) {
    const VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                            .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
                                        .pNext = &type};
    VkSemaphore timeline;
    VK_TRY(vk, vk->api.vkCreateSemaphore(vk->handle, &info, NULL, &timeline), "making a semaphore");
    vk->batches.timeline = timeline;
    TRY(begin_spare(vk));
    open_spare(vk, 1);
    return SLF_OK;
}

static slf_status check_for_good(slf_vulkan *vk, VkResult result, const char *doing) {
    slf_status status = slf_vk_check(result, doing, &vk->error);
    if (status != SLF_OK) {
        vk->batches.failure = vk->error;
        vk->needs_tidying = true;
    }
    return status;
}

slf_status slf_vk_check_alive(slf_vulkan *vk) {
    if (vk->batches.failure.status != SLF_OK)
        vk->error = vk->batches.failure;
    return vk->batches.failure.status;
}

static VkResult wait_for_timeline(const slf_vulkan *vk, uint64_t ticket, uint64_t nanoseconds) {
    const VkSemaphoreWaitInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                      .semaphoreCount = 1,
                                      .pSemaphores = &vk->batches.timeline,
                                      .pValues = &ticket};
    return vk->api.vkWaitSemaphores(vk->handle, &info, nanoseconds);
}

// Copies may land only when the runtime asks, so until then a batch that has some stays.
static slf_status retire(slf_vulkan *vk, uint64_t ticket, bool may_land) {
    for (batch **link = &vk->batches.in_flight; *link && (*link)->ticket <= ticket;) {
        batch *finished = *link;
        TRY(check_for_good(vk, slf_vk_settle_queries(vk, &finished->queries), "reading counters"));
        if (finished->landings.count && !may_land) {
            link = &finished->next;
            continue;
        }
        for (size_t i = 0; i < finished->landings.count; i++)
            slf_vk_land(&finished->landings.items[i]);
        *link = finished->next;
        recycle(vk, finished);
    }
    return SLF_OK;
}

static VkResult queue_batch(slf_vulkan *vk, batch *open) {
    slf_vk_end_pass(vk);
    barrier(vk, open->commands,
            VK_PIPELINE_STAGE_2_HOST_BIT | VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT);
    VkResult result = vk->api.vkEndCommandBuffer(open->prologue);
    if (result == VK_SUCCESS)
        result = vk->api.vkEndCommandBuffer(open->commands);
    if (result != VK_SUCCESS)
        return result;
    const VkCommandBufferSubmitInfo buffers[] = {
        {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, .commandBuffer = open->prologue},
        {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, .commandBuffer = open->commands}};
    const VkSemaphoreSubmitInfo signal = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                          .semaphore = vk->batches.timeline,
                                          .value = open->ticket,
                                          .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
    const VkSubmitInfo2 info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                                .commandBufferInfoCount = open->has_prologue ? 2 : 1,
                                .pCommandBufferInfos = &buffers[open->has_prologue ? 0 : 1],
                                .signalSemaphoreInfoCount = 1,
                                .pSignalSemaphoreInfos = &signal};
    const slf_vulkan_handles *handles = &vk->device->handles;
    if (handles->lock_queue)
        handles->lock_queue(handles->user);
    result = vk->api.vkQueueSubmit2(handles->queue, 1, &info, VK_NULL_HANDLE);
    if (handles->unlock_queue)
        handles->unlock_queue(handles->user);
    return result;
}

slf_status slf_vk_submit(slf_vulkan *vk, uint64_t *ticket) {
    batch *open = vk->batches.open;
    *ticket = open->ticket - 1;
    if (!open->has_commands && !open->has_prologue && !open->queries.steps.count &&
        !open->garbage && !open->pages)
        return SLF_OK;

    // What can fail and be tried again comes first.
    uint64_t reached = 0;
    if (open->ticket > MOST_IN_FLIGHT)
        TRY(check_for_good(vk, wait_for_timeline(vk, open->ticket - MOST_IN_FLIGHT, UINT64_MAX),
                           "waiting for it"));
    TRY(check_for_good(
        vk, vk->api.vkGetSemaphoreCounterValue(vk->handle, vk->batches.timeline, &reached),
        "waiting for it"));
    TRY(retire(vk, reached, false));
    TRY(begin_spare(vk));

    TRY(check_for_good(vk, queue_batch(vk, open), "submitting work"));
    batch **last = &vk->batches.in_flight;
    while (*last)
        last = &(*last)->next;
    *last = open;
    *ticket = open->ticket;
    open_spare(vk, open->ticket + 1);
    return SLF_OK;
}

slf_status slf_vk_wait(slf_vulkan *vk, uint64_t ticket, uint64_t nanoseconds, bool *finished) {
    VkResult result = wait_for_timeline(vk, ticket, nanoseconds);
    *finished = result == VK_SUCCESS;
    TRY(check_for_good(vk, result, "waiting for it"));
    return *finished ? retire(vk, ticket, true) : SLF_OK;
}

slf_status slf_vk_drain(slf_vulkan *vk) {
    uint64_t ticket;
    TRY(slf_vk_check_alive(vk));
    TRY(slf_vk_submit(vk, &ticket));
    TRY(check_for_good(vk, wait_for_timeline(vk, ticket, UINT64_MAX), "waiting for it"));
    forget_recording(vk);
    return retire(vk, ticket, false);
}

void slf_vk_stop_batches(slf_vulkan *vk) {
    if (vk->batches.open)
        wait_for_timeline(vk, vk->batches.open->ticket - 1, UINT64_MAX);
}

void slf_vk_destroy_batches(slf_vulkan *vk) {
    batch_state *batches = &vk->batches;
    for (batch *each; (each = batches->in_flight);) {
        batches->in_flight = each->next;
        recycle(vk, each);
    }
    if (batches->open)
        recycle(vk, batches->open);
    for (batch *each; (each = batches->spare);) {
        batches->spare = each->next;
        vk->api.vkDestroyCommandPool(vk->handle, each->pool, NULL);
        slf_vk_destroy_descriptor_pools(vk, &each->descriptor_pools);
        slf_vk_destroy_queries(vk, &each->queries);
        slf_release(&vk->allocator, each->landings.items);
        slf_release(&vk->allocator, each);
    }
    slf_vk_destroy_pages(vk, batches->spare_pages);
    vk->api.vkDestroySemaphore(vk->handle, batches->timeline, NULL);
}
