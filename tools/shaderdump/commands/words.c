#include "tools/shaderdump/commands/words.h"

#include "base/error.h"
#include "tools/common/script.h"

#include <inttypes.h>
#include <shadelift/assembly.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DIGITS_IN_A_WORD = 8 };

typedef slf_status line_converter(script *reader, slf_isa isa, uint32_t flags);

// Up to `count` words, the least significant first.
static slf_status read_hexadecimal(script *reader, const char *what, uint32_t *words,
                                   uint32_t count) {
    const char *word;
    TRY(script_word(reader, what, &word));
    const char *digits = word + (word[0] == '0' && (word[1] == 'x' || word[1] == 'X') ? 2 : 0);
    size_t length = strlen(digits);
    if (!length || strspn(digits, "0123456789abcdefABCDEF") != length ||
        length - strspn(digits, "0") > (size_t)count * DIGITS_IN_A_WORD)
        return script_fail(reader, "the %s '%.80s' is not a hexadecimal number of %u bits", what,
                           word, 32 * (unsigned)count);
    for (size_t i = 0; i < length && i / DIGITS_IN_A_WORD < count; i++)
        words[i / DIGITS_IN_A_WORD] |=
            (uint32_t)strtoul((char[]){digits[length - 1 - i], '\0'}, NULL, 16)
            << 4 * (i % DIGITS_IN_A_WORD);
    return SLF_OK;
}

static slf_status disassemble_line(script *reader, slf_isa isa, uint32_t flags) {
    uint32_t words[SLF_MOST_INSTRUCTION_WORDS] = {0}, address = 0;
    char text[SLF_INSTRUCTION_TEXT_SIZE];
    TRY(read_hexadecimal(reader, "word", words, slf_instruction_word_count(isa)));
    if (script_has_word(reader))
        TRY(read_hexadecimal(reader, "address", &address, 1));
    TRY(script_end_of_line(reader));
    TRY(slf_disassemble_instruction(isa, words, address, flags, text, &reader->error));
    puts(text);
    return SLF_OK;
}

// The line is the instruction, after "ADDRESS:" if it has one.
static slf_status assemble_line(script *reader, slf_isa isa, uint32_t flags) {
    uint32_t words[SLF_MOST_INSTRUCTION_WORDS] = {0};
    char *colon;
    unsigned long address = strtoul(reader->rest, &colon, 16);
    bool has_address = *colon == ':' && colon != reader->rest;
    (void)flags;
    TRY(slf_assemble_instruction(isa, has_address ? colon + 1 : reader->rest,
                                 has_address ? (uint32_t)address : 0, words, &reader->error));
    for (uint32_t i = slf_instruction_word_count(isa); i-- > 0;)
        printf("%08" PRIx32, words[i]);
    putchar('\n');
    return SLF_OK;
}

static int convert_lines(const tool_command *command, dump_settings *settings,
                         line_converter *convert, uint32_t flags) {
    slf_isa isa = settings->raw.isa;
    if (!slf_instruction_word_count(isa) || settings->paths.count)
        tool_wrong_call(command, "--words reads stdin, and needs an --isa that has instructions");
    settings_release(settings);
    slf_buffer input = {0};
    char piece[BUFSIZ];
    for (size_t size; (size = fread(piece, 1, sizeof piece, stdin)) > 0;)
        slf_buffer_append(&input, piece, size);
    if (input.failed)
        tool_out_of_memory();

    script reader;
    bool failed = script_open_text(&reader, "stdin", buffer_bytes(&input)) != SLF_OK;
    if (failed)
        script_report(&reader);
    while (script_next_line(&reader)) {
        if (convert(&reader, isa, flags) != SLF_OK) {
            puts("?");
            script_report(&reader);
            failed = true;
        }
    }
    script_close(&reader);
    slf_buffer_release(&input);
    return failed ? EXIT_INPUT_FAILED : EXIT_FINE;
}

int disassemble_words(const tool_command *command, dump_settings *settings, uint32_t flags) {
    return convert_lines(command, settings, disassemble_line, flags);
}

int assemble_words(const tool_command *command, dump_settings *settings) {
    return convert_lines(command, settings, assemble_line, 0);
}
