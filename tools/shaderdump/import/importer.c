#include "tools/shaderdump/import/importer.h"

#include "base/file.h"

#include <stdlib.h>

slf_status map_neighbour(const file_search *search, const char *relative, slf_bytes *mapping,
                         slf_error *error) {
    char *path = path_beside(search->path, relative);
    *mapping = (slf_bytes){0};
    slf_status status = slf_path_map(path, mapping, error);
    search->allowance->input += mapping->size;
    free(path);
    return status;
}

slf_bytes cursor_take(cursor *reader, uint64_t count, size_t item_size) {
    reader->overran |=
        reader->at > reader->bytes.size || count > (reader->bytes.size - reader->at) / item_size;
    if (reader->overran || !count)
        return (slf_bytes){0};
    slf_bytes taken = {reader->bytes.data + reader->at, (size_t)count * item_size};
    reader->at += taken.size;
    return taken;
}

uint64_t cursor_number(cursor *reader, size_t size) {
    uint64_t number = 0;
    slf_bytes bytes = cursor_take(reader, size, 1);
    if (bytes.size)
        memcpy(&number, bytes.data, bytes.size);
    return number;
}

void report_found(const file_search *search, const found_program *found) {
    if (allowance_pay_for_program(search->allowance, found))
        search->found(search->user, found);
}

void report_program(const file_search *search, found_program found, answer_list *answers) {
    found.program.answers = answers->items;
    found.program.answer_count = (uint32_t)answers->count;
    report_found(search, &found);
    free(answers->items);
    *answers = (answer_list){0};
}
