// A box of a guest image as plain rows, for the transfers that the CPU performs.
#ifndef RUNTIME_TRANSFER_WINDOW_H
#define RUNTIME_TRANSFER_WINDOW_H

#include "runtime/core.h"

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
