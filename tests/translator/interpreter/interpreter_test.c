// The interpreter on IR that is built by hand.
#include "tests/translator/ir/harness.h"
#include "translator/interpreter/machine.h"

enum { LANES = 70, PORTS = 4 };

// A program, and a run in which every port has four words for each invocation.
typedef struct fixture {
    harness h;
    slf_interpreter *interpreter;
    uint32_t in[PORTS][LANES][4], out[PORTS][LANES][4], memory[256];
    slf_port_data inputs[PORTS], outputs[PORTS];
    slf_buffer_data buffers[PORTS];
    slf_invocations run;
    slf_error error;
} fixture;

static fixture f;

static void prepare(void *interpreter) {
    slf_interpreter_prepare(&f.h.translator->context, &f.h.translator->ir.module, interpreter);
}

static int tear_down(void **state) {
    (void)state;
    slf_interpreter_destroy(f.interpreter);
    harness_release(&f.h);
    f = (fixture){0};
    return 0;
}

static void load(void (*build)(ir_builder *ir, void *user), void *user, uint32_t invocations) {
    slf_interpreter_destroy(f.interpreter);
    assert_ok(harness_try(&f.h, build, user), f.h.translator->context.error);
    f.interpreter = slf_interpreter_allocate(NULL);
    assert_ok(slf_context_run(&f.h.translator->context, prepare, f.interpreter),
              f.h.translator->context.error);
    const slf_reflection *reflection = &slf_interpreter_describe(f.interpreter)->reflection;
    for (uint32_t i = 0; i < reflection->input_count; i++)
        f.inputs[i] = (slf_port_data){f.in[reflection->inputs[i].location][0], 4};
    for (uint32_t i = 0; i < reflection->output_count; i++)
        f.outputs[i] = (slf_port_data){f.out[reflection->outputs[i].location][0], 4};
    f.buffers[0] = (slf_buffer_data){f.memory, sizeof f.memory};
    f.run = (slf_invocations){f.inputs, f.outputs, f.buffers, invocations,
                              .workgroup_count = {1, 1, 1}};
}

static void run(void) {
    assert_ok(slf_interpreter_run(f.interpreter, &f.run, &f.error), f.error);
}

static void be_compute(ir_builder *ir, uint16_t width, uint16_t height) {
    ir->module.stage = SLF_STAGE_COMPUTE;
    ir->module.execution = (slf_execution){.workgroup_size = {width, height, 1}};
}

static ir_ref storage(ir_builder *ir) {
    return ir_resource(
        ir, slf_ir_declare_resource(ir, (slf_resource){.kind = SLF_RESOURCE_STORAGE_BUFFER}));
}

static ir_ref is_odd(ir_builder *ir, ir_ref word) {
    return ir_ine(ir, ir_and(ir, word, ir_word(ir, 1)), IR_ZERO);
}

static ir_ref ballot(ir_builder *ir, ir_ref condition) {
    return ir_lane(ir, slf_ir_emit(ir, ir_head(IR_BALLOT, IR_WORD4, 0), condition, 0, 0, 0), 0);
}

// ---- Control flow

enum { VARIABLES = 4, MIXER = 0x2545f491 };

// Builds a random nest of ifs and loops, or does the same directly to `values`.
typedef struct nest {
    ir_builder *ir;
    ir_variable first;
    uint32_t values[VARIABLES];
} nest;

static void walk_nest(nest *n, uint64_t seed, uint32_t depth);

static void walk_if(nest *n, uint32_t tested, uint64_t seed, uint32_t depth) {
    bool has_else = seed & 1;
    if (!n->ir) {
        if (n->values[tested] & 1 || has_else)
            walk_nest(n, seed + !(n->values[tested] & 1), depth);
        return;
    }
    slf_ir_if(n->ir, is_odd(n->ir, ir_read(n->ir, n->first + tested)));
    walk_nest(n, seed, depth);
    if (has_else) {
        slf_ir_else(n->ir);
        walk_nest(n, seed + 1, depth);
    }
    slf_ir_end_if(n->ir);
}

static void walk_loop(nest *n, uint32_t counted, uint64_t seed, uint32_t depth) {
    ir_builder *ir = n->ir;
    if (!ir) {
        for (uint32_t turns = (n->values[counted] & 3) + 1; turns--;)
            walk_nest(n, seed, depth);
        return;
    }
    ir_ref start = ir_read(ir, n->first + counted);
    ir_variable turns = slf_ir_add_variables(ir, 1, IR_NONE);
    ir_write(ir, turns, ir_and(ir, start, ir_word(ir, 3)));
    slf_ir_loop(ir);
    walk_nest(n, seed, depth);
    ir_ref left = ir_read(ir, turns);
    ir_write(ir, turns, ir_isub(ir, left, ir_word(ir, 1)));
    slf_ir_end_loop(ir, ir_ine(ir, left, IR_ZERO));
}

static void walk_nest(nest *n, uint64_t seed, uint32_t depth) {
    ir_builder *ir = n->ir;
    for (uint32_t count = 1 + random_below(&seed, 3); count--;) {
        uint32_t kind = random_below(&seed, depth ? 5 : 2);
        uint32_t a = random_below(&seed, VARIABLES), b = random_below(&seed, VARIABLES);
        uint64_t inner = random_next(&seed);
        if (kind >= 2) {
            (kind == 2 ? walk_loop : walk_if)(n, a, inner, depth - 1);
        } else if (!ir) { // A swap makes phis that read each other.
            uint32_t old_a = n->values[a], old_b = n->values[b];
            n->values[b] = old_a;
            n->values[a] = kind ? old_b : ((old_a + old_b) * MIXER >> 7) + 1;
        } else {
            ir_ref old_a = ir_read(ir, n->first + a), old_b = ir_read(ir, n->first + b);
            ir_ref mixed = ir_imul(ir, ir_iadd(ir, old_a, old_b), ir_word(ir, MIXER));
            mixed = ir_shr(ir, mixed, ir_word(ir, 7));
            ir_write(ir, n->first + b, old_a);
            ir_write(ir, n->first + a, kind ? old_b : ir_iadd(ir, mixed, ir_word(ir, 1)));
        }
    }
}

static void build_nest(ir_builder *ir, void *seed) {
    nest n = {.ir = ir, .first = slf_ir_add_variables(ir, VARIABLES, IR_NONE)};
    for (uint32_t i = 0; i < VARIABLES; i++)
        ir_write(ir, n.first + i, input_word(ir, (uint8_t)i));
    walk_nest(&n, *(uint64_t *)seed, 4);
    // Every lane must be back for this.
    ir_ref present = ballot(ir, IR_TRUE);
    for (uint32_t i = 0; i < VARIABLES; i++)
        output_word(ir, (uint8_t)i, ir_xor(ir, ir_read(ir, n.first + i), present));
}

TEST(lanes_that_part_compute_their_own_values_and_meet_again) {
    for (uint64_t seed = 0, numbers = 1; seed < 400; seed++) {
        f.h.request.options.flags = seed % 2 ? SLF_OPTION_NO_OPTIMISATION : 0;
        load(build_nest, &seed, LANES);
        for (size_t i = 0; i < (size_t)VARIABLES * LANES; i++)
            f.in[i % VARIABLES][i / VARIABLES][0] = (uint32_t)random_next(&numbers);
        run();
        for (size_t lane = 0; lane < LANES; lane++) {
            nest n = {0};
            for (size_t i = 0; i < VARIABLES; i++)
                n.values[i] = f.in[i][lane][0];
            walk_nest(&n, seed, 4);
            for (size_t i = 0; i < VARIABLES; i++)
                assert_int_equal(f.out[i][lane][0], n.values[i] ^ (lane < 64 ? UINT32_MAX : 0x3f));
        }
    }
}

static void build_endless_loop(ir_builder *ir, void *is_guarded) {
    slf_ir_loop(ir);
    if (is_guarded)
        slf_ir_guard_loop(ir);
    slf_ir_atomic(ir, IR_ATOMIC_ADD, storage(ir), IR_ZERO, ir_word(ir, 1), IR_NONE);
    slf_ir_end_loop(ir, ir_ieq(ir, input_word(ir, 0), IR_ZERO));
}

TEST(an_endless_loop_ends_by_its_guard_or_by_the_step_limit) {
    f.h.request.options.loop_limit = 50;
    load(build_endless_loop, &f, 3);
    run();
    assert_int_equal(f.memory[0], 150);
    load(build_endless_loop, NULL, 3);
    uint64_t steps = 5;
    f.run.step_limit = 1000;
    f.run.steps = &steps;
    assert_int_equal(slf_interpreter_run(f.interpreter, &f.run, &f.error), SLF_ERROR_LIMIT);
    assert_contains(f.error.message, "step limit");
    assert_in_range(steps, 1006, 1025); // It stops in the turn that passes the limit.
}

// ---- Groups

static void build_votes(ir_builder *ir, void *user) {
    (void)user;
    ir_ref value = input_word(ir, 0), lane = ir_builtin(ir, SLF_BUILTIN_SUBGROUP_INVOCATION);
    slf_ir_if(ir, is_odd(ir, lane));
    ir_ref small = ir_ult(ir, lane, ir_word(ir, 8));
    output_word(ir, 0, ballot(ir, small));
    ir_ref partner = ir_xor(ir, lane, ir_word(ir, 2));
    output_word(ir, 1, slf_ir_emit(ir, ir_head(IR_SHUFFLE, IR_WORD, 0), value, partner, 0, 0));
    slf_ir_end_if(ir);
}

TEST(ballots_and_shuffles_see_the_active_lanes_of_their_own_subgroup) {
    load(build_votes, NULL, 64);
    for (uint32_t i = 0; i < 64; i++)
        f.in[0][i][0] = 100 + i;
    run();
    for (uint32_t i = 0; i < 64; i++) {
        assert_int_equal(f.out[0][i][0], i % 2 ? 0xaa : 0);
        assert_int_equal(f.out[1][i][0], i % 2 ? 100 + (i ^ 2) : 0);
    }
}

static void build_reversal(ir_builder *ir, void *user) {
    (void)user;
    be_compute(ir, 10, 7);
    ir_ref shared = slf_ir_array(ir, IR_ARRAY_SHARED, LANES),
           local = slf_ir_array(ir, IR_ARRAY_LOCAL, 2);
    ir_ref index = ir_builtin(ir, SLF_BUILTIN_LOCAL_INVOCATION_INDEX);
    ir_ref row = ir_lane(ir, ir_builtin(ir, SLF_BUILTIN_LOCAL_INVOCATION_ID), 1);
    ir_ref group = ir_lane(ir, ir_builtin(ir, SLF_BUILTIN_WORKGROUP_ID), 1);
    // Both sums start from zero in each work group.
    slf_ir_store(ir, local, IR_ZERO, ir_iadd(ir, slf_ir_load(ir, local, IR_ZERO), row));
    slf_ir_atomic(ir, IR_ATOMIC_ADD, shared, index,
                  ir_iadd(ir, slf_ir_load(ir, local, IR_ZERO), group), IR_NONE);
    ir_effect(ir, IR_BARRIER, 0, IR_NONE);
    ir_ref mirrored = slf_ir_load(ir, shared, ir_isub(ir, ir_word(ir, LANES - 1), index));
    ir_ref place = ir_iadd(ir, index, ir_imul(ir, group, ir_word(ir, LANES)));
    slf_ir_store(ir, storage(ir), place, mirrored);
}

TEST(a_barrier_orders_shared_memory_across_subgroups) {
    load(build_reversal, NULL, 0);
    f.run.workgroup_count[1] = 3;
    run();
    for (uint32_t i = 0; i < 3 * LANES; i++)
        assert_int_equal(f.memory[i], (LANES - 1 - i % LANES) / 10 + i / LANES);
}

static void build_patch(ir_builder *ir, void *user) {
    (void)user;
    ir->module.stage = SLF_STAGE_TESSELLATION_CONTROL;
    ir->module.execution.output_vertices = 4;
    slf_port port = {.number = SLF_NUMBER_UNSIGNED, .component_count = 1, .vertices = 4};
    uint32_t input = slf_ir_declare_input(ir, port), first = slf_ir_declare_output(ir, port);
    port.location = 1;
    uint32_t second = slf_ir_declare_output(ir, port);
    ir_ref own = ir_builtin(ir, SLF_BUILTIN_INVOCATION_ID);
    ir_store_part(ir, first, own, IR_NONE, IR_NONE, slf_ir_input(ir, input, own, IR_NONE));
    ir_effect(ir, IR_BARRIER, 0, IR_NONE);
    ir_ref next = ir_iadd(ir, own, ir_word(ir, 1));
    ir_store_part(ir, second, own, IR_NONE, IR_NONE, slf_ir_output(ir, first, next, IR_NONE));
}

TEST(a_patch_reads_its_own_outputs_and_zero_past_their_end) {
    load(build_patch, NULL, 0);
    f.inputs[0].stride = f.outputs[0].stride = f.outputs[1].stride = 0;
    memcpy(f.in[0], (uint32_t[]){5, 6, 7, 8}, 16);
    f.out[0][1][0] = 99;
    run();
    assert_memory_equal(f.out[1], ((uint32_t[]){6, 7, 8, 0}), 16);
}

// ---- Fragments

static void build_slopes(ir_builder *ir, void *user) {
    (void)user;
    ir->module.stage = SLF_STAGE_FRAGMENT;
    uint32_t port = slf_ir_declare_input(ir, (slf_port){.component_count = 1});
    ir_ref value = slf_ir_input(ir, port, IR_NONE, IR_NONE);
    ir_effect(ir, IR_DEMOTE, 0, ir_feq(ir, value, ir_float(ir, 3)));
    slf_ir_atomic(ir, IR_ATOMIC_ADD, storage(ir), IR_ZERO, ir_word(ir, 1), IR_NONE);
    output_word(ir, 0, slf_ir_emit(ir, ir_head(IR_DDX, IR_WORD, IR_FINE), value, 0, 0, 0));
    output_word(ir, 1, slf_ir_emit(ir, ir_head(IR_DDY, IR_WORD, 0), value, 0, 0, 0));
    ir_ref offset = ir_pair(ir, ir_float(ir, 0.25F), IR_ZERO);
    output_word(ir, 2, slf_ir_emit(ir, ir_head(IR_INTERPOLATE, IR_WORD, port), offset, 0, 0, 0));
    ir_ref is_helper = ir_builtin(ir, SLF_BUILTIN_HELPER_INVOCATION);
    output_word(ir, 3, ir_select(ir, is_helper, IR_ONE_FLOAT, IR_ZERO));
}

TEST(helpers_give_derivatives_and_write_no_memory) {
    static const float values[4] = {1, 3, 11, 19};
    static const float expected[4][4] = {
        {2, 2, 8, 8}, {10, 10, 10, 10}, {2, 11 / 3.5F, 13, 21}, {0, 1, 0, 1}};
    bool covered[4] = {true, true, true, false};
    load(build_slopes, NULL, 4);
    f.run.covered = covered;
    f.run.inverse_w = (float[]){1, 3, 1, 1};
    for (size_t i = 0; i < 4; i++)
        f.in[0][i][0] = float_bits(values[i]);
    run();
    for (size_t i = 0; i < 16; i++)
        assert_int_equal(f.out[i / 4][i % 4][0], float_bits(expected[i / 4][i % 4]));
    assert_int_equal(f.memory[0], 2);
    assert_memory_equal(covered, ((bool[]){true, false, true, false}), sizeof covered);
}

static void build_sample(ir_builder *ir, void *user) {
    (void)user;
    ir->module.stage = SLF_STAGE_FRAGMENT;
    uint32_t port = slf_ir_declare_input(ir, (slf_port){.component_count = 3});
    uint32_t texture = slf_ir_declare_resource(
        ir, (slf_resource){SLF_RESOURCE_TEXTURE, SLF_ROLE_UNIT,
                           .flags = SLF_RESOURCE_LAYERED | SLF_RESOURCE_DEPTH_COMPARE});
    ir_texture_access access = {IR_SAMPLE, ir_resource(ir, texture), .level = IR_ONE_FLOAT};
    access.coordinates = slf_ir_input(ir, port, IR_NONE, IR_NONE);
    access.reference = ir_float(ir, 0.5F);
    access.offset = ir_pair(ir, IR_ZERO, ir_word(ir, (uint32_t)-2));
    output_word(ir, 0, slf_ir_texture(ir, &access));
}

static slf_status note_use(void *last, const slf_texture_use *use, uint32_t value[4],
                           slf_error *error) {
    (void)error;
    *(slf_texture_use *)last = *use;
    value[0] = float_bits(use->coordinates[2]);
    return SLF_OK;
}

TEST(a_sample_reaches_the_caller_with_its_quads_gradients) {
    load(build_sample, NULL, 4);
    memcpy(f.in[0], (float[4][4]){{0, 0, 4}, {1, 2, 5}, {3, 4, 6}, {9, 9, 7}}, 64);
    assert_int_equal(slf_interpreter_run(f.interpreter, &f.run, &f.error), SLF_ERROR_ARGUMENT);
    slf_texture_use last = {0};
    f.run.use_texture = note_use;
    f.run.user = &last;
    run();
    assert_int_equal(f.out[0][1][0], float_bits(5));
    assert_true(last.operation == SLF_TEXTURE_SAMPLE && last.has_gradients);
    assert_true(last.lod == 1 && last.reference == 0.5F && last.offset[1] == -2);
    assert_memory_equal(last.ddx, ((float[]){1, 2, 0}), sizeof last.ddx);
    assert_memory_equal(last.ddy, ((float[]){3, 4, 0}), sizeof last.ddy);
}

// ---- Memory

typedef struct atomic_row {
    ir_atomic atomic;
    bool is_wide;
    uint64_t before, value, after;
} atomic_row;

static void build_atomic(ir_builder *ir, void *user) {
    const atomic_row *row = user;
    ir_ref value = ir_word(ir, (uint32_t)row->value), expected = ir_word(ir, 7);
    if (row->is_wide) {
        value = ir_pair(ir, value, ir_word(ir, (uint32_t)(row->value >> 32)));
        expected = ir_pair(ir, expected, IR_ZERO);
    }
    ir_ref old = slf_ir_atomic(ir, row->atomic, storage(ir), IR_ZERO, value,
                               row->atomic == IR_ATOMIC_COMPARE_EXCHANGE ? expected : IR_NONE);
    output_word(ir, 0, ir_lane(ir, old, 0));
}

TEST(atomics_have_their_width_and_sign) {
    atomic_row rows[] = {
        {IR_ATOMIC_ADD, false, 0xffffffff, 2, 1},
        {IR_ATOMIC_ADD, true, 0xffffffff, 2, 0x100000001},
        {IR_ATOMIC_UMIN, false, 0x80000000, 5, 5},
        {IR_ATOMIC_UMAX, false, 0x80000000, 5, 0x80000000},
        {IR_ATOMIC_SMIN, false, 0x80000000, 5, 0x80000000},
        {IR_ATOMIC_SMIN, true, 0x80000000, 5, 5},
        {IR_ATOMIC_SMAX, false, 0x80000000, 5, 5},
        {IR_ATOMIC_AND, false, 12, 10, 8},
        {IR_ATOMIC_OR, false, 12, 10, 14},
        {IR_ATOMIC_XOR, false, 12, 10, 6},
        {IR_ATOMIC_EXCHANGE, false, 12, 10, 10},
        {IR_ATOMIC_COMPARE_EXCHANGE, false, 0x100000007, 10, 0x10000000a},
        {IR_ATOMIC_COMPARE_EXCHANGE, true, 0x100000007, 10, 0x100000007},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        load(build_atomic, &rows[i], 1);
        store_le64(f.memory, rows[i].before);
        run();
        assert_int_equal(load_le64(f.memory), rows[i].after);
        assert_int_equal(f.out[0][0][0], (uint32_t)rows[i].before);
    }
}

static void build_increment(ir_builder *ir, void *by_address) {
    ir_ref place = input_word(ir, 0), memory = by_address ? slf_ir_device_memory(ir) : storage(ir);
    place = by_address ? ir_pair(ir, place, ir_word(ir, 5)) : place;
    ir_ref old = slf_ir_load(ir, memory, place);
    slf_ir_store(ir, memory, place, ir_iadd(ir, old, ir_word(ir, 1)));
    output_word(ir, 0, old);
}

TEST(a_buffer_ends_at_its_last_whole_word) {
    load(build_increment, NULL, 3);
    f.buffers[0].size = 11;
    f.memory[1] = f.memory[2] = 7;
    f.in[0][0][0] = 1, f.in[0][1][0] = 2, f.in[0][2][0] = 0x40000001;
    run();
    assert_memory_equal(f.memory, ((uint32_t[]){0, 8, 7}), 12);
    assert_true(f.out[0][0][0] == 7 && f.out[0][1][0] == 0 && f.out[0][2][0] == 0);
}

static void *find_one_word(void *user, uint64_t address, uint32_t size) {
    return address == 0x500000040 && size == 4 ? user : NULL;
}

TEST(a_device_address_with_no_memory_is_an_error) {
    load(build_increment, &f, 1);
    f.run.find_memory = find_one_word;
    f.run.user = f.memory;
    f.in[0][0][0] = 0x40;
    run();
    assert_int_equal(f.memory[0], 1);
    f.in[0][0][0] = 0x44;
    assert_int_equal(slf_interpreter_run(f.interpreter, &f.run, &f.error), SLF_ERROR_GUEST_MEMORY);
    assert_contains(f.error.message, "0x500000044");
}

// ---- The caller's side

static void build_sum(ir_builder *ir, void *user) {
    (void)user;
    output_word(ir, 0, ir_fadd(ir, input_word(ir, 0), IR_ONE_FLOAT));
}

TEST(the_callers_rounding_mode_changes_nothing_and_is_kept) {
    load(build_sum, NULL, 1);
    f.in[0][0][0] = float_bits(1e-10F);
    fesetround(FE_UPWARD);
    run();
    int afterwards = fegetround();
    fesetround(FE_TONEAREST);
    assert_int_equal(afterwards, FE_UPWARD);
    assert_int_equal(f.out[0][0][0], float_bits(1));
}

TEST(any_allocation_may_fail_and_a_run_makes_none) {
    load(build_reversal, NULL, 0);
    for (size_t fail_at = 2;; fail_at++) {
        counting_allocator counter = {.fail_at = fail_at};
        slf_allocator allocator = counting_allocator_interface(&counter);
        slf_interpreter *interpreter = slf_interpreter_allocate(&allocator);
        slf_status status = slf_context_run(&f.h.translator->context, prepare, interpreter);
        size_t allocations = counter.allocations;
        if (status == SLF_OK)
            assert_ok(slf_interpreter_run(interpreter, &f.run, &f.error), f.error);
        slf_interpreter_destroy(interpreter);
        assert_int_equal(counter.allocations, allocations);
        assert_int_equal(counter.live, 0);
        if (status == SLF_OK)
            break;
        assert_int_equal(status, SLF_ERROR_MEMORY);
    }
    assert_int_equal(f.memory[0], 6);
}

#define ENTRY(name) cmocka_unit_test_teardown(name, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        ENTRY(lanes_that_part_compute_their_own_values_and_meet_again),
        ENTRY(an_endless_loop_ends_by_its_guard_or_by_the_step_limit),
        ENTRY(ballots_and_shuffles_see_the_active_lanes_of_their_own_subgroup),
        ENTRY(a_barrier_orders_shared_memory_across_subgroups),
        ENTRY(a_patch_reads_its_own_outputs_and_zero_past_their_end),
        ENTRY(helpers_give_derivatives_and_write_no_memory),
        ENTRY(a_sample_reaches_the_caller_with_its_quads_gradients),
        ENTRY(atomics_have_their_width_and_sign),
        ENTRY(a_buffer_ends_at_its_last_whole_word),
        ENTRY(a_device_address_with_no_memory_is_an_error),
        ENTRY(the_callers_rounding_mode_changes_nothing_and_is_kept),
        ENTRY(any_allocation_may_fail_and_a_run_makes_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
