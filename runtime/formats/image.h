// The sizes that an image's tiling gives it.
#ifndef RUNTIME_FORMATS_IMAGE_H
#define RUNTIME_FORMATS_IMAGE_H

#include "base/bits.h"

#include <shadelift/formats.h>

enum { CUBE_FACES = 6, MAX_SAMPLES_LOG2 = 4 };

// How far apart the parts of a plane lie, in bytes.
typedef struct plane_strides {
    uint64_t row;   // Of one row, one row of tiles, or one row of blocks of GOBs.
    uint64_t slice; // Of one slice, or one slab of blocks of GOBs.
    uint64_t whole;
} plane_strides;

plane_strides slf_plane_strides(const slf_image *plane);

// Offsets between which those rows of a flat plane lie, in a format whose block is one pixel.
void slf_find_rows(const slf_image *plane, uint32_t y, uint32_t height, uint64_t *begin,
                   uint64_t *end);

static inline unsigned log2_up(uint32_t value) {
    return value > 1 ? highest_bit(value - 1) + 1 : 0;
}

static inline unsigned samples_across_log2(const slf_image *image) {
    return (image->samples_log2 + 1u) / 2;
}

static inline unsigned samples_down_log2(const slf_image *image) {
    return image->samples_log2 / 2u;
}

static inline uint32_t level_extent(uint32_t extent, uint32_t level) {
    return MAX(extent >> level, 1);
}

static inline slf_box whole_plane(const slf_image *plane) {
    return (slf_box){0, 0, 0, plane->width, plane->height, plane->depth};
}

#endif
