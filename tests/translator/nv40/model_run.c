// Runs a random program step by step, and compares a rig with that.
#include "base/bits.h"
#include "base/half.h"
#include "tests/translator/nv40/model.h"
#include "tests/translator/nv40/programs.h"
#include "tools/shadertest/rig/rig.h"

#include <math.h>
#include <stdio.h>

enum { RUNS_OF_A_PROGRAM = 4 };

float model_read(const model_run *run, bool half, uint32_t index, uint32_t lane) {
    if (!half)
        return float_from_bits(run->registers[index][lane]);
    return slf_float_from_half(load_le16((const uint16_t *)run->registers + 4 * index + lane));
}

static uint16_t half_towards_zero(float value) {
    uint16_t nearest = slf_half_from_float(value);
    return (uint16_t)(nearest -
                      (fabsf(slf_float_from_half(nearest)) > fabsf(value) && fabsf(value) < 65536));
}

static void write_lane(model_run *run, model_operand to, uint32_t lane, float value) {
    if (to.half)
        store_le16((uint16_t *)run->registers + 4 * to.index + lane, half_towards_zero(value));
    else
        run->registers[to.index][lane] = float_bits(value);
}

static float watched(model_run *run, float value) {
    run->is_loose |= isnan(value) || fpclassify(value) == FP_SUBNORMAL;
    return value;
}

static float operand(model_run *run, const model_operand *from, uint32_t lane) {
    lane = from->swizzle >> 2 * lane & 3;
    float value = from->is_input ? run->inputs[from->index][lane]
                                 : model_read(run, from->half, from->index, lane);
    value = from->absolute ? fabsf(value) : value;
    return watched(run, from->negate ? -value : value);
}

static float compute_exactly(model_run *run, const model_step *step, uint32_t lane) {
    model_op op = step->op;
    float a = operand(run, &step->from[0], lane);
    float b = op >= DO_ADD ? operand(run, &step->from[1], lane) : 0;
    run->is_loose |= (op == DO_MIN || op == DO_MAX) && a == b && float_bits(a) != float_bits(b);
    switch (op) {
    case DO_MOV: return a;
    case DO_FLR: return floorf(a);
    case DO_FRC: return a - floorf(a);
    case DO_ADD: return a + b;
    case DO_MUL: return a * b;
    case DO_MIN: return a < b ? a : b;
    case DO_MAX: return a > b ? a : b;
    case DO_SLT: return a < b ? 1 : 0;
    case DO_SGE: return a >= b ? 1 : 0;
    case DO_SNE: return a != b ? 1 : 0;
    default: a = watched(run, a * b); return a + operand(run, &step->from[2], lane);
    }
}

// The bounds are Vulkan's, rounded up. Outside the range where it gives one, anything passes.
static void compute_roughly(model_run *run, const model_step *step) {
    double x = operand(run, &step->from[0], 0), value = 0, bound = 0;
    bool is_in_range = fabs(x) > 1e-6 && fabs(x) < (step->op <= DO_LG2 ? 1e6 : 3.14);
    switch (step->op) {
    case DO_RCP: value = 1 / x; break;
    case DO_RSQ: value = 1 / sqrt(fabs(x)); break;
    case DO_LG2: value = log2(x), bound = 0x1p-20; break;
    case DO_EX2: value = exp2(x); break;
    case DO_SIN: value = sin(x), bound = 0x1p-11; break;
    case DO_COS: value = cos(x), bound = 0x1p-11; break;
    default:
        for (uint32_t lane = 0; lane < 3; lane++) {
            x = operand(run, &step->from[0], lane);
            x *= operand(run, &step->from[1], lane);
            value += x;
            bound += fabs(x) * 0x1p-21 + 0x1p-120;
        }
        is_in_range = bound < 1e20;
    }
    for (uint32_t lane = 0; lane < 4; lane++) {
        if (!bit_is_set(step->mask, lane))
            continue;
        run->bounded[lane] = (float)value;
        run->tolerance[lane] =
            is_in_range && isfinite(value) ? (float)(bound + fabs(value) * 0x1p-19) : INFINITY;
    }
}

static uint32_t lanes_passing(const model_step *step, const float *condition) {
    uint32_t lanes = 0;
    for (uint32_t lane = 0; lane < 4; lane++) {
        float value = condition[step->test_swizzle >> 2 * lane & 3];
        lanes |= (uint32_t)bit_is_set(step->test, value < 0 ? 0 : value > 0 ? 2 : 1) << lane;
    }
    return lanes;
}

static void execute_operation(model_run *run, const model_step *step, float *condition) {
    uint32_t lanes = step->mask & lanes_passing(step, condition);
    float results[4] = {0};
    for (uint32_t lane = 0; lane < 4; lane++)
        if (bit_is_set(lanes, lane))
            results[lane] = watched(run, compute_exactly(run, step, lane));
    for (uint32_t lane = 0; lane < 4; lane++) {
        if (!bit_is_set(lanes, lane))
            continue;
        float value = results[lane];
        run->is_loose |= step->saturates && float_bits(value) == float_bits(-0.0F);
        write_lane(run, step->to, lane, step->saturates ? MIN(MAX(value, 0), 1) : value);
        if (step->sets_condition)
            condition[lane] = model_read(run, step->to.half, step->to.index, lane);
    }
}

void model_execute(const model *program, model_run *run) {
    float condition[4] = {0};
    uint32_t returns[8] = {0}, depth = 0, burnt = 0, turns_left[MOST_STEPS] = {0};
    for (uint32_t at = 0;;) {
        const model_step *step = &program->steps[at++];
        bool holds = lanes_passing(step, condition);
        if (step->op == DO_END || (step->op == DO_RET && holds && !depth))
            return;
        switch (step->op) {
        case DO_BRA_BACK: at = ++burnt < MODEL_FUEL ? step->target : at; break;
        case DO_BRA:
        case DO_ELSE: at = holds ? step->target : at; break;
        case DO_CAL:
            returns[depth] = at;
            depth += holds;
            at = holds ? step->target : at;
            break;
        case DO_RET: at = holds ? returns[--depth] : at; break;
        case DO_KIL: run->discarded |= holds; break;
        case DO_BRK: at = holds ? program->steps[step->target].end + 1 : at; break;
        case DO_IF: at = holds ? at : step->target + 1; break;
        case DO_REP:
            turns_left[at - 1] = step->count;
            at = holds && step->count ? at : step->end + 1;
            break;
        case DO_END_REP: at = --turns_left[step->target] ? step->target + 1 : at; break;
        case DO_END_IF: break;
        default:
            if (step->op < DO_RCP)
                execute_operation(run, step, condition);
            else
                compute_roughly(run, step);
        }
    }
}

// --- Against a rig

static void get(rig *r, const char *stem, uint32_t number, float values[4]) {
    char name[16];
    slf_error error;
    snprintf(name, sizeof name, "%s%u", stem, number);
    assert_ok(rig_get(r, name, values, 4, &error), error);
}

static bool outputs_agree(rig *r, const model *program, const model_run *run) {
    bool is_fragment = program->is_fragment, halves = program->exports_halves, agree = true;
    uint32_t discarded = 0;
    if (is_fragment)
        assert_int_equal(rig_get(r, "discard", &discarded, 1, NULL), SLF_OK);
    if (discarded || run->discarded)
        return discarded == run->discarded;
    float got[4];
    for (uint32_t i = 0; i < MODEL_REGISTERS - (uint32_t)is_fragment; i++) {
        uint32_t index = (is_fragment && i ? i + 1 : i) << halves;
        get(r, is_fragment ? "color" : "o", is_fragment ? i : 7 + i, got);
        for (uint32_t lane = 0; lane < 4; lane++) {
            float wanted = model_read(run, halves, index, lane);
            if (float_bits(got[lane]) == float_bits(wanted) || isnan(wanted) ||
                fpclassify(wanted) == FP_SUBNORMAL)
                continue;
            print_error("register %u, lane %u: 0x%08x, and not 0x%08x\n", index, lane,
                        float_bits(got[lane]), float_bits(wanted));
            agree = false;
        }
    }
    get(r, is_fragment ? "color" : "o", is_fragment ? 3 : 11, got);
    for (uint32_t lane = 0; lane < 4 && !halves; lane++)
        agree &= isinf(run->tolerance[lane]) ||
                 fabsf(got[lane] - run->bounded[lane]) <= run->tolerance[lane];
    return agree;
}

// Returns whether the run was one on which every host must agree.
static bool check_run(rig *r, const model *program, uint64_t *seed, const char *text,
                      unsigned *wrong) {
    model_run run = {.bounded = {0, 0, 0, program->is_fragment ? 0 : 1}};
    slf_error error;
    for (uint32_t i = 0; i < MODEL_INPUTS; i++) {
        char name[16];
        snprintf(name, sizeof name, program->is_fragment ? "f%u" : "v%u",
                 i + 4U * program->is_fragment);
        for (uint32_t lane = 0; lane < 4; lane++)
            run.inputs[i][lane] = (float)random_below(seed, 6001) / 1000 - 3;
        assert_ok(rig_set(r, name, run.inputs[i], 4, &error), error);
    }
    model_execute(program, &run);
    if (rig_run(r, NULL, &error) != SLF_OK)
        fail_msg("%s\n%s", error.message, text);
    if (!run.is_loose && !outputs_agree(r, program, &run)) {
        print_error("the outputs differ from the model's:\n%s", text);
        ++*wrong;
    }
    return !run.is_loose;
}

void check_random_programs(rig *r, uint64_t seed, unsigned count) {
    static model program;
    static own_program assembled;
    slf_buffer text = {0};
    slf_error error;
    unsigned compared = 0, wrong = 0;
    for (unsigned i = 0; i < 2 * count; i++) {
        model_make(&program, i % 2, &seed);
        slf_buffer_clear(&text);
        model_list(&program, &text);
        assemble_into(&assembled, buffer_text(&text));
        assert_ok(rig_start(r, &(slf_container_entry){.program = assembled.program}, &error),
                  error);
        if (program.is_fragment)
            rig_answer(r, SLF_ASK_NV40_EXPORTS, 0,
                       program.exports_halves ? 0 : SLF_NV40_EXPORTS_FULL_COLORS);
        else
            assert_ok(rig_set(r, "c0", (float[]){1, MODEL_FUEL}, 2, &error), error);
        for (unsigned run = 0; run < RUNS_OF_A_PROGRAM; run++)
            compared += check_run(r, &program, &seed, buffer_text(&text), &wrong);
    }
    slf_buffer_release(&text);
    assert_int_equal(wrong, 0);
    assert_in_range(compared, 3 * count * RUNS_OF_A_PROGRAM / 2, 2 * count * RUNS_OF_A_PROGRAM);
}
