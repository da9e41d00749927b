// What the library needs of pixels beyond the public calls.
#ifndef RUNTIME_FORMATS_PIXELS_H
#define RUNTIME_FORMATS_PIXELS_H

#include <shadelift/formats.h>

// Puts a byte of stencil into each pixel of a little-endian format, where it has zeros so far.
void slf_add_stencil(uint8_t *pixels, slf_format format, const uint8_t *stencil, size_t count);

#endif
