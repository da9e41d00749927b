#include "cache/conditions.h"

#include "base/hash.h"

#include <string.h>

enum { DEFAULT_LOOP_LIMIT = 1 << 20 };

static uint32_t flags_that_matter(const slf_request *request) {
    bool has_position = request->program.stage < SLF_STAGE_FRAGMENT;
    uint32_t of_position = SLF_OPTION_FLIP_Y | SLF_OPTION_SYMMETRIC_DEPTH;
    return request->options.flags & ~(has_position ? 0 : of_position);
}

static uint32_t loop_limit_of(const slf_request *request) {
    return request->options.loop_limit ? request->options.loop_limit : DEFAULT_LOOP_LIMIT;
}

static slf_binding_layout layout_of(const slf_request *request) {
    return request->options.layout ? *request->options.layout
                                   : slf_default_binding_layout(request->program.stage);
}

host_conditions slf_conditions_of(const slf_request *request, const slf_translation *translation) {
    uint32_t consulted = translation ? translation->consulted_features : SLF_FEATURE_ALL;
    bool guarded = !translation || (translation->reflection.flags & SLF_SHADER_GUARDS_LOOPS);
    return (host_conditions){.translator_version = SLF_TRANSLATOR_VERSION,
                             .flags = flags_that_matter(request),
                             .loop_limit = guarded ? loop_limit_of(request) : 0,
                             .consulted_features = consulted,
                             .missing_features = request->options.missing_features & consulted,
                             .layout = layout_of(request)};
}

bool slf_conditions_hold(const host_conditions *conditions, const slf_request *request) {
    slf_binding_layout layout = layout_of(request);
    return conditions->flags == flags_that_matter(request) &&
           conditions->missing_features ==
               (request->options.missing_features & conditions->consulted_features) &&
           (!conditions->loop_limit || conditions->loop_limit == loop_limit_of(request)) &&
           memcmp(&conditions->layout, &layout, sizeof layout) == 0;
}

// In the order in which they were first asked, and no further than the first that differs, so the
// guest is asked nothing that translating would not ask.
uint32_t slf_count_answers_met(const void *answers, uint32_t count, bool failed,
                               const slf_request *request, slf_answer *given) {
    for (uint32_t i = 0; i < count; i++) {
        slf_answer recorded;
        memcpy(&recorded, (const uint8_t *)answers + i * sizeof recorded, sizeof recorded);
        *given = recorded;
        given->assumed =
            !slf_request_answer(request, recorded.question, recorded.index, &given->value);
        if (!answer_is_met(recorded, *given, failed))
            return i;
    }
    return count;
}

// Whether an answer was assumed makes no difference to the shader, so it is left out.
slf_hash slf_recipe_key(slf_hash id, answer_span answers) {
    struct {
        slf_hash key;
        uint32_t question, index, value, zero;
    } link = {.key = id};
    link.key = slf_hash128(&link, sizeof link, 0);
    for (uint32_t i = 0; i < answers.count; i++) {
        link.question = answers.items[i].question;
        link.index = answers.items[i].index;
        link.value = answers.items[i].value;
        link.key = slf_hash128(&link, sizeof link, 0);
    }
    return link.key;
}

slf_hash slf_shader_key(slf_hash recipe, const host_conditions *conditions) {
    uint8_t joined[sizeof recipe + sizeof *conditions];
    memcpy(joined, &recipe, sizeof recipe);
    memcpy(joined + sizeof recipe, conditions, sizeof *conditions);
    return slf_hash128(joined, sizeof joined, 0);
}
