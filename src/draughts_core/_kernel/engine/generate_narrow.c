/* The generator for any rules, on boards of up to 64 bits. */
#define BITS uint64_t
#define GENERATOR NARROW_GENERATOR
#include "generator.h"
