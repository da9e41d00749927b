// What the cache keeps for each driver: its own cache, and which pipelines it has survived.
#include "base/hash.h"
#include "runtime/vulkan/renderer.h"

enum { SEED_OF_DRIVER_CACHE = 1, SEED_OF_TRIALS };

static slf_hash driver_identity(const slf_vulkan *vk, uint64_t seed) {
    const VkPhysicalDeviceProperties *driver = &vk->device->properties;
    uint32_t words[3 + VK_UUID_SIZE / 4] = {driver->vendorID, driver->deviceID,
                                            driver->driverVersion};
    memcpy(words + 3, driver->pipelineCacheUUID, VK_UUID_SIZE);
    return slf_hash128(words, sizeof words, seed);
}

static slf_hash trial_key(const slf_vulkan *vk, const pipeline_key *key) {
    pipeline_description record;
    const slf_bytes bytes = slf_vk_describe_pipeline(key, true, &record);
    return slf_hash128(bytes.data, bytes.size, driver_identity(vk, SEED_OF_TRIALS).low);
}

static bool take_byte(void *byte, slf_hash key, slf_bytes data) {
    (void)key;
    memcpy(byte, data.data, MIN(data.size, 1));
    return false;
}

uint8_t slf_vk_read_crashes(const slf_vulkan *vk, const pipeline_key *key) {
    const slf_hash place = trial_key(vk, key);
    uint8_t crashes = 0;
    slf_cache_visit(vk->host.cache, SLF_RECORD_DRIVER, &place, take_byte, &crashes, NULL);
    return crashes;
}

// Here and below, a record that cannot be kept costs only time in a later run.
void slf_vk_write_crashes(const slf_vulkan *vk, const pipeline_key *key, uint8_t crashes) {
    slf_cache_put(vk->host.cache, SLF_RECORD_DRIVER, trial_key(vk, key), (slf_bytes){&crashes, 1},
                  NULL);
    if (crashes != IS_PROVEN)
        slf_cache_flush(vk->host.cache, NULL);
}

// Drivers have crashed on another's data, so its header is checked here too.
static bool take_driver_cache(void *user, slf_hash key, slf_bytes data) {
    (void)key;
    slf_vulkan *vk = user;
    const VkPhysicalDeviceProperties *driver = &vk->device->properties;
    VkPipelineCacheHeaderVersionOne expected = {sizeof expected,
                                                VK_PIPELINE_CACHE_HEADER_VERSION_ONE,
                                                driver->vendorID,
                                                driver->deviceID,
                                                {0}};
    memcpy(expected.pipelineCacheUUID, driver->pipelineCacheUUID, VK_UUID_SIZE);
    const VkPipelineCacheCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                            .initialDataSize = data.size,
                                            .pInitialData = data.data};
    VkPipelineCache made;
    if (data.size >= sizeof expected && !memcmp(data.data, &expected, sizeof expected) &&
        vk->api.vkCreatePipelineCache(vk->handle, &info, NULL, &made) == VK_SUCCESS)
        vk->pipelines.driver_cache = made;
    return false;
}

static slf_status start_empty_cache(slf_vulkan *vk) {
    const VkPipelineCacheCreateInfo empty = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    VkPipelineCache made;
    VK_TRY(vk, vk->api.vkCreatePipelineCache(vk->handle, &empty, NULL, &made), "making its cache");
    vk->api.vkDestroyPipelineCache(vk->handle, vk->pipelines.driver_cache, NULL);
    vk->pipelines.driver_cache = made;
    return SLF_OK;
}

slf_status slf_vk_load_driver_cache(slf_vulkan *vk) {
    const slf_hash place = driver_identity(vk, SEED_OF_DRIVER_CACHE);
    slf_cache_visit(vk->host.cache, SLF_RECORD_DRIVER, &place, take_driver_cache, vk, NULL);
    return vk->pipelines.driver_cache ? SLF_OK : start_empty_cache(vk);
}

static size_t driver_cache_size(const slf_vulkan *vk) {
    size_t size = 0;
    VkResult result =
        vk->api.vkGetPipelineCacheData(vk->handle, vk->pipelines.driver_cache, &size, NULL);
    return result == VK_SUCCESS ? size : 0;
}

// Vulkan has no way to take one pipeline out of it.
slf_status slf_vk_limit_driver_cache(slf_vulkan *vk, uint64_t most) {
    return driver_cache_size(vk) > most ? start_empty_cache(vk) : SLF_OK;
}

void slf_vk_save_driver_cache(void *self) {
    const slf_vulkan *vk = self;
    VkPipelineCache cache = vk->pipelines.driver_cache;
    size_t size = driver_cache_size(vk);
    // If it has grown meanwhile, the driver gives as much as fits, which is valid too.
    uint8_t *data = size ? slf_allocate(&vk->allocator, size) : NULL;
    if (data && vk->api.vkGetPipelineCacheData(vk->handle, cache, &size, data) >= VK_SUCCESS)
        slf_cache_put(vk->host.cache, SLF_RECORD_DRIVER, driver_identity(vk, SEED_OF_DRIVER_CACHE),
                      (slf_bytes){data, size}, NULL);
    slf_release(&vk->allocator, data);
}
