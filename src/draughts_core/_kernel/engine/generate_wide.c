/* The generator for any rules, on the widest boards. */
#define BITS Bitboard
#define LONG_RANKS
#define GENERATOR WIDE_GENERATOR
#include "generator.h"
