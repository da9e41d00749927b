// The service's requests, from their words to those of their replies.
//
// A header is the request's number, then how many plain words follow, and then how many words of
// handles and buffers, each of which has a descriptor before it.
#include "runtime/pica/gsp/gsp.h"

#define THIS_PROCESS 0xffff8001U

enum { COPIED_HANDLE = 0, STATIC_BUFFERS = 64, RESULT_SUCCESS = 0 };

typedef struct request {
    slf_gsp *gsp;
    uint64_t session;
    uint32_t *words;
    slf_error *error;
} request;

#define REFUSE(r, ...) slf_fail((r)->error, SLF_ERROR_MALFORMED, __VA_ARGS__)

static uint32_t header(uint32_t number, uint32_t plain_words, uint32_t other_words) {
    return number << 16 | plain_words << 6 | other_words;
}

static slf_status check_process(const request *r, const uint32_t *handle) {
    if (handle[0] != COPIED_HANDLE || handle[1] != THIS_PROCESS)
        return REFUSE(r, "the request must carry a copy of the handle 0x%x", THIS_PROCESS);
    return SLF_OK;
}

// ---- The right to the GPU, and the relay

static slf_status acquire_right(const request *r) {
    if (r->words[1])
        return REFUSE(r, "AcquireRight has the flags 0x%x, and not 0", r->words[1]);
    TRY(check_process(r, r->words + 2));
    if (r->gsp->owner && r->gsp->owner != r->session)
        return slf_fail(r->error, SLF_ERROR_STATE, "another session has the right to the GPU");
    r->gsp->owner = r->session;
    return SLF_OK;
}

static slf_status release_right(const request *r) {
    r->gsp->owner = 0;
    return SLF_OK;
}

static slf_status register_relay(const request *r) {
    slf_gsp *gsp = r->gsp;
    const slf_gsp_parameters *embedder = &gsp->embedder;
    if (r->words[1] != 1 || r->words[2] != COPIED_HANDLE)
        return REFUSE(r, "RegisterInterruptRelayQueue needs the flags 1 and a copied handle");
    if (gsp->relay_owner)
        return slf_fail(r->error, SLF_ERROR_STATE, "an interrupt relay is registered already");
    if (!embedder->keep_event(embedder->user, r->words[3]))
        return REFUSE(r, "the handle 0x%x is no event", r->words[3]);
    uint32_t page = embedder->open_page(embedder->user);
    if (!page) {
        embedder->drop_event(embedder->user);
        return slf_fail(r->error, SLF_ERROR_LIMIT, "there is no room for the shared page's handle");
    }
    gsp->relay_owner = r->session;
    memset(embedder->page, 0, SLF_GSP_PAGE_SIZE);
    if (embedder->wrote_page)
        embedder->wrote_page(embedder->user);
    r->words[2] = 0; // The client's number.
    r->words[3] = COPIED_HANDLE;
    r->words[4] = page;
    return SLF_OK;
}

static slf_status unregister_relay(const request *r) {
    if (r->gsp->relay_owner != r->session)
        return slf_fail(r->error, SLF_ERROR_STATE, "the session has registered no interrupt relay");
    slf_gsp_drop_relay(r->gsp);
    return SLF_OK;
}

static slf_status trigger_commands(const request *r) {
    if (r->gsp->relay_owner != r->session)
        return slf_fail(r->error, SLF_ERROR_STATE, "the session has no command queue");
    return slf_gsp_run_commands(r->gsp, r->error);
}

// ---- The screens

static slf_status set_buffer_swap(const request *r) {
    lcd described;
    TRY(slf_gsp_read_descriptor(r->gsp, r->words[1], r->words + 2, &described, r->error));
    r->gsp->lcds[r->words[1]] = described;
    return SLF_OK;
}

static slf_status force_black(const request *r) {
    if (r->words[1] > 1)
        return REFUSE(r, "SetLcdForceBlack has the flags 0x%x, and not 0 or 1", r->words[1]);
    r->gsp->is_black = r->words[1];
    return SLF_OK;
}

// ---- Caches and registers

// The runtime keeps memory coherent by itself. Games send these all through a frame, so they must
// not wait for a worker, as a look at the range would.
static slf_status keep_coherent(const request *r) {
    return check_process(r, r->words + 3);
}

// The GPU's own registers, and then from FIRST_INTERNAL on those that command lists write.
enum { REGISTER_BASE = 0x400000, FIRST_INTERNAL = 0x400, MOST_REGISTERS = 32, WORD = 4 };

typedef struct register_run {
    uint32_t first, count;
} register_run;

static slf_status find_registers(const request *r, register_run *run) {
    uint32_t offset = r->words[1] - REGISTER_BASE, size = r->words[2];
    *run = (register_run){offset / WORD, size / WORD};
    if ((offset | size) % WORD || run->count > MOST_REGISTERS ||
        !range_fits(run->first, run->count, EXTERNAL_REGISTER_COUNT))
        return REFUSE(r, "the %u bytes at 0x%x are not up to %d whole GPU registers", size,
                      r->words[1], MOST_REGISTERS);
    return SLF_OK;
}

// `buffer` is a descriptor and an address.
static slf_status find_buffer(const request *r, const uint32_t *buffer, uint32_t number,
                              slf_address *address) {
    enum { STATIC_BUFFER = 2, NUMBER_SHIFT = 10, SIZE_SHIFT = 14 };
    *address = virtual_address(buffer[1]);
    if (bit_field(buffer[0], 0, SIZE_SHIFT) != (number << NUMBER_SHIFT | STATIC_BUFFER) ||
        buffer[0] >> SIZE_SHIFT < r->words[2])
        return REFUSE(r, "0x%08x is not static buffer %u of %u bytes", buffer[0], number,
                      r->words[2]);
    return SLF_OK;
}

static slf_status read_buffer(const request *r, uint32_t number, uint32_t *to) {
    slf_address address;
    TRY(find_buffer(r, r->words + 3 + 2 * number, number, &address));
    return slf_guest_read(r->gsp->pica->gpu, address, to, r->words[2], r->error);
}

// Start-up writes timings and clocks, which change no picture. Work must come as GX commands.
static bool would_start_work(const slf_gsp *gsp, uint32_t number, uint32_t value) {
    enum {
        FILL0_CONTROL = 0x1c / WORD,
        FILL1_CONTROL = 0x2c / WORD,
        TRANSFER_CONTROL = 0xc18 / WORD
    };
    if (number - FIRST_INTERNAL >= SLF_PICA_REGISTER_COUNT)
        return value & 1 &&
               (number == FILL0_CONTROL || number == FILL1_CONTROL || number == TRANSFER_CONTROL);
    pica_effect effect = gsp->pica->effects[number - FIRST_INTERNAL];
    return effect.dirty || effect.action > ACTION_UNKNOWN;
}

static slf_status write_some_bits(const request *r, bool has_masks) {
    slf_gsp *gsp = r->gsp;
    uint32_t values[MOST_REGISTERS], masks[MOST_REGISTERS];
    register_run run;
    memset(masks, UINT8_MAX, sizeof masks);
    TRY(find_registers(r, &run));
    TRY(read_buffer(r, 0, values));
    if (has_masks)
        TRY(read_buffer(r, 1, masks));
    for (uint32_t i = 0; i < run.count; i++)
        if (would_start_work(gsp, run.first + i, values[i] & masks[i]))
            return slf_fail(r->error, SLF_ERROR_UNSUPPORTED,
                            "register 0x%x can be written only by a GX command",
                            REGISTER_BASE + (run.first + i) * WORD);
    for (uint32_t i = 0; i < run.count; i++)
        gsp->registers[run.first + i] ^= (gsp->registers[run.first + i] ^ values[i]) & masks[i];
    return SLF_OK;
}

static slf_status write_registers(const request *r) {
    return write_some_bits(r, false);
}

static slf_status write_masked_registers(const request *r) {
    return write_some_bits(r, true);
}

static slf_status read_registers(const request *r) {
    slf_gsp *gsp = r->gsp;
    uint32_t values[MOST_REGISTERS];
    register_run run;
    slf_address address;
    TRY(find_registers(r, &run));
    TRY(find_buffer(r, r->words + STATIC_BUFFERS, 0, &address));
    for (uint32_t i = 0, number = run.first; i < run.count; i++, number++)
        values[i] = number >= FIRST_INTERNAL && would_start_work(gsp, number, 0)
                        ? gsp->pica->registers[number - FIRST_INTERNAL]
                        : gsp->registers[number];
    TRY(slf_guest_write(gsp->pica->gpu, address, values, r->words[2], r->error));
    r->words[2] = r->words[2] << 14 | bit_field(r->words[STATIC_BUFFERS], 0, 14);
    r->words[3] = r->words[STATIC_BUFFERS + 1];
    return SLF_OK;
}

// ---- The service

typedef struct request_kind {
    const char *name;
    uint32_t header;
    bool needs_right, reads_memory;
    slf_status (*serve)(const request *r);
    uint8_t plain_reply_words, other_reply_words;
} request_kind;

// clang-format off
static const request_kind kinds[] = {
    {"WriteHWRegs",                   0x00010082, true,  true,  write_registers,        1, 0},
    {"WriteHWRegsWithMask",           0x00020084, true,  true,  write_masked_registers, 1, 0},
    {"ReadHWRegs",                    0x00040080, true,  true,  read_registers,         1, 2},
    {"SetBufferSwap",                 0x00050200, true,  false, set_buffer_swap,        1, 0},
    {"FlushDataCache",                0x00080082, false, false, keep_coherent,          1, 0},
    {"InvalidateDataCache",           0x00090082, false, false, keep_coherent,          1, 0},
    {"SetLcdForceBlack",              0x000b0040, true,  false, force_black,            1, 0},
    {"TriggerCmdReqQueue",            0x000c0000, true,  false, trigger_commands,       1, 0},
    {"RegisterInterruptRelayQueue",   0x00130042, true,  false, register_relay,         2, 2},
    {"UnregisterInterruptRelayQueue", 0x00140000, false, false, unregister_relay,       1, 0},
    {"AcquireRight",                  0x00160042, false, false, acquire_right,          1, 0},
    {"ReleaseRight",                  0x00170000, true,  false, release_right,          1, 0},
};
// clang-format on

static slf_status serve(const request *r, uint32_t *reply) {
    uint32_t number = r->words[0] >> 16;
    const request_kind *kind = kinds;
    while (kind < kinds + COUNT_OF(kinds) && kind->header >> 16 != number)
        kind++;
    if (kind == kinds + COUNT_OF(kinds))
        return slf_fail(r->error, SLF_ERROR_UNSUPPORTED, "the request 0x%08x is not implemented",
                        r->words[0]);
    if (r->words[0] != kind->header)
        return REFUSE(r, "%s has the header 0x%08x, and not 0x%08x", kind->name, r->words[0],
                      kind->header);
    if (kind->needs_right && r->gsp->owner != r->session)
        return slf_fail(r->error, SLF_ERROR_STATE, "%s needs the right to the GPU", kind->name);
    if (kind->reads_memory)
        slf_gpu_enter(r->gsp->pica->gpu);
    slf_status status = kind->serve(r);
    if (kind->reads_memory)
        slf_gpu_leave(r->gsp->pica->gpu);
    TRY(status);
    r->words[0] = header(number, kind->plain_reply_words, kind->other_reply_words);
    r->words[1] = RESULT_SUCCESS;
    memcpy(reply, r->words,
           (1U + kind->plain_reply_words + kind->other_reply_words) * sizeof *reply);
    return SLF_OK;
}

slf_status slf_gsp_request(slf_gsp *gsp, uint64_t session, uint32_t words[SLF_GSP_BUFFER_WORDS],
                           slf_error *error) {
    if (!session || !words)
        return slf_fail(error, SLF_ERROR_ARGUMENT, "a request needs a session and its words");
    // The words may be the guest's, and so change between a check and a use.
    uint32_t copy[SLF_GSP_BUFFER_WORDS];
    memcpy(copy, words, sizeof copy);
    return serve(&(request){gsp, session, copy, error}, words);
}
