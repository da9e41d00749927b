// slf_pack_read: every record of a pack, checked and decoded.
#include "base/error.h"
#include "base/memory.h"
#include "cache/pack_walk.h"
#include "cache/payload.h"

#include <shadelift/pack.h>

static bool decode_translation(record_pointer stored, slf_bytes payload, slf_record *record) {
    if (payload.size < sizeof record->translator_version)
        return false;
    memcpy(&record->translator_version, payload.data, sizeof record->translator_version);
    if (record->translator_version != SLF_TRANSLATOR_VERSION)
        return true;
    if (!slf_parse_translation(stored, payload.data, &record->translation) ||
        !slf_translation_is_sound(stored, payload.data, &record->translation))
        return false;
    const host_conditions *conditions = (const void *)payload.data;
    record->options = (slf_options){.flags = conditions->flags,
                                    .missing_features = conditions->missing_features,
                                    .loop_limit = conditions->loop_limit,
                                    .layout = &conditions->layout};
    record->program.answers = record->translation.answers;
    record->program.answer_count = record->translation.answer_count;
    return true;
}

static bool decode(record_pointer stored, slf_bytes payload, slf_record *record) {
    answer_span answers = {0};
    bool good = true;
    switch (record->kind) {
    case SLF_RECORD_PROGRAM:
        record->id = record->key;
        return slf_parse_program(payload, &record->program);
    case SLF_RECORD_RECIPE:
        good = slf_parse_recipe(payload, record->key, &record->id, &answers);
        record->program = (slf_program){.answers = answers.items, .answer_count = answers.count};
        return good;
    case SLF_RECORD_TRANSLATION:
        record->id = record->key;
        return decode_translation(stored, payload, record);
    case SLF_RECORD_OVERRIDE:
        record->id = record->key;
        return slf_parse_override(stored, payload.data, &record->data);
    default: record->data = payload; return true;
    }
}

slf_status slf_pack_read(const slf_allocator *allocator, slf_bytes pack,
                         bool (*visit)(void *user, const slf_record *record), void *user,
                         size_t *damaged, slf_error *error) {
    pack_walk walk;
    *damaged = 0;
    TRY(slf_pack_check_is_one(pack, error));
    TRY(slf_pack_walk_start(&walk, pack, true, error));
    slf_buffer payload = {.allocator = allocator_or_default(allocator)};
    bool wanted = true;
    for (record_pointer stored; wanted && (stored = slf_pack_walk_next(&walk)) != NULL;) {
        slf_buffer_clear(&payload);
        if (!slf_buffer_extend(&payload, payload_size(stored)))
            break;
        slf_record record = {.kind = (slf_record_kind)header_of(stored).kind,
                             .key = header_of(stored).key,
                             .offset = (uint64_t)(stored - pack.data),
                             .stored_size = record_size(stored)};
        if (slf_record_unpack(stored, payload.data) &&
            decode(stored, buffer_bytes(&payload), &record))
            wanted = visit(user, &record);
        else
            walk.damaged++;
    }
    *damaged = walk.damaged;
    slf_status status = payload.failed ? fail_for_memory(error) : SLF_OK;
    slf_buffer_release(&payload);
    return status;
}
