/* Stacks of positions, laid out so that a vector of them is loaded at once. */
#include <stdlib.h>

#define BATCH 1024 /* a ply is expanded when it holds this many positions */

/* A king's steps in a row are counted on its square, in two bits: kinds.h knows no limit but three.
 * Rules with no limit keep neither set. */
#define HAS_RUNS (ASSUMED_VALUES.longest_king_run != 0)
enum { OWN_SET, ENEMY_SET, KINGS_SET, RUN_ONES_SET, RUN_TWOS_SET, SETS };
#define KEEPS(set) (HAS_RUNS || (set) < RUN_ONES_SET)
#define FOR_EACH_SET(set) UNROLLED for (int set = 0; set < SETS; set++) if (KEEPS(set))

typedef struct {
    Vector own, enemy, kings, run_ones, run_twos;
} Boards;

typedef struct Stack {
    Bits *sets[SETS]; /* in the order of Boards */
    size_t size, capacity;
} Stack;

/* The positions that are left to later passes. These two come after the stacks of the plies. */
enum { MULTI_JUMP_STACK = MAX_VECTOR_DEPTH + 1, SCALAR_STACK };

static bool reserve_stack(PerftRun *count, Stack *stack, size_t extra) {
    if (stack->size + extra <= stack->capacity) return true;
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

static void free_stacks(Stack *stacks) {
    for (int i = 0; stacks && i <= SCALAR_STACK; i++) FOR_EACH_SET(set) free(stacks[i].sets[set]);
    free(stacks);
}

INLINE Bits set_at(const Stack *stack, int set, size_t at) { return KEEPS(set) ? stack->sets[set][at] : 0; }

INLINE void push_one(Stack *stack, Position p, Bits run_ones, Bits run_twos) {
    Bits sets[] = {p.own, p.enemy, p.kings, run_ones, run_twos};
    FOR_EACH_SET(set) stack->sets[set][stack->size] = sets[set];
    stack->size++;
}

LANEWISE void push(Stack *stack, Boards b, unsigned lanes) {
    Vector sets[] = {b.own, b.enemy, b.kings, b.run_ones, b.run_twos};
    FOR_EACH_SET(set) compress_store(stack->sets[set] + stack->size, sets[set], lanes);
    stack->size += (size_t)popcount(lanes);
}

/* Fills the last vector up with empty boards, which have no moves. */
static bool pad(PerftRun *count, Stack *stack) {
    if (!reserve_stack(count, stack, LANES)) return false;
    while (stack->size % LANES) push_one(stack, (Position){0, 0, 0}, 0, 0);
    return true;
}

LANEWISE Boards pop(Stack *stack) {
    stack->size -= LANES;
    Vector sets[SETS];
    UNROLLED for (int set = 0; set < SETS; set++)
        sets[set] = KEEPS(set) ? load(stack->sets[set] + stack->size) : broadcast(0);
    return (Boards){sets[0], sets[1], sets[2], sets[3], sets[4]};
}

/* The boards after a move, for the other side. The mover's run ends. */
LANEWISE Boards boards_after(Boards b, Vector origin, Vector to, Vector captured, Vector king) {
    Vector own = xor(b.enemy, captured);
    return (Boards){own, or(xor(b.own, origin), to), or(andnot(b.kings, or(origin, captured)), king),
                    and(b.run_ones, own), and(b.run_twos, own)};
}
