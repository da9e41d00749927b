// What the readers of other programs' files share. docs/formats.md lists the formats.
#ifndef TOOLS_SHADERDUMP_IMPORT_IMPORTER_H
#define TOOLS_SHADERDUMP_IMPORT_IMPORTER_H

#include "base/bits.h"
#include "base/error.h"
#include "tools/common/walk.h"
#include "tools/shaderdump/import/allowance.h"

typedef struct importer {
    bool (*recognises)(const file_search *search);
    slf_status (*read)(const file_search *search, slf_error *error);
} importer;

extern const importer azahar_importer, pack_importer, rpcs3_code_importer, rpcs3_pipeline_importer,
    ryujinx_importer, scene_importer, yuzu_cache_importer, yuzu_dump_importer;

// The first BNSH archive from `start` on, or the file's size.
size_t bnsh_find(slf_bytes file, size_t start);
slf_status bnsh_read(const file_search *search, size_t offset, size_t *size, slf_error *error);

slf_status import_pack(const file_search *search, slf_bytes pack, const char *format,
                       slf_error *error);

// Maps the file at `relative` from the searched file's folder.
slf_status map_neighbour(const file_search *search, const char *relative, slf_bytes *mapping,
                         slf_error *error);

// Reads little-endian fields. Past the end it gives zeros and sets `overran`, to be checked once.
typedef struct cursor {
    slf_bytes bytes;
    uint64_t at;
    bool overran;
} cursor;

// Empty if the items do not fit.
slf_bytes cursor_take(cursor *reader, uint64_t count, size_t item_size);
uint64_t cursor_number(cursor *reader, size_t size);

static inline uint32_t cursor_u32(cursor *reader) {
    return (uint32_t)cursor_number(reader, sizeof(uint32_t));
}

static inline uint64_t cursor_u64(cursor *reader) {
    return cursor_number(reader, sizeof(uint64_t));
}

// The field of `size` bytes at `offset` in a structure, or zero if the structure ends before it.
static inline uint64_t field_at(slf_bytes structure, uint64_t offset, size_t size) {
    return cursor_number(&(cursor){structure, offset, false}, size);
}

static inline uint32_t u32_at(slf_bytes structure, uint64_t offset) {
    return (uint32_t)field_at(structure, offset, sizeof(uint32_t));
}

typedef LIST(slf_answer) answer_list;

static inline void add_answer(answer_list *answers, slf_question question, uint32_t index,
                              uint32_t value) {
    TOOL_APPEND(answers, (slf_answer){.question = question, .index = index, .value = value});
}

// Does nothing once the search's allowance is spent.
void report_found(const file_search *search, const found_program *found);

// Reports the program with those answers, and releases them.
void report_program(const file_search *search, found_program found, answer_list *answers);

#endif
