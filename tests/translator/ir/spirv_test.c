// Each kind of operation, alone in a module, through the validator.
#include "tests/translator/ir/harness.h"

typedef struct operation_use {
    ir_op op;
    uint32_t variant;
} operation_use;

static ir_ref input_vector(ir_builder *ir, uint32_t lanes) {
    slf_port port = {.location = (uint8_t)lanes, .component_count = (uint8_t)lanes};
    return slf_ir_input(ir, slf_ir_declare_input(ir, port), IR_NONE, IR_NONE);
}

static void output_any(ir_builder *ir, ir_ref value) {
    ir_ref lane = ir_lane(ir, value, 0);
    if (ir_width(value) == IR_BOOLEAN)
        lane = ir_select(ir, lane, IR_ONE_FLOAT, IR_ZERO);
    output_word(ir, 0, ir_width(value) == IR_DOUBLE ? ir_narrow(ir, lane) : lane);
}

static void build_lanewise(ir_builder *ir, void *user) {
    const operation_use *use = user;
    const ir_op_info *info = &slf_ir_ops[use->op];
    bool scalar_only = info->gives == IR_KIND_DOUBLE ||
                       (use->op >= IR_UEXTRACT && use->op <= IR_INSERT) || use->op == IR_NARROW;
    ir_ref value = input_vector(ir, scalar_only ? 1 : use->variant), in[4] = {0};
    if (info->reads == IR_KIND_BOOLEAN)
        value = ir_is_nan(ir, value);
    for (uint32_t i = 0; i < info->operand_count; i++)
        in[i] = use->op == IR_NARROW ? ir_widen(ir, value) : value;
    output_any(ir, lanewise(ir, use->op, in));
}

TEST(every_lanewise_operation_is_valid_at_every_width) {
    harness h = {0};
    for (ir_op op = 0; op < IR_SELECT; op++)
        for (uint32_t lanes = 1; lanes <= 4; lanes++)
            harness_build(&h, build_lanewise, &(operation_use){op, lanes});
    harness_release(&h);
}

static ir_ref texture_handle(ir_builder *ir, slf_resource resource, bool pooled) {
    resource.role = pooled ? SLF_ROLE_POOL : SLF_ROLE_UNIT;
    uint32_t number = slf_ir_declare_resource(ir, resource);
    if (!pooled)
        return ir_resource(ir, number);
    ir_ref index = input_word(ir, 5), sampler = IR_NONE;
    if (resource.kind == SLF_RESOURCE_TEXTURE && resource.dimension != SLF_DIMENSION_BUFFER) {
        slf_resource samplers = {.kind = SLF_RESOURCE_SAMPLER, .role = SLF_ROLE_POOL};
        sampler = ir_pooled(ir, slf_ir_declare_resource(ir, samplers), index, IR_NONE);
    }
    return ir_pooled(ir, number, index, sampler);
}

// The variant's bits: 0 pooled, 1 layered, 2 with every option, 3 and up the dimension.
static void build_texture_operation(ir_builder *ir, void *user) {
    const operation_use *use = user;
    ir_op op = use->op;
    slf_dimension dimension = use->variant >> 3;
    bool is_flat = dimension <= SLF_DIMENSION_1D, with_options = use->variant & 4;
    bool layered =
        use->variant & 2 && dimension != SLF_DIMENSION_3D && dimension != SLF_DIMENSION_BUFFER;
    bool compares =
        with_options && op <= IR_GATHER && op >= IR_SAMPLE && dimension != SLF_DIMENSION_3D;
    bool on_image = op == IR_LOAD || op >= IR_STORE;
    slf_resource resource = {
        .kind = on_image ? SLF_RESOURCE_IMAGE : SLF_RESOURCE_TEXTURE,
        .dimension = (uint8_t)dimension,
        .number = op == IR_ATOMIC || op == IR_FETCH ? SLF_NUMBER_SIGNED : SLF_NUMBER_FLOAT,
        .flags = (uint16_t)(layered * SLF_RESOURCE_LAYERED | compares * SLF_RESOURCE_DEPTH_COMPARE),
    };
    ir_ref handle = texture_handle(ir, resource, use->variant & 1);
    ir_ref axes = input_vector(ir, ir_axis_count(dimension)), scalar = input_vector(ir, 1);
    ir_ref place = input_vector(ir, ir_axis_count(dimension) + layered);
    ir_ref offset = ir_splat(ir_word(ir, UINT32_MAX), ir_axis_count(dimension));
    ir_texture_access access = {
        .op = op,
        .resource = handle,
        .coordinates = place,
        .level = op == IR_SAMPLE_GRADIENT ? axes
                 : op == IR_GATHER        ? IR_NONE
                                          : scalar,
        .ddy = op == IR_SAMPLE_GRADIENT ? axes : IR_NONE,
        .reference = compares ? scalar : IR_NONE,
        .offset = !with_options || !is_flat ? IR_NONE
                  : op == IR_GATHER         ? axes
                                            : offset,
        .least_lod = with_options && op < IR_GATHER ? scalar : IR_NONE,
    };
    if (op == IR_STORE)
        slf_ir_store(ir, handle, place, input_vector(ir, 4));
    else if (op == IR_ATOMIC)
        slf_ir_atomic(ir, IR_ATOMIC_COMPARE_EXCHANGE, handle, place, scalar, scalar);
    else if (op == IR_LOAD)
        output_any(ir, slf_ir_load(ir, handle, place));
    else
        output_any(ir, op > IR_FETCH
                           ? slf_ir_query(ir, op, handle, op == IR_QUERY_LOD ? axes : IR_NONE)
                           : slf_ir_texture(ir, &access));
}

TEST(texture_and_image_operations_are_valid) {
    enum { FLAT = 1, LINE = 2, VOLUME = 4, CUBE = 8, BUFFER = 16, FILTERED = 15 };
    static const operation_use uses[] = {
        {IR_SAMPLE, FILTERED},
        {IR_SAMPLE_LOD, FILTERED},
        {IR_SAMPLE_GRADIENT, FILTERED},
        {IR_GATHER, FLAT | CUBE},
        {IR_FETCH, FLAT | LINE | VOLUME | BUFFER},
        {IR_QUERY_SIZE, FILTERED | BUFFER},
        {IR_QUERY_LEVELS, FILTERED},
        {IR_QUERY_LOD, FILTERED},
        {IR_LOAD, FLAT | LINE | VOLUME | BUFFER},
        {IR_STORE, FLAT | BUFFER},
        {IR_ATOMIC, FLAT | BUFFER},
    };
    harness h = {.request.program.stage = SLF_STAGE_FRAGMENT};
    for (size_t i = 0; i < COUNT_OF(uses); i++)
        for (uint32_t variant = 0; variant < 5 << 3; variant++)
            if (bit_is_set(uses[i].variant, variant >> 3))
                harness_build(&h, build_texture_operation, &(operation_use){uses[i].op, variant});
    harness_release(&h);
}

static void build_memory_operations(ir_builder *ir, void *user) {
    ir->module.execution = (slf_execution){.workgroup_size = {32, 1, 1}};
    ir_ref buffer = ir_resource(
        ir, slf_ir_declare_resource(ir, (slf_resource){.kind = SLF_RESOURCE_STORAGE_BUFFER}));
    ir_ref word = ir_builtin(ir, SLF_BUILTIN_SUBGROUP_INVOCATION), pair = ir_pair(ir, word, word);
    uint32_t space = *(uint32_t *)user;
    ir_ref memory = space < 2    ? slf_ir_array(ir, space, 16)
                    : space == 2 ? buffer
                                 : slf_ir_device_memory(ir);
    ir_ref place = space == 3 ? pair : word;
    slf_ir_store(ir, memory, place, slf_ir_query(ir, IR_BUFFER_WORDS, buffer, IR_NONE));
    ir_effect(ir, IR_BARRIER, 0, IR_NONE);
    ir_effect(ir, IR_FENCE, space % 2, IR_NONE);
    for (ir_atomic atomic = 0; space != IR_ARRAY_LOCAL && atomic <= IR_ATOMIC_COMPARE_EXCHANGE;
         atomic++) {
        slf_ir_atomic(ir, atomic, memory, place, word, word);
        if (space >= 2)
            slf_ir_atomic(ir, atomic, memory, place, pair, pair);
    }
    ir_ref shuffled = slf_ir_emit(ir, ir_head(IR_SHUFFLE, IR_WORD, 0),
                                  slf_ir_load(ir, memory, place), word, 0, 0);
    ir_ref ballot =
        slf_ir_emit(ir, ir_head(IR_BALLOT, IR_WORD4, 0), ir_is_nan(ir, shuffled), 0, 0, 0);
    slf_ir_store(ir, buffer, IR_ZERO, ir_lane(ir, ballot, 0));
}

TEST(memory_operations_are_valid_and_name_what_the_host_lacks) {
    harness h = {.request.program.stage = SLF_STAGE_COMPUTE};
    uint32_t space = 0;
    for (; space < 4; space++)
        harness_build(&h, build_memory_operations, &space);
    assert_int_equal(h.translation.reflection.features & ~(uint32_t)SLF_FEATURE_INF_NAN_PRESERVE,
                     SLF_FEATURE_DEVICE_ADDRESSES | SLF_FEATURE_INT64_ATOMICS |
                         SLF_FEATURE_SUBGROUPS);
    h.request.options.missing_features = SLF_FEATURE_INT64_ATOMICS;
    space = 2;
    assert_int_equal(harness_try(&h, build_memory_operations, &space), SLF_ERROR_HOST);
    assert_contains(h.translator->context.error.message, "int64-atomics");
    harness_release(&h);
}

static void read_many_banks(ir_builder *ir, void *user) {
    (void)user;
    ir_ref sum = IR_ZERO;
    for (uint32_t bank = 0; bank < 18; bank++) {
        uint32_t buffer =
            slf_ir_declare_resource(ir, (slf_resource){.binding = bank, .size = 65536});
        sum = ir_xor(ir, sum, ir_uniform_word(ir, buffer, 20 * bank));
    }
    output_word(ir, 0, sum);
}

TEST(banks_past_the_hosts_limit_become_storage_buffers) {
    slf_binding_layout layout = {.set = 2, .first_binding = {100}};
    harness h = {.request.options = {.missing_features = SLF_FEATURE_MANY_UNIFORM_BUFFERS,
                                     .layout = &layout}};
    harness_build(&h, read_many_banks, NULL);
    const slf_resource *banks = h.translation.reflection.resources;
    assert_int_equal(banks[11].kind, SLF_RESOURCE_UNIFORM_BUFFER);
    assert_int_equal(banks[12].kind, SLF_RESOURCE_STORAGE_BUFFER);
    assert_int_equal(banks[12].set, 2);
    assert_int_equal(banks[12].binding, 112);
    assert_int_equal(banks[12].size, 256);
    harness_release(&h);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_lanewise_operation_is_valid_at_every_width),
        cmocka_unit_test(texture_and_image_operations_are_valid),
        cmocka_unit_test(memory_operations_are_valid_and_name_what_the_host_lacks),
        cmocka_unit_test(banks_past_the_hosts_limit_become_storage_buffers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
