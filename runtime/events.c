// Sends each event to the observer, and then to whoever performs it.
#include "runtime/core.h"

static slf_status execute(slf_gpu *gpu, slf_event event, slf_error *error) {
    gpu_observe(gpu, event);
    gpu->queue.has_unsubmitted_work = true;
    return gpu->backend.execute(gpu->backend.self, event, error);
}

static NEVER_INLINE slf_status skip_or_fail(slf_gpu *gpu, slf_status status, const slf_error *why,
                                            slf_error *error) {
    gpu->snapshots.changed = SLF_CHANGED_ALL;
    if (status == SLF_ERROR_UNSUPPORTED || status == SLF_ERROR_HOST) {
        slf_gpu_skip(gpu, why);
        return SLF_OK;
    }
    if (error)
        *error = *why;
    return status;
}

// What the host cannot do costs only that event.
ALWAYS_INLINE slf_status execute_or_skip(slf_gpu *gpu, slf_event event, uint64_t *performed,
                                         slf_error *error) {
    slf_error why;
    slf_status status = execute(gpu, event, &why);
    if (UNLIKELY(status != SLF_OK))
        return skip_or_fail(gpu, status, &why, error);
    ++*performed;
    return SLF_OK;
}

slf_status slf_read_counter(slf_gpu *gpu, const slf_count *count, slf_error *error) {
    uint64_t read = 0;
    return execute_or_skip(gpu, (slf_event){SLF_EVENT_COUNT, .count = count}, &read, error);
}

// Brings `last` up to date, and returns what that changed.
ALWAYS_INLINE uint32_t compare_with_last(const slf_draw *draw, slf_draw *last) {
    uint32_t changed = 0;
#define COMPARE(member, bits)                     \
    if (UNLIKELY(draw->member != last->member)) { \
        last->member = draw->member;              \
        changed |= (bits);                        \
    }
#define COMPARE_STAGE(stage)                                                             \
    COMPARE(stages[stage].shader, SLF_CHANGED_SHADERS | SLF_CHANGED_BINDINGS << (stage)) \
    COMPARE(stages[stage].bindings, SLF_CHANGED_BINDINGS << (stage))
    COMPARE(targets, SLF_CHANGED_TARGETS)
    COMPARE(viewports, SLF_CHANGED_VIEWPORTS)
    COMPARE(raster, SLF_CHANGED_RASTER)
    COMPARE(depth_stencil, SLF_CHANGED_DEPTH_STENCIL)
    COMPARE(blend, SLF_CHANGED_BLEND)
    COMPARE(vertex_layout, SLF_CHANGED_VERTEX_LAYOUT)
    COMPARE(vertex_streams, SLF_CHANGED_VERTEX_STREAMS)
    COMPARE(feedback, SLF_CHANGED_FEEDBACK)
    COMPARE_STAGE(SLF_STAGE_VERTEX)
    COMPARE_STAGE(SLF_STAGE_TESSELLATION_CONTROL)
    COMPARE_STAGE(SLF_STAGE_TESSELLATION_EVALUATION)
    COMPARE_STAGE(SLF_STAGE_GEOMETRY)
    COMPARE_STAGE(SLF_STAGE_FRAGMENT)
#undef COMPARE_STAGE
#undef COMPARE
    return changed;
}

slf_status slf_gpu_draw(slf_gpu *gpu, slf_draw *draw, slf_error *error) {
    snapshot_store *store = &gpu->snapshots;
    if (UNLIKELY(draw->count > gpu->run.limits.vertices))
        return slf_fail(error, SLF_ERROR_LIMIT, "a draw of %u vertices is past the limit of %u",
                        draw->count, gpu->run.limits.vertices);
    TRY(gpu_spend(gpu, (uint64_t)draw->count * draw->instance_count * WORK_OF_VERTEX, error));
    draw->changed = store->changed | compare_with_last(draw, &store->last_draw);
    store->changed = 0;
    return execute_or_skip(gpu, (slf_event){SLF_EVENT_DRAW, .draw = draw}, &gpu->stats.draws,
                           error);
}

static slf_status transfer(slf_gpu *gpu, slf_event event, slf_error *error) {
    TRY(slf_check_transfer(event, error));
    TRY(slf_gpu_spend(gpu, slf_work_of(event), error));
    gpu_observe(gpu, event);
    ++*(event.kind == SLF_EVENT_CLEAR ? &gpu->stats.clears : &gpu->stats.transfers);
    bool taken = false;
    if (gpu->backend.offer)
        TRY(gpu->backend.offer(gpu->backend.self, event, &taken, error));
    gpu->queue.has_unsubmitted_work |= taken;
    return taken ? SLF_OK : slf_transfer_on_cpu(gpu, event, error);
}

static slf_status present(slf_gpu *gpu, slf_event event, slf_error *error) {
    const slf_image *image = &event.frame->image;
    TRY(slf_check_image(image, error));
    TRY(slf_guest_check(gpu, (slf_range){image->address, slf_image_size(image)}, SLF_ACCESS_READ,
                        error));
    TRY(execute(gpu, event, error));
    gpu->stats.frames++;
    return slf_queue_frame(gpu, event.frame, error);
}

slf_status slf_gpu_emit(slf_gpu *gpu, slf_event event, slf_error *error) {
    if (event.kind >= SLF_EVENT_CLEAR && event.kind <= SLF_EVENT_BLIT)
        return transfer(gpu, event, error);
    TRY(slf_gpu_spend(gpu, slf_work_of(event), error));
    switch (event.kind) {
    case SLF_EVENT_DISPATCH: return execute_or_skip(gpu, event, &gpu->stats.dispatches, error);
    case SLF_EVENT_SEEK_FEEDBACK: return execute(gpu, event, error);
    case SLF_EVENT_PRESENT: return present(gpu, event, error);
    case SLF_EVENT_RELEASE:
    case SLF_EVENT_REPORT:
        gpu_observe(gpu, event);
        gpu->stats.signals++;
        return slf_queue_signal(gpu, event.signal, error);
    case SLF_EVENT_INTERRUPT:
        gpu_observe(gpu, event);
        return slf_queue_interrupt(gpu, event.interrupt, error);
    default:
        return slf_fail(error, SLF_ERROR_INTERNAL, "event %d has a call of its own", event.kind);
    }
}

void slf_gpu_observe_method(slf_gpu *gpu, const slf_method *method) {
    gpu_observe(gpu, (slf_event){SLF_EVENT_METHOD, .method = method});
}
