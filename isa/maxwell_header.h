// The Switch's shader program header, and the attribute addresses that its maps describe, for the
// translator and the runtime alike. NVIDIA publishes the layout in open-gpu-doc.
#ifndef ISA_MAXWELL_HEADER_H
#define ISA_MAXWELL_HEADER_H

#include "base/bits.h"

#include <shadelift/maxwell.h>

// ---- Attributes

// In bytes.
enum {
    ATTRIBUTE_OUTER_LEVELS = 0x000, // These three are of a patch.
    ATTRIBUTE_INNER_LEVELS = 0x010,
    ATTRIBUTE_PATCH_VECTORS = 0x020,
    ATTRIBUTE_PRIMITIVE_ID = 0x060,
    ATTRIBUTE_LAYER = 0x064,
    ATTRIBUTE_VIEWPORT = 0x068,
    ATTRIBUTE_POINT_SIZE = 0x06c,
    ATTRIBUTE_POSITION = 0x070,
    ATTRIBUTE_GENERICS = 0x080,
    ATTRIBUTE_COLORS = 0x280,
    ATTRIBUTE_BACK_COLORS = 0x2a0,
    ATTRIBUTE_CLIP_DISTANCES = 0x2c0,
    ATTRIBUTE_POINT_COORD = 0x2e0,
    ATTRIBUTE_FOG = 0x2e8,
    ATTRIBUTE_TESS_COORD = 0x2f0,
    ATTRIBUTE_INSTANCE_ID = 0x2f8,
    ATTRIBUTE_VERTEX_ID = 0x2fc,
    ATTRIBUTE_TEXTURE_COORDS = 0x300,
    ATTRIBUTE_VIEWPORT_MASK = 0x3a0,
    ATTRIBUTE_FRONT_FACING = 0x3fc,
    ATTRIBUTE_SPACE = 0x400
};

enum { VECTOR_SIZE = 16, CLIP_DISTANCE_COUNT = 8, MOST_PATCH_VERTICES = 32 };

// The bits of `count` attributes, which lie in one word of the map.
static inline uint32_t mapped(const uint32_t *map, uint32_t address, uint32_t count) {
    return bit_field(map[address / 128], address / 4 % 32, count);
}

// ---- The header

// X(NAME, its name in a listing, first bit, bits). None crosses a 32-bit word.
#define HEADER_FIELDS(X)                                                         \
    X(KIND, "kind", 0, 5)                                                        \
    X(VERSION, "version", 5, 5)                                                  \
    X(TYPE, "type", 10, 4)                                                       \
    X(MULTIPLE_TARGETS, "multiple-targets", 14, 1)                               \
    X(KILLS, "kills", 15, 1)                                                     \
    X(GLOBAL_STORES, "global-stores", 16, 1)                                     \
    X(SASS_VERSION, "sass-version", 17, 4)                                       \
    X(PASSTHROUGH, "passthrough", 24, 1)                                         \
    X(LOADS_OR_STORES, "loads-or-stores", 26, 1)                                 \
    X(FP64, "fp64", 27, 1)                                                       \
    X(STREAMS, "streams", 28, 4)                                                 \
    X(LOW_MEMORY, "local-memory", 32, 24)                                        \
    X(PATCH_WORDS, "patch-attributes", 56, 8)                                    \
    X(HIGH_MEMORY, "high-local-memory", 64, 24)                                  \
    X(THREADS, "threads", 88, 8)                                                 \
    X(STACK_SIZE, "stack-size", 96, 24)                                          \
    X(TOPOLOGY, "topology", 120, 4)                                              \
    X(MOST_VERTICES, "max-vertices", 128, 12)                                    \
    X(READ_BACK_START, "read-back-start", 140, 8)                                \
    X(READ_BACK_END, "read-back-end", 152, 8)                                    \
    X(COLORS, "colors", 576, 32) /* From here on, only of a fragment program. */ \
    X(SAMPLE_MASK, "sample-mask", 608, 1)                                        \
    X(DEPTH, "depth", 609, 1)

typedef enum header_field {
#define X(NAME, name, first, count) HEADER_##NAME,
    HEADER_FIELDS(X)
#undef X
} header_field;

typedef struct bit_run {
    uint16_t first, count;
} bit_run;

static inline bit_run header_bits(header_field field) {
    static const bit_run runs[] = {
#define X(NAME, name, first, count) {first, count},
        HEADER_FIELDS(X)
#undef X
    };
    return runs[field];
}

static inline uint32_t read_bit_run(const uint8_t *header, bit_run bits) {
    return bit_field(load_le32(header + bits.first / 32 * 4), bits.first % 32, bits.count);
}

static inline uint32_t header_value(const uint8_t *header, header_field field) {
    return read_bit_run(header, header_bits(field));
}

enum { KIND_OF_VERTICES = 1, KIND_OF_FRAGMENTS = 2, MAXWELL_HEADER_VERSION = 3 };

// The types after VertexB follow the order of slf_stage.
enum { TYPE_VERTEX_A, TYPE_VERTEX_B, TYPE_FRAGMENT = TYPE_VERTEX_B + SLF_STAGE_FRAGMENT };

// SLF_STAGE_COUNT if the bytes are no header.
static inline slf_stage header_stage(const uint8_t *header) {
    uint32_t type = header_value(header, HEADER_TYPE);
    if (type > TYPE_FRAGMENT || header_value(header, HEADER_KIND) !=
                                    (type == TYPE_FRAGMENT ? KIND_OF_FRAGMENTS : KIND_OF_VERTICES))
        return SLF_STAGE_COUNT;
    return type == TYPE_VERTEX_A ? SLF_STAGE_VERTEX : (slf_stage)(type - TYPE_VERTEX_B);
}

// What a geometry program's strips are made of.
static inline slf_primitive header_primitive(const uint8_t *header) {
    enum { POINT_LIST = 1, LINE_STRIP = 6, TRIANGLE_STRIP = 7 };
    switch (header_value(header, HEADER_TOPOLOGY)) {
    case POINT_LIST: return SLF_PRIMITIVE_POINTS;
    case LINE_STRIP: return SLF_PRIMITIVE_LINES;
    case TRIANGLE_STRIP: return SLF_PRIMITIVE_TRIANGLES;
    default: return SLF_PRIMITIVE_NONE;
    }
}

#endif
