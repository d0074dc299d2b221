/* Moving positions between the stacks of count.h and vectors. */
#include <stdlib.h>

#define BATCH 1024 /* a ply is expanded when it holds this many positions */

/* A king's steps in a row are counted on its square, in two bits: kinds.h knows no limit but three.
 * Rules with no limit keep neither set. */
#define HAS_RUNS (ASSUMED_VALUES.longest_king_run != 0)
#define KEEPS(set) (HAS_RUNS || (set) < RUN_ONES_SET)
#define FOR_EACH_SET(set) UNROLLED for (int set = 0; set < SETS; set++) if (KEEPS(set))

typedef struct {
    Vector own, enemy, kings, run_ones, run_twos;
} Boards;

INLINE Bits *array_of(const Stack *stack, int set) { return stack->sets[set]; }

NOINLINE bool grow_stack(PerftRun *count, Stack *stack, size_t extra) {
    size_t capacity = stack->size + extra + BATCH;
    FOR_EACH_SET(set) {
        Bits *larger = realloc(stack->sets[set], capacity * sizeof(Bits));
        if (!larger) {
            count->status = OUT_OF_MEMORY;
            return false;
        }
        stack->sets[set] = larger;
    }
    stack->capacity = capacity;
    return true;
}

INLINE bool reserve_stack(PerftRun *count, Stack *stack, size_t extra) {
    return stack->size + extra <= stack->capacity || grow_stack(count, stack, extra);
}

INLINE Bits set_at(const Stack *stack, int set, size_t at) { return KEEPS(set) ? array_of(stack, set)[at] : 0; }

INLINE void push_one(Stack *stack, Position p, Bits run_ones, Bits run_twos) {
    Bits sets[] = {p.own, p.enemy, p.kings, run_ones, run_twos};
    FOR_EACH_SET(set) array_of(stack, set)[stack->size] = sets[set];
    stack->size++;
}

LANEWISE void push(Stack *stack, Boards b, unsigned lanes) {
    Vector sets[] = {b.own, b.enemy, b.kings, b.run_ones, b.run_twos};
    FOR_EACH_SET(set) compress_store(array_of(stack, set) + stack->size, sets[set], lanes);
    stack->size += (size_t)popcount(lanes);
}

/* Fills the last vector up with empty boards, which have no moves. */
LANEWISE bool pad(PerftRun *count, Stack *stack) {
    if (!reserve_stack(count, stack, LANES)) return false;
    FOR_EACH_SET(set) store_all(array_of(stack, set) + stack->size, broadcast(0));
    stack->size += (LANES - stack->size % LANES) % LANES;
    return true;
}

/* Turns the boards of a padded stack round, which changes the side to move. */
TARGET NOINLINE void turn_round(const Movement *movement, Stack *stack) {
    int unused_bits = 0;
#ifndef CUSTOM_LAYOUT
    while (!(ALL_SQUARES >> (LANE_BITS - 1 - unused_bits))) unused_bits++;
#endif
    (void)movement;
    for (int set = 0; set < SETS && KEEPS(set); set++)
        for (Bits *at = array_of(stack, set), *end = at + stack->size; at < end; at += LANES)
            store_all(at, shift_right(reverse(load(at)), unused_bits));
}

LANEWISE Boards pop(Stack *stack) {
    stack->size -= LANES;
    Vector sets[SETS];
    UNROLLED for (int set = 0; set < SETS; set++)
        sets[set] = KEEPS(set) ? load(array_of(stack, set) + stack->size) : broadcast(0);
    return (Boards){sets[0], sets[1], sets[2], sets[3], sets[4]};
}

/* The boards after a move, for the other side. The mover's run ends. */
LANEWISE Boards boards_after(Boards b, Vector origin, Vector to, Vector captured, Vector king) {
    Vector own = xor(b.enemy, captured);
    return (Boards){own, or(xor(b.own, origin), to), or(andnot(b.kings, or(origin, captured)), king),
                    and(b.run_ones, own), and(b.run_twos, own)};
}
