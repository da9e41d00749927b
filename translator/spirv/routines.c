// The functions behind FMUL_ZERO, DOT_ZERO and CUT_TO_HALF.
#include "translator/spirv/writer.h"

typedef struct parameters {
    spirv_id a, b;
} parameters;

static parameters begin_routine(spirv_writer *w, spirv_id routine, spirv_id result,
                                spirv_id operand, uint32_t count) {
    parameters in = {w->next_id, w->next_id + 1};
    w->next_id += count;
    spirv_id type = slf_spirv_shared_type(w, SpvOpTypeFunction,
                                          (spirv_id[]){result, operand, operand}, 1 + count);
    STATEMENT(w, SpvOpFunction, result, routine, SpvFunctionControlInlineMask, type);
    for (uint32_t i = 0; i < count; i++)
        STATEMENT(w, SpvOpFunctionParameter, operand, in.a + i);
    spirv_label(w, w->next_id++);
    return in;
}

static void end_routine(spirv_writer *w, spirv_id result) {
    STATEMENT(w, SpvOpReturnValue, result);
    spirv_begin(&w->body, SpvOpFunctionEnd, 0);
}

// A NaN product of two numbers comes from zero and infinity. One comparison of |a| with -|b| would
// also tell that both are numbers, but NVIDIA's compiler folds it away when either is a constant.
static void write_multiply(spirv_writer *w, uint32_t lanes) {
    spirv_id type = spirv_type(w, SCALAR_FLOAT, ir_vector_type(IR_WORD, lanes));
    spirv_id boolean = spirv_type(w, SCALAR_BOOLEAN, ir_vector_type(IR_BOOLEAN, lanes));
    parameters in = begin_routine(w, spirv_routine_id(w, ROUTINE_MULTIPLY, lanes), type, type, 2);
    spirv_id product = spirv_exact(w, RESULT(w, SpvOpFMul, type, in.a, in.b));
    spirv_id is_nan = RESULT(w, SpvOpIsNan, boolean, product);
    spirv_id a_is_nan = RESULT(w, SpvOpIsNan, boolean, in.a);
    spirv_id had_nan =
        RESULT(w, SpvOpLogicalOr, boolean, a_is_nan, RESULT(w, SpvOpIsNan, boolean, in.b));
    spirv_id is_new = RESULT(w, SpvOpLogicalNotEqual, boolean, is_nan, had_nan);
    end_routine(w, RESULT(w, SpvOpSelect, type, is_new, slf_spirv_null(w, type), product));
}

static void write_dot_product(spirv_writer *w, uint32_t lanes) {
    spirv_id multiply = spirv_routine_id(w, ROUTINE_MULTIPLY, lanes);
    spirv_id vector = spirv_type(w, SCALAR_FLOAT, ir_vector_type(IR_WORD, lanes));
    spirv_id type = spirv_type(w, SCALAR_FLOAT, IR_WORD);
    parameters in =
        begin_routine(w, spirv_routine_id(w, ROUTINE_DOT_PRODUCT, lanes), type, vector, 2);
    spirv_id products = RESULT(w, SpvOpFunctionCall, vector, multiply, in.a, in.b);
    spirv_id sum = RESULT(w, SpvOpCompositeExtract, type, products, 0);
    for (uint32_t lane = 1; lane < lanes; lane++)
        sum = spirv_exact(w, RESULT(w, SpvOpFAdd, type, sum,
                                    RESULT(w, SpvOpCompositeExtract, type, products, lane)));
    end_routine(w, sum);
}

static spirv_id scaled(spirv_writer *w, spirv_id value, uint32_t lanes, float factor) {
    spirv_id constant = slf_spirv_splat_constant(w, SCALAR_FLOAT, lanes, float_bits(factor));
    spirv_id type = spirv_type(w, SCALAR_FLOAT, ir_vector_type(IR_WORD, lanes));
    return spirv_exact(w, RESULT(w, SpvOpFMul, type, value, constant));
}

// After the significand is cut, the second cut only touches subnormal halves, and the trip through
// 2^112 overflows just where halves do.
static void write_cut_to_half(spirv_writer *w, uint32_t lanes) {
    spirv_id type = spirv_type(w, SCALAR_FLOAT, ir_vector_type(IR_WORD, lanes));
    spirv_id words = spirv_type(w, SCALAR_UNSIGNED, ir_vector_type(IR_WORD, lanes));
    spirv_id kept = slf_spirv_splat_constant(w, SCALAR_UNSIGNED, lanes, HALF_PRECISION_BITS);
    parameters in =
        begin_routine(w, spirv_routine_id(w, ROUTINE_CUT_TO_HALF, lanes), type, type, 1);
    spirv_id bits = RESULT(w, SpvOpBitwiseAnd, words, RESULT(w, SpvOpBitcast, words, in.a), kept);
    spirv_id steps = scaled(w, RESULT(w, SpvOpBitcast, type, bits), lanes, 0x1p24F);
    spirv_id whole_steps = RESULT(w, SpvOpExtInst, type, ID_GLSL, GLSLstd450Trunc, steps);
    end_routine(w, scaled(w, scaled(w, whole_steps, lanes, 0x1p88F), lanes, 0x1p-112F));
}

void slf_spirv_write_routines(spirv_writer *w) {
    slf_spirv_make_room(w, sizeof w->calls);
    for (uint32_t lanes = 1; lanes <= 4; lanes++) {
        if (w->calls[ROUTINE_DOT_PRODUCT][lanes - 1])
            write_dot_product(w, lanes);
        if (w->calls[ROUTINE_MULTIPLY][lanes - 1])
            write_multiply(w, lanes);
        if (w->calls[ROUTINE_CUT_TO_HALF][lanes - 1])
            write_cut_to_half(w, lanes);
    }
}
