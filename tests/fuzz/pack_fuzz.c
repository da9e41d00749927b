// Packs, through every reader. No fuzzer guesses a checksum, so each input is tried as it is and
// then with its checksums put right.
#include "base/bits.h"
#include "base/hash.h"
#include "cache/pack_walk.h"
#include "tests/fuzz/fuzz.h"
#include "tools/common/tool.h"

#include <shadelift/pack.h>
#include <stdlib.h>

static bool accept_record(void *user, slf_hash key, slf_bytes data) {
    (void)key;
    *(uint64_t *)user += slf_hash64(data.data, data.size, 0);
    return true;
}

static bool use_record(void *cache, const slf_record *record) {
    const slf_shader *shader = NULL;
    if (record->kind == SLF_RECORD_RECIPE)
        slf_cache_recall(cache, record->key, NULL, &shader, NULL);
    if (record->kind == SLF_RECORD_PROGRAM)
        slf_cache_translate(cache, &(slf_request){.program = record->program}, &shader, NULL);
    if (shader && slf_hash64(shader->translation.spirv, shader->translation.spirv_size, 0) == 0)
        abort();
    return true;
}

// What is written afresh has no damage to its framing.
static void rewrite(slf_bytes pack) {
    slf_pack_builder *builder = slf_pack_builder_create(NULL);
    slf_buffer written = {0};
    size_t damaged;
    pack_walk walk;
    slf_pack_add_pack(builder, pack, 0, &damaged, NULL);
    slf_pack_write(builder, append_to_buffer, &written, NULL);
    slf_pack_walk_start(&walk, buffer_bytes(&written), true, NULL);
    while (slf_pack_walk_next(&walk))
        continue;
    if (walk.damaged)
        abort();
    slf_buffer_release(&written);
    slf_pack_builder_destroy(builder);
}

static void use_pack(slf_bytes pack) {
    slf_cache *cache;
    size_t damaged;
    uint64_t sum = 0;
    if (slf_cache_open(NULL, &cache, NULL) != SLF_OK)
        abort();
    slf_cache_add_table(cache, pack, NULL);
    slf_pack_read(NULL, pack, use_record, cache, &damaged, NULL);
    slf_cache_visit(cache, SLF_RECORD_PIPELINE, NULL, accept_record, &sum, NULL);
    slf_cache_close(cache);
    rewrite(pack);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    use_pack((slf_bytes){data, size});
    uint8_t *mended = malloc(size + 1);
    memcpy(mended, data, size);
    for (size_t at = PACK_HEADER_SIZE; range_fits(at, sizeof(record_header), size);) {
        size_t length = record_size(mended + at);
        if (!range_fits(at, length, size))
            break;
        store_le64(
            mended + at + offsetof(record_header, payload_checksum),
            slf_hash64(mended + at + sizeof(record_header), length - sizeof(record_header), 0));
        slf_records_place(mended + at, length, at);
        at += length;
    }
    use_pack((slf_bytes){mended, size});
    free(mended);
    return 0;
}
