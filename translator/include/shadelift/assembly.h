// Guest programs as text, and back. docs/assembly.md describes listings. Every call is reentrant.
#ifndef SHADELIFT_ASSEMBLY_H
#define SHADELIFT_ASSEMBLY_H

#include <shadelift/program.h>

SLF_BEGIN_DECLARATIONS

enum { SLF_INSTRUCTION_TEXT_SIZE = 256 };

typedef enum slf_disassembly_flags {
    SLF_DISASSEMBLE_STRICT = 1,   // A comment lists the set bits that the instruction ignores.
    SLF_DISASSEMBLE_ADDRESSES = 2 // In a listing, a comment gives each address and word.
} slf_disassembly_flags;

// An instruction is 32-bit words, the least significant first: two for Maxwell, four for NV40, and
// for PICA the word and then its operand descriptor. This is their number, or 0 if `isa` has no
// bytecode or was left out of the build.
SLF_API uint32_t slf_instruction_word_count(slf_isa isa);

enum { SLF_MOST_INSTRUCTION_WORDS = 4 };

// These read and write slf_instruction_word_count(isa) words.
// `address` is the instruction's, in bytes. Only relative branches depend on it.
SLF_API slf_status slf_disassemble_instruction(slf_isa isa, const uint32_t *words, uint32_t address,
                                               uint32_t flags, char text[SLF_INSTRUCTION_TEXT_SIZE],
                                               slf_error *error);
SLF_API slf_status slf_assemble_instruction(slf_isa isa, const char *text, uint32_t address,
                                            uint32_t *words, slf_error *error);

typedef struct slf_listing {
    const char *text; // Ends with a NUL, which `size` does not count.
    size_t size;
    uint32_t undecoded_count; // Words that are no instruction. They are listed as data.
} slf_listing;

// The listing describes the whole program: assembling it gives the same one, ignored bits aside.
SLF_API slf_status slf_disassemble(const slf_allocator *allocator, const slf_program *program,
                                   uint32_t flags, slf_listing **listing, slf_error *error);
SLF_API void slf_listing_release(slf_listing *listing);

// One program for each `.isa` line. They do not point into the text.
typedef struct slf_assembly {
    const slf_program *programs;
    uint32_t program_count;
} slf_assembly;

// Whether the first thing in the text, comments aside, is `.isa`.
SLF_API bool slf_is_listing(slf_bytes text);

// An error's message starts with the line's number, and its offset is that of the line.
SLF_API slf_status slf_assemble(const slf_allocator *allocator, slf_bytes text,
                                slf_assembly **assembly, slf_error *error);
SLF_API void slf_assembly_release(slf_assembly *assembly);

SLF_END_DECLARATIONS

#endif
