#include "evaluation.h"

#include "../perft/count.h"

#include <stdlib.h>
#include <string.h>

#define SPARE_PIECE 30
#define SPARE_PIECE_FROM 21
#define SPARE_PIECE_RISE 3
#define CHASE_PIECES 10
#define SURE_WIN 175
#define SURE_WIN_FOR_EACH_PIECE (-10)
#define TRADE_BONUS 6
#define LARGEST_GUESS 100000
#define FULLY_ON 128
#define OUTPUT_SCALE (1 << 18)

/* Vectors are slow across two cache lines, and malloc does not align so far. */
INLINE uint16_t *aligned(const uint16_t *room) {
    return (uint16_t *)room + (0 - (uintptr_t)room) % (LANES * sizeof *room) / sizeof *room;
}

/* What a piece adds to the sums. Those of the first index past the board's bits are all 0. */
INLINE uint16_t *terms_of(const Evaluation *evaluation, int piece, int index) {
    return evaluation->terms + (index * PIECES + piece) * evaluation->sum_count;
}

/* The same for a piece of one view, on the square of some rank. */
static uint16_t *terms(Evaluation *evaluation, int view, int piece, int rank) {
    const Numbering *numbering = evaluation->numbering;
    return terms_of(evaluation, piece ^ 2 * view, numbering->index_of[view ? numbering->count - rank : rank + 1]);
}

NOINLINE uint16_t *term(Evaluation *evaluation, int view, int piece, int rank, int sum) {
    return terms(evaluation, view, piece, rank) + evaluation->unit_count + view * evaluation->view_size + sum;
}

static bool find_regions(Evaluation *evaluation, const uint8_t *regions, size_t size, size_t *used, size_t weight_count) {
    for (size_t at = 0; at < size; at += 1u + regions[at]) {
        if (evaluation->region_count == MAX_REGIONS || regions[at] > MAX_REGION_SQUARES || regions[at] >= size - at)
            return false;
        size_t entries = 1;
        for (size_t i = 1; i <= regions[at]; i++, entries *= 3)
            if (regions[at + i] >= evaluation->numbering->count) return false;
        if (*used + entries > weight_count) return false;
        evaluation->regions[evaluation->region_count++] = evaluation->weights + *used;
        *used += entries;
    }
    return true;
}

static void add_network(Evaluation *evaluation, const int16_t *weights) {
    int squares = evaluation->numbering->count;
    size_t row_size = HIDDEN * sizeof *weights;
    evaluation->outputs = weights + (PIECES * squares + 1) * HIDDEN; /* after the biases */
    for (int view = 0; view < 2; view++) {
        for (int input = 0; input < PIECES * squares; input++)
            memcpy(terms(evaluation, view, input / squares, input % squares) + view * HIDDEN, weights + input * HIDDEN, row_size);
    }
}

static void choose_code(Evaluation *evaluation);

bool init_evaluation(Evaluation *evaluation, const uint8_t *cells, const uint8_t *regions, size_t regions_size,
                     size_t weight_count) {
    int squares = evaluation->numbering->count;
    size_t square_weights = (size_t)(PIECES * squares), pair_weights = 2 * (size_t)squares * square_weights;
    size_t used = square_weights + (regions_size ? MATERIAL_WEIGHTS + pair_weights : 0);
    if (evaluation->start_pieces < 1 || evaluation->start_pieces > squares) return false;
    if (!find_regions(evaluation, regions, regions_size, &used, weight_count)) return false;
    size_t network_pairs = HIDDEN * (square_weights + 1 + 2 * ((size_t)evaluation->start_pieces + 1)) / 2;
    if (weight_count != used && !(regions_size && weight_count == used + network_pairs)) return false;
    if (regions_size) {
        evaluation->material = evaluation->weights + square_weights;
        evaluation->king_pairs = evaluation->material + MATERIAL_WEIGHTS;
    }
    evaluation->unit_count = weight_count > used ? 2 * HIDDEN : 0;
    evaluation->view_size = FIRST_REGION + evaluation->region_count;
    evaluation->sum_count = (evaluation->unit_count + 2 * evaluation->view_size + LANES - 1) / LANES * LANES;
    evaluation->terms = aligned(evaluation->room);
    if (evaluation->unit_count) add_network(evaluation, (const int16_t *)(evaluation->weights + used));
    choose_code(evaluation);

    for (int rank = 0; rank < squares; rank++) {
        int index = evaluation->numbering->index_of[rank + 1];
        evaluation->row[index] = cells[2 * rank];
        evaluation->column[index] = cells[2 * rank + 1];
        evaluation->rank[0][index] = (uint8_t)rank;
        evaluation->rank[1][index] = (uint8_t)(squares - 1 - rank);
    }
    for (int view = 0; view < 2; view++) {
        for (int piece = 0; piece < PIECES; piece++) {
            for (int rank = 0; rank < squares; rank++) {
                Weight weight = evaluation->weights[piece * squares + rank];
                *term(evaluation, view, piece, rank, OPENING_SUM) = (uint16_t)weight.opening;
                *term(evaluation, view, piece, rank, ENDING_SUM) = (uint16_t)weight.ending;
                *term(evaluation, view, piece, rank, SYSTEM_SUM) = cells[2 * rank] % 2 == 0;
                if (piece < 2) *term(evaluation, view, piece, rank, OWN_MEN_SUM + piece) = 1;
            }
        }
        int sum = FIRST_REGION;
        for (size_t at = 0; at < regions_size; at += 1u + regions[at], sum++) {
            uint16_t digit = 1;
            for (size_t i = 1; i <= regions[at]; i++, digit *= 3) {
                *term(evaluation, view, 0, regions[at + i], sum) = digit;
                *term(evaluation, view, 2, regions[at + i], sum) = (uint16_t)(2 * digit);
            }
        }
    }
    return true;
}

/* Compilers turn this into a few vector instructions. */
INLINE void change_lanes(uint16_t *restrict sums, const uint16_t *added, const uint16_t *removed) {
    for (int i = 0; i < LANES; i++) sums[i] = (uint16_t)(sums[i] + added[i] - removed[i]);
}

/* Takes the lowest square out of a set within 64 bits of the board, and returns the terms of its piece. */
INLINE const uint16_t *next_terms(const Evaluation *evaluation, int first, const Pieces *pieces, uint64_t *set) {
    int bit = lsb_index(*set | (uint64_t)1 << 63), index = *set ? first + bit : BITBOARD_BITS;
    *set &= *set - 1;
    return terms_of(evaluation, (int)(2 * (pieces->side_1 >> bit & 1) + (pieces->kings >> bit & 1)), index);
}

/* Only the squares that differ are looked at, so the pieces that came and went in an exchange cost nothing. */
INLINE void update_sums(const Evaluation *evaluation, const State *state, Sums *sums, int half) {
    Bitboard side_1 = state->side ? state->own : state->enemy, all = state->own | state->enemy;
    Pieces was = sums->pieces[half], now = {(uint64_t)all, (uint64_t)side_1, (uint64_t)state->kings};
    if (half) now = (Pieces){upper_half(all), upper_half(side_1), upper_half(state->kings)};
    sums->pieces[half] = now;
    uint64_t changed = (was.all ^ now.all) | (was.side_1 ^ now.side_1) | (was.kings ^ now.kings);
    uint16_t *values = aligned(sums->room);
    for (uint64_t added = changed & now.all, removed = changed & was.all; added | removed;) {
        const uint16_t *more = next_terms(evaluation, 64 * half, &now, &added);
        const uint16_t *less = next_terms(evaluation, 64 * half, &was, &removed);
        for (size_t i = 0; i < (size_t)evaluation->sum_count; i += LANES) change_lanes(values + i, more + i, less + i);
    }
}

void clear_sums(const Evaluation *evaluation, Sums *sums) {
    *sums = (Sums){0};
    for (int first = 0; first < evaluation->unit_count; first += HIDDEN)
        memcpy(aligned(sums->room) + first, evaluation->outputs - HIDDEN, HIDDEN * sizeof *sums->room); /* the biases */
}

INLINE int at_most(int value, int most) { return value < most ? value : most; }

INLINE int clamped(int sum) { return -at_most(-at_most(sum, LARGEST_GUESS), LARGEST_GUESS); }

/* Adds the weight of each king with each piece. */
INLINE void add_king_pairs(const Evaluation *evaluation, const Sums *sums, int side, int halves, int *opening, int *ending) {
    const uint8_t *rank = evaluation->rank[side];
    int squares = evaluation->numbering->count, piece_squares[BITBOARD_BITS], kings[BITBOARD_BITS], count = 0, king_count = 0;
    for (int half = 0; half < halves; half++) {
        Pieces pieces = sums->pieces[half];
        for (uint64_t set = pieces.all, enemy = side ? ~pieces.side_1 : pieces.side_1; set; set &= set - 1) {
            int bit = lsb_index(set), is_king = pieces.kings >> bit & 1, owner = (int)(enemy >> bit & 1) * squares;
            kings[king_count] = owner + rank[64 * half + bit];
            piece_squares[count++] = kings[king_count] + owner + is_king * squares;
            king_count += is_king;
        }
    }
    for (int king = 0; king < king_count; king++) {
        const Weight *row = evaluation->king_pairs + kings[king] * PIECES * squares;
        for (int i = 0; i < count; i++) {
            *opening += row[piece_squares[i]].opening;
            *ending += row[piece_squares[i]].ending;
        }
    }
}

/* Unsigned, so that wild weights may overflow. */
INLINE uint32_t network_output(const uint16_t *units, const int16_t *outputs) {
    uint32_t sum = 0;
    for (int i = 0; i < HIDDEN; i++) {
        int16_t unit = (int16_t)units[i];
        unit = unit < 0 ? 0 : unit;
        unit = unit > FULLY_ON ? FULLY_ON : unit;
        sum += (uint32_t)((int16_t)(unit * unit) * outputs[i]);
    }
    return sum;
}

NOINLINE int chase(const Evaluation *evaluation, int score, Bitboard kings, Bitboard targets, int pieces) {
    int sum = 0, pairs = 0, least = SURE_WIN + SURE_WIN_FOR_EACH_PIECE * pieces;
    if (score < least && popcount(kings) > popcount(targets)) score = least;
    for (; kings; kings &= kings - 1) {
        int king = lsb_index(kings);
        for (Bitboard rest = targets; rest; rest &= rest - 1, pairs++) {
            int target = lsb_index(rest);
            sum += abs(evaluation->row[king] - evaluation->row[target]) +
                   abs(evaluation->column[king] - evaluation->column[target]);
        }
    }
    return pairs ? score - 2 * sum / pairs : score;
}

/* With `is_wide` a constant, the upper halves fold away. */
INLINE int evaluate(const Evaluation *evaluation, const State *state, Sums *sums, bool is_wide) {
    update_sums(evaluation, state, sums, 0);
    if (is_wide) update_sums(evaluation, state, sums, 1);
    const uint16_t *units = aligned(sums->room), *views = units + evaluation->unit_count;
    const uint16_t *own = views + state->side * evaluation->view_size;
    const uint16_t *enemy = views + !state->side * evaluation->view_size;
    int opening = (int16_t)own[OPENING_SUM], ending = (int16_t)own[ENDING_SUM];
    int own_pieces = own[OWN_MEN_SUM] + own[OWN_KINGS_SUM], enemy_pieces = enemy[OWN_MEN_SUM] + enemy[OWN_KINGS_SUM];
    if (evaluation->material) {
        int index = at_most(own[OWN_MEN_SUM], MOST_MEN) * (MOST_MEN + 1) + at_most(enemy[OWN_MEN_SUM], MOST_MEN);
        index = index * (MOST_KINGS_COUNTED + 1) + at_most(own[OWN_KINGS_SUM], MOST_KINGS_COUNTED);
        index = index * (MOST_KINGS_COUNTED + 1) + at_most(enemy[OWN_KINGS_SUM], MOST_KINGS_COUNTED);
        Weight weight = evaluation->material[2 * index + own[SYSTEM_SUM] % 2];
        opening += weight.opening;
        ending += weight.ending;
        for (int region = 0; region < evaluation->region_count; region++) {
            weight = evaluation->regions[region][own[FIRST_REGION + region]];
            opening += weight.opening;
            ending += weight.ending;
        }
        if (state->kings) add_king_pairs(evaluation, sums, state->side, 1 + is_wide, &opening, &ending);
    }
    int pieces = own_pieces + enemy_pieces, start = evaluation->start_pieces, phase = at_most(pieces, start);
    int score = (clamped(opening) * phase + clamped(ending) * (start - phase)) / start;
    if (evaluation->outputs) {
        const int16_t *outputs = evaluation->outputs + 2 * HIDDEN * phase;
        uint32_t sum = network_output(units + state->side * HIDDEN, outputs) +
                       network_output(units + !state->side * HIDDEN, outputs + HIDDEN);
        score += (int32_t)sum / OUTPUT_SCALE;
    }
    if (evaluation->chases && evaluation->material) {
        int extra = at_most(SPARE_PIECE_RISE * (SPARE_PIECE_FROM - at_most(pieces, SPARE_PIECE_FROM)), SPARE_PIECE);
        score += extra * ((own_pieces > enemy_pieces) - (own_pieces < enemy_pieces));
    }
    if (evaluation->chases && pieces <= CHASE_PIECES) {
        if (own_pieces > enemy_pieces) score = chase(evaluation, score, state->own & state->kings, state->enemy, pieces);
        if (own_pieces < enemy_pieces) score = -chase(evaluation, -score, state->enemy & state->kings, state->own, pieces);
    }
    if (evaluation->trades) score += score * TRADE_BONUS / (pieces + TRADE_BONUS);
    return score;
}

static int evaluate_any(const Evaluation *evaluation, const State *state, Sums *sums) {
    return evaluate(evaluation, state, sums, true);
}

#if ON_X86
TARGETING("avx2,bmi,popcnt")
#endif
static int evaluate_narrow(const Evaluation *evaluation, const State *state, Sums *sums) {
    return evaluate(evaluation, state, sums, false);
}

static void choose_code(Evaluation *evaluation) {
    bool is_narrow = evaluation->numbering->index_of[evaluation->numbering->count] < 64;
    evaluation->evaluate = is_narrow && (!ON_X86 || detect_instruction_set() >= VECTORS) ? evaluate_narrow : evaluate_any;
}
