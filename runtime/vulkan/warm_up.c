// Builds the pipelines that the cache describes, before a draw needs them.
#include "runtime/vulkan/renderer.h"

typedef struct warming {
    slf_vulkan *vk;
    const slf_warm_up_options *options;
    slf_warm_up so_far;
    uint64_t start;
    slf_status status;
    bool stopped;
    // Enough are under way to keep every worker busy, and few enough to stop soon.
    pipeline *under_way[2 * MOST_JOB_THREADS];
    size_t started, finished, window;
} warming;

static bool count_record(void *total, slf_hash key, slf_bytes data) {
    (void)key, (void)data;
    ++*(uint32_t *)total;
    return true;
}

// One pipeline that cannot be built does not stop the others.
static void report(warming *run, slf_status status) {
    if (is_fatal(status)) {
        run->status = status;
        run->stopped = true;
        return;
    }
    ++*(status == SLF_OK ? &run->so_far.built : &run->so_far.left_out);
    if (!run->stopped && run->options->progress)
        run->stopped = !run->options->progress(run->options->user, &run->so_far);
}

static void finish_oldest(warming *run) {
    pipeline *oldest = run->under_way[run->finished++ % COUNT_OF(run->under_way)];
    report(run, slf_vk_finish_pipeline(run->vk, oldest));
}

static bool start_record(void *user, slf_hash place, slf_bytes data) {
    (void)place;
    warming *run = user;
    uint64_t limit = run->options->nanoseconds;
    if (limit && slf_clock_nanoseconds() - run->start >= limit)
        return false;
    pipeline_key key;
    pipeline *started = NULL;
    // Past the budget, each would only push an earlier one out.
    slf_status status = slf_vk_pipelines_fit_budget(run->vk)
                            ? slf_vk_read_description(run->vk, data, &key)
                            : SLF_ERROR_LIMIT;
    if (status == SLF_OK)
        status = slf_vk_request_pipeline(run->vk, &key, 0, &started);
    if (status != SLF_OK) {
        report(run, status);
        return !run->stopped;
    }
    started->is_described = true;
    run->under_way[run->started++ % COUNT_OF(run->under_way)] = started;
    if (run->started - run->finished >= run->window)
        finish_oldest(run);
    return !run->stopped;
}

slf_status slf_vulkan_warm_up(slf_vulkan *vulkan, const slf_warm_up_options *options,
                              slf_warm_up *result, slf_error *error) {
    static const slf_warm_up_options defaults = {0};
    slf_vulkan *vk = vulkan;
    if (!vk->host.gpu)
        return slf_fail(error, SLF_ERROR_ARGUMENT, "warm-up needs a GPU that uses this back end");
    const slf_jobs *jobs = vk->host.jobs;
    size_t threads = jobs && jobs->thread_count ? jobs->thread_count + 1 : slf_core_count();
    warming run = {.vk = vk,
                   .options = options ? options : &defaults,
                   .start = slf_clock_nanoseconds(),
                   .window = !jobs || jobs->off ? 1 : 2 * MIN(threads, MOST_JOB_THREADS)};
    uint64_t compiled = vk->pipelines.compiled;
    TRY(slf_cache_visit(vk->host.cache, SLF_RECORD_PIPELINE, NULL, count_record, &run.so_far.total,
                        error));
    slf_status status =
        slf_cache_visit(vk->host.cache, SLF_RECORD_PIPELINE, NULL, start_record, &run, error);
    while (run.finished < run.started)
        finish_oldest(&run);
    if (vk->pipelines.compiled != compiled)
        slf_vk_save_driver_cache_soon(vk);
    if (result)
        *result = run.so_far;
    if (run.status != SLF_OK && error)
        *error = vk->error;
    return run.status != SLF_OK ? run.status : status;
}
