// Copies between rows and the four tilings. In each of them, a byte's offset is the sum of one term
// for each of x, y and z. Whole cells go through the kernels, and the edges around them run by run.
#include "runtime/formats/image.h"
#include "runtime/formats/kernels.h"
#include "runtime/formats/table.h"

enum { BATCH = 256 }; // Cells or runs whose offsets are worked out together.

// Here x counts bytes and y counts rows of blocks.
typedef struct span {
    uint32_t begin, end;
} span;

typedef struct tiled_copy {
    const slf_image *plane;
    const format_row *format;
    const format_kernels *kernels;
    plane_strides strides;
    uint64_t morton_masks[3];
    uint32_t cell_row_bytes; // 0 where the plane has no cells.
    span x, y;
    uint8_t *guest, *rows; // Of the slice in hand.
    size_t row_pitch;
    bool to_guest;
} tiled_copy;

// The axes take turns at the bits of the offset, each until its own run out.
static void find_morton_masks(tiled_copy *copy) {
    unsigned left[3] = {log2_up(divide_up(copy->plane->width, copy->format->block_width)),
                        log2_up(divide_up(copy->plane->height, copy->format->block_height)),
                        log2_up(copy->plane->depth)};
    for (unsigned bit = 0; left[0] || left[1] || left[2];)
        for (unsigned axis = 0; axis < 3; axis++)
            if (left[axis]) {
                left[axis]--;
                copy->morton_masks[axis] |= UINT64_C(1) << bit++;
            }
}

static size_t morton_offset(const tiled_copy *copy, unsigned axis, uint32_t value) {
    uint64_t spread = 0;
    for (uint64_t mask = copy->morton_masks[axis]; value; value >>= 1, mask &= mask - 1)
        spread |= mask & ~(mask - 1) & (0 - (uint64_t)(value & 1));
    return (size_t)spread * copy->format->block_bytes;
}

static size_t bytes_of_pixels(const tiled_copy *copy, size_t pixels) {
    const format_row *format = copy->format;
    return pixels * format->block_bytes / (format->block_width * format->block_height);
}

static size_t offset_of_x(const tiled_copy *copy, uint32_t x) {
    const slf_image *plane = copy->plane;
    if (plane->tiling == SLF_TILING_BLOCK_LINEAR)
        return ((size_t)(x / GOB_ROW_BYTES) * GOB_BYTES
                << (plane->block_height_log2 + plane->block_depth_log2)) +
               offset_in_gob(x, 0);
    uint32_t block = x / copy->format->block_bytes, pixel = block * copy->format->block_width;
    if (plane->tiling == SLF_TILING_MORTON)
        return morton_offset(copy, 0, block);
    return bytes_of_pixels(copy, (size_t)(pixel / TILE_SIDE) * TILE_SIDE * TILE_SIDE +
                                     offset_in_tile(pixel, 0));
}

static size_t offset_of_y(const tiled_copy *copy, uint32_t y) {
    uint32_t gobs = 1u << copy->plane->block_height_log2, pixel = y * copy->format->block_height;
    size_t row = (size_t)copy->strides.row;
    switch (copy->plane->tiling) {
    case SLF_TILING_MORTON: return morton_offset(copy, 1, y);
    case SLF_TILING_BLOCK_LINEAR:
        return y / CELL_ROWS / gobs * row + y / CELL_ROWS % gobs * GOB_BYTES + offset_in_gob(0, y);
    case SLF_TILING_TILES_8X8:
        return pixel / TILE_SIDE * row + bytes_of_pixels(copy, offset_in_tile(0, pixel));
    default: return y * row;
    }
}

static size_t offset_of_z(const tiled_copy *copy, uint32_t z) {
    uint32_t slices = 1u << copy->plane->block_depth_log2;
    size_t slice = (size_t)copy->strides.slice;
    switch (copy->plane->tiling) {
    case SLF_TILING_MORTON: return morton_offset(copy, 2, z);
    case SLF_TILING_BLOCK_LINEAR:
        return z / slices * slice + (z % slices * GOB_BYTES << copy->plane->block_height_log2);
    default: return z * slice;
    }
}

static uint8_t *row_at(const tiled_copy *copy, uint32_t x, uint32_t y) {
    return copy->rows + (y - copy->y.begin) * copy->row_pitch + (x - copy->x.begin);
}

// The bytes of a row that lie together in guest memory.
static uint32_t run_bytes(const tiled_copy *copy) {
    if (copy->plane->tiling == SLF_TILING_BLOCK_LINEAR)
        return GOB_RUN_BYTES;
    uint32_t block = copy->format->block_bytes;
    return offset_of_x(copy, block) == block ? 2 * block : block;
}

static void copy_runs(const tiled_copy *copy, span x, span y) {
    const uint32_t run = run_bytes(copy), unit = format_swap_unit(copy->plane->format);
    const bool to_guest = copy->to_guest;
    while (x.begin < x.end && y.begin < y.end) {
        size_t offsets[BATCH];
        uint8_t sizes[BATCH];
        uint32_t first = x.begin, count = 0;
        for (; count < BATCH && x.begin < x.end; x.begin += sizes[count++]) {
            offsets[count] = offset_of_x(copy, x.begin);
            sizes[count] = (uint8_t)MIN(run - x.begin % run, x.end - x.begin);
        }
        for (uint32_t line = y.begin; line < y.end; line++) {
            uint8_t *guest = copy->guest + offset_of_y(copy, line),
                    *row = row_at(copy, first, line);
            for (uint32_t i = 0; i < count; row += sizes[i++])
                swap_few_bytes(to_guest ? guest + offsets[i] : row,
                               to_guest ? row : guest + offsets[i], sizes[i], unit);
        }
    }
}

static void copy_rows(const tiled_copy *copy) {
    for (uint32_t line = copy->y.begin; line < copy->y.end; line++) {
        uint8_t *guest = copy->guest + offset_of_y(copy, line) + copy->x.begin;
        uint8_t *row = row_at(copy, copy->x.begin, line);
        copy->kernels->swap(copy->to_guest ? guest : row, copy->to_guest ? row : guest,
                            copy->x.end - copy->x.begin, format_swap_unit(copy->plane->format));
    }
}

static void copy_cells(const tiled_copy *copy, span x, span y) {
    size_t offsets[BATCH];
    cell_band band = {.guest_offsets = offsets,
                      .row_pitch = copy->row_pitch,
                      .pixel_bytes = copy->plane->tiling == SLF_TILING_BLOCK_LINEAR
                                         ? 0
                                         : copy->format->block_bytes,
                      .swap_unit = format_swap_unit(copy->plane->format),
                      .to_guest = copy->to_guest};
    for (; x.begin < x.end; x.begin += band.count * copy->cell_row_bytes) {
        band.count = MIN((x.end - x.begin) / copy->cell_row_bytes, BATCH);
        for (uint32_t i = 0; i < band.count; i++)
            offsets[i] = offset_of_x(copy, x.begin + i * copy->cell_row_bytes);
        for (uint32_t row = y.begin; row < y.end; row += CELL_ROWS) {
            band.guest = copy->guest + offset_of_y(copy, row);
            band.rows = row_at(copy, x.begin, row);
            copy->kernels->copy_cells(&band);
        }
    }
}

static span whole_cells(span all, uint32_t cell) {
    uint32_t begin = MIN(divide_up(all.begin, cell) * cell, all.end);
    return (span){begin, MAX(all.end / cell * cell, begin)};
}

static void copy_slice(const tiled_copy *copy) {
    span x = copy->x, y = copy->y;
    if (copy->plane->tiling == SLF_TILING_PITCH) {
        copy_rows(copy);
    } else if (!copy->cell_row_bytes) {
        copy_runs(copy, x, y);
    } else {
        span inner_x = whole_cells(x, copy->cell_row_bytes), inner_y = whole_cells(y, CELL_ROWS);
        copy_cells(copy, inner_x, inner_y);
        copy_runs(copy, x, (span){y.begin, inner_y.begin});
        copy_runs(copy, (span){x.begin, inner_x.begin}, inner_y);
        copy_runs(copy, (span){inner_x.end, x.end}, inner_y);
        copy_runs(copy, x, (span){inner_y.end, y.end});
    }
}

static void copy_box(const slf_image *plane, const slf_box *box, uint8_t *guest, uint8_t *rows,
                     size_t row_pitch, bool to_guest) {
    const format_row *format = slf_format_row(plane->format);
    tiled_copy copy = {
        .plane = plane,
        .format = format,
        .kernels = slf_best_kernels(),
        .strides = slf_plane_strides(plane),
        .x = {box->x / format->block_width * format->block_bytes,
              divide_up(box->x + box->width, format->block_width) * format->block_bytes},
        .y = {box->y / format->block_height, divide_up(box->y + box->height, format->block_height)},
        .row_pitch = row_pitch,
        .to_guest = to_guest};
    if (plane->tiling == SLF_TILING_MORTON)
        find_morton_masks(&copy);
    if (plane->tiling == SLF_TILING_BLOCK_LINEAR)
        copy.cell_row_bytes = GOB_ROW_BYTES;
    else if (!format->decoded && plane->depth == 1)
        copy.cell_row_bytes = TILE_SIDE * format->block_bytes;
    for (uint32_t z = 0; z < box->depth; z++) {
        copy.guest = guest + offset_of_z(&copy, box->z + z);
        copy.rows = rows + (size_t)z * (copy.y.end - copy.y.begin) * row_pitch;
        copy_slice(&copy);
    }
}

void slf_detile(const slf_image *plane, const slf_box *box, const void *guest, void *rows,
                size_t row_pitch) {
    copy_box(plane, box, (uint8_t *)guest, rows, row_pitch, false);
}

void slf_tile(const slf_image *plane, const slf_box *box, void *guest, const void *rows,
              size_t row_pitch) {
    copy_box(plane, box, guest, (uint8_t *)rows, row_pitch, true);
}
