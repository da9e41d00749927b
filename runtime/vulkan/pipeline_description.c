// Pipelines as the cache keeps them, with nothing of the host. A stranger may have written the
// pack, so a description is believed only if a draw could have left it.
#include "base/hash.h"
#include "runtime/formats/image.h"
#include "runtime/vulkan/helper.h"
#include "runtime/vulkan/renderer.h"

enum { DESCRIPTION_VERSION = 2 };

static size_t description_size(const pipeline_description *record) {
    return offsetof(pipeline_description, vertices) + layout_size(&record->vertices);
}

slf_bytes slf_vk_describe_pipeline(const pipeline_key *key, bool by_spirv,
                                   pipeline_description *record) {
    *record =
        (pipeline_description){DESCRIPTION_VERSION, (uint32_t)key->parts, .fixed = key->fixed};
    for (unsigned stage = 0; stage < SLF_STAGE_COUNT; stage++) {
        const slf_shader *shader = shader_in(key, stage);
        if (shader)
            record->recipes[stage] = by_spirv ? shader->key : shader->recipe;
    }
    if (key->vertices)
        memcpy(&record->vertices, &key->vertices->guest, layout_size(&key->vertices->guest));
    return (slf_bytes){(const uint8_t *)record, description_size(record)};
}

// A record that cannot be kept costs only time in a later run.
void slf_vk_save_description(slf_vulkan *vk, const pipeline_key *key) {
    pipeline_description record;
    const slf_bytes bytes = slf_vk_describe_pipeline(key, false, &record);
    slf_cache_put(vk->host.cache, SLF_RECORD_PIPELINE, slf_hash128(bytes.data, bytes.size, 0),
                  bytes, NULL);
}

// ---- Its fields

static bool are_zero(const void *bytes, size_t size) {
    uint8_t any = 0;
    for (size_t i = 0; i < size; i++)
        any |= ((const uint8_t *)bytes)[i];
    return !any;
}

#define IS_ZERO(member) are_zero(&(member), sizeof(member))

static bool is_valid_input(const input_key *input) {
    return input->topology <= SLF_TOPOLOGY_PATCHES &&
           input->topology == topology_class((slf_topology)input->topology) &&
           IS_ZERO(input->reserved);
}

static bool is_valid_raster(const raster_key *raster, bool has_samples) {
    bool mode_fits = raster->line_mode == LINES_ANY
                         ? !raster->stipple_factor
                         : has_samples == (raster->line_mode == LINES_RECTANGULAR);
    return raster->polygon_mode <= SLF_POLYGON_POINTS && raster->line_mode <= LINES_SMOOTH &&
           mode_fits && raster->stipple_factor <= MOST_STIPPLE_FACTOR &&
           (raster->stipple_factor || !raster->stipple_pattern) &&
           (raster->clamps_depth | raster->provokes_last) <= 1 && IS_ZERO(raster->reserved);
}

static bool is_valid_samples(const samples_key *samples, bool has_targets) {
    if (!samples->count_log2)
        return IS_ZERO(*samples);
    return samples->count_log2 <= MAX_SAMPLES_LOG2 &&
           !(samples->masked_out >> (1u << samples->count_log2)) &&
           samples->shaded_sixteenths <= SIXTEENTHS &&
           (samples->alpha_to_coverage | samples->alpha_to_one) <= 1 &&
           samples->has_no_targets == !has_targets && !samples->reserved;
}

static bool is_valid_color(slf_format format, const slf_target_blend *blend) {
    if (!format)
        return IS_ZERO(*blend);
    slf_format_info info = slf_describe_format(format);
    uint8_t blends; // As a bool, any other value than 0 or 1 would be undefined.
    memcpy(&blends, &blend->blends, sizeof blends);
    return info.block_width == 1 && info.aspects == SLF_ASPECT_COLOR &&
           blends <= (info.number == SLF_NUMBER_FLOAT) && blend->write_mask <= SLF_WRITE_ALL &&
           MAX(blend->color_operation, blend->alpha_operation) <= SLF_BLEND_MAX &&
           highest_factor(blend) <= SLF_FACTOR_ONE_MINUS_SECOND_ALPHA;
}

static bool is_valid_output(const output_key *output) {
    for (unsigned i = 0; i < SLF_MAX_COLOR_TARGETS; i++)
        if ((output->colors[i] && i >= output->color_count) ||
            !is_valid_color(output->colors[i], &output->blends[i]))
            return false;
    return output->color_count <= SLF_MAX_COLOR_TARGETS && output->uses_logic <= 1 &&
           output->logic_operation <= (output->uses_logic ? SLF_LOGIC_SET : 0) &&
           (!output->depth || slf_describe_format(output->depth).aspects != SLF_ASPECT_COLOR) &&
           IS_ZERO(output->reserved);
}

// Formats, offsets and steps are checked as a guest's are, when the layout is planned.
static bool is_valid_layout(const slf_vertex_layout *layout) {
    uint64_t locations = 0;
    for (uint32_t i = 0; i < layout->attribute_count; i++) {
        const slf_vertex_attribute *attribute = &layout->attributes[i];
        if (attribute->stream >= layout->stream_count ||
            attribute->location >= SLF_MAX_VERTEX_ATTRIBUTES ||
            bit_is_set(locations, attribute->location))
            return false;
        locations |= UINT64_C(1) << attribute->location;
    }
    return layout->stream_count <= SLF_MAX_VERTEX_STREAMS;
}

static bool is_valid(const pipeline_description *record, size_t size) {
    const fixed_state *fixed = &record->fixed;
    if (record->version != DESCRIPTION_VERSION ||
        record->vertices.attribute_count > SLF_MAX_VERTEX_ATTRIBUTES ||
        size != description_size(record))
        return false;
    if (record->parts == PART_COMPUTE)
        return IS_ZERO(*fixed) && IS_ZERO(record->vertices);
    bool has_targets = fixed->output.depth || !IS_ZERO(fixed->output.colors);
    return record->parts == PARTS_ALL && is_valid_input(&fixed->input) &&
           is_valid_raster(&fixed->raster, fixed->samples.count_log2) &&
           is_valid_samples(&fixed->samples, has_targets) && is_valid_output(&fixed->output) &&
           is_valid_layout(&record->vertices);
}

// ---- Its shaders

static bool feeds(const slf_vertex_layout *layout, const slf_port *input) {
    for (uint32_t i = 0; i < layout->attribute_count; i++)
        if (layout->attributes[i].location == input->location)
            return slf_describe_format(layout->attributes[i].format).number == input->number;
    return false;
}

static uint32_t components_of(const slf_port *port) {
    return (uint32_t)((UINT64_C(1) << port->component_count % 32) - 1) << port->first_component % 4;
}

static bool writes(const slf_reflection *shader, const slf_port *input) {
    uint32_t missing = components_of(input);
    for (uint32_t i = 0; i < shader->output_count; i++) {
        const slf_port *output = &shader->outputs[i];
        if (!output->builtin && output->location == input->location &&
            output->number == input->number &&
            !((output->flags ^ input->flags) & SLF_PORT_PER_PATCH))
            missing &= ~components_of(output);
    }
    return !missing;
}

// Each was translated to follow some other shader, but perhaps not this one.
static bool stages_fit_together(const pipeline_key *key) {
    const slf_reflection *before = NULL;
    for (unsigned stage = 0; stage < SLF_DRAW_STAGE_COUNT; stage++) {
        if (!shader_in(key, stage))
            continue;
        const slf_reflection *shader = &shader_in(key, stage)->translation.reflection;
        for (uint32_t i = 0; i < shader->input_count; i++) {
            const slf_port *input = &shader->inputs[i];
            if (!input->builtin &&
                !(before ? writes(before, input) : feeds(&key->vertices->guest, input)))
                return false;
        }
        before = shader;
    }
    return !slf_vk_draws_points(key) || key->programs[SET_OF_GEOMETRY]->sizes_points;
}

static slf_status malformed(slf_vulkan *vk) {
    return FAIL(vk, SLF_ERROR_MALFORMED, "a pipeline's description is not valid");
}

// The caller releases `shaders`, whatever the result.
static slf_status recall_programs(slf_vulkan *vk, const pipeline_description *record,
                                  const slf_shader *shaders[SET_COUNT][SLF_STAGE_COUNT],
                                  pipeline_key *key) {
    bool is_compute = record->parts == PART_COMPUTE;
    for (unsigned stage = 0; stage < SLF_STAGE_COUNT; stage++) {
        slf_hash recipe = record->recipes[stage];
        if (IS_ZERO(recipe))
            continue;
        const slf_shader *shader = slf_vk_recall_helper(recipe);
        if (!shader)
            TRY(slf_cache_recall(vk->host.cache, recipe, &vk->host.shader_options, &shader,
                                 &vk->error));
        shaders[set_of_stage(stage)][stage] = shader;
        if (shader->translation.reflection.stage != stage ||
            is_compute != (stage == SLF_STAGE_COMPUTE))
            return malformed(vk);
    }
    if (!shaders[SET_OF_GEOMETRY][is_compute ? SLF_STAGE_COMPUTE : SLF_STAGE_VERTEX])
        return malformed(vk);
    for (unsigned set = 0; set < (is_compute ? 1 : SET_COUNT); set++)
        TRY(slf_vk_get_program(vk, shaders[set], &key->programs[set]));
    return SLF_OK;
}

// ---- Its targets. A draw learns all this from the images that it makes.

static slf_status check_target(slf_vulkan *vk, const fixed_state *fixed, slf_format format,
                               bool blends) {
    const image_shape shape = {slf_vk_image_format(vk->device, slf_vk_surface_format(format), true),
                               VK_IMAGE_TYPE_2D,
                               {1, 1, 1},
                               1,
                               1,
                               slf_vk_host_samples(vk->device, fixed->samples.count_log2, true)};
    VkFormatFeatureFlags needed = blends ? VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT
                                         : VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT |
                                               VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT;
    return shape.format.features & needed ? slf_vk_check_image_shape(vk, &shape)
                                          : host_lacks(vk, "targets of this format");
}

static slf_status check_targets(slf_vulkan *vk, const fixed_state *fixed) {
    const output_key *output = &fixed->output;
    for (unsigned i = 0; i < output->color_count; i++)
        if (output->colors[i])
            TRY(check_target(vk, fixed, output->colors[i], output->blends[i].blends));
    return output->depth ? check_target(vk, fixed, output->depth, false) : SLF_OK;
}

slf_status slf_vk_read_description(slf_vulkan *vk, slf_bytes bytes, pipeline_key *key) {
    pipeline_description record = {0};
    if (bytes.size)
        memcpy(&record, bytes.data, MIN(bytes.size, sizeof record));
    if (!is_valid(&record, bytes.size))
        return malformed(vk);
    *key = (pipeline_key){.parts = record.parts, .fixed = record.fixed};
    const slf_shader *shaders[SET_COUNT][SLF_STAGE_COUNT] = {{0}};
    slf_status status = recall_programs(vk, &record, shaders, key);
    for (unsigned stage = 0; stage < SLF_STAGE_COUNT; stage++)
        slf_shader_release(shaders[set_of_stage(stage)][stage]);
    if (status != SLF_OK || record.parts == PART_COMPUTE)
        return status;
    TRY(slf_vk_plan_vertices(vk, &record.vertices, &key->vertices));
    TRY(slf_vk_check_key(vk, key));
    TRY(check_targets(vk, &key->fixed));
    return stages_fit_together(key) ? SLF_OK : malformed(vk);
}
