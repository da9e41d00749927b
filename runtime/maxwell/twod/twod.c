// The 2D engine's surfaces and methods.
#include "runtime/maxwell/channel.h"
#include "runtime/maxwell/layout.h"

slf_status slf_gm_describe_surface(channel *ch, const engine *twod, uint32_t which,
                                   slf_image *image) {
    uint32_t number = REG(twod, TWOD_SET_DST_FORMAT + which);
    slf_format format = slf_gm_color_format(number);
    slf_address address = address_at(twod, TWOD_SET_DST_OFFSET_UPPER + which);
    uint32_t width = REG(twod, TWOD_SET_DST_WIDTH + which);
    uint32_t height = REG(twod, TWOD_SET_DST_HEIGHT + which);
    twod_set_dst_block_size_fields block =
        twod_read_set_dst_block_size(REG(twod, TWOD_SET_DST_BLOCK_SIZE + which));
    if (!format)
        return REFUSE(ch, SLF_ERROR_UNSUPPORTED, "a 2D surface has format 0x%x", number);
    *image =
        IS_ON(twod, TWOD_SET_DST_MEMORY_LAYOUT + which)
            ? pitch_image(address, format, width, height, REG(twod, TWOD_SET_DST_PITCH + which))
            : block_linear_image(address, format, width, height, block.height, block.depth);
    return slf_check_image(image, ch->error);
}

// `axis` is 0 for x and 1 for y.
static uint32_t clip_axis(const engine *twod, uint32_t axis, uint32_t size, int64_t start,
                          uint32_t length, uint32_t *first) {
    int64_t low = MAX(start, 0), high = MIN(start + length, size);
    if (IS_ON(twod, TWOD_SET_CLIP_ENABLE)) {
        int64_t clip = (int32_t)REG(twod, TWOD_SET_CLIP_X0 + 4 * axis);
        low = MAX(low, clip);
        high = MIN(high, clip + REG(twod, TWOD_SET_CLIP_WIDTH + 4 * axis));
    }
    *first = (uint32_t)low;
    return (uint32_t)MAX(high - low, 0);
}

slf_rectangle slf_gm_clip_to_target(const engine *twod, const slf_image *target, int64_t x,
                                    int64_t y, uint32_t width, uint32_t height) {
    slf_rectangle area;
    area.width = clip_axis(twod, 0, target->width, x, width, &area.x);
    area.height = clip_axis(twod, 1, target->height, y, height, &area.y);
    return area.width && area.height ? area : (slf_rectangle){0};
}

slf_status slf_gm_copy_to_target(channel *ch, const engine *twod, slf_rectangle area,
                                 slf_image_copy *copy) {
    copy->box = (slf_box){area.x, area.y, target_slice(twod), area.width, area.height, 1};
    copy->to.depth = copy->box.z + 1;
    return emit(ch, (slf_event){SLF_EVENT_COPY_IMAGE, .image_copy = copy});
}

static void power_on(channel *ch) {
    preset(&ch->engines[ENGINE_TWOD], TWOD_SET_OPERATION, TWOD_OPERATION_SRCCOPY);
}

static const method_rule rules[] = {
    ACTS(TWOD_PIXELS_FROM_MEMORY_SRC_Y0_INT, slf_gm_blit, 0),
    ACTS(TWOD_NOTIFY, slf_gm_notify, 0),
    ACTS(TWOD_SET_RENDER_ENABLE_C, slf_gm_test_render_condition, 0),
    EACH_ACTS(TWOD_CALL_MME_MACRO, slf_gm_refuse_method, 0),
    END_OF_RULES,
};

const engine_class slf_gm_twod_class = {
    0x902d, slf_twod_register_name, {rules, slf_gm_paint_rules}, power_on};
