// Fragment lighting: up to eight lights, whose terms are shaped by look-up tables.
#include "translator/pica/fragment.h"

enum { TABLE_SIZE = 256 };

typedef struct surface {
    pica_fragment *f;
    ir_builder *ir;
    const lighting_form *form;
    uint32_t lights; // The resource.
    ir_ref tables;
    ir_ref normal, tangent;
    ir_ref view, to_eye; // The second has unit length.
    ir_ref shadow;
    ir_ref diffuse, specular; // The sums so far.
} surface;

typedef struct light {
    size_t offset; // Of its slf_pica_light.
    uint32_t flags;
    ir_ref direction;
    ir_ref half_sum, half; // Between the light and the eye; the second has unit length.
} light;

#define LIGHT(s, l, member, count) \
    ir_uniform_words((s)->ir, (s)->lights, (l)->offset + offsetof(slf_pica_light, member), count)

static ir_ref normalized(ir_builder *ir, ir_ref vector) {
    return weighted(ir, vector, ir_rsqrt(ir, ir_dot(ir, vector, vector)));
}

static ir_ref cross(ir_builder *ir, ir_ref a, ir_ref b) {
    enum { YZX = 1 | 2 << 2 | 0 << 4 };
    ir_ref forward = ir_fmul(ir, a, slf_ir_gather_vector(ir, b, YZX, MASK_XYZ));
    ir_ref backward = ir_fmul(ir, b, slf_ir_gather_vector(ir, a, YZX, MASK_XYZ));
    return slf_ir_gather_vector(ir, ir_fsub(ir, forward, backward), YZX, MASK_XYZ);
}

static ir_ref rotated(ir_builder *ir, ir_ref vector, ir_ref quaternion) {
    ir_ref axis = ir_lanes(ir, quaternion, MASK_XYZ);
    ir_ref twist = ir_times(ir, cross(ir, axis, vector), 2);
    ir_ref sum = ir_fadd(ir, vector, weighted(ir, twist, ir_lane(ir, quaternion, 3)));
    return ir_fadd(ir, sum, cross(ir, axis, twist));
}

static ir_ref unit_color(const surface *s, uint32_t unit) {
    if (unit >= UNIT_COUNT)
        slf_pica_refuse_setting(s->f, "texture unit", unit);
    return s->f->colors[PICA_INPUT_TEXTURE0 + unit];
}

static ir_ref bump_vector(const surface *s) {
    ir_builder *ir = s->ir;
    ir_ref color = ir_lanes(ir, unit_color(s, s->form->bump_unit), MASK_XYZ);
    ir_ref vector = ir_plus(ir, ir_times(ir, color, 2 / FULL_BYTE), -1);
    if (s->form->bump == PICA_BUMP_TANGENT || s->form->keeps_bump_z)
        return vector;
    ir_ref flat = ir_lanes(ir, vector, MASK_XY);
    ir_ref z = ir_sqrt(ir, ir_fmax(ir, taken_from(ir, 1, ir_dot(ir, flat, flat)), IR_ZERO));
    return slf_ir_compose(ir, (ir_ref[]){ir_lane(ir, flat, 0), ir_lane(ir, flat, 1), z}, 3);
}

// The quaternion turns the surface's own axes into the eye's.
static void orient(surface *s) {
    ir_builder *ir = s->ir;
    ir_ref normal = slf_ir_compose(ir, (ir_ref[]){IR_ZERO, IR_ZERO, IR_ONE_FLOAT}, 3);
    ir_ref tangent = slf_ir_compose(ir, (ir_ref[]){IR_ONE_FLOAT, IR_ZERO, IR_ZERO}, 3);
    if (s->form->bump == PICA_BUMP_NORMAL)
        normal = bump_vector(s);
    else if (s->form->bump == PICA_BUMP_TANGENT)
        tangent = bump_vector(s);
    else if (s->form->bump)
        slf_pica_refuse_setting(s->f, "bump mode", s->form->bump);
    ir_ref quaternion = normalized(ir, slf_pica_varying_input(s->f, SLF_PICA_QUATERNION));
    s->normal = rotated(ir, normal, quaternion);
    s->tangent = rotated(ir, tangent, quaternion);
    s->view = slf_pica_varying_input(s->f, SLF_PICA_VIEW);
    s->to_eye = normalized(ir, s->view);
}

// An entry is a value in 12 bits, the size of the step to the next in 11, and the step's sign.
// A signed table has its negative half second.
static ir_ref look_up(const surface *s, ir_ref table, ir_ref input, bool is_signed) {
    enum { VALUE_BITS = 12, STEP_BITS = 11, STEP_SIGN = 1 << (VALUE_BITS + STEP_BITS) };
    ir_builder *ir = s->ir;
    float steps = is_signed ? TABLE_SIZE / 2.0F : TABLE_SIZE;
    table_place place =
        slf_pica_table_place(ir, ir_times(ir, input, steps), steps - TABLE_SIZE, steps - 1);
    ir_ref index = ir_to_signed(ir, place.index);
    if (is_signed)
        index = ir_and(ir, index, ir_word(ir, TABLE_SIZE - 1));
    index = ir_iadd(ir, index, ir_imul(ir, table, ir_word(ir, TABLE_SIZE)));
    ir_ref entry = slf_ir_load(ir, s->tables, index);

    ir_ref value = slf_pica_entry_field(ir, IR_UEXTRACT, entry, 0, VALUE_BITS);
    value = ir_times(ir, value, 1.0F / ((1 << VALUE_BITS) - 1));
    ir_ref step = slf_pica_entry_field(ir, IR_UEXTRACT, entry, VALUE_BITS, STEP_BITS);
    step = ir_times(ir, ir_fmul(ir, step, place.rest), 1.0F / ((1 << STEP_BITS) - 1));
    ir_ref falls = ir_ine(ir, ir_and(ir, entry, ir_word(ir, STEP_SIGN)), IR_ZERO);
    return ir_fadd(ir, value, ir_select(ir, falls, ir_fneg(ir, step), step));
}

// Zero on the far side, or for a two-sided light the same as on the near one.
static ir_ref folded(const surface *s, const light *l, ir_ref cosine) {
    return ir_fmax(s->ir, cosine, ir_fmul(s->ir, cosine, LIGHT(s, l, back_side, 1)));
}

static ir_ref cosine_of(const surface *s, const light *l, pica_angle angle) {
    ir_builder *ir = s->ir;
    switch (angle) {
    case PICA_ANGLE_NORMAL_HALF: return ir_dot(ir, s->normal, l->half);
    case PICA_ANGLE_VIEW_HALF: return ir_dot(ir, s->to_eye, l->half);
    case PICA_ANGLE_NORMAL_VIEW: return ir_dot(ir, s->normal, s->to_eye);
    case PICA_ANGLE_LIGHT_NORMAL: return ir_dot(ir, l->direction, s->normal);
    case PICA_ANGLE_LIGHT_SPOT: return ir_dot(ir, l->direction, LIGHT(s, l, spot_direction, 3));
    case PICA_ANGLE_TANGENT_HALF: {
        ir_ref upright = weighted(ir, s->normal, ir_dot(ir, s->normal, l->half));
        return ir_dot(ir, ir_fsub(ir, l->half, upright), s->tangent);
    }
    default: return IR_ZERO;
    }
}

static ir_ref own_table(const surface *s, const light *l, pica_light_table first) {
    ir_ref number = LIGHT(s, l, number, 1);
    return ir_iadd(s->ir, number, ir_word(s->ir, first));
}

// A table's value for this light, or `otherwise` if it is switched off.
static ir_ref term(const surface *s, const light *l, pica_light_table table, ir_ref otherwise) {
    if (!bit_is_set(s->form->tables, table))
        return otherwise;
    ir_builder *ir = s->ir;
    bool is_signed = bit_is_set(s->form->signed_tables, table);
    ir_ref cosine = cosine_of(s, l, s->form->angles[table]);
    ir_ref number = table == PICA_LIGHT_TABLE_SPOT ? own_table(s, l, PICA_LIGHT_TABLE_FIRST_SPOT)
                                                   : ir_word(ir, table);
    ir_ref value = look_up(s, number, is_signed ? cosine : folded(s, l, cosine), is_signed);
    size_t scale = offsetof(slf_pica_lights, table_scales) + table * sizeof(float);
    return ir_fmul(ir, value, ir_uniform_words(ir, s->lights, scale, 1));
}

static ir_ref attenuation_of(const surface *s, const light *l, ir_ref to_light) {
    ir_builder *ir = s->ir;
    ir_ref spot =
        l->flags & LIGHT_HAS_SPOT ? term(s, l, PICA_LIGHT_TABLE_SPOT, IR_ONE_FLOAT) : IR_ONE_FLOAT;
    if (!(l->flags & LIGHT_FADES_WITH_DISTANCE))
        return spot;
    ir_ref distance = ir_sqrt(ir, ir_dot(ir, to_light, to_light));
    ir_ref along = ir_fmul(ir, distance, LIGHT(s, l, distance_scale, 1));
    along = ir_saturate(ir, ir_fadd(ir, along, LIGHT(s, l, distance_bias, 1)));
    return weighted(ir, look_up(s, own_table(s, l, PICA_LIGHT_TABLE_FIRST_DISTANCE), along, false),
                    spot);
}

static ir_ref geometric_factor(ir_builder *ir, const light *l, ir_ref facing) {
    ir_ref square = ir_dot(ir, l->half_sum, l->half_sum);
    ir_ref factor = at_most(ir, ir_fdiv(ir, facing, square), 1);
    return ir_select(ir, ir_feq(ir, square, IR_ZERO), IR_ZERO, factor);
}

static ir_ref highlights(const surface *s, const light *l, ir_ref facing) {
    ir_builder *ir = s->ir;
    ir_ref first = term(s, l, PICA_LIGHT_TABLE_DISTRIBUTION0, IR_ONE_FLOAT);
    ir_ref second = term(s, l, PICA_LIGHT_TABLE_DISTRIBUTION1, IR_ONE_FLOAT);
    if (l->flags & LIGHT_IS_GEOMETRIC0)
        first = weighted(ir, geometric_factor(ir, l, facing), first);
    if (l->flags & LIGHT_IS_GEOMETRIC1)
        second = weighted(ir, geometric_factor(ir, l, facing), second);

    ir_ref reflection[3] = {term(s, l, PICA_LIGHT_TABLE_REFLECT_RED, IR_ONE_FLOAT)};
    reflection[1] = term(s, l, PICA_LIGHT_TABLE_REFLECT_GREEN, reflection[0]);
    reflection[2] = term(s, l, PICA_LIGHT_TABLE_REFLECT_BLUE, reflection[0]);
    ir_ref tinted = LIGHT(s, l, specular1, 3);
    tinted = weighted(ir, ir_fmul(ir, tinted, slf_ir_compose(ir, reflection, 3)), second);
    ir_ref sum = ir_fadd(ir, weighted(ir, LIGHT(s, l, specular0, 3), first), tinted);
    if (!s->form->clamps_highlights)
        return sum;
    return weighted(ir, sum, ir_select(ir, ir_feq(ir, facing, IR_ZERO), IR_ZERO, IR_ONE_FLOAT));
}

static ir_ref shaded(const surface *s, ir_ref color, bool is_shadowed) {
    return is_shadowed ? ir_fmul(s->ir, color, ir_lanes(s->ir, s->shadow, MASK_XYZ)) : color;
}

static light add_light(surface *s, uint32_t slot) {
    ir_builder *ir = s->ir;
    light l = {.offset = offsetof(slf_pica_lights, each) + slot * sizeof(slf_pica_light),
               .flags = s->form->lights[slot]};
    ir_ref to_light = weighted(ir, s->view, LIGHT(s, &l, position[3], 1));
    to_light = ir_fadd(ir, to_light, LIGHT(s, &l, position, 3));
    l.direction = normalized(ir, to_light);
    l.half_sum = ir_fadd(ir, l.direction, s->to_eye);
    l.half = normalized(ir, l.half_sum);

    ir_ref facing = folded(s, &l, ir_dot(ir, l.direction, s->normal));
    ir_ref attenuation = attenuation_of(s, &l, to_light);
    ir_ref diffuse = weighted(ir, LIGHT(s, &l, diffuse, 3), facing);
    diffuse = shaded(s, diffuse, l.flags & LIGHT_SHADOWS_DIFFUSE);
    diffuse = ir_fadd(ir, diffuse, LIGHT(s, &l, ambient, 3));
    s->diffuse = ir_fadd(ir, s->diffuse, weighted(ir, diffuse, attenuation));
    ir_ref specular = shaded(s, highlights(s, &l, facing), l.flags & LIGHT_SHADOWS_SPECULAR);
    s->specular = ir_fadd(ir, s->specular, weighted(ir, specular, attenuation));
    return l;
}

static ir_ref finished(ir_builder *ir, ir_ref color, ir_ref alpha) {
    return to_bytes(ir, ir_saturate(ir, ir_with_w(ir, color, alpha)));
}

void slf_pica_light_fragment(pica_fragment *f) {
    ir_builder *ir = f->ir;
    const lighting_form *form = &f->form.lighting;
    if (form->light_count > SLF_PICA_LIGHT_COUNT)
        slf_pica_refuse_setting(f, "light", form->light_count - 1U);
    surface s = {f, ir, form, .lights = slf_pica_declare_state(ir, SLF_PICA_LIGHTS)};
    s.tables = ir_resource(ir, slf_pica_declare_state(ir, SLF_PICA_LIGHT_TABLES));
    orient(&s);
    s.shadow = form->has_shadow ? ir_times(ir, unit_color(&s, form->shadow_unit), 1 / FULL_BYTE)
                                : ir_splat(IR_ONE_FLOAT, 4);
    if (form->inverts_shadow)
        s.shadow = taken_from(ir, 1, s.shadow);

    s.diffuse = ir_uniform_words(ir, s.lights, offsetof(slf_pica_lights, ambient), 3);
    s.specular = ir_splat(IR_ZERO, 3);
    light last = {0};
    for (uint32_t slot = 0; slot < form->light_count; slot++)
        last = add_light(&s, slot);

    // Only the last light has a say in alpha.
    ir_ref alpha = term(&s, &last, PICA_LIGHT_TABLE_FRESNEL, IR_ONE_FLOAT);
    if (form->shadows_alpha)
        alpha = weighted(ir, ir_lane(ir, s.shadow, 3), alpha);
    f->colors[PICA_INPUT_DIFFUSE] =
        finished(ir, s.diffuse, form->has_diffuse_alpha ? alpha : IR_ONE_FLOAT);
    f->colors[PICA_INPUT_SPECULAR] =
        finished(ir, s.specular, form->has_specular_alpha ? alpha : IR_ONE_FLOAT);
}
