#include "cache/override.h"

#include "base/bits.h"
#include "base/error.h"
#include "base/hash.h"
#include "cache/payload.h"
#include "cache/reflection_check.h"

// The number of words stands above their hash, because at run time a bank has no known end.
enum { CONSTANT_COUNT_SHIFT = 48 };

static uint64_t hash_constants(const slf_request *request, uint32_t count) {
    uint64_t hash = 1;
    for (uint32_t i = 0, word; i < count; i++) {
        if (!slf_request_answer(request, SLF_ASK_CONSTANT_WORD, i * (uint32_t)sizeof word, &word))
            return 0;
        hash = slf_hash64(&word, sizeof word, hash);
    }
    return (uint64_t)count << CONSTANT_COUNT_SHIFT |
           (hash & ((UINT64_C(1) << CONSTANT_COUNT_SHIFT) - 1));
}

uint64_t slf_constants_hash(slf_bytes constants) {
    size_t count = MIN(constants.size, LARGEST_CONSTANT_BANK) / sizeof(uint32_t);
    while (count && !load_le32(constants.data + (count - 1) * sizeof(uint32_t)))
        count--; // Zeros at the end are padding.
    return hash_constants(&(slf_request){.program.constants = constants}, (uint32_t)count);
}

static bool has_constants(const slf_request *request, uint64_t constants_hash) {
    uint32_t count = (uint32_t)(constants_hash >> CONSTANT_COUNT_SHIFT);
    return count <= LARGEST_CONSTANT_BANK / sizeof(uint32_t) &&
           hash_constants(request, count) == constants_hash;
}

// Only from tables: a cache is passed between players, and must not change what they see.
slf_status slf_overrides_load(record_store *store, slf_hash id, known_override **list,
                              slf_error *error) {
    *list = NULL;
    for (const index_entry *entry = slf_store_list(store, LAYER_TABLES, SLF_RECORD_OVERRIDE, id);
         entry; entry = entry->older) {
        if (!slf_store_check(store, entry->record))
            continue;
        known_override *loaded =
            slf_allocate(&store->allocator, sizeof *loaded + payload_size(entry->record));
        if (!loaded)
            return fail_for_memory(error);
        *loaded = (known_override){.constants_hash = header_of(entry->record).variant};
        if (slf_record_unpack(entry->record, loaded + 1) &&
            slf_parse_override(entry->record, loaded + 1, &loaded->spirv)) {
            *list = loaded;
            list = &loaded->next;
        } else {
            shared_add(&store->damaged, 1);
            slf_release(&store->allocator, loaded);
        }
    }
    return SLF_OK;
}

void slf_overrides_release(known_override *list, const slf_allocator *allocator) {
    for (known_override *next; list; list = next) {
        next = list->next;
        slf_release(allocator, list);
    }
}

// The one that names the most of bank 1 wins, and among equals the one added last.
const known_override *slf_override_choose(const known_override *list, const slf_request *request) {
    const known_override *best = NULL;
    for (const known_override *each = list; each; each = each->next)
        if ((!best || each->constants_hash > best->constants_hash) &&
            (!each->constants_hash || has_constants(request, each->constants_hash)))
            best = each;
    return best;
}
