// Many threads on one cache, and several caches on one folder.
#include "base/thread.h"
#include "tests/cache/fixtures.h"

enum { THREADS = 4, PROGRAMS = 150 };

typedef struct player {
    slf_thread thread;
    slf_cache *cache;
    uint32_t number;
    const slf_request *requests;
    const slf_shader *shaders[PROGRAMS];
    size_t failures;
} player;

static void play(void *user) {
    player *self = user;
    for (uint32_t i = 0; i < PROGRAMS; i++) {
        const slf_shader *recalled = NULL;
        self->failures +=
            slf_cache_translate(self->cache, &self->requests[i], &self->shaders[i], NULL) !=
                SLF_OK ||
            slf_cache_recall(self->cache, self->shaders[i]->recipe, NULL, &recalled, NULL) !=
                SLF_OK ||
            recalled != self->shaders[i] ||
            put_numbered(self->cache, SLF_RECORD_PIPELINE, self->number * PROGRAMS + i) != SLF_OK ||
            (i % 50 == 0 && slf_cache_flush(self->cache, NULL) != SLF_OK);
        slf_cache_count(self->cache);
    }
}

static void play_together(const char *folder, uint32_t cache_count) {
    static slf_request requests[PROGRAMS];
    static player players[THREADS];
    slf_cache *caches[THREADS];
    for (uint32_t i = 0; i < PROGRAMS; i++)
        requests[i] = numbered_program(i);
    for (uint32_t i = 0; i < cache_count; i++)
        assert_int_equal(slf_cache_open(&(slf_cache_options){.folder = folder}, &caches[i], NULL),
                         SLF_OK);
    for (uint32_t i = 0; i < THREADS; i++) {
        players[i] = (player){.cache = caches[i % cache_count], .number = i, .requests = requests};
        assert_true(slf_thread_start(&players[i].thread, play, &players[i]));
    }
    for (uint32_t i = 0; i < THREADS; i++)
        slf_thread_join(&players[i].thread);
    for (uint32_t i = 0; i < THREADS; i++) {
        assert_int_equal(players[i].failures, 0);
        assert_memory_equal(players[i].shaders, players[i % cache_count].shaders,
                            sizeof players[i].shaders);
    }
    for (uint32_t i = 0; i < cache_count; i++) {
        assert_int_equal(slf_cache_count(caches[i]).translations, PROGRAMS);
        slf_cache_close(caches[i]);
    }
    assert_int_equal(count_folder(folder).damaged, 0);
    assert_int_equal(count_folder(folder).of_kind[SLF_RECORD_PIPELINE], THREADS * PROGRAMS);
}

TEST(threads_share_one_translation_of_each_program) {
    play_together(scratch_folder("one cache"), 1);
}

TEST(two_caches_share_a_folder) {
    play_together(scratch_folder("two caches"), 2);
}

// Each takes the programs in an order of its own, and keeps the last few.
static void churn(void *user) {
    enum { ROUNDS = 3000, KEPT = 4 };
    player *self = user;
    const slf_shader *kept[KEPT] = {0};
    uint64_t seed = self->number;
    for (uint32_t i = 0; i < ROUNDS; i++) {
        uint32_t number = random_below(&seed, PROGRAMS);
        slf_request request = self->requests[number % 8];
        slf_binding_layout layout = slf_default_binding_layout(SLF_STAGE_VERTEX);
        layout.set = number;
        request.options.layout = &layout;
        const slf_shader **shader = &kept[i % KEPT];
        self->failures += *shader && (*shader)->translation.reflection.stage != SLF_STAGE_VERTEX;
        slf_shader_release(*shader);
        self->failures += slf_cache_translate(self->cache, &request, shader, NULL) != SLF_OK ||
                          (*shader)->translation.reflection.resources[0].set != number;
    }
}

TEST(shaders_are_given_up_while_threads_look_for_them) {
    static slf_request requests[8];
    static player players[THREADS];
    slf_cache *cache;
    for (uint32_t i = 0; i < COUNT_OF(requests); i++)
        requests[i] = numbered_program(i);
    slf_cache_options options = {.folder = scratch_folder("churn"), .memory_limit = 200 << 10};
    assert_int_equal(slf_cache_open(&options, &cache, NULL), SLF_OK);
    for (uint32_t i = 0; i < THREADS; i++) {
        players[i] = (player){.cache = cache, .number = i, .requests = requests};
        assert_true(slf_thread_start(&players[i].thread, churn, &players[i]));
    }
    for (uint32_t i = 0; i < THREADS; i++)
        slf_thread_join(&players[i].thread);
    for (uint32_t i = 0; i < THREADS; i++)
        assert_int_equal(players[i].failures, 0);
    assert_true(slf_cache_count(cache).translations > PROGRAMS);
    slf_cache_close(cache);
}

TEST(saving_happens_in_the_embedders_job_and_not_in_the_call) {
    const char *folder = scratch_folder("embedder");
    deferred_jobs jobs = {0};
    slf_cache *cache;
    assert_int_equal(
        slf_cache_open(
            &(slf_cache_options){.folder = folder, .jobs = {.submit = defer_job, .user = &jobs}},
            &cache, NULL),
        SLF_OK);
    translate(cache, numbered_program(0));
    translate(cache, numbered_program(1));
    assert_int_equal(slf_path_examine(path_in(folder, SLF_CACHE_PACK_NAME)).kind, PATH_MISSING);
    assert_int_equal(jobs.count, 1);
    run_deferred_jobs(&jobs);
    assert_int_equal(count_folder(folder).records, 6);
    slf_cache_close(cache);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_share_one_translation_of_each_program),
        cmocka_unit_test(two_caches_share_a_folder),
        cmocka_unit_test(shaders_are_given_up_while_threads_look_for_them),
        cmocka_unit_test(saving_happens_in_the_embedders_job_and_not_in_the_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
