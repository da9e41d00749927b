// The table of pipelines, and the jobs that build them.
#include "runtime/vulkan/renderer.h"

// A run may have ended for another reason, or in another thread's pipeline, so a draw tries again.
enum { CRASHES_FORGIVEN_BY_A_DRAW = 1, COMPILED_BETWEEN_SAVES = 64 };

// Drivers do not say what a pipeline costs them, so this is a guess. lavapipe takes 300 KiB for the
// smallest shader.
enum { PIPELINE_BYTES = 16 << 10, BYTES_FOR_EACH_OF_SPIRV = 4, TIMES_MORE_ON_A_CPU = 8 };

static void destroy_pipeline(slf_vulkan *vk, void *object) {
    vk->api.vkDestroyPipeline(vk->handle, ((pipeline *)object)->handle, NULL);
}

slf_status slf_vk_start_pipelines(slf_vulkan *vk) {
    pipeline_state *state = &vk->pipelines;
    state->tables[PIPELINES].destroy = destroy_pipeline;
    slf_vk_start_programs(vk);
    const slf_vulkan_features *on = &vk->device->enabled;
    state->uses_libraries = on->libraries.graphicsPipelineLibrary &&
                            vk->device->library_properties.graphicsPipelineLibraryFastLinking;
    state->has_dynamic_vertices = on->dynamic_input.vertexInputDynamicState;
    state->has_dynamic_blend = on->dynamic3.extendedDynamicState3ColorBlendEnable &&
                               on->dynamic3.extendedDynamicState3ColorBlendEquation &&
                               on->dynamic3.extendedDynamicState3ColorWriteMask;
    state->has_dynamic_raster = on->dynamic3.extendedDynamicState3PolygonMode &&
                                on->dynamic3.extendedDynamicState3DepthClampEnable;
    state->can_provoke_last = on->provoking.provokingVertexLast &&
                              vk->device->provoking_properties.provokingVertexModePerPipeline;
    state->saving = (slf_job){.run = slf_vk_save_driver_cache, .user = vk};
    const slf_jobs none = {.off = true};
    state->jobs = slf_job_queue_create(&vk->allocator, vk->host.jobs ? vk->host.jobs : &none);
    return state->jobs ? slf_vk_load_driver_cache(vk) : out_of_memory(vk);
}

void slf_vk_destroy_pipelines(slf_vulkan *vk) {
    pipeline_state *state = &vk->pipelines;
    for (pipeline *each = newest_interned(&state->tables[PIPELINES]); each;
         each = older_interned(each))
        slf_job_cancel(state->jobs, &each->job);
    slf_job_queue_destroy(state->jobs);
    if (state->compiled)
        slf_vk_save_driver_cache(vk);
    vk->api.vkDestroyPipelineCache(vk->handle, state->driver_cache, NULL);
    for (unsigned kind = 0; kind < PIPELINE_TABLES; kind++)
        slf_vk_release_interned(vk, &state->tables[kind]);
}

void slf_vk_save_driver_cache_soon(slf_vulkan *vk) {
    vk->pipelines.compiled_when_saved = vk->pipelines.compiled;
    slf_job_submit(vk->pipelines.jobs, &vk->pipelines.saving);
}

static bool is_linked(const slf_vulkan *vk, const pipeline_key *key) {
    return key->parts == PARTS_ALL && vk->pipelines.uses_libraries;
}

static bool compiles_shaders(const slf_vulkan *vk, const pipeline_key *key) {
    return key->parts & (PART_GEOMETRY | PART_FRAGMENT | PART_COMPUTE) && !is_linked(vk, key);
}

static void build(void *user) {
    pipeline *wanted = user;
    const slf_vulkan *vk = wanted->vk;
    wanted->result = VK_SUCCESS;
    for (unsigned i = 0; i < PART_COUNT && wanted->libraries[i]; i++) {
        slf_job_finish(vk->pipelines.jobs, &wanted->libraries[i]->job);
        wanted->result = wanted->result ? wanted->result : wanted->libraries[i]->result;
    }
    if (wanted->result)
        return;
    // If the driver crashes, this count is what the next run finds.
    bool is_on_trial = wanted->crashes != IS_PROVEN;
    if (is_on_trial)
        slf_vk_write_crashes(vk, &wanted->key, (uint8_t)(wanted->crashes + 1));
    VkPipeline handle;
    wanted->result = slf_vk_build_pipeline(wanted, &handle);
    wanted->handle = wanted->result == VK_SUCCESS ? handle : VK_NULL_HANDLE;
    if (is_on_trial)
        slf_vk_write_crashes(vk, &wanted->key, IS_PROVEN);
}

raster_key slf_vk_with_host_lines(const slf_vulkan_device *device, raster_key wanted) {
    const VkPhysicalDeviceLineRasterizationFeaturesEXT *has = &device->enabled.lines;
    const VkBool32 draws[] = {false, has->rectangularLines, has->bresenhamLines, has->smoothLines};
    const VkBool32 stipples[] = {false, has->stippledRectangularLines, has->stippledBresenhamLines,
                                 has->stippledSmoothLines};
    if (!draws[wanted.line_mode])
        wanted.line_mode = LINES_ANY;
    if (!stipples[wanted.line_mode])
        wanted.stipple_factor = wanted.stipple_pattern = 0;
    return wanted;
}

// The logic operation stays in, because lavapipe misses a dynamic change of it.
static pipeline_key for_this_device(const slf_vulkan *vk, const pipeline_key *full) {
    const pipeline_state *state = &vk->pipelines;
    pipeline_key key = *full;
    if (key.fixed.raster.line_mode)
        key.fixed.raster = slf_vk_with_host_lines(vk->device, key.fixed.raster);
    if (state->has_dynamic_vertices)
        key.vertices = NULL;
    if (state->has_dynamic_blend)
        memset(key.fixed.output.blends, 0, sizeof key.fixed.output.blends);
    if (state->has_dynamic_raster)
        key.fixed.raster.polygon_mode = key.fixed.raster.clamps_depth = 0;
    // Such a shader implies this, but in a library NVIDIA's driver has to be told.
    const program *fragment = key.programs[SET_OF_FRAGMENT];
    if (fragment && fragment->runs_for_each_sample && key.fixed.samples.count_log2)
        key.fixed.samples.shaded_sixteenths = SIXTEENTHS;
    if (!state->can_provoke_last)
        key.fixed.raster.provokes_last = 0;
    return key;
}

static pipeline_key library_key(const pipeline_key *whole, unsigned part) {
    pipeline_key key = {.parts = part};
    switch (part) {
    case PART_INPUT:
        key.vertices = whole->vertices;
        key.fixed.input = whole->fixed.input;
        break;
    case PART_GEOMETRY:
        key.programs[SET_OF_GEOMETRY] = whole->programs[SET_OF_GEOMETRY];
        key.fixed.raster = whole->fixed.raster;
        break;
    case PART_FRAGMENT:
        key.programs[SET_OF_FRAGMENT] = whole->programs[SET_OF_FRAGMENT];
        if (whole->fixed.samples.shaded_sixteenths)
            key.fixed.samples = whole->fixed.samples;
        break;
    default:
        key.fixed.samples = whole->fixed.samples;
        key.fixed.output = whole->fixed.output;
        break;
    }
    return key;
}

static uint64_t estimate_cost(const slf_vulkan *vk, const pipeline_key *key) {
    uint64_t bytes = PIPELINE_BYTES;
    for (unsigned stage = 0; stage < SLF_STAGE_COUNT && compiles_shaders(vk, key); stage++)
        if (shader_in(key, stage))
            bytes += BYTES_FOR_EACH_OF_SPIRV * shader_in(key, stage)->translation.spirv_size;
    bool is_cpu = vk->device->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    return is_cpu ? TIMES_MORE_ON_A_CPU * bytes : bytes;
}

static slf_status start(slf_vulkan *vk, pipeline *wanted, unsigned forgiven) {
    pipeline_state *state = &vk->pipelines;
    const pipeline_key *key = &wanted->key;
    bool compiles = compiles_shaders(vk, key);
    wanted->crashes = compiles ? slf_vk_read_crashes(vk, key) : IS_PROVEN;
    if (wanted->crashes != IS_PROVEN && wanted->crashes > forgiven)
        return FAIL(vk, SLF_ERROR_HOST,
                    "the Vulkan driver crashed on this pipeline in earlier runs");
    for (unsigned i = 0; i < PART_COUNT && is_linked(vk, key); i++) {
        const pipeline_key part = library_key(key, 1u << i);
        TRY(slf_vk_request_pipeline(vk, &part, forgiven, &wanted->libraries[i]));
    }
    if (key->programs[SET_OF_GEOMETRY] || key->programs[SET_OF_FRAGMENT])
        TRY(slf_vk_get_pipeline_layout(vk, key->programs, &wanted->layout));
    if (!wanted->vk) // This is its first try.
        add_interned_cost(&state->tables[PIPELINES], wanted, estimate_cost(vk, key));
    wanted->vk = vk;
    wanted->job = (slf_job){.run = build, .user = wanted};
    wanted->stage = PIPELINE_STARTED;
    slf_job_submit(state->jobs, &wanted->job);

    state->compiled += compiles;
    // Each save writes it all, so they grow further apart.
    if (state->compiled > state->compiled_when_saved * 5 / 4 + COMPILED_BETWEEN_SAVES)
        slf_vk_save_driver_cache_soon(vk);
    return SLF_OK;
}

slf_status slf_vk_request_pipeline(slf_vulkan *vk, const pipeline_key *key, unsigned forgiven,
                                   pipeline **result) {
    const pipeline_key least = for_this_device(vk, key);
    *result =
        slf_vk_intern(vk, &vk->pipelines.tables[PIPELINES], &least, sizeof least, sizeof **result);
    if (!*result)
        return out_of_memory(vk);
    if ((*result)->stage != PIPELINE_NEW)
        return SLF_OK;
    TRY(start(vk, *result, forgiven));
    link_of(*result)->used = ++vk->intern_clock; // After all that it is made of.
    return SLF_OK;
}

// Memory may be found the next time. Any other failure would only be repeated.
static void allow_retry(pipeline *failed) {
    if (failed->result == VK_ERROR_OUT_OF_HOST_MEMORY ||
        failed->result == VK_ERROR_OUT_OF_DEVICE_MEMORY)
        failed->stage = PIPELINE_NEW;
}

slf_status slf_vk_finish_pipeline(slf_vulkan *vk, pipeline *wanted) {
    if (wanted->stage == PIPELINE_STARTED) {
        // Rather than wait for a worker's library, this thread builds the others.
        for (unsigned i = PART_COUNT; i-- > 0 && wanted->libraries[i];)
            slf_job_finish(vk->pipelines.jobs, &wanted->libraries[i]->job);
        slf_job_finish(vk->pipelines.jobs, &wanted->job);
        wanted->stage = PIPELINE_FINISHED;
    }
    if (wanted->result == VK_SUCCESS)
        return SLF_OK;
    slf_job_queue_drain(vk->pipelines.jobs); // Others may be looking at the same libraries.
    for (unsigned i = 0; i < PART_COUNT && wanted->libraries[i]; i++)
        allow_retry(wanted->libraries[i]);
    allow_retry(wanted);
    if (wanted->stage == PIPELINE_NEW || wanted->result == VK_ERROR_DEVICE_LOST)
        return slf_vk_check(wanted->result, "building a pipeline", &vk->error);
    return FAIL(vk, SLF_ERROR_HOST, "the Vulkan driver refused a pipeline (error %d)",
                wanted->result);
}

slf_status slf_vk_get_pipeline(slf_vulkan *vk, const pipeline_key *key, bool may_skip,
                               const pipeline **result) {
    uint64_t compiled = vk->pipelines.compiled;
    pipeline *wanted;
    TRY(slf_vk_request_pipeline(vk, key, CRASHES_FORGIVEN_BY_A_DRAW, &wanted));
    *result = wanted;
    if (wanted->is_described && wanted->stage == PIPELINE_FINISHED && wanted->handle)
        return SLF_OK;
    vk->host.stats->pipelines_compiled += vk->pipelines.compiled - compiled;
    if (!wanted->is_described)
        slf_vk_save_description(vk, key);
    wanted->is_described = true;
    // Linking takes microseconds, so only compiling is worth a missing draw.
    const pipeline *slow[] = {is_linked(vk, key) ? wanted->libraries[1] : wanted,
                              is_linked(vk, key) ? wanted->libraries[2] : wanted};
    if (may_skip && !(slf_job_is_idle(vk->pipelines.jobs, &slow[0]->job) &&
                      slf_job_is_idle(vk->pipelines.jobs, &slow[1]->job))) {
        *result = NULL;
        return SLF_OK;
    }
    return slf_vk_finish_pipeline(vk, wanted);
}

void slf_vk_prepare_shader(slf_vulkan *vk, const slf_shader *shader) {
    // What the stages before the rasteriser need depends on each other, and on the draw's state.
    slf_stage stage = shader->translation.reflection.stage;
    bool is_fragment = stage == SLF_STAGE_FRAGMENT && vk->pipelines.uses_libraries;
    if (!is_fragment && stage != SLF_STAGE_COMPUTE)
        return;
    const slf_shader *shaders[SLF_STAGE_COUNT] = {0};
    shaders[stage] = shader;
    pipeline_key key = {.parts = is_fragment ? PART_FRAGMENT : PART_COMPUTE};
    uint64_t compiled = vk->pipelines.compiled;
    pipeline *started;
    // The draw that needs it meets any failure again, and reports it.
    if (slf_vk_tidy_pipelines(vk) == SLF_OK &&
        slf_vk_get_program(vk, shaders, &key.programs[set_of_stage(stage)]) == SLF_OK)
        slf_vk_request_pipeline(vk, &key, 0, &started);
    vk->host.stats->pipelines_compiled += vk->pipelines.compiled - compiled;
}
