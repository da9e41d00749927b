// Guest images on the device. Each description of guest memory has a surface of its own. Where one
// needs what another has drawn, the device copies it if the two lay out their pixels alike;
// otherwise the pixels go through guest memory.
#ifndef RUNTIME_VULKAN_SURFACE_H
#define RUNTIME_VULKAN_SURFACE_H

#include "runtime/vulkan/image.h"
#include "runtime/vulkan/resource.h"

// An image that follows another, and the version of that one which it has.
typedef struct derived_image {
    host_image *image;
    uint64_t version;
} derived_image;

typedef struct surface {
    resource resource;
    slf_image guest;
    host_image *image;
    uint64_t version;   // Rises whenever `image` changes.
    derived_image grid; // Of a multisampled one: its samples side by side, as the guest has them.
    derived_image snapshot; // What a draw samples while it also draws to `image`.
    // Written since the last write-back: this part of each layer of level 0, or everything.
    slf_rectangle written;
    bool written_everywhere;
    uint64_t last_written; // Orders writes to surfaces; 0 if there has been none.
    uint64_t target_of;    // The serial of the last set of targets that it was in.
} surface;

// Finds or makes the surface, but does not fill it.
slf_status slf_vk_find_surface(slf_vulkan *vk, const slf_image *guest, VkImageType type,
                               surface **result);

// Counts its images and their views towards the budget, after any is added.
void slf_vk_charge_surface(slf_vulkan *vk, surface *target);

// Brings it up to date, and marks it used.
slf_status slf_vk_use_surface(slf_vulkan *vk, surface *target);

// Marks it used and current without filling it, because every pixel is about to be written.
slf_status slf_vk_overwrite_surface(slf_vulkan *vk, surface *target);

// The device is about to write that part of level 0 or, with NULL, any part of any level.
slf_status slf_vk_write_surface(slf_vulkan *vk, surface *target, const slf_rectangle *area);

// The image whose pixels lie as the guest's planes do: the surface's own, or its grid.
slf_status slf_vk_read_planes(slf_vulkan *vk, surface *source, host_image **planes);
slf_status slf_vk_open_planes(slf_vulkan *vk, surface *target, host_image **planes);
// After writing to the planes, which must be whole: spreads a grid over the samples.
slf_status slf_vk_close_planes(slf_vulkan *vk, surface *target);

slf_status slf_vk_snapshot(slf_vulkan *vk, surface *source, host_image **snapshot);
void slf_vk_discard_surface(slf_vulkan *vk, surface *target);

// ---- surface_transfer.c

// Uploads one plane from its guest bytes.
slf_status slf_vk_upload_plane(slf_vulkan *vk, surface *target, VkCommandBuffer commands,
                               host_image *planes, uint32_t level, uint32_t layer,
                               const uint8_t *guest);
slf_status slf_vk_download_surface(slf_vulkan *vk, surface *source, landing *result);
void slf_vk_land_surface(const surface *source, const landing *copy);

// ---- surface_alias.c

// Fills a stale surface from those that were drawn to, if it can be done on the device.
slf_status slf_vk_fill_from_aliases(slf_vulkan *vk, surface *target, bool *done);

#endif
