/* A rule set as data: the C form of _core/rules.py, whose comments explain each field. */
#pragma once

#include "bitboard.h"

/* The lines of a board: along a row, the two diagonals, and along a column. */
#define AXES 4
/* Direction d lies along axis d % AXES, up the bits for side 0 if d < AXES, and otherwise down.
 * For side 1 each is the opposite. A set of directions is a bit mask. */
#define DIRECTIONS (2 * AXES)
#define FOR_EACH_DIRECTION(direction) UNROLLED for (int direction = 0; direction < DIRECTIONS; direction++)

INLINE int opposite(int direction) { return direction ^ AXES; }
INLINE bool leads_up_the_bits(int side, int direction) { return (direction < AXES) == !side; }

INLINE unsigned as_side_0_sees(unsigned directions, int side) {
    return side ? (directions << AXES | directions >> AXES) & 0xff : directions;
}

typedef enum { MOST_PIECES = 1, MOST_VALUE, BY_KING, MOST_KINGS, KINGS_EARLIEST } Priority;
#define MAX_PRIORITIES 5

#define MAX_VICTIMS 111 /* more than any board has squares that can be jumped */
#define MAX_ENDGAMES 8

/* All that decides the legal moves. */
typedef struct {
    Bitboard all_squares, crowning_row[2];
    int axes[AXES]; /* the shift of one step along each */
    unsigned man_steps, man_captures, king_steps, king_captures;
    int flying_kings, lands_right_behind, stops_behind_last_king, victims_leave_at_once, turns_back;
    int men_capture_kings, crowns_in_passing;
    int ranking[MAX_PRIORITIES]; /* zeros after the last */
    int longest_king_run;
    int forced_capture, merge_routes, ends_with_a_king;
    int max_jumps;
} Movement;

typedef struct {
    int min, max;
} Range;

typedef struct {
    Range pieces, kings, men;
    int on_long_diagonal, off_long_diagonal;
} Force;

typedef struct {
    int moves;
    Force one, other;
    Range pieces;
    int restarts, replaces_move_limit;
} Endgame;

typedef struct {
    Movement movement;
    int giveaway;
    int move_limit, repetition_limit; /* 0 for none */
    int man_moves_are_progress;
    Bitboard long_diagonal;
    int endgame_count;
    Endgame endgames[MAX_ENDGAMES];
} Rules;

/* A capture's rank is the scores of its priorities side by side, in 64 bits or in 128. */
#define COUNT_BITS 7
#define EARLIEST_BITS(rank_bits) ((rank_bits) > 64 ? 98 : 42)

INLINE int bits_of_score(int priority, int rank_bits) {
    switch (priority) {
    case MOST_PIECES:
    case MOST_KINGS: return COUNT_BITS;
    case MOST_VALUE: return 2 * COUNT_BITS + 1;
    case BY_KING: return 1;
    case KINGS_EARLIEST: return EARLIEST_BITS(rank_bits);
    default: return 0;
    }
}
