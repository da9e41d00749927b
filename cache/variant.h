// What the cache knows of one program: its variants, its overrides, and the shaders that they give.
#ifndef CACHE_VARIANT_H
#define CACHE_VARIANT_H

#include "cache/payload.h"
#include "cache/store.h"

// A variant as one request sees it: with an override, or with its embedded constants moved because
// the code has more or fewer leading NOPs.
typedef struct shader_view {
    slf_shader shader;
    uint32_t code_size;
    const struct known_override *replacement;
    struct shader_view *next;
} shader_view;

// One outcome of translating. Only `view.next` ever changes, under the program's mutex.
typedef struct shader_variant {
    host_conditions conditions;
    shader_view view; // As translated. A failure has only its answers.
    slf_atomic releases;
    const slf_error *failure; // NULL if it translated.
    const struct shader_variant *older;
} shader_variant;

typedef struct known_override {
    uint64_t constants_hash;
    slf_bytes spirv;
    struct known_override *next;
} known_override;

typedef struct known_program {
    slf_hash id;
    known_override *overrides;
    // Held while a variant is sought in the packs or translated, so that it is done only once.
    slf_mutex mutex;
    const shader_variant *newest; // Written under that mutex and the cache's, read under either.
    struct known_program *same_map_key;
} known_program;

// A translator, and the working memory of one miss.
typedef struct workbench {
    slf_translator *translator;
    const slf_request *request;
    LIST(slf_answer) asked;
    bool asked_is_whole;
    slf_buffer record;
    struct workbench *next;
} workbench;

slf_status slf_program_create(record_store *store, slf_hash id, known_program **program,
                              slf_error *error);
void slf_program_destroy(known_program *program, const slf_allocator *allocator);

// Of `newest` and the variants older than it, the one that the request would give. NULL if none.
const shader_variant *slf_variant_find(const shader_variant *newest, const slf_request *request);

// The same among the packs' translations. `*variant` is NULL if there is none.
slf_status slf_variant_load(record_store *store, const slf_request *request,
                            const slf_identity *identity, shader_variant **variant,
                            slf_error *error);

// Runs the translator. Its refusal is a variant too, and no failure of this call.
slf_status slf_variant_translate(record_store *store, workbench *bench, const slf_request *request,
                                 const slf_identity *identity, shader_variant **variant,
                                 slf_error *error);

// Sees that the store has what it takes to make the variant again.
slf_status slf_variant_secure(record_store *store, const slf_program *program,
                              const slf_identity *identity, const shader_variant *variant,
                              slf_error *error);

// The shader that a variant gives for this request, or the variant's failure.
slf_status slf_variant_view(known_program *known, const shader_variant *variant,
                            const slf_request *request, uint32_t code_size,
                            const slf_allocator *allocator, const slf_shader **shader,
                            slf_error *error);

#endif
