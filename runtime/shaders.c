// Finds the shader for a program and the guest's state, going to the cache as seldom as it can.
#include "base/hash.h"
#include "runtime/core.h"

typedef struct variant {
    struct variant *next; // Used less lately.
    struct variant *held_before;
    const slf_shader *shader;
} variant;

struct slf_guest_program {
    slf_guest_program *same_hash;
    slf_program program;
    variant *variants;
    uint64_t reported_failure; // A hash of the last message.
};

slf_translator *slf_gpu_translator(slf_gpu *gpu) {
    return gpu->translator;
}

void slf_gpu_refuse_bad_programs(slf_gpu *gpu) {
    gpu->refuses_bad_programs = true;
}

slf_options slf_gpu_shader_options(const slf_gpu *gpu, slf_stage stage) {
    const slf_backend *backend = &gpu->backend;
    return (slf_options){.flags = backend->shader_options | gpu->parameters.shader_options,
                         .missing_features = backend->missing_features,
                         .layout = backend->layouts ? &backend->layouts[stage] : NULL};
}

static uint64_t code_size(const slf_program *program) {
    return program->code.size + program->companion.size + program->constants.size;
}

slf_status slf_gpu_measure_program(slf_gpu *gpu, slf_program *program, bool *measured,
                                   slf_error *error) {
    slf_identity identity;
    TRY(slf_gpu_spend(gpu, code_size(program), error));
    uint64_t start = slf_clock_nanoseconds();
    slf_status status = slf_identify(gpu->translator, program, &identity, NULL);
    slf_gpu_owe_time_since(gpu, start);
    *measured = status == SLF_OK;
    if (*measured)
        program->code.size = identity.code_size;
    return status == SLF_ERROR_MEMORY ? fail_for_memory(error) : SLF_OK;
}

static slf_bytes answer_bytes(const slf_program *program) {
    return (slf_bytes){(const uint8_t *)program->answers,
                       program->answer_count * sizeof *program->answers};
}

static bool same_bytes(slf_bytes a, slf_bytes b) {
    return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

static bool same_program(const slf_program *a, const slf_program *b) {
    return a->isa == b->isa && a->stage == b->stage && a->entry == b->entry &&
           a->origin == b->origin && same_bytes(a->code, b->code) &&
           same_bytes(a->companion, b->companion) && same_bytes(a->constants, b->constants) &&
           same_bytes(answer_bytes(a), answer_bytes(b));
}

static uint64_t hash_program(const slf_program *program) {
    const slf_bytes parts[] = {program->code, program->companion, program->constants};
    uint64_t hash = (uint64_t)program->entry << 32 | program->origin;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i].size)
            hash = slf_hash64(parts[i].data, parts[i].size, hash);
    return hash;
}

static bool copy_bytes(slf_gpu *gpu, slf_bytes *bytes) {
    if (!bytes->size)
        return true;
    void *copy = slf_take_lasting(gpu, bytes->size);
    if (copy)
        bytes->data = memcpy(copy, bytes->data, bytes->size);
    return copy;
}

slf_status slf_gpu_find_program(slf_gpu *gpu, const slf_program *program, slf_guest_program **found,
                                slf_error *error) {
    slf_map *programs = &gpu->snapshots.programs_by_hash;
    gpu_owe(gpu, code_size(program));
    uint64_t hash = hash_program(program);
    slf_guest_program *first = map_get(programs, hash);
    for (*found = first; *found; *found = (*found)->same_hash)
        if (same_program(&(*found)->program, program))
            return SLF_OK;

    slf_program copy = *program;
    slf_bytes answers = answer_bytes(program);
    slf_guest_program *made = slf_take_lasting(gpu, sizeof *made);
    if (!made || !copy_bytes(gpu, &copy.code) || !copy_bytes(gpu, &copy.companion) ||
        !copy_bytes(gpu, &copy.constants) || !copy_bytes(gpu, &answers) ||
        !slf_map_put(programs, &gpu->allocator, hash, made))
        return fail_for_memory(error);
    copy.answers = (const void *)answers.data;
    *made = (slf_guest_program){.same_hash = first, .program = copy};
    *found = made;
    return SLF_OK;
}

static bool fits_state(const slf_shader *shader, slf_state state) {
    const slf_answer *answer = shader->translation.answers;
    for (uint32_t left = shader->translation.answer_count; left; left--, answer++) {
        uint32_t value;
        bool known =
            state.answer && state.answer(state.user, answer->question, answer->index, &value);
        if (known ? value != answer->value : !answer->assumed)
            return false;
    }
    return true;
}

static void move_to_front(slf_guest_program *program, variant **place) {
    variant *moved = *place;
    *place = moved->next;
    moved->next = program->variants;
    program->variants = moved;
}

// Takes over the hold that the cache gave.
static slf_status add_variant(slf_gpu *gpu, slf_guest_program *program, const slf_shader *shader,
                              slf_error *error) {
    snapshot_store *store = &gpu->snapshots;
    variant *known = program->variants;
    while (known && known->shader != shader)
        known = known->next;
    variant *added = known ? NULL : slf_take_lasting(gpu, sizeof *added);
    if (!added) {
        slf_shader_release(shader);
        return known ? SLF_OK : fail_for_memory(error);
    }
    *added = (variant){program->variants, store->held_variants, shader};
    program->variants = store->held_variants = added;
    store->block_bytes += sizeof *shader + shader->translation.spirv_size;
    if (gpu->backend.prepare)
        gpu->backend.prepare(gpu->backend.self, shader);
    return SLF_OK;
}

void slf_forget_programs(slf_gpu *gpu) {
    snapshot_store *store = &gpu->snapshots;
    for (; store->held_variants; store->held_variants = store->held_variants->held_before)
        slf_shader_release(store->held_variants->shader);
    slf_map_clear(&store->programs_by_hash);
}

static void report_once(slf_gpu *gpu, slf_guest_program *program, const slf_error *why) {
    uint64_t hash = slf_hash64(why->message, strlen(why->message), 0);
    if (hash != program->reported_failure)
        slf_gpu_report(gpu, why);
    program->reported_failure = hash;
}

static NEVER_INLINE slf_status ask_cache(slf_gpu *gpu, slf_guest_program *program, slf_state state,
                                         const slf_shader **shader, slf_error *error) {
    slf_cache *cache = gpu->parameters.cache;
    slf_request request = {program->program, state,
                           slf_gpu_shader_options(gpu, program->program.stage)};
    TRY(slf_gpu_spend(gpu, WORK_OF_EVENT + code_size(&request.program), error));
    uint64_t translations_before = slf_cache_count(cache).translations;
    uint64_t start = slf_clock_nanoseconds();
    slf_error why;
    *shader = NULL;
    slf_status status = slf_cache_translate(cache, &request, shader, &why);
    gpu->stats.shader_lookups++;
    if (slf_cache_count(cache).translations != translations_before) {
        gpu->stats.translations++;
        slf_gpu_owe_time_since(gpu, start);
    }
    if (status == SLF_OK && add_variant(gpu, program, *shader, error) == SLF_OK)
        return SLF_OK;
    *shader = NULL;
    if (status == SLF_OK || status == SLF_ERROR_MEMORY)
        return fail_for_memory(error);
    if (gpu->refuses_bad_programs && (status == SLF_ERROR_MALFORMED || status == SLF_ERROR_LIMIT))
        return slf_fail(error, SLF_ERROR_MALFORMED, "the %s program is not one (%s)",
                        slf_stage_name(program->program.stage), why.message);
    report_once(gpu, program, &why);
    return SLF_OK;
}

slf_status slf_gpu_select_shader(slf_gpu *gpu, slf_guest_program *program, slf_state state,
                                 const slf_shader **shader, slf_error *error) {
    for (variant **place = &program->variants; *place; place = &(*place)->next) {
        if (fits_state((*place)->shader, state)) {
            *shader = (*place)->shader;
            move_to_front(program, place);
            return SLF_OK;
        }
        gpu_owe(gpu, WORK_OF_LOOK * (uint64_t)(*place)->shader->translation.answer_count);
    }
    return ask_cache(gpu, program, state, shader, error);
}
