// NVIDIA's window clips: rectangles inside or outside which a draw shows. The host has only one
// scissor for each viewport, so what shows is cut into pieces, and each piece takes a draw.
#ifndef RUNTIME_WINDOW_CLIPS_H
#define RUNTIME_WINDOW_CLIPS_H

#include "base/memory.h"
#include "runtime/processor.h"

enum { WINDOW_CLIP_COUNT = 8 };

typedef struct window_clips {
    slf_rectangle each[WINDOW_CLIP_COUNT]; // In the targets' pixels.
    bool are_inclusive;
} window_clips;

// They do not overlap. With none, all of the targets shows. Where nothing shows there is one empty
// piece, so that the stages before the rasteriser still run.
typedef LIST(slf_rectangle) window_pieces;

slf_status slf_cut_window_pieces(slf_gpu *gpu, const window_clips *clips,
                                 const slf_targets *targets, window_pieces *pieces,
                                 slf_error *error);

// The block of viewports whose scissors are cut to a piece.
slf_status slf_cut_viewports(slf_gpu *gpu, const slf_viewports *whole, slf_rectangle piece,
                             const slf_viewports **cut, slf_error *error);

#endif
