/* Stacks of positions, laid out so that a vector of them is loaded at once. */
#include <stdlib.h>

#define BATCH 1024 /* a ply is emptied when it holds this many positions */

typedef struct {
    Lanes own, enemy, kings;
} Boards;

typedef struct Stack {
    Bits *own, *enemy, *kings;
    size_t size, capacity;
} Stack;

/* These two come after the stacks of the plies. */
enum { HARD = MAX_VECTOR_DEPTH + 1, HARDEST };

static bool make_room(Count *count, Stack *stack, size_t extra) {
    Bits **arrays[] = {&stack->own, &stack->enemy, &stack->kings};
    if (stack->size + extra <= stack->capacity) return true;
    size_t capacity = stack->size + extra + BATCH;
    for (int i = 0; i < 3; i++) {
        Bits *larger = realloc(*arrays[i], capacity * sizeof(Bits));
        if (!larger) {
            count->status = OUT_OF_MEMORY;
            return false;
        }
        *arrays[i] = larger;
    }
    stack->capacity = capacity;
    return true;
}

static void release_stacks(Stack *stacks) {
    for (int i = 0; stacks && i <= HARDEST; i++)
        free(stacks[i].own), free(stacks[i].enemy), free(stacks[i].kings);
    free(stacks);
}

INLINE void put(Stack *stack, Position p) {
    stack->own[stack->size] = p.own;
    stack->enemy[stack->size] = p.enemy;
    stack->kings[stack->size++] = p.kings;
}

LANEWISE void push(Stack *stack, Boards b, unsigned lanes) {
    store_packed(stack->own + stack->size, b.own, lanes);
    store_packed(stack->enemy + stack->size, b.enemy, lanes);
    store_packed(stack->kings + stack->size, b.kings, lanes);
    stack->size += (size_t)count_of(lanes);
}

/* Fills the last vector up with empty boards, which have no moves. */
static bool pad(Count *count, Stack *stack) {
    if (!make_room(count, stack, LANES)) return false;
    while (stack->size % LANES) put(stack, (Position){0, 0, 0});
    return true;
}

LANEWISE Boards pop(Stack *stack) {
    size_t at = stack->size -= LANES;
    return (Boards){load(stack->own + at), load(stack->enemy + at), load(stack->kings + at)};
}
