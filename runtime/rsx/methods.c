// Sorts each method into state, which a write only stores, or an action, which it performs.
#include "runtime/rsx/state.h"

// What a method is, when it is not plain state of one group.
typedef enum action {
    ACTION_CHECKED_STATE = GROUP_END,
    ACTION_UNKNOWN,
    ACTION_BEGIN_END,
    ACTION_RANGE,
    ACTION_INLINE_WORDS,
    ACTION_ATTRIBUTE,
    ACTION_EDGE_FLAG,
    ACTION_WINDOW_CLIP,
    // Those from here on draw the batch first.
    ACTION_CONSTANTS,
    ACTION_PROGRAM,
    ACTION_INLINE_PIXELS,
    ACTION_SIGNAL,
    ACTION_OTHER
} action;

// Methods from `first` to `last`. The first row that fits counts.
static const struct role_row {
    uint16_t first, last;
    uint8_t role;
} role_rows[] = {
#define ONE(name, role) \
    { RSX_##name, RSX_##name, role }
#define SPAN(first, last, role) \
    { RSX_##first, RSX_##last, role }
#define ALL(name, role) \
    { RSX_##name, RSX_##name + (RSX_##name##_COUNT - 1) * RSX_##name##_STRIDE, role }
    ONE(COLOR_B_CONTEXT, GROUP_SURFACE),
    SPAN(COLOR_A_CONTEXT, DEPTH_CONTEXT, GROUP_SURFACE),
    SPAN(COLOR_C_CONTEXT, DEPTH_PITCH, GROUP_SURFACE),
    SPAN(COLOR_C_PITCH, COLOR_D_OFFSET, GROUP_SURFACE),
    ONE(CONTROL0, GROUP_SURFACE),

    ONE(WINDOW_OFFSET, GROUP_VIEWPORT),
    SPAN(CLIP_MIN, CLIP_MAX, GROUP_VIEWPORT),
    SPAN(SCISSOR_HORIZONTAL, SCISSOR_VERTICAL, GROUP_VIEWPORT),
    SPAN(VIEWPORT_HORIZONTAL, VIEWPORT_VERTICAL, GROUP_VIEWPORT),
    ONE(WINDOW_CLIP_TYPE, GROUP_WINDOW_CLIPS),
    ALL(VIEWPORT_OFFSET, GROUP_VERTEX_STATE),
    ALL(VIEWPORT_SCALE, GROUP_VERTEX_STATE),
    ONE(CLIP_PLANES, GROUP_INTERPOLATION),
    ONE(POINT_SIZE, GROUP_VERTEX_STATE),
    ONE(BRANCH_BITS, GROUP_VERTEX_STATE),

    SPAN(LINE_WIDTH, LINE_SMOOTH_ENABLE, GROUP_RASTER),
    SPAN(POLYGON_OFFSET_POINT_ENABLE, POLYGON_OFFSET_FILL_ENABLE, GROUP_RASTER),
    SPAN(POLYGON_OFFSET_SLOPE, POLYGON_OFFSET_BIAS, GROUP_RASTER),
    ONE(FLAT_SHADE_FIRST, GROUP_RASTER),
    SPAN(FRONT_POLYGON_MODE, CULL_ENABLE, GROUP_RASTER),
    SPAN(DEPTH_CLIP_CONTROL, MULTISAMPLE_CONTROL, GROUP_RASTER),
    SPAN(LINE_STIPPLE_ENABLE, LINE_STIPPLE_PATTERN, GROUP_RASTER),

    SPAN(STENCIL_ENABLE, STENCIL_PASS + RSX_STENCIL_PASS_STRIDE, GROUP_DEPTH_STENCIL),
    SPAN(DEPTH_BOUNDS_ENABLE, DEPTH_BOUNDS_MAX, GROUP_DEPTH_STENCIL),
    SPAN(DEPTH_FUNCTION, DEPTH_TEST_ENABLE, GROUP_DEPTH_STENCIL),
    SPAN(BLEND_ENABLE, COLOR_MASK, GROUP_BLEND),
    SPAN(BLEND_ENABLE_OTHERS, BLEND_COLOR2, GROUP_BLEND),

    ALL(ARRAY_OFFSET, GROUP_ARRAYS),
    ALL(ARRAY_FORMAT, GROUP_ARRAYS),
    ONE(BASE_OFFSET, GROUP_ARRAYS),
    ONE(FREQUENCY_IS_MODULO, GROUP_ARRAYS),
    ONE(BASE_INDEX, GROUP_INDICES),
    SPAN(INDEX_OFFSET, INDEX_FORMAT, GROUP_INDICES),
    SPAN(RESTART_ENABLE, RESTART_INDEX, GROUP_INDICES),

    ONE(VERTEX_PROGRAM_START, GROUP_VERTEX_PROGRAM),
    ONE(FRAGMENT_PROGRAM, GROUP_FRAGMENT_PROGRAM),
    ONE(SHADE_MODE, GROUP_INTERPOLATION),
    ALL(COORDINATE_CONTROL, GROUP_INTERPOLATION),
    ONE(TWO_SIDED_COLOR_ENABLE, GROUP_INTERPOLATION),
    ONE(POINT_SPRITE, GROUP_INTERPOLATION),
    ONE(OUTPUT_MASK, GROUP_INTERPOLATION),
    SPAN(ALPHA_TEST_ENABLE, ALPHA_FUNCTION, GROUP_OUTPUT_STAGE),
    ONE(POLYGON_STIPPLE_ENABLE, GROUP_OUTPUT_STAGE),
    ONE(SHADER_CONTROL, GROUP_OUTPUT_STAGE),
    ONE(SRGB_OUTPUT_ENABLE, GROUP_OUTPUT_STAGE),
    ONE(ALPHA_REFERENCE, GROUP_FRAGMENT_STATE),
    SPAN(FOG_MODE, FOG_PARAMETERS + 4, GROUP_FRAGMENT_STATE),
    ALL(POLYGON_STIPPLE_PATTERN, GROUP_FRAGMENT_STATE),
    ONE(SHADER_WINDOW, GROUP_FRAGMENT_STATE),

    ONE(DITHER_ENABLE, GROUP_RARE_STATE),
    ONE(POLYGON_SMOOTH_ENABLE, GROUP_RARE_STATE),
    ALL(CYLINDRICAL_WRAP, GROUP_RARE_STATE),
    ALL(ATTRIBUTE_ROUTING, GROUP_RARE_STATE),
    ONE(TRANSFORM_MODE, GROUP_RARE_STATE),
    ONE(SPECULAR_ENABLE, GROUP_RARE_STATE),
    ONE(CLIP_ID_TEST_ENABLE, GROUP_RARE_STATE),

    ONE(EDGE_FLAG, ACTION_EDGE_FLAG),
    ALL(WINDOW_CLIP_HORIZONTAL, ACTION_WINDOW_CLIP),
    ALL(WINDOW_CLIP_VERTICAL, ACTION_WINDOW_CLIP),
    ONE(BEGIN_END, ACTION_BEGIN_END),
    ONE(DRAW_ARRAYS, ACTION_RANGE),
    ONE(DRAW_INDICES, ACTION_RANGE),
    SPAN(INLINE_INDICES16, INLINE_ARRAY, ACTION_INLINE_WORDS),
    ALL(ATTRIBUTE_SNORM16X4, ACTION_ATTRIBUTE),
    ALL(ATTRIBUTE_FLOAT1, ACTION_ATTRIBUTE),
    ALL(ATTRIBUTE_FLOAT2, ACTION_ATTRIBUTE),
    ALL(ATTRIBUTE_FLOAT3, ACTION_ATTRIBUTE),
    ALL(ATTRIBUTE_FLOAT4, ACTION_ATTRIBUTE),
    ALL(ATTRIBUTE_SINT16X2, ACTION_ATTRIBUTE),
    ALL(ATTRIBUTE_SINT16X4, ACTION_ATTRIBUTE),
    ALL(ATTRIBUTE_UNORM8X4, ACTION_ATTRIBUTE),
    ALL(CONSTANT_WORDS, ACTION_CONSTANTS),
    ALL(VERTEX_PROGRAM_WORDS, ACTION_PROGRAM),
    ALL(INLINE_PIXELS, ACTION_INLINE_PIXELS),

    ONE(REFERENCE, ACTION_SIGNAL),
    SPAN(CHANNEL_SEMAPHORE_ACQUIRE, CHANNEL_SEMAPHORE_RELEASE, ACTION_SIGNAL),
    ONE(NOTIFY, ACTION_SIGNAL),
    SPAN(CLEAR_REPORT, GET_REPORT, ACTION_SIGNAL),
    SPAN(SEMAPHORE_RELEASE_AFTER_WRITES, SEMAPHORE_RELEASE_AFTER_READS, ACTION_SIGNAL),
    ONE(RENDER_ENABLE, ACTION_SIGNAL),
    SPAN(DRIVER_FLIP, USER_INTERRUPT + 4, ACTION_SIGNAL),
    ONE(FLIP, ACTION_SIGNAL),

    ONE(CLEAR, ACTION_OTHER),
    ONE(COPY_START, ACTION_OTHER),
    SPAN(INLINE_POINT, INLINE_SIZE_IN, ACTION_OTHER),
    ONE(SCALE_START, ACTION_OTHER),
    ONE(CONVERT_START, ACTION_OTHER),
#undef ONE
#undef SPAN
#undef ALL
};

// The group of a texture's register, or 0.
static uint32_t texture_group(uint32_t method) {
    uint32_t fragment = (method - RSX_TEXTURE_OFFSET) / RSX_TEXTURE_OFFSET_STRIDE;
    uint32_t pitch = (method - RSX_TEXTURE_PITCH) / RSX_TEXTURE_PITCH_STRIDE;
    uint32_t vertex = (method - RSX_VERTEX_TEXTURE_OFFSET) / RSX_VERTEX_TEXTURE_OFFSET_STRIDE;
    if (MIN(fragment, pitch) < SLF_NV40_TEXTURE_COUNT)
        return GROUP_TEXTURE + MIN(fragment, pitch);
    return vertex < SLF_NV40_VERTEX_TEXTURE_COUNT ? GROUP_TEXTURE + SLF_NV40_TEXTURE_COUNT + vertex
                                                  : 0;
}

static uint8_t listed_role(uint32_t method) {
    for (size_t i = 0; i < COUNT_OF(role_rows); i++)
        if (role_rows[i].first <= method && method <= role_rows[i].last)
            return role_rows[i].role;
    return (uint8_t)MAX(texture_group(method), GROUP_NONE);
}

// The hardware keeps a register as it was when it is given a value that means nothing.
static bool accepts(uint32_t method, uint32_t value) {
    enum { BACK = RSX_STENCIL_PASS_STRIDE };
    switch (method) {
    case RSX_BLEND_SOURCE:
    case RSX_BLEND_TARGET:
        return rsx_factor_is_valid(low_half(value)) && rsx_factor_is_valid(high_half(value));
    case RSX_BLEND_EQUATION:
        return rsx_equation_is_valid(low_half(value)) && rsx_equation_is_valid(high_half(value));
    case RSX_COLOR_MASK: return !(value & ~0x01010101u);
    case RSX_STENCIL_FAIL:
    case RSX_STENCIL_DEPTH_FAIL:
    case RSX_STENCIL_PASS:
    case RSX_STENCIL_FAIL + BACK:
    case RSX_STENCIL_DEPTH_FAIL + BACK:
    case RSX_STENCIL_PASS + BACK: return rsx_stencil_is_valid(value);
    case RSX_CULL_FACE: return rsx_face_is_valid(value);
    case RSX_FRONT_FACE: return rsx_winding_is_valid(value);
    case RSX_FRONT_POLYGON_MODE:
    case RSX_BACK_POLYGON_MODE: return rsx_polygon_is_valid(value);
    default: return true;
    }
}

// The group of a register that does not accept every value.
static state_group checked_group(uint32_t method) {
    return method <= RSX_COLOR_MASK          ? GROUP_BLEND
           : method < RSX_FRONT_POLYGON_MODE ? GROUP_DEPTH_STENCIL
                                             : GROUP_RASTER;
}

static uint8_t classify(uint32_t method) {
    uint32_t index;
    if (!slf_rsx_register_name(method, &index))
        return ACTION_UNKNOWN;
    return accepts(method, UINT32_MAX) ? listed_role(method) : (uint8_t)ACTION_CHECKED_STATE;
}

static uint32_t engine_of(uint32_t method) {
    static const uint16_t classes[] = {0x4097, 0x0039, 0, 0x3062, 0x309e, 0x308a, 0x3089, 0};
    return method && method < RSX_NO_OPERATION ? 0x406e : classes[method >> 13];
}

// Vertices that are already named must be drawn with the state as it was.
static NEVER_INLINE slf_status store(slf_rsx *rsx, uint32_t method, uint32_t value,
                                     uint32_t group) {
    if (reg(rsx, method) == value)
        return SLF_OK;
    if (rsx->batch.form != BATCH_EMPTY && group != GROUP_NONE)
        TRY(slf_rsx_draw_batch(rsx));
    rsx->registers[method / 4] = value;
    rsx->dirty |= UINT64_C(1) << group;
    return SLF_OK;
}

static NEVER_INLINE slf_status perform_other(slf_rsx *rsx, uint32_t method, uint32_t value) {
    rsx->registers[method / 4] = value;
    switch (method) {
    case RSX_CLEAR: return slf_rsx_clear(rsx, value);
    case RSX_COPY_START: return slf_rsx_copy(rsx);
    case RSX_SCALE_START: return skip_if_unsupported(rsx, slf_rsx_scale(rsx));
    case RSX_CONVERT_START: return slf_rsx_convert(rsx);
    default: rsx->next_pixel = 0; return SLF_OK;
    }
}

// It comes between the vertices of a polygon, so it must not end the batch.
static slf_status set_edge_flag(slf_rsx *rsx, uint32_t value) {
    rsx->has_hidden_edge |= rsx->batch.form != BATCH_EMPTY && !is_on(rsx, RSX_EDGE_FLAG);
    rsx->registers[RSX_EDGE_FLAG / 4] = value;
    rsx->dirty |= DIRTY(RASTER);
    return SLF_OK;
}

static slf_status set_window_clips(slf_rsx *rsx, uint32_t method, uint32_t value) {
    enum { STRIDE = RSX_WINDOW_CLIP_HORIZONTAL_STRIDE };
    for (; method < RSX_WINDOW_CLIP_HORIZONTAL + WINDOW_CLIP_COUNT * STRIDE; method += STRIDE)
        TRY(store(rsx, method, value, GROUP_WINDOW_CLIPS));
    return SLF_OK;
}

static slf_status perform_word(slf_rsx *rsx, uint32_t role, uint32_t method, uint32_t value) {
    switch (role) {
    case ACTION_CHECKED_STATE:
        return accepts(method, value) ? store(rsx, method, value, checked_group(method)) : SLF_OK;
    case ACTION_UNKNOWN:
        slf_gpu_count_unknown_method(rsx->gpu, engine_of(method), method);
        return SLF_OK;
    case ACTION_BEGIN_END: return slf_rsx_begin_end(rsx, value);
    case ACTION_ATTRIBUTE: return slf_rsx_set_attribute(rsx, method, value);
    case ACTION_EDGE_FLAG: return set_edge_flag(rsx, value);
    case ACTION_WINDOW_CLIP: return set_window_clips(rsx, method, value);
    case ACTION_SIGNAL: return slf_rsx_signal(rsx, method, value);
    case ACTION_OTHER: return perform_other(rsx, method, value);
    default: return store(rsx, method, value, role);
    }
}

static NEVER_INLINE slf_status perform_one(slf_rsx *rsx, packet *rest, uint32_t role) {
    TRY(perform_word(rsx, role, rest->method, load_be32(rest->words)));
    advance(rest, !rsx->waits);
    return SLF_OK;
}

ALWAYS_INLINE slf_status perform_as(slf_rsx *rsx, packet *rest, uint32_t role) {
    switch (role) {
    case ACTION_RANGE: return slf_rsx_add_ranges(rsx, rest);
    case ACTION_CONSTANTS: return slf_rsx_upload_constants(rsx, rest);
    case ACTION_PROGRAM: return slf_rsx_upload_program(rsx, rest);
    case ACTION_INLINE_WORDS: return slf_rsx_add_inline_words(rsx, rest);
    case ACTION_INLINE_PIXELS: return slf_rsx_paint_inline(rsx, rest);
    default: return perform_one(rsx, rest, role);
    }
}

static void observe(slf_rsx *rsx, uint32_t method, const uint8_t *word) {
    uint32_t index;
    slf_gpu_observe_method(rsx->gpu, &(slf_method){engine_of(method), method, load_be32(word),
                                                   slf_rsx_register_name(method, &index)});
}

// A role is not kept while methods are observed, so that every one of them comes this way.
static NEVER_INLINE slf_status perform_with_care(slf_rsx *rsx, packet *rest) {
    enum { SUBCHANNEL_SIZE = 0x2000 };
    if (rest->method / 4 >= METHOD_COUNT)
        return REFUSE(rsx, SLF_ERROR_MALFORMED, "a packet runs past the last method");
    uint32_t in_class = rest->method % SUBCHANNEL_SIZE;
    if (in_class != RSX_OBJECT && in_class < RSX_NO_OPERATION) // Every subchannel has these.
        rest->method = in_class;
    packet before = *rest;
    uint8_t role =
        rsx->roles[before.method / 4] ? rsx->roles[before.method / 4] : classify(before.method);
    if (role >= ACTION_CONSTANTS && rsx->batch.form != BATCH_EMPTY)
        TRY(slf_rsx_draw_batch(rsx));
    if (rsx->observes_methods)
        observe(rsx, before.method, before.words);
    else
        rsx->roles[before.method / 4] = role;
    TRY(perform_as(rsx, rest, role));
    for (advance(&before, 1); rsx->observes_methods && before.words < rest->words;
         advance(&before, 1))
        observe(rsx, before.method, before.words);
    return SLF_OK;
}

slf_status slf_rsx_perform(slf_rsx *rsx, packet *rest) {
    uint32_t role = rsx->roles[rest->method / 4];
    if (UNLIKELY(!role || (role >= ACTION_CONSTANTS && rsx->batch.form != BATCH_EMPTY)))
        return perform_with_care(rsx, rest);
    return perform_as(rsx, rest, role);
}
