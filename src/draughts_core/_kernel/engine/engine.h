/* The engine: the C twin of _core/movegen.py and outcome.py. It knows nothing of Python, and
 * keeps no state of its own, so any number of threads may use it. */
#pragma once

#include "rules.h"

/* For each side, the bit index of the king whose steps are being counted, and that count. */
typedef struct {
    uint8_t king[2], steps[2];
} KingRuns;

typedef struct {
    Bitboard own, enemy, kings;
    int side;
    KingRuns runs;
} State;

/* What a move does. Squares are bit indices. */
typedef struct {
    Bitboard captured;
    uint8_t origin, destination;
    bool crowns;
} Move;

/* Whether two moves of one piece do the same. */
INLINE bool same_effect(const Move *one, const Move *other) {
    return one->captured == other->captured && one->crowns == other->crowns &&
           one->destination == other->destination;
}

/* A move with its path. A step has no victims. */
typedef struct {
    Move move;
    uint8_t victim_count;
    uint8_t victims[MAX_VICTIMS], landings[MAX_VICTIMS];
} Route;

INLINE int hop_count(const Route *route) { return route->victim_count ? route->victim_count : 1; }

typedef enum { STATUS_OK, OUT_OF_MEMORY, TOO_MANY_ROUTES, ILLEGAL, INTERRUPTED, OVERFLOWED } Status;

/* A list that may begin in its caller's buffer, and grows on the heap. */
typedef struct {
    void *items;
    size_t size, capacity;
    bool on_heap;
    Status status;
} List;

/* Declares a list of Route with room for those of nearly any position. */
#define STACK_ROUTES 64
#define ROUTES_ON_STACK(name) \
    Route name##_room[STACK_ROUTES]; \
    List name = {.items = name##_room, .capacity = STACK_ROUTES}

bool grow_list(List *list, size_t extra, size_t item_size);
void free_list(List *list);

INLINE bool reserve(List *list, size_t extra, size_t item_size) {
    return list->size + extra <= list->capacity || grow_list(list, extra, item_size);
}

/* Whether the engine can play by these rules. Nothing else here may be called if not. */
bool supports_rules(const Rules *rules);
/* Whether so many bits hold the rank of every capture. */
bool ranks_fit(const Movement *movement, int rank_bits);
/* Whether a state from outside is one that the functions below may be given. */
INLINE bool is_valid(const Movement *movement, const State *state) {
    Bitboard occupied = state->own | state->enemy;
    return (unsigned)state->side <= 1 && !(occupied & ~movement->all_squares) &&
           !(state->own & state->enemy) && !(state->kings & ~occupied);
}

/* Whether a man stands where it would have been crowned. */
INLINE bool has_uncrowned_man(const Movement *movement, const State *state) {
    const Bitboard *crowning_row = movement->crowning_row;
    return ((state->own & crowning_row[state->side]) | (state->enemy & crowning_row[!state->side])) & ~state->kings;
}

/* Whether the piece that is part-way along a path of bit indices is a king by now. */
INLINE bool is_king_along(const Movement *movement, const State *state, const uint8_t *path, int jumps) {
    Bitboard passed = 0;
    for (int i = 1; movement->crowns_in_passing && i <= jumps; i++) passed |= square_bit(path[i]);
    return (state->kings & square_bit(path[0])) || (passed & movement->crowning_row[state->side]);
}

/* What can be told of a position without listing its moves. */
typedef enum { NO_MOVE_LEFT, STEPS_ONLY, CAN_CAPTURE } Survey;

/* The generator, built for one kind of board. */
typedef struct {
    /* Fills a list of Route with the legal moves, sorted by path, or sets its status. */
    void (*generate)(const Movement *movement, const State *state, List *routes);
    bool (*can_move)(const Movement *movement, const State *state);
    Survey (*survey)(const Movement *movement, const State *state);
    /* Whether there is a legal step between a move's two ends. If so, the move is completed. */
    bool (*find_step)(const Movement *movement, const State *state, Move *move);
    /* The squares from which a piece of the side that has just moved can have stepped. */
    Bitboard (*step_origins)(const Movement *movement, const State *state, Bitboard piece);
} Generator;

const Generator *generator_for(const Movement *movement);

/* The runs once a side has moved. The sets are those after the move. */
INLINE KingRuns runs_after(KingRuns runs, int side, Bitboard mover, Bitboard other, Bitboard kings,
                           Bitboard king_origin, Bitboard king_destination) {
    /* A run lasts only while its side has a man. */
    bool other_run_ends = !(other & ~kings) || !(other & square_bit(runs.king[!side]));
    if (other_run_ends) runs.king[!side] = runs.steps[!side] = 0;
    bool counted = king_origin && (mover & ~kings);
    int before = king_origin == square_bit(runs.king[side]) ? runs.steps[side] : 0;
    runs.king[side] = counted ? (uint8_t)lsb_index(king_destination) : 0;
    runs.steps[side] = counted ? (uint8_t)(before + 1) : 0;
    return runs;
}

/* Sets `after` to the position that a legal move leads to. */
INLINE void play(const Movement *movement, const State *state, const Move *move, State *after) {
    Bitboard origin = square_bit(move->origin), destination = square_bit(move->destination);
    bool by_king = state->kings & origin;
    after->own = state->enemy ^ move->captured;
    after->enemy = (state->own ^ origin) | destination;
    after->kings = (state->kings & ~(origin | move->captured)) | (by_king || move->crowns ? destination : 0);
    after->side = !state->side;
    after->runs = (KingRuns){{0}, {0}};
    if (movement->longest_king_run)
        after->runs = runs_after(state->runs, state->side, after->enemy, after->own, after->kings,
                                 by_king && !move->captured ? origin : 0, destination);
}

INLINE bool is_king_step(const State *before, const Move *move) {
    return !move->captured && (before->kings & square_bit(move->origin));
}

/* Only a king's step or a sideways one can be undone. Any other move ends all repetition.
 * On every board, just the neighbours in a row have neighbouring bits. */
INLINE bool is_reversible(const State *before, const Move *move) {
    int stride = move->destination - move->origin;
    return is_king_step(before, move) || (stride * stride == 1 && !move->captured);
}

/* The counts that the draws need. */
typedef struct {
    uint64_t quiet_plies;
    uint64_t clocks[MAX_ENDGAMES];
} DrawCounters;

INLINE bool has_clocks(const Rules *rules, const DrawCounters *counters) {
    uint64_t running = 0;
    for (int i = 0; i < rules->endgame_count; i++) running |= counters->clocks[i];
    return running;
}

void update_clocks(const Rules *rules, DrawCounters *counters, const State *before, const Move *move,
                   const State *after);

INLINE bool is_progress(const Rules *rules, const State *before, const Move *move) {
    return rules->man_moves_are_progress ? !is_king_step(before, move) : move->captured || move->crowns;
}

INLINE void update_counters(const Rules *rules, DrawCounters *counters, const State *before, const Move *move,
                            const State *after) {
    counters->quiet_plies = is_progress(rules, before, move) ? 0 : counters->quiet_plies + 1;
    if (rules->endgame_count) update_clocks(rules, counters, before, move, after);
}

/* The plies until the first clock that is running runs out, or 0 if none runs. */
uint64_t endgame_plies_left(const Rules *rules, const DrawCounters *counters);

typedef enum {
    ONGOING,
    NO_PIECES,
    BLOCKED,
    FIRST_KING,
    GIVEAWAY_NO_PIECES,
    GIVEAWAY_BLOCKED,
    ENDGAME_LIMIT,
    MOVE_LIMIT,
    REPETITION,
} Termination;

#define NO_WINNER (-1)

typedef struct {
    Termination termination;
    int winner; /* a side, or NO_WINNER */
} Outcome;

/* `history` holds the positions since the last move that cannot be undone. */
size_t repetitions(const State *state, const State *history, size_t history_size);
Outcome find_outcome(const Rules *rules, const Generator *generator, const State *state, const DrawCounters *counters,
                     const State *history, size_t history_size);
/* Its two halves: for a position with no move, and for one that has stood so many times. */
Outcome find_win(const Rules *rules, const State *state);
Termination find_draw(const Rules *rules, const State *state, const DrawCounters *counters, size_t times);
