// Turns rules into tables, and performs the writes that need a closer look.
#include "runtime/maxwell/channel.h"

static slf_status count_unknown(channel *ch, method_call *call) {
    slf_gpu_count_unknown_method(ch->gpu, call->engine->table->of->number, call->method);
    return SLF_OK;
}

slf_status slf_gm_refuse_method(channel *ch, method_call *call) {
    const engine_class *of = call->engine->table->of;
    uint32_t element;
    return REFUSE(ch, SLF_ERROR_UNSUPPORTED, "%s of class 0x%04x is not implemented",
                  of->name_of(call->method, &element), of->number);
}

void slf_gm_build_table(method_table *table, const engine_class *of) {
    uint16_t last_action = UNKNOWN_ACTION;
    table->of = of;
    table->actions[UNKNOWN_ACTION] = (method_rule){.flags = KEEPS_DRAW, .act = count_unknown};
    for (uint32_t index = 0, element; index < METHOD_COUNT; index++)
        table->effects[index].action = of->name_of(4 * index, &element) ? 0 : UNKNOWN_ACTION;
    // A run of plain writes is not checked for running off the registers.
    table->effects[METHOD_COUNT - 1].action = UNKNOWN_ACTION;

    for (size_t list = 0; list < COUNT_OF(of->rules); list++) {
        for (const method_rule *rule = of->rules[list]; rule && rule->count; rule++) {
            if (rule->act)
                table->actions[++last_action] = *rule;
            for (uint32_t i = 0; i < rule->count; i++) {
                method_effect *effect = &table->effects[(rule->first + i * rule->stride) / 4];
                effect->dirty |= rule->dirty;
                effect->action = rule->act ? last_action : effect->action;
            }
        }
    }
}

static b197_shadow_mode shadow_mode(const channel *ch, const engine *of) {
    return kind_of(ch, of) == ENGINE_GRAPHICS
               ? b197_read_set_mme_shadow_ram_control(REG(of, B197_SET_MME_SHADOW_RAM_CONTROL)).mode
               : B197_SHADOW_MODE_METHOD_TRACK;
}

static bool is_starved(const channel *ch, const engine *of) {
    return ch->macros.state == MACRO_STARVED && kind_of(ch, of) == ENGINE_GRAPHICS;
}

void slf_gm_choose_effects(channel *ch, engine *of) {
    bool needs_care = ch->device->observes_methods || is_starved(ch, of) ||
                      shadow_mode(ch, of) >= B197_SHADOW_MODE_METHOD_PASSTHROUGH;
    of->effects = needs_care ? ch->device->careful_effects : of->table->effects;
}

static void observe(channel *ch, const method_call *call) {
    const engine_class *of = call->engine->table->of;
    for (uint32_t i = 0, element; i < call->count; i++) {
        uint32_t method = call->method + (call->steps ? 4 * i : 0);
        slf_gpu_observe_method(ch->gpu,
                               &(slf_method){of->number, method, load_le32(call->words + 4 * i),
                                             of->name_of(method, &element)});
    }
}

// The methods that set up macros and uploads, and those that feed macros, are outside its modes.
static bool is_shadowed(uint32_t method) {
    return method >= B197_RUN_DS_NOW && method < B197_SET_MME_SHADOW_SCRATCH;
}

slf_status slf_gm_perform_with_care(channel *ch, method_call *call) {
    engine *to = call->engine;
    uint32_t index = call->method / 4;
    method_effect effect = to->table->effects[index];
    const method_rule *rule = &to->table->actions[effect.action];
    bool feeds_macro = call->method >= B197_CALL_MME_MACRO;
    if (is_starved(ch, to) && !feeds_macro)
        return REFUSE(ch, SLF_ERROR_MALFORMED, "method 0x%x came while a macro awaited parameters",
                      call->method);
    limit_words(rule, call);

    b197_shadow_mode mode =
        is_shadowed(call->method) ? shadow_mode(ch, to) : B197_SHADOW_MODE_METHOD_TRACK;
    if (mode == B197_SHADOW_MODE_METHOD_REPLAY) {
        call->value = to->shadow[index];
        call->words = (const uint8_t *)&call->value;
        call->count = 1;
    }
    if (ch->device->observes_methods) {
        // A macro's own writes then show between its parameters.
        call->count = feeds_macro ? 1 : call->count;
        observe(ch, call);
    }
    to->dirty |= to->registers[index] != call->value ? effect.dirty : 0U;
    to->registers[index] = call->value;
    if (mode < B197_SHADOW_MODE_METHOD_PASSTHROUGH)
        to->shadow[index] = call->value;
    return rule->act ? act_on(ch, rule, call) : SLF_OK;
}
