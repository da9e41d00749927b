// slf_cache_recall: makes a request from a saved recipe and its guest code.
#include "base/error.h"
#include "base/hash.h"
#include "cache/cache.h"

static slf_status recall_into(slf_cache *cache, slf_hash recipe, slf_request *request,
                              slf_buffer payloads[2], const slf_shader **shader, slf_error *error) {
    slf_hash id;
    answer_span answers;
    bool found;
    TRY(slf_store_read(&cache->store, SLF_RECORD_RECIPE, recipe, &payloads[0], &found, error));
    if (!found || !slf_parse_recipe(buffer_bytes(&payloads[0]), recipe, &id, &answers))
        return slf_fail(error, SLF_ERROR_STATE, "the cache has no such recipe");
    TRY(slf_store_read(&cache->store, SLF_RECORD_PROGRAM, id, &payloads[1], &found, error));
    if (!found || !slf_parse_program(buffer_bytes(&payloads[1]), &request->program))
        return slf_fail(error, SLF_ERROR_STATE, "the cache has lost the recipe's guest code");
    request->program.answers = answers.items;
    request->program.answer_count = answers.count;
    TRY(slf_cache_translate(cache, request, shader, error));
    if (*shader && hashes_equal((*shader)->id, id))
        return SLF_OK;
    slf_shader_release(*shader);
    *shader = NULL;
    return slf_fail(error, SLF_ERROR_MALFORMED, "a pack has guest code under another program's id");
}

slf_status slf_cache_recall(slf_cache *cache, slf_hash recipe, const slf_options *options,
                            const slf_shader **shader, slf_error *error) {
    slf_request request = {.options = options ? *options : (slf_options){0}};
    slf_buffer empty = {.allocator = cache->store.allocator}, payloads[2] = {empty, empty};
    *shader = NULL;
    slf_status status = recall_into(cache, recipe, &request, payloads, shader, error);
    slf_buffer_release(&payloads[0]);
    slf_buffer_release(&payloads[1]);
    return status;
}
