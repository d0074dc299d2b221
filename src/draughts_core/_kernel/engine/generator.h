/* The legal moves, as a Generator named GENERATOR: the C twin of _core/movegen.py.
 * It takes the settings of captures.h. */
#define KEEP_ROUTES 1
#include "captures.h"

#include <stdlib.h>

INLINE Position position_of(const Movement *movement, const State *state) {
    return (Position){to_layout(movement, state->own), to_layout(movement, state->enemy),
                      to_layout(movement, state->kings)};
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
        Bits near = shift(movement, kings, side, direction) & empty;
        reached |= RULE(flying_kings) ? fill(movement, near, empty, side, direction) : near;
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
    (void)movement;
    return (Move){0, (uint8_t)index_of(piece), (uint8_t)index_of(destination),
                  !(piece & p.kings) && (destination & CROWNING_ROW(side))};
}

/* The men that can step in one direction. */
typedef struct {
    Bits men, crowning;
    int stride; /* from the index of the origin to that of the destination */
} ManSteps;

/* Fills a list in the order of the strides, and returns its length. */
INLINE int list_man_steps(const Movement *movement, Position p, int side, ManSteps *steps) {
    int count = 0;
    FOR_EACH_DIRECTION(direction) {
        if (!HAS_DIRECTION(RULE(man_steps), direction)) continue;
        int axis = RULE(axes[direction % AXES]), stride = leads_up_the_bits(side, direction) ? axis : -axis;
        int at = count++;
        for (; at && steps[at - 1].stride > stride; at--) steps[at] = steps[at - 1];
        steps[at] = (ManSteps){shift(movement, empty_squares(movement, p), side, opposite(direction)),
                               shift(movement, CROWNING_ROW(side), side, opposite(direction)), stride};
    }
    return count;
}

INLINE void write_step(Route *route, int origin, int destination, bool crowns) {
    route->move = (Move){0, (uint8_t)origin, (uint8_t)destination, crowns};
    route->victim_count = 0;
    route->landings[0] = (uint8_t)destination;
}

/* Bits ascend with the square numbers, so the steps come out sorted. */
INLINE void add_steps(const Movement *movement, List *list, Position p, KingRuns runs, int side) {
    Bits empty = empty_squares(movement, p), men = movable_men(movement, p, side);
    ManSteps steps[DIRECTIONS];
    int step_count = list_man_steps(movement, p, side, steps);
    for (Bits pieces = men | movable_kings(movement, p, runs, side); pieces; pieces &= pieces - 1) {
        int origin = index_of(pieces);
        if (LSB(pieces) & men) {
            if (!reserve(list, DIRECTIONS, sizeof(Route))) return;
            /* Each step is written and then kept or not, which leaves the CPU no branch to predict. */
            Route *route = (Route *)list->items + list->size;
            for (int i = 0; i < step_count; i++) {
                write_step(route, origin, origin + steps[i].stride, (LSB(pieces) & steps[i].crowning) != 0);
                route += (LSB(pieces) & steps[i].men) != 0;
            }
            list->size = (size_t)(route - (Route *)list->items);
        } else {
            Bits ends = king_destinations(movement, LSB(pieces), empty, side);
            for (; ends && reserve(list, 1, sizeof(Route)); ends &= ends - 1)
                write_step((Route *)list->items + list->size++, origin, index_of(ends), false);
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
    Position p = position_of(movement, state);
    if (has_ended(movement, p)) return;
    Bits pieces = capturers(movement, p, side);
    if (pieces) add_captures(movement, list, p, pieces, side);
    if (!pieces || !RULE(forced_capture)) add_steps(movement, list, p, state->runs, side);
    if (pieces && list->status == STATUS_OK) sort_routes(list);
}

INLINE bool can_move_as(const Movement *movement, const State *state, int side) {
    Position p = position_of(movement, state);
    Bits kings = movable_kings(movement, p, state->runs, side);
    return !has_ended(movement, p) &&
           (movable_men(movement, p, side) || capturers(movement, p, side) ||
            king_destinations(movement, kings, empty_squares(movement, p), side));
}

INLINE Survey survey_as(const Movement *movement, const State *state, int side) {
    Position p = position_of(movement, state);
    if (has_ended(movement, p)) return NO_MOVE_LEFT;
    if (capturers(movement, p, side)) return CAN_CAPTURE;
    Bits kings = movable_kings(movement, p, state->runs, side);
    bool can_step = movable_men(movement, p, side) || king_destinations(movement, kings, empty_squares(movement, p), side);
    return can_step ? STEPS_ONLY : NO_MOVE_LEFT;
}

INLINE bool find_step_as(const Movement *movement, const State *state, Move *move, int side) {
    Position p = position_of(movement, state);
    Bits pieces = (p.own & ~p.kings) | movable_kings(movement, p, state->runs, side);
    Bits piece = to_layout(movement, square_bit(move->origin)) & pieces;
    Bits destination = to_layout(movement, square_bit(move->destination));
    destination &= step_destinations(movement, p, piece, side);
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

static Survey survey(const Movement *movement, const State *state) {
    return state->side ? survey_as(movement, state, 1) : survey_as(movement, state, 0);
}

static bool find_step(const Movement *movement, const State *state, Move *move) {
    return state->side ? find_step_as(movement, state, move, 1)
                       : find_step_as(movement, state, move, 0);
}

/* Going back along one side's directions is going along the other side's. */
static Bitboard step_origins(const Movement *movement, const State *state, Bitboard piece) {
    Position p = position_of(movement, state);
    Bits origins = state->side ? step_destinations(movement, p, to_layout(movement, piece), 1)
                               : step_destinations(movement, p, to_layout(movement, piece), 0);
#ifdef CUSTOM_LAYOUT
    Bitboard with_ghosts = 0;
    for (; origins; origins &= origins - 1) with_ghosts |= square_bit(index_of(origins));
    return with_ghosts;
#else
    return origins;
#endif
}

const Generator GENERATOR = {generate, can_move, survey, find_step, step_origins};
