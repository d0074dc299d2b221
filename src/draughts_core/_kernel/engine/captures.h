/* Finding captures: the C twin of _core/game/captures.py.
 *
 * Each file that includes this gets a copy of its own, shaped by what it defines first:
 *   BITS         the integer type that holds the board
 *   KEEP_ROUTES  1 to list each move as a Route, 0 as the Position that it leads to
 *   ASSUMED      optionally, rules that are fixed: see assumptions.h
 *   OWN_LAYOUT   optionally, to say that it has laid the bits out itself
 *   TARGET       optionally, an attribute that names the instructions it may use
 */
#include "assumptions.h"
#include "engine.h"

#include <string.h>

#ifndef TARGET
#define TARGET
#endif

/* Inlining these pays only where assumptions fold most of them away. */
#ifdef ASSUMED
#define FOLDED INLINE
#else
#define FOLDED TARGET NOT_INLINE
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
    Bits takeoffs[WAYS]; /* a flying king can jump each way from these squares at most */
    size_t first, first_of_piece;
    uint64_t best_rank;
    int jumps_left;
#if KEEP_ROUTES
    Route route;
#endif
} Hunt;

INLINE int reverse_of(int way) { return way ^ AXES; }

#ifndef OWN_LAYOUT
#define ALL_SQUARES ((Bits)RULE(everywhere))
#define FAR_ROW(side) ((Bits)RULE(crowning_row[side]))

/* One step. The result may hold ghosts: mask it with real squares. */
INLINE Bits moved(const Movement *movement, Bits set, int side, int way) {
    int shift = RULE(axes[way % AXES]) & 31;
    return (way < AXES) == !side ? set << shift : set >> shift;
}

INLINE bool has_layout(const Movement *movement) {
    return (Bits)movement->everywhere == movement->everywhere;
}

#define in_layout(movement, squares) ((void)(movement), (Bits)(squares))
#endif

INLINE Bits empty_in(const Movement *movement, Position p) {
    (void)movement;
    return ALL_SQUARES ^ p.own ^ p.enemy;
}

INLINE Position played(Position p, Bits origin, Bits destination, Bits taken, Bits new_king) {
    return (Position){p.enemy ^ taken, (p.own ^ origin) | destination,
                      (p.kings & ~(origin | taken)) | new_king};
}

/* The squares from which a neighbour in `prey` can be jumped one way. */
INLINE Bits takeoffs(const Movement *movement, Bits prey, Bits empty, int side, int way) {
    int back = reverse_of(way);
    return moved(movement, moved(movement, empty, side, back) & prey, side, back);
}

/* Some empty squares, and all that lie open beyond them one way. The strides double, so that there
 * is next to no branch for the CPU to predict. */
INLINE Bits glided(const Movement *movement, Bits set, Bits empty, int side, int way) {
#define ONE(set) moved(movement, set, side, way)
    Bits open_2 = empty & ONE(empty), open_4 = open_2 & ONE(ONE(open_2));
    set |= empty & ONE(set);
    set |= open_2 & ONE(ONE(set));
    set |= open_4 & ONE(ONE(ONE(ONE(set))));
    while (ONE(set) & empty & ~set) set |= ONE(set) & empty;
    return set;
#undef ONE
}

INLINE Bits king_takeoffs(const Movement *movement, Bits prey, Bits empty, int side, int way) {
    Bits near = takeoffs(movement, prey, empty, side, way);
    if (!RULE(flying_kings)) return near;
    int back = reverse_of(way);
    return near | moved(movement, glided(movement, near & empty, empty, side, back), side, back);
}

INLINE Bits prey_of_men(const Movement *movement, Position p) {
    return RULE(men_capture_kings) ? p.enemy : p.enemy & ~p.kings;
}

INLINE Bits man_takeoffs(const Movement *movement, Bits prey, Bits empty, int side) {
    Bits found = 0;
    FOR_EACH_WAY(way) {
        if (GOES(RULE(man_captures), way)) found |= takeoffs(movement, prey, empty, side, way);
    }
    return found;
}

INLINE Bits capturing_men(const Movement *movement, Position p, int side) {
    return man_takeoffs(movement, prey_of_men(movement, p), empty_in(movement, p), side) & p.own & ~p.kings;
}

INLINE Bits capturers(const Movement *movement, Position p, int side) {
    Bits empty = empty_in(movement, p), own_kings = p.own & p.kings;
    Bits found = capturing_men(movement, p, side);
    if (!own_kings) return found;
    FOR_EACH_WAY(way) {
        if (GOES(RULE(king_captures), way))
            found |= king_takeoffs(movement, p.enemy, empty, side, way) & own_kings;
    }
    return found;
}

/* The mover's kings that may step. */
INLINE Bits fresh_kings(const Movement *movement, Position p, Runs runs, int side) {
    bool tired = RULE(longest_king_run) && runs.steps[side] >= RULE(longest_king_run);
    return p.own & p.kings & ~(tired ? (Bits)square_at(runs.king[side]) : 0);
}

/* Scores a capture so that the highest must be played. `king_order` has a bit for each victim,
 * the first one highest, set for a king. */
FOLDED uint64_t rank_of(const Hunt *hunt, Bits taken, int victims, uint64_t king_order) {
    const Movement *movement = hunt->movement;
    Bits kings = hunt->position.kings;
    uint64_t rank = 0;
    for (int i = 0; i < MAX_PRIORITIES && RULE(ranking[i]); i++) {
        rank <<= bits_of_score(RULE(ranking[i]));
        switch (RULE(ranking[i])) {
        case MOST_PIECES: rank |= (uint64_t)victims; break;
        case MOST_VALUE: rank |= (uint64_t)((victims + count_of(taken & kings)) << 6 | victims); break;
        case BY_KING: rank |= (hunt->origin & kings) != 0; break;
        case MOST_KINGS: rank |= (uint64_t)count_of(taken & kings); break;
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
    return ends_alike(&one->move, &other->move);
}
#else
INLINE bool same_result(const Position *one, const Position *other) {
    return one->own == other->own && one->enemy == other->enemy && one->kings == other->kings;
}
#endif

/* Whether a capture ranks with the best so far. A better one drops those. */
INLINE bool ranks_first(Hunt *hunt, Bits taken, int victims, uint64_t king_order) {
    const Movement *movement = hunt->movement;
    uint64_t rank = RULE(ranking[0]) ? (uint64_t)victims : 0; /* the usual rankings, quickly */
    if (RULE(ranking[0]) > MOST_PIECES || RULE(ranking[1]))
        rank = rank_of(hunt, taken, victims, king_order);
    if (rank > hunt->best_rank) {
        hunt->best_rank = rank;
        hunt->list->size = hunt->first_of_piece = hunt->first;
    }
    return rank == hunt->best_rank;
}

FOLDED void add_capture(Hunt *hunt, Bits destination, bool king, Bits taken, int victims, int side) {
    const Movement *movement = hunt->movement;
    List *list = hunt->list;
    Bits new_king = king ? destination : destination & FAR_ROW(side);
#if KEEP_ROUTES
    Route *item = &hunt->route;
    item->move = (Move){taken, (uint8_t)index_of(hunt->origin), (uint8_t)index_of(destination),
                        new_king && !(hunt->origin & hunt->position.kings)};
    item->victim_count = (uint8_t)victims;
    item->landings[victims - 1] = item->move.destination;
#else
    Position after = played(hunt->position, hunt->origin, destination, taken, new_king);
    Position *item = &after;
    (void)victims;
#endif
    for (size_t i = hunt->first_of_piece; RULE(merge_routes) && i < list->size; i++) {
        Item *twin = (Item *)list->items + i;
        if (!same_result(twin, item)) continue;
#if KEEP_ROUTES
        if (compare_routes(item, twin) < 0) *twin = *item;
#endif
        return;
    }
    if (reserve(list, 1, sizeof(Item))) ((Item *)list->items)[list->size++] = *item;
}

/* Each kind of piece of each side gets code of its own, in which the ways are known. */
#define JUMP_ON(name) \
    TARGET RECURSIVE bool name(Hunt *hunt, Bits at, Bits taken, int victims, uint64_t king_order, \
                               unsigned barred)
JUMP_ON(man_0);
JUMP_ON(man_1);
JUMP_ON(king_0);
JUMP_ON(king_1);

INLINE bool jump_on(Hunt *hunt, Bits at, bool king, Bits taken, int victims, uint64_t king_order,
                    unsigned barred, int side) {
    if (king) return (side ? king_1 : king_0)(hunt, at, taken, victims, king_order, barred);
    return (side ? man_1 : man_0)(hunt, at, taken, victims, king_order, barred);
}

/* Adds every way to go on from `at` that is not barred, and tells whether there is one. */
INLINE bool jump_on_as(Hunt *hunt, Bits at, bool king, Bits taken, int victims,
                       uint64_t king_order, unsigned barred, int side) {
    const Movement *movement = hunt->movement;
    Position p = hunt->position;
    Bits empty = RULE(victims_leave_at_once) ? hunt->empty | taken : hunt->empty;
    Bits prey = (king ? p.enemy : prey_of_men(movement, p)) & ~taken;
    bool flying = king && RULE(flying_kings), glides = flying && !RULE(lands_right_behind);
    bool found = false;
    FOR_EACH_WAY(way) {
        if (!GOES(king ? RULE(king_captures) : RULE(man_captures), way)) continue;
        if (flying && !(at & hunt->takeoffs[way])) continue;
        Bits victim = moved(movement, at, side, way);
        while (flying && (victim & empty)) victim = moved(movement, victim, side, way);
        Bits behind = moved(movement, victim & prey, side, way) & empty;
        if (!behind || (flying && barred >> way & 1)) continue;

        found = true;
        if (--hunt->jumps_left < 0) return true;
        uint64_t order = king_order;
        if (RULE(ranking[0]) && (victim & p.kings))
            order |= (uint64_t)1 << (EARLIEST_BITS - 1) >> victims;
        bool goes_on = false;
        Bits landings = 0, onward = flying ? 0 : ~(Bits)0;
        FOR_EACH_WAY(next) {
            if (flying && GOES(RULE(king_captures), next) && (next != reverse_of(way) || RULE(turns_back)))
                onward |= hunt->takeoffs[next];
        }
        for (Bits to = behind; to; to = glides ? moved(movement, to, side, way) & empty : 0) {
#if KEEP_ROUTES
            hunt->route.victims[victims] = (uint8_t)index_of(victim);
            hunt->route.landings[victims] = (uint8_t)index_of(to);
#endif
            bool crowned = RULE(crowns_in_passing) && (to & FAR_ROW(side));
            /* Keeping to the line is one move, named by the first landing square. */
            unsigned back = 1u << reverse_of(way);
            unsigned barred_next = to != behind ? back | 1u << way : RULE(turns_back) ? 0 : back;
            if (to & onward)
                goes_on |= jump_on(hunt, to, king || crowned, taken | victim, victims + 1, order,
                                   barred_next, side);
            landings |= to;
        }
        if (goes_on || !ranks_first(hunt, taken | victim, victims + 1, order)) continue;
        for (; landings; landings &= landings - 1)
            add_capture(hunt, LOWEST(landings), king, taken | victim, victims + 1, side);
    }
    return found;
}

JUMP_ON(man_0) { return jump_on_as(hunt, at, false, taken, victims, king_order, barred, 0); }
JUMP_ON(man_1) { return jump_on_as(hunt, at, false, taken, victims, king_order, barred, 1); }
JUMP_ON(king_0) { return jump_on_as(hunt, at, true, taken, victims, king_order, barred, 0); }
JUMP_ON(king_1) { return jump_on_as(hunt, at, true, taken, victims, king_order, barred, 1); }

/* Appends the captures of some pieces that the ranking allows, in no particular order. */
FOLDED void add_captures(const Movement *movement, List *list, Position p, Bits pieces, int side) {
    Hunt hunt;
    hunt.movement = movement;
    hunt.list = list;
    hunt.position = p;
    hunt.first = list->size;
    hunt.best_rank = 0;
    hunt.jumps_left = movement->most_jumps;
    Bits empty = empty_in(movement, p), kings = pieces & p.kings;
    if (RULE(flying_kings) && (RULE(victims_leave_at_once) || (RULE(crowns_in_passing) && pieces != kings))) {
        memset(hunt.takeoffs, 0xff, sizeof hunt.takeoffs);
    } else if (RULE(flying_kings) && kings) {
        Bits able = ~kings;
        FOR_EACH_WAY(way) {
            if (GOES(RULE(king_captures), way))
                able |= hunt.takeoffs[way] = king_takeoffs(movement, p.enemy, empty | kings, side, way);
        }
        pieces &= able;
    }
    for (; pieces; pieces &= pieces - 1) {
        hunt.origin = LOWEST(pieces);
        hunt.empty = empty | hunt.origin;
        hunt.first_of_piece = list->size;
        jump_on(&hunt, hunt.origin, (hunt.origin & p.kings) != 0, 0, 0, 0, 0, side);
    }
    if (hunt.jumps_left < 0) list->status = TOO_MANY_ROUTES;
}
