// Follows a program's branches, and runs its stack of tokens ahead of time.
#include "translator/maxwell/code.h"

// A token is named by the instruction that pops it. Its target is still to be checked.
static uint64_t token(maxwell_op popped_by, uint32_t target) {
    return (uint64_t)popped_by << 32 | target;
}

static const flow_stack *find_token(const flow_stack *stack, maxwell_op popped_by) {
    while (stack && stack->entry >> 32 != popped_by)
        stack = stack->below;
    return stack;
}

// A loop may push a token on each turn and never pop it. Taking up the old one again keeps the
// number of stacks finite.
static const flow_stack *push(maxwell_code *code, const flow_stack *stack, uint64_t entry) {
    for (const flow_stack *old = stack; old && old->entry >> 32 != MAXWELL_OP_RET; old = old->below)
        if (old->entry == entry)
            return old;
    return slf_flow_push(&code->graph, stack, entry);
}

static uint32_t reach(maxwell_code *code, uint32_t address, const flow_stack *stack) {
    if (address == FLOW_END)
        return FLOW_END;
    bool is_outside = code->outside && address - first_outside(code) < OUTSIDE_WORDS;
    if (!is_outside && (address < code->first || instruction_from(address) >= code->end))
        slf_refuse(code->context, SLF_ERROR_MALFORMED, "control flow leaves the program's code");
    return slf_flow_reach(&code->graph, instruction_from(address), stack);
}

// The first jump outside places a window around its target.
static uint32_t address_outside(maxwell_code *code, uint32_t guest_address) {
    enum { HALF_WINDOW = OUTSIDE_WORDS * WORD_SIZE / 2 };
    if (!code->outside) {
        code->outside = TAKE_ZEROED(code->context, uint64_t, OUTSIDE_WORDS);
        code->guest_outside =
            (MAX(guest_address, HALF_WINDOW) - HALF_WINDOW) / GROUP_SIZE * GROUP_SIZE;
    }
    uint32_t distance = (guest_address - code->guest_outside) / WORD_SIZE;
    if (distance >= OUTSIDE_WORDS)
        slf_refuse(code->context, SLF_ERROR_LIMIT,
                   "the program's absolute jumps lead more than %d bytes apart", HALF_WINDOW);
    return first_outside(code) + distance;
}

// Where `bytes` leads the jump at `address`. FLOW_END stands for what only state can tell.
static uint32_t target_of(maxwell_code *code, uint32_t address, uint32_t bytes) {
    if (bytes % WORD_SIZE)
        slf_refuse(code->context, SLF_ERROR_MALFORMED, "a jump leads into the middle of a word");
    if (!jumps_absolutely(code->instructions[address])) {
        uint32_t target = address + 1 + (uint32_t)((int32_t)bytes / WORD_SIZE);
        bool stays = (address < code->end) == (target < first_outside(code));
        return stays ? target : code->end;
    }
    uint32_t inside = (bytes - code->guest_zero) / WORD_SIZE;
    if (!code->is_companion && inside >= code->first && inside < code->end)
        return inside;
    code->needs_state = true;
    return code->uses_state ? address_outside(code, bytes) : FLOW_END;
}

// The targets that a jump may have: one, or what its table holds.
typedef struct jump_targets {
    uint32_t *entries;
    uint32_t count, added;
} jump_targets;

static bool find_table(maxwell_code *code, uint32_t address, jump_targets *targets) {
    code->needs_state = true;
    code->last_table_jump = MAX(code->last_table_jump, address);
    if (!code->uses_state)
        return false;
    maxwell_branch_target target = maxwell_read_flow(code->instructions[address]).target;
    targets->count = slf_maxwell_read_jump_table(code, address, &targets->entries);
    targets->added = target.in_bank ? 0 : (uint32_t)target.offset;
    return true;
}

// For the instructions that take no index.
static uint32_t sole_target(maxwell_code *code, uint32_t address, maxwell_branch_target target) {
    if (!target.in_bank)
        return target_of(code, address, (uint32_t)target.offset);
    jump_targets targets;
    return find_table(code, address, &targets) ? target_of(code, address, targets.entries[0])
                                               : FLOW_END;
}

// A row of comparisons, one for each entry but the last.
static uint32_t reach_through_table(maxwell_code *code, uint32_t address, const flow_stack *stack) {
    jump_targets targets;
    if (!find_table(code, address, &targets))
        return FLOW_END;
    uint32_t rest = FLOW_NOWHERE;
    for (uint32_t i = targets.count; i--;) {
        uint32_t entry = targets.entries[i];
        uint32_t block = reach(code, target_of(code, address, entry + targets.added), stack);
        if (rest != FLOW_NOWHERE) {
            flow_ending test = {address + 1, rest, block, ENDS_ON_CASE + code->case_count, false};
            *PUSH(code->context, code->cases, code->case_count, code->case_capacity) =
                (jump_case){address, entry};
            block = slf_flow_add(&code->graph, test, stack);
        }
        rest = block;
    }
    return rest;
}

static uint32_t reach_by_call(maxwell_code *code, uint32_t address, uint32_t target,
                              const flow_stack *stack) {
    if (target < code->end && code->stage == SLF_STAGE_FRAGMENT &&
        slf_maxwell_is_interlock(code, target)) {
        code->needs_state = true;
        code->locks_pixel = code->uses_state;
        target = code->uses_state ? FLOW_END : target;
    }
    if (target == FLOW_END)
        return reach(code, address + 1, stack);
    return reach(code, target,
                 slf_flow_push(&code->graph, stack, token(MAXWELL_OP_RET, address + 1)));
}

static uint32_t reach_by_pop(maxwell_code *code, maxwell_op op, const flow_stack *stack) {
    const flow_stack *found = find_token(stack, op);
    if (found)
        return reach(code, (uint32_t)found->entry, found->below);
    if (op != MAXWELL_OP_EXIT && op != MAXWELL_OP_RET)
        slf_refuse(code->context, SLF_ERROR_MALFORMED, "%s finds no token of its kind on the stack",
                   slf_maxwell_op_name(op));
    return FLOW_END;
}

static maxwell_op popper_of(maxwell_op push) {
    switch (push) {
    case MAXWELL_OP_SSY: return MAXWELL_OP_SYNC;
    case MAXWELL_OP_PBK: return MAXWELL_OP_BRK;
    case MAXWELL_OP_PCNT: return MAXWELL_OP_CONT;
    case MAXWELL_OP_PRET: return MAXWELL_OP_RET;
    case MAXWELL_OP_PLONGJMP: return MAXWELL_OP_LONGJMP;
    case MAXWELL_OP_PEXIT: return MAXWELL_OP_EXIT;
    default: return MAXWELL_OP_INVALID;
    }
}

// The block that the instruction leads to, if its condition holds.
static uint32_t follow(maxwell_code *code, maxwell_instruction instruction, uint32_t address,
                       const flow_stack *stack) {
    maxwell_op op = (maxwell_op)instruction.op, popper = popper_of(op);
    maxwell_branch_target target = maxwell_read_flow(instruction).target;
    if (popper != MAXWELL_OP_INVALID)
        return reach(code, address + 1,
                     push(code, stack, token(popper, sole_target(code, address, target))));
    switch (op) {
    case MAXWELL_OP_BRA:
    case MAXWELL_OP_BRX:
    case MAXWELL_OP_JMP:
    case MAXWELL_OP_JMX:
        if (slf_maxwell_is_closing_branch(instruction, address))
            return FLOW_END;
        return is_computed(target) ? reach_through_table(code, address, stack)
                                   : reach(code, sole_target(code, address, target), stack);
    case MAXWELL_OP_CAL:
    case MAXWELL_OP_JCAL:
        return reach_by_call(code, address, sole_target(code, address, target), stack);
    default: return reach_by_pop(code, op, stack);
    }
}

static flow_ending end_at(maxwell_code *code, maxwell_instruction instruction, uint32_t address,
                          const flow_stack *stack) {
    blame(code, address);
    if (instruction.op == MAXWELL_OP_INVALID)
        slf_refuse(code->context, SLF_ERROR_MALFORMED, "%s", isa_problem_text(instruction.form));
    maxwell_condition guard = maxwell_read_common(instruction).guard;
    maxwell_cc_test test = maxwell_read_flow(instruction).cc_test;
    flow_ending ending = {.end = address + 1, .taken = FLOW_NOWHERE};
    if (is_always(guard) && test == MAXWELL_CC_TEST_T) {
        ending.next = follow(code, instruction, address, stack);
        return ending;
    }
    ending.next = reach(code, address + 1, stack);
    if (test != MAXWELL_CC_TEST_F && !(guard.index == MAXWELL_PREDICATE_TRUE && guard.negate)) {
        ending.taken = follow(code, instruction, address, stack);
        ending.note = ENDS_ON_CONDITION;
    }
    return ending;
}

// The table lists these together, from the first branch to EXIT.
static bool ends_block(uint32_t op) {
    return (op >= MAXWELL_OP_BRA && op <= MAXWELL_OP_EXIT) || op == MAXWELL_OP_INVALID;
}

static flow_ending scan(void *user, uint32_t start, const flow_stack *stack) {
    maxwell_code *code = user;
    blame(code, start);
    for (uint32_t address = start;;) {
        maxwell_instruction instruction = maxwell_decode(code_word(code, address));
        code->instructions[address] = instruction;
        if (ends_block(instruction.op))
            return end_at(code, instruction, address, stack);
        address = instruction_from(address + 1);
        if (flow_starts_block(&code->graph, address))
            return flow_fall_through(&code->graph, address, stack);
    }
}

void slf_maxwell_explore_further(maxwell_code *code) {
    slf_flow_explore(&code->graph, scan, code);
    code->context->at = NO_INSTRUCTION;
}

static void explore(maxwell_code *code) {
    uint32_t address_count = first_outside(code) + (code->uses_state ? OUTSIDE_WORDS : 0) + 1;
    code->instructions = TAKE(code->context, maxwell_instruction, address_count);
    slf_flow_begin(&code->graph, code->context, address_count);
    reach(code, code->first, NULL);
    slf_maxwell_explore_further(code);
}

void slf_maxwell_measure(maxwell_code *code) {
    explore(code);
    uint32_t end = 0;
    for (uint32_t i = 0; i < code->graph.block_count; i++)
        end = MAX(end, code->graph.blocks[i].ending.end);
    code->end = code->last_table_jump ? slf_maxwell_find_closing_branch(code, end - 1) + 1 : end;
    code->quotable_end = MIN(code->quotable_end, code->end);
}

bool slf_maxwell_contains(const maxwell_code *code, bool (*test)(maxwell_instruction instruction)) {
    for (uint32_t i = 0; i < code->graph.block_count; i++) {
        const flow_block *block = &code->graph.blocks[i];
        for (uint32_t address = block->start; address < block->ending.end;
             address = instruction_from(address + 1))
            if (test(code->instructions[address]))
                return true;
    }
    return false;
}

void slf_maxwell_explore(maxwell_code *code) {
    slf_maxwell_measure(code);
    code->uses_state = code->needs_state;
    if (code->needs_state)
        explore(code);
}
