#include "translator/ir/fold.h"

#include "translator/ir/evaluate.h"

static ir_value constant_value(const ir_builder *ir, ir_ref ref) {
    const ir_ref *bits = ir_node_of(ir, ref)->operands;
    ir_value value = {{bits[0], bits[1]}};
    for (uint32_t lane = 0; lane < 4 && ir_lane_count(ref) > 1; lane++)
        value.lanes[lane] = ir_bits(ir, ir_lane(ir, ref, lane));
    return value;
}

static ir_ref constant_from(ir_builder *ir, ir_type type, ir_value value) {
    if (type == IR_DOUBLE)
        return slf_ir_constant(ir, type, load_le64(value.lanes));
    ir_ref lanes[4] = {0};
    for (uint32_t lane = 0; lane < ir_lane_count(type); lane++)
        lanes[lane] = slf_ir_constant(ir, ir_width(type), value.lanes[lane]);
    return slf_ir_compose(ir, lanes, ir_lane_count(type));
}

static bool depends_on_float_mode(ir_op op) {
    return (op < IR_IADD && op != IR_FNEG && op != IR_FABS) || op > IR_SELECT;
}

ir_ref slf_ir_fold(ir_builder *ir, uint32_t head, ir_ref a, ir_ref b, ir_ref c, ir_ref d) {
    ir_node node = {.operands = {a, b, c, d}};
    store_le32(&node, head);
    bool needs_libm = node.op == IR_FFMA && node.type == IR_DOUBLE; // Hosts differ in that.
    if (!ir->optimise || !slf_ir_ops[node.op].exact || needs_libm)
        return slf_ir_reuse(ir, head, a, b, c, d);

    ir_value operands[4] = {constant_value(ir, a), constant_value(ir, b), constant_value(ir, c),
                            constant_value(ir, d)};
    if (!depends_on_float_mode(node.op))
        return constant_from(ir, node.type, slf_ir_evaluate(&node, operands));
    fenv_t callers;
    ir_enter_default_float_mode(&callers);
    ir_value result = slf_ir_evaluate(&node, operands);
    ir_leave_default_float_mode(&callers);
    return constant_from(ir, node.type, result);
}
