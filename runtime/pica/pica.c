// The 3DS's command processor, as the embedder and the shared runtime see it.
#include "runtime/pica/pica.h"

#include <shadelift/assembly.h>

slf_status slf_pica_create(slf_gpu *gpu, slf_pica **made, slf_error *error) {
    if (!gpu || !made)
        return slf_fail(error, SLF_ERROR_ARGUMENT, "a required argument is NULL");
    const slf_gpu_parameters *parameters = slf_gpu_parameters_of(gpu);
    slf_pica *pica = slf_allocate_zeroed(parameters->allocator, 1, sizeof *pica);
    *made = NULL;
    if (!pica)
        return fail_for_memory(error);
    pica->gpu = gpu;
    pica->allocator = parameters->allocator;
    pica->observes_methods = parameters->flags & SLF_GPU_OBSERVE_METHODS;
    pica->draw.instance_count = 1;
    slf_pica_tabulate_effects(pica->effects);
    slf_status status = slf_pica_assemble_own_programs(pica, error);
    if (status != SLF_OK) {
        slf_release(pica->allocator, pica);
        return status;
    }
    slf_gpu_enter(gpu);
    slf_gpu_set_limits(gpu, (slf_limits){(uint64_t)MOST_WORK_GIB << 30, MOST_WORDS, MOST_VERTICES});
    slf_gpu_record(gpu, "gpu pica\n");
    slf_gpu_leave(gpu);
    *made = pica;
    return SLF_OK;
}

void slf_pica_destroy(slf_pica *pica) {
    if (!pica)
        return;
    slf_gpu_enter(pica->gpu);
    slf_gpu_forget_processor(pica->gpu, pica);
    slf_gpu_leave(pica->gpu);
    slf_pica_release_interpreters(pica);
    slf_assembly_release(pica->own_programs);
    slf_release(pica->allocator, pica->listed.items);
    slf_release(pica->allocator, pica->immediate.attributes.items);
    slf_release(pica->allocator, pica);
}

static slf_status present(slf_pica *pica, slf_error *error) {
    slf_frame frame = {.screen = pica->job.screen};
    if (frame.screen >= SLF_MAX_SCREENS)
        return slf_fail(error, SLF_ERROR_ARGUMENT, "there is no screen %u", frame.screen);
    TRY(slf_pica_screen_image(pica, &pica->job.framebuffer, &frame.image, error));
    return slf_gpu_emit(pica->gpu, (slf_event){SLF_EVENT_PRESENT, .frame = &frame}, error);
}

static slf_run_state run_job(void *self, uint64_t *budget, slf_run *run) {
    slf_pica *pica = self;
    switch (pica->job.kind) {
    case JOB_LIST: return slf_pica_run_list(pica, budget, run);
    case JOB_GX: return slf_pica_perform_gx(pica, budget, run);
    default: return present(pica, &run->fault) == SLF_OK ? SLF_RUN_DONE : SLF_RUN_FAULT;
    }
}

static void abandon_job(void *self) {
    slf_pica *pica = self;
    pica->immediate.are_due = false;
    restart_primitive(pica);
}

static slf_status begin_job(void *self, const void *details, slf_bytes list, slf_error *error) {
    (void)list, (void)error;
    slf_pica *pica = self;
    pica->job = *(const pica_job *)details;
    const uint32_t *words = pica->job.command;
    const slf_pica_framebuffer *framebuffer = &pica->job.framebuffer;
    switch (pica->job.kind) {
    case JOB_LIST:
        slf_gpu_record(pica->gpu, "submit 0x%x 0x%x\n", words[0], words[1]);
        slf_pica_begin_list(pica, (slf_range){physical(words[0]), words[1]});
        break;
    case JOB_GX:
        slf_gpu_record(pica->gpu, "gx 0x%08x 0x%x 0x%x 0x%x 0x%x 0x%x 0x%x 0x%x\n", words[0],
                       words[1], words[2], words[3], words[4], words[5], words[6], words[7]);
        break;
    default:
        slf_gpu_record(pica->gpu, "present %u 0x%x %u %u %u\n", pica->job.screen,
                       framebuffer->address, framebuffer->format, framebuffer->stride,
                       framebuffer->columns);
    }
    return SLF_OK;
}

static slf_run_state submit_job(slf_pica *pica, pica_job job, slf_run *run) {
    slf_submission submission = {{pica, run_job, abandon_job}, begin_job, .details = BYTES_OF(job)};
    return slf_gpu_submit(pica->gpu, &submission, run);
}

slf_run_state slf_pica_submit(slf_pica *pica, uint32_t address, uint32_t size, slf_run *run) {
    return submit_job(pica, (pica_job){JOB_LIST, .command = {address, size}}, run);
}

static slf_run_state start_gx(slf_pica *pica, const uint32_t *words, bool is_checked,
                              slf_run *run) {
    pica_job job = {JOB_GX, .is_checked = is_checked};
    memcpy(job.command, words, sizeof job.command);
    return submit_job(pica, job, run);
}

slf_run_state slf_pica_run_gx(slf_pica *pica, const uint32_t command[SLF_GX_COMMAND_WORDS],
                              slf_run *run) {
    return start_gx(pica, command, false, run);
}

slf_run_state slf_pica_run_checked_gx(slf_pica *pica, const uint32_t *command, slf_run *run) {
    return start_gx(pica, command, true, run);
}

slf_run_state slf_pica_present(slf_pica *pica, slf_pica_screen screen,
                               const slf_pica_framebuffer *framebuffer, slf_run *run) {
    return submit_job(pica, (pica_job){JOB_PRESENT, .screen = screen, .framebuffer = *framebuffer},
                      run);
}

uint32_t slf_pica_read_register(slf_pica *pica, uint32_t offset) {
    slf_gpu_enter(pica->gpu);
    uint32_t value = offset < SLF_PICA_REGISTER_COUNT ? pica->registers[offset] : 0;
    slf_gpu_leave(pica->gpu);
    return value;
}
