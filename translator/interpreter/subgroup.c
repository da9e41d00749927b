// Runs the lanes of one subgroup in lockstep.
#include "base/error.h"
#include "translator/interpreter/machine.h"

static void compute(const machine *m, const step *at) {
    FOR_EACH_LANE (lane, m->active) {
        const uint32_t *frame = frame_of(m, lane);
        ir_value operands[4];
        for (uint32_t i = 0; i < 4; i++)
            memcpy(&operands[i], frame + at->sources[i], sizeof(ir_value));
        set_result(m, at, lane,
                   at->node.op == STEP_MOVE ? operands[0] : slf_ir_evaluate(&at->node, operands));
    }
}

// The active lanes in which the step's first operand is true.
static uint32_t lanes_where(const machine *m, const step *at) {
    uint32_t lanes = 0;
    FOR_EACH_LANE (lane, m->active)
        lanes |= (uint32_t)(*source_of(m, at, 0, lane) != 0) << lane;
    return lanes;
}

static void differentiate(const machine *m, const step *at, uint32_t lane) {
    lane_pair lanes = quad_neighbours(m, lane, at->node.op == IR_DDY, at->node.detail & IR_FINE);
    ir_value slope = {0};
    for (uint32_t i = 0; i < ir_lane_count(at->node.type); i++)
        slope.lanes[i] = float_bits(derivative(m, lanes, at->sources[0] + i));
    set_result(m, at, lane, slope);
}

static void shuffle(const machine *m, const step *at, uint32_t lane) {
    uint32_t other = *source_of(m, at, 1, lane);
    bool takes_part = other < SUBGROUP_SIZE && bit_is_set(m->active, other);
    set_result(m, at, lane, (ir_value){{takes_part ? *source_of(m, at, 0, other) : 0}});
}

static slf_status execute_in_lane(const machine *m, const step *at, uint32_t lane) {
    const slf_invocations *run = m->run;
    switch ((ir_op)at->node.op) {
    case IR_UNIFORM:
    case IR_INDEXED_UNIFORM: slf_step_read_uniform(m, at, lane); break;
    case IR_INPUT:
    case IR_OUTPUT: slf_step_read_port(m, at, lane); break;
    case IR_INTERPOLATE: slf_step_interpolate(m, at, lane); break;
    case IR_STORE_OUTPUT: slf_step_store_output(m, at, lane); break;
    case IR_DDX:
    case IR_DDY: differentiate(m, at, lane); break;
    case IR_BALLOT: set_result(m, at, lane, (ir_value){{lanes_where(m, at)}}); break;
    case IR_SHUFFLE: shuffle(m, at, lane); break;
    case IR_BUFFER_WORDS: {
        size_t words = run->buffers[description_of(m, at, 0)->node.detail].size / 4;
        set_result(m, at, lane, (ir_value){{(uint32_t)MIN(words, UINT32_MAX)}});
        break;
    }
    case IR_LOAD:
    case IR_STORE:
    case IR_ATOMIC: return slf_step_access_memory(m, at, lane);
    case IR_EMIT_VERTEX:
        if (!run->emit_vertex)
            return slf_fail(m->error, SLF_ERROR_ARGUMENT, "the run has no emit_vertex callback");
        run->emit_vertex(run->user, m->subgroup->first_invocation + lane, at->node.detail);
        break;
    case IR_END_PRIMITIVE:
        if (run->end_primitive)
            run->end_primitive(run->user, m->subgroup->first_invocation + lane, at->node.detail);
        break;
    default: return slf_step_use_texture(m, at, lane);
    }
    return SLF_OK;
}

static void discard(const machine *m, uint32_t lanes) {
    m->subgroup->helpers |= lanes;
    FOR_EACH_LANE (lane, m->run->covered ? lanes : 0)
        m->run->covered[m->subgroup->first_invocation + lane] = false;
}

static void send(const machine *m, uint32_t lanes, uint32_t position) {
    FOR_EACH_LANE (lane, lanes)
        m->subgroup->positions[lane] = position;
}

// Makes the lanes that are furthest behind the active ones. Returns where they are, and sets
// `*next_wait` to where the nearest of the others is.
static uint32_t choose_lanes(machine *m, uint32_t *next_wait) {
    uint32_t least = *next_wait = m->program->step_count;
    m->active = 0;
    FOR_EACH_LANE (lane, m->subgroup->running) {
        uint32_t position = m->subgroup->positions[lane];
        if (position < least) {
            *next_wait = least;
            least = position;
            m->active = 0;
        }
        if (position == least)
            m->active |= 1U << lane;
        else
            *next_wait = MIN(*next_wait, position);
    }
    return least;
}

// Runs the active lanes until they part, end, or come to `end`.
static slf_status run_stretch(machine *m, uint32_t position, uint32_t end) {
    subgroup *lanes = m->subgroup;
    while (position < end && m->active) {
        const step *at = &m->program->steps[position++];
        if (ir_op_is_pure(at->node.op) || at->node.op == STEP_MOVE) {
            compute(m, at);
            continue;
        }
        switch (at->node.op) {
        case STEP_JUMP_UNLESS: {
            uint32_t jumping = m->active & ~lanes_where(m, at);
            if (at->result < position)
                TRY(count_steps(m, position - at->result));
            if (jumping == m->active) {
                position = at->result;
            } else if (jumping) { // Only a forward jump has a condition.
                send(m, jumping, at->result);
                m->active &= ~jumping;
                end = MIN(end, at->result);
            }
            break;
        }
        case IR_BARRIER:
            lanes->at_barrier |= m->active;
            lanes->running &= ~m->active;
            end = position;
            break;
        case IR_DEMOTE: discard(m, lanes_where(m, at)); break;
        case IR_DISCARD:
        case IR_STOP: {
            uint32_t ending = lanes_where(m, at);
            discard(m, at->node.op == IR_DISCARD ? ending : 0);
            lanes->running &= ~ending;
            m->active &= ~ending;
            break;
        }
        default: FOR_EACH_LANE (lane, m->active) TRY(execute_in_lane(m, at, lane));
        }
    }
    send(m, m->active, position);
    return SLF_OK;
}

slf_status slf_subgroup_advance(machine *m) {
    for (;;) {
        uint32_t next_wait, position = choose_lanes(m, &next_wait);
        if (position == m->program->step_count)
            return SLF_OK;
        TRY(run_stretch(m, position, next_wait));
    }
}
