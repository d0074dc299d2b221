/* Where a position stands in the endgame tables: the C twin of endgames/_places.py. */
#ifndef PLACES_H
#define PLACES_H

#include "../engine/numbers.h"

#define MAX_GROUP 7

/* The four groups of pieces, from the most significant in an index to the least. */
enum { MOVERS_MEN, WAITING_MEN, MOVERS_KINGS, WAITING_KINGS, GROUPS };

typedef struct {
    const Numbering *numbering;
    int squares_of_men;
    uint64_t choose[SQUARE_BITS + 1][MAX_GROUP + 1];
} Places;

static inline void lay_out_places(Places *places, const Numbering *numbering, const Movement *movement) {
    places->numbering = numbering;
    places->squares_of_men = count_of(movement->everywhere & ~movement->crowning_row[0]);
    for (int n = 0; n <= SQUARE_BITS; n++)
        for (int k = 0; k <= MAX_GROUP; k++)
            places->choose[n][k] = !k ? 1 : !n ? 0 : places->choose[n - 1][k - 1] + places->choose[n - 1][k];
}

INLINE uint64_t placements(const Places *places, int group, int count) {
    return places->choose[group < MOVERS_KINGS ? places->squares_of_men : places->numbering->count][count];
}

/* Each side counts the squares from its own end, so a board and its flip have one place. */
INLINE uint64_t rank_among_placements(const Places *places, Squares set, int count, int side) {
    const Numbering *numbering = places->numbering;
    uint64_t rank = 0;
    for (int i = 0; i < count; i++, set &= set - 1) {
        int square = numbering->square_of[index_of(set)];
        rank += side ? places->choose[numbering->count - square][count - i] : places->choose[square - 1][i + 1];
    }
    return rank;
}

INLINE void split_into_groups(const State *state, Squares *sets) {
    sets[MOVERS_MEN] = state->own & ~state->kings;
    sets[WAITING_MEN] = state->enemy & ~state->kings;
    sets[MOVERS_KINGS] = state->own & state->kings;
    sets[WAITING_KINGS] = state->enemy & state->kings;
}

/* Fills the size of each group, and the index among such positions. False if a group is too large. */
INLINE bool find_place(const Places *places, const State *state, int *counts, uint64_t *index) {
    Squares sets[GROUPS];
    split_into_groups(state, sets);
    *index = 0;
    UNROLLED for (int group = 0; group < GROUPS; group++) {
        counts[group] = 0;
        for (Squares set = sets[group]; set; set &= set - 1) counts[group]++;
        if (counts[group] > MAX_GROUP) return false;
        *index = *index * placements(places, group, counts[group]) +
                 rank_among_placements(places, sets[group], counts[group], state->side ^ group % 2);
    }
    return true;
}

#endif
