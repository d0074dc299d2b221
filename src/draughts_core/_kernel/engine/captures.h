/* Finding captures: the C twin of _core/movegen.py.
 *
 * Each file that includes this gets a copy of its own, shaped by what it defines first:
 *   BITS           the integer type that holds the board
 *   KEEP_ROUTES    1 to list each move as a Route, 0 as the Position that it leads to
 *   ASSUMED        optionally, rules that are fixed: see assumptions.h
 *   CUSTOM_LAYOUT  optionally, to say that it has laid the bits out itself
 *   TARGET         optionally, an attribute that names the instructions it may use
 */
#include "assumptions.h"
#include "engine.h"

#include <string.h>

#ifndef TARGET
#define TARGET
#endif

/* Inlining these pays only where assumptions fold most of them away. */
#ifdef ASSUMED
#define INLINE_IF_ASSUMED INLINE
#else
#define INLINE_IF_ASSUMED TARGET NOINLINE
#endif

typedef BITS Bits;

typedef struct {
    Bits own, enemy, kings;
} Position;

#if KEEP_ROUTES
typedef Route Item;
#else
typedef Position Item;
#endif

/* What stays the same while one piece's captures are explored. */
typedef struct {
    const Movement *movement;
    List *list;
    Position position;
    Bits origin, empty;
    Bits jump_origins[DIRECTIONS]; /* a flying king can jump from these squares at most */
    size_t first, first_of_piece;
    uint64_t best_rank;
    int jumps_left;
#if KEEP_ROUTES
    Route route;
#endif
} CaptureSearch;

INLINE int opposite(int direction) { return direction ^ AXES; }

#ifndef CUSTOM_LAYOUT
#define ALL_SQUARES ((Bits)RULE(all_squares))
#define CROWNING_ROW(side) ((Bits)RULE(crowning_row[side]))

/* One step. The result may hold ghosts: mask it with real squares. */
INLINE Bits shift(const Movement *movement, Bits set, int side, int direction) {
    int bits = RULE(axes[direction % AXES]) & 31;
    return (direction < AXES) == !side ? set << bits : set >> bits;
}

INLINE bool has_layout(const Movement *movement) {
    return (Bits)movement->all_squares == movement->all_squares;
}

#define to_layout(movement, squares) ((void)(movement), (Bits)(squares))
#endif

INLINE Bits empty_squares(const Movement *movement, Position p) {
    (void)movement;
    return ALL_SQUARES ^ p.own ^ p.enemy;
}

INLINE Position position_after(Position p, Bits origin, Bits destination, Bits captured, Bits new_king) {
    return (Position){p.enemy ^ captured, (p.own ^ origin) | destination,
                      (p.kings & ~(origin | captured)) | new_king};
}

/* The squares from which a neighbour in `targets` can be jumped. */
INLINE Bits jump_origins(const Movement *movement, Bits targets, Bits empty, int side, int direction) {
    int back = opposite(direction);
    return shift(movement, shift(movement, empty, side, back) & targets, side, back);
}

/* A Kogge-Stone occluded fill, which leaves the CPU next to no branch to predict. */
INLINE Bits fill(const Movement *movement, Bits set, Bits empty, int side, int direction) {
#define STEP(set) shift(movement, set, side, direction)
    Bits open_2 = empty & STEP(empty), open_4 = open_2 & STEP(STEP(open_2));
    set |= empty & STEP(set);
    set |= open_2 & STEP(STEP(set));
    set |= open_4 & STEP(STEP(STEP(STEP(set))));
    while (STEP(set) & empty & ~set) set |= STEP(set) & empty;
    return set;
#undef STEP
}

INLINE Bits king_jump_origins(const Movement *movement, Bits targets, Bits empty, int side, int direction) {
    Bits near = jump_origins(movement, targets, empty, side, direction);
    if (!RULE(flying_kings)) return near;
    int back = opposite(direction);
    return near | shift(movement, fill(movement, near & empty, empty, side, back), side, back);
}

INLINE Bits man_targets(const Movement *movement, Position p) {
    return RULE(men_capture_kings) ? p.enemy : p.enemy & ~p.kings;
}

INLINE Bits man_jump_origins(const Movement *movement, Bits targets, Bits empty, int side) {
    Bits found = 0;
    FOR_EACH_DIRECTION(direction) {
        if (HAS_DIRECTION(RULE(man_captures), direction))
            found |= jump_origins(movement, targets, empty, side, direction);
    }
    return found;
}

INLINE Bits capturing_men(const Movement *movement, Position p, int side) {
    Bits men = p.own & ~p.kings;
    return men & man_jump_origins(movement, man_targets(movement, p), empty_squares(movement, p), side);
}

INLINE Bits capturers(const Movement *movement, Position p, int side) {
    Bits empty = empty_squares(movement, p), own_kings = p.own & p.kings;
    Bits found = capturing_men(movement, p, side);
    if (!own_kings) return found;
    FOR_EACH_DIRECTION(direction) {
        if (HAS_DIRECTION(RULE(king_captures), direction))
            found |= king_jump_origins(movement, p.enemy, empty, side, direction) & own_kings;
    }
    return found;
}

/* The mover's kings that may step. */
INLINE Bits movable_kings(const Movement *movement, Position p, KingRuns runs, int side) {
    bool at_run_limit = RULE(longest_king_run) && runs.steps[side] >= RULE(longest_king_run);
    return p.own & p.kings & ~(at_run_limit ? (Bits)square_bit(runs.king[side]) : 0);
}

/* Scores a capture so that the highest must be played. `king_order` has a bit for each victim,
 * the first one highest, set for a king. */
INLINE_IF_ASSUMED uint64_t rank_of(const CaptureSearch *search, Bits captured, int victims, uint64_t king_order) {
    const Movement *movement = search->movement;
    Bits kings = search->position.kings;
    uint64_t rank = 0;
    for (int i = 0; i < MAX_PRIORITIES && RULE(ranking[i]); i++) {
        rank <<= bits_of_score(RULE(ranking[i]));
        switch (RULE(ranking[i])) {
        case MOST_PIECES: rank |= (uint64_t)victims; break;
        case MOST_VALUE: rank |= (uint64_t)((victims + popcount(captured & kings)) << 6 | victims); break;
        case BY_KING: rank |= (search->origin & kings) != 0; break;
        case MOST_KINGS: rank |= (uint64_t)popcount(captured & kings); break;
        case KINGS_EARLIEST: rank |= king_order; break;
        }
    }
    return rank;
}

#if KEEP_ROUTES
static int compare_routes(const void *first, const void *second) {
    const Route *one = first, *other = second;
    if (one->move.origin != other->move.origin) return one->move.origin - other->move.origin;
    int hops = one->victim_count < other->victim_count ? one->victim_count : other->victim_count;
    int order = memcmp(one->landings, other->landings, hops ? (size_t)hops : 1);
    return order ? order : one->victim_count - other->victim_count;
}

INLINE bool same_result(const Route *one, const Route *other) {
    return same_effect(&one->move, &other->move);
}
#else
INLINE bool same_result(const Position *one, const Position *other) {
    return one->own == other->own && one->enemy == other->enemy && one->kings == other->kings;
}
#endif

/* Whether a capture ranks with the best so far. A better one drops those. */
INLINE bool ranks_first(CaptureSearch *search, Bits captured, int victims, uint64_t king_order) {
    const Movement *movement = search->movement;
    uint64_t rank = RULE(ranking[0]) ? (uint64_t)victims : 0; /* the usual rankings, quickly */
    if (RULE(ranking[0]) > MOST_PIECES || RULE(ranking[1]))
        rank = rank_of(search, captured, victims, king_order);
    if (rank > search->best_rank) {
        search->best_rank = rank;
        search->first_of_piece = search->first;
        search->list->size = search->first;
    }
    return rank == search->best_rank;
}

INLINE_IF_ASSUMED void add_capture(CaptureSearch *search, Bits destination, bool king, Bits captured,
                                   int victims, int side) {
    const Movement *movement = search->movement;
    List *list = search->list;
    Bits new_king = king ? destination : destination & CROWNING_ROW(side);
#if KEEP_ROUTES
    Route *item = &search->route;
    item->move = (Move){captured, (uint8_t)lsb_index(search->origin), (uint8_t)lsb_index(destination),
                        new_king && !(search->origin & search->position.kings)};
    item->victim_count = (uint8_t)victims;
    item->landings[victims - 1] = item->move.destination;
#else
    Position after = position_after(search->position, search->origin, destination, captured, new_king);
    Position *item = &after;
    (void)victims;
#endif
    for (size_t i = search->first_of_piece; RULE(merge_routes) && i < list->size; i++) {
        Item *twin = (Item *)list->items + i;
        if (!same_result(twin, item)) continue;
#if KEEP_ROUTES
        if (compare_routes(item, twin) < 0) *twin = *item;
#endif
        return;
    }
    if (reserve(list, 1, sizeof(Item))) ((Item *)list->items)[list->size++] = *item;
}

/* Each kind of piece of each side gets code of its own, in which the directions are known. */
#define EXTEND(name) \
    TARGET RECURSIVE bool name(CaptureSearch *search, Bits at, Bits captured, int victims, uint64_t king_order, \
                               unsigned excluded)
EXTEND(extend_man_0);
EXTEND(extend_man_1);
EXTEND(extend_king_0);
EXTEND(extend_king_1);

INLINE bool extend(CaptureSearch *search, Bits at, bool king, Bits captured, int victims, uint64_t king_order,
                   unsigned excluded, int side) {
    if (king) return (side ? extend_king_1 : extend_king_0)(search, at, captured, victims, king_order, excluded);
    return (side ? extend_man_1 : extend_man_0)(search, at, captured, victims, king_order, excluded);
}

/* Adds every continuation from `at`, but for the excluded directions, and tells whether there is one. */
INLINE bool extend_as(CaptureSearch *search, Bits at, bool king, Bits captured, int victims,
                      uint64_t king_order, unsigned excluded, int side) {
    const Movement *movement = search->movement;
    Position p = search->position;
    Bits empty = RULE(victims_leave_at_once) ? search->empty | captured : search->empty;
    Bits targets = (king ? p.enemy : man_targets(movement, p)) & ~captured;
    bool flying = king && RULE(flying_kings), slides = flying && !RULE(lands_right_behind);
    bool found = false;
    FOR_EACH_DIRECTION(direction) {
        if (!HAS_DIRECTION(king ? RULE(king_captures) : RULE(man_captures), direction)) continue;
        if (flying && !(at & search->jump_origins[direction])) continue;
        Bits victim = shift(movement, at, side, direction);
        while (flying && (victim & empty)) victim = shift(movement, victim, side, direction);
        Bits behind = shift(movement, victim & targets, side, direction) & empty;
        if (!behind || (flying && excluded >> direction & 1)) continue;

        found = true;
        search->jumps_left--;
        if (search->jumps_left < 0) return true;
        uint64_t order = king_order;
        if (RULE(ranking[0]) && (victim & p.kings))
            order |= (uint64_t)1 << (EARLIEST_BITS - 1) >> victims;
        bool continues = false;
        Bits landings = 0, onward = flying ? 0 : ~(Bits)0;
        FOR_EACH_DIRECTION(next) {
            bool may_turn = next != opposite(direction) || RULE(turns_back);
            if (flying && HAS_DIRECTION(RULE(king_captures), next) && may_turn)
                onward |= search->jump_origins[next];
        }
        for (Bits to = behind; to; to = slides ? shift(movement, to, side, direction) & empty : 0) {
#if KEEP_ROUTES
            search->route.victims[victims] = (uint8_t)lsb_index(victim);
            search->route.landings[victims] = (uint8_t)lsb_index(to);
#endif
            bool crowned = RULE(crowns_in_passing) && (to & CROWNING_ROW(side));
            /* Keeping to the line is one move, named by the first landing square. */
            unsigned back = 1u << opposite(direction);
            unsigned excluded_next = RULE(turns_back) ? 0 : back;
            if (to != behind) excluded_next = back | 1u << direction;
            if (to & onward)
                continues |= extend(search, to, king || crowned, captured | victim, victims + 1, order,
                                    excluded_next, side);
            landings |= to;
        }
        if (continues || !ranks_first(search, captured | victim, victims + 1, order)) continue;
        for (; landings; landings &= landings - 1)
            add_capture(search, LSB(landings), king, captured | victim, victims + 1, side);
    }
    return found;
}

EXTEND(extend_man_0) { return extend_as(search, at, false, captured, victims, king_order, excluded, 0); }
EXTEND(extend_man_1) { return extend_as(search, at, false, captured, victims, king_order, excluded, 1); }
EXTEND(extend_king_0) { return extend_as(search, at, true, captured, victims, king_order, excluded, 0); }
EXTEND(extend_king_1) { return extend_as(search, at, true, captured, victims, king_order, excluded, 1); }

/* Appends the captures of some pieces that the ranking allows, in no particular order. */
INLINE_IF_ASSUMED void add_captures(const Movement *movement, List *list, Position p, Bits pieces, int side) {
    CaptureSearch search;
    search.movement = movement;
    search.list = list;
    search.position = p;
    search.first = list->size;
    search.best_rank = 0;
    search.jumps_left = movement->max_jumps;
    Bits empty = empty_squares(movement, p), kings = pieces & p.kings;
    if (RULE(flying_kings) && (RULE(victims_leave_at_once) || (RULE(crowns_in_passing) && pieces != kings))) {
        memset(search.jump_origins, 0xff, sizeof search.jump_origins);
    } else if (RULE(flying_kings) && kings) {
        Bits candidates = ~kings;
        FOR_EACH_DIRECTION(direction) {
            if (!HAS_DIRECTION(RULE(king_captures), direction)) continue;
            search.jump_origins[direction] = king_jump_origins(movement, p.enemy, empty | kings, side, direction);
            candidates |= search.jump_origins[direction];
        }
        pieces &= candidates;
    }
    for (; pieces; pieces &= pieces - 1) {
        search.origin = LSB(pieces);
        search.empty = empty | search.origin;
        search.first_of_piece = list->size;
        extend(&search, search.origin, (search.origin & p.kings) != 0, 0, 0, 0, 0, side);
    }
    if (search.jumps_left < 0) list->status = TOO_MANY_ROUTES;
}
