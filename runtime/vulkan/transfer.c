// Fills, copies and blits on the device.
#include "runtime/vulkan/transfer.h"

#include "runtime/formats/table.h"
#include "runtime/vulkan/renderer.h"

// The surface at an address that was last drawn to. Whether its pixels have landed does not count,
// so that every mode of the runtime takes the same path to the same bytes.
static surface *drawn_surface(const slf_vulkan *vk, slf_address address) {
    surface *found = NULL;
    for (resource *item = map_get(&vk->resources.tables[RESOURCE_SURFACE], address); item;
         item = item->same_key) {
        surface *each = (surface *)item;
        if (each->last_written > (found ? found->last_written : 0))
            found = each;
    }
    return found;
}

static bool fills_every_pixel(const slf_fill *fill, const slf_image *image) {
    uint32_t bytes = slf_describe_format(image->format).block_bytes;
    uint64_t size = (uint64_t)image->width * image->height * bytes;
    for (uint32_t i = 0; i < fill->pattern_size * bytes; i++)
        if (fill->pattern[i % fill->pattern_size] != fill->pattern[i % bytes % fill->pattern_size])
            return false;
    return fill->to.size == size && slf_image_size(image) == size;
}

slf_status slf_vk_offer_fill(slf_vulkan *vk, const slf_fill *fill, bool *taken) {
    surface *target = drawn_surface(vk, fill->to.address);
    // Other encodings have bit patterns that no clear value gives.
    if (!target || format_encoding(target->guest.format) != SLF_UNORM ||
        !fills_every_pixel(fill, &target->guest))
        return SLF_OK;
    uint8_t pixel[MAX_BLOCK_BYTES];
    for (uint32_t i = 0; i < MAX_BLOCK_BYTES; i++)
        pixel[i] = fill->pattern[i % fill->pattern_size];
    slf_texel value;
    slf_unpack_pixels(&value, pixel, target->guest.format, 1);
    TRY(slf_vk_overwrite_surface(vk, target));
    TRY(slf_vk_write_surface(vk, target, NULL));
    slf_vk_fill_image(vk, slf_vk_after_barrier(vk), target->image, value);
    *taken = true;
    return SLF_OK;
}

typedef struct surface_pair {
    surface *from, *to;
} surface_pair;

static slf_status find_pair(slf_vulkan *vk, const slf_image *from, const slf_image *to,
                            surface_pair *pair) {
    TRY(slf_vk_find_surface(vk, from, VK_IMAGE_TYPE_2D, &pair->from));
    return slf_vk_find_surface(vk, to, VK_IMAGE_TYPE_2D, &pair->to);
}

// A plane may reach past what is mapped, where the transfer itself does not.
static bool is_whole_in_memory(const slf_vulkan *vk, const slf_image *plane) {
    uint64_t size = slf_image_size(plane);
    return plane->depth == 1 && size <= SLF_MAX_MIRROR_SIZE &&
           slf_guest_extent(vk->host.gpu, (slf_range){plane->address, size}) == size;
}

static slf_status ready_pair(slf_vulkan *vk, const surface_pair *pair, slf_rectangle area) {
    bool covers_all = area.width == pair->to->guest.width && area.height == pair->to->guest.height;
    TRY(slf_vk_use_surface(vk, pair->from));
    TRY(covers_all ? slf_vk_overwrite_surface(vk, pair->to) : slf_vk_use_surface(vk, pair->to));
    mark_used(vk, &pair->from->resource);
    return slf_vk_write_surface(vk, pair->to, &area);
}

static bool keeps_bytes(const slf_image_copy *copy, unsigned pixel_bytes) {
    for (unsigned i = 0; copy->remaps && i < pixel_bytes; i++)
        if (copy->remap[i] != i)
            return false;
    return slf_describe_format(copy->from.format).block_bytes == pixel_bytes &&
           slf_describe_format(copy->to.format).block_bytes == pixel_bytes &&
           !((copy->from.format ^ copy->to.format) & SLF_SWAP_MASK);
}

slf_status slf_vk_offer_image_copy(slf_vulkan *vk, const slf_image_copy *copy, bool *taken) {
    const surface *drawn = copy->rows ? NULL : drawn_surface(vk, copy->from.address);
    // A copy into rows that no surface knows is for the CPU to read, and would land anyway.
    if (!drawn || !keeps_bytes(copy, slf_describe_format(drawn->guest.format).block_bytes) ||
        slf_describe_format(copy->from.format).block_width > 1 ||
        (copy->to.tiling == SLF_TILING_PITCH &&
         !map_get(&vk->resources.tables[RESOURCE_SURFACE], copy->to.address)) ||
        !is_whole_in_memory(vk, &copy->from) || !is_whole_in_memory(vk, &copy->to))
        return SLF_OK;
    slf_image from = copy->from, to = copy->to;
    from.format = to.format = drawn->guest.format;
    surface_pair pair;
    TRY(find_pair(vk, &from, &to, &pair));
    if (pair.from == pair.to)
        return SLF_OK;
    const slf_box *box = &copy->box;
    TRY(ready_pair(vk, &pair, (slf_rectangle){box->x, box->y, box->width, box->height}));
    const VkImageSubresourceLayers plane = {pair.to->image->shape.format.aspects, 0, 0, 1};
    const VkImageCopy region = {plane,
                                {(int32_t)copy->from_x, (int32_t)copy->from_y, 0},
                                plane,
                                {(int32_t)box->x, (int32_t)box->y, 0},
                                {box->width, box->height, 1}};
    slf_vk_copy_image(vk, pair.from->image, pair.to->image, &region);
    *taken = true;
    return SLF_OK;
}

// Vulkan blits only between whole pixels, inside the source.
static bool to_edge(double coordinate, uint32_t extent, int32_t *edge) {
    const double tolerance = 1.0 / 256;
    if (!(coordinate > -tolerance && coordinate < extent + tolerance))
        return false;
    *edge = (int32_t)(coordinate + 0.5);
    return fabs(coordinate - *edge) < tolerance;
}

static bool formats_can_blit(const slf_vulkan *vk, const slf_blit *blit) {
    slf_format from = blit->from.format, to = blit->to.format;
    slf_format_info in = slf_describe_format(from), out = slf_describe_format(to);
    if (in.aspects != SLF_ASPECT_COLOR || out.aspects != SLF_ASPECT_COLOR)
        return from == to && blit->filter == SLF_FILTER_NEAREST;
    // Surfaces hold sRGB as unorm, and may hold anything in an alpha that the guest lacks.
    slf_format stored = slf_vk_image_format(vk->device, slf_vk_surface_format(from), true).stored;
    bool has_srgb = format_encoding(from) == SLF_SRGB || format_encoding(to) == SLF_SRGB;
    return in.number == out.number && in.block_width == 1 && out.block_width == 1 &&
           (in.bits[ALPHA] || !out.bits[ALPHA] || !slf_describe_format(stored).bits[ALPHA]) &&
           (!has_srgb ||
            (format_encoding(from) == format_encoding(to) && blit->filter == SLF_FILTER_NEAREST));
}

slf_status slf_vk_offer_blit(slf_vulkan *vk, const slf_blit *blit, bool *taken) {
    const slf_rectangle *area = &blit->area;
    VkImageBlit region = {
        .srcOffsets[1].z = 1,
        .dstOffsets = {{(int32_t)area->x, (int32_t)area->y, 0},
                       {(int32_t)(area->x + area->width), (int32_t)(area->y + area->height), 1}}};
    if (blit->effect || !drawn_surface(vk, blit->from.address) || !formats_can_blit(vk, blit) ||
        !to_edge(blit->x, blit->from.width, &region.srcOffsets[0].x) ||
        !to_edge(blit->y, blit->from.height, &region.srcOffsets[0].y) ||
        !to_edge(blit->x + area->width * blit->x_step, blit->from.width, &region.srcOffsets[1].x) ||
        !to_edge(blit->y + area->height * blit->y_step, blit->from.height,
                 &region.srcOffsets[1].y) ||
        region.srcOffsets[0].x == region.srcOffsets[1].x ||
        region.srcOffsets[0].y == region.srcOffsets[1].y || !is_whole_in_memory(vk, &blit->from) ||
        !is_whole_in_memory(vk, &blit->to))
        return SLF_OK;
    surface_pair pair;
    TRY(find_pair(vk, &blit->from, &blit->to, &pair));
    const host_format *in = &pair.from->image->shape.format, *out = &pair.to->image->shape.format;
    VkFormatFeatureFlags reading =
        VK_FORMAT_FEATURE_BLIT_SRC_BIT |
        (blit->filter ? VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT : 0u);
    if (pair.from == pair.to || (in->features & reading) != reading ||
        !(out->features & VK_FORMAT_FEATURE_BLIT_DST_BIT))
        return SLF_OK;
    TRY(ready_pair(vk, &pair, *area));
    region.srcSubresource = region.dstSubresource =
        (VkImageSubresourceLayers){in->aspects, 0, 0, 1};
    slf_vk_blit_image(vk, pair.from->image, pair.to->image, &region, blit->filter);
    *taken = true;
    return SLF_OK;
}
