/* The generator for games along the rows and columns of 8x8, which without its ghosts fits 64 bits. */
#define ONLY_8X8
#include "rows.h"

#define ASSUMED(X) \
    X(man_steps, ORTHOGONALS & NEVER_BACK) X(king_steps, ORTHOGONALS) X(king_captures, ORTHOGONALS) \
    X(longest_king_run, 0) X(axes[0], 1) X(axes[1], 0) X(axes[2], 0) X(axes[3], 9)
#define GENERATOR ROWS_GENERATOR
#include "generator.h"

bool is_orthogonal_8x8(const Movement *movement) {
    return fits_assumptions(movement) && popcount(movement->all_squares) == 64;
}
