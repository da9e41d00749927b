// Writes records to a cache's folder, under a lock that other processes respect. The pack is only
// ever appended to or replaced whole, so those that have it mapped are never disturbed. It serves
// one thread at a time.
#ifndef CACHE_FOLDER_H
#define CACHE_FOLDER_H

#include "base/file.h"

#include <shadelift/cache.h>

typedef struct cache_folder {
    slf_allocator allocator;
    slf_buffer path, pack_path, lock_path;
    uint64_t size_limit;
    const slf_write_gate *gate;

    slf_buffer backlog; // The records that the next save is to write.
    uint64_t records_written;
    slf_path_facts checked; // The pack, as far as it is known to be sound.
    bool unsynced;
    bool unhealed;  // Damage was found, and writing the pack afresh failed.
    bool heals_now; // That is tried once more, when the cache is closed.
    bool crowded;   // Making room has been tried, so disposable records now get only what is left.
} cache_folder;

// False when memory runs out; close it even then. It touches no file yet.
bool slf_folder_open(cache_folder *folder, const slf_cache_options *options,
                     const slf_write_gate *gate);
void slf_folder_close(cache_folder *folder);

// Empties the backlog onto the disk. With `sync`, it returns when all is really there.
slf_status slf_folder_save(cache_folder *folder, bool sync, slf_error *error);

#endif
