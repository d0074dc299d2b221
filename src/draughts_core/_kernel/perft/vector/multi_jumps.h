/* Captures of a few hops by pieces that do not fly.
 *
 * All routes advance together, as sets of the squares that they have reached in each direction. That is
 * exact until two routes meet and go on, or one is long enough to close a ring. Such positions,
 * and those where kings complicate the choice, go to a later pass.
 */
#define MAX_HOPS 3

typedef struct {
    Vector reached[MAX_HOPS][DIRECTIONS]; /* by each hop, and the direction of that hop */
    Vector ends[MAX_HOPS][DIRECTIONS];    /* those of them where a legal move ends */
    Vector jumpers;
    Vector scalar; /* not zero in the lanes that are left to the scalar code */
} Chains;

INLINE bool ranks_length(const Movement *movement) {
    bool found = false;
    UNROLLED for (int i = 0; i < MAX_PRIORITIES; i++)
        found |= RULE(ranking[i]) == MOST_PIECES || RULE(ranking[i]) == MOST_VALUE;
    return found;
}

/* Not empty where some pieces are both men and kings. Elsewhere no ranking tells them apart. */
LANEWISE Vector men_and_kings(Vector pieces, Boards b) {
    return where_nonzero(and(pieces, b.kings), andnot(pieces, b.kings));
}

LANEWISE void trace_chains(const Movement *movement, Chains *c, Boards b, Vector empty, int side,
                           unsigned directions, bool by_kings) {
    Vector zero = broadcast(0), open[DIRECTIONS], from[DIRECTIONS], any_open = zero, victims[MAX_HOPS];
    Vector pieces = by_kings ? and(b.own, b.kings) : andnot(b.own, b.kings);
    Vector targets = by_kings || RULE(men_capture_kings) ? b.enemy : andnot(b.enemy, b.kings);
    Vector jumpers = zero, visited = zero;
    /* With eight directions the third hop can close a ring, or cross the first hop's victim again. */
    bool has_triangles = RULE(king_captures) == 0xff;
    FOR_EACH_DIRECTION(direction) {
        open[direction] = from[direction] = zero;
        if (!HAS_DIRECTION(directions, direction)) continue;
        open[direction] = lane_jump_origins(movement, targets, empty, side, direction);
        from[direction] = and(pieces, open[direction]);
        any_open = or(any_open, open[direction]);
        jumpers = or(jumpers, from[direction]);
    }
    UNROLLED for (int hop = 0; hop < MAX_HOPS; hop++) {
        Vector *reached = c->reached[hop], all = zero, twice = zero, continuing = zero;
        bool is_last = hop + 1 == MAX_HOPS, may_close_ring = is_last && (directions & ~NEVER_BACK);
        victims[hop] = zero;
        FOR_EACH_DIRECTION(direction) {
            reached[direction] = c->ends[hop][direction] = zero;
            if (!HAS_DIRECTION(directions, direction)) continue;
            reached[direction] = shift_by(movement, from[direction], side, direction, 2);
            if (ranks_kings(movement) || has_triangles)
                victims[hop] = or(victims[hop], shift_by(movement, from[direction], side, direction, 1));
            twice = or(twice, and(all, reached[direction]));
            all = or(all, reached[direction]);
        }
        visited = or(visited, all);
        FOR_EACH_DIRECTION(direction) {
            if (!HAS_DIRECTION(directions, direction)) continue;
            /* After the last hop here, even a landing where the piece began must be noticed. */
            Vector onward = open[direction];
            if (may_close_ring) onward = lane_jump_origins(movement, targets, or(empty, jumpers), side, direction);
            if (has_triangles && hop == 1)
                c->scalar = or(c->scalar, and(all, lane_jump_origins(movement, targets, jumpers, side, direction)));
            from[direction] = and(all, onward);
            if (HAS_DIRECTION(directions, opposite(direction)))
                from[direction] = andnot(from[direction], reached[opposite(direction)]);
            continuing = or(continuing, from[direction]);
        }
        c->scalar = or(c->scalar, is_last ? continuing : and(twice, any_open));
        /* Where two routes meet, one may go on along the line that the other came by. */
        if (is_last && (directions & as_side_0_sees(directions, 1))) c->scalar = or(c->scalar, twice);
        FOR_EACH_DIRECTION(direction) {
            if (HAS_DIRECTION(directions, direction))
                c->ends[hop][direction] = ranks_length(movement) ? where_zero(reached[direction], continuing)
                                                           : andnot(reached[direction], continuing);
        }
    }
    if (!by_kings && RULE(crowns_in_passing))
        c->scalar = or(c->scalar, and(visited, broadcast(CROWNING_ROW(side))));
    if (has_triangles) c->scalar = or(c->scalar, and(victims[0], victims[2]));
    Vector taken = or(or(victims[0], victims[1]), victims[2]);
    if (ranks_kings(movement))
        c->scalar = or(c->scalar, ranks_length(movement) ? men_and_kings(taken, b) : and(taken, b.kings));
    c->jumpers = jumpers;
}

/* Plays the captures that end with one hop, by walking each back to where it began. */
LANEWISE void play_ends(const Movement *movement, Stack *next, Boards b, const Chains *c,
                        Vector *ends, int hop, int side, unsigned directions, bool by_kings) {
    for (;;) {
        Vector zero = broadcast(0), to = zero, at = zero, captured = zero;
        FOR_EACH_DIRECTION(direction) {
            if (!HAS_DIRECTION(directions, direction)) continue;
            Vector end = where_zero(lsb(ends[direction]), to);
            ends[direction] = xor(ends[direction], end);
            to = or(to, end);
            captured = or(captured, shift_by(movement, end, side, direction, -1));
            at = or(at, shift_by(movement, end, side, direction, -2));
        }
        unsigned lanes = nonzero_mask(to);
        if (!lanes) return;
        for (int back = hop - 1; back >= 0; back--) {
            Vector here = at;
            at = zero;
            FOR_EACH_DIRECTION(direction) {
                if (!HAS_DIRECTION(directions, direction)) continue;
                Vector came = and(here, c->reached[back][direction]);
                captured = or(captured, shift_by(movement, came, side, direction, -1));
                at = or(at, shift_by(movement, came, side, direction, -2));
            }
        }
        Vector king = by_kings ? to : and(to, broadcast(CROWNING_ROW(side)));
        push(next, boards_after(b, at, to, captured, king), lanes);
    }
}

LANEWISE Vector expand_ends(const Movement *movement, Chains *c, Boards b, Vector scalar, Stack *next,
                            Vector sums, int side, unsigned directions, bool by_kings) {
    for (int hop = 0; hop < MAX_HOPS; hop++) {
        Vector ends[DIRECTIONS];
        FOR_EACH_DIRECTION(direction) {
            ends[direction] = broadcast(0);
            if (!HAS_DIRECTION(directions, direction)) continue;
            ends[direction] = where_zero(c->ends[hop][direction], scalar);
            if (!next) sums = add_popcount(sums, ends[direction]);
        }
        if (next) play_ends(movement, next, b, c, ends, hop, side, directions, by_kings);
    }
    return sums;
}

/* Counts one vector's captures into `sums` or, given a stack, plays them. */
LANEWISE Vector expand_chains(const Movement *movement, Boards b, Stack *next, Stack *scalar,
                              Vector sums, int side) {
    Vector empty = andnot(broadcast((Bits)ALL_SQUARES), or(b.own, b.enemy));
    Vector kings = and(b.own, b.kings);
    bool in_vectors = RULE(forced_capture) && !RULE(ends_with_a_king);
    bool with_kings = in_vectors && nonzero_mask(kings);
    Chains men, short_kings;
    men.scalar = in_vectors ? broadcast(0) : b.kings;
    if (!RULE(forced_capture)) men.scalar = or(b.own, b.kings);
    if (with_kings && RULE(flying_kings)) {
        FOR_EACH_DIRECTION(direction) {
            if (!HAS_DIRECTION(RULE(king_captures), direction)) continue;
            Vector reach = fill_to_jump(movement, kings, empty, side, direction);
            men.scalar = or(men.scalar, and(reach, lane_jump_origins(movement, b.enemy, empty, side, direction)));
        }
        unsigned lanes = nonzero_mask(men.scalar);
        if (lanes == ALL_LANES) { /* as it often is in an ending */
            push(scalar, b, lanes);
            return sums;
        }
    }
    trace_chains(movement, &men, b, empty, side, MAN_CAPTURES, false);
    Vector scalar_lanes = men.scalar;
    if (with_kings && !RULE(flying_kings)) {
        short_kings.scalar = scalar_lanes;
        trace_chains(movement, &short_kings, b, empty, side, RULE(king_captures), true);
        scalar_lanes = short_kings.scalar;
        if (RULE(ranking[0])) scalar_lanes = or(scalar_lanes, where_nonzero(men.jumpers, short_kings.jumpers));
        sums = expand_ends(movement, &short_kings, b, scalar_lanes, next, sums, side, RULE(king_captures), true);
    }
    push(scalar, b, nonzero_mask(scalar_lanes));
    return expand_ends(movement, &men, b, scalar_lanes, next, sums, side, MAN_CAPTURES, false);
}
