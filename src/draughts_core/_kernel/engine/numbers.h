/* A position as numbers, and turned round: the C twin of Board's bitboards, key and flipped. */
#pragma once

#include "engine.h"

/* Consecutive squares with no ghost bit between them. */
typedef struct {
    Bitboard set;
    int ghosts; /* below it */
} Segment;

/* How bit indices and square numbers belong together on one board. */
typedef struct {
    int count;
    uint8_t square_of[BITBOARD_BITS], index_of[BITBOARD_BITS + 1];
    int segment_count;
    Segment segments[BITBOARD_BITS / 2];
} Numbering;

static inline void init_numbering(Numbering *numbering, Bitboard all_squares) {
    numbering->count = popcount(all_squares);
    numbering->segment_count = 0;
    for (int square = 1, last = -1; all_squares; all_squares &= all_squares - 1, square++) {
        int index = lsb_index(all_squares), ghosts = index + 1 - square;
        numbering->square_of[index] = (uint8_t)square;
        numbering->index_of[square] = (uint8_t)index;
        if (last < 0 || ghosts != numbering->segments[last].ghosts) {
            last = numbering->segment_count++;
            numbering->segments[last] = (Segment){0, ghosts};
        }
        numbering->segments[last].set |= square_bit(index);
    }
}

/* A set without its ghosts, so that bit n-1 is square n. */
INLINE Bitboard remove_ghosts(const Numbering *numbering, Bitboard set) {
    Bitboard packed = 0;
    for (int i = 0; set && i < numbering->segment_count; i++)
        packed |= (set & numbering->segments[i].set) >> numbering->segments[i].ghosts;
    return packed;
}

INLINE int rotate_index(const Numbering *numbering, int index) {
    return numbering->index_of[1] + numbering->index_of[numbering->count] - index;
}

INLINE uint64_t reverse_bits(uint64_t word) {
    static const uint64_t HALVES[] = {0x5555555555555555u, 0x3333333333333333u, 0x0f0f0f0f0f0f0f0fu,
                                      0x00ff00ff00ff00ffu, 0x0000ffff0000ffffu, 0x00000000ffffffffu};
    UNROLLED for (int i = 0; i < 6; i++)
        word = (word & HALVES[i]) << (1 << i) | (word >> (1 << i) & HALVES[i]);
    return word;
}

/* A set as it lies when the board is turned round. */
INLINE Bitboard rotate_bitboard(const Numbering *numbering, Bitboard set) {
    Bitboard reversed = reverse_bits((uint64_t)set);
    if (HAS_WIDE_BOARDS) reversed = reversed << 32 << 32 | reverse_bits(upper_half(set));
    return reversed >> ((BITBOARD_BITS - 1 - rotate_index(numbering, 0)) & (BITBOARD_BITS - 1));
}

INLINE State flipped_state(const Numbering *numbering, const State *state) {
    State flipped = {rotate_bitboard(numbering, state->own), rotate_bitboard(numbering, state->enemy),
                     rotate_bitboard(numbering, state->kings), !state->side, {{0}, {0}}};
    for (int side = 0; side < 2; side++) {
        if (!state->runs.steps[side]) continue;
        flipped.runs.steps[!side] = state->runs.steps[side];
        flipped.runs.king[!side] = (uint8_t)rotate_index(numbering, state->runs.king[side]);
    }
    return flipped;
}

/* Black's men, Black's kings, White's men and White's kings. `white` is White's side. */
INLINE void bitboards_of(const Numbering *numbering, const State *state, int white, Bitboard *sets) {
    Bitboard kings = remove_ghosts(numbering, state->kings);
    for (int is_white = 0; is_white < 2; is_white++) {
        bool moves = (state->side == white) == is_white;
        Bitboard pieces = remove_ghosts(numbering, moves ? state->own : state->enemy);
        *sets++ = pieces & ~kings;
        *sets++ = pieces & kings;
    }
}

INLINE uint64_t hash_mix(uint64_t key, uint64_t word) {
    key = (key ^ word) + 0x9e3779b97f4a7c15u;
    key = (key ^ key >> 30) * 0xbf58476d1ce4e5b9u;
    key = (key ^ key >> 27) * 0x94d049bb133111ebu;
    return key ^ key >> 31;
}

INLINE uint64_t key_of(const Numbering *numbering, const State *state, int white, uint64_t key) {
    Bitboard sets[4];
    bitboards_of(numbering, state, white, sets);
    for (int i = 0; i < 4; i++) {
        key = hash_mix(key, (uint64_t)sets[i]);
        if (numbering->count > 64) key = hash_mix(key, upper_half(sets[i]));
    }
    uint64_t last = state->side == white;
    for (int side = 0; side < 2; side++) {
        uint64_t king = numbering->square_of[state->runs.king[side]], steps = state->runs.steps[side];
        if (steps) last |= (king << 8 | steps) << (side == white ? 32 : 16);
    }
    return hash_mix(key, last);
}
