// ETC1, ETC2 and EAC. A block is a 64-bit word, and its pixels are numbered column by column.
#include "runtime/formats/blocks.h"

enum { FLIP_BIT = 32, DIFFERENTIAL_BIT = 33, TRANSPARENT_CODE = 2 };

typedef struct color {
    int channels[3];
} color;

// Four colours for each half of the block.
typedef struct palettes {
    color halves[2][4];
} palettes;

static unsigned column_order(unsigned pixel) {
    return pixel % BLOCK_SIDE * BLOCK_SIDE + pixel / BLOCK_SIDE;
}

static color widened(uint32_t red, uint32_t green, uint32_t blue, unsigned bits,
                     unsigned green_bits) {
    return (color){{(int)replicate_bits(red, bits, 8), (int)replicate_bits(green, green_bits, 8),
                    (int)replicate_bits(blue, bits, 8)}};
}

static color brightened(color base, int amount) {
    return (color){
        {base.channels[RED] + amount, base.channels[GREEN] + amount, base.channels[BLUE] + amount}};
}

static palettes two_halves(uint64_t word, bool is_differential, bool is_opaque) {
    static const int modifiers[8][2] = {{2, 8},   {5, 17},  {9, 29},   {13, 42},
                                        {18, 60}, {24, 80}, {33, 106}, {47, 183}};
    palettes result;
    for (unsigned half = 0; half < 2; half++) {
        color base;
        for (unsigned c = RED; c <= BLUE; c++) {
            uint32_t byte = bit_field(word, 56 - 8 * c, 8);
            uint32_t five = ((byte >> 3) + (half ? (uint32_t)sign_extend(byte, 3) : 0)) & 31;
            base.channels[c] =
                (int)(is_differential ? replicate_bits(five, 5, 8)
                                      : replicate_bits(bit_field(byte, 4 - 4 * half, 4), 4, 8));
        }
        const int *modifier = modifiers[bit_field(word, 37 - 3 * half, 3)];
        for (unsigned code = 0; code < 4; code++)
            result.halves[half][code] = brightened(
                base, (code & 2 ? -1 : 1) * (code & 1 ? modifier[1] : is_opaque * modifier[0]));
    }
    return result;
}

static const int distances[8] = {3, 6, 11, 16, 23, 32, 41, 64};

static palettes t_mode(uint64_t word) {
    color lone = widened(bit_field(word, 59, 2) << 2 | bit_field(word, 56, 2),
                         bit_field(word, 52, 4), bit_field(word, 48, 4), 4, 4);
    color middle =
        widened(bit_field(word, 44, 4), bit_field(word, 40, 4), bit_field(word, 36, 4), 4, 4);
    int distance = distances[bit_field(word, 34, 2) << 1 | bit_field(word, 32, 1)];
    color above = brightened(middle, distance), below = brightened(middle, -distance);
    return (palettes){{{lone, above, middle, below}, {lone, above, middle, below}}};
}

static palettes h_mode(uint64_t word) {
    uint32_t first =
        bit_field(word, 56, 7) << 5 | bit_field(word, 51, 2) << 3 | bit_field(word, 47, 3);
    uint32_t second = bit_field(word, 35, 12);
    // The order of the two colours gives the distance's lowest bit.
    int distance =
        distances[bit_field(word, 34, 1) << 2 | bit_field(word, 32, 1) << 1 | (first >= second)];
    palettes result;
    for (unsigned code = 0; code < 4; code++) {
        uint32_t base = code < 2 ? first : second;
        result.halves[0][code] = result.halves[1][code] = brightened(
            widened(base >> 8, base >> 4 & 15, base & 15, 4, 4), code & 1 ? -distance : distance);
    }
    return result;
}

static void decode_plane(uint8_t *to, uint64_t word) {
    color origin = widened(
        bit_field(word, 57, 6), bit_field(word, 56, 1) << 6 | bit_field(word, 49, 6),
        bit_field(word, 48, 1) << 5 | bit_field(word, 43, 2) << 3 | bit_field(word, 39, 3), 6, 7);
    color right = widened(bit_field(word, 34, 5) << 1 | bit_field(word, 32, 1),
                          bit_field(word, 25, 7), bit_field(word, 19, 6), 6, 7);
    color below =
        widened(bit_field(word, 13, 6), bit_field(word, 6, 7), bit_field(word, 0, 6), 6, 7);
    for (int i = 0; i < BLOCK_PIXELS; i++, to += CHANNELS) {
        for (unsigned c = RED; c <= BLUE; c++) {
            int start = origin.channels[c];
            to[c] = clamp_byte((i % BLOCK_SIDE * (right.channels[c] - start) +
                                i / BLOCK_SIDE * (below.channels[c] - start) + 4 * start + 2) /
                               4);
        }
        to[ALPHA] = UINT8_MAX;
    }
}

static bool overflows(uint64_t word, unsigned channel) {
    uint32_t byte = bit_field(word, 56 - 8 * channel, 8);
    return (byte >> 3) + (uint32_t)sign_extend(byte, 3) > 31;
}

// ETC2 chooses its further modes by the sums that ETC1 lets wrap.
static void decode_colors(uint8_t *to, uint64_t word, bool is_etc2, bool has_holes) {
    bool is_differential = has_holes || bit_is_set(word, DIFFERENTIAL_BIT);
    bool is_opaque = !has_holes || bit_is_set(word, DIFFERENTIAL_BIT);
    bool has_modes = is_etc2 && is_differential;
    palettes colors;
    if (has_modes && overflows(word, RED)) {
        colors = t_mode(word);
    } else if (has_modes && overflows(word, GREEN)) {
        colors = h_mode(word);
    } else if (has_modes && overflows(word, BLUE)) {
        decode_plane(to, word);
        return;
    } else {
        colors = two_halves(word, is_differential, is_opaque);
    }
    uint8_t pixels[2][4][CHANNELS];
    for (unsigned i = 0; i < 2 * 4; i++) {
        const int *channels = colors.halves[i / 4][i % 4].channels;
        const uint8_t pixel[] = {clamp_byte(channels[RED]), clamp_byte(channels[GREEN]),
                                 clamp_byte(channels[BLUE]), UINT8_MAX};
        memcpy(pixels[i / 4][i % 4], pixel, CHANNELS);
    }
    for (unsigned half = 0; half < 2 && !is_opaque; half++)
        memset(pixels[half][TRANSPARENT_CODE], 0, CHANNELS);
    // For each pixel, a bit that says its half, and the two of its code.
    uint32_t halves = bit_is_set(word, FLIP_BIT) ? 0xcccc : 0xff00, codes = (uint32_t)word;
    for (unsigned x = 0; x < BLOCK_SIDE; x++)
        for (unsigned y = 0; y < BLOCK_SIDE; y++, halves >>= 1, codes >>= 1)
            memcpy(to + (y * BLOCK_SIDE + x) * CHANNELS,
                   pixels[halves & 1][(codes >> 15 & 2) | (codes & 1)], CHANNELS);
}

static int eac_modifier(uint64_t word, unsigned pixel) {
    // Codes 4 to 7 add these, and codes 0 to 3 subtract one more.
    static const uint8_t magnitudes[16][4] = {
        {2, 5, 8, 14}, {2, 6, 9, 12}, {1, 4, 7, 12}, {1, 3, 5, 12}, {2, 5, 7, 11}, {2, 6, 8, 10},
        {3, 6, 7, 10}, {2, 4, 7, 10}, {1, 5, 7, 9},  {1, 4, 7, 9},  {1, 3, 7, 9},  {1, 4, 6, 9},
        {2, 3, 6, 9},  {0, 1, 2, 9},  {3, 5, 7, 8},  {2, 4, 6, 8}};
    unsigned code = bit_field(word, 45 - 3 * column_order(pixel), 3);
    int magnitude = magnitudes[bit_field(word, 48, 4)][code & 3];
    return code & 4 ? magnitude : -magnitude - 1;
}

static uint16_t eac_eleven_bits(uint64_t word, unsigned pixel, bool is_signed) {
    int change = eac_modifier(word, pixel) * MAX((int)bit_field(word, 52, 4) * 8, 1);
    uint32_t base = bit_field(word, 56, 8);
    if (!is_signed)
        return (uint16_t)replicate_bits((uint32_t)clamp_int((int)base * 8 + 4 + change, 0, 2047),
                                        11, 16);
    int value = clamp_int(MAX(sign_extend(base, 8), -127) * 8 + change, -1023, 1023);
    uint32_t magnitude = replicate_bits((uint32_t)(value < 0 ? -value : value), 10, 15);
    return (uint16_t)(value < 0 ? 0 - magnitude : magnitude);
}

void slf_decode_etc(uint8_t *to, const uint8_t *block, slf_format format) {
    unsigned channels = format_channels(format), count = channels == SLF_EAC_RG ? 2 : 1;
    uint64_t first = load_be64(block);
    switch (channels) {
    case SLF_ETC1_LE: decode_colors(to, load_le64(block), false, false); break;
    case SLF_A4_ETC1_LE:
        decode_colors(to, load_le64(block + 8), false, false);
        for (unsigned i = 0; i < BLOCK_PIXELS; i++)
            to[i * CHANNELS + ALPHA] =
                (uint8_t)replicate_bits(bit_field(load_le64(block), 4 * column_order(i), 4), 4, 8);
        break;
    case SLF_ETC2_RGBA:
        decode_colors(to, load_be64(block + 8), true, false);
        for (unsigned i = 0; i < BLOCK_PIXELS; i++)
            to[i * CHANNELS + ALPHA] =
                clamp_byte(block[0] + eac_modifier(first, i) * (int)bit_field(first, 52, 4));
        break;
    case SLF_EAC_R:
    case SLF_EAC_RG:
        for (unsigned i = 0; i < BLOCK_PIXELS * count; i++)
            store_le16(to + 2 * i, eac_eleven_bits(load_be64(block + i % count * 8), i / count,
                                                   format_encoding(format) == SLF_SNORM));
        break;
    default: decode_colors(to, first, true, channels == SLF_ETC2_RGB_A1); break;
    }
}
