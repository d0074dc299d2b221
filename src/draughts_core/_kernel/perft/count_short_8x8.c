/* Perft for any rule set that moves as English does. */
#include "count.h"

#define ASSUMED(X) \
    DIAGONAL_PLAY(X) X(everywhere, 0x7fbfdfeffu) X(crowning_row[0], 0x780000000u) \
    X(crowning_row[1], 0xfu) X(axes[1], 4) X(axes[2], 5) X(man_captures, FORWARD_DIAGONALS) \
    X(flying_kings, false) X(men_capture_kings, true) X(crowns_in_passing, false) RANKED_BY(X, 0) \
    X(forced_capture, true) X(merge_routes, false)
#define BITS uint64_t
#define TARGET WITH_POPCNT
#define METHOD SHORT_8X8
#include "counter.h"
