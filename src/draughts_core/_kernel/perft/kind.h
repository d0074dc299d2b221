/* What one kind's scalar and vector counters offer each other. It takes the settings of kinds.h. */
#pragma once

#include "../engine/position.h"
#include "count.h"

#define NO_RUNS ((KingRuns){{0}, {0}})

/* Where steps are not assumed, they follow the lines of the captures, and may follow others. */
#define KING_STEPS_AT_LEAST (IS_ASSUMED.king_steps ? RULE(king_steps) : RULE(king_captures))

/* Side 0's legal moves. */
uint64_t NAMED(count_moves)(PerftRun *count, Position p, KingRuns runs);
/* Appends the positions after side 1's legal moves to the count's stack. */
void NAMED(add_children)(PerftRun *count, Position p, KingRuns runs);

uint64_t NAMED(count_in_256)(PerftRun *count, Position p, KingRuns runs, int side, int depth);
uint64_t NAMED(count_in_512)(PerftRun *count, Position p, KingRuns runs, int side, int depth);

INLINE Position child_at(const List *stack, size_t index) {
    return ((const Position *)stack->items)[index];
}
