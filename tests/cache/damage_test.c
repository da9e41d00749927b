// Packs that are cut short or damaged, disks that fill up, and allocators that refuse.
#include "cache/cache.h"
#include "tests/cache/fixtures.h"
#include "tests/support/allocation.h"

#include <stdlib.h>

enum { PIPELINES = 3, PROGRAMS = 2, RECORDS = PIPELINES + 3 * PROGRAMS + 1 };

typedef struct sample_pack {
    slf_buffer bytes;
    slf_request requests[PROGRAMS];
    size_t ends[RECORDS], count;
} sample_pack;

static bool note_end(void *user, const slf_record *record) {
    sample_pack *sample = user;
    sample->ends[sample->count++] = (size_t)(record->offset + record->stored_size);
    return true;
}

static sample_pack make_sample(void) {
    // One record holds another whole pack, whose record must never be taken for ours.
    const char *folder = scratch_folder("sample");
    slf_cache *cache = open_cache(folder);
    slf_cache_put(cache, SLF_RECORD_PIPELINE, (slf_hash){0},
                  (slf_bytes){(const uint8_t *)"inner", 5}, NULL);
    slf_cache_close(cache);
    slf_buffer inner = read_whole_file(path_in(folder, SLF_CACHE_PACK_NAME));

    sample_pack sample = {.requests = {numbered_program(0), textured_program()}};
    cache = open_cache(scratch_folder("sample"));
    for (uint32_t i = 0; i < PIPELINES; i++) {
        put_numbered(cache, SLF_RECORD_PIPELINE, i);
        if (i < PROGRAMS)
            translate(cache, sample.requests[i]);
    }
    record_draft plain = {.kind = SLF_RECORD_DRIVER, .head = {buffer_bytes(&inner)}};
    assert_int_equal(slf_store_add_if_missing(&cache->store, &plain, NULL), SLF_OK);
    slf_cache_close(cache);
    slf_buffer_release(&inner);
    sample.bytes = read_whole_file(path_in(folder, SLF_CACHE_PACK_NAME));
    size_t damaged;
    slf_pack_read(NULL, buffer_bytes(&sample.bytes), note_end, &sample, &damaged, NULL);
    assert_int_equal(sample.count, RECORDS);
    return sample;
}

// Plays the sample's game again. All that it gets must be right.
static void use_cache(slf_cache *cache, const sample_pack *sample) {
    for (uint32_t i = 0; i < PIPELINES; i++)
        if (!has_numbered(cache, SLF_RECORD_PIPELINE, i))
            assert_int_equal(put_numbered(cache, SLF_RECORD_PIPELINE, i), SLF_OK);
    for (size_t i = 0; i < PROGRAMS; i++)
        assert_as_translated(translate(cache, sample->requests[i]), sample->requests[i]);
}

static void assert_heals(const char *folder, const sample_pack *sample, slf_bytes pack) {
    write_whole_file(path_in(folder, SLF_CACHE_PACK_NAME), pack.data, pack.size);
    slf_cache *cache = open_cache(folder);
    use_cache(cache, sample);
    assert_int_equal(put_numbered(cache, SLF_RECORD_PIPELINE, PIPELINES), SLF_OK);
    slf_cache_close(cache);
    pack_census census = count_folder(folder);
    assert_int_equal(census.damaged, 0);
    assert_int_equal(census.records - census.of_kind[SLF_RECORD_DRIVER], RECORDS);
}

// Healing syncs the disk, so it is tried in every header and at a sample of the other bytes.
static bool is_worth_healing(const sample_pack *sample, size_t at) {
    return at < sample->ends[0] + sizeof(record_header) || at % 37 == 0;
}

TEST(cut_at_any_length_a_pack_gives_every_whole_record) {
    sample_pack sample = make_sample();
    const char *folder = scratch_folder("cut");
    for (size_t size = 0, whole = 0; size <= sample.bytes.size; size++) {
        uint8_t *cut = memcpy(malloc(size + !size), sample.bytes.data, size);
        whole += sample.ends[whole] == size;
        assert_int_equal(count_records((slf_bytes){cut, size}).records, whole);
        if (is_worth_healing(&sample, size))
            assert_heals(folder, &sample, (slf_bytes){cut, size});
        free(cut);
    }
    slf_buffer_release(&sample.bytes);
}

TEST(any_changed_byte_costs_one_record_at_most_and_heals) {
    sample_pack sample = make_sample();
    const char *folder = scratch_folder("changed");
    slf_bytes pack = buffer_bytes(&sample.bytes);
    uint8_t *bytes = (uint8_t *)sample.bytes.data;
    for (size_t at = 0; at < pack.size; at++) {
        uint8_t original = bytes[at];
        for (unsigned bit = 0; bit <= 8; bit++) {
            bytes[at] = (uint8_t)(original ^ (bit < 8 ? 1U << bit : 0xff));
            pack_census census = count_records(pack);
            assert_int_equal(census.records, at < PACK_HEADER_SIZE ? RECORDS : RECORDS - 1);
            assert_int_equal(census.damaged, 1);
        }
        slf_cache *cache = open_cache(NULL);
        assert_int_equal(slf_cache_add_table(cache, pack, NULL), SLF_OK);
        use_cache(cache, &sample);
        assert_in_range(slf_cache_count(cache).translations, 0, 1);
        slf_cache_close(cache);
        if (is_worth_healing(&sample, at))
            assert_heals(folder, &sample, pack);
        bytes[at] = original;
    }
    slf_buffer_release(&sample.bytes);
}

typedef struct failing_disk {
    size_t writes, fail_at;
    bool stays_full;
} failing_disk;

static size_t admit(void *user, size_t size) {
    failing_disk *disk = user;
    disk->writes++;
    if (disk->writes == disk->fail_at)
        return size / 2;
    return disk->stays_full && disk->writes > disk->fail_at ? 0 : size;
}

// Returns whether the write that was to fail came.
static bool run_on_disk(const sample_pack *sample, size_t old_size, failing_disk disk) {
    const char *folder = scratch_folder("full");
    write_whole_file(path_in(folder, SLF_CACHE_PACK_NAME), sample->bytes.data, old_size);
    size_t old_records = count_folder(folder).records;
    slf_cache *cache;
    slf_error error;
    slf_cache_options options = {.folder = folder, .jobs.off = true};
    slf_write_gate gate = {admit, &disk};
    assert_int_equal(slf_cache_open_gated(&options, &gate, &cache, NULL), SLF_OK);
    use_cache(cache, sample);
    bool came = disk.writes >= disk.fail_at;
    if (came && disk.stays_full) {
        assert_int_equal(slf_cache_flush(cache, &error), SLF_ERROR_FILE);
        assert_contains(error.message, "No space left");
        assert_true(slf_cache_count(cache).write_failures > 0);
    }
    assert_true(count_folder(folder).records >= old_records);
    use_cache(cache, sample);

    disk = (failing_disk){0};
    assert_ok(slf_cache_flush(cache, &error), error);
    slf_cache_close(cache);
    cache = open_cache(folder);
    use_cache(cache, sample);
    assert_int_equal(slf_cache_count(cache).records_written, 0);
    slf_cache_close(cache);
    assert_int_equal(count_folder(folder).damaged, 0);
    return came;
}

TEST(whichever_write_fails_nothing_is_lost) {
    sample_pack sample = make_sample();
    const size_t old_sizes[] = {0, sample.ends[2], sample.ends[2] + 70}; // The last needs healing.
    for (size_t i = 0; i < 2 * COUNT_OF(old_sizes); i++) {
        size_t fail_at = 1;
        while (run_on_disk(&sample, old_sizes[i / 2], (failing_disk){0, fail_at, i % 2}))
            fail_at++;
        assert_true(fail_at > 3);
    }
    slf_buffer_release(&sample.bytes);
}

TEST(a_folder_that_cannot_be_written_costs_only_speed_and_is_reported) {
    const char *file = path_in(scratch_folder("unwritable"), "a file");
    write_whole_file(file, "", 0);
    slf_cache *cache = open_cache(path_in(file, "cache"));
    const slf_shader *shader = translate(cache, numbered_program(0));
    assert_ptr_equal(translate(cache, numbered_program(0)), shader);
    slf_error error;
    assert_int_equal(slf_cache_flush(cache, &error), SLF_ERROR_FILE);
    assert_contains(error.message, "a file/cache");
    slf_cache_close(cache);
}

static bool ignore_record(void *user, slf_hash key, slf_bytes data) {
    return (void)user, (void)key, (void)data, true;
}

static bool ignore_decoded(void *user, const slf_record *record) {
    return (void)user, (void)record, true;
}

static void use_builder(const slf_allocator *allocator, slf_cache *cache, slf_bytes pack,
                        const slf_override *replacement) {
    slf_pack_builder *builder = slf_pack_builder_create(allocator);
    builder = builder ? builder : slf_pack_builder_create(allocator);
    slf_buffer written = {0};
    size_t damaged;
    assert_recovers(slf_pack_read(allocator, pack, ignore_decoded, NULL, &damaged, NULL));
    assert_recovers(slf_pack_add_pack(builder, pack, 0, &damaged, NULL));
    assert_recovers(slf_pack_add_cache(builder, cache, NULL));
    assert_recovers(slf_pack_add_override(builder, replacement, NULL));
    assert_recovers(
        (slf_buffer_clear(&written), slf_pack_write(builder, collect_pack, &written, NULL)));
    assert_int_equal(count_records(buffer_bytes(&written)).of_kind[SLF_RECORD_PROGRAM],
                     PROGRAMS + 2);
    slf_buffer_release(&written);
    slf_pack_builder_destroy(builder);
}

TEST(whichever_allocation_fails_the_cache_goes_on_and_nothing_leaks) {
    sample_pack sample = make_sample();
    slf_cache *plain = open_cache(NULL);
    const slf_shader *original = translate(plain, sample.requests[0]);
    slf_override replacement = {
        original->id,
        0,
        {(const uint8_t *)original->translation.spirv, original->translation.spirv_size}};
    slf_request requests[] = {sample.requests[1], numbered_program(5),
                              request_from(".isa nv40-vertex\n MOV o5, v1 END")};
    requests[2].program.answers = &(slf_answer){SLF_ASK_NV40_CLIPS, 0, 0, 1};
    requests[2].program.answer_count = 1;
    requests[2].options.missing_features = SLF_FEATURE_CLIP_DISTANCE;
    counting_allocator counter = {.allocations = 1};
    slf_allocator allocator = counting_allocator_interface(&counter);
    for (size_t fail_at = 1; counter.allocations >= counter.fail_at; fail_at++) {
        const char *folder = scratch_folder("memory"), *path = path_in(folder, SLF_CACHE_PACK_NAME);
        write_whole_file(path, sample.bytes.data, sample.ends[3] + 9);
        counter = (counting_allocator){.fail_at = fail_at};
        slf_cache *cache;
        const slf_shader *shader;
        assert_recovers(slf_cache_open(&(slf_cache_options){&allocator, folder, .jobs.off = true},
                                       &cache, NULL));
        assert_recovers(slf_cache_add_table(cache, buffer_bytes(&sample.bytes), NULL));
        assert_recovers(slf_cache_add_override(cache, &replacement, NULL));
        for (size_t i = 0; i < 2; i++) {
            assert_recovers(slf_cache_translate(cache, &requests[i], &shader, NULL));
            assert_as_translated(shader, requests[i]);
        }
        if (slf_cache_translate(cache, &requests[2], &shader, NULL) != SLF_ERROR_HOST)
            assert_int_equal(slf_cache_translate(cache, &requests[2], &shader, NULL),
                             SLF_ERROR_HOST);
        assert_recovers(slf_cache_recall(cache, original->recipe, NULL, &shader, NULL));
        assert_true(shader->overridden);
        assert_recovers(put_numbered(cache, SLF_RECORD_PIPELINE, 9));
        assert_recovers(
            slf_cache_visit(cache, SLF_RECORD_PIPELINE, NULL, ignore_record, NULL, NULL));
        assert_recovers(slf_cache_flush(cache, NULL));
        use_builder(&allocator, cache, buffer_bytes(&sample.bytes), &replacement);
        slf_cache_close(cache);
        assert_int_equal(counter.live, 0);

        cache = open_cache(folder);
        translate(cache, requests[1]);
        assert_true(has_numbered(cache, SLF_RECORD_PIPELINE, 9));
        assert_int_equal(slf_cache_count(cache).translations, 0);
        slf_cache_close(cache);
    }
    slf_cache_close(plain);
    slf_buffer_release(&sample.bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cut_at_any_length_a_pack_gives_every_whole_record),
        cmocka_unit_test(any_changed_byte_costs_one_record_at_most_and_heals),
        cmocka_unit_test(whichever_write_fails_nothing_is_lost),
        cmocka_unit_test(a_folder_that_cannot_be_written_costs_only_speed_and_is_reported),
        cmocka_unit_test(whichever_allocation_fails_the_cache_goes_on_and_nothing_leaks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
