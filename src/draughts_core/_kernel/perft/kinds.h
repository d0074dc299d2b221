/* The kinds of rules that get counters of their own. A rule set gets the first whose assumptions it fits:
 *
 *   KIND_ENGLISH        all that moves as English does, merged or not
 *   KIND_SMALL          any diagonal game on 8x8
 *   KIND_INTERNATIONAL  all that moves as International does, merged or not
 *   KIND_DIAGONAL       any diagonal game on a board of up to 56 bits
 *   KIND_FRISIAN        eight directions to capture, on ten files
 *   KIND_ORTHOGONAL     any game on all the squares of up to 8x8, whose captures follow rows and columns
 *   KIND_LARGE          any diagonal game on a board of up to 128 bits
 *   KIND_ANY            any rules on any board, on any CPU, with no vectors
 *
 * Each file in builds/ defines one of these. With VECTOR_BITS it is that kind's vector counter, and
 * otherwise its scalar one, which the vector counters call for what they cannot do.
 */
#include "count.h"

#define ON_DIAGONALS(X) \
    X(man_steps, FORWARD_DIAGONALS) X(king_steps, DIAGONALS) X(king_captures, DIAGONALS) \
    X(longest_king_run, 0) X(axes[0], 0) X(axes[3], 0)
#define USUAL_CAPTURES(X) X(men_capture_kings, true) X(crowns_in_passing, false) X(forced_capture, true)

#if defined(KIND_ENGLISH)
#define NAMED(name) english_##name
#define ASSUMED(X) \
    DIAGONAL_PLAY(X) USUAL_CAPTURES(X) RANKED_BY(X, 0) X(man_captures, FORWARD_DIAGONALS) \
    X(flying_kings, false) X(axes[1], 4) X(axes[2], 5)
#include "wrapped.h"

#elif defined(KIND_SMALL)
#define NAMED(name) small_##name
#define ASSUMED(X) ON_DIAGONALS(X) X(axes[1], 4) X(axes[2], 5)
#include "wrapped.h"

#elif defined(KIND_INTERNATIONAL)
#define NAMED(name) international_##name
#define ASSUMED(X) \
    DIAGONAL_PLAY(X) USUAL_CAPTURES(X) RANKED_BY(X, MOST_PIECES) X(man_captures, DIAGONALS) \
    X(flying_kings, true) X(axes[1], 5) X(axes[2], 6) X(all_squares, 0x3ff7feffdffbffu) \
    X(crowning_row[0], 0x3e000000000000u) X(crowning_row[1], 0x1fu)

#elif defined(KIND_DIAGONAL)
#define NAMED(name) diagonal_##name
#define ASSUMED ON_DIAGONALS

#elif defined(KIND_FRISIAN)
#define NAMED(name) frisian_##name
#define ASSUMED(X) \
    USUAL_CAPTURES(X) X(man_steps, FORWARD_DIAGONALS) X(king_steps, DIAGONALS) X(man_captures, 0xff) \
    X(king_captures, 0xff) X(longest_king_run, 3) USUAL_LANDINGS(X) \
    X(victims_leave_at_once, false) X(turns_back, false) X(ends_with_a_king, false) \
    X(flying_kings, true) X(ranking[0], MOST_VALUE) X(ranking[1], BY_KING) X(ranking[2], 0) \
    X(axes[0], 1) X(axes[1], 6) X(axes[2], 7) X(axes[3], 13)
#define HAS_RUNS 1
#define HAS_LONG_KEYS

#elif defined(KIND_ORTHOGONAL)
#define NAMED(name) orthogonal_##name
#define ASSUMED(X) X(king_captures, ORTHOGONALS) X(longest_king_run, 0) X(axes[0], 1)
#define HAS_LONG_KEYS
#include "../engine/rows.h"

#elif defined(KIND_LARGE)
#define NAMED(name) large_##name
#define ASSUMED ON_DIAGONALS
#define BITS Bitboard
#define LANE_BITS 64
#define PAIRED_LANES
#define HAS_LONG_KEYS

#else
#define NAMED(name) any_##name
#define BITS Bitboard
#define LONG_RANKS
#define HAS_LONG_KEYS
#endif

#ifndef BITS
#define BITS uint64_t
#define LANE_BITS 64
#endif

#if defined(KIND_LARGE) && !HAS_WIDE_BOARDS
/* Such boards are left to Python. */
#elif !defined(VECTOR_BITS)
#ifdef ASSUMED
#define TARGET TARGETING("popcnt")
#endif
#include "scalar.h"
#elif VECTOR_BITS == 256 ? HAS_VECTORS : HAS_WIDE_VECTORS
#include "lanes/lanes.h"
#include "vector/vector.h"
#endif
