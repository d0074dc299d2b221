/* Steps and single jumps. A position with anything more is left, as hard, to chains.h. */

/* What can be done in the lanes that are not hard. */
typedef struct {
    Lanes movers[WAYS];  /* the pieces that go one square, or jump one, each way */
    Lanes flights[WAYS]; /* where flying kings can end their move */
    Lanes jumpers, victims;
    Lanes hard; /* only whether a lane is empty counts */
} Options;

/* Adds the single jumps of men, or of kings that do not fly. */
LANEWISE void add_short_jumps(const Movement *movement, Options *o, Boards b, Lanes empty, int side,
                              unsigned ways, bool by_kings) {
    Lanes landings = everywhere(0);
    Lanes pieces = by_kings ? both(b.own, b.kings) : without(b.own, b.kings);
    Lanes prey = by_kings || RULE(men_capture_kings) ? b.enemy : without(b.enemy, b.kings);
    Lanes goes_on_from = everywhere(!by_kings && RULE(crowns_in_passing) ? FAR_ROW(side) : 0);
    FOR_EACH_WAY(way) {
        if (!GOES(ways, way)) continue;
        Lanes open = openings(movement, prey, empty, side, way), able = both(open, pieces);
        goes_on_from = either(goes_on_from, open);
        o->jumpers = either(o->jumpers, able);
        o->victims = either(o->victims, slid(movement, able, side, way, 1));
        landings = either(landings, slid(movement, able, side, way, 2));
        o->movers[way] = either(o->movers[way], able);
    }
    o->hard = either(o->hard, both(landings, goes_on_from));
}

/* Adds the single jumps of flying kings where they are only to be counted, and then their steps. */
LANEWISE void add_flights(const Movement *movement, Options *o, Boards b, Lanes empty, int side,
                          bool only_counting) {
    Lanes none = everywhere(0), kings = both(b.own, b.kings), jumps = none, steps[WAYS], takeoffs[WAYS];
    FOR_EACH_WAY(way) {
        if (!GOES(RULE(king_captures), way)) continue;
        Lanes reach = flooded(movement, kings, empty, side, way);
        Lanes victims = both(stepped(movement, reach, side, way), b.enemy);
        steps[way] = toggled(reach, kings);
        jumps = either(jumps, o->flights[way] = both(stepped(movement, victims, side, way), empty));
    }
    o->jumpers = either(o->jumpers, provided(kings, jumps)); /* only their kind counts */
    if (!only_counting || RULE(lands_right_behind) || RULE(victims_leave_at_once)) {
        o->hard = either(o->hard, jumps);
    } else if (lanes_with(jumps)) {
        FOR_EACH_WAY(way) {
            if (!GOES(RULE(king_captures), way)) continue;
            Lanes open = both(openings(movement, b.enemy, empty, side, way), empty);
            takeoffs[way] = flooded(movement, open, empty, side, reverse_of(way));
            o->victims = either(o->victims, slid(movement, o->flights[way], side, way, -1));
            o->flights[way] = flooded(movement, o->flights[way], empty, side, way);
        }
        FOR_EACH_WAY(way) {
            Lanes onward = none;
            FOR_EACH_WAY(next) {
                if (GOES(RULE(king_captures), next) && next != reverse_of(way)) onward = either(onward, takeoffs[next]);
            }
            o->hard = either(o->hard, both(o->flights[way], onward));
        }
    }
    Lanes tired = provided(both(kings, both(b.run_ones, b.run_twos)), without(b.own, kings));
    bool any_tired = HAS_RUNS && lanes_with(tired);
    FOR_EACH_WAY(way) {
        if (!GOES(DIAGONALS, way)) continue;
        Lanes allowed = RULE(forced_capture) ? unless(steps[way], o->jumpers) : steps[way];
        if (any_tired) allowed = without(allowed, flooded(movement, tired, empty, side, way));
        o->flights[way] = either(o->flights[way], allowed);
    }
}

/* `man_ways` and `with_kings` are constants, so that the usual vector gets short code. */
LANEWISE Options options_of(const Movement *movement, Boards b, int side, unsigned man_ways,
                            bool with_kings, bool only_counting) {
    Options o;
    Lanes empty = without(everywhere((Bits)ALL_SQUARES), either(b.own, b.enemy));
    o.jumpers = o.victims = o.hard = everywhere(0);
    FOR_EACH_WAY(way) o.movers[way] = o.flights[way] = everywhere(0);
    add_short_jumps(movement, &o, b, empty, side, man_ways, false);
    if (with_kings && RULE(flying_kings))
        add_flights(movement, &o, b, empty, side, only_counting);
    else if (with_kings)
        add_short_jumps(movement, &o, b, empty, side, DIAGONALS, true);
    if (ranks_kings(movement)) o.hard = either(o.hard, either(mixed(o.jumpers, b), mixed(o.victims, b)));
    if (RULE(ends_with_a_king)) o.hard = either(o.hard, b.kings);

    Lanes walkers = with_kings && RULE(flying_kings) ? without(b.own, b.kings) : b.own;
    walkers = RULE(forced_capture) ? unless(walkers, o.jumpers) : walkers;
    FOR_EACH_WAY(way) {
        if (!GOES(with_kings ? DIAGONALS : FORWARD_DIAGONALS, way)) continue;
        Lanes free = inside(movement, slid(movement, empty, side, way, -1), side, way, 1);
        free = both(free, way < AXES ? walkers : both(walkers, b.kings));
        o.movers[way] = either(o.movers[way], free);
    }
    FOR_EACH_WAY(way) {
        o.movers[way] = unless(o.movers[way], o.hard);
        o.flights[way] = unless(o.flights[way], o.hard);
    }
    return o;
}

/* Plays the steps and single jumps of two ways. Each round makes one move in every lane. */
LANEWISE void play_pair(const Movement *movement, Stack *next, Boards b, Options *o, int side,
                        int way, int other, bool with_kings) {
    Lanes ones = o->movers[way], others = o->movers[other];
    for (unsigned lanes; (lanes = lanes_with(either(ones, others)));) {
        Lanes one = lowest(ones), two = unless(lowest(others), ones), origin = either(one, two);
        ones = toggled(ones, one);
        others = toggled(others, two);
        Lanes near = either(slid(movement, one, side, way, 1), slid(movement, two, side, other, 1));
        Lanes far = either(slid(movement, one, side, way, 2), slid(movement, two, side, other, 2));
        Lanes victim = both(near, b.enemy), to = either(toggled(near, victim), provided(far, victim));
        Lanes king = both(to, everywhere(FAR_ROW(side)));
        if (with_kings) king = either(king, provided(to, both(origin, b.kings)));
        push(next, boards_after(b, origin, to, victim, king), lanes);
    }
}

LANEWISE void play_flights(const Movement *movement, Stack *next, Boards b, Options *o, int side) {
    for (Lanes kings = both(b.own, b.kings); lanes_with(kings); kings = toggled(kings, lowest(kings))) {
        Lanes origin = lowest(kings), odd = both(origin, b.run_ones);
        Lanes running = both(origin, either(b.run_ones, b.run_twos));
        FOR_EACH_WAY(way) {
            Lanes to = origin;
            unsigned lanes = GOES(DIAGONALS, way);
            while (lanes && (lanes = lanes_with(to = both(stepped(movement, to, side, way), o->flights[way])))) {
                Boards after = boards_after(b, origin, to, everywhere(0), to);
                after.run_ones = either(after.run_ones, unless(to, odd));
                after.run_twos = either(after.run_twos, provided(to, running));
                push(next, after, lanes);
            }
        }
    }
}

/* Counts one vector's moves into a tally or, given a stack, plays them. */
LANEWISE Lanes take_vector(const Movement *movement, Boards b, Stack *next, Stack *hard, Lanes tally,
                           int side, unsigned man_ways, bool with_kings) {
    Options o = options_of(movement, b, side, man_ways, with_kings, !next);
    unsigned ways = man_ways | (with_kings ? RULE(king_captures) : FORWARD_DIAGONALS);
    bool flying = with_kings && RULE(flying_kings);
    push(hard, b, lanes_with(o.hard));
    if (!next) {
        FOR_EACH_WAY(way) {
            /* A flight ends on an empty square, so it never overlaps a piece that moves. */
            if (GOES(ways, way))
                tally = tallied(tally, flying ? either(o.movers[way], o.flights[way]) : o.movers[way]);
        }
        return tally;
    }
    play_pair(movement, next, b, &o, side, 1, 2, with_kings);
    if (GOES(ways, 5)) play_pair(movement, next, b, &o, side, 5, 6, with_kings);
    if (GOES(ways, 0)) play_pair(movement, next, b, &o, side, 0, 4, with_kings);
    if (GOES(ways, 3)) play_pair(movement, next, b, &o, side, 3, 7, with_kings);
    if (flying) play_flights(movement, next, b, &o, side);
    return tally;
}
