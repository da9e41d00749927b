// The fixed-function fragment stage while it is built as IR.
//
// A colour is four floats that hold whole numbers from 0 to 255, as the hardware's bytes do.
#ifndef TRANSLATOR_PICA_FRAGMENT_H
#define TRANSLATOR_PICA_FRAGMENT_H

#include "translator/ir/formulas.h"
#include "translator/ir/interface.h"
#include "translator/pica/fragment_form.h"

#define FULL_BYTE 255.0F
#define FULL_DEPTH 16777215.0F

typedef struct pica_fragment {
    ir_builder *ir;
    fragment_form form;
    uint32_t state; // The resource.
    // By pica_input, up to PROCEDURAL.
    ir_ref colors[PICA_INPUT_PROCEDURAL + 1];
} pica_fragment;

// ---- fragment.c

ir_ref slf_pica_varying_input(pica_fragment *f, slf_pica_varying varying);
ir_ref slf_pica_pixel(ir_builder *ir); // The column and the row, as integers.
uint32_t slf_pica_declare_state(ir_builder *ir, slf_pica_state_slot slot);

// Refuses a setting that the hardware does not define.
_Noreturn void slf_pica_refuse_setting(const pica_fragment *f, const char *what, uint32_t value);

// Splits a place in a table into an index, as a float from `lowest` to `highest`, and what is left.
typedef struct table_place {
    ir_ref index, rest;
} table_place;

table_place slf_pica_table_place(ir_builder *ir, ir_ref place, float lowest, float highest);

// A field of a table's entry, as a float. `op` is IR_UEXTRACT or IR_SEXTRACT.
ir_ref slf_pica_entry_field(ir_builder *ir, ir_op op, ir_ref entry, uint32_t first, uint32_t count);

// ---- The units, each in a file of its own

ir_ref slf_pica_texture_coordinates(pica_fragment *f, uint32_t pair);
ir_ref slf_pica_sample_texture(pica_fragment *f, uint32_t unit);
ir_ref slf_pica_sample_procedural(pica_fragment *f);

// Sets the DIFFUSE and SPECULAR colours.
void slf_pica_light_fragment(pica_fragment *f);

ir_ref slf_pica_combine(pica_fragment *f);

// Takes and gives fractions.
ir_ref slf_pica_blend(pica_fragment *f, ir_ref source);

// ---- Formulas over vectors of any width

#define STATE(f, member, count) \
    ir_uniform_words((f)->ir, (f)->state, offsetof(slf_pica_fragment_state, member), count)

static inline ir_ref word_like(ir_builder *ir, ir_ref shape, uint32_t value) {
    return ir_spread(ir_word(ir, value), shape);
}

// A setting that is off gives a factor of 1, which costs nothing.
static inline ir_ref weighted(ir_builder *ir, ir_ref value, ir_ref factor) {
    return factor == IR_ONE_FLOAT ? value : ir_scaled(ir, value, factor);
}

static inline ir_ref taken_from(ir_builder *ir, float whole, ir_ref value) {
    return ir_fsub(ir, ir_float_like(ir, value, whole), value);
}

static inline ir_ref at_most(ir_builder *ir, ir_ref value, float most) {
    return ir_fmin(ir, value, ir_float_like(ir, value, most));
}

// From `start` at 0 to `end` at 1.
static inline ir_ref mixed(ir_builder *ir, ir_ref start, ir_ref end, ir_ref share) {
    return ir_fadd(ir, start, weighted(ir, ir_fsub(ir, end, start), share));
}

static inline ir_ref to_bytes(ir_builder *ir, ir_ref fractions) {
    return ir_round_even(ir, ir_times(ir, fractions, FULL_BYTE));
}

#endif
