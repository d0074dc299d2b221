/* Playing a game's packed moves: the unambiguous cases of _core/move_text.py. */
#include "pdn.h"

#include <stdlib.h>

void add_square_codes(SquareCodes *codes, int index, int number, const char *coordinates) {
    int file = coordinates[0] - 'a', row = coordinates[0] ? atoi(coordinates + 1) : 0;
    if (number < FIRST_ALGEBRAIC) codes->of_code[number] = square_bit(index);
    if (file < 0 || file >= FILES) return;
    codes->of_code[FIRST_FILE + file] |= square_bit(index); /* whether or not its row has a code */
    if (row >= 1 && row <= FILES) codes->of_code[FIRST_ALGEBRAIC + file * FILES + row - 1] = square_bit(index);
}

typedef struct {
    const Movement *movement;
    const Generator *generator;
    const SquareCodes *codes;
    List routes;
} Replay;

static bool is_whole_path(const SquareCodes *codes, const Route *route, const uint8_t *squares,
                          int count) {
    if (count - 1 != hop_count(route)) return false;
    for (int i = 1; i < count; i++)
        if (codes->of_code[squares[i]] != square_bit(route->landings[i - 1])) return false;
    return true;
}

/* The one legal move with these ends, or the one with this whole path. Otherwise NULL. */
static const Route *find_route(Replay *replay, const State *state, const uint8_t *code, Route *step) {
    int count = code[0] & ~HAS_CAPTURE_SIGN;
    const uint8_t *squares = code + 1;
    Bitboard origins = replay->codes->of_code[squares[0]];
    Bitboard destination = replay->codes->of_code[squares[count - 1]];
    bool is_shorthand = squares[0] >= FIRST_FILE;
    if (!origins || !destination) return NULL;
    if (code[0] == 2 && !is_shorthand) {
        step->move.origin = (uint8_t)lsb_index(origins);
        step->move.destination = step->landings[0] = (uint8_t)lsb_index(destination);
        step->victim_count = 0;
        if (replay->generator->find_step(replay->movement, state, &step->move)) return step;
    }
    replay->routes.size = 0;
    replay->generator->generate(replay->movement, state, &replay->routes);
    const Route *found = NULL, *whole = NULL;
    int matches = 0;
    for (size_t i = 0; replay->routes.status == STATUS_OK && i < replay->routes.size; i++) {
        const Route *route = (const Route *)replay->routes.items + i;
        if (!(origins & square_bit(route->move.origin)) ||
            destination != square_bit(route->move.destination))
            continue;
        matches++;
        found = route;
        if (route->victim_count && is_whole_path(replay->codes, route, squares, count)) whole = route;
    }
    if (whole && (matches == 1 || !is_shorthand)) return whole;
    return matches == 1 && count == 2 ? found : NULL;
}

bool find_packed_move(const Movement *movement, const Generator *generator, const SquareCodes *codes,
                      const State *state, const uint8_t *packed, Move *move) {
    Route step;
    ROUTES_ON_STACK(routes);
    Replay replay = {movement, generator, codes, routes};
    const Route *route = find_route(&replay, state, packed, &step);
    if (route) *move = route->move;
    free_list(&replay.routes);
    return route;
}

bool replay_packed(const Movement *movement, const SquareCodes *codes, const uint8_t *packed,
                   size_t size, State *state, MoveVisitor *visit, void *context) {
    Route step;
    ROUTES_ON_STACK(routes);
    Replay replay = {movement, generator_for(movement), codes, routes};
    /* For each line that is open, the positions on either side of its latest move. */
    struct {
        State states[2];
        int now;
    } lines[MAX_NESTING + 1], *line = lines;
    line->states[0] = line->states[1] = *state;
    line->now = 0;
    const uint8_t *code = packed, *end = packed + size;
    for (; code < end; code++) {
        if (*code == OPEN_VARIATION && line < lines + MAX_NESTING) {
            line[1].states[0] = line[1].states[1] = line->states[!line->now];
            line[1].now = 0;
            line++;
            continue;
        }
        if (*code == CLOSE_VARIATION && line > lines) {
            line--;
            continue;
        }
        int count = *code & ~HAS_CAPTURE_SIGN;
        if (count < 2 || count > MAX_MOVE_SQUARES || count >= end - code) break;
        const Route *route = find_route(&replay, &line->states[line->now], code, &step);
        if (!route) break;
        play(movement, &line->states[line->now], &route->move, &line->states[!line->now]);
        line->now = !line->now;
        if (!visit(context, route, &line->states[line->now], line == lines)) break;
        code += count;
    }
    free_list(&replay.routes);
    *state = lines->states[lines->now];
    return code == end;
}
