// Runs queries for the counters that the guest has asked about, and adds them up.
#include "runtime/vulkan/renderer.h"

enum {
    QUERIES_IN_A_POOL = 128,
    STATISTICS = SLF_COUNTER_COMPUTE_INVOCATIONS - SLF_COUNTER_INPUT_VERTICES + 1
};

// A query's results are counters in a row, from the first on.
static const struct {
    VkQueryType type;
    uint8_t first_counter, counter_count;
} query_types[QUERY_TYPES] = {
    {VK_QUERY_TYPE_OCCLUSION, SLF_COUNTER_SAMPLES, 1},
    {VK_QUERY_TYPE_PIPELINE_STATISTICS, SLF_COUNTER_INPUT_VERTICES, STATISTICS},
    {VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT, SLF_COUNTER_PRIMITIVES_GENERATED, 1},
    {VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT, SLF_COUNTER_PRIMITIVES_CAPTURED, 2}};

// Starts to count, perhaps by another counter that gives the same.
static slf_status want(slf_vulkan *vk, slf_count *count) {
    const slf_vulkan_features *on = &vk->device->enabled;
    const VkPhysicalDeviceTransformFeedbackPropertiesEXT *feedback =
        &vk->device->feedback_properties;
    // No shader that the device runs can write to a stream that it lacks, so those stay at zero.
    if (count->counter >= SLF_COUNTER_PRIMITIVES_GENERATED && count->index &&
        count->index >= feedback->maxTransformFeedbackStreams)
        return SLF_OK;
    if (count->counter == SLF_COUNTER_PRIMITIVES_GENERATED &&
        !(on->primitives_query.primitivesGeneratedQueryWithRasterizerDiscard &&
          (!count->index || on->primitives_query.primitivesGeneratedQueryWithNonZeroStreams))) {
        approximate_if(
            vk, true,
            "generated primitives may go uncounted while they are discarded or not captured");
        count->counter =
            count->index ? SLF_COUNTER_PRIMITIVES_TO_CAPTURE : SLF_COUNTER_CLIPPER_INVOCATIONS;
    }
    query_type type = QUERY_CAPTURED;
    while (count->counter < query_types[type].first_counter)
        type--;
    if (type <= QUERY_STATISTICS)
        count->index = 0;
    if (type == QUERY_CAPTURED && !on->feedback.transformFeedback)
        return SLF_OK;
    if (type == QUERY_CAPTURED && !feedback->transformFeedbackQueries)
        return host_lacks(vk, "transformFeedbackQueries");
    if (type == QUERY_STATISTICS && !on->core.features.pipelineStatisticsQuery)
        return host_lacks(vk, "pipelineStatisticsQuery");
    vk->queries.wanted |= query_bit(type, count->index);
    slf_vk_stop_queries(vk, query_bit(type, count->index));
    return SLF_OK;
}

slf_status slf_vk_count(slf_vulkan *vk, const slf_count *count) {
    query_step step = {.count = *count};
    vk->draw.is_repeatable = false; // The next draw may have queries to start.
    TRY(count->counter == SLF_COUNTER_FEEDBACK_POSITION
            ? slf_vk_read_feedback_position(vk, count->index, &step.position)
            : want(vk, &step.count));
    return LIST_APPEND(&vk->allocator, &vk->batches.open->queries.steps, step) ? SLF_OK
                                                                               : out_of_memory(vk);
}

static slf_status take_query(slf_vulkan *vk, query_type type, query_step *step) {
    batch_queries *queries = &vk->batches.open->queries;
    size_t pool = queries->used[type] / QUERIES_IN_A_POOL;
    if (pool == queries->pools[type].count) {
        if (!LIST_RESERVE(&vk->allocator, &queries->pools[type], 1))
            return out_of_memory(vk);
        const VkQueryPoolCreateInfo info = {
            VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = query_types[type].type,
            .queryCount = QUERIES_IN_A_POOL,
            .pipelineStatistics = type == QUERY_STATISTICS ? (1u << STATISTICS) - 1 : 0};
        VK_TRY(
            vk,
            vk->api.vkCreateQueryPool(vk->handle, &info, NULL, &queries->pools[type].items[pool]),
            "making a query pool");
        queries->pools[type].count++;
    }
    step->pool = queries->pools[type].items[pool];
    step->query = queries->used[type]++ % QUERIES_IN_A_POOL;
    if (!step->query)
        vk->api.vkCmdResetQueryPool(slf_vk_prologue(vk), step->pool, 0, QUERIES_IN_A_POOL);
    return SLF_OK;
}

slf_status slf_vk_run_queries(slf_vulkan *vk, uint32_t queries) {
    query_state *state = &vk->queries;
    slf_vk_stop_queries(vk, ~queries);
    for (uint32_t left = queries & ~state->running; left; left &= left - 1) {
        unsigned kind = lowest_bit(left), stream = kind % QUERY_STREAMS;
        query_type type = (query_type)(kind / QUERY_STREAMS);
        if (!LIST_RESERVE(&vk->allocator, &vk->batches.open->queries.steps, 1))
            return out_of_memory(vk);
        query_step *step = &state->current[kind];
        bool counts_samples = type == QUERY_SAMPLES;
        *step = (query_step){.kind = kind,
                             .guest_samples = counts_samples ? 1u << vk->pass.open.samples_log2 : 1,
                             .host_samples = counts_samples ? vk->pass.host_samples : 1};
        TRY(take_query(vk, type, step));
        vk->batches.open->queries.steps.items[vk->batches.open->queries.steps.count++] = *step;
        bool is_precise = counts_samples && core_features(vk)->occlusionQueryPrecise;
        approximate_if(vk, counts_samples && !is_precise,
                       "a count of samples tells only whether any passed");
        if (stream)
            vk->api.vkCmdBeginQueryIndexedEXT(current_commands(vk), step->pool, step->query, 0,
                                              stream);
        else
            vk->api.vkCmdBeginQuery(current_commands(vk), step->pool, step->query,
                                    is_precise ? VK_QUERY_CONTROL_PRECISE_BIT : 0);
        state->running |= 1u << kind;
    }
    return SLF_OK;
}

void slf_vk_stop_queries(slf_vulkan *vk, uint32_t queries) {
    for (uint32_t left = queries & vk->queries.running; left; left &= left - 1) {
        const query_step *step = &vk->queries.current[lowest_bit(left)];
        unsigned stream = step->kind % QUERY_STREAMS;
        if (stream)
            vk->api.vkCmdEndQueryIndexedEXT(current_commands(vk), step->pool, step->query, stream);
        else
            vk->api.vkCmdEndQuery(current_commands(vk), step->pool, step->query);
    }
    vk->queries.running &= ~queries;
}

VkResult slf_vk_settle_queries(slf_vulkan *vk, batch_queries *queries) {
    for (size_t i = 0; i < queries->steps.count; i++) {
        const query_step *step = &queries->steps.items[i];
        if (!step->pool) {
            *step->count.value = step->position
                                     ? load_le32(step->position)
                                     : vk->queries.totals[step->count.counter][step->count.index];
            continue;
        }
        uint64_t results[STATISTICS];
        VkResult result = vk->api.vkGetQueryPoolResults(
            vk->handle, step->pool, step->query, 1, sizeof results, results, sizeof results,
            VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
        if (result != VK_SUCCESS)
            return result;
        unsigned type = step->kind / QUERY_STREAMS;
        for (unsigned n = 0; n < query_types[type].counter_count; n++)
            vk->queries.totals[query_types[type].first_counter + n][step->kind % QUERY_STREAMS] +=
                (results[n] * step->guest_samples + step->host_samples - 1) / step->host_samples;
    }
    queries->steps.count = 0;
    memset(queries->used, 0, sizeof queries->used);
    return VK_SUCCESS;
}

void slf_vk_destroy_queries(slf_vulkan *vk, batch_queries *queries) {
    for (unsigned type = 0; type < QUERY_TYPES; type++) {
        for (size_t i = 0; i < queries->pools[type].count; i++)
            vk->api.vkDestroyQueryPool(vk->handle, queries->pools[type].items[i], NULL);
        slf_release(&vk->allocator, queries->pools[type].items);
    }
    slf_release(&vk->allocator, queries->steps.items);
}
