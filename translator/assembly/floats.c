// The C library converts the digits. It never sees a decimal point, which the locale may change,
// nor the caller's rounding mode.
#include "translator/assembly/floats.h"

#include "base/bits.h"
#include "base/half.h"
#include "gen/table.h"

#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct float_layout {
    uint32_t sign, exponent, quiet;
} float_layout;

static float_layout layout_of(unsigned format) {
    if (format == ISA_FORMAT_HALF)
        return (float_layout){0x8000, 0x7c00, 0x200};
    if (format == ISA_FORMAT_FLOAT)
        return (float_layout){0x80000000, 0x7f800000, 0x400000};
    return (float_layout){0x80000000, 0x7ff00000, 0x80000};
}

// Built from integers, so that a caller's flush-to-zero mode cannot lose a denormal.
static double value_of(unsigned format, uint32_t magnitude) {
    if (format == ISA_FORMAT_DOUBLE)
        return double_from_bits((uint64_t)magnitude << 32);
    if (format == ISA_FORMAT_HALF)
        return slf_float_from_half((uint16_t)magnitude);
    return magnitude < 0x800000 ? magnitude * 0x1p-149 : float_from_bits(magnitude);
}

// Returns the mode to restore.
static int round_to_nearest(void) {
    int rounding = fegetround();
    fesetround(FE_TONEAREST);
    return rounding;
}

static void print_finite(char *text, double value, float_style style) {
    char digits[FLOAT_TEXT_SIZE - 4];
    int rounding = round_to_nearest();
    if (style == FLOAT_AS_DATA)
        snprintf(digits, sizeof digits, "%.9g", value);
    else if (value >= 1e9)
        snprintf(digits, sizeof digits, "%.20e", value);
    else
        snprintf(digits, sizeof digits, "%.20g", value);
    fesetround(rounding);
    bool is_whole = true;
    for (const char *letter = digits; *letter; letter++) {
        if (is_digit(*letter) || strchr("e+-", *letter))
            *text++ = *letter;
        else if (is_whole)
            *text++ = '.';
        is_whole &= is_digit(*letter);
    }
    snprintf(text, 3, "%s", is_whole && style == FLOAT_AS_DATA ? ".0" : "");
}

void slf_print_float(char text[FLOAT_TEXT_SIZE], unsigned format, uint32_t bits,
                     float_style style) {
    float_layout layout = layout_of(format);
    uint32_t magnitude = bits & ~layout.sign;
    bool negative = bits & layout.sign;
    if (magnitude >= layout.exponent) {
        uint32_t payload = magnitude - layout.exponent;
        // nvdisasm widens to a double first, which quiets a NaN.
        bool signals = format == ISA_FORMAT_DOUBLE && !(payload & layout.quiet);
        const char *name = !payload ? "INF" : signals ? "SNAN" : "QNAN";
        if (style != FLOAT_AS_NVDISASM && payload && payload != layout.quiet)
            snprintf(text, FLOAT_TEXT_SIZE, "0x%x", bits);
        else
            snprintf(text, FLOAT_TEXT_SIZE, "%c%s", negative ? '-' : '+', name);
        return;
    }
    text[0] = '-';
    print_finite(text + negative, value_of(format, magnitude),
                 negative && !magnitude ? FLOAT_AS_DATA : style);
}

static bool scan_special(scanner *text, float_layout layout, uint32_t *magnitude) {
    if (!is_letter(peek(*text)))
        return false;
    if (slf_scan_keyword(text, "INF"))
        *magnitude = layout.exponent;
    else if (slf_scan_keyword(text, "QNAN") || slf_scan_keyword(text, "NAN"))
        *magnitude = layout.exponent | layout.quiet;
    else if (slf_scan_keyword(text, "SNAN"))
        *magnitude = layout.exponent | layout.quiet >> 1;
    else
        return false;
    return true;
}

enum { MAX_DIGITS = 128, DECIMAL_SIZE = MAX_DIGITS + 32 };

// Rewrites 1.25e3 as 0125e1.
static bool scan_decimal(scanner *text, char decimal[DECIMAL_SIZE]) {
    scanner rest = *text;
    size_t count = 0;
    int64_t exponent = 0, written = 0;
    bool in_fraction = false;
    for (;; rest.at++) {
        char letter = peek(rest);
        // A point before a letter starts a modifier, as in 1.NEG.
        if (letter == '.' && !in_fraction && !is_letter(peek((scanner){rest.at + 1, rest.end}))) {
            in_fraction = true;
        } else if (!is_digit(letter)) {
            break;
        } else if (count < MAX_DIGITS) {
            count -= count == 1 && decimal[0] == '0';
            decimal[count++] = letter;
            exponent -= in_fraction;
        } else {
            exponent += !in_fraction;
        }
    }
    if (!count)
        return false;
    *text = rest;
    if (scan_character(&rest, 'e') && slf_scan_integer(&rest, &written))
        *text = rest;
    snprintf(decimal + count, DECIMAL_SIZE - count, "e%lld", (long long)exponent + written);
    return true;
}

// False if the number is too large, or needs the lower word of a double.
static bool convert(const char *decimal, unsigned format, uint32_t *magnitude) {
    int rounding = round_to_nearest();
    uint32_t lower_word = 0;
    if (format == ISA_FORMAT_DOUBLE) {
        uint64_t bits = double_bits(strtod(decimal, NULL));
        *magnitude = (uint32_t)(bits >> 32);
        lower_word = (uint32_t)bits;
    } else {
        float value = strtof(decimal, NULL);
        *magnitude = format == ISA_FORMAT_HALF ? slf_half_from_float(value) : float_bits(value);
    }
    fesetround(rounding);
    return *magnitude < layout_of(format).exponent && !lower_word;
}

static bool is_at_hexadecimal(scanner text) {
    return scan_character(&text, '0') && scan_character(&text, 'x');
}

float_result slf_scan_float(scanner *text, unsigned format, uint32_t *bits) {
    float_layout layout = layout_of(format);
    int64_t raw;
    if (is_at_hexadecimal(*text) && slf_scan_integer(text, &raw)) {
        *bits = (uint32_t)raw;
        return raw < 2 * (int64_t)layout.sign ? FLOAT_READ : FLOAT_DOES_NOT_FIT;
    }
    scanner rest = *text;
    bool negative = !scan_character(&rest, '+') && scan_character(&rest, '-'), fits = true;
    char decimal[DECIMAL_SIZE];
    if (scan_decimal(&rest, decimal))
        fits = convert(decimal, format, bits);
    else if (!scan_special(&rest, layout, bits))
        return FLOAT_ABSENT;
    *bits |= negative ? layout.sign : 0;
    *text = rest;
    return fits ? FLOAT_READ : FLOAT_DOES_NOT_FIT;
}

bool slf_is_at_float(scanner text) {
    scanner after_integer = text;
    int64_t integer;
    uint32_t bits;
    // Only a point or an exponent can make more of an integer, and converting is slow.
    if (slf_scan_integer(&after_integer, &integer) && peek(after_integer) != '.' &&
        to_lower(peek(after_integer)) != 'e')
        return false;
    return slf_scan_float(&text, ISA_FORMAT_FLOAT, &bits) != FLOAT_ABSENT &&
           text.at > after_integer.at;
}
