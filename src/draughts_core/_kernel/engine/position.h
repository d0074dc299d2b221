/* A position in the integer type and the layout of the file that includes this, and what shifts tell of it.
 *
 * Each such file gets a copy of its own, shaped by what it defines first:
 *   BITS           the integer type that holds the board
 *   ASSUMED        optionally, rules that are fixed: see assumptions.h
 *   CUSTOM_LAYOUT  optionally, to say that it has laid the bits out itself
 *   TARGET         optionally, an attribute that names the instructions it may use
 */
#pragma once

#include "assumptions.h"
#include "engine.h"

#ifndef TARGET
#define TARGET
#endif

typedef BITS Bits;

typedef struct {
    Bits own, enemy, kings;
} Position;

#ifndef CUSTOM_LAYOUT
#define ALL_SQUARES ((Bits)RULE(all_squares))
#define CROWNING_ROW(side) ((Bits)((side) ? RULE(crowning_row[1]) : RULE(crowning_row[0])))
#define STRIDE(direction) (RULE(axes[(direction) % AXES]) & 31)

/* One step. The result may hold ghosts: mask it with real squares. */
INLINE Bits shift(const Movement *movement, Bits set, int side, int direction) {
    int bits = STRIDE(direction);
    return leads_up_the_bits(side, direction) ? set << bits : set >> bits;
}

INLINE bool has_layout(const Movement *movement) {
    return (Bits)movement->all_squares == movement->all_squares;
}

#define to_layout(movement, squares) ((void)(movement), (Bits)(squares))
#define index_of lsb_index
#endif

INLINE Bits empty_squares(const Movement *movement, Position p) {
    (void)movement;
    return ALL_SQUARES ^ p.own ^ p.enemy;
}

INLINE Position position_after(Position p, Bits origin, Bits destination, Bits captured, Bits new_king) {
    return (Position){p.enemy ^ captured, (p.own ^ origin) | destination,
                      (p.kings & ~(origin | captured)) | new_king};
}

/* The squares from which a neighbour in `targets` can be jumped. */
INLINE Bits jump_origins(const Movement *movement, Bits targets, Bits empty, int side, int direction) {
    int back = opposite(direction);
    return shift(movement, shift(movement, empty, side, back) & targets, side, back);
}

/* A Kogge-Stone occluded fill, which leaves the CPU next to no branch to predict. */
INLINE Bits fill(const Movement *movement, Bits set, Bits empty, int side, int direction) {
#define STEP(set) shift(movement, set, side, direction)
    Bits open_2 = empty & STEP(empty), open_4 = open_2 & STEP(STEP(open_2));
    set |= empty & STEP(set);
    set |= open_2 & STEP(STEP(set));
    set |= open_4 & STEP(STEP(STEP(STEP(set))));
#ifndef CUSTOM_LAYOUT /* those are 8x8 at most */
    while (STEP(set) & empty & ~set) set |= STEP(set) & empty;
#endif
    return set;
#undef STEP
}

INLINE Bits king_jump_origins(const Movement *movement, Bits targets, Bits empty, int side, int direction) {
    Bits near = jump_origins(movement, targets, empty, side, direction);
    if (!RULE(flying_kings)) return near;
    int back = opposite(direction);
    return near | shift(movement, fill(movement, near & empty, empty, side, back), side, back);
}

INLINE Bits man_targets(const Movement *movement, Position p) {
    return RULE(men_capture_kings) ? p.enemy : p.enemy & ~p.kings;
}

INLINE Bits man_jump_origins(const Movement *movement, Bits targets, Bits empty, int side) {
    Bits found = 0;
    FOR_EACH_DIRECTION(direction) {
        if (HAS_DIRECTION(RULE(man_captures), direction))
            found |= jump_origins(movement, targets, empty, side, direction);
    }
    return found;
}

INLINE Bits capturing_men(const Movement *movement, Position p, int side) {
    Bits men = p.own & ~p.kings;
    return men & man_jump_origins(movement, man_targets(movement, p), empty_squares(movement, p), side);
}

INLINE Bits capturers(const Movement *movement, Position p, int side) {
    Bits empty = empty_squares(movement, p), own_kings = p.own & p.kings;
    Bits found = capturing_men(movement, p, side);
    if (!own_kings) return found;
    FOR_EACH_DIRECTION(direction) {
        if (HAS_DIRECTION(RULE(king_captures), direction))
            found |= king_jump_origins(movement, p.enemy, empty, side, direction) & own_kings;
    }
    return found;
}

/* The mover's kings that may step. */
INLINE Bits movable_kings(const Movement *movement, Position p, KingRuns runs, int side) {
    bool at_run_limit = RULE(longest_king_run) && runs.steps[side] >= RULE(longest_king_run);
    return p.own & p.kings & ~(at_run_limit ? (Bits)square_bit(runs.king[side]) : 0);
}

/* The copies for the widest boards also take the longest rankings. */
#ifdef LONG_RANKS
typedef Bitboard Rank;
#else
typedef uint64_t Rank;
#endif
#define RANK_BITS (8 * (int)sizeof(Rank))

/* Whether the ranking asks more of a capture than how many pieces it takes. */
INLINE bool ranks_kings(const Movement *movement) {
    return RULE(ranking[0]) > MOST_PIECES || RULE(ranking[1]) != 0;
}

/* Scores a capture so that the highest must be played. `king_order` has a bit for each victim,
 * the first one highest, set for a king. */
INLINE Rank rank_of(const Movement *movement, Bits kings, Bits origin, Bits captured, int victims, Rank king_order) {
    if (!ranks_kings(movement)) return RULE(ranking[0]) ? (Rank)victims : 0; /* the usual rankings, quickly */
    Rank rank = 0;
    for (int i = 0; i < MAX_PRIORITIES && RULE(ranking[i]); i++) {
        rank <<= bits_of_score(RULE(ranking[i]), RANK_BITS);
        switch (RULE(ranking[i])) {
        case MOST_PIECES: rank |= (Rank)victims; break;
        case MOST_VALUE: rank |= (Rank)((victims + popcount(captured & kings)) << COUNT_BITS | victims); break;
        case BY_KING: rank |= (origin & kings) != 0; break;
        case MOST_KINGS: rank |= (Rank)popcount(captured & kings); break;
        case KINGS_EARLIEST: rank |= king_order; break;
        }
    }
    return rank;
}
