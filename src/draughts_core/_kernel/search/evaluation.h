/* A guess at who stands better: the C twin of coach/_evaluation.py, which explains the terms.
 * The sums that Python makes afresh for each position are carried from move to move here. */
#pragma once

#include "../engine/numbers.h"

#define MOST_MEN 20
#define MOST_KINGS_COUNTED 3
#define MATERIAL_WEIGHTS ((MOST_MEN + 1) * (MOST_MEN + 1) * (MOST_KINGS_COUNTED + 1) * (MOST_KINGS_COUNTED + 1) * 2)
#define MAX_REGIONS 43
#define MAX_REGION_SQUARES 8

/* The sums of one side's view. The index of each region follows these. */
enum { OPENING_SUM, ENDING_SUM, OWN_MEN_SUM, OWN_KINGS_SUM, SYSTEM_SUM, FIRST_REGION };
#define LANES 8
#define MAX_SUMS (FIRST_REGION + MAX_REGIONS)

/* A piece is 2 * side + whether it is a king. In a view, side 0 is that view's own. */
#define PIECES 4

typedef struct {
    int16_t opening, ending;
} Weight;

/* Side 0's view and then side 1's, each `view_size` long. */
typedef struct {
    _Alignas(8) uint16_t values[2 * MAX_SUMS];
} Sums;

typedef struct {
    const Numbering *numbering;
    const Weight *weights; /* the caller's */
    const Weight *material, *king_pairs, *regions[MAX_REGIONS]; /* within those, or NULL if nothing is learnt */
    int region_count, view_size;
    int start_pieces, chases, trades, men_can_return;
    uint8_t row[BITBOARD_BITS], column[BITBOARD_BITS], rank[2][BITBOARD_BITS];
    Sums of_piece[PIECES][BITBOARD_BITS];
} Evaluation;

/* Takes the row and column of each square, and each region as its size and then its ranks.
 * The other fields must be set. False if these do not fit each other, or the number of weights. */
bool init_evaluation(Evaluation *evaluation, const uint8_t *cells, const uint8_t *regions, size_t regions_size,
                     size_t weight_count);
void sum_up(const Evaluation *evaluation, const State *state, Sums *sums);
int evaluate(const Evaluation *evaluation, const State *state, const Sums *sums, uint64_t idle_plies);

INLINE int piece_on(const State *state, int index) {
    int side = state->own >> index & 1 ? state->side : !state->side;
    return 2 * side + (int)(state->kings >> index & 1);
}

/* Sets `result` to `sums + added - removed`. */
INLINE void change_sums(const Evaluation *evaluation, Sums *result, const Sums *sums, const Sums *added,
                        const Sums *removed) {
    int size = 2 * evaluation->view_size;
#if HAS_GNU_EXTENSIONS
    typedef uint16_t Lanes __attribute__((vector_size(2 * LANES), aligned(2), may_alias));
    for (int i = 0; i < size; i += LANES)
        *(Lanes *)&result->values[i] = *(const Lanes *)&sums->values[i] + *(const Lanes *)&added->values[i] -
                                       *(const Lanes *)&removed->values[i];
#else
    for (int i = 0; i < size; i++) result->values[i] = (uint16_t)(sums->values[i] + added->values[i] - removed->values[i]);
#endif
}

extern const Sums NO_SUMS;
