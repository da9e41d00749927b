// The transfers that the CPU performs, and the windows through which they see images as plain rows.
#ifndef RUNTIME_TRANSFER_H
#define RUNTIME_TRANSFER_H

#include "runtime/core.h"

slf_status slf_fill_on_cpu(slf_gpu *gpu, const slf_fill *what, slf_error *error);
slf_status slf_copy_on_cpu(slf_gpu *gpu, const slf_copy *copy, slf_error *error);
slf_status slf_clear_on_cpu(slf_gpu *gpu, const slf_clear *clear, slf_error *error);
slf_status slf_copy_image_on_cpu(slf_gpu *gpu, const slf_image_copy *copy, slf_error *error);
slf_status slf_blit_on_cpu(slf_gpu *gpu, const slf_blit *blit, slf_error *error);

// Room for a transfer on the CPU, paid for by its size.
slf_status slf_stage_transfer(slf_gpu *gpu, scratch *memory, uint64_t size, uint8_t **bytes,
                              slf_error *error);

// A box of a plane, and the guest bytes that hold it.
typedef struct window {
    slf_image plane;
    slf_box box;
    slf_range range;
    slf_format format; // Of its rows, which are little-endian.
    size_t pixel_size, row_size;
    uint64_t size; // Of all its rows.
} window;

window slf_window_on(slf_image plane, slf_box box);
slf_status slf_read_window(slf_gpu *gpu, const window *from, scratch *memory, uint8_t **rows,
                           slf_error *error);

// Gives room for a window's rows, holding its pixels if they are `needed`.
slf_status slf_begin_rows(slf_gpu *gpu, const window *to, bool needed, uint8_t **rows,
                          slf_error *error);
slf_status slf_write_window(slf_gpu *gpu, const window *to, const uint8_t *rows, slf_error *error);

#endif
