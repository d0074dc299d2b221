/* Solving one balance of pieces, with either side to move. It knows nothing of Python.
 * endgames/_solver.py is the reference, and says what the values mean. */
#pragma once

#include "index.h"

/* Values that have been worked out before, as numbers of one or two bytes, the low one first. */
typedef struct {
    const uint8_t *bytes;
    size_t entries;
    bool is_wide;
} SolvedTable;

/* The positions of one material, with side 0 to move. */
typedef struct {
    int counts[GROUPS];
    size_t sizes[GROUPS], strides[GROUPS], entries;
    Bitboard *placements[GROUPS]; /* by rank */
    uint16_t *values;            /* the caller's */
    uint8_t *steps_left;         /* that stay in this balance, and are not yet known to lose */
} Slice;

/* What the generator lets a piece of side 0 do from one square, with one other piece on the board.
 * More pieces only get in its way, so most positions need no list of moves. */
typedef struct {
    Bitboard steps[BITBOARD_BITS]; /* by the other's square, or by its own if it is alone */
    Bitboard victims;              /* where it could take the other */
} Reach;

#define MATERIALS ((MAX_GROUP + 1) * (MAX_GROUP + 1) * (MAX_GROUP + 1) * (MAX_GROUP + 1))

typedef struct {
    const Rules *rules;
    const Generator *generator;
    const Indexer *indexer;
    SolvedTable solved[MATERIALS];
    Slice slices[2];
    Reach reach[2][BITBOARD_BITS]; /* of a man, and of a king */
    int has_instant_draws; /* whether an endgame of no moves is a draw */
    int slice_count; /* 1 if both sides have the same */
    /* How far the work has come. The pass before that of value 1 looks at each position's moves. */
    unsigned value, max_value;
    int slice;
    size_t at, positions_done;
    bool is_done;
} Solver;

INLINE size_t material_key(const int *counts) {
    size_t material = 0;
    for (int group = 0; group < GROUPS; group++) material = material * (MAX_GROUP + 1) + (size_t)counts[group];
    return material;
}

/* Works out a slice's sizes, which allocates nothing. False if they are too large. */
bool measure_slice(const Indexer *indexer, Slice *slice);
Status prepare_slice(const Indexer *indexer, Slice *slice);
void free_slice(Slice *slice);
void measure_reach(Solver *solver);
/* Does some thousandths of a second's work. It is ILLEGAL for a move to lead to nothing solved. */
Status solve_step(Solver *solver);
