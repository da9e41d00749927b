// Colour and depth targets, and clearing them.
#include "runtime/maxwell/channel.h"
#include "runtime/maxwell/layout.h"

enum { ARRAY_PITCH_UNIT = 4, TARGET_NUMBER_BITS = 3 };

// A target as its registers give it. The image's size is that of the grid of samples.
typedef struct surface {
    slf_image image;
    bool is_3d;
    uint32_t first_layer, end_layer, array_pitch;
} surface;

static slf_status read_color(channel *ch, uint32_t output, surface *read) {
    const engine *registers = REGISTERS_OF(ch);
    b197_set_ct_select_fields select = b197_read_set_ct_select(REG(registers, B197_SET_CT_SELECT));
    uint32_t i = bit_field(select.targets, TARGET_NUMBER_BITS * output, TARGET_NUMBER_BITS);
    uint32_t number = REG_AT(registers, B197_SET_COLOR_TARGET_FORMAT, i);
    *read = (surface){.end_layer = REG_AT(registers, B197_SET_COLOR_TARGET_THIRD_DIMENSION, i)};
    if (output >= select.target_count || number == B197_COLOR_FORMAT_DISABLED)
        return SLF_OK;
    slf_format format = slf_gm_color_format(number);
    if (!format)
        return REFUSE(ch, SLF_ERROR_UNSUPPORTED, "a colour target has format 0x%x", number);
    if ((format & SLF_ENCODING_MASK) == SLF_SRGB && !IS_ON(registers, B197_SET_SRGB_WRITE))
        format &= SLF_CHANNELS_MASK;

    slf_address address =
        address_at(registers, B197_SET_COLOR_TARGET_A + i * B197_SET_COLOR_TARGET_A_STRIDE);
    uint32_t width = REG_AT(registers, B197_SET_COLOR_TARGET_WIDTH, i);
    uint32_t height = REG_AT(registers, B197_SET_COLOR_TARGET_HEIGHT, i);
    b197_set_color_target_memory_fields memory =
        b197_read_set_color_target_memory(REG_AT(registers, B197_SET_COLOR_TARGET_MEMORY, i));
    if (memory.is_pitch) {
        // The width is the pitch, and only the surface clip says where the pixels end.
        uint32_t pixels = width / slf_describe_format(format).block_bytes;
        read->image = pitch_image(address, format, MIN(pixels, slf_gm_window_width(registers)),
                                  height, width);
        read->end_layer = 1;
        return SLF_OK;
    }
    read->image =
        block_linear_image(address, format, width, height, memory.block_height, memory.block_depth);
    read->is_3d = memory.is_3d;
    read->first_layer = REG_AT(registers, B197_SET_COLOR_TARGET_LAYER, i);
    read->array_pitch = REG_AT(registers, B197_SET_COLOR_TARGET_ARRAY_PITCH, i);
    return SLF_OK;
}

static slf_status read_depth(channel *ch, surface *read) {
    const engine *registers = REGISTERS_OF(ch);
    *read = (surface){0};
    if (!IS_ON(registers, B197_SET_ZT_SELECT))
        return SLF_OK;
    slf_format format = slf_gm_depth_format(REG(registers, B197_SET_ZT_FORMAT));
    if (!format)
        return REFUSE(ch, SLF_ERROR_UNSUPPORTED, "the depth target has format 0x%x",
                      REG(registers, B197_SET_ZT_FORMAT));
    b197_set_zt_size_c_fields layers = b197_read_set_zt_size_c(REG(registers, B197_SET_ZT_SIZE_C));
    *read = (surface){
        block_linear_image(
            address_at(registers, B197_SET_ZT_A), format, REG(registers, B197_SET_ZT_SIZE_A),
            REG(registers, B197_SET_ZT_SIZE_B),
            b197_read_set_zt_block_size(REG(registers, B197_SET_ZT_BLOCK_SIZE)).height, 0),
        .first_layer = REG(registers, B197_SET_ZT_LAYER),
        .array_pitch = REG(registers, B197_SET_ZT_ARRAY_PITCH)};
    read->end_layer = layers.is_one_layer ? read->first_layer + 1 : layers.third_dimension;
    return SLF_OK;
}

// Which of a surface's layers a draw or a clear can reach.
typedef struct layer_choice {
    uint32_t first;
    bool has_the_rest;
} layer_choice;

// A layer by itself is an image of its own, and a usual stride is left unsaid. Then the back end
// sees that a texture is the same image.
static slf_status cut_layers(channel *ch, const surface *whole, uint32_t first,
                             slf_target *target) {
    slf_image *image = &target->image;
    if (whole->is_3d) {
        target->first_layer = first;
        image->depth = (uint32_t)MIN(
            align_up(MAX(whole->end_layer, 1), UINT64_C(1) << image->block_depth_log2), UINT32_MAX);
        return slf_check_image(image, ch->error);
    }
    uint64_t stride = (uint64_t)whole->array_pitch * ARRAY_PITCH_UNIT;
    image->address += first * stride;
    image->layers = target->layer_count;
    TRY(slf_check_image(image, ch->error));
    if (image->layers > 1 && slf_image_plane(image, 0, 1).address != image->address + stride)
        image->layer_stride = (uint32_t)stride;
    return slf_check_image(image, ch->error);
}

// Leaves the target absent if the surface is, or has no such layer.
static slf_status add_target(channel *ch, const surface *whole, layer_choice choice,
                             slf_targets *targets, slf_target *target) {
    uint32_t end = MAX(whole->end_layer, 1), first = whole->first_layer + choice.first;
    uint32_t width = whole->image.width >> (targets->samples_log2 + 1) / 2;
    uint32_t height = whole->image.height >> targets->samples_log2 / 2;
    if (!whole->image.format || !width || !height || first >= end)
        return SLF_OK;
    *target = (slf_target){whole->image, 0, choice.has_the_rest ? end - first : 1};
    target->image.width = width;
    target->image.height = height;
    target->image.samples_log2 = (uint8_t)targets->samples_log2;
    targets->width = MIN(targets->width, width);
    targets->height = MIN(targets->height, height);
    targets->layers = MIN(targets->layers, target->layer_count);
    return cut_layers(ch, whole, first, target);
}

// `outputs` has a bit for each colour that is wanted.
static slf_status gather_colors(channel *ch, uint32_t outputs, layer_choice choice,
                                slf_targets *targets) {
    memset(targets, 0, sizeof *targets);
    targets->width = targets->height = targets->layers = UINT32_MAX;
    targets->samples_log2 = slf_gm_samples_log2(
        b197_read_set_anti_alias(REG(REGISTERS_OF(ch), B197_SET_ANTI_ALIAS)).samples);
    for (; outputs; outputs &= outputs - 1) {
        uint32_t i = lowest_bit(outputs);
        surface color;
        TRY(read_color(ch, i, &color));
        TRY(add_target(ch, &color, choice, targets, &targets->colors[i]));
        if (targets->colors[i].image.format)
            targets->color_count = (uint16_t)(i + 1);
    }
    return SLF_OK;
}

// With no target at all, the surface clip and the first target's layers give the size.
static void size_empty_targets(const engine *registers, bool is_layered, slf_targets *targets) {
    enum { WIDEST_WINDOW = 16384 };
    uint32_t layers = is_layered ? REG(registers, B197_SET_COLOR_TARGET_THIRD_DIMENSION) : 1;
    targets->width = MIN(MAX(slf_gm_window_width(registers), 1), WIDEST_WINDOW);
    targets->height = MIN(MAX(slf_gm_window_height(registers), 1), WIDEST_WINDOW);
    targets->layers = MIN(MAX(layers, 1), SLF_MAX_IMAGE_LAYERS);
}

slf_status slf_gm_update_targets(channel *ch) {
    engine *registers = REGISTERS_OF(ch);
    graphics *state = &ch->graphics;
    b197_set_rt_layer_fields layer = b197_read_set_rt_layer(REG(registers, B197_SET_RT_LAYER));
    layer_choice choice = {layer.shader_selects ? 0 : layer.v, state->selects_layer};
    slf_targets targets;
    surface depth;
    TRY(gather_colors(ch, (1 << SLF_MAX_COLOR_TARGETS) - 1, choice, &targets));
    TRY(read_depth(ch, &depth));

    // Drivers leave a depth target bound while nothing tests it, whatever its size.
    state->has_small_depth =
        depth.image.format && (depth.image.width < slf_gm_window_width(registers) ||
                               depth.image.height < slf_gm_window_height(registers));
    if (!state->has_small_depth || IS_ON(registers, B197_SET_DEPTH_TEST) ||
        IS_ON(registers, B197_SET_STENCIL_TEST) || IS_ON(registers, B197_SET_DEPTH_BOUNDS_TEST))
        TRY(add_target(ch, &depth, choice, &targets, &targets.depth));
    if (targets.width == UINT32_MAX)
        size_empty_targets(registers, choice.has_the_rest, &targets);

    const slf_targets *before = state->draw.targets;
    TRY(set_block(ch->gpu, &state->draw.targets, &targets, sizeof targets, ch->error));
    if (state->draw.targets != before) {
        registers->dirty |= DIRTY_VARIANTS | DIRTY_SHADER_STATE | DIRTY_VIEWPORTS | DIRTY_RASTER |
                            DIRTY_DEPTH_STENCIL | DIRTY_BLEND | DIRTY_SUPPORT;
        // What was drawn so far may now be read as constants or descriptors.
        memory_changed(ch->device);
    }
    return SLF_OK;
}

// Only what is cleared is a target: the others may be left over from an earlier pass.
slf_status slf_gm_clear(channel *ch, method_call *call) {
    const engine *registers = call->engine;
    b197_clear_surface_fields what = b197_read_clear_surface(call->value);
    if (!renders(ch, ENGINE_GRAPHICS, REG(registers, B197_SET_RENDER_ENABLE_OVERRIDE)))
        return SLF_OK;
    layer_choice choice = {what.rt_array_index, false};
    bool has_color = what.channels && what.mrt_select < SLF_MAX_COLOR_TARGETS;
    slf_targets targets;
    surface depth = {0};
    TRY(gather_colors(ch, has_color ? 1U << what.mrt_select : 0, choice, &targets));
    if (what.z_enable || what.stencil_enable)
        TRY(read_depth(ch, &depth));
    TRY(add_target(ch, &depth, choice, &targets, &targets.depth));

    slf_clear clear = {.area = slf_gm_clear_area(registers, &targets),
                       .layer_count = 1,
                       .depth = FLOAT_REG(registers, B197_SET_Z_CLEAR_VALUE),
                       .stencil = (uint8_t)REG(registers, B197_SET_STENCIL_CLEAR_VALUE)};
    memcpy(&clear.color, &REG(registers, B197_SET_COLOR_CLEAR_VALUE), sizeof clear.color);
    if (targets.color_count)
        clear.color_masks[what.mrt_select] = (uint8_t)what.channels;
    uint32_t aspects = slf_describe_format(targets.depth.image.format).aspects;
    bool is_masked =
        b197_read_set_clear_surface_control(REG(registers, B197_SET_CLEAR_SURFACE_CONTROL))
            .respect_stencil_mask;
    clear.clears_depth = what.z_enable && aspects & SLF_ASPECT_DEPTH;
    if (what.stencil_enable && aspects & SLF_ASPECT_STENCIL)
        clear.stencil_mask = is_masked ? (uint8_t)REG(registers, B197_SET_STENCIL_MASK) : UINT8_MAX;
    if (!clear.area.width || !(targets.color_count || clear.clears_depth || clear.stencil_mask))
        return SLF_OK;

    slf_gm_begin_snapshot(ch->device);
    TRY(set_block(ch->gpu, &clear.targets, &targets, sizeof targets, ch->error));
    return emit(ch, (slf_event){SLF_EVENT_CLEAR, .clear = &clear});
}
