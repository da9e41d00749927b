// Checked access to guest memory, in order with what the host's GPU writes there.
#include "runtime/core.h"
#include "runtime/recorder.h"

#include <inttypes.h>

const char *slf_space_name(slf_space space) {
    switch (space) {
    case SLF_SPACE_RSX_LOCAL: return "local";
    case SLF_SPACE_RSX_MAIN: return "main";
    case SLF_SPACE_RSX_LABEL: return "label";
    case SLF_SPACE_RSX_EFFECTIVE: return "effective";
    case SLF_SPACE_MAXWELL_GPU: return "gpu";
    case SLF_SPACE_PICA_PHYSICAL: return "phys";
    case SLF_SPACE_PICA_VIRTUAL: return "virt";
    default: return NULL;
    }
}

static slf_status fail_unmapped(slf_error *error, slf_address address, slf_access access) {
    const char *space = slf_space_name(slf_address_space(address));
    slf_fail(error, SLF_ERROR_GUEST_MEMORY, "%s:0x%" PRIx64 " is not mapped for %s",
             space ? space : "nowhere", slf_address_offset(address),
             access == SLF_ACCESS_WRITE ? "writing" : "reading");
    return SLF_ERROR_GUEST_MEMORY;
}

void slf_forget_mappings(slf_gpu *gpu) {
    memset(gpu->guest.mappings, 0, sizeof gpu->guest.mappings);
}

static NEVER_INLINE bool ask_embedder(slf_gpu *gpu, slf_range range, slf_access access,
                                      struct remembered_mapping *mapping) {
    if (!slf_space_name(slf_address_space(range.address)))
        return false;
    gpu_owe(gpu, WORK_OF_MAPPING);
    const slf_guest_memory *memory = &gpu->parameters.memory;
    uint64_t left_in_space = slf_address_offset(UINT64_MAX) - slf_address_offset(range.address);
    uint64_t size = MIN(range.size, left_in_space);
    uint8_t *bytes = size ? memory->map(memory->user, range.address, access, &size) : NULL;
    if (!bytes || !size)
        return false;
    *mapping = (struct remembered_mapping){range.address, {bytes, MIN(size, left_in_space)}};
    return true;
}

bool slf_next_span(slf_gpu *gpu, slf_range *rest, slf_access access, host_span *span) {
    if (!rest->size)
        return false;
    size_t slot = (rest->address >> 20) + slf_address_space(rest->address) * 5;
    struct remembered_mapping *mapping = &gpu->guest.mappings[access][slot % REMEMBERED_MAPPINGS];
    if (rest->address - mapping->address >= mapping->span.size &&
        !ask_embedder(gpu, *rest, access, mapping))
        return false;
    uint64_t skipped = rest->address - mapping->address;
    *span =
        (host_span){mapping->span.bytes + skipped, MIN(rest->size, mapping->span.size - skipped)};
    if (UNLIKELY(gpu->recorder))
        slf_recorder_touch(gpu->recorder, (slf_range){rest->address, span->size});
    rest->address += span->size;
    rest->size -= span->size;
    return true;
}

static uint64_t mapped_size(slf_gpu *gpu, slf_range range, slf_access access) {
    slf_range rest = range;
    for (host_span span; slf_next_span(gpu, &rest, access, &span);)
        ;
    return range.size - rest.size;
}

uint64_t slf_guest_extent(slf_gpu *gpu, slf_range range) {
    range.size = MIN(range.size, SLF_MAX_MIRROR_SIZE);
    return mapped_size(gpu, range, SLF_ACCESS_READ);
}

slf_status slf_guest_check(slf_gpu *gpu, slf_range range, slf_access access, slf_error *error) {
    if (range.size > SLF_MAX_MIRROR_SIZE)
        return slf_fail(error, SLF_ERROR_LIMIT,
                        "a range of %" PRIu64 " bytes is past the limit of %d", range.size,
                        SLF_MAX_MIRROR_SIZE);
    uint64_t mapped = mapped_size(gpu, range, access);
    return mapped == range.size ? SLF_OK : fail_unmapped(error, range.address + mapped, access);
}

static bool nothing_is_unlanded(const slf_gpu *gpu) {
    return !gpu->mirrors.unlanded && !gpu->queue.signals;
}

bool slf_guest_is_unlanded(slf_gpu *gpu, slf_range range) {
    if (nothing_is_unlanded(gpu))
        return false;
    for (host_span span; slf_next_span(gpu, &range, SLF_ACCESS_READ, &span);)
        if (slf_has_unlanded_mirror(gpu, span) || slf_has_queued_signal(gpu, span))
            return true;
    return false;
}

slf_status slf_land_range(slf_gpu *gpu, slf_range range, slf_error *error) {
    if (nothing_is_unlanded(gpu))
        return SLF_OK;
    bool must_wait = false;
    for (host_span span; slf_next_span(gpu, &range, SLF_ACCESS_READ, &span);) {
        must_wait |= slf_pick_unlanded_mirrors(gpu, span);
        must_wait |= slf_has_queued_signal(gpu, span);
    }
    if (!must_wait)
        return SLF_OK;
    TRY(slf_write_back_picked(gpu, error));
    return slf_gpu_land(gpu, error);
}

static slf_status copy_out(slf_gpu *gpu, slf_range rest, uint8_t *to, slf_error *error) {
    for (host_span span; slf_next_span(gpu, &rest, SLF_ACCESS_READ, &span); to += span.size)
        memcpy(to, span.bytes, (size_t)span.size);
    return rest.size ? fail_unmapped(error, rest.address, SLF_ACCESS_READ) : SLF_OK;
}

// The range itself where it is contiguous, and otherwise a copy in `spare`.
static slf_status make_contiguous(slf_gpu *gpu, slf_range range, slf_access access, scratch *spare,
                                  uint8_t **bytes, slf_error *error) {
    slf_range rest = range;
    host_span span;
    if (range.size <= SLF_MAX_MIRROR_SIZE && slf_next_span(gpu, &rest, access, &span) &&
        !rest.size) {
        *bytes = span.bytes;
        return SLF_OK;
    }
    TRY(slf_guest_check(gpu, range, access, error));
    TRY(slf_gpu_spend(gpu, range.size, error));
    *bytes = scratch_reserve(gpu, spare, range.size);
    return *bytes ? copy_out(gpu, range, *bytes, error) : fail_for_memory(error);
}

slf_status slf_gather(slf_gpu *gpu, slf_range range, const uint8_t **bytes, slf_error *error) {
    uint8_t *found = NULL;
    TRY(make_contiguous(gpu, range, SLF_ACCESS_READ, &gpu->guest.gathered, &found, error));
    *bytes = found;
    return SLF_OK;
}

slf_status slf_guest_view(slf_gpu *gpu, slf_range range, const uint8_t **bytes, slf_error *error) {
    TRY(slf_land_range(gpu, range, error));
    return slf_gather(gpu, range, bytes, error);
}

slf_status slf_guest_read(slf_gpu *gpu, slf_address from, void *to, size_t size, slf_error *error) {
    slf_range range = {from, size};
    TRY(slf_land_range(gpu, range, error));
    return copy_out(gpu, range, to, error);
}

slf_status slf_guest_span(slf_gpu *gpu, slf_range range, slf_bytes *span, slf_error *error) {
    slf_range rest = range;
    host_span first;
    TRY(slf_gpu_spend(gpu, 0, error));
    if (!slf_next_span(gpu, &rest, SLF_ACCESS_READ, &first))
        return fail_unmapped(error, range.address, SLF_ACCESS_READ);
    *span = (slf_bytes){first.bytes, (size_t)first.size};
    return slf_land_range(gpu, (slf_range){range.address, first.size}, error);
}

void slf_tell_of_write(slf_gpu *gpu, slf_range range) {
    const slf_guest_memory *memory = &gpu->parameters.memory;
    if (memory->wrote && range.size)
        memory->wrote(memory->user, range);
}

// The range is mapped. With no `from`, the bytes are there already.
static void commit(slf_gpu *gpu, slf_range range, const uint8_t *from) {
    slf_range rest = range;
    for (host_span span; slf_next_span(gpu, &rest, SLF_ACCESS_WRITE, &span);) {
        if (from) {
            memmove(span.bytes, from, (size_t)span.size);
            from += span.size;
        }
        slf_spoil_mirrors(gpu, span);
    }
    slf_tell_of_write(gpu, range);
}

bool slf_guest_store(slf_gpu *gpu, slf_address to, const void *from, size_t size) {
    slf_range range = {to, size};
    if (mapped_size(gpu, range, SLF_ACCESS_WRITE) != size)
        return false;
    commit(gpu, range, from);
    return true;
}

slf_status slf_guest_write(slf_gpu *gpu, slf_address to, const void *from, size_t size,
                           slf_error *error) {
    slf_range range = {to, size};
    TRY(slf_guest_check(gpu, range, SLF_ACCESS_WRITE, error));
    TRY(slf_land_range(gpu, range, error));
    commit(gpu, range, from);
    return SLF_OK;
}

// This comes before nearly every draw, and nearly always finds one span that nothing mirrors.
slf_status slf_gpu_load_constants(slf_gpu *gpu, const slf_upload *upload, const uint8_t **host,
                                  slf_error *error) {
    gpu_observe(gpu, (slf_event){SLF_EVENT_CONSTANTS, .upload = upload});
    slf_range range = {upload->to, upload->bytes.size}, rest = range;
    host_span span;
    *host = slf_next_span(gpu, &rest, SLF_ACCESS_WRITE, &span) && !rest.size ? span.bytes : NULL;
    if (!*host || slf_is_mirrored(gpu, span) ||
        (gpu->queue.signals && slf_has_queued_signal(gpu, span)))
        return slf_guest_write(gpu, range.address, upload->bytes.data, upload->bytes.size, error);
    memmove(span.bytes, upload->bytes.data, upload->bytes.size);
    slf_tell_of_write(gpu, range);
    return SLF_OK;
}

slf_status slf_guest_begin_edit(slf_gpu *gpu, slf_range range, uint8_t **bytes, slf_error *error) {
    guest_access *guest = &gpu->guest;
    TRY(slf_land_range(gpu, range, error));
    TRY(make_contiguous(gpu, range, SLF_ACCESS_WRITE, &guest->edited, bytes, error));
    guest->edit = range;
    guest->edits_in_place = *bytes != guest->edited.items;
    return SLF_OK;
}

void slf_guest_end_edit(slf_gpu *gpu) {
    guest_access *guest = &gpu->guest;
    commit(gpu, guest->edit, guest->edits_in_place ? NULL : guest->edited.items);
}
