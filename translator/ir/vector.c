// Making vectors from scalars, registers and other vectors, and writing them to registers.
#include "translator/ir/vector.h"

#include "translator/ir/append.h"

// The work is little beside the loops over a mask, so each mask gets a copy without them.
#define FOR_EACH_MASK(X) \
    X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)

// Whether each lane's reference is `step` more than the one before.
ALWAYS_INLINE bool advance_by(const ir_ref lanes[4], uint32_t count, uint32_t step) {
    for (uint32_t lane = 1; lane < count; lane++)
        if (lanes[lane] != lanes[0] + lane * step)
            return false;
    return true;
}

ALWAYS_INLINE ir_ref compose(ir_builder *ir, const ir_ref lanes[4], uint32_t count) {
    ir_ref x = lanes[0];
    if (advance_by(lanes, count, 1) && (x & IR_REF_PART) == IR_REF_IS_LANE) {
        ir_ref whole = ir_vector_type(x - IR_REF_IS_LANE, count);
        return ir_node_of(ir, x)->type == ir_type_of(whole) ? whole : whole | IR_REF_FRONT;
    }
    if (advance_by(lanes, count, 0))
        return ir_splat(x, count);
    ir_type type = ir_vector_type(ir_width(x), count);
    uint32_t head = ir_head(IR_COMPOSE, type, 0);
    // A vector of constants is a constant, and belongs to no construct.
    if (ir_is_constant(x | lanes[1] | lanes[2] | lanes[3]))
        return find_or_append_node(ir, head, lanes, count, 0, type);
    return find_or_append_node(ir, head, lanes, count, ir->parent, type | IR_REF_VARIES);
}

NEVER_INLINE ir_ref slf_ir_vector2(ir_builder *ir, ir_ref x, ir_ref y) {
    return compose(ir, (ir_ref[4]){x, y}, 2);
}

NEVER_INLINE ir_ref slf_ir_vector3(ir_builder *ir, ir_ref x, ir_ref y, ir_ref z) {
    return compose(ir, (ir_ref[4]){x, y, z}, 3);
}

NEVER_INLINE ir_ref slf_ir_vector4(ir_builder *ir, ir_ref x, ir_ref y, ir_ref z, ir_ref w) {
    return compose(ir, (ir_ref[4]){x, y, z, w}, 4);
}

ALWAYS_INLINE ir_ref vector_of_count(ir_builder *ir, const ir_ref *lanes, uint32_t count) {
    switch (count) {
    case 1: return lanes[0];
    case 2: return slf_ir_vector2(ir, lanes[0], lanes[1]);
    case 3: return slf_ir_vector3(ir, lanes[0], lanes[1], lanes[2]);
    default: return slf_ir_vector4(ir, lanes[0], lanes[1], lanes[2], lanes[3]);
    }
}

ir_ref slf_ir_compose(ir_builder *ir, const ir_ref *lanes, uint32_t count) {
    return vector_of_count(ir, lanes, count);
}

// Takes the lanes from `scalars`, or if that is NULL from the vector whose first lane is `x`.
ALWAYS_INLINE ir_ref gather(ir_builder *ir, const ir_ref *scalars, ir_ref x, uint32_t swizzle,
                            uint32_t mask) {
    ir_ref picked[4];
    uint32_t count = 0;
    for (uint32_t lane = 0; lane < 4; lane++) {
        uint32_t from = swizzle_lane(swizzle, lane);
        if (bit_is_set(mask, lane))
            picked[count++] = scalars ? scalars[from] : x + from;
    }
    return vector_of_count(ir, picked, count);
}

ir_ref slf_ir_gather_scalars(ir_builder *ir, const ir_ref scalars[4], uint32_t swizzle,
                             uint32_t mask) {
    switch (mask) {
#define X(MASK) \
    case MASK: return gather(ir, scalars, IR_NONE, swizzle, MASK);
        FOR_EACH_MASK(X)
#undef X
    default: return IR_NONE;
    }
}

ir_ref slf_ir_gather_in_loop(ir_builder *ir, ir_variable x, uint32_t swizzle, uint32_t mask) {
    for (uint32_t left = mask; left; left &= left - 1)
        ir_read(ir, x + swizzle_lane(swizzle, lowest_bit(left)));
    return slf_ir_gather_scalars(ir, ir->values + x, swizzle, mask);
}

ir_ref slf_ir_gather_vector(ir_builder *ir, ir_ref vector, uint32_t swizzle, uint32_t mask) {
    if (ir_is_splat(vector))
        return ir_splat(ir_splatted(vector), mask_lane_count(mask));
    const ir_node *node = ir_node_of(ir, vector);
    if (node->op == IR_COMPOSE)
        return slf_ir_gather_scalars(ir, node->operands, swizzle, mask);
    switch (mask) {
#define X(MASK) \
    case MASK: return gather(ir, NULL, ir_own_lane(vector, 0), swizzle, MASK);
        FOR_EACH_MASK(X)
#undef X
    default: return IR_NONE;
    }
}

static NEVER_INLINE void scatter_lane_by_lane(ir_builder *ir, ir_variable x, uint32_t mask,
                                              ir_ref packed) {
    ir_ref lanes[4];
    for (uint32_t lane = 0; lane < 4; lane++)
        lanes[lane] = ir_lane(ir, packed, lane);
    for (const ir_ref *next = lanes; mask; mask &= mask - 1)
        ir_write(ir, x + lowest_bit(mask), *next++);
}

// The lanes are `next`, and each later one `step` more.
ALWAYS_INLINE void scatter(ir_builder *ir, size_t x, uint32_t mask, ir_ref packed, ir_ref next,
                           uint32_t step) {
    for (size_t lane = 0; ir->construct && lane < 4; lane++) {
        if (bit_is_set(mask, (unsigned)lane) && ir->marks[x + lane].saved_in != ir->construct) {
            scatter_lane_by_lane(ir, (ir_variable)x, mask, packed);
            return;
        }
    }
    ir_ref *values = ir->values + x;
    for (unsigned lane = 0; lane < 4; lane++) {
        if (bit_is_set(mask, lane)) {
            values[lane] = next;
            next += step;
        }
    }
}

void slf_ir_scatter(ir_builder *ir, ir_variable x, uint32_t mask, ir_ref packed) {
    ir_ref first = packed;
    uint32_t step = 0;
    if (packed & IR_REF_LANES) {
        step = !ir_is_splat(packed);
        first = step ? ir_own_lane(packed, 0) : ir_splatted(packed);
        if (ir_node_of(ir, packed)->op == IR_COMPOSE) {
            scatter_lane_by_lane(ir, x, mask, packed);
            return;
        }
    }
    switch (mask) {
#define X(MASK) \
    case MASK: scatter(ir, x, MASK, packed, first, step); break;
        FOR_EACH_MASK(X)
#undef X
    default: break;
    }
}
