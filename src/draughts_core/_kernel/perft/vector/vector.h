/* Perft on many positions at once, for the rules and the lanes of the file that includes it.
 *
 * The tree is walked breadth-wise: each ply has a stack of positions, which is emptied into the
 * next ply's. That happens in three passes, each of which leaves a few positions to the next:
 * short moves, chains of jumps, and the scalar code.
 */
#include "stacks.h"

#include "shifts.h"

#include "multi_jumps.h"
#include "simple_moves.h"

/* Room for all that one vector can add, as a square is reached once at most from each way. */
#define SLACK (LANES * (2 * MOST_HOPS * WAYS * LANE_BITS + 1))

/* Works on a ply until it is empty or the next is full. The stacks are copied so that they stay in
 * registers. */
LANEWISE uint64_t take_vectors(const Movement *restrict movement, Stack *ply, Stack *hard_stack,
                               int side, bool last, unsigned man_ways) {
    Stack here = ply[0], next = ply[1], hard = *hard_stack;
    Lanes tally = everywhere(0);
    while (here.size && (last || next.size < BATCH)) {
        Boards b = pop(&here);
        Lanes runs = last ? everywhere(0) : either(b.run_ones, b.run_twos);
        bool with_kings = lanes_with(either(both(b.own, b.kings), runs));
        if (!with_kings) b.run_ones = b.run_twos = everywhere(0); /* constants are cheaper to push */
        Stack *to = last ? NULL : &next;
        tally = with_kings ? take_vector(movement, b, to, &hard, tally, side, man_ways, true)
                           : take_vector(movement, b, to, &hard, tally, side, man_ways, false);
    }
    ply[0].size = here.size;
    ply[1].size = next.size;
    hard_stack->size = hard.size;
    return sum_of(tally);
}

/* Calls a function with the side, the last ply and the men's ways as constants. */
#define FOR_THIS_PLY(call, ways) \
    (side ? last ? call(1, true, ways) : call(1, false, ways) \
     : last ? call(0, true, ways) : call(0, false, ways))
#define SPECIALISED(call) \
    (IS_ASSUMED.man_captures                ? FOR_THIS_PLY(call, RULE(man_captures)) \
     : movement->man_captures == DIAGONALS ? FOR_THIS_PLY(call, DIAGONALS) \
                                           : FOR_THIS_PLY(call, FORWARD_DIAGONALS))

TARGET NOT_INLINE uint64_t work_on(const Movement *movement, Stack *ply, Stack *hard, int side,
                                   bool last) {
#define SHORT_MOVES(side, last, ways) take_vectors(movement, ply, hard, side, last, ways)
    return SPECIALISED(SHORT_MOVES);
}

TARGET NOT_INLINE uint64_t work_on_hard(Walk *walk, Stack *next, int side, bool last) {
    const Movement *restrict movement = walk->count->movement;
    Stack *hard = &walk->stacks[HARD], *hardest = &walk->stacks[HARDEST];
    Lanes tally = everywhere(0);
    if (!pad(walk->count, hard) || !make_room(walk->count, hardest, hard->size + LANES)) return 0;
    while (hard->size && (last || make_room(walk->count, next, SLACK))) {
        Boards b = pop(hard);
#define CHAINS(side, last, ways) take_chains(movement, b, last ? NULL : next, hardest, tally, side, ways)
        tally = SPECIALISED(CHAINS);
    }
    return sum_of(tally);
}

TARGET NOT_INLINE uint64_t work_on_hardest(Walk *walk, Stack *next, int side, int depth) {
    const Movement *movement = walk->count->movement;
    Stack *hard = &walk->stacks[HARDEST];
    List *children = &walk->stack;
    size_t first = children->size;
    uint64_t leaves = 0;
    for (size_t i = 0; i < hard->size; i++) {
        /* Where there are runs, only forced captures get here, and no run forbids those. */
        Position p = {set_at(hard, OWN_SET, i), set_at(hard, ENEMY_SET, i), set_at(hard, KINGS_SET, i)};
        if (depth == 1) {
            leaves += count_any_moves(movement, children, p, NO_RUNS, side);
            continue;
        }
        if (side)
            add_children(movement, children, p, NO_RUNS, 1);
        else
            add_children(movement, children, p, NO_RUNS, 0);
        if (!make_room(walk->count, next, children->size - first)) children->size = first;
        while (children->size > first) {
            Position child = child_at(children, --children->size);
            put(next, child, set_at(hard, RUN_ONES_SET, i) & child.own,
                set_at(hard, RUN_TWOS_SET, i) & child.own);
        }
    }
    hard->size = 0;
    return leaves;
}

/* Empties one ply. The plies below it may be left with less than a batch. */
TARGET RECURSIVE uint64_t empty_ply(Walk *walk, Stack *ply, int side, int depth) {
    Count *count = walk->count;
    Stack *hard = &walk->stacks[HARD];
    uint64_t leaves = 0;
    if (!ply->size || !pad(count, ply)) return 0;
    while (ply->size && count->status == FINE && make_room(count, hard, ply->size + LANES) &&
           (depth == 1 || make_room(count, ply + 1, BATCH + SLACK))) {
        note_work(count, ply->size / 4);
        leaves += work_on(count->movement, ply, hard, side, depth == 1);
        leaves += work_on_hard(walk, ply + 1, side, depth == 1);
        note_work(count, 16 * walk->stacks[HARDEST].size);
        leaves += work_on_hardest(walk, ply + 1, side, depth);
        if (walk->stack.status) count->status = walk->stack.status;
        if (ply[1].size >= BATCH) leaves += empty_ply(walk, ply + 1, !side, depth - 1);
    }
    return leaves;
}

static uint64_t count_in_vectors(Walk *walk, Position p, Runs runs, int side, int depth) {
    Count *count = walk->count;
    if (!walk->stacks && !(walk->stacks = calloc(HARDEST + 1, sizeof(Stack))))
        count->status = OUT_OF_MEMORY;
    if (count->status || !make_room(count, walk->stacks, 1)) return 0;
    Bits ones = 0, twos = 0;
    for (int each = 0; each < 2; each++) {
        ones |= runs.steps[each] & 1 ? (Bits)square_at(runs.king[each]) : 0;
        twos |= runs.steps[each] & 2 ? (Bits)square_at(runs.king[each]) : 0;
    }
    put(walk->stacks, p, ones, twos);
    uint64_t leaves = 0;
    for (int i = 0; i < depth; i++)
        leaves += empty_ply(walk, walk->stacks + i, side ^ (i & 1), depth - i);
    return leaves;
}
