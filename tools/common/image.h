// PNG files as RGBA8 pixels, first row first.
#ifndef TOOLS_COMMON_IMAGE_H
#define TOOLS_COMMON_IMAGE_H

#include <shadelift/base.h>

enum { LARGEST_IMAGE_SIDE = 16384, MOST_IMAGE_PIXELS = 1 << 26 };

typedef struct rgba_image {
    uint32_t width, height;
    uint8_t *pixels; // With no gap between rows. Release it with free().
} rgba_image;

// Any PNG. The stored values come back as they are: gamma and colour profiles are not applied.
slf_status image_read_png(const char *path, rgba_image *image, slf_error *error);
slf_status image_write_png(const char *path, const rgba_image *image, slf_error *error);

#endif
