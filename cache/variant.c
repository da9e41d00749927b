#include "cache/variant.h"

#include "base/error.h"
#include "base/hash.h"
#include "cache/spirv_words.h"

// `*variant` is NULL if the record is not a good translation.
static slf_status unpack_variant(record_store *store, record_pointer record, bool is_new,
                                 shader_variant **variant, slf_error *error) {
    size_t size = sizeof(shader_variant) + payload_size(record);
    shader_variant *made = slf_allocate(&store->allocator, size);
    *variant = NULL;
    if (!made)
        return fail_for_memory(error);
    *made = (shader_variant){.size = size};
    slf_shader *shader = &made->view.shader;
    if (!slf_record_unpack(record, made + 1) ||
        !slf_parse_translation(record, made + 1, &shader->translation) ||
        (!is_new && !slf_translation_is_sound(record, made + 1, &shader->translation))) {
        slf_release(&store->allocator, made);
        return SLF_OK;
    }
    const translation_head *head = (const void *)(made + 1);
    made->conditions = head->conditions;
    made->view.code_size = head->code_size;
    shader->holds = &made->releases;
    shader->id = header_of(record).key;
    shader->recipe = slf_recipe_key(shader->id, answers_of(made));
    shader->key = slf_shader_key(shader->recipe, &made->conditions);
    *variant = made;
    return SLF_OK;
}

static bool head_serves(record_pointer record, const slf_request *request) {
    translation_head head;
    slf_answer given;
    if (!slf_is_current_translation(record))
        return false;
    memcpy(&head, head_of(record).data, sizeof head);
    return head.stage == (uint32_t)request->program.stage &&
           (!head.embedded_constant_count || request->program.isa == SLF_ISA_NV40_FRAGMENT) &&
           slf_conditions_hold(&head.conditions, request) &&
           slf_count_answers_met(head_of(record).data + sizeof head, head.answer_count, false,
                                 request, &given) == head.answer_count;
}

slf_status slf_variant_load(record_store *store, const slf_request *request,
                            const slf_identity *identity, shader_variant **variant,
                            slf_error *error) {
    *variant = NULL;
    for (store_layer layer = LAYER_FOLDER; layer < LAYER_COUNT; layer++) {
        for (const index_entry *entry =
                 slf_store_list(store, layer, SLF_RECORD_TRANSLATION, identity->id);
             entry; entry = entry->older) {
            if (!head_serves(entry->record, request) || !slf_store_check(store, entry->record))
                continue;
            TRY(unpack_variant(store, entry->record, false, variant, error));
            if (*variant)
                return SLF_OK;
            shared_add(&store->damaged, 1);
        }
    }
    return SLF_OK;
}

// A translator that fails does not say what it asked, so the cache listens in.
static bool note_question(void *user, slf_question question, uint32_t index, uint32_t *value) {
    workbench *bench = user;
    bool known = slf_request_answer(bench->request, question, index, value);
    bench->asked_is_whole &= LIST_APPEND(&bench->record.allocator, &bench->asked,
                                         (slf_answer){question, !known, index, known ? *value : 0});
    return known;
}

static slf_status remember_failure(record_store *store, const workbench *bench,
                                   const slf_error *failure, shader_variant **variant,
                                   slf_error *error) {
    struct failed_variant {
        shader_variant variant;
        slf_error failure;
        slf_answer answers[];
    } *made = NULL;
    size_t answers_size = bench->asked.count * sizeof(slf_answer);
    if (failure->status != SLF_ERROR_MEMORY && bench->asked_is_whole)
        made = slf_allocate_zeroed(&store->allocator, 1, sizeof *made + answers_size);
    if (!made)
        return fail_for_memory(error);
    if (answers_size)
        memcpy(made->answers, bench->asked.items, answers_size);
    made->failure = *failure;
    made->variant.size = sizeof *made + answers_size;
    made->variant.failure = &made->failure;
    made->variant.conditions = slf_conditions_of(bench->request, NULL);
    made->variant.view.shader.translation.answers = made->answers;
    made->variant.view.shader.translation.answer_count = (uint32_t)bench->asked.count;
    *variant = &made->variant;
    return SLF_OK;
}

slf_status slf_variant_translate(record_store *store, workbench *bench, const slf_request *request,
                                 const slf_identity *identity, shader_variant **variant,
                                 slf_error *error) {
    slf_request overheard = *request;
    slf_translation translation;
    slf_error failure;
    overheard.state = (slf_state){note_question, bench};
    bench->request = request;
    bench->asked.count = 0;
    bench->asked_is_whole = true;
    if (slf_translate(bench->translator, &overheard, &translation, &failure) != SLF_OK)
        return remember_failure(store, bench, &failure, variant, error);

    // A new variant takes the same way in as a saved one, so that the second run is like the first.
    translation_head head;
    record_draft draft = slf_draft_translation(&head, request, identity, &translation);
    slf_buffer_clear(&bench->record);
    TRY(slf_record_compose(&draft, &bench->record, error));
    TRY(slf_store_queue(store, buffer_bytes(&bench->record).data, error));
    return unpack_variant(store, buffer_bytes(&bench->record).data, true, variant, error);
}

slf_status slf_variant_secure(record_store *store, const slf_program *program,
                              const slf_identity *identity, const shader_variant *variant,
                              slf_error *error) {
    program_head head;
    record_draft code = slf_draft_program(&head, program, identity);
    TRY(slf_store_add_if_missing(store, &code, error));
    // A failure's answers are kept for a version that can translate it, as far as they were known.
    answer_span answers = answers_of(variant);
    for (uint32_t i = 0; variant->failure && i < answers.count; i++)
        if (answers.items[i].assumed)
            answers.count = i;
    slf_hash key =
        variant->failure ? slf_recipe_key(identity->id, answers) : variant->view.shader.recipe;
    record_draft recipe = slf_draft_recipe(key, &identity->id, answers);
    return slf_store_add_if_missing(store, &recipe, error);
}

static slf_status add_view(shader_variant *variant, uint32_t code_size,
                           const known_override *replacement, const slf_allocator *allocator,
                           slf_error *error) {
    shader_view *original = &variant->view;
    const slf_reflection *reflection = &original->shader.translation.reflection;
    uint32_t count = reflection->embedded_constant_count;
    for (uint32_t i = 0; i < count; i++)
        if (original->code_size - reflection->embedded_constants[i] > code_size)
            return slf_fail(error, SLF_ERROR_MALFORMED,
                            "a pack misplaces this program's constants");
    if (replacement && !slf_spirv_is_for_stage(replacement->spirv, reflection->stage))
        return slf_fail(error, SLF_ERROR_MALFORMED, "this program's override is not a %s shader",
                        slf_stage_name(reflection->stage));
    size_t size = sizeof(shader_view) + count * sizeof(uint32_t);
    shader_view *view = slf_allocate(allocator, size);
    if (!view)
        return fail_for_memory(error);
    variant->size += size;
    *view = (shader_view){original->shader, code_size, replacement, original->next};
    original->next = view;

    // Programs with one id differ only at their start, so each constant is as far from the end.
    uint32_t *moved = (uint32_t *)(view + 1);
    for (uint32_t i = 0; i < count; i++)
        moved[i] = code_size - (original->code_size - reflection->embedded_constants[i]);
    view->shader.translation.reflection.embedded_constants = moved;
    if (replacement) {
        view->shader.overridden = true;
        view->shader.translation.spirv = (const void *)replacement->spirv.data;
        view->shader.translation.spirv_size = replacement->spirv.size;
        view->shader.key =
            slf_hash128(replacement->spirv.data, replacement->spirv.size, view->shader.key.low);
    }
    return SLF_OK;
}

slf_status slf_variant_view(shader_variant *variant, uint32_t code_size,
                            const known_override *replacement, const slf_allocator *allocator,
                            const slf_shader **shader, slf_error *error) {
    const shader_view *view = &variant->view;
    while (view->code_size != code_size || view->replacement != replacement) {
        if (!view->next) {
            TRY(add_view(variant, code_size, replacement, allocator, error));
            view = variant->view.next;
            break;
        }
        view = view->next;
    }
    *shader = &view->shader;
    return SLF_OK;
}

void slf_variant_destroy(shader_variant *variant, const slf_allocator *allocator) {
    for (shader_view *view = variant->view.next, *next; view; view = next) {
        next = view->next;
        slf_release(allocator, view);
    }
    slf_release(allocator, variant);
}

void slf_shader_hold(const slf_shader *shader) {
    if (shader && shader->holds)
        shared_add(shader->holds, (uint64_t)-1);
}

void slf_shader_release(const slf_shader *shader) {
    if (shader && shader->holds)
        shared_add(shader->holds, 1);
}
