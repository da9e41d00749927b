// The few things that C11 leaves to each compiler.
#ifndef BASE_COMPILER_H
#define BASE_COMPILER_H

#if defined(__SANITIZE_ADDRESS__)
#define HAS_ADDRESS_SANITIZER 1
#elif defined(__has_feature)
#define HAS_ADDRESS_SANITIZER __has_feature(address_sanitizer)
#else
#define HAS_ADDRESS_SANITIZER 0
#endif

#ifdef __GNUC__
#if defined(__MINGW32__) && !defined(__clang__)
#define PRINTF_STYLE gnu_printf // There, plain printf means the C89 one.
#else
#define PRINTF_STYLE printf
#endif
#define PRINTF_LIKE(format_at) __attribute__((format(PRINTF_STYLE, (format_at), (format_at) + 1)))
#define VPRINTF_LIKE(format_at) __attribute__((format(PRINTF_STYLE, (format_at), 0)))
// Where the copies cannot be folded down again, they take minutes to compile.
#if HAS_ADDRESS_SANITIZER || !defined(__OPTIMIZE__)
#define ALWAYS_INLINE static inline
#else
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#endif
#define NEVER_INLINE __attribute__((noinline))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PREFETCH(address) __builtin_prefetch(address)
#else
#define PRINTF_LIKE(format_at)
#define VPRINTF_LIKE(format_at)
#define ALWAYS_INLINE static __forceinline
#define NEVER_INLINE __declspec(noinline)
#define UNLIKELY(condition) (condition)
#define PREFETCH(address) ((void)(address))
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
