// A rig's life: its program, the answers that shape it, and its runs.
#include "tools/common/requests.h"
#include "tools/shadertest/rig/adapter.h"

#include <stdlib.h>

enum {
    MOST_TEXTURE_WORDS = 1 << 22,
    MOST_WORDS_IN_ALL = 1 << 24,
    LONGEST_SIDE = 4096,
    MOST_LAYERS = 256,
    MOST_UNITS = 1024
};

rig *rig_create(engine *runner, slf_options options) {
    rig *r = tool_allocate(1, sizeof *r);
    r->runner = runner;
    r->first_options = options;
    r->first_options.missing_features |= runner->missing_features;
    return r;
}

static void clear(rig *r) {
    for (size_t i = 0; i < MOST_BANKS; i++)
        free(r->banks[i].items);
    for (size_t i = 0; i < MOST_STATE_BLOCKS; i++)
        free(r->states[i].items);
    for (size_t i = 0; i < r->inputs.textures.count; i++)
        free(r->inputs.textures.items[i].words);
    free(r->inputs.textures.items);
    free(r->answers.items);
    free(r->pages.items);
    free(r->bindings.items);
    free(r->stand_ins.items);
    free(r->outputs.vertices.items);
    *r = (rig){.runner = r->runner, .first_options = r->first_options};
}

void rig_destroy(rig *r) {
    clear(r);
    r->runner->destroy(r->runner);
    free(r);
}

static const console_adapter *adapter_for(slf_isa isa) {
    switch (isa) {
    case SLF_ISA_NV40_VERTEX:
    case SLF_ISA_NV40_FRAGMENT: return &nv40_adapter;
    case SLF_ISA_MAXWELL: return &maxwell_adapter;
    case SLF_ISA_PICA:
    case SLF_ISA_PICA_FRAGMENT: return &pica_adapter;
    default: return NULL;
    }
}

static bool answer(void *user, slf_question question, uint32_t index, uint32_t *value) {
    rig *r = user;
    for (size_t i = r->answers.count; i--;) {
        if (r->answers.items[i].question == question && r->answers.items[i].index == index) {
            *value = r->answers.items[i].value;
            return true;
        }
    }
    return r->console->answer(r, question, index, value);
}

static void set_usual_inputs(engine_inputs *inputs, slf_stage stage) {
    inputs->vertex_count = stage == SLF_STAGE_VERTEX ? 1 : 3;
    inputs->domain = SLF_PRIMITIVE_TRIANGLES;
    for (uint32_t i = 0; i < 3 && stage == SLF_STAGE_FRAGMENT; i++)
        inputs->vertices[i].builtins[SLF_BUILTIN_POSITION][3] = float_bits(1);
    for (uint32_t i = 0; i < 4; i++) {
        inputs->patch.builtins[SLF_BUILTIN_TESS_LEVEL_OUTER][i] = float_bits(1);
        inputs->patch.builtins[SLF_BUILTIN_TESS_LEVEL_INNER][i] = float_bits(1);
    }
}

slf_status rig_start(rig *r, const slf_container_entry *entry, slf_error *error) {
    clear(r);
    if (!entry)
        return SLF_OK;
    r->console = adapter_for(entry->program.isa);
    if (!r->console)
        return slf_fail(error, SLF_ERROR_ARGUMENT, "the instruction set is not valid");
    r->request = (slf_request){entry->program, {answer, r}, r->first_options};
    set_usual_inputs(&r->inputs, entry->program.stage);
    r->console->start(r, entry);
    return SLF_OK;
}

void rig_add_options(rig *r, slf_options options) {
    r->request.options.flags |= options.flags;
    r->request.options.missing_features |= options.missing_features;
    if (options.loop_limit)
        r->request.options.loop_limit = options.loop_limit;
    r->translation = NULL;
}

void rig_answer(rig *r, slf_question question, uint32_t index, uint32_t value) {
    TOOL_APPEND(&r->answers, (slf_answer){.question = question, .index = index, .value = value});
}

static const char *fault_in(const texture *shape) {
    extent size = shape->size;
    uint32_t longest = MAX(size.width, size.height);
    if (shape->unit >= MOST_UNITS)
        return "a texture's unit must be below 1024";
    if (!size.width || !size.height || !size.depth || longest > LONGEST_SIDE ||
        size.depth > MOST_LAYERS)
        return "a texture's width and height must be 1 to 4096, and its depth 1 to 256";
    longest = shape->dimension == SLF_DIMENSION_3D ? MAX(longest, size.depth) : longest;
    if (shape->levels > (shape->dimension == SLF_DIMENSION_BUFFER ? 1 : highest_bit(longest) + 1))
        return "the texture is too small for that many levels";
    if (shape->multisampled && (shape->levels > 1 || shape->dimension != SLF_DIMENSION_2D))
        return "a multisampled texture is 2d or 2d-array, with one level";
    if (texture_words_before(shape, shape->levels) > MOST_TEXTURE_WORDS)
        return "the texture has more than 4 Mi words";
    return NULL;
}

static size_t words_in_other_units(const texture_list *textures, uint32_t unit) {
    size_t words = 0;
    for (size_t i = 0; i < textures->count; i++)
        if (textures->items[i].unit != unit)
            words += texture_words_before(&textures->items[i], textures->items[i].levels);
    return words;
}

slf_status rig_add_texture(rig *r, texture shape, slf_error *error) {
    shape.levels = MAX(shape.levels, 1);
    shape.components = shape.components ? shape.components : 4;
    if (fault_in(&shape))
        return slf_fail(error, SLF_ERROR_LIMIT, "%s", fault_in(&shape));
    size_t words = texture_words_before(&shape, shape.levels), size = words * sizeof *shape.words;
    if (words + words_in_other_units(&r->inputs.textures, shape.unit) > MOST_WORDS_IN_ALL)
        return slf_fail(error, SLF_ERROR_LIMIT, "the textures have more than 16 Mi words in all");
    shape.words = shape.words ? tool_copy(shape.words, size) : tool_allocate(size, 1);
    texture *old = texture_at(&r->inputs.textures, shape.unit);
    if (old) {
        free(old->words);
        *old = shape;
    } else {
        TOOL_APPEND(&r->inputs.textures, shape);
    }
    return SLF_OK;
}

slf_status rig_translate(rig *r, const slf_translation **translation, slf_error *error) {
    if (!r->console)
        return slf_fail(error, SLF_ERROR_ARGUMENT, "there is no shader yet");
    if (!r->translation ||
        !answers_hold(&r->request, r->translation->answers, r->translation->answer_count)) {
        r->translation = NULL;
        TRY(r->runner->load(r->runner, &r->request, &r->translation, error));
    }
    if (translation)
        *translation = r->translation;
    return SLF_OK;
}

static slf_status check_inputs(const rig *r, slf_error *error) {
    const engine_inputs *inputs = &r->inputs;
    if (!inputs->vertex_count)
        return slf_fail(error, SLF_ERROR_ARGUMENT, "a run needs at least one vertex");
    for (uint32_t i = 0; i < 3 && r->request.program.stage == SLF_STAGE_FRAGMENT; i++) {
        const uint32_t *position = inputs->vertices[i].builtins[SLF_BUILTIN_POSITION];
        float z = float_from_bits(position[2]), w = float_from_bits(position[3]);
        if (!(z >= 0 && z <= 1 && w > 0))
            return slf_fail(error, SLF_ERROR_ARGUMENT, "z must be from 0 to 1, and w above 0");
    }
    return SLF_OK;
}

slf_status rig_run(rig *r, const uint32_t workgroups[3], slf_error *error) {
    r->has_run = false;
    TRY(rig_translate(r, NULL, error));
    const slf_reflection *reflection = &r->translation->reflection;
    if (reflection->stage == SLF_STAGE_GEOMETRY)
        r->inputs.vertex_count = primitive_vertices(reflection->execution.input_primitive);
    for (uint32_t axis = 0; axis < 3; axis++)
        r->inputs.workgroups[axis] = workgroups ? workgroups[axis] : 1;
    TRY(check_inputs(r, error));
    r->outputs = (engine_outputs){.vertices = r->outputs.vertices};
    r->outputs.vertices.count = 0;
    slf_status status = rig_bind_all(r, error);
    if (status == SLF_OK)
        status = r->runner->run(r->runner, &r->inputs, &r->outputs, error);
    if (status == SLF_OK)
        rig_read_back(r);
    while (r->stand_ins.count)
        free(r->stand_ins.items[--r->stand_ins.count]);
    r->emitted = (uint32_t)r->outputs.vertices.count;
    r->has_run = status == SLF_OK;
    return status;
}
