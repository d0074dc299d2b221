/* Perft on many positions at once, for the rules and the lanes of the file that includes it.
 *
 * The tree is walked breadth-wise: each ply has a stack of positions, which is expanded into the
 * next ply's. That happens in three passes, each of which leaves a few positions to the next:
 * simple moves, multi-jumps, and the scalar code.
 */
#include "stacks.h"

#include "shifts.h"

#include "multi_jumps.h"
#include "simple_moves.h"

/* Room for all that one vector can add, as a square is reached once at most from each direction. */
#define MAX_CHILDREN (LANES * (2 * MAX_HOPS * DIRECTIONS * LANE_BITS + 1))

/* Expands a ply until it is empty or the next is full. The stacks are copied so that they stay in
 * registers. */
LANEWISE uint64_t expand_vectors(const Movement *restrict movement, Stack *ply, Stack *multi_jump_stack,
                                 int side, bool last, unsigned man_directions) {
    Stack here = ply[0], next = ply[1], multi_jump = *multi_jump_stack;
    Vector sums = broadcast(0);
    while (here.size && (last || next.size < BATCH)) {
        Boards b = pop(&here);
        Vector runs = last ? broadcast(0) : or(b.run_ones, b.run_twos);
        bool with_kings = nonzero_mask(or(and(b.own, b.kings), runs));
        if (!with_kings) b.run_ones = b.run_twos = broadcast(0); /* constants are cheaper to push */
        Stack *to = last ? NULL : &next;
        sums = with_kings ? expand_vector(movement, b, to, &multi_jump, sums, side, man_directions, true)
                           : expand_vector(movement, b, to, &multi_jump, sums, side, man_directions, false);
    }
    ply[0].size = here.size;
    ply[1].size = next.size;
    multi_jump_stack->size = multi_jump.size;
    return reduce_add(sums);
}

/* Calls a function with the side, the last ply and the men's directions as constants. */
#define FOR_THIS_PLY(call, directions) \
    (side ? (last ? call(1, true, directions) : call(1, false, directions)) \
          : (last ? call(0, true, directions) : call(0, false, directions)))
#define SPECIALISED(call) \
    (IS_ASSUMED.man_captures                ? FOR_THIS_PLY(call, RULE(man_captures)) \
     : movement->man_captures == DIAGONALS ? FOR_THIS_PLY(call, DIAGONALS) \
                                           : FOR_THIS_PLY(call, FORWARD_DIAGONALS))

TARGET NOINLINE uint64_t expand_simple(const Movement *movement, Stack *ply, Stack *multi_jump, int side,
                                       bool last) {
#define SIMPLE_MOVES(side, last, directions) expand_vectors(movement, ply, multi_jump, side, last, directions)
    return SPECIALISED(SIMPLE_MOVES);
}

TARGET NOINLINE uint64_t expand_multi_jumps(PerftWalk *walk, Stack *next, int side, bool last) {
    const Movement *restrict movement = walk->count->movement;
    Stack *multi_jump = &walk->stacks[MULTI_JUMP_STACK], *scalar = &walk->stacks[SCALAR_STACK];
    Vector sums = broadcast(0);
    if (!pad(walk->count, multi_jump) || !reserve_stack(walk->count, scalar, multi_jump->size + LANES)) return 0;
    while (multi_jump->size && (last || reserve_stack(walk->count, next, MAX_CHILDREN))) {
        Boards b = pop(multi_jump);
#define CHAINS(side, last, directions) \
    expand_chains(movement, b, last ? NULL : next, scalar, sums, side, directions)
        sums = SPECIALISED(CHAINS);
    }
    return reduce_add(sums);
}

TARGET NOINLINE uint64_t expand_scalar(PerftWalk *walk, Stack *next, int side, int depth) {
    const Movement *movement = walk->count->movement;
    Stack *scalar = &walk->stacks[SCALAR_STACK];
    List *children = &walk->stack;
    size_t first = children->size;
    uint64_t leaves = 0;
    for (size_t i = 0; i < scalar->size; i++) {
        /* Where there are runs, only forced captures get here, and no run forbids those. */
        Position p = {set_at(scalar, OWN_SET, i), set_at(scalar, ENEMY_SET, i), set_at(scalar, KINGS_SET, i)};
        if (depth == 1) {
            leaves += count_any_moves(movement, children, p, NO_RUNS, side);
            continue;
        }
        if (side)
            add_children(movement, children, p, NO_RUNS, 1);
        else
            add_children(movement, children, p, NO_RUNS, 0);
        if (!reserve_stack(walk->count, next, children->size - first)) children->size = first;
        while (children->size > first) {
            Position child = child_at(children, --children->size);
            push_one(next, child, set_at(scalar, RUN_ONES_SET, i) & child.own,
                     set_at(scalar, RUN_TWOS_SET, i) & child.own);
        }
    }
    scalar->size = 0;
    return leaves;
}

/* Expands all of one ply. The plies below it may be left with less than a batch. */
TARGET RECURSIVE uint64_t expand_ply(PerftWalk *walk, Stack *ply, int side, int depth) {
    PerftRun *count = walk->count;
    Stack *multi_jump = &walk->stacks[MULTI_JUMP_STACK];
    uint64_t leaves = 0;
    if (!ply->size || !pad(count, ply)) return 0;
    while (ply->size && count->status == STATUS_OK && reserve_stack(count, multi_jump, ply->size + LANES) &&
           (depth == 1 || reserve_stack(count, ply + 1, BATCH + MAX_CHILDREN))) {
        add_work(count, ply->size / 4);
        leaves += expand_simple(count->movement, ply, multi_jump, side, depth == 1);
        leaves += expand_multi_jumps(walk, ply + 1, side, depth == 1);
        add_work(count, 16 * walk->stacks[SCALAR_STACK].size);
        leaves += expand_scalar(walk, ply + 1, side, depth);
        if (walk->stack.status) count->status = walk->stack.status;
        if (ply[1].size >= BATCH) leaves += expand_ply(walk, ply + 1, !side, depth - 1);
    }
    return leaves;
}

static uint64_t count_in_vectors(PerftWalk *walk, Position p, KingRuns runs, int side, int depth) {
    PerftRun *count = walk->count;
    if (!walk->stacks) walk->stacks = calloc(SCALAR_STACK + 1, sizeof(Stack));
    if (!walk->stacks) count->status = OUT_OF_MEMORY;
    if (count->status || !reserve_stack(count, walk->stacks, 1)) return 0;
    Bits ones = 0, twos = 0;
    for (int each = 0; each < 2; each++) {
        ones |= runs.steps[each] & 1 ? (Bits)square_bit(runs.king[each]) : 0;
        twos |= runs.steps[each] & 2 ? (Bits)square_bit(runs.king[each]) : 0;
    }
    push_one(walk->stacks, p, ones, twos);
    uint64_t leaves = 0;
    for (int i = 0; i < depth; i++)
        leaves += expand_ply(walk, walk->stacks + i, side ^ (i & 1), depth - i);
    return leaves;
}
