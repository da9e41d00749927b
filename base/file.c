// The half of base/file.h that is the same on every system.
#include "base/error.h"
#include "base/file_system.h"

#include <stdio.h>
#include <string.h>

slf_status slf_fail_on_path(slf_error *error, const char *action, const char *path,
                            const char *cause) {
    // A long path gives up its start, between characters, so that the cause always fits.
    enum { LONGEST_SHOWN = 150, CONTINUATION_MASK = 0xc0, CONTINUATION = 0x80 };
    size_t length = strlen(path);
    const char *shown = length > LONGEST_SHOWN ? path + length - LONGEST_SHOWN : path;
    while ((*shown & CONTINUATION_MASK) == CONTINUATION)
        shown++;
    slf_fail(error, SLF_ERROR_FILE, "cannot %s %s%s: %s", action, shown == path ? "" : "...", shown,
             cause);
    return SLF_ERROR_FILE;
}

slf_status slf_file_append(slf_file *file, slf_bytes bytes, slf_error *error) {
    size_t admitted = file->gate ? file->gate->admit(file->gate->user, bytes.size) : bytes.size;
    for (size_t done = 0, count = 0; done < admitted; done += count)
        TRY(slf_system_write_some(file, (slf_bytes){bytes.data + done, admitted - done}, &count,
                                  error));
    if (admitted < bytes.size)
        return slf_fail_on_path(error, "write", file->path, "No space left on device");
    return SLF_OK;
}

static slf_status read_to_end(slf_file *file, size_t mebibytes, slf_buffer *contents,
                              slf_error *error) {
    char piece[16 << 10];
    size_t count = 0, left = mebibytes << 20;
    do {
        TRY(slf_file_read_some(file, piece, sizeof piece, &count, error));
        if (count > left)
            return slf_fail(error, SLF_ERROR_LIMIT, "%.150s has more than %zu MiB", file->path,
                            mebibytes);
        left -= count;
        slf_buffer_append(contents, piece, count);
    } while (count && !contents->failed);
    return contents->failed ? fail_for_memory(error) : SLF_OK;
}

slf_status slf_path_read_at_most(const char *path, size_t mebibytes, slf_buffer *contents,
                                 slf_error *error) {
    slf_file file;
    TRY(slf_file_open(&file, path, FILE_READING, error));
    slf_status status = read_to_end(&file, mebibytes, contents, error);
    slf_file_close(&file);
    return status;
}

slf_status slf_path_read(const char *path, slf_buffer *contents, slf_error *error) {
    return slf_path_read_at_most(path, SIZE_MAX >> 20, contents, error);
}

slf_status slf_path_map(const char *path, slf_bytes *mapping, slf_error *error) {
    slf_file file;
    TRY(slf_file_open(&file, path, FILE_READING, error));
    slf_status status = slf_file_map(&file, mapping, error);
    slf_file_close(&file);
    return status;
}

slf_status slf_path_write(const char *path, slf_bytes contents, slf_error *error) {
    slf_file file;
    TRY(slf_file_open(&file, path, FILE_CREATING, error));
    slf_status status = slf_file_append(&file, contents, error);
    slf_file_close(&file);
    return status;
}

slf_status slf_replacement_begin(slf_replacement *replacement, const char *path, slf_error *error) {
    slf_path_kind kind = slf_path_examine(path).kind;
    replacement->path = path;
    if (kind == PATH_FOLDER || kind == PATH_OTHER)
        return slf_fail_on_path(error, "replace", path, "not a plain file");
    if (snprintf(replacement->draft_path, PATH_CAPACITY, "%s.%lu.new", path,
                 slf_system_process_number()) >= PATH_CAPACITY)
        return slf_fail_on_path(error, "write", path, "File name too long");
    return slf_file_open(&replacement->file, replacement->draft_path, FILE_CREATING, error);
}

slf_status slf_replacement_finish(slf_replacement *replacement, slf_status status,
                                  slf_error *error) {
    if (status == SLF_OK)
        status = slf_file_sync(&replacement->file, error);
    slf_file_close(&replacement->file);
    if (status == SLF_OK)
        status = slf_path_rename(replacement->draft_path, replacement->path, error);
    if (status != SLF_OK)
        slf_path_remove(replacement->draft_path, NULL);
    return status;
}

slf_status slf_folder_create(const char *path, slf_error *error) {
    char parent[PATH_CAPACITY];
    if (slf_path_examine(path).kind == PATH_FOLDER)
        return SLF_OK;
    if (snprintf(parent, sizeof parent, "%s", path) >= PATH_CAPACITY)
        return slf_fail_on_path(error, "create", path, "File name too long");
    for (size_t end = 1; parent[0] && parent[end]; end++) {
        if (parent[end] == '/') {
            parent[end] = '\0';
            slf_system_create_folder(parent, NULL); // If it matters, the last step fails too.
            parent[end] = '/';
        }
    }
    slf_error refusal;
    if (slf_system_create_folder(path, &refusal) == SLF_OK ||
        slf_path_examine(path).kind == PATH_FOLDER)
        return SLF_OK;
    return slf_fail(error, refusal.status, "%s", refusal.message);
}
