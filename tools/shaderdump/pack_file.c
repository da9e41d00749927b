#include "tools/shaderdump/pack_file.h"

#include "base/error.h"
#include "base/hash.h"
#include "tools/shaderdump/output.h"

#include <stdlib.h>
#include <string.h>

slf_status pack_file_open(pack_file *pack, const char *path) {
    *pack = (pack_file){.path = path, .translator = slf_translator_create(NULL)};
    if (!pack->translator)
        tool_out_of_memory();
    return slf_path_map(path, &pack->bytes, &pack->error);
}

void pack_file_close(pack_file *pack) {
    slf_file_unmap(pack->bytes);
    slf_translator_destroy(pack->translator);
    slf_arena_release(&pack->memory);
    slf_map_release(&pack->programs, NULL);
}

slf_status pack_file_visit(pack_file *pack, bool (*visit)(void *user, const slf_record *record),
                           void *user) {
    return slf_pack_read(NULL, pack->bytes, visit, user, &pack->damaged, &pack->error);
}

static const void *keep(pack_file *pack, const void *data, size_t size) {
    const void *copy = slf_arena_copy(&pack->memory, data, size);
    if (!copy)
        tool_out_of_memory();
    return copy;
}

static bool keep_program(void *user, const slf_record *record) {
    pack_file *pack = user;
    stored_program stored = {.program = record->program};
    if (record->kind != SLF_RECORD_PROGRAM ||
        slf_identify(pack->translator, &record->program, &stored.identity, NULL) != SLF_OK ||
        !hashes_equal(stored.identity.id, record->id))
        return true;
    slf_bytes *parts[] = {&stored.program.code, &stored.program.companion,
                          &stored.program.constants};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        parts[i]->data = keep(pack, parts[i]->data, parts[i]->size);
    tool_map_put(&pack->programs, record->id.low, (void *)keep(pack, &stored, sizeof stored));
    return true;
}

slf_status pack_file_load_programs(pack_file *pack) {
    return pack_file_visit(pack, keep_program, pack);
}

const stored_program *pack_file_find_program(const pack_file *pack, slf_hash id) {
    const stored_program *stored = map_get(&pack->programs, id.low);
    return stored && hashes_equal(stored->identity.id, id) ? stored : NULL;
}

slf_status pack_file_translate_again(pack_file *pack, const slf_record *record,
                                     slf_request *request, slf_translation *translation) {
    const stored_program *stored = pack_file_find_program(pack, record->id);
    if (!stored)
        return slf_fail(&pack->error, SLF_ERROR_STATE, "its guest code is not in the pack");
    *request = (slf_request){.program = stored->program, .options = record->options};
    request->program.constants = (slf_bytes){0}; // The answers say what was known of them.
    request->program.answers = record->program.answers;
    request->program.answer_count = record->program.answer_count;
    return slf_translate(pack->translator, request, translation, &pack->error);
}

static slf_status lock_cache(pack_update *update, const char *path) {
    slf_error *error = &update->old.error;
    char *lock_path = path_beside(path, SLF_CACHE_LOCK_NAME);
    if (slf_file_open(&update->lock, lock_path, FILE_APPENDING, error) != SLF_OK) {
        free(lock_path);
        return error->status;
    }
    update->lock_path = lock_path;
    return slf_file_lock(&update->lock, error);
}

slf_status pack_update_begin(pack_update *update, const char *path, uint32_t kinds_left_out) {
    pack_file *old = &update->old;
    *update = (pack_update){.builder = slf_pack_builder_create(NULL), .old.path = path};
    if (!update->builder)
        tool_out_of_memory();
    TRY(create_folder_of(path, &old->error));
    if (strcmp(path_name(path), SLF_CACHE_PACK_NAME) == 0)
        TRY(lock_cache(update, path));
    if (!slf_path_examine(path).size)
        return SLF_OK;
    TRY(pack_file_open(old, path));
    return slf_pack_add_pack(update->builder, old->bytes, kinds_left_out, &old->damaged,
                             &old->error);
}

static slf_status append_piece(void *file, slf_bytes piece, slf_error *error) {
    return slf_file_append(file, piece, error);
}

bool pack_update_finish(pack_update *update, slf_status status) {
    slf_error *error = &update->old.error;
    slf_replacement replacement;
    if (status == SLF_OK)
        status = slf_replacement_begin(&replacement, update->old.path, error);
    bool is_begun = status == SLF_OK;
    if (is_begun)
        status = slf_pack_write(update->builder, append_piece, &replacement.file, error);
    pack_file_close(&update->old); // Windows is slow to let go of a mapped file.
    if (is_begun)
        status = slf_replacement_finish(&replacement, status, error);
    if (status != SLF_OK)
        tool_complain("%s: %s", update->old.path, error->message);
    if (update->lock_path)
        slf_file_close(&update->lock);
    free(update->lock_path);
    slf_pack_builder_destroy(update->builder);
    return status == SLF_OK;
}
