// The three texture units. The guest's t runs up from the last row in memory.
#include "translator/pica/fragment.h"

typedef struct texture_unit {
    pica_fragment *f;
    ir_builder *ir;
    const texture_form *form;
    uint32_t number, resource;
} texture_unit;

ir_ref slf_pica_texture_coordinates(pica_fragment *f, uint32_t pair) {
    if (pair >= SLF_PICA_TEXTURE_COUNT)
        slf_pica_refuse_setting(f, "pair of texture coordinates", pair);
    return ir_lanes(f->ir, slf_pica_varying_input(f, SLF_PICA_TEXCOORD0 + pair), MASK_XY);
}

static ir_ref size_of(const texture_unit *t) {
    ir_ref size = slf_ir_query(t->ir, IR_QUERY_SIZE, ir_resource(t->ir, t->resource), IR_ZERO);
    return ir_from_unsigned(t->ir, ir_lanes(t->ir, size, MASK_XY));
}

// Just short of 1 - t, so that a coordinate between two rows still takes the guest's upper one.
static ir_ref from_top(ir_builder *ir, ir_ref place) {
    return ir_pair(ir, ir_lane(ir, place, 0), taken_from(ir, 1 - 0x1p-20F, ir_lane(ir, place, 1)));
}

// ---- The wrap modes that a sampler cannot do alone

typedef struct wrapped {
    ir_ref place;
    ir_ref inside; // The texture's share of the result, the rest being the border's.
} wrapped;

// A linear filter fades into the border over one texel.
static ir_ref share_inside(const texture_unit *t, pica_wrap wrap, ir_ref along, ir_ref size) {
    ir_builder *ir = t->ir;
    bool has_two_sides = wrap == PICA_WRAP_BORDER;
    if (!t->form->is_linear) {
        ir_ref is_past_start = has_two_sides ? ir_fle(ir, IR_ZERO, along) : IR_TRUE;
        ir_ref is_inside = ir_both(ir, is_past_start, ir_flt(ir, along, IR_ONE_FLOAT));
        return ir_select(ir, is_inside, IR_ONE_FLOAT, IR_ZERO);
    }
    ir_ref margin = taken_from(ir, 1, along);
    margin = has_two_sides ? ir_fmin(ir, along, margin) : margin;
    return ir_saturate(ir, ir_plus(ir, ir_fmul(ir, margin, size), 0.5F));
}

static wrapped wrap(const texture_unit *t, ir_ref place) {
    ir_builder *ir = t->ir;
    if (!t->form->wraps[0] && !t->form->wraps[1])
        return (wrapped){place, IR_ONE_FLOAT};
    ir_ref size = size_of(t), inside = IR_ONE_FLOAT, axes[2];
    for (uint32_t axis = 0; axis < 2; axis++) {
        pica_wrap mode = t->form->wraps[axis];
        ir_ref length = ir_lane(ir, size, axis);
        axes[axis] = ir_lane(ir, place, axis);
        if (mode == PICA_WRAP_BORDER || mode == PICA_WRAP_REPEAT_THEN_BORDER)
            inside = weighted(ir, share_inside(t, mode, axes[axis], length), inside);
        if (mode == PICA_WRAP_REPEAT_THEN_EDGE || mode == PICA_WRAP_REPEAT_THEN_BORDER) {
            ir_ref last_centre = taken_from(ir, 1, ir_fdiv(ir, ir_float(ir, 0.5F), length));
            axes[axis] = ir_fmin(ir, axes[axis], last_centre);
        }
    }
    return (wrapped){slf_ir_compose(ir, axes, 2), inside};
}

static ir_ref border_color(const texture_unit *t) {
    size_t offset = offsetof(slf_pica_fragment_state, border_colors) + 16 * (size_t)t->number;
    return ir_uniform_words(t->ir, t->f->state, offset, 4);
}

// ---- Colour

static ir_ref sample(const texture_unit *t, ir_ref place) {
    ir_texture_access access = {IR_SAMPLE, ir_resource(t->ir, t->resource), .coordinates = place};
    return ir_times(t->ir, slf_ir_texture(t->ir, &access), FULL_BYTE);
}

static ir_ref sample_flat(const texture_unit *t, ir_ref place) {
    wrapped w = wrap(t, place);
    ir_ref color = sample(t, from_top(t->ir, w.place));
    return w.inside == IR_ONE_FLOAT ? color : mixed(t->ir, border_color(t), color, w.inside);
}

// Turning y over turns every face upside down, and exchanges the top and the bottom.
static ir_ref cube_direction(ir_builder *ir, ir_ref direction) {
    ir_ref lanes[3] = {ir_lane(ir, direction, 0), ir_fneg(ir, ir_lane(ir, direction, 1)),
                       ir_lane(ir, direction, 2)};
    return slf_ir_compose(ir, lanes, 3);
}

// ---- Shadows

static ir_ref shadow_depth(const texture_unit *t, ir_ref distance) {
    ir_ref depth = ir_floor(t->ir, ir_times(t->ir, at_most(t->ir, distance, 1), FULL_DEPTH));
    return ir_fsub(t->ir, depth, STATE(t->f, shadow_bias, 1));
}

static ir_ref light_let_through(ir_builder *ir, ir_ref depth, ir_ref map_depth, ir_ref light) {
    ir_ref is_in_front = ir_fle(ir, ir_spread(depth, map_depth), map_depth);
    return ir_select(ir, is_in_front, light, ir_float_like(ir, light, 0));
}

// Compares the four texels round a place, and filters the outcomes. They are gathered from the
// corner that they share, so that the sampler's rounding cannot choose others.
static ir_ref filter_shadow(const texture_unit *t, ir_ref place, ir_ref layer, ir_ref depth) {
    ir_builder *ir = t->ir;
    ir_ref size = size_of(t), in_texels = ir_plus(ir, ir_fmul(ir, place, size), 0.5F);
    ir_ref corner = ir_floor(ir, in_texels), share = ir_fsub(ir, in_texels, corner);
    if (!t->form->is_linear)
        share = ir_floor(ir, ir_plus(ir, share, 0.5F));
    ir_ref centre = ir_fdiv(ir, corner, size);
    ir_ref lanes[3] = {ir_lane(ir, centre, 0), ir_lane(ir, centre, 1), layer};
    ir_ref coordinates = slf_ir_compose(ir, lanes, layer ? 3 : 2);
    ir_texture_access access = {IR_GATHER, ir_resource(ir, t->resource),
                                .coordinates = coordinates};
    ir_ref texels = slf_ir_texture(ir, &access);

    ir_ref depths = ir_from_unsigned(ir, ir_shr(ir, texels, word_like(ir, texels, 8)));
    ir_ref lights = ir_from_unsigned(ir, ir_and(ir, texels, word_like(ir, texels, UINT8_MAX)));
    ir_ref lit = light_let_through(ir, depth, depths, lights);
    // A gather gives the lower row from the left, and then the upper from the right.
    ir_ref upper = ir_pair(ir, ir_lane(ir, lit, 3), ir_lane(ir, lit, 2));
    ir_ref row = mixed(ir, upper, ir_lanes(ir, lit, MASK_XY), ir_lane(ir, share, 1));
    return mixed(ir, ir_lane(ir, row, 0), ir_lane(ir, row, 1), ir_lane(ir, share, 0));
}

// As a texel, the border has its light in red, and its depth in green, blue and alpha.
static ir_ref sample_shadow(const texture_unit *t, ir_ref place, ir_ref w) {
    ir_builder *ir = t->ir;
    ir_ref depth = shadow_depth(t, ir_fabs(ir, w));
    wrapped within = wrap(t, place);
    ir_ref light = filter_shadow(t, from_top(ir, within.place), IR_NONE, depth);
    if (within.inside == IR_ONE_FLOAT)
        return light;
    ir_ref border = border_color(t), border_depth = ir_lane(ir, border, 3);
    for (uint32_t lane = 2; lane > 0; lane--)
        border_depth = ir_fadd(ir, ir_times(ir, border_depth, 256), ir_lane(ir, border, lane));
    return mixed(ir, light_let_through(ir, depth, border_depth, ir_lane(ir, border, 0)), light,
                 within.inside);
}

// One of three values, for a direction whose longest axis is x, y or z.
static ir_ref by_axis(ir_builder *ir, const ir_ref is_longest[2], ir_ref x, ir_ref y, ir_ref z) {
    return ir_select(ir, is_longest[0], x, ir_select(ir, is_longest[1], y, z));
}

static ir_ref sample_shadow_cube(const texture_unit *t, ir_ref direction) {
    ir_builder *ir = t->ir;
    ir_ref x = ir_lane(ir, direction, 0), y = ir_lane(ir, direction, 1);
    ir_ref z = ir_lane(ir, direction, 2), lengths = ir_fabs(ir, direction), is_longest[2];
    ir_ref longer_of_rest = ir_fmax(ir, ir_lane(ir, lengths, 1), ir_lane(ir, lengths, 2));
    is_longest[0] = ir_flt(ir, longer_of_rest, ir_lane(ir, lengths, 0));
    is_longest[1] = ir_flt(ir, ir_lane(ir, lengths, 2), ir_lane(ir, lengths, 1));
    ir_ref major = by_axis(ir, is_longest, x, y, z), distance = ir_fabs(ir, major);

    // Vulkan's choice of face and of axes on it.
    ir_ref is_negative = ir_flt(ir, major, IR_ZERO), two = ir_float(ir, 2);
    ir_ref layer = by_axis(ir, is_longest, IR_ZERO, two, ir_float(ir, 4));
    layer = ir_fadd(ir, layer, ir_select(ir, is_negative, IR_ONE_FLOAT, IR_ZERO));
    ir_ref x_along = ir_fdiv(ir, x, major), z_along = ir_fdiv(ir, z, major);
    ir_ref x_across = ir_fdiv(ir, x, distance), down = ir_fneg(ir, ir_fdiv(ir, y, distance));
    ir_ref s = by_axis(ir, is_longest, ir_fneg(ir, z_along), x_across, x_along);
    ir_ref on_face = ir_pair(ir, s, by_axis(ir, is_longest, down, z_along, down));
    ir_ref place = ir_plus(ir, ir_times(ir, on_face, 0.5F), 0.5F);
    return filter_shadow(t, place, layer, shadow_depth(t, distance));
}

static uint32_t declare_texture(ir_builder *ir, uint32_t unit, pica_texture_kind kind) {
    bool is_shadow = kind == PICA_TEXTURE_KIND_SHADOW || kind == PICA_TEXTURE_KIND_SHADOW_CUBE;
    return slf_ir_declare_resource(
        ir, (slf_resource){
                .kind = SLF_RESOURCE_TEXTURE,
                .role = SLF_ROLE_UNIT,
                .dimension = kind == PICA_TEXTURE_KIND_CUBE ? SLF_DIMENSION_CUBE : SLF_DIMENSION_2D,
                .number = is_shadow ? SLF_NUMBER_UNSIGNED : SLF_NUMBER_FLOAT,
                .flags = kind == PICA_TEXTURE_KIND_SHADOW_CUBE ? SLF_RESOURCE_LAYERED : 0,
                .slot = (uint16_t)unit,
                .binding = unit,
            });
}

static ir_ref sample_unit(const texture_unit *t) {
    ir_builder *ir = t->ir;
    ir_ref place = slf_pica_texture_coordinates(t->f, t->form->coordinates);
    if (t->form->kind == PICA_TEXTURE_KIND_PLAIN)
        return sample_flat(t, place);

    ir_ref all = slf_pica_varying_input(t->f, SLF_PICA_TEXCOORD0), w = ir_lane(ir, all, 2);
    ir_ref projected = ir_fdiv(ir, place, ir_spread(w, place));
    switch (t->form->kind) {
    case PICA_TEXTURE_KIND_PROJECTED: return sample_flat(t, projected);
    case PICA_TEXTURE_KIND_CUBE: return sample(t, cube_direction(ir, all));
    case PICA_TEXTURE_KIND_SHADOW:
        return ir_splat(sample_shadow(t, t->form->is_orthographic ? place : projected, w), 4);
    case PICA_TEXTURE_KIND_SHADOW_CUBE:
        return ir_splat(sample_shadow_cube(t, cube_direction(ir, all)), 4);
    default: slf_pica_refuse_setting(t->f, "kind of texture", t->form->kind);
    }
}

ir_ref slf_pica_sample_texture(pica_fragment *f, uint32_t unit) {
    const texture_form *form = &f->form.textures[unit];
    texture_unit t = {f, f->ir, form, unit, declare_texture(f->ir, unit, form->kind)};
    return ir_round_even(f->ir, sample_unit(&t));
}
