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
#define HIDDEN 64

/* A piece is 2 * side + whether it is a king. In a view, side 0 is that view's own. */
#define PIECES 4

typedef struct {
    int16_t opening, ending;
} Weight;

/* Side 0's view and then side 1's. */
typedef struct {
    _Alignas(8) uint16_t units[2 * HIDDEN]; /* of the network */
    uint16_t values[2 * MAX_SUMS];          /* `view_size` for each view */
} Sums;

static const Sums NO_SUMS = {{0}, {0}};

typedef struct {
    const Numbering *numbering;
    const Weight *weights; /* the caller's */
    const Weight *material, *king_pairs, *regions[MAX_REGIONS]; /* within those, or NULL if nothing is learnt */
    const int16_t *outputs; /* likewise, or NULL if there is no network */
    int region_count, view_size;
    int start_pieces, chases, trades, men_can_return;
    uint8_t row[BITBOARD_BITS], column[BITBOARD_BITS], rank[2][BITBOARD_BITS];
    Sums of_empty_board, of_piece[PIECES][BITBOARD_BITS];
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

INLINE void change_lanes(uint16_t *result, const uint16_t *sums, const uint16_t *added, const uint16_t *removed) {
#if HAS_GNU_EXTENSIONS
    typedef uint16_t Lanes __attribute__((vector_size(2 * LANES), aligned(2), may_alias));
    *(Lanes *)result = *(const Lanes *)sums + *(const Lanes *)added - *(const Lanes *)removed;
#else
    for (int i = 0; i < LANES; i++) result[i] = (uint16_t)(sums[i] + added[i] - removed[i]);
#endif
}

/* Sets `result` to `sums + added - removed`. */
INLINE void change_sums(const Evaluation *evaluation, Sums *result, const Sums *sums, const Sums *added,
                        const Sums *removed) {
    size_t size = (size_t)evaluation->view_size;
    for (size_t i = 0; i < 2 * size; i += 2 * LANES)
        UNROLLED for (size_t j = i; j < i + 2 * LANES; j += LANES)
            change_lanes(result->values + j, sums->values + j, added->values + j, removed->values + j);
    if (!evaluation->outputs) return;
    UNROLLED for (size_t i = 0; i < HIDDEN; i += LANES)
        UNROLLED for (size_t j = i; j < 2 * HIDDEN; j += HIDDEN)
            change_lanes(result->units + j, sums->units + j, added->units + j, removed->units + j);
}
