// cellVideoOut: the television's modes.
#include "runtime/rsx/gcm/gcm.h"

slf_cell_result slf_video_out_get_resolution(uint32_t resolution, uint32_t *width,
                                             uint32_t *height) {
    static const uint16_t sizes[][2] = {
        [SLF_VIDEO_OUT_1920X1080] = {1920, 1080}, [SLF_VIDEO_OUT_1280X720] = {1280, 720},
        [SLF_VIDEO_OUT_720X480] = {720, 480},     [SLF_VIDEO_OUT_720X576] = {720, 576},
        [SLF_VIDEO_OUT_1600X1080] = {1600, 1080}, [SLF_VIDEO_OUT_1440X1080] = {1440, 1080},
        [SLF_VIDEO_OUT_1280X1080] = {1280, 1080}, [SLF_VIDEO_OUT_960X1080] = {960, 1080}};
    if (resolution >= COUNT_OF(sizes) || !sizes[resolution][0])
        return SLF_VIDEO_OUT_ERROR_ILLEGAL_PARAMETER;
    *width = sizes[resolution][0];
    *height = sizes[resolution][1];
    return SLF_CELL_OK;
}

// 0 for what is no resolution.
static uint32_t lines_of(uint32_t resolution) {
    uint32_t width, height = 0;
    slf_video_out_get_resolution(resolution, &width, &height);
    return height;
}

bool slf_video_out_is_available(const slf_gcm *gcm, uint32_t output, uint32_t resolution) {
    return output == 0 && lines_of(resolution) &&
           lines_of(resolution) <= lines_of(gcm->parameters.best_resolution);
}

static slf_cell_result check_output(uint32_t output) {
    return output == 0   ? SLF_CELL_OK
           : output == 1 ? SLF_VIDEO_OUT_ERROR_DEVICE_NOT_FOUND
                         : SLF_VIDEO_OUT_ERROR_UNSUPPORTED_VIDEO_OUT;
}

slf_cell_result slf_video_out_configure(slf_gcm *gcm, uint32_t output,
                                        const slf_video_out_configuration *configuration) {
    if (output != 0)
        return check_output(output);
    if (!lines_of(configuration->resolution) ||
        configuration->format > SLF_RSX_DISPLAY_HALF_FLOAT ||
        configuration->aspect > SLF_VIDEO_OUT_ASPECT_16_9)
        return SLF_VIDEO_OUT_ERROR_ILLEGAL_CONFIGURATION;
    if (!slf_video_out_is_available(gcm, output, configuration->resolution))
        return SLF_VIDEO_OUT_ERROR_UNSUPPORTED_DISPLAY_MODE;
    gcm->display.video = *configuration;
    for (uint32_t id = 0; id < SLF_RSX_DISPLAY_BUFFER_COUNT; id++) {
        slf_rsx_display_buffer buffer = gcm->rsx->display_buffers[id];
        buffer.format = configuration->format;
        if (buffer.width)
            slf_rsx_set_display_buffer(gcm->rsx, id, &buffer, NULL);
    }
    return SLF_CELL_OK;
}

slf_cell_result slf_video_out_get_state(const slf_gcm *gcm, uint32_t output,
                                        slf_video_out_state *state) {
    enum { HIGH_DEFINITION_LINES = 720 };
    if (output != 0)
        return check_output(output);
    slf_video_out_configuration now = gcm->display.video;
    if (now.aspect == SLF_VIDEO_OUT_ASPECT_AUTO)
        now.aspect = lines_of(now.resolution) < HIGH_DEFINITION_LINES ? SLF_VIDEO_OUT_ASPECT_4_3
                                                                      : SLF_VIDEO_OUT_ASPECT_16_9;
    *state = (slf_video_out_state){now, now.resolution == SLF_VIDEO_OUT_720X576
                                            ? SLF_VIDEO_OUT_50_HZ
                                            : SLF_VIDEO_OUT_59_94_HZ};
    return SLF_CELL_OK;
}
