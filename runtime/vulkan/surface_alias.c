// Fills one surface from others that hold the same guest memory, without leaving the device.
#include "runtime/formats/image.h"
#include "runtime/formats/table.h"
#include "runtime/vulkan/renderer.h"

// Beyond so many pairs of planes, a search costs more than it saves.
enum { MOST_PAIRS = 4096 };

typedef struct surface_plane {
    surface *owner;
    slf_image image;
    VkImageSubresourceLayers subresource;
} surface_plane;

static uint32_t plane_count(const surface *owner) {
    return owner->image->shape.levels * owner->image->shape.layers;
}

static surface_plane plane_at(surface *owner, uint32_t index) {
    const image_shape *shape = &owner->image->shape;
    uint32_t level = index % shape->levels, layer = index / shape->levels;
    return (surface_plane){owner,
                           slf_image_plane(&owner->guest, level, layer),
                           {shape->format.aspects, level, layer, 1}};
}

static slf_range range_of(const surface_plane *plane) {
    return (slf_range){plane->image.address, slf_image_size(&plane->image)};
}

static bool holds_guest_bits(const surface *holder) {
    const host_format *format = &holder->image->shape.format;
    return format->stored == format_unswapped(holder->guest.format) &&
           format->aspects == VK_IMAGE_ASPECT_COLOR_BIT &&
           slf_format_row(format->stored)->block_width == 1;
}

static bool texels_agree(const surface *a, const surface *b) {
    slf_format first = a->guest.format, second = b->guest.format;
    if (a->image->shape.type != b->image->shape.type)
        return false;
    return first == second ||
           (holds_guest_bits(a) && holds_guest_bits(b) &&
            format_swap_unit(first) == format_swap_unit(second) &&
            slf_format_row(first)->block_bytes == slf_format_row(second)->block_bytes);
}

static bool layouts_agree(const slf_image *a, const slf_image *b) {
    plane_strides first = slf_plane_strides(a), second = slf_plane_strides(b);
    bool is_morton = a->tiling == SLF_TILING_MORTON;
    return a->tiling == b->tiling && first.row == second.row &&
           a->block_height_log2 == b->block_height_log2 &&
           a->block_depth_log2 == b->block_depth_log2 &&
           (first.slice == second.slice || (a->depth * b->depth == 1 && !is_morton)) &&
           (first.whole == second.whole || !is_morton);
}

// Whether all the pixels that two planes share are one box, and if so the copy of it.
static bool find_shared_box(const surface_plane *from, const surface_plane *to,
                            VkImageCopy *region) {
    bool source_is_first = from->image.address <= to->image.address;
    const slf_image *first = source_is_first ? &from->image : &to->image;
    const slf_image *second = source_is_first ? &to->image : &from->image;
    if (!texels_agree(from->owner, to->owner) || !layouts_agree(first, second))
        return false;
    uint64_t distance = second->address - first->address, x = 0, y = 0;
    if (first->tiling == SLF_TILING_PITCH) {
        // A row that ran on into the next would share a second box.
        uint64_t pitch = slf_plane_strides(first).row,
                 pixel = slf_format_row(first->format)->block_bytes;
        x = distance % pitch / pixel;
        y = distance / pitch;
        if (distance % pitch % pixel || MAX(x + second->width, first->width) * pixel > pitch ||
            (distance && first->depth * second->depth > 1))
            return false;
    } else if (distance) {
        return false;
    }
    if (x >= first->width || y >= first->height)
        return false;
    const VkOffset3D inside = {(int32_t)x, (int32_t)y, 0}, corner = {0};
    *region = (VkImageCopy){from->subresource,
                            source_is_first ? inside : corner,
                            to->subresource,
                            source_is_first ? corner : inside,
                            {MIN(first->width - (uint32_t)x, second->width),
                             MIN(first->height - (uint32_t)y, second->height),
                             MIN(first->depth, second->depth)}};
    return true;
}

static slf_status copy_box(slf_vulkan *vk, surface *source, host_image *planes,
                           const VkImageCopy *region) {
    host_image *from;
    TRY(slf_vk_read_planes(vk, source, &from));
    slf_vk_copy_image(vk, from, planes, region);
    return SLF_OK;
}

// Whether the device can copy all that the target shares with another surface. With `planes` it
// does.
static slf_status copy_shared(slf_vulkan *vk, surface *target, surface *source, host_image *planes,
                              bool *can) {
    uint32_t pairs = plane_count(target) * plane_count(source), shared = 0;
    *can = pairs <= MOST_PAIRS;
    for (uint32_t i = 0; i < pairs && *can; i++) {
        const surface_plane to = plane_at(target, i % plane_count(target));
        const surface_plane from = plane_at(source, i / plane_count(target));
        slf_range a = range_of(&to), b = range_of(&from);
        VkImageCopy region;
        if (a.address >= b.address + b.size || b.address >= a.address + a.size)
            continue;
        shared++;
        *can = find_shared_box(&from, &to, &region);
        if (*can && planes)
            TRY(copy_box(vk, source, planes, &region));
    }
    *can &= shared > 0; // Else they meet through other addresses of the same memory.
    return SLF_OK;
}

static slf_status begin_filling(slf_vulkan *vk, surface *target) {
    target->resource.hollow = true;
    vk->forgotten = SLF_CHANGED_ALL; // The sources must announce their next writes.
    return slf_mirror_assume_current(target->resource.mirror, &vk->error);
}

// For a surface that lacks only what was drawn into others.
static slf_status catch_up(slf_vulkan *vk, surface *target, bool *done) {
    resource *missed[MOST_OVERLAPS];
    size_t count = slf_vk_find_missed_writers(&target->resource, missed);
    *done = count;
    for (size_t i = 0; i < count && *done; i++)
        TRY(copy_shared(vk, target, (surface *)missed[i], NULL, done));
    if (!*done)
        return SLF_OK;
    host_image *planes;
    TRY(slf_vk_read_planes(vk, target, &planes));
    TRY(begin_filling(vk, target));
    for (size_t i = 0; i < count; i++)
        TRY(copy_shared(vk, target, (surface *)missed[i], planes, done));
    return slf_vk_close_planes(vk, target);
}

static bool covers(surface *source, const surface_plane *to, VkImageCopy *region) {
    for (uint32_t i = 0; i < plane_count(source); i++) {
        const surface_plane from = plane_at(source, i);
        if (find_shared_box(&from, to, region) && region->extent.width == to->image.width &&
            region->extent.height == to->image.height && region->extent.depth == to->image.depth)
            return true;
    }
    return false;
}

// Whether a whole plane can be had without landing anything: from a surface that covers it, or from
// guest memory if nothing was drawn there. With `planes` it is filled.
static slf_status fill_plane(slf_vulkan *vk, const surface_plane *to, host_image *planes,
                             bool *can) {
    resource *writers[MOST_OVERLAPS];
    size_t left = slf_vk_find_writers(vk, range_of(to), writers);
    *can = !left;
    if (*can && planes) {
        const uint8_t *guest;
        TRY(slf_guest_view(vk->host.gpu, range_of(to), &guest, &vk->error));
        return slf_vk_upload_plane(vk, to->owner, slf_vk_after_barrier(vk), planes,
                                   to->subresource.mipLevel, to->subresource.baseArrayLayer, guest);
    }
    while (left--) {
        surface *source = (surface *)writers[left];
        VkImageCopy region;
        if (writers[left]->kind != RESOURCE_SURFACE || source == to->owner ||
            !covers(source, to, &region))
            continue;
        *can = !is_stale(&source->resource);
        if (!*can)
            TRY(catch_up(vk, source, can));
        if (*can)
            return planes ? copy_box(vk, source, planes, &region) : SLF_OK;
    }
    return SLF_OK;
}

static slf_status fill_planes(slf_vulkan *vk, surface *target, host_image *planes, bool *can) {
    *can = true;
    for (uint32_t i = 0; i < plane_count(target) && *can; i++) {
        const surface_plane plane = plane_at(target, i);
        TRY(fill_plane(vk, &plane, planes, can));
    }
    return SLF_OK;
}

slf_status slf_vk_fill_from_aliases(slf_vulkan *vk, surface *target, bool *done) {
    resource *writers[MOST_OVERLAPS];
    TRY(catch_up(vk, target, done));
    if (*done || !slf_vk_find_writers(vk, target->resource.mirror->range, writers))
        return SLF_OK;
    TRY(fill_planes(vk, target, NULL, done));
    if (!*done)
        return SLF_OK;
    host_image *planes;
    TRY(slf_vk_open_planes(vk, target, &planes));
    TRY(begin_filling(vk, target));
    TRY(fill_planes(vk, target, planes, done));
    return *done ? slf_vk_close_planes(vk, target) : SLF_OK;
}
