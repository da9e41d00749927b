// The RSX's spaces as the guest's own addresses: IO mappings, and local memory.
#include "runtime/rsx/gcm/gcm.h"

static uint32_t io_space_size(const slf_gcm *gcm) {
    return (gcm->parameters.maps_512_mib ? IO_PAGES : IO_PAGES / 2) * (uint32_t)IO_PAGE;
}

// ---- The RSX's spaces

// The guest's own addresses from this one on, as far as they are contiguous. Empty if unmapped.
static slf_range to_effective(const slf_gcm *gcm, slf_address address) {
    uint64_t offset = slf_address_offset(address), base = 0, end = 0;
    switch (slf_address_space(address)) {
    case SLF_SPACE_RSX_LOCAL:
        base = gcm->parameters.local_address;
        end = gcm->parameters.local_size;
        break;
    case SLF_SPACE_RSX_LABEL:
        base = gcm->parameters.system_address;
        end = SLF_RSX_LABEL_SPACE_SIZE;
        break;
    case SLF_SPACE_RSX_EFFECTIVE: end = UINT64_C(1) << 32; break;
    case SLF_SPACE_RSX_MAIN: {
        uint64_t page = offset >> IO_PAGE_BITS;
        if (page >= IO_PAGES || gcm->page_of_io[page] == UNMAPPED)
            break;
        base = (gcm->page_of_io[page] - page) << IO_PAGE_BITS;
        while (page + 1 < IO_PAGES && gcm->page_of_io[page + 1] == gcm->page_of_io[page] + 1)
            page++;
        end = (page + 1) << IO_PAGE_BITS;
        break;
    }
    default: break;
    }
    return offset < end ? (slf_range){effective((uint32_t)(base + offset)), end - offset}
                        : (slf_range){0};
}

static void *map(void *user, slf_address address, slf_access access, uint64_t *size) {
    const slf_gcm *gcm = user;
    slf_range range = to_effective(gcm, address);
    *size = MIN(*size, range.size);
    void *bytes =
        range.size ? gcm->memory.map(gcm->memory.user, range.address, access, size) : NULL;
    *size = MIN(*size, range.size);
    return bytes;
}

static void tell(const slf_gcm *gcm, void (*callback)(void *, slf_range), slf_range rest) {
    for (slf_range piece; rest.size && (piece = to_effective(gcm, rest.address)).size;) {
        piece.size = MIN(piece.size, rest.size);
        callback(gcm->memory.user, piece);
        rest = (slf_range){rest.address + piece.size, rest.size - piece.size};
    }
}

static void wrote(void *user, slf_range range) {
    tell(user, ((slf_gcm *)user)->memory.wrote, range);
}

static void holds(void *user, slf_range range) {
    tell(user, ((slf_gcm *)user)->memory.holds, range);
}

slf_guest_memory slf_gcm_memory(slf_gcm *gcm) {
    const slf_guest_memory *own = &gcm->memory;
    return (slf_guest_memory){own->map ? map : NULL, own->wrote ? wrote : NULL,
                              own->holds ? holds : NULL, gcm};
}

// ---- IO mappings

bool slf_gcm_publish_tables(slf_gcm *gcm) {
    uint8_t tables[sizeof gcm->io_of_page + sizeof gcm->page_of_io];
    slf_swap_bytes(tables, gcm->io_of_page, sizeof gcm->io_of_page, SLF_SWAP_16);
    slf_swap_bytes(tables + sizeof gcm->io_of_page, gcm->page_of_io, sizeof gcm->page_of_io,
                   SLF_SWAP_16);
    return slf_guest_store(gcm->gpu, effective(system_address(gcm, SYSTEM_IO_TABLE)), tables,
                           sizeof tables);
}

static bool all_unmapped(const uint16_t *table, uint32_t first, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (table[first + i] != UNMAPPED)
            return false;
    return true;
}

static bool can_be_mapped(uint32_t address, uint32_t size) {
    return size && (address | size) % IO_PAGE == 0 &&
           range_fits(address, size, (uint64_t)EFFECTIVE_PAGES * IO_PAGE);
}

slf_cell_result slf_gcm_map_ea_io_address(slf_gcm *gcm, uint32_t address, uint32_t offset,
                                          uint32_t size) {
    if (!can_be_mapped(address, size) || offset % IO_PAGE ||
        !range_fits(offset, size, io_space_size(gcm)))
        return SLF_GCM_ERROR_FAILURE;
    uint32_t page = address / IO_PAGE, io = offset / IO_PAGE, count = size / IO_PAGE;
    if (!all_unmapped(gcm->io_of_page, page, count) || !all_unmapped(gcm->page_of_io, io, count))
        return SLF_GCM_ERROR_ADDRESS_OVERWRAP;
    slf_gpu_enter(gcm->gpu);
    bool exists = slf_guest_check(gcm->gpu, (slf_range){effective(address), size}, SLF_ACCESS_READ,
                                  NULL) == SLF_OK;
    for (uint32_t i = 0; exists && i < count; i++) {
        gcm->io_of_page[page + i] = (uint16_t)(io + i);
        gcm->page_of_io[io + i] = (uint16_t)(page + i);
    }
    gcm->mapping_pages[io] = exists ? (uint16_t)count : 0;
    slf_gcm_publish_tables(gcm);
    slf_gpu_leave(gcm->gpu);
    return exists ? SLF_CELL_OK : SLF_GCM_ERROR_FAILURE;
}

slf_cell_result slf_gcm_map_main_memory(slf_gcm *gcm, uint32_t address, uint32_t size,
                                        uint32_t *offset) {
    if (!can_be_mapped(address, size))
        return SLF_GCM_ERROR_FAILURE;
    for (uint32_t free = 0; range_fits(free, size, slf_gcm_get_max_io_map_size(gcm));
         free += IO_PAGE) {
        if (!all_unmapped(gcm->page_of_io, free / IO_PAGE, size / IO_PAGE))
            continue;
        slf_cell_result result = slf_gcm_map_ea_io_address(gcm, address, free, size);
        if (result == SLF_CELL_OK)
            *offset = free;
        return result;
    }
    return SLF_GCM_ERROR_NO_IO_PAGE_TABLE;
}

slf_cell_result slf_gcm_unmap_io_address(slf_gcm *gcm, uint32_t offset) {
    uint32_t io = offset / IO_PAGE, count = io < IO_PAGES ? gcm->mapping_pages[io] : 0;
    if (!count)
        return SLF_GCM_ERROR_FAILURE;
    slf_gpu_enter(gcm->gpu);
    slf_range range = {address_in(true, io * IO_PAGE), (uint64_t)count * IO_PAGE};
    bool landed = slf_gpu_will_unmap(gcm->gpu, range, NULL) == SLF_OK;
    for (uint32_t i = io; landed && i < io + count; i++) {
        gcm->io_of_page[gcm->page_of_io[i]] = UNMAPPED;
        gcm->page_of_io[i] = UNMAPPED;
        gcm->mapping_pages[i] = 0;
    }
    slf_gcm_publish_tables(gcm);
    slf_gpu_leave(gcm->gpu);
    return landed ? SLF_CELL_OK : SLF_GCM_ERROR_FAILURE;
}

slf_cell_result slf_gcm_unmap_ea_io_address(slf_gcm *gcm, uint32_t address) {
    uint32_t page = address / IO_PAGE;
    if (page >= EFFECTIVE_PAGES || gcm->io_of_page[page] == UNMAPPED)
        return SLF_GCM_ERROR_FAILURE;
    return slf_gcm_unmap_io_address(gcm, gcm->io_of_page[page] * (uint32_t)IO_PAGE);
}

uint32_t slf_gcm_get_max_io_map_size(const slf_gcm *gcm) {
    return io_space_size(gcm) - gcm->reserved_io;
}

static slf_cell_result check_reservation(uint32_t size, uint32_t most) {
    return size % IO_PAGE ? SLF_GCM_ERROR_INVALID_ALIGNMENT
           : size > most  ? SLF_GCM_ERROR_INVALID_VALUE
                          : SLF_CELL_OK;
}

slf_cell_result slf_gcm_reserve_io_map_size(slf_gcm *gcm, uint32_t size) {
    slf_cell_result result = check_reservation(size, slf_gcm_get_max_io_map_size(gcm));
    gcm->reserved_io += result == SLF_CELL_OK ? size : 0;
    return result;
}

slf_cell_result slf_gcm_unreserve_io_map_size(slf_gcm *gcm, uint32_t size) {
    slf_cell_result result = check_reservation(size, gcm->reserved_io);
    gcm->reserved_io -= result == SLF_CELL_OK ? size : 0;
    return result;
}

slf_cell_result slf_gcm_address_to_offset(const slf_gcm *gcm, uint32_t address, uint32_t *offset) {
    uint32_t page = address / IO_PAGE;
    if (address - gcm->parameters.local_address < gcm->parameters.local_size)
        *offset = address - gcm->parameters.local_address;
    else if (page < EFFECTIVE_PAGES && gcm->io_of_page[page] != UNMAPPED)
        *offset = gcm->io_of_page[page] * (uint32_t)IO_PAGE + address % IO_PAGE;
    else
        return SLF_GCM_ERROR_FAILURE;
    return SLF_CELL_OK;
}

slf_cell_result slf_gcm_io_offset_to_address(const slf_gcm *gcm, uint32_t offset,
                                             uint32_t *address) {
    slf_range range = to_effective(gcm, address_in(true, offset));
    if (!range.size)
        return SLF_GCM_ERROR_FAILURE;
    *address = (uint32_t)range.address;
    return SLF_CELL_OK;
}

// ---- Local memory

slf_cell_result slf_gcm_allocate_local(slf_gcm *gcm, uint32_t size, uint32_t alignment,
                                       uint32_t *address) {
    if (count_bits(alignment) != 1)
        return SLF_GCM_ERROR_INVALID_ALIGNMENT;
    if (!size)
        return SLF_GCM_ERROR_INVALID_VALUE;
    if (!LIST_RESERVE(&gcm->allocator, &gcm->local_blocks, 1))
        return SLF_GCM_ERROR_FAILURE;
    local_block *blocks = gcm->local_blocks.items;
    size_t count = gcm->local_blocks.count;
    for (size_t i = 0; i <= count; i++) {
        uint64_t offset =
            i ? align_up((uint64_t)blocks[i - 1].offset + blocks[i - 1].size, alignment) : 0;
        if (!range_fits(offset, size, i < count ? blocks[i].offset : gcm->parameters.local_size))
            continue;
        memmove(blocks + i + 1, blocks + i, (gcm->local_blocks.count++ - i) * sizeof *blocks);
        blocks[i] = (local_block){(uint32_t)offset, size};
        *address = gcm->parameters.local_address + (uint32_t)offset;
        return SLF_CELL_OK;
    }
    return SLF_GCM_ERROR_FAILURE;
}

slf_cell_result slf_gcm_free_local(slf_gcm *gcm, uint32_t address) {
    local_block *blocks = gcm->local_blocks.items;
    for (size_t i = 0; i < gcm->local_blocks.count; i++) {
        if (blocks[i].offset == address - gcm->parameters.local_address) {
            memmove(blocks + i, blocks + i + 1, (--gcm->local_blocks.count - i) * sizeof *blocks);
            return SLF_CELL_OK;
        }
    }
    return SLF_GCM_ERROR_INVALID_VALUE;
}
