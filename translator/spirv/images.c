// Declares textures, images and samplers, and writes the operations on them.
#include "translator/spirv/writer.h"

// An image instruction's operands: the fixed ones, then a mask and those that it announces.
typedef struct image_operands {
    uint32_t words[10];
    size_t count, mask_at;
} image_operands;

static void add_operand(image_operands *operands, spirv_id id) {
    operands->words[operands->count++] = id;
}

// Call in the order of the mask's bits.
static void add_option(image_operands *operands, SpvImageOperandsMask option, spirv_id id) {
    if (!operands->mask_at)
        operands->mask_at = operands->count++;
    operands->words[operands->mask_at] |= option;
    add_operand(operands, id);
}

static bool has(const slf_resource *resource, uint32_t flag) {
    return resource->flags & flag;
}

// A pool's textures get their sampler from another pool.
static bool includes_sampler(const slf_resource *resource) {
    return resource->kind == SLF_RESOURCE_TEXTURE && resource->dimension != SLF_DIMENSION_BUFFER &&
           resource->role != SLF_ROLE_POOL;
}

static SpvImageFormat format_of(const slf_resource *resource) {
    static const SpvImageFormat raw[] = {SpvImageFormatR8ui, SpvImageFormatR16ui,
                                         SpvImageFormatR32ui, SpvImageFormatRg32ui,
                                         SpvImageFormatRgba32ui};
    if (has(resource, SLF_RESOURCE_ATOMIC))
        return resource->number == SLF_NUMBER_SIGNED ? SpvImageFormatR32i : SpvImageFormatR32ui;
    return resource->kind == SLF_RESOURCE_IMAGE && resource->size
               ? raw[lowest_bit(resource->size | 16)]
               : SpvImageFormatUnknown;
}

static spirv_id declare_image_type(spirv_writer *w, const slf_resource *resource) {
    static const SpvDim dimensions[] = {SpvDim2D, SpvDim1D, SpvDim3D, SpvDimCube, SpvDimBuffer};
    bool is_storage = resource->kind == SLF_RESOURCE_IMAGE;
    if (resource->dimension == SLF_DIMENSION_1D)
        spirv_needs(w, is_storage ? NEED_IMAGE_1D : NEED_TEXTURE_1D);
    if (resource->dimension == SLF_DIMENSION_BUFFER)
        spirv_needs(w, is_storage ? NEED_IMAGE_BUFFER : NEED_TEXTURE_BUFFER);
    if (resource->dimension == SLF_DIMENSION_CUBE && has(resource, SLF_RESOURCE_LAYERED))
        spirv_needs(w, is_storage ? NEED_IMAGE_CUBES : NEED_TEXTURE_CUBES);
    SpvImageFormat format = format_of(resource);
    if (format == SpvImageFormatR8ui || format == SpvImageFormatR16ui ||
        format == SpvImageFormatRg32ui)
        spirv_needs(w, NEED_MORE_FORMATS);
    return SHARED_TYPE(w, SpvOpTypeImage,
                       spirv_type(w, scalar_of_number(resource->number), IR_WORD),
                       dimensions[resource->dimension], has(resource, SLF_RESOURCE_DEPTH_COMPARE),
                       has(resource, SLF_RESOURCE_LAYERED),
                       has(resource, SLF_RESOURCE_MULTISAMPLED), is_storage ? 2 : 1, format);
}

static spirv_id declare_pool_type(spirv_writer *w, const slf_resource *resource, spirv_id element) {
    static const spirv_need needs[2][2] = {{NEED_TEXTURE_POOL, NEED_TEXTURE_BUFFER_POOL},
                                           {NEED_IMAGE_POOL, NEED_IMAGE_BUFFER_POOL}};
    spirv_needs(w, NEED_POOLS);
    spirv_needs(w, NEED_NON_UNIFORM);
    spirv_needs(
        w,
        needs[resource->kind == SLF_RESOURCE_IMAGE][resource->dimension == SLF_DIMENSION_BUFFER]);
    return SHARED_TYPE(w, SpvOpTypeRuntimeArray, element);
}

static const spirv_variable *descriptor_variable(spirv_writer *w, uint32_t number) {
    const slf_resource *resource = spirv_resource(w, number);
    spirv_variable *variable = &w->resources[number];
    if (variable->id)
        return variable;
    if (resource->kind == SLF_RESOURCE_SAMPLER)
        variable->type = slf_spirv_shared_type(w, SpvOpTypeSampler, &number, 0);
    else
        variable->type = variable->image_type = declare_image_type(w, resource);
    if (includes_sampler(resource))
        variable->type = SHARED_TYPE(w, SpvOpTypeSampledImage, variable->image_type);
    spirv_id type = resource->role == SLF_ROLE_POOL ? declare_pool_type(w, resource, variable->type)
                                                    : variable->type;
    variable->id = slf_spirv_bound_variable(w, resource, SpvStorageClassUniformConstant, type);
    return variable;
}

// Invocations may pick different members of a pool.
static spirv_id varying_if_pooled(spirv_writer *w, const ir_node *handle, spirv_id id) {
    if (handle->operands[0])
        DECORATE(w, id, SpvDecorationNonUniform);
    return id;
}

static spirv_id point_to_descriptor(spirv_writer *w, const ir_node *handle) {
    const spirv_variable *variable = descriptor_variable(w, handle->detail);
    if (!handle->operands[0])
        return variable->id;
    spirv_id pointer = slf_spirv_pointer_type(w, SpvStorageClassUniformConstant, variable->type);
    return varying_if_pooled(w, handle,
                             RESULT(w, SpvOpAccessChain, pointer, variable->id,
                                    spirv_operand(w, handle->operands[0], SCALAR_UNSIGNED)));
}

static spirv_id load_descriptor(spirv_writer *w, const ir_node *handle) {
    spirv_id pointer = point_to_descriptor(w, handle);
    return varying_if_pooled(w, handle,
                             RESULT(w, SpvOpLoad, w->resources[handle->detail].type, pointer));
}

static spirv_id load_image(spirv_writer *w, const ir_node *handle) {
    spirv_id loaded = load_descriptor(w, handle);
    if (!includes_sampler(spirv_resource(w, handle->detail)))
        return loaded;
    return RESULT(w, SpvOpImage, w->resources[handle->detail].image_type, loaded);
}

static spirv_id load_sampled_image(spirv_writer *w, const ir_node *handle) {
    spirv_id loaded = load_descriptor(w, handle);
    if (!handle->operands[1])
        return loaded;
    spirv_id sampler = load_descriptor(w, &w->nodes[ir_index(handle->operands[1])]);
    spirv_id type = SHARED_TYPE(w, SpvOpTypeSampledImage, w->resources[handle->detail].image_type);
    return varying_if_pooled(w, handle, RESULT(w, SpvOpSampledImage, type, loaded, sampler));
}

spirv_id slf_spirv_texel_pointer(spirv_writer *w, const ir_node *atomic, spirv_scalar *scalar) {
    const ir_node *handle = &w->nodes[ir_index(atomic->operands[0])];
    *scalar = scalar_of_number(spirv_resource(w, handle->detail)->number);
    spirv_id image = point_to_descriptor(w, handle),
             texel = spirv_operand(w, atomic->operands[1], SCALAR_SIGNED);
    spirv_id type =
        slf_spirv_pointer_type(w, SpvStorageClassImage, spirv_type(w, *scalar, IR_WORD));
    return varying_if_pooled(
        w, handle, RESULT(w, SpvOpImageTexelPointer, type, image, texel, spirv_unsigned(w, 0)));
}

static void add_offset(spirv_writer *w, image_operands *operands, ir_ref offset) {
    if (offset)
        add_option(operands,
                   ir_is_constant(offset) ? SpvImageOperandsConstOffsetMask
                                          : SpvImageOperandsOffsetMask,
                   spirv_operand(w, offset, SCALAR_SIGNED));
}

static SpvOp prepare_sample(spirv_writer *w, const ir_node *node, image_operands *operands) {
    static const SpvOp ops[][2] = {
        {SpvOpImageSampleImplicitLod, SpvOpImageSampleDrefImplicitLod},
        {SpvOpImageSampleExplicitLod, SpvOpImageSampleDrefExplicitLod},
        {SpvOpImageSampleExplicitLod, SpvOpImageSampleDrefExplicitLod},
        {SpvOpImageGather, SpvOpImageDrefGather},
    };
    static const SpvImageOperandsMask levels[] = {SpvImageOperandsBiasMask, SpvImageOperandsLodMask,
                                                  SpvImageOperandsGradMask};
    const ir_ref *options = w->nodes[ir_index(node->operands[3])].operands;
    ir_ref reference = options[0], offset = options[1], ddy = options[2], least_lod = options[3];

    add_operand(operands, load_sampled_image(w, &w->nodes[ir_index(node->operands[0])]));
    add_operand(operands, spirv_operand(w, node->operands[1], SCALAR_FLOAT));
    if (reference)
        add_operand(operands, spirv_operand(w, reference, SCALAR_FLOAT));
    else if (node->op == IR_GATHER)
        add_operand(operands, spirv_unsigned(w, node->detail));
    if (node->op != IR_GATHER && node->operands[2])
        add_option(operands, levels[node->op - IR_SAMPLE],
                   spirv_operand(w, node->operands[2], SCALAR_FLOAT));
    if (ddy)
        add_operand(operands, spirv_operand(w, ddy, SCALAR_FLOAT));
    add_offset(w, operands, offset);
    if (offset && node->op == IR_GATHER)
        spirv_needs(w, NEED_GATHER_OFFSET);
    if (least_lod) {
        spirv_needs(w, NEED_LEAST_LOD);
        add_option(operands, SpvImageOperandsMinLodMask, spirv_operand(w, least_lod, SCALAR_FLOAT));
    }
    return ops[node->op - IR_SAMPLE][reference != IR_NONE];
}

static bool has_levels(const slf_resource *resource) {
    return resource->kind == SLF_RESOURCE_TEXTURE && resource->dimension != SLF_DIMENSION_BUFFER &&
           !has(resource, SLF_RESOURCE_MULTISAMPLED);
}

static spirv_id level_or_zero(spirv_writer *w, ir_ref level) {
    return spirv_operand(w, level ? level : IR_ZERO, SCALAR_SIGNED);
}

static SpvOp prepare_texel_access(spirv_writer *w, const ir_node *node,
                                  const slf_resource *resource, image_operands *operands) {
    add_operand(operands, spirv_operand(w, node->operands[1], SCALAR_SIGNED));
    if (node->op != IR_FETCH) {
        if (format_of(resource) == SpvImageFormatUnknown)
            spirv_needs(w, node->op == IR_LOAD ? NEED_IMAGE_READ : NEED_IMAGE_WRITE);
        return node->op == IR_LOAD ? SpvOpImageRead : SpvOpImageWrite;
    }
    if (has_levels(resource))
        add_option(operands, SpvImageOperandsLodMask, level_or_zero(w, node->operands[2]));
    add_offset(w, operands, w->nodes[ir_index(node->operands[3])].operands[1]);
    if (has(resource, SLF_RESOURCE_MULTISAMPLED))
        add_option(operands, SpvImageOperandsSampleMask, level_or_zero(w, node->operands[2]));
    return SpvOpImageFetch;
}

static SpvOp prepare_query(spirv_writer *w, const ir_node *node, const slf_resource *resource,
                           image_operands *operands) {
    spirv_needs(w, NEED_QUERY);
    if (node->op == IR_QUERY_LOD) {
        add_operand(operands, spirv_operand(w, node->operands[1], SCALAR_FLOAT));
        return SpvOpImageQueryLod;
    }
    if (node->op != IR_QUERY_SIZE)
        return node->op == IR_QUERY_LEVELS ? SpvOpImageQueryLevels : SpvOpImageQuerySamples;
    if (!has_levels(resource))
        return SpvOpImageQuerySize;
    add_operand(operands, level_or_zero(w, node->operands[1]));
    return SpvOpImageQuerySizeLod;
}

void slf_spirv_write_image_access(spirv_writer *w, uint32_t index) {
    const ir_node *node = &w->nodes[index], *handle = &w->nodes[ir_index(node->operands[0])];
    const slf_resource *resource = spirv_resource(w, handle->detail);
    spirv_scalar scalar = scalar_of_number(resource->number);
    image_operands operands = {0};
    SpvOp op;
    if (node->op >= IR_SAMPLE && node->op <= IR_GATHER) {
        op = prepare_sample(w, node, &operands);
    } else if (node->op >= IR_QUERY_SIZE && node->op <= IR_QUERY_LOD) {
        add_operand(&operands, node->op == IR_QUERY_LOD ? load_sampled_image(w, handle)
                                                        : load_image(w, handle));
        op = prepare_query(w, node, resource, &operands);
        scalar = node->op == IR_QUERY_LOD ? SCALAR_FLOAT : SCALAR_UNSIGNED;
    } else {
        add_operand(&operands, load_image(w, handle));
        op = prepare_texel_access(w, node, resource, &operands);
    }
    if (node->op == IR_STORE) {
        add_operand(&operands, spirv_operand(w, node->operands[2], scalar));
        spirv_put(&w->body, op, operands.words, operands.count);
    } else {
        spirv_define(w, index, scalar,
                     spirv_put_result(w, &w->body, op, spirv_type(w, scalar, node->type),
                                      operands.words, operands.count));
    }
}
