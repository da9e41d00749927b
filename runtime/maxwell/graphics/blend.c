// Blending, whose registers take either OpenGL's numbers or Direct3D's. Iterated blending is done
// by the fragment shader.
#include "runtime/maxwell/channel.h"
#include "runtime/opengl_values.h"

enum { NO_FACTOR = UINT8_MAX };

static uint8_t factor_of(uint32_t value) {
    // Direct3D's are in Vulkan's order but for these, of which two set both factors at once.
    static const uint8_t from_source_alpha[] = {SLF_FACTOR_SOURCE_ALPHA,
                                                SLF_FACTOR_ONE_MINUS_SOURCE_ALPHA,
                                                SLF_FACTOR_TARGET_ALPHA,
                                                SLF_FACTOR_ONE_MINUS_TARGET_ALPHA,
                                                SLF_FACTOR_TARGET_COLOR,
                                                SLF_FACTOR_ONE_MINUS_TARGET_COLOR,
                                                SLF_FACTOR_SOURCE_ALPHA_SATURATE,
                                                NO_FACTOR,
                                                NO_FACTOR,
                                                SLF_FACTOR_CONSTANT_COLOR,
                                                SLF_FACTOR_ONE_MINUS_CONSTANT_COLOR};
    if (!b197_factor_is_valid(value))
        return NO_FACTOR;
    if (value >= B197_FACTOR_OGL_SRC1COLOR)
        return (uint8_t)(SLF_FACTOR_SECOND_COLOR + value - B197_FACTOR_OGL_SRC1COLOR);
    if (value >= B197_FACTOR_OGL_ZERO)
        return blend_factor_from_opengl(value - B197_FACTOR_OGL_ZERO);
    if (value >= B197_FACTOR_D3D_SRC1COLOR)
        return (uint8_t)(SLF_FACTOR_SECOND_COLOR + value - B197_FACTOR_D3D_SRC1COLOR);
    return value >= B197_FACTOR_D3D_SRCALPHA ? from_source_alpha[value - B197_FACTOR_D3D_SRCALPHA]
                                             : (uint8_t)(value - B197_FACTOR_D3D_ZERO);
}

// Where the operation and the two factors of colour or alpha are.
typedef struct equation_methods {
    uint32_t operation, source, target;
} equation_methods;

static equation_methods equation_of(const engine *registers, uint32_t output, bool is_alpha) {
    bool has_own = IS_ON(registers, B197_SET_BLEND_STATE_PER_TARGET);
    uint32_t separate = has_own ? B197_SET_BLEND_PER_TARGET_SEPARATE_FOR_ALPHA +
                                      output * B197_SET_BLEND_PER_TARGET_SEPARATE_FOR_ALPHA_STRIDE
                                : B197_SET_BLEND_SEPARATE_FOR_ALPHA;
    if (!is_alpha || !IS_ON(registers, separate))
        return (equation_methods){separate + 4, separate + 8, separate + 12};
    return (equation_methods){separate + 16, separate + 20,
                              has_own ? separate + 24 : B197_SET_BLEND_ALPHA_DEST_COEFF};
}

static bool blends(const engine *registers, uint32_t output) {
    return REG_AT(registers, B197_SET_BLEND, output) & 1;
}

bool slf_gm_blends_two_sources(const engine *registers) {
    bool has_second = false;
    for (int is_alpha = 0; is_alpha <= 1 && blends(registers, 0); is_alpha++) {
        equation_methods methods = equation_of(registers, 0, is_alpha);
        has_second |= MAX(factor_of(REG(registers, methods.source)),
                          factor_of(REG(registers, methods.target))) >= SLF_FACTOR_SECOND_COLOR;
    }
    return has_second;
}

static slf_status read_equation(channel *ch, equation_methods methods, uint8_t *operation,
                                uint8_t *source, uint8_t *target) {
    const engine *registers = REGISTERS_OF(ch);
    uint32_t value = REG(registers, methods.operation);
    *operation = value <= B197_BLEND_D3D_MAX ? (uint8_t)(value - B197_BLEND_D3D_ADD)
                                             : blend_operation_from_opengl(value);
    *source = factor_of(REG(registers, methods.source));
    *target = factor_of(REG(registers, methods.target));
    if (*source == NO_FACTOR || *target == NO_FACTOR)
        return slf_gm_refuse_value(ch, *source == NO_FACTOR ? methods.source : methods.target);
    return b197_blend_is_valid(value) ? SLF_OK : slf_gm_refuse_value(ch, methods.operation);
}

static b197_set_iterated_blend_fields iteration_of(const engine *registers) {
    return b197_read_set_iterated_blend(REG(registers, B197_SET_ITERATED_BLEND));
}

bool slf_gm_iterates_blend(const channel *ch) {
    slf_format format = ch->graphics.draw.targets->colors[0].image.format;
    return iteration_of(REGISTERS_OF(ch)).enable && format &&
           slf_describe_format(format).number == SLF_NUMBER_FLOAT;
}

slf_status slf_gm_load_blend_pass(channel *ch, method_call *call) {
    uint32_t *pointer = &REG(call->engine, B197_LOAD_ITERATED_BLEND_INSTRUCTION_POINTER);
    ch->graphics.blend_passes[(*pointer)++ % COUNT_OF(ch->graphics.blend_passes)] = call->value;
    call->engine->dirty |= DIRTY_VARIANTS;
    return SLF_OK;
}

uint32_t slf_gm_describe_blending(const channel *ch) {
    const engine *registers = REGISTERS_OF(ch);
    const slf_image *target = &ch->graphics.draw.targets->colors[0].image;
    uint32_t encoding = target->format & SLF_ENCODING_MASK;
    return (REG(registers, B197_SET_ITERATED_BLEND_PASS) & SLF_MAXWELL_MOST_BLEND_PASSES) |
           (iteration_of(registers).alpha_enable ? SLF_MAXWELL_BLENDING_ALPHA : 0U) |
           (encoding == SLF_UNORM || encoding == SLF_SRGB ? SLF_MAXWELL_BLENDING_CLAMPED : 0U) |
           (target->samples_log2 ? SLF_MAXWELL_BLENDING_MULTISAMPLED : 0U);
}

// A target that the shader does not write keeps its pixels.
slf_status slf_gm_update_blend(channel *ch) {
    const engine *registers = REGISTERS_OF(ch);
    slf_draw *draw = &ch->graphics.draw;
    slf_blend blend = {.uses_logic = IS_ON(registers, B197_SET_LOGIC_OP)};
    memcpy(blend.constant, &REG(registers, B197_SET_BLEND_CONST_RED), sizeof blend.constant);
    if (blend.uses_logic)
        blend.logic_operation =
            (uint8_t)b197_read_set_logic_op_func(REG(registers, B197_SET_LOGIC_OP_FUNC)).operation;
    for (uint32_t i = 0; i < draw->targets->color_count; i++) {
        slf_target_blend *each = &blend.targets[i];
        slf_format format = draw->targets->colors[i].image.format;
        if (!format || !bit_is_set(ch->graphics.colors, i))
            continue;
        uint32_t mask = IS_ON(registers, B197_SET_SINGLE_CT_WRITE_CONTROL) ? 0 : i;
        each->write_mask =
            (uint8_t)b197_read_set_ct_write(REG_AT(registers, B197_SET_CT_WRITE, mask)).channels;
        // After iteration the colour is final, and so is alpha if the passes made it.
        bool is_iterated = i == 0 && ch->graphics.modes.iterates_blend;
        each->blends = is_iterated ? !iteration_of(registers).alpha_enable
                                   : blends(registers, i) &&
                                         slf_describe_format(format).number == SLF_NUMBER_FLOAT;
        if (!each->blends)
            continue;
        if (is_iterated)
            each->color_source = SLF_FACTOR_ONE;
        else
            TRY(read_equation(ch, equation_of(registers, i, false), &each->color_operation,
                              &each->color_source, &each->color_target));
        TRY(read_equation(ch, equation_of(registers, i, true), &each->alpha_operation,
                          &each->alpha_source, &each->alpha_target));
    }
    return set_block(ch->gpu, &draw->blend, &blend, sizeof blend, ch->error);
}
