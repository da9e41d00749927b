// An override: the first line is its file's name, and the rest its SPIR-V. It is checked against a
// program of each stage in tests/shaderdump/programs, whose translations are good seeds.
#include "tests/fuzz/fuzz.h"
#include "tests/support/programs.h"
#include "tests/support/scratch.h"
#include "tools/shaderdump/overrides.h"
#include "tools/shaderdump/spirv/spirv.h"

#include <stdlib.h>

static const char *const programs[] = {"ps3_fragment.asm", "switch_compute.asm",
                                       "switch_fragment.asm", "switch_vertex.asm"};

static void list_name(const char *folder, const char *name) {
    const char *path = path_in(folder, name);
    if (strchr(name, '/') || slf_path_write(path, text_bytes(""), NULL) != SLF_OK)
        return;
    override_set set = overrides_list(folder);
    if (set.files.count && overrides_of(&set, set.files.items->id).count != 1)
        abort();
    overrides_close(&set);
    slf_path_remove(path, NULL);
}

// What the tool lets into a table, the cache must take.
static void check_module(slf_bytes spirv, const slf_translation *originals) {
    slf_buffer reason = {0};
    bool is_valid = spirv_validate(spirv, &reason);
    for (size_t i = 0; is_valid && i < COUNT_OF(programs); i++) {
        slf_cache *cache;
        if (!spirv_fits_interface(spirv, &originals[i], &reason))
            continue;
        if (slf_cache_open(NULL, &cache, NULL) != SLF_OK ||
            slf_cache_add_override(cache, &(slf_override){.spirv = spirv}, NULL) != SLF_OK)
            abort();
        slf_cache_close(cache);
    }
    slf_buffer_release(&reason);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *folder;
    static slf_translator *translators[COUNT_OF(programs)];
    static slf_translation originals[COUNT_OF(programs)];
    folder = folder ? folder : scratch_folder("override_fuzz");
    for (size_t i = 0; i < COUNT_OF(programs) && !translators[i]; i++) {
        slf_buffer text =
            read_whole_file(path_in(SOURCE_DIR "/tests/shaderdump/programs", programs[i]));
        slf_assembly *assembly = assemble(text.data);
        translators[i] = slf_translator_create(NULL);
        if (slf_translate(translators[i], &(slf_request){.program = *assembly->programs},
                          &originals[i], NULL) != SLF_OK)
            abort();
        slf_assembly_release(assembly);
        slf_buffer_release(&text);
    }
    const uint8_t *end = size ? memchr(data, '\n', size) : NULL;
    if (!end)
        return 0;
    size_t length = (size_t)(end - data);
    char *name = tool_format("%.*s", (int)length, (const char *)data);
    uint8_t *spirv = tool_copy(end + 1, size - length - 1);
    list_name(folder, name);
    check_module((slf_bytes){spirv, size - length - 1}, originals);
    free(name);
    free(spirv);
    return 0;
}
