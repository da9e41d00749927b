// The cache of buffers.
#include "runtime/vulkan/renderer.h"

// Above this size, a change to part of a buffer is patched in, even if that ends the pass.
enum { LARGEST_ALWAYS_REFILLED = 64 << 10 };

static void destroy_storage(slf_vulkan *vk, garbage *self) {
    buffer_storage *storage = (buffer_storage *)self;
    for (size_t i = 0; i < storage->views.count; i++)
        vk->api.vkDestroyBufferView(vk->handle, storage->views.items[i].view, NULL);
    slf_vk_give_back_memory(vk, &storage->memory);
    slf_release(&vk->allocator, storage->views.items);
    slf_release(&vk->allocator, storage);
}

static slf_status create_storage(slf_vulkan *vk, uint64_t size, buffer_storage **result) {
    memory_block memory;
    TRY(slf_vk_take_buffer_memory(vk, size, &memory));
    buffer_storage *storage = slf_allocate(&vk->allocator, sizeof *storage);
    if (!storage) {
        slf_vk_give_back_memory(vk, &memory);
        return out_of_memory(vk);
    }
    *storage = (buffer_storage){.garbage.destroy = destroy_storage,
                                .memory = memory,
                                .slice = {memory.page->buffer, memory.offset, size}};
    *result = storage;
    return SLF_OK;
}

slf_status slf_vk_create_zeroed_storage(slf_vulkan *vk, uint64_t size, buffer_storage **storage) {
    TRY(create_storage(vk, size, storage));
    const buffer_slice *slice = &(*storage)->slice;
    vk->api.vkCmdFillBuffer(slf_vk_prologue(vk), slice->buffer, slice->offset, align_up(size, 4),
                            0);
    return SLF_OK;
}

slf_status slf_vk_view_texels(slf_vulkan *vk, buffer_storage *storage, VkFormat format,
                              VkBufferView *view) {
    for (size_t i = 0; i < storage->views.count; i++)
        if (storage->views.items[i].format == format) {
            *view = storage->views.items[i].view;
            return SLF_OK;
        }
    if (!LIST_RESERVE(&vk->allocator, &storage->views, 1))
        return out_of_memory(vk);
    const VkBufferViewCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                         .buffer = storage->slice.buffer,
                                         .format = format,
                                         .offset = storage->slice.offset,
                                         .range = storage->slice.size};
    VK_TRY(vk, vk->api.vkCreateBufferView(vk->handle, &info, NULL, view), "viewing a buffer");
    storage->views.items[storage->views.count++] = (texel_view){format, *view};
    return SLF_OK;
}

slf_status slf_vk_add_buffer(slf_vulkan *vk, const buffer_key *key, uint64_t guest_size,
                             guest_buffer **buffer) {
    const slf_range range = {key->address, guest_size};
    resource *item;
    TRY(slf_vk_check_range(vk, range));
    TRY(slf_vk_add_resource(vk, RESOURCE_BUFFER, place_of(*key), range, sizeof **buffer, &item));
    *buffer = (guest_buffer *)item;
    (*buffer)->key = *key;
    return SLF_OK;
}

void slf_vk_discard_buffer(slf_vulkan *vk, guest_buffer *buffer) {
    slf_vk_discard(vk, (garbage *)buffer->storage);
}

static slf_status replace_storage(slf_vulkan *vk, guest_buffer *buffer, uint64_t size) {
    buffer_storage *storage;
    TRY(create_storage(vk, MAX(size, 1), &storage));
    slf_vk_discard_buffer(vk, buffer);
    buffer->storage = storage;
    slf_vk_charge(vk, &buffer->resource, storage->memory.size);
    mark_used(vk, &buffer->resource);
    return SLF_OK;
}

static void copy(const slf_vulkan *vk, VkCommandBuffer commands, VkBuffer from,
                 uint64_t from_offset, buffer_slice to) {
    const VkBufferCopy region = {from_offset, to.offset, to.size};
    vk->api.vkCmdCopyBuffer(commands, from, to.buffer, 1, &region);
}

slf_status slf_vk_refill_buffer(slf_vulkan *vk, guest_buffer *buffer, uint64_t size,
                                uint8_t **bytes) {
    staging source;
    TRY(take_staging(vk, MAX(size, 1), 16, &source));
    TRY(replace_storage(vk, buffer, size));
    copy(vk, slf_vk_prologue(vk), source.buffer, source.offset, buffer->storage->slice);
    buffer->resource.hollow = false;
    *bytes = source.bytes;
    return SLF_OK;
}

// The guest's bytes that both hold. It is empty if they share memory only through other addresses.
static slf_range shared_range(const resource *a, const resource *b) {
    slf_range first = a->mirror->range, second = b->mirror->range;
    slf_address begin = MAX(first.address, second.address);
    slf_address end = MIN(first.address + first.size, second.address + second.size);
    return (slf_range){begin, MAX(begin, end) - begin};
}

static buffer_slice slice_of(const resource *buffer, slf_range part) {
    buffer_slice whole = ((const guest_buffer *)buffer)->storage->slice;
    return (buffer_slice){whole.buffer,
                          whole.offset + (part.address - buffer->mirror->range.address), part.size};
}

// Takes the bytes from buffers that the device wrote, with no trip through guest memory: from those
// whose writes it missed, or from one that covers it.
static slf_status copy_from_writers(slf_vulkan *vk, guest_buffer *buffer, uint64_t size,
                                    bool *done) {
    resource *item = &buffer->resource, *writers[MOST_OVERLAPS];
    slf_range range = item->mirror->range;
    size_t count = slf_vk_find_missed_writers(item, writers);
    for (size_t left = count ? 0 : slf_vk_find_writers(vk, range, writers); left && !count;) {
        resource *each = writers[--left];
        if (each->kind == RESOURCE_BUFFER && shared_range(item, each).size == range.size &&
            !is_stale(each))
            writers[count++] = each;
    }
    *done = count;
    for (size_t i = 0; i < count; i++)
        *done &= shared_range(item, writers[i]).size > 0;
    if (!*done)
        return SLF_OK;
    item->hollow = true;
    TRY(slf_mirror_assume_current(item->mirror, &vk->error));
    if (!buffer->storage) {
        TRY(slf_vk_create_zeroed_storage(vk, size, &buffer->storage));
        slf_vk_charge(vk, item, buffer->storage->memory.size);
    }
    for (size_t i = 0; i < count; i++) {
        slf_range part = shared_range(item, writers[i]);
        buffer_slice from = slice_of(writers[i], part);
        mark_used(vk, writers[i]);
        copy(vk, slf_vk_after_barrier(vk), from.buffer, from.offset, slice_of(item, part));
    }
    item->hollow = false;
    return SLF_OK;
}

slf_status slf_vk_refresh_bytes(slf_vulkan *vk, guest_buffer *buffer, uint64_t size) {
    bool done;
    TRY(copy_from_writers(vk, buffer, size, &done));
    if (done)
        return SLF_OK;
    slf_mirror_contents guest;
    TRY(slf_vk_read_guest(vk, &buffer->resource, &guest));
    size_t guest_size = (size_t)buffer->resource.mirror->range.size;
    if (guest_size <= LARGEST_ALWAYS_REFILLED || guest.changed_size > guest_size / 2) {
        uint8_t *bytes;
        TRY(slf_vk_refill_buffer(vk, buffer, size, &bytes));
        memcpy(bytes, guest.bytes, guest_size);
        memset(bytes + guest_size, 0, (size_t)size - guest_size);
        return SLF_OK;
    }
    if (guest.changed_size) {
        staging source;
        TRY(take_staging(vk, guest.changed_size, 16, &source));
        memcpy(source.bytes, guest.bytes + guest.changed_offset, (size_t)guest.changed_size);
        buffer_slice whole = buffer->storage->slice;
        copy(vk, slf_vk_upload_commands(vk, &buffer->resource), source.buffer, source.offset,
             (buffer_slice){whole.buffer, whole.offset + guest.changed_offset, guest.changed_size});
    }
    buffer->resource.hollow = false;
    return SLF_OK;
}

slf_status slf_vk_get_bytes(slf_vulkan *vk, slf_range range, uint64_t size, guest_buffer **buffer) {
    const buffer_key key = {range.address, BUFFER_OF_BYTES, {range.size, size}};
    *buffer = find_buffer(&vk->resources, key);
    if (!*buffer)
        TRY(slf_vk_add_buffer(vk, &key, range.size, buffer));
    if (is_stale(&(*buffer)->resource))
        TRY(slf_vk_refresh_bytes(vk, *buffer, size));
    mark_used(vk, &(*buffer)->resource);
    return SLF_OK;
}

slf_status slf_vk_download_buffer(slf_vulkan *vk, const guest_buffer *buffer, landing *result) {
    uint64_t size = buffer->resource.mirror->range.size;
    staging target;
    TRY(take_staging(vk, size, 16, &target));
    copy(vk, slf_vk_after_barrier(vk), buffer->storage->slice.buffer, buffer->storage->slice.offset,
         (buffer_slice){target.buffer, target.offset, size});
    result->bytes = target.bytes;
    return SLF_OK;
}
