// Memory over a long run.
#include "runtime/vulkan/renderer.h"
#include "tests/support/caps.h"
#include "tests/support/programs.h"
#include "tests/vulkan/rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

// A program that no other number gives. It turns the texel's channels `number` times.
static const slf_shader *translate_numbered(rig *test, slf_cache *cache, uint32_t number) {
    static const char *const turns[] = {"xyzw", "yzwx", "zwxy", "wxyz"};
    char listing[200];
    snprintf(listing, sizeof listing,
             ".isa nv40-fragment\nTEX R0, f1, t0\nMOV R%u, R%u\nMOV R%u, R%u\nMOV R0, R0.%s END\n",
             8 + number % 32, number / 32 % 32, 8 + number / 1024 % 32, number / 32768 % 32,
             turns[number % 4]);
    slf_assembly *assembly = assemble(listing);
    const slf_request request = {assembly->programs[0],
                                 .options.missing_features =
                                     slf_vulkan_backend(test->vulkan)->missing_features};
    const slf_shader *shader;
    assert_ok(slf_cache_translate(cache, &request, &shader, &test->error), test->error);
    slf_assembly_release(assembly);
    return shader;
}

static long most_resident_kib(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

// SHADELIFT_SOAK sets the number of submits, for a longer run than the suite has time for. With
// SHADELIFT_SOAK_DEFAULTS too, the cache and the pipelines have their default budgets, which take
// about 90,000 submits to fill.
TEST(memory_holds_steady_while_shaders_textures_samplers_and_layouts_change) {
    const char *wanted = getenv("SHADELIFT_SOAK");
    const uint32_t submits = wanted ? (uint32_t)strtoul(wanted, NULL, 10) : 1200;
    const bool is_tight = !getenv("SHADELIFT_SOAK_DEFAULTS");
    enum { BUDGET = 64 << 10 };
    capped_allocator scale = {.cap = SIZE_MAX};
    const slf_allocator allocator = capped_allocator_interface(&scale);
    slf_cache *cache;
    assert_int_equal(
        slf_cache_open(&(slf_cache_options){&allocator, .memory_limit = is_tight ? 256 << 10 : 0},
                       &cache, NULL),
        SLF_OK);
    rig_device()->properties.limits.maxSamplerAllocationCount = 200;
    rig test;
    rig_open(&test, &(rig_options){
                        .vulkan = {&allocator, BUDGET, .pipeline_budget = is_tight ? 4 * MIB : 0},
                        .cache = cache});
    size_t settled = 0;
    for (uint32_t i = 0; i < submits; i++) {
        uint32_t texture = OTHER + i % 2048 * SIDE * SIDE * 4, turn = i % 4 * 8;
        words_at(&test, texture)[0] = i;
        test.texture.image.address = at(texture);
        test.sampler.lod_bias = (float)i / 1048576;
        test.layout.streams[2].stride = i;
        const slf_shader *shader = translate_numbered(&test, cache, i);
        test.draw.stages[SLF_STAGE_FRAGMENT].shader = shader;
        rig_cover(&test, 0, 0, 0, 0, 0);
        slf_shader_release(shader);
        rig_sync(&test);
        assert_int_equal(pixel(&test, 0, 0), i >> turn | i << (32 - turn) % 32);
        assert_in_range(stats(&test).host_bytes, 1, 2 * BUDGET);
        settled = i == submits / 2 ? scale.most_bytes : settled;
        if (wanted && (i + 1) % (submits / 10 + !(submits / 10)) == 0)
            print_message("%u submits: at most %zu KiB allocated, and %ld KiB resident\n", i + 1,
                          scale.most_bytes >> 10, most_resident_kib());
    }
    assert_in_range(scale.most_bytes, 1, settled + (is_tight ? 32 << 10 : settled / 16));
    rig_close(&test);
    slf_cache_close(cache);
    assert_int_equal(scale.bytes, 0);
}

TEST(a_pipeline_in_use_outlasts_those_that_come_and_go) {
    slf_cache *cache;
    assert_int_equal(slf_cache_open(NULL, &cache, NULL), SLF_OK);
    rig test;
    rig_open(&test, &(rig_options){.cache = cache});
    for (uint32_t i = 0; i < 100; i++) {
        uint64_t compiled = stats(&test).pipelines_compiled;
        test.draw.stages[SLF_STAGE_FRAGMENT].shader = &tint_shader;
        rig_cover(&test, 0, 0, 0, 0, 0);
        if (!i)
            test.vulkan->options.pipeline_budget =
                16 * test.vulkan->pipelines.tables[PIPELINES].cost;
        assert_true(!i || stats(&test).pipelines_compiled == compiled);
        test.draw.stages[SLF_STAGE_FRAGMENT].shader = translate_numbered(&test, cache, i);
        rig_cover(&test, 0, 0, 0, 0, 0);
    }
    assert_in_range(test.vulkan->pipelines.evictions, 3, 50);
    rig_close(&test);
    slf_cache_close(cache);
}

TEST(a_pipeline_larger_than_the_budget_is_compiled_once) {
    rig test;
    rig_open(&test, &(rig_options){.vulkan.pipeline_budget = 1});
    rig_cover(&test, 0, 0, 0, 0, 0);
    const uint64_t compiled = stats(&test).pipelines_compiled;
    for (uint32_t i = 0; i < 3; i++) {
        rig_sync(&test);
        rig_cover(&test, 0, 0, 0, 0, 0);
    }
    assert_int_equal(stats(&test).pipelines_compiled, compiled);
    rig_close(&test);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_holds_steady_while_shaders_textures_samplers_and_layouts_change),
        cmocka_unit_test(a_pipeline_in_use_outlasts_those_that_come_and_go),
        cmocka_unit_test(a_pipeline_larger_than_the_budget_is_compiled_once),
    };
    return rig_run(tests, COUNT_OF(tests));
}
