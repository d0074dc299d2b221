/* Perft with the rules fixed at compile time, for any rule set that moves as English does. */
#include "count.h"

const Rules SHORT_8X8 = {
    .everywhere = 0x7fbfdfeffu,
    .crowning_row = {0x780000000u, 0xfu},
    .near = 4,
    .men_capture_kings = true,
    .forced_capture = true,
};

#define FIXED_RULES SHORT_8X8
#define TARGET WITH_POPCNT
#define COUNT_FUNCTION count_short_8x8
#include "counter.h"
