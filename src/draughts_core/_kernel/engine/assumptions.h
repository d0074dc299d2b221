/* Code that is compiled for some kinds of movement only, and is the faster for it.
 *
 * A file may define ASSUMED(X) as a list of X(field, value). In that file RULE(field) is then a
 * constant, which lets the compiler fold the rule away, and fits_assumptions() tells which rules
 * the file may be used for. Any other field is read from the `movement` in scope.
 */
#pragma once

#include "rules.h"

#define DIAGONALS 0x66u
#define ORTHOGONALS 0x99u
#define NEVER_BACK 0x1fu
#define FORWARD_DIAGONALS (DIAGONALS & NEVER_BACK)

/* What most games have in common. */
#define USUAL_LANDINGS(X) X(lands_right_behind, false) X(stops_behind_last_king, false)
#define DIAGONAL_PLAY(X) \
    X(man_steps, FORWARD_DIAGONALS) X(king_steps, DIAGONALS) X(king_captures, DIAGONALS) \
    USUAL_LANDINGS(X) X(victims_leave_at_once, false) X(turns_back, false) \
    X(longest_king_run, 0) X(ends_with_a_king, false) X(axes[0], 0) X(axes[3], 0)

#define RANKED_BY(X, priority) \
    X(ranking[0], priority) X(ranking[1], 0) X(ranking[2], 0) X(ranking[3], 0) X(ranking[4], 0)

#ifdef ASSUMED
#define AS_VALUE(field, value) .field = (value),
#define AS_MARK(field, value) .field = 1,
#define AS_TEST(field, value) movement->field == (value) &&
static const Movement ASSUMED_VALUES = {ASSUMED(AS_VALUE)}, IS_ASSUMED = {ASSUMED(AS_MARK)};
#define RULE(field) (IS_ASSUMED.field ? ASSUMED_VALUES.field : movement->field)
#define LACKS_AXIS(axis) (IS_ASSUMED.axes[axis] && !ASSUMED_VALUES.axes[axis])
INLINE bool fits_assumptions(const Movement *movement) { return ASSUMED(AS_TEST) true; }
#else
#define RULE(field) (movement->field)
#define LACKS_AXIS(axis) false
#endif

/* A board has no directions along an axis that it lacks. */
#define HAS_DIRECTION(directions, direction) (!LACKS_AXIS((direction) % AXES) && (directions) >> (direction) & 1)
