// Display buffers, flips, vertical blanks, and the handlers that they call.
#include "runtime/rsx/gcm/gcm.h"

// The system's label 1 is not zero while a flip waits for the vertical blank.
enum { FLIP_LABEL = 1 * INFO_SIZE, HEAD = 1, NANOSECONDS_IN_A_MICROSECOND = 1000 };

// ---- Handlers

static void queue_call(gcm_display *display, slf_gcm_handler handler, uint32_t argument) {
    if (!display->handlers[handler])
        return;
    display->calls[display->calls_made++ % SLF_GCM_CALLS_KEPT] =
        (slf_gcm_call){display->handlers[handler], argument};
    if (display->calls_made - display->calls_taken > SLF_GCM_CALLS_KEPT)
        display->calls_taken++;
}

slf_cell_result slf_gcm_set_handler(slf_gcm *gcm, slf_gcm_handler handler, uint32_t function) {
    if ((size_t)handler >= SLF_GCM_HANDLER_COUNT)
        return SLF_GCM_ERROR_INVALID_ENUM;
    slf_gpu_enter(gcm->gpu);
    gcm->display.handlers[handler] = function;
    slf_gpu_leave(gcm->gpu);
    return SLF_CELL_OK;
}

bool slf_gcm_next_call(slf_gcm *gcm, slf_gcm_call *call) {
    gcm_display *display = &gcm->display;
    slf_gpu_enter(gcm->gpu);
    bool is_due = display->calls_taken != display->calls_made;
    if (is_due)
        *call = display->calls[display->calls_taken++ % SLF_GCM_CALLS_KEPT];
    slf_gpu_leave(gcm->gpu);
    return is_due;
}

// ---- Flips

static uint64_t microseconds(slf_gcm *gcm) {
    return slf_gpu_time(gcm->gpu) / NANOSECONDS_IN_A_MICROSECOND;
}

static void finish_flip(slf_gcm *gcm) {
    gcm_display *display = &gcm->display;
    const uint32_t zero = 0;
    display->flip_is_due = display->flips_immediately = false;
    display->state.flip_status = 0;
    display->state.current_buffer = display->due_buffer;
    display->state.last_flip_time = microseconds(gcm);
    slf_guest_store(gcm->gpu, effective(system_address(gcm, FLIP_LABEL)), &zero, sizeof zero);
    queue_call(display, SLF_GCM_FLIP_HANDLER, HEAD);
}

void slf_gcm_take_interrupt(slf_gcm *gcm, const slf_interrupt *interrupt) {
    gcm_display *display = &gcm->display;
    switch (interrupt->kind) {
    case SLF_RSX_INTERRUPT_USER:
        queue_call(display, SLF_GCM_USER_HANDLER, interrupt->values[0]);
        break;
    case SLF_RSX_INTERRUPT_QUEUE: queue_call(display, SLF_GCM_QUEUE_HANDLER, HEAD); break;
    default:
        display->flip_is_due = true;
        display->due_buffer = interrupt->values[0];
        if (display->flip_mode != SLF_GCM_FLIP_AT_VBLANK || display->flips_immediately)
            finish_flip(gcm);
    }
}

void slf_gcm_vblank(slf_gcm *gcm) {
    gcm_display *display = &gcm->display;
    slf_gpu_enter(gcm->gpu);
    display->state.vblank_count++;
    display->state.last_vblank_time = microseconds(gcm);
    queue_call(display, SLF_GCM_VBLANK_HANDLER, HEAD);
    if (display->flip_is_due)
        finish_flip(gcm);
    slf_gpu_leave(gcm->gpu);
}

slf_gcm_display_state slf_gcm_get_display_state(slf_gcm *gcm) {
    slf_gpu_enter(gcm->gpu);
    slf_gcm_display_state state = gcm->display.state;
    slf_gpu_leave(gcm->gpu);
    return state;
}

void slf_gcm_reset_flip_status(slf_gcm *gcm) {
    slf_gpu_enter(gcm->gpu);
    gcm->display.state.flip_status = 1;
    slf_gpu_leave(gcm->gpu);
}

slf_cell_result slf_gcm_set_flip_mode(slf_gcm *gcm, uint32_t mode) {
    if (mode < SLF_GCM_FLIP_AT_ONCE || mode > SLF_GCM_FLIP_WITH_NOISE)
        return SLF_GCM_ERROR_INVALID_ENUM;
    slf_gpu_enter(gcm->gpu);
    gcm->display.flip_mode = mode;
    slf_gpu_leave(gcm->gpu);
    return SLF_CELL_OK;
}

static bool can_flip_to(const slf_gcm *gcm, uint32_t id) {
    return id < SLF_RSX_DISPLAY_BUFFER_COUNT && gcm->rsx->display_buffers[id].width;
}

uint32_t slf_gcm_flip_words(const slf_gcm *gcm, uint32_t id, uint32_t *words) {
    const uint32_t all[MOST_FLIP_WORDS] = {packet_header(RSX_CHANNEL_SEMAPHORE_OFFSET, 1),
                                           FLIP_LABEL,
                                           packet_header(RSX_CHANNEL_SEMAPHORE_RELEASE, 1),
                                           UINT32_MAX,
                                           packet_header(RSX_FLIP, 1),
                                           id};
    uint32_t count = gcm->display.flip_mode == SLF_GCM_FLIP_AT_VBLANK ? MOST_FLIP_WORDS : 2;
    memcpy(words, all + MOST_FLIP_WORDS - count, count * sizeof *words);
    return count;
}

slf_cell_result slf_gcm_set_flip(slf_gcm *gcm, uint32_t context, uint32_t id) {
    uint32_t words[MOST_FLIP_WORDS];
    if (!can_flip_to(gcm, id))
        return SLF_GCM_ERROR_FAILURE;
    return slf_gcm_write(gcm, context, words, slf_gcm_flip_words(gcm, id, words));
}

slf_cell_result slf_gcm_set_wait_flip(slf_gcm *gcm, uint32_t context) {
    const uint32_t words[] = {packet_header(RSX_CHANNEL_SEMAPHORE_OFFSET, 2), FLIP_LABEL, 0};
    return slf_gcm_write(gcm, context, words, COUNT_OF(words));
}

slf_cell_result slf_gcm_set_prepare_flip(slf_gcm *gcm, uint32_t context, uint32_t id) {
    const uint32_t words[] = {packet_header(RSX_DRIVER_QUEUE, 1), id};
    return can_flip_to(gcm, id) ? slf_gcm_write(gcm, context, words, COUNT_OF(words))
                                : SLF_GCM_ERROR_FAILURE;
}

slf_cell_result slf_gcm_set_flip_immediate(slf_gcm *gcm, uint32_t id, slf_run *run) {
    if (!can_flip_to(gcm, id) || slf_rsx_write(gcm->rsx, RSX_FLIP, id, NULL) != SLF_OK)
        return SLF_GCM_ERROR_FAILURE;
    slf_gpu_enter(gcm->gpu);
    gcm->display.flips_immediately = true;
    slf_run_state state = slf_rsx_flush(gcm->rsx, run);
    slf_gpu_leave(gcm->gpu);
    return state == SLF_RUN_FAULT ? SLF_GCM_ERROR_FAILURE : SLF_CELL_OK;
}

slf_cell_result slf_gcm_set_display_buffer(slf_gcm *gcm, uint32_t id, uint32_t offset,
                                           uint32_t pitch, uint32_t width, uint32_t height) {
    slf_rsx_display_buffer buffer = {offset, pitch, width, height, gcm->display.video.format};
    if (slf_rsx_set_display_buffer(gcm->rsx, id, &buffer, NULL) != SLF_OK)
        return SLF_GCM_ERROR_FAILURE;
    const uint32_t info[] = {offset, pitch, width, height};
    slf_gcm_store_words(gcm, system_address(gcm, SYSTEM_DISPLAY_BUFFERS + id * INFO_SIZE), info,
                        COUNT_OF(info));
    return SLF_CELL_OK;
}
