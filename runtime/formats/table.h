// Where each format keeps its channels.
#ifndef RUNTIME_FORMATS_TABLE_H
#define RUNTIME_FORMATS_TABLE_H

#include "base/bits.h"

#include <shadelift/formats.h>

enum { RED, GREEN, BLUE, ALPHA, CHANNELS };
enum { MAX_BLOCK_BYTES = 16, MAX_BLOCK_SIDE = 12 };

#define EACH_ASTC_SIZE(F)                                                                       \
    F(4, 4), F(5, 4), F(5, 5), F(6, 5), F(6, 6), F(8, 5), F(8, 6), F(8, 8), F(10, 5), F(10, 6), \
        F(10, 8), F(10, 10), F(12, 10), F(12, 12)

typedef struct channel_field {
    uint8_t first_bit, bits;
} channel_field;

typedef struct format_row {
    const char *name;
    uint8_t block_bytes, block_width, block_height;
    channel_field fields[CHANNELS];
    slf_format decoded; // Of blocks of several pixels: the channels that they decode to.
} format_row;

// The row is all zero when the number is not a format.
const format_row *slf_format_row(slf_format format);

// Of tight blocks that cover so many pixels.
static inline uint32_t format_row_bytes(slf_format format, uint32_t width) {
    const format_row *row = slf_format_row(format);
    return divide_up(width, row->block_width) * row->block_bytes;
}

static inline unsigned format_channels(slf_format format) {
    return format & SLF_CHANNELS_MASK;
}

static inline unsigned format_encoding(slf_format format) {
    return format & SLF_ENCODING_MASK;
}

// The bytes that are reversed together: 1, 2 or 4.
static inline unsigned format_swap_unit(slf_format format) {
    return format & SLF_SWAP_32 ? 4 : format & SLF_SWAP_16 ? 2 : 1;
}

static inline slf_format format_unswapped(slf_format format) {
    return (slf_format)(format & ~SLF_SWAP_MASK);
}

#endif
