#include "cache/folder.h"

#include "base/error.h"
#include "cache/selection.h"

enum { DEFAULT_SIZE_LIMIT = 1 << 30, SMALLEST_WORTH_COMPACTING = 1 << 20 };

// The size that making room aims at, so that it is not needed again at once.
static uint64_t roomy_size(const cache_folder *folder) {
    return folder->size_limit - folder->size_limit / 4;
}

static void finish_backlog(cache_folder *folder) {
    slf_bytes backlog = buffer_bytes(&folder->backlog);
    for (size_t at = 0; at < backlog.size; at += record_size(backlog.data + at))
        folder->records_written++;
    slf_buffer_release(&folder->backlog);
    folder->checked = slf_path_examine(buffer_text(&folder->pack_path));
}

static void drop_disposable_backlog(cache_folder *folder) {
    uint8_t *backlog = (uint8_t *)folder->backlog.data;
    size_t kept = 0;
    for (size_t at = 0, size; at < folder->backlog.size; at += size) {
        size = record_size(backlog + at);
        if (!is_disposable(header_of(backlog + at).kind)) {
            memmove(backlog + kept, backlog + at, size);
            kept += size;
        }
    }
    folder->backlog.size = kept;
}

static slf_status append_backlog(cache_folder *folder, slf_file *file, uint64_t size,
                                 slf_error *error) {
    if (size < PACK_HEADER_SIZE) {
        uint8_t header[PACK_HEADER_SIZE];
        slf_pack_write_header(header);
        TRY(slf_file_append(file, (slf_bytes){header + size, sizeof header - (size_t)size}, error));
        size = sizeof header;
    }
    if (size + folder->backlog.size > folder->size_limit)
        drop_disposable_backlog(folder);
    slf_records_place((uint8_t *)folder->backlog.data, folder->backlog.size, size);
    folder->unsynced = true;
    return slf_file_append(file, buffer_bytes(&folder->backlog), error);
}

static slf_status append_piece(void *file, slf_bytes piece, slf_error *error) {
    return slf_file_append(file, piece, error);
}

static slf_status replace_pack(const cache_folder *folder, const record_selection *selection) {
    slf_replacement pack;
    uint64_t offset = 0;
    TRY(slf_replacement_begin(&pack, buffer_text(&folder->pack_path), NULL));
    pack.file.gate = folder->gate;
    return slf_replacement_finish(
        &pack, slf_selection_write(selection, &offset, append_piece, &pack.file, NULL), NULL);
}

// Writes the pack afresh, with the backlog, if it is damaged, past its limit or mostly stale.
static slf_status rewrite_if_needed(cache_folder *folder, slf_bytes pack,
                                    record_selection *selection, slf_error *error) {
    size_t damaged = 0;
    slf_bytes backlog = buffer_bytes(&folder->backlog);
    TRY(slf_selection_add_pack(selection, pack, 0, &damaged, error));
    for (size_t at = 0; at < backlog.size; at += record_size(backlog.data + at))
        TRY(slf_selection_add(selection, backlog.data + at, error));
    slf_selection_settle(selection, ORDER_OF_ARRIVAL);

    uint64_t size = (uint64_t)pack.size + backlog.size;
    if (size > folder->size_limit)
        slf_selection_shrink(selection, roomy_size(folder));
    uint64_t wanted = slf_selection_size(selection);
    bool makes_room = size > folder->size_limit && wanted < size;
    bool mostly_stale = size >= SMALLEST_WORTH_COMPACTING && wanted < size / 2;
    // If this fails, appending still works.
    bool rewritten =
        (damaged || makes_room || mostly_stale) && replace_pack(folder, selection) == SLF_OK;
    if (size > folder->size_limit)
        folder->crowded = !rewritten || wanted > roomy_size(folder);
    folder->unhealed = damaged && !rewritten;
    if (rewritten)
        finish_backlog(folder);
    return SLF_OK;
}

// Whether all that other processes have added since our last write is whole.
static bool is_still_sound(const cache_folder *folder, slf_bytes pack) {
    slf_path_facts now = slf_path_examine(buffer_text(&folder->pack_path));
    pack_walk walk;
    if (folder->checked.kind != PATH_FILE || now.number != folder->checked.number ||
        pack.size < folder->checked.size || slf_pack_walk_start(&walk, pack, true, NULL) != SLF_OK)
        return false;
    walk.at = (size_t)folder->checked.size;
    walk.damaged = 0;
    while (slf_pack_walk_next(&walk))
        continue;
    return !walk.damaged;
}

static slf_status write_backlog(cache_folder *folder, slf_file *file, slf_bytes pack,
                                slf_error *error) {
    bool overflows = pack.size + folder->backlog.size > folder->size_limit && !folder->crowded;
    if (overflows || folder->heals_now || !is_still_sound(folder, pack)) {
        record_selection selection = {.allocator = folder->allocator};
        slf_status status = rewrite_if_needed(folder, pack, &selection, error);
        slf_selection_release(&selection);
        if (status != SLF_OK || !folder->backlog.size)
            return status;
    }
    TRY(append_backlog(folder, file, pack.size, error));
    finish_backlog(folder);
    return SLF_OK;
}

// Only a process that holds the lock replaces the pack, so what that leaves beside it is finished
// with. Windows takes two steps over it, and if a process died between them, this is the pack.
static slf_status clear_if_left_over(void *user, const char *name) {
    static const char start[] = SLF_CACHE_PACK_NAME ".";
    const cache_folder *folder = user;
    if (strncmp(name, start, strlen(start)) != 0)
        return SLF_OK;
    size_t digits = strspn(name + strlen(start), "0123456789");
    const char *suffix = name + strlen(start) + digits, *pack = buffer_text(&folder->pack_path);
    if (!digits || (strcmp(suffix, ".new") != 0 && strcmp(suffix, ".old") != 0))
        return SLF_OK;
    slf_buffer path = {.allocator = folder->allocator};
    slf_buffer_format(&path, "%s/%s", buffer_text(&folder->path), name);
    if (!path.failed && slf_path_examine(pack).kind == PATH_MISSING)
        slf_path_rename(buffer_text(&path), pack, NULL);
    else if (!path.failed)
        slf_path_remove(buffer_text(&path), NULL);
    slf_buffer_release(&path);
    return SLF_OK;
}

static slf_status save_while_locked(cache_folder *folder, bool sync, slf_error *error) {
    if (folder->checked.kind != PATH_FILE)
        slf_folder_list(buffer_text(&folder->path), clear_if_left_over, folder, NULL);
    slf_file file;
    slf_bytes pack = {0};
    TRY(slf_file_open(&file, buffer_text(&folder->pack_path), FILE_APPENDING, error));
    file.gate = folder->gate;
    slf_status status = slf_file_map(&file, &pack, error);
    if (status == SLF_OK && (folder->backlog.size || folder->heals_now))
        status = write_backlog(folder, &file, pack, error);
    if (status == SLF_OK && sync && folder->unsynced) {
        status = slf_file_sync(&file, error);
        folder->unsynced = status != SLF_OK;
    }
    slf_file_unmap(pack);
    slf_file_close(&file);
    return status;
}

slf_status slf_folder_save(cache_folder *folder, bool sync, slf_error *error) {
    if (!folder->backlog.size && !folder->heals_now && !(sync && folder->unsynced))
        return SLF_OK;
    slf_file lock;
    TRY(slf_folder_create(buffer_text(&folder->path), error));
    TRY(slf_file_open(&lock, buffer_text(&folder->lock_path), FILE_APPENDING, error));
    slf_status status = slf_file_lock(&lock, error);
    if (status == SLF_OK)
        status = save_while_locked(folder, sync, error);
    slf_file_close(&lock);
    return status;
}

bool slf_folder_open(cache_folder *folder, const slf_cache_options *options,
                     const slf_write_gate *gate) {
    slf_buffer empty = {.allocator = allocator_or_default(options->allocator)};
    *folder =
        (cache_folder){.allocator = empty.allocator,
                       .size_limit = options->size_limit ? options->size_limit : DEFAULT_SIZE_LIMIT,
                       .gate = gate};
    folder->path = folder->pack_path = folder->lock_path = folder->backlog = empty;
    slf_buffer_append_text(&folder->path, options->folder);
    slf_buffer_format(&folder->pack_path, "%s/" SLF_CACHE_PACK_NAME, options->folder);
    slf_buffer_format(&folder->lock_path, "%s/" SLF_CACHE_LOCK_NAME, options->folder);
    return !folder->path.failed && !folder->pack_path.failed && !folder->lock_path.failed;
}

void slf_folder_close(cache_folder *folder) {
    slf_buffer_release(&folder->path);
    slf_buffer_release(&folder->pack_path);
    slf_buffer_release(&folder->lock_path);
    slf_buffer_release(&folder->backlog);
}
