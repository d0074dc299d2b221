/* Playing one hop at a time, and what a learner sees of a game. */
#include "batch.h"

#include <string.h>

size_t most_legal_actions(const Movement *movement) {
    unsigned directions = movement->man_steps | movement->man_captures | movement->king_steps | movement->king_captures;
    return (size_t)(popcount(directions) * popcount(movement->all_squares));
}

void follow_route(Game *game, const Route *route, int jumps) {
    game->jumps = (uint8_t)jumps;
    game->jumped = 0;
    game->path[0] = route->move.origin;
    for (int i = 0; i < jumps; i++) {
        game->path[i + 1] = route->landings[i];
        game->jumped |= square_bit(route->victims[i]);
    }
}

static bool continues_from(const Game *game, const Route *route) {
    return !game->jumps || (route->move.origin == game->path[0] && route->victim_count > game->jumps &&
                            !memcmp(route->landings, game->path + 1, game->jumps));
}

/* Which of two merged routes is kept depends on the square numbers, so the mover's are used. */
Status list_routes(const Encoding *encoding, const Game *game, List *routes) {
    const Movement *movement = &encoding->rules->movement;
    const Numbering *numbering = encoding->numbering;
    routes->size = 0;
    encoding->generator->generate(movement, &game->state, routes);
    const Route *listed = routes->items;
    bool may_differ = false, only_steps = !routes->size || (movement->forced_capture && !listed->victim_count);
    for (size_t i = 0; movement->merge_routes && !game->state.side && !only_steps && i < routes->size; i++)
        may_differ |= listed[i].victim_count > 1;
    if (!may_differ || routes->status != STATUS_OK) return routes->status;
    State flipped = flipped_state(numbering, &game->state);
    routes->size = 0;
    encoding->generator->generate(movement, &flipped, routes);
    for (Route *route = routes->items, *end = route + routes->size; route < end; route++) {
        Move *move = &route->move;
        move->captured = rotate_bitboard(numbering, move->captured);
        move->origin = (uint8_t)rotate_index(numbering, move->origin);
        move->destination = (uint8_t)rotate_index(numbering, move->destination);
        for (int i = 0; i < hop_count(route); i++)
            route->landings[i] = (uint8_t)rotate_index(numbering, route->landings[i]);
        for (int i = 0; i < route->victim_count; i++)
            route->victims[i] = (uint8_t)rotate_index(numbering, route->victims[i]);
    }
    return routes->status;
}

static void collect_actions(const Encoding *encoding, Game *game, const List *routes) {
    const Route *route = routes->items, *end = route + routes->size;
    const uint16_t (*action_of)[BITBOARD_BITS] = encoding->action_of[game->state.side];
    unsigned count = 0, last = MAX_ACTIONS, jumps = game->jumps;
    const Route *capture = NULL;
    size_t matches = 0, most_legal = encoding->most_legal;
    for (; route < end && count < most_legal; route++) {
        if (jumps && !continues_from(game, route)) continue;
        if (jumps) follow_route(game, route, (int)jumps);
        if (route->victim_count) capture = route;
        matches++;
        unsigned action = action_of[jumps ? game->path[jumps] : route->move.origin][route->landings[jumps]];
        game->legal[count] = (uint16_t)action;
        count += action != last; /* the routes are sorted, so those that share a hop are neighbours */
        last = action;
    }
    game->legal_count = (uint16_t)count;
    game->only_steps = !capture;
    game->has_one_route = capture && matches == 1;
    if (game->has_one_route) game->route = *capture;
}

Status list_actions(const Encoding *encoding, Game *game, List *routes) {
    if (list_routes(encoding, game, routes) == STATUS_OK) collect_actions(encoding, game, routes);
    return routes->status;
}

Status judge_game(const Encoding *encoding, Game *game, List *routes) {
    if (list_actions(encoding, game, routes) != STATUS_OK) return routes->status;
    if (routes->size)
        game->outcome = (Outcome){find_draw(encoding->rules, &game->state, &game->counters, game->repeats + 1), NO_WINNER};
    else
        game->outcome = find_win(encoding->rules, &game->state);
    if (game->outcome.termination != ONGOING) game->legal_count = 0;
    return STATUS_OK;
}

bool make_move(const Encoding *encoding, Game *game, const Move *move, Game *next) {
    State before = game->state;
    bool reversible = is_reversible(&before, move);
    if (reversible && !reserve(&game->history, 1, sizeof(State))) return false;
    List history = game->history;
    if (reversible) ((State *)history.items)[history.size] = before;
    history.size = reversible ? history.size + 1 : 0;
    next->history = history;
    next->counters = game->counters;
    play(&encoding->rules->movement, &before, move, &next->state);
    update_counters(encoding->rules, &next->counters, &before, move, &next->state);
    next->repeats = history.size < 4 ? 0 : repetitions(&next->state, history.items, history.size) - 1;
    next->jumps = 0;
    return true;
}

const Route *route_with_action(const Encoding *encoding, const Game *game, int64_t action, const List *routes) {
    if ((uint64_t)action >= encoding->action_count) return NULL;
    const uint8_t *hop = encoding->hops[game->state.side][action];
    for (const Route *route = routes->items, *end = route + routes->size; route < end; route++)
        if (continues_from(game, route) && route->landings[game->jumps] == hop[1] &&
            (game->jumps ? game->path[game->jumps] : route->move.origin) == hop[0])
            return route;
    return NULL;
}

static bool is_listed(const Game *game, uint16_t action) {
    bool found = false;
    for (int i = 0; i < game->legal_count; i++) found |= game->legal[i] == action;
    return found;
}

void copy_sharing_history(Game *target, const Game *source) {
    memcpy(target, source, offsetof(Game, legal) + source->legal_count * sizeof *source->legal);
}

Status take_action(const Encoding *encoding, Game *game, int64_t action, Game *next, List *routes) {
    const Rules *rules = encoding->rules;
    if (game->outcome.termination != ONGOING) {
        copy_sharing_history(next, game);
        return STATUS_OK;
    }
    if ((uint64_t)action >= encoding->action_count) return ILLEGAL;
    const uint8_t *hop = encoding->hops[game->state.side][action];
    Move move = {.origin = hop[0], .destination = hop[1]};
    if (game->only_steps) {
        if (!is_listed(game, (uint16_t)action)) return ILLEGAL;
        move.crowns = !(game->state.kings & square_bit(hop[0])) &&
                      (rules->movement.crowning_row[game->state.side] & square_bit(hop[1]));
    } else {
        const List one = {.items = &game->route, .size = 1}, *candidates = game->has_one_route ? &one : routes;
        if (!game->has_one_route && list_routes(encoding, game, routes) != STATUS_OK) return routes->status;
        const Route *route = route_with_action(encoding, game, action, candidates);
        if (!route) return ILLEGAL;
        if (route->victim_count > game->jumps + 1) {
            copy_sharing_history(next, game);
            follow_route(next, route, game->jumps + 1);
            collect_actions(encoding, next, candidates);
            return STATUS_OK;
        }
        move = route->move;
    }
    if (!make_move(encoding, game, &move, next)) return OUT_OF_MEMORY;
    return judge_game(encoding, next, routes);
}

Status restart_game(const Encoding *encoding, Game *game, List *routes) {
    game->state = encoding->start;
    game->counters = (DrawCounters){0};
    game->history.size = game->repeats = 0;
    return judge_game(encoding, game, routes);
}

bool copy_game(Game *target, const Game *source) {
    if (!reserve(&target->history, source->history.size, sizeof(State))) return false;
    List history = target->history;
    history.size = source->history.size;
    if (history.size) memcpy(history.items, source->history.items, history.size * sizeof(State));
    copy_sharing_history(target, source);
    target->history = history;
    return true;
}

/* Marks each square in the first plane, one on for `kings`, and two more on for `enemy`.
 * One loop for four planes leaves the CPU one end to predict. */
INLINE void mark_word(uint8_t *planes, size_t cells, const uint8_t *cell_of, uint64_t set,
                      uint64_t kings, uint64_t enemy) {
    for (; set; set &= set - 1) {
        int index = lsb_index(set);
        planes[((kings >> index & 1) + 2 * (enemy >> index & 1)) * cells + cell_of[index]] = 1;
    }
}

INLINE void mark(uint8_t *planes, size_t cells, const uint8_t *cell_of, Bitboard set, Bitboard kings,
                 Bitboard enemy) {
    mark_word(planes, cells, cell_of, (uint64_t)set, (uint64_t)kings, (uint64_t)enemy);
    if (upper_half(set))
        mark_word(planes, cells, cell_of + 64, upper_half(set), upper_half(kings), upper_half(enemy));
}

INLINE void fill_plane(uint8_t *plane, size_t cells, uint64_t count) {
    if (count) memset(plane, count < UINT8_MAX ? (int)count : UINT8_MAX, cells);
}

void write_planes(const Encoding *encoding, const Game *game, uint8_t *planes) {
    const Movement *movement = &encoding->rules->movement;
    const State *state = &game->state;
    const uint8_t *cell_of = encoding->cell_of[state->side];
    size_t cells = encoding->cell_count;
    Bitboard own = state->own, enemy = state->enemy, kings = state->kings;
    for (int side = 0; side < 2; side++)
        if (state->runs.steps[side])
            planes[KING_RUNS * cells + cell_of[state->runs.king[side]]] = state->runs.steps[side];
    if (game->jumps) {
        Bitboard origin = square_bit(game->path[0]), at = square_bit(game->path[game->jumps]);
        bool is_king = is_king_along(movement, state, game->path, game->jumps);
        own = (own ^ origin) | at;
        enemy ^= game->jumped;
        kings = (kings & ~at) | (is_king ? at : 0);
        mark(planes + JUMPING * cells, cells, cell_of, at, 0, 0);
        mark(planes + JUMPED * cells, cells, cell_of, game->jumped, 0, 0);
    }
    mark(planes + OWN_MEN * cells, cells, cell_of, own | enemy, kings, enemy);
    fill_plane(planes + REPEATS * cells, cells, game->repeats);
    fill_plane(planes + QUIET_PLIES * cells, cells, game->counters.quiet_plies);
    fill_plane(planes + ENDGAME_PLIES_LEFT * cells, cells, endgame_plies_left(encoding->rules, &game->counters));
}

void write_mask(const Encoding *encoding, const Game *game, uint8_t *mask) {
    (void)encoding;
    for (const uint16_t *action = game->legal, *end = action + game->legal_count; action < end; action++)
        mask[*action] = 1;
}

int pick_action(const Game *game, double chance) {
    bool valid = game->legal_count && chance >= 0 && chance < 1;
    return valid ? game->legal[(int)(chance * game->legal_count)] : -1;
}
