// Makes and destroys a GPU, and keeps its figures.
#include "runtime/core.h"
#include "runtime/null/null.h"
#include "runtime/recorder.h"

static slf_status set_up(slf_gpu *gpu, slf_error *error) {
    slf_gpu_parameters *parameters = &gpu->parameters;
    if (parameters->record_path) {
        parameters->flags &= ~(uint32_t)(SLF_GPU_PIPELINED | SLF_GPU_TRACKING);
        TRY(slf_recorder_open(&gpu->allocator, &parameters->memory, parameters->record_path,
                              &gpu->recorder, error));
    }
    if (!parameters->cache) {
        slf_cache_options options = {.allocator = &gpu->allocator, .jobs = {.off = true}};
        TRY(slf_cache_open(&options, &gpu->own_cache, error));
        parameters->cache = gpu->own_cache;
    }
    gpu->translator = slf_translator_create(&gpu->allocator);
    if (!gpu->translator)
        return fail_for_memory(error);
    if (parameters->flags & SLF_GPU_PIPELINED && !parameters->jobs.off) {
        gpu->run.job = (slf_job){.run = slf_runner_work, .user = gpu};
        gpu->run.workers = slf_job_queue_create(&gpu->allocator, &parameters->jobs);
        if (!gpu->run.workers)
            return fail_for_memory(error);
    }
    if (gpu->backend.attach) {
        slf_attachment attachment = {gpu, parameters->cache, &parameters->jobs, &gpu->stats,
                                     slf_gpu_shader_options(gpu, SLF_STAGE_VERTEX)};
        TRY(gpu->backend.attach(gpu->backend.self, &attachment, error));
    }
    gpu->attached = true;
    return SLF_OK;
}

slf_status slf_gpu_create(const slf_gpu_parameters *parameters, slf_gpu **made, slf_error *error) {
    *made = NULL;
    if (!parameters->memory.map)
        return slf_fail(error, SLF_ERROR_ARGUMENT, "a GPU needs a callback that maps guest memory");
    if (parameters->backend && !parameters->backend->execute)
        return slf_fail(error, SLF_ERROR_ARGUMENT, "a back end needs an execute callback");
    slf_gpu *gpu = slf_allocate_zeroed(parameters->allocator, 1, sizeof *gpu);
    if (!gpu)
        return fail_for_memory(error);
    gpu->allocator = allocator_or_default(parameters->allocator);
    gpu->parameters = *parameters;
    gpu->parameters.allocator = &gpu->allocator;
    gpu->backend = parameters->backend ? *parameters->backend : slf_null_backend();
    gpu->parameters.backend = &gpu->backend;
    gpu->snapshots = (snapshot_store){.data.allocator = gpu->allocator,
                                      .blocks.allocator = gpu->allocator,
                                      .age = {1, 1},
                                      .changed = SLF_CHANGED_ALL};
    gpu->run.limits = DEFAULT_LIMITS;
    gpu->run.work_left = INT64_MAX;
    slf_mirrors_init(&gpu->mirrors);
    slf_mutex_init(&gpu->run.mailbox_lock);

    slf_status status = set_up(gpu, error);
    if (status == SLF_OK)
        *made = gpu;
    else
        slf_gpu_destroy(gpu);
    return status;
}

void slf_gpu_destroy(slf_gpu *gpu) {
    if (!gpu)
        return;
    slf_gpu_enter(gpu);
    slf_job_queue_destroy(gpu->run.workers);
    if (gpu->attached && gpu->backend.release)
        gpu->backend.release(gpu->backend.self);
    if (gpu->attached && gpu->backend.detach)
        gpu->backend.detach(gpu->backend.self);
    slf_release_queue(gpu);
    slf_forget_programs(gpu);
    slf_recorder_close(gpu->recorder);
    slf_translator_destroy(gpu->translator);
    slf_cache_close(gpu->own_cache);
    slf_mutex_destroy(&gpu->run.mailbox_lock);
    slf_arena_release(&gpu->snapshots.data);
    slf_arena_release(&gpu->snapshots.blocks);

    slf_allocator allocator = gpu->allocator;
    for (size_t i = 0; i < gpu->unknown_methods.count; i++)
        slf_release(&allocator, gpu->unknown_methods.items[i]);
    slf_map *maps[] = {&gpu->snapshots.blocks_by_hash, &gpu->snapshots.programs_by_hash,
                       &gpu->mirrors.index, &gpu->unknown_methods_by_key};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        slf_map_release(maps[i], &allocator);
    void *memory[] = {gpu->guest.gathered.items,
                      gpu->guest.edited.items,
                      gpu->mirrors.landing.items,
                      gpu->run.mailbox.items,
                      gpu->run.submissions.items,
                      gpu->run.taken_submissions.items,
                      gpu->transfer_rows[0].items,
                      gpu->transfer_rows[1].items,
                      gpu->transfer_texels.items,
                      gpu->unknown_methods.items,
                      gpu};
    for (size_t i = 0; i < COUNT_OF(memory); i++)
        slf_release(&allocator, memory[i]);
}

const slf_gpu_parameters *slf_gpu_parameters_of(const slf_gpu *gpu) {
    return &gpu->parameters;
}

uint64_t slf_gpu_time(slf_gpu *gpu) {
    const slf_gpu_callbacks *callbacks = &gpu->parameters.callbacks;
    return callbacks->clock ? callbacks->clock(callbacks->user) : slf_clock_nanoseconds();
}

slf_gpu_stats slf_gpu_get_stats(slf_gpu *gpu) {
    slf_gpu_enter(gpu);
    slf_gpu_stats stats = gpu->stats;
    slf_gpu_leave(gpu);
    return stats;
}
