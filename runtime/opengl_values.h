// OpenGL's numbers, which NVIDIA's registers hold, as those of a snapshot. Each call takes only a
// value that OpenGL defines.
#ifndef RUNTIME_OPENGL_VALUES_H
#define RUNTIME_OPENGL_VALUES_H

#include <shadelift/snapshot.h>

static inline uint8_t cull_from_opengl(uint32_t face) {
    enum { FRONT = 0x404, BACK };
    return (uint8_t)((face != BACK ? SLF_CULL_FRONT : 0) | (face != FRONT ? SLF_CULL_BACK : 0));
}

static inline uint8_t polygon_mode_from_opengl(uint32_t mode) {
    enum { FILL = 0x1b02 }; // Lines and points come before it.
    return (uint8_t)(FILL - mode);
}

static inline uint8_t stencil_operation_from_opengl(uint32_t operation) {
    enum { ZERO, INVERT = 0x150a, REPLACE = 0x1e01, INCR, DECR, INCR_WRAP = 0x8507, DECR_WRAP };
    switch (operation) {
    case ZERO: return SLF_STENCIL_ZERO;
    case INVERT: return SLF_STENCIL_INVERT;
    case REPLACE: return SLF_STENCIL_REPLACE;
    case INCR: return SLF_STENCIL_INCREMENT_CLAMP;
    case DECR: return SLF_STENCIL_DECREMENT_CLAMP;
    case INCR_WRAP: return SLF_STENCIL_INCREMENT_WRAP;
    case DECR_WRAP: return SLF_STENCIL_DECREMENT_WRAP;
    default: return SLF_STENCIL_KEEP;
    }
}

static inline uint8_t blend_operation_from_opengl(uint32_t equation) {
    enum { LEAST = 0x8007, MOST, SUBTRACT = 0x800a, REVERSE_SUBTRACT };
    switch (equation) {
    case LEAST: return SLF_BLEND_MIN;
    case MOST: return SLF_BLEND_MAX;
    case SUBTRACT: return SLF_BLEND_SUBTRACT;
    case REVERSE_SUBTRACT: return SLF_BLEND_REVERSE_SUBTRACT;
    default: return SLF_BLEND_ADD;
    }
}

// Not for the factors of a second source.
static inline uint8_t blend_factor_from_opengl(uint32_t factor) {
    enum { SRC_COLOR = 0x300, CONSTANT_COLOR = 0x8001 };
    static const uint8_t from_source_color[] = {
        SLF_FACTOR_SOURCE_COLOR,         SLF_FACTOR_ONE_MINUS_SOURCE_COLOR,
        SLF_FACTOR_SOURCE_ALPHA,         SLF_FACTOR_ONE_MINUS_SOURCE_ALPHA,
        SLF_FACTOR_TARGET_ALPHA,         SLF_FACTOR_ONE_MINUS_TARGET_ALPHA,
        SLF_FACTOR_TARGET_COLOR,         SLF_FACTOR_ONE_MINUS_TARGET_COLOR,
        SLF_FACTOR_SOURCE_ALPHA_SATURATE};
    if (factor >= CONSTANT_COLOR)
        return (uint8_t)(SLF_FACTOR_CONSTANT_COLOR + factor - CONSTANT_COLOR);
    return factor >= SRC_COLOR ? from_source_color[factor - SRC_COLOR] : (uint8_t)factor;
}

#endif
