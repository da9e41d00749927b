// What the 2D engine draws with no source in memory: solid shapes, and pixels from the stream.
#include "runtime/maxwell/channel.h"
#include "runtime/maxwell/layout.h"

// Pixels of some format on their way to the target. With an empty area there is nothing to do.
typedef struct painting {
    slf_image_copy copy;
    slf_rectangle area;
    slf_format format;
} painting;

static slf_status prepare(channel *ch, const engine *twod, uint32_t format_method, int64_t x,
                          int64_t y, uint32_t width, uint32_t height, painting *made) {
    twod_operation operation = twod_read_set_operation(REG(twod, TWOD_SET_OPERATION)).v;
    bool replaces = operation == TWOD_OPERATION_SRCCOPY ||
                    (operation == TWOD_OPERATION_ROP && REG(twod, TWOD_SET_ROP) == ROP_SOURCE);
    *made = (painting){.format = slf_gm_color_format(REG(twod, format_method))};
    if (!renders(ch, ENGINE_TWOD, REG(twod, TWOD_SET_RENDER_ENABLE_OVERRIDE)))
        return SLF_OK;
    if (!replaces || IS_ON(twod, TWOD_SET_COLOR_KEY_ENABLE))
        return REFUSE(ch, SLF_ERROR_UNSUPPORTED,
                      "2D drawing that mixes with its target, or has a colour key");
    TRY(slf_gm_describe_surface(ch, twod, TARGET_SURFACE, &made->copy.to));
    slf_format_info from = slf_describe_format(made->format),
                    to = slf_describe_format(made->copy.to.format);
    if (made->format != made->copy.to.format && (!from.bits[1] || from.number != to.number))
        return REFUSE(ch, SLF_ERROR_UNSUPPORTED, "2D drawing of format 0x%x on format 0x%x",
                      REG(twod, format_method), REG(twod, TWOD_SET_DST_FORMAT));
    made->area = slf_gm_clip_to_target(twod, &made->copy.to, x, y, width, height);
    return SLF_OK;
}

// ---- Solid shapes

static slf_status fill(channel *ch, const engine *twod, int64_t x, int64_t y, uint32_t width,
                       uint32_t height) {
    painting solid;
    TRY(prepare(ch, twod, TWOD_SET_RENDER_SOLID_PRIM_COLOR_FORMAT, x, y, width, height, &solid));
    if (!solid.area.width)
        return SLF_OK;
    solid.copy.remaps = true;
    memset(solid.copy.remap, SLF_REMAP_CONSTANT, sizeof solid.copy.remap);
    slf_convert_pixels(solid.copy.constant, solid.copy.to.format,
                       &REG(twod, TWOD_SET_RENDER_SOLID_PRIM_COLOR0), solid.format, 1);
    return slf_gm_copy_to_target(ch, twod, solid.area, &solid.copy);
}

// A rectangle is two corners, of which the second is just outside it.
static slf_status add_point(channel *ch, method_call *call) {
    const engine *twod = call->engine;
    twod_render_solid_prim_point_x_y_fields point =
        twod_read_render_solid_prim_point_x_y(call->value);
    if (call->method != TWOD_RENDER_SOLID_PRIM_POINT_X_Y) {
        point.x = (int32_t)REG(twod, call->method - 4);
        point.y = (int32_t)call->value;
    }
    twod_primitive mode =
        twod_read_render_solid_prim_mode(REG(twod, TWOD_RENDER_SOLID_PRIM_MODE)).v;
    if (mode == TWOD_PRIMITIVE_POINTS)
        return fill(ch, twod, point.x, point.y, 1, 1);
    if (mode != TWOD_PRIMITIVE_RECTS)
        return REFUSE(ch, SLF_ERROR_UNSUPPORTED,
                      "the 2D engine's lines and triangles are not implemented");
    solid_primitive first = ch->solid;
    ch->solid = (solid_primitive){!first.has_corner, point.x, point.y};
    if (!first.has_corner || point.x <= first.x || point.y <= first.y)
        return SLF_OK;
    return fill(ch, twod, first.x, first.y, (uint32_t)point.x - (uint32_t)first.x,
                (uint32_t)point.y - (uint32_t)first.y);
}

static slf_status begin_shapes(channel *ch, method_call *call) {
    (void)call;
    ch->solid.has_corner = false;
    return SLF_OK;
}

// It is the first of the four words that the widest formats have.
static slf_status set_color(channel *ch, method_call *call) {
    (void)ch;
    preset(call->engine, TWOD_SET_RENDER_SOLID_PRIM_COLOR0, call->value);
    return SLF_OK;
}

// ---- Pixels from the stream

static slf_status expect_pixels(channel *ch, const engine *twod) {
    uint32_t number = REG(twod, TWOD_SET_PIXELS_FROM_CPU_COLOR_FORMAT);
    uint64_t size = slf_describe_format(slf_gm_color_format(number)).block_bytes;
    if (IS_ON(twod, TWOD_SET_PIXELS_FROM_CPU_DATA_TYPE) || !size ||
        fixed_point_at(twod, TWOD_SET_PIXELS_FROM_CPU_DX_DU_FRAC) != 1 ||
        fixed_point_at(twod, TWOD_SET_PIXELS_FROM_CPU_DY_DV_FRAC) != 1)
        return REFUSE(ch, SLF_ERROR_UNSUPPORTED,
                      "pixels from the CPU are scaled, indexed, or of an unknown format");
    bool pads = twod_read_set_pixels_from_cpu_wrap(REG(twod, TWOD_SET_PIXELS_FROM_CPU_WRAP)).v ==
                TWOD_WRAP_DWORD;
    return slf_gm_expect_lines(ch, &ch->uploads[ENGINE_TWOD],
                               size * REG(twod, TWOD_SET_PIXELS_FROM_CPU_SRC_WIDTH), pads ? 4 : 1,
                               REG(twod, TWOD_SET_PIXELS_FROM_CPU_SRC_HEIGHT));
}

// `rows` points at the first pixel that is not clipped.
static slf_status convert_and_copy(channel *ch, const engine *twod, painting *pixels,
                                   const uint8_t *rows, size_t pitch) {
    slf_rectangle area = pixels->area;
    size_t line = (size_t)area.width * slf_describe_format(pixels->copy.to.format).block_bytes;
    TRY(slf_gpu_spend(ch->gpu, (uint64_t)area.width * area.height * WORK_OF_TEXEL, ch->error));
    uint8_t *converted = slf_allocate(ch->allocator, line * area.height);
    if (!converted)
        return fail_for_memory(ch->error);
    for (size_t y = 0; y < area.height; y++)
        slf_convert_pixels(converted + y * line, pixels->copy.to.format, rows + y * pitch,
                           pixels->format, area.width);
    pixels->copy.rows = converted;
    slf_status status = slf_gm_copy_to_target(ch, twod, area, &pixels->copy);
    slf_release(ch->allocator, converted);
    return status;
}

static slf_status take_pixels(channel *ch, method_call *call) {
    const engine *twod = call->engine;
    pending_upload *pending = &ch->uploads[ENGINE_TWOD];
    const uint8_t *rows;
    if (!pending->expected)
        TRY(expect_pixels(ch, twod));
    TRY(slf_gm_take_lines(ch, pending, call, &rows));
    // The format may have changed since the first word, so the width follows from the bytes.
    uint32_t size =
        slf_describe_format(slf_gm_color_format(REG(twod, TWOD_SET_PIXELS_FROM_CPU_COLOR_FORMAT)))
            .block_bytes;
    if (!rows)
        return SLF_OK;
    int64_t x = (int32_t)REG(twod, TWOD_SET_PIXELS_FROM_CPU_DST_X0_INT);
    int64_t y = (int32_t)REG(twod, TWOD_SET_PIXELS_FROM_CPU_DST_Y0_INT);
    painting pixels;
    TRY(prepare(ch, twod, TWOD_SET_PIXELS_FROM_CPU_COLOR_FORMAT, x, y,
                pending->length / MAX(size, 1), pending->count, &pixels));
    if (!pixels.area.width)
        return SLF_OK;
    rows += (pixels.area.y - y) * pending->length + (pixels.area.x - x) * size;
    return convert_and_copy(ch, twod, &pixels, rows, pending->length);
}

const method_rule slf_gm_paint_rules[] = {
    ACTS(TWOD_RENDER_SOLID_PRIM_MODE, begin_shapes, 0),
    ACTS(TWOD_SET_RENDER_SOLID_PRIM_COLOR, set_color, 0),
    ACTS(TWOD_RENDER_SOLID_PRIM_POINT_X_Y, add_point, 0),
    EACH_ACTS(TWOD_RENDER_SOLID_PRIM_POINT_Y, add_point, 0),
    ACTS(TWOD_PIXELS_FROM_CPU_DATA, take_pixels, TAKES_MANY),
    END_OF_RULES,
};
