// Copies pixels between guest images on the CPU.
#include "runtime/transfer_window.h"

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
        TRY(slf_begin_rows(gpu, &to, memchr(copy->remap, SLF_REMAP_KEEP, to.pixel_size), &rows, error));
        remap_pixels(copy, rows, to.pixel_size, source, from_size ? from_size : to.pixel_size,
                     (size_t)(to.size / to.pixel_size));
        source = rows;
    }
    return slf_write_window(gpu, &to, source, error);
}

