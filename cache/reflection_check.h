// Checks a reflection that came from a file. Renderers index their own tables with its fields.
#ifndef CACHE_REFLECTION_CHECK_H
#define CACHE_REFLECTION_CHECK_H

#include "cache/conditions.h"

enum { LARGEST_CONSTANT_BANK = 64 << 10, EMBEDDED_CONSTANT_SIZE = 16 };

// Whether it keeps to the binding contract, for that host and a program of that many bytes.
bool slf_reflection_is_sound(const slf_reflection *reflection, const host_conditions *conditions,
                             uint32_t code_size);

#endif
