/* Moving positions between the stacks of count.h and vectors. */
#include <stdlib.h>
#include <string.h>

#define BATCH 1024 /* a ply is expanded when it holds this many positions */
#define SET_BITS (WORDS * LANE_BITS)
#define ALL_LANES ((1u << LANES) - 1)

/* A king's steps in a row are counted on its square, in two bits: kinds.h knows no limit but three.
 * Rules with no limit keep neither set. */
#ifndef HAS_RUNS
#define HAS_RUNS 0
#endif
#define BOARD_SETS (RUN_ONES_SET + 2 * HAS_RUNS)
#define ROUTE_SETS 4
#define ALLOCATED_SETS (ROUTE_SETS + HAS_RUNS)
#define FOR_EACH_ARRAY(array, sets) UNROLLED for (int array = 0; array < (sets) * WORDS; array++)

typedef struct {
    Vector own, enemy, kings, run_ones, run_twos;
} Boards;

INLINE Word *array_of(const Stack *stack, int array) { return stack->arrays[array]; }

NOINLINE bool grow_stack(PerftRun *count, Stack *stack, size_t extra) {
    size_t capacity = stack->size + extra + BATCH;
    for (int array = 0; array < ALLOCATED_SETS * WORDS; array++) {
        Word *larger = realloc(stack->arrays[array], capacity * sizeof(Word));
        if (!larger) {
            count->status = OUT_OF_MEMORY;
            return false;
        }
        stack->arrays[array] = larger;
    }
    stack->capacity = capacity;
    return true;
}

INLINE bool reserve_stack(PerftRun *count, Stack *stack, size_t extra) {
    return stack->size + extra <= stack->capacity || grow_stack(count, stack, extra);
}

INLINE Bits set_at(const Stack *stack, int set, size_t at) {
    Bits low = array_of(stack, set * WORDS)[at];
    return WORDS == 1 ? low : low | (Bits)((Bitboard)array_of(stack, set * WORDS + 1)[at] << 32 << 32);
}

INLINE void put_set(Stack *stack, int set, size_t at, Bits value) {
    array_of(stack, set * WORDS)[at] = (Word)value;
    if (WORDS == 2) array_of(stack, set * WORDS + 1)[at] = (Word)upper_half(value);
}

INLINE Position position_at(const Stack *stack, size_t at) {
    return (Position){set_at(stack, OWN_SET, at), set_at(stack, ENEMY_SET, at), set_at(stack, KINGS_SET, at)};
}

INLINE void push_one(Stack *stack, Position p, Bits run_ones, Bits run_twos) {
    Bits sets[] = {p.own, p.enemy, p.kings, run_ones, run_twos};
    UNROLLED for (int set = 0; set < BOARD_SETS; set++) put_set(stack, set, stack->size, sets[set]);
    stack->size++;
}

/* Pushes what a capture leads to from a position of another stack. The mover's run ends. */
INLINE void push_child(Stack *stack, Position child, const Stack *parents, size_t at) {
    push_one(stack, child, HAS_RUNS ? set_at(parents, RUN_ONES_SET, at) & child.own : 0,
             HAS_RUNS ? set_at(parents, RUN_TWOS_SET, at) & child.own : 0);
}

LANEWISE Vector load_set(const Stack *stack, int set, size_t at) {
    Vector vector;
    FOR_EACH_ARRAY(word, 1) PART(vector, word) = load(array_of(stack, set * WORDS + word) + at);
    return vector;
}

LANEWISE void push_sets(Stack *stack, const Vector *sets, int count, unsigned lanes) {
    FOR_EACH_ARRAY(array, count)
        compress_store(array_of(stack, array) + stack->size, PART(sets[array / WORDS], array % WORDS), lanes);
    stack->size += (size_t)popcount(lanes);
}

LANEWISE void push(Stack *stack, Boards b, unsigned lanes) {
    push_sets(stack, (Vector[]){b.own, b.enemy, b.kings, b.run_ones, b.run_twos}, BOARD_SETS, lanes);
}

LANEWISE void clear_next_vector(Stack *stack) {
    FOR_EACH_ARRAY(array, ALLOCATED_SETS) store_all(array_of(stack, array) + stack->size, PART(broadcast(0), 0));
}

/* Fills the last vector up with empty boards, which have no moves. */
LANEWISE bool pad(PerftRun *count, Stack *stack) {
    if (!reserve_stack(count, stack, LANES)) return false;
    clear_next_vector(stack);
    stack->size += (LANES - stack->size % LANES) % LANES;
    return true;
}

/* Turns the boards of a padded stack round, which changes the side to move. */
TARGET NOINLINE void turn_round(const Movement *movement, Stack *stack) {
    int unused_bits = 0;
#ifndef CUSTOM_LAYOUT
    while (!(ALL_SQUARES >> (SET_BITS - 1 - unused_bits))) unused_bits++;
#endif
    (void)movement;
    Stack here = *stack; /* as no store can change a copy */
    for (int set = 0; set < BOARD_SETS; set++) {
        for (size_t at = 0; at < here.size; at += LANES) {
            Vector turned = reverse(load_set(&here, set, at));
            if (unused_bits > LANE_BITS) turned = shift_right(turned, LANE_BITS);
            turned = shift_right(turned, unused_bits - (unused_bits > LANE_BITS ? LANE_BITS : 0));
            FOR_EACH_ARRAY(word, 1) store_all(array_of(&here, set * WORDS + word) + at, PART(turned, word));
        }
    }
}

LANEWISE Boards pop(Stack *stack) {
    stack->size -= LANES;
    Vector sets[SETS];
    UNROLLED for (int set = 0; set < SETS; set++)
        sets[set] = set < BOARD_SETS ? load_set(stack, set, stack->size) : broadcast(0);
    return (Boards){sets[0], sets[1], sets[2], sets[3], sets[4]};
}

/* The boards after a move, for the other side. The mover's run ends. */
LANEWISE Boards boards_after(Boards b, Vector origin, Vector to, Vector captured, Vector king) {
    Vector own = xor(b.enemy, captured);
    return (Boards){own, or(xor(b.own, origin), to), or(andnot(b.kings, or(origin, captured)), king),
                    and(b.run_ones, own), and(b.run_twos, own)};
}
