// Folding, identities and emulation, against the C compiler's own arithmetic.
#include "base/half.h"
#include "tests/translator/ir/harness.h"

#include <fenv.h>
#include <math.h>
#include <spirv/unified1/spirv.h>

enum { NAN_BITS = 0x7fffffff, INFINITE = 0x7f800000, ONE = 0x3f800000, TWO = 0x40000000 };

typedef struct example {
    ir_op op;
    uint32_t expected, operands[4];
} example;

// A boolean result is written as 0 or 1.
static ir_ref apply(ir_builder *ir, ir_op op, const ir_ref in[4]) {
    ir_ref result = lanewise(ir, op, in);
    return ir_width(result) == IR_BOOLEAN ? ir_select(ir, result, ir_word(ir, 1), IR_ZERO) : result;
}

static void fold_example(ir_builder *ir, void *user) {
    const example *e = user;
    ir_ref in[4] = {0};
    for (uint32_t i = 0; i < slf_ir_ops[e->op].operand_count; i++)
        in[i] = ir_word(ir, e->operands[i]);
    ir_ref result = apply(ir, e->op, in);
    if (!ir_equals(ir, result, e->expected))
        fail_msg("%s gives 0x%x, not 0x%x", slf_ir_op_name(e->op), ir_bits(ir, result),
                 e->expected);
}

TEST(constants_fold_in_any_rounding_mode) {
    static example examples[] = {
        {IR_FADD, ONE, {ONE, 0x33800000}},
        {IR_FADD, NAN_BITS, {INFINITE, 0xff800000}},
        {IR_FMUL, NAN_BITS, {0, INFINITE}},
        {IR_FMUL_ZERO, 0, {0, INFINITE}},
        {IR_FMUL_ZERO, NAN_BITS, {0, 0x7fc00000}},
        {IR_FFMA, 0x28800000, {0x3f800001, 0x3f800001, 0xbf800002}},
        {IR_FMIN, TWO, {NAN_BITS, TWO}},
        {IR_FMAX, TWO, {TWO, NAN_BITS}},
        {IR_FCLAMP, 0, {NAN_BITS, 0, ONE}},
        {IR_FNEG, 0xffc00001, {0x7fc00001}},
        {IR_ROUND_EVEN, TWO, {0x40200000}},
        {IR_CUT_TO_HALF, 0x3f802000, {0x3f803fff}},
        {IR_CUT_TO_HALF, 0x33800000, {0x33ffffff}},
        {IR_CUT_TO_HALF, 0xff800000, {0xc7800000}},
        {IR_FLOOR, 0xc0000000, {0xbfc00000}},
        {IR_FNE, 0, {NAN_BITS, ONE}},
        {IR_FLT_OR_NAN, 1, {NAN_BITS, ONE}},
        {IR_TO_SIGNED, UINT32_MAX, {0xbfc00000}},
        {IR_FROM_UNSIGNED, 0x4b800000, {0x1000001}},
        {IR_SMUL_HIGH, UINT32_MAX, {UINT32_MAX, 2}},
        {IR_UMUL_HIGH, 1, {UINT32_MAX, 2}},
        {IR_SAR, 0xf8000000, {0x80000000, 4}},
        {IR_SEXTRACT, 0xfffffffa, {0xa0, 4, 4}},
        {IR_UEXTRACT, 0, {0xff, 4, 0}},
        {IR_INSERT, 0xff5f, {0xffff, 0x35, 4, 4}},
        {IR_BIT_REVERSE, 0x1e6a2c48, {0x12345678}},
        {IR_SFIND_MSB, 3, {0xfffffff0}},
        {IR_UFIND_MSB, UINT32_MAX, {0}},
        {IR_SLT, 1, {UINT32_MAX, 0}},
    };
    harness h = {0};
    fesetround(FE_UPWARD);
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        assert_int_equal(harness_try(&h, fold_example, &examples[i]), SLF_OK);
    assert_int_equal(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
    harness_release(&h);
}

static uint32_t awkward_word(uint64_t *seed) {
    static const uint32_t edges[] = {0, 1, 2, UINT32_MAX, ONE, 0x80000000, INFINITE};
    uint32_t pick = random_below(seed, 10);
    return pick < COUNT_OF(edges) ? edges[pick] : (uint32_t)random_next(seed);
}

// The same seed gives the same formula, with or without optimisation.
static void build_random_formula(ir_builder *ir, void *user) {
    enum { WORDS = 6 };
    uint64_t seed = *(uint64_t *)user;
    ir_ref words[WORDS], truths[2] = {IR_TRUE, IR_FALSE};
    for (uint32_t i = 0; i < WORDS; i++)
        words[i] = i < 3 ? input_word(ir, (uint8_t)i) : ir_word(ir, awkward_word(&seed));
    for (int step = 0; step < 30; step++) {
        ir_op op = IR_IADD + random_below(&seed, IR_SELECT - IR_IADD + 1);
        const ir_op_info *info = &slf_ir_ops[op];
        ir_ref in[4] = {0};
        for (uint32_t i = 0; i < info->operand_count; i++)
            in[i] = info->reads == IR_KIND_BOOLEAN ? truths[random_below(&seed, 2)]
                                                   : words[random_below(&seed, WORDS)];
        ir_ref result =
            op == IR_SELECT ? ir_select(ir, truths[0], in[1], in[2]) : lanewise(ir, op, in);
        uint32_t slot = random_below(&seed, WORDS);
        *(ir_width(result) == IR_BOOLEAN ? &truths[slot % 2] : &words[slot]) = result;
    }
    for (uint32_t i = 0; i < WORDS; i++)
        output_word(ir, (uint8_t)i, ir_select(ir, truths[i % 2], words[i], ir_not(ir, words[i])));
}

TEST(identities_change_no_value) {
    harness fast = {0}, plain = {.request.options.flags = SLF_OPTION_NO_OPTIMISATION};
    for (uint64_t number = 0; number < RANDOM_ROUNDS(20000); number++) {
        assert_int_equal(harness_try(&fast, build_random_formula, &number), SLF_OK);
        assert_int_equal(harness_try(&plain, build_random_formula, &number), SLF_OK);
        uint64_t seed = ~number;
        uint32_t inputs[HARNESS_PORTS], outputs[2][HARNESS_PORTS] = {0};
        for (size_t i = 0; i < HARNESS_PORTS; i++)
            inputs[i] = awkward_word(&seed);
        harness_run(&fast, inputs, outputs[0]);
        harness_run(&plain, inputs, outputs[1]);
        assert_memory_equal(outputs[0], outputs[1], sizeof outputs[0]);
    }
    harness_release(&fast);
    harness_release(&plain);
}

static void build_emulated(ir_builder *ir, void *user) {
    (void)user;
    ir_ref a = input_word(ir, 0), b = input_word(ir, 1), c = input_word(ir, 2);
    output_word(ir, 0, slf_ir_ffma(ir, a, b, c));
    output_word(ir, 2, ir_host_ffma(ir, a, b, c));
    output_word(ir, 1, slf_ir_pack_halves(ir, a, c));
}

// Short significands make products that lie halfway, which a tiny addend then decides.
static uint32_t near_a_tie(uint64_t *seed) {
    uint32_t bits = (uint32_t)random_next(seed);
    return random_below(seed, 8) ? (bits & 0x87fff800) | 0x38000000 : awkward_word(seed);
}

TEST(emulation_rounds_once) {
    skip_unless_fma_is_fused();
    harness h = {.request.options.missing_features =
                     SLF_FEATURE_FUSED_MULTIPLY_ADD | SLF_FEATURE_EXACT_HALF_PACKING};
    harness_build(&h, build_emulated, NULL);
    assert_int_equal(count_spirv_op(&h.translation, SpvOpFConvert), 4);
    assert_int_equal(count_spirv_op(&h.translation, SpvOpGroupDecorate), 0);
    uint64_t seed = 1;
    for (int run = 0; run < RANDOM_ROUNDS(200000); run++) {
        uint32_t in[HARNESS_PORTS] = {0}, out[HARNESS_PORTS];
        in[0] = near_a_tie(&seed);
        in[1] = near_a_tie(&seed);
        in[2] = (uint32_t)random_next(&seed);
        harness_run(&h, in, out);
        float a = float_from_bits(in[0]), c = float_from_bits(in[2]);
        float fused = fmaf(a, float_from_bits(in[1]), c);
        assert_int_equal(out[0], isnan(fused) ? NAN_BITS : float_bits(fused));
        assert_int_equal(out[2], out[0]);
        assert_int_equal(out[1], slf_half_from_float(a) | (uint32_t)slf_half_from_float(c) << 16);
    }
    harness_release(&h);
}

static void build_with_a_dead_lane(ir_builder *ir, void *user) {
    (void)user;
    ir_ref wanted = input_word(ir, 0);
    ir_ref both = ir_pair(ir, wanted, ir_sin(ir, input_word(ir, 1)));
    output_word(ir, 0, ir_lane(ir, ir_fmul(ir, both, both), 0));
}

TEST(what_only_a_dead_lane_needs_is_left_out) {
    harness h = {0};
    harness_build(&h, build_with_a_dead_lane, NULL);
    assert_int_equal(count_spirv_op(&h.translation, SpvOpExtInst), 0);
    assert_int_equal(h.translation.reflection.input_count, 1);
    harness_release(&h);
}

static void leak_a_value_from_an_arm(ir_builder *ir, void *user) {
    (void)user;
    ir_ref input = input_word(ir, 0);
    slf_ir_if(ir, ir_ieq(ir, input, IR_ZERO));
    ir_ref inside = ir_not(ir, input);
    slf_ir_end_if(ir);
    output_word(ir, 0, inside);
}

static void mix_types(ir_builder *ir, void *user) {
    (void)user;
    output_word(ir, 0, ir_iadd(ir, input_word(ir, 0), IR_TRUE));
}

TEST(the_verifier_refuses_bad_ir) {
    harness h = {0};
    assert_int_equal(harness_try(&h, leak_a_value_from_an_arm, NULL), SLF_ERROR_INTERNAL);
    assert_contains(h.translator->context.error.message, "does not exist there");
    assert_int_equal(harness_try(&h, mix_types, NULL), SLF_ERROR_INTERNAL);
    assert_contains(h.translator->context.error.message, "mixes types");
    harness_release(&h);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constants_fold_in_any_rounding_mode),
        cmocka_unit_test(identities_change_no_value),
        cmocka_unit_test(emulation_rounds_once),
        cmocka_unit_test(what_only_a_dead_lane_needs_is_left_out),
        cmocka_unit_test(the_verifier_refuses_bad_ir),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
