// What a cache gives up to stay within its memory, and what it must keep.
#include "base/bits.h"
#include "tests/cache/fixtures.h"
#include "tests/support/caps.h"

enum { LIMIT = MIB / 4, CAP = 2 * MIB, ROUNDS = 6000 };

// It runs only when the cache is closed, so the cache has to see for itself that saving keeps up.
static deferred_jobs saving;

static void close_small_cache(slf_cache *cache) {
    run_deferred_jobs(&saving);
    slf_cache_close(cache);
}

static slf_cache *open_small_cache(const char *folder, capped_allocator *meter) {
    slf_allocator allocator = capped_allocator_interface(meter);
    slf_cache_options options = {&allocator, folder, .memory_limit = LIMIT,
                                 .jobs = {.submit = defer_job, .user = &saving}};
    slf_cache *cache;
    assert_int_equal(slf_cache_open(&options, &cache, NULL), SLF_OK);
    return cache;
}

// Each round would keep at least 100 bytes if nothing were given up.
static void assert_steady(const char *folder, void (*round)(slf_cache *cache, uint32_t number)) {
    capped_allocator meter = {.cap = CAP};
    slf_cache *cache = open_small_cache(folder, &meter);
    size_t early_peak = 0;
    for (uint32_t number = 0; number < ROUNDS; number++) {
        round(cache, number);
        if (number < ROUNDS / 2)
            early_peak = meter.most_bytes;
    }
    assert_in_range(meter.most_bytes, early_peak, early_peak + LIMIT / 4);
    assert_int_equal(meter.refusals, 0);
    close_small_cache(cache);
    assert_int_equal(meter.bytes, 0);
}

static void use_new_program(slf_cache *cache, uint32_t number) {
    slf_assembly *assembly;
    slf_shader_release(translate(cache, short_lived_program(number, &assembly)));
    slf_assembly_release(assembly);
    assert_int_equal(put_numbered(cache, SLF_RECORD_PIPELINE, number), SLF_OK);
}

TEST(ever_new_programs_take_steady_memory) {
    assert_steady(NULL, use_new_program);
}

TEST(what_memory_forgets_is_in_the_folder) {
    const char *folder = scratch_folder("forgotten");
    assert_steady(folder, use_new_program);
    pack_census census = count_folder(folder);
    assert_int_equal(census.of_kind[SLF_RECORD_PROGRAM], ROUNDS);
    assert_int_equal(census.of_kind[SLF_RECORD_PIPELINE], ROUNDS);
}

TEST(a_disk_that_refuses_takes_steady_memory_and_the_loss_is_reported) {
    const char *file = path_in(scratch_folder("refusing"), "a file");
    write_whole_file(file, "", 0);
    assert_steady(file, use_new_program);

    capped_allocator meter = {.cap = CAP};
    slf_cache *cache = open_small_cache(file, &meter);
    for (uint32_t number = 0; number < ROUNDS; number++)
        assert_int_equal(put_numbered(cache, SLF_RECORD_PIPELINE, number), SLF_OK);
    slf_error error;
    assert_int_equal(slf_path_remove(file, NULL), SLF_OK);
    assert_int_equal(slf_cache_flush(cache, &error), SLF_ERROR_FILE);
    assert_contains(error.message, "records were not saved");
    close_small_cache(cache);
    assert_in_range(count_folder(file).records, 100, ROUNDS - 1);
}

static void use_new_state(slf_cache *cache, uint32_t number) {
    static slf_request request;
    if (!number) {
        request = textured_program();
        translate(cache, request); // Held for good, as its program then is.
    }
    slf_binding_layout layout = slf_default_binding_layout(SLF_STAGE_FRAGMENT);
    layout.set = number;
    request.options.layout = &layout;
    const slf_shader *shader = translate(cache, request);
    assert_int_equal(shader->translation.reflection.resources[0].set, number);
    slf_shader_release(shader);
    request.options.layout = NULL;
}

TEST(ever_new_variants_of_a_held_program_take_steady_memory) {
    assert_steady(NULL, use_new_state);
}

static void use_new_dead_word(slf_cache *cache, uint32_t number) {
    static slf_request request;
    if (!number)
        request = request_from(".isa pica\n .entry main\n .word 0\n main: MOV o0, v0\n END");
    store_le32((uint8_t *)request.program.code.data, number);
    slf_shader_release(translate(cache, request));
    assert_int_equal(slf_cache_count(cache).translations, 1);
}

TEST(endless_sightings_of_one_program_take_steady_memory) {
    assert_steady(NULL, use_new_dead_word);
}

static void use_new_failure(slf_cache *cache, uint32_t number) {
    static slf_request request;
    static const slf_answer clips = {SLF_ASK_NV40_CLIPS, 0, 0, 1};
    if (!number)
        request = request_from(".isa nv40-vertex\n MOV o5, v1\n MOV o0, v0 END");
    request.program.answers = &clips;
    request.program.answer_count = 1;
    request.options =
        (slf_options){.missing_features = SLF_FEATURE_CLIP_DISTANCE, .loop_limit = number + 1};
    const slf_shader *shader;
    assert_int_equal(slf_cache_translate(cache, &request, &shader, NULL), SLF_ERROR_HOST);
}

TEST(ever_new_failures_take_steady_memory) {
    assert_steady(NULL, use_new_failure);
}

TEST(held_shaders_and_those_in_use_stay_and_the_rest_come_back) {
    capped_allocator meter = {.cap = CAP};
    slf_cache *cache = open_small_cache(NULL, &meter);
    slf_request held = textured_program(), busy = numbered_program(ROUNDS),
                idle = numbered_program(ROUNDS + 1);
    const slf_shader *shader = translate(cache, held);
    slf_shader_hold(shader);
    slf_shader_release(shader);
    slf_shader_release(translate(cache, idle));
    enum { OTHERS = 2000 };
    for (uint32_t number = 0; number < OTHERS; number++) {
        use_new_program(cache, number);
        slf_shader_release(translate(cache, busy));
    }
    assert_as_translated(shader, held);
    assert_ptr_equal(translate(cache, held), shader);
    assert_int_equal(slf_cache_count(cache).translations, OTHERS + 3);
    assert_as_translated(translate(cache, idle), idle);
    assert_int_equal(slf_cache_count(cache).translations, OTHERS + 4);
    close_small_cache(cache);
}

TEST(a_forgotten_record_does_not_uncover_the_one_that_it_replaced) {
    const char *folder = scratch_folder("uncovered");
    slf_cache *cache = open_cache(folder);
    assert_int_equal(
        slf_cache_put(cache, SLF_RECORD_DRIVER, (slf_hash){7, 0}, text_bytes("old"), NULL), SLF_OK);
    close_small_cache(cache);

    capped_allocator meter = {.cap = CAP};
    cache = open_small_cache(folder, &meter);
    assert_int_equal(put_numbered(cache, SLF_RECORD_DRIVER, 7), SLF_OK);
    for (uint32_t number = 0; has_numbered(cache, SLF_RECORD_DRIVER, 7); number++) {
        assert_true(number < ROUNDS);
        put_numbered(cache, SLF_RECORD_PIPELINE, number);
    }
    slf_pack_builder *builder = slf_pack_builder_create(NULL);
    assert_int_equal(slf_pack_add_cache(builder, cache, NULL), SLF_ERROR_LIMIT);
    slf_pack_builder_destroy(builder);
    close_small_cache(cache);

    cache = open_cache(folder);
    assert_true(has_numbered(cache, SLF_RECORD_DRIVER, 7));
    close_small_cache(cache);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ever_new_programs_take_steady_memory),
        cmocka_unit_test(what_memory_forgets_is_in_the_folder),
        cmocka_unit_test(a_disk_that_refuses_takes_steady_memory_and_the_loss_is_reported),
        cmocka_unit_test(ever_new_variants_of_a_held_program_take_steady_memory),
        cmocka_unit_test(endless_sightings_of_one_program_take_steady_memory),
        cmocka_unit_test(ever_new_failures_take_steady_memory),
        cmocka_unit_test(held_shaders_and_those_in_use_stay_and_the_rest_come_back),
        cmocka_unit_test(a_forgotten_record_does_not_uncover_the_one_that_it_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
