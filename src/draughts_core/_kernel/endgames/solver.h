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

/* The positions of one material, with side 0 to move, as a matrix: a row for each placement of the
 * mover's pieces, and a column for each of the opponent's. A set of positions has a bit for each. */
typedef struct {
    int counts[GROUPS];
    size_t sizes[GROUPS], strides[GROUPS], entries;
    size_t rows, columns, words;  /* `words` of 64 columns make a row */
    Bitboard *placements[GROUPS]; /* by rank */
    size_t *column_offsets;       /* what each column adds to an index */
    uint64_t *occupied;           /* for each word, the columns that are none, and then those with each square */
    uint16_t *values;             /* the caller's, and all 0 at first */
    uint64_t *open;               /* those whose steps may yet decide them */
    uint64_t *touched;            /* those of them with a step to the latest value */
    uint64_t *latest, *won;       /* with the opponent to move: those of the latest value, and its wins so far */
    uint16_t *due;                /* for each word, the next value that a capture or a crowning has set, or 0 */
    bool may_be_drawn;            /* by an endgame of no moves */
} Slice;

/* A step of the mover's that stays in the balance. One that goes further than the last is blocked with it. */
typedef struct {
    size_t row;
    int square;
    bool goes_further;
} Step;

typedef enum { FIND_EXITS, SETTLE, SPREAD, CLEAR_DRAWS } Pass;

#define MATERIALS ((MAX_GROUP + 1) * (MAX_GROUP + 1) * (MAX_GROUP + 1) * (MAX_GROUP + 1))

typedef struct {
    const Rules *rules;
    const Generator *generator;
    const Indexer *indexer;
    SolvedTable solved[MATERIALS];
    Slice slices[2];
    int has_instant_draws; /* whether an endgame of no moves is a draw */
    int slice_count;       /* 1 if both sides have the same */
    bool has_plain_captures;
    Bitboard rays[BITBOARD_BITS][DIRECTIONS];
    Bitboard targets[2][BITBOARD_BITS]; /* what a man, and a king, could take on an empty board */
    uint8_t direction_to[BITBOARD_BITS][BITBOARD_BITS];
    Step steps[2 * MAX_GROUP * BITBOARD_BITS];
    /* How far the work has come. */
    Pass pass;
    unsigned value, max_value;
    int slice;
    size_t row, word, positions_done, work;
    bool is_done;
} Solver;

INLINE size_t material_key(const int *counts) {
    size_t material = 0;
    for (int group = 0; group < GROUPS; group++) material = material * (MAX_GROUP + 1) + (size_t)counts[group];
    return material;
}

/* Works out a slice's sizes, which allocates nothing. False if they are too large. */
bool measure_slice(const Indexer *indexer, Slice *slice);
Status prepare_slice(const Solver *solver, Slice *slice);
void free_slice(Slice *slice);
void measure_board(Solver *solver);
/* Does some thousandths of a second's work. It is ILLEGAL for a move to lead to nothing solved. */
Status solve_step(Solver *solver);
