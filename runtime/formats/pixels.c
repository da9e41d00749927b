// Unpacking, packing and converting pixels and vertex attributes, by the table of formats.
#include "runtime/formats/pixels.h"

#include "base/bits.h"
#include "base/half.h"
#include "runtime/formats/kernels.h"
#include "runtime/formats/table.h"

#include <math.h>

// Unsigned floats that are narrower than a half, or are depth.
enum { SMALL_FLOAT = SLF_ENCODING_MASK };
enum { SHARED_MANTISSA_BITS = 9, SHARED_EXPONENT_AT = 27, SHARED_BIAS = 15 };

typedef struct channel {
    unsigned first_bit, bits, encoding, exponent_bits;
    uint32_t mask;
} channel;

typedef struct pixel_layout {
    channel channels[CHANNELS];
    unsigned bytes, swap_unit;
    bool shares_exponent, is_integer;
} pixel_layout;

// Pixels are taken some at a time, so that each encoding has a loop of its own.
enum { RUN_PIXELS = 64 };

typedef struct pixel_run {
    size_t count;
    uint32_t words[MAX_BLOCK_BYTES / sizeof(uint32_t)][RUN_PIXELS]; // No field lies across two.
    double values[CHANNELS][RUN_PIXELS];
} pixel_run;

static pixel_layout layout_of(slf_format format) {
    const format_row *row = slf_format_row(format);
    slf_format_info info = slf_describe_format(format);
    pixel_layout layout = {.bytes = row->block_bytes,
                           .swap_unit = format_swap_unit(format),
                           .shares_exponent = format_channels(format) == SLF_R9G9B9E5,
                           .is_integer = info.number != SLF_NUMBER_FLOAT};
    for (unsigned c = 0; c < CHANNELS; c++) {
        unsigned bits = row->fields[c].bits, encoding = format_encoding(format), exponent_bits = 5;
        if (c == GREEN && info.aspects & SLF_ASPECT_STENCIL) {
            encoding = SLF_UINT;
        } else if (c == ALPHA && encoding == SLF_SRGB) {
            encoding = SLF_UNORM;
        } else if (encoding == SLF_FLOAT && bits < 32 && info.aspects & SLF_ASPECT_DEPTH) {
            encoding = SMALL_FLOAT;
            exponent_bits = bits == 16 ? 4 : 8;
        } else if (encoding == SLF_FLOAT && bits < 16) {
            encoding = SMALL_FLOAT;
        }
        layout.channels[c] = (channel){row->fields[c].first_bit, bits, encoding, exponent_bits,
                                       (uint32_t)((UINT64_C(1) << bits) - 1)};
    }
    return layout;
}

// ---- One channel. A double holds every value of every encoding.

static double decode_small_float(const channel *field, uint32_t raw) {
    int mantissa_bits = (int)(field->bits - field->exponent_bits);
    int bias = (1 << (field->exponent_bits - 1)) - 1, exponent = (int)(raw >> mantissa_bits);
    uint32_t one = 1u << mantissa_bits, mantissa = raw & (one - 1);
    if (exponent == 2 * bias + 1)
        return mantissa ? NAN : INFINITY;
    return ldexp(exponent ? one + mantissa : mantissa, MAX(exponent, 1) - bias - mantissa_bits);
}

static uint32_t encode_small_float(const channel *field, double value) {
    int mantissa_bits = (int)(field->bits - field->exponent_bits);
    int bias = (1 << (field->exponent_bits - 1)) - 1;
    uint32_t infinity = (uint32_t)(2 * bias + 1) << mantissa_bits;
    if (isnan(value))
        return field->mask;
    if (value <= 0 || isinf(value))
        return value <= 0 ? 0 : infinity;
    int exponent = MAX(ilogb(value) + bias, 1);
    double raw = ldexp(exponent - 1, mantissa_bits) +
                 floor(ldexp(value, mantissa_bits + bias - exponent) + 0.5);
    return raw < infinity ? (uint32_t)raw : infinity - 1;
}

ALWAYS_INLINE double decode_channel(const channel *field, unsigned encoding, uint32_t raw) {
    double whole = sign_extend(raw, field->bits), unit = (double)raw / field->mask;
    switch (encoding) {
    case SLF_UNORM: return unit;
    case SLF_SNORM: return MAX(whole / MAX(field->mask >> 1, 1), -1.0);
    case SLF_SNORM_CENTRED: return (2 * whole + 1) / field->mask;
    case SLF_SRGB: return unit <= 0.04045 ? unit / 12.92 : pow((unit + 0.055) / 1.055, 2.4);
    case SLF_SINT:
    case SLF_SSCALED: return whole;
    case SLF_FLOAT:
        return field->bits == 32 ? float_from_bits(raw) : slf_float_from_half((uint16_t)raw);
    case SMALL_FLOAT: return decode_small_float(field, raw);
    default: return raw;
    }
}

// NaN becomes zero.
ALWAYS_INLINE uint32_t round_between(double value, double lowest, double highest) {
    value = isnan(value) ? 0 : MIN(MAX(value, lowest), highest);
    return (uint32_t)(int64_t)(value + copysign(0.5, value));
}

ALWAYS_INLINE uint32_t encode_channel(const channel *field, unsigned encoding, double value) {
    double top = field->mask, half = field->mask >> 1;
    switch (encoding) {
    case SLF_UNORM: return round_between(value * top, 0, top);
    case SLF_SNORM: return round_between(value * half, -half, half) & field->mask;
    case SLF_SNORM_CENTRED:
        return round_between((value * top - 1) / 2, -half - 1, half) & field->mask;
    case SLF_SRGB:
        value = value <= 0.0031308 ? value * 12.92 : 1.055 * pow(value, 1 / 2.4) - 0.055;
        return round_between(value * top, 0, top);
    case SLF_SINT:
    case SLF_SSCALED: return round_between(value, -half - 1, half) & field->mask;
    case SLF_FLOAT:
        return field->bits == 32 ? float_bits((float)value) : slf_half_from_float((float)value);
    case SMALL_FLOAT: return encode_small_float(field, value);
    default: return round_between(value, 0, top);
    }
}

static double absent_value(unsigned c) {
    return c == ALPHA;
}

// ---- A run of pixels

ALWAYS_INLINE void swap_each(uint8_t *to, size_t to_stride, const uint8_t *from, size_t from_stride,
                             size_t count, unsigned bytes, unsigned unit) {
    for (size_t i = 0; i < count; i++, to += to_stride, from += from_stride)
        swap_few_bytes(to, from, bytes, unit);
}

// Copies the first word of each element, or its `bytes` if those are fewer.
static void swap_words(uint8_t *to, size_t to_stride, const uint8_t *from, size_t from_stride,
                       size_t count, unsigned bytes, unsigned unit) {
    if (bytes < sizeof(uint32_t))
        swap_each(to, to_stride, from, from_stride, count, bytes % sizeof(uint32_t), unit);
    else if (unit == 4)
        swap_each(to, to_stride, from, from_stride, count, sizeof(uint32_t), 4);
    else if (unit == 2)
        swap_each(to, to_stride, from, from_stride, count, sizeof(uint32_t), 2);
    else
        swap_each(to, to_stride, from, from_stride, count, sizeof(uint32_t), 1);
}

// A run at a time, so that its other words are still in the processor's cache.
static void swap_elements(uint8_t *to, size_t to_stride, const uint8_t *from, size_t from_stride,
                          size_t count, unsigned bytes, unsigned unit) {
    for (size_t done = 0; done < count; done += RUN_PIXELS)
        for (unsigned at = 0; at < bytes; at += sizeof(uint32_t))
            swap_words(to + done * to_stride + at, to_stride, from + done * from_stride + at,
                       from_stride, MIN(count - done, RUN_PIXELS), bytes - at, unit);
}

ALWAYS_INLINE uint32_t get_field(const pixel_run *run, size_t i, const channel *field) {
    return run->words[field->first_bit / 32][i] >> field->first_bit % 32 & field->mask;
}

ALWAYS_INLINE void decode_as(pixel_run *run, unsigned c, channel field, unsigned encoding) {
    for (size_t i = 0, count = run->count; i < count; i++)
        run->values[c][i] = decode_channel(&field, encoding, get_field(run, i, &field));
}

ALWAYS_INLINE void encode_as(pixel_run *run, unsigned c, channel field, unsigned encoding) {
    uint32_t *words = run->words[field.first_bit / 32];
    for (size_t i = 0, count = run->count; i < count; i++)
        words[i] |= encode_channel(&field, encoding, run->values[c][i]) << field.first_bit % 32;
}

static void decode(pixel_run *run, unsigned c, const channel *field) {
    switch (field->encoding) {
    case SLF_UNORM: decode_as(run, c, *field, SLF_UNORM); break;
    case SLF_SNORM: decode_as(run, c, *field, SLF_SNORM); break;
    case SLF_SSCALED: decode_as(run, c, *field, SLF_SSCALED); break;
    case SLF_FLOAT: decode_as(run, c, *field, SLF_FLOAT); break;
    default: decode_as(run, c, *field, field->encoding); break;
    }
}

static void encode(pixel_run *run, unsigned c, const channel *field) {
    switch (field->encoding) {
    case SLF_UNORM: encode_as(run, c, *field, SLF_UNORM); break;
    case SLF_FLOAT: encode_as(run, c, *field, SLF_FLOAT); break;
    default: encode_as(run, c, *field, field->encoding); break;
    }
}

// Only the channels that `wanted` has get values, or all if it is NULL.
static void unpack(pixel_run *run, const uint8_t *from, size_t stride, const pixel_layout *layout,
                   const pixel_layout *wanted) {
    for (unsigned at = 0; at < layout->bytes; at += sizeof(uint32_t)) {
        uint32_t *words = run->words[at / sizeof *words];
        if (layout->bytes - at < sizeof *words)
            memset(words, 0, run->count * sizeof *words);
        swap_words((uint8_t *)words, sizeof *words, from + at, stride, run->count,
                   layout->bytes - at, layout->swap_unit);
    }
    for (unsigned c = 0; c < CHANNELS; c++) {
        const channel *field = &layout->channels[c];
        if (wanted && !wanted->channels[c].bits)
            continue;
        if (!field->bits)
            for (size_t i = 0; i < run->count; i++)
                run->values[c][i] = absent_value(c);
        else if (layout->shares_exponent)
            for (size_t i = 0; i < run->count; i++)
                run->values[c][i] =
                    ldexp(get_field(run, i, field), (int)(run->words[0][i] >> SHARED_EXPONENT_AT) -
                                                        SHARED_BIAS - SHARED_MANTISSA_BITS);
        else
            decode(run, c, field);
    }
}

static uint32_t pack_shared_exponent(const pixel_run *run, size_t i) {
    enum { TOP = (1 << SHARED_MANTISSA_BITS) - 1, TOP_EXPONENT = 31 };
    double largest = 0;
    for (unsigned c = RED; c <= BLUE; c++)
        largest = fmax(largest, run->values[c][i]);
    int exponent = 0, scale = SHARED_BIAS + SHARED_MANTISSA_BITS;
    while (exponent < TOP_EXPONENT && ldexp(largest, scale - exponent) >= TOP + 0.5)
        exponent++;
    uint32_t word = (uint32_t)exponent << SHARED_EXPONENT_AT;
    for (unsigned c = RED; c <= BLUE; c++)
        word |= round_between(ldexp(run->values[c][i], scale - exponent), 0, TOP)
                << c * SHARED_MANTISSA_BITS;
    return word;
}

static void pack(pixel_run *run, uint8_t *to, size_t stride, const pixel_layout *layout) {
    for (unsigned at = 0; at < layout->bytes; at += sizeof(uint32_t))
        memset(run->words[at / sizeof(uint32_t)], 0, run->count * sizeof(uint32_t));
    for (size_t i = 0; i < run->count && layout->shares_exponent; i++)
        run->words[0][i] = pack_shared_exponent(run, i);
    for (unsigned c = 0; c < CHANNELS && !layout->shares_exponent; c++)
        if (layout->channels[c].bits)
            encode(run, c, &layout->channels[c]);
    for (unsigned at = 0; at < layout->bytes; at += sizeof(uint32_t))
        swap_words(to + at, stride, (const uint8_t *)run->words[at / sizeof(uint32_t)],
                   sizeof(uint32_t), run->count, layout->bytes - at, layout->swap_unit);
}

static bool is_integer(const pixel_layout *layout, unsigned c) {
    return layout->is_integer || layout->channels[c].encoding == SLF_UINT;
}

void slf_unpack_pixels(slf_texel *to, const void *from, slf_format format, size_t count) {
    const pixel_layout layout = layout_of(format);
    pixel_run run;
    for (size_t done = 0; done < count; done += run.count) {
        run.count = MIN(count - done, RUN_PIXELS);
        unpack(&run, (const uint8_t *)from + done * layout.bytes, layout.bytes, &layout, NULL);
        for (unsigned c = 0; c < CHANNELS; c++)
            for (size_t i = 0; i < run.count; i++)
                to[done + i].u[c] = is_integer(&layout, c) ? (uint32_t)(int64_t)run.values[c][i]
                                                           : float_bits((float)run.values[c][i]);
    }
}

void slf_pack_pixels(void *to, slf_format format, const slf_texel *from, size_t count) {
    const pixel_layout layout = layout_of(format);
    pixel_run run;
    for (size_t done = 0; done < count; done += run.count) {
        run.count = MIN(count - done, RUN_PIXELS);
        for (unsigned c = 0; c < CHANNELS; c++)
            for (size_t i = 0; i < run.count; i++)
                run.values[c][i] = layout.channels[c].encoding == SLF_SINT
                                       ? (double)from[done + i].i[c]
                                   : is_integer(&layout, c) ? (double)from[done + i].u[c]
                                                            : (double)from[done + i].f[c];
        pack(&run, (uint8_t *)to + done * layout.bytes, layout.bytes, &layout);
    }
}

// ---- From format to format

// Enough for a product to round as the exact ratio would, from a channel of up to 8 bits.
enum { RESCALE_BITS = 20, MOST_RESCALED_BITS = 12 };

static bool plan_words(word_conversion *plan, const pixel_layout *to, const pixel_layout *from) {
    if (MAX(to->bytes, from->bytes) > 4 || !MIN(to->bytes, from->bytes) || to->shares_exponent ||
        from->shares_exponent)
        return false;
    *plan = (word_conversion){to->bytes, to->swap_unit, from->bytes, from->swap_unit,
                              .moves_whole_bytes = true};
    for (unsigned c = 0; c < CHANNELS; c++) {
        const channel *source = &from->channels[c], *target = &to->channels[c];
        if (target->bits && !source->bits)
            plan->constant |= encode_channel(target, target->encoding, absent_value(c))
                              << target->first_bit;
        if (!target->bits || !source->bits)
            continue;
        channel_move *move = &plan->moves[plan->move_count++];
        *move = (channel_move){source->first_bit, source->mask, 1, 0, target->first_bit};
        if (source->encoding != target->encoding)
            return false;
        plan->moves_whole_bytes &= source->bits == target->bits &&
                                   (source->bits | source->first_bit | target->first_bit) % 8 == 0;
        if (source->bits == target->bits)
            continue;
        if (source->encoding != SLF_UNORM || source->bits > 8 || target->bits > MOST_RESCALED_BITS)
            return false;
        move->factor = ((target->mask << RESCALE_BITS) + source->mask / 2) / source->mask;
        move->fraction_bits = RESCALE_BITS;
    }
    return true;
}

// Whether the two differ at most by one reversal of bytes, which `first ^ second` then names.
static bool differ_by_a_swap(slf_format first, slf_format second) {
    return !format_unswapped(first ^ second) && (first ^ second) != SLF_SWAP_MASK;
}

void slf_convert_elements(void *to, slf_format to_format, size_t to_stride, const void *from,
                          slf_format from_format, size_t from_stride, size_t count) {
    if (differ_by_a_swap(to_format, from_format)) {
        swap_elements(to, to_stride, from, from_stride, count,
                      slf_format_row(to_format)->block_bytes,
                      format_swap_unit(to_format ^ from_format));
        return;
    }
    const pixel_layout target = layout_of(to_format), source = layout_of(from_format);
    word_conversion plan;
    if (plan_words(&plan, &target, &source)) {
        slf_best_kernels()->convert_words(to, to_stride, from, from_stride, count, &plan);
        return;
    }
    pixel_run run;
    for (size_t done = 0; done < count; done += run.count) {
        run.count = MIN(count - done, RUN_PIXELS);
        unpack(&run, (const uint8_t *)from + done * from_stride, from_stride, &source, &target);
        pack(&run, (uint8_t *)to + done * to_stride, to_stride, &target);
    }
}

void slf_convert_pixels(void *to, slf_format to_format, const void *from, slf_format from_format,
                        size_t count) {
    size_t to_bytes = slf_format_row(to_format)->block_bytes;
    if (differ_by_a_swap(to_format, from_format))
        slf_swap_bytes(to, from, count * to_bytes, to_format ^ from_format);
    else
        slf_convert_elements(to, to_format, to_bytes, from, from_format,
                             slf_format_row(from_format)->block_bytes, count);
}

void slf_add_stencil(uint8_t *pixels, slf_format format, const uint8_t *stencil, size_t count) {
    enum { STEP = 16 }; // A loop of fixed length over copies is one that compilers vectorise.
    const format_row *row = slf_format_row(format);
    const unsigned first_bit = row->fields[GREEN].first_bit;
    size_t done = 0;
    for (; row->block_bytes == sizeof(uint32_t) && count - done >= STEP; done += STEP) {
        uint32_t words[STEP];
        uint8_t bytes[STEP];
        memcpy(words, pixels + done * sizeof *words, sizeof words);
        memcpy(bytes, stencil + done, sizeof bytes);
        for (unsigned i = 0; i < STEP; i++)
            words[i] |= (uint32_t)bytes[i] << first_bit;
        memcpy(pixels + done * sizeof *words, words, sizeof words);
    }
    for (; done < count; done++)
        pixels[done * row->block_bytes + first_bit / 8] = stencil[done];
}
