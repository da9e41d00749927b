// The pipeline: bytecode, IR, what is live, SPIR-V.
#include "translator/translator.h"

#include "base/error.h"
#include "base/memory.h"
#include "translator/console.h"
#include "translator/spirv/spirv.h"

// So that one enormous program does not cost memory for as long as the translator lives.
enum { MOST_KEPT_BYTES = 32 << 20 };

typedef struct translator_job {
    slf_translator *translator;
    void (*finish)(slf_context *context, const ir_module *module, void *result);
    void *result;
} translator_job;

slf_translator *slf_translator_create(const slf_allocator *allocator) {
    slf_translator *translator = slf_allocate_zeroed(allocator, 1, sizeof *translator);
    if (translator)
        translator->context.arena.allocator = allocator_or_default(allocator);
    return translator;
}

void slf_translator_destroy(slf_translator *translator) {
    if (!translator)
        return;
    slf_allocator allocator = translator->context.arena.allocator;
    slf_arena_release(&translator->context.arena);
    slf_release(&allocator, translator);
}

static void report(const slf_context *context, const slf_program *program, slf_error *error) {
    if (!error)
        return;
    *error = context->error;
    uint32_t words[4] = {0};
    if (context->at != NO_INSTRUCTION)
        slf_error_locate(error, context->at, words,
                         slf_find_frontend(program->isa)->quote(program, context->at, words));
}

static slf_status run(void (*work)(void *user), translator_job *job, const slf_request *request,
                      slf_error *error) {
    if (!job->translator || !request || !job->result)
        return slf_fail(error, SLF_ERROR_ARGUMENT, "a required argument is NULL");
    slf_context *context = &job->translator->context;
    slf_arena_reset(&context->arena);
    context->request = request;
    slf_status status = slf_context_run(context, work, job);
    if (status != SLF_OK)
        report(context, &request->program, error);
    slf_arena_trim(&context->arena, MOST_KEPT_BYTES);
    return status;
}

static void lower(void *user) {
    const translator_job *job = user;
    slf_context *context = &job->translator->context;
    ir_builder *ir = &job->translator->ir;
    const slf_frontend *frontend = slf_frontend_for(context, &context->request->program);
    slf_ir_begin(ir, context, job->translator->recent);
    frontend->lower(ir);
    context->at = NO_INSTRUCTION;
    slf_ir_find_live(context, &ir->module);
    if (!ir->optimise)
        slf_ir_verify(context, &ir->module);
    job->finish(context, &ir->module, job->result);
}

slf_status slf_translator_lower(slf_translator *translator, const slf_request *request,
                                void (*finish)(slf_context *context, const ir_module *module,
                                               void *result),
                                void *result, slf_error *error) {
    return run(lower, &(translator_job){translator, finish, result}, request, error);
}

static void finish_as_spirv(slf_context *context, const ir_module *module, void *result) {
    slf_translation *translation = result;
    slf_spirv_write(context, module, translation);
    translation->answers = context->answers;
    translation->answer_count = context->answer_count;
    translation->consulted_features = context->consulted_features;
}

slf_status slf_translate(slf_translator *translator, const slf_request *request,
                         slf_translation *translation, slf_error *error) {
    return slf_translator_lower(translator, request, finish_as_spirv, translation, error);
}

static void finish_as_text(slf_context *context, const ir_module *module, void *result) {
    slf_ir_verify(context, module);
    *(const char **)result = slf_ir_print(context, module);
}

slf_status slf_translate_to_ir(slf_translator *translator, const slf_request *request,
                               const char **text, slf_error *error) {
    return slf_translator_lower(translator, request, finish_as_text, (void *)text, error);
}

static void identify(void *user) {
    const translator_job *job = user;
    slf_context *context = &job->translator->context;
    *(slf_identity *)job->result = (slf_identity){0};
    slf_frontend_for(context, &context->request->program)->identify(context, job->result);
}

slf_status slf_identify(slf_translator *translator, const slf_program *program,
                        slf_identity *identity, slf_error *error) {
    const slf_request *request = program ? &(slf_request){.program = *program} : NULL;
    return run(identify, &(translator_job){translator, NULL, identity}, request, error);
}
