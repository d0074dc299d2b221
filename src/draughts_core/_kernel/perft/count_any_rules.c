/* Perft for any rules, on any CPU. */
#define COUNT_FUNCTION count_any_rules
#include "counter.h"
