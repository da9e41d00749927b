// Lowers a program: block by block, and each instruction under its guard.
#include "translator/maxwell/attributes.h"
#include "translator/maxwell/memory.h"
#include "translator/maxwell/tracing.h"
#include "translator/maxwell/warp.h"

enum { MOST_ATTEMPTS = 3, MOST_INVOCATIONS = 1024, GUARD_BIT = 16, GUARD_BITS = 4 };

static instruction_lowering *const lowerings[MAXWELL_OP_COUNT] = {
#define X(NAME, name) [MAXWELL_OP_##NAME] = slf_maxwell_lower_##name,
    MAXWELL_TRANSLATED_OPS(X)
#undef X
};

// These end a block, and flow.c has followed them.
LOWER_TO_NOTHING(bra)
LOWER_TO_NOTHING(brk)
LOWER_TO_NOTHING(brx)
LOWER_TO_NOTHING(cal)
LOWER_TO_NOTHING(cont)
LOWER_TO_NOTHING(exit)
LOWER_TO_NOTHING(jcal)
LOWER_TO_NOTHING(jmp)
LOWER_TO_NOTHING(jmx)
LOWER_TO_NOTHING(longjmp)
LOWER_TO_NOTHING(pbk)
LOWER_TO_NOTHING(pcnt)
LOWER_TO_NOTHING(pexit)
LOWER_TO_NOTHING(plongjmp)
LOWER_TO_NOTHING(pret)
LOWER_TO_NOTHING(ret)
LOWER_TO_NOTHING(ssy)
LOWER_TO_NOTHING(sync)

static const char *name_in_hand(const lowering *l) {
    return slf_maxwell_op_name((maxwell_op)l->code->instructions[l->address].op);
}

void slf_maxwell_unsupported(const lowering *l, const char *what) {
    slf_refuse(l->context, SLF_ERROR_UNSUPPORTED, "%s: Shadelift does not translate %s",
               name_in_hand(l), what);
}

void slf_maxwell_require_stage(const lowering *l, uint32_t stages) {
    if (!bit_is_set(stages, l->stage))
        slf_refuse(l->context, SLF_ERROR_MALFORMED, "%s has no meaning in a %s program%s",
                   name_in_hand(l), slf_stage_name(l->stage),
                   l->stage == SLF_STAGE_COMPUTE ? ", or in code without its header" : "");
}

void slf_maxwell_write_guarded(lowering *l, ir_variable variable, ir_ref value) {
    ir_builder *ir = l->ir;
    ir_ref old = ir_read(ir, variable);
    // After `@P0 MOV` and `@!P0 MOV`, nothing is left of what came before them.
    const ir_node *choice = ir_match(ir, old, IR_SELECT),
                  *negation = ir_match(ir, l->guard, IR_NEGATE);
    if (choice && choice->operands[0] == (negation ? negation->operands[0] : l->guard))
        old = choice->operands[negation ? 1 : 2];
    ir_write(ir, variable, ir_select(ir, l->guard, value, old));
}

ALWAYS_INLINE void dispatch(lowering *l, uint32_t address, maxwell_instruction instruction) {
    l->address = address;
    instruction_lowering *lower = lowerings[instruction.op];
    if (UNLIKELY(!lower))
        slf_refuse(l->context, SLF_ERROR_UNSUPPORTED, "%s is not translated: %s", name_in_hand(l),
                   slf_maxwell_op_refusal((maxwell_op)instruction.op));
    lower(l, instruction);
}

static void lower_instruction(lowering *l, uint32_t address) {
    blame(l->code, address);
    dispatch(l, address, l->code->instructions[address]);
}

// Most instructions come this way. It returns the address of the first that may have a guard.
static NEVER_INLINE uint32_t lower_unguarded(lowering *l, uint32_t address, uint32_t end) {
    const maxwell_instruction *instructions = l->code->instructions;
    uint32_t offset_of_zero = l->code->offset_of_zero;
    end = MIN(end, l->code->quotable_end);
    for (; address < end; address = instruction_from(address + 1)) {
        if (bit_field((uint32_t)instructions[address].word, GUARD_BIT, GUARD_BITS) !=
            MAXWELL_PREDICATE_TRUE)
            break;
        l->context->at = offset_of_zero + address * WORD_SIZE;
        dispatch(l, address, instructions[address]);
    }
    return address;
}

// The table starts with the operations that only compute a value, and VOTE is the first other one.
static bool only_computes(uint32_t op) {
    return op < MAXWELL_OP_VOTE || op == MAXWELL_OP_LDC || op == MAXWELL_OP_IPA ||
           op == MAXWELL_OP_KIL;
}

static bool has_guard(const lowering *l, uint32_t address, uint32_t end, maxwell_condition guard) {
    if (address >= end)
        return false;
    maxwell_condition own = maxwell_read_common(l->code->instructions[address]).guard;
    return own.index == guard.index && own.negate == guard.negate;
}

// Lowers the instructions from `address` on that share its guard, and returns the next one's
// address.
static uint32_t lower_guarded(lowering *l, uint32_t address, uint32_t end) {
    maxwell_instruction first = l->code->instructions[address];
    maxwell_condition guard = maxwell_read_common(first).guard;
    uint32_t next = instruction_from(address + 1);
    if (is_always(guard))
        lower_instruction(l, address);
    if (guard.index == MAXWELL_PREDICATE_TRUE)
        return next;
    ir_ref predicate = read_predicate(l, guard.index), condition = read_condition(l, guard);
    if (only_computes(first.op) && !has_guard(l, next, end, guard)) {
        l->guard = condition;
        lower_instruction(l, address);
        l->guard = IR_NONE;
        return next;
    }
    slf_ir_if(l->ir, condition);
    do {
        lower_instruction(l, address);
        address = instruction_from(address + 1);
    } while (has_guard(l, address, end, guard) && read_predicate(l, guard.index) == predicate);
    slf_ir_end_if(l->ir);
    return address;
}

static ir_ref test_case(lowering *l, jump_case test) {
    maxwell_branch_target target = maxwell_read_flow(l->code->instructions[test.jump]).target;
    ir_ref entry = read_register(l, target.index);
    if (target.in_bank)
        slf_maxwell_read_bank(l, target.bank, entry, (uint32_t)target.offset, 1, &entry);
    return equals(l->ir, entry, test.entry);
}

static ir_ref test_jump(lowering *l, maxwell_instruction jump) {
    ir_ref guard = read_condition(l, maxwell_read_common(jump).guard);
    maxwell_cc_test test = maxwell_read_flow(jump).cc_test;
    return test == MAXWELL_CC_TEST_T ? guard
                                     : ir_both(l->ir, guard, slf_maxwell_test_codes(l, test));
}

static ir_ref lower_block(void *user, const flow_block *block) {
    lowering *l = user;
    const maxwell_code *code = l->code;
    uint32_t note = block->ending.note, end = block->ending.end - (note == ENDS_ON_CONDITION);
    for (uint32_t address = block->start; (address = lower_unguarded(l, address, end)) < end;)
        address = lower_guarded(l, address, end);
    if (l->unordered_accesses)
        slf_maxwell_order_patch_outputs(l);
    if (note == ENDS_PLAINLY)
        return IR_NONE;
    if (note == ENDS_ON_CONDITION)
        return test_jump(l, code->instructions[end]);
    return note < ENDS_IN_TURNS ? test_case(l, code->cases[note - ENDS_ON_CASE])
                                : slf_maxwell_lower_turn(l, note);
}

static void lower_code(lowering *l, const maxwell_code *code) {
    l->code = code;
    if (code->locks_pixel)
        ir_effect(l->ir, IR_LOCK_PIXEL, 0, IR_NONE);
    slf_flow_lower(&code->graph, l->ir, lower_block, l);
    if (code->locks_pixel)
        ir_effect(l->ir, IR_UNLOCK_PIXEL, 0, IR_NONE);
    l->context->at = NO_INSTRUCTION;
    l->ir->float_detail = 0;
}

static void begin_compute(lowering *l) {
    uint64_t invocations = 1;
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t size = slf_ask(l->context, SLF_ASK_MAXWELL_WORKGROUP_SIZE, axis, 1);
        invocations *= size;
        if (invocations == 0 || invocations > MOST_INVOCATIONS)
            slf_refuse(l->context, SLF_ERROR_MALFORMED,
                       "a work group must have 1 to %d invocations", MOST_INVOCATIONS);
        l->ir->module.execution.workgroup_size[axis] = (uint16_t)size;
    }
}

static void lower_once(lowering *l, const maxwell_code *code, const maxwell_code *vertex_a) {
    ir_builder *ir = l->ir;
    l->code = code;
    slf_ir_add_variables(ir, VARIABLE_PREDICATES, IR_ZERO);
    slf_ir_add_variables(ir, VARIABLE_ADDEND - VARIABLE_PREDICATES, IR_FALSE);
    slf_ir_add_variables(ir, VARIABLE_COUNT - VARIABLE_ADDEND, IR_ZERO);
    ir_write(ir, VARIABLE_ZERO_TESTED, IR_ONE_FLOAT); // Any word but zero clears that code.

    if (l->stage == SLF_STAGE_COMPUTE) {
        begin_compute(l);
        slf_maxwell_prepare_atomics(l);
        if (code->takes_turns)
            slf_maxwell_begin_turns(l);
        lower_code(l, code);
    } else {
        l->header = slf_maxwell_read_header(code->header);
        slf_maxwell_begin_stage(l, vertex_a);
        if (vertex_a) {
            lower_code(l, vertex_a);
            slf_maxwell_hand_over(l, vertex_a);
        }
        lower_code(l, code);
        slf_maxwell_end_stage(l);
    }
    // A host has one mode for the whole shader.
    ir->module.denormals = l->flush_votes > 0   ? IR_DENORMALS_FLUSH
                           : l->flush_votes < 0 ? IR_DENORMALS_PRESERVE
                                                : IR_DENORMALS_ANY;
}

void slf_maxwell_lower_program(ir_builder *ir) {
    slf_context *context = ir->context;
    maxwell_code code = slf_maxwell_find_code(context), vertex_a;
    bool has_vertex_a = context->request->program.companion.size;
    slf_maxwell_explore(&code);
    uint32_t address_count = code.graph.address_count;
    if (has_vertex_a) {
        vertex_a = slf_maxwell_find_companion(context);
        slf_maxwell_explore(&vertex_a);
        address_count = MAX(address_count, vertex_a.graph.address_count);
    }
    uint64_t *lost_wagers = NULL;
    for (uint32_t attempt = 1;; attempt++) {
        lowering l = {.ir = ir,
                      .context = context,
                      .stage = code.stage,
                      .lost_wagers = lost_wagers,
                      .may_wager = attempt < MOST_ATTEMPTS};
        lower_once(&l, &code, has_vertex_a ? &vertex_a : NULL);
        if (l.needs_turns)
            slf_maxwell_take_turns(&code);
        else if (slf_maxwell_settle_wagers(&l, address_count))
            return;
        lost_wagers = l.lost_wagers;
        slf_ir_begin(ir, context, ir->recent);
    }
}
