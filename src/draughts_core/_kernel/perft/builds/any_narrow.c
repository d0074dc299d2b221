/* Any rules, on boards of up to 64 bits. */
#define BITS uint64_t
#define HAS_LONG_KEYS
#define TARGET WITH_POPCNT
#define METHOD ANY_NARROW
#include "../scalar.h"
