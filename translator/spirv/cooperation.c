// Writes the operations that involve other invocations, or the next stage.
#include "translator/spirv/writer.h"

enum {
    ORDER_ALL_MEMORY = SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsUniformMemoryMask |
                       SpvMemorySemanticsWorkgroupMemoryMask | SpvMemorySemanticsImageMemoryMask
};

static void write_derivative(spirv_writer *w, uint32_t index) {
    static const SpvOp ops[2][2] = {{SpvOpDPdx, SpvOpDPdxFine}, {SpvOpDPdy, SpvOpDPdyFine}};
    const ir_node *node = &w->nodes[index];
    if (node->detail & IR_FINE)
        spirv_needs(w, NEED_DERIVATIVES);
    spirv_id type = spirv_type(w, SCALAR_FLOAT, node->type);
    spirv_define(w, index, SCALAR_FLOAT,
                 RESULT(w, ops[node->op == IR_DDY][node->detail & IR_FINE], type,
                        spirv_operand(w, node->operands[0], SCALAR_FLOAT)));
}

static void write_subgroup_operation(spirv_writer *w, uint32_t index) {
    const ir_node *node = &w->nodes[index];
    bool is_ballot = node->op == IR_BALLOT;
    spirv_needs(w, NEED_SUBGROUPS);
    spirv_needs(w, is_ballot ? NEED_BALLOT : NEED_SHUFFLE);
    spirv_id type = spirv_type(w, SCALAR_UNSIGNED, node->type),
             scope = spirv_unsigned(w, SpvScopeSubgroup);
    spirv_id value =
        spirv_operand(w, node->operands[0], is_ballot ? SCALAR_BOOLEAN : SCALAR_UNSIGNED);
    spirv_define(w, index, SCALAR_UNSIGNED,
                 is_ballot ? RESULT(w, SpvOpGroupNonUniformBallot, type, scope, value)
                           : RESULT(w, SpvOpGroupNonUniformShuffle, type, scope, value,
                                    spirv_operand(w, node->operands[1], SCALAR_UNSIGNED)));
}

// In tessellation control the barrier orders the outputs by itself, and may name no memory.
static void write_barrier(spirv_writer *w) {
    bool is_compute = w->module->stage == SLF_STAGE_COMPUTE;
    spirv_id group = spirv_unsigned(w, SpvScopeWorkgroup);
    spirv_id memory = is_compute ? group : spirv_unsigned(w, SpvScopeInvocation);
    STATEMENT(w, SpvOpControlBarrier, group, memory,
              spirv_unsigned(w, is_compute ? ORDER_ALL_MEMORY : 0));
}

static void write_fence(spirv_writer *w, ir_fence_scope reach) {
    bool is_local = reach == IR_FENCE_WORKGROUP && w->module->stage == SLF_STAGE_COMPUTE;
    spirv_id scope = spirv_unsigned(w, is_local ? SpvScopeWorkgroup : SpvScopeDevice);
    STATEMENT(w, SpvOpMemoryBarrier, scope, spirv_unsigned(w, ORDER_ALL_MEMORY));
}

static void write_geometry_step(spirv_writer *w, const ir_node *node) {
    bool emits = node->op == IR_EMIT_VERTEX;
    if (node->detail) {
        spirv_needs(w, NEED_STREAMS);
        STATEMENT(w, emits ? SpvOpEmitStreamVertex : SpvOpEndStreamPrimitive,
                  spirv_unsigned(w, node->detail));
    } else {
        spirv_begin(&w->body, emits ? SpvOpEmitVertex : SpvOpEndPrimitive, 0);
    }
}

void slf_spirv_write_cooperation(spirv_writer *w, uint32_t index) {
    const ir_node *node = &w->nodes[index];
    switch ((ir_op)node->op) {
    case IR_DDX:
    case IR_DDY: write_derivative(w, index); break;
    case IR_BALLOT:
    case IR_SHUFFLE: write_subgroup_operation(w, index); break;
    case IR_BARRIER: write_barrier(w); break;
    case IR_FENCE: write_fence(w, node->detail); break;
    case IR_EMIT_VERTEX:
    case IR_END_PRIMITIVE: write_geometry_step(w, node); break;
    default:
        spirv_needs(w, NEED_INTERLOCK);
        spirv_begin(&w->body,
                    node->op == IR_LOCK_PIXEL ? SpvOpBeginInvocationInterlockEXT
                                              : SpvOpEndInvocationInterlockEXT,
                    0);
    }
}
