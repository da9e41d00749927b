// The shader processor's registers while a vertex or geometry program is lowered.
#ifndef TRANSLATOR_PICA_PROCESSOR_H
#define TRANSLATOR_PICA_PROCESSOR_H

#include "translator/ir/interface.h"
#include "translator/ir/vector.h"
#include "translator/pica/code.h"

enum { PICA_BANK_SIZE = 16, PICA_BANK_LANES = 4 * PICA_BANK_SIZE, PICA_SLOT_COUNT = 3 };

// The IR's variables. A vertex program has only those before OTHER_OUTPUTS.
enum {
    OUTPUTS = 0,                     // o0 to o15,
    TEMPORARIES = PICA_BANK_LANES,   // and r0 to r15.
    ADDRESSES = 2 * PICA_BANK_LANES, // a0.x and a0.y, already zero where they are out of range.
    LOOP_INDEX = ADDRESSES + 2,      // aL
    FLAGS,
    TURNS_LEFT = FLAGS + 2,
    OUTER_INDICES = TURNS_LEFT + PICA_LOOP_LEVELS,
    OTHER_OUTPUTS = OUTER_INDICES + PICA_LOOP_LEVELS, // EMIT swaps these with OUTPUTS.
    SLOTS = OTHER_OUTPUTS + PICA_BANK_LANES,
    CHOSEN_SLOT = SLOTS + PICA_SLOT_COUNT * PICA_BANK_LANES,
    FINISHES_TRIANGLE,
    INVERTS_TRIANGLE,
    VARIABLE_COUNT
};

static inline bool pica_variable_is_boolean(ir_variable variable) {
    return variable == FLAGS || variable == FLAGS + 1 || variable >= FINISHES_TRIANGLE;
}

// Where the output registers go.
typedef struct pica_outputs {
    bool are_raw;
    uint32_t raw; // SLF_ASK_PICA_RAW_OUTPUTS, less the registers that have no port.
    uint32_t sources[SLF_PICA_VARYING_COUNT];
    uint32_t ports[PICA_BANK_SIZE]; // By register if they are raw, and otherwise by varying.
    uint32_t clip_port;
    bool clips;
    uint32_t component_count;
} pica_outputs;

typedef struct pica_geometry {
    uint64_t written_lanes; // Of the output registers, anywhere in the program.
    ir_ref stale;           // A zero that stands for whatever an earlier invocation left.
    ir_ref kept;            // The buffer that holds that instead, if there is one.
    uint32_t vertex_count;
    uint32_t first_uniform, vertex_size; // Where the vertices arrive in uniforms; size 0 if not.
    uint32_t triangle_count;
    bool emits_in_loop;
} pica_geometry;

typedef struct pica_processor {
    ir_builder *ir;
    pica_code code;
    bool is_exact;
    uint32_t uniforms;
    uint32_t input_ports[PICA_BANK_SIZE]; // By location, plus one; 0 until it is declared.
    ir_ref condition;                     // Of the flow instruction that was lowered last.
    pica_outputs outputs;
    pica_geometry *geometry; // NULL in a vertex program.
} pica_processor;

static inline ir_ref pica_uniform_at(const pica_processor *p, size_t offset) {
    return slf_ir_uniform_vector(p->ir, p->uniforms, (uint32_t)offset / 16);
}

// ---- operands.c

// An input or a uniform.
ir_ref slf_pica_read_other(pica_processor *p, uint32_t number, pica_index index, uint32_t swizzle,
                           uint32_t mask);

// The packed lanes of `mask`. An index on a temporary does nothing.
ALWAYS_INLINE ir_ref pica_read(pica_processor *p, pica_source source, uint32_t mask) {
    ir_ref lanes = source.number / PICA_BANK_SIZE == TEMPORARIES / PICA_BANK_LANES
                       ? ir_gather_register(p->ir, 4 * source.number, source.swizzle, mask)
                       : slf_pica_read_other(p, source.number, source.index, source.swizzle, mask);
    return UNLIKELY(source.negate) ? ir_fneg(p->ir, lanes) : lanes;
}

ir_ref slf_pica_read_boolean(pica_processor *p, uint32_t number);

// Byte `lane` of an integer uniform.
ir_ref slf_pica_read_integer(pica_processor *p, uint32_t number, uint32_t lane);

// ---- varyings.c

// Of the raw registers, only those in `wanted` get a port.
void slf_pica_declare_outputs(pica_processor *p, uint32_t wanted);

// Stores one vertex, given the lanes of its output registers. `leader` is the same for the first
// corner of its triangle, or NULL.
void slf_pica_store_vertex(pica_processor *p, const ir_ref *lanes, const ir_ref *leader);

// ---- geometry.c

void slf_pica_begin_geometry(pica_processor *p);
void slf_pica_emit(pica_processor *p);
void slf_pica_end_geometry(pica_processor *p);

#endif
