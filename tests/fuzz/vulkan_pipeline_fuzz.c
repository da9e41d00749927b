// Stored pipeline descriptions, as far as the driver. The validation layer must stay silent about
// any that the back end accepts. No fuzzer guesses a hash, so a recipe's first byte picks a shader.
#include "base/file.h"
#include "runtime/vulkan/helper.h"
#include "runtime/vulkan/renderer.h"
#include "tests/fuzz/fuzz.h"

#include <shadelift/container.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const samples[] = {"ps3/v_lightloop.vpo",          "ps3/f_phong2_half.fpo",
                                      "switch/mesh_static.vert.dksh", "switch/pn_plain.tesc.dksh",
                                      "switch/pn_plain.tese.dksh",    "switch/thick_line.geom.dksh",
                                      "switch/pbr_sun.frag.dksh",     "switch/bvh.comp.dksh"};

static slf_hash recipes[COUNT_OF(samples) + 2];
static slf_cache *cache;
static slf_vulkan *back_ends[SLF_VULKAN_REQUIRED_ONLY + 1];
static slf_gpu *gpus[COUNT_OF(back_ends)];
static slf_error error;

static void stop(void *user, const char *why) {
    (void)user;
    fprintf(stderr, "%s\n", why);
    abort();
}

static void require(slf_status status) {
    if (status != SLF_OK)
        stop(NULL, error.message);
}

static void *map_nothing(void *user, slf_address address, slf_access access, uint64_t *size) {
    (void)user, (void)address, (void)access;
    *size = 0;
    return NULL;
}

static slf_hash translate(const char *sample) {
    char path[PATH_CAPACITY];
    snprintf(path, sizeof path, "%s/tools/samples/%s", SOURCE_DIR, sample);
    slf_buffer file = {0};
    slf_container *container;
    const slf_shader *shader;
    require(slf_path_read(path, &file, &error));
    require(slf_container_open(NULL, buffer_bytes(&file), &container, &error));
    require(slf_cache_translate(cache, &(slf_request){.program = container->entries->program},
                                &shader, &error));
    slf_container_close(container);
    slf_buffer_release(&file);
    return shader->recipe;
}

static slf_vulkan_device *devices[COUNT_OF(back_ends)];

static void finish(void) {
    for (size_t level = 0; level < COUNT_OF(back_ends); level++) {
        slf_gpu_destroy(gpus[level]);
        slf_vulkan_destroy(back_ends[level]);
        slf_vulkan_device_destroy(devices[level]);
    }
    slf_cache_close(cache);
}

static void start(void) {
    require(slf_cache_open(NULL, &cache, &error));
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        recipes[i] = translate(samples[i]);
    recipes[COUNT_OF(samples)] = slf_vk_cover_shader()->recipe;
    recipes[COUNT_OF(samples) + 1] = slf_vk_helper_shader(JOB_TO_SAMPLES, SLF_NUMBER_FLOAT)->recipe;
    for (size_t level = 0; level < COUNT_OF(back_ends); level++) {
        const slf_vulkan_device_options device = {
            .level = (slf_vulkan_level)level, .validate = true, .validation_message = stop};
        require(slf_vulkan_device_create(&device, &devices[level], &error));
        require(slf_vulkan_create(devices[level], &(slf_vulkan_options){.pipeline_budget = 4 << 20},
                                  &back_ends[level], &error));
        const slf_gpu_parameters gpu = {.memory.map = map_nothing,
                                        .backend = slf_vulkan_backend(back_ends[level]),
                                        .cache = cache,
                                        .jobs.off = true};
        require(slf_gpu_create(&gpu, &gpus[level], &error));
    }
    atexit(finish);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!cache)
        start();
    uint8_t *bytes = memcpy(malloc(size + 1), data, size);
    size_t at = offsetof(pipeline_description, recipes);
    for (; at < offsetof(pipeline_description, fixed) && at + sizeof(slf_hash) <= size;
         at += sizeof(slf_hash))
        if (bytes[at] && bytes[at] <= COUNT_OF(recipes))
            memcpy(bytes + at, &recipes[bytes[at] - 1], sizeof(slf_hash));
    for (size_t level = 0; level < COUNT_OF(back_ends); level++) {
        slf_vulkan *vk = back_ends[level];
        pipeline_key key;
        pipeline *started;
        // lavapipe frees destroyed pipelines only at a submit, so eviction is given one to make.
        if (!slf_vk_pipelines_fit_budget(vk))
            slf_vk_after_barrier(vk);
        if (slf_vk_tidy_pipelines(vk) != SLF_OK ||
            (slf_vk_read_description(vk, (slf_bytes){bytes, size}, &key) == SLF_OK &&
             slf_vk_request_pipeline(vk, &key, 0, &started) == SLF_OK &&
             slf_vk_finish_pipeline(vk, started) != SLF_OK))
            stop(NULL, vk->error.message);
    }
    free(bytes);
    return 0;
}
