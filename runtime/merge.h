// The innermost loop of a write-back.
#ifndef RUNTIME_MERGE_H
#define RUNTIME_MERGE_H

#include <shadelift/base.h>

// Changes `to` wherever `after` differs from `before`. No other 32-bit word is even stored to,
// because the guest's CPU may be writing it at this moment. False if nothing differs.
bool slf_merge(uint8_t *to, const uint8_t *after, const uint8_t *before, size_t size);

// The same with no vector code.
void slf_merge_portably(uint8_t *to, const uint8_t *after, const uint8_t *before, size_t size);

#endif
