// Attributes: what passes into a stage, and out of it.
#ifndef TRANSLATOR_MAXWELL_ATTRIBUTES_H
#define TRANSLATOR_MAXWELL_ATTRIBUTES_H

#include "translator/maxwell/lowering.h"

enum {
    VERTEX_STAGES = 1 << SLF_STAGE_VERTEX | 1 << SLF_STAGE_TESSELLATION_CONTROL |
                    1 << SLF_STAGE_TESSELLATION_EVALUATION | 1 << SLF_STAGE_GEOMETRY,
    MISSING_PORT = UINT16_MAX // In `input_ports`.
};

// What nothing has written: (0, 0, 0, 1).
static inline ir_ref default_attribute(uint32_t address) {
    return lane_at(address) == 3 ? IR_ONE_FLOAT : IR_ZERO;
}

// --- ports.c: the host's variable for an attribute

// One word of a port: a lane of a vector, or an element of a built-in array.
typedef struct port_word {
    bool exists;
    slf_port port;
    uint32_t part;
} port_word;

// `address` may also be SLF_MAXWELL_PATCH_ADDRESS plus that of a patch's vector.
slf_port slf_maxwell_varying_port(lowering *l, uint32_t address);

// For what each vertex has, and for what each patch has.
port_word slf_maxwell_vertex_word(lowering *l, uint32_t address);
port_word slf_maxwell_patch_word(lowering *l, uint32_t address);

// A clip distance as the rasteriser has it, in an array that is just long enough for those `used`.
port_word slf_maxwell_rasterised_distance(lowering *l, uint32_t plane, uint32_t used);

// Whether the stage before leaves out the vector that holds this varying.
bool slf_maxwell_is_missing(lowering *l, uint32_t address);

slf_number_class slf_maxwell_number_class(const lowering *l, uint32_t answer);

// The fixed addresses that an indexed one may be, one after the other.
typedef struct address_choices {
    const uint32_t *map; // NULL when every word counts.
    uint32_t next, end, step;
} address_choices;

address_choices slf_maxwell_address_choices(lowering *l, ir_ref address, const uint32_t *map);
bool slf_maxwell_next_choice(address_choices *choices, uint32_t *address);

// --- stages.c

void slf_maxwell_begin_stage(lowering *l, const maxwell_code *vertex_a);
void slf_maxwell_hand_over(lowering *l, const maxwell_code *vertex_a);
void slf_maxwell_end_stage(lowering *l);

// --- geometry.c

void slf_maxwell_begin_geometry(lowering *l);

// The end of a passthrough program.
void slf_maxwell_pass_through(lowering *l);

// --- attributes.c

// `vertex` is IR_NONE in a vertex program.
ir_ref slf_maxwell_read_input(lowering *l, uint32_t address, ir_ref vertex);

// At the end of a control program's block.
void slf_maxwell_order_patch_outputs(lowering *l);

// --- outputs.c

// What the program has stored so far. Not for tessellation control.
ir_ref slf_maxwell_output_value(lowering *l, uint32_t address);

// Writes a vertex to the host's outputs. False if nothing takes vertices from that stream.
bool slf_maxwell_store_vertex(lowering *l, uint32_t stream);

// --- interpolate.c

bool slf_maxwell_is_inverse_w(const lowering *l, ir_ref value);

// The attribute, if `value` is one divided by w; else IR_NONE.
ir_ref slf_maxwell_cancel_perspective(const lowering *l, ir_ref value);

// --- fragment.c

void slf_maxwell_stipple(lowering *l);
void slf_maxwell_store_fragment(lowering *l);

// That sample's offset from the pixel's centre, in the form that IPA takes.
ir_ref slf_maxwell_sample_offset(lowering *l, ir_ref sample_count, ir_ref sample);

// --- blend.c

// What iterated blending makes of the first colour and its target.
ir_ref slf_maxwell_blend(lowering *l, ir_ref color);

#endif
