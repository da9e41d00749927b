// From a request to its shader: by the raw bytes, else by the id; in memory, else from a pack, else
// by translating.
#include "base/error.h"
#include "base/hash.h"
#include "cache/cache.h"

// A variant that was not the one, and the answer that showed it.
typedef struct mismatch {
    uint32_t position;
    slf_answer given;
} mismatch;

// Variants of one program mostly ask the same, so one answer rules out many.
static bool is_ruled_out(const shader_variant *variant, const mismatch *known) {
    answer_span answers = answers_of(variant);
    if (known->position >= answers.count)
        return false;
    slf_answer recorded = answers.items[known->position];
    return recorded.question == known->given.question && recorded.index == known->given.index &&
           !answer_is_met(recorded, known->given, variant->failure != NULL);
}

// Where the program's list is all the state that there is, the same list always gives the same
// result.
static bool has_answers_met(shader_variant *variant, const slf_request *request, mismatch *found) {
    const slf_program *program = &request->program;
    answer_span answers = answers_of(variant);
    bool has_only_list = answers.count && !request->state.answer && !program->constants.size;
    uint64_t list =
        has_only_list ? slf_hash64(program->answers, program->answer_count * sizeof(slf_answer), 0)
                      : 0;
    if (list && list == shared_load(&variant->last_met_by))
        return true;
    found->position = slf_count_answers_met(answers.items, answers.count, variant->failure != NULL,
                                            request, &found->given);
    if (list && found->position == answers.count)
        shared_store(&variant->last_met_by, list);
    return found->position == answers.count;
}

// Of `variant` and those older than it, gives the one that the request would, with a hold, or NULL.
// The cache's mutex is held before, and not after.
ALWAYS_INLINE shader_variant *find_and_unlock(slf_cache *cache, shader_variant *variant,
                                              const slf_request *request) {
    mismatch last = {.position = UINT32_MAX};
    for (; variant; variant = variant->older) {
        if (is_ruled_out(variant, &last) || !slf_conditions_hold(&variant->conditions, request))
            continue;
        // The hold keeps the variant in its list while the guest is asked.
        uint64_t last_used = variant->last_used;
        variant->holds_given++;
        variant->last_used = cache->requests;
        slf_mutex_unlock(&cache->mutex);
        if (has_answers_met(variant, request, &last))
            return variant;
        slf_mutex_lock(&cache->mutex);
        variant->holds_given--;
        variant->last_used = last_used;
    }
    slf_mutex_unlock(&cache->mutex);
    return NULL;
}

static slf_status find_view(slf_cache *cache, shader_variant *variant, const slf_request *request,
                            uint32_t code_size, const slf_shader **shader, slf_error *error) {
    const known_override *replacement = slf_override_choose(variant->program->overrides, request);
    slf_mutex_lock(&cache->mutex);
    size_t size_before = variant->size;
    slf_status status =
        slf_variant_view(variant, code_size, replacement, &cache->store.allocator, shader, error);
    cache->residents.size += variant->size - size_before;
    slf_mutex_unlock(&cache->mutex);
    return status;
}

// The shader that a variant gives for this request, or the variant's failure.
ALWAYS_INLINE slf_status give_shader(slf_cache *cache, shader_variant *variant,
                                     const slf_request *request, uint32_t code_size,
                                     const slf_shader **shader, slf_error *error) {
    const shader_view *original = &variant->view;
    if (variant->failure) {
        if (error)
            *error = *variant->failure;
        return variant->failure->status;
    }
    if (!original->shader.translation.reflection.embedded_constant_count)
        code_size = original->code_size;
    if (variant->program->overrides || code_size != original->code_size)
        return find_view(cache, variant, request, code_size, shader, error);
    *shader = &original->shader;
    return SLF_OK;
}

typedef struct missed_request {
    slf_cache *cache;
    const slf_request *request;
    workbench *bench;
    sighting seen; // Its program is set once it is being visited.
    shader_variant *variant;
    bool was_in_memory;
} missed_request;

static workbench *borrow_bench(slf_cache *cache) {
    slf_mutex_lock(&cache->mutex);
    workbench *bench = cache->benches;
    cache->benches = bench ? bench->next : NULL;
    slf_mutex_unlock(&cache->mutex);
    if (bench)
        return bench;
    const slf_allocator *allocator = &cache->store.allocator;
    slf_translator *translator = slf_translator_create(allocator);
    bench = translator ? slf_allocate(allocator, sizeof *bench) : NULL;
    if (bench)
        *bench = (workbench){.translator = translator, .record.allocator = *allocator};
    else
        slf_translator_destroy(translator);
    return bench;
}

static slf_status visit_program(missed_request *miss, bool is_identified, slf_error *error) {
    slf_cache *cache = miss->cache;
    if (!is_identified) {
        shared_add(&cache->identifications, 1);
        TRY(slf_identify(miss->bench->translator, &miss->request->program, &miss->seen.identity,
                         error));
    }
    slf_mutex_lock(&cache->mutex);
    slf_status status = slf_residents_visit(&cache->residents, &cache->store,
                                            miss->seen.identity.id, &miss->seen.program, error);
    slf_mutex_unlock(&cache->mutex);
    return status;
}

static slf_status take_in(missed_request *miss, shader_variant *added, slf_error *error) {
    slf_cache *cache = miss->cache;
    TRY(slf_variant_secure(&cache->store, &miss->request->program, &miss->seen.identity, added,
                           error));
    slf_mutex_lock(&cache->mutex);
    added->holds_given = 1;
    added->last_used = cache->requests;
    slf_status status = slf_residents_add(&cache->residents, miss->seen.program, added, error);
    slf_mutex_unlock(&cache->mutex);
    return status;
}

// The program's mutex is held.
static slf_status find_or_add_variant(missed_request *miss, slf_error *error) {
    slf_cache *cache = miss->cache;
    const slf_identity *identity = &miss->seen.identity;
    slf_mutex_lock(&cache->mutex);
    miss->variant = find_and_unlock(cache, miss->seen.program->newest, miss->request);
    miss->was_in_memory = miss->variant != NULL;
    if (miss->variant)
        return SLF_OK;

    shader_variant *added;
    TRY(slf_variant_load(&cache->store, miss->request, identity, &added, error));
    shared_add(added ? &cache->pack_hits : &cache->translations, 1);
    if (!added)
        TRY(slf_variant_translate(&cache->store, miss->bench, miss->request, identity, &added,
                                  error));
    slf_status status = take_in(miss, added, error);
    if (status == SLF_OK)
        miss->variant = added;
    else
        slf_variant_destroy(added, &cache->store.allocator);
    return status;
}

static slf_status resolve(missed_request *miss, bool is_identified, const slf_shader **shader,
                          slf_error *error) {
    TRY(visit_program(miss, is_identified, error));
    known_program *program = miss->seen.program;
    slf_mutex_lock(&program->mutex);
    slf_status status = find_or_add_variant(miss, error);
    slf_mutex_unlock(&program->mutex);
    slf_store_wake(&miss->cache->store);
    TRY(status);
    return give_shader(miss->cache, miss->variant, miss->request, miss->seen.identity.code_size,
                       shader, error);
}

// `identity` is NULL if the bytes are new.
NEVER_INLINE static slf_status serve_miss(slf_cache *cache, const slf_request *request,
                                          const slf_identity *identity, shader_variant **variant,
                                          const slf_shader **shader, slf_error *error) {
    missed_request miss = {.cache = cache, .request = request, .bench = borrow_bench(cache)};
    if (identity)
        miss.seen.identity = *identity;
    slf_status status =
        miss.bench ? resolve(&miss, identity != NULL, shader, error) : fail_for_memory(error);
    slf_mutex_lock(&cache->mutex);
    cache->unanswered += !miss.was_in_memory;
    if (miss.variant && !identity)
        slf_sightings_add(&cache->residents.sightings, &request->program, &miss.seen,
                          *shader ? &(*shader)->translation.reflection : NULL);
    if (miss.seen.program)
        slf_residents_leave(&cache->residents, miss.seen.program);
    if (miss.bench) {
        miss.bench->next = cache->benches;
        cache->benches = miss.bench;
    }
    slf_mutex_unlock(&cache->mutex);
    *variant = miss.variant;
    return status;
}

slf_status slf_cache_translate(slf_cache *cache, const slf_request *request,
                               const slf_shader **shader, slf_error *error) {
    const slf_program *program = &request->program;
    *shader = NULL;
    if ((!program->code.data && program->code.size) ||
        (!program->companion.data && program->companion.size))
        return slf_fail(error, SLF_ERROR_ARGUMENT, "the program has a size but no bytes");

    slf_mutex_lock(&cache->mutex);
    cache->requests++;
    const sighting *found = slf_sightings_find(&cache->residents.sightings, program);
    slf_identity identity = found ? found->identity : (slf_identity){0};
    bool was_seen = found != NULL;
    shader_variant *variant =
        find_and_unlock(cache, found ? found->program->newest : NULL, request);

    slf_status status =
        variant ? give_shader(cache, variant, request, identity.code_size, shader, error)
                : serve_miss(cache, request, was_seen ? &identity : NULL, &variant, shader, error);
    if (status != SLF_OK) {
        shared_add(&cache->failures, 1);
        if (variant)
            shared_add(&variant->releases, 1);
    }
    return status;
}
