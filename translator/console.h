// What a console's folder gives the rest of the translator.
#ifndef TRANSLATOR_CONSOLE_H
#define TRANSLATOR_CONSOLE_H

#include "translator/ir/builder.h"

#include <shadelift/container.h>

// One instruction set. The program is context->request->program; its stage is below
// SLF_STAGE_COUNT, and its entry is inside its code.
typedef struct slf_frontend {
    slf_isa isa;
    void (*lower)(ir_builder *ir);
    // `identity` starts as zero.
    void (*identify)(slf_context *context, slf_identity *identity);
    // For error messages: the instruction at `offset`, and how many words it has (0 if cut off).
    uint32_t (*quote)(const slf_program *program, uint32_t offset, uint32_t words[4]);
    // Makes bare microcode a program, where it is not one as it stands. May be NULL.
    void (*adopt_raw)(slf_context *context, slf_program *program);
} slf_frontend;

typedef struct slf_container_format {
    const char *name;
    // The first bytes of every such file. One that has none is not looked for inside other files.
    uint8_t signature[4], signature_size;
    // A further quick look at a file that has the signature, to tell it from chance. May be NULL.
    bool (*is_plausible)(slf_bytes file);
    // Fills in the size and the entries, from the context's memory, or refuses.
    void (*read)(slf_context *context, slf_bytes file, slf_container *container);
} slf_container_format;

typedef struct slf_console {
    const slf_frontend *frontends;
    size_t frontend_count;
    const slf_container_format *formats;
    size_t format_count;
    // The names of its questions, from `first_question` on.
    slf_question first_question;
    const char *const *question_names;
    size_t question_count;
} slf_console;

extern const slf_console slf_console_nv40, slf_console_maxwell, slf_console_pica;

// The consoles that were compiled in, up to a NULL.
extern const slf_console *const slf_consoles[];

// NULL if there is none in this build.
const slf_frontend *slf_find_frontend(slf_isa isa);

// Refuses a program that breaks the rules above, or whose console was compiled out.
const slf_frontend *slf_frontend_for(slf_context *context, const slf_program *program);

// The `size` bytes at `offset`. Refuses, naming `what`, when the file ends before them.
slf_bytes slf_file_part(slf_context *context, slf_bytes file, uint64_t offset, uint64_t size,
                        const char *what);

// The NUL-terminated name at `offset`. Refuses when the file ends before the NUL.
const char *slf_file_name(slf_context *context, slf_bytes file, uint64_t offset);

// Refuses a file that has too many symbols in all.
void slf_check_symbol_count(slf_context *context, uint64_t count);

#endif
