// The state that the assembler's passes and its directives share.
#ifndef TRANSLATOR_ASSEMBLY_ASSEMBLER_H
#define TRANSLATOR_ASSEMBLY_ASSEMBLER_H

#include "base/arena.h"
#include "base/map.h"
#include "base/memory.h"
#include "translator/assembly/dialect.h"
#include "translator/assembly/lines.h"

enum {
    MOST_LISTED_PROGRAMS = 1 << 16,
    MOST_LABELS = 1 << 20,
    MOST_LISTED_ANSWERS = 1 << 16,
    LARGEST_SECTION = 32 << 20
};

// What the first pass made of an instruction.
typedef struct parsed_instruction {
    isa_word word;
    uint32_t address;
    bool has_label;
} parsed_instruction;

struct slf_assembler {
    slf_arena *arena; // The result's.
    slf_error *error;
    const char *start; // Of the whole text.
    line_reader lines;
    scanner statement, operands;

    const slf_dialect *dialect;
    slf_buffer state;
    slf_program program;
    bool has_entry; // Until the end, the program's entry is an address.
    section section;
    slf_buffer sections[SECTION_COUNT];
    LIST(slf_answer) answers;
    slf_map answered; // By question and index: the answer's place in the list, from 1.
    bool out_of_memory;

    slf_map labels;
    struct label *last_label;
    LIST(parsed_instruction) parsed;
    size_t instruction_count; // So far in this pass.
    bool has_looked_up_label;
    bool is_second_pass, needs_second_pass;
};

// A label that is not known yet gives 0 and false, and calls for a second pass.
bool slf_assembler_find_label(void *assembler, scanner name, uint32_t *address);

// Fails with SLF_ERROR_LIMIT: there are more than `most` of `what`.
slf_status slf_assembler_exceed(slf_assembler *assembler, int most, const char *what);

// Reads the directive in `operands`, after its dot.
slf_status slf_assembler_directive(slf_assembler *assembler);

#endif
