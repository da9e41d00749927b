// Where the levels and layers of an image lie in guest memory.
#include "runtime/formats/image.h"

#include "base/error.h"
#include "runtime/formats/kernels.h"
#include "runtime/formats/table.h"

enum { MAX_BLOCK_LOG2 = 5, MAX_ROW_ALIGNMENT_LOG2 = 7 };

enum { LARGEST_OVERLAPPING = 64 << 20 };

static uint32_t row_bytes(const slf_image *plane) {
    return format_row_bytes(plane->format, plane->width);
}

static uint32_t row_count(const slf_image *plane) {
    return divide_up(plane->height, slf_format_row(plane->format)->block_height);
}

static uint64_t block_bytes(const slf_image *plane) {
    return (uint64_t)GOB_BYTES << (plane->block_height_log2 + plane->block_depth_log2);
}

plane_strides slf_plane_strides(const slf_image *plane) {
    const format_row *format = slf_format_row(plane->format);
    uint64_t row = row_bytes(plane), rows = row_count(plane), slices = plane->depth;
    switch (plane->tiling) {
    case SLF_TILING_MORTON:
        row = (uint64_t)format->block_bytes
              << log2_up(divide_up(plane->width, format->block_width));
        rows = UINT64_C(1) << log2_up(row_count(plane));
        slices = UINT64_C(1) << log2_up(plane->depth);
        break;
    case SLF_TILING_BLOCK_LINEAR:
        row = block_bytes(plane) * align_up(divide_up(row_bytes(plane), GOB_ROW_BYTES),
                                            UINT64_C(1) << plane->row_alignment_log2);
        rows = divide_up(row_count(plane), (uint32_t)CELL_ROWS << plane->block_height_log2);
        slices = divide_up(plane->depth, 1u << plane->block_depth_log2);
        break;
    case SLF_TILING_TILES_8X8:
        row = align_up(plane->width, TILE_SIDE) * TILE_SIDE * format->block_bytes /
              format->block_width / format->block_height;
        rows = divide_up(plane->height, TILE_SIDE);
        break;
    default: row = plane->pitch ? plane->pitch : row; break;
    }
    return (plane_strides){row, row * rows, row * rows * slices};
}

// A level of the first layer, but at the image's own address.
static slf_image level_shape(const slf_image *image, uint32_t level) {
    slf_image plane = *image;
    plane.width = level_extent(image->width, level) << samples_across_log2(image);
    plane.height = level_extent(image->height, level) << samples_down_log2(image);
    plane.depth = level_extent(image->depth, level);
    plane.layers = plane.levels = 1;
    plane.layer_stride = plane.samples_log2 = 0;
    memset(plane.face_offsets, 0, sizeof plane.face_offsets);
    if (image->tiling != SLF_TILING_BLOCK_LINEAR)
        return plane;
    // A level that is smaller than one aligned block is not padded to it.
    if (row_bytes(&plane) <= (uint32_t)GOB_ROW_BYTES << image->row_alignment_log2 ||
        row_count(&plane) <= (uint32_t)CELL_ROWS << image->block_height_log2)
        plane.row_alignment_log2 = 0;
    if (level > 0) {
        unsigned gobs_log2 = log2_up(divide_up(row_count(&plane), CELL_ROWS));
        plane.block_height_log2 = (uint8_t)MIN(image->block_height_log2, gobs_log2);
        plane.block_depth_log2 = (uint8_t)MIN(image->block_depth_log2, log2_up(plane.depth));
    }
    return plane;
}

static uint64_t level_offset(const slf_image *image, uint32_t level) {
    uint64_t offset = 0;
    for (uint32_t before = 0; before < level; before++) {
        slf_image plane = level_shape(image, before);
        offset += slf_plane_strides(&plane).whole;
    }
    return offset;
}

static bool has_scattered_faces(const slf_image *image) {
    uint32_t any = 0;
    for (unsigned face = 0; face < CUBE_FACES; face++)
        any |= image->face_offsets[face];
    return any;
}

static uint64_t layer_offset(const slf_image *image, uint32_t layer) {
    if (has_scattered_faces(image))
        return image->face_offsets[layer];
    if (image->layer_stride || !layer)
        return (uint64_t)layer * image->layer_stride;
    uint64_t size = level_offset(image, image->levels);
    if (image->tiling == SLF_TILING_BLOCK_LINEAR)
        size = align_up(size, block_bytes(image) << image->row_alignment_log2);
    return layer * size;
}

slf_image slf_image_plane(const slf_image *image, uint32_t level, uint32_t layer) {
    slf_image plane = level_shape(image, level);
    plane.address += layer_offset(image, layer) + level_offset(image, level);
    return plane;
}

uint64_t slf_image_size(const slf_image *image) {
    uint64_t last_layer = layer_offset(image, image->layers - 1), layer_size = 0, offset = 0;
    for (unsigned face = 0; face < CUBE_FACES; face++)
        last_layer = MAX(last_layer, image->face_offsets[face]);
    for (uint32_t level = 0; level < image->levels; level++) {
        slf_image plane = level_shape(image, level);
        plane_strides strides = slf_plane_strides(&plane);
        uint64_t end = offset + strides.whole;
        if (image->tiling == SLF_TILING_PITCH)
            end = end - strides.row + row_bytes(&plane);
        layer_size = MAX(layer_size, end);
        offset += strides.whole;
    }
    return last_layer + layer_size;
}

void slf_find_rows(const slf_image *plane, uint32_t y, uint32_t height, uint64_t *begin,
                   uint64_t *end) {
    *begin = 0;
    *end = slf_image_size(plane);
    if (plane->tiling == SLF_TILING_MORTON)
        return;
    uint32_t rows = plane->tiling == SLF_TILING_PITCH ? 1
                    : plane->tiling == SLF_TILING_TILES_8X8
                        ? TILE_SIDE
                        : (uint32_t)CELL_ROWS << plane->block_height_log2;
    uint64_t stride = slf_plane_strides(plane).row;
    *begin = y / rows * stride;
    *end = MIN(*end, (y + height - 1) / rows * stride + MAX(stride, row_bytes(plane)));
}

static bool within(uint32_t value, uint32_t most) {
    return value >= 1 && value <= most;
}

// Where rows or layers overlap, a little guest memory could cost any amount of the host's.
static bool outgrows_its_memory(const slf_image *image, uint64_t size) {
    const slf_image first = level_shape(image, 0);
    uint64_t tight = (uint64_t)row_bytes(&first) * row_count(&first) * image->depth * image->layers;
    return tight > size && tight > LARGEST_OVERLAPPING;
}

slf_status slf_check_image(const slf_image *image, slf_error *error) {
    const format_row *format = slf_format_row(image->format);
    if (!format->block_bytes)
        return slf_fail(error, SLF_ERROR_MALFORMED, "0x%04x is not a pixel format", image->format);
    if (image->samples_log2 > MAX_SAMPLES_LOG2 || (image->samples_log2 && image->levels > 1))
        return slf_fail(error, SLF_ERROR_MALFORMED, "an image of %u levels has 2^%u samples",
                        image->levels, image->samples_log2);
    if (!within(image->width, SLF_MAX_IMAGE_SIDE >> samples_across_log2(image)) ||
        !within(image->height, SLF_MAX_IMAGE_SIDE >> samples_down_log2(image)) ||
        !within(image->depth, SLF_MAX_IMAGE_SIDE) || !within(image->layers, SLF_MAX_IMAGE_LAYERS) ||
        !within(image->levels, SLF_MAX_IMAGE_LEVELS) || (image->depth > 1 && image->layers > 1))
        return slf_fail(error, SLF_ERROR_LIMIT,
                        "no image is %ux%ux%u pixels with %u layers and %u levels", image->width,
                        image->height, image->depth, image->layers, image->levels);
    bool blocks_fit_tiles = !(TILE_SIDE % format->block_width || TILE_SIDE % format->block_height);
    if (image->tiling > SLF_TILING_TILES_8X8 || image->block_height_log2 > MAX_BLOCK_LOG2 ||
        image->block_depth_log2 > MAX_BLOCK_LOG2 ||
        image->row_alignment_log2 > MAX_ROW_ALIGNMENT_LOG2 ||
        (image->tiling == SLF_TILING_TILES_8X8 && !blocks_fit_tiles) ||
        (has_scattered_faces(image) && image->layers != CUBE_FACES))
        return slf_fail(error, SLF_ERROR_MALFORMED, "an image's layout in memory is not valid");
    uint64_t size = slf_image_size(image);
    if (outgrows_its_memory(image, size))
        return slf_fail(error, SLF_ERROR_LIMIT,
                        "an image of over %d MiB has rows or layers that overlap",
                        LARGEST_OVERLAPPING >> 20);
    if (!range_fits(image->address, size, UINT64_MAX))
        return slf_fail(error, SLF_ERROR_MALFORMED, "an image runs past the last address");
    return SLF_OK;
}
