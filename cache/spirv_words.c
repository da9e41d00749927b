#include "cache/spirv_words.h"

#include "base/bits.h"

enum {
    WORD = 4,
    HALF = 2,
    EXCEPTION_SIZE = WORD + HALF,
    HEADER_WORDS = 5,
    MAGIC = 0x07230203,
    VERSION_AT = 4,
    FIRST_VERSION = 0x10000,
    LAST_VERSION = 0x10600,
    BOUND_AT = 12,
    LARGEST_BOUND = 1 << 22, // The specification's limit. Drivers size their tables by the bound.
    OP_ENTRY_POINT = 15,
    MODEL_AT = 4,
    NAME_AT = 12
};

static size_t length_at(slf_bytes spirv, size_t word) {
    return load_le16(spirv.data + word * WORD + HALF);
}

static bool has_whole_words(size_t size) {
    return size % WORD == 0 && size / WORD > HEADER_WORDS;
}

bool slf_spirv_is_framed(slf_bytes spirv) {
    size_t at = HEADER_WORDS, count = spirv.size / WORD;
    while (at < count && length_at(spirv, at))
        at += length_at(spirv, at);
    return has_whole_words(spirv.size) && at == count;
}

bool slf_spirv_is_for_stage(slf_bytes spirv, slf_stage stage) {
    static const char name[] = "main";
    uint32_t version = load_le32(spirv.data + VERSION_AT);
    if (load_le32(spirv.data) != MAGIC || version < FIRST_VERSION || version > LAST_VERSION ||
        load_le32(spirv.data + BOUND_AT) > LARGEST_BOUND)
        return false;
    for (size_t at = HEADER_WORDS; at < spirv.size / WORD; at += length_at(spirv, at)) {
        const uint8_t *instruction = spirv.data + at * WORD;
        if (load_le16(instruction) != OP_ENTRY_POINT)
            continue;
        // The stages have the numbers of SPIR-V's execution models.
        return length_at(spirv, at) * WORD >= NAME_AT + sizeof name &&
               memcmp(instruction + NAME_AT, name, sizeof name) == 0 &&
               (stage == SLF_STAGE_COUNT || load_le32(instruction + MODEL_AT) == (uint32_t)stage);
    }
    return false;
}

size_t slf_spirv_halve(slf_bytes spirv, uint8_t *to) {
    if (!has_whole_words(spirv.size))
        return 0;
    size_t count = spirv.size / WORD, lengths_at = WORD + count * HALF, used = lengths_at;
    size_t at = HEADER_WORDS;
    for (size_t length; at < count; at += length) {
        length = length_at(spirv, at);
        if (length == 0 || length > UINT8_MAX)
            return 0;
        to[used++] = (uint8_t)length;
    }
    if (at != count)
        return 0;
    store_le32(to, (uint32_t)(used - lengths_at));

    // With the lengths taken away, few words have a high half.
    const uint8_t *length = to + lengths_at;
    for (size_t i = 0, next_instruction = HEADER_WORDS; i < count; i++) {
        uint32_t word = load_le32(spirv.data + i * WORD);
        store_le16(to + WORD + i * HALF, (uint16_t)word);
        if (i == next_instruction) {
            next_instruction += *length++;
        } else if (word > UINT16_MAX) {
            if (used + EXCEPTION_SIZE >= spirv.size)
                return 0;
            store_le32(to + used, (uint32_t)i);
            store_le16(to + used + WORD, (uint16_t)(word >> 16));
            used += EXCEPTION_SIZE;
        }
    }
    return used;
}

// Blocks of a fixed size are what compilers turn into vector code.
static void widen_low_halves(const uint8_t *halves, uint8_t *to, size_t count) {
    enum { BLOCK = 8 };
    size_t at = 0;
    for (; at + BLOCK <= count; at += BLOCK) {
        uint16_t narrow[BLOCK];
        uint32_t wide[BLOCK];
        memcpy(narrow, halves + at * HALF, sizeof narrow);
        for (size_t i = 0; i < BLOCK; i++)
            wide[i] = narrow[i];
        memcpy(to + at * WORD, wide, sizeof wide);
    }
    for (; at < count; at++)
        store_le32(to + at * WORD, load_le16(halves + at * HALF));
}

bool slf_spirv_widen(slf_bytes halves, uint8_t *to, size_t size) {
    size_t count = size / WORD, lengths_at = WORD + count * HALF;
    if (!has_whole_words(size) || halves.size < lengths_at ||
        !range_fits(lengths_at, load_le32(halves.data), halves.size))
        return false;
    const uint8_t *length = halves.data + lengths_at, *end = halves.data + halves.size;
    const uint8_t *exceptions = length + load_le32(halves.data);
    if ((end - exceptions) % EXCEPTION_SIZE != 0 ||
        memchr(length, 0, (size_t)(exceptions - length)))
        return false;

    widen_low_halves(halves.data + WORD, to, count);
    for (const uint8_t *exception = exceptions; exception < end; exception += EXCEPTION_SIZE) {
        size_t index = load_le32(exception);
        if (index >= count)
            return false;
        memcpy(to + index * WORD + HALF, exception + WORD, HALF);
    }
    size_t at = HEADER_WORDS;
    for (; length < exceptions && at < count; at += *length++)
        store_le16(to + at * WORD + HALF, *length);
    return length == exceptions && at == count;
}
