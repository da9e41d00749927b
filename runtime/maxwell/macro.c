// Loads and runs macros.
#include "runtime/maxwell/channel.h"

enum { MACRO_ENDS = MACRO_CODE_WORDS + 1, NO_SLOT };

static uint32_t add(macro_processor *mme, uint32_t a, uint32_t b, bool carry) {
    uint64_t sum = (uint64_t)a + b + carry;
    mme->carry = sum >> 32;
    return (uint32_t)sum;
}

static uint32_t subtract(macro_processor *mme, uint32_t a, uint32_t b, bool borrow) {
    uint64_t difference = (uint64_t)a - b - borrow;
    mme->carry = difference >> 32;
    return (uint32_t)difference;
}

static uint32_t combine(macro_processor *mme, mme_alu op) {
    uint32_t a = mme->registers[op.a], b = mme->registers[op.b];
    switch (op.function) {
    case MME_FUNCTION_ADD: return add(mme, a, b, false);
    case MME_FUNCTION_ADD_CARRY: return add(mme, a, b, mme->carry);
    case MME_FUNCTION_SUBTRACT: return subtract(mme, a, b, false);
    case MME_FUNCTION_SUBTRACT_BORROW: return subtract(mme, a, b, mme->carry);
    case MME_FUNCTION_XOR: return a ^ b;
    case MME_FUNCTION_OR: return a | b;
    case MME_FUNCTION_AND: return a & b;
    case MME_FUNCTION_AND_NOT: return a & ~b;
    default: return ~(a & b);
    }
}

static uint32_t move_bits(uint32_t value, uint32_t from, uint32_t size, uint32_t to) {
    return (value >> from % 32 & ((1U << size) - 1)) << to % 32;
}

ALWAYS_INLINE uint32_t result_of(macro_processor *mme, const engine *target,
                                 mme_instruction instruction) {
    const uint32_t *r = mme->registers;
    switch (instruction.op) {
    case MME_OP_ADDI: {
        mme_addi op = mme_read_addi(instruction);
        return r[op.a] + (uint32_t)op.value;
    }
    case MME_OP_MERGE: {
        mme_merge op = mme_read_merge(instruction);
        return (r[op.a] & ~move_bits(UINT32_MAX, 0, op.size, op.to)) |
               move_bits(r[op.b], op.from, op.size, op.to);
    }
    case MME_OP_EXTRACT: {
        mme_extract op = mme_read_extract(instruction);
        return move_bits(r[op.b], r[op.a], op.size, op.to);
    }
    case MME_OP_DEPOSIT: {
        mme_deposit op = mme_read_deposit(instruction);
        return move_bits(r[op.b], op.from, op.size, r[op.a]);
    }
    case MME_OP_STATE: {
        mme_state op = mme_read_state(instruction);
        return target->shadow[(r[op.a] + (uint32_t)op.value) % METHOD_COUNT];
    }
    default: return combine(mme, mme_read_alu(instruction));
    }
}

static bool fetches(mme_use use) {
    return bit_is_set(1 << MME_USE_FETCH | 1 << MME_USE_FETCH_SEND | 1 << MME_USE_FETCH_ADDRESS |
                          1 << MME_USE_MOVE_ADDRESS_SEND_FETCHED,
                      use);
}

static void set_address(macro_processor *mme, uint32_t value) {
    mme->method_index = value % METHOD_COUNT;
    mme->method_step = bit_field(value / METHOD_COUNT, 0, 6);
}

ALWAYS_INLINE slf_status send(channel *ch, engine *target, uint32_t value) {
    macro_processor *mme = &ch->macros;
    uint32_t index = mme->method_index;
    mme->method_index = (index + mme->method_step) % METHOD_COUNT;
    if (4 * index >= B197_CALL_MME_MACRO)
        return REFUSE(ch, SLF_ERROR_MALFORMED, "a macro calls a macro");
    return write_method(ch, target, index, value);
}

ALWAYS_INLINE slf_status use_result(channel *ch, engine *target, mme_outcome outcome,
                                    uint32_t result, uint32_t parameter) {
    macro_processor *mme = &ch->macros;
    bool keeps_parameter = fetches(outcome.use) && outcome.use != MME_USE_MOVE_ADDRESS_SEND_FETCHED;
    mme->registers[outcome.d] = keeps_parameter ? parameter : result;
    mme->registers[0] = 0;
    switch (outcome.use) {
    case MME_USE_FETCH:
    case MME_USE_MOVE: return SLF_OK;
    case MME_USE_MOVE_ADDRESS:
    case MME_USE_FETCH_ADDRESS: set_address(mme, result); return SLF_OK;
    case MME_USE_MOVE_ADDRESS_SEND_FETCHED:
        set_address(mme, result);
        result = parameter;
        break;
    case MME_USE_MOVE_ADDRESS_SEND_STEP:
        set_address(mme, result);
        result = mme->method_step;
        break;
    default: break;
    }
    return send(ch, target, result);
}

// An exit in a delay slot has no effect.
ALWAYS_INLINE void step_on(macro_processor *mme, bool exits) {
    bool was_in_slot = mme->after_slot != NO_SLOT;
    mme->at = was_in_slot ? mme->after_slot : mme->at + 1;
    mme->after_slot = exits && !was_in_slot ? MACRO_ENDS : NO_SLOT;
}

static slf_status branch(channel *ch, mme_branch op) {
    macro_processor *mme = &ch->macros;
    if (mme->after_slot != NO_SLOT)
        return REFUSE(ch, SLF_ERROR_MALFORMED, "a macro branches in a delay slot, at word %u",
                      mme->at);
    uint32_t target = MIN(mme->at + (uint32_t)op.target, MACRO_CODE_WORDS);
    if ((mme->registers[op.a] == 0) != (op.test == MME_TEST_ZERO)) {
        step_on(mme, op.exit);
    } else if (op.annul) {
        mme->at = target;
    } else {
        mme->at++;
        mme->after_slot = target;
    }
    return SLF_OK;
}

static slf_status refuse_instruction(channel *ch) {
    const macro_processor *mme = &ch->macros;
    if (mme->at >= MACRO_CODE_WORDS)
        return REFUSE(ch, SLF_ERROR_MALFORMED, "a macro runs out of its memory");
    return REFUSE(ch, SLF_ERROR_MALFORMED, "a macro has no instruction at word %u (0x%08x)",
                  mme->at, mme->code[mme->at].word);
}

// Runs until the macro ends, starves, pauses the channel, or has taken all of `*steps`.
static slf_status interpret(channel *ch, method_call *parameters, uint32_t *steps) {
    macro_processor *mme = &ch->macros;
    engine *target = &ch->engines[ENGINE_GRAPHICS];
    uint32_t at_hand = parameters->count;
    for (parameters->count = 0; *steps && !ch->is_paused; --*steps) {
        mme_instruction instruction = mme->code[mme->at];
        if (UNLIKELY(instruction.op == MME_OP_INVALID))
            return mme->at == MACRO_ENDS ? SLF_OK : refuse_instruction(ch);
        if (instruction.op == MME_OP_BRANCH) {
            TRY(branch(ch, mme_read_branch(instruction)));
            continue;
        }
        mme_outcome outcome = mme_read_outcome(instruction);
        uint32_t parameter = 0;
        if (fetches(outcome.use)) {
            if (parameters->count == at_hand) {
                mme->state = MACRO_STARVED;
                break;
            }
            parameter = load_le32(parameters->words + 4 * parameters->count++);
        }
        uint32_t result = result_of(mme, target, instruction);
        step_on(mme, outcome.exit);
        TRY(use_result(ch, target, outcome, result, parameter));
    }
    return SLF_OK;
}

slf_status slf_gm_run_macro(channel *ch, method_call *parameters) {
    macro_processor *mme = &ch->macros;
    engine *target = &ch->engines[ENGINE_GRAPHICS];
    bool was_starved = mme->state == MACRO_STARVED;
    mme->state = MACRO_RUNNING;
    if (was_starved)
        slf_gm_choose_effects(ch, target);

    uint32_t allowed = (uint32_t)MIN(mme->steps_left, *ch->budget), left = allowed;
    slf_status status = interpret(ch, parameters, &left);
    mme->steps_left -= allowed - left;
    *ch->budget -= allowed - left;
    TRY(status);
    if (mme->at == MACRO_ENDS)
        mme->state = MACRO_IDLE;
    else if (mme->state == MACRO_STARVED)
        slf_gm_choose_effects(ch, target);
    else if (!mme->steps_left)
        return REFUSE(ch, SLF_ERROR_LIMIT, "a macro has not ended after %d steps",
                      MOST_MACRO_STEPS);
    else
        ch->is_paused = true;
    return SLF_OK;
}

static slf_status call_macro(channel *ch, method_call *call) {
    macro_processor *mme = &ch->macros;
    if (mme->state != MACRO_IDLE)
        return REFUSE(ch, SLF_ERROR_MALFORMED, "a macro is called while another awaits parameters");
    memset(mme->registers, 0, sizeof mme->registers);
    mme->registers[1] = call->value;
    mme->carry = false;
    mme->at = mme->starts[(call->method - B197_CALL_MME_MACRO) / B197_CALL_MME_MACRO_STRIDE];
    mme->after_slot = NO_SLOT;
    mme->steps_left = MOST_MACRO_STEPS;
    return slf_gm_run_macro(ch, &(method_call){0});
}

static slf_status feed_macro(channel *ch, method_call *call) {
    if (ch->macros.state == MACRO_IDLE)
        return REFUSE(ch, SLF_ERROR_MALFORMED, "a parameter comes for a macro that has ended");
    return slf_gm_run_macro(ch, call);
}

static slf_status load_code(channel *ch, method_call *call) {
    uint32_t *pointer = &REG(call->engine, B197_LOAD_MME_INSTRUCTION_RAM_POINTER);
    if (!range_fits(*pointer, call->count, MACRO_CODE_WORDS))
        return REFUSE(ch, SLF_ERROR_LIMIT, "macros take more than %d words", MACRO_CODE_WORDS);
    for (uint32_t i = 0; i < call->count; i++)
        ch->macros.code[(*pointer)++] = mme_decode(load_le32(call->words + 4 * i));
    return SLF_OK;
}

static slf_status load_start(channel *ch, method_call *call) {
    uint32_t *pointer = &REG(call->engine, B197_LOAD_MME_START_ADDRESS_RAM_POINTER);
    if (*pointer >= COUNT_OF(ch->macros.starts))
        return REFUSE(ch, SLF_ERROR_MALFORMED, "there is no macro %u", *pointer);
    ch->macros.starts[(*pointer)++] = MIN(call->value, MACRO_CODE_WORDS);
    return SLF_OK;
}

static slf_status control_shadow(channel *ch, method_call *call) {
    slf_gm_choose_effects(ch, call->engine);
    return SLF_OK;
}

// Call 4 has the firmware change one of the chip's own registers, none of which matters here. The
// macro then waits for a 1 in the first scratch register.
static slf_status call_firmware(channel *ch, method_call *call) {
    enum { WRITES_REGISTER = B197_SET_FALCON + 4 * B197_SET_FALCON_STRIDE };
    if (call->method != WRITES_REGISTER)
        slf_gpu_count_unknown_method(ch->gpu, call->engine->table->of->number, call->method);
    preset(call->engine, B197_SET_MME_SHADOW_SCRATCH, 1);
    return SLF_OK;
}

const method_rule slf_gm_macro_rules[] = {
    ACTS(B197_LOAD_MME_INSTRUCTION_RAM, load_code, TAKES_MANY),
    ACTS(B197_LOAD_MME_START_ADDRESS_RAM, load_start, 0),
    ACTS(B197_SET_MME_SHADOW_RAM_CONTROL, control_shadow, KEEPS_DRAW),
    EACH_ACTS(B197_SET_FALCON, call_firmware, 0),
    EACH_ACTS(B197_CALL_MME_MACRO, call_macro, KEEPS_DRAW),
    EACH_ACTS(B197_CALL_MME_DATA, feed_macro, TAKES_MANY | KEEPS_DRAW),
    END_OF_RULES,
};
