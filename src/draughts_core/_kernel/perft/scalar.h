/* Perft, as a Method named METHOD. It takes the settings of engine/captures.h. Where the lanes of a
 * vector have been defined, it leaves the last plies to vector/. */
#include "count.h"

#define KEEP_ROUTES 0
#include "../engine/captures.h"

/* Anything shallower is counted faster than it is looked up. */
#define MIN_HASHED_DEPTH 3

/* The usual boards leave a byte free above each set, so that a bucket is one cache line. */
#ifndef HAS_LONG_KEYS
#define KEY_WORDS 3
#else
#define KEY_WORDS (1 + 3 * (int)(sizeof(Bits) / sizeof(uint64_t)))
#endif

/* Vectors need a wide tree, and the table gains most on narrow ones. */
#define MAX_VECTOR_DEPTH 12
#define VECTOR_DEPTH_WITH_TABLE 4

#define NO_RUNS ((KingRuns){{0}, {0}})

typedef struct {
    PerftRun *count;
    List stack; /* the positions after the moves of every ply on the current line */
    struct Stack *stacks; /* the vector path's, made on first use */
} PerftWalk;

INLINE Position child_at(const List *stack, size_t index) {
    return ((const Position *)stack->items)[index];
}

INLINE void make_key(uint64_t *key, Position p, KingRuns runs, int side, int depth) {
#ifndef HAS_LONG_KEYS
    (void)runs;
    key[0] = p.own | (uint64_t)depth << DEPTH_SHIFT;
    key[1] = p.enemy | (uint64_t)side << DEPTH_SHIFT;
    key[2] = p.kings;
#else
    uint32_t run_bytes;
    memcpy(&run_bytes, &runs, sizeof runs);
    key[0] = (uint64_t)depth << DEPTH_SHIFT | (uint64_t)side << 32 | run_bytes;
    memcpy(key + 1, &p, sizeof p);
#endif
}

INLINE KingRuns runs_of_child(const Movement *movement, Position p, Position child, KingRuns runs,
                              int side) {
    if (!RULE(longest_king_run) || !p.kings) return NO_RUNS;
    Bits king_origin = child.own == p.enemy ? p.own & p.kings & ~child.enemy : 0;
    return runs_after(runs, side, child.enemy, child.own, child.kings, king_origin,
                      child.enemy & ~p.own);
}

INLINE void add_steps(const Movement *movement, List *stack, Position p, KingRuns runs, int side) {
    Bits empty = empty_squares(movement, p);
    /* A square can be stepped on once from each direction. */
    if (!reserve(stack, DIRECTIONS * 8 * sizeof(Bits), sizeof(Position))) return;
    Position *next = (Position *)stack->items + stack->size;
    FOR_EACH_DIRECTION(direction) {
        if (!HAS_DIRECTION(RULE(man_steps), direction)) continue;
        Bits men = p.own & ~p.kings & shift(movement, empty, side, opposite(direction));
        for (; men; men &= men - 1) {
            Bits to = shift(movement, LSB(men), side, direction);
            *next++ = position_after(p, LSB(men), to, 0, to & CROWNING_ROW(side));
        }
    }
    for (Bits kings = movable_kings(movement, p, runs, side); kings; kings &= kings - 1) {
        FOR_EACH_DIRECTION(direction) {
            if (!HAS_DIRECTION(RULE(king_steps), direction)) continue;
            Bits to = shift(movement, LSB(kings), side, direction) & empty;
            for (; to; to = shift(movement, to, side, direction) & empty) {
                *next++ = position_after(p, LSB(kings), to, 0, to);
                if (!RULE(flying_kings)) break;
            }
        }
    }
    stack->size = (size_t)(next - (Position *)stack->items);
}

/* Appends the captures, and tells whether they rule the steps out. */
INLINE bool must_capture(const Movement *movement, List *stack, Position p, int side) {
    size_t first = stack->size;
    /* To look along a flying king's lines is the costly part, and the search does that anyway. */
    Bits pieces = RULE(flying_kings) && !RULE(victims_leave_at_once)
                      ? capturing_men(movement, p, side) | (p.own & p.kings)
                      : capturers(movement, p, side);
    if (pieces) add_captures(movement, stack, p, pieces, side);
    return stack->size > first && RULE(forced_capture);
}

INLINE_IF_ASSUMED void add_children(const Movement *movement, List *stack, Position p, KingRuns runs, int side) {
    if (RULE(ends_with_a_king) && p.kings) return;
    if (!must_capture(movement, stack, p, side)) add_steps(movement, stack, p, runs, side);
}

INLINE int count_steps(const Movement *movement, Position p, KingRuns runs, int side) {
    Bits empty = empty_squares(movement, p), kings = movable_kings(movement, p, runs, side);
    int total = 0;
    FOR_EACH_DIRECTION(direction) {
        Bits men = HAS_DIRECTION(RULE(man_steps), direction) ? p.own & ~p.kings : 0;
        Bits reached = HAS_DIRECTION(RULE(king_steps), direction) ? kings : 0;
        if (!HAS_DIRECTION(RULE(man_steps) | RULE(king_steps), direction)) continue;
        total += popcount(shift(movement, men | reached, side, direction) & empty);
        if (!RULE(flying_kings) || !kings) continue;
        reached = shift(movement, reached, side, direction) & empty;
        total += popcount(fill(movement, reached, empty, side, direction) ^ reached);
    }
    return total;
}

TARGET static uint64_t count_any_moves(const Movement *movement, List *stack, Position p, KingRuns runs,
                                       int side) {
    if (RULE(ends_with_a_king) && p.kings) return 0;
    size_t first = stack->size;
    bool forced = side ? must_capture(movement, stack, p, 1) : must_capture(movement, stack, p, 0);
    uint64_t total = stack->size - first;
    stack->size = first;
    if (forced) return total;
    return total + (uint64_t)(side ? count_steps(movement, p, runs, 1)
                                   : count_steps(movement, p, runs, 0));
}

/* Whether the ranking asks more of a capture than how many pieces it takes. */
INLINE bool ranks_kings(const Movement *movement) {
    return RULE(ranking[0]) > MOST_PIECES || RULE(ranking[1]);
}

/* The last ply. Steps and single jumps by men are counted together without being made, and with
 * no branch between them, since the CPU could not predict it. Returns -1 if there is more. */
INLINE int count_simple_moves(const Movement *movement, Position p, int side) {
    Bits empty = empty_squares(movement, p), landings = 0;
    Bits continues_from = RULE(crowns_in_passing) ? CROWNING_ROW(side) : 0;
    int steps = 0, jumps = 0;
    FOR_EACH_DIRECTION(direction) {
        if (HAS_DIRECTION(RULE(man_steps), direction))
            steps += popcount(shift(movement, empty, side, opposite(direction)) & p.own);
        if (!HAS_DIRECTION(RULE(man_captures), direction)) continue;
        Bits origins = jump_origins(movement, man_targets(movement, p), empty, side, direction);
        continues_from |= origins;
        landings |= shift(movement, shift(movement, origins & p.own, side, direction), side, direction);
        jumps += popcount(origins & p.own);
    }
    if (landings & continues_from) return -1;
    return jumps + (RULE(forced_capture) ? steps & -(jumps == 0) : steps);
}

INLINE uint64_t count_two_plies(const Movement *restrict movement, List *stack, Position p,
                                KingRuns runs, int side) {
    size_t first = stack->size;
    uint64_t leaves = 0;
    Bits any_king = RULE(ends_with_a_king) || ranks_kings(movement) ? ~(Bits)0 : 0;
    bool at_run_limit = RULE(longest_king_run) && runs.steps[!side] >= RULE(longest_king_run);
    add_children(movement, stack, p, runs, side);
    for (size_t i = first, end = stack->size; i < end; i++) {
        Position child = child_at(stack, i);
        bool has_kings = child.kings & (child.own | any_king);
        int simple = has_kings ? -1 : count_simple_moves(movement, child, !side);
        KingRuns child_runs = at_run_limit ? runs_of_child(movement, p, child, runs, side) : NO_RUNS;
        leaves += simple >= 0 ? (uint64_t)simple : count_any_moves(movement, stack, child, child_runs, !side);
    }
    stack->size = first;
    return leaves;
}

TARGET RECURSIVE uint64_t count_tree(PerftWalk *walk, Position p, KingRuns runs, int side, int depth);

#ifdef LANES
#include "vector/vector.h"
#endif

INLINE uint64_t count_children(PerftWalk *walk, Position p, KingRuns runs, int side, int depth) {
    PerftRun *count = walk->count;
    const Movement *movement = count->movement;
    List *stack = &walk->stack;
    size_t first = stack->size;
    add_children(movement, stack, p, runs, side);
    size_t end = stack->size;
    for (size_t i = first; count->table && depth > MIN_HASHED_DEPTH && i < end; i++) {
        uint64_t key[KEY_WORDS];
        Position child = child_at(stack, i);
        make_key(key, child, runs_of_child(movement, p, child, runs, side), !side, depth - 1);
        PREFETCH(bucket_at(count->table, slot_of(count->table, key, KEY_WORDS), KEY_WORDS));
    }
    uint64_t leaves = 0;
    for (size_t i = first; i < end && count->status == STATUS_OK && stack->status == STATUS_OK; i++) {
        Position child = child_at(stack, i);
        KingRuns child_runs = runs_of_child(movement, p, child, runs, side);
        uint64_t more = depth == 3 ? count_two_plies(movement, stack, child, child_runs, !side)
                                   : count_tree(walk, child, child_runs, !side, depth - 1);
        leaves += more;
        if (leaves < more) count->status = OVERFLOWED;
        add_work(count, depth == 3 ? more + 1 : 16);
    }
    if (stack->status != STATUS_OK) count->status = stack->status;
    stack->size = first;
    return leaves;
}

TARGET RECURSIVE uint64_t count_tree(PerftWalk *walk, Position p, KingRuns runs, int side, int depth) {
    PerftRun *count = walk->count;
    const Movement *movement = count->movement;
    if (depth == 1) return count_any_moves(movement, &walk->stack, p, runs, side);
    if (depth == 2)
        return side ? count_two_plies(movement, &walk->stack, p, runs, 1)
                    : count_two_plies(movement, &walk->stack, p, runs, 0);
    uint64_t leaves, key[KEY_WORDS];
    make_key(key, p, runs, side, depth);
    if (count->table && probe(count->table, key, KEY_WORDS, &leaves)) return leaves;
#ifdef LANES
    if (depth <= (count->table ? VECTOR_DEPTH_WITH_TABLE : MAX_VECTOR_DEPTH))
        leaves = count_in_vectors(walk, p, runs, side, depth);
    else
#endif
        leaves = side ? count_children(walk, p, runs, 1, depth)
                      : count_children(walk, p, runs, 0, depth);
    if (count->table && count->status == STATUS_OK) store(count->table, key, KEY_WORDS, leaves);
    return leaves;
}

static uint64_t count_from(PerftRun *count, const State *state, int depth) {
    PerftWalk walk = {.count = count};
    const Movement *movement = count->movement;
    Position p = {to_layout(movement, state->own), to_layout(movement, state->enemy),
                  to_layout(movement, state->kings)};
    uint64_t leaves = count_tree(&walk, p, state->runs, state->side, depth);
    if (walk.stack.status != STATUS_OK) count->status = walk.stack.status;
    free_list(&walk.stack);
#ifdef LANES
    free_stacks(walk.stacks);
#endif
    return leaves;
}

static bool accepts(const Movement *movement) {
#ifndef HAS_LONG_KEYS
    if (movement->all_squares >> DEPTH_SHIFT) return false;
#endif
#ifdef ASSUMED
    unsigned directions = movement->man_captures;
    bool has_usual_men = IS_ASSUMED.man_captures || directions == FORWARD_DIAGONALS || directions == DIAGONALS;
    if (!fits_assumptions(movement) || !has_usual_men) return false;
#endif
    return has_layout(movement);
}

const Method METHOD = {accepts, count_from, KEY_WORDS};
