// The kernels for x86 processors that have AVX2, and the choice between the two sets.
#include "base/bits.h"
#include "base/compiler.h"
#include "runtime/formats/kernels.h"
#include "runtime/formats/table.h"

#if defined(__x86_64__) || defined(_M_X64)

#include "runtime/formats/avx2.h"

#ifdef _MSC_VER
#include <windows.h>
#endif

AVX2 ALWAYS_INLINE __m128i load16(const uint8_t *from) {
    return _mm_loadu_si128((const __m128i *)from);
}

AVX2 ALWAYS_INLINE __m256i load32(const uint8_t *from) {
    return _mm256_loadu_si256((const __m256i *)from);
}

AVX2 ALWAYS_INLINE __m256i load_halves(const uint8_t *low, const uint8_t *high) {
    return _mm256_inserti128_si256(_mm256_castsi128_si256(load16(low)), load16(high), 1);
}

AVX2 ALWAYS_INLINE void store32(uint8_t *to, __m256i value) {
    _mm256_storeu_si256((__m256i *)to, value);
}

// A shuffle of each half that also reverses the bytes of each unit.
AVX2 ALWAYS_INLINE __m256i swapping(__m128i order, unsigned unit) {
    return _mm256_broadcastsi128_si256(_mm_xor_si128(order, _mm_set1_epi8((char)(unit - 1))));
}

AVX2 ALWAYS_INLINE __m128i in_order(void) {
    return _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
}

AVX2 static void swap(void *to, const void *from, size_t size, unsigned unit) {
    const __m256i order = swapping(in_order(), unit);
    size_t at = 0;
    for (; unit > 1 && at + 32 <= size; at += 32)
        store32((uint8_t *)to + at, _mm256_shuffle_epi8(load32((const uint8_t *)from + at), order));
    if (at < size)
        slf_portable_kernels.swap((uint8_t *)to + at, (const uint8_t *)from + at, size - at, unit);
}

// ---- Cells. Each step exchanges two vectors of guest memory with 32 bytes of each of two rows,
// and most steps are their own inverse.

typedef struct vector_pair {
    __m256i first, second;
} vector_pair;

AVX2 ALWAYS_INLINE vector_pair exchange_halves(vector_pair in) {
    return (vector_pair){_mm256_permute2x128_si256(in.first, in.second, 0x20),
                         _mm256_permute2x128_si256(in.first, in.second, 0x31)};
}

AVX2 ALWAYS_INLINE vector_pair exchange_middle_quarters(vector_pair in) {
    return (vector_pair){_mm256_permute4x64_epi64(in.first, 0xd8),
                         _mm256_permute4x64_epi64(in.second, 0xd8)};
}

AVX2 ALWAYS_INLINE vector_pair shuffle_both(vector_pair in, __m256i order) {
    return (vector_pair){_mm256_shuffle_epi8(in.first, order),
                         _mm256_shuffle_epi8(in.second, order)};
}

// For cells whose rows are whole vectors. Guest memory alternates between two rows every `run`
// bytes: 8, 16 or 32.
AVX2 ALWAYS_INLINE void copy_wide_cells(const cell_band *band, unsigned pixel_bytes,
                                        bool to_guest) {
    const unsigned run = pixel_bytes ? 2 * pixel_bytes : GOB_RUN_BYTES, row_bytes = 4 * run;
    const __m256i order = swapping(in_order(), band->swap_unit);
    const size_t pitch = band->row_pitch, count = band->count, *offsets = band->guest_offsets;
    for (unsigned y = 0; y < CELL_ROWS; y += 2) {
        uint8_t *guest =
            band->guest + (pixel_bytes ? offset_in_tile(0, y) * pixel_bytes : offset_in_gob(0, y));
        uint8_t *row = band->rows + y * pitch;
        for (size_t i = 0; i < count; i++)
            for (unsigned x = 0; x < row_bytes; x += 32, row += 32) {
                uint8_t *first = guest + offsets[i] +
                                 (pixel_bytes ? offset_in_tile(x / pixel_bytes, 0) * pixel_bytes
                                              : offset_in_gob(x, 0));
                uint8_t *second = first + (run == 8 ? 64 : 32);
                vector_pair pair = {load32(to_guest ? row : first),
                                    load32(to_guest ? row + pitch : second)};
                pair = shuffle_both(pair, order);
                if (run == 8 && !to_guest)
                    pair = exchange_middle_quarters(pair);
                if (run <= 16)
                    pair = exchange_halves(pair);
                if (run == 8 && to_guest)
                    pair = exchange_middle_quarters(pair);
                store32(to_guest ? first : row, pair.first);
                store32(to_guest ? second : row + pitch, pair.second);
            }
    }
}

// Two tiles at a time, one in each half: 16 bytes of guest memory are 4x2 pixels.
AVX2 ALWAYS_INLINE void copy_tiles_of_two_bytes(const cell_band *band, bool to_guest) {
    const __m256i order = swapping(
        _mm_setr_epi8(0, 1, 2, 3, 8, 9, 10, 11, 4, 5, 6, 7, 12, 13, 14, 15), band->swap_unit);
    const size_t pitch = band->row_pitch, count = band->count, *offsets = band->guest_offsets;
    for (unsigned y = 0; y < CELL_ROWS; y += 2) {
        uint8_t *guest = band->guest + 2 * offset_in_tile(0, y), *row = band->rows + y * pitch;
        for (size_t i = 0; i + 1 < count; i += 2, row += 32) {
            uint8_t *left = guest + offsets[i], *right = guest + offsets[i + 1];
            vector_pair pair = to_guest
                                   ? (vector_pair){load32(row), load32(row + pitch)}
                                   : shuffle_both((vector_pair){load_halves(left, right),
                                                                load_halves(left + 32, right + 32)},
                                                  order);
            pair = (vector_pair){_mm256_unpacklo_epi64(pair.first, pair.second),
                                 _mm256_unpackhi_epi64(pair.first, pair.second)};
            if (to_guest) {
                pair = shuffle_both(pair, order);
                _mm256_storeu2_m128i((__m128i *)right, (__m128i *)left, pair.first);
                _mm256_storeu2_m128i((__m128i *)(right + 32), (__m128i *)(left + 32), pair.second);
            } else {
                store32(row, pair.first);
                store32(row + pitch, pair.second);
            }
        }
    }
}

// Two tiles at a time: 32 bytes of guest memory are 8x4 pixels.
AVX2 ALWAYS_INLINE void detile_tiles_of_one_byte(const cell_band *band) {
    const __m256i into_rows =
        swapping(_mm_setr_epi8(0, 1, 4, 5, 2, 3, 6, 7, 8, 9, 12, 13, 10, 11, 14, 15), 1);
    const __m256i join_rows = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    const size_t pitch = band->row_pitch, count = band->count, *offsets = band->guest_offsets;
    for (unsigned y = 0; y < CELL_ROWS; y += 4) {
        uint8_t *guest = band->guest + offset_in_tile(0, y), *row = band->rows + y * pitch;
        for (size_t i = 0; i + 1 < count; i += 2, row += 16) {
            vector_pair pair = shuffle_both(
                (vector_pair){load32(guest + offsets[i]), load32(guest + offsets[i + 1])},
                into_rows);
            __m256i left = _mm256_permutevar8x32_epi32(pair.first, join_rows);
            __m256i right = _mm256_permutevar8x32_epi32(pair.second, join_rows);
            _mm256_storeu2_m128i((__m128i *)(row + 2 * pitch), (__m128i *)row,
                                 _mm256_unpacklo_epi64(left, right));
            _mm256_storeu2_m128i((__m128i *)(row + 3 * pitch), (__m128i *)(row + pitch),
                                 _mm256_unpackhi_epi64(left, right));
        }
    }
}

// Two rows of a tile, each as three words in either half. 24 bytes of guest memory are 4x2 pixels,
// in which the rows take turns every 6.
AVX2 ALWAYS_INLINE vector_pair rows_of_three_bytes(const uint8_t *left) {
    enum { SECOND_PAIR = 0x38 };
    const uint8_t *right = left + 3 * offset_in_tile(4, 0);
    __m256i from_6 = load_halves(left + 6, right + 6);
    __m256i from_12 = _mm256_srli_si256(load_halves(left + 8, right + 8), 4);
    return (vector_pair){_mm256_blend_epi16(load_halves(left, right), from_6, SECOND_PAIR),
                         _mm256_blend_epi16(from_6, from_12, SECOND_PAIR)};
}

// A row of four tiles fills three vectors. Each tile's words are first turned to their places.
AVX2 ALWAYS_INLINE void store_four_rows(uint8_t *to, __m256i a, __m256i b, __m256i c, __m256i d) {
    a = _mm256_permutevar8x32_epi32(a, _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 0, 0));
    b = _mm256_permutevar8x32_epi32(b, _mm256_setr_epi32(2, 4, 5, 6, 0, 0, 0, 1));
    c = _mm256_permutevar8x32_epi32(c, _mm256_setr_epi32(5, 6, 0, 0, 0, 1, 2, 4));
    d = _mm256_permutevar8x32_epi32(d, _mm256_setr_epi32(0, 0, 0, 1, 2, 4, 5, 6));
    store32(to, _mm256_blend_epi32(a, b, 0xc0));
    store32(to + 32, _mm256_blend_epi32(b, c, 0xf0));
    store32(to + 64, _mm256_blend_epi32(c, d, 0xfc));
}

AVX2 ALWAYS_INLINE void detile_tiles_of_three_bytes(const cell_band *band) {
    const size_t pitch = band->row_pitch, count = band->count, *offsets = band->guest_offsets;
    for (unsigned y = 0; y < CELL_ROWS; y += 2) {
        uint8_t *guest = band->guest + 3 * offset_in_tile(0, y), *row = band->rows + y * pitch;
        for (size_t i = 0; i + 3 < count; i += 4, row += 96) {
            const vector_pair a = rows_of_three_bytes(guest + offsets[i]);
            const vector_pair b = rows_of_three_bytes(guest + offsets[i + 1]);
            const vector_pair c = rows_of_three_bytes(guest + offsets[i + 2]);
            const vector_pair d = rows_of_three_bytes(guest + offsets[i + 3]);
            store_four_rows(row, a.first, b.first, c.first, d.first);
            store_four_rows(row + pitch, a.second, b.second, c.second, d.second);
        }
    }
}

// Returns how many of the cells it copied.
AVX2 ALWAYS_INLINE uint32_t copy_most_cells(const cell_band *band, bool to_guest) {
    switch (band->pixel_bytes) {
    case 0: copy_wide_cells(band, 0, to_guest); return band->count;
    case 4: copy_wide_cells(band, 4, to_guest); return band->count;
    case 8: copy_wide_cells(band, 8, to_guest); return band->count;
    case 16: copy_wide_cells(band, 16, to_guest); return band->count;
    case 2: copy_tiles_of_two_bytes(band, to_guest); return band->count & ~1u;
    default: break;
    }
    if (band->pixel_bytes == 1 && !to_guest) {
        detile_tiles_of_one_byte(band);
        return band->count & ~1u;
    }
    if (band->pixel_bytes == 3 && !to_guest) {
        detile_tiles_of_three_bytes(band);
        return band->count & ~3u;
    }
    return 0;
}

AVX2 static void copy_cells(const cell_band *band) {
    uint32_t done = band->to_guest ? copy_most_cells(band, true) : copy_most_cells(band, false);
    if (done == band->count)
        return;
    cell_band rest = *band;
    rest.guest_offsets += done;
    rest.rows += (size_t)done * TILE_SIDE * band->pixel_bytes;
    rest.count -= done;
    slf_portable_kernels.copy_cells(&rest);
}

// ---- Pixels of up to 32 bits, four to each half of a vector

AVX2 ALWAYS_INLINE __m256i splat(uint32_t value) {
    return _mm256_set1_epi32((int)value);
}

// Each half of a vector is loaded and stored whole, so up to 16 further pixels are touched.
enum { PIXELS_IN_A_STEP = 8, PIXELS_PAST_A_STEP = 16, NO_BYTE = 0x80 };

// The shuffles that make each pixel a little-endian word, and pack the words again.
typedef struct word_shuffles {
    __m128i spread, gather;
} word_shuffles;

AVX2 ALWAYS_INLINE word_shuffles shuffles_for(const word_conversion *plan) {
    uint8_t spread[16], gather[16] = {0};
    memset(spread, NO_BYTE, sizeof spread);
    for (unsigned pixel = 0; pixel < 4; pixel++) {
        for (unsigned byte = 0; byte < plan->from_bytes; byte++)
            spread[4 * pixel + byte] =
                (uint8_t)(pixel * plan->from_bytes + (byte ^ (plan->from_swap_unit - 1)));
        for (unsigned byte = 0; byte < plan->to_bytes; byte++)
            gather[pixel * plan->to_bytes + (byte ^ (plan->to_swap_unit - 1))] =
                (uint8_t)(4 * pixel + byte);
    }
    return (word_shuffles){load16(spread), load16(gather)};
}

AVX2 ALWAYS_INLINE void store_halves(uint8_t *to, size_t pixel_bytes, __m256i value) {
    _mm_storeu_si128((__m128i *)to, _mm256_castsi256_si128(value));
    _mm_storeu_si128((__m128i *)(to + 4 * pixel_bytes), _mm256_extracti128_si256(value, 1));
}

// Spreading, moving and gathering come to one shuffle.
AVX2 static void shuffle_words(uint8_t *to, const uint8_t *from, size_t steps,
                               const word_conversion *plan) {
    const word_shuffles words = shuffles_for(plan);
    uint8_t spread[16], moved[16];
    _mm_storeu_si128((__m128i *)spread, words.spread);
    memset(moved, NO_BYTE, sizeof moved);
    for (const channel_move *move = plan->moves; move < plan->moves + plan->move_count; move++)
        for (unsigned byte = 0; byte <= highest_bit(move->mask) / 8; byte++)
            for (unsigned word = 0; word < 16; word += 4)
                moved[word + move->to_bit / 8 + byte] = spread[word + move->from_bit / 8 + byte];
    const __m256i gather = swapping(words.gather, 1);
    const __m256i order = _mm256_shuffle_epi8(swapping(load16(moved), 1), gather);
    const __m256i constant = _mm256_shuffle_epi8(splat(plan->constant), gather);
    const size_t to_bytes = plan->to_bytes, from_bytes = plan->from_bytes;
    for (; steps--; to += PIXELS_IN_A_STEP * to_bytes, from += PIXELS_IN_A_STEP * from_bytes) {
        __m256i pixels = _mm256_shuffle_epi8(load_halves(from, from + 4 * from_bytes), order);
        store_halves(to, to_bytes, _mm256_or_si256(pixels, constant));
    }
}

typedef struct vector_move {
    __m256i from_bit, mask, factor, half, fraction_bits, to_bit;
} vector_move;

AVX2 ALWAYS_INLINE __m256i move_channel(__m256i words, const vector_move *move) {
    __m256i value = _mm256_and_si256(_mm256_srlv_epi32(words, move->from_bit), move->mask);
    value = _mm256_add_epi32(_mm256_mullo_epi32(value, move->factor), move->half);
    return _mm256_sllv_epi32(_mm256_srlv_epi32(value, move->fraction_bits), move->to_bit);
}

AVX2 static void rescale_words(uint8_t *to, const uint8_t *from, size_t steps,
                               const word_conversion *plan) {
    const word_shuffles shuffles = shuffles_for(plan);
    const __m256i spread = swapping(shuffles.spread, 1), gather = swapping(shuffles.gather, 1);
    const __m256i constant = splat(plan->constant);
    vector_move moves[CHANNELS];
    for (unsigned c = 0; c < CHANNELS; c++) {
        const channel_move *move = &plan->moves[c];
        moves[c] = (vector_move){splat(move->from_bit),      splat(move->mask),
                                 splat(move->factor),        splat((1u << move->fraction_bits) / 2),
                                 splat(move->fraction_bits), splat(move->to_bit)};
    }
    const size_t to_bytes = plan->to_bytes, from_bytes = plan->from_bytes;
    for (; steps--; to += PIXELS_IN_A_STEP * to_bytes, from += PIXELS_IN_A_STEP * from_bytes) {
        __m256i words = _mm256_shuffle_epi8(load_halves(from, from + 4 * from_bytes), spread);
        __m256i first =
            _mm256_or_si256(move_channel(words, &moves[0]), move_channel(words, &moves[1]));
        __m256i last =
            _mm256_or_si256(move_channel(words, &moves[2]), move_channel(words, &moves[3]));
        __m256i result = _mm256_or_si256(_mm256_or_si256(first, constant), last);
        store_halves(to, to_bytes, _mm256_shuffle_epi8(result, gather));
    }
}

AVX2 static void convert_words(uint8_t *to, size_t to_stride, const uint8_t *from,
                               size_t from_stride, size_t count, const word_conversion *plan) {
    // Into narrower pixels the stores overshoot, and from them the loads.
    size_t spare = MIN(plan->to_bytes, plan->from_bytes) == 4 ? 0 : PIXELS_PAST_A_STEP;
    bool is_tight = to_stride == plan->to_bytes && from_stride == plan->from_bytes;
    size_t steps = is_tight && count > spare ? (count - spare) / PIXELS_IN_A_STEP : 0;
    if (steps)
        (plan->moves_whole_bytes ? shuffle_words : rescale_words)(to, from, steps, plan);
    size_t done = steps * PIXELS_IN_A_STEP;
    slf_portable_kernels.convert_words(to + done * to_stride, to_stride, from + done * from_stride,
                                       from_stride, count - done, plan);
}

// ---- Indices

// Converts whole vectors, in lanes of `lane` bytes, and returns how many indices they held.
AVX2 ALWAYS_INLINE uint32_t convert_lanes(uint8_t *to, unsigned lane, unsigned size,
                                          const slf_indices *indices, slf_index_range *range) {
    const __m256i order = swapping(in_order(), format_swap_unit(indices->format));
    const __m256i restart = lane == 2 ? _mm256_set1_epi16((short)indices->restart_index)
                                      : _mm256_set1_epi32((int)indices->restart_index);
    bool restarts = indices->restarts && (lane == 4 || indices->restart_index <= UINT16_MAX);
    const __m256i enabled = _mm256_set1_epi32(restarts ? -1 : 0);
    __m256i lowest = _mm256_set1_epi32(-1), highest = _mm256_setzero_si256(), all_restart = lowest;
    const uint32_t step = 32 / lane, count = indices->count / step * step;
    const uint8_t *from = indices->data;
    for (size_t i = 0; i < count; i += step) {
        __m256i values = size == lane ? load32(from + i * size)
                         : size == 1  ? _mm256_cvtepu8_epi16(load16(from + i))
                                      : _mm256_cvtepu16_epi32(load16(from + i * 2));
        values = _mm256_shuffle_epi8(values, order);
        __m256i cut = _mm256_and_si256(enabled, lane == 2 ? _mm256_cmpeq_epi16(values, restart)
                                                          : _mm256_cmpeq_epi32(values, restart));
        __m256i high = _mm256_or_si256(values, cut), low = _mm256_andnot_si256(cut, values);
        lowest = lane == 2 ? _mm256_min_epu16(lowest, high) : _mm256_min_epu32(lowest, high);
        highest = lane == 2 ? _mm256_max_epu16(highest, low) : _mm256_max_epu32(highest, low);
        all_restart = _mm256_and_si256(all_restart, cut);
        if (to)
            store32(to + i * lane, high);
    }
    uint8_t lows[32], highs[32];
    store32(lows, lowest);
    store32(highs, highest);
    for (unsigned at = 0; at < 32 && _mm256_movemask_epi8(all_restart) != -1; at += lane) {
        uint32_t low = lane == 2 ? load_le16(lows + at) : load_le32(lows + at);
        uint32_t high = lane == 2 ? load_le16(highs + at) : load_le32(highs + at);
        *range = (slf_index_range){MIN(range->lowest, low), MAX(range->highest, high)};
    }
    return count;
}

AVX2 static slf_index_range convert_indices(void *to, uint32_t to_size,
                                            const slf_indices *indices) {
    unsigned size = slf_format_row(indices->format)->block_bytes;
    if (!indices->data || (size == 1 && to_size == 4))
        return slf_portable_kernels.convert_indices(to, to_size, indices);
    slf_index_range range = {UINT32_MAX, 0};
    size_t done = size == 1      ? convert_lanes(to, 2, 1, indices, &range)
                  : size == 4    ? convert_lanes(to, 4, 4, indices, &range)
                  : to_size == 2 ? convert_lanes(to, 2, 2, indices, &range)
                                 : convert_lanes(to, 4, 2, indices, &range);
    slf_indices rest = *indices;
    rest.data = (const uint8_t *)indices->data + done * size;
    rest.count -= (uint32_t)done;
    slf_index_range last = slf_portable_kernels.convert_indices(
        to ? (uint8_t *)to + done * to_size : NULL, to_size, &rest);
    return (slf_index_range){MIN(range.lowest, last.lowest), MAX(range.highest, last.highest)};
}

const format_kernels *slf_best_kernels(void) {
    static const format_kernels avx2_kernels = {convert_words, swap, copy_cells, convert_indices};
#ifdef _MSC_VER
    bool has_avx2 = IsProcessorFeaturePresent(PF_AVX2_INSTRUCTIONS_AVAILABLE);
#else
    bool has_avx2 = __builtin_cpu_supports("avx2");
#endif
    return has_avx2 ? &avx2_kernels : &slf_portable_kernels;
}

#else

const format_kernels *slf_best_kernels(void) {
    return &slf_portable_kernels;
}

#endif
