// One program's instructions, and the graph of its control flow.
//
// An address counts 64-bit words, from the scheduling word of the group where the program starts.
// Code that an absolute jump reaches outside the program gets addresses after the program's own.
#ifndef TRANSLATOR_MAXWELL_CODE_H
#define TRANSLATOR_MAXWELL_CODE_H

#include "isa/maxwell.h"
#include "translator/ir/flow.h"

#include <shadelift/maxwell.h>

enum { WORD_SIZE = 8, GROUP_WORDS = 4, GROUP_SIZE = GROUP_WORDS * WORD_SIZE, OUTSIDE_WORDS = 4096 };

// One comparison of a jump through a table.
typedef struct jump_case {
    uint32_t jump;  // The instruction's address.
    uint32_t entry; // What it finds in the table, when it goes this way.
} jump_case;

// The `note` of a block's ending.
enum {
    ENDS_PLAINLY,
    ENDS_ON_CONDITION,      // Its last instruction's guard and test of the condition codes.
    ENDS_ON_CASE,           // Plus the number of a jump_case.
    ENDS_IN_TURNS = 1 << 24 // And above: see turns.c.
};

typedef struct maxwell_code {
    slf_context *context;
    slf_stage stage;
    const uint8_t *header; // NULL for compute.
    const uint8_t *words;  // The one at address `first`.
    uint32_t first, end;
    uint32_t quotable_end;   // `end`, or 0 in VertexA.
    uint32_t offset_of_zero; // Address 0, as a byte of the caller's code; it may wrap below zero.
    uint32_t guest_zero;     // The same, in the guest's program region.
    bool is_companion;

    // What exploring finds.
    flow_graph graph;
    maxwell_instruction *instructions; // For each address in a block.
    bool uses_state;                   // Tables, outside code and interlocks are followed.
    bool needs_state;
    uint32_t last_table_jump; // 0 if there is none.
    uint64_t *outside;        // NULL, or OUTSIDE_WORDS words, which are 0 until they are asked for.
    uint32_t guest_outside;   // The guest's address of the first of them.
    uint32_t entries_read;    // Of all jump tables.
    bool locks_pixel, takes_turns;
    jump_case *cases;
    uint32_t case_count, case_capacity;
} maxwell_code;

// Each refuses a program whose header is missing, or is of another stage.
maxwell_code slf_maxwell_find_code(slf_context *context);
maxwell_code slf_maxwell_find_companion(slf_context *context);

static inline uint32_t first_outside(const maxwell_code *code) {
    return (uint32_t)align_up(code->end + 1, GROUP_WORDS);
}

static inline uint32_t guest_address_of(const maxwell_code *code, uint32_t address) {
    return address < first_outside(code)
               ? code->guest_zero + address * WORD_SIZE
               : code->guest_outside + (address - first_outside(code)) * WORD_SIZE;
}

static inline bool is_scheduling_word(uint32_t address) {
    return address % GROUP_WORDS == 0;
}

static inline uint32_t instruction_from(uint32_t address) {
    return address + is_scheduling_word(address);
}

// Refuses an address that has no word.
uint64_t slf_maxwell_outside_word(const maxwell_code *code, uint32_t address);

static inline uint64_t code_word(const maxwell_code *code, uint32_t address) {
    if (UNLIKELY(address >= code->end))
        return slf_maxwell_outside_word(code, address);
    return load_le64(code->words + (size_t)(address - code->first) * WORD_SIZE);
}

// Makes errors quote the instruction, if it is in the caller's code.
static inline void blame(const maxwell_code *code, uint32_t address) {
    code->context->at =
        address < code->quotable_end ? code->offset_of_zero + address * WORD_SIZE : NO_INSTRUCTION;
}

// Compilers end a program with a branch to itself, which is never reached.
bool slf_maxwell_is_closing_branch(maxwell_instruction instruction, uint32_t address);

// The address of the first one from `address` on, or else of the last word.
uint32_t slf_maxwell_find_closing_branch(const maxwell_code *code, uint32_t address);

// Whether any instruction in the graph passes the test.
bool slf_maxwell_contains(const maxwell_code *code, bool (*test)(maxwell_instruction instruction));

// Lowers `end` to what the program id covers. It asks nothing.
void slf_maxwell_measure(maxwell_code *code);

// The same, and completes the graph.
void slf_maxwell_explore(maxwell_code *code);

// Completes it again, after slf_flow_reach() has started blocks inside others.
void slf_maxwell_explore_further(maxwell_code *code);

// The entries of the table that the BRX or JMX, or the jump by a bank's word, at `address` reads.
uint32_t slf_maxwell_read_jump_table(maxwell_code *code, uint32_t address, uint32_t **entries);

// Whether the subroutine is one of those with which NVIDIA's compiler orders overlapping pixels.
bool slf_maxwell_is_interlock(const maxwell_code *code, uint32_t address);

void slf_maxwell_identify_program(slf_context *context, slf_identity *identity);

static inline bool jumps_absolutely(maxwell_instruction instruction) {
    return instruction.op == MAXWELL_OP_JMP || instruction.op == MAXWELL_OP_JMX ||
           instruction.op == MAXWELL_OP_JCAL;
}

static inline bool is_computed(maxwell_branch_target target) {
    return target.in_bank || target.index != MAXWELL_REGISTER_ZERO;
}

static inline bool is_immediate(maxwell_source source) {
    return source.kind == MAXWELL_SOURCE_KIND_IMMEDIATE;
}

static inline bool is_always(maxwell_condition condition) {
    return condition.index == MAXWELL_PREDICATE_TRUE && !condition.negate;
}

#endif
