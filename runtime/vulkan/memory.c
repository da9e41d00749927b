// Pages of device memory, and the buddy system inside the shared ones.
#include "runtime/vulkan/renderer.h"

enum {
    PAGE_ORDER = 16, // An order counts doublings of BUFFER_ALIGNMENT.
    SHARED_PAGE_SIZE = BUFFER_ALIGNMENT << PAGE_ORDER,
    TREE_NODES = 2 << PAGE_ORDER,
    LARGEST_SHARED_BLOCK = SHARED_PAGE_SIZE / 8
};

static VkBufferUsageFlags buffer_usage(const slf_vulkan *vk) {
    VkBufferUsageFlags usage =
        VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
        VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
        VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
        VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT;
    if (vk->device->enabled.feedback.transformFeedback)
        usage |= VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT |
                 VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT;
    if (vk->device->enabled.core12.bufferDeviceAddress)
        usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    return usage;
}

// Tries the types that have the preferred flags, and then the others, until one has room.
static slf_status allocate_memory(slf_vulkan *vk, memory_page *page,
                                  const VkMemoryRequirements *needs) {
    const VkPhysicalDeviceMemoryProperties *types = &vk->device->memory;
    bool on_host = page->kind == PAGE_OF_HOST_MEMORY;
    VkMemoryPropertyFlags required =
        on_host ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT : 0;
    VkMemoryPropertyFlags preferred =
        on_host ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    const VkMemoryPropertyFlags usable =
        VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
        VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    const VkMemoryAllocateFlagsInfo addressed = {.sType =
                                                     VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                                 .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = page->buffer && vk->device->enabled.core12.bufferDeviceAddress ? &addressed : NULL,
        .allocationSize = needs->size};
    bool has_too_many = vk->memory.page_count > limits_of(vk)->maxMemoryAllocationCount;
    const uint32_t count = has_too_many ? 0 : types->memoryTypeCount;
    VkResult result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    for (uint32_t turn = 0; turn < 2 * count && result != VK_SUCCESS; turn++) {
        page->type = info.memoryTypeIndex = turn < count ? turn : turn - count;
        const VkMemoryType *type = &types->memoryTypes[page->type];
        VkMemoryPropertyFlags flags = type->propertyFlags;
        if (!bit_is_set(needs->memoryTypeBits, page->type) || (flags & required) != required ||
            flags & ~usable || !(flags & preferred) == (turn < count) ||
            needs->size > types->memoryHeaps[type->heapIndex].size ||
            needs->size > vk->device->properties11.maxMemoryAllocationSize)
            continue;
        VkDeviceMemory memory;
        result = vk->api.vkAllocateMemory(vk->handle, &info, NULL, &memory);
        page->memory = result == VK_SUCCESS ? memory : VK_NULL_HANDLE;
    }
    if (result != VK_SUCCESS) // The event in hand fails, but the next one finds room.
        vk->resources.device_is_full = vk->needs_tidying = true;
    return slf_vk_check(result, "allocating memory", &vk->error);
}

static slf_status back_page(slf_vulkan *vk, memory_page *page, uint32_t image_types) {
    VkMemoryRequirements needs = {.size = page->size, .memoryTypeBits = image_types};
    if (page->kind == PAGE_OF_IMAGES)
        return allocate_memory(vk, page, &needs);
    const VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                     .size = page->size,
                                     .usage = buffer_usage(vk)};
    if (page->size > vk->device->properties13.maxBufferSize)
        return FAIL(vk, SLF_ERROR_LIMIT, "the Vulkan device has no buffer of %llu bytes",
                    (unsigned long long)page->size);
    VkBuffer buffer;
    VK_TRY(vk, vk->api.vkCreateBuffer(vk->handle, &info, NULL, &buffer), "making a buffer");
    page->buffer = buffer;
    vk->api.vkGetBufferMemoryRequirements(vk->handle, buffer, &needs);
    TRY(allocate_memory(vk, page, &needs));
    VK_TRY(vk, vk->api.vkBindBufferMemory(vk->handle, buffer, page->memory, 0), "making a buffer");
    void *mapped = NULL;
    if (page->kind == PAGE_OF_HOST_MEMORY)
        VK_TRY(vk, vk->api.vkMapMemory(vk->handle, page->memory, 0, VK_WHOLE_SIZE, 0, &mapped),
               "mapping memory");
    page->mapped = mapped;
    return SLF_OK;
}

static slf_status create_page(slf_vulkan *vk, page_kind kind, uint64_t size, uint32_t image_types,
                              bool shared, memory_page **result) {
    memory_page *page = slf_allocate(&vk->allocator, sizeof *page + (shared ? TREE_NODES : 0));
    if (!page)
        return out_of_memory(vk);
    vk->memory.page_count++;
    *page = (memory_page){.size = size, .kind = kind, .shared = shared};
    for (unsigned depth = 0; shared && depth <= PAGE_ORDER; depth++)
        memset(page->largest_free + (1u << depth), (int)(PAGE_ORDER - depth + 1), 1u << depth);
    slf_status status = back_page(vk, page, image_types);
    if (status == SLF_OK)
        *result = page;
    else
        slf_vk_destroy_pages(vk, page);
    return status;
}

slf_status slf_vk_create_host_page(slf_vulkan *vk, uint64_t size, memory_page **page) {
    return create_page(vk, PAGE_OF_HOST_MEMORY, size, 0, false, page);
}

void slf_vk_destroy_pages(slf_vulkan *vk, memory_page *first) {
    for (memory_page *next; first; first = next) {
        next = first->next;
        vk->api.vkDestroyBuffer(vk->handle, first->buffer, NULL);
        vk->api.vkFreeMemory(vk->handle, first->memory, NULL);
        slf_release(&vk->allocator, first);
        vk->memory.page_count--;
    }
}

// Sets a node of that order, and corrects those above it.
static void set_node(memory_page *page, uint32_t node, unsigned order, bool is_free) {
    uint8_t *tree = page->largest_free;
    tree[node] = (uint8_t)(is_free ? order + 1 : 0);
    for (; node > 1; node /= 2, order++) {
        uint8_t own = tree[node], buddy = tree[node ^ 1];
        tree[node / 2] = (uint8_t)(own == order + 1 && buddy == own ? own + 1 : MAX(own, buddy));
    }
}

static slf_status take_memory(slf_vulkan *vk, page_kind kind, const VkMemoryRequirements *needs,
                              memory_block *block) {
    uint64_t size = MAX(MAX(needs->size, needs->alignment), BUFFER_ALIGNMENT);
    memory_page *page = vk->memory.shared_pages;
    if (size > LARGEST_SHARED_BLOCK) {
        TRY(create_page(vk, kind, needs->size, needs->memoryTypeBits, false, &page));
        *block = (memory_block){page, 0, needs->size};
        return SLF_OK;
    }
    unsigned order = highest_bit(2 * size - 1) - highest_bit(BUFFER_ALIGNMENT);
    while (page && (page->kind != kind || !bit_is_set(needs->memoryTypeBits, page->type) ||
                    page->largest_free[1] <= order))
        page = page->next;
    if (!page) {
        TRY(create_page(vk, kind, SHARED_PAGE_SIZE, needs->memoryTypeBits, true, &page));
        page->next = vk->memory.shared_pages;
        vk->memory.shared_pages = page;
    }
    uint32_t node = 1;
    for (unsigned above = PAGE_ORDER; above > order; above--)
        node = 2 * node + (page->largest_free[2 * node] <= order);
    set_node(page, node, order, false);
    size = (uint64_t)BUFFER_ALIGNMENT << order;
    *block = (memory_block){page, node * size - SHARED_PAGE_SIZE, size};
    return SLF_OK;
}

slf_status slf_vk_take_image_memory(slf_vulkan *vk, const VkMemoryRequirements *needs,
                                    memory_block *block) {
    return take_memory(vk, PAGE_OF_IMAGES, needs, block);
}

slf_status slf_vk_take_buffer_memory(slf_vulkan *vk, uint64_t size, memory_block *block) {
    const VkMemoryRequirements needs = {align_up(size, BUFFER_ALIGNMENT), 1, UINT32_MAX};
    return take_memory(vk, PAGE_OF_BUFFERS, &needs, block);
}

// One empty page of each kind stays, so that a block that comes and goes costs no allocation.
static void drop_empty_page(slf_vulkan *vk, memory_page *page) {
    memory_page **link = NULL;
    bool has_spare = false;
    for (memory_page **at = &vk->memory.shared_pages; *at; at = &(*at)->next)
        if (*at == page)
            link = at;
        else
            has_spare |= (*at)->kind == page->kind && (*at)->largest_free[1] > PAGE_ORDER;
    if (link && has_spare) {
        *link = page->next;
        page->next = NULL;
        slf_vk_destroy_pages(vk, page);
    }
}

void slf_vk_give_back_memory(slf_vulkan *vk, const memory_block *block) {
    memory_page *page = block->page;
    if (!page || !page->shared) {
        slf_vk_destroy_pages(vk, page);
        return;
    }
    set_node(page, (uint32_t)((block->offset + SHARED_PAGE_SIZE) / block->size),
             highest_bit(block->size / BUFFER_ALIGNMENT), true);
    if (page->largest_free[1] > PAGE_ORDER)
        drop_empty_page(vk, page);
}

uint64_t slf_vk_memory_budget(const slf_vulkan_device *device, uint64_t asked) {
    uint64_t largest = 0;
    for (uint32_t i = 0; i < device->memory.memoryHeapCount; i++)
        if (device->memory.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
            largest = MAX(largest, device->memory.memoryHeaps[i].size);
    uint64_t wanted = asked ? asked : MIN(largest / 2, UINT64_C(4) << 30);
    uint64_t pages = device->properties.limits.maxMemoryAllocationCount / 2;
    return MIN(wanted, pages * LARGEST_SHARED_BLOCK);
}
