/* Types that every part of the kernel shares. The bit layout is that of _core/geometry.py. */
#ifndef KERNEL_H
#define KERNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define INLINE static inline __attribute__((always_inline))
#else
#define INLINE static __forceinline
#endif

/* Where this is set, some code is built for newer CPUs and chosen at run time. */
#if defined(__GNUC__) && defined(__x86_64__) && !defined(_WIN32)
#define CHOOSES_BY_CPU 1
#define WITH_POPCNT __attribute__((target("popcnt")))
#else
#define CHOOSES_BY_CPU 0
#define WITH_POPCNT
#endif

/* The bits above these are free for the hash table's keys. */
#define BOARD_BITS 55
#define MAX_DEPTH 255

typedef uint64_t Squares;

enum { BLACK, WHITE };
enum { MOST_PIECES = 1, BY_KING = 2, MOST_KINGS = 4, KINGS_EARLIEST = 8 };

typedef struct {
    Squares everywhere;
    Squares crowning_row[2];
    int near; /* a step shifts by this, or by one more */
    int men_capture_backwards, men_capture_kings, flying_kings, crowns_in_passing;
    int priorities, forced_capture, merge_routes;
} Rules;

typedef struct {
    Squares own, enemy, kings;
} Position;

INLINE int count_of(Squares set) {
#if defined(__GNUC__)
    return __builtin_popcountll(set);
#else
    set -= set >> 1 & 0x5555555555555555u;
    set = (set & 0x3333333333333333u) + (set >> 2 & 0x3333333333333333u);
    return (int)(((set + (set >> 4)) & 0x0f0f0f0f0f0f0f0fu) * 0x0101010101010101u >> 56);
#endif
}

INLINE Squares lowest(Squares set) { return set & (0 - set); }

/* The index of the lowest bit of a set that is not empty. */
INLINE int index_of(Squares set) {
#if defined(__GNUC__)
    return __builtin_ctzll(set);
#else
    return count_of(lowest(set) - 1);
#endif
}

INLINE Squares shifted(Squares set, int direction) {
    return direction > 0 ? set << direction : set >> -direction;
}

/* Directions 0 and 1 are forward for the side; 2 and 3 are their reverses. */
INLINE int direction_of(const Rules *rules, int side, int which) {
    int size = rules->near + (which & 1);
    return (side == BLACK) == (which < 2) ? size : -size;
}

#if defined(__clang__)
#define UNROLLED _Pragma("unroll")
#elif defined(__GNUC__)
#define UNROLLED _Pragma("GCC unroll 4")
#else
#define UNROLLED
#endif

/* Unrolled, so that each shift is a constant. */
#define FOR_EACH_DIRECTION(which, count) UNROLLED for (int which = 0; which < (count); which++)

#endif
