// The memory of snapshots: shared state blocks, and data that is recycled every so many draws.
#include "base/hash.h"
#include "runtime/core.h"

// Data is recycled while it is still in the processor's cache. Blocks, programs and their shaders
// are recycled only so that a stream which never repeats itself cannot grow without end.
enum { DATA_BYTES_TO_RECYCLE = 256 << 10, BLOCK_BYTES_TO_RECYCLE = 32 << 20 };

typedef struct stored_block {
    struct stored_block *same_hash;
    uint64_t size;
    slf_block_header header; // The state follows.
} stored_block;

static void recycle(slf_gpu *gpu) {
    snapshot_store *store = &gpu->snapshots;
    if (gpu->backend.release)
        gpu->backend.release(gpu->backend.self);
    slf_arena_reset(&store->data);
    gpu_owe(gpu, store->data_bytes);
    store->data_bytes = 0;
    store->age.data++;
    store->changed = SLF_CHANGED_ALL;
    if (store->block_bytes < BLOCK_BYTES_TO_RECYCLE)
        return;
    slf_forget_programs(gpu);
    slf_arena_reset(&store->blocks);
    slf_map_clear(&store->blocks_by_hash);
    store->block_bytes = 0;
    store->age.blocks++;
}

static bool is_full(const snapshot_store *store) {
    return store->data_bytes >= DATA_BYTES_TO_RECYCLE ||
           store->block_bytes >= BLOCK_BYTES_TO_RECYCLE;
}

static NEVER_INLINE slf_loss find_loss(slf_gpu *gpu, slf_snapshot_age *age) {
    snapshot_store *store = &gpu->snapshots;
    if (is_full(store))
        recycle(gpu);
    slf_loss loss = age->blocks != store->age.blocks ? LOST_EVERYTHING
                    : age->data != store->age.data   ? LOST_DATA
                                                     : LOST_NOTHING;
    *age = store->age;
    if (gpu->parameters.flags & SLF_GPU_FORCE_DIRTY) {
        store->changed = SLF_CHANGED_ALL;
        return LOST_EVERYTHING;
    }
    return loss;
}

// Blocks are never lost without the data.
slf_loss slf_gpu_begin_snapshot(slf_gpu *gpu, slf_snapshot_age *age) {
    gpu_owe(gpu, WORK_OF_SNAPSHOT);
    if (UNLIKELY(is_full(&gpu->snapshots) || age->data != gpu->snapshots.age.data ||
                 gpu->parameters.flags & SLF_GPU_FORCE_DIRTY))
        return find_loss(gpu, age);
    return LOST_NOTHING;
}

void *slf_take_lasting(slf_gpu *gpu, size_t size) {
    gpu->snapshots.block_bytes += size;
    return arena_take(&gpu->snapshots.blocks, size);
}

const void *slf_gpu_block(slf_gpu *gpu, const void *state, size_t size) {
    snapshot_store *store = &gpu->snapshots;
    gpu_owe(gpu, size);
    uint64_t hash = slf_hash64(state, size, 0);
    stored_block *first = map_get(&store->blocks_by_hash, hash);
    for (stored_block *block = first; block; block = block->same_hash)
        if (block->size == size && memcmp(block + 1, state, size) == 0)
            return block + 1;
    stored_block *block = slf_take_lasting(gpu, sizeof *block + size);
    if (!block || !slf_map_put(&store->blocks_by_hash, &gpu->allocator, hash, block))
        return NULL;
    *block = (stored_block){first, size, {.serial = ++store->last_serial}};
    return memcpy(block + 1, state, size);
}

void *slf_gpu_take(slf_gpu *gpu, size_t size) {
    size = MAX(size, 1); // So that no two results are equal.
    gpu->snapshots.data_bytes += size;
    return arena_take(&gpu->snapshots.data, size);
}

void *slf_gpu_new_data(slf_gpu *gpu, slf_data *data, size_t size) {
    uint8_t *bytes = slf_gpu_take(gpu, size);
    if (bytes)
        *data = (slf_data){bytes, size, .serial = ++gpu->snapshots.last_serial};
    return bytes;
}
