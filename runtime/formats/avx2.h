// The intrinsics of AVX2, for functions that are marked AVX2 and called only where it is there.
#ifndef RUNTIME_FORMATS_AVX2_H
#define RUNTIME_FORMATS_AVX2_H

#include <immintrin.h>

// clang-cl leaves these out unless the whole file is built for AVX2. Each needs the one before it.
#if defined(__clang__) && defined(_MSC_VER)
#include <smmintrin.h>

#include <avxintrin.h>

#include <avx2intrin.h>
#endif

#if defined(__GNUC__) || defined(__clang__)
#define AVX2 __attribute__((target("avx2")))
#else
#define AVX2
#endif

#endif
