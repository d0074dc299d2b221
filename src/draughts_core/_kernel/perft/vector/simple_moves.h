/* Steps and single jumps. A position with anything more is left to multi_jumps.h. */

/* What can be done in the lanes with no multi-jump. */
typedef struct {
    Vector movers[DIRECTIONS]; /* the pieces that go one square, or jump one, in each direction */
    Vector slides[DIRECTIONS]; /* where flying kings can end their move */
    Vector jumpers, victims;
    Vector multi_jump; /* not zero in the lanes that are left to the next pass */
} SimpleMoves;

/* Adds the single jumps of men, or of kings that do not fly. */
LANEWISE void add_short_jumps(const Movement *movement, SimpleMoves *o, Boards b, Vector empty, int side,
                              unsigned directions, bool by_kings) {
    Vector landings = broadcast(0);
    Vector pieces = by_kings ? and(b.own, b.kings) : andnot(b.own, b.kings);
    Vector targets = by_kings || RULE(men_capture_kings) ? b.enemy : andnot(b.enemy, b.kings);
    Vector continues_from = broadcast(!by_kings && RULE(crowns_in_passing) ? CROWNING_ROW(side) : 0);
    FOR_EACH_DIRECTION(direction) {
        if (!HAS_DIRECTION(directions, direction)) continue;
        Vector open = lane_jump_origins(movement, targets, empty, side, direction), jumpers = and(open, pieces);
        continues_from = or(continues_from, open);
        o->jumpers = or(o->jumpers, jumpers);
        o->victims = or(o->victims, shift_by(movement, jumpers, side, direction, 1));
        landings = or(landings, shift_by(movement, jumpers, side, direction, 2));
        o->movers[direction] = or(o->movers[direction], jumpers);
    }
    o->multi_jump = or(o->multi_jump, and(landings, continues_from));
}

/* Adds the single jumps of flying kings where they are only to be counted, and then their steps. */
LANEWISE void add_slides(const Movement *movement, SimpleMoves *o, Boards b, Vector empty, int side,
                         bool only_counting) {
    Vector zero = broadcast(0), kings = and(b.own, b.kings), jumps = zero;
    Vector steps[DIRECTIONS], jump_origins[DIRECTIONS];
    FOR_EACH_DIRECTION(direction) {
        steps[direction] = jump_origins[direction] = zero;
        if (!HAS_DIRECTION(RULE(king_captures) | KING_STEPS, direction)) continue;
        Vector reach = fill_to_edge(movement, kings, empty, side, direction);
        steps[direction] = xor(reach, kings);
        if (!HAS_DIRECTION(RULE(king_captures), direction)) continue;
        Vector victims = and(shift_once(movement, reach, side, direction), b.enemy);
        o->slides[direction] = and(shift_once(movement, victims, side, direction), empty);
        jumps = or(jumps, o->slides[direction]);
    }
    o->jumpers = or(o->jumpers, where_nonzero(kings, jumps)); /* only their kind counts */
    /* A victim that leaves opens only the line back, so for a second jump it seldom matters. */
    if (!only_counting || RULE(lands_right_behind) || (RULE(victims_leave_at_once) && RULE(turns_back))) {
        o->multi_jump = or(o->multi_jump, jumps);
    } else if (nonzero_mask(jumps)) {
        Vector in_any = zero, in_two = zero;
        FOR_EACH_DIRECTION(direction) {
            if (!HAS_DIRECTION(RULE(king_captures), direction)) continue;
            Vector open = and(lane_jump_origins(movement, b.enemy, empty, side, direction), empty);
            jump_origins[direction] = fill_to_jump(movement, open, empty, side, opposite(direction));
            in_two = or(in_two, and(in_any, jump_origins[direction]));
            in_any = or(in_any, jump_origins[direction]);
            o->victims = or(o->victims, shift_by(movement, o->slides[direction], side, direction, -1));
            o->slides[direction] = fill_to_jump(movement, o->slides[direction], empty, side, direction);
        }
        FOR_EACH_DIRECTION(direction) {
            if (!HAS_DIRECTION(RULE(king_captures), direction)) continue;
            Vector onward = or(in_two, xor(in_any, jump_origins[opposite(direction)])); /* any way but back */
            o->multi_jump = or(o->multi_jump, and(o->slides[direction], onward));
        }
        if (RULE(stops_behind_last_king)) o->multi_jump = or(o->multi_jump, and(o->victims, b.kings));
    }
    Vector at_run_limit = where_nonzero(and(kings, and(b.run_ones, b.run_twos)), andnot(b.own, kings));
    bool any_at_limit = HAS_RUNS && nonzero_mask(at_run_limit);
    FOR_EACH_DIRECTION(direction) {
        if (!HAS_DIRECTION(KING_STEPS, direction)) continue;
        Vector allowed = RULE(forced_capture) ? where_zero(steps[direction], o->jumpers) : steps[direction];
        if (any_at_limit) allowed = andnot(allowed, fill_to_edge(movement, at_run_limit, empty, side, direction));
        o->slides[direction] = or(o->slides[direction], allowed);
    }
}

/* `with_kings` is a constant, so that the usual vector gets short code. */
LANEWISE SimpleMoves find_simple_moves(const Movement *movement, Boards b, int side, bool with_kings,
                                       bool only_counting) {
    SimpleMoves o;
    Vector empty = andnot(broadcast((Bits)ALL_SQUARES), or(b.own, b.enemy));
    o.jumpers = o.victims = o.multi_jump = broadcast(0);
    FOR_EACH_DIRECTION(direction) o.movers[direction] = o.slides[direction] = broadcast(0);
    add_short_jumps(movement, &o, b, empty, side, MAN_CAPTURES, false);
    if (with_kings && RULE(flying_kings))
        add_slides(movement, &o, b, empty, side, only_counting);
    else if (with_kings)
        add_short_jumps(movement, &o, b, empty, side, RULE(king_captures), true);
    if (ranks_kings(movement))
        o.multi_jump = or(o.multi_jump, or(men_and_kings(o.jumpers, b), men_and_kings(o.victims, b)));
    if (RULE(ends_with_a_king)) o.multi_jump = or(o.multi_jump, b.kings);

    Vector steppers = with_kings && RULE(flying_kings) ? andnot(b.own, b.kings) : b.own;
    steppers = RULE(forced_capture) ? where_zero(steppers, o.jumpers) : steppers;
    FOR_EACH_DIRECTION(direction) {
        if (!HAS_DIRECTION(with_kings ? KING_STEPS : MAN_STEPS, direction)) continue;
        Vector free = mask_edges(movement, shift_by(movement, empty, side, direction, -1), side, direction, 1);
        free = and(free, NEVER_BACK >> direction & 1 ? steppers : and(steppers, b.kings));
        o.movers[direction] = or(o.movers[direction], free);
    }
    FOR_EACH_DIRECTION(direction) {
        o.movers[direction] = where_zero(o.movers[direction], o.multi_jump);
        o.slides[direction] = where_zero(o.slides[direction], o.multi_jump);
    }
    return o;
}

/* Plays the steps and single jumps of two directions. Each round makes one move in every lane. */
LANEWISE void play_pair(const Movement *movement, Stack *next, Boards b, SimpleMoves *o, int side,
                        int direction, int other, bool with_kings) {
    Vector ones = o->movers[direction], others = o->movers[other];
    for (;;) {
        unsigned lanes = nonzero_mask(or(ones, others));
        if (!lanes) return;
        Vector one = lsb(ones), two = where_zero(lsb(others), ones), origin = or(one, two);
        ones = xor(ones, one);
        others = xor(others, two);
        Vector near = or(shift_by(movement, one, side, direction, 1), shift_by(movement, two, side, other, 1));
        Vector far = or(shift_by(movement, one, side, direction, 2), shift_by(movement, two, side, other, 2));
        Vector victim = and(near, b.enemy), to = or(xor(near, victim), where_nonzero(far, victim));
        Vector king = and(to, broadcast(CROWNING_ROW(side)));
        if (with_kings) king = or(king, where_nonzero(to, and(origin, b.kings)));
        push(next, boards_after(b, origin, to, victim, king), lanes);
    }
}

LANEWISE void play_slides(const Movement *movement, Stack *next, Boards b, SimpleMoves *o, int side) {
    for (Vector kings = and(b.own, b.kings); nonzero_mask(kings); kings = xor(kings, lsb(kings))) {
        Vector origin = lsb(kings), odd = and(origin, b.run_ones);
        Vector running = and(origin, or(b.run_ones, b.run_twos));
        FOR_EACH_DIRECTION(direction) {
            Vector to = origin;
            while (HAS_DIRECTION(KING_STEPS, direction)) {
                to = and(shift_once(movement, to, side, direction), o->slides[direction]);
                unsigned lanes = nonzero_mask(to);
                if (!lanes) break;
                Boards after = boards_after(b, origin, to, broadcast(0), to);
                after.run_ones = or(after.run_ones, where_zero(to, odd));
                after.run_twos = or(after.run_twos, where_nonzero(to, running));
                push(next, after, lanes);
            }
        }
    }
}

/* Counts one vector's moves into `sums` or, given a stack, plays them. */
LANEWISE Vector expand_vector(const Movement *movement, Boards b, Stack *next, Stack *multi_jump, Vector sums,
                              int side, bool with_kings) {
    SimpleMoves o = find_simple_moves(movement, b, side, with_kings, !next);
    unsigned directions = with_kings ? RULE(king_captures) | KING_STEPS : MAN_CAPTURES | MAN_STEPS;
    bool flying = with_kings && RULE(flying_kings);
    push(multi_jump, b, nonzero_mask(o.multi_jump));
    if (!next) {
        FOR_EACH_DIRECTION(direction) {
            /* A slide ends on an empty square, so it never overlaps a piece that moves. */
            Vector moves = flying ? or(o.movers[direction], o.slides[direction]) : o.movers[direction];
            if (HAS_DIRECTION(directions, direction)) sums = add_popcount(sums, moves);
        }
        return sums;
    }
    if (HAS_DIRECTION(directions, 1)) play_pair(movement, next, b, &o, side, 1, 2, with_kings);
    if (HAS_DIRECTION(directions, 5)) play_pair(movement, next, b, &o, side, 5, 6, with_kings);
    if (HAS_DIRECTION(directions, 0)) play_pair(movement, next, b, &o, side, 0, 4, with_kings);
    if (HAS_DIRECTION(directions, 3)) play_pair(movement, next, b, &o, side, 3, 7, with_kings);
    if (flying) play_slides(movement, next, b, &o, side);
    return sums;
}
