// Scene files: played with no GPU, for the programs and the state that their draws use.
#include "tools/common/script.h"
#include "tools/shaderdump/import/importer.h"

#if SLF_WITH_RUNTIME
#include "tools/scene/scene.h"

#include <shadelift/pack.h>

static slf_status import_cache(const file_search *search, slf_cache *cache, slf_error *error) {
    slf_buffer pack = {0};
    slf_pack_builder *builder = slf_pack_builder_create(NULL);
    slf_status status =
        builder ? slf_pack_add_cache(builder, cache, error) : fail_for_memory(error);
    if (status == SLF_OK)
        status = slf_pack_write(builder, append_to_buffer, &pack, error);
    search->allowance->input += pack.size;
    if (status == SLF_OK)
        status = import_pack(search, buffer_bytes(&pack), "scene", error);
    slf_pack_builder_destroy(builder);
    slf_buffer_release(&pack);
    return status;
}

static slf_status read_scene(const file_search *search, slf_error *error) {
    slf_cache *cache;
    TRY(slf_cache_open(&(slf_cache_options){.memory_limit = UINT64_MAX}, &cache, error));
    bool played =
        scene_play(search->path, &(scene_options){.cache = cache, .ignores_checks = true}, NULL);
    slf_status status = import_cache(search, cache, error);
    slf_cache_close(cache);
    if (status == SLF_OK && !played)
        return slf_fail(error, SLF_ERROR_MALFORMED, "the scene did not play through");
    return status;
}
#else
static slf_status read_scene(const file_search *search, slf_error *error) {
    (void)search;
    return slf_fail(error, SLF_ERROR_UNSUPPORTED,
                    "scenes need the runtime, which this build lacks");
}
#endif

// Game engines have files of this name too; ours is text with a "gpu" line.
static bool recognises(const file_search *search) {
    if (!path_has_suffix(search->path, ".scene"))
        return false;
    script reader;
    const char *word = "";
    if (script_open_text(&reader, search->path, search->file) == SLF_OK &&
        script_next_line(&reader))
        script_word(&reader, "directive", &word);
    bool ours = strcmp(word, "gpu") == 0;
    script_close(&reader);
    return ours;
}

const importer scene_importer = {recognises, read_scene};
