// Tells the embedder what was left out or drawn approximately, and counts unknown methods.
#include "runtime/core.h"

enum { MOST_UNKNOWN_METHODS = 1 << 16 };

void slf_gpu_report(slf_gpu *gpu, const slf_error *why) {
    const slf_gpu_callbacks *callbacks = &gpu->parameters.callbacks;
    if (callbacks->skipped)
        callbacks->skipped(callbacks->user, why);
}

void slf_gpu_skip(slf_gpu *gpu, const slf_error *why) {
    gpu->stats.skipped_draws++;
    if (why)
        slf_gpu_report(gpu, why);
}

void slf_gpu_approximate(slf_gpu *gpu, const char *why) {
    const slf_gpu_callbacks *callbacks = &gpu->parameters.callbacks;
    const char **told = gpu->approximations;
    uint64_t count = gpu->stats.approximations;
    for (uint64_t i = 0; i < count; i++)
        if (told[i] == why || strcmp(told[i], why) == 0)
            return;
    if (count == COUNT_OF(gpu->approximations))
        return;
    told[gpu->stats.approximations++] = why;
    if (callbacks->approximated)
        callbacks->approximated(callbacks->user, why);
}

static slf_unknown_method *find_unknown_method(slf_gpu *gpu, uint32_t engine, uint32_t method) {
    uint64_t key = (uint64_t)engine << 32 | method;
    slf_unknown_method *entry = map_get(&gpu->unknown_methods_by_key, key);
    if (entry || gpu->unknown_methods.count == MOST_UNKNOWN_METHODS ||
        !LIST_RESERVE(&gpu->allocator, &gpu->unknown_methods, 1))
        return entry;
    entry = slf_allocate(&gpu->allocator, sizeof *entry);
    if (!entry || !slf_map_put(&gpu->unknown_methods_by_key, &gpu->allocator, key, entry)) {
        slf_release(&gpu->allocator, entry);
        return NULL;
    }
    *entry = (slf_unknown_method){engine, method, 0};
    return gpu->unknown_methods.items[gpu->unknown_methods.count++] = entry;
}

// The total is always right. The list is only a report, so it may go without when memory does.
void slf_gpu_count_unknown_method(slf_gpu *gpu, uint32_t engine, uint32_t method) {
    gpu->stats.unknown_methods++;
    slf_unknown_method *entry = find_unknown_method(gpu, engine, method);
    if (entry)
        entry->writes++;
}

size_t slf_gpu_list_unknown_methods(slf_gpu *gpu, slf_unknown_method *methods, size_t capacity) {
    slf_gpu_enter(gpu);
    size_t count = gpu->unknown_methods.count;
    for (size_t i = 0; i < MIN(count, capacity); i++)
        methods[i] = *gpu->unknown_methods.items[i];
    slf_gpu_leave(gpu);
    return count;
}
