// Tile and Z-cull regions. On a console they only make memory faster: the RSX, and the CPU through
// its window on local memory, still see plain rows. So they are checked, and recorded for the
// guest.
#include "runtime/rsx/gcm/gcm.h"

enum { TILE_UNIT = 1 << 16, TILE_PITCH_UNIT = 256, TAG_COUNT = 2048, BANK_COUNT = 4 };
enum { FIRST_COMPRESSION = 7, LAST_COMPRESSION = 12 };
enum { ZCULL_UNIT = 64, ZCULL_ALIGNMENT = 4096, ZCULL_MEMORY = 3 << 20 };

// A tile's pitch is 1, 3, 5, 7 or 13 times a power of two, from 512 bytes up.
uint32_t slf_gcm_get_tiled_pitch_size(uint32_t size) {
    static const uint32_t factors[] = {2, 3, 5, 7, 13};
    enum { LARGEST_PITCH = 1 << 16 };
    uint32_t least = LARGEST_PITCH;
    if (!size || size > LARGEST_PITCH)
        return 0;
    for (size_t i = 0; i < COUNT_OF(factors); i++) {
        uint32_t pitch = factors[i] * TILE_PITCH_UNIT;
        while (pitch < size)
            pitch *= 2;
        least = MIN(least, pitch);
    }
    return least;
}

static slf_cell_result check_tile(uint32_t index, const slf_gcm_tile *tile) {
    if (index >= SLF_GCM_TILE_COUNT || tile->base >= TAG_COUNT || tile->bank >= BANK_COUNT)
        return SLF_GCM_ERROR_INVALID_VALUE;
    if ((tile->offset | tile->size) % TILE_UNIT || tile->pitch % TILE_PITCH_UNIT)
        return SLF_GCM_ERROR_INVALID_ALIGNMENT;
    bool compresses =
        tile->compression >= FIRST_COMPRESSION && tile->compression <= LAST_COMPRESSION;
    if (tile->location > SLF_GCM_LOCATION_MAIN || (tile->compression && !compresses))
        return SLF_GCM_ERROR_INVALID_ENUM;
    return SLF_CELL_OK;
}

slf_cell_result slf_gcm_set_tile_info(slf_gcm *gcm, uint32_t index, const slf_gcm_tile *tile) {
    slf_cell_result result = check_tile(index, tile);
    if (result != SLF_CELL_OK)
        return result;
    gcm->tiles[index] = *tile;
    uint32_t last_unit = (tile->size - 1) / TILE_UNIT, in_main = tile->location << 31;
    const uint32_t registers[] = {in_main | tile->offset | tile->bank << 4 | (tile->location + 1),
                                  in_main | (tile->offset + last_unit * TILE_UNIT), tile->pitch,
                                  1u << 30 | tile->compression << 26 |
                                      (tile->base + last_unit) << 13 | tile->base};
    slf_gcm_store_words(gcm, system_address(gcm, SYSTEM_TILES + index * INFO_SIZE), registers,
                        COUNT_OF(registers));
    return SLF_CELL_OK;
}

static bool tiles_overlap(const slf_gcm_tile *a, const slf_gcm_tile *b) {
    return a->location == b->location && a->offset < (uint64_t)b->offset + b->size &&
           b->offset < (uint64_t)a->offset + a->size;
}

slf_cell_result slf_gcm_bind_tile(slf_gcm *gcm, uint32_t index) {
    if (index >= SLF_GCM_TILE_COUNT)
        return SLF_GCM_ERROR_INVALID_VALUE;
    for (uint32_t others = gcm->bound_tiles & ~(1u << index); others; others &= others - 1)
        if (tiles_overlap(&gcm->tiles[index], &gcm->tiles[lowest_bit(others)]))
            return SLF_GCM_ERROR_ADDRESS_OVERWRAP;
    gcm->bound_tiles |= 1u << index;
    if (gcm->tiles[index].location == SLF_GCM_LOCATION_MAIN) {
        slf_gpu_enter(gcm->gpu);
        slf_gpu_approximate(gcm->gpu, "the CPU sees a tile in main memory as plain rows");
        slf_gpu_leave(gcm->gpu);
    }
    return SLF_CELL_OK;
}

slf_cell_result slf_gcm_unbind_tile(slf_gcm *gcm, uint32_t index) {
    if (index >= SLF_GCM_TILE_COUNT)
        return SLF_GCM_ERROR_INVALID_VALUE;
    gcm->bound_tiles &= ~(1u << index);
    return SLF_CELL_OK;
}

static slf_cell_result record_zcull(slf_gcm *gcm, uint32_t index, const uint32_t *registers) {
    if (index >= SLF_GCM_ZCULL_COUNT)
        return SLF_GCM_ERROR_INVALID_VALUE;
    slf_gcm_store_words(gcm, system_address(gcm, SYSTEM_ZCULLS + index * ZCULL_INFO_SIZE),
                        registers, ZCULL_INFO_SIZE / 4);
    return SLF_CELL_OK;
}

slf_cell_result slf_gcm_bind_zcull(slf_gcm *gcm, uint32_t index, const slf_gcm_zcull *zcull) {
    enum { IS_BOUND = 1, DEFAULT_LIMITS = 0x20 << 16 | 0x2000 };
    if ((zcull->width | zcull->height) % ZCULL_UNIT ||
        (zcull->offset | zcull->cull_start) % ZCULL_ALIGNMENT)
        return SLF_GCM_ERROR_INVALID_ALIGNMENT;
    if (zcull->width - 1 >= LARGEST_SIDE || zcull->height - 1 >= LARGEST_SIDE ||
        zcull->offset >= gcm->parameters.local_size ||
        !range_fits(zcull->cull_start, (uint64_t)zcull->width * zcull->height, ZCULL_MEMORY))
        return SLF_GCM_ERROR_INVALID_VALUE;
    if (!rsx_depth_is_valid(zcull->depth_format) || !rsx_samples_is_valid(zcull->antialias) ||
        (zcull->direction | zcull->format) > 1)
        return SLF_GCM_ERROR_INVALID_ENUM;
    const uint32_t registers[] = {
        zcull->antialias << 8 | zcull->depth_format << 4 | IS_BOUND,
        zcull->width << 16 | zcull->height,
        zcull->cull_start,
        zcull->offset,
        zcull->stencil_mask << 24 | (zcull->stencil_reference & 0xff) << 16 |
            (zcull->stencil_function & 0xf) << 12 | zcull->format << 2 | zcull->direction << 1,
        DEFAULT_LIMITS};
    return record_zcull(gcm, index, registers);
}

slf_cell_result slf_gcm_unbind_zcull(slf_gcm *gcm, uint32_t index) {
    return record_zcull(gcm, index, (const uint32_t[ZCULL_INFO_SIZE / 4]){0});
}
