// Reads the FIFO: packet headers, jumps, calls and returns.
#include "runtime/rsx/state.h"

#define HEADER_KIND 0xe0030003u
#define NON_INCREASING 0x40000000u
#define RETURN 0x00020000u
#define OLD_JUMP_KIND 0xe0000003u
#define OLD_JUMP_TARGET 0x1ffffffcu

enum { JUMP = 1, CALL = 2, ONE_WORD = 1 << 18, METHOD_BITS = 0xfffc };

// So that a short submit touches little memory beyond its own, wherever `put` is.
enum { LONGEST_FETCH = 16 << 10 };

// The FIFO has no conditions, so it comes back to a jump only in an endless loop, unless a transfer
// rewrites the loop meanwhile. This many turns leave room for that.
enum { MOST_TURNS = 64 };

// Brent's method: remembers a jump, and a later one each time that the patience runs out.
typedef struct loop_finder {
    uint64_t remembered;
    uint32_t jumps, patience, turns;
} loop_finder;

static bool loops_for_ever(loop_finder *finder, const rsx_fifo *fifo) {
    uint64_t place = (uint64_t)(fifo->in_call ? fifo->return_to + 1 : 0) << 32 | (fifo->get + 1);
    if (place == finder->remembered) {
        finder->jumps = 0;
        return ++finder->turns >= MOST_TURNS;
    }
    if (finder->jumps++ >= finder->patience)
        *finder = (loop_finder){.remembered = place, .patience = finder->patience * 2 + 1};
    return false;
}

static slf_status jump(slf_rsx *rsx, uint32_t word, uint32_t target, loop_finder *finder) {
    rsx_fifo *fifo = &rsx->fifo;
    if (target == fifo->get && rsx->parameters.flags & SLF_RSX_WAIT_AT_SELF_JUMP) {
        rsx->run->awaited =
            (slf_acquire){address_in(true, target), word, SLF_UNTIL_DIFFERENT, true};
        rsx->waits = true;
        return SLF_OK;
    }
    if (target == fifo->get || loops_for_ever(finder, fifo))
        return REFUSE(rsx, SLF_ERROR_MALFORMED, "the jump to 0x%x loops for ever", target);
    fifo->get = target;
    return SLF_OK;
}

static slf_status follow(slf_rsx *rsx, uint32_t word, loop_finder *finder) {
    rsx_fifo *fifo = &rsx->fifo;
    if ((word & OLD_JUMP_KIND) == OLD_JUMP)
        return jump(rsx, word, word & OLD_JUMP_TARGET, finder);
    if ((word & 3) == JUMP)
        return jump(rsx, word, word & ~3u, finder);
    if ((word & 3) == CALL) {
        if (fifo->in_call)
            return REFUSE(rsx, SLF_ERROR_MALFORMED, "a call inside a call");
        fifo->in_call = true;
        fifo->return_to = fifo->get + 4;
        fifo->get = word & ~3u;
        return SLF_OK;
    }
    if (word != RETURN)
        return REFUSE(rsx, SLF_ERROR_MALFORMED, "this word is not a command");
    if (!fifo->in_call)
        return REFUSE(rsx, SLF_ERROR_MALFORMED, "a return with no call");
    fifo->in_call = false;
    fifo->get = fifo->return_to;
    return SLF_OK;
}

static slf_status blame(slf_rsx *rsx, slf_status status, uint64_t offset, uint32_t word) {
    if (status != SLF_OK)
        slf_error_locate(rsx->error, offset, &word, 1);
    return status;
}

// Reads packets until the words end, one fails or waits, or a word leads elsewhere. Returns the
// first word that it has not taken. Most words only change state, and never leave this loop, and
// most packets have one word.
static const uint8_t *read_packets(slf_rsx *rsx, const uint8_t *at, const uint8_t *end,
                                   slf_status *status) {
    rsx_fifo *fifo = &rsx->fifo;
    uint32_t method = fifo->method, step = fifo->step, left = fifo->words_left;
    while (at < end) {
        if (!left) {
            uint32_t header = load_be32(at);
            if (!((header ^ ONE_WORD) & ~(uint32_t)METHOD_BITS) && end - at >= 8) {
                if (store_plain_state(rsx, low_half(header), load_be32(at + 4))) {
                    at += 8;
                    continue;
                }
                if (header == (ONE_WORD | RSX_BEGIN_END) && !rsx->observes_methods) {
                    *status = slf_rsx_begin_end(rsx, load_be32(at + 4));
                    at += *status == SLF_OK ? 8 : 4;
                    if (UNLIKELY(*status != SLF_OK))
                        break;
                    continue;
                }
            }
            if (UNLIKELY(header & HEADER_KIND & ~NON_INCREASING))
                break;
            method = low_half(header);
            step = header & NON_INCREASING ? 0 : 4;
            left = bit_field(header, 18, 11);
            at += 4;
            if (!left || at == end)
                continue;
        }
        if (store_plain_state(rsx, method, load_be32(at))) {
            method += step;
            at += 4;
            left--;
            continue;
        }
        packet rest = {method, step, at, MIN(left, (uint32_t)((size_t)(end - at) / 4))};
        *status = slf_rsx_perform(rsx, &rest);
        left -= (uint32_t)((size_t)(rest.words - at) / 4);
        method = rest.method;
        at = rest.words;
        if (UNLIKELY(*status != SLF_OK || rsx->waits))
            break;
    }
    fifo->method = method;
    fifo->step = step;
    fifo->words_left = left;
    return at;
}

static slf_status read_words(slf_rsx *rsx, slf_bytes words, uint64_t *budget, loop_finder *finder) {
    slf_status status = SLF_OK;
    const uint8_t *end = words.data + words.size / 4 * 4;
    const uint8_t *at = read_packets(rsx, words.data, end, &status);
    rsx->fifo.get += (uint32_t)(at - words.data);
    *budget -= (uint64_t)(at - words.data) / 4;
    if (at == end || rsx->waits)
        return status;
    if (status == SLF_OK) {
        status = follow(rsx, load_be32(at), finder);
        --*budget;
    }
    return blame(rsx, status, rsx->fifo.get, load_be32(at));
}

static slf_status read_fifo(slf_rsx *rsx, uint64_t *budget) {
    rsx_fifo *fifo = &rsx->fifo;
    loop_finder finder = {0};
    while (fifo->get != fifo->put && *budget && !rsx->waits) {
        uint64_t count = MIN(MIN(fifo->put - fifo->get, LONGEST_FETCH) / 4, *budget);
        slf_range range = {address_in(true, fifo->get), count * 4};
        slf_bytes span;
        uint8_t split_word[4];
        slf_status status = slf_guest_span(rsx->gpu, range, &span, rsx->error);
        if (status == SLF_OK && span.size < 4) {
            status = slf_guest_read(rsx->gpu, range.address, split_word, 4, rsx->error);
            span = (slf_bytes){split_word, 4};
        }
        if (status != SLF_OK) {
            rsx->error->offset = fifo->get;
            return status;
        }
        TRY(read_words(rsx, span, budget, &finder));
    }
    return SLF_OK;
}

static slf_status perform_queued(slf_rsx *rsx, uint64_t *budget) {
    rsx_fifo *fifo = &rsx->fifo;
    for (; fifo->next_queued < fifo->queued.count; fifo->next_queued++, --*budget) {
        if (!*budget)
            return SLF_OK;
        method_write write = fifo->queued.items[fifo->next_queued];
        uint8_t word[4];
        store_be32(word, write.value);
        packet one = {write.method, 0, word, 1};
        TRY(blame(rsx, slf_rsx_perform(rsx, &one), fifo->next_queued, write.value));
        if (rsx->waits)
            return SLF_OK;
    }
    fifo->next_queued = fifo->queued.count = 0;
    return SLF_OK;
}

slf_run_state slf_rsx_run(void *self, uint64_t *budget, slf_run *run) {
    slf_rsx *rsx = self;
    rsx_fifo *fifo = &rsx->fifo;
    rsx->run = run;
    rsx->error = &run->fault;
    rsx->waits = false;
    slf_status status = perform_queued(rsx, budget);
    if (status == SLF_OK && !fifo->queued.count)
        status = read_fifo(rsx, budget);
    run->position = fifo->queued.count ? fifo->next_queued : address_in(true, fifo->get);
    if (status != SLF_OK || slf_rsx_publish_position(rsx, rsx->error) != SLF_OK)
        return SLF_RUN_FAULT;
    if (rsx->waits)
        return SLF_RUN_WAITING;
    return fifo->queued.count || fifo->get != fifo->put ? SLF_RUN_OUT_OF_BUDGET : SLF_RUN_DONE;
}

void slf_rsx_abandon(void *self) {
    slf_rsx *rsx = self;
    rsx_fifo *fifo = &rsx->fifo;
    fifo->get = fifo->put;
    fifo->words_left = 0;
    fifo->in_call = false;
    fifo->next_queued = fifo->queued.count = 0;
    rsx->batch.form = BATCH_EMPTY;
    rsx->batch.primitive = RSX_PRIMITIVE_END;
    rsx->dirty = UINT64_MAX;
    slf_rsx_publish_position(rsx, NULL);
}
