// Loads, stores and atomics on buffers, arrays, device memory and images.
#include "base/error.h"
#include "translator/interpreter/machine.h"

#include <inttypes.h>

void slf_step_read_uniform(const machine *m, const step *at, uint32_t lane) {
    const slf_buffer_data *buffer = &m->run->buffers[at->node.detail];
    uint64_t number = at->node.op == IR_UNIFORM ? at->node.operands[0] : *source_of(m, at, 0, lane);
    uint64_t offset = number * sizeof(ir_value);
    ir_value value = {0};
    if (range_fits(offset, sizeof value, buffer->size))
        memcpy(&value, (const uint8_t *)buffer->data + offset, sizeof value);
    else if (offset < buffer->size)
        memcpy(&value, (const uint8_t *)buffer->data + offset, (size_t)(buffer->size - offset));
    set_result(m, at, lane, value);
}

// One word, sign-extended so that both orders hold, or two.
static uint64_t integer_at(const void *words, uint32_t size) {
    return size == sizeof(uint64_t) ? load_le64(words) : (uint64_t)(int32_t)load_le32(words);
}

static uint64_t combine(ir_atomic atomic, uint64_t old, uint64_t value, uint64_t expected) {
    switch (atomic) {
    case IR_ATOMIC_ADD: return old + value;
    case IR_ATOMIC_UMIN: return MIN(old, value);
    case IR_ATOMIC_UMAX: return MAX(old, value);
    case IR_ATOMIC_SMIN: return (int64_t)old < (int64_t)value ? old : value;
    case IR_ATOMIC_SMAX: return (int64_t)old > (int64_t)value ? old : value;
    case IR_ATOMIC_AND: return old & value;
    case IR_ATOMIC_OR: return old | value;
    case IR_ATOMIC_XOR: return old ^ value;
    case IR_ATOMIC_EXCHANGE: return value;
    default: return old == expected ? value : old;
    }
}

// Does the step to the `size` bytes that it names; to none if `bytes` is NULL.
static void apply(const machine *m, const step *at, uint32_t lane, void *bytes, uint32_t size) {
    ir_value old = {0};
    if (bytes)
        memcpy(&old, bytes, size);
    if (at->node.op != IR_STORE)
        set_result(m, at, lane, old);
    if (!bytes || at->node.op == IR_LOAD)
        return;
    const void *value = source_of(m, at, 2, lane);
    uint64_t combined = combine(at->node.detail, integer_at(&old, size), integer_at(value, size),
                                integer_at(source_of(m, at, 3, lane), size));
    memcpy(bytes, at->node.op == IR_STORE ? value : &combined, size);
}

static slf_status access_image(const machine *m, const step *at, uint32_t lane, uint32_t size) {
    ir_value texel = {0};
    if (at->node.op != IR_STORE)
        TRY(slf_step_access_texel(m, at, lane, SLF_TEXTURE_FETCH, &texel));
    apply(m, at, lane, &texel, size);
    return at->node.op == IR_LOAD ? SLF_OK
                                  : slf_step_access_texel(m, at, lane, SLF_TEXTURE_STORE, &texel);
}

static slf_status access_device_memory(const machine *m, const step *at, uint32_t lane,
                                       uint32_t size) {
    uint64_t address = load_le64(source_of(m, at, 1, lane));
    void *bytes = m->run->find_memory ? m->run->find_memory(m->run->user, address, size) : NULL;
    if (!bytes)
        return slf_fail(m->error, SLF_ERROR_GUEST_MEMORY,
                        "the program reached for device address 0x%" PRIx64 ", which has no memory",
                        address);
    apply(m, at, lane, bytes, size);
    return SLF_OK;
}

static slf_buffer_data memory_of(const machine *m, const step *memory, uint32_t lane) {
    if (memory->node.op == IR_RESOURCE)
        return m->run->buffers[memory->node.detail];
    bool is_shared = memory->node.detail == IR_ARRAY_SHARED;
    return (slf_buffer_data){(is_shared ? m->program->shared : frame_of(m, lane)) + memory->result,
                             *source_of(m, memory, 0, lane) * sizeof(uint32_t)};
}

slf_status slf_step_access_memory(const machine *m, const step *at, uint32_t lane) {
    const step *memory = description_of(m, at, 0);
    const slf_resource *resources = m->program->translation.reflection.resources;
    uint32_t size = 4 * words_in(at->node.op == IR_STORE ? at->node.operands[2] : at->node.type);
    if (at->node.op != IR_LOAD && memory->node.op != IR_ARRAY &&
        bit_is_set(m->subgroup->helpers, lane)) {
        apply(m, at, lane, NULL, size);
        return SLF_OK;
    }
    if (memory->node.op == IR_DEVICE_MEMORY)
        return access_device_memory(m, at, lane, size);
    if (memory->node.op == IR_RESOURCE && resources[memory->node.detail].kind == SLF_RESOURCE_IMAGE)
        return access_image(m, at, lane, size);
    slf_buffer_data buffer = memory_of(m, memory, lane);
    uint64_t offset = *source_of(m, at, 1, lane) * (uint64_t)sizeof(uint32_t);
    apply(m, at, lane,
          range_fits(offset, size, buffer.size) ? (uint8_t *)buffer.data + offset : NULL, size);
    return SLF_OK;
}
