/* Perft for any rules and any board, on any CPU. */
#define BITS Squares
#define METHOD ANY_WIDE
#include "counter.h"
