/* Perft on many positions at once, for the rules and the lanes of the file that includes it.
 *
 * The tree is walked breadth-wise: each ply has a stack of positions, which is expanded into the
 * next ply's. That happens in four passes, each of which leaves a few positions to the next:
 * simple moves, multi-jumps, long captures, and the scalar code.
 *
 * Side 0 is to move in every stack. A ply that is played is turned round first, so moves are only
 * ever counted for side 0 and played for side 1, and neither needs code for the other side.
 */
#include "../kind.h"

/* Written so that the compiler knows the directions which every rule set of the kind has. */
#define KING_STEPS (KING_STEPS_AT_LEAST | RULE(king_steps))
#define MAN_STEPS (KING_STEPS & NEVER_BACK)
#define MAN_CAPTURES (RULE(king_captures) & (NEVER_BACK | RULE(man_captures)))

/* Paired lanes do without the code that only makes some cases quicker. */
#define IS_SLOW_TO_BUILD (WORDS == 2)

#include "stacks.h"

#include "shifts.h"

#include "long_captures.h"
#include "multi_jumps.h"
#include "simple_moves.h"

/* Room for all that one vector can add, as a square is reached once at most from each direction. */
#define MAX_CHILDREN (LANES * (2 * MAX_HOPS * DIRECTIONS * SET_BITS + 1))

/* Expands a ply until it is empty or the next is full. The stacks are copied so that they stay in
 * registers. */
LANEWISE uint64_t expand_vectors(const Movement *restrict movement, Stack *ply, Stack *multi_jump_stack,
                                 bool last) {
    int side = !last;
    Stack here = ply[0], next = ply[1], multi_jump = *multi_jump_stack;
    Vector sums = broadcast(0);
    while (here.size && (last || next.size < BATCH)) {
        Boards b = pop(&here);
        Vector runs = last ? broadcast(0) : or(b.run_ones, b.run_twos);
        bool with_kings = (IS_SLOW_TO_BUILD && !last) || nonzero_mask(or(and(b.own, b.kings), runs));
        if (!with_kings) b.run_ones = b.run_twos = broadcast(0); /* constants are cheaper to push */
        Stack *to = last ? NULL : &next;
        sums = with_kings ? expand_vector(movement, b, to, &multi_jump, sums, side, true)
                           : expand_vector(movement, b, to, &multi_jump, sums, side, false);
    }
    ply[0].size = here.size;
    ply[1].size = next.size;
    multi_jump_stack->size = multi_jump.size;
    return reduce_add(sums);
}

TARGET NOINLINE uint64_t expand_simple(const Movement *movement, Stack *ply, Stack *multi_jump, bool last) {
    if (!last) return expand_vectors(movement, ply, multi_jump, false);
    if (IS_SLOW_TO_BUILD || IS_ASSUMED.man_captures || (movement->man_captures & ~NEVER_BACK))
        return expand_vectors(movement, ply, multi_jump, true);
    /* Most of the time goes to the last ply, where it pays to know that men never capture backwards. */
    Movement forwards = *movement;
    forwards.man_captures = RULE(king_captures) & NEVER_BACK;
    return expand_vectors(&forwards, ply, multi_jump, true);
}

TARGET NOINLINE uint64_t expand_multi_jumps(PerftRun *count, Stack *next, bool last) {
    const Movement *restrict movement = count->movement;
    Stack *multi_jump = &count->vector_stacks[MULTI_JUMP_STACK], *scalar = &count->vector_stacks[SCALAR_STACK];
    Vector sums = broadcast(0);
    if (!pad(count, multi_jump) || !reserve_stack(count, scalar, multi_jump->size + LANES)) return 0;
    while (multi_jump->size && last) sums = expand_chains(movement, pop(multi_jump), NULL, scalar, sums, 0);
    while (multi_jump->size && reserve_stack(count, next, MAX_CHILDREN))
        expand_chains(movement, pop(multi_jump), next, scalar, sums, 1);
    return reduce_add(sums);
}

TARGET NOINLINE uint64_t expand_scalar(PerftRun *count, Stack *next, bool last) {
    Stack *scalar = &count->vector_stacks[SCALAR_STACK];
    List *children = &count->stack;
    size_t first = children->size;
    uint64_t leaves = 0;
    for (size_t i = 0; i < scalar->size; i++) {
        /* Where there are runs, only forced captures get here, and no run forbids those. */
        Position p = position_at(scalar, i);
        if (last) {
            leaves += NAMED(count_moves)(count, p, NO_RUNS);
            continue;
        }
        NAMED(add_children)(count, p, NO_RUNS);
        if (!reserve_stack(count, next, children->size - first)) children->size = first;
        while (children->size > first) push_child(next, child_at(children, --children->size), scalar, i);
    }
    scalar->size = 0;
    return leaves;
}

/* Expands all of one ply. The plies below it may be left with less than a batch. */
TARGET RECURSIVE uint64_t expand_ply(PerftRun *count, Stack *ply, int depth) {
    Stack *scalar = &count->vector_stacks[SCALAR_STACK];
    Stack *multi_jump = IS_SLOW_TO_BUILD ? scalar : &count->vector_stacks[MULTI_JUMP_STACK];
    uint64_t leaves = 0;
    bool last = depth == 1;
    if (!ply->size || !pad(count, ply)) return 0;
    if (!last) turn_round(count->movement, ply);
    while (ply->size && count->status == STATUS_OK && reserve_stack(count, multi_jump, ply->size + LANES) &&
           (last || reserve_stack(count, ply + 1, BATCH + MAX_CHILDREN))) {
        add_work(count, ply->size / 4);
        leaves += expand_simple(count->movement, ply, multi_jump, last);
        /* With eight directions, the next pass would cost much and leave most kings to the one after. */
        if (ASSUMED_VALUES.king_captures == 0xff && has_long_captures(count->movement))
            leaves += expand_long_captures(count, multi_jump, ply + 1, last);
        if (!IS_SLOW_TO_BUILD) leaves += expand_multi_jumps(count, ply + 1, last);
        add_work(count, 16 * scalar->size);
        if (has_long_captures(count->movement)) leaves += expand_long_captures(count, scalar, ply + 1, last);
        leaves += expand_scalar(count, ply + 1, last);
        if (count->stack.status) count->status = count->stack.status;
        if (ply[1].size >= BATCH) leaves += expand_ply(count, ply + 1, depth - 1);
    }
    return leaves;
}

#if VECTOR_BITS == 512
#define COUNT_IN_VECTORS NAMED(count_in_512)
#else
#define COUNT_IN_VECTORS NAMED(count_in_256)
#endif

TARGET uint64_t COUNT_IN_VECTORS(PerftRun *count, Position p, KingRuns runs, int side, int depth) {
    Stack *plies = count->vector_stacks;
    if (count->status || !reserve_stack(count, plies, 1)) return 0;
    Bits ones = 0, twos = 0;
    for (int each = 0; each < 2; each++) {
        ones |= runs.steps[each] & 1 ? (Bits)square_bit(runs.king[each]) : 0;
        twos |= runs.steps[each] & 2 ? (Bits)square_bit(runs.king[each]) : 0;
    }
    push_one(plies, p, ones, twos);
    if (side && pad(count, plies)) turn_round(count->movement, plies);
    uint64_t leaves = 0;
    for (int i = 0; i < depth; i++) leaves += expand_ply(count, plies + i, depth - i);
    return leaves;
}
