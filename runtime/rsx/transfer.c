// The transfer classes: NV0039's copies, NV308A's inline pixels and NV3089's scaled images.
#include "runtime/rsx/state.h"

#include <math.h>

// Unused bits are moved as if they were alpha.
enum {
    ARGB1555 = SLF_B5G5R5A1 | SLF_SWAP_16,
    RGB565 = SLF_B5G6R5 | SLF_SWAP_16,
    ARGB8888 = SLF_B8G8R8A8 | SLF_SWAP_32
};

static slf_status emit(slf_rsx *rsx, slf_event event) {
    return slf_gpu_emit(rsx->gpu, event, rsx->error);
}

slf_status slf_rsx_copy(slf_rsx *rsx) {
    rsx_copy_steps_fields steps = rsx_read_copy_steps(reg(rsx, RSX_COPY_STEPS));
    slf_copy copy = {.from_pitch = (int32_t)reg(rsx, RSX_COPY_FROM_PITCH),
                     .to_pitch = (int32_t)reg(rsx, RSX_COPY_TO_PITCH),
                     .line_size = reg(rsx, RSX_COPY_LINE_SIZE),
                     .line_count = reg(rsx, RSX_COPY_LINE_COUNT),
                     .from_step = (uint8_t)steps.from,
                     .to_step = (uint8_t)steps.to};
    TRY(slf_rsx_locate(rsx, reg(rsx, RSX_COPY_FROM_CONTEXT), reg(rsx, RSX_COPY_FROM_OFFSET),
                       &copy.from));
    TRY(slf_rsx_locate(rsx, reg(rsx, RSX_COPY_TO_CONTEXT), reg(rsx, RSX_COPY_TO_OFFSET), &copy.to));
    return emit(rsx, (slf_event){SLF_EVENT_COPY, .copy = &copy});
}

// ---- Canvases: NV3062 and NV309E

static slf_format canvas_format(rsx_canvas canvas) {
    switch (canvas) {
    case RSX_CANVAS_Y8: return SLF_R8;
    case RSX_CANVAS_Z1R5G5B5:
    case RSX_CANVAS_O1R5G5B5: return ARGB1555;
    case RSX_CANVAS_R5G6B5:
    case RSX_CANVAS_Y16: return RGB565;
    default: return rsx_canvas_is_valid(canvas) ? ARGB8888 : 0;
    }
}

// A canvas of rows has no size, and is given the least that holds `right` by `bottom` pixels.
static slf_status find_canvas(slf_rsx *rsx, uint32_t object, uint32_t right, uint32_t bottom,
                              slf_image *image) {
    if (object == OBJECT_SWIZZLED_CANVAS) {
        rsx_swizzled_format_fields format = rsx_read_swizzled_format(reg(rsx, RSX_SWIZZLED_FORMAT));
        *image = pitch_image(0, canvas_format(format.canvas), 1u << format.width_log2,
                             1u << format.height_log2, 0);
        image->tiling = SLF_TILING_MORTON;
        TRY(slf_rsx_locate(rsx, reg(rsx, RSX_SWIZZLED_CONTEXT), reg(rsx, RSX_SWIZZLED_OFFSET),
                           &image->address));
    } else if (object == OBJECT_CANVAS) {
        *image = pitch_image(
            0, canvas_format(rsx_read_canvas_format(reg(rsx, RSX_CANVAS_FORMAT)).canvas), right,
            bottom, rsx_read_canvas_pitch(reg(rsx, RSX_CANVAS_PITCH)).pitch);
        TRY(slf_rsx_locate(rsx, reg(rsx, RSX_CANVAS_CONTEXT), reg(rsx, RSX_CANVAS_OFFSET),
                           &image->address));
    } else {
        return REFUSE(rsx, SLF_ERROR_MALFORMED, "0x%08x is not a canvas", object);
    }
    if (!image->format)
        return REFUSE(rsx, SLF_ERROR_MALFORMED, "the canvas has a format that is none");
    return SLF_OK;
}

static slf_status refuse_operation(slf_rsx *rsx, uint32_t operation) {
    return REFUSE(rsx, SLF_ERROR_UNSUPPORTED, "2D operation %u is not implemented", operation);
}

// ---- NV308A

enum { MOST_INLINE_WORDS = 256 };

static uint32_t pixel_size(slf_format format) {
    return format & SLF_SWAP_32 ? 4 : format & SLF_SWAP_16 ? 2 : 1;
}

// Paints pixels that lie in one row. They are big-endian, and of `format`.
static slf_status paint_row(slf_rsx *rsx, uint32_t x, uint32_t y, const uint8_t *pixels,
                            uint32_t count, slf_format format) {
    slf_image canvas = {0};
    uint8_t converted[MOST_INLINE_WORDS * 2 * sizeof(uint32_t)];
    TRY(find_canvas(rsx, reg(rsx, RSX_INLINE_CANVAS), x + count, y + 1, &canvas));
    uint32_t size = pixel_size(canvas.format);
    if (canvas.tiling == SLF_TILING_MORTON) {
        slf_convert_pixels(converted, canvas.format & (slf_format)~SLF_SWAP_MASK, pixels, format,
                           count);
        slf_image_copy copy = {.to = canvas, .box = {x, y, 0, count, 1, 1}, .rows = converted};
        return emit(rsx, (slf_event){SLF_EVENT_COPY_IMAGE, .image_copy = &copy});
    }
    if (format != canvas.format) {
        slf_convert_pixels(converted, canvas.format, pixels, format, count);
        pixels = converted;
    }
    slf_upload upload = {canvas.address + (uint64_t)y * canvas.pitch + (uint64_t)x * size,
                         {pixels, (size_t)count * size}};
    return emit(rsx, (slf_event){SLF_EVENT_UPLOAD, .upload = &upload});
}

// Pixels fill rows of the size that comes in, and are cut to the size that goes out.
static slf_status paint_words(slf_rsx *rsx, const uint8_t *words, uint32_t word_count) {
    uint32_t source = reg(rsx, RSX_INLINE_FORMAT), in = reg(rsx, RSX_INLINE_SIZE_IN);
    uint32_t out = reg(rsx, RSX_INLINE_SIZE_OUT), point = reg(rsx, RSX_INLINE_POINT);
    if (!rsx_inline_is_valid(source))
        return REFUSE(rsx, SLF_ERROR_MALFORMED, "%u is not a format of inline pixels", source);
    if (reg(rsx, RSX_INLINE_OPERATION) != RSX_OPERATION_COPY)
        return refuse_operation(rsx, reg(rsx, RSX_INLINE_OPERATION));
    slf_format format = source >= RSX_INLINE_A8R8G8B8 ? ARGB8888
                        : source == RSX_INLINE_R5G6B5 ? RGB565
                                                      : ARGB1555;
    uint32_t size = pixel_size(format), width = low_half(in);
    uint8_t pairs[MOST_INLINE_WORDS * 4];
    if (size == 2) { // The first of two pixels is in the low half.
        for (size_t at = 0; at < 4 * (size_t)word_count; at++)
            pairs[at] = words[at ^ 2];
        words = pairs;
    }
    for (uint32_t left = word_count * 4 / size, run; width && left; left -= run) {
        uint32_t x = rsx->next_pixel % width, y = rsx->next_pixel / width;
        run = MIN(left, width - x);
        if (x < low_half(out) && y < MIN(high_half(out), high_half(in)))
            TRY(paint_row(rsx, low_half(point) + x, high_half(point) + y, words,
                          MIN(run, low_half(out) - x), format));
        words += (size_t)run * size;
        rsx->next_pixel += run;
    }
    return SLF_OK;
}

slf_status slf_rsx_paint_inline(slf_rsx *rsx, packet *rest) {
    uint32_t count = words_before(rest, RSX_INLINE_PIXELS + 4 * RSX_INLINE_PIXELS_COUNT);
    count = MIN(count, MOST_INLINE_WORDS);
    TRY(skip_if_unsupported(rsx, paint_words(rsx, rest->words, count)));
    advance(rest, count);
    return SLF_OK;
}

// ---- NV3089

enum { STEP_ONE = 1 << 20, POINT_ONE = 1 << 4 };

static slf_status scaled_format(slf_rsx *rsx, slf_format *format) {
    uint32_t source = reg(rsx, RSX_SCALE_FORMAT);
    switch (source) {
    case RSX_SCALED_A1R5G5B5:
    case RSX_SCALED_X1R5G5B5: *format = ARGB1555; return SLF_OK;
    case RSX_SCALED_R5G6B5: *format = RGB565; return SLF_OK;
    case RSX_SCALED_A8R8G8B8:
    case RSX_SCALED_X8R8G8B8: *format = ARGB8888; return SLF_OK;
    case RSX_SCALED_A8B8G8R8:
    case RSX_SCALED_X8B8G8R8: *format = SLF_R8G8B8A8 | SLF_SWAP_32; return SLF_OK;
    case RSX_SCALED_Y8:
    case RSX_SCALED_AY8: *format = SLF_R8; return SLF_OK;
    default:
        return slf_fail(rsx->error,
                        rsx_scaled_is_valid(source) ? SLF_ERROR_UNSUPPORTED : SLF_ERROR_MALFORMED,
                        "a scaled image of format %u is not implemented", source);
    }
}

static bool source_has_alpha(const slf_rsx *rsx) {
    uint32_t source = reg(rsx, RSX_SCALE_FORMAT);
    return source == RSX_SCALED_A1R5G5B5 || source == RSX_SCALED_A8R8G8B8 ||
           source == RSX_SCALED_A8B8G8R8;
}

// The operations also read a colour key or a factor, from objects that no PS3 stream can bind.
static slf_status read_mix(slf_rsx *rsx, uint8_t *mix) {
    uint32_t operation = reg(rsx, RSX_SCALE_OPERATION);
    switch (operation) {
    case RSX_OPERATION_COPY: *mix = SLF_MIX_REPLACE; return SLF_OK;
    case RSX_OPERATION_COPY_PREMULTIPLIED: *mix = SLF_MIX_REPLACE; break;
    case RSX_OPERATION_COPY_WHERE_ALPHA: *mix = SLF_MIX_WHERE_ALPHA; break;
    case RSX_OPERATION_BLEND: *mix = SLF_MIX_BY_ALPHA; break;
    case RSX_OPERATION_BLEND_PREMULTIPLIED: *mix = SLF_MIX_OVER; break;
    default: return refuse_operation(rsx, operation);
    }
    *mix = source_has_alpha(rsx) ? *mix : (uint8_t)SLF_MIX_REPLACE;
    slf_gpu_approximate(rsx->gpu, "2D operations take no colour key, and a factor of one");
    return SLF_OK;
}

static void tell_of_conversion(slf_rsx *rsx, const slf_blit *blit) {
    uint32_t from = pixel_size(blit->from.format), to = pixel_size(blit->to.format);
    if (from > to)
        slf_gpu_approximate(rsx->gpu, "a scaled image is rounded to a canvas with fewer bits");
    if ((from == 1) != (to == 1))
        slf_gpu_approximate(rsx->gpu, "8-bit images and canvases are converted as red");
}

// One axis of a scaled image: where it is painted, and where its first pixel comes from.
typedef struct scaled_axis {
    uint32_t first, count;
    double source, step;
    uint32_t earlier; // Source pixels that it reads before the image's offset.
} scaled_axis;

static scaled_axis read_axis(const slf_rsx *rsx, unsigned shift, uint32_t step_register,
                             uint32_t canvas_size) {
    int32_t start = (int16_t)(reg(rsx, RSX_SCALE_POINT) >> shift);
    int32_t clip = (int16_t)(reg(rsx, RSX_SCALE_CLIP_POINT) >> shift);
    int32_t end = MIN(start + (uint16_t)(reg(rsx, RSX_SCALE_SIZE) >> shift),
                      clip + (uint16_t)(reg(rsx, RSX_SCALE_CLIP_SIZE) >> shift));
    int32_t first = MAX(MAX(start, clip), 0);
    end = MIN(end, (int32_t)canvas_size);
    scaled_axis axis = {(uint32_t)first, (uint32_t)MAX(end - first, 0),
                        (double)(uint16_t)(reg(rsx, RSX_SCALE_START) >> shift) / POINT_ONE,
                        (double)(int32_t)reg(rsx, step_register) / STEP_ONE, 0};
    if (rsx_read_scale_source_layout(reg(rsx, RSX_SCALE_SOURCE_LAYOUT)).origin == RSX_ORIGIN_CENTRE)
        axis.source = floor(MAX(axis.source - 0.5, 0));
    // Going backwards, the point names the first pixel read, and the image may lie before it.
    axis.source += (axis.step < 0) + (first - start) * axis.step;
    double last = axis.source + axis.count * axis.step;
    if (last < 0) {
        axis.earlier = (uint32_t)MIN(ceil(-last), SLF_MAX_IMAGE_SIDE);
        axis.source += axis.earlier;
    }
    return axis;
}

slf_status slf_rsx_scale(slf_rsx *rsx) {
    slf_blit blit = {0};
    slf_format format = 0;
    slf_blit_effect effect = {
        {SLF_SWIZZLE_RED, SLF_SWIZZLE_GREEN, SLF_SWIZZLE_BLUE, SLF_SWIZZLE_ALPHA},
        {1, 1, 1, 1},
        .write_mask = SLF_WRITE_ALL};
    TRY(read_mix(rsx, &effect.mix));
    TRY(scaled_format(rsx, &format));
    TRY(find_canvas(rsx, reg(rsx, RSX_SCALE_CANVAS), INT16_MAX, INT16_MAX, &blit.to));
    scaled_axis across = read_axis(rsx, 0, RSX_SCALE_X_STEP, blit.to.width);
    scaled_axis down = read_axis(rsx, 16, RSX_SCALE_Y_STEP, blit.to.height);
    if (!across.count || !down.count)
        return SLF_OK;
    TRY(find_canvas(rsx, reg(rsx, RSX_SCALE_CANVAS), across.first + across.count,
                    down.first + down.count, &blit.to));

    rsx_scale_source_layout_fields layout =
        rsx_read_scale_source_layout(reg(rsx, RSX_SCALE_SOURCE_LAYOUT));
    uint32_t size = reg(rsx, RSX_SCALE_SOURCE_SIZE);
    uint32_t pitch = layout.pitch ? layout.pitch : low_half(size) * pixel_size(format);
    uint32_t offset = reg(rsx, RSX_SCALE_SOURCE_OFFSET) - down.earlier * pitch -
                      across.earlier * pixel_size(format);
    blit.from = pitch_image(0, format, low_half(size) + across.earlier,
                            high_half(size) + down.earlier, pitch);
    TRY(slf_rsx_locate(rsx, reg(rsx, RSX_SCALE_SOURCE_CONTEXT), offset, &blit.from.address));
    blit.area = (slf_rectangle){across.first, down.first, across.count, down.count};
    blit.x = across.source;
    blit.y = down.source;
    blit.x_step = across.step;
    blit.y_step = down.step;
    blit.filter = layout.bilinear ? SLF_FILTER_LINEAR : SLF_FILTER_NEAREST;
    blit.effect = effect.mix == SLF_MIX_REPLACE ? NULL : &effect;
    tell_of_conversion(rsx, &blit);
    return emit(rsx, (slf_event){SLF_EVENT_BLIT, .blit = &blit});
}

// ---- cellResc's conversion

static slf_status read_converted(slf_rsx *rsx, uint32_t side, slf_image *image,
                                 slf_rectangle *area) {
    uint32_t shift = side * RSX_CONVERT_OFFSET_STRIDE;
    rsx_convert_format_fields layout =
        rsx_read_convert_format(reg(rsx, RSX_CONVERT_FORMAT + shift));
    const color_format *color = slf_rsx_color_format(layout.color);
    uint32_t size = reg(rsx, RSX_CONVERT_SIZE + shift),
             point = reg(rsx, RSX_CONVERT_AREA_POINT + shift);
    uint32_t extent = reg(rsx, RSX_CONVERT_AREA_SIZE + shift);
    *image = pitch_image(address_in(false, reg(rsx, RSX_CONVERT_OFFSET + shift)),
                         color ? color->format : 0, low_half(size), high_half(size), layout.pitch);
    *area = (slf_rectangle){low_half(point), high_half(point), low_half(extent), high_half(extent)};
    return slf_check_image(image, rsx->error);
}

static slf_status clear_to_black(slf_rsx *rsx, const slf_image *image) {
    slf_targets targets = {.colors = {{*image, 0, 1}},
                           .width = image->width,
                           .height = image->height,
                           .layers = 1,
                           .color_count = 1};
    slf_rsx_begin_snapshot(rsx);
    slf_clear clear = {slf_gpu_block(rsx->gpu, &targets, sizeof targets),
                       {0, 0, image->width, image->height},
                       .layer_count = 1,
                       .color_masks = {SLF_WRITE_ALL}};
    return clear.targets ? emit(rsx, (slf_event){SLF_EVENT_CLEAR, .clear = &clear})
                         : fail_for_memory(rsx->error);
}

slf_status slf_rsx_convert(slf_rsx *rsx) {
    slf_blit blit = {.filter = SLF_FILTER_LINEAR};
    slf_rectangle source;
    TRY(read_converted(rsx, 0, &blit.from, &source));
    TRY(read_converted(rsx, 1, &blit.to, &blit.area));
    if (blit.area.width != blit.to.width || blit.area.height != blit.to.height)
        TRY(clear_to_black(rsx, &blit.to));
    blit.x = source.x;
    blit.y = source.y;
    blit.x_step = (double)source.width / MAX(blit.area.width, 1);
    blit.y_step = (double)source.height / MAX(blit.area.height, 1);
    return emit(rsx, (slf_event){SLF_EVENT_BLIT, .blit = &blit});
}
