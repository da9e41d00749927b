// The procedural texture: coordinates are disturbed and folded into the unit square, reduced to
// one number, and turned into a colour by tables.
#include "translator/pica/fragment.h"

enum { MAP_SIZE = 128, COLOR_COUNT = 256, LAST_LEVEL = 7 };

#define TABLE(member) (offsetof(slf_pica_procedural_tables, member) / sizeof(uint32_t))

typedef struct generator {
    pica_fragment *f;
    ir_builder *ir;
    const procedural_form *form;
    ir_ref tables;
} generator;

static ir_ref load_entry(const generator *g, size_t table, ir_ref index) {
    return slf_ir_load(g->ir, g->tables, ir_iadd(g->ir, index, ir_word(g->ir, (uint32_t)table)));
}

// A curve from 0..1 to 0..1. An entry is a value in 12 bits, below a signed step in 12 more.
static ir_ref map(const generator *g, size_t table, ir_ref input) {
    enum { FIELD_BITS = 12 };
    ir_builder *ir = g->ir;
    table_place place = slf_pica_table_place(ir, ir_times(ir, input, MAP_SIZE), 0, MAP_SIZE - 1);
    ir_ref entry = load_entry(g, table, ir_to_signed(ir, place.index));
    ir_ref value = slf_pica_entry_field(ir, IR_UEXTRACT, entry, 0, FIELD_BITS);
    ir_ref step = slf_pica_entry_field(ir, IR_SEXTRACT, entry, FIELD_BITS, FIELD_BITS);
    ir_ref sum = ir_fadd(ir, value, ir_fmul(ir, step, place.rest));
    return ir_saturate(ir, ir_times(ir, sum, 1.0F / ((1 << FIELD_BITS) - 1)));
}

// ---- Noise. Its constants are the console's, as the authors of Citra measured them.

static ir_ref masked(ir_builder *ir, ir_ref words, uint32_t mask) {
    return ir_and(ir, words, word_like(ir, words, mask));
}

static ir_ref multiple(ir_builder *ir, ir_ref words, uint32_t factor) {
    return ir_imul(ir, words, word_like(ir, words, factor));
}

// The hexadecimal digits that the low four bits of `places` name, counting from the right.
static ir_ref digits_of(ir_builder *ir, uint64_t number, ir_ref places) {
    ir_ref low = word_like(ir, places, (uint32_t)number), zero = word_like(ir, places, 0);
    ir_ref is_low = ir_ieq(ir, masked(ir, places, 8), zero);
    ir_ref word = ir_select(ir, is_low, low, word_like(ir, places, (uint32_t)(number >> 32)));
    return masked(ir, ir_shr(ir, word, multiple(ir, masked(ir, places, 7), 4)), 15);
}

// Four bits for each line of the lattice. They repeat after 16 groups of 9 lines.
static ir_ref hash_lines(ir_builder *ir, ir_ref lines) {
    ir_ref groups = ir_floor(ir, ir_times(ir, ir_plus(ir, lines, 0.5F), 1.0F / 9));
    ir_ref in_group = ir_to_signed(ir, ir_fsub(ir, lines, ir_times(ir, groups, 9)));
    ir_ref tripled = multiple(ir, in_group, 3);
    ir_ref stride = masked(ir, ir_iadd(ir, tripled, word_like(ir, lines, 6)), 15);
    return ir_xor(ir, stride, digits_of(ir, 0xb2fbedf5c7948a40, ir_to_signed(ir, groups)));
}

// The slopes, from -1 to 1, where such lines cross.
static ir_ref slopes_at(ir_builder *ir, ir_ref columns, ir_ref rows) {
    ir_ref nudged = ir_iadd(ir, rows, digits_of(ir, 0x0040004000400040, columns));
    ir_ref stirred = ir_xor(ir, nudged, multiple(ir, masked(ir, columns, 1), 6));
    ir_ref sum = ir_iadd(ir, stirred, ir_iadd(ir, columns, word_like(ir, columns, 10)));
    sum = masked(ir, sum, 15);
    ir_ref bits = ir_xor(ir, sum, digits_of(ir, 0xe39d62d554708f2a, columns));
    return ir_plus(ir, ir_times(ir, ir_from_signed(ir, bits), 2.0F / 15), -1);
}

static ir_ref four_floats(ir_builder *ir, const float values[4]) {
    ir_ref lanes[4];
    for (uint32_t lane = 0; lane < 4; lane++)
        lanes[lane] = ir_float(ir, values[lane]);
    return slf_ir_compose(ir, lanes, 4);
}

// Gradient noise. Vectors of four hold a cell's corners, row by row.
static ir_ref noise_at(const generator *g, ir_ref place) {
    enum { XXYY = 0x50, XYXY = 0x44, ZZWW = 0xfa };
    ir_builder *ir = g->ir;
    ir_ref moved = ir_fabs(ir, ir_fadd(ir, place, STATE(g->f, noise_phase, 2)));
    ir_ref lattice = ir_times(ir, ir_fmul(ir, moved, STATE(g->f, noise_frequency, 2)), 9);
    ir_ref cell = ir_floor(ir, lattice), within = ir_fsub(ir, lattice, cell);

    ir_ref lines = slf_ir_gather_vector(ir, cell, XXYY, MASK_XYZW);
    ir_ref hashes = hash_lines(ir, ir_fadd(ir, lines, four_floats(ir, (float[]){0, 1, 0, 1})));
    ir_ref columns = slf_ir_gather_vector(ir, hashes, XYXY, MASK_XYZW);
    ir_ref slopes = slopes_at(ir, columns, slf_ir_gather_vector(ir, hashes, ZZWW, MASK_XYZW));

    ir_ref u = ir_lane(ir, within, 0), v = ir_lane(ir, within, 1);
    ir_ref diagonal = ir_splat(ir_fadd(ir, u, v), 4);
    ir_ref from_corners = ir_fsub(ir, diagonal, four_floats(ir, (float[]){0, 1, 1, 2}));
    ir_ref heights = ir_fmul(ir, slopes, from_corners);
    ir_ref upper = ir_lanes(ir, heights, MASK_XY), lower = ir_lanes(ir, heights, MASK_Z | MASK_W);
    ir_ref row = mixed(ir, upper, lower, map(g, TABLE(noise), v));
    return mixed(ir, ir_lane(ir, row, 0), ir_lane(ir, row, 1), map(g, TABLE(noise), u));
}

// ---- Shapes

// 0 where the whole part of `value` is even, and 1 where it is odd.
static ir_ref parity(ir_builder *ir, ir_ref value) {
    return ir_from_signed(ir, masked(ir, ir_to_signed(ir, value), 1));
}

// Every other pair of rows is moved by half a period.
static ir_ref stagger(const generator *g, uint32_t axis, ir_ref along, ir_ref across) {
    ir_builder *ir = g->ir;
    pica_stagger mode = g->form->staggers[axis];
    if (!pica_stagger_is_valid(mode))
        slf_pica_refuse_setting(g->f, "procedural shift", mode);
    if (mode == PICA_STAGGER_NONE)
        return along;
    ir_ref pairs = ir_times(ir, mode == PICA_STAGGER_EVEN ? ir_plus(ir, across, 1) : across, 0.5F);
    ir_ref shift = parity(ir, pairs);
    bool is_mirrored = g->form->folds[axis] == PICA_FOLD_MIRROR; // Then a period is twice as long.
    return ir_fadd(ir, along, is_mirrored ? shift : ir_times(ir, shift, 0.5F));
}

static ir_ref fold(const generator *g, pica_fold mode, ir_ref x) {
    ir_builder *ir = g->ir;
    switch (mode) {
    case PICA_FOLD_TO_ZERO: return ir_select(ir, ir_flt(ir, IR_ONE_FLOAT, x), IR_ZERO, x);
    case PICA_FOLD_TO_EDGE: return at_most(ir, x, 1);
    case PICA_FOLD_REPEAT: return ir_fsub(ir, x, ir_floor(ir, x));
    case PICA_FOLD_MIRROR: {
        ir_ref nearest_even = ir_times(ir, ir_round_even(ir, ir_times(ir, x, 0.5F)), 2);
        return ir_fabs(ir, ir_fsub(ir, x, nearest_even));
    }
    case PICA_FOLD_PULSE:
        return ir_select(ir, ir_flt(ir, ir_float(ir, 0.5F), x), IR_ONE_FLOAT, IR_ZERO);
    }
    slf_pica_refuse_setting(g->f, "procedural clamp", mode);
}

static ir_ref mean(ir_builder *ir, ir_ref a, ir_ref b) {
    return ir_times(ir, ir_fadd(ir, a, b), 0.5F);
}

static ir_ref shape_at(const generator *g, pica_shape shape, ir_ref place) {
    ir_builder *ir = g->ir;
    ir_ref u = ir_lane(ir, place, 0), v = ir_lane(ir, place, 1), square = ir_dot(ir, place, place);
    switch (shape) {
    case PICA_SHAPE_U: return u;
    case PICA_SHAPE_U_SQUARED: return ir_fmul(ir, u, u);
    case PICA_SHAPE_V: return v;
    case PICA_SHAPE_V_SQUARED: return ir_fmul(ir, v, v);
    case PICA_SHAPE_MEAN: return mean(ir, u, v);
    case PICA_SHAPE_MEAN_SQUARE: return ir_times(ir, square, 0.5F);
    case PICA_SHAPE_RADIUS: return at_most(ir, ir_sqrt(ir, square), 1);
    case PICA_SHAPE_MIN: return ir_fmin(ir, u, v);
    case PICA_SHAPE_MAX: return ir_fmax(ir, u, v);
    case PICA_SHAPE_MEAN_AND_RADIUS: {
        ir_ref radius = ir_sqrt(ir, square);
        return at_most(ir, mean(ir, mean(ir, u, v), radius), 1);
    }
    }
    slf_pica_refuse_setting(g->f, "procedural shape", shape);
}

// ---- Colours

static ir_ref bytes_of(const generator *g, ir_op op, size_t table, ir_ref index) {
    ir_ref entry = load_entry(g, table, index), lanes[4];
    for (uint32_t lane = 0; lane < 4; lane++)
        lanes[lane] = slf_pica_entry_field(g->ir, op, entry, 8 * lane, 8);
    return slf_ir_compose(g->ir, lanes, 4);
}

// Each level is a run of the one table, half as long as the one before. The last four are fixed.
static ir_ref color_in_level(const generator *g, ir_ref input, ir_ref level) {
    const uint32_t last_offsets = 0xfefcf8f0;
    ir_builder *ir = g->ir;
    ir_ref number = ir_to_signed(ir, level), first_offsets = STATE(g->f, procedural_offsets, 1);
    ir_ref is_early = ir_ieq(ir, masked(ir, number, 4), IR_ZERO);
    ir_ref offsets = ir_select(ir, is_early, first_offsets, ir_word(ir, last_offsets));
    ir_ref offset = ir_shr(ir, offsets, multiple(ir, masked(ir, number, 3), 8));
    ir_ref width = ir_shr(ir, ir_to_signed(ir, STATE(g->f, procedural_width, 1)), number);
    ir_ref along = ir_fmul(ir, input, ir_plus(ir, ir_from_signed(ir, width), -1));

    bool is_linear = g->form->filter % 2;
    table_place place =
        slf_pica_table_place(ir, is_linear ? along : ir_plus(ir, along, 0.5F), 0, COLOR_COUNT - 1);
    ir_ref index = masked(ir, ir_iadd(ir, offset, ir_to_signed(ir, place.index)), COLOR_COUNT - 1);
    ir_ref color = bytes_of(g, IR_UEXTRACT, TABLE(colors), index);
    if (!is_linear)
        return color;
    // The table holds half of each step.
    ir_ref steps = bytes_of(g, IR_SEXTRACT, TABLE(color_steps), index);
    return ir_fadd(ir, color, weighted(ir, steps, ir_times(ir, place.rest, 2)));
}

// The bias multiplies the footprint, so a bias of zero always gives the least level.
static ir_ref level_of_detail(const generator *g, ir_ref place) {
    ir_builder *ir = g->ir;
    ir_ref slopes[2];
    for (uint32_t axis = 0; axis < 2; axis++) {
        uint32_t head = ir_head(axis ? IR_DDY : IR_DDX, ir_type_of(place), 0);
        slopes[axis] = ir_fabs(ir, slf_ir_emit(ir, head, place, IR_NONE, IR_NONE, IR_NONE));
    }
    ir_ref steepest = ir_fmax(ir, slopes[0], slopes[1]);
    ir_ref footprint = ir_fadd(ir, ir_lane(ir, steepest, 0), ir_lane(ir, steepest, 1));
    footprint = ir_fmul(ir, footprint, STATE(g->f, procedural_width, 1));
    footprint = ir_fabs(ir, ir_fmul(ir, footprint, STATE(g->f, procedural_bias, 1)));
    ir_ref level = ir_log2(ir, ir_fmax(ir, footprint, IR_ONE_FLOAT));
    level = ir_fmax(ir, level, STATE(g->f, procedural_levels[0], 1));
    return at_most(ir, ir_fmin(ir, level, STATE(g->f, procedural_levels[1], 1)), LAST_LEVEL);
}

static ir_ref color_of(const generator *g, ir_ref input, ir_ref place) {
    ir_builder *ir = g->ir;
    if (!pica_color_filter_is_valid(g->form->filter))
        slf_pica_refuse_setting(g->f, "procedural filter", g->form->filter);
    if (g->form->filter < PICA_COLOR_FILTER_NEAREST_OF_LEVEL)
        return color_in_level(g, input, IR_ZERO);
    ir_ref level = level_of_detail(g, place);
    if (g->form->filter < PICA_COLOR_FILTER_NEAREST_BETWEEN_LEVELS)
        return color_in_level(g, input, ir_round_even(ir, level));
    table_place between = slf_pica_table_place(ir, level, 0, LAST_LEVEL - 1);
    ir_ref finer = color_in_level(g, input, between.index);
    return mixed(ir, finer, color_in_level(g, input, ir_plus(ir, between.index, 1)), between.rest);
}

ir_ref slf_pica_sample_procedural(pica_fragment *f) {
    ir_builder *ir = f->ir;
    const procedural_form *form = &f->form.procedural;
    generator g = {f, ir, form,
                   ir_resource(ir, slf_pica_declare_state(ir, SLF_PICA_PROCEDURAL_TABLES))};
    ir_ref given = ir_fabs(ir, slf_pica_texture_coordinates(f, form->coordinates)), moved = given;
    if (form->has_noise) {
        ir_ref noise = noise_at(&g, given);
        moved = ir_fabs(ir, ir_fadd(ir, given, weighted(ir, STATE(f, noise_amplitude, 2), noise)));
    }
    ir_ref axes[2];
    for (uint32_t axis = 0; axis < 2; axis++) {
        ir_ref along = stagger(&g, axis, ir_lane(ir, moved, axis), ir_lane(ir, given, 1 - axis));
        axes[axis] = fold(&g, form->folds[axis], along);
    }
    ir_ref place = slf_ir_compose(ir, axes, 2);
    ir_ref color =
        color_of(&g, map(&g, TABLE(color_map), shape_at(&g, form->color_shape, place)), given);
    if (form->has_own_alpha) {
        ir_ref alpha = map(&g, TABLE(alpha_map), shape_at(&g, form->alpha_shape, place));
        color = ir_with_w(ir, color, ir_times(ir, alpha, FULL_BYTE));
    }
    return ir_round_even(ir, ir_clamped(ir, color, 0, FULL_BYTE));
}
