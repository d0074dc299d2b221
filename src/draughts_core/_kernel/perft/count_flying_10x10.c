/* Perft for any rule set that moves as International does. */
#include "count.h"

#define ASSUMED(X) \
    DIAGONAL_PLAY(X) X(everywhere, 0x3ff7feffdffbffu) X(crowning_row[0], 0x3e000000000000u) \
    X(crowning_row[1], 0x1fu) X(axes[1], 5) X(axes[2], 6) X(man_captures, DIAGONALS) \
    X(flying_kings, true) X(men_capture_kings, true) X(crowns_in_passing, false) \
    RANKED_BY(X, MOST_PIECES) X(forced_capture, true) X(merge_routes, true)
#define BITS uint64_t
#define TARGET WITH_POPCNT
#define METHOD FLYING_10X10
#include "counter.h"
