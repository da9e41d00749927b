// What the records of each kind hold. The drafts point into their arguments, and what is parsed
// points into the payload, which is aligned to 4 bytes. Parsers trust nothing.
//
//     kind          key       head                          body
//     PROGRAM       id        program_head                  code, companion, constants
//     RECIPE        recipe    id, answers
//     TRANSLATION   id        translation_head, answers,    SPIR-V
//                             the reflection's arrays
//     OVERRIDE      id                                      SPIR-V
//
// A TRANSLATION's layout may change with the translator's version, which is always its first word.
#ifndef CACHE_PAYLOAD_H
#define CACHE_PAYLOAD_H

#include "cache/conditions.h"
#include "cache/record.h"

typedef struct program_head {
    uint32_t isa, stage, entry, origin;
    uint32_t code_size, companion_size, constants_size;
} program_head;

typedef struct translation_head {
    host_conditions conditions;
    uint32_t code_size; // Of the program as it was given, which embedded constants count from.
    uint32_t stage, flags, features;
    uint32_t answer_count, input_count, output_count, resource_count, embedded_constant_count;
    slf_execution execution;
    uint8_t padding[(4 - sizeof(slf_execution) % 4) % 4 + 4];
} translation_head;

record_draft slf_draft_program(program_head *head, const slf_program *program,
                               const slf_identity *identity);
record_draft slf_draft_recipe(slf_hash key, const slf_hash *id, answer_span answers);
record_draft slf_draft_translation(translation_head *head, const slf_request *request,
                                   const slf_identity *identity,
                                   const slf_translation *translation);
slf_status slf_draft_override(const slf_override *replacement, record_draft *draft,
                              slf_error *error);

bool slf_parse_program(slf_bytes payload, slf_program *program);
bool slf_parse_recipe(slf_bytes payload, slf_hash key, slf_hash *id, answer_span *answers);

// These take what slf_record_unpack made of the record. A translation from a file must also be
// sound.
bool slf_parse_translation(record_pointer record, const void *payload,
                           slf_translation *translation);
bool slf_translation_is_sound(record_pointer record, const void *payload,
                              const slf_translation *translation);
bool slf_parse_override(record_pointer record, const void *payload, slf_bytes *spirv);

// Whether the record is a translation by this version, with room in its head for its answers.
bool slf_is_current_translation(record_pointer record);

#endif
