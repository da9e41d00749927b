// One outcome of translating a program: taken from a pack or made afresh, and the shaders it gives.
#ifndef CACHE_VARIANT_H
#define CACHE_VARIANT_H

#include "cache/override.h"
#include "cache/payload.h"

// A variant as one request sees it: with an override, or with its embedded constants moved because
// the code has more or fewer leading NOPs.
typedef struct shader_view {
    slf_shader shader;
    uint32_t code_size;
    const known_override *replacement;
    struct shader_view *next;
} shader_view;

typedef struct shader_variant {
    host_conditions conditions;
    const slf_error *failure; // NULL if it translated.
    shader_view view;         // As translated. A failure has only its answers.
    slf_atomic releases;      // Less the holds that callers have added.
    slf_atomic last_met_by;   // A hash of the last list of answers that met it, or 0.

    // The cache's mutex guards these, and `view.next`.
    uint64_t holds_given, last_used;
    size_t size;
    struct known_program *program;
    struct shader_variant *older, **link; // Among the program's. `link` is what points here.
} shader_variant;

static inline answer_span answers_of(const shader_variant *variant) {
    const slf_translation *translation = &variant->view.shader.translation;
    return (answer_span){translation->answers, translation->answer_count};
}

// A translator, and the working memory of one miss.
typedef struct workbench {
    slf_translator *translator;
    const slf_request *request;
    LIST(slf_answer) asked;
    bool asked_is_whole;
    slf_buffer record;
    struct workbench *next;
} workbench;

// Of the packs' translations, the one that the request would give. `*variant` is NULL if none.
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

// The view for a program of that size and that override, which may be NULL. It is made if need be.
slf_status slf_variant_view(shader_variant *variant, uint32_t code_size,
                            const known_override *replacement, const slf_allocator *allocator,
                            const slf_shader **shader, slf_error *error);

void slf_variant_destroy(shader_variant *variant, const slf_allocator *allocator);

#endif
