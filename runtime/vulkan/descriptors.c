// Finds the buffer, view or sampler behind each of a shader's bindings.
#include "base/hash.h"
#include "runtime/vulkan/renderer.h"

// One record of the table that SLF_ROLE_RANGES stands for.
typedef struct range_record {
    uint64_t guest_address, size, device_address, unused;
} range_record;

ALWAYS_INLINE slf_status stage_data(slf_vulkan *vk, const slf_data *data, uint64_t size,
                                    buffer_slice *slice) {
    uint64_t serial = data->bytes ? data->serial : 0, ticket = vk->batches.open->ticket;
    staged_data *known = &vk->descriptors.staged[serial % STAGED_DATA_SLOTS];
    if (known->serial != serial || known->size < size || known->ticket != ticket) {
        staging copy;
        TRY(take_staging(vk, size, vk->descriptors.alignment, &copy));
        size_t held = data->bytes ? (size_t)MIN(data->size, size) : 0;
        if (held)
            memcpy(copy.bytes, data->bytes, held);
        if (held < size)
            memset(copy.bytes + held, 0, (size_t)size - held);
        *known = (staged_data){serial, size, ticket, copy.offset, copy.buffer};
    }
    *slice = (buffer_slice){known->buffer, known->offset, size};
    return SLF_OK;
}

slf_status slf_vk_stage_data(slf_vulkan *vk, const slf_data *data, uint64_t size,
                             buffer_slice *slice) {
    return stage_data(vk, data, size, slice);
}

static slf_status note_write(slf_vulkan *vk, const slf_resource *declared, void *written) {
    if (written && is_written(declared) &&
        !LIST_APPEND(&vk->allocator, &vk->descriptors.writes, (resource *)written))
        return out_of_memory(vk);
    return SLF_OK;
}

static slf_status find_slice(slf_vulkan *vk, const descriptor_slot *slot, const slf_data *data,
                             buffer_slice *slice) {
    const slf_resource *declared = slot->declared;
    uint64_t size = slot->size ? slot->size : align_up(MAX(data->size, 1), sizeof(uint32_t));
    if (size > (declared->kind == SLF_RESOURCE_UNIFORM_BUFFER
                    ? limits_of(vk)->maxUniformBufferRange
                    : limits_of(vk)->maxStorageBufferRange))
        return host_lacks(vk, "buffers of this size");
    if (data->bytes || !data->size) {
        TRY(slf_vk_stage_data(vk, data, size, slice));
        if (is_written(declared)) // Nobody else may see what the shader leaves there.
            memset(vk->descriptors.staged, 0, sizeof vk->descriptors.staged);
        return SLF_OK;
    }
    guest_buffer *buffer;
    TRY(slf_vk_get_bytes(vk, (slf_range){data->address, MIN(data->size, size)}, size, &buffer));
    *slice = buffer->storage->slice;
    return note_write(vk, declared, buffer);
}

static slf_status tabulate_ranges(slf_vulkan *vk, const slf_resource *declared,
                                  const slf_binding *binding, buffer_slice *slice) {
    uint64_t size = (uint64_t)MAX(binding->element_count, 1) * sizeof(range_record);
    range_record *records = slf_allocate_zeroed(&vk->allocator, 1, (size_t)size);
    slf_status status = records ? SLF_OK : out_of_memory(vk);
    for (uint32_t i = 0; i < binding->element_count && status == SLF_OK; i++) {
        const slf_data *data = &binding->elements[i].data;
        const slf_resource range = {.kind = SLF_RESOURCE_STORAGE_BUFFER, .flags = declared->flags};
        buffer_slice found = {0};
        status = find_slice(vk, &(descriptor_slot){.declared = &range}, data, &found);
        const VkBufferDeviceAddressInfo info = {
            .sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, .buffer = found.buffer};
        if (status == SLF_OK)
            records[i] = (range_record){
                slf_address_offset(data->address), data->size,
                vk->api.vkGetBufferDeviceAddress(vk->handle, &info) + found.offset, 0};
    }
    staging table = {0};
    if (status == SLF_OK)
        status = take_staging(vk, size, BUFFER_ALIGNMENT, &table);
    if (status == SLF_OK)
        memcpy(table.bytes, records, (size_t)size);
    slf_release(&vk->allocator, records);
    *slice = (buffer_slice){table.buffer, table.offset, size};
    return status;
}

static slf_status describe_image(slf_vulkan *vk, const descriptor_slot *slot,
                                 const slf_binding *binding, descriptor *result) {
    const slf_resource *declared = slot->declared;
    *result = (descriptor){.words = {0}};
    if (slot->type == VK_DESCRIPTOR_TYPE_SAMPLER)
        return slf_vk_get_sampler(vk, declared, binding->sampler, NULL, NULL,
                                  &result->image.sampler);
    if (declared->dimension == SLF_DIMENSION_BUFFER) {
        guest_buffer *buffer;
        TRY(slf_vk_view_texel_buffer(vk, declared, binding->texture, &result->texels, &buffer));
        return note_write(vk, declared, buffer);
    }
    texture_view seen;
    TRY(slf_vk_view_texture(vk, declared, binding->texture, &seen));
    result->image.imageView = seen.view;
    result->image.imageLayout = VK_IMAGE_LAYOUT_GENERAL;
    if (slot->type != VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER)
        return note_write(vk, declared, seen.surface);
    // A blank reads the same however it is sampled.
    return slf_vk_get_sampler(vk, declared, seen.surface ? binding->sampler : NULL,
                              binding->texture, seen.format, &result->image.sampler);
}

// Every element is written, so that no handle can lead a shader to a missing descriptor.
static slf_status describe_pool(slf_vulkan *vk, const descriptor_slot *slot,
                                const slf_binding *binding, descriptor *result) {
    static const slf_binding blank = {0};
    if (binding->element_count > SLF_POOL_ELEMENTS)
        return FAIL(vk, SLF_ERROR_UNSUPPORTED,
                    "a shader indexes a pool of over %d textures or samplers", SLF_POOL_ELEMENTS);
    descriptor_state *state = &vk->descriptors;
    if (!LIST_RESERVE(&vk->allocator, &state->pool_elements, SLF_POOL_ELEMENTS))
        return out_of_memory(vk);
    descriptor *elements = state->pool_elements.items + state->pool_elements.count;
    descriptor unusable;
    TRY(describe_image(vk, slot, &blank, &unusable));
    for (uint32_t i = 0; i < SLF_POOL_ELEMENTS; i++) {
        // A pool holds much that the shader will never touch, of every type and some of it stale.
        slf_status status = i < binding->element_count
                                ? describe_image(vk, slot, &binding->elements[i], &elements[i])
                                : SLF_ERROR_UNSUPPORTED;
        if (is_fatal(status))
            return status;
        approximate_if(vk, status == SLF_ERROR_HOST || status == SLF_ERROR_LIMIT,
                       "a member of a pool that is past a limit reads as zero");
        if (status != SLF_OK)
            elements[i] = unusable;
    }
    slf_hash contents = slf_hash128(elements, SLF_POOL_ELEMENTS * sizeof *elements, 0);
    *result = (descriptor){.words = {state->pool_elements.count, contents.low, contents.high}};
    state->pool_elements.count += SLF_POOL_ELEMENTS;
    vk->draw.is_volatile = true;
    return SLF_OK;
}

void slf_vk_forget_sources(bound_set *set) {
    memset(set->sources, UINT8_MAX, set->program->slot_count * sizeof *set->sources);
}

void slf_vk_set_program(bound_set *set, const program *used) {
    if (set->contents.layout != used->set_layout)
        set->set = VK_NULL_HANDLE;
    set->program = used;
    set->contents.layout = used->set_layout;
    slf_vk_forget_sources(set);
}

ALWAYS_INLINE void keep_descriptor(bound_set *set, descriptor *kept, descriptor found) {
    if (kept->words[0] != found.words[0] || kept->words[1] != found.words[1] ||
        kept->words[2] != found.words[2]) {
        *kept = found;
        set->set = VK_NULL_HANDLE;
    }
}

ALWAYS_INLINE void keep_slice(bound_set *set, const descriptor_slot *slot, descriptor *kept,
                              buffer_slice slice) {
    if (slot->type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC) {
        set->needs_binding |= set->offsets[slot->dynamic_index] != slice.offset;
        set->offsets[slot->dynamic_index] = (uint32_t)slice.offset;
        slice.offset = 0;
    }
    keep_descriptor(set, kept, (descriptor){.buffer = {slice.buffer, slice.offset, slice.size}});
}

static NEVER_INLINE slf_status gather_buffer(slf_vulkan *vk, bound_set *set,
                                             const descriptor_slot *slot,
                                             const slf_binding *binding, descriptor *kept) {
    buffer_slice slice;
    TRY(slot->kind == SLOT_OF_ELEMENTS ? tabulate_ranges(vk, slot->declared, binding, &slice)
                                       : find_slice(vk, slot, &binding->data, &slice));
    keep_slice(set, slot, kept, slice);
    return SLF_OK;
}

static NEVER_INLINE slf_status gather_images(slf_vulkan *vk, bound_set *set,
                                             const descriptor_slot *slot,
                                             const slf_binding *binding, descriptor *kept) {
    descriptor found;
    TRY(slot->kind == SLOT_OF_ELEMENTS ? describe_pool(vk, slot, binding, &found)
                                       : describe_image(vk, slot, binding, &found));
    keep_descriptor(set, kept, found);
    return SLF_OK;
}

ALWAYS_INLINE bool take_source(binding_source *known, uint64_t first, uint64_t second) {
    if (known->first == first && known->second == second)
        return false;
    *known = (binding_source){first, second};
    return true;
}

ALWAYS_INLINE slf_status gather_slot(slf_vulkan *vk, bound_set *set, const descriptor_slot *slot,
                                     const slf_binding *binding, size_t index) {
    const slf_data *data = &binding->data;
    binding_source *source = &set->sources[index];
    descriptor *kept = &set->contents.descriptors[index];
    // What nearly every draw changes, and so the path that is kept short.
    if (slot->type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC && data->bytes) {
        if (!take_source(source, data->serial, UINT64_MAX))
            return SLF_OK;
        buffer_slice slice;
        TRY(stage_data(vk, data, slot->size, &slice));
        keep_slice(set, slot, kept, slice);
        return SLF_OK;
    }
    if (slot->kind == SLOT_OF_TEXTURE)
        return take_source(source, (uintptr_t)binding->texture, (uintptr_t)binding->sampler)
                   ? gather_images(vk, set, slot, binding, kept)
                   : SLF_OK;
    if (slot->kind == SLOT_OF_DATA &&
        !take_source(source, data->address, data->bytes ? UINT64_MAX : data->size))
        return SLF_OK;
    return slot->declared->role == SLF_ROLE_POOL ? gather_images(vk, set, slot, binding, kept)
                                                 : gather_buffer(vk, set, slot, binding, kept);
}

slf_status slf_vk_gather_bindings(slf_vulkan *vk, bound_set *set, unsigned stage,
                                  const slf_binding *bindings) {
    const descriptor_slot *slots = set->program->slots;
    const size_t end = set->program->first_slots[stage + 1];
    for (size_t i = set->program->first_slots[stage]; i < end; i++, bindings++)
        TRY(gather_slot(vk, set, &slots[i], bindings, i));
    return SLF_OK;
}

slf_status slf_vk_announce_writes(slf_vulkan *vk) {
    for (size_t i = 0; i < vk->descriptors.writes.count; i++) {
        resource *written = vk->descriptors.writes.items[i];
        if (written->kind == RESOURCE_SURFACE)
            TRY(slf_vk_write_surface(vk, (surface *)written, NULL));
        else if (!written->mirror->exclusive)
            TRY(slf_mirror_write(written->mirror, &vk->error));
    }
    return SLF_OK;
}
