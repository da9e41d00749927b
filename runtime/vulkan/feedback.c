// Transform feedback. Each buffer's position stays on the device, in a counter buffer.
#include "runtime/vulkan/renderer.h"

enum { POSITION_BYTES = 4 };

static slf_status find_position(slf_vulkan *vk, uint32_t buffer, buffer_slice *slice) {
    if (buffer >= SLF_MAX_FEEDBACK_BUFFERS)
        return FAIL(vk, SLF_ERROR_MALFORMED, "there is no feedback buffer %u", buffer);
    if (!vk->queries.positions)
        TRY(slf_vk_create_zeroed_storage(vk, SLF_MAX_FEEDBACK_BUFFERS * POSITION_BYTES,
                                         &vk->queries.positions));
    buffer_slice all = vk->queries.positions->slice;
    *slice = (buffer_slice){all.buffer, all.offset + buffer * POSITION_BYTES, POSITION_BYTES};
    return SLF_OK;
}

slf_status slf_vk_seek_feedback(slf_vulkan *vk, const slf_feedback_seek *seek) {
    buffer_slice position;
    TRY(find_position(vk, seek->buffer, &position));
    vk->api.vkCmdFillBuffer(slf_vk_after_barrier(vk), position.buffer, position.offset,
                            position.size, seek->position);
    return SLF_OK;
}

slf_status slf_vk_read_feedback_position(slf_vulkan *vk, uint32_t buffer,
                                         const uint8_t **position) {
    buffer_slice from;
    staging to;
    TRY(find_position(vk, buffer, &from));
    TRY(take_staging(vk, from.size, POSITION_BYTES, &to));
    const VkBufferCopy region = {from.offset, to.offset, from.size};
    vk->api.vkCmdCopyBuffer(slf_vk_after_barrier(vk), from.buffer, to.buffer, 1, &region);
    *position = to.bytes;
    return SLF_OK;
}

slf_status slf_vk_gather_feedback(slf_vulkan *vk, const slf_feedback *feedback, uint32_t captured,
                                  feedback_buffers *result) {
    const VkPhysicalDeviceTransformFeedbackPropertiesEXT *limits = &vk->device->feedback_properties;
    *result = (feedback_buffers){.count = highest_bit(captured) + 1};
    if (result->count > MIN(limits->maxTransformFeedbackBuffers, SLF_MAX_FEEDBACK_BUFFERS))
        return host_lacks(vk, "enough transform feedback buffers");
    for (uint32_t i = 0; i < result->count; i++) {
        slf_range range = feedback->buffers[i];
        approximate_if(vk, range.size > limits->maxTransformFeedbackBufferSize,
                       "a feedback buffer ends at the device's largest size");
        range.size = MIN(range.size, limits->maxTransformFeedbackBufferSize);
        buffer_slice slice, position;
        if (range.size && bit_is_set(captured, i)) {
            guest_buffer *buffer;
            TRY(slf_vk_get_bytes(vk, range, align_up(range.size, sizeof(uint32_t)), &buffer));
            if (!LIST_APPEND(&vk->allocator, &vk->descriptors.writes, &buffer->resource))
                return out_of_memory(vk);
            TRY(find_position(vk, i, &position));
            slice = buffer->storage->slice;
            result->counters[i] = position.buffer;
            result->counter_offsets[i] = position.offset;
        } else {
            staging unseen;
            TRY(take_staging(vk, sizeof(uint32_t), sizeof(uint32_t), &unseen));
            slice = (buffer_slice){unseen.buffer, unseen.offset, sizeof(uint32_t)};
        }
        result->buffers[i] = slice.buffer;
        result->offsets[i] = slice.offset;
        result->sizes[i] = slice.size;
    }
    return SLF_OK;
}

void slf_vk_begin_feedback(slf_vulkan *vk, const feedback_buffers *bound) {
    vk->api.vkCmdBindTransformFeedbackBuffersEXT(current_commands(vk), 0, bound->count,
                                                 bound->buffers, bound->offsets, bound->sizes);
    vk->api.vkCmdBeginTransformFeedbackEXT(current_commands(vk), 0, bound->count, bound->counters,
                                           bound->counter_offsets);
}

void slf_vk_end_feedback(slf_vulkan *vk, const feedback_buffers *bound) {
    vk->api.vkCmdEndTransformFeedbackEXT(current_commands(vk), 0, bound->count, bound->counters,
                                         bound->counter_offsets);
}
