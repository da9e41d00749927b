#include "tools/shaderdump/tabulate.h"

#include "base/bits.h"
#include "base/hash.h"
#include "tools/common/requests.h"
#include "tools/shaderdump/report.h"

#include <shadelift/nv40.h>
#include <stdlib.h>

// What differs between the Vulkan drivers of desktop PCs, and that a shader can work around.
enum {
    FEATURES_THAT_VARY = SLF_FEATURE_FUSED_MULTIPLY_ADD | SLF_FEATURE_EXACT_HALF_PACKING |
                         SLF_FEATURE_DENORMAL_PRESERVE | SLF_FEATURE_DENORMAL_FLUSH |
                         SLF_FEATURE_SUBGROUPS_OF_32 | SLF_FEATURE_VERTEX_SUBGROUPS |
                         SLF_FEATURE_MANY_UNIFORM_BUFFERS
};

// Where the translator had to assume, these are likely too: a PS3 game's display
// buffer commonly has no alpha, which then reads as one.
static const slf_answer likely_answers[] = {{.question = SLF_ASK_NV40_CHANNELS, .value = 0x5210}};

typedef struct program_work {
    tabulation *table;
    task *current;
    const char *name; // Of one of its sources.
    override_span overrides;
    json_t *description, *code;
    LIST(slf_program) states; // Those that are done, in their `answers`,
    slf_map state_hashes;     // and as a set.
} program_work;

static void identify_entry(void *user, task *current) {
    tabulation *table = user;
    identified_entry *identified = &table->entries.items[current->index];
    const catalog_entry *entry = &table->programs->entries.items[current->index];
    const slf_program *program = &entry->found.program;
    slf_error error;
    if (slf_identify(current->translator, program, &identified->identity, &error) != SLF_OK) {
        task_fail(current, entry->name, error.message);
        return;
    }
    uint64_t hash = (uint64_t)program->origin << 32 | program->entry;
    hash = slf_hash64(program->code.data, program->code.size, hash);
    hash = slf_hash64(program->companion.data, program->companion.size, hash);
    hash = slf_hash64(program->constants.data, program->constants.size, hash);
    identified->content =
        slf_hash64(program->answers, program->answer_count * sizeof(slf_answer), hash);
    identified->entry = entry;
}

static int by_id(const void *left, const void *right) {
    const identified_entry *a = left, *b = right;
    if (!hashes_equal(a->identity.id, b->identity.id))
        return compare_hashes(a->identity.id, b->identity.id);
    return a->content != b->content ? COMPARE(a->content, b->content) : COMPARE(a->entry, b->entry);
}

size_t tabulation_group(tabulation *table) {
    size_t count = table->programs->entries.count, kept = 0;
    identified_entry *entries = table->entries.items = tool_allocate(count, sizeof *entries);
    workshop_run(&table->programs->shop,
                 &(work_plan){"identifying", count, identify_entry, .user = table});
    for (size_t i = 0; i < count; i++)
        if (entries[i].entry)
            entries[kept++] = entries[i];
    qsort(entries, kept, sizeof *entries, by_id);
    for (size_t i = 0; i < kept; i++)
        if (!i || !hashes_equal(entries[i].identity.id, entries[i - 1].identity.id))
            TOOL_APPEND(&table->starts, i);
    TOOL_APPEND(&table->starts, kept);
    return table->starts.count - 1;
}

static void add_translation(const program_work *work, const slf_request *request,
                            const slf_identity *identity, const slf_translation *translation) {
    slf_error error;
    if (slf_pack_add_translation(work->table->builder, request, identity, translation, &error) ==
        SLF_OK)
        shared_add(&work->table->translations, 1);
    else
        task_fail(work->current, work->name, error.message);
}

// Translates again without each varying feature that was consulted, and so on down, since
// doing without one may bring another into play. Those in `settled` have had their turn.
static void add_other_hosts(const program_work *work, slf_request request,
                            const slf_identity *identity, uint32_t consulted, uint32_t settled) {
    uint32_t missing = request.options.missing_features;
    for (uint32_t left = consulted & FEATURES_THAT_VARY & ~settled; left; left &= left - 1) {
        uint32_t feature = 1U << lowest_bit(left);
        slf_translation translation;
        settled |= feature;
        request.options.missing_features = missing | feature;
        if (slf_translate(work->current->translator, &request, &translation, NULL) != SLF_OK)
            continue;
        add_translation(work, &request, identity, &translation);
        add_other_hosts(work, request, identity, translation.consulted_features, settled);
    }
}

static void add_for_all_hosts(const program_work *work, const slf_request *request,
                              const slf_identity *identity, const slf_translation *translation) {
    add_translation(work, request, identity, translation);
    if (!work->table->for_one_host)
        add_other_hosts(work, *request, identity, translation->consulted_features,
                        request->options.missing_features);
}

// `done` holds the answers of the request's own translation.
static void add_likely_states(const program_work *work, slf_request request,
                              const slf_identity *identity, const slf_program *done) {
    slf_answer *answers = tool_copy(done->answers, done->answer_count * sizeof *answers);
    request.program.answers = answers;
    request.program.answer_count = done->answer_count;
    for (uint32_t i = 0; i < done->answer_count; i++) {
        for (size_t j = 0; j < COUNT_OF(likely_answers); j++) {
            slf_translation translation;
            if (!answers[i].assumed || answers[i].question != likely_answers[j].question)
                continue;
            answers[i] = likely_answers[j];
            if (slf_translate(work->current->translator, &request, &translation, NULL) == SLF_OK)
                add_for_all_hosts(work, &request, identity, &translation);
            answers[i] = done->answers[i];
        }
    }
    free(answers);
}

static bool is_named_by(const override_file *file, const slf_program *program) {
    return !file->constants_hash || file->constants_hash == slf_constants_hash(program->constants);
}

// Spares most repeats their translation, without comparing each state with all the others.
static bool is_recent_state(const program_work *work, const slf_request *request) {
    enum { RECENT_STATES = 32 };
    for (size_t i = work->states.count - MIN(work->states.count, RECENT_STATES);
         i < work->states.count; i++)
        if (answers_hold(request, work->states.items[i].answers,
                         work->states.items[i].answer_count))
            return true;
    return false;
}

// Whether an answer was assumed makes no difference to the shader.
static uint64_t hash_state(const slf_translation *translation) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < translation->answer_count; i++) {
        slf_answer answer = translation->answers[i];
        answer.assumed = 0;
        hash = slf_hash64(&answer, sizeof answer, hash);
    }
    return hash;
}

static void tabulate_entry(program_work *work, const identified_entry *identified) {
    const catalog *programs = work->table->programs;
    const slf_program *program = &identified->entry->found.program;
    slf_request request = settings_request(&programs->settings, program);
    if (!work->overrides.count && is_recent_state(work, &request))
        return;
    slf_translation translation;
    if (!translate_entry(programs, identified->entry, work->current, &translation)) {
        describe_failure(work->description, work->current->error.message);
        return;
    }
    for (size_t i = 0; i < work->overrides.count; i++)
        if (is_named_by(&work->overrides.items[i], program))
            override_check(&work->overrides.items[i], &translation);
    if (!set_add(&work->state_hashes, hash_state(&translation)))
        return;

    if (work->code && !work->states.count)
        report_add_code(work->code, program, &translation);
    size_t answers_size = translation.answer_count * sizeof *translation.answers;
    TOOL_APPEND(&work->states,
                (slf_program){.answers = tool_copy(translation.answers, answers_size),
                              .answer_count = translation.answer_count});
    describe_variant(work->description, &translation);
    add_for_all_hosts(work, &request, &identified->identity, &translation);
    add_likely_states(work, request, &identified->identity,
                      &work->states.items[work->states.count - 1]);
}

static void add_overrides(const program_work *work) {
    for (size_t i = 0; i < work->overrides.count; i++) {
        override_file *file = &work->overrides.items[i];
        slf_override replacement = {file->id, file->constants_hash, buffer_bytes(&file->spirv)};
        if (!file->has_original || file->reason.size)
            continue;
        slf_error error;
        if (slf_pack_add_override(work->table->builder, &replacement, &error) != SLF_OK)
            slf_buffer_append_text(&file->reason, error.message);
        else
            describe_override(work->description, file->path);
    }
}

static int by_catalog_order(const void *left, const void *right) {
    return COMPARE(((const identified_entry *)left)->entry,
                   ((const identified_entry *)right)->entry);
}

void tabulate_program(tabulation *table, task *current) {
    identified_entry *entries = &table->entries.items[table->starts.items[current->index]];
    size_t count = table->starts.items[current->index + 1] - table->starts.items[current->index];
    identified_entry first = entries[0];
    program_work work = {.table = table,
                         .current = current,
                         .name = first.entry->name,
                         .overrides = overrides_of(&table->overrides, first.identity.id),
                         .description = describe_program(first.entry, &first.identity),
                         .code = table->for_report ? json_object() : NULL};
    const slf_program *program = &first.entry->found.program;
    if (slf_pack_add_program(table->builder, program, &first.identity, &current->error) != SLF_OK)
        task_fail(current, work.name, current->error.message);
    for (size_t i = 0; i < count; i++)
        if (!i || entries[i].content != entries[i - 1].content)
            tabulate_entry(&work, &entries[i]);
    add_overrides(&work);

    qsort(entries, count, sizeof *entries, by_catalog_order);
    for (size_t i = 0; i < count; i++)
        describe_source(work.description, entries[i].entry);
    append_json(&current->output, work.description);
    if (work.code) {
        if (!work.states.count)
            report_add_code(work.code, program, NULL);
        json_object_update(work.description, work.code);
        append_json(&current->second_output, work.description);
    }
    for (size_t i = 0; i < work.states.count; i++)
        free((void *)work.states.items[i].answers);
    free(work.states.items);
    slf_map_release(&work.state_hashes, NULL);
    json_decref(work.description);
    json_decref(work.code);
}
