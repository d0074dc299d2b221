/* Captures of a few hops by pieces that do not fly.
 *
 * All routes advance together, as sets of the squares that they have reached by each way. That is
 * exact until two routes meet and go on, or one is long enough to close a ring. Such positions,
 * and those where kings complicate the choice, are the hardest, and go to the scalar code.
 */
#define MOST_HOPS 3

typedef struct {
    Lanes reached[MOST_HOPS][WAYS]; /* by each hop, and the way of that hop */
    Lanes ends[MOST_HOPS][WAYS];    /* those of them where a legal move ends */
    Lanes jumpers, hardest;
} Chains;

INLINE bool ranks_length(const Movement *movement) {
    bool found = false;
    UNROLLED for (int i = 0; i < MAX_PRIORITIES; i++)
        found |= RULE(ranking[i]) == MOST_PIECES || RULE(ranking[i]) == MOST_VALUE;
    return found;
}

/* Not empty where some pieces are both men and kings. Elsewhere no ranking tells them apart. */
LANEWISE Lanes mixed(Lanes pieces, Boards b) { return provided(both(pieces, b.kings), without(pieces, b.kings)); }

/* With eight ways a ring can close on the third hop. */
INLINE int most_hops(unsigned ways) { return ways == 0xff ? 2 : MOST_HOPS; }

LANEWISE void follow(const Movement *movement, Chains *c, Boards b, Lanes empty, int side,
                     unsigned ways, bool by_kings) {
    Lanes none = everywhere(0), open[WAYS], from[WAYS], any_open = none, victims = none;
    Lanes pieces = by_kings ? both(b.own, b.kings) : without(b.own, b.kings);
    Lanes prey = by_kings || RULE(men_capture_kings) ? b.enemy : without(b.enemy, b.kings);
    Lanes jumpers = none, all = none, visited = none;
    FOR_EACH_WAY(way) {
        if (!GOES(ways, way)) continue;
        any_open = either(any_open, open[way] = openings(movement, prey, empty, side, way));
        jumpers = either(jumpers, from[way] = both(pieces, open[way]));
    }
    UNROLLED for (int hop = 0; hop < most_hops(ways); hop++) {
        Lanes *reached = c->reached[hop], twice = none, going_on = none;
        all = none;
        FOR_EACH_WAY(way) {
            if (!GOES(ways, way)) continue;
            reached[way] = slid(movement, from[way], side, way, 2);
            if (ranks_kings(movement)) victims = either(victims, slid(movement, from[way], side, way, 1));
            twice = either(twice, both(all, reached[way]));
            all = either(all, reached[way]);
        }
        visited = either(visited, all);
        FOR_EACH_WAY(way) {
            if (!GOES(ways, way)) continue;
            /* After the last hop here, even a landing where the piece began must be noticed. */
            bool is_last = hop + 1 == most_hops(ways) && ways != FORWARD_DIAGONALS;
            Lanes onward = is_last ? openings(movement, prey, either(empty, jumpers), side, way) : open[way];
            from[way] = both(GOES(ways, reverse_of(way)) ? without(all, reached[reverse_of(way)]) : all, onward);
            going_on = either(going_on, from[way]);
        }
        c->hardest = either(c->hardest, hop + 1 < most_hops(ways) ? both(twice, any_open) : going_on);
        if (hop + 1 == most_hops(ways) && ways != FORWARD_DIAGONALS) c->hardest = either(c->hardest, twice);
        FOR_EACH_WAY(way) {
            if (GOES(ways, way))
                c->ends[hop][way] = ranks_length(movement) ? unless(reached[way], going_on)
                                                           : without(reached[way], going_on);
        }
    }
    if (!by_kings && RULE(crowns_in_passing))
        c->hardest = either(c->hardest, both(visited, everywhere(FAR_ROW(side))));
    if (ranks_kings(movement))
        c->hardest = either(c->hardest, ranks_length(movement) ? mixed(victims, b) : both(victims, b.kings));
    c->jumpers = jumpers;
}

/* Plays the captures that end with one hop, by walking each back to where it began. */
LANEWISE void play_ends(const Movement *movement, Stack *next, Boards b, const Chains *c,
                        Lanes *ends, int hop, int side, unsigned ways, bool by_kings) {
    for (;;) {
        Lanes none = everywhere(0), to = none, at = none, taken = none;
        FOR_EACH_WAY(way) {
            if (!GOES(ways, way)) continue;
            Lanes end = unless(lowest(ends[way]), to);
            ends[way] = toggled(ends[way], end);
            to = either(to, end);
            taken = either(taken, slid(movement, end, side, way, -1));
            at = either(at, slid(movement, end, side, way, -2));
        }
        unsigned lanes = lanes_with(to);
        if (!lanes) return;
        for (int back = hop - 1; back >= 0; back--) {
            Lanes here = at;
            at = none;
            FOR_EACH_WAY(way) {
                if (!GOES(ways, way)) continue;
                Lanes came = both(here, c->reached[back][way]);
                taken = either(taken, slid(movement, came, side, way, -1));
                at = either(at, slid(movement, came, side, way, -2));
            }
        }
        Lanes king = by_kings ? to : both(to, everywhere(FAR_ROW(side)));
        push(next, boards_after(b, at, to, taken, king), lanes);
    }
}

LANEWISE Lanes take_ends(const Movement *movement, Chains *c, Boards b, Lanes hardest, Stack *next,
                         Lanes tally, int side, unsigned ways, bool by_kings) {
    for (int hop = 0; hop < most_hops(ways); hop++) {
        Lanes ends[WAYS];
        FOR_EACH_WAY(way) {
            if (!GOES(ways, way)) continue;
            ends[way] = unless(c->ends[hop][way], hardest);
            if (!next) tally = tallied(tally, ends[way]);
        }
        if (next) play_ends(movement, next, b, c, ends, hop, side, ways, by_kings);
    }
    return tally;
}

/* Counts one vector's captures into a tally or, given a stack, plays them. */
LANEWISE Lanes take_chains(const Movement *movement, Boards b, Stack *next, Stack *hardest,
                           Lanes tally, int side, unsigned man_ways) {
    Lanes empty = without(everywhere((Bits)ALL_SQUARES), either(b.own, b.enemy));
    Lanes kings = both(b.own, b.kings);
    bool is_plain = RULE(forced_capture) && !RULE(ends_with_a_king);
    bool with_kings = is_plain && lanes_with(kings);
    Chains men, short_kings;
    men.hardest = is_plain ? everywhere(0) : RULE(forced_capture) ? b.kings : either(b.own, b.kings);
    follow(movement, &men, b, empty, side, man_ways, false);
    Lanes left = men.hardest;
    if (with_kings && !RULE(flying_kings)) {
        short_kings.hardest = left;
        follow(movement, &short_kings, b, empty, side, DIAGONALS, true);
        left = short_kings.hardest;
        if (RULE(ranking[0])) left = either(left, provided(men.jumpers, short_kings.jumpers));
        tally = take_ends(movement, &short_kings, b, left, next, tally, side, DIAGONALS, true);
    } else if (with_kings) {
        FOR_EACH_WAY(way) {
            if (!GOES(RULE(king_captures), way)) continue;
            Lanes reach = flooded(movement, kings, empty, side, way);
            left = either(left, both(reach, openings(movement, b.enemy, empty, side, way)));
        }
    }
    push(hardest, b, lanes_with(left));
    return take_ends(movement, &men, b, left, next, tally, side, man_ways, false);
}
