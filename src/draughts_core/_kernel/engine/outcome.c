/* What a move does to the endgame clocks, and how a game ends. */
#include "engine.h"

#include <string.h>

/* One side's material. */
typedef struct {
    int pieces, kings;
    bool on_long_diagonal;
} Army;

typedef struct {
    Army own, enemy;
} Armies;

static Army army_of(const Rules *rules, Squares pieces, Squares kings) {
    return (Army){count_of(pieces), count_of(pieces & kings),
                  (pieces & kings & rules->long_diagonal) != 0};
}

static Armies armies_of(const Rules *rules, const State *state) {
    return (Armies){army_of(rules, state->own, state->kings),
                    army_of(rules, state->enemy, state->kings)};
}

static bool within(Range range, int count) { return range.least <= count && count <= range.most; }

static bool has(const Force *force, Army army) {
    return within(force->kings, army.kings) && within(force->pieces, army.pieces) &&
           within(force->men, army.pieces - army.kings) &&
           (!force->on_long_diagonal || army.on_long_diagonal);
}

static bool stands(const Endgame *endgame, const Armies *armies) {
    return within(endgame->pieces, armies->own.pieces + armies->enemy.pieces) &&
           ((has(&endgame->other, armies->own) && has(&endgame->one, armies->enemy)) ||
            (has(&endgame->other, armies->enemy) && has(&endgame->one, armies->own)));
}

void advance_clocks(const Rules *rules, Past *past, const State *before, const Move *move,
                    const State *after) {
    bool material_changed = move->taken || move->crowns;
    if (!(after->own & after->kings) || !(after->enemy & after->kings)) {
        memset(past->clocks, 0, sizeof past->clocks);
        return;
    }
    Armies was = armies_of(rules, before), now = armies_of(rules, after);
    for (int i = 0; i < rules->endgame_count; i++) {
        const Endgame *endgame = &rules->endgames[i];
        bool runs_on = stands(endgame, &now) && stands(endgame, &was) &&
                       !(material_changed && endgame->restarts);
        past->clocks[i] = runs_on ? past->clocks[i] + 1 : 0;
    }
}

Verdict judge_win(const Rules *rules, const State *state) {
    int mover = state->side;
    if (rules->movement.ends_with_a_king && state->kings) {
        int crowned = state->own & state->kings ? mover : !mover;
        return (Verdict){FIRST_KING, rules->giveaway ? !crowned : crowned};
    }
    if (rules->giveaway) return (Verdict){state->own ? GIVEAWAY_BLOCKED : GIVEAWAY_NO_PIECES, mover};
    return (Verdict){state->own ? BLOCKED : NO_PIECES, !mover};
}

static bool has_run_out(const Rules *rules, const State *state, const Past *past) {
    for (int i = 0; i < rules->endgame_count; i++) {
        if (past->clocks[i] < 2 * (uint64_t)rules->endgames[i].moves) continue;
        Armies armies = armies_of(rules, state);
        if (stands(&rules->endgames[i], &armies)) return true;
    }
    return false;
}

uint64_t endgame_plies_left(const Rules *rules, const Past *past) {
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < rules->endgame_count; i++) {
        uint64_t limit = 2 * (uint64_t)rules->endgames[i].moves, plies = past->clocks[i];
        uint64_t left = plies < limit ? limit - plies : 0;
        if (plies && left < least) least = left;
    }
    return least == UINT64_MAX ? 0 : least;
}

size_t repetitions(const State *state, const State *history, size_t history_size) {
    size_t times = 1;
    for (const State *then = history; history_size--; then++)
        times += then->own == state->own && then->enemy == state->enemy &&
                 then->kings == state->kings && then->side == state->side &&
                 !memcmp(&then->runs, &state->runs, sizeof(Runs));
    return times;
}

Ending judge_draw(const Rules *rules, const State *state, const Past *past, size_t times) {
    if (has_run_out(rules, state, past)) return ENDGAME_LIMIT;
    if (rules->move_limit && past->quiet_plies >= 2 * (uint64_t)rules->move_limit) return MOVE_LIMIT;
    return rules->repetition_limit && times >= (size_t)rules->repetition_limit ? REPETITION : GOES_ON;
}

Verdict judge(const Rules *rules, const State *state, const Past *past, const State *history,
              size_t history_size) {
    const Movement *movement = &rules->movement;
    if (!generator_for(movement)->can_move(movement, state)) return judge_win(rules, state);
    return (Verdict){judge_draw(rules, state, past, repetitions(state, history, history_size)), NOBODY};
}
