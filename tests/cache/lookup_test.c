// Which requests share a translation, and which do not.
#include "base/bits.h"
#include "tests/cache/fixtures.h"

static slf_request with_answer(slf_request request, const slf_answer *answer) {
    request.program.answers = answer;
    request.program.answer_count = 1;
    return request;
}

TEST(a_second_request_is_neither_identified_nor_translated) {
    slf_cache *cache = open_cache(NULL);
    const slf_shader *shader = translate(cache, numbered_program(1));
    assert_as_translated(shader, numbered_program(1));
    assert_ptr_equal(translate(cache, numbered_program(1)), shader);
    slf_cache_counters counters = slf_cache_count(cache);
    assert_int_equal(counters.translations, 1);
    assert_int_equal(counters.identifications, 1);
    assert_int_equal(counters.memory_hits, 1);
    slf_cache_close(cache);
}

TEST(many_programs_keep_their_own_shaders_whatever_follows_them) {
    enum { COUNT = 1500, MEMORY = 256 };
    static const slf_shader *shaders[COUNT];
    static slf_request requests[COUNT];
    slf_cache *cache = open_cache(NULL);
    uint64_t seed = 1;
    for (uint32_t i = 0; i < 3 * COUNT; i++) {
        uint32_t number = i < COUNT ? i : random_below(&seed, COUNT);
        if (i < COUNT)
            requests[i] = request_from(".isa nv40-vertex\n %s MUL o0, v0, c%u\n %s MOV o1, c%u END",
                                       i % 3 ? "" : "MOV o2, v1\n", i % 40,
                                       i % 2 ? "" : "MOV o3, v2\n", i / 40);
        slf_request request = requests[number];
        uint8_t memory[MEMORY];
        for (size_t at = 0; at < MEMORY; at++)
            memory[at] = (uint8_t)random_next(&seed);
        memcpy(memory, request.program.code.data, request.program.code.size);
        request.program.code = (slf_bytes){memory, MEMORY};
        if (i < COUNT)
            assert_as_translated(shaders[i] = translate(cache, request), requests[i]);
        else
            assert_ptr_equal(translate(cache, request), shaders[number]);
    }
    assert_int_equal(slf_cache_count(cache).identifications, COUNT);
    slf_cache_close(cache);
}

TEST(no_flipped_bit_gets_a_stale_shader) {
    slf_request requests[] = {numbered_program(7), textured_program(),
                              request_from(".isa pica\n MUL o0.xyz, c4.z, v3\n END"),
                              request_from(".isa maxwell\n MOV32I R1, 7\n STS [RZ], R1\n EXIT")};
    slf_cache *cache = open_cache(NULL);
    slf_translator *translator = slf_translator_create(NULL);
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        slf_bytes parts[] = {requests[i].program.code, requests[i].program.companion};
        translate(cache, requests[i]);
        for (size_t bit = 0; bit < 8 * (parts[0].size + parts[1].size); bit++) {
            size_t at = bit / 8;
            uint8_t *byte = (uint8_t *)(at < parts[0].size ? &parts[0].data[at]
                                                           : &parts[1].data[at - parts[0].size]);
            const slf_shader *shader;
            slf_translation fresh;
            *byte ^= (uint8_t)(1 << bit % 8);
            slf_status status = slf_cache_translate(cache, &requests[i], &shader, NULL);
            assert_int_equal(status == SLF_OK,
                             slf_translate(translator, &requests[i], &fresh, NULL) == SLF_OK);
            if (status == SLF_OK)
                assert_as_translated(shader, requests[i]);
            *byte ^= (uint8_t)(1 << bit % 8);
        }
    }
    slf_translator_destroy(translator);
    slf_cache_close(cache);
}

TEST(patched_constants_are_the_same_sighting) {
    slf_cache *cache = open_cache(NULL);
    slf_request request = textured_program();
    const slf_shader *shader = translate(cache, request);
    for (uint32_t i = 0; i < 100; i++) {
        store_le32((uint8_t *)request.program.code.data + 32 + i % 4 * 4, i);
        assert_ptr_equal(translate(cache, request), shader);
    }
    assert_int_equal(slf_cache_count(cache).identifications, 1);
    slf_cache_close(cache);
}

TEST(leading_nops_move_the_constants_and_nothing_else) {
    slf_cache *cache = open_cache(NULL);
    slf_request padded =
        request_from(".isa nv40-fragment\n NOP\n NOP\n TEX R0, f4, t0\n MUL R0, R0, K "
                     "END\n .word 5.0 6.0 7.0 8.0\n");
    const slf_shader *first = translate(cache, padded),
                     *second = translate(cache, textured_program());
    assert_int_equal(first->translation.reflection.embedded_constants[0], 64);
    assert_int_equal(second->translation.reflection.embedded_constants[0], 32);
    assert_true(hashes_equal(first->key, second->key));
    assert_ptr_equal(translate(cache, textured_program()), second);
    assert_int_equal(slf_cache_count(cache).translations, 1);
    slf_cache_close(cache);
}

TEST(load_addresses_and_dead_words_are_neither_translated_nor_stored_again) {
    const char *folder = scratch_folder("addresses");
    slf_cache *cache = open_cache(folder);
    for (unsigned i = 0; i < 8; i++) {
        translate(cache, request_from(".isa nv40-vertex\n .origin %u\n BRA end\n MOV o1, c%u\n"
                                      "end: MOV o0, v0 END",
                                      16 * i, i));
        translate(cache,
                  request_from(".isa pica\n .entry main\n .word %u %u\n main: MOV o0, v0\n END", i,
                               i * i));
    }
    assert_int_equal(slf_cache_count(cache).translations, 2);
    slf_cache_close(cache);
    assert_int_equal(count_folder(folder).records, 2 * 3);
}

TEST(the_key_changes_with_the_state_exactly_when_the_spirv_does) {
    static const slf_answer states[] = {{SLF_ASK_NV40_TEXTURE, 0, 0, SLF_DIMENSION_2D},
                                        {SLF_ASK_NV40_TEXTURE, 0, 0, SLF_DIMENSION_CUBE},
                                        {SLF_ASK_NV40_TEXTURE, 0, 0, SLF_NV40_TEXTURE_KILLS},
                                        {SLF_ASK_NV40_TEXTURE, 0, 1, SLF_DIMENSION_CUBE},
                                        {SLF_ASK_NV40_INPUT, 0, 4, SLF_NV40_INPUT_IS_OFF},
                                        {SLF_ASK_NV40_INPUT, 0, 5, SLF_NV40_INPUT_IS_OFF},
                                        {SLF_ASK_NV40_COLOR_COUNT, 0, 0, 1},
                                        {SLF_ASK_NV40_COLOR_COUNT, 0, 0, 2},
                                        {SLF_ASK_NV40_OUTPUT_STAGE, 0, 0, SLF_NV40_STIPPLE},
                                        {SLF_ASK_NV40_CHANNELS, 0, 0, 0x3012},
                                        {SLF_ASK_NV40_VERTEX_TEXTURE, 0, 0, SLF_DIMENSION_3D},
                                        {SLF_ASK_NV40_CLIPS, 0, 0, 1}};
    slf_binding_layout usual = slf_default_binding_layout(SLF_STAGE_FRAGMENT), moved = usual;
    moved.set = 1;
    const slf_options options[] = {{.flags = SLF_OPTION_RELAXED_ARITHMETIC},
                                   {.flags = SLF_OPTION_FLIP_Y},
                                   {.missing_features = SLF_FEATURE_INF_NAN_PRESERVE},
                                   {.missing_features = SLF_FEATURE_GEOMETRY},
                                   {.loop_limit = 5},
                                   {.layout = &usual},
                                   {.layout = &moved}};
    const slf_shader *shaders[COUNT_OF(states) + COUNT_OF(options)];
    slf_cache *cache = open_cache(NULL);
    for (size_t i = 0; i < COUNT_OF(shaders); i++) {
        slf_request request = textured_program();
        if (i < COUNT_OF(states))
            request = with_answer(request, &states[i]);
        else
            request.options = options[i - COUNT_OF(states)];
        assert_as_translated(shaders[i] = translate(cache, request), request);
        for (size_t j = 0; j < i; j++) {
            const slf_translation *a = &shaders[i]->translation, *b = &shaders[j]->translation;
            bool same =
                a->spirv_size == b->spirv_size && !memcmp(a->spirv, b->spirv, a->spirv_size);
            assert_int_equal(hashes_equal(shaders[i]->key, shaders[j]->key), same);
        }
    }
    slf_cache_close(cache);
}

TEST(constants_that_the_translator_never_reads_make_no_variant) {
    slf_cache *cache = open_cache(NULL);
    slf_request request = request_from(".isa maxwell\n MOV R0, c[0x1][0x0]\n STS [RZ], R0\n EXIT\n"
                                       ".section constants\n .word 1");
    const slf_shader *shader = translate(cache, request);
    request.program.constants = (slf_bytes){(const uint8_t *)"abcd", 4};
    assert_ptr_equal(translate(cache, request), shader);
    assert_as_translated(shader, request);
    slf_cache_close(cache);
}

TEST(a_failure_is_remembered_for_its_own_state_and_host) {
    slf_cache *cache = open_cache(NULL);
    slf_request request = request_from(".isa nv40-vertex\n MOV o5, v1\n MOV o0, v0 END");
    request.options.missing_features = SLF_FEATURE_CLIP_DISTANCE;
    slf_request clipping = with_answer(request, &(slf_answer){SLF_ASK_NV40_CLIPS, 0, 0, 1});
    for (int i = 0; i < 3; i++) {
        const slf_shader *shader;
        slf_error error;
        assert_int_equal(slf_cache_translate(cache, &clipping, &shader, &error), SLF_ERROR_HOST);
        assert_contains(error.message, "clip");
        assert_null(shader);
    }
    assert_int_equal(slf_cache_count(cache).translations, 1);
    assert_int_equal(slf_cache_count(cache).failures, 3);
    assert_as_translated(translate(cache, request), request);
    clipping.options.missing_features = 0;
    assert_as_translated(translate(cache, clipping), clipping);
    slf_cache_close(cache);
}

TEST(bytes_that_are_no_program_give_the_translators_error) {
    slf_cache *cache = open_cache(NULL);
    const slf_shader *shader;
    uint8_t noise[64];
    memset(noise, 0xfe, sizeof noise);
    slf_request request = {
        .program = {SLF_ISA_NV40_FRAGMENT, SLF_STAGE_FRAGMENT, {noise, sizeof noise}}};
    assert_int_equal(slf_cache_translate(cache, &request, &shader, NULL), SLF_ERROR_MALFORMED);
    request.program.code.data = NULL;
    assert_int_equal(slf_cache_translate(cache, &request, &shader, NULL), SLF_ERROR_ARGUMENT);
    assert_non_null(translate(cache, textured_program()));
    slf_cache_close(cache);
}

TEST(a_table_of_assumptions_serves_equal_real_answers_and_no_others) {
    slf_request bare = textured_program();
    slf_buffer table = make_table(&bare, 1);
    slf_cache *cache = open_cache(NULL);
    assert_int_equal(slf_cache_add_table(cache, buffer_bytes(&table), NULL), SLF_OK);
    slf_request flat =
        with_answer(bare, &(slf_answer){SLF_ASK_NV40_TEXTURE, 0, 0, SLF_DIMENSION_2D});
    slf_request cube =
        with_answer(bare, &(slf_answer){SLF_ASK_NV40_TEXTURE, 0, 0, SLF_DIMENSION_CUBE});
    assert_as_translated(translate(cache, flat), flat);
    assert_int_equal(slf_cache_count(cache).translations, 0);
    assert_int_equal(slf_cache_count(cache).pack_hits, 1);
    assert_as_translated(translate(cache, cube), cube);
    assert_int_equal(slf_cache_count(cache).translations, 1);
    assert_as_translated(translate(cache, bare), bare);
    assert_int_equal(slf_cache_add_table(cache, buffer_bytes(&table), NULL), SLF_ERROR_ARGUMENT);
    slf_cache_close(cache);
    slf_buffer_release(&table);
}

static slf_bytes spirv_of(const slf_shader *shader) {
    return (slf_bytes){(const uint8_t *)shader->translation.spirv, shader->translation.spirv_size};
}

TEST(an_override_replaces_the_spirv_and_one_for_the_bank_comes_first) {
    slf_cache *plain = open_cache(NULL), *cache = open_cache(NULL);
    slf_request request = numbered_program(0), banked = request;
    banked.program.constants = (slf_bytes){(const uint8_t *)"bank\0\0\0", 8};
    const slf_shader *original = translate(plain, request);
    slf_bytes general = spirv_of(translate(plain, numbered_program(1)));
    slf_bytes special = spirv_of(translate(plain, numbered_program(2)));
    uint64_t bank = slf_constants_hash((slf_bytes){(const uint8_t *)"bank", 4});
    assert_int_equal(
        slf_cache_add_override(cache, &(slf_override){original->id, bank, special}, NULL), SLF_OK);
    assert_int_equal(slf_cache_add_override(cache, &(slf_override){original->id, 0, general}, NULL),
                     SLF_OK);
    assert_int_equal(slf_cache_add_override(
                         cache, &(slf_override){original->id, 0, banked.program.constants}, NULL),
                     SLF_ERROR_MALFORMED);

    const slf_shader *replaced = translate(cache, request);
    assert_true(replaced->overridden);
    assert_memory_equal(replaced->translation.spirv, general.data, general.size);
    assert_memory_equal(translate(cache, banked)->translation.spirv, special.data, special.size);
    assert_ptr_equal(translate(cache, request), replaced);
    slf_answer word = {SLF_ASK_CONSTANT_WORD, 0, 0, load_le32("bank")};
    assert_ptr_equal(translate(cache, with_answer(request, &word)), translate(cache, banked));
    word.value++;
    assert_ptr_equal(translate(cache, with_answer(request, &word)), replaced);
    assert_true(hashes_equal(replaced->recipe, original->recipe));
    assert_false(hashes_equal(replaced->key, original->key));
    assert_false(translate(cache, numbered_program(3))->overridden);
    slf_cache_close(cache);
    slf_cache_close(plain);
}

TEST(an_override_for_another_stage_is_an_error) {
    slf_cache *plain = open_cache(NULL), *cache = open_cache(NULL);
    slf_request request = numbered_program(0);
    slf_override wrong = {translate(plain, request)->id, 0,
                          spirv_of(translate(plain, textured_program()))};
    assert_int_equal(slf_cache_add_override(cache, &wrong, NULL), SLF_OK);
    const slf_shader *shader;
    slf_error error;
    assert_int_equal(slf_cache_translate(cache, &request, &shader, &error), SLF_ERROR_MALFORMED);
    assert_contains(error.message, "not a vertex shader");
    slf_cache_close(cache);
    slf_cache_close(plain);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_second_request_is_neither_identified_nor_translated),
        cmocka_unit_test(many_programs_keep_their_own_shaders_whatever_follows_them),
        cmocka_unit_test(no_flipped_bit_gets_a_stale_shader),
        cmocka_unit_test(patched_constants_are_the_same_sighting),
        cmocka_unit_test(leading_nops_move_the_constants_and_nothing_else),
        cmocka_unit_test(load_addresses_and_dead_words_are_neither_translated_nor_stored_again),
        cmocka_unit_test(the_key_changes_with_the_state_exactly_when_the_spirv_does),
        cmocka_unit_test(constants_that_the_translator_never_reads_make_no_variant),
        cmocka_unit_test(a_failure_is_remembered_for_its_own_state_and_host),
        cmocka_unit_test(bytes_that_are_no_program_give_the_translators_error),
        cmocka_unit_test(a_table_of_assumptions_serves_equal_real_answers_and_no_others),
        cmocka_unit_test(an_override_replaces_the_spirv_and_one_for_the_bank_comes_first),
        cmocka_unit_test(an_override_for_another_stage_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
