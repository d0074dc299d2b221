/* Perft for the usual games. */
#include "count.h"

#define ASSUMED DIAGONAL_PLAY
#define BITS uint64_t
#define TARGET WITH_POPCNT
#define METHOD ANY_DIAGONAL
#include "counter.h"
