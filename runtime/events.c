// Sends each event to the observer, and then to whoever performs it.
#include "runtime/core.h"

// What things count for towards SLF_RUNAWAY_BYTES.
enum { VERTEX_BYTES = 16, GROUP_BYTES = 256, BLIT_PIXEL_BYTES = 16, LEAST_LINE_BYTES = 64 };

// A product, or else any number that is too much to spend.
static uint64_t times(uint64_t count, uint32_t factor) {
    return count > UINT32_MAX ? UINT64_MAX : count * factor;
}

slf_status slf_gpu_spend(slf_gpu *gpu, uint64_t bytes, slf_error *error) {
    if (UNLIKELY(bytes > SLF_RUNAWAY_BYTES - gpu->run.bytes_spent))
        return slf_fail(error, SLF_ERROR_LIMIT, "the stream asks for over %u GiB of work at once",
                        (unsigned)(SLF_RUNAWAY_BYTES >> 30));
    gpu->run.bytes_spent += bytes;
    return SLF_OK;
}

slf_status slf_execute(slf_gpu *gpu, slf_event event, slf_error *error) {
    gpu_observe(gpu, event);
    gpu->queue.has_unsubmitted_work = true;
    return gpu->backend.execute(gpu->backend.self, event, error);
}

slf_status slf_execute_or_skip(slf_gpu *gpu, slf_event event, uint64_t *performed,
                               slf_error *error) {
    slf_error why;
    slf_status status = slf_execute(gpu, event, &why);
    if (status == SLF_OK) {
        if (performed)
            ++*performed;
        return SLF_OK;
    }
    gpu->snapshots.changed = SLF_CHANGED_ALL;
    if (status == SLF_ERROR_UNSUPPORTED || status == SLF_ERROR_HOST) {
        slf_gpu_skip(gpu, &why);
        return SLF_OK;
    }
    if (error)
        *error = why;
    return status;
}

slf_status slf_gpu_draw(slf_gpu *gpu, slf_draw *draw, slf_error *error) {
    uint64_t vertices = (uint64_t)draw->count * draw->instance_count;
    TRY(slf_gpu_spend(gpu, times(vertices, VERTEX_BYTES), error));
    slf_draw *last = &gpu->snapshots.last_draw;
    uint32_t changed = gpu->snapshots.changed;
#define COMPARE(member, bit)            \
    if (draw->member != last->member) { \
        last->member = draw->member;    \
        changed |= (bit);               \
    }
    COMPARE(targets, SLF_CHANGED_TARGETS)
    COMPARE(viewports, SLF_CHANGED_VIEWPORTS)
    COMPARE(raster, SLF_CHANGED_RASTER)
    COMPARE(depth_stencil, SLF_CHANGED_DEPTH_STENCIL)
    COMPARE(blend, SLF_CHANGED_BLEND)
    COMPARE(vertex_layout, SLF_CHANGED_VERTEX_LAYOUT)
    COMPARE(vertex_streams, SLF_CHANGED_VERTEX_STREAMS)
    COMPARE(feedback, SLF_CHANGED_FEEDBACK)
    for (uint32_t stage = 0; stage < SLF_DRAW_STAGE_COUNT; stage++) {
        uint32_t bindings = (uint32_t)SLF_CHANGED_BINDINGS << stage;
        COMPARE(stages[stage].shader, SLF_CHANGED_SHADERS | bindings)
        COMPARE(stages[stage].bindings, bindings)
    }
#undef COMPARE
    draw->changed = changed;
    gpu->snapshots.changed = 0;
    return slf_execute_or_skip(gpu, (slf_event){SLF_EVENT_DRAW, .draw = draw}, &gpu->stats.draws,
                               error);
}

static slf_status dispatch(slf_gpu *gpu, slf_event event, slf_error *error) {
    const uint32_t *groups = event.dispatch->groups;
    uint64_t count = times((uint64_t)groups[0] * groups[1], groups[2]);
    TRY(slf_gpu_spend(gpu, times(count, GROUP_BYTES), error));
    return slf_execute_or_skip(gpu, event, &gpu->stats.dispatches, error);
}

static uint64_t pixel_bytes(const slf_image *image) {
    return (uint64_t)slf_describe_format(image->format).block_bytes << image->samples_log2;
}

static uint64_t line_bytes(uint64_t size, uint64_t count) {
    return MAX(size, LEAST_LINE_BYTES) * count;
}

static uint64_t clear_bytes(const slf_clear *clear) {
    const slf_targets *targets = clear->targets;
    uint64_t pixel =
        clear->clears_depth || clear->stencil_mask ? pixel_bytes(&targets->depth.image) : 0;
    for (uint32_t i = 0; i < targets->color_count; i++)
        pixel += clear->color_masks[i] ? pixel_bytes(&targets->colors[i].image) : 0;
    return line_bytes(pixel * clear->area.width, (uint64_t)clear->area.height * clear->layer_count);
}

// Of a transfer that has been checked.
static uint64_t transfer_bytes(slf_event event) {
    switch (event.kind) {
    case SLF_EVENT_CLEAR: return clear_bytes(event.clear);
    case SLF_EVENT_FILL: return event.fill->to.size;
    case SLF_EVENT_COPY:
        return event.copy->line_size ? line_bytes(event.copy->line_size, event.copy->line_count)
                                     : 0;
    case SLF_EVENT_COPY_IMAGE: {
        const slf_box *box = &event.image_copy->box;
        return line_bytes(pixel_bytes(&event.image_copy->to) * box->width,
                          (uint64_t)box->height * box->depth);
    }
    case SLF_EVENT_BLIT:
        return line_bytes((uint64_t)event.blit->area.width * BLIT_PIXEL_BYTES,
                          event.blit->area.height);
    default: return event.upload->bytes.size;
    }
}

static slf_status transfer(slf_gpu *gpu, slf_event event, slf_error *error) {
    TRY(slf_check_transfer(event, error));
    TRY(slf_gpu_spend(gpu, transfer_bytes(event), error));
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
    TRY(slf_execute(gpu, event, error));
    gpu->stats.frames++;
    return slf_queue_frame(gpu, event.frame, error);
}

slf_status slf_gpu_emit(slf_gpu *gpu, slf_event event, slf_error *error) {
    switch (event.kind) {
    case SLF_EVENT_DISPATCH: return dispatch(gpu, event, error);
    case SLF_EVENT_SEEK_FEEDBACK: return slf_execute(gpu, event, error);
    case SLF_EVENT_PRESENT: return present(gpu, event, error);
    case SLF_EVENT_CLEAR:
    case SLF_EVENT_UPLOAD:
    case SLF_EVENT_FILL:
    case SLF_EVENT_COPY:
    case SLF_EVENT_COPY_IMAGE:
    case SLF_EVENT_BLIT: return transfer(gpu, event, error);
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
