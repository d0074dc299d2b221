/* Games that are played one hop at a time, and their planes: the C twin of ml/_encoding.py and
 * ml/_batch.py. It knows nothing of Python. */
#pragma once

#include "../engine/numbers.h"

#define MAX_ACTIONS 4096
/* A square is reached by one hop at most from each direction. */
#define MAX_LEGAL_ACTIONS (DIRECTIONS * BITBOARD_BITS)

enum { OWN_MEN, OWN_KINGS, ENEMY_MEN, ENEMY_KINGS, JUMPING, JUMPED, KING_RUNS,
      REPEATS, QUIET_PLIES, ENDGAME_PLIES_LEFT, PLANES };

/* One rule set's planes and actions. Each table has a half for either side to move. */
typedef struct {
    const Rules *rules;
    const Generator *generator;
    const Numbering *numbering;
    State start;
    size_t cell_count, action_count;
    size_t most_legal; /* a game in a batch has room for only so many actions */
    uint8_t cell_of[2][BITBOARD_BITS];
    uint8_t hops[2][MAX_ACTIONS][2];
    uint16_t action_of[2][BITBOARD_BITS][BITBOARD_BITS];
} Encoding;

typedef struct {
    State state; /* before any capture that is under way */
    DrawCounters counters;
    List history; /* of State; the game owns it */
    size_t repeats;
    Outcome outcome; /* a game that is over has no legal actions */
    Bitboard jumped;
    uint8_t jumps, path[MAX_VICTIMS + 1];
    /* These spare the next action a call of the generator. */
    bool only_steps, has_one_route;
    Route route;
    uint16_t legal_count, legal[MAX_LEGAL_ACTIONS]; /* in the order of the routes */
} Game;

/* The bytes from one game of a batch to the next. */
INLINE size_t game_size(const Encoding *encoding) {
    size_t size = offsetof(Game, legal) + encoding->most_legal * sizeof(uint16_t);
    return size + (0 - size) % _Alignof(Game);
}

size_t most_legal_actions(const Movement *movement);
/* Copies no more of `legal` than is in use. */
void copy_sharing_history(Game *target, const Game *source);

/* Puts a game part-way along a route. */
void follow_route(Game *game, const Route *route, int jumps);
/* Lists the route that actions take for each legal move. */
Status list_routes(const Encoding *encoding, const Game *game, List *routes);
/* Fills `legal` and `jumped` from the state and the path. `routes` is scratch space. */
Status list_actions(const Encoding *encoding, Game *game, List *routes);
/* The same, and sets the outcome. */
Status judge_game(const Encoding *encoding, Game *game, List *routes);
/* The first of some routes that an action goes on with, or NULL. */
const Route *route_with_action(const Encoding *encoding, const Game *game, int64_t action, const List *routes);
/* Sets `next`, which may be `game`, to the game after a move. The two share one history, and
 * `game` is still what it was. False if memory runs out. */
bool make_move(const Encoding *encoding, Game *game, const Move *move, Game *next);
/* The same for an action, which may be ILLEGAL. A game that is over ignores it. */
Status take_action(const Encoding *encoding, Game *game, int64_t action, Game *next, List *routes);
Status restart_game(const Encoding *encoding, Game *game, List *routes);
bool copy_game(Game *target, const Game *source);

/* Both fill memory that is zero. */
void write_planes(const Encoding *encoding, const Game *game, uint8_t *planes);
void write_mask(const Encoding *encoding, const Game *game, uint8_t *mask);
/* The legal action that a random number in [0, 1) falls on, or -1 if there is none. */
int pick_action(const Game *game, double chance);
