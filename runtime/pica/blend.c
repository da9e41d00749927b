// Blending and logic operations: what is the host's, and when it is the fragment shader's.
#include "runtime/pica/pica.h"

// The shader sees the target as it was before the draw. Where the target is not weighed, the host
// can still take the least or the most of triangles that overlap.
static pica_blend_half hosts_half(const slf_pica *pica, uint32_t which) {
    pica_blend_half half = pica_blend_of(pica->registers, which);
    if (!pica->shader_blends)
        return half;
    if (half.equation >= PICA_EQUATION_MIN && half.target == PICA_FACTOR_ONE)
        return (pica_blend_half){half.equation, PICA_FACTOR_ONE, PICA_FACTOR_ONE};
    return (pica_blend_half){PICA_EQUATION_ADD, PICA_FACTOR_ONE, PICA_FACTOR_ZERO};
}

static bool reads_target(pica_blend_half half) {
    const uint32_t of_target = 1U << PICA_FACTOR_TARGET | 1U << PICA_FACTOR_ONE_MINUS_TARGET |
                               1U << PICA_FACTOR_TARGET_ALPHA |
                               1U << PICA_FACTOR_ONE_MINUS_TARGET_ALPHA |
                               1U << PICA_FACTOR_SATURATED_ALPHA;
    return half.target != PICA_FACTOR_ZERO || bit_is_set(of_target, half.source);
}

// Whether the result would differ if the shader saw what the draw's earlier triangles left.
static bool misses_overlaps(const slf_pica *pica, uint32_t which) {
    pica_blend_half half = pica_blend_of(pica->registers, which);
    if (hosts_half(pica, which).target == PICA_FACTOR_ONE)
        half.target = PICA_FACTOR_ZERO;
    return reads_target(half);
}

static slf_target_blend blending(const slf_pica *pica) {
    pica_blend_half color = hosts_half(pica, HALF_COLOR), alpha = hosts_half(pica, HALF_ALPHA);
    slf_target_blend result = {.blends = true,
                               .color_operation = color.equation,
                               .color_source = color.source,
                               .color_target = color.target,
                               .alpha_operation = alpha.equation,
                               .alpha_source = alpha.source,
                               .alpha_target = alpha.target};
    // This is how the guest switches blending off.
    const slf_target_blend replaces = {
        .blends = true, .color_source = SLF_FACTOR_ONE, .alpha_source = SLF_FACTOR_ONE};
    return memcmp(&result, &replaces, sizeof result) != 0 ? result : (slf_target_blend){0};
}

static void tell_of_blending(slf_pica *pica, const slf_blend *blend) {
    const slf_target_blend *only = &blend->targets[0];
    if (!only->write_mask)
        return;
    if (pica->shader_blends &&
        (misses_overlaps(pica, HALF_COLOR) || misses_overlaps(pica, HALF_ALPHA)))
        slf_gpu_approximate(pica->gpu, "weighted MIN and MAX blending does not see the earlier "
                                       "triangles of its own draw");
    if (only->blends && !pica_read_color_reads(pica->registers[PICA_COLOR_READS]).allowed &&
        (reads_target(pica_blend_of(pica->registers, HALF_COLOR)) ||
         reads_target(pica_blend_of(pica->registers, HALF_ALPHA))))
        slf_gpu_approximate(pica->gpu,
                            "blending reads the colour buffer, though that is not allowed");
}

slf_status slf_pica_update_blend(slf_pica *pica, slf_error *error) {
    static const uint8_t logic_operations[] = {
        [PICA_LOGIC_CLEAR] = SLF_LOGIC_CLEAR,
        [PICA_LOGIC_AND] = SLF_LOGIC_AND,
        [PICA_LOGIC_AND_REVERSE] = SLF_LOGIC_AND_REVERSE,
        [PICA_LOGIC_COPY] = SLF_LOGIC_COPY,
        [PICA_LOGIC_SET] = SLF_LOGIC_SET,
        [PICA_LOGIC_COPY_INVERTED] = SLF_LOGIC_COPY_INVERTED,
        [PICA_LOGIC_NO_OP] = SLF_LOGIC_NO_OP,
        [PICA_LOGIC_INVERT] = SLF_LOGIC_INVERT,
        [PICA_LOGIC_NAND] = SLF_LOGIC_NAND,
        [PICA_LOGIC_OR] = SLF_LOGIC_OR,
        [PICA_LOGIC_NOR] = SLF_LOGIC_NOR,
        [PICA_LOGIC_XOR] = SLF_LOGIC_XOR,
        [PICA_LOGIC_EQUIVALENT] = SLF_LOGIC_EQUIVALENT,
        [PICA_LOGIC_AND_INVERTED] = SLF_LOGIC_AND_INVERTED,
        [PICA_LOGIC_OR_REVERSE] = SLF_LOGIC_OR_REVERSE,
        [PICA_LOGIC_OR_INVERTED] = SLF_LOGIC_OR_INVERTED,
    };
    const uint32_t *registers = pica->registers;
    pica_logic logic = pica_read_logic_operation(registers[PICA_LOGIC_OPERATION]).operation;
    bool writes = may_write_color(pica);
    slf_blend blend = {0};
    bool shader_blended = pica->shader_blends;
    pica->shader_blends = slf_pica_shader_blends(registers);
    pica->dirty |= shader_blended || pica->shader_blends ? DIRTY_FRAGMENT_PROGRAM : 0;
    if (pica_read_color_operation(registers[PICA_COLOR_OPERATION]).blends) {
        blend.targets[0] = blending(pica);
        for (uint32_t i = 0; i < 4 && blend.targets[0].blends; i++)
            blend.constant[i] = (float)bit_field(registers[PICA_BLEND_COLOR], 8 * i, 8) / UINT8_MAX;
    } else if (logic == PICA_LOGIC_NO_OP) {
        writes = false; // Many hosts have no logic operations.
    } else if (logic != PICA_LOGIC_COPY) {
        blend.uses_logic = true;
        blend.logic_operation = logic_operations[logic];
    }
    if (writes)
        blend.targets[0].write_mask =
            (uint8_t)pica_read_depth_color_mask(registers[PICA_DEPTH_COLOR_MASK]).color_mask;
    tell_of_blending(pica, &blend);
    return set_block(pica->gpu, &pica->draw.blend, &blend, sizeof blend, error);
}
