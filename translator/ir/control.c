// Ifs and loops, and the phis that variables need around them.
//
// The first write to a variable inside a construct saves its earlier value. Closing the construct
// then visits only what changed, however many variables there are.
#include "translator/ir/append.h"

enum { DEFAULT_LOOP_LIMIT = 1 << 20, DEEPEST_NESTING = 512, FILL_GROUP = 8 };

typedef struct ir_saved_value {
    ir_variable variable;
    ir_ref before;
    ir_ref if_true; // Of an IF: the value at the end of its first arm.
    uint32_t saved_in;
} saved_value;

typedef struct ir_open_construct {
    uint32_t node, first_saved;
    uint32_t outer_construct, outer_loop;
} open_construct;

// Even the smallest shader has hundreds, so they are filled in a group at a time.
ir_variable slf_ir_add_variables(ir_builder *ir, uint32_t count, ir_ref value) {
    ir_variable first = ir->variable_count;
    ir->variable_count += count;
    if (ir->variable_count + FILL_GROUP > ir->variable_capacity) {
        ir->variable_capacity = ir->variable_count * 2 + 512;
        ir_ref *values = TAKE(ir->context, ir_ref, ir->variable_capacity);
        ir_variable_marks *marks = TAKE(ir->context, ir_variable_marks, ir->variable_capacity);
        ir->values = first ? memcpy(values, ir->values, first * sizeof *values) : values;
        ir->marks = first ? memcpy(marks, ir->marks, first * sizeof *marks) : marks;
    }
    ir_ref group[FILL_GROUP], *values = ir->values + first;
    ir_variable_marks *marks = ir->marks + first;
    for (size_t i = 0; i < FILL_GROUP; i++)
        group[i] = value;
    for (size_t i = 0; i < count; i += FILL_GROUP) {
        memcpy(values + i, group, sizeof group);
        memset(marks + i, 0, FILL_GROUP * sizeof *marks);
    }
    return first;
}

ALWAYS_INLINE ir_ref add_phi(ir_builder *ir, ir_op op, uint32_t construct, ir_ref first,
                             ir_ref second) {
    uint32_t next = ir->module.nodes[construct].operands[IR_LINK_FIRST_PHI];
    ir->module.nodes[construct].operands[IR_LINK_FIRST_PHI] = ir->module.node_count;
    return append_node(ir, ir_head(op, ir_type_of(first), 0), (ir_ref[4]){first, second, next},
                       construct, ir_type_of(first) | IR_REF_VARIES);
}

void slf_ir_carry_into_loop(ir_builder *ir, ir_variable variable) {
    ir_ref *value = &ir->values[variable];
    for (uint32_t i = 0; i < ir->open_count && *value; i++) {
        uint32_t node = ir->open[i].node;
        if (node > ir->marks[variable].seen_in && ir->module.nodes[node].op == IR_LOOP) {
            *value = add_phi(ir, IR_LOOP_PHI, node, *value, IR_NONE);
            ir_node_of(ir, *value)->operands[IR_LINK_VARIABLE] = variable;
        }
    }
    ir->marks[variable].seen_in = ir->loop;
}

static NEVER_INLINE void prepare_and_save(ir_builder *ir, ir_variable variable) {
    ir_read(ir, variable);
    if (ir->saved_count == ir->saved_capacity)
        ir->saved =
            slf_context_grow(ir->context, ir->saved, &ir->saved_capacity, sizeof *ir->saved);
    slf_ir_save_variable(ir, variable);
}

void slf_ir_save_variable(ir_builder *ir, ir_variable variable) {
    ir_variable_marks *marks = &ir->marks[variable];
    if (UNLIKELY(marks->seen_in < ir->loop || ir->saved_count == ir->saved_capacity)) {
        prepare_and_save(ir, variable);
        return;
    }
    ir_ref before = ir->values[variable];
    ir->saved[ir->saved_count++] = (saved_value){variable, before, before, marks->saved_in};
    marks->saved_in = ir->construct;
}

static void open_new(ir_builder *ir, ir_op op, ir_ref operand) {
    if (ir->open_count == DEEPEST_NESTING)
        slf_refuse(ir->context, SLF_ERROR_LIMIT, "control flow nests more than %d deep",
                   DEEPEST_NESTING);
    uint32_t node = ir_index(slf_ir_emit(ir, ir_head(op, IR_VOID, 0), operand, 0, 0, 0));
    *PUSH(ir->context, ir->open, ir->open_count, ir->open_capacity) =
        (open_construct){node, ir->saved_count, ir->construct, ir->loop};
    ir->parent = ir->construct = node;
}

// Ends the current arm or body with a node that belongs to the construct, and links to it.
static uint32_t end_part(ir_builder *ir, ir_op op, ir_ref operand, uint32_t link) {
    ir->module.nodes[ir->parent].detail = 1;
    ir->parent = ir->construct;
    uint32_t node = ir_index(slf_ir_emit(ir, ir_head(op, IR_VOID, 0), operand, 0, 0, 0));
    ir->module.nodes[ir->construct].operands[link] = node;
    return node;
}

// Returns the construct's saved values, which stay readable while as many new ones are saved.
static const saved_value *close_innermost(ir_builder *ir, uint32_t *count) {
    const open_construct *closed = &ir->open[--ir->open_count];
    ir->parent = ir->module.nodes[closed->node].parent;
    ir->construct = closed->outer_construct;
    ir->loop = closed->outer_loop;
    *count = ir->saved_count - closed->first_saved;
    ir->saved_count = closed->first_saved;
    return *count ? ir->saved + closed->first_saved : NULL;
}

// Makes it look to the outer construct as if one plain write had happened.
ALWAYS_INLINE void write_outside(ir_builder *ir, saved_value saved, ir_ref after) {
    ir_variable_marks *marks = &ir->marks[saved.variable];
    marks->saved_in = saved.saved_in;
    ir->values[saved.variable] = after;
    if (saved.saved_in != ir->construct && after != saved.before) {
        ir->saved[ir->saved_count++] =
            (saved_value){saved.variable, saved.before, saved.before, saved.saved_in};
        marks->saved_in = ir->construct;
    }
}

static void leave_first_arm(ir_builder *ir) {
    for (uint32_t i = ir->open[ir->open_count - 1].first_saved; i < ir->saved_count; i++) {
        saved_value *saved = &ir->saved[i];
        saved->if_true = ir->values[saved->variable];
        ir->values[saved->variable] = saved->before;
    }
}

void slf_ir_if(ir_builder *ir, ir_ref condition) {
    open_new(ir, IR_IF, condition);
}

void slf_ir_else(ir_builder *ir) {
    leave_first_arm(ir);
    ir->parent = end_part(ir, IR_ELSE, IR_NONE, IR_LINK_ELSE);
}

static bool exists_before(ir_ref ref, uint32_t node) {
    return ir_index(ref) < node || ir_is_constant(ref);
}

ALWAYS_INLINE ir_ref join(ir_builder *ir, uint32_t branch, ir_ref if_true, ir_ref if_false) {
    if (if_true == if_false)
        return if_true;
    if (!if_true || !if_false) {
        ir_ref only = if_true | if_false;
        if (exists_before(only, branch))
            return only;
        ir_ref anything = slf_ir_constant(ir, ir_width(only), 0);
        return add_phi(ir, IR_PHI, branch, if_true ? only : anything, if_true ? anything : only);
    }
    // A choice needs no branch, which often leaves the IF empty and dead.
    if (exists_before(if_true, branch) && exists_before(if_false, branch))
        return ir_select(ir, ir->module.nodes[branch].operands[0], if_true, if_false);
    return add_phi(ir, IR_PHI, branch, if_true, if_false);
}

void slf_ir_end_if(ir_builder *ir) {
    uint32_t branch = ir->construct, count;
    if (ir->parent == branch)
        leave_first_arm(ir);
    end_part(ir, IR_END_IF, IR_NONE, IR_LINK_END);
    const saved_value *saved = close_innermost(ir, &count);
    for (uint32_t i = 0; i < count; i++) {
        ir_ref if_false = ir->values[saved[i].variable];
        write_outside(ir, saved[i], join(ir, branch, saved[i].if_true, if_false));
    }
}

void slf_ir_loop(ir_builder *ir) {
    open_new(ir, IR_LOOP, IR_NONE);
    ir->loop = ir->construct;
}

static void complete_loop_phis(ir_builder *ir, uint32_t loop) {
    ir_node *nodes = ir->module.nodes;
    for (uint32_t at = nodes[loop].operands[IR_LINK_FIRST_PHI]; at;
         at = nodes[at].operands[IR_LINK_NEXT_PHI]) {
        ir_ref *value = &ir->values[nodes[at].operands[IR_LINK_VARIABLE]];
        if (ir_index(*value) == at) {
            nodes[at].op = IR_COPY;
            ir->module.first_copy = ir->module.first_copy ? MIN(ir->module.first_copy, loop) : loop;
            *value = nodes[at].operands[0];
        } else {
            nodes[at].operands[1] = *value ? *value : nodes[at].operands[0];
        }
    }
}

void slf_ir_end_loop(ir_builder *ir, ir_ref again) {
    uint32_t loop = ir->construct, count;
    end_part(ir, IR_END_LOOP, again, IR_LINK_END);
    complete_loop_phis(ir, loop);
    const saved_value *saved = close_innermost(ir, &count);
    for (uint32_t i = 0; i < count; i++) {
        saved_value outside = saved[i];
        if (outside.before) // It is this loop's phi.
            outside.before = ir_node_of(ir, outside.before)->operands[0];
        write_outside(ir, outside, ir->values[outside.variable]);
    }
}

void slf_ir_guard_loop(ir_builder *ir) {
    if (!(ir->module.flags & SLF_SHADER_GUARDS_LOOPS)) {
        uint32_t limit = ir->context->request->options.loop_limit;
        ir->turns_left =
            slf_ir_add_variables(ir, 1, ir_word(ir, limit ? limit : DEFAULT_LOOP_LIMIT));
        ir->module.flags |= SLF_SHADER_GUARDS_LOOPS;
    }
    ir_ref left = ir_read(ir, ir->turns_left);
    ir_effect(ir, IR_STOP, 0, ir_ieq(ir, left, IR_ZERO));
    ir_write(ir, ir->turns_left, ir_isub(ir, left, ir_word(ir, 1)));
}
