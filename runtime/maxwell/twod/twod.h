// The 2D engine: blits from memory, solid shapes, and pixels from the command stream.
#ifndef RUNTIME_MAXWELL_TWOD_TWOD_H
#define RUNTIME_MAXWELL_TWOD_TWOD_H

#include "isa/twod.h"
#include "runtime/maxwell/engine.h"

// Raster operations: the source, and the source where the pattern has bits.
enum { ROP_SOURCE = 0xcc, ROP_SOURCE_IN_PATTERN = 0xca };

// The source's registers lie this far after the target's.
enum { TARGET_SURFACE = 0, SOURCE_SURFACE = TWOD_SET_SRC_FORMAT - TWOD_SET_DST_FORMAT };

// A rectangle whose second corner is still to come.
typedef struct solid_primitive {
    bool has_corner;
    int32_t x, y;
} solid_primitive;

// ---- twod.c

slf_status slf_gm_describe_surface(channel *ch, const engine *twod, uint32_t which,
                                   slf_image *image);

// The part of a rectangle that is inside the target and the clip rectangle. It may be empty.
slf_rectangle slf_gm_clip_to_target(const engine *twod, const slf_image *target, int64_t x,
                                    int64_t y, uint32_t width, uint32_t height);

// Completes a copy to that area of the target's slice, and emits it.
slf_status slf_gm_copy_to_target(channel *ch, const engine *twod, slf_rectangle area,
                                 slf_image_copy *copy);

static inline uint32_t target_slice(const engine *twod) {
    return IS_ON(twod, TWOD_SET_DST_MEMORY_LAYOUT) ? 0 : REG(twod, TWOD_SET_DST_LAYER);
}

// ---- blit.c and paint.c

method_action slf_gm_blit;
extern const method_rule slf_gm_paint_rules[];

#endif
