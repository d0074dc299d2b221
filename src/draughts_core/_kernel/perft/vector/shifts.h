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

/* A Kogge-Stone occluded fill: some squares, and all they reach over empty ones. It goes far enough for
 * a slide that leaves room for a jump: 3 steps along a row of dark squares, 15 on a large board, or 7. */
LANEWISE Vector fill_to_jump(const Movement *movement, Vector set, Vector empty, int side, int direction) {
#ifdef CUSTOM_LAYOUT
    int doublings = 3;
#else
    int doublings = !(DIAGONALS >> direction & 1) ? 2 : 2 + WORDS;
#endif
    Vector open = mask_edges(movement, empty, side, opposite(direction), 1);
    UNROLLED for (int i = 0; i < doublings; i++) {
        set = or(set, and(open, shift_by(movement, set, side, direction, 1 << i)));
        open = and(open, shift_by(movement, open, side, direction, 1 << i));
    }
    return set;
}

/* The same for a king's step, which on ten files is up to 9 squares long. */
LANEWISE Vector fill_to_edge(const Movement *movement, Vector set, Vector empty, int side, int direction) {
    set = fill_to_jump(movement, set, empty, side, direction);
#if !defined(CUSTOM_LAYOUT) && WORDS == 1
    Vector open = and(empty, shift_by(movement, empty, side, direction, 1));
    if (DIAGONALS >> direction & 1) set = or(set, and(open, shift_by(movement, set, side, direction, 2)));
#endif
    return set;
}
