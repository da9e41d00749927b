// Images of any description, through tiling, the decoders of blocks and conversion; and the same
// bytes as indices. Every buffer has exactly the size that the header promises to keep within.
#include "base/compiler.h"
#include "runtime/formats/image.h"
#include "runtime/formats/table.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

enum { MOST_BYTES = 1 << 18 };

// An input starts with this, and the rest is repeated to fill guest memory.
typedef struct request {
    slf_format format, other_format;
    uint16_t width, pitch, layer_stride;
    uint8_t height, depth, layers, levels, tiling, samples_log2;
    uint8_t block_height_log2, block_depth_log2, row_alignment_log2;
    uint8_t level, layer, left, top, right, bottom;
    uint8_t topology, index_flags, restart_index;
} request;

static void require(bool promise) {
    if (!promise)
        abort();
}

static uint8_t *filled(size_t size, slf_bytes pattern) {
    uint8_t *bytes = malloc(size);
    for (size_t at = 0; at < size; at += pattern.size)
        memcpy(bytes + at, pattern.data, MIN(pattern.size, size - at));
    return bytes;
}

// A whole run must give what its pixels give one at a time, which takes other code.
static void convert(const uint8_t *pixels, slf_format format, slf_format other, size_t count) {
    if (slf_describe_format(other).block_width != 1)
        return;
    size_t from_bytes = format_row_bytes(format, 1), to_bytes = format_row_bytes(other, 1);
    uint8_t *converted = malloc(count * to_bytes), single[MAX_BLOCK_BYTES];
    slf_convert_pixels(converted, other, pixels, format, count);
    for (size_t i = 0; i < count; i += 1 + count / 16) {
        slf_texel texel;
        slf_convert_elements(single, other, 0, pixels + i * from_bytes, format, 0, 1);
        require(!memcmp(single, converted + i * to_bytes, to_bytes));
        slf_unpack_pixels(&texel, pixels + i * from_bytes, format, 1);
        slf_pack_pixels(single, other, &texel, 1);
    }
    free(converted);
}

static slf_box box_in(const slf_image *plane, const request *asked) {
    const slf_format_info info = slf_describe_format(plane->format);
    slf_box box = whole_plane(plane);
    box.x = asked->left % box.width / info.block_width * info.block_width;
    box.y = asked->top % box.height / info.block_height * info.block_height;
    box.width -= box.x;
    box.height -= box.y;
    if (asked->right)
        box.width = MIN(box.width, (uint32_t)asked->right * info.block_width);
    if (asked->bottom)
        box.height = MIN(box.height, (uint32_t)asked->bottom * info.block_height);
    return box;
}

static void use_image(const request *asked, slf_bytes pattern) {
    const slf_image image = {0,
                             asked->width,
                             asked->height,
                             asked->depth,
                             asked->layers,
                             asked->pitch,
                             asked->layer_stride,
                             asked->format,
                             asked->tiling,
                             asked->levels,
                             asked->samples_log2,
                             asked->block_height_log2,
                             asked->block_depth_log2,
                             asked->row_alignment_log2,
                             {0}};
    if (slf_check_image(&image, NULL) != SLF_OK || slf_image_size(&image) > MOST_BYTES)
        return;
    const slf_image plane =
        slf_image_plane(&image, asked->level % image.levels, asked->layer % image.layers);
    const slf_box box = box_in(&plane, asked);
    const size_t size = slf_image_size(&image), pitch = format_row_bytes(plane.format, box.width);
    const size_t lines = divide_up(box.height, slf_describe_format(plane.format).block_height);
    if (pitch * lines * box.depth > MOST_BYTES)
        return;
    require(plane.address + slf_image_size(&plane) <= size);
    uint8_t *guest = filled(size, pattern), *before = filled(size, pattern);
    uint8_t *rows = malloc(pitch * lines * box.depth);
    slf_detile(&plane, &box, guest + plane.address, rows, pitch);
    slf_tile(&plane, &box, guest + plane.address, rows, pitch);
    require(!memcmp(guest, before, size));

    const slf_format format = format_unswapped(plane.format), decoded = slf_decoded_format(format);
    const uint32_t height = MIN(box.height, 2 * MAX_BLOCK_SIDE);
    uint8_t *pixels = malloc((size_t)format_row_bytes(decoded, box.width) * height);
    slf_decode_blocks(pixels, rows, plane.format, box.width, height);
    convert(pixels, decoded == format ? plane.format : decoded, asked->other_format,
            MIN((size_t)box.width * height, 1024));
    free(pixels);
    free(rows);
    free(before);
    free(guest);
}

static void use_indices(const request *asked, slf_bytes bytes) {
    static const slf_format formats[] = {SLF_R8, SLF_R16, SLF_R16 | SLF_SWAP_16, SLF_R32};
    const slf_format format = formats[asked->index_flags % COUNT_OF(formats)];
    const slf_indices indices = {bytes.data, format, bit_is_set(asked->index_flags, 2),
                                 asked->restart_index,
                                 (uint32_t)(bytes.size / format_row_bytes(format, 1))};
    const slf_primitive_assembly assembly = {
        asked->topology % SLF_TOPOLOGY_COUNT, asked->layer, bit_is_set(asked->index_flags, 3),
        bit_is_set(asked->index_flags, 4), bit_is_set(asked->index_flags, 5)};
    if (!indices.count)
        return;
    uint32_t *wide = malloc(indices.count * sizeof *wide);
    uint32_t *list = malloc(slf_assembled_count(&assembly, indices.count) * sizeof *list);
    const slf_index_range range = slf_convert_indices(wide, sizeof *wide, &indices);
    for (size_t left = slf_assemble_primitives(list, wide, indices.count, &assembly); left--;)
        require(list[left] >= range.lowest && list[left] <= range.highest);
    free(list);
    free(wide);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    request asked;
    if (size <= sizeof asked)
        return 0;
    memcpy(&asked, data, sizeof asked);
    const slf_bytes rest = {data + sizeof asked, size - sizeof asked};
    use_image(&asked, rest);
    use_indices(&asked, rest);
    return 0;
}
