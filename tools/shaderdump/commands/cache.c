// shaderdump cache: looks into packs, and merges and compacts them.
#include "base/hash.h"
#include "tools/shaderdump/commands/commands.h"
#include "tools/shaderdump/output.h"
#include "tools/shaderdump/pack_file.h"
#include "tools/shaderdump/spirv/spirv.h"

#include <inttypes.h>
#include <shadelift/assembly.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct cache_work {
    pack_file pack;
    const char *output;
    slf_pack_builder *builder;
    size_t records, faults, unchecked; // Of the pack in hand.
    size_t overrides;
} cache_work;

typedef bool record_visitor(void *work, const slf_record *record);

static const char *kind_name(slf_record_kind kind) {
    static const char *const names[] = {"unknown",  "program",  "recipe", "translation",
                                        "override", "pipeline", "driver"};
    return names[(size_t)kind < COUNT_OF(names) ? kind : 0];
}

static void report_fault(cache_work *work, const slf_record *record, const char *message) {
    char key[HASH_TEXT_SIZE];
    slf_hash_to_text(record->key, key);
    tool_complain("%s: %s %s: %s", work->pack.path, kind_name(record->kind), key, message);
    work->faults++;
}

static bool is_current_translation(const slf_record *record) {
    return record->kind == SLF_RECORD_TRANSLATION &&
           record->translator_version == SLF_TRANSLATOR_VERSION;
}

// Returns whether the pack was sound and the visitor found no fault.
static bool visit_pack(cache_work *work, const char *path, bool needs_programs,
                       record_visitor *visit) {
    pack_file *pack = &work->pack;
    work->records = work->faults = work->unchecked = 0;
    bool read = pack_file_open(pack, path) == SLF_OK &&
                (!needs_programs || pack_file_load_programs(pack) == SLF_OK) &&
                pack_file_visit(pack, visit, work) == SLF_OK;
    if (!read)
        tool_complain("%s: %s", path, pack->error.message);
    else if (pack->damaged)
        tool_complain("%s: damaged in %zu place%s; 'shaderdump cache compact' keeps the rest", path,
                      pack->damaged, pack->damaged == 1 ? "" : "s");
    pack_file_close(pack);
    return read && !pack->damaged && !work->faults;
}

static tally visit_packs(cache_work *work, tool_operands paths, bool needs_programs,
                         record_visitor *visit) {
    file_walk walk = walk_paths(paths, ".pack");
    tally packs = {.failed = walk.failures};
    for (size_t i = 0; i < walk.files.count; i++) {
        const char *path = walk.files.items[i].path;
        *(visit_pack(work, path, needs_programs, visit) ? &packs.passed : &packs.failed) += 1;
        if (work->records)
            printf("%s: %zu records\n", path, work->records);
        if (work->unchecked)
            printf("%s: %zu of them belong to guest code in another pack, and cannot be checked\n",
                   path, work->unchecked);
    }
    walk_release(&walk);
    return packs;
}

static bool list_record(void *user, const slf_record *record) {
    char key[HASH_TEXT_SIZE], id[HASH_TEXT_SIZE];
    slf_hash_to_text(record->key, key);
    slf_hash_to_text(record->id, id);
    ((cache_work *)user)->records++;
    printf("%-11s %s %8" PRIu64, kind_name(record->kind), key, record->stored_size);
    if (record->kind == SLF_RECORD_PROGRAM)
        printf("  %s, %s stage", slf_isa_name(record->program.isa),
               slf_stage_name(record->program.stage));
    else if (record->kind == SLF_RECORD_RECIPE)
        printf("  of %s, %" PRIu32 " answers", id, record->program.answer_count);
    else if (is_current_translation(record))
        printf("  %zu bytes of SPIR-V", record->translation.spirv_size);
    else if (record->kind == SLF_RECORD_TRANSLATION)
        printf("  by translator version %" PRIu32, record->translator_version);
    for (uint32_t left = record->options.missing_features & SLF_FEATURE_ALL; left; left &= left - 1)
        printf(", without %s", slf_feature_name(left & (0 - left)));
    putchar('\n');
    return true;
}

static int run_list(int argc, char **argv) {
    const tool_command command = {"shaderdump cache list", "PATH...",
                                  "Prints the kind, key and size of each record.", NULL, 1};
    tool_operands paths = tool_parse(&command, argc, argv);
    return visit_packs(&(cache_work){0}, paths, false, list_record).failed ? EXIT_INPUT_FAILED
                                                                           : EXIT_FINE;
}

// One key may have many records, so a file's name has a hash of its contents unless `is_unique`.
static void extract_file(cache_work *work, const slf_record *record, slf_bytes contents,
                         bool is_unique, const char *suffix) {
    char key[HASH_TEXT_SIZE];
    slf_error error;
    slf_hash_to_text(record->key, key);
    char *path = is_unique ? tool_format("%s/%s.%s", work->output, key, suffix)
                           : tool_format("%s/%s_%016" PRIx64 ".%s", work->output, key,
                                         slf_hash64(contents.data, contents.size, 0), suffix);
    if (output_write(path, contents, &error) != SLF_OK)
        report_fault(work, record, error.message);
    free(path);
}

static void extract_program(cache_work *work, const slf_record *record) {
    slf_buffer code = {0};
    slf_listing *listing;
    append_raw_form(&record->program, &code);
    extract_file(work, record, buffer_bytes(&code), true, slf_isa_name(record->program.isa));
    slf_buffer_release(&code);
    if (slf_disassemble(NULL, &record->program, 0, &listing, NULL) == SLF_OK) {
        extract_file(work, record, (slf_bytes){(const uint8_t *)listing->text, listing->size}, true,
                     "asm");
        slf_listing_release(listing);
    }
}

static bool extract_record(void *user, const slf_record *record) {
    cache_work *work = user;
    work->records++;
    if (record->kind == SLF_RECORD_PROGRAM)
        extract_program(work, record);
    else if (is_current_translation(record))
        extract_file(work, record, spirv_of(&record->translation), false, "spv");
    else if (record->kind == SLF_RECORD_OVERRIDE)
        extract_file(work, record, record->data, false, "override.spv");
    else if (record->kind > SLF_RECORD_OVERRIDE)
        extract_file(work, record, record->data, false, kind_name(record->kind));
    return !work->faults;
}

static int run_extract(int argc, char **argv) {
    cache_work work = {0};
    const tool_option options[] = {
        {"output", 'o', "DIR", "The folder to write to. Required.", .text = &work.output}, {0}};
    const tool_command command = {
        "shaderdump cache extract", "PATH... -o DIR",
        "Writes out each program as microcode and as a listing, and all SPIR-V and pipelines.",
        options, 1};
    tool_operands paths = tool_parse(&command, argc, argv);
    if (!work.output)
        tool_wrong_call(&command, "expected -o DIR");
    return visit_packs(&work, paths, false, extract_record).failed ? EXIT_INPUT_FAILED : EXIT_FINE;
}

static bool same_bytes(const void *a, const void *b, size_t size) {
    return !size || memcmp(a, b, size) == 0;
}

// Embedded constants are left out: where they lie depends on the code's leading NOPs.
static bool translations_agree(const slf_translation *left, const slf_translation *right) {
    const slf_reflection *a = &left->reflection, *b = &right->reflection;
    return left->spirv_size == right->spirv_size && a->flags == b->flags &&
           a->features == b->features && a->input_count == b->input_count &&
           a->output_count == b->output_count && a->resource_count == b->resource_count &&
           a->embedded_constant_count == b->embedded_constant_count &&
           same_bytes(left->spirv, right->spirv, left->spirv_size) &&
           same_bytes(&a->execution, &b->execution, sizeof a->execution) &&
           same_bytes(a->inputs, b->inputs, a->input_count * sizeof *a->inputs) &&
           same_bytes(a->outputs, b->outputs, a->output_count * sizeof *a->outputs) &&
           same_bytes(a->resources, b->resources, a->resource_count * sizeof *a->resources);
}

static bool verify_record(void *user, const slf_record *record) {
    cache_work *work = user;
    bool has_code = pack_file_find_program(&work->pack, record->id) != NULL;
    slf_request request;
    slf_translation fresh;
    slf_buffer reason = {0};
    work->records++;
    if (record->kind == SLF_RECORD_PROGRAM && !has_code) {
        report_fault(work, record, "the guest code does not have this id");
    } else if (is_current_translation(record) && has_code) {
        if (pack_file_translate_again(&work->pack, record, &request, &fresh) != SLF_OK)
            report_fault(work, record, work->pack.error.message);
        else if (!translations_agree(&fresh, &record->translation))
            report_fault(work, record, "this is not what its guest code translates to");
    } else if (is_current_translation(record) || record->kind == SLF_RECORD_OVERRIDE) {
        work->unchecked += record->kind != SLF_RECORD_OVERRIDE;
        if (!spirv_validate(record->data.size ? record->data : spirv_of(&record->translation),
                            &reason))
            report_fault(work, record, buffer_text(&reason));
    }
    slf_buffer_release(&reason);
    return true;
}

static int run_verify(int argc, char **argv) {
    const tool_command command = {
        "shaderdump cache verify", "PATH...",
        "Checks every checksum and id, and that each translation is what its guest code gives.",
        NULL, 1};
    tally packs =
        visit_packs(&(cache_work){0}, tool_parse(&command, argc, argv), true, verify_record);
    return tally_finish(&packs);
}

// No SPIR-V is taken on trust: it is made again from the guest code.
static bool merge_record(void *user, const slf_record *record) {
    cache_work *work = user;
    const stored_program *stored = pack_file_find_program(&work->pack, record->id);
    slf_request request;
    slf_translation fresh;
    slf_status status = SLF_OK;
    slf_error error;
    work->records++;
    if (record->kind == SLF_RECORD_PROGRAM && !stored)
        report_fault(work, record, "the guest code does not have this id");
    else if (record->kind == SLF_RECORD_PROGRAM)
        status = slf_pack_add_program(work->builder, &stored->program, &stored->identity, &error);
    else if (record->kind == SLF_RECORD_OVERRIDE)
        work->overrides++;
    else if (is_current_translation(record) && stored &&
             pack_file_translate_again(&work->pack, record, &request, &fresh) == SLF_OK)
        status =
            slf_pack_add_translation(work->builder, &request, &stored->identity, &fresh, &error);
    if (status != SLF_OK)
        report_fault(work, record, error.message);
    return true;
}

static int run_merge(int argc, char **argv) {
    cache_work work = {0};
    const tool_option options[] = {{"output", 'o', "OUT",
                                    "A .pack file, or a cache's folder. Required.",
                                    .text = &work.output},
                                   {0}};
    const tool_command command = {
        "shaderdump cache merge", "PATH... -o OUT",
        "Adds the packs to what OUT holds. Their SPIR-V is made again from the guest code, and\n"
        "their drivers' data is left out, so they may come from strangers.",
        options, 1};
    tool_operands paths = tool_parse(&command, argc, argv);
    if (!work.output)
        tool_wrong_call(&command, "expected -o OUT");
    slf_path_kind kind = slf_path_examine(work.output).kind;
    bool is_folder =
        kind == PATH_FOLDER || (kind == PATH_MISSING && !path_has_suffix(work.output, ".pack"));
    char *path = tool_format(is_folder ? "%s/" SLF_CACHE_PACK_NAME : "%s", work.output);

    file_walk walk = walk_paths(paths, ".pack");
    slf_bytes *sources = tool_allocate(walk.files.count, sizeof *sources);
    uint32_t left_out = 1U << SLF_RECORD_PROGRAM | 1U << SLF_RECORD_TRANSLATION |
                        1U << SLF_RECORD_OVERRIDE | 1U << SLF_RECORD_DRIVER;
    pack_update update;
    slf_status status = pack_update_begin(&update, path, 0);
    size_t failures = walk.failures, damaged;
    work.builder = update.builder;
    for (size_t i = 0; i < walk.files.count && status == SLF_OK; i++) {
        const char *source = walk.files.items[i].path;
        failures += !visit_pack(&work, source, true, merge_record);
        if (work.records && slf_path_map(source, &sources[i], NULL) == SLF_OK)
            status =
                slf_pack_add_pack(work.builder, sources[i], left_out, &damaged, &update.old.error);
    }
    if (work.overrides)
        printf("%zu overrides were left out; 'shaderdump table' keeps those of a pack that you "
               "trust\n",
               work.overrides);
    if (pack_update_finish(&update, status))
        printf("%s: %" PRIu64 " bytes\n", path, slf_path_examine(path).size);
    else
        failures++;
    for (size_t i = 0; i < walk.files.count; i++)
        slf_file_unmap(sources[i]);
    free(sources);
    free(path);
    walk_release(&walk);
    return failures ? EXIT_INPUT_FAILED : EXIT_FINE;
}

static int run_compact(int argc, char **argv) {
    bool strip = false;
    const tool_option options[] = {{"strip", 0, NULL,
                                    "Also drop what can be made again: SPIR-V and drivers' data.",
                                    .flag = &strip},
                                   {0}};
    const tool_command command = {
        "shaderdump cache compact", "PATH...",
        "Writes each pack again without its damaged, repeated and outdated records.", options, 1};
    file_walk walk = walk_paths(tool_parse(&command, argc, argv), ".pack");
    uint32_t left_out = strip ? 1U << SLF_RECORD_TRANSLATION | 1U << SLF_RECORD_DRIVER : 0;
    size_t failures = walk.failures;
    for (size_t i = 0; i < walk.files.count; i++) {
        const char *path = walk.files.items[i].path;
        uint64_t before = slf_path_examine(path).size;
        pack_update update;
        if (pack_update_finish(&update, pack_update_begin(&update, path, left_out)))
            printf("%s: from %" PRIu64 " to %" PRIu64 " bytes, %zu damaged\n", path, before,
                   slf_path_examine(path).size, update.old.damaged);
        else
            failures++;
    }
    walk_release(&walk);
    return failures ? EXIT_INPUT_FAILED : EXIT_FINE;
}

int run_cache(int argc, char **argv) {
    static const subcommand commands[] = {
        {"list", run_list, "Print each record."},
        {"extract", run_extract, "Write each record to a file."},
        {"verify", run_verify, "Check every record."},
        {"merge", run_merge, "Add packs to a pack or a cache."},
        {"compact", run_compact, "Drop damaged, repeated and outdated records."},
        {0}};
    return run_subcommand("shaderdump cache", commands, argc, argv);
}
