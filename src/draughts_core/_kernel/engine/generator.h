/* The legal moves, as a Generator named GENERATOR: the C twin of _core/game/generator.py.
 * It takes the settings of captures.h. */
#define KEEP_ROUTES 1
#include "captures.h"

#include <stdlib.h>

INLINE Position position_of(const State *state) {
    return (Position){(Bits)state->own, (Bits)state->enemy, (Bits)state->kings};
}

INLINE Bits man_targets(const Movement *movement, Bits men, Bits empty, int side) {
    Bits reached = 0;
    FOR_EACH_WAY(way) {
        if (GOES(RULE(man_steps), way)) reached |= moved(movement, men, side, way);
    }
    return reached & empty;
}

INLINE Bits king_targets(const Movement *movement, Bits kings, Bits empty, int side) {
    Bits reached = 0;
    FOR_EACH_WAY(way) {
        if (!GOES(RULE(king_steps), way)) continue;
        Bits at = kings;
        do reached |= at = moved(movement, at, side, way) & empty;
        while (RULE(flying_kings) && at);
    }
    return reached;
}

INLINE Bits free_men(const Movement *movement, Position p, int side) {
    Bits free = 0;
    FOR_EACH_WAY(way) {
        if (GOES(RULE(man_steps), way))
            free |= moved(movement, empty_in(movement, p), side, reverse_of(way));
    }
    return free & p.own & ~p.kings;
}

INLINE Bits targets_of(const Movement *movement, Position p, Bits piece, int side) {
    return piece & p.kings ? king_targets(movement, piece, empty_in(movement, p), side)
                           : man_targets(movement, piece, empty_in(movement, p), side);
}

INLINE Move step_of(const Movement *movement, Position p, Bits piece, Bits target, int side) {
    return (Move){0, (uint8_t)index_of(piece), (uint8_t)index_of(target),
                  !(piece & p.kings) && (target & FAR_ROW(side))};
}

/* Bits ascend with the square numbers, so the steps come out sorted. */
INLINE void add_steps(const Movement *movement, List *list, Position p, Runs runs, int side) {
    Bits pieces = free_men(movement, p, side) | fresh_kings(movement, p, runs, side);
    for (; pieces; pieces &= pieces - 1) {
        Bits targets = targets_of(movement, p, LOWEST(pieces), side);
        for (; targets && reserve(list, 1, sizeof(Route)); targets &= targets - 1) {
            Route *route = (Route *)list->items + list->size++;
            route->move = step_of(movement, p, LOWEST(pieces), LOWEST(targets), side);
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
    if (pieces && list->status == FINE) sort_routes(list);
}

INLINE bool can_move_as(const Movement *movement, const State *state, int side) {
    Position p = position_of(state);
    Bits kings = fresh_kings(movement, p, state->runs, side);
    return !has_ended(movement, p) &&
           (free_men(movement, p, side) || capturers(movement, p, side) ||
            king_targets(movement, kings, empty_in(movement, p), side));
}

INLINE bool find_step_as(const Movement *movement, const State *state, Move *move, int side) {
    Position p = position_of(state);
    Bits pieces = (p.own & ~p.kings) | fresh_kings(movement, p, state->runs, side);
    Bits piece = (Bits)square_at(move->origin) & pieces;
    Bits target = (Bits)square_at(move->destination) & targets_of(movement, p, piece, side);
    if (!target || has_ended(movement, p)) return false;
    *move = step_of(movement, p, piece, target, side);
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

/* Going back along one side's ways is going along the other side's. */
static Squares step_origins(const Movement *movement, const State *state, Squares piece) {
    Position p = position_of(state);
    return state->side ? targets_of(movement, p, (Bits)piece, 1) : targets_of(movement, p, (Bits)piece, 0);
}

const Generator GENERATOR = {generate, can_move, find_step, step_origins};
