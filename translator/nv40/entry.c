#include "translator/nv40/entry.h"

nv40_entry slf_nv40_begin_entry(slf_context *context, slf_bytes file, bool is_vertex,
                                uint32_t code_offset, uint32_t code_size) {
    return (nv40_entry){
        .context = context,
        .file = file,
        .program = {.isa = is_vertex ? SLF_ISA_NV40_VERTEX : SLF_ISA_NV40_FRAGMENT,
                    .stage = is_vertex ? SLF_STAGE_VERTEX : SLF_STAGE_FRAGMENT,
                    .code = slf_file_part(context, file, code_offset, code_size, "microcode")},
    };
}

slf_symbol slf_nv40_symbol(const nv40_entry *entry, slf_symbol_kind kind, uint32_t index,
                           uint32_t name_offset) {
    const char *name = name_offset ? slf_file_name(entry->context, entry->file, name_offset) : "";
    return (slf_symbol){.name = name, .kind = kind, .index = index, .count = 1};
}

void slf_nv40_set_value(slf_symbol *symbol, const uint8_t *values) {
    symbol->has_value = true;
    for (size_t lane = 0; lane < 4; lane++)
        symbol->value[lane] = load_be32(values + 4 * lane);
}

void slf_nv40_add_symbol(nv40_entry *entry, slf_symbol symbol) {
    slf_check_symbol_count(entry->context, entry->symbol_count + 1);
    *PUSH(entry->context, entry->symbols, entry->symbol_count, entry->symbol_capacity) = symbol;
}

void slf_nv40_add_answer(nv40_entry *entry, slf_question question, uint32_t index, uint32_t value) {
    *PUSH(entry->context, entry->answers, entry->answer_count, entry->answer_capacity) =
        (slf_answer){.question = question, .index = index, .value = value};
}

void slf_nv40_add_texture(nv40_entry *entry, slf_symbol symbol, slf_dimension dimension) {
    slf_nv40_add_symbol(entry, symbol);
    slf_nv40_add_answer(entry,
                        entry_is_vertex(entry) ? SLF_ASK_NV40_VERTEX_TEXTURE : SLF_ASK_NV40_TEXTURE,
                        symbol.index, dimension);
}

void slf_nv40_add_embedded(nv40_entry *entry, slf_symbol symbol, uint32_t table_offset) {
    const char *what = "table of embedded constants";
    uint64_t count =
        load_be32(slf_file_part(entry->context, entry->file, table_offset, 4, what).data);
    slf_bytes offsets =
        slf_file_part(entry->context, entry->file, table_offset + UINT64_C(4), 4 * count, what);
    for (size_t at = 0; at < offsets.size; at += 4) {
        symbol.index = load_be32(offsets.data + at) / SLOT_SIZE;
        slf_nv40_add_symbol(entry, symbol);
    }
}

void slf_nv40_finish_entry(const nv40_entry *entry, size_t size, slf_container *container) {
    slf_container_entry *result = TAKE(entry->context, slf_container_entry, 1);
    *result = (slf_container_entry){entry->program, entry->symbols, entry->symbol_count};
    result->program.answers = entry->answers;
    result->program.answer_count = entry->answer_count;
    container->size = size;
    container->entries = result;
    container->entry_count = 1;
}
