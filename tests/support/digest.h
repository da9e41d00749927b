// Tells whether two runs made the same snapshots.
#ifndef TESTS_SUPPORT_DIGEST_H
#define TESTS_SUPPORT_DIGEST_H

#include <shadelift/snapshot.h>

// Of what the draw points to, and not of the pointers. It goes on from an earlier digest.
uint64_t digest_of_draw(const slf_draw *draw, uint64_t digest);

#endif
