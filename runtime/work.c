// What events cost, and the refusal of a submit that costs too much.
#include "runtime/core.h"

enum { WORK_OF_STEPPED_BYTE = 4 };

void slf_gpu_set_limits(slf_gpu *gpu, slf_limits limits) {
    gpu->run.limits = limits;
}

slf_status slf_refuse_work(slf_gpu *gpu, slf_error *error) {
    gpu->run.work_left = -1;
    return slf_fail(error, SLF_ERROR_LIMIT, "the stream asks for over %u GiB of work at once",
                    (unsigned)(gpu->run.limits.work >> 30));
}

slf_status slf_gpu_spend(slf_gpu *gpu, uint64_t work, slf_error *error) {
    return gpu_spend(gpu, work, error);
}

void slf_gpu_owe_time_since(slf_gpu *gpu, uint64_t start) {
    // The host may have slept through the call.
    enum { MOST_NANOSECONDS = 1 << 27 };
    uint64_t nanoseconds = slf_clock_nanoseconds() - start;
    gpu_owe(gpu, MIN(nanoseconds, MOST_NANOSECONDS));
}

// A product, or else any number that is too much to spend.
static uint64_t times(uint64_t count, uint64_t factor) {
    return factor && count > INT64_MAX / factor ? INT64_MAX : count * factor;
}

static uint64_t pixel_bytes(const slf_image *image) {
    return (uint64_t)slf_describe_format(image->format).block_bytes << image->samples_log2;
}

static uint64_t work_of_lines(uint64_t each, uint64_t count) {
    return each ? times(count, MAX(each, WORK_OF_LINE)) : 0;
}

static uint64_t work_of_clear(const slf_clear *clear) {
    const slf_targets *targets = clear->targets;
    uint64_t pixel =
        clear->clears_depth || clear->stencil_mask ? pixel_bytes(&targets->depth.image) : 0;
    for (uint32_t i = 0; i < targets->color_count; i++)
        pixel += clear->color_masks[i] ? pixel_bytes(&targets->colors[i].image) : 0;
    return work_of_lines(pixel * clear->area.width,
                         (uint64_t)clear->area.height * clear->layer_count);
}

static uint64_t work_of_details(slf_event event) {
    switch (event.kind) {
    case SLF_EVENT_DISPATCH: {
        const uint32_t *groups = event.dispatch->groups;
        return times(times((uint64_t)groups[0] * groups[1], groups[2]), WORK_OF_GROUP);
    }
    case SLF_EVENT_CLEAR: return work_of_clear(event.clear);
    case SLF_EVENT_UPLOAD: return event.upload->bytes.size;
    case SLF_EVENT_FILL: return MIN(event.fill->to.size, INT64_MAX);
    case SLF_EVENT_COPY: {
        const slf_copy *copy = event.copy;
        uint64_t each = MAX(copy->from_step, copy->to_step) > 1 ? WORK_OF_STEPPED_BYTE : 1;
        return work_of_lines(each * copy->line_size, copy->line_count);
    }
    case SLF_EVENT_COPY_IMAGE: {
        const slf_box *box = &event.image_copy->box;
        return work_of_lines(pixel_bytes(&event.image_copy->to) * box->width,
                             (uint64_t)box->height * box->depth);
    }
    case SLF_EVENT_BLIT:
        return work_of_lines((uint64_t)event.blit->area.width * WORK_OF_BLITTED_PIXEL,
                             event.blit->area.height);
    default: return 0;
    }
}

uint64_t slf_work_of(slf_event event) {
    return WORK_OF_EVENT + work_of_details(event);
}
