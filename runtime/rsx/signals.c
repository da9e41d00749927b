// Labels, reports, notifies, conditional rendering, interrupts and flips.
#include "runtime/rsx/state.h"

enum { CONTROL_GET = 4, CONTROL_REF = 8 };

static slf_status release(slf_rsx *rsx, slf_address address, uint32_t value, slf_error *error) {
    slf_signal signal = {address, .size = 4};
    store_be32(signal.bytes, value);
    return slf_gpu_emit(rsx->gpu, (slf_event){SLF_EVENT_RELEASE, .signal = &signal}, error);
}

slf_status slf_rsx_publish_position(slf_rsx *rsx, slf_error *error) {
    slf_address control = rsx->parameters.control;
    return control ? release(rsx, control + CONTROL_GET, rsx->fifo.get, error) : SLF_OK;
}

static slf_status locate_semaphore(slf_rsx *rsx, uint32_t context, uint32_t offset,
                                   slf_address *address) {
    if (offset % 4)
        return REFUSE(rsx, SLF_ERROR_MALFORMED, "a label at 0x%x is not aligned", offset);
    if (context != CONTEXT_LABELS && context != CONTEXT_READ_ONLY_LABELS)
        return slf_rsx_locate(rsx, context, offset, address);
    *address = slf_address_in(SLF_SPACE_RSX_LABEL, offset);
    return SLF_OK;
}

static slf_status channel_semaphore(slf_rsx *rsx, bool acquires, uint32_t value) {
    // The console's own libgcm waits on these for the hypervisor to take a flip. We take it at
    // once.
    uint32_t context = reg(rsx, RSX_CHANNEL_SEMAPHORE_CONTEXT);
    if ((context & ~1u) == CONTEXT_DISPLAY)
        return SLF_OK;
    slf_acquire acquire = {0, value, SLF_UNTIL_EQUAL, true};
    TRY(locate_semaphore(rsx, context, reg(rsx, RSX_CHANNEL_SEMAPHORE_OFFSET), &acquire.address));
    if (!acquires)
        return release(rsx, acquire.address, value, rsx->error);
    bool met;
    TRY(slf_gpu_acquire(rsx->gpu, &acquire, &met, rsx->error));
    rsx->waits = !met;
    rsx->run->awaited = acquire;
    return SLF_OK;
}

static slf_status pipeline_semaphore(slf_rsx *rsx, uint32_t value) {
    slf_address address = 0;
    TRY(locate_semaphore(rsx, reg(rsx, RSX_SEMAPHORE_CONTEXT), reg(rsx, RSX_SEMAPHORE_OFFSET),
                         &address));
    return release(rsx, address, value, rsx->error);
}

// The back end writes a label as it would a pixel, with red and blue exchanged.
static uint32_t as_a_pixel(uint32_t value) {
    return (value & 0xff00ff00) | bit_field(value, 0, 8) << 16 | bit_field(value, 16, 8);
}

static slf_status locate_report(slf_rsx *rsx, uint32_t offset, slf_address *address) {
    uint32_t context = reg(rsx, RSX_REPORT_CONTEXT);
    if (context == CONTEXT_MAIN_REPORTS)
        *address = address_in(true, SLF_RSX_MAIN_REPORTS_OFFSET + offset);
    else if (context == CONTEXT_LOCAL_REPORTS)
        *address = slf_address_in(SLF_SPACE_RSX_LABEL, SLF_RSX_REPORTS_OFFSET + offset);
    else
        return slf_rsx_locate(rsx, context, offset, address);
    return SLF_OK;
}

static slf_status stamp(slf_rsx *rsx, slf_address address, bool counts_samples) {
    slf_signal signal = {address,
                         .size = REPORT_SIZE,
                         .count_offset = REPORT_VALUE,
                         .count_size = counts_samples ? 4 : 0,
                         .counter = SLF_COUNTER_SAMPLES,
                         .big_endian = true};
    store_be64(signal.bytes, slf_gpu_time(rsx->gpu));
    return slf_gpu_emit(rsx->gpu, (slf_event){SLF_EVENT_REPORT, .signal = &signal}, rsx->error);
}

// Z-cull only saves time, so there is none here, and its reports say that nothing was culled.
static slf_status report(slf_rsx *rsx, rsx_get_report_fields asked) {
    slf_address address = 0;
    TRY(locate_report(rsx, asked.offset, &address));
    return stamp(rsx, address, asked.report == RSX_REPORT_SAMPLES && rsx->has_counted);
}

// The upper eight contexts are in main memory. In each eight, the numbers run backwards.
static slf_status notify(slf_rsx *rsx) {
    uint32_t context = reg(rsx, RSX_NOTIFY_CONTEXT), number = context - CONTEXT_NOTIFIES;
    if (number >= 16)
        return REFUSE(rsx, SLF_ERROR_MALFORMED, "0x%08x is no place for a notify", context);
    uint32_t offset = (7 - number % 8) * NOTIFY_STRIDE;
    return stamp(rsx,
                 number >= 8
                     ? address_in(true, SLF_RSX_MAIN_NOTIFIES_OFFSET + offset)
                     : slf_address_in(SLF_SPACE_RSX_LABEL, SLF_RSX_NOTIFIES_OFFSET + offset),
                 false);
}

static slf_status restart_count(slf_rsx *rsx) {
    TRY(slf_gpu_reset_counter(rsx->gpu, SLF_COUNTER_SAMPLES, 0, rsx->error));
    rsx->has_counted = true;
    return SLF_OK;
}

static slf_status count_samples(slf_rsx *rsx, uint32_t value) {
    rsx->registers[RSX_COUNT_SAMPLES_ENABLE / 4] = value;
    rsx->dirty |= DIRTY(RASTER);
    return value & 1 && !rsx->has_counted ? restart_count(rsx) : SLF_OK;
}

static slf_status set_condition(slf_rsx *rsx, rsx_render_enable_fields condition) {
    rsx->renders = true;
    if (condition.rendering != RSX_RENDERING_IF_REPORT)
        return SLF_OK;
    slf_address address = 0;
    uint32_t value;
    TRY(locate_report(rsx, condition.offset, &address));
    TRY(slf_gpu_peek(rsx->gpu, address + REPORT_VALUE, &value, sizeof value, rsx->error));
    rsx->renders = value != 0;
    return SLF_OK;
}

static slf_status interrupt(slf_rsx *rsx, uint32_t kind, uint32_t value) {
    slf_interrupt what = {kind, {value}};
    return slf_gpu_emit(rsx->gpu, (slf_event){SLF_EVENT_INTERRUPT, .interrupt = &what}, rsx->error);
}

static slf_status flip(slf_rsx *rsx, uint32_t id) {
    // The formats are those of colour targets, so that the host presents the very image it drew.
    static const rsx_color colors[] = {RSX_COLOR_A8R8G8B8, RSX_COLOR_A8B8G8R8, RSX_COLOR_HALF4};
    if (id >= SLF_RSX_DISPLAY_BUFFER_COUNT || !rsx->display_buffers[id].width)
        return REFUSE(rsx, SLF_ERROR_MALFORMED, "display buffer %u is not set", id);
    const slf_rsx_display_buffer *buffer = &rsx->display_buffers[id];
    slf_frame frame = {.image = pitch_image(address_in(false, buffer->offset),
                                            slf_rsx_color_format(colors[buffer->format])->format,
                                            buffer->width, buffer->height, buffer->pitch)};
    TRY(slf_gpu_emit(rsx->gpu, (slf_event){SLF_EVENT_PRESENT, .frame = &frame}, rsx->error));
    return interrupt(rsx, SLF_RSX_INTERRUPT_FLIP, id);
}

// The word names a queued buffer, by its number or as the last one, or else any buffer's offset.
static slf_status flip_for_driver(slf_rsx *rsx, uint32_t value) {
    rsx_driver_flip_fields asked = rsx_read_driver_flip(value);
    if (asked.is_queued)
        return flip(rsx, asked.buffer < SLF_RSX_DISPLAY_BUFFER_COUNT ? asked.buffer
                                                                     : rsx->queued_buffer);
    for (uint32_t id = 0; id < SLF_RSX_DISPLAY_BUFFER_COUNT; id++)
        if (rsx->display_buffers[id].width && rsx->display_buffers[id].offset == value)
            return flip(rsx, id);
    return REFUSE(rsx, SLF_ERROR_MALFORMED, "no display buffer is at 0x%x", value);
}

slf_status slf_rsx_signal(slf_rsx *rsx, uint32_t method, uint32_t value) {
    slf_address control = rsx->parameters.control;
    switch (method) {
    case RSX_REFERENCE:
        return control ? release(rsx, control + CONTROL_REF, value, rsx->error) : SLF_OK;
    case RSX_CHANNEL_SEMAPHORE_ACQUIRE: return channel_semaphore(rsx, true, value);
    case RSX_CHANNEL_SEMAPHORE_RELEASE: return channel_semaphore(rsx, false, value);
    case RSX_SEMAPHORE_RELEASE_AFTER_WRITES: return pipeline_semaphore(rsx, as_a_pixel(value));
    case RSX_SEMAPHORE_RELEASE_AFTER_READS: return pipeline_semaphore(rsx, value);
    case RSX_NOTIFY: return notify(rsx);
    case RSX_CLEAR_REPORT: return value == RSX_REPORT_SAMPLES ? restart_count(rsx) : SLF_OK;
    case RSX_COUNT_SAMPLES_ENABLE: return count_samples(rsx, value);
    case RSX_GET_REPORT: return report(rsx, rsx_read_get_report(value));
    case RSX_RENDER_ENABLE: return set_condition(rsx, rsx_read_render_enable(value));
    case RSX_FLIP: return flip(rsx, value);
    case RSX_DRIVER_FLIP:
    case RSX_DRIVER_FLIP + RSX_DRIVER_FLIP_STRIDE: return flip_for_driver(rsx, value);
    case RSX_DRIVER_QUEUE:
    case RSX_DRIVER_QUEUE + RSX_DRIVER_QUEUE_STRIDE:
        rsx->queued_buffer = value;
        return interrupt(rsx, SLF_RSX_INTERRUPT_QUEUE, value);
    default: return interrupt(rsx, SLF_RSX_INTERRUPT_USER, value);
    }
}
