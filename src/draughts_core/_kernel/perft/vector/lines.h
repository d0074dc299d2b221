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

/* Some squares, and all that can be reached from them over empty ones. The stride doubles. */
LANEWISE Lanes flooded(const Movement *movement, Lanes set, Lanes empty, int side, int way) {
    Lanes open = inside(movement, empty, side, reverse_of(way), 1);
    UNROLLED for (int stride = 1; stride <= (LANE_BITS == 32 ? 4 : 8); stride *= 2) {
        set = either(set, both(open, slid(movement, set, side, way, stride)));
        open = both(open, slid(movement, open, side, way, stride));
    }
    return set;
}
