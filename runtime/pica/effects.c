// What writing each register affects.
#include "runtime/pica/pica.h"

enum {
    PROGRAM = DIRTY_FRAGMENT_PROGRAM,
    STATE = DIRTY_FRAGMENT_BINDINGS | DIRTY_STATE_BLOCK << SLF_PICA_FRAGMENT_STATE,
    LIGHTS = DIRTY_FRAGMENT_BINDINGS | DIRTY_STATE_BLOCK << SLF_PICA_LIGHTS,
    TEXTURE0 = DIRTY_FRAGMENT_BINDINGS | DIRTY_TEXTURE,
    TEXTURE1 = DIRTY_FRAGMENT_BINDINGS | DIRTY_TEXTURE << 1,
    TEXTURE2 = DIRTY_FRAGMENT_BINDINGS | DIRTY_TEXTURE << 2,
    // The fragment shader sees the colour buffer while it draws a shadow map, or blends.
    TARGETS = DIRTY_TARGETS | DIRTY_FRAGMENT_BINDINGS,
    DEPTH = DIRTY_TARGETS | DIRTY_DEPTH_STENCIL,
    VERTEX = PICA_UNIT_OUTPUTS_STRIDE // From a geometry unit's register to the vertex unit's.
};

typedef struct span {
    uint16_t first, count;
    pica_effect effect;
} span;

// Where spans overlap, their effects add up.
// clang-format off
static const span spans[] = {
    {PICA_FINALIZE,               1, {.action = ACTION_FINALIZE}},
    {PICA_FACE_CULLING,           1, {.dirty = DIRTY_RASTER}},
    {PICA_VIEWPORT_HALF_WIDTH,    3, {.dirty = DIRTY_VIEWPORT}},
    {PICA_CLIP_ENABLE,            1, {.dirty = DIRTY_ROUTE}},
    {PICA_CLIP_PLANE,             4, {.dirty = DIRTY_EITHER_UNIFORMS}},
    {PICA_DEPTH_SCALE,            2, {.dirty = DIRTY_VIEWPORT | PROGRAM | STATE}},
    {PICA_OUTPUT_COUNT,           8, {.dirty = DIRTY_ROUTE}},
    {PICA_EARLY_DEPTH_TEST,       1, {.dirty = DIRTY_DEPTH_STENCIL}},
    {PICA_SCISSOR,                3, {.dirty = DIRTY_VIEWPORT | STATE}},
    {PICA_SCISSOR,                1, {.dirty = PROGRAM}},
    {PICA_VIEWPORT_CORNER,        1, {.dirty = DIRTY_VIEWPORT}},
    {PICA_DEPTH_MODE,             1, {.dirty = DIRTY_VIEWPORT | PROGRAM | STATE}},

    {PICA_TEXTURE_UNITS,          1, {.dirty = PROGRAM | STATE}},
    {PICA_TEXTURE_BORDER,         1, {.dirty = STATE}},
    {PICA_TEXTURE_SIZE,           9, {.dirty = TEXTURE0}},
    {PICA_TEXTURE_MODE,           1, {.dirty = PROGRAM}},
    {PICA_SHADOW_TEXTURE,         1, {.dirty = PROGRAM | STATE}},
    {PICA_TEXTURE_FORMAT,         1, {.dirty = TEXTURE0}},
    {PICA_TEXTURE1,               1, {.dirty = STATE}},
    {PICA_TEXTURE1 + 1,           5, {.dirty = TEXTURE1}},
    {PICA_TEXTURE1 + 2,           1, {.dirty = PROGRAM}},
    {PICA_TEXTURE2,               1, {.dirty = STATE}},
    {PICA_TEXTURE2 + 1,           5, {.dirty = TEXTURE2}},
    {PICA_TEXTURE2 + 2,           1, {.dirty = PROGRAM}},
    {PICA_PROCEDURAL,             6, {.dirty = PROGRAM | STATE}},
    {PICA_PROCEDURAL_DATA,        8, {.action = ACTION_PROCEDURAL_TABLE}},

    {PICA_COMBINER_CONFIG,        1, {.dirty = PROGRAM}},
    {PICA_FOG_COLOR,              1, {.dirty = STATE}},
    {PICA_FOG_DATA,               8, {.action = ACTION_FOG_TABLE}},
    {PICA_BUFFER_COLOR,           1, {.dirty = STATE}},

    {PICA_COLOR_OPERATION,        4, {.dirty = DIRTY_BLEND}},
    {PICA_COLOR_OPERATION,        1, {.dirty = PROGRAM | DEPTH}},
    {PICA_BLEND_COLOR,            1, {.dirty = STATE}},
    {PICA_ALPHA_TEST,             1, {.dirty = PROGRAM | STATE}},
    {PICA_STENCIL_TEST,           3, {.dirty = DEPTH}},
    {PICA_DEPTH_COLOR_MASK,       1, {.dirty = PROGRAM | DIRTY_BLEND}},
    {PICA_COLOR_READS,            1, {.dirty = DIRTY_BLEND}},
    {PICA_DEPTH_READS,            1, {.dirty = DIRTY_DEPTH_STENCIL}},
    {PICA_COLOR_WRITES,           1, {.dirty = DIRTY_TARGETS | DIRTY_BLEND}},
    {PICA_DEPTH_WRITES,           2, {.dirty = DEPTH}},
    {PICA_COLOR_BUFFER_FORMAT,    1, {.dirty = TARGETS}},
    {PICA_BLOCK_MODE,             4, {.dirty = TARGETS | DEPTH}},
    {PICA_FRAMEBUFFER_SIZE,       1, {.dirty = DIRTY_VIEWPORT | DIRTY_RASTER | STATE}},
    {PICA_PENUMBRA,               1, {.dirty = STATE}},

    {PICA_LIGHT_SPECULAR0,     0x83, {.dirty = LIGHTS}},
    {PICA_LAST_LIGHT,             3, {.dirty = PROGRAM}},
    {PICA_LIGHTING_DISABLE,       1, {.dirty = PROGRAM}},
    {PICA_LIGHT_TABLE_DATA,       8, {.action = ACTION_LIGHT_TABLE}},
    {PICA_LIGHT_TABLE_SIGNS,      2, {.dirty = PROGRAM}},
    {PICA_LIGHT_TABLE_SCALES,     1, {.dirty = LIGHTS}},
    {PICA_LIGHT_ORDER,            1, {.dirty = PROGRAM | LIGHTS}},

    {PICA_ATTRIBUTE_BASE,      0x27, {.dirty = DIRTY_LAYOUT}},
    {PICA_DRAW_ARRAYS,            2, {.action = ACTION_DRAW}},
    {PICA_FIXED_ATTRIBUTE_INDEX,  1, {.action = ACTION_ATTRIBUTE_INDEX}},
    {PICA_FIXED_ATTRIBUTE_DATA,   3, {.action = ACTION_ATTRIBUTE}},
    {PICA_LIST_JUMP,              2, {.action = ACTION_JUMP}},
    {PICA_LAST_VERTEX_OUTPUT,     1, {.dirty = DIRTY_ROUTE}},
    {PICA_GEOMETRY_INPUT,         1, {.dirty = DIRTY_ROUTE}},
    {PICA_PRIMITIVE,              2, {.dirty = DIRTY_PRIMITIVE}},

    {PICA_UNIT_BOOLEANS,          5, {.dirty = DIRTY_UNIFORMS << GEOMETRY_UNIT}},
    {PICA_UNIT_INPUTS,            5, {.dirty = DIRTY_ROUTE}},
    {PICA_UNIT_ENTRY,             1, {.dirty = DIRTY_PROGRAM << GEOMETRY_UNIT}},
    {PICA_UNIT_FLOAT_INDEX,       1, {.action = ACTION_FLOAT_INDEX}},
    {PICA_GEOMETRY_FLOAT_DATA,    8, {.action = ACTION_FLOAT}},
    {PICA_GEOMETRY_CODE_DATA,     8, {.action = ACTION_CODE}},
    {PICA_GEOMETRY_DESCRIPTOR_DATA, 8, {.action = ACTION_DESCRIPTOR}},

    {VERTEX + PICA_UNIT_BOOLEANS, 5, {DIRTY_UNIFORMS << VERTEX_UNIT, ACTION_SHARED_SETTING}},
    {VERTEX + PICA_UNIT_INPUTS,   4, {.dirty = DIRTY_LAYOUT}},
    {VERTEX + PICA_UNIT_ENTRY,    1, {.dirty = DIRTY_PROGRAM << VERTEX_UNIT}},
    {VERTEX + PICA_UNIT_OUTPUTS,  1, {DIRTY_ROUTE, ACTION_SHARED_SETTING}},
    {VERTEX + PICA_UNIT_FLOAT_INDEX, 1, {.action = ACTION_FLOAT_INDEX}},
    {PICA_VERTEX_FLOAT_DATA,      8, {.action = ACTION_FLOAT}},
    {PICA_VERTEX_CODE_DATA,       8, {.action = ACTION_CODE}},
    {PICA_VERTEX_DESCRIPTOR_DATA, 8, {.action = ACTION_DESCRIPTOR}},
};
// clang-format on

void slf_pica_tabulate_effects(pica_effect *effects) {
    for (uint32_t offset = 0, index; offset < SLF_PICA_REGISTER_COUNT; offset++)
        effects[offset] =
            (pica_effect){0, slf_pica_register_name(offset, &index) ? ACTION_NONE : ACTION_UNKNOWN};
    for (const span *each = spans; each < spans + COUNT_OF(spans); each++) {
        for (pica_effect *to = effects + each->first; to < effects + each->first + each->count;
             to++) {
            to->dirty |= each->effect.dirty;
            to->action |= each->effect.action;
        }
    }
    for (uint32_t number = 0; number < SLF_PICA_COMBINER_COUNT; number++) {
        pica_effect *own = effects + pica_combiner_distance(number);
        for (uint32_t offset = PICA_COMBINER_SOURCES; offset <= PICA_COMBINER_SCALES; offset++)
            own[offset].dirty = offset == PICA_COMBINER_COLOR ? STATE : PROGRAM;
    }
    for (uint32_t number = 0; number < SLF_PICA_LIGHT_COUNT; number++)
        effects[PICA_LIGHT_MODE + number * PICA_LIGHT_MODE_STRIDE].dirty |= PROGRAM;
}
