// Checks transfers, and hands those that the back end leaves to their CPU versions.
#include "runtime/transfer.h"

static slf_status check_box(const slf_image *plane, slf_box box, slf_error *error) {
    TRY(slf_check_image(plane, error));
    if (!range_fits(box.x, box.width, plane->width) ||
        !range_fits(box.y, box.height, plane->height) ||
        !range_fits(box.z, box.depth, plane->depth))
        return slf_fail(error, SLF_ERROR_MALFORMED,
                        "a transfer of %ux%ux%u pixels at (%u, %u, %u) leaves its %ux%ux%u image",
                        box.width, box.height, box.depth, box.x, box.y, box.z, plane->width,
                        plane->height, plane->depth);
    if (slf_describe_format(plane->format).block_width != 1)
        return slf_fail(error, SLF_ERROR_UNSUPPORTED, "a transfer needs a format of single pixels");
    return SLF_OK;
}

static slf_status check_image_copy(const slf_image_copy *copy, slf_error *error) {
    TRY(check_box(&copy->to, copy->box, error));
    uint32_t to_size = slf_describe_format(copy->to.format).block_bytes;
    uint32_t from_size = slf_describe_format(copy->from.format).block_bytes;
    if (copy->rows && !from_size)
        from_size = to_size;
    bool fits = copy->remaps || from_size == to_size;
    for (uint32_t i = 0; copy->remaps && i < to_size; i++)
        fits &= copy->remap[i] < from_size || copy->remap[i] >= SLF_REMAP_CONSTANT;
    if (!fits)
        return slf_fail(error, SLF_ERROR_MALFORMED,
                        "pixels of %u bytes cannot be copied to pixels of %u", from_size, to_size);
    slf_box from = {copy->from_x,    copy->from_y,     copy->from_z,
                    copy->box.width, copy->box.height, copy->box.depth};
    return copy->rows || !from_size ? SLF_OK : check_box(&copy->from, from, error);
}

static slf_status check_blit(const slf_blit *blit, slf_error *error) {
    slf_rectangle area = blit->area;
    TRY(check_box(&blit->from, (slf_box){0}, error));
    return check_box(&blit->to, (slf_box){area.x, area.y, 0, area.width, area.height, 1}, error);
}

slf_status slf_check_transfer(slf_event event, slf_error *error) {
    switch (event.kind) {
    case SLF_EVENT_COPY_IMAGE: return check_image_copy(event.image_copy, error);
    case SLF_EVENT_BLIT: return check_blit(event.blit, error);
    case SLF_EVENT_COPY:
        if ((uint64_t)event.copy->line_size * event.copy->line_count > SLF_MAX_MIRROR_SIZE)
            return slf_fail(error, SLF_ERROR_LIMIT, "a copy of %u lines of %u bytes is too large",
                            event.copy->line_count, event.copy->line_size);
        return SLF_OK;
    default: return SLF_OK;
    }
}

slf_status slf_transfer_on_cpu(slf_gpu *gpu, slf_event event, slf_error *error) {
    switch (event.kind) {
    case SLF_EVENT_CLEAR: return slf_clear_on_cpu(gpu, event.clear, error);
    case SLF_EVENT_FILL: return slf_fill_on_cpu(gpu, event.fill, error);
    case SLF_EVENT_COPY: return slf_copy_on_cpu(gpu, event.copy, error);
    case SLF_EVENT_COPY_IMAGE: return slf_copy_image_on_cpu(gpu, event.image_copy, error);
    case SLF_EVENT_BLIT: return slf_blit_on_cpu(gpu, event.blit, error);
    default:
        return slf_guest_write(gpu, event.upload->to, event.upload->bytes.data,
                               event.upload->bytes.size, error);
    }
}
