// Reads command lists.
//
// A command is its first value, a header, any more values, and padding to 8 bytes. The values all
// go to one register, or to one after another.
#include "runtime/pica/pica.h"

enum { WORD = 4, PAIR = 8, LONGEST_COMMAND = PAIR + MOST_COMMAND_VALUES * WORD };

typedef struct command {
    const uint8_t *bytes;
    uint32_t header, size;
} command;

static uint32_t first_register(uint32_t header) {
    return bit_field(header, 0, 16);
}

static uint32_t later_value_count(uint32_t header) {
    return bit_field(header, 20, 8);
}

static uint32_t register_step(uint32_t header) {
    return bit_is_set(header, 31);
}

// The header has a bit for each byte of the register that is written.
static uint32_t written_bits(uint32_t header) {
    static const uint32_t masks[] = {0x00000000, 0x000000ff, 0x0000ff00, 0x0000ffff,
                                     0x00ff0000, 0x00ff00ff, 0x00ffff00, 0x00ffffff,
                                     0xff000000, 0xff0000ff, 0xff00ff00, 0xff00ffff,
                                     0xffff0000, 0xffff00ff, 0xffffff00, 0xffffffff};
    return masks[bit_field(header, 16, 4)];
}

static uint32_t command_size(uint32_t header) {
    return PAIR + (later_value_count(header) + 1) / 2 * PAIR;
}

static uint32_t value_of(command c, uint32_t nth) {
    return load_le32(c.bytes + (nth ? PAIR + WORD * (nth - 1) : 0));
}

static uint32_t merged(uint32_t old, uint32_t value, uint32_t bits) {
    return old ^ ((old ^ value) & bits);
}

// For a command at the start of a list, or one that lies across two of the embedder's mappings.
static NEVER_INLINE slf_status fetch_slowly(slf_gpu *gpu, list_cursor *list, uint8_t *spare,
                                            command *found, slf_error *error) {
    TRY(slf_guest_read(gpu, list->at, spare, PAIR, error));
    uint32_t header = load_le32(spare + WORD), size = command_size(header);
    if (size > list->end - list->at)
        return slf_fail(error, SLF_ERROR_MALFORMED, "a command of %u bytes runs past its list",
                        size);
    TRY(slf_guest_span(gpu, (slf_range){list->at, list->end - list->at}, &list->span, error));
    *found = (command){list->span.data, header, size};
    if (size <= list->span.size)
        return SLF_OK;
    found->bytes = spare;
    list->span = (slf_bytes){spare, size};
    return slf_guest_read(gpu, list->at, spare, size, error);
}

ALWAYS_INLINE slf_status fetch(slf_gpu *gpu, list_cursor *list, uint8_t *spare, command *found,
                               slf_error *error) {
    if (list->span.size >= PAIR) {
        uint32_t header = load_le32(list->span.data + WORD);
        *found = (command){list->span.data, header, command_size(header)};
        if (found->size <= list->span.size)
            return SLF_OK;
    }
    list_cursor copy = *list; // So that the caller's own can stay in registers.
    command slowly = {.bytes = spare};
    TRY(fetch_slowly(gpu, &copy, spare, &slowly, error));
    list->span = copy.span;
    *found = slowly;
    return SLF_OK;
}

static void step_over(list_cursor *list, size_t size) {
    list->at += size;
    list->span = (slf_bytes){list->span.data + size, list->span.size - size};
}

static list_cursor cursor_at(slf_range list) {
    return (list_cursor){list.address, .end = list.address + list.size / PAIR * PAIR};
}

// `channels` is the registers from LIST_SIZE on.
static list_cursor jump_target(const uint32_t *channels, uint32_t jump) {
    const uint32_t *own = channels + (jump - PICA_LIST_JUMP);
    uint32_t address = pica_read_list_address(own[PICA_LIST_ADDRESS - PICA_LIST_SIZE]).address;
    return cursor_at((slf_range){physical(address), pica_read_list_size(own[0]).bytes});
}

void slf_pica_begin_list(slf_pica *pica, slf_range list) {
    pica->list = cursor_at(list);
}

// ---- Running

typedef enum list_flow { FLOW_ON, FLOW_JUMPED, FLOW_FINALIZED, FLOW_FAILED } list_flow;

static list_flow flow_after(slf_status status) {
    return status == SLF_OK ? FLOW_ON : FLOW_FAILED;
}

ALWAYS_INLINE list_flow act(slf_pica *pica, uint32_t offset, uint32_t value, slf_error *error) {
    pica_action action = pica->effects[offset].action;
    switch (action) {
    case ACTION_UNKNOWN: slf_gpu_count_unknown_method(pica->gpu, 0, offset); return FLOW_ON;
    case ACTION_FINALIZE: return FLOW_FINALIZED;
    case ACTION_JUMP:
        pica->list = jump_target(pica->registers + PICA_LIST_SIZE, offset);
        return FLOW_JUMPED;
    case ACTION_DRAW:
        return flow_after(
            slf_pica_draw(pica, offset == PICA_DRAW_ARRAYS ? FROM_ARRAYS : FROM_ELEMENTS, error));
    case ACTION_FLOAT_INDEX: pica->units[unit_at(offset)].port.count = 0; return FLOW_ON;
    case ACTION_ATTRIBUTE: return flow_after(slf_pica_upload_attribute(pica, value, error));
    default: slf_pica_upload(pica, offset, action, value); return FLOW_ON;
    }
}

static void store(slf_pica *pica, uint32_t offset, uint32_t value, uint32_t bits) {
    uint32_t change = (pica->registers[offset] ^ value) & bits;
    if (change) {
        pica->registers[offset] ^= change;
        pica->dirty |= pica->effects[offset].dirty;
    }
}

ALWAYS_INLINE list_flow write_plainly(slf_pica *pica, uint32_t offset, uint32_t value,
                                      uint32_t bits, slf_error *error) {
    store(pica, offset, value, bits);
    return pica->effects[offset].action ? act(pica, offset, value, error) : FLOW_ON;
}

static bool needs_every_write(const slf_pica *pica) {
    return pica->immediate.are_due || pica->observes_methods;
}

static list_flow write_register(slf_pica *pica, uint32_t offset, uint32_t value, uint32_t bits,
                                slf_error *error) {
    bool exists = offset < SLF_PICA_REGISTER_COUNT;
    if (pica->immediate.are_due && !(exists && pica->effects[offset].action == ACTION_ATTRIBUTE) &&
        slf_pica_flush_immediate(pica, error) != SLF_OK)
        return FLOW_FAILED;
    if (pica->observes_methods) {
        uint32_t index;
        slf_gpu_observe_method(
            pica->gpu, &(slf_method){0, offset, value, slf_pica_register_name(offset, &index)});
    }
    if (exists)
        return write_plainly(pica, offset, value, bits, error);
    slf_gpu_count_unknown_method(pica->gpu, 0, offset);
    return FLOW_ON;
}

static NEVER_INLINE list_flow perform_in_full(slf_pica *pica, command c, slf_error *error) {
    list_flow flow = FLOW_ON;
    for (uint32_t nth = 0; nth <= later_value_count(c.header) && flow == FLOW_ON; nth++)
        flow = write_register(pica, first_register(c.header) + nth * register_step(c.header),
                              value_of(c, nth), written_bits(c.header), error);
    return flow;
}

ALWAYS_INLINE list_flow perform(slf_pica *pica, command c, slf_error *error) {
    uint32_t offset = first_register(c.header), later = later_value_count(c.header);
    if (UNLIKELY(offset >= SLF_PICA_REGISTER_COUNT))
        return perform_in_full(pica, c, error);
    if (!later)
        return write_plainly(pica, offset, value_of(c, 0), written_bits(c.header), error);
    if (pica->effects[offset].action != ACTION_FLOAT || register_step(c.header))
        return perform_in_full(pica, c, error);
    slf_pica_upload_floats(pica, offset, c.bytes, later + 1);
    pica->registers[offset] =
        merged(pica->registers[offset], value_of(c, later), written_bits(c.header));
    return FLOW_ON;
}

// Performs the commands that lie whole before `end`, until one needs care or does not flow on.
// Returns the place after the last, or that of one which failed.
static NEVER_INLINE const uint8_t *perform_many(slf_pica *pica, const uint8_t *at,
                                                const uint8_t *end, list_flow *flow,
                                                slf_error *error) {
    const uint32_t register_and_count = 0x0ff0ffff;
    for (const uint8_t *last = end - PAIR; at <= last;) {
        uint32_t header = load_le32(at + WORD), offset = header & register_and_count;
        // Most of a list is single writes that start nothing.
        if (offset < SLF_PICA_REGISTER_COUNT && !pica->effects[offset].action) {
            store(pica, offset, load_le32(at), written_bits(header));
            at += PAIR;
            continue;
        }
        command c = {at, header, command_size(header)};
        if (c.size > (size_t)(end - at))
            break;
        list_flow after = perform(pica, c, error);
        if (UNLIKELY(after != FLOW_ON || pica->immediate.are_due)) {
            *flow = after;
            return after == FLOW_FAILED ? at : at + c.size;
        }
        at += c.size;
    }
    return at;
}

// `bytes` is the command at fault, or NULL if it cannot be read.
static slf_run_state fault_at(slf_run *run, slf_address position, const uint8_t *bytes) {
    uint32_t words[2] = {bytes ? load_le32(bytes) : 0, bytes ? load_le32(bytes + WORD) : 0};
    run->position = position;
    slf_error_locate(&run->fault, slf_address_offset(position), words, bytes ? 2 : 0);
    return SLF_RUN_FAULT;
}

slf_run_state slf_pica_run_list(slf_pica *pica, uint64_t *budget, slf_run *run) {
    uint8_t spare[LONGEST_COMMAND];
    list_cursor list = {pica->list.at, .end = pica->list.end};
    list_flow flow = FLOW_ON;
    int64_t left = (int64_t)MIN(*budget, INT64_MAX / WORD), allowed = left;
    while (list.at < list.end && left > 0 && flow < FLOW_FINALIZED) {
        command c;
        if (fetch(pica->gpu, &list, spare, &c, &run->fault) != SLF_OK) {
            list.span.data = NULL;
            flow = FLOW_FAILED;
            break;
        }
        size_t size = MAX(c.size, (size_t)MIN(list.span.size, (uint64_t)left * WORD));
        flow = FLOW_ON;
        if (needs_every_write(pica)) {
            flow = perform_in_full(pica, c, &run->fault);
            size = flow == FLOW_FAILED ? 0 : c.size;
        } else {
            size =
                (size_t)(perform_many(pica, c.bytes, c.bytes + size, &flow, &run->fault) - c.bytes);
        }
        left -= (int64_t)(size / WORD);
        if (flow == FLOW_JUMPED)
            list = pica->list;
        else
            step_over(&list, size);
    }
    *budget -= (uint64_t)(allowed - MAX(left, 0));
    pica->list = list;
    run->position = list.at;
    if (flow == FLOW_FAILED)
        return fault_at(run, list.at, list.span.data);
    if (flow != FLOW_FINALIZED && list.at < list.end)
        return SLF_RUN_OUT_OF_BUDGET;

    slf_interrupt done = {.kind = SLF_PICA_INTERRUPT_P3D};
    slf_status status =
        flow == FLOW_FINALIZED
            ? slf_gpu_emit(pica->gpu, (slf_event){SLF_EVENT_INTERRUPT, .interrupt = &done},
                           &run->fault)
            : slf_pica_flush_immediate(pica, &run->fault);
    return status == SLF_OK ? SLF_RUN_DONE : SLF_RUN_FAULT;
}

// ---- Checking

// Only the registers that say where a jump leads are kept.
static list_flow trace(command c, uint32_t *channels, list_cursor *list) {
    for (uint32_t nth = 0; nth <= later_value_count(c.header); nth++) {
        uint32_t offset = first_register(c.header) + nth * register_step(c.header);
        if (offset == PICA_FINALIZE)
            return FLOW_FINALIZED;
        if (offset - PICA_LIST_JUMP < PICA_LIST_JUMP_COUNT) {
            *list = jump_target(channels, offset);
            return FLOW_JUMPED;
        }
        if (offset >= PICA_LIST_SIZE && offset < PICA_LIST_JUMP) {
            uint32_t *kept = &channels[offset - PICA_LIST_SIZE];
            *kept = merged(*kept, value_of(c, nth), written_bits(c.header));
        }
    }
    return FLOW_ON;
}

static bool may_steer(uint32_t header) {
    uint32_t first = first_register(header);
    uint32_t last = first + register_step(header) * later_value_count(header);
    return first <= PICA_FINALIZE ||
           (last >= PICA_LIST_SIZE && first < PICA_LIST_JUMP + PICA_LIST_JUMP_COUNT);
}

slf_status slf_pica_check_list(slf_pica *pica, slf_range range, slf_error *error) {
    uint8_t spare[LONGEST_COMMAND];
    uint32_t channels[PICA_LIST_JUMP - PICA_LIST_SIZE];
    memcpy(channels, pica->registers + PICA_LIST_SIZE, sizeof channels);
    list_cursor list = cursor_at(range);
    for (uint64_t words = 0; list.at < list.end;) {
        command c;
        TRY(fetch(pica->gpu, &list, spare, &c, error));
        step_over(&list, c.size);
        words += c.size / WORD;
        if (words > MOST_WORDS)
            return slf_fail(error, SLF_ERROR_LIMIT, "the command list has not ended after %d words",
                            MOST_WORDS);
        if (UNLIKELY(may_steer(c.header)) && trace(c, channels, &list) == FLOW_FINALIZED)
            return SLF_OK;
    }
    return slf_fail(error, SLF_ERROR_MALFORMED, "the command list ends without writing FINALIZE");
}
