// Puts the bytes that the host's GPU changed into guest memory, and no others.
#include "runtime/merge.h"

#include "runtime/formats/kernels.h"

enum { BLOCK = 64, WORD = 4 };

static bool every_word_differs(const uint8_t *after, const uint8_t *before) {
    uint32_t equal_words = 0;
    for (size_t at = 0; at < BLOCK; at += WORD)
        equal_words |= load_le32(after + at) == load_le32(before + at);
    return !equal_words;
}

static void merge_bytes(uint8_t *to, const uint8_t *after, const uint8_t *before, size_t size) {
    for (size_t at = 0; at < size; at++)
        if (after[at] != before[at])
            to[at] = after[at];
}

static void merge_words(uint8_t *to, const uint8_t *after, const uint8_t *before) {
    for (size_t at = 0; at < BLOCK; at += WORD) {
        uint32_t old = load_le32(before + at);
        if (load_le32(after + at) == old)
            continue;
        if (load_le32(to + at) == old)
            store_le32(to + at, load_le32(after + at));
        else
            merge_bytes(to + at, after + at, before + at, WORD);
    }
}

void slf_merge_portably(uint8_t *to, const uint8_t *after, const uint8_t *before, size_t size) {
    size_t at = 0;
    for (; size - at >= BLOCK; at += BLOCK) {
        if (memcmp(after + at, before + at, BLOCK) == 0)
            continue;
        if (every_word_differs(after + at, before + at) && memcmp(to + at, before + at, BLOCK) == 0)
            memcpy(to + at, after + at, BLOCK);
        else
            merge_words(to + at, after + at, before + at);
    }
    merge_bytes(to + at, after + at, before + at, size - at);
}

#if defined(__x86_64__) || defined(_M_X64)
#include "runtime/formats/avx2.h"

// Where frames differ at random, this takes one branch for eight words. Returns the bytes done.
AVX2 static size_t merge_vectors(uint8_t *to, const uint8_t *after, const uint8_t *before,
                                 size_t size) {
    size_t at = 0;
    for (; size - at >= sizeof(__m256i); at += sizeof(__m256i)) {
        __m256i drawn = _mm256_loadu_si256((const void *)(after + at));
        __m256i old = _mm256_loadu_si256((const void *)(before + at));
        __m256i same_words = _mm256_cmpeq_epi32(drawn, old);
        __m256i merged = _mm256_blendv_epi8(drawn, _mm256_loadu_si256((const void *)(to + at)),
                                            _mm256_cmpeq_epi8(drawn, old));
        int same = _mm256_movemask_epi8(same_words);
        if (!same)
            _mm256_storeu_si256((void *)(to + at), merged);
        else if (same != -1)
            _mm256_maskstore_epi32((void *)(to + at),
                                   _mm256_xor_si256(same_words, _mm256_set1_epi32(-1)), merged);
    }
    return at;
}
#endif

bool slf_merge(uint8_t *to, const uint8_t *after, const uint8_t *before, size_t size) {
    size_t done = 0;
    if (memcmp(after, before, size) == 0)
        return false;
#if defined(__x86_64__) || defined(_M_X64)
    if (slf_best_kernels() != &slf_portable_kernels)
        done = merge_vectors(to, after, before, size);
#endif
    slf_merge_portably(to + done, after + done, before + done, size - done);
    return true;
}
