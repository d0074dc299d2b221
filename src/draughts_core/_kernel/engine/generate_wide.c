/* The generator for any rules, on the widest boards. */
#define BITS Bitboard
#define GENERATOR WIDE_GENERATOR
#include "generator.h"
