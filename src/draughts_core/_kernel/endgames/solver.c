/* Retrograde analysis. A first pass looks at each position's moves that leave the balance, and
 * counts those that stay. Then each value in turn is passed back to the positions a step before. */
#include "solver.h"

#include <stdlib.h>

/* Marks a position with no win so far. The other bits hold its longest loss so far. */
#define UNRESOLVED 0x8000u
#define WORK_PER_STEP (1 << 15)
#define BLOCK_SIZE 64

bool measure_slice(const Indexer *indexer, Slice *slice) {
    slice->entries = 1;
    for (int group = GROUPS - 1; group >= 0; group--) {
        if ((unsigned)slice->counts[group] > MAX_GROUP) return false;
        uint64_t size = placement_count(indexer, group, slice->counts[group]);
        if (!size || size > SIZE_MAX / sizeof(Bitboard) / slice->entries) return false;
        slice->strides[group] = slice->entries;
        slice->sizes[group] = (size_t)size;
        slice->entries *= (size_t)size;
    }
    return true;
}

/* Lists the sets of `left` squares below `limit` in the order of their ranks. */
static Bitboard *list_placements(const Numbering *numbering, int side, int left, int limit,
                                 Bitboard set, Bitboard *next) {
    if (!left) *next++ = set;
    for (int n = left - 1; left && n < limit; n++) {
        Bitboard square = square_bit(numbering->index_of[side ? numbering->count - n : n + 1]);
        next = list_placements(numbering, side, left - 1, n, set | square, next);
    }
    return next;
}

Status prepare_slice(const Indexer *indexer, Slice *slice) {
    for (int group = 0; group < GROUPS; group++) {
        slice->placements[group] = malloc(slice->sizes[group] * sizeof(Bitboard));
        if (!slice->placements[group]) return OUT_OF_MEMORY;
        list_placements(indexer->numbering, group % 2, slice->counts[group],
                        (int)placement_count(indexer, group, 1), 0, slice->placements[group]);
    }
    slice->steps_left = calloc(slice->entries, 1);
    return slice->steps_left ? STATUS_OK : OUT_OF_MEMORY;
}

void free_slice(Slice *slice) {
    for (int group = 0; group < GROUPS; group++) free(slice->placements[group]);
    free(slice->steps_left);
}

void measure_reach(Solver *solver) {
    const Movement *movement = &solver->rules->movement;
    for (int is_king = 0; is_king < 2; is_king++) {
        for (Bitboard pieces = movement->all_squares; pieces; pieces &= pieces - 1) {
            Bitboard piece = LSB(pieces);
            Reach *reach = &solver->reach[is_king][lsb_index(piece)];
            for (Bitboard others = movement->all_squares; others; others &= others - 1) {
                State state = {piece, LSB(others) & ~piece, is_king ? piece : 0, 0, {{0}, {0}}};
                reach->steps[lsb_index(others)] = solver->generator->step_origins(movement, &state, piece);
                if (solver->generator->survey(movement, &state) == CAN_CAPTURE) reach->victims |= state.enemy;
            }
        }
    }
}

/* Where a piece of side 0 can step to, which is where one of side 1 can have stepped from. */
INLINE Bitboard steps_from(const Reach *reach, int square, const State *state) {
    Bitboard steps = reach->steps[square];
    for (Bitboard others = steps & (state->own | state->enemy); others; others &= others - 1)
        steps &= reach->steps[lsb_index(others)];
    return steps;
}

/* False for an index at which pieces would share a square. */
INLINE bool position_at(const Slice *slice, size_t index, size_t *ranks, State *state) {
    Bitboard all = 0, twice = 0;
    *state = (State){0};
    UNROLLED for (int group = GROUPS - 1; group >= 0; group--) {
        ranks[group] = group ? index % slice->sizes[group] : index;
        index /= slice->sizes[group];
        Bitboard set = slice->placements[group][ranks[group]];
        *(group % 2 ? &state->enemy : &state->own) |= set;
        state->kings |= group >= MOVER_KINGS ? set : 0;
        twice |= all & set;
        all |= set;
    }
    return !twice;
}

INLINE void set_value(Solver *solver, uint16_t *entry, unsigned value) {
    *entry = (uint16_t)value;
    if (value > solver->max_value) solver->max_value = value;
}

INLINE bool probe(const Solver *solver, const State *state, unsigned *value) {
    int counts[GROUPS];
    uint64_t index;
    *value = 1;
    if (!state->own) return true;
    if (!find_index(solver->indexer, state, counts, &index)) return false;
    const SolvedTable *solved = &solver->solved[material_key(counts)];
    if (index >= solved->entries) return !solver->generator->can_move(&solver->rules->movement, state);
    const uint8_t *bytes = solved->bytes;
    *value = solved->is_wide ? bytes[2 * index] | (unsigned)bytes[2 * index + 1] << 8 : bytes[index];
    return true;
}

/* Counts the steps, if nothing can capture or be crowned. */
INLINE bool count_steps(const Solver *solver, const State *state, unsigned *count) {
    for (Bitboard pieces = state->own; pieces; pieces &= pieces - 1) {
        int square = lsb_index(pieces);
        bool is_king = (state->kings & LSB(pieces)) != 0;
        const Reach *reach = &solver->reach[is_king][square];
        Bitboard steps = steps_from(reach, square, state);
        if (reach->victims & state->enemy) return false;
        if (!is_king && (steps & solver->rules->movement.crowning_row[0])) return false;
        *count += (unsigned)popcount(steps);
    }
    return true;
}

static Status init_position(Solver *solver, Slice *slice, size_t index, List *routes) {
    const Movement *movement = &solver->rules->movement;
    size_t ranks[GROUPS];
    State state, after;
    slice->values[index] = 0;
    if (!position_at(slice, index, ranks, &state)) return STATUS_OK;
    routes->size = 0;
    if (solver->has_instant_draws && find_draw(solver->rules, &state, &(DrawCounters){0}, 0) != ONGOING &&
        solver->generator->can_move(movement, &state))
        return STATUS_OK;
    unsigned steps = 0, win = UNRESOLVED, loss = 1, value;
    if (!count_steps(solver, &state, &steps)) {
        steps = 0;
        bool is_last = state.enemy == LSB(state.enemy) && !solver->rules->giveaway;
        if (is_last && solver->generator->survey(movement, &state) == CAN_CAPTURE)
            win = 2; /* by whichever route */
        else
            solver->generator->generate(movement, &state, routes);
    }
    bool can_draw = false;
    for (const Route *route = routes->items, *end = route + routes->size; route < end; route++) {
        if (!route->move.captured && !route->move.crowns) {
            steps++;
            continue;
        }
        play(movement, &state, &route->move, &after);
        if (!probe(solver, &after, &value)) return ILLEGAL;
        if (!value)
            can_draw = true;
        else if (mover_wins(solver->rules, (int)value))
            loss = value + 1 > loss ? value + 1 : loss;
        else
            win = value + 1 < win ? value + 1 : win;
    }
    if (steps >= UINT8_MAX || loss >= UNRESOLVED) return OVERFLOWED;
    /* A move that draws is never struck off, so the position cannot be lost. */
    slice->steps_left[index] = (uint8_t)(steps ? steps + can_draw : 0);
    if (win < UNRESOLVED)
        set_value(solver, &slice->values[index], win);
    else if (steps)
        slice->values[index] = (uint16_t)(UNRESOLVED | loss);
    else if (!can_draw)
        set_value(solver, &slice->values[index], loss);
    return routes->status;
}

/* Tells a position that one of its steps leads to the value of this pass. Most calls touch only
 * the count, which is 0 once no step can matter. */
INLINE void update_predecessor(Solver *solver, Slice *slice, size_t index, bool step_wins) {
    unsigned left = slice->steps_left[index];
    slice->steps_left[index] = (uint8_t)(step_wins ? 0 : left - (left > 0));
    if (step_wins ? !left : left != 1) return;
    unsigned value = slice->values[index], next = solver->value + 1;
    if (step_wins && value > next)
        set_value(solver, &slice->values[index], next);
    else if (value >= UNRESOLVED)
        set_value(solver, &slice->values[index], value - UNRESOLVED > next ? value - UNRESOLVED : next);
}

static void propagate(Solver *solver, const Slice *slice, size_t index) {
    Slice *before = &solver->slices[solver->slice_count - 1 - solver->slice];
    size_t ranks[GROUPS], same = 0;
    State state;
    position_at(slice, index, ranks, &state);
    /* A ply earlier, the groups of the two sides change places. */
    for (int group = 0; group < GROUPS; group++) same += ranks[group] * before->strides[group ^ 1];
    bool step_wins = !mover_wins(solver->rules, (int)solver->value);
    for (int group = OPPONENT_MEN; group < GROUPS; group += 2) {
        Bitboard set = slice->placements[group][ranks[group]];
        size_t stride = before->strides[group ^ 1], others = same - ranks[group] * stride;
        for (Bitboard pieces = set; pieces; pieces &= pieces - 1) {
            int square = lsb_index(pieces);
            Bitboard origins = steps_from(&solver->reach[group == OPPONENT_KINGS][square], square, &state);
            for (int count = slice->counts[group]; origins; origins &= origins - 1) {
                Bitboard then = set ^ LSB(pieces) ^ LSB(origins);
                uint64_t rank = count == 1 ? placement_rank(solver->indexer, origins, 1, 1)
                                           : placement_rank(solver->indexer, then, count, 1);
                update_predecessor(solver, before, others + (size_t)rank * stride, step_wins);
            }
        }
    }
}

/* A loop that compilers turn into vectors. */
INLINE bool block_contains(const uint16_t *values, uint16_t value) {
    uint16_t found = 0;
    for (int i = 0; i < BLOCK_SIZE; i++) found |= values[i] == value;
    return found;
}

Status solve_step(Solver *solver) {
    ROUTES_ON_STACK(routes);
    Status status = STATUS_OK;
    for (size_t work = 0; status == STATUS_OK && !solver->is_done && work < WORK_PER_STEP; work++) {
        Slice *slice = &solver->slices[solver->slice];
        bool is_last_pass = solver->value && solver->value > solver->max_value;
        size_t start = solver->at, end = start + BLOCK_SIZE, positions_done = solver->positions_done;
        if (end > slice->entries) end = slice->entries;
        if (!solver->value) {
            for (size_t i = start; i < end && status == STATUS_OK; i++, solver->positions_done++)
                status = init_position(solver, slice, i, &routes);
        } else if (is_last_pass) { /* what is still unresolved is a draw */
            for (size_t i = start; i < end; i++)
                slice->values[i] = slice->values[i] < UNRESOLVED ? slice->values[i] : 0;
        } else if (end - start < BLOCK_SIZE || block_contains(slice->values + start, (uint16_t)solver->value)) {
            for (size_t i = start; i < end; i++) {
                if (slice->values[i] != solver->value) continue;
                propagate(solver, slice, i);
                solver->positions_done++;
            }
        }
        work += solver->positions_done - positions_done;
        solver->at = end < slice->entries ? end : 0;
        if (solver->at) continue;
        solver->slice = (solver->slice + 1) % solver->slice_count;
        if (solver->slice) continue;
        solver->is_done = is_last_pass;
        solver->value++;
        if (solver->value + 1 >= UNRESOLVED) status = OVERFLOWED;
    }
    free_list(&routes);
    return status;
}
