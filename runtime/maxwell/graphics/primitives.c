// Gathers the vertices between BEGIN and END. One range stays a range; anything more becomes a list
// of indices, since primitives run on from one method to the next.
#include "runtime/maxwell/channel.h"

enum { MOST_LISTED = 1 << 24 };

void slf_gm_drop_primitives(channel *ch) {
    primitives *open = &ch->graphics.primitives;
    open->is_open = false;
    open->run = (vertex_run){.topology = open->run.topology};
    open->packed_to_skip = open->packed_to_take = 0;
    if (open->list.count)
        EMPTY_LIST(ch, &open->list);
}

// Adds `count` uninitialised indices to the list.
static slf_status extend_list(channel *ch, uint32_t count, uint32_t **added) {
    primitives *open = &ch->graphics.primitives;
    if (count > MOST_LISTED - open->list.count)
        return REFUSE(ch, SLF_ERROR_LIMIT, "a draw lists more than %d indices", MOST_LISTED);
    TRY(slf_gpu_spend(ch->gpu, (uint64_t)count * sizeof **added, ch->error));
    if (!LIST_RESERVE(ch->allocator, &open->list, count))
        return fail_for_memory(ch->error);
    *added = open->list.items + open->list.count;
    open->list.count += count;
    return SLF_OK;
}

static slf_status list_range(channel *ch, vertex_run range) {
    slf_range indices = {0};
    if (range.source == FROM_INDEX_BUFFER) {
        indices = index_range(REGISTERS_OF(ch), &range);
        range.count = (uint32_t)(indices.size >> range.index_size_log2);
    }
    if (!range.count)
        return SLF_OK;
    uint32_t *added;
    TRY(extend_list(ch, range.count, &added));
    if (!indices.size) {
        for (uint32_t i = 0; i < range.count; i++)
            added[i] = range.first + i;
        return SLF_OK;
    }
    slf_indices listed = {.format = index_format_of(&range), .count = range.count};
    const uint8_t *bytes;
    if (ch->graphics.holds_draw)
        TRY(slf_gm_send_held_draw(ch));
    TRY(slf_guest_view(ch->gpu, indices, &bytes, ch->error));
    listed.data = bytes;
    slf_convert_indices(added, sizeof *added, &listed);
    return SLF_OK;
}

static slf_status turn_into_list(channel *ch) {
    vertex_run *run = &ch->graphics.primitives.run;
    if (run->source != FROM_LIST)
        TRY(list_range(ch, *run));
    *run = (vertex_run){run->topology, .source = FROM_LIST};
    return SLF_OK;
}

// A range of an array can hold the restart index too.
static bool array_restarts(const engine *registers, const vertex_run *run) {
    return run->source == FROM_ARRAY && IS_ON(registers, B197_SET_DA_PRIMITIVE_RESTART) &&
           IS_ON(registers, B197_SET_DA_PRIMITIVE_RESTART_VERTEX_ARRAY) &&
           REG(registers, B197_SET_DA_PRIMITIVE_RESTART_INDEX) - run->first < run->count;
}

static slf_status end(channel *ch, method_call *call) {
    primitives *open = &ch->graphics.primitives;
    if (array_restarts(call->engine, &open->run))
        TRY(turn_into_list(ch));
    if (open->run.source == FROM_LIST)
        open->run.count = (uint32_t)open->list.count;
    if (open->run.count)
        TRY(slf_gm_draw(ch, &open->run, open->instance));
    slf_gm_drop_primitives(ch);
    return SLF_OK;
}

ALWAYS_INLINE slf_status open_primitives(channel *ch, b197_topology topology,
                                         b197_instance instance) {
    primitives *open = &ch->graphics.primitives;
    if (!b197_topology_is_valid(topology) || !b197_instance_is_valid(instance))
        return REFUSE(ch, SLF_ERROR_MALFORMED,
                      "a draw begins with topology %u and instance mode %u", (unsigned)topology,
                      (unsigned)instance);
    if (open->is_open)
        return REFUSE(ch, SLF_ERROR_MALFORMED, "a draw begins inside another");
    open->is_open = true;
    open->run.topology = topology;
    if (instance != B197_INSTANCE_UNCHANGED)
        open->instance = instance == B197_INSTANCE_FIRST ? 0 : open->instance + 1;
    return SLF_OK;
}

static slf_status begin(channel *ch, method_call *call) {
    b197_begin_fields fields = b197_read_begin(call->value);
    if (UNLIKELY(fields.continues_ids || fields.split_mode))
        slf_gpu_approximate(ch->gpu, "primitive ids and line stipple start afresh in each draw");
    return open_primitives(ch, fields.op, fields.instance_id);
}

static NEVER_INLINE slf_status list_further_range(channel *ch, vertex_run range) {
    TRY(turn_into_list(ch));
    return list_range(ch, range);
}

// With no BEGIN before it, a range is a whole draw.
ALWAYS_INLINE slf_status add_range(channel *ch, method_call *call, vertex_run range) {
    primitives *open = &ch->graphics.primitives;
    if (range.index_size_log2 > 2)
        return REFUSE(ch, SLF_ERROR_MALFORMED, "indices cannot have eight bytes");
    if (open->run.source == FROM_NOTHING) {
        range.topology = open->run.topology;
        open->run = range;
    } else {
        TRY(list_further_range(ch, range));
    }
    return open->is_open ? SLF_OK : end(ch, call);
}

static slf_status draw_array(channel *ch, method_call *call) {
    uint32_t first = REG(call->engine, B197_SET_VERTEX_ARRAY_START);
    return add_range(ch, call, (vertex_run){0, FROM_ARRAY, first, call->value, 0});
}

static slf_status draw_indexed(channel *ch, method_call *call) {
    uint32_t first = REG(call->engine, B197_SET_INDEX_BUFFER_F);
    uint32_t size_log2 =
        b197_read_set_index_buffer_e(REG(call->engine, B197_SET_INDEX_BUFFER_E)).index_size;
    return add_range(ch, call, (vertex_run){0, FROM_INDEX_BUFFER, first, call->value, size_log2});
}

// The value is how many bytes transform feedback wrote.
static slf_status draw_captured(channel *ch, method_call *call) {
    uint32_t start = REG(call->engine, B197_SET_DRAW_AUTO_START);
    uint32_t stride =
        b197_read_set_draw_auto_stride(REG(call->engine, B197_SET_DRAW_AUTO_STRIDE)).v;
    uint32_t count = stride && call->value > start ? (call->value - start) / stride : 0;
    return add_range(ch, call, (vertex_run){0, FROM_ARRAY, 0, count, 0});
}

// One word is a whole draw. The methods go by index size, widest first, for a first instance and
// then again for a later one.
static slf_status draw_briefly(channel *ch, method_call *call) {
    enum { INDEX_SIZES = 3 };
    b197_draw_vertex_array_begin_end_instance_first_fields fields =
        b197_read_draw_vertex_array_begin_end_instance_first(call->value);
    vertex_run range = {0, FROM_ARRAY, fields.start_index, fields.count, 0};
    bool is_later = call->method == B197_DRAW_VERTEX_ARRAY_BEGIN_END_INSTANCE_SUBSEQUENT;
    if (call->method >= B197_DRAW_INDEX_BUFFER32_BEGIN_END_INSTANCE_FIRST) {
        uint32_t place = (call->method - B197_DRAW_INDEX_BUFFER32_BEGIN_END_INSTANCE_FIRST) / 4;
        range.source = FROM_INDEX_BUFFER;
        range.index_size_log2 = INDEX_SIZES - 1 - place % INDEX_SIZES;
        is_later = place >= INDEX_SIZES;
    }
    TRY(open_primitives(ch, fields.topology,
                        is_later ? B197_INSTANCE_SUBSEQUENT : B197_INSTANCE_FIRST));
    TRY(add_range(ch, call, range));
    return end(ch, call);
}

static slf_status draw_zeros(channel *ch, method_call *call) {
    uint32_t *added;
    TRY(turn_into_list(ch));
    if (!call->value)
        return SLF_OK;
    TRY(extend_list(ch, call->value, &added));
    memset(added, 0, call->value * sizeof *added);
    return SLF_OK;
}

static slf_status align_packed(channel *ch, method_call *call) {
    primitives *open = &ch->graphics.primitives;
    bool has_pairs = call->method == B197_SET_INLINE_INDEX2X16_ALIGN;
    b197_set_inline_index2x16_align_fields pairs =
        b197_read_set_inline_index2x16_align(call->value);
    b197_set_inline_index4x8_align_fields fours = b197_read_set_inline_index4x8_align(call->value);
    open->packed_to_skip = has_pairs ? pairs.start_odd : fours.start;
    open->packed_to_take = has_pairs ? pairs.count : fours.count;
    return SLF_OK;
}

static slf_status draw_inline(channel *ch, method_call *call) {
    primitives *open = &ch->graphics.primitives;
    size_t size = call->method == B197_DRAW_INLINE_INDEX4X8    ? 1
                  : call->method == B197_DRAW_INLINE_INDEX2X16 ? 2
                                                               : 4;
    uint32_t skipped = 0, count = call->count * (uint32_t)(4 / size), *added;
    if (size < 4) {
        skipped = MIN(open->packed_to_skip, count);
        count = open->packed_to_take ? MIN(count - skipped, open->packed_to_take) : count - skipped;
        open->packed_to_skip = 0;
        open->packed_to_take -= MIN(open->packed_to_take, count);
    }
    TRY(turn_into_list(ch));
    if (!count)
        return SLF_OK;
    TRY(extend_list(ch, count, &added));
    for (const uint8_t *index = call->words + skipped * size; count; count--, index += size)
        *added++ = size == 1 ? *index : size == 2 ? load_le16(index) : load_le32(index);
    return SLF_OK;
}

const method_rule slf_gm_primitive_rules[] = {
    ACTS(B197_BEGIN, begin, KEEPS_DRAW),
    ACTS(B197_END, end, KEEPS_DRAW),
    ACTS(B197_DRAW_VERTEX_ARRAY, draw_array, KEEPS_DRAW),
    ACTS(B197_DRAW_INDEX_BUFFER, draw_indexed, KEEPS_DRAW),
    ACTS(B197_DRAW_AUTO, draw_captured, KEEPS_DRAW),
    {B197_DRAW_VERTEX_ARRAY_BEGIN_END_INSTANCE_FIRST, 2, 4, 0, KEEPS_DRAW, draw_briefly},
    {B197_DRAW_INDEX_BUFFER32_BEGIN_END_INSTANCE_FIRST, 6, 4, 0, KEEPS_DRAW, draw_briefly},
    ACTS(B197_DRAW_ZERO_INDEX, draw_zeros, 0),
    ACTS(B197_SET_INLINE_INDEX2X16_ALIGN, align_packed, 0),
    ACTS(B197_SET_INLINE_INDEX4X8_ALIGN, align_packed, 0),
    ACTS(B197_DRAW_INLINE_INDEX, draw_inline, TAKES_MANY),
    ACTS(B197_DRAW_INLINE_INDEX2X16, draw_inline, TAKES_MANY),
    ACTS(B197_DRAW_INLINE_INDEX4X8, draw_inline, TAKES_MANY),
    END_OF_RULES,
};
