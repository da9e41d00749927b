// DRAW_TEXTURE: a rectangle of a texture, with no programs. Its pixels are tested and blended like
// any others, so it becomes a draw with programs of our own.
#include "runtime/maxwell/channel.h"

static const char vertex_listing[] = ".isa maxwell\n.stage vertex\n"
                                     ".input 0x2fc 1\n.output 0x70 6\n"
                                     "ALD R4, a[0x2fc]\n"
                                     "LOP.AND R4, R4, 0x3\n"
                                     "SHL R4, R4, 0x4\n"
                                     "LDC.64 R0, c[0x0][R4]\n"
                                     "LDC.64 R2, c[0x0][R4+0x8]\n"
                                     "AST.64 a[0x70], R0\n"
                                     "AST.64 a[0x80], R2\n"
                                     "EXIT\n";

static const char fragment_listing[] = ".isa maxwell\n.stage fragment\n"
                                       ".header colors 0xf\n.input 0x80 2 linear\n"
                                       "IPA.PASS R0, a[0x80], RZ\n"
                                       "IPA.PASS R1, a[0x84], RZ\n"
                                       "TEX R0, R0, 0x10, 2D, 0xf\n"
                                       "EXIT\n";

typedef struct register_value {
    uint32_t method, value;
} register_value;

// What concerns only the guest's own vertices and polygons.
static const register_value set_aside[] = {
    {B197_SET_VIEWPORT_SCALE_OFFSET, 0},
    {B197_SET_VIEWPORT_PIXEL, 0},
    {B197_SET_PRIMITIVE_TOPOLOGY_CONTROL, 0},
    {B197_SET_VERTEX_ID_BASE, 0},
    {B197_SET_STREAM_OUTPUT, 0},
    {B197_OGL_SET_CULL, 0},
    {B197_SET_POLYGON_STIPPLE, 0},
    {B197_SET_POLY_OFFSET_FILL, 0},
    {B197_SET_FILL_VIA_TRIANGLE, 0},
    {B197_SET_FRONT_POLYGON_MODE, B197_POLYGON_MODE_FILL},
    {B197_SET_BACK_POLYGON_MODE, B197_POLYGON_MODE_FILL},
};

static void swap_registers(engine *registers, register_value *others) {
    for (register_value *each = others; each < others + COUNT_OF(set_aside); each++) {
        uint32_t own = REG(registers, each->method);
        REG(registers, each->method) = each->value;
        registers->dirty |=
            own != each->value ? registers->table->effects[each->method / 4].dirty : 0U;
        each->value = own;
    }
    registers->dirty |= DIRTY_PROGRAMS;
}

static slf_status make_programs(channel *ch, texture_drawer *drawer) {
    if (drawer->blocks_age == ch->device->ages.blocks)
        return SLF_OK;
    TRY(slf_gm_make_program(ch,
                            (slf_bytes){(const uint8_t *)vertex_listing, sizeof vertex_listing - 1},
                            &drawer->vertex));
    TRY(slf_gm_make_program(
        ch, (slf_bytes){(const uint8_t *)fragment_listing, sizeof fragment_listing - 1},
        &drawer->fragment));
    drawer->blocks_age = ch->device->ages.blocks;
    return SLF_OK;
}

static double place_at(const engine *registers, uint32_t method) {
    return (int32_t)REG(registers, method) * 0x1p-12;
}

// The texture's first row goes at the top of the target, wherever the window's origin is.
static void place_axis(const engine *registers, uint32_t axis, double texels,
                       texture_drawer *drawer) {
    double start = place_at(registers, B197_DRAW_TEXTURE_X + 4 * axis);
    double size = place_at(registers, B197_DRAW_TEXTURE_WIDTH + 4 * axis);
    double first_texel = place_at(registers, B197_DRAW_TEXTURE_U + 4 * axis);
    double step = fixed_point_at(registers, B197_DRAW_TEXTURE_U_STEP_FRAC + 8 * axis);
    bool runs_back = axis == 1 && is_lower_left(registers);
    for (uint32_t corner = 0; corner < 4; corner++) {
        double distance = bit_is_set(corner, axis) ? size : 0;
        drawer->constants.corners[corner][axis] =
            (float)(runs_back ? start - distance : start + distance);
        drawer->constants.corners[corner][2 + axis] =
            (float)((first_texel + distance * step) / texels);
    }
}

static slf_status place_rectangle(channel *ch, texture_drawer *drawer) {
    const engine *registers = REGISTERS_OF(ch);
    stage finder = {ch, registers, .banks = &drawer->bank};
    slf_binding found;
    uint32_t traits;
    drawer->constants.handle =
        (REG(registers, B197_DRAW_TEXTURE_HEADER) & SLF_MAXWELL_TEXTURE_BITS) |
        REG(registers, B197_DRAW_TEXTURE_SAMPLER) << SLF_MAXWELL_SAMPLER_SHIFT;
    TRY(slf_gm_bind_handle(&finder, &(slf_resource){.kind = SLF_RESOURCE_TEXTURE},
                           drawer->constants.handle, &found, &traits));
    const slf_texture *texture = traits & SLF_MAXWELL_TEXTURE_UNNORMALISED ? NULL : found.texture;
    place_axis(registers, 0, texture ? MAX(texture->image.width >> texture->first_level, 1) : 1,
               drawer);
    place_axis(registers, 1, texture ? MAX(texture->image.height >> texture->first_level, 1) : 1,
               drawer);
    drawer->bank = own_bank(&drawer->constants, sizeof drawer->constants);
    return SLF_OK;
}

static void use_program(graphics *state, slf_stage kind, const program *used) {
    stage *user = &state->stages[kind];
    user->program = *used;
    user->banks = &state->texture_drawer.bank;
    user->texture_bank = 0;
    user->links_samplers = false;
    state->active_stages |= 1U << kind;
}

slf_status slf_gm_use_texture_drawer(channel *ch) {
    graphics *state = &ch->graphics;
    TRY(make_programs(ch, &state->texture_drawer));
    TRY(place_rectangle(ch, &state->texture_drawer));
    memset(state->draw.stages, 0, sizeof state->draw.stages);
    state->active_stages = 0;
    state->last_vertex_stage = SLF_STAGE_VERTEX;
    use_program(state, SLF_STAGE_VERTEX, &state->texture_drawer.vertex);
    use_program(state, SLF_STAGE_FRAGMENT, &state->texture_drawer.fragment);
    return SLF_OK;
}

slf_status slf_gm_draw_texture(channel *ch, method_call *call) {
    graphics *state = &ch->graphics;
    register_value others[COUNT_OF(set_aside)];
    memcpy(others, set_aside, sizeof others);
    swap_registers(call->engine, others);
    state->texture_drawer.is_drawing = true;
    slf_status status =
        slf_gm_draw(ch, &(vertex_run){B197_TOPOLOGY_TRIANGLE_STRIP, FROM_ARRAY, .count = 4}, 0);
    if (status == SLF_OK && state->holds_draw)
        status = slf_gm_send_held_draw(ch);
    state->texture_drawer.is_drawing = false;
    swap_registers(call->engine, others);
    return status;
}
