// Finds the guest programs in one file, whatever kind of file it is.
#ifndef TOOLS_SHADERDUMP_IMPORT_SEARCH_H
#define TOOLS_SHADERDUMP_IMPORT_SEARCH_H

#include <shadelift/container.h>

typedef enum found_role {
    FOUND_IN_CONTAINER,
    FOUND_IN_RECORD,    // Its file may give it again with the same state, which counts once.
    FOUND_BY_REFERENCE, // So may other files.
    FOUND_WITHOUT_STATE // It counts only if the same code is not found with its state.
} found_role;

// It lasts only while it is being reported.
typedef struct found_program {
    slf_program program;
    const char *format;
    uint64_t offset; // Of its container or record in the file.
    const slf_symbol *symbols;
    uint32_t symbol_count;
    const char *guess; // What had to be assumed beside guest state, or NULL. A string literal.
    found_role role;
} found_program;

// How to read bare microcode. All zero is by content.
typedef struct raw_form {
    slf_isa isa;
    slf_stage stage;
    uint32_t entry;
} raw_form;

typedef struct file_search {
    const char *path;
    slf_bytes file;
    bool must_hold_a_program; // Otherwise a file that is nothing known is passed over.
    raw_form raw;
    void (*found)(void *user, const found_program *program);
    void (*failed)(void *user, const slf_error *error);
    void (*found_pack)(void *user, slf_bytes pack); // For its pipelines and overrides.
    void *user;
    struct search_allowance *allowance; // search_file sets it.
} file_search;

// What comes before a failure is still reported, and so, where possible, is what comes after it.
void search_file(const file_search *search);

#endif
