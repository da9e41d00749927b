// Runs the IF, CALL and LOOP stacks ahead of time.
//
// Nothing marks the end of an arm, a procedure or a loop. After each instruction, the hardware
// compares the next address with the top of each stack, and acts on those that match. Here the
// three are one flow_stack, in the order of pushing.
#include "translator/pica/code.h"

typedef enum scope_kind { SCOPE_CALL, SCOPE_IF, SCOPE_LOOP, SCOPE_KIND_COUNT } scope_kind;

// A full stack drops its oldest entry.
static const uint32_t capacities[SCOPE_KIND_COUNT] = {4, 8, PICA_LOOP_LEVELS};

typedef struct scope {
    uint16_t first, end; // Its instructions. Coming to `end` closes it.
    uint16_t resume;     // Where an IF or a CALL then goes on; of a loop, its integer uniform.
    uint8_t kind;
    uint8_t level : 2;     // Of a loop.
    uint8_t disturbed : 1; // Of a loop: what lay below it when it began has changed.
} scope;

typedef struct explorer {
    slf_context *context;
    flow_graph *graph;
    pica_instruction *instructions;
    uint32_t origin, code_end;
    bool has_end, runs_off;
    // See forget_abandoned(). For each address, a bit for each kind of scope that ended there.
    bool may_forget;
    uint8_t *forgotten_ends;
} explorer;

enum { LEVEL_SHIFT = 56, DISTURBED_SHIFT = 58 };

static uint64_t packed(scope s) {
    return s.first | (uint64_t)s.end << 16 | (uint64_t)s.resume << 32 | (uint64_t)s.kind << 48 |
           (uint64_t)s.level << LEVEL_SHIFT | (uint64_t)s.disturbed << DISTURBED_SHIFT;
}

static scope scope_of(const flow_stack *stack) {
    uint64_t entry = stack->entry;
    return (scope){(uint16_t)entry,        (uint16_t)(entry >> 16),  (uint16_t)(entry >> 32),
                   (uint8_t)(entry >> 48), entry >> LEVEL_SHIFT & 3, entry >> DISTURBED_SHIFT & 1};
}

static const flow_stack *top_of(const flow_stack *stack, scope_kind kind) {
    while (stack && scope_of(stack).kind != kind)
        stack = stack->below;
    return stack;
}

static const flow_stack *without(explorer *e, const flow_stack *stack, const flow_stack *entry) {
    if (stack == entry)
        return stack->below;
    scope kept = scope_of(stack);
    kept.disturbed = kept.kind == SCOPE_LOOP;
    return slf_flow_push(e->graph, without(e, stack->below, entry), packed(kept));
}

static const flow_stack *with(explorer *e, const flow_stack *stack, scope added) {
    uint32_t count = 0;
    for (const flow_stack *at = top_of(stack, added.kind); at; at = top_of(at->below, added.kind))
        if (++count == capacities[added.kind])
            return slf_flow_push(e->graph, without(e, stack, at), packed(added));
    return slf_flow_push(e->graph, stack, packed(added));
}

uint32_t slf_pica_next_loop_level(const flow_stack *stack) {
    const flow_stack *loop = top_of(stack, SCOPE_LOOP);
    return loop ? (scope_of(loop).level + 1U) % PICA_LOOP_LEVELS : 0;
}

// A jump out of an arm or a procedure leaves its entry behind for good, hiding those below it.
// Keeping it would copy the rest of the program for each such jump, so that stack is emptied
// instead. That is exact unless the entry's end is reached after all, which is checked later.
static const flow_stack *forget_abandoned(explorer *e, const flow_stack *stack, uint32_t from,
                                          uint32_t to) {
    for (scope_kind kind = SCOPE_CALL; kind <= SCOPE_IF && e->may_forget; kind++) {
        const flow_stack *top = top_of(stack, kind);
        if (!top)
            continue;
        scope s = scope_of(top);
        if (from < s.first || from >= s.end || (to >= s.first && to < s.end) || s.end > e->code_end)
            continue;
        if (!e->forgotten_ends)
            e->forgotten_ends = TAKE_ZEROED(e->context, uint8_t, e->code_end + 1);
        e->forgotten_ends[s.end] |= (uint8_t)(1 << kind);
        for (; top; top = top_of(stack, kind))
            stack = without(e, stack, top);
    }
    return stack;
}

static bool may_close_forgotten(const explorer *e, uint32_t address, const flow_stack *stack) {
    uint32_t kinds = e->forgotten_ends ? e->forgotten_ends[address + 1] : 0;
    return (bit_is_set(kinds, SCOPE_CALL) && !top_of(stack, SCOPE_CALL)) ||
           (bit_is_set(kinds, SCOPE_IF) && !top_of(stack, SCOPE_IF));
}

static bool forgot_too_much(const explorer *e) {
    for (uint32_t i = 0; i < e->graph->block_count && e->forgotten_ends; i++) {
        const flow_block *block = &e->graph->blocks[i];
        for (uint32_t address = block->start; address < block->ending.end; address++)
            if (may_close_forgotten(e, address, block->stack))
                return true;
    }
    return false;
}

// Both ways of every branch are followed, so a sound program may seem to run off its last word.
// Such a path ends there, as does one that runs off the end of program memory.
static uint32_t reach(explorer *e, uint32_t address, const flow_stack *stack) {
    if (address >= SLF_PICA_CODE_WORDS || address == e->code_end) {
        e->has_end |= address >= SLF_PICA_CODE_WORDS;
        e->runs_off |= address < SLF_PICA_CODE_WORDS;
        return FLOW_END;
    }
    if (address < e->origin || address > e->code_end)
        slf_refuse(e->context, SLF_ERROR_MALFORMED,
                   "the program goes on at word 0x%x, outside its code", address);
    return slf_flow_reach(e->graph, address, stack);
}

// Where control is going, on one way out of an instruction.
typedef struct path {
    const flow_stack *stack;
    uint32_t to;
    bool jumps, breaks;
} path;

static void close_calls(explorer *e, path *p, uint32_t next) {
    for (uint32_t closed = 1;; closed++) {
        const flow_stack *call = top_of(p->stack, SCOPE_CALL);
        if (!call || scope_of(call).end != next)
            return;
        // When all four close at once, the last one does not return.
        if (closed < capacities[SCOPE_CALL])
            p->to = next = scope_of(call).resume;
        p->stack = without(e, p->stack, call);
        p->jumps = false;
    }
}

static uint32_t step_loop(explorer *e, path p, const flow_stack *loop, uint32_t address) {
    scope s = scope_of(loop);
    pica_loop_step step = {p.breaks ? PICA_LOOP_BREAK : PICA_LOOP_TURN, s.level, (uint8_t)s.resume,
                           top_of(loop->below, SCOPE_LOOP) != NULL};
    const flow_stack *after = without(e, p.stack, loop);
    if (p.breaks)
        after = forget_abandoned(e, after, address, s.end);
    flow_ending ending = {.end = address + 1,
                          .next = reach(e, s.end, after),
                          .taken = p.breaks ? FLOW_NOWHERE : reach(e, s.first, p.stack),
                          .note = load_le32(&step),
                          // Only then does it go back to where the counter was set.
                          .bounded = p.stack == loop && !s.disturbed && s.first < s.end};
    return slf_flow_add(e->graph, ending, p.stack);
}

// The block after the instruction at `address`. A scope that closes there overrides a jump, and
// of several the last in the order CALL, IF, LOOP has its way.
static uint32_t follow(explorer *e, uint32_t address, path p) {
    if (!p.stack)
        return reach(e, p.to, NULL);
    close_calls(e, &p, address + 1);

    const flow_stack *arm = top_of(p.stack, SCOPE_IF);
    if (arm && scope_of(arm).end == address + 1)
        p = (path){without(e, p.stack, arm), scope_of(arm).resume, .breaks = p.breaks};

    const flow_stack *loop = top_of(p.stack, SCOPE_LOOP);
    if (loop && (p.breaks || scope_of(loop).end == address + 1))
        return step_loop(e, p, loop, address);
    return reach(e, p.to, p.jumps ? forget_abandoned(e, p.stack, address, p.to) : p.stack);
}

static flow_ending ending_program(uint32_t address) {
    return (flow_ending){.end = address + 1, .next = FLOW_END, .taken = FLOW_NOWHERE};
}

static flow_ending one_way(explorer *e, uint32_t address, path p) {
    return (flow_ending){.end = address + 1, .next = follow(e, address, p), .taken = FLOW_NOWHERE};
}

static flow_ending two_ways(explorer *e, uint32_t address, path if_true, path if_false) {
    uint32_t taken = follow(e, address, if_true);
    flow_ending ending = one_way(e, address, if_false);
    ending.taken = taken == ending.next ? FLOW_NOWHERE : taken;
    return ending;
}

static NEVER_INLINE flow_ending end_with_flow(explorer *e, uint32_t address,
                                              const flow_stack *stack) {
    pica_instruction instruction = e->instructions[address];
    pica_span span = pica_read_span(instruction);
    uint16_t next = (uint16_t)(address + 1), target = (uint16_t)span.target;
    uint16_t beyond = (uint16_t)(span.target + span.count);
    path on = {stack, .to = next}, broken = {stack, next, .breaks = true};
    switch (instruction.op) {
    case PICA_OP_IFC:
    case PICA_OP_IFU: {
        path inside = {with(e, stack, (scope){next, target, beyond, .kind = SCOPE_IF}), .to = next};
        return two_ways(e, address, inside, (path){stack, .to = target});
    }
    case PICA_OP_CALL:
    case PICA_OP_CALLC:
    case PICA_OP_CALLU: {
        path inside = {with(e, stack, (scope){target, beyond, next, .kind = SCOPE_CALL}),
                       .to = target};
        return instruction.op == PICA_OP_CALL ? one_way(e, address, inside)
                                              : two_ways(e, address, inside, on);
    }
    case PICA_OP_JMPC:
    case PICA_OP_JMPU: return two_ways(e, address, (path){stack, target, .jumps = true}, on);
    case PICA_OP_LOOP: {
        scope loop = {next, (uint16_t)(target + 1), (uint16_t)pica_read_loop(instruction).integer,
                      SCOPE_LOOP, .level = slf_pica_next_loop_level(stack) % PICA_LOOP_LEVELS};
        return one_way(e, address, (path){with(e, stack, loop), .to = next});
    }
    case PICA_OP_BREAK: return one_way(e, address, broken);
    case PICA_OP_BREAKC: return two_ways(e, address, broken, on);
    default: e->has_end = true; return ending_program(address);
    }
}

// The first address after `start` at which a scope closes or the code ends.
static uint32_t next_stop(const explorer *e, uint32_t start, const flow_stack *stack) {
    uint32_t stop = e->code_end, seen = 0;
    for (; stack; stack = stack->below) {
        scope s = scope_of(stack);
        if (!bit_is_set(seen, s.kind) && s.end > start)
            stop = MIN(stop, s.end);
        seen |= 1U << s.kind;
    }
    return stop;
}

static bool steers(pica_op op) {
    return op >= PICA_OP_END && op <= PICA_OP_BREAKC;
}

static flow_ending scan(void *user, uint32_t start, const flow_stack *stack) {
    explorer *e = user;
    slf_context *context = e->context;
    const slf_program *program = &context->request->program;
    uint32_t stop = slf_flow_next_start(e->graph, start + 1, next_stop(e, start, stack));
    uint32_t at = (start - e->origin) * PICA_WORD_SIZE;
    for (uint32_t address = start;; address++, at += PICA_WORD_SIZE) {
        pica_instruction instruction;
        context->at = at;
        if (!pica_fetch(program, at, &instruction))
            slf_refuse(context, SLF_ERROR_MALFORMED, "operand descriptor %u is missing",
                       pica_read_operands(instruction).descriptor);
        if (instruction.op == PICA_OP_INVALID)
            slf_refuse(context, SLF_ERROR_MALFORMED, "%s", isa_problem_text(instruction.form));
        e->instructions[address] = instruction;
        // What would follow may be no code at all, and this graph will be thrown away.
        if (UNLIKELY(e->forgotten_ends) && may_close_forgotten(e, address, stack))
            return ending_program(address);
        if (steers(instruction.op))
            return end_with_flow(e, address, stack);
        if (address + 1 == stop)
            return one_way(e, address, (path){stack, .to = address + 1});
    }
}

static void explore(explorer *e, uint32_t entry) {
    slf_flow_begin(e->graph, e->context, e->code_end);
    e->has_end = e->runs_off = false;
    slf_flow_reach(e->graph, entry, NULL);
    slf_flow_explore(e->graph, scan, e);
}

void slf_pica_explore(slf_context *context, pica_code *code) {
    const slf_program *program = &context->request->program;
    uint64_t entry = ((uint64_t)program->origin + program->entry) / PICA_WORD_SIZE;
    uint64_t code_end = ((uint64_t)program->origin + program->code.size) / PICA_WORD_SIZE;
    if (program->stage != SLF_STAGE_VERTEX && program->stage != SLF_STAGE_GEOMETRY)
        slf_refuse(context, SLF_ERROR_ARGUMENT, "a PICA program is a vertex or geometry program");
    if ((program->origin | program->entry) % PICA_WORD_SIZE ||
        entry >= MIN(code_end, SLF_PICA_CODE_WORDS))
        slf_refuse(context, SLF_ERROR_MALFORMED,
                   "the entry is not a whole word among the %d of program memory",
                   SLF_PICA_CODE_WORDS);

    explorer e = {.context = context,
                  .graph = &code->graph,
                  .origin = program->origin / PICA_WORD_SIZE,
                  .code_end = (uint32_t)MIN(code_end, SLF_PICA_CODE_WORDS),
                  .may_forget = true};
    e.instructions = TAKE(context, pica_instruction, e.code_end);
    explore(&e, (uint32_t)entry);
    if (forgot_too_much(&e)) {
        e.may_forget = false;
        e.forgotten_ends = NULL;
        explore(&e, (uint32_t)entry);
    }
    code->instructions = e.instructions;
    code->origin = e.origin;
    code->runs_off_at = e.runs_off ? e.code_end : 0;
    context->at = NO_INSTRUCTION;
    if (e.runs_off && !e.has_end)
        slf_refuse(context, SLF_ERROR_MALFORMED, "the code stops before any END instruction");
}
