#include "cache/payload.h"

#include "base/bits.h"
#include "base/error.h"
#include "base/hash.h"
#include "cache/reflection_check.h"
#include "cache/spirv_words.h"

_Static_assert(sizeof(slf_answer) == 12, "packs store answers as they are");
_Static_assert(sizeof(slf_port) % 4 == 0 && sizeof(slf_resource) % 4 == 0, "SPIR-V stays aligned");

#define BYTES_OF(items, count) ((slf_bytes){(const uint8_t *)(items), sizeof *(items) * (count)})

record_draft slf_draft_program(program_head *head, const slf_program *program,
                               const slf_identity *identity) {
    *head = (program_head){.isa = program->isa,
                           .stage = program->stage,
                           .entry = program->entry,
                           .origin = program->origin,
                           .code_size = identity->code_size,
                           .companion_size = identity->companion_size,
                           .constants_size =
                               (uint32_t)MIN(program->constants.size, LARGEST_CONSTANT_BANK)};
    return (record_draft){.kind = SLF_RECORD_PROGRAM,
                          .key = identity->id,
                          .head = {BYTES_OF(head, 1)},
                          .body = {{program->code.data, head->code_size},
                                   {program->companion.data, head->companion_size},
                                   {program->constants.data, head->constants_size}}};
}

record_draft slf_draft_recipe(slf_hash key, const slf_hash *id, answer_span answers) {
    return (record_draft){.kind = SLF_RECORD_RECIPE,
                          .key = key,
                          .head = {BYTES_OF(id, 1), BYTES_OF(answers.items, answers.count)}};
}

record_draft slf_draft_translation(translation_head *head, const slf_request *request,
                                   const slf_identity *identity,
                                   const slf_translation *translation) {
    const slf_reflection *reflection = &translation->reflection;
    *head = (translation_head){.conditions = slf_conditions_of(request, translation),
                               .code_size = identity->code_size,
                               .stage = reflection->stage,
                               .flags = reflection->flags,
                               .features = reflection->features,
                               .answer_count = translation->answer_count,
                               .input_count = reflection->input_count,
                               .output_count = reflection->output_count,
                               .resource_count = reflection->resource_count,
                               .embedded_constant_count = reflection->embedded_constant_count,
                               .execution = reflection->execution};
    slf_bytes answers = BYTES_OF(translation->answers, translation->answer_count);
    uint64_t of_host = slf_hash64(&head->conditions, sizeof head->conditions, 0);
    return (record_draft){
        .kind = SLF_RECORD_TRANSLATION,
        .key = identity->id,
        .variant = slf_hash64(answers.data, answers.size, of_host),
        .head = {BYTES_OF(head, 1), answers, BYTES_OF(reflection->inputs, reflection->input_count),
                 BYTES_OF(reflection->outputs, reflection->output_count),
                 BYTES_OF(reflection->resources, reflection->resource_count),
                 BYTES_OF(reflection->embedded_constants, reflection->embedded_constant_count)},
        .body = {{(const uint8_t *)translation->spirv, translation->spirv_size}}};
}

slf_status slf_draft_override(const slf_override *replacement, record_draft *draft,
                              slf_error *error) {
    *draft = (record_draft){.kind = SLF_RECORD_OVERRIDE,
                            .key = replacement->id,
                            .variant = replacement->constants_hash,
                            .body = {replacement->spirv}};
    if (!slf_spirv_is_framed(replacement->spirv) ||
        !slf_spirv_is_for_stage(replacement->spirv, SLF_STAGE_COUNT))
        return slf_fail(error, SLF_ERROR_MALFORMED,
                        "the override is not a SPIR-V module whose entry point is main");
    return SLF_OK;
}

// Takes `count` items off the front of `rest`. Once one take has failed, `rest` has no data.
static const void *take(slf_bytes *rest, uint64_t count, size_t item_size) {
    const uint8_t *taken = rest->data;
    size_t size = (size_t)count * item_size;
    bool fits = taken && count <= rest->size / item_size;
    *rest = fits ? (slf_bytes){taken + size, rest->size - size} : (slf_bytes){0};
    return fits ? taken : NULL;
}

bool slf_parse_program(slf_bytes payload, slf_program *program) {
    const program_head *head = take(&payload, 1, sizeof *head);
    if (!head || head->stage >= SLF_STAGE_COUNT || head->isa > UINT8_MAX)
        return false;
    *program = (slf_program){.isa = (slf_isa)head->isa,
                             .stage = (slf_stage)head->stage,
                             .entry = head->entry,
                             .origin = head->origin};
    program->code = (slf_bytes){take(&payload, head->code_size, 1), head->code_size};
    program->companion = (slf_bytes){take(&payload, head->companion_size, 1), head->companion_size};
    program->constants = (slf_bytes){take(&payload, head->constants_size, 1), head->constants_size};
    return payload.data && slf_isa_name(program->isa);
}

bool slf_parse_recipe(slf_bytes payload, slf_hash key, slf_hash *id, answer_span *answers) {
    const void *stored_id = take(&payload, 1, sizeof *id);
    if (!stored_id)
        return false;
    memcpy(id, stored_id, sizeof *id);
    *answers =
        (answer_span){(const void *)payload.data, (uint32_t)(payload.size / sizeof(slf_answer))};
    return hashes_equal(slf_recipe_key(*id, *answers), key);
}

bool slf_is_current_translation(record_pointer record) {
    slf_bytes head = head_of(record);
    return head.size >= sizeof(translation_head) &&
           load_le32(head.data) == SLF_TRANSLATOR_VERSION &&
           load_le32(head.data + offsetof(translation_head, answer_count)) <=
               (head.size - sizeof(translation_head)) / sizeof(slf_answer);
}

static slf_bytes body_of(record_pointer record, const void *payload) {
    record_header header = header_of(record);
    return (slf_bytes){(const uint8_t *)payload + header.head_size, header.body_size};
}

static bool spirv_is_sound(record_pointer record, slf_bytes spirv, slf_stage stage) {
    return (header_of(record).coding == CODING_SPIRV_HALVES || slf_spirv_is_framed(spirv)) &&
           slf_spirv_is_for_stage(spirv, stage);
}

bool slf_parse_translation(record_pointer record, const void *payload,
                           slf_translation *translation) {
    slf_bytes rest = {payload, head_of(record).size}, spirv = body_of(record, payload);
    const translation_head *head = take(&rest, 1, sizeof *head);
    if (!head || head->stage >= SLF_STAGE_COUNT)
        return false;
    const slf_answer *answers = take(&rest, head->answer_count, sizeof *answers);
    slf_reflection reflection = {.stage = (slf_stage)head->stage,
                                 .flags = head->flags,
                                 .features = head->features,
                                 .execution = head->execution,
                                 .input_count = head->input_count,
                                 .output_count = head->output_count,
                                 .resource_count = head->resource_count,
                                 .embedded_constant_count = head->embedded_constant_count};
    reflection.inputs = take(&rest, head->input_count, sizeof(slf_port));
    reflection.outputs = take(&rest, head->output_count, sizeof(slf_port));
    reflection.resources = take(&rest, head->resource_count, sizeof(slf_resource));
    reflection.embedded_constants = take(&rest, head->embedded_constant_count, sizeof(uint32_t));
    *translation = (slf_translation){.spirv = (const void *)spirv.data,
                                     .spirv_size = spirv.size,
                                     .reflection = reflection,
                                     .answers = answers,
                                     .answer_count = head->answer_count,
                                     .consulted_features = head->conditions.consulted_features};
    return rest.data && !rest.size;
}

bool slf_translation_is_sound(record_pointer record, const void *payload,
                              const slf_translation *translation) {
    const translation_head *head = payload;
    return spirv_is_sound(record, body_of(record, payload), translation->reflection.stage) &&
           slf_reflection_is_sound(&translation->reflection, &head->conditions, head->code_size);
}

bool slf_parse_override(record_pointer record, const void *payload, slf_bytes *spirv) {
    *spirv = body_of(record, payload);
    return head_of(record).size == 0 && spirv_is_sound(record, *spirv, SLF_STAGE_COUNT);
}
