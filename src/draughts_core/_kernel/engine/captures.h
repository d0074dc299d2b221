/* Finding captures: the C twin of _core/movegen.py. It takes the settings of position.h, and
 * KEEP_ROUTES: 1 to list each move as a Route, 0 as the Position that it leads to.
 *
 * One copy serves both sides, so every direction here is as side 0 sees it.
 */
#include "position.h"

#include <string.h>

/* Inlining pays only where assumptions fold most of the code away. */
#ifdef ASSUMED
#define INLINE_IF_ASSUMED INLINE
#else
#define INLINE_IF_ASSUMED TARGET NOINLINE
#endif

#if KEEP_ROUTES
typedef Route Item;
#else
typedef Position Item;
#endif

/* The squares from which a flying king may be able to jump in each direction, and to jump again
 * once it has come along each. */
typedef struct {
    Bits origins[DIRECTIONS], onward[DIRECTIONS];
} KingLines;

/* What stays the same while one piece's captures are explored. */
typedef struct {
    const Movement *movement;
    List *list;
    Position position;
    int side;
    Bits origin, empty, crowning_row;
    Bits man_targets[DIRECTIONS];  /* the pieces that a man can jump in each direction */
    KingLines lines; /* unless victims leave at once, which opens new ones at each jump */
    size_t first, first_of_piece;
    Rank best_rank;
    int jumps_left;
#if KEEP_ROUTES
    Route route;
#endif
} CaptureSearch;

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
INLINE bool ranks_first(CaptureSearch *search, Bits captured, int victims, Rank king_order) {
    Rank rank = rank_of(search->movement, search->position.kings, search->origin, captured, victims, king_order);
    if (rank > search->best_rank) {
        search->best_rank = rank;
        search->first_of_piece = search->first;
        search->list->size = search->first;
    }
    return rank == search->best_rank;
}

INLINE void add_capture(CaptureSearch *search, Bits destination, bool king, Bits captured, int victims) {
    const Movement *movement = search->movement;
    List *list = search->list;
    Bits new_king = king ? destination : destination & search->crowning_row;
#if KEEP_ROUTES
    Route *item = &search->route;
    item->move = (Move){captured, (uint8_t)index_of(search->origin), (uint8_t)index_of(destination),
                        new_king && !(search->origin & search->position.kings)};
#ifdef CUSTOM_LAYOUT
    item->move.captured = 0;
    for (int i = 0; i < victims; i++) item->move.captured |= square_bit(item->victims[i]);
#endif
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

/* Counts a jump, and notes whether it takes a king. False once there have been too many. */
INLINE bool note_jump(CaptureSearch *search, Bits victim, int victims, Rank *king_order) {
    const Movement *movement = search->movement;
    if (RULE(ranking[0]) && (victim & search->position.kings))
        *king_order |= (Rank)1 << (EARLIEST_BITS(RANK_BITS) - 1) >> victims;
#if KEEP_ROUTES
    search->route.victims[victims] = (uint8_t)index_of(victim);
#endif
    return --search->jumps_left >= 0;
}

INLINE void note_landing(CaptureSearch *search, Bits to, int victims) {
#if KEEP_ROUTES
    search->route.landings[victims] = (uint8_t)index_of(to);
#else
    (void)search, (void)to, (void)victims;
#endif
}

typedef struct {
    Bits victim, behind, landings;
    int direction;
} Jump;

/* Returns the origins of all directions together. */
INLINE_IF_ASSUMED Bits find_lines(const CaptureSearch *search, Bits targets, Bits empty, KingLines *lines) {
    const Movement *movement = search->movement;
    unsigned directions = as_side_0_sees(RULE(king_captures), search->side);
    Bits all = 0, twice = 0;
    FOR_EACH_DIRECTION(direction) {
        lines->origins[direction] = 0;
        if (!HAS_DIRECTION(directions, direction)) continue;
        lines->origins[direction] = king_jump_origins(movement, targets, empty, 0, direction);
        twice |= all & lines->origins[direction];
        all |= lines->origins[direction];
    }
    FOR_EACH_DIRECTION(direction) lines->onward[direction] = twice | (all ^ lines->origins[opposite(direction)]);
    return all;
}

/* Lists a king's jumps from `at`, but for the excluded directions. */
INLINE int find_king_jumps(const CaptureSearch *search, const KingLines *lines, Bits at, Bits targets, Bits empty,
                           unsigned excluded, Jump *jumps) {
    const Movement *movement = search->movement;
    unsigned directions = as_side_0_sees(RULE(king_captures), search->side);
    bool flying = RULE(flying_kings);
    int count = 0;
    FOR_EACH_DIRECTION(direction) {
        if (!HAS_DIRECTION(directions, direction)) continue;
        if (flying && (!(at & lines->origins[direction]) || excluded >> direction & 1)) continue;
        Bits victim = shift(movement, at, 0, direction);
        while (flying && (victim & empty)) victim = shift(movement, victim, 0, direction);
        Bits behind = shift(movement, victim & targets, 0, direction) & empty, landings = behind;
        if (!behind) continue;
        for (Bits to = behind; flying && !RULE(lands_right_behind) && to; landings |= to)
            to = shift(movement, to, 0, direction) & empty;
        jumps[count++] = (Jump){victim, behind, landings, direction};
    }
    return count;
}

/* Adds every continuation of a king from `at`, and tells whether there is one. */
TARGET RECURSIVE bool extend_king(CaptureSearch *search, Bits at, Bits captured, int victims, Rank king_order,
                                  unsigned excluded) {
    const Movement *movement = search->movement;
    Jump jumps[DIRECTIONS];
    Bits empty = RULE(victims_leave_at_once) ? search->empty | captured : search->empty;
    Bits targets = search->position.enemy & ~captured;
    KingLines lines_now;
    const KingLines *lines = &search->lines;
    if (RULE(flying_kings) && RULE(victims_leave_at_once)) {
        find_lines(search, targets, empty, &lines_now);
        lines = &lines_now;
    }
    int count = find_king_jumps(search, lines, at, targets, empty, excluded, jumps);
    for (const Jump *jump = jumps; jump < jumps + count; jump++) {
        Bits taken = captured | jump->victim, onward = jump->landings;
        Rank order = king_order;
        if (!note_jump(search, jump->victim, victims, &order)) break;
        if (RULE(flying_kings)) onward &= lines->onward[jump->direction] | (RULE(turns_back) ? jump->behind : 0);
        bool continues = false;
        for (; onward; onward &= onward - 1) {
            /* Keeping to the line is one move, named by the first landing square. */
            unsigned back = 1u << opposite(jump->direction);
            unsigned excluded_next = RULE(turns_back) ? 0 : back;
            if (LSB(onward) != jump->behind) excluded_next = back | 1u << jump->direction;
            note_landing(search, LSB(onward), victims);
            continues |= extend_king(search, LSB(onward), taken, victims + 1, order, excluded_next);
        }
        if (continues || !ranks_first(search, taken, victims + 1, order)) continue;
        bool stops_short = RULE(stops_behind_last_king) && (jump->victim & search->position.kings);
        for (Bits ends = stops_short ? jump->behind : jump->landings; ends; ends &= ends - 1)
            add_capture(search, LSB(ends), true, taken, victims + 1);
    }
    return count > 0;
}

/* The pieces that a man can jump from a square. There is no branch here for the CPU to mispredict. */
INLINE Bits man_victims(const CaptureSearch *search, Bits at, Bits captured) {
    const Movement *movement = search->movement;
    Bits found = 0;
    FOR_EACH_DIRECTION(direction) {
        if (!LACKS_AXIS(direction % AXES)) found |= shift(movement, at, 0, direction) & search->man_targets[direction];
    }
    return found & ~captured;
}

/* The direction that leads back from a landing square to the victim beside it, as a set. */
INLINE unsigned way_back(const Movement *movement, Bits to, Bits victim) {
    unsigned found = 0;
    FOR_EACH_DIRECTION(direction) found |= (unsigned)(shift(movement, to, 0, direction) == victim) << direction;
    return found;
}

/* Adds every continuation of a man from `at`, where it can jump some pieces. It never lands where a
 * victim stood, so it does not matter to a man when they leave. */
TARGET RECURSIVE void extend_man(CaptureSearch *search, Bits at, Bits targets, Bits captured, int victims,
                                 Rank king_order) {
    const Movement *movement = search->movement;
    for (; targets; targets &= targets - 1) {
        Bits victim = LSB(targets), taken = captured | victim;
        Bits to = (Bits)1 << ((2 * lsb_index(victim) - lsb_index(at)) & (int)(8 * sizeof(Bits) - 1));
        Rank order = king_order;
        if (!note_jump(search, victim, victims, &order)) return;
        note_landing(search, to, victims);
        if (RULE(crowns_in_passing) && (to & search->crowning_row)) {
            unsigned excluded = RULE(turns_back) ? 0 : way_back(movement, to, victim);
            if (extend_king(search, to, taken, victims + 1, order, excluded)) continue;
        } else {
            Bits onward = man_victims(search, to, taken);
            if (onward) {
                extend_man(search, to, onward, taken, victims + 1, order);
                continue;
            }
        }
        if (ranks_first(search, taken, victims + 1, order)) add_capture(search, to, false, taken, victims + 1);
    }
}

INLINE void begin_man(CaptureSearch *search) {
    const Movement *movement = search->movement;
    unsigned directions = as_side_0_sees(RULE(man_captures), search->side);
    Bits targets = man_targets(movement, search->position);
    FOR_EACH_DIRECTION(direction) {
        if (LACKS_AXIS(direction % AXES)) continue;
        Bits open = targets & shift(movement, search->empty, 0, opposite(direction));
        search->man_targets[direction] = HAS_DIRECTION(directions, direction) ? open : 0;
    }
    extend_man(search, search->origin, man_victims(search, search->origin, 0), 0, 0, 0);
}

/* Appends the captures of some pieces that the ranking allows, in no particular order. */
INLINE_IF_ASSUMED void add_captures(const Movement *movement, List *list, Position p, Bits pieces, int side) {
    CaptureSearch search;
    Bits empty = empty_squares(movement, p), kings = pieces & p.kings;
    search.movement = movement;
    search.list = list;
    search.position = p;
    search.side = side;
    search.crowning_row = CROWNING_ROW(side);
    search.first = list->size;
    search.best_rank = 0;
    search.jumps_left = movement->max_jumps;
    bool keeps_lines = RULE(flying_kings) && !RULE(victims_leave_at_once);
    if (keeps_lines && RULE(crowns_in_passing) && pieces != kings) {
        memset(&search.lines, 0xff, sizeof search.lines); /* too few men are crowned to look for theirs */
    } else if (keeps_lines && kings) {
        /* Any of the kings may have left its square. Where they are many, most cannot even begin. */
        if (popcount(kings) > 3) pieces &= capturers(movement, p, side);
        pieces &= ~kings | find_lines(&search, p.enemy, empty | (pieces & kings), &search.lines);
    }
    for (; pieces; pieces &= pieces - 1) {
        search.origin = LSB(pieces);
        search.empty = empty | search.origin;
        search.first_of_piece = list->size;
        if (search.origin & p.kings)
            extend_king(&search, search.origin, 0, 0, 0, 0);
        else
            begin_man(&search);
    }
    if (search.jumps_left < 0) list->status = TOO_MANY_ROUTES;
}
