/* A guess at who stands better: the C twin of coach/_evaluation.py, which explains the terms.
 * The sums that Python makes afresh for each position are carried on from the last one here. */
#pragma once

#include "../engine/numbers.h"

#define MOST_MEN 20
#define MOST_KINGS_COUNTED 3
#define MATERIAL_WEIGHTS ((MOST_MEN + 1) * (MOST_MEN + 1) * (MOST_KINGS_COUNTED + 1) * (MOST_KINGS_COUNTED + 1) * 2)
#define IDLE_DAMPING 200
#define MOST_IDLE_PLIES 1000
#define MAX_REGIONS 43
#define MAX_REGION_SQUARES 8

/* The sums of one side's view. The index of each region follows these. */
enum { OPENING_SUM, ENDING_SUM, OWN_MEN_SUM, OWN_KINGS_SUM, SYSTEM_SUM, FIRST_REGION };
#define LANES 32 /* the sums in a cache line */
#define HIDDEN 64
#define MAX_SUMS (2 * (HIDDEN + FIRST_REGION + MAX_REGIONS))

/* A piece is 2 * side + whether it is a king. In a view, side 0 is that view's own. */
#define PIECES 4

typedef struct {
    int16_t opening, ending;
} Weight;

/* 64 bits of a board. */
typedef struct {
    uint64_t all, side_1, kings;
} Pieces;

/* The network's units in side 0's view and in side 1's, and then the other sums of each view. */
typedef struct {
    Pieces pieces[2]; /* those that are summed */
    uint16_t room[MAX_SUMS + LANES];
} Sums;

typedef struct Evaluation {
    const Numbering *numbering;
    const Weight *weights; /* the caller's */
    const Weight *material, *king_pairs, *regions[MAX_REGIONS]; /* within those, or NULL if nothing is learnt */
    const int16_t *outputs; /* likewise, or NULL if there is no network */
    int unit_count, region_count, view_size, sum_count;
    int start_pieces, chases, trades, men_can_return;
    /* Brings the sums of any position to this one, the nearer the quicker, and returns the guess. */
    int (*evaluate)(const struct Evaluation *evaluation, const State *state, Sums *sums);
    uint8_t row[BITBOARD_BITS], column[BITBOARD_BITS], rank[2][BITBOARD_BITS];
    uint16_t *terms, room[PIECES * (BITBOARD_BITS + 1) * MAX_SUMS + LANES]; /* what each piece adds from each square */
} Evaluation;

/* Takes the row and column of each square, and each region as its size and then its ranks.
 * The other fields must be set. False if these do not fit each other, or the number of weights. */
bool init_evaluation(Evaluation *evaluation, const uint8_t *cells, const uint8_t *regions, size_t regions_size,
                     size_t weight_count);
/* Sets the sums of an empty board. */
void clear_sums(const Evaluation *evaluation, Sums *sums);

/* A lead counts less for each ply that has passed without progress. */
INLINE int damped(int score, uint64_t idle_plies) {
    if (!idle_plies) return score;
    return score * IDLE_DAMPING / (IDLE_DAMPING + (int)(idle_plies < MOST_IDLE_PLIES ? idle_plies : MOST_IDLE_PLIES));
}

INLINE int piece_on(const State *state, int index) {
    int side = state->own >> index & 1 ? state->side : !state->side;
    return 2 * side + (int)(state->kings >> index & 1);
}
