// Gives an operand in the form that its user wants.
//
// Constants, parts, composed vectors and casts have no place of their own in the output. Each is
// written at its first use, in the scalar type wanted there, and kept for as long as it is in
// reach.
#include "translator/spirv/writer.h"

// An instruction that ends with a word for each lane of its type.
ALWAYS_INLINE spirv_id write_lanes(spirv_writer *w, spirv_section *section, SpvOp op,
                                   spirv_scalar scalar, ir_type type, const uint32_t *words,
                                   size_t before_lanes) {
    spirv_id id =
        spirv_put_result(w, section, op, spirv_type(w, scalar, type), words, before_lanes + 4);
    uint32_t unused = 4 - ir_lane_count(type), *head = section->next - (before_lanes + 7);
    *head -= unused << SpvWordCountShift;
    section->next -= unused;
    return id;
}

ALWAYS_INLINE spirv_id write_shuffle(spirv_writer *w, spirv_scalar scalar, ir_type type,
                                     spirv_id first, spirv_id second, const uint32_t picks[4]) {
    const uint32_t words[] = {first, second, picks[0], picks[1], picks[2], picks[3]};
    return write_lanes(w, &w->body, SpvOpVectorShuffle, scalar, type, words, 2);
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
static spirv_id write_construction(spirv_writer *w, const ir_node *node, uint32_t live,
                                   spirv_scalar scalar, ir_ref front) {
    uint32_t parts[4] = {0}, count = 0, lane = 0;
    if (front) {
        parts[count++] = spirv_operand(w, front, scalar);
        lane = ir_lane_count(front);
    }
    for (; lane < ir_lane_count(node->type); lane++) {
        uint32_t from = bit_is_set(live, lane) ? lane : highest_bit(live);
        parts[count++] = spirv_operand(w, node->operands[from], scalar);
    }
    spirv_id id = w->next_id++;
    uint32_t *words = spirv_begin(&w->body, SpvOpCompositeConstruct, 2 + count);
    words[0] = spirv_type(w, scalar, node->type);
    words[1] = id;
    memcpy(words + 2, parts, sizeof parts);
    return id;
}

static spirv_id write_vector(spirv_writer *w, const ir_node *node, spirv_scalar scalar) {
    const ir_ref *lanes = node->operands;
    uint32_t live = w->live[node - w->nodes];
    if (!ir_is_lane(lanes[0] | lanes[1] | lanes[2] | lanes[3]))
        return write_construction(w, node, live, scalar, IR_NONE);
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
                      spirv_operand(w, lanes[lane], scalar), first, lane);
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

static NEVER_INLINE spirv_id make_constant(spirv_writer *w, ir_ref ref, spirv_scalar scalar,
                                           ir_node *node) {
    if (ir_lane_count(ref) == 1)
        return keep(w, node, ref, scalar, 0, write_constant(w, node, scalar));
    uint32_t lanes[4] = {0};
    for (uint32_t lane = 0; lane < ir_lane_count(ref); lane++)
        lanes[lane] =
            spirv_operand(w, ir_is_splat(ref) ? ir_splatted(ref) : node->operands[lane], scalar);
    spirv_id id =
        write_lanes(w, &w->globals, SpvOpConstantComposite, scalar, ir_type_of(ref), lanes, 0);
    return spirv_add_view(w, node, ref, scalar, 0, id);
}

static NEVER_INLINE spirv_id make_vector(spirv_writer *w, ir_ref ref, spirv_scalar scalar,
                                         ir_node *node) {
    return keep(w, node, ref, scalar, w->arm, write_vector(w, node, scalar));
}

// The vector is there, as the right type.
static NEVER_INLINE spirv_id make_part(spirv_writer *w, ir_ref ref, spirv_scalar scalar,
                                       ir_node *node) {
    spirv_id vector = written_id(node), id;
    ir_type type = ir_type_of(ref);
    uint32_t lane = ref & IR_REF_LANE;
    if (ir_lane_count(ref) == 1)
        id = RESULT(w, SpvOpCompositeExtract, spirv_type(w, scalar, type), vector, lane);
    else if (ir_is_lane(ref))
        id = write_shuffle(w, scalar, type, vector, vector, (uint32_t[]){lane, lane, lane, lane});
    else
        id = write_shuffle(w, scalar, type, vector, vector, (uint32_t[]){0, 1, 2, 3});
    return spirv_add_view(w, node, ref, scalar, w->arm, id);
}

static NEVER_INLINE spirv_id make_splat_or_cast(spirv_writer *w, ir_ref ref, spirv_scalar scalar,
                                                ir_node *node) {
    spirv_id id;
    if (ir_lane_count(ref) > 1 && (ir_is_splat(ref) || !node->written)) {
        // A vector that is not written is a uniform with one live lane, which alone was loaded.
        ir_ref one = ir_is_splat(ref) ? ir_splatted(ref)
                                      : ir_own_lane(ref, lowest_bit(w->live[ir_index(ref)]));
        id = spirv_operand(w, one, scalar);
        id = write_lanes(w, &w->body, SpvOpCompositeConstruct, scalar, ir_type_of(ref),
                         (uint32_t[]){id, id, id, id}, 0);
    } else {
        id = spirv_operand(w, ref, node->written ? written_scalar(node) : SCALAR_FLOAT);
        id = RESULT(w, SpvOpBitcast, spirv_type(w, scalar, ir_type_of(ref)), id);
    }
    return spirv_add_view(w, node, ref, scalar, w->arm, id);
}

spirv_id slf_spirv_convert(spirv_writer *w, ir_ref ref, spirv_scalar scalar) {
    ir_node *node = &w->nodes[ir_index(ref)];
    for (uint32_t *link = &node->first_view; *link;) {
        spirv_view *view = &w->views[*link];
        if (view->key != spirv_view_key(ref, scalar))
            link = &view->next;
        else if (!w->nodes[view->arm].written)
            return view->id;
        else
            *link = view->next;
    }
    if (ir_is_constant(ref))
        return make_constant(w, ref, scalar, node);
    if (node->op == IR_COMPOSE)
        return make_vector(w, ref, scalar, node);
    if (written_scalar(node) == scalar && (ref & IR_REF_PART) != IR_REF_REPEATED)
        return make_part(w, ref, scalar, node);
    return make_splat_or_cast(w, ref, scalar, node);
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

spirv_scalar slf_spirv_common_scalar(const spirv_writer *w, ir_ref a, ir_ref b) {
    if (ir_width(a) != IR_WORD)
        return ir_width(a) == IR_BOOLEAN ? SCALAR_BOOLEAN : SCALAR_FLOAT;
    bool has_integer =
        natural_scalar(w, a, 2) > SCALAR_FLOAT || natural_scalar(w, b, 2) > SCALAR_FLOAT;
    return has_integer ? SCALAR_UNSIGNED : SCALAR_FLOAT;
}
