/* An 8x8 board in 32 bits, so that a vector holds twice as many. It has no ghost bits.
 *
 * Byte d holds diagonal d, wrapped round the board, with one bit for each row. So a step is a
 * rotation by 1 or by 25, of those squares that are not on the edge.
 */
#include "../engine/rules.h"

#define BITS uint32_t
#define LANE_BITS 32
#define OWN_LAYOUT

#define USUAL_8X8 0x7fbfdfeffu
#define MIRRORED_8X8 0xf7fbfdfefu
#define TOP 0x01010101u
#define BOTTOM 0x80808080u
#define LEFT 0x02082080u
#define RIGHT 0x01041040u

INLINE bool leads_down(int side, int way) { return (way < AXES) == !side; }

/* How far some steps rotate the board. */
INLINE int rotation(int side, int way, int steps) {
    return (leads_down(side, way) ? steps : -steps) * (way % AXES == 2 ? 1 : 25) & 31;
}

INLINE BITS moved(const Movement *movement, BITS set, int side, int way) {
    bool down = leads_down(side, way);
    int bits = rotation(side, way, 1);
    (void)movement;
    set &= ~((down ? BOTTOM : TOP) | (down == (way % AXES == 2) ? RIGHT : LEFT));
    return set << bits | set >> (32 - bits);
}

#define ALL_SQUARES 0xffffffffu
#define FAR_ROW(side) ((side) ? TOP : BOTTOM)

INLINE bool has_layout(const Movement *movement) {
    return movement->everywhere == USUAL_8X8 || movement->everywhere == MIRRORED_8X8;
}

/* A mirrored board is turned over, which changes no count. */
static inline BITS in_layout(const Movement *movement, Squares squares) {
    bool mirrored = movement->everywhere == MIRRORED_8X8;
    BITS result = 0;
    for (; squares; squares &= squares - 1) {
        int cell = 2 * index_of(squares) + !mirrored, row = cell / 9;
        int column = mirrored ? 7 - cell % 9 : cell % 9;
        result |= 1u << (((column - row) & 6) * 4 + row);
    }
    return result;
}
