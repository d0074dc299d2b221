/* What a learner sees of a game. */
#include "batch.h"

#include <string.h>

/* Marks each square in the first plane, or one on if it is `odd`, and two more on if it is `late`.
 * One loop for four planes leaves the CPU one end to predict. */
INLINE void mark_word(uint8_t *planes, size_t cells, const uint8_t *cell_of, uint64_t set,
                      uint64_t odd, uint64_t late) {
    for (; set; set &= set - 1) {
        int index = index_of(set);
        planes[((odd >> index & 1) + 2 * (late >> index & 1)) * cells + cell_of[index]] = 1;
    }
}

INLINE void mark(uint8_t *planes, size_t cells, const uint8_t *cell_of, Squares set, Squares odd,
                 Squares late) {
    mark_word(planes, cells, cell_of, (uint64_t)set, (uint64_t)odd, (uint64_t)late);
    if (upper_half(set))
        mark_word(planes, cells, cell_of + 64, upper_half(set), upper_half(odd), upper_half(late));
}

INLINE void fill(uint8_t *plane, size_t cells, uint64_t count) {
    if (count) memset(plane, count < UINT8_MAX ? (int)count : UINT8_MAX, cells);
}

void write_planes(const Encoding *encoding, const Game *game, uint8_t *planes) {
    const Movement *movement = &encoding->rules->movement;
    const State *state = &game->state;
    const uint8_t *cell_of = encoding->cell_of[state->side];
    size_t cells = encoding->cell_count;
    Squares own = state->own, enemy = state->enemy, kings = state->kings;
    for (int side = 0; side < 2; side++)
        if (state->runs.steps[side])
            planes[KING_RUNS * cells + cell_of[state->runs.king[side]]] = state->runs.steps[side];
    if (game->jumps) {
        Squares origin = square_at(game->path[0]), at = square_at(game->path[game->jumps]);
        bool is_king = is_king_along(movement, state, game->path, game->jumps);
        own = (own ^ origin) | at;
        enemy ^= game->jumped;
        kings = (kings & ~at) | (is_king ? at : 0);
        mark(planes + JUMPING * cells, cells, cell_of, at, 0, 0);
        mark(planes + JUMPED * cells, cells, cell_of, game->jumped, 0, 0);
    }
    mark(planes + OWN_MEN * cells, cells, cell_of, own | enemy, kings, enemy);
    fill(planes + REPEATS * cells, cells, game->repeats);
    fill(planes + QUIET_PLIES * cells, cells, game->past.quiet_plies);
    fill(planes + ENDGAME_PLIES_LEFT * cells, cells, endgame_plies_left(encoding->rules, &game->past));
}

void write_mask(const Encoding *encoding, const Game *game, uint8_t *mask) {
    (void)encoding;
    for (const uint16_t *action = game->legal, *end = action + game->legal_count; action < end; action++)
        mask[*action] = 1;
}

int pick_action(const Game *game, double chance) {
    bool sound = game->legal_count && chance >= 0 && chance < 1;
    return sound ? game->legal[(int)(chance * game->legal_count)] : -1;
}
