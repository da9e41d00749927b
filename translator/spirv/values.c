// Gives an operand in the form that its user wants.
//
// Constants, parts, composed vectors and casts have no place of their own in the output. Each is
// written at its first use, in the scalar type wanted there, and kept for as long as it is in
// reach.
#include "translator/spirv/writer.h"

#define INFINITY_BITS 0x7f800000U

// An instruction that has the first `count` of these `most` operands. Writing them all is quicker
// than a loop, and the next instruction covers the rest.
ALWAYS_INLINE spirv_id write_some(spirv_writer *w, spirv_section *section, SpvOp op, spirv_id type,
                                  const uint32_t *operands, size_t most, size_t count) {
    uint32_t *words = spirv_begin(section, op, count + 2);
    words[0] = type;
    spirv_copy(words + 2, operands, most);
    return words[1] = w->next_id++;
}

ALWAYS_INLINE spirv_id write_shuffle(spirv_writer *w, spirv_scalar scalar, ir_type type,
                                     spirv_id first, spirv_id second, const uint32_t picks[4]) {
    const uint32_t words[] = {first, second, picks[0], picks[1], picks[2], picks[3]};
    return write_some(w, &w->body, SpvOpVectorShuffle, spirv_type(w, scalar, type), words, 6,
                      2 + ir_lane_count(type));
}

static spirv_id write_constant(spirv_writer *w, const ir_node *node, spirv_scalar scalar) {
    if (scalar == SCALAR_UNSIGNED)
        return spirv_unsigned(w, node->operands[0]);
    spirv_id type = spirv_type(w, scalar, node->type);
    if (node->type == IR_WORD)
        return GLOBAL(w, SpvOpConstant, type, node->operands[0]);
    if (node->type == IR_DOUBLE)
        return GLOBAL(w, SpvOpConstant, type, node->operands[0], node->operands[1]);
    PUT(&w->globals, node->operands[0] ? SpvOpConstantTrue : SpvOpConstantFalse, type, w->next_id);
    return w->next_id++;
}

// The whole vector that `lane` is part of, if that has been written; else IR_NONE.
static inline ir_ref written_vector_of(const spirv_writer *w, ir_ref lane) {
    if (!ir_is_lane(lane) || !w->nodes[ir_index(lane)].written)
        return IR_NONE;
    return (lane & ~(uint32_t)IR_REF_PART) | w->nodes[ir_index(lane)].type;
}

// Where the live lanes of a COMPOSE come from.
typedef struct sources {
    ir_ref first, second; // Vectors.
    uint32_t picks[4];    // As a shuffle numbers the lanes of those two.
    uint32_t in_place;    // The lanes that are the same lanes of the first.
    uint32_t others;      // Those that come from neither.
} sources;

static inline sources find_sources(const spirv_writer *w, const ir_node *node, uint32_t live) {
    sources from = {0};
    for (uint32_t lane = 0; lane < 4; lane++) {
        if (!bit_is_set(live, lane))
            continue;
        ir_ref vector = written_vector_of(w, node->operands[lane]);
        uint32_t pick = node->operands[lane] & IR_REF_LANE;
        if (vector && (!from.first || vector == from.first)) {
            from.first = vector;
            from.picks[lane] = pick;
            from.in_place |= (uint32_t)(pick == lane) << lane;
        } else if (vector && (!from.second || vector == from.second)) {
            from.second = vector;
            from.picks[lane] = ir_lane_count(from.first) + pick;
        } else {
            from.others |= 1U << lane;
        }
    }
    return from;
}

// From scalars, after the whole of `front` if that is given. A dead lane repeats a live one.
ALWAYS_INLINE spirv_id write_construction(spirv_writer *w, const ir_node *node, uint32_t live,
                                          spirv_scalar scalar, ir_ref front) {
    uint32_t parts[4] = {0}, skipped = front ? ir_lane_count(front) - 1 : 0;
    uint32_t count = ir_lane_count(node->type) - skipped;
    for (uint32_t i = 0; i < 4 && i < count; i++) {
        uint32_t lane = UNLIKELY(!bit_is_set(live, i + skipped)) ? highest_bit(live) : i + skipped;
        parts[i] = spirv_operand(w, front && !i ? front : node->operands[lane], scalar);
    }
    return write_some(w, &w->body, SpvOpCompositeConstruct, spirv_type(w, scalar, node->type),
                      parts, 4, count);
}

static NEVER_INLINE spirv_id write_from_vectors(spirv_writer *w, const ir_node *node, uint32_t live,
                                                spirv_scalar scalar) {
    sources from = find_sources(w, node, live);
    bool keeps_first =
        ir_type_of(from.first) == node->type && (from.in_place | from.others) == live;
    if (from.others && (!keeps_first || from.others & (from.others - 1))) {
        bool leads = from.first && from.in_place == (1U << ir_lane_count(from.first)) - 1;
        return write_construction(w, node, live, scalar, leads ? from.first : IR_NONE);
    }
    spirv_id first = spirv_operand(w, from.first, scalar);
    if (from.others) {
        uint32_t lane = lowest_bit(from.others);
        return RESULT(w, SpvOpCompositeInsert, spirv_type(w, scalar, node->type),
                      spirv_operand(w, node->operands[lane], scalar), first, lane);
    }
    if (keeps_first)
        return first;
    spirv_id second = from.second ? spirv_operand(w, from.second, scalar) : first;
    return write_shuffle(w, scalar, node->type, first, second, from.picks);
}

// Written where the node itself stands, a whole value serves every later user.
static inline spirv_id keep(spirv_writer *w, ir_node *node, ir_ref ref, spirv_scalar scalar,
                            uint32_t arm, spirv_id id) {
    if (node->written || arm != node->parent)
        return spirv_add_view(w, node, ref, scalar, arm, id);
    node->written = id << SCALAR_BITS | scalar;
    return id;
}

// Each of these makes one kind of view. They are apart so that the common ones stay small.
#define MAKER(name)                                                                     \
    static NEVER_INLINE spirv_id name(spirv_writer *w, ir_ref ref, spirv_scalar scalar, \
                                      ir_node *node)

MAKER(make_constant) {
    return keep(w, node, ref, scalar, 0, write_constant(w, node, scalar));
}

MAKER(make_constant_vector) {
    uint32_t lanes[4] = {0}, count = ir_lane_count(ref);
    if (ir_is_splat(ref))
        lanes[0] = lanes[1] = lanes[2] = lanes[3] = spirv_operand(w, ir_splatted(ref), scalar);
    else
        for (uint32_t lane = 0; lane < count; lane++)
            lanes[lane] = spirv_operand(w, node->operands[lane], scalar);
    spirv_id type = spirv_type(w, scalar, ir_type_of(ref));
    return spirv_add_view(
        w, node, ref, scalar, 0,
        write_some(w, &w->globals, SpvOpConstantComposite, type, lanes, 4, count));
}

MAKER(make_vector) {
    const ir_ref *lanes = node->operands;
    uint32_t live = w->live[ir_index(ref)];
    return keep(w, node, ref, scalar, w->arm,
                ir_is_lane(lanes[0] | lanes[1] | lanes[2] | lanes[3])
                    ? write_from_vectors(w, node, live, scalar)
                    : write_construction(w, node, live, scalar, IR_NONE));
}

// For these three the vector is there, as the right type.
MAKER(make_lane) {
    spirv_id type = spirv_type(w, scalar, ir_type_of(ref));
    return spirv_add_view(
        w, node, ref, scalar, w->arm,
        RESULT(w, SpvOpCompositeExtract, type, written_id(node), ref & IR_REF_LANE));
}

MAKER(make_repeated_lane) {
    uint32_t lane = ref & IR_REF_LANE, picks[] = {lane, lane, lane, lane};
    return spirv_add_view(
        w, node, ref, scalar, w->arm,
        write_shuffle(w, scalar, ir_type_of(ref), written_id(node), written_id(node), picks));
}

MAKER(make_front) {
    const uint32_t picks[] = {0, 1, 2, 3};
    return spirv_add_view(
        w, node, ref, scalar, w->arm,
        write_shuffle(w, scalar, ir_type_of(ref), written_id(node), written_id(node), picks));
}

// A vector that is no splat comes here if it is a uniform with one live lane, which alone was
// loaded.
MAKER(make_splat) {
    ir_ref one =
        ir_is_splat(ref) ? ir_splatted(ref) : ir_own_lane(ref, lowest_bit(w->live[ir_index(ref)]));
    spirv_id id = spirv_operand(w, one, scalar), parts[] = {id, id, id, id};
    id = write_some(w, &w->body, SpvOpCompositeConstruct, spirv_type(w, scalar, ir_type_of(ref)),
                    parts, 4, ir_lane_count(ref));
    return spirv_add_view(w, node, ref, scalar, w->arm, id);
}

MAKER(make_cast) {
    spirv_id id = spirv_operand(w, ref, node->written ? written_scalar(node) : SCALAR_FLOAT);
    id = RESULT(w, SpvOpBitcast, spirv_type(w, scalar, ir_type_of(ref)), id);
    return spirv_add_view(w, node, ref, scalar, w->arm, id);
}

ALWAYS_INLINE spirv_id make_view(spirv_writer *w, ir_ref ref, spirv_scalar scalar, ir_node *node) {
    bool is_vector = ref & IR_REF_LANES;
    if (written_scalar(node) == scalar && ref & (IR_REF_IS_LANE | IR_REF_FRONT))
        return !is_vector        ? make_lane(w, ref, scalar, node)
               : ir_is_lane(ref) ? make_repeated_lane(w, ref, scalar, node)
                                 : make_front(w, ref, scalar, node);
    if (ir_is_constant(ref))
        return is_vector ? make_constant_vector(w, ref, scalar, node)
                         : make_constant(w, ref, scalar, node);
    if (node->op == IR_COMPOSE)
        return make_vector(w, ref, scalar, node);
    return is_vector && (ir_is_splat(ref) || !node->written) ? make_splat(w, ref, scalar, node)
                                                             : make_cast(w, ref, scalar, node);
}

// Drops the views that it finds out of reach.
static NEVER_INLINE spirv_id find_or_make_view(spirv_writer *w, ir_ref ref, spirv_scalar scalar,
                                               ir_node *node) {
    for (uint32_t *link = &node->first_view; *link;) {
        spirv_view *view = &w->views[*link];
        if (view->key != spirv_view_key(ref, scalar))
            link = &view->next;
        else if (!w->nodes[view->arm].written)
            return view->id;
        else
            *link = view->next;
    }
    return make_view(w, ref, scalar, node);
}

spirv_id slf_spirv_convert(spirv_writer *w, ir_ref ref, spirv_scalar scalar, ir_node *node) {
    return node->first_view ? find_or_make_view(w, ref, scalar, node)
                            : make_view(w, ref, scalar, node);
}

// A choice that is not written yet is judged by what it chooses from, `depth` steps back.
static spirv_scalar natural_scalar(const spirv_writer *w, ir_ref ref, uint32_t depth) {
    const ir_node *node = &w->nodes[ir_index(ref)];
    if (node->op == IR_COMPOSE)
        return natural_scalar(w, node->operands[0], depth);
    if (node->op == IR_CONSTANT) {
        // Only an ordinary float is sure to pass through a float instruction unchanged.
        uint32_t exponent = bit_field(node->operands[0], 23, 8);
        return !node->operands[0] ? SCALAR_UNWRITTEN
               : exponent % 255   ? SCALAR_FLOAT
                                  : SCALAR_UNSIGNED;
    }
    if (node->op == IR_UNIFORM || node->op == IR_INDEXED_UNIFORM)
        return SCALAR_UNWRITTEN;
    if (node->written)
        return written_scalar(node);
    if (depth && (node->op == IR_SELECT || node->op == IR_PHI)) {
        const ir_ref *choices = node->operands + (node->op == IR_SELECT);
        spirv_scalar first = natural_scalar(w, choices[0], depth - 1);
        return first ? first : natural_scalar(w, choices[1], depth - 1);
    }
    ir_kind gives = slf_ir_ops[node->op].gives;
    return gives == IR_KIND_ANY       ? SCALAR_UNWRITTEN
           : gives == IR_KIND_INTEGER ? SCALAR_UNSIGNED
                                      : SCALAR_FLOAT;
}

static inline bool is_written_float(const spirv_writer *w, ir_ref ref) {
    return !ir_is_constant(ref) && written_scalar(&w->nodes[ir_index(ref)]) == SCALAR_FLOAT;
}

// Beside a computed float, which may be one too, an infinity is a float.
static inline bool is_integer_beside_float(const spirv_writer *w, ir_ref ref) {
    const ir_node *node = &w->nodes[ir_index(ref)];
    if (node->op == IR_CONSTANT && node->operands[0] << 1 == INFINITY_BITS << 1)
        return false;
    return !is_written_float(w, ref) && natural_scalar(w, ref, 2) > SCALAR_FLOAT;
}

spirv_scalar slf_spirv_common_scalar(const spirv_writer *w, ir_ref a, ir_ref b) {
    if (ir_width(a) != IR_WORD)
        return ir_width(a) == IR_BOOLEAN ? SCALAR_BOOLEAN : SCALAR_FLOAT;
    bool has_integer = is_written_float(w, a)   ? is_integer_beside_float(w, b)
                       : is_written_float(w, b) ? is_integer_beside_float(w, a)
                                                : natural_scalar(w, a, 2) > SCALAR_FLOAT ||
                                                      natural_scalar(w, b, 2) > SCALAR_FLOAT;
    return has_integer ? SCALAR_UNSIGNED : SCALAR_FLOAT;
}
