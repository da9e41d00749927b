// Processes that write to one folder at once, and that die at any moment.
#include "tests/cache/fixtures.h"

#ifdef _WIN32
int main(void) {
    return 77; // These need fork().
}
#else
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

// The limit is low, so that the pack is also written afresh again and again.
static slf_cache *open_small_cache(const char *folder, uint64_t size_limit) {
    slf_cache *cache;
    slf_cache_options options = {.folder = folder, .size_limit = size_limit, .jobs.off = true};
    if (slf_cache_open(&options, &cache, NULL) != SLF_OK)
        _exit(1);
    return cache;
}

static void put_filler(slf_cache *cache, uint64_t seed) {
    uint64_t filler[1024];
    slf_hash key = {seed, 1};
    for (size_t i = 0; i < COUNT_OF(filler); i++)
        filler[i] = random_next(&seed);
    slf_cache_put(cache, SLF_RECORD_DRIVER, key, (slf_bytes){(uint8_t *)filler, sizeof filler},
                  NULL);
}

TEST(two_writers_lose_nothing) {
    enum { EACH = 400 };
    const char *folder = scratch_folder("two writers");
    pid_t writers[2];
    for (uint32_t i = 0; i < COUNT_OF(writers); i++) {
        if ((writers[i] = fork()) != 0)
            continue;
        slf_cache *cache = open_small_cache(folder, 300 << 10);
        for (uint32_t number = i * EACH; number < (i + 1) * EACH; number++) {
            put_numbered(cache, SLF_RECORD_PIPELINE, number);
            put_filler(cache, number);
        }
        _exit(slf_cache_flush(cache, NULL) != SLF_OK);
    }
    for (uint32_t i = 0; i < COUNT_OF(writers); i++) {
        int status;
        assert_int_equal(waitpid(writers[i], &status, 0), writers[i]);
        assert_int_equal(status, 0);
    }
    slf_cache *cache = open_cache(folder);
    for (uint32_t number = 0; number < 2 * EACH; number++)
        assert_true(has_numbered(cache, SLF_RECORD_PIPELINE, number));
    slf_cache_close(cache);
    assert_int_equal(count_folder(folder).damaged, 0);
}

// Says when it has started, and then which records it has flushed.
static void write_until_killed(const char *folder, uint32_t first, int pipe_end) {
    slf_cache *cache = open_small_cache(folder, 400 << 10);
    for (uint32_t flushed = first; write(pipe_end, &flushed, sizeof flushed) > 0; flushed++) {
        put_filler(cache, flushed + ((uint64_t)getpid() << 32));
        if (put_numbered(cache, SLF_RECORD_PIPELINE, flushed) != SLF_OK ||
            slf_cache_flush(cache, NULL) != SLF_OK)
            break;
    }
    _exit(1);
}

static slf_status count_name(void *count, const char *name) {
    (void)name;
    ++*(size_t *)count;
    return SLF_OK;
}

TEST(after_a_thousand_kills_every_flushed_record_is_there) {
    enum { KILLS = RANDOM_ROUNDS(1000), KILLS_FOR_A_FOLDER = 200, MOST_NANOSECONDS = 3000000 };
    const char *folder = NULL;
    uint32_t flushed = 0;
    for (uint64_t kill_count = 0, seed = 1; kill_count < KILLS; kill_count++) {
        if (kill_count % KILLS_FOR_A_FOLDER == 0) {
            folder = scratch_folder("kills");
            flushed = 0;
        }
        int ends[2], status;
        assert_int_equal(pipe(ends), 0);
        pid_t writer = fork();
        assert_true(writer >= 0);
        if (!writer)
            write_until_killed(folder, flushed, ends[1]);
        close(ends[1]);
        // Every tenth gets at least one record through, however slow the disk is.
        for (int reports = kill_count % 10 ? 1 : 2; reports; reports--)
            assert_int_equal(read(ends[0], &flushed, sizeof flushed), sizeof flushed);
        nanosleep(&(struct timespec){.tv_nsec = random_below(&seed, MOST_NANOSECONDS)}, NULL);
        kill(writer, SIGKILL);
        assert_int_equal(waitpid(writer, &status, 0), writer);
        assert_true(WIFSIGNALED(status));
        while (read(ends[0], &flushed, sizeof flushed) > 0)
            continue;
        close(ends[0]);

        slf_cache *cache = open_cache(folder);
        for (uint32_t number = 0; number < flushed; number++)
            assert_true(has_numbered(cache, SLF_RECORD_PIPELINE, number));
        slf_cache_close(cache);
    }

    slf_cache *cache = open_cache(folder);
    put_numbered(cache, SLF_RECORD_DRIVER, 0);
    slf_cache_close(cache);
    size_t files = 0;
    slf_folder_list(folder, count_name, &files, NULL);
    assert_int_equal(files, 2); // No draft is left lying.
    assert_int_equal(count_folder(folder).damaged, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_writers_lose_nothing),
        cmocka_unit_test(after_a_thousand_kills_every_flushed_record_is_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#endif
