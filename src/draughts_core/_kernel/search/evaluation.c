#include "evaluation.h"

#include <stdlib.h>
#include <string.h>

#define SPARE_PIECE 30
#define SPARE_PIECE_FROM 21
#define SPARE_PIECE_RISE 3
#define CHASE_PIECES 10
#define SURE_WIN 175
#define SURE_WIN_FOR_EACH_PIECE (-10)
#define TRADE_BONUS 6
#define IDLE_DAMPING 200
#define MOST_IDLE_PLIES 1000
#define LARGEST_GUESS 100000
#define FULLY_ON 128
#define OUTPUT_SCALE (1 << 18)

/* What a piece of one view adds to the sums, from the square of some rank. */
static Sums *terms(Evaluation *evaluation, int view, int piece, int rank) {
    const Numbering *numbering = evaluation->numbering;
    return &evaluation->of_piece[piece ^ 2 * view][numbering->index_of[view ? numbering->count - rank : rank + 1]];
}

static uint16_t *term(Evaluation *evaluation, int view, int piece, int rank, int sum) {
    return &terms(evaluation, view, piece, rank)->values[view * evaluation->view_size + sum];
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
    const int16_t *biases = weights + PIECES * squares * HIDDEN;
    evaluation->outputs = biases + HIDDEN;
    for (int view = 0; view < 2; view++) {
        memcpy(evaluation->of_empty_board.units + view * HIDDEN, biases, row_size);
        for (int input = 0; input < PIECES * squares; input++)
            memcpy(terms(evaluation, view, input / squares, input % squares)->units + view * HIDDEN,
                   weights + input * HIDDEN, row_size);
    }
}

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
    evaluation->view_size = (FIRST_REGION + evaluation->region_count + LANES - 1) / LANES * LANES;
    if (weight_count > used) add_network(evaluation, (const int16_t *)(evaluation->weights + used));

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

void sum_up(const Evaluation *evaluation, const State *state, Sums *sums) {
    *sums = evaluation->of_empty_board;
    for (Bitboard pieces = state->own | state->enemy; pieces; pieces &= pieces - 1) {
        int index = lsb_index(pieces);
        change_sums(evaluation, sums, sums, &evaluation->of_piece[piece_on(state, index)][index], &NO_SUMS);
    }
}

INLINE int at_most(int value, int most) { return value < most ? value : most; }

INLINE int clamped(int sum) { return -at_most(-at_most(sum, LARGEST_GUESS), LARGEST_GUESS); }

/* Adds the weight of each king with each piece. With `is_narrow` a constant, the upper halves fold away. */
INLINE void add_king_pairs(const Evaluation *evaluation, const State *state, bool is_narrow, int *opening, int *ending) {
    const uint8_t *rank = evaluation->rank[state->side];
    int squares = evaluation->numbering->count, piece_squares[BITBOARD_BITS], count = 0;
    Bitboard mask = is_narrow ? UINT64_MAX : ~(Bitboard)0;
    Bitboard enemy = state->enemy & mask, kings = state->kings & mask;
    for (Bitboard set = (state->own & mask) | enemy; set; set &= set - 1)
        piece_squares[count++] = (2 * ((enemy & LSB(set)) != 0) + ((kings & LSB(set)) != 0)) * squares + rank[lsb_index(set)];
    for (; kings; kings &= kings - 1) {
        int king = (enemy & LSB(kings) ? squares : 0) + rank[lsb_index(kings)];
        const Weight *row = evaluation->king_pairs + king * PIECES * squares;
        for (int i = 0; i < count; i++) {
            *opening += row[piece_squares[i]].opening;
            *ending += row[piece_squares[i]].ending;
        }
    }
}

/* Compilers turn this into a few vector instructions. Unsigned, so that wild weights may overflow. */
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

static int chase(const Evaluation *evaluation, int score, Bitboard kings, Bitboard targets, int pieces) {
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

int evaluate(const Evaluation *evaluation, const State *state, const Sums *sums, uint64_t idle_plies) {
    const uint16_t *own = sums->values + state->side * evaluation->view_size;
    const uint16_t *enemy = sums->values + !state->side * evaluation->view_size;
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
        if (upper_half(state->own | state->enemy))
            add_king_pairs(evaluation, state, false, &opening, &ending);
        else if (state->kings)
            add_king_pairs(evaluation, state, true, &opening, &ending);
    }
    int pieces = own_pieces + enemy_pieces, start = evaluation->start_pieces, phase = at_most(pieces, start);
    int score = (clamped(opening) * phase + clamped(ending) * (start - phase)) / start;
    if (evaluation->outputs) {
        const int16_t *outputs = evaluation->outputs + 2 * HIDDEN * phase;
        uint32_t sum = network_output(sums->units + state->side * HIDDEN, outputs) +
                       network_output(sums->units + !state->side * HIDDEN, outputs + HIDDEN);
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
    if (!idle_plies) return score;
    return score * IDLE_DAMPING / (IDLE_DAMPING + (int)(idle_plies < MOST_IDLE_PLIES ? idle_plies : MOST_IDLE_PLIES));
}
