// Makes libgcm, and keeps its command buffer.
#include "runtime/rsx/gcm/gcm.h"

#define CONSOLE_LOCAL_ADDRESS 0xc0000000u
#define JUMP 0x20000000u

enum { CONSOLE_LOCAL_SIZE = 249 << 20, MEMORY_HERTZ = 650000000, CORE_HERTZ = 500000000 };

// The default command buffer is a ring of segments. Its first bytes are the system's.
enum { SEGMENT = 32 << 10, RESERVED_COMMANDS = 4096 };

// CellGcmContextData.
enum { CONTEXT_BEGIN, CONTEXT_END, CONTEXT_CURRENT, CONTEXT_CALLBACK, CONTEXT_WORDS };

// ---- The GPU's callbacks are libgcm's, which passes them on.

static uint64_t pass_clock(void *user) {
    const slf_gpu_callbacks *to = &((slf_gcm *)user)->callbacks;
    return to->clock(to->user);
}

static void pass_interrupt(void *user, const slf_interrupt *interrupt) {
    const slf_gpu_callbacks *to = &((slf_gcm *)user)->callbacks;
    slf_gcm_take_interrupt(user, interrupt);
    if (to->interrupt)
        to->interrupt(to->user, interrupt);
}

static void pass_frame(void *user, const slf_frame *frame) {
    const slf_gpu_callbacks *to = &((slf_gcm *)user)->callbacks;
    to->present(to->user, frame);
}

static void pass_skip(void *user, const slf_error *why) {
    const slf_gpu_callbacks *to = &((slf_gcm *)user)->callbacks;
    if (to->skipped)
        to->skipped(to->user, why);
}

static void pass_approximation(void *user, const char *why) {
    const slf_gpu_callbacks *to = &((slf_gcm *)user)->callbacks;
    to->approximated(to->user, why);
}

static void pass_event(void *user, slf_event event) {
    const slf_gpu_callbacks *to = &((slf_gcm *)user)->callbacks;
    to->observe(to->user, event);
}

static slf_status clear_system_area(slf_gcm *gcm, slf_error *error) {
    uint8_t *bytes;
    TRY(slf_guest_begin_edit(gcm->gpu,
                             (slf_range){effective(system_address(gcm, 0)), SLF_GCM_SYSTEM_SIZE},
                             &bytes, error));
    memset(bytes, 0, SLF_GCM_SYSTEM_SIZE);
    slf_guest_end_edit(gcm->gpu);
    slf_gcm_publish_tables(gcm);
    return SLF_OK;
}

static slf_status set_up(slf_gcm *gcm, slf_gpu_parameters gpu, slf_error *error) {
    const slf_gpu_callbacks *own = &gcm->callbacks;
    gpu.memory = slf_gcm_memory(gcm);
    gpu.callbacks =
        (slf_gpu_callbacks){.clock = own->clock ? pass_clock : NULL,
                            .interrupt = pass_interrupt,
                            .present = own->present ? pass_frame : NULL,
                            .skipped = pass_skip,
                            .approximated = own->approximated ? pass_approximation : NULL,
                            .observe = own->observe ? pass_event : NULL,
                            .user = gcm};
    slf_rsx_parameters rsx = {SLF_RSX_WAIT_AT_SELF_JUMP | SLF_RSX_SKIP_BAD_PROGRAMS,
                              effective(system_address(gcm, SYSTEM_CONTROL))};
    TRY(slf_gpu_create(&gpu, &gcm->gpu, error));
    TRY(slf_rsx_create(gcm->gpu, &rsx, &gcm->rsx, error));
    return clear_system_area(gcm, error);
}

static slf_status check_parameters(slf_gcm_parameters *given, slf_error *error) {
    uint32_t width, height;
    given->local_address = given->local_address ? given->local_address : CONSOLE_LOCAL_ADDRESS;
    given->local_size = given->local_size ? given->local_size : CONSOLE_LOCAL_SIZE;
    given->best_resolution =
        given->best_resolution ? given->best_resolution : SLF_VIDEO_OUT_1280X720;
    if (!given->system_address || given->system_address % INFO_SIZE ||
        given->system_address > UINT32_MAX - SLF_GCM_SYSTEM_SIZE)
        return slf_fail(error, SLF_ERROR_ARGUMENT, "libgcm needs a system area, aligned to 16");
    if (given->local_size - 1 > UINT32_MAX - given->local_address)
        return slf_fail(error, SLF_ERROR_ARGUMENT, "local memory runs past the last address");
    if (slf_video_out_get_resolution(given->best_resolution, &width, &height) != SLF_CELL_OK)
        return slf_fail(error, SLF_ERROR_ARGUMENT, "%u is not a resolution",
                        given->best_resolution);
    return SLF_OK;
}

slf_status slf_gcm_create(const slf_gpu_parameters *gpu, const slf_gcm_parameters *parameters,
                          slf_gcm **made, slf_error *error) {
    slf_gcm_parameters checked = *parameters;
    *made = NULL;
    TRY(check_parameters(&checked, error));
    slf_gcm *gcm = slf_allocate_zeroed(gpu->allocator, 1, sizeof *gcm);
    if (!gcm)
        return fail_for_memory(error);
    gcm->allocator = allocator_or_default(gpu->allocator);
    gcm->parameters = checked;
    gcm->memory = gpu->memory;
    gcm->callbacks = gpu->callbacks;
    gcm->display.flip_mode = SLF_GCM_FLIP_AT_VBLANK;
    gcm->display.video.resolution = checked.best_resolution;
    memset(gcm->io_of_page, 0xff, sizeof gcm->io_of_page);
    memset(gcm->page_of_io, 0xff, sizeof gcm->page_of_io);
    slf_status status = set_up(gcm, *gpu, error);
    if (status == SLF_OK)
        *made = gcm;
    else
        slf_gcm_destroy(gcm);
    return status;
}

void slf_gcm_destroy(slf_gcm *gcm) {
    if (!gcm)
        return;
    slf_rsx_destroy(gcm->rsx);
    slf_gpu_destroy(gcm->gpu);
    slf_allocator allocator = gcm->allocator;
    slf_release(&allocator, gcm->local_blocks.items);
    slf_release(&allocator, gcm);
}

slf_gpu *slf_gcm_gpu(slf_gcm *gcm) {
    return gcm->gpu;
}

slf_rsx *slf_gcm_rsx(slf_gcm *gcm) {
    return gcm->rsx;
}

slf_gcm_configuration slf_gcm_get_configuration(const slf_gcm *gcm) {
    return (slf_gcm_configuration){.local_address = gcm->parameters.local_address,
                                   .io_address = gcm->io_address,
                                   .local_size = gcm->parameters.local_size,
                                   .io_size = gcm->io_size,
                                   .memory_frequency = MEMORY_HERTZ,
                                   .core_frequency = CORE_HERTZ,
                                   .context = system_address(gcm, SYSTEM_CONTEXT),
                                   .control = system_address(gcm, SYSTEM_CONTROL),
                                   .io_table = system_address(gcm, SYSTEM_IO_TABLE),
                                   .ea_table = system_address(gcm, SYSTEM_EA_TABLE),
                                   .tiles = system_address(gcm, SYSTEM_TILES),
                                   .zculls = system_address(gcm, SYSTEM_ZCULLS),
                                   .display_buffers = system_address(gcm, SYSTEM_DISPLAY_BUFFERS)};
}

// ---- The command buffer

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
    uint32_t jump = JUMP | segment_start(next);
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
            pass_skip(gcm, &run.fault);
        if (result == SLF_CELL_OK)
            result = append(gcm, context, words, count);
    }
    slf_gpu_leave(gcm->gpu);
    return result;
}
