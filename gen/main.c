// Turns one table of isa/ into C and a reference page. isa/README.md describes both ends.
#include "gen/model.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

_Noreturn void refuse(const line *where, const char *format, ...) {
    if (where)
        fprintf(stderr, "%s:%u: ", where->file, where->number);
    fputs("error: ", stderr);
    va_list values;
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    fputc('\n', stderr);
    exit(1);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: shadelift_gen TABLE.isa OUTPUT_FOLDER\n", stderr);
        return 2;
    }
    const char *text = read_file(argv[1]);
    if (!text)
        refuse(NULL, "cannot read %s", argv[1]);
    const table *isa = parse_table(argv[1], text);
    generated_files files = generate(isa);
    if (files.page->size)
        write_file(text_of("%s/%s.md", argv[2], isa->file_name), files.page);
    write_file(text_of("%s/%s.h", argv[2], isa->file_name), files.header);
    write_file(text_of("%s/%s.c", argv[2], isa->file_name), files.code);
    return 0;
}
