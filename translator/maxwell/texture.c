// Sampling, gathering and fetching.
//
// Operands come in one order: layer, coordinates, level, offsets, then the depth reference or the
// sample. The first few are in registers from a on, and the rest from b on.
#include "translator/maxwell/attributes.h"
#include "translator/maxwell/handles.h"
#include "translator/maxwell/tracing.h"

enum { LAYER_BITS = 16, LOD_BITS = 12, LOD_FRACTION = 256, GATHERED_TEXELS = 4 };

typedef struct texture_instruction {
    ir_op op; // IR_SAMPLE, IR_SAMPLE_GRADIENT, IR_GATHER or IR_FETCH.
    maxwell_dimension dimension;
    maxwell_lod lod;
    maxwell_gather_offsets offsets;
    uint32_t component;
    bool compares, is_multisampled, clamps_lod, clamps_texel;
    bool is_bindless;
    uint32_t slot;
    uint32_t a, b, left_in_a;
} texture_instruction;

// An instruction on its way to becoming an access.
typedef struct texturing {
    lowering *l;
    texture_instruction in;
    slf_resource resource;
    bool is_unnormalised;
    uint32_t swizzle; // As SLF_ASK_MAXWELL_TEXTURE_SWIZZLE gives it.
    uint32_t axes;
    ir_ref coordinates[4];
    ir_texture_access access;
} texturing;

static bool is_layered(maxwell_dimension dimension) {
    return dimension & 1;
}

static slf_dimension host_dimension(maxwell_dimension dimension) {
    static const slf_dimension dimensions[] = {SLF_DIMENSION_1D, SLF_DIMENSION_2D, SLF_DIMENSION_3D,
                                               SLF_DIMENSION_CUBE};
    return dimensions[dimension / 2];
}

static uint32_t coordinate_count(maxwell_dimension dimension) {
    return ir_axis_count(host_dimension(dimension)) + is_layered(dimension);
}

static bool has_level(maxwell_lod lod) {
    return lod > MAXWELL_LOD_ZERO;
}

static ir_ref next_operand(texturing *t) {
    if (!t->in.left_in_a)
        return read_register(t->l, t->in.b++);
    t->in.left_in_a--;
    return read_register(t->l, t->in.a++);
}

static bool is_possible(const texture_instruction *in) {
    slf_dimension dimension = host_dimension(in->dimension);
    if (dimension == SLF_DIMENSION_3D && (is_layered(in->dimension) || in->compares))
        return false;
    if (in->op == IR_GATHER)
        return dimension == SLF_DIMENSION_2D || dimension == SLF_DIMENSION_CUBE;
    return in->op != IR_FETCH ||
           (in->is_multisampled ? dimension == SLF_DIMENSION_2D : dimension != SLF_DIMENSION_CUBE);
}

// Only its header tells a texel buffer from a 1D texture.
static bool is_buffer(texturing *t, texture_handle handle) {
    if (t->in.op != IR_FETCH || t->in.dimension != MAXWELL_DIMENSION_1D)
        return false;
    uint32_t assumed = has_level(t->in.lod) ? SLF_DIMENSION_1D : SLF_DIMENSION_BUFFER;
    return slf_maxwell_ask_about(t->l, handle, SLF_ASK_MAXWELL_TEXTURE_SHAPE, assumed) ==
           SLF_DIMENSION_BUFFER;
}

static void open_texture(texturing *t) {
    lowering *l = t->l;
    texture_instruction *in = &t->in;
    if (!is_possible(in))
        slf_refuse(l->context, SLF_ERROR_MALFORMED,
                   "no texture of this dimension can be read in this way");
    texture_handle handle = !in->is_bindless ? slf_maxwell_bound_handle(l, in->slot)
                            : in->op == IR_SAMPLE_GRADIENT
                                ? slf_maxwell_bindless_handle(l, read_register(l, in->a++))
                                : slf_maxwell_bindless_handle(l, read_register(l, in->b++));
    uint32_t format =
        slf_maxwell_ask_about(l, handle, SLF_ASK_MAXWELL_TEXTURE_FORMAT, SLF_NUMBER_FLOAT);
    t->resource = (slf_resource){
        .kind = SLF_RESOURCE_TEXTURE,
        .dimension =
            (uint8_t)(is_buffer(t, handle) ? SLF_DIMENSION_BUFFER : host_dimension(in->dimension)),
        .number = (uint8_t)(in->compares ? SLF_NUMBER_FLOAT : slf_maxwell_number_class(l, format)),
        .flags = (uint16_t)((is_layered(in->dimension) ? SLF_RESOURCE_LAYERED : 0) |
                            (in->is_multisampled ? SLF_RESOURCE_MULTISAMPLED : 0) |
                            (in->compares ? SLF_RESOURCE_DEPTH_COMPARE : 0)),
    };
    t->axes = ir_axis_count(t->resource.dimension);
    t->is_unnormalised = format & SLF_MAXWELL_TEXTURE_UNNORMALISED && in->op != IR_FETCH &&
                         t->resource.dimension != SLF_DIMENSION_CUBE;
    t->swizzle = SLF_MAXWELL_NO_SWIZZLE;
    if ((in->compares && in->op != IR_GATHER) || t->resource.dimension == SLF_DIMENSION_BUFFER)
        t->swizzle = slf_maxwell_ask_about(l, handle, SLF_ASK_MAXWELL_TEXTURE_SWIZZLE, t->swizzle);
    t->access = (ir_texture_access){.op = in->op,
                                    .resource = slf_maxwell_open(l, handle, t->resource),
                                    .gathered_lane = in->compares ? 0 : in->component};
    l->ir->float_detail = 0;
}

static ir_ref size_at(const texturing *t, ir_ref level) {
    return slf_ir_query(t->l->ir, IR_QUERY_SIZE, t->access.resource,
                        has_levels(&t->resource) ? level : IR_NONE);
}

// From texels to the range 0 to 1.
static void normalise(const texturing *t, ir_ref *values) {
    ir_builder *ir = t->l->ir;
    ir_ref size = ir_from_signed(ir, size_at(t, IR_ZERO));
    for (uint32_t axis = 0; axis < t->axes; axis++)
        values[axis] = ir_fdiv(ir, values[axis], ir_lane(ir, size, axis));
}

static void read_coordinates(texturing *t) {
    for (uint32_t axis = 0; axis < t->axes; axis++)
        t->coordinates[axis] = next_operand(t);
    if (t->is_unnormalised)
        normalise(t, t->coordinates);
}

static void set_layer(texturing *t, ir_ref packed, uint32_t bits) {
    ir_ref layer = slf_maxwell_field(t->l->ir, packed, 0, bits, false);
    t->coordinates[t->axes] = t->in.op == IR_FETCH ? layer : ir_from_unsigned(t->l->ir, layer);
}

static void set_least_lod(texturing *t, ir_ref packed, uint32_t first) {
    ir_builder *ir = t->l->ir;
    ir_ref fixed = slf_maxwell_field(ir, packed, first, LOD_BITS, false);
    t->access.least_lod = ir_times(ir, ir_from_unsigned(ir, fixed), 1.0 / LOD_FRACTION);
}

// Hosts want constants, also when nothing is folded.
static void unpack_offsets(const texturing *t, ir_ref packed, uint32_t first, ir_ref *offsets) {
    lowering *l = t->l;
    uint32_t step = t->in.op == IR_GATHER ? 8 : 4, bits = t->in.op == IR_GATHER ? 6 : 4,
             wagers = l->wager_count;
    ir_ref fixed = slf_maxwell_before_loops(l, packed);
    l->wager_count = ir_is_constant(fixed) ? l->wager_count : wagers;
    for (uint32_t axis = 0; axis < t->axes; axis++, first += step)
        offsets[axis] =
            ir_is_constant(fixed)
                ? ir_word(l->ir, (uint32_t)sign_extend(ir_bits(l->ir, fixed) >> first, bits))
                : slf_maxwell_field(l->ir, packed, first, bits, true);
}

static bool host_takes(const texturing *t, ir_ref offset) {
    if (t->in.op == IR_GATHER)
        return host_has(t->l->context, SLF_FEATURE_GATHER_OFFSETS);
    return t->in.op != IR_FETCH && ir_is_constant(offset);
}

// An offset that the host cannot take moves the coordinates, by texels of the first level.
static void apply_offsets(texturing *t, ir_ref packed, uint32_t first) {
    ir_builder *ir = t->l->ir;
    ir_ref offsets[3];
    if (t->resource.dimension == SLF_DIMENSION_CUBE)
        return;
    unpack_offsets(t, packed, first, offsets);
    ir_ref all = slf_ir_compose(ir, offsets, t->axes);
    if (host_takes(t, all)) {
        t->access.offset = all;
        return;
    }
    if (t->in.op != IR_FETCH) {
        for (uint32_t axis = 0; axis < t->axes; axis++)
            offsets[axis] = ir_from_signed(ir, offsets[axis]);
        normalise(t, offsets);
    }
    for (uint32_t axis = 0; axis < t->axes; axis++)
        t->coordinates[axis] = t->in.op == IR_FETCH
                                   ? ir_iadd(ir, t->coordinates[axis], offsets[axis])
                                   : ir_fadd(ir, t->coordinates[axis], offsets[axis]);
}

// A depth comparison gives one word, which stands for each of its lanes.
static ir_ref swizzled(const texturing *t, ir_ref texel) {
    ir_builder *ir = t->l->ir;
    ir_ref one = t->resource.number == SLF_NUMBER_FLOAT ? IR_ONE_FLOAT : ir_word(ir, 1), lanes[4];
    for (uint32_t lane = 0; lane < 4; lane++) {
        uint32_t source =
            bit_field(t->swizzle, SLF_MAXWELL_LANE_BITS * lane, SLF_MAXWELL_LANE_BITS);
        lanes[lane] = source < SLF_MAXWELL_LANE_ZERO    ? ir_lane(ir, texel, source)
                      : source == SLF_MAXWELL_LANE_ZERO ? IR_ZERO
                                                        : one;
    }
    return slf_ir_compose(ir, lanes, 4);
}

// Robust access covers a texel outside its level, but not a level outside its texture. So the one
// becomes the other.
static void keep_level_inside(texturing *t) {
    ir_builder *ir = t->l->ir;
    ir_ref levels = slf_ir_query(ir, IR_QUERY_LEVELS, t->access.resource, IR_NONE);
    ir_ref is_outside = ir_ule(ir, levels, t->access.level);
    t->access.level = replaced_if(ir, is_outside, 0, t->access.level);
    t->coordinates[0] = replaced_if(ir, is_outside, UINT32_MAX, t->coordinates[0]);
}

static ir_ref perform(texturing *t) {
    ir_builder *ir = t->l->ir;
    uint32_t count = t->axes + is_layered(t->in.dimension);
    if (t->in.clamps_texel) {
        ir_ref size = size_at(t, t->access.level);
        for (uint32_t i = 0; i < count; i++)
            t->coordinates[i] = clamped_to_size(ir, t->coordinates[i], ir_lane(ir, size, i));
    }
    if (t->in.op == IR_FETCH && has_levels(&t->resource) && t->access.level != IR_ZERO)
        keep_level_inside(t);
    t->access.coordinates = slf_ir_compose(ir, t->coordinates, count);
    ir_ref texel = slf_ir_texture(ir, &t->access);
    return t->swizzle == SLF_MAXWELL_NO_SWIZZLE ? texel : swizzled(t, texel);
}

// Each texel is the last, at (0, 0), of a gather with its own offset.
static ir_ref gather_apart(const texturing *t, const ir_ref packed[2]) {
    ir_ref texels[GATHERED_TEXELS];
    for (uint32_t i = 0; i < GATHERED_TEXELS; i++) {
        texturing moved = *t;
        apply_offsets(&moved, packed[i / 2], i % 2 * 16);
        texels[i] = ir_lane(t->l->ir, perform(&moved), 3);
    }
    return slf_ir_compose(t->l->ir, texels, GATHERED_TEXELS);
}

static void read_level(texturing *t) {
    maxwell_lod lod = t->in.lod;
    ir_ref level = has_level(lod) ? next_operand(t) : IR_ZERO;
    bool is_explicit =
        lod == MAXWELL_LOD_ZERO || lod == MAXWELL_LOD_LEVEL || lod == MAXWELL_LOD_LEVEL_AVERAGE;
    if (lod != MAXWELL_LOD_AUTO && t->resource.dimension != SLF_DIMENSION_BUFFER)
        t->access.level = level;
    if (t->in.op == IR_SAMPLE && is_explicit)
        t->access.op = IR_SAMPLE_LOD;
}

static ir_ref read_texture(texturing *t) {
    const texture_instruction *in = &t->in;
    open_texture(t);
    ir_ref first = is_layered(in->dimension) || in->clamps_lod ? next_operand(t) : IR_NONE,
           offsets[2] = {IR_NONE};
    read_coordinates(t);
    if (is_layered(in->dimension))
        set_layer(t, first, LAYER_BITS);
    if (in->clamps_lod)
        set_least_lod(t, first, LAYER_BITS);
    read_level(t);
    for (uint32_t i = 0; i < (uint32_t)in->offsets; i++)
        offsets[i] = next_operand(t);
    if (in->compares)
        t->access.reference = next_operand(t);
    if (in->is_multisampled)
        t->access.level = next_operand(t);
    if (in->offsets == MAXWELL_GATHER_OFFSETS_EACH)
        return gather_apart(t, offsets);
    if (in->offsets == MAXWELL_GATHER_OFFSETS_ONE)
        apply_offsets(t, offsets[0], 0);
    return perform(t);
}

// The long forms have the layer and coordinates in a. No texture is sparse here.
static void lower_long(lowering *l, texture_instruction in, uint32_t d, uint32_t mask,
                       uint32_t sparse) {
    in.left_in_a = coordinate_count(in.dimension) + (in.clamps_lod && !is_layered(in.dimension));
    write_selected(l, d, mask, read_texture(&(texturing){.l = l, .in = in}));
    write_predicate(l, sparse, IR_FALSE);
}

// The fields that all forms name alike.
#define OPERANDS(op) .slot = (op).slot, .a = (op).a.index, .b = (op).b.index

LOWER_WITH_HANDLE(tex, b.index) {
    texture_instruction in = {IR_SAMPLE,
                              op.dimension,
                              op.lod,
                              (maxwell_gather_offsets)op.offset_texel,
                              .compares = op.depth_compare,
                              .clamps_lod = op.lod_clamp,
                              .is_bindless = op.bindless,
                              OPERANDS(op)};
    lower_long(l, in, op.d, op.write_mask, op.sparse);
}

LOWER_WITH_HANDLE(tld, b.index) {
    texture_instruction in = {IR_FETCH,
                              op.dimension,
                              op.has_level ? MAXWELL_LOD_LEVEL : MAXWELL_LOD_ZERO,
                              (maxwell_gather_offsets)op.offset_texel,
                              .is_multisampled = op.multisample,
                              .clamps_texel = op.clamp,
                              .is_bindless = op.bindless,
                              OPERANDS(op)};
    lower_long(l, in, op.d, op.write_mask, op.sparse);
}

LOWER_WITH_HANDLE(tld4, b.index) {
    texture_instruction in = {IR_GATHER,
                              op.dimension,
                              MAXWELL_LOD_AUTO,
                              op.offsets,
                              op.component,
                              .compares = op.depth_compare,
                              .is_bindless = op.bindless,
                              OPERANDS(op)};
    lower_long(l, in, op.d, op.write_mask, op.sparse);
}

// Here one word after the coordinates packs the layer, the offsets and the least level. b has the
// derivatives, by x and by y for each axis in turn.
LOWER_WITH_HANDLE(txd, a.index) {
    ir_builder *ir = l->ir;
    texturing t = {
        l, .in = {IR_SAMPLE_GRADIENT, op.dimension, .is_bindless = op.bindless, OPERANDS(op)}};
    open_texture(&t);
    t.in.left_in_a = t.axes + 1;
    read_coordinates(&t);
    ir_ref packed = next_operand(&t), by_x[3], by_y[3];
    uint32_t layer_bits = op.lod_clamp ? LOD_BITS : LAYER_BITS;
    if (is_layered(op.dimension))
        set_layer(&t, packed, layer_bits);
    if (op.offset_texel)
        apply_offsets(&t, packed, layer_bits);
    if (op.lod_clamp)
        set_least_lod(&t, packed, 32 - LOD_BITS);
    for (uint32_t axis = 0; axis < t.axes; axis++) {
        by_x[axis] = next_operand(&t);
        by_y[axis] = next_operand(&t);
    }
    if (t.is_unnormalised) {
        normalise(&t, by_x);
        normalise(&t, by_y);
    }
    t.access.level = slf_ir_compose(ir, by_x, t.axes);
    t.access.ddy = slf_ir_compose(ir, by_y, t.axes);
    write_selected(l, op.d, op.write_mask, perform(&t));
    write_predicate(l, op.sparse, IR_FALSE);
}

// The raw level of detail, then the level that is read, each in 256ths.
LOWER_WITH_HANDLE(tmml, b.index) {
    ir_builder *ir = l->ir;
    texturing t = {l, .in = {IR_SAMPLE, op.dimension, .is_bindless = op.bindless, OPERANDS(op),
                             .left_in_a = coordinate_count(op.dimension)}};
    ir_ref results[4] = {IR_ZERO, IR_ZERO, IR_ZERO, IR_ZERO};
    open_texture(&t);
    if (is_layered(op.dimension))
        next_operand(&t);
    read_coordinates(&t);
    if (op.write_mask > 3)
        slf_maxwell_unsupported(l, "the axes of anisotropy");
    if (l->stage == SLF_STAGE_FRAGMENT) {
        ir_ref levels = slf_ir_query(ir, IR_QUERY_LOD, t.access.resource,
                                     slf_ir_compose(ir, t.coordinates, t.axes));
        ir_ref least = ir_float_like(ir, levels, INT16_MIN),
               most = ir_float_like(ir, levels, INT16_MAX);
        levels = ir_to_signed(ir, ir_fclamp(ir, ir_times(ir, levels, LOD_FRACTION), least, most));
        results[0] = ir_lane(ir, levels, 1);
        results[1] = ir_lane(ir, levels, 0);
    }
    write_selected(l, op.d, op.write_mask, slf_ir_compose(ir, results, 4));
}

static ir_ref pack_results(ir_builder *ir, bool are_floats, ir_ref low, ir_ref high) {
    return are_floats ? slf_ir_pack_halves(ir, low, high)
                      : slf_maxwell_with_field(ir, low, high, 16, 16);
}

// The short forms have one operand in a, or two when there are more than two in all. Their results
// go two to d and two to d2.
static void lower_short(lowering *l, texture_instruction in, uint32_t d, uint32_t d2, uint32_t mask,
                        bool as_halves) {
    uint32_t operands = coordinate_count(in.dimension) + has_level(in.lod) + in.offsets +
                        in.compares + in.is_multisampled;
    in.left_in_a = operands > 2 && !(in.op == IR_FETCH && is_layered(in.dimension)) ? 2 : 1;
    texturing t = {.l = l, .in = in};
    ir_ref texel = read_texture(&t), results[4] = {IR_ZERO, IR_ZERO, IR_ZERO, IR_ZERO};
    uint32_t count = 0;
    for (; mask; mask &= mask - 1)
        results[count++] = ir_lane(l->ir, texel, lowest_bit(mask));
    for (uint32_t i = 0; i < count; i += 1 + as_halves)
        write_register(l, (i < 2 ? d : d2) + i % 2,
                       as_halves ? pack_results(l->ir, t.resource.number == SLF_NUMBER_FLOAT,
                                                results[i], results[i + 1])
                                 : results[i]);
}

static uint32_t mask_of(const lowering *l, uint32_t d2, uint32_t components) {
    static const uint8_t few[] = {0x1, 0x2, 0x4, 0x8, 0x3, 0x9, 0xa, 0xc},
                         many[] = {0x7, 0xb, 0xd, 0xe, 0xf};
    if (d2 != MAXWELL_REGISTER_ZERO && components >= COUNT_OF(many))
        slf_refuse(l->context, SLF_ERROR_MALFORMED, "the instruction's components are undefined");
    return d2 == MAXWELL_REGISTER_ZERO ? few[components] : many[components];
}

LOWER(texs) {
    texture_instruction in = {IR_SAMPLE, op.dimension, op.lod, .compares = op.depth_compare,
                              OPERANDS(op)};
    lower_short(l, in, op.d, op.d2, mask_of(l, op.d2, op.components), op.half_result);
}

LOWER(tlds) {
    texture_instruction in = {IR_FETCH,
                              op.dimension,
                              op.has_level ? MAXWELL_LOD_LEVEL : MAXWELL_LOD_ZERO,
                              (maxwell_gather_offsets)op.offset_texel,
                              .is_multisampled = op.multisample,
                              OPERANDS(op)};
    lower_short(l, in, op.d, op.d2, mask_of(l, op.d2, op.components), op.half_result);
}

LOWER(tld4s) {
    texture_instruction in = {IR_GATHER,        MAXWELL_DIMENSION_2D,
                              MAXWELL_LOD_AUTO, (maxwell_gather_offsets)op.offset_texel,
                              op.component,     .compares = op.depth_compare,
                              OPERANDS(op)};
    lower_short(l, in, op.d, op.d2, 0xf, op.half_result);
}
