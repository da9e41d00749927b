// Files and folders, named in UTF-8, on POSIX and Win32. An error gives the path and the cause.
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include "base/buffer.h"

enum { PATH_CAPACITY = 4096 };

// Stands between a file and the disk, so that a test can play a disk that fills up. `admit` says
// how many of the bytes get through; when that is not all of them, the write fails.
typedef struct slf_write_gate {
    size_t (*admit)(void *user, size_t size);
    void *user;
} slf_write_gate;

typedef enum slf_file_mode {
    FILE_READING,
    FILE_APPENDING, // Reads too, and creates a file that is missing.
    FILE_CREATING   // Empties a file that is there.
} slf_file_mode;

typedef struct slf_file {
    intptr_t handle;
    const char *path;           // Borrowed.
    const slf_write_gate *gate; // NULL, unless it is set after opening.
} slf_file;

slf_status slf_file_open(slf_file *file, const char *path, slf_file_mode mode, slf_error *error);
void slf_file_close(slf_file *file);

// Reads on from where the last read ended. `*count` is 0 at the end.
slf_status slf_file_read_some(slf_file *file, void *to, size_t size, size_t *count,
                              slf_error *error);
slf_status slf_file_append(slf_file *file, slf_bytes bytes, slf_error *error);

// Returns when what was written is on the disk.
slf_status slf_file_sync(slf_file *file, slf_error *error);

// Waits until no other slf_file, in any process, has the lock. Closing the file releases it.
slf_status slf_file_lock(slf_file *file, slf_error *error);

// The file as it is now, read-only. The bytes outlast the slf_file.
slf_status slf_file_map(slf_file *file, slf_bytes *mapping, slf_error *error);
void slf_file_unmap(slf_bytes mapping);

// Whole files. Reading adds to `contents`, and works on pipes too.
slf_status slf_path_read(const char *path, slf_buffer *contents, slf_error *error);
slf_status slf_path_read_at_most(const char *path, size_t mebibytes, slf_buffer *contents,
                                 slf_error *error);
slf_status slf_path_map(const char *path, slf_bytes *mapping, slf_error *error);
slf_status slf_path_write(const char *path, slf_bytes contents, slf_error *error);

// A file that is written beside `path` and then renamed over it, so that a crash or a failure
// leaves either the old contents or the new. It must not move while it is open.
typedef struct slf_replacement {
    slf_file file;
    const char *path;
    char draft_path[PATH_CAPACITY];
} slf_replacement;

slf_status slf_replacement_begin(slf_replacement *replacement, const char *path, slf_error *error);

// `status` says how the writing went. Unless it is SLF_OK, the draft is thrown away.
slf_status slf_replacement_finish(slf_replacement *replacement, slf_status status,
                                  slf_error *error);

// On Windows, a `to` that is in use may be left as TO.NUMBER.old.
slf_status slf_path_rename(const char *from, const char *to, slf_error *error);

// A file, or an empty folder.
slf_status slf_path_remove(const char *path, slf_error *error);

typedef enum slf_path_kind { PATH_MISSING, PATH_FILE, PATH_FOLDER, PATH_OTHER } slf_path_kind;

// Links are followed.
typedef struct slf_path_facts {
    slf_path_kind kind;
    uint64_t size;
    uint64_t volume, number; // Equal for two paths to the same thing.
} slf_path_facts;

slf_path_facts slf_path_examine(const char *path);

// Creates missing parents too. A folder that is already there is no error.
slf_status slf_folder_create(const char *path, slf_error *error);

// Visits each name but "." and "..", in no order, until one visit fails.
slf_status slf_folder_list(const char *path, slf_status (*visit)(void *user, const char *name),
                           void *user, slf_error *error);

#endif
