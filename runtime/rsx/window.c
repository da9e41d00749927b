// The rectangles that limit where a draw or a clear may write.
#include "runtime/rsx/state.h"

slf_rectangle slf_rsx_rectangle(const slf_rsx *rsx, uint32_t horizontal, uint32_t vertical) {
    rsx_surface_clip_horizontal_fields across =
        rsx_read_surface_clip_horizontal(reg(rsx, horizontal));
    rsx_surface_clip_horizontal_fields down = rsx_read_surface_clip_horizontal(reg(rsx, vertical));
    return (slf_rectangle){across.start, down.start, across.length, down.length};
}

// From the window's coordinates to the target's.
static slf_rectangle window_rectangle(const slf_rsx *rsx, uint32_t horizontal, uint32_t vertical) {
    rsx_window_offset_fields offset = rsx_read_window_offset(reg(rsx, RSX_WINDOW_OFFSET));
    slf_rectangle area = slf_rsx_rectangle(rsx, horizontal, vertical);
    int32_t left = (int32_t)area.x + offset.x, top = (int32_t)area.y + offset.y;
    return (slf_rectangle){(uint32_t)MAX(left, 0), (uint32_t)MAX(top, 0),
                           (uint32_t)MAX((int32_t)area.width + MIN(left, 0), 0),
                           (uint32_t)MAX((int32_t)area.height + MIN(top, 0), 0)};
}

static slf_rectangle within_scissor(const slf_rsx *rsx, slf_rectangle area) {
    const slf_targets *targets = rsx->draw.targets;
    area = intersection(area, (slf_rectangle){0, 0, targets->width, targets->height});
    area = intersection(area, rsx->surface.clip);
    return intersection(area, window_rectangle(rsx, RSX_SCISSOR_HORIZONTAL, RSX_SCISSOR_VERTICAL));
}

slf_rectangle slf_rsx_scissor(const slf_rsx *rsx) {
    return within_scissor(rsx,
                          window_rectangle(rsx, RSX_VIEWPORT_HORIZONTAL, RSX_VIEWPORT_VERTICAL));
}

// From a horizontal register and the vertical one after it, each with a first and a last pixel.
static slf_rectangle inclusive_rectangle(const slf_rsx *rsx, uint32_t method) {
    rsx_window_clip_horizontal_fields across = rsx_read_window_clip_horizontal(reg(rsx, method));
    rsx_window_clip_horizontal_fields down = rsx_read_window_clip_horizontal(reg(rsx, method + 4));
    if (across.last < across.first || down.last < down.first)
        return (slf_rectangle){0};
    return (slf_rectangle){across.first, down.first, across.last + 1 - across.first,
                           down.last + 1 - down.first};
}

slf_status slf_rsx_build_window_pieces(slf_rsx *rsx) {
    window_clips clips = {
        .are_inclusive = !rsx_read_window_clip_type(reg(rsx, RSX_WINDOW_CLIP_TYPE)).is_exclusive};
    for (uint32_t i = 0; i < WINDOW_CLIP_COUNT; i++)
        clips.each[i] = inclusive_rectangle(rsx, RSX_WINDOW_CLIP_HORIZONTAL +
                                                     i * RSX_WINDOW_CLIP_HORIZONTAL_STRIDE);
    return slf_cut_window_pieces(rsx->gpu, &clips, rsx->draw.targets, &rsx->window_pieces,
                                 rsx->error);
}

slf_rectangle slf_rsx_clear_area(const slf_rsx *rsx) {
    return within_scissor(rsx, inclusive_rectangle(rsx, RSX_CLEAR_HORIZONTAL));
}
