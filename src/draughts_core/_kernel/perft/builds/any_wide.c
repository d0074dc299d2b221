/* Any rules and any board, on any CPU. */
#define BITS Bitboard
#define HAS_LONG_KEYS
#define METHOD ANY_WIDE
#include "../scalar.h"
