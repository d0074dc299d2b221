/* A position's index in the endgame tables: the C twin of endgames/_index.py. */
#pragma once

#include "../engine/numbers.h"

#define MAX_GROUP 7

/* The four groups of pieces, from the most significant in an index to the least. */
enum { MOVER_MEN, OPPONENT_MEN, MOVER_KINGS, OPPONENT_KINGS, GROUPS };

typedef struct {
    const Numbering *numbering;
    int squares_of_men;
    uint64_t choose[BITBOARD_BITS + 1][MAX_GROUP + 1];
} Indexer;

static inline void init_indexer(Indexer *indexer, const Numbering *numbering, const Movement *movement) {
    indexer->numbering = numbering;
    indexer->squares_of_men = popcount(movement->all_squares & ~movement->crowning_row[0]);
    for (int n = 0; n <= BITBOARD_BITS; n++) {
        indexer->choose[n][0] = 1;
        for (int k = 1; k <= MAX_GROUP; k++)
            indexer->choose[n][k] = n ? indexer->choose[n - 1][k - 1] + indexer->choose[n - 1][k] : 0;
    }
}

INLINE uint64_t placement_count(const Indexer *indexer, int group, int count) {
    return indexer->choose[group < MOVER_KINGS ? indexer->squares_of_men : indexer->numbering->count][count];
}

/* Each side counts the squares from its own end, so a board and its flip have one index. */
INLINE uint64_t placement_rank(const Indexer *indexer, Bitboard set, int count, int side) {
    const Numbering *numbering = indexer->numbering;
    uint64_t rank = 0;
    for (int i = 0; i < count; i++, set &= set - 1) {
        int square = numbering->square_of[lsb_index(set)];
        rank += side ? indexer->choose[numbering->count - square][count - i] : indexer->choose[square - 1][i + 1];
    }
    return rank;
}

INLINE void split_into_groups(const State *state, Bitboard *sets) {
    sets[MOVER_MEN] = state->own & ~state->kings;
    sets[OPPONENT_MEN] = state->enemy & ~state->kings;
    sets[MOVER_KINGS] = state->own & state->kings;
    sets[OPPONENT_KINGS] = state->enemy & state->kings;
}

/* Whether the side to move wins a position of some value other than 0. */
INLINE bool mover_wins(const Rules *rules, int value) { return (value % 2 == 0) != (rules->giveaway != 0); }

/* Fills the size of each group, and the index among such positions. False if a group is too large. */
INLINE bool find_index(const Indexer *indexer, const State *state, int *counts, uint64_t *index) {
    Bitboard sets[GROUPS];
    split_into_groups(state, sets);
    *index = 0;
    UNROLLED for (int group = 0; group < GROUPS; group++) {
        counts[group] = 0;
        for (Bitboard set = sets[group]; set; set &= set - 1) counts[group]++;
        if (counts[group] > MAX_GROUP) return false;
        *index = *index * placement_count(indexer, group, counts[group]) +
                 placement_rank(indexer, sets[group], counts[group], state->side ^ group % 2);
    }
    return true;
}
