// Plans vertex layouts, and keeps their streams on the device.
#include "base/hash.h"
#include "runtime/vulkan/renderer.h"

enum { ELEMENT_ALIGNMENT = 4 };

static uint32_t element_bytes(slf_format format) {
    return slf_describe_format(format).block_bytes;
}

// Vulkan fetches an attribute only from a multiple of its channel's size.
static bool is_aligned(slf_format format, uint32_t offset) {
    slf_format_info info = slf_describe_format(format);
    return offset % (info.bits[0] % 8 ? info.block_bytes : MAX(info.bits[0] / 8u, 1)) == 0;
}

static bool lacks_divisor(const slf_vulkan *vk, uint32_t divisor) {
    return divisor > 1 && (!vk->device->enabled.divisor.vertexAttributeInstanceRateDivisor ||
                           divisor > vk->device->divisor_properties.maxVertexAttribDivisor);
}

static slf_status plan_stream(slf_vulkan *vk, vertex_plan *plan, uint32_t index) {
    const slf_vertex_layout *guest = &plan->guest;
    const slf_vertex_stepping step = guest->streams[index];
    const VkPhysicalDeviceLimits *limits = limits_of(vk);
    // Only a portability subset has one, and then not even a stride of 0 is allowed.
    const uint32_t least_stride =
        vk->device->portability_properties.minVertexInputBindingStrideAlignment;
    stream_plan stream = {.repeats =
                              step.stride ? lacks_divisor(vk, step.divisor) : least_stride > 0};
    stream.converts = stream.repeats || step.stride > limits->maxVertexInputBindingStride ||
                      step.stride % MAX(least_stride, 1);
    slf_hash shape = {step.stride, 0};
    for (uint32_t i = 0; i < guest->attribute_count; i++) {
        const slf_vertex_attribute *from = &guest->attributes[i];
        if (from->stream != index)
            continue;
        slf_format_info info = slf_describe_format(from->format);
        if (info.block_width != 1 || info.aspects != SLF_ASPECT_COLOR ||
            from->offset > SLF_MAX_MIRROR_SIZE)
            return FAIL(vk, SLF_ERROR_MALFORMED, "vertex attribute %u is not valid",
                        from->location);
        if (from->location >= limits->maxVertexInputAttributes)
            return host_lacks(vk, "enough vertex attributes");
        plan->stored[i] = slf_vk_attribute_format(vk->device, from->format);
        stream.extent = MAX(stream.extent, from->offset + info.block_bytes);
        stream.converts |= plan->stored[i] != from->format ||
                           from->offset > limits->maxVertexInputAttributeOffset ||
                           !is_aligned(from->format, from->offset | step.stride);
        const uint64_t words[] = {shape.low, shape.high, from->offset, from->format};
        shape = slf_hash128(words, sizeof words, 0);
    }
    stream.converts |=
        stream.extent > step.stride && !portable_features(vk)->vertexAttributeAccessBeyondStride;
    uint32_t packed = 0;
    for (uint32_t i = 0; i < guest->attribute_count; i++) {
        const slf_vertex_attribute *from = &guest->attributes[i];
        if (from->stream != index)
            continue;
        plan->attributes[i] = (VkVertexInputAttributeDescription2EXT){
            VK_STRUCTURE_TYPE_VERTEX_INPUT_ATTRIBUTE_DESCRIPTION_2_EXT, .location = from->location,
            .binding = index, .format = slf_vk_same_format(plan->stored[i]),
            .offset = stream.converts ? packed : from->offset};
        packed += (uint32_t)align_up(element_bytes(plan->stored[i]), ELEMENT_ALIGNMENT);
    }
    bool per_instance = stream.repeats || (step.stride && step.divisor);
    uint32_t packed_stride =
        (uint32_t)align_up(MAX(packed, 1), MAX(least_stride, ELEMENT_ALIGNMENT));
    plan->bindings[index] = (VkVertexInputBindingDescription2EXT){
        VK_STRUCTURE_TYPE_VERTEX_INPUT_BINDING_DESCRIPTION_2_EXT, .binding = index,
        .stride = stream.converts && (step.stride || stream.repeats) ? packed_stride : step.stride,
        .inputRate = per_instance ? VK_VERTEX_INPUT_RATE_INSTANCE : VK_VERTEX_INPUT_RATE_VERTEX,
        .divisor = per_instance && !stream.repeats ? step.divisor : 1};
    stream.host_extent = stream.converts ? packed : stream.extent;
    if (stream.converts)
        memcpy(stream.conversion, &shape, sizeof stream.conversion);
    plan->streams[index] = stream;
    plan->has_instances |= per_instance;
    return SLF_OK;
}

slf_status slf_vk_plan_vertices(slf_vulkan *vk, const slf_vertex_layout *layout,
                                const vertex_plan **result) {
    vertex_plan *plan = slf_vk_intern(vk, &vk->pipelines.tables[VERTEX_PLANS], layout,
                                      layout_size(layout), sizeof *plan);
    if (!plan)
        return out_of_memory(vk);
    if (layout->stream_count > limits_of(vk)->maxVertexInputBindings)
        return host_lacks(vk, "enough vertex streams");
    for (uint32_t i = 0; !plan->is_complete && i < layout->stream_count; i++)
        TRY(plan_stream(vk, plan, i));
    plan->is_complete = true;
    *result = plan;
    return SLF_OK;
}

// One stream of the plan in hand.
typedef struct stream_use {
    const vertex_plan *plan;
    uint32_t index;
    uint64_t stride, extent;
} stream_use;

static uint64_t guest_bytes(const stream_use *use, uint64_t elements) {
    return (elements - 1) * use->stride + use->extent;
}

static uint64_t host_bytes(const stream_use *use, uint64_t elements) {
    return (elements - 1) * use->plan->bindings[use->index].stride +
           use->plan->streams[use->index].host_extent;
}

// How many whole elements lie in so many bytes.
static uint64_t elements_in(const stream_use *use, uint64_t size) {
    return size < use->extent ? 0 : use->stride ? (size - use->extent) / use->stride + 1 : 1;
}

static void convert(const stream_use *use, uint8_t *to, const uint8_t *from, size_t from_stride,
                    uint64_t elements) {
    const vertex_plan *plan = use->plan;
    for (uint32_t i = 0; i < plan->guest.attribute_count; i++)
        if (plan->guest.attributes[i].stream == use->index)
            slf_convert_elements(to + plan->attributes[i].offset, plan->stored[i],
                                 plan->bindings[use->index].stride,
                                 from + plan->guest.attributes[i].offset,
                                 plan->guest.attributes[i].format, from_stride, (size_t)elements);
}

static slf_status check_size(slf_vulkan *vk, const stream_use *use, uint64_t elements) {
    bool converts = use->plan->streams[use->index].converts;
    if (host_bytes(use, elements) >
        (converts ? (uint64_t)MOST_CONVERTED_BYTES : SLF_MAX_MIRROR_SIZE))
        return FAIL(vk, SLF_ERROR_LIMIT, "a draw reads %llu vertices of one stream",
                    (unsigned long long)elements);
    return SLF_OK;
}

// For a stream that is held by value, or whose elements repeat from this draw's first instance.
static NEVER_INLINE slf_status stage_stream(slf_vulkan *vk, const stream_use *use,
                                            const slf_draw *draw, uint64_t elements,
                                            buffer_slice *slice) {
    const slf_data *data = &draw->vertex_streams[use->index];
    const stream_plan *stream = &use->plan->streams[use->index];
    const uint8_t *from = data->bytes;
    uint64_t instances = (uint64_t)draw->first_instance + draw->instance_count;
    uint64_t size = host_bytes(use, stream->repeats ? instances : elements);
    if (!stream->converts)
        return slf_vk_stage_data(vk, data, size, slice);
    TRY(check_size(vk, use, stream->repeats ? instances : elements));
    if (!from)
        TRY(slf_guest_view(vk->host.gpu, (slf_range){data->address, guest_bytes(use, elements)},
                           &from, &vk->error));
    staging to;
    TRY(take_staging(vk, size, BUFFER_ALIGNMENT, &to));
    *slice = (buffer_slice){to.buffer, to.offset, size};
    if (!stream->repeats) {
        convert(use, to.bytes, from, (size_t)use->stride, elements);
        return SLF_OK;
    }
    uint64_t divisor = use->stride ? use->plan->guest.streams[use->index].divisor : instances;
    for (uint64_t i = draw->first_instance, element = i; i < instances; i += divisor, element++)
        convert(use, to.bytes + i * use->plan->bindings[use->index].stride,
                from + MIN(element, elements - 1) * use->stride, 0, MIN(divisor, instances - i));
    return SLF_OK;
}

static buffer_key key_of(const stream_use *use, const slf_data *data) {
    const uint64_t *conversion = use->plan->streams[use->index].conversion;
    return (buffer_key){data->address, BUFFER_OF_VERTICES, {conversion[0], conversion[1]}};
}

// Growing by half keeps a run of ever longer draws linear.
static uint64_t grown_size(slf_vulkan *vk, const stream_use *use, const slf_data *data,
                           uint64_t had, uint64_t needed) {
    uint64_t wish = MIN(had * 3 / 2, data->size);
    if (wish <= needed || host_bytes(use, elements_in(use, wish)) > MOST_CONVERTED_BYTES)
        return needed;
    uint64_t mapped = slf_guest_extent(vk->host.gpu, (slf_range){data->address, wish});
    return MAX(needed, mapped);
}

// `*buffer` may be NULL, too short or stale.
static NEVER_INLINE slf_status refresh_stream(slf_vulkan *vk, const stream_use *use,
                                              const slf_data *data, uint64_t elements,
                                              guest_buffer **buffer) {
    uint64_t size = guest_bytes(use, elements);
    uint64_t had = *buffer ? (*buffer)->resource.mirror->range.size : 0;
    if (had < size) {
        const buffer_key key = key_of(use, data);
        TRY(check_size(vk, use, elements));
        if (*buffer)
            TRY(slf_vk_evict(vk, &(*buffer)->resource));
        TRY(slf_vk_add_buffer(vk, &key, grown_size(vk, use, data, had, size), buffer));
    }
    size = (*buffer)->resource.mirror->range.size;
    if (!is_stale(&(*buffer)->resource))
        return SLF_OK;
    if (!use->plan->streams[use->index].converts)
        return slf_vk_refresh_bytes(vk, *buffer, size);
    slf_mirror_contents guest;
    uint8_t *to;
    TRY(slf_vk_read_guest(vk, &(*buffer)->resource, &guest));
    TRY(slf_vk_refill_buffer(vk, *buffer, host_bytes(use, elements_in(use, size)), &to));
    convert(use, to, guest.bytes, (size_t)use->stride, elements_in(use, size));
    return SLF_OK;
}

// A stream's buffer starts at its address and is as long as draws have needed, since a guest's
// limit may lie far beyond its vertices. `elements` comes back as how many it has.
static slf_status mirror_stream(slf_vulkan *vk, const stream_use *use, const slf_data *data,
                                uint64_t *elements, buffer_slice *slice) {
    guest_buffer *buffer = find_buffer(&vk->resources, key_of(use, data));
    if (UNLIKELY(!buffer || !is_current(&buffer->resource) ||
                 buffer->resource.mirror->range.size < guest_bytes(use, *elements)))
        TRY(refresh_stream(vk, use, data, *elements, &buffer));
    *elements = elements_in(use, MIN(buffer->resource.mirror->range.size, data->size));
    mark_used(vk, &buffer->resource);
    *slice = buffer->storage->slice;
    slice->size = host_bytes(use, *elements);
    return SLF_OK;
}

slf_status slf_vk_gather_vertices(slf_vulkan *vk, const slf_draw *draw, uint64_t vertices) {
    geometry_state *state = &vk->geometry;
    const vertex_plan *plan = state->plan;
    // What steps with instances depends on each draw.
    state->vertices = plan->has_instances ? 0 : UINT64_MAX;
    for (uint32_t i = 0; i < plan->guest.stream_count; i++) {
        const slf_vertex_stepping step = plan->guest.streams[i];
        const slf_data *data = &draw->vertex_streams[i];
        const stream_use use = {plan, i, step.stride, plan->streams[i].extent};
        uint64_t needed = !step.stride   ? 1
                          : step.divisor ? (uint64_t)draw->first_instance + 1 +
                                               (draw->instance_count - 1) / step.divisor
                                         : vertices;
        // Past the guest's limit, robust buffer access takes over.
        bool is_cut_short = needed > UINT32_MAX || guest_bytes(&use, needed) > data->size;
        uint64_t elements = is_cut_short ? MIN(elements_in(&use, data->size), needed) : needed;
        buffer_slice slice;
        if (!elements || !use.extent)
            TRY(slf_vk_stage_data(vk, &(slf_data){0}, MAX(plan->streams[i].host_extent, 1),
                                  &slice));
        else if (data->bytes || plan->streams[i].repeats)
            TRY(stage_stream(vk, &use, draw, elements, &slice));
        else
            TRY(mirror_stream(vk, &use, data, &elements, &slice));
        if (step.stride && !step.divisor)
            state->vertices = MIN(state->vertices, MAX(elements, needed));
        state->needs_binding |= state->buffers[i] != slice.buffer ||
                                state->offsets[i] != slice.offset || state->sizes[i] != slice.size;
        state->buffers[i] = slice.buffer;
        state->offsets[i] = slice.offset;
        state->sizes[i] = slice.size;
    }
    return SLF_OK;
}
