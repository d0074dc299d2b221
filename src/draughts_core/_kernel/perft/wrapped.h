/* An 8x8 board in 32 bits, so that a vector holds twice as many. It has no ghost bits.
 *
 * Byte d holds diagonal d, wrapped round the board, with one bit for each row. So a step is a
 * rotation by 1 or by 25, of those squares that are not on the edge.
 */
#include "../engine/rules.h"

#define BITS uint32_t
#define LANE_BITS 32
#define CUSTOM_LAYOUT

#define USUAL_8X8 0x7fbfdfeffu
#define MIRRORED_8X8 0xf7fbfdfefu
#define TOP 0x01010101u
#define BOTTOM 0x80808080u
#define LEFT 0x02082080u
#define RIGHT 0x01041040u

/* How far some steps rotate the board. */
INLINE int rotation(int side, int direction, int steps) {
    return (leads_up_the_bits(side, direction) ? steps : -steps) * (direction % AXES == 2 ? 1 : 25) & 31;
}

/* Along a byte no square of the board wraps round, so a shift will do for the rotation. */
#define ROTATES(direction) ((direction) % AXES != 2)
#define STRIDE(direction) 1

INLINE BITS shift(const Movement *movement, BITS set, int side, int direction) {
    bool down = leads_up_the_bits(side, direction);
    int bits = rotation(side, direction, 1);
    (void)movement;
    set &= ~((down ? BOTTOM : TOP) | (down == (direction % AXES == 2) ? RIGHT : LEFT));
    return set << bits | set >> (32 - bits);
}

#define ALL_SQUARES 0xffffffffu
#define CROWNING_ROW(side) ((side) ? TOP : BOTTOM)

INLINE bool has_layout(const Movement *movement) {
    return movement->all_squares == USUAL_8X8 || movement->all_squares == MIRRORED_8X8;
}

/* A mirrored board is turned over, which changes no count. */
static inline BITS to_layout(const Movement *movement, Bitboard squares) {
    bool mirrored = movement->all_squares == MIRRORED_8X8;
    BITS result = 0;
    for (; squares; squares &= squares - 1) {
        int cell = 2 * lsb_index(squares) + !mirrored, row = cell / 9;
        int column = mirrored ? 7 - cell % 9 : cell % 9;
        result |= 1u << (((column - row) & 6) * 4 + row);
    }
    return result;
}
