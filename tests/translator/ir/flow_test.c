// Random flow graphs, against a plain program counter.
#include "tests/translator/ir/harness.h"
#include "translator/ir/flow.h"

#include <spirv/unified1/spirv.h>

enum { REGISTERS = 4, LONGEST = 4000, STEPS_ALLOWED = 2000 };

// Each mixes one register into another, then jumps if a bit of the result is set.
typedef struct instruction {
    enum { GO_ON, JUMP, BRANCH, END, END_IF_SET } kind;
    uint32_t target, to, from;
} instruction;

typedef struct program {
    instruction code[LONGEST];
    uint32_t length;
    ir_builder *ir;
    flow_graph graph;
    ir_variable registers;
} program;

static bool run_directly(const program *p, uint32_t registers[HARNESS_PORTS]) {
    for (uint32_t at = 0, steps = 0; steps < STEPS_ALLOWED + p->length; steps++) {
        if (at == p->length)
            return true;
        instruction in = p->code[at];
        registers[in.to] = (registers[in.from] + at + 1) * 0x9e3779b1;
        bool is_set = registers[in.to] >> 31;
        if (in.kind == END || (in.kind == END_IF_SET && is_set))
            return true;
        at = in.kind == JUMP || (in.kind == BRANCH && is_set) ? in.target : at + 1;
    }
    return false;
}

static flow_ending scan(void *user, uint32_t start, const flow_stack *stack) {
    program *p = user;
    for (uint32_t at = start; at < p->length; at++) {
        if (at > start && flow_starts_block(&p->graph, at))
            return flow_fall_through(&p->graph, at, stack);
        instruction in = p->code[at];
        if (in.kind == GO_ON)
            continue;
        uint32_t target = in.kind >= END ? FLOW_END : slf_flow_reach(&p->graph, in.target, stack);
        if (in.kind == JUMP || in.kind == END)
            return (flow_ending){.end = at + 1, .next = target, .taken = FLOW_NOWHERE};
        return (flow_ending){
            .end = at + 1, .next = slf_flow_reach(&p->graph, at + 1, stack), .taken = target};
    }
    return (flow_ending){.end = p->length, .next = FLOW_END, .taken = FLOW_NOWHERE};
}

static ir_ref lower_block(void *user, const flow_block *block) {
    const program *p = user;
    ir_builder *ir = p->ir;
    ir_ref result = IR_ZERO;
    for (uint32_t at = block->start; at < block->ending.end; at++) {
        ir_ref from = ir_read(ir, p->registers + p->code[at].from);
        ir_ref sum = ir_iadd(ir, from, ir_word(ir, at + 1));
        result = ir_imul(ir, sum, ir_word(ir, 0x9e3779b1));
        ir_write(ir, p->registers + p->code[at].to, result);
    }
    return ir_slt(ir, result, IR_ZERO);
}

static void lower(ir_builder *ir, void *user) {
    program *p = user;
    p->ir = ir;
    p->registers = slf_ir_add_variables(ir, REGISTERS, IR_ZERO);
    for (uint32_t i = 1; i < REGISTERS; i++)
        ir_write(ir, p->registers + i, input_word(ir, (uint8_t)i));
    slf_flow_begin(&p->graph, ir->context, p->length);
    slf_flow_reach(&p->graph, 0, NULL);
    slf_flow_explore(&p->graph, scan, p);
    slf_flow_lower(&p->graph, ir, lower_block, p);
    for (uint32_t i = 0; i < REGISTERS; i++)
        output_word(ir, (uint8_t)i, ir_read(ir, p->registers + i));
}

// Returns how many of the runs ended, and so were compared.
static uint32_t check(harness *h, const program *p, uint64_t *seed) {
    uint32_t compared = 0;
    for (int run = 0; run < 8; run++) {
        uint32_t inputs[HARNESS_PORTS] = {0}, expected[HARNESS_PORTS], outputs[HARNESS_PORTS] = {0};
        for (size_t i = 1; i < REGISTERS; i++)
            inputs[i] = (uint32_t)random_next(seed);
        memcpy(expected, inputs, sizeof inputs);
        if (!run_directly(p, expected))
            continue;
        assert_true(harness_run(h, inputs, outputs));
        assert_memory_equal(outputs, expected, sizeof expected);
        compared++;
    }
    return compared;
}

static instruction random_instruction(uint64_t *seed, uint32_t at, uint32_t length,
                                      uint32_t reach) {
    static const uint8_t kinds[16] = {JUMP,   BRANCH, BRANCH, BRANCH,
                                      BRANCH, BRANCH, BRANCH, END_IF_SET};
    instruction in = {.kind = kinds[random_below(seed, 16)]};
    uint32_t distance = random_below(seed, reach);
    in.target = random_below(seed, 4) ? MIN(at + 1 + distance, length) : at - MIN(distance, at);
    in.to = random_below(seed, REGISTERS);
    in.from = random_below(seed, REGISTERS);
    return in;
}

TEST(random_graphs_compute_what_a_program_counter_does) {
    static program p;
    harness h = {0};
    uint32_t compared = 0;
    for (uint64_t number = 0; number < RANDOM_ROUNDS(3000); number++) {
        uint64_t seed = number;
        p.length = 1 + random_below(&seed, number % 50 ? 24 : 400);
        uint32_t reach = 1 + random_below(&seed, number % 2 ? 5 : p.length);
        for (uint32_t at = 0; at < p.length; at++)
            p.code[at] = random_instruction(&seed, at, p.length, reach);
        h.request.options.flags = number % 3 ? 0 : SLF_OPTION_NO_OPTIMISATION;
        assert_ok(harness_try(&h, lower, &p), h.translator->context.error);
        if (number % 7 == 0)
            assert_valid_spirv(&h.translation, "a random graph");
        compared += check(&h, &p, &seed);
    }
    assert_true(compared > RANDOM_ROUNDS(15000));
    harness_release(&h);
}

static instruction branch_to(uint32_t target) {
    return (instruction){BRANCH, target, 1, 1};
}

static instruction early_end(uint32_t at, uint32_t length) {
    return branch_to(length - at % 2);
}

static instruction nested_ifs(uint32_t at, uint32_t length) {
    return at < length / 2 ? branch_to(length - at) : (instruction){GO_ON, 0, 2, 1};
}

static instruction nested_loops(uint32_t at, uint32_t length) {
    return at < length / 2 ? (instruction){GO_ON, 0, 1, 1} : branch_to(length - 1 - at);
}

static instruction crossing_jumps(uint32_t at, uint32_t length) {
    return branch_to(MIN(at + 3, length));
}

static instruction tangle(uint32_t at, uint32_t length) {
    return branch_to(at % 3 ? MIN(at + 5, length) : at - MIN(at, 4));
}

TEST(output_grows_linearly_whatever_the_shape) {
    instruction (*const shapes[])(uint32_t, uint32_t) = {early_end, nested_ifs, nested_loops,
                                                         crossing_jumps, tangle};
    static program p;
    harness h = {0};
    uint64_t seed = 1;
    for (size_t shape = 0; shape < COUNT_OF(shapes); shape++) {
        size_t nodes[2];
        for (size_t large = 0; large < 2; large++) {
            p.length = large ? LONGEST : LONGEST / 10;
            for (uint32_t at = 0; at < p.length; at++)
                p.code[at] = shapes[shape](at, p.length);
            assert_ok(harness_try(&h, lower, &p), h.translator->context.error);
            nodes[large] = h.translator->ir.module.node_count;
            check(&h, &p, &seed);
        }
        assert_true(nodes[1] < 12 * nodes[0]);
    }
    harness_release(&h);
}

TEST(plain_ifs_and_loops_need_no_flags) {
    static program p = {.length = 6,
                        .code = {{BRANCH, 2, 1, 1},
                                 {JUMP, 3, 2, 1},
                                 {GO_ON, 0, 2, 2},
                                 {GO_ON, 0, 3, 3},
                                 {BRANCH, 3, 1, 1},
                                 {END, 0, 0, 2}}};
    harness h = {0};
    harness_build(&h, lower, &p);
    assert_int_equal(count_spirv_op(&h.translation, SpvOpLoopMerge), 1);
    assert_int_equal(count_spirv_op(&h.translation, SpvOpSelectionMerge), 2); // One is the guard.
    assert_int_equal(count_spirv_op(&h.translation, SpvOpPhi), 1 + 3);
    harness_release(&h);
}

TEST(the_guard_ends_an_endless_loop) {
    static program p = {.length = 1, .code = {{JUMP, 0, 1, 1}}};
    harness h = {.request.options.loop_limit = 100};
    harness_build(&h, lower, &p);
    uint32_t inputs[HARNESS_PORTS] = {0}, outputs[HARNESS_PORTS];
    assert_false(harness_run(&h, inputs, outputs));
    assert_true(h.translation.reflection.flags & SLF_SHADER_GUARDS_LOOPS);
    harness_release(&h);
}

static void swap_booleans_in_a_loop(ir_builder *ir, void *user) {
    (void)user;
    ir_variable first = slf_ir_add_variables(ir, 2, IR_FALSE);
    ir_write(ir, first, ir_is_nan(ir, input_word(ir, 0)));
    slf_ir_loop(ir);
    ir_ref a = ir_read(ir, first), b = ir_read(ir, first + 1);
    ir_write(ir, first, b);
    ir_write(ir, first + 1, a);
    slf_ir_end_loop(ir, a);
    output_word(ir, 0, ir_select(ir, b, IR_ONE_FLOAT, IR_ZERO));
}

TEST(booleans_go_round_a_loop_in_one_word) {
    harness h = {0};
    harness_build(&h, swap_booleans_in_a_loop, NULL);
    assert_int_equal(count_spirv_op(&h.translation, SpvOpPhi), 1);
    assert_int_equal(count_spirv_op(&h.translation, SpvOpINotEqual), 2);
    harness_release(&h);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_graphs_compute_what_a_program_counter_does),
        cmocka_unit_test(output_grows_linearly_whatever_the_shape),
        cmocka_unit_test(plain_ifs_and_loops_need_no_flags),
        cmocka_unit_test(booleans_go_round_a_loop_in_one_word),
        cmocka_unit_test(the_guard_ends_an_endless_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
