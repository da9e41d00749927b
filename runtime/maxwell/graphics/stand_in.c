// The hardware can tessellate with no control program, taking the levels from registers. Hosts
// cannot, so this writes one in the guest's own assembly language.
#include "base/buffer.h"
#include "runtime/maxwell/channel.h"

#include <shadelift/assembly.h>

enum { LEVEL_COUNT = 6, ATTRIBUTE_COUNT = 32 * SLF_MAXWELL_MAP_WORDS };

static bool passes(const stand_in *made, uint32_t attribute) {
    return bit_is_set(made->attributes[attribute / 32], attribute % 32);
}

static void write_listing(slf_buffer *text, const stand_in *made) {
    static const char *const levels[LEVEL_COUNT] = {"RZ", "0x4", "0x8", "0xc", "0x10", "0x14"};
    slf_buffer_format(text,
                      ".isa maxwell\n.stage tessellation-control\n"
                      ".header threads %u patch-attributes %d\n",
                      made->vertices, LEVEL_COUNT);
    for (uint32_t i = 0; i < ATTRIBUTE_COUNT; i++)
        if (passes(made, i))
            slf_buffer_format(text, ".input 0x%x 1\n.output 0x%x 1\n", 4 * i, 4 * i);
    slf_buffer_append_text(text, "S2R R0, SR_INVOCATION_ID\n");
    for (uint32_t i = 0; i < ATTRIBUTE_COUNT; i++)
        if (passes(made, i))
            slf_buffer_format(text, "ALD R1, a[0x%x], R0\nAST a[0x%x], R1\n", 4 * i, 4 * i);
    for (uint32_t i = 0; i < LEVEL_COUNT; i++)
        slf_buffer_format(text, "MOV R1, c[0x0][0x%x]\nAST.P a[%s], R1\n", 4 * i, levels[i]);
    slf_buffer_append_text(text, "EXIT\n");
}

slf_status slf_gm_make_program(channel *ch, slf_bytes listing, program *made) {
    enum { WORK_OF_ASSEMBLED_BYTE = 1024 };
    slf_assembly *assembly;
    TRY(slf_gpu_spend(ch->gpu, listing.size * WORK_OF_ASSEMBLED_BYTE, ch->error));
    TRY(slf_assemble(ch->allocator, listing, &assembly, ch->error));
    slf_gm_describe_program(made, assembly->programs->code.data + assembly->programs->entry);
    slf_status status = slf_gpu_find_program(ch->gpu, assembly->programs, &made->found, ch->error);
    slf_assembly_release(assembly);
    return status;
}

static slf_status make_stand_in(channel *ch, stand_in *made) {
    slf_buffer text = {.allocator = *ch->allocator};
    write_listing(&text, made);
    slf_status status = text.failed ? fail_for_memory(ch->error)
                                    : slf_gm_make_program(ch, buffer_bytes(&text), &made->program);
    slf_buffer_release(&text);
    return status;
}

slf_status slf_gm_use_stand_in(channel *ch) {
    engine *registers = REGISTERS_OF(ch);
    graphics *state = &ch->graphics;
    stand_in *kept = &state->stand_in;
    stand_in wanted = {.vertices = b197_read_set_patch(REG(registers, B197_SET_PATCH)).size,
                       .blocks_age = ch->device->ages.blocks};
    for (size_t word = 0; word < SLF_MAXWELL_MAP_WORDS; word++)
        wanted.attributes[word] =
            state->stages[SLF_STAGE_VERTEX].program.maps.outputs[word] &
            state->stages[SLF_STAGE_TESSELLATION_EVALUATION].program.maps.inputs[word];
    if (wanted.vertices != kept->vertices || wanted.blocks_age != kept->blocks_age ||
        memcmp(wanted.attributes, kept->attributes, sizeof wanted.attributes) != 0) {
        TRY(make_stand_in(ch, &wanted));
        *kept = wanted;
    }
    kept->levels =
        own_bank(&REG(registers, B197_SET_TESSELLATION_LOD_U0_OR_DENSITY), 4 * LEVEL_COUNT);
    stage *control = &state->stages[SLF_STAGE_TESSELLATION_CONTROL];
    control->program = kept->program;
    control->banks = &kept->levels;
    return SLF_OK;
}
