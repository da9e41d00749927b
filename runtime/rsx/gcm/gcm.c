// Makes libgcm, with a GPU whose callbacks it passes on.
#include "runtime/rsx/gcm/gcm.h"

#define CONSOLE_LOCAL_ADDRESS 0xc0000000u

enum { CONSOLE_LOCAL_SIZE = 249 << 20, MEMORY_HERTZ = 650000000, CORE_HERTZ = 500000000 };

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
                            .skipped = own->skipped ? pass_skip : NULL,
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
