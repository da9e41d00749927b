// The fragment unit's registers, which are read and written as floats or as halves.
#include "translator/nv40/fragment.h"

enum { HALF_BITS = 16 };

void slf_nv40_begin_registers(fragment_lowering *f) {
    f->registers.first[VIEW_FULL] = slf_ir_add_variables(f->ir, 4 * REGISTER_COUNT, IR_ZERO);
    f->registers.first[VIEW_HALF] = slf_ir_add_variables(f->ir, 4 * REGISTER_COUNT, IR_ZERO);
}

// A half that was not written keeps its bits, even if they are those of a NaN. So does one whose
// conditional write left it as it was.
static ir_ref with_half(ir_builder *ir, ir_ref word, ir_ref half, uint32_t which,
                        bool is_conditional) {
    ir_ref bits = slf_ir_pack_halves(ir, half, IR_ZERO), first = ir_word(ir, which * HALF_BITS);
    ir_ref changed = ir_insert(ir, word, bits, first, ir_word(ir, HALF_BITS));
    if (!is_conditional)
        return changed;
    ir_ref old = ir_lane(ir, ir_unpack_halves(ir, word), which);
    return ir_select(ir, ir_ieq(ir, half, old), word, changed);
}

static void update_full(fragment_lowering *f, uint32_t index, uint32_t halves) {
    ir_builder *ir = f->ir;
    for (uint32_t lane = 0; lane < 4; lane++) {
        uint32_t newer = bit_field(halves, 2 * lane, 2);
        uint32_t conditional = bit_field(f->registers.conditional[index], 2 * lane, 2);
        ir_variable word = f->registers.first[VIEW_FULL] + 4 * index + lane;
        ir_variable low = f->registers.first[VIEW_HALF] + 8 * index + 2 * lane;
        if (newer == 3 && !conditional) {
            ir_ref first = ir_read(ir, low);
            ir_write(ir, word, slf_ir_pack_halves(ir, first, ir_read(ir, low + 1)));
            continue;
        }
        for (; newer; newer &= newer - 1) {
            uint32_t which = lowest_bit(newer);
            ir_ref old = ir_read(ir, word);
            ir_write(ir, word,
                     with_half(ir, old, ir_read(ir, low + which), which,
                               bit_is_set(conditional, which)));
        }
    }
    f->registers.newer[VIEW_HALF][index] &= (uint8_t)~halves;
    f->registers.conditional[index] &= (uint8_t)~halves;
}

static void update_halves(fragment_lowering *f, uint32_t index, uint32_t halves) {
    ir_builder *ir = f->ir;
    f->registers.newer[VIEW_FULL][index] &= (uint8_t)~halves;
    for (; halves; halves &= halves - 1) {
        uint32_t half = lowest_bit(halves);
        ir_ref pair =
            ir_unpack_halves(ir, ir_read(ir, f->registers.first[VIEW_FULL] + 4 * index + half / 2));
        ir_write(ir, f->registers.first[VIEW_HALF] + 8 * index + half, ir_lane(ir, pair, half % 2));
    }
}

ir_ref slf_nv40_read_stale_view(fragment_lowering *f, bool half, uint32_t index, uint32_t swizzle,
                                uint32_t mask) {
    uint32_t lanes = 0;
    for (uint32_t left = mask; left; left &= left - 1)
        lanes |= 1U << swizzle_lane(swizzle, lowest_bit(left));
    if (half)
        update_halves(f, index / 2,
                      f->registers.newer[VIEW_FULL][index / 2] & lanes << index % 2 * 4);
    else
        update_full(f, index, f->registers.newer[VIEW_HALF][index] & halves_of_lanes(lanes));
    return ir_gather_register(f->ir, f->registers.first[half] + 4 * index, swizzle, mask);
}

void slf_nv40_note_read(register_file *registers, bool half, uint32_t index) {
    registers->read[half] |= UINT64_C(1) << full_register_of(half, index);
}

// The next block cannot know which view is newer, so both are brought up to date. Conversions that
// nothing turns out to read are dropped later.
void slf_nv40_settle_registers(fragment_lowering *f) {
    register_file *registers = &f->registers;
    for (; registers->written; registers->written &= registers->written - 1) {
        uint32_t index = lowest_bit(registers->written);
        if (bit_is_set(registers->read[VIEW_HALF], index))
            update_halves(f, index, registers->newer[VIEW_FULL][index]);
        if (bit_is_set(registers->read[VIEW_FULL], index) && registers->newer[VIEW_HALF][index])
            update_full(f, index, registers->newer[VIEW_HALF][index]);
        registers->newer[VIEW_FULL][index] = registers->newer[VIEW_HALF][index] = 0;
    }
}
