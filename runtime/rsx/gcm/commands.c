// libgcm's command buffers: the default ring, and writing to any context.
#include "runtime/rsx/gcm/gcm.h"

// The default command buffer is a ring of segments. Its first bytes are the system's.
enum { SEGMENT = 32 << 10, RESERVED_COMMANDS = 4096 };

// CellGcmContextData.
enum { CONTEXT_BEGIN, CONTEXT_END, CONTEXT_CURRENT, CONTEXT_CALLBACK, CONTEXT_WORDS };

bool slf_gcm_store_words(slf_gcm *gcm, uint32_t address, const uint32_t *words, size_t count) {
    enum { AT_ONCE = 64 };
    uint8_t bytes[AT_ONCE * 4];
    bool stored = true;
    slf_gpu_enter(gcm->gpu);
    for (size_t done = 0; stored && done < count; done += AT_ONCE) {
        size_t size = 4 * MIN(count - done, AT_ONCE);
        slf_swap_bytes(bytes, words + done, size, SLF_SWAP_32);
        stored =
            slf_guest_write(gcm->gpu, effective(address) + 4 * done, bytes, size, NULL) == SLF_OK;
    }
    slf_gpu_leave(gcm->gpu);
    return stored;
}

static bool load_words(slf_gcm *gcm, uint32_t address, uint32_t *words, size_t count) {
    slf_gpu_enter(gcm->gpu);
    bool loaded = slf_guest_read(gcm->gpu, effective(address), words, 4 * count, NULL) == SLF_OK;
    slf_gpu_leave(gcm->gpu);
    if (loaded)
        slf_swap_bytes(words, words, 4 * count, SLF_SWAP_32);
    return loaded;
}

// Where commands start in the segment at an offset.
static uint32_t segment_start(uint32_t segment) {
    return MAX(segment, RESERVED_COMMANDS);
}

// The segment's last word is kept for the jump out of it.
static bool enter_segment(slf_gcm *gcm, uint32_t segment) {
    uint32_t begin = gcm->io_address + segment_start(segment);
    uint32_t context[] = {begin, gcm->io_address + segment + SEGMENT - 4, begin};
    return slf_gcm_store_words(gcm, system_address(gcm, SYSTEM_CONTEXT), context,
                               COUNT_OF(context));
}

slf_cell_result slf_gcm_init(slf_gcm *gcm, uint32_t command_size, uint32_t io_size,
                             uint32_t io_address) {
    if (gcm->command_size || command_size < 2 * SEGMENT || command_size > io_size ||
        slf_gcm_map_ea_io_address(gcm, io_address, 0, io_size) != SLF_CELL_OK)
        return SLF_GCM_ERROR_FAILURE;
    gcm->io_address = io_address;
    gcm->io_size = io_size;
    gcm->command_size = command_size - command_size % SEGMENT;
    const uint32_t control[] = {RESERVED_COMMANDS, RESERVED_COMMANDS, UINT32_MAX};
    slf_gpu_enter(gcm->gpu);
    gcm->rsx->fifo.get = gcm->rsx->fifo.put = RESERVED_COMMANDS;
    bool stored =
        enter_segment(gcm, 0) &&
        slf_gcm_store_words(gcm, system_address(gcm, SYSTEM_CONTEXT + 4 * CONTEXT_CALLBACK),
                            &gcm->parameters.room_callback, 1) &&
        slf_gcm_store_words(gcm, system_address(gcm, SYSTEM_CONTROL), control, COUNT_OF(control));
    slf_gpu_leave(gcm->gpu);
    return stored ? SLF_CELL_OK : SLF_GCM_ERROR_FAILURE;
}

static slf_run_state fail_to_start(slf_run *run, const char *what, uint32_t address) {
    if (run) {
        *run = (slf_run){.state = SLF_RUN_FAULT, .position = effective(address)};
        slf_fail(&run->fault, SLF_ERROR_GUEST_MEMORY, "%s at 0x%x is not mapped", what, address);
    }
    return SLF_RUN_FAULT;
}

slf_run_state slf_gcm_kick(slf_gcm *gcm, slf_run *run) {
    return slf_rsx_kick(gcm->rsx, run);
}

static slf_run_state put_and_kick(slf_gcm *gcm, uint32_t put, slf_run *run) {
    slf_gcm_store_words(gcm, system_address(gcm, SYSTEM_CONTROL), &put, 1);
    return slf_gcm_kick(gcm, run);
}

slf_run_state slf_gcm_flush(slf_gcm *gcm, uint32_t context, slf_run *run) {
    uint32_t words[CONTEXT_WORDS], put;
    if (!load_words(gcm, context, words, CONTEXT_WORDS))
        return fail_to_start(run, "the context", context);
    if (slf_gcm_address_to_offset(gcm, words[CONTEXT_CURRENT], &put) != SLF_CELL_OK)
        return fail_to_start(run, "the context's position", words[CONTEXT_CURRENT]);
    return put_and_kick(gcm, put, run);
}

static bool fifo_is_in_segment(slf_gcm *gcm, uint32_t segment) {
    slf_gpu_enter(gcm->gpu);
    const rsx_fifo *fifo = &gcm->rsx->fifo;
    bool is_inside = (fifo->in_call ? fifo->return_to : fifo->get) - segment < SEGMENT;
    slf_gpu_leave(gcm->gpu);
    return is_inside;
}

slf_cell_result slf_gcm_make_room(slf_gcm *gcm, slf_run *run) {
    uint32_t context[CONTEXT_WORDS];
    if (!load_words(gcm, system_address(gcm, SYSTEM_CONTEXT), context, CONTEXT_WORDS))
        return SLF_GCM_ERROR_FAILURE;
    uint32_t position = context[CONTEXT_CURRENT] - gcm->io_address;
    if (position >= gcm->command_size)
        return SLF_GCM_ERROR_FAILURE;
    uint32_t next = (position - position % SEGMENT + SEGMENT) % gcm->command_size;
    if (fifo_is_in_segment(gcm, next)) {
        if (put_and_kick(gcm, position, run) == SLF_RUN_FAULT)
            return SLF_GCM_ERROR_FAILURE;
        if (fifo_is_in_segment(gcm, next))
            return SLF_GCM_TRY_AGAIN;
    }
    uint32_t jump = OLD_JUMP | segment_start(next);
    if (!slf_gcm_store_words(gcm, context[CONTEXT_CURRENT], &jump, 1) || !enter_segment(gcm, next))
        return SLF_GCM_ERROR_FAILURE;
    return put_and_kick(gcm, segment_start(next), run) == SLF_RUN_FAULT ? SLF_GCM_ERROR_FAILURE
                                                                        : SLF_CELL_OK;
}

static slf_cell_result append(slf_gcm *gcm, uint32_t context, const uint32_t *words,
                              uint32_t count) {
    uint32_t fields[CONTEXT_WORDS];
    if (!load_words(gcm, context, fields, CONTEXT_WORDS))
        return SLF_GCM_ERROR_FAILURE;
    if (!range_fits(fields[CONTEXT_CURRENT], 4 * (uint64_t)count, fields[CONTEXT_END]))
        return SLF_GCM_TRY_AGAIN;
    uint32_t after = fields[CONTEXT_CURRENT] + 4 * count;
    bool stored = slf_gcm_store_words(gcm, fields[CONTEXT_CURRENT], words, count) &&
                  slf_gcm_store_words(gcm, context + 4 * CONTEXT_CURRENT, &after, 1);
    return stored ? SLF_CELL_OK : SLF_GCM_ERROR_FAILURE;
}

slf_cell_result slf_gcm_write(slf_gcm *gcm, uint32_t context, const uint32_t *words,
                              uint32_t count) {
    slf_gpu_enter(gcm->gpu);
    slf_cell_result result = append(gcm, context, words, count);
    if (result == SLF_GCM_TRY_AGAIN && context == system_address(gcm, SYSTEM_CONTEXT)) {
        slf_run run = {0};
        result = count < (SEGMENT - RESERVED_COMMANDS) / 4 ? slf_gcm_make_room(gcm, &run)
                                                           : SLF_GCM_ERROR_INVALID_VALUE;
        if (run.state == SLF_RUN_FAULT)
            slf_gpu_report(gcm->gpu, &run.fault);
        if (result == SLF_CELL_OK)
            result = append(gcm, context, words, count);
    }
    slf_gpu_leave(gcm->gpu);
    return result;
}
