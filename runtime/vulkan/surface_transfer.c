// Moves a surface's pixels between guest memory and the device.
#include "runtime/formats/image.h"
#include "runtime/formats/pixels.h"
#include "runtime/formats/table.h"
#include "runtime/vulkan/renderer.h"

enum { COPY_ALIGNMENT = 16, LANDING_PIECE_BYTES = 32 << 10, LANDING_PIECE_ROWS = 8 };

// A box of one plane in staging memory: colour or depth in tight rows, and then any stencil.
typedef struct staged_box {
    slf_image plane;
    slf_box box;
    uint32_t level, layer;
    size_t pixels, stencil_offset, size;
} staged_box;

static size_t slice_bytes(slf_format format, const slf_box *box) {
    return (size_t)format_row_bytes(format, box->width) *
           divide_up(box->height, slf_format_row(format)->block_height);
}

static bool has_stencil(const surface *owner) {
    return owner->image->shape.format.aspects & VK_IMAGE_ASPECT_STENCIL_BIT;
}

// An area with no width stands for the whole plane.
static staged_box staged(const surface *owner, uint32_t level, uint32_t layer, slf_rectangle area) {
    staged_box part = {slf_image_plane(&owner->guest, level, layer), .level = level,
                       .layer = layer};
    unsigned across = samples_across_log2(&owner->guest), down = samples_down_log2(&owner->guest);
    part.box = whole_plane(&part.plane);
    if (area.width)
        part.box = (slf_box){area.x << across,     area.y << down,      0,
                             area.width << across, area.height << down, part.plane.depth};
    part.pixels = (size_t)part.box.width * part.box.height * part.box.depth;
    part.stencil_offset = (size_t)align_up(
        slice_bytes(owner->image->shape.format.stored, &part.box) * part.box.depth, COPY_ALIGNMENT);
    part.size = part.stencil_offset +
                (has_stencil(owner) ? (size_t)align_up(part.pixels, COPY_ALIGNMENT) : 0);
    return part;
}

// Returns how many regions there are: one for each aspect.
static uint32_t describe_regions(const surface *owner, const staged_box *part, uint64_t offset,
                                 VkBufferImageCopy regions[2]) {
    VkImageAspectFlags aspects = owner->image->shape.format.aspects;
    regions[0] = regions[1] = (VkBufferImageCopy){
        .bufferOffset = offset,
        .imageSubresource = {aspects & ~(VkImageAspectFlags)VK_IMAGE_ASPECT_STENCIL_BIT,
                             part->level, part->layer, 1},
        .imageOffset = {(int32_t)part->box.x, (int32_t)part->box.y, 0},
        .imageExtent = {part->box.width, part->box.height, part->box.depth}};
    regions[1].bufferOffset += part->stencil_offset;
    regions[1].imageSubresource.aspectMask = VK_IMAGE_ASPECT_STENCIL_BIT;
    return has_stencil(owner) ? 2 : 1;
}

// Without an extension, a copy must not put a depth outside 0 to 1. Returns whether any was.
static bool clamp_depths(uint8_t *depths, size_t count) {
    bool was_outside = false;
    for (uint8_t *at = depths; count--; at += sizeof(float)) {
        float depth = float_from_bits(load_le32(at));
        was_outside |= !(depth >= 0 && depth <= 1);
        store_le32(at, float_bits(clamped(depth, 0, 1)));
    }
    return was_outside;
}

static slf_status convert_plane(slf_vulkan *vk, const surface *target, const staged_box *part,
                                const uint8_t *guest, uint8_t *to) {
    slf_format format = format_unswapped(part->plane.format), decoded = slf_decoded_format(format);
    slf_format stored = target->image->shape.format.stored;
    const slf_box *box = &part->box;
    uint8_t *rows = scratch_memory(vk, 0, slice_bytes(format, box) * box->depth);
    if (!rows)
        return out_of_memory(vk);
    slf_detile(&part->plane, box, guest, rows, format_row_bytes(format, box->width));
    if (decoded != format) {
        uint8_t *pixels =
            decoded == stored ? to : scratch_memory(vk, 1, slice_bytes(decoded, box) * box->depth);
        if (!pixels)
            return out_of_memory(vk);
        for (uint32_t z = 0; z < box->depth; z++)
            slf_decode_blocks(pixels + z * slice_bytes(decoded, box),
                              rows + z * slice_bytes(format, box), format, box->width, box->height);
        rows = pixels;
    }
    if (rows != to)
        slf_convert_pixels(to, stored, rows, decoded, part->pixels);
    if (has_stencil(target))
        slf_convert_pixels(to + part->stencil_offset, SLF_S8, rows, decoded, part->pixels);
    return SLF_OK;
}

slf_status slf_vk_upload_plane(slf_vulkan *vk, surface *target, VkCommandBuffer commands,
                               host_image *planes, uint32_t level, uint32_t layer,
                               const uint8_t *guest) {
    const staged_box part = staged(target, level, layer, (slf_rectangle){0});
    slf_format stored = planes->shape.format.stored;
    staging source;
    TRY(take_staging(vk, part.size, COPY_ALIGNMENT, &source));
    if (stored == format_unswapped(part.plane.format) && !has_stencil(target))
        slf_detile(&part.plane, &part.box, guest, source.bytes,
                   format_row_bytes(stored, part.box.width));
    else
        TRY(convert_plane(vk, target, &part, guest, source.bytes));
    if (stored == (SLF_D32 | SLF_FLOAT) && !vk->draw.has_any_depth_range)
        approximate_if(vk, clamp_depths(source.bytes, part.pixels),
                       "depths in memory are clamped to between 0 and 1");
    VkBufferImageCopy regions[2];
    uint32_t count = describe_regions(target, &part, source.offset, regions);
    vk->api.vkCmdCopyBufferToImage(commands, source.buffer, planes->image, VK_IMAGE_LAYOUT_GENERAL,
                                   count, regions);
    return SLF_OK;
}

static uint32_t planes_in(const surface *source, slf_rectangle area) {
    return source->image->shape.layers * (area.width ? 1 : source->image->shape.levels);
}

static staged_box plane_of(const surface *source, slf_rectangle area, uint32_t index) {
    uint32_t layers = source->image->shape.layers;
    return staged(source, index / layers, index % layers, area);
}

slf_status slf_vk_download_surface(slf_vulkan *vk, surface *source, landing *result) {
    slf_rectangle area = source->written_everywhere ? (slf_rectangle){0} : source->written;
    host_image *planes;
    TRY(slf_vk_read_planes(vk, source, &planes));
    uint64_t size = 0;
    for (uint32_t i = 0; i < planes_in(source, area); i++)
        size += plane_of(source, area, i).size;
    staging target;
    TRY(take_staging(vk, size, COPY_ALIGNMENT, &target));
    VkCommandBuffer commands = slf_vk_after_barrier(vk);
    for (uint32_t i = 0; i < planes_in(source, area); i++) {
        const staged_box part = plane_of(source, area, i);
        VkBufferImageCopy regions[2];
        uint32_t count = describe_regions(source, &part, target.offset, regions);
        vk->api.vkCmdCopyImageToBuffer(commands, planes->image, VK_IMAGE_LAYOUT_GENERAL,
                                       target.buffer, count, regions);
        target.offset += part.size;
    }
    result->bytes = target.bytes;
    result->area = area;
    source->written = (slf_rectangle){0};
    source->written_everywhere = false;
    return SLF_OK;
}

// Puts so many staged pixels, from the `first` on, into the guest's format.
static void convert_back(const surface *source, const staged_box *part, const uint8_t *bytes,
                         size_t first, size_t count, uint8_t *to) {
    slf_format format = format_unswapped(part->plane.format);
    slf_format stored = source->image->shape.format.stored;
    slf_convert_pixels(to, format, bytes + first * format_row_bytes(stored, 1), stored, count);
    if (has_stencil(source))
        slf_add_stencil(to, format, bytes + part->stencil_offset + first, count);
}

// Converts a few rows at a time on the stack, since a landing cannot fail.
static void land_converted(const surface *source, const staged_box *part, const uint8_t *bytes,
                           uint8_t *guest) {
    const slf_box *box = &part->box;
    const uint32_t pixel_bytes = format_row_bytes(part->plane.format, 1);
    const uint32_t most_width = LANDING_PIECE_BYTES / LANDING_PIECE_ROWS / MAX_BLOCK_BYTES *
                                (MAX_BLOCK_BYTES / pixel_bytes);
    uint8_t rows[LANDING_PIECE_BYTES];
    for (uint32_t z = 0; z < box->depth; z++)
        for (uint32_t y = 0; y < box->height; y += LANDING_PIECE_ROWS)
            for (uint32_t x = 0; x < box->width; x += most_width) {
                const slf_box piece = {box->x + x,
                                       box->y + y,
                                       z,
                                       MIN(most_width, box->width - x),
                                       MIN(LANDING_PIECE_ROWS, box->height - y),
                                       1};
                // Whole rows follow each other on both sides.
                uint32_t at_once = piece.width == box->width ? piece.height : 1;
                size_t pitch = (size_t)piece.width * pixel_bytes;
                for (uint32_t line = 0; line < piece.height; line += at_once)
                    convert_back(source, part, bytes,
                                 ((size_t)z * box->height + y + line) * box->width + x,
                                 (size_t)piece.width * at_once, rows + line * pitch);
                slf_tile(&part->plane, &piece, guest, rows, pitch);
            }
}

void slf_vk_land_surface(const surface *source, const landing *copy) {
    slf_mirror *mirror = source->resource.mirror;
    slf_format stored = source->image->shape.format.stored;
    // In one flat plane, the rows that were written are a part of the range.
    uint64_t begin = 0, end = mirror->range.size;
    if (copy->area.width && source->guest.layers * source->guest.depth == 1) {
        const staged_box part = plane_of(source, copy->area, 0);
        slf_find_rows(&part.plane, part.box.y, part.box.height, &begin, &end);
    }
    uint8_t *guest = slf_mirror_begin_landing(mirror, begin, end - begin);
    const uint8_t *bytes = copy->bytes;
    for (uint32_t i = 0; i < planes_in(source, copy->area); i++) {
        const staged_box part = plane_of(source, copy->area, i);
        uint8_t *plane = guest + (part.plane.address - source->guest.address);
        if (stored == format_unswapped(part.plane.format) && !has_stencil(source))
            slf_tile(&part.plane, &part.box, plane, bytes,
                     format_row_bytes(stored, part.box.width));
        else
            land_converted(source, &part, bytes, plane);
        bytes += part.size;
    }
}
