// Checks SPIR-V with SPIRV-Tools. A cross build checks only its header, framing and entry point.
#ifndef TESTS_SUPPORT_SPIRV_H
#define TESTS_SUPPORT_SPIRV_H

#include <shadelift/translator.h>

// NULL if the module is valid for Vulkan 1.1; else why not, in memory to free().
char *spirv_fault(const slf_translation *translation);

// Fails with the validator's message and the disassembly. `name` says which program it was.
void assert_valid_spirv(const slf_translation *translation, const char *name);

// How many instructions have that SpvOp.
size_t count_spirv_op(const slf_translation *translation, uint32_t op);

#endif
