#include "cache/variant.h"

#include "base/error.h"
#include "base/hash.h"

static answer_span answers_of(const shader_variant *variant) {
    const slf_translation *translation = &variant->view.shader.translation;
    return (answer_span){translation->answers, translation->answer_count};
}

static slf_status load_overrides(record_store *store, known_program *program, slf_error *error) {
    // Only from tables: a cache is passed between players, and must not change what they see.
    known_override **link = &program->overrides;
    for (const index_entry *entry =
             slf_store_list(store, LAYER_TABLES, SLF_RECORD_OVERRIDE, program->id);
         entry; entry = entry->older) {
        if (!slf_store_check(store, entry->record))
            continue;
        size_t size = payload_size(entry->record);
        known_override *loaded = slf_allocate(&store->allocator, sizeof *loaded + size);
        if (!loaded)
            return fail_for_memory(error);
        *loaded = (known_override){.constants_hash = header_of(entry->record).variant,
                                   .spirv = {(const uint8_t *)(loaded + 1), size}};
        if (slf_record_unpack(entry->record, loaded + 1) &&
            slf_is_shaped_like_spirv(loaded->spirv)) {
            *link = loaded;
            link = &loaded->next;
        } else {
            shared_add(&store->damaged, 1);
            slf_release(&store->allocator, loaded);
        }
    }
    return SLF_OK;
}

slf_status slf_program_create(record_store *store, slf_hash id, known_program **program,
                              slf_error *error) {
    *program = slf_allocate_zeroed(&store->allocator, 1, sizeof **program);
    if (!*program)
        return fail_for_memory(error);
    (*program)->id = id;
    slf_mutex_init(&(*program)->mutex);
    slf_status status = load_overrides(store, *program, error);
    if (status != SLF_OK)
        slf_program_destroy(*program, &store->allocator);
    return status;
}

void slf_program_destroy(known_program *program, const slf_allocator *allocator) {
    for (const shader_variant *variant = program->newest, *older; variant; variant = older) {
        for (shader_view *view = variant->view.next, *next; view; view = next) {
            next = view->next;
            slf_release(allocator, view);
        }
        older = variant->older;
        slf_release(allocator, (void *)variant);
    }
    for (known_override *replacement = program->overrides, *next; replacement; replacement = next) {
        next = replacement->next;
        slf_release(allocator, replacement);
    }
    slf_mutex_destroy(&program->mutex);
    slf_release(allocator, program);
}

// Answers are checked in the order in which they were asked, and no further than the first that
// differs, so the guest is asked nothing that translating would not ask. An assumption is met by
// the same real answer too, unless the translator failed and never said what it assumed.
static bool answers_hold(const void *answers, uint32_t count, bool failed,
                         const slf_request *request) {
    for (uint32_t i = 0; i < count; i++) {
        slf_answer recorded;
        uint32_t value;
        memcpy(&recorded, (const uint8_t *)answers + i * sizeof recorded, sizeof recorded);
        if (slf_request_answer(request, recorded.question, recorded.index, &value)
                ? value != recorded.value || (failed && recorded.assumed)
                : !recorded.assumed)
            return false;
    }
    return true;
}

const shader_variant *slf_variant_find(const shader_variant *newest, const slf_request *request) {
    for (const shader_variant *variant = newest; variant; variant = variant->older) {
        answer_span answers = answers_of(variant);
        if (slf_conditions_hold(&variant->conditions, request) &&
            answers_hold(answers.items, answers.count, variant->failure != NULL, request))
            return variant;
    }
    return NULL;
}

// `*variant` is NULL if the record is not a good translation.
static slf_status unpack_variant(record_store *store, record_pointer record,
                                 shader_variant **variant, slf_error *error) {
    slf_bytes payload = {NULL, payload_size(record)};
    shader_variant *made = slf_allocate(&store->allocator, sizeof *made + payload.size);
    *variant = NULL;
    if (!made)
        return fail_for_memory(error);
    *made = (shader_variant){0};
    payload.data = (const uint8_t *)(made + 1);
    slf_shader *shader = &made->view.shader;
    if (!slf_record_unpack(record, made + 1) ||
        !slf_parse_translation(payload, head_of(record).size, &shader->translation)) {
        slf_release(&store->allocator, made);
        return SLF_OK;
    }
    const translation_head *head = (const void *)payload.data;
    made->conditions = head->conditions;
    made->view.code_size = head->code_size;
    shader->holds = &made->releases;
    shader->id = header_of(record).key;
    shader->recipe = slf_recipe_key(shader->id, answers_of(made));
    shader->key = slf_shader_key(shader->recipe, &made->conditions);
    *variant = made;
    return SLF_OK;
}

static bool record_serves(record_store *store, record_pointer record, const slf_request *request) {
    translation_head head;
    slf_bytes stored = head_of(record);
    if (!slf_is_current_translation(record))
        return false;
    memcpy(&head, stored.data, sizeof head);
    uint32_t answer_count = (uint32_t)((stored.size - sizeof head) / sizeof(slf_answer));
    return head.stage == request->program.stage && slf_conditions_hold(&head.conditions, request) &&
           slf_store_check(store, record) &&
           answers_hold(stored.data + sizeof head, answer_count, false, request);
}

slf_status slf_variant_load(record_store *store, const slf_request *request,
                            const slf_identity *identity, shader_variant **variant,
                            slf_error *error) {
    *variant = NULL;
    for (store_layer layer = 0; layer < LAYER_COUNT; layer++) {
        for (const index_entry *entry =
                 slf_store_list(store, layer, SLF_RECORD_TRANSLATION, identity->id);
             entry; entry = entry->older) {
            if (!record_serves(store, entry->record, request))
                continue;
            TRY(unpack_variant(store, entry->record, variant, error));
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
    TRY(unpack_variant(store, buffer_bytes(&bench->record).data, variant, error));
    if (!*variant)
        return slf_fail(error, SLF_ERROR_LIMIT,
                        "the shader's interface is past the cache's limits");
    return SLF_OK;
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
    record_draft recipe = slf_draft_recipe(&identity->id, answers);
    return slf_store_add_if_missing(store, &recipe, error);
}

// The one that names the most of bank 1 wins, and among equals the one added last.
static const known_override *choose_override(const known_program *known,
                                             const slf_request *request) {
    const known_override *best = NULL;
    for (const known_override *each = known->overrides; each; each = each->next)
        if ((!best || each->constants_hash > best->constants_hash) &&
            (!each->constants_hash || slf_has_constants(request, each->constants_hash)))
            best = each;
    return best;
}

static slf_status add_view(shader_view *original, uint32_t code_size,
                           const known_override *replacement, const slf_allocator *allocator,
                           slf_error *error) {
    const slf_reflection *reflection = &original->shader.translation.reflection;
    uint32_t count = reflection->embedded_constant_count;
    for (uint32_t i = 0; i < count; i++)
        if (original->code_size - reflection->embedded_constants[i] > code_size)
            return slf_fail(error, SLF_ERROR_MALFORMED,
                            "a pack misplaces this program's constants");
    shader_view *view = slf_allocate(allocator, sizeof *view + count * sizeof(uint32_t));
    if (!view)
        return fail_for_memory(error);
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

slf_status slf_variant_view(known_program *known, const shader_variant *variant,
                            const slf_request *request, uint32_t code_size,
                            const slf_allocator *allocator, const slf_shader **shader,
                            slf_error *error) {
    if (variant->failure) {
        if (error)
            *error = *variant->failure;
        return variant->failure->status;
    }
    shader_view *original = (shader_view *)&variant->view;
    const known_override *replacement = choose_override(known, request);
    if (!original->shader.translation.reflection.embedded_constant_count)
        code_size = original->code_size;
    if (!replacement && code_size == original->code_size) {
        *shader = &original->shader;
        return SLF_OK;
    }

    slf_mutex_lock(&known->mutex);
    const shader_view *view = original->next;
    while (view && (view->code_size != code_size || view->replacement != replacement))
        view = view->next;
    slf_status status =
        view ? SLF_OK : add_view(original, code_size, replacement, allocator, error);
    if (status == SLF_OK)
        *shader = view ? &view->shader : &original->next->shader;
    slf_mutex_unlock(&known->mutex);
    return status;
}
