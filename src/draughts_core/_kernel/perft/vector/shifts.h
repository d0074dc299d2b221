/* Moving vectors of squares along the lines of the board. */

/* Moves every square some steps, or back for a negative number, whatever lies in the way. */
LANEWISE Lanes slid(const Movement *movement, Lanes set, int side, int way, int steps) {
#ifdef OWN_LAYOUT
    int bits = rotation(side, way, steps);
    (void)movement;
    if (way % AXES == 2) return bits < 16 ? shifted_up(set, bits) : shifted_down(set, 32 - bits);
    return rotated(set, bits);
#else
    int bits = RULE(axes[way % AXES]) * ((way < AXES) == !side ? steps : -steps);
    return bits > 0 ? shifted_up(set, bits) : shifted_down(set, -bits);
#endif
}

/* Keeps the squares from which the board goes on for some steps. Ghost bits need no such care. */
LANEWISE Lanes inside(const Movement *movement, Lanes set, int side, int way, int steps) {
#ifdef OWN_LAYOUT
    Bits squares = ALL_SQUARES;
    UNROLLED for (int i = 0; i < steps; i++) squares = moved(movement, squares, side, reverse_of(way));
    return both(set, everywhere(squares));
#else
    (void)movement, (void)side, (void)way, (void)steps;
    return set;
#endif
}

LANEWISE Lanes stepped(const Movement *movement, Lanes set, int side, int way) {
    return slid(movement, inside(movement, set, side, way, 1), side, way, 1);
}

/* The squares from which a neighbour in `prey` can be jumped one way. */
LANEWISE Lanes openings(const Movement *movement, Lanes prey, Lanes empty, int side, int way) {
    Lanes found = both(slid(movement, prey, side, way, -1), slid(movement, empty, side, way, -2));
    return inside(movement, found, side, way, 2);
}

/* Some squares, and all that can be reached from them over empty ones, in strides. These add up to
 * the longest flight on any kind's board: 9 or 7 on a diagonal, and elsewhere 3 beside a jump. */
LANEWISE Lanes flooded(const Movement *movement, Lanes set, Lanes empty, int side, int way) {
    Lanes open_1 = inside(movement, empty, side, reverse_of(way), 1);
    Lanes open_2 = both(open_1, slid(movement, open_1, side, way, 1));
    Lanes open_4 = both(open_2, slid(movement, open_2, side, way, 2));
    set = either(set, both(open_1, slid(movement, set, side, way, 1)));
    set = either(set, both(open_2, slid(movement, set, side, way, 2)));
    if (!(DIAGONALS >> way & 1)) return set;
    set = either(set, both(open_4, slid(movement, set, side, way, 4)));
    return LANE_BITS == 32 ? set : either(set, both(open_2, slid(movement, set, side, way, 2)));
}
