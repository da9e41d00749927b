// The cache of surfaces.
#include "runtime/formats/image.h"
#include "runtime/vulkan/helper.h"
#include "runtime/vulkan/renderer.h"

enum { VIEW_BYTES = 1024 }; // A guess: drivers do not say.

// Descriptions of the same pixels at the same places become equal.
static slf_image normalised(const slf_image *guest) {
    slf_image image = *guest;
    image.format = slf_vk_surface_format(guest->format);
    if (image.tiling != SLF_TILING_BLOCK_LINEAR)
        image.block_height_log2 = image.block_depth_log2 = image.row_alignment_log2 = 0;
    if (image.tiling != SLF_TILING_PITCH) {
        image.pitch = 0;
    } else if (!image.pitch && image.levels == 1) {
        slf_image plane = slf_image_plane(guest, 0, 0);
        image.pitch = (uint32_t)slf_plane_strides(&plane).row;
    }
    uint64_t stride = image.layers > 1 ? slf_image_plane(guest, 0, 1).address - guest->address : 0;
    image.layer_stride = stride <= UINT32_MAX ? (uint32_t)stride : guest->layer_stride;
    return image;
}

void slf_vk_charge_surface(slf_vulkan *vk, surface *target) {
    const host_image *images[] = {target->image, target->grid.image, target->snapshot.image};
    uint64_t bytes = 0;
    for (size_t i = 0; i < COUNT_OF(images); i++)
        bytes += images[i] ? images[i]->memory.size + images[i]->views.count * VIEW_BYTES : 0;
    slf_vk_charge(vk, &target->resource, bytes);
}

static slf_status add_surface(slf_vulkan *vk, const slf_image *guest, VkImageType type,
                              surface **result) {
    const slf_range range = {guest->address, slf_image_size(guest)};
    uint32_t longest = MAX(MAX(guest->width, guest->height), guest->depth);
    const image_shape shape = {
        .format = slf_vk_image_format(vk->device, guest->format, type == VK_IMAGE_TYPE_2D),
        .type = type,
        .extent = {guest->width, guest->height, guest->depth},
        .levels = MIN(guest->levels, highest_bit(longest) + 1),
        .layers = guest->layers,
        .samples = slf_vk_host_samples(vk->device, guest->samples_log2, true)};
    // Rows may overlap, so a small range can claim a great many pixels.
    uint64_t samples = (uint64_t)guest->width * guest->height * guest->depth * guest->layers *
                       MAX(1u << guest->samples_log2, (uint32_t)shape.samples);
    slf_format_info stored = slf_describe_format(shape.format.stored);
    if (samples * stored.block_bytes / stored.block_width / stored.block_height >
        SLF_MAX_MIRROR_SIZE)
        return FAIL(vk, SLF_ERROR_LIMIT, "an image of %ux%ux%u pixels is too large", guest->width,
                    guest->height, guest->depth * guest->layers);
    TRY(slf_vk_check_range(vk, range));
    host_image *image;
    resource *item;
    TRY(slf_vk_create_image(vk, &shape, &image));
    slf_status status =
        slf_vk_add_resource(vk, RESOURCE_SURFACE, guest->address, range, sizeof **result, &item);
    if (status != SLF_OK) {
        slf_vk_discard(vk, &image->garbage);
        return status;
    }
    *result = (surface *)item;
    (*result)->guest = *guest;
    (*result)->image = image;
    (*result)->version = 1;
    slf_vk_charge_surface(vk, *result);
    return SLF_OK;
}

slf_status slf_vk_find_surface(slf_vulkan *vk, const slf_image *guest, VkImageType type,
                               surface **result) {
    const slf_image key = normalised(guest);
    resource *item = map_get(&vk->resources.tables[RESOURCE_SURFACE], key.address);
    for (; item; item = item->same_key) {
        *result = (surface *)item;
        if ((*result)->image->shape.type == type && !memcmp(&(*result)->guest, &key, sizeof key))
            return SLF_OK;
    }
    return add_surface(vk, &key, type, result);
}

void slf_vk_discard_surface(slf_vulkan *vk, surface *target) {
    slf_vk_discard(vk, (garbage *)target->image);
    slf_vk_discard(vk, (garbage *)target->grid.image);
    slf_vk_discard(vk, (garbage *)target->snapshot.image);
}

slf_status slf_vk_open_planes(slf_vulkan *vk, surface *target, host_image **planes) {
    if (target->guest.samples_log2 && !target->grid.image) {
        image_shape shape = target->image->shape;
        shape.extent.width <<= samples_across_log2(&target->guest);
        shape.extent.height <<= samples_down_log2(&target->guest);
        shape.samples = VK_SAMPLE_COUNT_1_BIT;
        TRY(slf_vk_create_image(vk, &shape, &target->grid.image));
        slf_vk_charge_surface(vk, target);
    }
    *planes = target->guest.samples_log2 ? target->grid.image : target->image;
    return SLF_OK;
}

slf_status slf_vk_close_planes(slf_vulkan *vk, surface *target) {
    if (target->guest.samples_log2)
        TRY(slf_vk_move_samples(vk, target->image, target->grid.image, &target->guest));
    target->grid.version = ++target->version;
    target->resource.hollow = false;
    return SLF_OK;
}

slf_status slf_vk_read_planes(slf_vulkan *vk, surface *source, host_image **planes) {
    TRY(slf_vk_open_planes(vk, source, planes));
    mark_used(vk, &source->resource);
    if (source->guest.samples_log2 && source->grid.version != source->version)
        TRY(slf_vk_move_samples(vk, source->grid.image, source->image, &source->guest));
    source->grid.version = source->version;
    return SLF_OK;
}

static slf_status upload(slf_vulkan *vk, surface *target) {
    slf_mirror_contents guest;
    host_image *planes;
    TRY(slf_vk_read_guest(vk, &target->resource, &guest));
    TRY(slf_vk_open_planes(vk, target, &planes));
    VkCommandBuffer commands = slf_vk_upload_commands(vk, &target->resource);
    for (uint32_t layer = 0; layer < planes->shape.layers; layer++)
        for (uint32_t level = 0; level < planes->shape.levels; level++) {
            slf_image plane = slf_image_plane(&target->guest, level, layer);
            uint64_t offset = plane.address - target->guest.address;
            if (planes != target->image || (offset < guest.changed_offset + guest.changed_size &&
                                            guest.changed_offset < offset + slf_image_size(&plane)))
                TRY(slf_vk_upload_plane(vk, target, commands, planes, level, layer,
                                        guest.bytes + offset));
        }
    return slf_vk_close_planes(vk, target);
}

slf_status slf_vk_use_surface(slf_vulkan *vk, surface *target) {
    bool done = !is_stale(&target->resource);
    if (!done)
        TRY(slf_vk_fill_from_aliases(vk, target, &done));
    if (!done)
        TRY(upload(vk, target));
    mark_used(vk, &target->resource);
    return SLF_OK;
}

slf_status slf_vk_overwrite_surface(slf_vulkan *vk, surface *target) {
    if (is_stale(&target->resource)) {
        TRY(slf_mirror_assume_current(target->resource.mirror, &vk->error));
        target->resource.hollow = true; // Until it is written.
    }
    mark_used(vk, &target->resource);
    return SLF_OK;
}

static slf_rectangle joined(slf_rectangle a, slf_rectangle b) {
    if (!a.width || !a.height)
        return b;
    uint32_t x = MIN(a.x, b.x), y = MIN(a.y, b.y);
    return (slf_rectangle){x, y, MAX(a.x + a.width, b.x + b.width) - x,
                           MAX(a.y + a.height, b.y + b.height) - y};
}

slf_status slf_vk_write_surface(slf_vulkan *vk, surface *target, const slf_rectangle *area) {
    if (slf_decoded_format(target->guest.format) != target->guest.format)
        return FAIL(vk, SLF_ERROR_UNSUPPORTED, "a compressed image cannot be drawn to");
    if (!target->resource.mirror->exclusive)
        TRY(slf_mirror_write(target->resource.mirror, &vk->error));
    if (area)
        target->written = joined(target->written, *area);
    else
        target->written_everywhere = true;
    target->last_written = ++vk->resources.writes;
    target->resource.hollow = false;
    // A draw that samples what it writes needs a new snapshot each time.
    vk->draw.is_volatile |= target->snapshot.version == target->version;
    target->version++;
    return SLF_OK;
}

slf_status slf_vk_snapshot(slf_vulkan *vk, surface *source, host_image **snapshot) {
    const image_shape *shape = &source->image->shape;
    if (!source->snapshot.image) {
        TRY(slf_vk_create_image(vk, shape, &source->snapshot.image));
        slf_vk_charge_surface(vk, source);
    }
    *snapshot = source->snapshot.image;
    if (source->snapshot.version == source->version)
        return SLF_OK;
    const VkImageSubresourceLayers layers = {shape->format.aspects, 0, 0, shape->layers};
    const VkImageCopy region = {
        .srcSubresource = layers, .dstSubresource = layers, .extent = shape->extent};
    slf_vk_copy_image(vk, source->image, *snapshot, &region);
    source->snapshot.version = source->version;
    vk->forgotten = SLF_CHANGED_ALL; // The draw must announce its write, if it makes one.
    return SLF_OK;
}
