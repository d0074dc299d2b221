/* Retrograde analysis, 64 positions at a time. A first pass looks at the exits: the moves that leave
 * the balance. Then for each value in turn, one pass settles the positions that have it, and another
 * spreads them to those a step before. A step changes only the row, so it serves a whole word. */
#include "solver.h"

#include <stdlib.h>

/* Marks a position whose exits do not win. The other bits hold their longest loss. */
#define UNRESOLVED 0x8000u
#define NEVER_LOST 0x7fffu
#define WORK_PER_STEP (1 << 16)
#define WORDS_AT_ONCE 128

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
NOINLINE Bitboard *list_placements(const Numbering *numbering, int side, int left, int limit,
                                 Bitboard set, Bitboard *next) {
    if (!left) *next++ = set;
    for (int n = left - 1; left && n < limit; n++) {
        Bitboard square = square_bit(numbering->index_of[side ? numbering->count - n : n + 1]);
        next = list_placements(numbering, side, left - 1, n, set | square, next);
    }
    return next;
}

INLINE bool admits(const Force *force, const int *counts, int side) {
    int pieces = counts[MOVER_MEN + side] + counts[MOVER_KINGS + side];
    return force->pieces.min <= pieces && pieces <= force->pieces.max;
}

INLINE uint64_t *occupied_in(const Solver *solver, const Slice *slice, size_t word) {
    return slice->occupied + word * (size_t)(solver->indexer->numbering->count + 1);
}

static void list_columns(const Solver *solver, Slice *slice) {
    for (size_t column = 0; column < 64 * slice->words; column++) {
        uint64_t *occupied = occupied_in(solver, slice, column / 64), bit = (uint64_t)1 << column % 64;
        size_t men = column / slice->sizes[OPPONENT_KINGS], kings = column % slice->sizes[OPPONENT_KINGS];
        if (column >= slice->columns || slice->placements[OPPONENT_MEN][men] & slice->placements[OPPONENT_KINGS][kings]) {
            occupied[0] |= bit;
            continue;
        }
        slice->column_offsets[column] = men * slice->strides[OPPONENT_MEN] + kings;
        Bitboard set = slice->placements[OPPONENT_MEN][men] | slice->placements[OPPONENT_KINGS][kings];
        for (; set; set &= set - 1) occupied[solver->indexer->numbering->square_of[lsb_index(set)]] |= bit;
    }
}

Status prepare_slice(const Solver *solver, Slice *slice) {
    const Indexer *indexer = solver->indexer;
    for (int group = 0; group < GROUPS; group++) {
        slice->placements[group] = malloc(slice->sizes[group] * sizeof(Bitboard));
        if (!slice->placements[group]) return OUT_OF_MEMORY;
        list_placements(indexer->numbering, group % 2, slice->counts[group],
                        (int)placement_count(indexer, group, 1), 0, slice->placements[group]);
    }
    for (int i = 0; solver->has_instant_draws && i < 2 * solver->rules->endgame_count; i++) {
        const Endgame *endgame = &solver->rules->endgames[i / 2];
        slice->may_be_drawn |= !endgame->moves && admits(&endgame->one, slice->counts, i % 2) &&
                               admits(&endgame->other, slice->counts, !(i % 2));
    }
    slice->rows = slice->sizes[MOVER_MEN] * slice->sizes[MOVER_KINGS];
    slice->columns = slice->entries / slice->rows;
    slice->words = (slice->columns + 63) / 64;
    size_t size = slice->rows * slice->words;
    slice->column_offsets = calloc(64 * slice->words, sizeof(size_t));
    slice->occupied = calloc(slice->words, (size_t)(indexer->numbering->count + 1) * sizeof(uint64_t));
    slice->open = calloc(size, 4 * sizeof(uint64_t));
    slice->due = calloc(size, sizeof(uint16_t));
    if (!slice->column_offsets || !slice->occupied || !slice->open || !slice->due) return OUT_OF_MEMORY;
    slice->touched = slice->open + size;
    slice->latest = slice->touched + size;
    slice->won = slice->latest + size;
    list_columns(solver, slice);
    return STATUS_OK;
}

void free_slice(Slice *slice) {
    for (int group = 0; group < GROUPS; group++) free(slice->placements[group]);
    free(slice->column_offsets);
    free(slice->occupied);
    free(slice->open);
    free(slice->due);
}

/* From a bit index to its neighbour's, as side 0 sees it. */
INLINE int stride_of(const Movement *movement, int direction) {
    return direction < AXES ? movement->axes[direction] : -movement->axes[direction - AXES];
}

void measure_board(Solver *solver) {
    const Movement *movement = &solver->rules->movement;
    solver->has_plain_captures = movement->men_capture_kings && !movement->crowns_in_passing && !movement->turns_back &&
                                 !movement->lands_right_behind && !movement->stops_behind_last_king &&
                                 movement->ranking[0] <= MOST_PIECES && !movement->ranking[1];
    for (Bitboard squares = movement->all_squares; squares; squares &= squares - 1) {
        for (int direction = 0, from = lsb_index(squares); direction < DIRECTIONS; direction++) {
            int stride = stride_of(movement, direction);
            for (int to = from + stride; stride && to >= 0 && to < BITBOARD_BITS; to += stride) {
                if (!(movement->all_squares & square_bit(to))) break;
                solver->rays[from][direction] |= square_bit(to);
                solver->direction_to[from][to] = (uint8_t)direction;
                int jumped = to - stride;
                bool is_near = jumped == from + stride;
                if (is_near && movement->man_captures >> direction & 1) solver->targets[0][from] |= square_bit(jumped);
                if ((is_near || (movement->flying_kings && jumped != from)) && movement->king_captures >> direction & 1)
                    solver->targets[1][from] |= square_bit(jumped);
            }
        }
    }
}

/* The mover's pieces in one row. */
typedef struct {
    Bitboard men, kings;
    size_t men_rank, kings_rank;
    uint16_t *values; /* for a column's offset */
} Row;

static Row row_at(const Slice *slice, size_t row) {
    size_t men = row / slice->sizes[MOVER_KINGS], kings = row % slice->sizes[MOVER_KINGS];
    return (Row){slice->placements[MOVER_MEN][men], slice->placements[MOVER_KINGS][kings], men, kings,
                 slice->values + men * slice->strides[MOVER_MEN] + kings * slice->strides[MOVER_KINGS]};
}

/* The rank of some pieces of side 0. The usual counts get code with no loop. */
INLINE size_t rank_of_own(const Indexer *indexer, Bitboard set, int count) {
    if (count == 1) return (size_t)placement_rank(indexer, set, 1, 0);
    return (size_t)(count == 2 ? placement_rank(indexer, set, 2, 0) : placement_rank(indexer, set, count, 0));
}

/* Lists the steps from a row, or those that lead to it, and returns their end. */
static const Step *list_steps(Solver *solver, const Slice *slice, const Row *row, bool is_backwards) {
    const Movement *movement = &solver->rules->movement;
    const Indexer *indexer = solver->indexer;
    Step *step = solver->steps;
    for (Bitboard pieces = row->men | row->kings; pieces; pieces &= pieces - 1) {
        bool is_king = (row->kings & LSB(pieces)) != 0;
        Bitboard others = (is_king ? row->kings : row->men) ^ LSB(pieces);
        Bitboard allowed = ~(row->men | row->kings | (is_king ? 0 : movement->crowning_row[0]));
        int from = lsb_index(pieces), count = slice->counts[is_king ? MOVER_KINGS : MOVER_MEN];
        size_t width = slice->sizes[MOVER_KINGS], scale = is_king ? 1 : width;
        size_t rest = is_king ? row->men_rank * width : row->kings_rank;
        unsigned directions = as_side_0_sees(is_king ? movement->king_steps : movement->man_steps, is_backwards);
        for (; directions; directions &= directions - 1) {
            int direction = lsb_index(directions), stride = stride_of(movement, direction);
            Bitboard ray = solver->rays[from][direction] & allowed;
            for (int to = from + stride; ray & square_bit(to); to += stride) {
                size_t rank = rank_of_own(indexer, others | square_bit(to), count);
                *step++ = (Step){rest + rank * scale, indexer->numbering->square_of[to], to != from + stride};
                if (!is_king || !movement->flying_kings) break;
                ray ^= square_bit(to);
            }
        }
    }
    solver->work += (size_t)(step - solver->steps) / 8;
    return step;
}

/* What the exits of one position lead to. */
typedef struct {
    const Solver *solver;
    State state;
    unsigned win, loss; /* the quickest, or UNRESOLVED; the slowest, NEVER_LOST, or 0 for none */
    int most_victims;
    bool lacks_table;
} Exits;

INLINE void note_value(Exits *exits, unsigned value) {
    bool loses = !value | mover_wins(exits->solver->rules, (int)value); /* or draws */
    unsigned loss = !value ? NEVER_LOST : loses * (value + 1), win = loses ? UNRESOLVED : value + 1;
    exits->loss = loss > exits->loss ? loss : exits->loss;
    exits->win = win < exits->win ? win : exits->win;
}

/* Looks up the moves of one piece that differ only in where they end. If they are several, it is a king. */
static void add_exits(Exits *exits, Bitboard origin, Bitboard ends, Bitboard captured, bool is_king) {
    const Solver *solver = exits->solver;
    const State *state = &exits->state;
    Bitboard kings = state->kings & ~(origin | captured), own_kings = kings & state->own;
    State after = {state->enemy ^ captured, (state->own ^ origin) | LSB(ends), kings | (is_king ? LSB(ends) : 0), 1, {{0}, {0}}};
    int counts[GROUPS];
    uint64_t index;
    if (!after.own) {
        note_value(exits, 1);
        return;
    }
    bool has_index = find_index(solver->indexer, &after, counts, &index);
    const SolvedTable *solved = &solver->solved[has_index ? material_key(counts) : 0];
    if (!has_index || index >= solved->entries) {
        exits->lacks_table |= solver->generator->can_move(&solver->rules->movement, &after);
        note_value(exits, 1);
        return;
    }
    uint64_t others = index;
    if (ends != LSB(ends)) others -= rank_of_own(solver->indexer, own_kings | LSB(ends), counts[OPPONENT_KINGS]);
    for (const uint8_t *bytes = solved->bytes;;) {
        note_value(exits, solved->is_wide ? bytes[2 * index] | (unsigned)bytes[2 * index + 1] << 8 : bytes[index]);
        if (!(ends &= ends - 1)) return;
        index = others + rank_of_own(solver->indexer, own_kings | LSB(ends), counts[OPPONENT_KINGS]);
    }
}

/* Adds the captures that go on from a square, and tells whether there is one. With so few pieces,
 * this is several times as fast as the generator, which looks along every line. */
NOINLINE bool add_plain_captures(Exits *exits, Bitboard origin, int from, Bitboard captured, int victims, unsigned excluded) {
    const Solver *solver = exits->solver;
    const Movement *movement = &solver->rules->movement;
    const State *state = &exits->state;
    bool is_king = (state->kings & origin) != 0, can_jump = false;
    Bitboard occupied = (state->own ^ origin) | (movement->victims_leave_at_once ? state->enemy ^ captured : state->enemy);
    for (Bitboard set = solver->targets[is_king][from] & state->enemy & ~captured; set; set &= set - 1) {
        int victim = lsb_index(set), direction = solver->direction_to[from][victim];
        Bitboard ends = solver->rays[victim][direction], taken = captured | LSB(set);
        if (excluded >> direction & 1 || ((solver->rays[from][direction] ^ ends) & occupied) != LSB(set)) continue;
        Bitboard behind = square_bit(victim + stride_of(movement, direction));
        if (behind & occupied) continue;
        if (!is_king || !movement->flying_kings) ends = behind;
        for (Bitboard others = ends & occupied; others; others &= others - 1)
            ends &= ~(LSB(others) | solver->rays[lsb_index(others)][direction]);
        can_jump = true;
        bool continues = false;
        for (Bitboard onward = taken == state->enemy ? 0 : ends; onward; onward &= onward - 1) {
            if (!(solver->targets[is_king][lsb_index(onward)] & state->enemy & ~taken)) continue;
            unsigned tried = 1u << opposite(direction) | (unsigned)(LSB(onward) != behind) << direction;
            continues |= add_plain_captures(exits, origin, lsb_index(onward), taken, victims + 1, tried);
        }
        int rank = movement->ranking[0] ? victims + 1 : 1;
        if (continues || rank < exits->most_victims) continue;
        if (rank > exits->most_victims) {
            exits->most_victims = rank;
            exits->win = UNRESOLVED;
            exits->loss = 0;
        }
        add_exits(exits, origin, ends, taken, is_king || (ends & movement->crowning_row[0]));
    }
    return can_jump;
}

static bool add_captures(Exits *exits, List *routes) {
    const Solver *solver = exits->solver;
    const State *state = &exits->state;
    bool can_capture = false;
    if (solver->has_plain_captures) {
        for (Bitboard pieces = state->own; pieces; pieces &= pieces - 1)
            if (solver->targets[(state->kings & LSB(pieces)) != 0][lsb_index(pieces)] & state->enemy)
                can_capture |= add_plain_captures(exits, LSB(pieces), lsb_index(pieces), 0, 0, 0);
        return can_capture;
    }
    routes->size = 0;
    solver->generator->generate(&solver->rules->movement, state, routes);
    for (const Route *route = routes->items, *end = route + routes->size; route < end; route++) {
        const Move *move = &route->move;
        Bitboard origin = square_bit(move->origin);
        if (!move->captured) continue;
        add_exits(exits, origin, square_bit(move->destination), move->captured, move->crowns || (state->kings & origin));
        can_capture = true;
    }
    return can_capture;
}

/* Where a man could be crowned by a step. */
static Bitboard crowning_steps(const Solver *solver, int from) {
    const Movement *movement = &solver->rules->movement;
    Bitboard ends = 0;
    for (unsigned directions = movement->man_steps; directions; directions &= directions - 1) {
        int direction = lsb_index(directions);
        ends |= solver->rays[from][direction] & square_bit(from + stride_of(movement, direction));
    }
    return ends & movement->crowning_row[0];
}

/* Gives a position a value that a later pass will settle, unless a step wins sooner. */
INLINE void schedule(Solver *solver, uint16_t *entry, uint16_t *due, unsigned value) {
    *entry = (uint16_t)value;
    if (!*due || value < *due) *due = (uint16_t)value;
    if (value > solver->max_value) solver->max_value = value;
}

NOINLINE Status find_exits(Solver *solver, Slice *slice, size_t first, size_t end, List *routes) {
    const Rules *rules = solver->rules;
    const uint8_t *square_of = solver->indexer->numbering->square_of;
    Row row = row_at(slice, solver->row);
    if (row.men & row.kings) return STATUS_OK;
    Bitboard own = row.men | row.kings, targets = 0, crowning_men = 0;
    for (Bitboard pieces = own; pieces; pieces &= pieces - 1) {
        targets |= solver->targets[(row.kings & LSB(pieces)) != 0][lsb_index(pieces)];
        if (row.men & LSB(pieces) && crowning_steps(solver, lsb_index(pieces))) crowning_men |= LSB(pieces);
    }
    const Step *last_step = list_steps(solver, slice, &row, false);
    for (size_t word = first; word < end; word++) {
        const uint64_t *occupied = occupied_in(solver, slice, word);
        uint64_t valid = ~occupied[0], may_capture = 0, open = 0;
        for (Bitboard set = own; set; set &= set - 1) valid &= ~occupied[square_of[lsb_index(set)]];
        for (Bitboard set = targets; set; set &= set - 1) may_capture |= occupied[square_of[lsb_index(set)]];
        for (const Step *step = solver->steps; step < last_step; step++) open |= step->goes_further ? 0 : ~occupied[step->square];
        size_t at = solver->row * slice->words + word;
        uint64_t unusual = crowning_men || slice->may_be_drawn ? valid : valid & (may_capture | ~open);
        for (; unusual; unusual &= unusual - 1, solver->work++) {
            size_t column = 64 * word + (size_t)lsb_index(unusual), width = slice->sizes[OPPONENT_KINGS];
            Bitboard kings = slice->placements[OPPONENT_KINGS][column % width];
            Bitboard enemy = slice->placements[OPPONENT_MEN][column / width] | kings;
            Exits exits = {solver, {own, enemy, row.kings | kings, 0, {{0}, {0}}}, UNRESOLVED, 0, 0, false};
            if (slice->may_be_drawn && find_draw(rules, &exits.state, &(DrawCounters){0}, 0) != ONGOING &&
                solver->generator->can_move(&rules->movement, &exits.state)) {
                open &= ~LSB(unusual);
                continue;
            }
            bool must_capture = may_capture & LSB(unusual) && add_captures(&exits, routes) && rules->movement.forced_capture;
            if (must_capture) open &= ~LSB(unusual);
            for (Bitboard men = must_capture ? 0 : crowning_men; men; men &= men - 1)
                for (Bitboard ends = crowning_steps(solver, lsb_index(men)) & ~(own | enemy); ends; ends &= ends - 1)
                    add_exits(&exits, LSB(men), LSB(ends), 0, true);
            if (exits.lacks_table) return ILLEGAL;
            uint16_t *entry = row.values + slice->column_offsets[column];
            if (exits.win < UNRESOLVED)
                schedule(solver, entry, &slice->due[at], exits.win);
            else if (open & LSB(unusual))
                *entry = (uint16_t)(UNRESOLVED | exits.loss);
            else if (exits.loss < NEVER_LOST)
                schedule(solver, entry, &slice->due[at], exits.loss ? exits.loss : 1);
        }
        slice->open[at] = open & valid;
    }
    return routes->status;
}

/* Keeps those of some positions whose every step leads to a win for the opponent. */
INLINE uint64_t without_escape(const Solver *solver, const Slice *slice, size_t word, uint64_t set, const Step *last_step) {
    const uint64_t *occupied = occupied_in(solver, slice, word);
    uint64_t blocked = 0;
    for (const Step *step = solver->steps; set && step < last_step; step++) {
        blocked = (step->goes_further ? blocked : 0) | occupied[step->square];
        set &= blocked | slice->won[step->row * slice->words + word];
    }
    return set;
}

/* Returns the positions of a word that were scheduled for this value, and finds the next. */
static uint64_t take_due(Solver *solver, const Slice *slice, const Row *row, size_t word, uint16_t *due) {
    const size_t *offsets = slice->column_offsets + 64 * word;
    unsigned least_wait = UINT16_MAX;
    uint64_t found = 0;
    for (size_t i = 0, count = slice->columns - 64 * word; i < 64 && i < count; i++) {
        unsigned value = row->values[offsets[i]], wait = value - solver->value - 1; /* which wraps for the past */
        found |= (uint64_t)(value == solver->value) << i;
        least_wait = wait < least_wait ? wait : least_wait;
    }
    unsigned next = solver->value + 1 + least_wait;
    *due = (uint16_t)(next < UNRESOLVED ? next : 0);
    solver->work += 4;
    return found & ~occupied_in(solver, slice, word)[0];
}

static void settle(Solver *solver, Slice *slice, size_t first, size_t end) {
    Slice *other = &solver->slices[solver->slice_count - 1 - solver->slice];
    unsigned value = solver->value;
    bool is_win = mover_wins(solver->rules, (int)value);
    const Step *last_step = NULL;
    Row row = {0};
    for (size_t word = first, at = solver->row * slice->words + first; word < end; word++, at++) {
        if (!slice->touched[at] && slice->due[at] != value) continue;
        if (!row.values) row = row_at(slice, solver->row);
        uint64_t found = slice->due[at] == value ? take_due(solver, slice, &row, word, &slice->due[at]) : 0;
        uint64_t decided = slice->touched[at] & slice->open[at];
        if (decided && !is_win) {
            if (!last_step) last_step = list_steps(solver, slice, &row, false);
            decided = without_escape(solver, slice, word, decided, last_step);
        }
        slice->touched[at] = 0;
        for (; decided; decided &= decided - 1) {
            uint16_t *entry = row.values + slice->column_offsets[64 * word + (size_t)lsb_index(decided)];
            if (is_win || !*entry || (*entry >= UNRESOLVED && *entry <= (UNRESOLVED | value))) {
                *entry = (uint16_t)value;
                found |= LSB(decided);
            } else if (*entry >= UNRESOLVED && *entry != (UNRESOLVED | NEVER_LOST)) { /* an exit holds out longer */
                schedule(solver, entry, &slice->due[at], *entry - UNRESOLVED);
            }
        }
        slice->open[at] &= ~found;
        if (found && value >= solver->max_value) solver->max_value = value + 1;
        /* A ply earlier, rows and columns change places. */
        for (; found; found &= found - 1, solver->positions_done++, solver->work++) {
            size_t column = 64 * word + (size_t)lsb_index(found);
            other->latest[column * other->words + solver->row / 64] |= (uint64_t)1 << solver->row % 64;
        }
    }
}

static void spread(Solver *solver, Slice *slice, size_t first, size_t end) {
    const Step *last_step = NULL;
    for (size_t word = first, at = solver->row * slice->words + first; word < end; word++, at++) {
        uint64_t latest = slice->latest[at], reached = 0;
        if (!latest) continue;
        if (!last_step) {
            Row row = row_at(slice, solver->row);
            last_step = list_steps(solver, slice, &row, true);
        }
        slice->latest[at] = 0;
        if (mover_wins(solver->rules, (int)solver->value)) slice->won[at] |= latest;
        const uint64_t *occupied = occupied_in(solver, slice, word);
        uint64_t *touched = slice->touched + word;
        size_t words = slice->words;
        for (const Step *step = solver->steps; step < last_step; step++) {
            reached = (step->goes_further ? reached : latest) & ~occupied[step->square];
            touched[step->row * words] |= reached;
        }
        solver->work += 2;
    }
}

/* What is still unresolved is a draw. */
NOINLINE void clear_draws(uint16_t *values, size_t count) {
    for (size_t i = 0; i < count; i++) values[i] = values[i] < UNRESOLVED ? values[i] : 0;
}

static void begin_next_pass(Solver *solver) {
    solver->is_done = solver->pass == CLEAR_DRAWS;
    if (solver->pass == SETTLE)
        solver->pass = SPREAD;
    else
        solver->pass = ++solver->value > solver->max_value ? CLEAR_DRAWS : SETTLE;
}

Status solve_step(Solver *solver) {
    ROUTES_ON_STACK(routes);
    Status status = STATUS_OK;
    for (solver->work = 0; status == STATUS_OK && !solver->is_done && solver->work < WORK_PER_STEP;) {
        Slice *slice = &solver->slices[solver->slice];
        size_t first = solver->word, end = first + WORDS_AT_ONCE < slice->words ? first + WORDS_AT_ONCE : slice->words;
        size_t columns = (end < slice->words ? 64 * end : slice->columns) - 64 * first;
        switch (solver->pass) {
        case FIND_EXITS:
            status = find_exits(solver, slice, first, end, &routes);
            solver->positions_done += columns;
            break;
        case SETTLE: settle(solver, slice, first, end); break;
        case SPREAD: spread(solver, slice, first, end); break;
        case CLEAR_DRAWS: clear_draws(slice->values + solver->row * slice->columns + 64 * first, columns); break;
        }
        solver->work += end - first;
        if (solver->max_value + 1 >= NEVER_LOST) status = OVERFLOWED;
        solver->word = end < slice->words ? end : 0;
        if (solver->word || ++solver->row < slice->rows) continue;
        solver->row = 0;
        solver->slice = (solver->slice + 1) % solver->slice_count;
        if (!solver->slice) begin_next_pass(solver);
    }
    free_list(&routes);
    return status;
}
