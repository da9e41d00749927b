// The inside of a rig, and what each console adds to it.
#ifndef TOOLS_SHADERTEST_RIG_ADAPTER_H
#define TOOLS_SHADERTEST_RIG_ADAPTER_H

#include "base/bits.h"
#include "base/error.h"
#include "tools/common/tool.h"
#include "tools/shadertest/rig/rig.h"

enum { MOST_BANKS = 18, MOST_STATE_BLOCKS = 8, LARGEST_BLOCK = 1 << 16, MOST_PAGES = 8192 };

// Bytes of constants or state. Those past the end count as zero.
typedef LIST(uint32_t) block;

// The word at a byte offset below LARGEST_BLOCK. The block grows to hold it.
uint32_t *block_word(block *words, size_t offset);

// Guest memory, in whole multiples of ENGINE_ALIGNMENT.
typedef struct guest_page {
    uint64_t address;
    uint32_t words[ENGINE_ALIGNMENT / 4];
} guest_page;

// A name such as "e2.c3[0x10]" in pieces, and which of its words is wanted.
typedef struct value_name {
    char stem[24];
    bool is_output, has_vertex, has_number, has_address;
    uint32_t vertex, number;
    uint64_t address;
    size_t word;
} value_name;

// Where a value is kept. `word` is NULL when the name is unknown.
typedef struct field {
    uint32_t *word;
    uint32_t shift;
    uint32_t most; // The greatest value of a plain integer; 0 for a whole word that may be a float.
} field;

void field_write(field to, uint32_t value);

typedef struct console_adapter {
    // Sets the values that do not start as zero.
    void (*start)(rig *r, const slf_container_entry *entry);
    bool (*answer)(rig *r, slf_question question, uint32_t index, uint32_t *value);
    // Asked for names that are not common to all consoles.
    field (*find)(rig *r, const value_name *name, record *vertex, record *patch);
    // Fills in a binding that needs more than a copy of a block, or a unit's texture. May be NULL.
    slf_status (*bind)(rig *r, const slf_resource *resource, binding *bound, slf_error *error);
} console_adapter;

extern const console_adapter nv40_adapter, maxwell_adapter, pica_adapter;

struct rig {
    engine *runner;
    slf_options first_options;
    const console_adapter *console;
    slf_request request;
    const slf_translation *translation; // NULL when there is none that holds.
    LIST(slf_answer) answers;

    block banks[MOST_BANKS], states[MOST_STATE_BLOCKS];
    LIST(guest_page) pages; // In order of address. A run has them at the start of its memory.
    engine_inputs inputs;

    LIST(binding) bindings;
    LIST(texture *) stand_ins; // For textures that the case leaves out.
    size_t memory_used;
    bool has_run;
    engine_outputs outputs;
    uint32_t emitted;
};

// Whether the name is `stem`, with a number below `numbers` if that is not 0, and at most `words`.
bool name_is(const value_name *name, const char *stem, uint32_t numbers, uint32_t words);

// Whether it is `stem`, with such a number, and an address in brackets. Gives the word's address.
bool name_has_address(const value_name *name, const char *stem, uint32_t numbers,
                      uint64_t *address);

// Where the page of that address is in `pages`, or would go.
size_t rig_page_index(const rig *r, uint64_t address);

// Sets aside zeroed memory of the engine for a binding.
slf_status rig_take_memory(rig *r, size_t size, binding *bound, slf_error *error);
slf_status rig_bind_unit(rig *r, uint32_t unit, const slf_resource *resource, binding *bound,
                         slf_error *error);

// The usual binding for constants, state, units and pools.
slf_status rig_bind(rig *r, const slf_resource *resource, binding *bound, slf_error *error);

// Around a run: everything into the engine's memory, and back out.
slf_status rig_bind_all(rig *r, slf_error *error);
void rig_read_back(rig *r);

#endif
