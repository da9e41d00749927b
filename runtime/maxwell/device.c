// The calls of shadelift/maxwell_gpu.h, and the turns that channels take.
#include "isa/b06f.h"
#include "runtime/maxwell/channel.h"

#include <inttypes.h>

static const engine_class *const classes[ENGINE_KIND_COUNT] = {
    &slf_gm_host_class,   &slf_gm_graphics_class, &slf_gm_compute_class,
    &slf_gm_upload_class, &slf_gm_twod_class,     &slf_gm_copy_class};

slf_status slf_maxwell_create(slf_gpu *gpu, const slf_maxwell_parameters *parameters,
                              slf_maxwell **made, slf_error *error) {
    const slf_gpu_parameters *shared = slf_gpu_parameters_of(gpu);
    slf_maxwell *device = *made = slf_allocate_zeroed(shared->allocator, 1, sizeof *device);
    if (!device)
        return fail_for_memory(error);
    device->gpu = gpu;
    device->allocator = shared->allocator;
    device->observes_methods = shared->flags & SLF_GPU_OBSERVE_METHODS;
    device->watch_changes = slf_watch_changes(gpu);
    if (parameters)
        device->parameters = *parameters;
    for (size_t kind = 0; kind < ENGINE_KIND_COUNT; kind++)
        slf_gm_build_table(&device->tables[kind], classes[kind]);
    for (size_t index = 0; index < METHOD_COUNT; index++)
        device->careful_effects[index].action = CAREFUL_ACTION;
    slf_gpu_record(gpu, "gpu maxwell\n");
    if (device->parameters.flags)
        slf_gpu_record(gpu, "flags %u\n", device->parameters.flags);
    return SLF_OK;
}

static channel *open_channel(slf_maxwell *device, uint32_t number) {
    channel *ch = slf_allocate_zeroed(device->allocator, 1, sizeof *ch);
    if (!ch)
        return NULL;
    ch->device = device;
    ch->gpu = device->gpu;
    ch->allocator = device->allocator;
    ch->number = number;
    for (size_t kind = 0; kind < ENGINE_KIND_COUNT; kind++) {
        ch->engines[kind].table = &device->tables[kind];
        ch->renders[kind] = true;
        slf_gm_choose_effects(ch, &ch->engines[kind]);
        if (classes[kind]->power_on)
            classes[kind]->power_on(ch);
    }
    device->channel_end = MAX(device->channel_end, number + 1);
    return device->channels[number] = ch;
}

static void close_channel(slf_maxwell *device, uint32_t number) {
    channel *ch = device->channels[number];
    if (!ch)
        return;
    slf_gm_release_graphics(ch);
    slf_gm_release_stage(&ch->compute.stage);
    for (size_t kind = 0; kind < ENGINE_KIND_COUNT; kind++)
        slf_release(ch->allocator, ch->uploads[kind].bytes.items);
    slf_release(ch->allocator, ch->fifo.entries.items);
    slf_release(ch->allocator, ch->fifo.own_words.items);
    slf_release(ch->allocator, ch->fifo.gathered.items);
    slf_release(device->allocator, ch);
    device->channels[number] = NULL;
}

void slf_maxwell_close_channel(slf_maxwell *device, uint32_t number) {
    if (number >= SLF_MAXWELL_CHANNEL_COUNT)
        return;
    slf_gpu_enter(device->gpu);
    slf_gpu_record(device->gpu, "close %u\n", number);
    close_channel(device, number);
    slf_gpu_leave(device->gpu);
}

void slf_maxwell_destroy(slf_maxwell *device) {
    if (!device)
        return;
    slf_gpu *gpu = device->gpu;
    slf_gpu_enter(gpu);
    slf_gpu_forget_processor(gpu, device);
    for (uint32_t number = 0; number < device->channel_end; number++)
        close_channel(device, number);
    slf_release_residents(gpu, &device->programs);
    slf_release(device->allocator, device->frames.items);
    slf_release(device->allocator, device);
    slf_gpu_leave(gpu);
}

// ---- Running

// Gives each channel one turn. The first that is left waiting is the one to tell of.
static slf_run_state take_turns(slf_maxwell *device, uint64_t *budget, slf_run *run) {
    slf_run_state state = SLF_RUN_DONE;
    for (uint32_t number = 0; number < device->channel_end; number++) {
        channel *ch = device->channels[number];
        if (!ch || (!ch->fifo.entries.count && !ch->is_paused))
            continue;
        ch->error = &run->fault;
        ch->budget = budget;
        bool has_faulted = slf_gm_run_channel(ch) != SLF_OK;
        if (has_faulted || (ch->is_paused && !ch->is_waiting)) {
            device->faulted = has_faulted ? ch : NULL;
            run->position = ch->position;
            return has_faulted ? SLF_RUN_FAULT : SLF_RUN_OUT_OF_BUDGET;
        }
        if (state == SLF_RUN_DONE) {
            state = ch->is_waiting ? SLF_RUN_WAITING : SLF_RUN_DONE;
            run->position = ch->position;
            run->awaited = ch->awaited;
        }
    }
    return state;
}

static slf_status present_frames(slf_maxwell *device, slf_error *error) {
    size_t count = device->frames.count;
    device->frames.count = 0;
    for (size_t i = 0; i < count; i++)
        TRY(slf_gpu_emit(device->gpu,
                         (slf_event){SLF_EVENT_PRESENT, .frame = &device->frames.items[i]}, error));
    return SLF_OK;
}

static slf_run_state run_channels(void *self, uint64_t *budget, slf_run *run) {
    slf_maxwell *device = self;
    device->faulted = NULL;
    if (present_frames(device, &run->fault) != SLF_OK)
        return SLF_RUN_FAULT;
    for (;;) {
        uint64_t progress = device->progress;
        slf_run_state state = take_turns(device, budget, run);
        if (state != SLF_RUN_WAITING || progress == device->progress)
            return state;
    }
}

// The runtime also calls this for a stream that never ends, whose channel is merely paused.
static void abandon(void *self) {
    slf_maxwell *device = self;
    for (uint32_t number = 0; number < device->channel_end; number++) {
        channel *ch = device->channels[number];
        if (ch && (device->faulted ? ch == device->faulted : ch->is_paused && !ch->is_waiting))
            slf_gm_abandon_channel(ch);
    }
}

// Gives the channel's queue, with room for so many more entries and words of its own.
static slf_status find_queue(slf_maxwell *device, uint32_t number, size_t entries, size_t words,
                             fifo **queue, slf_error *error) {
    if (number >= SLF_MAXWELL_CHANNEL_COUNT) {
        slf_fail(error, SLF_ERROR_ARGUMENT, "there is no channel %u", number);
        return SLF_ERROR_ARGUMENT;
    }
    channel *ch =
        device->channels[number] ? device->channels[number] : open_channel(device, number);
    if (!ch)
        return fail_for_memory(error);
    *queue = &ch->fifo;
    return slf_gm_extend_queue(ch, entries, words, error);
}

// A scene's directives are for channel 0 unless they start with "on N".
static void record_directive(slf_maxwell *device, uint32_t number, const char *directive) {
    if (number)
        slf_gpu_record(device->gpu, "on %u ", number);
    slf_gpu_record(device->gpu, "%s", directive);
}

static slf_status queue_entries(void *self, const void *channel_number, slf_bytes list,
                                slf_error *error) {
    slf_maxwell *device = self;
    const uint32_t number = *(const uint32_t *)channel_number;
    const uint64_t *entries = (const void *)list.data;
    const size_t count = list.size / sizeof *entries;
    fifo *queue;
    TRY(find_queue(device, number, count, 0, &queue, error));
    record_directive(device, number, "submit");
    for (size_t i = 0; i < count; i++) {
        b06f_gp_entry1_fields upper = b06f_read_gp_entry1((uint32_t)(entries[i] >> 32));
        slf_gpu_record(device->gpu, " 0x%016" PRIx64, entries[i]);
        // An entry of no words has an opcode in place of its address's upper bits.
        if (upper.length || upper.get_hi == B06F_ENTRY_OPCODE_ILLEGAL)
            queue->entries.items[queue->entries.count++] =
                (fifo_entry){gpu_address(upper.get_hi, (uint32_t)entries[i] & ~3U), upper.length};
    }
    slf_gpu_record(device->gpu, "\n");
    return SLF_OK;
}

static slf_status queue_words(void *self, const void *channel_number, slf_bytes list,
                              slf_error *error) {
    slf_maxwell *device = self;
    const uint32_t number = *(const uint32_t *)channel_number, *words = (const void *)list.data;
    const size_t count = list.size / sizeof *words;
    fifo *queue;
    TRY(find_queue(device, number, 1, count, &queue, error));
    if (count)
        queue->entries.items[queue->entries.count++] =
            (fifo_entry){4 * (uint64_t)queue->own_words.count, (uint32_t)count};
    record_directive(device, number, "words");
    for (size_t i = 0; i < count; i++) {
        queue->own_words.items[queue->own_words.count++] = words[i];
        slf_gpu_record(device->gpu, " 0x%x", words[i]);
    }
    slf_gpu_record(device->gpu, "\n");
    return SLF_OK;
}

static slf_status queue_frame(void *self, const void *image, slf_bytes list, slf_error *error) {
    (void)list;
    slf_maxwell *device = self;
    TRY(slf_check_image(image, error));
    slf_image shown = slf_image_plane(image, 0, 0);
    shown.depth = 1;
    if (shown.tiling != SLF_TILING_BLOCK_LINEAR && shown.tiling != SLF_TILING_PITCH)
        return slf_fail(error, SLF_ERROR_ARGUMENT, "a frame is block-linear, or has a pitch");
    if (!LIST_APPEND(device->allocator, &device->frames, (slf_frame){shown, 0}))
        return fail_for_memory(error);
    slf_gpu_record(device->gpu, "present 0x%" PRIx64 " %u %u 0x%x %s %u\n",
                   slf_address_offset(shown.address), shown.width, shown.height, shown.format,
                   shown.tiling == SLF_TILING_PITCH ? "pitch" : "block",
                   shown.tiling == SLF_TILING_PITCH ? shown.pitch : shown.block_height_log2);
    return SLF_OK;
}

static slf_run_state submit(slf_maxwell *device, slf_submission submission, slf_run *run) {
    submission.processor = (slf_processor){device, run_channels, abandon};
    return slf_gpu_submit(device->gpu, &submission, run);
}

slf_run_state slf_maxwell_submit(slf_maxwell *device, uint32_t number, const uint64_t *entries,
                                 size_t count, slf_run *run) {
    slf_bytes list = {(const uint8_t *)entries, count * sizeof *entries};
    return submit(device, (slf_submission){.begin = queue_entries, BYTES_OF(number), list}, run);
}

slf_run_state slf_maxwell_submit_words(slf_maxwell *device, uint32_t number, const uint32_t *words,
                                       size_t count, slf_run *run) {
    slf_bytes list = {(const uint8_t *)words, count * sizeof *words};
    return submit(device, (slf_submission){.begin = queue_words, BYTES_OF(number), list}, run);
}

slf_run_state slf_maxwell_present(slf_maxwell *device, const slf_image *image, slf_run *run) {
    return submit(device, (slf_submission){.begin = queue_frame, BYTES_OF(*image)}, run);
}

bool slf_maxwell_channel_waits(slf_maxwell *device, uint32_t number, slf_acquire *awaited) {
    slf_gpu_enter(device->gpu);
    const channel *ch = number < SLF_MAXWELL_CHANNEL_COUNT ? device->channels[number] : NULL;
    bool waits = ch && ch->is_waiting;
    if (waits && awaited)
        *awaited = ch->awaited;
    slf_gpu_leave(device->gpu);
    return waits;
}

slf_status slf_maxwell_increment_syncpoint(slf_maxwell *device, uint32_t syncpoint,
                                           slf_error *error) {
    if (syncpoint >= SLF_MAXWELL_SYNCPOINT_COUNT)
        return slf_fail(error, SLF_ERROR_ARGUMENT, "there is no syncpoint %u", syncpoint);
    slf_gpu_enter(device->gpu);
    slf_gpu_record(device->gpu, "increment %u\n", syncpoint);
    device->syncpoints[syncpoint]++;
    slf_gpu_leave(device->gpu);
    return SLF_OK;
}
