/* Moving vectors of squares along the lines of the board. */

/* Moves every square some steps, or back for a negative number, whatever lies between. */
LANEWISE Vector shift_by(const Movement *movement, Vector set, int side, int direction, int steps) {
    (void)movement;
#ifdef ROTATES
    if (ROTATES(direction)) return rotate_left(set, rotation(side, direction, steps));
#endif
    int bits = STRIDE(direction) * (steps > 0 ? steps : -steps);
    return leads_up_the_bits(side, direction) == (steps > 0) ? shift_left(set, bits) : shift_right(set, bits);
}

/* Keeps the squares from which the board goes on for some steps. Ghost bits need no such care. */
LANEWISE Vector mask_edges(const Movement *movement, Vector set, int side, int direction, int steps) {
#ifdef CUSTOM_LAYOUT
    Bits squares = ~(Bits)0;
    UNROLLED for (int i = 0; i < steps; i++) squares = shift(movement, squares, side, opposite(direction));
    return and(set, broadcast(squares));
#else
    (void)movement, (void)side, (void)direction, (void)steps;
    return set;
#endif
}

LANEWISE Vector shift_once(const Movement *movement, Vector set, int side, int direction) {
    return shift_by(movement, mask_edges(movement, set, side, direction, 1), side, direction, 1);
}

/* The squares from which a neighbour in `targets` can be jumped. */
LANEWISE Vector lane_jump_origins(const Movement *movement, Vector targets, Vector empty, int side, int direction) {
    Vector found = and(shift_by(movement, targets, side, direction, -1),
                       shift_by(movement, empty, side, direction, -2));
    return mask_edges(movement, found, side, direction, 2);
}

/* A Kogge-Stone occluded fill: some squares, and all they reach over empty ones. The strides add up to
 * the longest slide on any kind's board: 7 on 8x8, and elsewhere 9 on a diagonal and 3 beside a jump. */
LANEWISE Vector lane_fill(const Movement *movement, Vector set, Vector empty, int side, int direction) {
    Vector open_1 = mask_edges(movement, empty, side, opposite(direction), 1);
    Vector open_2 = and(open_1, shift_by(movement, open_1, side, direction, 1));
    Vector open_4 = and(open_2, shift_by(movement, open_2, side, direction, 2));
    set = or(set, and(open_1, shift_by(movement, set, side, direction, 1)));
    set = or(set, and(open_2, shift_by(movement, set, side, direction, 2)));
#ifdef CUSTOM_LAYOUT
    return or(set, and(open_4, shift_by(movement, set, side, direction, 4)));
#else
    if (!(DIAGONALS >> direction & 1)) return set;
    set = or(set, and(open_4, shift_by(movement, set, side, direction, 4)));
    return or(set, and(open_2, shift_by(movement, set, side, direction, 2)));
#endif
}
