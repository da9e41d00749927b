#include "tests/cache/fixtures.h"

#include "base/memory.h"
#include "tests/support/programs.h"

#include <stdio.h>

static slf_request keep(slf_assembly *assembly) {
    static LIST(slf_assembly *) kept;
    assert_true(LIST_APPEND(NULL, &kept, assembly));
    return (slf_request){.program = assembly->programs[0]};
}

slf_request request_from(const char *format, ...) {
    char text[2048];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    return keep(assemble(text));
}

slf_request short_lived_program(uint32_t number, slf_assembly **assembly) {
    char text[100];
    snprintf(text, sizeof text, ".isa nv40-vertex\n MUL R0, v0, c%u\n ADD o0, R0, c%u END\n",
             number % 400, number / 400);
    *assembly = assemble(text);
    return (slf_request){.program = (*assembly)->programs[0]};
}

slf_request numbered_program(uint32_t number) {
    slf_assembly *assembly;
    short_lived_program(number, &assembly);
    return keep(assembly);
}

slf_request textured_program(void) {
    return request_from(
        ".isa nv40-fragment\n TEX R0, f4, t0\n MUL R0, R0, K END\n .word 1.0 2.0 3.0 4.0\n");
}

slf_cache *open_cache(const char *folder) {
    slf_cache *cache;
    slf_error error;
    assert_ok(
        slf_cache_open(&(slf_cache_options){.folder = folder, .jobs.off = true}, &cache, &error),
        error);
    return cache;
}

const slf_shader *translate(slf_cache *cache, slf_request request) {
    const slf_shader *shader;
    slf_error error;
    assert_ok(slf_cache_translate(cache, &request, &shader, &error), error);
    return shader;
}

#define assert_same_items(a, b, items, count)                                         \
    do {                                                                              \
        assert_int_equal((a).count, (b).count);                                       \
        if ((a).count)                                                                \
            assert_memory_equal((a).items, (b).items, (a).count * sizeof *(a).items); \
    } while (0)

void assert_as_translated(const slf_shader *shader, slf_request request) {
    slf_translator *translator = slf_translator_create(NULL);
    slf_translation fresh;
    slf_identity identity;
    slf_error error;
    assert_ok(slf_identify(translator, &request.program, &identity, &error), error);
    assert_true(hashes_equal(shader->id, identity.id));
    assert_ok(slf_translate(translator, &request, &fresh, &error), error);
    assert_int_equal(shader->translation.spirv_size, fresh.spirv_size);
    assert_memory_equal(shader->translation.spirv, fresh.spirv, fresh.spirv_size);
    slf_reflection cached = shader->translation.reflection;
    assert_same_items(cached, fresh.reflection, inputs, input_count);
    assert_same_items(cached, fresh.reflection, outputs, output_count);
    assert_same_items(cached, fresh.reflection, resources, resource_count);
    assert_same_items(cached, fresh.reflection, embedded_constants, embedded_constant_count);
    assert_int_equal(cached.features, fresh.reflection.features);
    assert_int_equal(cached.flags, fresh.reflection.flags);
    slf_translator_destroy(translator);
}

typedef struct numbered_record {
    char text[200];
    bool found;
} numbered_record;

// Odd ones are long enough to be compressed.
static slf_bytes write_numbered(numbered_record *record, uint32_t number) {
    int size =
        snprintf(record->text, sizeof record->text, "record %*u", number % 2 ? 100 : 1, number);
    return (slf_bytes){(const uint8_t *)record->text, (size_t)size};
}

slf_status put_numbered(slf_cache *cache, slf_record_kind kind, uint32_t number) {
    numbered_record record;
    return slf_cache_put(cache, kind, (slf_hash){number, 0}, write_numbered(&record, number), NULL);
}

static bool check_numbered(void *user, slf_hash key, slf_bytes data) {
    numbered_record *record = user;
    slf_bytes expected = write_numbered(record, (uint32_t)key.low);
    assert_int_equal(data.size, expected.size);
    assert_memory_equal(data.data, expected.data, data.size);
    record->found = true;
    return true;
}

bool has_numbered(slf_cache *cache, slf_record_kind kind, uint32_t number) {
    numbered_record record = {0};
    slf_error error;
    assert_ok(slf_cache_visit(cache, kind, &(slf_hash){number, 0}, check_numbered, &record, &error),
              error);
    return record.found;
}

void defer_job(void *jobs, void (*run)(void *argument), void *argument) {
    deferred_jobs *deferred = jobs;
    *deferred = (deferred_jobs){run, argument, deferred->count + 1};
}

void run_deferred_jobs(deferred_jobs *jobs) {
    for (; jobs->count; jobs->count--)
        jobs->run(jobs->argument);
}

static bool count_record(void *user, const slf_record *record) {
    pack_census *census = user;
    census->of_kind[record->kind <= SLF_RECORD_DRIVER ? record->kind : 0]++;
    census->records++;
    return true;
}

pack_census count_records(slf_bytes pack) {
    pack_census census = {0};
    slf_pack_read(NULL, pack, count_record, &census, &census.damaged, NULL);
    return census;
}

pack_census count_folder(const char *folder) {
    slf_buffer pack = read_whole_file(path_in(folder, SLF_CACHE_PACK_NAME));
    pack_census census = count_records(buffer_bytes(&pack));
    slf_buffer_release(&pack);
    return census;
}

slf_status collect_pack(void *buffer, slf_bytes piece, slf_error *error) {
    (void)error;
    slf_buffer_append(buffer, piece.data, piece.size);
    return SLF_OK;
}

slf_buffer make_table(const slf_request *requests, size_t count) {
    slf_pack_builder *builder = slf_pack_builder_create(NULL);
    slf_translator *translator = slf_translator_create(NULL);
    slf_buffer pack = {0};
    slf_error error;
    for (const slf_request *request = requests; request < requests + count; request++) {
        slf_identity identity;
        slf_translation translation;
        assert_ok(slf_identify(translator, &request->program, &identity, &error), error);
        assert_ok(slf_translate(translator, request, &translation, &error), error);
        assert_ok(slf_pack_add_program(builder, &request->program, &identity, &error), error);
        assert_ok(slf_pack_add_translation(builder, request, &identity, &translation, &error),
                  error);
    }
    assert_ok(slf_pack_write(builder, collect_pack, &pack, &error), error);
    slf_translator_destroy(translator);
    slf_pack_builder_destroy(builder);
    return pack;
}

slf_hash save_one(const char *folder, slf_request request) {
    slf_cache *cache = open_cache(folder);
    slf_hash recipe = translate(cache, request)->recipe;
    slf_cache_close(cache);
    return recipe;
}
