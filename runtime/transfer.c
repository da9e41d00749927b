// Checks transfers, and performs those of plain bytes on the CPU.
#include "runtime/core.h"

static slf_status check_box(const slf_image *plane, slf_box box, slf_error *error) {
    TRY(slf_check_image(plane, error));
    if (!range_fits(box.x, box.width, plane->width) ||
        !range_fits(box.y, box.height, plane->height) ||
        !range_fits(box.z, box.depth, plane->depth))
        return slf_fail(error, SLF_ERROR_MALFORMED,
                        "a transfer of %ux%ux%u pixels at (%u, %u, %u) leaves its %ux%ux%u image",
                        box.width, box.height, box.depth, box.x, box.y, box.z, plane->width,
                        plane->height, plane->depth);
    if (slf_describe_format(plane->format).block_width != 1)
        return slf_fail(error, SLF_ERROR_UNSUPPORTED, "a transfer needs a format of single pixels");
    return SLF_OK;
}

static slf_status check_image_copy(const slf_image_copy *copy, slf_error *error) {
    TRY(check_box(&copy->to, copy->box, error));
    uint32_t to_size = slf_describe_format(copy->to.format).block_bytes;
    uint32_t from_size = slf_describe_format(copy->from.format).block_bytes;
    if (copy->rows && !from_size)
        from_size = to_size;
    bool fits = copy->remaps || from_size == to_size;
    for (uint32_t i = 0; copy->remaps && i < to_size; i++)
        fits &= copy->remap[i] < from_size || copy->remap[i] >= SLF_REMAP_CONSTANT;
    if (!fits)
        return slf_fail(error, SLF_ERROR_MALFORMED,
                        "pixels of %u bytes cannot be copied to pixels of %u", from_size, to_size);
    slf_box from = {copy->from_x,    copy->from_y,     copy->from_z,
                    copy->box.width, copy->box.height, copy->box.depth};
    return copy->rows || !from_size ? SLF_OK : check_box(&copy->from, from, error);
}

static slf_status check_blit(const slf_blit *blit, slf_error *error) {
    slf_rectangle area = blit->area;
    TRY(check_box(&blit->from, (slf_box){0}, error));
    return check_box(&blit->to, (slf_box){area.x, area.y, 0, area.width, area.height, 1}, error);
}

slf_status slf_check_transfer(slf_event event, slf_error *error) {
    switch (event.kind) {
    case SLF_EVENT_COPY_IMAGE: return check_image_copy(event.image_copy, error);
    case SLF_EVENT_BLIT: return check_blit(event.blit, error);
    case SLF_EVENT_COPY:
        if ((uint64_t)event.copy->line_size * event.copy->line_count > SLF_MAX_MIRROR_SIZE)
            return slf_fail(error, SLF_ERROR_LIMIT, "a copy of %u lines of %u bytes is too large",
                            event.copy->line_count, event.copy->line_size);
        return SLF_OK;
    default: return SLF_OK;
    }
}

slf_status slf_stage_transfer(slf_gpu *gpu, scratch *memory, uint64_t size, uint8_t **bytes,
                              slf_error *error) {
    enum { MOST_STAGED = 256 << 20 };
    if (size > MOST_STAGED) {
        slf_fail(error, SLF_ERROR_LIMIT, "a transfer on the CPU needs a copy of over %d MiB",
                 MOST_STAGED >> 20);
        return SLF_ERROR_LIMIT;
    }
    TRY(slf_gpu_spend(gpu, size, error));
    *bytes = scratch_reserve(gpu, memory, size);
    return *bytes ? SLF_OK : fail_for_memory(error);
}

static slf_status fill(slf_gpu *gpu, const slf_fill *what, slf_error *error) {
    uint8_t *to;
    TRY(slf_guest_begin_edit(gpu, what->to, &to, error));
    slf_repeat(to, (size_t)what->to.size, what->pattern, what->pattern_size);
    slf_guest_end_edit(gpu);
    return SLF_OK;
}

void slf_repeat(uint8_t *to, size_t size, const uint8_t *pattern, size_t pattern_size) {
    enum { LONGEST_STEP = 4096 }; // So that the source stays in the fastest cache.
    size_t done = MIN(size, pattern_size), step = done;
    memcpy(to, pattern, done);
    while (done < size) {
        size_t count = MIN(step, size - done);
        memcpy(to + done, to, count);
        done += count;
        if (step < LONGEST_STEP)
            step = done;
    }
}

// One side of a copy.
typedef struct lines {
    slf_range bounds;
    uint64_t first; // In the bounds: a negative pitch puts it last.
    int64_t pitch;
    size_t step;
} lines;

static lines lay_out(const slf_copy *copy, slf_address address, int32_t pitch, uint8_t step) {
    size_t stride = step ? step : 1;
    uint64_t reach = (uint64_t)(pitch < 0 ? -(int64_t)pitch : pitch) * (copy->line_count - 1);
    uint64_t first = pitch < 0 ? reach : 0;
    uint64_t line = (uint64_t)(copy->line_size - 1) * stride + 1;
    return (lines){{address - first, reach + line}, first, pitch, stride};
}

static void copy_lines(const slf_copy *copy, uint8_t *to, lines to_lines, const uint8_t *from,
                       lines from_lines) {
    for (int64_t line = 0; line < copy->line_count; line++) {
        uint8_t *to_line = to + to_lines.first + line * to_lines.pitch;
        const uint8_t *from_line = from + from_lines.first + line * from_lines.pitch;
        if (to_lines.step == 1 && from_lines.step == 1)
            memcpy(to_line, from_line, copy->line_size);
        else
            for (size_t i = 0; i < copy->line_size; i++)
                to_line[i * to_lines.step] = from_line[i * from_lines.step];
    }
}

static slf_status copy_bytes(slf_gpu *gpu, const slf_copy *copy, slf_error *error) {
    if (!copy->line_size || !copy->line_count)
        return SLF_OK;
    lines source = lay_out(copy, copy->from, copy->from_pitch, copy->from_step);
    lines target = lay_out(copy, copy->to, copy->to_pitch, copy->to_step);
    uint8_t *to;
    const uint8_t *from;
    TRY(slf_guest_begin_edit(gpu, target.bounds, &to, error));
    TRY(slf_guest_view(gpu, source.bounds, &from, error));
    if ((uintptr_t)from < (uintptr_t)to + target.bounds.size &&
        (uintptr_t)to < (uintptr_t)from + source.bounds.size) {
        uint8_t *staged;
        TRY(slf_stage_transfer(gpu, &gpu->transfer_rows[0], source.bounds.size, &staged, error));
        from = memcpy(staged, from, (size_t)source.bounds.size);
    }
    copy_lines(copy, to, target, from, source);
    slf_guest_end_edit(gpu);
    return SLF_OK;
}

slf_status slf_transfer_on_cpu(slf_gpu *gpu, slf_event event, slf_error *error) {
    switch (event.kind) {
    case SLF_EVENT_CLEAR: return slf_clear_on_cpu(gpu, event.clear, error);
    case SLF_EVENT_FILL: return fill(gpu, event.fill, error);
    case SLF_EVENT_COPY: return copy_bytes(gpu, event.copy, error);
    case SLF_EVENT_COPY_IMAGE: return slf_copy_image_on_cpu(gpu, event.image_copy, error);
    case SLF_EVENT_BLIT: return slf_blit_on_cpu(gpu, event.blit, error);
    default:
        return slf_guest_write(gpu, event.upload->to, event.upload->bytes.data,
                               event.upload->bytes.size, error);
    }
}
