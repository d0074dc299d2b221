/* A vector of LANES sets of squares, each of LANE_BITS. VECTOR_BITS is 512, or else 256, which on
 * Arm means NEON. Each instruction set gives these, all lane by lane:
 *
 *   everywhere, load            one set in every lane; sets from memory
 *   both, either, toggled       and, or, exclusive or
 *   without, lowest             the first set less the second; a set's lowest bit
 *   shift_left, shift_right, rotated
 *   unless, provided            a set where a test's lane is empty, or is not; elsewhere nothing
 *   nonzero_mask                  a bit for each lane that is not empty
 *   compress_store                writes some lanes side by side, and may spoil LANES places
 *   tallied, reduce_add             adds a vector's bits to a tally; the tally's total
 *
 * They are functions and no operators, so that MSVC can build them too.
 */
#define LANEWISE TARGET INLINE

#if ON_ARM
#include "neon.h"
#elif VECTOR_BITS == 512
#include "avx512.h"
#else
#include "avx2.h"
#endif
