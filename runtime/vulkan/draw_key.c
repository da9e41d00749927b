// Works out a draw's pipeline key, with all that cannot matter to its result left at zero.
#include "runtime/vulkan/renderer.h"

// What enters the geometry stage, or the rasteriser if there is none.
static slf_primitive primitive_after_tessellation(const pipeline_key *key) {
    const slf_shader *evaluation = shader_in(key, SLF_STAGE_TESSELLATION_EVALUATION);
    if (evaluation) {
        const slf_execution *how = &evaluation->translation.reflection.execution;
        return how->output_primitive == SLF_PRIMITIVE_POINTS ? SLF_PRIMITIVE_POINTS
               : how->input_primitive == SLF_PRIMITIVE_LINES ? SLF_PRIMITIVE_LINES
                                                             : SLF_PRIMITIVE_TRIANGLES;
    }
    switch (key->fixed.input.topology) {
    case SLF_TOPOLOGY_POINTS: return SLF_PRIMITIVE_POINTS;
    case SLF_TOPOLOGY_LINES: return SLF_PRIMITIVE_LINES;
    case SLF_TOPOLOGY_LINES_ADJACENCY: return SLF_PRIMITIVE_LINES_ADJACENCY;
    case SLF_TOPOLOGY_TRIANGLES_ADJACENCY: return SLF_PRIMITIVE_TRIANGLES_ADJACENCY;
    default: return SLF_PRIMITIVE_TRIANGLES;
    }
}

static slf_polygon_mode what_is_rasterised(const pipeline_key *key) {
    const slf_shader *geometry = shader_in(key, SLF_STAGE_GEOMETRY);
    switch (geometry ? geometry->translation.reflection.execution.output_primitive
                     : primitive_after_tessellation(key)) {
    case SLF_PRIMITIVE_POINTS: return SLF_POLYGON_POINTS;
    case SLF_PRIMITIVE_LINES:
    case SLF_PRIMITIVE_LINES_ADJACENCY: return SLF_POLYGON_LINES;
    default: return (slf_polygon_mode)key->fixed.raster.polygon_mode;
    }
}

bool slf_vk_draws_points(const pipeline_key *key) {
    return what_is_rasterised(key) == SLF_POLYGON_POINTS;
}

bool slf_vk_draws_lines(const pipeline_key *key) {
    return what_is_rasterised(key) == SLF_POLYGON_LINES;
}

// Multisampling smooths lines by itself.
static line_mode choose_line_mode(const pipeline_key *key, const slf_raster *raster) {
    if (!slf_vk_draws_lines(key))
        return LINES_ANY;
    if (key->fixed.samples.count_log2)
        return raster->stipple_factor ? LINES_RECTANGULAR : LINES_ANY;
    return raster->smooth_lines ? LINES_SMOOTH : LINES_STEPPED;
}

static void describe_raster(slf_vulkan *vk, const slf_draw *draw) {
    pipeline_key *key = &vk->draw.key;
    const slf_raster *raster = draw->raster;
    samples_key *samples = &key->fixed.samples;
    bool has_samples = samples->count_log2;
    samples->masked_out =
        (uint16_t)(~raster->sample_mask & ((1u << (1u << samples->count_log2)) - 1));
    samples->masked_out = has_samples ? samples->masked_out : 0;
    samples->shaded_sixteenths =
        has_samples ? (uint8_t)ceilf(clamped(raster->sample_shading, 0, 1) * SIXTEENTHS) : 0;
    samples->alpha_to_coverage = has_samples && raster->alpha_to_coverage;
    samples->alpha_to_one = has_samples && raster->alpha_to_one;
    raster_key *state = &key->fixed.raster;
    *state = (raster_key){.patch_vertices =
                              draw->topology == SLF_TOPOLOGY_PATCHES ? draw->patch_vertices : 0,
                          .polygon_mode = polygon_mode_of(raster),
                          .clamps_depth = raster->clamps_depth,
                          .provokes_last = needs_last_vertex(key, draw)};
    state->line_mode = (uint8_t)choose_line_mode(key, raster);
    if (state->line_mode && raster->stipple_factor) {
        state->stipple_pattern = raster->stipple_pattern;
        state->stipple_factor = MIN(raster->stipple_factor, MOST_STIPPLE_FACTOR);
    }
}

// A target without alpha may be held in a format that has it.
static uint8_t with_opaque_target(uint8_t factor, bool is_for_color) {
    switch (factor) {
    case SLF_FACTOR_TARGET_ALPHA: return SLF_FACTOR_ONE;
    case SLF_FACTOR_ONE_MINUS_TARGET_ALPHA: return SLF_FACTOR_ZERO;
    case SLF_FACTOR_SOURCE_ALPHA_SATURATE: return is_for_color ? SLF_FACTOR_ZERO : factor;
    default: return factor;
    }
}

static slf_status describe_blending(slf_vulkan *vk, const slf_blend *guest) {
    output_key *output = &vk->draw.key.fixed.output;
    // Vulkan leaves undefined what a shader does not write.
    uint32_t written = vk->pass.present & vk->draw.key.programs[SET_OF_FRAGMENT]->color_outputs;
    memset(output->blends, 0, sizeof output->blends);
    for (; written; written &= written - 1) {
        unsigned i = lowest_bit(written);
        slf_target_blend blend = guest->targets[i];
        if (!bit_is_set(vk->pass.blendable, i)) {
            // Integers are never blended, on the guest either.
            if (blend.blends && blend.write_mask &&
                slf_describe_format(output->colors[i]).number == SLF_NUMBER_FLOAT)
                return host_lacks(vk, "blending in this target's format");
            blend = (slf_target_blend){.write_mask = blend.write_mask};
        }
        if (blend.blends && bit_is_set(vk->pass.without_alpha, i)) {
            blend.color_source = with_opaque_target(blend.color_source, true);
            blend.color_target = with_opaque_target(blend.color_target, true);
            blend.alpha_source = with_opaque_target(blend.alpha_source, false);
            blend.alpha_target = with_opaque_target(blend.alpha_target, false);
        }
        output->blends[i] = blend;
    }
    output->uses_logic = guest->uses_logic;
    output->logic_operation = guest->uses_logic ? guest->logic_operation : 0;
    return SLF_OK;
}

static slf_status check_stages(slf_vulkan *vk, const pipeline_key *key) {
    const slf_shader *const *shaders = key->programs[SET_OF_GEOMETRY]->shaders;
    bool has_patches = key->fixed.input.topology == SLF_TOPOLOGY_PATCHES;
    if (!shaders[SLF_STAGE_VERTEX] || has_patches != (key->fixed.raster.patch_vertices != 0) ||
        has_patches != (shaders[SLF_STAGE_TESSELLATION_CONTROL] != NULL) ||
        has_patches != (shaders[SLF_STAGE_TESSELLATION_EVALUATION] != NULL))
        return FAIL(vk, SLF_ERROR_UNSUPPORTED,
                    "patches and both tessellation shaders must come together");
    if (key->fixed.raster.patch_vertices > limits_of(vk)->maxTessellationPatchSize)
        return host_lacks(vk, "patches of this size");
    const slf_shader *geometry = shaders[SLF_STAGE_GEOMETRY];
    if (geometry && geometry->translation.reflection.execution.input_primitive !=
                        primitive_after_tessellation(key))
        return FAIL(vk, SLF_ERROR_UNSUPPORTED,
                    "the geometry shader takes another kind of primitive");
    return SLF_OK;
}

static bool is_constant_alpha(uint8_t factor) {
    return factor == SLF_FACTOR_CONSTANT_ALPHA || factor == SLF_FACTOR_ONE_MINUS_CONSTANT_ALPHA;
}

static slf_status check_output(slf_vulkan *vk, const output_key *output, uint32_t written) {
    const VkPhysicalDeviceFeatures *has = core_features(vk);
    if (output->color_count > limits_of(vk)->maxColorAttachments)
        return host_lacks(vk, "so many targets");
    if (output->uses_logic && !has->logicOp)
        return host_lacks(vk, "logicOp");
    for (unsigned i = 0; i < output->color_count; i++) {
        const slf_target_blend *blend = &output->blends[i];
        if (!has->independentBlend && memcmp(blend, output->blends, sizeof *blend) != 0)
            return host_lacks(vk, "independentBlend");
        if (!portable_features(vk)->constantAlphaColorBlendFactors &&
            (is_constant_alpha(blend->color_source) || is_constant_alpha(blend->color_target)))
            return host_lacks(vk, "constantAlphaColorBlendFactors");
        if (highest_factor(blend) < SLF_FACTOR_SECOND_COLOR)
            continue;
        if (!has->dualSrcBlend)
            return host_lacks(vk, "dualSrcBlend");
        if (written && highest_bit(written) >= limits_of(vk)->maxFragmentDualSrcAttachments)
            return host_lacks(vk, "so many targets with dual-source blending");
    }
    return SLF_OK;
}

slf_status slf_vk_check_key(slf_vulkan *vk, const pipeline_key *key) {
    const VkPhysicalDeviceFeatures *has = core_features(vk);
    const fixed_state *fixed = &key->fixed;
    TRY(check_output(vk, &fixed->output, key->programs[SET_OF_FRAGMENT]->color_outputs));
    bool has_adjacency = fixed->input.topology == SLF_TOPOLOGY_LINES_ADJACENCY ||
                         fixed->input.topology == SLF_TOPOLOGY_TRIANGLES_ADJACENCY;
    bool draws_corners = fixed->raster.polygon_mode == SLF_POLYGON_POINTS;
    const char *lacking = fixed->raster.polygon_mode && !has->fillModeNonSolid ? "fillModeNonSolid"
                          : draws_corners && !portable_features(vk)->pointPolygons ? "pointPolygons"
                          : fixed->raster.clamps_depth && !has->depthClamp         ? "depthClamp"
                          : fixed->samples.shaded_sixteenths && !has->sampleRateShading
                              ? "sampleRateShading"
                          : fixed->samples.alpha_to_one && !has->alphaToOne ? "alphaToOne"
                          : has_adjacency && !has->geometryShader           ? "geometryShader"
                                                                            : NULL;
    return lacking ? host_lacks(vk, lacking) : check_stages(vk, key);
}

slf_status slf_vk_update_key(slf_vulkan *vk, const slf_draw *draw, slf_topology topology,
                             uint32_t changed) {
    pipeline_key *key = &vk->draw.key;
    const uint32_t everything = SLF_CHANGED_SHADERS | SLF_CHANGED_TARGETS;
    if (draw->raster->conservative)
        return FAIL(vk, SLF_ERROR_UNSUPPORTED, "conservative rasterisation is not implemented");
    const fixed_state before = key->fixed;
    key->parts = PARTS_ALL;
    key->vertices = vk->geometry.plan;
    key->fixed.input.topology = topology_class(topology);
    if (changed & SLF_CHANGED_TARGETS)
        slf_vk_describe_attachments(&vk->pass.wanted, &key->fixed);
    if (changed & (everything | SLF_CHANGED_RASTER)) {
        describe_raster(vk, draw);
        slf_vk_report_stand_ins(vk, draw);
    }
    if (changed & (everything | SLF_CHANGED_BLEND))
        TRY(describe_blending(vk, draw->blend));
    if (!(changed & (SLF_CHANGED_SHADERS | SLF_CHANGED_VERTEX_LAYOUT)) &&
        !memcmp(&before, &key->fixed, sizeof before))
        return SLF_OK;
    vk->draw.pipeline = NULL;
    return slf_vk_check_key(vk, key);
}
