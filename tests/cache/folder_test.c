// What a cache keeps between runs, versions and hosts.
#include "base/bits.h"
#include "cache/pack_walk.h"
#include "tests/cache/fixtures.h"

TEST(the_next_run_translates_nothing_and_writes_nothing) {
    const char *folder = path_in(scratch_folder("next run"), "ゲーム/shaders");
    for (uint64_t run = 0; run < 2; run++) {
        slf_cache *cache = open_cache(folder);
        for (uint32_t i = 0; i < 20; i++)
            assert_as_translated(translate(cache, numbered_program(i)), numbered_program(i));
        assert_int_equal(put_numbered(cache, SLF_RECORD_PIPELINE, 1), SLF_OK);
        assert_int_equal(slf_cache_flush(cache, NULL), SLF_OK);
        slf_cache_counters counters = slf_cache_count(cache);
        assert_int_equal(counters.translations, run ? 0 : 20);
        assert_int_equal(counters.pack_hits, run ? 20 : 0);
        assert_int_equal(counters.records_written, run ? 0 : 61);
        slf_cache_close(cache);
    }
}

TEST(records_are_saved_before_the_cache_is_closed) {
    const char *folder = scratch_folder("as it goes");
    slf_cache *cache = open_cache(folder);
    translate(cache, numbered_program(0));
    assert_int_equal(count_folder(folder).records, 3);
    slf_cache_close(cache);
}

TEST(another_host_translates_again_from_the_guest_code) {
    const char *folder = scratch_folder("another host");
    slf_request request = textured_program();
    request.program.answers = &(slf_answer){SLF_ASK_NV40_TEXTURE, 0, 0, SLF_DIMENSION_CUBE};
    request.program.answer_count = 1;
    slf_cache *cache = open_cache(folder);
    slf_hash recipe = translate(cache, request)->recipe;
    slf_cache_close(cache);

    cache = open_cache(folder);
    const slf_shader *shader;
    request.options.missing_features = SLF_FEATURE_INF_NAN_PRESERVE;
    assert_int_equal(slf_cache_recall(cache, recipe, &request.options, &shader, NULL), SLF_OK);
    assert_as_translated(shader, request);
    assert_ptr_equal(translate(cache, request), shader);
    assert_int_equal(slf_cache_count(cache).translations, 1);
    assert_int_equal(slf_cache_recall(cache, shader->key, NULL, &shader, NULL), SLF_ERROR_STATE);
    slf_cache_close(cache);
    assert_int_equal(count_folder(folder).of_kind[SLF_RECORD_PROGRAM], 1);
}

TEST(a_replacement_that_died_half_way_loses_nothing_and_leaves_nothing) {
    const char *folder = scratch_folder("half way");
    save_one(folder, numbered_program(0));
    assert_int_equal(
        slf_path_rename(path_in(folder, "cache.pack"), path_in(folder, "cache.pack.1.old"), NULL),
        SLF_OK);
    save_one(folder, numbered_program(1));
    write_whole_file(path_in(folder, "cache.pack.2.new"), "", 0);
    write_whole_file(path_in(folder, "cache.pack.backup"), "", 0);
    save_one(folder, numbered_program(2));
    assert_int_equal(count_folder(folder).of_kind[SLF_RECORD_PROGRAM], 3);
    assert_int_equal(slf_path_examine(path_in(folder, "cache.pack.2.new")).kind, PATH_MISSING);
    assert_int_equal(slf_path_examine(path_in(folder, "cache.pack.backup")).kind, PATH_FILE);
}

static bool recall_recipe(void *cache, const slf_record *record) {
    const slf_shader *shader;
    slf_error error;
    if (record->kind == SLF_RECORD_RECIPE) {
        assert_ok(slf_cache_recall(cache, record->key, NULL, &shader, &error), error);
        assert_true(hashes_equal(shader->id, record->id));
    }
    return true;
}

// The file is never to be made again. Its translations claim translator version 0.
TEST(a_pack_of_format_1_is_still_read) {
    slf_buffer pack = read_whole_file(SOURCE_DIR "/tests/cache/format-1.pack");
    slf_cache *cache = open_cache(NULL);
    size_t damaged;
    assert_int_equal(slf_cache_add_table(cache, buffer_bytes(&pack), NULL), SLF_OK);
    assert_int_equal(slf_pack_read(NULL, buffer_bytes(&pack), recall_recipe, cache, &damaged, NULL),
                     SLF_OK);
    assert_int_equal(damaged, 0);
    assert_int_equal(slf_cache_count(cache).translations, 4);
    assert_true(has_numbered(cache, SLF_RECORD_PIPELINE, 1) &&
                has_numbered(cache, SLF_RECORD_DRIVER, 2));
    slf_cache_close(cache);
    slf_buffer_release(&pack);
}

TEST(a_later_format_is_refused_by_name_and_left_alone) {
    const char *folder = scratch_folder("later format"),
               *path = path_in(folder, SLF_CACHE_PACK_NAME);
    uint8_t later[PACK_HEADER_SIZE + 4] = "SLFPACK\0\2";
    store_le32(later + 12, (uint32_t)slf_hash64(later, 12, 0));
    write_whole_file(path, later, sizeof later);
    slf_cache *cache = open_cache(folder);
    slf_error error;
    assert_int_equal(slf_cache_add_table_file(cache, path, &error), SLF_ERROR_UNSUPPORTED);
    assert_non_null(translate(cache, numbered_program(0)));
    assert_int_equal(slf_cache_flush(cache, &error), SLF_ERROR_UNSUPPORTED);
    assert_contains(error.message, "format 2");
    slf_cache_close(cache);
    assert_int_equal(slf_path_examine(path).size, sizeof later);
}

TEST(a_table_that_is_no_pack_is_an_error) {
    slf_cache *cache = open_cache(NULL);
    slf_error error;
    assert_int_equal(slf_cache_add_table_file(cache, SOURCE_DIR "/LICENSE", &error),
                     SLF_ERROR_MALFORMED);
    assert_contains(error.message, "not a Shadelift pack");
    assert_int_equal(slf_cache_add_table_file(cache, "no such table", &error), SLF_ERROR_FILE);
    assert_contains(error.message, "no such table");
    slf_cache_close(cache);
}

TEST(an_override_in_the_folder_is_not_obeyed) {
    const char *folder = scratch_folder("stranger");
    slf_cache *cache = open_cache(NULL);
    const slf_shader *shader = translate(cache, numbered_program(0));
    slf_pack_builder *builder = slf_pack_builder_create(NULL);
    slf_override replacement = {
        shader->id,
        0,
        {(const uint8_t *)shader->translation.spirv, shader->translation.spirv_size}};
    slf_buffer pack = {0};
    assert_int_equal(slf_pack_add_override(builder, &replacement, NULL), SLF_OK);
    assert_int_equal(slf_pack_write(builder, collect_pack, &pack, NULL), SLF_OK);
    slf_pack_builder_destroy(builder);
    slf_cache_close(cache);
    write_whole_file(path_in(folder, SLF_CACHE_PACK_NAME), pack.data, pack.size);
    for (int as_table = 0; as_table < 2; as_table++) {
        cache = open_cache(folder);
        if (as_table)
            assert_int_equal(slf_cache_add_table(cache, buffer_bytes(&pack), NULL), SLF_OK);
        assert_int_equal(translate(cache, numbered_program(0))->overridden, as_table);
        slf_cache_close(cache);
    }
    slf_buffer_release(&pack);
}

static bool note_record(void *notes, slf_hash key, slf_bytes data) {
    slf_buffer_format(notes, "%d=%.*s ", (int)key.low, (int)data.size, (const char *)data.data);
    return key.low != 9;
}

static void put_text(slf_cache *cache, uint64_t key, const char *text) {
    slf_bytes data = text_bytes(text);
    assert_int_equal(slf_cache_put(cache, SLF_RECORD_PIPELINE, (slf_hash){key, 0}, data, NULL),
                     SLF_OK);
}

TEST(records_are_visited_oldest_first_and_the_folders_hide_the_tables) {
    slf_cache *cache = open_cache(NULL);
    put_text(cache, 7, "table");
    put_text(cache, 2, "table");
    slf_pack_builder *builder = slf_pack_builder_create(NULL);
    slf_buffer table = {0}, notes = {0};
    assert_int_equal(slf_pack_add_cache(builder, cache, NULL), SLF_OK);
    assert_int_equal(slf_pack_write(builder, collect_pack, &table, NULL), SLF_OK);
    slf_pack_builder_destroy(builder);
    slf_cache_close(cache);

    const char *folder = scratch_folder("visits");
    for (int run = 0; run < 2; run++) {
        cache = open_cache(folder);
        assert_int_equal(slf_cache_add_table(cache, buffer_bytes(&table), NULL), SLF_OK);
        static const struct {
            uint64_t key;
            const char *text;
        } puts[] = {{5, "old"}, {5, "new"}, {2, "own"}, {3, ""}, {9, "last"}, {1, "unseen"}};
        for (size_t i = 0; !run && i < COUNT_OF(puts); i++)
            put_text(cache, puts[i].key, puts[i].text);
        slf_buffer_clear(&notes);
        assert_int_equal(
            slf_cache_visit(cache, SLF_RECORD_PIPELINE, NULL, note_record, &notes, NULL), SLF_OK);
        assert_string_equal(notes.data, "7=table 2=own 5=new 3= 9=last ");
        assert_false(has_numbered(cache, SLF_RECORD_DRIVER, 5));
        assert_int_equal(put_numbered(cache, SLF_RECORD_PROGRAM, 1), SLF_ERROR_ARGUMENT);
        slf_cache_close(cache);
    }
    slf_buffer_release(&table);
    slf_buffer_release(&notes);
}

TEST(the_size_limit_gives_up_spirv_and_never_guest_code) {
    enum { COUNT = 120 };
    const uint64_t limits[] = {50000, 2000}; // The guest code alone is past the second.
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        const char *folder = scratch_folder("limit");
        slf_cache *cache;
        slf_cache_options options = {.folder = folder, .size_limit = limits[i], .jobs.off = true};
        assert_int_equal(slf_cache_open(&options, &cache, NULL), SLF_OK);
        for (uint32_t number = 0; number < COUNT; number++) {
            translate(cache, numbered_program(number));
            assert_int_equal(put_numbered(cache, SLF_RECORD_PIPELINE, number), SLF_OK);
            assert_true(i ||
                        slf_path_examine(path_in(folder, SLF_CACHE_PACK_NAME)).size <= limits[i]);
        }
        slf_cache_close(cache);
        pack_census census = count_folder(folder);
        assert_int_equal(census.of_kind[SLF_RECORD_PROGRAM], COUNT);
        assert_int_equal(census.of_kind[SLF_RECORD_RECIPE], COUNT);
        assert_int_equal(census.of_kind[SLF_RECORD_PIPELINE], COUNT);
        assert_in_range(census.of_kind[SLF_RECORD_TRANSLATION], i ? 0 : 1, i ? 0 : COUNT / 2);
    }
}

TEST(replaced_driver_data_does_not_pile_up) {
    enum { SIZE = 600 << 10 };
    static uint64_t blob[SIZE / 8];
    const char *folder = scratch_folder("stale");
    for (uint64_t run = 0, seed = 1; run < 8; run++) {
        for (size_t i = 0; i < COUNT_OF(blob); i++)
            blob[i] = random_next(&seed);
        slf_cache *cache = open_cache(folder);
        assert_int_equal(slf_cache_put(cache, SLF_RECORD_DRIVER, (slf_hash){0},
                                       (slf_bytes){(uint8_t *)blob, SIZE}, NULL),
                         SLF_OK);
        slf_cache_close(cache);
        assert_in_range(count_folder(folder).records, 1, 2);
    }
}

TEST(a_table_is_the_same_bytes_in_any_order) {
    slf_request forwards[] = {numbered_program(1), textured_program(), numbered_program(2),
                              numbered_program(1)};
    slf_request backwards[] = {numbered_program(2), numbered_program(1), textured_program()};
    slf_buffer a = make_table(forwards, COUNT_OF(forwards)),
               b = make_table(backwards, COUNT_OF(backwards));
    assert_int_equal(a.size, b.size);
    assert_memory_equal(a.data, b.data, a.size);
    assert_int_equal(count_records(buffer_bytes(&a)).records, 9);
    slf_buffer_release(&a);
    slf_buffer_release(&b);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_next_run_translates_nothing_and_writes_nothing),
        cmocka_unit_test(records_are_saved_before_the_cache_is_closed),
        cmocka_unit_test(another_host_translates_again_from_the_guest_code),
        cmocka_unit_test(a_replacement_that_died_half_way_loses_nothing_and_leaves_nothing),
        cmocka_unit_test(a_pack_of_format_1_is_still_read),
        cmocka_unit_test(a_later_format_is_refused_by_name_and_left_alone),
        cmocka_unit_test(a_table_that_is_no_pack_is_an_error),
        cmocka_unit_test(an_override_in_the_folder_is_not_obeyed),
        cmocka_unit_test(records_are_visited_oldest_first_and_the_folders_hide_the_tables),
        cmocka_unit_test(the_size_limit_gives_up_spirv_and_never_guest_code),
        cmocka_unit_test(replaced_driver_data_does_not_pile_up),
        cmocka_unit_test(a_table_is_the_same_bytes_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
