// Hands a finished vertex to the host: to the next stage, the rasteriser and transform feedback.
//
// Until then outputs live in variables, since a program may read them back, and the host's are
// undefined after each emitted vertex.
#include "translator/maxwell/attributes.h"

enum {
    CAPTURE_BUFFERS = 4,
    LAYOUT_WORDS = 32,
    MOST_CAPTURED_WORDS = 4 * LAYOUT_WORDS,
    SKIPPED_WORD = 0xff,
    SURE_GENERICS = 28
};

typedef struct vertex_writer {
    lowering *l;
    uint32_t mode;      // SLF_MAXWELL_VERTEX_*
    uint32_t locations; // A bit for each that is taken.
    ir_ref viewport;    // IR_NONE unless the program chooses one.
} vertex_writer;

ir_ref slf_maxwell_output_value(lowering *l, uint32_t address) {
    uint32_t first = l->output_variables[address / VECTOR_SIZE];
    return first ? ir_read(l->ir, first + lane_at(address)) : default_attribute(address);
}

static void read_vector(lowering *l, uint32_t address, ir_ref lanes[4]) {
    for (uint32_t lane = 0; lane < 4; lane++)
        lanes[lane] = slf_maxwell_output_value(l, address + 4 * lane);
}

// Vulkan sends a primitive to one viewport, and leaves one that does not exist undefined.
static ir_ref choose_viewport(lowering *l) {
    ir_builder *ir = l->ir;
    ir_ref number;
    if (l->multicasts)
        return ir_builtin(ir, SLF_BUILTIN_INVOCATION_ID);
    if (mapped(l->outputs, ATTRIBUTE_VIEWPORT_MASK, 1))
        number = first_bit(ir, slf_maxwell_output_value(l, ATTRIBUTE_VIEWPORT_MASK));
    else if (mapped(l->outputs, ATTRIBUTE_VIEWPORT, 1))
        number = slf_maxwell_output_value(l, ATTRIBUTE_VIEWPORT);
    else
        return IR_NONE;
    return ir_select(ir, is_below(ir, number, SLF_MAXWELL_VIEWPORT_COUNT), number, IR_ZERO);
}

// Each coordinate has four bits: whether it is negated, and above that which one it takes.
static void swizzle_position(const vertex_writer *w, ir_ref lanes[4]) {
    ir_builder *ir = w->l->ir;
    const ir_ref before[4] = {lanes[0], lanes[1], lanes[2], lanes[3]};
    ir_ref swizzle = slf_maxwell_state_element(w->l, offsetof(slf_maxwell_state, viewport_swizzles),
                                               w->viewport ? w->viewport : IR_ZERO);
    for (uint32_t lane = 0; lane < 4; lane++) {
        ir_ref taken = slf_maxwell_pick(ir, before, 4, shifted_right(ir, swizzle, 4 * lane + 1));
        ir_ref sign = shifted_left(ir, shifted_right(ir, swizzle, 4 * lane), 31);
        lanes[lane] = ir_xor(ir, taken, sign);
    }
}

static void store_position(const vertex_writer *w) {
    lowering *l = w->l;
    ir_builder *ir = l->ir;
    ir_ref lanes[4];
    read_vector(l, ATTRIBUTE_POSITION, lanes);
    if (w->mode & SLF_MAXWELL_VERTEX_SWIZZLED)
        swizzle_position(w, lanes);
    for (size_t axis = 0; axis < 3 && w->mode & SLF_MAXWELL_VERTEX_TRANSFORMED; axis++) {
        ir_ref scale =
            slf_maxwell_state_word(l, offsetof(slf_maxwell_state, position_scale) + 4 * axis);
        ir_ref offset =
            slf_maxwell_state_word(l, offsetof(slf_maxwell_state, position_offset) + 4 * axis);
        ir_ref scaled = ir_fmul(ir, lanes[axis], scale);
        lanes[axis] = ir_fadd(ir, scaled, ir_fmul(ir, lanes[3], offset));
    }
    if (w->mode & SLF_MAXWELL_VERTEX_SYMMETRIC_DEPTH)
        lanes[2] = ir_times(ir, ir_fadd(ir, lanes[2], lanes[3]), 0.5);
    ir_ref position = slf_ir_compose(ir, lanes, 4);
    ir_store_builtin(ir, SLF_BUILTIN_POSITION,
                     w->mode & SLF_MAXWELL_VERTEX_NOT_LAST
                         ? position
                         : slf_ir_to_callers_clip_space(ir, position));
}

static void store_clip_distances(const vertex_writer *w) {
    lowering *l = w->l;
    uint32_t enabled = mapped(l->outputs, ATTRIBUTE_CLIP_DISTANCES, CLIP_DISTANCE_COUNT);
    bool is_last = !(w->mode & SLF_MAXWELL_VERTEX_NOT_LAST);
    if (enabled && is_last)
        enabled &= ~slf_ask(l->context, SLF_ASK_MAXWELL_CLIPPING_OFF, 0, 0);
    for (uint32_t plane = 0; enabled && plane < CLIP_DISTANCE_COUNT; plane++) {
        uint32_t address = ATTRIBUTE_CLIP_DISTANCES + 4 * plane;
        port_word word = is_last ? slf_maxwell_rasterised_distance(l, plane, enabled)
                                 : slf_maxwell_vertex_word(l, address);
        if (!word.exists)
            continue;
        ir_ref value = bit_is_set(enabled, plane) ? slf_maxwell_output_value(l, address) : IR_ZERO;
        uint32_t number = slf_ir_declare_output(l->ir, word.port);
        ir_store_part(l->ir, number, IR_NONE, ir_word(l->ir, word.part), IR_NONE, value);
    }
}

static void store_if_mapped(lowering *l, uint32_t address, slf_builtin builtin) {
    if (mapped(l->outputs, address, 1))
        ir_store_builtin(l->ir, builtin, slf_maxwell_output_value(l, address));
}

static void store_scalars(const vertex_writer *w) {
    lowering *l = w->l;
    ir_builder *ir = l->ir;
    if (w->mode & SLF_MAXWELL_VERTEX_FIXED_POINT_SIZE)
        ir_store_builtin(ir, SLF_BUILTIN_POINT_SIZE, READ_STATE(l, point_size));
    else
        store_if_mapped(l, ATTRIBUTE_POINT_SIZE, SLF_BUILTIN_POINT_SIZE);
    if (w->mode & SLF_MAXWELL_VERTEX_NOT_LAST)
        return;
    if (l->stage == SLF_STAGE_GEOMETRY)
        store_if_mapped(l, ATTRIBUTE_PRIMITIVE_ID, SLF_BUILTIN_PRIMITIVE_ID);
    ir_ref layer = IR_NONE;
    if (mapped(l->outputs, ATTRIBUTE_LAYER, 1) && !(w->mode & SLF_MAXWELL_VERTEX_IGNORES_LAYER))
        layer = slf_maxwell_output_value(l, ATTRIBUTE_LAYER);
    if (w->viewport && w->mode & SLF_MAXWELL_VERTEX_LAYER_BY_VIEWPORT)
        layer = layer ? ir_iadd(ir, layer, w->viewport) : w->viewport;
    if (layer)
        ir_store_builtin(ir, SLF_BUILTIN_LAYER, layer);
    if (w->viewport)
        ir_store_builtin(ir, SLF_BUILTIN_VIEWPORT_INDEX, w->viewport);
}

// Built-ins count against a host's 128 components too.
static bool is_spared(lowering *l, uint32_t address) {
    return is_generic(address) && address >= ATTRIBUTE_GENERICS + SURE_GENERICS * VECTOR_SIZE &&
           slf_ask(l->context, SLF_ASK_MAXWELL_IS_UNREAD, address, 0);
}

static void store_varyings(vertex_writer *w, bool is_emitted) {
    lowering *l = w->l;
    for (uint32_t address = ATTRIBUTE_GENERICS; address < ATTRIBUTE_VIEWPORT_MASK;
         address += VECTOR_SIZE) {
        if (!l->output_variables[address / VECTOR_SIZE] || !mapped_varyings(l->outputs, address))
            continue;
        slf_port port =
            slf_maxwell_varying_port(l, address == ATTRIBUTE_POINT_COORD ? ATTRIBUTE_FOG : address);
        if (bit_is_set(w->locations, port.location))
            slf_refuse(l->context, SLF_ERROR_STATE,
                       "attribute 0x%x needs a location that is free, and %u is not", address,
                       port.location);
        w->locations |= 1U << port.location;
        if (!is_emitted || is_spared(l, address))
            continue;
        ir_ref lanes[4];
        read_vector(l, address, lanes);
        ir_ref value = slf_ir_compose(l->ir, lanes, 4);
        if (is_color(address) && !(w->mode & SLF_MAXWELL_VERTEX_NOT_LAST) &&
            slf_ask(l->context, SLF_ASK_MAXWELL_COLOR_VARYINGS, 0, 0) & SLF_MAXWELL_COLORS_CLAMPED)
            value = ir_saturate(l->ir, value);
        ir_store_output(l->ir, slf_ir_declare_output(l->ir, port), value);
    }
}

// The attribute that goes to that word of the buffer, or 0 for a gap.
static uint32_t captured_address(lowering *l, uint32_t buffer, uint32_t word) {
    uint32_t layout =
        slf_ask(l->context, SLF_ASK_MAXWELL_CAPTURE_LAYOUT, buffer * LAYOUT_WORDS + word / 4, 0);
    uint32_t number = bit_field(layout, word % 4 * 8, 8);
    return number == SKIPPED_WORD || 4 * number < ATTRIBUTE_PRIMITIVE_ID ? 0 : 4 * number;
}

// Captured words get ports of their own, so the varyings keep their shapes and the position is the
// guest's. Says whether the buffer takes this stream.
static bool capture(vertex_writer *w, uint32_t buffer, uint32_t stream) {
    lowering *l = w->l;
    uint32_t answer = slf_ask(l->context, SLF_ASK_MAXWELL_CAPTURE_BUFFER, buffer, 0);
    uint32_t stride = bit_field(answer, 0, 16),
             words = MIN(bit_field(answer, 16, 8), MOST_CAPTURED_WORDS);
    bool is_fed = words && bit_field(answer, 24, 2) == stream;
    l->ir->module.execution.capture_strides[buffer] =
        words ? (uint16_t)MAX(align_up(stride, 4), 4 * words) : 0;
    for (uint32_t word = 0; word < words;) {
        ir_ref lanes[4];
        uint32_t count = 0;
        for (uint32_t address; count < 4 && word + count < words &&
                               (address = captured_address(l, buffer, word + count));)
            lanes[count++] = slf_maxwell_output_value(l, address);
        if (count && w->locations == UINT32_MAX)
            slf_refuse(l->context, SLF_ERROR_LIMIT,
                       "varyings and captured words need more than %d locations", GENERIC_COUNT);
        if (count) {
            slf_port port = {.location = (uint8_t)lowest_bit(~w->locations),
                             .component_count = (uint8_t)count,
                             .flags = SLF_PORT_CAPTURED,
                             .stream = (uint8_t)stream,
                             .capture_buffer = (uint8_t)buffer,
                             .capture_offset = (uint16_t)(4 * word)};
            w->locations |= 1U << port.location;
            if (is_fed)
                ir_store_output(l->ir, slf_ir_declare_output(l->ir, port),
                                slf_ir_compose(l->ir, lanes, count));
        }
        word += MAX(count, 1);
    }
    return is_fed;
}

bool slf_maxwell_store_vertex(lowering *l, uint32_t stream) {
    vertex_writer w = {l, slf_ask(l->context, SLF_ASK_MAXWELL_VERTEX_MODE, 0, 0), 0, IR_NONE};
    bool is_taken = stream == 0;
    l->ir->float_detail = 0;
    if (is_taken) {
        w.viewport = w.mode & SLF_MAXWELL_VERTEX_NOT_LAST ? IR_NONE : choose_viewport(l);
        store_position(&w);
        store_clip_distances(&w);
        store_scalars(&w);
    }
    store_varyings(&w, is_taken);
    for (uint32_t buffer = 0; buffer < CAPTURE_BUFFERS && w.mode & SLF_MAXWELL_VERTEX_CAPTURED;
         buffer++)
        is_taken |= capture(&w, buffer, stream);
    return is_taken;
}
