/* The legal moves, as a Generator named GENERATOR: the C twin of _core/movegen.py.
 * It takes the settings of captures.h. */
#define KEEP_ROUTES 1
#include "captures.h"

#include <stdlib.h>

INLINE Position position_of(const State *state) {
    return (Position){(Bits)state->own, (Bits)state->enemy, (Bits)state->kings};
}

INLINE Bits man_destinations(const Movement *movement, Bits men, Bits empty, int side) {
    Bits reached = 0;
    FOR_EACH_DIRECTION(direction) {
        if (HAS_DIRECTION(RULE(man_steps), direction)) reached |= shift(movement, men, side, direction);
    }
    return reached & empty;
}

INLINE Bits king_destinations(const Movement *movement, Bits kings, Bits empty, int side) {
    Bits reached = 0;
    FOR_EACH_DIRECTION(direction) {
        if (!HAS_DIRECTION(RULE(king_steps), direction)) continue;
        Bits at = kings;
        do {
            at = shift(movement, at, side, direction) & empty;
            reached |= at;
        } while (RULE(flying_kings) && at);
    }
    return reached;
}

INLINE Bits movable_men(const Movement *movement, Position p, int side) {
    Bits movable = 0;
    FOR_EACH_DIRECTION(direction) {
        if (HAS_DIRECTION(RULE(man_steps), direction))
            movable |= shift(movement, empty_squares(movement, p), side, opposite(direction));
    }
    return movable & p.own & ~p.kings;
}

INLINE Bits step_destinations(const Movement *movement, Position p, Bits piece, int side) {
    return piece & p.kings ? king_destinations(movement, piece, empty_squares(movement, p), side)
                           : man_destinations(movement, piece, empty_squares(movement, p), side);
}

INLINE Move step_of(const Movement *movement, Position p, Bits piece, Bits destination, int side) {
    return (Move){0, (uint8_t)lsb_index(piece), (uint8_t)lsb_index(destination),
                  !(piece & p.kings) && (destination & CROWNING_ROW(side))};
}

/* Bits ascend with the square numbers, so the steps come out sorted. */
INLINE void add_steps(const Movement *movement, List *list, Position p, KingRuns runs, int side) {
    Bits pieces = movable_men(movement, p, side) | movable_kings(movement, p, runs, side);
    for (; pieces; pieces &= pieces - 1) {
        Bits destinations = step_destinations(movement, p, LSB(pieces), side);
        for (; destinations && reserve(list, 1, sizeof(Route)); destinations &= destinations - 1) {
            Route *route = (Route *)list->items + list->size++;
            route->move = step_of(movement, p, LSB(pieces), LSB(destinations), side);
            route->victim_count = 0;
            route->landings[0] = route->move.destination;
        }
    }
}

INLINE bool has_ended(const Movement *movement, Position p) {
    return RULE(ends_with_a_king) && p.kings;
}

static void sort_routes(List *list) {
    Route *routes = list->items;
    for (size_t i = 1; i < list->size; i++) {
        if (compare_routes(&routes[i - 1], &routes[i]) < 0) continue;
        qsort(routes, list->size, sizeof(Route), compare_routes);
        return;
    }
}

INLINE void generate_as(const Movement *movement, const State *state, List *list, int side) {
    Position p = position_of(state);
    if (has_ended(movement, p)) return;
    Bits pieces = capturers(movement, p, side);
    if (pieces) add_captures(movement, list, p, pieces, side);
    if (!pieces || !RULE(forced_capture)) add_steps(movement, list, p, state->runs, side);
    if (pieces && list->status == STATUS_OK) sort_routes(list);
}

INLINE bool can_move_as(const Movement *movement, const State *state, int side) {
    Position p = position_of(state);
    Bits kings = movable_kings(movement, p, state->runs, side);
    return !has_ended(movement, p) &&
           (movable_men(movement, p, side) || capturers(movement, p, side) ||
            king_destinations(movement, kings, empty_squares(movement, p), side));
}

INLINE bool find_step_as(const Movement *movement, const State *state, Move *move, int side) {
    Position p = position_of(state);
    Bits pieces = (p.own & ~p.kings) | movable_kings(movement, p, state->runs, side);
    Bits piece = (Bits)square_bit(move->origin) & pieces;
    Bits destination = (Bits)square_bit(move->destination) & step_destinations(movement, p, piece, side);
    if (!destination || has_ended(movement, p)) return false;
    *move = step_of(movement, p, piece, destination, side);
    return !(RULE(forced_capture) && capturers(movement, p, side));
}

/* Each side gets code of its own, in which every shift has a known direction. */
static void generate(const Movement *movement, const State *state, List *routes) {
    if (state->side)
        generate_as(movement, state, routes, 1);
    else
        generate_as(movement, state, routes, 0);
}

static bool can_move(const Movement *movement, const State *state) {
    return state->side ? can_move_as(movement, state, 1) : can_move_as(movement, state, 0);
}

static bool find_step(const Movement *movement, const State *state, Move *move) {
    return state->side ? find_step_as(movement, state, move, 1)
                       : find_step_as(movement, state, move, 0);
}

/* Going back along one side's directions is going along the other side's. */
static Bitboard step_origins(const Movement *movement, const State *state, Bitboard piece) {
    Position p = position_of(state);
    return state->side ? step_destinations(movement, p, (Bits)piece, 1)
                       : step_destinations(movement, p, (Bits)piece, 0);
}

const Generator GENERATOR = {generate, can_move, find_step, step_origins};
