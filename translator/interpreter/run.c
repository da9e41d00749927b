// Cuts a run into groups and subgroups, and lets a group's subgroups meet at barriers.
#include "base/error.h"
#include "translator/interpreter/machine.h"

enum { DEFAULT_STEP_LIMIT = 1 << 30 };

static void begin_subgroup(machine *m, subgroup *lanes, uint32_t first, uint32_t end) {
    const slf_interpreter *program = m->program;
    const slf_invocations *run = m->run;
    m->subgroup = lanes;
    lanes->first_invocation = first;
    lanes->size = MIN(end - first, SUBGROUP_SIZE);
    lanes->running = UINT32_MAX >> (SUBGROUP_SIZE - lanes->size);
    lanes->at_barrier = lanes->helpers = 0;
    bool has_coverage = run->covered && program->translation.reflection.stage == SLF_STAGE_FRAGMENT;
    for (uint32_t lane = 0; lane < lanes->size; lane++) {
        lanes->positions[lane] = 0;
        if (has_coverage && !run->covered[first + lane])
            lanes->helpers |= 1U << lane;
        if (program->frame_words > program->local_start)
            memset(frame_of(m, lane) + program->local_start, 0,
                   (program->frame_words - program->local_start) * sizeof(uint32_t));
    }
}

// Runs invocations from `first` on, as many as there are frames for, to their end.
static slf_status run_together(machine *m, uint32_t first, uint32_t end) {
    subgroup *subgroups = m->program->subgroups;
    uint32_t count = MIN(m->program->subgroup_count, divide_up(end - first, SUBGROUP_SIZE));
    TRY(count_steps(m, (uint64_t)count * MAX(m->program->step_count, 1)));
    for (uint32_t i = 0; i < count; i++)
        begin_subgroup(m, &subgroups[i], first + i * SUBGROUP_SIZE, end);
    for (bool waiting = true; waiting;) {
        waiting = false;
        for (m->subgroup = subgroups; m->subgroup < subgroups + count; m->subgroup++) {
            TRY(slf_subgroup_advance(m));
            m->subgroup->running = m->subgroup->at_barrier;
            m->subgroup->at_barrier = 0;
            waiting |= m->subgroup->running != 0;
        }
    }
    return SLF_OK;
}

static slf_status run_group(machine *m, uint32_t size) {
    if (m->program->shared_words)
        memset(m->program->shared, 0, m->program->shared_words * sizeof(uint32_t));
    for (uint64_t first = 0; first < size; first += m->program->subgroup_count * SUBGROUP_SIZE)
        TRY(run_together(m, (uint32_t)first, size));
    return SLF_OK;
}

static slf_status run_workgroups(machine *m) {
    const uint32_t *count = m->run->workgroup_count;
    uint32_t *id = m->workgroup;
    for (id[2] = 0; id[2] < count[2]; id[2]++)
        for (id[1] = 0; id[1] < count[1]; id[1]++)
            for (id[0] = 0; id[0] < count[0]; id[0]++)
                TRY(run_group(m, m->program->group_size));
    return SLF_OK;
}

slf_status slf_interpreter_run(slf_interpreter *interpreter, const slf_invocations *run,
                               slf_error *error) {
    const slf_reflection *reflection = &interpreter->translation.reflection;
    if ((reflection->input_count && !run->inputs) || (reflection->output_count && !run->outputs) ||
        (reflection->resource_count && !run->buffers))
        return slf_fail(error, SLF_ERROR_ARGUMENT, "a run needs data for each port and resource");
    machine m = {.program = interpreter,
                 .run = run,
                 .error = error,
                 .step_limit = run->step_limit ? run->step_limit : DEFAULT_STEP_LIMIT};
    uint32_t size = interpreter->group_size ? interpreter->group_size : run->invocation_count;
    fenv_t callers;
    ir_enter_default_float_mode(&callers);
    slf_status status =
        reflection->stage == SLF_STAGE_COMPUTE ? run_workgroups(&m) : run_group(&m, size);
    ir_leave_default_float_mode(&callers);
    if (run->steps)
        *run->steps += m.steps;
    return status;
}
