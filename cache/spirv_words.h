// SPIR-V as a run of instructions: the checks that need no validator, and how packs store it.
//
// Nearly every word of a module is an id or an opcode, with nothing in its high half but an
// instruction's length. So a pack holds, in this order:
//
//     u32      the number of instructions
//     u16[]    the low half of every word
//     u8[]     the length of every instruction
//     for each other word whose high half is not zero, its u32 index and that u16
//
// That unpacks several times as fast as LZ4, which finds only short matches in SPIR-V.
#ifndef CACHE_SPIRV_WORDS_H
#define CACHE_SPIRV_WORDS_H

#include <shadelift/program.h>

// Whether whole instructions follow the header, up to the last byte.
bool slf_spirv_is_framed(slf_bytes spirv);

// Whether a framed module has a good header, and its first entry point is "main" in that stage.
// SLF_STAGE_COUNT stands for any.
bool slf_spirv_is_for_stage(slf_bytes spirv, slf_stage stage);

// `to` has room for the whole module. Returns the bytes used, or 0 if this would not shrink it.
size_t slf_spirv_halve(slf_bytes spirv, uint8_t *to);

// False unless the halves give a framed module of that size.
bool slf_spirv_widen(slf_bytes halves, uint8_t *to, size_t size);

#endif
