/* Perft with the rules fixed at compile time, for any rule set that moves as International does. */
#include "count.h"

const Rules FLYING_10X10 = {
    .everywhere = 0x3ff7feffdffbffu,
    .crowning_row = {0x3e000000000000u, 0x1fu},
    .near = 5,
    .men_capture_backwards = true,
    .men_capture_kings = true,
    .flying_kings = true,
    .priorities = MOST_PIECES,
    .forced_capture = true,
    .merge_routes = true,
};

#define FIXED_RULES FLYING_10X10
#define TARGET WITH_POPCNT
#define COUNT_FUNCTION count_flying_10x10
#include "counter.h"
