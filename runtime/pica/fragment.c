// The fragment shader, and what is bound to it.
#include "runtime/pica/pica.h"

// ---- State blocks

// Tables are large and come back again, so equal ones share a block, and with it an upload.
static slf_status share_table(slf_pica *pica, slf_data *data, const void *table, size_t size,
                              slf_error *error) {
    TRY(set_block(pica->gpu, &data->bytes, table, size, error));
    data->size = size;
    data->serial = slf_header_of(data->bytes)->serial;
    return SLF_OK;
}

static slf_status update_state_block(slf_pica *pica, slf_pica_state_slot slot, slf_error *error) {
    slf_data *data = &pica->state_blocks[slot];
    void *bytes;
    switch (slot) {
    case SLF_PICA_FRAGMENT_STATE:
        if (!(bytes = slf_gpu_new_data(pica->gpu, data, sizeof(slf_pica_fragment_state))))
            return fail_for_memory(error);
        slf_pica_make_fragment_state(pica->registers, bytes);
        return SLF_OK;
    case SLF_PICA_LIGHTS:
        if (!(bytes = slf_gpu_new_data(pica->gpu, data, sizeof(slf_pica_lights))))
            return fail_for_memory(error);
        slf_pica_make_lights(pica->registers, bytes);
        return SLF_OK;
    case SLF_PICA_LIGHT_TABLES:
        return share_table(pica, data, &pica->light_tables, sizeof pica->light_tables, error);
    case SLF_PICA_FOG_TABLE:
        return share_table(pica, data, &pica->fog_table, sizeof pica->fog_table, error);
    default:
        return share_table(pica, data, &pica->procedural_tables, sizeof pica->procedural_tables,
                           error);
    }
}

static slf_status bind(slf_pica *pica, const slf_resource *resource, slf_binding *binding,
                       slf_error *error) {
    *binding = (slf_binding){0};
    bool is_block = resource->role == SLF_ROLE_STATE;
    if (!is_block && resource->slot == SLF_PICA_COLOR_BUFFER_SLOT)
        return slf_pica_bind_color_buffer(pica, resource->kind == SLF_RESOURCE_IMAGE, binding,
                                          error);
    uint32_t dirty = (uint32_t)(is_block ? DIRTY_STATE_BLOCK : DIRTY_TEXTURE) << resource->slot;
    if (pica->dirty & dirty)
        TRY((is_block ? update_state_block(pica, resource->slot, error)
                      : slf_pica_update_texture(pica, resource->slot, error)));
    pica->dirty &= ~dirty;
    if (is_block)
        binding->data = pica->state_blocks[resource->slot];
    else
        *binding = pica->textures[resource->slot];
    return SLF_OK;
}

slf_status slf_pica_update_fragment_bindings(slf_pica *pica, slf_error *error) {
    slf_stage_state *stage = &pica->draw.stages[SLF_STAGE_FRAGMENT];
    if (!stage->shader)
        return SLF_OK;
    const slf_reflection *reflection = &stage->shader->translation.reflection;
    slf_binding *bindings = slf_gpu_take(pica->gpu, reflection->resource_count * sizeof *bindings);
    if (!bindings)
        return fail_for_memory(error);
    for (uint32_t i = 0; i < reflection->resource_count; i++)
        TRY(bind(pica, &reflection->resources[i], &bindings[i], error));
    stage->bindings = bindings;
    return SLF_OK;
}

// ---- The shader

static bool reads_quaternion(const slf_shader *shader) {
    const slf_reflection *reflection = &shader->translation.reflection;
    for (uint32_t i = 0; i < reflection->input_count; i++)
        if (!reflection->inputs[i].builtin && reflection->inputs[i].location == SLF_PICA_QUATERNION)
            return true;
    return false;
}

slf_status slf_pica_update_fragment_shader(slf_pica *pica, slf_error *error) {
    const slf_shader **shader = &pica->draw.stages[SLF_STAGE_FRAGMENT].shader;
    slf_pica_fragment_program bytes;
    slf_program program = slf_pica_make_fragment_program(pica->registers, &bytes);
    if (*shader && memcmp(&bytes, &pica->fragment_program, sizeof bytes) == 0)
        return SLF_OK;
    slf_guest_program *found;
    TRY(slf_gpu_find_program(pica->gpu, &program, &found, error));
    TRY(slf_gpu_select_shader(pica->gpu, found, (slf_state){0}, shader, error));
    pica->fragment_program = bytes;
    bool is_lit = *shader && reads_quaternion(*shader);
    pica->dirty |= DIRTY_FRAGMENT_BINDINGS | (is_lit != pica->is_lit ? DIRTY_ROUTE : 0);
    pica->is_lit = is_lit;
    return SLF_OK;
}
