// Shadelift's own caches and tables: each program, with each of its recipes.
#include "base/hash.h"
#include "base/map.h"
#include "tools/shaderdump/import/importer.h"

#include <shadelift/pack.h>
#include <stdlib.h>

typedef struct stored_recipe {
    slf_hash id;
    struct stored_recipe *next;
    uint32_t answer_count;
    slf_answer answers[];
} stored_recipe;

typedef struct pack_import {
    const file_search *search;
    const char *format;
    slf_map recipes; // By the low half of the id.
} pack_import;

static bool collect_recipe(void *user, const slf_record *record) {
    pack_import *import = user;
    if (record->kind != SLF_RECORD_RECIPE)
        return true;
    size_t size = record->program.answer_count * sizeof(slf_answer);
    stored_recipe *recipe = tool_allocate(1, sizeof *recipe + size);
    recipe->id = record->id;
    recipe->next = map_get(&import->recipes, record->id.low);
    recipe->answer_count = record->program.answer_count;
    if (size)
        memcpy(recipe->answers, record->program.answers, size);
    tool_map_put(&import->recipes, record->id.low, recipe);
    return true;
}

static void release_recipes(stored_recipe *recipe) {
    for (stored_recipe *next; recipe; recipe = next) {
        next = recipe->next;
        free(recipe);
    }
}

static bool report_with_recipes(void *user, const slf_record *record) {
    pack_import *import = user;
    if (record->kind != SLF_RECORD_PROGRAM)
        return true;
    const file_search *search = import->search;
    stored_recipe *recipes = map_get(&import->recipes, record->id.low);
    found_program found = {.program = record->program,
                           .format = import->format,
                           .offset = record->offset,
                           .role = recipes ? FOUND_IN_RECORD : FOUND_WITHOUT_STATE};
    if (!recipes)
        report_found(search, &found);
    for (const stored_recipe *recipe = recipes; recipe; recipe = recipe->next) {
        found.program.answers = recipe->answers;
        found.program.answer_count = recipe->answer_count;
        if (hashes_equal(recipe->id, record->id))
            report_found(search, &found);
    }
    // A program that was saved twice gets its recipes once.
    slf_map_remove(&import->recipes, record->id.low);
    release_recipes(recipes);
    return true;
}

slf_status import_pack(const file_search *search, slf_bytes pack, const char *format,
                       slf_error *error) {
    pack_import import = {search, format, {0}};
    size_t damaged = 0;
    slf_status status = slf_pack_read(NULL, pack, collect_recipe, &import, &damaged, error);
    if (status == SLF_OK)
        status = slf_pack_read(NULL, pack, report_with_recipes, &import, &damaged, error);
    for (size_t i = 0; i < import.recipes.capacity; i++)
        release_recipes(import.recipes.slots[i].value);
    slf_map_release(&import.recipes, NULL);
    TRY(status);
    search->found_pack(search->user, pack);
    if (damaged)
        return slf_fail(error, SLF_ERROR_MALFORMED,
                        "the pack is damaged in %zu places; the rest was read", damaged);
    return SLF_OK;
}

static bool recognises(const file_search *search) {
    return slf_is_pack(search->file);
}

static slf_status read_pack(const file_search *search, slf_error *error) {
    return import_pack(search, search->file, "pack", error);
}

const importer pack_importer = {recognises, read_pack};
