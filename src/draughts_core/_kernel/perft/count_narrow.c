/* Perft for any rules, on boards of up to 64 bits. */
#include "count.h"

#define BITS uint64_t
#define TARGET WITH_POPCNT
#define METHOD ANY_NARROW
#include "counter.h"
