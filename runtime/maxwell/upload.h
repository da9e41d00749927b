// Lines of bytes that come in the command stream, perhaps over many packets and submits.
#ifndef RUNTIME_MAXWELL_UPLOAD_H
#define RUNTIME_MAXWELL_UPLOAD_H

#include "runtime/maxwell/engine.h"

typedef struct pending_upload {
    size_t expected;                // In bytes; 0 when there is none.
    uint32_t length, stride, count; // Of its lines.
    LIST(uint8_t) bytes;
} pending_upload;

// Each line starts at a multiple of `alignment` bytes.
slf_status slf_gm_expect_lines(channel *ch, pending_upload *pending, uint64_t length,
                               uint32_t alignment, uint32_t count);

// Takes the call's words. `rows` gets the lines, with no gaps, once all have come; until then NULL.
slf_status slf_gm_take_lines(channel *ch, pending_upload *pending, method_call *call,
                             const uint8_t **rows);

#endif
