/* The generator for the usual games, on boards of up to 64 bits. */
#define BITS uint64_t
#define ASSUMED DIAGONAL_PLAY
#define GENERATOR DIAGONAL_GENERATOR
#include "generator.h"

bool is_diagonal(const Movement *movement) { return fits_assumptions(movement); }
