#include "tools/shaderdump/import/allowance.h"

#include "base/error.h"
#include "base/hash.h"
#include "tools/common/tool.h"

#include <stdlib.h>

enum {
    FREE_WORK = 256 << 20,
    WORK_FOR_A_BYTE = 512,
    FREE_MEMORY = 32 << 20,
    MEMORY_FOR_A_BYTE = 32,
    MEMORY_OF_AN_ENTRY = 256
};

static bool is_past_memory(const search_allowance *allowance) {
    return allowance->memory > FREE_MEMORY + allowance->input * MEMORY_FOR_A_BYTE;
}

bool allowance_is_spent(const search_allowance *allowance) {
    return is_past_memory(allowance) ||
           allowance->work > FREE_WORK + allowance->input * WORK_FOR_A_BYTE;
}

bool allowance_pay(search_allowance *allowance, uint64_t work) {
    allowance->work += work;
    return !allowance_is_spent(allowance);
}

static void pay_for_bytes(search_allowance *allowance, const void *data, size_t size) {
    if (size && allowance_pay(allowance, size) &&
        set_add(&allowance->reported, slf_hash64(data, size, 0)))
        allowance->memory += size;
}

bool allowance_pay_for_program(search_allowance *allowance, const found_program *found) {
    const slf_program *program = &found->program;
    pay_for_bytes(allowance, program->code.data, program->code.size);
    pay_for_bytes(allowance, program->companion.data, program->companion.size);
    pay_for_bytes(allowance, program->constants.data, program->constants.size);
    pay_for_bytes(allowance, program->answers, program->answer_count * sizeof(slf_answer));
    uint64_t names = 0;
    for (uint32_t i = 0; i < found->symbol_count && !allowance_is_spent(allowance); i++) {
        const slf_symbol *symbol = &found->symbols[i];
        size_t length = strlen(symbol->name);
        pay_for_bytes(allowance, symbol->name, length);
        allowance->work += MEMORY_OF_AN_ENTRY;
        names = slf_hash64(symbol->name, length, names + symbol->index);
        names = slf_hash64(symbol->value, sizeof symbol->value, names);
    }
    if (set_add(&allowance->reported, names))
        allowance->memory += found->symbol_count * sizeof(slf_symbol);
    allowance->memory += MEMORY_OF_AN_ENTRY;
    return !allowance_is_spent(allowance);
}

static void *allocate_paid(void *allowance, size_t size) {
    return allowance_pay(allowance, size) ? malloc(size) : NULL;
}

static void release_paid(void *allowance, void *memory) {
    (void)allowance;
    free(memory);
}

slf_allocator allowance_allocator(search_allowance *allowance) {
    return (slf_allocator){allocate_paid, release_paid, allowance};
}

slf_status allowance_close(search_allowance *allowance, slf_error *error) {
    slf_map_release(&allowance->reported, NULL);
    if (!allowance_is_spent(allowance))
        return SLF_OK;
    return slf_fail(error, SLF_ERROR_LIMIT, "%s more than %d times its size; the rest was not read",
                    is_past_memory(allowance) ? "the file's programs take"
                                              : "reading the file means going through",
                    is_past_memory(allowance) ? MEMORY_FOR_A_BYTE : WORK_FOR_A_BYTE);
}
