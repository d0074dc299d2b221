/* All the squares of a board of up to 8x8 in 64 bits, with a byte for each row and no ghost bits.
 * A smaller board lies in the middle, so that reversing the bits turns any of them round. */
#include "rules.h"

#define BITS uint64_t
#define LANE_BITS 64
#define CUSTOM_LAYOUT

#define FIRST_COLUMN 0x0101010101010101u
#define LAST_COLUMN 0x8080808080808080u

#define STRIDE(direction) ((direction) % AXES == 0 ? 1 : (direction) % AXES == 1 ? 7 : (direction) % AXES == 2 ? 9 : 8)

INLINE BITS shift(const Movement *movement, BITS set, int side, int direction) {
    bool up = leads_up_the_bits(side, direction);
    (void)movement;
    if (direction % AXES != 3) set &= ~(up == (direction % AXES != 1) ? LAST_COLUMN : FIRST_COLUMN);
    return up ? set << STRIDE(direction) : set >> STRIDE(direction);
}

#ifdef ONLY_8X8
#define ALL_SQUARES (~(BITS)0)
#define CROWNING_ROW(side) ((BITS)0xff << ((side) ? 0 : 56))

INLINE int width_of(const Movement *movement) { return (void)movement, 8; }
INLINE int height_of(const Movement *movement) { return (void)movement, 8; }

/* The bit index, with ghosts, of a set's first square. */
INLINE int index_of(BITS set) { return lsb_index(set) + lsb_index(set) / 8; }
#else
/* These must be read from a copy of the movement that holds them in this layout. */
#define ALL_SQUARES ((BITS)movement->all_squares)
#define CROWNING_ROW(side) ((BITS)movement->crowning_row[side])

INLINE int width_of(const Movement *movement) { return popcount(movement->crowning_row[0]); }
INLINE int height_of(const Movement *movement) { return popcount(movement->all_squares) / width_of(movement); }

INLINE bool has_layout(const Movement *movement) {
    int width = width_of(movement);
    return width && width <= 8 && movement->axes[3] == width + 1 && height_of(movement) <= 8 &&
           width % 2 == 0 && height_of(movement) % 2 == 0;
}
#endif

INLINE BITS to_layout(const Movement *movement, Bitboard squares) {
    int width = width_of(movement), height = height_of(movement);
    BITS result = 0;
    UNROLLED for (int row = 0; row < height; row++, squares >>= width + 1)
        result |= ((BITS)squares & ((1u << width) - 1)) << 8 * row;
    return result << (8 * (8 - height) + (8 - width)) / 2;
}
