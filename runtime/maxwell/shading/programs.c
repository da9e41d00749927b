// The programs in guest memory, and what their headers say.
#include "runtime/maxwell/channel.h"

enum { FIRST_READ = 4096, LONGEST_READ = SLF_MAXWELL_HEADER_SIZE + SLF_MAXWELL_MOST_CODE };

typedef struct resident_program {
    resident_code code;
    slf_stage kind;
    uint32_t offset;
    program program;
    uint64_t blocks_age; // Of `program.found`.
} resident_program;

// What cannot be measured goes on to the cache, which fails in the same way and has the draw
// skipped. Only bytes that are no program at all may be the stream's fault.
static slf_status measure(channel *ch, slf_address address, slf_program *subject) {
    uint8_t header[SLF_MAXWELL_HEADER_SIZE];
    if (subject->stage != SLF_STAGE_COMPUTE) {
        TRY(slf_guest_read(ch->gpu, address, header, sizeof header, ch->error));
        subject->code.size = sizeof header;
        if (header_stage(header) != subject->stage)
            return ch->device->parameters.flags & SLF_MAXWELL_SKIP_BAD_PROGRAMS
                       ? SLF_OK
                       : REFUSE(ch, SLF_ERROR_MALFORMED,
                                "the %s program starts with 0x%08x, not a header",
                                slf_stage_name(subject->stage), load_le32(header));
    }
    return slf_measure_resident(ch->gpu, address, FIRST_READ, LONGEST_READ, subject, ch->error);
}

void slf_gm_describe_program(program *described, const uint8_t *header) {
    described->passes_through = header_value(header, HEADER_PASSTHROUGH);
    described->output_primitive = (uint8_t)header_primitive(header);
    described->patch_words = (uint8_t)header_value(header, HEADER_PATCH_WORDS);
    described->maps = slf_maxwell_read_maps(header);
}

static NEVER_INLINE slf_status load(channel *ch, slf_address address, slf_stage kind,
                                    uint32_t offset, resident_program **loaded) {
    slf_program subject = {SLF_ISA_MAXWELL, kind, .origin = offset};
    resident_code *code;
    TRY(measure(ch, address, &subject));
    TRY(slf_load_resident(ch->gpu, &ch->device->programs, address,
                          (slf_range){address, subject.code.size}, sizeof **loaded, &code,
                          ch->error));
    resident_program *made = *loaded = (resident_program *)code;
    made->kind = kind;
    made->offset = offset;
    if (kind != SLF_STAGE_COMPUTE)
        slf_gm_describe_program(&made->program, code->bytes);
    return SLF_OK;
}

static slf_status find_resident(channel *ch, slf_address region, slf_stage kind, uint32_t offset,
                                resident_program **found) {
    resident_program *known = *found = map_get(&ch->device->programs.by_key, region + offset);
    if (known && known->kind == kind && known->offset == offset && is_unchanged(&known->code))
        return SLF_OK;
    return load(ch, region + offset, kind, offset, found);
}

slf_status slf_gm_find_program(channel *ch, const engine *owner, slf_stage kind, uint32_t offset,
                               const uint32_t *vertex_a, program *found) {
    slf_maxwell *device = ch->device;
    slf_trim_residents(ch->gpu, &device->programs);
    slf_address region = address_at(owner, B197_SET_PROGRAM_REGION_A);
    resident_program *own, *first;
    TRY(find_resident(ch, region, kind, offset, &own));
    slf_program whole = {SLF_ISA_MAXWELL, kind, code_of(&own->code), .origin = offset};
    if (!vertex_a) {
        if (own->blocks_age != device->ages.blocks)
            TRY(slf_gpu_find_program(ch->gpu, &whole, &own->program.found, ch->error));
        own->blocks_age = device->ages.blocks;
        *found = own->program;
        return SLF_OK;
    }

    if (*vertex_a == offset)
        return REFUSE(ch, SLF_ERROR_MALFORMED, "VertexA and VertexB are the same program");
    TRY(find_resident(ch, region, kind, *vertex_a, &first));
    whole.companion = code_of(&first->code);
    TRY(slf_gpu_spend(ch->gpu, whole.code.size + whole.companion.size, ch->error));
    *found = own->program;
    for (size_t word = 0; word < SLF_MAXWELL_MAP_WORDS; word++)
        found->maps.outputs[word] |= first->program.maps.outputs[word];
    return slf_gpu_find_program(ch->gpu, &whole, &found->found, ch->error);
}
