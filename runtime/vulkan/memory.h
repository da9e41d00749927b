// Device memory. Drivers allow few allocations, so small things share pages, split as buddies.
#ifndef RUNTIME_VULKAN_MEMORY_H
#define RUNTIME_VULKAN_MEMORY_H

#include <shadelift/vulkan.h>

// No Vulkan device asks for a greater alignment of a buffer's offset.
enum { BUFFER_ALIGNMENT = 256 };

typedef enum page_kind {
    PAGE_OF_IMAGES,
    PAGE_OF_BUFFERS,
    PAGE_OF_HOST_MEMORY, // Mapped and coherent.
} page_kind;

typedef struct memory_page {
    struct memory_page *next;
    VkDeviceMemory memory;
    VkBuffer buffer; // Over the whole page, unless it holds images.
    uint8_t *mapped;
    uint64_t size;
    uint32_t type;
    page_kind kind;
    bool shared;
    // Of a shared page: a binary tree from index 1, of each node's largest free order plus one.
    uint8_t largest_free[];
} memory_page;

typedef struct memory_block {
    memory_page *page; // NULL for no block.
    uint64_t offset, size;
} memory_block;

typedef struct memory_state {
    memory_page *shared_pages;
    uint32_t page_count;
} memory_state;

slf_status slf_vk_take_image_memory(slf_vulkan *vk, const VkMemoryRequirements *needs,
                                    memory_block *block);
slf_status slf_vk_take_buffer_memory(slf_vulkan *vk, uint64_t size, memory_block *block);
void slf_vk_give_back_memory(slf_vulkan *vk, const memory_block *block);

slf_status slf_vk_create_host_page(slf_vulkan *vk, uint64_t size, memory_page **page);
void slf_vk_destroy_pages(slf_vulkan *vk, memory_page *first);

// What was `asked`, or for 0 half of the largest heap on the device, up to 4 GiB. Never so much
// that it could take more allocations than the device allows.
uint64_t slf_vk_memory_budget(const slf_vulkan_device *device, uint64_t asked);

#endif
