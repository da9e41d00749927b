// Decodes rows of blocks, and the blocks that are not compressed.
#include "runtime/formats/blocks.h"

#include "runtime/formats/kernels.h"

// The bytes that hold red, the first green, blue and the second green.
static const uint8_t pair_orders[][4] = {{3, 0, 1, 2}, {2, 1, 0, 3}, {1, 0, 3, 2}, {0, 1, 2, 3}};

static void decode_pair(uint8_t *to, const uint8_t *block, const uint8_t *order) {
    const uint8_t pixels[] = {block[order[0]], block[order[1]], block[order[2]], UINT8_MAX,
                              block[order[0]], block[order[3]], block[order[2]], UINT8_MAX};
    memcpy(to, pixels, sizeof pixels);
}

static void decode_block(uint8_t *to, const uint8_t *block, slf_format format) {
    unsigned channels = format_channels(format);
    if (channels == SLF_R4) {
        to[0] = (uint8_t)replicate_bits(block[0] & 15, 4, 8);
        to[1] = (uint8_t)replicate_bits(block[0] >> 4, 4, 8);
    } else if (channels < SLF_BC1) {
        decode_pair(to, block, pair_orders[channels - SLF_G8B8_G8R8]);
    } else if (channels <= SLF_BC5) {
        slf_decode_s3tc(to, block, format);
    } else if (channels == SLF_BC6H) {
        slf_decode_bc6h(to, block, format);
    } else if (channels == SLF_BC7) {
        slf_decode_bc7(to, block);
    } else if (channels < SLF_ASTC_4X4) {
        slf_decode_etc(to, block, format);
    } else {
        slf_decode_astc(to, block, format);
    }
}

// With a constant `size`, each row is one move.
ALWAYS_INLINE void copy_rows(uint8_t *to, size_t to_pitch, const uint8_t *from, size_t from_pitch,
                             size_t size, uint32_t count) {
    for (; count--; to += to_pitch, from += from_pitch)
        memcpy(to, from, size);
}

void slf_decode_blocks(void *to, const void *from, slf_format format, uint32_t width,
                       uint32_t height) {
    enum { COMMON_ROW_BYTES = BLOCK_SIDE * CHANNELS };
    const format_row row = *slf_format_row(format);
    const size_t pixel_bytes = format_row_bytes(slf_decoded_format(format), 1);
    if (!row.decoded) {
        memcpy(to, from, pixel_bytes * width * height);
        return;
    }
    const size_t pitch = width * pixel_bytes, block_pitch = row.block_width * pixel_bytes;
    const unsigned unit = format_swap_unit(format);
    const uint8_t *next = from;
    uint8_t swapped[MAX_BLOCK_BYTES] = {0}, pixels[MAX_BLOCK_SIDE * MAX_BLOCK_SIDE * CHANNELS];
    for (uint32_t y = 0; y < height; y += row.block_height)
        for (uint32_t x = 0; x < width; x += row.block_width, next += row.block_bytes) {
            if (unit > 1)
                swap_few_bytes(swapped, next, row.block_bytes, unit);
            decode_block(pixels, unit > 1 ? swapped : next, format);
            uint8_t *corner = (uint8_t *)to + y * pitch + x * pixel_bytes;
            size_t size = MIN(row.block_width, width - x) * pixel_bytes;
            uint32_t lines = MIN(row.block_height, height - y);
            if (size == COMMON_ROW_BYTES)
                copy_rows(corner, pitch, pixels, block_pitch, COMMON_ROW_BYTES, lines);
            else
                copy_rows(corner, pitch, pixels, block_pitch, size, lines);
        }
}
