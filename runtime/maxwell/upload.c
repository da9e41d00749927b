// Inline to memory: data in the stream goes to guest memory. It is an engine of its own, and the 3D
// and compute engines have the same methods.
#include "isa/a140.h"
#include "runtime/maxwell/channel.h"
#include "runtime/maxwell/lines.h"

enum { LARGEST_UPLOAD = 1 << 28 };

static line_place target_of(const engine *from) {
    line_place to = {address_at(from, A140_OFFSET_OUT_UPPER), .element_size = 1,
                     .is_pitch = a140_read_launch_dma(REG(from, A140_LAUNCH_DMA)).is_pitch,
                     .pitch = (int32_t)REG(from, A140_PITCH_OUT)};
    if (to.is_pitch)
        return to;
    a140_set_dst_block_size_fields block =
        a140_read_set_dst_block_size(REG(from, A140_SET_DST_BLOCK_SIZE));
    to.block_height_log2 = block.height;
    to.block_depth_log2 = block.depth;
    to.width = REG(from, A140_SET_DST_WIDTH);
    to.height = REG(from, A140_SET_DST_HEIGHT);
    to.x = a140_read_set_dst_origin_bytes_x(REG(from, A140_SET_DST_ORIGIN_BYTES_X)).v;
    to.y = a140_read_set_dst_origin_samples_y(REG(from, A140_SET_DST_ORIGIN_SAMPLES_Y)).v;
    to.z = REG(from, A140_SET_DST_LAYER);
    return to;
}

static slf_status complete(channel *ch, const engine *from) {
    a140_launch_dma_fields launch = a140_read_launch_dma(REG(from, A140_LAUNCH_DMA));
    if (launch.completion_type == A140_COMPLETION_RELEASE_SEMAPHORE)
        TRY(slf_gm_release(ch, &(release){address_at(from, A140_SET_I2M_SEMAPHORE_A),
                                          REG(from, A140_SET_I2M_SEMAPHORE_C), launch.is_one_word,
                                          launch.reduction_enable, launch.is_signed,
                                          launch.reduction_op}));
    return launch.interrupts ? slf_gm_wake_cpu(ch, from) : SLF_OK;
}

slf_status slf_gm_expect_lines(channel *ch, pending_upload *pending, uint64_t length,
                               uint32_t alignment, uint32_t count) {
    if (pending->expected)
        return REFUSE(ch, SLF_ERROR_MALFORMED, "an upload starts before the last has all its data");
    uint64_t stride = align_up(length, alignment);
    if (count && stride > LARGEST_UPLOAD / count)
        return REFUSE(ch, SLF_ERROR_LIMIT, "an upload of %u lines is larger than %d MiB", count,
                      LARGEST_UPLOAD >> 20);
    pending->length = (uint32_t)length;
    pending->stride = (uint32_t)stride;
    pending->count = count;
    pending->expected = (size_t)align_up(stride * count, 4);
    EMPTY_LIST(ch, &pending->bytes);
    return SLF_OK;
}

slf_status slf_gm_take_lines(channel *ch, pending_upload *pending, method_call *call,
                             const uint8_t **rows) {
    if (!pending->expected)
        return REFUSE(ch, SLF_ERROR_MALFORMED, "inline data comes with no upload to take it");
    size_t size = MIN(4 * (size_t)call->count, pending->expected - pending->bytes.count);
    bool has_gaps = pending->count > 1 && pending->length != pending->stride;
    call->count = (uint32_t)(size / 4);
    *rows = call->words;
    if (size < pending->expected || has_gaps) {
        if (!LIST_RESERVE(ch->allocator, &pending->bytes, size))
            return fail_for_memory(ch->error);
        uint8_t *kept = pending->bytes.items;
        memcpy(kept + pending->bytes.count, call->words, size);
        pending->bytes.count += size;
        *rows = pending->bytes.count == pending->expected ? kept : NULL;
        for (size_t line = 1; *rows && has_gaps && line < pending->count; line++)
            memmove(kept + line * pending->length, kept + line * pending->stride, pending->length);
    }
    if (*rows)
        pending->expected = 0;
    return SLF_OK;
}

static slf_status launch(channel *ch, method_call *call) {
    pending_upload *pending = &ch->uploads[kind_of(ch, call->engine)];
    TRY(slf_gm_expect_lines(ch, pending, REG(call->engine, A140_LINE_LENGTH_IN), 4,
                            REG(call->engine, A140_LINE_COUNT)));
    return pending->expected ? SLF_OK : complete(ch, call->engine);
}

static slf_status load_data(channel *ch, method_call *call) {
    pending_upload *pending = &ch->uploads[kind_of(ch, call->engine)];
    const uint8_t *rows;
    TRY(slf_gm_take_lines(ch, pending, call, &rows));
    if (!rows)
        return SLF_OK;
    TRY(slf_gm_move_lines(ch, &(line_move){.to = target_of(call->engine),
                                           .length = pending->length,
                                           .count = pending->count,
                                           .rows = rows}));
    return complete(ch, call->engine);
}

// Besides its own, the two that all three engines have at the same places.
const method_rule slf_gm_upload_rules[] = {
    ACTS(A140_LAUNCH_DMA, launch, 0),
    ACTS(A140_LOAD_INLINE_DATA, load_data, TAKES_MANY),
    ACTS(A140_NOTIFY, slf_gm_notify, 0),
    ACTS(A140_SET_RENDER_ENABLE_C, slf_gm_test_render_condition, 0),
    END_OF_RULES,
};

const engine_class slf_gm_upload_class = {
    0xa140, slf_a140_register_name, {slf_gm_upload_rules}, NULL};
