// Every IR operation, once. This table drives the builder, the verifier, the text form and the
// SPIR-V writer; evaluate.c gives each pure operation its one meaning.
//
// A value has a width (boolean, word or double) and 1 to 4 lanes. A word is just 32 bits: each
// operation reads it as the kind of number that it wants, so the IR has no bit casts.
#ifndef TRANSLATOR_IR_OPERATIONS_H
#define TRANSLATOR_IR_OPERATIONS_H

// Operations that work lane by lane on operands of one type:
//   X(NAME, builder name, operands, what it reads, what it gives, precision)
// FLOAT is a word or a double, as the operands are. EXACT ones give the IEEE result, with any NaN
// for a NaN, and are folded. BOUNDED ones have Vulkan's error bounds, and never are.
// clang-format off
#define IR_LANEWISE_OPERATIONS(X) \
    X(FADD,        fadd,        2, FLOAT,   FLOAT,   EXACT) \
    X(FSUB,        fsub,        2, FLOAT,   FLOAT,   EXACT) \
    X(FMUL,        fmul,        2, FLOAT,   FLOAT,   EXACT) \
    X(FMUL_ZERO,   fmul_zero,   2, FLOAT,   FLOAT,   EXACT) /* 0 x inf is 0; 0 x NaN is NaN */ \
    X(FFMA,        host_ffma,   3, FLOAT,   FLOAT,   EXACT) /* see slf_ir_ffma */ \
    X(FNEG,        fneg,        1, FLOAT,   FLOAT,   EXACT) \
    X(FABS,        fabs,        1, FLOAT,   FLOAT,   EXACT) \
    X(FMIN,        fmin,        2, FLOAT,   FLOAT,   EXACT) /* a number beats a NaN; */ \
    X(FMAX,        fmax,        2, FLOAT,   FLOAT,   EXACT) /* of +0 and -0, either wins */ \
    X(FCLAMP,      fclamp,      3, FLOAT,   FLOAT,   EXACT) /* a NaN gives the lower bound */ \
    X(FLOOR,       floor,       1, FLOAT,   FLOAT,   EXACT) \
    X(CEIL,        ceil,        1, FLOAT,   FLOAT,   EXACT) \
    X(TRUNC,       trunc,       1, FLOAT,   FLOAT,   EXACT) \
    X(ROUND_EVEN,  round_even,  1, FLOAT,   FLOAT,   EXACT) \
    X(CUT_TO_HALF, cut_to_half, 1, FLOAT,   FLOAT,   EXACT) /* towards zero; from 2^16 on, inf */ \
    X(FDIV,        fdiv,        2, FLOAT,   FLOAT,   BOUNDED) \
    X(SQRT,        sqrt,        1, FLOAT,   FLOAT,   BOUNDED) \
    X(RSQRT,       rsqrt,       1, FLOAT,   FLOAT,   BOUNDED) \
    X(EXP2,        exp2,        1, FLOAT,   FLOAT,   BOUNDED) /* these four: words only */ \
    X(LOG2,        log2,        1, FLOAT,   FLOAT,   BOUNDED) \
    X(SIN,         sin,         1, FLOAT,   FLOAT,   BOUNDED) \
    X(COS,         cos,         1, FLOAT,   FLOAT,   BOUNDED) \
    X(FLT,         flt,         2, FLOAT,   BOOLEAN, EXACT) /* false for a NaN */ \
    X(FLE,         fle,         2, FLOAT,   BOOLEAN, EXACT) \
    X(FEQ,         feq,         2, FLOAT,   BOOLEAN, EXACT) \
    X(FNE,         fne,         2, FLOAT,   BOOLEAN, EXACT) \
    X(FLT_OR_NAN,  flt_or_nan,  2, FLOAT,   BOOLEAN, EXACT) \
    X(FLE_OR_NAN,  fle_or_nan,  2, FLOAT,   BOOLEAN, EXACT) \
    X(FEQ_OR_NAN,  feq_or_nan,  2, FLOAT,   BOOLEAN, EXACT) \
    X(FNE_OR_NAN,  fne_or_nan,  2, FLOAT,   BOOLEAN, EXACT) \
    X(IS_NAN,      is_nan,      1, FLOAT,   BOOLEAN, EXACT) \
    X(TO_SIGNED,   to_signed,   1, FLOAT,   INTEGER, EXACT) /* towards zero; out of range, */ \
    X(TO_UNSIGNED, to_unsigned, 1, FLOAT,   INTEGER, EXACT) /* these two give any value */ \
    X(WIDEN,       widen,       1, FLOAT,   DOUBLE,  EXACT) \
    X(NARROW,      narrow,      1, FLOAT,   SINGLE,  EXACT) \
    X(FROM_SIGNED, from_signed, 1, INTEGER, SINGLE,  EXACT) \
    X(FROM_UNSIGNED, from_unsigned, 1, INTEGER, SINGLE, EXACT) \
    X(DOUBLE_FROM_SIGNED,   double_from_signed,   1, INTEGER, DOUBLE, EXACT) \
    X(DOUBLE_FROM_UNSIGNED, double_from_unsigned, 1, INTEGER, DOUBLE, EXACT) \
    X(IADD,        iadd,        2, INTEGER, INTEGER, EXACT) \
    X(ISUB,        isub,        2, INTEGER, INTEGER, EXACT) \
    X(IMUL,        imul,        2, INTEGER, INTEGER, EXACT) \
    X(UMUL_HIGH,   umul_high,   2, INTEGER, INTEGER, EXACT) \
    X(SMUL_HIGH,   smul_high,   2, INTEGER, INTEGER, EXACT) \
    X(INEG,        ineg,        1, INTEGER, INTEGER, EXACT) \
    X(IABS,        iabs,        1, INTEGER, INTEGER, EXACT) \
    X(UMIN,        umin,        2, INTEGER, INTEGER, EXACT) \
    X(UMAX,        umax,        2, INTEGER, INTEGER, EXACT) \
    X(SMIN,        smin,        2, INTEGER, INTEGER, EXACT) \
    X(SMAX,        smax,        2, INTEGER, INTEGER, EXACT) \
    X(AND,         and,         2, INTEGER, INTEGER, EXACT) \
    X(OR,          or,          2, INTEGER, INTEGER, EXACT) \
    X(XOR,         xor,         2, INTEGER, INTEGER, EXACT) \
    X(NOT,         not,         1, INTEGER, INTEGER, EXACT) \
    X(SHL,         shl,         2, INTEGER, INTEGER, EXACT) /* a count past 31 gives any value */ \
    X(SHR,         shr,         2, INTEGER, INTEGER, EXACT) \
    X(SAR,         sar,         2, INTEGER, INTEGER, EXACT) \
    X(UEXTRACT,    uextract,    3, INTEGER, INTEGER, EXACT) /* value, first, count; one lane; */ \
    X(SEXTRACT,    sextract,    3, INTEGER, INTEGER, EXACT) /* past bit 31 gives any value */ \
    X(INSERT,      insert,      4, INTEGER, INTEGER, EXACT) /* base, value, first, count */ \
    X(BIT_COUNT,   bit_count,   1, INTEGER, INTEGER, EXACT) \
    X(BIT_REVERSE, bit_reverse, 1, INTEGER, INTEGER, EXACT) \
    X(UFIND_MSB,   ufind_msb,   1, INTEGER, INTEGER, EXACT) /* -1 when there is none */ \
    X(SFIND_MSB,   sfind_msb,   1, INTEGER, INTEGER, EXACT) \
    X(IEQ,         ieq,         2, INTEGER, BOOLEAN, EXACT) \
    X(INE,         ine,         2, INTEGER, BOOLEAN, EXACT) \
    X(ULT,         ult,         2, INTEGER, BOOLEAN, EXACT) \
    X(ULE,         ule,         2, INTEGER, BOOLEAN, EXACT) \
    X(SLT,         slt,         2, INTEGER, BOOLEAN, EXACT) \
    X(SLE,         sle,         2, INTEGER, BOOLEAN, EXACT) \
    X(BOTH,        both,        2, BOOLEAN, BOOLEAN, EXACT) \
    X(EITHER,      either,      2, BOOLEAN, BOOLEAN, EXACT) \
    X(DIFFER,      differ,      2, BOOLEAN, BOOLEAN, EXACT) \
    X(NEGATE,      negate,      1, BOOLEAN, BOOLEAN, EXACT)

// The other operations whose result follows from their operands alone. Same columns.
#define IR_OTHER_PURE_OPERATIONS(X) \
    X(SELECT,        select,        3, ANY,     ANY,     EXACT) /* lane by lane too */ \
    X(DOT,           dot,           2, FLOAT,   FLOAT,   BOUNDED) \
    X(DOT_ZERO,      dot_zero,      2, FLOAT,   FLOAT,   EXACT) /* FMUL_ZERO, summed from x on */ \
    X(PACK_HALVES, host_pack_halves, 1, FLOAT,   INTEGER, EXACT) /* two floats to one word */ \
    X(UNPACK_HALVES, unpack_halves, 1, INTEGER, SINGLE,  EXACT) \
    X(PACK_DOUBLE, double_of_words, 1, INTEGER, DOUBLE,  EXACT) /* two words, the low one first */ \
    X(UNPACK_DOUBLE, unpack_double, 1, FLOAT,   INTEGER, EXACT)

// The rest: X(NAME, text name, operands, what it gives). Any operand in brackets may be IR_NONE.
// From STORE_OUTPUT on they have effects, and stay even when nothing reads their result.
#define IR_OTHER_OPERATIONS(X) \
    X(COMPOSE,       compose,       4, ANY)     /* a vector of 2 to 4 scalars; it is pure too */ \
    X(NOTHING,       nothing,       0, NONE) \
    X(CONSTANT,      constant,      0, ANY)     /* the bits are in operands 0 and 1 */ \
    X(COPY,          copy,          1, ANY)     /* a LOOP_PHI that never changed; never live */ \
    X(IF,            if,            1, NONE)    /* condition */ \
    X(ELSE,          else,          0, NONE) \
    X(END_IF,        end_if,        0, NONE) \
    X(PHI,           phi,           2, ANY)     /* value if true, value if false; one lane */ \
    X(LOOP,          loop,          0, NONE) \
    X(END_LOOP,      end_loop,      1, NONE)    /* whether to go round again */ \
    X(LOOP_PHI,      loop_phi,      2, ANY)     /* first value, value from the last turn */ \
    X(UNIFORM,       uniform,       0, FLOAT)   /* operand 0 is the vector's number; detail: resource */ \
    X(INDEXED_UNIFORM, indexed_uniform, 1, FLOAT) /* that number, inside the size; detail: resource */ \
    X(INPUT,         input,         2, ANY)     /* [vertex], [element]; detail: port */ \
    X(OUTPUT,        output,        2, ANY)     /* the same, reading an output back */ \
    X(INTERPOLATE,   interpolate,   2, FLOAT)   /* [offset], [sample], else centroid; detail: port */ \
    X(DDX,           ddx,           1, FLOAT)   /* detail: IR_FINE */ \
    X(DDY,           ddy,           1, FLOAT) \
    X(BALLOT,        ballot,        1, INTEGER) /* four words, a bit for each lane of the subgroup */ \
    X(SHUFFLE,       shuffle,       2, INTEGER) /* word, lane of the subgroup */ \
    X(RESOURCE,      resource,      2, NONE)    /* [index in a pool], [sampler]; detail: resource */ \
    X(ARRAY,         array,         1, NONE)    /* words, a constant; detail: ir_array_space */ \
    X(DEVICE_MEMORY, device_memory, 0, NONE)    /* its places are two words, a device address */ \
    X(LOAD,          load,          2, INTEGER) /* memory, place: a word index, or a texel */ \
    X(BUFFER_WORDS,  buffer_words,  1, INTEGER) /* resource */ \
    X(OPTIONS,       options,       4, NONE)    /* [depth reference], [offset], [ddy], [least lod] */ \
    X(SAMPLE,        sample,        4, ANY)     /* resource, coordinates, [bias], [options] */ \
    X(SAMPLE_LOD,    sample_lod,    4, ANY)     /* resource, coordinates, lod, [options] */ \
    X(SAMPLE_GRADIENT, sample_gradient, 4, ANY) /* resource, coordinates, ddx, options */ \
    X(GATHER,        gather,        4, ANY)     /* resource, coordinates, none, [options]; detail: lane */ \
    X(FETCH,         fetch,         4, ANY)     /* resource, texel, [level or sample], [options] */ \
    X(QUERY_SIZE,    query_size,    2, INTEGER) /* resource, [level]; a lane for each axis, and layers */ \
    X(QUERY_LEVELS,  query_levels,  1, INTEGER) \
    X(QUERY_SAMPLES, query_samples, 1, INTEGER) \
    X(QUERY_LOD,     query_lod,     2, FLOAT)   /* resource, coordinates; the level, and the raw lod */ \
    X(STORE_OUTPUT,  store_output,  4, NONE)    /* [vertex], [element], value, [lane]; detail: port */ \
    X(STORE,         store,         3, NONE)    /* memory, place, value */ \
    X(ATOMIC,        atomic,        4, INTEGER) /* memory, place, value, [expected]; detail: ir_atomic */ \
    X(BARRIER,       barrier,       0, NONE)    /* the work group or patch meets; memory is ordered */ \
    X(FENCE,         fence,         0, NONE)    /* detail: ir_fence_scope */ \
    X(EMIT_VERTEX,   emit_vertex,   0, NONE)    /* detail: stream; outputs are undefined afterwards */ \
    X(END_PRIMITIVE, end_primitive, 0, NONE)    /* detail: stream */ \
    X(LOCK_PIXEL,    lock_pixel,    0, NONE)    /* once each, outside all control flow */ \
    X(UNLOCK_PIXEL,  unlock_pixel,  0, NONE) \
    X(DEMOTE,        demote,        1, NONE)    /* condition; discards, but goes on as a helper */ \
    X(DISCARD,       discard,       1, NONE)    /* condition; discards and ends the invocation */ \
    X(STOP,          stop,          1, NONE)    /* condition; ends the invocation */
// clang-format on

#endif
