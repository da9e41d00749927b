// The interpreter's form of a program, and the state of one run.
//
// A program is a list of steps with plain jumps. Each invocation has a frame of words, in which
// every value has a fixed place, and a position in the list. Within a subgroup the invocations that
// are furthest behind always run next, which makes them meet again where the IR's constructs end.
#ifndef TRANSLATOR_INTERPRETER_MACHINE_H
#define TRANSLATOR_INTERPRETER_MACHINE_H

#include "base/bits.h"
#include "base/error.h"
#include "translator/ir/evaluate.h"

#include <shadelift/interpreter.h>

enum { SUBGROUP_SIZE = 32, LARGEST_GROUP = 1024 };

// Two IR operations take a new meaning as steps.
enum {
    STEP_MOVE = IR_COPY,     // What is left of a phi.
    STEP_JUMP_UNLESS = IR_IF // `result` is the step to go to.
};

typedef struct step {
    ir_node node;    // Its `detail` numbers ports and resources as the reflection does.
    uint32_t result; // A place in the frame. Of a shared ARRAY, a place in shared memory.
    // Places in the frame; but an operand that is no value is an index in `descriptions`.
    uint32_t sources[4];
} step;

typedef struct subgroup {
    uint32_t *frames;
    uint32_t first_invocation, size;
    uint32_t running, at_barrier, helpers; // A bit for each lane.
    uint32_t positions[SUBGROUP_SIZE];
} subgroup;

struct slf_interpreter {
    slf_arena arena;
    slf_translation translation;
    const step *steps;
    const step *descriptions; // Of RESOURCE, ARRAY, DEVICE_MEMORY and OPTIONS nodes.
    uint32_t step_count;
    // A frame holds zeros, then constants and other values, then from `local_start` on its arrays.
    uint32_t frame_words, local_start;
    uint32_t *shared;
    uint32_t shared_words;
    uint32_t group_size; // Of a work group or patch; else 0.
    subgroup *subgroups; // A whole group's if it has barriers. Otherwise one serves in turn.
    uint32_t subgroup_count;
};

typedef struct machine {
    const slf_interpreter *program;
    const slf_invocations *run;
    slf_error *error;
    uint32_t workgroup[3];
    subgroup *subgroup;
    uint32_t active; // The lanes that execute the current step.
    uint64_t steps, step_limit;
} machine;

static inline slf_status count_steps(machine *m, uint64_t steps) {
    m->steps += steps;
    return m->steps > m->step_limit
               ? slf_fail(m->error, SLF_ERROR_LIMIT, "the program ran past its step limit")
               : SLF_OK;
}

#define FOR_EACH_LANE(lane, lanes)            \
    for (uint32_t lanes_left = (lanes), lane; \
         lanes_left && ((lane) = lowest_bit(lanes_left), true); lanes_left &= lanes_left - 1)

static inline uint32_t words_in(ir_type type) {
    return ir_width(type) == IR_DOUBLE ? 2 : ir_lane_count(type);
}

static inline uint32_t *frame_of(const machine *m, uint32_t lane) {
    return m->subgroup->frames + (size_t)lane * m->program->frame_words;
}

// An operand that is absent reads as four zeros.
static inline const uint32_t *source_of(const machine *m, const step *at, uint32_t operand,
                                        uint32_t lane) {
    return frame_of(m, lane) + at->sources[operand];
}

static inline const step *description_of(const machine *m, const step *at, uint32_t operand) {
    return &m->program->descriptions[at->sources[operand]];
}

static inline void set_result(const machine *m, const step *at, uint32_t lane, ir_value value) {
    uint32_t *result = frame_of(m, lane) + at->result;
    if (at->node.type == IR_WORD4)
        memcpy(result, value.lanes, sizeof value);
    else
        for (uint32_t i = words_in(at->node.type); i--;)
            result[i] = value.lanes[i];
}

// The two lanes whose difference is a lane's derivative along x (axis 0) or y (axis 1).
typedef struct lane_pair {
    uint32_t before, after;
} lane_pair;

static inline lane_pair quad_neighbours(const machine *m, uint32_t lane, uint32_t axis, bool fine) {
    uint32_t before = lane & ~(fine ? 1U << axis : 3U), after = before | 1U << axis;
    return (lane_pair){before, after < m->subgroup->size ? after : before};
}

static inline float derivative(const machine *m, lane_pair lanes, uint32_t place) {
    return float_from_bits(frame_of(m, lanes.after)[place]) -
           float_from_bits(frame_of(m, lanes.before)[place]);
}

// The two halves of slf_interpreter_create, for a module that no front end made.
slf_interpreter *slf_interpreter_allocate(const slf_allocator *allocator);
void slf_interpreter_prepare(slf_context *context, const ir_module *module, void *interpreter);

// Each does one step for one lane.
void slf_step_read_port(const machine *m, const step *at, uint32_t lane);
void slf_step_interpolate(const machine *m, const step *at, uint32_t lane);
void slf_step_store_output(const machine *m, const step *at, uint32_t lane);
void slf_step_read_uniform(const machine *m, const step *at, uint32_t lane);
slf_status slf_step_access_memory(const machine *m, const step *at, uint32_t lane);
slf_status slf_step_use_texture(const machine *m, const step *at, uint32_t lane);

// FETCH or STORE, at the place that a LOAD, STORE or ATOMIC names.
slf_status slf_step_access_texel(const machine *m, const step *at, uint32_t lane,
                                 slf_texture_operation operation, ir_value *value);

// Runs the machine's subgroup until each invocation has ended or waits at a barrier.
slf_status slf_subgroup_advance(machine *m);

#endif
