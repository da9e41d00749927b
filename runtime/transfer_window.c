// Moves a box of a guest image to plain rows and back, for a transfer or for the embedder.
#include "runtime/transfer.h"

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

// A box of plain rows becomes a plane of its own, so that memory around it is left alone.
window slf_window_on(slf_image plane, slf_box box) {
    uint32_t pixel_size = slf_describe_format(plane.format).block_bytes;
    if (plane.tiling == SLF_TILING_PITCH && plane.depth == 1) {
        plane.pitch = plane.pitch ? plane.pitch : plane.width * pixel_size;
        plane.address += (uint64_t)box.y * plane.pitch + (uint64_t)box.x * pixel_size;
        plane.width = box.width;
        plane.height = box.height;
        box.x = box.y = 0;
    }
    size_t row_size = (size_t)box.width * pixel_size;
    return (window){plane,
                    box,
                    {plane.address, slf_image_size(&plane)},
                    (slf_format)(plane.format & ~SLF_SWAP_MASK),
                    pixel_size,
                    row_size,
                    (uint64_t)row_size * box.height * box.depth};
}

slf_status slf_read_window(slf_gpu *gpu, const window *from, scratch *memory, uint8_t **rows,
                           slf_error *error) {
    const uint8_t *guest;
    TRY(slf_guest_check(gpu, from->range, SLF_ACCESS_READ, error));
    TRY(slf_stage_transfer(gpu, memory, from->size, rows, error));
    TRY(slf_guest_view(gpu, from->range, &guest, error));
    slf_detile(&from->plane, &from->box, guest, *rows, from->row_size);
    return SLF_OK;
}

slf_status slf_write_window(slf_gpu *gpu, const window *to, const uint8_t *rows, slf_error *error) {
    uint8_t *guest;
    TRY(slf_guest_begin_edit(gpu, to->range, &guest, error));
    slf_tile(&to->plane, &to->box, guest, rows, to->row_size);
    slf_guest_end_edit(gpu);
    return SLF_OK;
}

slf_status slf_begin_rows(slf_gpu *gpu, const window *to, bool needed, uint8_t **rows,
                          slf_error *error) {
    if (needed)
        return slf_read_window(gpu, to, &gpu->transfer_rows[1], rows, error);
    TRY(slf_guest_check(gpu, to->range, SLF_ACCESS_WRITE, error));
    return slf_stage_transfer(gpu, &gpu->transfer_rows[1], to->size, rows, error);
}

static slf_status read_pixels(slf_gpu *gpu, const slf_image *image, uint8_t *pixels, size_t pitch,
                              slf_error *error) {
    TRY(slf_check_image(image, error));
    slf_format_info info = slf_describe_format(image->format);
    if (image->samples_log2 || info.block_width != 1)
        return slf_fail(error, SLF_ERROR_ARGUMENT, "a frame has single pixels of one sample");
    window from = slf_window_on(slf_image_plane(image, 0, 0),
                                (slf_box){0, 0, 0, image->width, image->height, 1});
    uint8_t *rows;
    TRY(slf_read_window(gpu, &from, &gpu->transfer_rows[0], &rows, error));
    // A screen shows the stored values, whatever they encode.
    bool is_srgb = (from.format & SLF_ENCODING_MASK) == SLF_SRGB;
    slf_format shown = SLF_R8G8B8A8 | (is_srgb ? SLF_SRGB : SLF_UNORM);
    for (size_t y = 0; y < image->height; y++)
        slf_convert_pixels(pixels + y * pitch, shown, rows + y * from.row_size, from.format,
                           image->width);
    return SLF_OK;
}

slf_status slf_gpu_read_pixels(slf_gpu *gpu, const slf_image *image, void *pixels, size_t pitch,
                               slf_error *error) {
    slf_gpu_enter(gpu);
    slf_status status = read_pixels(gpu, image, pixels, pitch, error);
    slf_gpu_leave(gpu);
    return status;
}
