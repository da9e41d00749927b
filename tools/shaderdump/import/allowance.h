// What the search of one file may cost. A file can name the same bytes again and again, or unpack
// to far more than it holds, so both allowances grow only with the bytes that are really there.
#ifndef TOOLS_SHADERDUMP_IMPORT_ALLOWANCE_H
#define TOOLS_SHADERDUMP_IMPORT_ALLOWANCE_H

#include "base/map.h"
#include "tools/shaderdump/import/search.h"

// All zero is the allowance of an empty file.
typedef struct search_allowance {
    uint64_t input;  // Bytes of the file and its neighbours.
    uint64_t work;   // Bytes that were unpacked, reported or allocated.
    uint64_t memory; // Bytes that were reported, counting equal ones once.
    slf_map reported;
} search_allowance;

bool allowance_is_spent(const search_allowance *allowance);

// These two return false once it is spent.
bool allowance_pay(search_allowance *allowance, uint64_t work);
bool allowance_pay_for_program(search_allowance *allowance, const found_program *found);

// It pays for what it gives, and refuses once the allowance is spent.
slf_allocator allowance_allocator(search_allowance *allowance);

// Fails, and names the limit, if it was spent.
slf_status allowance_close(search_allowance *allowance, slf_error *error);

#endif
