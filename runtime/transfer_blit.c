// Scales, converts and mixes guest images on the CPU.
#include "runtime/transfer.h"

#include <math.h>

// Where the pixels of one axis of a blit sample their source.
typedef struct axis {
    double start, step;
    uint32_t size;  // Of the source image.
    uint32_t first; // The first source pixel that was read.
} axis;

typedef struct tap {
    uint32_t low, high;
    float weight; // Of the high one.
} tap;

// A NaN gives 0.
static uint32_t clamp_to_axis(const axis *along, double place) {
    return place > 0 ? (uint32_t)MIN(place, along->size - 1) : 0;
}

static tap tap_for(const axis *along, uint32_t pixel, bool linear) {
    double place = along->start + (pixel + 0.5) * along->step - (linear ? 0.5 : 0);
    double whole = floor(place);
    return (tap){clamp_to_axis(along, whole) - along->first,
                 clamp_to_axis(along, whole + linear) - along->first, (float)(place - whole)};
}

// Sets `first`, and returns how many source pixels are read from there.
static uint32_t cover_axis(axis *along, uint32_t count, bool linear) {
    tap first = tap_for(along, 0, linear), last = tap_for(along, count - 1, linear);
    along->first = MIN(first.low, last.low);
    return MAX(first.high, last.high) - along->first + 1;
}

static bool hits_centres(double start, double step) {
    return fabs(step) == 1 && start == floor(start);
}

typedef struct scaler {
    window from, to;
    axis across, down;
    const uint8_t *source;
    slf_texel *texels; // Room for two source rows and three written rows.
} scaler;

static void pick_row(const scaler *job, uint32_t y, uint8_t *to) {
    size_t size = job->from.pixel_size, width = job->to.box.width;
    const uint8_t *row = job->source + tap_for(&job->down, y, false).low * job->from.row_size;
    if (job->across.step != 1 || job->from.box.width != width) {
        uint8_t *picked = (uint8_t *)job->texels;
        for (uint32_t x = 0; x < width; x++)
            memcpy(picked + x * size, row + tap_for(&job->across, x, false).low * size, size);
        row = picked;
    }
    slf_convert_pixels(to, job->to.format, row, job->from.format, width);
}

static float mix(float low, float high, float weight) {
    return low + (high - low) * weight;
}

static void filter_row(const scaler *job, uint32_t y, uint8_t *to) {
    const window *from = &job->from;
    slf_texel *upper = job->texels, *lower = upper + from->box.width,
              *out = lower + from->box.width;
    tap rows = tap_for(&job->down, y, true);
    slf_unpack_pixels(upper, job->source + rows.low * from->row_size, from->format,
                      from->box.width);
    slf_unpack_pixels(lower, job->source + rows.high * from->row_size, from->format,
                      from->box.width);
    for (uint32_t x = 0; x < job->to.box.width; x++) {
        tap at = tap_for(&job->across, x, true);
        for (int i = 0; i < 4; i++)
            out[x].f[i] = mix(mix(upper[at.low].f[i], upper[at.high].f[i], at.weight),
                              mix(lower[at.low].f[i], lower[at.high].f[i], at.weight), rows.weight);
    }
    slf_pack_pixels(to, job->to.format, out, job->to.box.width);
}

static void apply_effect(const slf_blit_effect *effect, const slf_texel *source,
                         slf_texel *target) {
    float color[4];
    for (int i = 0; i < 4; i++)
        color[i] = source->f[effect->swizzle[i] % 4] * effect->factor[i];
    float alpha = effect->mix == SLF_MIX_REPLACE       ? 1
                  : effect->mix == SLF_MIX_WHERE_ALPHA ? (float)(color[3] != 0)
                                                       : color[3];
    for (unsigned i = 0; i < 4; i++) {
        float added = effect->mix == SLF_MIX_OVER ? color[i] : color[i] * alpha;
        if (bit_is_set(effect->write_mask, i))
            target->f[i] = alpha == 1 ? added : added + target->f[i] * (1 - alpha);
    }
}

// Scales a row into texels, and mixes them with what `to` holds.
static void mix_row(scaler job, const slf_blit_effect *effect, bool linear, uint32_t y,
                    uint8_t *to) {
    slf_format format = job.to.format;
    size_t width = job.to.box.width;
    slf_texel *source = job.texels + 2 * (size_t)job.from.box.width + width,
              *target = source + width;
    job.to.format = SLF_R32G32B32A32 | SLF_FLOAT;
    (linear ? filter_row : pick_row)(&job, y, (uint8_t *)source);
    slf_unpack_pixels(target, to, format, width);
    for (size_t x = 0; x < width; x++)
        apply_effect(effect, &source[x], &target[x]);
    slf_pack_pixels(to, format, target, width);
}

static bool can_filter(slf_format format) {
    slf_format_info info = slf_describe_format(format);
    return info.number == SLF_NUMBER_FLOAT && info.aspects == SLF_ASPECT_COLOR;
}

// Small pixels of one encoding are converted as words.
static uint64_t texels_through_floats(const slf_blit *blit, const scaler *job, bool linear) {
    slf_format difference = job->from.format ^ job->to.format;
    bool as_words = !difference || (!(difference & SLF_ENCODING_MASK) &&
                                    MAX(job->from.pixel_size, job->to.pixel_size) <= 4);
    uint64_t in_a_row = linear ? 2 * (uint64_t)job->from.box.width : 0;
    if (linear || blit->effect || !as_words)
        in_a_row += (uint64_t)job->to.box.width * (blit->effect ? 3 : 1);
    return in_a_row * job->to.box.height;
}

slf_status slf_blit_on_cpu(slf_gpu *gpu, const slf_blit *blit, slf_error *error) {
    slf_rectangle area = blit->area;
    if (!area.width || !area.height)
        return SLF_OK;
    bool linear = blit->filter == SLF_FILTER_LINEAR && can_filter(blit->from.format) &&
                  !(hits_centres(blit->x, blit->x_step) && hits_centres(blit->y, blit->y_step));
    scaler job = {.across = {blit->x, blit->x_step, blit->from.width, 0},
                  .down = {blit->y, blit->y_step, blit->from.height, 0}};
    uint32_t width = cover_axis(&job.across, area.width, linear);
    uint32_t height = cover_axis(&job.down, area.height, linear);
    job.from =
        slf_window_on(blit->from, (slf_box){job.across.first, job.down.first, 0, width, height, 1});
    job.to = slf_window_on(blit->to, (slf_box){area.x, area.y, 0, area.width, area.height, 1});

    uint8_t *source, *rows;
    TRY(slf_gpu_spend(gpu, texels_through_floats(blit, &job, linear) * WORK_OF_TEXEL, error));
    TRY(slf_read_window(gpu, &job.from, &gpu->transfer_rows[0], &source, error));
    TRY(slf_begin_rows(gpu, &job.to, blit->effect, &rows, error));
    job.source = source;
    size_t texels = 2 * (size_t)width + 3 * (size_t)area.width;
    job.texels = (void *)scratch_reserve(gpu, &gpu->transfer_texels, texels * sizeof(slf_texel));
    if (!job.texels)
        return fail_for_memory(error);
    for (uint32_t y = 0; y < area.height; y++)
        if (blit->effect)
            mix_row(job, blit->effect, linear, y, rows + y * job.to.row_size);
        else
            (linear ? filter_row : pick_row)(&job, y, rows + y * job.to.row_size);
    return slf_write_window(gpu, &job.to, rows, error);
}
