/* What a move does to the endgame clocks, and how a game ends. */
#include "engine.h"

#include <string.h>

/* One side's material. */
typedef struct {
    int pieces, kings;
    bool has_king_on_diagonal, has_piece_on_diagonal;
} Material;

typedef struct {
    Material own, enemy;
} Balance;

INLINE Material material_of(const Rules *rules, Bitboard pieces, Bitboard kings) {
    return (Material){popcount(pieces), popcount(pieces & kings), (pieces & kings & rules->long_diagonal) != 0,
                      (pieces & rules->long_diagonal) != 0};
}

INLINE Balance balance_of(const Rules *rules, const State *state) {
    return (Balance){material_of(rules, state->own, state->kings),
                     material_of(rules, state->enemy, state->kings)};
}

static bool within(Range range, int count) { return range.min <= count && count <= range.max; }

static bool matches(const Force *force, Material material) {
    return within(force->kings, material.kings) && within(force->pieces, material.pieces) &&
           within(force->men, material.pieces - material.kings) &&
           (!force->on_long_diagonal || material.has_king_on_diagonal) &&
           !(force->off_long_diagonal && material.has_piece_on_diagonal);
}

static bool endgame_applies(const Endgame *endgame, const Balance *balance) {
    return within(endgame->pieces, balance->own.pieces + balance->enemy.pieces) &&
           ((matches(&endgame->other, balance->own) && matches(&endgame->one, balance->enemy)) ||
            (matches(&endgame->other, balance->enemy) && matches(&endgame->one, balance->own)));
}

void update_clocks(const Rules *rules, DrawCounters *counters, const State *before, const Move *move,
                   const State *after) {
    bool material_changed = move->captured || move->crowns;
    if (!(after->own & after->kings) || !(after->enemy & after->kings)) {
        memset(counters->clocks, 0, sizeof counters->clocks);
        return;
    }
    Balance was = balance_of(rules, before), now = balance_of(rules, after);
    for (int i = 0; i < rules->endgame_count; i++) {
        const Endgame *endgame = &rules->endgames[i];
        bool keeps_running = endgame_applies(endgame, &now) && endgame_applies(endgame, &was) &&
                       !(material_changed && endgame->restarts);
        counters->clocks[i] = keeps_running ? counters->clocks[i] + 1 : 0;
    }
}

Outcome find_win(const Rules *rules, const State *state) {
    int mover = state->side;
    if (rules->movement.ends_with_a_king && state->kings) {
        int crowned = state->own & state->kings ? mover : !mover;
        return (Outcome){FIRST_KING, rules->giveaway ? !crowned : crowned};
    }
    if (rules->giveaway) return (Outcome){state->own ? GIVEAWAY_BLOCKED : GIVEAWAY_NO_PIECES, mover};
    return (Outcome){state->own ? BLOCKED : NO_PIECES, !mover};
}

static bool clock_expired(const Rules *rules, const State *state, const DrawCounters *counters) {
    for (int i = 0; i < rules->endgame_count; i++) {
        if (counters->clocks[i] < 2 * (uint64_t)rules->endgames[i].moves) continue;
        if (counters->clocks[i]) return true;
        Balance balance = balance_of(rules, state);
        if (endgame_applies(&rules->endgames[i], &balance)) return true;
    }
    return false;
}

static bool move_limit_is_replaced(const Rules *rules, const State *state) {
    Balance balance = balance_of(rules, state);
    for (int i = 0; i < rules->endgame_count; i++)
        if (rules->endgames[i].replaces_move_limit && endgame_applies(&rules->endgames[i], &balance)) return true;
    return false;
}

uint64_t endgame_plies_left(const Rules *rules, const DrawCounters *counters) {
    uint64_t min = UINT64_MAX;
    for (int i = 0; i < rules->endgame_count; i++) {
        uint64_t limit = 2 * (uint64_t)rules->endgames[i].moves, plies = counters->clocks[i];
        uint64_t left = plies < limit ? limit - plies : 0;
        if (plies && left < min) min = left;
    }
    return min == UINT64_MAX ? 0 : min;
}

size_t repetitions(const State *state, const State *history, size_t history_size) {
    size_t times = 1;
    for (const State *then = history; history_size > 0; history_size--, then++)
        times += then->own == state->own && then->enemy == state->enemy &&
                 then->kings == state->kings && then->side == state->side &&
                 !memcmp(&then->runs, &state->runs, sizeof(KingRuns));
    return times;
}

Termination find_draw(const Rules *rules, const State *state, const DrawCounters *counters, size_t times) {
    if (clock_expired(rules, state, counters)) return ENDGAME_LIMIT;
    bool is_overdue = rules->move_limit && counters->quiet_plies >= 2 * (uint64_t)rules->move_limit;
    if (is_overdue && !move_limit_is_replaced(rules, state)) return MOVE_LIMIT;
    return rules->repetition_limit && times >= (size_t)rules->repetition_limit ? REPETITION : ONGOING;
}

Outcome find_outcome(const Rules *rules, const Generator *generator, const State *state, const DrawCounters *counters,
                     const State *history, size_t history_size) {
    if (!generator->can_move(&rules->movement, state)) return find_win(rules, state);
    return (Outcome){find_draw(rules, state, counters, repetitions(state, history, history_size)), NO_WINNER};
}
