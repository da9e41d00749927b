// Counters and transform feedback. A counter is the sum of many short queries, because no query
// may outlast its pass.
#ifndef RUNTIME_VULKAN_QUERY_H
#define RUNTIME_VULKAN_QUERY_H

#include "base/memory.h"

#include <shadelift/vulkan.h>

typedef enum query_type {
    QUERY_SAMPLES,
    QUERY_STATISTICS,
    QUERY_GENERATED,
    QUERY_CAPTURED,
    QUERY_TYPES
} query_type;

// A set of queries has a bit for each stream of each type.
enum {
    QUERY_STREAMS = 4,
    QUERY_KINDS = QUERY_TYPES * QUERY_STREAMS,
    ALL_QUERIES = (1 << QUERY_KINDS) - 1
};

static inline uint32_t query_bit(query_type type, unsigned stream) {
    return 1u << (type * QUERY_STREAMS + stream);
}

// A query to add to the totals or, with no pool, a total to hand out.
typedef struct query_step {
    VkQueryPool pool;
    uint32_t query, kind;
    uint32_t guest_samples, host_samples; // Each result is scaled by their ratio.
    slf_count count;
    const uint8_t *position; // Where a feedback position was copied to.
} query_step;

typedef struct batch_queries {
    LIST(VkQueryPool) pools[QUERY_TYPES];
    uint32_t used[QUERY_TYPES];
    LIST(query_step) steps;
} batch_queries;

typedef struct query_state {
    uint32_t wanted, running;
    query_step current[QUERY_KINDS];
    uint64_t totals[SLF_COUNTER_KIND_COUNT][QUERY_STREAMS];
    struct buffer_storage *positions; // Of the feedback buffers.
} query_state;

slf_status slf_vk_count(slf_vulkan *vk, const slf_count *count);

// Makes exactly these run.
slf_status slf_vk_run_queries(slf_vulkan *vk, uint32_t queries);
void slf_vk_stop_queries(slf_vulkan *vk, uint32_t queries);

// Once their batch has finished, and after those of all earlier ones.
VkResult slf_vk_settle_queries(slf_vulkan *vk, batch_queries *queries);
void slf_vk_destroy_queries(slf_vulkan *vk, batch_queries *queries);

// ---- feedback.c

typedef struct feedback_buffers {
    uint32_t count;
    VkBuffer buffers[SLF_MAX_FEEDBACK_BUFFERS], counters[SLF_MAX_FEEDBACK_BUFFERS];
    VkDeviceSize offsets[SLF_MAX_FEEDBACK_BUFFERS], sizes[SLF_MAX_FEEDBACK_BUFFERS];
    VkDeviceSize counter_offsets[SLF_MAX_FEEDBACK_BUFFERS];
} feedback_buffers;

// `captured` has a bit for each buffer that the shader writes.
slf_status slf_vk_gather_feedback(slf_vulkan *vk, const slf_feedback *feedback, uint32_t captured,
                                  feedback_buffers *result);
void slf_vk_begin_feedback(slf_vulkan *vk, const feedback_buffers *bound);
void slf_vk_end_feedback(slf_vulkan *vk, const feedback_buffers *bound);
slf_status slf_vk_seek_feedback(slf_vulkan *vk, const slf_feedback_seek *seek);

// Queues a copy of a buffer's position to host memory.
slf_status slf_vk_read_feedback_position(slf_vulkan *vk, uint32_t buffer, const uint8_t **position);

#endif
