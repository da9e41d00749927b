// The innermost loops of swapping, tiling and conversion, in a portable and a vector form.
#ifndef RUNTIME_FORMATS_KERNELS_H
#define RUNTIME_FORMATS_KERNELS_H

#include "base/bits.h"
#include "base/compiler.h"

#include <shadelift/formats.h>

// A cell is 8 rows that lie together in guest memory: a GOB, or 8x8 pixels in Morton order.
enum { CELL_ROWS = 8, TILE_SIDE = 8, GOB_ROW_BYTES = 64, GOB_BYTES = 512, GOB_RUN_BYTES = 16 };

// Cells that are side by side in the rows.
typedef struct cell_band {
    uint8_t *guest, *rows;
    const size_t *guest_offsets; // One for each cell.
    size_t row_pitch;
    uint32_t count;
    unsigned pixel_bytes; // 0 for GOBs.
    unsigned swap_unit;
    bool to_guest;
} cell_band;

// A channel is taken out of a word, multiplied by a fixed-point factor, rounded, and put into
// another.
typedef struct channel_move {
    uint32_t from_bit, mask, factor, fraction_bits, to_bit;
} channel_move;

// Between pixels of 1 to 4 bytes.
typedef struct word_conversion {
    unsigned to_bytes, to_swap_unit, from_bytes, from_swap_unit;
    uint32_t constant;
    unsigned move_count;
    channel_move moves[4];  // Those past the count are zero.
    bool moves_whole_bytes; // Each move only takes bytes from one place to another.
} word_conversion;

typedef struct format_kernels {
    void (*convert_words)(uint8_t *to, size_t to_stride, const uint8_t *from, size_t from_stride,
                          size_t count, const word_conversion *plan);
    void (*swap)(void *to, const void *from, size_t size, unsigned unit);
    void (*copy_cells)(const cell_band *band);
    slf_index_range (*convert_indices)(void *to, uint32_t to_size, const slf_indices *indices);
} format_kernels;

extern const format_kernels slf_portable_kernels;

// The fastest that this processor runs.
const format_kernels *slf_best_kernels(void);

static inline uint32_t swap_word(uint32_t word, unsigned unit) {
    return unit == 4 ? swap32(word) : unit == 2 ? swap32(word << 16 | word >> 16) : word;
}

// For a few bytes, which are not worth a call. They are a multiple of the unit.
ALWAYS_INLINE void swap_few_bytes(uint8_t *to, const uint8_t *from, size_t size, unsigned unit) {
    size_t at = 0;
    for (; at + 4 <= size; at += 4)
        store_le32(to + at, swap_word(load_le32(from + at), unit));
    if (size & 2)
        store_le16(to + at, unit == 1 ? load_le16(from + at) : load_be16(from + at));
    if (size & 1)
        to[size - 1] = from[size - 1];
}

static inline unsigned offset_in_gob(unsigned x, unsigned y) {
    return (x & 32) << 3 | (y & 6) << 5 | (x & 16) << 1 | (y & 1) << 4 | (x & 15);
}

// In pixels.
static inline unsigned offset_in_tile(unsigned x, unsigned y) {
    return (y & 4) << 3 | (x & 4) << 2 | (y & 2) << 2 | (x & 2) << 1 | (y & 1) << 1 | (x & 1);
}

#endif
