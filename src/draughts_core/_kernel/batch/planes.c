/* What a learner sees of a game. */
#include "batch.h"

#include <string.h>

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
