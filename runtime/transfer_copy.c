// Copies lines of bytes, and pixels between images, on the CPU.
#include "runtime/transfer.h"

// ---- Bytes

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

slf_status slf_copy_on_cpu(slf_gpu *gpu, const slf_copy *copy, slf_error *error) {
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

// ---- Pixels

static void remap_pixels(const slf_image_copy *copy, uint8_t *to, size_t to_size,
                         const uint8_t *from, size_t from_size, size_t count) {
    for (size_t byte = 0; byte < to_size; byte++) {
        uint8_t source = copy->remap[byte];
        if (source == SLF_REMAP_CONSTANT)
            for (size_t i = 0; i < count; i++)
                to[i * to_size + byte] = copy->constant[byte];
        else if (source < from_size && from)
            for (size_t i = 0; i < count; i++)
                to[i * to_size + byte] = from[i * from_size + source];
    }
}

slf_status slf_copy_image_on_cpu(slf_gpu *gpu, const slf_image_copy *copy, slf_error *error) {
    slf_box box = copy->box;
    if (!box.width || !box.height || !box.depth)
        return SLF_OK;
    window to = slf_window_on(copy->to, box);
    size_t from_size = slf_describe_format(copy->from.format).block_bytes;
    const uint8_t *source = copy->rows;
    if (!source && from_size) {
        window from = slf_window_on(copy->from, (slf_box){copy->from_x, copy->from_y, copy->from_z,
                                                          box.width, box.height, box.depth});
        uint8_t *rows;
        TRY(slf_read_window(gpu, &from, &gpu->transfer_rows[0], &rows, error));
        source = rows;
    }
    if (copy->remaps) {
        uint8_t *rows;
        TRY(slf_begin_rows(gpu, &to, memchr(copy->remap, SLF_REMAP_KEEP, to.pixel_size), &rows,
                           error));
        remap_pixels(copy, rows, to.pixel_size, source, from_size ? from_size : to.pixel_size,
                     (size_t)(to.size / to.pixel_size));
        source = rows;
    }
    return slf_write_window(gpu, &to, source, error);
}
