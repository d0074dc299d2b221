/* The move generator: the C twin of _core/generator.py.
 *
 * Each file that includes this gets a copy of its own, shaped by what it defines first:
 *   KEEP_ROUTES  1 to record the squares of each move, 0 for the resulting positions alone
 *   FIXED_RULES  optionally, a constant Rules, which lets the compiler fold every rule away
 *   TARGET       optionally, an attribute that names the instructions it may use
 */
#include "kernel.h"

#include <stdlib.h>
#include <string.h>

#ifndef TARGET
#define TARGET
#endif

/* Squares as bit indices. A step has no victims, and a path of two. */
typedef struct {
    uint8_t victim_count;
    uint8_t path[BOARD_BITS + 1], victims[BOARD_BITS];
} Route;

typedef struct {
    Position after; /* seen by the side that moves next */
#if KEEP_ROUTES
    Route route;
#endif
} Move;

/* A list that grows, since nothing small bounds the captures of a flying king. */
typedef struct {
    const Rules *rules;
    Move *items;
    size_t size, capacity;
    bool on_heap, out_of_memory;
} Moves;

/* What stays the same while one piece's captures are explored. */
typedef struct {
    Moves *moves;
    Position position;
    Squares origin, empty;
    size_t first, first_of_piece;
    uint64_t best_rank;
#if KEEP_ROUTES
    Route route;
#endif
} Hunt;

INLINE const Rules *rules_of(const Moves *moves) {
#ifdef FIXED_RULES
    (void)moves;
    return &FIXED_RULES;
#else
    return moves->rules;
#endif
}

static bool grow(Moves *moves, size_t extra) {
    size_t capacity = 2 * (moves->size + extra);
    Move *items = realloc(moves->on_heap ? moves->items : NULL, capacity * sizeof(Move));
    if (!items) {
        moves->out_of_memory = true;
        return false;
    }
    if (!moves->on_heap && moves->size) memcpy(items, moves->items, moves->size * sizeof(Move));
    moves->items = items;
    moves->capacity = capacity;
    moves->on_heap = true;
    return true;
}

INLINE bool reserve(Moves *moves, size_t extra) {
    return moves->size + extra <= moves->capacity || grow(moves, extra);
}

INLINE void release(Moves *moves) {
    if (moves->on_heap) free(moves->items);
}

INLINE int path_length(const Route *route) {
    return route->victim_count ? route->victim_count + 1 : 2;
}

INLINE int compare_routes(const Route *one, const Route *other) {
    for (int i = 0; i < path_length(one) && i < path_length(other); i++)
        if (one->path[i] != other->path[i]) return one->path[i] - other->path[i];
    return path_length(one) - path_length(other);
}

INLINE Position played(Position p, Squares origin, Squares destination, Squares taken,
                       Squares new_king) {
    return (Position){p.enemy ^ taken, (p.own ^ origin) | destination,
                      (p.kings & ~(origin | taken)) | new_king};
}

INLINE Squares empty_in(const Rules *rules, Position p) {
    return rules->everywhere ^ p.own ^ p.enemy;
}

/* The squares from which a neighbour in `prey` can be jumped in one direction. */
INLINE Squares takeoffs(Squares prey, Squares empty, int direction) {
    return shifted(shifted(empty, -direction) & prey, -direction);
}

INLINE Squares prey_of_men(const Rules *rules, Position p) {
    return rules->men_capture_kings ? p.enemy : p.enemy & ~p.kings;
}

INLINE Squares capturers(const Rules *rules, Position p, int side) {
    Squares empty = empty_in(rules, p), own_kings = p.own & p.kings, found = 0;
    FOR_EACH_DIRECTION(which, 4) {
        if (which < 2 || rules->men_capture_backwards)
            found |= takeoffs(prey_of_men(rules, p), empty, direction_of(rules, side, which));
    }
    found &= p.own;
    if (!own_kings) return found;
    FOR_EACH_DIRECTION(which, 4) {
        int direction = direction_of(rules, side, which);
        Squares takeoff = takeoffs(p.enemy, empty, direction);
        found |= takeoff & own_kings;
        while (rules->flying_kings && (takeoff & empty)) {
            takeoff = shifted(takeoff & empty, -direction);
            found |= takeoff & own_kings;
        }
    }
    return found;
}

INLINE void add_step(Move *move, Position p, Squares origin, Squares destination,
                     Squares new_king) {
    move->after = played(p, origin, destination, 0, new_king);
#if KEEP_ROUTES
    move->route.victim_count = 0;
    move->route.path[0] = (uint8_t)index_of(origin);
    move->route.path[1] = (uint8_t)index_of(destination);
#endif
}

INLINE void add_steps(Moves *moves, Position p, int side) {
    const Rules *rules = rules_of(moves);
    Squares empty = empty_in(rules, p);
    /* A square can be stepped on from four directions at most. */
    if (!reserve(moves, 4 * (size_t)count_of(empty))) return;
    Move *next = moves->items + moves->size;
    FOR_EACH_DIRECTION(which, 2) {
        int direction = direction_of(rules, side, which);
        for (Squares men = p.own & ~p.kings & shifted(empty, -direction); men; men &= men - 1) {
            Squares destination = shifted(lowest(men), direction);
            add_step(next++, p, lowest(men), destination, destination & rules->crowning_row[side]);
        }
    }
    for (Squares kings = p.own & p.kings; kings; kings &= kings - 1) {
        FOR_EACH_DIRECTION(which, 4) {
            Squares destination = lowest(kings);
            while ((destination = shifted(destination, direction_of(rules, side, which)) & empty)) {
                add_step(next++, p, lowest(kings), destination, destination);
                if (!rules->flying_kings) break;
            }
        }
    }
    moves->size = (size_t)(next - moves->items);
}

/* Scores a capture so that the highest must be played. `king_order` has a bit for each victim,
 * the first one highest, set for a king; only squares off the edge can hold a victim. */
INLINE uint64_t rank_of(const Rules *rules, const Hunt *hunt, Squares taken, uint64_t king_order) {
    Squares kings = hunt->position.kings;
    uint64_t rank = 0;
    if (rules->priorities & MOST_PIECES) rank |= (uint64_t)count_of(taken) << 56;
    if (rules->priorities & BY_KING) rank |= (uint64_t)((hunt->origin & kings) != 0) << 55;
    if (rules->priorities & MOST_KINGS) rank |= (uint64_t)count_of(taken & kings) << 48;
    if (rules->priorities & KINGS_EARLIEST) rank |= king_order;
    return rank;
}

INLINE void add_capture(Hunt *hunt, Squares destination, bool king, Squares taken,
                        uint64_t king_order, int side) {
    Moves *moves = hunt->moves;
    const Rules *rules = rules_of(moves);
    uint64_t rank = rank_of(rules, hunt, taken, king_order);
    if (rank < hunt->best_rank) return;
    if (rank > hunt->best_rank) {
        hunt->best_rank = rank;
        moves->size = hunt->first_of_piece = hunt->first;
    }
    Move move;
    move.after = played(hunt->position, hunt->origin, destination, taken,
                        king ? destination : destination & rules->crowning_row[side]);
#if KEEP_ROUTES
    move.route = hunt->route;
    move.route.victim_count = (uint8_t)count_of(taken);
    move.route.path[move.route.victim_count] = (uint8_t)index_of(destination);
#endif
    for (size_t i = hunt->first_of_piece; rules->merge_routes && i < moves->size; i++) {
        Move *twin = &moves->items[i];
        if (twin->after.own != move.after.own || twin->after.enemy != move.after.enemy ||
            twin->after.kings != move.after.kings)
            continue;
#if KEEP_ROUTES
        if (compare_routes(&move.route, &twin->route) < 0) *twin = move;
#endif
        return;
    }
    if (reserve(moves, 1)) moves->items[moves->size++] = move;
}

TARGET static bool jump_on(Hunt *hunt, Squares at, bool king, Squares taken, uint64_t king_order,
                           int skip, int side);

/* Adds every way to go on from `at`, but for direction `skip`, and tells whether there is one. */
INLINE bool jump_on_as(Hunt *hunt, Squares at, bool king, Squares taken, uint64_t king_order,
                       int skip, int side) {
    const Rules *rules = rules_of(hunt->moves);
    Position p = hunt->position;
    Squares empty = hunt->empty, prey = (king ? p.enemy : prey_of_men(rules, p)) & ~taken;
    bool flying = king && rules->flying_kings, found = false;
    FOR_EACH_DIRECTION(which, 4) {
        if (which >= 2 && !king && !rules->men_capture_backwards) continue;
        int direction = direction_of(rules, side, which);
        Squares victim = shifted(at, direction);
        while (flying && (victim & empty)) victim = shifted(victim, direction);
        Squares behind = shifted(victim & prey, direction) & empty;
        if (!behind || which == skip) continue;

        found = true;
        uint64_t order = king_order;
        if ((rules->priorities & KINGS_EARLIEST) && (victim & p.kings))
            order |= (uint64_t)1 << 47 >> count_of(taken);
#if KEEP_ROUTES
        hunt->route.path[count_of(taken)] = (uint8_t)index_of(at);
        hunt->route.victims[count_of(taken)] = (uint8_t)index_of(victim);
#endif
        bool goes_on = false;
        Squares landings = 0;
        for (Squares to = behind; to; to = flying ? shifted(to, direction) & empty : 0) {
            bool crowned = rules->crowns_in_passing && (to & rules->crowning_row[side]);
            /* Going straight on is one move, named by the first landing square. */
            goes_on |= jump_on(hunt, to, king || crowned, taken | victim, order,
                               to == behind ? -1 : which, side);
            landings |= to;
        }
        for (; landings && !goes_on; landings &= landings - 1)
            add_capture(hunt, lowest(landings), king, taken | victim, order, side);
    }
    return found;
}

TARGET static bool jump_on(Hunt *hunt, Squares at, bool king, Squares taken, uint64_t king_order,
                           int skip, int side) {
    if (side == BLACK)
        return king ? jump_on_as(hunt, at, true, taken, king_order, skip, BLACK)
                    : jump_on_as(hunt, at, false, taken, king_order, -1, BLACK);
    return king ? jump_on_as(hunt, at, true, taken, king_order, skip, WHITE)
                : jump_on_as(hunt, at, false, taken, king_order, -1, WHITE);
}

INLINE void add_captures(Moves *moves, Position p, Squares pieces, int side) {
    Hunt hunt;
    hunt.moves = moves;
    hunt.position = p;
    hunt.first = moves->size;
    hunt.best_rank = 0;
    for (; pieces; pieces &= pieces - 1) {
        hunt.origin = lowest(pieces);
        /* The piece has left its square. Its victims stay on theirs until the move ends. */
        hunt.empty = empty_in(rules_of(moves), p) | hunt.origin;
        hunt.first_of_piece = moves->size;
        jump_on(&hunt, hunt.origin, (hunt.origin & p.kings) != 0, 0, 0, -1, side);
    }
}

/* Appends the legal moves, in no particular order. */
INLINE void add_legal_moves(Moves *moves, Position p, int side) {
    const Rules *rules = rules_of(moves);
    Squares pieces = capturers(rules, p, side);
    if (pieces) add_captures(moves, p, pieces, side);
    if (!pieces || !rules->forced_capture) add_steps(moves, p, side);
}
