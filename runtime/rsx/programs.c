// Finds the shaders for the vertex program in the chip and the fragment program in memory.
#include "runtime/rsx/state.h"

enum { SLOT = SLF_NV40_SLOT_SIZE, SLOTS = SLF_NV40_VERTEX_SLOTS };

enum { FIRST_READ = 512, LONGEST_READ = 256 << 10 }; // Of a fragment program.

static slf_status choose(slf_rsx *rsx, chosen_shader *chosen, const slf_shader **shader) {
    if (chosen->answers_version != rsx->programs.answers_version) {
        slf_state state = {slf_rsx_answer, rsx};
        TRY(slf_gpu_select_shader(rsx->gpu, chosen->program, state, &chosen->shader, rsx->error));
        chosen->answers_version = rsx->programs.answers_version;
    }
    *shader = chosen->shader;
    return SLF_OK;
}

static slf_status find(slf_rsx *rsx, const slf_program *program, chosen_shader *chosen) {
    *chosen = (chosen_shader){0};
    return slf_gpu_find_program(rsx->gpu, program, &chosen->program, rsx->error);
}

// ---- Vertex programs and their constants

static void end_upload(rsx_programs *programs) {
    for (uint32_t slot = programs->upload_begin; slot < programs->upload_end; slot++)
        programs->upload_ends[slot] = (uint16_t)programs->upload_end;
    programs->upload_begin = programs->upload_end;
}

// The load register moves on with each whole instruction.
slf_status slf_rsx_upload_program(slf_rsx *rsx, packet *rest) {
    rsx_programs *programs = &rsx->programs;
    uint32_t *load = &rsx->registers[RSX_VERTEX_PROGRAM_LOAD / 4];
    uint32_t count =
        rest->step
            ? words_before(rest, RSX_VERTEX_PROGRAM_WORDS + 4 * RSX_VERTEX_PROGRAM_WORDS_COUNT)
            : 1;
    uint32_t lead = (rest->method - RSX_VERTEX_PROGRAM_WORDS) % SLOT;
    if (*load < SLOTS) {
        size_t at = *load * SLOT + lead,
               size = MIN(4 * (size_t)count, sizeof programs->vertex_code - at);
        if (memcmp(programs->vertex_code + at, rest->words, size) != 0) {
            memcpy(programs->vertex_code + at, rest->words, size);
            programs->code_version++;
            rsx->dirty |= DIRTY(VERTEX_PROGRAM);
        }
        if (*load != programs->upload_end) {
            end_upload(programs);
            programs->upload_begin = *load;
        }
        *load = programs->upload_end = (uint32_t)((at + size) / SLOT);
    }
    advance(rest, count);
    return SLF_OK;
}

// Here the load register stays, and each group of four methods is a vector further on.
slf_status slf_rsx_upload_constants(slf_rsx *rsx, packet *rest) {
    uint32_t count =
        rest->step ? words_before(rest, RSX_CONSTANT_WORDS + 4 * RSX_CONSTANT_WORDS_COUNT) : 1;
    uint64_t at = (uint64_t)reg(rsx, RSX_CONSTANT_LOAD) * SLOT + rest->method - RSX_CONSTANT_WORDS;
    const uint64_t end = (uint64_t)SLF_NV40_CONSTANT_COUNT * SLOT;
    if (at < end)
        memcpy(rsx->constants + at, rest->words, (size_t)MIN(4 * (uint64_t)count, end - at));
    rsx->dirty |= DIRTY(CONSTANTS);
    advance(rest, count);
    return SLF_OK;
}

// A game that uploads a program for each draw must not pay for following its flow each time. Nearly
// every program lies within the one upload that brought it, so those bytes are tried first.
static slf_status find_vertex_program(slf_rsx *rsx, uint32_t start, chosen_shader *chosen) {
    rsx_programs *programs = &rsx->programs;
    bool measured;
    end_upload(programs);
    size_t uploaded =
        programs->upload_ends[start] > start ? programs->upload_ends[start] - start : 0;
    slf_program program = {SLF_ISA_NV40_VERTEX,
                           SLF_STAGE_VERTEX,
                           {programs->vertex_code + start * SLOT, uploaded * SLOT},
                           .origin = start * SLOT};
    TRY(find(rsx, &program, chosen));
    uint64_t key = (uintptr_t)chosen->program;
    if (map_get(&programs->self_contained, key))
        return SLF_OK;
    TRY(slf_gpu_measure_program(rsx->gpu, &program, &measured, rsx->error));
    if (measured)
        return slf_map_put(&programs->self_contained, rsx->allocator, key, chosen->program)
                   ? SLF_OK
                   : fail_for_memory(rsx->error);

    program = (slf_program){SLF_ISA_NV40_VERTEX,
                            SLF_STAGE_VERTEX,
                            {programs->vertex_code, sizeof programs->vertex_code},
                            .entry = start * SLOT};
    TRY(slf_gpu_measure_program(rsx->gpu, &program, &measured, rsx->error));
    return find(rsx, &program, chosen);
}

slf_status slf_rsx_choose_vertex_shader(slf_rsx *rsx, const slf_shader **shader) {
    rsx_programs *programs = &rsx->programs;
    uint32_t start = reg(rsx, RSX_VERTEX_PROGRAM_START);
    if (start >= SLOTS)
        return REFUSE(rsx, SLF_ERROR_MALFORMED, "the vertex program starts at slot %u of %d", start,
                      SLOTS);
    struct resident_program *resident = &programs->resident[start];
    if (resident->code_version != programs->code_version) {
        TRY(find_vertex_program(rsx, start, &resident->chosen));
        resident->code_version = programs->code_version;
    }
    return choose(rsx, &resident->chosen, shader);
}

// ---- Fragment programs

typedef struct fragment_program {
    resident_code code;
    chosen_shader chosen;
    uint64_t era; // Of `chosen`.
    // As they were gathered for this shader, in this era of data.
    slf_data constants;
    const slf_shader *gathered_for;
    uint64_t data_era;
} fragment_program;

void slf_rsx_release_programs(slf_rsx *rsx) {
    slf_release_residents(rsx->gpu, &rsx->programs.fragments);
    slf_map_release(&rsx->programs.self_contained, rsx->allocator);
}

static NEVER_INLINE slf_status load_fragment_program(slf_rsx *rsx, uint32_t word,
                                                     fragment_program **loaded) {
    resident_set *known = &rsx->programs.fragments;
    rsx_fragment_program_fields place = rsx_read_fragment_program(word);
    slf_address address = address_in(place.location == 2, place.offset);
    slf_program program = {.isa = SLF_ISA_NV40_FRAGMENT, .stage = SLF_STAGE_FRAGMENT};
    resident_code *code = NULL;
    slf_trim_residents(rsx->gpu, known);
    TRY(slf_measure_resident(rsx->gpu, address, FIRST_READ, LONGEST_READ, &program, rsx->error));
    TRY(slf_load_resident(rsx->gpu, known, word, (slf_range){address, program.code.size},
                          sizeof **loaded, &code, rsx->error));
    *loaded = (fragment_program *)code;
    program.code = code_of(code);
    TRY(find(rsx, &program, &(*loaded)->chosen));
    (*loaded)->era = rsx->era;
    return SLF_OK;
}

// Games keep their uniforms inside the code, and rewrite them between draws. That must not cost a
// look-up, so this takes the new constants and says whether all else is as it was.
static bool only_constants_changed(fragment_program *program) {
    slf_mirror_contents now;
    if (!program->chosen.shader || slf_mirror_read(program->code.watch, &now, NULL) != SLF_OK)
        return false;
    const slf_reflection *reflection = &program->chosen.shader->translation.reflection;
    size_t size = code_of(&program->code).size;
    for (uint32_t i = 0; i < reflection->embedded_constant_count; i++) {
        uint32_t at = reflection->embedded_constants[i];
        if (range_fits(at, SLOT, size))
            memcpy(program->code.bytes + at, now.bytes + at, SLOT);
    }
    program->gathered_for = NULL;
    return memcmp(program->code.bytes + now.changed_offset, now.bytes + now.changed_offset,
                  (size_t)now.changed_size) == 0;
}

static slf_status gather_constants(slf_rsx *rsx, fragment_program *program,
                                   const slf_shader *shader) {
    const slf_reflection *reflection = &shader->translation.reflection;
    if (program->gathered_for != shader || program->data_era != rsx->data_era) {
        void *constants = slf_gpu_new_data(rsx->gpu, &program->constants,
                                           (size_t)reflection->embedded_constant_count * SLOT);
        if (!constants)
            return fail_for_memory(rsx->error);
        if (!slf_nv40_gather_constants(code_of(&program->code), reflection, constants))
            return REFUSE(rsx, SLF_ERROR_MALFORMED,
                          "the cached shader has constants past its program's end");
        program->gathered_for = shader;
        program->data_era = rsx->data_era;
    }
    rsx->fragment.changed |= rsx->fragment.constants.serial != program->constants.serial;
    rsx->fragment.constants = program->constants;
    return SLF_OK;
}

slf_status slf_rsx_choose_fragment_shader(slf_rsx *rsx, const slf_shader **shader) {
    uint32_t word = reg(rsx, RSX_FRAGMENT_PROGRAM);
    fragment_program *program = map_get(&rsx->programs.fragments.by_key, word);
    bool is_good = program && program->era == rsx->era &&
                   (is_unchanged(&program->code) || only_constants_changed(program));
    if (!is_good) {
        if (program)
            program->era = 0; // Its watch may be current again, and the load may fail.
        TRY(load_fragment_program(rsx, word, &program));
    }
    TRY(choose(rsx, &program->chosen, shader));
    return *shader ? gather_constants(rsx, program, *shader) : SLF_OK;
}
