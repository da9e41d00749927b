// Viewports, and all the rectangles that limit where a draw or a clear may write.
#include "runtime/maxwell/channel.h"

// These two read a horizontal register and the vertical one after it.

static slf_rectangle sized_rectangle(const engine *registers, uint32_t method) {
    b197_set_viewport_clip_horizontal_fields across =
        b197_read_set_viewport_clip_horizontal(REG(registers, method));
    b197_set_viewport_clip_horizontal_fields down =
        b197_read_set_viewport_clip_horizontal(REG(registers, method + 4));
    return (slf_rectangle){across.x0, down.x0, across.width, down.width};
}

static slf_rectangle bounded_rectangle(const engine *registers, uint32_t method) {
    b197_set_scissor_horizontal_fields across =
        b197_read_set_scissor_horizontal(REG(registers, method));
    b197_set_scissor_horizontal_fields down =
        b197_read_set_scissor_horizontal(REG(registers, method + 4));
    return (slf_rectangle){across.xmin, down.xmin, across.xmax - MIN(across.xmin, across.xmax),
                           down.xmax - MIN(down.xmin, down.xmax)};
}

uint32_t slf_gm_window_width(const engine *registers) {
    slf_rectangle clip = sized_rectangle(registers, B197_SET_SURFACE_CLIP_HORIZONTAL);
    return clip.x + clip.width;
}

uint32_t slf_gm_window_height(const engine *registers) {
    slf_rectangle clip = sized_rectangle(registers, B197_SET_SURFACE_CLIP_HORIZONTAL);
    return clip.y + clip.height;
}

// From window coordinates to the rows of the targets.
static slf_rectangle in_targets(const engine *registers, const slf_targets *targets,
                                slf_rectangle area) {
    area = intersection(area, sized_rectangle(registers, B197_SET_SURFACE_CLIP_HORIZONTAL));
    if (is_lower_left(registers))
        area.y = slf_gm_window_height(registers) - (area.y + area.height);
    return intersection(area, (slf_rectangle){0, 0, targets->width, targets->height});
}

static slf_rectangle scissored(const engine *registers, uint32_t i, slf_rectangle area) {
    if (!(REG_AT(registers, B197_SET_SCISSOR_ENABLE, i) & 1))
        return area;
    uint32_t method = B197_SET_SCISSOR_HORIZONTAL + i * B197_SET_SCISSOR_HORIZONTAL_STRIDE;
    return intersection(area, bounded_rectangle(registers, method));
}

static slf_rectangle viewport_clip(const engine *registers, uint32_t i) {
    return sized_rectangle(registers, B197_SET_VIEWPORT_CLIP_HORIZONTAL +
                                          i * B197_SET_VIEWPORT_CLIP_HORIZONTAL_STRIDE);
}

static const slf_rectangle everywhere = {0, 0, UINT32_MAX, UINT32_MAX};

slf_rectangle slf_gm_clear_area(const engine *registers, const slf_targets *targets) {
    b197_set_clear_surface_control_fields control =
        b197_read_set_clear_surface_control(REG(registers, B197_SET_CLEAR_SURFACE_CONTROL));
    slf_rectangle area = control.use_clear_rect
                             ? bounded_rectangle(registers, B197_SET_CLEAR_RECT_HORIZONTAL)
                             : everywhere;
    if (control.use_scissor0)
        area = scissored(registers, 0, area);
    if (control.use_viewport_clip0)
        area = intersection(area, viewport_clip(registers, 0));
    return in_targets(registers, targets, area);
}

// ---- Viewports

// A host's viewport can flip y but not x. What is left for the shader comes back as a swizzle.
static uint32_t read_transform(const engine *registers, uint32_t i, slf_viewport *viewport) {
    enum { NEGATES_X = 1 << 0, NEGATES_Y = 1 << 4, SWIZZLE_BITS = 0x7777 };
    float scale[3], offset[3];
    memcpy(scale, &REG_AT(registers, B197_SET_VIEWPORT_SCALE_X, i), sizeof scale);
    memcpy(offset, &REG_AT(registers, B197_SET_VIEWPORT_OFFSET_X, i), sizeof offset);
    uint32_t swizzle = REG_AT(registers, B197_SET_VIEWPORT_COORDINATE_SWIZZLE, i) & SWIZZLE_BITS;
    uint32_t moved = (scale[0] < 0 ? NEGATES_X : 0U) | (swizzle & NEGATES_Y);
    scale[0] = moved & NEGATES_X ? -scale[0] : scale[0];
    scale[1] = moved & NEGATES_Y ? -scale[1] : scale[1];
    bool is_symmetric = !IS_ON(registers, B197_SET_VIEWPORT_Z_CLIP);
    *viewport = (slf_viewport){offset[0] - scale[0],
                               offset[1] - scale[1],
                               2 * scale[0],
                               2 * scale[1],
                               offset[2] - (is_symmetric ? scale[2] : 0),
                               .far_depth = offset[2] + scale[2]};
    return swizzle ^ moved;
}

static uint32_t read_viewport(const channel *ch, uint32_t i, slf_viewport *viewport) {
    const engine *registers = REGISTERS_OF(ch);
    const slf_targets *targets = ch->graphics.draw.targets;
    uint32_t swizzle = PLAIN_SWIZZLE;
    if (IS_ON(registers, B197_SET_VIEWPORT_SCALE_OFFSET))
        swizzle = read_transform(registers, i, viewport);
    else
        *viewport =
            (slf_viewport){0, 0, (float)targets->width, (float)targets->height, 0, .far_depth = 1};
    if (IS_ON(registers, B197_SET_VIEWPORT_PIXEL)) { // Pixel centres are at whole numbers.
        viewport->x += 0.5F;
        viewport->y += 0.5F;
    }
    if (is_lower_left(registers)) {
        viewport->y = (float)slf_gm_window_height(registers) - viewport->y;
        viewport->height = -viewport->height;
    }
    viewport->scissor =
        in_targets(registers, targets, scissored(registers, i, viewport_clip(registers, i)));
    return swizzle;
}

static slf_status cut_window_pieces(channel *ch) {
    const engine *registers = REGISTERS_OF(ch);
    const slf_targets *targets = ch->graphics.draw.targets;
    b197_window_clip type =
        b197_read_set_window_clip_type(REG(registers, B197_SET_WINDOW_CLIP_TYPE)).v;
    window_clips clips = {.are_inclusive = type != B197_WINDOW_CLIP_EXCLUSIVE};
    for (uint32_t i = 0; i < WINDOW_CLIP_COUNT && type <= B197_WINDOW_CLIP_EXCLUSIVE; i++)
        clips.each[i] = in_targets(
            registers, targets,
            bounded_rectangle(registers, B197_SET_WINDOW_CLIP_HORIZONTAL +
                                             i * B197_SET_WINDOW_CLIP_HORIZONTAL_STRIDE));
    return slf_cut_window_pieces(ch->gpu, &clips, targets, &ch->graphics.window_pieces, ch->error);
}

slf_status slf_gm_update_viewports(channel *ch) {
    graphics *state = &ch->graphics;
    slf_viewports viewports;
    viewports.count = state->selects_viewport ? SLF_MAX_VIEWPORTS : 1;
    bool swizzles = false;
    for (uint32_t i = 0; i < viewports.count; i++) {
        uint32_t swizzle = read_viewport(ch, i, &viewports.each[i]);
        state->shader_state.viewport_swizzles[i] = swizzle;
        swizzles |= swizzle != PLAIN_SWIZZLE;
    }
    if (swizzles || state->swizzles_position)
        REGISTERS_OF(ch)->dirty |= DIRTY_VARIANTS;
    state->swizzles_position = swizzles;
    TRY(set_block(ch->gpu, &state->draw.viewports, &viewports, viewports_size(&viewports),
                  ch->error));
    state->window_pieces.count = 0;
    return IS_ON(REGISTERS_OF(ch), B197_SET_WINDOW_CLIP_ENABLE) ? cut_window_pieces(ch) : SLF_OK;
}
