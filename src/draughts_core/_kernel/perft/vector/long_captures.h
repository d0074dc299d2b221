/* Captures of any length, and those of flying kings.
 *
 * Here a lane holds no position but a route, and each round takes all routes one victim further. A
 * route stands on all of its landing squares at once: two of them never reach one victim, but for
 * the next one on their own line, and that is one move. The routes that have ended are then ranked
 * and merged, position by position.
 */
#define MAX_ROUTES (32 * BATCH) /* with more, the scalar code tells whether a position has too many */

enum { LANDINGS_SET, TARGETS_SET, EMPTY_SET, TAG_SET };
/* A route's tag is twice the index of its position, and this for a king's. */
#define KING_TAG 1

/* The routes that may go on, those one victim further, and those that have ended. */
typedef struct {
    Stack open, longer, ended;
} Routes;

INLINE bool has_long_captures(const Movement *movement) {
    bool ranks_order = false;
    UNROLLED for (int i = 0; i < MAX_PRIORITIES; i++) ranks_order |= RULE(ranking[i]) == KINGS_EARLIEST;
    return RULE(king_captures) != ORTHOGONALS && (RULE(flying_kings) || IS_SLOW_TO_BUILD) && RULE(forced_capture) &&
           RULE(men_capture_kings) && !RULE(ends_with_a_king) && !RULE(stops_behind_last_king) && !ranks_order &&
           (RULE(turns_back) || !RULE(victims_leave_at_once)) && movement->max_jumps >= MAX_ROUTES;
}

/* Opens a route for each piece that can capture. As in captures.h, directions are side 0's. */
LANEWISE void begin_routes(const Movement *movement, Stack *open, const Stack *positions, size_t at,
                           unsigned man_directions) {
    static const Word TAGS[] = {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
    Vector own = load_set(positions, OWN_SET, at), enemy = load_set(positions, ENEMY_SET, at);
    Vector kings = load_set(positions, KINGS_SET, at), tags = broadcast(0), pieces = broadcast(0);
    Vector empty = andnot(broadcast((Bits)ALL_SQUARES), or(own, enemy));
    FOR_EACH_DIRECTION(direction) {
        if (!HAS_DIRECTION(RULE(king_captures), direction)) continue;
        Vector near = lane_jump_origins(movement, enemy, empty, 0, direction);
        Vector far = fill_to_jump(movement, and(near, empty), empty, 0, opposite(direction));
        far = RULE(flying_kings) ? shift_once(movement, far, 0, opposite(direction)) : near;
        pieces = or(pieces, and(kings, or(near, far)));
        if (man_directions >> direction & 1) pieces = or(pieces, near);
    }
    PART(tags, 0) = load(TAGS);
    tags = or(tags, broadcast((Bits)(2 * at)));
    for (pieces = and(pieces, own); nonzero_mask(pieces); pieces = xor(pieces, lsb(pieces))) {
        Vector origin = lsb(pieces), tag = or(tags, where_nonzero(broadcast(KING_TAG), and(origin, kings)));
        push_sets(open, (Vector[]){origin, enemy, or(empty, origin), tag}, ROUTE_SETS, nonzero_mask(origin));
    }
}

LANEWISE void extend_routes(const Movement *movement, Routes *routes, size_t at, unsigned man_directions,
                            Bits crowning_row) {
    Vector from = load_set(&routes->open, LANDINGS_SET, at), targets = load_set(&routes->open, TARGETS_SET, at);
    Vector empty = load_set(&routes->open, EMPTY_SET, at), tag = load_set(&routes->open, TAG_SET, at);
    Vector is_king = and(tag, broadcast(KING_TAG)), any = broadcast(0);
    Vector to_fly_over = RULE(flying_kings) ? where_nonzero(empty, is_king) : broadcast(0);
    FOR_EACH_DIRECTION(direction) {
        if (!HAS_DIRECTION(RULE(king_captures), direction)) continue;
        Vector reach = fill_to_jump(movement, from, to_fly_over, 0, direction);
        Vector starts = and(reach, lane_jump_origins(movement, targets, empty, 0, direction));
        if (!(man_directions >> direction & 1)) starts = where_nonzero(starts, is_king);
        any = or(any, starts);
        /* With few directions, to take the first turn in any case costs less than a branch. */
        if (RULE(king_captures) == 0xff && !nonzero_mask(starts)) continue;
        do {
            Vector start = lsb(starts), victim = shift_by(movement, start, 0, direction, 1);
            Vector to = shift_by(movement, start, 0, direction, 2), new_tag = tag;
            starts = xor(starts, start);
            if (RULE(crowns_in_passing))
                new_tag = or(tag, where_nonzero(broadcast(KING_TAG), and(to, broadcast(crowning_row))));
            if (!RULE(lands_right_behind)) to = fill_to_jump(movement, to, to_fly_over, 0, direction);
            Vector sets[] = {to, xor(targets, victim), RULE(victims_leave_at_once) ? or(empty, victim) : empty, new_tag};
            push_sets(&routes->longer, sets, ROUTE_SETS, nonzero_mask(start));
        } while (nonzero_mask(starts));
    }
    push_sets(&routes->ended, (Vector[]){from, targets, empty, tag}, ROUTE_SETS, nonzero_mask(where_zero(from, any)));
}

/* Follows every route of some padded positions to its end. False if there are too many. */
TARGET NOINLINE bool trace_routes(PerftRun *count, const Stack *positions, int side) {
    const Movement *restrict movement = count->movement;
    Stack *stacks = count->vector_stacks + ROUTE_STACKS;
    for (int i = 0; i < 3; i++) {
        stacks[i].size = 0;
        if (!reserve_stack(count, stacks + i, MAX_ROUTES + LANES * DIRECTIONS * SET_BITS)) return false;
    }
    Routes routes = {stacks[0], stacks[1], stacks[2]};
    unsigned man_directions = as_side_0_sees(MAN_CAPTURES, side);
    size_t followed = 0;
    for (size_t at = 0; at < positions->size && routes.longer.size < MAX_ROUTES; at += LANES)
        begin_routes(movement, &routes.longer, positions, at, man_directions);
    while (routes.longer.size && (followed += routes.longer.size) < MAX_ROUTES) {
        routes = (Routes){routes.longer, routes.open, routes.ended};
        routes.longer.size = 0;
        clear_next_vector(&routes.open);
        for (size_t at = 0; at < routes.open.size && routes.longer.size < MAX_ROUTES; at += LANES)
            extend_routes(movement, &routes, at, man_directions, CROWNING_ROW(side));
    }
    stacks[2].size = routes.ended.size;
    return followed < MAX_ROUTES;
}

/* Takes from each route the landing squares that the ranking forbids, or that its twin has already. */
TARGET NOINLINE bool sift_routes(PerftRun *count, const Stack *stack_of_positions, const Stack *stack_of_routes) {
    const Movement *restrict movement = count->movement;
    Stack positions = *stack_of_positions, ended = *stack_of_routes;
    /* A position's best rank, with the landings and the latest of those routes; a route's, with the one before. */
    typedef struct {
        Bits landings;
        Rank rank;
        size_t link;
    } Entry;
    if (!reserve(&count->ranks, positions.size + ended.size, sizeof(Entry))) return false;
    Entry *best = count->ranks.items, *of_route = best + positions.size;
    memset(best, 0, positions.size * sizeof(Entry));
    for (size_t i = 0; i < ended.size; i++) {
        size_t at = (size_t)set_at(&ended, TAG_SET, i) / 2;
        Position p = position_at(&positions, at);
        Bits captured = p.enemy ^ set_at(&ended, TARGETS_SET, i), origin = p.own & set_at(&ended, EMPTY_SET, i);
        Rank rank = of_route[i].rank = rank_of(movement, p.kings, origin, captured, popcount(captured), 0);
        best[at].rank = rank > best[at].rank ? rank : best[at].rank;
    }
    for (size_t i = 0; i < ended.size; i++) {
        Entry *position = best + (size_t)set_at(&ended, TAG_SET, i) / 2;
        Bits landings = set_at(&ended, LANDINGS_SET, i) & (0 - (Bits)(of_route[i].rank == position->rank));
        size_t link = of_route[i].link = position->link;
        for (; RULE(merge_routes) && (landings & position->landings) && link; link = of_route[link - 1].link) {
            Bits differences = 0;
            UNROLLED for (int set = TARGETS_SET; set <= TAG_SET; set++)
                differences |= set_at(&ended, set, i) ^ set_at(&ended, set, link - 1);
            if (!differences) landings &= ~set_at(&ended, LANDINGS_SET, link - 1);
        }
        position->link = i + 1;
        position->landings |= landings;
        put_set(&ended, LANDINGS_SET, i, landings);
    }
    return true;
}

/* With eight directions, the scalar code is the quicker for men. */
INLINE bool is_worth_tracing(const Movement *movement, const Stack *positions) {
    if (RULE(king_captures) != 0xff) return positions->size;
    size_t with_kings = 0, sample = positions->size < 16 ? positions->size : 16;
    for (size_t at = 0; at < sample; at++)
        with_kings += (set_at(positions, OWN_SET, at) & set_at(positions, KINGS_SET, at)) != 0;
    return 2 * with_kings > sample;
}

/* Counts the captures of a stack's positions or plays them, and empties it; or else leaves it as it is. */
TARGET NOINLINE uint64_t expand_long_captures(PerftRun *count, Stack *positions, Stack *next, bool last) {
    const Movement *restrict movement = count->movement;
    Stack *ended = count->vector_stacks + ROUTE_STACKS + 2;
    if (!is_worth_tracing(movement, positions) || !pad(count, positions)) return 0;
    if (!trace_routes(count, positions, !last)) return 0;
    if ((RULE(ranking[0]) || RULE(merge_routes)) && !sift_routes(count, positions, ended)) return 0;
    uint64_t leaves = 0;
    for (size_t i = 0; last && i < ended->size; i++) leaves += (uint64_t)popcount(set_at(ended, LANDINGS_SET, i));
    for (size_t i = 0; !last && i < ended->size && reserve_stack(count, next, SET_BITS); i++) {
        size_t tag = (size_t)set_at(ended, TAG_SET, i);
        Position p = position_at(positions, tag / 2);
        Bits captured = p.enemy ^ set_at(ended, TARGETS_SET, i), origin = p.own & set_at(ended, EMPTY_SET, i);
        Bits crowning = tag & KING_TAG ? ~(Bits)0 : CROWNING_ROW(1);
        for (Bits to = set_at(ended, LANDINGS_SET, i); to; to &= to - 1)
            push_child(next, position_after(p, origin, LSB(to), captured, LSB(to) & crowning), positions, tag / 2);
    }
    positions->size = 0;
    return leaves;
}
