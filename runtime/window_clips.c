// Cuts the targets along every edge of the window clips, and keeps the cells that show.
#include "runtime/window_clips.h"

#include "runtime/building.h"
#include "runtime/work.h"

static bool shows(const window_clips *clips, uint32_t x, uint32_t y) {
    bool is_inside = false;
    for (const slf_rectangle *each = clips->each; each < clips->each + WINDOW_CLIP_COUNT; each++)
        is_inside |= x - each->x < each->width && y - each->y < each->height;
    return is_inside == clips->are_inclusive;
}

// The nearest edge of any rectangle after `from`, or `end`.
static uint32_t next_edge(const window_clips *clips, bool is_vertical, uint32_t from,
                          uint32_t end) {
    for (const slf_rectangle *each = clips->each; each < clips->each + WINDOW_CLIP_COUNT; each++) {
        uint32_t low = is_vertical ? each->y : each->x;
        uint32_t high = low + (is_vertical ? each->height : each->width);
        end = low > from ? MIN(end, low) : high > from ? MIN(end, high) : end;
    }
    return end;
}

slf_status slf_cut_window_pieces(slf_gpu *gpu, const window_clips *clips,
                                 const slf_targets *targets, window_pieces *pieces,
                                 slf_error *error) {
    const slf_allocator *allocator = slf_gpu_parameters_of(gpu)->allocator;
    bool hides = false;
    pieces->count = 0;
    for (uint32_t y = 0, bottom; y < targets->height; y = bottom) {
        bottom = next_edge(clips, true, y, targets->height);
        for (uint32_t x = 0, right; x < targets->width; x = right) {
            right = next_edge(clips, false, x, targets->width);
            if (!shows(clips, x, y))
                hides = true;
            else if (!LIST_APPEND(allocator, pieces, (slf_rectangle){x, y, right - x, bottom - y}))
                return fail_for_memory(error);
        }
    }
    if (!hides)
        pieces->count = 0;
    else if (!pieces->count && !LIST_APPEND(allocator, pieces, (slf_rectangle){0}))
        return fail_for_memory(error);
    return SLF_OK;
}

slf_status slf_cut_viewports(slf_gpu *gpu, const slf_viewports *whole, slf_rectangle piece,
                             const slf_viewports **cut, slf_error *error) {
    slf_viewports viewports;
    size_t size = viewports_size(whole);
    TRY(slf_gpu_spend(gpu, WORK_OF_SNAPSHOT, error));
    memcpy(&viewports, whole, size);
    for (uint32_t i = 0; i < whole->count; i++)
        viewports.each[i].scissor = intersection(whole->each[i].scissor, piece);
    return set_block(gpu, cut, &viewports, size, error);
}
