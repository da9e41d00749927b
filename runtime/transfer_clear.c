// Fills ranges and clears targets on the CPU.
#include "runtime/formats/table.h"
#include "runtime/transfer.h"

// The last copy of the pattern may be cut short.
static void repeat(uint8_t *to, size_t size, const uint8_t *pattern, size_t pattern_size) {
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

slf_status slf_fill_on_cpu(slf_gpu *gpu, const slf_fill *what, slf_error *error) {
    uint8_t *to;
    TRY(slf_guest_begin_edit(gpu, what->to, &to, error));
    repeat(to, (size_t)what->to.size, what->pattern, what->pattern_size);
    slf_guest_end_edit(gpu);
    return SLF_OK;
}

// The bits of each of a texel's four words that a clear sets, and what to.
typedef struct paint {
    slf_texel value, mask;
} paint;

// Sets those bits of a pixel that the clear leaves alone, and says whether there are any.
static bool find_kept_bits(const paint *with, slf_format format, uint8_t kept[MAX_BLOCK_BYTES]) {
    const channel_field *fields = slf_format_row(format)->fields;
    bool keeps = false;
    memset(kept, 0, MAX_BLOCK_BYTES);
    for (unsigned channel = 0; channel < CHANNELS; channel++) {
        for (unsigned bit = 0; bit < fields[channel].bits; bit++) {
            unsigned place = fields[channel].first_bit + bit;
            bool is_kept = !bit_is_set(with->mask.u[channel], bit);
            kept[place / 8] |= (uint8_t)(is_kept << place % 8);
            keeps |= is_kept;
        }
    }
    return keeps;
}

static void paint_around(uint8_t *rows, size_t size, const uint8_t *pixel, const uint8_t *kept,
                         size_t pixel_size) {
    enum { RUN = 192 }; // Whole pixels of any size, and whole vectors of the host's.
    pixel_size = MIN(pixel_size, MAX_BLOCK_BYTES); // For the compiler, which cannot tell.
    uint8_t values[RUN], masks[RUN];
    repeat(values, RUN, pixel, pixel_size);
    repeat(masks, RUN, kept, pixel_size);
    for (; size >= RUN; size -= RUN, rows += RUN)
        for (size_t i = 0; i < RUN; i++)
            rows[i] = values[i] ^ ((values[i] ^ rows[i]) & masks[i]);
    for (size_t i = 0; i < size; i++)
        rows[i] = values[i] ^ ((values[i] ^ rows[i]) & masks[i]);
}

static slf_status paint_window(slf_gpu *gpu, const window *to, const paint *with,
                               slf_error *error) {
    uint8_t pixel[MAX_BLOCK_BYTES], kept[MAX_BLOCK_BYTES], *rows;
    bool keeps = find_kept_bits(with, to->format, kept);
    TRY(slf_gpu_spend(gpu, WORK_OF_EVENT, error));
    TRY(slf_begin_rows(gpu, to, keeps, &rows, error));
    slf_pack_pixels(pixel, to->format, &with->value, 1);
    if (keeps)
        paint_around(rows, (size_t)to->size, pixel, kept, to->pixel_size);
    else
        repeat(rows, (size_t)to->size, pixel, to->pixel_size);
    return slf_write_window(gpu, to, rows, error);
}

static slf_status clear_target(slf_gpu *gpu, const slf_clear *clear, const slf_target *target,
                               const paint *with, slf_error *error) {
    const slf_image *image = &target->image;
    if (!image->format || !(with->mask.u[0] | with->mask.u[1] | with->mask.u[2] | with->mask.u[3]))
        return SLF_OK;
    for (uint32_t i = 0; i < clear->layer_count; i++) {
        uint32_t layer = target->first_layer + clear->first_layer + i;
        bool is_slice = image->depth > 1;
        slf_image plane = slf_image_plane(image, 0, is_slice ? 0 : layer);
        uint32_t across = plane.width / image->width, down = plane.height / image->height;
        slf_rectangle area = clear->area;
        window to =
            slf_window_on(plane, (slf_box){area.x * across, area.y * down, is_slice ? layer : 0,
                                           area.width * across, area.height * down, 1});
        TRY(paint_window(gpu, &to, with, error));
    }
    return SLF_OK;
}

slf_status slf_clear_on_cpu(slf_gpu *gpu, const slf_clear *clear, slf_error *error) {
    for (uint32_t i = 0; i < clear->targets->color_count; i++) {
        paint color = {.value = clear->color};
        for (unsigned channel = 0; channel < 4; channel++)
            color.mask.u[channel] = bit_is_set(clear->color_masks[i], channel) ? UINT32_MAX : 0;
        TRY(clear_target(gpu, clear, &clear->targets->colors[i], &color, error));
    }
    paint depth = {.value.u = {float_bits(clear->depth), clear->stencil},
                   .mask.u = {clear->clears_depth ? UINT32_MAX : 0, clear->stencil_mask}};
    return clear_target(gpu, clear, &clear->targets->depth, &depth, error);
}
