// The portable kernels.
#include "runtime/formats/kernels.h"

#include "runtime/formats/table.h"

static void swap(void *to, const void *from, size_t size, unsigned unit) {
    uint8_t *target = to;
    const uint8_t *source = from;
    if (unit == 4)
        for (size_t at = 0; at + 4 <= size; at += 4)
            store_le32(target + at, load_be32(source + at));
    else if (unit == 2)
        for (size_t at = 0; at + 2 <= size; at += 2)
            store_le16(target + at, load_be16(source + at));
    else if (size)
        memmove(to, from, size);
}

// A cell's row is four runs.
ALWAYS_INLINE unsigned run_bytes(unsigned pixel_bytes) {
    return pixel_bytes ? 2 * pixel_bytes : GOB_RUN_BYTES;
}

ALWAYS_INLINE unsigned offset_of_run(unsigned pixel_bytes, unsigned run, unsigned y) {
    return pixel_bytes ? offset_in_tile(2 * run, y) * pixel_bytes
                       : offset_in_gob(run * GOB_RUN_BYTES, y);
}

ALWAYS_INLINE void copy_run(uint8_t *tiled, uint8_t *row, unsigned pixel_bytes, unsigned run,
                            bool to_guest) {
    tiled += offset_of_run(pixel_bytes, run, 0);
    row += run * run_bytes(pixel_bytes);
    memcpy(to_guest ? tiled : row, to_guest ? row : tiled, run_bytes(pixel_bytes));
}

ALWAYS_INLINE void copy_cell(uint8_t *cell, uint8_t *row, size_t pitch, unsigned pixel_bytes,
                             bool to_guest) {
    for (unsigned y = 0; y < CELL_ROWS; y++, row += pitch) {
        uint8_t *tiled = cell + offset_of_run(pixel_bytes, 0, y);
        copy_run(tiled, row, pixel_bytes, 0, to_guest);
        copy_run(tiled, row, pixel_bytes, 1, to_guest);
        copy_run(tiled, row, pixel_bytes, 2, to_guest);
        copy_run(tiled, row, pixel_bytes, 3, to_guest);
    }
}

// With a constant `pixel_bytes`, each run is one move.
ALWAYS_INLINE void copy_cells_of(const cell_band *band, unsigned pixel_bytes) {
    const unsigned row_bytes = 4 * run_bytes(pixel_bytes), cell_bytes = row_bytes * CELL_ROWS;
    uint8_t swapped[MAX_BLOCK_BYTES * TILE_SIDE * TILE_SIDE];
    for (uint32_t i = 0; i < band->count; i++) {
        uint8_t *guest = band->guest + band->guest_offsets[i];
        uint8_t *row = band->rows + (size_t)i * row_bytes;
        uint8_t *cell = band->swap_unit > 1 ? swapped : guest;
        if (band->to_guest)
            copy_cell(cell, row, band->row_pitch, pixel_bytes, true);
        if (cell != guest)
            swap(band->to_guest ? guest : cell, band->to_guest ? cell : guest, cell_bytes,
                 band->swap_unit);
        if (!band->to_guest)
            copy_cell(cell, row, band->row_pitch, pixel_bytes, false);
    }
}

static void copy_cells(const cell_band *band) {
    switch (band->pixel_bytes) {
    case 0: copy_cells_of(band, 0); break;
    case 1: copy_cells_of(band, 1); break;
    case 2: copy_cells_of(band, 2); break;
    case 3: copy_cells_of(band, 3); break;
    case 4: copy_cells_of(band, 4); break;
    default: copy_cells_of(band, band->pixel_bytes); break;
    }
}

static slf_index_range convert_indices(void *to, uint32_t to_size, const slf_indices *indices) {
    const uint8_t *from = indices->data;
    unsigned size = slf_format_row(indices->format)->block_bytes;
    bool swaps = indices->format & SLF_SWAP_MASK;
    slf_index_range range = {UINT32_MAX, 0};
    for (size_t i = 0; i < indices->count; i++) {
        uint32_t index = !from       ? (uint32_t)i
                         : size == 1 ? from[i]
                         : size == 2 ? (swaps ? load_be16 : load_le16)(from + 2 * i)
                                     : (swaps ? load_be32 : load_le32)(from + 4 * i);
        if (indices->restarts && index == indices->restart_index)
            index = UINT32_MAX;
        else
            range = (slf_index_range){MIN(range.lowest, index), MAX(range.highest, index)};
        if (to && to_size == 2)
            store_le16((uint8_t *)to + 2 * i, (uint16_t)index);
        else if (to)
            store_le32((uint8_t *)to + 4 * i, index);
    }
    return range;
}

static void convert_words(uint8_t *to, size_t to_stride, const uint8_t *from, size_t from_stride,
                          size_t count, const word_conversion *plan) {
    for (size_t i = 0; i < count; i++, to += to_stride, from += from_stride) {
        uint32_t word = 0, result = plan->constant;
        for (unsigned byte = 0; byte < plan->from_bytes; byte++)
            word |= (uint32_t)from[byte ^ (plan->from_swap_unit - 1)] << 8 * byte;
        for (const channel_move *move = plan->moves; move < plan->moves + plan->move_count;
             move++) {
            uint32_t scaled = (word >> move->from_bit & move->mask) * move->factor;
            result |= (scaled + (1u << move->fraction_bits) / 2) >> move->fraction_bits
                                                                        << move->to_bit;
        }
        for (unsigned byte = 0; byte < plan->to_bytes; byte++)
            to[byte ^ (plan->to_swap_unit - 1)] = (uint8_t)(result >> 8 * byte);
    }
}

const format_kernels slf_portable_kernels = {convert_words, swap, copy_cells, convert_indices};

void slf_swap_bytes(void *to, const void *from, size_t size, slf_format format) {
    slf_best_kernels()->swap(to, from, size, format_swap_unit(format));
}

slf_index_range slf_convert_indices(void *to, uint32_t to_size, const slf_indices *indices) {
    return slf_best_kernels()->convert_indices(to, to_size, indices);
}
