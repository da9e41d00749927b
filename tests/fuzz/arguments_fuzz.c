// A command line, with an argument on each line, and then the lines that --words reads from stdin.
#include "tests/fuzz/fuzz.h"
#include "tools/shaderdump/commands/words.h"

#include <setjmp.h>
#include <shadelift/assembly.h>
#include <stdio.h>
#include <stdlib.h>

static jmp_buf *wrong_call;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names.
_Noreturn void __real_exit(int status);
_Noreturn void __wrap_exit(int status);
const char *__asan_default_options(void);

void __wrap_exit(int status) {
    if (wrong_call)
        longjmp(*wrong_call, 1);
    __real_exit(status);
}

// A tool frees nothing before it ends.
const char *__asan_default_options(void) {
    return "detect_leaks=0";
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void run_command(char *text) {
    char *arguments[16] = {"fuzz"};
    int count = 1;
    for (char *end; count < (int)COUNT_OF(arguments) && *text != '\n' && (end = strchr(text, '\n'));
         text = end + 1) {
        *end = '\0';
        arguments[count++] = text;
    }
    const tool_command command = {"fuzz", "", "", NULL, 0};
    dump_settings settings = settings_parse(&command, TRANSLATING_OPTIONS, count, arguments);
    settings_release(&settings);
    if (!slf_instruction_word_count(settings.raw.isa) || settings.paths.count || !*text)
        return;
    dump_settings of_words = {.raw = settings.raw};
    stdin = fmemopen(text, strlen(text), "r");
    disassemble_words(&command, &of_words, SLF_DISASSEMBLE_STRICT);
    rewind(stdin);
    assemble_words(&command, &of_words);
    fclose(stdin);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static slf_buffer text;
    jmp_buf end;
    slf_buffer_clear(&text);
    slf_buffer_append(&text, data, size);
    wrong_call = &end;
    if (!setjmp(end))
        run_command(text.data);
    wrong_call = NULL;
    return 0;
}
