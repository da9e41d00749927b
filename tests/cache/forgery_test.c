// Packs whose checksums are good, but whose contents someone made up.
#include "base/bits.h"
#include "cache/pack_walk.h"
#include "cache/payload.h"
#include "cache/spirv_words.h"
#include "tests/cache/fixtures.h"
#include "tests/support/caps.h"

#include <stdlib.h>

// Rewrites each record of that kind with one byte of its payload changed, and good checksums.
static void forge(const char *folder, slf_record_kind kind, size_t at, uint8_t flipped) {
    slf_buffer pack = read_whole_file(path_in(folder, SLF_CACHE_PACK_NAME)), forged = {0};
    pack_walk walk;
    slf_buffer_append(&forged, pack.data, PACK_HEADER_SIZE);
    slf_pack_walk_start(&walk, buffer_bytes(&pack), true, NULL);
    for (record_pointer record; (record = slf_pack_walk_next(&walk)) != NULL;) {
        uint8_t payload[8192] = {0};
        record_header header = header_of(record);
        assert_true(payload_size(record) <= sizeof payload && slf_record_unpack(record, payload));
        if (header.kind == kind)
            payload[at] ^= flipped;
        record_draft draft = {(slf_record_kind)header.kind,
                              header.key,
                              header.variant,
                              {{payload, header.head_size}},
                              {{payload + header.head_size, header.body_size}}};
        assert_int_equal(slf_record_compose(&draft, &forged, NULL), SLF_OK);
    }
    slf_records_place((uint8_t *)forged.data + PACK_HEADER_SIZE, forged.size - PACK_HEADER_SIZE,
                      PACK_HEADER_SIZE);
    write_whole_file(path_in(folder, SLF_CACHE_PACK_NAME), forged.data, forged.size);
    slf_buffer_release(&pack);
    slf_buffer_release(&forged);
}

TEST(another_translator_version_translates_again_from_the_guest_code) {
    const char *folder = scratch_folder("another version");
    slf_hash recipe = save_one(folder, textured_program());
    forge(folder, SLF_RECORD_TRANSLATION, 3, 0x40);
    slf_cache *cache = open_cache(folder);
    const slf_shader *shader;
    assert_int_equal(slf_cache_recall(cache, recipe, NULL, &shader, NULL), SLF_OK);
    assert_as_translated(shader, textured_program());
    assert_int_equal(slf_cache_count(cache).translations, 1);
    assert_int_equal(slf_cache_count(cache).damaged_records, 0);
    slf_cache_close(cache);
}

TEST(guest_code_under_another_id_is_refused) {
    const char *folder = scratch_folder("wrong id");
    slf_hash recipe = save_one(folder, numbered_program(0));
    forge(folder, SLF_RECORD_PROGRAM, sizeof(program_head) + 5, 1); // Another constant.
    slf_cache *cache = open_cache(folder);
    const slf_shader *shader;
    assert_int_equal(slf_cache_recall(cache, recipe, NULL, &shader, NULL), SLF_ERROR_MALFORMED);
    assert_null(shader);
    assert_as_translated(translate(cache, numbered_program(0)), numbered_program(0));
    slf_cache_close(cache);
}

TEST(a_forged_reflection_or_module_is_not_served) {
    slf_request request = textured_program();
    slf_cache *plain = open_cache(NULL);
    const slf_translation *real = &translate(plain, request)->translation;
    const slf_reflection *reflection = &real->reflection;
    const size_t input = sizeof(translation_head) + real->answer_count * sizeof(slf_answer);
    const size_t resource =
        input + (reflection->input_count + reflection->output_count) * sizeof(slf_port);
    const size_t constant = resource + reflection->resource_count * sizeof(slf_resource);
    const size_t spirv = constant + reflection->embedded_constant_count * sizeof(uint32_t);
    size_t entry_point = 5;
    while ((real->spirv[entry_point] & 0xffff) != 15)
        entry_point += real->spirv[entry_point] >> 16;
    const size_t places[] = {offsetof(translation_head, input_count) + 2,
                             offsetof(translation_head, embedded_constant_count),
                             offsetof(translation_head, features) + 3,
                             offsetof(translation_head, execution.spacing),
                             input + offsetof(slf_port, builtin),
                             input + offsetof(slf_port, location),
                             resource + offsetof(slf_resource, role),
                             resource + offsetof(slf_resource, slot),
                             resource + offsetof(slf_resource, set),
                             resource + offsetof(slf_resource, binding),
                             resource + offsetof(slf_resource, size) + 2,
                             constant,
                             spirv,                         // The magic number,
                             spirv + 6,                     // the version,
                             spirv + 15,                    // the bound,
                             spirv + 23,                    // the first instruction's length,
                             spirv + 4 * entry_point + 4,   // the stage
                             spirv + 4 * entry_point + 12}; // and the name.
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *folder = scratch_folder("forged");
        save_one(folder, request);
        forge(folder, SLF_RECORD_TRANSLATION, places[i], 0xc1);
        slf_cache *cache = open_cache(folder);
        assert_as_translated(translate(cache, request), request);
        assert_int_equal(slf_cache_count(cache).damaged_records, 1);
        slf_cache_close(cache);
    }
    slf_cache_close(plain);
}

TEST(spirv_is_stored_as_the_format_says) {
    static const uint32_t module[] = {0x07230203, 0x00010300, 0,          9,          0,
                                      0x00020011, 1,          0x0004002b, 2,          3,
                                      0x3f800000, 0x00010038, 0x00010038, 0x00010038, 0x00010038};
    static const uint8_t halves[] = {
        6, 0, 0, 0, 3,    2, 0,    3, 0,    0, 9,    0, 0,    0, 0x11, 0, 1,    0,   0x2b, 0,
        2, 0, 3, 0, 0,    0, 0x38, 0, 0x38, 0, 0x38, 0, 0x38, 0, 2,    4, 1,    1,   1,    1,
        0, 0, 0, 0, 0x23, 7, 1,    0, 0,    0, 1,    0, 10,   0, 0,    0, 0x80, 0x3f};
    uint8_t out[sizeof module];
    assert_int_equal(slf_spirv_halve((slf_bytes){(const uint8_t *)module, sizeof module}, out),
                     sizeof halves);
    assert_memory_equal(out, halves, sizeof halves);
    assert_true(slf_spirv_widen((slf_bytes){halves, sizeof halves}, out, sizeof out));
    assert_memory_equal(out, module, sizeof module);

    for (size_t bit = 0; bit < 8 * sizeof halves; bit++) {
        uint8_t changed[sizeof halves];
        memcpy(changed, halves, sizeof halves);
        changed[bit / 8] ^= (uint8_t)(1 << bit % 8);
        if (slf_spirv_widen((slf_bytes){changed, sizeof changed}, out, sizeof out))
            assert_true(slf_spirv_is_framed((slf_bytes){out, sizeof out}));
    }
}

static bool add_size(void *total, slf_hash key, slf_bytes data) {
    (void)key;
    *(size_t *)total += data.size;
    return true;
}

// The bytes that a reader is given from a pack of one record that claims those sizes.
static size_t unpack_claim(slf_record_kind kind, uint32_t stored_size, uint32_t body_size) {
    uint8_t *pack = calloc(1, PACK_HEADER_SIZE + sizeof(record_header) + stored_size);
    uint8_t *record = pack + PACK_HEADER_SIZE, *body = record + sizeof(record_header);
    record_header header = {.marker = RECORD_MARKER,
                            .kind = (uint16_t)kind,
                            .stored_body_size = stored_size,
                            .body_size = body_size,
                            .payload_checksum = slf_hash64(body, stored_size, 0)};
    slf_pack_write_header(pack);
    memcpy(record, &header, sizeof header);
    slf_records_place(record, record_size(record), PACK_HEADER_SIZE);

    capped_allocator meter = {.cap = 2 << 20};
    slf_allocator allocator = capped_allocator_interface(&meter);
    slf_bytes bytes = {pack, PACK_HEADER_SIZE + record_size(record)};
    slf_cache *cache;
    size_t total = 0;
    assert_int_equal(slf_cache_open(&(slf_cache_options){.allocator = &allocator}, &cache, NULL),
                     SLF_OK);
    assert_int_equal(slf_cache_add_table(cache, bytes, NULL), SLF_OK);
    assert_int_equal(slf_cache_visit(cache, kind, NULL, add_size, &total, NULL), SLF_OK);
    assert_int_equal(slf_cache_count(cache).damaged_records, !total);
    slf_cache_close(cache);
    free(pack);
    return total;
}

TEST(a_size_past_a_limit_is_refused_before_memory_is_taken_for_it) {
    assert_int_equal(unpack_claim(SLF_RECORD_PIPELINE, MIB, MIB), MIB);
    assert_int_equal(unpack_claim(SLF_RECORD_PIPELINE, MIB + 1, MIB + 1), 0);
    assert_int_equal(unpack_claim(SLF_RECORD_DRIVER, MIB, 32 * MIB + 1), 0);
    assert_int_equal(unpack_claim(SLF_RECORD_DRIVER, 17 * MIB, 512 * MIB + 1), 0);
    assert_int_equal(unpack_claim(SLF_RECORD_DRIVER, 100, UINT32_MAX), 0);
}

TEST(data_that_would_shrink_past_the_limit_is_stored_as_it_is) {
    static const uint8_t zeros[(1 << 20) + 1];
    const char *folder = scratch_folder("zeros");
    slf_bytes data = {zeros, sizeof zeros};
    size_t total = 0;
    slf_cache *cache = open_cache(folder);
    assert_int_equal(slf_cache_put(cache, SLF_RECORD_PIPELINE, (slf_hash){0}, data, NULL),
                     SLF_ERROR_LIMIT);
    assert_int_equal(slf_cache_put(cache, SLF_RECORD_DRIVER, (slf_hash){0}, data, NULL), SLF_OK);
    slf_cache_close(cache);
    cache = open_cache(folder);
    assert_int_equal(slf_cache_visit(cache, SLF_RECORD_DRIVER, NULL, add_size, &total, NULL),
                     SLF_OK);
    assert_int_equal(total, sizeof zeros);
    slf_cache_close(cache);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_translator_version_translates_again_from_the_guest_code),
        cmocka_unit_test(guest_code_under_another_id_is_refused),
        cmocka_unit_test(a_forged_reflection_or_module_is_not_served),
        cmocka_unit_test(spirv_is_stored_as_the_format_says),
        cmocka_unit_test(a_size_past_a_limit_is_refused_before_memory_is_taken_for_it),
        cmocka_unit_test(data_that_would_shrink_past_the_limit_is_stored_as_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
