/* Sets of squares, in the bit layout of _core/geometry.py. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* clang-cl has GCC's builtins and attributes, but calls itself MSVC. */
#if defined(__GNUC__) || defined(__clang__)
#define HAS_GNU_EXTENSIONS 1
#else
#define HAS_GNU_EXTENSIONS 0
#include <intrin.h>
#endif

#if HAS_GNU_EXTENSIONS
#define INLINE static inline __attribute__((always_inline))
#define NOINLINE static __attribute__((noinline))
#else
#define INLINE static __forceinline
#define NOINLINE static __declspec(noinline)
#endif

/* GCC would copy a recursive function many times, which slows the build and gains nothing. */
#if defined(__clang__)
#define UNROLLED _Pragma("unroll")
#define RECURSIVE static
#elif defined(__GNUC__)
#define UNROLLED _Pragma("GCC unroll 8")
#define RECURSIVE static __attribute__((noclone))
#else
#define UNROLLED
#define RECURSIVE static
#endif

/* A compiler with no 128-bit integer leaves the widest boards to Python. */
#if defined(__SIZEOF_INT128__)
#define HAS_WIDE_BOARDS 1
__extension__ typedef unsigned __int128 Bitboard;
#else
#define HAS_WIDE_BOARDS 0
typedef uint64_t Bitboard;
#endif

#define BITBOARD_BITS (8 * (int)sizeof(Bitboard))
#define LSB(set) ((set) & (0 - (set)))

INLINE Bitboard square_bit(int index) { return (Bitboard)1 << (index & (BITBOARD_BITS - 1)); }

/* This folds to 0 where the set came from 64 bits, so narrow boards pay nothing below. */
INLINE uint64_t upper_half(Bitboard set) { return (uint64_t)(set >> 32 >> 32); }

INLINE int popcount64(uint64_t set) {
#if HAS_GNU_EXTENSIONS
    return __builtin_popcountll(set);
#elif defined(_M_X64)
    return (int)__popcnt64(set);
#else
    set -= set >> 1 & 0x5555555555555555u;
    set = (set & 0x3333333333333333u) + (set >> 2 & 0x3333333333333333u);
    return (int)(((set + (set >> 4)) & 0x0f0f0f0f0f0f0f0fu) * 0x0101010101010101u >> 56);
#endif
}

INLINE int popcount(Bitboard set) {
    return popcount64((uint64_t)set) + (upper_half(set) ? popcount64(upper_half(set)) : 0);
}

/* The index of the lowest bit of a set that is not empty. */
INLINE int lsb_index(Bitboard set) {
#if HAS_GNU_EXTENSIONS
    if (upper_half(set) && !(uint64_t)set) return 64 + __builtin_ctzll(upper_half(set));
    return __builtin_ctzll((uint64_t)set);
#else
    return popcount(LSB(set) - 1);
#endif
}
