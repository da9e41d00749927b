// cellResc: scales the game's frame to the television's mode, by commands in the game's own stream.
#include "runtime/rsx/gcm/gcm.h"

enum { ALL_MODES = 15, BUFFER_ALIGNMENT = 128, PITCH_ALIGNMENT = 64 };
enum { TEXTURE_FORMAT_BYTE = 8, LARGEST_PITCH = 1 << 16 };

// By the bit of the mode.
static const uint8_t resolutions[] = {SLF_VIDEO_OUT_720X480, SLF_VIDEO_OUT_720X576,
                                      SLF_VIDEO_OUT_1280X720, SLF_VIDEO_OUT_1920X1080};

static bool is_one_mode(uint32_t mode) {
    return count_bits(mode) == 1 && mode <= ALL_MODES;
}

static void size_of_mode(uint32_t mode, uint32_t size[2]) {
    slf_video_out_get_resolution(resolutions[lowest_bit(mode)], &size[0], &size[1]);
}

static uint32_t bytes_a_pixel(uint32_t color) {
    return color == RSX_COLOR_HALF4 ? 8 : color == RSX_COLOR_A8R8G8B8 ? 4 : 0;
}

slf_cell_result slf_resc_init(slf_gcm *gcm, const slf_resc_configuration *configuration) {
    if (gcm->resc.configuration.modes)
        return SLF_RESC_ERROR_REINITIALIZED;
    if (!configuration->modes || configuration->modes > ALL_MODES ||
        configuration->ratio_mode > SLF_RESC_PANSCAN)
        return SLF_RESC_ERROR_BAD_ARGUMENT;
    gcm->resc = (resc_state){.configuration = *configuration, .zoom = {1, 1}};
    return SLF_CELL_OK;
}

void slf_resc_exit(slf_gcm *gcm) {
    memset(&gcm->resc, 0, sizeof gcm->resc);
}

slf_cell_result slf_resc_mode_of_resolution(uint32_t resolution, uint32_t *mode) {
    for (uint32_t bit = 0; bit < COUNT_OF(resolutions); bit++) {
        if (resolutions[bit] == resolution) {
            *mode = 1u << bit;
            return SLF_CELL_OK;
        }
    }
    return SLF_RESC_ERROR_BAD_ARGUMENT;
}

slf_cell_result slf_resc_set_target(slf_gcm *gcm, uint32_t mode, const slf_resc_target *target) {
    uint32_t size[2];
    if (!gcm->resc.configuration.modes)
        return SLF_RESC_ERROR_NOT_INITIALIZED;
    if (!is_one_mode(mode) || !bytes_a_pixel(target->format))
        return SLF_RESC_ERROR_BAD_ARGUMENT;
    size_of_mode(mode, size);
    if (target->pitch < size[0] * bytes_a_pixel(target->format) || target->pitch > LARGEST_PITCH ||
        target->height_alignment > LARGEST_SIDE)
        return SLF_RESC_ERROR_BAD_ARGUMENT;
    if (target->pitch % PITCH_ALIGNMENT || count_bits(target->height_alignment) != 1)
        return SLF_RESC_ERROR_BAD_ALIGNMENT;
    gcm->resc.targets[lowest_bit(mode)] = *target;
    return SLF_CELL_OK;
}

slf_cell_result slf_resc_set_display_mode(slf_gcm *gcm, uint32_t mode) {
    resc_state *resc = &gcm->resc;
    if (!resc->configuration.modes)
        return SLF_RESC_ERROR_NOT_INITIALIZED;
    if (!is_one_mode(mode) || !(resc->configuration.modes & mode) ||
        !resc->targets[lowest_bit(mode)].format)
        return SLF_RESC_ERROR_BAD_ARGUMENT;
    if (mode == SLF_RESC_720X576 && resc->configuration.pal_temporal_mode)
        return SLF_RESC_ERROR_BAD_COMBINATION;
    resc->target = resc->targets[lowest_bit(mode)];
    slf_video_out_configuration video = {resolutions[lowest_bit(mode)],
                                         resc->target.format == RSX_COLOR_HALF4
                                             ? SLF_RSX_DISPLAY_HALF_FLOAT
                                             : SLF_RSX_DISPLAY_X8R8G8B8,
                                         gcm->display.video.aspect, resc->target.pitch};
    resc->has_buffers = false;
    slf_cell_result result = slf_video_out_configure(gcm, 0, &video);
    resc->mode = result == SLF_CELL_OK ? mode : 0;
    if (result != SLF_CELL_OK)
        return result;
    return slf_gcm_set_flip_mode(gcm, resc->configuration.flips_at_once ? SLF_GCM_FLIP_AT_ONCE
                                                                        : SLF_GCM_FLIP_AT_VBLANK);
}

static uint32_t one_buffer_size(const resc_state *resc) {
    uint32_t size[2];
    size_of_mode(resc->mode, size);
    return (uint32_t)align_up(resc->target.pitch * align_up(size[1], resc->target.height_alignment),
                              BUFFER_ALIGNMENT);
}

slf_cell_result slf_resc_get_buffer_size(const slf_gcm *gcm, uint32_t *size) {
    if (!gcm->resc.mode)
        return SLF_RESC_ERROR_NOT_INITIALIZED;
    *size = SLF_RESC_BUFFER_COUNT * one_buffer_size(&gcm->resc);
    return SLF_CELL_OK;
}

slf_cell_result slf_resc_set_buffer_address(slf_gcm *gcm, uint32_t address) {
    resc_state *resc = &gcm->resc;
    if (!resc->mode)
        return SLF_RESC_ERROR_NOT_INITIALIZED;
    uint32_t offset = address - gcm->parameters.local_address, each = one_buffer_size(resc),
             size[2];
    if (!range_fits(offset, (uint64_t)SLF_RESC_BUFFER_COUNT * each, gcm->parameters.local_size))
        return SLF_RESC_ERROR_BAD_ARGUMENT;
    if (offset % BUFFER_ALIGNMENT)
        return SLF_RESC_ERROR_BAD_ALIGNMENT;
    size_of_mode(resc->mode, size);
    for (uint32_t id = 0; id < SLF_RESC_BUFFER_COUNT; id++)
        slf_gcm_set_display_buffer(gcm, id, offset + id * each, resc->target.pitch, size[0],
                                   size[1]);
    resc->has_buffers = true;
    return SLF_CELL_OK;
}

// 0 for a texture format that cannot be a source.
static uint32_t color_of_source(const slf_resc_source *source) {
    rsx_texture_format_fields texture =
        rsx_read_texture_format(source->format << TEXTURE_FORMAT_BYTE);
    return !texture.linear                       ? 0
           : texture.texel == RSX_TEXEL_A8R8G8B8 ? RSX_COLOR_A8R8G8B8
           : texture.texel == RSX_TEXEL_HALF4    ? RSX_COLOR_HALF4
                                                 : 0;
}

slf_cell_result slf_resc_set_source(slf_gcm *gcm, uint32_t index, const slf_resc_source *source) {
    if (!gcm->resc.configuration.modes)
        return SLF_RESC_ERROR_NOT_INITIALIZED;
    uint32_t pixel = bytes_a_pixel(color_of_source(source));
    if (index >= SLF_RESC_SOURCE_COUNT || !pixel || source->width - 1 >= LARGEST_SIDE ||
        source->height - 1 >= LARGEST_SIDE || source->pitch < source->width * pixel ||
        source->pitch > LARGEST_PITCH)
        return SLF_RESC_ERROR_BAD_ARGUMENT;
    gcm->resc.sources[index] = *source;
    return SLF_CELL_OK;
}

slf_cell_result slf_resc_adjust_aspect_ratio(slf_gcm *gcm, float horizontal, float vertical) {
    if (!gcm->resc.configuration.modes)
        return SLF_RESC_ERROR_NOT_INITIALIZED;
    if (!(horizontal >= 0.5f && horizontal <= 2 && vertical >= 0.5f && vertical <= 2))
        return SLF_RESC_ERROR_BAD_ARGUMENT;
    gcm->resc.zoom[0] = horizontal;
    gcm->resc.zoom[1] = vertical;
    return SLF_CELL_OK;
}

// The picture's size, as a share of the screen's, across and down.
static void find_zoom(const slf_gcm *gcm, float zoom[2]) {
    const float narrow_to_wide = (4.0f / 3) / (16.0f / 9);
    slf_video_out_state video = {0};
    slf_video_out_get_state(gcm, 0, &video);
    bool is_narrow = video.configuration.aspect == SLF_VIDEO_OUT_ASPECT_4_3;
    uint32_t ratio = is_narrow ? gcm->resc.configuration.ratio_mode : (uint32_t)SLF_RESC_FULLSCREEN;
    zoom[0] = gcm->resc.zoom[0] / (ratio == SLF_RESC_PANSCAN ? narrow_to_wide : 1);
    zoom[1] = gcm->resc.zoom[1] * (ratio == SLF_RESC_LETTERBOX ? narrow_to_wide : 1);
}

// One side's CONVERT_* methods, with a share of its middle as the area.
static uint32_t *write_side(uint32_t *words, uint32_t offset, uint32_t color, uint32_t pitch,
                            const uint32_t size[2], const float share[2]) {
    uint32_t margin[2];
    for (int axis = 0; axis < 2; axis++)
        margin[axis] = (uint32_t)((float)size[axis] * (1 - MIN(share[axis], 1)) / 2 + 0.25f);
    *words++ = offset;
    *words++ = color << 24 | pitch;
    *words++ = size[1] << 16 | size[0];
    *words++ = margin[1] << 16 | margin[0];
    *words++ = (size[1] - 2 * margin[1]) << 16 | (size[0] - 2 * margin[0]);
    return words;
}

slf_cell_result slf_resc_set_convert_and_flip(slf_gcm *gcm, uint32_t context, uint32_t index) {
    enum { CONVERT_WORDS = (RSX_CONVERT_START - RSX_CONVERT_OFFSET) / 4 + 1 };
    resc_state *resc = &gcm->resc;
    if (!resc->has_buffers)
        return SLF_RESC_ERROR_NOT_INITIALIZED;
    if (index >= SLF_RESC_SOURCE_COUNT || !resc->sources[index].width)
        return SLF_RESC_ERROR_BAD_ARGUMENT;
    const slf_resc_source *source = &resc->sources[index];
    const slf_rsx_display_buffer *buffer = &gcm->rsx->display_buffers[resc->next_buffer];
    float zoom[2];
    find_zoom(gcm, zoom);

    uint32_t words[1 + CONVERT_WORDS + MOST_FLIP_WORDS] = {
        packet_header(RSX_CONVERT_OFFSET, CONVERT_WORDS)};
    uint32_t *next = write_side(words + 1, source->offset, color_of_source(source), source->pitch,
                                (uint32_t[]){source->width, source->height},
                                (float[]){1 / zoom[0], 1 / zoom[1]});
    write_side(next, buffer->offset, resc->target.format, buffer->pitch,
               (uint32_t[]){buffer->width, buffer->height}, zoom);
    uint32_t count =
        1 + CONVERT_WORDS + slf_gcm_flip_words(gcm, resc->next_buffer, words + 1 + CONVERT_WORDS);
    slf_cell_result result = slf_gcm_write(gcm, context, words, count);
    if (result == SLF_CELL_OK)
        resc->next_buffer = (resc->next_buffer + 1) % SLF_RESC_BUFFER_COUNT;
    return result;
}
