// Runs a command processor: on the caller's thread or, in pipelined mode, on a worker.
//
// The caller and the worker never have the GPU at once. The worker parses what was submitted and
// then lands results until it is done or a caller wants the GPU back.
#include "runtime/core.h"
#include "runtime/recorder.h"

// The longest that a caller waits for a worker which is only landing.
enum { LANDING_SLICE_NANOSECONDS = 100000 };

static bool is_pipelined(const slf_gpu *gpu) {
    return gpu->parameters.flags & SLF_GPU_PIPELINED;
}

// The first fault is the one worth telling.
static void note_outcome(runner *run, const slf_run *outcome) {
    if (!run->holds_fault)
        run->outcome = *outcome;
    run->holds_fault |= outcome->state == SLF_RUN_FAULT;
}

static void note_failure(runner *run, const slf_error *error) {
    note_outcome(run, &(slf_run){SLF_RUN_FAULT, run->outcome.position, .fault = *error});
}

static void parse(slf_gpu *gpu) {
    runner *run = &gpu->run;
    uint64_t start = slf_clock_nanoseconds(), landing_before = gpu->stats.land_nanoseconds;
    uint64_t allowed = run->budget ? run->budget : run->limits.words, budget = allowed;
    slf_run outcome = {0};

    run->parsing = true;
    run->work_left = (int64_t)run->limits.work;
    slf_begin_epoch(gpu);
    if (shared_load(&run->lost_a_write)) {
        shared_store(&run->lost_a_write, 0);
        slf_spoil_all_mirrors(gpu);
        outcome.state = SLF_RUN_FAULT;
        fail_for_memory(&outcome.fault);
    } else {
        outcome.state = run->processor.run(run->processor.self, &budget, &outcome);
    }
    run->parsing = false;
    run->work_left = INT64_MAX;
    gpu->stats.command_words += allowed - budget;

    if (outcome.state == SLF_RUN_OUT_OF_BUDGET && !run->budget) {
        outcome.state = SLF_RUN_FAULT;
        slf_fail(&outcome.fault, SLF_ERROR_LIMIT, "the stream has not ended after %u words",
                 run->limits.words);
        outcome.fault.offset = slf_address_offset(outcome.position);
    }
    if (outcome.state == SLF_RUN_FAULT && run->processor.abandon)
        run->processor.abandon(run->processor.self);
    run->paused = outcome.state == SLF_RUN_WAITING || outcome.state == SLF_RUN_OUT_OF_BUDGET;
    note_outcome(run, &outcome);

    slf_error error;
    if (slf_submit_work(gpu, &error) != SLF_OK)
        note_failure(run, &error);
    gpu->stats.run_nanoseconds +=
        slf_clock_nanoseconds() - start - (gpu->stats.land_nanoseconds - landing_before);
}

static bool land(slf_gpu *gpu, uint64_t nanoseconds) {
    slf_error error;
    bool landed = slf_land_submitted(gpu, nanoseconds, &error) == SLF_OK;
    if (!landed)
        note_failure(&gpu->run, &error);
    return landed;
}

static void begin_and_parse(slf_gpu *gpu, const slf_submission *submission) {
    runner *run = &gpu->run;
    slf_error error;
    slf_forget_mappings(gpu);
    if (submission->begin && submission->begin(submission->processor.self, submission->details.data,
                                               submission->list, &error) != SLF_OK) {
        note_failure(run, &error);
        return;
    }
    run->processor = submission->processor;
    if (gpu->recorder)
        slf_recorder_begin_run(gpu->recorder, run->budget);
    parse(gpu);
}

// ---- The worker. In its queue, a submission is followed by its details and its list.

enum { MOST_QUEUED_SUBMISSIONS = 256 };

static size_t padded(size_t size) {
    return (size_t)align_up(size, ARENA_ALIGNMENT);
}

// False when the queue is long, or memory runs out: the caller then runs it itself.
static bool queue_submission(slf_gpu *gpu, const slf_submission *submission) {
    runner *run = &gpu->run;
    const slf_bytes parts[] = {BYTES_OF(*submission), submission->details, submission->list};
    size_t size = padded(parts[0].size) + padded(parts[1].size) + padded(parts[2].size);
    slf_mutex_lock(&run->mailbox_lock);
    bool fits = shared_load(&run->waiting_submissions) < MOST_QUEUED_SUBMISSIONS &&
                LIST_RESERVE(&gpu->allocator, &run->submissions, size);
    for (size_t i = 0; fits && i < COUNT_OF(parts); i++) {
        if (parts[i].size)
            memcpy(run->submissions.items + run->submissions.count, parts[i].data, parts[i].size);
        run->submissions.count += padded(parts[i].size);
    }
    shared_add(&run->waiting_submissions, fits);
    slf_mutex_unlock(&run->mailbox_lock);
    return fits;
}

static void parse_queued_submissions(slf_gpu *gpu) {
    runner *run = &gpu->run;
    slf_mutex_lock(&run->mailbox_lock);
    scratch taken = run->submissions;
    run->submissions = run->taken_submissions;
    run->submissions.count = 0;
    run->taken_submissions = taken;
    shared_store(&run->waiting_submissions, 0);
    slf_mutex_unlock(&run->mailbox_lock);

    for (size_t at = 0; at < taken.count;) {
        slf_submission submission;
        memcpy(&submission, taken.items + at, sizeof submission);
        submission.details.data = taken.items + (at += padded(sizeof submission));
        submission.list.data = taken.items + (at += padded(submission.details.size));
        at += padded(submission.list.size);
        begin_and_parse(gpu, &submission);
        land(gpu, 0);
    }
}

void slf_runner_work(void *user) {
    slf_gpu *gpu = user;
    runner *run = &gpu->run;
    for (;;) {
        if (shared_load(&run->waiting_submissions))
            parse_queued_submissions(gpu);
        else if (!slf_has_work_in_flight(gpu) || shared_load(&run->caller_waits) ||
                 !land(gpu, LANDING_SLICE_NANOSECONDS))
            return;
    }
}

// ---- The caller

void slf_gpu_enter(slf_gpu *gpu) {
    runner *run = &gpu->run;
    if (run->depth++) {
        // A call that submits and then looks must see what it submitted.
        if (shared_load(&run->waiting_submissions))
            parse_queued_submissions(gpu);
        return;
    }
    if (run->workers) {
        shared_store(&run->caller_waits, 1);
        slf_job_finish(run->workers, &run->job);
    }
    slf_forget_mappings(gpu);
    slf_read_mailbox(gpu);
}

void slf_gpu_leave(slf_gpu *gpu) {
    runner *run = &gpu->run;
    if (--run->depth || !run->workers)
        return;
    shared_store(&run->caller_waits, 0);
    if (shared_load(&run->waiting_submissions) || slf_has_work_in_flight(gpu))
        slf_job_submit(run->workers, &run->job);
}

static slf_run_state tell(slf_run *to, const slf_run *outcome) {
    if (to)
        *to = *outcome;
    return outcome->state;
}

static slf_run_state tell_in_flight(slf_run *to) {
    return tell(to, &(slf_run){.state = SLF_RUN_IN_FLIGHT});
}

static slf_run_state collect(slf_gpu *gpu, uint64_t nanoseconds, slf_run *to) {
    runner *run = &gpu->run;
    if (land(gpu, nanoseconds) && slf_has_work_in_flight(gpu))
        return tell_in_flight(to);
    slf_error error;
    if (gpu->recorder && slf_recorder_end_run(gpu->recorder, run->outcome.state, &error) != SLF_OK)
        note_failure(run, &error);
    slf_run_state state = tell(to, &run->outcome);
    if (run->holds_fault)
        run->outcome.state = run->paused ? SLF_RUN_OUT_OF_BUDGET : SLF_RUN_DONE;
    run->holds_fault = false;
    return state;
}

slf_run_state slf_gpu_submit(slf_gpu *gpu, const slf_submission *submission, slf_run *run) {
    if (gpu->run.workers && queue_submission(gpu, submission)) {
        if (!gpu->run.depth)
            slf_job_submit(gpu->run.workers, &gpu->run.job);
        return tell_in_flight(run);
    }
    slf_gpu_enter(gpu);
    begin_and_parse(gpu, submission);
    if (is_pipelined(gpu))
        land(gpu, 0);
    slf_run_state state = is_pipelined(gpu) ? tell_in_flight(run) : collect(gpu, UINT64_MAX, run);
    slf_gpu_leave(gpu);
    return state;
}

void slf_gpu_forget_processor(slf_gpu *gpu, const void *self) {
    land(gpu, UINT64_MAX); // Its last interrupts may reach the console.
    if (gpu->run.processor.self == self)
        gpu->run.paused = false;
}

void slf_gpu_set_budget(slf_gpu *gpu, uint64_t words) {
    slf_gpu_enter(gpu);
    gpu->run.budget = words;
    slf_gpu_leave(gpu);
}

slf_run_state slf_gpu_resume(slf_gpu *gpu, slf_run *run) {
    slf_gpu_enter(gpu);
    slf_run_state state;
    if (gpu->run.paused) {
        slf_gpu_record(gpu, "resume\n");
        state = slf_gpu_submit(gpu, &(slf_submission){.processor = gpu->run.processor}, run);
    } else {
        state = collect(gpu, 0, run);
    }
    slf_gpu_leave(gpu);
    return state;
}

static slf_run_state enter_and_collect(slf_gpu *gpu, uint64_t nanoseconds, slf_run *run) {
    slf_gpu_enter(gpu);
    slf_run_state state = collect(gpu, nanoseconds, run);
    slf_gpu_leave(gpu);
    return state;
}

slf_run_state slf_gpu_poll(slf_gpu *gpu, slf_run *run) {
    if (gpu->run.workers && !slf_job_is_idle(gpu->run.workers, &gpu->run.job))
        return tell_in_flight(run);
    return enter_and_collect(gpu, 0, run);
}

slf_run_state slf_gpu_wait(slf_gpu *gpu, slf_run *run) {
    return enter_and_collect(gpu, UINT64_MAX, run);
}
