// What keeps a shader inside its resources, and tells a host how much it needs.
#include "tests/translator/ir/harness.h"
#include "translator/ir/flow.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

// The first instruction of that kind with that word at that place.
static const uint32_t *find(const slf_translation *module, SpvOp op, size_t place, uint32_t word) {
    const uint32_t *end = module->spirv + module->spirv_size / 4;
    for (const uint32_t *at = module->spirv + 5; at < end; at += *at >> 16)
        if ((*at & 0xffff) == op && at[place] == word)
            return at;
    fail_msg("there is no instruction %d with %u", op, word);
    return module->spirv;
}

static void build_pooled_load(ir_builder *ir, void *user) {
    (void)user;
    slf_resource pool = {.kind = SLF_RESOURCE_IMAGE,
                         .role = SLF_ROLE_POOL,
                         .dimension = SLF_DIMENSION_BUFFER,
                         .number = SLF_NUMBER_UNSIGNED};
    ir_ref image = ir_pooled(ir, slf_ir_declare_resource(ir, pool), input_word(ir, 0), IR_NONE);
    output_word(ir, 0, ir_lane(ir, slf_ir_load(ir, image, IR_ZERO), 0));
}

TEST(a_pool_is_indexed_by_no_more_than_4095) {
    harness h = {0};
    harness_build(&h, build_pooled_load, NULL);
    const uint32_t *least = find(&h.translation, SpvOpExtInst, 4, GLSLstd450UMin);
    uint32_t last = find(&h.translation, SpvOpConstant, 3, 4095)[2];
    assert_true(least[5] == last || least[6] == last);
    find(&h.translation, SpvOpAccessChain, 4, least[2]);
    harness_release(&h);
}

static void build_arrays(ir_builder *ir, void *words) {
    slf_ir_array(ir, IR_ARRAY_SHARED, 1000);
    slf_ir_store(ir, slf_ir_array(ir, IR_ARRAY_LOCAL, 50), IR_ZERO, IR_ZERO);
    slf_ir_store(ir, slf_ir_array(ir, IR_ARRAY_SHARED, 7), IR_ZERO, IR_ZERO);
    slf_ir_store(ir, slf_ir_array(ir, IR_ARRAY_SHARED, *(uint32_t *)words), IR_ZERO, IR_ZERO);
    for (int axis = 0; axis < 3; axis++)
        ir->module.execution.workgroup_size[axis] = 1;
}

TEST(reflection_adds_up_the_shared_memory_in_use) {
    harness h = {.request.program.stage = SLF_STAGE_COMPUTE};
    harness_build(&h, build_arrays, &(uint32_t){12288});
    assert_int_equal(h.translation.reflection.execution.shared_words, 12295);
    harness_build(&h, build_arrays, &(uint32_t){65535});
    assert_int_equal(h.translation.reflection.execution.shared_words, 65535);
    harness_release(&h);
}

static void ask_many_questions(ir_builder *ir, void *count) {
    for (uint32_t i = 0; i < 2 * *(uint32_t *)count; i++)
        assert_int_equal(slf_ask(ir->context, SLF_ASK_CONSTANT_WORD, i / 2, i), i / 2 * 2);
}

static void push_many_entries(ir_builder *ir, void *count) {
    flow_graph graph;
    slf_flow_begin(&graph, ir->context, 1);
    const flow_stack *stack = NULL;
    for (uint32_t i = 0; i < *(uint32_t *)count; i++)
        stack = slf_flow_push(&graph, stack, i);
}

TEST(answers_and_stacks_go_up_to_their_limits) {
    harness h = {0};
    assert_int_equal(harness_try(&h, ask_many_questions, &(uint32_t){4096}), SLF_OK);
    assert_int_equal(harness_try(&h, ask_many_questions, &(uint32_t){4097}), SLF_ERROR_LIMIT);
    assert_int_equal(harness_try(&h, push_many_entries, &(uint32_t){256}), SLF_OK);
    assert_int_equal(harness_try(&h, push_many_entries, &(uint32_t){257}), SLF_ERROR_LIMIT);
    harness_release(&h);
}

// The writer reserves room for a batch of nodes, and for a construct's phis. Here each phi needs a
// lane and a cast on its way round, and each sample needs them for every lane of three operands.
static void build_bulky_nodes(ir_builder *ir, void *user) {
    enum { PHIS = 3000, SAMPLES = 300 };
    (void)user;
    ir_ref pair = ir_pair(ir, input_word(ir, 0), input_word(ir, 1)), sum = IR_ZERO;
    ir_ref wide[PHIS], floats[PHIS];
    for (size_t i = 0; i < PHIS; i++) {
        wide[i] = pair = ir_imul(ir, pair, pair);
        floats[i] = ir_fmul(ir, pair, pair);
    }
    ir_variable first = slf_ir_add_variables(ir, PHIS, IR_ZERO);
    slf_ir_loop(ir);
    for (uint32_t i = 0; i < PHIS; i++) {
        sum = ir_xor(ir, sum, ir_read(ir, first + i));
        ir_write(ir, first + i, ir_lane(ir, i % 2 ? wide[i] : floats[i], 1));
    }
    slf_ir_end_loop(ir, ir_ieq(ir, sum, IR_ZERO));

    slf_resource volume = {.kind = SLF_RESOURCE_TEXTURE, .dimension = SLF_DIMENSION_3D};
    ir_ref texture = ir_resource(ir, slf_ir_declare_resource(ir, volume)), vectors[3 * SAMPLES];
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        vectors[i] =
            slf_ir_vector3(ir, ir_lane(ir, wide[3 * i], 0), ir_lane(ir, wide[3 * i + 1], 0),
                           ir_lane(ir, wide[3 * i + 2], 0));
    for (const ir_ref *next = vectors; next < vectors + COUNT_OF(vectors); next += 3) {
        ir_texture_access access = {IR_SAMPLE_GRADIENT, texture, next[0], next[1], .ddy = next[2]};
        sum = ir_xor(ir, sum, ir_lane(ir, slf_ir_texture(ir, &access), 0));
    }
    output_word(ir, 0, sum);
}

TEST(the_bulkiest_nodes_fit_the_room_kept_for_them) {
    harness h = {0};
    harness_build(&h, build_bulky_nodes, NULL);
    assert_in_range(h.translation.spirv_size, 400000, 1000000);
    harness_release(&h);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pool_is_indexed_by_no_more_than_4095),
        cmocka_unit_test(reflection_adds_up_the_shared_memory_in_use),
        cmocka_unit_test(answers_and_stacks_go_up_to_their_limits),
        cmocka_unit_test(the_bulkiest_nodes_fit_the_room_kept_for_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
