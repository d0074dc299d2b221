/* One kind's Method. Where the CPU has vectors, it leaves the last plies to vector/. */
#include "kind.h"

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

/* The depth tells the side to move. */
INLINE void make_key(uint64_t *key, Position p, KingRuns runs, int depth) {
#ifndef HAS_LONG_KEYS
    (void)runs;
    key[0] = p.own | (uint64_t)depth << DEPTH_SHIFT;
    key[1] = p.enemy;
    key[2] = p.kings;
#else
    uint32_t run_bytes;
    memcpy(&run_bytes, &runs, sizeof runs);
    key[0] = (uint64_t)depth << DEPTH_SHIFT | run_bytes;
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

INLINE void add_children_as(PerftRun *count, Position p, KingRuns runs, int side) {
    const Movement *movement = count->movement;
    if (RULE(ends_with_a_king) && p.kings) return;
    if (!must_capture(movement, &count->stack, p, side)) add_steps(movement, &count->stack, p, runs, side);
}

TARGET void NAMED(add_children)(PerftRun *count, Position p, KingRuns runs) { add_children_as(count, p, runs, 1); }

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

TARGET uint64_t NAMED(count_moves)(PerftRun *count, Position p, KingRuns runs) {
    const Movement *movement = count->movement;
    List *stack = &count->stack;
    if (RULE(ends_with_a_king) && p.kings) return 0;
    size_t first = stack->size;
    bool forced = must_capture(movement, stack, p, 0);
    uint64_t total = stack->size - first;
    stack->size = first;
    return forced ? total : total + (uint64_t)count_steps(movement, p, runs, 0);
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

TARGET static uint64_t count_two_plies(PerftRun *count, Position p, KingRuns runs) {
    const Movement *restrict movement = count->movement;
    List *stack = &count->stack;
    size_t first = stack->size;
    uint64_t leaves = 0;
    Bits any_king = RULE(ends_with_a_king) || ranks_kings(movement) ? ~(Bits)0 : 0;
    bool at_run_limit = RULE(longest_king_run) && runs.steps[0] >= RULE(longest_king_run);
    add_children_as(count, p, runs, 1);
    for (size_t i = first, end = stack->size; i < end; i++) {
        Position child = child_at(stack, i);
        bool has_kings = child.kings & (child.own | any_king);
        int simple = has_kings ? -1 : count_simple_moves(movement, child, 0);
        KingRuns child_runs = at_run_limit ? runs_of_child(movement, p, child, runs, 1) : NO_RUNS;
        leaves += simple >= 0 ? (uint64_t)simple : NAMED(count_moves)(count, child, child_runs);
    }
    stack->size = first;
    return leaves;
}

TARGET RECURSIVE uint64_t count_tree(PerftRun *count, Position p, KingRuns runs, int depth);

INLINE uint64_t count_children(PerftRun *count, Position p, KingRuns runs, int side, int depth) {
    const Movement *movement = count->movement;
    List *stack = &count->stack;
    size_t first = stack->size;
    if (side)
        NAMED(add_children)(count, p, runs);
    else
        add_children_as(count, p, runs, 0);
    size_t end = stack->size;
    for (size_t i = first; count->table && depth > MIN_HASHED_DEPTH && i < end; i++) {
        uint64_t key[KEY_WORDS];
        Position child = child_at(stack, i);
        make_key(key, child, runs_of_child(movement, p, child, runs, side), depth - 1);
        PREFETCH(bucket_at(count->table, slot_of(count->table, key, KEY_WORDS), KEY_WORDS));
    }
    uint64_t leaves = 0;
    for (size_t i = first; i < end && count->status == STATUS_OK && stack->status == STATUS_OK; i++) {
        Position child = child_at(stack, i);
        KingRuns child_runs = runs_of_child(movement, p, child, runs, side);
        uint64_t more = depth == 3 ? count_two_plies(count, child, child_runs)
                                   : count_tree(count, child, child_runs, depth - 1);
        leaves += more;
        if (leaves < more) count->status = OVERFLOWED;
        add_work(count, depth == 3 ? more + 1 : 16);
    }
    if (stack->status != STATUS_OK) count->status = stack->status;
    stack->size = first;
    return leaves;
}

INLINE uint64_t count_subtree(PerftRun *count, Position p, KingRuns runs, int depth) {
    int side = (depth - 1) % 2;
#ifdef ASSUMED
    if (depth <= (count->table ? VECTOR_DEPTH_WITH_TABLE : MAX_VECTOR_DEPTH)) {
#if HAS_WIDE_VECTORS
        if (count->instructions == WIDE_VECTORS) return NAMED(count_in_512)(count, p, runs, side, depth);
#endif
#if HAS_VECTORS
        if (count->instructions == VECTORS) return NAMED(count_in_256)(count, p, runs, side, depth);
#endif
    }
#endif
    return count_children(count, p, runs, side, depth);
}

TARGET RECURSIVE uint64_t count_tree(PerftRun *count, Position p, KingRuns runs, int depth) {
    if (depth == 1) return NAMED(count_moves)(count, p, runs);
    if (depth == 2) return count_two_plies(count, p, runs);
    uint64_t leaves, key[KEY_WORDS];
    make_key(key, p, runs, depth);
    if (count->table && probe(count->table, key, KEY_WORDS, &leaves)) return leaves;
    leaves = count_subtree(count, p, runs, depth);
    if (count->table && count->status == STATUS_OK) store(count->table, key, KEY_WORDS, leaves);
    return leaves;
}

static uint64_t count_from(PerftRun *count, const State *state, int depth) {
    const Movement *movement = count->movement;
    Position p = {to_layout(movement, state->own), to_layout(movement, state->enemy),
                  to_layout(movement, state->kings)};
    Movement laid_out = *movement;
    laid_out.all_squares = to_layout(movement, movement->all_squares);
    for (int side = 0; side < 2; side++)
        laid_out.crowning_row[side] = to_layout(movement, movement->crowning_row[side]);
    count->movement = &laid_out;
    uint64_t leaves = count_tree(count, p, state->runs, depth);
    count->movement = movement;
    return leaves;
}

static bool accepts(const Movement *movement) {
#ifndef HAS_LONG_KEYS
    if (movement->all_squares >> DEPTH_SHIFT) return false;
#endif
#ifdef ASSUMED
    /* The vector counters take men to go as kings do, or so but never back. */
    unsigned lines = movement->king_captures, steps = movement->king_steps;
    bool has_usual_men = (movement->man_captures == lines || movement->man_captures == (lines & NEVER_BACK)) &&
                         movement->man_steps == (steps & NEVER_BACK);
    if (!fits_assumptions(movement) || !has_usual_men || (steps & KING_STEPS_AT_LEAST) != KING_STEPS_AT_LEAST)
        return false;
#endif
    return has_layout(movement) && ranks_fit(movement, RANK_BITS);
}

const Method NAMED(method) = {accepts, count_from, KEY_WORDS};
