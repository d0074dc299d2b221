/* Retrograde analysis. A first pass looks at each position's moves that leave the balance, and
 * counts those that stay. Then each value in turn is passed back to the positions a step before. */
#include "solver.h"

#include <stdlib.h>

/* Marks a position with no win so far. The other bits hold its longest loss so far. */
#define OPEN 0x8000u
#define WORK_AT_A_TIME (1 << 18)
#define SCANNED_AT_A_TIME 64

bool measure_slice(const Places *places, Slice *slice) {
    slice->entries = 1;
    for (int group = GROUPS; group--;) {
        if ((unsigned)slice->counts[group] > MAX_GROUP) return false;
        uint64_t size = placements(places, group, slice->counts[group]);
        if (!size || size > SIZE_MAX / sizeof(Squares) / slice->entries) return false;
        slice->strides[group] = slice->entries;
        slice->entries *= slice->sizes[group] = (size_t)size;
    }
    return true;
}

/* Lists the sets of `left` squares below `limit` in the order of their ranks. */
static Squares *list_placements(const Numbering *numbering, int side, int left, int limit,
                                Squares set, Squares *next) {
    if (!left) *next++ = set;
    for (int n = left - 1; left && n < limit; n++) {
        Squares square = square_at(numbering->index_of[side ? numbering->count - n : n + 1]);
        next = list_placements(numbering, side, left - 1, n, set | square, next);
    }
    return next;
}

Status prepare_slice(const Places *places, Slice *slice) {
    for (int group = 0; group < GROUPS; group++) {
        if (!(slice->placements[group] = malloc(slice->sizes[group] * sizeof(Squares)))) return OUT_OF_MEMORY;
        list_placements(places->numbering, group % 2, slice->counts[group],
                        (int)placements(places, group, 1), 0, slice->placements[group]);
    }
    return (slice->steps_left = calloc(slice->entries, 1)) ? FINE : OUT_OF_MEMORY;
}

void release_slice(Slice *slice) {
    for (int group = 0; group < GROUPS; group++) free(slice->placements[group]);
    free(slice->steps_left);
}

/* False for an index at which pieces would share a square. */
INLINE bool position_at(const Slice *slice, size_t index, size_t *ranks, State *state) {
    Squares sets[GROUPS], all = 0, twice = 0;
    UNROLLED for (int group = GROUPS - 1; group >= 0; group--) {
        ranks[group] = group ? index % slice->sizes[group] : index;
        index /= slice->sizes[group];
        sets[group] = slice->placements[group][ranks[group]];
        twice |= all & sets[group];
        all |= sets[group];
    }
    *state = (State){sets[MOVERS_MEN] | sets[MOVERS_KINGS], sets[WAITING_MEN] | sets[WAITING_KINGS],
                     sets[MOVERS_KINGS] | sets[WAITING_KINGS], 0, {{0}, {0}}};
    return !twice;
}

/* Whether the side to move wins a position of some value other than 0. */
INLINE bool is_win(const Solver *solver, unsigned value) { return (value % 2 == 0) != solver->rules->giveaway; }

INLINE void settle(Solver *solver, uint16_t *place, unsigned value) {
    *place = (uint16_t)value;
    if (value > solver->largest) solver->largest = value;
}

INLINE bool look_up(const Solver *solver, const State *state, unsigned *value) {
    int counts[GROUPS];
    uint64_t index;
    *value = 1;
    if (!solver->generator->can_move(&solver->rules->movement, state)) return true;
    if (!find_place(solver->places, state, counts, &index)) return false;
    const Solved *solved = &solver->solved[material_of(counts)];
    if (index >= solved->entries) return false;
    const uint8_t *bytes = solved->bytes;
    *value = solved->is_wide ? bytes[2 * index] | (unsigned)bytes[2 * index + 1] << 8 : bytes[index];
    return true;
}

static Status look_at_moves(Solver *solver, Slice *slice, size_t index, List *routes) {
    const Movement *movement = &solver->rules->movement;
    size_t ranks[GROUPS];
    State state, after;
    slice->values[index] = 0;
    if (!position_at(slice, index, ranks, &state)) return FINE;
    routes->size = 0;
    solver->generator->generate(movement, &state, routes);
    unsigned steps = 0, win = OPEN, loss = 1, value;
    bool can_draw = false;
    for (const Route *route = routes->items, *end = route + routes->size; route < end; route++) {
        if (!route->move.taken && !route->move.crowns) {
            steps++;
            continue;
        }
        play(movement, &state, &route->move, &after);
        if (!look_up(solver, &after, &value)) return ILLEGAL;
        if (!value)
            can_draw = true;
        else if (is_win(solver, value))
            loss = value + 1 > loss ? value + 1 : loss;
        else
            win = value + 1 < win ? value + 1 : win;
    }
    if (steps >= UINT8_MAX || loss >= OPEN) return OVERFLOWED;
    /* A move that draws is never struck off, so the position cannot be lost. */
    slice->steps_left[index] = (uint8_t)(steps ? steps + can_draw : 0);
    if (win < OPEN)
        settle(solver, &slice->values[index], win);
    else if (steps)
        slice->values[index] = (uint16_t)(OPEN | loss);
    else if (!can_draw)
        settle(solver, &slice->values[index], loss);
    return routes->status;
}

/* Tells a position that one of its steps leads to the value of this pass. */
INLINE void tell(Solver *solver, Slice *slice, size_t index, bool step_wins) {
    unsigned value = slice->values[index], next = solver->value + 1;
    if (value <= next || !slice->steps_left[index]) return; /* with none, it had to capture */
    if (step_wins)
        settle(solver, &slice->values[index], next);
    else if (value >= OPEN && !--slice->steps_left[index])
        settle(solver, &slice->values[index], value - OPEN > next ? value - OPEN : next);
}

static void pass_back(Solver *solver, const Slice *slice, size_t index) {
    Slice *before = &solver->slices[solver->slice_count - 1 - solver->slice];
    size_t ranks[GROUPS], same = 0;
    State state;
    position_at(slice, index, ranks, &state);
    /* A ply earlier, the groups of the two sides change places. */
    for (int group = 0; group < GROUPS; group++) same += ranks[group] * before->strides[group ^ 1];
    bool step_wins = !is_win(solver, solver->value);
    for (int group = WAITING_MEN; group < GROUPS; group += 2) {
        Squares set = slice->placements[group][ranks[group]];
        size_t stride = before->strides[group ^ 1], others = same - ranks[group] * stride;
        for (Squares pieces = set; pieces; pieces &= pieces - 1) {
            Squares origins = solver->generator->step_origins(&solver->rules->movement, &state, LOWEST(pieces));
            for (; origins; origins &= origins - 1) {
                Squares then = set ^ LOWEST(pieces) ^ LOWEST(origins);
                uint64_t rank = rank_among_placements(solver->places, then, slice->counts[group], 1);
                tell(solver, before, others + (size_t)rank * stride, step_wins);
            }
        }
    }
}

/* A loop that compilers turn into vectors. */
INLINE bool holds_value(const uint16_t *values, uint16_t value) {
    uint16_t found = 0;
    for (int i = 0; i < SCANNED_AT_A_TIME; i++) found |= values[i] == value;
    return found;
}

Status solve_some(Solver *solver) {
    ROUTES_ON_STACK(routes);
    Status status = FINE;
    for (size_t work = 0; status == FINE && !solver->is_done && work < WORK_AT_A_TIME; work++) {
        Slice *slice = &solver->slices[solver->slice];
        bool is_last_pass = solver->value && solver->value > solver->largest;
        size_t start = solver->at, end = start + SCANNED_AT_A_TIME, worked = solver->worked;
        if (end > slice->entries) end = slice->entries;
        if (!solver->value) {
            for (size_t i = start; i < end && status == FINE; i++, solver->worked++)
                status = look_at_moves(solver, slice, i, &routes);
        } else if (is_last_pass) { /* what is still open is a draw */
            for (size_t i = start; i < end; i++) slice->values[i] = slice->values[i] < OPEN ? slice->values[i] : 0;
        } else if (end - start < SCANNED_AT_A_TIME || holds_value(slice->values + start, (uint16_t)solver->value)) {
            for (size_t i = start; i < end; i++) {
                if (slice->values[i] != solver->value) continue;
                pass_back(solver, slice, i);
                solver->worked++;
            }
        }
        work += solver->worked - worked;
        if ((solver->at = end) < slice->entries) continue;
        solver->at = 0;
        if (++solver->slice < solver->slice_count) continue;
        solver->slice = 0;
        solver->is_done = is_last_pass;
        if (++solver->value + 1 >= OPEN) status = OVERFLOWED;
    }
    release_list(&routes);
    return status;
}
