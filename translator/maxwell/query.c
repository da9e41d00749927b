// TXQ: what a texture's header says.
#include "translator/maxwell/attributes.h"
#include "translator/maxwell/handles.h"

enum { DEPTH_COMPONENT = 1 << 2, SAMPLES_COMPONENT = 1 << 2, DIMENSION_MASK = 0xff };

static slf_resource describe(lowering *l, texture_handle handle, uint32_t assumed_shape) {
    uint32_t shape = slf_maxwell_ask_about(l, handle, SLF_ASK_MAXWELL_TEXTURE_SHAPE, assumed_shape);
    uint32_t format =
        slf_maxwell_ask_about(l, handle, SLF_ASK_MAXWELL_TEXTURE_FORMAT, SLF_NUMBER_FLOAT);
    uint32_t dimension = shape & DIMENSION_MASK;
    if (dimension > SLF_DIMENSION_BUFFER)
        slf_refuse(l->context, SLF_ERROR_ARGUMENT, "the answer 0x%x holds no slf_dimension", shape);
    bool is_layered = shape & SLF_MAXWELL_TEXTURE_LAYERED && dimension != SLF_DIMENSION_3D &&
                      dimension != SLF_DIMENSION_BUFFER;
    bool is_multisampled =
        shape & SLF_MAXWELL_TEXTURE_MULTISAMPLED && dimension == SLF_DIMENSION_2D;
    return (slf_resource){
        .kind = SLF_RESOURCE_TEXTURE,
        .dimension = (uint8_t)dimension,
        .number = (uint8_t)slf_maxwell_number_class(l, format),
        .flags = (uint16_t)((is_layered ? SLF_RESOURCE_LAYERED : 0) |
                            (is_multisampled ? SLF_RESOURCE_MULTISAMPLED : 0)),
    };
}

// Width, height, depth or layers, and levels. What a texture lacks, and a level past its last, is
// 0.
static void query_size(lowering *l, texture_handle handle, uint32_t mask, ir_ref level,
                       ir_ref results[4]) {
    ir_builder *ir = l->ir;
    slf_resource texture =
        describe(l, handle, mask & DEPTH_COMPONENT ? SLF_DIMENSION_3D : SLF_DIMENSION_2D);
    bool is_mipmapped = has_levels(&texture);
    ir_ref resource = slf_maxwell_open(l, handle, texture);
    ir_ref size = slf_ir_query(ir, IR_QUERY_SIZE, resource, is_mipmapped ? level : IR_NONE);
    results[3] =
        is_mipmapped ? slf_ir_query(ir, IR_QUERY_LEVELS, resource, IR_NONE) : ir_word(ir, 1);
    ir_ref exists = is_mipmapped && level != IR_ZERO ? ir_ult(ir, level, results[3]) : IR_TRUE;
    for (uint32_t lane = 0; lane < ir_lane_count(size); lane++)
        results[lane] = ir_select(ir, exists, ir_lane(ir, size, lane), IR_ZERO);
}

static ir_ref sample_count(lowering *l, texture_handle handle) {
    slf_resource texture = describe(l, handle, SLF_DIMENSION_2D | SLF_MAXWELL_TEXTURE_MULTISAMPLED);
    if (!(texture.flags & SLF_RESOURCE_MULTISAMPLED))
        return ir_word(l->ir, 1);
    return slf_ir_query(l->ir, IR_QUERY_SAMPLES, slf_maxwell_open(l, handle, texture), IR_NONE);
}

LOWER_WITH_HANDLE(txq, a.index) {
    texture_handle handle = op.bindless
                                ? slf_maxwell_bindless_handle(l, read_register(l, op.a.index))
                                : slf_maxwell_bound_handle(l, op.slot);
    ir_ref operand = read_register(l, op.a.index + op.bindless),
           results[4] = {IR_ZERO, IR_ZERO, IR_ZERO, IR_ZERO};
    if (op.query == MAXWELL_TEXTURE_QUERY_DIMENSION)
        query_size(l, handle, op.write_mask, operand, results);
    else if (op.query == MAXWELL_TEXTURE_QUERY_TYPE && op.write_mask == SAMPLES_COMPONENT)
        results[2] = sample_count(l, handle);
    else if (op.query == MAXWELL_TEXTURE_QUERY_SAMPLE_POSITION)
        results[0] = slf_maxwell_sample_offset(l, sample_count(l, handle), operand);
    else
        slf_maxwell_unsupported(l, "queries of a sampler or of a header's raw fields");
    write_selected(l, op.d, op.write_mask, slf_ir_compose(l->ir, results, 4));
}
