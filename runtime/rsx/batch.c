// Collects what lies between BEGIN and END into as few draws as it can.
//
// The hardware sees one stream of vertices there, however many commands name them, so a strip goes
// on from one range to the next.
#include "runtime/rsx/state.h"

slf_status slf_rsx_draw_batch(slf_rsx *rsx) {
    slf_status status = rsx->renders ? slf_rsx_draw(rsx) : SLF_OK;
    rsx->batch.form = BATCH_EMPTY;
    return status;
}

slf_status slf_rsx_begin_end(slf_rsx *rsx, uint32_t value) {
    rsx_primitive primitive = rsx_read_begin_end(value).primitive;
    if (rsx->batch.form != BATCH_EMPTY)
        TRY(slf_rsx_draw_batch(rsx));
    if (!rsx_primitive_is_valid(primitive))
        return REFUSE(rsx, SLF_ERROR_MALFORMED, "%u is not a primitive", primitive);
    rsx->batch.primitive = primitive;
    return SLF_OK;
}

static slf_status fail_outside_batch(slf_rsx *rsx) {
    return REFUSE(rsx, SLF_ERROR_MALFORMED, "vertices come outside BEGIN and END");
}

static slf_status add_indices(slf_rsx *rsx, uint32_t count, uint32_t **added) {
    rsx_batch *batch = &rsx->batch;
    if (batch->indices.count + count > MOST_VERTICES)
        return REFUSE(rsx, SLF_ERROR_LIMIT, "a draw lists over %d vertices", MOST_VERTICES);
    TRY(slf_gpu_spend(rsx->gpu, count * sizeof **added, rsx->error));
    if (!LIST_RESERVE(rsx->allocator, &batch->indices, count))
        return fail_for_memory(rsx->error);
    *added = batch->indices.items + batch->indices.count;
    batch->indices.count += count;
    return SLF_OK;
}

static slf_status add_bytes(slf_rsx *rsx, const void *bytes, size_t size) {
    rsx_batch *batch = &rsx->batch;
    if (batch->bytes.count + size > MOST_VERTEX_BYTES)
        return REFUSE(rsx, SLF_ERROR_LIMIT, "a draw has over %d MiB of inline vertices",
                      MOST_VERTEX_BYTES >> 20);
    if (!LIST_RESERVE(rsx->allocator, &batch->bytes, size))
        return fail_for_memory(rsx->error);
    memcpy(batch->bytes.items + batch->bytes.count, bytes, size);
    batch->bytes.count += size;
    return SLF_OK;
}

static slf_status list_range(slf_rsx *rsx, bool indexed, uint32_t first, uint32_t count) {
    uint32_t *listed = NULL;
    const uint8_t *bytes = NULL;
    slf_format format;
    slf_data range = index_range(rsx, first, count, &format);
    if (indexed)
        TRY(slf_guest_view(rsx->gpu, (slf_range){range.address, range.size}, &bytes, rsx->error));
    TRY(add_indices(rsx, count, &listed));
    bool has_16_bits = format & SLF_SWAP_16;
    for (size_t i = 0; i < count; i++)
        listed[i] = !indexed      ? first + (uint32_t)i
                    : has_16_bits ? load_be16(bytes + 2 * i)
                                  : load_be32(bytes + 4 * i);
    return SLF_OK;
}

slf_status slf_rsx_list_batch(slf_rsx *rsx) {
    rsx_batch *batch = &rsx->batch;
    if (batch->form == BATCH_LISTED)
        return SLF_OK;
    batch->indices.count = 0;
    if (batch->form != BATCH_EMPTY)
        TRY(list_range(rsx, batch->is_indexed, batch->first, batch->count));
    batch->form = BATCH_LISTED;
    return SLF_OK;
}

// Whether the next vertex would share no primitive with those of a range.
static bool ends_on_a_whole_primitive(const rsx_batch *batch) {
    static const uint8_t vertices[RSX_PRIMITIVE_POLYGON + 1] = {[RSX_PRIMITIVE_POINTS] = 1,
                                                                [RSX_PRIMITIVE_LINES] = 2,
                                                                [RSX_PRIMITIVE_TRIANGLES] = 3,
                                                                [RSX_PRIMITIVE_QUADS] = 4};
    return batch->form != BATCH_LISTED && vertices[batch->primitive] &&
           batch->count % vertices[batch->primitive] == 0;
}

static bool takes_indices(const rsx_batch *batch, bool indexed) {
    return batch->form <= BATCH_LISTED && batch->is_indexed == indexed;
}

// Sets `*joined`, or else draws the batch.
static NEVER_INLINE slf_status join_range(slf_rsx *rsx, bool indexed, rsx_draw_arrays_fields range,
                                          bool *joined) {
    rsx_batch *batch = &rsx->batch;
    *joined = takes_indices(batch, indexed) && !ends_on_a_whole_primitive(batch);
    if (!*joined)
        return slf_rsx_draw_batch(rsx);
    TRY(slf_rsx_list_batch(rsx));
    return list_range(rsx, indexed, range.first, range.more + 1);
}

slf_status slf_rsx_add_ranges(slf_rsx *rsx, packet *rest) {
    rsx_batch *batch = &rsx->batch;
    bool indexed = rest->method == RSX_DRAW_INDICES;
    if (batch->primitive == RSX_PRIMITIVE_END)
        return fail_outside_batch(rsx);
    do {
        rsx_draw_arrays_fields range = rsx_read_draw_arrays(load_be32(rest->words));
        bool joined = batch->form == (indexed ? BATCH_OF_INDICES : BATCH_OF_ARRAYS) &&
                      batch->first + batch->count == range.first;
        if (joined)
            batch->count += range.more + 1;
        else if (UNLIKELY(batch->form != BATCH_EMPTY))
            TRY(join_range(rsx, indexed, range, &joined));
        if (!joined) {
            batch->form = indexed ? BATCH_OF_INDICES : BATCH_OF_ARRAYS;
            batch->is_indexed = indexed;
            batch->first = range.first;
            batch->count = range.more + 1;
        }
        advance(rest, 1);
    } while (rest->count && !rest->step);
    return SLF_OK;
}

static slf_status add_inline_indices(slf_rsx *rsx, bool are_pairs, const uint8_t *words,
                                     uint32_t count) {
    rsx_batch *batch = &rsx->batch;
    uint32_t *listed = NULL;
    if (batch->form != BATCH_EMPTY && !takes_indices(batch, true))
        TRY(slf_rsx_draw_batch(rsx));
    batch->is_indexed = true;
    TRY(slf_rsx_list_batch(rsx));
    TRY(add_indices(rsx, are_pairs ? count * 2 : count, &listed));
    for (size_t i = 0; i < count; i++) {
        uint32_t word = load_be32(words + 4 * i);
        *listed++ = are_pairs ? low_half(word) : word;
        if (are_pairs)
            *listed++ = high_half(word);
    }
    return SLF_OK;
}

static slf_status add_vertex_bytes(slf_rsx *rsx, bool immediate, const void *bytes, size_t size) {
    rsx_batch *batch = &rsx->batch;
    if (batch->form != (immediate ? BATCH_IMMEDIATE : BATCH_INLINE)) {
        if (batch->form != BATCH_EMPTY)
            TRY(slf_rsx_draw_batch(rsx));
        batch->form = immediate ? BATCH_IMMEDIATE : BATCH_INLINE;
        batch->bytes.count = 0;
    }
    return add_bytes(rsx, bytes, size);
}

slf_status slf_rsx_add_inline_words(slf_rsx *rsx, packet *rest) {
    if (rsx->batch.primitive == RSX_PRIMITIVE_END)
        return fail_outside_batch(rsx);
    uint32_t count = words_before(rest, rest->method + 4);
    if (rest->method == RSX_INLINE_ARRAY)
        TRY(add_vertex_bytes(rsx, false, rest->words, 4 * (size_t)count));
    else
        TRY(add_inline_indices(rsx, rest->method == RSX_INLINE_INDICES16, rest->words, count));
    advance(rest, count);
    return SLF_OK;
}

// A run of methods that give each attribute a value.
typedef struct attribute_methods {
    uint16_t first;
    uint8_t stride, words; // For each attribute: the methods that it has, and those that it uses.
    slf_format word_format;
    uint8_t word_components;
} attribute_methods;

// From the highest down.
static const attribute_methods all_attribute_methods[] = {
    {RSX_ATTRIBUTE_FLOAT1, 1, 1, SLF_R32 | SLF_FLOAT, 1},
    {RSX_ATTRIBUTE_FLOAT4, 4, 4, SLF_R32 | SLF_FLOAT, 1},
    {RSX_ATTRIBUTE_SINT16X4, 2, 2, SLF_R16G16 | SLF_SSCALED, 2},
    {RSX_ATTRIBUTE_UNORM8X4, 1, 1, SLF_R8G8B8A8 | SLF_UNORM, 4},
    {RSX_ATTRIBUTE_SINT16X2, 1, 1, SLF_R16G16 | SLF_SSCALED, 2},
    {RSX_ATTRIBUTE_FLOAT2, 2, 2, SLF_R32 | SLF_FLOAT, 1},
    {RSX_ATTRIBUTE_FLOAT3, 4, 3, SLF_R32 | SLF_FLOAT, 1},
    {RSX_ATTRIBUTE_SNORM16X4, 2, 2, SLF_R16G16 | SLF_SNORM_CENTRED, 2}};

slf_status slf_rsx_set_attribute(slf_rsx *rsx, uint32_t method, uint32_t value) {
    const attribute_methods *kind = all_attribute_methods;
    while (method < kind->first)
        kind++;
    uint32_t place = (method - kind->first) / 4;
    uint32_t attribute = place / kind->stride, word = place % kind->stride;
    if (word >= kind->words)
        return SLF_OK;
    if (rsx->batch.form != BATCH_EMPTY && rsx->batch.form != BATCH_IMMEDIATE)
        TRY(slf_rsx_draw_batch(rsx));

    float *vector = rsx->attributes[attribute];
    slf_texel given = {.u = {value}};
    if (kind->word_components > 1)
        slf_unpack_pixels(&given, &value, kind->word_format, 1);
    memcpy(vector + word * kind->word_components, &given, kind->word_components * sizeof *vector);
    for (uint32_t i = kind->words * kind->word_components; i < 4; i++)
        vector[i] = i == 3 ? 1.0f : 0.0f;
    rsx->dirty |= DIRTY(ATTRIBUTES);

    bool ends_vertex = attribute == 0 && word + 1 == kind->words;
    if (!ends_vertex || rsx->batch.primitive == RSX_PRIMITIVE_END)
        return SLF_OK;
    return add_vertex_bytes(rsx, true, rsx->attributes, sizeof rsx->attributes);
}
