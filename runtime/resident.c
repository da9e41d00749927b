// Copies of the programs in guest memory, each with a watch.
#include "runtime/resident.h"

#include "runtime/core.h"

enum { MOST_RESIDENTS = 1 << 15, MOST_RESIDENT_BYTES = 32 << 20, GROWTH_OF_READS = 4 };

slf_status slf_measure_resident(slf_gpu *gpu, slf_address address, uint32_t first_read,
                                uint32_t longest_read, slf_program *program, slf_error *error) {
    for (uint64_t wanted = first_read;; wanted = MIN(wanted * GROWTH_OF_READS, longest_read)) {
        uint64_t mapped = slf_guest_extent(gpu, (slf_range){address, wanted});
        bool measured;
        program->code.size = (size_t)MAX(mapped, 1);
        TRY(slf_guest_view(gpu, (slf_range){address, program->code.size}, &program->code.data,
                           error));
        TRY(slf_gpu_measure_program(gpu, program, &measured, error));
        // Any failure may be for want of bytes, and so may an end that is close to theirs.
        if (program->code.size < wanted - wanted / 8 || mapped < wanted || wanted == longest_read)
            return SLF_OK;
    }
}

static void destroy(slf_gpu *gpu, resident_code *resident) {
    slf_mirror_destroy(resident->watch);
    slf_release(&gpu->allocator, resident);
}

static void drop(slf_gpu *gpu, resident_set *set, resident_code *resident) {
    if (!resident)
        return;
    set->bytes -= resident->watch->range.size;
    set->drops++;
    destroy(gpu, resident);
}

static slf_status fill(slf_gpu *gpu, resident_code *made, slf_range range, slf_error *error) {
    slf_mirror_contents contents;
    made->watch = slf_watch_create(gpu, range);
    if (!made->watch)
        return fail_for_memory(error);
    TRY(slf_mirror_read(made->watch, &contents, error));
    memcpy(made->bytes, contents.bytes, (size_t)range.size);
    return SLF_OK;
}

slf_status slf_load_resident(slf_gpu *gpu, resident_set *set, uint64_t key, slf_range range,
                             size_t record_size, resident_code **loaded, slf_error *error) {
    resident_code *old = map_get(&set->by_key, key);
    resident_code *made = slf_allocate(&gpu->allocator, record_size + (size_t)range.size);
    if (!made)
        return fail_for_memory(error);
    memset(made, 0, record_size);
    made->bytes = (uint8_t *)made + record_size;
    slf_status status = fill(gpu, made, range, error);
    if (status == SLF_OK && !slf_map_put(&set->by_key, &gpu->allocator, key, made))
        status = fail_for_memory(error);
    if (status != SLF_OK) {
        destroy(gpu, made);
        return status;
    }
    drop(gpu, set, old);
    set->bytes += range.size;
    *loaded = made;
    return SLF_OK;
}

static void drop_all(slf_gpu *gpu, resident_set *set) {
    for (size_t i = 0; i < set->by_key.capacity; i++)
        drop(gpu, set, set->by_key.slots[i].value);
    slf_map_clear(&set->by_key);
}

void slf_trim_residents(slf_gpu *gpu, resident_set *set) {
    if (set->by_key.count >= MOST_RESIDENTS || set->bytes >= MOST_RESIDENT_BYTES)
        drop_all(gpu, set);
}

void slf_release_residents(slf_gpu *gpu, resident_set *set) {
    drop_all(gpu, set);
    slf_map_release(&set->by_key, &gpu->allocator);
}
