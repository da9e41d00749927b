// The calls of shadelift/rsx.h.
#include "runtime/rsx/state.h"

typedef struct fifo_request {
    enum { TO_PUT, TO_CONTROL_BLOCK, ONLY_WRITES } kind;
    uint32_t get, put;
} fifo_request;

slf_status slf_rsx_create(slf_gpu *gpu, const slf_rsx_parameters *parameters, slf_rsx **made,
                          slf_error *error) {
    const slf_gpu_parameters *shared = slf_gpu_parameters_of(gpu);
    slf_rsx *rsx = *made = slf_allocate_zeroed(shared->allocator, 1, sizeof *rsx);
    if (!rsx)
        return fail_for_memory(error);
    rsx->gpu = gpu;
    rsx->allocator = shared->allocator;
    rsx->observes_methods = shared->flags & SLF_GPU_OBSERVE_METHODS;
    if (parameters)
        rsx->parameters = *parameters;
    rsx->programs.watch_changes = slf_watch_changes(gpu);
    if (!(rsx->parameters.flags & SLF_RSX_SKIP_BAD_PROGRAMS))
        slf_gpu_refuse_bad_programs(gpu);
    slf_gpu_set_limits(gpu, (slf_limits){(uint64_t)MOST_WORK_GIB << 30, MOST_WORDS, MOST_VERTICES});
    slf_rsx_power_on(rsx);
    slf_gpu_record(gpu, "gpu rsx\n");
    if (rsx->parameters.flags)
        slf_gpu_record(gpu, "flags %u\n", rsx->parameters.flags);
    return SLF_OK;
}

void slf_rsx_destroy(slf_rsx *rsx) {
    if (!rsx)
        return;
    slf_gpu *gpu = rsx->gpu;
    slf_gpu_enter(gpu);
    slf_gpu_forget_processor(gpu, rsx);
    slf_rsx_release_programs(rsx);
    void *memory[] = {rsx->fifo.incoming.items, rsx->fifo.queued.items,   rsx->batch.indices.items,
                      rsx->batch.bytes.items,   rsx->window_pieces.items, rsx};
    for (size_t i = 0; i < COUNT_OF(memory); i++)
        slf_release(slf_gpu_parameters_of(gpu)->allocator, memory[i]);
    slf_gpu_leave(gpu);
}

slf_status slf_rsx_write(slf_rsx *rsx, uint32_t method, uint32_t value, slf_error *error) {
    if (method % 4 || method / 4 >= METHOD_COUNT)
        return slf_fail(error, SLF_ERROR_ARGUMENT, "0x%x is not the offset of a method", method);
    if (!LIST_APPEND(rsx->allocator, &rsx->fifo.incoming, (method_write){method, value}))
        return fail_for_memory(error);
    return SLF_OK;
}

static slf_status move_fifo(slf_rsx *rsx, fifo_request asked, slf_error *error) {
    rsx_fifo *fifo = &rsx->fifo;
    if (asked.kind == TO_CONTROL_BLOCK) {
        TRY(slf_guest_read(rsx->gpu, rsx->parameters.control, &asked.put, 4, error));
        asked = (fifo_request){TO_PUT, fifo->get, swap32(asked.put)};
    }
    // The hardware's pointers have no low bits.
    if (fifo->get != (asked.get & ~3u)) {
        fifo->words_left = 0;
        fifo->in_call = false;
    }
    fifo->get = asked.get & ~3u;
    fifo->put = asked.put & ~3u;
    slf_gpu_record(rsx->gpu, "submit 0x%x 0x%x\n", asked.get, asked.put);
    return SLF_OK;
}

static slf_status begin(void *self, const void *details, slf_bytes list, slf_error *error) {
    slf_rsx *rsx = self;
    const fifo_request *asked = details;
    const method_write *writes = (const void *)list.data;
    size_t count = list.size / sizeof *writes;
    if (!LIST_RESERVE(rsx->allocator, &rsx->fifo.queued, count))
        return fail_for_memory(error);
    for (size_t i = 0; i < count; i++) {
        rsx->fifo.queued.items[rsx->fifo.queued.count++] = writes[i];
        slf_gpu_record(rsx->gpu, "method 0x%x 0x%x\n", writes[i].method, writes[i].value);
    }
    if (asked->kind != ONLY_WRITES)
        return move_fifo(rsx, *asked, error);
    slf_gpu_record(rsx->gpu, "flush\n");
    return SLF_OK;
}

static slf_run_state submit(slf_rsx *rsx, fifo_request asked, slf_run *run) {
    rsx_fifo *fifo = &rsx->fifo;
    slf_bytes writes = {(const uint8_t *)fifo->incoming.items,
                        fifo->incoming.count * sizeof(method_write)};
    slf_submission submission = {
        {rsx, slf_rsx_run, slf_rsx_abandon}, begin, BYTES_OF(asked), writes};
    fifo->incoming.count = 0;
    return slf_gpu_submit(rsx->gpu, &submission, run);
}

slf_run_state slf_rsx_submit(slf_rsx *rsx, uint32_t get, uint32_t put, slf_run *run) {
    return submit(rsx, (fifo_request){TO_PUT, get, put}, run);
}

slf_run_state slf_rsx_kick(slf_rsx *rsx, slf_run *run) {
    return submit(rsx, (fifo_request){.kind = TO_CONTROL_BLOCK}, run);
}

slf_run_state slf_rsx_flush(slf_rsx *rsx, slf_run *run) {
    return submit(rsx, (fifo_request){.kind = ONLY_WRITES}, run);
}

uint32_t slf_rsx_position(slf_rsx *rsx) {
    slf_gpu_enter(rsx->gpu);
    uint32_t get = rsx->fifo.get;
    slf_gpu_leave(rsx->gpu);
    return get;
}

slf_status slf_rsx_set_display_buffer(slf_rsx *rsx, uint32_t id,
                                      const slf_rsx_display_buffer *buffer, slf_error *error) {
    static const char *const formats[] = {"xrgb8", "xbgr8", "half"};
    if (id >= SLF_RSX_DISPLAY_BUFFER_COUNT || (size_t)buffer->format >= COUNT_OF(formats))
        return slf_fail(error, SLF_ERROR_ARGUMENT, "there is no display buffer %u of format %d", id,
                        buffer->format);
    slf_gpu_enter(rsx->gpu);
    rsx->display_buffers[id] = *buffer;
    slf_gpu_record(rsx->gpu, "display %u 0x%x %u %u %u %s\n", id, buffer->offset, buffer->pitch,
                   buffer->width, buffer->height, formats[buffer->format]);
    slf_gpu_leave(rsx->gpu);
    return SLF_OK;
}

slf_status slf_rsx_locate(slf_rsx *rsx, uint32_t context, uint32_t offset, slf_address *address) {
    // A stream may give a location, 0 or 1, where a context belongs.
    if ((context & ~1u) != CONTEXT_LOCAL && context > 1)
        return REFUSE(rsx, SLF_ERROR_MALFORMED, "0x%08x is neither local nor main memory", context);
    *address = address_in(context & 1, offset);
    return SLF_OK;
}
