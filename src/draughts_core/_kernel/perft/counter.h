/* Scalar perft, as a function named COUNT_FUNCTION. Takes generator.h's other settings too. */
#define KEEP_ROUTES 0
#include "count.h"
#include "../engine/generator.h"

/* Anything shallower is counted faster than it is looked up. */
#define SHALLOWEST_HASHED 3

typedef struct {
    Count *count;
    Moves moves; /* a stack, with the moves of every ply on the current line */
} Walk;

INLINE int count_steps(const Rules *rules, Position p, int side) {
    Squares empty = empty_in(rules, p);
    int total = 0;
    FOR_EACH_DIRECTION(which, 4) {
        Squares reached = which < 2 ? p.own : p.own & p.kings;
        int direction = direction_of(rules, side, which);
        total += count_of(shifted(reached, direction) & empty);
        if (!rules->flying_kings) continue;
        for (reached = shifted(reached & p.kings, direction) & empty; reached;) {
            reached = shifted(reached, direction) & empty;
            total += count_of(reached);
        }
    }
    return total;
}

TARGET static uint64_t count_any_moves(Moves *moves, Position p, int side) {
    const Rules *rules = rules_of(moves);
    Squares pieces = side == BLACK ? capturers(rules, p, BLACK) : capturers(rules, p, WHITE);
    size_t first = moves->size;
    add_captures(moves, p, pieces, side);
    uint64_t total = moves->size - first;
    moves->size = first;
    if (pieces && rules->forced_capture) return total;
    return total + (uint64_t)(side == BLACK ? count_steps(rules, p, BLACK)
                                            : count_steps(rules, p, WHITE));
}

/* The last ply. Steps and single jumps by men are counted together without being made, and with
 * no branch between them, since the CPU could not predict it. */
INLINE uint64_t count_moves(Moves *moves, Position p, int side) {
    const Rules *rules = rules_of(moves);
    Squares kings_that_matter = rules->priorities & (MOST_KINGS | KINGS_EARLIEST) ? ~0ull : p.own;
    if (p.kings & kings_that_matter) return count_any_moves(moves, p, side);

    Squares empty = empty_in(rules, p), landings = 0;
    Squares goes_on_from = rules->crowns_in_passing ? rules->crowning_row[side] : 0;
    int steps = 0, jumps = 0;
    FOR_EACH_DIRECTION(which, 4) {
        if (which >= 2 && !rules->men_capture_backwards) continue;
        int direction = direction_of(rules, side, which);
        Squares takeoff = takeoffs(prey_of_men(rules, p), empty, direction);
        goes_on_from |= takeoff;
        landings |= shifted(takeoff & p.own, 2 * direction);
        jumps += count_of(takeoff & p.own);
        if (which < 2) steps += count_of(shifted(empty, -direction) & p.own);
    }
    if (landings & goes_on_from) return count_any_moves(moves, p, side);
    return (uint64_t)(jumps + (rules->forced_capture ? steps & -(jumps == 0) : steps));
}

INLINE uint64_t count_two_plies(Moves *moves, Position p, int side) {
    size_t first = moves->size;
    uint64_t leaves = 0;
    add_legal_moves(moves, p, side);
    for (size_t i = first, end = moves->size; i < end; i++)
        leaves += count_moves(moves, moves->items[i].after, !side);
    moves->size = first;
    return leaves;
}

TARGET static uint64_t count_tree(Walk *walk, Position p, int side, int depth);

INLINE uint64_t count_children(Walk *walk, Position p, int side, int depth) {
    Count *count = walk->count;
    Moves *moves = &walk->moves;
    size_t first = moves->size;
    add_legal_moves(moves, p, side);
    size_t end = moves->size;
    for (size_t i = first; count->table && depth > SHALLOWEST_HASHED && i < end; i++) {
        Position key = key_of(moves->items[i].after, !side, depth - 1);
        PREFETCH(&count->table->buckets[slot_of(count->table, key)]);
    }
    uint64_t leaves = 0;
    for (size_t i = first; i < end && count->status == RUNNING; i++) {
        Position child = moves->items[i].after;
        uint64_t more = depth == 3 ? count_two_plies(moves, child, !side)
                                   : count_tree(walk, child, !side, depth - 1);
        if ((leaves += more) < more) count->status = OVERFLOWED;
        note_work(count, depth == 3 ? more + 1 : 16);
    }
    if (moves->out_of_memory) count->status = OUT_OF_MEMORY;
    moves->size = first;
    return leaves;
}

TARGET static uint64_t count_tree(Walk *walk, Position p, int side, int depth) {
    Count *count = walk->count;
    if (depth == 1) return count_any_moves(&walk->moves, p, side);
    if (depth == 2) return count_two_plies(&walk->moves, p, side);
    uint64_t leaves;
    if (count->table && look_up(count->table, key_of(p, side, depth), &leaves)) return leaves;
#if CHOOSES_BY_CPU
    if (depth <= count->vector_depth)
        leaves = count_vector(count, p, side, depth);
    else
#endif
        leaves = side == BLACK ? count_children(walk, p, BLACK, depth)
                               : count_children(walk, p, WHITE, depth);
    if (count->table && count->status == RUNNING)
        remember(count->table, key_of(p, side, depth), leaves);
    return leaves;
}

uint64_t COUNT_FUNCTION(Count *count, Position position, int side, int depth) {
    Walk walk = {count, {.rules = count->rules}};
    uint64_t leaves = grow(&walk.moves, 256) ? count_tree(&walk, position, side, depth) : 0;
    if (walk.moves.out_of_memory) count->status = OUT_OF_MEMORY;
    release(&walk.moves);
    return leaves;
}
