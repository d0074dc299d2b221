/* The kinds of rules that get counters of their own. Each file in builds/ defines one of these:
 *
 *   KIND_ENGLISH        all that moves as English does, merged or not
 *   KIND_8X8            any diagonal game on 8x8
 *   KIND_INTERNATIONAL  all that moves as International does, merged or not
 *   KIND_10_WIDE        any diagonal game on ten files
 *   KIND_FRISIAN        eight directions to capture, on 10x10
 *
 * It also names its METHOD, and for a vector counter defines VECTOR_BITS.
 */
#include "count.h"

#define ON_DIAGONALS(X) \
    X(man_steps, FORWARD_DIAGONALS) X(king_steps, DIAGONALS) X(king_captures, DIAGONALS) \
    X(longest_king_run, 0) X(axes[0], 0) X(axes[3], 0)
#define USUAL_CAPTURES(X) X(men_capture_kings, true) X(crowns_in_passing, false) X(forced_capture, true)

#if defined(KIND_ENGLISH)
#define ASSUMED(X) \
    DIAGONAL_PLAY(X) USUAL_CAPTURES(X) RANKED_BY(X, 0) X(man_captures, FORWARD_DIAGONALS) \
    X(flying_kings, false) X(axes[1], 4) X(axes[2], 5)
#elif defined(KIND_8X8)
#define ASSUMED(X) ON_DIAGONALS(X) X(axes[1], 4) X(axes[2], 5)
#elif defined(KIND_INTERNATIONAL)
#define ASSUMED(X) \
    DIAGONAL_PLAY(X) USUAL_CAPTURES(X) RANKED_BY(X, MOST_PIECES) X(man_captures, DIAGONALS) \
    X(flying_kings, true) X(axes[1], 5) X(axes[2], 6) X(all_squares, 0x3ff7feffdffbffu) \
    X(crowning_row[0], 0x3e000000000000u) X(crowning_row[1], 0x1fu)
#elif defined(KIND_10_WIDE)
#define ASSUMED(X) ON_DIAGONALS(X) X(axes[1], 5) X(axes[2], 6)
#elif defined(KIND_FRISIAN)
#define ASSUMED(X) \
    USUAL_CAPTURES(X) X(man_steps, FORWARD_DIAGONALS) X(king_steps, DIAGONALS) X(man_captures, 0xff) \
    X(king_captures, 0xff) X(longest_king_run, 3) X(lands_right_behind, false) \
    X(victims_leave_at_once, false) X(turns_back, false) X(ends_with_a_king, false) \
    X(flying_kings, true) X(ranking[0], MOST_VALUE) X(ranking[1], BY_KING) X(ranking[2], 0) \
    X(axes[0], 1) X(axes[1], 6) X(axes[2], 7) X(axes[3], 13)
#define HAS_LONG_KEYS
#endif

#if defined(KIND_ENGLISH) || defined(KIND_8X8)
#include "wrapped.h"
#else
#define BITS uint64_t
#define LANE_BITS 64
#endif

#if !defined(VECTOR_BITS)
#define TARGET WITH_POPCNT
#include "scalar.h"
#elif ON_X86 || (ON_ARM && VECTOR_BITS == 256)
#include "lanes/lanes.h"
#include "scalar.h"
#else
const Method METHOD = {0}; /* this CPU has no such vectors */
#endif
